"""How each group's answers differ from those of all the other cases."""

from dataclasses import astuple, dataclass

import numpy as np

from discrim import limits
from discrim.arrays import Mask, Matrix, Vector
from discrim.distributions import special
from discrim.features import Category, Number, Sample
from discrim.features.answers import Answers, items
from discrim.fitting.study import Study
from discrim.screening import profiled
from discrim.screening.levels import RARE

FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True)
class Profiles:
    """The matrices are (groups, items), with NaN where too few answered.

    `n` is the effective number of cases behind a mean, and `rest` the other groups' mean. `effects`
    are their differences, in standard deviations of all cases. The `adjusted` p-values are
    Benjamini and Hochberg's, over all cells. The variables that were `asked` for are no predictors,
    and `left_out` says why any other was not described.
    """

    items: list[tuple[Number | Category, str | None]]
    n: Matrix
    means: Matrix
    rest: Matrix
    overall: Vector
    effects: Matrix
    pvalues: Matrix
    adjusted: Matrix
    asked: list[str]
    left_out: dict[str, str]

    @classmethod
    def of(cls, study: Study) -> "Profiles":
        sample = study.sample
        further, left_out = profiled(
            study.source, study.roles, sample.schema.columns + sample.schema.names
        )
        samples = [further, sample] if further else [sample]
        every = [item for x in samples for item in items(x.schema)]
        parts = [_answers(further, sample.groups)] if further else []
        parts.append(list(astuple(study.answers)))
        answers = Answers(*map(np.hstack, zip(*parts, strict=True)))

        # Groups too small to be shown are not in the totals either, which would give them away.
        answers = answers.where(_cases(answers, sample) >= limits.DESCRIBED)
        whole = answers.pooled(np.ones((1, len(sample.groups))))
        rest = answers.pooled(1 - np.eye(len(sample.groups)))
        n, m = (_cases(x, sample) * _independence(sample) for x in (answers, rest))
        with np.errstate(divide="ignore", invalid="ignore"):
            effects = (answers.means - rest.means) / np.sqrt(whole.variances)
            shares = _g_test(answers.means, n, rest.means, m)
            pvalues = np.where(_binary(whole), shares, _welch(answers, n, rest, m))
        # A constant varies by rounding alone.
        varies = whole.variances > (1e-12 * whole.means) ** 2
        effects, pvalues = (np.where(varies, x, np.nan) for x in (effects, pvalues))

        rare = np.array([is_share(variable) for variable, _ in every]) & (
            (_cases(whole, sample) * whole.means)[0] < RARE - 1e-9
        )
        k = np.flatnonzero(~rare & (whole.weights[0] > 0))
        return cls(
            [every[i] for i in k],
            np.where(n > 0, n, np.nan)[:, k],
            answers.means[:, k],
            rest.means[:, k],
            whole.means[0, k],
            effects[:, k],
            pvalues[:, k],
            benjamini_hochberg(pvalues[:, k]),
            further.schema.names if further else [],
            left_out,
        )

    @property
    def differs(self) -> Mask:
        return self.adjusted <= FALSE_DISCOVERIES


def is_share(variable: Number | Category) -> bool:
    """Whether its means are the shares who gave some answer."""
    return isinstance(variable, Category) or variable.tick is not None


def _answers(sample: Sample, groups: tuple[str, ...]) -> list[Matrix]:
    """For these of the sample's groups. It has more if some lost all their rows to blanks."""
    answers, rows = Answers.of(sample), [sample.groups.index(x) for x in groups]
    return [x[rows] for x in astuple(answers)]


def _cases(answers: Answers, sample: Sample) -> Matrix:
    """The cases behind each mean; with sampling weights, Kish's effective number."""
    if sample.frequency_weights:
        return answers.weights
    return np.asarray(answers.weights**2 / np.maximum(answers.squared_weights, 1e-300))


def _independence(sample: Sample) -> float:
    """The part of the sample's efficiency that is lost to repeated subjects and not to weights."""
    rows, total, squares = sample.counts.sum(axis=1)
    return float(sample.efficiency / (1 if sample.frequency_weights else total**2 / squares / rows))


def _binary(whole: Answers) -> Mask:
    """Values of 0 and 1 have a variance of p·(1 − p)."""
    p = whole.means
    return np.asarray(np.isclose(whole.variances, p * (1 - p), rtol=1e-9, atol=0))


def _welch(a: Answers, n: Matrix, b: Answers, m: Matrix) -> Matrix:
    u, v = (x.variances / np.where(size > 1, size - 1, np.nan) for x, size in [(a, n), (b, m)])
    df = np.where(u + v > 0, (u + v) ** 2 / (u**2 / (n - 1) + v**2 / (m - 1)), 1)
    return np.asarray(2 * special().stdtr(df, -np.abs(a.means - b.means) / np.sqrt(u + v)))


def _g_test(p: Matrix, n: Matrix, q: Matrix, m: Matrix) -> Matrix:
    """The likelihood-ratio χ² of two shares, with Yates's correction. It holds for rare levels."""
    observed = np.array([[n * p, n * (1 - p)], [m * q, m * (1 - q)]])
    expected = observed.sum(axis=1)[:, None] * observed.sum(axis=0) / (n + m)
    observed += np.clip(expected - observed, -0.5, 0.5)
    G = 2 * special().rel_entr(observed, expected).sum(axis=(0, 1))
    return np.asarray(special().chdtrc(1, np.maximum(G, 0)))


def benjamini_hochberg(pvalues: Matrix) -> Matrix:
    """The least false discovery rate at which each test passes. NaN is no test.

    >>> benjamini_hochberg(np.array([0.01, np.nan, 0.04, 0.03])).round(3).tolist()
    [0.03, nan, 0.04, 0.04]
    """
    count = np.count_nonzero(~np.isnan(pvalues))
    order = np.argsort(pvalues, axis=None)[:count][::-1]
    adjusted = np.full(pvalues.shape, np.nan)
    rates = pvalues.flat[order] * count / np.arange(count, 0, -1)
    adjusted.flat[order] = np.minimum.accumulate(rates)
    return adjusted
