"""Streams the sentences of plain text: a file, a gzip file, or a folder of them."""

import gzip
import itertools
import zlib
from collections.abc import Iterator
from pathlib import Path

import regex

from cogvsa.errors import InvalidValueError
from cogvsa.tasks.corpora.words import INSIDE, UNSPACED, WORD, fold, is_unspaced

#: Characters read at a time.
_BLOCK = 1 << 20
#: Text without punctuation is cut into sentences of this many words.
LONGEST_SENTENCE = 60
#: Nothing longer is a word, and carrying it from block to block would take unbounded memory.
_LONGEST_WORD = 1000
#: Text that was wrapped for the page has no lines much longer than this.
_PAGE_WIDTH = 120

# A point that touches the next letter or digit, as in 3.5 or example.org, ends nothing.
_END = r"\.(?![\p{L}\p{N}])|(?!\.)\p{Sentence_Terminal}"


def sentences_in(path: Path) -> Iterator[list[str]]:
    """The words of each sentence. A folder's files are read by name, without the hidden ones."""
    files = [path]
    if path.is_dir():
        files = [
            each
            for each in sorted(path.rglob("*"))
            if each.is_file() and not any(p.startswith(".") for p in each.relative_to(path).parts)
        ]
    for file in files:
        try:
            yield from _sentences(_blocks(file))
        except UnicodeDecodeError:
            raise InvalidValueError(
                f"{file} is not UTF-8 text. Save it as UTF-8, or take it out of the corpus."
            ) from None
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InvalidValueError(f"Cannot read {file}: {cause}.") from None


def _blocks(file: Path) -> Iterator[str]:
    opener = gzip.open if file.suffix.lower() == ".gz" else open
    with opener(file, "rt", encoding="utf-8-sig") as stream:
        while block := stream.read(_BLOCK):
            if "\0" in block:
                raise InvalidValueError(
                    f"{file} holds binary data. Give plain UTF-8 text, or gzip of it."
                )
            yield block


def _sentences(blocks: Iterator[str]) -> Iterator[list[str]]:
    opening = next(blocks, "")
    line_end = r"\n[^\S\n]*\n" if _is_wrapped(opening) else r"\n"
    word = WORD
    if is_unspaced(opening):
        word = rf"{UNSPACED}|\p{{L}}(?:(?!{UNSPACED}){INSIDE})*"
    # An end of sentence matches outside the group, and so is found as an empty string.
    tokens = regex.compile(rf"({word})|{line_end}|{_END}")
    sentence: list[str] = []
    for piece in _whole_words(itertools.chain([opening], blocks)):
        for token in tokens.findall(fold(piece)):
            if token:
                sentence.append(token)
            if not token or len(sentence) == LONGEST_SENTENCE:
                yield sentence
                sentence = []
    yield sentence


def _whole_words(blocks: Iterator[str]) -> Iterator[str]:
    """The same text, cut only before white space, so that no word or blank line is divided."""
    rest = ""
    for block in blocks:
        text = rest + block
        last = regex.search(r"(?r)\s+", text, pos=max(0, len(text) - _LONGEST_WORD))
        cut = last.start() if last else len(text)
        yield text[:cut]
        rest = text[cut:]
    yield rest


def _is_wrapped(text: str) -> bool:
    """Whether this is prose broken into short lines, whose sentences end in mid-line."""
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    long = sum(len(line) > _PAGE_WIDTH for line in lines)
    closing = regex.compile(rf"(?r)(?:{_END})\W*$")
    closed = sum(bool(closing.search(line[-8:])) for line in lines)
    ends = len(regex.findall(_END, text))
    return 20 * long < len(lines) <= 5 * ends and 2 * closed <= len(lines)
