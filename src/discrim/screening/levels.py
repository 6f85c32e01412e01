"""Repairs to labels: their spellings, tick boxes and rare levels."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import structs

from discrim import limits
from discrim.errors import counted, folded, listed, option
from discrim.features import Category
from discrim.features.intake import Draft
from discrim.features.terms import OTHER
from discrim.tables.cells import in_order, numeric
from discrim.tables.scales import NO_ANSWER, likely_order

RARE = 5  # cases
_NO_GROUP = ("na", "n/a", "nan", "null")


def _alike(counts: Counter[str]) -> list[list[str]]:
    """Each set of spellings of one label, commonest first."""
    sets = defaultdict(list)
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        sets[folded(unicodedata.normalize("NFKC", label)).removesuffix(".")].append(label)
    return [labels for labels in sets.values() if len(labels) > 1]


def _case_is_meaning(labels: list[str], counts: Counter[str]) -> bool:
    """As in the genotypes AA and Aa, the ratings AAA and Aaa, or two common letters A and a."""
    text = labels[0]
    if len(text) == 1:
        return counts[labels[1]] > counts[text] / 2
    odd = any(x not in (x.lower(), x.upper(), x.title(), x.capitalize()) for x in labels)
    return len(set(text.lower())) == 1 or (odd and len(text) <= 4)


def merged(draft: Draft, variable: Category) -> Category:
    """With one level for each set of spellings. The others become its `labels`."""
    counts = draft.profiles[variable.name].levels
    sets = _alike(counts)
    if not sets or any(_case_is_meaning(labels, counts) for labels in sets):
        return variable
    usual = {label: labels[0] for labels in sets for label in labels[1:]}
    finding = "spellings that differ only in case, spacing or a full stop"
    draft.note(variable.name, finding, "taken as one label", counted(len(usual), "spelling"))
    levels = tuple(label for label in variable.levels if label not in usual)
    return structs.replace(variable, levels=levels, labels=usual)


def _categories(draft: Draft) -> Iterator[Category]:
    return (v for v in list(draft.predictors.values()) if isinstance(v, Category))


def sizes_of(counts: Counter[str], variable: Category) -> Counter[str]:
    sizes = Counter[str]()
    for label, count in counts.items():
        sizes[variable.labels.get(label, label)] += count
    return sizes


def groups(draft: Draft) -> None:
    """One spelling for each group, and no group made of blanks. A common NA may be a region."""
    variable = merged(draft, draft.groups)
    sizes = sizes_of(draft.profiles[variable.name].levels, variable)
    real = [n for label, n in sizes.items() if folded(label) not in (*_NO_GROUP, ".", "?")]
    blanks = [
        label
        for label, n in sizes.items()
        if label in (".", "?") or (folded(label) in _NO_GROUP and n < min(real, default=0) / 3)
    ]
    if blanks and real:
        draft.note(variable.name, "marks for no group", "taken as blanks", listed(blanks))
        spelled = (x for x, label in variable.labels.items() if label in blanks)
        levels = tuple(label for label in variable.levels if label not in blanks)
        levels = tuple(in_order(levels)) if numeric(levels) else levels
        variable = structs.replace(variable, levels=levels, missing=(*blanks, *spelled))
    draft.groups = variable


def spellings(draft: Draft) -> None:
    for variable in _categories(draft):
        draft.predictors[variable.name] = merged(draft, variable)


def tick_boxes(draft: Draft) -> None:
    """A column that holds one value or nothing. Its blank means "not ticked"."""
    for name, variable in list(draft.predictors.items()):
        column = draft.profiles[name]
        if isinstance(variable, Category):
            one, levels, labels = len(variable.levels) == 1, variable.levels, variable.labels
        else:
            one, levels, labels = column.low == column.high, (f"{column.low:.12g}",), {}
            labels = {"true": "1"} if column.low == 1 else labels
        if one and min(column.filled, column.rows - column.filled) >= RARE:
            tick = Category(name=name, levels=levels, labels=labels, missing_indicator=True)
            draft.predictors[name] = tick
            draft.note(name, "a tick box", 'a blank means "not ticked"')


def rare(draft: Draft) -> None:
    """Levels with too few cases for a weight, whose names might also single someone out.

    If even their pool is that small, it joins the commonest level.
    """
    for variable in _categories(draft):
        sizes = sizes_of(draft.people(variable), variable)
        few = {x for x in variable.levels if sizes[x] < min(RARE, sizes.total() / 20)}
        if (
            not few
            or len(variable.levels) > limits.LEVELS
            or not draft.profiles[variable.name].levels
        ):
            continue
        levels = [label for label in variable.levels if label not in few | {OTHER}]
        cases = sum(sizes[label] for label in few)
        levels += [OTHER] * (cases >= RARE or OTHER in sizes)
        pool = OTHER if OTHER in levels or not levels else max(levels, key=sizes.__getitem__)
        labels = {text: label for text, label in variable.labels.items() if label not in few}
        levels = levels or [OTHER]
        draft.amend(variable.name, levels=tuple(levels), labels=labels, other=levels.index(pool))
        action = f'pooled as "{OTHER}"' if pool == OTHER else "counted with the commonest level"
        detail = f"{counted(len(few), 'level')}, {counted(cases, 'case')}"
        draft.note(variable.name, f"levels with under {RARE} cases", action, detail)


def shared_answers(draft: Draft) -> None:
    """Several questions with the same few answers are likely a rating scale."""
    sets = Counter(
        frozenset(x for x in v.levels if not NO_ANSWER.search(x))
        for v in _categories(draft)
        if v.name not in draft.roles.columns.categorical and not draft.source.entry(v.name).labels
    )
    for answers, count in sets.most_common(3):
        if count >= 3 and 3 <= len(answers) <= 11:
            scale = " < ".join(likely_order(sorted(answers)))
            draft.account.notes.append(
                f"{count} columns have the same {len(answers)} answers. To count them as numbers, "
                f"check their order and give {option('scale', scale)}."
            )


def doubtful_labels(draft: Draft) -> None:
    """Where nothing may be repaired, say what would have been."""
    warnings = draft.account.warnings
    for label in (x for x in draft.groups.levels if folded(x) in (*_NO_GROUP, ".", "?")):
        warnings.append(
            f"Took {label!r} in {draft.groups.name!r} as a group. If it means none, add "
            f"{option('missing_codes', label)}."
        )
    for variable in (draft.groups, *_categories(draft)):
        counts = draft.profiles[variable.name].levels
        warnings += [
            f"Column {variable.name!r} has spellings that differ only in case or spacing, kept "
            f"apart: {', '.join(f'{x!r} ({counts[x]})' for x in labels)}."
            for labels in _alike(counts)
        ]
