"""Abstract densities, proportionality, optima and limits, for the evaluator."""

from derive import terms as tm
from derive.terms import INFINITY, E, Op, P, eq, exp, inv, log, make, number, sqrt, var
from tests.derive.cases import Cases

cases = Cases()
RIGHT, WRONG, case, equation = cases.right, cases.wrong, cases.case, cases.equation

n, d, K = map(tm.size, "ndK")
i, j, k, N = map(tm.integer, "ijkN")
a, b, c, x, y, z, t, mu, s, lam = map(tm.scalar, ("a", "b", "c", "x", "y", "z", "t", "mu", "s", "lam"))
p, q = tm.joint("p"), tm.joint("q")
f, xs = tm.function("f"), tm.scalar("x", indices=1)
u, w, m, S, A = tm.vector("u", d), tm.vector("w", d), tm.vector("m", d), tm.matrix("S", d, d), tm.matrix("A", d, d)
D, r = tm.matrix("D", n, d), tm.vector("r", n)
POINTS = {"x": x, "y": y, "z": z, "t": t}


def of(names, given="", joint=p, **points):
    where = POINTS | points
    return tm.density(joint, {name: where[name] for name in names}, {name: where[name] for name in given})


def over(name, body, counting=False):
    return tm.integral_over({name: POINTS[name]}, body, counting=counting)


def each(body):
    return tm.total(i, 1, n, body)


X_, Y_, Z_ = {"x": x}, {"y": y}, {"z": z}
equation(
    "bayes", of("x", "y"), of("y", "x") * of("x") / over("x", of("y", "x") * of("x")), of("y", "x") * of("y") / of("x")
)
equation("chain rule", of("xy", "z"), of("x", "yz") * of("y", "z"), of("x", "yz") * of("y"))
equation("marginal", of("x", "z"), over("y", of("x", "yz") * of("y", "z")), over("y", of("x", "yz") * of("y")))
markov = tm.factorises(p, X_, Z_, Y_)
equation("markov chain", of("z", "x"), over("y", of("z", "y") * of("y", "x")), of("z"), markov)
equation(
    "markov at a point",
    of("xyz"),
    of("x") * of("y", "x") * of("z", "y"),
    of("x") * of("y") * of("z", "y"),
    eq(of("z", "xy"), of("z", "y")),
)
equation("explaining away", of("xy", "z"), None, of("x", "z") * of("y", "z"), tm.factorises(p, X_, Y_))
Q = of("z", joint=q)
bound = over("z", Q * log(of("xz") / Q))
equation(
    "evidence", log(of("x")), bound + tm.divergence(Q, of("z", "x"), Z_), bound + tm.divergence(of("z", "x"), Q, Z_)
)
case("lower bound", log(of("x")) >= bound, log(of("x")) <= bound, tm.positive_density(p))
equation("tight bound", bound, log(of("x")), 0, tm.forall(z, eq(Q, of("z", "x"))))
H = lambda first, given={}: tm.entropy(p, first, given, counting=True)  # noqa: E731
equation("information", tm.mutual_information(p, X_, Y_, counting=True), H(X_) - H(X_, Y_), H(X_) - H(Y_, X_))
case("conditioning helps", H(X_, Y_) <= H(X_), H(X_, Y_) <= H(Y_))
case("masses", over("x", of("x") ** 2, counting=True) <= 1, None)
score = tm.derivative(log(of("x", "t")), t)
equation("score", over("x", of("x", "t") * score), 0, 1)
equation(
    "fisher",
    over("x", of("x", "t") * score**2),
    *[side * over("x", of("x", "t") * tm.derivative(score, t)) for side in (-1, 1)],
)
equation("mixture", of("x"), tm.total(k, 1, K, of("z", z=k) * of("x", "z", z=k)), tm.total(k, 1, K, of("x", "z", z=k)))
one, nought = number(1), number(0)
test = (
    eq(of("y", y=one), number("0.01")),
    eq(of("x", "y", x=one, y=one), number("0.9")),
    eq(of("x", "y", x=one, y=nought), number("0.1")),
)
equation("screening test", of("y", "x", x=one, y=one), number(1) / 12, number("0.9"), *test)
model = (eq(of("x", "t"), t * exp(-t * x)), eq(of("t"), b * exp(-b * t)), b > 0, x > 0, t > 0)
case("posterior", *[tm.proportional(of("t", "x"), t**v * exp(-(b + x) * t), t, t > 0) for v in (1, 2)], *model)
case("bayes in proportion", *[tm.proportional(of("t", "x"), of("x", "t") * v, t) for v in (of("t"), of("x"))])

