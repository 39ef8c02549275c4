"""Newton's method for a local minimum, damped as Levenberg and Marquardt's is. Its result is only an estimate."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations

from flint import arb, arb_mat

from derive.evaluate.values.limits import METER, Undecided
from derive.evaluate.values.polynomial import Scalar

Height = Callable[[list[arb]], arb | None]  # `None` outside its domain
_STEP = 2.0**-45  # of a finite difference, which is accurate with as many bits as a ball has


def _derivatives(height: Height, point: list[arb], here: arb) -> tuple[arb_mat, arb_mat]:
    def rise(*moves: tuple[int, int]) -> arb:
        found = height([x + dict(moves).get(k, 0) * _STEP for k, x in enumerate(point)])
        if found is None:
            raise Undecided("an optimum lies at the edge of its range")
        return (found - here) / _STEP

    size = len(point)
    ups, downs = ([rise((k, side)) for k in range(size)] for side in (1, -1))
    curvature = arb_mat(size, size)
    for k in range(size):
        curvature[k, k] = (ups[k] + downs[k]) / _STEP
    for i, j in combinations(range(size), 2):
        curvature[i, j] = curvature[j, i] = (rise((i, 1), (j, 1)) - ups[i] - ups[j]) / _STEP
    return arb_mat([[(up - down) / 2] for up, down in zip(ups, downs, strict=True)]).mid(), curvature.mid()


def descended(height: Height, start: Sequence[Scalar]) -> list[arb]:
    point, damping = [arb(x).mid() for x in start], 2.0**-10
    here = height(point)
    for _ in range(60):
        if here is None or any(abs(x) > 10**9 for x in point):
            break
        slope, curvature = _derivatives(height, point, here)
        scale = max(abs(x).mid() for x in (*curvature.entries(), *slope.entries(), arb(2.0**-60)))
        for _ in range(40):
            METER.spend(10 + len(point) ** 2)
            damped = arb_mat(curvature)
            for k in range(len(point)):
                damped[k, k] += damping * scale
            move = damped.solve(slope, nonstop=True).mid().entries()
            if damping < 1 and all(abs(d) < (abs(x) + 2.0**-20) * 2.0**-52 for x, d in zip(point, move, strict=True)):
                return point
            moved = [(x - d).mid() for x, d in zip(point, move, strict=True)]
            if all(x.is_finite() for x in moved) and (there := height(moved)) is not None and there < here:
                point, here, damping = moved, there, damping / 16
                break
            damping = max(damping * 8, 2.0**-12)
        else:
            break
    raise Undecided("an optimum could not be found, and may not exist")
