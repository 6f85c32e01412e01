"""The solver against SciPy's HiGHS on the whole primal problem, with the fast path forced on."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import blobs
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import linprog

from discrim import GoalDiscriminant
from discrim.partitions import InMemory
from discrim.solver import Rows, Start, Status, TallLP, Terms, solve, vertex
from discrim.solver.interior import interior_optimum

SHAPES = ["overlap", "separable", "ties", "rare", "hard", "mixed", "side", "infeasible", "reward"]


def problem(shape, seed):
    """(c, A, goals, u, side) for a two-group problem of the given awkward shape."""
    rng = np.random.default_rng([seed, SHAPES.index(shape)])
    n, p = rng.integers(80, 700), rng.integers(2, 7)
    s = rng.choice([-1.0, 1.0], n)
    X = rng.normal(size=(n, p)) + s[:, None] * (4 if shape == "separable" else 0.4)
    if shape == "ties":
        X = (X > 0) * 1.0
    if shape == "rare":
        X = np.column_stack([X, rng.random((n, 5)) < 0.01])
    A = s[:, None] * np.column_stack([X, -np.ones(n)])
    goals = np.array([[3.0], [1], [-1]] if seed % 2 else [[1.0]])
    u = rng.choice([0, 1, 1, 2.5], n) / n
    c = np.zeros(A.shape[1])
    if shape in ("hard", "mixed"):  # these rows share one more variable, their worst violation
        hard = rng.random(n) < (1 if shape == "hard" else 0.3)
        A, c, u = np.column_stack([A, hard]), np.append(c, 0.5), np.where(hard, np.inf, u)
    size = len(c)
    side = Terms.absolute(np.full(size, 0.01 * (seed % 3)))
    if shape in ("hard", "mixed"):
        side += Terms.at_least(np.eye(size)[-1], 0) + Terms.equal(np.eye(size)[0], 1)
    if shape in ("side", "infeasible"):
        side += Terms.at_least(rng.normal(size=(2, size)), rng.normal(size=2))
        side += Terms.equal(rng.normal(size=size), 1)
    if shape == "infeasible" and seed % 2:
        side += Terms.at_least([np.ones(size), -np.ones(size)], [1, 0])
    elif shape == "infeasible":
        u = np.full(n, np.inf)
    if shape == "reward":  # unbounded once the reward for distance outweighs the penalty
        c = -rng.choice([0.02, 5]) * A.mean(axis=0)
    return c, A, goals, u, side


def tall(c, A, goals, u, side, parts=3):
    pieces = zip(np.array_split(A, parts), np.array_split(u, parts), strict=True)
    return TallLP(c, InMemory(Rows(a, goals, weights) for a, weights in pieces), side)


def whole(c, A, goals, u, side):
    """Every term as a·z + under − over = r, with a price on each deviation."""
    rows = np.vstack([A] * len(goals) + [side.A])
    r = np.concatenate([np.repeat(goals, len(A)), side.r])
    under = np.concatenate([np.tile(u, len(goals)), side.high])
    over = np.concatenate([np.zeros(len(A) * len(goals)), -side.low])
    price = np.concatenate([under, over])
    eye = sparse.eye(len(r))
    return linprog(
        np.concatenate([c, np.where(np.isinf(price), 0, price)]),
        A_eq=sparse.hstack([rows, eye, -eye]),
        b_eq=r,
        bounds=[(None, None)] * len(c) + [(0, 0 if np.isinf(x) else None) for x in price],
        options={"presolve": False},
    )


@pytest.fixture(params=["simplex", "interior point"])
def finish(request, monkeypatch):
    monkeypatch.setattr(vertex, "WIDE", 1 if request.param == "interior point" else 10**6)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("shape", SHAPES)
def test_agrees_with_highs_on_the_whole_problem(shape, seed, finish):
    _, A, goals, u, side = parts = problem(shape, seed)
    found, reference = solve(tall(*parts), small=0), whole(*parts)
    verdicts = {0: Status.OPTIMAL, 2: Status.INFEASIBLE, 3: Status.UNBOUNDED}
    assert found.status is verdicts[reference.status]
    if found.status is Status.OPTIMAL:
        assert found.objective == pytest.approx(reference.fun, abs=1e-8)
        assert (A @ found.z >= goals - 1e-7)[:, np.isinf(u)].all()
        assert (side.A @ found.z >= side.r - 1e-7)[np.isinf(side.high)].all()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("shape", ["overlap", "ties", "rare", "side"])
def test_a_confident_but_wrong_start_does_no_harm(shape, seed, monkeypatch):
    """The guess stops at once, with most rows left behind on the wrong evidence."""
    monkeypatch.setattr("discrim.solver.smooth.SETTLED", np.inf)
    parts = problem(shape, seed)
    best = solve(tall(*parts), small=10**6)
    wrong = best.z + np.random.default_rng(seed).normal(scale=0.1, size=len(best.z))
    found = solve(tall(*parts), Start(wrong, width=0.05, share=0.02), small=0)
    assert found.objective == pytest.approx(whole(*parts).fun, abs=1e-8)
    assert_allclose(found.z, best.z, atol=1e-7)


@pytest.mark.parametrize("shape", ["overlap", "separable", "ties", "rare", "hard", "mixed", "side"])
def test_the_interior_point_finish_is_exact_and_seldom_needs_highs(shape):
    optima = []
    for seed in range(1, 12, 3):  # those with a penalty, under which ties leave one optimum
        c, A, goals, u, side = parts = problem(shape, seed)
        weights = np.tile(u * len(u), len(goals))
        hinges = Terms.of(np.vstack([A] * len(goals)), np.repeat(goals, len(A)), 0, weights)
        terms = replace(side, low=side.low * len(u), high=side.high * len(u)) + hinges[weights > 0]
        if optimum := interior_optimum(c * len(u), terms, np.zeros(len(c))):
            optima.append(z := optimum[0])
            assert c @ z + terms.cost(z) / len(u) == pytest.approx(whole(*parts).fun, abs=1e-9)
            assert terms.allows(z)
    assert len(optima) >= 3


def test_a_wide_fit_with_dummies_and_conditions_is_the_same_by_either_finish(monkeypatch):
    X, y = blobs(1500, 70, gap=0.15)
    X[:, 40:] = X[:, 40:] > 1
    rule = GoalDiscriminant(constraints=["x0 >= 0", "x1 <= 0", "x2 >= x3 + 0.1", "x4 = x5"])
    with monkeypatch.context() as patch:
        patch.setattr(vertex, "_run", None)
        weights, objective = rule.fit(X, y).coef_, rule.objective_
    monkeypatch.setattr(vertex, "WIDE", 10**6)
    assert_allclose(rule.fit(X, y).coef_, weights, atol=1e-9)
    assert rule.objective_ == pytest.approx(objective, abs=1e-12)


def test_an_empty_condition_that_cannot_hold_is_infeasible():
    c, A, goals, u, side = problem("overlap", 0)
    assert (
        solve(tall(c, A, goals, u, side + Terms.equal(0 * c, 1)), small=0).status
        is Status.INFEASIBLE
    )


def test_the_shapes_reach_every_verdict():
    found = {solve(tall(*problem(s, k))).status for s in SHAPES[-2:] for k in range(6)}
    assert found == set(Status)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("shape", ["overlap", "separable", "ties", "rare", "hard"])
def test_the_answer_ignores_row_order_partitions_start_and_path(shape, seed, finish):
    c, A, goals, u, side = problem(shape, seed)
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(A))
    shuffled = tall(c, A[order], goals, u[order], side, parts=7)
    fast = solve(shuffled, Start(rng.normal(size=len(c))), small=0)
    assert_allclose(fast.z, solve(tall(c, A, goals, u, side), small=10**6).z, atol=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_duals_are_the_slopes_of_the_objective(seed, finish):
    lp = tall(*problem("side", seed))
    found = solve(lp, small=0)
    for k in range(len(lp.side) - 3, len(lp.side)):
        nudged = replace(lp.side, r=lp.side.r + 1e-6 * (np.arange(len(lp.side)) == k))
        slope = (solve(replace(lp, side=nudged), small=0).objective - found.objective) / 1e-6
        assert found.duals[k] == pytest.approx(slope, abs=1e-5)
