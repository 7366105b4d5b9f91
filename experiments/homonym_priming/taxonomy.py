"""Words of one category cluster, although no sentence holds two of them."""

from contextlib import closing

import numpy as np
from matplotlib.figure import Figure

from cogvsa.canvas import Canvas
from cogvsa.lab import Result, Section, remember
from cogvsa.lab.plots.timeline import PALETTE
from cogvsa.lab.problems.semantics import semantic_models
from cogvsa.lab.style import WIDTH
from cogvsa.language.space import Array

from .languages import CATEGORIES, category_language

MEMBERS = {member: name for name, (members, _) in CATEGORIES.items() for member in members}


def similarities(model: str, backend: str, seed: int, parameters: dict[str, float]) -> Array:
    """The cosines among MEMBERS for a model that has read the language."""
    memory = remember(category_language(seed), model, parameters=parameters, seed=seed)
    with closing(memory.on(backend, seed)) as running:
        return running.similarity_matrix(MEMBERS)


def clustered(cosines: Array) -> int:
    """How many words have every other member of their category nearer than any other word."""
    categories = np.array(list(MEMBERS.values()))
    same = categories[:, None] == categories
    farthest, nearest = np.where(same, cosines, 1).min(1), np.where(same, -1, cosines).max(1)
    return int((farthest > nearest).sum())


def section(result: Result) -> Section:
    """The scaling plot, for the run's model if it is a built-in one."""
    model, backend = result.model, result.backend
    parameters = {name: each.value for name, each in result.parameters.items()}
    if model not in semantic_models():
        model, backend, parameters = "instances-exact", "ideal", {}
    cosines = similarities(model, backend, result.seed, parameters)
    text = (
        f"{model} on the backend {backend}, in a second generated language, where each sentence "
        "holds one of these words and some features of its category. The plot is a metric "
        f"scaling of the meanings. For {clustered(cosines)} of the {len(MEMBERS)} words, all of "
        "its own category are nearer than any other word."
    )
    return Section("Taxonomic clustering", text, _plot(cosines))


def _scale(cosines: Array) -> Array:
    """Points in a plane whose distances follow 1 - cosine: classical scaling, then majorisation."""
    wanted, centring = 1 - cosines, np.eye(len(cosines)) - 1 / len(cosines)
    values, axes = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    points = axes[:, -2:] * np.sqrt(values[-2:].clip(0))
    for _ in range(300):
        offsets = points[:, None] - points
        pulls = wanted / np.linalg.norm(offsets, axis=2).clip(1e-9)
        points = (pulls[..., None] * offsets).mean(axis=1)
    return np.asarray(points)


def _plot(cosines: Array) -> Figure:
    figure = Canvas(figsize=(WIDTH, 6.5), layout="constrained")
    axes, points = figure.subplots(), dict(zip(MEMBERS, _scale(cosines), strict=True))
    for (category, (members, _)), colour in zip(CATEGORIES.items(), PALETTE, strict=False):
        x, y = np.transpose([points[each] for each in members])
        axes.scatter(x, y, s=18, c=colour, label=category)
        for each in members:
            axes.annotate(each, points[each], (4, 2), textcoords="offset points", c=colour, size=9)
    axes.set(xticks=[], yticks=[], aspect="equal", frame_on=False)
    figure.legend(loc="outside lower center", ncols=len(CATEGORIES))
    return figure
