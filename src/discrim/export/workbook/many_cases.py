"""The sheet on which cases are pasted. Their results and the groups' sizes are to the left."""

from typing import Any

from xlsxwriter.utility import xl_col_to_name, xl_range_abs, xl_rowcol_to_cell

from discrim.export.workbook.results import ACCEPT, DECLINE, REFER
from discrim.export.workbook.tool import HEADER, MANY, PALE, PLACES, RED, YELLOW, Tool, fill
from discrim.report import sheets
from discrim.report.sheets import BODY, GREY, HEADING, NAVY, QUIET, height, set_page, write_across

WARNING, SIZES = 2, 3  # the positions of the rows under the title and the guide
PRINTED = 40  # cases
ID_WIDTH, ANSWER_WIDTH, LAST_COLUMN = 12, 17, 16_383


def add_many_cases(tool: Tool) -> None:
    widths = [ID_WIDTH, *(result.width for result in tool.results.columns)]
    corner = f"{tool.pasted[0]}{HEADER}"
    guide = (
        f"Paste up to {len(tool.rows):,} cases, as values, under the yellow headings to the right. "
        f"Or paste a whole table with its own header at {corner}: columns are found by name, and "
        "the first is taken as the ID."
    )
    sheet = tool.sheet(MANY, widths, guide)
    _warnings(tool, sheet, len(widths) - 1)
    _sizes(tool, sheet)
    _results(tool, sheet)
    _inputs(tool, sheet)
    sheet.freeze_panes(HEADER, 2)
    set_page(sheet, tool.heading, sum(widths))
    sheet.hide_gridlines(1)  # on paper only: the screen needs them where cases are typed
    # A print area cannot follow what is pasted, and every row would print, used or not.
    listed = tool.rows[:PRINTED]
    sheet.print_area(0, 0, listed[-1] - 1, len(widths) - 1)
    sheet.fit_to_pages(1, 1)
    if len(listed) < len(tool.rows):
        sheet.set_footer(f"&LThe counts are of all cases. This page lists the first {PRINTED}.")


def _places(tool: Tool) -> str:
    """The range that has each variable's position in the pasted table."""
    return f"Working!{xl_range_abs(PLACES - 1, 0, PLACES - 1, len(tool.questions) - 1)}"


def _warnings(tool: Tool, sheet: Any, across: int) -> None:
    (left, right), last = tool.pasted, tool.rows[-1]
    lost = f"Rows below {last} are not scored. Paste fewer at a time."
    absent = "A question's column is missing: see the notes. "
    formula = (
        f'IF(COUNT({_places(tool)})<{len(tool.questions)},"{absent}","")&'
        f'IF(COUNTA({left}{last + 1}:{right}{last + 50})>0,"{lost}","")'
    )
    style = tool.style(BODY, font_color=RED, bold=True)
    sheet.merge_range(WARNING, 0, WARNING, across, "", style)
    sheet.write_formula(WARNING, 0, formula, style, "")


def _sizes(tool: Tool, sheet: Any) -> None:
    """Each group's count stands over its own column of chances. A card counts its decisions."""
    card, first, counted = tool.model.scorecard, len(tool.results.verdicts) + 1, tool.model.groups
    if card:
        first, counted = 2, (ACCEPT, REFER, DECLINE) if card.refer else (ACCEPT, DECLINE)
    verdicts = xl_range_abs(HEADER, 1, tool.rows[-1] - 1, 1)
    total = f"SUM({xl_range_abs(SIZES + 1, first, SIZES + 1, first + len(counted) - 1)})"
    pale = sheets.ROW | {"bg_color": PALE}
    top = pale | {"bold": True, "font_color": NAVY}
    labels = "Decisions" if card else f"{tool.noun.capitalize()} sizes", "Cases", "Share"
    for row, (label, look) in enumerate(zip(labels, (top, pale, pale), strict=True), SIZES):
        write_across(sheet, row, 0, first - 1, label, tool.style(look, indent=1))
    for j, name in enumerate(counted, first):
        heading, cases = xl_rowcol_to_cell(SIZES, j), xl_rowcol_to_cell(SIZES + 1, j)
        sheet.write_string(SIZES, j, name, tool.style(top, align="center"))
        # COUNTIF would ignore case, and read * and < in a name as patterns.
        count = f"SUMPRODUCT(--EXACT({verdicts},{heading}))"
        sheet.write_formula(SIZES + 1, j, count, tool.style(pale, align="center"), 0)
        share = tool.style(pale, align="center", num_format="0.0%")
        sheet.write_formula(SIZES + 2, j, f'IF({total}=0,"",{cases}/{total})', share, "")
    sheet.set_row(SIZES, 20 if card else _heading_height(tool))
    sheet.set_row(SIZES + 1, 17)
    sheet.set_row(SIZES + 2, 17)


