"""A simulated subject: one build of a model, which takes any number of trials."""

import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from cogvsa.backends.machine import Machine, Readings, Request
from cogvsa.backends.recording import Recording
from cogvsa.backends.steps import TICK, Senses, Step, Trial
from cogvsa.compiler import lower
from cogvsa.compiler.lesions import Lesions, checked_lesions
from cogvsa.errors import CogvsaError, InvalidValueError, MismatchError, UnknownNameError
from cogvsa.language import Model
from cogvsa.language.model import RULES
from cogvsa.language.space import Array
from cogvsa.seeds import derive_seed
from cogvsa.vectors.checks import check_count

if TYPE_CHECKING:
    from cogvsa.backends.loihi import Layout
    from cogvsa.backends.loihi.machine import Emulated

#: Each is imported on use, so that one backend does not pay for another's start-up.
_MACHINES = {
    "spiking": "spiking.Spiking",
    "ideal": "ideal.Ideal",
    "nengo": "spiking.Reference",
    "loihi": "loihi.machine.Emulated",
    "loihi-chip": "loihi.machine.Physical",
}
#: The names that ``backend`` takes.
BACKENDS = tuple(_MACHINES)
#: The most ticks in one call to a backend, which bounds the samples that it holds.
_STRETCH = 200
#: By default, spikes are recorded from about this many neurons of each part.
_RASTER = 48


class SaturationWarning(UserWarning):
    """A part was driven past the range that its neurons are scaled for."""


