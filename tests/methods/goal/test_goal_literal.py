"""Each goal model against its LP written out variable by variable, as in the paper."""

import re
from itertools import pairwise, permutations

import numpy as np
import pytest
from helpers import CREDIT, blobs, frame, xy
from scipy.optimize import linprog

from discrim import (
    DiscrimWarning,
    GoalDiscriminant,
    IntervalDiscriminant,
    NoDiscriminantError,
    OptionError,
    analyze,
)
from discrim.methods.goal import ordering

pytestmark = pytest.mark.filterwarnings("ignore::discrim.DiscrimWarning")


class LP:
    """Rows are dictionaries from a variable's name to its coefficient."""

    def __init__(self):
        self.cost, self.free, self.rows = {}, set(), []

    def at_least(self, row, bound):
        self.rows.append((row, bound))

    def equal(self, row, bound):
        self.rows += [(row, bound), (times(-1, row), -bound)]

    def price(self, name, cost):
        self.cost[name] = self.cost.get(name, 0) + cost

    def solve(self):
        names = {
            name: k
            for k, name in enumerate({n for row, _ in self.rows for n in row} | set(self.cost))
        }
        A = np.zeros((len(self.rows), len(names)))
        for i, (row, _) in enumerate(self.rows):
            A[i, [names[name] for name in row]] = list(row.values())
        bounds = [(None if name[0] in "XbLU" else 0, None) for name in names]
        costs = [self.cost.get(name, 0) for name in names]
        return linprog(
            costs, -A, [-b for _, b in self.rows], bounds=bounds, options={"presolve": False}
        )


def times(factor, row):
    return {name: factor * value for name, value in row.items()}


def score(x):
    return {f"X{j}": value for j, value in enumerate(x)}


def random_conditions(rng, lp):
    """Puts some conditions in the LP, and returns them as text."""
    a, b = rng.uniform(0.02, 0.3, 2).round(3)
    options = [
        ("x0 <= 0", {"X0": -1}, 0),
        (f"x1 >= {a}", {"X1": 1}, a),
        (f"x2 - {b} * x1 <= x0 / 2 + {a}", {"X2": -1, "X1": b, "X0": 0.5}, -a),
    ]
    chosen = [option for option in options if rng.random() < 0.5]
    for _, row, bound in chosen:
        lp.at_least(row, bound)
    return [text for text, _, _ in chosen]


def agrees(lp, model, X, y, **fit):
    reference = lp.solve()
    if reference.status == 0:
        assert model.fit(X, y, **fit).objective_ == pytest.approx(reference.fun, rel=1e-7, abs=1e-8)
    else:
        with pytest.raises(OptionError, match={2: "conflict", 3: "unbounded"}[reference.status]):
            model.fit(X, y, **fit)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("normalization", ["means", "boundary", "margin"])
@pytest.mark.parametrize("form", ["A", "B", "C", "D", "pooled A", "pooled C"])
def test_two_group_forms(form, normalization, seed, monkeypatch):
    monkeypatch.setattr("discrim.methods.goal.soundness.refuse_null", lambda *_: None)
    monkeypatch.setattr("discrim.methods.goal.soundness.refuse_collapse", lambda plane: None)
    rng, n = np.random.default_rng(seed), [30, 450][seed % 4 == 0]
    X, y = blobs(n, 3, gap=[0.7, 3][seed % 3 == 0], seed=seed)
    X, w, pooled, form = X + 2, rng.integers(1, 4, n), form.startswith("pooled"), form[-1]
    h = rng.uniform(3, 12, n) if form in "AC" else rng.uniform(1, 8) * (n if form == "B" else 1)
    k = rng.uniform(0, 1, n) if form in "AB" else rng.uniform(0.5, 2)
    pool = rng.choice([None, "one", "two"], n) if pooled else None

    lp = LP()
    for i in range(n):
        alpha = f"a{pool[i] or i}" if pooled else f"a{i}" if form in "AC" else "a"
        d = f"d{i}" if form in "AB" else "d"
        margin = times(2 * y[i] - 1, score(X[i]) | {"b": -1})
        lp.at_least(margin | {alpha: 1, d: -1}, float(normalization == "margin"))
        lp.price(alpha, h[i] * w[i] if form in "AC" else h / n)
        lp.price(d, -k[i] * w[i] if form in "AB" else -k / n)
    if normalization == "means":
        lp.equal(score(np.subtract(*(np.average(X[y == j], 0, w[y == j]) for j in (1, 0)))), 1)
    if normalization == "boundary":
        lp.equal({"b": 1}, 1)
    conditions = random_conditions(rng, lp)
    model = GoalDiscriminant(
        form=form, h=h, k=k, pool=pool, normalization=normalization, constraints=conditions
    )
    agrees(lp, model, X, y, sample_weight=w)


