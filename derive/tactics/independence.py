"""Which quantities are independent, and what that says of the expectation of their product."""

from __future__ import annotations

from collections.abc import Iterator

from derive import kernel
from derive.kernel import Theorem, cut, tautology
from derive.kernel import conditioning as rules
from derive.kernel.normal.polynomials import term_of
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.forecasts import innovations
from derive.tactics.functions import function_of
from derive.tactics.inference import axiom_part, conjuncts, consequent
from derive.tactics.instances import known
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    Lambda,
    Op,
    Sort,
    Term,
    body_at,
    eq,
    independent,
    integer,
    product,
    substitute,
    subterms,
)

_FAMILIES = (Op.MUTUALLY_INDEPENDENT, Op.MUTUALLY_INDEPENDENT_GIVEN)


def product_rule(pair: Theorem) -> tuple[Theorem, Theorem]:
    """The other way round, and the rule itself with the moments as hypotheses."""
    x, y = pair.conclusion.args
    turned, rule = conjuncts(cut(axiom_part("product_rule", 0, x=x, y=y), pair))
    return turned, consequent(rule)


def _in_order(context: Context, low: Term, high: Term) -> bool:
    if Sort.INFINITY in (low.sort, high.sort):
        return low is MINUS_INFINITY or high is INFINITY
    space = context.space
    return space.run(lambda: space.nonnegative(space.normal(high - low)))[0]


def _stretch(context: Context, term: Term, family: Term) -> tuple[Term, Term]:
    """The first and the last index at which the term uses the members of a family."""
    heads = {part.args[0] for part in subterms(family.args[-1]) if part.op is Op.APPLY and part.is_random}
    ends = [
        part.args[1]
        for part in subterms(term)
        if part.op is Op.APPLY and part.args[0] in heads and part.free <= term.free
    ]
    ranged = [part for part in subterms(term) if part.op in (Op.SUM, Op.PRODUCT, Op.HISTORY) and part.free & heads]
    lows, highs = ([*ends, *(part.args[side] for part in ranged)] for side in (1, 2))
    [low, *_] = [end for end in lows if all(_in_order(context, end, other) for other in lows)]
    [high, *_] = [end for end in highs if all(_in_order(context, other, end) for other in highs)]
    return low, high


def _within_family(context: Context, family: Theorem, goal: Term) -> Theorem:
    first, second = (_stretch(context, side, family.conclusion) for side in goal.args[:2])
    if first[1].sort is Sort.INFINITY or not _in_order(context, first[1] + 1, second[0]):
        first, second = second, first
    if not _in_order(context, first[1] + 1, second[0]):
        raise NotProved(goal)
    apart = rules.independent_stretches(family.conclusion, first, second)
    return context.settled(cut(rules.independence_from(apart.conclusion, goal, context.signs), cut(apart, family)))


def by_information(context: Context, goal: Term) -> Theorem:
    """Independence, given something or not, of functions of what is known to be independent."""
    for facts in (
        known(context, Op.INDEPENDENT, goal),
        known(context, Op.INDEPENDENT_GIVEN, goal),
        innovations(context, goal),
    ):
        for fact in facts:
            rule = attempt(rules.independence_from, fact.conclusion, goal, context.signs)
            if rule and (found := attempt(context.settled, cut(rule, fact))):
                return found
    for family in context.facts:
        if (
            family.is_plain
            and family.statement.op in _FAMILIES
            and (found := attempt(_within_family, context, family.theorem, goal))
        ):
            return found
    raise NotProved(goal)


def by_images(context: Context, goal: Term) -> Theorem:
    """Likewise, where the functions show only in the normal forms."""
    for pair in known(context, Op.INDEPENDENT, goal):
        if found := attempt(_images, context, pair, goal):
            return found
    raise NotProved(goal)


def _images(context: Context, pair: Theorem, goal: Term) -> Theorem:
    def functions(sides: tuple[Term, ...]) -> list[Lambda]:
        return [
            attempt(function_of, term, side) or function_of(context.canonical(term), context.canonical(side))
            for term, side in zip(goal.args, sides, strict=True)
        ]

    if not attempt(functions, pair.conclusion.args):
        pair = product_rule(pair)[0]
    images = kernel.independent_images(pair.conclusion, *functions(pair.conclusion.args))
    return context.restated(cut(images, context.settled(pair)), goal)


def _functions_of_members(context: Context, first: Term, last: Term, index: Term, body: Term) -> Theorem:
    """That the body, a function of one member of an independent family, is independent over this range."""
    for fact in context.facts:
        if fact.is_plain and fact.statement.op is Op.MUTUALLY_INDEPENDENT:
            member = context.canonical(body_at(fact.statement, index))
            if function := attempt(function_of, body, member):
                part = kernel.independent_part(
                    fact.statement, first, last, Lambda((index, *function.parameters), function.body)
                )
                if found := attempt(context.settled, cut(part, fact.theorem)):
                    return found
    raise NotProved(eq(body, body))


def independent_subfamily(context: Context, goal: Term) -> Theorem:
    """Functions of some of the members of a family that is known to be independent."""
    i = context.fresh(integer("i"), goal)
    return context.restated(_functions_of_members(context, goal.args[1], goal.args[2], i, body_at(goal, i)), goal)


def _factorised(context: Context, inside: Term) -> Theorem:
    """The expectation of a product, from the independence of some of its factors from the rest."""
    [(factors, _)] = context.poly(inside)
    groups = [tuple(pair for pair in factors if pair[0].free >= own[0].free) for own in factors]
    sides = (side for fact in known(context, Op.INDEPENDENT, inside) for side in fact.conclusion.args)
    groups += [
        tuple(pair for pair in factors if attempt(rules.knowing, pair[0], context.canonical(side)) is not None)
        for side in sides
    ]
    for first in dict.fromkeys(groups):
        second = tuple(pair for pair in factors if pair not in first)
        goal = independent(*(term_of({(half, ()): 1}) for half in (first, second)))
        if first and second and (pair := attempt(by_information, context, goal) or attempt(by_images, context, goal)):
            return context.settled(product_rule(pair)[1])
    raise NotProved(eq(inside, inside))


def _over_sample(context: Context, inside: Term) -> Theorem:
    """The expectation of a product over an independent sample, which the normal form may show as exp of a sum."""
    i = context.fresh(integer("i"), inside)
    if inside.op is Op.PRODUCT:
        last, body = inside.args[2], body_at(inside, i)
    else:
        [whole] = {part for part in subterms(inside) if part.op is Op.SUM and part.is_random}
        (w,), outer = function_of(inside, whole)
        last, body = whole.args[2], substitute(outer, {w: body_at(whole, i)})
        if context.poly(product(i, 1, last, body) - inside):
            raise NotProved(eq(inside, inside))
    family = _functions_of_members(context, ONE, last, i, body)
    rule = axiom_part("product_rule", 1, a=1, b=last, Z=Lambda((i,), body))
    [need] = rule.hypotheses
    return cut(rule, tautology(need, family, context.prove(need.args[1])))


def product_values(context: Context, part: Term) -> Iterator[Theorem]:
    if part.op is not Op.EXPECTATION or not part.is_scalar:
        return
    if any(fact.statement.op in (Op.INDEPENDENT, Op.MUTUALLY_INDEPENDENT) for fact in context.facts):
        inside = part.args[0]
        if inside.op in (Op.PRODUCT, Op.EXP, Op.MUL):
            yield attempt(_over_sample, context, inside) or _factorised(context, inside)
