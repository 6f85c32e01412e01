"""Exact optima of linear programmes with few variables and very many rows."""

from discrim.solver.exact import solve
from discrim.solver.problem import Rows, Solution, Start, Status, TallLP, Terms

__all__ = ["Rows", "Solution", "Start", "Status", "TallLP", "Terms", "solve"]
