"""A task in which a participant studies facts, and then says whether each sentence was one."""

from collections.abc import Generator, Iterable, Sequence

from cogvsa.backends import Recording, Step
from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.tasks.keys import KEYS, Press, first_press
from cogvsa.tasks.theory import Ports, Task

#: A person and a place, or any other two concepts whose order matters.
Fact = tuple[str, str]

PHASES = ("study", "test")
#: Seconds for which a fact is studied, and the blank after it. People drill the facts until they
#: know them all, and one brief showing stands for that.
STUDY, GAP = 0.4, 0.05
#: Seconds of blank screen before the study list, and before each test sentence.
BLANK = 0.1
#: A test sentence stays until it is answered, which the world checks this often, or this long.
GLANCE, PATIENCE = 0.1, 4.0


class FactRecognition(Task):
    """Sentences such as "The baker is in the harbour", first to study and then to recognise.

    The world shows each sentence on the inputs ``person`` and ``place``, says on ``phase``
    whether it is to be studied or tested, and times the ``yes`` or ``no`` of the part
    ``response``. The task holds only the words, so a model cannot be built knowing the facts.
    """

    def __init__(self, people: Iterable[str], places: Iterable[str]) -> None:
        self.people, self.places = tuple(dict.fromkeys(people)), tuple(dict.fromkeys(places))

    @property
    def inputs(self) -> Ports:
        return {"person": self.people, "place": self.places, "phase": PHASES}

    @property
    def outputs(self) -> Ports:
        return {"response": KEYS}

    def trial(
        self, facts: Iterable[Fact], probes: Iterable[Fact]
    ) -> Generator[Step, Recording, list[Press]]:
        """A trial that studies `facts` once each, in order. It returns a press for each probe."""
        studied, tested = pairs("fact", facts), pairs("probe", probes)
        for person, place in (*studied, *tested):
            for kind, name, known in (
                ("person", person, self.people),
                ("place", place, self.places),
            ):
                if name not in known:
                    raise UnknownNameError.among(kind, name, known)
        return self._steps(studied, tested)

    def _steps(
        self, facts: Sequence[Fact], probes: Sequence[Fact]
    ) -> Generator[Step, Recording, list[Press]]:
        yield Step(BLANK, phase="study")
        for person, place in facts:
            yield Step(STUDY, phase="study", person=person, place=place)
            yield Step(GAP, phase="study")
        presses = []
        for person, place in probes:
            yield Step(BLANK)
            seen, press = list[Recording](), Press()
            while press.key is None and len(seen) < round(PATIENCE / GLANCE):
                seen.append((yield Step(GLANCE, phase="test", person=person, place=place)))
                # A press leaves a mark in its own step, so most steps need no closer look.
                press = first_press(seen) if seen[-1].responses("response") else press
            presses.append(press)
        return presses


def pairs(kind: str, given: Iterable[Fact]) -> list[Fact]:
    """`given` as a list, refused unless it is one or more pairs of names."""
    checked = []
    for each in given:
        names = [] if isinstance(each, str) or not isinstance(each, Iterable) else list(each)
        if len(names) != 2 or not all(isinstance(name, str) and name for name in names):
            raise InvalidValueError(
                f"Each {kind} is a pair of names, such as ('baker', 'harbour'), not {each!r:.60}."
            )
        checked.append((names[0], names[1]))
    if not checked:
        raise InvalidValueError(f"There are no {kind}s. Give at least one pair of names.")
    return checked
