"""A model as one SELECT.

The steps are worked out once for each distinct set of codes and joined back to the table. That
returns the table's own columns without naming them, in a form that all the databases accept.
"""

import re
from collections.abc import Sequence
from functools import partial, reduce
from itertools import groupby
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError

from discrim.errors import ModelError, OptionError
from discrim.export import nodes
from discrim.export.dialects import DIALECTS, Dialect, Tree
from discrim.export.program import BLANK, UNUSABLE, Program
from discrim.features import HUGE, Category, Number
from discrim.features.vocabulary import Vocabulary, spellings, ticked
from discrim.model.links import Squares
from discrim.tables.cells import numeric

MOST_STEPS = 1600  # PostgreSQL allows 1,664 columns in a row
TABLE, STEPS = "t", "s"
_OPERATORS: dict[str, Any] = {"-": exp.Sub, "*": exp.Mul, "/": partial(exp.Div, typed=True)}
_OPERATORS |= {">=": exp.GTE, ">": exp.GT, "<": exp.LT, "=": exp.EQ, "<>": exp.NEQ}
_OPERATORS |= {"and": exp.And, "or": exp.Or}


def query(program: Program, dialect: str, table: str) -> str:
    model, sql = program.model, _Emitter(DIALECTS[dialect], program)
    outputs = list(program.outputs.items())
    if not isinstance(model.rule.link, Squares):
        for name, score in zip(model.score_names, program.prediction.scores, strict=True):
            key = "score" if name == "Score" else f"score_{name.replace(' vs ', '_vs_')}"
            outputs.append((key, program.if_scored(score)))
    variables, steps, depth = (
        model.schema.variables,
        [*program.steps.values()],
        program.depths.__getitem__,
    )
    if len(steps) + len(variables) > MOST_STEPS:
        raise ModelError(
            f"This {model.method} model takes {len(steps) + len(variables):,} columns to work "
            f"out, and SQL allows {MOST_STEPS:,}. Fit it on fewer variables, or score with "
            "`discrim classify`."
        )
    source = _table(table, sql.dialect)
    codes = {f"code_{j + 1}": sql.code(variable) for j, variable in enumerate(variables)}
    layers = [
        exp.select(*(code.as_(name) for name, code in codes.items()), copy=False)
        .distinct(copy=False)
        .from_(source, copy=False)
    ]
    for _, same in groupby(sorted(range(len(steps)), key=depth), depth):
        columns = (exp.alias_(sql(steps[k]), sql.names[k], copy=False) for k in same)
        layers.append(sql.fenced(exp.select(f"{STEPS}.*", *columns).from_(_layer(len(layers) - 1))))
    same_codes = [
        exp.EQ(this=code, expression=exp.column(name, STEPS)) for name, code in codes.items()
    ]
    headings = sql.database.column_names([name for name, _ in outputs], model.schema.columns)
    answers = (
        exp.alias_(sql(x), name, quoted=True, copy=False)
        for name, (_, x) in zip(headings, outputs, strict=True)
    )
    whole = exp.select(f"{TABLE}.*", *answers).from_(source)
    whole = whole.join(_layer(len(layers) - 1), on=_all(same_codes), join_type="left", copy=False)
    for k, layer in enumerate(layers):
        whole = whole.with_(f"discrim_{k}", as_=layer, copy=False)
    method = model.method if model.method.isalpha() else "?"
    return f"-- Scores each row by a discrim rule, method {method}.\n{sql.text(whole)};\n"


def _layer(k: int) -> Tree:
    return exp.table_(f"discrim_{k}", alias=STEPS)


def _table(name: str, dialect: str) -> Tree:
    try:
        parts = exp.to_table(name, dialect=dialect).parts
    except SqlglotError:
        parts = []
    plain = all(isinstance(part, exp.Identifier) for part in parts)
    if ";" in name or not (plain and 0 < len(parts) <= 3):
        raise OptionError(f"{name!r} is not a table's name. Quote it as the database would.")
    return exp.to_table(name, dialect=dialect).as_(TABLE, table=True)


def _all(conditions: Sequence[Tree]) -> Tree:
    """In halves, as a long chain of ANDs is deeper than a parser allows."""
    half = len(conditions) // 2
    parts = conditions if half <= 25 else [_all(conditions[:half]), _all(conditions[half:])]
    return exp.and_(*parts, copy=False)


def _case(branches: Sequence[tuple[Tree, Tree]], otherwise: Tree, subject: Tree = None) -> Tree:
    ifs = [exp.If(this=test, true=then) for test, then in branches]
    return exp.Case(this=subject, ifs=ifs, default=otherwise)


