"""What the sheets of one workbook share: its model, its layout and its look."""

from typing import Any

from xlsxwriter.utility import xl_col_to_name

from discrim.errors import folded
from discrim.export.formulas import ROW, Formulas
from discrim.export.portraits import example, noun, title
from discrim.export.program import Program
from discrim.export.questions import Question, questions
from discrim.export.run import Run
from discrim.export.workbook.results import results
from discrim.report.sheets import GREY, QUIET, TITLE, height, write_across

ONE, MANY = "One case", "Many cases"
# Row numbers. A pasted case has the same row on Working as on its own sheet.
ASKED = 5  # the first question, on the sheet for one case
HEADER = 8  # the headings of the pasted cases
NAMES, PLACES, SINGLE = 1, 2, 3  # on Working: each column's name, where it was pasted, the one case
SEARCHED = 1000  # columns of a pasted table

FONT = {"font_name": "Arial", "font_size": 10}
YELLOW, PALE, RED, AMBER = "#fff6d5", "#eef4fa", "#b00020", "#9a6700"


class Tool:
    def __init__(self, book: Any, program: Program, formulas: Formulas, rows: int) -> None:
        self.book, self.program, self.formulas = book, program, formulas
        self.model, self.rows = program.model, range(HEADER + 1, HEADER + 1 + rows)
        self.title, self.noun = title(self.model), noun(self.model)
        self.heading = " ".join(self.title.split())
        self.questions, self.results = questions(self.model), results(program)
        self.example = Run(program, example(self.model, self.questions))
        columns = self.model.schema.columns
        self.headings = ["Case ID" if "id" in map(folded, columns) else "ID", *columns]
        # Before the pasted cases come each one's id, its results and a gap.
        self.inputs_from = len(self.results.columns) + 2
        edge = self.inputs_from + max(SEARCHED, len(columns))
        self.pasted = xl_col_to_name(self.inputs_from), xl_col_to_name(edge)

    def style(self, base: dict[str, Any], **more: Any) -> Any:
        return self.book.add_format(base | more)

    def sheet(self, name: str, widths: list[float], guide: str) -> Any:
        """A new sheet with these first columns, and across them the title and a line of help."""
        sheet, last = self.book.add_worksheet(name), len(widths) - 1
        for j, width in enumerate(widths):
            sheet.set_column(j, j, width)
        write_across(sheet, 0, 0, last, self.title, self.style(TITLE, text_wrap=True))
        sheet.set_row(0, height(self.title, sum(widths), 19))
        write_across(sheet, 1, 0, last, guide, self.style(QUIET))
        sheet.set_row(1, height(guide, sum(widths)))
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        return sheet

    def ask(self, sheet: Any, row: int, question: Question, style: Any) -> str:
        """Writes the wording and, more quietly, the name. Returns all the words."""
        if not question.aside:
            sheet.write_string(row, 0, question.wording, style)
            return question.wording
        aside, quiet = f"  {question.aside}", self.style({"font_color": GREY, "font_size": 8})
        sheet.write_rich_string(row, 0, question.wording, quiet, aside, style)
        return question.wording + aside


def fill(sheet: Any, column: int, rows: range, formula: str, value: Any, style: Any = None) -> None:
    """XlsxWriter would scan each copy for newer functions, which is most of the export's time."""
    for row in {*rows[:1], *rows[-1:]}:
        sheet.write_formula(row - 1, column, formula.replace(ROW, str(row)), style, value)
    for row in rows[1:-1]:
        first = sheet.table[rows[0] - 1][column]
        sheet.table[row - 1][column] = first._replace(formula=formula.replace(ROW, str(row)))
