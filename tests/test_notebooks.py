"""Each notebook runs in a real kernel, at a small size, and shows what its text says."""

import os
import re
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
#: Added to the cell that is tagged "parameters".
SMALL = 'BACKEND, SUBJECTS, TRIALS = "ideal", 1, 1'
LARGER = {"2-your-own-study": "TRIALS, EVALUATIONS = 10, 24", "3-working-memory": "TRIALS = 2"}
#: Run after the last cell.
CLAIMS = {
    "1-tour": """
        assert v.cleanup(picture * ~v["circle"]).name == "blue"
        assert answers == ["blue", "red"]
        assert silenced is None
    """,
    "2-your-own-study": """
        assert 1 < fit.parameters["decay"] < 3.5
        rmse = comparison.table.set_index("model")["rmse"]
        assert rmse["fading"] < rmse["lasting"]
    """,
    "3-working-memory": """
        assert sum(said == word for said, word in zip(recording.result, words)) >= 2
        assert recording.value("attention", 1) > 2 * recording.value("attention", 3)
        curves = primacy_alone.rows("spc").groupby("list_length")["model"]
        assert curves.first().mean() > 0.6 > 0.4 > curves.last().mean()
    """,
    "4-analogy": """
        assert mapping.entities == {"sun": "nucleus", "planet": "electron"}
        assert str(mapping.inferences[0].proposition).startswith("cause(")
        assert crossed.entities == {"spot": "fred", "jane": "rover"}
        assert reminded.reminding.episode == "same characters, other plot"
    """,
    "5-matrices": """
        assert response.choice == problem.answer
        assert recording.result.choice == digits.answer
        assert "next rule" in {firing.rule for firing in recording.firings}
    """,
    "6-hanoi": """
        assert recording.result.optimal
        first = recording.result.moves[0].time
        assert sum(f.rule == "subgoal" and f.start < first for f in recording.firings) == 2
        assert struggle.result.solved
        assert "forgotten" in {firing.rule for firing in struggle.firings}
    """,
    "7-semantic-memory": """
        assert senses.idxmax().tolist() == ["cash", "shore", "cash", "cash"]
        assert [recording.symbol("topic", t) for t in (0.2, 0.4, 0.6)] == ["cash", "shore", "song"]
    """,
    "8-backends": """
        assert {"ideal", "spiking", "nengo"} <= set(recordings)
        assert {each.symbol("held") for each in recordings.values()} == {"green"}
        assert agreement["parts_at"].isna().all()
        assert found.name == "red"
    """,
    "9-classic-results": """
        from pytest import approx
        from scipy.cluster.hierarchy import fcluster
        assert capital == ("paris", approx(0.75, abs=0.015))
        assert list(analogies.values()) == ["stockholm", "euro", "peso"] * 2
        assert lovers == ["john", "girl"]
        assert (changed["subject"], changed["by"]) == ("bo", "ada")
        assert states == ["locked", "open", "open", "locked"]
        family = dict(zip(texts, fcluster(families, 3, "maxclust")))
        groups = {" ".join(x for x in family if family[x] == k) for k in family.values()}
        assert groups == {"Spanish Portuguese Italian", "German Dutch", "Swedish Danish"}
        assert added == approx(42, abs=0.1)
        assert door == approx([30, 60, 220], abs=25)
        assert found.names == ("hue 7", "shape 21", "place 3")
        assert answers == ["stockholm", "euro", "peso"]
        assert alike == approx(1 / 3, abs=0.15)
        assert recalled == ["john", "girl", "girl", "john"]
        assert agreement > 0.9
        assert passives == pairs[20:]
    """,
}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """One for all the notebooks, as imports would otherwise take a third of their time."""
    manager, folder = AsyncKernelManager(), tmp_path_factory.mktemp("notebooks")
    # One process, and none of the user's own start-up files.
    settings = {"LOKY_MAX_CPU_COUNT": "1", "IPYTHONDIR": str(tmp_path_factory.mktemp("ipython"))}
    run_sync(manager.start_kernel)(cwd=str(folder), env=os.environ | settings)
    yield manager, folder
    run_sync(manager.shutdown_kernel)(now=True)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs(path, kernel):
    manager, folder = kernel
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells), "Clear its outputs."
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", ()):
            cell.source += f"\n{SMALL}\n{LARGER.get(path.stem, '')}"
    notebook.cells.append(nbformat.v4.new_code_cell(CLAIMS[path.stem]))
    notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))
    client = NotebookClient(notebook, manager, timeout=600)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = [output.data for output in outputs if "data" in output]
    # A display that fails is an output, and does not stop its cell.
    assert [output.evalue for output in outputs if output.output_type == "error"] == []
    assert [output.text for output in outputs if "Warning" in output.get("text", "")] == []
    bare = [data["text/plain"] for data in shown if len(data) == 1]
    assert [text for text in bare if re.search(r"^<|0x[0-9a-f]{6}", text)] == []
    assert any("image/png" in str(data) for data in shown)
    assert list(folder.iterdir()) == []
