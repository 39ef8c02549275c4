"""The conditions under which a term is defined. A proof may assume those of its own statement."""

from __future__ import annotations

from functools import lru_cache

from derive.kernel.logic import within_range
from derive.terms import (
    AVERAGING,
    Domain,
    Op,
    Term,
    between,
    forall,
    implies,
    invertible,
    make,
    ne,
    substitute,
    summable,
    surely,
    var,
)


def _own(term: Term) -> list[Term]:
    op, args = term.op, term.args
    match op:
        case Op.DIV:
            return [ne(args[1], 0)]
        case Op.INVERSE:
            return [_has_inverse(args[0])]
        case Op.LOG:
            return [args[0] > 0]
        case Op.SQRT:
            return [args[0] >= 0]
        case Op.POW if args[1].op is Op.NUMBER:
            power = args[1].data
            return ([args[0] >= 0] if power.denominator > 1 else []) + ([_has_inverse(args[0])] if power < 0 else [])
        case Op.POW if args[1].op is Op.NEG and args[1].args[0].op is Op.NUMBER and args[1].is_integer:
            return [_has_inverse(args[0])]
        case Op.ENTRY | Op.ROW:
            return [between(1, index, size) for index, size in zip(args[1:], args[0].shape, strict=False) if index.free]
        case Op.COLUMN:
            return [between(1, args[1], args[0].shape[1])]
        case Op.CORRELATION:
            return [var(arg) > 0 for arg in args]
        case Op.CONDITIONAL:
            return [make(Op.PROBABILITY, args[1]) > 0]
        case Op.SUM if args[2].op is Op.INFINITY and args[1].op is not Op.INFINITY and term.is_scalar:
            return [summable(args[0], args[1], args[3])]
    return []


def _has_inverse(term: Term) -> Term:
    return ne(term, 0) if term.is_scalar else invertible(term)


@lru_cache(maxsize=4096)
def conditions(term: Term) -> tuple[Term, ...]:
    op, args = term.op, term.args
    found = [need for need in _own(term) if need.free]
    variables = list(args[: op.binds])
    for place, arg in enumerate(args[:1] if op is Op.NAMED else args):
        for need in conditions(arg):
            if op is Op.IF and place:
                need = implies(args[0] if place == 1 else ~args[0], need)
            elif op is Op.IMPLIES and place:
                need = implies(args[0], need)
            elif op in (Op.OR, Op.EXISTS):
                continue  # one part may hold where another is not defined
            elif op in (Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN) and place == 2:
                need = substitute(need, {args[0]: args[1]})
            elif op.binds and place >= op.first_body and not (need.free.isdisjoint(variables) and _has_a_term(term)):
                need = forall(variables, within_range(term, variables, need))
            found.append(surely(need) if op in AVERAGING else need)
    return tuple(dict.fromkeys(found))


def _has_a_term(binder: Term) -> bool:
    """Whether the range cannot be empty. An empty sum is defined whatever its body is."""
    if binder.op not in (Op.SUM, Op.PRODUCT, Op.LARGEST):
        return True
    first, last = binder.args[1:3]
    sized = last.op is Op.INFINITY or (last.op is Op.SYMBOL and last.data.domain is Domain.SIZE)
    return sized and first.op is Op.NUMBER and first.data <= 1
