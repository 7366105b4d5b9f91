"""Result folders: every file appears whole, and none is ever replaced."""

import itertools
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cogvsa.errors import InvalidValueError
from cogvsa.lab.figures import main_figure
from cogvsa.lab.report import report
from cogvsa.lab.result import Result
from cogvsa.lab.style import png

FILES = ("trials.csv", "summary.csv", "fit.json", "figure.png", "report.html")
#: Where results go when no folder is named.
RESULTS = Path("results")


def check_folder(folder: str | os.PathLike[str] | None) -> None:
    """Refuse a folder that holds results or cannot be written. Call it before a long run."""
    path = RESULTS if folder is None else Path(folder)
    try:
        if folder is not None and (held := _held(path)):
            raise InvalidValueError(
                f"{path} already holds results ({', '.join(held)}). "
                "Choose another folder, or remove them."
            )
        nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
        with tempfile.TemporaryDirectory(dir=nearest):
            pass
    except OSError as error:
        raise InvalidValueError(
            f"Cannot write results in {path}: {error.strerror}. Choose another folder."
        ) from None


def save(result: Result, folder: str | os.PathLike[str] | None = None) -> Path:
    """Write a run's tables, figure and report, and return the folder that has them.

    That is `folder`, by default ``results/EXPERIMENT``, unless it already holds results.
    Then it is the first free one of ``folder-2``, ``folder-3`` and so on, so that
    neither the old results nor the new ones are lost.
    """
    wanted = RESULTS / result.experiment.name if folder is None else Path(folder)
    try:
        path = _claim(wanted)
        for name, content in zip(FILES, _contents(result), strict=True):
            with tempfile.TemporaryDirectory(prefix=".writing-", dir=path) as staging:
                Path(staging, name).write_bytes(content)
                Path(staging, name).replace(path / name)
    except OSError as error:
        raise InvalidValueError(f"Cannot write results in {wanted}: {error.strerror}.") from None
    return path


def _contents(result: Result) -> Iterator[bytes]:
    """The content of each of FILES. The numbers come first, and so survive a failed figure."""
    yield result.trials.to_csv(index=False).encode()
    yield result.summary.drop(columns="fitted").to_csv(index=False, float_format="%.10g").encode()
    yield (json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n").encode()
    yield (figure := png(main_figure(result)))
    yield report(result, figure).encode()


def _held(path: Path) -> list[str]:
    return [name for name in FILES if os.path.lexists(path / name)]


def _claim(wanted: Path) -> Path:
    """A folder free of results, taken so that a run ending at the same moment cannot have it."""
    path, numbers = wanted, itertools.count(2)
    while True:
        try:
            if not _held(path):
                path.mkdir(parents=True, exist_ok=True)
                (path / FILES[0]).touch(exist_ok=False)
                return path
        except FileExistsError:
            pass
        base = wanted if wanted.name not in ("", "..") else wanted.resolve()
        path = base.with_name(f"{base.name}-{next(numbers)}")
