"""Means and covariances of random vectors, and of samples."""

from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.terms import (
    E,
    Term,
    cov,
    eq,
    for_each,
    forall,
    implies,
    independent,
    integer,
    matrix,
    moments,
    mutually_independent,
    named,
    ne,
    scalar,
    size,
    sqrt,
    total,
    tr,
    var,
    vector,
    zeros,
)

entries = Entries()

m, n, p, q = map(size, "mnpq")
i, j = integer("i"), integer("j")
X, Y = scalar("X", random=True), scalar("Y", random=True)
x, y = vector("x", p, random=True), vector("y", q, random=True)
sigma = scalar(r"\sigma")
mu, Sigma = named(r"\mu", E(x)), named(r"\Sigma", var(x))
A, B, b = matrix("A", m, p), matrix("B", n, q), vector("b", m)
values, chances = scalar("x", indices=1), scalar("p", indices=1)
M = matrix("X", p, q, random=True)

entries.define(
    "moments.expectation_discrete",
    "The expectation of a discrete quantity",
    named(r"\mathrm{E}(X)", total(i, 1, n, values[i] * chances[i])),
    assuming=[for_each(i, 1, n, chances[i] >= 0), eq(total(i, 1, n, chances[i]), 1)],
    remark="$X$ takes the value $x_i$ with probability $p_i$. An infinite sum must converge absolutely.",
)
entries.define(
    "moments.variance_definition",
    "Variance and standard deviation",
    eq(var(X), E((X - E(X)) ** 2)),
    named(r"\mathrm{sd}(X)", sqrt(var(X))),
    assuming=[moments(X, 2)],
    remark="The standard deviation is in the units of $X$.",
)
entries.define(
    "moments.expectation_entrywise",
    "The expectation of a vector or a matrix",
    for_each(i, 1, p, for_each(j, 1, q, eq(E(M)[i, j], E(M[i, j])))),
    assuming=[moments(M, 1)],
)

N, C, D = matrix("Y", p, q, random=True), matrix("C", m, q), matrix("B", q, n)


@entries.theorem(
    "moments.expectation_linear",
    "Expectation is linear",
    eq(E(A * M + C), A * E(M) + C),
    eq(E(A * M * D), A * E(M) * D),
    eq(E(M + N), E(M) + E(N)),
    assuming=[moments(M, 1), moments(N, 1)],
)
def expectation_linear(proof: Proof) -> None:
    proof.have(eq(E(M + N), E(M) + E(N)), "each entry is a sum of two scalars")
    proof.have(eq(E(A * M + C), A * E(M) + C), "each entry is a constant plus a linear combination")
    proof.calc(E(A * M * D), (A * E(M * D), "likewise"), (A * E(M) * D, "likewise, on the right"))


mu_x, mu_y = named(r"\mu_x", E(x)), named(r"\mu_y", E(y))


@entries.theorem(
    "moments.cross_cov_shortcut",
    "A shortcut for the covariance of two vectors",
    eq(cov(x, y), E((x - mu_x) * (y - mu_y).T)),
    eq(cov(x, y), E(x * y.T) - mu_x * mu_y.T),
    assuming=[moments(x, 2), moments(y, 2)],
)
def cross_cov_shortcut(proof: Proof) -> None:
    proof.calc(
        cov(x, y),
        (E((x - mu_x) * (y - mu_y).T), "by definition"),
        (E(x * y.T) - E(x) * mu_y.T - mu_x * E(y).T + mu_x * mu_y.T, "linearity"),
        (E(x * y.T) - mu_x * mu_y.T, "the last two terms cancel"),
    )


@entries.theorem(
    "moments.cov_shortcut",
    "A shortcut for the covariance matrix",
    eq(var(x), E((x - mu) * (x - mu).T)),
    eq(var(x), E(x * x.T) - mu * mu.T),
    eq(E(x * x.T), Sigma + mu * mu.T),
    assuming=[moments(x, 2)],
)
def cov_shortcut(proof: Proof) -> None:
    proof.have(eq(var(x), E((x - mu) * (x - mu).T)), "by definition")
    proof.have(eq(var(x), E(x * x.T) - mu * mu.T), "with $y = x$", proof.cite(cross_cov_shortcut, y=x))
    proof.have(eq(E(x * x.T), Sigma + mu * mu.T), "rearranging")


@entries.theorem(
    "moments.cross_cov_linear",
    "The covariance of two linear images",
    eq(cov(A * x, B * y), A * cov(x, y) * B.T),
    assuming=[moments(x, 2), moments(y, 2)],
)
def cross_cov_linear(proof: Proof) -> None:
    proof.calc(
        cov(A * x, B * y),
        (E(A * (x - mu_x) * (y - mu_y).T * B.T), r"the means are $A\mu_x$ and $B\mu_y$"),
        (A * E((x - mu_x) * (y - mu_y).T) * B.T, "linearity"),
        (A * cov(x, y) * B.T, "by definition"),
    )


