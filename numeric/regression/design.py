"""A regression's data as a stream of small tiles, shifted and scaled without rounding.

Years 2001..2019 get the origin 2010 and the factor 1/16, so they reach the kernels as −0.5625..0.5625. A tile holds one
variable in each row: ones, the regressors, then the response. Only a tile at a time is held in memory.
"""

from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from numeric.errors import InputError
from numeric.gram import working_type
from numeric.inputs import Data, Floats, Table
from numeric.regression.sample import Layout

INTERCEPT = "intercept"

_TILE_ENTRIES = 24_000
_FLOAT64 = np.dtype(np.float64)
_EXACT_INTEGERS = 2.0**53
_LOW_BITS = 0x7FF


@cache
def kernels() -> ModuleType:
    """The compiled loops, imported late because importing numba is slow."""
    from numeric.regression import doubled

    return doubled


class Design(NamedTuple):
    """`origin` and `factor` have an entry for each row of a tile, and `response` is the row of y.

    If X brings its own constant column, the row of ones stands in for it: `constant` is its position in X.
    """

    X: Table
    y: Table | None
    intercept: bool
    constant: int | None
    origin: Floats
    factor: Floats
    response: int
    layout: Layout

    @property
    def shifted(self) -> bool:
        return self.intercept or self.constant is not None

    @property
    def absent(self) -> int | None:
        """The row of a tile that is no part of the model."""
        if self.intercept:
            return None
        return 0 if self.constant is None else self.constant + 1

    @property
    def used(self) -> slice | NDArray[np.intp]:
        """The rows of a tile that make up the model."""
        return slice(self.response) if self.absent is None else np.delete(np.arange(self.response), self.absent)

    @property
    def names(self) -> tuple[str, ...]:
        return (INTERCEPT, *self.X.names) if self.intercept else self.X.names

    @property
    def constant_term(self) -> int | None:
        """The position of the constant among the coefficients."""
        return 0 if self.intercept else self.constant

    @property
    def units(self) -> Floats:
        """What turns the values of `coefficients` into coefficients of the user's columns."""
        if self.intercept:
            return self.factor[: self.response]
        units = self.factor[1 : self.response].copy()
        if self.constant is not None:
            units[self.constant] = 1 / self.origin[self.constant + 1]
        return units

    def coefficients(self, combinations: Floats) -> Floats:
        """Doubled combinations of a tile's rows, each rewritten as a combination of the unshifted columns."""
        result = combinations[0, :, 0 if self.intercept else 1 : self.response].copy()
        if self.constant_term is not None:
            kernels().at_zero(np.ascontiguousarray(combinations), self.origin, self.factor, result, self.constant_term)
        return result

    def tiles(self, *, whole: bool = False) -> Iterator[tuple[slice, Floats]]:
        """Each run of observations with its tile, which the next one overwrites."""
        return self._tiles(self.X.values, None if self.y is None else self.y.values, whole)

    def tiles_at(self, values: NDArray[Any]) -> Iterator[tuple[slice, Floats]]:
        """Tiles of other rows, with a response of zero."""
        return self._tiles(values, np.broadcast_to(0.0, (len(values), 1)), whole=False)

    def new_rows(self, X: Data) -> NDArray[Any]:
        values = self.layout.read(X).values
        if self.constant is not None and np.any(values[:, self.constant] != self.X.values[0, self.constant]):
            name, value = self.X.names[self.constant], self.X.values[0, self.constant]
            raise InputError(f"column {name!r} is the model's constant, so it must equal {value:g} in every row")
        return values

    def _tiles(self, X: NDArray[Any], y: NDArray[Any] | None, whole: bool) -> Iterator[tuple[slice, Floats]]:
        doubled, width, last = kernels(), len(self.origin), self.response
        step = len(X) if whole else doubled.RUN * max(1, _TILE_ENTRIES // (width * doubled.RUN))
        for start in range(0, len(X), step):
            rows = min(step, len(X) - start)
            part = slice(start, start + rows)
            if start == 0 or rows < step:
                tile = np.zeros((width, -(-rows // 8) * 8))
                tile[0, :rows] = 1
            _fill(X[part], self.origin, self.factor, tile, 1)
            if y is not None:
                _fill(y[part], self.origin, self.factor, tile, last)
            yield part, tile


def make_design(
    X: Table, y: Table | None, intercept: bool, layout: Layout | None = None, *, find_constant: bool = True
) -> Design:
    """Reads the data once, for the range of each column. Raises for NaN and infinities."""
    width = (X.columns + 3) // 2 * 2
    bounds, origin, factor = np.zeros((3, width)), np.zeros(width), np.empty(width)
    _find_ranges(X, bounds, 1)
    if y is not None:
        _find_ranges(y, bounds, X.columns + 1)
    constant = None
    if find_constant and not intercept:
        candidates = np.flatnonzero((bounds[0] == bounds[1]) & (bounds[0] != 0)) - 1
        constant = next(
            (int(j) for j in candidates if j < X.columns and np.all(X.values[:, j] == X.values[0, j])), None
        )
    kernels().choose_frame(bounds, bool(intercept) or constant is not None, origin, factor)
    return Design(X, y, bool(intercept), constant, origin, factor, X.columns + 1, layout or Layout(X.names, X.named))


def combine(combinations: Floats, tile: Floats) -> Floats:
    """combinations·tile, without the cancellation of a float64 product."""
    out = np.empty((combinations.shape[1], tile.shape[1]))
    kernels().combine(np.ascontiguousarray(combinations), tile, out)
    return out


def _is_native(values: NDArray[Any]) -> bool:
    return values.dtype == _FLOAT64 and values.flags.c_contiguous


def _find_ranges(table: Table, bounds: Floats, first: int) -> None:
    values = table.values
    if _is_native(values):
        finite = kernels().find_ranges(values, bounds, first)
    else:
        own = bounds[:, first : first + table.columns]
        own[0], own[1] = values.min(axis=0), values.max(axis=0)
        finite = np.isfinite(own).all()
        if values.dtype.kind != "f" or values.dtype.itemsize > 8:
            own[2] = (_LOW_BITS + 1) * (np.abs(own).max(axis=0) >= _EXACT_INTEGERS)
    if not finite:
        table.require_finite()


def _fill(block: NDArray[Any], origin: Floats, factor: Floats, tile: Floats, first: int) -> None:
    """The compiled `fill`, for any dtype and layout."""
    if _is_native(block):
        kernels().fill(block, origin, factor, tile, first)
        return
    own = slice(first, first + block.shape[1])
    out = tile[own, : len(block)]
    if block.dtype.kind in "iu" and block.dtype.itemsize == 8:
        # Past 2⁵³ the low bits would be rounded away, so they are added back after the shift.
        low = (block & _LOW_BITS) * (np.abs(block, dtype=np.float64) >= _EXACT_INTEGERS)
        np.subtract((block - low).T, origin[own, None], out=out, dtype=np.float64)
        out += low.T
    else:
        np.subtract(block.T, origin[own, None], out=out, dtype=working_type(block))
    out *= factor[own, None]
