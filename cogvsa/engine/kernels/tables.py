"""The layout of the tables that plans write and kernels read.

A trial owns `values` (float64: every signal that survived folding) and `cells` (float32: neuron
state). All trials share `weights` (float32), `coefficients` (float64) and `indices` (int32). An
instruction is a row of integers: a code, then offsets into these five and sizes.
"""

from enum import IntEnum

WIDTH = 16  #: float32 lanes in a vector
GROUP = 4  #: sparse rows that are summed side by side
BAND = 8  #: consecutive rows with consecutive sources, summed as one vector
INSTRUCTION_SIZE = 13

# The first of a trial's values.
ONE, STEP, TIME, SEED = range(4)


class Code(IntEnum):
    """Instructions. Each comment lists the operands."""

    CLOCK = 0  # dt
    NOISE = 1  # output, size, stream, first index in the stream, runs in batches only
    LEARN = 2  # rule, matrix, rows, columns, pre, post, third input, parameters
    SPARSE = 3  # indices, coefficients, groups
    DENSE = 4  # weights, input, columns, output, vectors of rows
    PRODUCT = 5  # matrix, input, columns, output, rows
    BLOCK = 6  # model, parameters, weights, cells, rows, input, inputs, output, outputs, prefetch
    WIDE = 7  # as BLOCK up to outputs; current and exported activity (0: none), exported states
    FILTER = 8  # state, drive, size, decays
    RECORD = 9  # indices, size, period, recorder
    BAND = 10  # indices, coefficients, bands
    SCATTER = 11  # indices, coefficients, input, columns, output, rows


class Neuron(IntEnum):
    """Neuron models. Each comment lists the parameters, with times in steps."""

    LIF = 0  # 3 coefficients of the charge, 3 of the time since the spike, -tau_ref
    GENERAL_LIF = 1  # tau_rc, tau_ref, min_voltage, adaptation rate, adaptation by a spike
    LIF_RATE = 2  # tau_rc, tau_ref (both in seconds), unused, adaptation rate, adaptation gain
    RECTIFIED = 3
    SPIKING_RECTIFIED = 4  # dt
    SIGMOID = 5
    TANH = 6


class Rule(IntEnum):
    """Learning rules. Each comment lists the third input, then the parameters."""

    PES = 0  # none; rate
    BCM = 1  # threshold; rate
    OJA = 2  # none; rate, beta
    VOJA = 3  # learning signal; rate, then each row's scale


class Frame(IntEnum):
    """Words of the block through which Python and the threads talk."""

    INSTRUCTIONS = 0
    WEIGHTS = 1
    COEFFICIENTS = 2
    INDICES = 3
    VALUES = 4
    VALUES_SIZE = 5
    CELLS = 6
    CELLS_SIZE = 7
    SLOTS = 8  # for each running trial, its row of values and cells
    SCRATCH = 9
    SCRATCH_SIZE = 10
    JOBS = 11  # rows of: first chunk, chunks, Python stage (-1: none)
    N_JOBS = 12
    CHUNKS = 13  # rows of: first and end instruction, first and end trial
    RECORDERS = 14  # rows of: address, capacity, samples before the first row
    TAPE = 15
    TAPE_TARGETS = 16
    TAPE_WIDTH = 17
    TAPE_STEPS = 18
    TAPE_START = 19
    BATCHED = 20
    THREADS = 21
    YIELD = 22  # address of the system call that gives up the core
    FAULT = 23  # a step that met a value that is not finite
    # Words that change often have cache lines of their own.
    CURSOR = 32
    COMPLETED = 33
    STOP = 34
    TICKET = 48
    JOB_CHUNK = 49
    JOB_STEP = 50
    JOB_STEPS = 51
    DONE = 64
    CLAIMS = 80


LINE = 16  #: words between two claims
DISMISSED = -1  #: the ticket that sends helpers home
MAX_CHUNKS = 255  #: a ticket's low byte counts its job's chunks


PANEL = 2 * WIDTH  #: columns that the decoder solver keeps together
CHUNK = 128  #: evaluation points whose activities it keeps in the cache


class Task(IntEnum):
    """Words that describe one problem to the decoder solver."""

    SOLVED = 0
    MODEL = 1
    NEURONS = 2
    POINTS = 3
    DIMENSIONS = 4
    OUTPUTS = 5
    # The rest are addresses, of float64 except for the model's parameters.
    PARAMETERS = 6
    SCALES = 7  # regularisation, amplitude
    ENCODERS = 8
    BIAS = 9
    EVAL_POINTS = 10
    TARGETS = 11
    RESULTS = 12  # each output's decoders, then each one's mean squared error
