"""From a rule's probabilities to what is done with a case: its cut-off, flags and points."""

from dataclasses import replace
from math import inf

from msgspec import structs

from discrim.errors import listed, option, require
from discrim.features import Design, Sample
from discrim.fitting.cutoff import Cutoffs
from discrim.fitting.floor import with_floor
from discrim.fitting.hit_rate import reaching
from discrim.model import Model
from discrim.model.scorecard import Scaling
from discrim.options import Label
from discrim.tables import group_named
from discrim.validation.schemes import Derive

CARD_AIMS = ("cutoff", "approve", "bad_rate")
AIMS = ("hit_rate", *CARD_AIMS)  # each moves the cut-off from where the costs put it


def needs_card() -> str:
    """Why an option is refused."""
    return f"needs a scorecard. Name its good group in {option('scorecard')}."


class Decision(Scaling):
    """Cut-offs, flags and scorecards.

    Parameters
    ----------
    interest
        The group of interest, for the gains table and the report's slider.
    hit_rate
        Move the cut-off until this share of the group of interest's new cases will be found.
        With no group of interest, it is a floor for every group.
    cutoff
        Accept a case with this many points or more.
    approve
        Set the card's cut-off to accept this share of the cases.
    bad_rate
        Set the card's cut-off so that this share of the new cases that it accepts will be bad.
    parity
        The least ratio of approval rates that a binned card may give the audited levels.
    doubt
        Flag a case whose likeliest group has a probability under this.
    refer
        Flag a case within this many points of the cut-off.
    reasons
        How many reasons to give for a refusal.
    """

    interest: Label = None
    hit_rate: float | None = None
    cutoff: float | None = None
    approve: float | None = None
    bad_rate: float | None = None
    parity: float | None = None
    doubt: float = 0.0
    refer: float = 0
    reasons: int = 3

    def check(self) -> None:
        super().check()
        require(
            self.hit_rate is None or 0 < self.hit_rate <= 1, "A hit rate is a share such as 0.8."
        )
        aims = [option(name) for name in AIMS if name in self.given]
        require(len(aims) < 2, f"{listed(aims, quoted=False)} each set the cut-off. Give one.")
        require(
            not self.floor or self.scorecard is None,
            f"On a scorecard, {option('hit_rate')} needs its group in {option('interest')}.",
        )
        require(abs(self.cutoff or 0) < inf, f"{option('cutoff')} is a number of points.")
        for name, share, usual in [
            ("approve", self.approve, 0.7),
            ("bad_rate", self.bad_rate, 0.05),
            ("parity", self.parity, 0.8),
        ]:
            require(
                share is None or 0 < share < 1,
                f"{option(name)} is a share above 0 and below 1, such as {usual}.",
            )
        require(0 <= self.doubt <= 1, f"{option('doubt')} is a probability, such as 0.6.")
        require(0 <= self.refer < inf, f"{option('refer')} is a number of points, 0 or more.")
        require(0 <= self.reasons <= 10, "Give 0 to 10 reasons.")
        if self.scorecard is None:
            self.refuse(
                [
                    "base_points",
                    "base_odds",
                    "double_odds",
                    "refer",
                    "reasons",
                    "parity",
                    *CARD_AIMS,
                ],
                needs_card(),
            )

    @property
    def aim(self) -> str | None:
        """The option that moves the cut-off, if any does."""
        return next((name for name in AIMS if name in self.given), None)

    @property
    def floor(self) -> float | None:
        """The hit rate that every group is to reach, if there is one."""
        return self.hit_rate if self.interest is None else None

    def bound(self, sample: Sample) -> "Decision":
        """With its groups named as the sample names them. A card's other group is of interest."""
        groups, decision = sample.groups, self
        if self.scorecard is not None:
            require(len(groups) == 2, f"A scorecard needs two groups, not {listed(groups)}.")
            good = sample.position(self.scorecard)
            decision = replace(self, scorecard=groups[good], interest=groups[1 - good])
        if self.parity:
            require(
                sample.trait is not None,
                f"{option('parity')} needs a trait. Name it in {option('audit')}.",
            )
        if self.interest is not None:
            decision = replace(decision, interest=group_named(self.interest, groups))
        return decision

    def applied(self, model: Model, design: Design, derive: Derive) -> Model:
        """A fold may lack the group of interest, and then has no cut-off to move."""
        j = model.groups.index(self.interest) if self.interest in model.groups else None
        if self.floor:
            model = with_floor(model, design, self.floor, derive)
        elif j is not None and self.hit_rate:
            model = reaching(model, design, self.interest, self.hit_rate, derive)
        if self.scorecard is not None:
            model = self._cut(model, design, derive)
        return structs.replace(model, interest=j, doubt=self.doubt)

    def _cut(self, model: Model, design: Design, derive: Derive) -> Model:
        cutoffs = Cutoffs(model, design, self)
        if self.cutoff is not None:
            return cutoffs.at_points(self.cutoff)
        if self.approve:
            return cutoffs.approving(self.approve)
        return cutoffs.with_bad_rate(self.bad_rate, derive) if self.bad_rate else model
