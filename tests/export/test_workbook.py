"""The workbook as it is written, and as LibreOffice works it out, against `classify`."""

import re
import subprocess
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import openpyxl
import polars as pl
import pyreadstat
import pytest
from helpers import CREDIT, blobs, frame, program
from jobs import JOBS, check, job
from msgspec import structs
from openpyxl.utils.escape import unescape

from discrim import analyze, export_model
from discrim.export.portraits import portraits, title
from discrim.export.questions import questions
from discrim.export.workbook import working
from discrim.tables.files.write import write_cell

IN_A_WORKBOOK = [name for name in JOBS if name != "numerals"]  # it reads no number stored as text
SURVEY = Path(__file__).parents[2] / "examples/survey.sav"
HEADER = 8  # the row of the headings on the sheet for many cases
ODD_TITLE = "P&G &[Page] </script>\n'; DROP"
ODD_GROUPS = {10: "=1+1", 20: "t*", 30: "two\nlines", 45: "<5"}
ALWAYS_RECALCULATE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item></oor:items>"""
EVERY_SHEET = "csv:Text - txt - csv (StarCalc):44,34,76,1,,1033,true,true,false,false,false,-1"
pytestmark = pytest.mark.filterwarnings("ignore:.*extension is not supported")  # openpyxl, of bars
office = pytest.mark.xdist_group("office")


@cache
def survey():
    options = {"predictors": "q1,q3,q7,q13,q19", "validation": "none"}
    return analyze(SURVEY, "segment", **options).model


@cache
def odd_words():
    """Hostile titles and labels, codes with gaps, and a scale that is labelled only at its ends."""
    X, y = blobs(300, 2, 4, gap=2)
    rating = np.clip((X[:, 1] - X[:, 1].mean()).round() + 3, 1, 5)
    table = pl.DataFrame({"x": X[:, 0], "q": rating, "group": np.array([*ODD_GROUPS], float)[y]})
    with TemporaryDirectory() as folder:
        pyreadstat.write_sav(
            table,
            f"{folder}/t.sav",
            column_labels={"x": "=1+1", "q": "</t></r> & <b>\n{row}", "group": ODD_TITLE},
            variable_value_labels={"group": ODD_GROUPS, "q": {1: "Never", 5: "{=Always}"}},
        )
        return analyze(f"{folder}/t.sav", "group", validation="none").model, table.drop("group")


def written(model, path, rows=2, **how):
    export_model(model, path, rows=rows)
    return openpyxl.load_workbook(path, **how)


def single(cases):
    """The row that is typed into the sheet for one case."""
    return min(4, len(cases) - 2)


def put(sheet, row, column, value, style):
    """A code is typed as a number, and #N/A as an error."""
    value = int(value) if re.fullmatch(r"[0-9]", str(value)) else value
    if value == "#N/A":
        sheet.write_formula(row, column, "NA()")
    else:
        write_cell(sheet, row, column, value, style)


def filled_in(model, path, rows, table, typed=()):
    """The workbook just as it is exported, but for a pasted table and one case's answers."""

    def add_lists(tool):
        one, many = tool.book.worksheets()[:2]
        style = tool.book.add_format()  # without one, a blank is not written
        for i, row in enumerate([table.columns, *table.rows()], HEADER - 1):
            for j, value in enumerate([*row, None], tool.inputs_from):
                put(many, i, j, value, style)
        for i, value in enumerate(typed, 4):
            put(one, i, 1, value, style)
        working.add_lists(tool)

    with patch("discrim.export.workbook.add_lists", add_lists):
        export_model(model, path, rows=rows)


def read(path):
    """The rows of a sheet that was saved with its text quoted and its numbers in full."""
    rows = [[]]
    cells = re.findall(r'("(?:[^"]|"")*"|[^,\n]*)(,|\n)', path.read_text(encoding="utf-8"))
    for cell, end in cells:
        if re.fullmatch(r"[-+.\dE]+%?", cell):
            rows[-1].append(float(cell.rstrip("%")) / (100 if "%" in cell else 1))
        else:
            rows[-1].append((cell[1:-1].replace('""', '"') if '"' in cell else cell) or None)
        rows += [[]] * (end == "\n")
    return rows[:-1]


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """A sheet's rows, by the names of its job and its own, as LibreOffice works them out."""
    soffice, folder = program("soffice"), tmp_path_factory.mktemp("books")
    for name in IN_A_WORKBOOK:
        model, cases = job(name)
        typed = cases.row(single(cases))
        if name == "several answers":  # this sheet has a cell for each tick
            ticks = (v.tick[1].lower() in typed[1].lower() for v in model.schema.variables[1:])
            typed = [typed[0], *("Yes" if tick else "No" for tick in ticks)]
        pasted = cases[:, ::-1].with_row_index("id", 101)  # columns are found by name
        filled_in(model, folder / f"{name}.xlsx", len(cases) + 1, pasted, typed)
        if name == "labelled scale":
            filled_in(model, folder / "short.xlsx", 1, pasted[:1].rename({"q2": "another"}))
    model, cases = odd_words()
    filled_in(model, folder / "odd words.xlsx", 20, cases[::14])
    (folder / "profile/user").mkdir(parents=True)
    (folder / "profile/user/registrymodifications.xcu").write_text(ALWAYS_RECALCULATE)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [soffice, profile, "--headless", "--convert-to", EVERY_SHEET, "--outdir", folder]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, capture_output=True, timeout=200)
    return lambda name, sheet: read(folder / f"{name}-{sheet}.csv")