y_p, B_p = vector("y", p, random=True), matrix("B", n, p)
entries.mistake(
    "moments.cross_cov_linear",
    "The same vector twice",
    eq(cov(A * x, B_p * x), A * cov(x, y_p) * B_p.T),
    see=cross_cov_linear,
    remark="The second argument on the left must be $By$. As written, the left side does not depend on $y$.",
)


@entries.theorem(
    "moments.cov_affine",
    "The covariance of an affine image",
    eq(var(A * x + b), A * var(x) * A.T),
    assuming=[moments(x, 2)],
)
def cov_affine(proof: Proof) -> None:
    proof.have(eq(A * x + b - E(A * x + b), A * (x - mu)), "the shift drops out")
    proof.calc(
        var(A * x + b),
        (E(A * (x - mu) * (x - mu).T * A.T), "by definition"),
        (A * E((x - mu) * (x - mu).T) * A.T, "linearity"),
        (A * var(x) * A.T, "by definition"),
    )


F, G = matrix("A", m, n), matrix("B", n, m)


@entries.theorem("moments.trace_cyclic", "The trace is cyclic", eq(tr(F * G), tr(G * F)))
def trace_cyclic(proof: Proof) -> None:
    proof.calc(
        tr(F * G),
        (total(i, 1, m, total(j, 1, n, F[i, j] * G[j, i])), "by definition"),
        (total(j, 1, n, total(i, 1, m, G[j, i] * F[i, j])), "exchanging the sums"),
        (tr(G * F), "by definition"),
    )


K = matrix("A", q, p)


@entries.theorem(
    "moments.trace_expectation",
    "Trace and expectation commute",
    eq(E(tr(K * M)), tr(K * E(M))),
    eq(E(tr(M * K)), tr(E(M) * K)),
    assuming=[moments(M, 1)],
)
def trace_expectation(proof: Proof) -> None:
    proof.calc(
        E(tr(K * M)),
        (total(i, 1, q, total(j, 1, p, K[i, j] * E(M[j, i]))), "linearity"),
        (tr(K * E(M)), "by definition"),
    )
    proof.cite(trace_cyclic, A=K, B=E(M))
    proof.have(eq(E(tr(M * K)), tr(E(M) * K)), "cycling both traces")


Q = matrix("A", p, p)


@entries.theorem(
    "moments.quadratic_form",
    "The mean of a quadratic form",
    eq(E(x.T * Q * x), tr(Q * Sigma) + mu.T * Q * mu),
    eq(E(x.T * x), tr(Sigma) + mu.T * mu),
    implies(eq(mu, zeros(p)), eq(E(x.T * Q * x), tr(Q * Sigma))),
    assuming=[moments(x, 2)],
    remark="$A$ need not be symmetric, and $x$ need not be normal.",
)
def quadratic_form(proof: Proof) -> None:
    proof.calc(
        E(x.T * Q * x),
        (E(tr(Q * x * x.T)), "a scalar is its own trace, which is cyclic"),
        (tr(Q * E(x * x.T)), "linearity"),
        (tr(Q * (Sigma + mu * mu.T)), "", cov_shortcut),
        (tr(Q * Sigma) + mu.T * Q * mu, "cycling the trace again"),
    )
    proof.have(eq(E(x.T * x), tr(Sigma) + mu.T * mu), "the case $A = I$")
    proof.have(implies(eq(mu, zeros(p)), eq(E(x.T * Q * x), tr(Q * Sigma))), "the second term vanishes")


@entries.theorem(
    "moments.variance_additive",
    "Variances add, and standard deviations do not",
    eq(var(X + Y), var(X) + var(Y)),
    eq(sqrt(var(X + Y)), sqrt(var(X) + var(Y))),
    implies((var(X) > 0) & (var(Y) > 0), sqrt(var(X + Y)) < sqrt(var(X)) + sqrt(var(Y))),
    assuming=[independent(X, Y), moments(X, 2), moments(Y, 2)],
    remark="The proof uses only that $X$ and $Y$ are uncorrelated.",
)
def variance_additive(proof: Proof) -> None:
    proof.calc(cov(X, Y), (E(X * Y) - E(X) * E(Y), "linearity"), (0, "independence"))
    proof.calc(var(X + Y), (var(X) + var(Y) + 2 * cov(X, Y), "expanding the square"), (var(X) + var(Y), "as shown"))
    u, v = scalar("u"), scalar("v")
    with proof.quietly(), proof.suppose(u > 0, v > 0, any=[u, v]):
        proof.note(sqrt(u + v) < sqrt(u) + sqrt(v))
    roots = proof.last
    with proof.suppose((var(X) > 0) & (var(Y) > 0)):
        proof.calc(
            sqrt(var(X + Y)),
            (sqrt(var(X) + var(Y)), "taking roots"),
            ("<", sqrt(var(X)) + sqrt(var(Y)), "as squaring both sides shows", proof.apply(roots, var(X), var(Y))),
        )


