"""The table of the training cases one by one."""

from typing import Any

import numpy as np

from discrim.errors import listed, option
from discrim.fitting import Findings, casewise
from discrim.report.table import Table
from discrim.validation.outcome import TRAINING


def cases(findings: Findings) -> Table:
    groups, each = findings.groups, casewise.casewise(findings)
    ids = casewise.ids(findings.study)
    names = ["Row", *ids, "Actual", "Predicted", *(f"p_{x}" for x in groups)]
    columns: list[Any] = [each.row, *(column.gather(each.row - 1) for column in ids.values())]
    columns += [*np.take(groups, [each.actual, each.predicted]), *each.probabilities.T]
    guide = "Each case's probabilities."
    if each.distances.size:
        names += [f"D² to {x}" for x in groups]
        columns += [*each.distances.T]
        guide += " D² is its squared Mahalanobis distance from a group."
    if each.score_names:
        names += [f"score_{k + 1}" for k in range(len(each.score_names))]
        columns += [*each.scores.T]
        guide += f" It is scored on {listed(each.score_names)}."
    if each.left_out.size:
        choice, *probabilities = each.left_out.T
        names += ["Left out: predicted", *(f"Left out: p_{x}" for x in groups)]
        columns += [[None if np.isnan(k) else groups[int(k)] for k in choice], *probabilities]
        guide += " Left out, it is assigned by the rule fitted without it"
        guide += (
            "."
            if casewise.validated_one_by_one(findings)
            else ", with the same variables, coding and cut-offs, and is blank if that takes a "
            f"refit. With {option('validation', 'loo')} every step is done afresh."
        )
    return Table.of(f"Cases: {TRAINING}", guide, names, zip(*columns, strict=True))
