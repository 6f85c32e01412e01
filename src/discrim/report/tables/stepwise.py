"""The tables of a stepwise selection."""

from collections.abc import Sequence
from functools import partial
from itertools import count

from discrim.distributions import f_test
from discrim.methods.classical import significance
from discrim.report.cells import PValue
from discrim.report.document import Tables
from discrim.report.table import Table
from discrim.report.tables.classical import F_COLUMNS, test_cells
from discrim.selection.stepwise import Selection, Step


def all_tables(selection: Selection) -> Tables:
    return {"steps": partial(steps, selection)}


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
