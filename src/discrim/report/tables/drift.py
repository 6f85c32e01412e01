"""New cases beside the training cases, and a rule's figures then and now."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from math import floor, inf

import numpy as np

from discrim.features import Category, Number
from discrim.features.terms import OTHER
from discrim.report.cells import Count, Percent, PValue, points
from discrim.report.table import Table
from discrim.validation.change import Change
from discrim.validation.drift import LARGE, LEVEL, SOME, Drift

UNSCORED = "(not scored)"
MOST_BINS = 5  # of one variable, among those that moved


def stability(drift: Drift) -> Table:
    score, *variables = drift.shifts.items()
    variables.sort(key=lambda named: (not named[1].alarm, -named[1].psi))
    return Table.of(
        "Drift from the training cases",
        f"The population stability index (PSI): under {SOME:g} is stable, and from {LARGE:g} the "
        f"drift is large. An index counts as drift only if p is under {LEVEL:g}, where p allows "
        "for the sizes of both samples and for the number of tests.",
        ["Variable", "PSI", "Reading", "p"],
        ([name, _tidy(x.psi), x.reading, PValue(x.pvalue)] for name, x in [score, *variables]),
    )


def _tidy(x: float) -> float:
    """Without the rounding error that would show as 1e-17."""
    return round(float(x), 9) + 0


def sizes(drift: Drift) -> Table:
    shift, labels = drift.sizes, [*drift.model.groups, UNSCORED]
    rows = zip(labels, shift.then, shift.now, drift.census.assigned, strict=True)
    how = "" if drift.reference.exact else " This model was saved without it, so it is an estimate."
    return Table.of(
        "Predicted groups",
        f"The expected share is what the rule gave its training cases.{how}",
        ["Group", "Expected", "Now", "Change", "Cases"],
        (
            [label, Percent(then), Percent(now), Percent(_tidy(now - then)), Count(weight)]
            for label, then, now, weight in rows
            if label != UNSCORED or then or now
        ),
    )


def bin_labels(drift: Drift, j: int) -> list[str]:
    """Of measure j, in the order of a census."""
    model, edges = drift.model, drift.reference.edges[j]
    if j == len(model.schema.variables):
        return [*_score_labels(drift, edges), "", UNSCORED]
    if isinstance(variable := model.schema.variables[j], Category):
        levels = ["(rare or new level)" if x == OTHER else x for x in variable.levels]
        return [*levels, "(new level)", "(blank)"]
    codes = [_answer(variable, code) for code in variable.special]
    blank = "(blank or special code)" if drift.reference.pooled[j] else "(blank)"
    return [*_ranges(variable, edges), *(f"code {x}" for x in codes), "(not a number)", blank]


def _score_labels(drift: Drift, edges: Sequence[float]) -> list[str]:
    if len(drift.model.groups) > 2:
        return list(drift.model.groups)
    if not (card := drift.model.scorecard):
        return [f"log-odds {_span(*ends)}" for ends in pairwise([-inf, *edges, inf])]
    ends = [card.scaling.points(x if card.good else -x) for x in (-inf, *edges, inf)]
    shown = [points(round(x, 1)) for x in ends]
    spans = (sorted(pair, key=float) for pair in pairwise(shown))
    return [
        f"under {b} points"
        if a == "-inf"
        else f"over {a} points"
        if b == "inf"
        else f"{a} to {b} points"
        for a, b in spans
    ]


def _ranges(variable: Number, edges: Sequence[float]) -> Iterator[str]:
    """On a scale or a tick, a range that holds one answer is called by it."""
    scale = (0, 1) if variable.tick else variable.scale
    for low, high in pairwise([-inf, *edges, inf]):
        if scale and (last := floor(min(high, scale[1]))) == floor(max(low, scale[0] - 1)) + 1:
            yield _answer(variable, last)
        else:
            yield _span(low, high)


def _answer(variable: Number, x: float) -> str:
    if variable.tick:
        return "ticked" if x else "not ticked"
    code = f"{x:.12g}"
    return f"{code} ({variable.labels[code]})" if code in variable.labels else code


def _span(low: float, high: float) -> str:
    a, b = (f"{float(f'{x:.5g}'):,.12g}" for x in (low, high))
    if low == -inf:
        return "any value" if high == inf else f"up to {b}"
    return f"over {a}" if high == inf else f"over {a} to {b}"


def moved(drift: Drift) -> Table:
    rows = []
    for name in drift.alarms:
        shift, labels = drift.shifts[name], bin_labels(drift, drift.names.index(name))
        rows += [
            [name, labels[k], Percent(shift.then[k]), Percent(shift.now[k]), shift.parts[k]]
            for k in np.argsort(-shift.parts, kind="stable")[:MOST_BINS]
            if shift.parts[k] >= shift.psi / 20
        ]
    return Table.of(
        "The bins that moved",
        "For each variable that drifted, the bins that add most to its index.",
        ["Variable", "Bin", "Training", "Now", "Part of PSI"],
        rows,
    )


def effects(drift: Drift) -> Table:
    model, values = drift.model, drift.effects
    assert values is not None
    columns, unit = list(model.groups), "each group's log-odds against the mean of the groups"
    if model.scorecard:
        columns, unit = ["Points"], "points"
    elif len(model.groups) == 2:
        columns, unit = ["Log-odds"], f"the log-odds of {model.groups[1]!r}"
    order = np.argsort(-np.abs(values).max(axis=1), kind="stable")
    rows = [[model.schema.names[j], *map(_tidy, values[j])] for j in order]
    how = "The rule is not linear, so these are effects on the average case, and do not add up."
    if drift.linear:
        how = "The total is the change in the mean score."
        rows.append(["(total)", *map(_tidy, values.sum(axis=0))])
    return Table.of(
        "Each variable's effect on the mean score",
        f"In {unit}, among the cases that were scored. {how}",
        ["Variable", *columns],
        rows,
    )


def periods(drifts: Mapping[str, Drift], by: str) -> Table:
    first = next(iter(drifts.values()))
    model, card = first.model, first.model.scorecard
    shown = dict(enumerate(model.groups)) if not card else {card.good: "Approved"}
    if any(x.sizes.now[-1] or x.sizes.then[-1] for x in drifts.values()):
        shown[len(model.groups)] = UNSCORED
    expected = ["(expected)", None, None, None, *(Percent(first.sizes.then[k]) for k in shown)]
    rows = (
        [label, Count(x.census.total), _tidy(x.measures[-1].psi), len(x.alarms)]
        + [Percent(x.sizes.now[k]) for k in shown]
        for label, x in drifts.items()
    )
    return Table.of(
        "Period by period",
        "Each is set against the training cases. An alarm is a variable, or the score, that "
        "drifted.",
        [by, "Cases", "Score's PSI", "Alarms", *shown.values()],
        [expected, *rows],
    )


def by_period(drifts: Mapping[str, Drift], by: str, alarms_only: bool) -> Table:
    rows = (
        [
            label,
            name,
            _tidy(shift.psi),
            shift.reading,
            _most_moved(drift, name),
            PValue(shift.pvalue),
        ]
        for label, drift in drifts.items()
        for name, shift in drift.shifts.items()
        if shift.alarm or not alarms_only
    )
    return Table.of(
        "What drifted, and when" if alarms_only else "Every index in every period",
        "With the bin that adds most to the index, and its share in training and in the period.",
        [by, "Variable", "PSI", "Reading", "Bin that moved most", "p"],
        rows,
    )


def _most_moved(drift: Drift, name: str) -> str | None:
    shift = drift.shifts[name]
    k = int(shift.parts.argmax())
    label = bin_labels(drift, drift.names.index(name))[k]
    return f"{label}: {shift.then[k]:.1%} → {shift.now[k]:.1%}" if shift.psi > 1e-9 else None


def change(changes: Sequence[Change], guide: str) -> Table:
    def row(x: Change) -> list[object]:
        kind = Percent if x.name == "Accuracy" else float
        gap, margin = kind(_tidy(x.now - x.then)), kind(x.margin)
        return [x.name, kind(x.then), kind(x.now), x.reading, gap, margin, PValue(x.pvalue)]

    columns = ["Measure", "Then", "Now", "Reading", "Change", "± (95%)", "p"]
    return Table.of("Then and now", guide, columns, map(row, changes))
