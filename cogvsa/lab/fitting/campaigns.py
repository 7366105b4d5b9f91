"""What a fit and a sweep share: one model run at many settings, into one folder."""

import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cogvsa.compiler.lesions import Lesions
from cogvsa.errors import CogvsaError, InvalidValueError
from cogvsa.lab.result import Result
from cogvsa.lab.runs.plans import Plan
from cogvsa.lab.runs.subjects import Cohort, Progress, Session
from cogvsa.lab.storage.files import json_bytes, write_whole
from cogvsa.lab.storage.folders import folder_for
from cogvsa.lab.storage.pieces import UNFINISHED, Pieces, Settings
from cogvsa.lab.storage.records import RECORD, record_files
from cogvsa.tasks import Parameters


class Campaign:
    """Where a command's work is kept, if anywhere.

    Parameters
    ----------
    planned
        A run that has the command's model, experiment and people.
    settings
        Whatever else the results depend on, with the name of the ``command``.
    names
        The files and folders that the command writes, besides those that a run would.
    out, resume
        As for `run`.
    """

    def __init__(
        self,
        planned: Plan,
        settings: Settings,
        names: Collection[str],
        out: str | os.PathLike[str] | bool,
        resume: bool,
    ) -> None:
        self._plan, self._resume = planned, resume
        self.folder: Path | None = None
        #: Whether all of the work was done before.
        self.finished = False
        if not out and not resume:
            return
        self._settings = {"command": settings["command"], **planned.settings, **settings}
        usual = f"{planned.cohort.experiment.name}-{settings['command']}"
        named = None if isinstance(out, bool) else out
        self.folder = folder = folder_for(usual, self._settings, named, resume)
        if (folder / UNFINISHED).exists():
            return
        self.finished = (folder / RECORD).exists()
        if not self.finished and (held := [n for n in names if os.path.lexists(folder / n)]):
            raise InvalidValueError(
                f"{folder} already holds {', '.join(held)}. Choose another folder, or move that."
            )

    @contextmanager
    def keeping(self, records: Collection[type] = ()) -> Iterator[Pieces | None]:
        """What keeps the finished jobs. Call `write` inside its block."""
        if self.folder is None:
            yield None
            return
        with Pieces(self.folder, self._settings, self._resume, records) as kept:
            yield kept

    def write(self, result: Result, again: Settings, files: Iterable[tuple[str, bytes]]) -> None:
        """Write the record of the settings and inputs, of which `result` is a run, and `files`.

        `again` holds the arguments that repeat the call, apart from its inputs. It leaves none to
        a default that a model or an experiment might change.
        """
        if self.folder is None:
            return
        recorded = record_files(replace(result, plan=self._plan), self.folder)
        record = json.loads(recorded[RECORD]) | {"settings": self._settings, "arguments": again}
        del record["fitted"], record["text_columns"]
        for source in ((recorded | {RECORD: json_bytes(record)}).items(), files):
            for name, content in source:
                write_whole(self.folder / name, content, staging=self.folder / UNFINISHED)


class Stages:
    """One count of progress over several stages, which hold `total` units of work together."""

    def __init__(self, progress: Progress | None, total: int) -> None:
        self._progress, self._total, self._before = progress, total, 0

    def next(self, units: int) -> Progress:
        """What the next stage, which holds so many units, is to report its progress to."""
        before, self._before = self._before, self._before + units

        def report(done: int, total: int) -> None:
            if self._progress:
                self._progress(before + units * done // total, self._total)

        return report


def moved(planned: Plan, values: Parameters, lesions: Lesions | None = None) -> Plan:
    """The same run with some parameters at other values, and with these lesions."""
    parameters = {
        name: each.at(values[name]) if name in values else each
        for name, each in planned.parameters.items()
    }
    numbers = {name: each.value for name, each in parameters.items()}
    cohort = replace(planned.cohort, parameters=numbers, lesions=lesions)
    return replace(planned, parameters=parameters, cohort=cohort)


def attempt(usual: Cohort, changed: Cohort, number: int, seed: int) -> Session | str:
    """A subject of `changed`, or else why the model cannot be run with those changes."""
    try:
        return changed.simulate(number, seed)
    except CogvsaError as error:
        # A fault that the changes did not cause is raised here, and ends the work.
        usual.simulate(number, seed)
        return str(error)
