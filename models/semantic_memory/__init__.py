"""Word meanings learned from a corpus: the instance theory, and its prototype rivals."""

from functools import partial

from cogvsa.tasks import Parameter, Theory
from cogvsa.tasks.corpora import Reading

from .instances import InstanceMemory
from .prototypes import Beagle, RandomIndexing

# Nothing here is fitted to people.
_amount = partial(Parameter, free=False)
_count = partial(Parameter, free=False, integer=True)

_INSTANCES = (
    _amount("power", 3, 0.5, 9, "Exponent that turns similarity into activation"),
    _amount("encoding_subtraction", 0, 0, 1, "Weight of the echo taken from each new trace"),
    _amount("retrieval_subtraction", 0, 0, 1, "Weight of the echo's own echo taken from it"),
    _count("repeats", 0, 0, 1, "1 counts a word as often as a sentence has it; 0 counts it once"),
)
_THRESHOLD = "Cosine up to which a trace is silent; 0 for none"
_PROTOTYPES = (
    _amount("context", 1, 0, 1, "Weight of the other words of the sentence"),
    _amount("order", 1, 0, 1, "Weight of the order of the nearby words"),
)
_WINDOW = "Words on each side whose order counts"

theory = Theory(
    "instances",
    "A trace for each sentence, and meaning as their echo, in the form that neurons run",
    parameters=[
        *_INSTANCES,
        _amount("threshold", 0.12, 0, 0.9, _THRESHOLD),
        _count("dimensions", 65536, 0, 2**20, "Of a word's vector; 0 gives each word its own"),
        _count("active", 4, 0, 64, "Elements of a word's vector that are not 0; 0 for all"),
        _count("neurons", 6, 1, 64, "For each trace and each word of a probe"),
    ],
    builders={Reading: InstanceMemory},
)

rivals = (
    Theory(
        "instances-exact",
        "The instance theory as published, without a threshold or neurons",
        parameters=[
            *_INSTANCES,
            _amount("threshold", 0, 0, 0.9, _THRESHOLD),
            _count("dimensions", 0, 0, 2**20, "Of Gaussian word vectors; 0 for one-hot ones"),
        ],
        builders={Reading: InstanceMemory},
    ),
    Theory(
        "beagle",
        "One vector for each word, summed from its contexts and its bound n-grams",
        parameters=[
            *_PROTOTYPES,
            _count("window", 3, 1, 6, _WINDOW),
            _count("dimensions", 1024, 2, 20000, "Of a word's vector"),
        ],
        builders={Reading: Beagle},
    ),
    Theory(
        "random-indexing",
        "One vector for each word, summed from sparse vectors that are permuted for order",
        parameters=[
            *_PROTOTYPES,
            _count("window", 2, 1, 6, _WINDOW),
            _count("dimensions", 2048, 2, 20000, "Of a word's vector"),
            _count("active", 8, 1, 64, "Elements of an index vector that are not 0"),
        ],
        builders={Reading: RandomIndexing},
    ),
)

__all__ = ["Beagle", "InstanceMemory", "RandomIndexing", "rivals", "theory"]
