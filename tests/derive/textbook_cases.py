"""Textbook statements about laws, conditioning, densities and limits. Each is a conclusion and its hypotheses."""

from derive import terms as T
from derive.terms import INFINITY as INF
from derive.terms import MINUS_INFINITY, PI, E, Op, P, cov, eq, exp, gamma, log, sqrt, var
from derive.terms import distributed as has
from derive.terms import distributed_given as has_given
from derive.terms import mean_given as given

a, b, c, t, x, y, z, p, q, r, s = map(T.scalar, "abctxyzpqrs")
mu, nu, lam, theta = map(T.scalar, (r"\mu", r"\nu", r"\lambda", r"\theta"))
X, Y, Z, N, L = (T.scalar(name, random=True) for name in "XYZNL")
K = T.declare(T.Declaration("K", T.SCALAR, T.Domain.INTEGER, random=True))
W, U = (T.scalar(name, random=True, indices=1) for name in "WU")
i, k, m = map(T.integer, "ikm")
n, d = T.size("n"), T.size("d")
g = T.function("g")
u, v, w = (T.vector(name, d) for name in "uvw")
A, S = T.matrix("A", d, d), T.matrix("S", d, d)
xs, ys = T.vector("x", d, random=True), T.vector("y", n, random=True)
H, R = T.matrix("H", n, d), T.matrix("R", n, n)
f, h = T.joint("p"), T.joint("q")
half = T.ONE / 2


def law(op, *parameters):
    return T.make(op, *parameters)


def dens(points, known="", whole=f):
    every = {"x": x, "y": y, "z": z}
    return T.density(whole, {name: every[name] for name in points}, {name: every[name] for name in known})


def over(name, body):
    return T.integral_over({name: {"x": x, "y": y, "z": z}[name]}, body)


def line(body):
    return T.integral(x, MINUS_INFINITY, INF, body)


def positive(body):
    return T.integral(x, 0, INF, body)


iid = T.mutually_independent(i, 1, INF, W[i]), T.for_each(i, 1, INF, T.same_law(W[i], W[1]))
sample = (*iid, T.for_each(i, 1, INF, eq(E(W[i]), mu)), T.for_each(i, 1, INF, eq(var(W[i]), s**2)), s > 0)
bar = T.total(i, 1, n, W[i]) / n
spread = T.total(i, 1, n, (W[i] - bar) ** 2) / (n - 1)
compound = (has(N, T.poisson(lam)), T.independent(T.history(i, 1, INF, W[i]), N), *sample)
total = T.random_sum(i, 1, N, W[i])
pair = (
    has(T.block([[X], [Y]]), T.normal(T.block([[mu], [nu]]), T.block([[a**2, r * a * b], [r * a * b, b**2]]))),
    a > 0,
    b > 0,
)
signal = has(L, T.normal(mu, b**2)), has_given(X, T.normal(L, s**2), L), b > 0, s > 0
coin = has(L, T.beta_law(a, b)), has_given(X, T.binomial(n, L), L)
counts = has(L, T.gamma_law(a, b)), has_given(X, T.poisson(L), L)
linear = has(xs, T.normal(u, S)), has_given(ys, T.normal(H * xs, R), xs), T.definite(S), T.definite(R)

xt, wt, vol = (T.scalar(name, random=True, indices=1) for name in ("x", "w", "v"))
now, past = T.integer("t"), T.history(k, MINUS_INFINITY, T.integer("t"), xt[k])
noise = T.white_noise(k, s**2, wt[k]), T.mutually_independent(k, MINUS_INFINITY, INF, wt[k])


def model(value):
    return *noise, T.stationary(k, xt[k]), T.forall(k, eq(xt[k], value)), abs(a) < 1


garch = (
    T.stationary(k, xt[k]),
    T.forall(k, eq(given(xt[k], T.history(i, MINUS_INFINITY, k - 1, xt[i])), 0)),
    T.forall(k, eq(given(xt[k] ** 2, T.history(i, MINUS_INFINITY, k - 1, xt[i])), vol[k])),
    T.forall(k, eq(vol[k], c + a * xt[k - 1] ** 2 + b * vol[k - 1])),
    a + b < 1,
)

