"""ARMA models: one lag polynomial on the series, and one on the noise."""

from derive import kernel
from derive.catalog.autocorrelations import prove_mean
from derive.catalog.autoregressions import causal, green_weights, inverse_filter
from derive.catalog.entry import Entries
from derive.catalog.lags import (
    HALF,
    Phi,
    Theta,
    always,
    constant,
    convolved,
    eps,
    f,
    family,
    filtered,
    g,
    gamma,
    given,
    h,
    i,
    impulse,
    intercept,
    is_stationary,
    j,
    m,
    n,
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
    weights_in,
    x,
    y,
)
from derive.catalog.linear_filters import (
    Y,
    absolutely,
    converges,
    filter_converges,
    filters_commute,
    linear_process,
    matching_weights,
    moving_average,
)
from derive.catalog.series import convolution, finite_series, recurrence_unique, weight
from derive.catalog.stationarity import noise_moments
from derive.proof import Proof
from derive.tactics.substitution import backwards
from derive.terms import (
    ONE,
    E,
    Term,
    all_of,
    cov,
    eq,
    exists,
    forall,
    if_else,
    iff,
    implies,
    named,
    ne,
    scalar,
    stationary,
    substitute,
    summable,
    total,
    unnamed,
)

entries = Entries()

model = always(x[t], intercept + Phi.past(x, t) + eps[t] - Theta.past(eps, t))
centred_model = always(Phi(x, t), Theta(eps, t))
_SWAPPED = {**Theta.for_phi, **Phi.for_theta}

entries.define(
    "arma.model",
    "The ARMA($p$, $q$) model",
    model,
    noise,
    remark=r"Once centred, it is $\Phi(B) x_t = \Theta(B) \varepsilon_t$. The $\theta_i$ carry minus signs.",
)


@entries.theorem(
    "arma.mean",
    "The mean of a mixed model",
    ne(Phi.at_one, 0),
    eq(E(x[t]), intercept / Phi.at_one),
    assuming=[noise, Phi.stable, is_stationary, model],
)
def arma_mean(proof: Proof) -> None:
    prove_mean(proof, model, Theta(eps, t))


def _reciprocal(at: Term) -> Term:
    return named("G_{#1}", unnamed(Phi.inverse(at)), at)


def psi(at: Term) -> Term:
    return named(r"\psi_{#1}", unnamed(Theta(_reciprocal, at)), at)


def pi(at: Term) -> Term:
    return named(
        r"\pi_{#1}", unnamed(Phi(lambda earlier: named("H_{#1}", unnamed(Theta.inverse(earlier)), earlier), at)), at
    )


@entries.theorem(
    "arma.green_weights",
    "The quotient of two lag polynomials",
    one_sided(psi),
    forall(j, eq(Phi(psi, j), Theta(impulse, j))),
    summable(j, 0, psi(j)),
    assuming=[Phi.stable],
    remark=r"The $G_j$ are the weights of $1/\Phi(B)$. The second part says that "
    r"$\sum_j \psi_j B^j = \Theta(B)/\Phi(B)$, and is the recurrence by which these weights are computed.",
)
def quotient(proof: Proof) -> None:
    weights = proof.cite(green_weights)
    before, inverts, _ = parts(weights)
    step(proof, one_sided(psi), "", before, weights)
    with proof.suppose(any=[j]):
        steps(
            proof,
            Phi(psi, j),
            (Theta(lambda at: Phi(_reciprocal, at), j), "polynomials commute"),
            (Theta(impulse, j), "", inverts, weights),
        )
    proof.have(summable(j, 0, _reciprocal(j)), "", weights)
    coefficients = family(lambda at: if_else(eq(at, 0), 1, -theta[at]))
    step(
        proof, summable(j, 0, psi(j)), "", proof.cite(convolution, {n: q, weight: coefficients, f: family(_reciprocal)})
    )


