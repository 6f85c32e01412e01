"""Which way each condition faces on a score: 1 if as written, and −1 if reversed."""

from collections.abc import Iterator, Sequence

from discrim.arrays import Index
from discrim.data.sample import Sample
from discrim.errors import OptionError
from discrim.goal.conditions import Condition


def between(
    conditions: Sequence[Condition], sample: Sample, pair: Index, alone: bool
) -> Iterator[tuple[Condition, int]]:
    """The conditions on the score that rises along `pair`, each with its direction."""
    a, b = (sample.groups[j] for j in pair)
    for c in conditions:
        if c.toward is None and not alone and not sample.order:
            raise OptionError(
                f"With more than two groups, the condition {c.text!r} must say which way the score "
                f"runs. Name a group, as in '{b}: {c.text}', or give the groups' order."
            )
        if c.toward is None:
            order = sample.groups if alone else sample.order or ()
            yield c, 1 if order.index(a) < order.index(b) else -1
        elif c.toward in (a, b) and c.against in (None, a, b):
            yield c, 1 if c.toward == b else -1


def along(c: Condition, labels: list[str]) -> int:
    """A condition's direction on one score that rises along `labels`."""
    if c.toward not in labels:
        return 1
    k = labels.index(c.toward)
    if c.against in labels:
        return 1 if k > labels.index(c.against) else -1
    if 0 < k < len(labels) - 1:
        raise OptionError(
            f"In the condition {c.text!r}, {c.toward!r} lies between other groups, so the score "
            f"runs both toward it and away. Name {labels[0]!r} or {labels[-1]!r}."
        )
    return 1 if k else -1
