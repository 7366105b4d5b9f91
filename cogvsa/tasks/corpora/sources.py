"""Turns the name of a corpus into its sentences."""

import os
from collections.abc import Iterable
from pathlib import Path

from cogvsa.errors import InvalidValueError
from cogvsa.tasks.corpora.corpus import Corpus
from cogvsa.tasks.corpora.text import sentences_in
from cogvsa.tasks.corpora.wordnet import find_wordnet, holds_wordnet, synsets_in
from cogvsa.tasks.corpora.words import STOP_WORDS

#: The corpus in which each of WordNet's synsets is a sentence: its words and its gloss.
WORDNET = "wordnet"
#: The corpus of WordNet's glosses alone.
GLOSSES = "wordnet-glosses"
#: A corpus, a path, or one of the two names above.
Source = Corpus | str | os.PathLike[str]


def read_corpus(source: Source = WORDNET, stop_words: Iterable[str] = STOP_WORDS) -> Corpus:
    """Read a corpus in one pass.

    Parameters
    ----------
    source
        A UTF-8 text file, a ``.gz`` of one, or a folder of either; ``"wordnet"`` for each
        synset's words and gloss; or ``"wordnet-glosses"`` for the glosses alone.
    stop_words
        Words to leave out of a sentence's meaning; by default English function words.
    """
    if isinstance(source, Corpus):
        return source
    name, path = os.fspath(source), Path(source)
    if name in (WORDNET, GLOSSES):
        return Corpus.of(synsets_in(find_wordnet(), name == WORDNET), name, stop_words)
    if not name or not os.path.exists(path):
        raise InvalidValueError(
            f"There is no corpus {name!r}. Give a text file, a .gz file, a folder, "
            f"{WORDNET!r} or {GLOSSES!r}."
        )
    sentences = synsets_in(path) if holds_wordnet(path) else sentences_in(path)
    return Corpus.of(sentences, path.resolve().name, stop_words)
