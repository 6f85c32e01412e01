"""Labels cut to fit, so that they stay distinct. Lengths are in points."""

import re
import unicodedata
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, takewhile

_EAST_ASIAN = "\u2e80-\ud7ff\uff00-\uffef"  # has no spaces, so a line may break anywhere
_WORD = re.compile(
    rf"[(\[]?(?:\d[\d.,]{{0,13}}|[^\s\d_./(\[{_EAST_ASIAN}-]{{1,14}}|\S)[)\]_./、。ー-]? ?"
)


def printable(label: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f\ufffe\uffff]", " ", label)


def short(label: str, most: int = 26) -> str:
    """With its middle cut out. For labels that must be told from each other, use `fitted`."""
    label = printable(label)
    return (
        label if len(label) <= most else f"{label[: most * 3 // 5]}…{label[-(most * 2 // 5 - 1) :]}"
    )


@cache
def _ems(character: str) -> float:
    """In matplotlib's own font, which is wider than those that a browser may put in its place."""
    from matplotlib import font_manager

    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    if not font.get_char_index(ord(character)):
        return 1.15  # the box that stands in for it; an East Asian character takes 1
    font.set_size(10, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 2**16 / 10


def length(text: str, size: float = 9) -> float:
    return size * max(sum(map(_ems, line)) for line in text.split("\n"))


def fitted(
    labels: Sequence[str], room: float, lines: int = 1, size: float = 9, among: Iterable[str] = ()
) -> list[str]:
    """Each cut to fit, around the words that tell it from the rest and from those it is `among`.

    >>> fitted([f"Shoppers in the {x} of the country, by car" for x in ("north", "south")], 110)
    ['Shoppers…north of…', 'Shoppers…south of…']
    """
    words = {x: _words(x, 0.6 * room / size) for x in (*labels, *among)}

    def fit(label: str, room: float) -> list[str]:
        return _cut(words[label], words.values(), room / size, lines)

    cut = [fit(label, room) for label in labels]
    if len({" ".join(x) for x in cut}) < len(cut):  # as a last resort, their places tell them apart
        cut = [fit(label, room - length(f" #{len(cut)}", size)) for label in labels]
        cut = [[*x[:-1], f"{x[-1]} #{k}"] for k, x in enumerate(cut, 1)]
    return ["\n".join(_directed(x, label)) for x, label in zip(cut, labels, strict=True)]


def _words(label: str, ems: float) -> list[str]:
    """Each with the space after it. One longer than `ems` may be cut anywhere."""
    words = _WORD.findall(" ".join(printable(label).split()))
    return [
        x for word in words for x in ([word] if length(word, 1) <= ems else re.findall(". ?", word))
    ]


def _cut(words: list[str], others: Iterable[list[str]], ems: float, lines: int) -> list[str]:
    if len(whole := _broken(words, ems)) <= lines:
        return whole
    last = len(words) - 1
    telling = {min(_shared([words, other]), last) for other in others if other != words}
    starts = [0, *accumulate(length(word, 1) for word in words)]
    anchors = {0, *telling} if any(telling) else {0, last}

    def remoteness(k: int) -> tuple[bool, float, int]:
        gap = min(max(starts[a] - starts[k + 1], starts[k] - starts[a + 1]) for a in anchors)
        return k not in anchors, max(gap, 0), -k

    order = sorted(range(len(words)), key=remoteness)

    def keeping(count: int) -> list[str]:
        kept = set(order[:count])
        parts = [] if 0 in kept else ["…"]
        parts += [
            words[k] if k + 1 in kept or k == last else f"{words[k].strip()}…" for k in sorted(kept)
        ]
        return _broken(parts, ems)

    return keeping(bisect(range(2, len(words)), lines, key=lambda n: len(keeping(n))) + 1)[:lines]


def _shared(sentences: Iterable[Sequence[str]]) -> int:
    """How many words they all start with."""
    places = zip(*sentences, strict=False)
    return len(list(takewhile(lambda words: len({x.strip() for x in words}) == 1, places)))


def _broken(words: list[str], ems: float) -> list[str]:
    lines = [""]
    for word in words:
        if lines[-1] and length(lines[-1] + word.rstrip(), 1) > ems:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


def _directed(lines: list[str], label: str) -> list[str]:
    """A drawing reads left to right, which would misplace an Arabic label's dots and digits."""
    kinds = (x for x in map(unicodedata.bidirectional, label) if x in ("L", "R", "AL"))
    return lines if next(kinds, "L") == "L" else [f"\u202b{x}\u202c\u200e" for x in lines]


def wrapped(labels: Sequence[str], width: int = 36, among: Sequence[str] = ()) -> list[str]:
    """Each on two lines of about `width` letters. A battery's questions lose their common stem.

    >>> wrapped(["How much do you like tea?", "How much do you like coffee?"], 12)
    ['…tea?', '…coffee?']
    """
    batteries: dict[str, list[str]] = {}
    for label in dict.fromkeys((*labels, *among)):
        batteries.setdefault(label[:width], []).append(label)
    items: dict[str, str] = {}
    for battery in batteries.values():
        questions = [x.split() for x in battery]
        # If they also end alike, what sets them apart would make no sense without the stem.
        stem = 0 if _shared(x[::-1] for x in questions) else _shared(x[:-1] for x in questions)
        items |= {x: "…" + " ".join(x.split()[stem:]) if stem else x for x in battery}
    uses = Counter(items.values())
    items = {label: item if uses[item] == 1 else label for label, item in items.items()}
    return fitted([items[x] for x in labels], 4.8 * width, 2, among=items.values())
