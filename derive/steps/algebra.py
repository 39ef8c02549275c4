"""Algebra that keeps an author's brackets. It proves nothing: what it writes is put to the kernel.

    (-X)ᵀ 2 (y - Xw) + λ (Dw + Dᵀw)      -2Xᵀ(y - Xw) + λ(Dw + Dᵀw)
    and where D is symmetric             -2Xᵀ(y - Xw) + 2λDw

A sum or a scalar such as aᵀb is always spelled as it was first met, so `Xw - y` becomes `-(y - Xw)` for an author who
wrote the latter. Symmetry, cancelling and multiplying out are each a choice, so that each can have a line of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import pairwise
from math import isqrt

from derive.steps.evident import evident_value
from derive.steps.ordering import in_order, is_backwards
from derive.steps.products import (
    EULER,
    HALF,
    Product,
    Word,
    collected,
    constant_of,
    length,
    negated,
    signature,
    single,
    times,
    written,
    written_sum,
)
from derive.terms import (
    ONE,
    SCALAR,
    ZERO,
    Op,
    Shape,
    Sort,
    Term,
    column,
    diag,
    identity,
    inv,
    make,
    norm,
    number,
    rebuild,
    tabulate,
    tr,
)

MOST_TERMS = 200
HIGHEST_POWER = 12
_MINUS_ONE = number(-1)


class TooLong(ValueError):
    """Multiplying out would give more terms than anyone would read."""


@dataclass(frozen=True)
class Algebra:
    is_positive: Callable[[Term], bool]
    symmetric: frozenset[Term] = frozenset()
    cancels: bool = False  # a matrix against its inverse
    expands: bool = False
    as_written: bool = False  # a new sum keeps its order and its sign
    spellings: dict[Hashable, Term] = field(default_factory=dict)
    authors: set[Term] = field(default_factory=set)  # the sums that the author wrote
    _known: dict[Term, list[Product]] = field(default_factory=dict, init=False)

    @cached_property
    def inner(self) -> Algebra:
        """For the arguments of functions, which are never multiplied out."""
        return replace(self, expands=False) if self.expands else self

    @cached_property
    def expanding(self) -> Algebra:
        return self if self.expands else replace(self, expands=True)

    def simplified(self, term: Term) -> Term:
        if term.sort is Sort.VALUE:
            return written_sum(self.terms(term), term.shape)
        return self._inside(term)

    def terms(self, term: Term) -> list[Product]:
        if term not in self._known:
            self._known[term] = self._terms(term)
        return self._known[term]

    def product(self, term: Term) -> Product:
        return self.bracket(self.terms(term), term.shape)

    def bracket(self, products: Sequence[Product], shape: Shape = SCALAR) -> Product:
        """A sum as one factor."""
        if len(products) < 2:
            return products[0] if products else Product(Fraction(0))
        shape = shape if any(product.word for product in products) else SCALAR
        key, opposite = (shape, signature(products)), negated(products)
        if key not in self.spellings:
            is_polynomial = shape == SCALAR and not self.as_written and any(not one.powers for one in products)
            is_turned = max(one.number for one in products) < 0
            is_turned = is_backwards(products, self.is_positive) if shape == SCALAR else is_turned
            if (shape, signature(opposite)) in self.spellings or (is_turned and not self.as_written):
                return self.bracket(opposite, shape).scaled(-1)
            if is_polynomial or (shape == SCALAR and not self.as_written and all(map(_is_a_letter, products))):
                products = in_order(products, self.is_positive)
            elif products[0].number < 0 < products[1].number and len(products) == 2 and not self.as_written:
                products = products[::-1]
            self.spellings[key] = written_sum(products, shape)
            self.authors.update([self.spellings[key]] * self.as_written)
        return single(self.spellings[key])

    def turned_round(self, bracket: Term) -> Term | None:
        """The negative of a difference, as a bracket of its own, unless the author wrote that difference."""
        products = self.terms(bracket)
        opposite = sorted(negated(products), key=lambda one: one.number < 0)
        if bracket.op is not Op.ADD or opposite[0].number < 0 or bracket in self.authors:
            return None
        if bracket.is_scalar and self.is_positive(bracket):
            return None
        return self.spellings.setdefault((bracket.shape, signature(opposite)), written_sum(opposite, bracket.shape))

    def opened(self, product: Product) -> list[Product]:
        """A product as a sum, without a bracket that holds all of it."""
        factors = [*(base for base, _ in product.powers), *product.word]
        is_bracket = len(factors) == 1 and factors[0].op is Op.ADD and all(e is ONE for _, e in product.powers)
        if is_bracket and abs(product.number) == 1:
            return [inner.scaled(product.number) for inner in self.terms(factors[0])]
        return [product] if product.number else []

    def times(self, *products: Product) -> Product:
        size, exponents = Fraction(1), dict[Term, list[Term]]()
        word: Word = ()
        pending = list(products)
        while pending:
            product = pending.pop(0)
            size *= product.number
            for base, exponent in product.powers:
                exponents.setdefault(base, []).append(exponent)
            if product.word:
                word, scalars = self._joined((*word, *product.word))
                pending += scalars
        powers = []
        for base, parts in exponents.items():
            exponent = parts[0] if len(parts) == 1 else self._exponent(make(Op.ADD, *parts))
            if base.op is Op.NUMBER and exponent.op is Op.NUMBER and exponent.is_integer and base.data:
                size *= base.data ** int(exponent.data)
            elif exponent is not ZERO:
                powers.append((base, exponent))
        return Product(size, tuple(powers), word)

    def raised(self, product: Product, exponent: Term) -> Product:
        """A power of a scalar."""
        is_whole = exponent.op is Op.NUMBER and exponent.is_integer and abs(exponent.data) <= 64
        if is_whole and (product.number or exponent.data > 0):
            front = Product(product.number ** int(exponent.data))
        elif exponent is HALF and product.number > 0 and (root := _root(product.number)):
            front = Product(root)
        elif product.number == 1:
            front = Product()
        elif (
            product.number > 0
            and not _has_letters_above(exponent, product)
            and product.powers
            and all(self.is_positive(base) for base, _ in product.powers)
        ):
            sides = zip(product.number.as_integer_ratio(), (exponent, self._exponent(-exponent)), strict=True)
            front = Product(powers=tuple((number(whole), power) for whole, power in sides if whole != 1))
        else:
            return Product(powers=((written(product), exponent),))
        if not exponent.is_integer:
            product = product._replace(powers=tuple(map(_as_a_norm, product.powers)))
        splits = exponent.is_integer or all(
            base.op in (Op.EXP, Op.NORM) or self.is_positive(base) for base, _ in product.powers
        )
        if not splits and [e for _, e in product.powers] != [ONE]:
            return self.times(front, Product(powers=((written(Product(powers=product.powers)), exponent),)))
        powers = tuple((base, self._exponent(times(e, exponent))) for base, e in product.powers)
        return self.times(front, Product(powers=powers))

    def flipped(self, word: Word) -> Product:
        return self.times(*(self._turned(letter) for letter in reversed(word)))

    def transposed(self, products: Sequence[Product]) -> list[Product]:
        return [self.times(product._replace(word=()), self.flipped(product.word)) for product in products]

    def _exponent(self, term: Term) -> Term:
        value = constant_of(simplified := self.inner.simplified(term))
        if value is not None:
            return number(value)
        return self.inner.argument(min(simplified, self.expanding.simplified(term), key=length))

    def _terms(self, term: Term) -> list[Product]:
        op, args = term.op, term.args
        match op:
            case Op.NUMBER:
                return collected([Product(Fraction(term.data))])
            case Op.ZEROS:
                return []
            case Op.IDENTITY:
                return [Product()]
            case Op.ADD:
                return collected(product for arg in args for product in self.terms(arg))
            case Op.NEG:
                return negated(self.terms(args[0]))
            case Op.MUL if self.expands:
                return reduce(self._distributed, map(self.terms, args))
            case Op.MUL:
                return self.opened(self.times(*map(self.product, args)))
            case Op.DIV:
                return self.terms(times(args[0], inv(args[1])))
            case Op.TRANSPOSE if self.expands or args[0].is_scalar:
                return self.transposed(self.terms(args[0]))
            case Op.TRANSPOSE:
                return self.opened(self.transposed([self.product(args[0])])[0])
            case Op.POW:
                return self._power(args[0], self._exponent(args[1]))
            case Op.INVERSE:
                return self._power(args[0], _MINUS_ONE)
            case Op.SQRT:
                return self._power(args[0], HALF)
            case Op.EXP:
                return [self._exponential(args[0])]
            case Op.HADAMARD if not term.is_scalar:
                sides = [self.inner.product(arg) for arg in args]
                bare = [written(Product(word=side.word), term.shape) for side in sides]
                return self.opened(self.times(*(side._replace(word=()) for side in sides), single(rebuild(term, bare))))
            case Op.TRACE:
                return collected(self._trace(product, args[0].shape[0]) for product in self.terms(args[0]))
            case Op.SUM if self.expands and Op.INFINITY not in (args[1].op, args[2].op):
                parts = (rebuild(term, [*args[:3], written(part, term.shape)]) for part in self.terms(args[3]))
                return collected(product for part in parts for product in self._sum(part))
            case Op.SUM:
                return self._sum(term)
        inside = term if op is Op.NAMED and not args[1:] else self._inside(term)
        value = evident_value(inside, self.is_positive)
        return [single(inside)] if value is None else self.terms(value)

    def _inside(self, term: Term) -> Term:
        kept = term.op.binds + (term.op is Op.NAMED)
        return rebuild(term, [*term.args[:kept], *map(self.inner.argument, term.args[kept:])])

    def argument(self, term: Term) -> Term:
        """Simplified, and spelled as it would be in a bracket."""
        products = self.terms(term) if term.is_scalar else []
        if not products[1:]:
            return self.simplified(term)
        whole = self.product(term)
        return written(whole) if whole.number == 1 else written_sum(in_order(products, self.is_positive))

    def _distributed(self, left: list[Product], right: list[Product]) -> list[Product]:
        if len(left) * len(right) > MOST_TERMS:
            raise TooLong
        return collected(self.times(ours, theirs) for ours in left for theirs in right)

    def _power(self, base: Term, exponent: Term) -> list[Product]:
        is_small = exponent.op is Op.NUMBER and exponent.is_integer and 0 < exponent.data <= HIGHEST_POWER
        if self.expands and base.op is Op.NORM and exponent is number(2):
            return self.terms(tr(times(base.args[0].T, base.args[0])))
        if base.op is Op.NORM and exponent is number(2) and (inside := self.inner.product(base.args[0])).word:
            bare = Product(powers=((norm(written(Product(word=inside.word), base.args[0].shape)), exponent),))
            return self.opened(self.times(self.raised(inside._replace(word=()), exponent), bare))
        if is_small and (self.expands or exponent is ONE):
            return self.terms(times(*[base] * int(exponent.data)))
        if base.is_scalar:
            return self.opened(self.raised(self.inner.product(base), exponent))
        if exponent.op is Op.NUMBER and 0 < abs(exponent.data) <= 4:
            return [
                self.times(
                    *[self._inverse(base) if exponent.data < 0 else self.product(base)] * abs(int(exponent.data))
                )
            ]
        return [Product() if exponent is ZERO else single(self.inner.simplified(base) ** exponent)]

    def _inverse(self, matrix: Term) -> Product:
        product = self.inner.product(matrix)
        front, word = self.raised(product._replace(word=()), _MINUS_ONE), product.word
        if len(word) == 1 and word[0].op is Op.TRANSPOSE:
            return self.times(front, self.transposed([self._inverse(word[0].args[0])])[0])
        if len(word) == 1 and word[0].op is Op.INVERSE:
            return self.times(front, self.inner.product(word[0].args[0]))
        return self.times(front, single(inv(times(*word)))) if word else front

    def _exponential(self, exponent: Term) -> Product:
        """With each multiple of a logarithm taken out as a power."""
        powers, rest = [], []
        for product in self.inner.terms(exponent):
            logarithms = [pair for pair in product.powers if pair[0].op is Op.LOG and pair[1] is ONE]
            if len(logarithms) == 1:
                others = product._replace(powers=tuple(pair for pair in product.powers if pair not in logarithms))
                base = self.inner.product(logarithms[0][0].args[0])
                powers.append(self.raised(base, self._exponent(written(others))))
            else:
                rest.append(product)
        return self.times(*powers, Product(powers=((EULER, written_sum(rest)),)))

    def _sum(self, term: Term) -> list[Product]:
        """With the factors that do not vary taken out."""
        index, first, last, body = term.args
        first, last = self.inner.simplified(first), self.inner.simplified(last)
        product = self.inner.product(body)
        moving = tuple(pair for pair in product.powers if index in pair[0].free | pair[1].free)
        front = Product(product.number, tuple(pair for pair in product.powers if pair not in moving))
        places = [place for place, letter in enumerate(product.word) if index in letter.free]
        start, end = (places[0], places[-1] + 1) if places else (0, 0)
        inside = Product(powers=moving, word=product.word[start:end])
        if moving or places or Op.INFINITY in (first.op, last.op):
            shape = (inside.word[0].shape[0], inside.word[-1].shape[1]) if places else SCALAR
            summed = self._by_entries(index, first, last, inside) or single(
                make(Op.SUM, index, first, last, written(inside, shape))
            )
        else:
            summed = self.product(last - first + 1)
        ends = Product(word=product.word[:start]), Product(word=product.word[end:])
        return self.opened(self.times(front, ends[0], summed, ends[1]))

    def _by_entries(self, index: Term, first: Term, last: Term, body: Product) -> Product | None:
        """A sum of multiples of unit vectors is the column of those multiples, or their diagonal matrix."""
        unit = column(identity(last), index) if body.word and (first, body.word[0].shape[0]) == (ONE, last) else None
        if unit is None or body.word not in ((unit,), (unit, unit.T)):
            return None
        entries = self.simplified(tabulate(index, last, written(body._replace(word=()))))
        return single(diag(entries) if body.word[1:] else entries)

    def _turned(self, letter: Term) -> Product:
        if letter.op is Op.TRANSPOSE:
            return single(letter.args[0])
        if letter in self.symmetric or letter.op in (Op.VARIANCE, Op.DIAG) or self._is_symmetric(letter):
            return single(letter)
        if letter.op is Op.COVARIANCE:
            return single(rebuild(letter, letter.args[::-1]))
        if letter.op is Op.ADD:
            through = self.bracket(self.transposed(self.inner.terms(letter)), letter.shape[::-1])
            if length(written(through, letter.shape[::-1])) < length(letter) + 1:
                return through
        return single(letter.T)

    def _is_symmetric(self, letter: Term) -> bool:
        if letter.shape[0] is not letter.shape[1] or letter.op not in (Op.INVERSE, Op.POW, Op.ADD, Op.SUM):
            return False
        inside = self.inner.terms(letter if letter.op is Op.ADD else letter.args[-1 if letter.op is Op.SUM else 0])
        return signature(inside) == signature(self.transposed(inside))

    def _joined(self, word: Word) -> tuple[Word, list[Product]]:
        """A word without the stretches that cancel or are 1 x 1, and the scalars that the latter are."""
        word = self._cancelled(word)
        for place, (left, right) in enumerate(pairwise(word)):
            if right.op is Op.COLUMN and right.args[0].op is Op.IDENTITY and ONE not in left.shape:
                picked = self.inner.product(column(left, right.args[1])).word
                return self._joined((*word[:place], *picked, *word[place + 2 :]))
        cuts = [0] if word and word[0].shape[0] is ONE else []
        cuts += [place for place, letter in enumerate(word, 1) if letter.shape[1] is ONE]
        if len(cuts) < 2:
            return word, []
        rest, scalars = self._joined(word[: cuts[0]] + word[cuts[1] :])
        return rest, [self._scalar(word[cuts[0] : cuts[1]]), *scalars]

    def _cancelled(self, word: Word) -> Word:
        for place, letter in enumerate(word) if self.cancels else ():
            if letter.op is Op.INVERSE:
                inner = letter.args[0].args if letter.args[0].op is Op.MUL else letter.args
            elif letter.op is Op.TRANSPOSE and letter.args[0].op is Op.INVERSE:
                inner = self.flipped(self.inner.product(letter.args[0].args[0]).word).word
            else:
                continue
            if word[place + 1 : place + 1 + len(inner)] == inner:
                return self._cancelled(word[:place] + word[place + 1 + len(inner) :])
            if place >= len(inner) and word[place - len(inner) : place] == inner:
                return self._cancelled(word[: place - len(inner)] + word[place + 1 :])
        return word

    def _scalar(self, word: Word) -> Product:
        if len(word) == 2 and word[1].op is Op.ONES and word[0] is word[1].T:
            return self.product(word[1].shape[0])
        if word[-1].op is Op.COLUMN and word[-1].args[0].op is Op.IDENTITY:
            return self.product(self.simplified(times(*word[:-1]).T)[word[-1].args[1]])
        if word[0].op is Op.TRANSPOSE and word[0].args[0].op is Op.COLUMN and word[0].args[0].args[0].op is Op.IDENTITY:
            return self.product(times(*word[1:])[word[0].args[0].args[1]])
        ways = frozenset({word, self.turned(word)})
        return single(self.spellings.setdefault(ways, times(*word)))

    def turned(self, word: Word) -> Word:
        """The transpose, letter by letter, where that leaves no factor over."""
        turned = [self._turned(letter) for letter in reversed(word)]
        is_plain = all(one.number == 1 and not one.powers for one in turned)
        return tuple(letter for one in turned for letter in one.word) if is_plain else word

    def _trace(self, product: Product, size: Term) -> Product:
        front, word = product._replace(word=()), product.word
        if not word:
            return self.times(front, self.product(size))
        for turn in _turns(word):
            if turn[0].shape[0] is ONE:
                return self.times(front, Product(word=turn))
            if len(shorter := self._cancelled(turn)) < len(word):
                return self._trace(front._replace(word=shorter), turn[0].shape[0])
        ways = frozenset({*_turns(word), *_turns(self.turned(word))})
        return self.times(front, single(self.spellings.setdefault((Op.TRACE, ways), tr(times(*word)))))


def _has_letters_above(exponent: Term, product: Product) -> bool:
    """Whether this is a power such as (2π)ᵖ, which is kept whole."""
    return bool(exponent.free) and not any(base.free for base, _ in product.powers)


def _as_a_norm(power: tuple[Term, Term]) -> tuple[Term, Term]:
    """uᵀu as ‖u‖², where it stands alone under a root."""
    base, exponent = power
    is_square = base.op is Op.MUL and base.args == (base.args[-1].T, base.args[-1]) and exponent.op is Op.NUMBER
    return (norm(base.args[-1]), number(2 * exponent.data)) if is_square else power


def _is_a_letter(product: Product) -> bool:
    return [(base.op, exponent) for base, exponent in product.powers] == [(Op.SYMBOL, ONE)]


def _turns(word: Word) -> Iterator[Word]:
    return (word[place:] + word[:place] for place in range(len(word)))


def _root(value: Fraction) -> Fraction | None:
    root = Fraction(isqrt(value.numerator), isqrt(value.denominator))
    return root if root * root == value else None
