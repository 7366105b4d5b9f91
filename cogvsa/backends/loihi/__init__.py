"""Intel's Loihi. Laying a model out on its cores needs only NumPy; running it needs nengo-loihi."""

from cogvsa.backends.loihi.chip import ChipLimitError
from cogvsa.backends.loihi.layouts import HostSignal, HostWarning, Layout, layout

__all__ = ["ChipLimitError", "HostSignal", "HostWarning", "Layout", "layout"]