rows, errors = T.vector("x", d, random=True, indices=1), T.scalar("e", random=True, indices=1)
bread, error = (
    T.inv(E(rows[1] * rows[1].T)),
    T.inv(T.total(i, 1, n, rows[i] * rows[i].T)) * T.total(i, 1, n, rows[i] * errors[i]),
)
exogenous = (
    T.mutually_independent(i, 1, INF, T.block([[rows[i]], [errors[i]]])),
    T.for_each(i, 1, INF, T.same_law(T.block([[rows[i]], [errors[i]]]), T.block([[rows[1]], [errors[1]]]))),
    eq(E(rows[1] * errors[1]), T.zeros(d)),
    T.invertible(bread.args[0]),
)


def draws(model):
    each = T.for_each(i, 1, n, has_given(W[i], model, L))
    return T.mutually_independent_given(i, 1, n, W[i], L), each


TRUE = {
    # Integrals and series
    "gamma integral": (eq(positive(x**a * exp(-b * x)), gamma(a + 1) / b ** (a + 1)), a > 0, b > 0),
    "beta integral": (eq(T.integral(x, 0, 1, x**a * (1 - x) ** b), T.beta(a + 1, b + 1)), a > 0, b > 0),
    "normal second moment": (eq(line(x**2 * T.law_density(T.normal(mu, s**2), x)), mu**2 + s**2), s > 0),
    "convolution": (
        eq(
            line(T.law_density(T.normal(x, a), y) * T.law_density(T.normal(mu, b), x)),
            T.law_density(T.normal(mu, a + b), y),
        ),
        a > 0,
        b > 0,
    ),
    "half bell": (eq(positive(exp(-(x**2))), sqrt(PI) / 2),),
    "cauchy density": (eq(line(T.law_density(law(Op.CAUCHY, mu, s), x)), 1), s > 0),
    "student density": (eq(line(T.law_density(T.student(nu), x)), 1), nu > 0),
    "laplace density": (eq(line(T.law_density(law(Op.LAPLACE, mu, s), x)), 1), s > 0),
    "pareto mean": (eq(T.integral(x, b, INF, x * a * b**a / x ** (a + 1)), a * b / (a - 1)), a > 1, b > 0),
    "finite by parts": (eq(T.integral(x, 0, t, x * exp(-x)), 1 - (1 + t) * exp(-t)), t > 0),
    "logarithm": (eq(T.integral(x, 1, t, 1 / x), log(t)), t > 1),
    "vector bell": (eq(T.volume_integral(v, T.law_density(T.normal(u, S), v)), 1), T.definite(S)),
    "exponential series": (eq(T.total(k, 0, INF, k**2 * t**k / T.factorial(k)), t * (t + 1) * exp(t)),),
    "series from 1": (eq(T.total(k, 1, INF, t**k / T.factorial(k)), exp(t) - 1),),
    "weighted geometric": (eq(T.total(k, 1, INF, k * r ** (k - 1)), 1 / (1 - r) ** 2), abs(r) < 1),
    "logarithmic series": (eq(T.total(k, 1, INF, r**k / k), -log(1 - r)), r > 0, r < 1),
    "binomial mean sum": (eq(T.total(k, 0, n, k * T.law_density(T.binomial(n, p), k)), n * p), p > 0, p < 1),
    "gamma recurrence": (eq(gamma(a + 1), a * gamma(a)), a > 0),
    "pascal": (eq(T.choose(n + 1, k + 1), T.choose(n, k) + T.choose(n, k + 1)), k >= 0, k < n),
    # Named laws
    "poisson mgf": (eq(E(exp(t * X)), exp(lam * (exp(t) - 1))), has(X, T.poisson(lam))),
    "poisson pgf": (eq(E(s**K), exp(lam * (s - 1))), has(K, T.poisson(lam))),
    "poisson third": (eq(E((X - lam) ** 3), lam), has(X, T.poisson(lam))),
    "poisson reciprocal": (eq(E(1 / (X + 1)), (1 - exp(-lam)) / lam), has(X, T.poisson(lam)), lam > 0),
    "poisson zero": (eq(P(eq(X, 0)), exp(-lam)), has(X, T.poisson(lam))),
    "binomial variance": (eq(var(X), n * p * (1 - p)), has(X, T.binomial(n, p))),
    "gamma mgf": (eq(E(exp(t * X)), (1 - t / b) ** -a), has(X, T.gamma_law(a, b)), t < b),
    "gamma reciprocal": (eq(E(1 / X), b / (a - 1)), has(X, T.gamma_law(a, b)), a > 1),
    "student variance": (eq(var(X), nu / (nu - 2)), has(X, T.student(nu)), nu > 2),
    "fisher mean": (eq(E(X), b / (b - 2)), has(X, T.fisher(a, b)), b > 2),
    "chi square variance": (eq(var(X), 2 * n), has(X, T.chi_square(n))),
    "half normal": (eq(E(abs(X)), s * sqrt(2 / PI)), has(X, T.normal(0, s**2)), s > 0),
    "normal cdf": (eq(P(X <= c), T.normal_cdf((c - mu) / s)), has(X, T.normal(mu, s**2)), s > 0),
    "geometric tail": (eq(P(X > n), (1 - p) ** n), has(X, T.geometric(p)), p < 1),
    "vector mgf": (eq(E(exp(v.T * xs)), exp(v.T * u + v.T * S * v / 2)), has(xs, T.normal(u, S))),
    "multinomial covariance": (
        eq(cov(xs[i], xs[k]), -(n * u[i] * u[k])),
        has(xs, law(Op.MULTINOMIAL, n, u)),
        T.ne(i, k),
        T.between(1, i, d),
        T.between(1, k, d),
    ),
    "normal entropy": (
        eq(T.law_entropy(X, T.normal(mu, s**2)), log(2 * PI * exp(1) * s**2) / 2),
        has(X, T.normal(mu, s**2)),
        s > 0,
    ),
    "gamma entropy": (
        eq(T.law_entropy(X, T.gamma_law(a, b)), a - log(b) + log(gamma(a)) + (1 - a) * T.digamma(a)),
        has(X, T.gamma_law(a, b)),
    ),
    "poisson divergence": (
        eq(T.law_divergence(X, T.poisson(a), T.poisson(b)), a * log(a / b) + b - a),
        has(X, T.poisson(a)),
        a > 0,
        b > 0,
    ),
    "shape information": (
        eq(T.fisher_information(X, T.gamma_law(a, b), a), T.digamma(a, 1)),
        has(X, T.gamma_law(a, b)),
    ),
    "poisson score": (
        eq(
            T.derivative(T.total(i, 1, d, log(T.law_density(T.poisson(lam), u[i]))), lam),
            T.total(i, 1, d, u[i]) / lam - d,
        ),
        lam > 0,
        T.for_each(i, 1, d, u[i] >= 0),
    ),
    "sum of exponentials": (
        has(T.total(i, 1, n, W[i]), T.gamma_law(n, lam)),
        T.mutually_independent(i, 1, n, W[i]),
        T.for_each(i, 1, n, has(W[i], T.exponential(lam))),
        lam > 0,
    ),
    "sum of normals": (
        has(X + Y, T.normal(mu + nu, a + b)),
        has(X, T.normal(mu, a)),
        has(Y, T.normal(nu, b)),
        T.independent(X, Y),
    ),
    "scaled gamma": (has(c * X, T.gamma_law(a, b / c)), has(X, T.gamma_law(a, b)), c > 0),
    # Conditioning
    "taking out": (eq(given(g(X) * Y, X), g(X) * given(Y, X)),),
    "total variance": (eq(var(Y), E(T.var_given(Y, X)) + var(given(Y, X))),),
    "total variance of a vector": (eq(var(xs), E(T.var_given(xs, X)) + var(given(xs, X))),),
    "best predictor": (eq(E((Y - g(X)) ** 2), E(T.var_given(Y, X)) + E((given(Y, X) - g(X)) ** 2)),),
    "conditioning helps": (var(given(Y, X)) <= var(Y),),
    "independent information": (eq(given(Y**2, X), E(Y**2)), T.independent(X, Y)),
    "conditionally independent": (eq(given(X * Y, Z), given(X, Z) * given(Y, Z)), T.independent_given(X, Y, Z)),
    "markov": (eq(given(Y, X, Z), given(Y, Z)), T.independent_given(X, Y, Z)),
    "exogeneity": (eq(cov(X, Y), 0), eq(given(Y, X), 0)),
    "linear regression": (eq(cov(X, Y), b * var(X)), eq(given(Y, X), a + b * X)),
    "total expectation": (eq(E(Y), given(Y, X > 0) * P(X > 0) + given(Y, X <= 0) * P(X <= 0)),),
    "mixture": (eq(var(X), a / b + a / b**2), *counts),
    "thinning": (has(Y, T.poisson(lam * q)), has(N, T.poisson(lam)), has_given(Y, T.binomial(N, q), N)),
    "beta binomial": (eq(var(X), n * a * b * (a + b + n) / ((a + b) ** 2 * (a + b + 1))), *coin),
    "stick": (eq(E(Y), T.ONE / 4), has(X, T.uniform(0, 1)), has_given(Y, T.uniform(0, X), X)),
    "compound variance": (eq(var(total), lam * (mu**2 + s**2)), *compound),
    "bivariate variance": (eq(T.var_given(Y, X), b**2 * (1 - r**2)), *pair),
    "signal in noise": (
        eq(given(L, X), (b**2 * X + s**2 * mu) / (s**2 + b**2)),
        has(L, T.normal(mu, b**2)),
        has(Z, T.normal(0, s**2)),
        T.independent(L, Z),
        eq(X, L + Z),
        b > 0,
        s > 0,
    ),
    "normal marginal": (has(X, T.normal(mu, b**2 + s**2)), *signal),
    "posterior mean at": (eq(given(L, eq(X, x)), (b**2 * x + s**2 * mu) / (s**2 + b**2)), *signal),
    "posterior variance at": (eq(T.var_given(L, eq(X, x)), b**2 * s**2 / (s**2 + b**2)), *signal),
    "kalman": (eq(given(xs, ys), u + S * H.T * T.inv(H * S * H.T + R) * (ys - H * u)), *linear),
    "beta posterior mean": (eq(given(L, eq(X, k)), (a + k) / (a + b + n)), *coin, T.between(0, k, n)),
    "gamma posterior mean": (eq(given(L, X), (a + X) / (b + 1)), *counts),
    "gamma posterior of a sample": (
        has_given(L, T.gamma_law(a + n * bar, b + n), T.history(i, 1, n, W[i])),
        counts[0],
        *draws(T.poisson(L)),
    ),
    "normal posterior of a sample": (
        eq(given(L, T.history(i, 1, n, W[i])), (mu / b + n * bar / s) / (1 / b + n / s)),
        has(L, T.normal(mu, b)),
        *draws(T.normal(L, s)),
        b > 0,
        s > 0,
    ),
    "random walk": (eq(given(T.total(i, 1, n + 1, W[i]), T.history(i, 1, n, W[i])), n * bar + mu), *sample),
    # Densities
    "chain rule": (eq(dens("xy", "z"), dens("x", "yz") * dens("y", "z")),),
    "bayes": (eq(dens("y", "x"), dens("x", "y") * dens("y") / over("y", dens("x", "y") * dens("y"))),),
    "elbo": (log(dens("x")) >= over("z", dens("z", whole=h) * log(dens("xz") / dens("z", whole=h))),),
    "conditioning reduces entropy": (T.entropy(f, {"x": x}, {"y": y}) <= T.entropy(f, {"x": x}),),
    "factorised": (eq(dens("x", "yz"), dens("x", "z")), T.factorises(f, {"x": x}, {"y": y}, {"z": z})),
    "markov chain": (
        eq(dens("x", "z"), over("y", dens("x", "y") * dens("y", "z"))),
        T.factorises(f, {"x": x}, {"z": z}, {"y": y}),
    ),
    "no information": (eq(T.mutual_information(f, {"x": x}, {"y": y}), 0), T.factorises(f, {"x": x}, {"y": y})),
    "posterior kernel": (T.proportional(dens("y", "x"), dens("x", "y") * dens("y"), y),),
    "conjugate": (
        T.proportional(
            x**k * (1 - x) ** (n - k) * T.law_density(T.beta_law(a, b), x),
            x ** (a + k - 1) * (1 - x) ** (b + n - k - 1),
            x,
            (x > 0) & (x < 1),
        ),
        a > 0,
        b > 0,
    ),
    "completed square": (T.proportional(exp(-a * x**2 / 2 + b * x), exp(-a / 2 * (x - b / a) ** 2), x), a > 0),
    "log density": (
        T.up_to_constant(log(T.law_density(T.normal(u, S), v)), -(v.T * T.inv(S) * v) / 2 + u.T * T.inv(S) * v, v),
        T.definite(S),
    ),
    # Limits
    "rational": (eq(T.limit(n, INF, (a * n + 1) / (n + b)), a),),
    "sinc": (eq(T.limit(x, 0, T.sin(x) / x), 1),),
    "box cox": (eq(T.limit(x, 0, (y**x - 1) / x), log(y)), y > 0),
    "geometric limit": (eq(T.limit(n, INF, (1 - r**n) / (1 - r)), 1 / (1 - r)), abs(r) < 1),
    "x log x": (eq(T.limit(x, 0, x * log(x), 1), 0),),
    "roots": (T.tends_to(n, INF, sqrt(n + 1) - sqrt(n), 0),),
    "student kernel": (eq(T.limit(t, INF, (1 + x**2 / t) ** (-(t + 1) / 2)), exp(-(x**2) / 2)),),
    "strong law": (T.tends_to(n, INF, bar, mu), *sample),
    "consistent variance": (T.converges_in_probability(n, spread, s**2), *sample),
    "delta method": (T.converges_in_law(n, sqrt(n) * (exp(bar) - exp(mu)), T.normal(0, exp(2 * mu) * s**2)), *sample),
    "t statistic": (T.converges_in_law(n, sqrt(n) * (bar - mu) / sqrt(spread), T.normal(0, 1)), *sample),
    "rate estimate": (
        T.converges_in_law(n, sqrt(n) * (1 / bar - lam), T.normal(0, lam**2)),
        iid[0],
        T.for_each(i, 1, INF, has(W[i], T.exponential(lam))),
    ),
    "consistent regression": (T.converges_in_probability(n, error, T.zeros(d)), *exogenous),
    "sandwich": (
        T.converges_in_law(
            n, sqrt(n) * error, T.normal(T.zeros(d), bread * E(errors[1] ** 2 * rows[1] * rows[1].T) * bread)
        ),
        *exogenous,
    ),
    "linearity": (eq(T.integral(x, a, b, c * g(x) + x), c * T.integral(x, a, b, g(x)) + (b**2 - a**2) / 2), a < b),
    "abstract delta": (
        T.converges_in_law(m, sqrt(m) * (g(U[m]) - g(c)), T.normal(0, T.derivative(g(c), c) ** 2 * s)),
        T.converges_in_law(m, sqrt(m) * (U[m] - c), T.normal(0, s)),
    ),
    "slutsky": (
        T.converges_in_law(m, U[m] / W[m], T.normal(0, 1)),
        T.converges_in_law(m, U[m], T.normal(0, s**2)),
        T.converges_in_probability(m, W[m], s),
        s > 0,
    ),
    "continuous mapping": (
        T.converges_in_probability(m, U[m] * W[m], a * b),
        T.converges_in_probability(m, U[m], a),
        T.converges_in_probability(m, W[m], b),
    ),
    "delta method for a logarithm": (
        T.converges_in_law(n, sqrt(n) * (log(bar) - log(mu)), T.normal(0, s**2 / mu**2)),
        *sample,
        mu > 0,
    ),
    "sigmoid": (eq(T.limit(x, INF, exp(x) / (1 + exp(x))), 1),),
    "race": (eq(P(X < Y), a / (a + b)), has(X, T.exponential(a)), has(Y, T.exponential(b)), T.independent(X, Y)),
    "least of two": (
        eq(P(T.minimum(X, Y) > t), exp(-(a + b) * t)),
        has(X, T.exponential(a)),
        has(Y, T.exponential(b)),
        T.independent(X, Y),
        t > 0,
    ),
    "binomial theorem": (eq(T.total(k, 0, n, T.law_density(T.binomial(n, p), k)), 1), p >= 0, p <= 1),
    # Processes
    "two steps ahead": (eq(given(xt[now + 2], past), a**2 * xt[now]), *model(a * xt[k - 1] + wt[k])),
    "forecast variance": (
        eq(T.var_given(xt[now + n], past), s**2 * (1 - a ** (2 * n)) / (1 - a**2)),
        *model(a * xt[k - 1] + wt[k]),
    ),
    "garch variance": (eq(var(xt[now]), c / (1 - a - b)), *garch),
    "garch with its shocks": (
        eq(E(xt[now] ** 2), c / (1 - a - b)),
        garch[0],
        a + b < 1,
        T.forall(
            k,
            T.all_of(
                eq(xt[k], vol[k] * wt[k]),
                eq(vol[k] ** 2, c + a * xt[k - 1] ** 2 + b * vol[k - 1] ** 2),
                T.independent(wt[k], vol[k]),
                has(wt[k], T.normal(0, 1)),
            ),
        ),
    ),
    "garch forecast": (eq(given(xt[now + 2] ** 2, past), c + (a + b) * vol[now + 1]), *garch),
    "martingale": (
        eq(given(xt[now + n], past), xt[now]),
        T.forall(k, eq(given(xt[k + 1], T.history(i, MINUS_INFINITY, k, xt[i])), xt[k])),
    ),
    "garch is uncorrelated": (eq(cov(xt[now], xt[now - 1]), 0), *garch),
    "arch variance": (
        eq(var(xt[now]), c / (1 - a)),
        garch[0],
        T.forall(k, eq(given(xt[k], xt[k - 1]), 0) & eq(given(xt[k] ** 2, xt[k - 1]), c + a * xt[k - 1] ** 2)),
        a < 1,
    ),
    "spectrum": (
        eq(T.total(k, MINUS_INFINITY, INF, a ** abs(k) * T.cos(t * k)), (1 - a**2) / (1 - 2 * a * T.cos(t) + a**2)),
        abs(a) < 1,
    ),
    "far ahead of a value": (eq(given(xt[now + n], eq(xt[now], c)), a**n * c), *model(a * xt[k - 1] + wt[k])),
    "signal at a value": (
        eq(given(L, eq(L + Z, c)), a * c / (a + b)),
        has(L, T.normal(0, a)),
        has(Z, T.normal(0, b)),
        T.independent(L, Z),
        a > 0,
        b > 0,
    ),
    "bayesian regression": (
        eq(given(xs, eq(ys, T.vector("c", n))), a * H.T * T.inv(b * T.identity(n) + a * H * H.T) * T.vector("c", n)),
        has(xs, T.normal(T.zeros(d), a * T.identity(d))),
        has_given(ys, T.normal(H * xs, b * T.identity(n)), xs),
        a > 0,
        b > 0,
    ),
}
