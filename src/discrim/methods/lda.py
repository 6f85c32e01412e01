"""The method `lda`, and what it shares with `qda`."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.errors import option, require
from discrim.features.design import SEPARATES, SEPARATES_JOINTLY, TOLERANCE, Design, dependent
from discrim.methods.base import Coefficients, Estimate, LeftOut, Method
from discrim.methods.classical import linear, significance
from discrim.methods.classical.importance import origin_free_shares
from discrim.methods.classical.leave_one_out import LeaveOneOut
from discrim.methods.classical.linear import Canonical, Shrinkage, whitener


class Classical(Method):
    """The rule.

    Parameters
    ----------
    shrinkage
        Shrink the covariances toward their diagonal: auto, or from 0 to 1. Default: auto if there
        are few cases for the variables, and otherwise 0.
    """

    shrinkage: Shrinkage | None = None

    def check(self) -> None:
        require(
            self.shrinkage is None or self.shrinkage == "auto" or 0 <= self.shrinkage <= 1,
            f"{option('shrinkage')} must be 'auto' or between 0 and 1, not {self.shrinkage!r}.",
        )

    @property
    def full_rank(self) -> bool:
        return self.shrinkage == 0

    def shrinkage_for(self, design: Design) -> Shrinkage:
        """Cases are few if a covariance matrix has under three degrees of freedom a feature.

        On a handful of features that does little harm, so long as it has an inverse.
        """
        if self.shrinkage is not None:
            return self.shrinkage
        moments, p = design.moments, len(design.columns)
        dof = moments.n.min() - 1 if self.per_group else moments.dof
        return "auto" if dof < (3 * p if p >= 5 else p) else 0

    def screen(self, design: Design, prefer: Collection[str] = ()) -> Design:
        design = design.without(design.separating, SEPARATES).not_empty()
        if self.shrinkage_for(design) and self.shrinkage_for(varying := super().screen(design)):
            return varying
        kept = design.independent(design.moments.W)
        if kept is design or design.wide:
            return kept
        still_vary = design.columns[~dependent(design.moments.T, TOLERANCE)]
        telling = np.setdiff1d(still_vary, kept.columns).tolist()
        return replace(kept, dropped=kept.dropped | dict.fromkeys(telling, SEPARATES_JOINTLY))


class Linear(Classical):
    name, title = "lda", "Linear discriminant analysis"

    def fit(self, design: Design, near: Any = None) -> Estimate:
        shrinkage = self.shrinkage_for(design)
        return LinearEstimate(design, linear.linear_rule(design, shrinkage), shrinkage)


@dataclass(frozen=True)
class ClassicalEstimate(Estimate):
    shrinkage: Shrinkage

    importance_guide = (
        "Each variable's share of the separation of the means. One that only corrects others "
        "can be below 0."
    )

    @property
    def tables(self) -> Sequence[str]:
        matrices = "covariances", "correlations", "separate_covariances", "total_covariances"
        functions = "eigenvalues", "canonical", "standardized"
        structures = "structure", "total_structure", "between_structure"
        tests = "wilks", "box_m", "log_determinants", "normality", "distances"
        # The tests' distributions do not hold for a shrunken covariance.
        return *matrices, *functions, *structures, "centroids", *(() if self.shrinkage else tests)

    @property
    def regularized(self) -> bool:
        return bool(self.shrinkage)

    @cached_property
    def whitener(self) -> Matrix:
        return whitener(linear.covariance(self.design.moments, self.shrinkage))

    @cached_property
    def view(self) -> Design:
        return self.design

    @cached_property
    def canonical(self) -> Canonical:
        return Canonical.of(self.design.moments, self.shrinkage)

    @cached_property
    def box_m(self) -> significance.BoxM | None:
        return significance.box_m(
            self.design.per_group_moments.scaled(self.design.sample.efficiency)
        )

    @property
    def left_out(self) -> LeftOut | None:
        return None if self.shrinkage else LeaveOneOut.of(self.design).log_posteriors

    def _importance(self) -> Vector:
        each = origin_free_shares(self.design.moments, self.whitener)
        return np.array([each[own].sum() for own in self.design.variables.values()])


class LinearEstimate(ClassicalEstimate):
    territorial = True

    @property
    def tables(self) -> Sequence[str]:
        return *super().tables, "classification", "smith"

    @cached_property
    def functions(self) -> tuple[Matrix, Vector]:
        """Fisher's classification functions."""
        design = self.design
        return linear.classification_functions(design.moments.m, self.whitener, design.priors)

    @property
    def coefficients(self) -> Coefficients | None:
        groups, scores = self.design.sample.groups, super().coefficients
        assert scores
        if len(groups) > 2:
            return replace(scores, weights=self.functions[0], constants=self.functions[1])
        # The rule's own scores are measured from the mean, so their difference keeps its digits.
        name, guide = " vs ".join(groups[::-1]), f"The score is the log-odds of {groups[1]!r}."
        return Coefficients([name], np.diff(scores.weights), np.diff(scores.constants), guide)

    @cached_property
    def whiteners(self) -> list[Matrix]:
        return [self.whitener] * len(self.design.sample.groups)

    def warnings(self) -> Iterator[str]:
        moments = self.design.moments
        if (moments.B.diagonal() <= 1e-16 * moments.T.diagonal()).all():
            yield "Nothing separates the groups: their means are the same on every variable."
