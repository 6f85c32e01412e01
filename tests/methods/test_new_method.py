"""A method is one class and one line that lists it. All the rest comes with that."""

import runpy
import sqlite3
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from helpers import blobs, frame
from numpy.testing import assert_array_equal
from sklearn.neighbors import NearestCentroid

from discrim import OptionError, analyze, compare, export_model, load
from discrim.export import TARGETS
from discrim.methods import METHODS, Estimate, Method
from discrim.model.links import Direct
from discrim.model.rule import Rule
from discrim.validation.splitters import fold_column


class Centroids(Method):
    sharpness: float = 1.0

    name, title = "centroids", "Nearest centroid"

    def fit(self, design, near=None):
        means = design.moments.m - design.origin
        scores = self.sharpness * means.T, -self.sharpness * np.square(means).sum(axis=1) / 2
        return Estimate(design, Rule(design.origin, *scores, Direct()))


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    monkeypatch.setitem(METHODS, "centroids", Centroids)


X, y = blobs(150, 3, 3, gap=0.8)
TABLE = frame(X, y)


def test_it_is_validated_in_every_fold():
    outcome = analyze(TABLE, "group", method="centroids", folds=3).validated
    (cases,) = outcome.sample.cases.each(lambda cases: cases)
    for k in range(3):
        held = cases.extras[fold_column(0)] == k
        wanted = NearestCentroid().fit(X[~held], y[~held]).predict(X[held])
        assert_array_equal(outcome.scorers[0](cases).choice[held], wanted)


def test_it_takes_its_own_options_and_no_others():
    result = compare(TABLE, "group", methods="lda,centroids", sharpness=2, shrinkage=0.1)
    assert list(result.validated) == ["lda", "centroids"]
    for options in ({"method": "lda", "sharpness": 2}, {"method": "centroids", "shrinkage": 0.1}):
        with pytest.raises(OptionError, match="has no meaning"):
            analyze(TABLE, "group", **options)


def test_it_gets_the_report_and_every_export(tmp_path):
    analysis = analyze(TABLE, "group", method="centroids", keep="x0..x2", cases=True)
    analysis.save(tmp_path)
    assert "Nearest centroid" in (tmp_path / "report.html").read_text()
    assert {"weights", "sizes", "confusion"} <= set(analysis.tables)
    assert {"importance", "canonical", "roc"} <= set(analysis.charts)

    model, database = load(tmp_path), sqlite3.connect(":memory:")
    for ending in set(TARGETS) - {".sql", ".xlsx"}:
        export_model(model, tmp_path / f"rule{ending}")
    script = runpy.run_path(str(tmp_path / "rule.py"))["classify"]
    assert [script(case)["predicted"] for case in TABLE.to_dicts()] == model.predict(TABLE).tolist()
    export_model(model, tmp_path / "rule.sql", dialect="sqlite")
    TABLE.with_row_index().to_pandas().to_sql("cases", database, index=False)
    rows = sorted(database.execute(Path(tmp_path / "rule.sql").read_text()))
    assert [row[5] for row in rows] == [f"g{k}" for k in NearestCentroid().fit(X, y).predict(X)]
    export_model(model, tmp_path / "rule.xlsx", rows=1)
    sheet = openpyxl.load_workbook(tmp_path / "rule.xlsx", data_only=True)["One case"]
    case = dict(sheet.iter_rows(5, 4 + len(model.schema.names), 1, 2, values_only=True))
    assert sheet["F5"].value == model.classify(case)["predicted"]
