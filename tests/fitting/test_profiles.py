"""The groups' profiles, against pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from discrim import DiscrimError, analyze, compare
from discrim.features.answers import Answers


def people(n=360):
    rng = np.random.default_rng(3)
    y = rng.integers(0, 3, n)
    table = pd.DataFrame(
        {
            "q1": rng.normal(size=n) + y,
            "q2": np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n)),
            "far": 1e9 + rng.normal(size=n) + 0.4 * (y == 1),
            "age": rng.normal(40 + 4 * y, 9).round(),
            "area": np.where(rng.random(n) < 0.2 + 0.2 * y, "north", "south"),
            "w": rng.integers(1, 4, n),
            "group": np.array(["a", "b", "c"])[y],
        }
    )
    return table.assign(area=table.area.mask(rng.random(n) < 0.05))


def run(table, **options):
    return analyze(table, "group", **{"validation": "none", "profile": "age,area", **options})


def direct(table, kind, name, answer, group):
    """(effective n, mean, the rest's mean, p)"""
    table, sides = table.dropna(subset=name), []
    for part in (table[table.group == group], table[table.group != group]):
        x = part[name] if answer == "mean" else (part[name] == answer) * 1.0
        w = part.w if kind else part.w * 0 + 1
        n, mean = w.sum() ** 2 / (w**2).sum(), np.average(x, weights=w)
        n = w.sum() if kind == "frequency" else n
        sides.append((mean, np.sqrt(np.average((x - mean) ** 2, weights=w) * n / (n - 1)), n))
    if answer == "mean":
        p = stats.ttest_ind_from_stats(*sides[0], *sides[1], equal_var=False).pvalue
    else:
        counts = [[n * share, n * (1 - share)] for share, _, n in sides]
        p = stats.chi2_contingency(counts, lambda_="log-likelihood").pvalue
    return sides[0][2], sides[0][0], sides[1][0], p


@pytest.mark.parametrize("kind", [None, "weight", "frequency"])
def test_the_figures_and_tests_are_scipys_even_in_pieces(kind, tmp_path):
    table = people()
    for k, piece in enumerate([table[:2], table[2:200], table[200:]]):
        piece.to_parquet(tmp_path / f"{k}.parquet", index=False)
    analysis = run(tmp_path, stream=True, **({kind: "w"} if kind else {"exclude": "w"}))
    assert len(analysis.study.sample.cases) == 3
    tests, shown = analysis.tables["profile_tests"], analysis.tables["profiles"]
    assert shown["Variable"] == ["(cases)", "age", "area", "area", "q1", "far", "q2"]
    wanted = np.array([direct(table, kind, *row[:3]) for row in tests.rows])
    found = np.array([tests[name] for name in ("Effective n", "Mean", "Rest", "Raw p")]).T
    np.testing.assert_allclose(found[:, :3], wanted[:, :3], rtol=1e-10)
    np.testing.assert_allclose(found[:, 3], wanted[:, 3], rtol=1e-3)
    adjusted = stats.false_discovery_control(wanted[:, 3])
    np.testing.assert_allclose(tests["Adjusted p"], adjusted, rtol=1e-3)
    cells = [cell for row in shown.rows[1:] for cell in row[2:5]]
    assert cells == tests["Mean"]
    signs = (adjusted <= 0.05) * np.sign(wanted[:, 1] - wanted[:, 2])
    assert [np.sign(cell.strength) for cell in cells] == signs.tolist()
    assert {-1, 0, 1} == set(signs)


def test_marks_follow_the_gap_in_standard_deviations():
    table = people()
    tables = run(table).tables
    assert tables["portraits"]["Lower on"][0].startswith("q1; ")
    assert tables["portraits"]["Higher on"][2].startswith("q1; ")
    row = next(row for row in tables["profiles"].rows if row[0] == "q1")
    gaps = [
        (table.q1[table.group == x].mean() - table.q1[table.group != x].mean()) / table.q1.std()
        for x in "abc"
    ]
    assert gaps[0] < -0.8 < -0.2 < gaps[1] < 0.2 < 0.8 < gaps[2]
    assert [cell.strength for cell in row[2:5]] == [-3, 0, 3]
    assert row[5] == pytest.approx(table.q1.mean())


def test_repeating_each_subject_adds_no_evidence():
    table = people(120).assign(who=[f"p{k}" for k in range(120)])
    once, thrice = (run(pd.concat([table] * k), id="who").tables["profile_tests"] for k in (1, 3))
    assert thrice["Raw p"] == pytest.approx(once["Raw p"], rel=1e-3)


def test_a_profile_column_is_a_predictor_only_if_it_is_given_as_one():
    table = people().drop(columns="w")
    assert run(table).variables == ["q1", "q2", "far"]
    both = run(table, predictors="q1,age")
    assert both.variables == ["q1", "age"]
    assert both.tables["profiles"]["Variable"] == ["(cases)", "area", "area", "q1", "age"]
    plain = analyze(table, "group", exclude="age,area", missing="drop", folds=3)
    described = analyze(table, "group", profile="age,area", missing="drop", folds=3)
    assert described.model.to_json() == plain.model.to_json()


@pytest.mark.parametrize("as_is", [False, True])
def test_no_one_is_singled_out(as_is):
    table = people().assign(email=[f"p{k}@example.org" for k in range(360)], serial=range(360))
    table.loc[:1, "area"] = "Tristan"
    table.loc[5, ["group", "age"]] = "alone", 77
    analysis = run(table, profile="age,area,email,serial", categorical="email", as_is=as_is)
    profiles = analysis.tables["profiles"]
    everything = repr(profiles) + repr(analysis.tables["profile_tests"])
    assert "Tristan" not in everything
    assert "example.org" not in everything
    assert "Left out 'email' and 'serial'" in profiles.guide
    assert set(profiles["alone"][1:]) == {None}
    assert profiles["All"][1] == pytest.approx(table.age.drop(5).mean())


def test_a_tick_box_is_a_share_of_everyone():
    table = people().assign(owns=lambda x: np.where(x.q1 > 1, "yes", None))
    row = run(table, profile="owns").tables["profiles"].rows[1]
    assert row[2:5] == pytest.approx(table.owns.notna().groupby(table.group).mean().tolist())


def test_a_rare_option_of_several_is_not_named():
    ticked = np.random.default_rng(0).random((360, 4)) < 0.5
    options = np.array(["cat", "dog", "fish", "bird"])
    table = people().assign(pets=[";".join(options[row]) for row in ticked])
    table.loc[0, "pets"] = "cat;axolotl"
    names = run(table, profile="pets").tables["profiles"]["Variable"]
    assert "pets[cat]" in names
    assert "axolotl" not in " ".join(names)


def test_nothing_is_described_until_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(Answers, "of", None)
    analysis = analyze(people(), "group", folds=2, max_variables=2)
    assert "Confusion matrix" in repr(analysis)
    assert not {"profiles", "substitutes"} & set(vars(analysis))


def test_a_card_leaves_them_out_of_its_report_unless_asked():
    table = people().query("group != 'b'")
    for profile in (None, "area"):
        sections = run(table, scorecard="c", profile=profile).sections
        assert not any("profiles" in section.tables for section in sections)
        assert any("profiles" in section.folded for section in sections) == bool(profile)


def test_a_column_that_cannot_be_described_is_refused():
    for options in ({"profile": "group"}, {"profile": "w", "weight": "w"}, {"profile": "aeg"}):
        with pytest.raises(DiscrimError, match=options["profile"]):
            run(people(), **options)
    with pytest.raises(DiscrimError, match="`profile`"):
        compare(people(), "group", profile="age")
