"""The files of a sweep's folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cogvsa.lab.experiment import Experiment
from cogvsa.lab.fitting.sweep_report import plot_sweep, sweep_page
from cogvsa.lab.fitting.sweeps import FORMAT, SHARED, Sweep, typed
from cogvsa.lab.storage.files import json_bytes, read_document
from cogvsa.lab.storage.loading import experiment_of, read_csv, reading
from cogvsa.lab.style import png

TABLE, AGREEMENT, DOCUMENT = FILES = "sweep.csv", "agreement.csv", "sweep.json"


def sweep_files(swept: Sweep) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. The numbers come first, and so survive a failed figure."""
    yield TABLE, swept.table.to_csv(index=False).encode()
    yield AGREEMENT, swept.agreement.to_csv(index=False).encode()
    yield DOCUMENT, json_bytes(swept.to_dict())
    yield "figure.png", png(plot_sweep(swept))
    yield "report.html", sweep_page(swept).encode()


def load_sweep(
    folder: str | os.PathLike[str],
    experiment: str | os.PathLike[str] | Experiment[Any] | None = None,
) -> Sweep:
    """The sweep that a finished folder holds. `experiment` is as for `load`."""
    folder = Path(folder)
    with reading(folder, "sweep") as record:
        document = read_document(folder / DOCUMENT, FORMAT)
        first = record["settings"]["conditions"][0]
        words = [name for name, level in first.items() if isinstance(level, str)]
        return Sweep(
            experiment_of(folder, document, record, list(first), experiment),
            {name: document[name] for name in (*SHARED, "human", "parameters", "lesions")},
            document["axes"],
            read_csv(folder / TABLE, [*words, "measure"]),
            typed(read_csv(folder / AGREEMENT, ["measure"])),
            document["notes"],
            folder,
        )
