"""Time the engine against Nengo, and against nengo-ocl where that is installed.

    python benchmarks/engine/run.py [NETWORK ...] [--baselines FILE]

Each measurement has a process of its own, so that its peak memory is its own too.
"""

import argparse
import importlib.util
import json
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import nengo
import numpy as np
from networks import NETWORKS, tiny

import cogvsa.engine

TRIALS = 16
COMPARED_STEPS = 200
#: Nengo would need most of an hour for this one.
ENGINE_ONLY = {"spaun-sized"}


def pace(simulator):
    """Wall seconds per simulated second: the best of ten runs of at least 0.05 s each."""
    steps, times = 10, []
    while len(times) < 10:
        simulator.clear_probes()
        start = time.perf_counter()
        simulator.run_steps(steps, progress_bar=False)
        seconds = time.perf_counter() - start
        if seconds < 0.05 and not times:
            steps *= 2
        else:
            times.append(seconds)
    return min(times) / (steps * simulator.dt)


def measure(name, backend):
    nengo.rc["decoder_cache"]["enabled"] = "False"
    make = importlib.import_module(backend).Simulator
    with make(tiny(), progress_bar=False) as simulator:  # loads or compiles the kernels
        simulator.step()
    network = NETWORKS[name]()
    start = time.perf_counter()
    with make(network, progress_bar=False) as simulator:
        result = {"neurons": network.n_neurons, "build": time.perf_counter() - start}
        simulator.run_steps(COMPARED_STEPS, progress_bar=False)
        result["output"] = simulator.data[network.probe][-50:].tolist()
        result["run"] = pace(simulator)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        result["memory"] = peak / (1e6 if sys.platform == "darwin" else 1e3)
        if make is cogvsa.engine.Simulator:
            simulator.reset(trials=TRIALS)
            result["batch"] = pace(simulator) / TRIALS
    return result


def apart(name, backend):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, name, backend).result()


def baseline(name, backend):
    """A peer's figures, or none where it is installed but cannot run this network here."""
    try:
        return apart(name, backend)
    except Exception as error:
        print(f"{backend} failed on {name}: {error!r}", file=sys.stderr)
        return dict.fromkeys(("build", "run", "memory", "output"), float("nan"))


def row(name, ours, peers):
    def against(key, peer_key):
        ratios = " / ".join(f"{peer[peer_key] / ours[key]:.1f}x" for peer in peers)
        return f"{ours[key]:.3g}" + (f" ({ratios})" if peers else "")

    cells = [name, f"{ours['neurons']:,}", against("build", "build"), against("run", "run")]
    cells += [against("batch", "run"), " / ".join(f"{r['memory']:.0f}" for r in (ours, *peers))]
    if peers:
        expected = np.array(peers[0]["output"])
        cells.append(f"{np.linalg.norm(ours['output'] - expected) / np.linalg.norm(expected):.0e}")
    return "| " + " | ".join(cells) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("networks", nargs="*", help="any of: " + ", ".join(NETWORKS))
    parser.add_argument(
        "--baselines", type=Path, help="keep the peers' figures here, and reuse them"
    )
    options = parser.parse_args()
    if unknown := set(options.networks) - set(NETWORKS):
        parser.error(f"unknown networks {sorted(unknown)}; choose from {', '.join(NETWORKS)}")
    kept = options.baselines
    baselines = json.loads(kept.read_text()) if kept and kept.exists() else {}
    backends = [name for name in ("nengo", "nengo_ocl") if importlib.util.find_spec(name)]
    print(f"Seconds to build and per simulated second; speed-ups over {' / '.join(backends)}.\n")
    print(f"| Network | Neurons | Build | One trial | Each of {TRIALS} | Peak MB | Difference |")
    print("|---|" + "---:|" * 6)
    for name in options.networks or NETWORKS:
        keys = {} if name in ENGINE_ONLY else {f"{name} on {peer}": peer for peer in backends}
        baselines |= {
            key: baseline(name, peer) for key, peer in keys.items() if key not in baselines
        }
        if kept:
            kept.write_text(json.dumps(baselines))
        print(row(name, apart(name, "cogvsa.engine"), [baselines[key] for key in keys]), flush=True)


if __name__ == "__main__":
    main()
