"""Drift, and the change in a rule's figures, put into words, tables and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from discrim.errors import listed
from discrim.model.record import Validated
from discrim.report.charts import drift as charts
from discrim.report.document import Charts, Headline, Section, Tables
from discrim.report.tables import drift as tables
from discrim.report.wording import Wording
from discrim.validation import outcome
from discrim.validation.change import Change
from discrim.validation.drift import LARGE, LEVEL, SCORE, SOME, Drift

THRESHOLDS = {
    "Drift bands": (
        f"A population stability index under {SOME:g} is stable, from {SOME:g} it is some drift, "
        f"and from {LARGE:g} it is large drift."
    ),
    "Drift test": (
        f"An index counts as drift only if a two-sample likelihood-ratio test rejects chance at "
        f"the {LEVEL:.0%} level, which is shared among all the variables and periods."
    ),
}


@dataclass(frozen=True)
class DriftSummary:
    drift: Drift
    wording: Wording

    def named(self, names: Sequence[str], most: int = 5) -> str:
        """The variables, and then the score."""
        words = [self.wording.quoted(name) for name in names if name != SCORE]
        return listed([*words, *["the score"] * (SCORE in names)], most, quoted=False)

    @property
    def verdict(self) -> str:
        if alarms := self.drift.alarms:
            far = " far" * (self.drift.shifts[alarms[0]].psi >= LARGE and len(alarms) == 1)
            return f"The cases have drifted{far} from the training cases in {self.named(alarms)}."
        if any(shift.psi >= SOME for shift in self.drift.measures):
            return "No drift was found: what differs from the training cases could be noise."
        return "The cases are stable: neither the score nor any variable has drifted."

    def notes(self) -> Iterator[str]:
        model, known = self.drift.model, self.drift.reference
        if model.training:
            return
        lacks = " It cannot give each variable's effect on the score." * (known.means is None)
        if any(x.now[-1] and not x.then[-1] for x in self.drift.measures[:-1]):
            lacks += " If incomplete rows were left out of training, it takes their blanks for new."
        yield (
            "This model was saved with less about its training cases, so the tests of drift take "
            f"them to be {known.cases:,.0f}.{lacks} Fitting it again records all that is needed."
        )

    def tables(self) -> Tables:
        drift = self.drift
        makers: Tables = {"sizes": lambda: tables.sizes(drift)}
        makers["drift"] = lambda: tables.stability(drift)
        if drift.alarms:
            makers["moved"] = lambda: tables.moved(drift)
        if drift.effects is not None:
            makers["effects"] = lambda: tables.effects(drift)
        return makers

    def charts(self) -> Charts:
        return {"drift": lambda: charts.indices(self.drift, self.wording)}

    def section(self, title: str) -> Section:
        intro = (
            "Drift shows that the cases differ from those that the rule was made for. Only their "
            "true groups can show whether it has become less accurate."
        )
        return Section(title, intro, ("sizes", "drift", "moved", "effects"), ["drift"])


def facts(drift: Drift) -> dict[str, Any]:
    model, sizes, effects = drift.model, drift.sizes, drift.effects
    then, now = sizes.then.tolist(), sizes.now.tolist()
    card, names = model.scorecard, model.schema.names
    return {
        "cases": drift.census.total,
        "psi": drift.indices,
        "psi_pvalues": {name: shift.pvalue for name, shift in drift.shifts.items()},
        "alarms": drift.alarms,
        "sizes": dict(zip(model.groups, now, strict=False)),
        "expected_sizes": dict(zip(model.groups, then, strict=False)),
        "sizes_pvalue": sizes.pvalue if drift.reference.exact else None,
        "unscored": now[-1],
        "approval_rate": card and now[card.good],
        "expected_approval_rate": card and then[card.good],
        "effects": None if effects is None else dict(zip(names, effects.tolist(), strict=True)),
    }


@dataclass(frozen=True)
class ChangeSummary:
    """`then` is the validation that the rule was saved with. `at` says if priors were stated."""

    changes: Sequence[Change]
    then: Validated
    stage: str
    at: str

    THRESHOLD = (
        "A change in accuracy, cost or Gini is more than noise if a two-sided z test, which allows "
        f"for the noise of both samples, gives p under {outcome.LEVEL:g}."
    )

    @property
    def answer(self) -> list[str]:
        worse, better = (
            listed([_NOUNS[x.name] for x in self.changes if x.reading == way], quoted=False)
            for way in ("worse", "better")
        )
        how = "no better or worse than when it was made, as far as these cases can show"
        if worse or better:
            ways = [f"worse in {worse}"] * bool(worse) + [f"better in {better}"] * bool(better)
            how = f"{', but '.join(ways)}{',' * (len(ways) > 1)} than when it was made"
        each = " ".join(map(self._sentence, self.changes))
        return [f"In {self.stage}{self.at}, the rule did {how}.", each]

    def _sentence(self, x: Change) -> str:
        p = "< 0.001" if x.pvalue < 0.001 else f"= {x.pvalue:.3f}"
        reading = "could be" if x.reading == "could be noise" else "is more than"
        return (
            f"{x.name} went from {_shown(x, x.then)} to {_shown(x, x.now)}, which {reading} noise "
            f"(p {p})."
        )

    def headlines(self, others: list[Headline]) -> list[Headline]:
        """The changes, and then the other figures."""
        own = {
            x.name: Headline(x.name, _shown(x, x.now), f"was {_shown(x, x.then)}: {x.reading}")
            for x in self.changes
        }
        own = {name: replace(x, detail=x.detail + self.at) for name, x in own.items()}
        return [*own.values(), *(x for x in others if x.name not in own)]

    def tables(self) -> Tables:
        guide = f"Then is {self.then.stage}, when the rule was made. Now is {self.stage}{self.at}."
        return {"change": lambda: tables.change(self.changes, guide)}

    def facts(self) -> dict[str, Any]:
        return {
            _NOUNS[x.name].lower(): {
                "then": x.then,
                "now": x.now,
                "pvalue": x.pvalue,
                "reading": x.reading,
            }
            for x in self.changes
        }


_NOUNS = {"Cost of a case": "cost", "Accuracy": "accuracy", "Gini": "Gini"}


def _shown(change: Change, x: float) -> str:
    return format(
        x, {"Accuracy": ".1%", "Gini": ".3f"}.get(change.name, ".3f" if x < 1000 else ",.0f")
    )
