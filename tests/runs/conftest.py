"""A user's own study in files, whose model notes each build and can be told to die in one."""

from pathlib import Path

import pytest

from cogvsa import lab
from cogvsa.seeds import derive_seed

STUDY = """
from pathlib import Path

from cogvsa import Step
from cogvsa.lab import Design, Experiment, Factor, Mean, Measure
from cogvsa.tasks import Task

LABELS = Path(__file__).with_name("labels.txt").read_text().split()


class Rating(Task):
    inputs = {"level": []}
    outputs = {"rating": []}


class Study(Experiment):
    name = "ratings"
    human = "people.csv"
    task_type = Rating
    factors = [Factor("level", "Level", [0.2, 0.5, 0.8])]
    measures = [Measure("rating", "Rating", Mean("rating"))]
    quick = Design(subjects=4, trials=2)

    def trial(self, task, condition, rng):
        recording = yield Step(0.1, level=condition["level"] + 0.1 * rng.random())
        return [{"label": rng.choice(LABELS), "rating": recording["rating"][-1, 0]}]


experiment = Study()
"""
MODEL = """
import os
from pathlib import Path

from cogvsa import Model, Parameter, Theory

import slope


def build(task, parameters, seed):
    with open({log!r}, "a") as log:
        print(seed, os.getpid(), file=log)
    if (orders := sorted(Path({orders!r}).glob(f"die-{{seed}}-*"))):
        orders[0].unlink()
        os.kill(os.getpid(), 9)
    model = Model(16, seed=seed)
    level = model.input("level", range=(0, 1))
    model.signal("rating", slope.scaled(level, parameters["gain"]))
    return model


theory = Theory("rater", "Rates", [Parameter("gain", 0.9, 0, 1e999, "Slope")], {{"Rating": build}})
"""
PEOPLE = "subject,level,rating\n" + "".join(
    f"person{n},{level},{level + n / 70}\n" for n in range(4) for level in (0.2, 0.5, 0.8)
)


class Study:
    def __init__(self, root):
        self.root, self.home, self.log = root, root / "home", root / "builds.log"
        self.home.mkdir()
        self.experiment, self.model = self.home / "study.py", self.home / "model.py"
        self.experiment.write_text(STUDY)
        self.model.write_text(MODEL.format(log=str(self.log), orders=str(root)))
        (self.home / "slope.py").write_text("def scaled(level, gain):\n    return gain * level\n")
        (self.home / "labels.txt").write_text("007 null NA")
        (self.home / "people.csv").write_text(PEOPLE)

    def run(self, **options):
        usual = {"backend": "ideal", "workers": 1, "example": False}
        return lab.run(self.experiment, self.model, **usual | options)

    def die_in(self, subject, times=1):
        for time in range(times):
            (self.root / f"die-{derive_seed(0, 'subject', subject)}-{time}").touch()

    def builds(self):
        """The subject and process of each build since the last call, but for subject 1, whose
        description is also built by the checks before a run.
        """
        numbers = {str(derive_seed(0, "subject", n)): n for n in range(1, 10)}
        lines = [line.split() for line in self.log.read_text().splitlines()]
        self.log.write_text("")
        return [(numbers[seed], int(process)) for seed, process in lines if numbers[seed] > 1]

    def edit(self, name, old, new):
        text = (self.home / name).read_text()
        assert old in text
        (self.home / name).write_text(text.replace(old, new))

    def interrupt(self, after, **options):
        def stop(done, total):
            if done == after:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            self.run(progress=stop, **options)


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return Study(tmp_path)


@pytest.fixture
def undrawn(monkeypatch):
    """Drawing takes longer than all else that these tests do."""
    monkeypatch.setattr("cogvsa.lab.storage.folders.main_figure", lambda result: None)
    monkeypatch.setattr("cogvsa.lab.storage.folders.png", lambda figure: b"figure")
    monkeypatch.setattr("cogvsa.lab.storage.folders.report", lambda result, figure: "report")


@pytest.fixture
def tables():
    names = "trials.csv", "summary.csv", "fit.json"
    return lambda folder: [Path(folder, name).read_bytes() for name in names]
