"""The result of testing a rule, and the verdict on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.distributions import Test, z_test
from discrim.features import Cases, Sample
from discrim.features.keys import SUBJECT, size_of
from discrim.model.record import CardFigures, Validated
from discrim.validation import curves
from discrim.validation.confusion import ConfusionMatrix, beats_chance
from discrim.validation.curves import Ranking
from discrim.validation.scoring import Scored, Scorer

LEVEL = 0.05
TRAINING = "the training cases (biased)"
Measure = Callable[[Cases], Any]


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """A rule's performance at one `stage`. Each figure takes its pass when it is first asked for.

    There is a scorer for each repeat, and every figure is their mean. Rules that share training
    cases multiply a test's variance by `shared`. `failures` are the reasons why some folds had no
    rule. With `whole_rows`, a row of many cases was held out whole, so tests count it once.
    """

    stage: str
    sample: Sample
    scorers: Sequence[Scorer]
    shared: float = 1
    failures: Sequence[str] = ()
    whole_rows: bool = False

    def __repr__(self) -> str:
        return f"<Validation: accuracy {self.accuracy:.1%} in {self.stage}. {self.verdict}>"

    @property
    def weighted_scorers(self) -> Sequence[Scorer]:
        """The scorers, with the groups at any stated priors."""
        if self.sample.population is None:
            return self.scorers
        factors = self.expected.sizes / np.maximum(self.confusion.sizes, 1e-300)
        return [partial(_weighted, factors, scorer) for scorer in self.scorers]

    @property
    def squares(self) -> Callable[[Matrix, Cases], Vector]:
        """From each row's part in some sums, along the last axis, to the variances of those."""
        return partial(_squares, self.sample.frequency_weights and not self.whole_rows)

    def _mean(self, measure: Callable[[Scored], Any], as_sampled: bool = False) -> Measure:
        """Over the repeats, with the groups at the stated priors unless `as_sampled`."""
        scorers = self.scorers if as_sampled else self.weighted_scorers
        return lambda cases: sum(measure(score(cases)) for score in scorers) / len(scorers)

    def _test(self, parts: Measure, sides: int) -> Test:
        """That a sum of each row's part is 0."""
        squares = self.squares

        def sums(cases: Cases) -> Vector:
            part = parts(cases)
            return np.array([part.sum(), squares(part, cases)])

        total, variance = self.sample.cases.total(sums)
        return z_test(total, variance * self.shared, sides)

    # The cases as they were assigned

    @cached_property
    def confusion(self) -> ConfusionMatrix:
        counts = self.sample.cases.total(self._mean(_tally, as_sampled=True))
        effective = counts.sum() * self.sample.efficiency
        return ConfusionMatrix(counts[:, :-1], self.sample.groups, counts[:, -1], effective)

    @cached_property
    def expected(self) -> ConfusionMatrix:
        """What as many new cases would give: with stated priors, the groups have those shares."""
        shares = self.sample.population
        return self.confusion if shares is None else self.confusion.at(shares)

    @property
    def accuracy(self) -> float:
        return self.expected.accuracy

    @property
    def balanced_accuracy(self) -> float:
        """The mean of the groups' hit rates."""
        return float(self.confusion.hit_rates[self.confusion.sizes > 0].mean())

    @property
    def baseline(self) -> float:
        return self.expected.maximum_chance

    @property
    def cost(self) -> float | None:
        return None if self.sample.costs is None else self.expected.cost(self.sample.costs)

    @property
    def loss(self) -> float:
        """The mean cost of a case; with no costs, the error rate."""
        return 1 - self.accuracy if self.cost is None else self.cost

    @property
    def baseline_cost(self) -> float | None:
        """Of putting everyone in the one group that makes this least."""
        costs = self.sample.costs
        return None if costs is None else float((self.expected.actual_shares @ costs).min())

    @property
    def _losses(self) -> Matrix:
        """By actual group and choice. An unscored case costs as much as its group's worst error."""
        costs = self.sample.costs
        costs = 1 - np.eye(len(self.sample.groups)) if costs is None else costs
        return np.column_stack([costs, costs.max(axis=1)])

    @cached_property
    def cost_test(self) -> Test:
        """One-sided and paired, that the rule costs less than treating every case alike."""
        matrix, shares, losses = self.confusion, self.expected.actual_shares, self._losses
        savings = losses[:, [(shares @ losses[:, :-1]).argmin()]] - losses
        sizes = np.maximum(matrix.sizes, 1e-300)
        rates = np.column_stack([matrix.counts, matrix.unscored]) / sizes[:, None]
        mean, squares = (rates * savings).sum(axis=1), (rates * savings**2).sum(axis=1)
        variance = shares**2 @ (squares / sizes) * matrix.total / matrix.n * self.shared
        return z_test(matrix.n * shares @ mean, matrix.n**2 * variance, sides=1)

    def differs(self, other: "Validation") -> Test:
        """Paired, case by case: in cost if there are costs, and otherwise in errors."""
        losses = self._losses
        mine, theirs = (v._mean(lambda x: x.w * losses[x.y, x.choice]) for v in (self, other))
        return self._test(lambda cases: mine(cases) - theirs(cases), sides=2)

    def at_cutoffs(self, group: str) -> Matrix:
        """The confusion matrices, (99, g, g), if `group` is assigned above probability 1% … 99%."""
        counts = partial(curves.cutoff_counts, self.sample.position(group))
        return np.asarray(self.sample.cases.total(self._mean(counts)))

    # The cases as their probabilities rank them

    @cached_property
    def rankings(self) -> list[Ranking]:
        return [Ranking(*pair) for pair in self.sample.cases.total(self._mean(curves.rank_counts))]

    @property
    def auc(self) -> float | None:
        """With more than two groups, the mean of each group's against the rest."""
        areas = [ranking.auc for ranking in self.rankings if ranking.auc is not None]
        return float(np.mean(areas)) if areas else None

    def _auc_parts(self, by_size: bool = False) -> Measure:
        weights = [r.share * (1 - r.share) if by_size and r.auc else 1 for r in self.rankings]
        parts = np.array([r.parts * w for r, w in zip(self.rankings, weights, strict=True)])
        return self._mean(partial(curves.auc_parts, parts))

    @cached_property
    def chance_test(self) -> Test:
        """One-sided, that the AUC is above ½. A small group's is noisy, so it counts for less."""
        return self._test(self._auc_parts(by_size=True), sides=1)

    def alongside(self, others: Sequence["Validation"]) -> "Validation":
        """On just the cases that all of these could score, so that their rankings compare."""
        partial_ones = [other.scorers for other in others if other.confusion.unscored.any()]

        def common(repeat: int, scorer: Scorer, cases: Cases) -> Scored:
            scored = scorer(cases)
            known = [theirs[repeat](cases).choice < scored.g for theirs in partial_ones]
            return replace(scored, w=scored.w * np.all(known, axis=0))

        scorers = [partial(common, *numbered) for numbered in enumerate(self.scorers)]
        return replace(self, scorers=scorers) if partial_ones else self

    def ranks_differently(self, other: "Validation") -> Test:
        """Paired, case by case, that the two have the same AUC."""
        mine, theirs = self._auc_parts(), other._auc_parts()
        return self._test(lambda cases: mine(cases) - theirs(cases), sides=2)

    # The verdict

    def _hits_beat_chance(self, inflation: float, level: float) -> bool:
        matrix = self.confusion
        n = min(matrix.n, self.sample.rows) if self.whole_rows else matrix.n
        matrix = ConfusionMatrix(matrix.counts, None, matrix.unscored, n)
        return beats_chance(matrix, inflation * self.shared).pvalue < level

    @cached_property
    def better_than_chance(self) -> bool:
        # Hits that are beyond all doubt spare the passes that rank the cases.
        return self._hits_beat_chance(10, 1e-4) or self.chance_test.pvalue < LEVEL

    @property
    def verdict(self) -> str:
        if not self.better_than_chance:
            return verdict(self.expected, None)
        how = f" (κ = {self.expected.kappa:.2f})"
        if not self._hits_beat_chance(1, LEVEL):
            how = f" at ranking the cases (AUC {self.auc:.2f})"
        if self.cost is None or self.baseline_cost is None:
            return verdict(self.expected, how)
        clear, less = self.cost_test.pvalue < LEVEL, self.cost < self.baseline_cost
        costs = "and costs" if clear else "but does not clearly cost" if less else "but costs no"
        return f"The rule is better than chance{how}, {costs} less than treating every case alike."

    def record(self, card: CardFigures | None = None) -> Validated:
        low, high = self.expected.accuracy_interval
        accuracy, baseline = min(self.accuracy, 1), min(self.baseline, 1)
        return Validated(self.stage, accuracy, low, high, baseline, self.better_than_chance, card)

    def to_dict(self) -> dict[str, Any]:
        return {
            "stage": self.stage,
            "repeats": len(self.scorers),
            "accuracy": self.accuracy,
            "interval": self.expected.accuracy_interval,
            "balanced_accuracy": self.balanced_accuracy,
            "baseline": self.baseline,
            "kappa": self.expected.kappa,
            "pvalue": self.chance_test.pvalue,
            "better_than_chance": self.better_than_chance,
            "cost": self.cost,
            "baseline_cost": self.baseline_cost,
            "cost_pvalue": None if self.cost is None else self.cost_test.pvalue,
            "confusion": self.confusion.counts.tolist(),
            "unscored": float(self.confusion.unscored.sum()),
            "verdict": self.verdict,
        }


