"""Convergence in probability and in law.

A statistic of an i.i.d. sample is written as a smooth function g of sample means and of h = 1/n. The t statistic, over
√n, is (m₁ - μ) √(1 - h) / √(m₂ - m₁²). The law of large numbers, or the central limit theorem, then applies to g.
Where the facts give limits and no sample, continuity, the delta method and Slutsky's theorem build on those.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive import kernel
from derive.kernel import Theorem, cut, tautology
from derive.kernel import limits as rules
from derive.tactics.congruence import carried_over
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.functions import function_of, parameter_like, with_symbols
from derive.tactics.inference import conjuncts, right_side
from derive.tactics.limits import Approach, Way, approach_of
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    E,
    Lambda,
    Op,
    Term,
    body_at,
    eq,
    integer,
    jacobian,
    known_parts,
    make,
    mutually_independent,
    rebuild,
    scalar,
    sqrt,
    subterms,
    unnamed,
)

MOST_DEGREE = 2
GUARD_DEPTH = 1


class Statistic(NamedTuple):
    family: Theorem
    summands: list[Lambda]
    function: Lambda


def _summand(context: Context, body: Term, member: Term) -> Lambda:
    """The body as a function of one observation, which may be a stack of several quantities."""
    parts = known_parts(member)
    parameters = tuple(parameter_like(part, f"?w{place}") for place, part in enumerate(parts))
    pieces = dict(zip(map(context.canonical, parts), parameters, strict=True))
    inside = with_symbols(body, pieces)
    if inside.is_random:
        raise NotProved(eq(body, body))
    return Lambda(parameters, inside)


def _with_sums_opened(approach: Approach, term: Term) -> Term:
    """Each sum in normal form, and the rest as it is written, since a product of two sums would become one."""
    if term.is_random and term.op.binds:
        return approach.near.canonical(term)
    return rebuild(term, [_with_sums_opened(approach, arg) for arg in term.args]) if term.is_random else term


def _statistic(approach: Approach, body: Term) -> Statistic:
    n, context = approach.variable, approach.context
    defined = any(fact.statement.op is Op.EQ and fact.statement.is_random for fact in context.facts)
    # Simplifying may need a sum not to be 0, which is so only in the limit.
    simple = attempt(approach.near.simplified, body) if defined else None
    form = right_side(simple) if simple else _with_sums_opened(approach, body)
    sums = [
        part
        for part in subterms(form)
        if part.op is Op.SUM and part.is_random and part.args[2] is n and part.free <= form.free
    ]
    i, h = context.fresh(integer("i"), form), context.fresh(scalar("h"), form)
    means = {whole: context.fresh(parameter_like(whole, f"m{place}"), form) for place, whole in enumerate(sums)}

    def moved(term: Term) -> Term:
        term = unnamed(term)
        if term in means or term is n:
            return means.get(term, ONE) / h
        return rebuild(term, [moved(arg) for arg in term.args]) if n in term.free else term

    function = Lambda((*means.values(), h), context.supposing(h > 0, h < 1).canonical(moved(form)))
    for fact in context.facts if sums else ():
        if fact.is_plain and fact.statement.op is Op.MUTUALLY_INDEPENDENT and fact.statement.args[2] is INFINITY:
            member = body_at(fact.statement, i)
            if summands := attempt(list, (_summand(context, body_at(whole, i), member) for whole in sums)):
                return Statistic(context.prove(mutually_independent(i, 1, INFINITY, member)), summands, function)
    raise NotProved(eq(body, body))


class _Sampled(Approach):
    """The size of a sample on its way to infinity, with convergence in probability or almost surely."""

    def ways(self, body: Term) -> list[Way]:
        if not body.is_random:
            return [self.by_parts] if self.variable not in body.free else [self._of_numbers]
        weak = [self._in_mean_square] if self.like.op is Op.CONVERGES_IN_PROBABILITY else []
        return [self._stated, self._large_numbers, self.by_parts, *weak]

    def guard(self, term: Term, depth: int) -> Theorem:
        """Sums over the sample grow with it, so the term is first divided by a power of its size."""
        sampled = self if self.like.op is not Op.CONVERGES_IN_LAW else _sampled(self.context, self.variable)
        for power in range(MOST_DEGREE + 1):
            if found := attempt(Approach.guard, sampled, term / self.variable**power, GUARD_DEPTH):
                return found
        raise NotProved(eq(term, term))

    def _of_numbers(self, body: Term, depth: int) -> Theorem:
        found = Approach(self.context, make(Op.TENDS_TO, self.variable, INFINITY, body, body, data=0)).of(body, depth)
        return (
            found
            if self.like.op is Op.TENDS_TO
            else cut(rules.in_probability(found.conclusion), kernel.almost_surely(found))
        )

    def _large_numbers(self, body: Term, depth: int) -> Theorem:
        family, summands, function = _statistic(self, body)
        strong, weak = conjuncts(
            self.context.settled(cut(rules.large_numbers(family.conclusion, self.variable, summands, function), family))
        )
        return self.as_for(body, kernel.at_outcome(strong) if self.like.op is Op.TENDS_TO else weak, depth)

    def _in_mean_square(self, body: Term, depth: int) -> Theorem:
        centre = Approach(self.context, make(Op.TENDS_TO, self.variable, INFINITY, E(body), E(body), data=0)).of(
            E(body), depth
        )
        return self.context.settled(rules.in_mean_square(self.statement(body, centre.conclusion.args[-2])))


def _sampled(context: Context, n: Term, op: Op = Op.CONVERGES_IN_PROBABILITY) -> _Sampled:
    return _Sampled(
        context, make(op, n, ZERO, ZERO) if op is not Op.TENDS_TO else make(op, n, INFINITY, ZERO, ZERO, data=0)
    )


def by_large_numbers(context: Context, goal: Term) -> Theorem:
    approach, body = approach_of(context, goal)
    if not body.is_random or approach.point is not INFINITY:
        raise NotProved(goal)
    return carried_over(context, _sampled(context, approach.variable, goal.op).of(body), goal)


def _from_stated(approach: Approach, body: Term) -> Iterator[Theorem]:
    """Limits in law for terms like the body, from one that the facts give."""
    n, context = approach.variable, approach.context
    for fact in context.facts:
        if fact.is_plain and fact.statement.op is Op.CONVERGES_IN_LAW:
            stated = tautology(
                rules.converging(fact.statement, n, body_at(fact.statement, n), fact.statement.args[1]), fact.theorem
            )
            for way in (_by_delta_method, _by_slutsky):
                if found := attempt(way, approach, stated, body):
                    yield found


def _estimate_in(approach: Approach, term: Term) -> Term:
    [estimate] = {
        part
        for part in subterms(approach.near.canonical(term))
        if part.op is Op.APPLY and part.is_random and not part.args[0].data.smooth
    }
    return estimate


def _by_delta_method(approach: Approach, fact: Theorem, body: Term) -> Theorem:
    n, near = approach.variable, approach.near
    law, scaled = fact.conclusion.args[1:]
    estimate = _estimate_in(approach, scaled)
    centre = near.canonical(estimate - scaled / sqrt(n))
    function = function_of(near.canonical(body / sqrt(n)), estimate)
    rule = rules.delta_method(n, estimate, centre, law, function)
    [need] = [need for need in rule.hypotheses if need.op is Op.CONVERGES_IN_LAW]
    return approach.context.settled(cut(rule, approach.as_for(need.args[2], fact, 1)))


def _by_slutsky(approach: Approach, fact: Theorem, body: Term) -> Theorem:
    near, scaled = approach.near, fact.conclusion.args[2]
    estimate = _estimate_in(approach, scaled)
    w = parameter_like(estimate)
    ours, theirs = (with_symbols(near.canonical(term), {estimate: w}) for term in (body, scaled))
    factor = near.canonical(make(Op.MUL, jacobian(ours, w), make(Op.INVERSE, jacobian(theirs, w))))
    shift = near.canonical(ours - make(Op.MUL, factor, theirs))
    if w in factor.free | shift.free:
        raise NotProved(fact.conclusion)
    parts = [_sampled(approach.context, approach.variable).of(term) for term in (factor, shift)]
    pairs = [(part.conclusion.args[2], part.conclusion.args[1]) for part in parts]
    return cut(rules.slutsky(fact.conclusion, *pairs), fact, *parts)


def _from_sample(approach: Approach, body: Term) -> Theorem:
    family, summands, function = _statistic(approach, body / sqrt(approach.variable))
    return approach.context.settled(
        cut(rules.central_limit(family.conclusion, approach.variable, summands, function), family)
    )


def by_central_limit(context: Context, goal: Term) -> Theorem:
    plain, body = approach_of(context, goal)
    approach = _Sampled(context, plain.like)
    for found in (*filter(None, [attempt(_from_sample, approach, body)]), *_from_stated(approach, body)):
        if theorem := attempt(lambda found=found: carried_over(context, approach.as_for(body, found, 1), goal)):  # type: ignore[misc]
            return theorem
    raise NotProved(goal)
