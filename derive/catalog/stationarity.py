"""Stationarity, and the first examples with it and without."""

from derive import kernel
from derive.catalog.entry import Entries
from derive.catalog.lags import (
    Theta,
    by_numbers,
    conclude_stationary,
    eps,
    gamma,
    given,
    i,
    impulse,
    is_stationary,
    j,
    k,
    mean_square,
    mu,
    n,
    noise,
    parts,
    q,
    rho,
    s,
    sigma,
    step,
    steps,
    t,
    theta,
    x,
)
from derive.proof import Proof
from derive.terms import (
    FALSE,
    PI,
    E,
    Lambda,
    Operand,
    Term,
    cos,
    cov,
    distributed,
    eq,
    forall,
    implies,
    integer,
    integral,
    moments,
    named,
    ne,
    same_law,
    scalar,
    sin,
    sqrt,
    stationary,
    substitute,
    tabulate,
    total,
    uniform,
    var,
)

entries = Entries()

_mean, _variance = named(r"\mu_{#1}", E(x[t]), t), named(r"\sigma_{#1}^2", var(x[t]), t)
_covariance = named(r"\gamma(#1, #2)", E((x[t] - E(x[t])) * (x[s] - E(x[s]))), t, s)
entries.define(
    "ts.moment_functions",
    "The mean, variance, autocovariance and autocorrelation functions",
    _mean,
    _variance,
    _covariance,
    named(r"\rho(#1, #2)", _covariance / sqrt(var(x[t]) * var(x[s])), t, s),
    assuming=[forall(t, moments(x[t], 2) & (var(x[t]) > 0))],
)

entries.define(
    "ts.strict_stationarity",
    "Strict stationarity",
    forall(t, same_law(tabulate(i, n, x[t + i]), tabulate(i, n, x[i]))),
    remark="This is asked for every $n$: a shift in time changes no joint distribution.",
)
entries.define(
    "ts.stationarity",
    "Weak stationarity",
    kernel.definition(is_stationary).conclusion,
    gamma(k),
    rho(k),
    remark=r"From here on, stationary means weakly stationary, so $\gamma_k$ and $\rho_k$ do not depend on $t$. "
    "Strict stationarity asks the same of all joint distributions, and implies this if the variance is finite.",
)
entries.define(
    "ts.pure_randomness",
    "Pure randomness",
    forall(k, implies(ne(k, 0), eq(gamma(k), 0))),
    assuming=[is_stationary],
    remark="The values are uncorrelated, which is less than independent. With mean 0, this is white noise.",
)


@entries.theorem(
    "ts.covariance_by_lag",
    "A covariance depends on the lag alone",
    eq(cov(x[r := integer("r")], x[s]), gamma(r - s)),
    eq(cov(x[r], x[s]), gamma(s - r)),
    assuming=[is_stationary],
)
def by_lag(proof: Proof) -> None:
    shift = parts(proof.unfold(is_stationary))[2]
    steps(proof, cov(x[r], x[s]), (cov(x[r - s], x[0]), "stationarity", shift), (gamma(r - s), "stationarity", shift))
    steps(proof, cov(x[r], x[s]), (cov(x[s], x[r]), "symmetry"), (gamma(s - r), "likewise", shift))


