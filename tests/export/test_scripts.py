"""The scripts, the table and the page, each run by its own program, against `classify`."""

import json
import re
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from helpers import FAULTS, blobs, frame, numbers, program
from jobs import JOBS, check, job
from numpy.testing import assert_allclose

from discrim import ModelError, analyze, export_model

# Each reads a list of [path, cases], and prints the answers to each.
IN_NODE = """
const jobs = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(jobs.map(([path, cases]) => cases.map(require(path).classify))));
"""
IN_PYTHON = """
import json, runpy, sys
jobs = json.load(sys.stdin)
print(json.dumps([list(map(runpy.run_path(path)["classify"], cases)) for path, cases in jobs]))
"""
HOSTILE = ["</script><b>", "'; DROP TABLE x;--", "two\nlines", '"${x}" \\ {y}', "__proto__"]


def run(jobs, ending):
    command = {".js": [program("node"), "-e", IN_NODE], ".py": [sys.executable, "-ISc", IN_PYTHON]}
    text = json.dumps([[str(path), cases] for path, cases in jobs])
    done = subprocess.run(command[ending], input=text, text=True, capture_output=True)
    assert not done.stderr
    return json.loads(done.stdout)


def by_column(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


@pytest.mark.parametrize("ending", [".js", ".py"])
def test_a_script_gives_the_answers_of_classify(ending, tmp_path):
    paths = {name: tmp_path / f"{k}{ending}" for k, name in enumerate(JOBS)}
    for name, path in paths.items():
        export_model(job(name)[0], path)
    results = run([(path, job(name)[1].to_dicts()) for name, path in paths.items()], ending)
    for name, rows in zip(JOBS, results, strict=True):
        assert list(rows[0]) == job(name)[0].added_columns
        check(name, by_column(rows))


def in_pspp(folder, data):
    """The file after the syntax `rule.sps` has run on it."""
    commands = f"GET FILE='{data}'.\nINSERT FILE='rule.sps'.\nSAVE OUTFILE='typed.sav'.\n"
    (folder / "job.sps").write_text(commands)
    words = [program("pspp"), "job.sps"]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.stdout + done.stderr == ""
    assert max(map(len, (folder / "rule.sps").read_bytes().splitlines())) < 251  # SPSS's limit
    return pyreadstat.read_sav(folder / "typed.sav", output_format="polars")


def as_spss_holds_it(cases, like):
    """The rows whose cells a variable of the right type can hold, and those cells."""
    fit, cells = np.ones(len(cases), dtype=bool), []
    for given, typed in zip(cases, like, strict=False):
        cells.append(given.cast(typed.dtype, strict=False).rename(typed.name))
        if typed.dtype.is_numeric():
            fit &= np.isfinite(cells[-1].to_numpy()) | given.is_null().to_numpy()
    return cases.filter(fit), pl.DataFrame(cells).filter(fit)


@pytest.mark.parametrize("name", JOBS)
def test_the_syntax_gives_the_answers_of_classify(name, tmp_path):
    model, cases = job(name)
    export_model(model, tmp_path / "rule.sps")
    like = pyreadstat.read_sav(tmp_path / "rule.sps.tests.sav", output_format="polars")[0]
    cases, cells = as_spss_holds_it(cases[model.schema.columns], like)
    pyreadstat.write_sav(cells, tmp_path / "cases.sav")
    typed, codebook = in_pspp(tmp_path, "cases.sav")
    found = dict(zip(model.added_columns, typed[:, cells.width :], strict=True))
    labels = codebook.variable_value_labels[found["predicted"].name]
    check(name, found | {"predicted": [labels.get(x) for x in found["predicted"]]}, cases)


@pytest.mark.parametrize("file", ["base.sav", "reversed.sav"])
def test_the_syntax_keeps_the_segments_codes_and_matches_answers_by_label(file, tmp_path):
    model = analyze(FAULTS / "surveys/base.sav", "seg", validation="none").model
    export_model(model, tmp_path / "rule.sps")
    typed, codebook = in_pspp(tmp_path, FAULTS / "surveys" / file)
    labels = codebook.variable_value_labels
    assert labels["predicted"] == labels["seg"]
    wanted = model.classify(FAULTS / "surveys" / file)["predicted"]
    assert [labels["predicted"][code] for code in typed["predicted"]] == wanted.to_list()


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """Each text is a segment, a question's wording, an answer's label and a level."""
    path, (X, y) = tmp_path_factory.mktemp("hostile") / "t.sav", blobs(500, 5, 5, gap=2)
    codes = dict(enumerate(HOSTILE, 1))
    table = frame(np.clip((X + 3).round(), 1, 5)).with_columns(
        kind=pl.Series(HOSTILE).gather((y + np.arange(500) % 3) % 5), group=y + 1.0
    )
    pyreadstat.write_sav(
        table,
        path,
        column_labels=[*HOSTILE, "coding: rot13 */", HOSTILE[2]],
        variable_value_labels=dict.fromkeys(["group", *table.columns[:5]], codes),
    )
    model = analyze(path, "group", numeric="x*", validation="none").model
    return model, table.drop("group")[:40]


@pytest.mark.parametrize("ending", [".js", ".py"])
def test_hostile_text_comes_through_a_script(ending, hostile, tmp_path):
    model, cases = hostile
    labelled = cases.with_columns(pl.col("^x.$").replace_strict(dict(enumerate(HOSTILE, 1))))
    export_model(model, path := tmp_path / f"rule{ending}")
    (rows,) = run([(path, labelled.to_dicts())], ending)
    assert [row["predicted"] for row in rows] == model.predict(cases).tolist()
    assert not re.search(r"</script|\$\{", path.read_text())


def test_hostile_text_comes_through_the_syntax(hostile, tmp_path):
    export_model(hostile[0], tmp_path / "rule.sps")
    typed, codebook = in_pspp(tmp_path, "rule.sps.tests.sav")
    labels = codebook.variable_value_labels["predicted"]
    assert list(labels.values()) == HOSTILE
    assert [labels.get(x, "") for x in typed["predicted"]] == typed["expected_predicted"].to_list()
    assert typed["note"].to_list() == typed["expected_note"].to_list()


def test_ten_questions_and_six_segments_read_like_the_textbook(tmp_path):
    X, y = blobs(600, 10, 6)
    answers = np.array(["Never", "Seldom", "Often", "Always"])[np.digitize(X, [-1, 0, 1])]
    table = frame(answers, y)
    analysis = analyze(table, "group", scale="Never < Seldom < Often < Always", validation="none")
    export_model(analysis, tmp_path / "rule.js")
    lines = (tmp_path / "rule.js").read_text().splitlines()
    assert len(lines) < 80
    for group in analysis.groups:
        (line,) = (x.replace("- ", "+ -") for x in lines if x.endswith(f"// {group}"))
        numbers = [float(term.split()[0].rstrip(",")) for term in line.split(" + ")]
        assert numbers == analysis.tables["weights"][group]


@pytest.mark.parametrize("name", ["lda", "qda", "pairwise", "intervals", "card", "ticks", "scales"])
def test_the_made_up_cases_cover_every_group_and_the_script_passes_them(name, tmp_path):
    model, _ = job(name)
    export_model(model, tmp_path / "rule.py")
    tests = pl.read_csv(tmp_path / "rule.py.tests.csv")
    assert set(tests["expected_predicted"]) >= set(model.groups)
    namespace = {}
    exec((tmp_path / "rule.py").read_text(), namespace)
    for case in tests.to_dicts():
        wanted = {name: case[f"expected_{name}"] for name in model.added_columns}
        assert namespace["classify"](case) == pytest.approx(wanted)


def test_a_rare_group_gets_its_made_up_case_too(tmp_path):
    X, _ = blobs(3000, 30, gap=0)
    X[:30] += 1.0
    model = analyze(frame(X, np.arange(3000) < 30), "group", validation="none").model
    export_model(model, tmp_path / "rule.js")
    assert set(pl.read_csv(tmp_path / "rule.js.tests.csv")["expected_predicted"]) >= {*model.groups}


def test_an_answer_that_is_not_given_at_all_is_an_error(tmp_path):
    export_model(job("lda")[0], tmp_path / "rule.js")
    words = [program("node"), "-e", "require('./rule.js').classify({})"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert f"There is no answer called {job('lda')[0].schema.names[0]}" in done.stderr


@pytest.mark.parametrize(
    "name", ["lda", "tie", "goal tie", "offset", "inclusion", "scales", "card"]
)
def test_the_largest_column_of_the_table_wins(name, tmp_path):
    model, _ = job(name)
    export_model(model, tmp_path / "rule.tsv")
    table, cases = pl.read_csv(tmp_path / "rule.tsv", separator="\t"), job(name)[1]
    cases = pl.concat(
        [cases[:60].drop_nulls(), pl.read_csv(tmp_path / "rule.tsv.tests.csv")[:, : cases.width]],
        how="vertical_relaxed",
    )
    cases = cases.filter(model.classify(cases)["note"].fill_null("doubtful") == "doubtful")
    assert table["Variable"][-1] == "(constant)"
    rows = [[value_of(term, case) for term in table["Variable"]] for case in cases.to_dicts()]
    sums = np.array(rows) @ table[:, -len(model.groups) :].to_numpy()
    first_best = (sums >= sums.max(axis=1, keepdims=True) - 1e-9).argmax(axis=1)
    assert np.take(model.groups, first_best).tolist() == model.predict(cases).tolist()


def value_of(term, case):
    """As a person would read a row's name."""
    name, _, label = term.removesuffix("]").partition("[")
    if not label:
        return case.get(name, 1)
    if label.startswith("(") or isinstance(x := case[name], str):
        return case[name] in label.split("; ")
    numbers = [float(word) for word in label.split() if word[-1].isdigit()]
    if name == "income" and x == 100:  # the card's special code
        return label == "100"
    low = -np.inf if label.startswith("under") else numbers[0]
    return low <= x < numbers[-1] if "under" in label else x >= low if "more" in label else x == low


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("qda", "squared"),
        ("pairwise", "pairs"),
        ("intervals", "knots"),
        ("lda with costs", "costs"),
    ],
)
def test_a_rule_with_no_such_table_is_refused_by_name(name, why, tmp_path):
    with pytest.raises(ModelError, match=f"This {job(name)[0].method} model .*{why}"):
        export_model(job(name)[0], tmp_path / "rule.tsv")
    assert not list(tmp_path.iterdir())


