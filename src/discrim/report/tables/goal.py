"""The tables of a goal model: its optimum, its intervals and its post-optimality."""

from collections.abc import Iterable, Sequence

import numpy as np

from discrim.arrays import Matrix
from discrim.goal import sensitivity
from discrim.goal.ordering import Search
from discrim.goal.planes import GoalFit, Plane
from discrim.report.table import Count, Percent, Table


def plane_name(plane: Plane) -> str:
    return "Score" if plane.intervals else " vs ".join(plane.labels[::-1])


def optimum(fit: GoalFit) -> Table:
    return Table.of(
        "The linear programmes",
        "Each is solved exactly. The paper counts a case on the boundary as right; a rule has to "
        "put it on one side, and puts it in the first group.",
        ["Score", "Objective", "Weights that are not 0", "Cases on the boundary"],
        (
            [
                plane_name(p),
                p.optimum.objective,
                np.count_nonzero(p.optimum.weights),
                Count(p.on_boundary().sum()),
            ]
            for p in fit.planes
        ),
    )


def intervals(plane: Plane) -> Table:
    found, shift = plane.intervals, plane.origin_score
    assert found
    g, width = len(found.low), found.high - found.low
    columns = {
        "From": found.low + shift,
        "To": found.high + shift,
        "Cut-off above": [*(found.cuts + shift), None],
    }
    guide = "From the lowest score up: the range of each group's scores."
    if found.alphas.size:
        overlap = len(found.alphas) < g
        alpha = np.append(found.alphas, np.nan) if overlap else found.alphas.max(axis=1)
        columns |= (
            {"α": alpha}
            if overlap
            else {"α below": found.alphas[:, 0], "α above": found.alphas[:, 1]}
        )
        columns["α as a share of the width"] = list(
            map(Percent, alpha / np.where(width > 0, width, np.nan))
        )
        guide = "From the lowest score up. α is how far " + (
            "an interval overlaps the next." if overlap else "a group's cases stray outside it."
        )
    else:
        guide += " The rule moves the programme's cut-offs to allow for priors and costs."
    return Table.of(
        "Intervals", guide, ["Group", *columns], zip(plane.labels, *columns.values(), strict=True)
    )


def orders(search: Search) -> Table:
    return Table.of(
        "The best orders",
        f"Proved best by solving {search.solved:,} programmes. If a runner-up is close, the order "
        "is uncertain.",
        ["Order, low to high", "Objective"],
        ([" < ".join(found.program.labels), found.objective] for found in search.ranked),
    )


def shadow_prices(fit: GoalFit) -> Table:
    return Table.of(
        "Shadow prices",
        "How much the objective changes for a unit rise in a condition's bound, read on the side "
        "that loosens it. A condition with price 0 costs nothing.",
        ["Condition", "Shadow price", "Binding"],
        (
            [name, price, "yes" if price else "no"]
            for name, price in sensitivity.shadow_prices(fit).items()
        ),
    )


def worth(fit: GoalFit) -> Table:
    rises = sorted(sensitivity.rise_without(fit).items(), key=lambda item: -item[1])
    return Table.of(
        "What each variable is worth",
        "The objective's rise when the programme is solved again without the variable.",
        ["Variable", "Rise", "As a share of the objective"],
        (
            [
                name,
                rise,
                Percent(rise / (abs(fit.objective) or np.nan)) if np.isfinite(rise) else None,
            ]
            for name, rise in rises
        ),
    )


def boundary_cases(fit: GoalFit) -> Table:
    def row(plane: Plane) -> list[object]:
        rows = sensitivity.boundary_rows(plane)
        return [
            plane_name(plane),
            len(rows),
            ", ".join(map(str, rows[:200])) + (", …" if len(rows) > 200 else ""),
        ]

    guide = (
        "These rows sit exactly on a goal and so hold the rule in place. Check them for errors "
        "first."
    )
    return Table.of(
        "The cases that fix the rule", guide, ["Score", "Count", "Rows"], map(row, fit.planes)
    )


def sweep(names: Sequence[str], fits: Iterable[tuple[float, GoalFit | None]]) -> Table:
    rows: list[list[object]] = []
    for factor, fit in fits:
        rows += (
            [[factor, plane_name(p), p.optimum.objective, *p.optimum.weights] for p in fit.planes]
            if fit
            else [[factor, "no rule", *[None] * (len(names) + 1)]]
        )
    return Table.of(
        "The weights as h/k changes",
        "The programme solved again with h multiplied. Under the means normalization with groups "
        "of equal size, form A's weights do not move.",
        ["h times", "Score", "Objective", *names],
        rows,
    )


def bootstrap(names: Sequence[str], fit: GoalFit, draws: Matrix, asked: int) -> Table:
    ends = (
        np.percentile(draws, [2.5, 97.5], axis=0)
        if len(draws)
        else np.full((2, *fit.weights.shape), np.nan)
    )
    return Table.of(
        "Bootstrap intervals",
        f"The middle 95% of each weight over the {len(draws)} of {asked} resamples that gave a "
        "rule. "
        "The choice of variables is taken as given.",
        ["Score", "Variable", "Weight", "From", "To"],
        (
            [plane_name(p), name, fit.weights[i, j], *ends[:, i, j]]
            for i, p in enumerate(fit.planes)
            for j, name in enumerate(names)
        ),
    )