unit = (t > 0) & (t < 1)
kernel = t**k * (1 - t) ** (n - k) * t ** (a - 1) * (1 - t) ** (b - 1) / tm.beta(a, b)
case(
    "conjugate",
    *[tm.proportional(kernel, t ** (a + k - 1) * (1 - t) ** (b + v - 1), t, unit) for v in (n - k, n)],
    a > 0,
    b > 0,
)
case("square", *[tm.proportional(exp(-a * t**2 / 2 + b * t), exp(-a / 2 * (t - v) ** 2), t) for v in (b / a, b)], a > 0)
likelihood = log(tm.law_density(tm.normal(u, S), m))
case(
    "log kernel",
    *[tm.up_to_constant(likelihood, -(u.T * inv(S) * u) / 2 + v * u.T * inv(S) * m, u) for v in (1, 2)],
    tm.definite(S),
)

rss = tm.norm(r - D * u) ** 2
equation("least squares", tm.argmin(u, rss), inv(D.T * D) * D.T * r, D.T * r)
equation(
    "ridge",
    tm.argmin(u, rss + lam * u.T * u),
    *[inv(D.T * D + v * tm.identity(d)) * D.T * r for v in (lam, 2 * lam)],
    lam > 0,
)
budget, ones = eq(tm.ones(d).T * u, 1), tm.ones(d)
equation(
    "least variance",
    tm.infimum(u, u.T * S * u, budget),
    1 / (ones.T * inv(S) * ones),
    1 / (ones.T * S * ones),
    tm.definite(S),
)
equation(
    "rayleigh",
    tm.supremum(u, u.T * S * u, eq(tm.norm(u), 1)),
    tm.largest_eigenvalue(S),
    tm.smallest_eigenvalue(S),
    tm.symmetric(S),
)
equation("operator norm", tm.supremum(u, tm.norm(A * u) / tm.norm(u)), tm.spectral_norm(A), tm.norm(A))
equation("dual norm", tm.supremum(u, m.T * u, tm.norm(u) <= 1), tm.norm(m), tm.norm1(m))
equation("at a wall", tm.argmin(t, (t - a) ** 2, t >= 0), tm.maximum(a, 0), a)
equation(
    "soft threshold",
    tm.argmin(t, (t - a) ** 2 / 2 + lam * abs(t)),
    tm.sign(a) * tm.maximum(abs(a) - lam, 0),
    a - lam,
    lam > 0,
)
positive = tm.for_each(i, 1, n, xs[i] > 0)
rate = tm.argmax(lam, tm.product(i, 1, n, lam * exp(-lam * xs[i])), lam > 0)
equation("rate", rate, n / each(xs[i]), each(xs[i]) / n, positive)
equation("named rate", c, n / each(xs[i]), (n - 1) / each(xs[i]), positive, eq(c, rate), n > 1)
equation("same optimiser", rate, tm.argmax(lam, n * log(lam) - lam * each(xs[i]), lam > 0), None, positive)
centre = each(xs[i]) / n
fit = tm.argmax([mu, s], each(log(tm.law_density(tm.normal(mu, s), xs[i]))), s > 0)
equation("normal fit", fit, *[tm.block([[centre], [each((xs[i] - centre) ** 2) / v]]) for v in (n, n - 1)], n > 1)
simplex = eq(tm.total(k, 1, d, u[k]), 1) & tm.for_each(k, 1, d, u[k] > 0)
equation(
    "shares",
    tm.argmax(u, tm.total(k, 1, d, m[k] * log(u[k])), simplex),
    m / tm.total(k, 1, d, m[k]),
    ones / d,
    tm.for_each(k, 1, d, m[k] > 0),
)
equation("conjugate function", tm.supremum(t, a * t - exp(t)), a * log(a) - a, a * log(a) - 2 * a, a > 0)
precision = tm.argmax(A, log(tm.det(A)) - tm.tr(S * A), tm.definite(A))
equation("precision", precision, inv(S), S, tm.definite(S))
equation("best constant", tm.argmin(t, E((tm.scalar("X", random=True) - t) ** 2)), E(tm.scalar("X", random=True)), 0)
equation("pseudoinverse", D * make(Op.PSEUDOINVERSE, D) * D, D, 2 * D, eq(tm.rank(D), 1))
equation("vec", tm.vec(D * A * S), *[tm.kronecker(v, D) * tm.vec(A) for v in (S.T, S)])
equation("eigenvalues", tm.tr(S * S), m.T * m, ones.T * m, tm.symmetric(S), tm.has_eigenvalues(S, m))
U, V = tm.matrix("U", n, d), tm.matrix("V", d, d)
equation("svd", D.T * D, V * A**2 * V.T, V * A * V.T, tm.is_svd(D, U, A, V))


