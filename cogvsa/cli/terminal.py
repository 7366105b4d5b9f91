"""What the commands show: results on standard output, and progress on standard error."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)
from rich.table import Column, Table

from cogvsa.lab import Experiment, Reproduction, Result
from cogvsa.lab.reports.report import predictions
from cogvsa.lab.result import shown
from cogvsa.tasks import Theory


def print_json(document: object) -> None:
    """Print the one document of a ``--json`` command."""
    print(json.dumps(document, indent=2, allow_nan=False))


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback that shows a bar on a terminal, or a line for each tenth in a log.

    Nothing appears until the first call, so a mistake's message stands alone.
    """
    console = _console(stderr=True)
    text = TextColumn("{task.description}", markup=False)
    columns = SpinnerColumn(), text, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True)
    logged = -1
    with ExitStack() as stack:

        def update(done: int, total: int) -> None:
            nonlocal logged
            if console.is_terminal:
                if not bar.tasks:
                    stack.enter_context(bar).add_task(label)
                bar.update(bar.task_ids[0], completed=done, total=total)
            elif (tenth := 10 * done // total) > logged:
                logged = tenth
                console.print(f"{label}: {done}/{total}")

        try:
            yield update
        except KeyboardInterrupt as stop:
            console.print("Interrupted.", *getattr(stop, "__notes__", ()), soft_wrap=True)
            raise


@contextmanager
def working(label: str) -> Iterator[None]:
    """A spinner on a terminal, for work whose length is not known."""
    columns = SpinnerColumn(), TextColumn(label, markup=False), TimeElapsedColumn()
    console = _console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        bar.add_task(label, total=None)
        yield


def print_catalogue(experiments: Collection[Experiment[Any]], models: Collection[Theory]) -> None:
    """Print the experiments, then each model with its parameters."""
    console = _console()
    table = _table(Column("Experiment", no_wrap=True), "What", "People")
    for each in experiments:
        table.add_row(each.name, each.summary, each.authors)
    console.print(table)
    for model in models:
        taken = ", ".join(each.name for each in experiments if model.takes(each.task_type))
        console.print(f"\nModel {model.name}", style="bold")
        console.print(f"{model.summary}\nTakes: {taken}\n")
        table = _table(
            *(Column(name, no_wrap=True) for name in ("Parameter", "Value", "Range", "Kind")),
            "Meaning",
        )
        for one in model.parameters:
            span, kind = f"{one.low:g} to {one.high:g}", "free" if one.free else "fixed"
            table.add_row(one.name, f"{one.value:g}", span, kind, one.meaning)
        console.print(table)


def print_result(result: Result) -> None:
    """Print the agreement with people on each measure."""
    free = sum(parameter.free for parameter in result.parameters.values())
    neurons = "" if result.backend == "ideal" else f"neurons: {result.neurons:,}; "
    print(f"{result.experiment.name}: {result.model} beside {result.people}")
    print(
        f"Backend: {result.backend}; {neurons}subjects: {result.subjects}; "
        f"free parameters: {free}\n"
    )
    if (means := predictions(result)) is not None:
        print(means.to_string(index=False, float_format=shown, na_rep=""), end="\n\n")
    else:
        _print_agreement(result)
    for name, found in result.findings.items():
        print(f"\n{name.replace('_', ' ').capitalize()}\n")
        print(found.to_string(index=False, float_format=shown, na_rep="n/a"))


def _print_agreement(result: Result) -> None:
    numbers = (Column(name, justify="right") for name in ("n", "r", "RMSE", "Noise", "Baseline"))
    table = _table("Measure", "Points", *numbers)
    notes = [result.damage] if result.lesions else []
    for name, comparison in result.measures.items():
        for index, (role, score) in enumerate(comparison.splits().items()):
            figures = map(shown, (score.r, score.rmse, score.noise_rmse, score.baseline_rmse))
            table.add_row("" if index else name, role, str(score.points), *figures)
        if comparison.missing:
            notes.append(f"The model gave no value for {comparison.missing} points of {name}.")
    _console().print(table)
    headline, comparison = next(iter(result.measures.items()))
    print("\nNoise is the RMS of the human standard errors.")
    for rival, score_of in comparison.baselines.items():
        print(f"Baseline for {headline}: {rival}, RMSE {shown(score_of['rmse'])}.")
    for note in notes:
        print(note)
    print_ceilings(result)


def print_ceilings(result: Result) -> None:
    """Print the noise ceiling of each measure, which only people's trials give."""
    for name, comparison in result.measures.items():
        if (ceiling := comparison.ceiling) is not None:
            print(
                f"Noise ceiling for {name}: r {shown(ceiling.r)}, RMSE {shown(ceiling.rmse)} "
                f"(split-half r {shown(ceiling.split_half_r)}, {ceiling.people} people)."
            )


def print_table(table: pd.DataFrame) -> None:
    """Print a table, with its numbers to four significant digits."""
    print(table.to_string(index=False, float_format="{:.4g}".format, na_rep="n/a"))


def print_reproduction(found: Reproduction) -> None:
    """Print each experiment's headline figures, and then the misses."""
    numbers = (Column(name, justify="right") for name in ("r", "RMSE", "Noise", "Baseline"))
    table = _table(Column("Experiment", no_wrap=True), *numbers, "Criteria")
    for row in (entry.row() for entry in found.entries):
        figures = (row.get(name) for name in ("r", "rmse", "noise_rmse", "baseline_rmse"))
        table.add_row(row["experiment"], *map(shown, figures), row["outcome"])
    _console().print(table)
    print(f"\n{found.tally} {found.method}")
    for entry in found.entries:
        for miss in entry.misses:
            print(f"{entry.experiment.name}: {miss}")


def _console(stderr: bool = False) -> Console:
    # Names come from users, so brackets and colons in them are only text.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _table(*columns: str | Column) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
