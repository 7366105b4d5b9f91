"""The command ``gui``."""

from typing import Annotated

import typer

from cogvsa.cli import options
from cogvsa.cli.export import AnyModel, Study


def gui(
    model: AnyModel,
    parts: Annotated[
        list[str] | None,
        typer.Option("--part", metavar="PART", help="Open its read-out; may be repeated."),
    ] = None,
    experiment: Study = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    port: Annotated[int, typer.Option(metavar="N", help="By default any that is free.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, or only print its address.")] = True,
) -> None:
    """Drive a model's neurons by hand in nengo-gui, until its page is closed."""
    parameters = options.parse_settings(settings)

    from cogvsa import lab

    lab.open_gui(
        model,
        parts or None,
        experiment=experiment,
        parameters=parameters,
        seed=seed,
        port=port,
        browser=browser,
    )
