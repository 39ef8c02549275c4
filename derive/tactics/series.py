"""Lemmas about series, proved once from the axioms and then instantiated."""

from __future__ import annotations

from derive import kernel
from derive.kernel import Theorem, assume, chain, cut, tautology
from derive.tactics.context import Context
from derive.tactics.inference import axiom_part, closed_over, conjuncts, consequent, reverse, unfolded
from derive.tactics.lemmas import lemma
from derive.tactics.substitution import substituting
from derive.terms import (
    INFINITY,
    ZERO,
    E,
    Lambda,
    Op,
    Term,
    body_at,
    cov,
    eq,
    forall,
    implies,
    indicator,
    integer,
    make,
    moments,
    recurrence,
    roots_inside,
    scalar,
    stationary,
    summable,
    total,
    var,
)

a, d, j, k, t = map(integer, "adjkt")
f, g, phi = (scalar(name, indices=1) for name in ("f", "g", r"\phi"))
mu, x, Y = scalar(r"\mu"), scalar("x", random=True, indices=1), scalar("Y", random=True)


def _series(body: Term, first: int = 0) -> Term:
    return total(j, first, INFINITY, body)


def _of_j(body: Term) -> Lambda:
    return Lambda((j,), body)


def geometric_series(context: Context, ratio: Term) -> list[Theorem]:
    """That the powers of the ratio are summable, and their sum."""
    return conjuncts(context.settled(axiom_part("geometric_series", r=ratio)))[:2]


@lemma
def telescoping(context: Context) -> Theorem:
    """f summable, g_j = f_j - f_{j+1} for j ≥ 0 ⊢ Σ g_j = f_0."""
    whole, differences = summable(j, 0, f[j]), forall(j, implies(j >= 0, eq(g[j], f[j] - f[j + 1])))
    context = context.supposing(whole, differences)
    context = context.knowing(tautology(summable(j, 0, f[j + 1]), assume(whole), axiom_part("series", 1, a=0, b=1)))
    subtracted = context.settled(axiom_part("series", 0, a=0, c=1, d=-1, g=_of_j(f[j + 1])))
    split = context.settled(axiom_part("series", 2, a=0, b=0))
    return chain(
        substituting(context, eq(_series(g[j]), _series(f[j] - f[j + 1])), assume(differences)),
        substituting(context, eq(_series(f[j] - f[j + 1]), _series(f[j]) - _series(f[j], 1)), subtracted),
        substituting(context, eq(_series(f[j]) - _series(f[j], 1), f[0]), split),
    )


@lemma
def filtering(context: Context) -> Theorem:
    """x stationary, f summable ⊢ Σ f_j z_j and Σ f_j E[Y z_j] converge, where z_j = x_{a + dj} - μ."""
    steady = stationary(t, x[t])
    context = context.supposing(steady, summable(j, 0, f[j]), moments(Y, 2))
    _, mean, shift = conjuncts(unfolded(assume(steady)))
    at = a + d * k
    z, bound = x[at] - mu, var(x[0]) + (E(x[0]) - mu) ** 2
    size_ = chain(
        context.algebra(eq(E(z**2), cov(x[at], x[at]) + (E(x[at]) - mu) ** 2)),
        substituting(context, eq(cov(x[at], x[at]) + (E(x[at]) - mu) ** 2, bound), shift, mean),
    )
    below = substituting(context, E(z**2) <= bound, size_)
    each = tautology(moments(z, 2) & below.conclusion, context.prove(moments(z, 2)), below)
    context = context.knowing(closed_over(each, (k >= 0,), (k,)))
    found = conjuncts(context.settled(axiom_part("mean_square_series", a=0, c=bound, Z=Lambda((k,), z))))
    return tautology(found[0].conclusion & found[2].conclusion, found[0], found[2])


def _added(context: Context, first: Theorem, factor: Term, second: Theorem) -> Theorem:
    """From two summable sequences, that the first plus a multiple of the second is."""
    ours, theirs = (_of_j(body_at(theorem.conclusion, j)) for theorem in (first, second))
    rule = axiom_part("series", 0, a=0, c=1, d=factor, f=ours, g=theirs)
    return conjuncts(cut(rule, *(tautology(need, first, second) for need in rule.hypotheses)))[0]


_forgetting: dict[int, Theorem] = {}


def forgetting(context: Context, order: int) -> Theorem:
    """x stationary, φ stable, u_j = Σ φ_k u_{j+k} for j ≥ 0 ⊢ u_0 = 0, where u_j = E[Y x_{a-j}].

    With Green's weights ψ, the sequence ψ_j u_j + Σ_{0<m<k} φ_k ψ_{j+m-k} u_{j+m} is constant and summable, so it is 0.
    """
    if order not in _forgetting:
        _forgetting[order] = _forgetting_proof(context.empty(), order)
    return _forgetting[order]


def _forgetting_proof(context: Context, order: int) -> Theorem:
    def psi(at: Term) -> Term:
        return recurrence(k, order, at, phi[k], indicator(eq(k, 0)))

    def u(at: Term) -> Term:
        return E(Y * x[a - at])

    lags = range(1, order + 1)
    recursive = forall(j, implies(j >= 0, eq(u(j), make(Op.ADD, *(phi[lag] * u(j + lag) for lag in lags)))))
    stable = roots_inside(k, order, phi[k])
    context = context.supposing(stationary(t, x[t]), moments(Y, 2), stable, recursive)
    criterion = context.settled(axiom_part("linear_recurrence", a=order, f=phi))
    weights = tautology(summable(j, 0, psi(j)), criterion, assume(stable))

    def convergent(shift: int, ahead: int) -> Theorem:
        moved = tautology(
            summable(j, 0, psi(j + shift)), weights, axiom_part("series", 1, a=0, b=shift, f=_of_j(psi(j)))
        )
        rule = filtering(context, f=_of_j(psi(j + shift)), a=a - ahead, d=-1, mu=0)
        return conjuncts(context.knowing(moved).settled(rule))[1]

    whole = convergent(0, 0)
    for lag in lags:
        for ahead in range(1, lag):
            whole = _added(context, whole, phi[lag], convergent(ahead - lag, ahead))

    def carried(at: Term) -> Term:
        pairs = [(lag, ahead) for lag in lags for ahead in range(1, lag)]
        return make(Op.ADD, psi(at) * u(at), *(phi[lag] * psi(at + m - lag) * u(at + m) for lag, m in pairs))

    before, after = conjuncts(kernel.definition(psi(j)))
    later = context.supposing(j >= 0)
    steps = [
        later.settled(kernel.instantiate(consequent(after), {j: j + 1})),
        later.settled(consequent(kernel.specialise(assume(recursive), j))),
    ]
    constant = substituting(later, eq(0, carried(j) - carried(j + 1)), *steps)
    known = context.knowing(
        substituting(context, summable(j, 0, carried(j)), whole), closed_over(constant, (j >= 0,), (j,))
    )
    summed = known.settled(telescoping(context, f=_of_j(carried(j)), g=_of_j(ZERO)))
    first = substituting(context, eq(carried(ZERO), E(Y * x[a])), before, after)
    return chain(reverse(first), summed, context.algebra(eq(_series(ZERO), 0)))
