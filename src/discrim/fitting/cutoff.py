"""A card's cut-off, set in points or by the approval rate or bad rate that it should give.

A fold takes the nearest that it can reach, so that its ranking is still tested. Only the rule
from all the cases is refused for missing its aim.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil, floor, log10

import numpy as np
from msgspec import structs

from discrim.arrays import Mask, Vector
from discrim.errors import listed, option, require
from discrim.features import Cases, Design
from discrim.fitting.held_out import held_out
from discrim.model import Model, Prediction
from discrim.model.rule import CLEAR
from discrim.model.scorecard import Scaling
from discrim.partitions.histogram import Histogram
from discrim.validation.lending import by_outcome
from discrim.validation.schemes import Derive

NEAR = 0.05  # how far tied scores may keep an approval rate from its aim


@dataclass(frozen=True)
class Cutoffs:
    """Ways to move the cut-off of a two-group model that will be a card on this `scaling`."""

    model: Model
    design: Design
    scaling: Scaling

    def at_points(self, points: float) -> Model:
        if not self.design.sample.in_fold:
            worst, best = self._own.values[[0, -1]]
            require(
                points <= best,
                f"{option('cutoff', points)} accepts no one. The training cases score from "
                f"{floor(worst)} to {floor(best)} points.",
            )
        return self._accepting_from(points)

    def approving(self, share: float) -> Model:
        """Tied cases are treated alike, so this is the cut-off that comes nearest."""
        scores = self._own
        rates = scores.at_least(scores.values).sum(axis=0) / scores.totals.sum()
        k = int(np.abs(rates - share).round(9).argmin())
        around = [*rates[rates < share][:1], *rates[rates > share][-1:]]
        self._require(
            abs(rates[k] - share) <= NEAR,
            f"No cut-off comes near {option('approve', share)}, because many cases have the same "
            f"points. The card can approve {listed((f'{x:.1%}' for x in around), quoted=False)}, "
            "and nothing nearer.",
        )
        return self._accepting_from(scores.values[k])

    def with_bad_rate(self, rate: float, derive: Derive) -> Model:
        """The lowest cut-off at which the new cases accepted will be no worse than this."""
        bad = 1 - self._good
        scores = self._tally(held_out(self._points, self.model, self.design, bad, derive))
        bads, goods = scores.at_least(scores.values)
        # Counting one more bad case allows for picking the cut-off at which the sample was lucky,
        # and keeps a handful of good cases at the top from passing for a bad rate of 0.
        one = scores.totals[0] / self.design.effective.n[bad]
        rates = (bads + one) / (bads + goods + one)
        safest, asked = rates.argmin(), option("bad_rate", rate)
        self._require(
            rates[safest] <= rate,
            f"No cut-off reaches {asked} on new cases. The least that these cases can vouch for is "
            f"{ceil(rates[safest] * 1000) / 1000:.1%}, by approving "
            f"{(bads + goods)[safest] / scores.totals.sum():.1%}.",
        )
        self._require(
            rates[0] > rate,
            f"{asked} refuses no one: with everyone accepted the bad rate is "
            f"{bads[0] / (bads + goods)[0]:.1%}. Give a lower one.",
        )
        return self._accepting_from(scores.values[np.argmax(rates <= max(rate, rates[safest]))])

    @property
    def _good(self) -> int:
        return self.model.groups.index(self.scaling.scorecard)

    @property
    def _points(self) -> Callable[[Prediction, Mask], Vector]:
        return partial(_round_points, self.scaling, self._good)

    @property
    def _own(self) -> Histogram:
        """Approval does not depend on the groups, so a rule's own cases do not flatter it."""
        points, model, schema = self._points, self.model, self.design.sample.schema
        return self._tally(lambda cases: points(*model.score(cases.X, schema)))

    def _tally(self, points: Callable[[Cases], Vector]) -> Histogram:
        """With the groups at any stated priors."""
        sample, good = self.design.sample, self._good
        factors = np.ones(2) if sample.population is None else sample.population / sample.counts[1]
        return sample.cases.total(
            lambda c: Histogram.of(points(c), by_outcome(c.y, c.w * factors[c.y], good))
        )

    def _require(self, holds: bool, message: str) -> None:
        require(holds or self.design.sample.in_fold, message)

    def _accepting_from(self, points: float) -> Model:
        rule = structs.replace(self.model.rule, offsets=None)
        lift = rule.cutoff(self._good) - self.scaling.log_odds(points) + CLEAR
        rule = structs.replace(rule, offsets=np.eye(2)[self._good] * lift)
        return structs.replace(self.model, rule=rule)


def _round_points(scaling: Scaling, good: int, prediction: Prediction, scored: Mask) -> Vector:
    """Rounded down, to tenths on the usual scale, so that a cut-off is a figure one can quote."""
    steps = 10 ** max(0, ceil(log10(200 / scaling.double_odds)))
    points = scaling.points(prediction.log_odds(good))
    return np.where(scored, np.floor((points * steps).round(6)) / steps, np.nan)
