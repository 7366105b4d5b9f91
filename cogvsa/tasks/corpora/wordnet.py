"""WordNet as a corpus: one sentence for each synset."""

import os
import re
import sys
import zipfile
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from cogvsa.errors import InvalidValueError

_FILES = ("data.noun", "data.verb", "data.adj", "data.adv")
#: What follows an adjective to say where it may stand, as in "galore(ip)".
_MARKER = re.compile(r"\(\w+\)$")


def holds_wordnet(folder: Traversable) -> bool:
    """Whether this folder has WordNet's data files."""
    return all((folder / name).is_file() for name in _FILES)


def find_wordnet() -> Traversable:
    """The folder of WordNet's data files, which may lie inside NLTK's zip file."""
    for place in _places():
        if holds_wordnet(place):
            return place
        if zipfile.is_zipfile(archive := place.parent / "wordnet.zip"):
            packed = zipfile.Path(archive, "wordnet/")
            if holds_wordnet(packed):
                return packed
    raise InvalidValueError(
        "WordNet is not installed. Get it with 'apt-get install wordnet-base' or "
        "'python -m nltk.downloader wordnet', or set WNSEARCHDIR to the folder that holds "
        "data.noun. To use a text of your own instead, give --corpus PATH."
    )


def _places() -> list[Path]:
    """Where to look. WNSEARCHDIR is WordNet's own variable, and rules out the other places."""
    if named := os.environ.get("WNSEARCHDIR"):
        return [Path(named)]
    roots = [Path(each) for each in os.environ.get("NLTK_DATA", "").split(os.pathsep) if each]
    homes = [os.path.expanduser("~"), os.environ.get("APPDATA", sys.prefix), sys.prefix]
    homes += [
        f"{top}/{sub}" for top in (sys.prefix, "/usr", "/usr/local") for sub in ("share", "lib")
    ]
    roots += [Path(home, "nltk_data") for home in homes]
    return [Path("/usr/share/wordnet"), *(root / "corpora" / "wordnet" for root in roots)]


def synsets_in(folder: Traversable, synonyms: bool = True) -> Iterator[str]:
    """The gloss of each synset, after its words if `synonyms` is true."""
    for name in _FILES:
        try:
            for line in (folder / name).read_text(encoding="utf-8").splitlines():
                # The licence at the head of each file is indented.
                if line[:1].isdigit():
                    head, _, gloss = line.partition("|")
                    fields = head.split()
                    words = fields[4 : 4 + 2 * int(fields[3], 16) : 2] if synonyms else []
                    yield " ".join([*(_MARKER.sub("", word) for word in words), gloss])
        except (OSError, ValueError, IndexError) as error:
            raise InvalidValueError(
                f"Cannot read {folder / name} as WordNet ({error}). Install it again."
            ) from None
