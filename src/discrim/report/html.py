"""A result as one page that needs nothing else, and tables for a notebook."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any
from unicodedata import east_asian_width

from discrim.report.cells import mark, text
from discrim.report.image import image
from discrim.report.style import SHADES

MOST_CELLS = 12_000  # of one table in a page; the workbook has the rest
MOST_PRINTED = 2_000  # cells of a folded table that is printed unasked

_RTL = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # Hebrew, Arabic and their neighbours
# Such words, with the whole numbers among and after them. Any other figure is the sentence's own.
_RTL_PHRASE = re.compile(rf"([{_RTL}](?:[ _/\u200c-]*(?:[{_RTL}]|[0-9]+(?![0-9%]|[.,][0-9])))*)")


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
    templates.filters |= {"phrases": _RTL_PHRASE.split, "from": lambda name, named: named[name]}
    templates.tests |= {"lengthy": _lengthy, "right_to_left": _RTL_PHRASE.search}
    templates.tests["bulky"] = lambda table: len(table.rows) * len(table.columns) > MOST_PRINTED
    templates.globals |= {"MOST_CELLS": MOST_CELLS, "MOST_PRINTED": MOST_PRINTED, "SHADES": SHADES}
    return templates


def _lengthy(label: str) -> bool:
    """Too wide to set a column's width. A Japanese character takes the room of two letters."""
    words = [sum(1 + (east_asian_width(x) in "WF") for x in word) for word in label.split()]
    return sum(words) > 20 or max(words, default=0) > 16


def page(result: object) -> str:
    return str(_templates().get_template("report.html").render(result=result))


def fragment(items: Iterable[object]) -> str:
    return str(_templates().get_template("notebook.html").render(items=items))
