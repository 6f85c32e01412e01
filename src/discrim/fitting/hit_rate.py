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


def reaching(model: Model, design: Design, group: str, rate: float, derive: Derive) -> Model:
    j = model.groups.index(group)
    shortfall = held_out(lambda prediction, _: prediction.shortfall(j), model, design, j, derive)

    def shortfalls(cases: Cases) -> tuple[Matrix, Vector]:
        own = cases[(cases.y == j) & (cases.w > 0)]
        return shortfall(own)[:, None], own.w

    # On average a new case falls below the k-th of n with probability k/(n + 1).
    share = min(1, rate + (rate - 0.5) / design.effective.n[j])
    needed = quantiles(design.sample.cases, shortfalls, np.array([share])).item()
    offsets = np.eye(len(model.groups))[j] * (needed + CLEAR)
    return structs.replace(model, rule=structs.replace(model.rule, offsets=offsets))