class Subject:
    """One build of `model`.

    Parameters
    ----------
    backend
        ``"spiking"`` (cogvsa's engine), ``"ideal"`` (no neurons), ``"nengo"``, ``"loihi"``
        (nengo-loihi's emulator) or ``"loihi-chip"``.
    seed
        Draws the neurons, and the noise of each trial.
    watch
        The parts to record; all by default. Rule firings are always recorded.
    spikes
        Also record the spikes of up to 48 of each watched part's neurons, or of this many.
    threads
        The most cores for the engine to use; all by default.
    lesions
        For some parts, or for ``"all"``, the share of their neurons to silence, or a `Lesion`.

    Attributes
    ----------
    neurons
        How many it has or, on ``ideal``, stands for.
    saturated
        The parts that have been driven past their range so far. Each is also warned of once.
    layout
        On Loihi, its cores and chips and every signal that passes through the host; else None.
    """

    def __init__(
        self,
        model: Model,
        backend: str = "spiking",
        seed: int = 0,
        *,
        watch: Iterable[str] | None = None,
        spikes: bool | int = False,
        threads: int | None = None,
        lesions: Lesions | None = None,
    ) -> None:
        if backend not in BACKENDS:
            raise UnknownNameError.among("backend", backend, BACKENDS)
        check_count("A subject's seed", seed, least=0)
        sampled = _RASTER * spikes if isinstance(spikes, bool) else spikes
        check_count("The number of neurons whose spikes are recorded", sampled, least=0)
        lowering = lower(model)
        graph = lowering.graph
        names = list(model.parts if watch is None else [watch] if isinstance(watch, str) else watch)
        for name in names:
            if name not in graph.outputs:
                raise UnknownNameError.among("part", name, graph.outputs)
        watched = list(dict.fromkeys(names + [RULES] * bool(model.rules)))
        self.model, self.backend, self.seed = model, backend, seed
        self.neurons = sum(population.neurons for population in graph.populations)
        self.saturated: list[str] = []
        self._request = Request(
            graph, seed, watched, sampled, threads, checked_lesions(graph, lesions)
        )
        self._gauged = self._request.gauged
        self._limits = np.array([units.limit for units in self._gauged])
        self._senses = Senses(model, lowering.ranges)
        strengths = {name: lowering.ranges.strength(part) for name, part in model.parts.items()}
        self._blank = Recording(model, np.zeros(0), {}, strengths)
        self._machine: Machine | None = None
        self._trials_run = 0
        self.layout: Layout | None = None
        if backend.startswith("loihi"):
            # This loads nothing yet, and refuses at once a model that the chip cannot hold.
            self._machine = self._build()
            self.layout = cast("Emulated", self._machine).layout

    def __repr__(self) -> str:
        return f"<Subject on {self.backend}: {self.neurons:,} neurons, seed {self.seed}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        """Free the build. Another run would make the same one again."""
        if machine := getattr(self, "_machine", None):
            machine.close()
        self._machine = None

    def run(
        self,
        trials: Iterable[Trial],
        seeds: Sequence[int] | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> list[Recording]:
        """Run trials, each from rest, many at a time. The first call builds the neurons.

        Parameters
        ----------
        trials
            Each is a list of `Step`, or a generator of them. A generator is sent the `Recording`
            of each step, so it can play a world that the model acts on.
        seeds
            One for each trial's noise. A trial's result does not depend on the others.
        progress
            Called with the number of trials that have just finished.
        """
        runs = [_Run(trial, self._blank, self._senses) for trial in trials]
        if seeds is None:
            seeds = [
                derive_seed(self.seed, "trial", self._trials_run + i) for i in range(len(runs))
            ]
        if len(seeds) != len(runs):
            raise MismatchError(f"{len(runs)} trials need as many seeds, not {len(seeds)}.")
        self._trials_run += len(runs)
        if self._machine is None:
            self._machine = self._build()
        size = self._machine.batch
        for first in range(0, len(runs), size):
            self._machine.start(seeds[first : first + size])
            self._run_batch(self._machine, runs[first : first + size], progress)
        return [run.recording for run in runs]

    def _build(self) -> Machine:
        module, name = _MACHINES[self.backend].rsplit(".", 1)
        machine: Machine = getattr(import_module(f"cogvsa.backends.{module}"), name)(self._request)
        return machine

    def _run_batch(
        self, machine: Machine, runs: list["_Run"], progress: Callable[[int], object] | None
    ) -> None:
        ports = self._request.graph.inputs
        while runs:
            inputs = {name: np.zeros((len(runs), port.size)) for name, port in ports.items()}
            for i, run in enumerate(runs):
                for name, vector in run.shown.items():
                    inputs[name][i] = vector
            ticks = min(_STRETCH, *(run.left for run in runs))
            readings = machine.advance(ticks, inputs)
            self._check_saturation(readings.peaks)
            going = [i for i, run in enumerate(runs) if run.take(readings, i, ticks)]
            if len(going) < len(runs):
                if progress:
                    progress(len(runs) - len(going))
                if going:
                    machine.keep(going)
                runs = [runs[i] for i in going]

    def _check_saturation(self, peaks: Array) -> None:
        for i in np.flatnonzero(peaks > self._limits):
            part = self._gauged[i].part
            if part not in self.saturated:
                self.saturated.append(part)
                message = (
                    f"The part {part!r} saturates: its neurons were driven past their range. "
                    "Declare a greater load, length or range for it or for what feeds it. "
                    "For a memory that is meant to saturate, give saturates=True."
                )
                warnings.warn(message, SaturationWarning, stacklevel=4)


class _Run:
    """One trial in progress."""

    def __init__(self, trial: Trial, blank: Recording, senses: Senses) -> None:
        self._blank, self._senses = blank, senses
        if isinstance(trial, Step) or not isinstance(trial, Iterable):
            raise MismatchError(
                f"A trial is a list of Steps or a generator of them, not {trial!r:.60}. "
                "Subject.run takes a list of such trials."
            )
        if not isinstance(trial, Generator):
            steps = list(trial)
            for step in steps:
                senses.vectors(step)
            trial = (step for step in steps)
        self._world: Generator[Step, Any, Any] = trial
        self._stretches: list[tuple[dict[str, Array], dict[str, Array]]] = []
        self._ticks = 0
        first = next(self._world, None)
        if first is None:
            raise InvalidValueError("A trial has no steps. A generator can be run only once.")
        self._begin(first)

    def _begin(self, step: Step) -> None:
        try:
            self.shown = self._senses.vectors(step)
        except CogvsaError as error:
            # Raised inside the trial, so that the traceback has the line that yielded the step.
            with suppress(StopIteration):
                self._world.throw(error)
            raise
        self.left = step.ticks
        self._step_began = self._ticks, len(self._stretches)

    def take(self, readings: Readings, row: int, ticks: int) -> bool:
        """Note this trial's share of `readings`, and say whether the trial goes on."""
        values = {name: array[row] for name, array in readings.values.items()}
        self._stretches.append(
            (values, {name: array[row] for name, array in readings.spikes.items()})
        )
        self._ticks += ticks
        self.left -= ticks
        if not self.left:
            try:
                step = self._world.send(self._since(*self._step_began))
            except StopIteration as end:
                self.recording = self._since(0, 0, end.value)
                self._stretches.clear()
                return False
            self._begin(step)
        return True

    def _since(self, tick: int, stretch: int, result: Any = None) -> Recording:
        values, spikes = (
            {name: np.concatenate([each[name] for each in kind]) for name in kind[0]}
            for kind in zip(*self._stretches[stretch:], strict=True)
        )
        t = np.arange(tick + 1, self._ticks + 1) * TICK
        return replace(self._blank, t=t, values=values, rasters=spikes, result=result)


def simulate(
    model: Model, trial: Trial, backend: str = "spiking", seed: int = 0, **options: Any
) -> Recording:
    """Build `model` and run one trial; `options` are those of `Subject`."""
    with Subject(model, backend, seed, **options) as subject:
        return subject.run([trial])[0]
