"""Mardia's tests of multivariate normality, on n residuals from g group means.

With the residuals z whitened by their covariance of divisor n, skewness is the mean of (z_i·z_j)³
over all pairs, and kurtosis the mean of |z_i|⁴. Each is compared with its exact mean for normal
groups of these sizes. Against the large-sample means, normal data on many variables would fail.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.distributions import Test, chi_square_test, z_test
from discrim.features import Cases, Design, Moments
from discrim.features.design import TOLERANCE, dependent
from discrim.features.keys import key_of
from discrim.features.random import uniform
from discrim.methods.classical.linear import whitener

MOST_ROWS = 5_000  # skewness costs n·p³ or n²·p, and so many rows show any departure that matters


@dataclass(frozen=True)
class Mardia:
    n: float
    skewness: float
    kurtosis: float
    normal_kurtosis: float
    of_skewness: Test
    of_kurtosis: Test


def mardia_by_group(design: Design) -> tuple[dict[str | None, Mardia], float]:
    """For the pooled residuals, under None, and each group's own; and the share of rows used.

    Dummies are left out, since they cannot be normal.
    """
    sample, numbers = design.sample, np.flatnonzero([not term.dummy for term in design.terms])
    share = min(1, MOST_ROWS / sample.rows)
    pieces = sample.cases.each(partial(_drawn, design.matrix, numbers, share))
    F, y, w = map(np.concatenate, zip(*pieces, strict=True))
    w = w if sample.frequency_weights else np.ones(len(w))
    parts = {None: y >= 0} | {label: y == k for k, label in enumerate(sample.groups)}
    tests = {label: mardia(F[own], y[own], w[own]) for label, own in parts.items() if own.any()}
    return {label: test for label, test in tests.items() if test}, share


def _drawn(
    matrix: "partial[Matrix]", features: Index, share: float, cases: Cases
) -> tuple[Matrix, Index, Vector]:
    cases = cases[np.flatnonzero((uniform(2**22, key_of(cases)) < share) & (cases.w > 0))]
    return matrix(cases)[:, features], cases.y, cases.w


def mardia(F: Matrix, y: Index, w: Vector) -> Mardia | None:
    """Of rows with frequencies `w`, less any redundant feature. None if there are too few."""
    groups, y = np.unique(y, return_inverse=True)
    moments = Moments.of(F, y, w, len(groups))
    n, sizes, dof = moments.total, moments.n, moments.dof
    if dof <= F.shape[1] + 2 or sizes.max() <= 2:
        return None
    used = np.flatnonzero(moments.W.diagonal() > n * np.square(1e-13 * moments.m).max(axis=0))
    used = used[~dependent(moments.only(used).W, TOLERANCE)]
    if not (p := len(used)):
        return None
    Z = (F - moments.m[y])[:, used] @ whitener(moments.only(used).W / n)
    skewness = _cubed_products(Z, w) / n**2
    kurtosis = w @ np.square(np.square(Z).sum(axis=1)) / n

    # With one group these are Mardia's (1974) moments. Each further mean costs a degree of freedom.
    q, df, sizes = p * (p + 2), p * (p + 1) * (p + 2) / 6, sizes[sizes > 1]
    cubes = n * ((sizes - 1) * np.maximum(sizes - 2, 0) / sizes).sum() / (dof * (dof - 1))
    normal_skewness = cubes * q * ((dof + 2) * (p + 1) - 6) / ((dof + 2) * (dof + 4))
    normal_kurtosis = n * (np.square(sizes - 1) / sizes).sum() * q / (dof * (dof + 2))
    variance = 8 * q * (dof - 2) * (dof - p) * (dof - p + 2)
    variance /= (dof + 2) ** 2 * (dof + 4) * (dof + 6)
    return Mardia(
        n,
        skewness,
        kurtosis,
        normal_kurtosis,
        chi_square_test(df * skewness / normal_skewness, df),
        z_test((kurtosis - normal_kurtosis) / np.sqrt(variance), 1),
    )


def _cubed_products(Z: Matrix, w: Vector) -> float:
    """Σ w_i·w_j·(z_i·z_j)³, which is also the sum of the squared third moments."""
    n, p = Z.shape
    if p * p < n:
        return float(sum(np.square((Z.T * (w * z)) @ Z).sum() for z in Z.T))
    total = 0.0
    for rows in (slice(i, i + 256) for i in range(0, n, 256)):
        products = Z[rows] @ Z.T
        total += w[rows] @ (products * products * products) @ w
    return float(total)
