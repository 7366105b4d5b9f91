import json

import nir
import numpy as np
import pytest
from scipy import sparse


class Runtime:
    """Runs a file with nothing but `nir`, by the rules that Norse's importer follows.

    Nodes run in depth-first order, a source that has not run yet gives its value of the step
    before, and the last node is the output.
    """

    def __init__(self, path):
        self.graph = graph = nir.read(path)
        self.meta = meta = graph.metadata
        self.symbols = dict(zip(json.loads(meta["symbols"]), meta["vectors"], strict=True))
        self.inputs, self.outputs = json.loads(meta["inputs"]), json.loads(meta["outputs"])
        self.order = []
        (first,) = graph.inputs
        self._visit(first)
        self._sources = {name: [a for a, b in graph.edges if b == name] for name in self.order}
        self._weights = {
            name: sparse.csr_array(node.weight) if node.weight.size > 20_000 else node.weight
            for name, node in graph.nodes.items()
            if isinstance(node, nir.Linear | nir.Affine)
        }
        self._values, self._voltages = {}, {}
        self._rng = np.random.default_rng(0)

    def _visit(self, name):
        self.order.append(name)
        for source, target in self.graph.edges:
            if source == name and target not in self.order:
                self._visit(target)

    def run(self, seconds, **shown):
        """Each output in each step. An input is a symbol's name, a vector or a number."""
        given = np.zeros(self.graph.input_type["input"], np.float32)
        rows = []
        for _ in range(round(seconds / self.meta["dt"])):
            for port in self.inputs:
                value = shown.get(port["name"], 0)
                if port["holds"] == "noise":
                    value = self._rng.normal(0, port["sd"], port["size"])
                stretch = given[port["start"] :][: port["size"]]
                stretch[:] = self.symbols[value] if isinstance(value, str) else value
            rows.append(self._step(given))
        rows = np.array(rows)
        return {port["name"]: rows[:, port["start"] :][:, : port["size"]] for port in self.outputs}

    def _step(self, given):
        values = self._values
        for name in self.order:
            node = self.graph.nodes[name]
            x = sum(values[source] for source in self._sources[name] if source in values)
            if isinstance(node, nir.Input):
                x = given
            elif name in self._weights:
                x = self._weights[name] @ x + getattr(node, "bias", 0)
            elif isinstance(node, nir.LIF | nir.LI):
                v = self._voltages.get(name, node.v_leak)
                x = v = v + np.float32(self.meta["dt"]) / node.tau * (node.v_leak - v + node.r * x)
                if isinstance(node, nir.LIF):
                    x = (v > node.v_threshold).astype(np.float32)
                    v = np.where(x, node.v_reset, v)
                self._voltages[name] = v
            else:
                assert isinstance(node, nir.Output)
            values[name] = x
        return x


@pytest.fixture
def load():
    return Runtime
