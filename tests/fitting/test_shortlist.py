"""Shorter lists, substitutes and the floor on hit rates, against brute force."""

import re
from itertools import product

import numpy as np
import polars as pl
import pytest
from helpers import blobs, frame
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from discrim import OptionError, analyze

FORWARD = {"direction": "forward", "f_enter": 0, "max_variables": 3, "folds": 3, "repeats": 1}


def survey():
    """Six numbers and a category, with each variable's columns."""
    X, y = blobs(300, 6, 3, gap=0.6, seed=4)
    level = np.where(np.random.default_rng(0).random(300) < 0.3, y, np.arange(300) % 3)
    table = frame(X, y).with_columns(kind=np.array(["u", "v", "w"])[level])
    return table, {f"x{j}": X[:, [j]] for j in range(6)} | {"kind": np.eye(3)[level, 1:]}, y


def best_addition(blocks, y, rows, given, barred=()):
    def wilks(name):
        F = np.hstack([blocks[x][rows] for x in [*given, name]])
        within = F - np.array([F[y[rows] == j].mean(axis=0) for j in range(3)])[y[rows]]
        total = F - F.mean(axis=0)
        return np.linalg.det(within.T @ within) / np.linalg.det(total.T @ total)

    return min((x for x in blocks if x not in [*given, *barred]), key=wilks)


def selected(blocks, y, rows, size):
    names = []
    while len(names) < size:
        names.append(best_addition(blocks, y, rows, names))
    return names


def swapped(blocks, y, rows, name):
    names = selected(blocks, y, rows, 3)
    rest = [x for x in names if x != name]
    return [*rest, best_addition(blocks, y, rows, rest, [name])] if name in names else names


def refitted(analysis, blocks, y, choose):
    """Whether each case is right by a rule on the variables that the other folds choose."""
    folds = analysis.study.deal.repeats[0]
    fold, right = folds.dealt.cases.first(lambda cases: cases.extras[folds.column]), y < 0
    for k in range(folds.count):
        F = np.hstack([blocks[x] for x in choose(fold != k)])
        lda = LinearDiscriminantAnalysis().fit(F[fold != k], y[fold != k])
        right[fold == k] = lda.predict(F[fold == k]) == y[fold == k]
    return right


def test_substitutes_are_those_of_refits_that_never_see_their_test_cases():
    table, blocks, y = survey()
    analysis = analyze(table, "group", **FORWARD)
    rows = analysis.tables["substitutes"].rows
    assert [row[0] for row in rows] == selected(blocks, y, y >= 0, 3)
    for name, substitute, accuracy, change, *_ in rows:
        assert substitute == swapped(blocks, y, y >= 0, name)[-1]
        right = refitted(analysis, blocks, y, lambda rows, x=name: swapped(blocks, y, rows, x))
        assert accuracy == pytest.approx(right.mean())
        assert change == pytest.approx(right.mean() - analysis.validated.accuracy)


def test_each_length_has_its_variables_and_its_worst_group():
    table, blocks, y = survey()
    analysis = analyze(table, "group", **FORWARD)
    sizes = analysis.tables["sizes"]
    assert sizes["Adds"] == selected(blocks, y, y >= 0, 3)
    for size in (1, 2, 3):
        right = refitted(analysis, blocks, y, lambda rows, k=size: selected(blocks, y, rows, k))
        rates = [right[y == j].mean() for j in range(3)]
        assert sizes.rows[size - 1][-2:] == [f"g{np.argmin(rates)}", pytest.approx(min(rates))]


def test_a_report_has_substitutes_unasked_only_where_they_are_quick():
    table = frame(*blobs(1200, 3))
    for method, shown in [("lda", True), ("goal", False)]:
        analysis = analyze(table, "group", method=method, max_variables=1, folds=2)
        assert any("substitutes" in [*x.tables, *x.folded] for x in analysis.sections) == shown
        assert analysis.tables["substitutes"]["Change"][0] < 0


def uneven(n, seed):
    rng = np.random.default_rng(seed)
    y = rng.choice(4, n, p=[0.55, 0.25, 0.12, 0.08])
    return frame(rng.normal(size=(n, 2)) + np.array([[0, 0], [2, 0], [0, 2], [2, 2]])[y], y), y


def hit_rates(choice, y):
    return np.bincount(y, choice == y) / np.bincount(y)


def test_a_floor_is_reached_on_new_cases_and_at_the_least_loss():
    (table, y), (new, truth) = uneven(4000, 0), uneven(20_000, 1)
    analysis = analyze(table, "group", hit_rate=0.65, folds=3)
    usual, moved = (
        analysis.tables["trade_off"][x][:4] for x in analysis.tables["trade_off"].columns[1:3]
    )
    assert min(usual) < 0.55
    assert min(moved) == pytest.approx(0.65, abs=0.02)
    assert f"'g{np.argmin(moved)}', and found {min(moved):.1%}" in " ".join(analysis.answer)
    choice = np.searchsorted(analysis.groups, analysis.model.predict(new))
    assert hit_rates(choice, truth).min() == pytest.approx(0.65, abs=0.04)

    logs = np.log(analysis.model.predict_proba(table))
    own = (logs + analysis.model.rule.offsets).argmax(axis=1)
    assert hit_rates(own, y).min() >= 0.65
    near = analysis.model.rule.offsets + np.array(
        list(product([-0.2, -0.05, 0, 0.05, 0.2], repeat=4))
    )
    rivals = [x for b in near if hit_rates(x := (logs + b).argmax(axis=1), y).min() >= 0.65]
    assert len(rivals) > 20
    assert max((x == y).mean() for x in rivals) < (own == y).mean() + 0.002


def test_a_floor_that_is_met_already_moves_nothing():
    model = analyze(uneven(600, 0)[0], "group", hit_rate=0.1, validation="none").model
    assert not model.rule.offsets.any()


def test_a_floor_out_of_reach_is_refused_with_one_that_is_not():
    table, _ = uneven(500, 0)
    with pytest.raises(OptionError, match="90% of every group") as refusal:
        analyze(table, "group", hit_rate=0.9)
    most = float(re.search(r"hit_rate=([\d.]+)", str(refusal.value))[1])
    assert not analyze(table, "group", hit_rate=most, folds=3).validated.failures
    with pytest.raises(OptionError, match="of every group"):
        analyze(table, "group", hit_rate=most + 0.01)


def test_a_card_takes_no_floor():
    table = uneven(200, 0)[0].filter(pl.col("group") < "g2")
    with pytest.raises(OptionError, match="`interest`"):
        analyze(table, "group", scorecard="g0", hit_rate=0.7)
