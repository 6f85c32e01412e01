"""Drift in new cases, and a rule's figures then and now."""

import json
import runpy
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import CASES, CREDIT, ROOT
from msgspec import structs
from scipy import stats

from discrim import DataError, ModelError, analyze, load, monitor, validate
from discrim.validation.change import remembered
from discrim.validation.drift import Shift

SIMULATION = runpy.run_path(str(ROOT / "benchmarks" / "monitoring.py"))
DATA = ROOT / "tests" / "data"
LOANS = pl.read_csv(CREDIT).sample(fraction=1, shuffle=True, seed=0)


def cases(n=1000, shift=None, seed=1):
    return SIMULATION["cases"](np.random.default_rng(seed), n, shift)


@cache
def rule(**options):
    return analyze(cases(seed=0), "group", validation="none", **options).model


@cache
def card():
    options = {"predictors": "income,records,seniority,job", "costs": "bad:good=5", "folds": 2}
    return analyze(LOANS[:2500], "group", scorecard="good", **options)


def test_each_kind_of_shift_is_named_and_noise_is_not():
    found = SIMULATION["rates"](300, rules=4, each=2, sizes=(100, 20_000))
    assert found == dict.fromkeys(SIMULATION["SHIFTS"], (8, 8)) | {100: (0, 8), 20_000: (0, 4)}


def test_the_test_is_the_likelihood_ratio_test_of_both_samples():
    counts = np.array([[2000, 5000, 3000], [1100, 2400, 1500]])
    shift = Shift(counts[0] / 10_000, counts[1] / 5000, 10_000, 5000, tests=3)
    wanted = stats.chi2_contingency(counts, lambda_="log-likelihood")
    assert shift.pvalue == pytest.approx(3 * wanted.pvalue, rel=0.01)


def test_a_small_samples_index_could_be_noise():
    result = monitor(rule(), cases(40))
    assert max(result.drift.values()) > 0.25
    assert not result.alarms
    assert "could be noise" in result.answer[0]


@pytest.mark.parametrize("missing", ["auto", "drop"])
@pytest.mark.parametrize("fill", [False, True])
def test_blanks_and_new_levels_count(missing, fill):
    row = pl.int_range(pl.len()) % 10
    new = cases().with_columns(
        x0=pl.when(row >= 6).then("x0"),
        region=pl.when(row >= 4).then("region").otherwise(pl.lit("moon")),
    )
    for job in (monitor, validate):
        result = job(rule(missing=missing), new, fill=fill)
        assert set(result.alarms) - {"(score)"} == {"x0", "region"}
        assert ["x0", "(blank)", 0, 0.6] in [row[:4] for row in result.tables["moved"].rows]


def test_a_new_level_counts_though_it_is_scored_as_the_commonest():
    table = cases(300)
    model = analyze(table, "group", validation="none").model
    region = next(x for x in model.schema.variables if x.name == "region")
    assert region.levels[region.other] == "north"
    assert "(new level)" in monitor(model, cases(300, "new level", 3)).tables["moved"]["Bin"]
    assert monitor(model, table).drift["region"] == pytest.approx(0)


def test_a_special_code_is_not_a_blank():
    def coded(seed, code):
        return cases(seed=seed).with_columns(
            x2=pl.when(pl.col("x3") > 1).then(code).otherwise("x2")
        )

    model = analyze(coded(0, -9), "group", special="x2=-9", validation="none").model
    assert not monitor(model, coded(1, -9)).alarms
    assert {"code -9", "(blank)"} <= set(monitor(model, coded(1, None)).tables["moved"]["Bin"])


@pytest.mark.parametrize("older", [False, True])
def test_the_training_file_is_known_when_its_blanks_are_filled(older):
    table = LOANS[:1500].with_columns(income=pl.when(pl.col("age") > 30).then("income"))
    model = analyze(table, "group", predictors="income,age", missing="drop", folds=2).model
    if older:  # which described only the complete rows
        complete = table.drop_nulls("income")
        model = analyze(complete, "group", predictors="income,age", missing="drop").model
        model = structs.replace(model, training=None)
    for fill in (False, True):
        result = validate(model, table.reverse(), fill=fill)
        assert max(result.drift.values()) < 1e-9
        assert "(biased)" in result.answer[0]


def test_the_training_file_is_known_without_its_weights():
    table = cases().with_columns(w=pl.col("rating") * 1.5)
    model = analyze(table, "group", weight="w", validation="none").model
    assert "training cases" in monitor(model, table).warnings[0]
    assert not monitor(model, table[1:]).warnings


