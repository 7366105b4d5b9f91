"""A task in which a participant says whether each letter is the one that came n letters before."""

from collections.abc import Generator, Sequence

import numpy as np

from cogvsa.backends import Recording, Step
from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.tasks.keys import KEYS, Press, first_press
from cogvsa.tasks.theory import Ports, Task
from cogvsa.vectors.checks import check_count

#: Seconds for which the instruction is shown before a block, and the blank after it.
INSTRUCTION, READY = 0.3, 0.2
#: Seconds for which a letter is shown, and the blank after it. An answer may come in either.
LETTER_ON, LETTER_OFF = 0.5, 2.0


class NBack(Task):
    """Blocks of letters, each to be compared with the one n before it.

    The world opens a block by showing its instruction, such as ``"2-back"``, on the input
    ``instruction``. It then shows letters on the input ``letter``, with no sign of their
    positions, and times the ``yes`` or ``no`` of the part ``response``.

    Parameters
    ----------
    letters
        The pool from which blocks are drawn.
    deepest
        The greatest n.
    longest
        The most letters in a block.
    """

    def __init__(self, letters: Sequence[str], deepest: int, longest: int) -> None:
        if not 2 <= len(letters) == len(set(letters)):
            raise InvalidValueError("NBack.letters needs two or more letters, each given once.")
        check_count("NBack.deepest", deepest)
        check_count("NBack.longest", longest, least=deepest + 1)
        self.letters, self.longest = tuple(letters), longest
        #: The instruction for each n.
        self.instructions = {n: f"{n}-back" for n in range(1, deepest + 1)}

    @property
    def inputs(self) -> Ports:
        return {"instruction": tuple(self.instructions.values()), "letter": self.letters}

    @property
    def outputs(self) -> Ports:
        return {"response": KEYS}

    def block(self, n: int, length: int, rng: np.random.Generator) -> list[str]:
        """Random letters. Of those after the first `n`, a third match the one `n` before."""
        self._check(n, length)
        letters = [self.letters[index] for index in rng.integers(len(self.letters), size=n)]
        for match in rng.permutation(length - n) < round((length - n) / 3):
            possible = [each for each in self.letters if (each == letters[-n]) == match]
            letters.append(possible[rng.integers(len(possible))])
        return letters

    def trial(self, n: int, letters: Sequence[str]) -> Generator[Step, Recording, list[Press]]:
        """A trial of one block. Its result is a press for each letter after the first `n`."""
        self._check(n, len(letters))
        for letter in letters:
            if letter not in self.letters:
                raise UnknownNameError.among("letter", letter, self.letters)
        return self._steps(n, letters)

    def _check(self, n: int, length: int) -> None:
        check_count("n", n)
        if n not in self.instructions:
            raise InvalidValueError(f"n is {n}, but this task goes to {len(self.instructions)}.")
        if not n < length <= self.longest:
            raise InvalidValueError(
                f"A {n}-back block cannot have {length} letters. Give {n + 1} to {self.longest}."
            )

    def _steps(self, n: int, letters: Sequence[str]) -> Generator[Step, Recording, list[Press]]:
        yield Step(INSTRUCTION, instruction=self.instructions[n])
        yield Step(READY)
        presses = []
        for letter in letters:
            shown = yield Step(LETTER_ON, letter=letter)
            blank = yield Step(LETTER_OFF)
            presses.append(first_press([shown, blank]))
        return presses[n:]
