"""Every axiom. Each is one general textbook theorem, and a theorem lists those that it rests on.

An axiom with no statement here speaks of an arbitrary function, which no term can. A rule in another module makes its
instances.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from derive import terms as T
from derive.kernel.errors import KernelError
from derive.kernel.theorem import Theorem, concluded
from derive.terms import (
    INFINITY,
    PI,
    E,
    Op,
    P,
    Term,
    all_of,
    distributed,
    eq,
    for_each,
    iff,
    implies,
    normal,
    total,
)


@dataclass(frozen=True)
class Axiom:
    name: str
    title: str
    words: str  # with mathematics between dollars
    build: Callable[[], Term] | None = None

    @cached_property
    def statement(self) -> Term | None:
        return None if self.build is None else T.surely(self.build())


AXIOMS: dict[str, Axiom] = {}


def axiom(name: str) -> Theorem:
    statement = AXIOMS[name].statement if name in AXIOMS else None
    if statement is None:
        raise KernelError(f"no axiom called {name!r} has a statement")
    return concluded(statement, axioms=[name])


def state(name: str, title: str, words: str, build: Callable[[], Term] | None = None) -> None:
    AXIOMS[name] = Axiom(name, title, words, build)


m, n = T.size("m"), T.size("n")
i, j, k, a, b = map(T.integer, "ijkab")
c, d, r, u, v, alpha, sigma2 = map(T.scalar, ("c", "d", "r", "u", "v", r"\alpha", r"\sigma^2"))
f, g = T.scalar("f", indices=1), T.scalar("g", indices=1)
A, Q, Sigma, Omega = (
    T.matrix(name, *shape) for name, shape in (("A", (n, n)), ("Q", (n, n)), (r"\Sigma", (n, n)), (r"\Omega", (m, m)))
)
B, C = T.matrix("B", m, n), T.matrix("C", T.size("p"), n)
mu, nu = T.vector(r"\mu", n), T.vector(r"\nu", m)
X, Y = T.scalar("X", random=True), T.scalar("Y", random=True)
x, y = T.vector("x", n, random=True), T.vector("y", m, random=True)
Z = T.scalar("Z", random=True, indices=1)

state(
    "z3",
    "Real arithmetic",
    "What the solver z3 confirms of polynomial equations and inequalities in real numbers is true.",
)

# Matrices
state(
    "invertible_matrix",
    "The invertible matrix theorem",
    "A square matrix is invertible exactly when its determinant is not 0, and exactly when its columns are "
    "independent.",
    lambda: iff(T.invertible(A), T.ne(T.det(A), 0)) & iff(T.invertible(A), T.full_column_rank(A)),
)
state(
    "rank",
    "Rank",
    "The rank is at most the number of rows, and equals the number of columns exactly when they are independent.",
    lambda: (T.rank(B) <= m) & iff(eq(T.rank(B), n), T.full_column_rank(B)),
)
state(
    "spectral",
    "The spectral theorem",
    "A symmetric matrix has an orthonormal basis of eigenvectors, in decreasing order of their eigenvalues.",
    lambda: implies(
        T.symmetric(A),
        T.exists(Q, T.orthogonal(Q) & eq(A, Q * T.diag(T.tabulate(i, n, T.eigenvalue(A, i))) * Q.T))
        & for_each(i, 1, n, for_each(j, i, n, T.eigenvalue(A, i) >= T.eigenvalue(A, j))),
    ),
)

# Analysis
state(
    "nonnegative_sum",
    "Sums of terms that are not negative",
    "Such a sum is not negative, and is at least each of its terms.",
    lambda: implies(
        for_each(i, a, b, f[i] >= 0), (total(i, a, b, f[i]) >= 0) & for_each(j, a, b, f[j] <= total(i, a, b, f[i]))
    ),
)
state(
    "exponential",
    "The exponential is strictly convex",
    "It lies above each of its tangents, and touches it only once.",
    lambda: (T.exp(u) >= (tangent := T.exp(v) * (1 + u - v))) & implies(T.ne(u, v), T.exp(u) > tangent),
)
state(
    "angles",
    "The addition formulas",
    r"The sine and cosine of a sum and of a difference, with their values at $\pi/2$.",
    lambda: all_of(
        eq(T.sin(u + v), T.sin(u) * T.cos(v) + T.cos(u) * T.sin(v)),
        eq(T.cos(u + v), T.cos(u) * T.cos(v) - T.sin(u) * T.sin(v)),
        eq(T.cos(u - v), T.cos(u) * T.cos(v) + T.sin(u) * T.sin(v)),
        eq(T.sin(PI / 2), 1),
        eq(T.cos(PI / 2), 0),
    ),
)
state(
    "binomial_theorem",
    "The binomial theorem",
    "With the identity that takes a factor $k$ into a binomial coefficient.",
    lambda: (
        implies(a >= 0, eq(total(k, 0, a, T.choose(a, k) * u**k * v ** (a - k)), (u + v) ** a))
        & implies(T.between(1, b, a), eq(b * T.choose(a, b), a * T.choose(a - 1, b - 1)))
    ),
)
state(
    "geometric_series",
    "The geometric series",
    "For $|r| < 1$ it converges to $1/(1 - r)$, and may be differentiated term by term.",
    lambda: implies(
        abs(r) < 1,
        all_of(
            *(
                T.summable(k, 0, weight * r**k) & eq(total(k, 0, INFINITY, weight * r**k), value / (1 - r) ** order)
                for weight, value, order in ((T.ONE, 1, 1), (k + 1, 1, 2), ((k + 1) * (k + 2), 2, 3))
            )
        ),
    ),
)
state(
    "series",
    "Absolutely convergent series",
    "They add term by term, may be split after any term, and are not negative if no term is.",
    lambda: all_of(
        implies(
            T.summable(k, a, f[k]) & T.summable(k, a, g[k]),
            T.summable(k, a, c * f[k] + d * g[k])
            & eq(
                total(k, a, INFINITY, c * f[k] + d * g[k]),
                c * total(k, a, INFINITY, f[k]) + d * total(k, a, INFINITY, g[k]),
            ),
        ),
        iff(T.summable(k, a, f[k]), T.summable(k, 0, f[k + b])),
        implies(
            T.summable(k, a, f[k]) & (b >= a - 1),
            eq(total(k, a, INFINITY, f[k]), total(k, a, b, f[k]) + total(k, b + 1, INFINITY, f[k])),
        ),
        implies(for_each(k, a, INFINITY, f[k] >= 0), total(k, a, INFINITY, f[k]) >= 0),
    ),
)
state(
    "comparison",
    "The comparison test",
    "A series converges absolutely if its terms are at most those of one that does, or are 0.",
    lambda: (
        T.summable(k, a, 0)
        & implies(T.summable(k, a, g[k]) & for_each(k, a, INFINITY, abs(f[k]) <= abs(g[k])), T.summable(k, a, f[k]))
    ),
)
state(
    "linear_recurrence",
    "Stability of a linear recurrence",
    "The response to an impulse is absolutely summable exactly when every characteristic root is inside the "
    "unit circle. A stationary solution is then a function of the past of what drives it.",
    lambda: implies(
        a >= 0, iff(T.roots_inside(k, a, f[k]), T.summable(j, 0, T.recurrence(k, a, j, f[k], T.indicator(eq(k, 0)))))
    ),
)
state(
    "fundamental_theorem",
    "The fundamental theorem of calculus",
    r"If $F$ is smooth on $[a, b]$, then $\int_a^b F'(x)\,dx = F(b) - F(a)$.",
)
state(
    "taylor",
    "Taylor's theorem",
    r"A smooth function whose derivatives of order below $k$ vanish at 0 is $O(\epsilon^k)$.",
)
state(
    "integrals",
    "Absolutely convergent integrals",
    "They add term by term, may be split at any point, allow a change of variable, and are not negative if the "
    "integrand is not. So do series. A smooth function is integrable on a closed interval.",
)
state(
    "standard_integrals",
    "The gamma, beta and Gaussian integrals",
    r"They are $\Gamma(a)/b^a$, $\mathrm{B}(a, b)$ and $\sqrt{\pi/b} \exp(a^2/4b)$, and may be differentiated in their "
    "parameters under the sign. The Gaussian one extends to half-lines and to columns.",
)
state(
    "power_series",
    "The exponential, binomial and logarithmic series",
    r"They converge to $e^x$, and for $|x| < 1$ to $(1 - x)^{-a}$ and $-\log(1 - x)$, and may be differentiated "
    "term by term.",
)
state(
    "limits",
    "The laws of limits",
    "Smooth functions preserve limits, also in probability and, with constants, in law (Slutsky). A quotient that "
    "tends to 0/0 follows L'Hôpital's rule, and exponentials outgrow powers, which outgrow logarithms.",
)

# Expectation and independence
state(
    "monotone",
    "Expectation is monotone",
    "What is not negative has an expectation that is not negative, and that is 0 only if it is 0 almost surely.",
    lambda: implies(X >= 0, (E(X) >= 0) & implies(T.moments(X, 1) & eq(E(X), 0), eq(X, 0))),
)
state(
    "tail_formula",
    "The tail formula",
    "The expectation of a bounded quantity that is not negative is the integral of its upper tail.",
    lambda: implies((X >= 0) & (X <= c), T.moments(X, 1) & eq(E(X), T.integral(u, 0, c, P(X > u)))),
)
state(
    "product_rule",
    "The product rule for independent quantities",
    "The expectation of a product of independent quantities is the product of their expectations.",
    lambda: all_of(
        implies(
            T.independent(x, y),
            T.independent(y, x) & implies(T.moments(x, 1) & T.moments(y, 1), eq(E(x * y.T), E(x) * E(y).T)),
        ),
        implies(
            T.mutually_independent(i, a, b, Z[i]) & for_each(i, a, b, T.moments(Z[i], 1)),
            eq(E(T.product(i, a, b, Z[i])), T.product(i, a, b, E(Z[i]))),
        ),
    ),
)
state(
    "independent_functions",
    "Functions of independent quantities",
    "Functions of independent quantities are independent, and so is any part of an independent family.",
)
state("same_law", "Functions of quantities with one law", "They have the same law, and the same expectation.")
state(
    "named_laws",
    "Expectation under a named law",
    r"If $X$ has a named law, its parameters are valid, it lies in the law's support, and $E f(X)$ is the sum or the "
    "integral of $f$ against the mass function or the density.",
)
state(
    "generating_function",
    "Moment generating functions",
    "Near 0, that of a named law has its usual formula, has the moments for its derivatives, and determines the law.",
)
state(
    "conditional_expectation",
    "Conditional expectation",
    "Conditioning on more and then on less is conditioning on less (the tower rule). It keeps signs and finite "
    "moments, ignores independent information, and may be worked out with what is given held fixed.",
)
state("bayes", "Bayes' theorem", "The posterior density is proportional to the prior density times the likelihood.")

# The normal distribution and its relatives
state(
    "gaussian_affine",
    "Affine images of normal vectors",
    "An affine image of a normal vector is normal.",
    lambda: implies(distributed(x, normal(mu, Sigma)), distributed(B * x + nu, normal(B * mu + nu, B * Sigma * B.T))),
)
state(
    "gaussian_independence",
    "Independence of normal vectors",
    "Uncorrelated images of a normal vector are independent, and independent normal quantities are jointly normal.",
    lambda: all_of(
        implies(
            distributed(x, normal(mu, Sigma)) & eq(B * Sigma * C.T, T.zeros(m, C.shape[0])), T.independent(B * x, C * x)
        ),
        implies(
            all_of(distributed(x, normal(mu, Sigma)), distributed(y, normal(nu, Omega)), T.independent(x, y)),
            distributed(
                T.block([[x], [y]]),
                normal(T.block([[mu], [nu]]), T.block([[Sigma, T.zeros(n, m)], [T.zeros(m, n), Omega]])),
            ),
        ),
        implies(
            T.mutually_independent(i, 1, n, Z[i]) & for_each(i, 1, n, distributed(Z[i], normal(f[i], g[i]))),
            distributed(T.tabulate(i, n, Z[i]), normal(T.tabulate(i, n, f[i]), T.diag(T.tabulate(i, n, g[i])))),
        ),
    ),
)
state(
    "gaussian_conditioning",
    "Conditioning in a normal vector",
    "One part of a normal vector is normal given another, around its linear regression on that. Conversely, what is "
    "normal around an affine function of a normal vector, given that vector, is jointly normal with it.",
    lambda: all_of(
        implies(
            distributed(T.block([[x], [y]]), normal(T.vector("w", n + m), T.matrix("W", n + m, n + m)))
            & T.invertible(T.var(x)),
            T.distributed_given(
                y,
                normal(E(y) + (slope := T.cov(y, x) * T.inv(T.var(x))) * (x - E(x)), T.var(y) - slope * T.cov(x, y)),
                x,
            ),
        ),
        implies(
            distributed(x, normal(mu, Sigma)) & T.distributed_given(y, normal(B * x + nu, Omega), x),
            distributed(
                T.block([[x], [y]]),
                normal(
                    T.block([[mu], [B * mu + nu]]),
                    T.block([[Sigma, Sigma * B.T], [B * Sigma, B * Sigma * B.T + Omega]]),
                ),
            ),
        ),
    ),
)
state(
    "gaussian_exists",
    "Normal vectors exist",
    "There is a standard normal vector of every length.",
    lambda: T.exists(x, distributed(x, normal(T.zeros(n), T.identity(n)))),
)
state(
    "normal_cdf",
    "The normal distribution function",
    r"$\Phi$ is the distribution function of the standard normal law, which has no atoms.",
    lambda: implies(distributed(X, normal(0, 1)), eq(P(X <= c), T.normal_cdf(c)) & eq(P(X < c), T.normal_cdf(c))),
)
state(
    "cochran",
    "Cochran's theorem",
    "The squared length of a projection of a standard normal vector is chi-square, with the trace for degrees "
    "of freedom.",
    lambda: implies(
        all_of(distributed(x, normal(T.zeros(n), T.identity(n))), T.symmetric(A), eq(A * A, A), T.tr(A) > 0),
        distributed(x.T * A * x, T.chi_square(T.tr(A))),
    ),
)
state(
    "student",
    "Student's distribution",
    "A standard normal quantity, over the root of an independent chi-square divided by its degrees of freedom, is $t$. "
    "That law is symmetric, and its square is $F$.",
    lambda: (
        implies(
            all_of(distributed(X, normal(0, 1)), distributed(Y, T.chi_square(d)), T.independent(X, Y)),
            distributed(X / T.sqrt(Y / d), T.student(d)),
        )
        & implies(distributed(X, T.student(d)), distributed(-X, T.student(d)) & distributed(X**2, T.fisher(1, d)))
    ),
)
state(
    "fisher",
    "The F distribution",
    "The ratio of two independent chi-squares, each divided by its degrees of freedom, is $F$.",
    lambda: implies(
        all_of(distributed(X, T.chi_square(c)), distributed(Y, T.chi_square(d)), T.independent(X, Y)),
        distributed((X / c) / (Y / d), T.fisher(c, d)),
    ),
)
state(
    "quantiles",
    "Quantiles of continuous laws",
    r"The normal, $t$, chi-square and $F$ laws have no atoms, and exceed their upper $\alpha$ quantile with "
    r"probability $\alpha$.",
    lambda: all_of(
        *(
            implies(
                all_of(distributed(X, law), alpha > 0, alpha < 1),
                eq(P(X > T.quantile(law, alpha)), alpha) & eq(P(X >= T.quantile(law, alpha)), alpha),
            )
            for law in (normal(0, 1), T.student(d), T.chi_square(d), T.fisher(c, d))
        )
    ),
)

# Large samples
state(
    "large_numbers",
    "The law of large numbers",
    "A smooth function of the means of an i.i.d. sample tends to its value at the expectations, almost surely and in "
    "probability. So does, in probability, whatever has a mean squared error that tends to 0.",
)
state(
    "central_limit",
    "The central limit theorem, with the delta method",
    r"Times $\sqrt{n}$, the error of a smooth function of the means of an i.i.d. sample, or of an asymptotically "
    "normal estimate, tends to the normal law of its linear part.",
)

# Processes
state(
    "mean_square_series",
    "Series of random terms",
    "If the weights are absolutely summable and the terms have bounded second moments, then the series converges "
    "absolutely almost surely and in mean square, and its expectation against any $Y$ of finite variance may be "
    "taken term by term.",
    lambda: implies(
        all_of(
            T.summable(k, a, f[k]), for_each(k, a, INFINITY, T.moments(Z[k], 2) & (E(Z[k] ** 2) <= c)), T.moments(Y, 2)
        ),
        all_of(
            T.make(Op.ALMOST_SURELY, T.summable(k, a, f[k] * Z[k])),
            T.moments(series := total(k, a, INFINITY, f[k] * Z[k]), 2),
            T.summable(k, a, f[k] * E(Y * Z[k])),
            eq(E(Y * series), total(k, a, INFINITY, f[k] * E(Y * Z[k]))),
        ),
    ),
)
