"""Looking at a table before fitting: repair what can safely be repaired, and say what was done.

Each check is a small function that amends a `Draft` and records the change.
"""

from dataclasses import replace

from discrim.features import Sample
from discrim.features.intake import Draft
from discrim.screening import cells, columns, levels, review, subjects
from discrim.tables import Account, Roles, Source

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
