"""The command ``fit``."""

from typing import Annotated

import typer

from cogvsa.cli import options


def fit(
    experiment: options.ExperimentName,
    settings: options.Settings = None,
    model: options.ModelName = None,
    evaluations: Annotated[
        int, typer.Option(metavar="N", help="Parameter settings to try, in twelves.")
    ] = 216,
    minutes: Annotated[float, typer.Option(metavar="M", help="Time to search, at most.")] = 4.5,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Search a model's free parameters, without neurons.

    The search sees only the experiment's fitting conditions. New subjects then run the whole
    design, which shows how well the other conditions are predicted.
    """
    parameters = options.parse_settings(settings)

    from cogvsa import lab
    from cogvsa.cli import terminal

    with terminal.progress(f"Fitting {experiment}") as progress:
        found = lab.fit(
            experiment,
            model,
            parameters=parameters,
            evaluations=evaluations,
            minutes=minutes,
            seed=seed,
            workers=workers,
            progress=progress,
        )
    if as_json:
        terminal.print_json(found.to_dict())
    else:
        terminal.print_fit(found, experiment, model, parameters)
