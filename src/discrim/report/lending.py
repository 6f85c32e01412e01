"""A scorecard's validation, in a lender's terms: Gini, points, approval rates and bad rates."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from discrim.arrays import Matrix, Vector
from discrim.fitting import Decision
from discrim.report import review
from discrim.report.cells import points
from discrim.report.charts import outcome as charts
from discrim.report.document import Chart, Headline, Slider, Tables
from discrim.report.review import with_interval
from discrim.report.tables import lending as tables
from discrim.report.validation import ValidationSummary
from discrim.validation.audit import Audit
from discrim.validation.incumbent import Challenge
from discrim.validation.lending import Lending

TABLES = ("strategy", "against", "swap_set", "audit")
MOST_CUTOFFS = 600  # on the slider


@dataclass(frozen=True)
class CardSummary(ValidationSummary):
    """`training` is the card's fit to its own cases, and `decision` says how its cut-off was set.

    A saved card has neither, and what it remembers of its making stands in.
    """

    lending: Lending
    training: Lending | None = None
    decision: Decision = Decision()

    @property
    def cutoff(self) -> float:
        return self.lending.card.cutoff(self.model.rule)

    @cached_property
    def _strategy(self) -> Lending:
        """For trying other cut-offs. At the card's own it must give the headline's figures."""
        moved = self.model.rule.offsets is not None and self.training
        return self.lending.aligned(self.model.rule) if moved else self.lending

    @property
    def _stage(self) -> str:
        return self.outcome.stage + self._at

    @cached_property
    def _earlier(self) -> tuple[float, str] | None:
        """The Gini to hold this one against, and where it is from."""
        if self.training and (own := self.training.placements):
            return 2 * own.auc - 1, "on the training cases"
        if (saved := self.model.validated) and saved.card:
            return saved.card.gini, f"in {saved.stage} when the card was made"
        return None

    @cached_property
    def challenge(self) -> Challenge | None:
        column = self.outcome.sample.incumbent
        return Challenge.of(self.lending, column) if column else None

    @cached_property
    def audit(self) -> Audit | None:
        return Audit.of(self.outcome, self.lending.card.good) if self.outcome.sample.trait else None

    # In words

    @property
    def answer(self) -> list[str]:
        return [
            self._on_gini(),
            self._on_cutoff(),
            *self._on_cost(),
            self._verdict,
            *self._review(),
        ]

    @property
    def unvalidated(self) -> list[str]:
        """The answer if these are the training cases, which can give no verdict."""
        warning = "The card was not validated, so expect less on new cases."
        return [f"{self._on_gini()} {warning}", self._on_cutoff(), *self._review()]

    def warnings(self) -> Iterator[str]:
        own, good = self.training or self.lending, self.lending.card.good
        if self.training and (rate := own.approval_rate.value) in (0, 1):
            yield (
                f"At its cut-off the saved card accepts {'all' if rate else 'none'} of its "
                "training cases, whatever the folds' cards did. Give costs, or set the cut-off."
            )
        if (share := own.outcome.expected.actual_shares[good]) < 1 / 3:
            yield (
                f"{self.model.groups[good]!r} is taken as the good outcome, though it is only "
                f"{share:.0%} of the cases. If it is the bad one, name the other group."
            )

    @property
    def _verdict(self) -> str:
        """Without costs, a card is there to rank: its accuracy depends on a cut-off."""
        if self.outcome.cost is None and self.outcome.better_than_chance:
            return "The card is better than chance at ranking the cases."
        return self.outcome.verdict

    def _on_gini(self) -> str:
        gini, placements = self.lending.gini, self.lending.placements
        if not (gini and placements):
            return f"There is no Gini in {self.outcome.stage}, as it needs cases of both groups."
        earlier = ", against {:.3f} {}".format(*self._earlier) if self._earlier else ""
        return (
            f"Gini in {self.outcome.stage}: {with_interval(gini, '.3f')}{earlier}. "
            f"KS is {placements.ks:.3f}."
        )

    def _on_cutoff(self) -> str:
        decision, lending, aim = self.decision, self.lending, ""
        if decision.approve:
            aim = f", aiming to approve {decision.approve * 100:g}%"
        if decision.bad_rate:
            aim = f", aiming at a bad rate of {decision.bad_rate * 100:g}%"
        result = "no one"
        if lending.bad_rate:
            result = (
                f"{with_interval(lending.approval_rate, '.1%')}, with a bad rate of "
                f"{with_interval(lending.bad_rate, '.1%')}"
            )
        return (
            f"The card accepts at {points(self.cutoff)} points or more{aim}. In {self._stage}"
            f"{',' * bool(self._at)} it approved {result}."
        )

    def _review(self) -> Iterator[str]:
        if self.challenge:
            yield from review.on_incumbent(self.challenge)
        if self.audit and (trait := self.outcome.sample.trait):
            yield review.on_audit(self.audit, trait.name)

    # In figures

    @property
    def ranking(self) -> dict[str, float | None]:
        gini, placements = self.lending.gini, self.lending.placements
        if not (gini and placements):
            return {"auc": None}
        return {"auc": placements.auc, "gini": gini.value, "ks": placements.ks}

    def facts(self) -> dict[str, Any]:
        lending, gini, bad = self.lending, self.lending.gini, self.lending.bad_rate
        saved = self.model.validated and self.model.validated.card
        own = self._earlier if self.training else None
        return super().facts() | {
            "verdict": self._verdict,
            "gini_interval": gini and (gini.low, gini.high),
            "training_gini": own[0] if own else saved and saved.training_gini,
            "cutoff": round(self.cutoff, 3),
            "approval_rate": lending.approval_rate.value,
            "bad_rate": bad and bad.value,
            "against": self.challenge and review.of_challenge(self.challenge),
            "audit": self.audit and review.of_audit(self.audit),
        }

    def headlines(self) -> list[Headline]:
        lending, gini, headlines = self.lending, self.lending.gini, []
        if gini and lending.placements:
            where = f"{gini.low:.3f} to {gini.high:.3f}, in {self.outcome.stage}"
            earlier = "; {:.3f} {}".format(*self._earlier) if self._earlier else ""
            ks, auc = lending.placements.ks, lending.placements.auc
            headlines.append(Headline("Gini", f"{gini.value:.3f}", where + earlier))
            headlines.append(Headline("KS", f"{ks:.3f}", f"AUC {auc:.3f}"))
        approved = f"{lending.approval_rate.value:.1%}"
        at = f"at {points(self.cutoff)} points or more{self._at}"
        headlines.append(Headline("Approval rate", approved, at))
        if bad := lending.bad_rate:
            everyone = lending.scores.totals[0] / lending.scores.totals.sum()
            among = f"among the accepted; {everyone:.1%} among all"
            headlines.append(Headline("Bad rate", f"{bad.value:.1%}", among))
        return [*headlines, *self._cost_headline()]

    # In tables and charts

    @property
    def card_tables(self) -> Tables:
        sample, stage, makers = self.outcome.sample, self._stage, Tables()
        if self._has_cutoff:
            makers["strategy"] = lambda: tables.strategy(
                self._strategy, self.cutoff, self._costs, stage
            )
        if challenge := self.challenge:
            makers["against"] = lambda: tables.against(challenge, self.outcome.stage)
            makers["swap_set"] = lambda: tables.swap_set(challenge, stage)
        if (audit := self.audit) and (trait := sample.trait):
            makers["audit"] = lambda: tables.audit(audit, trait.name, stage)
        return makers

    def tables(self) -> Tables:
        return super().tables() | self.card_tables

    @property
    def _has_cutoff(self) -> bool:
        return bool(self.outcome.confusion.counts[:2].any())

    @cached_property
    def _cutoffs(self) -> Vector:
        return self._strategy.round_cutoffs(MOST_CUTOFFS, tails=0.001)

    @property
    def _costs(self) -> Matrix:
        return super()._costs[:2, :2]

    def _cost_chart(self) -> Chart:
        costs = self._strategy.costs_at(self._cutoffs, self._costs)
        priced, bad = self.outcome.cost is not None, 1 - self.lending.card.good
        return charts.cost(self._cutoffs, costs, bad, None, self.cutoff, priced, self.outcome.stage)

    def slider(self) -> Slider | None:
        matrix = self.outcome.expected
        if not self._has_cutoff:
            return None
        return Slider(
            matrix.labels[:2],
            1 - self.lending.card.good,
            self._cutoffs.tolist(),
            self._strategy.at_cutoffs(self._cutoffs).round(6).tolist(),
            matrix.counts[:2, :2].tolist(),
            round(self.cutoff, 2),
            matrix.unscored[:2].tolist(),
            self._costs.tolist(),
            in_points=True,
        )
