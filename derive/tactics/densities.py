"""Abstract densities, and equations that hold up to a constant.

Gibbs' inequality goes as in a textbook. The gap between the two sides is written as ∫ w log R, which is at least
∫ w (1 - 1/R), and the normal form works that out.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive import kernel
from derive.kernel import Theorem, cut, tautology
from derive.kernel import integrals as rules
from derive.kernel.normal.polynomials import Poly, term_of
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.features import factored, product_of
from derive.tactics.inequalities import by_real_arithmetic
from derive.tactics.inference import closed_over, instance_of
from derive.tactics.lemmas import lemma
from derive.tactics.positivity import taken_for_granted
from derive.tactics.probability import presentable
from derive.terms import (
    ONE,
    Op,
    Term,
    body_at,
    declare,
    forall,
    integral_over,
    log,
    make,
    scalar,
    subterms,
)

w = scalar("w")


def assumed_integrable(context: Context, goal: Term) -> Theorem:
    """That an integral over a space converges, as one more assumption that the report lists."""
    loose = sorted(goal.free - context.search.standing, key=lambda symbol: symbol.key)
    theorem = taken_for_granted(context, forall(loose, presentable(goal)))
    for symbol in loose:
        theorem = kernel.specialise(theorem, symbol)
    return tautology(goal, theorem)


def _opened(context: Context, poly: Poly, points: dict[str, Term]) -> Iterator[tuple[int, Term]]:
    """Each monomial with its integral signs dropped, and how many there were. One point stands for each space."""
    for (factors, _), c in poly.items():
        depth, parts = 0, []
        for base, power in factors:
            while base.op is Op.INTEGRAL_OVER and power == 1:
                like = declare(base.args[0].data._replace(name=base.data))
                point = points.setdefault(base.data, context.fresh(like, *points.values()))
                depth, base = depth + 1, body_at(base, point)
            parts.append((base, power))
        yield depth, c * product_of(parts)


@lemma
def _logarithm_bound(context: Context) -> Theorem:
    R = scalar("R")
    context = context.supposing(w >= 0, R > 0)
    tangent = context.settled(instance_of(kernel.axiom("exponential"), u=-log(R), v=0))
    return by_real_arithmetic(context, w * log(R) - w * (1 - 1 / R) >= 0, (tangent,))


def _nonnegative(context: Context, whole: Term, inside: Theorem) -> Theorem:
    """Nested integrals of what the theorem shows not to be negative."""
    if whole.op is not Op.INTEGRAL_OVER:
        return inside
    rule = rules.nonnegative_integral(whole)
    general = closed_over(_nonnegative(context, whole.args[1], inside), (), (whole.args[0],))
    return cut(rule, *(tautology(need, general) for need in rule.hypotheses))


def by_gibbs(context: Context, goal: Term) -> Theorem:
    if not any(part.op in (Op.INTEGRAL_OVER, Op.SUM_OVER) for part in subterms(goal)):
        raise NotProved(goal)
    high, low = goal.args if goal.op is Op.GE else goal.args[::-1]
    points: dict[str, Term] = {}
    pieces = sorted(_opened(context, context.poly(high - low), points), key=lambda piece: -piece[0])
    weights, ratio = [], [ONE]
    for _, piece in pieces:
        [((factors, _), c)] = context.poly(piece).items()
        logarithms = [base for base, _ in factors if base.op is Op.LOG]
        ratio += [base.args[0] ** c for base in logarithms]
        weights += [term_of({(tuple(pair for pair in factors if pair[0] is not base), ()): 1}) for base in logarithms]
    if not weights:
        body = pieces[0][1] if len(pieces) == 1 else high - low
        return context.restated(_nonnegative(context, integral_over(points, body), context.prove(body >= 0)), goal)
    bound = context.settled(_logarithm_bound(context, w=weights[0], R=make(Op.MUL, *ratio)))
    whole = _nonnegative(context, integral_over(points, bound.conclusion.args[0]), bound)
    return attempt(context.restated, whole, goal) or by_real_arithmetic(context, goal, (whole,))


def by_constant(context: Context, goal: Term) -> Theorem:
    """left ∝ right, or left = right + const, by dropping from their ratio or their difference all that varies."""
    variable = context.fresh(goal.args[0], goal)
    where, left, right = (body_at(goal, variable, body=place) for place in (1, 2, 3))
    inner = context.supposing(where)
    if goal.op is Op.UP_TO_CONSTANT:
        gap = inner.poly(inner.simplified(make(Op.ADD, left, -right)).conclusion.args[1])
        constant = term_of(
            {m: c for m, c in gap.items() if variable not in term_of({m: c}, left.shape).free}, left.shape
        )
    else:
        left, right = (inner.simplified(side).conclusion.args[1] for side in (left, right))
        front, factors = factored(inner, left / right)
        constant = front * product_of(pair for pair in factors if variable not in pair[0].free)
    return context.settled(rules.constant_gap(goal, constant))
