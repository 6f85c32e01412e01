"""The card's optimum, against HiGHS on the programme written out with every candidate step."""

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.optimize import linprog
from scipy.stats import logistic

from discrim import analyze

GOALS = np.array([-1.5, -0.5, 0.5, 1.5, 2.5, 3.5, 4.5])
MASSES = np.diff(logistic.cdf([-np.inf, -1, 0, 1, 2, 3, 4, np.inf]))


def loans(seed):
    """Ties, a mostly-zero count, blanks, a special code, levels and weights."""
    rng = np.random.default_rng(seed)
    n = rng.integers(120, 330)
    x, late, home = rng.normal(size=n).round(seed % 3), rng.poisson(0.4, n), rng.integers(0, 3, n)
    age, blank, coded = rng.uniform(18, 80, n), rng.random(n) < 0.2, rng.random(n) < 0.2
    odds = (1 + seed % 4) * (x - late + np.abs(age - 45) / 15 + home / 2 - blank) / 2
    return pl.DataFrame(
        {
            "x": np.where(blank, np.nan, x),
            "late": late * 1.0,
            "age": np.where(coded, -7, age),
            "home": np.array(["own", "rent", "other"])[home],
            "w": rng.integers(1, 2 + seed % 2 * 2, n),
            "group": np.where(rng.logistic(size=n) < odds, "good", "bad"),
        }
    ).fill_nan(None)


def columns(table, edges):
    """Each variable's features, and which of them are steps."""
    w, features = table["w"].to_numpy(), {}
    for name, own in edges.items():
        x = table[name].to_numpy()
        odd = np.isnan(x) | (x == -7) & (name == "age")
        steps = (x[:, None] >= own) * 1.0
        steps[odd] = np.average(steps[~odd], axis=0, weights=w[~odd])
        enough = w[odd].sum() >= min(20, w.sum() / 10)
        features[name] = np.c_[steps, odd] if enough else steps
    sizes = dict(table.group_by("home").agg(pl.col("w").sum()).rows())
    usual = max(sorted(sizes), key=sizes.get)
    for level in sizes:
        features[level] = (table["home"] == level).to_numpy()[:, None] * (level != usual) * 1.0
    return features


def literal(table, edges, conditions):
    w, good = table["w"].to_numpy(), (table["group"] == "good").to_numpy()
    features = columns(table, edges)
    F = np.hstack(list(features.values()))
    ends = np.cumsum([0, *(x.shape[1] for x in features.values())])
    starts = dict(zip(features, ends, strict=False))
    n, p, sizes = len(F), F.shape[1], np.array([w[~good].sum(), w[good].sum()])
    sd = np.sqrt(np.diag(np.cov(F.T, fweights=w, ddof=0)))
    penalty = 0.28 * sd / np.sqrt(4 * sizes.prod() / sizes.sum())
    margins = np.where(good, 1, -1)[:, None] * np.c_[F, -F, -np.ones(n)]
    A = sparse.hstack([np.tile(-margins, (7, 1)), -sparse.eye(7 * n)])
    b = -np.repeat(GOALS, n)
    if conditions:  # each step of age rises, and own is worth no less than rent
        rows = np.zeros((len(edges["age"]) + 1, p))
        rows[:-1, starts["age"] :][:, : len(rows) - 1] = -np.eye(len(rows) - 1)
        rows[-1, [starts["own"], starts["rent"]]] = [-1, 1]
        rows[-1] *= [np.ptp(column) > 0 for column in F.T]
        A = sparse.vstack([A, np.c_[rows, -rows, np.zeros((len(rows), 1 + 7 * n))]])
        b = np.r_[b, np.zeros(len(rows))]
    c = np.r_[penalty, penalty, 0, np.outer(MASSES, w / (2 * sizes[good * 1])).ravel()]
    bounds = [(None if k == 2 * p else 0, None) for k in range(len(c))]
    return linprog(c, A, b, bounds=bounds, method="highs-ipm").fun


@pytest.mark.parametrize("seed", range(10))
def test_the_objective_is_the_optimum_over_every_candidate_step(seed):
    table, conditions = loans(seed), seed >= 6
    options = (
        {"raises": "good: age", "constraints": "home[own] >= home[rent]"} if conditions else {}
    )
    estimate = analyze(
        table,
        "group",
        scorecard="good",
        frequency="w",
        special="age=-7",
        validation="none",
        **options,
    ).fit.estimate
    variables = estimate.solved.first.program.grid.schema.variables
    edges = {v.name: v.edges for v in variables if v.name != "home"}
    assert len(edges["age"]) > 6
    assert edges["late"][0] == 1
    assert estimate.objective == pytest.approx(literal(table, edges, conditions), abs=1e-8)
