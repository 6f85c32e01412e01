"""Validation against refitting by hand."""

import numpy as np
import polars as pl
import pytest
from helpers import CASES, CREDIT, DATA, blobs, frame
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import ks_2samp, multivariate_normal
from sklearn.metrics import confusion_matrix, roc_auc_score

from discrim import (
    GoalDiscriminant,
    LinearDiscriminant,
    OptionError,
    Stepwise,
    analyze,
    compare,
    validate,
)
from discrim.validation.folds import FOLD


def out_of_fold(analysis):
    (cases,) = analysis.validated.sample.cases.each(lambda cases: cases)
    return cases, analysis.validated.scorer(cases)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("weights", [None, "frequency", "weight"])
@pytest.mark.parametrize("method", ["lda", "qda"])
def test_closed_form_leave_one_out_equals_refitting(method, weights, seed):
    rng, g = np.random.default_rng(seed), 2 + seed % 2
    X, y = blobs(45, 3, g, seed=seed)
    w = rng.choice([0.5, 1, 2, 3.5], 45) if weights else np.ones(45)
    table = frame(X, y).with_columns(w=w)
    found = analyze(
        table,
        "group",
        method=method,
        validation="loo",
        exclude="w",
        **({weights: "w"} if weights else {}),
    )
    w = w / w.mean() if weights == "weight" else w
    priors, wanted = np.bincount(y, w) / w.sum(), []
    for i in range(45):
        rest = w - (np.arange(45) == i) * (w[i] if weights == "weight" else min(w[i], 1))
        n = np.bincount(y, rest)
        S = [np.cov(X[y == j].T, aweights=rest[y == j], bias=True) * n[j] for j in range(g)]
        covs = (
            [sum(S) / (n.sum() - g)] * g
            if method == "lda"
            else [S[j] / (n[j] - 1) for j in range(g)]
        )
        density = [
            multivariate_normal(np.average(X[y == j], 0, rest[y == j]), covs[j]).pdf(X[i])
            for j in range(g)
        ]
        wanted.append(priors * density / (priors @ density))
    assert_allclose(out_of_fold(found)[1].probabilities().T, wanted, atol=1e-10)


@pytest.mark.filterwarnings("ignore::discrim.DiscrimWarning")
@pytest.mark.parametrize(
    ("options", "estimator"),
    [
        ({"stepwise": True}, LinearDiscriminant(stepwise=Stepwise(), missing="fill")),
        (
            {"method": "goal", "knots": 2, "missing": "level"},
            GoalDiscriminant(knots=2, missing="level"),
        ),
        (
            {"method": "goal", "costs": "bad:good=4"},
            GoalDiscriminant(costs={("bad", "good"): 4}, missing="fill"),
        ),
    ],
    ids=["stepwise", "knots", "costs"],
)
def test_each_fold_is_a_fit_from_scratch(options, estimator):
    table = pl.read_csv(CREDIT)[:900].drop("marital", "home")
    table = table if "missing" in options else table.drop_nulls()
    found = analyze(table, "group", folds=4, **options)
    (cases, scored), X, y = out_of_fold(found), table.drop("group"), table["group"]
    predicted = np.empty(len(y), dtype=object)
    for k in range(4):
        held = cases.extras[FOLD] == k
        estimator.fit(X.filter(~held), y.filter(~held))
        assert_allclose(
            scored.probabilities().T[held], estimator.predict_proba(X.filter(held)), atol=1e-7
        )
        predicted[held] = estimator.predict(X.filter(held))
    assert_array_equal(found.validated.confusion.counts, confusion_matrix(y, predicted))
    p, facts = scored.probabilities()[1], found.to_dict()["validated"]
    assert facts["auc"] == pytest.approx(roc_auc_score(cases.y, p), abs=1e-4)
    assert facts["ks"] == pytest.approx(
        ks_2samp(p[cases.y == 0], p[cases.y == 1]).statistic, abs=5e-3
    )
    assert_array_equal(found.validated.at_cutoffs("good")[69], confusion_matrix(cases.y, p > 0.7))


