"""The shortest way found to write a sum.

    XᵀXw - Xᵀy                          Xᵀ(Xw - y)
    σ²/(1 - φ) - σ²φ/(1 - φ²) ...       one fraction in lowest terms
    log t - log s                       log(t/s)

Each way of grouping the terms is tried on the groups in turn, and the shortest result is kept.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import gcd, lcm

from derive.latex.writing.values import replaced
from derive.steps.algebra import Algebra
from derive.steps.fractions import in_lowest_terms
from derive.steps.products import (
    EULER,
    Product,
    collected,
    length,
    negated,
    signature,
    single,
    times,
    written,
    written_sum,
)
from derive.tactics.context import attempt
from derive.terms import ONE, SCALAR, Op, Shape, Sort, Term, body_at, inv, log, make, norm, number, rebuild, subterms

MOST_TRIES = 150
Sum = list[Product]


def factored(algebra: Algebra, term: Term) -> Term:
    return _Factoring(algebra.inner).term(term)


class _Factoring:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.best: dict[Hashable, Sum] = {}

    def term(self, term: Term) -> Term:
        if term.sort is not Sort.VALUE:
            return term
        products = collected(part for one in self.algebra.terms(term) for part in self.algebra.opened(self.inside(one)))
        return written_sum(self.shortest(products, term.shape), term.shape)

    def inside(self, product: Product) -> Product:
        """With each of its factors factored."""
        algebra = self.algebra
        scalars = [
            algebra.raised(algebra.product(self.factor(base)), self.exponent(exponent))
            if base is not EULER
            else Product(powers=((base, self.term(exponent)),))
            for base, exponent in product.powers
        ]
        letters = [algebra.product(self.factor(letter)) for letter in product.word]
        whole = algebra.times(Product(product.number), *scalars, *letters)
        return min(whole, product, key=lambda one: length(written(one)))

    def exponent(self, exponent: Term) -> Term:
        return self.term(exponent) if exponent.free else exponent

    def factor(self, term: Term) -> Term:
        if term.op is Op.ADD:
            return self.term(term)
        if term.op is Op.LOG and term.args[0] in self.algebra.authors:
            return term
        if term.op is Op.MUL and len(term.args) == 2 and term.args[1].op is Op.ADD and term.args[0] is term.args[1].T:
            return norm(self.term(term.args[1])) ** 2
        if term.op in (Op.NAMED, Op.APPLY, Op.IF):
            return term
        return rebuild(term, [*term.args[: term.op.binds], *map(self.term, term.args[term.op.binds :])])

    def shortest(self, products: Sum, shape: Shape) -> Sum:
        key = shape, signature(products)
        if key not in self.best:
            self.best[key] = products
            if products and len(self.best) < MOST_TRIES:
                way = min(self.ways(products, shape), key=lambda way: length(written_sum(way, shape)), default=products)
                if _is_worth(way, products, shape):
                    self.best[key] = way
        return self.best[key]

    def ways(self, products: Sum, shape: Shape) -> Iterator[Sum]:
        if len({product.word for product in products}) == 1:
            yield from self.as_one_fraction(products)
        if not products[1:]:
            yield from self.within_one_term(products[0])
            return
        yield from self.common_scalars(products, shape)
        for words in self.as_words(products, shape):
            yield from self.common_letters(words, shape)
        yield from self.one_operator(products, shape)
        for group in self.groups(products):
            rest = [product for product in products if product not in group]
            parts = (group, rest) if products[0] in group else (rest, group)
            apart = collected(product for part in parts for product in self.shortest(part, shape))
            yield self.shortest(apart, shape) if len(apart) < len(products) else apart

    def groups(self, products: Sum) -> Iterator[Sum]:
        """The terms that share a factor, an end or an operator."""
        groups: dict[Hashable, Sum] = {}
        for product in products:
            word = product.word or next((base.args for base, _ in product.powers if base.op is Op.MUL), ())
            marks: list[Hashable] = [*(base for base, _ in product.powers), word[:1], (None, *word[-1:]), word]
            marks += [base.op for base, _ in product.powers if base.op in (Op.LOG, Op.SUM, Op.TRACE, Op.MUL)]
            marks += [letter.op for letter in product.word if letter.op is Op.SUM]
            for mark in dict.fromkeys(marks):
                groups.setdefault(mark, []).append(product)
        distinct = {signature(group): group for group in groups.values() if len(group) < len(products)}
        yield from sorted(distinct.values(), key=len, reverse=True)[: 8 if len(products) < 8 else 3]

    def around(self, left: Product, rest: Sum, shape: Shape, right: Product) -> Iterator[Sum]:
        algebra = self.algebra
        rest = collected(part for product in rest for part in algebra.opened(product))
        whole = algebra.times(left, algebra.bracket(self.shortest(rest, shape), shape), right)
        yield algebra.opened(whole)
        yield from self.within_one_term(whole)

    def common_scalars(self, products: Sum, shape: Shape) -> Iterator[Sum]:
        powers = []
        for base, exponent in products[0].powers:
            exponents = [dict(product.powers).get(base) for product in products]
            numbers = [e.data for e in exponents if e is not None and e.op is Op.NUMBER]
            if len(numbers) == len(products) and min(numbers) * max(numbers) > 0:
                powers.append((base, number(min(numbers))))
            elif set(exponents) == {exponent}:
                powers.append((base, exponent))
        sizes = [product.number for product in products]
        size = Fraction(gcd(*(one.numerator for one in sizes)), lcm(*(one.denominator for one in sizes)))
        for common in dict.fromkeys([Product(size, tuple(powers)), Product(powers=tuple(powers))]):
            if common != Product():
                undo = self.algebra.raised(common, number(-1))
                yield from self.around(common, [self.algebra.times(one, undo) for one in products], shape, Product())

    def as_words(self, products: Sum, shape: Shape) -> Iterator[Sum]:
        """The terms, with a scalar such as aᵀb opened as a word that matches the first one at an end."""
        if shape != SCALAR:
            yield products
            return
        options = []
        for product in products:
            pair = next((pair for pair in product.powers if pair[0].op is Op.MUL and pair[1] is ONE), None)
            if pair is None or any(letter.is_scalar for letter in pair[0].args):
                return
            rest = product._replace(powers=tuple(other for other in product.powers if other != pair))
            options.append([rest._replace(word=word) for word in (pair[0].args, self.algebra.turned(pair[0].args))])
        for end in (0, -1):
            yield [max(ways, key=lambda way: way.word[end] is options[0][0].word[end]) for ways in options]

    def common_letters(self, products: Sum, shape: Shape) -> Iterator[Sum]:
        words = [product.word for product in products]
        first, shortest = words[0], min(map(len, words))
        start = next((k for k in range(shortest) if any(word[k] is not first[k] for word in words)), shortest)
        room = shortest - start
        end = next((k for k in range(room) if any(word[-1 - k] is not first[-1 - k] for word in words)), room)
        if start or end:
            left, right = first[:start], first[len(first) - end :]
            rest = [one._replace(word=one.word[start : len(one.word) - end]) for one in products]
            inner = left[-1].shape[1] if left else shape[0], right[0].shape[0] if right else shape[1]
            yield from self.around(Product(word=left), rest, inner, Product(word=right))

    def one_operator(self, products: Sum, shape: Shape) -> Iterator[Sum]:
        """Logarithms as one logarithm, and sums over one range as one sum."""
        algebra = self.algebra
        logs = [one.powers[0][0] for one in products if [(b.op, e) for b, e in one.powers] == [(Op.LOG, ONE)]]
        if len(logs) == len(products) and shape == SCALAR and all(one.number.denominator == 1 for one in products):
            inside = times(*(base.args[0] ** one.number for base, one in zip(logs, products, strict=True)))
            yield [single(log(self.term(inside)))]
        sums = [[part for part in subterms(written(one, shape)) if part.op is Op.SUM] for one in products]
        if any(len(found) != 1 or found[0].args[1:3] != sums[0][0].args[1:3] for found in sums):
            return
        index, bodies = sums[0][0].args[0], []
        for one, (found,) in zip(products, sums, strict=True):
            whole = written(one, shape)
            if index in whole.free or not ((found, ONE) in one.powers or one.word.count(found) == 1):
                return
            bodies.append(replaced(whole, found, body_at(found, index)))
        yield algebra.terms(make(Op.SUM, index, *sums[0][0].args[1:3], self.term(make(Op.ADD, *bodies))))

    def as_one_fraction(self, products: Sum) -> Iterator[Sum]:
        algebra = self.algebra
        found = attempt(in_lowest_terms, algebra, [product._replace(word=()) for product in products])
        if found is None:
            return
        size, factors = found
        parts = [Product(size, word=products[0].word)]
        for polynomial, power in _merged(algebra, factors):
            is_all = signature(products) in (signature(polynomial), signature(negated(polynomial)))
            shown = self.shortest(polynomial, SCALAR) if polynomial[1:] and not is_all else polynomial
            parts.append(algebra.raised(algebra.bracket(shown), number(power)))
        whole = _with_whole_gammas(algebra, algebra.times(*parts))
        yield algebra.opened(whole)

    def within_one_term(self, product: Product) -> Iterator[Sum]:
        """With a minus sign taken into a difference, or the scalars into an inverse."""
        algebra, word = self.algebra, product.word
        for place, letter in enumerate(word):
            inside = letter.args[0] if letter.op is Op.INVERSE else letter
            others = Product(word=word[:place]), Product(word=word[place + 1 :])
            front = product._replace(word=())
            if product.number < 0 and (turned := algebra.turned_round(inside)) is not None:
                changed = single(turned if inside is letter else inv(turned))
                yield [algebra.times(front.scaled(-1), others[0], changed, others[1])]
            if inside is not letter and inside.op is Op.ADD and front.number > 0 and front != Product():
                undo = algebra.raised(front, number(-1))
                scaled = written_sum([algebra.times(undo, part) for part in algebra.terms(inside)], inside.shape)
                yield [algebra.times(others[0], algebra.product(inv(scaled)), others[1])]
        for base, exponent in product.powers if product.number < 0 else ():
            if exponent is ONE and base.op is Op.MUL:
                opened = product._replace(powers=tuple(pair for pair in product.powers if pair[0] is not base))
                yield from self.within_one_term(opened._replace(word=base.args))
            elif exponent is ONE and (turned := algebra.turned_round(base)) is not None:
                powers = tuple((turned if other is base else other, e) for other, e in product.powers)
                yield [Product(-product.number, powers, word)]


def _is_worth(new: Sum, old: Sum, shape: Shape) -> bool:
    """Whether a form is so much shorter that a reader would want it. One that adds a bracket must save more."""
    before, after = written_sum(old, shape), written_sum(new, shape)
    if not new[1:] and old[1:] and not _depth(before):  # a common factor of plain terms
        return length(after) <= length(before) + 0.75 * bool(new[0].powers[1:] or abs(new[0].number) > 1)
    is_nested = _depth(after) > _depth(before)
    return length(after) <= length(before) - (max(1, length(before) / 8) if is_nested else 0.5)


def _depth(term: Term) -> int:
    """How deeply sums stand within sums, or within the products that replace them."""
    inside = max(map(_depth, term.args[1:] if term.op is Op.NAMED else term.args), default=0)
    return inside + any(arg.op is Op.ADD for arg in term.args)


def _merged(algebra: Algebra, factors: Sequence[tuple[Sum, int]]) -> list[tuple[Sum, int]]:
    """Factors multiplied together again where that is shorter, as (1 - φ)(1 + φ) is."""
    for (first, ours), (second, theirs) in combinations(factors, 2):
        if ours == theirs and first[1:] and second[1:]:
            both = times(written_sum(first), written_sum(second))
            whole = attempt(algebra.expanding.terms, both)
            if whole and length(written_sum(whole)) < length(both):
                others = [pair for pair in factors if pair[0] is not first and pair[0] is not second]
                return _merged(algebra, [*others, (whole, ours)])
    return list(factors)


def _with_whole_gammas(algebra: Algebra, product: Product) -> Product:
    """With z Γ(z) written as Γ(z + 1)."""
    for base, exponent in product.powers:
        if base.op is Op.GAMMA and exponent.op is Op.NUMBER:
            argument = algebra.raised(algebra.product(base.args[0]), exponent)
            if argument.powers and set(argument.powers) <= set(product.powers):
                following = algebra.product(make(Op.GAMMA, base.args[0] + 1) / (base * base.args[0]))
                return _with_whole_gammas(
                    algebra, reduce(algebra.times, [product, algebra.raised(following, exponent)])
                )
    return product
