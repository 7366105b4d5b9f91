"""Finished pieces of long work, kept in its folder so that an interruption loses none of them."""

import json
import os
import tempfile
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from cogvsa.errors import InvalidValueError
from cogvsa.lab.storage.encoding import decode, encode
from cogvsa.lab.storage.files import STAGING, json_bytes, read_document, write_whole
from cogvsa.lab.storage.fingerprints import versions

#: The version of the layout of `UNFINISHED` and its files.
FORMAT = 1
#: The folder, inside that of the results, which is there from the work's start to its end.
UNFINISHED = "unfinished"
SETTINGS = "settings.json"
#: A setting as long as this, such as a fingerprint, is not spelled out in a message.
READABLE = 24

#: Whatever the results depend on, in JSON's types.
Settings = Mapping[str, Any]


class UnfinishedError(InvalidValueError):
    """The refusal of a folder in which work was begun and not ended."""

    def __str__(self) -> str:
        return (
            f"{self.args[0]} holds unfinished work. Add --resume to the command that began it, "
            "or choose another folder."
        )


class Pieces:
    """The finished jobs of some work, for `spread` to fill and to draw on.

    Write the results inside its ``with`` block. The pieces are removed when the block ends
    well, and stay when it is interrupted.

    Parameters
    ----------
    folder
        Where the results will go.
    settings
        Whatever the pieces depend on. The versions of the numerical packages are added.
    resume
        Whether to take up pieces that are there. Other settings are refused.
    records
        The named tuples and dataclasses that a piece may hold, besides plain values, NumPy
        arrays and pandas tables.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        settings: Settings,
        resume: bool = False,
        records: Collection[type] = (),
    ) -> None:
        self.folder, self.path = Path(folder), Path(folder, UNFINISHED)
        self._settings = {**settings, "versions": versions()}
        self._resume, self._records = resume, records
        #: The folders that did not exist, innermost first; None if the work was taken up.
        self._made: list[Path] | None = None

    def __enter__(self) -> Self:
        if not os.path.lexists(self.path):
            self._begin()
        elif self._resume:
            check_settings(self.folder, unfinished_settings(self.folder), self._settings)
        else:
            raise UnfinishedError(self.folder)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        kept = sum(1 for _ in self.path.glob("piece-*.json"))
        if error is not None and kept:
            error.add_note(f"{self.path} keeps the finished work ({kept}). --resume goes on.")
        elif error is None or self._made is not None:
            # A kill in the middle of the removal must not leave pieces without their settings.
            # And a second run that resumed the same work may have removed them already.
            with (
                suppress(FileNotFoundError),
                tempfile.TemporaryDirectory(prefix=STAGING, dir=self.folder) as leaving,
            ):
                self.path.rename(Path(leaving, UNFINISHED))
            with suppress(OSError):
                for made in self._made or ():
                    made.rmdir()

    def among(self, names: Collection[str]) -> dict[str, Any]:
        """The pieces of these names that are kept. A damaged one is left to be done again."""
        found = {}
        for name in names:
            if (file := self._file(name)).exists():
                try:
                    found[name] = decode(read_document(file, FORMAT)["value"], self._records)
                except (ValueError, TypeError, KeyError, EOFError, RecursionError):
                    warnings.warn(f"{file} is damaged, so its work is done again.", stacklevel=2)
        return found

    def keep(self, name: str, value: object) -> None:
        """Store a finished piece."""
        try:
            stored = encode(value, self._records)
        except TypeError as error:
            advice = "Return only numbers, text and lists of them, so that --resume can work."
            warnings.warn(f"Finished work is not being kept: {error}. {advice}", stacklevel=2)
        else:
            write_whole(self._file(name), json.dumps({"format": FORMAT, "value": stored}).encode())

    def _file(self, name: str) -> Path:
        return self.path / f"piece-{quote(name, safe='')}.json"

    def _begin(self) -> None:
        """Appear in one step, so that only one of two runs that start together gets the folder."""
        content = json_bytes({"format": FORMAT, "settings": self._settings})
        self._made = [each for each in (self.folder, *self.folder.parents) if not each.exists()]
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=STAGING, dir=self.folder) as staging:
                write_whole(Path(staging, UNFINISHED, SETTINGS), content)
                Path(staging, UNFINISHED).rename(self.path)
        except OSError as error:
            if self.path.exists():
                raise UnfinishedError(self.folder) from None
            raise InvalidValueError(
                f"Cannot write results in {self.folder}: {error.strerror}. Choose another folder."
            ) from None


def unfinished_settings(folder: Path) -> Settings:
    """The settings of the work that was begun in a folder."""
    settings: Settings = read_document(folder / UNFINISHED / SETTINGS, FORMAT).get("settings", {})
    return settings


def check_settings(folder: Path, stored: Settings, wanted: Settings) -> None:
    """Refuse a folder that was made with other settings, naming them."""
    if changes := differences(stored, wanted):
        raise InvalidValueError(
            f"{folder} was made with other settings: {'; '.join(changes[:6])}. "
            "Give the same ones, or choose another folder."
        )


def differences(stored: Settings, wanted: Settings) -> list[str]:
    """Each setting that is not as it was, in words."""
    return list(_differences("", stored, wanted))


def _differences(name: str, was: Any, now: Any) -> Iterator[str]:
    if isinstance(was, Mapping) and isinstance(now, Mapping):
        for key in dict.fromkeys([*was, *now]):
            yield from _differences(f"{name} {key}".strip(), was.get(key), now.get(key))
    elif was != json.loads(json.dumps(now)):
        if max(len(str(was)), len(str(now))) >= READABLE:
            yield f"{name} changed"
        else:
            was, now = ("none" if each is None else each for each in (was, now))
            yield f"{name} was {was}, not {now}"
