"""Reads word vectors in word2vec's text and binary formats."""

import gzip
import itertools
import os
import zlib
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from cogvsa.errors import InvalidValueError, UnknownNameError
from cogvsa.vectors.algebras import Array
from cogvsa.vectors.pointer import Pointer
from cogvsa.vectors.traces import unit_rows
from cogvsa.vectors.vocabulary import Vocabulary

_MOST_DIMENSIONS = 100_000
_LONGEST_WORD = 1000


def read_word2vec(path: str | os.PathLike[str], words: Iterable[str] | None = None) -> Vocabulary:
    """The vectors in a file, at length 1, as symbols of the `hrr` algebra.

    Parameters
    ----------
    path
        Text, with or without the opening line of two counts, or binary if it ends in ``.bin``.
        Either may be gzipped, with ``.gz`` after that. A repeated word keeps its first vector.
    words
        Keep only these, in this order, which spares the memory for the rest.
    """
    path = Path(path)
    name, wanted = path.name.lower(), None if words is None else dict.fromkeys(words)
    entries = _binary if name.removesuffix(".gz").endswith(".bin") else _text
    found: dict[str, Array] = {}
    names = []
    try:
        with gzip.open(path) if name.endswith(".gz") else path.open("rb") as stream:
            for word, vector in entries(stream):
                names.append(word)
                if wanted is None or word in wanted:
                    found.setdefault(word, vector)
        if not names:
            raise ValueError("it holds no vectors")
        if wanted is not None:
            for word in wanted.keys() - found.keys():
                raise UnknownNameError.among("word", word, names)
            found = {word: found[word] for word in wanted}
        return Vocabulary.from_batch(found, Pointer(unit_rows(np.stack(list(found.values())))))
    except OSError as error:
        raise InvalidValueError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (ValueError, EOFError, zlib.error) as error:
        raise InvalidValueError(
            f"{path} is not in word2vec's format: {str(error).rstrip('.')}. Text has a word and "
            "its numbers on each line, in UTF-8; a binary file's name ends in .bin."
        ) from None


def _text(stream: BufferedIOBase) -> Iterator[tuple[str, Array]]:
    promised, dimensions, count = None, None, 0
    for number, line in enumerate(stream, start=1):
        # Splitting the bytes leaves a no-break space inside its word.
        fields = line.removeprefix(b"\xef\xbb\xbf").split()
        if not fields:
            continue
        if dimensions is None and len(fields) == 2 and all(map(bytes.isdigit, fields)):
            promised, dimensions = map(int, fields)
            continue
        dimensions = dimensions or max(1, len(fields) - 1)
        if len(fields) != dimensions + 1:
            raise ValueError(f"line {number} has {len(fields) - 1} numbers, not {dimensions}")
        try:
            yield fields[0].decode(), np.array(fields[1:], np.float32)
        except ValueError:
            raise ValueError(f"line {number} is not a word followed by numbers") from None
        count += 1
    if promised not in (None, count):
        raise ValueError(f"it holds {count:,} words, but its first line promises {promised:,}")


def _binary(stream: BufferedIOBase) -> Iterator[tuple[str, Array]]:
    counts = stream.readline(100).split()
    if len(counts) != 2 or not all(map(bytes.isdigit, counts)):
        raise ValueError("its first line should give the numbers of words and of dimensions")
    words, dimensions = map(int, counts)
    if not 0 < dimensions <= _MOST_DIMENSIONS:
        raise ValueError(f"it has {dimensions:,} dimensions, not 1 to {_MOST_DIMENSIONS:,}")
    for number in range(words):
        letters = itertools.islice(iter(lambda: stream.read(1), b" "), _LONGEST_WORD)
        word, numbers = b"".join(letters), stream.read(4 * dimensions)
        if len(numbers) < 4 * dimensions:
            raise ValueError(f"it ends after {number:,} of its {words:,} words")
        yield word.strip().decode(), np.frombuffer(numbers, "<f4")
