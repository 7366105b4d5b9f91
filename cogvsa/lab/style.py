"""The look that every figure shares."""

import io
from contextlib import AbstractContextManager

import matplotlib.style
from matplotlib.figure import Figure

INK, MUTED, FAINT = "#1f2430", "#667085", "#e6e8ee"
#: Blue and orange stay apart for colour-blind readers.
FITTED, PREDICTED = "#1f6fd0", "#e8710a"
#: Every figure's width in inches, so that all print their text at one size.
WIDTH = 10.0


def style() -> AbstractContextManager[None]:
    """A context in which figures get this look, whatever the user's own settings."""
    look = {
        "font.size": 10,
        "text.color": INK,
        # Symbols and file names are the user's text, in which $ is only a character.
        "text.parse_math": False,
        "axes.edgecolor": "#c3c8d4",
        "axes.labelcolor": INK,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": FAINT,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "xtick.labelsize": 8.5,
        "ytick.labelsize": 8.5,
        "legend.frameon": False,
    }
    return matplotlib.style.context(["default", look])


def png(figure: Figure, dpi: int = 160) -> bytes:
    """A figure as the content of a PNG file."""
    buffer = io.BytesIO()
    with style():
        figure.savefig(buffer, format="png", dpi=dpi)
    return buffer.getvalue()
