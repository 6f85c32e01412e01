"""A result as one page that needs nothing else, and tables for a notebook."""

import base64
import io
import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

from discrim.report.cells import mark, text
from discrim.report.style import SHADES, WIDTH, styled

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
    templates.filters |= {"cell": text, "mark": mark, "image": _image, "fields": vars}
    templates.globals |= {"MOST_CELLS": MOST_CELLS, "SHADES": SHADES}
    return templates


def page(result: object) -> str:
    return str(_templates().get_template("report.html").render(result=result))


def fragment(items: Iterable[object]) -> str:
    return str(_templates().get_template("notebook.html").render(items=items))


def _image(chart: Any) -> str:
    """As an image's address, so that nothing in the drawing can act on the page."""
    from matplotlib.figure import Figure

    svg = io.BytesIO()
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, with its own fonts
        figure = Figure(figsize=(WIDTH, chart.height), layout="constrained")
        chart.draw(figure.subplots())
        figure.savefig(svg, format="svg", dpi=160, metadata={"Date": None, "Creator": None})
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
