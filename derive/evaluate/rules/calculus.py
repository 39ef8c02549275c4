"""Derivatives and orders of magnitude, by truncated power series, and integrals."""

from __future__ import annotations

from functools import partial

from derive.evaluate.chance.integrals import integral
from derive.evaluate.rules.frame import Frame, rule
from derive.evaluate.values.arithmetic import (
    Jet,
    Value,
    add,
    entries,
    equal,
    map_linear,
    matrix,
    multiply,
    negate,
    shape,
    subtract,
    tabulate,
    transpose,
    zeros,
)
from derive.evaluate.values.limits import METER, Infinite, Undecided, Undefined
from derive.evaluate.values.polynomial import ONE, ZERO, Atom
from derive.evaluate.values.truth import FALSE, LIKELY, TRUE, Truth
from derive.terms import Op, Term


def unit(rows: int, columns: int, place: int) -> Value:
    return tabulate(rows, columns, lambda i, j: ONE if i * columns + j == place else ZERO)


def partials(frame: Frame, variable: Term, point: Value, body: Term) -> list[Value]:
    """The derivative of the body in each entry of the variable, row by row."""
    rows, columns = shape(point)
    jets = [Jet.variable(point, unit(rows, columns, place), 1) for place in range(rows * columns)]
    return [jet.coefficient_of(frame.bind(variable, jet).value(body), 1) for jet in jets]


@rule(Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN)
def _derivative(frame: Frame, term: Term) -> Value:
    variable, at, body = term.args
    point = frame.value(at)
    found = partials(frame, variable, point, body)
    if term.op is Op.DERIVATIVE:
        return found[0]
    if term.op is Op.GRADIENT:
        return matrix(*shape(point), found)
    return transpose(matrix(len(found), shape(found[0])[0], [cell for part in found for cell in entries(part)]))


def low_order_terms(frame: Frame, term: Term) -> list[Value]:
    """The Taylor coefficients that a BIG_O says are zero."""
    variable, power, body = term.args
    order = frame.integer(power)
    if not 0 <= order <= 24:
        raise Undecided("the order of a remainder must lie between 0 and 24")
    failure = None
    for spare in (0, 4):  # dividing by the variable uses up terms
        jet = Jet.variable(ZERO, ONE, max(order - 1, 1) + spare)
        try:
            value = frame.bind(variable, jet).value(body)
            return [jet.coefficient_of(value, k) for k in range(order)]
        except Undefined:
            raise Undecided("a remainder has no power series at zero") from None
        except Undecided as error:
            failure = error
    raise failure or Undecided()


@rule(Op.BIG_O)
def _big_o(frame: Frame, term: Term) -> Truth:
    return min((equal(part, zeros(*shape(part))) for part in low_order_terms(frame, term)), default=TRUE)


@rule(Op.INTEGRAL)
def _integral(frame: Frame, term: Term) -> Value:
    variable, first, last, body = term.args
    signs = [limit.data if limit.op is Op.INFINITY else 0 for limit in (first, last)]
    if signs[0] and signs[0] == signs[1]:
        return ZERO
    backwards = signs[0] > 0 or signs[1] < 0
    limits = (last, first) if backwards else (first, last)
    low, high = (None if limit.op is Op.INFINITY else frame.value(limit) for limit in limits)
    atom = Atom()
    point, scale = atom.polynomial, ONE
    if type(low) is Jet or type(high) is Jet:  # move the variation from the limits into the integrand
        if low is None:
            point, high = add(high, point), ZERO
        elif high is None:
            point, low = add(low, point), ZERO
        else:
            scale = subtract(high, low)
            point, low, high = add(low, multiply(scale, point)), ZERO, ONE
    integrand = multiply(frame.bind(variable, point).value(body), scale)
    result = map_linear(lambda part: integral(part, atom, low, high), integrand)
    return negate(result) if backwards else result


@rule(Op.VOLUME_INTEGRAL)
def _volume_integral(frame: Frame, term: Term) -> Value:
    variable, body = term.args
    atoms = [Atom() for _ in range(frame.shape(variable)[0])]
    result = frame.bind(variable, matrix(len(atoms), 1, [atom.polynomial for atom in atoms])).value(body)
    for atom in atoms:
        result = map_linear(partial(integral, variable=atom, low=None, high=None), result)
    return result


@rule(Op.INTEGRABLE_ON)
def _integrable_on(frame: Frame, term: Term) -> Truth:
    """The formulas, and quadrature over a finite range, succeed only where convergence is absolute."""
    estimate, METER.estimate = METER.estimate, ""
    try:
        _integral(frame, term)
        return LIKELY if METER.estimate else TRUE
    except Infinite:
        return FALSE
    finally:
        METER.estimate = estimate
