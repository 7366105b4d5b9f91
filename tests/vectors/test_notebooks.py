"""The notebooks run, and show what their text says."""

import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from scipy.cluster.hierarchy import fcluster

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"


def execute(name):
    plt.switch_backend("agg")
    try:
        return runpy.run_path(str(NOTEBOOKS / name))
    finally:
        plt.close("all")


def test_classic_results():
    shown = execute("vectors.py")
    assert shown["capital"] == ("paris", pytest.approx(0.75, abs=0.015))
    assert list(shown["analogies"].values()) == ["stockholm", "euro", "peso"] * 2
    assert shown["lovers"] == ["john", "girl"]
    assert (shown["changed"]["subject"], shown["changed"]["by"]) == ("bo", "ada")
    assert shown["states"] == ["locked", "open", "open", "locked"]
    family = dict(zip(shown["texts"], fcluster(shown["families"], 3, "maxclust"), strict=True))
    assert {frozenset(x for x in family if family[x] == k) for k in family.values()} == {
        frozenset({"Spanish", "Portuguese", "Italian"}),
        frozenset({"German", "Dutch"}),
        frozenset({"Swedish", "Danish"}),
    }
    assert shown["added"] == pytest.approx(42, abs=0.1)
    assert shown["door"] == pytest.approx([30, 60, 220], abs=25)
    assert shown["found"].names == ("hue 7", "shape 21", "place 3")


def test_classic_results_in_spikes():
    shown = execute("vectors_in_spikes.py")
    assert shown["analogies"] == ["stockholm", "euro", "peso"]
    assert shown["alike"] == pytest.approx(1 / 3, abs=0.15)
    assert shown["recalled"] == ["john", "girl", "girl", "john"]
    assert shown["agreement"] > 0.9
    assert shown["passives"] == shown["pairs"][20:]


def test_the_examples_in_the_manual_run():
    page = (NOTEBOOKS.parent / "docs" / "vectors.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
