"""Recorded steps as spreadsheet formulas, and the values that those formulas have."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from discrim.errors import ModelError
from discrim.export.steps import Expr, Recording

ROW = "{row}"  # stands for the row's number until a formula is written
WEIGHTS_AT = 5, 2  # the row number and column position of the first weight on its sheet
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_FUNCTIONS: dict[str, tuple[str, Callable[..., float]]] = {
    "maximum": ("MAX", max),
    "minimum": ("MIN", min),
    "exp": ("EXP", math.exp),
    "log": ("LN", math.log),
}


class Formulas:
    """The sheet Working has a column for each code and then for each step, and a row for each case.

    Users' words never enter a formula. They are gathered in `texts`, for the sheet Lists.
    """

    def __init__(self, recording: Recording) -> None:
        self.recording, self.texts = recording, list[str | int]()
        self._starts: dict[tuple[str | int, ...], int] = {}

    def listing(self, texts: Sequence[str | int]) -> str:
        """The address of a range that holds these texts."""
        if (key := tuple(texts)) not in self._starts:
            self._starts[key] = len(self.texts) + 1
            self.texts += texts
        first = self._starts[key]
        return f"Lists!$A${first}" + (f":$A${first + len(texts) - 1}" if len(texts) > 1 else "")

    def formula(self, x: Any, sheet: str = "") -> str:
        """`sheet` is "Working!" for a formula that stands elsewhere."""
        text = self._spelled(x, sheet)
        if len(text) > 8000:
            raise ModelError(
                f"This {self.recording.model.method} model needs a longer formula than Excel "
                "allows. "
                "Fit it on fewer variables or levels, or export SQL."
            )
        return text

    def _spelled(self, x: Any, sheet: str) -> str:
        if not isinstance(x, Expr):
            return (
                '""' if x is None else self.listing([x]) if isinstance(x, str) else repr(x).upper()
            )
        match x.op, x.args:
            case "code" | "step", (k,):
                column = k + len(self.recording.codes) * (x.op == "step")
                return f"{sheet}${xl_col_to_name(column)}{ROW}"
            case "weight", (_, i, k):
                return f"Weights!${xl_col_to_name(k + WEIGHTS_AT[1])}${i + WEIGHTS_AT[0]}"
            case "pick", (position, *options) if isinstance(options[-1], str):
                texts = self.listing([option or "" for option in options])
                return f'INDEX({texts},{self._spelled(position, sheet)}+1)&""'
        args = [self._spelled(arg, sheet) for arg in x.args]
        match x.op, args:
            case "+", (a, b):
                return f"{a}+{b}"
            case "-" | "*" | "/", _:
                grouped = (
                    f"({a})" if isinstance(arg, Expr) and arg.op in _ARITHMETIC else a
                    for a, arg in zip(args, x.args, strict=True)
                )
                return x.op.join(grouped)
            case "when", (a, bar, then, otherwise):
                return f"IF({a}>={bar},{then},{otherwise})"
            case "first", (bar, *xs):
                reached = (f"IF({a}>={bar},{k},{len(xs)})" for k, a in enumerate(xs))
                return f"MIN({','.join(reached)})"
            case "pick", (position, first, *rest) if isinstance(x.args[1], Expr):
                return f"INDEX({first}:{[first, *rest][-1].partition('!')[2]},{position}+1)"
            case "pick", (position, *options):
                if len(options) > 254:
                    raise ModelError(
                        "A scorecard in Excel allows 254 levels in a category. Merge some, or "
                        "export SQL."
                    )
                return f"CHOOSE({position}+1,{','.join(options)})"
            case "notes", _:
                return "MID(" + "&".join(f'IF({a}="","","; "&{a})' for a in args) + ",3,4000)"
        return f"{_FUNCTIONS[x.op][0]}({','.join(args)})"


class Values:
    """What each formula shows for one case, for viewers that do not calculate."""

    def __init__(self, recording: Recording, codes: Sequence[float]) -> None:
        self.codes, self.steps = codes, list[Any]()
        for step in recording.steps:
            self.steps.append(self(step.expr))

    def __call__(self, x: Any) -> Any:
        if not isinstance(x, Expr):
            return "" if x is None else x
        match x.op, [self(arg) for arg in x.args]:
            case "code" | "step", (k,):
                return (self.codes if x.op == "code" else self.steps)[k]
            case "weight", (value, _, _):
                return value
            case "when", (a, bar, then, otherwise):
                return then if a >= bar else otherwise
            case "first", (bar, *xs):
                return next(k for k, a in enumerate(xs) if a >= bar)
            case "pick", (position, *options):
                return options[int(position)]
            case "notes", notes:
                return "; ".join(filter(None, notes))
            case op, args:
                return (_ARITHMETIC.get(op) or _FUNCTIONS[op][1])(*args)
