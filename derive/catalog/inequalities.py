"""The inequalities of Cauchy and Schwarz, Jensen, Gibbs and Chernoff."""

from derive import kernel
from derive import terms as T
from derive.catalog.algebra import discriminant
from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols
from derive.tactics.congruence import by_arguments
from derive.tactics.inference import instance_of
from derive.tactics.tangents import by_tangents, positive_mean
from derive.terms import E, Term, cov, eq, exp, for_each, log, moments, sqrt, total, tr, var

entries = Entries()

n, p, i = T.size("n"), T.size("p"), T.integer("i")
s, t, level = T.scalar("s"), T.scalar("t"), T.scalar("a")
U, V, W = T.matrix("U", n, p), T.matrix("V", n, p), T.matrix("W", n, n)
u, v = T.vector("u", n), T.vector("v", n)
f, g, h = (T.scalar(name, indices=1) for name in "fgh")
X, Y, Z = (T.scalar(name, random=True) for name in "XYZ")


def _by_discriminant(proof: Proof, a: Term, b: Term, c: Term, square: Term, reason: str) -> None:
    """b² ≤ ac, because a t² + 2bt + c is this term, which is never negative."""
    with proof.suppose(any=[t]):
        proof.calc(a * t**2 + 2 * b * t + c, (square, "collecting terms"), (">=", 0, reason))
    proof.have(b**2 <= a * c, "", proof.cite(discriminant, a=a, b=b, c=c))


@entries.theorem(
    "inequality.cauchy_schwarz",
    "The Cauchy–Schwarz inequality",
    (u.T * W * v) ** 2 <= (u.T * W * u) * (v.T * W * v),
    assuming=[T.semidefinite(W)],
)
def cauchy_schwarz(proof: Proof) -> None:
    square = (t * u + v).T * W * (t * u + v)
    _by_discriminant(proof, u.T * W * u, u.T * W * v, v.T * W * v, square, "$W$ is semidefinite")


@entries.theorem(
    "inequality.cauchy_schwarz_traces",
    "The Cauchy–Schwarz inequality for matrices",
    tr(U.T * V) ** 2 <= tr(U.T * U) * tr(V.T * V),
)
def cauchy_schwarz_traces(proof: Proof) -> None:
    square = tr((t * U + V).T * (t * U + V))
    _by_discriminant(proof, tr(U.T * U), tr(U.T * V), tr(V.T * V), square, "it is a sum of squares")


def _sum(body: Term) -> Term:
    return total(i, 1, n, body)


@entries.theorem(
    "inequality.cauchy_schwarz_sums",
    "The Cauchy–Schwarz inequality for sums",
    _sum(h[i]) ** 2 <= _sum(f[i]) * _sum(g[i]),
    assuming=[for_each(i, 1, n, (f[i] >= 0) & (g[i] >= 0) & (h[i] ** 2 <= f[i] * g[i]))],
    remark="With $f_i = x_i^2$, $g_i = y_i^2$ and $h_i = x_i y_i$ it takes its usual form.",
)
def cauchy_schwarz_sums(proof: Proof) -> None:
    terms = _sum(f[i] * t**2 + 2 * h[i] * t + g[i])
    _by_discriminant(proof, _sum(f[i]), _sum(h[i]), _sum(g[i]), terms, "no term is negative")


@entries.theorem(
    "inequality.cauchy_schwarz_moments",
    "The Cauchy–Schwarz inequality for expectations",
    E(Z) ** 2 <= E(X) * E(Y),
    assuming=[X >= 0, Y >= 0, Z**2 <= X * Y, moments(X, 1), moments(Y, 1), moments(Z, 1)],
)
def cauchy_schwarz_moments(proof: Proof) -> None:
    _by_discriminant(proof, E(X), E(Z), E(Y), E(X * t**2 + 2 * Z * t + Y), "what is averaged is not negative")


@entries.theorem(
    "inequality.covariance",
    "A covariance is at most the product of the standard deviations",
    cov(X, Y) ** 2 <= var(X) * var(Y),
    assuming=[moments(X, 2), moments(Y, 2)],
)
def covariance(proof: Proof) -> None:
    _by_discriminant(proof, var(X), cov(X, Y), var(Y), var(t * X + Y), "it is a variance")


