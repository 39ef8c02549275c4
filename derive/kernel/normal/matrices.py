"""Words of matrices: transposes sit on the letters, traces are cyclic, and a 1 x 1 product is a commuting scalar.

Entries are words too. With `e_i` the i-th column of the identity, which is 0 when i is out of range, the entry `A_ij`
is `e_i' A e_j`. So `(AB)_ij` is the single atom `e_i' A B e_j`, and `e_i' e_j` is the bracket `[i = j]`.

A Kronecker product is `sum_ij A_ij J_i B J_j'`, where the letter `J_i = e_i ⊗ I` places a block.
Then `J_i' J_j` is `[i = j] I`.

The inverse of a singular matrix is 0. Nothing here cancels an inverse against its matrix.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise, permutations

from derive.kernel.normal.polynomials import (
    Poly,
    Word,
    add,
    atom,
    constant,
    joined,
    leading,
    scale,
    term_of,
    value_of,
)
from derive.kernel.normal.scalars import Scalars
from derive.kernel.normal.workspace import remembered
from derive.terms import (
    ONE,
    Op,
    Sort,
    Term,
    between,
    body_at,
    eq,
    identity,
    indicator,
    integer,
    make,
    number,
    total,
    tr,
)

LARGEST_EXPANDED = 5


def is_unit(letter: Term) -> bool:
    """Whether a letter is `e_i` or `e_i'`. No other column is a letter."""
    return plain(letter).op is Op.COLUMN


def plain(letter: Term) -> Term:
    return letter.args[0] if letter.op is Op.TRANSPOSE else letter


def is_finite_sum(term: Term) -> bool:
    return term.op is Op.SUM and term.args[1].sort is Sort.VALUE and term.args[2].sort is Sort.VALUE


def letters_of(base: Term) -> Word:
    """The word inside a scalar atom that is a product or a trace. Other atoms have none."""
    if base.op is Op.TRACE:
        return letters_of(base.args[0]) or base.args
    return base.args if base.op is Op.MUL else ()


def literal(size: Term) -> int:
    """A size that is small enough to write out, or else 0."""
    return int(size.data) if size.op is Op.NUMBER and size.data <= LARGEST_EXPANDED else 0


def _keys(word: Word) -> list[int]:
    return [letter.key for letter in word]


class Matrices(Scalars):
    def __init__(self, expand: bool) -> None:
        super().__init__(expand)
        self.symmetric: dict[Term, frozenset[Term]] = {}  # letters that equal their transposes, and on what conditions

    @remembered
    def unit(self, size: Term, index: Term) -> Poly:
        index = self.canonical(index)
        inside = self.normal(indicator(between(1, index, size)))
        return inside if size is ONE or not inside else atom(make(Op.COLUMN, identity(size), index))

    def entry(self, poly: Poly, sizes: tuple[Term, Term], row: Term, column: Term) -> Poly:
        return self.multiply(self.transposed(self.unit(sizes[0], row)), poly, self.unit(sizes[1], column))

    def letter(self, term: Term) -> Poly:
        """An atom of any shape, written out entry by entry if that was asked for."""
        rows, columns = map(literal, term.shape)
        if not (self.expand and rows * columns > 1):
            return atom(term)
        return self._from_entries(term.shape, self._entries(atom(term), term.shape))

    def _entries(self, poly: Poly, sizes: tuple[Term, Term]) -> list[list[Poly]]:
        rows, columns = (range(1, literal(size) + 1) for size in sizes)
        return [[self.entry(poly, sizes, number(i), number(j)) for j in columns] for i in rows]

    def _from_entries(self, sizes: tuple[Term, Term], entries: list[list[Poly]]) -> Poly:
        return add(
            *(
                self.multiply(entry, self.unit(sizes[0], number(i)), self.transposed(self.unit(sizes[1], number(j))))
                for i, row in enumerate(entries, 1)
                for j, entry in enumerate(row, 1)
            )
        )

    def flipped(self, word: Word) -> Word:
        self.conditions.update(*(self.symmetric[letter] for letter in word if letter in self.symmetric))
        return tuple(
            letter if letter in self.symmetric else letter.args[0] if letter.op is Op.TRANSPOSE else letter.T
            for letter in reversed(word)
        )

    def transposed(self, poly: Poly) -> Poly:
        if not any(is_finite_sum(letter) for _, word in poly for letter in word):
            return {(factors, self.flipped(word)): c for (factors, word), c in poly.items()}
        return add(*(self.multiply({(m[0], ()): c}, *map(self._turned, reversed(m[1]))) for m, c in poly.items()))

    def _turned(self, letter: Term) -> Poly:
        if is_finite_sum(letter):
            return self.normal(make(Op.SUM, *letter.args[:3], letter.args[3].T))
        return {((), self.flipped((letter,))): 1}

    @remembered
    def word(self, letters: Word) -> Poly:
        """A product of letters, with each 1 x 1 stretch taken out as a scalar."""
        for place, (left, right) in enumerate(pairwise(letters)):
            if left.op is Op.TRANSPOSE and _are_placements(plain(left), right):
                overlap = self.word((plain(left).args[0].T, right.args[0]))
                return self.multiply(overlap, self.word(letters[:place] + letters[place + 2 :]))
        cuts = [0] if letters and letters[0].shape[0] is ONE else []
        cuts += [place for place, letter in enumerate(letters, 1) if letter.shape[1] is ONE]
        if len(cuts) < 2:
            return {((), letters): 1}
        return self.multiply(
            self._scalar(letters[cuts[0] : cuts[1]]), self.word(letters[: cuts[0]] + letters[cuts[1] :])
        )

    def _scalar(self, letters: Word) -> Poly:
        if any(map(is_finite_sum, letters)):
            return self._through_sum(letters)
        first, last = plain(letters[0]), plain(letters[-1])
        if len(letters) == 2 and {first.op, last.op} <= {Op.COLUMN, Op.ONES}:
            indices = sorted((end.args[1] for end in (first, last) if end.op is Op.COLUMN), key=lambda i: i.key)
            if not indices:
                return self.normal(first.shape[0])
            inside = min((self.normal(indicator(between(1, i, first.shape[0]))) for i in indices), key=_is_open)
            return self.multiply(inside, self.normal(indicator(eq(indices[0], indices[-1]))))
        return atom(make(Op.MUL, *min(letters, self.flipped(letters), key=_keys)))

    def _through_sum(self, letters: Word) -> Poly:
        """The trace of a word, with the sum among its letters moved to the outside."""
        place, summed = next((place, letter) for place, letter in enumerate(letters) if is_finite_sum(letter))
        index = self.index(summed.args[2], make(Op.MUL, *letters).free)
        inside = make(Op.MUL, *letters[:place], body_at(summed, index), *letters[place + 1 :])
        return self.normal(make(Op.SUM, index, *summed.args[1:3], tr(inside)))

    def trace(self, poly: Poly, size: Term) -> Poly:
        parts = [
            self.multiply({(factors, ()): c}, self.cycle(word) if word else self.normal(size))
            for (factors, word), c in poly.items()
        ]
        return add(*parts)

    @remembered
    def cycle(self, letters: Word) -> Poly:
        """The trace of a word."""
        turns = [letters[place:] + letters[:place] for place in range(len(letters))]
        for turn in turns:
            if turn[0].shape[0] is ONE:
                return self.word(turn)
        if any(map(is_finite_sum, letters)):
            return self._through_sum(letters)
        return atom(tr(joined(Op.MUL, min([*turns, *map(self.flipped, turns)], key=_keys))))

    def kronecker(self, first: Term, second: Term) -> Poly:
        parts = []
        for (factors, left), c in self.normal(first).items():
            for (more, right), d in self.normal(second).items():
                sides = term_of({((), left): 1}, first.shape), term_of({((), right): 1}, second.shape)
                front = self.multiply({(factors, ()): c}, {(more, ()): d})
                parts.append(self.multiply(front, self._kronecker(*sides)) if left or right else front)
        return add(*parts)

    def _kronecker(self, first: Term, second: Term) -> Poly:
        if first.is_scalar or second.is_scalar:
            return self.multiply(self.normal(first), self.normal(second))
        if is_unit(plain(first)) and second.op is Op.IDENTITY:
            letter = make(Op.KRONECKER, plain(first), second)
            return atom(letter if first is plain(first) else letter.T)
        i = self.variable(integer("i"), first.free | second.free)
        j = self.variable(i, first.free | second.free | {i})
        down, across = (
            make(Op.KRONECKER, make(Op.COLUMN, identity(size), index), identity(inner)) if inner is not ONE
            else make(Op.COLUMN, identity(size), index)
            for size, inner, index in zip(first.shape, second.shape, (i, j), strict=True)
        )  # fmt: skip
        block = make(Op.MUL, first[i, j], make(Op.MUL, down, second, across.T))
        return self.normal(total(i, 1, first.shape[0], total(j, 1, first.shape[1], block)))

    def is_square(self, base: Term) -> bool:
        letters = letters_of(base)
        turns = [letters[place:] + letters[:place] for place in range(len(letters) if base.op is Op.TRACE else 1)]
        return bool(letters) and len(letters) % 2 == 0 and any(turn == self.flipped(turn) for turn in turns)

    def _oriented(self, poly: Poly, size: Term) -> tuple[Poly, Term, bool, bool]:
        """A scalar and a matrix whose product is `poly` or its transpose; whether transposed; whether symmetric."""
        common, rest = self.content(poly)
        both = (rest, self.transposed(rest))
        leads = [leading(side) for side in both]
        terms = [term_of(scale(side, 1 / Fraction(c)), (size, size)) for side, c in zip(both, leads, strict=True)]
        turned = (len(_transposes(both[1])), terms[1].key) < (len(_transposes(both[0])), terms[0].key)
        return {(common, ()): leads[turned]}, terms[turned], turned, both[0] == both[1]

    def _square_letters(self, poly: Poly, size: Term) -> tuple[Poly, Word] | None:
        """A scalar and square letters, where `poly` is such a product and is not just one letter."""
        if len({word for _, word in poly}) == 1:
            word = next(iter(poly))[1]
            if len(word) != 1 and all(letter.shape == (size, size) for letter in word):
                return {(factors, ()): c for (factors, _), c in poly.items()}, word
        return None

    def inverse(self, poly: Poly, size: Term) -> Poly:
        if not poly:
            return {}
        if product := self._square_letters(poly, size):
            inverses = [self.inverse(atom(letter), size) for letter in reversed(product[1])]
            return self.multiply(self.reciprocal(product[0]), *inverses)
        if self.expand and literal(size):
            rows = self._entries(poly, (size, size))
            places = range(len(rows))
            adjugate = [[scale(self._leibniz(_minor(rows, j, i)), (-1) ** (i + j)) for j in places] for i in places]
            return self.multiply(self.reciprocal(self._leibniz(rows)), self._from_entries((size, size), adjugate))
        front, matrix, turned, symmetric = self._oriented(poly, size)
        letter = make(Op.INVERSE, matrix)
        if symmetric:
            self.symmetric[letter] = frozenset()  # its conditions are required wherever it is made
        return self.multiply(self.reciprocal(front), self.transposed(atom(letter)) if turned else atom(letter))

    def determinant(self, poly: Poly, size: Term) -> Poly:
        if not poly:
            return {}
        if product := self._square_letters(poly, size):
            parts = [self.determinant(atom(letter), size) for letter in product[1]]
            return self.multiply(self.general_power(product[0], self.normal(size)), *parts)
        if literal(size) and (self.expand or all(is_unit(letter) for _, word in poly for letter in word)):
            return self._leibniz(self._entries(poly, (size, size)))
        front, matrix, _, _ = self._oriented(poly, size)
        inverted = matrix.op is Op.INVERSE
        rest = self.normal(1 / make(Op.DET, matrix.args[0])) if inverted else atom(make(Op.DET, matrix))
        return self.multiply(self.general_power(front, self.normal(size)), rest)

    def _leibniz(self, rows: list[list[Poly]]) -> Poly:
        products = []
        for order in permutations(range(len(rows))):
            swaps = sum(a > b for place, a in enumerate(order) for b in order[place:])
            products.append(
                self.multiply(constant((-1) ** swaps), *(row[j] for row, j in zip(rows, order, strict=True)))
            )
        return add(*products)


def _are_placements(first: Term, second: Term) -> bool:
    """Whether both letters place blocks of one height, among equally many."""
    return first.op is second.op is Op.KRONECKER and first.args[1] is second.args[1] and first.shape == second.shape


def _minor(rows: list[list[Poly]], row: int, column: int) -> list[list[Poly]]:
    return [entries[:column] + entries[column + 1 :] for entries in rows[:row] + rows[row + 1 :]]


def _transposes(poly: Poly) -> list[Term]:
    return [letter for _, word in poly for letter in word if letter.op is Op.TRANSPOSE]


def _is_open(poly: Poly) -> bool:
    return value_of(poly) is None