def test_a_cards_approvals_and_effects_agree_with_classify():
    model, new = card().model, LOANS[2500:].with_columns(pl.col("income") // 2)
    then, now = model.classify(LOANS[:2500]), model.classify(new)
    found = monitor(model, new.drop("group")).to_dict()
    assert found["approval_rate"] == pytest.approx((now["predicted"] == "good").mean())
    assert found["expected_approval_rate"] == pytest.approx((then["predicted"] == "good").mean())
    effects = {name: x for name, (x,) in found["effects"].items()}
    assert sum(effects.values()) == pytest.approx(now["points"].mean() - then["points"].mean())
    assert min(effects, key=effects.get) == "income"
    older = monitor(structs.replace(model, training=None), new).to_dict()
    assert older["effects"]["income"] == pytest.approx([effects["income"]])


def test_frequencies_are_repeated_rows_and_weights_count_for_less():
    table = cases(300, "flag").with_columns(w=pl.col("rating") - 1)
    repeated = table[np.repeat(np.arange(300), table["w"])]
    wanted = monitor(rule(), repeated).to_dict()
    counted, weighed = (
        monitor(rule(), table, **{x: "w"}).to_dict() for x in ("frequency", "weight")
    )
    assert counted["psi_pvalues"] == pytest.approx(wanted["psi_pvalues"])
    assert weighed["psi"] == pytest.approx(wanted["psi"], abs=0.01)
    assert weighed["psi_pvalues"]["flag"] > counted["psi_pvalues"]["flag"]


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (["wave 9", "wave 10", None], ["wave 9", "wave 10", "(blank)"]),
        (["Dec 2025", "Jan 2026", "Feb 2026"], None),
        (["March", "April", "May"], None),
        (["Q4 2025", "Q1 2026", "Q2 2026"], None),
        (["2025-12-31", "2026-01-05", "2026-02-01"], ["2025-12", "2026-01", "2026-02"]),
    ],
)
def test_periods_are_in_order_and_each_has_its_own_alarms(given, shown):
    parts = [cases(300, shift, seed) for seed, shift in enumerate([None, "spread", None], 1)]
    parts = [x.with_columns(t=pl.lit(t, pl.String)) for x, t in zip(parts, given, strict=True)]
    result = monitor(rule(), pl.concat(parts[::-1]), by="t")
    assert list(result.periods) == (shown or given)
    assert ["x1" in alarms for alarms in result.periods.values()] == [False, True, False]


def test_streams_and_dask_give_the_answer_in_memory(tmp_path, monkeypatch):
    import dask.dataframe as dd

    monkeypatch.setattr("discrim.tables.files.delimited.PIECE", 20_000)
    table = cases(shift="blanks").sort("rating")
    table.write_csv(tmp_path / "a.csv")
    wanted = monitor(rule(), table, by="rating").to_dict()["periods"]
    for data, how in (
        (tmp_path / "a.csv", {"stream": True}),
        (dd.from_pandas(table.to_pandas(), 3), {}),
    ):
        found = monitor(rule(), data, by="rating", **how).to_dict()["periods"]
        assert list(found) == list(wanted)
        assert all(found[x]["psi"] == pytest.approx(wanted[x]["psi"]) for x in wanted)
    table.with_columns(w=np.where(np.arange(1000) == 900, -1, 1)).write_csv(tmp_path / "a.csv")
    with pytest.raises(DataError, match="'w', row 901"):
        monitor(rule(), tmp_path / "a.csv", weight="w", stream=True)


def test_bad_input_is_refused(tmp_path):
    with pytest.raises(DataError, match="too many"):
        monitor(rule(), cases(), by="x0")
    with pytest.raises(DataError, match="no cases"):
        monitor(rule(), cases()[:0])
    saved = json.loads(rule().to_json())
    saved["training"]["assigned"]["groups"].pop()
    (tmp_path / "m.json").write_text(json.dumps(saved))
    with pytest.raises(ModelError, match="training figures"):
        load(tmp_path / "m.json")


@pytest.mark.parametrize(
    "path", sorted(DATA.glob("models/*/*.json")), ids=lambda x: x.parent.name + x.stem
)
def test_every_saved_model_can_be_monitored(path):
    found = monitor(path, path.with_suffix(".cases.csv")).to_dict("all")
    answers = pl.read_csv(path.with_suffix(".answers.csv"), infer_schema=False)["predicted"]
    assert found["unscored"] == pytest.approx(answers.is_null().mean())
    assert found["sizes"] == pytest.approx(
        {x: (answers == x).sum() / len(answers) for x in found["groups"]}
    )
    scored = 1 - load(path).score_spread.shares[-1]
    assert sum(found["expected_sizes"].values()) == pytest.approx(scored)
    json.dumps(found, allow_nan=False)


