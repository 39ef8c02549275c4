"""A term as a constant plus multiples of the parts that vary.

With ε random, Xβ + ε - H(Xβ + ε) is the constant Xβ - HXβ, plus (I - H) times the core ε.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from derive.steps.algebra import Algebra
from derive.steps.products import Product, plus, times, written
from derive.terms import ONE, Op, Term, identity, zeros

Varies = Callable[[Term], bool]


class LinearPart(NamedTuple):
    """left · core · right, where only the core varies."""

    left: Term
    core: Term
    right: Term = ONE


def linear_parts(algebra: Algebra, term: Term, varies: Varies) -> tuple[Term, list[LinearPart]]:
    """No core is a sum or a multiple."""
    constants, lefts = [zeros(*term.shape)], dict[tuple[Term, Term], list[Term]]()
    for product in algebra.terms(term):
        left, core, right = _split(algebra, product, term, varies)
        constant, inner = zeros(*core.shape), [LinearPart(ONE, core)]
        if not varies(core):
            constant, inner = core, []
        elif core.op is Op.ADD:
            constant, inner = linear_parts(algebra, core, varies)
        elif core.op is Op.TRANSPOSE and core.args[0].op is Op.ADD:
            constant, inner = linear_parts(algebra, plus(*(part.T for part in core.args[0].args)), varies)
        constants.append(times(left, constant, right))
        for part in inner:
            after = algebra.simplified(times(part.right, right))
            lefts.setdefault((part.core, after), []).append(times(left, part.left, identity(part.core.shape[0])))
    parts = [LinearPart(algebra.simplified(plus(*before)), core, after) for (core, after), before in lefts.items()]
    return algebra.simplified(plus(*constants)), [part for part in parts if algebra.terms(part.left)]


def _split(algebra: Algebra, product: Product, whole: Term, varies: Varies) -> LinearPart:
    moving = tuple(pair for pair in product.powers if varies(pair[0]) or varies(pair[1]))
    front = written(Product(product.number, tuple(pair for pair in product.powers if pair not in moving)))
    word = product.word
    if not any(map(varies, word)):
        front = times(front, *(word or [identity(whole.shape[0])]))
        if [(base.op, exponent) for base, exponent in moving] != [(Op.MUL, ONE)]:
            return LinearPart(front, written(Product(powers=moving)))
        word = moving[0][0].args
        word = word if varies(word[-1]) else algebra.turned(word)
        if sum(map(varies, word)) > 1 or whole.shape[1] is not ONE or not varies(word[-1]):
            return LinearPart(front, moving[0][0])
        moving = ()
    places = [place for place, letter in enumerate(word) if varies(letter)]
    start, end = places[0], places[-1] + 1
    core = times(*[written(Product(powers=moving))] * bool(moving), *word[start:end])
    return LinearPart(times(front, *word[:start]), core, times(*word[end:]))
