"""Priors, misclassification costs and the order of the groups, given by label."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from discrim.arrays import Matrix, Vector
from discrim.data.cells import label
from discrim.data.sample import Sample
from discrim.errors import OptionError, find, listed

Priors = str | Mapping[Any, float] | Sequence[float] | None
Costs = Mapping[tuple[Any, Any], float] | None


def with_stakes(sample: Sample, priors: Priors, costs: Costs) -> Sample:
    """`priors` is "proportional", "equal" or a share for each group. Costs not given are 1."""
    if costs is None and (priors is None or (isinstance(priors, str) and priors == "proportional")):
        return sample
    return replace(
        sample, priors=_priors(priors, sample.groups), costs=cost_matrix(costs, sample.groups)
    )


def position(name: object, groups: Sequence[str]) -> int:
    return groups.index(find(label(name), groups, "group"))


def ordering(names: Sequence[object], groups: Sequence[str]) -> tuple[str, ...]:
    order = tuple(groups[position(name, groups)] for name in names)
    if sorted(order) != sorted(groups):
        raise OptionError(f"The order must name each group once: {listed(groups, 100)}.")
    return order


def _priors(priors: Priors, groups: Sequence[str]) -> Vector | None:
    g = len(groups)
    if priors is None or isinstance(priors, str):
        if priors not in (None, "proportional", "equal"):
            raise OptionError(
                f"Priors are 'proportional', 'equal' or a share for each group, not {priors!r}."
            )
        return np.full(g, 1 / g) if priors == "equal" else None
    if isinstance(priors, Mapping):
        given = {position(name, groups): share for name, share in priors.items()}
        priors = [given.get(k, np.nan) for k in range(g)]
    shares = np.array([x if isinstance(x, Real) else np.nan for x in np.ravel(priors)], dtype=float)
    if shares.shape != (g,) or not (np.isfinite(shares) & (shares > 0)).all():
        raise OptionError(f"Give a prior above 0 for each of {listed(groups, 100)}.")
    return np.asarray(shares / shares.sum())


def cost_matrix(costs: Costs, groups: Sequence[str]) -> Matrix | None:
    if not costs:
        return None
    matrix = 1 - np.eye(len(groups))
    for pair, cost in costs.items():
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise OptionError(f"A cost's key is (actual, predicted), not {pair!r}.")
        actual, predicted = (position(name, groups) for name in pair)
        if actual == predicted or not isinstance(cost, Real) or not 0 < float(cost) < np.inf:
            raise OptionError(
                f"The cost for {pair!r} is {cost}. "
                "Give a cost above 0, for an actual and a predicted group that differ."
            )
        matrix[actual, predicted] = cost
    return matrix
