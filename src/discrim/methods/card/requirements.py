"""The analyst's conditions as rows over the cells, so that they hold whatever the bins are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import permutations

import numpy as np

from discrim import limits
from discrim.arrays import Matrix
from discrim.errors import require
from discrim.features import Binned, Cases
from discrim.features.keys import TRAIT
from discrim.features.terms import BLANK
from discrim.methods.card.grid import Grid, Scale
from discrim.methods.card.steps import Steps
from discrim.methods.goal.conditions import Condition
from discrim.methods.goal.constrained import Constraint
from discrim.methods.goal.policy import Policy


@dataclass(frozen=True)
class Requirement:
    """Σ_j rows_j·table_j + `boundary`·b is at least (`sign` 1), at most (−1) or just (0) `bound`.

    `rows` has a matrix of (rows, cells) for some variables, by position.
    """

    name: str
    rows: Mapping[int, Matrix]
    sign: int
    bound: float
    boundary: float = 0

    def on(self, steps: Steps) -> Constraint:
        A = np.zeros((max(map(len, self.rows.values()), default=1), len(steps) + 1))
        for j, rows in self.rows.items():
            A[:, steps.spans[j]] = rows @ steps.features[j]
        A[:, -1] = self.boundary
        return Constraint.of(self.name, np.where(np.abs(A) > 1e-9, A, 0), self.sign, self.bound)


def is_sign(condition: Condition) -> bool:
    """Whether it compares one number with 0, and so is about each of that number's steps."""
    return [level for _, level in condition.terms] == [None] and not condition.bound


def ways(directed: Sequence[tuple[Condition, int]], grid: Grid) -> dict[int, int]:
    """For each variable in a condition: 1 if its points must rise, −1 if fall, and otherwise 0."""
    names, ways = grid.schema.names, dict[int, int]()
    for condition, way in directed:
        for (name, _), factor in condition.terms.items():
            if name in names:
                own = way * condition.sign * int(np.sign(factor)) * is_sign(condition)
                earlier = ways.get(names.index(name), 0)
                require(earlier * own >= 0, f"{name!r} is told both to rise and to fall. Give one.")
                ways[names.index(name)] = earlier or own
    return ways


def of_condition(condition: Condition, way: int, grid: Grid, unit: float | None) -> Requirement:
    """A level stands for its points, and a number for its top bin's less its bottom bin's.

    One unit of the score is worth `unit` points; with none, the tables are the card's own points.
    `way` is −1 if the condition is about a score that falls as the points rise.
    """
    rows: dict[int, Matrix] = {}
    for (name, level), factor in condition.terms.items():
        if name in grid.schema.names:
            j = grid.schema.names.index(name)
            own = _weight(grid.scales[j], level, is_sign(condition))
            own = own - grid.scales[j].shares if unit and level else own  # points are from neutral
            rows[j] = rows.get(j, 0) + way * factor * own
    return Requirement(condition.text, rows, condition.sign, condition.bound / (unit or 1))


def neutral_cells(condition: Condition, grid: Grid) -> bool:
    """Whether it names a blank or a special code that had too few cases for points of its own."""
    rows = of_condition(condition, 1, grid, None).rows
    return any(own[:, grid.scales[j].neutral].any() for j, own in rows.items())


def _weight(scale: Scale, level: str | None, each_step: bool) -> Matrix:
    v, cells = scale.variable, np.eye(len(scale.sizes))
    if level is None:
        steps = np.diff(cells[scale.regular], axis=0)
        return steps if each_step and len(steps) else steps.sum(axis=0, keepdims=True)
    if level == BLANK:
        cell = -1
    elif isinstance(v, Binned):
        cell = len(v.edges) + 1 + v.special.index(float(level))
    else:
        cell = v.levels.index(level)
    return cells[[cell]]


def of_policy(policy: Policy, good: str, grid: Grid) -> list[Requirement]:
    """Each case lies a unit of the score clear of the boundary."""
    requirements = []
    for i, (cells, group) in enumerate(zip(grid.cells_of(policy.X), policy.groups, strict=True)):
        rows = {j: np.eye(1, len(x.sizes), int(cells[j])) for j, x in enumerate(grid.scales)}
        side = 1 if group == good else -1
        requirements.append(Requirement(f"policy case {i + 1} is {group}", rows, side, side, -1))
    return requirements


def of_gap(gap: float, grid: Grid) -> Requirement:
    """A level's mean score is linear in the tables, with its shares of the cells as the factors."""
    trait, widths = grid.sample.trait, [len(scale.sizes) for scale in grid.scales]
    assert trait
    counts = grid.cases.total(partial(_by_level, len(trait.levels), widths))
    n = counts[0].sum(axis=1)
    large = np.flatnonzero(n >= min(limits.AUDITED, np.sort(n)[-2]))
    a, b = np.transpose(list(permutations(large, 2)))
    rows = {j: x[a] / n[a, None] - x[b] / n[b, None] for j, x in enumerate(counts)}
    return Requirement(f"parity across {trait.name}", rows, -1, gap)


def _by_level(levels: int, widths: list[int], cases: Cases) -> tuple[Matrix, ...]:
    cases = cases[np.flatnonzero(~np.isnan(cases.extras[TRAIT]))]
    level = cases.extras[TRAIT].astype(int)
    return tuple(
        np.bincount(level * width + cell, cases.w, levels * width).reshape(levels, width)
        for cell, width in zip(cases.X.T, widths, strict=True)
    )
