"""Files that appear whole or not at all, and JSON documents that state their format."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cogvsa.errors import InvalidValueError

#: Starts the name of a folder in which a file is being written.
STAGING = ".writing-"


def write_whole(path: Path, content: bytes, staging: Path | None = None) -> None:
    """Write or replace a file, so that no crash or power cut leaves part of it under its name.

    It is first written inside `staging`, by default its own folder.
    """
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=STAGING, dir=staging or path.parent) as folder:
            with Path(folder, path.name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            Path(folder, path.name).replace(path)
    except OSError as error:
        raise InvalidValueError(f"Cannot write {path}: {error.strerror}.") from None


def json_bytes(document: Mapping[str, Any]) -> bytes:
    """The content of a JSON file for people to read."""
    return (json.dumps(document, indent=2, allow_nan=False) + "\n").encode()


def read_document(path: Path, latest: int) -> dict[str, Any]:
    """The JSON object in a file, whose ``format`` must be a version up to `latest`."""
    try:
        document: dict[str, Any] = json.loads(path.read_bytes())
        known = 1 <= document["format"] <= latest
    except OSError as error:
        raise InvalidValueError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InvalidValueError(f"{path} is damaged, or was not written by cogvsa.") from None
    if not known:
        raise InvalidValueError(
            f"{path} has format {document['format']}, and this cogvsa reads up to {latest}. "
            "Upgrade cogvsa."
        )
    return document
