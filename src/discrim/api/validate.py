"""Saved rules on new cases of known group."""

from functools import cached_property
from typing import Any

from discrim.api.basis import recorded
from discrim.api.options import OF_VALIDATE, title_of, validate_models
from discrim.api.result import Result
from discrim.errors import counted
from discrim.fitting import ExternalValidation
from discrim.fitting.external import SEEN
from discrim.keywords import checked, listing
from discrim.report import sentences
from discrim.report.document import Charts, Headline, Section, Tables
from discrim.report.drift import THRESHOLDS, ChangeSummary, DriftSummary, facts
from discrim.report.lending import TABLES, CardSummary
from discrim.report.validation import CHARTS, DETAIL, ValidationSummary
from discrim.report.wording import Wording
from discrim.validation.change import changes
from discrim.validation.lending import Lending


@listing(OF_VALIDATE)
@recorded("validate")
def validate(model: Any, data: Any, group: str | None = None, **options: Any) -> "ValidationResult":
    """Test a rule on new cases of known group, as `discrim validate` does.

    `model` is a `Model`, its path, an analysis or a fitted estimator. `group` defaults to the
    column that the rule was fitted on.
    """
    return ValidationResult(validate_models([model], data, group, checked(options, OF_VALIDATE)))


class ValidationResult(Result):
    """`validated` is how the rule did, and `drift` each variable's population stability index.

    `alarms` names those that have drifted.
    """

    def __init__(self, test: ExternalValidation) -> None:
        (self.model,), (self.validated,), (drift,) = test.models, test.outcomes, test.drifts
        self.wording, self.sample = Wording.saved_in(self.model), self.validated.sample
        self.drift, self.alarms = (drift.indices, drift.alarms) if drift else ({}, [])
        self._drift = DriftSummary(drift, self.wording) if drift else None
        self.notes = [*test.account.notes, *sentences.changed(test.account.changes)]
        self.notes += self._drift.notes() if self._drift else ()
        self._warnings = test.account.warnings
        self._validation = ValidationSummary(self.validated, self.model)
        self.summary = ("change", "confusion", "drift", "moved")
        self._lending = self.model.scorecard and Lending(self.validated, self.model.scorecard)
        if self._lending:
            self._validation = CardSummary(self.validated, self.model, self._lending)
            self.summary = ("change", *TABLES, "drift", "moved")
        self.title = f"Testing the rule for {self.wording.brief(self.model.group)}"
        cases = counted(self.validated.confusion.total, "case")
        self.subtitle = f"{title_of(self.model)} · {cases}"

    @cached_property
    def _change(self) -> ChangeSummary | None:
        """Neither the training cases nor those of a single group can show one."""
        then, now = self.model.validated, self.validated
        if not then or now.stage == SEEN or (now.confusion.sizes > 0).sum() < 2:
            return None
        found = list(changes(self.model, now, self._lending.gini if self._lending else None))
        at = "" if self.model.population is None else ", at the stated priors"
        return ChangeSummary(found, then, now.stage, at) if found else None

    @property
    def thresholds(self) -> dict[str, str]:
        """The bands and the tests' levels, in words."""
        return THRESHOLDS | ({"Test of change": ChangeSummary.THRESHOLD} if self._change else {})

    @property
    def answer(self) -> list[str]:
        return [*(self._change.answer if self._change else ()), *self._validation.answer]

    @property
    def warnings(self) -> list[str]:
        warnings = [*self._warnings, *sentences.on_the_outcome(self.validated)]
        if self._change and (known := self.model.training) and known.filled:
            warnings.append(
                "The rule was made and validated on complete rows only, and here every row "
                "counts. That alone can make it look worse than it did then."
            )
        return warnings + ([self._drift.verdict] if self._drift and self.alarms else [])

    def _tables(self) -> Tables:
        parts = filter(None, [self._change, self._validation, self._drift])
        return {name: make for part in parts for name, make in part.tables().items()}

    def _charts(self) -> Charts:
        return self._validation.charts() | (self._drift.charts() if self._drift else {})

    @property
    def headlines(self) -> list[Headline]:
        own = self._validation.headlines()
        return self._change.headlines(own) if self._change else own

    def _facts(self) -> dict[str, Any]:
        return {
            "method": self.model.method,
            "groups": self.validated.sample.groups,
            "change": self._change.facts() if self._change else {},
            "validated": self._validation.facts(),
            **(facts(self._drift.drift) if self._drift else {"psi": {}}),
        }

    @property
    def sections(self) -> list[Section]:
        intro = (
            "These figures are fair only if none of the cases helped to make the rule. "
            f"{self.model.standing}"
        )
        shown = ("change", *TABLES, "confusion")
        tested = Section("Validation", intro, shown, CHARTS, DETAIL, self._validation.slider())
        return [tested, *([self._drift.section("Drift")] if self._drift else [])]