Z = scalar("X", random=True, indices=1)
uncorrelated = [
    forall(i, moments(Z[i], 2)),
    for_each(i, 1, n, eq(var(Z[i]), sigma**2)),
    for_each(i, 1, n, for_each(j, 1, n, implies(ne(i, j), eq(cov(Z[i], Z[j]), 0)))),
    sigma > 0,
]
Z_sum = total(i, 1, n, Z[i])
Z_bar = named(r"\bar{X}", Z_sum / n)


@entries.theorem(
    "moments.sd_of_sum",
    "The spread of a total",
    eq(var(Z_sum), n * sigma**2),
    eq(sqrt(var(Z_sum)), sigma * sqrt(n)),
    assuming=uncorrelated,
    remark="Independent trials are uncorrelated, so this covers them.",
)
def sd_of_sum(proof: Proof) -> None:
    proof.calc(
        var(Z_sum),
        (total(i, 1, n, total(j, 1, n, cov(Z[i], Z[j]))), "linearity"),
        (total(i, 1, n, var(Z[i])), "only the terms with $i = j$ remain"),
        (n * sigma**2, "each is the same"),
    )
    proof.have(eq(sqrt(var(Z_sum)), sigma * sqrt(n)), "taking roots")


@entries.theorem(
    "moments.standard_error",
    "The standard error of a mean",
    eq(sqrt(var(Z_bar)), sigma / sqrt(n)),
    sigma / sqrt(n + 1) < sigma / sqrt(n),
    assuming=uncorrelated,
    remark="It needs uncorrelated observations: the mean of $n$ copies of one observation is no more precise than it.",
)
def standard_error(proof: Proof) -> None:
    proof.calc(var(Z_bar), (var(Z_sum) / n**2, "scaling"), (sigma**2 / n, "", sd_of_sum))
    proof.have(eq(sqrt(var(Z_bar)), sigma / sqrt(n)), "taking roots")
    proof.have(sigma / sqrt(n + 1) < sigma / sqrt(n), "the root grows with $n$")


xs, data = vector("x", p, random=True, indices=1), vector("x", p, indices=1)
mean, covariance = vector(r"\mu", p), matrix(r"\Sigma", p, p)
sample = [
    mutually_independent(i, 1, n, xs[i]),
    forall(i, moments(xs[i], 2)),
    for_each(i, 1, n, eq(E(xs[i]), mean)),
    for_each(i, 1, n, eq(var(xs[i]), covariance)),
]


def average(family: Term) -> Term:
    return named(r"\bar{x}", total(i, 1, n, family[i]) / n)


def scatter(family: Term) -> Term:
    return total(i, 1, n, (family[i] - average(family)) * (family[i] - average(family)).T)


def sample_covariance(family: Term) -> Term:
    return named("S", 1 / (n - 1) * scatter(family))


x_bar = average(xs)


@entries.theorem(
    "moments.sample_mean",
    "The moments of a sample mean",
    eq(E(x_bar), mean),
    eq(var(x_bar), covariance / n),
    assuming=sample,
)
def sample_mean(proof: Proof) -> None:
    proof.calc(E(x_bar), (1 / n * total(i, 1, n, E(xs[i])), "linearity"), (mean, "each is the same"))
    proof.calc(
        var(x_bar),
        (1 / n**2 * total(i, 1, n, total(j, 1, n, cov(xs[i], xs[j]))), "linearity"),
        (1 / n**2 * total(i, 1, n, var(xs[i])), "independence"),
        (covariance / n, "each is the same"),
    )


d_bar, squares = average(data), total(i, 1, n, data[i] * data[i].T)


@entries.theorem(
    "moments.sample_cov_shortcut",
    "A shortcut for the sample covariance",
    eq(sample_covariance(data), 1 / (n - 1) * (squares - n * d_bar * d_bar.T)),
    assuming=[n >= 2],
    remark="It is exact, but in floating point it loses digits when the mean is large beside the spread.",
)
def sample_cov_shortcut(proof: Proof) -> None:
    whole = total(i, 1, n, data[i])
    proof.calc(
        scatter(data),
        (squares - whole * d_bar.T - d_bar * whole.T + n * d_bar * d_bar.T, "expanding"),
        (squares - n * d_bar * d_bar.T, r"the sum is $n\bar{x}$"),
    )
    proof.have(eq(sample_covariance(data), 1 / (n - 1) * (squares - n * d_bar * d_bar.T)), "dividing by $n - 1$")


@entries.theorem(
    "moments.sample_cov_unbiased",
    "The sample covariance is unbiased",
    eq(E(sample_covariance(xs)), covariance),
    assuming=[*sample, n >= 2],
)
def sample_cov_unbiased(proof: Proof) -> None:
    proof.calc(
        (n - 1) * E(sample_covariance(xs)),
        (total(i, 1, n, E(xs[i] * xs[i].T)) - n * E(x_bar * x_bar.T), "", proof.cite(sample_cov_shortcut, x=xs)),
        (n * (covariance + mean * mean.T) - n * (covariance / n + mean * mean.T), "", sample_mean),
        ((n - 1) * covariance, "collecting terms"),
    )
