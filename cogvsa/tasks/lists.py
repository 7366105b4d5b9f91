"""Tasks in which a participant studies a list of words and recalls it."""

from collections.abc import Generator, Mapping, Sequence

from cogvsa.backends import Recording, Step
from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.tasks.theory import Ports, Task

#: Seconds of blank screen before the first word.
READY = 0.1
#: Seconds for which a word is shown, and the blank after it: one word a second.
WORD_ON, WORD_OFF = 0.5, 0.5
#: The same for a letter: two a second.
LETTER_ON, LETTER_OFF = 0.35, 0.15
#: Seconds for which a box is cued (the response is read at their end), and the blank after it.
CUE_ON, CUE_OFF = 0.3, 0.1
#: Model-written nouns. They only name random vectors, so their sound and meaning play no part.
NOUNS = (
    *("anchor", "apple", "basket", "blanket", "button", "candle", "castle", "cherry"),
    *("dragon", "engine", "feather", "forest", "garden", "hammer", "island", "jacket"),
    *("kettle", "ladder", "lemon", "meadow", "mirror", "needle", "ocean", "pencil"),
    *("rabbit", "river", "saddle", "tiger", "tunnel", "violin", "wagon", "window"),
)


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

    shown, blank = WORD_ON, WORD_OFF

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

    def trial(
        self, items: Sequence[str], *, backward: bool = False
    ) -> Generator[Step, Recording, list[str | None]]:
        """A trial on one list. Its result is the word in each box, None for an omission.

        The boxes are cued from the first, or from the last if recall is `backward`.
        """
        if not 1 <= len(items) <= len(self.slots):
            raise InvalidValueError(
                f"A list of {len(items)} words does not fit this grid. Give 1 to {len(self.slots)}."
            )
        for item in items:
            if item not in self.words:
                raise UnknownNameError.among("word", item, self.words)
        return self._steps(items, -1 if backward else 1)

    def _ready(self) -> Sequence[Step]:
        return [Step(READY)]

    def _steps(
        self, items: Sequence[str], direction: int
    ) -> Generator[Step, Recording, list[str | None]]:
        for step in self._ready():
            _ = yield step
        for item in items:
            yield Step(self.shown, word=item)
            yield Step(self.blank)
        responses = []
        for slot in self.slots[: len(items)][::direction]:
            recording = yield Step(CUE_ON, slot=slot)
            responses.append(recording.symbol("response"))
            yield Step(CUE_OFF)
        return responses[::direction]


class OrderedRecall(SerialRecall):
    """Serial recall in a set order, forward or backward, so that each word must wait its turn.

    Parameters
    ----------
    words, slots
        As for `SerialRecall`.
    sounds
        The sounds of each word, if some words sound alike. Two words with a sound in common
        have the same name for it.
    shown, blank
        Seconds for which a word is on the screen, and until the next one.
    """

    def __init__(
        self,
        words: Sequence[str],
        slots: int,
        *,
        sounds: Mapping[str, Sequence[str]] | None = None,
        shown: float = WORD_ON,
        blank: float = WORD_OFF,
    ) -> None:
        super().__init__(words, slots)
        if sounds is not None and (mute := [word for word in words if not sounds.get(word)]):
            raise InvalidValueError(f"OrderedRecall.sounds has none for {mute[0]!r}. Give it some.")
        self.sounds, self.shown, self.blank = sounds, shown, blank


class RecallSession(OrderedRecall):
    """Many lists in one trial, so that one list can leave its mark on the next.

    Chain their trials with ``yield from``. Before each, the input ``signal`` shows ``"ready"``.
    """

    @property
    def inputs(self) -> Ports:
        return {**super().inputs, "signal": ("ready",)}

    def _ready(self) -> Sequence[Step]:
        return [Step(CUE_ON, signal="ready"), Step(READY)]
