"""Working memory for lists: items bound to positions, in a primacy store and a recency store."""

from cogvsa.tasks import FreeRecall, NBack, Parameter, RecallSession, SerialRecall, Theory

from . import free, nback, serial

theory = Theory(
    "working-memory",
    "Items bound to positions, held in a primacy store and a recency store",
    (
        Parameter("attention", 0.4858, 0.1, 0.9, "share of attention left after each word"),
        Parameter(
            "displacement", 0.6042, 0, 1, "share of the primacy store lost to full attention"
        ),
        Parameter("retention", 0.828, 0.3, 0.95, "share of the recency store kept at each event"),
        Parameter("recency", 0.7322, 0, 2, "weight of the recency store at recall"),
        Parameter("threshold", 0.6305, 0.05, 1.2, "least evidence for a response"),
        Parameter("overlap", 0.2, 0, 0.6, "similarity of neighbouring positions", free=False),
        Parameter(
            "learning", 0.05, 0.002, 0.2, "strength of a lasting link", False, task=RecallSession
        ),
        Parameter(
            "fluctuation", 0, 0, 0.2, "noise in each item's evidence", False, task=SerialRecall
        ),
        Parameter("dimensions", 64, 16, 512, "of every pointer", free=False, integer=True),
        *free.PARAMETERS,
        *nback.PARAMETERS,
    ),
    {FreeRecall: free.build, NBack: nback.build, SerialRecall: serial.build},
    refits={
        "free-recall": {
            "retention": 0.7205,
            "threshold": 0.7189,
            **{each.name: each.value for each in free.PARAMETERS},
        },
        "n-back": {each.name: each.value for each in nback.PARAMETERS},
        "confusable-lists": {"threshold": 0.05, "fluctuation": 0.07316},
        "backward-recall": {"retention": 0.8589, "recency": 1.354},
        "hebb-repetition": {"threshold": 0.307, "learning": 0.06301},
    },
)

__all__ = ["theory"]
