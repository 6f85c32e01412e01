"""The tables beyond R's results, against direct calculations from the raw cases."""

import json

import numpy as np
import polars as pl
import pytest
from helpers import CASES, DATA, blobs, frame, numbers
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose
from scipy import stats

from discrim import analyze
from discrim.methods.classical import normality
from discrim.report.tables import classical


def oracle(name):
    folder = DATA / "oracles" / name
    return pl.read_csv(folder / "data.csv"), json.loads((folder / "expected.json").read_text())


def run(table, **options):
    return analyze(table, "group", **{"validation": "none", "as_is": True} | options)


def column(table, prefix):
    return np.array([table[x] for x in table.columns if x.startswith(prefix)], float).T


@pytest.mark.parametrize("name", ["crabs", "fgl", "housing"])
def test_covariances_structures_and_raos_f(name):
    table, r = oracle(name)
    tables = run(table, frequency="weight" if name == "housing" else None).tables
    if name == "housing":
        table = table[np.repeat(np.arange(len(table)), table["weight"])].drop("weight")
    X, y = table.drop("group").to_numpy().astype(float), table["group"].to_numpy()
    (n, p), g = X.shape, len(r["groups"])
    assert_allclose(numbers(tables["total_covariances"]), np.cov(X.T), atol=1e-12)
    assert_allclose(
        numbers(tables["separate_covariances"], "Variable"),
        np.vstack([np.cov(X[y == label].T) for label in r["groups"]]),
        atol=1e-12,
    )
    assert tables["separate_covariances"]["Group"][::p] == r["groups"]

    raw = np.array(r["canonical"]["raw"])
    raw *= np.sign((numbers(tables["canonical"])[:-1] * raw).sum(axis=0))
    means = np.array([X[y == label].mean(axis=0) for label in y])
    for key, rows in {"total_structure": X, "between_structure": means}.items():
        assert_allclose(
            numbers(tables[key]), np.corrcoef(rows.T, (rows @ raw).T)[:p, p:], atol=1e-7
        )

    for k, (wilks, row) in enumerate(
        zip(r["canonical"]["wilks"], tables["wilks"].rows, strict=True)
    ):
        a, b = p - k, g - 1 - k
        s = np.sqrt((a * a * b * b - 4) / (a * a + b * b - 5)) if a * a + b * b > 5 else 1
        df = a * b, (n - 1 - (p + g) / 2) * s - a * b / 2 + 1
        F = (1 - wilks ** (1 / s)) / wilks ** (1 / s) * df[1] / df[0]
        assert_allclose(row[-4:], [F, *df, stats.f.sf(F, *df)], rtol=1e-6)


def test_equal_means_have_no_between_structure():
    assert np.isnan(numbers(run(CASES / "identical_means.csv").tables["between_structure"])).all()


def test_covariances_show_no_tiny_group_and_no_vast_matrix(monkeypatch):
    X, y = blobs(42, 3)
    y[:2] = 2
    assert set(run(frame(X, y)).tables["separate_covariances"]["Group"]) == {"g0", "g1"}
    monkeypatch.setattr(classical, "MOST_COVARIANCES", 9)
    tables = run(frame(X, y)).tables
    assert not tables["separate_covariances"].rows
    assert len(tables["total_covariances"].rows) == 3


@pytest.mark.parametrize("levels", [["b", "a"], ["a", "b"], [1, 0]])
def test_covariances_do_not_give_away_the_one_case_of_a_level_in_a_group(levels):
    X, y = blobs(80, 2)
    odd = np.where(y == 0, np.arange(80) == np.argmin(y), np.arange(80) < 40)
    found = run(frame(X, y).with_columns(kind=np.where(odd, *levels))).tables
    first, second = numbers(found["separate_covariances"], "Variable").reshape(2, 3, 3)
    assert np.isnan([first[2], first[:, 2]]).all()
    assert_allclose(first[:2, :2], np.cov(X[y == 0].T))
    assert np.isfinite(second).all()


def moments_by_definition(E):
    D = E @ np.linalg.inv(E.T @ E / len(E)) @ E.T
    return (D**3).mean(), (D.diagonal() ** 2).mean()


@pytest.mark.parametrize("name", ["iris", "breast_cancer"])  # which take the two ways to skewness
def test_mardias_statistics(name):
    table, r = oracle(name)
    found = run(table).tables["normality"]
    X, y = table.drop("group").to_numpy(), table["group"].to_numpy()
    own = [X[y == label] - X[y == label].mean(axis=0) for label in r["groups"]]
    assert found["Group"] == ["(pooled)", *r["groups"]]
    wanted = [moments_by_definition(E) for E in (np.vstack(own), *own)]
    assert_allclose(np.transpose([found["Skewness"], found["Kurtosis"]]), wanted, rtol=1e-6)
    # Mardia's small-sample tests, for one group.
    (n, p), (b1, b2) = own[0].shape, wanted[1]
    chi_square = n * b1 / 6 * (p + 1) * (n + 1) * (n + 3) / (n * ((n + 1) * (p + 1) - 6))
    z = ((n + 1) * b2 - p * (p + 2) * (n - 1)) * np.sqrt((n + 3) * (n + 5))
    z /= np.sqrt(8 * p * (p + 2) * (n - 3) * (n - p - 1) * (n - p + 1))
    assert_allclose(
        [found[x][1] for x in ("χ²", "p", "z", "p of z")],
        [chi_square, stats.chi2.sf(chi_square, p * (p + 1) * (p + 2) / 6), z, 2 * stats.norm.sf(z)],
        rtol=1e-5,
    )


