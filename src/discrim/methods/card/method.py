"""The method `card`: its options, and the way from the optimum to a card."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from discrim.arrays import Vector, one_thread
from discrim.errors import NoDiscriminantError, listed, option, require
from discrim.features import Design, Sample, Schema
from discrim.features.shortlist import Shortlist
from discrim.features.terms import BLANK
from discrim.methods.base import Coefficients, Estimate
from discrim.methods.card import points, requirements
from discrim.methods.card.derivation import Derivation, Solved
from discrim.methods.card.edges import MOST
from discrim.methods.card.fixed import Edges, fixed_edges
from discrim.methods.card.grid import Grid
from discrim.methods.card.merging import Limits, strongest
from discrim.methods.card.points import Characteristic
from discrim.methods.card.search import Optimum
from discrim.methods.classical.importance import shares
from discrim.methods.goal import directions
from discrim.methods.goal.conditioned import Conditioned
from discrim.methods.goal.conditions import Condition
from discrim.model import Chain, Prediction, Rule
from discrim.model.scorecard import Scaling

NO_POINTS = "beside the others it earns no points that agree with its own bad rates"
WRONG_WAY = "it earns no points that run the way that was asked for"
TOO_MANY = "stronger variables fill the card"


class Card(Conditioned, Scaling, Shortlist):
    """The binned card (method card).

    Parameters
    ----------
    bins
        The most bins into which a number is cut, besides those for blanks and special codes.
    min_bin
        The least share of the cases in a range of a number, or in a group of levels.
    edges
        A number's edges, fixed by hand, as "age: 25, 35, 50". Each edge starts a bin.
    """

    bins: int = 6
    min_bin: float = 0.01
    edges: Edges = ()

    name, title = "card", "Binned scorecard"
    bins_numbers = takes_parity = True

    def check(self) -> None:
        super().check()
        require(2 <= self.bins <= MOST, f"{option('bins')} must be 2 to {MOST}, not {self.bins}.")
        require(
            0 <= self.min_bin <= 0.5, f"{option('min_bin')} is a share up to 0.5, such as 0.05."
        )

    def bound(self, sample: Sample) -> Self:
        groups = sample.groups
        require(len(groups) == 2, f"A scorecard needs two groups, not {listed(groups)}.")
        good = groups[1 if self.scorecard is None else sample.position(self.scorecard)]
        edges, keep = fixed_edges(self.edges, sample), self.kept(sample)
        return replace(super().bound(sample), scorecard=good, edges=edges, keep=keep)

    def screen(self, design: Design, prefer: Collection[str] = ()) -> Design:
        return design  # the penalty copes with copies, and a sum of others may have its own bins

    def fit(self, design: Design, near: Any = None) -> "CardEstimate":
        assert isinstance(self.edges, Mapping)
        grid = Grid.of(design.sample, list(design.variables), self.edges)
        derivation, names = self.derivation(grid), grid.schema.names
        with one_thread():
            solved = derivation.solve(range(len(names)))
            if (most := self.max_variables) and sum(x.any() for x in solved.final.tables) > most:
                allowed = strongest(solved.final.trimmed(), most, self.keep)
                solved = derivation.solve(allowed)
                design = _among(design, [names[j] for j in allowed], TOO_MANY)
        return self.estimate(design, solved)

    def estimate(self, design: Design, solved: Solved) -> "CardEstimate":
        each = zip(solved.final.program.grid.scales, self._whole_points(solved), strict=True)
        card = [Characteristic.of(scale, table) for scale, table in each if table.any()]
        if not card:
            raise self._no_card(solved.final)
        grid, names = solved.final.program.grid, [x.variable.name for x in card]
        ways = requirements.ways(self._directed(grid), grid)
        free = [name for j, name in enumerate(grid.schema.names) if not ways.get(j)]
        used = _among(_among(design, names + free, WRONG_WAY), names, NO_POINTS)
        estimate = CardEstimate(used, self._rule(design, card, solved), self, card, solved, design)
        return estimate.with_policy() if self.policy else estimate

    def _directed(self, grid: Grid) -> list[tuple[Condition, int]]:
        """Each condition, with 1 if its score rises with the points and −1 if it falls."""
        bad, good = sorted(grid.sample.groups, key=lambda group: group == self.scorecard)
        return list(directions.between(self.conditions, (bad, good), bad, good))

    def derivation(self, grid: Grid) -> Derivation:
        directed = self._directed(grid)
        limits = Limits(self.bins, self.min_bin, requirements.ways(directed, grid))
        # A cell with too few cases is not in the programme, so only whole points answer for it.
        informed = (x for x in directed if not requirements.neutral_cells(x[0], grid))
        conditions = [requirements.of_condition(*x, grid, self.factor) for x in informed]
        others = requirements.of_policy(self.policy, self.scorecard, grid) if self.policy else []
        good, favoured = grid.sample.position(self.scorecard), {*self.keep, *self.edges}
        return Derivation(grid, good, limits, conditions, others, self.penalty, favoured)

    def _whole_points(self, solved: Solved) -> list[Vector]:
        """Of each cell of each variable, measured from the neutral ones."""
        grid, unit = solved.final.program.grid, self.factor * solved.slope
        each = zip(grid.scales, solved.final.tables, strict=True)
        whole = [points.rounded(scale, unit * (x - scale.shares @ x)) for scale, x in each]
        conditions = [requirements.of_condition(*x, grid, None) for x in self._directed(grid)]
        return points.obeying(grid.scales, whole, conditions)

    def _rule(self, design: Design, card: list[Characteristic], solved: Solved) -> Rule:
        """The start gives the average case its exact points, however the bins were rounded."""
        good = solved.final.program.good
        prior = np.log(design.priors[good] / design.priors[1 - good])
        average = self.points(solved.slope * solved.final.mean + solved.offset + prior)
        start = np.round([average - sum(x.mean for x in card)])
        weights = np.concatenate([x.points for x in card])[:, None]
        link = Chain((1 - good, good), (1 / self.factor,), (float(self.log_odds(0)),))
        return Rule(np.zeros(len(weights)), weights, start, link, design.sample.costs)

    def _no_card(self, final: Optimum) -> NoDiscriminantError:
        cause = "no bin tells the groups apart by more than chance would. Try other predictors"
        if final.z[:-1].any():
            cause = f"every bin rounds to 0 points. Give more in {option('double_odds')}"
        elif self.conditions or self.penalty:
            cause = "the conditions and the penalty leave no bin any points. Loosen them"
        return NoDiscriminantError(f"No discriminant found: {cause}.")


def _among(design: Design, names: Collection[str], reason: str) -> Design:
    return design.without(np.array([term.column not in names for term in design.terms]), reason)


@dataclass(frozen=True)
class CardEstimate(Estimate):
    """The rule is over the bins of the `card`, and the design has its variables as they were given.

    The design that was `offered` also has those that earned no points.
    """

    method: Card
    card: Sequence[Characteristic]
    solved: Solved
    offered: Design

    importance_guide = "The spread of each variable's points, as a share of all the spreads."

    @property
    def portable(self) -> tuple[Schema, Rule]:
        return Schema(tuple(x.variable for x in self.card)), self.rule

    @property
    def counts(self) -> Vector:
        return np.vstack([x.counts for x in self.card])

    def with_policy(self) -> Self:
        schema, policy, sample = self.portable[0], self.method.policy, self.design.sample
        F = schema.expand(schema.adopt(policy.X, sample.schema), blanks=True)
        return replace(self, rule=policy.placed(Prediction(self.rule, F), sample.groups))

    @property
    def tables(self) -> Sequence[str]:
        return ["programmes"]

    @property
    def objective(self) -> float:
        return self.solved.first.solution.objective

    @property
    def coefficients(self) -> None:
        return None

    @property
    def over_terms(self) -> tuple[list[str], Coefficients]:
        names = [term.name for term in self.portable[0].terms]
        return names, Coefficients(["Points"], self.rule.weights, self.rule.constants, "")

    def within(self, gap: float) -> "CardEstimate":
        """The same bins, with new points under which the trait's levels are so close on average."""
        method, grid = self.method, self.solved.final.program.grid
        derivation, parity = method.derivation(grid), requirements.of_gap(gap / method.factor, grid)
        derivation = replace(derivation, requirements=[*derivation.requirements, parity])
        with one_thread():
            return method.estimate(self.offered, derivation.finish(self.solved.first))

    def _importance(self) -> Vector:
        return shares(np.array([x.sd for x in self.card]))

    def warnings(self) -> Iterator[str]:
        used = self.design.variables
        asked = [*self.method.keep, *self.method.edges]
        asked += [
            x for c in self.method.conditions if not requirements.is_sign(c) for x, _ in c.terms
        ]
        if idle := [name for name in dict.fromkeys(asked) if name not in used]:
            yield f"An option names {listed(idle)}, which earned no points and is not on the card."
        if tempting := [x.variable.name for x in self.card if x.rewards_a_blank]:
            cap = option("constraints", f"{tempting[0]}[{BLANK}] <= 0")
            yield (
                f"A blank earns more than any answer in {listed(tempting)}, as such cases were "
                f"seldom bad. If applicants can choose to leave it out, cap it with {cap}."
            )
