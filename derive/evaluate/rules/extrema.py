"""Least and greatest values under a constraint, and where they are reached.

Linear equations are removed first, by writing the variable as a base point plus a combination of free directions. What
is left is solved exactly if it is a finite range, a convex quadratic programme, or a quadratic or linear form on an
ellipsoid. Otherwise Newton's method gives an estimate. A claim that a given point is best needs no solution: one better
point refutes it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import combinations
from math import inf
from random import Random
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat

from derive.evaluate.rules.frame import Frame, comparing, rule
from derive.evaluate.rules.logic import EQUATIONS_OF, branches
from derive.evaluate.rules.optima import Quadratic
from derive.evaluate.rules.ranges import interval
from derive.evaluate.structure import ORDERS, asserted_parts, degree
from derive.evaluate.values import linear
from derive.evaluate.values.arithmetic import (
    HALF,
    NUMBERS,
    Value,
    add,
    comparison,
    dot,
    entries,
    entry,
    equal,
    is_zero,
    map_entries,
    matrix,
    midpoint,
    multiply,
    negate,
    subtract,
    tabulate,
    total,
)
from derive.evaluate.values.descent import descended
from derive.evaluate.values.functions import divide, sqrt
from derive.evaluate.values.limits import METER, Undecided, Undefined
from derive.evaluate.values.polynomial import ZERO, Scalar
from derive.evaluate.values.truth import FALSE, LIKELY, TRUE, Difference, Truth
from derive.terms import Op, Term, unnamed

Vector = list[Scalar]
_SYMMETRIC = (Op.SYMMETRIC, Op.SEMIDEFINITE, Op.DEFINITE)
_NUMERICALLY = "a numerical optimum"


class Optimum(NamedTuple):
    least: Scalar  # of the cost, which is the body or its negative
    point: Value = None  # where it is reached, if that is known
    is_unique: bool = True


class QuadraticForm(NamedTuple):
    """constant + slope'u + u'(square)u"""

    constant: Scalar
    slope: Vector
    square: Value

    @staticmethod
    def through(function: Callable[[Vector], Scalar], size: int) -> QuadraticForm:
        def height(*steps: tuple[int, int]) -> Scalar:
            return function([fmpq(dict(steps).get(k, 0)) for k in range(size)])

        constant = height()
        ups, downs = ([subtract(height((k, side)), constant) for k in range(size)] for side in (1, -1))
        twice = {(k, k): add(ups[k], downs[k]) for k in range(size)}
        for i, j in combinations(range(size), 2):
            twice[i, j] = twice[j, i] = subtract(height((i, 1), (j, 1)), total([constant, ups[i], ups[j]]))
        slope = [multiply(HALF, subtract(up, down)) for up, down in zip(ups, downs, strict=True)]
        return QuadraticForm(constant, slope, tabulate(size, size, lambda i, j: multiply(HALF, twice[i, j])))

    @property
    def is_pure(self) -> bool:
        """Whether it has no linear part, and is exact."""
        return all(map(is_zero, self.slope)) and type(self.square) in (fmpq, fmpq_mat)


def _relations(frame: Frame, term: Term) -> Iterator[tuple[Frame, Term]]:
    term = unnamed(term)
    is_listed = term.op is Op.AND or (term.op is Op.FORALL and term.args[0].is_integer)
    is_guard = term.op is Op.IMPLIES and all(symbol.is_integer for symbol in term.args[0].free)
    if not is_listed and not is_guard:
        yield frame, term
    for inner, part in (branches(frame, term) or ()) if is_listed or is_guard else ():
        yield from _relations(inner, part)


def _squared(term: Term) -> Term | None:
    """The square of a norm or a root."""
    term = unnamed(term)
    return term**2 if term.op is Op.NORM else term.args[0] if term.op is Op.SQRT else None


class ExtremumProblem:
    def __init__(self, frame: Frame, variable: Term, constraint: Term, body: Term, *, greatest: bool) -> None:
        self.frame, self.variable, self.constraint, self.body = frame, variable, constraint, unnamed(body)
        self.sense, self.shape = fmpq(-1 if greatest else 1), frame.shape(variable)
        self.equations: list[tuple[Frame, Term]] = []  # each side's difference, linear and to be zero
        self.walls: list[tuple[Frame, Term]] = []  # linear, and not to be negative
        self.others: list[tuple[Frame, Term]] = []  # the remaining relations
        for inner, relation in _relations(frame, constraint) if not variable.is_integer else ():
            if variable in relation.free:
                self._sort_out(inner, relation)

    def _sort_out(self, frame: Frame, relation: Term) -> None:
        op, args = relation.op, relation.args
        is_linear = all(degree(arg, self.variable) in (0, 1) for arg in args)
        if is_linear and (op is Op.EQ or op in _SYMMETRIC):
            self.equations.append((frame, args[0] - (args[1] if op is Op.EQ else args[0].T)))
        if is_linear and op in ORDERS:
            self.walls.append((frame, args[1] - args[0] if op in (Op.LT, Op.LE) else args[0] - args[1]))
        elif op is not Op.NE and not (is_linear and op in (Op.EQ, Op.SYMMETRIC)):
            self.others.append((frame, relation))

    @cached_property
    def _plane(self) -> tuple[Vector, list[Vector]]:
        """A solution of the linear equations, and the directions that keep it one."""
        size = self.shape[0] * self.shape[1]
        METER.spend(size * size)
        units = [[fmpq(k == place) for k in range(size)] for place in range(size)]
        if not self.equations:
            return [ZERO] * size, units

        def gaps(cells: Vector) -> Vector:
            point = matrix(*self.shape, cells)
            return [x for frame, gap in self.equations for x in entries(frame.bind(self.variable, point).value(gap))]

        offset = gaps([ZERO] * size)
        rows = [list(row) for row in zip(*[list(map(subtract, gaps(unit), offset)) for unit in units], strict=True)]
        if any(type(x) is not fmpq for row in (offset, *rows) for x in row):
            raise Undecided("a constraint has coefficients that are not exact")
        if (base := linear.solve(rows, [-x for x in offset])) is None:
            raise Undefined("no point meets a constraint")
        return base, linear.null_space(fmpq_mat(rows))

    @property
    def size(self) -> int:
        return len(self._plane[1])

    def point(self, u: Vector) -> Value:
        base, directions = self._plane
        return matrix(
            *self.shape,
            [add(x, dot(u, [d[k] for d in directions])) for k, x in enumerate(base)] if self.equations else u,
        )

    def coordinates(self, point: Value) -> Vector:
        base, directions = self._plane
        if not self.equations or not directions:
            return entries(point)[: self.size]
        free = [
            next(k for k, x in enumerate(d) if x == 1 and sum(bool(e[k]) for e in directions) == 1) for d in directions
        ]
        return [subtract(entries(point)[k], base[k]) for k in free]

    def form(self, term: Term, frame: Frame | None = None) -> QuadraticForm | None:
        if degree(term, self.variable) not in (0, 1, 2):
            return None
        return QuadraticForm.through(
            lambda u: (frame or self.frame).bind(self.variable, self.point(u)).value(term), self.size
        )

    def admits(self, point: Value) -> Truth:
        try:
            return self.frame.bind(self.variable, point).truth(self.constraint)
        except Undefined:
            return FALSE

    def cost(self, point: Value) -> Scalar:
        return multiply(self.sense, self.frame.bind(self.variable, point).value(self.body))

    def solved(self) -> Optimum | None:
        """Exactly. Raises `Undefined` if there is no bound."""
        if self.variable.is_integer:
            return self._by_listing()
        if not self.size:
            return Optimum(self.cost(self.point([])), self.point([]))
        return self._on_ellipsoid() if self.others else self._of_ratio() or self._quadratic()

    def _by_listing(self) -> Optimum | None:
        low, high = interval(self.frame, list(asserted_parts(self.constraint)), self.variable)
        if high - low == inf:
            return None
        METER.spend(5 * int(max(0, high - low)))
        best = None
        for point in (fmpq(k) for k in range(int(low), int(high) + 1) if self.admits(fmpq(k)) > 0):
            order = -1 if best is None else comparison(self.cost(point), best.least)
            best = (
                Optimum(self.cost(point), point)
                if best is None or order == -1
                else best._replace(is_unique=best.is_unique and order == 1)
            )
        if best is None:
            raise Undefined("no point meets a constraint")
        return best

    def _quadratic(self) -> Optimum | None:
        """Karush, Kuhn and Tucker's conditions, for each set of walls that might be touched."""
        body = _squared(self.body) if self.sense > 0 else None
        if (form := self.form((self.body if body is None else body) * int(self.sense))) is None:
            return self._with_corners()
        if any(type(x) not in NUMBERS for x in entries(form.square)) or len(self.walls) > 8:
            return None
        if linear.is_positive(form.square, strictly=False) < 0:
            if self.walls:
                return None
            raise Undefined("a function has no bound")
        is_strict, curvature = linear.is_positive(form.square, strictly=True) is TRUE, multiply(fmpq(2), form.square)
        if is_strict and not self.walls:  # the slope may be random
            return self._reached(entries(negate(multiply(linear.inverse(curvature), linear.column(form.slope)))), True)
        walls = [wall for frame, term in self.walls if (wall := self.form(term, frame))]
        for touched in (part for count in range(self.size + 1) for part in combinations(walls, count)):
            rows = [[*row, *[-wall.slope[k] for wall in touched]] for k, row in enumerate(linear.rows_of(curvature))]
            rows += [[*wall.slope, *[ZERO] * len(touched)] for wall in touched]
            found = linear.solve(rows, [*map(negate, form.slope), *[-wall.constant for wall in touched]])
            if found is not None and all(x >= 0 for x in found[self.size :]):
                u = found[: self.size]
                if all(wall in touched or wall.constant + dot(wall.slope, u) >= 0 for wall in walls):
                    return self._reached(u, is_strict)
        if type(form.square) in (fmpq, fmpq_mat) and all(
            type(x) is fmpq for f in (form, *walls) for x in (*f.slope, f.constant)
        ):
            raise Undefined("a function has no bound")
        return None

    def _reached(self, u: Vector, is_unique: bool) -> Optimum:
        point = self.point(u)
        is_inside = any(type(x) not in NUMBERS for x in u) or self.admits(point) > 0
        return Optimum(self.cost(point), point if is_inside else None, is_unique)

    def _with_corners(self) -> Optimum | None:
        model = (
            None
            if self.equations or self.walls
            else Quadratic.of(self.frame, self.variable, self.body * int(self.sense))
        )
        u = model.minimiser() if model and model.is_convex(strictly=True) else None
        return None if u is None else self._reached(u, True)

    def _extreme_ratio(self, top: QuadraticForm | None, bottom: QuadraticForm | None) -> Scalar | None:
        """Of u'Au / u'Bu: an eigenvalue of B^-1 A."""
        if not (
            top
            and bottom
            and top.is_pure
            and bottom.is_pure
            and linear.is_positive(bottom.square, strictly=True) is TRUE
        ):
            return None
        ratio = multiply(linear.inverse(bottom.square), top.square)
        return ratio if self.size == 1 else linear.real_roots(ratio.charpoly())[-1 if self.sense > 0 else 0]

    def _of_ratio(self) -> Optimum | None:
        if self.body.op is not Op.DIV or self.walls or self.variable not in self.body.args[1].free:
            return None
        squares = [square for part in self.body.args if (square := _squared(part)) is not None]
        top, bottom = map(self.form, squares if len(squares) == 2 else self.body.args)
        if (ratio := self._extreme_ratio(top, bottom)) is None or not all(
            is_zero(f.constant) for f in (top, bottom) if f
        ):
            return None
        return Optimum(multiply(self.sense, sqrt(ratio) if len(squares) == 2 else ratio), None, False)

    def _on_ellipsoid(self) -> Optimum | None:
        (frame, relation), *more = self.others
        if more or self.walls or relation.op not in (Op.EQ, Op.LE):
            return None
        left, right = relation.args
        if (square := _squared(left)) is not None and self.variable not in right.free and frame.value(right) > 0:
            left, right = square, right**2
        shell, body = self.form(left - right, frame), _squared(self.body)
        form = self.form(self.body if body is None else body)
        if not (
            form
            and shell
            and shell.is_pure
            and shell.constant < 0
            and linear.is_positive(shell.square, strictly=True) is TRUE
        ):
            return None
        if body is None and all(map(is_zero, entries(form.square))) and not all(map(is_zero, form.slope)):
            direction = multiply(linear.inverse(shell.square), linear.column(form.slope))
            u = entries(
                multiply(-self.sense * sqrt(divide(-shell.constant, dot(entries(direction), form.slope))), direction)
            )
            return Optimum(self.cost(self.point(u)), self.point(u))
        if (ratio := self._extreme_ratio(form, shell)) is None or (relation.op is Op.LE and not self.sense * ratio < 0):
            return None
        height = form.constant - ratio * shell.constant
        return Optimum(self.sense * (height if body is None else sqrt(height)), self._axis(form, shell), False)

    def _axis(self, form: QuadraticForm, shell: QuadraticForm) -> Value:
        scale = entry(shell.square, 0, 0)
        if equal(shell.square, linear.diagonal_matrix([scale] * self.size)) is not TRUE:
            return None
        with suppress(Undecided):
            vector = linear.eigensystem(form.square)[1][-1 if self.sense > 0 else 0]
            return self.point([x * sqrt(-shell.constant / scale) for x in vector])
        return None

    def samples(self) -> list[Value]:
        found = self.frame.environment.samples(self.frame, [self.variable], list(asserted_parts(self.constraint)))
        return [inner.value(self.variable) for inner, sure in found if sure is TRUE]

    def _cost_if_admitted(self, point: Value, at_least: Truth = TRUE) -> Scalar | None:
        try:
            return self.cost(point) if self.admits(point) >= at_least else None
        except Undefined:
            return None

    def estimated(self) -> Optimum:
        """The best of the local optima that are reached from the best few samples."""
        if self.variable.is_integer or any(relation.op is Op.EQ for _, relation in self.others) or self.body.is_random:
            raise Undecided("an optimum has no closed form")
        starts = [(cost, point) for point in self.samples() if (cost := self._cost_if_admitted(point)) is not None]
        is_likelihood = self.sense < 0 and all(cost < 0 for cost, _ in starts)

        def height(u: list[arb]) -> arb | None:
            cost = self._cost_if_admitted(self.point(list(u)), LIKELY)
            if cost is None or (is_likelihood and not cost < 0):
                return None
            return -arb(-cost).log() if is_likelihood else arb(cost)  # a product of densities is too flat to descend

        best = sorted(starts, key=lambda start: arb(start[0]).mid())[:2]
        ends = [self.point([midpoint(x) for x in descended(height, self.coordinates(point))]) for _, point in best]
        if not ends:
            raise Undecided("no point was found that meets a constraint")
        point = min(ends, key=lambda end: arb(self.cost(end)).mid())
        return Optimum(self.cost(point), point)

    def rivals(self, point: Value) -> Iterator[Value]:
        """Points near this one and far from it, that keep to the linear equations."""
        if self.variable.is_integer:
            yield from (point + side * gap for gap in (1, 2, 3, 5, 10, 100) for side in (1, -1))
            return
        start, generator = [midpoint(x) for x in self.coordinates(point)], Random(0)
        directions = [[fmpq(k == place) for k in range(self.size)] for place in range(self.size)]
        directions += [[fmpq(generator.randint(-3, 3)) for _ in start] for _ in range(2 * (self.size > 1))]
        for length in (fmpq(1, 8), fmpq(1, 2**20), fmpq(2), fmpq(30)):
            for direction in directions:
                yield from (
                    self.point([x + side * length * d for x, d in zip(start, direction, strict=True)])
                    for side in (1, -1)
                )
        yield from self.samples()

    def is_best(self, point: Value) -> Difference:
        if (known := self.solved()) is not None:
            if known.point is None and known.is_unique:
                raise Undefined("an optimum is not reached")
            if self.admits(point) < 0:
                return Difference(self.admits(point), "the point does not meet the constraint")
            return self._against(self.cost(point), known.least, "the best")
        if (cost := self._cost_if_admitted(point, LIKELY)) is None:
            raise Undecided("a point that is said to be best lies outside the range of the problem")
        tried = 0
        for rival in self.rivals(point):
            if (other := self._cost_if_admitted(rival)) is not None:
                tried += 1
                if comparison(other, cost) == -1:
                    return self._against(cost, other, "a better one")
        if tried < self.size or any(relation.op is Op.EQ for _, relation in self.others):
            raise Undecided("too few points near an optimum could be tried")
        return Difference(LIKELY)

    def _against(self, cost: Scalar, other: Scalar, name: str) -> Difference:
        what = f"objective at that point and at {name}"
        return Difference(equal(cost, other), what, multiply(self.sense, cost), multiply(self.sense, other))


