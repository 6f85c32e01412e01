"""SQL, run by the databases that it is for, against `classify` on every row."""

import sqlite3
from functools import cache

import numpy as np
import polars as pl
import pytest
import sqlglot
from helpers import CASES, FAULTS, blobs, frame
from jobs import JOBS, TRUTHS, check, job
from numpy.testing import assert_allclose

from discrim import ModelError, OptionError, analyze, export_model


@pytest.mark.parametrize("name", JOBS)
def test_sql(name, database):
    model, cases = job(name)
    found = database.columns(database.query(model, cases))
    assert list(found)[: cases.width + 2] == ["id", *cases.columns, "predicted"]
    check(name, found)


def test_a_column_that_ignores_case_and_accents_is_still_compared_exactly(database):
    if database.dialect == "postgres":
        database.cursor.execute(
            "CREATE COLLATION loose (provider=icu, locale='und-u-ks-level1', deterministic=false)"
        )
    loose = {"postgres": "text COLLATE loose", "mysql": "text CHARACTER SET latin1"}
    kind = loose.get(database.dialect, "text COLLATE NOCASE")
    check("genotypes", database.columns(database.query(*job("genotypes"), kind=kind)))


@pytest.mark.parametrize("kind", ["integer", "decimal(8, 2)", "float(24)", "char(8)"])
@pytest.mark.parametrize("name", ["labelled number", "labelled category"])
def test_codes_are_read_from_a_column_of_any_type(name, kind, database):
    cases = pl.DataFrame({"x0": 0.25, "kind": [1, 2, 4, 9, 40, None]})
    check(name, database.columns(database.query(job(name)[0], cases, kind=kind)), cases)


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
@pytest.mark.parametrize(
    ("name", "kind", "cells"),
    [
        ("truth as a number", "bit(1)", TRUTHS),
        ("truth as a level", "bit(1)", TRUTHS),
        ("numerals", "enum('2', 'x', '1')", ["1", "2", "x"]),
        ("numerals", "float", [1 + 2**-19]),
    ],
)
def test_the_types_that_only_mysql_has(name, kind, cells, database):
    cases = pl.DataFrame({"x0": 0.25, "kind": cells})
    check(name, database.columns(database.query(job(name)[0], cases, kind=kind)), cases)


@cache
def awkward_names():
    """Groups whose columns' names are too long, illegal or alike, and a variable named note."""
    long = "Très sensibles au prix, et fidèles à la marque depuis des années " * 5
    groups = ["AA", "Aa", f"{long}1", f"{long}2", "No. 3", "No_ 3", "🙂", "x" * 61 + " y"]
    X, y = blobs(400, 2, len(groups), gap=3)
    table = frame(X).rename({"x1": "note"}).with_columns(group=pl.Series(groups).gather(y))
    return analyze(table, "group", validation="none").model, table[:20].drop("group")


def test_the_answer_can_be_saved_as_a_table_whatever_the_groups_are_called(database):
    model, cases = awkward_names()
    query = database.query(model, cases)
    database.cursor.execute(f"CREATE TABLE saved AS\n{query}")
    saved = database.columns("SELECT * FROM saved")
    (tree,) = sqlglot.parse(query, database.dialect)
    assert list(saved)[3:] == tree.named_selects[1:]  # the database changed no name
    assert saved["predicted"] == tuple(model.predict(cases))
    chances = np.array(list(saved.values())[4 : 4 + len(model.groups)], float)
    assert_allclose(chances.T, model.classify(cases).select("^p_.*$"), atol=1e-9)
    assert {"p_AA", "p_No. 3", "note", "note_2"} <= set(saved)


def test_a_query_that_saves_its_answer_does_not_stop_at_stray_text(database):
    """MySQL turns the warnings of a cast into errors when it writes."""
    database.cursor.execute(f"CREATE TABLE saved AS\n{database.query(*job('text among numbers'))}")
    check("text among numbers", database.columns("SELECT * FROM saved"))


