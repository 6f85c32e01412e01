"""From the programme's score to whole points, which are then the rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from msgspec import structs

from discrim.arrays import Index, Matrix, Vector
from discrim.errors import OptionError, listed, option
from discrim.features import Binned, Cases, Grouped
from discrim.features.terms import OTHER
from discrim.methods.card.grid import Scale
from discrim.methods.card.requirements import Requirement
from discrim.methods.card.search import Optimum
from discrim.methods.card.steps import StepRows
from discrim.methods.goal.calibrate import Scores, binned


def calibrated(optimum: Optimum) -> tuple[float, float]:
    """The slope and offset of the good group's log-odds, were the groups equal in size."""
    program = optimum.program
    measure = partial(_scores, program.rows, optimum.z, [1 - program.good, program.good])
    return program.grid.cases.total(measure).curve(0)


def _scores(
    rows_of: Callable[[Cases], StepRows], z: Vector, order: list[int], cases: Cases
) -> Scores:
    rows = rows_of(cases)
    score = rows.margins(z) * rows.side
    return binned(np.ones(1), 0, 1, order, replace(cases, X=score[:, None]))


def rounded(scale: Scale, exact: Vector) -> Vector:
    """Each cell's whole points. Neutral is 0, so that some other bin must have more."""
    points, v = np.round(exact.round(6)), scale.variable
    if isinstance(v, Grouped) and OTHER in v.levels:  # new levels land here too
        points[v.levels.index(OTHER)] = min(points[v.levels.index(OTHER)], 0)
    if points.max() == 0 > points.min():
        points[scale.regular] += 1
    return np.asarray(points + 0.0)


def obeying(
    scales: Sequence[Scale], tables: list[Vector], requirements: Sequence[Requirement]
) -> list[Vector]:
    """The nearest whole points that meet the conditions, and keep each variable's bins in order."""
    starts = np.cumsum([0, *map(len, tables)])
    points, rows, low, high = np.concatenate(tables), [], list[float](), list[float]()

    def require(by_cell: dict[int, Matrix], sign: int, bound: float) -> None:
        rows.append(np.zeros((max(map(len, by_cell.values()), default=0), len(points))))
        for j, own in by_cell.items():
            rows[-1][:, starts[j] : starts[j + 1]] = own
        low.extend([bound if sign >= 0 else -np.inf] * len(rows[-1]))
        high.extend([bound if sign <= 0 else np.inf] * len(rows[-1]))

    for x in requirements:
        require(dict(x.rows), x.sign, x.bound)
    now = np.concatenate([[], *(A @ points for A in rows)])
    if ((np.subtract(low, 1e-9) <= now) & (now <= np.add(high, 1e-9))).all():
        return tables
    for j in {j for x in requirements for j in x.rows}:
        scale, table = scales[j], tables[j]
        cells, order = np.eye(len(table)), _in_order(scale, table)
        steps, rises = np.diff(cells[order], axis=0), np.sign(np.diff(table[order]))
        require({j: steps[rises != 0] * rises[rises != 0, None]}, 1, 0)
        require({j: steps[rises == 0]} if scale.ordered else {}, 0, 0)
        named = np.vstack([x.rows[j] for x in requirements if j in x.rows]).nonzero()[1]
        free = [*scale.regular, *scale.apart, *np.intersect1d(scale.neutral, named)]
        require({j: np.delete(cells, free, axis=0)}, 0, 0)

    from scipy.optimize import milp

    # The unknowns are each cell's move up, and its move down.
    A, sizes = np.vstack(rows), np.concatenate([scale.sizes for scale in scales]) + 1
    limits = np.hstack([A, -A]), low - A @ points, high - A @ points
    reach = 0, np.abs(points).max() + max(abs(x.bound) for x in requirements) + 1
    moves = milp(np.tile(sizes, 2), integrality=1, bounds=reach, constraints=limits).x
    if moves is None:
        raise OptionError(
            f"No whole points meet {listed(x.name for x in requirements)}. Loosen a condition, "
            f"or give more points in {option('double_odds')}."
        )
    return np.split(points + np.subtract(*np.split(moves.round(), 2)), starts[1:-1])


def _in_order(scale: Scale, table: Vector) -> Index:
    """A number's ranges from low to high, or a category's levels from worst to best."""
    cells = scale.regular
    return cells if scale.ordered else cells[np.argsort(table[cells], kind="stable")]


@dataclass(frozen=True)
class Characteristic:
    """One variable of a card: each of its bins has `points`, and `counts` of each group's cases."""

    variable: Binned | Grouped
    points: Vector
    counts: Matrix

    @classmethod
    def of(cls, scale: Scale, table: Vector) -> "Characteristic":
        """Neighbouring cells with the same points are one bin, unless the edges were fixed."""
        v, cells, last = scale.variable, _in_order(scale, table), len(table) - 1
        starts = np.flatnonzero((np.diff(table[cells]) != 0) | scale.fixed) + 1
        bins = np.split(cells, starts) if len(cells) else []
        if isinstance(v, Binned):
            v = structs.replace(v, edges=tuple(v.edges[k - 1] for k in starts))
            bins += list(np.arange(len(cells), last)[:, None])
        else:
            v = _regrouped(v, bins)
            bins.append(np.setdiff1d(np.arange(last), cells))
        bins.append(np.array([last]))
        answers = last in scale.apart or scale.tick or table[last]
        points = np.array([min(table[own], default=0) for own in bins])
        counts = np.array([scale.counts[:, own].sum(axis=1) for own in bins])
        return cls(structs.replace(v, missing_indicator=bool(answers)), points, counts)

    @property
    def rewards_a_blank(self) -> bool:
        """Whether it beats every answer, where there are answers that differ."""
        answers = self.points[:-1][self.counts[:-1].any(axis=1)]
        return len(answers) > 1 and bool(self.points[-1] > answers.max())

    @property
    def mean(self) -> float:
        return float(np.average(self.points, weights=self.counts.sum(axis=1)))

    @property
    def sd(self) -> float:
        return float(np.sqrt(np.cov(self.points, aweights=self.counts.sum(axis=1), ddof=0)))


def _regrouped(variable: Grouped, bins: list[Index]) -> Grouped:
    """Levels that are in none of the bins lose their names, and join the new ones in a last bin."""
    place = {variable.levels[cell]: k for k, own in enumerate(bins) for cell in own}
    levels = (*(level for level in variable.levels if level in place), OTHER)
    usual = variable.levels[variable.usual]
    return structs.replace(
        variable,
        levels=levels,
        bins=tuple(place.get(level, len(bins)) for level in levels),
        usual=levels.index(usual if usual in place else OTHER),
        other=len(levels) - 1,
        labels={text: level for text, level in variable.labels.items() if level in place},
    )
