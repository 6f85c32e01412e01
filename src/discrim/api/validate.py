"""Saved rules on new cases of known group."""

from typing import Any

from discrim.api.options import OF_VALIDATE, validate_models
from discrim.api.result import Result
from discrim.errors import counted
from discrim.fitting import ExternalValidation
from discrim.keywords import checked, listing
from discrim.report import sentences
from discrim.report.document import Charts, Headline, Section, Tables
from discrim.report.lending import TABLES, CardSummary
from discrim.report.tables import confusion
from discrim.report.validation import CHARTS, DETAIL, ValidationSummary
from discrim.report.wording import Wording
from discrim.validation.lending import Lending


@listing(OF_VALIDATE)
def validate(model: Any, data: Any, group: str | None = None, **options: Any) -> "ValidationResult":
    """Test a rule on new cases of known group, as `discrim validate` does.

    `model` is a `Model`, its path, an analysis or a fitted estimator. `group` defaults to the
    column that the rule was fitted on.
    """
    return ValidationResult(validate_models([model], data, group, checked(options, OF_VALIDATE)))


class ValidationResult(Result):
    """`validated` is how the rule did, and `drift` each variable's population stability index."""

    def __init__(self, test: ExternalValidation) -> None:
        (self.model,), (self.validated,), (self.drift,) = test.models, test.outcomes, test.drifts
        self.notes = [*test.account.notes, *sentences.changed(test.account.changes)]
        self._warnings = test.account.warnings
        self._validation = ValidationSummary(self.validated, self.model)
        self.summary = ("confusion", "drift")
        if card := self.model.scorecard:
            lending = Lending(self.validated, card)
            self._validation = CardSummary(self.validated, self.model, lending)
            self.summary = (*TABLES, "drift")
        self.wording = Wording.saved_in(self.model)
        self.title = f"Testing the rule for {self.wording.brief(self.model.group)}"
        cases = counted(self.validated.confusion.total, "case")
        self.subtitle = f"Method {self.model.method} · {cases}"

    @property
    def answer(self) -> list[str]:
        return self._validation.answer

    @property
    def warnings(self) -> list[str]:
        # In a small sample chance alone gives an index of about (bins − 1) / cases.
        moved = [
            name for name, psi in self.drift.items() if psi > 0.25 + 25 / self.validated.confusion.n
        ]
        where = self.wording.listed(moved)
        drifted = [f"The cases have drifted far from the training cases in {where}."]
        return [*self._warnings, *sentences.on_the_outcome(self.validated), *drifted * bool(moved)]

    def _tables(self) -> Tables:
        return self._validation.tables() | (
            {"drift": lambda: confusion.stability(self.drift)} if self.drift else {}
        )

    def _charts(self) -> Charts:
        return self._validation.charts()

    @property
    def headlines(self) -> list[Headline]:
        return self._validation.headlines()

    def _facts(self) -> dict[str, Any]:
        return {
            "method": self.model.method,
            "groups": self.validated.sample.groups,
            "validated": self._validation.facts(),
            "psi": self.drift,
        }

    @property
    def sections(self) -> list[Section]:
        intro = (
            "These figures are fair only if none of the cases helped to make the rule. "
            f"{self.model.standing}"
        )
        shown = (*TABLES, "confusion", "drift")
        return [Section("Validation", intro, shown, CHARTS, DETAIL, self._validation.slider())]
