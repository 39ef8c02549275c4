"""Limits of sequences and functions, and of random sequences in probability and in law.

The body is expanded in n, where the variable is n, -n, or its point plus or minus 1/n. A matrix is a table of
expansions.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat

from derive.evaluate.chance.central_limit import CentralLimit
from derive.evaluate.chance.expectation import mean
from derive.evaluate.chance.laws import InvalidLaw
from derive.evaluate.rules.frame import Frame, comparing, rule
from derive.evaluate.rules.named_laws import INVALID, follows
from derive.evaluate.structure import ORDERS, degree, literal, moves_with, parts_of, slope
from derive.evaluate.values import expansions, functions
from derive.evaluate.values.arithmetic import (
    HALF,
    NUMBERS,
    Jet,
    Value,
    as_integer,
    entries,
    equal,
    matrix,
    product,
    sign,
    subtract,
)
from derive.evaluate.values.expansions import (
    CONSTANT,
    TERMS,
    VANISHING,
    Expansion,
    compared,
    constant,
    multiplied,
    power_of_n,
    summed,
)
from derive.evaluate.values.limits import Undecided, Undefined
from derive.evaluate.values.linear import rows_of
from derive.evaluate.values.polynomial import ONE, ZERO, Polynomial, Scalar, roots_of
from derive.evaluate.values.sequences import roots_inside
from derive.evaluate.values.truth import FALSE, TRUE, Difference, Truth
from derive.terms import INFINITY, Op, Term, rebuild, substitute, unnamed

Table = list[list[Expansion]]
_SLOW = Expansion((), VANISHING)
_POLYNOMIAL = frozenset({Op.ADD, Op.NEG, Op.MUL, Op.SUM, Op.APPLY, Op.SYMBOL, Op.NAMED, Op.TRANSPOSE, Op.ENTRY})


def _product(left: Table, right: Table) -> Table:
    for scalar, other in ((left, right), (right, left)):
        if len(scalar) == len(scalar[0]) == 1:
            return [[scalar[0][0].times(cell) for cell in row] for row in other]
    return [[summed(map(Expansion.times, row, column)) for column in zip(*right, strict=True)] for row in left]


def _sum(left: Table, right: Table) -> Table:
    return [list(map(Expansion.plus, *rows)) for rows in zip(left, right, strict=True)]


def _eliminated(table: Table) -> tuple[Table, Expansion]:
    """The inverse and the determinant, by Gauss and Jordan's method with the largest pivots."""
    size = len(table)
    rows, determinant = (
        [[*row, *[constant(fmpq(j == k)) for j in range(size)]] for k, row in enumerate(table)],
        constant(ONE),
    )
    for k in range(size):
        known = [i for i in range(k, size) if rows[i][k].terms] or [k]
        best = reduce(lambda a, b: b if compared(rows[b][k].lead[0], rows[a][k].lead[0]) > 0 else a, known)
        rows[k], rows[best] = rows[best], rows[k]
        determinant = determinant.times(rows[k][k]).scaled(fmpq(1 if best == k else -1))
        scale = expansions.power(rows[k][k], -ONE)
        pivot = [cell.times(scale) for cell in rows[k]]
        rows = [
            pivot if i == k else [a.minus(row[k].times(b)) for a, b in zip(row, pivot, strict=True)]
            for i, row in enumerate(rows)
        ]
    return [row[size:] for row in rows], determinant


def _saturating(
    function: Callable[[Scalar], Scalar], low: Callable[[], Scalar], high: Callable[[], Scalar], x: Expansion
) -> Expansion:
    if not x.is_large:
        return expansions.smoothly(function, x)
    return constant(high() if sign(x.lead[1]) > 0 else low()).plus(Expansion((), expansions.power(x, -ONE).size))


def _oscillating(function: Callable[[Scalar], Scalar], x: Expansion) -> Expansion:
    return Expansion((), CONSTANT) if x.is_large else expansions.smoothly(function, x)


def _larger(a: Expansion, b: Expansion) -> Expansion:
    return summed([a, b, expansions.absolute(a.minus(b))]).scaled(HALF)


def _factorial(x: Expansion) -> Expansion:
    return expansions.gamma(x.plus(constant(ONE)))


