"""The command line's contract: its streams, its refusals, and what it leaves on disk."""

import json
import os
import pty
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from helpers import CASES, CREDIT, DATA, PENGUINS, as_text
from numpy.testing import assert_allclose

from discrim import ModelError, analyze, load

BASE = CASES / "base.csv"
FIT = ["fit", BASE, "--group", "group"]


def test_fit_leads_with_the_validated_accuracy_and_classify_repeats_it(cli):
    done = cli("fit", PENGUINS, "--group", "species", "--costs", "Gentoo:Adelie=3", "-o", "out")
    facts = cli("fit", PENGUINS, "--group", "species", "--json").json["validated"]
    assert done.out.startswith(f"Accuracy in 10-fold cross-validation: {facts['accuracy']:.1%}")
    assert (
        done.out.index("Mean cost") < done.out.index("Confusion matrix") < done.out.index("Weights")
    )
    assert facts["better_than_chance"] is True
    assert "Left out 11 rows" in done.err
    assert sorted(os.listdir("out")) == ["model.json", "report.html"]
    assert (
        f"was {facts['accuracy']:.1%}"
        in cli("classify", "out/model.json", PENGUINS, "-o", "a.csv").err
    )
    assert (
        cli("validate", "out", PENGUINS, "--json", "-o", "out/check.html").json["validated"][
            "unscored"
        ]
        == 11
    )
    cli(*FIT, "--validation", "none", "-o", "raw")
    assert (
        "Warning: This rule was never validated" in cli("classify", "raw", BASE, "-o", "b.csv").err
    )


