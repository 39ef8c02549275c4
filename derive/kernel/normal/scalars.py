"""Products, quotients, roots, powers, exponentials and logarithms of scalars.

An argument is split into irreducible factors first, so `log(s^2 - r^2 s^2)` becomes
`2 log|s| + log|r - 1| + log|r + 1|`, on condition that no factor is 0.

Every operator has a value everywhere: `1/0 = 0`, `log 0 = 0`, and `sqrt` and `log` take the absolute value of their
argument. No rule is claimed that fails for those values.
"""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from math import comb, lcm

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from derive.kernel.errors import TooMuchWork
from derive.kernel.normal.polynomials import (
    UNIT,
    Factors,
    Poly,
    Rational,
    Word,
    add,
    atom,
    constant,
    is_integral,
    magnitude,
    ordered,
    scale,
    subtract,
    term_of,
    tidy,
    value_of,
)
from derive.kernel.normal.signs import Signs
from derive.kernel.normal.workspace import remembered
from derive.terms import Op, Term, body_at, for_each, make, ne, number, subterms, tr

MOST_BITS = 20_000
MOST_TERMS = 20_000
MOST_DEGREE = 400
_INTERACTING = {Op.INVERSE, Op.SQRT, Op.ABS, Op.NORM, Op.IF, Op.EXP}
_MINUS_ONE = number(-1)


