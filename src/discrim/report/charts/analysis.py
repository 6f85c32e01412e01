"""Which charts of the rule an analysis has, and the numbers that go into them."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from discrim.arrays import Matrix
from discrim.features import Number
from discrim.fitting import Findings
from discrim.model import Chain
from discrim.model.evidence import evidence
from discrim.report.charts import canonical, outcome, rule
from discrim.report.document import Chart, Charts
from discrim.report.labels import fitted
from discrim.report.wording import Wording

MOST_CURVES = 24


def all_charts(findings: Findings, by_size: bool) -> Charts:
    model, estimate, g = findings.fit.model, findings.fit.estimate, len(findings.groups)
    variables, usable = model.schema.variables, len(estimate.view.columns)
    charts: Charts = {
        "importance": lambda: rule.importance(
            estimate.importance, estimate.importance_guide, Wording.of(findings)
        )
    }
    if g == 2 or isinstance(model.rule.link, Chain) or usable:
        charts["scores"] = partial(_scores, findings)
    charts |= canonical.all_charts(findings)
    if len(variables) == 2 and all(isinstance(v, Number) for v in variables):
        charts["boundaries"] = partial(_boundaries, findings)
    if estimate.coefficients and len(model.rule.constants) <= 10:
        bent = {v.name for v in variables if isinstance(v, Number) and v.knots}
        for name in [name for name in estimate.importance if name in bent][:MOST_CURVES]:
            charts[f"curve:{name}"] = partial(_curve, findings, name)
    if model.scorecard and model.scorecard.whole:
        for name in list(estimate.importance)[:MOST_CURVES]:
            charts[f"bins:{name}"] = partial(_bins, findings, name)
    return charts | ({"sizes": lambda: outcome.by_size(findings.by_size)} if by_size else {})


def _log_odds(groups: Sequence[str], room: float, space: str) -> str:
    return f"Log-odds of{space}{fitted(groups, room, size=10)[1]}"


def _coded(findings: Findings) -> Matrix:
    return findings.fit.model.schema.adopt(findings.subsample.X, findings.study.sample.schema)


def _scores(findings: Findings) -> Chart:
    model, groups, estimate = findings.fit.model, findings.groups, findings.fit.estimate
    prediction, _ = model.score(_coded(findings))
    chart = partial(rule.scores, cases=findings.subsample, groups=groups)
    if card := model.scorecard:
        points = card.points(prediction)
        return chart(points, name="Points", cuts=[card.cutoff(model.rule)])
    if isinstance(model.rule.link, Chain) and (linear := estimate.coefficients):
        (score,), own = prediction.scores, estimate.rule
        shift = linear.constants + own.origin @ own.weights - own.constants  # to the user's units
        grid = np.linspace(score.min(), score.max(), 20_001)
        along = canonical.assigning(model.rule, weights=np.ones((1, 1)), constants=np.zeros(1))
        cuts = grid[np.flatnonzero(np.diff(along(grid[:, None])))]
        return chart(score + shift, name="Score", cuts=(cuts + shift).tolist())
    if len(groups) == 2:
        name = _log_odds(groups, 170, " ")
        return chart(prediction.log_odds(1), name=name, cuts=[model.rule.cutoff(1)])
    return chart(canonical.scores(findings)[:, 0], name="Canonical function 1", cuts=[])


def _boundaries(findings: Findings) -> Chart:
    model, X = findings.fit.model, _coded(findings)
    whole = np.flatnonzero(~np.isnan(X).any(axis=1))
    return rule.boundaries(
        X[whole],
        findings.subsample[whole],
        findings.groups,
        rule.worded(model.schema.names, Wording.of(findings)),
        lambda plane: np.asarray(model.score(plane)[0].choice),
        findings.cases,
    )


def _bins(findings: Findings, name: str) -> Chart:
    each = {x.name: x for x in evidence(findings.model)}
    worst = max(np.nanmax(x.bad_rates) for x in each.values())
    return rule.bins(
        each[name], Wording.of(findings), worst, np.abs(findings.model.rule.weights).max()
    )


def _curve(findings: Findings, name: str) -> Chart:
    model = findings.fit.model
    j = model.schema.names.index(name)
    variable = model.schema.variables[j]
    assert isinstance(variable, Number)
    ends = np.nanquantile(_coded(findings)[:, j], [0.02, 0.98])
    x = np.unique([*ends, *variable.knots])
    X = np.zeros((len(x) + 1, len(model.schema.variables)))
    X[:, j] = *x, variable.mean
    prediction, _ = model.score(X)
    if card := model.scorecard:
        unit, lines = "Points", {"": card.points(prediction)}
    elif len(model.groups) == 2:
        unit, lines = _log_odds(model.groups, 110, "\n"), {"": prediction.log_odds(1)}
    else:
        unit, lines = "Score", dict(zip(model.score_names, prediction.scores, strict=True))
    curves = {key: y[:-1] - y[-1] for key, y in lines.items()}
    return rule.curve(
        name, model.schema.names, Wording.of(findings), x, curves, variable.knots, unit
    )