@pytest.fixture
def tab(browser):
    """Nothing may be fetched or logged."""
    page, events = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("console", lambda message: events.append(message.text))
    page.on("pageerror", events.append)
    page.on("request", lambda x: x.url.startswith(("file:", "data:")) or events.append(x.url))
    yield page
    page.close()
    assert not events


# Gives each case's answers to the form as a person would, and reads the result off the page.
FILL_IN = """(cases) => cases.map((cells) => {
  document.forms[0].reset();
  document.querySelectorAll("fieldset").forEach((question, j) => {
    const box = question.querySelector("[type=number]");
    if (box) box.value = cells[j] ?? "";
    for (const label of question.querySelectorAll("label")) {
      if (label.lastChild.textContent === cells[j]) label.click();
    }
  });
  document.forms[0].dispatchEvent(new Event("input"));
  return document.getElementById("group").textContent;
})"""


def test_the_page_gives_the_answers_of_classify(tab, tmp_path):
    for name in JOBS:
        model, cases = job(name)
        export_model(model, tmp_path / "tool.html")
        tab.goto((tmp_path / "tool.html").as_uri())
        rows = tab.evaluate(
            "(text) => JSON.parse(text).map(classify)", json.dumps(cases.to_dicts())
        )
        check(name, by_column(rows))
        if name in ("lda", "qda", "pairwise", "intervals", "card", "odd text"):
            wanted = model.classify(cases[:60])["predicted"].fill_null("No result yet")
            assert tab.evaluate(FILL_IN, list(map(list, cases[:60].rows()))) == wanted.to_list()


