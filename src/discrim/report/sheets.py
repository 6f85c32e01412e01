"""Tables as worksheets, with numbers as numbers, and what any printed sheet needs."""

import re
from collections.abc import Mapping
from functools import cache
from math import isinf
from pathlib import Path
from textwrap import wrap
from typing import Any

from discrim.errors import OptionError
from discrim.report.cells import Cell, Count, Marked, Mean, Percent, PValue, decimals, mark, text
from discrim.report.labels import short
from discrim.report.style import INK, SHADES
from discrim.report.table import Table
from discrim.tables.files.write import EXCEL_ROWS, replacing, workbook, write_cell

NAVY, GREY, RULE = "#1f3a5f", "#566070", "#d9dee5"
TITLE = {"bold": True, "font_size": 18, "font_color": NAVY, "valign": "vcenter"}
QUIET = {"font_color": GREY, "text_wrap": True, "valign": "vcenter"}
BODY = {"font_color": INK, "text_wrap": True, "valign": "vcenter"}
ROW = BODY | {"bottom": 1, "bottom_color": RULE}
HEADING = BODY | {"bold": True, "font_color": "#ffffff", "bg_color": NAVY}
FIRST_ROW = 5  # the number of a table's first row, under its title, guide and headings
UPRIGHT = 150  # the characters that can be shrunk to fit across an upright page


def add_table(book: Any, name: str, table: Table, header: str = "") -> None:
    if FIRST_ROW + len(table.rows) - 1 > EXCEL_ROWS:
        raise OptionError(f"The table {name!r} has more rows than a sheet holds. Leave it out.")
    sheet, top, widths = book.add_worksheet(name), FIRST_ROW - 1, []

    @cache
    def style(align: str, digits: str, strength: int) -> Any:
        shade = {"bg_color": SHADES[strength]} if strength else {}
        return book.add_format(ROW | {"align": align, "num_format": digits} | shade)

    for j, (column, numeric) in enumerate(zip(table.columns, table.numeric, strict=True)):
        cells, align = table[column], "right" if numeric else "left"
        longest = max((len(text(cell)) for cell in cells[:200]), default=0)
        widths.append(min(50, max(8, longest + 3 * numeric, min(len(column), 18)) + 4))
        sheet.set_column(j, j, widths[j])
        heading = book.add_format(HEADING | {"align": align})
        sheet.write_string(top - 1, j, column, heading)
        for i, cell in enumerate(cells, top):
            value = text(cell) if isinstance(cell, float) and isinf(cell) else cell
            digits, strength = _digits(cell), 0
            if isinstance(cell, Marked):  # the mark is in the format, so the cell stays a number
                strength = cell.strength
                digits += f'" {mark(cell)}"' + "_▲" * (3 - abs(strength))
            write_cell(sheet, i, j, value, style(align, digits, strength))
    sheet.write_string(0, 0, table.title, book.add_format(TITLE))
    sheet.set_row(0, 32)
    last = next((j for j in range(1, len(widths)) if sum(widths[: j + 1]) > 100), len(widths) - 1)
    write_across(sheet, 1, 0, last, table.guide, book.add_format(QUIET))
    sheet.set_row(1, height(table.guide, sum(widths[: last + 1])))
    sheet.set_row(2, 6)
    headings = zip(table.columns, widths, strict=True)
    sheet.set_row(top - 1, max(height(column, width - 3) for column, width in headings))
    sheet.freeze_panes(top, 1)
    sheet.repeat_rows(top - 1)
    sheet.repeat_columns(0)
    set_page(sheet, header, sum(widths))


def _digits(cell: Cell) -> str:
    """The number format that shows a cell. A number that is not 0 never looks like 0."""
    match cell:
        case Percent():
            return "0.0%"
        case PValue():
            return '[<0.001]"<0.001";0.000'
        case Mean() if (places := decimals(cell)) is not None:
            return f"0.{'0' * places}".rstrip(".")
        case Count():
            return "#,##0.0" if "." in text(cell) else "#,##0"
        case float() if cell % 1:
            shown = text(cell).partition(".")[2]
            return "0.000E+00" if "e" in shown else f"#,##0.{'0' * max(4, len(shown))}"
    return "General"


def height(words: str, width: float, size: float = 10) -> float:
    """Of a row, in points, in which these words wrap in a cell so many characters wide."""
    across = max(1, int(width * 10 / size))
    lines = sum(len(wrap(line, across)) or 1 for line in words.split("\n"))
    return min(409, lines * size * 1.3 + 7)


def write_across(sheet: Any, row: int, first: int, last: int, words: str, style: Any) -> None:
    if last > first:
        sheet.merge_range(row, first, row, last, "", style)
    sheet.write_string(row, first, words, style)


def set_page(sheet: Any, header: str, width: float) -> None:
    """A sheet that is `width` characters wide takes one page across, if it can then be read."""
    sheet.hide_gridlines(2)
    if width > UPRIGHT:
        sheet.set_landscape()
    sheet.fit_to_pages(int(width // (1.6 * UPRIGHT)) + 1, 0)
    sheet.set_margins(0.5, 0.5, 0.8, 0.7)
    # An ampersand is doubled. XlsxWriter would still take "P&&G" for the code of a picture, so
    # there bold is turned on and off in between.
    words = re.sub(r"&(?=[G\[])", "&&B&B", short(header, 70).replace("&", "&&"))
    sheet.set_header(f"&L{words}&R&A")
    sheet.set_footer("&RPage &P of &N")


def save_tables(tables: Mapping[str, Table], path: Path) -> None:
    if path.suffix.lower() != ".xlsx":
        raise OptionError(f"Tables are saved as a workbook, so end {path.name!r} in .xlsx.")
    with replacing(path) as draft, workbook(draft) as book:
        for name, table in tables.items():
            add_table(book, name, table)
