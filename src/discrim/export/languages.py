"""How JavaScript and Python spell a program's nodes."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from discrim.export import nodes
from discrim.export.infix import CHOICE, COMPARISON, OR, Infix, Spelled
from discrim.export.nodes import Expression

# What would end a line or a page's script, or be taken for a survey platform's piped text.
_UNSAFE = re.compile(r"<(?=[/!])|\$(?=\{)|[\x7f-\xa0\u2028-\u202e\u2066-\u2069]")


def quoted(text: str) -> str:
    r"""A string that both languages read.

    >>> print(quoted("Café\n</script>"))
    "Café\n\u003c/script>"
    """
    return _UNSAFE.sub(lambda x: f"\\u{ord(x[0]):04x}", json.dumps(text, ensure_ascii=False))


def comment(text: str) -> str:
    return _UNSAFE.sub(r"\g<0> ", " ".join("".join(map(_printed, text)).split()))


def _printed(character: str) -> str:
    return character if character.isprintable() else " "


class Language(Infix):
    """A tuple of expressions among the `lists` is spelled by its name.

    The class's texts are patterns, with a pair of braces for each part.
    """

    template: ClassVar[str]
    null: ClassVar[str]
    choice: ClassVar[str]  # condition, then, otherwise
    first: ClassVar[str]  # list, bar
    mapped: ClassVar[str]  # list, what is made of each x
    length: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self.lists: dict[tuple[Expression, ...], str] = {}

    @abstractmethod
    def call(self, function: str, arguments: tuple[Expression, ...]) -> str: ...

    @abstractmethod
    def sentence(self, pieces: Sequence[str]) -> str:
        """Texts, with the name of a value to insert between each two."""

    def key(self, x: str | float) -> str:
        return self(x)

    def listed(self, xs: Iterable[Expression]) -> str:
        return self.lists.get(xs := tuple(xs)) or f"[{', '.join(map(self, xs))}]"

    def value(self, x: Any) -> str:
        if isinstance(x, Mapping):
            return f"{{{', '.join(f'{self.key(k)}: {self(v)}' for k, v in x.items())}}}"
        return self.listed(x) if isinstance(x, list | tuple) else self(x)

    def other(self, x: Expression) -> Spelled:
        match x:
            case str():
                return Spelled(quoted(x))
            case nodes.Parameter(name):
                return Spelled(name)
            case nodes.Call(function, arguments):
                return Spelled(self.call(function, arguments))
            case nodes.Where(condition, then, otherwise):
                parts = self(condition, OR), self(then, OR), self(otherwise)
                return Spelled(self.choice.format(*parts), CHOICE)
            case nodes.First(values, bar):
                return Spelled(self.first.format(self.listed(values), self(bar, COMPARISON + 1)))
            case nodes.Pick(position, options):
                return Spelled(f"{self.listed(options)}[{self(position)}]")
        assert x is None
        return Spelled(self.null)


class JavaScript(Language):
    template, null, length = "script.js", "null", "{}.length"
    operators: ClassVar = {"and": "&&", "or": "||", "=": "===", "<>": "!=="}
    choice = "{0} ? {1} : {2}"
    first = "{0}.findIndex((x) => x >= {1})"
    mapped = "{0}.map((x) => {1})"

    def call(self, function: str, arguments: tuple[Expression, ...]) -> str:
        whole = self.lists.get(arguments)
        return f"Math.{function}({f'...{whole}' if whole else ', '.join(map(self, arguments))})"

    def sentence(self, pieces: Sequence[str]) -> str:
        return " + ".join(x if k % 2 else quoted(x) for k, x in enumerate(pieces) if x)

    def key(self, x: str | float) -> str:
        plain = x != "__proto__" if isinstance(x, str) else x >= 0
        return self(x) if plain else f"[{self(x)}]"


class Python(Language):
    template, null, length = "script.py", "None", "len({})"
    operators: ClassVar = {"=": "==", "<>": "!="}
    choice = "{1} if {0} else {2}"
    first = "[x >= {1} for x in {0}].index(True)"
    mapped = "[{1} for x in {0}]"

    def call(self, function: str, arguments: tuple[Expression, ...]) -> str:
        module = "math." if function in ("exp", "log") else ""
        return f"{module}{function}({self.lists.get(arguments) or ', '.join(map(self, arguments))})"

    def sentence(self, pieces: Sequence[str]) -> str:
        texts = (quoted(x)[1:-1].replace("{", "{{").replace("}", "}}") for x in pieces)
        return 'f"{}"'.format("".join(f"{{{x}}}" if k % 2 else x for k, x in enumerate(texts)))