def test_the_page_is_answered_by_keyboard_on_a_phone(tab, hostile, tmp_path):
    model, cases = hostile
    export_model(model, tmp_path / "tool.html")
    tab.goto((tmp_path / "tool.html").as_uri())
    assert tab.locator("#group").text_content() == "No result yet"
    assert [x[3:] for x in tab.locator("legend").all_text_contents()[:5]] == HOSTILE
    assert tab.locator("fieldset label span").all_text_contents()[:5] == HOSTILE
    *ratings, kind = cases.row(0)
    for position in [*(int(x) - 1 for x in ratings), sorted(HOSTILE).index(kind)]:
        for key in ["Tab", "Space", *["ArrowDown"] * position]:
            tab.keyboard.press(key)
    assert tab.locator("#group").text_content() == model.predict(cases)[0]
    widths = tab.evaluate("[...document.querySelectorAll('.bar div')].map((x) => x.style.width)")
    shown = [float(x.removesuffix("%")) / 100 for x in widths]
    assert_allclose(shown, model.predict_proba(cases)[0], atol=1e-5)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize("method", ["lda", "goal", "interval"])
@pytest.mark.parametrize("g", [2, 3])
def test_the_report_the_workbook_and_the_script_have_the_same_weights(method, g, tmp_path):
    order = {"order": "g0,g1,g2"[: 3 * g - 1]} if method == "interval" else {}
    analysis = analyze(frame(*blobs(200, 3, g)), "group", method=method, validation="none", **order)
    export_model(analysis, tmp_path / "rule.py")
    export_model(analysis, tmp_path / "tool.xlsx", rows=1)
    sheet = openpyxl.load_workbook(tmp_path / "tool.xlsx", read_only=True)["Weights"]
    in_workbook = np.array([row[1:] for row in sheet.iter_rows(5, values_only=True)], float)
    reported = numbers(analysis.tables["weights"]).ravel()
    assert_allclose(in_workbook[in_workbook != 0], reported[reported != 0], rtol=1e-15)
    script = (tmp_path / "rule.py").read_text()
    assert all(repr(abs(x)) in script for x in reported.tolist() if x)