class Scalars(Signs):
    def __init__(self, expand: bool) -> None:
        super().__init__(expand)
        self.nonzero: dict[Term, frozenset[Term]] = {}  # irreducible factors known not to be 0, and on what conditions

    def multiply(self, *polys: Poly) -> Poly:
        return reduce(self._times, polys) if polys else constant(1)

    def _times(self, first: Poly, second: Poly) -> Poly:
        self.spend(_bulk(first) * _bulk(second))
        result: Poly = {}
        for (left_factors, left_word), a in first.items():
            for (right_factors, right_word), b in second.items():
                words = self.word(left_word + right_word) if left_word and right_word else None
                for (more, word), c in (words if words is not None else {((), left_word + right_word): 1}).items():
                    factors = left_factors + right_factors + more
                    alone = len(factors) in (len(left_factors), len(right_factors), len(more))
                    for (merged, _), d in ({(factors, ()): 1} if alone else self.merged(factors)).items():
                        result[merged, word] = result.get((merged, word), 0) + a * b * c * d
        return {monomial: tidy(c) for monomial, c in result.items() if c}

    def word(self, letters: Word) -> Poly:
        raise NotImplementedError

    @remembered
    def merged(self, factors: Factors) -> Poly:
        """The product of atoms, some of which may cancel or combine."""
        exponents: dict[Term, Rational] = {}
        for base, exponent in factors:
            exponents[base] = exponents.get(base, 0) + exponent
        for base, exponent in exponents.items():
            if base.op is Op.POW and base.args[0] is _MINUS_ONE:
                exponents[base] %= 2
            if base.op not in _INTERACTING or not exponent:
                continue
            inner = base.args[0]
            if base.op is Op.IF:
                exponents[base] = 1
            elif base.op is Op.INVERSE:
                if cancelled := min(exponent, exponents.get(inner, 0)):
                    self.require_nonzero(inner)
                    exponents[base] -= cancelled
                    exponents[inner] -= cancelled
            elif base.op is Op.EXP:
                if inner.op is Op.LOG and (2 * exponent).denominator == 1:
                    self.require_nonzero(inner.args[0])
                    root = self.power(self.root(self.normal(inner.args[0])), int(2 * exponent))
                    return self.multiply(root, self.merged(ordered({**exponents, base: 0})))
            elif exponent >= 2:
                square = abs(inner) if base.op is Op.SQRT else tr(make(Op.MUL, inner.T, inner))
                rest = self.merged(ordered({**exponents, base: exponent % 2}))
                return self.multiply(self.power(self.normal(square), int(exponent) // 2), rest)
        return {(ordered(exponents), ()): 1}

    def require_nonzero(self, base: Term) -> None:
        poly = self.normal(base)
        if base in self.nonzero:
            self.conditions.update(self.nonzero[base])
        elif not self.positive(poly) and not self.positive(scale(poly, -1)):
            self.require(ne(base, 0))

    def power(self, poly: Poly, exponent: int) -> Poly:
        if exponent < 0:
            return self.power(self.reciprocal(poly), -exponent)
        bits = max((c.numerator.bit_length() + c.denominator.bit_length() for c in poly.values()), default=1)
        words = len({word for _, word in poly})
        if exponent * bits > MOST_BITS or max(words**exponent, comb(len(poly) + exponent, exponent)) > MOST_TERMS:
            raise TooMuchWork("a power is too large to multiply out")
        if exponent < 2:
            return poly if exponent else constant(1)
        if len(poly) > 1:
            return self.multiply(*[poly] * exponent)
        half = self.power(poly, exponent // 2)
        return self.multiply(half, half, *[poly] * (exponent % 2))

    def cleared(self, poly: Poly) -> tuple[Poly, list[tuple[Term, int]]]:
        """A numerator, and the factors of its denominator, which are required not to be 0."""
        denominator = []
        while inverses := {base for factors, _ in poly for base, _ in factors if base.op is Op.INVERSE}:
            outermost = max(inverses, key=lambda base: (sum(1 for _ in subterms(base)), base.key))
            divisor = outermost.args[0]
            self.require_nonzero(divisor)
            by_degree: dict[int, Poly] = {}
            for (factors, word), c in poly.items():
                others = tuple(pair for pair in factors if pair[0] is not outermost)
                by_degree.setdefault(int(dict(factors).get(outermost, 0)), {})[others, word] = c
            top = max(by_degree)
            parts = [self.multiply(self.power(self.normal(divisor), top - k), part) for k, part in by_degree.items()]
            poly = add(*parts)
            denominator.append((divisor, top))
        return poly, denominator

    def content(self, poly: Poly) -> tuple[Factors, Poly]:
        """The scalar atoms that divide every monomial, and what is left."""
        tables = [dict(factors) for factors, _ in poly]
        bases = dict.fromkeys(base for table in tables for base in table)
        self.spend(len(tables) * len(bases) // 8)
        common = {base: min(table.get(base, 0) for table in tables) for base in bases}
        rests = [ordered({base: table.get(base, 0) - least for base, least in common.items()}) for table in tables]
        return ordered(common), {(rest, word): c for rest, ((_, word), c) in zip(rests, poly.items(), strict=True)}

    def factor(self, poly: Poly) -> tuple[Rational, Factors]:
        """A number, and powers of atoms and of irreducible polynomials, whose product is this scalar."""
        if len(poly) > MOST_DEGREE:
            raise TooMuchWork("a polynomial is too large to factor")
        common, rest = self.content(poly)
        rest, denominator = self.cleared(rest)
        more, rest = self.content(rest)
        coefficient, irreducible = _irreducible_factors(rest)
        exponents: dict[Term, Rational] = {}
        for base, exponent in (*common, *more, *irreducible, *((base, -e) for base, e in denominator)):
            if base.op is Op.INVERSE:
                base, exponent = base.args[0], -exponent
            if exponents.get(base, 0) * exponent < 0:
                self.require_nonzero(base)
            exponents[base] = exponents.get(base, 0) + exponent
        return coefficient, ordered(exponents) if coefficient else ()

    def raised(self, base: Term, exponent: Rational) -> Poly:
        """A power of one of the factors that `factor` gives."""
        if base.op is Op.EXP:
            return self.merged(((base, exponent),))
        if exponent >= 0 or base.op is Op.NUMBER:
            return self.power(self.normal(base), int(exponent))
        if base.op in (Op.SQRT, Op.ABS, Op.NORM):  # 1/r = r/r^2 keeps roots out of denominators
            inverse = self.multiply(atom(base), self.reciprocal(self.power(atom(base), 2)))
        else:
            inverse = atom(make(Op.INVERSE, base))
        return self.power(inverse, int(-exponent))

    def reciprocal(self, poly: Poly) -> Poly:
        coefficient, factors = self.factor(poly)
        inverses = [self.raised(base, -exponent) for base, exponent in factors]
        return scale(self.multiply(*inverses), 1 / Fraction(coefficient)) if coefficient else {}

    def absolute(self, poly: Poly) -> Poly:
        for signed in (poly, scale(poly, -1)):
            if self.nonnegative(signed):
                return signed
        coefficient, factors = self.factor(poly)
        return scale(self.multiply(*(self._absolute_power(base, e) for base, e in factors)), magnitude(coefficient))

    def _absolute_power(self, base: Term, exponent: Rational) -> Poly:
        poly = self.normal(base)
        if exponent % 2 == 0 or self.nonnegative(poly):
            return self.raised(base, exponent)
        if self.nonnegative(scale(poly, -1)):
            return scale(self.raised(base, exponent), -1)
        return self.multiply(atom(abs(base)), self.raised(base, exponent - 1))

    def root(self, poly: Poly) -> Poly:
        coefficient, factors = self.factor(poly)
        parts = [constant(1 if coefficient else 0)]
        for base, exponent in (*_prime_factors(coefficient), *factors):
            if base.op is Op.EXP:
                parts.append(self.raised(base, Fraction(exponent) / 2))
                continue
            parts.append(self._absolute_power(base, exponent // 2))
            if exponent % 2:
                parts.append(atom(make(Op.SQRT, base.args[0] if base.op is Op.ABS else base)))
        return self.multiply(*parts)

    def logarithm(self, poly: Poly) -> Poly:
        coefficient, factors = self.factor(poly)
        factors = (*_prime_factors(coefficient), *factors)
        parts = []
        for base, exponent in factors:
            if base.op in (Op.SQRT, Op.ABS):
                base, exponent = base.args[0], Fraction(exponent) / (2 if base.op is Op.SQRT else 1)
            if len(factors) > 1:
                self.require_nonzero(base)
            if base.op is Op.PRODUCT:
                index = self.variable(base.args[0], base.free)
                body = body_at(base, index)
                self.require(for_each(index, base.args[1], base.args[2], ne(body, 0)))
                part = self.normal(make(Op.SUM, index, *base.args[1:3], make(Op.LOG, body)))
            else:
                part = self.normal(base.args[0]) if base.op is Op.EXP else atom(make(Op.LOG, base))
            parts.append(scale(part, exponent))
        return add(*parts)

    def exponential(self, poly: Poly) -> Poly:
        return self.merged(tuple((make(Op.EXP, term_of({monomial: 1})), c) for monomial, c in poly.items()))

    def general_power(self, base: Poly, exponent: Poly) -> Poly:
        value = value_of(exponent)
        if value is not None and value.denominator <= 2:
            return self.power(base if value.denominator == 1 else self.root(base), value.numerator)
        if not is_integral(exponent):
            if not self.positive(base):
                self.require(term_of(base) > 0)
            return self.exponential(self.multiply(exponent, self.logarithm(base)))
        coefficient, factors = self.factor(base)
        if not coefficient:
            return self.normal(make(Op.IF, make(Op.EQ, term_of(exponent), 0), 1, 0))
        flips = sum(e for base, e in factors if self._is_negative(base))  # each is taken by its absolute value
        numbers = [(number(-1), 1)] * ((coefficient < 0) != (flips % 2 == 1)) + list(_prime_factors(coefficient))
        return self.multiply(*(self._integer_power(part, e, exponent) for part, e in (*numbers, *factors)))

    def _is_negative(self, base: Term) -> bool:
        return base.op is not Op.NUMBER and self.positive(scale(self.normal(base), -1))

    def _integer_power(self, base: Term, multiple: Rational, exponent: Poly) -> Poly:
        """(base^multiple)^exponent, for an unknown integer exponent. An evidently negative base loses its sign."""
        poly = self.normal(base)
        # Only an exponential can have a fraction for its multiple.
        if base.op is Op.EXP or self.positive(poly) or self._is_negative(base):
            logarithm = self.normal(base.args[0]) if base.op is Op.EXP else self.logarithm(poly)
            return self.exponential(scale(self.multiply(exponent, logarithm), multiple))
        # b^(j + k) = b^j b^k needs b != 0, or else both parts not negative.
        parts, left_over = [], exponent.get(UNIT, 0)
        nonzero = base in self.nonzero or base.op is Op.NUMBER
        splits = True
        for monomial, c in exponent.items():
            if monomial != UNIT:
                least = 0 if nonzero else int(self.positive({monomial: 1}))
                splits = splits and c > 0 and self.nonnegative({monomial: 1})
                parts.append((make(Op.POW, base, term_of(subtract({monomial: 1}, constant(least)))), c))
                left_over += c * least
        if nonzero:
            self.require_nonzero(base)
        elif not splits or left_over < 0:
            parts, left_over = [(make(Op.POW, base, term_of(exponent)), 1)], 0
        powers = [(part, c * multiple % 2 if base.op is Op.NUMBER else c * multiple) for part, c in parts]
        return self.multiply(
            self.raised(base, left_over * multiple),
            *(self.power(atom(part if e > 0 else make(Op.INVERSE, part)), abs(int(e))) for part, e in powers),
        )


def _bulk(poly: Poly) -> int:
    """The number of monomials, with long ones and large coefficients counted several times."""
    return sum(
        1 + (len(factors) + len(word)) // 8 + (c.numerator.bit_length() + c.denominator.bit_length()) // 1024
        for (factors, word), c in poly.items()
    )


def _prime_factors(value: Rational) -> Factors:
    """Powers whose product is the absolute value. A huge number is left whole."""
    factors = []
    for whole, sign in ((abs(value.numerator), 1), (value.denominator, -1)) if value else ():
        primes = fmpz(whole).factor() if whole < 2**64 else [(whole, 1)]
        factors += [(number(int(prime)), sign * int(e)) for prime, e in primes]
    return tuple(factors)


def _irreducible_factors(poly: Poly) -> tuple[Rational, Factors]:
    value = value_of(poly)
    if value is not None:
        return value, ()
    tables = [dict(factors) for factors, _ in poly]
    bases = sorted({base for table in tables for base in table}, key=lambda base: base.key)
    units = [lcm(*(table.get(base, 0).denominator for table in tables)) for base in bases]
    rows = [tuple(int(table.get(base, 0) * unit) for base, unit in zip(bases, units, strict=True)) for table in tables]
    if max(map(sum, rows)) > MOST_DEGREE or len(rows) > MOST_DEGREE:
        raise TooMuchWork("a polynomial is too large to factor")
    ring = fmpq_mpoly_ctx.get(("x", len(bases)), "lex")
    coefficients = [fmpq(c.numerator, c.denominator) for c in poly.values()]
    front, found = ring.from_dict(dict(zip(rows, coefficients, strict=True))).factor()

    def back(row: tuple[int, ...]) -> Factors:
        return ordered({base: Fraction(int(e), unit) for base, e, unit in zip(bases, row, units, strict=True)})

    factors = tuple(
        (term_of({(back(row), ()): _rational(c) for row, c in part.to_dict().items()}), int(e)) for part, e in found
    )
    return _rational(front), factors


def _rational(value: fmpq) -> Rational:
    return tidy(Fraction(int(value.p), int(value.q)))
