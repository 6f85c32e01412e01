"""The main job: derive a rule, validate it, and explain it."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import structs

from discrim.analysis import fit_charts, fit_tables, planning, remarks, showing
from discrim.analysis.derive import Fit, Plan
from discrim.analysis.options import KINDS, Options, Scoring, sort_out
from discrim.analysis.result import Charts, Result, Tables
from discrim.analysis.showing import Showing
from discrim.analysis.study import Study
from discrim.analysis.weights import importance
from discrim.data.files import Reading, replacing
from discrim.data.sample import Cases
from discrim.data.stakes import position
from discrim.errors import OptionError, counted, listed
from discrim.model import Model
from discrim.model.links import Chain, Direct
from discrim.model.scorecard import Scorecard
from discrim.progress import tracked
from discrim.report.document import Figure, Section
from discrim.validation import drift, schemes
from discrim.validation.outcome import TRAINING, Validation

METHODS = {
    "lda": "Linear discriminant analysis",
    "qda": "Quadratic discriminant analysis",
    "goal": "Goal-programming hyperplanes",
    "interval": "Goal-programming intervals",
}
MOST_SIZES = 20


def analyze(data: Any, group: str, **options: Any) -> "Analysis":
    """What `discrim fit` does. `data` is a frame or a file's path.

    The options are those of the command line, with underscores for hyphens. Where it takes text,
    Python values serve too: `costs={("bad", "good"): 5}`, `order=["low", "high"]`.
    """
    reading, *groups = sort_out(options, Reading, *KINDS)
    return Analysis(Study.open(data, group, Options(*groups), reading))


class Analysis(Result):
    """`model` is the rule, derived from all the cases. `validated` is how the same method did on
    cases that it had not seen, and `training` is the rule's biased fit to its own.
    """

    summary = (
        "confusion",
        "steps",
        "sizes",
        "trade_off",
        "intervals",
        "orders",
        "weights",
        "conditions",
        "shadow_prices",
        "worth",
        "bootstrap",
    )

    def __init__(self, study: Study) -> None:
        self.study, self.options = study, study.options
        plan = planning.plan(study.sample, study.group, study.options)
        interest = self.options.deriving.interest
        self.interest = None if interest is None else position(interest, study.sample.groups)
        self.fit = study.fit(plan)
        self._card = _scorecard(self.fit, self.options.scoring)
        if self._card and interest is None:
            self.interest = 1 - self._card.good
        self.validated = (
            None if self.options.validating.validation == "none" else study.test(plan, self.fit)
        )
        self.notes = [*study.notes, *remarks.dropped(self.fit)]
        self.title = f"Predicting {study.group}"
        form = f", form {plan.goal.form}" if plan.goal else ""
        self.subtitle = (
            f"{METHODS[plan.method]}{form} · {counted(self.fit.design.whole.total, 'case')} · "
            f"{len(self.groups)} groups · {counted(len(self.variables), 'variable')}"
        )

    @property
    def groups(self) -> tuple[str, ...]:
        return self.fit.model.groups

    @property
    def variables(self) -> list[str]:
        """Those that the rule uses, in order of entry."""
        return self.fit.variables

    @cached_property
    def training(self) -> Validation:
        return schemes.one_rule(TRAINING, self.study.sample, self.fit.model)

    @cached_property
    def glimpse(self) -> Cases:
        return drift.glimpse(self.study.sample)

    @cached_property
    def model(self) -> Model:
        *spreads, score_spread = drift.spreads(self.fit.model, self.study.sample, self.glimpse)
        return structs.replace(
            self.fit.model,
            group=self.study.group,
            validated=self.validated.record() if self.validated else None,
            interest=self.interest,
            doubt=self.options.scoring.doubt,
            scorecard=self._card,
            spreads=tuple(spreads),
            score_spread=score_spread,
        )

    def variant(self, **changes: Any) -> Validation:
        """The same validation, on the same folds, of a plan that differs in these fields."""
        return self.study.test(replace(self.fit.plan, **changes), self.fit)

    @cached_property
    def by_size(self) -> dict[int, Validation]:
        """The validated showing for each limit on the number of variables."""
        plan: Plan = self.fit.plan
        assert plan.stepwise
        sizes = range(
            max(1, len(plan.stepwise.keep)),
            min(
                plan.stepwise.max_variables or len(self.variables),
                len(self.study.sample.schema.variables),
            )
            + 1,
        )
        sizes_ = sorted({*sizes[:: -(-len(sizes) // MOST_SIZES)], sizes[-1]})
        limit = plan.stepwise
        return {
            k: self.variant(stepwise=replace(limit, max_variables=k))
            for k in tracked(sizes_, "Trying each size", len(sizes_))
        }

    @cached_property
    def _showing(self) -> Showing | None:
        return Showing(self.validated, self.fit.model, self.interest) if self.validated else None

    @property
    def answer(self) -> list[str]:
        if self._showing:
            found = self._showing.answer
        else:
            found = [
                f"The rule was not validated. Its accuracy on {TRAINING} is "
                f"{self.training.accuracy:.1%}; expect less on new ones."
            ]
        leading = [
            name
            for name, share in importance(self.fit)[0].items()
            if share > 0.5 / len(self.variables)
        ][:3]
        if (
            leading
            and len(self.variables) > 1
            and (self.validated is None or self.validated.better_than_chance)
        ):
            found.append(
                f"It leans most on {listed(leading)}, of "
                f"{counted(len(self.variables), 'variable')}."
            )
        return found

    @cached_property
    def warnings(self) -> list[str]:
        tested = remarks.on_the_outcome(self.validated or self.training)
        return [
            *self.study.account.warnings,
            *remarks.on_the_rule(self.fit),
            *remarks.on_the_cases(self.fit),
            *tested,
        ]

    def _tables(self) -> Tables:
        return (self._showing.tables() if self._showing else {}) | fit_tables.all_tables(self)

    def _charts(self) -> Charts:
        return (self._showing.charts() if self._showing else {}) | fit_charts.all_charts(self)

    def _figures(self) -> list[Figure]:
        return self._showing.figures() if self._showing else []

    def _facts(self) -> dict[str, Any]:
        return {
            "method": self.fit.plan.method,
            "groups": self.groups,
            "variables": self.variables,
            "rows": self.study.account.rows,
            "rows_used": self.study.sample.rows,
            "left_out": self.study.account.left_out | self.fit.design.reasons,
            "objective": self.fit.goal.objective if self.fit.goal else None,
            "validated": self._showing.facts() if self._showing else None,
        }

    def _sections(self) -> list[Section]:
        curves = [name for name in self.charts if name.startswith("curve:")]
        tested = (
            ["confusion", "trade_off", "conditions", "sizes"],
            ["hit_rates", "tests", "cells", "gains"],
        )
        shown = [
            "groups",
            "steps",
            "weights",
            "intervals",
            "orders",
            "shadow_prices",
            "worth",
            "bootstrap",
        ]
        if self._card:
            shown.remove("weights")
        elsewhere = {*shown, *tested[0], *tested[1], "training", "cases", "points"}
        return [
            self._section(
                "1. Deriving the rule",
                "Which variables tell the groups apart, and how they are weighed.",
                shown,
                ["importance", "scores", "canonical", "boundaries", *curves],
                [name for name in self.tables if name not in elsewhere],
            ),
            self._section(
                "2. Its fit to the training cases",
                f"The rule gets {self.training.accuracy:.1%} of its own cases right. That "
                "figure is "
                "biased, because the rule was made to fit them. Do not quote it as the accuracy "
                "to expect.",
                [],
                folded=["training", "cases"],
            ),
            self._section(
                "3. Validation",
                "Each case was assigned by a rule made without it, with every step from the "
                "coding to "
                "the cut-off done afresh. This is what to expect on new cases like these."
                if self.validated
                else "None was asked for, so the accuracy on new cases is unknown.",
                tested[0],
                [*showing.CHARTS, "sizes"],
                tested[1],
                self._showing.slider() if self._showing else None,
            ),
            self._section(
                "4. Assigning new cases",
                "The saved rule was derived from all the cases. A new case needs "
                f"{listed(self.model.schema.names, 12)}. "
                + (
                    "A blank is filled in, or counts as an answer of its own."
                    if self.model.fill
                    else "A case with a blank gets no group."
                )
                + " So does a case with a level that the rule has not seen."
                * (not self.model.fill and not self.model.schema.plain),
                ["points"],
            ),
        ]

    def save(self, folder: str | Path) -> None:
        """Write `model.json` and `report.html`: both, or if anything fails neither."""
        model, html = self.model.to_json(), self.to_html()
        with (
            replacing(Path(folder) / "model.json") as first,
            replacing(Path(folder) / "report.html") as second,
        ):
            first.write_bytes(model)
            second.write_text(html, encoding="utf-8")


def _scorecard(fit: Fit, how: Scoring) -> Scorecard | None:
    model, design = fit.model, fit.design
    if not 0 <= how.doubt <= 1:
        raise OptionError(f"doubt is a probability, such as 0.6, not {how.doubt}.")
    if how.scorecard is None:
        if replace(how, doubt=0) != Scoring():
            raise OptionError(
                "Points, reasons and a referral band need a scorecard. Name its good group with "
                "--scorecard."
            )
        return None
    if len(model.groups) != 2 or not isinstance(model.rule.link, Direct | Chain):
        raise OptionError(
            "A scorecard needs two groups and one linear score, so neither qda nor parts."
        )
    if not (
        0 < how.base_odds < 1e12
        and 0 < how.double_odds < 1e12
        and abs(how.base_points) < 1e12
        and 0 <= how.refer < 1e12
        and 0 <= how.reasons <= 10
    ):
        raise OptionError(
            "The base odds and the points to double them must be above 0, refer at least 0, and "
            "reasons 0 to 10."
        )
    # A model keeps whole variables, less any level that has no cases.
    kept = [
        mean
        for feature, mean in zip(design.schema.features, design.whole.mean, strict=True)
        if design.schema.names[feature.variable] in design.variables
        and (feature.level is None or mean > 0)
    ]
    good = position(how.scorecard, model.groups)
    return Scorecard(
        good,
        kept - model.rule.origin,
        how.base_points,
        how.base_odds,
        how.double_odds,
        how.refer,
        how.reasons,
    )
