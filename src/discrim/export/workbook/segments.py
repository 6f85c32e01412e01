"""The sheet that describes each group: its size, and what sets it apart."""

from typing import Any

from discrim.export.portraits import Portrait, Trait
from discrim.export.workbook.tool import PALE, Tool
from discrim.report.sheets import GREY, HEADING, NAVY, ROW, height, set_page, write_across
from discrim.report.style import colour

WIDTHS: list[float] = [48, 24, 14, 14]
PAGE = 780  # points of rows that fit on an upright page, of A4 or letter, at its SCALE
SCALE = 85  # per cent


def add_segments(tool: Tool, portraits: list[Portrait]) -> None:
    guide = (
        f"Each {tool.noun}'s size in the sample that this tool was built on, and the answers that "
        "set it apart most. The figures are average answers, or the shares that gave an answer."
    )
    sheet = tool.sheet(f"{tool.noun.capitalize()}s", WIDTHS, guide)
    headings = "What sets it apart", "Against the others", f"This {tool.noun}", "The others"
    for j, heading in enumerate(headings):
        style = tool.style(HEADING, align="center") if j > 1 else tool.style(HEADING, indent=1)
        sheet.write_string(2, j, heading, style)
    sheet.set_row(2, 22)
    row, used, breaks = 3, 100.0, []
    for k, portrait in enumerate(portraits):
        heights = [8.0, *_portrait(tool, sheet, row + 1, portrait, colour(k))]
        if (used := used + sum(heights)) > PAGE and k:  # no group is split between pages
            breaks.append(row)
            used = 22 + sum(heights)
        for points in heights:
            sheet.set_row(row, points)
            row += 1
    sheet.repeat_rows(2)
    sheet.set_h_pagebreaks(breaks)
    set_page(sheet, tool.heading, sum(WIDTHS))
    sheet.set_print_scale(SCALE)  # a sheet that is fitted to the page ignores its breaks
    sheet.center_horizontally()


def _portrait(tool: Tool, sheet: Any, row: int, portrait: Portrait, ink: str) -> list[float]:
    """Returns the height that each of its rows needs."""
    band = ROW | {"bg_color": PALE, "bottom": 2, "bottom_color": ink, "font_color": NAVY}
    name = portrait.group
    name = f"{portrait.code}. {name}" if portrait.code not in ("", name) else name
    write_across(sheet, row, 0, 1, name, tool.style(band, bold=True, font_size=12, indent=1))
    digits = "0%" if portrait.share >= 0.01 else "0.0%"
    size = tool.style(band, bold=True, align="center", num_format=f'{digits}" of the sample"')
    sheet.merge_range(row, 2, row, 3, "", size)
    sheet.write_number(row, 2, portrait.share, size)
    heights = [height(name, sum(WIDTHS[:2]), 13)]
    heights += [_trait(tool, sheet, i, trait) for i, trait in enumerate(portrait.traits, row + 1)]
    if not portrait.traits:
        why = "Much like the others on every question."
        why = why if portrait.described else "There were too few cases to compare."
        write_across(sheet, row + 1, 0, 3, why, tool.style(ROW, font_color=GREY, indent=1))
        heights.append(20)
    return heights


def _trait(tool: Tool, sheet: Any, row: int, trait: Trait) -> float:
    words = tool.ask(sheet, row, trait.question, tool.style(ROW, indent=1))
    sheet.write_string(row, 1, trait.contrast, tool.style(ROW, indent=1))
    digits = f"#,##0.{'0' * trait.decimals}".rstrip(".") + "%" * trait.share
    figure = ROW | {"align": "center", "num_format": digits}
    sheet.write_number(row, 2, trait.mean, tool.style(figure, bold=True))
    sheet.write_number(row, 3, trait.others, tool.style(figure, font_color=GREY))
    return max(height(words, WIDTHS[0]), height(trait.contrast, WIDTHS[1] - 1))
