"""Writes a model's spiking network as a NIR file."""

import io
import json
import os
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from cogvsa.backends.export import LONGEST, require_nir, to_nir
from cogvsa.errors import InvalidValueError
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.inspection.specimens import ModelLike, find_specimen
from cogvsa.lab.problems.semantics import check_new_file
from cogvsa.lab.storage.files import write_whole
from cogvsa.tasks import Parameters


def export(
    model: ModelLike,
    path: str | os.PathLike[str],
    *,
    experiment: str | Experiment[Any] | None = None,
    parameters: Parameters | None = None,
    seed: int = 0,
    outputs: Iterable[str] | None = None,
    dt: float = LONGEST,
    synapses: str = "loop",
    noise_as_input: bool = False,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write the spiking network of a model in the Neuromorphic Intermediate Representation.

    Parameters
    ----------
    model, experiment, parameters, seed
        As for `find_specimen`: a `Model`, a theory, a built-in model's name or a Python file.
    outputs
        The parts to read. By default those that a theory's task reads, or all but the inputs.
    dt, synapses, noise_as_input
        As for `cogvsa.backends.export.to_nir`.
    overwrite
        Whether an existing ``.nir`` file may be replaced.

    Returns
    -------
    dict
        What was written: ``file``, ``bytes``, ``model``, ``experiment``, ``neurons``, ``nodes``,
        ``dt``, and the ``inputs`` and ``outputs`` as the file describes them.
    """
    nir, path = require_nir(), Path(path)
    # Only a NIR file is ever replaced, so that a slip of the arguments cannot cost a model.
    replacing = path.suffix.lower() == ".nir" and os.path.isfile(path)
    if not replacing:
        check_new_file(path)
    elif not overwrite:
        raise InvalidValueError(
            f"{path} exists already. Choose another name, or give --overwrite (overwrite=True)."
        )
    specimen = find_specimen(model, experiment, parameters, seed)
    graph = to_nir(
        specimen.model,
        seed=specimen.seed,
        outputs=specimen.outputs if outputs is None else outputs,
        dt=dt,
        synapses=synapses,
        noise_as_input=noise_as_input,
    )
    graph.metadata |= {"model": specimen.name, "generator": f"cogvsa {version('cogvsa')}"}
    nir.write(content := io.BytesIO(), graph)
    try:
        # Claims the name, in case another program took it during the build.
        path.touch(exist_ok=replacing)
    except OSError as error:
        raise InvalidValueError(f"Cannot write {path}: {error.strerror}.") from None
    try:
        write_whole(path, content.getvalue())
    except BaseException:
        if not replacing:
            path.unlink()
        raise
    return {
        "file": str(path),
        "bytes": path.stat().st_size,
        "model": specimen.name,
        "experiment": specimen.experiment,
        "neurons": sum(len(each.tau) for each in graph.nodes.values() if isinstance(each, nir.LIF)),
        "nodes": len(graph.nodes),
        "dt": dt,
        **{ports: json.loads(graph.metadata[ports]) for ports in ("inputs", "outputs")},
    }
