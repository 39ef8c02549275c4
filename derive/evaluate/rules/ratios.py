"""The ratio of successive terms of a series, where it is a constant times a rational function of the index.

For `x^k / k!` it is `x / (k + 1)`.
"""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq, fmpq_poly

from derive.evaluate.chance.variables import coefficients_in
from derive.evaluate.rules.frame import Frame
from derive.evaluate.structure import degree
from derive.evaluate.values.arithmetic import NUMBERS, as_integer, is_zero, multiply
from derive.evaluate.values.functions import exp, power
from derive.evaluate.values.polynomial import ONE, Atom, Scalar
from derive.evaluate.values.sequences import UNIT
from derive.terms import Op, Term, unnamed


class Ratio(NamedTuple):
    scale: Scalar
    top: fmpq_poly = UNIT
    bottom: fmpq_poly = UNIT

    def times(self, other: Ratio, exponent: int = 1) -> Ratio:
        top, bottom = (other.top, other.bottom) if exponent > 0 else (other.bottom, other.top)
        count = abs(exponent)
        return Ratio(self.scale * other.scale**exponent, self.top * top**count, self.bottom * bottom**count)


class _NoRatio(Exception):
    pass


def ratio_of(frame: Frame, term: Term, index: Term, direction: int) -> Ratio | None:
    """As a function of `direction` times the index."""
    atom = Atom()
    inner = frame.bind(index, multiply(fmpq(direction), atom.polynomial))

    def coefficients(part: Term, most: int) -> list[Scalar]:
        found = degree(part, index)
        values = None if found is None or found > most else coefficients_in(inner.value(part), atom)
        if values is None or any(type(value) not in NUMBERS for value in values):
            raise _NoRatio
        return [*values, fmpq(0)]

    def polynomial(part: Term, most: int) -> fmpq_poly:
        values = coefficients(part, most)
        if any(type(value) is not fmpq for value in values) or not any(values):
            raise _NoRatio
        return fmpq_poly(values)

    def of_gamma(argument: fmpq_poly) -> Ratio:
        rise = as_integer(argument[1])
        if rise is None or not 0 <= rise <= 20:
            raise _NoRatio
        result = Ratio(ONE)
        for j in range(rise):
            result = result.times(Ratio(ONE, argument + j))
        return result

    def of(part: Term) -> Ratio:
        part = unnamed(part)
        op, args = part.op, part.args
        if index not in part.free:
            return Ratio(ONE)
        if not part.is_scalar:
            raise _NoRatio
        if op in (Op.NEG, Op.MUL, Op.DIV):
            result = of(args[0])
            for arg in args[1:]:
                result = result.times(of(arg), -1 if op is Op.DIV else 1)
            return result
        if op is Op.EXP or (op is Op.POW and index not in args[0].free):
            rise = coefficients(args[-1], 1)[1]
            if op is Op.POW and (type(base := frame.value(args[0])) not in NUMBERS or is_zero(base)):
                raise _NoRatio
            return Ratio(exp(rise) if op is Op.EXP else power(base, rise))
        if op is Op.POW and index not in args[1].free:
            exponent = as_integer(frame.value(args[1]))
            if exponent is None or abs(exponent) > 40:
                raise _NoRatio
            return Ratio(ONE).times(of(args[0]), exponent)
        if op in (Op.FACTORIAL, Op.GAMMA):
            return of_gamma(polynomial(args[0], 1) + int(op is Op.FACTORIAL))
        if op is Op.CHOOSE:
            n, k = (polynomial(arg, 1) for arg in args)
            return of_gamma(n + 1).times(of_gamma(k + 1), -1).times(of_gamma(n - k + 1), -1)
        whole = polynomial(part, 40)
        return Ratio(ONE, whole(fmpq_poly([1, 1])), whole)

    try:
        return of(term)
    except _NoRatio:
        return None
