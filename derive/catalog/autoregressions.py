"""Autoregressions: the lag polynomial, Green's function, and when the model is stationary."""

from derive import kernel
from derive.catalog.entry import Entries
from derive.catalog.lags import (
    LagPolynomial,
    Phi,
    Theta,
    Values,
    always,
    by_numbers,
    eps,
    f,
    family,
    filtered,
    g,
    given,
    impulse,
    intercept,
    is_stationary,
    j,
    k,
    m,
    noise,
    one_sided,
    p,
    parts,
    phi,
    s,
    sigma,
    step,
    steps,
    t,
    u,
    weights_in,
    x,
    y,
)
from derive.catalog.linear_filters import (
    HALVING,
    Y,
    absolutely,
    converges,
    filter_converges,
    filters_commute,
    linear_process,
    matching_weights,
    moving_average,
)
from derive.catalog.series import finite_series, recurrence_unique
from derive.catalog.stationarity import noise_moments
from derive.proof import Proof
from derive.tactics.processes import by_roots
from derive.terms import (
    ONE,
    ZERO,
    Operand,
    Term,
    all_of,
    cov,
    eq,
    exists,
    forall,
    if_else,
    iff,
    implies,
    lag,
    lt,
    named,
    ne,
    scalar,
    sqrt,
    stationary,
    summable,
    surely,
    total,
    unnamed,
)

entries = Entries()

psi = Phi.inverse
model = always(x[t], intercept + Phi.past(x, t) + eps[t])
centred_model = always(x[t], Phi.past(x, t) + eps[t])
causal_model = [noise, Phi.stable, is_stationary, centred_model]

entries.define(
    "ar.model",
    "The AR($p$) model",
    model,
    noise,
    forall([t, s], implies(s < t, eq(cov(eps[t], x[s]), 0))),
    ne(phi[p], 0),
    remark=r"The constant $c$ is also written $\phi_0$. The theorems below do not assume that the noise is "
    "uncorrelated with the past: for a stationary series, that follows from the condition on the roots.",
)

level = named(r"\mu", intercept / Phi.at_one)


def _centred(at: Term) -> Term:
    return named("y_{#1}", x[at] - level, at)


@entries.theorem(
    "ar.centering",
    "Centring removes the constant",
    always(_centred(t), Phi.past(_centred, t) + eps[t]),
    assuming=[ne(Phi.at_one, 0), model],
    remark=r"If $\Phi(1) = 0$, no shift changes the constant.",
)
def centering(proof: Proof) -> None:
    with proof.suppose(any=[t]):
        steps(
            proof,
            _centred(t),
            (intercept - level + Phi.past(x, t) + eps[t], "the model", given(model)),
            (intercept - Phi.at_one * level + Phi.past(_centred, t) + eps[t], r"writing $x_{t-k} = y_{t-k} + \mu$"),
            (Phi.past(_centred, t) + eps[t], r"$\Phi(1) \mu = c$"),
        )


_lagged = x[t] - total(k, 1, p, phi[k] * lag(x[t], t, k))


@entries.theorem(
    "ar.lag_polynomial",
    "The model in terms of the lag operator",
    surely(eq(_lagged, Phi(x, t))),
    iff(centred_model, always(Phi(x, t), eps[t])),
    remark=r"So $\Phi(B) = 1 - \phi_1 B - \dots - \phi_p B^p$, where $B x_t = x_{t-1}$.",
)
def lag_polynomial(proof: Proof) -> None:
    step(proof, surely(eq(_lagged, Phi(x, t))), "$B^k x_t = x_{t-k}$")
    proof.have(proof.claim.conclusion.args[1], "moving the past values to the left")


entries.mistake(
    "ar.lag_operator_step",
    "Lagging a term twice",
    eq(u[t] - phi[1] * lag(u[t], t, 1) - total(k, 2, p, phi[k] * lag(u[t - k], t, k)), Phi(u, t)),
    see=lag_polynomial,
    remark=r"Each power of $B$ acts on the present value: $u_{t-k}$ is $B^k u_t$, while $B^k u_{t-k}$ is $u_{t-2k}$.",
)


@entries.theorem(
    "ar.green_weights",
    "The reciprocal of a lag polynomial",
    one_sided(psi),
    forall(j, eq(Phi(psi, j), impulse(j))),
    iff(Phi.stable, summable(j, 0, psi(j))),
    remark=r"The second part says that $\Phi(B) \sum_j \psi_j B^j = 1$, power by power. The third is the axiom on "
    "linear recurrences.",
)
def green_weights(proof: Proof) -> None:
    before, after = (kernel.generalise(j, part) for part in parts(kernel.definition(unnamed(psi(j)))))
    step(proof, one_sided(psi), "by definition", before)
    with proof.suppose(any=[j], show=eq(Phi(psi, j), impulse(j))):
        with proof.suppose(j >= 0):
            step(proof, eq(Phi(psi, j), impulse(j)), "this is the recurrence", after)
        with proof.suppose(~(j >= 0)):
            step(proof, eq(Phi(psi, j), impulse(j)), "every term is 0", before)
    proof.have(
        proof.claim.conclusion.args[2],
        "by the stability of a linear recurrence",
        proof.axiom("linear_recurrence", a=p, f=phi),
    )


