"""Sorting a model's operators into those that kernels run and those left to Python."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from nengo.builder import Model, Operator, Signal
from nengo.builder.learning_rules import SimOja
from nengo.builder.neurons import SimNeurons
from nengo.builder.operator import Copy, SimPyFunc, TimeUpdate
from nengo.builder.probe import SimProbe
from nengo.builder.processes import SimProcess
from nengo.dists import Gaussian
from nengo.processes import BrownNoise, FilteredNoise, WhiteNoise
from nengo.utils.simulator import operator_dependency_graph

from ..kernels.tables import Code
from .draft import At, Draft, HostCall, Instruction, padded, view_elements
from .graph import Elements, Role
from .learning import RULES, lower_rule
from .linear import Filters, is_linear, is_linear_filter, lower_linear
from .neuron_models import COMPILED_TYPES
from .populations import Populations

_NOISE_PART = 2048  # values in one instruction


def _forgets(op: Operator) -> bool:
    """Whether it is Oja's rule on a constant input, which is how weights are made to decay."""
    return type(op) is SimOja and op.pre_filtered.readonly


class Lowering:
    """Fills a draft from a built model.

    Any operator can run in Python on real memory. Kernels take only what they know to be safe:
    an operator of exactly Nengo's class, writing signals that no Python operator writes.
    """

    def __init__(self, model: Model, fed: Iterable[Signal]) -> None:
        self.draft = draft = Draft(model)
        self._probed = {model.sig[probe]["in"].base for probe in model.probes}
        for signal in fed:
            draft.store(signal)
        self._operators = list(_normalised(model.operators, draft))
        #: A probe counts as a reader, and is listed as None.
        self._readers: dict[Signal, list[Any]] = {base: [None] for base in self._probed}
        for op in self._operators:
            for signal in op.reads:
                self._readers.setdefault(signal.base, []).append(op)
            for signal in op.sets + op.incs + op.updates:
                draft.writers.setdefault(signal.base, []).append(op)
        self._rules = self._find_rules()
        self._compiled = self._find_compiled()
        self._filters = Filters(draft)
        self._streams = 0
        # Nengo seeds its source nodes' processes first, in this order, from the simulator's seed.
        sources = (op for op in model.operators if type(op) is SimProcess and op.input is None)
        unseeded = (op for op in sources if op.mode == "set" and op.process.seed is None)
        self._turns = {op: turn for turn, op in enumerate(unseeded)}
        self._noises: dict[tuple[int, int], range] = {}
        #: Elements for the value that an updated signal has at the end of the step.
        self._updated: dict[Signal, range] = {}
        self.populations = Populations(draft, self._readers, self._compiled)
        self._lower()

    def _private(self, op: Operator, signals: Iterable[Signal]) -> bool:
        """Whether `op` is the only writer of these signals, and writes them whole."""
        return all(self.draft.writers.get(signal) == [op] for signal in signals)

    def _find_rules(self) -> dict[Operator, Operator]:
        """Learning rules whose change nobody looks at, each with the operator that applies it."""
        rules = {}
        for op in self._operators:
            if type(op) in RULES and self._private(op, [op.delta]):
                apply, *others = self._readers.get(op.delta, [None])
                if type(apply) is Copy and not others and apply.inc and apply.dst.ndim == 2:
                    rules[op] = apply
        # Oja and Voja read the weights, so they must not see another rule's change first. A rule
        # that only forgets can share its weights, as it is put before the others.
        plain = {apply for op, apply in rules.items() if apply.dst not in op.reads or _forgets(op)}
        return {
            op: apply
            for op, apply in rules.items()
            if self._private(apply, [apply.dst])
            or plain.issuperset(self.draft.writers.get(apply.dst, [None]))
        }

    def _has_kernel(self, op: Operator) -> bool:
        if type(op) is SimNeurons:
            flat = all(signal.shape == (op.J.size,) for signal in op.sets)
            return flat and self._private(op, op.sets)
        if type(op) is SimProcess:
            states = op.state.values()
            known = is_linear_filter(op.process) or _is_gaussian(op)
            hidden = not any(signal in self._readers for signal in states)
            return known and hidden and self._private(op, [op.output, *states])
        return False

    def _find_compiled(self) -> set[Operator]:
        draft = self.draft
        applied = set(self._rules.values())
        linear = {op for op in self._operators if is_linear(op, draft)} - applied
        for base, writers in draft.writers.items():
            if not linear.isdisjoint(writers):
                # What is not set afresh in each step accumulates, and so needs memory.
                fresh = sum(signal.size for op in writers for signal in op.sets) == base.size
                if not (fresh and linear.issuperset(writers)):
                    linear.difference_update(writers)
        others = {op for op in self._operators if self._has_kernel(op)}
        return linear | others | applied | set(self._rules)

    def _lower(self) -> None:
        draft = self.draft
        hosted = [op for op in self._operators if op not in self._compiled]
        for op in hosted:
            for signal in op.sets + op.incs + op.updates:
                base = signal.base
                draft.store(base)
                readers = self._readers.get(base, ())
                if base.dtype.kind != "f" and all(r and r not in self._compiled for r in readers):
                    draft.native.add(base)
            draft.snapshots.update({signal.base: None for signal in op.updates})
        for apply in self._rules.values():
            draft.store(apply.dst)
            draft.shares_weights |= apply.dst in draft.learned
            draft.learned.add(apply.dst)
        for op in self._operators:
            if type(op) is SimNeurons and op in self._compiled:
                if type(op.neurons) in COMPILED_TYPES:
                    self.populations.add(op)
                else:
                    self.populations.add_host(op)
        done = self.populations.absorbed | set(self._rules.values())
        # Saved states depend on this order.
        for op in sorted(self._operators, key=lambda op: not _forgets(op)):
            if op not in self._compiled or op in done or type(op) is SimNeurons:
                continue
            if type(op) is SimProcess:
                self._lower_process(op)
            elif op in self._rules:
                lower_rule(op, self._rules[op].dst, draft)
            else:
                lower_linear(op, draft)
        self.add_host_calls(hosted)

    def _next_stream(self, op: Operator) -> int:
        """Random streams are named by a process's own seed if it has one, else counted."""
        seed = op.process.seed if isinstance(op, SimProcess) else None
        if seed is None:
            self._streams += 1
        return -self._streams if seed is None else int(seed)

    def _lower_process(self, op: SimProcess) -> None:
        draft, graph, process = self.draft, self.draft.graph, op.process
        output = draft.elements(op.output)
        if is_linear_filter(process):
            old, new = (output, None) if op.mode == "update" else (None, output)
            if op.mode == "update" and op.output in self._probed:
                new = self._updated[op.output] = graph.add(len(output))
            self._filters.lower(process, draft.read(op.input), old, new)
            return
        size, stream = len(output), self._next_stream(op)
        if (stream, size) not in self._noises:
            self._noises[stream, size] = self._standard_noise(op, stream, size)
        normal = self._noises[stream, size]
        white = output if type(process) is WhiteNoise else graph.add(size)
        scale = draft.dt**-0.5 if process.scale else 1.0
        graph.link(white, normal, float(scale * process.dist.std))
        draft.add_constant(white, float(scale * process.dist.mean))
        if white is not output:
            self._filters.lower(process.synapse, white, None, output)

    def _standard_noise(self, op: SimProcess, stream: int, size: int) -> range:
        draft, turn = self.draft, self._turns.get(op)
        standard = Signal(shape=padded(size), name="noise")
        normal = draft.store(standard)
        # Outside a batch, a node or a seeded process gives the numbers that it gives in Nengo.
        as_nengo = turn is not None or op.process.seed is not None
        for first in range(0, size, _NOISE_PART):
            part = normal[first : first + _NOISE_PART]
            operands = (At(part.start), len(part), stream, first, as_nengo)
            draft.instructions.append(
                Instruction(code=Code.NOISE, operands=operands, cost=len(part))
            )
            draft.need_scratch(2 * len(part))
        if as_nengo:
            twin = SimProcess(
                WhiteNoise(scale=False, seed=op.process.seed), None, standard[:size], op.t
            )
            draft.host_calls.append(
                HostCall(writes=[normal], operator=twin, turn=turn, plain_only=True)
            )
        return normal[:size]

    def add_host_calls(self, operators: list[Operator]) -> None:
        draft, calls = self.draft, {}
        for op in operators:
            reads = [self._in_memory(s) for s in op.reads if not draft.is_constant(s)]
            reads += filter(None, (draft.snapshots[signal.base] for signal in op.updates))
            writes = [draft.elements(signal) for signal in op.sets + op.incs]
            stream = 0 if type(op) is SimPyFunc else self._next_stream(op)
            calls[op] = HostCall(
                reads=reads, writes=writes, operator=op, stream=stream, turn=self._turns.get(op)
            )
        for op, followers in operator_dependency_graph(operators).items():
            for follower in followers:
                calls[follower].after.append(calls[op])
        draft.host_calls += calls.values()

    def _in_memory(self, signal: Signal) -> Elements:
        elements, base = self.draft.elements(signal), signal.base
        if base not in self.draft.stored:
            self.draft.graph.assign(self.draft.bases[base], Role.PINNED)
        return elements

    def probed(self, signal: Signal) -> Elements:
        """Elements in memory that hold `signal` once the step is over."""
        draft, base = self.draft, signal.base
        if base in draft.stored:
            return draft.elements(signal)
        if base in self._updated:
            return draft.pinned_copy(view_elements(self._updated[base], signal))
        return draft.pinned_copy(draft.elements(signal))


def _is_gaussian(op: SimProcess) -> bool:
    process = op.process
    filtered = type(process) in (FilteredNoise, BrownNoise) and is_linear_filter(process.synapse)
    plain = op.mode == "set" and op.input is None and op.output.ndim == 1
    return plain and (filtered or type(process) is WhiteNoise) and type(process.dist) is Gaussian


def _normalised(operators: list[Operator], draft: Draft) -> Iterable[Operator]:
    """The operators that have work to do, with no process adding to a signal in place."""
    for op in operators:
        kind = type(op)
        if kind is TimeUpdate and op.step in draft.stored:
            continue
        if kind is SimProbe or not hasattr(op, "make_step"):
            continue
        if kind in (SimPyFunc, SimProcess) and op.output in draft.stored:
            continue  # a fed node
        if kind is SimProcess and op.mode == "inc":
            own = Signal(np.zeros(op.output.shape), name=f"{op.tag}.out")
            yield SimProcess(op.process, op.input, own, op.t, state=op.state, tag=op.tag)
            yield Copy(own, op.output, inc=True)
        else:
            yield op
