"""What the training cases say about each bin of a card."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from discrim.arrays import Vector
from discrim.model.classifier import Classifier


@dataclass(frozen=True)
class Evidence:
    """One variable's bins, with the `good` and the `bad` cases in each."""

    name: str
    title: str
    labels: list[str]
    points: Vector
    good: Vector
    bad: Vector

    @property
    def sizes(self) -> Vector:
        return np.asarray(self.good + self.bad)

    @property
    def shares(self) -> Vector:
        return np.asarray(self.sizes / self.sizes.sum())

    @property
    def bad_rates(self) -> Vector:
        return np.asarray(self.bad / np.where(self.sizes > 0, self.sizes, np.nan))

    @property
    def weights(self) -> Vector:
        """Of evidence: the log of the bin's share of the good over its share of the bad.

        A bin that lacks one group is given half a case of each.
        """
        half = np.where(self.sizes > 0, (self.good * self.bad == 0) / 2, np.nan)
        return np.asarray(
            np.log((self.good + half) / (self.bad + half) * self.bad.sum() / self.good.sum())
        )

    @property
    def information_value(self) -> float:
        gaps = self.good / self.good.sum() - self.bad / self.bad.sum()
        return float(np.nansum(gaps * self.weights))


def evidence(model: Classifier) -> Iterator[Evidence]:
    card, schema = model.scorecard, model.schema
    assert card
    assert card.counts is not None
    for j, variable in enumerate(schema.variables):
        own, labels = schema.owners == j, [term.label for term in variable.terms(j)]
        good, bad = card.counts[own].T[[card.good, 1 - card.good]]
        yield Evidence(variable.name, variable.title, labels, model.rule.weights[own, 0], good, bad)