def one_case(rows):
    return {row[4]: [row[5]] for row in list(rows)[4:]}


def many_cases(rows):
    """Each column of results by its heading, and each size by its."""
    header, *cases = (row[: rows[HEADER - 1].index("Note") + 1] for row in rows[HEADER - 1 :])
    sizes = {name: (n, share) for name, n, share in zip(*rows[3:6], strict=True) if name}
    return dict(zip(header, map(list, zip(*cases, strict=True)), strict=True)), sizes


def as_classified(model, shown):
    """The client's results under the names that `classify` gives them."""
    groups = shown.get("Segment") or shown["Group"]
    found = {heading.lower().replace(" ", "_"): x for heading, x in shown.items() if heading}
    found |= {f"p_{group}": shown[group] for group in model.groups}
    note = shown.get("Note", [None])  # for one case, it is named only if there is one
    groups = [None if x == "None: see the note" else x for x in groups]
    return found | {"predicted": groups, "note": note}


@office
@pytest.mark.parametrize("name", IN_A_WORKBOOK)
def test_the_workbook_recalculated(name, recalculated):
    model, cases = job(name)
    shown, sizes = many_cases(recalculated(name, "Many cases"))
    one = one_case(recalculated(name, "One case"))
    assert not any(column.pop() for column in shown.values())
    assert shown["ID"] == list(range(101, 101 + len(cases)))
    check(name, as_classified(model, shown))
    check(name, as_classified(model, one), cases[single(cases)])

    wanted = model.classify(cases)
    verdicts = wanted["predicted"].to_list()
    if card := model.scorecard:
        words = {model.groups[card.good]: "Accept", model.groups[1 - card.good]: "Decline"}
        each = zip(verdicts, wanted["note"], strict=True)
        verdicts = ["Refer" if "refer:" in (note or "") else words.get(x) for x, note in each]
        assert [x or None for x in shown["Decision"]] == verdicts
        assert ("Refer" in verdicts) == bool(card.refer)
    elif group := verdicts[single(cases)]:
        assert one["Chance it is right"] == one[group]
    counts = Counter(filter(None, verdicts))
    for verdict, n in counts.items():
        assert sizes[verdict] == (n, pytest.approx(n / counts.total()))


@office
def test_a_column_that_was_not_pasted_is_not_filled_in_as_blanks(recalculated):
    shown, _ = many_cases(rows := recalculated("short", "Many cases"))
    assert (shown["Segment"][0] or None, shown["Note"][0]) == (None, "q2 is not a usable number")
    assert "column is missing" in rows[2][0]


@office
def test_segments_keep_their_codes_and_cases_without_an_id_are_numbered(recalculated):
    (model, cases), rows = odd_words(), recalculated("odd words", "Many cases")
    shown, sizes = many_cases(rows[: HEADER + 20])
    wanted = model.predict(cases[::14][:20]).tolist()
    assert shown["Segment"] == wanted == [ODD_GROUPS[code] for code in shown["Code"]]
    assert {group: sizes[group][0] for group in ODD_GROUPS.values()} == Counter(wanted)
    assert shown["ID"] == list(range(1, 21))
    assert rows[2][0].startswith("Rows below 28 are not scored")


@pytest.mark.parametrize("name", ["odd text", "hostile", "card", "qda", "labelled scale"])
def test_the_workbook_as_written(name, tmp_path):
    model, _ = job(name)
    live = written(model, tmp_path / "t.xlsx")
    cached = openpyxl.load_workbook(tmp_path / "t.xlsx", data_only=True)
    typed = [cached["One case"].cell(i, 2).value for i in range(5, 5 + len(model.schema.names))]
    case = pl.DataFrame([dict(zip(model.schema.names, typed, strict=True))])
    check(name, as_classified(model, one_case(cached["One case"].values)), case)
    assert live["One case"]["F5"].data_type == "f"
    assert len(live["One case"].data_validations.dataValidation) == len(typed)
    theirs = {*model.groups, *model.schema.names}
    cells = [cell for sheet in live for row in sheet for cell in row if cell.value in theirs]
    assert {cell.value for cell in cells} == theirs
    assert {cell.data_type for cell in cells} == {"s"}


def offered(book, cell):
    rules = book["One case"].data_validations.dataValidation
    (rule,) = (rule for rule in rules if cell in rule.sqref)
    assert not rule.showErrorMessage  # so that a code can be typed
    return [cell.value for (cell,) in book["Lists"][rule.formula1.partition("!")[2]]]


