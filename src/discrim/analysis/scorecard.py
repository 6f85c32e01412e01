"""A fitted rule's scorecard, from the options that ask for one."""

from dataclasses import replace

from discrim.analysis.derive import Fit
from discrim.analysis.options import Scoring
from discrim.data.stakes import position
from discrim.errors import OptionError, listed, require
from discrim.model.links import Chain, Direct
from discrim.model.rule import retained
from discrim.model.scorecard import Scorecard


def scorecard(fit: Fit, how: Scoring) -> Scorecard | None:
    model = fit.model
    if how.scorecard is None:
        if replace(how, doubt=0.0) != Scoring():
            raise OptionError(
                "Points, reasons and a referral band need a scorecard. "
                "Name its good group with --scorecard."
            )
        return None
    require(len(model.groups) == 2, f"A scorecard needs two groups, not {listed(model.groups)}.")
    if not isinstance(model.rule.link, Direct | Chain):
        raise OptionError("A scorecard needs one linear score, so neither qda nor parts.")
    return Scorecard(
        good=position(how.scorecard, model.groups),
        average=fit.design.whole.mean[retained(fit.design)] - model.rule.origin,
        base=how.base_points,
        odds=how.base_odds,
        double=how.double_odds,
        refer=how.refer,
        reasons=how.reasons,
    )
