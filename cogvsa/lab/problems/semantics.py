"""Trains a semantic memory on a corpus of the user's, and saves and loads it."""

import json
import os
import tempfile
import zipfile
import zlib
from pathlib import Path
from typing import Any, cast

import numpy as np

from cogvsa.errors import CogvsaError, InvalidValueError, UnknownNameError
from cogvsa.lab.catalogue import models
from cogvsa.tasks import Parameters, Theory
from cogvsa.tasks.corpora import WORDNET, Corpus, Reading, SemanticMemory, Source, read_corpus

#: The version of a saved memory's layout.
FORMAT = 1
_KIND = "cogvsa semantic memory"


def semantic_models() -> dict[str, Theory]:
    """The built-in models that learn from a corpus, by name."""
    return {name: theory for name, theory in models().items() if theory.takes(Reading)}


def remember(
    corpus: Source = WORDNET,
    model: str | Theory = "instances",
    *,
    parameters: Parameters | None = None,
    seed: int = 0,
) -> SemanticMemory:
    """A model's memory of a corpus. It answers without neurons; ``.on("spiking")`` uses them.

    Parameters
    ----------
    corpus
        A `Corpus`, or whatever `read_corpus` takes.
    model
        A theory that takes `Reading`, or a built-in one's name.
    parameters
        Values to use in place of the model's own.
    """
    if isinstance(model, str):
        known = semantic_models()
        if model not in known:
            raise UnknownNameError.among("semantic model", model, known)
        model = known[model]
    values = {name: each.value for name, each in model.settings(changes=parameters).items()}
    memory = cast(SemanticMemory, model.build(Reading(read_corpus(corpus)), values, seed))
    memory.origin = model.name, values, int(seed)
    return memory


def check_new_file(path: str | os.PathLike[str]) -> None:
    """Refuse a path that is taken or has no folder. Call it before long training."""
    if os.path.lexists(path):
        raise InvalidValueError(f"{path} exists already. Choose another name, or remove it.")
    if not os.path.isdir(folder := Path(path).parent):
        raise InvalidValueError(f"There is no folder {folder}. Make it, or save elsewhere.")


def save_memory(memory: SemanticMemory, path: str | os.PathLike[str]) -> None:
    """Write a memory that `remember` made, as NumPy's zip of arrays. No file is replaced."""
    path, corpus = Path(path), memory.corpus
    if corpus is None or memory.origin is None or memory.origin[0] not in semantic_models():
        raise InvalidValueError("Only a built-in model's memory, from remember(), can be saved.")
    check_new_file(path)
    header = dict(zip(("model", "parameters", "seed"), memory.origin, strict=True))
    header |= {"kind": _KIND, "format": FORMAT, "corpus": corpus.name, "words": corpus.words}
    arrays: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
        "tokens": corpus.tokens,
        "bounds": corpus.bounds,
        "stopped": corpus.stopped,
    }
    try:
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=path.parent) as staging:
            if (learned := memory.learned()) is not None:
                arrays["learned"] = learned
            np.savez(whole := Path(staging, "memory.npz"), **arrays)
            path.touch(exist_ok=False)
            whole.replace(path)
    except OSError as error:
        raise InvalidValueError(f"Cannot write {path}: {error.strerror}.") from None


def load_memory(path: str | os.PathLike[str]) -> SemanticMemory:
    """The memory that `save_memory` wrote. Nothing in the file is run."""
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if header["kind"] == _KIND and header["format"] != FORMAT:
                raise InvalidValueError(
                    f"{path} is in format {header['format']!r:.20}, and this version of cogvsa "
                    f"reads format {FORMAT}. Upgrade cogvsa, or train the memory again."
                )
            parts = (arrays[name] for name in ("tokens", "bounds", "stopped"))
            corpus = Corpus(header["corpus"], tuple(header["words"]), *parts)
            _check(corpus)
            memory = remember(
                corpus, str(header["model"]), parameters=header["parameters"], seed=header["seed"]
            )
            if "learned" in arrays:
                memory.restore(arrays["learned"].astype(np.float32, copy=False))
            return memory
    except CogvsaError:
        raise
    except OSError as error:
        raise InvalidValueError(f"Cannot read {path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError):
        raise InvalidValueError(
            f"{path} is not a saved memory, or is damaged. Make one with 'cogvsa remember'."
        ) from None


def _check(corpus: Corpus) -> None:
    tokens, bounds, size = corpus.tokens, corpus.bounds, len(corpus.words)
    if not (
        tokens.dtype.kind == bounds.dtype.kind == "i"
        and tokens.ndim == bounds.ndim == 1
        and (corpus.stopped.dtype.kind, corpus.stopped.shape) == ("b", (size,))
        and all(isinstance(word, str) for word in corpus.words)
        and 0 <= tokens.min() <= tokens.max() < size
        and (bounds[0], bounds[-1]) == (0, len(tokens))
        and np.diff(bounds).min() > 0
    ):
        raise ValueError("The arrays do not describe a corpus.")
