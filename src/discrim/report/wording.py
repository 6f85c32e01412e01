"""What a report calls a variable or a term: its wording in the file, or else its name."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from discrim.errors import listed
from discrim.features import Number, Schema
from discrim.features.terms import Special
from discrim.model import Model
from discrim.report.cells import Cell, Worded
from discrim.report.labels import short
from discrim.report.table import Table
from discrim.tables.codebook import Codebook, Entry

if TYPE_CHECKING:  # an export needs wording, and should not wait for all the methods to load
    from discrim.fitting import Findings

NAMING = ("Variable", "Substitute", "Column")  # the columns of a table that hold names
LONGEST = 90  # characters, in a sentence or a title


@dataclass(frozen=True)
class Wording:
    """`of_name` has the columns and terms that have any."""

    of_name: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, findings: "Findings") -> "Wording":
        return cls._of(findings.study.source.codebook, findings.fit.design.schema)

    @classmethod
    def saved_in(cls, model: Model) -> "Wording":
        codebook = {
            v.name: Entry(v.title, v.labels, tick=v.tick if isinstance(v, Number) else None)
            for v in model.schema.variables
        }
        return cls._of({model.group: Entry(model.group_title)} | codebook, model.schema)

    @classmethod
    def _of(cls, codebook: Codebook, schema: Schema) -> "Wording":
        titles = {name: " ".join(entry.title.split()) for name, entry in codebook.items()}
        words = {name: title for name, title in titles.items() if title not in ("", name)}
        for name, entry in codebook.items():
            if entry.tick and name in words:
                words[name] += f" [{entry.tick[1]}]"
        for term in (term for term in schema.terms if term.label and term.column in words):
            labels = codebook[term.column].labels if isinstance(term, Special) else {}
            words[term.name] = f"{words[term.column]} [{labels.get(term.label, term.label)}]"
        return cls(words)

    def __call__(self, name: str) -> str:
        return self.of_name.get(name, name)

    def brief(self, name: str) -> str:
        """To stand within a sentence or a title."""
        return short(self(name).removesuffix("."), LONGEST) if name in self.of_name else name

    def quoted(self, name: str) -> str:
        """With the name too, for a reader who must find the column."""
        return f"{self.brief(name)!r} ({name})" if name in self.of_name else repr(name)

    def listed(self, names: Iterable[str], most: int = 8) -> str:
        return listed(map(self.quoted, names), most, quoted=False)

    def cell(self, *names: str) -> Cell:
        """One name or several, which a renderer shows with their wording."""
        if not any(name in self.of_name for name in names):
            return ", ".join(names) or None
        return Worded(", ".join(names), "; ".join(map(self, names)))

    def table(self, table: Table) -> Table:
        """With its names worded, unless it has a column for that already."""
        if not self.of_name or "Label" in table.columns:
            return table
        naming = [name in NAMING for name in table.columns]
        rows = [
            [
                self.cell(x) if is_name and isinstance(x, str) else x
                for x, is_name in zip(row, naming, strict=True)
            ]
            for row in table.rows
        ]
        return replace(table, rows=rows)


def scale_ends(entry: Entry, scale: tuple[float, float] | None) -> str:
    """What the ends of a rating scale mean, if the file says.

    >>> scale_ends(Entry(labels={"1": "Never", "2": "Often", "3": "Always"}), (1, 3))
    '1 = Never to 3 = Always'
    """
    codes = [f"{end:.12g}" for end in scale or ()]
    return " to ".join(f"{x} = {entry.labels[x]}" if x in entry.labels else x for x in codes)
