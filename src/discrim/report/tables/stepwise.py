"""The tables of a stepwise selection."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, count

from discrim.distributions import f_test
from discrim.methods.classical import significance
from discrim.report.cells import PValue
from discrim.report.document import Tables
from discrim.report.table import Table
from discrim.report.tables.classical import F_COLUMNS, test_cells
from discrim.selection.history import Standing, standings
from discrim.selection.stepwise import Selection, Step

MOST_ROWS = 300  # past this, each step but the last lists only the nearest few
NEAREST = 10


def all_tables(selection: Selection) -> Tables:
    return {
        make.__name__: partial(make, selection) for make in (steps, variables_in, variables_out)
    }


def steps(selection: Selection) -> Table:
    moments = selection.design.effective

    def row(number: int, step: Step) -> Sequence[object]:
        added, df = f_test(*step.partial), (step.size, len(moments.n) - 1, moments.dof)
        overall = test_cells(significance.rao(step.wilks, *df)) if step.size else [None] * 4
        own = added.statistic, PValue(added.pvalue)
        return [number, step.action, step.variable, *own, step.wilks, *overall]

    return Table.of(
        "Stepwise selection",
        "The partial F is what a variable adds to those already in; Wilks' lambda is the whole "
        "rule's.",
        ["Step", "Action", "Variable", "Partial F", "Partial p", "Wilks' lambda", *F_COLUMNS],
        map(row, count(1), selection.steps),
    )


def variables_in(selection: Selection) -> Table:
    listed, cut = _listed(selection, inside=True)
    return Table.of(
        "Variables in the analysis",
        "After each step. Tolerance is the share of a variable's variance within groups that the "
        "others leave unexplained. Wilks' lambda is what the rule's would be without it." + cut,
        ["Step", "Variable", "Tolerance", "F to remove", "p", "Wilks' lambda"],
        ([x.step, x.variable, x.tolerance, *_effect(x)] for x in listed),
    )


def variables_out(selection: Selection) -> Table:
    listed, cut = _listed(selection, inside=False)
    return Table.of(
        "Variables not in the analysis",
        "After each step, strongest first. The tolerances and Wilks' lambda are as they would be "
        "if the variable entered, and the minimum is over all that would then be in." + cut,
        ["Step", "Variable", "Tolerance", "Minimum tolerance", "F to enter", "p", "Wilks' lambda"],
        ([x.step, x.variable, x.tolerance, x.least_tolerance, *_effect(x)] for x in listed),
    )


def _listed(selection: Selection, inside: bool) -> tuple[Iterator[Standing], str]:
    """The rows, and a sentence for the guide if some are left out."""
    changes = (-1 if step.action == "remove" else 1 for step in selection.steps)
    everyone = len(selection.candidates.variables)
    sizes = [k if inside else everyone - k for k in accumulate(changes, initial=0)]
    if sum(sizes) <= MOST_ROWS or max(sizes[:-1]) <= NEAREST:
        return standings(selection, inside, everyone), ""
    nearest = f"the {NEAREST} nearest to {'leaving' if inside else 'entering'}"
    return standings(selection, inside, NEAREST), f" Each step but the last lists {nearest}."


def _effect(standing: Standing) -> list[float]:
    return [standing.test.statistic, PValue(standing.test.pvalue), standing.wilks]
