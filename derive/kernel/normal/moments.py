"""Linearity of expectation.

A random letter is cut out of its word, leaving unit vectors behind, and the sums over their indices join the word up
again around the moment:

    E[x'Ax] = sum_ij e_i' A e_j E[x_i x_j] = sum_ij e_i' A e_j e_i' E[xx'] e_j = tr(A E[xx'])

The expectation of what is not integrable is 0, so linearity has a condition: in a product of d random factors, each has
finite moments of order d. Hölder's inequality then makes the product integrable.

A conditional expectation goes the same way, with whatever the information fixes counted among the constants.
"""

from __future__ import annotations

from derive.kernel.normal.integrals import Integrals
from derive.kernel.normal.matrices import is_finite_sum, is_unit, letters_of, plain
from derive.kernel.normal.polynomials import (
    Factors,
    Monomial,
    Poly,
    Rational,
    Word,
    add,
    atom,
    atoms,
    free_symbols,
    scale,
    term_of,
)
from derive.kernel.normal.sums import Indices
from derive.terms import (
    MINUS_INFINITY,
    ONE,
    Op,
    Sort,
    Term,
    identity,
    integer,
    is_function_of,
    jointly,
    known_parts,
    make,
    moments,
)

_BOUNDED = {Op.IF, Op.SIN, Op.COS, Op.TANH, Op.ARCTAN, Op.NORMAL_CDF}
_NAMED_OUTRIGHT = {Op.SYMBOL, Op.APPLY, Op.MEAN_GIVEN, Op.RANDOM_SUM}
Entry = tuple[Term, Term, Term]  # a random letter, a row and a column


