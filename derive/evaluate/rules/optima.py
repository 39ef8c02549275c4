"""Minima, and inequalities that hold for every vector.

A quadratic, with or without a weighted 1-norm, is recovered from a few of its values and then decided exactly. Any
other function is probed near the point and far from it, which can refute but never confirms.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product as combinations
from random import Random
from typing import NamedTuple

from flint import fmpq

from derive.evaluate.rules.frame import Frame, rule
from derive.evaluate.structure import degree
from derive.evaluate.values.arithmetic import (
    Value,
    add,
    comparison,
    dot,
    entries,
    matrix,
    multiply,
    shape,
    tabulate,
)
from derive.evaluate.values.limits import METER, Undecided, Undefined
from derive.evaluate.values.linear import is_positive, null_space, solve
from derive.evaluate.values.polynomial import ONE, ZERO, Scalar
from derive.evaluate.values.truth import FALSE, LIKELY, TRUE, UNLIKELY, Truth
from derive.terms import Op, Term, unnamed


class Quadratic(NamedTuple):
    """constant + slope'x + x'(curvature)x / 2 + sum_j corners_j |x_j|"""

    constant: fmpq
    slope: list[fmpq]
    curvature: list[list[fmpq]]
    corners: list[fmpq]

    @staticmethod
    def of(frame: Frame, variable: Term, body: Term) -> Quadratic | None:
        found = degree(body, variable, True)
        rows, columns = frame.shape(variable)
        size = rows * columns
        if found is None or found > 2 or size > 16:
            return None

        def height(*steps: tuple[int, int]) -> Scalar:
            cells = [fmpq(dict(steps).get(k, 0)) for k in range(size)]
            value = frame.bind(variable, matrix(rows, columns, cells)).value(body)
            if type(value) is not fmpq:
                raise Undefined
            return value

        try:
            constant = height()
            ups, downs = ([height((k, side)) - constant for k in range(size)] for side in (1, -1))
            diagonal = [height((k, 2)) - constant - 2 * ups[k] for k in range(size)]
            mixed = {(i, j): height((i, 1), (j, 1)) - constant - ups[i] - ups[j] for i in range(size) for j in range(i)}
        except Undefined:
            return None
        curvature = [[mixed.get((max(i, j), min(i, j)), diagonal[i]) for j in range(size)] for i in range(size)]
        slope = [(up - down) / 2 for up, down in zip(ups, downs, strict=True)]
        return Quadratic(constant, slope, curvature, [(ups[k] + downs[k] - diagonal[k]) / 2 for k in range(size)])

    def is_convex(self, *, strictly: bool = False) -> bool:
        size = len(self.slope)
        hessian = tabulate(size, size, lambda i, j: self.curvature[i][j])
        return min(self.corners) >= 0 and is_positive(hessian, strictly=strictly) is TRUE

    def is_stationary(self, point: list[fmpq]) -> bool:
        """Whether zero is a subgradient."""
        for x, row, slope, corner in zip(point, self.curvature, self.slope, self.corners, strict=True):
            pull = slope + dot(row, point)
            if not (abs(pull) <= corner if x == 0 else pull == (-corner if x > 0 else corner)):
                return False
        return True

    def minimiser(self) -> list[fmpq] | None:
        """Found by trying each pattern of signs at the corners."""
        size = len(self.slope)
        if not self.is_convex():
            return None
        for signs in combinations(*[(0, 1, -1) if corner else (1,) for corner in self.corners]):
            METER.spend(10 * size)
            rows = [self.curvature[k] if s else [fmpq(j == k) for j in range(size)] for k, s in enumerate(signs)]
            point = solve(rows, [-self.slope[k] - s * self.corners[k] if s else ZERO for k, s in enumerate(signs)])
            if point is not None and self.is_stationary(point):
                return point
        return None

    def is_never_negative(self, *, strictly: bool, off_zero: bool) -> Truth | None:
        size = len(self.slope)
        if any(self.corners) or (off_zero and strictly and (self.constant or any(self.slope))):
            return None
        if off_zero and strictly:
            return Truth.of(self.is_convex(strictly=True))
        point = self.minimiser() if size else None
        if point is None:
            return FALSE
        least = self.constant + dot(self.slope, point) / 2
        return Truth.of(least > 0 if strictly else least >= 0)


def objective(term: Term) -> Term:
    """A norm has the minimisers of its square."""
    body = unnamed(term.args[2])
    return body**2 if body.op is Op.NORM else body


def _rivals(point: Value, model: Quadratic | None) -> Iterator[Value]:
    rows, columns = shape(point)
    size, generator = rows * columns, Random(0)
    if model is not None and (best := model.minimiser()) is not None:
        yield matrix(rows, columns, best)
        if size > 1:
            for flat in null_space(matrix(size, size, [cell for row in model.curvature for cell in row])):
                yield add(point, matrix(rows, columns, flat))
    directions = [[fmpq(k == place) for k in range(size)] for place in range(size)]
    directions += [[fmpq(generator.randint(-3, 3)) for _ in range(size)] for _ in range(3 * (size > 1))]
    for length in (ONE, fmpq(1, 10), fmpq(10), fmpq(1, 10**6), fmpq(3), fmpq(1000)):
        for direction, side in combinations(filter(any, directions), (1, -1)):
            yield add(point, multiply(length * side, matrix(rows, columns, direction)))
    for scale in (ZERO, -ONE):
        yield multiply(scale, point)


def better_point(frame: Frame, term: Term, model: Quadratic | None = None) -> tuple[Truth, Frame | None]:
    """Probe for a point that shows the claimed one is not the minimiser."""
    variable, at, body = term.args
    point, result = frame.value(at), LIKELY
    least = frame.bind(variable, point).value(body)
    for rival in _rivals(point, model):
        if not any(comparison(a, b) for a, b in zip(entries(rival), entries(point), strict=True)):
            continue
        inner = frame.bind(variable, rival)
        try:
            order = comparison(inner.value(body), least)
        except Undefined:
            continue
        if order == -1 or (order == 0 and term.op is Op.ONLY_MINIMISER):
            return FALSE, inner
        if order is None and term.op is Op.ONLY_MINIMISER:
            result = UNLIKELY
    return result, None


@rule(Op.MINIMISES, Op.ONLY_MINIMISER)
def _minimises(frame: Frame, term: Term) -> Truth:
    variable, at, _ = term.args
    if term.is_random:
        raise Undecided("a random function is minimised")
    point, model = entries(frame.value(at)), Quadratic.of(frame, variable, objective(term))
    if model is not None and all(type(x) is fmpq for x in point):
        smooth = not any(model.corners)
        if not model.is_convex():
            if smooth:
                return FALSE
        elif not model.is_stationary(point):
            return FALSE
        elif term.op is Op.MINIMISES or model.is_convex(strictly=True):
            return TRUE
        elif smooth:
            return FALSE
    return better_point(frame, term, model)[0]
