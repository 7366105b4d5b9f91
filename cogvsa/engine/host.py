"""The operators that run in Python, on views of the same memory that the kernels use."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from nengo.builder import Operator, Signal
from nengo.builder.neurons import SimNeurons
from nengo.builder.operator import SimPyFunc
from nengo.builder.processes import SimProcess
from nengo.exceptions import SimulationError
from nengo.params import FrozenObject
from nengo.processes import FilteredNoise, Piecewise, PresentInput, WhiteNoise, WhiteSignal
from nengo.transforms import SparseMatrix
from nengo.utils.functions import function_name
from nengo.utils.numpy import maxint

from ..errors import InvalidValueError
from ..seeds import derive_seed
from .functions import PerTrial, draws_random_numbers, is_stateless, unwrapped
from .kernels.tables import TIME
from .plan import Plan
from .plan.draft import HostCall
from .plan.graph import Array

Step = Callable[[], None]


class Signals(Mapping[Signal, Any]):
    """One trial's signals, as arrays. Those that were folded away are absent."""

    def __init__(self, plan: Plan, values: Array, cells: Array) -> None:
        self._plan, self._values, self._cells = plan, values, cells

    def __getitem__(self, signal: Signal) -> Any:
        plan, base = self._plan, signal.base
        if base in plan.addresses:
            dtype = base.dtype if base in plan.native else np.dtype(float)
            start = 8 * plan.addresses[base] + dtype.itemsize * signal.elemoffset
            strides = tuple(dtype.itemsize * stride for stride in signal.elemstrides)
            return np.ndarray(signal.shape, dtype, self._values.data, start, strides)
        if base not in plan.variable:
            value = signal.initial_value
            return value.allocate() if isinstance(value, SparseMatrix) else value
        if signal not in plan.cell_views:
            raise KeyError(f"{signal.name} was optimised away. Probe it to see its values.")
        pieces = sorted(plan.cell_views[signal], key=lambda piece: piece[0])
        state = np.concatenate(
            [unit * self._cells[cells] for _, cells, unit in pieces], dtype=float
        )
        if signal in plan.packed_voltages:
            state = np.maximum(state, 0)
        state.flags.writeable = False  # a copy: writing to it would have no effect
        return state

    def __setitem__(self, signal: Signal, value: Any) -> None:
        self[signal][...] = value

    def __iter__(self) -> Iterator[Signal]:
        return iter(self._plan.addresses | self._plan.cell_views)

    def __len__(self) -> int:
        return len(self._plan.addresses | self._plan.cell_views)


class _Seeded:
    """A process that draws from a generator which the simulator can save and restore."""

    def __init__(self, process: Any, rng: np.random.RandomState) -> None:
        self.make_step = process.make_step
        self._rng = rng

    def get_rng(self, _: Any) -> np.random.RandomState:
        return self._rng


def check_batch(plan: Plan) -> None:
    """Refuse a node function that would carry something from one trial into another."""
    for stage in plan.stages:
        for op in (call.operator for call in stage.calls):
            function = unwrapped(op.fn)[0] if type(op) is SimPyFunc else None
            if function is None or isinstance(function, PerTrial):
                continue
            if draws_random_numbers(function) if op.x is None else not is_stateless(function):
                node = (op.output or op.x or op.t).name.rpartition(".")[0] or "a node"
                raise InvalidValueError(
                    f"The function {function_name(function)!r} of {node} may keep state or draw "
                    "random numbers, which the trials of a batch would share. Use "
                    "cogvsa.engine.PerTrial(make), where make(trial) returns that trial's function."
                )


