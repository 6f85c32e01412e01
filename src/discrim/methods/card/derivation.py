"""The card's two programmes: one over every candidate step, and one over the readable bins."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.methods.card.grid import Grid, Scale
from discrim.methods.card.merging import Limits, readable
from discrim.methods.card.points import calibrated
from discrim.methods.card.program import Program
from discrim.methods.card.requirements import Requirement
from discrim.methods.card.search import Optimum, best_steps


@dataclass(frozen=True)
class Solved:
    """The `final` score has the log-odds `slope` × score + `offset`, were the groups equal."""

    first: Optimum
    final: Optimum
    slope: float
    offset: float


@dataclass(frozen=True)
class Derivation:
    """The `conditions` have their bounds in log-odds, and other `requirements` in the LP's score.

    `penalty` is None for the default λ. The `favoured` variables hardly have to earn their place.
    """

    grid: Grid
    good: int
    limits: Limits
    conditions: Sequence[Requirement]
    requirements: Sequence[Requirement]
    penalty: float | None
    favoured: Collection[str]

    def solve(self, allowed: Collection[int]) -> Solved:
        """With only the variables at these positions."""
        each = enumerate(self.grid.scales)
        candidates = [scale.candidates if j in allowed else scale.nothing for j, scale in each]
        return self.finish(best_steps(self._program(self.grid.thinned, candidates)))

    def finish(self, first: Optimum) -> Solved:
        """The goals are rounded here: on a few bins, sharp ones leave most of the scores tied."""
        (features, signs), slope, ceilings = self._readable(first), 1.0, list[Requirement]()
        tables, boundary = first.tables, first.z[-1]
        # A bound in points depends on the calibration, which hardly depends on it.
        uncalibrated = any(condition.bound for condition in self.conditions)
        while True:
            bounded = replace(self, conditions=[*self.conditions, *ceilings])
            program = bounded._program(self.grid, features, signs, slope or 1)
            program.check()
            z, thinned = program.nearest(tables, boundary), self.grid.thinned
            if self.grid.rows.sum() > 3 * thinned.rows.sum():  # to spare some passes
                z = Optimum.rounded(replace(program, grid=thinned), z, 0.1).z
            slope, offset = calibrated(final := Optimum.rounded(program, z, 3e-5))
            tables, boundary, known = final.tables, final.z[-1], {x.name for x in ceilings}
            new = [x for x in self._exceeded(tables, slope) if x.name not in known]
            if not (new or uncalibrated):
                return Solved(first, final, slope, offset)
            ceilings, uncalibrated = ceilings + new, False

    def _exceeded(self, tables: Sequence[Vector], slope: float) -> Iterator[Requirement]:
        """A blank or a code may beat every answer only by as much as its own bad rate supports.

        Blanks that come together would otherwise offset each other with huge points, and an
        applicant could gain by leaving one answer out.
        """
        for j, (scale, table) in enumerate(zip(self.grid.scales, tables, strict=True)):
            gains = slope * (table - scale.shares @ table)
            best = gains[scale.regular].max(initial=0)
            for k, own in zip(scale.apart, self._evidence(scale) * ~self._named(j), strict=True):
                if own > 0 and gains[k] > (ceiling := max(best, own)) + 1e-6:
                    row = np.eye(1, len(table), k) - scale.shares
                    yield Requirement(f"the ceiling on cell {k} of {j}", {j: row}, -1, ceiling)

    def _program(
        self, grid: Grid, features: list[Matrix], signs: Vector | None = None, slope: float = 1
    ) -> Program:
        penalty = 0.28 / np.sqrt(grid.n_e) if self.penalty is None else self.penalty
        penalties = [penalty / (10 if name in self.favoured else 1) for name in grid.schema.names]
        conditions = [replace(x, bound=x.bound / slope) for x in self.conditions]
        requirements = [*conditions, *self.requirements]
        return Program.of(grid, self.good, penalties, features, requirements, signs)

    def _readable(self, first: Optimum) -> tuple[list[Matrix], Vector]:
        """Each variable's features once its bins are merged, and the signs that they must keep."""
        features, signs = [], list[float]()
        shapes = readable(first, self.limits)
        for j, (scale, table) in enumerate(zip(self.grid.scales, first.tables, strict=True)):
            apart = table[scale.apart] - scale.shares @ table
            if len(shapes[j].bins) > 1 or (np.abs(apart) > 1e-9).any():
                features.append(scale.steps(shapes[j].bins))
                # A blank or a code may gain points only if its bad rate is lower than the rest's.
                signs += [*shapes[j].signs, *np.sign(self._evidence(scale)) * ~self._named(j)]
            else:
                features.append(scale.nothing)
        return features, np.array(signs)

    def _evidence(self, scale: Scale) -> Vector:
        """Each cell apart's log-odds of being good, less the regular cells'.

        Each cell is given one more case that is like the regular ones.
        """
        rest = scale.counts[:, scale.regular].sum(axis=1, keepdims=True) + 1e-9
        odds = np.log(scale.counts[:, scale.apart] / rest + 1 / rest.sum())
        return np.asarray((odds[self.good] - odds[1 - self.good]).round(12))

    def _named(self, j: int) -> Vector:
        """Which of a variable's cells apart are in a condition, which then decides their sign."""
        apart = self.grid.scales[j].apart
        rows = [x.rows[j][:, apart] for x in self.conditions if j in x.rows]
        return np.asarray(np.vstack([np.zeros(len(apart)), *rows]).any(axis=0))
