"""Moving averages: their moments under both conventions of sign, and when they are invertible."""

from derive import kernel
from derive.catalog.autoregressions import (
    causal_weights,
    green_weights,
    interval,
    inverse_filter,
    triangle,
    triangle_of_roots,
    wrong_triangle,
)
from derive.catalog.entry import Entries
from derive.catalog.lags import (
    LagPolynomial,
    Theta,
    Values,
    always,
    by_numbers,
    eps,
    f,
    family,
    filtered,
    gamma,
    given,
    h,
    i,
    impulse,
    is_stationary,
    j,
    k,
    m,
    mu,
    noise,
    one_sided,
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
    theta,
    u,
    weights_in,
    x,
)
from derive.catalog.linear_filters import Y, absolutely, converges, filter_converges, filters_commute, moving_average
from derive.catalog.stationarity import noise_moments
from derive.proof import Proof
from derive.tactics.processes import by_roots
from derive.terms import (
    FALSE,
    ZERO,
    E,
    Operand,
    Term,
    all_of,
    between,
    cov,
    eq,
    exists,
    forall,
    iff,
    implies,
    moments,
    named,
    ne,
    substitute,
    summable,
    total,
    var,
)

entries = Entries()

model = always(x[t], mu + eps[t] - Theta.past(eps, t))
entries.define(
    "ma.model",
    "The MA($q$) model",
    model,
    always(x[t] - mu, Theta(eps, t)),
    noise,
    remark=r"The coefficients carry minus signs, so that $\Theta(B) = 1 - \theta_1 B - \dots - \theta_q B^q$ has the "
    r"form of $\Phi(B)$. Many books and most programs write plus signs.",
)

_squares = 1 + total(i, 1, q, theta[i] ** 2)


def note_moments(proof: Proof, equation: Term, value: Term) -> None:
    """That x has finite second moments, since the equation makes it this combination of the noise."""
    step(proof, forall(t, moments(x[t], 2)), None, given(equation), proof.note(forall(t, moments(value, 2))))


def _products(at: Term) -> Term:
    return total(i, 1, q - at, theta[i] * theta[i + at])


@entries.theorem(
    "ma.shock_response",
    "A moving average and one shock",
    eq(E(x[t]), mu),
    eq(cov(x[t], eps[s]), sigma**2 * Theta(impulse, t - s)),
    eq(gamma(h), sigma**2 * (Theta(impulse, h) - total(j, 1, q, theta[j] * Theta(impulse, h + j)))),
    assuming=[noise, model],
    remark=r"$\Theta(B) \delta_h$ is the coefficient of $B^h$: 1 at $h = 0$, then $-\theta_h$ up to $q$, and then 0.",
)
def shock_response(proof: Proof) -> None:
    known = proof.cite(noise_moments)
    note_moments(proof, model, mu + Theta(eps, t))
    steps(proof, E(x[t]), (E(mu + Theta(eps, t)), "the model", given(model)), (mu, "", known))
    response = steps(
        proof,
        cov(x[t], eps[s]),
        (cov(mu + Theta(eps, t), eps[s]), "the model", given(model)),
        (sigma**2 * Theta(impulse, t - s), "", known),
    )
    steps(
        proof,
        gamma(h),
        (cov(x[t + h], mu + Theta(eps, t)), "the model", proof.apply(given(model), t)),
        (cov(x[t + h], eps[t]) - total(j, 1, q, theta[j] * cov(x[t + h], eps[t - j])), "linearity"),
        (proof.claim.conclusion.args[2].args[1], "as shown", response),
    )


def _at_lag(proof: Proof, at: Operand, value: Operand, reason: str) -> kernel.Theorem:
    general = proof.cite(shock_response, h=at)
    return steps(proof, gamma(at), (parts(general)[2].conclusion.args[1], "", general), (value, reason))


@entries.theorem(
    "ma.mean_variance",
    "The mean and variance of a moving average",
    eq(E(x[t]), mu),
    eq(var(x[t]), _squares * sigma**2),
    assuming=[noise, model],
)
def mean_variance(proof: Proof) -> None:
    step(proof, eq(E(x[t]), mu), "", shock_response)
    step(
        proof,
        eq(var(x[t]), _squares * sigma**2),
        None,
        _at_lag(proof, 0, _squares * sigma**2, "each shock meets itself"),
    )


@entries.theorem(
    "ma.acf_cutoff",
    "The autocorrelations of a moving average cut off",
    eq(gamma(0), var(x[t])),
    eq(rho(0), 1),
    forall(h, implies(h > q, eq(gamma(h), 0) & eq(rho(h), 0))),
    assuming=[noise, sigma > 0, model],
)
def acf_cutoff(proof: Proof) -> None:
    step(proof, eq(gamma(0), var(x[t])), "by definition")
    proof.have(gamma(0) > 0, "", mean_variance, given(sigma > 0), by=by_numbers)
    step(proof, eq(rho(0), 1), "dividing")
    with proof.suppose(h > q, any=[h], show=eq(gamma(h), 0) & eq(rho(h), 0)):
        step(proof, eq(rho(h), 0), None, _at_lag(proof, h, 0, "the two values share no shock"))


