"""Time a job beside its peers, and check that their answers agree."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Clock = Callable[[], float]

_ROUNDS = 7
_SECONDS_EACH = 1.5
_SHORTEST_BATCH = 0.02


@dataclass(frozen=True)
class Peer:
    """`target` is the least ratio of its time to ours on one thread. `tolerance` bounds max|a − b| / max|a|."""

    name: str
    run: Callable[[], ArrayLike]
    target: float
    tolerance: float = 1e-8


@dataclass(frozen=True)
class Trial:
    """`check`, if given, examines our answer and raises if it falls short of what the job's name promises."""

    run: Callable[[], ArrayLike]
    peers: Sequence[Peer]
    check: Callable[[np.ndarray], None] | None = None


@dataclass(frozen=True)
class Job:
    """`prepare` builds the data and imports the peers, so a job that is not chosen costs nothing."""

    name: str
    prepare: Callable[[], Trial]
    two_thread_target: float | None = None  # the least ratio of our time on one thread to that on two


def differences(trial: Trial) -> list[float]:
    """How far each peer's answer lies from ours. This also warms every contender."""
    ours = np.asarray(trial.run(), dtype=float)
    if trial.check is not None:
        trial.check(ours)
    return [float(np.abs(ours - np.asarray(peer.run())).max() / np.abs(ours).max()) for peer in trial.peers]


def best_times(runs: Sequence[Callable[[], object]], clock: Clock = time.perf_counter) -> list[float]:
    """The best time of each. They take turns, so a busy spell of the machine falls on all alike."""
    best = [math.inf] * len(runs)
    spent = [0.0] * len(runs)
    for turn in range(_ROUNDS):
        for index, run in enumerate(runs):
            if spent[index] > _SECONDS_EACH * (1 if turn > 1 else 3):
                continue
            calls = max(1, int(_SHORTEST_BATCH / best[index]))
            start = clock()
            for _ in range(calls):
                run()
            elapsed = clock() - start
            spent[index] += elapsed
            best[index] = min(best[index], elapsed / calls)
    return best
