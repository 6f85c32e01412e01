"""The variables in and not in the analysis, against regressions on the raw cases."""

import numpy as np
import polars as pl
import pytest
from helpers import blobs, frame
from numpy.testing import assert_allclose
from scipy import stats

from discrim import analyze


def residuals(Y, *predictors):
    A = np.column_stack([np.ones(len(Y)), *predictors])
    return Y - A @ np.linalg.lstsq(A, Y, rcond=None)[0]


def wilks(Y, G, *given):
    E, T = residuals(Y, G, *given), residuals(Y, *given)
    return np.linalg.det(E.T @ E) / np.linalg.det(T.T @ T)


def tolerances(Y, G):
    rest = [residuals(Y[:, j], G, np.delete(Y, j, axis=1)) for j in range(Y.shape[1])]
    return np.square(rest).sum(axis=1) / np.square(residuals(Y, G)).sum(axis=0)


@pytest.mark.parametrize("options", [{"stepwise": True}, {"direction": "backward"}, {"keep": "x4"}])
def test_every_variable_at_every_step(options):
    rng, y = np.random.default_rng(1), np.arange(150) % 3
    X = rng.normal(size=(150, 5)) + np.outer(y, [0, 0.9, 0.9, 0.1, 0])
    X[:, 0] = X[:, 1] + X[:, 2] + 0.6 * X[:, 0]  # which lowers their tolerances
    kind, G = np.where(rng.random(150) < 0.3, y, rng.integers(3, size=150)), np.eye(3)[y, 1:]
    table = frame(X, y).with_columns(kind=np.array(list("abc"))[kind])
    tables = analyze(table, "group", validation="none", as_is=True, **options).tables
    blocks = {f"x{j}": X[:, [j]] for j in range(5)} | {"kind": np.eye(3)[kind, 1:]}
    states = [[]]
    for _, action, name, *_ in tables["steps"].rows:
        states.append([x for x in states[-1] if x != name] + [name] * (action != "remove"))
    assert "kind" in states[-1]
    assert ("remove" in tables["steps"]["Action"]) == ("direction" in options)

    def wanted(name, others):
        own, given = blocks[name], [blocks[x] for x in others]
        Y, k = np.hstack([own, *given]), own.shape[1]
        # With one or two features, F is exact.
        df = 2 * k, k * (147 - (Y.shape[1] - k) - (k - 1))
        F = (wilks(own, G, *given) ** (-1 / k) - 1) * df[1] / df[0]
        each = tolerances(Y, G)
        return each[:k].min(), each.min(), F, stats.f.sf(F, *df), wilks(Y, G)

    rows = tables["variables_in"].rows
    assert [row[:2] for row in rows] == [[k, x] for k, state in enumerate(states) for x in state]
    for step, name, *found in rows:
        others = [x for x in states[step] if x != name]
        tolerance, _, F, p, _ = wanted(name, others)
        without = wilks(np.hstack([blocks[x] for x in others]), G) if others else 1
        assert_allclose(found, [tolerance, F, p, without], rtol=1e-7)
    rows = tables["variables_out"].rows
    outside = [[k, x] for k, state in enumerate(states) for x in blocks if x not in state]
    assert sorted(row[:2] for row in rows) == sorted(outside)
    for step, name, *found in rows:
        assert_allclose(found, wanted(name, states[step]), rtol=1e-7)


@pytest.mark.filterwarnings("error")
def test_a_copy_of_a_variable_that_is_in_has_no_tolerance_and_no_f():
    table = frame(np.sqrt(np.arange(80))[:, None], np.arange(80) // 40).with_columns(
        copy=2 * pl.col("x0")
    )
    found = analyze(table, "group", validation="none", as_is=True, stepwise=True)
    assert found.tables["variables_out"].rows[-1] == [1, "copy", 0, 0, None, None, None]


def test_many_candidates_are_cut_to_the_nearest_but_for_the_last_step():
    table = frame(*blobs(400, 90, 3))
    tables = analyze(table, "group", validation="none", max_variables=8, keep="x3").tables
    out = tables["variables_out"]
    assert np.bincount(out["Step"]).tolist() == [10] * 8 + [82]
    assert "10 nearest" in out.guide
    for step, _, name, F, *_ in tables["steps"].rows:
        assert [step - 1, name, pytest.approx(F)] in [[*row[:2], row[4]] for row in out.rows]
    assert len(tables["variables_in"].rows) == 36
