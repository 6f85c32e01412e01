"""The goal models as a user meets them: conditions, policy, parts, probabilities, refusals."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from helpers import CASES, CREDIT, blobs, frame, xy
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.utils import shuffle

from discrim import (
    GoalDiscriminant,
    IntervalDiscriminant,
    NoDiscriminantError,
    OptionError,
    analyze,
)


def weights(model):
    return dict(zip(model.coef_names_, model.coef_[0], strict=True))


def test_conditions_hold_in_the_users_units():
    X, y = xy(CREDIT)
    conditions = [
        "income <= -0.001",
        "`Loan size` >= 2 * DEBT",
        "-0.01 <= age <= 0.001",
        "home[rent] >= home['owner'] + 0.5",
        "bad: seniority >= 0.01",
        "loan size <= 1",
    ]
    w = weights(GoalDiscriminant(constraints=conditions).fit(X.rename({"amount": "loan size"}), y))
    assert w["income"] == pytest.approx(-0.001)
    assert w["loan size"] == pytest.approx(2 * w["debt"])
    assert -0.01 - 1e-12 <= w["age"] <= 0.001 + 1e-12
    assert w["home[rent]"] - w["home[owner]"] == pytest.approx(0.5)
    assert w["seniority"] == pytest.approx(-0.01)


def test_a_sign_makes_every_piece_of_a_curve_monotone():
    X, y = xy(CREDIT)
    free, signed = (
        weights(GoalDiscriminant(knots=3, constraints=c).fit(X, y)) for c in ([], ["age >= 0"])
    )
    pieces = [name for name in free if name.startswith("age[")]
    assert len(pieces) == 4
    assert min(free[name] for name in pieces) < 0 <= min(signed[name] for name in pieces)


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        (["__import__('os').system('x') >= 0"], "no predictor '__import__'"),
        (["income * debt >= 0"], "Cannot read"),
        (["income > 0"], "Cannot read"),
        (["income / 0 >= 1"], "Cannot read"),
        (["(" * 500 + "income" + ")" * 500 + ">= 0"], "Cannot read"),
        (["incom >= 0"], "Did you mean 'income'"),
        (["home >= 0"], "is a category"),
        (["home[castle] >= 0"], "no level 'castle'"),
        (["great: income >= 0"], "no group 'great'"),
        (["1 >= 0"], "must compare weights"),
        (["home[owner] >= 1"], "reference level"),
        (
            ["age >= 0", "income >= debt + 1", "price <= 1", "debt >= amount", "amount >= income"],
            r"conflict: 'income >= debt \+ 1', 'debt >= amount' and 'amount >= income'\.",
        ),
        (
            ["age >= 1", "age <= -1", "income >= debt + 1", "debt >= amount", "amount >= income"],
            r"conflict: 'age >= 1' and 'age <= -1'\.",
        ),
    ],
)
def test_bad_conditions_are_named(conditions, message):
    with pytest.raises(OptionError, match=message):
        GoalDiscriminant(constraints=conditions).fit(*xy(CREDIT))


def test_conditions_that_force_zero_say_so():
    X, y = xy(CREDIT)
    with pytest.raises(NoDiscriminantError, match="'income <= 0' and 'seniority <= 0' force"):
        GoalDiscriminant(constraints=["income <= 0", "seniority <= 0"]).fit(
            X["income", "seniority"], y
        )


@pytest.mark.parametrize("form", "BCD")
def test_a_collapse_names_the_rare_dummy(form):
    X, y = blobs(600, 2, gap=0.15)
    rare = np.where((y == 1) & (np.arange(600) < 30), "island", "mainland")
    with pytest.raises(NoDiscriminantError, match=r"collapsed onto 'place\[island\]'"):
        GoalDiscriminant(form=form).fit(frame(X).with_columns(place=rare), y)


def test_with_three_groups_a_condition_needs_a_direction():
    X, y = xy(CASES / "base.csv")
    with pytest.raises(OptionError, match="must say which way"):
        GoalDiscriminant(constraints=["spend <= 0"]).fit(X, y)
    spend = X.columns.index("spend")
    free = GoalDiscriminant().fit(X, y).coef_[:, spend]
    for condition, held in [
        ("Bargain: spend >= 0", [0, 1]),
        ("Premium vs Bargain: spend <= 0", [1]),
    ]:
        found = GoalDiscriminant(constraints=[condition]).fit(X, y).coef_[:, spend]
        assert (free[held] > 0).all()
        assert (found[held] <= 0).all()
        assert_allclose(np.delete(found, held), np.delete(free, held))
    backwards = GoalDiscriminant(constraints=["spend >= 0"], order=["Premium", "Loyal", "Bargain"])
    assert (backwards.fit(X, y).coef_[:, spend] <= 0).all()


@pytest.mark.parametrize(
    "model",
    [
        GoalDiscriminant(costs={("bad", "good"): 20}),
        GoalDiscriminant(form="A"),
        IntervalDiscriminant(priors=[9, 1]),
    ],
    ids=repr,
)
def test_a_policy_case_binds_the_final_cut_off(model):
    X, y = xy(CREDIT)
    case = X[int(model.fit(X, y).decision_function(X).argsort()[400])]
    assert model.predict(case) == ["bad"]
    assert model.set_params(policy=[(case.row(0, named=True), "good")]).fit(X, y).predict(case) == [
        "good"
    ]


def test_policy_cases_among_three_groups_and_in_conflict():
    X, y = xy(CASES / "base.csv")
    case = X.row(0, named=True)
    assert GoalDiscriminant(policy=[(case, "Premium")], priors=[10, 10, 0.1]).fit(X, y).predict(
        X[0]
    ) == ["Premium"]
    with pytest.raises(
        OptionError, match="'policy case 1 is Loyal' and 'policy case 2 is Premium'"
    ):
        GoalDiscriminant(policy=[(case, "Loyal"), (case, "Premium")]).fit(X, y)


def xor(seed):
    rng = np.random.default_rng(seed)
    corner = rng.integers(0, 2, (600, 2))
    return 4 * corner + rng.normal(scale=0.8, size=(600, 2)), corner.sum(axis=1) % 2, corner[:, 0]


@pytest.mark.parametrize("form", ["tiered", "C"])
def test_parts_solve_xor(form):
    (X, y, side), (new, truth, _) = xor(0), xor(1)
    assert GoalDiscriminant(form=form).fit(X, y).score(new, truth) < 0.75
    for parts in (2, {0: 2, 1: 3}, side):
        assert GoalDiscriminant(form=form, parts=parts).fit(X, y).score(new, truth) > 0.95
    by_column = analyze(
        frame(X, y).with_columns(side=side), "group", method="goal", form=form, parts="side"
    )
    assert by_column.validated.accuracy > 0.95
    assert by_column.variables == ["x0", "x1"]


def test_probabilities_are_platts_curve_with_the_priors():
    X, y = blobs(500, 3, gap=0.7)
    X, y = X[(y == 0) | (np.arange(500) < 200)], y[(y == 0) | (np.arange(500) < 200)]
    goal, n = GoalDiscriminant().fit(X, y), np.bincount(y)
    score, target = (
        X @ goal.coef_[0] + goal.intercept_,
        np.array([1 / (n[0] + 2), 1 - 1 / (n[1] + 2)])[y],
    )
    a, b = minimize(
        lambda t: (np.logaddexp(0, t[0] * score + t[1]) - target * (t[0] * score + t[1])).sum(),
        [1, 0],
    ).x
    assert_allclose(goal.predict_proba(X)[:, 1], expit(a * score + b), atol=1e-4)
    equal = GoalDiscriminant(priors="equal").fit(X, y)
    assert_allclose(equal.decision_function(X) - goal.decision_function(X), np.log(n[0] / n[1]))


def test_costs_move_the_cut_off_and_not_the_probabilities():
    X, y = xy(CREDIT)
    plain, costly = (
        GoalDiscriminant().fit(X, y),
        GoalDiscriminant(costs={("bad", "good"): 5}).fit(X, y),
    )
    assert_allclose(costly.predict_proba(X), plain.predict_proba(X))
    assert_array_equal(costly.predict(X) == "bad", plain.predict_proba(X)[:, 0] > 1 / 6)
    assert_array_equal(costly.predict(X) == "good", costly.decision_function(X) > 0)


def test_the_papers_forms_take_costs_as_weights_and_keep_their_boundary():
    X, y = blobs(200, 3, gap=0.5)
    costly = GoalDiscriminant(form="C", costs={(0, 1): 3}).fit(X, y)
    weighted = GoalDiscriminant(form="C", h=np.where(y == 0, 6, 2)).fit(X, y)
    assert costly.objective_ == pytest.approx(weighted.objective_)
    assert_array_equal(costly.predict(X), X @ costly.coef_[0] + costly.intercept_ > 1e-9)


def test_a_case_in_no_region_gets_the_largest_worst_margin_and_a_flag():
    X, y = blobs(90, 2, 3, gap=1.5, seed=5)
    X *= np.array([[1, 1], [3, 0.3], [0.3, 3]])[y]
    goal = GoalDiscriminant(form="D").fit(frame(X), y)
    grid = np.stack(np.meshgrid(*[np.linspace(-6, 6, 120)] * 2), axis=-1).reshape(-1, 2)
    scores, link = grid @ goal.coef_.T + goal.intercept_, goal.model_.rule.link
    s01, s02, s12 = (scores * link.slopes).T
    worst = np.min([[-s01, -s02], [s01, -s12], [s02, s12]], axis=1)
    found = goal.model_.classify(frame(grid))
    assert_array_equal(found["predicted"].cast(int), worst.argmax(axis=0))
    assert_array_equal(found["note"].is_not_null(), worst.max(axis=0) < 0)
    assert found["note"].is_not_null().any()
    odds = expit(worst) ** link.power
    assert_allclose(goal.predict_proba(frame(grid)), (odds / odds.sum(axis=0)).T, atol=1e-9)


def test_probabilities_among_many_groups_mean_what_they_say():
    X, y = load_digits(return_X_y=True)
    X, y = shuffle(X[:, X.std(axis=0) > 1], y, random_state=0)
    goal = GoalDiscriminant().fit(X[:600], y[:600])
    said = goal.predict_proba(X[600:]).max(axis=1).mean()
    assert said == pytest.approx(goal.score(X[600:], y[600:]), abs=0.03)


def test_the_order_comes_from_ordered_labels_and_never_from_the_alphabet():
    rng = np.random.default_rng(0)
    rank = np.arange(150) % 3
    X, labels = (
        rng.normal(size=(150, 2)) + 2 * rank[:, None],
        np.array(["low", "mid", "high"])[rank],
    )
    assert IntervalDiscriminant().fit(X, labels).order_ == ["high", "mid", "low"]
    ordered = pd.Series(pd.Categorical(labels, ["low", "mid", "high"], ordered=True))
    assert IntervalDiscriminant().fit(X, ordered).order_ == ["low", "mid", "high"]
    assert IntervalDiscriminant().fit(X, np.array([1, 2, 10])[rank]).n_programmes_ == 1


def test_post_optimality():
    X, y = blobs(120, 3, gap=0.8, seed=2)
    options = {"method": "goal", "form": "A", "validation": "none"}
    found = analyze(frame(X, y), "group", sensitivity=True, bootstrap=60, **options)
    objective, tables = found.to_dict()["objective"], found.tables
    for name, rise, _ in tables["worth"].rows:
        assert analyze(frame(X, y).drop(name), "group", **options).to_dict()[
            "objective"
        ] - objective == pytest.approx(rise)
    *w, constant = tables["weights"]["g1 vs g0"]
    on_boundary = np.flatnonzero(abs(X @ w + constant) < 1e-9) + 1
    assert tables["boundary_cases"]["Rows"] == [", ".join(map(str, on_boundary))]
    # With equal groups the reward is constant under `means`, so h/k cannot move the weights.
    assert_allclose([row[3:] for row in tables["sweep"].rows[1:]], [w] * 5)
    for _, _, weight, low, high in tables["bootstrap"].rows:
        assert low < weight < high


def test_options_of_another_form_are_refused():
    X, y = blobs(30, 2)
    for options in (
        {"h": 2},
        {"form": "A", "penalty": 0},
        {"form": "E"},
        {"form": "B", "pool": y},
        {"form": "D", "h": y},
        {"penalty": -1},
    ):
        with pytest.raises(OptionError):
            GoalDiscriminant(**options).fit(X, y)
    with pytest.raises(OptionError, match="row 1, h is below k"):
        GoalDiscriminant(form="A", h=1, k=2).fit(pl.DataFrame(X), y)


def test_a_copy_of_a_column_cannot_escape_its_sign():
    X, y = blobs(200, 2, gap=0)
    table = frame(X - y[:, None], y).with_columns(yearly=pl.col("x1") * 12)
    found = analyze(table, "group", method="goal", raises="g1: yearly")
    assert found.variables == ["x0", "yearly"]
    assert found.tables["weights"].rows[1] == ["yearly", 0]


def test_a_condition_on_a_weight_that_is_not_in_the_rule_is_remarked_on():
    found = analyze(
        CREDIT,
        "group",
        method="goal",
        constraints=["home[owner] >= 0", "home[owner] >= home[rent]"],
        validation="none",
    )
    assert [w for w in found.warnings if "weighs 0" in w] == [found.warnings[0]]
    assert "'home[owner] >= 0'" in found.warnings[0]


@pytest.mark.parametrize(
    "model",
    [GoalDiscriminant(form="A"), GoalDiscriminant(form="D"), IntervalDiscriminant(form="overlap")],
    ids=repr,
)
def test_equal_means_give_no_discriminant_in_the_papers_forms(model):
    with pytest.raises(NoDiscriminantError, match="means are the same"):
        model.fit(*xy(CASES / "identical_means.csv"))


def test_a_weightless_case_has_no_say_in_the_default_h():
    X, y = blobs(60, 2)
    w, k = np.arange(60) > 0, np.where(np.arange(60) > 0, 1, 100)
    found = GoalDiscriminant(form="A", k=k).fit(X, y, w)
    assert found.objective_ == pytest.approx(
        GoalDiscriminant(form="A").fit(X[1:], y[1:]).objective_
    )


def test_a_fitted_rule_keeps_no_copy_of_the_cases_for_each_pair():
    rng = np.random.default_rng(0)
    y = np.arange(12_000) % 10
    X = rng.normal(size=(len(y), 20)) + rng.normal(size=(10, 20))[y]
    GoalDiscriminant().fit(X[:300], y[:300])  # so that imports are not counted
    tracemalloc.start()
    try:
        GoalDiscriminant().fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 9 * X.nbytes  # which the pairs' copies alone would take
