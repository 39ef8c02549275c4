"""Infinite moving averages: when they converge, how they meet lag polynomials, and their moments."""

from derive import kernel
from derive.catalog.entry import Entries
from derive.catalog.lags import (
    HALF,
    Phi,
    Theta,
    Values,
    always,
    conclude_stationary,
    constant,
    divided,
    eps,
    f,
    family,
    filtered,
    given,
    impulse,
    is_stationary,
    j,
    k,
    m,
    noise,
    one_sided,
    p,
    parts,
    phi,
    q,
    s,
    series,
    sigma,
    step,
    steps,
    t,
    theta,
    u,
    x,
    y,
)
from derive.catalog.series import F, delayed_series, finite_series, interchange, weight
from derive.catalog.stationarity import noise_moments
from derive.proof import Proof
from derive.tactics.substitution import backwards
from derive.terms import (
    INFINITY,
    ONE,
    E,
    Lambda,
    Operand,
    Term,
    cov,
    eq,
    for_each,
    forall,
    if_else,
    moments,
    named,
    scalar,
    stationary,
    summable,
    surely,
    total,
    var,
)

entries = Entries()


def converges(weights: Values, values: Values) -> Term:
    return forall(t, summable(j, 0, weights(j) * values(t - j)))


def _output(at: Term) -> Term:
    return named("v_{#1}", filtered(f, u, at), at)


def _input(at: Term) -> Term:
    return Phi(u, at)


def _weights(at: Term) -> Term:
    return Phi(f, at)


@entries.theorem(
    "ts.filters_commute",
    "Filters commute",
    eq(Phi(_output, t), filtered(f, _input, t)),
    eq(Phi(_output, t), filtered(_weights, u, t)),
    assuming=[one_sided(f), converges(f, u)],
    remark="A lag polynomial may act on a filter's output, on its input or on its weights. So filters multiply as "
    "power series in $B$ do.",
)
def filters_commute(proof: Proof) -> None:
    convergent = given(converges(f, u))

    def moved_inside(summand: Term, reason: str, *using: kernel.Theorem) -> kernel.Theorem:
        """Φ(B) v_t as one series, where v_{t-k} is the series of this summand in k and j."""
        step(proof, for_each(k, 1, p, summable(j, 0, summand)), None, *using)
        swapped = proof.cite(interchange, {F: Lambda((k, j), summand), weight: phi})
        past = total(k, 1, p, phi[k] * summand)
        joined = proof.axiom("series", 0, a=0, c=1, d=-1, f=Lambda((j,), f[j] * u[t - j]), g=Lambda((j,), past))
        return steps(
            proof,
            Phi(_output, t),
            (_output(t) - total(k, 1, p, phi[k] * series(summand)), reason, *using),
            (_output(t) - series(past), "", backwards(parts(swapped)[1]), swapped),
            (series(f[j] * u[t - j] - past), "two series subtract", joined),
        )

    proof.apply(convergent, t)
    on_input = moved_inside(f[j] * u[t - k - j], "by definition", convergent)
    with proof.quietly(), proof.suppose(k >= 0, any=[k]):
        terms = family(lambda at: f[at] * u[t - k - at])
        step(
            proof,
            one_sided(lambda at: f[at] * u[t - k - at]) & summable(j, 0, f[j] * u[t - k - j]),
            None,
            given(one_sided(f)),
            convergent,
        )
        delayed = proof.cite(delayed_series, {f: terms})
        step(
            proof,
            summable(j, 0, f[j - k] * u[t - j]) & eq(series(f[j - k] * u[t - j]), series(f[j] * u[t - k - j])),
            None,
            delayed,
        )
    on_weights = moved_inside(f[j - k] * u[t - j], "delaying each series", proof.last)
    for goal, known in zip(proof.claim.conclusion.args, (on_input, on_weights), strict=True):
        step(proof, goal, None, known)


Y = scalar("Y", random=True)
absolutely = summable(j, 0, f[j])


@entries.theorem(
    "ts.filter_converges",
    "Filtering a stationary series",
    surely(converges(f, x)),
    forall(t, moments(filtered(f, x, t), 2)),
    forall(t, eq(E(Y * filtered(f, x, t)), series(f[j] * E(Y * x[t - j])))),
    assuming=[is_stationary, absolutely, moments(Y, 2)],
)
def filter_converges(proof: Proof) -> None:
    _, mean, shift = parts(proof.unfold(is_stationary))
    bound = var(x[0]) + E(x[0]) ** 2
    steady = steps(
        proof,
        E(x[s] ** 2),
        (cov(x[s], x[s]) + E(x[s]) ** 2, "the definition of variance"),
        (bound, "stationarity", shift, mean),
    )
    bounded = kernel.generalise(s, proof.note(moments(x[s], 2) & (E(x[s] ** 2) <= bound), steady))
    step(proof, for_each(k, 0, INFINITY, moments(x[t - k], 2) & (E(x[t - k] ** 2) <= bound)), None, bounded)
    termwise = proof.axiom("mean_square_series", a=0, c=bound, Z=family(lambda at: x[t - at]))
    for part in proof.claim.conclusion.args:
        step(proof, part, "the second moments are bounded", termwise)


