"""The commands ``export`` and ``resources``."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cogvsa.cli import options
from cogvsa.errors import InvalidValueError

if TYPE_CHECKING:
    from cogvsa.backends import Step

AnyModel = Annotated[
    str,
    typer.Argument(
        metavar="MODEL", help="A built-in model's name, or a .py file with a theory or a Model."
    ),
]
Study = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The experiment whose task a theory is built for."),
]
Outputs = Annotated[
    list[str] | None,
    typer.Option(
        "--output",
        metavar="PART",
        help="A part to read; may be repeated. By default those that the task reads, or all.",
    ),
]


def export(
    model: AnyModel,
    file: Annotated[Path, typer.Argument(metavar="FILE.nir", help="Where to write it.")],
    experiment: Study = None,
    settings: options.Settings = None,
    outputs: Outputs = None,
    dt: Annotated[
        float, typer.Option(metavar="SECONDS", help="The time step, 0.0001 to 0.001.")
    ] = 0.001,
    synapses: Annotated[
        str, typer.Option(metavar="FORM", help="loop, which Norse runs; or LI, which it drops.")
    ] = "loop",
    noise_as_input: Annotated[
        bool, typer.Option("--noise-as-input", help="Make noise an input that you supply.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace FILE.nir.")] = False,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Write a model's spiking network as NIR, for other simulators and chips."""
    parameters = options.parse_settings(settings)

    from cogvsa import lab
    from cogvsa.cli import terminal

    with terminal.working("Exporting"):
        made = lab.export(
            model,
            file,
            experiment=experiment,
            parameters=parameters,
            seed=seed,
            outputs=outputs or None,
            dt=dt,
            synapses=synapses,
            noise_as_input=noise_as_input,
            overwrite=overwrite,
        )
    if as_json:
        terminal.print_json(made)
        return
    built = f", as built for {made['experiment']}" if made["experiment"] else ""
    print(f"Wrote {made['file']} ({made['bytes'] / 1e6:.1f} MB): {made['model']}{built}.")
    print(f"{made['neurons']:,} neurons in {made['nodes']:,} nodes. Run it with dt = {dt:g} s.")
    for side in "inputs", "outputs":
        ports = (f"{each['name']} ({each['holds']}, size {each['size']})" for each in made[side])
        print(f"{side.capitalize()}: {', '.join(ports) or 'none'}")
    if synapses == "LI":
        print("Norse drops LI nodes without a word. For Norse, leave out --synapses.")


def resources(
    model: AnyModel,
    steps: Annotated[
        list[str] | None,
        typer.Option(
            "--step",
            metavar="'SECONDS INPUT=VALUE...'",
            help="A step of the trial; may be repeated. By default the model's own trial is run.",
        ),
    ] = None,
    experiment: Study = None,
    condition: Annotated[
        list[str] | None,
        typer.Option(metavar="FACTOR=LEVEL", help="The experiment's condition; may be repeated."),
    ] = None,
    probe: Annotated[
        str | None, typer.Option(metavar="WORDS", help="The trial of a semantic memory.")
    ] = None,
    corpus: options.Corpus = None,
    settings: options.Settings = None,
    outputs: Outputs = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Count the neurons, synapses, spikes, synaptic operations and Loihi cores of one trial."""
    parameters = options.parse_settings(settings)
    if steps and probe:
        raise InvalidValueError("Give --step for a Model, or --probe for a semantic memory.")

    from cogvsa import lab
    from cogvsa.cli import terminal

    with terminal.working("Counting"):
        report = lab.resources(
            model,
            [_step(each) for each in steps] if steps else probe,
            experiment=experiment,
            condition=dict(_pair("--condition", each) for each in condition or ()),
            corpus=corpus,
            parameters=parameters,
            seed=seed,
            outputs=outputs or None,
        )
    if as_json:
        terminal.print_json(report.to_dict())
    else:
        print(report)


def _pair(option: str, text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InvalidValueError(f"Cannot read {text!r} in {option}. Write NAME=VALUE.")
    return name.strip(), value.strip()


def _step(text: str) -> "Step":
    from cogvsa.backends import Step

    try:
        first, *shown = shlex.split(text)
        seconds = float(first)
    except ValueError:
        raise InvalidValueError(
            f"Cannot read --step {text!r}. Write seconds and then inputs: '0.3 cue=red'."
        ) from None
    return Step(seconds, **dict(_pair("--step", each) for each in shown))