def test_a_client_sees_wording_labels_and_bars(tmp_path):
    book = written(survey(), tmp_path / "t.xlsx", data_only=True)
    one, visible = book["One case"], [sheet for sheet in book if sheet.sheet_state == "visible"]
    assert [sheet.title for sheet in visible] == ["One case", "Many cases", "Segments", "Weights"]
    assert one["A1"].value == "Typing tool: Shopper type"
    assert one["A5"].value == "I always look for the lowest price  q1"
    assert offered(book, "B5")[::5] == ["Strongly disagree", "Strongly agree"]
    assert offered(book, "B5")[6:] == ["No answer"]
    assert [rule.type for at in one.conditional_formatting for rule in at.rules] == ["dataBar"] * 4
    words = " ".join(str(x) for sheet in visible for row in sheet.values for x in row)
    assert not re.search("p_|predicted|In training", words)
    assert all(sheet.oddHeader.left.text == one["A1"].value for sheet in visible)


def test_only_the_answers_are_unlocked(tmp_path):
    book = written(survey(), tmp_path / "t.xlsx")
    assert all(sheet.protection.sheet and not sheet.protection.password for sheet in book)
    free = {
        sheet.title: [x.coordinate for row in sheet for x in row if not x.protection.locked]
        for sheet in book
    }
    many = book["Many cases"]
    at = many[re.search(r"header at (\w+)", many["A2"].value)[1]]
    assert at.value == "ID"
    assert free.pop("One case") == ["B5", "B6", "B7", "B8", "B9"]
    assert free.pop("Many cases") == [x.coordinate for x in many[HEADER][at.column - 1 :]]
    assert not any(free.values())
    pasted = many.column_dimensions[at.column_letter]
    assert (pasted.protection.locked, pasted.max) == (False, 16_384)


def test_users_words_stay_words(tmp_path):
    book = written(odd_words()[0], tmp_path / "t.xlsx")
    one = book["One case"]
    assert one["A1"].value == f"Typing tool: {ODD_TITLE}"
    assert (one["A5"].value, one["A5"].data_type) == ("=1+1  x", "s")
    assert unescape(one["A6"].value) == "</t></r> & <b>\n{row}  q"
    assert offered(book, "B6") == ["Never", 2, 3, 4, "{=Always}"]
    assert one["C6"].value == "1 = Never, 5 = {=Always}"
    printed = re.sub("&(.)", lambda code: "&" * (code[1] == "&"), one.oddHeader.left.text)
    assert printed == "Typing tool: P&G &[Page] </script> '; DROP"


def test_the_formulas_find_the_weights_beside_their_wording(tmp_path):
    book = written(survey(), tmp_path / "t.xlsx")
    assert [cell.value for cell in book["Weights"][4]] == ["Variable", "Wording", *survey().groups]
    read = set(re.findall(r"Weights!\$(\w)\$(\d+)", str(list(book["Working"].values))))
    assert read == {(column, str(row)) for column in "CDEF" for row in range(5, 11)}


def test_the_profile_is_that_of_the_training_file(tmp_path):
    table = pyreadstat.read_sav(SURVEY, output_format="polars")[0]
    rows = list(written(survey(), tmp_path / "t.xlsx")["Segments"].values)
    telling = {
        "Bargain hunters": "q1",
        "Brand loyal": "q7",
        "Explorers": "q13",
        "In a hurry": "q19",
    }
    for code, (group, name) in enumerate(telling.items(), 1):
        own, i = table["segment"] == code, [row[0] for row in rows].index(f"{code}. {group}")
        assert rows[i][2] == pytest.approx(own.mean(), abs=1e-6)
        wording, contrast, *means = rows[i + 1]
        assert (wording.split()[-1], contrast) == (name, "Agree more")
        assert means == pytest.approx([table[name].filter(x).mean() for x in (own, ~own)], abs=5e-3)


def test_a_group_too_small_to_describe_gives_no_one_away():
    X, y = blobs(105, 2)
    table = frame(X).with_columns(group=np.where(np.arange(105) < 5, "few", y.astype(str)))
    found = {x.group: x for x in portraits(analyze(table, "group", validation="none").model)}
    assert (found["few"].described, found["few"].traits) == (False, [])
    assert found["0"].traits


def test_a_model_saved_without_a_profile_or_spreads_is_still_exported(tmp_path):
    book = written(structs.replace(survey(), profile=None, spreads=()), tmp_path / "t.xlsx")
    assert book.sheetnames == ["One case", "Many cases", "Weights", "Working", "Lists"]


def test_a_card_without_wording_speaks_plainly_and_starts_at_the_usual_answers():
    model = job("card")[0]
    asked = {question.wording: question for question in questions(model)}
    assert title(model) == "Scorecard: good or bad"
    assert asked["Home"].entry(asked["Home"].typical) == pl.read_csv(CREDIT)["home"].mode().item()


def test_a_label_that_reads_as_another_number_is_entered_by_its_code():
    question = questions(job("labelled number")[0])[1]
    assert [(x.label, x.entry) for x in question.choices[1:3]] == [("1-2", "1-2"), ("7", 3)]
