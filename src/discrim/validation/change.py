"""A rule's accuracy, cost and Gini when it was made and now, on independent samples."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
from msgspec import structs

from discrim.arrays import Matrix, Vector
from discrim.distributions import z_test
from discrim.model import Model
from discrim.model.record import Validated
from discrim.validation.confusion import Z95, ConfusionMatrix
from discrim.validation.delong import Gini
from discrim.validation.outcome import LEVEL, Validation


class Estimate(NamedTuple):
    value: float
    variance: float


@dataclass(frozen=True)
class Change:
    """`variance` is that of the difference, and `sign` is −1 if less is better."""

    name: str
    then: float
    now: float
    variance: float
    sign: int = 1

    @property
    def pvalue(self) -> float:
        return z_test(self.now - self.then, self.variance).pvalue

    @property
    def margin(self) -> float:
        """Half the width of the difference's 95% interval."""
        return Z95 * sqrt(self.variance)

    @property
    def reading(self) -> str:
        if self.pvalue >= LEVEL:
            return "could be noise"
        return "better" if (self.now - self.then) * self.sign > 0 else "worse"


def remembered(record: Validated, outcome: Validation) -> Validated:
    """With what a later test needs. Any costs can be applied to the shares of the `outcomes`."""
    gini = None if record.card else _gini(outcome)
    shares = tuple(map(tuple, _shares(outcome.expected).round(9).tolist()))
    return structs.replace(record, outcomes=shares, gini=gini and (gini.value, sqrt(gini.variance)))


def changes(model: Model, outcome: Validation, card_gini: Gini | None) -> Iterator[Change]:
    """Those that can be known. If the groups' shares were stated, both samples are at them."""
    if not ((then := model.validated) and (m := then.cases)):
        return
    matrix, g = outcome.confusion, len(model.groups)
    if model.population is not None:
        matrix = matrix.at(np.pad(model.population, (0, len(matrix.labels) - g)))
    n = matrix.n
    if (costs := outcome.sample.costs) is not None and (old := _outcomes(model)) is not None:
        before, after = _cost(old, costs[:g, :g]), _cost(_shares(matrix), costs)
        # Pooled, so that a small sample with no costly error does not seem free of noise.
        pooled = (m * before.variance + n * after.variance) / (m + n)
        yield Change("Cost of a case", before.value, after.value, pooled * (1 / m + 1 / n), -1)
    p = (m * then.accuracy + n * matrix.accuracy) / (m + n)
    yield Change("Accuracy", then.accuracy, matrix.accuracy, max(p - p**2, 0) * (1 / m + 1 / n))
    earlier = then.gini and Estimate(then.gini[0], then.gini[1] ** 2)
    if then.card:
        earlier = _from_interval(Gini(then.card.gini, then.card.low, then.card.high))
    if earlier and (now := _from_interval(card_gini) if card_gini else _gini(outcome)):
        # A small sample that happens to be ranked perfectly has no variance of its own.
        unchanged = _hanley_mcneil((earlier.value + 1) / 2, outcome)
        variance = earlier.variance + max(now.variance, unchanged)
        yield Change("Gini", earlier.value, now.value, variance)


def _shares(matrix: ConfusionMatrix) -> Matrix:
    return np.asarray(np.column_stack([matrix.counts, matrix.unscored]) / matrix.total)


def _outcomes(model: Model) -> Matrix | None:
    """An older card did not save them, but they follow from its accuracy and its rates."""
    then = model.validated
    assert then
    if then.outcomes:
        return np.array(then.outcomes)
    if not (then.card and model.scorecard):
        return None
    approved, good = then.card.approval_rate, model.scorecard.good
    bad_in = approved * (then.card.bad_rate or 0)
    good_out = max(1 - then.accuracy - bad_in, 0)
    shares = np.array([[1 - approved - good_out, bad_in], [good_out, approved - bad_in]])
    return np.pad(shares if good else shares[::-1, ::-1], ((0, 0), (0, 1)))


def _cost(shares: Matrix, costs: Matrix) -> Estimate:
    """The mean, with the variance of a single case's."""
    losses = np.column_stack([costs, costs.max(axis=1)])
    mean = float((shares * losses).sum())
    return Estimate(mean, float((shares * (losses - mean) ** 2).sum()))


def _from_interval(gini: Gini) -> Estimate:
    return Estimate(gini.value, (max(gini.high - gini.value, gini.value - gini.low) / Z95) ** 2)


def _gini(outcome: Validation) -> Estimate | None:
    if len(outcome.sample.groups) != 2 or (auc := outcome.auc) is None:
        return None
    return Estimate(2 * auc - 1, _hanley_mcneil(auc, outcome))


def _hanley_mcneil(auc: float, outcome: Validation) -> float:
    """The variance of Gini, from the AUC and the groups' sizes alone."""
    matrix, A = outcome.confusion, min(max(auc, 0), 1)
    sizes: Vector = matrix.counts[:2].sum(axis=1) * matrix.n / matrix.total
    few, many = np.sort(np.maximum(sizes, 1))
    within = (few - 1) * (A / (2 - A) - A**2) + (many - 1) * (2 * A**2 / (1 + A) - A**2)
    return float(4 * max(A * (1 - A) + within, 0) / (few * many))
