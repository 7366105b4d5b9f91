"""Gives a model a user's own episodes, to map or to be reminded of."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cogvsa.backends import Trial, simulate
from cogvsa.compiler.lesions import Lesions
from cogvsa.displayed import Displayed
from cogvsa.lab.catalogue import models
from cogvsa.lab.runs.subjects import at_least_one
from cogvsa.seeds import derive_seed
from cogvsa.tasks import Parameters, Theory
from cogvsa.tasks.episodes import (
    Analogy,
    Element,
    Episode,
    EpisodeEncoder,
    EpisodeMemory,
    Inference,
    Proposition,
    Reminding,
    comparable,
    infer,
    read_episode,
    read_folder,
)
from cogvsa.vectors import Match

#: An episode, a file, ``FILE:NAME`` where a file has several, or an episode written out as text.
Source = Episode | str | os.PathLike[str]

#: Twice and four times the experiments', since a user's own problem should not suffer crosstalk.
MAPPING_DIMENSIONS, MEMORY_DIMENSIONS = 1024, 2048
#: Of a larger memory, only so many of the most similar episodes get neurons. The rest cannot win.
CONTENDERS = 200
#: In a search for analogs, the weight of what the entities are, beside what they do.
OBJECTS = 0.4


@dataclass(frozen=True)
class Alignment(Displayed):
    """How a model mapped one episode onto another, and what follows from that."""

    base: Episode
    target: Episode
    #: The target's counterpart of each base element that has one.
    pairs: Mapping[Element, Element]
    #: From 0 for episodes with nothing in common to about 1 for a copy.
    soundness: float

    @property
    def entities(self) -> dict[str, str]:
        """The target's counterpart of each entity of the base that has one."""
        return {old: str(new) for old, new in self.pairs.items() if isinstance(old, str)}

    @property
    def relations(self) -> dict[str, str]:
        """The same for the relations, written out."""
        pairs = self.pairs.items()
        return {str(old): str(new) for old, new in pairs if isinstance(old, Proposition)}

    @property
    def inferences(self) -> list[Inference]:
        """What the base says and the target lacks, in the target's terms."""
        return infer(self.base, self.target, self.pairs)

    def to_dict(self) -> dict[str, Any]:
        """What ``cogvsa analogy --json`` prints."""
        inferences = self.inferences
        return {
            "entities": self.entities,
            "inferences": [str(each.proposition) for each in inferences],
            "support": [each.support for each in inferences],
            "relations": self.relations,
            "unmapped": [each for each in self.base.entities if each not in self.pairs],
            "soundness": round(self.soundness, 3),
        }


@dataclass(frozen=True)
class Retrieval(Displayed):
    """The episodes most like a probe, and the one that the model was reminded of."""

    analogs: list[Match]
    reminding: Reminding

    def to_dict(self) -> dict[str, Any]:
        """What ``cogvsa retrieve --json`` prints."""
        return {
            "reminding": self.reminding.episode,
            "latency": self.reminding.latency,
            "analogs": [{"name": name, "similarity": round(dot, 3)} for name, dot in self.analogs],
        }


def map_analogy(
    base: Source,
    target: Source,
    *,
    theory: Theory | None = None,
    parameters: Parameters | None = None,
    lesions: Lesions | None = None,
    backend: str = "spiking",
    seed: int = 0,
) -> Alignment:
    """Let a model map `base` onto `target` as well as it can, without its fitted human limits.

    Parameters
    ----------
    theory
        By default the built-in one.
    parameters
        Values to use in place of the theory's unlimited ones.
    lesions
        As for `Subject`.
    """
    pair = comparable(read_episode(base, "base"), read_episode(target, "target"))
    encoder = EpisodeEncoder(MAPPING_DIMENSIONS, derive_seed(seed, "subject", 1))
    task = Analogy(pairs={"mapping": pair}, encoder=encoder)
    trial = task.compare("mapping", until_settled=True)
    return Alignment(*pair, *_take(task, trial, theory, parameters, lesions, backend))


def retrieve_analogs(
    probe: Source,
    memory: Mapping[str, Episode] | str | os.PathLike[str],
    *,
    count: int = 5,
    plain: bool = False,
    theory: Theory | None = None,
    parameters: Parameters | None = None,
    lesions: Lesions | None = None,
    backend: str = "spiking",
    seed: int = 0,
) -> Retrieval:
    """Rank episodes by their similarity to `probe`, and see which one a model is reminded of.

    Parameters
    ----------
    memory
        Episodes by name, or a folder. A probe that is read from that folder is left out of it.
    count
        How many to rank.
    plain
        Use Plate's plain encoding, which like people favours look-alikes over analogs.
    theory, parameters, lesions
        As for `map_analogy`.
    """
    at_least_one(count=count)
    episode = read_episode(probe, "probe")
    if not isinstance(memory, Mapping):
        folder, memory = Path(memory), read_folder(memory)
        if not isinstance(probe, Episode):
            own = os.path.realpath(probe).casefold()
            memory = {
                name: each
                for name, each in memory.items()
                if each != episode or not own.startswith(os.path.realpath(folder / name).casefold())
            }
    subject = derive_seed(seed, "subject", 1)
    objects = 1.0 if plain else OBJECTS
    encoder = EpisodeEncoder(MEMORY_DIMENSIONS, subject, contextualised=not plain, objects=objects)
    ranked = EpisodeMemory(memory, encoder).probe(episode, max(count, CONTENDERS))
    task = Analogy({name: memory[name] for name, _ in ranked[:CONTENDERS] if name}, encoder=encoder)
    reminding = _take(task, task.remind(episode), theory, parameters, lesions, backend)
    return Retrieval(ranked[:count], reminding)


def _take(
    task: Analogy,
    trial: Trial,
    theory: Theory | None,
    parameters: Parameters | None,
    lesions: Lesions | None,
    backend: str,
) -> Any:
    theory, seed = theory or models()["analogy"], task.encoder.seed
    model = theory.build(task, {**theory.unlimited, **(parameters or {})}, seed)
    return simulate(model, trial, backend, seed, watch=task.outputs, lesions=lesions).result
