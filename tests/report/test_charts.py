"""Charts stay readable on a hard file, as a browser draws them, in either theme."""

import base64
import io
import re
import subprocess
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from helpers import blobs, program
from matplotlib.figure import Figure
from matplotlib.image import imread

from discrim import analyze, compare, validate
from discrim.report.image import image
from discrim.report.labels import fitted, length, wrapped
from discrim.report.style import colour, marker

# Each pattern gives labels that differ only in the middle or at the end.
GROUPS = [
    "Customers of the northern region, segment {} of the loyalty programme (second wave)",
    "PRICE-SENSITIVE HOUSEHOLDS WITH YOUNG CHILDREN WHO SHOP WEEKLY, WAVE {}",
    "首都圏に在住で価格を重視する第{}区分の共働き世帯のお客様グループ",
    "العملاء الذين يفضلون التسوق في الفرع {} من المتاجر الكبرى في نهاية الأسبوع",
]
QUESTIONS = [
    "How much do you agree that what we call brand {} was good value over the last twelve months?",
    "過去十二か月間に当社の製品{}をどの程度ご利用になりましたか、当てはまるものをお選びください",
    "ما مدى رضاك عن الخدمة رقم {} التي قدمناها لك خلال الاثني عشر شهرا الماضية؟",
]
# Each text's box from its capitals to its descenders, as a font's own box has room to spare.
MEASURE = """svg => {
  const box = x => (({left, top, right, bottom}) => [left, top, right, bottom])(x);
  const ink = text => {
    const {x, width} = text.getBBox(), size = parseFloat(text.style.fontSize);
    const y = +text.getAttribute("y"), to = text.getScreenCTM();
    const a = new DOMPoint(x, y - 0.85 * size).matrixTransform(to);
    const b = new DOMPoint(x + width, y + 0.15 * size).matrixTransform(to);
    return box(new DOMRect(a.x, a.y, b.x - a.x, b.y - a.y));
  };
  const all = query => [...svg.querySelectorAll(query)];
  const words = query => all(query).map(x => x.textContent.trim().replace(/\\s+/g, " "));
  return {
    bounds: box(svg.getBoundingClientRect()),
    plot: box(svg.querySelector("#patch_2").getBoundingClientRect()),
    texts: all("text").map(x => [x.textContent, ink(x)]),
    rows: words("[id^=ytick]"),
    columns: words("[id^=xtick]"),
    legend: words("[id^=legend] > [id^=text]"),
    marks: words("[id^=axes] > [id^=text]"),
  };
}"""


def labels(patterns, count):
    return [patterns[k % len(patterns)].format(100 + k) for k in range(count)]


