"""One score cut into intervals: the paper's Alternatives 1 (`overlap`) and 2 (`inclusion`)."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from discrim.arrays import Index, Matrix, Vector
from discrim.data.sample import Cases
from discrim.data.stakes import position
from discrim.errors import OptionError, listed
from discrim.goal.program import Optimum, Program
from discrim.goal.space import Space
from discrim.goal.spec import IntervalSpec
from discrim.goal.tiered import Steps, guessed, tiered
from discrim.solver import Start, TallLP, Terms


def prices(space: Space, spec: IntervalSpec) -> Vector:
    """c_j: for each group under `inclusion`, and otherwise for each cut-off from the lowest up."""
    sample = space.design.sample
    groups, by_group = sample.groups, spec.form == "inclusion"
    c = np.ones(len(groups) - (not by_group))
    if isinstance(spec.c, Mapping) and by_group:
        for name, value in spec.c.items():
            c[position(name, groups)] = value
    elif spec.c is not None:
        if isinstance(spec.c, Mapping) or len(spec.c) != len(c):
            what = "group" if by_group else "pair of neighbouring groups, from the lowest up"
            raise OptionError(f"c needs a list of {len(c)} costs: one for each {what}.")
        order = sample.order if by_group and sample.order else groups
        c[[groups.index(label) for label in order][: len(c)]] = spec.c
    if not ((c > 0) & (c < np.inf)).all():
        raise OptionError(f"Every cost in c must be above 0, not {listed(c.tolist())}.")
    return c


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
    """After the weights, z holds each group's b^L, each group's b^U, and the α."""
    g, overlap = len(space.means), spec.form == "overlap"
    epsilon = float(spec.scale == "margin") if spec.epsilon is None else spec.epsilon
    cost = c.copy() if overlap else np.tile(c, 1 + spec.each_end)
    low, high, alpha = np.split(np.eye(2 * g + len(cost)), [g, 2 * g])
    stray_low, stray_high = (0 * low, 0 * low) if overlap else (alpha[:g], alpha[-g:])

    # b^U_j + ε ≤ b^L_(j+1), which only under `overlap` may give way by α_j.
    rows, bounds, k = [*alpha, *(high - low)], [0.0] * (len(alpha) + g), 0
    firm = [step for step in steps if len(step) == 1]
    for (a,), (b,) in pairwise(firm):
        between = [j for step in steps[steps.index((a,)) + 1 : steps.index((b,))] for j in step]
        give = alpha[k] * overlap
        # Whatever the order of the groups between, their gaps add up to this one.
        rows += [low[b] - high[a] - (high - low)[between].sum(axis=0) + give]
        bounds += [epsilon * (len(between) + 1)]
        for x, y in [*product([a], between), *product(between, [b])]:
            rows, bounds = [*rows, low[y] - high[x] + give], [*bounds, epsilon]
        if overlap:
            cost[k] = c[k : k + len(between) + 1].min()
        k += len(between) + 1

    def kinds(cases: Cases) -> tuple[Index, Vector]:
        return np.array([cases.y, cases.y + g]), np.tile(np.where(cases.w > 0, np.inf, 0), 2)

    inside = space.rows(
        np.repeat([1.0, -1.0], g), np.vstack([stray_low - low, stray_high + high]), [0], kinds
    )
    side = Terms.at_least(np.hstack([np.zeros((len(rows), space.size)), rows]), bounds)
    lp = TallLP(np.concatenate([np.zeros(space.size + 2 * g), cost]), inside, side)
    order = tuple(j for step in steps for j in step)
    cuts = np.array([(high[a] + low[b]) / 2 for a, b in pairwise(order)])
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
