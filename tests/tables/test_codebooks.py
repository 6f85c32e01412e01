"""Surveys: their wording, labels and scales, in training and in later waves."""

import csv
import json

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from helpers import FAULTS

from discrim import DataError, OptionError, analyze, validate

SURVEYS = FAULTS / "surveys"
AGREE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
SCALE = " < ".join(AGREE)
CODES, ABOUT = pyreadstat.read_sav(SURVEYS / "base.sav", output_format="polars")
WORDS = pyreadstat.read_sav(SURVEYS / "base.sav", apply_value_formats=True)[0].astype(str)


@pytest.fixture(scope="module")
def base():
    return analyze(SURVEYS / "base.sav", "seg")


def answers(model, data, **options):
    return model.classify(data, **options).select("predicted", pl.col("^p_.*$")).rows()


def test_the_groups_keep_their_codes_and_order(base):
    assert base.groups == ("Savers", "Foodies", "Loyalists")
    assert base.model.group_codes == {"1": "Savers", "2": "Foodies", "3": "Loyalists"}
    assert validate(base, SURVEYS / "codes.csv").validated.accuracy == base.training.accuracy


def test_a_reversed_scale_is_matched_by_label(base):
    assert answers(base.model, SURVEYS / "reversed.sav") == answers(
        base.model, SURVEYS / "base.sav"
    )


def test_a_reversed_scale_with_labels_at_its_ends_only(base, tmp_path):
    ends = {name: {1: AGREE[-1], 5: AGREE[0]} for name in ("q1", "q2")}
    pyreadstat.write_sav(
        CODES.with_columns(q1=6 - pl.col("q1"), q2=6 - pl.col("q2")),
        tmp_path / "t.sav",
        variable_value_labels=ends,
    )
    assert answers(base.model, tmp_path / "t.sav") == answers(base.model, SURVEYS / "base.sav")


def test_a_code_with_a_new_meaning_is_a_new_level(tmp_path):
    for name, last in (("old", "West"), ("new", "Abroad")):
        labels = {"q1": dict(enumerate(["A", "B", "C", "D", last], 1))}
        pyreadstat.write_sav(CODES, tmp_path / f"{name}.sav", variable_value_labels=labels)
    found = analyze(tmp_path / "old.sav", "seg", as_is=True).model.classify(tmp_path / "new.sav")
    assert found["predicted"].is_null().to_list() == (CODES["q1"] == 5).to_list()


def test_wording_that_has_moved_is_refused_until_renamed(base):
    with pytest.raises(DataError, match=r"'q1'.*'I love brands', is now under 'q2'.*rename"):
        base.model.classify(SURVEYS / "renumbered.sav")
    renamed = answers(base.model, SURVEYS / "renumbered.sav", rename="q1=q2,q2=q1")
    assert renamed == answers(base.model, SURVEYS / "base.sav")


@pytest.mark.parametrize(
    ("rename", "message"),
    [("q1", "OLD=NEW"), ("q9=q1", "no column 'q9'"), ({"q1": "q2"}, "'q2' already")],
)
def test_a_wrong_rename_is_refused(rename, message, base):
    with pytest.raises(ValueError, match=message):
        base.model.classify(SURVEYS / "base.sav", rename=rename)


def test_a_range_of_missing_codes_holds_for_new_cases():
    model = analyze(SURVEYS / "range.sav", "g").model
    blank, *coded = (model.classify({"x": 0, "q": q})["p_1"] for q in (None, 90, 95.5, 99))
    assert coded == [blank] * 3
    assert model.classify({"x": 0, "q": 100})["p_1"] != blank


def test_the_files_weight_is_used_unless_it_is_set_aside():
    found = analyze(SURVEYS / "weighted.sav", "g")
    assert found.variables == ["x", "q"]
    assert "`frequency`" in found.notes[0]
    given = analyze(SURVEYS / "weighted.sav", "g", weight="w")
    assert found.validated.accuracy == given.validated.accuracy < 0.92
    assert analyze(SURVEYS / "weighted.sav", "g", exclude="w").validated.confusion.n == 200


def test_qualtrics_text_on_a_scale_is_the_spss_file(base):
    found = analyze(SURVEYS / "qualtrics_text.csv", "seg", scale=SCALE)
    assert found.validated.accuracy == base.validated.accuracy
    assert [v.title for v in found.model.schema.variables] == ["I love brands", "I plan my shop"]
    for data in ("base.sav", "reversed.sav", "qualtrics_text.csv"):
        assert validate(found, SURVEYS / data).validated.accuracy == base.training.accuracy


def test_the_headers_of_survey_tools():
    assert analyze(SURVEYS / "three_header_survey.csv", "segment").variables == ["Q1", "Q2"]
    boxes = [f"Where do you buy? - {place}" for place in ("Web", "Shop", "Phone")]
    found = analyze(SURVEYS / "two_header_survey.csv", "Segment")
    assert found.variables == ["Age", *boxes, "Would you return?"]


def test_what_qualtrics_records_is_no_answer(tmp_path, base):
    rng = np.random.default_rng(0)
    table = WORDS.assign(
        ResponseId=[f"R_{k}x" for k in range(90)], Progress=rng.choice([90, 100], 90)
    )
    table["Duration (in seconds)"] = rng.integers(100, 900, 90)
    with (tmp_path / "t.csv").open("w") as file:
        ids = [json.dumps({"ImportId": name}) for name in table]
        csv.writer(file).writerows([table.columns, table.columns, ids, *table.to_numpy()])
    assert analyze(tmp_path / "t.csv", "seg", scale=SCALE).variables == ["q1", "q2"]


