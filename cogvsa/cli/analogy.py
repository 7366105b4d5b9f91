"""The commands ``analogy`` and ``retrieve``."""

import os
from pathlib import Path
from typing import Annotated

import typer

from cogvsa.cli import options
from cogvsa.errors import InvalidValueError

_EPISODE = "A text or .dgr file, FILE:NAME if it holds several episodes, or the text itself."
_PICTURES = (".png", ".svg", ".pdf")


def analogy(
    base: Annotated[str, typer.Argument(metavar="BASE", help=f"What is known. {_EPISODE}")],
    target: Annotated[str, typer.Argument(metavar="TARGET", help="What it should explain.")],
    figure: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the mapping in a new .png, .svg or .pdf file."),
    ] = None,
    settings: options.Settings = None,
    backend: options.Backend = "spiking",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Map one episode onto another, and draw the inferences.

    For example: cogvsa analogy "cause(bite(spot, jane), flee(jane, spot))" "bite(felix, mort)"
    """
    parameters = options.parse_settings(settings)
    for source in (base, target):
        if os.path.isdir(source):
            raise InvalidValueError(f"{source} is a folder. To search it, use cogvsa retrieve.")
    if figure is not None:
        _check_picture(figure)

    from cogvsa import lab
    from cogvsa.cli import terminal

    with terminal.working("Mapping"):
        found = lab.map_analogy(base, target, parameters=parameters, backend=backend, seed=seed)
    if as_json:
        terminal.print_json(found.to_dict())
    else:
        print(f"{found.base.name} -> {found.target.name}, soundness {found.soundness:.2f}")
        partners = {each: found.entities.get(each, "(nothing)") for each in found.base.entities}
        inferences = [
            f"{proposition}{'' if support else '  (weak: the target has no part of it)'}"
            for proposition, support in found.inferences
        ]
        for title, lines in (
            ("Entities", [" -> ".join(pair) for pair in partners.items()]),
            ("Relations", [" -> ".join(pair) for pair in found.relations.items()]),
            ("Inferences", inferences),
        ):
            print(f"\n{title}", *(lines or ["none"]), sep="\n  ")
    if figure is not None:
        try:
            with figure.open("xb") as file:
                lab.plot_alignment(found).savefig(file, format=figure.suffix[1:].lower(), dpi=140)
        except OSError as error:
            raise InvalidValueError(f"Cannot write {figure}: {error.strerror}.") from None


def retrieve(
    probe: Annotated[str, typer.Argument(metavar="PROBE", help=_EPISODE)],
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Holds .txt, .episode and .dgr files.")
    ],
    count: Annotated[int, typer.Option(metavar="N", help="How many analogs to list.")] = 5,
    plain: Annotated[
        bool, typer.Option("--plain", help="Favour look-alikes over analogs, as people do.")
    ] = False,
    settings: options.Settings = None,
    backend: options.Backend = "spiking",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Find the best analogs of an episode in a folder."""
    parameters = options.parse_settings(settings)

    from cogvsa import lab
    from cogvsa.cli import terminal

    with terminal.working("Retrieving"):
        found = lab.retrieve_analogs(
            probe,
            folder,
            count=count,
            plain=plain,
            parameters=parameters,
            backend=backend,
            seed=seed,
        )
    if as_json:
        terminal.print_json(found.to_dict())
        return
    print("Similarity  Episode")
    for name, similarity in found.analogs:
        print(f"{similarity:10.2f}  {name}")
    episode, latency = found.reminding
    print(f"\nReminded of {episode} after {latency:.3f} s." if episode else "\nNo reminding.")


def _check_picture(path: Path) -> None:
    if path.suffix.lower() not in _PICTURES:
        raise InvalidValueError(f"The figure {path} must end in {' or '.join(_PICTURES)}.")
    if os.path.lexists(path):
        raise InvalidValueError(f"{path} exists. Choose another name, or remove it.")
    if not os.path.isdir(path.parent):
        raise InvalidValueError(f"There is no folder {path.parent} for the figure.")