def _weighted(factors: Vector, scorer: Scorer, cases: Cases) -> Scored:
    scored = scorer(cases)
    return replace(scored, w=scored.w * factors[scored.y])


def _squares(singly: bool, parts: Matrix, cases: Cases) -> Vector:
    """A row's cases may count `singly`. At worst, the rows of one subject all err alike."""
    size = 1 if singly and SUBJECT not in cases.extras else size_of(cases)
    return np.asarray(parts**2 @ (size / np.where(cases.w > 0, cases.w, 1)))


def _tally(scored: Scored) -> Matrix:
    """Weights by actual group and choice."""
    g = scored.g
    return np.bincount(scored.y * (g + 1) + scored.choice, scored.w, g * (g + 1)).reshape(g, -1)


def verdict(matrix: ConfusionMatrix, how: str | None) -> str:
    """One plain sentence. `how` says in what way the rule beats chance, if it does."""
    if how is None:
        return "The rule has not been shown to do better than chance."
    opening = f"The rule is better than chance{how}"
    everyone = f"calling every case {matrix.labels[matrix.sizes.argmax()]!r}"
    if matrix.accuracy <= matrix.maximum_chance + 1e-12:
        return f"{opening}, but no more accurate than {everyone}."
    clear = matrix.against_largest.pvalue < LEVEL
    return f"{opening}, {'and' if clear else 'but not clearly'} more accurate than {everyone}."
