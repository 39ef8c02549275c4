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
from derive.tactics.inference import axiom_part, instance_of, reverse
from derive.tactics.integration import factored, product_of
from derive.tactics.lemmas import lemma
from derive.tactics.power_series import is_power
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
    powers = product_of(pair for pair in factors if is_power(pair[0]))
    front, steps = factored(inner, substitute(powers, {index: index + 1}) / powers)
    ratio = front * product_of(steps)
    others = [pair for pair in factors if pair[0] is not index and not is_power(pair[0])]
    if not others and 0 <= power <= HIGHEST_POWER and index not in ratio.free:
        partial = substitute(body, {index: index + 1}) if index in powers.free else index * body
        yield context.settled(_telescoping(context, m=part.args[2], F=Lambda((index,), partial)))
    elif falling := [base.args[0] + index for base, e in others if base.op is Op.GAMMA and e < 0]:
        tops = [top for top in map(inner.canonical, falling) if index not in top.free]
        yield from (context.settled(instance_of(rules.binomial_sum(int(power)), m=top - 1, x=ratio)) for top in tops)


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
