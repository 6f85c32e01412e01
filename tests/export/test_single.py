"""One case as a dict, against the same case as a row of a table."""

import pickle

import pytest
from jobs import JOBS, job


@pytest.mark.parametrize("name", JOBS)
def test_a_dict_gets_the_answers_of_its_row(name):
    model, cases = job(name)
    cases = cases.tail(40)
    for case, row in zip(cases.to_dicts(), model.classify(cases).to_dicts(), strict=True):
        assert model.classify(case) == pytest.approx(row)
    assert pickle.loads(pickle.dumps(model)).classify(case) == model.classify(case)


def test_an_ordinary_case_needs_no_frame(monkeypatch):
    model, cases = job("card")
    model.classify(cases.row(0, named=True))
    monkeypatch.setattr("polars.DataFrame", None)
    assert model.classify(cases.row(1, named=True))["points"] > 300
