"""What a layout runs on: nengo-loihi's emulator, or its interface to a physical board."""

import logging
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from nengo.exceptions import SimulationError

from cogvsa.backends.loihi.chip import Bank, ChipLimitError
from cogvsa.backends.loihi.layouts import MOST_CHIPS, HostWarning, Layout
from cogvsa.errors import CogvsaError
from cogvsa.language.space import Array

if TYPE_CHECKING:
    from cogvsa.backends.loihi.emulator import Routes
    from cogvsa.backends.loihi.loading import Loaded

_INSTALL = 'In a clone of cogvsa, run: pip install ".[loihi]"'


class Emulation:
    """Making one checks that it can be had. Give it a layout, and add probes before `reset`."""

    #: More would take the emulator gigabytes, and minutes for each simulated second.
    chips = 8

    def __init__(self) -> None:
        if not find_spec("nengo_loihi"):
            raise CogvsaError(f"The Loihi backend needs nengo-loihi. {_INSTALL}")
        if np.lib.NumpyVersion(np.__version__) >= "2.0.0":
            raise CogvsaError(f"nengo-loihi needs NumPy 1.26, not {np.__version__}. {_INSTALL}")
        with warnings.catch_warnings():
            # We use none of its builder for Nengo networks, which is what that warning is about.
            warnings.filterwarnings("ignore", "This version of `nengo_loihi` has not been tested")
            import nengo_loihi  # noqa: F401
        self._interface: Any = None

    def take(self, layout: Layout) -> None:
        """Log the layout's report, and warn of any work that it leaves to the host."""
        self._layout = layout
        logging.getLogger("cogvsa.loihi").info("%s", layout)
        computed = [f"{each.kind} of {each.part!r}" for each in layout.host if each.computed]
        if computed:
            message = f"On Loihi the host computes the {' and the '.join(dict.fromkeys(computed))}."
            warnings.warn(message, HostWarning, stacklevel=5)

    @cached_property
    def loaded(self) -> "Loaded":
        from cogvsa.backends.loihi.loading import Loaded

        return Loaded(self._layout.placed)

    @cached_property
    def _routes(self) -> "Routes":
        from cogvsa.backends.loihi.emulator import routes_of

        return routes_of(self.loaded.model)

    def _connect(self, seed: int) -> Any:
        from cogvsa.backends.loihi.emulator import Emulator

        return Emulator(self.loaded.model, self._routes, seed)

    def reset(self, seed: int) -> None:
        """Start from rest. nengo-loihi cannot reset a board, so this takes a new one."""
        self.close()
        for source in self.loaded.inputs.values():
            source.spikes.clear()
        self._interface, self._step = self._connect(seed), 0

    def run(self, steps: int, sent: Mapping[Bank, Iterable[Array]]) -> None:
        """Run on. `sent` has, for each bank on the host, the lines that spike in each step."""
        lines, times = self.loaded.inputs, range(self._step + 1, self._step + steps + 1)
        spikes = [
            (lines[bank], time, each)
            for bank, train in sent.items()
            if bank in lines
            for time, each in zip(times, train, strict=False)
        ]
        self._interface.host2chip(sorted(spikes, key=lambda spike: spike[1]), [])
        self._run_steps(steps)
        self._step += steps

    def _run_steps(self, steps: int) -> None:
        try:
            self._interface.run_steps(steps)
        except SimulationError as error:
            raise ChipLimitError(
                f"A sum outgrew the chip's 23 bits ({error}), so a part was driven far past its "
                "range. The backend 'ideal' will name it; declare a greater load or length."
            ) from None

    def collect(self, probe: Any) -> Array:
        """What a probe has recorded since it was last collected, of shape (steps, compartments)."""
        return np.asarray(self._interface.collect_probe_output(probe))

    def close(self) -> None:
        if self._interface is not None:
            self._interface.close()
        self._interface = None


class Hardware(Emulation):
    """The same blocks on a board, through Intel's NxSDK."""

    chips = MOST_CHIPS

    def __init__(self) -> None:
        super().__init__()
        from nengo_loihi import hardware

        if not hardware.HAS_NXSDK:
            raise CogvsaError(
                "The backend 'loihi-chip' needs a Loihi board and Intel's NxSDK, which is not "
                "installed. For the emulator, use the backend 'loihi'."
            )

    def _connect(self, seed: int) -> Any:
        from nengo_loihi import hardware

        board = hardware.HardwareInterface(
            self.loaded.model, use_snips=False, seed=seed, n_chips=self._layout.chips
        )
        board.connect()
        return board

    def _run_steps(self, steps: int) -> None:
        self._interface.run_steps(steps)


#: By the backend's name.
BOARDS = {"loihi": Emulation, "loihi-chip": Hardware}
