"""Which column plays which part."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any, Literal

import numpy as np

from discrim.errors import DataError, OptionError, find, folded, listed, option, require
from discrim.options import Options, Texts, items

Missing = Literal["auto", "drop", "fill", "level"]
Codes = Mapping[str, Any] | Texts


class Weights(Options):
    """Weights and costs.

    Parameters
    ----------
    weight
        A column of sampling weights. They are rescaled to mean 1.
    frequency
        A column that says how many cases each row stands for.
    """

    weight: str | None = None
    frequency: str | None = None

    def check(self) -> None:
        require(not (self.weight and self.frequency), "Give weights or frequencies, not both.")


class Columns(Options):
    """Columns.

    Parameters
    ----------
    predictors
        Names, ranges (q1..q25) or patterns (q*), with commas between. Default: all that look fit.
    exclude
        Columns that are not predictors, given the same way.
    profile
        Columns that only describe the groups, such as age, given the same way. They are no
        predictors, unless they are given as those too.
    categorical
        Columns to treat as categories, though they hold numbers.
    numeric
        Columns to treat as numbers, though they have value labels.
    scale
        Answers that count as 1, 2, 3 wherever they occur: "Never < Sometimes < Often".
    id
        A column that identifies the cases. Rows that share an id are always in the same fold.
    missing
        auto, the default, gives a blank the typical value, and a weight of its own where it tells
        the groups apart. level always gives that weight, fill never does, and drop leaves out
        incomplete rows.
    special
        Codes that are no quantity, each with a weight of its own: -7,-8, or months=-7,-8.
    as_is
        Repair nothing, as SPSS does: drop incomplete rows, and set no limits and no shrinkage.
    """

    predictors: Texts = ()
    exclude: Texts = ()
    profile: Texts = ()
    categorical: Texts = ()
    numeric: Texts = ()
    scale: Texts = ()
    id: str | None = None
    missing: Missing | None = None
    special: Codes = ()
    as_is: bool = False


class Review(Options):
    """Cut-offs, flags and scorecards.

    Parameters
    ----------
    against
        A column with an existing score, to compare the card with. It is never a predictor.
    audit
        A column with a protected trait, whose levels' approval rates are compared. It is never a
        predictor.
    """

    against: str | None = None
    audit: str | None = None

    def check(self) -> None:
        for name, column in self.given.items():
            require(bool(column.strip()), f"Give a column's name in {option(name)}.")


@dataclass(frozen=True)
class Roles:
    """`extra_numbers` and `extra_labels` name further columns that a method reads for each case."""

    group: str
    columns: Columns = Columns()
    weights: Weights = Weights()
    extra_numbers: Sequence[str] = ()
    extra_labels: Sequence[str] = ()
    time: str | None = None
    review: Review = Review()

    @property
    def weight(self) -> str | None:
        """The column of weights, of either kind."""
        return self.weights.weight or self.weights.frequency

    @property
    def missing(self) -> Missing:
        return self.columns.missing or ("drop" if self.columns.as_is else "auto")

    @property
    def _parts(self) -> list[tuple[str, str]]:
        """Each column that has a part to play, besides the groups', and how it was given."""
        given = {"id": self.columns.id, "time": self.time} | self.weights.given | self.review.given
        read = [*self.extra_numbers, *self.extra_labels]
        parts = [(name, f"given as {option(kind)}") for kind, name in given.items() if name]
        return parts + [(name, "read by an option of the method") for name in read]

    def check_predictors(self) -> None:
        """A range or a pattern passes over a column with another part, but its name is refused."""
        named = _named(self.columns.predictors)
        for name, part in self._parts:
            require(
                folded(name) not in named,
                f"Column {name!r} is {part}, so it cannot be a predictor. Take it out of "
                f"{option('predictors')}.",
            )

    def _profile(self, names: Sequence[str], barred: Sequence[str]) -> list[str]:
        """As with predictors, only a range or a pattern passes over a column that is barred."""
        specs = self.columns.profile
        for name in (name for name in barred if folded(name) in _named(specs)):
            raise OptionError(
                f"Column {name!r} holds the groups, weights or ids, so it cannot describe the "
                f"groups. Take it out of {option('profile')}."
            )
        return [name for name in chosen(specs, names) if name not in barred]

    def resolved(self, names: Sequence[str]) -> "Roles":
        """With every name as the table spells it, and the candidate predictors listed."""

        def spelled(name: str) -> str:
            return find(name, names, "column")

        asked, group = self.columns, spelled(self.group)
        weights = {kind: spelled(name) for kind, name in self.weights.given.items()}
        numbers, labels = (list(map(spelled, x)) for x in (self.extra_numbers, self.extra_labels))
        require(
            not {group, *labels} & {*weights.values(), *numbers},
            "A column of groups or labels cannot also hold weights.",
        )
        categorical, numeric = chosen(asked.categorical, names), chosen(asked.numeric, names)
        both = [name for name in numeric if name in categorical]
        require(not both, f"Give {listed(both)} in {option('numeric')} or as a category, not both.")
        case_id = asked.id and spelled(asked.id)
        time = self.time and spelled(self.time)
        require(
            group not in (case_id, time), "The column of groups cannot also be the id or the time."
        )
        review = {kind: spelled(name) for kind, name in self.review.given.items()}
        parts = [group, *(spelled(name) for name, _ in self._parts)]
        for kind, name in review.items():
            require(
                parts.count(name) == 1,
                f"Column {name!r} has another part already, so it cannot be {option(kind)} too.",
            )
        taken = {*parts, *chosen(asked.exclude, names)}
        profile = self._profile(names, [group, *weights.values(), *filter(None, [case_id])])
        offered = chosen(asked.predictors, names) or [x for x in names if x not in profile]
        predictors = [name for name in offered if name not in taken]
        columns = replace(
            asked,
            predictors=predictors,
            profile=profile,
            categorical=categorical,
            numeric=numeric,
            id=case_id,
        )
        return Roles(group, columns, Weights(**weights), numbers, labels, time, Review(**review))