def test_a_flag_that_format_1_kept_in_one_bin_can_drift():
    folder = DATA / "faults" / "defaults"
    model = analyze(folder / "flag_before.csv", "group", folds=2).model
    one_bin = structs.replace(model.spreads[0], edges=(1.0,), shares=(1.0, 0.0, 0.0), odd=())
    older = structs.replace(model, training=None, spreads=(one_bin, *model.spreads[1:]))
    then, now = (monitor(x, folder / "flag_after.csv") for x in (older, model))
    assert "has_phone" in now.alarms
    assert then.drift["has_phone"] == pytest.approx(now.drift["has_phone"])
    assert model.validated.cases == pytest.approx(model.training.cases)


def test_validate_leads_with_a_cost_that_has_worsened():
    analysis, new = card(), LOANS[2500:]
    assert validate(analysis, new).to_dict()["change"]["cost"]["reading"] == "could be noise"
    worse = validate(analysis, new.with_columns(records=pl.lit("no"), seniority=20))
    assert "worse in cost" in worse.answer[0]
    cost = worse.to_dict()["change"]["cost"]
    assert (cost["then"], cost["now"]) == pytest.approx(
        (analysis.validated.cost, worse.validated.cost)
    )


def test_any_rules_cost_and_gini_are_set_against_those_it_was_saved_with():
    analysis = analyze(cases(seed=0), "group", folds=2)
    then = analysis.validated
    model = structs.replace(analysis.model, validated=remembered(then.record(), then))
    assert "no better or worse" in validate(model, cases()).answer[0]
    new = cases().with_columns(-pl.col("x0"))
    result = validate(model, new, costs="0:1=4")
    change, counts = result.to_dict()["change"], then.confusion.counts
    assert change["cost"]["then"] == pytest.approx((4 * counts[0, 1] + counts[1, 0]) / 1000)
    assert change["gini"]["then"] == pytest.approx(2 * then.auc - 1)
    assert {x["reading"] for x in change.values()} == {"worse"}
    hits = np.array([counts.trace(), result.validated.confusion.counts.trace()])
    wanted = stats.chi2_contingency([hits, 1000 - hits], correction=False).pvalue
    assert change["accuracy"]["pvalue"] == pytest.approx(wanted, rel=1e-4, abs=0)


def test_no_commands_page_takes_the_place_of_anothers(cli, monkeypatch):
    monkeypatch.setattr("discrim.api.result.Result.charts", {})  # which are slow to draw
    base = CASES / "base.csv"
    fit = "fit", base, "--group", "group", "--folds", 2, "-o"
    compare = "compare", base, "--models", "m", "m/model.json", "-o"
    cli(*fit, "m")
    for folder in ("m", "m", "out"):
        for words in (("validate", "m", base, "-o"), compare, ("monitor", "m", base, "-o")):
            assert cli(*words, folder).status == 0
    pages = {"report", "comparison", "monitoring"}
    assert {x.stem for x in Path("m").glob("*.html")} == pages | {"new-cases"}
    assert {x.stem for x in Path("out").glob("*.html")} == pages
    assert cli(*compare, "m/report.html").refused("`discrim fit` made")
    assert cli("monitor", "m", base, "-o", "m/comparison.html").refused("`discrim compare` made")
    tested = Path("out/report.html").read_bytes()
    assert "is now" in cli(*fit, "out").err
    assert Path("out/validation.html").read_bytes() == tested


def test_dividing_the_cases_into_periods_does_not_hide_a_change_in_the_sizes():
    later = LOANS[2500:].with_columns(pl.col("income") * 0.9, month=pl.int_range(pl.len()) % 12)
    whole, divided = (monitor(card(), later, **by).to_dict("all") for by in ({}, {"by": "month"}))
    assert divided["sizes_pvalue"] == pytest.approx(whole["sizes_pvalue"])
    assert whole["sizes_pvalue"] < 1


def test_the_training_file_with_an_edited_column_is_no_test_on_new_cases():
    model = analyze(LOANS[:2500], "group", predictors="income,age,amount,price", folds=2).model
    edited = LOANS.with_columns(pl.col("price") * 1.5)
    assert "biased" in validate(model, edited[:2500]).validated.stage
    assert "biased" not in validate(model, edited[2500:]).validated.stage
