"""Crump et al. (2020): subtracting expectancy moves the echoes from second order to first.

Words are alike in the first order if they share topics, and in each higher order if they have
alike similarities of the order before. The study has no human data.
"""

import numpy as np
import pandas as pd

from cogvsa.canvas import Canvas
from cogvsa.lab import Result, Section, remember
from cogvsa.lab.plots.timeline import PALETTE
from cogvsa.lab.style import WIDTH
from cogvsa.vectors.traces import unit_rows

from .languages import topic_language

ORDERS = ("first", "second", "third", "fourth")
FORMS = ("encoding", "retrieval")
#: The range that the study tried.
WEIGHTS = (0, 0.1, 0.2, 0.3, 0.4, 0.5)


def fits(seed: int, sentences: int = 5000) -> pd.DataFrame:
    """R squared between the model's similarities and the true ones of each order."""
    corpus, words, truth = topic_language(seed, sentences)
    pairs, truths = np.triu_indices(len(words), 1), []
    for _ in ORDERS:
        truth = unit_rows(truth) @ unit_rows(truth).T
        truths.append(truth[pairs])
    rows = []
    for form in FORMS:
        for weight in WEIGHTS:
            parameters = {"power": 1, "repeats": 1, f"{form}_subtraction": weight}
            memory = remember(corpus, "instances-exact", parameters=parameters)
            found = np.corrcoef(memory.similarity_matrix(words)[pairs], truths)[0, 1:] ** 2
            rows.append((form, weight, *found, ORDERS[found.argmax()]))
    return pd.DataFrame(rows, columns=["subtraction", "weight", *ORDERS, "best"])


def section(result: Result) -> Section:
    """The fits as curves over the weight."""
    table = result.findings["orders_of_similarity"]
    figure = Canvas(figsize=(WIDTH, 3.6), layout="constrained")
    for axes, form in zip(figure.subplots(1, 2, sharey=True), FORMS, strict=True):
        rows = table[table["subtraction"] == form]
        for order, colour in zip(ORDERS, PALETTE, strict=False):
            axes.plot(rows["weight"], rows[order], "o-", c=colour, ms=4, label=f"{order} order")
        axes.set(title=f"Subtraction at {form}", xlabel="Weight")
        axes.grid(axis="y")
    figure.axes[0].set_ylabel("R squared with the true similarities")
    figure.axes[0].legend()
    text = (
        "After Crump, Jamieson, Johns & Jones (2020): 5,000 sentences on ten overlapping topics, "
        "read by instances-exact at power 1, without neurons. Words are alike in the first order "
        "if they share topics, and in each higher order if their similarities of the order "
        "before are alike. There are no human figures."
    )
    return Section("From second-order to first-order similarity", text, figure)
