"""What a file says about itself, so that it can be driven and decoded without cogvsa."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from cogvsa.compiler.graph import Node, WhiteNoise
from cogvsa.compiler.lowering import Lowering
from cogvsa.language import Correspondence, Display
from cogvsa.language.model import RULES

FORMAT = 1


def metadata(
    lowering: Lowering, sources: Sequence[Node], outputs: Sequence[str], dt: float
) -> dict[str, Any]:
    """The time step, the vocabulary, and the meaning of each stretch of the input and output."""
    space = lowering.space
    symbols = space.symbols
    for part in lowering.model.parts.values():
        if part.vocabulary:
            symbols = symbols | part.vocabulary
    inputs = [
        _noise(node, dt) if isinstance(node, WhiteNoise) else _port(lowering, node.part)
        for node in sources
    ]
    # Names are users' text, and HDF5 would read a slash in a key as a path. So they go in JSON.
    return {
        "format": FORMAT,
        "dt": dt,
        "algebra": space.algebra.name,
        "dimensions": space.dimensions,
        "symbol_length": float(space.unit),
        "symbols": json.dumps(list(symbols.names)),
        "vectors": np.asarray(symbols.vectors, np.float32),
        "inputs": _placed(inputs),
        "outputs": _placed([_port(lowering, name) for name in outputs]),
    }


def _placed(ports: list[dict[str, Any]]) -> str:
    starts = np.cumsum([0, *(port["size"] for port in ports)]).tolist()
    return json.dumps([port | {"start": start} for port, start in zip(ports, starts, strict=False)])


def _noise(node: WhiteNoise, dt: float) -> dict[str, Any]:
    return {"name": node.part, "size": node.size, "holds": "noise", "sd": dt**-0.5}


def _port(lowering: Lowering, name: str) -> dict[str, Any]:
    model, ranges = lowering.model, lowering.ranges
    port = {"name": name, "size": lowering.graph.outputs[name].size}
    if name == RULES and model.rules:
        return port | {"holds": "firings", "rules": [rule.name for rule in model.rules]}
    part = model.parts[name]
    if isinstance(part, Display):
        return port | {"holds": "pointers", "count": part.count}
    if isinstance(part, Correspondence):
        pairs = [
            (part.base.names[row], part.target.names[column])
            for row, columns in enumerate(part.candidates)
            for column in columns
        ]
        return port | {"holds": "pairs", "pairs": pairs}
    if part.scalar:
        return port | {"holds": "number", "range": ranges.span(part)}
    return port | {
        "holds": "pointer",
        "symbols": list(part.vocabulary.names) if part.vocabulary else None,
        "length": ranges.length(part),
        "strength": float(ranges.strength(part)),
    }