def added_names(model, dialect, tmp_path):
    export_model(model, tmp_path / "q.sql", dialect=dialect)
    text = (tmp_path / "q.sql").read_text(encoding="utf-8")
    return sqlglot.parse_one(text, dialect.replace("sqlserver", "tsql")).named_selects[1:]


@pytest.mark.parametrize(
    ("dialect", "longest", "fold"),
    [("sqlserver", 128, str.lower), ("bigquery", 300, str.lower), ("snowflake", 255, str)],
)
def test_names_fit_the_databases_that_are_not_run(dialect, longest, fold, tmp_path):
    names = added_names(awkward_names()[0], dialect, tmp_path)
    assert longest - 1 <= max(map(len, names)) <= longest
    assert len({"note", *map(fold, names)}) == 1 + len(names) == 19


def test_bigquery_gets_none_of_the_characters_that_it_forbids_in_a_name(tmp_path):
    model = analyze(FAULTS / "files/labels_for_bigquery.csv", "species", validation="none").model
    names = added_names(model, "bigquery", tmp_path)
    assert names[1:4] == ["p_No_ 3", "p_Price-led _18-34_", "p_Quality _ brand"]
    names += added_names(job("hostile")[0], "bigquery", tmp_path)
    assert not set("".join(names)) & set('!"$()*,./;?@[\\]^`{}~')


def test_sqlite_reads_its_own_truth_values(tmp_path):
    table = pl.read_csv(CASES / "base.csv").select("group", "spend", old=pl.col("age") > 40)
    model, connection = (
        analyze(table.cast({"old": str}), "group").model,
        sqlite3.connect(":memory:"),
    )
    table.to_pandas().to_sql("cases", connection)
    export_model(model, tmp_path / "q.sql", dialect="sqlite")
    rows = sorted(connection.execute((tmp_path / "q.sql").read_text()))
    assert [row[4] for row in rows] == model.predict(table).tolist()


@pytest.mark.parametrize("dialect", ["sqlserver", "bigquery", "snowflake", "spark"])
@pytest.mark.parametrize("name", ["hostile", "card", "labelled category"])
def test_other_dialects_are_one_select_that_reads_back(name, dialect, tmp_path):
    export_model(job(name)[0], tmp_path / "q.sql", dialect=dialect, table="shop.cases")
    (tree,) = sqlglot.parse((tmp_path / "q.sql").read_text(), dialect.replace("sqlserver", "tsql"))
    assert tree.named_selects[1] == "predicted"
    texts = {node.this for node in tree.find_all(sqlglot.exp.Literal, sqlglot.exp.National)}
    assert set(job(name)[0].groups) <= texts


def test_sql_server_gets_exact_comparisons_and_no_text_in_a_code_page(tmp_path):
    export_model(job("accents")[0], tmp_path / "q.sql", dialect="sqlserver")
    tree = sqlglot.parse_one((tmp_path / "q.sql").read_text(encoding="utf-8"), "tsql")
    assert all(node.this.isascii() for node in tree.find_all(sqlglot.exp.Literal))
    cells = [node for node in tree.find_all(sqlglot.exp.Column) if node.name == "kind"]
    read = [node for node in cells if not isinstance(node.parent, sqlglot.exp.Is)]
    collations = {node.find_ancestor(sqlglot.exp.Collate).expression.name for node in read}
    assert collations == {"Latin1_General_100_BIN2"}


def test_what_cannot_be_expressed_is_refused_by_name(tmp_path):
    model = analyze(frame(*blobs(2400, 90, 20)), "group", method="qda", validation="none").model
    with pytest.raises(ModelError, match="This qda model takes"):
        export_model(model, tmp_path / "q.sql")
    with pytest.raises(OptionError, match="not a table's name"):
        export_model(job("lda")[0], tmp_path / "q.sql", table="x; DROP TABLE y")
    assert not list(tmp_path.iterdir())
