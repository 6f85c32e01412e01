"""Linear discriminant analysis: Σ is the pooled covariance and μ_j group j's mean."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.features import Design, Moments
from discrim.model import Direct, Rule

Shrinkage = float | Literal["auto"]


def covariance(moments: Moments, shrinkage: Shrinkage = 0) -> Matrix:
    pooled = moments.W / moments.dof
    return shrunk(pooled, pooled.diagonal(), moments.dof, shrinkage)


def shrunk(cov: Matrix, variances: Vector, dof: float, shrinkage: Shrinkage) -> Matrix:
    """`cov` moved part of the way to a diagonal matrix, which no change of units affects.

    "auto" is the oracle-approximating amount of Chen, Wiesel, Eldar and Hero (2010).
    """
    if shrinkage == "auto":
        R, p = cov / np.sqrt(np.outer(variances, variances)), len(cov)
        squares, trace = np.square(R).sum(), R.trace()
        spread = (dof + 1 - 2 / p) * (squares - trace**2 / p)
        shrinkage = min(1, ((1 - 2 / p) * squares + trace**2) / spread) if spread > 0 else 1
    return (1 - shrinkage) * cov + shrinkage * np.diag(variances) if shrinkage else cov


def whitener(cov: Matrix) -> Matrix:
    """V with VᵀΣV = I, so that |(x − μ)V| is the Mahalanobis distance."""
    sd = np.sqrt(cov.diagonal())
    V: Matrix = np.linalg.inv(np.linalg.cholesky(cov / np.outer(sd, sd))).T / sd[:, None]
    return V


def classification_functions(means: Matrix, V: Matrix, priors: Vector) -> tuple[Matrix, Vector]:
    """Fisher's coefficients Σ⁻¹μ_j, shape (p, g), and constants ln π_j − ½ μ_jᵀΣ⁻¹μ_j."""
    Z = means @ V
    return V @ Z.T, np.log(priors) - np.square(Z).sum(axis=1) / 2


def linear_rule(design: Design, shrinkage: Shrinkage = 0) -> Rule:
    moments, origin = design.moments, design.origin
    # Measured from the grand mean the functions give the same posteriors, and keep their digits.
    weights, constants = classification_functions(
        moments.m - moments.mean, whitener(covariance(moments, shrinkage)), design.priors
    )
    constants -= (moments.mean - origin) @ weights
    # Only the differences matter: from the first of two groups, and otherwise from the mean.
    functions = np.vstack([weights, constants])
    functions -= functions[:, :1] if len(constants) == 2 else functions.mean(axis=1, keepdims=True)
    return Rule(origin, functions[:-1], functions[-1], Direct(), design.sample.costs)


@dataclass(frozen=True)
class Canonical:
    """The axes that solve (B − λW)v = 0, scaled to pooled variance 1 and centred on the mean.

    `raw`, `standardized` and `structure` are (p, functions); `centroids` is (g, functions).
    """

    eigenvalues: Vector
    raw: Matrix
    constants: Vector
    standardized: Matrix
    structure: Matrix
    centroids: Matrix

    @classmethod
    def of(cls, moments: Moments, shrinkage: Shrinkage = 0) -> "Canonical":
        cov, d = covariance(moments, shrinkage), moments.m - moments.mean
        V, sd = whitener(cov), np.sqrt(cov.diagonal())[:, None]
        between = np.sqrt(moments.n / moments.dof)[:, None] * d @ V
        _, roots, axes = np.linalg.svd(between, full_matrices=False)
        count = min(len(cov), len(d) - 1)
        raw = V @ axes[:count].T
        # An axis has no direction of its own. With two groups, let it rise toward the second.
        largest = (raw * sd)[np.abs(raw * sd).argmax(axis=0), np.arange(count)]
        raw *= np.where((d[1] @ raw if len(d) == 2 else largest) < 0, -1, 1)
        return cls(roots[:count] ** 2, raw, -moments.mean @ raw, raw * sd, cov @ raw / sd, d @ raw)

    @property
    def names(self) -> list[str]:
        return [f"Function {k + 1}" for k in range(len(self.eigenvalues))]

    def loadings(self, squares: Matrix, floor: Matrix) -> Matrix:
        """Each variable's correlation with each function, by these sums of squares and products.

        It is NaN where either varies by no more than under the sums `floor`, which are rounding.
        """
        own, least = (
            (S.diagonal(), (self.raw * (S @ self.raw)).sum(axis=0)) for S in (squares, floor)
        )
        x, score = (np.where(a > b, a, np.nan) for a, b in zip(own, least, strict=True))
        return np.asarray(squares @ self.raw / np.sqrt(np.outer(x, score)))

    @property
    def correlations(self) -> Vector:
        return np.asarray(np.sqrt(self.eigenvalues / (1 + self.eigenvalues)))

    @property
    def wilks(self) -> Vector:
        """Of each function together with those after it."""
        return np.cumprod(1 / (1 + self.eigenvalues[::-1]))[::-1]
