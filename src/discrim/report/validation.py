"""One validation put into words, figures, tables and charts, whichever job it came from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from discrim.arrays import Matrix
from discrim.model import Model
from discrim.report import sentences
from discrim.report.charts import outcome as charts
from discrim.report.document import Chart, Charts, Headline, Slider, Tables
from discrim.report.tables import confusion as tables
from discrim.validation import ConfusionMatrix, Validation
from discrim.validation.curves import CUTOFFS

CHARTS = ["confusion", "roc", "gains", "calibration", "cost"]
DETAIL = ["hit_rates", "tests", "cells", "gains"]
MOST_GROUPS = 25  # for the slider, whose counts grow with their square


@dataclass(frozen=True)
class ValidationSummary:
    outcome: Validation
    model: Model

    @cached_property
    def focus(self) -> int | None:
        """The group of interest; of two, by default the smaller."""
        sizes, interest = self.outcome.confusion.sizes, self.model.interest
        return int(sizes.argmin()) if interest is None and len(sizes) == 2 else interest

    @property
    def two(self) -> bool:
        return len(self.outcome.sample.groups) == 2

    @property
    def _at(self) -> str:
        return "" if self.outcome.sample.population is None else ", at the stated priors"

    @property
    def answer(self) -> list[str]:
        outcome = self.outcome
        answer = [sentences.accuracy(outcome.expected, f"Accuracy in {outcome.stage}{self._at}")]
        if outcome.sample.priors is not None and outcome.sample.population is None:
            answer.append(
                f"Balanced accuracy, which equal priors aim at: {outcome.balanced_accuracy:.1%}, "
                f"against {1 / len(outcome.sample.groups):.1%} by chance."
            )
        return [*answer, *self._on_cost(), outcome.verdict]

    def _on_cost(self) -> Iterator[str]:
        if (cost := self.outcome.cost) is not None:
            yield (
                f"Mean cost of a case: {cost:.4g}, against {self.outcome.baseline_cost:.4g} for "
                "treating every case alike."
            )

    @property
    def ranking(self) -> dict[str, float | None]:
        auc = self.outcome.auc
        if not self.two or auc is None:
            return {"auc": auc}
        return {"auc": auc, "gini": 2 * auc - 1, "ks": self.outcome.rankings[0].ks}

    def facts(self) -> dict[str, Any]:
        return self.outcome.to_dict() | self.ranking

    def headlines(self) -> list[Headline]:
        outcome, matrix, ranking = self.outcome, self.outcome.expected, self.ranking
        low, high = matrix.accuracy_interval
        where = f"{low:.1%} to {high:.1%}, in {outcome.stage}{self._at}"
        headlines = [
            Headline("Accuracy", f"{outcome.accuracy:.1%}", where),
            Headline("Baseline", f"{outcome.baseline:.1%}", "every case put in the largest group"),
            *self._cost_headline(),
            Headline("Cohen's κ", f"{matrix.kappa:.2f}", "0 is chance, 1 is perfect"),
        ]
        if "gini" in ranking:
            others = f"AUC {ranking['auc']:.3f}, KS {ranking['ks']:.3f}"
            headlines.append(Headline("Gini", f"{ranking['gini']:.3f}", others))
        elif (auc := ranking["auc"]) is not None:
            headlines.append(Headline("AUC", f"{auc:.3f}", "mean of each group against the rest"))
        return headlines

    def _cost_headline(self) -> Iterator[Headline]:
        if (cost := self.outcome.cost) is not None:
            alike = f"{self.outcome.baseline_cost:.3g} if all are treated alike"
            yield Headline("Cost of a case", f"{cost:.3g}", alike)

    def tables(self) -> Tables:
        outcome, j = self.outcome, self.focus
        makers = tables.all_tables(outcome.confusion, outcome.stage, outcome)
        if j is not None and outcome.confusion.counts.any():
            group = outcome.sample.groups[j]
            makers["gains"] = lambda: tables.gains(outcome.rankings[j], group, outcome.stage)
        return makers

    def charts(self) -> Charts:
        outcome, stage = self.outcome, self.outcome.stage

        def rankings() -> charts.Rankings:
            drawn = range(len(outcome.rankings)) if self.focus is None else [self.focus]
            return {(j, outcome.sample.groups[j]): outcome.rankings[j] for j in drawn}

        makers: Charts = {"confusion": lambda: charts.confusion(outcome.confusion, stage)}
        if outcome.confusion.counts.any():
            makers["roc"] = lambda: charts.roc(rankings(), stage)
            makers["gains"] = lambda: charts.gains(rankings(), stage)
            makers["calibration"] = lambda: charts.calibration(rankings(), stage)
        return makers | ({"cost": self._cost_chart} if self._has_cutoff else {})

    @property
    def _has_cutoff(self) -> bool:
        return self.focus is not None

    @cached_property
    def _at_cutoffs(self) -> Matrix:
        return self.outcome.at_cutoffs(self.outcome.sample.groups[self.focus or 0])

    @property
    def _costs(self) -> Matrix:
        sample = self.outcome.sample
        return 1 - np.eye(len(sample.groups)) if sample.costs is None else sample.costs

    @property
    def _own_cutoff(self) -> float | None:
        return self.model.rule.threshold(self.focus or 0) if self.two else None

    def _cost_chart(self) -> Chart:
        outcome, j = self.outcome, self.focus or 0
        costs = [
            ConfusionMatrix(m, None, outcome.expected.unscored).cost(self._costs)
            for m in self._at_cutoffs
        ]
        group, own, priced = outcome.sample.groups[j], self._own_cutoff, outcome.cost is not None
        return charts.cost(CUTOFFS, np.array(costs), j, group, own, priced, outcome.stage)

    def slider(self) -> Slider | None:
        matrix = self.outcome.expected
        if self.focus is None or len(matrix.labels) > MOST_GROUPS:
            return None
        return Slider(
            matrix.labels,
            self.focus,
            (100 * CUTOFFS).round().tolist(),
            np.abs(self._at_cutoffs.round(6)).tolist(),
            matrix.counts.tolist(),
            self._own_cutoff and 100 * self._own_cutoff,
            matrix.unscored.tolist(),
            self._costs.tolist(),
        )
