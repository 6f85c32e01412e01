"""Files and frames as tables of cells: how to read them, and which columns are fit to use."""

from discrim.tables.account import Account
from discrim.tables.cells import Column, group_named
from discrim.tables.files import Reading, open_table, replacing
from discrim.tables.roles import Columns, Review, Roles, Weights
from discrim.tables.source import Source

__all__ = [
    "Account",
    "Column",
    "Columns",
    "Reading",
    "Review",
    "Roles",
    "Source",
    "Weights",
    "group_named",
    "open_table",
    "replacing",
]
