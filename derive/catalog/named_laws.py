"""The standard integrals, and the moments, generating functions and information of the named laws."""

from derive import terms as T
from derive.catalog.entry import Entries, Entry
from derive.proof import Proof
from derive.terms import INFINITY, MINUS_INFINITY, PI, E, Op, P, Term, distributed, eq, exp, gamma, log, make, var

entries = Entries()

X, Y = T.scalar("X", random=True), T.scalar("Y", random=True)
a, b, p, r, s, t, x = map(T.scalar, "abprstx")
lam, mu, nu, sigma, tau = map(T.scalar, (r"\lambda", r"\mu", r"\nu", r"\sigma", r"\tau"))
n = T.size("n")


@entries.theorem(
    "law.gaussian_integral",
    "The normal density integrates to 1",
    eq(T.integral(x, MINUS_INFINITY, INFINITY, T.law_density(T.normal(mu, sigma**2), x)), 1),
    assuming=[sigma > 0],
)
def gaussian_integral(proof: Proof) -> None:
    kernel = T.integral(x, MINUS_INFINITY, INFINITY, exp(-((x - mu) ** 2) / (2 * sigma**2)))
    proof.have(eq(kernel, T.sqrt(2 * PI * sigma**2)), "the Gaussian integral")
    proof.have(proof.claim.conclusion, "dividing by it")


def _moments(key: str, name: str, law: Term, mean: Term, variance: Term, means: str, *assuming: Term) -> Entry:
    @entries.theorem(
        f"law.{key}_moments",
        f"The moments of the {name} law",
        eq(E(X), mean),
        eq(var(X), variance),
        assuming=[distributed(X, law), *assuming],
    )
    def script(proof: Proof) -> None:
        proof.have(eq(E(X), mean), means)
        proof.have(eq(E(X**2), variance + mean**2), "likewise")
        proof.have(eq(var(X), variance), "subtracting the squared mean")

    return script


_GENERATED = "differentiating the generating function at 0"
_moments("poisson", "Poisson", T.poisson(lam), lam, lam, _GENERATED)
_moments(
    "negative_binomial",
    "negative binomial",
    make(Op.NEGATIVE_BINOMIAL, r, p),
    r * (1 - p) / p,
    r * (1 - p) / p**2,
    _GENERATED,
)
_moments("gamma", "gamma", T.gamma_law(a, b), a / b, a / b**2, _GENERATED)
_moments("laplace", "Laplace", make(Op.LAPLACE, mu, b), mu, 2 * b**2, _GENERATED)
_moments("beta", "beta", T.beta_law(a, b), a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1)), "a beta integral")
_moments(
    "inverse_gamma",
    "inverse gamma",
    make(Op.INVERSE_GAMMA, a, b),
    b / (a - 1),
    b**2 / ((a - 1) ** 2 * (a - 2)),
    "a gamma integral in $1/x$",
    a > 2,
)
log_normal_moments = _moments(
    "log_normal",
    "log-normal",
    make(Op.LOG_NORMAL, mu, sigma**2),
    exp(mu + sigma**2 / 2),
    (exp(sigma**2) - 1) * exp(2 * mu + sigma**2),
    r"a Gaussian integral in $\log x$",
)
entries.mistake(
    "law.log_normal_mean",
    "The mean of a log-normal law as its median",
    eq(E(X), exp(mu)),
    assuming=[distributed(X, make(Op.LOG_NORMAL, mu, sigma**2))],
    see=log_normal_moments,
    remark=r"That is the median. The long upper tail raises the mean by the factor $e^{\sigma^2/2}$.",
)


@entries.theorem(
    "law.gamma_logarithm",
    "The mean logarithm of a gamma quantity",
    eq(E(log(X)), T.digamma(a) - log(b)),
    assuming=[distributed(X, T.gamma_law(a, b))],
)
def gamma_logarithm(proof: Proof) -> None:
    proof.calc(
        E(log(X)),
        (b**a / gamma(a) * T.derivative(gamma(a) / b**a, a), "differentiating the gamma integral in the shape"),
        (T.digamma(a) - log(b), "the digamma function is the slope of $\\log \\Gamma$"),
    )


