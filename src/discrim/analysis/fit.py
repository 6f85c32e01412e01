"""The main job: derive a rule, validate it, and explain it."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

from discrim.analysis import fit_charts, fit_report, fit_tables, planning, remarks
from discrim.analysis.keywords import sort_out
from discrim.analysis.options import KINDS, Options
from discrim.analysis.result import Charts, Result, Tables
from discrim.analysis.scorecard import scorecard
from discrim.analysis.showing import Showing
from discrim.analysis.study import Study
from discrim.analysis.weights import importance
from discrim.data.files import Reading, replacing
from discrim.data.sample import Cases
from discrim.data.stakes import position
from discrim.errors import counted, listed
from discrim.model import Model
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
        self._card = scorecard(self.fit, self.options.scoring)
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
            schema=self.study.described(self.fit.model.schema),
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
        how = self.fit.plan.stepwise
        assert how
        most = min(how.max_variables or len(self.variables), len(self.study.sample.schema.names))
        least = min(max(1, len(how.keep)), most)
        sizes = sorted(set(np.linspace(least, most, MOST_SIZES).round().astype(int).tolist()))
        return {
            k: self.variant(stepwise=replace(how, max_variables=max(k, len(how.keep))))
            for k in tracked(sizes, "Trying each size", len(sizes))
        }

    @cached_property
    def showing(self) -> Showing | None:
        return Showing(self.validated, self.fit.model, self.interest) if self.validated else None

    @property
    def answer(self) -> list[str]:
        if self.showing:
            found = self.showing.answer
        else:
            found = [
                f"The rule was not validated. Its accuracy on {TRAINING} is "
                f"{self.training.accuracy:.1%}; expect less on new ones."
            ]
        count = len(self.variables)
        if count > 1 and (self.validated is None or self.validated.better_than_chance):
            shares, _ = importance(self.fit)
            if leading := [name for name in shares if shares[name] > 0.5 / count][:3]:
                found.append(f"It leans most on {listed(leading)}, of {count} variables.")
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
        return (self.showing.tables() if self.showing else {}) | fit_tables.all_tables(self)

    def _charts(self) -> Charts:
        return (self.showing.charts() if self.showing else {}) | fit_charts.all_charts(self)

    def _figures(self) -> list[Figure]:
        return self.showing.figures() if self.showing else []

    def _facts(self) -> dict[str, Any]:
        return {
            "method": self.fit.plan.method,
            "groups": self.groups,
            "variables": self.variables,
            "rows": self.study.account.rows,
            "rows_used": self.study.sample.rows,
            "left_out": self.study.account.left_out | self.fit.design.reasons,
            "objective": self.fit.goal.objective if self.fit.goal else None,
            "validated": self.showing.facts() if self.showing else None,
        }

    def _sections(self) -> list[Section]:
        return fit_report.sections(self)

    def save(self, folder: str | Path) -> None:
        """Write `model.json` and `report.html`: both, or if anything fails neither."""
        model, html = self.model.to_json(), self.to_html()
        with (
            replacing(Path(folder) / "model.json") as first,
            replacing(Path(folder) / "report.html") as second,
        ):
            first.write_bytes(model)
            second.write_text(html, encoding="utf-8")