@entries.theorem(
    "ts.acf_properties",
    "Properties of the autocorrelation function",
    eq(rho(0), 1),
    abs(rho(k)) <= 1,
    eq(gamma(-k), gamma(k)),
    eq(rho(-k), rho(k)),
    assuming=[is_stationary, var(x[0]) > 0],
)
def acf_properties(proof: Proof) -> None:
    shift = parts(proof.unfold(is_stationary))[2]
    now, later = (step(proof, eq(cov(x[at], x[at]), var(x[0])), None, shift) for at in (t, t + k))
    positive = proof.note(gamma(0) > 0, now, given(var(x[0]) > 0), by=by_numbers)
    step(proof, eq(rho(0), 1), r"$\gamma_0 > 0$")
    bounds = []
    for combined, half in ((x[t + k] - x[t], gamma(0) - gamma(k)), (x[t + k] + x[t], gamma(0) + gamma(k))):
        sign = mean_square(combined - E(combined))[0]
        spread = proof.have(eq(var(combined), 2 * half), "expanding, by stationarity", now, later, by=by_numbers)
        bounds.append(proof.note(half >= 0, spread, sign, by=by_numbers))
    proof.have(abs(rho(k)) <= 1, "neither variance is negative", positive, *bounds, by=by_numbers)
    even = steps(proof, gamma(-k), (cov(x[t], x[t - k]), "symmetry"), (gamma(k), "stationarity", shift))
    step(proof, eq(rho(-k), rho(k)), r"dividing by $\gamma_0$", even)


@entries.theorem(
    "ts.noise_moments",
    "White noise is stationary",
    eq(E(eps[t]), 0),
    eq(E(eps[t] * eps[s]), sigma**2 * impulse(t - s)),
    stationary(t, eps[t]),
    assuming=[noise],
)
def noise_moments(proof: Proof) -> None:
    _, mean, covariance = parts(proof.unfold(noise))
    step(proof, eq(E(eps[t]), 0), "by definition", mean)
    steps(
        proof,
        E(eps[t] * eps[s]),
        (cov(eps[t], eps[s]), "the means are 0", mean),
        (sigma**2 * impulse(t - s), "by definition", covariance),
    )
    conclude_stationary(proof, eps[t], "neither changes with a shift in time", mean, covariance)


average = named("x_{#1}", mu + Theta(eps, t), t)


@entries.theorem(
    "ts.noise_and_average_stationary",
    "White noise and its moving averages are stationary",
    stationary(t, eps[t]),
    stationary(t, average),
    assuming=[noise],
    remark=r"No condition on $\theta$ is needed.",
)
def average_stationary(proof: Proof) -> None:
    known = proof.cite(noise_moments)
    step(proof, stationary(t, eps[t]), "", known)
    mean = step(proof, eq(E(average), mu), "the noise has mean 0", known)
    lagged = Theta(impulse, t - s) - total(j, 1, q, theta[j] * Theta(impulse, t - s + j))
    covariance = step(
        proof,
        eq(cov(average, substitute(average, {t: s})), sigma**2 * lagged),
        "expanding both factors",
        known,
    )
    conclude_stationary(proof, average, "this depends on $t - s$ alone", mean, covariance)


amplitude, omega, phase, v, w = scalar("A"), scalar(r"\omega"), scalar("U", random=True), scalar("v"), scalar("w")


def _wave(at: Term) -> Term:
    return named("x_{#1}", amplitude * cos(omega * at + phase), at)


