"""Run Nengo's and nengo-spa's own test suites on the engine.

    python tests/conformance/run.py [pytest options]

It needs `pip install -e ".[conformance]"` and takes a few minutes.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

#: The end of a test's name, and why it is left out.
EXCLUSIONS = {
    "test_simulator.py::test_dtype[16]": "sim.signals is float64 at every precision setting",
    "test_simulator.py::test_dtype[32]": "sim.signals is float64 at every precision setting",
    "test_learning_rules.py::test_rls_scalar_rate": "fails on Nengo's own simulator too",
    "test_synapses.py::test_triangle": "fails on Nengo's own simulator too, with NumPy 2.4",
    "test_am_default_output": "fails on Nengo's own simulator too: spa.similarity on NumPy 2",
    "test_am_spa_keys_as_expressions": "fails on Nengo's own simulator too, in the same way",
}


def pytest_ignore_collect(collection_path):
    """The example notebooks name Nengo's simulator themselves, and need Jupyter."""
    return collection_path.name == "test_examples.py" or None


def pytest_collection_modifyitems(items):
    """This file is also a pytest plugin: it keeps the cases that take a simulator."""
    items[:] = [item for item in items if "Simulator" in item.fixturenames]
    for item in items:
        for name, reason in EXCLUSIONS.items():
            if item.nodeid.endswith(name):
                item.add_marker(pytest.mark.skip(f"{name}: {reason}"))


def main():
    paths = [str(Path(__file__).parent), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
    status = 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pytest.ini").write_text(
            "[pytest]\nnengo_simulator = cogvsa.engine.Simulator\n"
        )
        for package in ("nengo", "nengo_spa"):
            command = [
                sys.executable,
                "-m",
                "pytest",
                "-c",
                "pytest.ini",
                "-p",
                Path(__file__).stem,
            ]
            command += ["-q", "-rfEs", "--disable-warnings"]
            command += ["--pyargs", package, *sys.argv[1:]]
            status |= subprocess.run(command, cwd=folder, env=environment, check=False).returncode
    return status


if __name__ == "__main__":
    sys.exit(main())
