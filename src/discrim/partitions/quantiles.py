"""Exact weighted quantiles in two passes, so that partitioning never changes them."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.partitions import Partitions

T = TypeVar("T")
Values = Callable[[T], tuple[Matrix, Vector]]
STEPS = 512  # of a partition's outline, which places any rank to within 1/STEPS of the weight


def quantiles(pieces: Partitions[T], values: Values[T], shares: Vector) -> Matrix:
    """For each column, the least value at or below which lies each share of the weight.

    `values` gives a piece's columns and its rows' weights. Blanks are passed over. The result is
    (columns, shares), NaN for a column that is all blank.
    """
    if len(pieces) == 1:
        columns = pieces.first(partial(_columns, values))
        return np.array([_quantiles(x, w, shares * w.sum()) for x, w in columns])
    outlines = zip(*pieces.at_once(partial(_outlines, values)), strict=True)
    merged = [_joined(list(outline)) for outline in outlines]
    totals = np.array([w.sum() for _, w in merged])
    slack = np.array([[-1.1], [0.1]]) / STEPS  # an outline never understates a quantile
    low, high = np.stack([_quantiles(x, w, (shares + slack) * w.sum()) for x, w in merged], axis=1)
    low[:, shares <= 2 / STEPS] = -np.inf
    below, inside = pieces.total(partial(_between, values, low, high))
    ranks = (totals[:, None] * shares - below).ravel()
    exact = [_quantiles(*_joined(inside[k :: len(ranks)]), rank) for k, rank in enumerate(ranks)]
    return np.reshape(exact, low.shape)


def _columns(values: Values[T], piece: T) -> list[tuple[Vector, Vector]]:
    X, w = values(piece)
    return [(x[used], w[used]) for x, used in zip(X.T, ~np.isnan(X.T) & (w > 0), strict=True)]


def _joined(columns: list[tuple[Vector, Vector]]) -> tuple[Vector, Vector]:
    return np.concatenate([x for x, _ in columns]), np.concatenate([w for _, w in columns])


def _quantiles(x: Vector, w: Vector, ranks: Vector) -> Vector:
    if not len(x):
        return np.full(np.shape(ranks), np.nan)
    if (w == w[0]).all():  # sorting alone is several times faster than arranging
        x = np.sort(x)
    else:
        order = np.argsort(x)
        x, w = x[order], w[order]
    # The allowance keeps rounding in the sums from choosing between two neighbours.
    at = np.searchsorted(w.cumsum(), ranks - 1e-6 * w.mean())
    return np.asarray(x[np.minimum(at, len(x) - 1)])


def _outlines(values: Values[T], piece: T) -> list[tuple[Vector, Vector]]:
    steps = np.arange(1, STEPS + 1) / STEPS
    return [
        (_quantiles(x, w, steps * w.sum()), np.full(STEPS, w.sum() / STEPS)) if len(x) else (x, w)
        for x, w in _columns(values, piece)
    ]


def _between(
    values: Values[T], low: Matrix, high: Matrix, piece: T
) -> tuple[Matrix, list[tuple[Vector, Vector]]]:
    """The weight below each bracket, and the distinct values in it with their weights."""
    below, inside = np.zeros(low.shape), []
    for j, (x, w) in enumerate(_columns(values, piece)):
        for k in range(low.shape[1]):
            below[j, k] = w @ (x < low[j, k])
            within = np.flatnonzero((x >= low[j, k]) & (x <= high[j, k]))
            distinct, which = np.unique(x[within], return_inverse=True)
            inside.append((distinct, np.bincount(which, w[within])))
    return below, inside


def blurred_quantiles(
    pieces: Partitions[T], values: Values[T], shares: Vector, cases: float
) -> Matrix:
    """Each is the mean of two values a few `cases` apart, so that it is nobody's own.

    Where many cases are tied it is their value.
    """
    around = np.clip(shares + np.array([[-2.5], [2.5]]) / cases, 0, 1)
    return np.asarray(quantiles(pieces, values, around.ravel()).reshape(-1, *around.shape).mean(1))
