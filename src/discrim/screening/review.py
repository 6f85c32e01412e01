"""The columns that a card is reviewed by: an incumbent score, and a protected trait."""

from msgspec import structs

from discrim import limits
from discrim.errors import DataError, option
from discrim.features import Category
from discrim.features.intake import Draft
from discrim.features.keys import TRAIT
from discrim.screening.levels import merged, sizes_of
from discrim.tables.cells import numeric

MOST_NUMBERS = 20  # different ones, in a column of codes


def incumbent(draft: Draft) -> None:
    name = draft.roles.review.against
    if name and (faults := draft.profiles[name].faults):
        row, cell = faults[0]
        raise DataError(
            f"Column {name!r}, row {row}: {cell!r} is not a number, and {option('against')} needs "
            f"a score. Give grades as numbers, or list a mark for no score in "
            f"{option('missing_codes')}."
        )


def trait(draft: Draft) -> None:
    """Levels so small that their rates would be noise, or tell on someone, become blanks."""
    variable = draft.extras.get(TRAIT)
    if not isinstance(variable, Category):
        return
    name, count = variable.name, len(variable.levels)
    if count > (MOST_NUMBERS if numeric(variable.levels) else limits.LEVELS):
        raise DataError(
            f"Column {name!r} has too many different values for {option('audit')}, which compares "
            "a few levels. Give a column of bands, such as 'under 25' and '25 or over'."
        )
    variable = merged(draft, variable)
    sizes = sizes_of(draft.people(variable), variable)
    levels = tuple(x for x in variable.levels if sizes[x] >= limits.AUDITED)
    if len(levels) < 2:
        raise DataError(
            f"{option('audit')} compares two or more levels of at least {limits.AUDITED} cases, "
            f"and column {name!r} has {'only one' if levels else 'none'}. Merge its small levels, "
            "or give more cases."
        )
    labels = {text: level for text, level in variable.labels.items() if level in levels}
    small = tuple({*draft.profiles[name].levels} - {*levels, *labels})
    draft.extras[TRAIT] = structs.replace(variable, levels=levels, labels=labels, missing=small)
