# %% [markdown]
# # The classic results, in spiking neurons
#
# The analogies, sentences and learned passive of `vectors.py`, with the binding, memory, cleanup
# and learning done by LIF neurons. Python shows the inputs and reads the outputs. The symbols are
# unitary where they are unbound, which lets 256 dimensions do.

# %%
import matplotlib.pyplot as plt

from cogvsa import Model, Step, Subject
from cogvsa.backends.transformation import learn_in_spikes
from cogvsa.vectors import Record, Vocabulary, learn_transformation

# %% [markdown]
# ## What is the dollar of Mexico?
#
# The network sees two countries and one thing in the first. It is told no role.

# %%
facts = {
    "france": {"name": "france", "capital": "paris", "money": "euro"},
    "sweden": {"name": "sweden", "capital": "stockholm", "money": "krona"},
    "usa": {"name": "usa", "capital": "washington", "money": "dollar"},
    "mexico": {"name": "mexico", "capital": "mexico city", "money": "peso"},
}
m = Model(256)
things = m.vocabulary([x for fields in facts.values() for x in fields.values()], unitary=True)
symbols = things | m.vocabulary(["name", "capital", "money"], unitary=True)
what, known, asked = m.input("what", things), m.input("known", load=3), m.input("asked", load=3)
m.cleanup("answer", m.signal("guess", what * (~known * asked)), among=things)

country = {name: Record(symbols, fields).pointer for name, fields in facts.items()}
questions = [
    ("paris", "france", "sweden"),
    ("krona", "sweden", "france"),
    ("dollar", "usa", "mexico"),
]
with Subject(m) as subject:
    recordings = subject.run(
        [Step(0.25, what=x, known=country[a], asked=country[b])] for x, a, b in questions
    )
analogies = [recording.symbol("answer") for recording in recordings]
print(analogies, f"from {subject.neurons:,} neurons")

figure, panels = plt.subplots(1, 2, figsize=(7, 3), sharey=True, layout="constrained")
for axes, part in zip(panels, ("guess", "answer"), strict=True):
    dots = recordings[-1].similarity(part, things)
    axes.plot(dots.drop(columns="peso"), color="0.7", linewidth=0.8)
    axes.plot(dots["peso"], label="peso")
    axes.set(title=part, xlabel="seconds")
panels[0].set(ylabel="dot product with each symbol")
panels[1].legend()

# %% [markdown]
# ## Who loves whom?
#
# The network sees two people and stores one thought: that the first loves the second causes the
# second to love the first. When they are gone, it is asked for one role of one clause.

# %%
m = Model(256)
role = m.vocabulary(["verb", "agent", "patient", "reason", "result"], unitary=True)
word = m.vocabulary(["loves", "cause", "john", "girl"])


def loves(agent, patient):
    return word["loves"] * role["verb"] + agent * role["agent"] + patient * role["patient"]


first, second = m.input("first", word), m.input("second", word)
his, hers = m.signal("his", loves(first, second)), m.signal("hers", loves(second, first))
thought = m.memory("thought")
because = word["cause"] * role["verb"] + his * role["reason"] + hers * role["result"]
m.when(first.present(), thought.set(because))
m.cleanup("answer", thought * ~m.input("clause", role) * ~m.input("part", role), among=word)

cues = [(clause, part) for clause in ("reason", "result") for part in ("agent", "patient")]
with Subject(m) as subject:
    recordings = subject.run(
        [Step(0.25, first="john", second="girl"), Step(0.25, clause=clause, part=part)]
        for clause, part in cues
    )
alike = recordings[0].value("his", at=0.2).similarity(recordings[0].value("hers", at=0.2))
recalled = [recording.symbol("answer") for recording in recordings]
print(f"The two clauses have a similarity of {alike:.2f}.")
for (clause, part), name in zip(cues, recalled, strict=True):
    print(f"The {part} of the {clause} is {name}.")

# %% [markdown]
# ## Learning the passive
#
# Twenty active sentences are shown beside their passives, for 0.1 s each. Neurons compute the
# error, and the PES rule changes the synapses that give the transformation. Then the network sees
# active sentences about people it has never met.

# %%
people = [f"person {i}" for i in range(48)]
words = Vocabulary([*people, "agent", "patient", "subject", "by"], 144, unitary=True)
pairs = list(zip(people[::2], people[1::2], strict=True))
active = [Record(words, {"agent": x, "patient": y}).pointer for x, y in pairs]
passive = [Record(words, {"by": x, "subject": y}).pointer for x, y in pairs]
learned = learn_in_spikes(active[:20], passive[:20], probes=active[20:])

agreement = learned.transformation.similarity(learn_transformation(active[:20], passive[:20]))
print(f"Similarity to the transformation found without neurons: {agreement:.2f}")
passives = [
    (words.cleanup(answer / words["by"]).name, words.cleanup(answer / words["subject"]).name)
    for answer in learned.answers
]
for (x, y), (by, loved) in zip(pairs[20:], passives, strict=True):
    print(f"{x} loves {y}: {loved} is loved by {by}")
