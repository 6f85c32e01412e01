"""A card's Gini, strategy, incumbent and audit, against direct calculations on its scores."""

import re

import numpy as np
import polars as pl
import pytest
from helpers import loans, numbers
from numpy.testing import assert_allclose
from scipy.stats import ks_2samp, norm
from sklearn.metrics import roc_auc_score

from discrim import DiscrimError, analyze, compare, load, validate
from discrim.features.keys import TRAIT
from discrim.validation.audit import Audit
from discrim.validation.splitters import fold_column

# Rounding the predictors makes many cases tie.
OLD, NEW = (loans(500, seed).with_columns(pl.col("^x.$").round()) for seed in (0, 1))
CARD = {"scorecard": "good", "method": "lda", "costs": "bad:good=4"}
REVIEW = {"against": "old", "audit": "sex"}
TABLES = ["strategy", "against", "swap_set", "audit"]
Z = norm.ppf(0.975)


@pytest.fixture(scope="module", params=["card", "lda"])
def analysis(request):
    card = CARD | {"method": request.param}
    return analyze(OLD, "group", folds=2, repeats=1, as_is=True, **card, **REVIEW)


@pytest.fixture(scope="module")
def tested(analysis):
    return validate(analysis, NEW, **REVIEW)


@pytest.fixture(scope="module")
def scored(analysis):
    return analysis.model.classify(NEW).with_columns(
        pl.col("points").round(6), bad=pl.col("group") == "bad", yes=pl.col("predicted") == "good"
    )


def delong(bad, *scores):
    """The AUCs and their covariance matrix, from every pair of a good and a bad case."""
    psi = np.array([(np.sign(x[~bad, None] - x[bad]) + 1) / 2 for x in map(np.array, scores)])
    S10, S01 = np.cov(psi.mean(axis=2)), np.cov(psi.mean(axis=1))
    return psi.mean(axis=(1, 2)), np.atleast_2d(S10 / (~bad).sum() + S01 / bad.sum())


def test_gini_its_interval_and_ks(tested, scored):
    facts, bad, x = tested.to_dict()["validated"], scored["bad"].to_numpy(), scored["points"]
    gini, (_, S) = 2 * roc_auc_score(~bad, x) - 1, delong(bad, x)
    assert facts["gini"] == pytest.approx(gini)
    assert_allclose(facts["gini_interval"], gini + 2 * Z * S.item() ** 0.5 * np.array([-1, 1]))
    assert facts["ks"] == pytest.approx(ks_2samp(x.filter(bad), x.filter(~bad)).statistic)


def test_the_headline_is_of_held_out_scores_and_is_saved(analysis, tmp_path):
    (folds,) = analysis.study.deal.repeats[0].dealt.cases.each(lambda c: c.extras[fold_column(0)])
    plain = CARD | {"predictors": "x*", "validation": "none", "as_is": True}
    plain["method"] = analysis.model.method
    refits = [analyze(OLD.filter(folds != k), "group", **plain).model for k in (0, 1)]
    held = pl.concat(
        model.classify(OLD.filter(folds == k))["group", "points"] for k, model in enumerate(refits)
    )
    gini, own = (
        2 * roc_auc_score(x["group"] == "good", x["points"].round(6)) - 1
        for x in (held, analysis.model.classify(OLD))
    )
    analysis.model.save(tmp_path / "model.json")
    model, facts = load(tmp_path), analysis.to_dict()["validated"]
    assert_allclose([facts["gini"], facts["training_gini"]], [gini, own])
    assert_allclose([model.validated.card.gini, model.validated.card.training_gini], [gini, own])
    for sentence in (analysis.answer[0], model.standing):
        assert re.search(f"Gini.*{gini:.3f} .95% interval.*{own:.3f}.*KS", sentence)
    assert list(analysis.chosen()) == ["points", *TABLES]
    assert analysis.study.sample.schema.names == ["x0", "x1", "x2"]  # all that were offered


def test_each_row_of_the_strategy_is_a_hand_count(tested, scored):
    table, top = tested.tables["strategy"], np.inf
    assert 6 <= len(table.rows) <= 17
    for band, *figures, mark in table.rows:
        foot = -np.inf if band.startswith("under") else float(band.split()[0])
        within = scored.filter(pl.col("points").is_between(foot, top, "left"))["bad"]
        yes, bad, top = scored["points"] >= foot, scored["bad"], foot
        cost = 4 * (yes & bad).mean() + (~yes & ~bad).mean()
        wanted = [len(within), within.mean(), yes.mean(), bad.filter(yes).mean(), cost]
        assert figures == pytest.approx(wanted)
        assert yes.equals(scored["yes"]) if mark else foot == -np.inf or foot % 10 == 0
    assert sum(table["Cases"]) == len(scored)
    assert sum(map(bool, table["Cut-off"])) == 1


