"""Causality: a solution of a stable recurrence, with bounded variance, is a function of the past of what drives it."""

from __future__ import annotations

from typing import NamedTuple

from derive import terms as T
from derive.kernel.conditioning import knowing
from derive.kernel.errors import KernelError
from derive.kernel.schemas import expect, new_symbol
from derive.kernel.theorem import Theorem, concluded
from derive.terms import INFINITY, MINUS_INFINITY, Lambda, Op, Term, body_at, eq, make


class Recursion(NamedTuple):
    """x_t = Σ φ_k x_{t-k} + forcing(t), where the forcing is a function of the source up to t."""

    x: Term
    source: Term
    forcing: Lambda
    # That the φ_k are stable, and that x is stationary or white noise. Without them, x_t is just the forcing.
    stability: tuple[Term, Term] | None = None


def _past(family: Term, last: Term) -> Term:
    k = new_symbol(T.integer("k"), last)
    return T.history(k, MINUS_INFINITY, last, family[k])


def _hypotheses(recursion: Recursion) -> list[Term]:
    x, source, forcing, stability = recursion
    t = new_symbol(T.integer("t"), x, source, forcing.body, *(stability or ()))
    value = T.substitute(forcing.body, dict(zip(forcing.parameters, [t], strict=True)))
    if knowing(value, _past(source, t)):
        raise KernelError("the forcing must plainly be a function of the past")
    if stability:
        roots, steady = stability
        if steady.op not in (Op.STATIONARY, Op.WHITE_NOISE) or body_at(steady, t) is not x[t] or roots.is_random:
            raise KernelError("the solution must be stationary, and its coefficients fixed")
        k = new_symbol(T.integer("k"), roots, t)
        value = T.total(k, 1, expect(roots, Op.ROOTS_INSIDE)[1], body_at(roots, k) * x[t - k]) + value
    return [T.forall(t, T.surely(eq(x[t], value))), *(stability or ())]


def fixed_by_past(recursion: Recursion, time: Term, now: Term) -> Theorem:
    """time ≤ now ⊢ E[x_time | the source up to now] = x_time."""
    member = recursion.x[time]
    result = eq(make(Op.MEAN_GIVEN, member, _past(recursion.source, now)), member)
    return concluded(result, [time <= now, *_hypotheses(recursion)], ["linear_recurrence"])


def independent_of_past(recursion: Recursion, now: Term) -> Theorem:
    """The members of the source are independent ⊢ its future is independent of its past and of that of x."""
    x, source = recursion[:2]
    k = new_symbol(T.integer("k"), now)
    future = T.history(k, now + 1, INFINITY, source[k])
    apart = T.mutually_independent(k, MINUS_INFINITY, INFINITY, source[k])
    result = T.independent(future, T.jointly(_past(x, now), _past(source, now)))
    return concluded(result, [apart, *_hypotheses(recursion)], ["linear_recurrence", "independent_functions"])