def _heading_height(tool: Tool) -> float:
    return max(height(chance.heading, chance.width - 2) for chance in tool.results.chances)


def _results(tool: Tool, sheet: Any) -> None:
    (left, right), results = tool.pasted, tool.results
    empty = f"COUNTA(INDEX(${left}:${right},ROW(),0))=0"
    own = f"INDEX(${left}:${right},ROW(),1)"
    # If the first column is an answer, the cases are numbered.
    name = f'IF(ISNUMBER(MATCH(1,{_places(tool)},0)),ROW()-{HEADER},IF({own}="","",{own}))'
    sheet.write_string(HEADER - 1, 0, "ID", tool.style(HEADING, indent=1))
    plain = BODY | {"text_wrap": False}
    ids = tool.style(plain, align="left", indent=1, shrink=True)
    fill(sheet, 0, tool.rows, f'IF({empty},"",{name})', "", ids)
    for j, result in enumerate(results.columns, 1):
        wordy = j == 1 or result in (*results.reasons, results.note)
        align = "left" if wordy else "center"
        sheet.write_string(HEADER - 1, j, result.heading, tool.style(HEADING, align=align))
        formula = f'IF({empty},"",{tool.formulas.formula(result.value, "Working!")})'
        shrink = result is not results.note  # a row does not grow when its formulas change
        style = tool.style(plain, align=align, num_format=result.digits, bold=j == 1, shrink=shrink)
        fill(sheet, j, tool.rows, formula, "", style)
    first, above = len(results.verdicts) + 1, tool.style(QUIET, align="center", valign="bottom")
    last = first + len(results.chances) - 1
    write_across(sheet, HEADER - 2, first, last, f"Chance of each {tool.noun}", above)
    sheet.set_row(HEADER - 2, 22)
    sheet.set_row(HEADER - 1, _heading_height(tool))
    line = tool.book.add_format({"bottom": 1, "bottom_color": sheets.RULE})
    used = {"type": "formula", "criteria": f'=$B{HEADER + 1}&${xl_col_to_name(j)}{HEADER + 1}<>""'}
    sheet.conditional_format(HEADER, 0, tool.rows[-1] - 1, j, used | {"format": line})


def _inputs(tool: Tool, sheet: Any) -> None:
    start, free = tool.inputs_from, {"locked": False}
    sheet.set_column(start - 1, start - 1, 2)
    sheet.set_column(start, LAST_COLUMN, ANSWER_WIDTH, tool.style(free, align="center"))
    heading = tool.style(HEADING | free, font_color=NAVY, bg_color=YELLOW, align="center")
    above = tool.style(QUIET, font_color=GREY, font_size=8, align="center", valign="bottom")
    variables = tool.model.schema.variables
    wordings = tool.formulas.listing([variable.title for variable in variables])
    titles = {variable.column: variable.title for variable in reversed(variables)}
    for k, name in enumerate(tool.headings):
        sheet.write_string(HEADER - 1, start + k, name, heading)
        # The wording follows the heading, which a pasted table replaces.
        wording = f'IFERROR(INDEX({wordings},MATCH({k + 1},{_places(tool)},0))&"","")'
        sheet.merge_range(WARNING, start + k, HEADER - 2, start + k, "", above)
        sheet.write_formula(WARNING, start + k, wording, above, titles.get(name, ""))
