"""Which tables an analysis has, and the few that draw on more than one part of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from discrim.errors import option
from discrim.features import Number
from discrim.features.terms import BLANK
from discrim.fitting import Findings, Fit
from discrim.methods import Coefficients
from discrim.report.cells import Count, Percent, PValue
from discrim.report.document import Tables
from discrim.report.table import Table
from discrim.report.tables import (
    cases,
    classical,
    confusion,
    goal,
    lending,
    model,
    profiles,
    shortlist,
    stepwise,
)
from discrim.report.wording import scale_ends
from discrim.validation.outcome import TRAINING, Validation

# A table that an estimate names is laid out by the function of that name.
LAYOUTS = vars(classical) | vars(goal)


def all_tables(findings: Findings) -> Tables:
    fit, plan, scheme = findings.fit, findings.plan, findings.study.scheme
    design, estimate = fit.design, fit.estimate
    tables: Tables = {
        "rows": partial(_rows, findings),
        "groups": partial(_groups, fit),
        "importance": partial(_importance, fit),
        "training": lambda: confusion.counts(findings.training.confusion, TRAINING),
    }
    if any(entry.title for entry in findings.study.source.codebook.values()):
        tables["variables"] = partial(_variables, findings)
    if linear := estimate.coefficients:
        tables["weights"] = partial(_weights, fit, linear)
    if fit.model.scorecard:
        tables["points"] = lambda: model.points(findings.model)
    if fit.selection:
        tables |= stepwise.all_tables(fit.selection)
    tables["group_statistics"] = partial(classical.group_statistics, design)
    varying = design.without(design.separating, "")
    tables["univariate"] = partial(classical.univariate, varying, "wilks" in estimate.tables)
    tables |= {name: partial(LAYOUTS[name], estimate) for name in estimate.tables}
    if fit.selection:
        tables = {name: partial(_after_selection, make) for name, make in tables.items()}
    tables |= profiles.all_tables(findings)
    if findings.changes or findings.left_out:
        tables["screening"] = partial(_screening, findings)
    if scheme and (tested := findings.validated):
        if plan.selection and not scheme.one_by_one:
            tables["sizes"] = partial(shortlist.sizes, findings)
            if len(fit.variables) < len(findings.study.sample.schema.names):
                tables["substitutes"] = partial(shortlist.substitutes, findings)
        if plan.decision.hit_rate:
            tables["trade_off"] = partial(_trade_off, findings, tested)
        if plan.decision.parity:
            tables["parity"] = partial(_parity, findings)
        if plan.method.unconstrained:
            tables["conditions"] = partial(_conditions, findings, tested)
    if findings.cases:
        tables["cases"] = partial(cases.cases, findings)
    return tables


def _after_selection(make: Callable[[], Table]) -> Table:
    table = make()
    if not any(isinstance(cell, PValue) for row in table.rows for cell in row):
        return table
    why = " The variables were chosen for separating these very cases, which no test allows for."
    title = f"{table.title} (after selection, so the p-values are too small)"
    return replace(table, title=title, guide=table.guide + why)


def _variables(findings: Findings) -> Table:
    variables = {variable.name: variable for variable in findings.fit.model.schema.variables}

    def row(name: str) -> list[str | None]:
        v, entry = variables.get(name), findings.study.source.entry(name)
        answers = scale_ends(entry, v.scale) if isinstance(v, Number) else v and "; ".join(v.levels)
        return [name, entry.title or None, answers or None]

    columns, guide = ["Variable", "Label", "Answers"], "As the file describes them."
    return Table.of("The variables", guide, columns, map(row, findings.variables))


def _screening(findings: Findings) -> Table:
    rows = [[name, reason, "left out"] for name, reason in findings.left_out.items()]
    for column, finding, action, detail in findings.changes:
        rows.append([column or "(all)", f"{finding} ({detail})" if detail else finding, action])
    guide = f"To repair nothing, and drop incomplete rows instead, give {option('as_is', True)}."
    return Table.of(
        "What was done to the data", guide, ["Column", "Finding", "What was done"], rows
    )


def _rows(findings: Findings) -> Table:
    account = findings.study.account
    lost = {f"With {why}": n for why, n in account.excluded.items()}
    counts = {"In the table": account.rows, **lost, "Used": findings.study.sample.rows}
    rows = ([name, Count(n), Percent(n / account.rows)] for name, n in counts.items())
    guide = "A row can be left out for more than one reason."
    return Table.of("Rows used", guide, ["Rows", "Count", "Share"], rows)


def _groups(fit: Fit) -> Table:
    design, n = fit.design, fit.design.whole.n
    sizes = {"Rows": map(Count, design.sample.counts[0]), "Cases": map(Count, n)}
    shares = {"Share": map(Percent, n / n.sum()), "Prior": map(Percent, design.priors)}
    guide = "Cases are rows times their weights. The prior is the share expected among new cases."
    return Table.by_column("The groups", guide, {"Group": fit.model.groups, **sizes, **shares})


def _weights(fit: Fit, linear: Coefficients) -> Table:
    guide = f"In the variables' own units. {linear.guide}"
    rows = np.vstack([linear.weights, linear.constants])
    if linear.relative:  # what all share can dwarf what tells them apart
        rule = fit.estimate.rule
        rows = np.vstack([rule.weights, rule.constants - rule.origin @ rule.weights])
        guide += " These are the classification functions less their mean."
    if any(term.dummy and term.label != BLANK for term in fit.design.terms):
        guide += " A level is measured against the one that is not shown."
    if fit.model.rule.offsets is not None or fit.model.rule.costs is not None:
        guide += " The constants are those from before any cut-off was moved."
    return Table.by_variable("Weights", guide, fit.design.names, linear.names, rows)


def _importance(fit: Fit) -> Table:
    rows = ([name, Percent(share)] for name, share in fit.estimate.importance.items())
    return Table.of("Importance", fit.estimate.importance_guide, ["Variable", "Share"], rows)


def _conditions(findings: Findings, tested: Validation) -> Table:
    free = findings.without_conditions
    if card := findings.validated_card:
        cards = {"With the conditions": card, "Without": replace(card, outcome=free)}
        return lending.side_by_side("What the conditions cost", cards)
    guide = f"On the same folds. The difference has p = {tested.differs(free).pvalue:.2f}."
    return confusion.side_by_side(
        "What the conditions cost", guide, "Rule", {"With the conditions": tested, "Without": free}
    )


def _parity(findings: Findings) -> Table:
    card = findings.validated_card
    assert card
    cards = {"With parity": card, "Without": replace(card, outcome=findings.without_parity)}
    return lending.side_by_side("What parity costs", cards)


def _trade_off(findings: Findings, tested: Validation) -> Table:
    rule, j = findings.fit.model.rule, findings.fit.model.interest or 0
    assert rule.offsets is not None
    before = findings.at_usual_cutoff.expected
    if findings.plan.decision.floor:
        return confusion.floor(before, tested.expected, rule.offsets, tested.stage)
    group, factor = findings.groups[j], np.exp(rule.offsets[j])
    cutoff = f"The odds of {group!r} are multiplied by {factor:.3g} before a group is chosen."
    if len(findings.groups) == 2:
        cutoff = f"A case is {group!r} if its probability is above {rule.threshold(j):.3g}."
    return confusion.trade_off(before, tested.expected, cutoff, tested.stage)
