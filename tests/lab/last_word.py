"""A theory whose results are known: it keeps only the last word, and writes it in every box."""

from cogvsa.language import Model
from cogvsa.tasks import Parameter, SerialRecall, Theory


def build(task, parameters, seed):
    model = Model(parameters["dimensions"], seed=seed)
    words = model.vocabulary(task.words)
    word = model.input("word", words)
    slot = model.input("slot", task.slots)
    last = model.memory("last", among=words)
    noise = model.noise("noise", parameters["noise"])
    response = model.cleanup("response", among=words, threshold=0.5)
    model.when(word.present(), last.set(word))
    model.when(slot.present(), response.set(last + noise))
    return model


theory = Theory(
    "last-word",
    "Remembers only the last word",
    parameters=(
        Parameter("noise", 0.01, 0, 1, "Noise on the evidence for each word"),
        Parameter("dimensions", 64, 16, 512, "Of every pointer", free=False, integer=True),
    ),
    builders={SerialRecall: build},
)
