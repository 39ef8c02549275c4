r"""A product as an author would write it: a number, powers of scalars, and a word of matrices.

Unlike the kernel's normal form, it keeps brackets whole and keeps the order in which things were written.

    Product(-1/2, ((σ, -2),), (Xᵀ, y - Xw))      -\frac{1}{2\sigma^2} X^\top (y - Xw)
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import groupby
from math import prod
from typing import NamedTuple

from derive.terms import AVERAGING, ONE, SCALAR, Op, Shape, Term, exp, identity, make, number, sqrt, zeros

EULER = exp(1)  # the base of every exponential
HALF = number(Fraction(1, 2))
Powers = tuple[tuple[Term, Term], ...]
Word = tuple[Term, ...]
_RANGES = (Op.SUM, Op.PRODUCT, Op.INTEGRAL)
_DERIVATIVES = (Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN)


class Product(NamedTuple):
    number: Fraction = Fraction(1)
    powers: Powers = ()  # bases with their exponents
    word: Word = ()  # if empty, 1 or an identity

    @property
    def kind(self) -> Hashable:
        """What like terms share."""
        return frozenset(self.powers), self.word

    def scaled(self, by: Fraction | int) -> Product:
        return self._replace(number=self.number * by)


def single(term: Term) -> Product:
    """A term that is not taken apart."""
    return Product(powers=((term, ONE),)) if term.is_scalar else Product(word=(term,))


def collected(products: Iterable[Product]) -> list[Product]:
    like: dict[Hashable, Product] = {}
    for product in products:
        known = like.get(product.kind)
        like[product.kind] = known._replace(number=known.number + product.number) if known else product
    return [product for product in like.values() if product.number]


def negated(products: Iterable[Product]) -> list[Product]:
    return [product.scaled(-1) for product in products]


def signature(products: Iterable[Product]) -> Hashable:
    """What two sums share if they differ only in order."""
    return frozenset((product.number, product.kind) for product in products)


def times(*factors: Term) -> Term:
    return make(Op.MUL, *factors) if factors[1:] else factors[0] if factors else ONE


def plus(*summands: Term) -> Term:
    return make(Op.ADD, *summands) if summands[1:] else summands[0]


def constant_of(term: Term) -> Fraction | None:
    """The number that a numeral, a fraction of numerals or its negative is."""
    if term.op is Op.NUMBER:
        return Fraction(term.data)
    parts = [constant_of(arg) for arg in term.args] if term.op in (Op.NEG, Op.DIV) else [None]
    if parts[0] is None or parts[-1] is None or (term.op is Op.DIV and not parts[-1]):
        return None
    return -parts[0] if term.op is Op.NEG else parts[0] / parts[-1]


def written_sum(products: Sequence[Product], shape: Shape = SCALAR) -> Term:
    return plus(*(written(product, shape) for product in products)) if products else zeros(*shape)


def written(product: Product, shape: Shape = SCALAR) -> Term:
    size = abs(product.number)
    above = [number(size.numerator)] * (size.numerator != 1)
    below = [number(size.denominator)] * (size.denominator != 1)
    last: list[Term] = []
    for base, exponent in sorted(_under_one_root(product.powers), key=lambda power: (_place(power), _letter(power[0]))):
        opposite = _opposite(exponent)
        if opposite is not None and base is not EULER:
            below.append(_power(base, opposite))
        else:
            (last if _stands_last(base) else above).append(_power(base, exponent))
    word = _with_powers(product.word) or [identity(shape[0])] * (shape != SCALAR)
    if not word and len(last) == 1 and last[0].op is Op.MUL:
        word, last = _with_powers(last[0].args), []
    if not below:
        whole = times(*above, *last, *word)
    elif not product.word and word and any(factor.op is Op.ADD for factor in below):
        whole = times(*above, *word) / _denominator(below)
    elif any(map(_is_long, below)) and not (product.word and (above or last)):
        whole = times(*above, *last, *word) / _denominator(below)
    else:
        whole = times(times(*above) / _denominator(below), *last, *word)
    return -whole if product.number < 0 else whole


def _with_powers(word: Word) -> list[Term]:
    """A² for AA, and A⁻² for A⁻¹A⁻¹."""
    letters = []
    for letter, run in groupby(word):
        count, is_inverse = len(list(run)), letter.op is Op.INVERSE
        letters.append(letter if count == 1 else letter.args[0] ** -count if is_inverse else letter**count)
    return letters


def _under_one_root(powers: Powers) -> Powers:
    """√(s/n) for √s/√n, and likewise for higher roots."""
    degrees = {pair: constant_of(pair[1]) or Fraction(1) for pair in powers if pair[0] is not EULER}
    degree = max((value.denominator for value in degrees.values() if abs(value.numerator) == 1), default=1)
    roots = {pair: int(value * degree) for pair, value in degrees.items() if abs(value) == Fraction(1, degree)}
    if degree == 1 or len(roots) < 2:
        return powers
    side = max(roots.values())
    size = prod((base.data ** (side * k) for (base, _), k in roots.items() if base.op is Op.NUMBER), start=Fraction(1))
    letters = tuple((base, number(side * k)) for (base, _), k in roots.items() if base.op is not Op.NUMBER)
    root = written(Product(size, letters)), number(Fraction(side, degree))
    return (*(pair for pair in powers if pair not in roots), root)


def _denominator(factors: list[Term]) -> Term:
    words = [factor for factor in factors if factor.op is Op.MUL]
    return times(*factors[:-1], *factors[-1].args) if words == factors[-1:] else times(*factors)


def _power(base: Term, exponent: Term) -> Term:
    if base is EULER:
        return exp(exponent)
    if exponent.op is Op.NUMBER and exponent.data.denominator > 2:
        return base ** (number(exponent.data.numerator) / number(exponent.data.denominator))
    return base if exponent is ONE else sqrt(base) if exponent is HALF else base**exponent


def _opposite(exponent: Term) -> Term | None:
    """The exponent without its minus sign, if it has one."""
    if exponent.op is Op.NUMBER:
        return number(-exponent.data) if exponent.data < 0 else None
    if exponent.op is Op.ADD and all(part.op is Op.NEG for part in exponent.args):
        return plus(*(part.args[0] for part in exponent.args))
    return exponent.args[0] if exponent.op is Op.NEG else None


def _stands_last(base: Term) -> bool:
    """Whether a factor goes after a fraction, and not on top of it."""
    is_long_moment = base.op in AVERAGING and length(base) > 6
    return is_long_moment or base.op in (Op.MUL, Op.NORM, Op.TRACE, Op.LOG, *_RANGES, *_DERIVATIVES)


def _is_long(factor: Term) -> bool:
    return factor.op in (Op.MUL, Op.NORM, Op.TRACE, *_RANGES) or (factor.op is Op.POW and _is_long(factor.args[0]))


def _letter(base: Term) -> tuple[bool, str]:
    """Latin letters in order, then Greek ones."""
    name = base.name if base.op is Op.SYMBOL else "\\~"
    return name.startswith("\\"), name


def _place(power: tuple[Term, Term]) -> float:
    """Sizes, then letters, then brackets, then functions; an operator that reaches to the right comes last."""
    base, exponent = power
    if base.op in (*_RANGES, *_DERIVATIVES):
        return 8
    if base is EULER or exponent.free:
        return 2.5 if base.op is Op.SYMBOL and not base.is_random else 5
    if base.op in (Op.NUMBER, Op.PI):
        return 0 if exponent is not HALF else 4
    if base.op in (Op.SYMBOL, Op.NAMED, Op.APPLY, Op.ENTRY):
        return 1 if base.is_integer else 3 if base.is_random else 2
    return 4 if base.op is Op.ADD else 6


def _has_fractions(term: Term) -> bool:
    return term.op is Op.DIV or (term.op in (Op.ADD, Op.NEG, Op.MUL) and any(map(_has_fractions, term.args)))


def _has_brackets(term: Term) -> bool:
    """Whether a sum has another as a factor of one of its terms."""
    products = [part.args[0] if part.op is Op.NEG else part for part in term.args]
    return any(factor.op is Op.ADD for product in products if product.op is Op.MUL for factor in product.args)


@lru_cache(maxsize=16384)
def length(term: Term) -> float:
    """Roughly how much ink a term takes. "Tidier" means shorter by this measure."""
    op, args = term.op, term.args
    if op is Op.NUMBER:
        return 1 if term.is_integer else 3
    if op in (Op.NAMED, Op.APPLY):
        return 1 + sum(map(length, args[1:]))
    if op in (Op.IDENTITY, Op.ONES, Op.ZEROS) or not args:
        return 1
    if op is Op.ADD:
        return sum(length(arg) + (arg.op is not Op.NEG) for arg in args) - (args[0].op is not Op.NEG)
    brackets = sum(0.75 * (op is not Op.DIV) + 1.5 * _has_brackets(arg) for arg in args if arg.op is Op.ADD)
    brackets += 3 * (op is Op.DIV) * sum(arg.op is Op.ADD and _has_fractions(arg) for arg in args)
    inside = sum(map(length, args[:2] if op is Op.ENTRY and args[2] is ONE else args))
    return inside + brackets + {Op.MUL: 0, Op.POW: 0, Op.ENTRY: 0, Op.INVERSE: 1.5, Op.IF: 6}.get(op, 1)