class _Emitter:
    """Turns a program's nodes into sqlglot's trees."""

    def __init__(self, database: Dialect, program: Program) -> None:
        self.database, self.dialect = database, database.name
        self.names = [re.sub(r"\W", "_", name) for name in program.steps]

    def text(self, tree: Tree) -> str:
        return str(tree.sql(self.dialect, pretty=True, copy=False, max_text_width=110))

    def fenced(self, layer: Tree) -> Tree:
        """Stop the planner from pasting each step into its users, which grows exponentially."""
        if self.dialect in ("sqlite", "mysql"):
            layer = layer.limit(-1 if self.dialect == "sqlite" else 2**64 - 1, copy=False)
        return layer.offset(0, copy=False) if self.dialect in ("postgres", "sqlite") else layer

    def code(self, variable: Number | Category) -> Tree:
        cell = exp.column(exp.to_identifier(variable.column, quoted=True), TABLE)
        if isinstance(variable, Number) and variable.tick:
            return self._tick(cell, variable.tick[1])
        known, number = Vocabulary.of(variable), self.database.number(cell)
        blanks, codes = known.blanks, known.codes
        if isinstance(variable, Number):  # a numeral is read as a number, and not looked up
            blanks = [text for text in blanks if not numeric([text])]
            codes = {text: code for text, code in codes.items() if not numeric([text])}
            usable = [(exp.Abs(this=number.copy()) < self(HUGE), number)]
            if known.missing_numbers:
                usable.insert(0, (number.isin(*map(self, known.missing_numbers)), self(BLANK)))
            unknown = self(UNUSABLE)
        else:
            usable, unknown = [], self._whole_number(cell, dict.fromkeys(blanks, BLANK) | codes)
        text, forms = self._compared(cell, blanks, known.blanks_in_any_case)
        blank = exp.or_(
            cell.is_(exp.null()), text.isin(*(x for _, x in forms), copy=False), copy=False
        )
        text, forms = self._compared(cell, list(codes), known.codes_in_any_case)
        branches = [(x, self._code(codes[word])) for word, x in forms]
        looked_up = _case(branches, unknown, text) if branches else unknown
        return _case([(blank, self(BLANK)), *usable], looked_up)

    def _tick(self, cell: Tree, option: str) -> Tree:
        def replaced(text: Tree, old: Tree, new: str) -> Tree:
            return exp.Anonymous(this="REPLACE", expressions=[text.copy(), old, self(new)])

        text = replaced(self.database.text(cell), self(" "), "")
        text = replaced(replaced(text, self(";"), ","), self("|"), ",")
        text = exp.Lower(
            this=exp.DPipe(this=exp.DPipe(this=self(","), expression=text), expression=self(","))
        )
        needles = (
            exp.Lower(this=self(x))
            for x in spellings(ticked(option), any_case=not option.isascii())
        )
        # Unlike LIKE, REPLACE has no wildcards.
        return _case([(replaced(text, x, "").neq(text), self(1)) for x in needles], self(0))

    def _code(self, code: float) -> Tree:
        return self(int(code) if code.is_integer() and abs(code) < 2**31 else code)

    def _compared(
        self, cell: Tree, words: Sequence[str], any_case: bool
    ) -> tuple[Tree, list[tuple[str, Tree]]]:
        """The cell's text, and each word with each of the values at which the text is that word."""
        text, values = self.database.text(cell), []
        for word in words:
            if word.isascii():
                values.append((word, self(word.lower() if any_case else word)))
            else:
                spelled = map(self, spellings(word, any_case))
                values += [(word, exp.Lower(this=x) if any_case else x) for x in spelled]
        return exp.Lower(this=text) if any_case else text, values

    def _whole_number(self, cell: Tree, codes: dict[str, float]) -> Tree:
        """The code of a level such as 1, which a float or a decimal gives as 1.0 or 1.00."""
        whole = [text for text in codes if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text)]
        if not whole:
            return self(UNUSABLE)
        branches = [(self(int(text)), self._code(codes[text])) for text in whole]
        by_value = _case(branches, self(UNUSABLE), self.database.number(cell))
        return _case([(self.database.text(cell).like(self("%.%")), by_value)], self(UNUSABLE))

    def __call__(self, x: nodes.Expression) -> Tree:
        match x:
            case str():
                return self.database.literal(x)
            case int():
                return exp.Literal.number(x)
            case float():  # without an exponent, some databases read a decimal first and round it
                digits = repr(float(x)) + ("e0" if "e" not in repr(float(x)) else "")
                return exp.cast(exp.Literal(this=digits, is_string=False), "double", copy=False)
            case nodes.Code(j):
                return exp.column(f"code_{j + 1}", STEPS)
            case nodes.Step(k):
                return exp.column(self.names[k], STEPS)
            case nodes.Weight(value):
                return self(value)
            case nodes.Binary("+", left, right):
                return exp.Add(this=self(left), expression=self(right))
            case nodes.Binary(name, left, right):
                return _OPERATORS[name](this=_grouped(self(left)), expression=_grouped(self(right)))
            case nodes.Call("exp" | "log" as name, (argument,)):
                return (exp.Exp if name == "exp" else exp.Ln)(this=self(argument))
            case nodes.Call(name, (first, *rest)):
                # No step is ever null, so ask for the database's own treatment of nulls.
                own = self.dialect in ("postgres", "duckdb", "tsql", "spark")
                extreme = exp.Greatest if name == "max" else exp.Least
                return extreme(this=self(first), expressions=[*map(self, rest)], ignore_nulls=own)
            case nodes.Where(condition, then, otherwise):
                return _case([(self(condition), self(then))], self(otherwise))
            case nodes.First(values, bar):
                reached = [self(nodes.Binary(">=", value, bar)) for value in values[:-1]]
                branches = [(test, self(k)) for k, test in enumerate(reached)]
                return _case(branches, self(len(reached))) if reached else self(0)
            case nodes.Pick(position, options):
                branches = [(self(k), self(option)) for k, option in enumerate(options)]
                return _case(branches, None, self(position))
            case nodes.Joined(texts):
                return self._joined(list(map(self, texts)))
        return exp.null()

    def _joined(self, notes: list[Tree]) -> Tree:
        """Those that are not null, with semicolons between."""
        marked: list[Tree] = [
            exp.Coalesce(this=exp.DPipe(this=self("; "), expression=note), expressions=[self("")])
            for note in notes
        ]
        whole = reduce(lambda a, b: exp.DPipe(this=a, expression=b), marked)
        unmarked = exp.Substring(this=whole, start=self(3), length=self(4000))
        return exp.Nullif(this=unmarked, expression=self(""))


def _grouped(node: Tree) -> Tree:
    return exp.Paren(this=node) if isinstance(node, exp.Binary) else node
