"""Exact optima of linear programmes with few variables and very many rows."""

from discrim.solver.duals import Duals, duals
from discrim.solver.exact import solve
from discrim.solver.problem import Rows, Solution, Start, Status, TallLP, Terms
from discrim.solver.rounded import Guess
from discrim.solver.smooth import rounded_optimum

__all__ = [
    "Duals",
    "Guess",
    "Rows",
    "Solution",
    "Start",
    "Status",
    "TallLP",
    "Terms",
    "duals",
    "rounded_optimum",
    "solve",
]
