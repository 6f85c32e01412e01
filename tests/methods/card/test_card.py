"""The binned card: its shape, its options, and its table against a person adding it up."""

import json
import re
from functools import cache
from itertools import groupby, pairwise

import numpy as np
import polars as pl
import pytest
from helpers import CREDIT, FAULTS

from discrim import GoalDiscriminant, ModelError, OptionError, analyze, load
from discrim.methods.card.edges import candidate_edges

TABLE = pl.read_csv(CREDIT)
SMALL = TABLE[:1200]


def card(table=SMALL, group="group", **options):
    return analyze(table, group, **{"scorecard": "good", "validation": "none"} | options)


@cache
def usual():
    return card(TABLE, costs="bad:good=5")


def bins_of(analysis):
    """The rows of the points table, by variable."""
    rows = analysis.tables["points"].to_polars().to_dicts()
    return {name: list(own) for name, own in groupby(rows, lambda row: row["Variable"])}


def ranges(rows):
    return [row for row in rows if re.search("under|or more", row["Bin"])]


def by_hand(rows, value):
    """The row in which a reader finds this value."""
    for row in rows:
        label = row["Bin"]
        if value is None or isinstance(value, str):
            if (value or "(blank)") in label.split("; ") or (value and label == "(other)"):
                return row
            continue
        ends = re.fullmatch(r"(?:(\S+) (?:to |or more))?(?:under (\S+))?|any value", label)
        if ends and float(ends[1] or "-inf") <= value < float(ends[2] or "inf"):
            return row
    raise AssertionError(value)


def test_adding_up_the_table_gives_the_points_the_decision_and_the_reasons():
    table, scored = bins_of(usual()), usual().model.classify(TABLE)
    (start,) = table.pop("(start)")
    cutoff = int(re.search(r"with (\d+) points or more", usual().tables["points"].guide)[1])
    best = {
        name: max(row["Points"] for row in rows if not row["Bin"].startswith("("))
        for name, rows in table.items()
    }
    for case in scored.iter_rows(named=True):
        rows = {name: by_hand(own, case[name]) for name, own in table.items()}
        assert start["Points"] + sum(row["Points"] for row in rows.values()) == case["points"]
        assert (case["points"] >= cutoff) == (case["predicted"] == "good")
        lost = {name: best[name] - row["Points"] for name, row in rows.items()}
        for k, name in enumerate(sorted(lost, key=lambda name: -lost[name])[:3], 1):
            reason = case[f"reason_{k}"]
            if case["predicted"] == "good" or lost[name] <= 0:
                assert reason is None
            else:
                assert re.fullmatch(f"{name} .*: {lost[name]} points? lost", reason)
                assert name not in ("income", "amount") or rows[name]["Bin"].strip("()") in reason
    odds = scored["p_good"] / scored["p_bad"]
    assert np.allclose(scored["points"], 600 + 20 * (odds / 50).log(2))
    assert scored["p_bad"].mean() == pytest.approx((TABLE["group"] == "bad").mean(), abs=0.005)


def test_counts_rates_and_evidence_are_those_of_the_cases():
    rows = bins_of(usual())["income"]
    found = pl.Series([by_hand(rows, x)["Bin"] for x in TABLE["income"]])
    bad, information = TABLE["group"] == "bad", 0
    for row in rows:
        own = found == row["Bin"]
        shares = (own & ~bad).sum() / (~bad).sum(), (own & bad).sum() / bad.sum()
        assert (row["Count"], row["Share"]) == pytest.approx((own.sum(), own.mean()))
        assert row["Bad rate"] == pytest.approx(bad.filter(own).mean())
        assert row["WoE"] == pytest.approx(np.log(shares[0] / shares[1]))
        information += (shares[0] - shares[1]) * row["WoE"]
    assert rows[0]["IV"] == pytest.approx(information)


@pytest.mark.parametrize(
    ("options", "most", "least"), [({}, 6, 0.01), ({"bins": 3, "min_bin": 0.1}, 3, 0.1)]
)
def test_bins_are_few_large_round_and_turn_at_most_once(options, most, least):
    for name, rows in bins_of(card(TABLE, **options) if options else usual()).items():
        assert all(row["Share"] >= least for row in rows if not re.match(r"\(|every", row["Bin"]))
        points = [row["Points"] for row in ranges(rows)]
        assert len(points) <= most
        assert len(list(groupby(np.sign(np.diff(points))))) <= 2
        for a, b in pairwise(ranges(rows)):
            assert len(a["Bin"].split()[-1].strip("0")) <= 3, name
            against = (b["Bad rate"] - a["Bad rate"]) * np.sign(b["Points"] - a["Points"])
            assert against < np.sqrt(1 / a["Count"] + 1 / b["Count"]) / 4


def test_what_had_too_few_cases_is_neutral_and_never_the_best():
    table = bins_of(usual())
    scarce = [(name, x) for name, rows in table.items() for x in rows if (x["Count"] or 0) < 20]
    assert len(scarce) > 10
    for name, row in scarce[1:]:
        assert row["Points"] == 0 < max(x["Points"] for x in table[name])
    case = TABLE.row(0, named=True)
    new, blank = (usual().model.classify(case | {"job": x}) for x in ("astronaut", None))
    assert new["points"] == blank["points"]
    assert "counted as '(other)'" in new["note"]
    assert blank["note"] == "job is blank, and gets neutral points"
    assert usual().model.classify(dict.fromkeys(case))["predicted"] is None


