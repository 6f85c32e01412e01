"""How far new cases have moved from the training cases, and whether that is more than noise."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.distributions import Test, chi_square_test, special
from discrim.features import ARRAYS, Category
from discrim.model import Model
from discrim.model.links import Chain, Direct
from discrim.validation.census import Census, special_codes
from discrim.validation.reference import Reference

SCORE = "(score)"
LEVEL = 0.01  # for all the tests of one report together
SOME, LARGE = 0.1, 0.25  # the customary bands of the index


@dataclass(frozen=True)
class Shift:
    """Shares of some bins `then`, in m independent cases, and `now` in n. One of many `tests`."""

    then: Vector
    now: Vector
    m: float
    n: float
    tests: int

    @cached_property
    def parts(self) -> Vector:
        """Each bin's part of the index. An empty bin gets half a case, to have a logarithm."""
        p = np.where(self.then > 0, self.then, np.minimum(self.now, 0.5 / self.m))
        q = np.where(self.now > 0, self.now, np.minimum(self.then, 0.5 / self.n))
        return np.asarray((q - p) * np.log(np.where(p > 0, q, 1) / np.where(p > 0, p, 1)))

    @property
    def psi(self) -> float:
        """The population stability index."""
        return float(self.parts.sum())

    @cached_property
    def test(self) -> Test:
        """The likelihood-ratio test that both samples are from one population."""
        sizes, used = np.array([[self.m], [self.n]]), self.then + self.now > 0
        observed = sizes * np.array([self.then, self.now])[:, used]
        expected = sizes * observed.sum(axis=0) / sizes.sum()
        G = 2 * special().rel_entr(observed, expected).sum()
        # G runs high in thin bins. This is Williams's correction, which near-empty ones would
        # inflate without bound.
        q = 1 + np.minimum((1 / expected).sum(axis=0), 1).mean() / 6
        return chi_square_test(G / q, used.sum() - 1)

    @property
    def pvalue(self) -> float:
        """With Bonferroni's allowance for the other tests."""
        return min(1, self.test.pvalue * self.tests)

    @property
    def real(self) -> bool:
        return self.pvalue < LEVEL

    @property
    def alarm(self) -> bool:
        return self.real and self.psi >= SOME

    @property
    def reading(self) -> str:
        if self.alarm:
            return "some drift" if self.psi < LARGE else "large drift"
        return "stable" if self.psi < SOME else "could be noise"


@dataclass(frozen=True)
class Drift:
    """A census, as informative as `n` independent cases, against the model's own.

    It is one of as many `samples` as a report tests.
    """

    model: Model
    reference: Reference
    census: Census
    n: float
    samples: int = 1

    def _shift(self, then: Vector, weights: Vector) -> Shift:
        tests = (len(self.reference.shares) + 1) * self.samples  # the groups' sizes are one more
        return Shift(then, weights / weights.sum(), self.reference.cases, self.n, tests)

    @cached_property
    def _as_in_training(self) -> list[Vector]:
        """Each measure's weights, told apart no further than the training cases' were."""
        each = [weights.copy() for weights in self.census.weights]
        for j, codes in enumerate(special_codes(self.model)):
            if self.reference.pooled[j]:
                own = slice(-2 - len(codes), -2)
                each[j][-1] += each[j][own].sum()
                each[j][own] = 0
        return each

    @cached_property
    def measures(self) -> list[Shift]:
        """Each variable's shift, and last the score's."""
        each = [weights.copy() for weights in self._as_in_training]
        # A rule may score a new level as the commonest, but it is new all the same. Training had
        # at most a handful of such cases.
        for j, variable in enumerate(self.model.schema.variables):
            if isinstance(variable, Category) and (new := self.census.unknown[j]) and not self.seen:
                rest = each[j][variable.other] - new
                each[j][variable.other], each[j][-2] = rest * (rest > 1e-9 * new), new
        return list(map(self._shift, self.reference.shares, each))

    @property
    def names(self) -> list[str]:
        return [*self.model.schema.names, SCORE]

    @property
    def shifts(self) -> dict[str, Shift]:
        """By name, with the score first."""
        return {SCORE: self.measures[-1]} | dict(zip(self.names, self.measures, strict=True))

    @property
    def indices(self) -> dict[str, float]:
        return {name: shift.psi for name, shift in self.shifts.items()}

    @property
    def alarms(self) -> list[str]:
        """The measures that have drifted, with the furthest first."""
        shifts = self.shifts
        return sorted((x for x in shifts if shifts[x].alarm), key=lambda x: -shifts[x].psi)

    @cached_property
    def sizes(self) -> Shift:
        """Of the groups assigned, and last of the unscored. A report judges one sample's only."""
        shift = self._shift(self.reference.assigned, self.census.assigned)
        return replace(shift, tests=shift.tests // self.samples)

    @cached_property
    def seen(self) -> bool:
        """Whether these are the training cases. No fresh sample fills every bin as they did."""
        known = self.model.training
        if known and known.fingerprint == self.census.fingerprint:
            return True
        return all(self._unmoved)

    @property
    def seen_in_part(self) -> bool:
        """Whether they are the training cases, perhaps with some columns edited.

        Quotas and designs can repeat the shares of a few bins exactly, but not those of deciles.
        """
        fine = [np.count_nonzero(shares) >= 8 for shares in self.reference.shares[:-1]]
        same = np.compress(fine, self._unmoved)
        return self.seen or bool(same.sum() >= max(2, len(same) / 2))

    @cached_property
    def _unmoved(self) -> list[bool]:
        shifts = map(self._shift, self.reference.shares[:-1], self._as_in_training)
        return [shift.psi < 1e-12 for shift in shifts]

    @property
    def linear(self) -> bool:
        return isinstance(self.model.rule.link, Direct | Chain)

    @cached_property
    def effects(self) -> Matrix | None:
        """How far each variable alone moves the average scored case: (variables, scores).

        The score is a card's points, or the log-odds of the second of two groups, or else each
        group's log posterior less the mean of all. For a linear rule the effects add up to the
        change in the mean score.
        """
        then, now, model = self.reference.means, self.census.means, self.model
        if then is None or now is None:
            return None
        own = model.schema.owners == np.arange(len(model.schema.names))[:, None]
        F = np.vstack([then, np.where(own, now, then)])
        scores = F @ model.rule.weights + model.rule.constants
        logs = np.array(model.rule.link.log_posteriors(ARRAYS, list(scores.T)))
        if card := model.scorecard:
            logs = (logs[[card.good]] - logs[1 - card.good]) * card.scaling.factor
        else:
            logs = logs[1:] - logs[0] if len(logs) == 2 else logs - logs.mean(axis=0)
        return np.asarray(logs.T[1:] - logs.T[0])
