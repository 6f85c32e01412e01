"""A card's cut-off by points, approval rate or bad rate, against counts of its decisions."""

import numpy as np
import polars as pl
import pytest
from helpers import loans

from discrim import OptionError, analyze
from discrim.validation.splitters import fold_column

LOANS = loans(600)
GOOD, BAD = pl.col("predicted") == "good", pl.col("group") == "bad"


def card(table=LOANS, **options):
    usual = {"scorecard": "good", "method": "lda", "predictors": "x*", "validation": "none"}
    return analyze(table, "group", **usual | options)


@pytest.mark.parametrize("method", ["card", "lda"])
@pytest.mark.parametrize("good", ["good", "bad"])
def test_a_cutoff_in_points_overrides_the_costs(good, method):
    options = {"scorecard": good, "method": method, "costs": "bad:good=5"}
    # On a binned card some cases are exactly at this cut-off.
    cutoff = round(card(**options).model.classify(LOANS)["points"][0])
    analysis = card(cutoff=cutoff, **options)
    scored = analysis.model.classify(LOANS)
    assert (scored["predicted"] == good).equals(scored["points"] >= cutoff)
    assert f"accepts at {cutoff} points or more" in analysis.answer[1]


def test_no_other_whole_cutoff_comes_nearer_to_an_approval_rate():
    scored = card(method="card", approve=0.6).model.classify(LOANS)
    misses = [abs((scored["points"] >= x).mean() - 0.6) for x in scored["points"].unique()]
    assert abs(scored.select(GOOD.mean()).item() - 0.6) == pytest.approx(min(misses))


def test_an_approval_rate_is_at_the_stated_priors():
    scored = card(approve=0.7, priors="bad=0.05,good=0.95").model.classify(LOANS)
    rates = dict(scored.group_by("group").agg(GOOD.mean()).rows())
    assert 0.05 * rates["bad"] + 0.95 * rates["good"] == pytest.approx(0.7, abs=0.003)


@pytest.mark.parametrize("aim", [{"approve": 0.4}, {"cutoff": 540}], ids=str)
def test_each_fold_sets_its_own_cutoff(aim):
    analysis = card(validation="kfold", folds=2, as_is=True, **aim)
    (folds,) = analysis.study.deal.repeats[0].dealt.cases.each(lambda c: c.extras[fold_column(0)])
    refits = [card(LOANS.filter(folds != k), as_is=True, **aim).model for k in (0, 1)]
    scored = pl.concat(model.classify(LOANS.filter(folds == k)) for k, model in enumerate(refits))
    facts = analysis.to_dict()["validated"]
    assert facts["approval_rate"] == pytest.approx(scored.select(GOOD.mean()).item())
    assert facts["bad_rate"] == pytest.approx(scored.filter(GOOD).select(BAD.mean()).item())


def test_leaving_one_out_keeps_the_cutoff():
    outcome = card(LOANS[:40], validation="loo", approve=0.3).validated
    assert outcome.confusion.predicted_shares[1] == pytest.approx(0.3, abs=0.08)


def test_a_bad_rate_holds_on_new_cases_though_the_card_flatters_its_own():
    def noisy(n, seed):
        noise = np.random.default_rng([1, seed]).normal(size=(25, n))
        return loans(n, seed).with_columns(**{f"x{3 + j}": x for j, x in enumerate(noise)})

    new, rates = noisy(10_000, 99), []
    for seed in range(20):
        model = card(table := noisy(250, seed), bad_rate=0.15, as_is=True).model
        accepted = (cases.filter(model.predict(cases) == "good") for cases in (table, new))
        rates.append([cases.select(BAD.mean()).item() for cases in accepted])
    own, later = np.mean(rates, axis=0)  # whose standard errors are about 0.007
    assert own < 0.12
    assert later == pytest.approx(0.15, abs=0.02)


def test_the_least_bad_rate_that_a_refusal_names_can_be_had():
    with pytest.raises(OptionError, match="The least") as refusal:
        card(bad_rate=0.0001)
    least = float(str(refusal.value).split("%")[0].split()[-1]) / 100
    # The folds have fewer cases and cannot vouch for it, but are tested all the same.
    assert card(bad_rate=least, validation="kfold", folds=2).validated.failures == []


def test_tied_cases_are_treated_alike():
    flag = LOANS.select("group", x0=pl.col("x0") > 0)
    share = flag["x0"].mean()
    scored = card(flag, approve=share + 0.02).model.classify(flag)
    assert (scored["predicted"] == "good").equals(flag["x0"])
    with pytest.raises(OptionError, match=f"can approve {share:.1%} and 100.0%"):
        card(flag, approve=0.8)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"cutoff": 900}, r"accepts no one. The training cases score from \d+ to \d+"),
        ({"cutoff": float("nan")}, "is a number of points"),
        ({"bad_rate": 0.5}, "with everyone accepted the bad rate is 2"),
        ({"approve": 70}, "`approve` is a share"),
        ({"bad_rate": 0}, "`bad_rate` is a share"),
        ({"cutoff": 0, "approve": 0.5}, "`cutoff` and `approve` each set"),
        ({"bad_rate": 0.1, "hit_rate": 0.8, "interest": "bad"}, "`hit_rate` and `bad_rate`"),
        ({"approve": 0.5, "method": "goal", "policy": LOANS[:2]}, "`approve` and policy cases"),
        ({"approve": 0.5, "scorecard": None}, "`approve` needs a scorecard"),
    ],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_an_aim_that_cannot_be_met_is_refused(options, words):
    with pytest.raises(OptionError, match=words):
        card(**options)


@pytest.mark.parametrize("options", [{"max_variables": 2}, {"method": "lda"}], ids=str)
def test_the_strategy_at_the_cards_own_cutoff_is_the_headline(options):
    analysis = analyze(loans(600), "group", scorecard="good", approve=0.5, folds=3, **options)
    (own,) = (row for row in analysis.tables["strategy"].to_polars().to_dicts() if row["Cut-off"])
    facts = analysis.to_dict()["validated"]
    assert own["Approval rate"] == pytest.approx(facts["approval_rate"])
    assert own["Bad rate of accepted"] == pytest.approx(facts["bad_rate"])


def test_a_card_that_accepts_everyone_or_is_upside_down_says_so():
    def warnings(**options):
        return " ".join(analyze(loans(600), "group", predictors="x2", folds=3, **options).warnings)

    assert "accepts all of its training cases" in warnings(scorecard="good", costs="good:bad=50")
    assert "'bad' is taken as the good outcome" in warnings(scorecard="bad")
