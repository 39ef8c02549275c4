"""The value of an infinite series, by matching its terms to a polynomial times those of a standard one.

In Σ k² λ^k / k!, the factorial points to the exponential series, the ratio of the powers gives x = λ, and what is left
of each term is k². A series whose terms have a bracket such as [k > m] is first split at m.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel import Theorem, by_algebra, cut
from derive.kernel import integrals as rules
from derive.kernel.normal.polynomials import Factors, Poly, Rational, term_of
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.convergent import Valued, combination, from_parts
from derive.tactics.features import factored, product_of, root_of
from derive.tactics.inference import instance_of
from derive.terms import INFINITY, Op, Term, body_at, eq, exp, integer, substitute

MOST_SKIPPED = 2
MOST_SPLITS = 3


def summed(context: Context, whole: Term, splits: int = MOST_SPLITS) -> Valued:
    k, first = context.fresh(integer("k"), whole), whole.args[1]
    inner = context.supposing(k >= first)
    for factors, _ in inner.poly(body_at(whole, k)) if splits else ():
        for base, _ in factors:
            if base.op is Op.IF and k in base.free:
                return _split(context, whole, _last_before(inner, base.args[0], k, first), splits)
    return combination(context, whole, _standard_parts(context, whole))


def _standard_parts(context: Context, whole: Term) -> list[tuple[Term, Valued]]:
    """Standard series over the same range, and their weights in this one."""
    k, first = context.fresh(integer("k"), whole), whole.args[1]
    inner = context.supposing(k >= first)
    groups: dict[Term, Poly] = {}
    for (factors, word), c in inner.poly(body_at(whole, k)).items():
        groups.setdefault(inner.canonical(product_of(growth_factors(inner, factors, k))), {})[factors, word] = c
    return [part for ratio, poly in groups.items() for part in _matched(context, term_of(poly), k, first, ratio)]


def growth_factors(context: Context, factors: Factors, k: Term) -> list[tuple[Term, Rational]]:
    """The powers whose product is what the powers with k in their exponents gain from one term to the next."""
    found = []
    for base, times in factors:
        base, times = (base.args[0], -times) if base.op is Op.INVERSE else (base, times)
        if base.op in (Op.POW, Op.EXP) and k in base.free:
            step = context.canonical(substitute(base.args[-1], {k: k + 1}) - base.args[-1])
            if k in step.free or (base.op is Op.POW and (k in base.args[0].free or step.op is not Op.NUMBER)):
                raise NotProved(eq(base, base))
            found.append((exp(step), times) if base.op is Op.EXP else (base.args[0], step.data * times))
    return found


def _last_before(context: Context, condition: Term, k: Term, first: Term) -> Term:
    """The last index of the first stretch on which a comparison does not change."""
    edge = root_of(context, condition.args[-1], k) if condition.op in (Op.EQ, Op.LE) else None
    if edge is None or not edge.is_integer:
        raise NotProved(condition)
    if condition.op is Op.EQ:
        return edge - 1 if context.poly(edge - first) else edge
    return edge - 1 if attempt(by_algebra, substitute(condition, {k: edge + 1})) else edge


def _split(context: Context, whole: Term, last: Term, splits: int) -> Valued:
    rule = rules.split(whole, context.canonical(last))
    tail = rule.conclusion.args[0].args[1].args[1]
    return from_parts(context, rule, summed(context, tail, splits - 1))


def _matched(context: Context, body: Term, k: Term, first: Term, ratio: Term) -> list[tuple[Term, Valued]]:
    for skipped in range(MOST_SKIPPED + 1):
        inner = context.supposing(k >= skipped)
        moved = substitute(body, {k: k - skipped + first})
        for name, values in _candidates(inner, moved, k):

            def instance(power: int) -> Theorem:
                return instance_of(rules.power_series(name, power, skipped), x=ratio, **values, m=first)  # noqa: B023

            standard = body_at(instance(0).conclusion.args[0].args[0], k - skipped + first)
            front, factors = factored(inner, moved / standard)
            weights: dict[int, Poly] = {}
            for (parts, word), c in inner.poly(front * product_of(factors)).items():
                weights.setdefault(int(dict(parts).get(k, 0)), {})[tuple(p for p in parts if p[0] is not k), word] = c
            if not any(k in term_of(weight).free for weight in weights.values()):
                return [(term_of(weight), from_parts(context, instance(power))) for power, weight in weights.items()]
    raise NotProved(eq(body, body))


def _candidates(context: Context, body: Term, k: Term) -> Iterator[tuple[str, dict[str, Term]]]:
    gammas = [(base, power) for base, power in factored(context, body)[1] if base.op is Op.GAMMA and k in base.free]
    waves = [base for base, _ in factored(context, body)[1] if base.op in (Op.SIN, Op.COS) and k in base.free]
    if waves:
        yield (
            "sine" if waves[0].op is Op.SIN else "cosine",
            {"a": context.canonical(substitute(waves[0].args[0], {k: 1}))},
        )
    elif not gammas:
        yield from (("geometric", {}), ("logarithm", {}))
    elif above := [base for base, power in gammas if power > 0]:
        yield "negative_binomial", {"a": context.canonical(above[0].args[0] - k)}
    else:
        yield "exponential", {}


def series_values(context: Context, part: Term) -> Iterator[Theorem]:
    endless = part.op is Op.SUM and part.args[2] is INFINITY and part.is_scalar and not part.is_random
    if endless and part.args[1].op is Op.INFINITY:
        rule = rules.both_ways(part)
        halves = [summed(context, half) for half in rule.conclusion.args[1].args]
        yield cut(rule, *(half.convergence for half in halves))
    elif endless:
        found = attempt(summed, context, part)
        # The normal form may have taken out a factor that can be 0. A standard series then speaks of the product.
        yield from [found.equation] if found else (standard.equation for _, standard in _standard_parts(context, part))