def _named(specs: Sequence[str]) -> set[str]:
    return {folded(str(name)) for name in (*specs, *items(specs))}


def chosen(specs: Sequence[str], names: Sequence[str]) -> list[str]:
    """The columns meant by names, comma-separated lists, ranges and patterns.

    >>> chosen(["id", "q2..q3, r*"], ["id", "q1", "q2", "q3", "r1", "r2"])
    ['id', 'q2', 'q3', 'r1', 'r2']
    """
    known = {folded(name) for name in names}
    columns: list[str] = []
    for spec in map(str, specs):
        for item in [spec] if folded(spec) in known else filter(str.strip, spec.split(",")):
            columns += (
                [find(item, names, "column")] if folded(item) in known else _many(item, names)
            )
    return list(dict.fromkeys(columns))


def by_column(codes: Codes, names: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The codes that hold for all columns, and those of single ones.

    >>> by_column(["-1", "q*=8,9, age=0"], ["age", "q1"])
    (['-1'], {'q1': ['8', '9'], 'age': ['0']})
    """
    common, own = list[str](), dict[str, list[str]]()
    if isinstance(codes, Mapping):
        codes = [f"{name}={code}" for name, some in codes.items() for code in np.ravel(some)]
    for text in codes:
        lists = [common]
        for item in items([text]):
            columns, _, code = item.rpartition("=")
            if columns:
                lists = [own.setdefault(name, []) for name in chosen([columns], names)]
            for some in lists:
                some.append(code.strip())
    return common, own


def _many(item: str, names: Sequence[str]) -> Sequence[str]:
    item = item.strip()
    if len(ends := re.split(r"\s*\.\.\s*|\s+(?:to|TO)\s+", item)) == 2:
        first, last = sorted(names.index(find(end, names, "column")) for end in ends)
        return names[first : last + 1]
    if not re.search(r"[*?]", item):
        return [find(item, names, "column")]
    if matched := [name for name in names if fnmatchcase(folded(name), folded(item))]:
        return matched
    raise DataError(f"No column matches the pattern {item!r}. Check it against the header.")
