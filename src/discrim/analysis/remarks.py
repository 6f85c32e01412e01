"""What the user should be told about a fit, in plain words."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from discrim.analysis.derive import Fit
from discrim.data.sample import Sample
from discrim.data.schema import Category
from discrim.errors import counted, listed
from discrim.validation.confusion import ConfusionMatrix
from discrim.validation.outcome import Validation

RARE = 5  # cases


def left_out(reasons: dict[str, str]) -> Iterator[str]:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    for reason, alike in names.items():
        yield f"Left out {listed(alike, 20)}{', each because' if len(alike) > 1 else ':'} {reason}."


def dropped(fit: Fit) -> Iterator[str]:
    return left_out(fit.design.reasons)


def shape(fit: Fit) -> str:
    moments = fit.design.moments
    return (
        f"{counted(fit.offered, 'variable')} and only {counted(moments.total, 'case')} in "
        f"{len(moments.n)} groups"
    )


def on_the_rule(fit: Fit) -> Iterator[str]:
    moments, plan = fit.design.moments, fit.plan
    if fit.wide and not plan.shrinkage:
        yield (
            f"There are {shape(fit)}. At that shape any labels can be separated, so a perfect fit "
            "means nothing. Trust only a validated figure."
        )
    if (moments.B.diagonal() <= 1e-16 * moments.T.diagonal()).all() and plan.method == "lda":
        yield "Nothing separates the groups: their means are the same on every variable."
    for plane in fit.goal.planes if fit.goal else ():
        if plane.optimum.null:
            yield (
                f"No weights separate {listed(plane.labels)}, so the score cannot tell them apart."
            )
        for label, width in zip(plane.labels[1:-1], np.diff(plane.cuts), strict=True):
            if width <= 1e-9 * np.abs(plane.optimum.standardized).max():
                yield (
                    f"The interval of {label!r} is empty. Merge it with a neighbour, or use the "
                    "goal method."
                )


def on_the_cases(fit: Fit) -> Iterator[str]:
    design = fit.design
    for label, rows in zip(design.sample.groups, design.sample.counts[0], strict=True):
        if rows < RARE and design.whole.n[design.sample.groups.index(label)] < RARE * 2:
            yield (
                f"Group {label!r} has only {counted(rows, 'row')}, too few to learn or to test it "
                "well."
            )
    rare = []
    for k, feature in enumerate(design.schema.features):
        variable, counts = (
            design.schema.variables[feature.variable],
            design.whole.n * design.whole.m[:, k],
        )
        used = variable.name in design.variables and isinstance(variable, Category)
        if (
            used
            and feature.level is not None
            and 0 < counts.sum() < RARE
            and np.count_nonzero(counts) == 1
        ):
            rare.append(
                f"{feature.name} has {counted(counts.sum(), 'case')}, all in "
                f"{design.sample.groups[counts.argmax()]!r}"
            )
    if rare:
        more = f"; and {len(rare) - 5} more" * (len(rare) > 5)
        yield (
            f"A rare level's weight is unreliable: {'; '.join(rare[:5])}{more}. Merge it with "
            "another."
        )


def on_the_weights(sample: Sample, weight: str | None, frequency: str | None) -> Iterator[str]:
    if weight or frequency:
        rows, total, squares = sample.counts.sum(axis=1)
        if frequency:
            yield (
                f"{frequency!r} counts as frequencies: {counted(rows, 'row')} stand for "
                f"{counted(total, 'case')}."
            )
        else:
            yield (
                f"{weight!r} counts as sampling weights, rescaled to mean 1: "
                f"{counted(rows, 'row')}, "
                f"with a weight sum of {total:,.0f}, as informative as {total**2 / squares:,.0f} "
                "equal ones."
            )


def on_the_outcome(outcome: Validation) -> Iterator[str]:
    matrix = outcome.confusion
    if outcome.failures:
        yield (
            f"No rule could be derived for {counted(len(outcome.failures), 'fold')}: "
            f"{outcome.failures[0]}"
        )
    if unscored := matrix.unscored.sum():
        yield (
            f"{counted(unscored, 'case')} could not be scored in {outcome.stage}, and counted as "
            "missed. The usual causes are a blank, and a level that the rule had not seen."
        )
    for label, size, hits in zip(
        matrix.labels, matrix.sizes, matrix.counts.diagonal(), strict=True
    ):
        if size and not hits:
            yield (
                f"The rule finds 0 of {counted(size, 'case')} of {label!r}. If that group "
                "matters, give equal priors, costs, or a hit rate to reach."
            )


def accuracy(matrix: ConfusionMatrix, opening: str) -> str:
    low, high = matrix.accuracy_interval
    return (
        f"{opening}: {matrix.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}), "
        f"against {matrix.maximum_chance:.1%} for the largest group."
    )
