"""A simulator's state at one moment, in memory or in a file."""

import os
import zipfile
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InvalidValueError
from .plan.graph import Array

_FORMAT = 1


@dataclass(frozen=True, eq=False)
class State:
    """What `Simulator.save_state` returns. Each array has a row for each trial."""

    model: str  #: a digest of the build that this belongs to
    n_steps: int
    values: Array
    cells: Array
    generators: Array  #: random generators of the operators that run in Python
    samples: list[Array]

    def write(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write a NumPy archive, which holds numbers only and no code."""
        if os.path.exists(path) and not overwrite:
            raise InvalidValueError(f"{path} exists. Choose another name, or pass overwrite=True.")
        parts: dict[str, Any] = {**vars(self), "format": _FORMAT, "samples": len(self.samples)}
        parts |= {f"samples{i}": samples for i, samples in enumerate(self.samples)}
        with open(path, "wb") as file:
            np.savez(file, **parts)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "State":
        """Read what `write` wrote."""
        try:
            with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as parts:
                version = int(parts["format"])
                if version == _FORMAT:
                    samples = [parts[f"samples{i}"] for i in range(int(parts["samples"]))]
                    arrays = parts["values"], parts["cells"], parts["generators"]
                    return cls(str(parts["model"]), int(parts["n_steps"]), *arrays, samples)
        except (zipfile.BadZipFile, KeyError, ValueError, TypeError, EOFError) as error:
            raise InvalidValueError(
                f"{path} is not a saved simulator state, or is damaged."
            ) from error
        raise InvalidValueError(
            f"{path} has format {version}; this version of cogvsa reads format {_FORMAT}."
        )


GENERATOR_SIZE = 628


def pack_generator(key: int, rng: np.random.RandomState) -> Array:
    """A Mersenne Twister's state as a row of numbers that starts with `key`."""
    state = rng.get_state(legacy=False)
    head = [key, state["state"]["pos"], state["has_gauss"], state["gauss"]]
    return np.concatenate([head, state["state"]["key"]])


def unpack_generator(row: Array, rng: np.random.RandomState) -> None:
    rng.set_state(("MT19937", row[4:].astype(np.uint32), int(row[1]), int(row[2]), row[3]))
