"""The trials that are running: their memory, their Python steps and the time loop's driver."""

import threading
from collections.abc import Callable

import numpy as np
from nengo.exceptions import SimulationError

from .host import Host
from .kernels import compiled
from .kernels.tables import SEED, Frame
from .plan import Plan
from .plan.draft import aligned_zeros
from .plan.graph import Array
from .recording import Recording
from .team import Team, schedule

_SLICE = 4e7  # nanoseconds of work between returns to Python, where Ctrl-C is noticed


class Batch:
    """Trials of one plan, from their initial state on. A plain run is a batch of one."""

    def __init__(
        self,
        plan: Plan,
        dt: float,
        seeds: list[int],
        batched: bool,
        team: Team,
        recording: Recording,
    ) -> None:
        self._plan, self._dt, self._team, self._recording = plan, dt, team, recording
        self.values = aligned_zeros((len(seeds), len(plan.values)), np.float64)
        self.cells = aligned_zeros((len(seeds), len(plan.cells)), np.float32)
        self.values[:], self.cells[:] = plan.values, plan.cells
        self.values[:, SEED] = seeds
        self.host = Host(plan, dt, self.values, self.cells, seeds, batched)
        self._scratch = aligned_zeros((team.threads, plan.scratch_size), np.float32)
        self._frame = frame = team.frame
        self._address, self._work = frame.ctypes.data, compiled.simulation()
        for word, array in (
            (Frame.INSTRUCTIONS, plan.instructions),
            (Frame.WEIGHTS, plan.weights),
            (Frame.COEFFICIENTS, plan.coefficients),
            (Frame.INDICES, plan.indices),
            (Frame.VALUES, self.values),
            (Frame.CELLS, self.cells),
            (Frame.SCRATCH, self._scratch),
            (Frame.RECORDERS, recording.table),
        ):
            frame[word] = array.ctypes.data
        frame[Frame.VALUES_SIZE], frame[Frame.CELLS_SIZE] = len(plan.values), len(plan.cells)
        frame[Frame.SCRATCH_SIZE], frame[Frame.BATCHED] = plan.scratch_size, batched
        frame[Frame.COMPLETED] = 0
        #: The thread that is in a run, if any, and the step at which that run ends.
        self.runner: int | None = None
        self.stop = 0
        self.select(np.arange(len(seeds)))
        recording.clear(len(seeds), 0)

    def select(self, slots: Array) -> None:
        """From now on, run the trials in these rows of memory, in this order."""
        frame, plan = self._frame, self._plan
        self.slots = np.array(slots, np.int64)
        self._steps = self.host.steps(self.slots.tolist())
        pauses = [bool(steps) for steps in self._steps]
        self._jobs, self._chunks = schedule(plan, pauses, len(slots), self._team.threads)
        frame[Frame.SLOTS], frame[Frame.CHUNKS] = self.slots.ctypes.data, self._chunks.ctypes.data
        frame[Frame.JOBS], frame[Frame.N_JOBS] = self._jobs.ctypes.data, len(self._jobs)
        self._shared, self._pauses = bool(self._jobs[:, 1].max() > 1), any(pauses)
        self._step_cost = (plan.costs.sum() + 50) * max(len(slots), 1)
        self._stride = max(int(_SLICE / (self._step_cost + 3e3 * sum(map(len, self._steps)))), 1)

    def is_brief(self, steps: int) -> bool:
        """Whether so many steps are surely over too soon for a progress bar to matter."""
        return steps <= (min(self._stride, 100) if self._pauses else self._stride)

    def run(
        self, steps: int, tape: tuple[Array, Array] | None, report: Callable[[int], None] | None
    ) -> None:
        """Advance. `tape` holds addresses and, for them, values of shape (trials, steps, width)."""
        frame = self._frame
        step = frame.item(Frame.COMPLETED)
        stop = step + steps
        self._recording.reserve(step, stop)
        frame[Frame.CURSOR] = frame[Frame.FAULT] = frame[Frame.TAPE_WIDTH] = 0
        if tape is not None:
            frame[Frame.TAPE_TARGETS], frame[Frame.TAPE] = tape[0].ctypes.data, tape[1].ctypes.data
            frame[Frame.TAPE_WIDTH], frame[Frame.TAPE_STEPS] = len(tape[0]), steps
            frame[Frame.TAPE_START] = step + 1
        self.runner, self.stop = threading.get_ident(), stop
        try:
            while step < stop:
                count = min(self._stride, stop - step)
                frame[Frame.STOP] = step = step + count
                self._advance(self._shared and count * self._step_cost > 5e4)
                if fault := frame.item(Frame.FAULT):
                    raise SimulationError(
                        f"The simulation met a non-finite value at t = {fault * self._dt:g} s. "
                        "Look for a process that returns NaN or infinity, an unstable loop or "
                        "too high a learning rate."
                    )
                if report is not None:
                    report(count)
        finally:
            self.runner = None

    def _advance(self, helped: bool) -> None:
        work, address, wake = self._work, self._address, self._team.wake
        if helped:
            wake()
        if not self._pauses:
            work(address, 0)
            return
        stages = self._steps
        with np.errstate(invalid="raise", divide="ignore"):  # as under Nengo
            while (stage := work(address, 0)) >= 0:
                for step in stages[stage]:
                    step()
                if helped:
                    wake()
