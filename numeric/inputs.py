"""Users' data to checked arrays: lists, arrays, memory maps, and pandas, polars or Arrow frames.

Nothing is copied unless it must be, so every array returned here is a read-only view: the caller's data cannot be
modified by accident. Rows and columns in messages count from 0.
"""

import math
import numbers
from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric import frames
from numeric.errors import InputError, NonFiniteError, ShapeError
from numeric.frames import Column

Floats: TypeAlias = NDArray[np.float64]
# Anything that NumPy can turn into an array. Frames have no common static type.
Data: TypeAlias = Any

_REAL_KINDS = "biuf"
_SCAN_ENTRIES = 1 << 16
_EXACT_INTEGERS = 2**53
# Integers are rounded to float64 only if that moves them by less than this share of their range.
_HARMLESS_ROUNDING = 1e-14
# Integers too wide for any type are refused if they are this many times their range.
_MOST_OFFSET = 10**6


class Table(NamedTuple):
    """A matrix in the real dtype that it came in, not yet scanned for NaN, for code that reads it block by block."""

    values: NDArray[Any]
    names: tuple[str, ...]
    argument: str
    named: bool

    @property
    def rows(self) -> int:
        return len(self.values)

    @property
    def columns(self) -> int:
        return int(self.values.shape[1])

    def require_finite(self) -> None:
        """Raise for the first NaN or infinity, without a temporary as large as the data."""
        if self.values.dtype.kind != "f":
            return
        step = max(1, _SCAN_ENTRIES // self.columns)
        for start in range(0, self.rows, step):
            block = self.values[start : start + step]
            if not np.isfinite(block).all():
                row, column = np.argwhere(~np.isfinite(block))[0]
                cause = "NaN (a missing value)" if np.isnan(block[row, column]) else "an infinite value"
                place = f", column {self.names[column]!r}" if self.named or self.columns > 1 else ""
                raise NonFiniteError(f"{self.argument} has {cause} at row {start + row}{place}; drop or fill it")

    def floats(self) -> Floats:
        """All of it as finite float64."""
        self.require_finite()
        return read_only(np.asarray(self.values, dtype=np.float64))


def as_table(data: Data, argument: str = "X", *, min_rows: int = 1) -> Table:
    """A matrix with its column names (`x1`, `x2`, … if it has none). A vector is one column."""
    values, labels = _real_array(data, argument)
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2:
        raise ShapeError(f"{argument} must have a row for each observation, but has shape {values.shape}")
    if len(values) < min_rows:
        raise ShapeError(f"{argument} has {len(values)} rows, but needs at least {min_rows}")
    if values.shape[1] == 0:
        raise ShapeError(f"{argument} has no columns")
    return Table(read_only(values), labels or _default_names(values.shape[1]), argument, labels is not None)


def columns_of(data: Data, argument: str) -> list[Column]:
    """Each column on its own, with its labels and missing entries as they came."""
    frame = frames.as_frame(data, argument)
    if frame is None or not all(frame.shape):
        table = as_table(data, argument)
        complete = np.zeros(table.rows, dtype=bool)
        columns = [Column(name, values, complete) for name, values in zip(table.names, table.values.T, strict=True)]
    else:
        columns = _frame_columns(frame, argument)
    return [_with_nan_missing(column, argument) for column in columns]


def table_of(columns: Sequence[Column], argument: str) -> Table:
    """Columns side by side, with NaN for what is missing."""
    return Table(read_only(_stacked(columns, argument)), tuple(column.name for column in columns), argument, True)


def numbers_of(column: Column, argument: str) -> NDArray[Any]:
    """The entries that are present, as real numbers. The only labels that count as numbers are 0 and 1."""
    if column.levels is not None and not set(column.present) <= {0, 1}:
        kind = "text" if column.is_text else "categories"
        raise InputError(
            f"{argument} must hold real numbers, but column {column.name!r} holds {kind}, such as {column.present[0]!r}"
        )
    if column.present.dtype.kind in _REAL_KINDS:
        return column.present
    entries = np.full((len(column.missing), 1), None)
    entries[~column.missing, 0] = column.present
    return _from_objects(entries, argument, (column.name,))[~column.missing, 0]


def require_complete(column: Column, argument: str, *, allow_missing: bool = False) -> None:
    place = f"column {column.name!r}"
    if column.missing.any() and not allow_missing:
        row = column.missing.argmax()
        raise NonFiniteError(f"{argument} has NaN (a missing value) at row {row}, {place}; drop or fill it")
    if column.present.dtype.kind == "f" and np.isinf(column.present).any():
        row = np.flatnonzero(~column.missing)[np.isinf(column.present).argmax()]
        raise NonFiniteError(f"{argument} has an infinite value at row {row}, {place}; drop or fill it")


def is_vector(data: Data) -> bool:
    frame = frames.as_frame(data, "the data")
    return np.ndim(data) == 1 if frame is None else frames.is_series(frame)


def as_column(data: Data, argument: str = "x", *, min_rows: int = 1) -> Table:
    """A table of exactly one column."""
    table = as_table(data, argument, min_rows=min_rows)
    if table.columns != 1:
        raise ShapeError(f"{argument} must be a vector, but has shape {table.values.shape}")
    return table


def as_matrix(data: Data, argument: str = "X", *, min_rows: int = 1) -> tuple[Floats, tuple[str, ...]]:
    """A finite float64 matrix and its column names."""
    table = as_table(data, argument, min_rows=min_rows)
    return table.floats(), table.names


def as_vector(data: Data, argument: str = "x", *, min_rows: int = 1) -> Floats:
    """A finite, contiguous float64 vector. `min_rows=0` admits an empty one."""
    return read_only(np.ascontiguousarray(as_column(data, argument, min_rows=min_rows).floats()[:, 0]))


def as_array(data: Data, argument: str) -> Floats:
    """A float64 array of any shape, which may hold infinities but not NaN."""
    values = np.asarray(_real_array(data, argument)[0], dtype=np.float64)
    if np.isnan(values).any():
        place = f" at index {', '.join(map(str, np.argwhere(np.isnan(values))[0]))}" if values.ndim else ""
        raise NonFiniteError(f"{argument} has NaN (a missing value){place}")
    return read_only(values)


def as_number(value: object, argument: str, *, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number in the closed range [low, high]."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise InputError(f"{argument} must be a number, but is {value!r} ({type(value).__name__})")
    number = float(value)
    if not math.isfinite(number):
        raise NonFiniteError(f"{argument} must be finite, but is {number}")
    if not low <= number <= high:
        wanted = f"at least {low:g}" if high == math.inf else f"between {low:g} and {high:g}"
        raise InputError(f"{argument} must be {wanted}, but is {number:g}")
    return number


def as_count(value: object, argument: str, *, low: int = 0, high: int | None = None) -> int:
    """A whole number in the closed range [low, high]."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputError(f"{argument} must be a whole number, but is {value!r} ({type(value).__name__})")
    count = int(value)
    if count < low or (high is not None and count > high):
        wanted = f"at least {low}" if high is None else f"between {low} and {high}"
        raise InputError(f"{argument} must be {wanted}, but is {count}")
    return count


def as_level(value: object, argument: str = "level") -> float:
    """A confidence level, strictly between 0 and 1."""
    level = as_number(value, argument)
    if not 0 < level < 1:
        raise InputError(f"{argument} must lie strictly between 0 and 1, such as 0.95, but is {level:g}")
    return level


def require_choice(value: object, argument: str, choices: Sequence[object]) -> None:
    if value not in choices:
        raise InputError(f"{argument} must be one of {', '.join(map(repr, choices))}, but is {value!r}")


def require_same_rows(**arguments: Data) -> None:
    """Rows are paired by position, so lengths must agree, and so must pandas indexes."""
    (first, rows), *others = ((name, _length(data, name)) for name, data in arguments.items())
    for name, length in others:
        if length != rows:
            raise ShapeError(f"{first} has {rows} rows, but {name} has {length}")
    indexed = [(name, index) for name, data in arguments.items() if (index := frames.index_of(data)) is not None]
    for name, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise ShapeError(
                f"{indexed[0][0]} and {name} have different indexes, so their rows may not correspond; "
                "align them, or pass arrays to pair the rows by position"
            )


@lru_cache(maxsize=16)
def _default_names(columns: int) -> tuple[str, ...]:
    return tuple(f"x{column + 1}" for column in range(columns))


def _length(data: Data, argument: str) -> int:
    frame = frames.as_frame(data, argument)
    return len(data if frame is None else frame)


def read_only(values: NDArray[Any]) -> NDArray[Any]:
    if not values.flags.writeable:
        return values
    view = values.view()
    view.setflags(write=False)
    return view


def _real_array(data: Data, argument: str) -> tuple[NDArray[Any], tuple[str, ...] | None]:
    """The values, and the names of the columns if they have any."""
    if type(data) is np.ndarray and data.dtype.kind in _REAL_KINDS:
        return data, None
    frame = frames.as_frame(data, argument)
    if frame is None:
        return _plain_array(data, argument), None
    values = frames.float_block(frame) if all(frame.shape) else np.zeros(frame.shape)
    if values is None:
        values = _stacked(_frame_columns(frame, argument), argument).reshape(frame.shape)
    return values, frames.labels_of(frame)


def _frame_columns(frame: frames.Frame, argument: str) -> list[Column]:
    names = frames.labels_of(frame) or _default_names(1)
    return [frames.read_column(*pair, argument) for pair in zip(frames.series_of(frame), names, strict=True)]


def _with_nan_missing(column: Column, argument: str) -> Column:
    """polars and Arrow tell NaN from null, but either is no observation."""
    if column.levels is not None:
        return column
    present, missing = numbers_of(column, argument), column.missing.copy()
    undefined = np.isnan(present)
    missing[~missing] = undefined
    return Column(column.name, present[~undefined], missing)


def _stacked(columns: Sequence[Column], argument: str) -> NDArray[Any]:
    parts = [numbers_of(column, argument) for column in columns]
    gaps = any(column.missing.any() for column in columns)
    dtype = np.result_type(*(part.dtype for part in parts), *[np.float32] * gaps)
    for column, part in zip(columns, parts, strict=True):
        if (
            dtype == np.float64
            and part.dtype.kind in "iu"
            and _needs_every_bit(part, f"column {column.name!r} of {argument}")
        ):
            dtype = np.dtype(np.longdouble)
    values = np.empty((len(columns[0].missing), len(columns)), dtype=dtype, order="F")
    for target, column, part in zip(values.T, columns, parts, strict=True):
        target[~column.missing] = part
        if gaps:
            target[column.missing] = np.nan
    return values


def _needs_every_bit(whole: NDArray[Any], place: str) -> bool:
    """Whether they need extended precision, as time stamps in nanoseconds do. Raises if even that is too little."""
    least, most = (int(whole.min()), int(whole.max())) if len(whole) else (0, 0)
    size = max(most, -least)
    if not (size > _EXACT_INTEGERS and size / _EXACT_INTEGERS > _HARMLESS_ROUNDING * (most - least) > 0):
        return False
    if size.bit_length() > np.finfo(np.longdouble).nmant + 1 and size > _MOST_OFFSET * (most - least):
        raise InputError(f"{place} varies in digits that floating point loses; subtract an offset")
    return True


def _plain_array(data: Data, argument: str) -> NDArray[Any]:
    if isinstance(data, np.ma.MaskedArray):
        data = np.where(data.mask, np.array(None), data.data) if np.ma.is_masked(data) else data.data
    elif isinstance(data, list | tuple) and any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, data))):
        data = [_plain_array(row, argument) for row in data]
    elif hasattr(data, "toarray"):
        raise InputError(f"{argument} is sparse; pass {argument}.toarray()")
    try:
        values = np.asarray(data)
    except ValueError as error:
        raise ShapeError(f"the rows of {argument} have different lengths") from error
    if values.dtype.kind in _REAL_KINDS:
        return values
    if values.dtype.kind in "mM":
        raise InputError(f"{argument} holds dates or durations; convert them to numbers in the unit that you mean")
    if values.dtype.kind != "O":
        # NumPy turns a list with one string into all strings, which would hide the entry at fault.
        values = np.asarray(data, dtype=object)
    return _from_objects(values, argument, None)


def _from_objects(values: NDArray[Any], argument: str, labels: tuple[str, ...] | None) -> NDArray[Any]:
    """Entries such as None, Decimal or text arrive as Python objects."""
    kinds = set(map(type, values.flat))
    missing = {kind for kind in kinds if kind.__name__ in ("NoneType", "NAType")}
    refused = {kind for kind in kinds - missing if not issubclass(kind, numbers.Real | Decimal | np.bool_)}
    if refused:
        index, entry = next(item for item in np.ndenumerate(values) if type(item[1]) in refused)
        place = f" at row {index[0]}" if index else ""
        if len(index) == 2:
            place += f", column {labels[index[1]] if labels else f'x{index[1] + 1}'!r}"
        raise InputError(f"{argument} must hold real numbers, but has {entry!r:.60} ({type(entry).__name__}){place}")
    if missing:
        values = frames.objects([math.nan if type(entry) in missing else entry for entry in values.flat]).reshape(
            values.shape
        )
    try:
        floats = values.astype(np.float64)
    except OverflowError as error:
        raise NonFiniteError(f"{argument} has a number too large for float64") from error
    wide = np.isfinite(floats) & (np.abs(floats) > _EXACT_INTEGERS)
    if (
        values.ndim not in (1, 2)
        or not wide.any()
        or not any(issubclass(kind, numbers.Integral | Decimal) for kind in kinds)
    ):
        return floats
    columns = zip(values.reshape(len(values), -1).T, np.isfinite(floats).reshape(len(values), -1).T, strict=True)
    if not any([_needs_every_bit(column[finite], argument) for column, finite in columns]):  # noqa: C419 - each may raise
        return floats
    extended = floats.astype(np.longdouble)
    extended[wide] = [np.longdouble(str(int(entry))) for entry in values[wide]]
    return extended
