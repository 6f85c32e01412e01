"""The power that calibrates the probabilities of a pairwise rule.

Each group's logistic is calibrated against its nearest rival alone. Shared out among many groups
they say too little, so all are raised to one power, which changes no group's rank.
"""

import numpy as np

from discrim.arrays import Vector, blocks
from discrim.features import Cases, Design
from discrim.model import Prediction, Rule

STEP, COUNT = 0.5, 8  # the powers tried: 0.5, 1, … 4


def power(design: Design, rule: Rule) -> float:
    """By maximum likelihood at the priors. The targets are smoothed, as Platt's are."""
    n, matrix = design.moments.n, design.matrix
    factors, doubts = design.priors / n, 1 / (n + 2)

    def slopes(cases: Cases) -> Vector:
        """Of the log-likelihood, at each power."""
        prediction, own = Prediction(rule, matrix(cases)), (cases.y, np.arange(len(cases.y)))
        logs = np.maximum(np.array(prediction.log_posteriors) - prediction.top, -50)
        right, logs[own] = logs[own], -np.inf
        rival, logs[own] = logs.max(axis=0), right
        w, root = cases.w * factors[cases.y], np.exp(STEP * logs)
        target, odds, means = right + doubts[cases.y] * (rival - right), np.ones_like(root), []
        for _ in range(COUNT):
            odds *= root
            means.append(np.einsum("ji,ji->i", odds, logs) / odds.sum(axis=0))
        return np.asarray((target - np.array(means)) @ w)

    def in_blocks(cases: Cases) -> Vector:  # the pairs can far outnumber the variables
        runs = blocks(len(cases.y), 4 * len(rule.constants))
        return np.asarray(sum(slopes(cases[rows]) for rows in runs))

    falling = design.sample.cases.total(in_blocks)
    return float(np.interp(0, -falling, STEP * np.arange(1, COUNT + 1))) if falling.any() else 1.0
