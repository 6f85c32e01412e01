"""Which cases are held out together."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from helpers import CREDIT, blobs, frame
from numpy.testing import assert_allclose, assert_array_equal

from discrim import DataError, LinearDiscriminant, analyze
from discrim.validation.splitters import fold_column


def folds(analysis):
    (cases,) = analysis.validated.sample.cases.each(lambda cases: cases)
    return cases.extras[fold_column(0)]


def ratings(n):
    X, y = blobs(n, 3, gap=0.5)
    return frame(X.round().clip(-1, 1), y)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (pl.read_csv(CREDIT)[:700], {"interest": "bad", "hit_rate": 0.8}),
        (ratings(300), {"method": "goal", "repeats": 2}),
        (ratings(300).with_columns(w=pl.int_range(300) % 3 + 1), {"weight": "w"}),
        (ratings(300).with_columns(who=pl.int_range(300) // 4), {"id": "who"}),
    ],
    ids=["credit", "ratings", "weights", "subjects"],
)
def test_the_order_of_the_rows_changes_nothing(table, options):
    a, b = (
        analyze(t, "group", **options)
        for t in (table, table.sample(fraction=1, shuffle=True, seed=1))
    )
    assert_allclose(a.validated.confusion.counts, b.validated.confusion.counts)
    assert a.validated.chance_test.pvalue == pytest.approx(b.validated.chance_test.pvalue, rel=1e-3)
    assert a.answer == b.answer


def test_equal_rows_of_a_few_ratings_are_spread_over_the_folds():
    table = ratings(600)
    dealt = table.with_columns(fold=folds(analyze(table, "group")))
    cells = (
        dealt.group_by(table.columns)
        .agg(pl.len(), pl.col("fold").n_unique())
        .filter(pl.col("len") > 20)
    )
    assert cells["fold"].min() > 5


def test_rows_that_share_an_id_share_a_fold():
    table = frame(*blobs(200, 2)).with_columns(who=pl.Series([f"p{i % 45}" for i in range(200)]))
    dealt = table.with_columns(fold=folds(analyze(table, "group", id="who")))
    assert dealt.select("who", "fold").n_unique() == 45
    assert dealt["fold"].n_unique() == 10


def test_leave_one_out_takes_out_a_whole_subject():
    X, y = blobs(60, 2, gap=0.4)
    who = np.arange(60) % 15
    outcome = analyze(
        frame(X, y).with_columns(who=who), "group", id="who", validation="loo"
    ).validated
    lda = LinearDiscriminant(priors=[0.5, 0.5])
    hits = sum(lda.fit(X[who != k], y[who != k]).score(X[who == k], y[who == k]) for k in range(15))
    assert outcome.accuracy == pytest.approx(hits / 15)


def test_repeats_make_the_seed_matter_less():
    table = frame(*blobs(100, 8, gap=0.3))
    once, often = (
        np.std([analyze(table, "group", seed=s, repeats=r).validated.accuracy for s in range(12)])
        for r in (1, None)
    )
    assert often < 0.7 * once


DAYS = [
    date(2022, 12, 1) + timedelta(k) for k in np.random.default_rng(0).permutation(200).tolist()
]


@pytest.mark.parametrize(
    "form", [None, "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y 10:30", "%d %b %Y", "%Y%m%d"]
)
def test_the_latest_cases_are_tested_by_a_rule_from_the_earlier(form):
    X, y = blobs(200, 2, gap=0.5)
    when = pl.Series([day.strftime(form) for day in DAYS] if form else DAYS)
    analysis = analyze(frame(X, y).with_columns(when=when), "group", time="when", holdout=0.25)
    late = np.array(DAYS) >= sorted(DAYS)[150]
    assert_array_equal(folds(analysis) == 0, late)
    wanted = LinearDiscriminant().fit(X[~late], y[~late]).score(X[late], y[late])
    assert analysis.validated.accuracy == pytest.approx(wanted)
    assert analysis.variables == ["x0", "x1"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "02/01/2024"], "days or its months first"),
        (["2024-01-05", "2024-01-05"], "no case"),
        (["2024-01-05", None], "Row 2 is blank"),
        (["2024-01-05", "2024-02-05", "2024-03-05", "soon"], "rows 4, 8"),
    ],
)
def test_times_that_give_no_order_are_refused(cells, message):
    table = frame(*blobs(40, 2)).with_columns(when=pl.Series(cells * (40 // len(cells))))
    with pytest.raises(DataError, match=message):
        analyze(table, "group", time="when")


def test_a_table_too_long_to_gather_is_dealt_at_random(monkeypatch):
    monkeypatch.setattr("discrim.features.keys.MOST_ROWS", 100)
    assert np.bincount(folds(analyze(frame(*blobs(5000, 2)), "group"))) == pytest.approx(
        [500] * 10, abs=80
    )


@pytest.mark.parametrize("options", [{"knots": 1}, {"scorecard": "g1"}], ids=str)
def test_the_folds_of_a_large_table_learn_from_some_rows_and_are_tested_on_all(
    options, monkeypatch
):
    table = frame(*blobs(60_000, 1))
    whole = analyze(table, "group", folds=2, **options)
    monkeypatch.setattr("discrim.features.random.PLENTY", 5000)
    quick = analyze(table.reverse(), "group", folds=2, **options)
    assert quick.validated.confusion.total == 60_000
    assert 0 < abs(quick.validated.auc - whole.validated.auc) < 0.003
    assert quick.model.rule.weights == pytest.approx(whole.model.rule.weights)
