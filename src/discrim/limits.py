"""Sizes past which input is refused before memory is taken. All are far above real use."""

COLUMNS = 20_000  # in a file
FEATURES = 2_000  # numbers, their pieces and category levels in one model
GROUPS = 100
LEVELS = 1_000  # of one category
KNOTS = 20
MODEL_BYTES = 200 * 2**20
DESCRIBED = 10  # cases, at least, behind a mean that a model keeps
AUDITED = 30  # cases, at least, in a level of a protected trait