def hard(g, p, n=500):
    X, y = blobs(n, p, g, gap=0.4 if p > 9 else 1)
    X[:, 0] = 1e7 + 1e6 * X[:, 0]
    table = pl.DataFrame(X, schema=labels(QUESTIONS, p))
    return table.with_columns(group=np.array(labels(GROUPS[: g // 2], g))[y])


@pytest.fixture(scope="module")
def results():
    two = hard(2, 2)
    bins = np.array(labels(GROUPS, 5))[two[:, 1].to_numpy().argsort().argsort() // 100]
    twelve = analyze(hard(12, 60), "group", folds=2)
    return {
        "twelve": twelve,
        "validated": validate(twelve, hard(12, 60)),
        "many": analyze(hard(25, 60), "group", folds=2),
        "curved": analyze(hard(10, 2), "group", knots=1, folds=2),
        "two": analyze(two, "group", folds=2),
        "card": analyze(two.with_columns(kind=bins), "group", scorecard=two["group"][0], folds=2),
        "compared": compare(two, "group", ["lda", "qda"], folds=2),
        "sized": analyze(hard(3, 4), "group", max_variables=2, folds=2),
    }


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page()


def show(page, chart):
    page.set_content(base64.b64decode(image(chart).partition(",")[2]).decode())
    return page.locator("svg")


def overlap(a, b):
    return min(a[2], b[2]) > max(a[0], b[0]) and min(a[3], b[3]) > max(a[1], b[1])


# With the number of groups or variables that each must name.
CHARTS = [
    *[("twelve", name, 12) for name in ("confusion", "calibration", "scores", "canonical")],
    *[("many", name, 25) for name in ("confusion", "roc", "scores", "canonical")],
    ("twelve", "importance", 20),
    ("validated", "gains", 12),
    ("curved", "boundaries", 10),
    ("curved", f"curve:{labels(QUESTIONS, 1)[0]}", 10),
    ("two", "confusion", 2),
    ("two", "scores", 2),
    ("two", "cost", 0),
    ("card", "cost", 0),
    ("card", f"bins:{labels(QUESTIONS, 1)[0]}", 0),
    ("card", "bins:kind", 0),
    ("compared", "rules", 0),
    ("sized", "sizes", 0),
]


@pytest.mark.parametrize(("result", "name", "named"), CHARTS)
def test_labels_are_inside_apart_and_distinct(results, page, result, name, named):
    svg = show(page, results[result].charts[name])
    for fonts in ("", "text { font-family: Arial, sans-serif !important }"):
        if fonts:  # as for a reader who lacks the font that laid the chart out
            page.add_style_tag(content=fonts)
        seen = svg.evaluate(MEASURE)
        left, top, right, bottom = seen["bounds"]
        for text, box in seen["texts"]:
            assert left <= box[0] <= box[2] <= right, text
            assert top <= box[1] <= box[3] <= bottom, text
        for (one, a), (other, b) in combinations(seen["texts"], 2):
            assert not overlap(a, b), (one, other)
    for kind in ("rows", "columns", "legend"):
        assert len(set(seen[kind])) == len(seen[kind]), kind
    if named:  # each keeps the number that tells it apart, not merely some difference
        names = " ".join(seen["legend"] or seen["rows"])
        assert len(set(re.findall(r"1\d\d", names))) == named
    plot = seen["plot"]
    assert plot[2] - plot[0] > 0.45 * (right - left)
    assert plot[3] - plot[1] > 0.45 * (bottom - top)


@pytest.mark.parametrize("result", ["twelve", "many"])
def test_the_heat_map_has_the_number_of_every_cell_with_cases(results, page, result):
    analysis = results[result]
    counts = analysis.validated.confusion.counts
    shares = 100 * counts / counts.sum(axis=1, keepdims=True)
    marks = show(page, analysis.charts["confusion"]).evaluate(MEASURE)["marks"]
    keys = [str(k + 1) for k in range(len(counts))]
    assert list(map(float, marks[: -len(keys)])) == pytest.approx(shares[counts > 0], abs=0.501)
    assert marks[-len(keys) :] == keys


def test_no_two_groups_look_alike(results):
    for name in ("roc", "canonical"):
        keys = results["many"].plot(name, Figure().subplots()).get_legend().legend_handles
        assert [(x.get_color(), x.get_marker()) for x in keys] == [
            (colour(j), marker(j)) for j in range(25)
        ]
    colours = np.array([list(bytes.fromhex(colour(j)[1:])) for j in range(30)])
    assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > 30


def test_an_arabic_label_is_cut_at_its_left_end(results, page):
    svg = show(page, results["many"].charts["scores"])
    first, dots = svg.locator("text", has_text="العملاء").first.evaluate(
        """x => [x.textContent.indexOf("ع"), x.textContent.lastIndexOf("…")]
            .map(k => x.getExtentOfChar(k).x)"""
    )
    assert dots < first


def test_a_chart_follows_a_dark_screen_and_is_printed_light(results, browser, tmp_path):
    def shades(png):
        """Of the paper, and the darkest and the lightest of the labels at the left."""
        pixels = np.rint(255 * imread(io.BytesIO(png))[..., :3])
        labels = pixels[5:300, 5:200].mean(axis=2)
        return pixels[3, 3].tolist(), labels.min(), labels.max()

    page = browser.new_page(color_scheme="dark")
    source = image(results["twelve"].charts["scores"])
    page.set_content(f'<body style="margin: 0"><img width="800" src="{source}">')
    paper, _, lightest = shades(page.screenshot())
    assert paper == [0x15, 0x1A, 0x21]
    assert lightest > 220
    page.pdf(path=tmp_path / "a.pdf")
    command = [program("pdftoppm"), "-png", "-r", "96", "-singlefile", tmp_path / "a.pdf"]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    page.emulate_media(color_scheme="light")
    for png in (printed, page.screenshot()):
        paper, darkest, _ = shades(png)
        assert paper == [255, 255, 255]
        assert darkest < 60


def test_a_chart_is_drawn_once(results, monkeypatch):
    draws, draw = [], Figure.draw
    monkeypatch.setattr(Figure, "draw", lambda *given: draws.append(draw(*given)))
    image(results["two"].charts["roc"])
    assert len(draws) == 1


def test_any_labels_stay_distinct_and_within_their_room():
    rng = np.random.default_rng(0)
    pieces = ["a", "WWWW", " ", "  ", "\n", "_", "7", "(", "区分", "رقم", "x" * 30]
    for _ in range(60):
        stem = rng.choice(pieces, 25)
        given = {"".join(np.insert(stem, rng.integers(26), rng.choice(pieces))) for _ in range(6)}
        lines = rng.integers(1, 3)
        cut = fitted(sorted(given), 105, lines)
        assert len(set(cut)) == len(given)
        assert all(length(x) <= 105 and x.count("\n") < lines for x in cut), cut


def test_two_batteries_with_the_same_items_keep_their_stems():
    stems = "How important to you is the", "How satisfied are you with the"
    cut = wrapped([f"{stem} {item}" for stem in stems for item in ("price", "range")], 20)
    assert [("important" in x, "price" in x) for x in cut] == [(1, 1), (1, 0), (0, 1), (0, 0)]


def test_a_group_with_no_cases_has_no_curve_and_no_shares(results):
    cases = hard(3, 4)
    without = validate(results["sized"], cases.filter(pl.col("group") != cases["group"][0]))
    assert len(without.plot("roc", Figure().subplots()).get_legend().texts) == 2
    figures = without.plot("confusion", Figure().subplots()).texts
    assert sum("%" in x.get_text() for x in figures) == 2 * 3
