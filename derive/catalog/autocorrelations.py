"""The moments of a stationary autoregression, and its partial autocorrelations."""

from derive import kernel
from derive.catalog.autoregressions import (
    AR1,
    causal_model,
    centred_model,
    green_function,
    green_weights,
    inverse_filter,
    model,
    psi,
)
from derive.catalog.entry import Entries
from derive.catalog.lags import (
    Phi,
    Values,
    always,
    by_numbers,
    divided,
    eps,
    f,
    family,
    filtered,
    gamma,
    given,
    h,
    intercept,
    is_stationary,
    j,
    k,
    m,
    noise,
    p,
    parts,
    phi,
    rho,
    series,
    sigma,
    step,
    steps,
    t,
    u,
    x,
    y,
)
from derive.catalog.linear_filters import linear_process
from derive.catalog.stationarity import noise_moments
from derive.proof import Proof
from derive.tactics.processes import by_roots
from derive.terms import ONE, ZERO, E, Operand, Term, cov, eq, forall, iff, implies, ne, scalar, summable, total, var

entries = Entries()


@entries.theorem(
    "ar.no_unit_root",
    "A stationary model has no root at 1",
    eq(Phi.at_one * series(psi(j)), 1),
    ne(Phi.at_one, 0),
    assuming=[Phi.stable],
)
def no_unit_root(proof: Proof) -> None:
    proof.have(summable(j, 0, psi(j)), "", green_weights)
    step(proof, forall(t, summable(j, 0, psi(j) * 1)), None, proof.last)
    constant = proof.cite(inverse_filter, {u: family(lambda _: ONE)})
    step(proof, eq(Phi.at_one * series(psi(j)), 1), "filtering the constant 1", constant)
    proof.have(ne(Phi.at_one, 0), "the product is not 0", proof.last)


def prove_mean(proof: Proof, equation: Term, shock: Term) -> None:
    """The mean of a stationary series, from its model and the noise in it."""
    steady = parts(proof.unfold(is_stationary))[1]
    balance = steps(
        proof,
        E(x[t]),
        (E(intercept + Phi.past(x, t) + shock), "the model", given(equation)),
        (intercept + total(k, 1, p, phi[k] * E(x[t - k])), "the noise has mean 0", proof.cite(noise_moments)),
        (intercept + total(k, 1, p, phi[k]) * E(x[t]), "the mean does not change", steady),
    )
    proof.have(ne(Phi.at_one, 0), "", no_unit_root)
    scaled = step(proof, eq(Phi.at_one * E(x[t]), intercept), None, balance)
    step(proof, eq(E(x[t]), intercept / Phi.at_one), "solving", divided(scaled, Phi.at_one))


@entries.theorem(
    "ar.mean",
    "The mean of an autoregression",
    ne(Phi.at_one, 0),
    eq(E(x[t]), intercept / Phi.at_one),
    assuming=[noise, Phi.stable, is_stationary, model],
)
def ar_mean(proof: Proof) -> None:
    prove_mean(proof, model, eps[t])


def as_linear(proof: Proof) -> kernel.Theorem:
    proof.cite(green_weights)
    proof.have(always(x[t], filtered(psi, eps, t)), "", green_function)
    return proof.cite(linear_process, {f: family(psi), y: x})


_uncorrelated = forall(h, implies(h >= 1, eq(cov(eps[t + h], x[t]), 0)))
_equations = forall(h, implies(h >= 1, eq(gamma(h), Phi.past(gamma, h))))
_at_zero = eq(gamma(0), total(k, 1, p, phi[k] * gamma(k)) + sigma**2)


