"""The time loop, and how threads share it.

There is no barrier. The leading thread posts a job of several chunks, and every thread claims
chunks until none is left. A helper that is asleep or has lost its core claims nothing and so
delays nobody, which keeps an oversubscribed machine running at about its single-thread speed.
"""

from .linear import banded, dense, learn, lowpass, product, scatter, sparse
from .machine import (
    Pointer,
    atomic_add,
    atomic_max,
    atomic_read,
    atomic_swap,
    doubles_at,
    foreign,
    inlined,
    ints_at,
    kernel,
    shifted,
    singles_at,
    words_at,
)
from .neurons import block, wide
from .noise import gaussian
from .tables import DISMISSED, INSTRUCTION_SIZE, LINE, MAX_CHUNKS, STEP, TIME, Code, Frame

_SPINS = 4096  # polls, a microsecond or two in all, between offers of the core to someone else
_PATIENCE = 256  # such offers before an idle helper goes to sleep

_call = foreign(0)


@inlined
def _clock(frame: Pointer, values: Pointer, trial: int, step: int, dt: float) -> None:
    values[STEP], values[TIME] = step, step * dt
    width = frame[Frame.TAPE_WIDTH.value]
    row = trial * frame[Frame.TAPE_STEPS.value] + step - frame[Frame.TAPE_START.value]
    tape, targets = doubles_at(frame[Frame.TAPE.value]), words_at(frame[Frame.TAPE_TARGETS.value])
    for i in range(width):
        values[targets[i]] = tape[row * width + i]


