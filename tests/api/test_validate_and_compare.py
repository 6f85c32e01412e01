"""Saved rules on new cases, and several rules side by side."""

import numpy as np
import polars as pl
import pytest
from helpers import CASES, CREDIT, blobs, frame

from discrim import (
    LinearDiscriminant,
    OptionError,
    analyze,
    compare,
    validate,
)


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


@pytest.mark.parametrize("missing", ["auto", "drop", "fill", "level"])
def test_the_training_file_does_not_pass_for_new_cases(missing):
    table = pl.read_csv(CASES / "missing_predictors.csv")
    model = analyze(table, "group", missing=missing).model
    assert "(biased)" in validate(model, table.reverse()).answer[0]
    assert "(biased)" in compare(table, models=[model, model]).answer[0]
    assert "new cases" in validate(model, table[::2]).answer[0]


def test_cases_that_cannot_be_scored_are_drift():
    table = frame(*blobs(200, 2))
    check = validate(analyze(table, "group", missing="drop"), table.with_columns(x0=None))
    assert set(check.alarms) == {"x0", "(score)"}
    assert check.validated.accuracy == 0


def test_unscorable_cases_and_unknown_groups_count_as_missed():
    model = analyze(CASES / "base.csv", "group", missing="drop").model
    for name, total in (("missing_predictors", 126), ("singleton_group", 121)):
        check = validate(model, CASES / f"{name}.csv")
        assert check.validated.accuracy == pytest.approx(107 / total)
        assert "missed" in check.warnings[0]


def test_saved_models_with_different_costs_need_common_ones():
    models = [analyze(CREDIT, "group", costs=costs).model for costs in (None, "bad:good=5")]
    with pytest.raises(OptionError, match="different costs"):
        compare(CREDIT, models=models)
    assert compare(CREDIT, models=models, costs="bad:good=5").best == "model 2"


def test_each_compared_form_takes_its_own_options():
    found = compare(frame(*blobs(80, 2)), "group", methods="lda,goal,goal:A", h=3, penalty=0.01)
    assert len(found.validated) == 3


def test_validate_takes_an_analysis_or_an_estimator_and_can_fill_blanks():
    table = pl.read_csv(CASES / "base.csv")
    estimator = LinearDiscriminant().fit(table.drop("group"), table["group"])
    for rule in (analyze(table, "group", missing="drop"), estimator):
        for fill, unscored in ((False, 6), (True, 0)):
            result = validate(rule, CASES / "missing_predictors.csv", fill=fill)
            assert result.validated.confusion.unscored.sum() == unscored


def test_compare_tests_the_ranking_where_every_rule_names_one_group():
    X, y = blobs(2000, 2, gap=0)
    y = y * (np.arange(2000) < 200)
    result = compare(frame(X * (1 - 0.5 * y[:, None]), y), "group", methods="lda,qda")
    assert result.validated["lda"].accuracy == result.validated["qda"].accuracy
    assert result.auc_pvalues["lda"] < 0.001
    assert "'qda' ranked the cases best" in " ".join(result.answer)
