"""A typing tool as a workbook to send to a client. It has live formulas and no macros."""

from pathlib import Path

from discrim.errors import ModelError, OptionError, folded
from discrim.export.formulas import Formulas
from discrim.export.portraits import portraits
from discrim.export.program import Program
from discrim.export.workbook.many_cases import add_many_cases
from discrim.export.workbook.one_case import add_one_case
from discrim.export.workbook.segments import add_segments
from discrim.export.workbook.tool import FONT, Tool
from discrim.export.workbook.working import add_lists, add_working
from discrim.report.sheets import add_table
from discrim.report.tables import model as tables
from discrim.report.wording import Wording
from discrim.tables.files.write import workbook

MOST_COLUMNS, MOST_FORMULAS = 16_000, 3_000_000


def write_workbook(program: Program, path: Path, rows: int) -> None:
    model = program.model
    width = len(model.schema.variables) + len(program.steps)
    if width > MOST_COLUMNS:
        raise ModelError(
            f"This {model.method} model takes {width:,} columns to work out, and a sheet has "
            f"{MOST_COLUMNS:,}. Fit it on fewer variables, or score with `discrim classify`."
        )
    if not 1 <= rows <= MOST_FORMULAS // width:
        raise OptionError(
            f"This model's workbook can have 1 to {MOST_FORMULAS // width:,} rows. For more cases "
            "use `discrim classify`."
        )
    if len(set(map(folded, model.schema.names))) < len(model.schema.names):
        raise ModelError("Excel confuses columns whose names differ only in case. Rename one.")
    wording = Wording.saved_in(model)
    weights = wording.table(tables.weights(model)).with_wording()
    with workbook(path, default_format_properties=FONT) as book:
        tool = Tool(book, program, Formulas(model, weights), rows)
        book.set_properties({"title": tool.heading})
        add_one_case(tool)
        add_many_cases(tool)
        if described := portraits(model):
            add_segments(tool, described)
        if model.scorecard:
            points = wording.table(tables.points(model)).with_wording()
            add_table(book, "Points", points, tool.heading)
        add_table(book, "Weights", weights, tool.heading)
        add_working(tool)
        add_lists(tool)
        for sheet in book.worksheets():  # against slips, so there is no password
            sheet.protect("", {"format_columns": True, "format_rows": True})
