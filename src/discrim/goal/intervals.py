"""One score cut into intervals: the paper's Alternatives 1 (`overlap`) and 2 (`inclusion`)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.data.sample import Cases
from discrim.goal.program import Optimum, Program
from discrim.goal.space import Space
from discrim.goal.spec import IntervalSpec
from discrim.goal.tiered import Steps, guessed, tiered
from discrim.solver import Start, TallLP, Terms


def prices(space: Space, spec: IntervalSpec) -> Vector:
    """c_j: for each group under `inclusion`, and otherwise for each cut-off from the lowest up."""
    groups = space.design.sample.groups
    if spec.form == "inclusion":
        by_label = spec.c if isinstance(spec.c, Mapping) else {}
        return np.array([by_label.get(label, 1) for label in groups], dtype=float)
    if spec.c is None:
        return np.ones(len(groups) - 1)
    # A fold may lack a group, and so the cut-off above it.
    present = [k for k, label in enumerate(spec.order or groups) if label in groups]
    return np.array(spec.c, dtype=float)[present[:-1]]


def interval_program(space: Space, steps: Steps, spec: IntervalSpec) -> Program:
    """For one order, or a lower bound on all the orders that a step of several groups allows."""
    c = prices(space, spec)
    if spec.tiered:
        return tiered(space, steps, c, spec.penalty)
    program = _paper_form(space, steps, spec, c)
    if spec.scale != "means":
        return program
    gap = program.row(space.means[steps[-1][0]] - space.means[steps[0][0]])
    return program.normalized("the last group's mean score exceeds the first's by 1", gap)


def _paper_form(space: Space, steps: Steps, spec: IntervalSpec, c: Vector) -> Program:
    """After the weights, z holds each group's L, each group's U, and the α.

    Below, L, U and α are the unit vectors that pick those out, so sums of them are rows of the LP.
    """
    g, order = len(space.means), tuple(j for step in steps for j in step)
    epsilon = float(spec.scale == "margin") if spec.epsilon is None else spec.epsilon
    cost = np.tile(c, 2 if spec.each_end else 1)
    L, U, alpha = np.split(np.eye(2 * g + len(cost)), [g, 2 * g])
    none = np.zeros_like(L)
    if spec.form == "overlap":  # the gaps may give way, and the cases may not
        give, below, above = alpha, none, none
    else:
        give, below, above = none, alpha[:g], alpha[-g:]

    side = Terms.at_least(np.vstack([alpha, U - L]), 0)
    placed = [step[0] for step in steps if len(step) == 1]
    for a, b in pairwise(placed):
        k = order.index(a)
        between = list(order[k + 1 : order.index(b)])
        # U_a + ε ≤ L_b + α. If groups lie between in an open order, their gaps add up to this.
        room = L[b] - U[a] - (U - L)[between].sum(axis=0)
        side += Terms.at_least(room + give[k], epsilon * (len(between) + 1))
        if between:
            side += Terms.at_least(
                np.vstack([L[between] - U[a], L[b] - U[between]]) + give[k], epsilon
            )
        if spec.form == "overlap":
            cost[k] = c[k : k + len(between) + 1].min()

    def kinds(cases: Cases) -> tuple[Index, Vector]:
        return np.array([cases.y, cases.y + g]), np.tile(np.where(cases.w > 0, np.inf, 0), 2)

    # L − α ≤ score ≤ U + α, for each case in its group.
    inside = space.rows(np.repeat([1.0, -1.0], g), np.vstack([below - L, U + above]), [0], kinds)
    side = replace(side, A=np.pad(side.A, [(0, 0), (space.size, 0)]))
    lp = TallLP(np.concatenate([np.zeros(space.size + 2 * g), cost]), inside, side)
    cuts = np.array([(U[a] + L[b]) / 2 for a, b in pairwise(order)])
    weights = guessed(space, steps)[: space.size]
    means = space.means @ weights
    return Program(space, order, lp, cuts, Start(np.concatenate([weights, means, means, 0 * cost])))


@dataclass(frozen=True)
class Intervals:
    """From low to high: each group's bounds, the cuts between them, and the α.

    Under `overlap`, `alphas` is (g − 1, 1); under `inclusion` it is (g, 2), for the two ends.
    """

    low: Vector
    high: Vector
    cuts: Vector
    alphas: Matrix

    @classmethod
    def of(cls, found: Optimum, spec: IntervalSpec, least: Vector, most: Vector) -> "Intervals":
        """`least` and `most` are the groups' extreme scores, from low to high."""
        order, g = list(found.program.order), len(least)
        if spec.tiered:
            return cls(least, most, found.others + found.shift, np.empty((0, 0)))
        low, high, alpha = np.split(found.others, [g, 2 * g])
        if spec.form == "overlap":
            low, high, alphas = least, most, alpha[:, None]
        else:
            alphas = np.column_stack([alpha[:g], alpha[-g:]])[order]
            low, high = low[order] + found.shift, high[order] + found.shift
            # A bound that nothing presses on is drawn in as far as the optimum allows.
            low = np.clip(least + alphas[:, 0], low, high)
            high = np.clip(most - alphas[:, 1], low, high)
        return cls(
            low, high, np.maximum.accumulate((high[:-1] + low[1:]) / 2), np.maximum(alphas, 0)
        )
