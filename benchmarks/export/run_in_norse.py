"""Runs the files of write.py in Norse, and fails if any cosine is below 0.9.

It does not import cogvsa: symbols, ports and the time step all come from the files.

pip install torch nir nirtorch && pip install --no-deps norse
python benchmarks/export/run_in_norse.py FOLDER
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import nir
import norse.torch
import numpy as np
import torch

LEAST = 0.9
#: What was decoded, and what it should be.
Pairs = Iterator[tuple[np.ndarray, np.ndarray]]


class Network:
    def __init__(self, path: Path) -> None:
        graph = nir.read(path)
        meta = graph.metadata
        assert (meta["format"], meta["algebra"]) == (1, "hrr")
        self.dt, self.state = float(meta["dt"]), None
        self.module = norse.torch.from_nir(graph, dt=self.dt)
        self.symbols = dict(zip(json.loads(meta["symbols"]), meta["vectors"], strict=True))
        self.inputs, self.outputs = (
            {port["name"]: port for port in json.loads(meta[side])}
            for side in ("inputs", "outputs")
        )

    def names(self, name: str) -> list[str]:
        return self.inputs[name]["symbols"]

    def run(self, seconds: float, **shown: np.ndarray) -> dict[str, np.ndarray]:
        """Each output in each step."""
        parts = [shown.get(name, np.zeros(port["size"])) for name, port in self.inputs.items()]
        given, rows = torch.tensor(np.concatenate(parts), dtype=torch.float32), []
        with torch.no_grad():
            for _ in range(round(seconds / self.dt)):
                row, self.state = self.module(given, self.state)
                rows.append(row.numpy())
        rows = np.array(rows)
        return {name: rows[:, p["start"] :][:, : p["size"]] for name, p in self.outputs.items()}


def binding(network: Network) -> Pairs:
    for names in zip(network.names("colour"), network.names("shape"), strict=True):
        a, b = (network.symbols[name] for name in names)
        convolved = np.fft.irfft(np.fft.rfft(a) * np.fft.rfft(b), len(a))
        yield network.run(0.1, colour=a, shape=b)["bound"][-1], convolved


def cleanup(network: Network) -> Pairs:
    """The input's cosine with the right word is only about 0.65."""
    words = [network.symbols[name] for name in network.names("noisy")]
    rng = np.random.default_rng(0)
    for word, rival in zip(words[:4], words[4:], strict=False):
        noisy = 0.9 * word + 0.5 * rival + rng.normal(0, 0.9 / len(word) ** 0.5, len(word))
        yield network.run(0.2, noisy=noisy)["clean"][-1], word


def memory(network: Network) -> Pairs:
    """Each symbol replaces the last, and is read 2 s after it has gone."""
    for name in network.names("seen")[:2]:
        network.run(0.2, seen=network.symbols[name])
        yield network.run(2.0)["held"][-1], network.symbols[name]


def rules(network: Network) -> Pairs:
    shape = network.symbols[network.names("shape")[0]]
    read = network.run(0.6, shape=shape)
    starts = np.argwhere(np.diff((read["rules"] > 0.5).astype(int), axis=0) > 0)
    names = network.outputs["rules"]["rules"]
    fired = [names[rule] for _, rule in starts]
    assert fired == names, f"The rules fired in the order {fired}."
    yield read["held"][-1], shape
    yield read["state"][-1], network.symbols[network.outputs["state"]["symbols"][-1]]


def main(folder: Path) -> None:
    print("| Model | Readings | Lowest cosine | Length |\n|---|---|---|---|")
    lowest = 1.0
    for check in binding, cleanup, memory, rules:
        paths = sorted(folder.glob(f"{check.__name__}-*.nir"))
        if not paths:
            sys.exit(f"{folder} has no {check.__name__} model. Run write.py first.")
        decoded, wanted = np.swapaxes([pair for p in paths for pair in check(Network(p))], 0, 1)
        lengths, full = np.linalg.norm(decoded, axis=1), np.linalg.norm(wanted, axis=1)
        cosine = ((decoded * wanted).sum(axis=1) / (lengths * full).clip(1e-9)).min()
        span = f"{(lengths / full).min():.2f} to {(lengths / full).max():.2f}"
        print(f"| {check.__name__} | {len(decoded)} | {cosine:.3f} | {span} |", flush=True)
        lowest = min(lowest, cosine)
    if lowest < LEAST:
        sys.exit(f"A cosine is below {LEAST}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
