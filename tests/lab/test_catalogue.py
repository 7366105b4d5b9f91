import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

from cogvsa import lab
from cogvsa.errors import CogvsaError, UnknownNameError

ROOT = Path(__file__).parents[2]


def imports(path):
    package = ".".join(["cogvsa", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        # The lab is forbidden too, since it would hand a model the human figures.
        ("models", ("cogvsa.experiments", "experiments", "cogvsa.lab")),
        ("experiments", ("cogvsa.models", "models")),
    ],
)
def test_models_and_experiments_never_import_each_other(folder, forbidden):
    found = {name for path in (ROOT / folder).rglob("*.py") for name in imports(path)}
    assert any(name.startswith("cogvsa.tasks") for name in found)
    assert [name for name in found if name.startswith(forbidden)] == []


@pytest.mark.parametrize("name", lab.experiments())
def test_every_experiment_has_figures_for_its_designs_and_a_model(name):
    experiment = lab.find_experiment(name)
    conditions = experiment.conditions_of(lab.read_human(experiment))
    for design in (experiment.quick, experiment.full, experiment.fitting):
        assert all(condition in conditions for condition in design.conditions or ())
    assert lab.find_model(None, experiment).takes(experiment.task_type)


def test_refits_name_experiments_that_exist():
    assert {name for each in lab.models().values() for name in each.refits} <= set(
        lab.experiments()
    )


def test_a_misspelt_experiment_gets_a_suggestion():
    with pytest.raises(UnknownNameError, match="Did you mean 'serial-recall'"):
        lab.find_experiment("serial_recal")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("theory = ", "model = ", "defines no model"),
        ("def build", "df build", "mine.py, line 7: SyntaxError"),
        ('parameters["noise"]', 'parameters["nose"]', r"mine.py, line 13: KeyError: 'nose'"),
        ("    return model\n", "", "returned NoneType"),
        ('"response"', '"answer"', "line 7: SerialRecall needs a part named 'response'"),
        ("task.slots", "task.slots[:5]", "'slot' lacks 10 of the symbols"),
    ],
)
def test_a_fault_in_a_users_model_is_named(last_word, tmp_path, old, new, message):
    path = tmp_path / "mine.py"
    path.write_text(last_word.read_text().replace(old, new))
    with pytest.raises(CogvsaError, match=message):
        lab.run("serial-recall", path, backend="ideal")
