"""Named laws, integrals and conditioning, for the evaluator: each a right conclusion and a wrong one."""

from derive import terms as tm
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    PI,
    E,
    Op,
    P,
    distributed,
    eq,
    exp,
    log,
    make,
    mean_given,
    sqrt,
    var,
    var_given,
)
from derive.terms import distributed_given as law_given
from tests.derive.cases import Cases

cases = Cases()
RIGHT, WRONG, case, equation = cases.right, cases.wrong, cases.case, cases.equation

n, d = tm.size("n"), tm.size("d")
i, j, k, t, h = map(tm.integer, "ijkth")
a, b, c, p, q, x, mu, s, tau, lam, rho = map(tm.scalar, ("a", "b", "c", "p", "q", "x", "mu", "s", "tau", "lam", "rho"))
X, Y, Z, L, N, F = (tm.scalar(name, random=True) for name in "XYZLNF")
Xs, es, Fs = (tm.scalar(name, random=True, indices=1) for name in "XeF")
V, W = tm.vector("V", d, random=True), tm.matrix("W", d, d, random=True)
m, S, u = tm.vector("m", d), tm.matrix("S", d, d), tm.vector("u", d)
ab = (a > 0, b > 0)


def has(op, *parameters, of=X):
    return distributed(of, make(op, *parameters))


def line(body, low=MINUS_INFINITY, high=INFINITY):
    return tm.integral(x, low, high, body)


def iid(first, last, member):
    return tm.mutually_independent(i, first, last, member), tm.forall(i, tm.same_law(member, Xs[1]))


equation("negative binomial", var(X), a * (1 - p) / p**2, a * (1 - p) / p, has(Op.NEGATIVE_BINOMIAL, a, p))
equation("log-normal", E(X), exp(mu + a / 2), exp(mu + a), has(Op.LOG_NORMAL, mu, a))
equation("log-normal median", P(X <= exp(mu)), tm.number("0.5"), tm.number("0.4"), has(Op.LOG_NORMAL, mu, a))
equation("laplace", var(X) + E(abs(X - mu)), 2 * b**2 + b, b**2 + b, has(Op.LAPLACE, mu, b))
equation("cauchy", P(X <= mu + b), tm.number("0.75"), tm.number("0.5"), has(Op.CAUCHY, mu, b))
equation("inverse gamma", E(X), b / (a - 1), b / a, has(Op.INVERSE_GAMMA, a, b), a > 1)
equation("log of a gamma", E(log(X)), tm.digamma(a) - log(b), tm.digamma(a) + log(b), has(Op.GAMMA_LAW, a, b))
equation(
    "log of a beta",
    E(log(1 - X)),
    tm.digamma(b) - tm.digamma(a + b),
    tm.digamma(a) - tm.digamma(a + b),
    has(Op.BETA_LAW, a, b),
)
equation("multinomial", var(V), n * (tm.diag(m) - m * m.T), n * tm.diag(m), has(Op.MULTINOMIAL, n, m, of=V))
whole = tm.total(i, 1, d, m[i])
equation("dirichlet", E(V), m / whole, m / (whole + 1), has(Op.DIRICHLET, m, of=V))
equation(
    "log of a dirichlet",
    E(log(V[k])),
    tm.digamma(m[k]) - tm.digamma(whole),
    log(m[k] / whole),
    has(Op.DIRICHLET, m, of=V),
)
equation("multivariate t", var(V), a / (a - 2) * S, S, has(Op.MULTIVARIATE_T, a, m, S, of=V), a > 2)
equation(
    "wishart", var(W[1, 1]) * E(W), 2 * a**2 * S[1, 1] ** 2 * S, a**2 * S[1, 1] ** 2 * S, has(Op.WISHART, a, S, of=W)
)
case(
    "exp of a normal",
    has(Op.LOG_NORMAL, mu, a, of=exp(X)),
    has(Op.LOG_NORMAL, mu, 2 * a, of=exp(X)),
    has(Op.NORMAL, mu, a),
    a > 0,
)
case(
    "one over a gamma",
    has(Op.INVERSE_GAMMA, a, b, of=1 / X),
    has(Op.INVERSE_GAMMA, a, 1 / b, of=1 / X),
    has(Op.GAMMA_LAW, a, b),
)
for name, law, parameter, right, wrong in (
    ("bernoulli", tm.bernoulli(p), p, 1 / (p * (1 - p)), p * (1 - p)),
    ("poisson", tm.poisson(lam), lam, 1 / lam, lam),
    ("normal", tm.normal(mu, a), a, 1 / (2 * a**2), 1 / a**2),
    ("gamma", tm.gamma_law(a, b), a, tm.digamma(a, 1), tm.digamma(a)),
    ("geometric", tm.geometric(p), p, 1 / (p**2 * (1 - p)), 1 / p**2),
):
    equation(f"information {name}", tm.fisher_information(X, law, parameter), right, wrong, distributed(X, law))
