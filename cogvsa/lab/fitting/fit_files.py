"""The files of a fit's folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cogvsa.lab.experiment import Experiment
from cogvsa.lab.fitting.fit_report import fit_page
from cogvsa.lab.fitting.fits import Fit
from cogvsa.lab.plots.figures import main_figure
from cogvsa.lab.result import FORMAT
from cogvsa.lab.storage.files import json_bytes, read_document
from cogvsa.lab.storage.loading import load, read_csv, reading
from cogvsa.lab.style import png

TABLES = "parameters.csv", "search.csv", "bootstrap.csv"


def fit_files(found: Fit) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. The numbers come first, and so survive a failed figure."""
    for name, table in zip(TABLES, (found.estimates, found.history, found.refits), strict=True):
        yield name, table.to_csv(index=False).encode()
    yield "fit.json", json_bytes(found.to_dict())
    yield "figure.png", png(main_figure(found.confirmation or found.result))
    yield "report.html", fit_page(found).encode()


def load_fit(
    folder: str | os.PathLike[str],
    experiment: str | os.PathLike[str] | Experiment[Any] | None = None,
) -> Fit:
    """The fit that a finished folder holds. `experiment` is as for `load`."""
    folder = Path(folder)
    with reading(folder, "fit"):
        document = read_document(folder / "fit.json", FORMAT)
        search, confirmed = document["search"], document["confirmation"]
        estimates, history, refits = (read_csv(folder / name, ["parameter"]) for name in TABLES)
        return Fit(
            search["parameters"],
            estimates,
            history,
            refits,
            resampled=search["resampled"],
            timed_out=search["timed_out"],
            notes=search["notes"],
            result=load(folder / "ideal", experiment),
            confirmation=confirmed and load(folder / confirmed["backend"], experiment),
            folder=folder,
        )
