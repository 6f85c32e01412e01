"""Which column plays which part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from discrim.errors import DataError, OptionError, find, folded


@dataclass(frozen=True)
class Roles:
    """With no `predictors`, they are chosen: every other column that looks like one.

    `extra_numbers` and `extra_labels` name further columns that a method reads for each case.
    """

    group: str
    predictors: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    weight: str | None = None
    frequency: str | None = None
    id: str | None = None
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    extra_numbers: Sequence[str] = field(default_factory=tuple)
    extra_labels: Sequence[str] = field(default_factory=tuple)

    def resolved(self, names: Sequence[str]) -> "Roles":
        """With every name as the table spells it, and the candidate predictors listed."""
        if self.weight and self.frequency:
            raise OptionError("Give sampling weights or frequencies, not both.")
        group = find(self.group, names, "column")
        weight, frequency, case_id = (
            name and find(name, names, "column") for name in (self.weight, self.frequency, self.id)
        )
        numbers = [find(name, names, "column") for name in self.extra_numbers]
        labels = [find(name, names, "column") for name in self.extra_labels]
        if {group, *labels} & {weight, frequency, *numbers}:
            raise OptionError("A column of groups or labels cannot also hold weights.")
        taken = {group, weight, frequency, case_id, *numbers, *labels, *chosen(self.exclude, names)}
        wanted = names if self.predictors is None else chosen(self.predictors, names)
        return Roles(
            group,
            [name for name in wanted if name not in taken],
            (),
            weight,
            frequency,
            case_id,
            chosen(self.categorical, names),
            chosen(self.numeric, names),
            numbers,
            labels,
        )


def chosen(specs: Sequence[str], names: Sequence[str]) -> list[str]:
    """The columns meant by names, comma-separated lists, ranges and patterns.

    >>> chosen(["id", "q2..q3, r*"], ["id", "q1", "q2", "q3", "r1", "r2"])
    ['id', 'q2', 'q3', 'r1', 'r2']
    """
    known = {folded(name) for name in names}
    found: list[str] = []
    for spec in [specs] if isinstance(specs, str) else map(str, specs):
        for item in [spec] if folded(spec) in known else filter(str.strip, spec.split(",")):
            found += [find(item, names, "column")] if folded(item) in known else _many(item, names)
    return list(dict.fromkeys(found))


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
