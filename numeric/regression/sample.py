"""A regression's data as the user gave them: categories to code as indicators, and missing rows to drop.

    region   price          region[south]  region[west]  price
    north    3.5                  0             0         3.5
    south    4.0      →           1             0         4.0
    west     2.5                  0             1         2.5

The first level is the baseline. A model with no constant keeps every level of its first categorical column instead.
"""

import re
from collections.abc import Hashable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric import frames
from numeric.errors import CollinearError, InputError, ShapeError
from numeric.frames import Column
from numeric.inputs import (
    Data,
    Floats,
    Table,
    as_column,
    as_table,
    columns_of,
    is_vector,
    numbers_of,
    require_choice,
    require_complete,
    require_same_rows,
    table_of,
)

Missing: TypeAlias = Literal["raise", "drop"]

_WRITTEN_NUMBER = re.compile(r"\s*[-+−$€£¥]*\s*\.?\d[\d,. ]*(e[-+]?\d+)?\s*%?\s*", re.IGNORECASE)


class SourceColumn(NamedTuple):
    """One of the user's columns. If it has `levels`, those from `first` on get an indicator."""

    name: str
    levels: tuple[Hashable, ...] | None = None
    first: int = 1


class Layout(NamedTuple):
    """What a fit remembers of the user's table: its columns, and the rows that it left out."""

    names: tuple[str, ...]
    named: bool
    sources: tuple[SourceColumn, ...] = ()  # empty unless some column is coded
    dropped: tuple[int, ...] = ()
    index: Any = None  # pandas' labels of the rows

    @property
    def facts(self) -> dict[str, object]:
        return {"Rows dropped as missing": len(self.dropped)} if self.dropped else {}

    @property
    def notes(self) -> list[str]:
        baselines = [f"{each.name}[{each.levels[0]}]" for each in self.sources if each.levels and each.first]
        return [f"Baseline: {', '.join(baselines)}."] if baselines else []

    def kept(self, values: NDArray[Any]) -> NDArray[Any]:
        """Of one value for each of the user's rows, those of the rows that were fitted."""
        return np.delete(values, self.dropped, axis=0) if self.dropped else values

    def require_aligned(self, data: Data, argument: str) -> None:
        """Rows are paired by position, so a pandas index must be that of X, with or without the dropped rows."""
        index = frames.index_of(data)
        if (
            index is not None
            and self.index is not None
            and len(index) in (len(self.index), len(self.index) - len(self.dropped))
        ):
            expected = self.index if len(index) == len(self.index) else self.index.delete(list(self.dropped))
            if not index.equals(expected):
                raise ShapeError(f"X and {argument} have different indexes, so their rows may not correspond")

    def read(self, X: Data) -> Table:
        """Rows to predict at. If the fit had a frame and so has this, columns are matched by name."""
        frame = frames.as_frame(X, "X")
        if frame is None and not self.sources:
            table = as_table([X] if np.isscalar(X) else X)
            if is_vector(X) and len(self.names) > 1 and table.rows == len(self.names):
                table = as_table(table.values.T)
            _require_width(table.columns, len(self.names))
        else:
            sources = self.sources or tuple(map(SourceColumn, self.names))
            columns = _matched(X, frame, [source.name for source in sources], self.named)
            for column in columns:
                require_complete(column, "X")
            table = table_of([part for pair in zip(columns, sources, strict=True) for part in _coded(*pair)], "X")
        table.require_finite()
        return table


class Sample(NamedTuple):
    """`weights` are those of the rows that were kept."""

    X: Table
    y: Table
    layout: Layout
    weights: Floats | None = None