@pytest.mark.parametrize("sign", [1, -1])
def test_the_incumbent_is_tested_as_delong_does_in_either_direction(analysis, scored, sign):
    result = validate(analysis, NEW.with_columns(pl.col("old") * sign), against="old")
    both = scored.drop_nulls("old")
    auc, S = delong(both["bad"].to_numpy(), both["points"], both["old"])
    z = (auc[0] - auc[1]) / np.sqrt([1, -1] @ S @ [1, -1])
    wanted = 2 * (auc[:, None] + Z * np.sqrt(S.diagonal())[:, None] * [0, -1, 1]) - 1
    assert_allclose(numbers(result.tables["against"], "KS"), wanted)
    facts, said = result.to_dict()["validated"]["against"], " ".join(result.answer)
    assert_allclose([facts["z"], facts["pvalue"]], [z, 2 * norm.sf(abs(z))])
    assert f"its {'high' if sign > 0 else 'low'} values as good" in said
    assert f"Leaving out the {1 - len(both) / len(scored):.1%} of cases" in said

    old, yes, bad = (both[name].to_numpy() for name in ("old", "yes", "bad"))
    edge = np.sort(old)[-yes.sum()]
    before = (old > edge) + (old == edge) * (yes.sum() - (old > edge).sum()) / (old == edge).sum()
    sets = np.array([yes * before, yes * (1 - before), ~yes * before, ~yes * (1 - before)])
    table = result.tables["swap_set"]
    assert_allclose(table["Cases"], sets.sum(axis=1))
    assert_allclose(table["Bad rate"], sets @ bad / sets.sum(axis=1))


def test_the_audit_is_a_hand_count(tested, scored):
    men, women = (scored.filter(sex=sex) for sex in "mf")
    a, b = women["yes"].sum(), men["yes"].sum()
    ratio = women["yes"].mean() / men["yes"].mean()
    error = np.sqrt(1 / a - 1 / len(women) + 1 / b - 1 / len(men))
    ratios = [[1, None, None], list(ratio * np.exp([0, -Z * error, Z * error]))]
    for row, x, own in zip(tested.tables["audit"].rows, (men, women), ratios, strict=True):
        bad_rate = x.filter("yes")["bad"].mean()
        assert row == pytest.approx([x["sex"][0], len(x), x["yes"].mean(), *own, bad_rate])
    assert f"least ratio of approval rates is {ratio:.2f}" in tested.answer[-1]


def test_a_tiny_level_is_neither_named_nor_the_reference(analysis, scored):
    sex = NEW["sex"].scatter(scored["yes"].arg_true()[:3], ["Xanadu", "Xanadu", None])
    sex = sex.scatter((sex == "m").arg_true()[0], "M")  # a spelling, and no level of its own
    result = validate(analysis, NEW.with_columns(sex), audit="sex")
    assert result.tables["audit"]["Level"] == ["m", "f"]
    assert "Not shown: 3 cases" in result.tables["audit"].guide
    assert "Xanadu" not in str(result.to_dict("all")) + repr(result)
    assert result.validated.sample.cases.total(lambda c: np.isnan(c.extras[TRAIT]).sum()) == 3


def test_a_level_needs_enough_cases_among_those_held_out():
    table = OLD.with_columns(sex=np.where(np.arange(500) < 40, "x", "m"))
    analysis = analyze(table, "group", holdout=0.3, audit="sex", **CARD)
    assert np.isnan(Audit.of(analysis.validated, 1).approval_rates).tolist() == [False, True]
    assert "'sex' could not be audited" in " ".join(analysis.answer)


def assert_same_tables(found, wanted):
    for name in TABLES:
        for column in wanted.tables[name].columns:
            assert found.tables[name][column] == pytest.approx(wanted.tables[name][column])


def test_frequencies_count_as_repeated_rows(analysis):
    table = NEW.with_columns(n=np.arange(500) % 3 + 1)
    repeated = table[np.repeat(np.arange(500), table["n"])]
    assert_same_tables(
        validate(analysis, table, frequency="n", **REVIEW), validate(analysis, repeated, **REVIEW)
    )


