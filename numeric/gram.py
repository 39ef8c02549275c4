"""Centred cross-products of a table, a block at a time, so that a memory map is never held in memory.

Subtracting n·mean² afterwards cancels: for 1e9 + (0, 1, 2) it leaves no digit. So each block is first shifted by an
origin near the mean, here 1e9 + 1, which gives (−1, 0, 1) exactly. The distance left between that origin and the true
mean is below a standard deviation, so taking it out at the end costs at most one bit. If the origin, which comes from
a sample of the rows, turns out to be further off, or if squares leave the range of float64, the pass is repeated with
a better origin and with each column scaled by a power of two.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

from numeric.inputs import Floats, Table

_BLOCK_ENTRIES = 1 << 15
_MIN_BLOCK_ROWS = 256
_SAMPLE_ROWS = 128
_SAFE_SQUARES = (1e-250, 1e250)


@dataclass(frozen=True)
class Gram:
    """With Z = (data − mean) / scale, `products` is Z'Z. `scale` holds powers of two, and is 1 on ordinary data.

    A constant column has a diagonal entry of exactly zero.
    """

    rows: int
    mean: Floats
    scale: Floats
    products: Floats

    def covariance(self, ddof: int = 1) -> Floats:
        return self.products / (self.rows - ddof) * self.scale * self.scale[:, None]

    def deviations(self, ddof: int = 1) -> Floats:
        return np.sqrt(np.diag(self.products) / (self.rows - ddof)) * self.scale

    def correlation(self) -> Floats:
        """The caller has refused constant columns."""
        norms = np.sqrt(np.diag(self.products))
        matrix: Floats = np.clip(self.products / np.outer(norms, norms), -1, 1)
        np.fill_diagonal(matrix, 1)
        return matrix


def centred_gram(*tables: Table, centre: bool = True) -> Gram:
    """The cross-products of the tables' columns, side by side. Raises for NaN and infinities."""
    rows = tables[0].rows
    scale = np.ones(sum(table.columns for table in tables))
    with np.errstate(all="ignore"):
        origins = [rough_centre(table.values) if centre else np.zeros(table.columns) for table in tables]
        products, sums = _accumulate(tables, origins, None)
        squares = np.diag(products)
        if not np.all((squares > _SAFE_SQUARES[0]) & (squares < _SAFE_SQUARES[1])):
            for table in tables:
                table.require_finite()
            scale = np.concatenate([binary_scale(table.values) for table in tables])
            products, sums = _accumulate(tables, origins, scale)
        if not centre:
            return Gram(rows, np.zeros(len(scale)), scale, products)
        if np.any(2 * sums * (sums / rows) > np.diag(products)):
            moves = np.split(sums / rows * scale, np.cumsum([table.columns for table in tables[:-1]], dtype=int))
            origins = [_moved(origin, move) for origin, move in zip(origins, moves, strict=True)]
            products, sums = _accumulate(tables, origins, scale)
    products -= np.outer(sums, sums) / rows
    return Gram(rows, np.concatenate(origins) + sums / rows * scale, scale, products)


def rough_centre(values: NDArray[Any]) -> NDArray[Any]:
    """A median of some rows. It is one of the column's own values, so a constant column shifts to exactly zero."""
    sample = np.sort(values[:: max(1, len(values) // _SAMPLE_ROWS)], axis=0)
    middle: NDArray[Any] = sample[len(sample) // 2]
    return middle if _is_wide_integer(values) else middle.astype(np.float64)


def binary_scale(values: NDArray[Any]) -> Floats:
    """For each column, a power of two within a factor of two of its largest magnitude. Dividing by it is exact."""
    largest = np.maximum(values.max(axis=0).astype(np.float64), -values.min(axis=0).astype(np.float64))
    scale: Floats = np.ldexp(1.0, np.frexp(largest)[1] - 1)
    return scale


def shifted(values: NDArray[Any], origin: NDArray[Any], out: Floats, scale: Floats | None = None) -> None:
    """Write (values − origin) / scale. 64-bit integers are subtracted before they are rounded to float64."""
    if _is_wide_integer(values) and origin.dtype == values.dtype:
        np.subtract(values >> 32, origin >> 32, out=out, dtype=np.float64)
        out *= 2.0**32
        out += np.subtract(values & 0xFFFFFFFF, origin & 0xFFFFFFFF, dtype=np.float64)
        if scale is not None:
            out /= scale
    elif scale is None:
        np.subtract(values, origin, out=out, dtype=np.float64)
    else:
        np.divide(values, scale, out=out, dtype=np.float64)
        out -= origin / scale


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    """Slices of about a cache's worth of entries, yet of enough rows to keep BLAS efficient."""
    step = max(_MIN_BLOCK_ROWS, _BLOCK_ENTRIES // columns)
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def _is_wide_integer(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "iu" and values.dtype.itemsize == 8


def _moved(origin: NDArray[Any], move: Floats) -> NDArray[Any]:
    if _is_wide_integer(origin) and np.all(np.abs(move) < 2.0**62):
        return origin + np.rint(move).astype(np.int64).astype(origin.dtype)
    return origin + move


def _accumulate(tables: tuple[Table, ...], origins: list[NDArray[Any]], scale: Floats | None) -> tuple[Floats, Floats]:
    """Products and sums of the shifted columns. A column of ones lets one `syrk` give both."""
    rows, width = tables[0].rows, sum(table.columns for table in tables) + 1
    by_column = tables[0].values.flags.f_contiguous
    total = np.zeros((width, width), order="F")
    block = np.ones((0, width))
    for part in row_blocks(rows, width):
        if len(block) != part.stop - part.start:
            block = np.ones((part.stop - part.start, width), order="F" if by_column else "C")
        left = 0
        for table, origin in zip(tables, origins, strict=True):
            columns = slice(left, left + table.columns)
            shifted(table.values[part], origin, block[:, columns], None if scale is None else scale[columns])
            left = columns.stop
        total = blas.dsyrk(1.0, block if by_column else block.T, 1.0, total, trans=by_column, overwrite_c=True)
    upper = total[:-1, :-1]
    return upper + np.triu(upper, 1).T, total[:-1, -1]