def read_sample(X: Data, y: Data, intercept: bool, missing: Missing, **weights: Data) -> Sample:
    """`weights`, under any one name, is a further vector whose missing entries count too."""
    if not isinstance(intercept, (bool, np.bool_)):
        raise InputError(f"intercept must be True or False, but is {intercept!r:.60}")
    require_choice(missing, "missing", ("raise", "drop"))
    if type(X) is type(y) is np.ndarray and missing == "raise" and not weights:  # a small fit would feel the rest
        regressors, response = as_table(X), as_column(y, "y")
        if regressors.rows == response.rows:
            return Sample(regressors, response, Layout(regressors.names, False))
    vectors = {"y": y, **weights}
    frame = frames.as_frame(X, "X")
    if missing == "raise" and (frame is None or frames.float_block(frame) is not None):
        regressors, others = as_table(X), [as_table(data, name) for name, data in vectors.items()]
        layout = Layout(regressors.names, regressors.named, index=frames.index_of(X))
        if frame is not None or weights or any(other.rows != regressors.rows for other in others):
            require_same_rows(X=X, **vectors)
    else:
        regressors, others, layout = _read_by_column(X, vectors, intercept, missing)
    for other in others:
        if other.columns != 1:
            raise ShapeError(f"{other.argument} must be a vector, but has shape {other.values.shape}")
    return Sample(regressors, others[0], layout, *(other.floats()[:, 0] for other in others[1:]))


def read_labels(labels: Data, argument: str, layout: Layout, rows: int) -> NDArray[np.intp]:
    """Number the groups that the `rows` fitted rows belong to. `labels` may still include the dropped rows."""
    if not is_vector(labels):
        raise ShapeError(f"{argument} must be a vector with a label for each row")
    frame = frames.as_frame(labels, argument)
    entries = frames.objects(list(labels) if frame is None else frames.series_of(frame)[0].to_list())
    if frame is None:
        absent = np.array([entry is None or entry is np.ma.masked or entry != entry for entry in entries], dtype=bool)
    else:
        absent = np.asarray(frames.series_of(frame)[0].is_null().to_numpy(), dtype=bool)
    if len(entries) not in (rows, rows + len(layout.dropped)):
        raise ShapeError(f"X has {rows + len(layout.dropped)} rows, but {argument} has {len(entries)}")
    positions = np.arange(rows) if len(entries) == rows else layout.kept(np.arange(len(entries)))
    if absent[positions].any():
        raise InputError(f"{argument} has a missing label at row {positions[absent[positions].argmax()]}")
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(entry, len(numbers)) for entry in entries[positions]], dtype=np.intp)


def _read_by_column(
    X: Data, vectors: dict[str, Data], intercept: bool, missing: Missing
) -> tuple[Table, list[Table], Layout]:
    given = {name: columns_of(data, name) for name, data in {"X": X, **vectors}.items()}
    require_same_rows(X=X, **vectors)
    absent = np.zeros(len(given["X"][0].missing), dtype=bool)
    for argument, columns in given.items():
        for column in columns:
            require_complete(column, argument, allow_missing=missing == "drop")
            absent |= column.missing
    if absent.all():
        emptiest = max((column for columns in given.values() for column in columns), key=lambda c: c.missing.sum())
        raise ShapeError(f"every row has a missing value; column {emptiest.name!r} has {emptiest.missing.sum()}")
    regressors, *others = ([_without(column, absent) for column in columns] for columns in given.values())
    sources = _sources(regressors, intercept)
    table = table_of([part for pair in zip(regressors, sources, strict=True) for part in _coded(*pair)], "X")
    frame = frames.as_frame(X, "X")
    table = table._replace(named=frame is not None and frames.labels_of(frame) is not None)
    coded = sources if any(source.levels for source in sources) else ()
    layout = Layout(table.names, table.named, coded, tuple(np.flatnonzero(absent).tolist()), frames.index_of(X))
    return table, [table_of(columns, name) for name, columns in zip(vectors, others, strict=True)], layout


def _without(column: Column, rows: NDArray[np.bool_]) -> Column:
    return column._replace(present=column.present[~rows[~column.missing]], missing=column.missing[~rows])


