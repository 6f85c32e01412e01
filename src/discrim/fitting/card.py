"""A two-group rule made into a scorecard."""

from msgspec import structs

from discrim.errors import require
from discrim.features import Design
from discrim.model import Chain, Direct, Model
from discrim.model.scorecard import Scaling, Scorecard


def as_card(model: Model, design: Design, scaling: Scaling, refer: float, reasons: int) -> Model:
    """The model must have its final cut-off."""
    linear = isinstance(model.rule.link, Direct | Chain)
    require(linear, "A scorecard needs one linear score, so neither qda nor parts.")
    card = Scorecard(
        good=model.groups.index(scaling.scorecard),
        average=design.whole.mean[design.retained] - model.rule.origin,
        base=scaling.base_points,
        odds=scaling.base_odds,
        double=scaling.double_odds,
        refer=refer,
        reasons=reasons,
    )
    return structs.replace(model, scorecard=card)
