"""The sections of an analysis's report: its validation first, and then Smith's other stages."""

from collections.abc import Collection

from discrim.features import Category, Number
from discrim.fitting import Findings
from discrim.report import lending
from discrim.report.document import Section
from discrim.report.validation import CHARTS, DETAIL, ValidationSummary
from discrim.report.wording import Wording

# Names of tables: those that each section shows, and those that the terminal shows unasked.
OF_GOALS = ("shadow_prices", "worth", "bootstrap")
RULE = ("screening", "groups", "variables", "steps", "weights", "intervals", "orders", *OF_GOALS)
TRAINING = ("training", "cases")
SHORTLIST = ("sizes", "substitutes")
VALIDATION = (*lending.TABLES, "parity", "confusion", "trade_off", "conditions", *SHORTLIST)
PROFILES = ("portraits", "profiles", "profile_tests")
SUMMARY: tuple[str, ...] = ("confusion", "steps", "sizes", "trade_off", "intervals", "orders")
SUMMARY += ("weights", "conditions", *OF_GOALS)
OF_A_CARD = ("points", *lending.TABLES, "parity", "trade_off", "conditions", *OF_GOALS)


def card(tables: Collection[str], charts: Collection[str]) -> list[Section]:
    bins = [name for name in charts if name.startswith("bins:")]
    intro = "The rule as it will be used, derived from all the cases."
    return [Section("The card", intro, ["points"], bins)] if "points" in tables else []


def profiles(findings: Findings) -> list[Section]:
    """A card's bins describe its cases, so it has profiles only if asked, and folded away."""
    title, intro = "Who is in each group", "What sets each group apart from the rest."
    if not findings.fit.model.scorecard:
        return [Section(title, intro, ["portraits", "profiles"])]
    return [Section(title, intro, folded=["profiles"])] * bool(findings.study.roles.columns.profile)


def deriving(tables: Collection[str], charts: Collection[str]) -> Section:
    # On a scorecard the points say the same as the weights, and more plainly.
    shown = [name for name in RULE if name != "weights" or "points" not in tables]
    elsewhere = {*shown, *TRAINING, *VALIDATION, *DETAIL, *PROFILES, "points"}
    curves = [name for name in charts if name.startswith("curve:")]
    intro = "Which variables tell the groups apart, and how they are weighed."
    drawn = ["importance", "scores", "canonical", "boundaries", *curves]
    folded = [name for name in tables if name not in elsewhere]
    return Section("Deriving the rule", intro, shown, drawn, folded)


def training(findings: Findings) -> Section:
    fit = f"The rule gets {findings.training.accuracy:.1%} of its own cases right."
    if findings.training_card and (own := findings.training_card.placements):
        fit = f"The card's Gini on its own cases is {2 * own.auc - 1:.3f}."
    intro = (
        f"{fit} That figure is biased, because the rule was made to fit them. Do not quote it as "
        "the one to expect."
    )
    return Section("Its fit to the training cases", intro, [], folded=TRAINING)


def validation(summary: ValidationSummary | None, swaps: bool) -> Section:
    if summary is None:
        return Section("Validation", "None was asked for, so the accuracy is unknown.", VALIDATION)
    intro = (
        "Each case was assigned by a rule made without it, with every step from the coding to "
        "the cut-off done afresh. This is what to expect on new cases like these."
    )
    shown = [name for name in VALIDATION if swaps or name != "substitutes"]
    return Section("Validation", intro, shown, [*CHARTS, "sizes"], DETAIL, summary.slider())


def assigning(findings: Findings) -> Section:
    model = findings.model
    intro = [
        "The saved rule was derived from all the cases.",
        f"A new case needs {Wording.of(findings).listed(model.schema.names, 12)}.",
        "A blank is allowed." if model.fill else "A case with a blank gets no group.",
    ]
    if model.fill and model.min_answers:
        intro[-1] = "Blanks are allowed, unless they are most of these."
    if any(isinstance(v, Number) and v.limits for v in model.schema.variables):
        intro.append("A number beyond the training range is held at a limit just outside it.")
    if any(isinstance(v, Category) and v.other is None for v in model.schema.variables):
        intro.append("A new level gets no group, unless its variable's rare levels were pooled.")
    return Section("Assigning new cases", " ".join(intro))