def _choose(top: Expansion, bottom: Expansion) -> Expansion:
    if (
        not bottom.is_large
        and bottom.error is None
        and len(bottom.terms) < 2
        and (k := as_integer(bottom.parts()[1])) is not None
    ):
        return multiplied(top.minus(constant(fmpq(j))).scaled(fmpq(1, j + 1)) for j in range(k)).scaled(fmpq(k >= 0))
    return _factorial(top).times(expansions.power(_factorial(bottom).times(_factorial(top.minus(bottom))), -ONE))


_SCALAR: dict[Op, Callable[..., Expansion]] = {
    Op.EXP: expansions.exp,
    Op.LOG: expansions.log,
    Op.SQRT: partial(expansions.power, exponent=HALF),
    Op.ABS: expansions.absolute,
    Op.GAMMA: expansions.gamma,
    Op.FACTORIAL: _factorial,
    Op.CHOOSE: _choose,
    Op.SIN: partial(_oscillating, functions.sin),
    Op.COS: partial(_oscillating, functions.cos),
    Op.TAN: partial(expansions.smoothly, functions.tan),
    Op.TANH: partial(_saturating, functions.tanh, lambda: -ONE, lambda: ONE),
    Op.NORMAL_CDF: partial(_saturating, functions.normal_cdf, lambda: ZERO, lambda: ONE),
    Op.ARCTAN: partial(_saturating, functions.arctan, lambda: -arb.pi() / 2, lambda: arb.pi() / 2),
    Op.FLOOR: lambda x: x.plus(Expansion((), CONSTANT)),
    Op.MAX: lambda *xs: reduce(_larger, xs),
    Op.MIN: lambda *xs: reduce(_larger, [x.scaled(-ONE) for x in xs]).scaled(-ONE),
}


def _negated(table: Table) -> Table:
    return [[cell.scaled(-ONE) for cell in row] for row in table]


def _transposed(table: Table) -> Table:
    return [list(column) for column in zip(*table, strict=True)]


def _trace(table: Table) -> Expansion:
    return summed(row[k] for k, row in enumerate(table))


_MATRIX: dict[Op, Callable[[list[Table]], Table]] = {
    Op.ADD: partial(reduce, _sum),
    Op.MUL: partial(reduce, _product),
    Op.NEG: lambda args: _negated(*args),
    Op.DIV: lambda args: _product(args[0], _eliminated(args[1])[0]),
    Op.TRANSPOSE: lambda args: _transposed(*args),
    Op.INVERSE: lambda args: _eliminated(*args)[0],
    Op.DET: lambda args: [[_eliminated(*args)[1]]],
    Op.TRACE: lambda args: [[_trace(*args)]],
    Op.NORM: lambda args: [[expansions.power(_trace(_product(_transposed(*args), args[0])), HALF)]],
}


