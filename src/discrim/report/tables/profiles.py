"""The groups' profiles: every candidate variable, and any other column that was asked for."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from discrim import limits
from discrim.arrays import Vector
from discrim.errors import counted
from discrim.features import Number
from discrim.fitting import Findings
from discrim.fitting.profiles import FALSE_DISCOVERIES, Profiles, is_share
from discrim.report import sentences
from discrim.report.cells import Count, MarkedMean, MarkedPercent, Mean, Percent, PValue
from discrim.report.document import Tables
from discrim.report.table import Table
from discrim.report.wording import Wording, scale_ends

TRAITS = 3
MEDIUM, LARGE = 0.5, 0.8  # standard deviations, after Cohen


def all_tables(findings: Findings) -> Tables:
    layouts = {"portraits": portraits, "profiles": profiles, "profile_tests": tests}
    return {name: partial(layout, findings) for name, layout in layouts.items()}


def portraits(findings: Findings) -> Table:
    found, wording, sizes = findings.profiles, Wording.of(findings), findings.study.sample.counts[1]

    def most(gaps: Vector) -> str | None:
        top = [found.items[k] for k in np.argsort(-gaps, kind="stable")[:TRAITS] if gaps[k] > 0]
        traits = (wording.brief(v.name) + (f": {level}" if level else "") for v, level in top)
        return "; ".join(traits) or None

    gaps = np.where(found.differs, found.effects, 0).round(9)
    return Table.by_column(
        "The groups in brief",
        f"Up to {TRAITS} of each group's widest gaps each way, of those marked in the profiles.",
        {
            "Group": findings.groups,
            "Share": map(Percent, sizes / sizes.sum()),
            "Higher on": map(most, gaps),
            "Lower on": map(most, -gaps),
        },
    )


def profiles(findings: Findings) -> Table:
    found, used = findings.profiles, set(findings.variables)
    answers, scale = _answers(findings)
    effects = np.nan_to_num(found.effects)
    strengths = found.differs * np.sign(effects) * np.digitize(abs(effects), [0, MEDIUM, LARGE])
    sizes = findings.study.sample.counts[1]
    some_unused = any(variable.name not in used for variable, _ in found.items)
    rows: list[list[object]] = [["(cases)", None, *map(Count, [*sizes.round(), sizes.sum()]), None]]
    for k in _in_order(found):
        variable, _ = found.items[k]
        marked, plain = (MarkedPercent, Percent) if is_share(variable) else (MarkedMean, Mean)
        cells = map(marked, found.means[:, k], strengths[:, k].astype(int).tolist())
        in_rule = "yes" if variable.name in used else None
        rows.append([variable.name, answers[k], *cells, plain(found.overall[k]), in_rule])
    columns = ["Variable", "Answer", *findings.groups, "All", "In rule"]
    end = None if some_unused else -1
    guide = " ".join(_guide(findings, scale))
    return Table.of("Profiles of the groups", guide, columns[:end], (row[:end] for row in rows))


def _guide(findings: Findings, scale: str) -> Iterator[str]:
    found, weighted = findings.profiles, findings.study.roles.weight
    yield f"{'Weighted means' if weighted else 'Means'} and shares among those who answered."
    if found.asked and findings.study.roles.missing == "drop":
        yield "The columns that only describe the groups count the incomplete rows too."
    if scale:
        yield f"Ratings run from {scale}."
    yield (
        "▲ is higher than the other groups together, and ▼ lower. Two marks are a gap of at least "
        f"{MEDIUM} standard deviations, and three of {LARGE}. The tests use the effective number "
        f"of cases, and hold false discoveries to {FALSE_DISCOVERIES:.0%} over "
        f"{counted(np.isfinite(found.pvalues).sum(), 'comparison')} (Benjamini and Hochberg). "
        "Segments that were made from these questions differ on them by construction, so there "
        "the marks only describe them."
    )
    if np.isnan(found.means).any():
        yield f"Where under {limits.DESCRIBED} of a group answered, they are not shown or counted."
    yield from sentences.left_out(found.left_out)


def tests(findings: Findings) -> Table:
    found, (answers, _) = findings.profiles, _answers(findings)
    figures = found.means, found.rest, found.effects
    return Table.of(
        "Tests behind the profiles",
        "Each group against the rest: Welch's t for a mean, and the likelihood-ratio χ² with "
        "Yates's correction for a share. The effect is the gap in standard deviations of all "
        "cases, and the adjusted p is Benjamini and Hochberg's.",
        [
            "Variable",
            "Answer",
            "Group",
            "Effective n",
            "Mean",
            "Rest",
            "Effect",
            "Raw p",
            "Adjusted p",
        ],
        (
            [found.items[k][0].name, answers[k], group, Count(found.n[j, k])]
            + [x[j, k] for x in figures]
            + [PValue(found.pvalues[j, k]), PValue(found.adjusted[j, k])]
            for k in _in_order(found)
            for j, group in enumerate(findings.groups)
        ),
    )


def _in_order(found: Profiles) -> list[int]:
    """The columns that were asked for, and then the variables on which the groups differ most."""
    names, spread = [variable.name for variable, _ in found.items], Counter[str]()
    for name, squares in zip(names, np.nansum(found.n * found.effects**2, axis=0), strict=True):
        spread[name] = max(spread[name], squares.round(6))
    asked = set(found.asked)
    return sorted(
        range(len(names)), key=lambda k: -np.inf if names[k] in asked else -spread[names[k]]
    )


def _answers(findings: Findings) -> tuple[list[str], str]:
    """What each row measures, and a scale that so many share that it is spelled out only once."""
    items, entry = findings.profiles.items, findings.study.source.entry
    scales = [scale_ends(entry(v.name), v.scale) if isinstance(v, Number) else "" for v, _ in items]
    usual, count = next(iter(Counter(filter(None, scales)).most_common(1)), ("", 0))
    usual, answers = usual if count > 2 else "", []
    for (variable, level), scale in zip(items, scales, strict=True):
        if not isinstance(variable, Number):
            answers.append(str(level))
        elif variable.scale and scale == usual:
            answers.append("{:.12g}–{:.12g}".format(*variable.scale))
        else:
            answers.append("ticked" if variable.tick else f"mean, {scale}" if scale else "mean")
    return answers, usual
