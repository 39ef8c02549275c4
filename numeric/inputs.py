"""Users' data to checked arrays: lists, arrays, memory maps, and pandas or polars frames.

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

from numeric.errors import InputError, NonFiniteError, ShapeError

Floats: TypeAlias = NDArray[np.float64]
# Anything that NumPy can turn into an array. Frames have no common static type.
Data: TypeAlias = Any

_REAL_KINDS = "biuf"
_SCAN_ENTRIES = 1 << 16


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
        return _read_only(np.asarray(self.values, dtype=np.float64))


def as_table(data: Data, argument: str = "X", *, min_rows: int = 1) -> Table:
    """A matrix with its column names (`x1`, `x2`, … if it has none). A vector is one column."""
    labels = _labels(data)
    values = _real_array(data, argument, labels)
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2:
        raise ShapeError(f"{argument} must have a row for each observation, but has shape {values.shape}")
    if len(values) < min_rows:
        raise ShapeError(f"{argument} has {len(values)} rows, but needs at least {min_rows}")
    if values.shape[1] == 0:
        raise ShapeError(f"{argument} has no columns")
    return Table(_read_only(values), labels or _default_names(values.shape[1]), argument, labels is not None)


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
    return _read_only(np.ascontiguousarray(as_column(data, argument, min_rows=min_rows).floats()[:, 0]))


def as_array(data: Data, argument: str) -> Floats:
    """A float64 array of any shape, which may hold infinities but not NaN."""
    values = np.asarray(_real_array(data, argument, _labels(data)), dtype=np.float64)
    if np.isnan(values).any():
        place = f" at index {', '.join(map(str, np.argwhere(np.isnan(values))[0]))}" if values.ndim else ""
        raise NonFiniteError(f"{argument} has NaN (a missing value){place}")
    return _read_only(values)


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
    (first, reference), *others = arguments.items()
    for name, data in others:
        if len(data) != len(reference):
            raise ShapeError(f"{first} has {len(reference)} rows, but {name} has {len(data)}")
    indexed = [(name, data.index) for name, data in arguments.items() if hasattr(data, "iloc")]
    for name, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise ShapeError(
                f"{indexed[0][0]} and {name} have different indexes, so their rows may not correspond; "
                "align them, or pass arrays to pair the rows by position"
            )


@lru_cache(maxsize=16)
def _default_names(columns: int) -> tuple[str, ...]:
    return tuple(f"x{column + 1}" for column in range(columns))


def _labels(data: Data) -> tuple[str, ...] | None:
    if hasattr(data, "columns"):
        return tuple(map(str, data.columns))
    name = getattr(data, "name", None)
    return None if name is None or name == "" else (str(name),)


def _read_only(values: NDArray[Any]) -> NDArray[Any]:
    view = values.view()
    view.setflags(write=False)
    return view


def _real_array(data: Data, argument: str, labels: tuple[str, ...] | None) -> NDArray[Any]:
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(np.float64), np.nan)
    elif hasattr(data, "iloc") and data.ndim == 2 and _has_boxed_numbers(data):
        data = data.to_numpy(dtype=np.float64, na_value=np.nan)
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
    return _from_objects(values, argument, labels)


def _has_boxed_numbers(frame: Data) -> bool:
    """pandas would make a Python object of every entry if a numeric frame has a Boolean or a nullable column."""
    dtypes = set(frame.dtypes)
    boxed = any(dtype.kind == "b" or not isinstance(dtype, np.dtype) for dtype in dtypes)
    return boxed and all(dtype.kind in _REAL_KINDS for dtype in dtypes)


def _from_objects(values: NDArray[Any], argument: str, labels: tuple[str, ...] | None) -> Floats:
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
        values = np.array([math.nan if type(entry) in missing else entry for entry in values.flat]).reshape(
            values.shape
        )
    try:
        return values.astype(np.float64)
    except OverflowError as error:
        raise NonFiniteError(f"{argument} has a number too large for float64") from error
