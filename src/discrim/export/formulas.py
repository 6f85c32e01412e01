"""A program's nodes as spreadsheet formulas."""

from collections.abc import Sequence

from xlsxwriter.utility import xl_col_to_name

from discrim.errors import ModelError
from discrim.export import nodes
from discrim.export.nodes import Expression
from discrim.model import Model
from discrim.report.sheets import FIRST_ROW
from discrim.report.table import Table

ROW = "{row}"  # stands for the row's number until a formula is written


class Formulas:
    """The sheet Working has a column for each code and then for each step, and a row for each case.

    Users' words never enter a formula. They are gathered in `texts`, for the sheet Lists.
    The sheet Weights shows the table `weights`, whose last columns are the scores'.
    """

    def __init__(self, model: Model, weights: Table) -> None:
        self._first_score = len(weights.columns) - len(model.rule.constants)
        self.model, self.texts = model, list[str | float]()
        self._starts: dict[tuple[str | float, ...], int] = {}

    def listing(self, texts: Sequence[str | float]) -> str:
        """The address of a range that holds these texts."""
        if (key := tuple(texts)) not in self._starts:
            self._starts[key] = len(self.texts) + 1
            self.texts += texts
        first = self._starts[key]
        return f"Lists!$A${first}" + (f":$A${first + len(texts) - 1}" if len(texts) > 1 else "")

    def formula(self, x: Expression, sheet: str = "") -> str:
        """`sheet` is "Working!" for a formula that stands elsewhere."""
        text = self._spelled(x, sheet)
        if len(text) > 8000:
            raise ModelError(
                f"This {self.model.method} model needs a longer formula than Excel "
                "allows. "
                "Fit it on fewer variables or levels, or export SQL."
            )
        return text

    def _spelled(self, x: Expression, sheet: str) -> str:
        def text(*parts: Expression) -> str:
            return ",".join(self._spelled(part, sheet) for part in parts)

        match x:
            case nodes.Code(j):
                return f"{sheet}${xl_col_to_name(j)}{ROW}"
            case nodes.Step(k):
                return f"{sheet}${xl_col_to_name(len(self.model.schema.variables) + k)}{ROW}"
            case nodes.Weight(_, i, k):
                return f"Weights!${xl_col_to_name(k + self._first_score)}${i + FIRST_ROW}"
            case nodes.Binary("and" | "or" as name, left, right):
                return f"{name.upper()}({text(left, right)})"
            case nodes.Binary("+", left, right):
                return f"{text(left)}+{text(right)}"
            case nodes.Binary(name, left, right):
                sides = (left, right)
                return name.join(f"({text(a)})" if type(a) is type(x) else text(a) for a in sides)
            case nodes.Call(name, arguments):
                return f"{'LN' if name == 'log' else name.upper()}({text(*arguments)})"
            case nodes.Where(condition, then, otherwise):
                return f"IF({text(condition, then, otherwise)})"
            case nodes.First(values, bar):
                reached = (
                    nodes.Where(nodes.Binary(">=", a, bar), k, len(values))
                    for k, a in enumerate(values)
                )
                return f"MIN({text(*reached)})"
            case nodes.Pick(position, (*_, str()) as options):
                labels = self.listing([str(option or "") for option in options])
                return f'INDEX({labels},{text(position)}+1)&""'
            case nodes.Pick(position, (nodes.Weight() as first, *_) as options):
                last = text(options[-1]).partition("!")[2]
                return f"INDEX({text(first)}:{last},{text(position)}+1)"
            case nodes.Pick(position, options):
                if len(options) > 254:
                    raise ModelError("In Excel a card's category can have 254 levels. Merge some.")
                return f"CHOOSE({text(position)}+1,{text(*options)})"
            case nodes.Joined(texts):
                marked = (f'IF({a}="","","; "&{a})' for a in map(text, texts))
                return f"MID({'&'.join(marked)},3,4000)"
        return '""' if x is None else self.listing([x]) if isinstance(x, str) else repr(x).upper()
