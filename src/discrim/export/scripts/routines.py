"""What a script does with one answer. Questions that are treated alike share a function.

Its body is the model's own treatment of a cell, recorded with parameters in the place of the
variable's name and figures.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec import structs

from discrim.export.nodes import Code, Node, Parameter
from discrim.export.program import BLANK, Program
from discrim.features import Category, Number, Schema
from discrim.features.vocabulary import Vocabulary, ticked
from discrim.tables.cells import numeric

CODE = Code(0)
USUAL = Vocabulary.of(Number(name="any"))  # what is understood in any column of numbers
NO_LEVEL = Vocabulary.of(Category(name="any", levels=("any",))).blanks


class Effect(NamedTuple):
    """Under a condition: the tallies that the question joins, and the pieces of its notes."""

    condition: Node
    tallies: tuple[str, ...]
    notes: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Routine:
    """The `reader` turns the cell into a code, and `conditions` names some that recur."""

    kind: str
    reader: str
    parameters: tuple[str, ...]
    conditions: tuple[tuple[str, Node], ...]
    effects: tuple[Effect, ...]
    value: Node


def by_code(variable: Number | Category) -> bool:
    """Whether its routine gives the code and not the value, as its bins or other terms need."""
    apart = isinstance(variable, Number) and (variable.special or variable.missing_indicator)
    return bool(variable.binned or apart)


def routine(program: Program, j: int) -> tuple[Routine, list[Any], list[Any]]:
    """Variable j's routine, with the arguments for its parameters and those for its reader."""
    model, arguments = program.model, dict[str, Any]()
    given = model.schema.variables[j]

    def parameters(**values: Any) -> tuple[Parameter, ...]:
        arguments.update(values)
        return tuple(map(Parameter, values))

    (name,), spreads = parameters(name=given.name), model.spreads[j : j + 1]
    (typical,) = [None] if by_code(given) else parameters(typical=given.stand_in)
    variable = structs.replace(given, name=f"{name}")
    if isinstance(variable, Number):
        figures: dict[str, Any] = {}
        for field, names in _FIGURES.items():
            if ends := getattr(variable, field):
                figures[field] = parameters(**dict(zip(names, ends, strict=True)))
        if spreads and not (variable.scale or variable.limits):
            low, high = parameters(low=spreads[0].low, high=spreads[0].high)
            spreads = (structs.replace(spreads[0], low=low, high=high),)
        special = {f"special_{k}": code for k, code in enumerate(variable.special, 1)}
        variable = structs.replace(variable, **figures, special=parameters(**special))
    alone = structs.replace(model, schema=Schema((variable,)), spreads=spreads)
    blank, tallies, notes = variable.blank(program, CODE), defaultdict(list), defaultdict(list)
    if program.too_few and not variable.missing_indicator:
        tallies[blank].append("blanks")
    for fault in alone.faults(program, [CODE]):
        tallies[fault].append("faults")
    for note in alone.on_cell(program, 0, CODE):
        pieces = re.split(f"\0({'|'.join(arguments)})\0", note.words + note.ending)
        notes[note.applies].append(tuple(pieces))
    effects = [Effect(x, tuple(tallies[x]), tuple(notes[x])) for x in {**notes, **tallies}]
    if isinstance(variable, Category) and variable.other is not None and not by_code(given):
        variable = structs.replace(variable, other=parameters(other=variable.other)[0])
    value = CODE if by_code(given) else variable.value(program, CODE, blank, typical)
    conditions = []
    if isinstance(variable, Number) and variable.scale:
        conditions.append(("outside", variable.outside(program, CODE, variable.scale)))
    if isinstance(variable, Number) and variable.has_blank_values:
        conditions.append(("blank", blank))
    reader, vocabulary = _reader(given)
    kind = "rating" if isinstance(given, Number) and given.scale else reader
    found = Routine(kind, reader, tuple(arguments), tuple(conditions), tuple(effects), value)
    return found, list(arguments.values()), vocabulary


_FIGURES = {
    "scale": ("first", "last"),
    "limits": ("low", "high"),
    "missing_range": ("missing_from", "missing_to"),
}


def _reader(variable: Number | Category) -> tuple[str, list[Any]]:
    """Which of a script's readers takes the variable's cells, and what it has to be told."""
    if isinstance(variable, Number) and variable.tick:
        return "tick", [variable.column, ticked(variable.tick[1])]
    known = Vocabulary.of(variable)
    fold = str.lower if known.codes_in_any_case else str
    codes: dict[str | float, float] = {fold(text): code for text, code in known.codes.items()}
    if isinstance(variable, Category):
        own = [x for x in known.blanks if x not in NO_LEVEL]
        return "level", [codes, own, "any" if known.codes_in_any_case else "exact"]
    codes |= {text.lower(): BLANK for text in known.blanks if text.lower() not in USUAL.blanks}
    words = {
        text: code
        for text, code in codes.items()
        if not numeric([str(text)]) and (text, code) not in USUAL.codes.items()
    }
    return "number", [words | dict.fromkeys(known.missing_numbers, BLANK)]
