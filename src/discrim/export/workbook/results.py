"""The columns that `classify` adds, under the names by which a client knows them."""

from dataclasses import dataclass
from typing import NamedTuple

from discrim.export.nodes import Expression, Joined, Node, Pick, Where
from discrim.export.portraits import noun, own_codes
from discrim.export.program import Program
from discrim.tables.output.values import as_number

ACCEPT, REFER, DECLINE = "Accept", "Refer", "Decline"


class Result(NamedTuple):
    """`digits` is its number format, and `width` that of its column in characters."""

    heading: str
    value: Expression
    digits: str = "General"
    width: float = 11


@dataclass(frozen=True)
class Results:
    """The `verdicts` start with the group, or on a scorecard with the decision."""

    verdicts: list[Result]
    chances: list[Result]
    reasons: list[Result]
    note: Result

    @property
    def columns(self) -> list[Result]:
        return [*self.verdicts, *self.chances, *self.reasons, self.note]


def results(program: Program) -> Results:
    model, outputs = program.model, program.outputs
    widest = min(40, max(14, *(len(group) + 3 for group in model.groups)))
    verdicts = [Result(noun(model).capitalize(), outputs["predicted"], width=widest)]
    if codes := own_codes(model):
        own = tuple(map(float, codes)) if all(map(as_number, codes)) else tuple(codes)
        code = program.if_scored(Pick(program.prediction.choice, own))
        verdicts.append(Result("Code", code, width=max(6, *map(len, codes)) + 2))
    if card := model.scorecard:
        points = Result("Points", outputs["points"], "0" if card.whole else "0.0", 9)
        verdicts = [Result("Decision", _decision(program, card.good), width=12), points, *verdicts]
    chances = [
        Result(group, outputs[f"p_{group}"], "0%" if not card else "0.0%", _fitting(group))
        for group in model.groups
    ]
    reasons = [
        Result(
            name.replace("reason_", "Reason "), x, width=min(44, max(9, *map(len, texts(x))) + 1)
        )
        for name, x in outputs.items()
        if name.startswith("reason_")
    ]
    return Results(verdicts, chances, reasons, Result("Note", outputs["note"], width=32))


def texts(x: Expression) -> list[str]:
    """Those that a result may show."""
    match x:
        case Where(_, then, otherwise):
            return [*texts(then), *texts(otherwise)]
        case Pick(_, options):
            return [text for option in options for text in texts(option)]
    return [x if isinstance(x, str) else ""]


def _fitting(heading: str) -> float:
    """A width in which the heading wraps between its words, onto a few lines."""
    return min(24, max(8, len(heading) // 3, *map(len, heading.split())) + 3)


def _decision(program: Program, good: int) -> Node:
    """A case is referred under the very condition that gives it the note."""
    decision = program.where(program.equal(program.prediction.choice, good), ACCEPT, DECLINE)
    for x in (*program.steps.values(), program.outputs["note"]):
        for note in x.texts if isinstance(x, Joined) else ():
            if isinstance(note, Where) and note.then == "refer: too close to call":
                decision = Where(note.condition, REFER, decision)
    return program.if_scored(decision)
