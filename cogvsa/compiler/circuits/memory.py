"""Memory for any value: one neural integrator for each component."""

from cogvsa.compiler.graph import FAST, Flow, Graph
from cogvsa.compiler.ranges import limit, radii
from cogvsa.compiler.tunings import INTEGRATOR, LINEAR, lone
from cogvsa.language.space import Array

#: The recurrent synapse, in seconds: slow, like NMDA receptors.
RECURRENT = 0.1
#: The time constant of a write. Any faster and it would ring, as its feedback passes a synapse.
_WRITING = 0.014
#: Seconds that adding takes. The test that stops it is late by `OVERSHOOT` of that.
ADDING, OVERSHOOT = 0.1, 0.2


class Integrators:
    """A value that persists, or fades in `decay` seconds."""

    def __init__(
        self, graph: Graph, role: str, samples: Array, decay: float | None, *, watched: bool
    ) -> None:
        self.graph, self.radius = graph, radii(samples)
        size = len(self.radius)
        self._input = lone(LINEAR) if size == 1 else LINEAR
        self._units = graph.population(
            role,
            size,
            lone(INTEGRATOR) if size == 1 else INTEGRATOR,
            limit=limit(samples / self.radius) if watched else None,
        )
        self.value = self._units.output * self.radius
        kept = 1 - RECURRENT / decay if decay else 1.0
        graph.connect(self._units.output * kept, self._units, RECURRENT)

    def integrate(self, rate: Flow, shut: Flow, over: float, radius: Array) -> None:
        """Add ``rate / over`` each second, unless `shut`. `radius` is the range of `rate`."""
        units = self.graph.units("input", self._input, rate / radius, FAST)
        self.graph.inhibit(shut, units)
        gain = radius / self.radius * RECURRENT / over
        self.graph.connect(units.output * gain, self._units, RECURRENT)

    def replace(self, source: Flow, shut: Flow) -> None:
        """Move to `source`, unless `shut`, by integrating the difference from it."""
        self.integrate(source - self.value, shut, _WRITING, self.radius)
