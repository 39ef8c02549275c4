"""A sum of scalars as one fraction in lowest terms, with each factor the way round that a textbook has it.

Whatever is not a sum, a product or a whole power is a variable of a polynomial. So is r^n, and r^{n+1} is r times it.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from derive.steps.algebra import MOST_TERMS, Algebra, TooLong
from derive.steps.ordering import in_order, is_backwards
from derive.steps.products import Product, negated, single, written
from derive.terms import ONE, Op, Term, make, number

MOST_VARIABLES = 24
HIGHEST_DEGREE = 40
Ratio = tuple[Any, Any]  # of FLINT's polynomials


def in_lowest_terms(algebra: Algebra, products: Sequence[Product]) -> tuple[Fraction, list[tuple[list[Product], int]]]:
    """A number, and irreducible polynomials with their powers."""
    field = _Field(algebra)
    size, factors = Fraction(1), []
    for polynomial, side in zip(field.sum(products), (1, -1), strict=True):
        front, found = polynomial.factor()
        size *= Fraction(int(front.p), int(front.q)) ** side
        for factor, power in found:
            terms = field.products(factor)
            if is_backwards(terms, algebra.is_positive):
                size, terms = size * (-1) ** int(power), negated(terms)
            factors.append((in_order(terms, algebra.is_positive), side * int(power)))
    for place, (terms, power) in enumerate(factors):
        if size < 0 and power % 2 and terms[1:] and not is_backwards(negated(terms), algebra.is_positive):
            size, factors[place] = -size, (in_order(negated(terms), algebra.is_positive), power)
    return size, factors


class _Field:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.ring = fmpq_mpoly_ctx.get(("x", MOST_VARIABLES), "lex")
        self.variables: list[tuple[Term, Term]] = []

    def sum(self, products: Sequence[Product]) -> Ratio:
        top, bottom = self.ring.constant(0), self.ring.constant(1)
        for product in products:
            above, below = self.product(product)
            top, bottom = top * below + above * bottom, bottom * below
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
            if max(len(top), len(bottom)) > MOST_TERMS:
                raise TooLong
        return top, bottom

    def product(self, product: Product) -> Ratio:
        top, bottom = self.ring.constant(fmpq(*product.number.as_integer_ratio())), self.ring.constant(1)
        for base, exponent in product.powers:
            for part in self.algebra.expanding.terms(exponent):
                unit = part._replace(number=Fraction(1, part.number.denominator))
                above, below = self.power(base, number(unit.number) if not unit.powers else written(unit))
                count = part.number.numerator
                above, below = (above, below) if count > 0 else (below, above)
                if abs(count) > HIGHEST_DEGREE or len(above) ** min(abs(count), 4) > MOST_TERMS**2 or not below:
                    raise TooLong
                top, bottom = top * above ** abs(count), bottom * below ** abs(count)
        return top, bottom

    def power(self, base: Term, exponent: Term) -> Ratio:
        if exponent is ONE and base.op in (Op.ADD, Op.NUMBER):
            return self.sum(self.algebra.terms(base))
        if exponent is ONE and base.op is Op.GAMMA and (lower := self.lower_gamma(base)):
            return self.product(lower)
        if (base, exponent) not in self.variables:
            if len(self.variables) == MOST_VARIABLES:
                raise TooLong
            self.variables.append((base, exponent))
        return self.ring.gen(self.variables.index((base, exponent))), self.ring.constant(1)

    def lower_gamma(self, gamma: Term) -> Product | None:
        """Γ(z + 1) as z Γ(z), so that ratios cancel."""
        terms = self.algebra.terms(gamma.args[0])
        if not any(not term.powers and 1 <= term.number <= 8 for term in terms) or not terms[1:]:
            return None
        lower = self.algebra.simplified(gamma.args[0] - 1)
        return self.algebra.times(self.algebra.product(lower), single(make(Op.GAMMA, lower)))

    def products(self, polynomial: Any) -> list[Product]:
        algebra = self.algebra
        return [
            algebra.times(
                Product(Fraction(int(c.p), int(c.q))),
                *(
                    algebra.raised(Product(powers=(variable,)), number(int(count)))
                    for variable, count in zip(self.variables, counts, strict=False)
                    if count
                ),
            )
            for counts, c in polynomial.to_dict().items()
        ]
