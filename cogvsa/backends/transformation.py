"""Learning a holistic transformation in spiking neurons, with Nengo's PES rule."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import nengo
import numpy as np

from cogvsa.backends.steps import Step
from cogvsa.backends.subject import simulate
from cogvsa.errors import InvalidValueError
from cogvsa.language import Model
from cogvsa.vectors import Algebra, Pointer, stack
from cogvsa.vectors.transformations import paired

#: Seconds for which a pointer is shown, and the last part of them in which the answer is read.
_SHOWN, _READ = 0.1, 0.04
#: Few examples are repeated: faster learning would ring, as the error comes some synapses late.
_LEAST_SHOWINGS = 20
#: Training lasts this many time constants, so the result is 86% grown and no example is forgotten.
_TIME_CONSTANTS = 2.0


class Learned(NamedTuple):
    """What `learn_in_spikes` read from the neurons after training."""

    transformation: Pointer  #: The pointer `t` that the learned synapses give.
    answers: Pointer  #: ``probe * t`` for each probe, bound in neurons.


def learn_in_spikes(
    sources: Pointer | Iterable[Pointer],
    targets: Pointer | Iterable[Pointer],
    probes: Pointer | Iterable[Pointer],
    *,
    backend: str = "spiking",
    seed: int = 0,
    **options: Any,
) -> Learned:
    """Show `transformation_model` each source with its target, then each probe alone.

    Parameters
    ----------
    backend
        Any but ``"ideal"``.
    options
        Those of `Subject`.
    """
    if backend == "ideal":
        raise InvalidValueError(
            "The ideal backend has no synapses to change. Use cogvsa.vectors.learn_transformation."
        )
    before, after = (batch.normalised() for batch in paired(sources, targets))
    asked = stack(probes).normalised()
    before.check_matches(asked)
    examples = [Step(_SHOWN, source=x, target=y) for x, y in zip(before, after, strict=True)]
    training = examples * math.ceil(_LEAST_SHOWINGS / len(examples))
    rate = _TIME_CONSTANTS / (len(training) * _SHOWN)
    model = transformation_model(before.dimensions, before.algebra, rate)
    trial = [*training, Step(_SHOWN), *(Step(_SHOWN, source=x) for x in asked.reshape(-1))]
    recording = simulate(model, trial, backend, seed, watch=["rule", "answer"], **options)

    def settled(part: str) -> Pointer:
        """The part's value at the end of each step."""
        samples = recording[part].reshape(len(trial), -1, before.dimensions)
        read = round(samples.shape[1] * _READ / _SHOWN)
        return Pointer(samples[:, -read:].mean(1), before.algebra)

    answers = settled("answer")[len(training) + 1 :]
    return Learned(settled("rule")[-1], answers.reshape(*asked.shape))


def transformation_model(dimensions: int, algebra: str | Algebra = "hrr", rate: float = 1) -> Model:
    """A model whose ``answer`` is ``source * rule``, and which learns while it sees a ``target``.

    The error in the answer, unbound by the source, is the direction in which the rule is wrong.
    Because the synapses learn one pointer and not a map, what they learn holds for new fillers.

    Parameters
    ----------
    rate
        How fast the rule approaches the examples, in 1/s.
    """
    m = Model(dimensions, algebra=algebra)
    source, target = m.input("source"), m.input("target")
    error = m.channel("error")
    rule = m.network("rule", partial(_learned_pointer, dimensions, rate), error, length=1)
    miss = m.signal("answer", source * rule) - target
    m.when(target.present(), error.set(miss.unbind_left(source)))
    return m


def _learned_pointer(dimensions: int, rate: float) -> Any:
    """Steadily firing neurons whose decoded `output` moves against `input`, at `rate` a second."""
    currents = np.linspace(3, 9, 100)
    gains = np.ones_like(currents)
    # PES changes the output by its learning rate times the mean squared firing rate.
    squared = np.mean(nengo.LIF().rates(np.zeros(1), gains, currents) ** 2)
    with nengo.Network() as network:
        network.input = nengo.Node(size_in=dimensions)
        network.output = nengo.Node(size_in=dimensions)
        context = nengo.Ensemble(len(currents), 1, gain=gains, bias=currents)
        synapses = nengo.Connection(
            context,
            network.output,
            function=lambda x: np.zeros(dimensions),
            learning_rule_type=nengo.PES(rate / squared),
        )
        nengo.Connection(network.input, synapses.learning_rule, synapse=None)
    return network
