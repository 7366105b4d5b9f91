"""Puts a model through an experiment, and sets its behaviour beside people's."""

from cogvsa.lab.authoring.starters import new_experiment, new_model
from cogvsa.lab.catalogue import experiments, find_experiment, find_model, models
from cogvsa.lab.columns import Column, seconds
from cogvsa.lab.criteria import Criterion
from cogvsa.lab.experiment import (
    Baseline,
    Condition,
    Design,
    Experiment,
    Factor,
    Mean,
    Measure,
    Trial,
)
from cogvsa.lab.fitting.fit_files import load_fit
from cogvsa.lab.fitting.fit_report import plot_search
from cogvsa.lab.fitting.fits import Fit
from cogvsa.lab.fitting.fitting import fit
from cogvsa.lab.fitting.sweep_files import load_sweep
from cogvsa.lab.fitting.sweep_report import plot_sweep
from cogvsa.lab.fitting.sweeping import sweep
from cogvsa.lab.fitting.sweeps import Sweep
from cogvsa.lab.inspection.exporting import export
from cogvsa.lab.inspection.gui import open_gui
from cogvsa.lab.inspection.resource_report import resources
from cogvsa.lab.people.ceilings import Ceiling
from cogvsa.lab.people.human import People, read_human, read_people
from cogvsa.lab.plots.analogy_figure import plot_alignment
from cogvsa.lab.plots.diagram import plot_model
from cogvsa.lab.plots.figures import main_figure, plot_curves, plot_measure, plot_models
from cogvsa.lab.plots.timeline import plot_rules, plot_similarity, plot_spikes, plot_trial
from cogvsa.lab.problems.analogy import Alignment, Retrieval, map_analogy, retrieve_analogs
from cogvsa.lab.problems.facts import recognise
from cogvsa.lab.problems.hanoi import solve_hanoi
from cogvsa.lab.problems.raven import solve_matrices
from cogvsa.lab.problems.semantics import load_memory, remember, save_memory
from cogvsa.lab.psifr import psifr_table
from cogvsa.lab.reports.comparing import ModelComparison, compare_models, compare_saved
from cogvsa.lab.reports.report import Section
from cogvsa.lab.reports.reproducing import collect, reproduce
from cogvsa.lab.reports.reproduction import Reproduction
from cogvsa.lab.result import Result
from cogvsa.lab.runs.readers import Question, ReadingExperiment
from cogvsa.lab.runs.running import run
from cogvsa.lab.scoring import Agreement, Comparison
from cogvsa.lab.storage.folders import check_folder, save
from cogvsa.lab.storage.loading import load
from cogvsa.lab.storage.repeating import rerun

__all__ = [
    "Agreement",
    "Alignment",
    "Baseline",
    "Ceiling",
    "Column",
    "Comparison",
    "Condition",
    "Criterion",
    "Design",
    "Experiment",
    "Factor",
    "Fit",
    "Mean",
    "Measure",
    "ModelComparison",
    "People",
    "Question",
    "ReadingExperiment",
    "Reproduction",
    "Result",
    "Retrieval",
    "Section",
    "Sweep",
    "Trial",
    "check_folder",
    "collect",
    "compare_models",
    "compare_saved",
    "experiments",
    "export",
    "find_experiment",
    "find_model",
    "fit",
    "load",
    "load_fit",
    "load_memory",
    "load_sweep",
    "main_figure",
    "map_analogy",
    "models",
    "new_experiment",
    "new_model",
    "open_gui",
    "plot_alignment",
    "plot_curves",
    "plot_measure",
    "plot_model",
    "plot_models",
    "plot_rules",
    "plot_search",
    "plot_similarity",
    "plot_spikes",
    "plot_sweep",
    "plot_trial",
    "psifr_table",
    "read_human",
    "read_people",
    "recognise",
    "remember",
    "reproduce",
    "rerun",
    "resources",
    "retrieve_analogs",
    "run",
    "save",
    "save_memory",
    "seconds",
    "solve_hanoi",
    "solve_matrices",
    "sweep",
]