def test_sampling_weights_count_in_the_gini_and_widen_its_interval(analysis, tested, scored):
    w = np.where(np.arange(500) % 5, 1.0, 9.0)
    facts = validate(analysis, NEW.with_columns(w=w), weight="w").to_dict()["validated"]
    auc = roc_auc_score(~scored["bad"], scored["points"], sample_weight=w)
    assert facts["gini"] == pytest.approx(2 * auc - 1)
    assert np.ptp(facts["gini_interval"]) > 1.2 * np.ptp(
        tested.to_dict()["validated"]["gini_interval"]
    )


def test_rates_are_at_the_stated_priors():
    options = {"priors": "bad=0.05,good=0.95", "validation": "none"}
    analysis = analyze(OLD, "group", **CARD, **REVIEW, **options)
    bad = (OLD["group"] == "bad").to_numpy()
    w = np.where(bad, 0.05 / bad.mean(), 0.95 / (~bad).mean())
    yes, men = analysis.model.predict(OLD) == "good", (OLD["sex"] == "m").to_numpy()
    (own,) = (row for row in analysis.tables["strategy"].rows if row[-1])
    assert own[3:5] == pytest.approx([w @ yes / w.sum(), w @ (yes & bad) / (w @ yes)])
    assert analysis.tables["audit"]["Approval rate"][0] == pytest.approx(
        w @ (yes & men) / (w @ men)
    )
    assert "not validated" in analysis.answer[0]


def test_streaming_gives_the_same_review(tmp_path, monkeypatch):
    monkeypatch.setattr("discrim.tables.files.delimited.PIECE", 3000)
    OLD.sort("sex").write_csv(tmp_path / "loans.csv")
    options = {"folds": 2, "repeats": 1, "bad_rate": 0.1, **CARD, **REVIEW, "method": "card"}
    streamed = analyze(tmp_path / "loans.csv", "group", stream=True, **options)
    whole = analyze(OLD, "group", **options)
    assert len(streamed.study.sample.cases) > 3
    assert streamed.answer == whole.answer
    assert_same_tables(streamed, whole)


@pytest.mark.parametrize(
    "table",
    [
        NEW.filter(group="good"),
        NEW.with_columns(NEW["group"].scatter(range(9), "open")),
        NEW.with_columns(NEW["x0"].scatter(range(9), None)),
    ],
    ids=["one group", "a third group", "unscored cases"],
)
def test_odd_new_cases_still_get_a_strategy(analysis, table):
    result = validate(analysis, table, audit="sex")
    known = table.filter(pl.col("group") != "open")
    last = result.to_dict()["tables"]["strategy"]["rows"][-1]
    assert last[3] == pytest.approx(analysis.model.classify(known)["points"].is_not_null().mean())
    assert ("There is no Gini" in result.answer[0]) == (table["group"].n_unique() == 1)
    assert result.sections[0].slider.labels == ["bad", "good"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        *(
            ({kind: "old", "predictors": "x0,OLD"}, f"'old' is given as `{kind}`, so it cannot be")
            for kind in ("against", "audit", "id", "time", "weight", "frequency")
        ),
        ({"audit": "fine"}, "'fine' has too many different values"),
        ({"audit": "same"}, "column 'same' has only one"),
        ({"against": "sex"}, "Column 'sex', row 1: '.' is not a number"),
        ({"against": "of_good"}, "no score for any tested case of one group"),
        ({"against": "group"}, "has another part"),
        ({"against": "old", "audit": "old"}, "has another part"),
        ({"audit": "sexx"}, "Did you mean 'sex'"),
        ({"audit": "sex", "scorecard": None}, "`audit` needs a scorecard"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_a_column_that_cannot_play_its_part_is_refused(options, words):
    of_good = pl.when(group="good").then("old")
    table = OLD.with_columns(fine=np.arange(500) / 7, same=pl.lit("a"), of_good=of_good)
    with pytest.raises(DiscrimError, match=words):
        repr(analyze(table, "group", **CARD | {"predictors": "x*", "holdout": 0.3} | options))


def test_saved_rules_refuse_a_review_that_cannot_be_made(analysis):
    with pytest.raises(DiscrimError, match="one of the card's predictors"):
        validate(analysis, NEW, audit="x0")
    with pytest.raises(DiscrimError, match="fitted with `scorecard`"):
        validate(analyze(OLD, "group", validation="none"), NEW, against="old")
    with pytest.raises(DiscrimError, match="`audit` has no use"):
        compare(NEW, models=[analysis, analysis], audit="sex")
