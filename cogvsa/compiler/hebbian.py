"""A Nengo transform whose weights learn by Hebb's rule.

It is the association matrix learning rule of Gosmann's CUE model, on the factored weights. With
decoders ``D`` before it and encoders ``E`` after it, the synapses between the neurons are
``E W D``, and only the small ``W`` need be stored and changed. It is built from Nengo's own
operators, so any simulator of those can run it.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from nengo.builder import Builder, Model, Signal
from nengo.builder.learning_rules import SimOja, SimPES
from nengo.builder.operator import Copy, DotInc, Reset
from nengo.params import IntParam, NumberParam, TupleParam
from nengo.transforms import Transform


class Hebbian(Transform):  # type: ignore[misc]
    """Gives ``W @ cue``, where ``dW/dt = sum(rate * outer(target, trace)) - W / decay``.

    Its input is the cue, and then a trace and a target for each of `rates`. ``W`` starts at zero,
    and ``nengo.Probe(connection, "weights")`` records it.
    """

    dimensions = IntParam("dimensions", low=1)
    rates = TupleParam("rates")
    decay = NumberParam("decay", low=0, low_open=True, optional=True)

    def __init__(self, dimensions: int, rates: Sequence[float], decay: float | None) -> None:
        super().__init__()
        self.dimensions, self.rates, self.decay = dimensions, tuple(rates), decay

    @property
    def size_in(self) -> int:
        return int(self.dimensions * (1 + 2 * len(self.rates)))

    @property
    def size_out(self) -> int:
        return int(self.dimensions)


@Builder.register(Hebbian)  # type: ignore[untyped-decorator]
def _build(model: Model, rule: Hebbian, given: Signal, **_: Any) -> tuple[Signal, Signal]:
    size = rule.dimensions
    cue, *taught = (given[first : first + size] for first in range(0, rule.size_in, size))
    weights = Signal(np.zeros((size, size)), name="Hebbian.weights")
    recalled = Signal(np.zeros(size), name="Hebbian.recalled")
    model.add_op(Reset(recalled))
    model.add_op(DotInc(weights, cue, recalled))

    def change() -> Signal:
        delta = Signal(np.zeros((size, size)), name="Hebbian.delta")
        model.add_op(Copy(delta, weights, inc=True))
        return delta

    for trace, target, rate in zip(taught[::2], taught[1::2], rule.rates, strict=True):
        # PES moves against its error, at a rate that it divides among its inputs.
        model.add_op(SimPES(trace, target, change(), -rate * size))
    if rule.decay:
        # Oja's rule with no input and a steady output only forgets.
        silent, steady = (Signal(np.full(size, level), readonly=True) for level in (0.0, 1.0))
        model.add_op(SimOja(silent, steady, weights, change(), 1 / rule.decay, 1.0))
    return recalled, weights