def _sources(columns: Sequence[Column], intercept: bool) -> tuple[SourceColumn, ...]:
    numeric = (column.present for column in columns if column.levels is None)
    has_constant = intercept or any(values[0] != 0 and np.all(values == values[0]) for values in numeric)
    sources = []
    for column in columns:
        if column.levels is None:
            sources.append(SourceColumn(column.name))
            continue
        seen = set(column.present)
        levels = tuple(level for level in column.levels if level in seen)
        if column.is_text:
            _require_labels(column, [str(level) for level in levels])
        if len(levels) == 1 and has_constant:
            raise CollinearError(f"column {column.name!r} is {levels[0]!r} in every row, so it has no effect; drop it")
        sources.append(SourceColumn(column.name, levels, first=int(has_constant)))
        has_constant = True
    return tuple(sources)


def _require_labels(column: Column, levels: Sequence[str]) -> None:
    """One "n/a" in a file turns a column of measurements into text. Whole numbers that repeat are taken as codes."""
    words = [level for level in levels if not _WRITTEN_NUMBER.fullmatch(level)]
    are_codes = all(level.isdigit() for level in levels) and 2 * len(levels) <= len(column.present)
    if 2 * len(words) < len(levels) and not are_codes:
        raise InputError(
            f"column {column.name!r} holds numbers as text, such as {(words or levels)[0]!r}; convert it to numbers, "
            "or to a categorical type if each value is a level"
        )


def _coded(column: Column, source: SourceColumn) -> list[Column]:
    if source.levels is None:
        return [column._replace(present=numbers_of(column, "X"), levels=None)]
    positions = {level: position for position, level in enumerate(source.levels)}
    codes = np.array([positions.get(entry, -1) for entry in column.present.tolist()])
    if (codes < 0).any():
        row, known = int(codes.argmin()), ", ".join(map(repr, source.levels[:8]))
        raise InputError(
            f"column {source.name!r} has {column.present.tolist()[row]!r} at row {row}, which is none of the levels "
            f"that the model was fitted with: {known}{', …' if len(source.levels) > 8 else ''}"
        )
    return [
        Column(f"{source.name}[{level}]", codes == position, column.missing)
        for position, level in enumerate(source.levels)
        if position >= source.first
    ]


def _matched(X: Data, frame: "frames.Frame | None", names: Sequence[str], by_name: bool) -> list[Column]:
    """The columns of new rows, in the order of the fit."""
    if frame is not None and (len(names) == 1 or not frames.is_series(frame)):
        series, labels = frames.series_of(frame), None if frames.is_series(frame) else frames.labels_of(frame)
        places = _places(names, labels if by_name else None, len(series))
        return [frames.read_column(series[place], name, "X") for place, name in zip(places, names, strict=True)]
    rows = np.array(X if frame is None else frames.series_of(frame)[0].to_list(), dtype=object, ndmin=1)
    rows = rows if rows.ndim > 1 else rows[None] if len(names) > 1 else rows[:, None]
    index = frames.index_of(X)  # one row of a pandas frame is a series, labelled by the frame's columns
    places = _places(names, tuple(map(str, index)) if by_name and index is not None else None, rows.shape[1])
    absent = np.zeros(len(rows), dtype=bool)
    return [Column(name, rows[:, place], absent) for place, name in zip(places, names, strict=True)]


def _places(names: Sequence[str], labels: Sequence[str] | None, width: int) -> Sequence[int]:
    if labels is None:
        _require_width(width, len(names))
        return range(width)
    if absent := [name for name in names if name not in labels]:
        raise ShapeError(f"X lacks the column {absent[0]!r}, which the model was fitted with")
    return [labels.index(name) for name in names]


def _require_width(width: int, fitted: int) -> None:
    if width != fitted:
        raise ShapeError(f"X has {width} columns, but the model was fitted with {fitted}")
