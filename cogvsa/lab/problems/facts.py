"""Lets a model study a user's own facts, and then tests it on sentences."""

from collections.abc import Iterable

import pandas as pd

from cogvsa.backends import simulate
from cogvsa.lab.catalogue import models
from cogvsa.seeds import derive_seed
from cogvsa.tasks import FactRecognition, Parameters, Theory
from cogvsa.tasks.facts import Fact, pairs


def recognise(
    facts: Iterable[Fact],
    probes: Iterable[Fact],
    *,
    theory: Theory | None = None,
    parameters: Parameters | None = None,
    backend: str = "spiking",
    seed: int = 0,
) -> pd.DataFrame:
    """Have one subject study `facts`, and then say whether each of `probes` was among them.

    Parameters
    ----------
    facts, probes
        Pairs of names, such as ``("baker", "harbour")``. A fact that is listed twice is studied
        twice, and a probe may have names that no fact has.
    theory
        By default the built-in one.
    parameters
        Values to use in place of the fitted ones.

    Returns
    -------
    pandas.DataFrame
        For each probe its ``person`` and ``place``, whether it was ``studied``, the ``response``
        (yes or no) and its time ``rt_s``. The last two are missing if no answer came in time.
    """
    facts, probes = pairs("fact", facts), pairs("probe", probes)
    task = FactRecognition(*zip(*facts, *probes, strict=True))
    subject = derive_seed(seed, "subject", 1)
    model = (theory or models()["declarative-memory"]).build(task, parameters, subject)
    presses = simulate(model, task.trial(facts, probes), backend, subject, watch=task.outputs)
    studied = set(facts)
    rows = [
        (*probe, probe in studied, *press)
        for probe, press in zip(probes, presses.result, strict=True)
    ]
    columns = ["person", "place", "studied", "response", "rt_s"]
    return pd.DataFrame(rows, columns=columns).astype({"rt_s": float})