@kernel
def _record(op: Pointer, frame: Pointer, values: Pointer, trial: int, step: int) -> None:
    period = doubles_at(frame[Frame.COEFFICIENTS.value])[op[3]]
    samples = step
    if period > 1.0:
        samples = int(step // period)
        if samples == int((step - 1) // period):
            return
    recorder, size = shifted(words_at(frame[Frame.RECORDERS.value]), 3 * op[4]), op[2]
    row = shifted(doubles_at(recorder[0]), (trial * recorder[1] + samples - recorder[2] - 1) * size)
    sources = shifted(ints_at(frame[Frame.INDICES.value]), op[1])
    for i in range(size):
        row[i] = values[sources[i]]


@kernel
def _execute(frame: Pointer, thread: int, chunk_index: int, first_step: int, steps: int) -> None:
    """Run a chunk. Trials are the innermost loop, so that they find the weights in the cache."""
    chunk = shifted(words_at(frame[Frame.CHUNKS.value]), 4 * chunk_index)
    instructions = words_at(frame[Frame.INSTRUCTIONS.value])
    weights = singles_at(frame[Frame.WEIGHTS.value])
    coefficients = doubles_at(frame[Frame.COEFFICIENTS.value])
    indices, slots = ints_at(frame[Frame.INDICES.value]), words_at(frame[Frame.SLOTS.value])
    all_values, values_size = doubles_at(frame[Frame.VALUES.value]), frame[Frame.VALUES_SIZE.value]
    all_cells, cells_size = singles_at(frame[Frame.CELLS.value]), frame[Frame.CELLS_SIZE.value]
    own = frame[Frame.SCRATCH.value] + 4 * thread * frame[Frame.SCRATCH_SIZE.value]
    scratch = singles_at(own)
    for step in range(first_step, first_step + steps):
        for index in range(chunk[0], chunk[1]):
            op = shifted(instructions, index * INSTRUCTION_SIZE)
            code = op[0]
            for trial in range(chunk[2], chunk[3]):
                values = shifted(all_values, slots[trial] * values_size)
                cells = shifted(all_cells, slots[trial] * cells_size)
                if code == Code.BLOCK:
                    block(op, values, cells, weights, scratch)
                elif code == Code.SPARSE or code == Code.BAND:
                    if code == Code.BAND:
                        finite = banded(op, values, coefficients, indices)
                    else:
                        finite = sparse(op, values, coefficients, indices)
                    if not finite:
                        frame[Frame.FAULT.value] = frame[Frame.FAULT.value] or step
                elif code == Code.WIDE:
                    wide(op, values, cells, weights, scratch, ints_at(own))
                elif code == Code.DENSE:
                    dense(op, values, weights, scratch)
                elif code == Code.FILTER:
                    lowpass(op, values, coefficients)
                elif code == Code.SCATTER:
                    scatter(op, values, coefficients, indices)
                elif code == Code.PRODUCT:
                    product(op, values)
                elif code == Code.LEARN:
                    learn(op, values, coefficients)
                elif code == Code.RECORD:
                    _record(op, frame, values, trial, step)
                elif code == Code.NOISE:
                    if frame[Frame.BATCHED.value] or not op[5]:
                        gaussian(op, values, scratch, step)
                else:
                    _clock(frame, values, trial, step, coefficients[op[1]])


@kernel
def _take_part(frame: Pointer, thread: int, ticket: int) -> None:
    """Claim this thread's usual chunks, whose data its cache holds, then others' from the end."""
    chunks, threads = ticket & MAX_CHUNKS, frame[Frame.THREADS.value]
    first, end = thread * chunks // threads, (thread + 1) * chunks // threads
    finished = 0
    for turn in range(chunks):
        chunk = first + turn if first + turn < end else (end - 1 - turn) % chunks
        claim = Frame.CLAIMS.value + chunk * LINE
        # A job cannot end before each chunk is claimed, so a stale ticket wins nothing.
        if atomic_read(frame, claim) < ticket and atomic_max(frame, claim, ticket) < ticket:
            step, steps = frame[Frame.JOB_STEP.value], frame[Frame.JOB_STEPS.value]
            _execute(frame, thread, frame[Frame.JOB_CHUNK.value] + chunk, step, steps)
            finished += 1
        elif first + turn >= end and threads == 2:
            break  # the two have met
    if finished:
        atomic_add(frame, Frame.DONE.value, finished)


@kernel
def _lead(frame: Pointer, thread: int) -> int:
    """Step until the stop or until a Python stage is due; return that stage, or -1."""
    jobs, n_jobs = words_at(frame[Frame.JOBS.value]), frame[Frame.N_JOBS.value]
    while frame[Frame.COMPLETED.value] < frame[Frame.STOP.value]:
        step = frame[Frame.COMPLETED.value] + 1
        steps = frame[Frame.STOP.value] - step + 1 if n_jobs == 1 else 1
        while frame[Frame.CURSOR.value] < n_jobs:
            job = shifted(jobs, 3 * frame[Frame.CURSOR.value])
            frame[Frame.CURSOR.value] += 1
            chunks = job[1]
            if chunks == 1:
                _execute(frame, thread, job[0], step, steps)
            elif chunks:
                frame[Frame.JOB_CHUNK.value], frame[Frame.DONE.value] = job[0], 0
                frame[Frame.JOB_STEP.value], frame[Frame.JOB_STEPS.value] = step, steps
                ticket = (frame[Frame.TICKET.value] | MAX_CHUNKS) + 1 + chunks
                atomic_swap(frame, Frame.TICKET.value, ticket)
                _take_part(frame, thread, ticket)
                polls = 0
                while atomic_read(frame, Frame.DONE.value) < chunks:
                    polls += 1
                    if polls % (16 * _SPINS) == 0:
                        _call(frame[Frame.YIELD.value])
            if job[2] >= 0:
                return int(job[2])
        frame[Frame.CURSOR.value] = 0
        frame[Frame.COMPLETED.value] += steps
    return -1


@kernel
def work(address: int, thread: int) -> int:
    """Lead as thread 0. Any other thread helps, and returns when it has been idle for a while."""
    frame = words_at(address)
    if thread == 0:
        return _lead(frame, thread)
    seen = polls = 0
    while polls < _SPINS * _PATIENCE:
        ticket = atomic_read(frame, Frame.TICKET.value)
        if ticket == DISMISSED:
            break
        if ticket != seen:
            _take_part(frame, thread, ticket)
            seen, polls = ticket, 0
        polls += 1
        if polls % _SPINS == 0:
            _call(frame[Frame.YIELD.value])
    return -1
