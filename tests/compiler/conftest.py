import pytest

import cogvsa


@pytest.fixture(params=[("ideal", 0), ("spiking", 0), ("spiking", 1), ("spiking", 2)], ids=str)
def run(request):
    """Simulates a trial without neurons, and in spikes with three seeds. Saturation is an error."""
    backend, seed = request.param

    def simulate(model, *steps, **options):
        with cogvsa.Subject(model, backend, seed, threads=1, **options) as subject:
            recording = subject.run([steps])[0]
        assert not subject.saturated
        return recording

    return simulate