def _problem(frame: Frame, term: Term) -> ExtremumProblem:
    return ExtremumProblem(frame, *term.args, greatest=term.op in (Op.SUPREMUM, Op.ARGMAX))


def _blurred(value: Value) -> Value:
    METER.estimate = METER.estimate or _NUMERICALLY
    return map_entries(lambda x: x + arb(0, ((abs(arb(x)) + 2.0**-20) * 2.0**-40).abs_upper()), value)


@rule(Op.INFIMUM, Op.SUPREMUM)
def _extreme_value(frame: Frame, term: Term) -> Value:
    problem = _problem(frame, term)
    known = problem.solved()
    return multiply(problem.sense, known.least if known else _blurred(problem.estimated().least))


@rule(Op.ARGMIN, Op.ARGMAX)
def _optimiser(frame: Frame, term: Term) -> Value:
    problem = _problem(frame, term)
    if (known := problem.solved()) is None:
        return _blurred(problem.estimated().point)
    if known.point is None:
        raise Undecided("an optimum is not reached at one point")
    if not known.is_unique:
        METER.estimate = METER.estimate or "one of several optimisers"
    return known.point


@comparing(Op.MINIMISES_WITHIN)
def _minimises_within(frame: Frame, term: Term) -> Difference:
    variable, at, constraint, body = term.args
    problem, point = ExtremumProblem(frame, variable, constraint, body, greatest=False), frame.value(at)
    if (truth := problem.admits(point)) < 0:
        return Difference(truth, "the point does not meet the constraint")
    return problem.is_best(point)


def _is_optimiser(frame: Frame, term: Term, claimed: Value) -> Truth:
    if term.is_random:
        return equal(frame.value(term), claimed)
    return _problem(frame, term).is_best(claimed).truth


def _is_extreme_value(frame: Frame, term: Term, claimed: Value) -> Truth:
    """A point that beats the claimed value refutes it, however that point was found."""
    problem = _problem(frame, term)
    if (known := problem.solved()) is not None:
        return equal(multiply(problem.sense, known.least), claimed)
    found, cost = problem.estimated(), multiply(problem.sense, claimed)
    if problem.admits(found.point) is TRUE and comparison(found.least, cost) == -1:
        return FALSE
    return equal(_blurred(found.least), cost)


EQUATIONS_OF.update(
    {Op.ARGMIN: _is_optimiser, Op.ARGMAX: _is_optimiser, Op.INFIMUM: _is_extreme_value, Op.SUPREMUM: _is_extreme_value}
)
