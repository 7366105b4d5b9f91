"""Compartments onto cores, within every limit of a core."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cogvsa.backends.loihi.chip import CORE, CORES_PER_CHIP, Bank, ChipLimitError
from cogvsa.language.space import Array

#: Synapse memory comes in words, for blocks of weights that each have a header; all in bits.
_WORD, _BLOCK, _WEIGHT, _HEADER = 64, 64, 8, 10


class Piece(NamedTuple):
    """Some consecutive groups of a bank."""

    bank: Bank
    start: int
    stop: int

    @property
    def size(self) -> int:
        return (self.stop - self.start) * self.bank.width


@dataclass
class Core:
    pieces: list[Piece] = field(default_factory=list)
    #: How much of each limit it takes.
    used: dict[str, int] = field(default_factory=lambda: dict.fromkeys(CORE, 0))
    synapses: int = 0


def check_room(neurons: int, chips: int) -> None:
    """Refuse at once what no placement could fit."""
    if neurons > chips * CORES_PER_CHIP * CORE["compartments"]:
        raise _overfull(chips, f"its {neurons:,} neurons")


def _overfull(chips: int, what: str) -> ChipLimitError:
    return ChipLimitError(
        f"The model does not fit on Loihi: the limit is {chips} chips of {CORES_PER_CHIP} "
        f"cores, and {what} need more. Use a smaller model, or the backend 'spiking'."
    )


def place(banks: Sequence[Bank], chips: int) -> list[Core]:
    """Fill the cores of up to so many `chips` in order.

    A compartment takes an output axon for each core that it reaches, which depends on the
    placement itself. So it is repeated, allowing for the most that each has needed, until it fits.
    """
    allowed = {bank: np.zeros(bank.groups, int) for bank in banks}
    while True:
        cores = _fill(banks, allowed, chips)
        needed = _output_axons(banks, cores)
        for core in cores:
            core.used["output axons"] = sum(
                int(needed[bank][start:stop].sum()) for bank, start, stop in core.pieces
            )
        if not any(_broken(core) for core in cores):
            return cores
        allowed = {bank: np.maximum(allowed[bank], needed[bank]) for bank in banks}


def _fill(banks: Sequence[Bank], output_axons: dict[Bank, Array], chips: int) -> list[Core]:
    cores = [Core()]
    for bank in banks:
        start = 0
        while start < bank.groups:
            core = _most(cores[-1], bank, start, output_axons[bank])
            if core is not None:
                cores[-1], start = core, core.pieces[-1].stop
            if start < bank.groups:
                if len(cores) >= chips * CORES_PER_CHIP:
                    fullest = max(CORE, key=lambda k: sum(c.used[k] for c in cores) / CORE[k])
                    raise _overfull(chips, f"its {fullest}, at {CORE[fullest]:,} to a core,")
                cores.append(Core())
    return cores


def _most(core: Core, bank: Bank, start: int, output_axons: Array) -> Core | None:
    """`core` with as many more groups as it holds, or None if it has no room for one."""

    def grown(stop: int) -> Core:
        return _with(core, Piece(bank, start, stop), output_axons)

    room = (CORE["compartments"] - core.used["compartments"]) // bank.width
    stop = min(bank.groups, start + max(room, 1))
    if not _broken(full := grown(stop)):
        return full
    count = bisect_left(range(start + 1, stop), True, key=lambda end: bool(_broken(grown(end))))
    if count or core.pieces:
        return grown(start + count) if count else None
    alone = grown(start + 1)
    limit = _broken(alone)[0]
    raise ChipLimitError.of(bank.part, f"one {bank.role!r} unit", alone.used[limit], limit)


def _broken(core: Core) -> list[str]:
    return [limit for limit, most in CORE.items() if core.used[limit] > most]


def _with(core: Core, piece: Piece, output_axons: Array) -> Core:
    bank, start, stop = piece
    grown = Core([*core.pieces, piece], dict(core.used), core.synapses)
    banks = [each.bank for each in grown.pieces]
    grown.used["compartments"] += piece.size
    grown.used["output axons"] += int(output_axons[start:stop].sum())
    grown.used["thresholds"] = len({each.threshold for each in banks})
    grown.used["sets of time constants"] = len(
        {(each.current_decay, each.voltage_decay, each.refractory, each.noisy) for each in banks}
    )
    for link in bank.links:
        weights = link.runs(start, stop)[2] * bank.width
        grown.synapses += int(weights.sum())
        grown.used["input axons"] += len(weights)
        grown.used["bits of synapse memory"] += _bits(weights)
    return grown


def _bits(weights: Array) -> int:
    """The memory for axons with these numbers of weights."""
    blocks, rest = np.divmod(weights, _BLOCK)
    full, last = (-(-(count * _WEIGHT + _HEADER) // _WORD) for count in (_BLOCK, rest))
    return int((blocks * full + (rest > 0) * last).sum()) * _WORD


def _output_axons(banks: Sequence[Bank], cores: Sequence[Core]) -> dict[Bank, Array]:
    """For each group."""
    by_channel = {bank: np.zeros(bank.channels.max() + 1, int) for bank in banks}
    for core in cores:
        for bank, start, stop in core.pieces:
            for link in bank.links:
                if link.source in by_channel:
                    by_channel[link.source][link.runs(start, stop)[0]] += 1
    return {
        bank: counts[bank.channels].reshape(bank.groups, -1).sum(axis=1)
        for bank, counts in by_channel.items()
    }