@entries.theorem(
    "inequality.minkowski",
    "The standard deviation of a sum",
    sqrt(var(X + Y)) <= sqrt(var(X)) + sqrt(var(Y)),
    assuming=[moments(X, 2), moments(Y, 2)],
)
def minkowski(proof: Proof) -> None:
    signs = [proof.note(var(part) >= 0) for part in (X, Y, X + Y)]
    expanded = proof.have(eq(var(X + Y), var(X) + 2 * cov(X, Y) + var(Y)), "expanding")
    hidden = as_symbols(var(X + Y), var(X), var(Y), cov(X, Y))
    proof.have(proof.claim.conclusion, "", proof.cite(covariance), expanded, *signs, by=hidden)


_mean, _geometric = _sum(f[i]) / n, T.product(i, 1, n, f[i]) ** (T.ONE / n)


@entries.theorem(
    "inequality.means",
    "The geometric mean is at most the arithmetic mean",
    _geometric <= _mean,
    assuming=[for_each(i, 1, n, f[i] > 0)],
)
def means(proof: Proof) -> None:
    positive = proof.note(_mean > 0)
    logarithms = _sum(log(f[i])) / n
    below = proof.have(logarithms <= log(_mean), "the logarithm lies below its tangent at the mean", by=by_tangents)
    with proof.quietly():
        whole = proof.note(eq(T.product(i, 1, n, f[i]), T.product(i, 1, n, exp(log(f[i])))), by=by_arguments)
        general = proof.use(kernel.by_algebra(T.product(i, 1, n, exp(g[i])) > 0))
        proof.note(T.product(i, 1, n, f[i]) > 0, whole, instance_of(general, g=T.Lambda((i,), log(f[i]))))
    proof.have(eq(_geometric, exp(logarithms)), "the laws of logarithms")
    hidden = as_symbols(logarithms, _mean)
    proof.calc(
        exp(logarithms), ("<=", exp(log(_mean)), "the exponential increases", below, positive), (_mean, ""), by=hidden
    )


@entries.theorem(
    "inequality.jensen",
    "Jensen's inequality for the logarithm",
    E(log(X)) <= log(E(X)),
    assuming=[X > 0, moments(X, 1), moments(log(X), 1)],
    remark="The same argument serves for any concave function, and with the sign reversed for any convex one.",
)
def jensen(proof: Proof) -> None:
    proof.have(E(X) > 0, "$X$ is positive", by=lambda context, _: positive_mean(context, X))
    proof.have(log(X) <= log(E(X)) + (X - E(X)) / E(X), "the logarithm lies below its tangents")
    proof.have(proof.claim.conclusion, "taking expectations", by=by_tangents)


@entries.theorem(
    "inequality.gibbs",
    "Gibbs' inequality",
    _sum(f[i] * log(f[i] / g[i])) >= 0,
    assuming=[for_each(i, 1, n, (f[i] > 0) & (g[i] > 0)), eq(_sum(f[i]), 1), eq(_sum(g[i]), 1)],
    remark="The Kullback–Leibler divergence is not negative.",
)
def gibbs(proof: Proof) -> None:
    proof.calc(
        _sum(f[i] * log(f[i] / g[i])),
        (">=", _sum(f[i] - g[i]), r"since $\log x \ge 1 - 1/x$"),
        (0, "both add to 1"),
    )


@entries.theorem(
    "inequality.chernoff",
    "The Chernoff bound",
    T.P(X >= level) <= exp(-s * level) * E(exp(s * X)),
    assuming=[s >= 0, moments(exp(s * X), 1)],
)
def chernoff(proof: Proof) -> None:
    bound = exp(s * (X - level))
    proof.have(T.indicator(X >= level) <= bound, "the exponential is positive, and at least 1 on the event")
    proof.calc(
        T.P(X >= level),
        (E(T.indicator(X >= level)), ""),
        ("<=", E(bound), "expectation is monotone"),
        (exp(-s * level) * E(exp(s * X)), ""),
    )
