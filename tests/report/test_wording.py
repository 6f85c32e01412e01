"""People see wording and marks, and programs see names and numbers."""

import json
import pickle

import numpy as np
import openpyxl
import pyreadstat
import pytest
from helpers import blobs, frame
from matplotlib.figure import Figure

from discrim import analyze, validate
from discrim.report.sheets import save_tables
from discrim.report.style import SHADES

STEM = "Thinking about the last twelve months, how far do you agree with this statement: "
TITLES = {"x0": f"{STEM}I like <b>tea</b>", "x1": f"{STEM}I shop\naround", "group": "Segment"}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    X, y = blobs(150, 4, 3, seed=2)
    table = frame(X + np.outer(y, [2, -2, 0, 0]), y).to_pandas()
    table["home"] = np.where(np.arange(150) % 4, y % 2, 1 - y % 2) + 1.0
    path = tmp_path_factory.mktemp("wording") / "survey.sav"
    labels = {"home": {1: "Rents", 2: "Owns"}}
    titles = TITLES | {"home": "Your home?"}
    pyreadstat.write_sav(table, path, column_labels=titles, variable_value_labels=labels)
    return path


@pytest.fixture(scope="module")
def analysis(path):
    options = {"keep": "x0,x1,x2,home", "max_variables": 4, "categorical": "home"}
    return analyze(path, "group", folds=2, repeats=1, **options)


def test_programs_still_get_names(analysis):
    weights = analysis.tables["weights"]
    assert weights.columns == ["Variable", "g0", "g1", "g2"]
    assert weights["Variable"][:3] == weights.to_polars()["Variable"][:3].to_list()
    assert weights["Variable"][:3] == ["x0", "x1", "x2"]
    given = json.loads(json.dumps(analysis.to_dict("all"), allow_nan=False))["tables"]["weights"]
    assert given["rows"][0][0] == "x0"
    assert given["wording"]["home[Rents]"] == "Your home? [Rents]"
    assert repr(pickle.loads(pickle.dumps(analysis.tables["profiles"]))) == repr(
        analysis.tables["profiles"]
    )


def test_people_get_wording_as_text(analysis, path):
    assert analysis.title == "Predicting Segment"
    assert "I shop around" in analysis.answer[-1]
    for table in (analysis.tables["importance"], validate(analysis, path).tables["drift"]):
        html = table._repr_html_()
        assert "I like &lt;b&gt;tea&lt;/b&gt; <small>x0</small>" in html
        assert "<td>x2</td>" in html
    lines = repr(analysis.tables["weights"]).splitlines()
    assert max(map(len, lines)) <= 100
    assert any("around (x1)" in line for line in lines)


def test_a_chart_tells_the_questions_of_a_battery_apart(analysis):
    ax = analysis.plot("importance", Figure().subplots())
    labels = {label.get_text() for label in ax.get_yticklabels()}
    assert labels == {"…like <b>tea</b>", "…shop around", "x2", "Your home?"}


def test_the_workbook_has_wording_beside_names(analysis, tmp_path):
    analysis.save_tables(tmp_path / "t.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "t.xlsx")["weights"].values)
    assert rows[3][:2] == ("Variable", "Wording")
    assert rows[4][:2] == ("x0", TITLES["x0"])


def test_a_mark_is_in_every_rendering(analysis, tmp_path):
    profiles = analysis.tables["profiles"]
    cell = max(next(row for row in profiles.rows if row[0] == "x1")[2:5])
    assert f"▲▲▲ {cell:.2f}" in repr(profiles)
    assert "by construction" in " ".join(repr(profiles).split())
    assert f'{SHADES[3]}">{cell:.2f} <span>▲▲▲</span>' in profiles._repr_html_()
    save_tables({"profiles": profiles}, tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx")["profiles"]
    (saved,) = (x for row in sheet for x in row if x.value == pytest.approx(cell))
    assert (saved.number_format, saved.fill.fgColor.rgb[2:]) == (
        '0.00" ▲▲▲"',
        SHADES[3][1:].upper(),
    )
