"""Structured episodes, and the world in which they are retrieved and mapped."""

from cogvsa.tasks.episodes.encoding import Codes, EpisodeEncoder
from cogvsa.tasks.episodes.files import parse_episode, read_episode, read_episodes, read_folder
from cogvsa.tasks.episodes.generators import CASTS, MATCH_TYPES, retell, story, variant
from cogvsa.tasks.episodes.inference import Inference, infer
from cogvsa.tasks.episodes.memory import EpisodeMemory
from cogvsa.tasks.episodes.structure import Element, Episode, Proposition, comparable, key
from cogvsa.tasks.episodes.world import Analogy, Reminding

__all__ = [
    "CASTS",
    "MATCH_TYPES",
    "Analogy",
    "Codes",
    "Element",
    "Episode",
    "EpisodeEncoder",
    "EpisodeMemory",
    "Inference",
    "Proposition",
    "Reminding",
    "comparable",
    "infer",
    "key",
    "parse_episode",
    "read_episode",
    "read_episodes",
    "read_folder",
    "retell",
    "story",
    "variant",
]