def test_dont_know_is_a_blank_on_a_scale():
    words, codes = WORDS.copy(), CODES.to_pandas().assign(seg=WORDS["seg"])
    words.loc[:3, "q1"], codes.loc[:3, "q1"] = "Don't know", np.nan
    found, expected = analyze(words, "seg", scale=SCALE), analyze(codes, "seg")
    assert found.model.rule.weights == pytest.approx(expected.model.rule.weights)


@pytest.mark.parametrize(
    ("scale", "message"),
    [("Low < High", "No predictor has"), ("Agree", "Cannot read"), ("0 < few < 7", "evenly")],
)
def test_a_scale_that_cannot_be_used_is_refused(scale, message):
    with pytest.raises(OptionError, match=message):
        analyze(WORDS, "seg", scale=scale)


def test_an_answer_that_is_a_number_is_its_own_code():
    words = WORDS.replace(dict(zip(AGREE, ["0", "1", "2-3", "4-9", "10+"], strict=True)))
    model = analyze(words, "seg", scale="0 < 1 < 2-3 < 4-9 < 10+").model
    assert model.schema.variables[0].mean == pytest.approx(CODES["q1"].mean() - 1)


def test_shared_answers_get_a_scale_to_paste():
    found = analyze(WORDS.assign(q3=np.roll(WORDS["q1"], 7)), "seg", validation="none")
    assert f"scale={SCALE!r}" in " ".join(found.notes)


@pytest.mark.parametrize(
    "wrap", [lambda x: x, lambda x: dd.from_pandas(x, 2)], ids=["pandas", "dask"]
)
def test_ordered_categories_are_numbers_and_others_are_not(wrap, base):
    frame = WORDS.astype(dict.fromkeys(["q1", "q2"], pd.CategoricalDtype(AGREE, ordered=True)))
    assert analyze(wrap(frame), "seg").validated.accuracy == base.validated.accuracy
    assert analyze(wrap(frame), "seg").model.schema.variables[0].labels["5"] == AGREE[4]
    codes = CODES.to_pandas().astype({"q1": "category"})
    assert len(analyze(wrap(codes), "seg", validation="none").model.schema.variables[0].levels) == 5


@pytest.mark.parametrize("between", [",", ", ", ";"])
def test_several_answers_in_a_cell_are_ticks(between):
    rng, shops = np.random.default_rng(0), np.array(["Aldi", "Amazon", "Target"])
    ticks = rng.random((90, 3)) < 0.4
    listed = CODES.with_columns(
        shops=pl.Series(between.join(rng.permutation(shops[row])) for row in ticks)
    )
    split = CODES.hstack(pl.from_numpy(ticks * 1.0, [f"shops[{x}]" for x in shops]))
    found, expected = analyze(listed, "seg"), analyze(split, "seg")
    assert found.variables == expected.variables
    assert found.model.predict_proba(listed) == pytest.approx(expected.model.predict_proba(split))


def test_a_comma_in_a_level_makes_no_ticks():
    levels = np.resize(["Paris, France", "Lyon, France", "Yes, often", "Yes", "France"], 90)
    assert analyze(CODES.with_columns(place=levels), "seg").variables == ["q1", "q2", "place"]


def labelled(path, labels, table=CODES):
    pyreadstat.write_sav(table, path, variable_value_labels=dict.fromkeys(["q1", "q2"], labels))
    return path


def test_numbered_labels_are_matched_and_wholly_new_ones_refused(base, tmp_path):
    flipped = CODES.with_columns(q1=6 - pl.col("q1"), q2=6 - pl.col("q2"))
    numbered = labelled(
        tmp_path / "a.sav", {5 - k: f"{k + 1} {x}" for k, x in enumerate(AGREE)}, flipped
    )
    assert answers(base.model, numbered) == answers(base.model, SURVEYS / "base.sav")
    with pytest.raises(DataError, match="'q1' has the labels 'Ja' and 'Nein', and none"):
        base.model.classify(labelled(tmp_path / "b.sav", {1: "Ja", 5: "Nein"}, flipped))


def test_a_scale_makes_numbers_of_a_labelled_category(base, tmp_path):
    path = labelled(tmp_path / "t.sav", dict(enumerate(AGREE, 1)))
    assert analyze(path, "seg", scale=SCALE).validated.accuracy == base.validated.accuracy


def test_a_column_that_is_nearly_on_the_scale_is_named():
    words = WORDS.copy()
    words.loc[:20, "q2"] = "It depends"
    found = analyze(words, "seg", scale=SCALE)
    assert "'q2' is on no scale, as it also has 'It depends'" in found.notes[0]
    assert found.model.classify({"q1": "Don't know", "q2": "Agree"})["note"] == "q1 filled in"


@pytest.mark.parametrize(
    "change", [{"Aldi": "Aldi Süd"}, {",": " / "}, {"Aldi": "1", "Lidl": "2", "Coop": "3"}]
)
def test_options_in_other_words_are_refused(change):
    cells = pl.Series(np.resize(["Aldi", "Aldi,Lidl", "Lidl", "Lidl,Coop", "Coop,Aldi"], 90))
    model = analyze(CODES.with_columns(shops=cells), "seg", validation="none").model
    with pytest.raises(DataError, match="'shops' never lists"):
        model.classify(CODES.with_columns(shops=cells.str.replace_many(change)))


def test_an_answer_called_none_is_not_a_blank():
    k = np.arange(90) % 3
    table = pl.DataFrame(
        {"pain": np.array(["None", "Mild", "Severe"])[k], "g": (k > 0) ^ (np.arange(90) < 20)}
    )
    model = analyze(table, "g", scale="None < Mild < Severe", validation="none").model
    assert model.schema.variables[0].mean == 2
    assert model.classify({"pain": "none"})["p_true"] == model.classify({"pain": 1})["p_true"]
