"""The partial autocorrelations of an autoregression cut off, and its autocorrelations do not."""

from derive import kernel
from derive.catalog.autocorrelations import ar1_acf, ar1_model, as_linear, slope, yule_walker
from derive.catalog.autoregressions import AR2, causal_model, centred_model
from derive.catalog.entry import Entries
from derive.catalog.lags import (
    Phi,
    always,
    by_numbers,
    divided,
    entrywise,
    eps,
    gamma,
    given,
    h,
    i,
    is_stationary,
    j,
    k,
    m,
    mean_square,
    n,
    noise,
    p,
    parts,
    phi,
    q,
    rho,
    s,
    sigma,
    step,
    steps,
    t,
    x,
)
from derive.catalog.stationarity import by_lag, noise_moments
from derive.proof import Proof
from derive.tactics.processes import by_roots
from derive.terms import (
    FALSE,
    ZERO,
    E,
    Operand,
    Term,
    between,
    cov,
    eq,
    forall,
    full_column_rank,
    if_else,
    iff,
    implies,
    inv,
    invertible,
    matrix,
    named,
    ne,
    table,
    tabulate,
    total,
    vector,
    zeros,
)

entries = Entries()


def toeplitz(order: Operand) -> Term:
    return named(r"\Gamma_{#1}", table(i, j, order, order, gamma(i - j)), order)


def _lagged(order: Operand) -> Term:
    return named("g_{#1}", tabulate(i, order, gamma(i)), order)


def pacf(order: Operand) -> Term:
    return named(r"\phi_{#1#1}", (inv(toeplitz(order)) * _lagged(order))[order], order)


entries.define(
    "ar.partial_autocorrelation",
    "The partial autocorrelation",
    toeplitz(n),
    _lagged(n),
    pacf(n),
    assuming=[is_stationary, invertible(toeplitz(n))],
    remark="It is the last coefficient of the best linear predictor from the $n$ latest values.",
)

v = vector("v", n)


def _combined(at: Term) -> Term:
    return named("z_{#1}", total(i, 1, n, v[i] * x[at - i]), at)


@entries.theorem(
    "ar.covariances_invertible",
    "No combination of values is constant",
    invertible(toeplitz(n)),
    assuming=[*causal_model, sigma > 0],
)
def covariances_invertible(proof: Proof) -> None:
    with proof.quietly():
        mean = parts(as_linear(proof))[0]
    lagged, known = parts(proof.cite(by_lag))[1], proof.cite(noise_moments)
    driven = step(proof, always(Phi(x, t), eps[t]), None, given(centred_model))
    with proof.suppose(killed := eq(toeplitz(n) * v, zeros(n)), any=[v]):
        pairs = total(i, 1, n, total(j, 1, n, v[i] * v[j] * cov(x[s - i], x[s - j])))
        steps(
            proof,
            E(_combined(s) ** 2),
            (pairs, "the mean is 0", mean),
            (total(i, 1, n, total(j, 1, n, v[i] * v[j] * gamma(i - j))), "stationarity", lagged),
            (v.T * named(r"\Gamma_{#1} v", toeplitz(n) * v, n), "as a matrix product"),
            (0, "by assumption", given(killed)),
        )
        monotone = mean_square(_combined(s))[1]
        squared = kernel.at_outcome(proof.apply(monotone))
        nothing = proof.have(eq(_combined(s), 0), "its square has mean 0", squared, by=by_numbers)
        with proof.suppose(between(1, m, n), any=[m]):
            scaled = steps(
                proof,
                sigma**2 * v[m],
                (E(eps[-m] * total(i, 1, n, v[i] * eps[-i])), "", known),
                (E(eps[-m] * total(i, 1, n, v[i] * Phi(x, -i))), "the model", driven),
                (E(eps[-m] * Phi(_combined, ZERO)), "changing the order of the sums"),
                (0, "as shown", nothing),
            )
            step(proof, eq(v[m], 0), None, divided(scaled, sigma**2))
        proof.have(eq(v, zeros(n)), r"$\sigma > 0$", entrywise(proof, eq(v, zeros(n)), proof.last))
    injective, meaning = proof.last, proof.unfold(full_column_rank(toeplitz(n)))
    proof.have(
        invertible(toeplitz(n)),
        "its columns are independent",
        injective,
        meaning,
        proof.axiom("invertible_matrix", A=toeplitz(n)),
    )


_coefficients = named(r"\phi'", tabulate(k, n, if_else(k <= p, phi[k], 0)))


@entries.theorem(
    "ar.best_predictor",
    "The best predictor is the model",
    eq(inv(toeplitz(n)) * _lagged(n), _coefficients),
    eq(pacf(n), if_else(n <= p, phi[n], 0)),
    assuming=[*causal_model, sigma > 0, n >= p],
)
def best_predictor(proof: Proof) -> None:
    equations = proof.cite(yule_walker)
    with proof.suppose(between(1, m, n), any=[m]):
        steps(
            proof,
            (toeplitz(n) * _coefficients)[m],
            (Phi.past(gamma, m), r"$n \ge p$"),
            (gamma(m), "", parts(equations)[1], equations),
            (_lagged(n)[m], "by definition"),
        )
    entrywise(proof, eq(toeplitz(n) * _coefficients, _lagged(n)), proof.last)
    G, a, b = matrix("G", n, n), vector("a", n), vector("b", n)
    cancel = Proof(eq(inv(G) * b, a), [invertible(G), eq(G * a, b)]).theorem()
    proof.have(invertible(toeplitz(n)), "", covariances_invertible)
    whole = proof.use(kernel.instantiate(cancel, {G: toeplitz(n), a: _coefficients, b: _lagged(n)}))
    proof.have(whole.conclusion, "solving", whole)
    step(proof, proof.claim.conclusion.args[1], "taking the last entry", whole)


