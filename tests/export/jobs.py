"""Models of every kind, with awkward cases, on which each export is held to `classify`."""

from functools import cache, partial
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import pyreadstat
from helpers import CASES, CREDIT, FAULTS, as_text, blobs, frame
from numpy.testing import assert_allclose

from discrim import analyze

SCORECARD = {"costs": "bad:good=5", "knots": 2, "missing": "level", "scorecard": "good", "refer": 8}
MODELS = {
    "lda": ("base", {"doubt": 0.7}),
    "lda with costs": ("base", {"costs": "Loyal:Bargain=4", "missing": "fill"}),
    "qda": ("base", {"method": "qda"}),
    "pairwise": ("base", {"method": "goal", "interest": "Loyal", "hit_rate": 0.95}),
    "form A": ("base", {"method": "goal", "form": "A"}),
    "parts": ("base", {"method": "goal", "parts": 2}),
    "intervals": ("base", {"method": "interval", "knots": 2}),
    "inclusion": ("base", {"method": "interval", "form": "inclusion"}),
    "tie": ("exact_tie", {}),
    "goal tie": ("exact_tie", {"method": "goal"}),
    "many ties": ("binary_ties", {"method": "goal", "form": "C", "normalization": "margin"}),
    "offset": ("offset", {}),
    "goal offset": ("offset", {"method": "goal", "knots": 1}),
    "qda offset": ("offset", {"method": "qda"}),
    "scaled": ("scaled", {"method": "goal"}),
    "odd text": ("odd_text", {}),
    "coded levels": ("numeric_labels", {"categorical": "rating"}),
    "missing codes": ("base", {"missing_codes": "7,North", "missing": "level"}),
    "as is": ("base", {"as_is": True}),
    "rare level": ("rare_category", {}),
    "special codes": ("base", {"special": "rating=1,7", "knots": 1}),
    "ticks": (FAULTS / "defaults/tick_boxes.csv", {}),
    "scales": (FAULTS / "surveys/dk99.sav", {}),
    "hostile": (None, {}),
    "scorecard": (CREDIT, {"method": "goal", **SCORECARD}),
    "card": (
        CREDIT,
        {"scorecard": "good", "refer": 8, "special": "income=100", "edges": "age: 30"},
    ),
    "hostile card": (None, {"scorecard": "it's", "max_variables": 4, "keep": "kind"}),
    "lda scorecard": (CREDIT, SCORECARD | {"scorecard": "bad"}),
}


def hostile():
    X, y = blobs(120, 45, seed=1)
    levels = np.array(
        ["a*", "a?", "{=1+1}", "x'); DROP TABLE cases;--", "back\\slash", "A*", "{row}"]
    )
    table = frame(X).rename({"x0": 'say "{row}" ~*', "x1": "code_1", "x2": "t.*; --"})
    return table.with_columns(
        kind=levels[np.arange(120) % 7], group=np.array(["{=2+2}", "it's"])[y]
    )


def in_one_column(levels, cells, **options):
    """A model in which each level of `kind` has its own effect, and a case for each cell."""
    X, y = blobs(60 * len(levels), 1, gap=0.3)
    odds = np.arange(1, len(levels) + 1)
    draws = np.random.default_rng(0).random(len(y))
    ends = np.cumsum([odds, odds[::-1] ** 2], axis=1)
    picks = (draws[:, None] > (ends / ends[:, -1:])[y]).sum(axis=1)
    table = frame(X, y).with_columns(kind=pl.Series(levels).gather(picks))
    model = analyze(table, "group", validation="none", **options).model
    assert model.schema.names == ["x0", "kind"]
    return model, pl.DataFrame({"x0": 0.25, "kind": cells})


def survey(cells):
    """The labels and codes of a rating scale, after the rows of odd.csv."""
    model = analyze(FAULTS / "surveys/base.sav", "seg", validation="none").model
    odd = as_text(FAULTS / "surveys/odd.csv").drop("id")
    return model, pl.concat([odd, pl.DataFrame({"q1": cells, "q2": "Neutral"})])


def with_codebook(nominal, cells):
    """A variable whose code 9 is declared missing, and has a label."""
    X, y = blobs(200, 1)
    table = frame(X, y).with_columns(kind=(np.arange(200) % 3 + y + 1.0) * (X[:, 0] < 2))
    with TemporaryDirectory() as folder:
        pyreadstat.write_sav(
            table.with_columns(pl.col("kind").replace(0, 9)).to_pandas(),
            f"{folder}/t.sav",
            variable_value_labels={"kind": {1: "Jamás", 2: "1-2", 3: "7", 4: "A*", 9: "Won't say"}},
            missing_ranges={"kind": [9]},
        )
        options = {"categorical" if nominal else "numeric": "kind"}
        model = analyze(f"{folder}/t.sav", "group", validation="none", **options).model
    return model, pl.DataFrame({"x0": 0.25, "kind": cells})


