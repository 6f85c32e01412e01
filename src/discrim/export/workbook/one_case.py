"""The sheet that asks one case the questions, with the result beside them."""

from collections import defaultdict
from typing import Any

from discrim.export import formulas
from discrim.export.nodes import Expression, Pick, Where
from discrim.export.questions import Question
from discrim.export.workbook.results import DECLINE, REFER, Result, texts
from discrim.export.workbook.tool import AMBER, ASKED, ONE, PALE, RED, SINGLE, YELLOW, Tool
from discrim.features import HUGE, Category
from discrim.report import cells
from discrim.report.sheets import (
    BODY,
    GREY,
    HEADING,
    NAVY,
    QUIET,
    ROW,
    RULE,
    height,
    set_page,
    write_across,
)
from discrim.report.style import colour
from discrim.tables.files.write import write_cell

WORDING, ANSWER, HINT, GAP, LABEL, VALUE, BAR = range(7)
NOTE_ROWS, ONE_PAGE = 3, 620  # the second in points, of rows that may be shrunk onto one page


def add_one_case(tool: Tool) -> None:
    page = _Page(tool)
    for row, question in enumerate(tool.questions, ASKED - 1):
        page.question(row, question)
    page.result()
    page.finish()


def _width(words: list[str], least: int, most: int) -> float:
    return min(most, max(least, *(len(text) + 3 for text in ["", *words])))


