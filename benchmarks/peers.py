"""The goal models given whole to HiGHS, in dual form. Nothing here uses discrim.

Each model is  min c·z + Σ u·max(0, r − a·z), with u = ∞ for a constraint. Its dual is
max r·y over Aᵀy = c and 0 ≤ y ≤ u.
"""

import time

import highspy
import numpy as np
import pandas as pd
from scipy import sparse

INF = np.inf
PATIENCE = 40.0  # seconds


def highs_best(c, blocks):
    """Seconds and objective of the faster of interior point and simplex, not counting set-up.

    A block is (A, r, least y, most y).
    """
    A = sparse.vstack([sparse.csr_array(np.atleast_2d(block[0])) for block in blocks], "csr")
    r, low, high = (
        np.concatenate([np.zeros(len(np.atleast_2d(block[0]))) + block[k] for block in blocks])
        for k in (1, 2, 3)
    )
    unit = np.median(high[np.isfinite(high)]) if np.isfinite(high).any() else 1
    best = PATIENCE, None
    for solver in ("ipm", "simplex"):
        highs = highspy.Highs()
        for option in {"output_flag": False, "solver": solver, "time_limit": best[0]}.items():
            highs.setOptionValue(*option)
        highs.passModel(
            *A.shape, A.nnz, 1, 1, 0.0, -r, low / unit, high / unit, c / unit, c / unit,
            A.indptr, A.indices, A.data, np.zeros(len(r), np.int32),
        )  # fmt: skip
        start = time.perf_counter()
        highs.run()
        seconds = time.perf_counter() - start
        if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal and seconds < best[0]:
            best = seconds, -highs.getObjectiveValue() * unit
    return best


def coded(X, names):
    """The named standardised numbers and 0/2 dummies, as the default form penalises them."""
    X = pd.DataFrame(X).rename(columns=lambda j: f"x{j}" if isinstance(j, int) else j)
    columns = {}
    for name, x in X.items():
        if pd.api.types.is_numeric_dtype(x):
            columns[name] = (x - x.mean()) / x.std(ddof=0)
        else:
            columns |= {f"{name}[{level}]": 2.0 * (x == level) for level in x.unique()}
    return np.column_stack([columns[name] for name in names])


def _signs(count, size):
    """The conditions that the first `count` weights are at least 0."""
    return np.eye(size)[:count], 0, 0, INF


def tiered(Z, y, signs=0):
    g, n, p = y.max() + 1, np.bincount(y), Z.shape[1]
    means = [Z[y == j].mean(axis=0) for j in range(g)]
    penalty = min(
        min(0.1 / np.sqrt(4 * n[a] * n[b] / (n[a] + n[b])), abs(means[a] - means[b]).max() / 6)
        for b in range(g)
        for a in range(b)
    )
    eye = np.eye(p + g - 1)
    blocks = [(eye[:p], 0, -penalty, penalty), (np.diff(eye[p:], axis=0), 0, 0, INF)]
    for k in range(g - 1):
        for j, side in ((k, -1), (k + 1, 1)):
            A = side * (np.pad(Z[y == j], [(0, 0), (0, g - 1)]) - eye[p + k])
            blocks += [(A, goal, 0, 1 / (6 * n[j] * (g - 1))) for goal in (3, 1, -1)]
    return np.zeros(len(eye)), [*blocks, _signs(signs, len(eye))]


def paper(form, Z, y, signs=0):
    """With the default h and k, and the means normalization. z is the weights, b, α and d."""
    n, p, side = np.bincount(y), Z.shape[1], 2 * y[:, None] - 1
    eye = np.eye(p + 3)
    alpha, d = eye[-2] * (form in "BD"), eye[-1] * (form in "CD")
    A = side * (np.pad(Z, [(0, 0), (0, 3)]) - eye[p]) + alpha - d
    h = {"A": 2 * n.max() / n.min(), "B": 4 * n.max()}.get(form, 2)
    c = h * alpha - d - A.sum(axis=0) * (form in "AB")
    gap = np.pad(Z[y == 1].mean(axis=0) - Z[y == 0].mean(axis=0), (0, 3))
    rows = A, 0, 0, {"A": h - 1, "C": h}.get(form, INF)
    return c, [rows, (gap, 1, -INF, INF), (eye[-2:], 0, 0, INF), _signs(signs, p + 3)]


def intervals(form, Z, y, signs=0):
    """With the means normalization. z is the weights, each L, each U and each α."""
    g, p = y.max() + 1, Z.shape[1]
    _, L, U, alpha = np.split(np.eye(p + 3 * g), [p, p + g, p + 2 * g])
    score, stray = np.pad(Z, [(0, 0), (0, 3 * g)]), alpha * (form == "inclusion")
    apart = L[1:] - U[:-1] + (alpha - stray)[:-1]
    rows = np.vstack([score - (L - stray)[y], (U + stray)[y] - score, apart, U - L, alpha])
    gap = score[y == g - 1].mean(axis=0) - score[y == 0].mean(axis=0)
    return alpha.sum(axis=0), [(rows, 0, 0, INF), (gap, 1, -INF, INF), _signs(signs, p + 3 * g)]
