"""What the user should be told about a fit, in plain words."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from discrim.analysis.derive import Fit
from discrim.data.sample import Sample
from discrim.errors import counted, listed
from discrim.model.rule import retained
from discrim.validation.confusion import ConfusionMatrix
from discrim.validation.outcome import Validation

RARE = 5  # cases


def left_out(reasons: dict[str, str]) -> Iterator[str]:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    for reason, alike in names.items():
        link = ", each because" if len(alike) > 1 else ":"
        yield f"Left out {listed(alike, 20)}{link} {reason}."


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
    for condition in plan.goal.conditions if plan.goal else ():
        if idle := condition.idle(fit.design):
            yield (
                f"In the condition {condition.text!r}, {listed(idle)} weighs 0: it was left out, "
                "was not selected, or is the level that others are measured against."
            )
    if plan.goal and plan.goal.form in ("overlap", "inclusion") and fit.model.costs is not None:
        yield f"Form {plan.goal.form!r} reports the costs but does not act on them. Give c instead."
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
    design, groups = fit.design, fit.model.groups
    sizes = dict(zip(groups, np.maximum(design.sample.counts[0], design.whole.n), strict=True))
    small = [label for label in groups if sizes[label] < RARE]
    if len(small) > 3:
        yield (
            f"{len(small)} of the {len(groups)} groups have under {RARE} cases. Check that the "
            "group column holds groups and not a measurement."
        )
    else:
        for label in small:
            yield f"Group {label!r} has only {counted(sizes[label], 'row')}, too few to learn from."
    rare = []
    for k in np.flatnonzero(retained(design)):
        feature, counts = design.schema.features[k], design.whole.n * design.whole.m[:, k]
        if feature.level is not None and counts.sum() < RARE and np.count_nonzero(counts) == 1:
            home = groups[counts.argmax()]
            rare.append(f"{feature.name} has {counted(counts.sum(), 'case')}, all in {home!r}")
    if len(rare) > 5:
        rare[5:] = [f"and {len(rare) - 5} more"]
    if rare:
        yield f"A rare level's weight is unreliable: {'; '.join(rare)}. Merge it with another."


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
                f"{counted(rows, 'row')}, with a weight sum of {total:,.0f}, as informative as "
                f"{total**2 / squares:,.0f} equal ones."
            )


def on_the_outcome(outcome: Validation) -> Iterator[str]:
    matrix = outcome.confusion
    if outcome.failures:
        yield (
            f"{counted(len(outcome.failures), 'fold')} had no rule, so assigned by priors and "
            f"costs alone, which understates the accuracy. {outcome.failures[0]}"
        )
    if unscored := matrix.unscored.sum():
        rest = matrix.counts.sum()
        others = (
            f" On the others the accuracy is {matrix.counts.trace() / rest:.1%}." if rest else ""
        )
        yield (
            f"{counted(unscored, 'case')} could not be scored in {outcome.stage}, for a blank or "
            f"a level that the rule had not seen, and counted as missed.{others}"
        )
    missed = np.flatnonzero((matrix.sizes > 0) & (matrix.counts.diagonal() == 0))
    if len(missed):
        yield (
            f"The rule finds 0 of {counted(matrix.sizes[missed].sum(), 'case')} of "
            f"{listed(matrix.labels[j] for j in missed)}. If they matter, give equal priors, "
            "costs, or a hit rate to reach."
        )


def accuracy(matrix: ConfusionMatrix, opening: str) -> str:
    low, high = matrix.accuracy_interval
    return (
        f"{opening}: {matrix.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}), "
        f"against {matrix.maximum_chance:.1%} for the largest group."
    )
