"""Claims that hold on small, ordinary instances, and claims about large stated sizes."""

from derive import terms as tm
from derive.terms import Claim, E, P, eq, number

n, i, j = tm.size("n"), tm.integer("i"), tm.integer("j")
count = tm.integer("N")
a, b, mu, sigma = map(tm.scalar, ("a", "b", "mu", "sigma"))
x, y, A = tm.vector("x", n), tm.vector("y", n), tm.matrix("A", n, n)
X, Y = tm.scalar("X", random=True), tm.scalar("Y", random=True)
Xs = tm.scalar("X", random=True, indices=1)
standard = tm.normal(0, 1)
uncorrelated = (tm.distributed(X, standard), tm.distributed(Y, standard), eq(tm.cov(X, Y), 0))
jointly = (tm.distributed(tm.block([[X], [Y]]), tm.normal(tm.zeros(2), tm.identity(2))),)
spread = (eq(E(X), mu), eq(tm.var(X), sigma**2), sigma > 0)
each_normal = tm.for_each(i, 1, n, tm.distributed(Xs[i], standard))
apart = tm.for_each(i, 1, n, tm.for_each(j, 1, n, tm.implies(tm.ne(i, j), eq(tm.cov(Xs[i], Xs[j]), 0))))
coins = tm.for_each(i, 1, n, tm.distributed(Xs[i], tm.bernoulli(a)))


def square(name, size):
    return tm.matrix(name, size, size)


S, T, U, V = square("S", 20), square("T", 20), square("U", 100), square("V", 100)
big, z = square("B", 784), tm.vector("z", 100)
w, m = tm.vector("w", 100, random=True), tm.vector("m", 100)
design, response = tm.matrix("D", 784, 10), tm.vector("r", 784)
fit = tm.inv(design.T * design) * design.T * response
residual_maker = tm.identity(784) - design * tm.inv(design.T * design) * design.T
B, Z, rho = tm.matrix("B", n, n), tm.scalar("Z", random=True), number("0.6")
sample = (
    tm.for_each(i, 1, 100, eq(tm.var(Xs[i]), sigma**2)),
    tm.mutually_independent(i, 1, 100, Xs[i]),
)

RIGHT = {
    "norms": Claim(tm.norm1(x) <= tm.sqrt(n) * tm.norm(x)),
    "harmonic": Claim(tm.total(i, 1, n, 1 / i) <= 1 + tm.log(n)),
    "inverse squares": Claim(tm.total(i, 1, n, 1 / i**2) < 2),
    "compound interest": Claim((1 + 1 / n) ** n < 3),
    "chebyshev": Claim(P(abs(X - mu) >= a * sigma) <= 1 / a**2, (*spread, a > 0)),
    "cantelli": Claim(P(X - mu >= a * sigma) <= 1 / (1 + a**2), (*spread, a > 0)),
    "jointly normal": Claim(eq(E(X**2 * Y**2), 1), jointly),
    "independent normal": Claim(eq(E(X**2 * Y**2), 1), (*uncorrelated[:2], tm.independent(X, Y))),
    "marginal moments": Claim(eq(tm.var(X + Y) + E(Y**4), 5), uncorrelated),
    "exponential bound": Claim(tm.exp(a) >= 1 + a),
    "cauchy schwarz": Claim((x.T * y) ** 2 <= (x.T * x) * (y.T * y)),
    "definite 20": Claim(eq(tm.inv(S).T, tm.inv(S)), (tm.definite(S),)),
    "determinant 20": Claim(tm.det(S) > 0, (tm.definite(S),)),
    "second moment 100": Claim(eq(E(w * w.T), U + m * m.T), (eq(E(w), m), eq(tm.var(w), U))),
    "trace 784": Claim(eq(tm.tr(big * big.T + tm.identity(784)), tm.norm(big) ** 2 + 784)),
    "residual 784": Claim(eq(design.T * (response - design * fit), tm.zeros(10))),
    "degrees of freedom 784": Claim(eq(tm.tr(residual_maker), 774)),
    "norms 100": Claim(tm.norm1(z) <= 10 * tm.norm(z)),
    "mean of 100": Claim(eq(tm.var(tm.total(i, 1, 100, Xs[i]) / 100), number("0.01") * sigma**2), sample),
}