@entries.theorem(
    "law.memoryless",
    "The exponential law has no memory",
    eq(T.conditional(X > s + t, X > s), P(X > t)),
    assuming=[distributed(X, T.exponential(lam)), s > 0, t > 0],
)
def memoryless(proof: Proof) -> None:
    proof.calc(
        T.conditional(X > s + t, X > s),
        (exp(-lam * (s + t)) / exp(-lam * s), "integrating the density over both tails"),
        (P(X > t), "cancelling"),
    )


@entries.theorem(
    "law.poisson_sum",
    "A sum of independent Poisson counts",
    distributed(X + Y, T.poisson(a + b)),
    assuming=[distributed(X, T.poisson(a)), distributed(Y, T.poisson(b)), T.independent(X, Y)],
)
def poisson_sum(proof: Proof) -> None:
    proof.calc(
        E(exp(t * (X + Y))),
        (E(exp(t * X)) * E(exp(t * Y)), "independence"),
        (exp((a + b) * (exp(t) - 1)), "the Poisson generating function"),
    )
    proof.have(proof.claim.conclusion, "a generating function determines the law")


_z, _m = T.vector("x", n, random=True), T.vector(r"\mu", n)
_A, _Sigma = T.matrix("A", n, n), T.matrix(r"\Sigma", n, n)


@entries.theorem(
    "law.quadratic_form_variance",
    "The variance of a normal quadratic form",
    eq(var(_z.T * _A * _z), 2 * T.tr(_A * _Sigma * _A * _Sigma) + 4 * _m.T * _A * _Sigma * _A * _m),
    assuming=[distributed(_z, T.normal(_m, _Sigma)), T.symmetric(_A)],
)
def quadratic_form_variance(proof: Proof) -> None:
    proof.have(proof.claim.conclusion, "the fourth derivatives of the generating function (Isserlis' theorem)")


def _information(key: str, name: str, law: Term, parameter: Term, score: Term, value: Term, *assuming: Term) -> Entry:
    information = T.named("I(#1)", T.fisher_information(X, law, parameter), parameter)

    @entries.theorem(
        f"law.{key}_information",
        f"The Fisher information of {name}",
        eq(information, value),
        assuming=[distributed(X, law), *assuming],
    )
    def script(proof: Proof) -> None:
        proof.calc(information, (E(score**2), "the mean square of the score"), (value, "the moments of the law"))

    return script


_information(
    "bernoulli", "a Bernoulli trial", T.bernoulli(p), p, (X - p) / (p * (1 - p)), 1 / (p * (1 - p)), p > 0, p < 1
)
_information("poisson", "a Poisson count", T.poisson(lam), lam, X / lam - 1, 1 / lam, lam > 0)
_information("normal", "a normal mean", T.normal(mu, sigma**2), mu, (X - mu) / sigma**2, 1 / sigma**2, sigma > 0)


@entries.theorem(
    "law.normal_divergence",
    "The divergence between two normal laws",
    eq(
        T.law_divergence(X, T.normal(mu, sigma**2), T.normal(nu, tau**2)),
        log(tau / sigma) + (sigma**2 + (mu - nu) ** 2) / (2 * tau**2) - T.ONE / 2,
    ),
    assuming=[distributed(X, T.normal(mu, sigma**2)), sigma > 0, tau > 0],
)
def normal_divergence(proof: Proof) -> None:
    left, right = proof.claim.conclusion.args
    proof.calc(
        left,
        (
            log(tau / sigma) + E((X - nu) ** 2) / (2 * tau**2) - E((X - mu) ** 2) / (2 * sigma**2),
            "the laws of logarithms",
        ),
        (right, "a mean square is a variance plus a squared mean"),
    )
