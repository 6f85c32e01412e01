"""The fixed text of the exports that people read."""

from functools import cache
from typing import Any

import jinja2

from discrim.export.languages import comment


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("discrim.export"),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["comment"] = comment
    return environment


def render(name: str, **parts: Any) -> str:
    return _environment().get_template(f"{name}.jinja").render(parts)
