"""From a table to numbers: the sample, its variables and terms, and their moments."""

from discrim.features.algebra import ARRAYS, HUGE, SCALARS, Algebra, Value, total
from discrim.features.design import Design
from discrim.features.moments import Moments
from discrim.features.priors import Costing, PriorsAndCosts
from discrim.features.reader import Reader
from discrim.features.sample import Cases, Sample
from discrim.features.schema import Schema
from discrim.features.variables import Binned, Category, Grouped, Number

__all__ = [
    "ARRAYS",
    "HUGE",
    "SCALARS",
    "Algebra",
    "Binned",
    "Cases",
    "Category",
    "Costing",
    "Design",
    "Grouped",
    "Moments",
    "Number",
    "PriorsAndCosts",
    "Reader",
    "Sample",
    "Schema",
    "Value",
    "total",
]
