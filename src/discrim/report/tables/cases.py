"""The table of the training cases one by one."""

import numpy as np

from discrim.fitting import Findings, casewise
from discrim.report.table import Table
from discrim.validation.outcome import TRAINING


def cases(findings: Findings) -> Table:
    groups, cases = findings.groups, casewise.casewise(findings.fit, findings.study)
    row, actual, predicted = cases[:, :3].astype(int).T
    ids = {name: column.gather(row - 1) for name, column in casewise.ids(findings.study).items()}
    distances = [f"D² to {x}" for x in groups if findings.fit.estimate.whiteners]
    also = " and its squared Mahalanobis distance from each group" if distances else ""
    labels = np.take(groups, [actual, predicted])
    return Table.of(
        f"Cases: {TRAINING}",
        f"Each case's probabilities{also}.",
        ["Row", *ids, "Actual", "Predicted", *(f"p_{x}" for x in groups), *distances],
        zip(row, *ids.values(), *labels, *cases[:, 3:].T, strict=True),
    )
