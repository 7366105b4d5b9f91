"""Episodes from text, from files and from folders."""

import os
from collections import Counter
from pathlib import Path

from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.tasks.episodes.dgr import parse_dgr
from cogvsa.tasks.episodes.structure import Episode
from cogvsa.tasks.episodes.text import parse_text

MAX_BYTES = 5_000_000
#: The endings of the files that are read from a folder.
SUFFIXES = (".txt", ".dgr", ".episode")


def parse_episode(text: str, name: str = "episode") -> Episode:
    """The episode that `text` states, such as ``"dog(spot); bite(spot, jane)"``."""
    if len(text) > MAX_BYTES:
        raise InvalidValueError(f"The text of {name!r} is longer than {MAX_BYTES:,} characters.")
    episodes = parse_text(text, name)
    if len(episodes) > 1:
        raise InvalidValueError(f"The text holds {len(episodes)} episodes. Give one.")
    return episodes[0]


def read_episodes(path: str | os.PathLike[str]) -> dict[str, Episode]:
    """Every episode of a file by name: SME's format if it ends in ``.dgr``, and otherwise text."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InvalidValueError(f"it is larger than {MAX_BYTES // 10**6} MB. Split it.")
        text = path.read_text(encoding="utf-8-sig")
        episodes = parse_dgr(text) if path.suffix.lower() == ".dgr" else parse_text(text, path.stem)
    except OSError as error:
        raise InvalidValueError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidValueError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except InvalidValueError as error:
        raise InvalidValueError(f"{path}: {error}") from None
    ((name, count),) = Counter(each.name for each in episodes).most_common(1)
    if count > 1:
        raise InvalidValueError(f"{path} has {count} episodes named {name!r}. Rename all but one.")
    return {each.name: each for each in episodes}


def read_episode(source: str | os.PathLike[str] | Episode, name: str = "episode") -> Episode:
    """One episode: of a file, of ``FILE:NAME`` where a file has several, or written out as text.

    `name` is given to one that is written out. An `Episode` stands for itself.
    """
    if isinstance(source, Episode):
        return source
    path, wanted = os.fspath(source), None
    if not os.path.exists(path):
        file, _, ending = path.rpartition(":")
        if os.path.isfile(file):
            path, wanted = file, ending
        elif isinstance(source, str) and "(" in path and not path.lower().endswith(SUFFIXES):
            try:
                return parse_episode(path, name)
            except InvalidValueError as error:
                raise InvalidValueError(f"The {name}: {error}") from None
    episodes = read_episodes(path)
    if wanted is None and len(episodes) > 1:
        raise InvalidValueError(
            f"{path} holds {len(episodes)} episodes: {', '.join(list(episodes)[:10])}. "
            f"Name one, as in {path}:{next(iter(episodes))}"
        )
    for title, episode in episodes.items():
        if wanted is None or title.casefold() == wanted.casefold():
            return episode
    raise UnknownNameError.among(f"episode of {path}", wanted, episodes)


def read_folder(folder: str | os.PathLike[str]) -> dict[str, Episode]:
    """The episodes in a folder and below it, each under its file's name, or ``FILE:NAME``."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InvalidValueError(f"There is no folder {folder}.")
    found = {}
    for path in sorted(folder.rglob("*")):
        relative = path.relative_to(folder)
        hidden = any(part.startswith(".") for part in relative.parts)
        if path.suffix.lower() in SUFFIXES and path.is_file() and not hidden:
            episodes = read_episodes(path)
            for name, episode in episodes.items():
                found[relative.as_posix() + f":{name}" * (len(episodes) > 1)] = episode
    if not found:
        raise InvalidValueError(f"{folder} has no file that ends in {' or '.join(SUFFIXES)}.")
    return found
