"""The common kinds of connection. Their weights are filled in once all decoders are solved."""

from typing import Any

import nengo
import numpy as np
from nengo.builder import Model, Signal
from nengo.builder.connection import BuiltConnection, slice_signal
from nengo.builder.operator import Copy, DotInc, ElementwiseInc, Reset
from nengo.builder.processes import SimProcess
from nengo.ensemble import Neurons
from nengo.transforms import Dense, NoTransform

from ..plan.graph import Array
from ..plan.linear import filter_key
from .decoders import Decoders, is_plain
from .ensembles import Generator
from .signals import part, signal, zeros


def _is_span(index: Any) -> bool:
    return isinstance(index, slice) and index.step in (None, 1)


class Connections:
    """Builds connections that have no learning rule and at most a dense transform."""

    def __init__(self, model: Model, decoders: Decoders) -> None:
        self._model, self._decoders, self._rng = model, decoders, Generator()
        self._orders: dict[tuple[Any, ...], int] = {}
        self._products: list[tuple[Array, Array, Array]] = []

    def build(self, connection: nengo.Connection) -> bool:
        """Add the connection to the model, or return False to leave it to Nengo's builder."""
        model, transform, solver = self._model, connection.transform, connection.solver
        pre, post, post_slice = connection.pre_obj, connection.post_obj, connection.post_slice
        source, target = model.sig.get(pre, {}).get("out"), model.sig.get(post, {}).get("in")
        decoded = isinstance(pre, nengo.Ensemble) and not isinstance(pre.neuron_type, nengo.Direct)
        if not (
            type(transform) in (Dense, NoTransform)
            and connection.learning_rule_type is None
            and (is_plain(solver) if decoded else connection.function is None)
            and not solver.weights
            and _is_span(post_slice)
            and all(s is not None and s.size and not s.is_view for s in (source, target))
        ):
            return False
        name = f"<Connection from {source.name} to {target.name}>"
        weights = None if type(transform) is NoTransform else transform.init
        rng, random = self._rng, weights is not None and not isinstance(weights, np.ndarray)
        if random or connection.eval_points is not None:
            rng.seed(model.seeds[connection])
        solution = self._decoders.request(connection, rng) if decoded else None
        if weights is not None:
            weights = np.array(transform.sample(rng) if random else weights, float, order="C")
            if not np.isfinite(weights).all():
                return False
        value = source
        if solution is not None:
            weights = self._composed(weights, solution.decoders)
        elif _is_span(pre_slice := connection.pre_slice):
            value = part(source, pre_slice)
        else:
            value = slice_signal(model, source, pre_slice)
        matrix = None
        if weights is not None:
            matrix = signal(weights, name + ".weights", readonly=True)
            product = zeros(len(weights) if weights.ndim else value.size, name + ".weighted")
            if weights.ndim == 2:
                model.operators += (Reset(product), DotInc(matrix, value, product, reshape=False))
            else:
                model.operators += (Reset(product), ElementwiseInc(matrix, value, product))
            value = product
        if connection.synapse is not None:
            value = model.build(connection.synapse, value, mode="update")
        if isinstance(post, Neurons):
            gains = signal(model.params[post.ensemble].gain[post_slice].copy(), name + ".gains")
            model.operators.append(ElementwiseInc(gains, value, part(target, post_slice)))
        else:
            model.operators.append(Copy(value, part(target, post_slice), inc=True))
        model.sig[connection] = {"in": source, "out": target, "weights": matrix, "weighted": value}
        model.params[connection] = BuiltConnection(
            eval_points=solution and solution.points,
            solver_info=solution and solution.info,
            weights=matrix and matrix.initial_value,
            transform=transform,
        )
        return True

    def _composed(self, transform: Array | None, decoders: Array) -> Array:
        if transform is None:
            return decoders
        weights = np.zeros((len(transform if transform.ndim else decoders), decoders.shape[1]))
        self._products.append((transform, decoders, weights))
        return weights

    def finish(self) -> None:
        """Solve the decoders, and fill in the weights that depend on them."""
        self._decoders.finish()
        for transform, decoders, weights in self._products:
            if transform.ndim == 2:
                np.dot(transform, decoders, out=weights)
            else:
                np.multiply(transform[..., None], decoders, out=weights)
        self._products = []

    def build_filter(self, synapse: nengo.LinearFilter, value: Signal) -> Signal:
        """A synapse on `value`, discretised once for all its equals."""
        model, key = self._model, filter_key(synapse)
        if key not in self._orders:
            self._orders[key] = len(synapse.make_state((1,), (1,), model.dt)["X"])
        output = signal(np.zeros(value.shape), value.name + ".filtered")
        state = {"X": signal(np.zeros((self._orders[key], *value.shape)), value.name + ".state")}
        model.operators.append(SimProcess(synapse, value, output, model.time, "update", state))
        return output
