"""The sign of a number such as `Phi(2) - 0.977`, by ball arithmetic: the answer is yes only when it is certain."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import Any

from flint import arb, fmpq

from derive.kernel.normal.polynomials import Poly, term_of
from derive.precision import working_precision
from derive.terms import Op, Term

_FUNCTIONS: dict[Op, Callable[..., Any]] = {
    Op.PI: lambda: arb.pi(),
    Op.ADD: lambda *parts: sum(parts),
    Op.MUL: lambda *parts: prod(parts),
    Op.INVERSE: lambda x: 1 / x,
    Op.ABS: abs,
    Op.SQRT: lambda x: abs(x).sqrt(),
    Op.LOG: lambda x: abs(x).log(),
    Op.EXP: lambda x: x.exp(),
    Op.SIN: lambda x: x.sin(),
    Op.COS: lambda x: x.cos(),
    Op.GAMMA: lambda x: x.gamma(),
    Op.ARCTAN: lambda x: x.atan(),
    Op.NORMAL_CDF: lambda x: (-x / arb(2).sqrt()).erfc() / 2,
}


def is_positive(poly: Poly) -> bool:
    with working_precision(64):
        ball = _enclosure(term_of(poly))
    return bool(ball.is_finite() and ball > 0)


def _enclosure(term: Term) -> Any:
    """A ball around a term in normal form. What has no rule gives NaN, which stands for any number."""
    if term.op is Op.NUMBER:
        return arb(fmpq(term.data.numerator, term.data.denominator))
    if term.op is Op.POW and term.args[1].op is Op.NUMBER and term.args[1].is_integer:
        return _enclosure(term.args[0]) ** int(term.args[1].data)
    if term.op in _FUNCTIONS and all(arg.is_scalar for arg in term.args):
        return _FUNCTIONS[term.op](*map(_enclosure, term.args))
    return arb("nan")
