"""What a model needs of a neuromorphic chip, for one trial."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from typing import Any

from cogvsa.backends import Step, Trial
from cogvsa.backends.resources.report import Resources
from cogvsa.backends.resources.trial import measure
from cogvsa.errors import InvalidValueError, MismatchError
from cogvsa.lab.experiment import Experiment
from cogvsa.lab.inspection.specimens import ModelLike, find_specimen
from cogvsa.language import Model
from cogvsa.tasks import Parameters
from cogvsa.tasks.corpora import Probe, SemanticMemory, Source


def resources(
    model: ModelLike,
    trial: Trial | Probe | None = None,
    *,
    experiment: str | Experiment[Any] | None = None,
    condition: Mapping[str, object] | None = None,
    corpus: Source | None = None,
    parameters: Parameters | None = None,
    seed: int = 0,
    outputs: Iterable[str] | None = None,
) -> Resources:
    """Run one trial in spikes, and count neurons, synapses, spikes, operations and Loihi cores.

    Parameters
    ----------
    model, experiment, condition, corpus, parameters, seed
        As for `find_specimen`: a `Model`, a theory, a built-in model's name or a Python file.
    trial
        Steps, or for a semantic memory a probe. By default a trial of a theory's experiment, or
        the ``trial`` that the file defines.
    outputs
        The parts whose read-out counts as synapses. By default those that a theory's task reads,
        or all but the inputs.
    """
    specimen = find_specimen(
        model, experiment, parameters, seed, condition=condition, corpus=corpus, memories=True
    )
    if trial is None and specimen.trial is None:
        raise InvalidValueError(
            f"{specimen.name} comes with no trial. Give one, as in --step '0.3 cue=red', or "
            "define `trial = [Step(...)]` in its file."
        )
    shown: Any = specimen.trial() if trial is None and specimen.trial else trial
    if not isinstance(memory := specimen.model, SemanticMemory):
        if isinstance(shown, str):
            raise MismatchError(f"A trial of {specimen.name} is made of steps, not of a probe.")
        if isinstance(shown, list):
            shown = [_with_numbers(step, memory) for step in shown]
        return measure(
            memory, shown, specimen.seed, specimen.outputs if outputs is None else outputs
        )
    if outputs is not None:
        raise MismatchError(f"{specimen.name} has one output, its echo. Name no others.")
    probe = next(shown)[0][0] if trial is None else shown
    if not all(isinstance(word, str) for word in probe):
        raise MismatchError(f"A trial of {specimen.name} is a probe, as in --probe river.")
    return memory.resources(probe, specimen.seed)


def _with_numbers(step: Step, model: Model) -> Step:
    """A command's steps are all text, and only the model knows whether "2" is a symbol."""
    if not isinstance(step, Step):
        return step
    read = copy(step)
    read.inputs = dict(step.inputs)
    for name, value in step.inputs.items():
        if isinstance(value, str) and name in model.inputs and model.inputs[name].scalar:
            with suppress(ValueError):
                read.inputs[name] = float(value)
    return read
