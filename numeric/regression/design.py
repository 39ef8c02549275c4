"""A regression's data as a stream of small tiles, shifted and scaled without rounding.

Years 2001..2019 get the origin 2010 and the factor 1/16, so they reach the kernels as −0.5625..0.5625. A tile holds one
variable in each row: ones, the regressors, then the response. Only a tile at a time is held in memory.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from numeric.errors import InputError
from numeric.gram import working_type
from numeric.inputs import Data, Floats, Table, read_only
from numeric.regression import doubled
from numeric.regression.sample import Layout
from numeric.threads import is_one_chunk, over_rows

INTERCEPT = "intercept"

_TILE_ENTRIES = 24_000
# Below this many entries, data stored by column are copied, to spare compiling the kernels for them too.
_WORTH_COMPILING = 1 << 18
_FLOAT64 = np.dtype(np.float64)
_EXACT_INTEGERS = 2.0**53
_LOW_BITS = 0x7FF


class Block(NamedTuple):
    """Some observations as the kernels take them: in float64, those of X from `start` on, and all of y."""

    X: Floats
    start: int
    y: Floats
    origin: Floats
    factor: Floats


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

    def for_penalty(self, lam: float) -> "Design":
        """A tiny column is not scaled up so far that its ridge penalty would overflow."""
        factor = self.factor.copy()
        if lam > 0:
            factor[1 : self.response] = np.minimum(factor[1 : self.response], 2.0 ** (400 - math.frexp(lam)[1] // 2))
        return self._replace(factor=factor)

    def coefficients(self, combinations: Floats) -> Floats:
        """Doubled combinations of a tile's rows, each rewritten as a combination of the unshifted columns."""
        result = combinations[0, :, 0 if self.intercept else 1 : self.response].copy()
        if self.constant_term is not None:
            doubled.at_zero(np.ascontiguousarray(combinations), self.origin, self.factor, result, self.constant_term)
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

    def blocks(self, part: slice) -> Iterator[Block]:
        """A chunk of observations. What must be converted comes a tile at a time, to keep the copies small."""
        X, y = self.X.values, None if self.y is None else self.y.values
        step = part.stop - part.start if _is_read_in_place(X) else self._tile_rows
        for start in range(part.start, part.stop, step):
            yield self._block(X, y, slice(start, min(start + step, part.stop)))

    @property
    def _tile_rows(self) -> int:
        return doubled.RUN * max(1, _TILE_ENTRIES // (len(self.origin) * doubled.RUN))

    def _block(self, X: NDArray[Any], y: NDArray[Any] | None, part: slice) -> Block:
        origin, start = self.origin.copy(), part.start
        y = np.empty((part.stop - start, 0)) if y is None else y[part]
        if not _is_native(y):
            y = _shifted(y, origin[self.response : self.response + 1])
        if not _is_read_in_place(X):
            X, start = _shifted(X[part], origin[1 : self.response]), 0
        return Block(read_only(X), start, read_only(y), origin, self.factor)

    def _tiles(self, X: NDArray[Any], y: NDArray[Any] | None, whole: bool) -> Iterator[tuple[slice, Floats]]:
        width = len(self.origin)
        step = len(X) if whole else self._tile_rows
        for start in range(0, len(X), step):
            rows = min(step, len(X) - start)
            part = slice(start, start + rows)
            if start == 0 or rows < step:
                tile = np.zeros((width, -(-rows // 8) * 8))
            doubled.fill(*self._block(X, y, part), tile)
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
    doubled.choose_frame(bounds, bool(intercept) or constant is not None, origin, factor)
    return Design(X, y, bool(intercept), constant, origin, factor, X.columns + 1, layout or Layout(X.names, X.named))


def combine(combinations: Floats, tile: Floats) -> Floats:
    """combinations·tile, without the cancellation of a float64 product."""
    out = np.empty((combinations.shape[1], tile.shape[1]))
    doubled.combine(np.ascontiguousarray(combinations), tile, out)
    return out


def _is_native(values: NDArray[Any]) -> bool:
    return values.dtype == _FLOAT64 and values.flags.c_contiguous


def _is_read_in_place(values: NDArray[Any]) -> bool:
    return _is_native(values) or (_is_native(values.T) and values.size > _WORTH_COMPILING)


def _find_ranges(table: Table, bounds: Floats, first: int) -> None:
    values = table.values
    if is_one_chunk(*values.shape):
        found, finite = _ranges(values)
    else:
        chunks, flags = zip(*over_rows(lambda part: _ranges(values[part]), *values.shape), strict=True)
        found, finite = np.array([np.min(chunks, axis=0)[0], np.max(chunks, axis=0)[1]]), all(flags)
    if not finite:
        table.require_finite()
    own = slice(first, first + values.shape[1])
    bounds[:2, own] = found
    if values.dtype.kind != "f" or values.dtype.itemsize > 8:
        bounds[2, own] = (_LOW_BITS + 1) * (np.abs(found).max(axis=0) >= _EXACT_INTEGERS)


def _ranges(values: NDArray[Any]) -> tuple[Floats, bool]:
    """The least and greatest of each column, and whether all is finite."""
    bounds = np.empty((2, values.shape[1]))
    if _is_native(values):
        return bounds, doubled.find_ranges(values, bounds)
    bounds[0], bounds[1] = values.min(axis=0), values.max(axis=0)
    return bounds, bool(np.isfinite(bounds).all())


def _shifted(values: NDArray[Any], origin: Floats) -> Floats:
    """values − origin in float64, from any dtype and layout. The origin is then set to zero."""
    out = np.empty(values.shape)
    if values.dtype.kind in "iu" and values.dtype.itemsize == 8 and np.abs(origin).max() >= _EXACT_INTEGERS / 2:
        # Past 2⁵³ the low bits would be rounded away, so they are added back after the shift.
        low = (values & _LOW_BITS) * (np.abs(values, dtype=np.float64) >= _EXACT_INTEGERS)
        np.subtract(values - low, origin, out=out, dtype=np.float64)
        out += low
    else:
        np.subtract(values, origin, out=out, dtype=working_type(values))
    origin[:] = 0
    return out
