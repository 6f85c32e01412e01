"""What a method is, and what it returns. Nothing outside a method asks which one it is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
from msgspec import structs

from discrim.arrays import Index, Matrix, Vector
from discrim.features import Category, Sample, Schema
from discrim.features.design import SEPARATES, Design
from discrim.methods.classical.importance import shares
from discrim.methods.classical.linear import Canonical
from discrim.model import Direct, Rule
from discrim.options import Options

# From features less the origin, groups, and the weight taken out, to log posteriors (g, cases).
LeftOut = Callable[[Matrix, Index, Vector], Matrix]


@dataclass(frozen=True)
class Coefficients:
    """Scores that are linear in the features in use: `weights` is (features, scores).

    If they are `relative`, only the differences between the scores matter.
    """

    names: Sequence[str]
    weights: Matrix
    constants: Vector
    guide: str
    relative: bool = False


@dataclass(frozen=True)
class Estimate:
    """A rule over a design's features. A subclass adds what its method knows besides.

    `importance_guide` says what the importance is a share of. A `territorial` rule is linear
    in the canonical functions, so that their plot can show its regions.
    """

    design: Design
    rule: Rule

    importance_guide = "How much each variable moves the scores, as a share of what all do."
    territorial = False

    @property
    def portable(self) -> tuple[Schema, Rule]:
        """The variables that a model needs, and the rule over all of their terms."""
        return _over_schema(self.design, self.rule)

    @property
    def regularized(self) -> bool:
        """Whether it means something even with fewer cases than features."""
        return False

    @property
    def tables(self) -> Sequence[str]:
        """The names of the method's own tables, as `report.tables` knows them."""
        return ()

    @property
    def objective(self) -> float | None:
        return None

    @property
    def coefficients(self) -> Coefficients | None:
        """In the user's own units; None for a rule that is not linear."""
        rule, guide = self.rule, "The group with the largest score is the likeliest."
        if not isinstance(rule.link, Direct):
            return None
        constants = rule.constants - rule.origin @ rule.weights
        return Coefficients(self.design.sample.groups, rule.weights, constants, guide, True)

    @property
    def over_terms(self) -> tuple[list[str], Coefficients] | None:
        """The same with a named row for every term. One that is not in use weighs 0."""
        if (linear := self.coefficients) is None:
            return None
        terms = self.design.schema.terms
        weights = np.zeros((len(terms), len(linear.names)))
        weights[self.design.columns] = linear.weights
        return [term.name for term in terms], replace(linear, weights=weights)

    @property
    def counts(self) -> Matrix | None:
        """Each group's cases in each bin, if the rule is a card of whole points."""
        return None

    @cached_property
    def importance(self) -> dict[str, float]:
        """Each variable's share, largest first."""
        each = zip(self.design.variables, self._importance().tolist(), strict=True)
        return dict(sorted(each, key=lambda item: -item[1]))

    def _importance(self) -> Vector:
        weights, T = self.rule.weights, self.design.moments.T
        squares = [
            (weights[own] * (T[np.ix_(own, own)] @ weights[own])).sum(axis=0)
            for own in self.design.variables.values()
        ]
        return shares(shares(np.sqrt(np.maximum(squares, 0))).sum(axis=1))

    @cached_property
    def view(self) -> Design:
        """The features on which there are canonical functions. The rule may use others too."""
        design = self.design.without(self.design.separating, SEPARATES)
        return design.independent(design.moments.W)

    @cached_property
    def canonical(self) -> Canonical:
        return Canonical.of(self.view.moments)

    @cached_property
    def whiteners(self) -> list[Matrix]:
        """For each group, what turns a deviation from its mean into a Mahalanobis distance."""
        return []

    @property
    def left_out(self) -> LeftOut | None:
        """Leave-one-out in closed form, if there is one."""
        return None

    def within(self, gap: float) -> "Estimate":
        """If the method `takes_parity`: with the trait's levels so many points apart at most."""
        raise NotImplementedError

    def warnings(self) -> Iterator[str]:
        yield from ()


class Method(Options, ABC):
    """A way to derive a rule. Its fields are its options, and `fit` is all that it must define.

    `reference` is the level that a category's others are measured against. With `per_group`,
    the design keeps each group's own scatter.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    reference: ClassVar[Literal["first", "usual"]] = "first"
    per_group: ClassVar[bool] = False
    bins_numbers: ClassVar[bool] = False
    takes_parity: ClassVar[bool] = False

    @abstractmethod
    def fit(self, design: Design, near: Any = None) -> Estimate:
        """`near` is its estimate from much the same cases. It may save time, and no more."""

    @classmethod
    def uses(cls, name: str, keywords: Mapping[str, Any]) -> bool:
        """Whether, beside these other options, this one would have any effect."""
        return name in cls.names()

    @property
    def description(self) -> str:
        return self.title

    @property
    def columns(self) -> tuple[list[str], list[str]]:
        """The columns of numbers, and of labels, that it reads for each case."""
        return [], []

    @property
    def full_rank(self) -> bool:
        """Whether it needs more cases than features."""
        return False

    @property
    def takes_priors(self) -> bool:
        """Whether priors move its cut-offs, so that leave-one-out must hold them fixed."""
        return True

    @property
    def takes_rare_dummies(self) -> bool:
        """Whether blanks may be given terms of their own unasked."""
        return True

    @property
    def unconstrained(self) -> Self | None:
        """The same method without the analyst's conditions, if there are any."""
        return None

    def bound(self, sample: Sample) -> Self:
        """With all that names a group or a variable settled, once: a fold may lack one."""
        return self

    def screen(self, design: Design, prefer: Collection[str] = ()) -> Design:
        """Without the features that it could not use. Of two copies, one in `prefer` stays."""
        return design if design.wide else design.independent(design.moments.T, prefer)


def _over_schema(design: Design, rule: Rule) -> tuple[Schema, Rule]:
    """A rule over a design's features, restated over just the variables and levels it knows."""
    old = design.schema
    if old.plain and np.array_equal(design.columns, np.arange(len(old.variables))):
        return old, rule
    kept, variables = design.retained, []
    for j in np.unique(old.owners[kept]):
        v = old.variables[j]
        if isinstance(v, Category):
            levels = tuple(x for x, k in zip(v.levels, kept[old.owners == j], strict=False) if k)
            place = {v.levels.index(level): k for k, level in enumerate(levels)}
            usual, indicator = place[v.usual], v.missing_indicator and kept[old.owners == j][-1]
            other = None if v.other is None else place.get(v.other, usual)
            v = structs.replace(
                v, levels=levels, usual=usual, other=other, missing_indicator=bool(indicator)
            )
        variables.append(v)
    origin, weights = np.zeros(len(kept)), np.zeros((len(kept), rule.weights.shape[1]))
    origin[design.columns], weights[design.columns] = rule.origin, rule.weights
    return Schema(tuple(variables)), structs.replace(
        rule, origin=origin[kept], weights=weights[kept]
    )
