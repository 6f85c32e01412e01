"""Looking at a table before fitting: repair what can safely be repaired, and say what was done.

Each check is a small function that amends a `Draft` and records the change.
"""

from collections.abc import Iterable
from dataclasses import replace

from discrim.features import Sample
from discrim.features.intake import Draft
from discrim.screening import cells, columns, levels, review, subjects
from discrim.tables import Account, Columns, Roles, Source
from discrim.tables.roles import by_column, chosen

CHECKS = [
    levels.groups,
    columns.earlier_answers,
    columns.paradata,
    columns.empty,
    subjects.repeated,
    columns.serial_numbers,
    columns.dates,
    columns.identifiers,
    columns.label_copies,
    columns.finer_copies,
    columns.near_copies,
    levels.spellings,
    levels.shared_answers,
    levels.tick_boxes,
    levels.rare,
    cells.off_scale,
    cells.nines,
]
# Even data that are taken as they are have columns that could be no predictor.
AS_IS = [
    columns.earlier_answers,
    columns.empty,
    columns.serial_numbers,
    columns.label_copies,
    levels.doubtful_labels,
]
# A column that only describes the groups may be a copy of them, but must single no one out.
OF_PROFILES = [
    columns.empty,
    subjects.repeated,
    columns.serial_numbers,
    columns.dates,
    columns.identifiers,
    levels.spellings,
    levels.tick_boxes,
    levels.rare,
    cells.off_scale,
    cells.nines,
]


def screened(source: Source, roles: Roles) -> tuple[Sample, Account, Source]:
    """The table's cases of known group, with their keys, and the table as it was understood."""
    roles.check_predictors()
    as_is = roles.columns.as_is
    draft = Draft(source, roles, spare=() if as_is else source.names)
    for check in (*(AS_IS if as_is else CHECKS), review.incumbent, review.trait):
        check(draft)
    sample = draft.sample()
    sample = sample if as_is else replace(cells.hold_wild(sample, draft), screened=True)
    return subjects.with_subjects(sample, draft), draft.account, draft.source


def profiled(
    source: Source, roles: Roles, described: Iterable[str]
) -> tuple[Sample | None, dict[str, str]]:
    """The columns that only describe the groups, if any is left, and why others were left out.

    Those not `described` already are a sample of their own, which can sway neither the rule
    nor its folds.
    """
    if not roles.columns.profile:
        return None, {}
    names, asked = source.names, roles.columns
    wanted = set(chosen(asked.profile, names)) - set(described)
    own = Columns(
        exclude=[name for name in names if name not in wanted],
        categorical=asked.categorical,
        numeric=asked.numeric,
        id=asked.id,
        special=by_column(asked.special, names)[0],
    )
    draft = Draft(source, Roles(roles.group, own, roles.weights), spare=names)
    draft.named.clear()  # even a column that was named as a category may be an identifier
    for check in (*[levels.groups] * (not asked.as_is), *OF_PROFILES):
        check(draft)
    sample = cells.hold_wild(draft.sample(), draft) if draft.predictors else None
    return sample, draft.account.left_out
