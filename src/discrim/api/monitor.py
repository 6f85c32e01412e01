"""A saved rule on cases whose group is not known yet."""

from collections.abc import Iterator
from typing import Any

from discrim.api.basis import recorded
from discrim.api.options import OF_MONITOR, monitor_model, title_of
from discrim.api.result import Result
from discrim.errors import counted, listed, option
from discrim.fitting.monitoring import Monitoring
from discrim.keywords import checked, listing
from discrim.report.charts import drift as charts
from discrim.report.document import Charts, Headline, Section, Tables
from discrim.report.drift import THRESHOLDS, DriftSummary, facts
from discrim.report.tables import drift as tables
from discrim.report.wording import Wording
from discrim.validation.drift import SCORE


@listing(OF_MONITOR)
@recorded("monitor")
def monitor(model: Any, data: Any, **options: Any) -> "MonitoringResult":
    """Set cases of unknown group against a rule's training cases, as `discrim monitor` does.

    `model` is a `Model`, its path, an analysis or a fitted estimator.
    """
    return MonitoringResult(monitor_model(model, data, checked(options, OF_MONITOR)))


class MonitoringResult(Result):
    """`drift` has the population stability index of the score and of each variable.

    `alarms` names those that have drifted, and `periods` has the alarms of each month or wave.
    """

    summary = ("periods", "alarms", "sizes", "drift", "moved", "effects")

    def __init__(self, found: Monitoring) -> None:
        self._found, whole = found, found.whole
        self.model, self.drift, self.alarms = whole.model, whole.indices, whole.alarms
        self.periods = {label: drift.alarms for label, drift in found.periods.items()}
        self.wording = Wording.saved_in(self.model)
        self._summary = DriftSummary(whole, self.wording)
        self.notes = [*found.notes, *self._summary.notes()]
        if self.model.population is not None:
            self.notes.append("What is expected is at the priors that the rule was given.")
        self.title = f"Monitoring the rule for {self.wording.brief(self.model.group)}"
        self.subtitle = f"{title_of(self.model)} · {counted(round(whole.census.total), 'case')}"

    @property
    def thresholds(self) -> dict[str, str]:
        """The bands and the test's level, in words."""
        return dict(THRESHOLDS)

    @property
    def answer(self) -> list[str]:
        verdict = self._summary.verdict
        if self.periods:
            verdict = f"Taking all the periods together: {verdict[0].lower()}{verdict[1:]}"
        return [*self._on_periods(), verdict, self._on_sizes(), *self._on_effects()]

    def _on_periods(self) -> Iterator[str]:
        drifted = [label for label, alarms in self.periods.items() if alarms]
        count = counted(len(self.periods), "period")
        if drifted:
            yield (
                f"There is drift in {len(drifted)} of {count}: {listed(drifted, 4, quoted=False)}. "
                f"In {drifted[-1]} it is in {self._summary.named(self.periods[drifted[-1]])}."
            )
        elif self.periods:
            yield f"No drift was found in the {count}."

    def _on_sizes(self) -> str:
        whole = self._found.whole
        sizes, card = whole.sizes, self.model.scorecard
        k = card.good if card else int(abs(sizes.now - sizes.then)[:-1].argmax())
        shares = f"{sizes.now[k]:.1%} of the cases, against {sizes.then[k]:.1%} expected"
        said = f"The card approves {shares}."
        if not card:
            said = f"The group that moved most is {self.model.groups[k]!r}, with {shares}."
        if not whole.reference.exact:
            return f"{said} The expected share is an estimate."
        reading = "is more than" if sizes.real else "could be"
        return f"{said} The change in the groups' sizes {reading} noise."

    def _on_effects(self) -> Iterator[str]:
        whole = self._found.whole
        if self.model.scorecard and self.alarms and whole.linear and whole.effects is not None:
            effects = whole.effects[:, 0]
            j = int(abs(effects).argmax())
            yield (
                f"The mean score has moved by {effects.sum():+.1f} points. The largest part, "
                f"{effects[j]:+.1f}, is from {self.wording.quoted(self.model.schema.names[j])}."
            )

    @property
    def warnings(self) -> list[str]:
        whole, warnings = self._found.whole, []
        if whole.seen:
            warnings.append("These look like the training cases, so they say nothing of new ones.")
        if unscored := whole.sizes.now[-1]:
            fix = f" {option('fill', True)} gives blanks their typical value." * (
                not self.model.fill
            )
            warnings.append(
                f"{counted(whole.census.assigned[-1], 'case')} ({unscored:.1%}) could not be "
                f"scored, for blanks or values that the rule does not know.{fix}"
            )
        return warnings

    @property
    def headlines(self) -> list[Headline]:
        whole = self._found.whole
        sizes, score = whole.sizes, whole.shifts[SCORE]
        drifted = f"{len({*self.alarms} - {SCORE})} of {len(self.model.schema.names)}"
        headlines = [
            Headline("Variables that drifted", drifted, "by more than noise"),
            Headline("Score's PSI", f"{score.psi:.3f}", score.reading),
        ]
        if self.periods:
            periods = f"{sum(map(bool, self.periods.values()))} of {len(self.periods)}"
            headlines.insert(0, Headline("Periods with drift", periods, f"by {self._found.by}"))
        shown = {self.model.scorecard.good: "Approval rate"} if self.model.scorecard else {}
        for k, name in (shown | ({-1: "Not scored"} if sizes.now[-1] else {})).items():
            headlines.append(Headline(name, f"{sizes.now[k]:.1%}", f"{sizes.then[k]:.1%} expected"))
        return headlines

    def _tables(self) -> Tables:
        periods, by, makers = self._found.periods, self._found.by or "", Tables()
        if periods:
            makers["periods"] = lambda: tables.periods(periods, by)
            makers["drift_by_period"] = lambda: tables.by_period(periods, by, alarms_only=False)
        if any(self.periods.values()):
            makers["alarms"] = lambda: tables.by_period(periods, by, alarms_only=True)
        return self._summary.tables() | makers

    def _charts(self) -> Charts:
        periods, by, makers = self._found.periods, self._found.by or "", self._summary.charts()
        if periods:
            makers["sizes_over_time"] = lambda: charts.sizes_over_time(periods, by)
            makers["drift_over_time"] = lambda: charts.indices_over_time(periods, by, self.wording)
        return makers

    def _facts(self) -> dict[str, Any]:
        return {
            "method": self.model.method,
            "groups": self.model.groups,
            **facts(self._found.whole),
            "by": self._found.by,
            "periods": {label: facts(drift) for label, drift in self._found.periods.items()},
        }

    @property
    def sections(self) -> list[Section]:
        if not self.periods:
            return [self._summary.section("Against the training cases")]
        intro = f"The cases are divided by {self._found.by!r}."
        drawn = "sizes_over_time", "drift_over_time"
        over_time = Section("Over time", intro, ("periods", "alarms"), drawn, ["drift_by_period"])
        return [over_time, self._summary.section("All the periods together")]
