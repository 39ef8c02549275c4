"""Independent jobs on all cores."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from typing import TypeVar

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(
    work: Callable[[_Job], _Result], jobs: Sequence[_Job], workers: int
) -> Generator[tuple[_Job, _Result], None, None]:
    """Each job with its result, as it ends. Closing the iterator ends the workers."""
    # A fork would copy the progress bar's thread in mid-stride.
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"))
    others = set(multiprocessing.active_children())
    on_termination = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        # Workers inherit this, so Ctrl-C reaches only the parent even while they start.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            futures = {pool.submit(work, job): job for job in jobs}
        finally:
            signal.signal(signal.SIGINT, handler)
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        raise
    finally:
        signal.signal(signal.SIGTERM, on_termination)
        pool.shutdown(cancel_futures=True)
