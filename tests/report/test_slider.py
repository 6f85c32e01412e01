"""The slider in a real browser, against the library and against counts made case by case."""

import numpy as np
import pytest
from helpers import CASES, CREDIT, blobs, frame, loans

from discrim import ConfusionMatrix, analyze, validate

pytestmark = pytest.mark.usefixtures("undrawn")


def shown(page):
    counts = [float(x.replace(",", "")) for x in page.locator("#what-if .count").all_inner_texts()]
    return counts, page.inner_text("#accuracy"), float(page.inner_text("#cost"))


def wanted(matrix, costs):
    return (
        matrix.counts.ravel().tolist(),
        f"{matrix.accuracy:.1%}",
        pytest.approx(matrix.cost(np.array(costs)), abs=5e-5),
    )


@pytest.mark.parametrize(
    ("path", "group", "costs", "edited"),
    [
        (CREDIT, "bad", "bad:good=5", [[0, 8], [2, 0]]),
        (
            CASES / "rare_category.csv",
            "Loyal",
            "Premium:Bargain=3,Loyal:Premium=4",
            [[0, 2, 1], [8, 0, 4], [3, 1, 0]],
        ),
    ],
)
def test_the_slider_gives_the_librarys_numbers(visit, path, group, costs, edited):
    analysis = analyze(
        path, "group", method="goal", interest=group, costs=costs, folds=2, repeats=2
    )
    page, outcome = visit(analysis), analysis.validated
    assert shown(page) == wanted(outcome.confusion, outcome.sample.costs)
    matrices = [
        ConfusionMatrix(m, unscored=outcome.confusion.unscored) for m in outcome.at_cutoffs(group)
    ]
    for percent in (3, 40, 85):
        page.fill("#cutoff", str(percent))
        assert shown(page) == wanted(matrices[percent - 1], outcome.sample.costs)
    for box in page.locator("[data-actual]").all():  # retyping what they show changes nothing
        box.fill(box.input_value())
    assert shown(page) == wanted(matrices[84], outcome.sample.costs)
    page.fill("#cost-0-1", str(edited[0][1]))
    page.fill("#cost-1-0", str(edited[1][0]))
    assert shown(page) == wanted(matrices[84], edited)
    page.click("#cheapest")
    assert shown(page)[2] == pytest.approx(
        min(m.cost(np.array(edited)) for m in matrices), abs=5e-5
    )
    page.click("#own")
    assert shown(page) == wanted(outcome.confusion, edited)


def test_a_cards_slider_works_in_points_and_follows_its_boxes(visit):
    options = {"predictors": "x*", "costs": "bad:good=4", "validation": "none", "cutoff": 530}
    model = analyze(loans(400), "group", scorecard="good", **options).model
    scored = model.classify(new := loans(400, seed=1))
    page, bad = visit(validate(model, new)), scored["group"] == "bad"

    def check(cutoff, missed):
        yes = scored["points"] >= cutoff
        cost = missed * (yes & bad).mean() + (~yes & ~bad).mean()
        figures = [page.inner_text(f"#{name}") for name in ("approval", "bad-rate", "cost")]
        assert figures == [f"{yes.mean():.1%}", f"{bad.filter(yes).mean():.1%}", f"{cost:.4f}"]
        assert page.inner_text("#cutoff-value").endswith(f"{cutoff} points")
        return page.get_attribute("#curve polyline", "points")

    check(530, missed=4)
    page.fill("#cutoff", "497")
    curve = check(497, missed=4)
    for wrong in ("", "-1"):
        page.fill("#cost-0-1", wrong)
        assert page.is_visible("#fault")
        assert page.inner_text("#cost") == "–"
        assert page.is_disabled("#cheapest")
        assert not page.is_visible("#curve")
    page.fill("#cost-0-1", "9")
    assert check(497, missed=9) != curve
    assert not page.is_visible("#fault")
    page.goto("about:blank")
    page.go_back()
    check(int(page.input_value("#cutoff")), missed=int(page.input_value("#cost-0-1")))


@pytest.mark.parametrize("g", [2, 4])
def test_the_slider_gives_hand_counts_also_after_back(visit, g):
    X, y = blobs(400, 2, g, seed=3)
    options = {"interest": "g1", "costs": "g1:g0=3,g0:g1=2" + ",g2:g3=5" * (g > 2)}
    model = analyze(frame(X, y)[:200], "group", validation="none", **options).model
    new, actual = frame(X, y)[200:], y[200:]
    P = model.classify(new).select(f"p_g{j}" for j in range(g)).to_numpy()
    given = 1 - np.eye(g)
    given[1, 0], given[0, 1], given[2:3, 3:] = 3, 2, 5
    page = visit(validate(model, new))

    def assigned(percent):
        risks = P @ given
        risks[:, 1] = np.inf
        return np.where(P[:, 1] > percent / 100, 1, risks.argmin(axis=1))

    def check(chosen, costs):
        counts = [np.sum((actual == i) & (chosen == j)) for i in range(g) for j in range(g)]
        cost = pytest.approx(costs[actual, chosen].mean(), abs=5e-5)
        assert shown(page) == (counts, f"{np.mean(actual == chosen):.1%}", cost)
        boxes = "boxes => boxes.map(x => [+x.dataset.actual, +x.dataset.predicted, +x.value])"
        for i, j, value in page.eval_on_selector_all("[data-actual]", boxes):
            assert value == costs[i, j]
        curve = np.array([costs[actual, assigned(k)].mean() for k in range(1, 100)])
        points = page.get_attribute("#curve polyline", "points").split()
        heights = [float(point.split(",")[1]) for point in points]
        assert np.corrcoef(curve, heights)[0, 1] == pytest.approx(-1)
        return heights

    own, typed = (P @ given).argmin(axis=1), given.copy()
    check(own, given)
    page.fill("#cutoff", "30")
    check(assigned(30), given)
    page.fill("#cost-1-0", "7.5")
    typed[1, 0] = 7.5
    assert check(assigned(30), typed)[29] == float(page.get_attribute("#curve circle", "cy"))

    page.goto("about:blank")
    page.go_back()
    check(own, given)  # a page that is loaded afresh starts afresh
    page.fill("#cutoff", "30")
    page.evaluate("document.getElementById('cost-1-0').value = 7.5")  # as other browsers restore it
    page.evaluate("dispatchEvent(new Event('pageshow'))")
    check(assigned(30), typed)