class _Expander:
    """For one variable that approaches one point from one side."""

    def __init__(self, variable: Term, point: Scalar | None, side: int) -> None:
        self.variable, self.point, self.side = variable, point, fmpq(side)
        self.central = CentralLimit()
        self.known: dict[tuple[Frame, Term], Table] = {}

    def table(self, frame: Frame, term: Term) -> Table:
        term = unnamed(term)
        if self.variable not in term.free:
            return [list(map(constant, row)) for row in rows_of(frame.value(term))]
        while frame.variable is not None and frame.variable not in term.free:
            frame = frame.parent
        if (frame, term) not in self.known:
            self.known[frame, term] = self._worked_out(frame, term)
        return self.known[frame, term]

    def scalar(self, frame: Frame, term: Term) -> Expansion:
        return self.table(frame, term)[0][0]

    def _worked_out(self, frame: Frame, term: Term) -> Table:
        op, args = term.op, term.args
        if term is self.variable:
            step = Expansion(((power_of_n(ONE if self.point is None else -ONE), self.side),))
            return [[step if self.point is None else step.plus(constant(self.point))]]
        if op in _SCALAR:
            return [[_SCALAR[op](*[self.scalar(frame, arg) for arg in args])]]
        if op in _MATRIX:
            return _MATRIX[op]([self.table(frame, arg) for arg in args])
        method = _METHODS.get(op)
        found = None if method is None else method(self, frame, term)
        return self._by_taylor(frame, term) if found is None else found

    def _by_taylor(self, frame: Frame, term: Term) -> Table:
        if self.point is None:
            raise Undecided(f"a limit at infinity of {term.op.label.replace('_', ' ')} could not be worked out")
        jet, error = Jet.variable(self.point, self.side, TERMS - 1), power_of_n(fmpq(-TERMS))
        rows = rows_of(frame.bind(self.variable, jet).value(term))
        return [
            [Expansion.of([(power_of_n(fmpq(-k)), jet.coefficient_of(x, k)) for k in range(TERMS)], error) for x in row]
            for row in rows
        ]

    def power(self, frame: Frame, term: Term) -> Table | None:
        base, exponent = term.args
        if not base.is_scalar:
            if (count := literal(exponent)) is not None and count > 0:
                return reduce(_product, [self.table(frame, base)] * count)
            if (
                self.variable in base.free
                or not (growth := self.scalar(frame, exponent)).is_large
                or growth.lead[1] < 0
            ):
                return None
            value = frame.value(base)
            fades = type(value) is fmpq_mat and roots_inside([-c for c in value.charpoly().coeffs()[-2::-1]]) is TRUE
            return [[_SLOW] * value.nrows()] * value.nrows() if fades else None
        x = self.scalar(frame, base)
        if self.variable not in exponent.free and type(fixed := frame.value(exponent)) in NUMBERS:
            return [[expansions.power(x, fixed)]]
        y = self.scalar(frame, exponent)
        if x.size is None and y.lead[1] > 0:
            return [[x]]
        alternates = exponent.is_integer and type(x.lead[1]) in NUMBERS and x.lead[1] < 0
        found = expansions.exp(y.times(expansions.log(x.scaled(-ONE) if alternates else x)))
        return [[Expansion((), found.size) if alternates else found]]

    def entry(self, frame: Frame, term: Term) -> Table | None:
        if any(self.variable in index.free for index in term.args[1:]):
            return None
        table, row, column = self.table(frame, term.args[0]), *map(frame.integer, term.args[1:])
        return [[table[row - 1][column - 1]]] if 0 < row <= len(table) and 0 < column <= len(table[0]) else None

    def block(self, frame: Frame, term: Term) -> Table:
        tables = [self.table(frame, arg) for arg in term.args]
        bands = (zip(*tables[start : start + term.data], strict=True) for start in range(0, len(tables), term.data))
        return [[cell for row in rows for cell in row] for band in bands for rows in band]

    def tabulated(self, frame: Frame, term: Term) -> Table:
        (i, j, *_, body), (rows, columns) = term.args, frame.shape(term)
        return [[self.scalar(frame.bind(i, a + 1).bind(j, b + 1), body) for b in range(columns)] for a in range(rows)]

    def applied(self, frame: Frame, term: Term) -> Table | None:
        head, *arguments = term.args
        family = frame.value(head)
        if (formula := getattr(family, "formula", None)) is not None:
            return self.table(frame, substitute(formula.body, dict(zip(formula.parameters, arguments, strict=True))))
        if (law := getattr(family, "law", None)) is not None and not law.body.is_random:
            law = substitute(law.body, {law.parameters[0]: arguments[0]})
            found = (
                self.central.with_law(law.op.label, [self.scalar(frame, arg) for arg in law.args])
                if term.is_scalar
                else None
            )
            return None if found is None else [[found]]
        if not head.data.smooth or len(arguments) > 1 or not term.is_scalar:
            return None
        cells = [cell for row in self.table(frame, arguments[0]) for cell in row]
        if len(cells) == 1:
            return [[expansions.smoothly(lambda x: family((x,)), cells[0])]]
        return [[_first_order(lambda xs: family((matrix(*frame.shape(arguments[0]), xs),)), cells)]]

    def event(self, frame: Frame, term: Term) -> Scalar:
        """The limit of its indicator."""
        term = unnamed(term)
        if term.op is Op.AND:
            return product(self.event(frame, part) for part in term.args)
        if term.op not in ORDERS:
            raise Undecided("the limit of an event could not be worked out")
        small, large = (
            self.scalar(frame, side) for side in (term.args if term.op in (Op.LT, Op.LE) else term.args[::-1])
        )
        gap = large.minus(small)
        if gap.size is None:
            return fmpq(term.op in (Op.LE, Op.GE))
        return functions.step(gap.lead[1])

    def branch(self, frame: Frame, term: Term) -> Table | None:
        holds = self.event(frame, term.args[0])
        return self.table(frame, term.args[1 if holds else 2]) if type(holds) is fmpq else None

    def probability(self, frame: Frame, term: Term) -> Table:
        return [[constant(mean(self.event(frame, term.args[0]))).plus(_SLOW)]]

    def moment(self, frame: Frame, term: Term) -> Table | None:
        """Of a polynomial in sums, whose moments converge as it does."""
        for part in (part for part in parts_of(term.args[0]) if part.is_random and part.op not in _POLYNOMIAL):
            if not (
                (part.op is Op.DIV and not part.args[1].is_random)
                or (part.op is Op.POW and (literal(part.args[1]) or 0) > 0)
            ):
                return None
        table = self.table(frame, term.args[0])
        if term.op is Op.VARIANCE:
            centred = _sum(table, _negated(_means(table)))
            table = _product(centred, _transposed(centred))
        return _means(table)

    def ranged(self, frame: Frame, term: Term) -> Table | None:
        index, first, last, body = term.args
        if self.variable not in first.free | last.free:
            if term.op is Op.INTEGRAL or Op.INFINITY in (first.op, last.op):
                return None
            tables = [
                self.table(frame.bind(index, k), body) for k in range(frame.integer(first), frame.integer(last) + 1)
            ]
            return reduce(_sum if term.op is Op.SUM else _product, tables) if tables else None
        if (
            self.variable in first.free
            or term.op is Op.PRODUCT
            or not (end := self.scalar(frame, last)).is_large
            or end.lead[1] < 0
        ):
            return None
        if term.op is Op.SUM and (found := self._long_sum(frame, term, end.minus(constant(frame.value(first) - 1)))):
            return found
        if self.variable in body.free or body.is_random:
            return None
        try:
            whole = frame.value(rebuild(term, [index, first, INFINITY, body]))
        except Undefined:
            return None
        return [[constant(x).plus(_SLOW) for x in row] for row in rows_of(whole)]

    def _long_sum(self, frame: Frame, term: Term, count: Expansion) -> Table | None:
        index, first, last, body = term.args
        start = frame.integer(first)
        if (order := degree(body, index)) is not None and order < 8:  # by Newton's forward differences
            heights = [self.table(frame.bind(index, start + k), body) for k in range(order + 1)]
            parts: list[Table] = []
            while heights:
                parts.append(_product([[_choose(count, constant(fmpq(len(parts) + 1)))]], heights[0]))
                heights = [_sum(b, _negated(a)) for a, b in pairwise(heights)]
            return reduce(_sum, parts)
        if slope(last, frozenset({self.variable})) != 1 or not self._is_stationary(frame, body, index):
            return None
        return [[self.central.sum(cell, count) for cell in row] for row in self.table(frame.bind(index, start), body)]

    def _is_stationary(self, frame: Frame, term: Term, index: Term) -> bool:
        """Apart from the averages in it."""
        term = unnamed(term)
        if index not in term.free and self.variable in term.free:
            return True
        if self.variable not in term.free:
            return moves_with(term, frozenset({index}), frame.environment.is_stationary)
        return not term.op.binds and all(self._is_stationary(frame, arg, index) for arg in term.args)


