"""Centred cross-products of a table, a block at a time, so that a memory map is never held in memory.

Subtracting n·mean² afterwards cancels: for 1e9 + (0, 1, 2) it leaves no digit. So each block is first shifted by an
origin near the mean, here 1e9 + 1, which gives (−1, 0, 1) exactly. The distance left between that origin and the true
mean is below a standard deviation, so taking it out at the end costs at most one bit. If the origin, which comes from
a sample of the rows, turns out to be further off, or if squares leave the range of float64, the pass is repeated with
a better origin and with each column scaled by a power of two.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas

from numeric.inputs import Floats, Table

_BLOCK_ENTRIES = 1 << 15
_MANY_ROWS = 256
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
        origins = [_origin(table, centre) for table in tables]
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
    return Gram(rows, (np.concatenate(origins) + sums / rows * scale).astype(np.float64), scale, products)


def centred_copy(table: Table, centre: bool = True) -> tuple[Floats, Floats]:
    """The deviations from the column means, as a new array, and those means."""
    table.require_finite()
    if not centre:
        return table.values.astype(np.float64), np.zeros(table.columns)
    deviations, origin = np.empty(table.values.shape), table.values[0]
    shifted(table.values, origin, deviations)
    rest = deviations.mean(axis=0)
    deviations -= rest
    return deviations, (origin + rest).astype(np.float64)


def rough_centre(values: NDArray[Any]) -> NDArray[Any]:
    """A median of some rows. It is one of the column's own values, so a constant column shifts to exactly zero."""
    sample = _sorted_sample(values)
    middle: NDArray[Any] = sample[len(sample) // 2]
    return middle if _is_wide_integer(values) else middle.astype(working_type(values))


def binary_scale(values: NDArray[Any]) -> Floats:
    """For each column, a power of two within a factor of two of its largest magnitude. Dividing by it is exact."""
    largest = np.maximum(values.max(axis=0).astype(np.float64), -values.min(axis=0).astype(np.float64))
    scale: Floats = np.ldexp(1.0, np.frexp(largest)[1] - 1)
    return scale


def shifted(values: NDArray[Any], origin: NDArray[Any], out: Floats, scale: Floats | None = None) -> None:
    """Write (values − origin) / scale. 64-bit integers are subtracted before they are rounded to float64."""
    if _is_wide_integer(values) and _is_wide_integer(origin):
        np.subtract(values >> 32, origin >> 32, out=out, dtype=np.float64)
        out *= 2.0**32
        out += np.subtract(values & 0xFFFFFFFF, origin & 0xFFFFFFFF, dtype=np.float64)
        if scale is not None:
            out /= scale
    elif scale is None:
        np.subtract(values, origin, out=out, dtype=working_type(values))
    else:
        np.subtract(np.divide(values, scale, dtype=working_type(values)), origin / scale, out=out)


def working_type(values: NDArray[Any]) -> np.dtype[Any]:
    """float64, unless the values are in the extended precision that holds 64-bit integers beside floats."""
    return np.promote_types(values.dtype, np.float64)


def row_blocks(rows: int, columns: int, entries: int = _BLOCK_ENTRIES) -> Iterator[slice]:
    """Slices of about a cache's worth of entries, yet of enough rows to keep BLAS efficient."""
    step = max(entries // columns // 32 * 32, min(columns // 2, _MANY_ROWS))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def _is_wide_integer(values: NDArray[Any]) -> bool:
    return values.dtype.kind in "iu" and values.dtype.itemsize == 8


def _moved(origin: NDArray[Any], move: Floats) -> NDArray[Any]:
    if _is_wide_integer(origin) and np.all(np.abs(move) < 2.0**62):
        move = np.rint(move).astype(np.int64).astype(origin.dtype)
    return np.asarray(origin + move)


def _origin(table: Table, centre: bool) -> NDArray[Any]:
    """Zero if that is central enough in every column, because float64 data then need no copy."""
    if centre:
        sample = _sorted_sample(table.values)
        quarter = len(sample) // 4
        straddles = np.all((sample[quarter] < 0) & (sample[-1 - quarter] > 0))
        if table.rows < _MANY_ROWS or not straddles:
            return rough_centre(table.values)
    return np.zeros(table.columns)


def _sorted_sample(values: NDArray[Any]) -> NDArray[Any]:
    return np.sort(values[:: max(1, len(values) // _SAMPLE_ROWS)], axis=0)


def _blocks(table: Table, parts: list[slice], origin: NDArray[Any], scale: Floats | None) -> Iterator[Floats]:
    values, block = table.values, np.empty((0, 0))
    if scale is None and not origin.any() and values.dtype == np.float64 and values.flags.c_contiguous:
        yield from (values[part] for part in parts)
        return
    for part in parts:
        if len(block) != part.stop - part.start:
            block = np.empty((part.stop - part.start, table.columns), order="F" if values.flags.f_contiguous else "C")
        shifted(values[part], origin, block, scale)
        yield block


def _accumulate(tables: tuple[Table, ...], origins: list[NDArray[Any]], scale: Floats | None) -> tuple[Floats, Floats]:
    """Products and sums of the shifted columns."""
    edges = np.cumsum([0, *(table.columns for table in tables)])
    spans = [slice(left, right) for left, right in pairwise(edges)]
    # Threads meet at the end of each BLAS call, so large tables take larger blocks.
    entries = np.clip(tables[0].rows * edges[-1] // 64, _BLOCK_ENTRIES, 4 * _BLOCK_ENTRIES)
    parts = list(row_blocks(tables[0].rows, edges[-1], entries))
    streams = [
        _blocks(table, parts, origin, None if scale is None else scale[span])
        for table, origin, span in zip(tables, origins, spans, strict=True)
    ]
    own = [np.zeros((table.columns, table.columns), order="F") for table in tables]
    upper, sums, ones = np.zeros((edges[-1], edges[-1])), np.zeros(edges[-1]), np.ones(parts[0].stop)
    for blocks in zip(*streams, strict=True):
        for i, block in enumerate(blocks):
            # Only SciPy's BLAS is used here: with NumPy's too, two pools of threads would fight for the cores.
            by_column = block.flags.f_contiguous
            matrix = block if by_column else block.T
            own[i] = blas.dsyrk(1.0, matrix, 1.0, own[i], trans=by_column, overwrite_c=True)
            sums[spans[i]] += blas.dgemv(1.0, matrix, ones[: len(block)], trans=by_column)
            for j in range(i + 1, len(blocks)):
                for column, vector in enumerate(blocks[j].T, edges[j]):
                    upper[spans[i], column] += blas.dgemv(1.0, matrix, vector, trans=by_column)
    for span, products in zip(spans, own, strict=True):
        upper[span, span] = products
    return upper + np.triu(upper, 1).T, sums