@entries.theorem(
    "arma.quotient_filter",
    "Dividing by a lag polynomial",
    always(x[t], filtered(psi, y, t)),
    assuming=[Phi.stable, is_stationary, stationary(t, y[t]), _linked := always(Phi(x, t), Theta(y, t))],
)
def quotient_filter(proof: Proof) -> None:
    proof.note(summable(j, 0, _reciprocal(j)), proof.cite(green_weights))
    for process in (x, y):
        cited = proof.cite(filter_converges, {f: family(_reciprocal), x: process, Y: 1})
        step(proof, converges(_reciprocal, process), "", cited)
    commute = proof.cite(filters_commute, {f: family(_reciprocal), u: y, **Theta.for_phi})
    on_input, on_weights = parts(commute)
    with proof.suppose(any=[t]):
        steps(
            proof,
            x[t],
            (filtered(_reciprocal, lambda at: Phi(x, at), t), "", proof.cite(inverse_filter, {u: x})),
            (filtered(_reciprocal, lambda at: Theta(y, at), t), "the equation", given(_linked)),
            (filtered(psi, y, t), "", kernel.chain(backwards(on_input), on_weights), commute),
        )


_as_average = all_of(
    summable(j, 0, psi(j)),
    always(x[t], filtered(psi, eps, t)),
    eq(gamma(h), sigma**2 * series(psi(j) * psi(j + h))),
)
_as_regression = summable(j, 0, pi(j)) & always(eps[t], filtered(pi, x, t))


@entries.theorem(
    "arma.infinite_forms",
    "A mixed model as an infinite moving average, and as an infinite autoregression",
    implies(Phi.stable, _as_average),
    implies(Theta.stable, _as_regression),
    assuming=[noise, is_stationary, centred_model],
    remark=r"The $\psi_j$ are the weights of $\Theta(B)/\Phi(B)$, and the $\pi_j$ those of $\Phi(B)/\Theta(B)$.",
)
def infinite_forms(proof: Proof) -> None:
    proof.cite(noise_moments)
    with proof.suppose(Phi.stable, show=_as_average):
        proof.have(_as_average.args[0], "", quotient)
        proof.have(_as_average.args[1], "", proof.cite(quotient_filter, {y: eps}))
        step(proof, _as_average.args[2], "", proof.cite(linear_process, {f: family(psi), y: x}))
    with proof.suppose(Theta.stable, show=_as_regression):
        step(proof, always(Theta(eps, t), Phi(x, t)), "the model, read from right to left", given(centred_model))
        proof.have(_as_regression.args[0], "", proof.cite(quotient, _SWAPPED))
        proof.have(_as_regression.args[1], "", proof.cite(quotient_filter, {x: eps, y: x, **_SWAPPED}))


_forcing = sigma**2 * (psi(-h) - total(i, 1, q, theta[i] * psi(i - h)))


@entries.theorem(
    "arma.yule_walker",
    "The equations for the autocovariances of a mixed model",
    eq(Phi(gamma, h), _forcing),
    implies(h > q, eq(gamma(h), Phi.past(gamma, h))),
    assuming=[noise, Phi.stable, is_stationary, centred_model],
    remark="Beyond lag $q$ the autocovariances obey the recursion of the autoregressive part.",
)
def arma_yule_walker(proof: Proof) -> None:
    proof.cite(noise_moments)
    before = parts(proof.cite(quotient))[0]
    proof.have(_as_average.args[1], "", proof.cite(quotient_filter, {y: eps}))
    linear = proof.cite(linear_process, {f: family(psi), y: x})
    shock = step(proof, eq(cov(eps[s], x[t]), sigma**2 * psi(t - s)), "", linear)
    balance = steps(
        proof,
        Phi(gamma, h),
        (cov(Phi(x, t + h), x[t]), "linearity"),
        (cov(Theta(eps, t + h), x[t]), "the model", given(centred_model)),
        (cov(eps[t + h], x[t]) - total(i, 1, q, theta[i] * cov(eps[t + h - i], x[t])), "linearity"),
        (_forcing, "as shown", shock),
    )
    with proof.suppose(h > q):
        nothing = step(proof, eq(_forcing, 0), "each weight has a negative index", before)
        step(proof, eq(gamma(h), Phi.past(gamma, h)), None, kernel.chain(balance, nothing))


a, b = scalar("a", indices=1), scalar("b", indices=1)


