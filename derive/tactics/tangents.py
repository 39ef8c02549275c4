"""Jensen's inequality and its kin: a curve lies on one side of its tangents, and averaging keeps the side.

For `E[log X] ≤ log E[X]` the goal itself shows where to touch the curve: at m = E[X]. Then `log X ≤ log m + (X - m)/m`
at every outcome, and the expectation of the difference is not negative. A sum with weights goes the same way.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from derive import kernel
from derive.kernel import Theorem, assume, cut, tautology
from derive.tactics import lemmas
from derive.tactics.citing import Advice, from_facts, parts_of, try_citing, written_out
from derive.tactics.context import Context, attempt
from derive.tactics.inference import axiom_part, closed_over, conjuncts, right_side
from derive.terms import (
    ONE,
    E,
    Lambda,
    Op,
    Term,
    between,
    body_at,
    derivative,
    implies,
    integer,
    make,
    scalar,
    total,
    unnamed,
)

MOST_POINTS = 4
_CURVES = (Op.LOG, Op.EXP, Op.SQRT, Op.ABS, Op.POW, Op.INVERSE, Op.MAX, Op.MIN)
_CORNERED = (Op.ABS, Op.MAX, Op.MIN)
_UNDOING = {Op.EXP: Op.LOG, Op.LOG: Op.EXP}
x, m, w = scalar("x"), scalar("m"), scalar("w")
_gaps_of_curve: dict[Term, list[Theorem]] = {}


def _candidates(context: Context, curve: Term) -> list[Term]:
    """A curve with a corner is bounded by its own pieces, and a smooth one by a tangent on one side or the other."""
    if curve.op is Op.ABS:
        return [curve - x, curve + x]
    if curve.op in _CORNERED:
        return [curve - piece if curve.op is Op.MAX else piece - curve for piece in curve.args]
    gap = curve - make(curve.op, m, *curve.args[1:]) - context.empty().canonical(derivative(curve, x, m)) * (x - m)
    return [gap, -gap]


def _gaps(context: Context, curve: Term) -> list[Theorem]:
    """Theorems `gap ≥ 0`, each a distance between the curve at x and a line that touches it at m."""
    if curve not in _gaps_of_curve:
        wanted = _candidates(context, curve)
        domains = [(), (x >= 0, m > 0), (x > 0, m > 0)]
        proofs = ([attempt(context.empty().supposing(*given).prove, side >= 0) for side in wanted] for given in domains)
        found = next((proved for both in proofs if (proved := [theorem for theorem in both if theorem])), [])
        # The tangent at x, read at m, bounds a logarithm from below.
        swapped = [kernel.instantiate(theorem, {x: m, m: x}) for theorem in found if curve.op is Op.LOG]
        _gaps_of_curve[curve] = found + swapped
    return _gaps_of_curve[curve]


def _factors(term: Term) -> list[Term]:
    term = unnamed(term)
    if term.op is Op.DIV:
        return [*_factors(term.args[0]), make(Op.INVERSE, term.args[1])]
    if term.op in (Op.MUL, Op.NEG) and all(arg.is_scalar for arg in term.args):
        return [factor for arg in term.args for factor in _factors(arg)]
    return [term]


def _curve_of(part: Term) -> Term | None:
    """The same function, of x."""
    is_curve = part.op in _CURVES and part.args[0].is_scalar and all(not arg.free for arg in part.args[1:])
    return make(part.op, x, *part.args[1:]) if is_curve else None


def _points(goal: Term, curve: Term, mean: Term) -> list[Term]:
    """Where the goal takes this function of something that does not vary, or else at the mean."""
    uses = [factor for part in parts_of(goal, Op.DIV, curve.op) if part.is_scalar for factor in _factors(part)]
    points = [use.args[0] for use in uses if _curve_of(use) is curve and not use.is_random]
    points += [part for part in parts_of(goal, _UNDOING.get(curve.op, Op.TRUE)) if not part.is_random]
    points = points or [mean]
    if curve.op is Op.LOG:
        points += [ONE, *(1 / point for point in points)]
    return [ONE] if curve.op in _CORNERED else list(dict.fromkeys(points))[:MOST_POINTS]


def _averaged(context: Context, average: Term, index: Term | None, sign: Theorem) -> Theorem:
    """From the sign of each term, that of their sum or expectation."""
    body = sign.conclusion.args[0]
    if index is None:
        return conjuncts(cut(axiom_part("monotone", X=body), kernel.almost_surely(sign)))[0]
    first, last = average.args[1:3]
    rule = axiom_part("nonnegative_sum", a=first, b=last, f=Lambda((index,), body))
    each = closed_over(sign, (between(first, index, last),), (index,))
    return conjuncts(cut(rule, *(tautology(need, each) for need in rule.hypotheses)))[0]


def _bounds(context: Context, average: Term, goal: Term) -> Iterator[Theorem | None]:
    index = context.fresh(integer("i"), goal) if average.op is Op.SUM else None
    body = unnamed(average.args[0] if index is None else body_at(average, index))
    inside = context if index is None else context.supposing(between(average.args[1], index, average.args[2]))
    for summand in body.args if body.op is Op.ADD else (body,):
        factors = _factors(summand)
        varying = [factor for factor in factors if (factor.is_random if index is None else index in factor.free)]
        for place, factor in enumerate(varying):
            curve, weight = _curve_of(factor), make(Op.MUL, 1, *varying[:place], *varying[place + 1 :])
            if curve is None:
                continue
            mean = _mean(average, index, factor.args[0]) if len(varying) == 1 else ONE
            for point, gap in product(_points(goal, curve, mean), _gaps(context, curve)):
                rule = kernel.instantiate(_weighted(gap), {x: factor.args[0], m: point, w: weight})
                sign = attempt(inside.settled, rule)
                yield sign and _averaged(context, average, index, sign)


def _mean(average: Term, index: Term | None, body: Term) -> Term:
    first, last = (ONE, ONE) if index is None else average.args[1:3]
    return E(body) if index is None else total(index, first, last, body) / (last - first + 1)


def _weighted(gap: Theorem) -> Theorem:
    """gap ≥ 0, w ≥ 0 ⊢ w gap ≥ 0."""
    both = (w >= 0) & (x >= 0)
    rule = kernel.instantiate(kernel.by_arithmetic(implies(both, w * x >= 0)), {x: gap.conclusion.args[0]})
    return tautology(right_side(rule), rule, gap, assume(w >= 0))


def by_tangents(context: Context, goal: Term) -> Theorem:
    form = right_side(written_out(context, goal))
    averages = [part for part in parts_of(form, Op.SUM, Op.EXPECTATION) if part.is_scalar and not part.is_random]
    averages = [part for part in averages if all(arg.op is not Op.INFINITY for arg in part.args)]
    if any(
        part.op in (Op.DIV, *_CURVES) for average in averages for part in parts_of(average.args[-1], Op.DIV, *_CURVES)
    ):
        means = [attempt(positive_mean, context, part.args[0]) for part in averages if part.op is Op.EXPECTATION]
        context = context.knowing(*filter(None, means))
    bounds = (bound for average in averages for bound in _bounds(context, average, form) if bound)
    return from_facts(context, goal, [Advice([bound]) for bound in islice(bounds, 12)])


def by_means(context: Context, goal: Term) -> Theorem:
    """A geometric mean against an arithmetic one."""
    products = [part for part in parts_of(right_side(written_out(context, goal)), Op.PRODUCT) if part.args[1] is ONE]
    members = [(part.args[2], Lambda(part.args[:1], part.args[3])) for part in products]
    return from_facts(context, goal, [try_citing(context, "inequality.means", n=n, f=f) for n, f in members])


def positive_mean(context: Context, quantity: Term) -> Theorem:
    """⊢ E[quantity] > 0, for a symbol that is positive."""
    if unnamed(quantity).op not in (Op.SYMBOL, Op.APPLY):
        return context.algebra(E(quantity) > 0)
    return context.settled(lemmas.positive_mean(context, X=quantity))
