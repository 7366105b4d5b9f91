"""Times the reading and scoring of people's trials: python benchmarks/reading.py [ROWS] [.xlsx]"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from cogvsa import lab
from cogvsa.tasks.lists import NOUNS

LENGTH, LISTS = 10, 100


def made_up(rows: int) -> pd.DataFrame:
    """Lists that suit both serial and free recall."""
    rng, lists = np.random.default_rng(0), rows // LENGTH
    items = np.array(NOUNS)[rng.random((lists, len(NOUNS))).argsort()[:, :LENGTH]]
    kept = rng.random(items.shape) < np.linspace(0.9, 0.3, LENGTH)
    number = np.repeat(np.arange(lists), LENGTH)
    return pd.DataFrame(
        {
            "subject": number // LISTS,
            "trial": number % LISTS,
            "list_length": LENGTH,
            "position": np.tile(np.arange(1, LENGTH + 1), lists),
            "item": items.ravel(),
            "response": np.where(kept, items, rng.choice(["", *NOUNS], items.shape)).ravel(),
            "output": np.where(kept, kept.cumsum(axis=1), -1).ravel(),
            "clock": rng.random(lists * LENGTH).cumsum().round(3),
        }
    )


if __name__ == "__main__":
    table = made_up(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trials").with_suffix(sys.argv[2] if len(sys.argv) > 2 else ".csv")
        (table.to_excel if path.suffix == ".xlsx" else table.to_csv)(path, index=False)
        for name in ("serial-recall", "free-recall"):
            experiment, start = lab.find_experiment(name), time.process_time()
            ceiling = lab.read_people(experiment, path).ceilings["spc"]
            seconds = time.process_time() - start
            print(f"{name}: {len(table):,} rows of {ceiling.people} people in {seconds:.1f} CPU s")
