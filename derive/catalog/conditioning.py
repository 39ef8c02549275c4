"""Conditional expectation, hierarchies, random sums and normal pairs."""

from derive import terms as T
from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.terms import INFINITY, E, cov, distributed, distributed_given, eq, mean_given, var, var_given

entries = Entries()

X, Y, Z, N, L = (T.scalar(name, random=True) for name in "XYZNL")
draws = T.scalar("X", random=True, indices=1)
a, b, q, lam, mu, sigma, rho = map(T.scalar, ("a", "b", "q", r"\lambda", r"\mu", r"\sigma", r"\rho"))
mu_x, mu_y, sigma_x, sigma_y = map(T.scalar, (r"\mu_X", r"\mu_Y", r"\sigma_X", r"\sigma_Y"))
g, i = T.function("g"), T.integer("i")
regression = mean_given(Y, X)


@entries.theorem(
    "cond.tower",
    "The tower rule",
    eq(E(regression), E(Y)),
    eq(mean_given(mean_given(Y, X, Z), X), regression),
    assuming=[T.moments(Y, 1)],
)
def tower(proof: Proof) -> None:
    proof.have(eq(mean_given(mean_given(Y, X, Z), X), regression), "conditioning on less leaves less")
    proof.have(eq(E(regression), E(Y)), "likewise, with nothing given")


@entries.theorem(
    "cond.orthogonal_error",
    "The error is orthogonal to what is given",
    eq(E((Y - regression) * g(X)), 0),
    assuming=[T.moments(Y, 2), T.moments(g(X), 2)],
)
def orthogonal_error(proof: Proof) -> None:
    proof.calc(
        E((Y - regression) * g(X)),
        (E(mean_given((Y - regression) * g(X), X)), "the tower rule"),
        (E(g(X) * (regression - regression)), "taking out what is known"),
        (0, "cancelling"),
    )


@entries.theorem(
    "cond.total_variance",
    "The law of total variance",
    eq(var(Y), E(var_given(Y, X)) + var(regression)),
    assuming=[T.moments(Y, 2)],
)
def total_variance(proof: Proof) -> None:
    proof.calc(
        var(Y),
        (E(mean_given(Y**2, X)) - E(regression) ** 2, "the tower rule, for both moments"),
        (E(var_given(Y, X) + regression**2) - E(regression) ** 2, "a mean square is a variance plus a squared mean"),
        (E(var_given(Y, X)) + var(regression), "regrouping"),
    )


entries.mistake(
    "cond.total_variance",
    "The variance as the mean conditional variance",
    eq(var(Y), E(var_given(Y, X))),
    see=total_variance,
    remark="It leaves out the part of the variance that $X$ explains.",
)


@entries.theorem(
    "cond.total_covariance",
    "The law of total covariance",
    eq(cov(Y, Z), E(T.cov_given(Y, Z, X)) + cov(regression, mean_given(Z, X))),
    assuming=[T.moments(Y, 2), T.moments(Z, 2)],
)
def total_covariance(proof: Proof) -> None:
    proof.calc(
        cov(Y, Z),
        (E(mean_given(Y * Z, X)) - E(regression) * E(mean_given(Z, X)), "the tower rule"),
        (
            E(T.cov_given(Y, Z, X)) + cov(regression, mean_given(Z, X)),
            "adding and taking away the product of the means",
        ),
    )


@entries.theorem(
    "cond.best_predictor",
    "The conditional mean is the best predictor",
    E((Y - g(X)) ** 2) >= E((Y - regression) ** 2),
    assuming=[T.moments(Y, 2), T.moments(g(X), 2)],
)
def best_predictor(proof: Proof) -> None:
    proof.calc(
        E((Y - g(X)) ** 2),
        (E((Y - regression) ** 2) + E((regression - g(X)) ** 2), "the error is orthogonal to what is given"),
        (">=", E((Y - regression) ** 2), "a square is not negative"),
    )


@entries.theorem(
    "cond.rao_blackwell",
    "Conditioning does not raise the variance",
    var(regression) <= var(Y),
    assuming=[T.moments(Y, 2)],
    remark="With a sufficient statistic for $X$, this is the Rao–Blackwell theorem.",
)
def rao_blackwell(proof: Proof) -> None:
    proof.calc(
        var(regression),
        ("<=", var(regression) + E((Y - regression) ** 2), "a square is not negative"),
        (var(Y), "the law of total variance"),
    )


@entries.theorem(
    "cond.thinning",
    "Thinning a Poisson count",
    distributed(Y, T.poisson(lam * q)),
    assuming=[distributed(N, T.poisson(lam)), distributed_given(Y, T.binomial(N, q), N)],
)
def thinning(proof: Proof) -> None:
    t = T.scalar("t")
    proof.calc(
        E(T.exp(t * Y)),
        (E((1 - q + q * T.exp(t)) ** N), "the binomial generating function, given $N$"),
        (T.exp(lam * q * (T.exp(t) - 1)), "the Poisson generating function"),
    )
    proof.have(distributed(Y, T.poisson(lam * q)), "a generating function determines the law")


@entries.theorem(
    "cond.gamma_poisson",
    "A Poisson count with a gamma rate",
    eq(E(Y), a / b),
    eq(var(Y), a / b + a / b**2),
    assuming=[distributed(L, T.gamma_law(a, b)), distributed_given(Y, T.poisson(L), L), T.moments(Y, 2)],
    remark="The variance exceeds the mean, so the mixture models overdispersed counts.",
)
def gamma_poisson(proof: Proof) -> None:
    proof.calc(E(Y), (E(L), "the tower rule"), (a / b, "the mean of a gamma law"))
    proof.calc(var(Y), (E(L) + var(L), "the law of total variance"), (a / b + a / b**2, "the moments of a gamma law"))


_total = T.random_sum(i, 1, N, draws[i])


@entries.theorem(
    "cond.compound_poisson",
    "A sum with a Poisson number of terms",
    eq(E(_total), lam * mu),
    eq(var(_total), lam * (sigma**2 + mu**2)),
    assuming=[
        distributed(N, T.poisson(lam)),
        T.mutually_independent(i, 1, INFINITY, draws[i]),
        T.for_each(i, 1, INFINITY, eq(E(draws[i]), mu) & eq(var(draws[i]), sigma**2)),
        T.independent(T.history(i, 1, INFINITY, draws[i]), N),
    ],
    remark="The mean is Wald's identity.",
)
def compound_poisson(proof: Proof) -> None:
    proof.calc(E(_total), (E(N * mu), "conditioning on $N$"), (lam * mu, "the mean of a Poisson law"))
    proof.calc(
        var(_total),
        (E(N * sigma**2) + var(N * mu), "the law of total variance"),
        (lam * (sigma**2 + mu**2), "the moments of a Poisson law"),
    )


_together = rho * sigma_x * sigma_y
_pair = T.normal(T.block([[mu_x], [mu_y]]), T.block([[sigma_x**2, _together], [_together, sigma_y**2]]))
_slice = T.normal(mu_y + rho * sigma_y / sigma_x * (X - mu_x), sigma_y**2 * (1 - rho**2))


@entries.theorem(
    "cond.bivariate_normal",
    "One of a normal pair, given the other",
    distributed_given(Y, _slice, X),
    assuming=[distributed(T.block([[X], [Y]]), _pair), sigma_x > 0, sigma_y > 0],
)
def bivariate_normal(proof: Proof) -> None:
    proof.have(eq(cov(Y, X) / var(X), rho * sigma_y / sigma_x), "the slope of the linear regression")
    proof.have(distributed_given(Y, _slice, X), "what that regression leaves is normal and independent of $X$")
