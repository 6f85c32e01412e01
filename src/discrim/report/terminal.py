"""Tables and sentences for a terminal."""

import io
import re
from collections.abc import Iterable
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from discrim.report.cells import Cell, Worded, mark, text
from discrim.report.labels import short

PROSE = (
    "Label",
    "Answers",
    "Adds",
    "Drops",
    "Higher on",
    "Lower on",
)  # columns that may wrap, as wording does
NARROWEST, LONGEST = 28, 120  # characters in a line of wording, and in all


def plain(words: str) -> Text:
    """Users' text, with no markup and no control character to steer the terminal."""
    return Text(
        re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda m: repr(m[0])[1:-1], words)
    )


def show(console: Console, items: Iterable[Any]) -> None:
    """Each item is a sentence or a `Table`."""
    for item in items:
        if isinstance(item, str):
            console.print(plain(item), soft_wrap=not console.is_terminal)
            continue
        console.print()
        console.print(plain(item.title), style="bold", soft_wrap=True)
        if not item.rows:
            console.print(plain(item.guide))
            continue
        options = console.options.update_width(10**6)
        for line in console.render_lines(_grid(item, console.width), options, pad=False):
            console.print(Text.assemble(*((s.text, s.style or "") for s in line)), soft_wrap=True)
        if any(item.marked):  # marks mean nothing without their key
            console.print(plain(item.guide))


def _grid(table: Any, screen: int) -> Grid:
    """Only prose wraps: a table that runs off the screen beats a number cut short."""
    rows = [list(map(_shown, row)) for row in table.rows]
    prose = [any(isinstance(x, Worded) for x in table[name]) for name in table.columns]
    prose = [x or name in PROSE for x, name in zip(prose, table.columns, strict=True)]
    widths = []
    for j, name in enumerate(table.columns):
        words = [row[j].plain for row in rows] + plain(name).plain.split()
        widths.append(max(min(len(name), 7 if any(prose) else 14), *map(cell_len, words)))
    spare = screen + 2 - sum(2 + width * (not x) for width, x in zip(widths, prose, strict=True))
    room = max(spare // max(sum(prose), 1), NARROWEST)
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, numeric, width, wraps in zip(
        table.columns, table.numeric, widths, prose, strict=True
    ):
        grid.add_column(
            plain(name),
            justify="right" if numeric else "left",
            width=min(width, room) if wraps else width,
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*row)
    return grid


def _shown(cell: Cell) -> Text:
    if isinstance(cell, Worded):
        return Text.assemble(plain(short(cell.wording, LONGEST)), " ", plain(f"({cell})"))
    # A mark goes in front, so that the digits stay in line.
    return plain(f"{mark(cell)} {text(cell)}" if mark(cell) else text(cell))


def as_text(items: Iterable[Any]) -> str:
    page = io.StringIO()
    show(Console(file=page, width=100, force_jupyter=False, force_terminal=False), items)
    return "\n".join(line.rstrip() for line in page.getvalue().strip("\n").splitlines())
