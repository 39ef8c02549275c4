"""Limits of sequences and functions.

A limit at infinity becomes one at 0, with n = 1/h. There, (1 - λh)^(1/h) has the normal form exp(log(1 - λh) / h),
once h is so small that 1 - λh > 0. The exponent is 0/0, which L'Hôpital's rule takes to -λ, and exp is continuous.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive import kernel
from derive.kernel import Theorem, cut, tautology
from derive.kernel import limits as rules
from derive.kernel.normal.polynomials import term_of
from derive.tactics.congruence import carried_over
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.features import coefficients, features, product_of
from derive.tactics.functions import parameter_like
from derive.tactics.inference import right_side
from derive.terms import (
    AVERAGING,
    INFINITY,
    ONE,
    ZERO,
    Lambda,
    Op,
    Sort,
    Term,
    body_at,
    derivative,
    eq,
    exp,
    log,
    make,
    ne,
    number,
    rebuild,
    substitute,
    subterms,
    unnamed,
    zeros,
)

MOST_DEPTH = 7
MOST_ORDER = 4
START = 4  # far enough out for n - 1 and the like to be positive
Way = Callable[[Term, int], Theorem]


def _limit_in(theorem: Theorem) -> Term:
    return theorem.conclusion.args[-2]


class Approach:
    """One variable on its way to one point. `like` is a statement about it, whose body and limit do not matter."""

    def __init__(self, context: Context, like: Term) -> None:
        self.context, self.like, self.variable = context, like, like.args[0]
        self.point = like.args[1] if like.op is Op.TENDS_TO else INFINITY
        v, point = self.variable, self.point
        if point.op is Op.INFINITY:
            self.start = number(point.data * START)
            self.near = context.supposing(v >= self.start if point is INFINITY else v <= self.start)
        else:
            self.start = ZERO
            self.near = context.supposing({1: v > point, -1: v < point, 0: ne(v, point)}[like.data])
        self.found: dict[Term, Theorem | None] = {}

    def statement(self, body: Term, value: Term) -> Term:
        return rules.converging(self.like, self.variable, body, value)

    def of(self, body: Term, depth: int = MOST_DEPTH) -> Theorem:
        """⊢ the body, as it is written, tends to some value."""
        if body not in self.found:
            self.found[body] = None
            self.context.search.spend()
            ways = (attempt(way, body, depth - 1) for way in self.ways(body)) if depth else ()
            self.found[body] = next(filter(None, ways), None)
        theorem = self.found[body]
        if theorem is None:
            raise NotProved(eq(body, body))
        return tautology(self.statement(body, _limit_in(theorem)), theorem)

    def ways(self, body: Term) -> list[Way]:
        if self.variable not in body.free:
            return [self.by_parts]
        if self.point.op is not Op.INFINITY:
            return [self._stated, self._quotient, self._from_infinity, self.in_normal_form, self.by_parts]
        return [
            self._stated,
            self._outgrown,
            self._from_zero,
            self._by_dominant_term,
            self.in_normal_form,
            self.by_parts,
        ]

    def _stated(self, body: Term, _: int) -> Theorem:
        for fact in self.context.facts:
            statement = fact.statement
            alike_ways = statement.op is self.like.op and statement.args[1:-2] == self.like.args[1:-2]
            usable = fact.is_plain and alike_ways and statement.args[0].data[1:] == self.variable.data[1:]
            if usable and (
                found := attempt(self.context.restated, fact.theorem, self.statement(body, statement.args[-2]))
            ):
                return found
        raise NotProved(eq(body, body))

    def by_parts(self, body: Term, depth: int) -> Theorem:
        """By continuity, from the limits of the arguments."""
        body = unnamed(body)
        if self.variable not in body.free and not body.is_random:
            return rules.continuous_image(self.like, Lambda((), body), [])
        if body.op.binds or body.op in AVERAGING or not body.args:
            raise NotProved(eq(body, body))
        moving = {
            arg: parameter_like(arg, f"?w{place}") for place, arg in enumerate(body.args) if self.variable in arg.free
        }
        function = rebuild(body, [moving.get(arg, arg) for arg in body.args])
        parts = [self.of(arg, depth) for arg in moving]
        at = {moving[arg]: _limit_in(part) for arg, part in zip(moving, parts, strict=True)}
        rule = rules.continuous_image(
            self.like, Lambda(tuple(at), function), list(zip(moving, at.values(), strict=True))
        )
        return self.context.settled(cut(rule, *parts))

    def as_for(self, body: Term, theorem: Theorem, depth: int) -> Theorem:
        """From the limit of a body that is equal to this one, near enough."""
        other, value = theorem.conclusion.args[-1], _limit_in(theorem)
        same = attempt(kernel.by_algebra, eq(body, other), self.near.signs)
        needs = sorted(same.hypotheses - set(self.near.signs), key=lambda need: need.key) if same else []
        moving = [need for need in needs if self.variable in need.free and need.op in (Op.NE, Op.GT)]
        guards = list(filter(None, (attempt(self.guard, need.args[0], depth) for need in moving)))
        pairs = [(guard.conclusion.args[-1], _limit_in(guard)) for guard in guards]
        rule = rules.eventually(self.statement(body, value), other, self.start, pairs)
        return self.context.settled(cut(rule, theorem, *guards))

    def guard(self, term: Term, depth: int) -> Theorem:
        """The limit of a multiple of the term, which is positive if the term's own is not 0."""
        value = self.context.canonical(_limit_in(self.of(term, depth)))
        if value is ZERO:
            raise NotProved(ne(term, 0))
        return self.of(term if attempt(self.context.algebra, value > 0) else value * term, depth)

    def in_normal_form(self, body: Term, depth: int) -> Theorem:
        """With what the facts say worked in, and the exponentials of each monomial taken as one."""
        simple = attempt(self.near.simplified, body)
        monomials = []
        for (factors, word), c in self.near.poly(right_side(simple) if simple else body).items():
            growing = [pair for pair in factors if pair[0].op is Op.EXP and self.variable in pair[0].free]
            merged = [exp(make(Op.ADD, *(power * base.args[0] for base, power in growing)))] if growing else []
            rest = term_of({(tuple(pair for pair in factors if pair not in growing), word): c}, body.shape)
            monomials.append(make(Op.MUL, rest, *merged) if merged else rest)
        form = monomials[0] if len(monomials) == 1 else make(Op.ADD, zeros(*body.shape), *monomials)
        if form is body:
            raise NotProved(eq(body, body))
        return self.as_for(body, self.of(form, depth), depth)

    def _quotient(self, body: Term, depth: int) -> Theorem:
        v, near, at = self.variable, self.near, {self.variable: self.point}
        space, poly = near.space, near.poly(body)
        top, below = space.run(lambda: space.cleared(poly))[0]
        numerator, denominator = term_of(top, body.shape), product_of(below)
        slope = denominator
        for order in range(MOST_ORDER + 1):
            if self.context.poly(substitute(slope, at)):
                rule = rules.quotient_limit(self.like, numerator, denominator, order)
                needs = sorted(rule.hypotheses, key=lambda need: (need.op is not Op.EQ, need.key))
                return self.as_for(body, cut(rule, *(self._evident(need) for need in needs)), depth)
            slope = derivative(slope, v)
        raise NotProved(eq(body, body))

    def _by_dominant_term(self, body: Term, depth: int) -> Theorem:
        """Of a quotient, with its top and its bottom divided by a term of the bottom."""
        space, poly = self.near.space, self.near.poly(body)
        top, below = space.run(lambda: space.cleared(poly))[0]
        bottom = self.near.poly(product_of(below))
        for monomial in bottom if len(bottom) > 1 else ():
            if self.variable in (divisor := term_of({monomial: 1})).free:
                parts = (self.near.canonical(side / divisor) for side in (term_of(top, body.shape), term_of(bottom)))
                if found := attempt(self.by_parts, make(Op.DIV, *parts), depth):
                    return self.as_for(body, found, depth)
        raise NotProved(eq(body, body))

    def _evident(self, need: Term) -> Theorem:
        """Most conditions that are tried are plainly false, and those must fail cheaply."""
        if need.op is Op.EQ or not self.context.canonical(need).free:
            return self.context.algebra(need)
        return self.context.briefly(need)

    def _by_reciprocal(self, body: Term, depth: int, power: int) -> Theorem:
        def rule(value: Term) -> Theorem:
            return rules.by_reciprocal(self.statement(body, value), power)

        [need] = rule(zeros(*body.shape)).hypotheses
        h = self.context.fresh(need.args[0], need)
        other = Approach(self.context, rules.converging(need, h, body_at(need, h), need.args[2]))
        moved = body_at(need, h)
        found = other.of(moved, depth) if self.point is INFINITY else other._outgrown(moved, depth)
        whole = rule(_limit_in(found))
        return cut(whole, *(tautology(need, found) for need in whole.hypotheses))

    def _from_zero(self, body: Term, depth: int) -> Theorem:
        v = self.variable
        if any(
            part.op is Op.POW and v in part.args[1].free - part.args[0].free and part.args[1].is_integer
            for part in subterms(body)
        ):
            raise NotProved(eq(body, body))  # r^n is better left as it is, for r may be negative
        roots = any(part.op is Op.SQRT and v in part.free for part in subterms(self.near.canonical(body)))
        return self._by_reciprocal(body, depth, 2 if roots else 1)

    def _from_infinity(self, body: Term, depth: int) -> Theorem:
        return self._by_reciprocal(body, depth, 1)

    def _outgrown(self, body: Term, depth: int) -> Theorem:
        """A constant times a power of v, one of log v and an exponential, which together tend to 0."""
        v, near = self.variable, self.near
        [((factors, _), c)] = near.poly(body).items()
        logarithms = int(dict(factors).get(log(v), 0))
        powers = product_of(pair for pair in factors if pair[0].op is Op.POW and v in pair[0].free)
        rest = [pair for pair in factors if pair[0].op is not Op.POW and pair[0] is not log(v)]
        power, rate = coefficients(near, features(near, log(product_of(rest)), v), log(v), v) or []
        ratio = near.canonical(exp(rate) * substitute(powers, {v: 3}) / substitute(powers, {v: 2}))
        vanishing = self.context.settled(rules.growth(v, power, logarithms, ratio))
        standard = vanishing.conclusion.args[-1]
        w = parameter_like(ONE)
        weight = (
            c * product_of(pair for pair in factors if v not in pair[0].free) * substitute(powers, {v: 1}) * exp(rate)
        )
        scaled = cut(rules.continuous_image(self.like, Lambda((w,), weight * w), [(standard, ZERO)]), vanishing)
        return self.as_for(body, scaled, depth)


def approach_of(context: Context, statement: Term) -> tuple[Approach, Term]:
    """The approach that a statement or a limit speaks of, with a new variable, and its body."""
    v = context.fresh(statement.args[0], statement)
    body = body_at(statement, v)
    if statement.op is Op.LIMIT:
        return Approach(
            context, make(Op.TENDS_TO, v, statement.args[1], zeros(*body.shape), body, data=statement.data)
        ), body
    return Approach(context, rules.converging(statement, v, body, statement.args[-2])), body


def by_limit_laws(context: Context, goal: Term) -> Theorem:
    if goal.args[-2].sort is not Sort.VALUE:
        raise NotProved(goal)
    approach, body = approach_of(context, goal)
    return carried_over(context, approach.of(body), goal)


def limit_values(context: Context, part: Term) -> Iterator[Theorem]:
    if part.op is Op.LIMIT:
        approach, body = approach_of(context, part)
        found = approach.of(body)
        yield cut(rules.limit_value(found.conclusion), found)