def limit(body):
    return tm.limit(N, INFINITY, body)


equation("compound", limit((1 - lam / N) ** N), exp(-lam), exp(lam))
equation(
    "poisson limit",
    limit(tm.choose(N, k) * (lam / N) ** k * (1 - lam / N) ** (N - k)),
    *[exp(-lam) * lam**k / v for v in (tm.factorial(k), 1)],
    lam > 0,
    k >= 0,
)
equation("stirling", limit(tm.factorial(N) * exp(N) / N**N / sqrt(N)), sqrt(2 * tm.PI), sqrt(tm.PI))
equation(
    "t to normal",
    tm.limit(t, INFINITY, tm.law_density(tm.student(t), x)),
    *[exp(-(x**2) / v) / sqrt(2 * tm.PI) for v in (2, 1)],
)
equation("box cox", tm.limit(t, 0, (x**t - 1) / t), log(x), x - 1, x > 0)
equation("x log x", tm.limit(t, 0, t * log(t)), 0, 1)
equation("difference quotient", tm.limit(t, 0, (f(x + t) - f(x)) / t), tm.derivative(f(x), x), f(x))
equation("partial sums", limit(tm.total(k, 0, N, a**k)), 1 / (1 - a), a / (1 - a), abs(a) < 1)
equation("riemann sum", limit(tm.total(k, 1, N, (k / N) ** 2) / N), number(1) / 3, number(1) / 2)
equation("fading", limit(a**N * N), 0, 1, abs(a) < 1)
equation("ridgeless", tm.limit(lam, 0, inv(D.T * D + lam * tm.identity(d)) * D.T), make(Op.PSEUDOINVERSE, D), D.T)
case("growth", tm.tends_to(t, INFINITY, exp(t) / t**5, INFINITY), tm.tends_to(t, INFINITY, log(t) / t, INFINITY))

X, Y = tm.scalar("X", random=True, indices=1), tm.scalar("Y", random=True, indices=1)
sample = (
    tm.mutually_independent(i, 1, INFINITY, X[i]),
    tm.forall(i, tm.same_law(X[i], X[1])),
    tm.forall(i, eq(E(X[i]), mu)),
    tm.forall(i, eq(var(X[i]), s**2)),
    s > 0,
)
mean = tm.total(i, 1, N, X[i]) / N
spread = tm.total(j, 1, N, (X[j] - mean) ** 2) / (N - 1)


def in_law(name, body, right, wrong, *hypotheses):
    case(name, *[tm.converges_in_law(N, body, law) for law in (right, wrong)], *hypotheses)


in_law("central limit", sqrt(N) * (mean - mu), tm.normal(0, s**2), tm.normal(0, s), *sample)
in_law(
    "delta", sqrt(N) * (exp(mean) - exp(mu)), tm.normal(0, exp(2 * mu) * s**2), tm.normal(0, exp(mu) * s**2), *sample
)
slope = tm.derivative(f(mu), mu)
in_law("any delta", sqrt(N) * (f(mean) - f(mu)), tm.normal(0, slope**2 * s**2), tm.normal(0, slope * s**2), *sample)
in_law("studentised", sqrt(N) * (mean - mu) / sqrt(spread), tm.normal(0, 1), tm.normal(0, s**2), *sample)
in_law("second order", N * (mean - mu) ** 2 / s**2, tm.chi_square(1), tm.chi_square(2), *sample)
in_law(
    "sample variance",
    sqrt(N) * (spread - s**2),
    tm.normal(0, E((X[1] - mu) ** 4) - s**4),
    tm.normal(0, 2 * s**4),
    *sample,
)
case("consistent", *[tm.converges_in_probability(N, spread, v) for v in (s**2, s)], *sample)
case("strong law", *[tm.tends_to(N, INFINITY, mean, v) for v in (mu, 0)], *sample)
equation("weak law", limit(P(abs(mean - mu) > a)), 0, 1, *sample, a > 0)
equation("normal approximation", limit(P(sqrt(N) * (mean - mu) <= a)), tm.normal_cdf(a / s), tm.normal_cdf(a), *sample)
case("needs independence", None, tm.converges_in_probability(N, mean, mu), *sample[1:])
waits = (sample[0], tm.forall(i, tm.distributed(X[i], tm.exponential(lam))))
in_law("estimated rate", sqrt(N) * (1 / mean - lam), tm.normal(0, lam**2), tm.normal(0, 1 / lam**2), *waits)
ar = (
    tm.white_noise(i, s**2, Y[i]),
    tm.mutually_independent(i, tm.MINUS_INFINITY, INFINITY, Y[i]),
    tm.forall(i, eq(X[i], a * X[i - 1] + Y[i])),
    tm.stationary(i, X[i]),
    abs(a) < 1,
)
in_law("long run", sqrt(N) * mean, tm.normal(0, s**2 / (1 - a) ** 2), tm.normal(0, s**2 / (1 - a**2)), *ar)