def several_answers():
    X, y = blobs(200, 1)
    shops = np.array(["Big Bazaar", "Café", "100%"])
    ticks = np.random.default_rng(0).random((200, 3)) < 0.3 + 0.3 * y[:, None]
    table = frame(X, y).with_columns(kind=pl.Series(", ".join(shops[row]) for row in ticks))
    cells = [
        "Café",
        "big bazaar;CAFÉ",
        " 100%,Big Bazaar ",
        "Bazaar",
        "1000",
        "Cafés,Aldi",
        "",
        None,
    ]
    model = analyze(table, "group", validation="none").model
    assert len(model.schema.variables) == 4
    return model, pl.DataFrame({"x0": 0.25, "kind": cells})


def missing_range():
    model = analyze(FAULTS / "surveys/range.sav", "g", validation="none").model
    return model, pl.DataFrame({"x": 0.25, "q": [3.0, 89, 90, 95.5, 99, 100]})


PADDED = [" {} ", "{}\r", "\t{}\n", "{}\xa0"]
CODED = ["1", "4", "Jamás", "JAMÁS", "Jamas", "1-2", "7", "a*", "ab", "9"]
CODED += ["Won't say", "WON'T SAY", "#N/A", "NA", "", None]
STRAY = ["1O", "abc", "12abc", "3d", "1_0", "0x10", "1e", "1e999", "9" * 400, "inf", "--1", "1 2x"]
NO_NUMBER = ["NA", "n/a", "NaN", "null", ".", "-", "?", "\\N", "#N/A", " ", None]
NUMERALS = ["2", "-1.5", "+3", ".5", "2.", "1E-2", "1e+00", "007", *(x.format(1) for x in PADDED)]
TRUTHS = [True, False, None]
CELLS = {
    "accents": partial(
        in_one_column,
        ["Pena", "Peña", "Οδός", "New York"],
        ["Pena", "Peña", "PENA", "PEÑA", "Péna", "ΟΔΌΣ", "new\xa0york", "#N/A", "NA"]
        + [x.format("Peña") for x in PADDED],
    ),
    "genotypes": partial(in_one_column, ["AA", "Aa", "aa"], ["AA", "Aa", "aa", "aA", "Aa ", "AÁ"]),
    "spacing": partial(in_one_column, ["a b", "c", "a  b", "d"], ["a b", "a  b", "c", "C"]),
    "a missing code's case": partial(
        in_one_column, ["x", "y", "DK"], ["x", "DK", "dk", "DK "], missing_codes="DK"
    ),
    "text among numbers": partial(
        in_one_column,
        [0.5, 1, 2.5],
        [*STRAY, *NO_NUMBER, "TRUE", "false", "dk"],
        missing_codes="DK",
    ),
    "numerals": partial(in_one_column, [0.5, 1, 2.5], NUMERALS),
    "odd floats": partial(in_one_column, [0.5, 1, 2.5], [1e-30, 1e20, -1e200, 0.1 + 0.2]),
    "truth as a number": partial(in_one_column, [False, True], TRUTHS),
    "truth as a level": partial(in_one_column, ["False", "True"], TRUTHS),
    "labelled scale": partial(survey, ["AGREE", " strongly agree ", "4", "Agreed"]),
    "several answers": several_answers,
    "a range of missing codes": missing_range,
    "labelled number": partial(with_codebook, False, CODED),
    "labelled category": partial(with_codebook, True, CODED),
}
JOBS = [*MODELS, *CELLS]


@cache
def job(name):
    """A model, and its training cases followed by some that are blank, unseen or far out."""
    if name in CELLS:
        return CELLS[name]()
    data, options = MODELS[name]
    data = CASES / f"{data}.csv" if isinstance(data, str) else data
    if data and data.suffix == ".sav":
        table = pyreadstat.read_sav(data, output_format="polars")[0]
    else:
        data = table = pl.read_csv(data) if data else hostile()
    group = next(name for name in ("group", "segment", "seg") if name in table.columns)
    model = analyze(data, group, validation="none", **options).model
    table = table[: 150 if "tie" in name else 60]
    cases = table.select(model.schema.names).with_columns(pl.col(pl.Int64).cast(float))
    odd = []
    for column in cases[:, -3:].columns if len(cases.columns) > 1 else []:
        text = cases[column].dtype == pl.String
        for value in (
            (None, "Overseas", f" {cases[column].max().upper()} ") if text else (None, 1e12)
        ):
            odd.append(cases[4:5].with_columns(pl.lit(value, cases[column].dtype).alias(column)))
    one_answer = cases[4:5].with_columns(pl.lit(None, c.dtype).alias(c.name) for c in cases[:, 1:])
    return model, pl.concat([cases, *odd, one_answer])


def check(name, found, cases=None):
    """`found` maps each added column's name to its values."""
    model, usual = job(name)
    cases = usual if cases is None else cases
    wanted = model.classify(cases).drop(cases.columns)
    for column in wanted:
        values = [None if x == "" else x for x in found[column.name]]
        if column.name == "note":  # an export does not quote the cell
            assert [x and x.count(";") + 1 for x in values] == [
                x and x.count(";") + 1 for x in column
            ]
        elif column.dtype == pl.String:
            assert values == column.to_list()
        else:
            assert_allclose(np.array(values, float), column, rtol=1e-7, atol=1e-7)
