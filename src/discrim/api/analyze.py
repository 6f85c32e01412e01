"""The main job: derive a rule, validate it, and explain it."""

from pathlib import Path
from typing import Any

from discrim.api import options as sets
from discrim.api.basis import recorded
from discrim.api.result import Result
from discrim.errors import counted, listed
from discrim.fitting import Findings, Plan, Study
from discrim.keywords import checked, listing
from discrim.report import sections, sentences
from discrim.report.cells import points
from discrim.report.charts.analysis import all_charts
from discrim.report.document import Charts, Headline, Section, Tables
from discrim.report.lending import CardSummary
from discrim.report.tables.analysis import all_tables
from discrim.report.validation import ValidationSummary
from discrim.report.wording import Wording
from discrim.tables import replacing
from discrim.validation.outcome import TRAINING


@listing(sets.of_analyze())
@recorded("fit")
def analyze(data: Any, group: str, **options: Any) -> "Analysis":
    """Derive a rule from cases of known group and validate it, as `discrim fit` does.

    `data` is a frame or a file's path, and `group` the column of groups. Options take Python
    values, such as `costs={("bad", "good"): 5}`, or the text that the command takes.
    """
    keywords = checked(options, sets.of_analyze())
    method = sets.method_for(keywords)
    sets.refuse_unused(keywords, method.names(), f"method {method.name!r}")
    plan, cases = sets.plan_of(method, keywords), sets.Detail.take(keywords).cases
    return Analysis(sets.open_study(data, group, keywords, [plan]), plan, cases)


class Analysis(Findings, Result):
    """What `analyze` returns: the rule as `model`, how it did as `validated`, and the report."""

    def __init__(self, study: Study, plan: Plan, cases: bool) -> None:
        super().__init__(study, plan, cases)
        fit, self.sample = self.fit, study.sample
        summary = sections.OF_A_CARD if fit.model.scorecard else sections.SUMMARY
        self.summary = (*summary, "profiles") if study.roles.columns.profile else summary
        self.wording = Wording.of(self)
        self._validation = ValidationSummary(self.validated, fit.model) if self.validated else None
        self._card: CardSummary | None = None
        if lending := self.validated_card or self.training_card:
            training = self.training_card if self.validated else None
            self._card = CardSummary(lending.outcome, fit.model, lending, training, plan.decision)
            self._validation = self._validation and self._card
        self.notes = [*study.account.notes, *sentences.left_out(self.left_out)]
        self.notes += sentences.changed(self.changes)
        group = self.wording.brief(fit.model.group)
        self.title = f"{'Scorecard for' if fit.model.scorecard else 'Predicting'} {group}"
        self.subtitle = (
            f"{plan.method.description} · {counted(fit.design.whole.total, 'case')} · "
            f"{len(self.groups)} groups · {counted(len(self.variables), 'variable')}"
        )

    @property
    def answer(self) -> list[str]:
        if self._validation:
            answer = self._validation.answer
        elif self._card:
            answer = self._card.unvalidated
        else:
            answer = [
                f"The rule was not validated. Its accuracy on {TRAINING} is "
                f"{self.training.accuracy:.1%}; expect less on new ones."
            ]
        if self.validated and (rate := self.plan.decision.floor):
            answer.append(sentences.floor(self.validated, rate))
        elif self.validated and (rate := self.plan.decision.hit_rate):
            answer.append(sentences.hit_rate(self.validated, self.plan.decision.interest, rate))
        if self.validated and (ratio := self.plan.decision.parity):
            answer.append(sentences.parity(self.tables["parity"], ratio))
        answer += sentences.near_perfect(self.near_perfect, self.wording)
        count = len(self.variables)
        if count > 1 and (self.validated is None or self.validated.better_than_chance):
            shares = self.fit.estimate.importance
            if leading := [name for name in shares if shares[name] > 0.5 / count][:3]:
                named = listed(map(self.wording.brief, leading))
                answer.append(f"It leans most on {named}, of {count} variables.")
        return answer

    @property
    def warnings(self) -> list[str]:
        return [
            *self.study.account.warnings,
            *sentences.on_the_rule(self.fit),
            *sentences.on_the_cases(self.fit),
            *sentences.on_the_outcome(self.validated or self.training),
            *(self._card.warnings() if self._card else ()),
        ]

    @property
    def thresholds(self) -> dict[str, str]:
        model, how = self.fit.model, self.plan.selection
        said = {"Seed": str(self.study.sample.seed)}
        if how:
            said["Selection"] = how.description
        if model.doubt:
            said["Doubtful"] = (
                f"A case whose likeliest group has a probability under {model.doubt:g}"
            )
        if card := model.scorecard:
            refer = f", and a case within {card.refer:g} of that is referred" * bool(card.refer)
            said["Cut-off"] = f"{points(card.cutoff(model.rule))} points{refer}"
        return said

    def _tables(self) -> Tables:
        tested = self._validation.tables() if self._validation else {}
        return tested | (self._card.card_tables if self._card else {}) | all_tables(self)

    def _charts(self) -> Charts:
        own = all_charts(self, by_size="sizes" in self.tables)
        return (self._validation.charts() if self._validation else {}) | own

    @property
    def headlines(self) -> list[Headline]:
        return self._validation.headlines() if self._validation else []

    @property
    def sections(self) -> list[Section]:
        return [
            sections.validation(self._validation, self.quick_to_swap),
            *sections.card(self.tables, self.charts),
            *sections.profiles(self),
            sections.deriving(self.tables, self.charts),
            sections.training(self),
            sections.assigning(self),
        ]

    def _facts(self) -> dict[str, Any]:
        return {
            "method": self.plan.method.name,
            "groups": self.groups,
            "variables": self.variables,
            "rows": self.study.account.rows,
            "rows_used": self.study.sample.rows,
            "left_out": self.left_out,
            "objective": self.fit.estimate.objective,
            "validated": self._validation.facts() if self._validation else None,
        }

    def save(self, folder: str | Path) -> None:
        """Write `model.json` and `report.html`: both, or if anything fails neither."""
        model, html = self.model.to_json(), self.to_html()
        with (
            replacing(Path(folder) / "model.json") as first,
            replacing(Path(folder) / "report.html") as second,
        ):
            first.write_bytes(model)
            second.write_text(html, encoding="utf-8")
