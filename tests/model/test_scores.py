"""Discriminant scores from a saved model, against the coefficients that the tables show."""

import json
from functools import cache

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from helpers import DATA, PENGUINS, blobs, frame, numbers
from numpy.testing import assert_allclose

from discrim import (
    GoalDiscriminant,
    LinearDiscriminant,
    ModelError,
    QuadraticDiscriminant,
    analyze,
    load,
)

SCORES = ["score_1", "score_2"]


@cache
def penguins():
    return analyze(PENGUINS, "species", validation="none", missing="drop").model


@pytest.mark.parametrize(
    ("method", "shown"),
    [("lda", "canonical"), ("qda", "canonical"), ("goal", "weights"), ("interval", "weights")],
)
def test_scores_follow_from_the_table_of_coefficients(method, shown, tmp_path):
    X, y = blobs(120, 3, 3, gap=2)
    X[:, 1] += 1e5  # which gives the rule an origin
    table = frame(X, y).with_columns(copy=pl.col("x0"), kind=np.tile(list("abcc"), 30))
    order = {"order": "search"} if method == "interval" else {}
    found = analyze(table, "group", method=method, validation="none", cases=True, **order)
    found.model.save(tmp_path / "m.json")
    coefficients, dummies = found.tables[shown], table.to_dummies("kind")
    names = [x.replace("[", "_").strip("]") for x in coefficients["Variable"][:-1]]
    wanted = dummies[names].to_numpy() @ numbers(coefficients)[:-1] + numbers(coefficients)[-1]
    scored = load(tmp_path / "m.json").classify(table, scores=True)
    added = [f"score_{k + 1}" for k in range(wanted.shape[1])]
    assert scored.columns[-len(added) - 1 :] == [*added, "note"]
    assert_allclose(scored[added], wanted, atol=1e-8)
    assert_allclose(np.transpose([found.tables["cases"][x] for x in added]), wanted, atol=1e-8)
    assert scored.drop(added).equals(found.model.classify(table))


def test_every_kind_of_input_gets_them():
    model, table = penguins(), pd.read_csv(PENGUINS)
    scored = model.classify(PENGUINS, scores=True)
    wanted = scored[SCORES].to_numpy()
    assert scored["score_1"].is_null().equals(scored["predicted"].is_null())
    assert scored["score_1"].has_nulls()
    assert_allclose(model.classify(table, scores=True)[SCORES], wanted)
    assert_allclose(model.classify(dd.from_pandas(table, 3), scores=True).compute()[SCORES], wanted)
    one = model.classify(table.iloc[0].to_dict(), scores=True)
    assert_allclose([one[x] for x in SCORES], wanted[0])
    again = model.classify(table.assign(score_1=7), scores=True)
    assert set(again["input_score_1"]) == {7}
    assert set(model.classify(table.assign(score_1=7))["score_1"]) == {7}


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx", "sav"])
def test_every_format_holds_them(cli, ending):
    penguins().save("m.json")
    assert cli("classify", "m.json", PENGUINS, "--scores", "-o", f"a.{ending}").status == 0
    if ending == "sav":
        written, meta = pyreadstat.read_sav("a.sav")
        assert meta.column_names_to_labels["score_2"] == "Function 2"
    else:
        read = {"csv": pd.read_csv, "parquet": pd.read_parquet}.get(ending)
        written = read(f"a.{ending}") if read else pd.read_excel("a.xlsx", engine="openpyxl")
    assert_allclose(written[SCORES], penguins().classify(PENGUINS, scores=True)[SCORES])


def test_an_estimators_model_has_them():
    X, y = blobs(90, 3, 3)
    wanted = analyze(frame(X, y), "group", validation="none").model.classify(frame(X), scores=True)
    for kind in (LinearDiscriminant, QuadraticDiscriminant):
        scored = kind().fit(frame(X), y).model_.classify(frame(X), scores=True)
        assert_allclose(scored[SCORES], wanted[SCORES])
    goal = GoalDiscriminant().fit(frame(X), y)
    scored = goal.model_.classify(frame(X), scores=True)
    assert_allclose(scored[[*SCORES, "score_3"]], X @ goal.coef_.T + goal.intercept_, atol=1e-9)


def test_a_model_without_them_says_so(cli):
    saved = DATA / "models" / "2" / "survey"
    done = cli("classify", f"{saved}.json", f"{saved}.cases.csv", "--scores", "-o", "a.csv")
    assert done.refused("Fit it again", "--scores")
    table = frame(*blobs(300, 2, gap=2))
    card = analyze(table, "group", scorecard="g1", validation="none").model
    with pytest.raises(ModelError, match="no score but its points"):
        card.classify(table, scores=True)


@pytest.mark.parametrize("part", ["names", "weights", "constants"])
def test_damaged_coefficients_are_refused(part, tmp_path):
    model = json.loads(penguins().to_json())
    model["scores"][part].pop()
    (tmp_path / "m.json").write_text(json.dumps(model))
    with pytest.raises(ModelError, match="scores do not fit"):
        load(tmp_path / "m.json")
