"""Parity, against counting the approvals of new cases by hand."""

import numpy as np
import polars as pl
import pytest

from discrim import OptionError, analyze


def applicants(n, seed, levels="fm"):
    """The first level has less income and a shorter history, and so more bad loans."""
    rng = np.random.default_rng(seed)
    level = rng.integers(0, len(levels), n)
    X = rng.normal(size=(n, 5)) + np.outer(level / (len(levels) - 1), [0.9, 0.3, 0, 0, 0])
    good = rng.logistic(size=n) < 0.3 + X @ [1, 0.7, -0.6, 0.5, 0.4]
    return pl.DataFrame(X, schema=["income", "history", "debt", "assets", "tenure"]).with_columns(
        sex=np.array(list(levels))[level], group=np.where(good, "good", "bad")
    )


def least_ratio(model, cases):
    rates = model.classify(cases).group_by("sex").agg((pl.col("predicted") == "good").mean())
    return rates["predicted"].min() / rates["predicted"].max()


def card(table, **options):
    return analyze(table, "group", scorecard="good", audit="sex", **options)


@pytest.mark.parametrize(
    ("levels", "cutoff"), [("fm", {"costs": "bad:good=2"}), ("abc", {"approve": 0.6})], ids=str
)
def test_new_cases_get_the_ratio_that_was_asked_for(levels, cutoff):
    training, new = applicants(24_000, 1, levels), applicants(60_000, 2, levels)
    assert least_ratio(card(training[:3000], validation="none", **cutoff).model, new) < 0.68
    model = card(training, parity=0.8, validation="none", **cutoff).model
    assert least_ratio(model, training) >= 0.795
    assert least_ratio(model, new) == pytest.approx(0.8, abs=0.03)
    assert b"sex" not in model.to_json()


def test_its_cost_is_reported_on_validated_cases():
    table = applicants(1500, 3)
    fair, free = card(table, parity=0.9, folds=2), card(table, folds=2)
    costs = fair.tables["parity"]
    assert costs["Gini"] == [x.to_dict()["validated"]["gini"] for x in (fair, free)]
    assert costs["Gini"][0] < costs["Gini"][1]
    assert costs["Least ratio"][0] > 0.8 > costs["Least ratio"][1]
    assert f"Gini from {costs['Gini'][1]:.3f} to {costs['Gini'][0]:.3f}" in " ".join(fair.answer)
    loose = card(table, parity=0.3, validation="none").model
    assert loose.rule.weights.tolist() == free.model.rule.weights.tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predictors": "income", "costs": "bad:good=2"}, "leaves no card.*highest ratio found"),
        ({"method": "lda"}, "needs the binned card"),
        ({"audit": None}, "needs a trait"),
        ({"parity": 80}, "such as 0.8"),
    ],
    ids=str,
)
def test_refusals(options, message):
    given = {"scorecard": "good", "audit": "sex", "parity": 0.95, "validation": "none"} | options
    with pytest.raises(OptionError, match=message):
        analyze(applicants(800, 4), "group", **given)
