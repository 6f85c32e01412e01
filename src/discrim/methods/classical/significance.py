"""The classical tests, for n cases in g groups on p variables."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from discrim.arrays import Vector
from discrim.distributions import Test, chi_square_test, f_test, rao_f
from discrim.features import Design, Moments
from discrim.methods.classical.linear import Canonical, covariance, whitener
from discrim.methods.classical.quadratic import singular


def rao(wilks: float, p: int, hypothesis: int, error: float) -> Test:
    """Rao's F for Wilks' lambda on p variables, with those degrees of freedom."""
    return f_test(*rao_f(wilks, p, hypothesis, error))


def univariate(moments: Moments) -> list[tuple[float, Test]]:
    """Each variable's own Wilks' lambda and F."""
    lambdas = (moments.W.diagonal() / moments.T.diagonal()).tolist()
    return [(wilks, rao(wilks, 1, len(moments.n) - 1, moments.dof)) for wilks in lambdas]


def tolerances(moments: Moments) -> Vector:
    """The share of each variable's variance within groups that the others leave unexplained."""
    return np.asarray(1 / (np.square(whitener(moments.W)).sum(axis=1) * moments.W.diagonal()))


def bartlett(canonical: Canonical, moments: Moments) -> list[Test]:
    """For each function, that it and those after it separate nothing."""
    g, p = moments.m.shape
    scale = max(moments.total - 1 - (p + g) / 2, 0)
    return [
        chi_square_test(-scale * np.log(wilks), (p - k) * (g - k - 1))
        for k, wilks in enumerate(canonical.wilks)
    ]


def rao_by_function(canonical: Canonical, moments: Moments) -> list[Test]:
    """The same hypotheses by Rao's F."""
    g, p = moments.m.shape
    return [rao(wilks, p - k, g - 1 - k, moments.dof) for k, wilks in enumerate(canonical.wilks)]


def distances(design: Design) -> dict[tuple[int, int], tuple[float, Test]]:
    """Mahalanobis D² between each two groups, and its F."""
    moments, effective = design.moments, design.effective
    (g, p), n, dof = moments.m.shape, effective.n, effective.dof
    Z, tests = (moments.m - moments.mean) @ whitener(covariance(moments)), {}
    for a, b in combinations(range(g), 2):
        d2 = float(np.square(Z[a] - Z[b]).sum())
        through_W = d2 / moments.dof / design.sample.efficiency
        tests[a, b] = (
            d2,
            f_test(through_W * n[a] * n[b] / (n[a] + n[b]) * (dof - p + 1) / p, p, dof - p + 1),
        )
    return tests


@dataclass(frozen=True)
class BoxM:
    M: float
    log_determinants: Vector
    pooled_log_determinant: float
    chi_square: Test
    F: Test


def box_m(moments: Moments) -> BoxM | None:
    """Box's (1949) test of equal covariances; None if some group's is singular."""
    (g, p), v, pooled = moments.m.shape, moments.n - 1, covariance(moments)
    if (v < p).any():
        return None
    covs = moments.S / v[:, None, None]
    if any(singular(cov, pooled.diagonal()) is not None for cov in covs):
        return None
    each, whole = np.linalg.slogdet(covs)[1], float(np.linalg.slogdet(pooled)[1])
    M = float(v.sum() * whole - v @ each)
    c1 = ((1 / v).sum() - 1 / v.sum()) * (2 * p**2 + 3 * p - 1) / (6 * (p + 1) * (g - 1))
    c2 = ((1 / v**2).sum() - 1 / v.sum() ** 2) * (p - 1) * (p + 2) / (6 * (g - 1))
    df1 = p * (p + 1) * (g - 1) / 2
    df2 = (df1 + 2) / abs(c2 - c1**2)
    if c2 > c1**2:
        F = M * (1 - c1 - df1 / df2) / df1
    else:
        room = df2 / (1 - c1 + 2 / df2) - M
        F = df2 * M / (df1 * room) if room > 0 else np.inf
    return BoxM(M, each, whole, chi_square_test(M * (1 - c1), df1), f_test(F, df1, df2))
