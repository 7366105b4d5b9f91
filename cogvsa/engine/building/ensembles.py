"""Ensembles, with the very neurons that Nengo draws from the same seed."""

from typing import Any

import nengo
import numpy as np
from nengo.builder import Model
from nengo.builder.ensemble import BuiltEnsemble, gen_eval_points, get_gain_bias
from nengo.builder.neurons import SimNeurons
from nengo.builder.operator import Copy, DotInc, Reset
from nengo.dists import get_samples

from ..identity import Identities
from ..plan.graph import Array
from ..plan.neuron_models import COMPILED_TYPES
from .signals import signal, zeros

_PARAMETERS = [
    "n_neurons",
    "dimensions",
    "radius",
    "encoders",
    "intercepts",
    "max_rates",
    "eval_points",
    "n_eval_points",
    "neuron_type",
    "gain",
    "bias",
    "normalize_encoders",
]


class Generator(np.random.RandomState):
    """The same numbers as its parent. It shuffles rows by one permutation, not by many swaps."""

    def shuffle(self, x: Any) -> None:
        if isinstance(x, np.ndarray) and x.ndim > 1:
            order = np.arange(len(x))
            super().shuffle(order)
            x[...] = x.take(order, axis=0)
        else:
            super().shuffle(x)

    def seeded(self, seed: int) -> "Generator":
        """Itself, restarted; making a new generator takes twenty times as long."""
        self.seed(seed)
        return self


class Ensembles:
    """Builds ensembles. Those with equal seeds and parameters share their arrays."""

    def __init__(self, model: Model) -> None:
        self._model, self._rng, self._identities = model, Generator(), Identities()
        self._drawn: dict[tuple[int, ...], tuple[BuiltEnsemble, dict[str, Array] | None]] = {}

    def build(self, ensemble: nengo.Ensemble) -> bool:
        """Add the ensemble to the model, or return False to leave it to Nengo's builder."""
        model, neuron_type = self._model, ensemble.neuron_type
        if isinstance(neuron_type, nengo.Direct):
            return False
        seed, key = model.seeds[ensemble], None
        if ensemble.seed is not None:
            key = (seed, *(self._identities.of(getattr(ensemble, name)) for name in _PARAMETERS))
        drawn = self._drawn.get(key or ()) or self._draw(ensemble, seed)
        if drawn is None:
            return False
        if key:
            self._drawn[key] = drawn
        built, initial = drawn
        name, size, neurons = str(ensemble), ensemble.n_neurons, ensemble.neurons
        value = zeros(ensemble.dimensions, name + ".signal")
        current, output = zeros(size, name + ".neuron_in"), zeros(size, name + ".neuron_out")
        bias = signal(built.bias, name + ".bias", readonly=True)
        encoders = signal(built.scaled_encoders, name + ".scaled_encoders", readonly=True)
        model.sig[ensemble].update({"in": value, "encoders": encoders, "out": output})
        state = {part: signal(start, f"{name}.{part}") for part, start in (initial or {}).items()}
        model.sig[neurons].update({"in": current, "out": output, "bias": bias, **state})
        model.operators += (Reset(value), Copy(bias, current))
        if initial is None:
            model.build(neuron_type, neurons)
        else:
            model.operators.append(SimNeurons(neuron_type, current, output, state))
        if ensemble.noise is not None:
            model.build(ensemble.noise, sig_out=current, mode="inc")
        model.operators.append(DotInc(encoders, value, current, reshape=False))
        model.params[ensemble] = built
        return True

    def _draw(
        self, ensemble: nengo.Ensemble, seed: int
    ) -> tuple[BuiltEnsemble, dict[str, Array] | None] | None:
        """Sample in Nengo's order: evaluation points, encoders, then gains and biases."""
        rng, size, neuron_type = self._rng.seeded(seed), ensemble.n_neurons, ensemble.neuron_type
        points = gen_eval_points(ensemble, ensemble.eval_points, rng, dtype=float)
        encoders = get_samples(ensemble.encoders, size, ensemble.dimensions, rng)
        encoders = np.array(encoders, float, order="C", ndmin=2)
        if ensemble.normalize_encoders:
            lengths = np.sqrt((encoders * encoders).sum(axis=1, keepdims=True))
            if not lengths.all():
                return None
            encoders /= lengths
        gain, bias, max_rates, intercepts = get_gain_bias(ensemble, rng, dtype=float)
        scaled = encoders * (gain / ensemble.radius)[:, None]
        if not np.isfinite(scaled.sum() + bias.sum()):
            return None
        initial = None
        if type(neuron_type) in COMPILED_TYPES and neuron_type.initial_state is None:
            initial = neuron_type.make_state(size, self._rng.seeded(seed + 1), float)
        return BuiltEnsemble(points, encoders, intercepts, max_rates, scaled, gain, bias), initial
