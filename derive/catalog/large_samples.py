"""Limits of sequences, and of statistics as the sample grows."""

from derive import terms as T
from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.terms import INFINITY, E, converges_in_law, converges_in_probability, eq, exp, log, normal, sqrt, var

entries = Entries()

X = T.scalar("X", random=True, indices=1)
x, mu, sigma = map(T.scalar, ("x", r"\mu", r"\sigma"))
g = T.function("g")
n, i = T.integer("n"), T.integer("i")
mean = T.named(r"\bar{X}_{#1}", T.total(i, 1, n, X[i]) / n, n)
spread = T.named(r"S_{#1}^2", T.total(i, 1, n, (X[i] - mean) ** 2) / (n - 1), n)
sample = [
    T.mutually_independent(i, 1, INFINITY, X[i]),
    T.for_each(i, 1, INFINITY, T.same_law(X[i], X[1])),
    eq(E(X[1]), mu),
    eq(var(X[1]), sigma**2),
    T.moments(X[1], 2),
]


@entries.theorem(
    "limit.compound_interest", "The exponential as a limit", eq(T.limit(n, INFINITY, (1 + x / n) ** n), exp(x))
)
def compound_interest(proof: Proof) -> None:
    h = T.scalar("h")
    proof.have(T.tends_to(h, 0, log(1 + x * h) / h, x), "L'Hôpital's rule")
    proof.have(proof.claim.conclusion, "with $h = 1/n$, as the exponential is continuous")


@entries.theorem(
    "limit.consistent_moments",
    "The sample mean and variance are consistent",
    converges_in_probability(n, mean, mu),
    converges_in_probability(n, spread, sigma**2),
    assuming=sample,
)
def consistent_moments(proof: Proof) -> None:
    first, second = proof.claim.conclusion.args
    proof.have(first, "the law of large numbers")
    proof.have(second, "it is a smooth function of the means of $X_i$ and $X_i^2$")


@entries.theorem(
    "limit.delta_method",
    "The central limit theorem and the delta method",
    converges_in_law(n, sqrt(n) * (mean - mu), normal(0, sigma**2)),
    converges_in_law(n, sqrt(n) * (g(mean) - g(mu)), normal(0, T.derivative(g(mu), mu) ** 2 * sigma**2)),
    assuming=sample,
)
def delta_method(proof: Proof) -> None:
    first, second = proof.claim.conclusion.args
    proof.have(first, "the central limit theorem")
    proof.have(second, "only the linear part of $g$ is left in the limit")


entries.mistake(
    "limit.delta_method",
    "The delta method without the square",
    converges_in_law(n, sqrt(n) * (exp(mean) - exp(mu)), normal(0, exp(mu) * sigma**2)),
    assuming=sample,
    see=delta_method,
    remark="The slope multiplies the standard deviation, so its square multiplies the variance.",
)


@entries.theorem(
    "limit.variance_stabilising",
    "The square root stabilises the variance of counts",
    converges_in_law(n, sqrt(n) * (sqrt(mean) - sqrt(mu)), normal(0, T.ONE / 4)),
    assuming=[sample[0], T.for_each(i, 1, INFINITY, T.distributed(X[i], T.poisson(mu))), mu > 0],
)
def variance_stabilising(proof: Proof) -> None:
    proof.have(eq(T.derivative(sqrt(mu), mu) ** 2 * var(X[1]), T.ONE / 4), "a Poisson variance equals the mean")
    proof.have(proof.claim.conclusion, "the delta method")