def test_a_flag_that_nearly_all_have_still_beats_a_blank():
    rng = np.random.default_rng(0)
    flag = (rng.random(4000) > 0.012) * 1
    good = rng.random(4000) < 0.5 + 0.3 * flag
    rows = bins_of(card(pl.DataFrame({"flag": flag, "group": np.where(good, "good", "bad")})))
    assert [row["Points"] for row in rows["flag"]][1:] == [1, 0]


def test_blanks_that_come_together_do_not_offset_each_other_with_huge_points():
    rng = np.random.default_rng(0)
    x, kind = rng.normal(size=(2, 4000)), rng.choice(3, 4000, p=[0.8, 0.1, 0.1])
    # Where only the first is blank loans are safe, and where both are they are poor.
    odds = np.choose(kind, [1 + x.sum(axis=0) / 4, 4, 0.3])
    good = rng.logistic(size=4000) < odds
    a, b = np.where(kind > 0, np.nan, x[0]), np.where(kind > 1, np.nan, x[1])
    analysis = card(pl.DataFrame({"a": a, "b": b, "group": np.where(good, "good", "bad")}))
    *answers, blank = bins_of(analysis)["a"]
    assert 0 < blank["Points"] <= max(row["Points"] for row in answers) + 1


def test_a_blank_that_beats_every_answer_is_pointed_out_and_a_count_is_called_by_its_value():
    rng = np.random.default_rng(0)
    late = np.where(rng.random(4000) < 0.2, np.nan, rng.integers(0, 4, 4000))
    good = rng.logistic(size=4000) < np.nan_to_num(2 - late, nan=4)
    analysis = card(pl.DataFrame({"late": late, "group": np.where(good, "good", "bad")}))
    labels = [row["Bin"] for row in bins_of(analysis)["late"]]
    assert labels == ["under 1", "1", "2", "3 or more", "(blank)"]
    assert "A blank earns more than any answer in 'late'" in analysis.warnings[0]


def test_a_condition_can_price_a_blank_that_training_never_saw():
    analysis = card(constraints="amount[(blank)] <= -10")
    assert bins_of(analysis)["amount"][-1]["Points"] == -10
    case = SMALL.drop("group").row(0, named=True) | {"amount": None}
    assert analysis.model.classify(case)["note"] is None


def test_a_variable_that_is_left_out_is_given_its_true_reason():
    noise = np.random.default_rng(0).normal(size=len(SMALL))
    table = SMALL.select("group", "income", "seniority", noise=noise)
    reasons = card(table, lowers="good: seniority", special="-7", penalty=0.03).left_out
    assert "the way that was asked for" in reasons["seniority"]
    assert "earns no points" in reasons["noise"]
    with pytest.raises(OptionError, match="'income' is told both to rise and to fall"):
        card(table, raises="good: income", lowers="good: income")


def test_each_special_code_has_points_of_its_own():
    path = FAULTS / "defaults/two_special_codes.csv"
    analysis = card(path, "status", special="-9999,-8888")
    (rows,) = (own for own in bins_of(analysis).values() if any("-9999" in x["Bin"] for x in own))
    a, b = (next(row for row in rows if row["Bin"] == code) for code in ("-9999", "-8888"))
    assert (a["Points"] - b["Points"]) * np.sign(b["Bad rate"] - a["Bad rate"]) > 40


def test_points_do_not_run_against_the_bad_rates():
    table = bins_of(card(FAULTS / "defaults/sign_flip.csv", "status"))
    assert (np.diff([row["Points"] for row in ranges(table.get("savings", []))]) > 0).all()
    assert len(ranges(table["income"])) > 3


@pytest.mark.parametrize(
    "options", [{}, {"method": "lda"}, {"method": "goal", "knots": 3}], ids=str
)
def test_every_refusal_has_a_reason(options):
    path = FAULTS / "defaults/noreason.csv"
    refused = card(path, costs="bad:good=5", **options).model.classify(path).filter(predicted="bad")
    assert len(refused) > 500
    assert refused["reason_1"].null_count() == 0


def test_signs_edges_and_a_limit_on_the_variables():
    analysis = card(
        lowers="good: seniority, assets", edges="age: 25, 35, 50", max_variables=5, keep="age"
    )
    table = bins_of(analysis)
    assert len(table) == 1 + 5
    assert {"seniority", "assets"} <= set(bins_of(card(max_variables=5)))
    for name in ("seniority", "assets"):  # the signs are against their bad rates
        assert (np.diff([row["Points"] for row in ranges(table.get(name, []))]) < 0).all()
    labels = ["under 25", "25 to under 35", "35 to under 50", "50 or more"]
    assert [row["Bin"] for row in ranges(table["age"])] == labels
    assert {"records", "job", "income"} <= set(table)


