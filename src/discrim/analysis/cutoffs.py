"""Moving a rule's cut-offs: to reach a hit rate, or to place policy cases."""

import numpy as np
from msgspec import structs

from discrim.arrays import Matrix, Vector
from discrim.data.quantiles import quantiles
from discrim.data.sample import Cases, Sample
from discrim.errors import OptionError, listed
from discrim.goal.spec import Policy
from discrim.model import Model

CLEAR = 1e-6  # of a cut-off, in log-odds, for a case that has to fall on one side


def reaching(model: Model, sample: Sample, group: str, rate: float) -> Model:
    """The rule that just finds this share of the group."""
    j, schema = model.groups.index(group), sample.schema

    def shortfalls(cases: Cases) -> tuple[Matrix, Vector]:
        own = cases[(cases.y == j) & (cases.w > 0)]
        return _shortfall(np.array(model.judge(own.X, schema)[0].merits), j)[:, None], own.w

    needed = quantiles(sample.cases, shortfalls, np.array([rate])).item()
    return _leaning(model, np.eye(len(model.groups))[j] * (needed + CLEAR))


def placing(model: Model, sample: Sample, policy: Policy) -> Model:
    """The rule with the least move of its cut-offs that puts every policy case in its group."""
    judged, scored = model.judge(policy.X, sample.schema)
    merits, g = np.array(judged.merits), len(model.groups)
    wanted = np.array([scored & (np.array(policy.groups) == label) for label in model.groups])
    lean = np.zeros(g)
    for _ in range(g + 1):  # Bellman–Ford: it settles in g rounds if it ever does
        before = lean.copy()
        for j, own in enumerate(wanted):
            short = _shortfall(merits + lean[:, None], j)[own].max(initial=-np.inf)
            if short > -CLEAR / 2:
                lean[j] += short + CLEAR
        if (lean == before).all():
            return _leaning(model, lean) if lean.any() else model
    stuck = np.flatnonzero(wanted[lean > before].any(axis=0)) + 1
    raise OptionError(
        f"No cut-offs put policy cases {listed(stuck)} all in their groups. Drop one."
    )


def _leaning(model: Model, lean: Vector) -> Model:
    return structs.replace(model, rule=structs.replace(model.rule, lean=lean))


def _shortfall(merits: Matrix, j: int) -> Vector:
    """How far group j's merit is below the best of the others'."""
    return np.asarray(np.delete(merits, j, axis=0).max(axis=0) - merits[j])
