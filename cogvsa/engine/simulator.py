"""The simulator: Nengo's interface, plus batches of trials, fed inputs and saved states."""

import functools
import hashlib
import operator
import threading
import warnings
from collections.abc import Iterable, Mapping, Sequence
from types import EllipsisType
from typing import Any, Self

import joblib
import nengo
import numpy as np
from nengo.builder import Model, Operator
from nengo.exceptions import ReadonlyError, SimulationError, SimulatorClosed, ValidationError
from nengo.utils.graphs import toposort
from nengo.utils.simulator import operator_dependency_graph
from numpy.typing import ArrayLike

from ..errors import InvalidValueError, MismatchError
from ..seeds import derive_seed
from .batch import Batch
from .building import build_model, quiet_machine
from .feeding import apply_feed, check_inputs
from .host import Signals, check_batch
from .kernels.tables import SEED, Frame
from .plan import make_plan
from .plan.graph import Array
from .progress import reporting
from .recording import Recording, SimulationData, require_memory
from .state import GENERATOR_SIZE, State, pack_generator, unpack_generator
from .team import Team

Feed = Mapping[nengo.Node, ArrayLike]


class Simulator:
    """A fast replacement for `nengo.Simulator`.

    Parameters
    ----------
    network, dt, seed, model, progress_bar
        As in Nengo.
    optimize
        Accepted for Nengo's sake; the engine always optimises.
    trials
        Number of independent trials that run on the one build. `data[probe]` then has shape
        (trials, samples, size). None is a plain run, with Nengo's shapes.
    threads
        Most threads to use; by default one for each available core, up to eight. Results do not
        depend on it.
    inputs
        Nodes without input whose output is replaced by what `run` and `run_steps` are fed.

    Attributes
    ----------
    data
        Samples by probe, and built parameters by ensemble and connection.
    trials
        Number of trials that are running, or None in a plain run.
    """

    def __init__(
        self,
        network: nengo.Network | None,
        dt: float = 0.001,
        seed: int | None = None,
        model: Model | None = None,
        progress_bar: Any = True,
        optimize: bool = True,
        *,
        trials: int | None = None,
        threads: int | None = None,
        inputs: Iterable[nengo.Node] = (),
    ) -> None:
        self.closed = True
        if network is not None and not isinstance(network, nengo.Network):
            raise MismatchError(
                f"Simulator takes a nengo.Network, not {type(network).__name__}. "
                "For a cogvsa.Model, give it cogvsa.compile(model), or use cogvsa.simulate."
            )
        self.progress_bar, self.optimize = progress_bar, optimize
        self.trials = None if trials is None else _positive("trials", trials)
        self.threads = (
            min(joblib.cpu_count(), 8) if threads is None else _positive("threads", threads)
        )
        if model is None and not 0 < dt < np.inf:
            raise InvalidValueError(f"dt must be a positive number of seconds, not {dt!r}.")
        inputs = list(inputs)
        check_inputs(inputs, network if network is not None or model is None else model.toplevel)
        with quiet_machine():
            self.model = build_model(network, dt, model, progress_bar, self.threads)
            fed = [self.model.sig[node]["out"] for node in inputs]
            self._plan = make_plan(self.model, fed)
        self._inputs = {n: self._plan.addresses[s] for n, s in zip(inputs, fed, strict=True)}
        self._team, self._recording = Team(self.threads), Recording(self._plan.channels)
        self._clock = self._team.frame[Frame.COMPLETED : Frame.COMPLETED + 1]
        self.data = SimulationData(self.model.params, self._recording, self._clock)
        if seed is None and network is not None and network.seed is not None:
            seed = network.seed + 1
        # Like Nengo, follow NumPy's global generator when nothing gives a seed.
        self.seed = int(np.random.randint(2**31 - 1)) if seed is None else seed  # noqa: NPY002
        self._batch: Batch | None = None
        self._start(self.seed, self.trials, None)
        self.closed = False

    def __enter__(self) -> Self:
        if self.closed:
            raise SimulatorClosed("Cannot re-open after simulator is closed")
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        if not self.closed:
            message = f"Simulator of {self.model} was deallocated while open. Call its close()."
            warnings.warn(message, ResourceWarning, stacklevel=1)

    def __getstate__(self) -> dict[str, Any]:
        options = {
            name: getattr(self, name)
            for name in ("model", "seed", "progress_bar", "optimize", "trials", "threads")
        }
        return {
            "options": options | {"inputs": list(self._inputs)},
            "seeds": self._seeds,
            "state": None if self.closed else self.save_state(),
            "samples": (self._recording.samples(self.n_steps), self.n_steps),
        }

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        Simulator.__init__(self, None, **pickled["options"])
        if pickled["state"] is None:
            self._recording.load(*pickled["samples"])
            self._clock[0] = pickled["samples"][1]
            self.close()
        else:
            self._start(self.seed, self.trials, pickled["seeds"])
            self.restore_state(pickled["state"])

    @property
    def dt(self) -> float:
        """Length of a step in seconds."""
        return float(self.model.dt)

    @dt.setter
    def dt(self, _: float) -> None:
        raise ReadonlyError(attr="dt", obj=self)

    @property
    def n_steps(self) -> int:
        """Steps taken since the last reset."""
        return int(self._clock.item())

    @property
    def time(self) -> float:
        """Seconds simulated since the last reset."""
        return self.n_steps * self.dt

    @property
    def signals(self) -> Signals:
        """The first trial's learned weights, neuron states and signals of Python operators."""
        if self._batch is None:
            raise SimulatorClosed("A closed simulator has no signals.")
        signals: Signals = self._batch.host.signals[self._batch.slots[0]]
        return signals

    @functools.cached_property
    def step_order(self) -> list[Operator]:
        """The model's operators in an order that gives the results of a step."""
        return list(toposort(operator_dependency_graph(self.model.operators)))

    def close(self) -> None:
        """Release the threads and the trials' state. `data` stays readable."""
        if self._batch is not None:
            self._running("close")
        self.closed, self._batch = True, None
        self._team.dismiss()

    def reset(
        self,
        seed: int | None = None,
        *,
        trials: int | EllipsisType | None = ...,
        trial_seeds: Sequence[int] | Array | None = None,
    ) -> None:
        """Return to time zero, without building again. Fed inputs return to zero.

        Parameters
        ----------
        seed
            A new seed for the processes.
        trials
            A new number of trials, or None for a plain run. By default it is the number of
            `trial_seeds`, or else the number that the last reset started.
        trial_seeds
            Seeds each trial's processes. A trial's result depends on its seed and its inputs, and
            not on the batch around it. By default they derive from `seed` and the trial's number.
        """
        self._running("reset")
        if isinstance(trials, EllipsisType):
            trials = self._started if trial_seeds is None else len(trial_seeds)
        if trials is not None:
            trials = _positive("trials", trials)
        seeds = None if trial_seeds is None else _seeds(trial_seeds, trials or 1)
        self._start(self.seed if seed is None else seed, trials, seeds)

    def _start(self, seed: int, trials: int | None, seeds: list[int] | None) -> None:
        size = (trials or 1) * (self._plan.values.nbytes + self._plan.cells.nbytes)
        require_memory(size, f"The state of {trials or 1:,} trials", "Run fewer trials at a time.")
        if seeds is None:
            seeds = [seed] if trials is None else [derive_seed(seed, i) for i in range(trials)]
        if trials is not None:
            check_batch(self._plan)
        batched = trials is not None
        self._batch = Batch(self._plan, self.dt, seeds, batched, self._team, self._recording)
        self.seed, self._seeds, self.data.batched = seed, seeds, batched
        self.trials = self._started = trials

    def _running(self, action: str) -> Batch:
        if self._batch is None:
            raise SimulatorClosed(f"Simulator cannot {action} because it is closed.")
        if self._batch.runner is not None:  # kernels are using the memory
            raise SimulationError(f"Simulator cannot {action} in the middle of a run.")
        return self._batch

    def run(
        self, time_in_seconds: float, progress_bar: Any = None, *, feed: Feed | None = None
    ) -> None:
        """Simulate for this long, rounded to whole steps. See `run_steps` for `feed`."""
        if not 0 <= time_in_seconds < np.inf:
            message = f"Must be positive and finite (got {time_in_seconds:g})"
            raise ValidationError(message, attr="time_in_seconds")
        steps = round(float(time_in_seconds) / self.dt)
        if steps == 0:
            message = f"{time_in_seconds} s is 0 timesteps; the simulator stays at {self.time} s."
            warnings.warn(message, stacklevel=2)
        self.run_steps(steps, progress_bar, feed=feed)

    def run_steps(self, steps: int, progress_bar: Any = None, *, feed: Feed | None = None) -> None:
        """Simulate this many steps.

        Parameters
        ----------
        feed
            Values for nodes among `inputs`. Shape (size,) or (trials, size) is held, and
            (trials, steps, size) changes with each step; a plain run counts as one trial. The
            last value stays until the node is fed again.
        """
        batch, steps = self._running("run"), operator.index(steps)
        if steps < 0:
            raise ValidationError(f"Must be positive (got {steps})", attr="steps")
        tape = apply_feed(feed, self._inputs, batch, steps) if feed else None
        bar = self.progress_bar if progress_bar is None else progress_bar
        if not bar or (bar is True and batch.is_brief(steps)):
            batch.run(steps, tape, None)
        else:
            with reporting(bar, "Simulating", "Simulation", steps) as report:
                batch.run(steps, tape, report)

    def step(self) -> None:
        """Simulate one step."""
        self._running("run").run(1, None, None)

    def trange(self, dt: float | None = None, sample_every: float | None = None) -> Array:
        """The times since the last reset at which a probe with this `sample_every` samples."""
        if dt is not None:
            if sample_every is not None:
                raise ValidationError(
                    "Give `sample_every` only, not `dt` too.", attr="dt", obj=self
                )
            warnings.warn(
                "`dt` is deprecated; use `sample_every`.", DeprecationWarning, stacklevel=2
            )
        interval = dt or sample_every or self.dt
        steps = np.arange(1, self.n_steps + 1)
        return np.asarray(self.dt * steps[steps % (interval / self.dt) < 1])

    def clear_probes(self) -> None:
        """Forget the samples taken so far. A node's function may call this during a run."""
        batch = self._batch
        if batch is not None and batch.runner != threading.get_ident():
            self._running("clear its probes from another thread")
        self._recording.clear(1 if self.trials is None else self.trials, self.n_steps)
        if batch is not None and batch.runner is not None:
            self._recording.reserve(self.n_steps, batch.stop)

    def keep_trials(self, indices: ArrayLike) -> None:
        """Go on with these trials only, given by their present positions or by a mask.

        They are numbered anew in the order given, in `data` and in later feeds.
        """
        batch, chosen = self._running("keep trials"), np.asarray(indices)
        if self.trials is None:
            raise InvalidValueError("keep_trials needs a batch. Give the simulator trials=n.")
        if chosen.dtype == bool and chosen.shape == (self.trials,):
            chosen = np.flatnonzero(chosen)
        whole = chosen.ndim == 1 and (chosen.dtype.kind in "iu" or not chosen.size)
        if not whole or len(set(chosen.tolist()) & set(range(self.trials))) < len(chosen):
            raise InvalidValueError(
                f"keep_trials takes distinct positions from 0 to {self.trials - 1}, or a mask of "
                f"{self.trials} booleans, not {indices!r}."
            )
        chosen, step = chosen.astype(np.int64), self.n_steps
        self._recording.load([taken[chosen] for taken in self._recording.samples(step)], step)
        batch.select(batch.slots[chosen])
        self._seeds, self.trials = [self._seeds[i] for i in chosen], len(chosen)

    @functools.cached_property
    def _digest(self) -> str:
        plan, digest = self._plan, hashlib.sha256()
        for array in (plan.instructions, plan.indices, plan.coefficients, plan.weights, plan.cells):
            digest.update(array.data)
        return digest.hexdigest()

    def save_state(self) -> State:
        """A copy of all that changes: neurons, synapses, learned weights, inputs, noise, samples.

        What a node's Python function keeps for itself is not included.
        """
        batch = self._running("save its state")
        generators = [
            [pack_generator(key, rng) for key, rng in batch.host.generators[slot].items()]
            for slot in batch.slots
        ]
        return State(
            model=self._digest,
            n_steps=self.n_steps,
            values=batch.values[batch.slots],
            cells=batch.cells[batch.slots],
            generators=np.reshape(generators, (len(generators), -1, GENERATOR_SIZE)),
            samples=[taken.copy() for taken in self._recording.samples(self.n_steps)],
        )

    def restore_state(self, state: State) -> None:
        """Go back to a state saved by this simulator, or by another of the same seeded network.

        A batch comes back with the trials that it had. If the state of a single trial is restored
        into a larger batch, all trials go on from it, each with its own noise.
        """
        batch, plan = self._running("restore a state"), self._plan
        saved, trials = len(state.values), len(batch.slots)
        shapes = [array.shape[::2] for array in state.samples]
        if state.model != self._digest or shapes != [(saved, c.width) for c in plan.channels]:
            raise MismatchError(
                "This state was saved from another build. The network, its seed, its probes, dt "
                "and inputs must all be the same."
            )
        if saved != 1 or trials == 1:
            seeds = state.values[:, SEED].astype(np.int64).tolist()
            if seeds != self._seeds:  # a process may have drawn numbers when it was set up
                self._start(self.seed, self.trials if saved == trials else saved, seeds)
                batch, trials = self._running("restore a state"), saved
            for slot, rows in zip(batch.slots, state.generators, strict=True):
                for row in rows:
                    if rng := batch.host.generators[slot].get(int(row[0])):
                        unpack_generator(row, rng)
        batch.values[batch.slots], batch.cells[batch.slots] = state.values, state.cells
        batch.values[batch.slots, SEED] = self._seeds
        self._clock[0] = state.n_steps
        samples = [np.repeat(taken, trials // saved, axis=0) for taken in state.samples]
        self._recording.load(samples, state.n_steps)


def _positive(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < 1:
        raise InvalidValueError(f"{name} must be a whole number of at least 1, not {value!r}.")
    return int(value)


def _seeds(given: Sequence[int] | Array, trials: int) -> list[int]:
    if len(given) != trials:
        raise InvalidValueError(f"{trials} trials need {trials} trial_seeds, not {len(given)}.")
    for seed in given:
        if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**53:
            raise InvalidValueError(f"trial_seeds are whole numbers from 0 to 2**53, not {seed!r}.")
    return [int(seed) for seed in given]
