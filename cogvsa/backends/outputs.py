"""Which parts of a model are read from outside it."""

from collections.abc import Iterable

from cogvsa.compiler.graph import Graph
from cogvsa.errors import InvalidValueError, UnknownNameError


def read_parts(graph: Graph, outputs: Iterable[str] | None) -> list[str]:
    """The names in `outputs`, each once; for None, all parts but the inputs."""
    if outputs is None:
        outputs = [name for name in graph.outputs if name not in graph.inputs] or graph.outputs
    names = list(dict.fromkeys([outputs] if isinstance(outputs, str) else outputs))
    if not names:
        raise InvalidValueError("No output is named. Give at least one part to read.")
    for name in names:
        if name not in graph.outputs:
            raise UnknownNameError.among("part", name, graph.outputs)
    return names
