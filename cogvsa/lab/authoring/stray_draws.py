"""Finds random numbers in a user's file that the run's seed does not fix."""

import ast
import warnings
from pathlib import Path

#: These make a generator of their own, which is repeatable if they are given a seed.
_MAKERS = {"default_rng", "RandomState", "Random", "Generator", "SeedSequence", "PCG64", "MT19937"}


def warn_of_stray_draws(path: Path) -> None:
    """Name the first call of a global or unseeded generator in a Python file."""
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    imported = {
        alias.asname or alias.name: ".".join(filter(None, (vars(node).get("module"), alias.name)))
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    for call in sorted((n for n in nodes if isinstance(n, ast.Call)), key=lambda n: n.lineno):
        written = ast.unparse(call.func)
        first, dot, rest = written.partition(".")
        module, _, name = f"{imported.get(first, '')}{dot}{rest}".rpartition(".")
        seeded = name in _MAKERS and (call.args or call.keywords)
        if module in ("random", "numpy.random") and not seeded:
            warnings.warn(
                f"{path.name}, line {call.lineno}: the run's seed does not fix {written}, so the "
                "results may not be repeatable. Draw from a trial's rng, or in a model from "
                "np.random.default_rng(seed).",
                stacklevel=2,
            )
            return
