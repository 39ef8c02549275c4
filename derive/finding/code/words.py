"""Products of matrices, in the cheap order and with a solve for each inverse.

The order is the classical matrix chain's, for data with many rows: n, N, T and m count as large, other sizes as small.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, reduce
from operator import add
from typing import TYPE_CHECKING, NamedTuple

from derive.finding.code.fits import least_squares
from derive.finding.code.source import Expression, NoCode, call, literal
from derive.steps.products import Product, Word, times, written
from derive.terms import ONE, Op, Shape, Term, unnamed

if TYPE_CHECKING:
    from derive.finding.code.arrays import Translator

LARGE, SMALL = 10_000, 30


class Array(NamedTuple):
    """An axis for each bound index, and then the value's own: none for a scalar, one for a row or a column."""

    code: Expression
    indices: tuple[Term, ...] = ()
    rank: int = 0

    @property
    def last_axes(self) -> str:
        return "-1" if self.rank < 2 else "(-2, -1)"

    def spread(self, indices: tuple[Term, ...], rank: int) -> Expression:
        """With the new axes that broadcasting does not add by itself."""
        present = [index in self.indices for index in indices] + [False] * (rank - self.rank) + [True] * self.rank
        present = present[present.index(True) :] if True in present else []
        return (
            self.code if all(present) else self.code.then(f"[{', '.join(':' if has else 'None' for has in present)}]")
        )

    def transposed(self) -> Array:
        if self.rank < 2:
            return self
        return self._replace(
            code=call("np.swapaxes", self.code, literal(-1), literal(-2)) if self.indices else self.code.T
        )


def own_axes(shape: Shape) -> int:
    return sum(size is not ONE for size in shape)


def filled(function: str, translator: Translator, shape: Shape) -> Expression:
    sizes = [translator.code(size) for size in shape if size is not ONE]
    if not sizes:
        return Expression("1.0" if function == "np.ones" else "0.0")
    return call(function, Expression("({}, {})", tuple(sizes)) if sizes[1:] else sizes[0])


def _guess(size: Term) -> int:
    return int(size.data) if size.op is Op.NUMBER else LARGE if {s.name for s in size.free} & set("nNTm") else SMALL


def _letters(translator: Translator, word: Sequence[Term]) -> Word:
    """With each label that stands for a product written out, so that a hat matrix is never formed."""
    letters: list[Term] = []
    for letter in word:
        bare = letter.args[0] if letter.op is Op.TRANSPOSE else letter
        if bare.op is Op.NAMED and not bare.args[1:] and bare not in translator.parameters.names:
            meaning = translator.algebra.product(unnamed(bare) if bare is letter else unnamed(bare).T)
            if meaning.word and meaning._replace(word=()) == Product():
                letters += _letters(translator, meaning.word)
                continue
        letters.append(letter)
    return tuple(letters)


def multiplied(translator: Translator, word: Sequence[Term]) -> Array:
    word = _letters(translator, word)
    if not word[1:]:
        return translator.factor(word[0])
    for place, letter in enumerate(word):
        if letter.op is Op.ADD and min(map(_guess, letter.shape)) == LARGE and _is_implicit(translator, letter):
            ways = [times(*word[:place], part, *word[place + 1 :]) for part in letter.args]
            return translator.each(lambda *parts: reduce(add, parts), *ways)
    if any(not letter.free.isdisjoint(translator.ranges) for letter in word):
        return _for_each_index(translator, word)
    return Array(_Chain(translator, word).code(0, len(word)), rank=own_axes((word[0].shape[0], word[-1].shape[1])))


def _is_implicit(translator: Translator, bracket: Term) -> bool:
    """Whether a large matrix such as I - H is cheaper to apply in parts than to form."""
    return all(len(_letters(translator, part.word)) != 1 for part in translator.algebra.terms(bracket))


