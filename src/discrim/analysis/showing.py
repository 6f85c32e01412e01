"""One validation put into words, figures, tables and charts, whichever job it came from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from discrim.analysis import remarks
from discrim.analysis.result import Charts, Tables
from discrim.arrays import Matrix
from discrim.model import Model
from discrim.report.charts import outcome as charts
from discrim.report.document import Chart, Figure, Slider
from discrim.report.tables import confusion as tables
from discrim.validation.confusion import ConfusionMatrix
from discrim.validation.curves import CUTOFFS
from discrim.validation.outcome import Validation

CHARTS = ["confusion", "roc", "gains", "calibration", "cost"]
DETAIL = ["hit_rates", "tests", "cells", "gains"]
MOST_GROUPS = 25  # for the slider, whose counts grow with their square


@dataclass(frozen=True)
class Showing:
    """`interest` is the position of the group of interest, if one was named."""

    outcome: Validation
    model: Model
    interest: int | None

    @cached_property
    def focus(self) -> int | None:
        """The group of interest; of two, by default the smaller."""
        sizes = self.outcome.confusion.sizes
        return int(sizes.argmin()) if self.interest is None and len(sizes) == 2 else self.interest

    @property
    def two(self) -> bool:
        return len(self.outcome.sample.groups) == 2

    @property
    def answer(self) -> list[str]:
        outcome = self.outcome
        found = [remarks.accuracy(outcome.confusion, f"Accuracy in {outcome.stage}")]
        if outcome.cost is not None:
            found.append(
                f"Mean cost of a case: {outcome.cost:.4g}, against {outcome.baseline_cost:.4g} "
                "for treating every case alike."
            )
        return [*found, outcome.verdict]

    @property
    def ranking(self) -> dict[str, float | None]:
        auc = self.outcome.auc
        if not self.two or auc is None:
            return {"auc": auc}
        return {"auc": auc, "gini": 2 * auc - 1, "ks": self.outcome.rankings[0].ks}

    def facts(self) -> dict[str, Any]:
        return self.outcome.to_dict() | self.ranking

    def figures(self) -> list[Figure]:
        outcome, matrix, ranking = self.outcome, self.outcome.confusion, self.ranking
        low, high = matrix.accuracy_interval
        found = [
            Figure(
                "Accuracy",
                f"{outcome.accuracy:.1%}",
                f"{low:.1%} to {high:.1%}, in {outcome.stage}",
            ),
            Figure("Baseline", f"{outcome.baseline:.1%}", "every case put in the largest group"),
        ]
        if outcome.cost is not None:
            found.append(
                Figure(
                    "Cost of a case",
                    f"{outcome.cost:.3g}",
                    f"{outcome.baseline_cost:.3g} if all are treated alike",
                )
            )
        found.append(Figure("Cohen's κ", f"{matrix.kappa:.2f}", "0 is chance, 1 is perfect"))
        if "gini" in ranking:
            found.append(
                Figure(
                    "Gini",
                    f"{ranking['gini']:.3f}",
                    f"AUC {ranking['auc']:.3f}, KS {ranking['ks']:.3f}",
                )
            )
        elif ranking["auc"] is not None:
            found.append(
                Figure("AUC", f"{ranking['auc']:.3f}", "mean of each group against the rest")
            )
        return found

    def tables(self) -> Tables:
        outcome, j = self.outcome, self.focus
        found = tables.all_tables(
            outcome.confusion,
            outcome.stage,
            (lambda: outcome.chance_test) if outcome.shared > 1 else None,
        )
        if j is not None and outcome.confusion.counts.any():
            found["gains"] = lambda: tables.gains(
                outcome.rankings[j], outcome.sample.groups[j], outcome.stage
            )
        return found

    def charts(self) -> Charts:
        outcome, stage = self.outcome, self.outcome.stage

        def rankings() -> charts.Rankings:
            drawn = range(len(outcome.rankings)) if self.focus is None else [self.focus]
            return {(j, outcome.sample.groups[j]): outcome.rankings[j] for j in drawn}

        found: Charts = {"confusion": lambda: charts.confusion(outcome.confusion, stage)}
        if outcome.confusion.counts.any():
            found["roc"] = lambda: charts.roc(rankings(), stage)
            found["gains"] = lambda: charts.gains(rankings(), stage)
            found["calibration"] = lambda: charts.calibration(rankings(), stage)
        return found | ({} if self.focus is None else {"cost": self._cost_chart})

    @cached_property
    def _at_cutoffs(self) -> Matrix:
        return self.outcome.at_cutoffs(self.outcome.sample.groups[self.focus or 0])

    @property
    def _costs(self) -> Matrix:
        sample = self.outcome.sample
        return 1 - np.eye(len(sample.groups)) if sample.costs is None else sample.costs

    @property
    def _own_cutoff(self) -> float | None:
        return (
            float((1 + np.tanh(self.model.rule.cutoff(self.focus or 0) / 2)) / 2)
            if self.two
            else None
        )

    def _cost_chart(self) -> Chart:
        outcome, j = self.outcome, self.focus or 0
        costs = [
            ConfusionMatrix(m, None, outcome.confusion.unscored).cost(self._costs)
            for m in self._at_cutoffs
        ]
        focus = j, outcome.sample.groups[j]
        return charts.cost(
            np.array(costs), focus, self._own_cutoff, outcome.cost is not None, outcome.stage
        )

    def slider(self) -> Slider | None:
        matrix = self.outcome.confusion
        if self.focus is None or len(matrix.labels) > MOST_GROUPS:
            return None
        return Slider(
            matrix.labels,
            self.focus,
            CUTOFFS.tolist(),
            np.abs(self._at_cutoffs.round(6)).tolist(),
            matrix.counts.tolist(),
            self._own_cutoff,
            matrix.unscored.tolist(),
            self._costs.tolist(),
        )
