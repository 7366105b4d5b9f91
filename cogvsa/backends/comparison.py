"""Two backends side by side, to tell a wrong theory from noisy neurons."""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING

import numpy as np

from cogvsa.backends.steps import TICK, Trial
from cogvsa.backends.subject import Subject
from cogvsa.errors import MismatchError
from cogvsa.language import Model
from cogvsa.language.space import Array

if TYPE_CHECKING:
    import pandas as pd

#: Values are compared as means over this many seconds, so that a small lag is no difference.
_WINDOW = 0.05
#: Two backends have parted where they differ by this share of a part's greatest length.
_APART = 0.4


def compare(
    model: Model,
    trial: Trial | Callable[[], Trial],
    backends: tuple[str, str] = ("ideal", "spiking"),
    seed: int = 0,
) -> "pd.DataFrame":
    """Run one trial on two backends, and say for each part how far the second is from the first.

    If a model fails on ``ideal``, the theory is wrong. If it fails only in spikes, the part with
    the earliest ``parts_at`` is the one whose neurons let it down.

    Parameters
    ----------
    trial
        A list of steps, or a function that makes a fresh generator of them.

    Returns
    -------
    pandas.DataFrame
        A row for each part: ``error``, the RMS difference over the first's RMS; ``cosine`` and
        ``gain`` (the ratio of RMS lengths) over the whole trial; and ``parts_at``, the time from
        which they first differ by 40% of the part's greatest length for 100 ms, or NaN.
    """
    import pandas as pd

    if isinstance(trial, Generator):
        raise MismatchError("A generator runs only once. Give the function that makes it instead.")
    subjects = [Subject(model, backend, seed) for backend in backends]
    first, second = (each.run([trial() if callable(trial) else trial])[0] for each in subjects)
    samples = min(len(first.t), len(second.t))
    rows = {
        name: _difference(first[name][:samples], second[name][:samples]) for name in first.values
    }
    table = pd.DataFrame.from_dict(rows, "index", columns=["error", "cosine", "gain", "parts_at"])
    return table.rename_axis("part")


def _difference(first: Array, second: Array) -> tuple[float, float, float, float]:
    width = min(round(_WINDOW / TICK), len(first))
    a, b = (
        values[: len(values) // width * width].reshape(-1, width, values.shape[1]).mean(axis=1)
        for values in (first, second)
    )
    size_a, size_b = float(np.linalg.norm(a)), float(np.linalg.norm(b))
    if not size_a or not size_b:
        return (0.0, 1.0, 1.0, np.nan) if size_a == size_b else (np.inf, 0.0, np.nan, 0.0)
    apart = np.linalg.norm(a - b, axis=1) > _APART * np.linalg.norm(a, axis=1).max()
    lasting = np.flatnonzero(apart[:-1] & apart[1:])
    return (
        float(np.linalg.norm(a - b)) / size_a,
        float(np.vdot(a, b)) / size_a / size_b,
        size_b / size_a,
        lasting[0] * width * TICK if len(lasting) else np.nan,
    )
