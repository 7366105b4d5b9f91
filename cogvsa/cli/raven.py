"""The command ``raven``."""

from pathlib import Path
from typing import Annotated

import typer

from cogvsa.cli import options
from cogvsa.errors import InvalidValueError


def raven(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Digit Matrices JSON, or RAVEN or I-RAVEN XML."),
    ],
    pictures: Annotated[
        Path | None,
        typer.Option("--draw", metavar="DIR", help="A new folder for a picture of each problem."),
    ] = None,
    settings: options.Settings = None,
    backend: options.Backend = "spiking",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Solve Raven-style matrices. Choices are counted from 0."""
    parameters = options.parse_settings(settings)

    from cogvsa import lab
    from cogvsa.cli import terminal
    from cogvsa.lab.style import png
    from cogvsa.tasks.matrices import draw, read_problems

    found = [(file, problem) for file in files for problem in read_problems(file)]
    problems = [problem for _, problem in found]
    if pictures is not None:
        if any(pictures.glob("problem-*.png")):
            raise InvalidValueError(f"{pictures} already holds pictures. Choose another folder.")
        lab.check_folder(pictures)
    with terminal.progress("Solving") as progress:
        responses = lab.solve_matrices(
            problems, parameters=parameters, backend=backend, seed=seed, progress=progress
        )
    choices = [response.choice for response in responses]

    if as_json:
        terminal.print_json([{"choice": choice} for choice in choices])
    else:
        for (file, problem), choice in zip(found, choices, strict=True):
            verdict = "right" if choice == problem.answer else f"wrong, {problem.answer} is right"
            print(
                f"{file.name}, {problem.name}: {'no answer' if choice is None else choice}"
                + f" ({verdict})" * (problem.answer is not None)
            )
        marks = [
            c == p.answer for p, c in zip(problems, choices, strict=True) if p.answer is not None
        ]
        if len(marks) > 1:
            print(f"Right on {sum(marks)} of {len(marks)} ({sum(marks) / len(marks):.1%}).")

    if pictures is not None:
        try:
            pictures.mkdir(parents=True, exist_ok=True)
            with terminal.progress("Drawing") as progress:
                for index, (problem, choice) in enumerate(zip(problems, choices, strict=True)):
                    picture = png(draw(problem, choice), dpi=100)
                    with (pictures / f"problem-{index}.png").open("xb") as out:
                        out.write(picture)
                    progress(index + 1, len(problems))
        except OSError as error:
            raise InvalidValueError(f"Cannot draw in {pictures}: {error.strerror}.") from None
