"""The values of functions that nobody would leave unworked, such as log 1, Γ(3) and the mean of a constant."""

from __future__ import annotations

from math import factorial

from derive.steps.ordering import IsPositive
from derive.steps.products import constant_of
from derive.terms import ONE, ZERO, Op, Term, body_at, make, number, rebuild, row, zeros


def evident_value(term: Term, is_positive: IsPositive) -> Term | None:
    first = term.args[0] if term.args else term
    value = constant_of(first)
    match term.op:
        case Op.LOG if first is ONE or first.op is Op.EXP:
            return ZERO if first is ONE else first.args[0]
        case Op.NORM if first is zeros(*first.shape):
            return ZERO
        case Op.ABS if first.op is Op.NEG:
            return abs(first.args[0])
        case Op.ABS if first is ZERO or is_positive(first):
            return first
        case Op.GAMMA | Op.FACTORIAL if value is not None and value.denominator == 1 and 0 < value <= 20:
            return number(factorial(int(value) - (term.op is Op.GAMMA)))
        case Op.DET if first.op is Op.IDENTITY or first.is_scalar:
            return first if first.is_scalar else ONE
        case Op.EXPECTATION if not first.is_random:
            return first
        case Op.COVARIANCE if first is term.args[1]:
            return make(Op.VARIANCE, first)
        case Op.EXPECTATION if first.op is Op.TRANSPOSE:
            return rebuild(term, first.args).T
        case Op.TABLE if term.args[4].op is Op.ENTRY and term.args[4].args[1:] == (first, ONE):
            whole = term.args[4].args[0]
            return whole if whole.shape == term.shape and first not in whole.free else None
        case Op.ENTRY if first.op is Op.TABLE:
            return body_at(first, *term.args[1:])
        case Op.ENTRY if first.op is Op.ONES:
            return ONE
        case Op.ENTRY if first.op is Op.ROW and term.args[1] is ONE:
            return first.args[0][first.args[1], term.args[2]]
        case Op.ENTRY if first.op is Op.TRANSPOSE:
            return make(Op.ENTRY, first.args[0], term.args[2], term.args[1])
        case Op.COLUMN if first.op is Op.TRANSPOSE:
            return row(first.args[0], term.args[1]).T
    return None
