"""What a page says that it rests on."""

import hashlib
import html
import json
import re
from pathlib import Path

import polars as pl
import pytest
from helpers import CREDIT, PENGUINS

from discrim import Stepwise, analyze, compare, load

CARD = {"scorecard": "good", "costs": {("bad", "good"): 5}, "edges": {"age": [25, 40]}}
CARD |= {"raises": {"good": ["income", "assets"]}, "special": {"income": [100]}, "refer": 5}
LINEAR = {"priors": [0.2, 0.8], "stepwise": Stepwise(max_variables=3), "exclude": ["job", "home"]}
LINEAR |= {"missing_codes": [-1], "seed": 4, "rename": {"time": "months"}}


@pytest.mark.parametrize("options", [CARD, LINEAR], ids=["card", "linear"])
def test_the_options_on_the_page_give_the_same_rule_again(options, cli):
    pl.read_csv(CREDIT)[:500].write_csv("loans.csv")
    analysis = analyze(Path("loans.csv").absolute(), "group", folds=2, repeats=1, **options)
    page = html.unescape(analysis.to_html())
    assert hashlib.sha256(Path("loans.csv").read_bytes()).hexdigest() in page
    assert str(Path.cwd()) not in page
    Path("again.toml").write_text(re.search(r"(?s)<pre>(.*)</pre>", page)[1])
    assert cli("fit", "--config", "again.toml", "-o", "again").status == 0
    assert json.loads(load("again").to_json()) == json.loads(analysis.model.to_json())


def test_the_costs_the_seed_and_the_bars_are_stated():
    grounds = dict(analyze(CREDIT, "group", costs="bad:good=5", p_enter=0.01, seed=3).grounds)
    assert grounds["Costs"] == "'bad' taken for 'good' costs 5. Any other error costs 1"
    assert grounds["Seed"] == "3"
    assert "enters at p ≤ 0.01 and stays at p ≤ 0.1" in grounds["Selection"]


def test_a_file_that_has_changed_or_a_frame_gets_no_checksum(cli):
    Path("t.csv").write_bytes(PENGUINS.read_bytes())
    analysis = analyze("t.csv", "species", validation="none")
    Path("t.csv").write_text("other")
    assert "no checksum" in dict(analysis.grounds)["Data"]
    of_a_frame = analyze(pl.read_csv(PENGUINS), "species", validation="none")
    assert "not read from a file" in dict(of_a_frame.grounds)["Data"]
    assert "# Give data as a file." in of_a_frame.basis.toml


def test_a_comparison_names_its_data_and_spells_out_its_methods():
    page = compare(PENGUINS, "species", ["lda", "goal:A"], folds=2, repeats=1).to_html()
    for words in (
        "penguins.csv · 344 cases",
        "Linear discriminant analysis",
        "hyperplanes, form A",
    ):
        assert words in page
