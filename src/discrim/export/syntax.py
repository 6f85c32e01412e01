"""A model as SPSS syntax. The steps are scratch variables, so only the answers are added."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from textwrap import wrap
from typing import ClassVar

from discrim.export import nodes
from discrim.export.infix import ATOM, Infix, Spelled, number
from discrim.export.languages import comment
from discrim.export.nodes import Code, Expression, Pick, Step, Where
from discrim.export.program import BLANK, UNUSABLE, Program
from discrim.features import HUGE, Category, Number
from discrim.features.vocabulary import Vocabulary, spellings, ticked
from discrim.model.classify import group_codes
from discrim.tables.cells import label, numeric
from discrim.tables.output.dictionary import LABEL, TITLE, cut, legal_names
from discrim.tables.output.spss import LONGEST

SPACE = "\0"  # a space in a string, at which a line may not be broken
WHITE = "\t\n\r\N{NO-BREAK SPACE}"
_TAMED = str.maketrans("*!\"'", "×.”’")  # what could end a comment early, or start a macro


def syntax(program: Program) -> str:
    return "".join(f"{_wrapped(command)}\n" for command in _Syntax(program).commands())


def _wrapped(command: str) -> str:
    """No line may start with an operator, which could be taken for a comment or a new command."""
    command = re.sub(r" (?=[-+*/=] )", SPACE, command)
    lines = wrap(command, 100, break_long_words=False, break_on_hyphens=False)
    return "\n    ".join(lines).replace(SPACE, " ")


def is_string(variable: Number | Category) -> bool:
    """Whether the syntax takes the variable for a string. It cannot ask."""
    if isinstance(variable, Number):
        return bool(variable.tick) or variable.in_words
    coded = {k for text, k in variable.spellings.items() if is_number(text)}
    return not coded >= set(range(len(variable.levels))) - {variable.other}


def is_number(text: str) -> bool:
    return numeric([text]) and label(float(text)) == text


def _string(text: str) -> str:
    """In short pieces, with control characters in hexadecimal."""
    pieces = (
        f"x'{ord(x):02X}'" if x < " " else "'{}'".format(x.replace("'", "''").replace(" ", SPACE))
        for x in re.findall(r"[\0-\x1f]|[^\0-\x1f]{1,40}", text)
    )
    return " + ".join(pieces) or "''"


def _remark(text: str) -> str:
    words = comment(text).translate(_TAMED).rstrip(". ").replace(". ", f".{SPACE}")
    return (
        f"* {words.encode()[:200].decode(errors='ignore')}."  # a full stop at a line's end ends it
    )


class _Syntax(Infix):
    """Spelling an expression may first need some commands, which gather in `pending`."""

    operators: ClassVar = {"and": "AND", "or": "OR"}

    def __init__(self, program: Program) -> None:
        super().__init__()
        self.program, self.model, self.pending = program, program.model, list[str]()
        self.columns, self.spare = legal_names(self.model.schema.columns), count(1)
        self.added = legal_names(self.model.added_columns, self.columns.values())
        self.drafts = {name: f"discrim_{k}" for k, name in enumerate(self.model.added_columns, 1)}
        self.names |= {Code(j): f"#code_{j + 1}" for j in range(len(self.model.schema.names))}
        self.names |= {BLANK: "#blank", UNUSABLE: "#unusable"}
        for k, name in enumerate(program.steps):
            self.names[Step(k)] = "#" + re.sub(r"\W", "_", name)

    def commands(self) -> Iterator[str]:
        model = self.model
        yield "* Encoding: UTF-8."
        yield _remark(f"Assigns each case to a group of {model.group_title or model.group}")
        yield _remark(model.standing)
        yield f"* Made with discrim. It adds {', '.join(self.added.values())}."
        yield from ["", "STRING #text (A1000).", "* Two codes above any answer."]
        yield f"COMPUTE #blank = {number(BLANK).text}."
        yield f"COMPUTE #unusable = {number(UNUSABLE).text}."
        for j, variable in enumerate(model.schema.variables):
            kind = "a string" if is_string(variable) else "numeric"
            yield from ["", _remark(f"{self.columns[variable.column]} is {kind}. {variable.title}")]
            yield from self._read(variable, self(Code(j)))
        yield from ["", "* The rule."]
        for k, step in enumerate(self.program.steps.values()):
            if not isinstance(step, nodes.Joined):
                yield from self._assigned(self(Step(k)), step)
        yield from ["", "* The answers.", *self._answers(), *self._notes(), "EXECUTE.", ""]
        yield "* If the file has any of these names already, this fails and nothing is overwritten."
        pairs = (f"({draft} = {self.added[name]})" for name, draft in self.drafts.items())
        yield f"RENAME VARIABLES {' '.join(pairs)}."

    # Cells

    def _read(self, variable: Number | Category, code: str) -> Iterator[str]:
        cell = self.columns[variable.column]
        # If the variable is absent or of another type, the commands fail and this code stays.
        yield f"COMPUTE {code} = #unusable."
        if isinstance(variable, Number) and variable.tick:
            text = f"REPLACE(LOWER(RTRIM({cell})), '{SPACE}', '')"
            text = f"CONCAT(',', REPLACE(REPLACE({text}, ';', ','), '|', ','), ',')"
            options = _forms(ticked(variable.tick[1]), True)
            found = " OR ".join(f"INDEX(#text, {_string(x)}) > 0" for x in options)
            yield from [f"COMPUTE #text = {text}.", f"COMPUTE {code} = ({found})."]
            return
        known, text = Vocabulary.of(variable), f"VALUELABEL({cell})"
        codes, blanks = known.codes, known.blanks
        if is_string(variable):
            text = cell
        else:
            missing = ", ".join(["MISSING", *(number(x).text for x in known.missing_numbers)])
            pairs = {missing: BLANK, f"LO THRU {-HUGE:G}, {HUGE:G} THRU HI": UNUSABLE}
            if isinstance(variable, Category):
                pairs = {missing: BLANK} | {x: k for x, k in codes.items() if is_number(x)}
            rest = "COPY" if isinstance(variable, Number) else number(UNUSABLE).text
            each = " ".join(f"({cells} = {number(k).text})" for cells, k in pairs.items())
            yield f"RECODE {cell} {each} (ELSE = {rest}) INTO {code}."
            # A later file may have other codes for the same labels.
            labels = {*variable.labels.values(), *getattr(variable, "levels", ())}
            codes = {x: k for x, k in codes.items() if x in labels and not numeric([x])}
            blanks = [x for x in blanks if x in labels]
        if codes or blanks:
            for character in WHITE * is_string(variable):
                text = f"REPLACE({text}, {_string(character)}, '{SPACE}')"
            yield f"COMPUTE #text = LTRIM({text})."
            yield from self._looked_up(code, codes, known.codes_in_any_case)
            yield from self._looked_up(code, dict.fromkeys(blanks, BLANK), known.blanks_in_any_case)

    def _looked_up(self, code: str, codes: Mapping[str, float], any_case: bool) -> Iterator[str]:
        texts = defaultdict[float, list[str]](list)
        for text, k in codes.items():
            texts[k] += map(_string, _forms(text, any_case))
        for k, own in texts.items():
            cell = "LOWER(#text)" if any_case else "#text"
            yield f"IF (ANY({cell}, {', '.join(dict.fromkeys(own))})) {code} = {self(k)}."

    # Steps

    def _assigned(self, target: str, x: Expression) -> list[str]:
        self._assign(target, x)
        commands, self.pending = self.pending, []
        return commands

    def _assign(self, target: str, x: Expression) -> None:
        match x:
            case Where(condition, then, otherwise) if (then, otherwise) != (1, 0):
                self._assign(target, otherwise)
                command = f"IF ({self(condition)}) {target} = {self(then)}."
            case Pick(position, options):
                pairs = " ".join(f"({k} = {self(option)})" for k, option in enumerate(options))
                command = f"RECODE {self._variable(position)} {pairs} INTO {target}."
            case nodes.First((first, *rest), bar) if rest:
                self._assign(target, len(rest))
                for k, value in reversed([*enumerate([first, *rest[:-1]])]):
                    reached = self(nodes.Binary(">=", value, bar))
                    self.pending.append(f"IF ({reached}) {target} = {k}.")
                return
            case _:
                command = f"COMPUTE {target} = {self(x)}."
        self.pending.append(command)

    def _variable(self, x: Expression) -> str:
        if x in self.names:
            return self.names[x]
        self._assign(name := f"#t{next(self.spare)}", x)
        return name

    def other(self, x: Expression) -> Spelled:
        match x:
            case str() | None:
                return Spelled(_string(x or ""))
            case nodes.Call(function, arguments):
                name = "LN" if function == "log" else function.upper()
                return Spelled(f"{name}({', '.join(map(self, arguments))})")
            case Where(condition, 1, 0):
                return Spelled(f"({self(condition)})")
            case nodes.First((_,), _):
                return Spelled("0")
        return Spelled(self._variable(x), ATOM)

    # Answers

    def _answers(self) -> Iterator[str]:
        codes, filled = group_codes(self.model), list[str]()
        titles = {f"p_{group}": f"Probability of {group}" for group in self.model.groups}
        titles |= {"predicted": f"Predicted {self.model.group_title or 'group'}"}
        if not all(map(is_number, codes)):
            codes = {str(k): group for k, group in enumerate(self.model.groups, 1)}
        for name, (x, labels) in self.program.answers.items():
            target = self.drafts[name]
            if name == "predicted":
                x = Pick(x, tuple(map(float, codes)))
                pairs = (f"{code} {_string(cut(group, LABEL))}" for code, group in codes.items())
                yield from [f"NUMERIC {target} (F8.0).", f"VARIABLE LEVEL {target} (NOMINAL)."]
                yield f"VALUE LABELS {target} {' '.join(pairs)}."
            elif labels:
                x = Pick(x, tuple(labels))
                yield f"STRING {target} (A{max(_width([text or '']) for text in labels)})."
            else:
                yield f"NUMERIC {target} (F8.{1 if name == 'points' else 4})."
            if name in titles:
                yield f"VARIABLE LABELS {target} {_string(cut(titles[name], TITLE))}."
            blank = "''" if labels and name != "predicted" else "$SYSMIS"
            yield f"COMPUTE {target} = {blank}."
            filled += self._assigned(target, x)
        yield from [f"DO IF ({self(self.program.scored)}).", *filled, "END IF."]

    def _notes(self) -> Iterator[str]:
        note, notes = self.drafts["note"], self.program.notes
        texts = [f"; {x.words}{x.ending}" for x in notes]
        yield from [f"STRING {note} (A{_width(texts)}).", f"COMPUTE {note} = ''."]
        for x, text in zip(notes, texts, strict=True):
            applies = self(x.applies)
            yield from self.pending
            self.pending = []
            yield f"IF ({applies}) {note} = CONCAT(RTRIM({note}), {_string(text)})."
        yield f"COMPUTE {note} = LTRIM(LTRIM({note}, ';'))."


def _width(texts: Iterable[str]) -> int:
    return min(max(len("".join(texts).encode()), 1), LONGEST)


def _forms(text: str, any_case: bool) -> list[str]:
    """What the syntax makes of the text in a cell. LOWER may stop at the end of ASCII."""
    forms = [x.translate(dict.fromkeys(map(ord, WHITE), " ")) for x in spellings(text, any_case)]
    if any_case:
        forms = [y for x in forms for y in (x.lower(), x.encode().lower().decode())]
    return sorted(set(forms))
