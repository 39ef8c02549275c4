"""Share a pass over the rows among threads, without changing a digit.

The rows are cut into chunks by their number and width alone, and the chunks' results are combined in order.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

Value = TypeVar("Value")

_CHUNK_ENTRIES = 1 << 20


def is_one_chunk(rows: int, columns: int) -> bool:
    return rows <= _chunk_rows(columns)


def over_rows(function: Callable[[slice], Value], rows: int, columns: int) -> Iterator[Value]:
    """The function's value on each chunk, in order. It should release the GIL."""
    if is_one_chunk(rows, columns):
        yield function(slice(0, rows))
        return
    count = 4 * math.ceil(rows / _chunk_rows(columns) / 4)  # which two or four threads share evenly
    parts = [slice(rows * index // count, rows * (index + 1) // count) for index in range(count)]
    if (threads := min(_thread_count(), len(parts))) == 1:
        yield from map(function, parts)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(function, parts)


def _chunk_rows(columns: int) -> int:
    return max(_CHUNK_ENTRIES // columns, 32 * columns)


def _thread_count() -> int:
    """As many as both BLAS and numba may use, so that the usual ways to limit threads hold here too."""
    import numba

    return int(min([numba.config.NUMBA_NUM_THREADS, *(library["num_threads"] for library in _blas().info())]))


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
