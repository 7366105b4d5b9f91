"""The world in which a participant is reminded of episodes, and compares them."""

from collections.abc import Generator, Mapping
from typing import NamedTuple

import numpy as np

from cogvsa.backends import TICK, Recording, Step
from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.language import Correspondence
from cogvsa.tasks.episodes.encoding import EpisodeEncoder
from cogvsa.tasks.episodes.structure import Element, Episode, key
from cogvsa.tasks.theory import Ports, Task
from cogvsa.vectors import Pointer

#: Seconds of blank before a probe, for which it is shown, and for which a reminding must last.
READY, PROBING, DWELL = 0.3, 0.5, 0.03
#: Seconds to compare episodes before answering, and over which an answer is read.
LOOK, ANSWER = 2.5, 0.25
#: A mapping is finished when it has not changed for this many readings, or after so many.
STILL, PATIENCE = 3, 60


class Reminding(NamedTuple):
    """What a probe brought to mind; both are None if nothing came."""

    episode: str | None
    #: Seconds from the probe's onset.
    latency: float | None


class Analogy(Task):
    """A participant who has studied some episodes, and who may be asked to compare others.

    Parameters
    ----------
    memory
        The studied episodes, by name. A probe comes to the input ``probe``, and the part
        ``reminding`` is read.
    pairs
        By name, the base and target of each comparison that may be asked for. The input
        ``attended`` names one or two, and the display ``base`` shows their base's elements. The
        world reads the mapping with the pair's name and the number ``soundness``. With several
        pairs, it can also raise the number ``choose`` to 1 and read the part ``choice``.
    encoder
        Makes the pointers in which episodes are shown.
    """

    def __init__(
        self,
        memory: Mapping[str, Episode] | None = None,
        pairs: Mapping[str, tuple[Episode, Episode]] | None = None,
        *,
        encoder: EpisodeEncoder,
    ) -> None:
        self.memory, self.pairs = dict(memory or {}), dict(pairs or {})
        if not self.memory and not self.pairs:
            raise InvalidValueError("An Analogy task needs episodes in memory, or pairs to map.")
        self.encoder = encoder
        self._displays: dict[Episode, Pointer] = {}

    @property
    def inputs(self) -> Ports:
        ports: dict[str, tuple[str, ...]] = {"probe": ()} if self.memory else {}
        if self.pairs:
            ports |= {"base": (), "attended": tuple(self.pairs)}
        return ports | ({"choose": ()} if len(self.pairs) > 1 else {})

    @property
    def outputs(self) -> Ports:
        ports = {"reminding": tuple(self.memory)} if self.memory else {}
        if self.pairs:
            ports |= dict.fromkeys([*self.pairs, "soundness"], ())
        return ports | ({"choice": tuple(self.pairs)} if len(self.pairs) > 1 else {})

    def remind(self, probe: Episode) -> Generator[Step, Recording, Reminding]:
        """Show a probe, and report the first episode that stays in mind for `DWELL`."""
        yield Step(READY)
        seen = yield Step(PROBING, probe=self.encoder.encode(probe))
        held, since = None, 0.0
        for time in seen.t.tolist():
            if (now := seen.symbol("reminding", time)) != held:
                held, since = now, time
            if held is not None and time - since > DWELL - TICK / 2:
                return Reminding(held, round(since - float(seen.t[0]) + TICK, 3))
        return Reminding(None, None)

    def compare(
        self, pair: str, *, until_settled: bool = False
    ) -> Generator[Step, Recording, tuple[dict[Element, Element], float]]:
        """Show a pair for `LOOK` or until its mapping stands, and report that and its soundness."""
        base, target = self._pair(pair)
        yield self._showing(LOOK - ANSWER, pair)
        history = []
        for _ in range(PATIENCE if until_settled else 1):
            seen = yield self._showing(ANSWER, pair)
            part = seen.model.parts[pair]
            if not isinstance(part, Correspondence):
                raise MismatchError(f"The model's part {pair!r} must be made by model.mapping.")
            history.append(part.chosen(seen[pair].mean(axis=0)))
            if history[-STILL:] == [history[-1]] * STILL:
                break
        partners = {key(each): each for each in target.elements}
        chosen = history[-1]
        mapping = {
            each: partners[chosen[key(each)]] for each in base.elements if key(each) in chosen
        }
        return mapping, float(np.mean(seen["soundness"]))

    def choose(self, first: str, second: str) -> Generator[Step, Recording, str | None]:
        """Ask which of two pairs with the same base is the better analogy."""
        if first == second or self._pair(first)[0] != self._pair(second)[0]:
            raise InvalidValueError(f"{first!r} and {second!r} must be two pairs with one base.")
        yield self._showing(LOOK - ANSWER, first, second)
        seen = yield self._showing(ANSWER, first, second, choose=1)
        return seen.symbol("choice")

    def _pair(self, name: str) -> tuple[Episode, Episode]:
        if name not in self.pairs:
            raise UnknownNameError.among("pair", name, self.pairs)
        return self.pairs[name]

    def _showing(self, seconds: float, *pairs: str, choose: float | None = None) -> Step:
        base = self.pairs[pairs[0]][0]
        if base not in self._displays:
            meaning, structure = self.encoder.elements(base)
            self._displays[base] = meaning + structure
        attended = pairs[0] if len(pairs) == 1 else " + ".join(f'"{each}"' for each in pairs)
        return Step(seconds, base=self._displays[base], attended=attended, choose=choose)
