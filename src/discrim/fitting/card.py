"""A two-group rule made into a scorecard."""

import numpy as np
from msgspec import structs

from discrim.arrays import Vector
from discrim.errors import require
from discrim.features import Sample
from discrim.features.random import subsample
from discrim.fitting.decision import Decision
from discrim.methods import Estimate
from discrim.model import Chain, Direct, Model
from discrim.model.scorecard import Scorecard

FEWEST = 20  # cases in a mean, so that it is nobody's own


def as_card(model: Model, estimate: Estimate, how: Decision) -> Model:
    """The model must have its final cut-off."""
    linear = isinstance(model.rule.link, Direct | Chain)
    require(linear, "A scorecard needs one linear score, so neither qda nor parts.")
    good, counts = model.groups.index(how.scorecard), estimate.counts
    card = Scorecard(
        good=good,
        average=_marginal(model, good, estimate.design.sample) if counts is None else None,
        counts=counts,
        base=how.base_points,
        odds=how.base_odds,
        double=how.double_odds,
        refer=how.refer,
        reasons=how.reasons,
    )
    return structs.replace(model, scorecard=card)


def _marginal(model: Model, good: int, sample: Sample) -> Vector:
    """The mean features of the tenth of the accepted cases that only just pass."""
    some = subsample(sample)
    prediction, scored = model.score(some.X, sample.schema)
    odds, accepted = prediction.log_odds(good), scored & (prediction.choice == good)
    ranked = np.sort(odds[accepted if accepted.any() else scored])
    if accepted.any():
        chosen = accepted & (odds <= ranked[: max(len(ranked) // 10, FEWEST)][-1] + 1e-9)
    else:
        chosen = scored & (odds >= ranked[-FEWEST:][0] - 1e-9)
    return np.asarray(np.average(prediction.F[chosen], axis=0, weights=some.w[chosen]))