@entries.theorem(
    "ar.yule_walker",
    "The Yule–Walker equations",
    _uncorrelated,
    _equations,
    _at_zero,
    forall(h, implies(h >= 1, eq(rho(h), Phi.past(rho, h)))),
    assuming=causal_model,
)
def yule_walker(proof: Proof) -> None:
    linear = as_linear(proof)
    before, first = parts(proof.cite(green_weights))[0], parts(proof.cite(green_function))[0]
    shock = step(proof, eq(cov(eps[t + h], x[t]), sigma**2 * psi(-h)), "", linear)
    balance = steps(
        proof,
        gamma(h),
        (cov(Phi.past(x, t + h) + eps[t + h], x[t]), "the model", proof.apply(given(centred_model), t + h)),
        (Phi.past(gamma, h) + sigma**2 * psi(-h), "linearity", shock),
    )
    with proof.quietly(), proof.suppose(h >= 1, any=[h]):
        steps(proof, cov(eps[t + h], x[t]), (sigma**2 * psi(-h), "", shock), (0, "", before))
    with proof.suppose(h >= 1, any=[h]):
        step(proof, eq(psi(-h), 0), None, before)
        step(
            proof,
            eq(gamma(h), Phi.past(gamma, h)),
            r"$\psi_{-h} = 0$",
            kernel.chain(balance, step(proof, eq(balance.conclusion.args[1], Phi.past(gamma, h)), None, proof.last)),
        )
    recursion = proof.last
    with proof.quietly(), proof.suppose(h >= 1, any=[h]):
        step(proof, eq(rho(h), Phi.past(rho, h)), None, divided(proof.apply(recursion, h), gamma(0)))
    steps(
        proof,
        gamma(0),
        (Phi.past(gamma, ZERO) + sigma**2 * psi(ZERO), "at $h = 0$", balance),
        (_at_zero.args[1], r"$\gamma_{-k} = \gamma_k$ and $\psi_0 = 1$", first, mirrored(proof)),
    )


def mirrored(proof: Proof) -> kernel.Theorem:
    shift = parts(proof.unfold(is_stationary))[2]
    with proof.quietly():
        return steps(proof, gamma(-m), (cov(x[t], x[t - m]), ""), (gamma(m), "", shift))


slope = scalar(r"\phi")
_first_order = Phi.of_order(1, lambda _: slope)
ar1_model = [noise, abs(slope) < 1, is_stationary, always(x[t], slope * x[t - 1] + eps[t])]


def _as_first_order(proof: Proof) -> None:
    proof.note(iff(_first_order.stable, abs(slope) < 1), by=by_roots)
    step(proof, always(x[t], _first_order.past(x, t) + eps[t]), None, given(ar1_model[3]))


def _geometric(values: Values, index: Term, first: Operand) -> Term:
    return forall(index, implies(index >= 0, eq(values(index), slope**index * first if first != 1 else slope**index)))


@entries.theorem(
    "ar.ar1_green",
    "Green's function of an AR(1)",
    _geometric(_first_order.inverse, j, 1),
    always(x[t], series(slope**j * eps[t - j])),
    assuming=ar1_model,
)
def ar1_green(proof: Proof) -> None:
    _as_first_order(proof)
    weight = _first_order.inverse
    green = proof.cite(green_function, _first_order.for_phi)
    first, _, inverts, _, expansion = parts(green)
    step(proof, eq(weight(ZERO), slope**0), "", first, green)
    with proof.induction(j, 0, claim := eq(weight(j), slope**j)):
        steps(
            proof,
            weight(j + 1),
            (slope * weight(j), "the recurrence", proof.apply(inverts, j + 1)),
            (slope ** (j + 1), "the induction hypothesis", given(claim)),
        )
    powers = proof.last
    with proof.suppose(any=[t]):
        steps(
            proof,
            x[t],
            (filtered(weight, eps, t), "", expansion, green),
            (series(slope**j * eps[t - j]), "as shown", powers),
        )


