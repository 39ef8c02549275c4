"""Values of atoms that have a closed form: finite sums of powers, binomial sums, and the square of a sine.

A sum of k^j r^k is part of a telescoping one, whose other parts have lower powers of k. So is a sum of k^j.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive import kernel
from derive.kernel import Theorem
from derive.kernel import integrals as rules
from derive.kernel.normal.matrices import is_finite_sum
from derive.kernel.normal.polynomials import UNIT
from derive.tactics.context import Context
from derive.tactics.features import factored, product_of
from derive.tactics.inference import axiom_part, instance_of, reverse
from derive.tactics.lemmas import lemma
from derive.tactics.power_series import growth_factors
from derive.terms import SCALAR, Lambda, Op, Term, body_at, eq, gamma, integer, scalar, substitute, subterms, total

HIGHEST_POWER = 8
k, m, F, w = integer("k"), integer("m"), scalar("F", indices=1), scalar("w")


@lemma
def _telescoping(context: Context) -> Theorem:
    return kernel.by_algebra(eq(total(k, 1, m, F[k] - F[k - 1]), F[m] - F[0]), (m >= 0,))


@lemma
def _gamma_step(context: Context) -> Theorem:
    return kernel.by_algebra(eq(gamma(w + 1), w * gamma(w)), (w > 0,))


def _finite_sum(context: Context, part: Term) -> Iterator[Theorem]:
    index = context.fresh(k, part)
    inner = context.supposing(index >= 1, index <= part.args[2])
    body = body_at(part, index)
    factors = [pair for pair in factored(inner, body)[1] if index in pair[0].free]
    power = dict(factors).get(index, 0)
    growth = growth_factors(inner, tuple(factors), index)
    others = [pair for pair in factors if pair[0] is not index and pair[0].op not in (Op.POW, Op.EXP)]
    if not others and 0 <= power <= HIGHEST_POWER:
        partial = substitute(body, {index: index + 1}) if growth else index * body
        yield context.settled(_telescoping(context, m=part.args[2], F=Lambda((index,), partial)))
    # In a binomial coefficient, one factorial falls as the index rises. So may the power of a base that can be 0.
    falling = [(base, -times) for base, times in growth if times < 0 and base.op is not Op.EXP]
    rising = [(base, times) for base, times in growth if (base, -times) not in falling]
    for top in (inner.canonical(base.args[0] + index - 1) for base, e in others if base.op is Op.GAMMA and e < 0):
        if index not in top.free:
            rule = rules.binomial_sum(int(power))
            yield context.settled(instance_of(rule, m=top, x=product_of(rising), a=product_of(falling)))


def closed_forms(context: Context, part: Term) -> Iterator[Theorem]:
    if part.op is Op.SIN:
        angle = part.args[0]
        yield reverse(axiom_part("angles", 2, u=angle, v=angle))
    elif part.op is Op.GAMMA and part.free and context.poly(part.args[0]).get(UNIT, 0) >= 1:
        step = _gamma_step(context, w=context.canonical(part.args[0] - 1))
        yield kernel.cut(step, *map(context.briefly, step.hypotheses))
    elif is_finite_sum(part) and not any(
        inner.op is Op.APPLY or inner.is_random or inner.shape != SCALAR for inner in subterms(part)
    ):
        yield from _finite_sum(context, part)