def tiered(lp, X, y, w, order, c):
    sd = np.sqrt(np.cov(X.T, aweights=w, bias=True).diagonal())
    n, means = (
        np.bincount(y, w),
        [np.average(X[y == j], 0, w[y == j]) / sd for j in range(len(order))],
    )
    penalty = min(
        min(0.1 / np.sqrt(4 * n[a] * n[b] / (n[a] + n[b])), abs(means[a] - means[b]).max() / 6)
        for a, b in permutations(order, 2)
    )
    for k, pair in enumerate(pairwise(order)):
        for i in np.flatnonzero(np.isin(y, pair)):
            for goal in (3, 1, -1):
                side = 1 if y[i] == pair[1] else -1
                lp.at_least(times(side, score(X[i]) | {f"b{k}": -1}) | {f"a{k, i, goal}": 1}, goal)
                lp.price(f"a{k, i, goal}", c[k] * w[i] / (6 * n[y[i]]) / (len(order) - 1))
        if k:
            lp.at_least({f"b{k}": 1, f"b{k - 1}": -1}, 0)
    for j in range(X.shape[1]):
        lp.at_least({f"size{j}": 1, f"X{j}": -sd[j]}, 0)
        lp.at_least({f"size{j}": 1, f"X{j}": sd[j]}, 0)
        lp.price(f"size{j}", penalty)


@pytest.mark.parametrize("seed", range(8))
def test_the_default_form(seed):
    rng, (X, y), lp = np.random.default_rng(seed), blobs(200, 4, seed=seed), LP()
    w = rng.uniform(0.2, 3, len(y))
    tiered(lp, X, y, w, [0, 1], [1])
    agrees(lp, GoalDiscriminant(constraints=random_conditions(rng, lp)), X, y, sample_weight=w)


def test_the_default_objective_on_real_data():
    assert GoalDiscriminant().fit(*xy(CREDIT)).objective_ == pytest.approx(0.886700379, abs=1e-9)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("form", ["tiered", "overlap", "inclusion", "each end"])
def test_interval_forms(form, seed, monkeypatch):
    monkeypatch.setattr("discrim.methods.goal.soundness.refuse_null", lambda *_: None)
    rng, g, lp = np.random.default_rng(seed), 3 + seed % 2, LP()
    X, y = blobs([40, 240][seed % 4 == 0], 4, g, seed=seed)
    order, by_group = rng.permutation(g).tolist(), form in ("inclusion", "each end")
    c, epsilon, options = rng.uniform(0.5, 3, g - (not by_group)), rng.uniform(0, 0.3), {}
    if form == "tiered":
        tiered(lp, X, y, np.ones(len(y)), order, c)
    else:
        options = {
            "normalization": ["means", "margin"][seed % 3 == 0],
            "epsilon": epsilon,
            "each_end": form == "each end",
        }
        for x, j in zip(X, y, strict=True):
            lp.at_least(score(x) | {f"L{j}": -1, f"a{j}": by_group}, 0)
            lp.at_least(
                times(-1, score(x)) | {f"U{j}": 1, f"a{j}" + "up" * (form == "each end"): by_group},
                0,
            )
        for k, j in enumerate(order[: len(c)]):
            lp.at_least({f"U{j}": 1, f"L{j}": -1}, 0)
            lp.price(f"a{j}", c[k])
            lp.price(f"a{j}up", c[k])
        for a, b in pairwise(order):
            lp.at_least({f"L{b}": 1, f"U{a}": -1, f"a{a}": not by_group}, epsilon)
        if options["normalization"] == "means":
            lp.equal(score(X[y == order[-1]].mean(axis=0) - X[y == order[0]].mean(axis=0)), 1)
    conditions = random_conditions(rng, lp)
    form = "inclusion" if by_group else form
    agrees(
        lp,
        IntervalDiscriminant(form=form, order=order, c=c, constraints=conditions, **options),
        X,
        y,
    )


