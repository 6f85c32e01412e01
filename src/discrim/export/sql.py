"""A model as one SELECT.

The steps are worked out once for each distinct set of codes and joined back to the table. That
returns the table's own columns without naming them, in a form that all the databases accept.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError

from discrim.data.cells import numeric
from discrim.data.schema import Category, Number
from discrim.errors import ModelError, OptionError
from discrim.export.steps import BLANK, UNUSABLE, Expr, Recording
from discrim.model import Model
from discrim.model.classify import any_case
from discrim.model.links import Squares
from discrim.model.model import HUGE
from discrim.report.tables.model import score_names

MOST_STEPS = 1600  # PostgreSQL allows 1,664 columns in a row
TABLE, STEPS = "t", "s"
Node = Any


def query(model: Model, dialect: str, table: str) -> str:
    recording, sql = Recording(model), _Speller(dialect)
    outputs = dict(recording.outputs)
    if not isinstance(model.rule.link, Squares):
        for k, (name, score) in enumerate(
            zip(score_names(model), recording.judged.scores, strict=True)
        ):
            key = "score" if name == "Score" else f"score_{name.replace(' vs ', '_vs_')}"
            outputs[f"{key}_{k + 1}" if key in outputs else key] = recording.if_scored(score)
    variables, steps = model.schema.variables, recording.steps
    if len(steps) + len(variables) > MOST_STEPS:
        raise ModelError(
            f"This {model.method} model takes {len(steps) + len(variables):,} columns to work "
            f"out, and SQL allows {MOST_STEPS:,}. Fit it on fewer variables, or score with "
            "`discrim classify`."
        )
    sql.names = [step.name.replace(" ", "_").replace("-", "_") for step in steps]
    source = _table(table, sql.dialect)
    codes = {f"code_{j + 1}": sql.code(variable) for j, variable in enumerate(variables)}
    layers = [
        exp.select(*(code.as_(name) for name, code in codes.items())).distinct().from_(source)
    ]
    for _, same in groupby(
        sorted(range(len(steps)), key=lambda k: steps[k].depth), lambda k: steps[k].depth
    ):
        columns = (exp.alias_(sql(steps[k].expr), sql.names[k], copy=False) for k in same)
        layers.append(sql.fenced(exp.select(f"{STEPS}.*", *columns).from_(_layer(len(layers) - 1))))
    same_codes = [code.eq(exp.column(name, STEPS)) for name, code in codes.items()]
    answers = (exp.alias_(sql(x), name, quoted=True, copy=False) for name, x in outputs.items())
    whole = exp.select(f"{TABLE}.*", *answers).from_(source)
    whole = whole.join(_layer(len(layers) - 1), on=_all(same_codes), join_type="left", copy=False)
    for k, layer in enumerate(layers):
        whole = whole.with_(f"discrim_{k}", as_=layer, copy=False)
    return (
        "-- Scores each row by a discrim rule, method "
        f"{model.method if model.method.isalpha() else '?'}.\n{sql.text(whole)};\n"
    )


def _layer(k: int) -> Node:
    return exp.table_(f"discrim_{k}", alias=STEPS)


def _table(name: str, dialect: str) -> Node:
    try:
        parts = exp.to_table(name, dialect=dialect).parts
    except SqlglotError:
        parts = []
    if (
        ";" in name
        or not 0 < len(parts) <= 3
        or not all(isinstance(part, exp.Identifier) for part in parts)
    ):
        raise OptionError(f"{name!r} is not a table's name. Quote it as the database would.")
    return exp.to_table(name, dialect=dialect).as_(TABLE, table=True)


def _all(conditions: Sequence[Node]) -> Node:
    """In halves, as a long chain of ANDs is deeper than a parser allows."""
    half = len(conditions) // 2
    return (
        exp.and_(*conditions)
        if len(conditions) <= 50
        else exp.and_(_all(conditions[:half]), _all(conditions[half:]))
    )


def _case(branches: Sequence[tuple[Node, Node]], otherwise: Node, subject: Node = None) -> Node:
    return exp.Case(
        this=subject,
        ifs=[exp.If(this=test, true=then) for test, then in branches],
        default=otherwise,
    )


class _Speller:
    """Turns recorded expressions into sqlglot's trees."""

    def __init__(self, dialect: str) -> None:
        self.dialect = "tsql" if dialect == "sqlserver" else dialect
        self.names: list[str] = []

    def text(self, tree: Node) -> str:
        return str(tree.sql(self.dialect, pretty=True, copy=False, max_text_width=110))

    def fenced(self, layer: Node) -> Node:
        """Stop the planner from pasting each step into its users, which grows exponentially."""
        if self.dialect in ("sqlite", "mysql"):
            layer = layer.limit(-1 if self.dialect == "sqlite" else 2**64 - 1, copy=False)
        return layer.offset(0, copy=False) if self.dialect in ("postgres", "sqlite") else layer

    def code(self, variable: Number | Category) -> Node:
        def cell() -> Node:
            return exp.column(exp.to_identifier(variable.name, quoted=True), TABLE)

        def text() -> Node:
            return exp.Trim(
                this=exp.cast(cell(), "nvarchar(4000)" if self.dialect == "tsql" else "text")
            )

        def texts(written: str) -> list[str]:
            """A float column gives 1 as "1.0"."""
            return [written, f"{written}.0"] if re.fullmatch(r"-?\d+", written) else [written]

        absent = [self(x) for code in ("", *variable.missing) for x in texts(code)]
        blank = exp.or_(cell().is_(exp.null()), text().isin(*absent))
        if isinstance(variable, Category):
            fold = (lambda x: exp.Lower(this=x)) if any_case(variable.spellings) else (lambda x: x)
            levels = [
                (fold(self(x)), self(k)) for s, k in variable.spellings.items() for x in texts(s)
            ]
            return _case([(blank, self(BLANK))], _case(levels, self(UNUSABLE), fold(text())))
        cast = exp.TryCast if self.dialect in ("duckdb", "tsql", "bigquery", "spark") else exp.Cast
        number: Node = cast(this=cell(), to=exp.DataType.build("double"))
        usable = exp.Abs(this=number.copy()) < self(HUGE)
        if codes := [float(x) for x in variable.missing if numeric([x])]:
            blank = exp.or_(blank, number.isin(*map(self, codes)))
        if self.dialect == "sqlite":  # it casts any text to 0
            usable = exp.and_(usable, number.eq(cell()))
        return _case([(blank, self(BLANK)), (usable, number)], self(UNUSABLE))

    def __call__(self, x: Any) -> Node:
        match x:
            case None:
                return exp.null()
            case str():
                return exp.National(this=x) if self.dialect == "tsql" else exp.Literal.string(x)
            case int():
                return exp.Literal.number(x)
            case float():  # without an exponent, some databases read a decimal first and round it
                digits = repr(float(x)) + ("e0" if "e" not in repr(float(x)) else "")
                return exp.cast(exp.Literal(this=digits, is_string=False), "double", copy=False)
        return self._operation(x)

    def _operation(self, x: Expr) -> Node:
        match x.op, x.args:
            case "code", (j,):
                return exp.column(f"code_{j + 1}", STEPS)
            case "step", (k,):
                return exp.column(self.names[k], STEPS)
            case "weight", (value, _, _):
                return self(value)
            case "first", (bar, *xs):
                branches = [
                    (exp.GTE(this=self(v), expression=self(bar)), self(k))
                    for k, v in enumerate(xs[:-1])
                ]
                return _case(branches, self(len(xs) - 1)) if branches else self(0)
        args = list(map(self, x.args))
        match x.op, args:
            case "+", (a, b):
                return exp.Add(this=a, expression=b)
            case "-", (a, b):
                return exp.Sub(this=a, expression=_grouped(b))
            case "*", (a, b):
                return exp.Mul(this=_grouped(a), expression=_grouped(b))
            case "/", (a, b):
                return exp.Div(this=_grouped(a), expression=_grouped(b), typed=True)
            case "maximum" | "minimum", (a, *rest):
                # No step is ever null, so ask for the database's own treatment of nulls.
                own = self.dialect in ("postgres", "duckdb", "tsql", "spark")
                return (exp.Greatest if x.op == "maximum" else exp.Least)(
                    this=a, expressions=rest, ignore_nulls=own
                )
            case "exp" | "log", (a,):
                return (exp.Exp if x.op == "exp" else exp.Ln)(this=a)
            case "when", (a, bar, then, otherwise):
                return _case([(exp.GTE(this=a, expression=bar), then)], otherwise)
            case "pick", (position, *options):
                return _case(
                    [(self(k), option) for k, option in enumerate(options)], None, position
                )
        return self._joined(args)

    def _joined(self, notes: list[Node]) -> Node:
        """Those that are not null, with semicolons between."""
        marked = [
            exp.Coalesce(this=exp.DPipe(this=self("; "), expression=note), expressions=[self("")])
            for note in notes
        ]
        whole: Node = marked[0]
        for note in marked[1:]:
            whole = exp.DPipe(this=whole, expression=note)
        return exp.Nullif(
            this=exp.Substring(this=whole, start=self(3), length=self(4000)), expression=self("")
        )


def _grouped(node: Node) -> Node:
    return exp.Paren(this=node) if isinstance(node, exp.Binary) else node
