"""The commands ``neighbours`` and ``remember``."""

import warnings
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cogvsa.cli import options
from cogvsa.errors import InvalidValueError

if TYPE_CHECKING:
    from cogvsa.tasks.corpora import SemanticMemory

#: More neurons than this take minutes and gigabytes to build, for the sake of one probe.
_QUICK_NEURONS = 1_000_000

ModelName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="instances (default), instances-exact, beagle or random-indexing."
    ),
]
StopWords = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Words to ignore, in place of English function words."),
]


def neighbours(
    word: Annotated[str, typer.Argument(metavar="WORD", help="The word to look up.")],
    context: Annotated[
        list[str] | None,
        typer.Option(metavar="WORD", help="A word that picks its sense; may be repeated."),
    ] = None,
    corpus: options.Corpus = None,
    memory: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A memory from 'cogvsa remember'.")
    ] = None,
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Word vectors in word2vec's format.")
    ] = None,
    model: ModelName = None,
    settings: options.Settings = None,
    stop_words: StopWords = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="Neighbours to show.")] = 10,
    least: Annotated[
        int, typer.Option(metavar="N", min=1, help="Only words that are in so many sentences.")
    ] = 1,
    backend: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="spiking (default up to a million neurons), ideal, nengo."
        ),
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Show the words nearest in meaning to a word, alone or in context."""
    if (memory or vectors) and (corpus or model or settings or stop_words or (memory and vectors)):
        raise InvalidValueError(
            "--memory and --vectors are already trained. Give one of them, without --corpus, "
            "--model, --set or --stop-words."
        )

    from cogvsa import lab
    from cogvsa.cli import terminal
    from cogvsa.tasks.corpora import WordVectors
    from cogvsa.vectors.word2vec import read_word2vec

    probe = [word, *(context or ())]
    with terminal.working("Reading"):
        if memory:
            trained = lab.load_memory(memory)
        elif vectors:
            trained = WordVectors(read_word2vec(vectors))
        else:
            trained = _train(corpus, model, settings, stop_words, seed)
        # Without neurons first, so that a probe with no answer is refused before any are built.
        trained.meaning(probe)
    if backend is None:
        backend = "spiking" if 0 < trained.neurons <= _QUICK_NEURONS else "ideal"
        if trained.neurons > _QUICK_NEURONS:
            warnings.warn(
                f"This memory would take {trained.neurons:,} neurons, so it answers without them. "
                "To build them, give --backend spiking.",
                stacklevel=1,
            )
    with terminal.working("Probing"), closing(trained.on(backend, seed)) as running:
        found = running.neighbours(probe, top, least)
    if as_json:
        terminal.print_json(
            {
                "word": word,
                "context": probe[1:],
                "model": trained.origin and trained.origin[0],
                "backend": backend,
                "neighbours": [{"word": name, "similarity": value} for name, value in found],
            }
        )
        return
    for name, similarity in found:
        print(f"{similarity:6.3f}  {name}")
    if not found:
        print("No other word qualifies.")


def remember(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help=options.CORPUS)],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file for the memory.")],
    model: ModelName = None,
    settings: options.Settings = None,
    stop_words: StopWords = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Train a semantic memory on a corpus, and save it for 'cogvsa neighbours --memory'."""
    from cogvsa import lab
    from cogvsa.cli import terminal
    from cogvsa.lab.problems.semantics import check_new_file

    check_new_file(file)
    with terminal.working("Reading"):
        memory = _train(corpus, model, settings, stop_words, seed)
        lab.save_memory(memory, file)
    assert memory.corpus is not None
    sentences, words, distinct = len(memory.corpus), len(memory.corpus.tokens), len(memory.index)
    if as_json:
        terminal.print_json(
            {"file": str(file), "sentences": sentences, "words": words, "vocabulary": distinct}
        )
    else:
        print(f"Wrote {file}: {sentences:,} sentences, {words:,} words, {distinct:,} meanings.")


def _train(
    corpus: str | None, model: str | None, settings: list[str] | None, stops: Path | None, seed: int
) -> "SemanticMemory":
    from cogvsa import lab
    from cogvsa.tasks.corpora import WORDNET, Source, read_corpus
    from cogvsa.tasks.corpora.text import sentences_in

    parameters = options.parse_settings(settings)
    source: Source = WORDNET if corpus is None else corpus
    if stops:
        source = read_corpus(source, [word for line in sentences_in(stops) for word in line])
    return lab.remember(source, model or "instances", parameters=parameters, seed=seed)