near, far = tm.normal(mu, s**2), tm.normal(c, tau**2)
gap = (s**2 + (mu - c) ** 2) / (2 * tau**2) - tm.number("0.5")
equation(
    "divergence",
    tm.law_divergence(X, near, far),
    log(tau / s) + gap,
    log(s / tau) + gap,
    distributed(X, near),
    s > 0,
    tau > 0,
)
G = tm.gamma_law(a, b)
entropy = a + log(tm.gamma(a)) + (1 - a) * tm.digamma(a)
equation("gamma entropy", tm.law_entropy(X, G), entropy - log(b), entropy + log(b), distributed(X, G))
equation(
    "poisson divergence",
    tm.law_divergence(X, tm.poisson(a), tm.poisson(b)),
    a * log(a / b) + b - a,
    a * log(a / b),
    has(Op.POISSON, a),
    *ab,
)
bell = tm.normal(m, S)
equation(
    "normal entropy",
    tm.law_entropy(V, bell),
    (d * (1 + log(2 * PI)) + log(tm.det(S))) / 2,
    (d * log(2 * PI) + log(tm.det(S))) / 2,
    distributed(V, bell),
    tm.definite(S),
)
for op, parameters in (
    (Op.STUDENT, (a,)),
    (Op.FISHER, (a, b)),
    (Op.INVERSE_GAMMA, (a, b)),
    (Op.LOG_NORMAL, (mu, a)),
    (Op.LAPLACE, (mu, b)),
    (Op.CAUCHY, (mu, b)),
    (Op.BETA_LAW, (a, b)),
    (Op.CHI_SQUARE, (a,)),
):
    law = make(op, *parameters)
    equation(f"mass of {op.label}", line(tm.law_density(law, x), *tm.law_ends(law)), 1, 2, *ab)
equation("weibull", line(x * a * x ** (a - 1) * exp(-(x**a)), 0), tm.gamma(1 + 1 / a), tm.gamma(1 / a), a > 0)
equation("pareto", line(x * a * b**a / x ** (a + 1), b), a * b / (a - 1), a * b / (a + 1), a > 1, b > 0)
equation("shifted gamma", line((x - c) ** (a - 1) * exp(-b * (x - c)), c), tm.gamma(a) / b**a, tm.gamma(a) * b**a, *ab)
equation(
    "stretched beta",
    line(x ** (a - 1) * (c - x) ** (b - 1), 0, c),
    c ** (a + b - 1) * tm.beta(a, b),
    tm.beta(a, b),
    *ab,
    c > 0,
)
equation(
    "gaussian volume",
    tm.volume_integral(u, exp(-(u.T * S * u) / 2)),
    sqrt((2 * PI) ** d / tm.det(S)),
    sqrt((2 * PI) ** d * tm.det(S)),
    tm.definite(S),
)
equation("unrelated laws", E(X * Y), None, E(X) * E(Y), has(Op.EXPONENTIAL, a), has(Op.POISSON, b, of=Y))
equation("positive variables", E(X * Y), None, E(X) * E(Y), X > 0, Y > 0)

