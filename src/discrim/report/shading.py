"""The colours of marked cells, on a page and in a workbook."""

from typing import Any

from discrim.report.cells import Cell, Marked, Mean, Percent, decimals, mark

# Blue for more and orange for less, which colour-blind readers can tell apart.
SHADES = {3: "#8fc1e3", 2: "#bcdaee", 1: "#e3f0f8", -1: "#fdf0dc", -2: "#f9d9a8", -3: "#f2b866"}


def sheet_format(cell: Cell) -> dict[str, Any]:
    """As XlsxWriter takes it. The mark is part of the format, so the cell stays a number."""
    number = "0.0%" if isinstance(cell, Percent) else ""
    if isinstance(cell, Mean):
        number = "General" if (places := decimals(cell)) is None else f"0.{'0' * places}"
    if not isinstance(cell, Marked):
        return {"num_format": number} if number else {}
    room = "_▲" * (3 - abs(cell.strength))  # blanks as wide as marks, to keep the digits in line
    shade = {"bg_color": SHADES[cell.strength]} if cell.strength else {}
    return {"num_format": f'{number}" {mark(cell)}"{room}', **shade}