_within = between(1, h, q)


@entries.theorem(
    "ma.autocovariance",
    "The autocovariances of a moving average",
    eq(gamma(h), sigma**2 * (-theta[h] + _products(h))),
    eq(gamma(h), var(x[t]) * (-theta[h] + _products(h)) / _squares),
    assuming=[noise, model, _within],
)
def autocovariance(proof: Proof) -> None:
    value = _at_lag(proof, h, sigma**2 * (-theta[h] + _products(h)), "keeping the shocks that both values have")
    step(proof, proof.claim.conclusion.args[1], "", value, mean_variance)


@entries.theorem(
    "ma.autocorrelation",
    "The autocorrelations of a moving average",
    eq(rho(h), (-theta[h] + _products(h)) / _squares),
    assuming=[noise, sigma > 0, model, _within],
)
def autocorrelation(proof: Proof) -> None:
    variance = step(proof, eq(gamma(0), _squares * sigma**2), "", mean_variance)
    steps(
        proof,
        rho(h),
        (sigma**2 * (-theta[h] + _products(h)) / (_squares * sigma**2), "", variance, autocovariance),
        ((-theta[h] + _products(h)) / _squares, "cancelling"),
    )


_SIGN = (
    r"With minus signs in the model, the first term is $-\theta_h$. This formula belongs to the model with plus signs."
)
entries.mistake(
    "ma.autocovariance",
    "An autocovariance from the other convention",
    eq(gamma(h), var(x[t]) * (theta[h] + _products(h)) / _squares),
    assuming=[noise, model, _within],
    see=autocovariance,
    remark=_SIGN,
)
entries.mistake(
    "ma.autocorrelation",
    "An autocorrelation from the other convention",
    eq(rho(h), (theta[h] + _products(h)) / _squares),
    assuming=[noise, sigma > 0, model, _within],
    see=autocorrelation,
    remark=_SIGN,
)

_plus_model = always(x[t], mu + eps[t] + Theta.past(eps, t))


@entries.theorem(
    "ma.plus_convention",
    "The convention with plus signs",
    eq(var(x[t]), _squares * sigma**2),
    eq(gamma(h), sigma**2 * (theta[h] + _products(h))),
    eq(rho(h), (theta[h] + _products(h)) / _squares),
    assuming=[noise, sigma > 0, _plus_model, _within],
    remark=r"To pass between the conventions, change the sign of every $\theta_i$. Only the linear term notices.",
)
def plus_convention(proof: Proof) -> None:
    negated = {theta: family(lambda at: -theta[at])}
    step(proof, substitute(model, negated), r"this is the model with minus signs, for $-\theta$", given(_plus_model))
    for part, entry in zip(proof.claim.conclusion.args, (mean_variance, autocovariance, autocorrelation), strict=True):
        step(proof, part, "", proof.cite(entry, negated))


def _predicts(order: Term) -> Term:
    return forall(h, implies(h >= 1, eq(gamma(h), total(k, 1, order, phi[k] * gamma(h - k)))))


@entries.theorem(
    "ma.pacf_tails_off",
    "The partial autocorrelations of a moving average never cut off",
    ~_predicts(p),
    assuming=[noise, sigma > 0, model, ne(theta[q], 0)],
    remark=r"If they were 0 beyond some lag $p$, the best predictor of order $p$ would be the best of every higher "
    r"order, and its coefficients $\phi_k$ would solve all these equations. No coefficients do.",
)
def pacf_tails_off(proof: Proof) -> None:
    note_moments(proof, model, mu + Theta(eps, t))
    last = step(proof, eq(gamma(q), -(sigma**2) * theta[q]), "", proof.cite(autocovariance, h=q))
    alive = proof.have(
        ne(gamma(q), 0), r"$\theta_q \ne 0$", last, given(sigma > 0), given(ne(theta[q], 0)), by=by_numbers
    )
    silent = parts(cutoff := proof.cite(acf_cutoff))[2]
    with proof.quietly(), proof.suppose(_predicts(ZERO), show=FALSE):
        empty = proof.apply(given(_predicts(ZERO)), q)
        proof.use(kernel.chain(empty, kernel.by_algebra(eq(empty.conclusion.args[1], 0))))
    with proof.induction(m, 0, ~_predicts(m)), proof.suppose(longer := _predicts(m + 1), show=_predicts(m)):
        scaled = steps(
            proof,
            phi[m + 1] * gamma(q),
            (
                gamma(q + m + 1) - total(k, 1, m, phi[k] * gamma(q + m + 1 - k)),
                "the equation at lag $q + m + 1$",
                proof.apply(given(longer), q + m + 1),
            ),
            (0, "", silent, cutoff),
        )
        unused = proof.have(eq(phi[m + 1], 0), r"$\gamma_q \ne 0$", scaled, alive, by=by_numbers)
        with proof.suppose(h >= 1, any=[h]):
            shorter = total(k, 1, m, phi[k] * gamma(h - k))
            steps(
                proof,
                gamma(h),
                (shorter + phi[m + 1] * gamma(h - m - 1), "by assumption", proof.apply(given(longer), h)),
                (shorter, "the last coefficient is 0", unused),
            )
    proof.apply(proof.last, p)


