import nengo
import numpy as np
import pytest

from cogvsa.engine import Simulator


@pytest.fixture
def reference():
    """Makes Nengo's own simulator, without the decoder cache that it shares with other programs."""

    def make(network, dt=0.001, optimize=False):
        model = nengo.builder.Model(dt=dt)
        return nengo.Simulator(network, model=model, progress_bar=False, optimize=optimize)

    return make


@pytest.fixture
def agrees(reference):
    """Asserts that every probe gives what Nengo's gives, within a fraction of its RMS."""

    def check(network, tolerance=2e-3, steps=150, dt=0.001):
        with Simulator(network, dt, progress_bar=False) as ours, reference(network, dt) as theirs:
            ours.run_steps(steps)
            theirs.run_steps(steps)
        assert network.all_probes
        for probe in network.all_probes:
            found, expected = ours.data[probe], theirs.data[probe]
            assert found.shape == expected.shape, probe
            assert np.linalg.norm(expected) > 0, probe
            assert np.linalg.norm(found - expected) <= tolerance * np.linalg.norm(expected), probe
        return ours

    return check