def test_the_syntax_overwrites_nothing_of_the_users(tmp_path):
    model, cases = job("lda")
    export_model(model, tmp_path / "rule.sps")
    pyreadstat.write_sav(cases[:5].with_columns(note=pl.lit("call back")), tmp_path / "cases.sav")
    steps, _, renaming = (tmp_path / "rule.sps").read_text("utf-8-sig").partition("RENAME")
    commands = f"GET FILE='cases.sav'.\n{steps}SAVE OUTFILE='typed.sav'.\nRENAME{renaming}"
    (tmp_path / "job.sps").write_text(commands, "utf-8")
    said = subprocess.run([program("pspp"), "job.sps"], cwd=tmp_path, capture_output=True).stdout
    typed = pyreadstat.read_sav(tmp_path / "typed.sav", output_format="polars")[0]
    assert b"duplicate variable name note" in b" ".join(said.split())
    assert (set(typed["note"]), typed["discrim_1"].null_count()) == ({"call back"}, 0)


@pytest.fixture(scope="module")
def in_words():
    """Three ratings in words, and a list of shops."""
    X, y = blobs(300, 3)
    answers = np.array(["Never", "Seldom", "Often"])[np.digitize(X, [-0.5, 0.5])]
    ticks = np.random.default_rng(0).random((300, 4)) < 0.3 + 0.3 * y[:, None]
    shops = pl.Series("|".join(np.array(["Aldi", "Coop", "Lidl", "Spar"])[row]) for row in ticks)
    table = frame(answers, y).with_columns(shops=shops)
    model = analyze(table, "group", scale="Never < Seldom < Often", validation="none").model
    return model, table.drop("group")[:30]


def test_the_syntax_reads_a_scale_in_words_as_it_was_in_training(in_words, tmp_path):
    model, cases = in_words
    export_model(model, tmp_path / "rule.sps")
    pyreadstat.write_sav(cases, tmp_path / "cases.sav")
    assert_allclose(in_pspp(tmp_path, "cases.sav")[0]["p_g1"], model.predict_proba(cases)[:, 1])
    typed, _ = in_pspp(tmp_path, "rule.sps.tests.sav")
    assert_allclose(typed["p_g1"], typed["expected_p_g1"])


def test_options_that_are_not_ticked_do_not_pass_for_answers(in_words):
    model, _ = in_words
    case = {"x0": "Often", "x1": None, "x2": pd.NA, "shops": []}
    assert len(model.schema.variables) == 7
    assert model.classify(case)["predicted"] is None
    listed = model.classify(case | {"x1": "Never", "shops": ["Aldi", "Spar"]})
    assert listed["p_g1"] == model.classify(case | {"x1": 1, "shops": "spar; aldi"})["p_g1"]
