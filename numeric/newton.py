"""Newton's method in a box, for likelihoods of a few parameters. SciPy's bounded methods take no Hessian, or are slow.

To minimise (x − 2)² + (y − x)² over x ≤ 1 from (0, 0), the Newton step aims at (2, 2) and is cut back to (1, 2). There
the gradient presses x against its bound, so x is held, and a step in y alone ends at (1, 1). Negative curvatures count
by their size, which makes every step go downhill, and a saddle is left along the direction in which it falls.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Floats

# A value, its gradient, and a function for its Hessian, which a rejected trial point never needs.
Evaluation: TypeAlias = tuple[float, Floats, Callable[[], Floats]]

_MAX_STEPS = 200
_MAX_HALVINGS = 40
_FLAT = 1e-10
# If no step lowers the value, a predicted gain of up to this many tolerances is put down to rounding.
_ROUNDING_ALLOWANCE = 1e4


@dataclass(frozen=True)
class Minimum:
    point: Floats
    value: float
    converged: bool


def minimise(
    evaluate: Callable[[Floats], Evaluation], start: Floats, low: Floats, high: Floats, *, tolerance: float
) -> Minimum:
    """Descend until a step would gain less than `tolerance`, then take that step too. Variables should be near 1."""
    point = np.clip(start, low, high)
    value, gradient, curvature = evaluate(point)
    for _ in range(_MAX_STEPS):
        hessian = curvature()
        if not np.isfinite(value + gradient.sum() + hessian.sum()):
            break
        step = _newton_step(gradient, hessian, point <= low, point >= high)
        gain = -float(gradient @ step) / 2
        if gain > tolerance:
            trials, needed = _shortened(point, step, low, high), 0.0
        else:
            trials, needed = _off_saddle(point, gradient, hessian, low, high, tolerance), tolerance
        for trial in trials:
            evaluation = evaluate(trial)
            if evaluation[0] < value - needed:
                point, (value, gradient, curvature) = trial, evaluation
                break
        else:
            if gain <= tolerance and np.abs(step).max() < 1e-3:
                point = np.clip(point + step, low, high)
            return Minimum(point, value, gain <= _ROUNDING_ALLOWANCE * tolerance)
    return Minimum(point, value, False)


def _equilibrated_spectrum(hessian: Floats) -> tuple[Floats, Floats]:
    """Curvatures and directions, found with a unit diagonal so that they do not depend on the variables' units."""
    diagonal = np.abs(hessian.diagonal())
    unit = 1 / np.sqrt(diagonal + 1e-30 * diagonal.max() + 1e-100)
    curvatures, directions = np.linalg.eigh(hessian * unit * unit[:, None])
    return curvatures, directions * unit[:, None]


def _newton_step(gradient: Floats, hessian: Floats, at_low: NDArray[np.bool_], at_high: NDArray[np.bool_]) -> Floats:
    free = ~((at_low & (gradient > 0)) | (at_high & (gradient < 0)))
    while free.any():
        curvatures, directions = _equilibrated_spectrum(hessian[free][:, free])
        step = np.zeros(len(gradient))
        step[free] = directions @ (-gradient[free] @ directions / np.maximum(np.abs(curvatures), _FLAT))
        blocked = (at_low & (step < 0)) | (at_high & (step > 0))
        if not blocked.any():
            return step
        free &= ~blocked
    return np.zeros(len(gradient))


def _shortened(point: Floats, step: Floats, low: Floats, high: Floats) -> Iterator[Floats]:
    """Halvings of the step. One of them lands on the first bound, which halving alone would approach for ever."""
    moving = step != 0
    room = float(((np.where(step > 0, high, low) - point)[moving] / step[moving]).min()) * (1 + 1e-12)
    length = min(1.0, 1 / float(np.abs(step).max()))
    for _ in range(_MAX_HALVINGS):
        yield np.clip(point + length * step, low, high)
        length = room if length / 2 < room < length else length / 2


def _off_saddle(
    point: Floats, gradient: Floats, hessian: Floats, low: Floats, high: Floats, tolerance: float
) -> Iterator[Floats]:
    level = gradient**2 <= 2 * tolerance * np.abs(hessian.diagonal())
    if not level.any():
        return
    curvatures, directions = _equilibrated_spectrum(hessian[level][:, level])
    if curvatures[0] < -1e-6:
        step = np.zeros(len(point))
        step[level] = directions[:, 0] / np.abs(directions[:, 0]).max()
        for length in 10.0 ** -np.arange(1, 7):
            yield np.clip(point + length * step, low, high)
            yield np.clip(point - length * step, low, high)


def covariance_from(hessian: Floats, free: NDArray[np.bool_]) -> Floats | None:
    """The inverse Hessian with the other variables held fixed, or None if it does not identify the free ones."""
    covariance = np.zeros_like(hessian)
    if free.any():
        curvatures, directions = _equilibrated_spectrum(hessian[free][:, free])
        if not curvatures[0] > 1e-8:
            return None
        covariance[np.ix_(free, free)] = directions / curvatures @ directions.T
    return covariance
