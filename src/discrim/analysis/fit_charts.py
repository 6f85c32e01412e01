"""Which charts of the rule an analysis has, and the numbers that go into them."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from discrim.analysis.derive import separating
from discrim.analysis.result import Charts
from discrim.analysis.weights import importance
from discrim.arrays import Index, Matrix
from discrim.classical.linear import Canonical
from discrim.data.design import Design
from discrim.data.schema import Number
from discrim.model.algebra import Arrays
from discrim.model.links import Chain, Direct
from discrim.model.rule import Judgement, Rule
from discrim.report.charts import outcome, rule
from discrim.report.charts.style import short
from discrim.report.document import Chart
from discrim.report.tables.model import score_names

if TYPE_CHECKING:
    from discrim.analysis.fit import Analysis

MOST_CURVES = 24


def all_charts(analysis: "Analysis") -> Charts:
    fit, g = analysis.fit, len(analysis.groups)
    variables, usable = fit.model.schema.variables, len(_view(analysis).columns)
    found: Charts = {"importance": lambda: rule.importance(*importance(fit))}
    if g == 2 or isinstance(fit.model.rule.link, Chain) or usable:
        found["scores"] = partial(_scores, analysis)
    if g > 2 and usable > 1:
        found["canonical"] = partial(_canonical, analysis)
    if len(variables) == 2 and all(isinstance(v, Number) for v in variables):
        found["boundaries"] = partial(_boundaries, analysis)
    if fit.plan.method != "qda" and len(fit.model.rule.constants) <= 10:
        bent = {v.name for v in variables if isinstance(v, Number) and v.knots}
        for name in [name for name in importance(fit)[0] if name in bent][:MOST_CURVES]:
            found[f"curve:{name}"] = partial(_curve, analysis, name)
    if "sizes" in analysis.tables:
        found["sizes"] = lambda: outcome.by_size(
            {k: v.confusion for k, v in analysis.by_size.items()},
            next(iter(analysis.by_size.values())).stage,
        )
    return found


def _view(analysis: "Analysis") -> Design:
    """The features on which there are canonical functions. A goal model may use others too."""
    design = analysis.fit.design
    if not analysis.fit.goal:
        return design
    design = design.without(separating(design), "")
    return design.independent(design.moments.W)


def _canonical_scores(analysis: "Analysis") -> tuple[Matrix, Canonical]:
    design = _view(analysis)
    axes = Canonical.of(design.moments, analysis.fit.plan.shrinkage)
    return (
        design.matrix(analysis.glimpse) - (design.moments.mean - design.origin)
    ) @ axes.raw, axes


def _coded(analysis: "Analysis") -> Matrix:
    return analysis.fit.model.schema.adopt(analysis.glimpse.X, analysis.study.sample.schema)


def _scores(analysis: "Analysis") -> Chart:
    model, groups = analysis.model, analysis.groups
    judged, _ = model.judge(_coded(analysis))
    chart = partial(rule.scores, cases=analysis.glimpse, groups=groups)
    if card := model.scorecard:
        return chart(card.points(judged.evidence), name="Points", cuts=[card.cutoff(model.rule)])
    if analysis.fit.goal and isinstance(model.rule.link, Chain):
        (plane,), score = analysis.fit.goal.planes, judged.scores[0]
        shift = plane.origin_score if plane.intervals else 0
        grid = np.linspace(score.min(), score.max(), 20_001)
        along = Rule(
            np.zeros(1),
            np.ones((1, 1)),
            np.zeros(1),
            model.rule.link,
            model.rule.costs,
            model.rule.lean,
        )
        changes = np.flatnonzero(np.diff(Judgement(along, Arrays(grid[:, None])).choice))
        return chart(score + shift, name="Score", cuts=(grid[changes] + shift).tolist())
    if len(groups) == 2:
        return chart(
            judged.evidence[1] - judged.evidence[0],
            name=f"Log-odds of {short(groups[1])}",
            cuts=[model.rule.cutoff(1)],
        )
    return chart(_canonical_scores(analysis)[0][:, 0], name="Canonical function 1", cuts=[])


def _canonical(analysis: "Analysis") -> Chart:
    (points, axes), fit = _canonical_scores(analysis), analysis.fit
    # In canonical space the pooled covariance is I, so the linear rule needs only the centroids.
    heights = np.log(fit.design.priors) - np.square(axes.centroids).sum(axis=1) / 2
    flat = Rule(
        np.zeros(2),
        axes.centroids[:, :2].T,
        heights,
        Direct(),
        fit.model.rule.costs,
        fit.model.rule.lean,
    )

    def assign(plane: Matrix) -> Index:
        return np.asarray(Judgement(flat, Arrays(plane)).choice)

    return rule.canonical(
        points[:, :2],
        analysis.glimpse,
        analysis.groups,
        axes.centroids[:, :2],
        assign if fit.plan.method == "lda" else None,
    )


def _boundaries(analysis: "Analysis") -> Chart:
    model, X = analysis.fit.model, _coded(analysis)
    whole = np.flatnonzero(~np.isnan(X).any(axis=1))
    return rule.boundaries(
        X[whole],
        analysis.glimpse[whole],
        analysis.groups,
        model.schema.names,
        lambda plane: np.asarray(model.judge(plane)[0].choice),
        analysis.options.detail.cases,
    )


def _curve(analysis: "Analysis", name: str) -> Chart:
    model = analysis.model
    j = model.schema.names.index(name)
    variable = model.schema.variables[j]
    assert isinstance(variable, Number)
    ends = np.nanquantile(_coded(analysis)[:, j], [0.02, 0.98])
    x = np.unique([*ends, *variable.knots])
    X = np.zeros((len(x) + 1, len(model.schema.variables)))
    X[:, j] = *x, variable.mean
    judged, _ = model.judge(X)
    if model.scorecard:
        unit, lines = "Points", {"": model.scorecard.points(judged.evidence)}
    elif len(model.groups) == 2:
        unit, lines = (
            f"Log-odds of {short(model.groups[1], 12)}",
            {"": judged.evidence[1] - judged.evidence[0]},
        )
    else:
        unit, lines = "Score", dict(zip(score_names(model), judged.scores, strict=True))
    return rule.curve(
        name, x, {key: y[:-1] - y[-1] for key, y in lines.items()}, variable.knots, unit
    )