class _Chain:
    def __init__(self, translator: Translator, word: Word) -> None:
        self.translator, self.word = translator, word
        self.sizes = [_guess(letter.shape[0]) for letter in word] + [_guess(word[-1].shape[1])]
        self.cheapest = cache(self._cheapest)

    def _cheapest(self, start: int, end: int) -> tuple[int, int]:
        """The cost of a stretch of the word, and where to cut it."""
        if end - start == 1:
            return 0, 0
        options = []
        for cut in range(start + 1, end):
            rows, inner, columns = self.sizes[start], self.sizes[cut], self.sizes[end]
            lone = [self.word[at] for at, after in ((start, cut), (cut, end)) if after - at == 1]
            cost = rows * columns if any(letter.op is Op.DIAG for letter in lone) else rows * inner * columns
            cost += sum(_inverted(letter) is not None for letter in lone) ** 3 * inner**3
            options.append((cost + self.cheapest(start, cut)[0] + self.cheapest(cut, end)[0], cut))
        return min(options)

    def code(self, start: int, end: int) -> Expression:
        translator, word = self.translator, self.word[start:end]
        if len(word) == 1:
            return translator.factor(word[0]).code
        gram = _inverted(word[0])
        if gram is not None and (fitted := least_squares(translator, gram, word[1:])) is not None:
            return fitted
        cut = self.cheapest(start, end)[1]
        left, right = self.word[start:cut], self.word[cut:end]
        rows, columns = word[0].shape[0], word[-1].shape[1]
        if len(left) == 1 and (matrix := _inverted(left[0])) is not None:
            return call("np.linalg.solve", translator.code(matrix), self.code(cut, end))
        if len(right) == 1 and (matrix := _inverted(right[0])) is not None:
            turned = translator.code(matrix.T)
            if rows is ONE:
                return call("np.linalg.solve", turned, self.code(start, cut))
            return call("np.linalg.solve", turned, self.code(start, cut).T).T
        if len(left) == 1 and left[0].op is Op.DIAG:
            weights = translator.code(left[0].args[0])
            return (weights if columns is ONE else weights.then("[:, None]")) * self.code(cut, end)
        if len(right) == 1 and right[0].op is Op.DIAG:
            return self.code(start, cut) * translator.code(right[0].args[0])
        if left[-1].shape[1] is ONE:
            return call("np.outer", self.code(start, cut), self.code(cut, end))
        if len(left) == 1 and rows is ONE and left[0].op is Op.TRANSPOSE and left[0].args[0].op is Op.ONES:
            return call("np.sum", self.code(cut, end), options="axis=0" * (columns is not ONE))
        return self.code(start, cut) @ self.code(cut, end)


def _inverted(letter: Term) -> Term | None:
    """The matrix whose inverse a letter is."""
    if letter.op is Op.TRANSPOSE and letter.args[0].op is Op.INVERSE:
        return letter.args[0].args[0].T
    return letter.args[0] if letter.op is Op.INVERSE else None


def trace(translator: Translator, matrix: Term) -> Array:
    """The trace of a product, without the last multiplication."""
    word = _letters(translator, matrix.args) if matrix.op is Op.MUL and not matrix.args[0].is_scalar else ()
    if not word or any(_inverted(letter) is not None for letter in word):
        return Array(call("np.trace", translator.code(matrix)))
    half = len(word) // 2
    first, second = (translator.code(times(*part)) for part in (word[:half], word[half:]))
    return Array(call("np.sum", first * second.T))


def _for_each_index(translator: Translator, word: Word) -> Array:
    """A product in which vectors vary with an index, so that each is a row of an array."""
    moving = [place for place, letter in enumerate(word) if not letter.free.isdisjoint(translator.ranges)]
    rank = own_axes((word[0].shape[0], word[-1].shape[1]))
    if any(own_axes(word[place].shape) == 2 for place in moving):
        raise NoCode("a matrix varies with an index")
    for cut in range(1, len(word)):
        if word[cut].shape[0] is ONE:
            column, row = multiplied(translator, word[:cut]), multiplied(translator, word[cut:])
            column, row = (
                column._replace(code=column.code.then("[..., :, None]")),
                row._replace(code=row.code.then("[..., None, :]")),
            )
            return translator.each(lambda a, b: a * b, column._replace(rank=2), row._replace(rank=2))
    if len(moving) == 2:
        left, right = multiplied(translator, word[:-1]), translator.factor(word[-1])
        both = translator.each(lambda a, b: a * b, left, right)
        return Array(call("np.sum", both.code, options="axis=-1"), both.indices)
    rows = translator.factor(word[moving[0]])
    rest = translator.algebra.turned(word[:-1]) if moving[0] else word[1:]
    if len(rest) == 1 and (matrix := _inverted(rest[0])) is not None and len(rows.indices) == 1:
        return Array(call("np.linalg.solve", translator.code(matrix.T), rows.code.T).T, rows.indices, rank)
    return Array(rows.code @ translator.code(times(*rest)), rows.indices, rank)


def contracted(translator: Translator, index: Term, body: Term) -> Array | None:
    """Σ cᵢuᵢ or Σ cᵢuᵢvᵢᵀ as one product of matrices."""
    products = translator.algebra.terms(body)
    if len(products) != 1 or not products[0].word or body.free.intersection(translator.ranges) != {index}:
        return None
    word, front = products[0].word, written(products[0]._replace(word=()))
    cuts = [cut for cut in range(1, len(word)) if word[cut].shape[0] is ONE]
    sides = [multiplied(translator, part) for part in ((word[: cuts[0]], word[cuts[0] :]) if cuts else (word,))]
    weights = translator.array(front)
    if any(side.indices != (index,) or side.rank != 1 for side in sides):
        return None
    if not cuts:
        return Array(sides[0].code.T @ weights.code, rank=1) if weights.indices else None
    right = sides[1] if front is ONE else translator.each(lambda c, v: c * v, weights, sides[1])
    return Array(sides[0].code.T @ right.code, rank=2)
