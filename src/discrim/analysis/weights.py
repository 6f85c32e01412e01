"""A fitted rule's weights in the user's own units, and how much each variable counts."""

from dataclasses import dataclass

import numpy as np

from discrim.analysis.derive import Fit
from discrim.arrays import Matrix, Vector
from discrim.classical.importance import origin_free_shares, shares
from discrim.classical.linear import classification_functions, covariance
from discrim.report.tables.goal import plane_name


@dataclass(frozen=True)
class Coefficients:
    """Scores that are linear in the features in use: `weights` is (features, scores)."""

    names: list[str]
    weights: Matrix
    constants: Vector
    guide: str


def coefficients(fit: Fit) -> Coefficients | None:
    """None for a quadratic rule, which has none."""
    design, groups = fit.design, fit.model.groups
    if fit.goal:
        rule, planes = fit.goal.rule, fit.goal.planes
        if planes[0].intervals:
            return Coefficients(
                ["Score"],
                rule.weights,
                np.zeros(1),
                f"The score rises toward {planes[0].labels[-1]!r}.",
            )
        guide = (
            "Each score rises toward the group named first, and is 0 on the programme's boundary."
        )
        return Coefficients(
            list(map(plane_name, planes)),
            rule.weights,
            rule.constants - design.origin @ rule.weights,
            guide,
        )
    if fit.plan.method == "qda":
        return None
    moments = design.moments
    cov = covariance(moments, fit.plan.shrinkage)
    if len(groups) > 2:
        guide = "The group with the largest score is the likeliest."
        return Coefficients(
            list(groups), *classification_functions(moments.m, cov, design.priors), guide
        )
    # The difference of the two functions, which keeps its digits if measured from the mean.
    weights, constants = map(
        np.diff, classification_functions(moments.m - moments.mean, cov, design.priors)
    )
    guide = f"The score is the log-odds of {groups[1]!r}."
    return Coefficients(
        [" vs ".join(groups[::-1])], weights, constants - moments.mean @ weights, guide
    )


def importance(fit: Fit) -> tuple[dict[str, float], str]:
    """Each variable's share, largest first, and a line on what it is a share of."""
    moments, variables = fit.design.moments, fit.design.variables
    if fit.goal:
        weights = fit.goal.rule.weights
        squares = [
            (weights[own] * (moments.T[np.ix_(own, own)] @ weights[own])).sum(axis=0)
            for own in variables.values()
        ]
        found = shares(shares(np.sqrt(np.maximum(squares, 0))).sum(axis=1))
        guide = "How much each variable moves the scores, as a share of what all do."
    else:
        each = origin_free_shares(moments, covariance(moments, fit.plan.shrinkage))
        found = np.array([each[own].sum() for own in variables.values()])
        guide = (
            "Each variable's share of the separation of the means. One that only corrects others "
            "can be below 0."
        )
    return dict(
        sorted(zip(variables, found.tolist(), strict=True), key=lambda item: -item[1])
    ), guide
