"""Gathering the terms beside the inverse of a sum into that very sum, so that the two cancel.

-U N R - UCVA⁻¹U N R = -UC (C⁻¹ + VA⁻¹U) N R = -UCR,     where N = (C⁻¹ + VA⁻¹U)⁻¹
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.steps.algebra import Algebra
from derive.steps.products import Product, signature, single, times, written_sum
from derive.steps.worksheet import Line, Worksheet
from derive.terms import Op, Term, number, tr


def cycling(sheet: Worksheet, term: Term) -> Line | None:
    """A trace in which an inverse cancels once the factors are turned round."""
    word = sheet.cancelling.product(term.args[0]).word if term.op is Op.TRACE and term.args[0].op is Op.MUL else ()
    for place in range(1, len(word)) if word == term.args[0].args else ():
        turned = (*word[place:], *word[:place])
        if len(sheet.cancelling.product(times(*turned)).word) < len(word):
            return Line(
                tr(times(*turned)), "cancelling inverses", via=(Line(tr(times(*turned)), "the trace is cyclic"),)
            )
    return None


def absorbing(sheet: Worksheet, term: Term) -> Line | None:
    if term.op is not Op.ADD or term.is_scalar:
        return None
    algebra = sheet.cancelling
    products = algebra.terms(term)
    for product in products:
        for before, bracket, after in _around_a_sum(algebra, product):
            group = [algebra.times(before, part, after) for part in algebra.terms(bracket)]
            if signature(group) <= signature(products):  # type: ignore[operator]
                kinds = {part.kind for part in group}
                gathered = sheet.symmetric.times(before, single(bracket), after)
                result = [
                    gathered if one is product else one for one in products if one is product or one.kind not in kinds
                ]
                shown = written_sum(result, term.shape)
                return Line(shown, "cancelling the inverse", via=(Line(shown, "taking out common factors"),))
    return None


def _around_a_sum(algebra: Algebra, product: Product) -> Iterator[tuple[Product, Term, Product]]:
    """Ways to see a product as `before · one term of a sum · after`, with the sum's inverse next to that term."""
    word = product.word
    for place, letter in enumerate(word):
        if letter.op is not Op.INVERSE or letter.args[0].op is not Op.ADD:
            continue
        for part in algebra.terms(letter.args[0]):
            front = algebra.times(product._replace(word=()), algebra.raised(part._replace(word=()), number(-1)))
            size = len(part.word)
            if place >= size and word[place - size : place] == part.word:
                yield front._replace(word=word[: place - size]), letter.args[0], Product(word=word[place:])
            if word[place + 1 : place + 1 + size] == part.word:
                yield front._replace(word=word[: place + 1]), letter.args[0], Product(word=word[place + 1 + size :])
