"""Result folders: every file appears whole, and none is ever replaced."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cogvsa.errors import InvalidValueError
from cogvsa.lab.plots.figures import main_figure
from cogvsa.lab.psifr import PSIFR, has_recalls, psifr_table
from cogvsa.lab.reports.report import report
from cogvsa.lab.result import Result
from cogvsa.lab.runs.plans import Plan
from cogvsa.lab.storage.files import json_bytes, write_whole
from cogvsa.lab.storage.fingerprints import versions
from cogvsa.lab.storage.pieces import (
    UNFINISHED,
    Pieces,
    Settings,
    UnfinishedError,
    check_settings,
    differences,
    unfinished_settings,
)
from cogvsa.lab.storage.records import COPIES, RECORD, read_record, record_files
from cogvsa.lab.style import png

FILES = ("trials.csv", "summary.csv", RECORD, "fit.json", "figure.png", "report.html")
#: Where results go when no folder is named.
RESULTS = Path("results")


def check_folder(folder: str | os.PathLike[str] | None) -> None:
    """Refuse a folder that holds results or cannot be written. Call it before a long run."""
    path = RESULTS if folder is None else Path(folder)
    try:
        if folder is not None and (held := _held(path)):
            if UNFINISHED in held:
                raise UnfinishedError(path)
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
    while True:
        path = free_folder(wanted)
        try:
            with Pieces(path, result.plan.settings if result.plan else {}) as claim:
                # Another run may have come and gone since the folder was seen to be free.
                if _held(path) == [UNFINISHED]:
                    write_result(result, claim)
                    return path
        except UnfinishedError:
            pass


def write_result(result: Result, claim: Pieces) -> None:
    """Write a run's files in the folder that was claimed for them."""
    for name, content in _contents(result, claim.folder):
        write_whole(claim.folder / name, content, staging=claim.path)


def is_finished(folder: Path) -> bool:
    """Whether a folder has all of a run's files."""
    held = _held(folder)
    return set(held) >= set(FILES) and UNFINISHED not in held


def free_folder(wanted: Path) -> Path:
    """The first of `wanted`, ``wanted-2``, ``wanted-3`` and so on that holds no results."""
    return next(path for path in numbered(wanted) if not _held(path))


def latest_or_new(name: str, resume: bool = False) -> Path:
    """A folder of this name in ``./results``: a new one, or to resume the latest.

    The runs that go in it check their own settings.
    """
    taken = len([*itertools.takewhile(os.path.lexists, numbered(RESULTS / name))])
    return next(itertools.islice(numbered(RESULTS / name), max(0, taken - resume), None))


def choose_folder(planned: Plan, folder: str | os.PathLike[str] | None, resume: bool) -> Path:
    """The folder for a run, which is free or, to resume, was made with the same settings.

    With no `folder` it is one of ``results/EXPERIMENT``, ``results/EXPERIMENT-2`` and so on.
    """
    return folder_for(planned.cohort.experiment.name, planned.settings, folder, resume)


def folder_for(
    name: str, settings: Settings, folder: str | os.PathLike[str] | None, resume: bool
) -> Path:
    """As `choose_folder`, for any work with these settings, whose usual folder has this name."""
    if folder is not None:
        path = Path(folder)
    else:
        usual = RESULTS / name
        path = _to_resume(usual, settings) if resume else free_folder(usual)
    if not resume or not _held(path):
        check_folder(path)
    elif (stored := _settings_in(path)) is None:
        raise InvalidValueError(
            f"{path} has no record of its settings ({RECORD}), so it cannot be resumed. "
            "Choose another folder."
        )
    elif differences(stored, {**settings, "versions": stored.get("versions")}):
        # Finished results stand whatever is installed now, but a new Python explains new code.
        check_settings(path, stored, {**settings, "versions": versions()})
    return path


def _to_resume(usual: Path, settings: Settings) -> Path:
    """The latest folder with these settings; or else one to refuse, or the first free one."""
    free = free_folder(usual)
    used = [*itertools.takewhile(free.__ne__, numbered(usual))][::-1]
    begun = [path for path in used if UNFINISHED in _held(path)]
    for path in (*begun, *used):
        stored = _settings_in(path) or {}
        if not differences(stored, {**settings, "versions": stored.get("versions")}):
            return path
    return begun[0] if begun else free


def _settings_in(folder: Path) -> Settings | None:
    if UNFINISHED in _held(folder):
        return unfinished_settings(folder)
    record = read_record(folder) or {}
    settings = record.get("settings")
    return {**settings, "versions": record.get("versions")} if settings else None


def _contents(result: Result, folder: Path) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content. The numbers come first, and so survive a failed figure."""
    summary = result.summary.drop(columns="fitted")
    yield "trials.csv", result.trials.to_csv(index=False).encode()
    yield "summary.csv", summary.to_csv(index=False, float_format="%.10g").encode()
    if has_recalls(result):
        yield PSIFR, psifr_table(result).to_csv(index=False).encode()
    yield from record_files(result, folder).items()
    yield "fit.json", json_bytes(result.to_dict())
    yield "figure.png", (figure := png(main_figure(result)))
    yield "report.html", report(result, figure).encode()


def _held(path: Path) -> list[str]:
    names = (*FILES, PSIFR, COPIES, UNFINISHED)
    return [name for name in names if os.path.lexists(path / name)]


def numbered(wanted: Path) -> Iterator[Path]:
    """`wanted`, then ``wanted-2``, ``wanted-3`` and so on."""
    yield wanted
    base = wanted if wanted.name not in ("", "..") else wanted.resolve()
    for number in itertools.count(2):
        yield base.with_name(f"{base.name}-{number}")
