"""The logarithm of a likelihood, taken apart before it is differentiated or averaged."""

from __future__ import annotations

from derive.steps.calculus import DERIVATIVES
from derive.steps.products import EULER, length, plus, single, written
from derive.steps.worksheet import Line, Worksheet
from derive.terms import (
    Op,
    Term,
    log,
    make,
    number,
    rebuild,
)


def taken_apart(sheet: Worksheet, term: Term) -> Line | None:
    """Logarithms of products taken apart, where they are about to be differentiated or averaged."""
    if term.op not in (*DERIVATIVES, Op.EXPECTATION):
        return None
    body = _without_products(sheet, term.args[-1], term.args[0] if term.op.binds else None)
    is_same = sheet.plain.simplified(body) is sheet.plain.simplified(term.args[-1])
    return None if is_same else Line(rebuild(term, [*term.args[:-1], body]), "the laws of logarithms")


def _without_products(sheet: Worksheet, term: Term, variable: Term | None) -> Term:
    """With the logarithms taken apart that depend on the variable or, if there is none, on chance."""

    def varies(part: Term) -> bool:
        return part.is_random if variable is None else variable in part.free

    def is_positive(base: Term, exponent: Term) -> bool:
        return not exponent.is_integer or base.op in (Op.GAMMA, Op.CHOOSE, Op.PRODUCT) or sheet.is_positive(base)

    def logarithm(inside: Term) -> Term:
        """Of what is positive, in parts that are positive too."""
        if inside.op is Op.PRODUCT:
            return make(Op.SUM, *inside.args[:3], logarithm(inside.args[3]))
        product = sheet.plain.product(inside)
        apart = [pair for pair in product.powers if is_positive(*pair) and (varies(pair[0]) or varies(pair[1]))]
        if not apart or product == single(inside):
            return log(inside)
        rest = product._replace(powers=tuple(pair for pair in product.powers if pair not in apart))
        parts = [exponent if base is EULER else exponent * logarithm(base) for base, exponent in apart]
        upturned = written(sheet.plain.raised(rest, number(-1)))
        return plus(*parts, min(log(written(rest)), -log(upturned), key=length))

    def changed(part: Term) -> Term:
        if part.op is Op.NAMED or not varies(part):
            return part
        return logarithm(part.args[0]) if part.op is Op.LOG else rebuild(part, [changed(arg) for arg in part.args])

    return changed(term)