equation("tower", E(mean_given(Y, X)), E(Y), E(X))
equation("total variance", var(Y), E(var_given(Y, X)) + var(mean_given(Y, X)), E(var_given(Y, X)))
equation("only the mean varies", var(Y), None, var_given(Y, X) + var(mean_given(Y, X)), eq(E(Y), mu), eq(var(Y), s**2))
equation("nested", mean_given(mean_given(Z, X, Y), X), mean_given(Z, X), mean_given(Z, Y))
equation("known factor", mean_given(X * Y, X), X * mean_given(Y, X), X * E(Y))
equation("independent", mean_given(Y, X), E(Y), X, tm.independent(X, Y))
equation("uncorrelated", mean_given(Y, X), None, E(Y), eq(tm.cov(X, Y), 0))
equation("measurable", mean_given(Z * Y, F), Z * mean_given(Y, F), Z * E(Y), eq(Z, mean_given(Z, F)))
equation("regression", tm.cov(X, Y), b * var(X), b, eq(mean_given(Y, X), a + b * X))
equation("exogenous", E(X**2 * Y), 0, 1, eq(mean_given(Y, X), 0))
equation("heteroskedastic", E(X**2 * Y**2), None, E(X**2) * E(Y**2), eq(mean_given(Y, X), 0))
equation("homoskedastic", E(X**2 * Y**2), s**2 * E(X**2), s**2, eq(mean_given(Y, X), 0), eq(var_given(Y, X), s**2))
equation(
    "independent given",
    mean_given(X * Y, Z),
    mean_given(X, Z) * mean_given(Y, Z),
    E(X) * E(Y),
    tm.independent_given(X, Y, Z),
)
case("not independent", None, tm.independent(X, Y), tm.independent_given(X, Y, Z))
case("not independent given", None, tm.independent_given(X, Y, Z), tm.independent(X, Y))
pair = distributed(
    tm.block([[X], [Y]]), tm.normal(tm.block([[a], [b]]), tm.block([[s**2, rho * s * tau], [rho * s * tau, tau**2]]))
)
bivariate = (pair, s > 0, tau > 0, rho > -1, rho < 1)
equation("gaussian mean", mean_given(Y, X), b + rho * tau / s * (X - a), b + rho * s / tau * (X - a), *bivariate)
equation("gaussian at a point", var_given(X, eq(Y, x)), s**2 * (1 - rho**2), s**2 * (1 - rho), *bivariate)
case(
    "gaussian law",
    *[law_given(X, tm.normal(a + rho * s / tau * (Y - b), v), Y) for v in (s**2 * (1 - rho**2), s**2)],
    *bivariate,
)
prior = (has(Op.NORMAL, mu, tau**2, of=L), law_given(X, tm.normal(L, s**2), L), s > 0, tau > 0)
equation(
    "normal posterior",
    mean_given(L, X),
    (tau**2 * X + s**2 * mu) / (s**2 + tau**2),
    (s**2 * X + tau**2 * mu) / (s**2 + tau**2),
    *prior,
)
mixed = (has(Op.GAMMA_LAW, a, b, of=L), law_given(Y, tm.poisson(L), L))
equation("poisson mixture", var(Y), a / b + a / b**2, a / b, *mixed)
equation("gamma posterior", mean_given(L, Y), (a + Y) / (b + 1), (a + Y) / b, *mixed)
case("mixture law", *[has(Op.NEGATIVE_BINOMIAL, a, v / (b + 1), of=Y) for v in (b, 1)], *mixed)
coin = (has(Op.BETA_LAW, a, b, of=L), law_given(Y, tm.binomial(n, L), L))
case("beta posterior", *[law_given(L, tm.beta_law(a + Y, b + v), Y) for v in (n - Y, n)], *coin)
thinned = (has(Op.POISSON, lam, of=N), law_given(Y, tm.binomial(N, q), N))
case("thinning", has(Op.POISSON, lam * q, of=Y), has(Op.POISSON, lam, of=Y), *thinned)
equation("thinned covariance", tm.cov(N, Y), lam * q, lam * q**2, *thinned)
equation(
    "waiting posterior",
    mean_given(L, eq(Y, x)),
    (a + 1) / (b + x),
    a / (b + x),
    mixed[0],
    law_given(Y, tm.exponential(L), L),
    x > 0,
)
counts = (has(Op.POISSON, a), has(Op.POISSON, b, of=Y), tm.independent(X, Y), *ab)
equation("share of a count", mean_given(X, eq(X + Y, n)), n * a / (a + b), n * b / (a + b), *counts)
equation("memoryless", mean_given(X, X > c), c + 1 / a, 1 / a, has(Op.EXPONENTIAL, a), c > 0)
equation(
    "uniform stick", E(Y), tm.number("0.25"), tm.number("0.5"), has(Op.UNIFORM, 0, 1), law_given(Y, tm.uniform(0, X), X)
)
each = (
    has(Op.NORMAL, mu, tau**2, of=L),
    tm.for_each(i, 1, n, law_given(Xs[i], tm.normal(L, s**2), L)),
    tm.mutually_independent_given(i, 1, n, Xs[i], L),
)
equation("random effect", var(tm.total(i, 1, n, Xs[i]) / n), tau**2 + s**2 / n, (tau**2 + s**2) / n, *each)
claims = (
    *iid(1, INFINITY, Xs[i]),
    tm.forall(i, eq(E(Xs[i]), mu)),
    tm.forall(i, eq(var(Xs[i]), s**2)),
    tm.independent(tm.history(i, 1, INFINITY, Xs[i]), N),
)
amount = tm.random_sum(i, 1, N, Xs[i])
equation("compound poisson", var(amount), lam * (s**2 + mu**2), lam * s**2, has(Op.POISSON, lam, of=N), *claims)
equation("compound binomial", mean_given(amount, N), N * mu, n * p * mu, has(Op.BINOMIAL, n, p, of=N), *claims)
noise = (tm.white_noise(t, s**2, es[t]), tm.mutually_independent(t, MINUS_INFINITY, INFINITY, es[t]), s > 0)
ar = (*noise, tm.forall(t, eq(Xs[t], a * Xs[t - 1] + es[t])), tm.stationary(t, Xs[t]), abs(a) < 1, h >= 1)
past = tm.history(j, MINUS_INFINITY, t, Xs[j])
equation("forecast", mean_given(Xs[t + h], past), a**h * Xs[t], a ** (h - 1) * Xs[t], *ar)
equation("forecast from one", mean_given(Xs[t + 2], Xs[t]), a**2 * Xs[t], a * Xs[t], *ar)
equation("forecast error", var_given(Xs[t + 2], past), s**2 * (1 + a**2), s**2, *ar)
ma = (*noise, tm.forall(t, eq(Xs[t], es[t] + b * es[t - 1])), abs(b) < 1)
equation("moving average", mean_given(Xs[t + 1], past), b * es[t], b * Xs[t], *ma)
known = tm.history(j, MINUS_INFINITY, t - 1, Fs[j])
fair = (
    tm.forall(t, eq(mean_given(es[t], known), 0)),
    tm.forall(t, eq(es[t], mean_given(es[t], tm.history(j, MINUS_INFINITY, t, Fs[j])))),
)
equation("martingale difference", E(es[t] * es[t - 1]), 0, E(es[t] ** 2), *fair)
apart = (has(Op.EXPONENTIAL, a), has(Op.EXPONENTIAL, b, of=Y), tm.independent(X, Y))
equation("race", P(X < Y), a / (a + b), b / (a + b), *apart)
equation("first of two", E(tm.minimum(X, Y)), 1 / (a + b), 1 / (a * b), *apart)
equation("gap of uniforms", E(abs(X - Y)), b / 3, b / 2, has(Op.UNIFORM, 0, b), has(Op.UNIFORM, 0, b, of=Y), apart[2])
gammas = (has(Op.GAMMA_LAW, a, 1), has(Op.GAMMA_LAW, b, 1, of=Y), apart[2])
case("share of gammas", *[has(Op.BETA_LAW, *v, of=X / (X + Y)) for v in ((a, b), (b, a))], *gammas)
equation("logistic", line(exp(-x) / (1 + exp(-x)) ** 2), 1, 2)
equation("gumbel", line(exp(-x - a * exp(-x))), 1 / a, a, a > 0)
equation("inverse squares", tm.total(k, 1, INFINITY, 1 / k**2), PI**2 / 6, tm.number("1.6449"))
waves = tm.total(k, MINUS_INFINITY, INFINITY, a ** abs(k) * tm.cos(c * k))
equation("spectrum", waves, *[(1 - a**2) / (1 + v * a * tm.cos(c) + a**2) for v in (-2, 2)], abs(a) < 1)
design, errors = tm.matrix("D", n, d, random=True), tm.vector("e", n, random=True)
fit = tm.inv(design.T * design) * design.T * (design * m + errors)
spherical = (eq(mean_given(errors, design), tm.zeros(n)), eq(var_given(errors, design), s**2 * tm.identity(n)))
equation(
    "random design", var_given(fit, design), s**2 * tm.inv(design.T * design), s**2 * design.T * design, *spherical
)
equation("any start", var(Xs[t]), None, var(Xs[t - 1]), tm.forall(t, eq(Xs[t], a * Xs[t - 1] + b)))
zs, hs = (tm.scalar(name, random=True, indices=1) for name in "zh")
shocks = (
    tm.forall(t, distributed(zs[t], tm.normal(0, 1))),
    tm.mutually_independent(t, MINUS_INFINITY, INFINITY, zs[t]),
)
squares = tm.forall(t, eq(hs[t] ** 2, c + a * es[t - 1] ** 2 + b * hs[t - 1] ** 2))
garch = (*shocks, squares, tm.forall(t, eq(es[t], hs[t] * zs[t])), tm.stationary(t, es[t]), c > 0, *ab, a + b < 1)
equation("garch variance", var(es[t]) + tm.cov(es[t], es[t - 2]), c / (1 - a - b), c / (1 - a), *garch)
ahead = mean_given(es[t + 2] ** 2, tm.history(j, MINUS_INFINITY, t, es[j]))
equation("garch forecast", ahead, *[c + (a + b) * hs[t + v] ** 2 for v in (1, 0)], *garch)
variances = (tm.forall(t, eq(hs[t], c + a * es[t - 1] ** 2)), tm.forall(t, eq(es[t], sqrt(hs[t]) * zs[t])))
equation("arch squares", tm.corr(es[t] ** 2, es[t - 2] ** 2), a**2, a, *shocks, *variances, c > 0, a > 0, 2 * a < 1)
arch = (*shocks, tm.forall(t, eq(es[t], zs[t] * sqrt(c + a * es[t - 1] ** 2))), c > 0, a > 0, 2 * a < 1)
equation("arch kurtosis", E(es[t] ** 4) / var(es[t]) ** 2, *[3 * (1 - a**2) / (1 - v * a**2) for v in (3, 1)], *arch)
in_pairs = (tm.independent(X, Y), tm.independent(X, Z), tm.independent(Y, Z))
equation("pairwise", E(X * Y * Z), None, E(X) * E(Y) * E(Z), *in_pairs)
equation("pairwise variances", var(X + Y + Z), var(X) + var(Y) + var(Z), None, *in_pairs)
equation("mutually", E(X * Y * Z), E(X) * E(Y) * E(Z), None, in_pairs[0], tm.independent(tm.block([[X], [Y]]), Z))
bells = [has(Op.NORMAL, 0, 1, of=one) for one in (X, Y, Z)]
equation("pairwise normal", E(X * Y * Z), None, 0, *in_pairs, *bells)
equation("pairwise counts", E(X * Y * Z), None, a**3, *in_pairs, *[has(Op.POISSON, a, of=one) for one in (X, Y, Z)])
members_in_pairs = tm.forall([i, j], tm.implies(tm.ne(i, j), tm.independent(Xs[i], Xs[j])))
equation("pairwise members", E(tm.product(i, 1, n, Xs[i])), None, tm.product(i, 1, n, E(Xs[i])), members_in_pairs)
equation("same law", E(X * Y), None, E(X) * E(Y), tm.same_law(X, Y))
equation("independent copy", E((X - Y) ** 2), 2 * var(X), var(X), tm.same_law(X, Y), in_pairs[0])
equation("only alike given", tm.cov(X, Y), None, tau**2, *prior, law_given(Y, tm.normal(L, s**2), L))
at_x = eq(X, x)
equation("at any value", mean_given(X * Y, at_x), x * mean_given(Y, at_x), x * E(Y))
equation("bayes for values", tm.conditional(at_x, eq(Y, c)) * P(eq(Y, c)), P(at_x & eq(Y, c)), P(at_x) * P(eq(Y, c)))
treated = mean_given(Y, eq(Z, 1))
equation("treated", treated * P(eq(Z, 1)), E(Y * tm.indicator(eq(Z, 1))), E(Y) * P(eq(Z, 1)))
*first, last = map(tm.event, "ABCD")
equation(
    "four events",
    P(tm.all_of(*first, last)),
    *[P(tm.all_of(*first)) * tm.conditional(last, v) for v in (tm.all_of(*first), first[0])],
)
equation("after an identity", exp(a + b), None, exp(a) + exp(b), eq(exp(a - b), exp(a) / exp(b)))
double = tm.total(j, 0, INFINITY, tm.total(k, 0, INFINITY, a**j * a**k * tm.cov(es[t - j], es[t + h - k])))
equation("double sum", double, s**2 * a**h / (1 - a**2), None, tm.white_noise(t, s**2, es[t]), abs(a) < 1, h >= 0)
equation(
    "probit", E(tm.normal_cdf(X)), *[tm.normal_cdf(mu / sqrt(v + a)) for v in (1, 0)], has(Op.NORMAL, mu, a), a > 0
)
equation("larger of two", E(tm.maximum(X, Y)), 1 / sqrt(PI), 1 / sqrt(2 * PI), *bells[:2], in_pairs[0])
equation("quadrant", P((X > 0) & (Y > 0)), None, tm.number("0.25"), *bells[:2], eq(tm.cov(X, Y), 0))
lives = (tm.forall(i, has(Op.EXPONENTIAL, a, of=Xs[i])), tm.mutually_independent(i, 1, n, Xs[i]))
equation("longest life", P(tm.largest(i, 1, n, Xs[i]) <= c), (1 - exp(-a * c)) ** n, 1 - exp(-n * a * c), *lives, c > 0)
equation("biased rate", E(1 / tm.total(i, 1, n, Xs[i])), a / (n - 1), a / n, *lives, n > 1)
equation("independent of each", E(X * Y * Z), None, E(X) * E(Y * Z), *in_pairs[:2])
equation("given anything", mean_given(Y, X), None, mu, has(Op.NORMAL, mu, 1, of=Y))
equation("given anything positive", mean_given(Y, X), None, 1 / a, has(Op.EXPONENTIAL, a, of=Y), X > 0)
views = has(Op.BINOMIAL, 10_000, tm.number("0.02"))
case("many trials", *[tm.rounds_to(P(X <= 200), v) for v in ("0.5188", "0.5000")], views)
case("many trials strictly", *[tm.rounds_to(P((X < 200) & (X >= 180)), v) for v in ("0.4206", "0.4491")], views)
on_it = E(X * tm.indicator(last))
equation("on an event", on_it, mean_given(X, last) * P(last), E(X) * P(last))
equation("normal on an event", on_it, None, 0, bells[0])
equation("member on an event", E(Xs[1] * tm.indicator(last)), None, E(Xs[1]) * P(last))
equation("independent of an event", on_it, E(X) * P(last), E(X), tm.independent(X, tm.indicator(last)))
equation("anything and a normal", E(X * Y), None, 0, bells[1])
equation("anything and a count", tm.cov(X, Y), None, 0, has(Op.POISSON, a, of=Y), eq(E(X), 0))
equation("anything and a normal vector", tm.cov(V, L), None, tm.zeros(d), distributed(V, tm.normal(m, S)))
Vs = tm.vector("U", d, random=True)
equation(
    "a count and a normal vector",
    tm.cov(Vs, Y),
    None,
    tm.zeros(d),
    distributed(Vs, tm.normal(m, S)),
    has(Op.POISSON, a, of=Y),
)
equation("a count and a normal", tm.cov(X, Y), None, 0, has(Op.POISSON, a), bells[1])
equation("a positive and a normal", tm.cov(X, Y), None, 0, X > 0, bells[1])
equation("anything and a sample", tm.cov(L, Xs[1]), None, 0, *lives)
equation(
    "two samples",
    tm.cov(es[1], Xs[1]),
    None,
    0,
    *lives,
    tm.forall(i, has(Op.POISSON, b, of=es[i])),
    tm.mutually_independent(i, 1, n, es[i]),
)
