"""A compiled model with the controls and read-outs that nengo-gui knows how to work."""

import html
from collections.abc import Callable, Iterator
from types import SimpleNamespace

import nengo
import nengo_spa
import numpy as np

from cogvsa.backends import TICK, Step
from cogvsa.backends.machine import READOUT
from cogvsa.backends.steps import Senses
from cogvsa.compiler import lower
from cogvsa.compiler.lesions import Lesions
from cogvsa.compiler.network import Wiring
from cogvsa.language import Model, Part
from cogvsa.language.model import RULES
from cogvsa.language.space import Array
from cogvsa.vectors import Vocabulary

#: nengo-gui sets a pointer by feeding back three times its error, which settles at this share.
SETTLES = 3 / 4
#: nengo-gui writes names into pages, scripts and messages as they are, and divides messages at
#: spaces and semicolons. Those characters are given look-alikes, which mean nothing to it.
_HARMLESS = str.maketrans('<>;"\\', "\u2039\u203a\u037e\u201d\u2216")
_HARMLESS |= dict.fromkeys(range(33), 0xA0)


def harmless(name: str) -> str:
    """A name that looks the same, and stays text in nengo-gui."""
    return name.translate(_HARMLESS)


class Symbols:
    """Stands in for a nengo-spa vocabulary, whose names and parser are not cogvsa's.

    Parameters
    ----------
    unit
        The length of a symbol. nengo-gui is shown everything on the scale where that is 1.
    read
        Turns typed text into a vector. Without it nothing can be typed.
    """

    def __init__(
        self, symbols: Vocabulary, unit: float, read: Callable[[str], Array] | None = None
    ) -> None:
        self.dimensions, self.vectors = symbols.dimensions, symbols.vectors / unit
        self._symbols, self._unit, self._read = symbols, unit, read
        self._names = {harmless(name): name for name in symbols}

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    keys = __iter__

    def parse(self, text: str) -> SimpleNamespace:
        """What was typed, or one of the bindings that nengo-gui's "Show pairs" asks for."""
        scale = 1 / self._unit / (SETTLES if self._read else 1)
        for star in (i for i, character in enumerate(text) if character == "*"):
            pair = [self._names.get(half) for half in (text[:star], text[star + 1 :])]
            if pair[0] and pair[1]:
                bound = self._symbols[pair[0]] * self._symbols[pair[1]]
                return SimpleNamespace(v=scale * bound.v)
        if self._read is None:
            raise ValueError("Only an input can be set.")
        return SimpleNamespace(v=scale * self._read(text.strip()))


class Bench:
    """The `network`, with a control for each input and a read-out for each other part.

    Attributes
    ----------
    ports
        By part: a node for a number, or a nengo-spa module for a pointer. ``"rules"`` is a node
        that names the rule that is firing.
    spans
        The range of each number.
    """

    def __init__(self, model: Model, seed: int = 0, lesions: Lesions | None = None) -> None:
        lowering = lower(model)
        self._model, self._senses = model, Senses(model, lowering.ranges)
        self.ports: dict[str, nengo.Node | nengo_spa.Network] = {}
        self.spans: dict[str, tuple[float, float]] = {}
        with nengo.Network("cogvsa", seed=seed) as self.network:
            self.neurons = Wiring(lowering.graph, seed, lesions).network
            for each in (*self.neurons.all_networks, *self.neurons.all_nodes):
                each.label = each.label and harmless(each.label)
            for name, part in model.parts.items():
                if part.scalar:
                    self.ports[name] = self._number(name)
                    self.spans[name] = lowering.ranges.span(part)
                elif part.size == model.dimensions and (part.vocabulary or model.space.symbols):
                    self.ports[name] = self._pointer(part)
            if model.rules:
                self.ports[RULES] = self._rules()

    def _number(self, name: str) -> nengo.Node:
        if name in self.neurons.inputs:
            node = nengo.Node(0.0, label=harmless(name))
            nengo.Connection(node, self.neurons.inputs[name], synapse=None)
        else:
            node = nengo.Node(size_in=1, label=harmless(name))
            nengo.Connection(self.neurons.outputs[name], node, synapse=None)
        return node

    def _pointer(self, part: Part) -> nengo_spa.Network:
        name, unit, senses = part.name, self._model.space.unit, self._senses
        with nengo_spa.Network(harmless(name)) as module:
            node = nengo.Node(size_in=part.size, label="pointer")

        def read(text: str) -> Array:
            return senses.vectors(Step(TICK, **{name: text}))[name]

        driven = name in self.neurons.inputs
        if driven:
            nengo.Connection(node, self.neurons.inputs[name], transform=unit, synapse=None)
        else:
            nengo.Connection(self.neurons.outputs[name], node, transform=1 / unit, synapse=None)
        symbols = part.vocabulary or self._model.space.symbols
        module.outputs = {"default": (node, Symbols(symbols, unit, read if driven else None))}
        return module

    def _rules(self) -> nengo.Node:
        names = [html.escape(rule.name) for rule in self._model.rules]

        def show(_: float, firing: Array) -> None:
            name = names[np.argmax(firing)] if firing.max() > 0.5 else ""
            vars(show)["_nengo_html_"] = f'<h3 style="text-align: center">{name}</h3>'

        show(0, np.zeros(1))
        node = nengo.Node(show, size_in=len(names), label=RULES)
        nengo.Connection(self.neurons.outputs[RULES], node, synapse=READOUT)
        return node
