"""How much error the problem itself explains.

Take the variance of x = (1e9, 1e9 + 1, 1e9 + 2), which is 1. With u = 1.1e-16 and n = 3, rounding may move each entry
by n·u·1e9 = 3.3e-7. Moving the first or the last that far changes the exact variance by 3.3e-7, and the middle one by
almost nothing. So about 1e-6 is explained, and an error 30 times that is a fault. The two-pass formula is exact here.
The one-pass formula returns 0.

In general, each entry of each input is moved by n·u times the largest magnitude in its column, and the changes in the
exact result are added up, with the change from moving all at once, n·u·max|result| and the smallest normal number.

The skewness of two numbers is 0 whatever they are, so moving them explains nothing. Such a constant comes from terms
that cancel, and there the terms are moved instead.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from checks.audit.exact import ExactCase, NoValue
from checks.audit.inputs import Floats

MARGIN = 30
_MOST_GROUPS = 32  # more entries than this are moved in groups, and long data in fewer
_REACH = 1024  # a problem is ill-posed if a singularity lies within about this many roundings

# The problems whose inputs an honest algorithm may be taken to have rounded. All have the same exact result.
Model: TypeAlias = Callable[[ExactCase], Sequence[ExactCase]]


@dataclass(frozen=True)
class Tolerance:
    problem: ExactCase
    precision: np.finfo[np.floating]
    model: Model | None = None
    entrywise: bool = False  # each entry of the result depends on one entry of the input, and stands alone
    limits: tuple[float, float] = (-np.inf, np.inf)
    sums_terms: bool = False

    def is_impossible(self, got: Floats) -> bool:
        """No input has such a result, so no conditioning explains it. The last few roundings may overshoot."""
        (low, high), slack = self.limits, self.overshoot(got)
        return bool(got.min() < low - slack or got.max() > high + slack)

    def overshoot(self, got: Floats | None) -> float:
        size = 1.0 if got is None or np.isfinite(self.limits[1]) else float(abs(got).max())
        return MARGIN * self._step * size + float(self.precision.smallest_normal)

    def excuses(self, error: Floats) -> bool:
        """Whether the error is allowed. Each bound is part of the next, so most results need only the cheap ones."""
        try:
            return (
                bool(np.all(error <= MARGIN * self._rounding))
                or bool(np.all(error <= MARGIN * (self._rounding + self._together)))
                or self._is_ill_posed()
                or bool(np.all(error <= self.allowed))
            )
        except NoValue:
            return True  # rounding the input could leave the formula's domain

    @property
    def allowed(self) -> Floats:
        return MARGIN * self.explained

    @cached_property
    def explained(self) -> Floats:
        singly = sum(change for problem in self._problems for change in self._changes_one_by_one(problem))
        explained: Floats = self._rounding + self._together + singly
        if self.sums_terms:
            # A relative error in a density is an absolute one in its logarithm.
            return explained + self._step + self.problem.cancellation(self._step)
        if (idle := self._together + singly <= 1e-20 * self._step).any():
            explained = explained + idle * self.problem.cancellation(self._step)
        return explained

    @property
    def unit_roundoff(self) -> float:
        return float(self.precision.eps) / 2

    @cached_property
    def _step(self) -> float:
        return self.unit_roundoff * (1 if self.entrywise else self.problem.longest)

    @cached_property
    def _rounding(self) -> Floats:
        sizes = abs(self.problem.exact.values)
        largest = sizes if self.entrywise else sizes.max()
        rounding: Floats = self._step * largest + float(self.precision.smallest_normal) + self.problem.exact.radius
        return rounding

    @cached_property
    def _problems(self) -> Sequence[ExactCase]:
        return self.model(self.problem) if self.model else [self.problem]

    def _moves(self, problem: ExactCase, seed: int) -> Floats:
        """How far rounding may move each real entry, with a random sign and a little jitter."""
        sizes = [
            abs(array) if self.entrywise else np.broadcast_to(abs(array).max(axis=0), array.shape)
            for array in problem.reals
        ]
        moves = self._step * np.concatenate([[], *(size.ravel() for size in sizes)])
        rng = np.random.default_rng(seed)
        return np.asarray(moves * rng.choice((-1, 1), len(moves)) * rng.uniform(0.8, 1.2, len(moves)))

    @cached_property
    def _together(self) -> Floats:
        return np.asarray(sum(problem.change(self._moves(problem, 0)) for problem in self._problems))

    def _changes_one_by_one(self, problem: ExactCase) -> Iterator[Floats]:
        moves = self._moves(problem, 0)
        groups = min(len(moves), _MOST_GROUPS) if len(moves) < 10 * _MOST_GROUPS else _MOST_GROUPS // 4
        for group in range(groups):
            chosen = np.arange(len(moves)) % groups == group
            # k changes of random sign add up to about √k of them, where their magnitudes add up to k.
            yield np.sqrt(chosen.sum()) * problem.change(moves * chosen)

    def _is_ill_posed(self) -> bool:
        """Whether a singular input is so near that any result, or a refusal, is fair.

        Away from a singularity, a move 1024 times as long changes the result about 1024 times as much, or more.
        Beside one, as for the correlation of data that vary only in their last bits, the change levels off. The
        formula's inverses are tried too, since a singularity may cancel from the result and still stop the code.
        """
        for problem in (each for whole in self._problems for each in (whole, *whole.poles())):
            noise = 2.0**-90 * abs(problem.exact.values) + 16 * problem.exact.radius + 1e-300
            for seed in (1, 2):
                moves = self._moves(problem, seed)
                near, far = problem.change(moves), problem.change(_REACH * moves)
                if np.any((near > noise) & (far < _REACH / 4 * near)):
                    return True
        return False
