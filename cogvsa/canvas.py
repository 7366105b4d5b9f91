"""The figure that every plot is drawn on."""

import io

from matplotlib.figure import Figure


class Canvas(Figure):
    """A Matplotlib figure that shows in a notebook, as a plain one does only once pyplot is in use.

    It stays out of pyplot's list of open figures, so it is freed like any other object.
    """

    def _repr_png_(self) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=100)
        return buffer.getvalue()