@pytest.mark.parametrize(
    "options",
    [{"method": "goal", "form": form} for form in ["tiered", *"ABCD"]]
    + [
        {"method": "interval", "form": form, "order": "g0,g1,g2"}
        for form in ["tiered", "overlap", "inclusion"]
    ],
    ids=str,
)
@pytest.mark.parametrize("relation", [">=", "<=", "="])
def test_shadow_prices_match_finite_differences(options, relation):
    X, y = blobs(150, 4, 3 if "order" in options else 2, gap=0.6, seed=3)
    X[:, 0] *= 50

    def fitted(*conditions):
        return analyze(frame(X, y), "group", constraints=conditions, validation="none", **options)

    free = fitted().tables["weights"].rows
    bound = 20 * free[0][1] - free[1][1] + (-0.2 if relation == "<=" else 0.2)
    step = -1e-5 if relation == ">=" else 1e-5
    at, moved = (fitted(f"20 * x0 - x1 {relation} {b}", "x2 <= 100") for b in (bound, bound + step))
    slope = (moved.to_dict()["objective"] - at.to_dict()["objective"]) / step
    assert abs(slope) > 1e-4
    assert at.tables["shadow_prices"]["Shadow price"] == pytest.approx([slope, 0], rel=1e-3)


def test_the_price_of_a_sign_is_what_loosening_it_gains():
    X, y = blobs(150, 3, seed=1)
    X[:, 0] += 3 * y
    at, loose = (
        analyze(frame(X, y), "group", method="goal", constraints=[f"x0 <= {b}"], validation="none")
        for b in (0, 1e-6)
    )
    slope = (loose.to_dict()["objective"] - at.to_dict()["objective"]) / 1e-6
    assert at.tables["shadow_prices"]["Shadow price"] == pytest.approx([slope], rel=1e-4)


def ordered(g, n, gap, seed):
    rng = np.random.default_rng(seed)
    y, rank = np.arange(g * n) % g, rng.permutation(g)
    return (
        rng.normal(size=(len(y), 3)) + gap * rank[y, None] * [0.8, -0.6, 0],
        y,
        np.argsort(rank).tolist(),
    )


@pytest.mark.parametrize("form", ["tiered", "overlap", "inclusion"])
@pytest.mark.parametrize(
    ("g", "gap", "conditions"),
    [(3, 0.3, []), (4, 0, ["x2 >= 0.1"]), (5, 0.5, ["x0 >= 0"]), (6, 0.4, [])],
)
def test_the_search_agrees_with_trying_every_order(form, g, gap, conditions):
    X, y, _ = ordered(g, 8, gap, g)
    c = np.linspace(1, 2, g - 1) if g == 4 and form != "inclusion" else None

    def objective(order):
        try:
            return (
                IntervalDiscriminant(form=form, order=order, c=c, constraints=conditions)
                .fit(X, y)
                .objective_
            )
        except NoDiscriminantError:
            return np.inf

    orders = [order for order in permutations(range(g)) if conditions or order[0] < order[-1]]
    found = IntervalDiscriminant(form=form, order="search", c=c, constraints=conditions).fit(X, y)
    assert [found.objective_, *(x for _, x in found.runners_up_)] == pytest.approx(
        sorted(map(objective, orders))[:3]
    )


@pytest.mark.parametrize(
    ("form", "n", "gap"), [("tiered", 12, 4), ("overlap", 30, 1.5), ("inclusion", 30, 1.5)]
)
def test_the_search_of_eight_groups_is_implicit(form, n, gap):
    X, y, order = ordered(8, n, gap, 0)
    found = IntervalDiscriminant(form=form, order="search").fit(X, y)
    assert found.n_programmes_ < 0.05 * 40320
    if form == "tiered":
        assert found.order_ in (order, order[::-1])


def test_a_search_that_cannot_end_gives_the_best_that_it_found_and_a_true_bound(monkeypatch):
    X, y = blobs(100, 3, 5, gap=0.4)
    proved = IntervalDiscriminant(order="search").fit(X, y)
    monkeypatch.setattr(ordering, "TRIAL", 5)
    monkeypatch.setattr(ordering, "MOST_PROGRAMMES", 20)
    with pytest.warns(DiscrimWarning) as caught:
        found = IntervalDiscriminant(order="search").fit(X, y)
    bound = re.search(r"none can be under ([\d.]+)\.", " ".join(str(x.message) for x in caught))[1]
    assert float(bound) < proved.objective_ == pytest.approx(found.objective_)
