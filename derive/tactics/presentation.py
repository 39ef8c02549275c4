"""Normal forms as a reader would write them: entries for unit vectors, fractions, minus signs and plain indices."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache

from derive.kernel.normal.matrices import is_unit, plain
from derive.kernel.normal.polynomials import joined
from derive.terms import ONE, Op, Term, body_at, declare, fresh, make, number, rebuild


@lru_cache(maxsize=4096)  # a normal form shares its subterms
def readable(term: Term, taken: frozenset[Term] = frozenset()) -> Term:
    op = term.op
    taken |= term.free
    if op.binds:
        variables: list[Term] = []
        for old in term.args[: op.binds]:
            like = declare(old.data._replace(name="i" if old.is_integer else "u"))
            variables.append(fresh(like, taken.union(variables)))
        bodies = [body_at(term, *variables, body=k) for k in range(op.first_body, len(term.args))]
        parts = [readable(part, taken) for part in (*term.args[op.binds : op.first_body], *bodies)]
        return rebuild(term, [*variables, *parts])
    if op is Op.MUL:
        return _product(term, taken)
    args = [readable(arg, taken) for arg in term.args]
    if op is Op.ADD:
        args.sort(key=lambda part: (part.op is Op.NEG, part.op is Op.NUMBER))
    if op is Op.NUMBER and term.data < 0:
        return -readable(number(-term.data))
    if op is Op.NUMBER and not term.is_integer:
        return number(term.data.numerator) / number(term.data.denominator)
    return 1 / args[0] if op is Op.INVERSE and term.is_scalar else rebuild(term, args)


def _product(term: Term, taken: frozenset[Term]) -> Term:
    factors = list(term.args)
    if term.is_scalar and not any(factor.is_scalar for factor in factors):
        ends = [plain(end).args[1] if is_unit(end) else ONE for end in (factors[0], factors[-1])]
        inner = [readable(factor, taken) for factor in factors if not is_unit(factor)]
        whole = joined(Op.MUL, inner)
        if len(inner) < len(factors) and whole.shape[0] is ONE:
            whole, ends = whole.args[0] if whole.op is Op.TRANSPOSE else whole.T, ends[::-1]
        return whole if len(inner) == len(factors) else make(Op.ENTRY, whole, *(readable(end) for end in ends))
    coefficient = Fraction(factors.pop(0).data if factors[0].op is Op.NUMBER else 1)
    above = [number(abs(coefficient.numerator))] * (abs(coefficient.numerator) != 1)
    below = [number(coefficient.denominator)] * (coefficient.denominator != 1)
    matrices: list[Term] = []
    for factor in factors:
        base, power = factor.args if factor.op is Op.POW else (factor, ONE)
        if base.op is Op.INVERSE and base.is_scalar:
            divisor = readable(base.args[0], taken)
            below.append(divisor if power is ONE else divisor ** readable(power, taken))
        else:
            (above if factor.is_scalar else matrices).append(readable(factor, taken))
    front = [joined(Op.MUL, above or [ONE]) / joined(Op.MUL, below)] if below else above
    whole = joined(Op.MUL, [*front, *matrices] or [ONE])
    return -whole if coefficient < 0 else whole
