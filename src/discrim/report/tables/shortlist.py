"""What a shorter list of variables would give, and a list with one of them swapped."""

from itertools import pairwise

from discrim.fitting import Findings
from discrim.fitting.floor import worst_group
from discrim.report.cells import Cell, Percent, PValue
from discrim.report.table import Table
from discrim.report.tables import confusion
from discrim.report.wording import Wording


def sizes(findings: Findings) -> Table:
    wording, outcomes = Wording.of(findings), findings.by_size
    steps = list(pairwise([list[str](), *findings.shortlists.values()]))
    more = {"Adds": [wording.cell(*(x for x in new if x not in old)) for old, new in steps]}
    if any(drops := [wording.cell(*(x for x in old if x not in new)) for old, new in steps]):
        more["Drops"] = drops
    matrices = [outcome.confusion for outcome in outcomes.values()]
    worst = [(matrix, worst_group(matrix)) for matrix in matrices]
    more["Worst group"] = [matrix.labels[j] for matrix, j in worst]
    more["Its hit rate"] = [Percent(matrix.hit_rates[j]) for matrix, j in worst]
    guide = (
        "With the selection redone in each fold, and 95% intervals. Stop where the gain levels "
        "off. A rule of each length, made from all the cases, has the variables added down to its "
        f"row{', less those dropped' * any(drops)}."
    )
    return confusion.side_by_side(
        "Accuracy by number of variables", guide, "At most", outcomes, more
    )


def substitutes(findings: Findings) -> Table:
    found = findings.substitutes
    before, priced = found.before, found.before.cost is not None

    def figures(name: str) -> list[Cell]:
        if (after := found.after.get(name)) is None:
            return [None] * (3 + priced)
        change = round(after.accuracy - before.accuracy, 12)
        shares = map(Percent, (after.accuracy, change))
        return [*shares, *[after.cost] * priced, PValue(before.differs(after).pvalue)]

    guide = (
        "If one variable cannot be used, the best of the unused ones to take its place. It need "
        f"not mean the same. The change is from {before.accuracy:.1%}"
        f"{' at the usual cut-offs' * bool(findings.plan.decision.aim)}, on the same folds, each "
        "of which picked its own variables and substitutes. Where p is over 0.05 the change"
        f"{' in cost' * priced} may be chance. The last column is the share of the folds that "
        "chose the variable: the others had nothing to swap."
    )
    if priced:
        guide += f" With no swap, a case costs {before.cost:.4g}."
    if len(found.after) < len(found.best):
        guide += f" Only the first {len(found.after)} swaps were validated."
    return Table.of(
        f"Substitutes: {before.stage}",
        guide,
        ["Variable", "Substitute", "Accuracy", "Change", *["Cost"] * priced, "p", "Chosen in"],
        (
            [name, best, *figures(name), Percent(found.selected[name])]
            for name, best in found.best.items()
        ),
    )
