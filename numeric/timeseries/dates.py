"""The dates of a series, so that its forecasts have dates too. pandas knows the calendars, and is imported on use."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from numeric import frames
from numeric.errors import InputError
from numeric.inputs import Data, Table, as_column, table_of

# Runs of this many dates are tried for a frequency. Eight trading days span a weekend, and three seldom span a gap.
_RUNS = (8, 3)
_MOST_SKIPPED = 2  # dates on the grid, for each one in the series


@dataclass(frozen=True, eq=False)
class Calendar:
    """A pandas `index` of dates or periods, in order."""

    index: Any

    @cached_property
    def grid(self) -> Any:
        """The dates with any that were skipped, or None if they keep to no frequency."""
        index = self.index
        if not index.is_unique:
            return None
        grids = [_span(index, start=index[0], end=index[-1], freq=frequency) for frequency in _frequencies(index)]
        fitting = (grid for grid in grids if len(grid) <= _MOST_SKIPPED * len(index) and index.isin(grid).all())
        return min(fitting, key=len, default=None)

    def following(self, steps: int) -> Any:
        """The next dates, or None if there is no frequency to continue."""
        if self.grid is None:
            return None
        return _span(self.grid, start=self.grid[-1], periods=steps + 1, freq=self.grid.freq)[1:]


def read_series(x: Data, *, min_rows: int = 1) -> tuple[Table, Calendar | None]:
    """The values, and the dates in a pandas index or in the other column of a table of two."""
    frame, index = frames.as_frame(x, "x"), frames.index_of(x)
    columns = [] if frame is None else frames.series_of(frame)
    if len(columns) == 2 and frames.holds_dates(columns[0]) != frames.holds_dates(columns[1]):
        import pandas

        values, dates = sorted(columns, key=frames.holds_dates)
        x, index = values.to_native(), pandas.DatetimeIndex(dates.to_list(), name=dates.name)
        column = as_column(x, min_rows=min_rows)._replace(names=(str(values.name),), named=True)
    else:
        column = as_column(x, min_rows=min_rows)
    return column, None if index is None else _calendar(index)


def as_series(x: Data, *, min_rows: int = 1) -> Table:
    """The values alone. Any dates must still be in order."""
    return read_series(x, min_rows=min_rows)[0]


def on_grid(column: Table, calendar: Calendar | None, period: int) -> tuple[Table, Calendar | None]:
    """With a gap for each date that was skipped, unless every period skips alike, as a week of six days does."""
    if calendar is None or calendar.grid is None or len(calendar.grid) == column.rows:
        return column, calendar
    skipped = ~calendar.grid.isin(calendar.index)
    places = np.flatnonzero(~skipped)
    spans = np.bincount(places[period:] - places[:-period], minlength=period + 1)
    if spans.argmax() != period and spans.max() > 0.9 * spans.sum():
        return column, calendar
    filled = table_of([frames.Column(column.names[0], column.values[:, 0], skipped)], column.argument)
    return filled._replace(named=column.named), Calendar(calendar.grid)


def _calendar(index: Any) -> Calendar | None:
    import pandas

    if not isinstance(index, pandas.DatetimeIndex | pandas.PeriodIndex) or index.hasnans:
        return None
    if not index.is_monotonic_increasing:
        row = int(np.argmax(index[1:] < index[:-1])) + 1
        raise InputError(f"the dates of x go backwards at row {row}, to {index[row]}; sort it from oldest to newest")
    return Calendar(index)


def _frequencies(index: Any) -> list[Any]:
    if index.freq is not None:
        return [index.freq]
    starts = {size: np.unique(np.linspace(0, len(index) - size, 12).astype(int)) for size in _RUNS}
    runs = [index[start : start + size] for size in _RUNS if size <= len(index) for start in starts[size]]
    # pandas warns that it will return an offset in place of its name. Either will do.
    with warnings.catch_warnings(action="ignore"):
        found = sorted({run.inferred_freq for run in runs} - {None}, key=str)
    # A grid much finer than the dates is no calendar of theirs, and could be huge.
    step = (index[-1] - index[0]) / len(index)
    return [each for each in found if _span(index, start=index[0], periods=9, freq=each)[-1] - index[0] >= 2 * step]


def _span(like: Any, **limits: Any) -> Any:
    import pandas

    return (pandas.period_range if isinstance(like, pandas.PeriodIndex) else pandas.date_range)(
        name=like.name, **limits
    )
