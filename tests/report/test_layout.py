"""A hard file's page in a real browser: on paper, on a phone and in the dark."""

import re
import subprocess
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from helpers import blobs, loans, program

from discrim import analyze
from discrim.report import html
from discrim.report.cells import text
from discrim.report.table import Table

pytestmark = pytest.mark.usefixtures("undrawn")

ARABIC = "الأسر الحساسة للسعر في الضواحي"
GROUPS = [f"Price-conscious households with children, type {k}" for k in "ABCDEF"]
GROUPS += ["価格に敏感な郊外の子育て世帯のグループ", "W" * 70]
VARIABLES = [f"satisfaction_with_item_{j}_overall" for j in range(9)]
PHONE = {"width": 360, "height": 700}


def hard(groups, variables):
    X, y = blobs(30 * len(groups), len(variables), len(groups))
    table = pl.DataFrame(X, schema=variables).with_columns(group=np.array(groups)[y])
    return analyze(table, "group", folds=2, repeats=1)


@pytest.fixture(scope="module")
def analysis():
    return hard(GROUPS, VARIABLES)


def printed(page, paper="A4"):
    """Each sheet's text in the order of drawing and without spaces, and the words' boxes."""
    pdf = page.pdf(format=paper)
    command = [program("pdftotext"), "-raw", "-bbox", "-", "-"]
    xml = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout
    sheets = ElementTree.fromstring(xml).findall(".//{*}page")
    return ["".join(word.text for word in sheet) for sheet in sheets], sheets


def squeezed(*cells):
    return re.sub(r"\s", "", "".join(map(text, cells)))


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_paper_has_validation_first_and_every_column_at_full_size(visit, analysis, paper):
    texts, sheets = printed(page := visit(analysis), paper)
    assert squeezed(analysis.answer[0]) in texts[0]
    assert "Confusionmatrix" in texts[0]
    for sheet in sheets:
        assert max(float(x.get("xMax")) for x in sheet) < float(sheet.get("width")) - 36
    figures = (word for sheet in sheets for word in sheet if re.fullmatch(r"[\d.]+", word.text))
    # A word's box is about 1.2 times as high as its type, so this is 8 pt.
    assert min(float(x.get("yMax")) - float(x.get("yMin")) for x in figures) > 9.2
    whole = "".join(texts)
    assert "Notprinted" not in whole

    names = [name for x in analysis.sections for name in (*x.tables, *x.folded)]
    tables = [analysis.tables[name] for name in names if name in analysis.tables]
    assert len(tables) > 15
    starts = {whole.rindex(squeezed(table.title, table.guide)): table for table in tables}
    edges = [*sorted(starts), None]
    for start, end in pairwise(edges):
        table, own = starts[start], whole[start:end]
        for cell in {*table.columns, *(cell for row in table.rows for cell in row)}:
            assert squeezed(cell) in own, table.title

    # Each block repeats the rows' names, and each sheet the headings.
    weights = analysis.tables["weights"]
    own = whole.split(squeezed(weights.guide))[1].split("Importance")[0]
    blocks = re.split(r"Part\dof\dofthecolumns", own)[1:]
    assert len(blocks) > 1
    assert all(name in block for block in blocks for name in weights["Variable"])
    last = squeezed(*analysis.tables["cells"].rows[-1][:2])
    first, *_, final = [k for k, x in enumerate(texts) if "Singlecells" in x or last in x]
    assert final > first
    assert all("ActualPredicted" in x for x in texts[first + 1 : final + 1])
    assert page.locator(".paper, #appendix figure").count() == 0


def test_a_bulky_table_is_named_and_printed_if_unfolded(visit, monkeypatch):
    monkeypatch.setattr(html, "MOST_PRINTED", 41)
    analysis = hard(["a", "b"], VARIABLES[:6])
    (table,) = (x for x in analysis.tables.values() if x.title == "Pooled covariances")
    page = visit(analysis)
    folded = "".join(printed(page)[0])
    assert re.search(f"Notprinted[^.]*{squeezed(table.title)}", folded)
    assert squeezed(table.title, table.guide) not in folded
    for summary in page.locator("summary").all():
        summary.click()
    unfolded = "".join(printed(page)[0])
    assert "Notprinted" not in unfolded
    assert squeezed(table.title, table.guide) in unfolded


