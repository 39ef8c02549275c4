"""The compiled active-set method for ½β'(G + diag(ridge))β − c'β + Σ tⱼ|βⱼ|, where G has a unit diagonal.

With the signs s of the nonzero coefficients known, the minimum solves a linear system, (G + ridge)β = c − t·s on those
columns. So: solve; if a coefficient would change sign, stop where it reaches zero and drop it; otherwise admit the
columns whose gradient exceeds their threshold. The objective falls each time, so this ends, at the exact minimum.

For G = [[1, ½], [½, 1]], c = (3, 2.5) and t = ½, admitting the first column gives β = (2.5, 0). The second then has
gradient 2.5 − 1.25 > ½, and admitting it gives β = (2, 1), where both gradients equal ½.

The Cholesky factor of the active columns is updated as they come and go, and carried from one penalty to the next.
A column that depends on the active ones gets a tiny pivot. The solve then takes a huge step that leaves the fit
unchanged, until some coefficient reaches zero: the two columns trade places.
"""

import math

import numpy as np
from numpy.typing import NDArray

from numeric.inputs import Floats
from numeric.jit import helper, kernel

_TOLERANCE = 1e-14
_FRAGILE_PIVOT = 1e-8
_LEAST_PIVOT = 1e-15


@helper(fastmath={"reassoc", "contract"})
def _forward(lower: Floats, size: int, vector: Floats) -> float:
    """Solve lower·x = vector in place, and return x'x."""
    squares = 0.0
    for i in range(size):
        row = lower[i]
        known = 0.0
        for j in range(i):
            known += row[j] * vector[j]
        vector[i] = (vector[i] - known) / row[i]
        squares += vector[i] * vector[i]
    return squares


@helper(fastmath={"contract"})
def _subtract(vector: Floats, multiple: float, row: Floats, size: int) -> None:
    for j in range(size):
        vector[j] -= multiple * row[j]


@helper()
def _append(gram: Floats, ridge: Floats, active: NDArray[np.intp], size: int, lower: Floats) -> bool:
    """Extend the factor by the column active[size]. Returns whether that nearly depends on the others."""
    column, row = active[size], lower[size]
    for i in range(size):
        row[i] = gram[column, active[i]]
    whole = 1 + ridge[column]
    pivot = whole - _forward(lower, size, row)
    row[size] = math.sqrt(pivot if pivot > _LEAST_PIVOT else _LEAST_PIVOT)
    return bool(pivot < _FRAGILE_PIVOT * whole)


@helper()
def _remove(lower: Floats, size: int, position: int, cosines: Floats, sines: Floats) -> None:
    """Delete a row of the factor, and rotate the later ones back into a triangle."""
    for i in range(position, size - 1):
        row, source = lower[i], lower[i + 1]
        for j in range(position):
            row[j] = source[j]
        carried = source[position]
        for j in range(position, i):
            row[j] = cosines[j] * carried + sines[j] * source[j + 1]
            carried = cosines[j] * source[j + 1] - sines[j] * carried
        row[i] = math.hypot(carried, source[i + 1])
        cosines[i], sines[i] = carried / row[i], source[i + 1] / row[i]


@kernel()
def minimise(
    gram: Floats,
    targets: Floats,
    thresholds: Floats,
    ridge: Floats,
    beta: Floats,
    active: NDArray[np.intp],
    size: int,
    lower: Floats,
    work: Floats,
) -> tuple[int, bool]:
    """Move `beta`, `active[:size]` and their factor `lower` to the minimum. Returns the size and whether it got there.

    `work` has five rows of scratch space.
    """
    columns = len(targets)
    signs, goal, gradient, cosines, sines = work[0], work[1], work[2], work[3], work[4]
    for j in range(columns):
        signs[j] = 1.0 * (beta[j] > 0) - (beta[j] < 0)
    fragile = False
    for _ in range(100 + 20 * columns):
        for i in range(size):
            goal[i] = targets[active[i]] - thresholds[active[i]] * signs[active[i]]
        _forward(lower, size, goal)
        for i in range(size - 1, -1, -1):
            goal[i] /= lower[i, i]
            _subtract(goal, goal[i], lower[i], i)

        step, blocker = 1.0, -1
        for i in range(size):
            j = active[i]
            if goal[i] * signs[j] <= 0:
                reach = beta[j] / (beta[j] - goal[i]) if beta[j] * signs[j] > 0 else 0.0
                if reach <= step:
                    step, blocker = reach, i
        if blocker >= 0:
            for i in range(size):
                beta[active[i]] += step * (goal[i] - beta[active[i]])
            beta[active[blocker]] = signs[active[blocker]] = 0.0
            _remove(lower, size, blocker, cosines, sines)
            size -= 1
            for i in range(blocker, size):
                active[i] = active[i + 1]
            fragile = fragile and blocker < size and _append(gram, ridge, active, size - 1, lower)
            continue

        for j in range(columns):
            gradient[j] = targets[j]
        noise = _TOLERANCE
        for i in range(size):
            beta[active[i]] = goal[i]
            noise += _TOLERANCE * abs(goal[i])
            _subtract(gradient, goal[i], gram[active[i]], columns)
        # Admitting several at once saves gradients. At least one of them keeps its sign, so there is still progress.
        before = size
        for _ in range(4 + before // 4):
            excess, chosen = noise, -1
            for j in range(columns):
                if abs(gradient[j]) - thresholds[j] > excess and signs[j] == 0:
                    excess, chosen = abs(gradient[j]) - thresholds[j], j
            if chosen < 0:
                break
            active[size] = chosen
            fragile = _append(gram, ridge, active, size, lower)
            if fragile and size > before:
                fragile = False
                break
            signs[chosen] = 1.0 if gradient[chosen] > 0 else -1.0
            size += 1
            if fragile:
                break
        if size == before:
            return size, True
    return size, False
