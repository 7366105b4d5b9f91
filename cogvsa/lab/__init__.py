"""Puts a model through an experiment, and sets its behaviour beside people's."""

from cogvsa.lab.catalogue import experiments, find_experiment, find_model, models
from cogvsa.lab.experiment import Baseline, Condition, Design, Experiment, Factor, Measure, Trial
from cogvsa.lab.figures import main_figure, plot_measure
from cogvsa.lab.fitting import Fit, fit
from cogvsa.lab.folders import check_folder, save
from cogvsa.lab.hanoi import solve_hanoi
from cogvsa.lab.human import read_human
from cogvsa.lab.raven import solve_matrices
from cogvsa.lab.report import Section
from cogvsa.lab.result import Result
from cogvsa.lab.running import run
from cogvsa.lab.scoring import Agreement, Comparison
from cogvsa.lab.timeline import plot_trial

__all__ = [
    "Agreement",
    "Baseline",
    "Comparison",
    "Condition",
    "Design",
    "Experiment",
    "Factor",
    "Fit",
    "Measure",
    "Result",
    "Section",
    "Trial",
    "check_folder",
    "experiments",
    "find_experiment",
    "find_model",
    "fit",
    "main_figure",
    "models",
    "plot_measure",
    "plot_trial",
    "read_human",
    "run",
    "save",
    "solve_hanoi",
    "solve_matrices",
]