def _silent_from(first: Term) -> Term:
    return forall(h, implies(h >= first, eq(gamma(h), 0)))


_tails_off = forall(m, implies(m >= 0, ~_silent_from(m)))


@entries.theorem(
    "ar.acf_tails_off",
    "The autocorrelations of an autoregression never cut off",
    _tails_off,
    assuming=[*causal_model, sigma > 0, ne(phi[p], 0)],
)
def acf_tails_off(proof: Proof) -> None:
    equations = proof.cite(yule_walker)
    _, recursion, at_zero, _ = parts(equations)
    with proof.suppose(silent := _silent_from(ZERO), show=FALSE):
        none = steps(
            proof,
            sigma**2,
            (gamma(0) - total(k, 1, p, phi[k] * gamma(k)), "", at_zero, equations),
            (0, "by assumption", given(silent)),
        )
        proof.note(FALSE, none, given(sigma > 0), by=by_numbers)
    with proof.induction(m, 0, ~_silent_from(m)), proof.suppose(silent := _silent_from(m + 1), show=_silent_from(m)):
        scaled = steps(
            proof,
            phi[p] * gamma(m),
            (
                gamma(m + p) - total(k, 1, p - 1, phi[k] * gamma(m + p - k)),
                "",
                proof.apply(recursion, m + p),
                equations,
            ),
            (0, "by assumption", given(silent)),
        )
        earlier = step(proof, eq(gamma(m), 0), r"$\phi_p \ne 0$", divided(scaled, phi[p]))
        with proof.quietly(), proof.suppose(h >= m, any=[h], show=eq(gamma(h), 0)):
            with proof.suppose(h >= m + 1):
                proof.apply(given(silent), h)
            with proof.suppose(~(h >= m + 1)):
                steps(proof, gamma(h), (gamma(m), "", proof.note(eq(h, m))), (0, "", earlier))


_second = eq(gamma(2), phi[1] ** 2 * gamma(0)) & ne(gamma(2), 0) & eq(pacf(2), 0)


@entries.theorem(
    "ar.pacf_cutoff",
    "The partial autocorrelations of an autoregression cut off",
    implies(n > p, eq(pacf(n), 0)),
    eq(pacf(p), phi[p]),
    _tails_off,
    implies(eq(p, 1), _second),
    assuming=[*causal_model, sigma > 0, ne(phi[p], 0)],
    remark="The third part says that there is no lag from which all the autocovariances are 0.",
)
def pacf_cutoff(proof: Proof) -> None:
    with proof.suppose(n > p):
        step(proof, eq(pacf(n), 0), "", parts(cited := proof.cite(best_predictor))[1], cited)
    step(proof, eq(pacf(p), phi[p]), "", parts(cited := proof.cite(best_predictor, {n: p}))[1], cited)
    proof.have(_tails_off, "", acf_tails_off)
    with proof.suppose(first_order := eq(p, 1), show=_second):
        first = Phi.of_order(1)
        step(
            proof,
            always(x[t], phi[1] * x[t - 1] + eps[t]),
            None,
            step(proof, always(x[t], Phi.past(x, t) + eps[t]), None, given(centred_model)),
            given(first_order),
        )
        stable = step(proof, first.stable, None, given(Phi.stable), given(first_order))
        proof.note(abs(phi[1]) < 1, stable, proof.note(iff(first.stable, abs(phi[1]) < 1), by=by_roots))
        acf = proof.cite(ar1_acf, {slope: phi[1]})
        second = step(proof, _second.args[0], "", parts(acf)[1], acf)
        nonzero = step(proof, ne(phi[1], 0), None, given(ne(phi[p], 0)), given(first_order))
        proof.have(
            ne(gamma(2), 0),
            r"$\phi_1 \ne 0$",
            second,
            parts(acf)[0],
            nonzero,
            given(sigma > 0),
            proof.note(abs(phi[1]) < 1),
            by=by_numbers,
        )
        step(proof, eq(pacf(2), 0), "", parts(cited := proof.cite(best_predictor, {n: 2}))[1], cited)


_second_order = [
    noise,
    sigma > 0,
    AR2.stable,
    is_stationary,
    always(x[t], phi[1] * x[t - 1] + phi[2] * x[t - 2] + eps[t]),
]
entries.mistake(
    "ar.pacf_equals_phi",
    "Partial autocorrelations taken for coefficients",
    eq(pacf(1), phi[1]),
    assuming=_second_order,
    see=pacf_cutoff,
    remark=r"Only the last agrees: $\phi_{pp} = \phi_p$. In an AR(2), $\phi_{11} = \rho_1 = \phi_1 / (1 - \phi_2)$.",
)
entries.mistake(
    "ar.acf_decreasing",
    "Autocorrelations that fall at every lag",
    abs(rho(2)) <= abs(rho(1)),
    assuming=_second_order,
    see=yule_walker,
    remark="That holds for an AR(1). At higher orders they die away, but may rise and fall as they do.",
)
entries.mistake(
    "ar.called_ma",
    "A stationary autoregression taken for a finite moving average",
    eq(gamma(q + 1), 0),
    assuming=[*ar1_model, sigma > 0],
    see=acf_tails_off,
    remark="An MA($q$) has no autocovariance at lag $q + 1$. An autoregression is a moving average of infinite order.",
)