def _undone(at: Term) -> Term:
    return named("v_{#1}", filtered(psi, u, at), at)


@entries.theorem(
    "ar.inverse_filter",
    "Green's weights undo the lag polynomial",
    eq(Phi(_undone, t), u[t]),
    eq(filtered(psi, lambda at: Phi(u, at), t), u[t]),
    assuming=[converges(psi, u)],
)
def inverse_filter(proof: Proof) -> None:
    weights = proof.cite(green_weights)
    commute = proof.cite(filters_commute, {f: family(psi)})
    ended = proof.cite(finite_series, {f: family(lambda at: impulse(at) * u[t - at]), m: 0})
    undone = steps(
        proof,
        Phi(_undone, t),
        (filtered(lambda at: Phi(psi, at), u, t), "", parts(commute)[1], commute),
        (filtered(impulse, u, t), "", weights),
        (u[t], "one term is left", ended),
    )
    steps(proof, filtered(psi, lambda at: Phi(u, at), t), (Phi(_undone, t), "", commute), (u[t], "as shown", undone))


def padded(at: Term) -> Term:
    return named(r"\phi'_{#1}", if_else(at <= p, phi[at], 0), at)


_recursion = forall(j, implies(j >= 1, eq(psi(j), total(k, 1, j, padded(k) * psi(j - k)))))


@entries.theorem(
    "ar.green_function",
    "Green's function",
    eq(psi(ZERO), 1),
    _recursion,
    forall(j, eq(Phi(psi, j), impulse(j))),
    summable(j, 0, psi(j)),
    always(x[t], filtered(psi, eps, t)),
    assuming=causal_model,
    remark=r"A stationary AR($p$) is a moving average of infinite order. The third part says that "
    r"$1/\Phi(B) = \sum_j \psi_j B^j$.",
)
def green_function(proof: Proof) -> None:
    weights = proof.cite(green_weights)
    before, inverts, _ = parts(weights)
    steps(proof, psi(ZERO), (1 + Phi.past(psi, ZERO), "", inverts, weights), (1, "the earlier weights are 0", before))
    with proof.suppose(j >= 1, any=[j]):
        whole = total(k, 1, j, padded(k) * psi(j - k))
        with proof.quietly():
            with proof.suppose(j <= p):
                rest = step(proof, eq(total(k, j + 1, p, phi[k] * psi(j - k)), 0), None, before)
                steps(proof, Phi.past(psi, j), (whole + total(k, j + 1, p, phi[k] * psi(j - k)), ""), (whole, "", rest))
            with proof.suppose(~(j <= p)):
                step(proof, eq(Phi.past(psi, j), whole), None)
        trimmed = proof.note(eq(Phi.past(psi, j), whole))
        steps(
            proof,
            psi(j),
            (Phi.past(psi, j), "", inverts, weights),
            (whole, "the terms beyond $j$ or $p$ are 0", trimmed),
        )
    proof.have(summable(j, 0, psi(j)), "the roots are inside the unit circle")
    step(proof, converges(psi, x), "", proof.cite(filter_converges, {f: family(psi), Y: 1}))
    driven = step(proof, always(Phi(x, t), eps[t]), None, given(centred_model))
    with proof.suppose(any=[t]):
        steps(
            proof,
            x[t],
            (filtered(psi, lambda at: Phi(x, at), t), "", proof.cite(inverse_filter, {u: x})),
            (filtered(psi, eps, t), "the model", driven),
        )


def _solves(polynomial: LagPolynomial) -> Term:
    return always(polynomial(moving_average, t), eps[t])


@entries.theorem(
    "ar.causal_weights",
    "Only Green's weights solve the model",
    forall(j, eq(f[j], psi(j))),
    Phi.stable,
    assuming=[noise, sigma > 0, one_sided(f), absolutely, _solves(Phi)],
    instance=HALVING,
)
def causal_weights(proof: Proof) -> None:
    weights, no_average = proof.cite(green_weights), Theta.of_order(1, lambda _: ZERO)
    step(proof, always(Phi(moving_average, t), no_average(eps, t)), None, given(_solves(Phi)))
    matched = proof.cite(matching_weights, {y: family(moving_average), **no_average.for_theta})
    matched = step(proof, forall(j, eq(Phi(f, j), impulse(j))), "", matched)
    step(proof, forall(j, implies(j >= 0, eq(Phi(f, j), Phi(psi, j)))), None, matched, weights)
    same = proof.have(forall(j, eq(f[j], psi(j))), "", proof.cite(recurrence_unique, {g: family(psi)}))
    step(proof, summable(j, 0, psi(j)), "these are the same weights", given(absolutely), same)
    proof.have(Phi.stable, "", weights, proof.last)


def causal(equation: Term) -> Term:
    """That the equation has a stationary solution, made of present and past noise."""
    return exists(f, all_of(one_sided(f), absolutely, stationary(t, moving_average(t)), equation))


