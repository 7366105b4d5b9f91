"""The command ``hanoi``."""

from typing import Annotated

import typer

from cogvsa.cli import options


def hanoi(
    start: Annotated[
        str,
        typer.Argument(metavar="START", help="The peg (0-2) of each disk, smallest first: 000."),
    ],
    goal: Annotated[str, typer.Argument(metavar="GOAL", help="Where they should end: 222.")],
    settings: options.Settings = None,
    backend: options.Backend = "spiking",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Solve a Tower of Hanoi problem of up to 8 disks."""
    parameters = options.parse_settings(settings)

    from cogvsa import lab
    from cogvsa.cli import terminal
    from cogvsa.tasks.towers import Move, fewest_moves

    with terminal.working("Solving"):
        attempt = lab.solve_hanoi(start, goal, parameters=parameters, backend=backend, seed=seed)
    fewest = fewest_moves(attempt.start, attempt.goal)

    def record(move: Move) -> dict[str, float]:
        return dict(zip(("disk", "from", "to", "time"), move, strict=True))

    def line(move: Move) -> str:
        return f"{move.time:7.2f} s  disk {move.disk}: peg {move.source} to peg {move.target}"

    if as_json:
        terminal.print_json(
            {
                "solved": attempt.solved,
                "moves": [record(move) for move in attempt.moves],
                "outcome": attempt.outcome,
                "fewest_moves": fewest,
                "illegal": attempt.illegal and record(attempt.illegal),
            }
        )
        return
    for move in attempt.moves:
        print(line(move))
    if attempt.illegal:
        print(f"{line(attempt.illegal)} (illegal, so not made)")
    made = f"{len(attempt.moves)} move{'s' * (len(attempt.moves) != 1)}"
    verdict = (
        f"Solved in {made}" if attempt.solved else f"Not solved: {attempt.outcome} after {made}"
    )
    print(f"{verdict}; the fewest possible is {fewest}.")
