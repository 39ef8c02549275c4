"""The conditions under which a term is defined. A proof may assume those of its own statement."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from derive.kernel import TooMuchWork, normalise
from derive.kernel.logic import within_range
from derive.tactics.context import attempt
from derive.terms import (
    AVERAGING,
    Claim,
    Domain,
    Op,
    Term,
    alike,
    between,
    forall,
    implies,
    invertible,
    make,
    ne,
    rebuild,
    substitute,
    subterms,
    summable,
    var,
)

MOST_CONDITIONS = 1000
_AT_A_POINT = {Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN, Op.MINIMISES, Op.ONLY_MINIMISER}
# The integral of log u from 0 is defined, and log(1 + e) is O(e), though their bodies are not defined throughout.
_NOT_AT_EVERY_POINT = {Op.INTEGRAL, Op.BIG_O, Op.RECURRENCE}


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
        case Op.POW if (power := _value(args[1])) is not None:
            return ([args[0] >= 0] if power.denominator > 1 else []) + ([_has_inverse(args[0])] if power < 0 else [])
        case Op.ENTRY | Op.ROW:
            return [between(1, index, size) for index, size in zip(args[1:], args[0].shape, strict=False)]
        case Op.COLUMN:
            return [between(1, args[1], args[0].shape[1])]
        case Op.CORRELATION:
            return [var(arg) > 0 for arg in args]
        case Op.CONDITIONAL:
            return [make(Op.PROBABILITY, args[1]) > 0]
        case Op.SUM if args[2].op is Op.INFINITY and args[1].op is not Op.INFINITY and term.is_scalar:
            return [summable(args[0], args[1], args[3])]
    return []


def _value(term: Term) -> Fraction | None:
    """The number that an exponent such as -1/2 is."""
    theorem = None if term.free else attempt(normalise, term)
    form = theorem.conclusion.args[1] if theorem else term
    return Fraction(form.data) if form.op is Op.NUMBER else None


def _has_inverse(term: Term) -> Term:
    return ne(term, 0) if term.is_scalar else invertible(term)


@lru_cache(maxsize=4096)
def conditions(term: Term) -> tuple[Term, ...]:
    """Each holds wherever the term is defined. One that asked for more would let a proof skip part of its claim."""
    op, args = term.op, term.args
    found = _own(term)
    variables = list(args[: op.binds])
    for place, arg in enumerate(args[:1] if op is Op.NAMED else args):
        for need in conditions(arg):
            if op is Op.IF and place:
                need = implies(args[0] if place == 1 else ~args[0], need)
            elif op is Op.IMPLIES and place:
                need = implies(args[0], need)
            elif op is Op.EXISTS or (op is Op.OR and not all(need in conditions(part) for part in args)):
                continue  # one part may hold where another is not defined
            elif op is Op.AND and any(alike(need, part) for part in args):
                continue  # "A is invertible, and its inverse is B" asserts the condition
            elif op in _AT_A_POINT and place == 2:
                need = substitute(need, {args[0]: args[1]})
            elif op is Op.LAG and place == 3:
                need = substitute(need, {args[0]: args[2] - args[1]})
            elif op in _NOT_AT_EVERY_POINT and place >= op.first_body and not need.free.isdisjoint(variables):
                continue
            elif op.binds and place >= op.first_body and not (need.free.isdisjoint(variables) and _has_a_term(term)):
                need = forall(variables, within_range(term, variables, need))
            found.append(_almost_surely(need) if op in AVERAGING else need)
    if len(set(found)) > MOST_CONDITIONS:  # each level of nested cases can double them
        raise TooMuchWork(f"it is defined under more than {MOST_CONDITIONS} conditions")
    return tuple(dict.fromkeys(found))


def _almost_surely(need: Term) -> Term:
    """Unlike `surely`, this keeps a random guard with what it guards: both speak of one outcome."""
    if need.op in (Op.AND, Op.FORALL) or (need.op is Op.IMPLIES and not need.args[0].is_random):
        return rebuild(need, [*need.args[: need.op.binds], *map(_almost_surely, need.args[need.op.binds :])])
    return make(Op.ALMOST_SURELY, need) if need.is_random else need


def claim_conditions(claim: Claim) -> list[Term]:
    parts = (claim.conclusion, *claim.hypotheses)
    return list(dict.fromkeys(need for part in parts for need in conditions(part)))


def witness_conditions(term: Term) -> list[Term]:
    """That whatever is said to exist makes its property defined. In the kernel, 0 is an x with 1/x = 0.

    Convergence is left out, since no rule gives the value of a series that diverges.
    """
    return [
        forall(part.args[0], implies(part.args[1], need))
        for part in subterms(term)
        if part.op is Op.EXISTS
        for need in conditions(part.args[1])
        if part.args[0] in need.free and not any(inner.op is Op.SUMMABLE for inner in subterms(need))
    ]


def _has_a_term(binder: Term) -> bool:
    """Whether the range cannot be empty. An empty sum is defined whatever its body is."""
    if binder.op not in (Op.SUM, Op.PRODUCT, Op.LARGEST):
        return True
    first, last = binder.args[1:3]
    sized = last.op is Op.INFINITY or (last.op is Op.SYMBOL and last.data.domain is Domain.SIZE)
    return sized and first.op is Op.NUMBER and first.data <= 1
