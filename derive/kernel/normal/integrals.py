"""Integrals, which are 0 unless they converge absolutely.

Over an interval, the body is worked out for a point inside it, and a common factor comes out.

Over an abstract space, the integral is split over the monomials of its body, on condition that each is integrable. A
variable that stands only in its own place in one density is then integrated out, whatever order the integrals have:

    ∫∫ p(x | y) p(y) f(x) dx dy  ->  ∫∫ p(x, y) f(x) dy dx  ->  ∫ p(x) f(x) dx
"""

from __future__ import annotations

from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from derive.kernel.normal.matrices import is_finite_sum
from derive.kernel.normal.polynomials import (
    Monomial,
    Poly,
    Word,
    add,
    atom,
    atoms,
    free_symbols,
    ordered,
    scale,
    subtract,
)
from derive.kernel.normal.special import Special
from derive.kernel.normal.sums import MOST_PERMUTED, monomial_term
from derive.terms import Op, Term, body_at, make, marginal, norm, substitute


class Point(NamedTuple):
    """An open variable, and the space that it runs over."""

    variable: Term
    space: str


Points = tuple[Point, ...]


def _nested(points: Points, body: Term) -> Term:
    for variable, space in reversed(points):
        body = make(Op.INTEGRAL_OVER, variable, body, data=space)
    return body


def _stretch(word: Word, variables: list[Term]) -> tuple[int, int]:
    """Where the letters that depend on the variables start and stop."""
    places = [place for place, letter in enumerate(word) if not letter.free.isdisjoint(variables)]
    return (places[0], places[-1] + 1) if places else (0, 0)


