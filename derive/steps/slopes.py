"""How each operator passes a small change on to its parts.

If a scalar changes by tr(Cᵀ dY) and Y = AB, then A gets the weight CBᵀ and B the weight AᵀC. What reaches the variable
is the gradient.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.steps.products import EULER, times
from derive.terms import (
    ONE,
    PI,
    Op,
    Term,
    column,
    cos,
    diagonal,
    digamma,
    exp,
    identity,
    inv,
    log,
    make,
    number,
    sign,
    sin,
    sqrt,
    tr,
    unnamed,
)

_SLOPES: dict[Op, Callable[[Term], Term]] = {
    Op.EXP: exp,
    Op.LOG: lambda x: 1 / x,
    Op.SQRT: lambda x: 1 / (2 * sqrt(x)),
    Op.ABS: sign,
    Op.GAMMA: lambda x: make(Op.GAMMA, x) * digamma(x),
    Op.SIN: cos,
    Op.COS: lambda x: -sin(x),
    Op.TAN: lambda x: 1 / cos(x) ** 2,
    Op.TANH: lambda x: 1 - make(Op.TANH, x) ** 2,
    Op.ARCTAN: lambda x: 1 / (1 + x**2),
    Op.NORMAL_CDF: lambda x: exp(-(x**2) / 2) / sqrt(2 * PI),
}


class NoSlopeRule(ValueError):
    """This derivative is left to the prover."""


def is_sigmoid(term: Term) -> bool:
    """Whether a label stands for the logistic function of its one argument."""
    return (
        term.op is Op.NAMED and len(term.args) == 2 and term.is_scalar and term.args[0] is 1 / (1 + exp(-term.args[1]))
    )


def outer_layer(base: Term, exponent: Term, variable: Term) -> list[tuple[Term, Term]]:
    """The scalars that a power or a function of scalars is made from, each with the slope in it."""
    if base is EULER:
        return [(exponent, exp(exponent))]
    if exponent is not ONE:
        parts = [(base, exponent * base ** (exponent - 1)), (exponent, base**exponent * log(base))]
        return [part for part in parts if variable in part[0].free]
    if is_sigmoid(base):
        return [(base.args[1], base * (1 - base))]
    if base.op is Op.LOG and is_sigmoid(base.args[0]):
        return [(base.args[0].args[1], 1 - base.args[0])]
    if base.op is Op.POLYGAMMA:
        return [(base.args[0], digamma(base.args[0], base.data + 1))]
    return [(base.args[0], _SLOPES[base.op](base.args[0]))] if base.op in _SLOPES else []


def weights(term: Term, weight: Term, variable: Term) -> list[tuple[Term, Term]]:
    """The parts of a term, each with the weight that reaches it."""
    op, args = term.op, term.args
    first = args[0]
    if op is Op.POW and unnamed(first).op is Op.NORM and args[1] is number(2):
        return [(unnamed(first).args[0], times(number(2), weight, unnamed(first).args[0]))]
    base, exponent = args if op is Op.POW else (term, ONE)
    if term.is_scalar and (outer := outer_layer(base, exponent, variable)):
        return [(part, times(weight, slope)) for part, slope in outer]
    match op:
        case Op.ADD:
            return [(part, weight) for part in args]
        case Op.NAMED:
            return [(first, weight)]
        case Op.NEG:
            return [(first, -weight)]
        case Op.TRANSPOSE:
            return [(first, weight.T)]
        case Op.TRACE:
            return [(first, times(weight, identity(first.shape[0])))]
        case Op.DIV:
            return [(times(first, inv(args[1])), weight)]
        case Op.POW if args[1].op is Op.NUMBER and 1 <= args[1].data <= 8:
            return [(times(*[first] * int(args[1].data)), weight)]
        case Op.MUL:
            left, right = times(*args[:-1]), args[-1]
            if left.is_scalar or right.is_scalar:
                factor, scaled = (left, right) if left.is_scalar else (right, left)
                return [(factor, tr(times(weight.T, scaled))), (scaled, times(factor, weight))]
            return [(left, times(weight, right.T)), (right, times(left.T, weight))]
        case Op.INVERSE:
            return [(first, -times(term.T, weight, term.T))]
        case Op.DET:
            return [(first, times(weight, term, inv(first).T))]
        case Op.NORM:
            return [(first, times(weight, first) / term)]
        case Op.HADAMARD:
            return [(first, make(op, weight, args[1])), (args[1], make(op, weight, first))]
        case Op.DIAG:
            return [(first, diagonal(weight))]
        case Op.ENTRY | Op.ROW | Op.COLUMN:
            left = _unit(first.shape[0], args[1]) if op is not Op.COLUMN else ONE
            right = _unit(first.shape[1], args[-1]).T if op is not Op.ROW else ONE
            return [(first, times(left, weight, right))]
    raise NoSlopeRule


def _unit(size: Term, index: Term) -> Term:
    return ONE if size is ONE else column(identity(size), index)