def _means(table: Table) -> Table:
    return [[Expansion.of([(order, mean(c)) for order, c in cell.terms], cell.error) for cell in row] for row in table]


def _first_order(function: Callable[[list[Scalar]], Scalar], cells: list[Expansion]) -> Expansion:
    """Of a smooth function of several numbers."""
    if any(cell.is_large for cell in cells):
        raise Undecided("a function is taken at a point that has no limit")
    levels, moves = [cell.parts()[1] for cell in cells], [cell.parts()[2] for cell in cells]
    parts = [constant(function(levels))]
    for k, move in enumerate(moves):
        jet = Jet.variable(levels[k], ONE, 1)
        rate = jet.coefficient_of(function([*levels[:k], jet, *levels[k + 1 :]]), 1)
        parts += [move.scaled(rate), Expansion((), move.times(move).size)]
    return summed(parts)


_METHODS: dict[Op, Callable[[_Expander, Frame, Term], Table | None]] = {
    Op.POW: _Expander.power,
    Op.ENTRY: _Expander.entry,
    Op.BLOCK: _Expander.block,
    Op.TABLE: _Expander.tabulated,
    Op.APPLY: _Expander.applied,
    Op.IF: _Expander.branch,
    Op.PROBABILITY: _Expander.probability,
    **dict.fromkeys((Op.EXPECTATION, Op.VARIANCE), _Expander.moment),
    **dict.fromkeys((Op.SUM, Op.PRODUCT, Op.INTEGRAL), _Expander.ranged),
}