@entries.theorem(
    "ts.impulse_filter",
    "A filter and an impulse",
    eq(series(f[j] * impulse(m - j)), f[m]),
    assuming=[one_sided(f)],
)
def impulse_filter(proof: Proof) -> None:
    terms = family(lambda at: f[at] * impulse(m - at))
    with proof.suppose(m >= 0):
        ended = proof.cite(finite_series, {f: terms})
        steps(
            proof,
            series(f[j] * impulse(m - j)),
            (total(j, 0, m, f[j] * impulse(m - j)), "", ended),
            (f[m], "one term is left"),
        )
    with proof.suppose(~(m >= 0)):
        step(proof, eq(series(f[j] * impulse(m - j)), f[m]), "both sides are 0", given(one_sided(f)))


linear = always(y[t], filtered(f, eps, t))


@entries.theorem(
    "ts.linear_process",
    "The moments of a linear process",
    eq(E(y[t]), 0),
    eq(E(y[t] * eps[s]), sigma**2 * f[t - s]),
    eq(cov(y[t], y[s]), sigma**2 * series(f[j] * f[j + t - s])),
    stationary(t, y[t]),
    assuming=[noise, one_sided(f), absolutely, linear],
)
def linear_process(proof: Proof) -> None:
    known, expanded = proof.cite(noise_moments), given(linear)

    def termwise(factor: Operand) -> kernel.Theorem:
        return proof.cite(filter_converges, {x: eps, Y: factor})

    against_one = termwise(1)
    step(proof, forall(t, moments(y[t], 2)), None, against_one, expanded)
    mean = steps(
        proof,
        E(y[t]),
        (E(1 * filtered(f, eps, t)), "by definition", expanded),
        (series(f[j] * E(eps[t - j])), "", against_one),
        (0, "", known),
    )
    against_noise = termwise(eps[s])
    with_noise = steps(
        proof,
        E(y[t] * eps[s]),
        (series(f[j] * E(eps[s] * eps[t - j])), "", against_noise, expanded),
        (sigma**2 * series(f[j] * impulse(t - s - j)), "", known),
        (sigma**2 * f[t - s], "", proof.cite(impulse_filter)),
    )
    against_itself = termwise(y[t])
    covariance = steps(
        proof,
        cov(y[t], y[s]),
        (E(y[t] * y[s]), "the means are 0", mean),
        (E(y[t] * filtered(f, eps, s)), "by definition", proof.apply(expanded, s)),
        (series(f[j] * E(y[t] * eps[s - j])), "", against_itself),
        (sigma**2 * series(f[j] * f[j + t - s]), "as shown", with_noise),
    )
    conclude_stationary(proof, y[t], "this depends on $t - s$ alone", mean, covariance)


# x_t = x_{t-1}/2 + ε_t, for the evaluator, which cannot guess weights that solve an equation.
HALVING = {p: ONE, phi: constant(HALF), f: family(lambda at: if_else(at >= 0, HALF**at, 0))}


def moving_average(at: Term) -> Term:
    return named("y_{#1}", filtered(f, eps, at), at)


@entries.theorem(
    "ts.matching_weights",
    "Equal filters of white noise have equal weights",
    forall(j, eq(Phi(f, j), Theta(impulse, j))),
    assuming=[noise, sigma > 0, one_sided(f), absolutely, linear, _mixed := always(Phi(y, t), Theta(eps, t))],
    instance={**HALVING, q: 1, theta: constant(0)},
)
def matching_weights(proof: Proof) -> None:
    known = proof.cite(linear_process)
    with proof.suppose(any=[j]):
        scaled = steps(
            proof,
            sigma**2 * Phi(f, j),
            (E(y[j] * eps[0]) - total(k, 1, p, phi[k] * E(y[j - k] * eps[0])), "", known),
            (E(Phi(y, j) * eps[0]), "linearity"),
            (E(Theta(eps, j) * eps[0]), "the equation", given(_mixed)),
            (sigma**2 * Theta(impulse, j), "", proof.cite(noise_moments)),
        )
        step(proof, eq(Phi(f, j), Theta(impulse, j)), r"$\sigma > 0$", divided(scaled, sigma**2))