def _centred(polynomial: LagPolynomial) -> Values:
    return lambda at: named("x_{#1}", polynomial(eps, at), at)


def _invertible(polynomial: LagPolynomial) -> Term:
    return exists(f, all_of(one_sided(f), absolutely, always(eps[t], filtered(f, _centred(polynomial), t))))


pi = Theta.inverse
_recovered = always(eps[t], filtered(pi, _centred(Theta), t))


@entries.theorem(
    "ma.root_criterion",
    "The root criterion for invertibility",
    iff(_invertible(Theta), Theta.stable),
    implies(Theta.stable, summable(j, 0, pi(j)) & _recovered),
    assuming=[noise, sigma > 0],
    remark="A model is invertible when its noise is an absolutely summable filter of its present and past values. "
    r"It is then an autoregression of infinite order, with the weights of $1/\Theta(B)$.",
)
def root_criterion(proof: Proof) -> None:
    existence = _invertible(Theta)
    proof.cite(noise_moments)
    with proof.suppose(existence, show=Theta.stable):
        recovered = weights_in(proof, existence)[2]
        step(proof, converges(f, eps), None, proof.cite(filter_converges, {x: eps, Y: 1}))
        commute = proof.cite(filters_commute, {u: eps, **Theta.for_phi})
        with proof.suppose(any=[t]):
            steps(
                proof,
                Theta(moving_average, t),
                (filtered(f, _centred(Theta), t), "", commute),
                (eps[t], "by assumption", recovered),
            )
        step(proof, always(Theta(moving_average, t), eps[t]), None, proof.last)
        proof.have(Theta.stable, "", proof.cite(causal_weights, Theta.for_phi))
    with proof.suppose(Theta.stable, show=all_of(summable(j, 0, pi(j)), _recovered, existence)):
        proof.have(summable(j, 0, pi(j)), "", proof.cite(green_weights, Theta.for_phi))
        step(proof, converges(pi, eps), None, proof.cite(filter_converges, {f: family(pi), x: eps, Y: 1}))
        step(proof, _recovered, "", proof.cite(inverse_filter, {u: eps, **Theta.for_phi}))
        proof.exhibit(existence, [family(pi)], r"taking $f = \pi$")


MA1, MA2 = Theta.of_order(1), Theta.of_order(2)


@entries.theorem(
    "ma.ma1_region",
    "When an MA(1) is invertible",
    iff(MA1.stable, interval(theta)),
    iff(_invertible(MA1), interval(theta)),
    assuming=[noise, sigma > 0],
)
def ma1_region(proof: Proof) -> None:
    roots = proof.have(iff(MA1.stable, interval(theta)), r"the only root is $\theta_1$", by=by_roots)
    proof.have(proof.claim.conclusion.args[1], "", roots, proof.cite(root_criterion, {q: 1}))


@entries.theorem(
    "ma.ma2_region",
    "When an MA(2) is invertible",
    iff(MA2.stable, triangle(theta[1], theta[2])),
    iff(_invertible(MA2), triangle(theta[1], theta[2])),
    assuming=[noise, sigma > 0],
)
def ma2_region(proof: Proof) -> None:
    roots = proof.have(proof.claim.conclusion.args[0], "", proof.cite(triangle_of_roots, {phi: theta}))
    proof.have(proof.claim.conclusion.args[1], "", roots, proof.cite(root_criterion, {q: 2}))


entries.mistake(
    "ma.ma2_region",
    "The MA(2) triangle with its coefficients swapped",
    iff(MA2.stable, wrong_triangle(theta[1], theta[2])),
    see=ma2_region,
    remark=r"The sloping sides are $\theta_2 \pm \theta_1 < 1$.",
)
entries.mistake(
    "ma.region_wording",
    "Stationarity taken for invertibility",
    MA1.stable,
    assuming=[noise, sigma > 0, always(x[t], MA1(eps, t)), is_stationary],
    see=ma1_region,
    remark=r"Every moving average is stationary. Invertibility is a further condition, on $\theta$.",
)
