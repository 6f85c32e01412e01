"""The scoring rule: features to scores, scores to probabilities, probabilities to a group."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec import Struct

from discrim.arrays import Mask, Matrix, Vector
from discrim.data.design import Design
from discrim.data.schema import Category, Schema
from discrim.model.algebra import Algebra, Value, total
from discrim.model.links import FLOOR, Link

# Groups this close in merit are tied, and the first wins. Without the allowance the last digit,
# which differs between NumPy, SQL and Excel, would decide a case on the boundary.
TIE = 1e-9


class Rule(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    """scores = (features − origin) · weights + constants, with `weights` (features, scores).

    With `costs`, a case goes to the group of least expected cost; otherwise to the likeliest.
    `lean` adds to each group's merit, which moves the cut-offs and leaves the probabilities.
    """

    origin: Vector
    weights: Matrix
    constants: Vector
    link: Link
    costs: Matrix | None = None
    lean: Vector | None = None

    def cutoff(self, j: int) -> float:
        """With two groups, the log-odds of group j above which a case is assigned to it."""
        costs, lean = self.costs, np.zeros(2) if self.lean is None else self.lean
        ratio = 1 if costs is None else costs[1 - j, j] / costs[j, 1 - j]
        return float(np.log(ratio) + lean[1 - j] - lean[j])


@dataclass(frozen=True)
class Judgement:
    """A rule's steps in some algebra. Each is taken when it is first asked for."""

    rule: Rule
    ops: Algebra

    @cached_property
    def scores(self) -> Sequence[Value]:
        return self.ops.linear("score", self.rule.weights, self.rule.constants)

    @cached_property
    def evidence(self) -> list[Value]:
        return self.rule.link.evidence(self.ops, self.scores)

    @cached_property
    def top(self) -> Value:
        return self.ops.let("top evidence", self.ops.maximum(self.evidence))

    @cached_property
    def odds(self) -> list[Value]:
        """Each group's probability over the likeliest group's."""
        ops, gaps = self.ops, [e - self.top for e in self.evidence]
        return [
            ops.let(f"odds {j + 1}", ops.when(gap, -TIE, 1.0, ops.exp(ops.maximum([gap, FLOOR]))))
            for j, gap in enumerate(gaps)
        ]

    @cached_property
    def probabilities(self) -> list[Value]:
        whole = self.ops.let("total odds", total(self.odds))
        return [odds / whole for odds in self.odds]

    @cached_property
    def merits(self) -> list[Value]:
        """On a log scale, so that with two groups their difference is log-odds past the cut-off."""
        costs, lean, merits = self.rule.costs, self.rule.lean, self.evidence
        if costs is None and lean is None:
            return merits
        if costs is not None:
            risks = [
                [o * c for o, c in zip(self.odds, col, strict=True) if c]
                for col in costs.T.tolist()
            ]
            merits = [self.ops.log(total(risk)) * -1 for risk in risks]
        if lean is not None:
            merits = [merit + extra for merit, extra in zip(merits, lean.tolist(), strict=True)]
        return [self.ops.let(f"merit {j + 1}", merit) for j, merit in enumerate(merits)]

    @cached_property
    def choice(self) -> Value:
        """The position of the group assigned."""
        best = self.ops.let("top merit", self.ops.maximum(self.merits))
        return self.ops.let("choice", self.ops.first(self.merits, best - TIE))


def retained(design: Design) -> Mask:
    """The features that a model keeps: all of each variable in use, but no level without cases."""
    schema = design.schema
    unseen = [f.level is not None for f in schema.features] & (design.whole.mean == 0)
    return np.asarray(np.isin(schema.owners, schema.owners[design.columns]) & ~unseen)


def over_schema(design: Design, rule: Rule) -> tuple[Schema, Rule]:
    """A rule over a design's features, restated over just the variables and levels it knows."""
    old = design.schema
    if old.plain and np.array_equal(design.columns, np.arange(len(old.variables))):
        return old, rule
    kept = retained(design)
    variables = []
    for j in np.unique(old.owners[kept]):
        v = old.variables[j]
        if isinstance(v, Category):
            levels = tuple(x for x, k in zip(v.levels, kept[old.owners == j], strict=False) if k)
            v = Category(
                name=v.name, gap=v.gap, levels=levels, usual=levels.index(v.levels[v.usual])
            )
        variables.append(v)
    origin, weights = np.zeros(len(kept)), np.zeros((len(kept), rule.weights.shape[1]))
    origin[design.columns], weights[design.columns] = rule.origin, rule.weights
    restated = Rule(origin[kept], weights[kept], rule.constants, rule.link, rule.costs, rule.lean)
    return Schema(tuple(variables)), restated
