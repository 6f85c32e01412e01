"""A model in a client's words: its title, and what each of its groups is like."""

import re
from dataclasses import dataclass
from math import sqrt

import numpy as np

from discrim.export.questions import Question, in_words, questions
from discrim.features import Number
from discrim.features.answers import items
from discrim.model import Model
from discrim.model.classify import group_codes
from discrim.model.record import Spread

MOST_TRAITS = 4
NOTABLE = 0.25  # standard deviations between a group and the others
_SAYS_NOTHING = re.compile(r"(?i)(seg(ment)?|cluster|group|class|label|target|y)s?[\W_\d]*")


@dataclass(frozen=True)
class Trait:
    """A group's `mean` answer, and that of the `others`. Both are shares if `share`."""

    question: Question
    contrast: str
    mean: float
    others: float
    share: bool

    @property
    def decimals(self) -> int:
        """Enough to show the difference, and on a rating scale at least one."""
        gap = abs(self.mean - self.others) * (100 if self.share else 1)
        rating = not (self.share or self.question.open)
        return max(int(rating), int(np.ceil(np.log10((3 if self.question.open else 1) / gap))))


@dataclass(frozen=True)
class Portrait:
    """`code` is the group's in the training file, or "", and `share` its size there.

    The most telling trait comes first. A group too small to describe is not `described`.
    """

    group: str
    code: str
    share: float
    traits: list[Trait]
    described: bool


def title(model: Model) -> str:
    subject = model.group_title or in_words(model.group)
    if card := model.scorecard:
        outcomes = f"{model.groups[card.good]} or {model.groups[1 - card.good]}"
        return f"Scorecard: {outcomes if _SAYS_NOTHING.fullmatch(subject) else subject}"
    return "Segment typing tool" if _SAYS_NOTHING.fullmatch(subject) else f"Typing tool: {subject}"


def noun(model: Model) -> str:
    """What to call a group: a survey has segments."""
    subject = model.group_title or model.group
    named = _SAYS_NOTHING.fullmatch(subject) or "segment" in subject.lower()
    survey = named or any(variable.title or variable.labels for variable in model.schema.variables)
    return "segment" if survey and not model.scorecard else "group"


def own_codes(model: Model) -> list[str]:
    """Each group's code in the training file, or nothing if that had no codes."""
    return list(group_codes(model)) if model.group_codes else []


def example(model: Model, asked: list[Question]) -> list[float]:
    """The codes of a made-up case. It rates as the largest group does, since the answers typical
    of everyone fall between the groups.
    """
    means: dict[str, float | None] = {}
    if model.profile and not model.scorecard:
        largest = model.profile.means[int(np.argmax(model.profile.shares))]
        each = zip(items(model.schema), largest, strict=True)
        means = {variable.name: mean for (variable, level), mean in each if level is None}
    return [
        q.typical if q.open or (mean := means.get(q.variable.name)) is None else round(mean)
        for q in asked
    ]


def portraits(model: Model) -> list[Portrait]:
    """One for each group, or none if the model was saved without a profile."""
    if not (model.profile and model.spreads):
        return []
    shares, means = np.array(model.profile.shares), np.array(model.profile.means, dtype=float)
    asked, codes = questions(model), own_codes(model) or [""] * len(shares)
    place = {name: j for j, name in enumerate(model.schema.names)}
    each = [(place[variable.name], level) for variable, level in items(model.schema)]

    def portrait(k: int) -> Portrait:
        w = np.isfinite(means) * np.where(np.arange(len(shares)) == k, 0, shares)[:, None]
        total = w.sum(axis=0)
        others = (w * np.nan_to_num(means)).sum(axis=0) / np.where(total > 0, total, np.nan)
        best: dict[int, tuple[float, Trait]] = {}
        for (j, level), mean, rest in zip(each, means[k].tolist(), others.tolist(), strict=True):
            trait = _trait(asked[j], level, mean, rest)
            p = shares[k] * mean + (1 - shares[k]) * rest
            # A rare answer's small deviation would make much of a few cases.
            sd = sqrt(max(p * (1 - p), 0.09)) if trait.share else _deviation(model.spreads[j])
            # Of two levels that mirror each other, the one that the group favours is named.
            effect = abs(mean - rest) / sd * (1.05 if level and mean > rest else 1)
            if effect >= (best[j][0] if j in best else NOTABLE):
                best[j] = effect, trait
        traits = [trait for _, trait in sorted(best.values(), key=lambda x: -x[0])[:MOST_TRAITS]]
        described = bool(np.isfinite(means[k] - others).any())
        return Portrait(model.groups[k], codes[k], float(shares[k]), traits, described)

    return list(map(portrait, range(len(shares))))


def _trait(question: Question, level: str | None, mean: float, others: float) -> Trait:
    variable, more = question.variable, mean > others
    labels = {choice.code: choice.entry for choice in question.choices}
    if isinstance(variable, Number) and (variable.tick or variable.scale == (0, 1)):
        level = str(labels[1])
    if level is not None:
        return Trait(question, f"{'More' if more else 'Less'} often “{level}”", mean, others, True)
    end = labels.get(variable.scale[more]) if isinstance(variable, Number) and variable.scale else 0
    contrast = "Higher" if more else "Lower"
    if isinstance(end, str):
        agreement = re.search(r"(?i)\b(dis)?agree\b", end) if "not" not in end.lower() else None
        leaning = f"More towards “{end}”"
        contrast = f"Agree {'less' if agreement[1] else 'more'}" if agreement else leaning
    return Trait(question, contrast, mean, others, False)


def _deviation(spread: Spread) -> float:
    """Half the span of the middle two thirds, unless those are nearly all one value."""
    below = np.cumsum([0, *spread.shares[:-1]])
    ends = np.array([1, 5]) / 6 * below[-1]
    low, high = np.interp(ends, below, [spread.low, *spread.edges, spread.high])
    return max(float(high - low) / 2, (spread.high - spread.low) / 20) or 1.0
