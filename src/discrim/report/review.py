"""A scorecard against an existing score, and across a protected trait, in words and figures."""

from collections.abc import Iterator
from typing import Any

from discrim import limits
from discrim.validation.audit import Audit
from discrim.validation.delong import Gini
from discrim.validation.incumbent import Challenge
from discrim.validation.lending import Rate
from discrim.validation.outcome import LEVEL


def with_interval(x: Gini | Rate, form: str) -> str:
    return f"{x.value:{form}} (95% interval {x.low:{form}} to {x.high:{form}})"


def on_incumbent(challenge: Challenge) -> Iterator[str]:
    name, gap = challenge.column, challenge.card.value - challenge.incumbent.value
    where = "On the same cases"
    if challenge.left_out:
        where = f"Leaving out the {challenge.left_out:.1%} of cases that lack one of the scores"
    p, end = challenge.test.pvalue, "high" if challenge.high_is_good else "low"
    yield (
        f"{where}, the card's Gini is {challenge.card.value:.3f} and that of {name!r} is "
        f"{challenge.incumbent.value:.3f}, reading its {end} "
        f"values as good. The card's {'lead' if gap >= 0 else 'shortfall'} "
        f"{'is more than' if p < LEVEL else 'could be'} noise (DeLong's test, "
        f"p {'< 0.001' if p < 0.001 else f'= {p:.3f}'})."
    )
    if rates := challenge.bad_rates:
        yield (
            f"Approving as many, {name!r} would have a bad rate of {rates[1]:.1%} to the card's "
            f"{rates[0]:.1%}."
        )


def on_audit(audit: Audit, trait: str) -> str:
    if len(audit.shown) < 2:
        return (
            f"{trait!r} could not be audited: that takes two levels with {limits.AUDITED} or more "
            "tested cases each."
        )
    if not (least := audit.ratio(audit.shown[-1])):
        return f"No level of {trait!r} had any case approved."
    low, high = (
        f"{audit.levels[k]!r} ({audit.approval_rates[k]:.1%})"
        for k in (audit.shown[-1], audit.shown[0])
    )
    return (
        f"By {trait!r}, the least ratio of approval rates is {with_interval(least, '.2f')}, for "
        f"{low} against {high}."
    )


def of_challenge(challenge: Challenge) -> dict[str, Any]:
    return {
        "column": challenge.column,
        "high_is_good": challenge.high_is_good,
        "left_out": challenge.left_out,
        "gini": challenge.incumbent.value,
        "gini_interval": (challenge.incumbent.low, challenge.incumbent.high),
        "card_gini": challenge.card.value,
        "z": challenge.test.statistic,
        "pvalue": challenge.test.pvalue,
    }


def of_audit(audit: Audit) -> dict[str, Any]:
    least = audit.ratio(audit.shown[-1]) if len(audit.shown) > 1 else None
    return {
        "approval_rates": {audit.levels[k]: float(audit.approval_rates[k]) for k in audit.shown},
        "least_ratio": least and least.value,
        "least_ratio_interval": least and (least.low, least.high),
    }