@entries.theorem(
    "ts.random_cosine",
    "A cosine wave with a random phase is stationary",
    eq(E(_wave(t)), 0),
    eq(cov(_wave(t), _wave(s)), amplitude**2 * cos(omega * (t - s)) / 2),
    stationary(t, _wave(t)),
    assuming=[uniform_phase := distributed(phase, uniform(0, 2 * PI))],
    remark="The phase must be spread over the whole period. With a fixed phase, the mean changes with time.",
)
def random_cosine(proof: Proof) -> None:
    def angles(part: int, first: Term, second: Term) -> kernel.Theorem:
        return proof.axiom("angles", part, u=first, v=second)

    quarter = [proof.axiom("angles", part) for part in (3, 4)]
    half = [
        step(proof, eq(wave(PI), value), None, angles(part, PI / 2, PI / 2), *quarter)
        for part, wave, value in ((0, sin, 0), (1, cos, -1))
    ]
    whole = [
        step(proof, eq(wave(2 * PI), value), None, angles(part, PI, PI), *half)
        for part, wave, value in ((0, sin, 0), (1, cos, 1))
    ]
    twice = [
        step(proof, eq(wave(4 * PI), value), None, angles(part, 2 * PI, 2 * PI), *whole)
        for part, wave, value in ((0, sin, 0), (1, cos, 1))
    ]

    def vanishes(offset: Term, turns: int, periodic: list[kernel.Theorem]) -> kernel.Theorem:
        def times(angle: Term) -> Term:
            return angle if turns == 1 else turns * angle

        area = integral(w, 0, 2 * PI, cos(offset + times(w)))
        law = proof.use(kernel.named_law(uniform_phase, Lambda((w,), area.args[-1])))
        change = proof.use(kernel.fundamental_theorem(area, sin(offset + times(w)) / turns))
        return steps(
            proof,
            E(cos(offset + times(phase))),
            (area / (2 * PI), "the phase is uniform", law),
            ((sin(offset + 2 * turns * PI) - sin(offset)) / (2 * turns * PI), "integrating", change),
            (0, "the sine is periodic", angles(0, offset, 2 * turns * PI), *periodic),
        )

    once, double = vanishes(omega * t, 1, whole), vanishes(omega * (t + s), 2, twice)
    mean = step(proof, eq(E(_wave(t)), 0), "multiplying by $A$", once)
    first, second = omega * t + phase, omega * s + phase
    product_ = amplitude**2 * (cos(omega * (t - s)) + cos(omega * (t + s) + 2 * phase)) / 2
    apart = step(
        proof,
        eq(cos(omega * (t - s)), cos(first) * cos(second) + sin(first) * sin(second)),
        None,
        angles(2, first, second),
    )
    covariance = steps(
        proof,
        cov(_wave(t), _wave(s)),
        (E(_wave(t) * _wave(s)) - E(_wave(t)) * E(_wave(s)), "by definition"),
        (E(_wave(t) * _wave(s)), "the means are 0", mean),
        (E(product_), "the addition formulas", angles(1, first, second), apart),
        (amplitude**2 * cos(omega * (t - s)) / 2, "the second term has mean 0", double),
    )
    conclude_stationary(proof, _wave(t), "this depends on $t - s$ alone", mean, covariance)


start = scalar("X_0", random=True)


def _walk(at: Operand) -> Term:
    return named("x_{#1}", start + total(i, 1, at, eps[i]), at)


_fresh_steps = forall(t, eq(cov(start, eps[t]), 0))


@entries.theorem(
    "ts.random_walk",
    "A random walk is not stationary",
    forall(t, implies(t >= 0, eq(var(_walk(t)), var(start) + t * sigma**2))),
    implies(eq(var(start), 0), forall(t, implies(t >= 0, eq(var(_walk(t)), t * sigma**2)))),
    ~stationary(t, _walk(t)),
    assuming=[noise, sigma > 0, moments(start, 2), _fresh_steps],
    remark=r"This walk solves $x_t = x_{t-1} + \varepsilon_t$. From a constant start, its variance is $t \sigma^2$.",
)
def random_walk(proof: Proof) -> None:
    known = proof.cite(noise_moments)
    with proof.suppose(t >= 0, any=[t]):
        walked = total(i, 1, t, eps[i])
        steps(
            proof,
            var(_walk(t)),
            (var(start) + 2 * total(i, 1, t, cov(start, eps[i])) + var(walked), "expanding"),
            (var(start) + var(walked), "the steps are uncorrelated with the start", given(_fresh_steps)),
            (var(start) + t * sigma**2, "", known),
        )
    growth = proof.last
    with proof.quietly(), proof.suppose(fixed := eq(var(start), 0)), proof.suppose(t >= 0, any=[t]):
        steps(proof, var(_walk(t)), (var(start) + t * sigma**2, "", growth), (t * sigma**2, "", given(fixed)))
    with proof.suppose(steady := stationary(t, _walk(t))):
        same = proof.apply(parts(proof.unfold(steady))[2], 1, 1)
        same = step(proof, eq(var(_walk(1)), var(_walk(0))), "stationarity", same)
        proof.have(FALSE, r"they differ by $\sigma^2$", same, proof.apply(growth, 1), proof.apply(growth, 0))