WRONG = {
    "norms by 3": Claim(tm.norm1(x) <= 3 * tm.norm(x)),
    "norms by 20": Claim(tm.norm1(x) <= 20 * tm.norm(x)),
    "harmonic under 4": Claim(tm.total(i, 1, n, 1 / i) <= 4),
    "harmonic under 7": Claim(tm.total(i, 1, count, 1 / i) <= 7, (count >= 1,)),
    "power beats exponential": Claim(number("1.1") ** n <= n**2 + 1),
    "large argument": Claim(tm.log(a) <= 8, (a > 0,)),
    "small argument": Claim(a * tm.log(a) >= number("-0.36"), (a > 0,)),
    "narrow dip": Claim(a**2 - 13 * a + number("42.2") >= 0),
    "trace by norm": Claim(tm.tr(A) <= 4 * tm.norm(A)),
    "rank of a product": Claim(eq(tm.rank(A * A), tm.rank(A))),
    "three sigma": Claim(P(abs(X - mu) >= 3 * sigma) <= number("0.003"), spread),
    "five sigma": Claim(P(abs(X - mu) >= 5 * sigma) <= number("0.01"), spread),
    "half of chebyshev": Claim(P(X - mu >= a * sigma) <= 1 / (2 * a**2), (*spread, a > 0)),
    "mostly above the mean": Claim(P(X > E(X)) <= number("0.95")),
    "rarely large": Claim(5 * E(abs(X)) >= tm.sqrt(E(X**2))),
    "correlation is transitive": Claim(tm.corr(X, Z) >= 0, (eq(tm.corr(X, Y), rho), eq(tm.corr(Y, Z), rho))),
    "zero product": Claim(eq(B * A, tm.zeros(n, n)), (eq(A * B, tm.zeros(n, n)),)),
    "bounded entries": Claim(tm.norm(x) <= 5, (tm.for_each(i, 1, n, abs(x[i]) <= 1),)),
    "degrees of freedom 784": Claim(eq(tm.tr(residual_maker), 784)),
    "no atom at the threshold": Claim(eq(P(X < a), P(X <= a)), (eq(E(X), 0),)),
    "no atom at minus it": Claim(eq(P(eq(X, -a)), 0), (eq(E(X), 0),)),
    "no atom at a number": Claim(eq(P(X > number("2.3")), 1 - P(X < number("2.3"))), (eq(tm.var(X), 1),)),
    "kurtosis": Claim(E((X - mu) ** 4) <= 30 * sigma**4, spread),
    "uncorrelated squares": Claim(eq(E(X**2 * Y**2), 1), uncorrelated),
    "uncorrelated sum": Claim(tm.distributed(X + Y, tm.normal(0, 2)), uncorrelated),
    "uncorrelated is independent": Claim(tm.independent(X, Y), uncorrelated),
    "uncorrelated family": Claim(eq(tm.var(tm.total(i, 1, n, Xs[i] ** 2)), 2 * n), (each_normal, apart)),
    "dependent coins": Claim(eq(tm.var(tm.total(i, 1, n, Xs[i])), n * a * (1 - a)), (coins,)),
    "sign of the slope": Claim(eq(tm.corr(X, a * Y + b), tm.corr(X, Y))),
    "inverse of a product 20": Claim(eq(tm.inv(S * T), tm.inv(S) * tm.inv(T)), (tm.definite(S), tm.definite(T))),
    "commuting 100": Claim(eq(U * V, V * U)),
    "residual 784": Claim(eq(design.T * (response + design * fit), tm.zeros(10))),
    "norms 100": Claim(tm.norm1(z) <= 9 * tm.norm(z)),
    "second moment 100": Claim(eq(E(w.T * w), tm.tr(U)), (eq(E(w), m), eq(tm.var(w), U))),
    "mean of 100": Claim(eq(tm.var(tm.total(i, 1, 100, Xs[i]) / 100), sigma**2 / 10), sample),
}

DOUBTFUL = {
    "harmonic under 30": Claim(tm.total(i, 1, n, 1 / i) <= 30),
    "symmetric 784": Claim(eq(big * big.T, big.T * big)),
}
