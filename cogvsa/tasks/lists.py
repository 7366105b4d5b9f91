"""Tasks in which a participant studies a list of words and recalls it."""

from collections.abc import Generator, Sequence

from cogvsa.backends import Recording, Step
from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.tasks.theory import Ports, Task

#: Seconds of blank screen before the first word.
READY = 0.1
#: Seconds for which a word is shown, and the blank after it: one word a second.
WORD_ON, WORD_OFF = 0.5, 0.5
#: Seconds for which a box is cued (the response is read at their end), and the blank after it.
CUE_ON, CUE_OFF = 0.3, 0.1


class SerialRecall(Task):
    """Immediate serial recall into a grid of numbered boxes.

    The world shows words on the input ``word``, with no sign of their positions. It then
    points at each box in turn on the input ``slot``, and reads the part ``response``.

    Parameters
    ----------
    words
        The pool from which lists are drawn.
    slots
        How many boxes the grid has, which is the longest possible list.
    """

    def __init__(self, words: Sequence[str], slots: int) -> None:
        if len(set(words)) < len(words):
            raise InvalidValueError("SerialRecall.words holds a word twice. Give each one once.")
        if slots < 1:
            raise InvalidValueError(f"SerialRecall.slots is {slots}. Give at least 1.")
        self.words = tuple(words)
        #: The names of the boxes, from "1".
        self.slots = tuple(str(box) for box in range(1, slots + 1))

    @property
    def inputs(self) -> Ports:
        return {"word": self.words, "slot": self.slots}

    @property
    def outputs(self) -> Ports:
        return {"response": self.words}

    def trial(self, items: Sequence[str]) -> Generator[Step, Recording, list[str | None]]:
        """A trial on one list. Its result is the word in each box, None for an omission."""
        if not 1 <= len(items) <= len(self.slots):
            raise InvalidValueError(
                f"A list of {len(items)} words does not fit this grid. Give 1 to {len(self.slots)}."
            )
        for item in items:
            if item not in self.words:
                raise UnknownNameError.among("word", item, self.words)
        return self._steps(items)

    def _steps(self, items: Sequence[str]) -> Generator[Step, Recording, list[str | None]]:
        yield Step(READY)
        for item in items:
            yield Step(WORD_ON, word=item)
            yield Step(WORD_OFF)
        responses = []
        for slot in self.slots[: len(items)]:
            recording = yield Step(CUE_ON, slot=slot)
            responses.append(recording.symbol("response"))
            yield Step(CUE_OFF)
        return responses