class Limit(NamedTuple):
    value: Value = None  # `None` if it has no finite one
    infinity: int = 0  # its sign, if a scalar tends to one
    fluctuates: bool = False  # the value is only that of a limit in law


_NO_LIMIT = Difference(FALSE, "it has no finite limit")


def _from_one_side(frame: Frame, variable: Term, point: Scalar | None, side: int, body: Term) -> Limit:
    expander = _Expander(variable, point, side)
    table = expander.table(frame, body)
    if large := [cell.lead[1] for row in table for cell in row if cell.is_large]:
        return Limit(None, sign(large[0]) if body.is_scalar and type(large[0]) in NUMBERS else 0)
    levels = [cell.parts()[1] for row in table for cell in row]
    return Limit(
        matrix(len(table), len(table[0]), levels),
        0,
        not roots_of(levels).isdisjoint(roots_of(expander.central.limits)),
    )


def limit_of(frame: Frame, variable: Term, point: Term, body: Term, side: int = 0) -> Limit:
    """From both sides, or from the one on which the body is defined."""
    if point.op is Op.INFINITY:
        return _from_one_side(frame, variable, None, point.data, body)
    found, failure = [], Undefined()
    for direction in (side,) if side else (1, -1):
        try:
            found.append(_from_one_side(frame, variable, frame.value(point), direction, body))
        except Undefined as error:
            failure = error
    if not found:
        raise failure
    if any(limit.infinity for limit in found) and len({limit.infinity for limit in found}) > 1:
        raise Undecided("a limit differs from one side to the other")
    if found[0].value is not None and (found[-1].value is None or _agreement(found[0].value, found[-1].value) < 0):
        raise Undecided("a limit differs from one side to the other")
    return found[0]


def _agreement(first: Value, second: Value) -> Truth:
    gaps = entries(subtract(first, second))
    if not any(type(gap) is Polynomial for gap in gaps):
        return equal(first, second)
    return min(equal(mean(functions.square(gap)), ZERO) for gap in gaps)


@rule(Op.LIMIT)
def _limit(frame: Frame, term: Term) -> Value:
    variable, point, body = term.args
    found = limit_of(frame, variable, point, body, term.data)
    if found.value is None or found.fluctuates:
        raise Undefined("it has no finite limit")
    return found.value


def _converges(found: Limit, claimed: Value) -> Difference:
    if found.value is None or found.fluctuates:
        return _NO_LIMIT
    return Difference(_agreement(found.value, claimed), "limit with what is claimed", found.value, claimed)


@comparing(Op.TENDS_TO)
def _tends_to(frame: Frame, term: Term) -> Difference:
    variable, point, claimed, body = term.args
    found = limit_of(frame, variable, point, body, term.data)
    if claimed.op is Op.INFINITY:
        return Difference(Truth.of(found.infinity == claimed.data), "it does not tend to that infinity")
    return _converges(found, frame.value(claimed))


@comparing(Op.CONVERGES_IN_PROBABILITY)
def _converges_in_probability(frame: Frame, term: Term) -> Difference:
    count, claimed, body = term.args
    return _converges(limit_of(frame, count, INFINITY, body), frame.value(claimed))


@comparing(Op.CONVERGES_IN_LAW)
def _converges_in_law(frame: Frame, term: Term) -> Difference:
    count, law, body = term.args
    if (found := limit_of(frame, count, INFINITY, body)).value is None:
        return _NO_LIMIT
    try:
        difference = follows(found.value, frame.value(law))
    except InvalidLaw:
        return INVALID
    return difference._replace(what=f"{difference.what} of the limit with what is claimed")
