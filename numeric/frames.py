"""The columns of a pandas, polars or Arrow table or series, read through narwhals."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric.errors import InputError

if TYPE_CHECKING:
    import narwhals as nw

Frame: TypeAlias = "nw.DataFrame[Any] | nw.Series[Any]"

_PLAIN = (np.ndarray, list, tuple, range, float, int)


class Column(NamedTuple):
    """`present` holds the entries that are not `missing`, in their own type. A column of labels has `levels`."""

    name: str
    present: NDArray[Any]
    missing: NDArray[np.bool_]
    levels: tuple[Hashable, ...] | None = None
    is_text: bool = False


def as_frame(data: object, argument: str) -> "Frame | None":
    """None for what is no table or series of a data frame library."""
    if data is None or isinstance(data, _PLAIN):
        return None
    import narwhals as nw  # slow to import, and arrays do not need it

    try:
        frame = nw.from_native(_named_container(data), allow_series=True, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise InputError(f"{argument} has columns of the same name; rename them. {error}") from None
    if isinstance(frame, nw.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, nw.DataFrame | nw.Series) else None


def is_series(frame: Frame) -> bool:
    return len(frame.shape) == 1


def series_of(frame: Frame) -> "list[nw.Series[Any]]":
    import narwhals as nw

    return [frame] if isinstance(frame, nw.Series) else list(frame.iter_columns())


def labels_of(frame: Frame) -> tuple[str, ...] | None:
    """None for a series without a name."""
    names = [series.name for series in series_of(frame)]
    return None if is_series(frame) and names[0] in (None, "") else tuple(map(str, names))


def index_of(data: object) -> Any:
    """The pandas index, if there is one."""
    if (frame := as_frame(data, "the data")) is None:
        return None
    import narwhals as nw

    return nw.maybe_get_index(frame) if frame.to_native() is data else None


def holds_dates(series: "nw.Series[Any]") -> bool:
    import narwhals as nw

    return series.dtype in (nw.Date, nw.Datetime)


def float_block(frame: Frame) -> NDArray[np.float64] | None:
    """The values of a frame that has only float64 columns, which pandas hands over without a copy."""
    import narwhals as nw

    if all(series.dtype == nw.Float64 for series in series_of(frame)):
        return np.asarray(frame.to_numpy(), dtype=np.float64)
    return None


def read_column(series: "nw.Series[Any]", name: str, argument: str) -> Column:
    import narwhals as nw

    dtype, present, missing = series.dtype, series.drop_nulls(), np.asarray(series.is_null().to_numpy(), dtype=bool)
    if dtype.is_temporal():
        raise InputError(
            f"column {name!r} of {argument} holds dates or durations; convert them to numbers in the unit that you mean"
        )
    if (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)) or dtype.is_float() or dtype == nw.Boolean:
        return Column(name, present.to_numpy(), missing)
    entries = objects(present.to_list())
    is_categorical = dtype in (nw.Categorical, nw.Enum)
    if not is_categorical and not (len(entries) and all(isinstance(entry, str) for entry in entries)):
        return Column(name, entries, missing)
    if not is_categorical:
        levels = sorted(set(entries))
    elif (arrow := _arrow_values(series)) is not None:  # which cannot be sorted by their dictionary
        levels = arrow.dictionary.to_pylist()
    else:
        levels = present.unique().sort().to_list()
    return Column(name, entries, missing, tuple(levels), is_text=not is_categorical)


def objects(entries: Sequence[object]) -> NDArray[np.object_]:
    """A vector of the entries as they are, even if they are sequences."""
    return np.fromiter(entries, dtype=object, count=len(entries))


def _arrow_values(series: "nw.Series[Any]") -> Any:
    """The values in one array, if Arrow holds them, on its own or under pandas."""
    native = series.to_native()
    if series.implementation.is_pandas() and hasattr(native.dtype, "pyarrow_dtype"):
        native = native.array.__arrow_array__()
    elif not series.implementation.is_pyarrow():
        return None
    return native.combine_chunks()


def _named_container(data: Any) -> Any:
    """narwhals takes each library's series and table, but not the bare arrays that they are made of."""
    from narwhals.dependencies import get_pandas, get_pyarrow

    if (pandas := get_pandas()) and isinstance(data, pandas.Index | pandas.api.extensions.ExtensionArray):
        return pandas.Series(data)
    if (arrow := get_pyarrow()) and isinstance(data, arrow.Array | arrow.RecordBatch):
        return arrow.chunked_array([data]) if isinstance(data, arrow.Array) else arrow.Table.from_batches([data])
    return data