def in_sight(cell):
    """Both of its ends are on the screen, and under nothing else."""
    return cell.evaluate("""cell => {
        const { left, right, top } = cell.getBoundingClientRect();
        const at = x => document.elementFromPoint(x, top + 3);
        return cell.contains(at(left + 2)) && cell.contains(at(right - 2));
    }""")


def on_a_phone(page, title):
    page.set_viewport_size(PHONE)
    figure = page.locator("figure.table", has=page.locator("h3", has_text=re.compile(f"^{title}")))
    scroller = figure.first.locator(".scroll:not(.fits):has(.edge)")
    scroller.evaluate("x => x.scrollIntoView()")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    return scroller


def test_a_phone_keeps_names_headings_and_the_key_column_in_sight(visit, analysis):
    scroller = on_a_phone(visit(analysis), "Confusion matrix")
    assert in_sight(scroller.get_by_text("Hit rate"))
    assert not in_sight(scroller.locator("th", has_text="Total"))
    scroller.evaluate("x => x.scrollTo(9999, 9999)")
    assert scroller.evaluate("x => x.scrollTop") > 0
    assert in_sight(scroller.locator("th", has_text="Total"))
    assert in_sight(scroller.locator("td", has_text="Total"))


def test_a_phone_shows_a_cards_bins_with_their_points(visit):
    card = analyze(loans(400), "group", scorecard="good", predictors="x*", validation="none")
    scroller = on_a_phone(visit(card), "Points")
    for left in (0, 9999):
        scroller.evaluate(f"x => x.scrollTo({left}, 0)")
        for heading in ("Variable", "Bin", "Points"):
            assert in_sight(scroller.locator("th", has_text=heading))


def test_arabic_runs_from_the_right_and_leaves_the_sentence_alone(visit):
    page = visit(hard([f"{ARABIC} 1", f"{ARABIC} 2"], ["x", "y"]))
    assert page.locator("td", has_text=ARABIC).first.evaluate("x => x.matches(':dir(rtl)')")
    assert page.locator("p:dir(rtl), h3:dir(rtl)").count() == 0
    assert page.locator("h3 bdi:dir(rtl)").first.text_content() == f"{ARABIC} 1"
    assert f"{ARABIC}</bdi> 45.2%" in html.fragment([f"{ARABIC} 45.2%"])


def test_the_dark_theme_is_legible_and_stays_off_paper(visit):
    page = visit(hard(["a", "b"], VARIABLES))

    def luminances(selector):
        """Of the ink and the ground of each element, as WCAG defines them."""
        colours = page.eval_on_selector_all(
            selector,
            "all => all.map(x => getComputedStyle(x)).map(x => x.color + x.backgroundColor)",
        )
        rgb = np.array([re.findall(r"\d+", x) for x in colours], float).reshape(-1, 2, 3) / 255
        return (((rgb + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]).T

    page.emulate_media(color_scheme="dark")
    for selector in ("body", "[data-shade]", "#what-if", "button", "[data-actual]"):
        ink, ground = luminances(selector)
        assert min((ink + 0.05) / (ground + 0.05)) > 4.5
    page.emulate_media(media="print")
    ink, ground = luminances("body, [data-shade]")
    assert min((ground + 0.05) / (ink + 0.05)) > 4.5


@pytest.mark.parametrize(
    ("rows", "stub"),
    [
        ([["a", "x", 1], ["b", "x", 2]], 1),
        ([["a", "x", 1], ["a", "y", 2]], 2),
        ([[1, 5, 1], [1, 6, 2]], 1),
        ([], 1),
    ],
)
def test_the_stub_is_the_fewest_names_that_tell_rows_apart(rows, stub):
    assert Table.of("", "", ["A", "B", "C"], rows).stub == stub