def test_folds_are_stratified_and_follow_the_seed():
    folds = []
    for seed in (0, 0, 1):
        cases, _ = out_of_fold(analyze(CASES / "base.csv", "group", seed=seed))
        folds.append(cases.extras[FOLD])
        assert_array_equal(
            confusion_matrix(cases.y, folds[-1])[:3], np.repeat([[5], [4], [3]], 10, axis=1)
        )
    assert (folds[0] == folds[1]).all()
    assert (folds[0] != folds[2]).any()


def test_a_hold_out_tests_only_its_share():
    found = analyze(CASES / "base.csv", "group", validation="holdout", holdout=0.2)
    assert found.validated.confusion.sizes.tolist() == [10, 8, 6]
    assert found.training.confusion.total == 120
    assert "biased" in found.tables["training"].title


def test_noise_seldom_passes_and_signal_mostly_does():
    def passes(gap, seed):
        X, y = blobs(200, 5, gap=0, seed=seed)
        return analyze(frame(X + gap * y[:, None], y), "group").validated.better_than_chance

    assert sum(passes(0, seed) for seed in range(100)) <= 7
    assert sum(passes(5**-0.5, seed) for seed in range(30)) >= 24


def test_the_scale_of_sampling_weights_changes_nothing():
    table = pl.read_csv(CASES / "weights_fractional.csv")
    a, b = (
        analyze(table.with_columns(pl.col("weight") * k), "group", weight="weight").validated
        for k in (1, 1e6)
    )
    assert_allclose(a.confusion.accuracy_interval, b.confusion.accuracy_interval)
    assert a.confusion.n == pytest.approx(table["weight"].sum() ** 2 / (table["weight"] ** 2).sum())


@pytest.mark.parametrize(
    ("path", "group", "method"), [(CREDIT, "bad", "goal"), (CASES / "base.csv", "Loyal", "lda")]
)
def test_a_hit_rate_is_just_reached_and_its_price_shown(path, group, method):
    found = analyze(path, "group", method=method, interest=group, hit_rate=0.95)
    j, training = found.groups.index(group), found.training.confusion
    assert training.counts[j, j] == np.ceil(0.95 * training.sizes[j])
    change = found.tables["trade_off"]["Change"]
    assert change[j] > 0.05
    assert sum(change[:-1]) < change[j]
    assert found.tables["gains"]["Group reached"][-1] == pytest.approx(1)


def test_compare_tells_a_real_gap_from_noise():
    X, y = blobs(600, 3, gap=0)
    found = compare(frame(X * (1 + 2 * y[:, None]), y), "group", methods=["lda", "qda", "goal:C"])
    assert found.best == "qda"
    assert max(found.pvalues.values()) < 0.001
    alike = compare(frame(*blobs(600, 3, gap=0.5)), "group", methods="lda,goal")
    assert "could be noise" in alike.answer[1]


def test_saved_models_are_compared_on_the_same_cases():
    table = pl.read_csv(CREDIT).drop_nulls()
    models = [
        analyze(table[:2000], "group", predictors=names).model
        for names in ("age", "income,records,seniority,job")
    ]
    found = compare(table[2000:], models=models)
    for model, outcome in zip(models, found.validated.values(), strict=True):
        assert outcome.accuracy == pytest.approx(
            (model.predict(table[2000:]) == table["group"][2000:].to_numpy()).mean()
        )
    assert found.best == "model 2"


def test_drift_is_the_population_stability_index():
    table = frame(*blobs(2000, 2))
    model, moved = analyze(table, "group").model, table.with_columns(pl.col("x0") + 1)
    edges = np.quantile(table["x0"], np.arange(1, 10) / 10, method="inverted_cdf")
    new = np.bincount(np.searchsorted(edges, moved["x0"])) / 2000
    check = validate(model, moved)
    assert check.drift["x0"] == pytest.approx(((new - 0.1) * np.log(new / 0.1)).sum(), rel=0.02)
    assert check.drift["x1"] == pytest.approx(0)
    assert "'x0'" in check.warnings[-1]