A11, A12, A21, A22 = (tm.matrix(f"A{u}{v}", (n, d)[u - 1], (n, d)[v - 1]) for u in (1, 2) for v in (1, 2))
B11, B12, B21, B22 = (tm.matrix(f"B{u}{v}", (n, d)[u - 1], (n, d)[v - 1]) for u in (1, 2) for v in (1, 2))
whole = tm.block([[A11, A12], [A21, A22]])
partitioned = (tm.definite(whole), eq(inv(whole), tm.block([[B11, B12], [B21, B22]])), tm.definite(A22))
equation("partitioned", inv(B11), *[A11 + v * A12 * inv(A22) * A12.T for v in (-1, 1)], *partitioned)
equation("given inverse", S * (A + tm.identity(d)), tm.identity(d), A, eq(inv(S), A + tm.identity(d)))
equation("root", tm.det(S) ** 2, tm.det(D.T * D), tm.tr(D.T * D), tm.semidefinite(S), eq(S * S, D.T * D))
equation("known identity", a, None, b, eq(sqrt(2 * a**2), sqrt(2) * abs(a)))
case("strictly", None, (u - w).T * S * (u - w) > 0, tm.definite(S))
one_draw, draws = tm.vector("x", d, random=True), tm.vector("x", d, random=True, indices=1)
copies = (tm.for_each(i, 1, n, tm.same_law(draws[i], one_draw)), tm.mutually_independent(i, 1, n, draws[i]))
equation("copies", var(each(draws[i]) / n), var(one_draw) / n, var(one_draw), *copies)
equation(
    "described copies",
    E(each(draws[i] * draws[i].T) / n),
    S + m * m.T,
    S,
    *copies,
    eq(E(one_draw), m),
    eq(var(one_draw), S),
)
factors, errors = tm.vector("F", d, random=True), tm.vector("e", n, random=True)
model = (eq(E(factors), tm.zeros(d)), eq(var(factors), tm.identity(d)), eq(tm.cov(factors, errors), tm.zeros(d, n)))
equation("rotated factors", var(D * A * factors + errors), D * D.T + var(errors), D * D.T, *model, tm.orthogonal(A))
P_, Q_ = of("x"), of("x", joint=q)
in_set = [tm.integral_over({"I": x}, body, counting=True) for body in (P_ * (1 - Q_ / P_), P_ - Q_, P_ * (1 - P_ / Q_))]
equation("over a set", *in_set)
equation("one value of a function", exp(f(b)), a, 2 * a, eq(f(b), log(a)))
case("density above one", None, of("x") <= 1)
case("differential entropy", None, tm.entropy(p, X_) >= 0)
equation("two spaces", over("x", one, counting=True), None, over("y", one, counting=True))
counts = tm.for_each(i, 1, INFINITY, tm.distributed(X[i], tm.binomial(i, a)))
in_law("de moivre", (X[N] - N * a) / sqrt(N), tm.normal(0, a * (1 - a)), tm.normal(0, a), counts, a > 0, a < 1)
rare = tm.for_each(i, 1, INFINITY, tm.distributed(X[i], tm.binomial(i, a / i)))
in_law("rare events", X[N], tm.poisson(a), tm.normal(a, a), rare, a > 0, a < 1)
equation("over its range", tm.integral_over({r"\mathcal{X}": x}, P_, counting=True), 1, 2)
DOUBTFUL = {"over some data": tm.Claim(eq(tm.integral_over({"D": x}, P_, counting=True), 1))}
