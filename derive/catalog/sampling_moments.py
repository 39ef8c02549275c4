"""The means and variances of the least-squares estimates and residuals, which need no normality."""

from derive.catalog.entry import Entries
from derive.catalog.least_squares import H, I, X, beta, errors, estimate, full_rank, hat_matrix, n, p, response, sigma
from derive.catalog.normal_fit import Residuals
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols
from derive.terms import (
    E,
    between,
    eq,
    integer,
    inv,
    moments,
    named,
    norm,
    sqrt,
    surely,
    symmetric,
    tr,
    var,
    zeros,
)

entries = Entries()

i, j = integer("i"), integer("j")
C, M = named("C", inv(X.T * X)), named("M", I - H)
beta_hat = estimate(X, response)
fitted = named(r"\hat{y}", X * beta_hat)
e = named("e", response - fitted)
centred = eq(E(errors), zeros(n))
spherical = (full_rank, moments(errors, 2), centred, eq(var(errors), sigma**2 * I))
estimation_error = eq(beta_hat, beta + C * X.T * errors)


@entries.theorem(
    "ols.error_images",
    "The estimates and the residuals, in terms of the errors",
    surely(estimation_error),
    surely(eq(e, M * errors)),
    symmetric(M),
    eq(M * M, M),
    eq(M * X, zeros(n, p)),
    eq(tr(M), n - p),
    assuming=[full_rank],
)
def error_images(proof: Proof) -> None:
    proof.calc(
        beta_hat,
        (C * X.T * X * beta + C * X.T * errors, "substituting the model"),
        (beta + C * X.T * errors, "cancelling"),
    )
    proof.have(eq(M * X, zeros(n, p)), "$HX = X$")
    proof.calc(e, (M * response, "by definition"), (M * errors, "$MX = 0$"))
    proof.have(symmetric(M) & eq(M * M, M) & eq(tr(M), n - p), "", hat_matrix)


residuals = Residuals(e, M, n - p, error_images, (C,))
s2 = residuals.variance

entries.define(
    "ols.random_fit",
    "The fit to a response that is drawn from the model",
    *(C, beta_hat, fitted, e, residuals.squares, s2),
    assuming=[full_rank, n > p],
)


@entries.theorem(
    "ols.unbiased",
    "Least squares is unbiased",
    eq(E(beta_hat), beta),
    assuming=[full_rank, moments(errors, 1), centred],
    remark="The columns may be as nearly collinear as you like, short of exactly. The errors may be correlated, "
    "or differ in variance. If $X$ is random, read every expectation as conditional on it.",
)
def unbiased(proof: Proof) -> None:
    proof.calc(
        E(beta_hat),
        (E(beta + C * X.T * errors), "", error_images),
        (beta + C * X.T * E(errors), "linearity"),
        (beta, "the errors have mean 0"),
    )


@entries.theorem(
    "ols.s2_unbiased", "The residual variance is unbiased", eq(E(s2), sigma**2), assuming=[*spherical, n > p]
)
def s2_unbiased(proof: Proof) -> None:
    projected = residuals.projected(proof)
    total = proof.calc(
        E(residuals.squares),
        (E(norm(M * errors) ** 2), "as shown", projected),
        (sigma**2 * tr(M * M), "the mean of a quadratic form"),
        (sigma**2 * (n - p), "$M$ is a projection with trace $n - p$"),
    )
    proof.have(eq(E(s2), sigma**2), "dividing by $n - p$", total, by=as_symbols(residuals.squares))


is_coefficient = between(1, j, p)
standard_error = named(r"\mathrm{se}_{#1}", sqrt(C[j, j] * s2), j)


@entries.theorem(
    "ols.t_ratio",
    "The standard error of a coefficient",
    eq(var(beta_hat[j]), sigma**2 * C[j, j]),
    eq(E(C[j, j] * s2), var(beta_hat[j])),
    assuming=[*spherical, n > p, is_coefficient],
    remark=r"So the $t$ ratio divides a coefficient by its own standard error, $s \sqrt{C_{jj}}$. "
    r"Coefficients count from 1 here, so an intercept is $\beta_1$.",
)
def t_ratio(proof: Proof) -> None:
    whole = proof.calc(
        var(beta_hat),
        (var(beta + C * X.T * errors), "", error_images),
        (sigma**2 * C * X.T * X * C, "it is an affine image of the errors"),
        (sigma**2 * C, "cancelling"),
    )
    entry = proof.note(eq(var(beta_hat[j]), var(beta_hat)[j, j]))
    own = proof.have(eq(var(beta_hat[j]), sigma**2 * C[j, j]), "taking an entry of the diagonal", whole, entry)
    mean = proof.cite(s2_unbiased)
    proof.have(eq(E(C[j, j] * s2), var(beta_hat[j])), "", mean, own, by=as_symbols(s2, var(beta_hat[j])))


_line = [[1, 0], [1, 1], [1, 2]]
entries.mistake(
    "ols.t_ratio",
    "The standard error of a mean, used for a coefficient",
    eq(var(beta_hat[j]), sigma**2 / n),
    assuming=[*spherical, is_coefficient],
    instance={X: _line, sigma: 1, j: 2},
    see=t_ratio,
    remark=r"$\sigma / \sqrt{n}$ is the standard error of a mean. That of a coefficient depends on the design.",
)
entries.mistake(
    "ols.t_test_diagonal",
    "The wrong entry of the diagonal",
    eq(var(beta_hat[j + 1]), sigma**2 * C[j, j]),
    assuming=[*spherical, between(1, j, p - 1)],
    instance={X: _line, sigma: 1, j: 1},
    see=t_ratio,
    remark="The intercept comes first, so the slope of regressor $j$ goes with entry $j + 1$ of the diagonal.",
)


@entries.theorem(
    "ols.residual_covariance",
    "The variances of the residuals",
    eq(var(e), sigma**2 * M),
    eq(var(e[i]), sigma**2 * (1 - H[i, i])),
    assuming=[*spherical, between(1, i, n)],
    remark="A sample with high leverage $H_{ii}$ pulls the fit towards itself, and so has a small residual.",
)
def residual_covariance(proof: Proof) -> None:
    whole = proof.calc(
        var(e),
        (var(M * errors), "", error_images),
        (sigma**2 * M * M.T, "it is a linear image of the errors"),
        (sigma**2 * M, "$M$ is a projection"),
    )
    entry = proof.note(eq(var(e[i]), var(e)[i, i]))
    proof.have(eq(var(e[i]), sigma**2 * (1 - H[i, i])), "taking an entry of the diagonal", whole, entry)


entries.mistake(
    "ols.residual_variance_constant",
    "Equal variances for the residuals",
    eq(var(e[i]), var(e[j])),
    assuming=[*spherical, between(1, i, n), between(1, j, n)],
    instance={X: _line, sigma: 1, i: 1, j: 2},
    see=residual_covariance,
    remark="It is the errors that are assumed to have one variance. The residuals do not, even when that is so.",
)