class Moments(Integrals):
    def conditional_expectation(self, quantity: Term, information: Term) -> Poly:
        parts = {form for part in known_parts(information) if (form := self.canonical(part)).is_random}
        given = jointly(*sorted(parts, key=lambda part: part.key)) if parts else None
        if given is not None and self.is_known(quantity, information):
            return self.normal(quantity)
        poly = self.normal(quantity)
        return (
            poly
            if given is not None and self.is_known(term_of(poly, quantity.shape), given)
            else self.expectation(poly, given)
        )

    def is_known(self, term: Term, information: Term) -> bool:
        """Whether the term is evidently a function of the information. Only a yes leaves conditions behind."""
        known, needed = self.collect(lambda: is_function_of(term, information, self._in_history))
        self.conditions.update(needed if known else ())
        return known

    def _in_history(self, term: Term, history: Term) -> bool:
        """Whether a member of a family, or a shorter history of it, lies within the history, or a sum of such."""
        if term.op in (Op.SUM, Op.PRODUCT) and term.args[1].sort is Sort.VALUE and term.args[2] is not MINUS_INFINITY:
            return self.is_known(self.opened(term)[1], history)
        index, first, last, member = history.args
        if member.op is Op.BLOCK:
            return any(self._in_history(term, make(Op.HISTORY, index, first, last, part)) for part in member.args)
        if member.op is not Op.APPLY or member.args[1:] != (index,) or member.args[0].data.smooth:
            return False
        if (
            term.op is Op.HISTORY
            and term.args[3].op is Op.APPLY
            and term.args[3].args == (member.args[0], term.args[0])
        ):
            low, high = term.args[1:3]
        elif term.op is Op.APPLY and term.args[0] is member.args[0]:
            low = high = term.args[1]
        else:
            return False
        return self._in_order(first, low) and self._in_order(high, last)

    def _in_order(self, low: Term, high: Term) -> bool:
        if Sort.INFINITY in (low.sort, high.sort):
            return any(end.sort is Sort.INFINITY and end.data == side for end, side in ((low, -1), (high, 1)))
        return self.nonnegative(self.normal(high - low))

    def _varies(self, term: Term, given: Term | None) -> bool:
        return term.is_random and (given is None or not self.is_known(term, given))

    def expectation(self, poly: Poly, given: Term | None = None) -> Poly:
        # A constant times one scalar needs no linearity.
        alone = len(poly) == 1 and not any(
            self._varies(part, given) and (is_finite_sum(part) or letters_of(part) or not part.is_scalar)
            for part in atoms(next(iter(poly)))
        )
        parts = []
        for indices, monomial, c in self._without_random_sums((), poly):
            if not alone or indices:
                self._require_moments(monomial, 1, given)
            parts.append(scale(self._expected(indices, monomial, given), c))
        return add(*parts)

    def require_finite(self, poly: Poly, order: int) -> None:
        """Require enough for each entry to have finite moments of this order."""
        for _, monomial, _ in self._without_random_sums((), poly):
            self._require_moments(monomial, order)

    def _without_random_sums(self, indices: Indices, poly: Poly) -> list[tuple[Indices, Monomial, Rational]]:
        found = []
        for monomial, c in poly.items():
            inner = [part for part in atoms(monomial) if part.is_random and is_finite_sum(part)]
            if inner and inner[0].args[2].free.isdisjoint(indices):
                more, body = self.open_inner(inner[0], indices, monomial)
                found += self._without_random_sums(more, scale(body, c))
            else:
                found.append((indices, monomial, c))
        return found

    def _require_moments(self, monomial: Monomial, order: int, given: Term | None = None) -> None:
        factors, word = monomial
        parts, others = [plain(letter) for letter in word], []
        for base, exponent in factors:
            if letters_of(base) or base.op in _NAMED_OUTRIGHT:
                parts += [plain(letter) for letter in letters_of(base) or [base]] * int(exponent)
            elif self._varies(base, given) and base.op not in _BOUNDED:
                others.append((base, exponent))
        parts = [part for part in [*parts, term_of({(tuple(others), ()): 1})] if self._varies(part, given)]
        for part in set(parts):
            if part.op is Op.APPLY and not part.args[0].data.smooth:
                members: list[Term] = []
                for _ in part.args[1:]:
                    members.append(self.variable(integer("t"), members))
                part = part.args[0](*members)
            self.require(moments(part, order * len(parts)))

    def _expected(self, indices: Indices, monomial: Monomial, given: Term | None) -> Poly:
        factors, word = monomial
        opened, entries = list(indices), list[Entry]()

        def place(size: Term) -> tuple[Term, Word]:
            if size is ONE:
                return ONE, ()
            opened.append(self.index(size, free_symbols([monomial]).union(opened)))
            return opened[-1], (make(Op.COLUMN, identity(size), opened[-1]),)

        def cut(letters: Word) -> Word:
            kept: Word = ()
            for letter in letters:
                if varies := self._varies(letter, given):
                    (row, left), (column, right) = map(place, letter.shape)
                    entries.append((letter, row, column))
                kept += left + self.flipped(right) if varies else (letter,)
            return kept

        fixed, scalars = [self.word(cut(word))], []
        for base, exponent in factors:
            letters = letters_of(base)
            if not self._varies(base, given):
                fixed.append({(((base, exponent),), ()): 1})
            elif not letters:
                scalars.append((base, exponent))
            elif entry := _as_entry(base):
                entries += [entry] * int(exponent)
            else:
                fixed += [self.cycle(cut(letters)) for _ in range(int(exponent))]
        return self.summed(tuple(opened), self.multiply(*fixed, self._moment(tuple(scalars), entries, given)))

    def _moment(self, scalars: Factors, entries: list[Entry], given: Term | None) -> Poly:
        """The expectation of random scalars times entries of random letters."""

        def mean(quantity: Term) -> Term:
            return make(Op.EXPECTATION, quantity) if given is None else make(Op.MEAN_GIVEN, quantity, given)

        entries = [(e[0], e[1], e[2]) if plain(e[0]) is e[0] else (plain(e[0]), e[2], e[1]) for e in entries]
        entries.sort(key=lambda entry: entry[0].key)
        if len(entries) == 2 and all(letter.shape[1] is ONE for letter, _, _ in entries):
            (first, row, _), (second, column, _) = entries
            word: Word = (first, second.T)
        elif len(entries) == 1:
            first, row, column = entries[0]
            word = (first,)
        else:
            parts = [self.entry(atom(letter), letter.shape, row, column) for letter, row, column in entries]
            inside = self.multiply({(scalars, ()): 1}, *parts)
            return add(*(scale(atom(mean(term_of({m: 1}))), c) if m[0] else {m: c} for m, c in inside.items()))
        shape = word[0].shape[0], word[-1].shape[1]
        letter = mean(term_of({(scalars, word): 1}, shape))
        if word == self.flipped(word):
            self.symmetric[letter] = frozenset()
        return self.entry(atom(letter), shape, row, column)


def _as_entry(base: Term) -> Entry | None:
    """The letter and the indices, where a scalar atom is already an entry of one letter."""
    letters = base.args if base.op is Op.MUL else ()
    others = [letter for letter in letters if not is_unit(letter)]
    if len(others) != 1:
        return None
    row, column = (plain(end).args[1] if is_unit(end) else ONE for end in (letters[0], letters[-1]))
    return others[0], row, column
