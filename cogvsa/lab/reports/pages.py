"""Fills the templates of web pages, in which a user's text stays text."""

import base64

import jinja2

from cogvsa.lab.result import shown
from cogvsa.lab.style import png


def render(template: str, **values: object) -> str:
    """The page that one of this package's templates makes of `values`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cogvsa.lab.reports", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        shown=shown, png=png, base64=lambda raw: base64.b64encode(raw).decode()
    )
    return environment.get_template(template).render(values)
