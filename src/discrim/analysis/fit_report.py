"""The sections of an analysis's report, which follow Smith's stages."""

from typing import TYPE_CHECKING

from discrim.analysis import showing
from discrim.errors import listed
from discrim.report.document import Section

if TYPE_CHECKING:
    from discrim.analysis.fit import Analysis

RULE = (
    "groups",
    "variables",
    "steps",
    "weights",
    "intervals",
    "orders",
    "shadow_prices",
    "worth",
    "bootstrap",
)
TRAINING = ("training", "cases")
VALIDATION = ("confusion", "trade_off", "conditions", "sizes")


def sections(analysis: "Analysis") -> list[Section]:
    return [_deriving(analysis), _training(analysis), _validation(analysis), _assigning(analysis)]


def _deriving(analysis: "Analysis") -> Section:
    # On a scorecard the points say the same as the weights, and more plainly.
    shown = [name for name in RULE if name != "weights" or "points" not in analysis.tables]
    elsewhere = {*shown, *TRAINING, *VALIDATION, *showing.DETAIL, "points"}
    curves = [name for name in analysis.charts if name.startswith("curve:")]
    return analysis.section(
        "1. Deriving the rule",
        "Which variables tell the groups apart, and how they are weighed.",
        shown,
        ["importance", "scores", "canonical", "boundaries", *curves],
        folded=[name for name in analysis.tables if name not in elsewhere],
    )


def _training(analysis: "Analysis") -> Section:
    intro = (
        f"The rule gets {analysis.training.accuracy:.1%} of its own cases right. That figure is "
        "biased, because the rule was made to fit them. Do not quote it as the accuracy to expect."
    )
    return analysis.section("2. Its fit to the training cases", intro, [], folded=TRAINING)


def _validation(analysis: "Analysis") -> Section:
    if analysis.showing is None:
        return Section("3. Validation", "None was asked for, so the accuracy is unknown.")
    return analysis.section(
        "3. Validation",
        "Each case was assigned by a rule made without it, with every step from the coding to "
        "the cut-off done afresh. This is what to expect on new cases like these.",
        VALIDATION,
        [*showing.CHARTS, "sizes"],
        showing.DETAIL,
        analysis.showing.slider(),
    )


def _assigning(analysis: "Analysis") -> Section:
    model = analysis.model
    intro = [
        "The saved rule was derived from all the cases.",
        f"A new case needs {listed(model.schema.names, 12)}.",
        "A blank is allowed." if model.fill else "A case with a blank gets no group.",
    ]
    if any(feature.level is not None for feature in model.schema.features):
        intro.append("A case with a level that the rule has not seen gets no group.")
    return analysis.section("4. Assigning new cases", " ".join(intro), ["points"])
