"""Which of Nengo's neuron types have a kernel, and with what parameters."""

from collections.abc import Callable
from typing import NamedTuple

import nengo
import numpy as np

from ..kernels.tables import Neuron
from .graph import Array

#: Up to this dt / tau_rc, the LIF kernel's cubics are within 1e-4 of a step.
_CUBIC_LIMIT = 0.25


class NeuronModel(NamedTuple):
    """A neuron type as the kernels see it."""

    code: Neuron
    amplitude: float  #: Nengo's output for an activity of 1
    parameters: tuple[float, ...] = ()
    states: tuple[tuple[str, float], ...] = ()  #: each one's name in Nengo, and its unit


COMPILED_TYPES = (
    nengo.LIF,
    nengo.AdaptiveLIF,
    nengo.LIFRate,
    nengo.AdaptiveLIFRate,
    nengo.RectifiedLinear,
    nengo.SpikingRectifiedLinear,
    nengo.Sigmoid,
    nengo.Tanh,
)


def _cubic(function: Callable[[Array], Array], end: float) -> list[float]:
    """Coefficients of x, x**2 and x**3 that follow `function` on [0, end], exact at both ends."""
    nodes = end * np.array([0.31, 0.73, 1.0])
    return list(np.linalg.solve(nodes[:, None] ** [1, 2, 3], function(nodes)))


def neuron_model(neurons: nengo.neurons.NeuronType, dt: float, watched: bool) -> NeuronModel:
    """The model for one of `COMPILED_TYPES`; `watched` says that something reads its state."""
    kind = type(neurons)
    if kind in (nengo.Sigmoid, nengo.Tanh):
        return NeuronModel(
            Neuron.TANH if kind is nengo.Tanh else Neuron.SIGMOID, 1 / neurons.tau_ref
        )
    amplitude = neurons.amplitude / dt if neurons.spiking else neurons.amplitude
    if kind is nengo.RectifiedLinear:
        return NeuronModel(Neuron.RECTIFIED, amplitude)
    if kind is nengo.SpikingRectifiedLinear:
        return NeuronModel(Neuron.SPIKING_RECTIFIED, amplitude, (dt,), (("voltage", 1.0),))
    adaptive = "adaptation" in neurons.state
    adaptation = (dt / neurons.tau_n, neurons.inc_n * amplitude) if adaptive else (0.0, 0.0)
    if not neurons.spiking:
        parameters = (neurons.tau_rc, neurons.tau_ref, 0.0, *adaptation)
        return NeuronModel(
            Neuron.LIF_RATE, amplitude, parameters, (("adaptation", 1.0),) * adaptive
        )
    leak, tau_ref = dt / neurons.tau_rc, neurons.tau_ref / dt
    if adaptive or watched or neurons.min_voltage or neurons.initial_state or leak > _CUBIC_LIMIT:
        parameters = (1 / leak, tau_ref, neurons.min_voltage, *adaptation)
        states = (("voltage", 1.0), ("refractory_time", dt), ("adaptation", 1.0))
        return NeuronModel(Neuron.GENERAL_LIF, amplitude, parameters, states)
    charge = _cubic(lambda span: -np.expm1(-leak * span), 1.0)
    since_spike = _cubic(lambda overshoot: -np.log1p(-overshoot) / leak, -np.expm1(-leak))
    return NeuronModel(
        Neuron.LIF, amplitude, (*charge, *since_spike, -tau_ref), (("voltage", 1.0),)
    )


def rate_model(neurons: nengo.neurons.NeuronType) -> NeuronModel:
    """The model of the steady rates of one of `COMPILED_TYPES`, for solving decoders."""
    if isinstance(neurons, nengo.LIFRate):
        parameters = (neurons.tau_rc, neurons.tau_ref, 0.0, 0.0)
        return NeuronModel(Neuron.LIF_RATE, neurons.amplitude, parameters)
    if isinstance(neurons, nengo.RectifiedLinear):
        return NeuronModel(Neuron.RECTIFIED, neurons.amplitude)
    return neuron_model(neurons, 1.0, False)
