"""What a credit committee asks of a card: its strategy, the incumbent, and who is approved."""

from collections.abc import Mapping

import numpy as np

from discrim import limits
from discrim.arrays import Matrix, Vector
from discrim.errors import counted
from discrim.report.cells import Count, Percent, points
from discrim.report.table import Table
from discrim.validation.audit import Audit
from discrim.validation.incumbent import Challenge
from discrim.validation.lending import Lending

MOST_BANDS = 15


def strategy(lending: Lending, cutoff: float, costs: Matrix, stage: str) -> Table:
    """From the best band down, so that each row's cut-off accepts the rows above it as well."""
    scores = lending.scores
    round_edges = lending.round_cutoffs(MOST_BANDS, tails=0.01)[1:-1]
    edges = [x for x in round_edges if points(x) != points(cutoff)]
    feet = np.array([*sorted([*edges, cutoff], reverse=True), -np.inf])
    bad, accepted = scores.at_least(feet).cumsum(axis=0)
    bad_in_band, in_band = np.diff([bad, accepted], prepend=0)
    tops = [np.inf, *feet[:-1]]
    table = Table.by_column(
        f"Strategy by score band: {stage}",
        "The last three figures are for a cut-off at the foot of the band. One that is picked from "
        "this table will do a little worse on new cases."
        + (" Each fold's points are measured from its own cut-off." * (lending.cutoff is not None))
        + (" Every error costs 1." if lending.outcome.cost is None else ""),
        {
            "Points": (_band(*x, lending.card.whole) for x in zip(feet, tops, strict=True)),
            "Cases": map(Count, in_band),
            "Bad rate in band": _shares(bad_in_band, in_band),
            "Approval rate": _shares(accepted, scores.totals.sum()),
            "Bad rate of accepted": _shares(bad, accepted),
            "Cost": lending.costs_at(feet, costs),
            "Cut-off": ("← the card's" if foot == cutoff else "" for foot in feet),
        },
    )
    rows = [row for row in table.rows if row[1] or row[-1]]
    return Table(table.title, table.guide, table.columns, rows)


def _band(foot: float, top: float, whole: bool) -> str:
    """
    >>> _band(520, 540, True), _band(520, 533.567, False), _band(-np.inf, 520, True)
    ('520 to 539', '520 to under 533.57', 'under 520')
    """
    if top == np.inf:
        return f"{points(foot)} or more"
    if foot == -np.inf:
        return f"under {points(top)}"
    if not whole:
        return f"{points(foot)} to under {points(top)}"
    return points(foot) if top == foot + 1 else f"{points(foot)} to {points(top - 1)}"


def against(challenge: Challenge, stage: str) -> Table:
    ginis = challenge.card, challenge.incumbent
    return Table.by_column(
        f"The card against {challenge.column}: {stage}",
        "On the cases that have both scores, with DeLong's 95% intervals. The two are tested "
        "case by case, so they can differ clearly even where their intervals overlap.",
        {
            "Score": ["The card", challenge.column],
            "Gini": [x.value for x in ginis],
            "From": [x.low for x in ginis],
            "To": [x.high for x in ginis],
            "KS": challenge.ks,
        },
    )


def swap_set(challenge: Challenge, stage: str) -> Table:
    bad, cases = challenge.swaps[[1, 1, 0, 0], [1, 0, 1, 0]].T.cumsum(axis=0)
    return Table.by_column(
        f"Swap set at an approval rate of {cases[:2].sum() / cases.sum():.1%}: {stage}",
        f"The cut-off on {challenge.column} is set to approve as many as the card does, and cases "
        "tied there count in part on each side. Applicants who were refused have no outcome, so "
        "if the file holds only loans that were made, the swap-ins may look too good.",
        {
            "Set": ["Both accept", "Swap-in", "Swap-out", "Both refuse"],
            "The card": ["accepts", "accepts", "refuses", "refuses"],
            "The incumbent": ["accepts", "refuses", "accepts", "refuses"],
            "Cases": map(Count, cases),
            "Bad": map(Count, bad),
            "Bad rate": _shares(bad, cases),
        },
    )


def audit(audit: Audit, trait: str, stage: str) -> Table:
    rows = []
    for k in audit.shown:
        ratio, *interval = audit.ratio(k) or (None, None, None)
        rows.append(
            [
                audit.levels[k],
                Count(audit.tested[k]),
                Percent(audit.approval_rates[k]),
                ratio,
                *([None, None] if k == audit.shown[0] else interval),
                Percent(audit.bad_rates[k]),
            ]
        )
    guide = "The ratio is of each level's approval rate to the highest, with its 95% interval."
    if hidden := round(audit.total - audit.tested[audit.shown].sum(), 6):
        guide += (
            f" Not shown: {counted(hidden, 'case')} with a blank, or in a level with under "
            f"{limits.AUDITED} tested cases."
        )
    columns = ["Level", "Cases", "Approval rate", "Ratio", "From", "To", "Bad rate of accepted"]
    return Table.of(f"Approval by {trait}: {stage}", guide, columns, rows)


def _shares(parts: Vector, wholes: Vector) -> list[Percent]:
    """Blank where there are no cases."""
    return list(map(Percent, parts / np.where(wholes > 1e-9, wholes, np.nan)))


def side_by_side(title: str, cards: Mapping[str, Lending]) -> Table:
    """Two cards that were tested on the same folds."""

    def figures(x: Lending) -> dict[str, float | None]:
        own: dict[str, float | None] = {
            "Gini": x.gini.value if x.gini else None,
            "Approval rate": Percent(x.approval_rate.value),
            "Bad rate": Percent(x.bad_rate.value) if x.bad_rate else None,
            "Cost": x.outcome.loss,
        }
        return own | (
            {"Least ratio": Audit.of(x.outcome, x.card.good).least_ratio}
            if x.outcome.sample.trait
            else {}
        )

    first, second = (x.outcome for x in cards.values())
    rows = {name: figures(x) for name, x in cards.items()}
    gini, cost = first.ranks_differently(second).pvalue, first.differs(second).pvalue
    guide = f"On the same folds. The difference has p = {gini:.2f} in Gini and {cost:.2f} in cost."
    columns = ["Card", *next(iter(rows.values()))]
    return Table.of(title, guide, columns, ([name, *x.values()] for name, x in rows.items()))
