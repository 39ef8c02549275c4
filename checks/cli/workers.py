"""Independent jobs on all cores."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers(ExitStack):
    """Processes that start when they are first needed, and end with the `with` block."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count
        self._pool: Executor | None = None

    def each(self, work: Callable[[_Job], _Result], jobs: Sequence[_Job]) -> Iterator[tuple[_Job, _Result]]:
        """Starts the jobs at once, and gives each with its result as it ends."""
        from concurrent.futures import as_completed

        self._pool = self._pool or self.enter_context(_pool(self.count))
        # Workers inherit this, so Ctrl-C reaches only the parent even while they start.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            futures = {self._pool.submit(work, job): job for job in jobs}
        finally:
            signal.signal(signal.SIGINT, handler)
        return ((futures[future], future.result()) for future in as_completed(futures))


def in_parallel(
    work: Callable[[_Job], _Result], jobs: Sequence[_Job], workers: int
) -> Generator[tuple[_Job, _Result], None, None]:
    """Each job with its result, as it ends. Closing the iterator ends the workers."""
    with Workers(workers) as pool:
        yield from pool.each(work, jobs)


@contextmanager
def _pool(count: int) -> Iterator[Executor]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # A fork keeps the imports, but would copy another thread, such as the progress bar's, in mid-stride.
    method = "fork" if sys.platform == "linux" and threading.active_count() == 1 else "spawn"
    pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), initializer=_start_worker)
    others = set(multiprocessing.active_children())
    on_termination = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        yield pool
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        signal.signal(signal.SIGTERM, on_termination)
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    collect_seldom()


def collect_seldom() -> None:
    gc.set_threshold(50_000, 20, 100)  # proofs make millions of small objects, and almost no cycles
