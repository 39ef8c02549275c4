"""Sums over a symbolic range.

Each sum runs from 1, and is split over the monomials of its body. Factors that do not depend on the index come out.
An index is then removed where it can be:

    sum_k [k = j] f(k)      ->  [1 <= j <= n] f(j)
    sum_k a' e_k e_k' b     ->  a' b                         (an index that occurs twice contracts)
    sum_k x_{k+1}           ->  sum_k x_k + x_{n+1} - x_1    (so shifted and split sums meet)

What remains is an atom, whose indices are named in the order that gives the least key.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import permutations

from derive.kernel.normal.matrices import Matrices, is_finite_sum, is_unit, letters_of, literal, plain
from derive.kernel.normal.polynomials import (
    UNIT,
    Factors,
    Monomial,
    Poly,
    add,
    atom,
    atoms,
    constant,
    free_symbols,
    leading,
    ordered,
    scale,
    shifted,
    subtract,
    term_of,
    value_of,
)
from derive.kernel.normal.workspace import is_reserved, remembered
from derive.terms import (
    ONE,
    SCALAR,
    Op,
    Shape,
    Term,
    between,
    body_at,
    indicator,
    make,
    number,
    ones,
    substitute,
    subterms,
)

MOST_UNROLLED = 12
MOST_NUMBERS_UNROLLED = 400
MOST_PERMUTED = 4
Indices = tuple[Term, ...]


def _shape(monomial: Monomial) -> Shape:
    word = monomial[1]
    return (word[0].shape[0], word[-1].shape[1]) if word else SCALAR


def monomial_term(monomial: Monomial) -> Term:
    return term_of({monomial: 1}, _shape(monomial))


def _ties(holder: Term) -> tuple[int, int]:
    # The size comes first, because a term's own key changes with the name of its index.
    return holder.shape[0].key, holder.key


def _symbolic(poly: Poly) -> Poly:
    return {monomial: c for monomial, c in poly.items() if monomial != UNIT}


def _without(factors: Factors, base: Term) -> Factors:
    return ordered({other: e - (other is base) for other, e in factors})


class Sums(Matrices):
    def opened(self, ranged: Term) -> tuple[Term, Term]:
        """A reserved index from 1, and the body of a sum or a product in terms of it."""
        _, first, last, _ = ranged.args
        count = last if last.op is Op.INFINITY else self.canonical(last - first + 1)
        index = self.index(count, ranged.free)
        return index, body_at(ranged, self.canonical(first + index - 1))

    def summed(self, indices: Indices, poly: Poly) -> Poly:
        """The sum of a polynomial over open indices, none of which occurs in the count of another."""
        return add(*(scale(self._summed(indices, monomial), c) for monomial, c in poly.items())) if indices else poly

    def open_inner(self, inner: Term, indices: Indices, monomial: Monomial) -> tuple[Indices, Poly]:
        """More indices, and a body whose sum over them is this monomial, of which the sum `inner` is an atom."""
        factors, word = monomial
        body = inner
        while is_finite_sum(body) and body.args[2].free.isdisjoint(indices):
            indices += (self.index(body.args[2], free_symbols([monomial]).union(indices)),)
            body = body_at(body, indices[-1])
        if inner.is_scalar:
            return indices, self.multiply({(_without(factors, inner), word): 1}, self.normal(body))
        place = word.index(inner)
        return indices, self.multiply({(factors, word[:place]): 1}, self.normal(body), {((), word[place + 1 :]): 1})

    @remembered
    def _summed(self, indices: Indices, monomial: Monomial) -> Poly:
        for inner in atoms(monomial):
            if is_finite_sum(inner) and not inner.free.isdisjoint(indices) and inner.args[2].free.isdisjoint(indices):
                return self.summed(*self.open_inner(inner, indices, monomial))
        for remove in (
            self._unused,
            self._at_delta,
            self._contracted,
            self._unrolled,
            self._narrowed,
            self._split_at_lag,
            self._aligned,
        ):
            for index in reversed(indices):
                result = remove(index, monomial)
                if result is not None:
                    return self.summed(tuple(other for other in indices if other is not index), result)
        return self._closed(indices, monomial)

    def _at(self, monomial: Monomial, index: Term, value: Poly) -> Poly:
        return self.normal(substitute(monomial_term(monomial), {index: term_of(value)}))

    def _between(self, monomial: Monomial, index: Term, first: Poly, last: Poly) -> Poly:
        return self.normal(make(Op.SUM, index, term_of(first), term_of(last), monomial_term(monomial)))

    def _solved(self, poly: Poly, index: Term) -> tuple[int, Poly] | None:
        """The sign and the rest, where the polynomial is plus or minus the index, plus a rest that is free of it."""
        sign = poly.get(next(iter(atom(index))), 0)
        rest = subtract(poly, scale(atom(index), sign))
        fits = sign in (1, -1) and index not in free_symbols(rest)
        return (int(sign), rest) if fits and (whole := term_of(rest)).is_integer and not whole.is_random else None

    def _brackets(self, relation: Op, index: Term, monomial: Monomial) -> list[tuple[int, Poly, Monomial]]:
        """For each bracket `[0 relation sign * index + rest]`: the sign, the rest, and the monomial without it."""
        return [
            (*solved, (_without(monomial[0], base), monomial[1]))
            for base, _ in monomial[0]
            if base.op is Op.IF and base.args[0].op is relation and base.args[0].args[1].is_scalar
            if (solved := self._solved(self.normal(base.args[0].args[1]), index))
        ]

    def _unused(self, index: Term, monomial: Monomial) -> Poly | None:
        count = self.normal(self.counts[index])
        if index not in free_symbols([monomial]) and self.nonnegative(count):
            return self.multiply(count, {monomial: 1})
        return {} if self.nonnegative(scale(count, -1)) else None

    def _at_delta(self, index: Term, monomial: Monomial) -> Poly | None:
        for sign, rest, others in self._brackets(Op.EQ, index, monomial):
            value = scale(rest, -sign)
            inside = self.normal(indicator(between(1, term_of(value), self.counts[index])))
            return self.multiply(inside, self._at(others, index, value)) if inside else {}
        return None

    def _contracted(self, index: Term, monomial: Monomial) -> Poly | None:
        factors, word = monomial
        touched = [base for base, e in factors if index in base.free for _ in range(min(abs(int(e)), 3) or 1)]
        letters = [letter for base in touched for letter in letters_of(base) or [base]] + list(word)
        holders = [letter for letter in letters if index in letter.free]
        count = self.counts[index]
        if len(holders) not in (1, 2) or not all(map(is_unit, holders)) or (self.expand and literal(count)):
            return None
        if any(plain(holder).args[1] is not index or plain(holder).shape[0] is not count for holder in holders):
            return None
        unit = plain(holders[0])
        rest = tuple(pair for pair in factors if index not in pair[0].free)
        if len(holders) == 1:
            column: tuple[Term, ...] = (ones(count),)
        elif not touched:  # e_k e_k' stand side by side, or there would be a scalar between them
            return {(rest, tuple(letter for letter in word if letter not in holders)): 1}
        else:
            first = touched.pop().args
            if first[0] is unit.T and first[-1] is unit:
                return self.multiply({(rest, word): 1}, self.cycle(first[1:-1]))
            column = (first if first[0] is unit.T else self.flipped(first))[1:]
        swaps = {unit: column, unit.T: self.flipped(column)}
        words = [word, *(base.args for base in touched)]
        replaced = [tuple(new for old in letters for new in swaps.get(old, (old,))) for letters in words]
        return self.multiply({(rest, ()): 1}, *map(self.word, replaced))

    def _unrolled(self, index: Term, monomial: Monomial) -> Poly | None:
        count = self.counts[index]
        numeric = all(part.free <= {index} for part in atoms(monomial) if index in part.free)
        if count.op is Op.NUMBER and count.data <= (MOST_NUMBERS_UNROLLED if numeric else MOST_UNROLLED):
            return add(*(self._at(monomial, index, constant(k)) for k in range(1, int(count.data) + 1)))
        return None

    def _narrowed(self, index: Term, monomial: Monomial) -> Poly | None:
        one, count = constant(1), self.normal(self.counts[index])
        for sign, rest, others in self._brackets(Op.LE, index, monomial):
            # The bracket keeps the indices up to `edge` (sign -1), or those after it (sign 1).
            edge = rest if sign < 0 else shifted(scale(rest, -1), -1)
            if self.nonnegative(subtract(count, edge)):
                part, kept = self._between(others, index, one, edge), sign < 0
            elif self.nonnegative(edge):
                part, kept = self._between(others, index, shifted(edge, 1), count), sign > 0
            else:
                continue
            return part if kept else subtract(self._between(others, index, one, count), part)
        return None

    def _subscripts(self, index: Term, monomial: Monomial) -> list[tuple[int, Poly, Term]]:
        """Each subscript `sign * index + offset`, with the term that it belongs to. A sum lines up on the first."""
        found = []
        for part in subterms(monomial_term(monomial)):
            is_family = part.op is Op.APPLY and not part.args[0].data.smooth
            for subscript in part.args[1:] if index in part.free and (is_family or part.op is Op.COLUMN) else ():
                if subscript.free <= free_symbols([monomial]) and (
                    solved := self._solved(self.normal(subscript), index)
                ):
                    sign, offset = solved
                    mixed = any(map(is_reserved, free_symbols(offset)))
                    head = (part.is_random, part.args[0].key) if is_family else (False, -(2**70))
                    rank = (mixed, head, -sign, len(offset) - (UNIT in offset), sign * offset.get(UNIT, 0), _ties(part))
                    found.append((rank, (sign, offset, part)))
        return [subscript for _, subscript in sorted(found, key=lambda pair: pair[0])]

    def _split_at_lag(self, index: Term, monomial: Monomial) -> Poly | None:
        """Split the sum of x_k x_{k-h} after k = h, so that its tail is a sum of x_k x_{k+h}."""
        subscripts, count = self._subscripts(index, monomial), self.normal(self.counts[index])
        for sign, offset, holder in subscripts[1:]:
            lag = _symbolic(scale(offset, -1))
            same = sign == subscripts[0][0] == 1 and holder.args[0] is subscripts[0][2].args[0]
            tail = subtract(count, lag)
            plain_lag = lag and _symbolic(tail) and not any(map(is_reserved, free_symbols(lag)))
            if same and plain_lag and self.nonnegative(lag) and self.nonnegative(tail):
                head = self._between(monomial, index, constant(1), lag)
                return add(head, self._between(monomial, index, shifted(lag, 1), count))
        return None

    def _aligned(self, index: Term, monomial: Monomial) -> Poly | None:
        count = self.normal(self.counts[index])
        sign, offset, holder = next(iter(self._subscripts(index, monomial)), (1, {}, index))
        mixed = any(map(is_reserved, free_symbols(offset)))
        if sign < 0 and mixed:
            offset = {}
        elif sign < 0:
            return self.summed((index,), self._at(monomial, index, subtract(shifted(count, 1), atom(index))))
        if not self.nonnegative(count):
            return None
        # The sum is S(shift + count) - S(shift), where S(m) sums the shifted body from 1 to m.
        shift = constant(offset.get(UNIT, 0))
        if not mixed and self.nonnegative(subtract(offset, shift)):
            shift = offset
        size = self.normal(holder.shape[0]) if holder.op is Op.COLUMN else None
        ends = (add(shift, count), shift)
        stops = [stop for end in ends if (stop := self._stop(end, size)) is not None]
        if len(stops) < 2 or (not shift and stops[0] == count):
            return None
        body = substitute(monomial_term(monomial), {index: term_of(subtract(atom(index), shift))})
        parts = []
        for end, stop, side in zip(ends, stops, (1, -1), strict=True):
            beyond = int(subtract(end, stop).get(UNIT, 0))
            parts.append(scale(self.normal(make(Op.SUM, index, 1, term_of(stop), body)), side))
            for step in range(min(beyond, 0) + 1, max(beyond, 0) + 1):
                extra = self.normal(substitute(body, {index: term_of(shifted(stop, step))}))
                parts.append(scale(extra, side if beyond > 0 else -side))
        return add(*parts)

    def _stop(self, end: Poly, size: Poly | None) -> Poly | None:
        """A standard last index that is not negative, and is within a few steps of `end`."""
        bare = _symbolic(end)
        for stop in [*([size] if size else []), bare, shifted(bare, 1), end]:
            gap = value_of(subtract(end, stop))
            if gap is not None and -MOST_UNROLLED <= gap <= MOST_UNROLLED and self.nonnegative(stop):
                return stop
        return None

    def _closed(self, indices: Indices, monomial: Monomial) -> Poly:
        """Make an atom of the part that hangs together with the first index, and go on with the rest."""
        factors, word = monomial
        places = [place for place, letter in enumerate(word) if not letter.free.isdisjoint(indices)]
        start, stop = (places[0], places[-1] + 1) if places else (0, 0)
        links = [base.free for base, _ in factors] + [free_symbols([((), word[start:stop])])]
        group = {indices[0]}
        for _ in indices:
            group.update(*(link.intersection(indices) for link in links if not link.isdisjoint(group)))
        if links[-1].isdisjoint(group):
            start = stop = 0
        inside = monomial_term(
            (tuple(pair for pair in factors if not pair[0].free.isdisjoint(group)), word[start:stop])
        )
        members = [index for index in indices if index in group]
        orders = list(permutations(members)) if len(members) <= MOST_PERMUTED else [tuple(members)]
        closed = min((self._bound(order, inside) for order in orders), key=lambda term: term.key)
        outside = tuple(pair for pair in factors if pair[0].free.isdisjoint(group))
        rest = tuple(index for index in indices if index not in group)
        if closed.is_scalar:
            return self.multiply(atom(closed), self.summed(rest, {(outside, word): 1}))
        around: Poly = {((), (*word[:start], closed, *word[stop:])): 1}
        return self.multiply(self.summed(rest, {(outside, ()): 1}), around)

    def _bound(self, order: Indices, body: Term) -> Term:
        outer = body.free.difference(order).union(*(self.counts[index].free for index in order))
        names: list[Term] = []
        for index in order:
            names.append(self.index(self.counts[index], outer.union(names)))
        if tuple(names) != order:
            body = self.canonical(substitute(body, dict(zip(order, names, strict=True))))
        for name in reversed(names):
            body = make(Op.SUM, name, 1, self.counts[name], body)
        return body

    def is_square(self, base: Term) -> bool:
        if base.op is Op.SUM and base.args[1].op is not Op.INFINITY:
            return self.nonnegative(self.normal(self.opened(base)[1]))
        return super().is_square(base)

    def series(self, term: Term) -> Poly:
        """An infinite sum, which is 0 if it does not converge absolutely: only a common factor may come out."""
        index, body = self.opened(term)
        return self.with_factor_out(term, (index, ONE, term.args[2]), self.normal(body))

    def with_factor_out(self, binder: Term, head: tuple[Term, ...], body: Poly) -> Poly:
        """A series or an integral, with these first arguments and this body, whose constant common factor comes out."""
        if not body:
            return {}
        common, rest = self.content(body)
        front = leading(rest)
        varying: Poly = {(tuple(pair for pair in common if head[0] in pair[0].free), ()): 1 / Fraction(front)}
        whole = make(binder.op, *head, term_of(self.multiply(varying, rest), binder.shape))
        return self.multiply({(tuple(pair for pair in common if head[0] not in pair[0].free), ()): front}, atom(whole))

    def product(self, term: Term) -> Poly:
        index, body = self.opened(term)
        count = self.normal(self.counts[index])
        if self.nonnegative(scale(count, -1)):
            return constant(1)
        shorter = shifted(count, -1)
        if 0 < count.get(UNIT, 0) <= MOST_UNROLLED and self.nonnegative(shorter):
            earlier = make(Op.PRODUCT, index, 1, term_of(shorter), body)
            return self.multiply(self.normal(earlier), self.normal(substitute(body, {index: term_of(count)})))
        coefficient, factors = self.factor(self.normal(body))
        parts = []
        for base, exponent in (*[(number(coefficient), 1)] * (coefficient != 1), *factors):
            if base.op is Op.EXP:
                parts.append(self.exponential(scale(self.summed((index,), self.normal(base.args[0])), exponent)))
            elif index not in base.free and self.nonnegative(count):
                parts.append(self.power(self.general_power(self.normal(base), count), int(exponent)))
            else:
                parts.append(self.power(atom(make(Op.PRODUCT, index, 1, self.counts[index], base)), int(exponent)))
        return self.multiply(*parts)
