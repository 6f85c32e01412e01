"""A result as one page that needs nothing else, and tables for a notebook."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from discrim.report.cells import mark, text
from discrim.report.image import image
from discrim.report.style import SHADES

MOST_CELLS = 12_000  # of one table in a page; the workbook has the rest


@cache
def _templates() -> Any:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("discrim.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"cell": text, "mark": mark, "image": image, "fields": vars}
    templates.globals |= {"MOST_CELLS": MOST_CELLS, "SHADES": SHADES}
    return templates


def page(result: object) -> str:
    return str(_templates().get_template("report.html").render(result=result))


def fragment(items: Iterable[object]) -> str:
    return str(_templates().get_template("notebook.html").render(items=items))