def test_linear_conditions_hold_in_whole_points():
    conditions = ["records[no] - records[yes] <= 15", "home[rent] >= home[owner] + 3"]
    conditions += ["seniority + 2 * amount = 0", "income[(blank)] >= -7"]
    analysis = card(constraints=conditions)
    table = bins_of(analysis)

    def points(name, value):
        return by_hand(table[name], value)["Points"]

    def rise(name):
        return points(name, 1e9) - points(name, -1e9)

    assert 13 <= points("records", "no") - points("records", "yes") <= 15
    assert 3 <= points("home", "rent") - points("home", "owner") <= 5
    assert rise("seniority") == -2 * rise("amount") > 0
    assert -7 <= points("income", None) <= -5


def test_policy_cases_land_in_their_groups():
    scored = card().model.classify(SMALL).sort("points").drop_nulls(SMALL.columns)
    policy = (
        scored[[100, -200]].select(SMALL.columns).with_columns(group=pl.Series(["good", "bad"]))
    )
    assert card().model.predict(policy).tolist() == ["bad", "good"]
    assert card(policy=policy).model.predict(policy).tolist() == ["good", "bad"]


def test_the_order_of_rows_and_columns_changes_nothing():
    shuffled = card(SMALL.sample(fraction=1, shuffle=True, seed=1)[:, ::-1])
    assert bins_of(shuffled) == bins_of(card())


def test_the_estimator_is_the_same_card():
    X, y = SMALL.drop("group", "home", "marital"), SMALL["group"]  # screening pools rare levels
    goal = GoalDiscriminant(bins=6, missing="auto", scorecard="good").fit(X, y)
    wanted = card(X.with_columns(y)).model.classify(X)
    assert goal.model_.classify(X)["points"].equals(wanted["points"])
    assert goal.predict(X).tolist() == wanted["predicted"].to_list()
    assert dict(zip(goal.coef_names_, goal.term_coef_[0], strict=True))["records[yes]"] < -10
    for options in ({"min_bin": 0.1}, {"bins": 4, "form": "A"}, {"bins": 4, "knots": 2}):
        with pytest.raises(OptionError, match=r"`(min_bin|form|knots)`"):
            GoalDiscriminant(missing="auto", **options).fit(X, y)


def test_many_rows_choose_the_bins_from_some_and_the_points_from_all(monkeypatch):
    monkeypatch.setattr("discrim.methods.card.grid.SOME", 1400)
    analysis = card(TABLE)
    assert 1300 < analysis.fit.estimate.solved.first.program.grid.rows.sum() < 1500
    assert sum(row["Count"] for row in bins_of(analysis)["income"]) == len(TABLE)
    assert analysis.training.auc > usual().training.auc - 0.015


@pytest.mark.parametrize("seed", range(20))
def test_candidate_edges_part_the_cases_at_any_scale(seed):
    rng = np.random.default_rng(seed)
    x = rng.lognormal(0, 2, 500) * (rng.random(500) < 0.6) * 10.0 ** rng.integers(-12, 12)
    x += np.abs(x).max() * [0, 0, 1000, -3][seed % 4]
    edges = candidate_edges(x, np.ones(500), 500)
    counts = np.bincount(np.searchsorted(edges, x, side="right"))
    assert 9 < len(edges) <= 32
    assert counts[0] == (x == x.min()).sum()
    assert counts.min() >= 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--edges", "age: 35, 25"], "must rise, but 25 follows 35"),
        (["--edges", "age: 25, 90"], "No case has 'age' of 90 or more"),
        (["--edges", "age: 5, 40"], "No case has 'age' under 5"),
        (["--edges", "age 25"], "Write them as"),
        (["--edges", "aeg: 25"], "Did you mean 'age'"),
        (["--edges", "home: 2"], "is a category"),
        (["--bins", "1"], "2 to 32"),
        (["--min-bin", "5"], "such as 0.05"),
        (["--bins", "4", "--knots", "2"], "no --knots"),
        (["--bins", "4", "--method", "lda"], "Use method card"),
        (["--form", "A"], "no meaning for method 'card'"),
        (["--penalty", "9"], "leave no bin any points"),
        (["--constraints", "age >= 9", "--lowers", "good: age"], "conflict"),
    ],
    ids=str,
)
def test_refusals(cli, words, message):
    SMALL[:400].write_csv("loans.csv")
    fit = ["fit", "loans.csv", "--group", "group", "--scorecard", "good"]
    assert cli(*fit, *words).refused(message)


@pytest.mark.parametrize(
    "damage",
    [
        lambda m: m["schema"]["variables"][0]["edges"].reverse(),
        lambda m: m["schema"]["variables"][1]["bins"].pop(),
        lambda m: m["scorecard"]["counts"].pop(),
        lambda m: m["scorecard"].update(counts=None),
    ],
)
def test_a_damaged_card_is_refused(damage, tmp_path):
    model = json.loads(usual().model.to_json())
    damage(model)
    (tmp_path / "m.json").write_text(json.dumps(model))
    with pytest.raises(ModelError, match="damaged"):
        load(tmp_path / "m.json")
