"""Print the tables of docs/performance.md. Exits with 1 if answers disagree or a target is missed."""

import argparse
import os
import platform
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import distributions

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController, threadpool_limits

from benchmarks import regression, resources, series
from benchmarks.harness import Clock, Job, best_times, differences

_PACKAGES = ("numpy", "scipy", "numba", "statsmodels", "scikit-learn", "glum", "arch", "statsforecast")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def duration(seconds: float) -> str:
    unit, factor = ("s", 1) if seconds >= 0.9995 else ("ms", 1e3) if seconds >= 0.9995e-3 else ("µs", 1e6)
    return f"{seconds * factor:.3g} {unit}"


def compare(jobs: Sequence[Job], clock: Clock, all_threads: bool) -> list[str]:
    failures = []
    header("Job", "Against", "Quod", "Peer", "Ratio", "Target", *["Ratio, all threads"] * all_threads, "Difference")
    for job in jobs:
        trial = job.prepare()
        runs = [trial.run, *(peer.run for peer in trial.peers)]
        gaps = differences(trial)
        with threadpool_limits(1):
            ours, *theirs = best_times(runs, clock)
        threaded = best_times(runs, clock) if all_threads else []
        for index, (peer, seconds, gap) in enumerate(zip(trial.peers, theirs, gaps, strict=True)):
            ratio = seconds / ours
            extra = [f"{threaded[index + 1] / threaded[0]:.1f}×"] if threaded else []
            times = duration(ours), duration(seconds)
            row(job.name, peer.name, *times, f"**{ratio:.1f}×**", f"{peer.target:g}×", *extra, f"{gap:.0e}")
            if ratio < peer.target:
                failures.append(f"{job.name}: {ratio:.2f}× {peer.name}, short of {peer.target:g}×")
            if not gap <= peer.tolerance:
                failures.append(f"{job.name}: differs from {peer.name} by {gap:.1e}, over {peer.tolerance:g}")
    return failures


def on_threads(pools: ThreadpoolController, run: Callable[[], ArrayLike], threads: int) -> ArrayLike:
    with pools.limit(limits=threads):
        return run()


def report_threads(jobs: Sequence[Job]) -> list[str]:
    failures = []
    header("Job", "One thread", "Two threads", "Ratio", "Target", "Same digits")
    for job in jobs:
        limited = partial(on_threads, ThreadpoolController(), job.prepare().run)
        same = np.array_equal(limited(1), limited(2))
        one, two = best_times([partial(limited, 1), partial(limited, 2)])
        target = job.two_thread_target or 0
        row(job.name, duration(one), duration(two), f"**{one / two:.1f}×**", f"{target:g}×", "yes" if same else "no")
        if one / two < target or not same:
            failures.append(f"{job.name}: {one / two:.2f}× on two threads{'' if same else ', with other digits'}")
    return failures


def report_resources(clock: Clock) -> list[str]:
    failures = []
    header("On a memory map of 2e6×20", "Extra memory, of the input", "Time against 2e5×20")
    with threadpool_limits(1):
        for name, share, growth in resources.streaming(clock):
            row(name, f"{share:.2%}", f"{growth:.1f}×")
            if share > resources.MAX_MEMORY_SHARE or growth > resources.MAX_GROWTH:
                failures.append(f"{name}: {share:.0%} extra memory, and {growth:.1f}× the time at ten times the rows")
    header("First call in a process", "Empty cache", "Full cache")
    for name, cold, warm in resources.first_calls(clock):
        row(name, duration(cold), duration(warm))
        if cold > resources.MAX_FIRST_SECONDS.get(name, cold):
            failures.append(f"{name}: its first call takes {duration(cold)}")
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "words", nargs="*", help="only the jobs whose names hold one of these, or 'threads' or 'resources'"
    )
    parser.add_argument("--cpu-time", action="store_true", help="one thread only, by CPU time: for a busy machine")
    options = parser.parse_args()
    words = [word.lower() for word in options.words] or ["", "threads", "resources"]
    jobs = [job for job in [*regression.JOBS, *series.JOBS] if any(word in job.name.lower() for word in words)]
    if not jobs and not {"threads", "resources"} & {*words}:
        parser.error(f"no job's name holds {' or '.join(options.words)}")
    clock = time.process_time if options.cpu_time else time.perf_counter
    installed = {each.name: each.version for each in distributions()}
    packages = ", ".join(f"{name} {installed[name]}" for name in _PACKAGES if name in installed)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} CPUs"
    print(f"{machine}, Python {platform.python_version()}, {packages}.")
    failures = compare(jobs, clock, not options.cpu_time) if jobs else []
    if "threads" in words and not options.cpu_time and (os.cpu_count() or 1) > 1:
        failures += report_threads([job for job in regression.JOBS if job.two_thread_target])
    failures += report_resources(clock) if "resources" in words else []
    for failure in failures:
        print(failure, file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
