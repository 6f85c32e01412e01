"""The method `interval`: one score, cut into an interval for each group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from discrim.arrays import Vector
from discrim.errors import option, require
from discrim.features import Design, Sample
from discrim.methods.base import Coefficients
from discrim.methods.goal import directions
from discrim.methods.goal.alternatives import Alternative, Intervals, alternative
from discrim.methods.goal.calibrate import Scores
from discrim.methods.goal.method import GoalEstimate, GoalMethod, warm_start, with_priors
from discrim.methods.goal.ordering import Search, search
from discrim.methods.goal.planes import Plane
from discrim.methods.goal.program import Program
from discrim.methods.goal.space import Space
from discrim.methods.goal.tiered import Steps, tiered
from discrim.model import Chain, Rule
from discrim.options import Label, assignments, items, number_or_text
from discrim.tables import group_named


class Interval(GoalMethod):
    """Intervals (method interval).

    Parameters
    ----------
    c
        The costs c_j, from the lowest up, with commas between. For inclusion they may be by group.
    epsilon
        Forms overlap and inclusion: the gap between intervals.
    each_end
        Form inclusion: one α for each end of an interval.
    """

    c: str | Mapping[Label, float] | Sequence[float] | None = None
    epsilon: float | None = None
    each_end: bool = False

    name, title = "interval", "Goal-programming intervals"
    forms: ClassVar = {
        "tiered": ["penalty"],
        "overlap": ["normalization", "epsilon"],
        "inclusion": ["normalization", "epsilon", "each_end"],
    }

    def check(self) -> None:
        super().check()
        require(self.normalization != "boundary", "Intervals are normalized by means or margin.")

    def _order(self, sample: Sample) -> tuple[str, ...] | None:
        return None if self.order == "search" else super()._order(sample)

    def bound(self, sample: Sample) -> Self:
        """`c` becomes a dict by group. The cost of a cut-off is filed under the group below it."""
        require(
            self.tiered or sample.priors is None,
            f"Form {self.form!r} cuts where its intervals meet, so it takes no priors.",
        )
        method, groups, by_group = super().bound(sample), sample.groups, self.form == "inclusion"
        if (c := assignments(self.c, "GROUP=COST")) is None:
            return method
        if not (by_group and isinstance(c, Mapping)):
            c = list(map(number_or_text, items([c]))) if isinstance(c, str) else c
            count = len(groups) if by_group else len(groups) - 1
            each = "group" if by_group else "pair of neighbouring groups, from the lowest up"
            require(
                np.shape(c) == (count,), f"{option('c')} needs {count} costs: one for each {each}."
            )
            c = dict(zip(method.order or groups, c, strict=False))
        positive = all(isinstance(x, Real) and 0 < float(x) < np.inf for x in c.values())
        require(positive, f"Every cost in {option('c')} must be a number above 0.")
        return replace(method, c={group_named(name, groups): x for name, x in c.items()})

    def _costs(self, groups: Sequence[str]) -> Vector:
        """c_j: for each group under `inclusion`, and otherwise for each cut-off from the lowest."""
        c: Any = self.c or {}
        if self.form != "inclusion":  # a fold may lack a group, and so the cut-off above it
            groups = [label for label in self.order or groups if label in groups][:-1]
        return np.array([c.get(label, 1) for label in groups], dtype=float)

    def solve(self, design: Design, near: GoalEstimate | None) -> GoalEstimate:
        groups, space = design.sample.groups, Space.of(design)
        c, conditions = self._costs(groups), list(directions.along(self.conditions, self.order))
        by_means = self.normalization != "margin"
        epsilon = float(not by_means) if self.epsilon is None else self.epsilon
        form = Alternative(self.form == "overlap", c, epsilon, self.each_end, by_means)

        def program(steps: Steps) -> Program:
            if self.tiered:
                lp = tiered(space, steps, c, self.penalty).with_conditions(conditions)
            else:
                lp = alternative(space, steps, form).with_conditions(conditions)
            return self._with_policy(lp) if len(steps) == len(groups) else lp

        orders = None
        if self.order is None:
            mirrored = (self.c is None or self.form == "inclusion") and not conditions
            # What could not be proved on all the cases is not attempted again in each fold.
            earlier = near.search if isinstance(near, IntervalEstimate) else None
            prove = not earlier or earlier.bound is None
            orders = search(len(groups), program, mirrored, 1 if near else 3, prove)
            optimum = orders.ranked[0]
        else:
            given = program([(groups.index(label),) for label in self.order if label in groups])
            optimum = given.solve(warm_start(given, near))
        scores = Scores.of(optimum)
        intervals = Intervals.of(optimum, self.form, scores.least, scores.most)
        if self.tiered:
            curves = with_priors(optimum, scores)
        else:
            cuts = enumerate(intervals.cuts.tolist())
            curves = [scores.curve_through(k, cut, np.ones(2)) for k, cut in cuts]
        link = Chain(optimum.program.order, *zip(*curves, strict=True))
        costs = design.sample.costs if self.tiered else None
        rule = Rule(design.origin, optimum.weights[:, None], np.zeros(1), link, costs)
        plane = Plane(optimum, intervals.cuts, curves, intervals)
        return IntervalEstimate(design, rule, self, [plane], orders)


@dataclass(frozen=True)
class IntervalEstimate(GoalEstimate):
    """`search` ranks the best orders, if the order was not given."""

    search: Search | None

    @property
    def tables(self) -> Sequence[str]:
        return ["intervals", *["orders"] * bool(self.search), *super().tables]

    @property
    def coefficients(self) -> Coefficients:
        guide = f"The score rises toward {self.planes[0].labels[-1]!r}."
        return Coefficients(["Score"], self.rule.weights, np.zeros(1), guide)

    def warnings(self) -> Iterator[str]:
        yield from super().warnings()
        (plane,), form = self.planes, self.method.form
        if self.search and self.search.bound is not None:
            yield (
                f"The order is the best found in {self.search.solved:,} programmes, and too many "
                f"are nearly as good to prove it the best. Its objective is {self.objective:.5g}, "
                f"and none can be under {self.search.bound:.5g}. The groups may not lie along one "
                "score: give the order, or use the goal method."
            )
        if not self.method.tiered and self.design.sample.costs is not None:
            yield f"Form {form!r} reports the costs but does not act on them. Give c instead."
        for label, width in zip(plane.labels[1:-1], np.diff(plane.cuts), strict=True):
            if width <= 1e-9 * np.abs(plane.optimum.standardized).max():
                yield (
                    f"The interval of {label!r} is empty. Merge it with a neighbour, or use the "
                    "goal method."
                )
