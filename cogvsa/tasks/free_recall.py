"""Free recall: a participant studies a list of words and reports them in any order."""

from collections.abc import Generator, Iterator, Sequence
from itertools import cycle

from cogvsa.backends import Recording, Step
from cogvsa.backends.recording import Response
from cogvsa.backends.steps import TICK
from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.language.terms import number
from cogvsa.tasks.lists import READY, WORD_ON
from cogvsa.tasks.theory import Ports, Task

#: The distractors, which are shown in turn. Each stands for one problem of arithmetic.
PROBLEMS = tuple(f"problem {n}" for n in range(1, 13))
#: Seconds that a problem takes, as near as a whole number of them fills the time.
PROBLEM = 2.5
#: The fewest seconds for a word or a problem, with the blank after it.
FASTEST = 0.5
#: Seconds allowed for recall, and between the world's looks at whether the model has finished.
RECALL, LOOK = 45.0, 0.2
#: Seconds for which ``response`` must hold a word for it to have been said.
SAYING = 0.06


class FreeRecall(Task):
    """Free recall, at once or after arithmetic.

    The world shows words on the input ``word`` and problems on ``distractor``. It then shows
    ``"recall"`` on ``signal``, and notes each word that the part ``response`` holds, until the
    part ``finished`` holds ``"done"`` or the time is up.

    Parameters
    ----------
    words
        The pool from which lists are drawn.
    """

    def __init__(self, words: Sequence[str]) -> None:
        if len(set(words)) < len(words):
            raise InvalidValueError("FreeRecall.words holds a word twice. Give each one once.")
        self.words, self.distractors = tuple(words), PROBLEMS

    @property
    def inputs(self) -> Ports:
        return {"word": self.words, "distractor": self.distractors, "signal": ("recall",)}

    @property
    def outputs(self) -> Ports:
        return {"response": self.words, "finished": ("done",)}

    def trial(
        self, items: Sequence[str], word_s: float = 1.0, gap_s: float = 0.0, delay_s: float = 0.0
    ) -> Generator[Step, Recording, list[str]]:
        """A trial on one list. Its result is the words that were said, in order.

        Parameters
        ----------
        word_s
            Seconds for each word, with the blank after it.
        gap_s, delay_s
            Seconds of arithmetic between two words, and after the last one.
        """
        for item in items:
            if item not in self.words:
                raise UnknownNameError.among("word", item, self.words)
        number("word_s, the seconds for each word,", word_s, FASTEST)
        for name, seconds in (("gap_s", gap_s), ("delay_s", delay_s)):
            if seconds != 0:
                number(f"{name}, the seconds of arithmetic, if there is any,", seconds, FASTEST)
        problems, study = cycle(self.distractors), [Step(READY)]
        for position, item in enumerate(items, 1):
            study += _shown(word_s, word=item)
            study += _arithmetic(gap_s if position < len(items) else delay_s, problems)
        return self._steps(study)

    def _steps(self, study: Sequence[Step]) -> Generator[Step, Recording, list[str]]:
        for step in study:
            _ = yield step
        said: list[Response] = []
        for _ in range(round(RECALL / LOOK)):
            recording = yield Step(LOOK, signal="recall")
            for word, start, end in recording.responses("response"):
                # One word may be held across two looks.
                goes_on = said and said[-1].symbol == word and start - said[-1].end < 2 * TICK
                said.append(Response(word, said.pop().start if goes_on else start, end))
            if recording.symbol("finished") == "done":
                break
        return [word for word, start, end in said if end - start >= SAYING]


def _shown(seconds: float, **inputs: str) -> list[Step]:
    on = min(WORD_ON, seconds / 2)
    return [Step(on, **inputs), Step(seconds - on)]


def _arithmetic(seconds: float, problems: Iterator[str]) -> list[Step]:
    count = max(round(seconds / PROBLEM), 1) if seconds else 0
    return [s for _ in range(count) for s in _shown(seconds / count, distractor=next(problems))]