def _bezout(at: Term) -> Term:
    return convolved(a, lambda lag_: Phi(impulse, lag_), at) + convolved(b, lambda lag_: Theta(impulse, lag_), at)


_coprime = forall(j, eq(_bezout(j), impulse(j)))
_divides = forall(j, eq(Phi(f, j), Theta(impulse, j)))
_HALF_NOW = family(lambda at: impulse(at) / 2)
_COPRIME = {p: ONE, q: ONE, n: ONE, phi: constant(HALF), theta: constant(-HALF), a: _HALF_NOW, b: _HALF_NOW}
_BEZOUT = (
    r"The assumption on $a$ and $b$ says, power by power, that $a(B) \Phi(B) + b(B) \Theta(B) = 1$. By Bézout's "
    r"identity, such polynomials exist exactly when $\Phi$ and $\Theta$ have no common root."
)


@entries.theorem(
    "arma.no_cancellation",
    "With no common root, the denominator decides convergence",
    Phi.stable,
    assuming=[one_sided(f), absolutely, _divides, _coprime],
    instance={**_COPRIME, f: family(lambda at: impulse(at) + if_else(at > 0, 2 * HALF**at, 0))},
    remark=_BEZOUT,
)
def no_cancellation(proof: Proof) -> None:
    def first(at: Term) -> Term:
        return convolved(a, impulse, at)

    def second(at: Term) -> Term:
        return convolved(b, f, at)

    def candidate(at: Term) -> Term:
        return named("g_{#1}", first(at) + second(at), at)

    step(proof, one_sided(impulse), None)
    proof.cite(finite_series, {f: family(impulse), m: 0})
    halves = [proof.cite(convolution, {weight: a, f: family(impulse)}), proof.cite(convolution, {weight: b})]
    step(proof, one_sided(candidate), None, *halves)
    added = proof.axiom("series", 0, a=0, c=1, d=1, f=family(first), g=family(second))
    convergent = step(proof, summable(j, 0, candidate(j)), "", added, *halves)
    weights = proof.cite(green_weights)
    commute = kernel.by_algebra(
        eq(Phi(lambda at: convolved(weight, g, at), j), convolved(weight, lambda at: Phi(g, at), j))
    )
    with proof.suppose(j >= 0, any=[j]):
        steps(
            proof,
            Phi(candidate, j),
            (Phi(first, j) + Phi(second, j), "linearity"),
            (
                convolved(a, lambda at: Phi(impulse, at), j) + convolved(b, lambda at: Phi(f, at), j),
                "polynomials commute",
                kernel.instantiate(commute, {weight: a, g: family(impulse)}),
                kernel.instantiate(commute, {weight: b, g: f}),
            ),
            (_bezout(j), "by assumption", given(_divides)),
            (impulse(j), "there is no common root", given(_coprime)),
            (Phi(Phi.inverse, j), "", weights),
        )
    same = proof.have(
        forall(j, eq(candidate(j), Phi.inverse(j))),
        "",
        proof.cite(recurrence_unique, {f: family(candidate), g: family(Phi.inverse)}),
    )
    step(proof, summable(j, 0, Phi.inverse(j)), "these are the same weights", convergent, same)
    proof.have(Phi.stable, "", weights, proof.last)


_causal = causal(always(Phi(moving_average, t), Theta(eps, t)))


def _solution(at: Term) -> Term:
    return named("z_{#1}", filtered(psi, eps, at), at)


@entries.theorem(
    "arma.stationary_solution",
    "A mixed model has a stationary solution",
    stationary(t, _solution(t)),
    always(Phi(_solution, t), Theta(eps, t)),
    assuming=[noise, Phi.stable],
)
def stationary_solution(proof: Proof) -> None:
    proof.cite(noise_moments)
    proof.cite(quotient)
    proof.have(stationary(t, _solution(t)), "", proof.cite(linear_process, {f: family(psi), y: family(_solution)}))
    proof.note(summable(j, 0, _reciprocal(j)), proof.cite(green_weights))
    step(proof, converges(_reciprocal, eps), None, proof.cite(filter_converges, {f: family(_reciprocal), x: eps, Y: 1}))
    commute = proof.cite(filters_commute, {f: family(_reciprocal), u: eps, **Theta.for_phi})

    def pure(at: Term) -> Term:
        return named("v_{#1}", filtered(_reciprocal, eps, at), at)

    averaged = step(proof, eq(_solution(t), Theta(pure, t)), "", backwards(parts(commute)[1]), commute)
    with proof.suppose(any=[t]):
        steps(
            proof,
            Phi(_solution, t),
            (Phi(lambda at: Theta(pure, at), t), "as shown", averaged),
            (Theta(lambda at: Phi(pure, at), t), "polynomials commute"),
            (Theta(eps, t), "", proof.cite(inverse_filter, {u: eps})),
        )