class Host:
    """The Python steps of every trial, by stage."""

    def __init__(
        self, plan: Plan, dt: float, values: Array, cells: Array, seeds: list[int], batched: bool
    ) -> None:
        self._dt, self._seeds, self._batched = dt, seeds, batched
        self._plan, self._values, self._running = plan, values, 0
        self.signals = [Signals(plan, *memory) for memory in zip(values, cells, strict=True)]
        #: Each trial's random generators, by the operator that draws from them.
        self.generators: list[dict[int, np.random.RandomState]] = [{} for _ in seeds]
        self._steps: list[list[tuple[int | None, Step]]] = []
        number = 0
        for stage in plan.stages:
            self._steps.append([])
            for call in stage.calls:
                number += 1
                if not (batched and call.plain_only):
                    self._steps[-1] += self._prepare(call, number)

    def steps(self, slots: list[int]) -> list[list[Step]]:
        """For each stage, the steps of the trials in these slots."""
        running = {None, *slots} if slots else set()
        self._running = slots[0] if slots else 0  # a dropped trial's clock has stopped
        return [[step for slot, step in stage if slot in running] for stage in self._steps]

    def _prepare(self, call: HostCall, number: int) -> list[tuple[int | None, Step]]:
        op, slots = call.operator, range(len(self._seeds))
        if self._batched and _is_fixed_signal(op):
            return [
                (
                    None,
                    self._shared_step(
                        op, partial(op.make_step, dt=self._dt, rng=np.random.RandomState(0))
                    ),
                )
            ]
        if type(op) is not SimPyFunc:
            return [(slot, self._operator_step(call, number, slot)) for slot in slots]
        function, wrap = unwrapped(op.fn)
        if isinstance(function, PerTrial):
            functions = [wrap(function.make(slot)) for slot in slots]
        elif op.x is None and self._batched:
            return [(None, self._shared_step(op, partial(_function_step, op, wrap(function))))]
        else:
            functions = [wrap(function)] * len(slots)
        return [(slot, _function_step(op, functions[slot], self.signals[slot])) for slot in slots]

    def _shared_step(self, op: Operator, make_step: Callable[[Signals], Step]) -> Step:
        """A function of time alone is a stimulus: it is called once, for all trials."""
        own = self._values[0].copy()
        step = make_step(Signals(self._plan, own, own))
        start = 0 if op.output is None else self._plan.addresses[op.output]
        columns = slice(start, start + (0 if op.output is None else op.output.size))
        source, targets = own[columns], self._values[:, columns]

        def shared() -> None:
            own[TIME] = self._values[self._running, TIME]
            step()
            targets[...] = source

        return shared

    def _operator_step(self, call: HostCall, number: int, slot: int) -> Step:
        op = copy.copy(call.operator)
        for name in ("process", "neurons") if self._batched else ():
            part = getattr(op, name, None)
            # A user's subclass may keep state in its own attributes.
            if isinstance(part, FrozenObject) and not type(part).__module__.startswith("nengo."):
                setattr(op, name, copy.deepcopy(part))
        if call.turn is None or self._batched:
            rng = np.random.RandomState(derive_seed(self._seeds[slot], call.stream))
        else:
            rng = np.random.RandomState(self._seeds[slot] % 2**32)
            rng.randint(maxint, size=call.turn)
        if isinstance(op, SimProcess):
            # A seeded signal is the same in every trial; seeded noise must not be.
            if not (self._batched and isinstance(op.process, WhiteNoise | FilteredNoise)):
                rng = op.process.get_rng(rng)
            op.process = _Seeded(op.process, rng) if type(op) is SimProcess else op.process
        elif isinstance(op, SimNeurons) and op.state_extra:
            if not self._batched:
                rng = copy.deepcopy(next(iter(op.state_extra.values())))
            op.state_extra = dict.fromkeys(op.state_extra, rng)
        self.generators[slot][number] = rng
        step: Step = op.make_step(self.signals[slot], self._dt, rng)
        return step


def _is_fixed_signal(op: Operator) -> bool:
    """Whether `op` plays one of Nengo's processes that is the same in every trial."""
    if type(op) is not SimProcess or op.mode != "set" or op.output.is_view:
        return False
    kind = type(op.process)
    return kind in (Piecewise, PresentInput) or (
        kind is WhiteSignal and op.process.seed is not None
    )


def _function_step(op: SimPyFunc, function: Callable[..., Any], signals: Signals) -> Step:
    """What Nengo's step does for a node's function, with a cheaper check of the result."""
    t, x, output = (
        None if signal is None else signals[signal] for signal in (op.t, op.x, op.output)
    )
    flat = None if output is None else output.reshape(-1)

    def step() -> None:
        if t is None:
            result = function() if x is None else function(x.copy())
        else:
            result = function(t.item()) if x is None else function(t.item(), x.copy())
        if output is None or flat is None:
            return
        try:
            if isinstance(result, str):
                raise TypeError("NumPy would read a number from the text")
            output[...] = result  # None becomes NaN
        except (TypeError, ValueError) as error:
            raise SimulationError(
                f"Function {function_name(op.fn)!r} returned a value {result!r} of invalid type "
                f"{type(result)!r}"
            ) from error
        if not math.isfinite(flat.dot(flat)) and not np.isfinite(flat).all():
            raise SimulationError(f"Function {function_name(op.fn)!r} returned non-finite value")

    return step
