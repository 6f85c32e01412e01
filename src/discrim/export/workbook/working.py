"""The hidden sheets: each case's codes and steps, and the texts that formulas use."""

import re

from xlsxwriter.utility import xl_col_to_name

from discrim.export.formulas import Formulas
from discrim.export.program import BLANK, UNUSABLE
from discrim.export.run import Run
from discrim.export.workbook.tool import ASKED, HEADER, MANY, NAMES, ONE, PLACES, SINGLE, Tool, fill
from discrim.features import HUGE, Category, Number
from discrim.features.vocabulary import Vocabulary, ticked
from discrim.tables.files.write import write_cell

CELL = "{cell}"  # stands for the cell that a formula reads


def add_working(tool: Tool) -> None:
    sheet, formulas, schema = tool.book.add_worksheet("Working"), tool.formulas, tool.model.schema
    left, right = tool.pasted
    area = f"'{MANY}'!${left}{{0}}:${right}{{0}}"
    for j, (variable, question) in enumerate(zip(schema.variables, tool.questions, strict=True)):
        sheet.write_string(NAMES - 1, j, variable.name)
        pattern = formulas.listing([re.sub(r"[~*?]", r"~\g<0>", variable.column)])
        place = f"MATCH({pattern},{area.format(f'${HEADER}')},0)"
        sheet.write_formula(PLACES - 1, j, place, None, tool.headings.index(variable.column) + 1)
        code = _code(formulas, question.variable)
        typed = code.replace(CELL, f"'{ONE}'!$B${ASKED + j}")
        sheet.write_formula(SINGLE - 1, j, typed, None, tool.example.codes[j])
        if isinstance(variable, Number) and variable.tick:  # typed as Yes or No, pasted as a list
            code = _tick(formulas, variable.tick[1])
        # Through INDEX, cutting and moving cells cannot drag the reference with them.
        column = f"{xl_col_to_name(j)}${PLACES}"
        pasted = code.replace(CELL, f"INDEX({area.format('')},ROW(),{column})")
        fill(sheet, j, tool.rows, f"IF(ISNA({column}),{UNUSABLE:G},{pasted})", BLANK)
    p = len(schema.variables)
    empty = Run(tool.program, [BLANK] * p)
    for k, (name, step) in enumerate(tool.program.steps.items()):
        formula = formulas.formula(step)
        sheet.write_string(NAMES - 1, p + k, name)
        fill(sheet, p + k, range(SINGLE, SINGLE + 1), formula, tool.example.steps[k])
        fill(sheet, p + k, tool.rows, formula, empty.steps[k])
    sheet.hide()


def add_lists(tool: Tool) -> None:
    """It comes last, when every formula has asked for its texts."""
    sheet = tool.book.add_worksheet("Lists")
    for i, text in enumerate(tool.formulas.texts):
        write_cell(sheet, i, 0, text)
    sheet.hide()


def _tick(formulas: Formulas, option: str) -> str:
    text = f"CLEAN({CELL})"
    for old, new in (("\N{NO-BREAK SPACE}", ""), (" ", ""), (";", ","), ("|", ",")):
        text = f'SUBSTITUTE({text},"{old}","{new}")'
    wanted = formulas.listing([ticked(option)])
    return f'IF(ISNUMBER(FIND({wanted},LOWER(","&{text}&","))),1,0)'


def _code(formulas: Formulas, variable: Number | Category) -> str:
    known = Vocabulary.of(variable)
    # Excel spells a truth value in the user's language.
    truth = f'IF(ISLOGICAL({CELL}),IF({CELL},"true","false"),{CELL})'
    text = f'TRIM(SUBSTITUTE(CLEAN({truth}),"\N{NO-BREAK SPACE}"," "))'

    def matches(texts: list[str], any_case: bool) -> str:
        # MATCH would ignore case always, and read * and ? as wildcards.
        fold = "LOWER({})" if any_case else "{}"
        return f"EXACT({fold.format(formulas.listing(texts))},{fold.format(text)})"

    fold = str.lower if known.codes_in_any_case else str
    # Spellings that the sheet cannot tell apart must count as one match.
    pairs = {(fold(_trimmed(x)), code): _trimmed(x) for x, code in known.codes.items()}
    code = f"{UNUSABLE:G}"
    if pairs:
        same = matches(list(pairs.values()), known.codes_in_any_case)
        codes = formulas.listing([code for _, code in pairs])
        code = f"IF(SUMPRODUCT(--{same})=1,SUMPRODUCT({same}*{codes}),{code})"
    blank = matches([_trimmed(x) for x in known.blanks if x], known.blanks_in_any_case)
    code = f'IF(OR({text}="",SUMPRODUCT(--{blank})>0),{BLANK:G},{code})'
    if isinstance(variable, Number):
        number = f"IF(ABS({CELL})<{HUGE:G},{CELL},{UNUSABLE:G})"
        if known.missing_numbers:
            missing = formulas.listing(known.missing_numbers)
            number = f"IF(SUMPRODUCT(--({missing}={CELL}))>0,{BLANK:G},{number})"
        code = f"IF(ISNUMBER({CELL}),{number},{code})"
    return f"IF(ISERROR({CELL}),{BLANK:G},IFERROR({code},{UNUSABLE:G}))"


def _trimmed(text: str) -> str:
    """As CLEAN and TRIM leave it: without control characters, and with single spaces."""
    return re.sub("[ \N{NO-BREAK SPACE}]+", " ", re.sub(r"[\x00-\x1f]", "", text))
