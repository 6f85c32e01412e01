"""Optima that are no rule at all, which are refused and never saved."""

import numpy as np

from discrim.errors import NoDiscriminantError, listed
from discrim.goal.planes import GoalFit, Plane


def refuse_null(fit: GoalFit) -> None:
    if not all(plane.optimum.null for plane in fit.planes):
        return
    cause = "the groups have the same means, so no weights separate them. Try other predictors"
    found = fit.planes[0].optimum
    if held := [name for name, price in found.prices().items() if abs(price) > 1e-12]:
        cause = f"the conditions {listed(held)} force every weight to 0. Drop or reverse one"
    elif fit.spec.tiered and fit.spec.penalty:
        cause = f"a penalty of {fit.spec.penalty:g} forces every weight to 0. Lower it"
    elif np.ptp(found.program.space.means, axis=0).max() > 1e-9:
        cause = (
            "all weights are 0 at this model's optimum. Try another form, order or normalization"
        )
    raise NoDiscriminantError(f"No discriminant found: {cause}.")


def refuse_collapse(plane: Plane) -> None:
    found = plane.optimum
    design = found.program.space.design
    shares = plane.on_boundary() / design.moments.n[list(found.program.order)]
    if not found.null and (shares > 0.5).all():
        heavy = np.argsort(-np.abs(found.standardized))[
            : min(3, np.count_nonzero(found.standardized))
        ]
        raise NoDiscriminantError(
            f"No discriminant found for {listed(plane.labels)}: the rule collapsed onto "
            f"{listed(design.names[k] for k in heavy)} and leaves at least {shares.min():.0%} of "
            "each group on the boundary. Leave that column out, merge its rare levels, or use "
            "form 'tiered'."
        )
