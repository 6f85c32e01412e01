"""What the user should be told about a fit, in plain words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from discrim.errors import counted, listed, option
from discrim.features import Sample
from discrim.features.terms import BLANK
from discrim.fitting import Fit
from discrim.fitting.floor import worst_group
from discrim.report.table import Table
from discrim.report.wording import Wording
from discrim.tables.account import Change
from discrim.validation import ConfusionMatrix, Validation
from discrim.validation.outcome import LEVEL

RARE = 5  # cases


def left_out(reasons: dict[str, str]) -> Iterator[str]:
    names = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    for reason, alike in names.items():
        link = ", each because" if len(alike) > 1 else ":"
        yield f"Left out {listed(alike, 20)}{link} {reason}."


def changed(changes: Iterable[Change]) -> Iterator[str]:
    """One sentence for each kind of change."""
    kinds = defaultdict(list)
    for change in changes:
        kinds[change.finding, change.action].append(change)
    for (finding, action), alike in kinds.items():
        each = [f"{x.column!r} ({x.detail})" if x.detail else repr(x.column) for x in alike]
        where = f" in {listed(each, 4, quoted=False)}" if alike[0].column else each[0][2:]
        yield f"{finding.capitalize()}{where}: {action}."


def on_the_rule(fit: Fit) -> Iterator[str]:
    if fit.wide and not fit.estimate.regularized:
        yield (
            f"There are {fit.shape}. At that shape any labels can be separated, so a perfect fit "
            "means nothing. Trust only a validated figure."
        )
    if fit.selection and (barred := fit.selection.barred):
        yield (
            f"The tolerance alone kept out {listed(barred, 5)}, each nearly a sum of those "
            f"selected. The little that is left tells the groups apart, and "
            f"{option('tolerance', 1e-6)} lets them in."
        )
    yield from fit.estimate.warnings()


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
    for k in np.flatnonzero(design.retained):
        term, counts = design.schema.terms[k], design.whole.n * design.whole.m[:, k]
        if (
            term.dummy
            and term.label != BLANK
            and counts.sum() < RARE
            and np.count_nonzero(counts) == 1
        ):
            home = groups[counts.argmax()]
            rare.append(f"{term.name} has {counted(counts.sum(), 'case')}, all in {home!r}")
    if len(rare) > 5:
        rare[5:] = [f"and {len(rare) - 5} more"]
    if rare and not design.sample.screened:  # screening has pooled any that are truly rare
        yield f"A rare level's weight is unreliable: {'; '.join(rare)}. Merge it with another."


def on_the_outcome(outcome: Validation) -> Iterator[str]:
    matrix = outcome.confusion
    if outcome.failures:
        yield (
            f"{counted(len(outcome.failures), 'fold')} had no rule, so assigned by priors and "
            f"costs alone, which understates the accuracy. {outcome.failures[0]}"
        )
    if unscored := matrix.unscored.sum():
        rest = (scored := outcome.expected.counts).sum()
        others = f" On the others the accuracy is {scored.trace() / rest:.1%}." if rest else ""
        yield (
            f"{counted(unscored, 'case')} could not be scored in {outcome.stage}, for blanks or "
            f"a level that the rule had not seen, and counted as missed.{others}"
        )
    missed = np.flatnonzero((matrix.sizes > 0) & (matrix.counts.diagonal() == 0))
    if len(missed):
        yield (
            f"The rule finds 0 of {counted(matrix.sizes[missed].sum(), 'case')} of "
            f"{listed(matrix.labels[j] for j in missed)}. If they matter, give equal priors, "
            "costs, or a hit rate to reach."
        )


def near_perfect(found: tuple[str, Validation] | None, wording: Wording) -> Iterator[str]:
    if found:
        yield (
            f"{wording.quoted(found[0])} nearly gives the groups away by itself. If it will not be "
            f"known for new cases, exclude it: the accuracy is then {found[1].accuracy:.1%}."
        )


def hit_rate(outcome: Validation, group: str, target: float) -> str:
    matrix, j = outcome.confusion, outcome.sample.position(group)
    low, high = matrix.hit_rate_intervals[j]
    return (
        f"Aiming at {target:.0%}, it found {matrix.hit_rates[j]:.1%} of {group!r} in "
        f"{outcome.stage} (95% interval {low:.1%} to {high:.1%})."
    )


def floor(outcome: Validation, target: float) -> str:
    matrix = outcome.confusion
    low, high = matrix.hit_rate_intervals[j := worst_group(matrix)]
    short = " That clearly falls short of the floor." if high < target else ""
    return (
        f"Aiming at {target:.0%} of every group, it did worst on {matrix.labels[j]!r}, and found "
        f"{matrix.hit_rates[j]:.1%} in {outcome.stage} (95% interval {low:.1%} to {high:.1%})."
        f"{short}"
    )


def parity(table: Table, target: float) -> str:
    changes = [
        f"{name} from {table[column][1]:{form}} to {table[column][0]:{form}}"
        for name, column, form in [
            ("the least ratio", "Least ratio", ".2f"),
            ("Gini", "Gini", ".3f"),
            ("the bad rate", "Bad rate", ".1%"),
        ]
        if None not in table[column]
    ]
    reached = table["Least ratio"][0]
    short = isinstance(reached, float) and round(reached, 2) < target
    why = " The aim is met on the training cases; on new ones, small levels vary by chance."
    return f"Aiming at a parity of {target:g} moved {listed(changes, quoted=False)}.{why * short}"


def assumptions(sample: Sample) -> dict[str, str]:
    groups, costs = sample.groups, np.ones((0, 0)) if sample.costs is None else sample.costs
    unusual = np.argwhere((costs != 1) & (costs != 0))
    priced = [f"{groups[i]!r} taken for {groups[j]!r} costs {costs[i, j]:g}" for i, j in unusual]
    priors = () if sample.priors is None else sample.priors
    shares = (f"{x:.1%} {group!r}" for group, x in zip(groups, priors, strict=False))
    return {
        "Costs": f"{'; '.join(priced)}. Any other error costs 1"
        if priced
        else "Every error costs 1",
        "Priors": ", ".join(shares) or "The groups' shares of the cases",
        "Tests": f"At the {LEVEL:.0%} level, and every interval is a 95% one",
    }


def accuracy(matrix: ConfusionMatrix, opening: str) -> str:
    low, high = matrix.accuracy_interval
    return (
        f"{opening}: {matrix.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}), "
        f"against {matrix.maximum_chance:.1%} for the largest group."
    )
