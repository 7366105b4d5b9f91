"""Lets an object show itself in a notebook."""


class Displayed:
    """A class whose view is registered in `cogvsa.lab.reports.displays`."""

    def _repr_html_(self) -> str | None:
        # The one import against the layers' order. Only a notebook, which is above them all,
        # ever calls this.
        from cogvsa.lab.reports.displays import html

        return html(self)