@entries.theorem(
    "ar.ar1_acf",
    "The autocorrelations of an AR(1)",
    eq(gamma(0), sigma**2 / (1 - slope**2)),
    forall(h, eq(gamma(h), slope ** abs(h) * gamma(0))),
    forall(h, eq(rho(h), slope ** abs(h))),
    assuming=[*ar1_model, sigma > 0],
    remark="The absolute value matters only at negative lags.",
)
def ar1_acf(proof: Proof) -> None:
    _as_first_order(proof)
    cited = proof.cite(yule_walker, _first_order.for_phi)
    _, recursion, at_zero, _ = parts(cited)
    next_ = step(proof, forall(h, implies(h >= 0, eq(gamma(h + 1), slope * gamma(h)))), "", recursion, cited)
    balance = steps(
        proof,
        gamma(0),
        (slope * gamma(1) + sigma**2, "", at_zero, cited),
        (slope**2 * gamma(0) + sigma**2, "as shown", next_),
    )
    gap = proof.note(1 - slope**2 > 0)
    scaled = step(proof, eq((1 - slope**2) * gamma(0), sigma**2), None, balance)
    step(proof, eq(gamma(0), sigma**2 / (1 - slope**2)), "solving", divided(scaled, 1 - slope**2))
    with proof.induction(h, 0, claim := eq(gamma(h), slope**h * gamma(0))):
        steps(
            proof,
            gamma(h + 1),
            (slope * gamma(h), "as shown", next_),
            (slope ** (h + 1) * gamma(0), "the induction hypothesis", given(claim)),
        )
    forwards, even = proof.last, mirrored(proof)
    goal = eq(gamma(h), slope ** abs(h) * gamma(0))
    with proof.quietly(), proof.suppose(any=[h], show=goal):
        with proof.suppose(h >= 0):
            step(proof, goal, None, forwards)
        with proof.suppose(~(h >= 0)):
            steps(proof, gamma(h), (gamma(-h), "", even), (goal.args[1], "", forwards))
    everywhere = proof.have(forall(h, goal), r"$\gamma_{-h} = \gamma_h$", proof.last)
    proof.note(gamma(0) > 0, scaled, gap, given(sigma > 0), by=by_numbers)
    with proof.suppose(any=[h]):
        step(proof, eq(rho(h), slope ** abs(h)), r"$\gamma_0 > 0$", divided(proof.apply(everywhere, h), gamma(0)))


entries.mistake(
    "ar.ar1_acf",
    "An autocorrelation without the absolute lag",
    eq(rho(h), slope**h),
    assuming=[*ar1_model, sigma > 0],
    see=ar1_acf,
    remark=r"That holds for $h \ge 0$. At a negative lag it would exceed 1 in magnitude.",
)


@entries.theorem(
    "ar.variance",
    "The variance of an autoregression",
    eq(var(x[t]), sigma**2 * series(psi(j) ** 2)),
    eq(gamma(h), sigma**2 * series(psi(j) * psi(j + h))),
    implies(eq(p, 1), eq(var(x[t]), sigma**2 / (1 - phi[1] ** 2))),
    assuming=causal_model,
)
def ar_variance(proof: Proof) -> None:
    linear = as_linear(proof)
    step(proof, proof.claim.conclusion.args[1], "", linear)
    steps(proof, var(x[t]), (cov(x[t], x[t]), "by definition"), (sigma**2 * series(psi(j) ** 2), "at $h = 0$", linear))
    with proof.suppose(first_order := eq(p, 1)):
        cited = proof.cite(yule_walker)
        _, recursion, at_zero, _ = parts(cited)
        step(proof, AR1.stable, None, given(Phi.stable), given(first_order))
        proof.note(iff(AR1.stable, 1 - phi[1] ** 2 > 0), by=by_roots)
        proof.have(1 - phi[1] ** 2 > 0, r"the root is $\phi_1$")
        one = step(
            proof,
            eq(total(k, 1, p, phi[k] * gamma(k)), phi[1] * gamma(1)) & eq(Phi.past(gamma, ONE), phi[1] * gamma(0)),
            None,
            given(first_order),
        )
        with proof.quietly():
            next_ = steps(proof, gamma(1), (Phi.past(gamma, ONE), "", recursion), (phi[1] * gamma(0), "", one))
            start = steps(proof, gamma(0), (_at_zero.args[1], "", at_zero), (phi[1] * gamma(1) + sigma**2, "", one))
        balance = steps(
            proof,
            gamma(0),
            (phi[1] * gamma(1) + sigma**2, "", start, cited),
            (phi[1] ** 2 * gamma(0) + sigma**2, "", next_, cited),
        )
        scaled = step(proof, eq((1 - phi[1] ** 2) * var(x[t]), sigma**2), None, balance)
        step(proof, eq(var(x[t]), sigma**2 / (1 - phi[1] ** 2)), "solving", divided(scaled, 1 - phi[1] ** 2))
