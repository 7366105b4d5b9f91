"""A population on the chip: its LIF neurons, and a relay that carries what they decode."""

import math
from collections.abc import Mapping

import numpy as np
from scipy import sparse

from cogvsa.backends.loihi.chip import (
    DT,
    GRAIN,
    MOST_ARRIVING,
    MOST_BIAS,
    MOST_CURRENT,
    WHOLE,
    Bank,
    as_bias,
    grains,
)
from cogvsa.backends.loihi.inputs import deliver, gathered, retimed
from cogvsa.backends.loihi.interneurons import decay_for, relay, rungs_for
from cogvsa.backends.loihi.neurons import REFRACTORY, VOLTAGE_DECAY, tune
from cogvsa.backends.loihi.signals import Signal, Sum
from cogvsa.compiler.graph import FAST, INHIBITION, Population
from cogvsa.compiler.lesions import Lesion
from cogvsa.compiler.tunings import STEP

#: A graded unit with more input axons than this gets them through a relay.
_WIDE = 24
#: In steps. A shorter synapse lets through enough spike noise to interrupt a rule.
_SHORTEST = 2.5
#: The longest synapse of a memory, in steps, and the radii that its current may reach.
_LONGEST, _HELD = 1024, 12.0
#: The most radii that a current has room for. A bound above this counts rivals that exclude each
#: other, and scaling for it would leave the weights no precision.
_WIDEST = 128.0


class Ensembles:
    """The `neurons` of a population and its `output`. Made first, since loops close later."""

    def __init__(self, population: Population, seed: int, lesion: Lesion) -> None:
        self._population, size = population, population.size
        self._units = units = tune(population, seed, lesion)
        biases = np.zeros(units.alive.shape, np.int32)
        self.neurons = Bank(population.part, population.role, units.signs, biases, GRAIN)
        self.neurons.voltage_decay, self.neurons.refractory = VOLTAGE_DECAY, REFRACTORY
        self.neurons.pooled = False
        #: The current for an input of one radius.
        self.scale = 1.0

        tuning = population.tuning
        low, high = np.full(size, units.low * (units.low < -0.1)), np.full(size, units.high)
        # The relay then adds about a tenth to the variance of the unit's spike noise.
        quantum = np.full(size, (2 if low.any() else 1) / math.sqrt(2 * tuning.neurons))
        rungs = rungs_for(1.02 * low, 1.02 * high, quantum)
        bank, weight = relay(population.part, "relay", size, rungs)
        decoders = sparse.block_diag(list(units.decoders[:, :, None] * (weight / quantum[0])))
        bank.listen(self.neurons, decoders)
        length = np.inf
        if population.limit is not None and tuning.function is not STEP.function:
            length = 2 * math.sqrt(size) * abs(tuning.function(np.array([population.limit]))[0])
        self.output = Signal(bank, quantum, low, high, length if size > 1 else np.inf)

    def connect(self, inputs: Mapping[float, Sum], shut: Sum, banks: list[Bank]) -> None:
        """Wire the inputs, given by synapse, and the one number that inhibits every neuron."""
        population, bank = self._population, self.neurons
        graded, part = population.tuning.two_sided, population.part
        fastest = min(inputs, default=FAST)
        given = inputs.get(fastest, Sum(population.size))
        recurrent = graded and self.output in given.terms
        wide = graded and not recurrent and given.fan_in > _WIDE
        # Each relay on the way takes a step, which the synapse gives back.
        bank.current_decay = decay_for(max(fastest / DT - 1 - wide, _SHORTEST))
        for seconds, slower in inputs.items():
            if seconds != fastest:
                wanted = decay_for(max(seconds / DT - 1 - wide, _SHORTEST))
                given += retimed(part, slower, wanted, bank.current_decay, banks)
        inhibition = retimed(part, shut, decay_for(FAST / DT - 1), bank.current_decay, banks)

        units = self._units
        offsets = 1 / units.gain + np.outer(population.bias, units.signs) - units.intercepts
        self.scale = MOST_BIAS / max(np.abs(offsets).max(), 1)
        holds = recurrent and population.limit is not None and not shut.terms
        if holds and len(inputs) == 1 and not population.bias.any():
            given = self._lengthen(given, fastest)
            most = _HELD
        else:
            most = sum(each.reach().max() for each in inputs.values())
            most += INHIBITION * shut.reach().max()
        arriving = given.reach().max() + INHIBITION * inhibition.reach().max()
        most, arriving = min(most, _WIDEST), min(arriving, _WIDEST) * bank.current_decay / WHOLE
        # In a single step, a relay that is catching up can pass its signal's bound.
        room = 0.9 * MOST_CURRENT / max(most, 1), 0.6 * MOST_ARRIVING / max(arriving, 1e-3)
        self.scale = min(self.scale, *room)
        if recurrent:
            self._snap(given)

        if wide:
            signal = gathered(given, bank, self.scale, population.bias)
            banks.append(signal.bank)
            given = signal.whole
        deliver(given, bank, self.scale, banks)
        everyone = sparse.csr_array(np.full((population.size, 1), -INHIBITION))
        gain = self.scale * bank.current_decay / WHOLE
        inhibition.through(everyone).drive(bank, gain, signed=False)

        threshold = self.scale / units.gain * WHOLE / VOLTAGE_DECAY
        bank.threshold = max(1, round(threshold / GRAIN)) * GRAIN
        bank.biases, bank.lost = as_bias(self.scale * offsets * units.alive), ~units.alive

    def _kept(self, given: Sum) -> float:
        return float(given.terms[self.output].diagonal()[0])

    def _lengthen(self, given: Sum, seconds: float) -> Sum:
        """The same dynamics on the longest synapse that the weights allow.

        A memory drifts by its decoding error over its synapse. The chip's staircase makes that
        error large enough to stop a slow decay, unless the synapse is about a second long.
        """
        loss = (1 - self._kept(given)) / (seconds / DT)
        heaviest = 0.7 * self.scale * self.output.quantum[0]
        steps = min(_LONGEST, heaviest / GRAIN, 1 / max(4 * loss, 1e-9))
        if steps > seconds / DT:
            self.neurons.current_decay = math.ceil(WHOLE / steps)
        slower = (WHOLE / self.neurons.current_decay + 1) / (seconds / DT)
        return given * slower + self.output.whole * (1 - slower)

    def _snap(self, given: Sum) -> None:
        """Lower the scale until the recurrent weight needs no rounding."""
        per_scale = self._kept(given) * self.output.quantum[0] * self.neurons.current_decay / WHOLE
        weight = abs(self.scale * per_scale)
        if weight >= GRAIN:
            spacing = float(grains(np.array(weight)))
            self.scale *= weight // spacing * spacing / weight
