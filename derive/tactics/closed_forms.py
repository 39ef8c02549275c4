"""Values of atoms that have a closed form: sums of powers, finite geometric sums, and the square of a sine."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import comb

from derive import kernel
from derive.kernel import Theorem, chain
from derive.kernel.normal.matrices import is_finite_sum
from derive.tactics.context import Context
from derive.tactics.inference import axiom_part, instance_of, reverse
from derive.terms import ONE, Lambda, Op, Term, body_at, eq, integer, make, scalar, subterms, total

HIGHEST_POWER = 8
k, m, F = integer("k"), integer("m"), scalar("F", indices=1)


def _power_sum(last: Term, power: int) -> Term:
    """1^power + ... + last^power, as a polynomial (Faulhaber)."""
    bernoulli: list[Fraction] = []
    for order in range(power + 1):
        bernoulli.append(
            Fraction(1) - sum(Fraction(comb(order, j) * b, order - j + 1) for j, b in enumerate(bernoulli))
        )
    parts = [comb(power + 1, j) * b / (power + 1) * last ** (power + 1 - j) for j, b in enumerate(bernoulli)]
    return make(Op.ADD, *parts)


def _telescoped(context: Context, whole: Term, factor: Term, partial: Lambda) -> Theorem:
    """factor * whole, where factor times the k-th term is partial(k) - partial(k - 1)."""
    differences = total(k, 1, m, F[k] - F[k - 1])
    collapse = kernel.by_algebra(eq(differences, F[m] - F[0]), (m >= 0,))
    collapse = context.settled(instance_of(collapse, m=whole.args[2], F=partial))
    index = context.fresh(k, whole)
    scaled = total(index, 1, whole.args[2], factor * body_at(whole, index))
    termwise = context.settled(kernel.congruence(scaled, collapse.conclusion.args[0]))
    return chain(context.algebra(eq(factor * whole, scaled)), termwise, collapse)


def closed_forms(context: Context, part: Term) -> Iterator[Theorem]:
    if part.op is Op.SIN:
        angle = part.args[0]
        yield reverse(axiom_part("angles", 2, u=angle, v=angle))
    if not is_finite_sum(part) or not part.is_scalar or part.is_random:
        return
    variable, body = part.args[0], part.args[3]
    index = context.fresh(k, part)
    base, power = body.args if body.op is Op.POW else (body, ONE)
    if base is variable and power.op is Op.NUMBER and power.data <= HIGHEST_POWER:
        yield _telescoped(context, part, ONE, Lambda((index,), _power_sum(index, int(power.data))))
    elif not any(inner.op is Op.APPLY for inner in subterms(body)) and body.op in (Op.POW, Op.EXP, Op.MUL):
        ratio = context.canonical(body_at(part, 2) / body_at(part, 1))
        if context.poly(body_at(part, 3) - ratio * body_at(part, 2)):
            return
        yield _telescoped(context, part, ratio - 1, Lambda((index,), body_at(part, index + 1)))
