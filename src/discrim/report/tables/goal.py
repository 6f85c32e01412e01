"""The tables of a goal model: its optimum, its intervals and its post-optimality."""

from typing import Any

import numpy as np

from discrim.methods.card.method import CardEstimate
from discrim.methods.goal.hyperplanes import HyperplanesEstimate
from discrim.methods.goal.interval import IntervalEstimate
from discrim.methods.goal.method import GoalEstimate
from discrim.methods.goal.planes import Plane
from discrim.report.cells import Count, Percent
from discrim.report.table import Table


def optimum(fit: GoalEstimate) -> Table:
    def row(plane: Plane) -> list[object]:
        used = np.count_nonzero(plane.optimum.weights)
        return [plane.name, plane.optimum.objective, used, Count(plane.on_boundary().sum())]

    return Table.of(
        "The linear programmes",
        "Each is solved exactly. The paper counts a case on the boundary as right; a rule has to "
        "put it on one side, and puts it in the first group.",
        ["Score", "Objective", "Weights that are not 0", "Cases on the boundary"],
        map(row, fit.planes),
    )


def programmes(fit: CardEstimate) -> Table:
    first, final = fit.solved.first, fit.solved.final
    offered = sum(scale.candidates.shape[1] for scale in first.program.grid.scales)
    stages = {
        "Every candidate": (offered, first),
        "The readable bins": (len(final.program.steps), final),
    }
    return Table.of(
        "The linear programmes",
        "The first chooses among all the steps and levels, exactly. Its bins are then merged until "
        "they meet the limits. The second gives their points, with its goals rounded.",
        ["Programme", "Steps and levels offered", "Used", "Objective"],
        (
            [name, size, int(np.count_nonzero(x.z[:-1])), x.solution.objective]
            for name, (size, x) in stages.items()
        ),
    )


def intervals(fit: IntervalEstimate) -> Table:
    (plane,) = fit.planes
    bounds, shift = plane.intervals, plane.origin_score
    assert bounds
    g, width = len(bounds.low), bounds.high - bounds.low
    columns: dict[str, Any] = {
        "From": bounds.low + shift,
        "To": bounds.high + shift,
        "Cut-off above": [*(bounds.cuts + shift), None],
    }
    guide = "From the lowest score up: the range of each group's scores."
    if bounds.alphas.size:
        overlap = len(bounds.alphas) < g
        alpha = np.append(bounds.alphas, np.nan) if overlap else bounds.alphas.max(axis=1)
        columns |= (
            {"α": alpha}
            if overlap
            else {"α below": bounds.alphas[:, 0], "α above": bounds.alphas[:, 1]}
        )
        columns["α as a share of the width"] = list(
            map(Percent, alpha / np.where(width > 0, width, np.nan))
        )
        guide = "From the lowest score up. α is how far " + (
            "an interval overlaps the next." if overlap else "a group's cases stray outside it."
        )
    else:
        guide += " The rule moves the programme's cut-offs to allow for priors and costs."
    return Table.by_column("Intervals", guide, {"Group": plane.labels} | columns)


def orders(fit: IntervalEstimate) -> Table:
    search = fit.search
    assert search
    return Table.of(
        "The best orders",
        f"{'Proved best' if search.bound is None else 'Found, but not proved best,'} by solving "
        f"{search.solved:,} programmes. If a runner-up is close, the order is uncertain.",
        ["Order, low to high", "Objective"],
        ([" < ".join(optimum.program.labels), optimum.objective] for optimum in search.ranked),
    )


def shadow_prices(fit: GoalEstimate) -> Table:
    return Table.of(
        "Shadow prices",
        "How much the objective changes for a unit rise in a condition's bound, read on the side "
        "that loosens it. A condition with price 0 costs nothing.",
        ["Condition", "Shadow price", "Binding"],
        ([name, price, "yes" if price else "no"] for name, price in fit.shadow_prices.items()),
    )


def worth(fit: GoalEstimate) -> Table:
    rises = sorted(fit.worth.items(), key=lambda item: -item[1])
    whole = abs(fit.objective) or np.nan
    return Table.of(
        "What each variable is worth",
        "The objective's rise when the programme is solved again without the variable.",
        ["Variable", "Rise", "As a share of the objective"],
        ([name, x, Percent(x / whole) if np.isfinite(x) else None] for name, x in rises),
    )


def boundary_cases(fit: GoalEstimate) -> Table:
    return Table.of(
        "The cases that fix the rule",
        "These rows sit exactly on a goal and so hold the rule in place. Check them for errors "
        "first.",
        ["Score", "Count", "Rows"],
        (
            [plane.name, len(rows), ", ".join(map(str, rows[:200])) + ", …" * (len(rows) > 200)]
            for plane, rows in zip(fit.planes, fit.boundary_rows, strict=True)
        ),
    )


def sweep(fit: HyperplanesEstimate) -> Table:
    names, rows = fit.design.names, list[list[object]]()
    for factor, planes in fit.sweep.items():
        rows += [[factor, p.name, p.optimum.objective, *p.optimum.weights] for p in planes]
        rows += [] if planes else [[factor, "no rule", *[None] * (len(names) + 1)]]
    return Table.of(
        "The weights as h/k changes",
        "The programme solved again with h multiplied. Under the means normalization with groups "
        "of equal size, form A's weights do not move.",
        ["h times", "Score", "Objective", *names],
        rows,
    )


def bootstrap(fit: GoalEstimate) -> Table:
    draws, weights = fit.bootstrap, fit.rule.weights
    ends = np.percentile(draws if len(draws) else [weights * np.nan], [2.5, 97.5], axis=0)
    return Table.of(
        "Bootstrap intervals",
        f"The middle 95% of each weight over the {len(draws)} of {fit.method.bootstrap} resamples "
        "that gave a rule. The choice of variables is taken as given.",
        ["Score", "Variable", "Weight", "From", "To"],
        (
            [plane.name, name, weights[j, k], *ends[:, j, k]]
            for k, plane in enumerate(fit.planes)
            for j, name in enumerate(fit.design.names)
        ),
    )