def test_normal_groups_pass_even_with_many_variables_and_groups():
    rng, y = np.random.default_rng(0), np.repeat(np.arange(6), [4, 6, 10, 10, 20, 30])
    tests = [normality.mardia(rng.normal(size=(80, 15)), y, np.ones(80)) for _ in range(500)]
    assert np.mean([x.of_skewness.statistic for x in tests]) == pytest.approx(680, rel=0.01)
    z = [x.of_kurtosis.statistic for x in tests]
    assert (np.mean(z), np.std(z)) == pytest.approx((0, 1), abs=0.12)


def test_normality_counts_frequencies_and_passes_over_dummies():
    X, y = blobs(60, 3)
    table = frame(X, y).with_columns(w=np.arange(60) % 3 + 1, kind=np.repeat(["a", "b"], 30))
    repeated = table[np.repeat(np.arange(60), table["w"])].drop("w", "kind")
    assert_allclose(
        numbers(run(table, frequency="w").tables["normality"]),
        numbers(run(repeated).tables["normality"]),
    )
    assert not run(table.select("kind", "group")).tables["normality"].rows


def test_normality_draws_rows_from_a_large_table(monkeypatch):
    monkeypatch.setattr(normality, "MOST_ROWS", 500)
    X, y = blobs(5000, 3)
    found = run(frame(np.exp(X), y)).tables["normality"]
    assert 420 < found["Cases"][0] < 580
    assert "a random 10% of the rows" in found.guide
    assert max(found["p"]) < 1e-6


@pytest.mark.parametrize("validation", ["none", "loo"])
@pytest.mark.parametrize("method", ["lda", "qda"])
@pytest.mark.parametrize("name", ["crabs", "housing"])
def test_the_cases_scores_and_leave_one_out_answers_are_rs(name, method, validation):
    table, r = oracle(name)
    weights = "weight" if name == "housing" else None
    found = run(table, method=method, validation=validation, frequency=weights, cases=True)
    cases, wanted = found.tables["cases"], r["proportional"][method]["leave_one_out"]
    assert_allclose(column(cases, "Left out: p_")[r["rows"]], wanted["posteriors"], atol=1e-9)
    right = np.equal(cases["Left out: predicted"], cases["Actual"])
    assert (right * (table["weight"].to_numpy() if weights else 1)).sum() == wanted["correct"]
    scores = table[r["variables"]].to_numpy() @ r["canonical"]["raw"] + r["canonical"]["constants"]
    ours = column(cases, "score_")
    assert_allclose(ours * np.sign((ours * scores).sum(axis=0)), scores, atol=1e-7)


def test_left_out_cases_are_assigned_by_the_costs():
    X, y = blobs(80, 2, gap=0.5)
    cases = run(frame(X, y), costs={("g1", "g0"): 4}, cases=True).tables["cases"]
    p = np.array(cases["Left out: p_g1"])
    assert ((p > 0.2) & (p < 0.5)).any()
    assert cases["Left out: predicted"] == np.where(p > 0.2, "g1", "g0").tolist()


def test_a_case_that_needs_a_refit_is_blank_unless_the_validation_refitted_it():
    X, y = blobs(30, 3)
    X[1:, 2] = 0  # without the first case, this column is constant
    blank = run(frame(X, y), cases=True).tables["cases"]
    assert [i for i, x in enumerate(blank["Left out: predicted"]) if x is None] == [0]
    assert blank["Left out: p_g0"][0] is None
    for options in ({}, {"shrinkage": 0.5}):
        found = run(frame(X, y), cases=True, validation="loo", **options)
        cases = found.tables["cases"]
        right = np.equal(cases["Left out: predicted"], cases["Actual"])
        assert right.mean() == pytest.approx(found.validated.accuracy)
    assert (
        "Left out: p_g0" not in run(frame(X, y), cases=True, shrinkage=0.5).tables["cases"].columns
    )


def test_any_two_functions_are_plotted_with_worded_arrows_that_stand_apart(tmp_path):
    import pyreadstat

    X, y = blobs(200, 8, 4)
    X += 3 * X[:, :1]  # so that the arrows crowd together
    wording = [f"Q{j} How far do you agree with this rather long statement? $x^$" for j in range(8)]
    pyreadstat.write_sav(frame(X, y), tmp_path / "a.sav", column_labels=[*wording, ""])
    found = run(tmp_path / "a.sav")
    names = ["canonical", "canonical:1,2", "canonical:1,3", "canonical:2,3"]
    assert [name for name in found.charts if "canonical" in name] == names
    ax = found.plot("canonical:1,3", Figure(figsize=(5.4, 5), layout="constrained").subplots())
    ax.figure.draw_without_rendering()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Function 1", "Function 3")
    centroids = [line.get_xydata()[0] for line in ax.lines if len(line.get_xdata()) == 1]
    assert_allclose(centroids, numbers(found.tables["centroids"])[:, [0, 2]])

    labels = [text for text in ax.texts if text.get_text()]
    structure = numbers(found.tables["structure"])[:, [0, 2]]
    drawn = [int(text.get_text()[1]) for text in labels]
    assert set(drawn) == set(np.argsort(-np.linalg.norm(structure, axis=1))[:6])
    scale = np.array([text.xy for text in labels]) / structure[drawn]
    assert_allclose(scale, abs(scale[0, 0]))
    boxes = [Text.get_window_extent(text) for text in labels]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 6
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())