@entries.theorem(
    "ar.root_criterion",
    "The root criterion for stationarity",
    iff(causal(_solves(Phi)), Phi.stable),
    assuming=[noise, sigma > 0],
    remark="A model is called stationary when it has a stationary solution that is made of present and past noise. "
    "With a root outside the circle, and none on it, the stationary solution depends on future noise.",
)
def root_criterion(proof: Proof) -> None:
    existence = causal(_solves(Phi))
    with proof.suppose(existence, show=Phi.stable):
        weights_in(proof, existence)
        proof.have(Phi.stable, "", causal_weights)
    with proof.suppose(Phi.stable):
        solution = family(lambda at: filtered(psi, eps, at))
        proof.have(summable(j, 0, psi(j)), "", green_weights)
        proof.have(stationary(t, filtered(psi, eps, t)), "", proof.cite(linear_process, {f: family(psi), y: solution}))
        proof.cite(noise_moments)
        step(proof, converges(psi, eps), None, proof.cite(filter_converges, {f: family(psi), x: eps, Y: 1}))
        step(proof, always(Phi(lambda at: filtered(psi, eps, at), t), eps[t]), "", proof.cite(inverse_filter, {u: eps}))
        proof.exhibit(existence, [family(psi)], r"taking $f = \psi$")


def interval(coefficients: Values) -> Term:
    return lt(-1, coefficients(ONE)) & (coefficients(ONE) < 1)


def triangle(first: Term, second: Term) -> Term:
    return all_of(lt(-1, second), second < 1, second + first < 1, second - first < 1)


def wrong_triangle(first: Term, second: Term) -> Term:
    return all_of(lt(-1, second), second < 1, first + second < 1, first - second < 1)


AR1, AR2 = Phi.of_order(1), Phi.of_order(2)


@entries.theorem(
    "ar.ar1_region",
    "When an AR(1) is stationary",
    iff(AR1.stable, interval(phi)),
    iff(causal(_solves(AR1)), interval(phi)),
    assuming=[noise, sigma > 0],
)
def ar1_region(proof: Proof) -> None:
    proof.have(iff(AR1.stable, interval(phi)), r"the only root is $\phi_1$", by=by_roots)
    proof.have(proof.claim.conclusion.args[1], "", proof.last, proof.cite(root_criterion, {p: 1}))


@entries.theorem(
    "ar.quadratic_roots",
    "When both roots of a quadratic are inside the unit circle",
    iff(AR2.stable, triangle(phi[1], phi[2])),
)
def triangle_of_roots(proof: Proof) -> None:
    a, b, region = scalar("a"), scalar("b"), triangle(phi[1], phi[2])
    root = eq(a**2 - b**2 - phi[1] * a - phi[2], 0) & eq((2 * a - phi[1]) * b, 0)
    written = forall([a, b], implies(root, a**2 + b**2 < 1))
    meaning = proof.unfold(AR2.stable)
    same = proof.use(kernel.by_algebra(iff(meaning.conclusion.args[1], written)))
    proof.have(iff(AR2.stable, written), "the real and imaginary parts of the equation, at $a + bi$", meaning, same)
    D = named("D", phi[1] ** 2 + 4 * phi[2])

    def at_root(real: Term, imaginary: Operand) -> kernel.Theorem:
        return kernel.specialise(kernel.specialise(given(written), real), imaginary)

    with proof.suppose(written, show=region):
        with proof.suppose(D >= 0):
            both = [at_root((phi[1] + sign_ * sqrt(D)) / 2, 0) for sign_ in (1, -1)]
            proof.have(region, r"the roots are $(\phi_1 \pm \sqrt{D})/2$", given(D >= 0), *both, by=by_numbers)
        with proof.suppose(~(D >= 0)):
            one = at_root(phi[1] / 2, sqrt(-D) / 2)
            proof.have(region, r"the roots have squared modulus $-\phi_2$", given(~(D >= 0)), one, by=by_numbers)
    with proof.suppose(region), proof.suppose(root, any=[a, b]):
        proof.have(a**2 + b**2 < 1, r"$b = 0$ or $a = \phi_1/2$", given(region), given(root), by=by_numbers)


@entries.theorem(
    "ar.ar2_region",
    "When an AR(2) is stationary",
    iff(AR2.stable, triangle(phi[1], phi[2])),
    iff(causal(_solves(AR2)), triangle(phi[1], phi[2])),
    assuming=[noise, sigma > 0],
)
def ar2_region(proof: Proof) -> None:
    roots = proof.have(proof.claim.conclusion.args[0], "", triangle_of_roots)
    proof.have(proof.claim.conclusion.args[1], "", roots, proof.cite(root_criterion, {p: 2}))


entries.mistake(
    "ar.ar2_region",
    "The AR(2) triangle with its coefficients swapped",
    iff(AR2.stable, wrong_triangle(phi[1], phi[2])),
    see=ar2_region,
    remark=r"The sloping sides are $\phi_2 \pm \phi_1 < 1$. The swapped form passes $(-3/2, 0)$, which has the root "
    "$-3/2$, and fails $(1, -1/2)$, which is stationary.",
)