class _Page:
    """The questions and the result share rows, so each row is as high as either needs."""

    def __init__(self, tool: Tool) -> None:
        self.tool, asked, model = tool, tool.questions, tool.model
        self.widths = [
            _width([f"{q.wording} {q.aside}" for q in asked], 24, 60),
            _width([choice.label for q in asked for choice in q.choices], 14, 30),
            _width([q.hint for q in asked], 1, 24) if any(q.hint for q in asked) else 1,
            2,
            _width(list(model.groups), 18, 30),
            8,
            38 if model.scorecard else 26,
        ]
        guide = "Pick or type each answer in the yellow cells, and the result follows."
        self.sheet = tool.sheet(ONE, self.widths, f"{guide} They start with an example.")
        self.heights, self.row = defaultdict[int, float](lambda: 24), ASKED - 1
        self.sheet.set_row(2, 6)
        self.sheet.write_string(ASKED - 2, WORDING, "Question", tool.style(HEADING, indent=1))
        self.sheet.write_string(ASKED - 2, ANSWER, "Answer", tool.style(HEADING, align="center"))
        self.sheet.write_blank(ASKED - 2, HINT, None, tool.style(HEADING))
        write_across(self.sheet, ASKED - 2, LABEL, BAR, "Result", tool.style(HEADING, indent=1))
        self.heights[ASKED - 2] = 22

    def room(self, row: int, words: list[str], width: float, size: float = 10) -> None:
        self.heights[row] = max(self.heights[row], *(height(x, width - 1, size) for x in words))

    def question(self, row: int, question: Question) -> None:
        tool, sheet = self.tool, self.sheet
        words = tool.ask(sheet, row, question, tool.style(ROW, indent=1))
        box = BODY | {"bg_color": YELLOW, "border": 1, "border_color": RULE, "align": "center"}
        # As text, a level such as 1-2 is not turned into a date.
        digits = "@" if isinstance(question.variable, Category) else "General"
        entry = tool.style(box, locked=False, num_format=digits)
        write_cell(sheet, row, ANSWER, question.entry(tool.example.codes[row - ASKED + 1]), entry)
        sheet.data_validation(row, ANSWER, row, ANSWER, self.validation(question))
        hint = tool.style(ROW, font_color=GREY, font_size=9, indent=1)
        sheet.write_string(row, HINT, question.hint, hint)
        self.room(row, [words], self.widths[WORDING])
        self.room(row, ["", *(choice.label for choice in question.choices)], self.widths[ANSWER])
        self.room(row, [question.hint], self.widths[HINT], 9)

    def validation(self, question: Question) -> dict[str, Any]:
        if question.choices:  # whatever else is typed, such as a code, is left to the formulas
            source = self.tool.formulas.listing([choice.entry for choice in question.choices])
            return {"validate": "list", "source": f"={source}", "show_error": False}
        low, high = question.bounds or (-HUGE, HUGE)
        usual = f"The answers that this tool was built on ran from {low:,.10g} to {high:,.10g}."
        check = {"validate": "decimal", "criteria": "between", "error_type": "warning"}
        warning = usual if question.bounds else "This is not a number."
        return check | {"minimum": low, "maximum": high, "error_message": warning}

    def result(self) -> None:
        tool, program, results = self.tool, self.tool.program, self.tool.results
        verdict, *details = results.verdicts
        shown = Where(program.scored, verdict.value, "None: see the note")
        self.line(verdict._replace(value=shown), bold=True, font_size=14, font_color=NAVY)
        if card := tool.model.scorecard:
            for decision, ink in ((DECLINE, RED), (REFER, AMBER)):
                rule = {"type": "cell", "criteria": "==", "value": f'"{decision}"'}
                rule["format"] = tool.style({"font_color": ink})
                self.sheet.conditional_format(ASKED - 1, VALUE, ASKED - 1, VALUE, rule)
            least = cells.points(card.cutoff(tool.model.rule))
            near = f"; refer if within {cells.points(card.refer)}" if card.refer else ""
            details.insert(1, Result("Cut-off", f"{least} points{near}"))
        else:
            chance = Pick(program.prediction.choice, tuple(program.prediction.probabilities))
            details.append(Result("Chance it is right", program.if_scored(chance), "0%"))
        for result in details:
            self.line(result)
        if results.reasons:
            self.subheading("Reasons, if the points fall short")
        for result in results.reasons:
            self.line(result, bg_color="#ffffff")
        self.subheading(f"Chance of each {tool.noun}")
        for k, result in enumerate(results.chances):
            self.bar(result, colour(k))
        bars = range(self.row - len(results.chances), self.row)  # all equally thick
        self.heights |= dict.fromkeys(bars, max(self.heights[row] for row in bars))
        self.note()

    def write(self, column: int, x: Expression, style: Any) -> None:
        formula = self.tool.formulas.formula(x, "Working!").replace(formulas.ROW, str(SINGLE))
        self.sheet.write_formula(self.row, column, formula, style, self.tool.example(x))

    def line(self, result: Result, **look: Any) -> None:
        base = ROW | {"bg_color": look.pop("bg_color", PALE), "align": "left"}
        label = self.tool.style(base, font_color=GREY, indent=1)
        self.sheet.write_string(self.row, LABEL, result.heading, label)
        style = self.tool.style(base | look, num_format=result.digits)
        self.sheet.merge_range(self.row, VALUE, self.row, BAR, "", style)
        self.write(VALUE, result.value, style)
        size = 16 if look.get("bold") else 10  # bold letters are wider
        self.room(self.row, texts(result.value), self.widths[VALUE] + self.widths[BAR], size)
        self.row += 1

    def subheading(self, words: str) -> None:
        style = self.tool.style(ROW, bold=True, font_color=NAVY, bottom_color=NAVY, indent=1)
        write_across(self.sheet, self.row, LABEL, BAR, words, style)
        self.row += 1

    def bar(self, chance: Result, ink: str) -> None:
        tool, row = self.tool, self.row
        self.sheet.write_string(row, LABEL, chance.heading, tool.style(ROW, indent=1))
        self.room(row, [chance.heading], self.widths[LABEL])
        figure = tool.style(ROW, num_format=chance.digits, align="right", indent=1, text_wrap=False)
        self.write(VALUE, chance.value, figure)
        self.write(BAR, chance.value, tool.style(ROW))
        ends = {"min_type": "num", "min_value": 0, "max_type": "num", "max_value": 1}
        bar = {"type": "data_bar", "bar_color": ink, "bar_solid": True, "bar_only": True}
        self.sheet.conditional_format(row, BAR, row, BAR, bar | ends)
        self.row += 1

    def note(self) -> None:
        note = self.tool.results.note.value
        top = BODY | {"valign": "top", "align": "left"}
        label, style = (
            self.tool.style(top, font_color=GREY, indent=1),
            self.tool.style(top, font_color=RED),
        )
        named = f'IF(F{self.row + 1}="","","Note")'
        self.sheet.write_formula(self.row, LABEL, named, label, self.tool.example(note) and "Note")
        self.sheet.merge_range(self.row, VALUE, self.row + NOTE_ROWS - 1, BAR, "", style)
        self.write(VALUE, note, style)
        self.row += NOTE_ROWS

    def finish(self) -> None:
        tool, sheet, across = self.tool, self.sheet, sum(self.widths)
        foot = max(self.row, ASKED + len(tool.questions))
        write_across(sheet, foot, WORDING, BAR, tool.model.standing, tool.style(QUIET, font_size=9))
        self.room(foot, [tool.model.standing], across, 9)
        for row in range(ASKED - 2, foot + 1):
            sheet.set_row(row, self.heights[row])
        sheet.set_selection(ASKED - 1, ANSWER, ASKED - 1, ANSWER)
        sheet.print_area(0, WORDING, foot, BAR)
        set_page(sheet, tool.heading, across)
        if sum(self.heights.values()) > ONE_PAGE:
            sheet.set_portrait()
            sheet.repeat_rows(ASKED - 2)
        else:
            sheet.set_landscape()
            sheet.fit_to_pages(1, 1)
