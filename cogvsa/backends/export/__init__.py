"""A model as a graph in the Neuromorphic Intermediate Representation (NIR)."""

from collections.abc import Iterable
from typing import Any

from cogvsa.backends.export.ports import metadata
from cogvsa.backends.outputs import read_parts
from cogvsa.compiler import lower
from cogvsa.compiler.graph import Foreign, Graph, Node, Population, Port, WhiteNoise
from cogvsa.errors import InvalidValueError, MismatchError, UnknownNameError
from cogvsa.extras import import_extra
from cogvsa.language import Model
from cogvsa.language.terms import number
from cogvsa.vectors.checks import check_count

#: The shortest and longest time step, in seconds. The longest is the one that Norse assumes.
SHORTEST, LONGEST = 0.0001, 0.001
#: The ways to write a synapse: as weights in a loop of one step, or as NIR's leaky integrator.
SYNAPSES = ("loop", "LI")


def require_nir() -> Any:
    """The package `nir`, which is an extra."""
    return import_extra("nir", "nir")


def to_nir(
    model: Model,
    *,
    seed: int = 0,
    outputs: Iterable[str] | None = None,
    dt: float = LONGEST,
    synapses: str = "loop",
    noise_as_input: bool = False,
) -> Any:
    """The spiking network of `model`, as a `nir.NIRGraph` with one input and one output.

    Its ``metadata`` gives the time step, the vocabulary and the meaning of the input and output.

    Parameters
    ----------
    seed
        Draws the neurons.
    outputs
        The parts to read; by default all but the inputs, and the firing of the rules.
    dt
        The time step in seconds, 0.0001 to 0.001. The graph is right at this step only.
    synapses
        ``"loop"``, which Norse runs, or ``"LI"``, for a runtime that has leaky integrators.
    noise_as_input
        NIR has no source of noise. With this, a model's noise becomes part of the input, and
        whoever runs the graph must supply it. Without it, such a model is refused.
    """
    nir = require_nir()
    from cogvsa.backends.export.layout import Layout

    check_count("The seed", seed, least=0)
    if not SHORTEST <= number("The time step in seconds", dt) <= LONGEST:
        raise InvalidValueError(f"Give a time step of {SHORTEST:g} to {LONGEST:g} s, not {dt:g}.")
    if synapses not in SYNAPSES:
        raise UnknownNameError.among("form of synapse", synapses, SYNAPSES)
    lowering = lower(model)
    graph = lowering.graph
    _check_expressible(graph, noise_as_input)
    names = read_parts(graph, outputs)
    sources: list[Node] = [*graph.inputs.values()]
    sources += [node for node in graph.nodes if isinstance(node, WhiteNoise)]
    layout = Layout(graph, sources, names, seed=seed, dt=dt, leaky_integrators=synapses == "LI")
    described = metadata(lowering, sources, names, dt) | {"synapses": synapses}
    return nir.NIRGraph(layout.nodes, layout.edges, described)


def _check_expressible(graph: Graph, noise_as_input: bool) -> None:
    """Whatever is not known to have a form in NIR is refused, so that nothing can be dropped."""
    faults: dict[str, None] = {}
    for node in graph.nodes:
        if isinstance(node, WhiteNoise):
            if not noise_as_input:
                faults[f"the noise of {node.part!r}"] = None
        elif isinstance(node, Foreign):
            faults[f"the Nengo network {node.part!r}"] = None
        elif type(node) not in (Node, Port, Population):
            faults[f"the learning synapses of {node.part!r}"] = None
    if faults:
        remedy = (
            "Set the noise to 0, or supply it yourself, with --noise-as-input "
            "(noise_as_input=True)."
            if all(fault.startswith("the noise") for fault in faults)
            else "It has fixed weights and no Python code. Export a model without such parts."
        )
        raise MismatchError(f"NIR cannot express {', '.join(faults)}. {remedy}")
