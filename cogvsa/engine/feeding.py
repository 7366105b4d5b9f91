"""Values that are fed to nodes from outside, in place of the nodes' own output."""

from collections.abc import Mapping

import nengo
import numpy as np
from numpy.typing import ArrayLike

from ..errors import InvalidValueError, MismatchError
from .batch import Batch
from .plan.graph import Array


def check_inputs(inputs: list[nengo.Node], network: nengo.Network | None) -> None:
    nodes = set(network.all_nodes) if inputs and network is not None else set()
    for node in inputs:
        if not isinstance(node, nengo.Node) or node not in nodes:
            raise InvalidValueError(f"inputs lists {node}, which is not a node of the network.")
        if node.size_in or not node.size_out:
            raise InvalidValueError(
                f"inputs lists {node}, with size_in={node.size_in} and size_out={node.size_out}. "
                "Only a source can be fed, such as nengo.Node(np.zeros(size))."
            )


def apply_feed(
    feed: Mapping[nengo.Node, ArrayLike], inputs: dict[nengo.Node, int], batch: Batch, steps: int
) -> tuple[Array, Array] | None:
    """Set the values that are held, and return the tape of those that change with each step."""
    trials, held, targets, tapes = len(batch.slots), [], [], []
    for node, given in feed.items():
        if node not in inputs:
            raise InvalidValueError(f"{node} cannot be fed. List it in the simulator's inputs.")
        start, size, value = inputs[node], node.size_out, np.atleast_1d(np.asarray(given, float))
        if value.shape not in ((size,), (trials, size), (trials, steps, size)):
            raise MismatchError(
                f"The feed for {node} has shape {value.shape}. It must be ({size},), "
                f"({trials}, {size}) or ({trials}, {steps}, {size}): trials, steps and size."
            )
        if not np.isfinite(value).all():
            raise InvalidValueError(f"The feed for {node} holds a non-finite value.")
        if value.ndim < 3:
            held.append((slice(start, start + size), value))
        else:
            targets.append(np.arange(start, start + size, dtype=np.int64))
            tapes.append(value)
    for columns, value in held:
        batch.values[batch.slots, columns] = value
    if not tapes:
        return None
    tape = tapes[0] if len(tapes) == 1 else np.concatenate(tapes, axis=2)
    return np.concatenate(targets), np.ascontiguousarray(tape)
