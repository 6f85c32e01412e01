"""An estimator's X, y and weights as a sample."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from discrim.arrays import Index, Matrix, Vector
from discrim.data import cells, limits
from discrim.data.intake import read_sample
from discrim.data.roles import Roles
from discrim.data.sample import Cases, Missing, Sample, blocks
from discrim.data.schema import Number, Schema
from discrim.data.source import Source, from_frame, is_dask, to_polars
from discrim.errors import DataError, DiscrimError
from discrim.partitions import InMemory
from discrim.partitions.cluster import OnCluster

GROUP, WEIGHT = "(y)", "(sample_weight)"


@contextmanager
def as_data_errors() -> Iterator[None]:
    """scikit-learn's input checks raise plain ValueErrors."""
    try:
        yield
    except DiscrimError:
        raise
    except ValueError as error:
        raise DataError(str(error)) from None


def all_numbers(frame: Any) -> bool:
    if is_dask(frame):
        return False
    if nw.dependencies.is_pandas_dataframe(frame):
        return all(isinstance(t, np.dtype) and t.kind in "fiub" for t in frame.dtypes)
    return all(t.is_numeric() for t in nw.from_native(frame).collect_schema().values())


def classes_of(y: Any) -> tuple[Vector, Index]:
    """The sorted classes, and each case's position among them."""
    if y is None:
        raise DataError("The estimator requires y to be passed, but the target y is None.")
    y = column_or_1d(np.asarray(y), warn=True)
    if y.dtype.kind in "iub" and len(y) and int(y.max()) - (low := int(y.min())) < 2**16:
        shifted = y.astype(np.intp, copy=False) - low  # counting is much faster than sorting
        seen = np.bincount(shifted) > 0
        classes, codes = (np.flatnonzero(seen) + low).astype(y.dtype), (seen.cumsum() - 1)[shifted]
    else:
        values = y.tolist()
        distinct = set(values)
        for blank in (
            x
            for x in distinct
            if str(x) in ("nan", "<NA>", "None", "inf") and not isinstance(x, str)
        ):
            row = next(i for i, x in enumerate(values, 1) if x is blank or (x == blank) is True)
            raise DataError(
                f"y, row {row}: {blank} (NaN) is not a group. Label the row, or leave it out."
            )
        classes = np.array(sorted(distinct), dtype=y.dtype)
        check_classification_targets(y[:0] if not len(y) else np.tile(classes, 3))
        codes = np.fromiter(
            map({x: k for k, x in enumerate(classes.tolist())}.get, values), np.intp, len(y)
        )
    if len(classes) > limits.GROUPS:
        raise DataError(f"y has {len(classes):,} classes; the limit is {limits.GROUPS}.")
    return classes, codes


def labels_of(classes: Vector) -> tuple[str, ...]:
    labels = tuple(map(cells.label, classes.tolist()))
    return labels if len(set(labels)) == len(labels) else tuple(map(repr, classes.tolist()))


def order_of(y: Any, labels: tuple[str, ...]) -> tuple[str, ...] | None:
    """That of numbers or of an ordered category; other labels have none."""
    series = (
        None
        if isinstance(y, np.ndarray)
        else nw.from_native(y, series_only=True, pass_through=True)
    )
    if isinstance(series, nw.Series) and isinstance(series.dtype, nw.Enum):
        return tuple(x for x in map(cells.label, series.dtype.categories) if x in labels)
    return tuple(cells.in_order(labels)) if cells.numeric(labels) else None


def per_case(name: str, values: Any, n: int) -> Vector:
    values = np.asarray(values)
    if values.shape != (n,):
        raise DataError(
            f"{name} has shape {values.shape}, but there are {n} cases. Give one for each."
        )
    return np.asarray(values)


def weights_of(sample_weight: Any, n: int) -> Vector:
    if sample_weight is None:
        return np.ones(n)
    w = per_case("sample_weight", sample_weight, n).astype(float, copy=False)
    for i in np.flatnonzero(~((w >= 0) & (w < np.inf)))[:1]:
        raise DataError(f"sample_weight, row {i + 1}: {w[i]} is not a weight. Give 0 or more.")
    if not w.any():
        raise DataError("Every sample_weight is zero, so there are no cases.")
    return w


def from_array(
    X: Matrix, names: Sequence[str], y: Index, w: Vector, groups: tuple[str, ...], missing: Missing
) -> Sample:
    row = np.arange(1, len(X) + 1)
    pieces = (Cases(X[i], y[i], w[i], row[i]) for i in blocks(*X.shape))
    return Sample(
        Schema(tuple(Number(name=name) for name in names)), groups, InMemory(pieces), missing
    )


def labelled_frame(X: Any, y: Index, w: Vector) -> Source:
    source = from_frame(X)
    ends = list(accumulate(source.pieces.each(len)))
    per_case("y", y, ends[-1])
    pieces = source.pieces.map(_labelled, np.split(y, ends[:-1]), np.split(w, ends[:-1]))
    return replace(source, names=[*source.names, GROUP, WEIGHT], pieces=pieces)


def labelled_dask(X: Any, y: Any, sample_weight: Any) -> tuple[Source, Vector]:
    """The source and the classes. `y` and the weights are Dask series from the same frame."""
    if not hasattr(y, "to_delayed") or (
        not hasattr(sample_weight, "to_delayed") and sample_weight is not None
    ):
        raise DataError("With a Dask frame, y and sample_weight must be Dask series of that frame.")
    classes, _ = classes_of(y.unique().compute())
    joined = X.assign(**{GROUP: y, WEIGHT: 1.0 if sample_weight is None else sample_weight})
    pieces = OnCluster[Any](joined.to_delayed()).map(partial(_coded, classes))
    return replace(from_frame(joined), pieces=pieces), classes


def _labelled(frame: pl.DataFrame, y: Index, w: Vector) -> pl.DataFrame:
    return frame.with_columns(pl.Series(GROUP, y), pl.Series(WEIGHT, w))


def _coded(classes: Vector, part: Any) -> pl.DataFrame:
    return to_polars(part.assign(**{GROUP: np.searchsorted(classes, np.asarray(part[GROUP]))}))


def from_source(
    source: Source, groups: tuple[str, ...], missing: Missing, columns: tuple[list[str], list[str]]
) -> Sample:
    """`columns` name the numbers and the labels that are not predictors but the method reads."""
    roles = Roles(
        GROUP, source.names, frequency=WEIGHT, extra_numbers=columns[0], extra_labels=columns[1]
    )
    sample, _ = read_sample(source, roles, missing)
    return replace(sample, groups=tuple(groups[int(code)] for code in sample.groups))


def with_extras(sample: Sample, extras: Mapping[str, Vector]) -> Sample:
    def attach(cases: Cases) -> Cases:
        return replace(
            cases, extras=cases.extras | {k: x[cases.row - 1] for k, x in extras.items()}
        )

    return sample.mapped(attach) if extras else sample


def usable(cases: Cases, complete: bool) -> Cases:
    """Without the rows of weight 0, whatever they hold, and if `complete` those with a blank."""
    kept = (cases.w > 0) & ~(np.isnan(cases.X).any(axis=1) if complete else np.False_)
    return cases if kept.all() else cases[kept]