_invertible = exists(f, all_of(one_sided(f), absolutely, always(eps[t], filtered(f, x, t))))


@entries.theorem(
    "arma.stationary_invertible",
    "When a mixed model is stationary, and when it is invertible",
    iff(_causal, Phi.stable),
    implies(is_stationary & centred_model, iff(_invertible, Theta.stable)),
    assuming=[noise, sigma > 0, _coprime],
    instance=_COPRIME,
    remark=_BEZOUT + r" It is needed: with $\phi_1 = \theta_1 = 2$, the noise itself solves the model.",
)
def stationary_invertible(proof: Proof) -> None:
    proof.cite(noise_moments)
    with proof.suppose(_causal, show=Phi.stable):
        weights_in(proof, _causal)
        proof.have(_divides, "", proof.cite(matching_weights, {y: family(moving_average)}))
        proof.have(Phi.stable, "", no_cancellation)
    with proof.suppose(Phi.stable):
        proof.have(summable(j, 0, psi(j)), "", quotient)
        proof.have(stationary_solution.theorem.conclusion, "", stationary_solution)
        proof.exhibit(_causal, [family(psi)], r"taking $f = \psi$")
    with proof.suppose(is_stationary, centred_model, show=iff(_invertible, Theta.stable)):
        with proof.suppose(_invertible, show=Theta.stable):
            recovered = weights_in(proof, _invertible)[2]
            for process in (x, eps):
                step(proof, converges(f, process), None, proof.cite(filter_converges, {x: process, Y: 1}))
            with proof.suppose(any=[t]):
                steps(
                    proof,
                    Theta(moving_average, t),
                    (
                        filtered(f, lambda at: Theta(eps, at), t),
                        "",
                        proof.cite(filters_commute, {u: eps, **Theta.for_phi}),
                    ),
                    (filtered(f, lambda at: Phi(x, at), t), "the model", given(centred_model)),
                    (Phi(lambda at: filtered(f, x, at), t), "", proof.cite(filters_commute, {u: x})),
                    (Phi(eps, t), "by assumption", recovered),
                )
            step(proof, always(Theta(moving_average, t), Phi(eps, t)), None, proof.last)
            matched = proof.cite(matching_weights, {y: family(moving_average), **_SWAPPED})
            proof.have(forall(j, eq(Theta(f, j), Phi(impulse, j))), "", matched)
            step(proof, substitute(_coprime, {a: b, b: a, **_SWAPPED}), None, given(_coprime))
            proof.have(Theta.stable, "", proof.cite(no_cancellation, {a: b, b: a, **_SWAPPED}))
        with proof.suppose(Theta.stable):
            proof.cite(quotient, _SWAPPED)
            proof.have(_as_regression, "", infinite_forms)
            proof.exhibit(_invertible, [family(pi)], r"taking $f = \pi$")


_slope = scalar(r"\phi")
entries.mistake(
    "arma.both_tail_off",
    "Every mixed model is autocorrelated",
    ne(gamma(1), 0),
    assuming=[
        noise,
        sigma > 0,
        abs(_slope) < 1,
        ne(_slope, 0),
        is_stationary,
        always(x[t], _slope * x[t - 1] + eps[t] - _slope * eps[t - 1]),
    ],
    see=infinite_forms,
    remark=r"A root common to $\Phi$ and $\Theta$ cancels. With $\theta_1 = \phi_1$ the series is white noise, "
    "and neither its autocorrelations nor its partial autocorrelations tail off.",
)
