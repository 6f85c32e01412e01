"""Moving a group's cut-off until a given share of its new cases will be found."""

import numpy as np
from msgspec import structs

from discrim.arrays import Matrix, Vector
from discrim.features import Cases, Design
from discrim.fitting.held_out import held_out
from discrim.model import Model
from discrim.model.rule import CLEAR
from discrim.partitions.quantiles import quantiles
from discrim.validation.schemes import Derive


def share_to_find(rate: float, n: float) -> float:
    """Of n known cases: on average a new one falls below the k-th with probability k/(n + 1)."""
    return min(1, rate + (rate - 0.5) / n)


def reaching(model: Model, design: Design, group: str, rate: float, derive: Derive) -> Model:
    j = model.groups.index(group)
    shortfall = held_out(lambda prediction, _: prediction.shortfall(j), model, design, j, derive)

    def shortfalls(cases: Cases) -> tuple[Matrix, Vector]:
        own = cases[(cases.y == j) & (cases.w > 0)]
        return shortfall(own)[:, None], own.w

    share = share_to_find(rate, design.effective.n[j])
    needed = quantiles(design.sample.cases, shortfalls, np.array([share])).item()
    offsets = np.eye(len(model.groups))[j] * (needed + CLEAR)
    return structs.replace(model, rule=structs.replace(model.rule, offsets=offsets))
