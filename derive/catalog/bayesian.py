"""Densities and information, and the conjugate updates."""

from derive import terms as T
from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.terms import density, distributed, distributed_given, eq, integral_over, log

entries = Entries()

p, q = T.joint("p"), T.joint("q")
x, y, z = ({name: T.scalar(name)} for name in "xyz")
X, theta = T.scalar("X", random=True), T.scalar(r"\theta", random=True)
a, b, mu, sigma, tau = map(T.scalar, ("a", "b", r"\mu", r"\sigma", r"\tau"))
n = T.size("n")


@entries.theorem(
    "bayes.rule",
    "Bayes' rule for densities",
    eq(density(p, z, x), density(p, x, z) * density(p, z) / integral_over(z, density(p, x, z) * density(p, z))),
    assuming=[T.positive_density(p)],
)
def rule(proof: Proof) -> None:
    proof.calc(integral_over(z, density(p, x, z) * density(p, z)), (density(p, x), "integrating $z$ out of the joint"))
    proof.have(proof.claim.conclusion, "a conditional density is the joint over a marginal")


@entries.theorem(
    "bayes.predictive",
    "Averaging over what is not known",
    eq(density(p, x, y), integral_over(z, density(p, x, z | y) * density(p, z, y))),
    assuming=[T.positive_density(p)],
)
def predictive(proof: Proof) -> None:
    proof.calc(
        density(p, x, y),
        (integral_over(z, density(p, x | z, y)), "a marginal of the joint"),
        (proof.claim.conclusion.args[1], "the chain rule"),
    )


entries.mistake(
    "bayes.predictive",
    "Averaging over the prior where the posterior is due",
    eq(density(p, x, y), integral_over(z, density(p, x, z | y) * density(p, z))),
    see=predictive,
    remark="Every factor must be given $y$, unless $z$ is independent of it.",
)


@entries.theorem(
    "bayes.gibbs",
    "A divergence is not negative",
    T.divergence(density(q, x), density(p, x), x) >= 0,
    assuming=[T.positive_density(p), T.positive_density(q)],
    remark="This is Gibbs' inequality.",
)
def gibbs(proof: Proof) -> None:
    proof.calc(
        proof.claim.conclusion.args[0],
        (">=", integral_over(x, density(q, x) * (1 - density(p, x) / density(q, x))), r"$\log u \ge 1 - 1/u$"),
        (0, "both densities integrate to 1"),
    )


_bound = T.mean_under(density(q, z), z, log(density(p, x | z) / density(q, z)))


@entries.theorem(
    "bayes.evidence_bound",
    "The variational lower bound",
    eq(log(density(p, x)), _bound + T.divergence(density(q, z), density(p, z, x), z)),
    log(density(p, x)) >= _bound,
    assuming=[T.positive_density(p), T.positive_density(q)],
)
def evidence_bound(proof: Proof) -> None:
    identity, bound = proof.claim.conclusion.args
    proof.have(identity, "the two logarithms add up to $\\log p(x)$, and $q$ integrates to 1")
    proof.have(bound, "the divergence is not negative")


_information = T.named("I(X; Y)", T.mutual_information(p, x, y))


@entries.theorem(
    "bayes.mutual_information",
    "Mutual information is the entropy that conditioning removes",
    eq(_information, T.named("H(X)", T.entropy(p, x)) - T.named(r"H(X \mid Y)", T.entropy(p, x, y))),
    _information >= 0,
    assuming=[T.positive_density(p)],
)
def mutual_information(proof: Proof) -> None:
    identity, sign = proof.claim.conclusion.args
    proof.have(identity, "splitting the logarithm, and integrating $y$ out where it can be")
    proof.have(sign, "it is the divergence of the joint from the product of its marginals")


_MULTIPLIED = "the prior times the likelihood is this law's kernel"


@entries.theorem(
    "bayes.beta_binomial",
    "A beta prior for a probability",
    distributed_given(theta, T.beta_law(a + X, b + n - X), X),
    eq(T.mean_given(theta, X), (a + X) / (a + b + n)),
    assuming=[distributed(theta, T.beta_law(a, b)), distributed_given(X, T.binomial(n, theta), theta)],
)
def beta_binomial(proof: Proof) -> None:
    law, mean = proof.claim.conclusion.args
    proof.have(law, _MULTIPLIED)
    proof.have(mean, "the mean of a beta law")


@entries.theorem(
    "bayes.gamma_poisson",
    "A gamma prior for a rate",
    distributed_given(theta, T.gamma_law(a + X, b + 1), X),
    assuming=[distributed(theta, T.gamma_law(a, b)), distributed_given(X, T.poisson(theta), theta)],
)
def gamma_poisson(proof: Proof) -> None:
    proof.have(proof.claim.conclusion, _MULTIPLIED)


@entries.theorem(
    "bayes.normal_normal",
    "A normal prior for a mean",
    distributed_given(
        theta, T.normal((tau**2 * X + sigma**2 * mu) / (sigma**2 + tau**2), 1 / (1 / sigma**2 + 1 / tau**2)), X
    ),
    assuming=[
        distributed(theta, T.normal(mu, tau**2)),
        distributed_given(X, T.normal(theta, sigma**2), theta),
        sigma > 0,
        tau > 0,
    ],
    remark="Precisions add, and the mean weighs the datum and the prior by them.",
)
def normal_normal(proof: Proof) -> None:
    proof.have(eq(T.cov(theta, X), tau**2) & eq(T.var(X), sigma**2 + tau**2), "the tower rule")
    proof.have(proof.claim.conclusion, "the pair is jointly normal")