@pytest.mark.parametrize("missing", ["drop", "fill", "level"])
def test_the_training_file_does_not_pass_for_new_cases(missing):
    table = pl.read_csv(CASES / "missing_predictors.csv")
    model = analyze(table, "group", missing=missing).model
    assert "(biased)" in validate(model, table.reverse()).answer[0]
    assert "(biased)" in compare(table, models=[model, model]).answer[0]
    assert "new cases" in validate(model, table[::2]).answer[0]


def test_with_no_case_to_score_there_is_no_drift():
    table = frame(*blobs(200, 2))
    check = validate(analyze(table, "group").model, table.with_columns(x0=None))
    assert check.drift == {}
    assert check.validated.accuracy == 0


def test_unscorable_cases_and_unknown_groups_count_as_missed():
    model = analyze(CASES / "base.csv", "group").model
    for name, total in (("missing_predictors", 126), ("singleton_group", 121)):
        check = validate(model, CASES / f"{name}.csv")
        assert check.validated.accuracy == pytest.approx(107 / total)
        assert "missed" in check.warnings[0]


@pytest.mark.parametrize("validation", ["kfold", "holdout", "loo"])
def test_a_table_of_counts_validates_as_its_cases_would(validation):
    cells = pl.DataFrame({"x": [0, 0, 1, 1], "group": list("abab"), "n": [400, 100, 100, 400]})
    found = analyze(cells, "group", frequency="n", validation=validation).validated
    assert found.accuracy == pytest.approx(0.8, abs=0.05)
    assert found.better_than_chance
    housing = analyze(
        DATA / "oracles/housing/data.csv", "group", frequency="weight", validation=validation
    ).validated
    assert housing.accuracy == pytest.approx(0.49, abs=0.04)
    assert housing.better_than_chance


def test_a_table_of_counts_of_noise_seldom_passes():
    def passes(seed):
        rng = np.random.default_rng(seed)
        cases = frame(rng.integers(0, 2, (400, 3)), rng.integers(0, 2, 400))
        table = cases.group_by(pl.all()).len().sort(pl.all())
        return analyze(table, "group", frequency="len").validated.better_than_chance

    assert sum(map(passes, range(100))) <= 7


def test_weighted_cases_that_differ_are_held_out_whole():
    cases, _ = out_of_fold(analyze(CASES / "weights_integer.csv", "group", frequency="weight"))
    assert len(cases.y) == 120


@pytest.mark.parametrize(
    "options",
    [
        {"method": "goal", "order": "g1,g0,Z", "constraints": "x0 <= 0"},
        {"method": "goal", "parts": "Z=1,g0=2"},
        {"method": "interval", "order": "Z,g0,g1", "lowers": "Z: x0", "c": "1,2"},
        {"method": "interval", "order": "Z,g0,g1", "form": "overlap"},
        {"method": "interval", "order": "Z,g0,g1", "form": "inclusion", "c": "Z=2"},
    ],
    ids=str,
)
def test_a_fold_that_lacks_a_group_is_the_same_analysis(options):
    X, y = blobs(40, 1, gap=0)
    table = frame(X + 8 * y[:, None], y).vstack(pl.DataFrame({"x0": -9.0, "group": "Z"}))
    found = analyze(table, "group", validation="loo", **options).validated
    assert not found.failures
    assert found.confusion.counts[0].tolist() == [0, 1, 0]
    assert found.accuracy > 0.9


def test_a_fold_with_no_rule_is_guessed_and_named():
    X, y = blobs(100, 2, gap=2)
    X[y == 1, 1] = np.arange(50) == 0
    found = analyze(frame(X, y), "group", method="qda")
    assert found.validated.confusion.unscored.sum() == 0
    assert "1 fold had no rule" in found.warnings[0]


def test_saved_models_with_different_costs_need_common_ones():
    models = [analyze(CREDIT, "group", costs=costs).model for costs in (None, "bad:good=5")]
    with pytest.raises(OptionError, match="different costs"):
        compare(CREDIT, models=models)
    assert compare(CREDIT, models=models, costs="bad:good=5").best == "model 2"


def test_each_compared_form_takes_its_own_options():
    found = compare(frame(*blobs(80, 2)), "group", methods="lda,goal,goal:A", h=3, penalty=0.01)
    assert len(found.validated) == 3
