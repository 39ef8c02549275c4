"""The sign and the order in which a textbook writes a polynomial: 1 - φ, n - 1, a + b + 2, 1 + 2φθ + θ²."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction

from derive.steps.products import Product, constant_of, written_sum
from derive.terms import Op, Term

IsPositive = Callable[[Term], bool]


def _degree(product: Product) -> Fraction:
    """A power that is not a numeral counts as a high one."""
    return sum((abs(constant_of(exponent) or Fraction(10)) for _, exponent in product.powers), Fraction(0))


def _name(product: Product) -> str:
    return "".join(base.name if base.op is Op.SYMBOL else "~" for base, _ in product.powers)


def is_backwards(terms: Sequence[Product], is_positive: IsPositive) -> bool:
    """Whether the negative reads better. What is known to be positive always does."""
    if len({term.number > 0 for term in terms}) == 1:
        return terms[0].number < 0
    whole = written_sum(terms)
    if is_positive(whole) or is_positive(-whole):
        return not is_positive(whole)
    if all(term.powers for term in terms):
        return False
    is_count = all(base.is_integer and not power.free for term in terms for base, power in term.powers)
    return (max if is_count else min)(terms, key=_degree).number < 0


def in_order(terms: Sequence[Product], is_positive: IsPositive) -> list[Product]:
    """By falling degree for counts and for sums of positive letters, and otherwise by rising. A plus sign leads."""
    is_linear = max(map(_degree, terms)) == 1
    bases = [base for term in terms for base, _ in term.powers]
    is_falling = all(base.is_integer or (is_linear and base.op is Op.SYMBOL and is_positive(base)) for base in bases)
    terms = sorted(terms, key=_name) if is_linear else terms
    ordered = sorted(terms, key=_degree, reverse=is_falling or (is_linear and len(bases) > 1))
    first = next((term for term in ordered if term.number > 0), ordered[0])
    return [first, *(term for term in ordered if term is not first)]