def test_no_command_imports_scikit_learn_and_help_imports_no_numpy(tmp_path):
    commands = [
        [*FIT, "--method", "goal", "--stepwise", "-o", "m"],
        ["validate", "m", BASE],
        ["classify", "m", BASE, "-o", "a.csv"],
        ["compare", BASE, "--group", "group"],
        ["confusion", "a.csv"],
        ["export", "m", "-o", "a.sql"],
        ["export", "m", "-o", "a.xlsx", "--rows", "2"],
    ]
    script = f"""
import sys
from discrim.cli import main
assert main(["--help"]) == 0 and "numpy" not in sys.modules
assert not any(map(main, {[list(map(str, c)) for c in commands]})) and "sklearn" not in sys.modules
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def test_progress_shows_on_a_terminal_only(cli):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "discrim", *FIT]
    subprocess.run(
        command,
        stderr=theirs,
        stdout=subprocess.DEVNULL,
        check=True,
        env=os.environ | {"TERM": "xterm"},
    )
    assert b"Validating" in os.read(ours, 2**16)
    assert cli(*FIT).err == ""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fit", BASE, "--group", "gruop"], "Did you mean 'group'?"),
        (["fit", "nowhere.csv", "--group", "g"], "no file 'nowhere.csv'"),
        (["fit", BASE], "--group"),
        ([*FIT, "--method", "magic"], "magic"),
        ([*FIT, "--priors", "Loyal=0.5"], "a prior above 0 for each"),
        ([*FIT, "--costs", "Loyal:Premum=2"], "Did you mean 'Premium'?"),
        ([*FIT, "--costs", "5"], "ACTUAL:PREDICTED=COST"),
        ([*FIT, "--raises", "Loyal: age"], "Use method goal or interval"),
        ([*FIT, "--method", "goal", "--raises", "age"], "Say which group"),
        ([*FIT, "--method", "goal", "--epsilon", "1"], "Use method interval"),
        ([*FIT, "--method", "interval", "--order", "Loyal,Premium"], "each group once"),
        ([*FIT, "--scorecard", "Loyal"], "two groups"),
        ([*FIT, "--refer", "5"], "--scorecard"),
        ([*FIT, "--hit-rate", "80", "--interest", "Loyal"], "such as 0.8"),
        ([*FIT, "--predictors", "q*"], "No column matches"),
        ([*FIT, "--folds", "1"], "2 to 100 folds"),
        ([*FIT, "--shrinkage", "lots"], "'auto'"),
        ([*FIT, "--tables", "wilk"], "no table 'wilk'"),
        ([*FIT, "--weight", "region"], "'region', rows 1"),
        (["classify", BASE, BASE, "-o", "a.csv"], "not a discrim model"),
        (["confusion", BASE], "--actual"),
    ],
)
def test_refusals(cli, words, message):
    assert cli(*words).refused(message)
    assert os.listdir() == []


def test_no_input_is_overwritten_and_a_failure_leaves_outputs_whole(cli, monkeypatch):
    shutil.copy(BASE, "in.csv")
    os.symlink("in.csv", "link.csv")
    cli(*FIT, "-o", "m")
    cli("classify", "m", "in.csv", "-o", "a.csv")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    assert cli("classify", "m", "in.csv", "-o", "link.csv").refused("would change the input")
    assert cli("classify", "m", CASES / "header_only.csv", "-o", "a.csv").refused("no cases")
    assert cli("validate", "m", "in.csv", "-o", "m").status == 0
    Path("m/new-cases.html").unlink()
    assert cli(*FIT, "-o", "in.csv").refused("in.csv")

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_text", interrupt)
    assert cli(*FIT, "--method", "qda", "-o", "m").refused("Interrupted")
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_a_toml_file_is_the_same_analysis(cli):
    Path("job").mkdir()
    shutil.copy(CREDIT, "job/loans.csv")
    Path("job/a.toml").write_text(
        'data = "loans.csv"\ngroup = "group"\nmethod = "goal"\nform = "C"\nh = 3\ncosts = '
        '["bad:good=5"]\n'
        'predictors = ["seniority", "income..price"]\nmax-variables = 3\nraises = "good: '
        'income"\nfolds = 9\n'
    )
    words = [
        "--method",
        "goal",
        "--form",
        "C",
        "--h",
        "3",
        "--costs",
        "bad:good=5",
        "--predictors",
        "seniority,income..price",
        "--max-variables",
        "3",
        "--raises",
        "good: income",
    ]
    assert (
        cli("fit", "--config", "job/a.toml", "--folds", "3", "--json").json
        == cli("fit", CREDIT, "--group", "group", *words, "--folds", "3", "--json").json
    )
    Path("bad.toml").write_text("stepwize = true")
    assert cli(*FIT, "--config", "bad.toml").refused("stepwize")


def test_points_add_up_from_the_table_and_reasons_are_the_largest_losses():
    table = pl.read_csv(CREDIT)
    options = {
        "costs": "bad:good=5",
        "knots": 3,
        "missing": "level",
        "scorecard": "good",
        "refer": 6,
    }
    analysis = analyze(table, "group", method="goal", validation="none", base_odds=20, **options)
    scored, rows = analysis.model.classify(table[:300]), analysis.tables["points"].rows
    odds = scored["p_good"] / scored["p_bad"]
    assert_allclose(scored["points"], 600 + 20 * (odds / 20).log(2))
    assert (
        scored["note"].str.contains("refer").fill_null(False) == ((odds / 5).log(2).abs() < 0.3)
    ).all()

    def earned(name, value):
        mine = [row[1:] for row in rows if row[0] == name]
        if value is None or isinstance(value, str):
            return next(points for answer, _, points, _ in mine if answer == (value or "(blank)"))
        pieces = [row for row in mine if row[1] is not None]
        _, at, points, slope = [pieces[0], *(row for row in pieces[1:] if row[1] < value)][-1]
        return points + slope * (value - at)

    for case in scored.iter_rows(named=True):
        parts = {name: earned(name, case[name]) for name in analysis.variables}
        assert rows[0][3] + sum(parts.values()) == pytest.approx(case["points"])
        worst = [
            name if parts[name] < 0 and case["predicted"] == "bad" else None
            for name in sorted(parts, key=parts.get)
        ]
        assert [case[f"reason_{k}"] for k in (1, 2, 3)] == worst[:3]


SAVED = DATA / "models" / "1"


@pytest.mark.parametrize("name", ["lda", "qda", "pairwise", "scorecard"])
def test_a_model_saved_in_format_1_gives_the_answers_it_gave(cli, name):
    cli("classify", SAVED / f"{name}.json", SAVED / f"{name}.cases.csv", "-o", "a.csv")
    for found, wanted in zip(as_text("a.csv"), as_text(SAVED / f"{name}.answers.csv"), strict=True):
        if wanted.name.startswith(("p_", "points")):
            assert_allclose(found.cast(float), wanted.cast(float), rtol=1e-10)
        else:
            assert found.equals(wanted, check_names=True)
    assert json.loads(load(SAVED / f"{name}.json").to_json()) == json.loads(
        (SAVED / f"{name}.json").read_text()
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m: m.update(discrim_format=2, future=1), "newer discrim"),
        (lambda m: m.pop("rule"), "damaged.*rule"),
        (lambda m: m["rule"]["weights"].pop(), "damaged.*weights"),
        (lambda m: m["rule"]["weights"][0].pop(), "damaged"),
        (lambda m: m["rule"].update(constants=[None] * 3), "damaged.*finite"),
        (lambda m: m["rule"].update(lean=[1]), "damaged"),
        (lambda m: m["rule"]["link"]["pairs"][0].__setitem__(0, 7), "damaged"),
        (lambda m: m["groups"].pop(), "damaged"),
        (lambda m: m["schema"]["variables"][-1].update(usual=9), "damaged.*variables"),
    ],
)
def test_a_damaged_model_is_refused(damage, message, tmp_path):
    model = json.loads((SAVED / "pairwise.json").read_text())
    damage(model)
    (tmp_path / "m.json").write_text(json.dumps(model))
    with pytest.raises(ModelError, match=message):
        load(tmp_path / "m.json")


def test_an_oversized_model_is_refused_unread(tmp_path):
    with (tmp_path / "m.json").open("wb") as file:
        file.truncate(2**28)
    with pytest.raises(ModelError, match="over the limit"):
        load(tmp_path / "m.json")
