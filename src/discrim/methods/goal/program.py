"""One goal programme with the analyst's conditions attached, and what its optimum means."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.errors import DiscrimError, NoDiscriminantError, OptionError, listed
from discrim.methods.goal.conditions import Condition
from discrim.methods.goal.constrained import (
    Constraint,
    conflict,
    constrained,
    prices,
    smallest_conflict,
    tie_break,
)
from discrim.methods.goal.policy import Policy
from discrim.methods.goal.space import Space
from discrim.solver import Solution, Start, Status, TallLP, solve


@dataclass(frozen=True)
class Program:
    """The score is meant to rise along the groups in `order`.

    Row k of `cuts` gives the k-th cut-off from the variables that follow the weights in z.
    `offset` is the objective's constant. `why_unbounded` explains an unbounded objective.
    """

    space: Space
    order: tuple[int, ...]
    lp: TallLP
    cuts: Matrix
    start: Start
    constraints: Sequence[Constraint] = ()
    normalization: Constraint | None = None
    offset: float = 0.0
    why_unbounded: str = ""

    @property
    def labels(self) -> list[str]:
        return [self.space.design.sample.groups[j] for j in self.order]

    def row(self, weights: Matrix, others: Matrix | float = 0) -> Matrix:
        """Rows over z, from their parts on the standardised weights and on the other variables."""
        weights = np.atleast_2d(weights)
        return np.hstack([weights, np.zeros((len(weights), self.cuts.shape[1])) + others])

    def normalized(self, name: str, row: Matrix) -> "Program":
        """With row·z = 1, which rules out z = 0."""
        constraint = Constraint.of(name, np.where(np.abs(row) > 1e-9, row, 0), 0, 1)
        return replace(self.also(constraint), normalization=constraint)

    def also(self, *constraints: Constraint) -> "Program":
        return replace(self, constraints=[*self.constraints, *constraints])

    def with_conditions(self, conditions: Iterable[tuple[Condition, int]]) -> "Program":
        """Each comes with 1 if its score rises as ours does, and −1 if it falls."""
        design, scale = self.space.design, self.space.scale
        rows = ((c, self.row(way * c.rows(design) / scale)) for c, way in conditions)
        return self.also(*(Constraint.of(c.text, A, c.sign, c.bound) for c, A in rows))

    def with_policy(self, policy: Policy | None, clear: float) -> "Program":
        """Each policy case of these groups lies `clear` of the cut-offs around its group."""
        if policy is None:
            return self
        space, labels, constraints = self.space, self.labels, []
        X = (policy.features(space.design) - space.centre) / space.scale
        for i, group in enumerate(policy.groups):
            if group in labels:
                k = labels.index(group)
                above = np.where(np.arange(len(self.cuts)) < k, 1, -1)[:, None]
                rows = above * self.row(np.tile(X[i], (len(above), 1)), -self.cuts)
                name = f"policy case {i + 1} is {group}"
                constraints.append(Constraint.of(name, rows[max(k - 1, 0) : k + 1], 1, clear))
        return self.also(*constraints)

    @cached_property
    def ordered(self) -> TallLP:
        """The LP, with a way to choose among its optima."""
        others = map(str, range(self.cuts.shape[1]))
        return replace(self.lp, tie_break=tie_break([*self.space.design.names, *others]))

    def attempt(self, start: Start | None = None) -> Solution:
        solution = solve(constrained(self.ordered, self.constraints), start or self.start)
        return replace(solution, objective=solution.objective + self.offset)

    def solve(self, start: Start | None = None) -> "Optimum":
        solution = self.attempt(start)
        if solution.status is Status.UNBOUNDED:
            raise OptionError(
                f"The model for {listed(self.labels)} is unbounded: {self.why_unbounded}"
            )
        if solution.status is Status.INFEASIBLE:
            raise self.conflict()
        return Optimum(self, solution)

    def conflict(self) -> DiscrimError:
        """Names a smallest set of conditions that cannot all hold."""
        smallest = smallest_conflict(self.lp, self.constraints)
        if len(smallest) == 1 and smallest[0] is self.normalization:
            return NoDiscriminantError(
                f"No discriminant found for {listed(self.labels)}: their means are the same, so "
                "no weights separate them. Try other predictors."
            )
        return conflict(smallest)


@dataclass(frozen=True)
class Optimum:
    """A solved programme. Scores here are of the features less the design's origin."""

    program: Program
    solution: Solution

    @property
    def objective(self) -> float:
        return self.solution.objective

    @cached_property
    def standardized(self) -> Vector:
        z = self.solution.z[: self.program.space.size]
        return np.where(np.abs(z) > 1e-11, z, 0)

    @property
    def weights(self) -> Vector:
        return self.standardized / self.program.space.scale

    @property
    def others(self) -> Vector:
        return self.solution.z[self.program.space.size :]

    @property
    def shift(self) -> float:
        """What turns the solver's centred scores into scores."""
        return float(self.program.space.centre @ self.weights)

    @property
    def null(self) -> bool:
        return not self.standardized.any()

    def nearby(self) -> Start:
        """A start for a problem that differs a little from this one."""
        moments, z = self.program.space.design.moments, self.solution.z
        cases = max(len(z), moments.n[list(self.program.order)].min())
        return self.program.start.closer(z, 3 * np.sqrt(len(z) / cases))

    def prices(self) -> dict[str, float]:
        program = self.program
        each = prices(program.ordered, program.constraints, self.solution, self.nearby())
        own = program.normalization and program.normalization.name
        return {name: price for name, price in each.items() if name != own}