class Integrals(Special):
    def integral(self, term: Term) -> Poly:
        first, last = term.args[1:3]
        limits = [limit if limit.op is Op.INFINITY else self.canonical(limit) for limit in (first, last)]
        finite = Op.INFINITY not in (first.op, last.op)
        if finite:
            forwards = self.nonnegative(self.normal(last - first))
        else:
            forwards = all(end.op is not Op.INFINITY or end.data == side for end, side in ((first, -1), (last, 1)))
        variable = self.inside(limits[0], limits[1], term.free) if forwards else self.variable(term.args[0], term.free)
        body = self.normal(body_at(term, variable))
        exact = self._of_polynomial(variable, limits, body) if finite else None
        return self.with_factor_out(term, (variable, *limits), body) if exact is None else exact

    def _of_polynomial(self, variable: Term, limits: list[Term], body: Poly) -> Poly | None:
        parts = []
        for (factors, _), c in body.items():
            rest = (tuple(pair for pair in factors if pair[0] is not variable), ())
            if variable in free_symbols([rest]):
                return None
            degree = int(dict(factors).get(variable, 0)) + 1
            first, last = (self.power(self.normal(limit), degree) for limit in limits)
            parts.append(self.multiply({rest: Fraction(c) / degree}, subtract(last, first)))
        return add(*parts)

    def volume_integral(self, term: Term) -> Poly:
        variable = self.variable(term.args[0], term.free)
        return self.with_factor_out(term, (variable,), self.normal(body_at(term, variable)))

    def space_integral(self, term: Term) -> Poly:
        point = Point(self.variable(term.args[0], term.free), term.data)
        return self._integrated((point,), self.normal(body_at(term, point.variable)))

    def _integrated(self, points: Points, poly: Poly, alone: bool = True) -> Poly:
        alone = alone and len(poly) == 1
        return add(*(scale(self._of_monomial(points, monomial, alone), c) for monomial, c in poly.items()))

    def _of_monomial(self, points: Points, monomial: Monomial, alone: bool) -> Poly:
        self.spend(4)
        variables = [point.variable for point in points]
        varying = [part for part in atoms(monomial) if not part.free.isdisjoint(variables)]
        for inner in varying:
            if is_finite_sum(inner) and inner.args[2].free.isdisjoint(variables):
                indices, body = self.open_inner(inner, (), monomial)
                return self.summed(indices, self._integrated(points, body, alone=False))
            if inner.op is Op.INTEGRAL_OVER and inner.is_scalar:
                point = Point(self.variable(inner.args[0], free_symbols([monomial]).union(variables)), inner.data)
                others = ordered({base: e - (base is inner) for base, e in monomial[0]}), monomial[1]
                body = self.multiply({others: 1}, self.normal(body_at(inner, point.variable)))
                return self._integrated((*points, point), body, alone=False)
        left, rest = self._marginalised(points, monomial)
        # Densities are not negative, so their integrals may be taken in any order (Tonelli).
        evident = not left and all(
            (part.args[0] if part.op is Op.INVERSE else part).op is Op.DENSITY for part in varying
        )
        if not evident and not (alone and len(points) == 1 and not monomial[1]):
            self._require_integrable(points, monomial)
        return add(*(scale(self._bound_up(left, part), c) for part, c in rest.items()))

    def _require_integrable(self, points: Points, monomial: Monomial) -> None:
        variables = [point.variable for point in points]
        start, stop = _stretch(monomial[1], variables)
        factors = tuple(pair for pair in monomial[0] if not pair[0].free.isdisjoint(variables))
        body = monomial_term((factors, monomial[1][start:stop]))
        for place, (variable, space) in enumerate(points, 1):
            inner = _nested(points[place:], abs(body) if body.is_scalar else norm(body)) if points[place:] else body
            self.require(make(Op.INTEGRABLE, variable, inner, data=space))

    def _marginalised(self, points: Points, monomial: Monomial) -> tuple[Points, Poly]:
        """The points that are left, and the body, once each that can be is integrated out."""
        for point in points:
            holders = [part for part in atoms(monomial) if point.variable in part.free]
            if len(holders) != 1 or holders[0].op is not Op.DENSITY or (holders[0], 1) not in monomial[0]:
                continue
            whole, *values = holders[0].args
            others = dict(zip(holders[0].data, values, strict=True))
            if others.pop(point.space, None) is point.variable and not any(
                point.variable in x.free for x in others.values()
            ):
                without = tuple(pair for pair in monomial[0] if pair[0] is not holders[0]), monomial[1]
                rest = self.multiply({without: 1}, self.normal(marginal(whole, others)))
                left = tuple(other for other in points if other is not point)
                return self._marginalised(left, next(iter(rest))) if list(rest.values()) == [1] else (left, rest)
        return points, {monomial: 1}

    def _bound_up(self, points: Points, monomial: Monomial) -> Poly:
        """What depends on the points as one atom, with its integrals in the order that gives the least key."""
        if not points:
            return {monomial: 1}
        factors, word = monomial
        variables = [point.variable for point in points]
        start, stop = _stretch(word, variables)
        links = [base.free for base, _ in factors] + [free_symbols([((), word[start:stop])])]
        group = {variables[0]}
        for _ in variables:
            group.update(*(link.intersection(variables) for link in links if not link.isdisjoint(group)))
        if links[-1].isdisjoint(group):
            start = stop = 0
        inside = monomial_term(
            (tuple(pair for pair in factors if not pair[0].free.isdisjoint(group)), word[start:stop])
        )
        members = tuple(point for point in points if point.variable in group)
        orders = permutations(members) if len(members) <= MOST_PERMUTED else [members]
        closed = min((self._named_in_order(order, inside) for order in orders), key=lambda term: term.key)
        outside = tuple(pair for pair in factors if pair[0].free.isdisjoint(group))
        rest = tuple(point for point in points if point not in members)
        if closed.is_scalar:
            return self.multiply(atom(closed), self._bound_up(rest, (outside, word)))
        return self.multiply(self._bound_up(rest, (outside, ())), {((), (*word[:start], closed, *word[stop:])): 1})

    def _named_in_order(self, order: Points, body: Term) -> Term:
        outer = body.free.difference(point.variable for point in order)
        names: dict[Term, Term] = {}
        for point in order:
            names[point.variable] = self.variable(point.variable, outer.union(names.values()))
        renamed = tuple(Point(names[variable], space) for variable, space in order)
        return _nested(renamed, body if renamed == order else self.canonical(substitute(body, names)))
