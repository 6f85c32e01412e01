"""How a card's decisions fall on the levels of a protected trait."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from discrim import limits
from discrim.arrays import Matrix, Vector
from discrim.features import Cases
from discrim.features.keys import TRAIT
from discrim.validation.confusion import Z95, wilson
from discrim.validation.lending import Rate, by_outcome
from discrim.validation.outcome import Validation

FEW = 5  # accepted cases, whose bad rate would tell on single people


@dataclass(frozen=True)
class Audit:
    """Each vector has an entry for each of the trait's `levels`.

    `tested` counts cases as they were sampled, and `n` is their effective number. The weights of
    `everyone`, of the `accepted` and of the `bad` among those are at any stated priors. The `total`
    of tested cases includes those of no level.
    """

    levels: tuple[str, ...]
    total: float
    tested: Vector
    n: Vector
    everyone: Vector
    accepted: Vector
    bad: Vector

    @classmethod
    def of(cls, outcome: Validation, good: int) -> "Audit":
        """One pass. `good` is the position of the group that is accepted."""
        sample, scorers, squares = outcome.sample, outcome.weighted_scorers, outcome.squares
        assert sample.trait
        levels, counts = sample.trait.levels, sample.frequency_weights

        def sums(cases: Cases) -> tuple[float, Matrix]:
            repeats = [score(cases) for score in scorers]
            bad, w = np.cumsum(by_outcome(cases.y, repeats[0].w, good), axis=0)
            accepted = np.mean([scored.choice == good for scored in repeats], axis=0)
            tested = (w > 0) * (cases.w if counts else 1)
            parts, level = np.array([tested, w, w * accepted, bad * accepted]), cases.extras[TRAIT]
            members = (np.flatnonzero(level == k) for k in range(len(levels)))
            by_level = [[*parts[:, i].sum(axis=1), squares(w[i], cases[i])] for i in members]
            return float(tested.sum()), np.array(by_level)

        total, by_level = sample.cases.total(sums)
        tested, everyone, accepted, bad, of_weights = by_level.T
        return cls(
            levels, total, tested, everyone**2 / _or_nan(of_weights), everyone, accepted, bad
        )

    @cached_property
    def approval_rates(self) -> Vector:
        """NaN for a level with too few tested cases to be shown or to be the reference."""
        enough = self.tested >= limits.AUDITED
        return np.asarray(self.accepted / _or_nan(self.everyone * enough))

    @property
    def bad_rates(self) -> Vector:
        """Among the accepted."""
        enough = self.approval_rates * self.tested >= FEW
        return np.asarray(self.bad / _or_nan(self.accepted * enough))

    @property
    def shown(self) -> list[int]:
        """The positions of the levels that have a rate, from the most approved down."""
        rates = self.approval_rates
        return [k for k in np.argsort(-rates, kind="stable").tolist() if not np.isnan(rates[k])]

    @property
    def least_ratio(self) -> float | None:
        least = self.ratio(self.shown[-1]) if len(self.shown) > 1 else None
        return least and least.value

    def ratio(self, k: int) -> Rate | None:
        """Of level k's approval rate to the highest, if that is above 0. The interval is Katz's."""
        pair = [k, self.shown[0]]
        p, n = self.approval_rates[pair], self.n[pair]
        if not p[1]:
            return None
        if not p[0]:  # which has no logarithm
            return Rate(0, 0, float(wilson(0, n[0])[1] / p[1]))
        ratio, error = p[0] / p[1], np.sqrt((np.maximum(1 - p, 0) / (n * p)).sum())
        return Rate(*(ratio * np.exp([0, -Z95 * error, Z95 * error])).tolist())


def _or_nan(x: Vector) -> Vector:
    return np.where(x > 0, x, np.nan)
