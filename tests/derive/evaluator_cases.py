"""Claims with a known truth, for the evaluator: most come as a right conclusion and a wrong one."""

from derive import terms as tm
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    PI,
    E,
    Op,
    P,
    cov,
    distributed,
    eq,
    exp,
    for_each,
    forall,
    identity,
    iff,
    implies,
    inv,
    log,
    make,
    matrix,
    normal,
    number,
    scalar,
    sqrt,
    total,
    tr,
    var,
    vector,
    zeros,
)
from tests.derive.cases import Cases

cases = Cases()
RIGHT, WRONG, case, equation = cases.right, cases.wrong, cases.case, cases.equation

n, p, q, m = map(tm.size, "npqm")
i, j, k, t, s, h = map(tm.integer, "ijktsh")
a, b, c, x, lam, sigma, mu, phi, theta, alpha = map(
    scalar, ["a", "b", "c", "x", "lambda", "sigma", "mu", "phi", "theta", "alpha"]
)
A, B, C, Q, D = (matrix(name, n, n) for name in "ABCQD")
X, y, beta, bhat = matrix("X", n, p), vector("y", n), vector("beta", p), vector("b", p)
u, v = vector("u", n), vector("v", n)
H = tm.named("H", X * inv(X.T * X) * X.T)
FULL = tm.full_column_rank(X)
xs, ys, ws = (scalar(name, indices=1) for name in "xyw")
half = number("0.5")


def over(body, index=i, last=n):
    return total(index, 1, last, body)


def matrices():
    equation("symmetric product", (A * B).T, B * A, A * B, tm.symmetric(A), tm.symmetric(B))
    square = (A * B - B * A) ** 2
    case("true only up to 2 x 2", None, eq(square * C, C * square))
    equation("hat trace", tr(identity(n) - H), n - p, n - p - 1, FULL, p < n)
    right, wrong = (X.T * inv(X * X.T + w * identity(n)) for w in (lam, lam**2))
    equation("push through", inv(X.T * X + lam * identity(p)) * X.T, right, wrong, lam > 0)
    U, V, S = matrix("U", n, n), matrix("V", p, p), matrix("S", n, p)
    svd = tm.orthogonal(U), tm.orthogonal(V), tm.is_diagonal(S), eq(X, U * S * V.T)
    equation("svd", X * X.T, U * S * S.T * U.T, U.T * S * S.T * U, *svd)
    equation("orthonormal columns", tr(X * X.T), p, n, eq(X.T * X, identity(p)))
    equation("idempotent", tm.rank(A), tr(A), n, eq(A * A, A))
    case("definite", tm.det(A) > 0, tm.det(A) > 1, tm.definite(A))
    case("semidefinite", v.T * A * v >= 0, v.T * A * v > 0, tm.semidefinite(A), tm.ne(v, zeros(n)))
    case("psd by directions", iff(tm.semidefinite(A), forall(v, v.T * A * v >= 0)), None, tm.symmetric(A))
    case("directions need symmetry", None, implies(forall(v, v.T * A * v >= 0), tm.semidefinite(A)))
    equation("normal equations", bhat, inv(X.T * X) * X.T * y, X.T * y, FULL, eq(X.T * X * bhat, X.T * y))
    equation("centred", tm.ones(1, n) * X * beta, 0, 1, eq(X.T * tm.ones(n), zeros(p)))
    equation("unit vector", tr(v * v.T), 1, n, eq(tm.norm(v), 1))
    equation("perpendicular", tm.norm(u + v) ** 2, 2, 4, eq(u.T * u, 1), eq(v.T * v, 1), eq(u.T * v, 0))
    equation("eigenpair", A * A * v, lam**2 * v, lam * v, eq(A * v, lam * v))
    pairs = tm.symmetric(A), eq(A * v, lam * v), eq(A * u, mu * u)
    equation("eigenvectors", u.T * v, 0, 1, *pairs, tm.ne(lam, mu))
    case("equal eigenvalues", None, eq(u.T * v, 0), *pairs)
    case("doubled eigenvalue", None, eq(A**2 * v, 2 * lam * v), eq(A * v, lam * v))
    equation(
        "gram eigenpair", tm.norm(X * bhat) ** 2, lam, lam**2, eq(X.T * X * bhat, lam * bhat), eq(bhat.T * bhat, 1)
    )
    spectral = tm.orthogonal(Q), tm.is_diagonal(D), eq(A * Q, Q * D), tm.semidefinite(A)
    equation("spectral", tr(A), tr(D), tr(Q), *spectral)
    W, L = matrix("W", p, p), matrix("L", p, p)
    equation("gram spectral", tr(L), tr(X * X.T), tr(W), tm.orthogonal(W), tm.is_diagonal(L), eq(X.T * X, W * L * W.T))
    equation("eigenvalue sum", over(tm.eigenvalue(A, i)), tr(A), tm.det(A), tm.symmetric(A))
    rayleigh = v.T * A * v
    case("rayleigh", rayleigh <= tm.eigenvalue(A, 1), rayleigh <= tm.eigenvalue(A, n), tm.symmetric(A), eq(v.T * v, 1))
    case("literal index", eq(A.T[3, 1], A[1, 3]), eq(A[3, 1], A[1, 3]))
    equation("column", tm.column(A * X, j), A * tm.column(X, j), A.T * tm.column(X, j))
    case("wide", ~tm.invertible(X.T * X), tm.invertible(X.T * X), p > n)
    kron = make(Op.KRONECKER, A, matrix("K", p, p))
    equation("kronecker", tr(kron), tr(A) * tr(kron.args[1]), tr(A) + tr(kron.args[1]))
    equation("hadamard", tr(make(Op.HADAMARD, A, identity(n))), over(tm.diagonal(A)[i]), tm.norm1(tm.diagonal(A)))
    equation("block", tm.det(tm.block([[A, B], [zeros(n, n), C]])), tm.det(A) * tm.det(C), tm.det(A * B))
    equation("rank", tm.rank(X.T * X), k, p, eq(tm.rank(X), k))
    case("square root exists", tm.exists(B, eq(A * B, identity(n))), None, tm.invertible(A))
    unit_diagonal = tm.definite(A), for_each(i, 1, n, eq(A[i, i], 1))
    case("correlation matrix", tm.det(A) <= 1, tm.det(A) >= 1, *unit_diagonal)


def sums():
    mean = tm.named("m", over(xs[i]) / n)
    squares = over((xs[i] - mean) ** 2)
    equation("shortcut", squares, over(xs[i] ** 2) - n * mean**2, over(xs[i] ** 2) - n * mean)
    weights = forall(i, ws[i] > 0), eq(over(ws[i]), 1)
    case("jensen", over(ws[i] * xs[i]) ** 2 <= over(ws[i] * xs[i] ** 2), over(ws[i] ** 2) >= 1, *weights)
    equation("binary", over(ys[i] ** 2), over(ys[i]), n, forall(i, eq(ys[i], 0) | eq(ys[i], 1)))
    residual = ys[i] - a - b * xs[i]
    slope = over((xs[i] - mean) * ys[i]) / squares
    equation("first-order conditions", b, slope, -slope, eq(over(residual), 0), eq(over(residual * xs[i]), 0))
    equation("geometric", total(k, 0, INFINITY, phi**k), 1 / (1 - phi), 1 / (1 + phi), abs(phi) < 1)
    equation(
        "weighted geometric", total(k, 1, INFINITY, k * phi**k), phi / (1 - phi) ** 2, 1 / (1 - phi) ** 2, abs(phi) < 1
    )
    equation(
        "two-sided",
        total(k, MINUS_INFINITY, INFINITY, phi ** abs(k)),
        (1 + phi) / (1 - phi),
        2 / (1 - phi),
        abs(phi) < 1,
    )
    equation("exponential series", total(k, 0, INFINITY, x**k / tm.factorial(k)), exp(x), exp(x) - 1)
    equation("poisson mean", total(k, 0, INFINITY, k * exp(-lam) * lam**k / tm.factorial(k)), lam, lam**2, lam > 0)
    equation("basel", total(k, 1, INFINITY, 1 / k**2), PI**2 / 6, None)
    case("harmonic", ~tm.summable(k, 1, 1 / k), eq(total(k, 1, INFINITY, 1 / k), 1))
    case("summable", iff(tm.summable(k, 0, phi**k), abs(phi) < 1), iff(tm.summable(k, 0, phi**k), abs(phi) <= 1))
    equation("long sum", total(k, 1, 10**12, k), 10**12 * (10**12 + 1) // 2, 10**24)
    equation("binomial theorem", total(k, 0, n, tm.choose(n, k) * x**k), (1 + x) ** n, (1 + x) ** (n - 1))
    equation("product", log(tm.product(i, 1, n, xs[i])), over(log(xs[i])), log(over(xs[i])), forall(i, xs[i] > 0))
    case("largest", tm.largest(i, 1, n, xs[i]) >= mean, tm.largest(i, 1, n, xs[i]) > mean)
    green = tm.recurrence(k, 1, j, phi, tm.indicator(eq(k, 0)))
    equation("recurrence", green, phi**j, phi ** (j + 1), j >= 0)
    steps = eq(xs[0], a), forall(t, implies(t >= 1, eq(xs[t], phi * xs[t - 1])))
    equation("recursion", xs[n], a * phi**n, a * phi ** (n - 1), *steps)
    equation("endless recursion", xs[t + 2], phi**2 * xs[t], phi * xs[t], forall(t, eq(xs[t + 1], phi * xs[t])))
    descent = forall(t, eq(xs[t + 1], xs[t] - a * lam * xs[t]))
    equation("descent", xs[t + 2], (1 - a * lam) ** 2 * xs[t], (1 - 2 * a * lam) * xs[t], descent)
    smoothing = forall(t, eq(ws[t], a * xs[t] + (1 - a) * ws[t - 1]))
    equation(
        "smoothing", ws[t], *[a * xs[t] + (1 - a) * (a * xs[t - 1] + w * ws[t - 2]) for w in (1 - a, a)], smoothing
    )
    equation("one step", xs[t] - xs[t - 1], (phi - 1) * xs[t - 1], phi * xs[t - 1], eq(xs[t], phi * xs[t - 1]))
    ordered = for_each(i, 1, n - 1, xs[i] >= xs[i + 1])
    case("ordered", xs[1] >= mean, xs[n] >= mean, ordered)


def scalars():
    case("two squares", a**2 + b**2 >= 2 * a * b, a**2 + b**2 > 2 * a * b)
    equation("root of a square", sqrt(x**2), abs(x), x)
    equation("never defined", log(1 / (1 - x**2)), -log(1 - x**2), -log(log(1 - x**2)), abs(x) < 1)
    equation("defined far out", sqrt(x - 1000) ** 2, x - 1000, x)
    case("rounding", tm.rounds_to(tm.normal_cdf(2), "0.977"), tm.rounds_to(tm.normal_cdf(2), "0.95"))
    equation("irrational root", (x - 4) ** 2, 2, 3, eq(x**2 - 8 * x + 14, 0))
    equation("circle", (a + b) ** 2, 1 + 2 * a * b, 1, eq(a**2 + b**2, 1))
    case("ordered chances", a * b < b, a * b < a**2, a > 0, a < b, b < 1)
    spread = sqrt((1 - a**2) * (1 - b**2))
    det = 1 - a**2 - b**2 - c**2 + 2 * a * b * c
    case("range", iff(det >= 0, abs(c - a * b) <= spread), iff(det >= 0, c - a * b <= spread), abs(a) <= 1, abs(b) <= 1)
    inside = tm.roots_inside(k, 2, tm.if_else(eq(k, 1), a, b))
    case(
        "triangle",
        iff(inside, (abs(b) < 1) & (a + b < 1) & (b - a < 1)),
        iff(inside, (abs(b) < 1) & (a + b < 1) & (a - b < 1)),
    )
    case("closed triangle", None, iff(inside, (abs(b) < 1) & (a + b <= 1) & (b - a < 1)))
    case("never zero", tm.ne(x**2 + 1, 0), tm.ne(3 * x + 17 * a, 5))
    trig = make(Op.TAN, make(Op.ARCTAN, x)) + tm.sin(a) ** 2 + tm.cos(a) ** 2 + make(Op.TANH, 0)
    equation("trigonometry", trig, x + 1, x)
    equation("pieces", tm.maximum(a, b) - tm.minimum(a, b), tm.sign(a - b) * (a - b), a - b)
    case("floor", make(Op.FLOOR, x) <= x, make(Op.FLOOR, x) < x)
    equation("gamma", make(Op.GAMMA, x + 1), x * make(Op.GAMMA, x), make(Op.GAMMA, x), x > 0)


def calculus():
    loss = tm.norm(y - X * beta) ** 2
    equation("gradient", tm.gradient(loss, beta), -2 * X.T * (y - X * beta), 2 * X.T * (y - X * beta))
    equation("hessian", tm.jacobian(tm.gradient(loss, beta), beta), 2 * X.T * X, X.T * X)
    equation("log determinant", tm.gradient(log(tm.det(A)), A), inv(A).T, inv(A))
    equation("inverse", tm.gradient(tr(inv(A) * B), A), -(inv(A) * B * inv(A)).T, -inv(A) * B * inv(A))
    sigmoid = 1 / (1 + exp(-x))
    equation("sigmoid", tm.derivative(sigmoid, x), sigmoid * (1 - sigmoid), sigmoid - (1 - sigmoid))
    f, g, e = tm.function("f"), tm.function("g"), scalar("e")
    equation(
        "chain rule",
        tm.derivative(f(g(x)), x),
        tm.derivative(f(a), a, g(x)) * tm.derivative(g(x), x),
        tm.derivative(f(x), x),
    )
    J = tm.gradient(f(A), A)
    right, wrong = (make(Op.BIG_O, e, 2, f(A + e * B) - f(A) - e * tr(G * B)) for G in (J.T, J))
    case("taylor", right, wrong)
    quotient = (f(x + e) - f(x)) / e - tm.derivative(f(x), x)
    case("difference quotient", make(Op.BIG_O, e, 1, quotient), make(Op.BIG_O, e, 2, quotient))
    equation("defined function", tm.derivative(f(x), x), 2 * x, x, forall(a, eq(f(a), a**2)))
    ridge = loss + lam * tm.norm(beta) ** 2
    right, wrong = (tm.only_minimiser(beta, inv(X.T * X + w * identity(p)) * X.T * y, ridge) for w in (lam, 2 * lam))
    case("ridge", right, wrong, lam > 0)
    soft = [tm.sign(a) * tm.maximum(abs(a) - w, 0) for w in (lam / 2, lam)]
    case("soft threshold", *[tm.minimises(x, point, (a - x) ** 2 + lam * abs(x)) for point in soft], lam > 0)
    pull = abs(tm.column(X, j).T * (y - X * bhat))
    lasso = tm.minimises(beta, bhat, loss + lam * tm.norm1(beta))
    case("lasso", for_each(j, 1, p, pull <= lam / 2), for_each(j, 1, p, pull <= lam / 3), lam > 0, lasso)
    equation("polynomial integral", tm.integral(x, a, b, x**2), (b**3 - a**3) / 3, (b**3 - a**3) / 2)
    bell = exp(-((x - mu) ** 2) / (2 * sigma**2))
    equation(
        "gaussian integral",
        tm.integral(x, MINUS_INFINITY, INFINITY, bell),
        sqrt(2 * PI) * sigma,
        sqrt(PI) * sigma,
        sigma > 0,
    )
    gamma = make(Op.GAMMA, a)
    equation(
        "gamma integral",
        tm.integral(x, 0, INFINITY, x ** (a - 1) * exp(-b * x)),
        gamma / b**a,
        gamma * b**a,
        a > 0,
        b > 0,
    )
    equation("quadrature", tm.integral(x, 0, a, 1 / (1 + x**2)), make(Op.ARCTAN, a), make(Op.TANH, a))
    equation("corner", tm.integral(x, -1, 2, abs(x)), number("2.5"), number("1.5"))
    equation("double integral", tm.integral(a, 0, 1, tm.integral(x, 0, a, x * a)), number(1) / 8, number(1) / 4)
    equation("leibniz", tm.derivative(tm.integral(x, 0, a, exp(-(x**2))), a), exp(-(a**2)), exp(a**2))


def probability():
    Y, Z, W = (scalar(name, random=True) for name in "YZW")
    z, w, e = (vector(name, n, random=True) for name in "zwe")
    Zs = scalar("Z", random=True, indices=1)
    equation("sum", var(Y + Z), var(Y) + var(Z) + 2 * cov(Y, Z), var(Y) + var(Z))
    equation("independent sum", var(Y + Z), var(Y) + var(Z), var(Y) - var(Z), tm.independent(Y, Z))
    equation("vector sum", var(z + w), var(z) + var(w) + cov(z, w) + cov(w, z), var(z) + var(w) + 2 * cov(z, w))
    equation(
        "quadratic form",
        E(z.T * A * z),
        tr(A * C) + u.T * A * u,
        tr(A) * tr(C) + u.T * A * u,
        eq(E(z), u),
        eq(var(z), C),
    )
    case("kurtosis", E(Y**4) >= sigma**4, eq(E(Y**4), 3 * sigma**4), eq(E(Y), 0), eq(var(Y), sigma**2))
    equation("gaussian kurtosis", E((Y - mu) ** 4), 3 * sigma**4, sigma**4, distributed(Y, normal(mu, sigma**2)))
    own = distributed(Y, normal(E(Y), var(Y))), eq(E(Y), 0), eq(var(Y), sigma**2)
    equation("unnamed gaussian", E(Y**4), 3 * sigma**4, sigma**4, *own)
    case("uncorrelated", eq(E(Y * Z), E(Y) * E(Z)), tm.independent(Y, Z), eq(cov(Y, Z), 0))
    equation(
        "generating",
        E(exp(v.T * z)),
        exp(v.T * u + v.T * C * v / 2),
        exp(v.T * u + v.T * C * v),
        distributed(z, normal(u, C)),
        tm.definite(C),
    )
    equation("affine generating", E(exp(v.T * (A * z))), E(exp((A.T * v).T * z)), E(exp((A * v).T * z)))
    correlations = eq(tm.corr(Y, Z), a), eq(tm.corr(Z, W), b), eq(tm.corr(Y, W), c)
    case("correlations", 1 - a**2 - b**2 - c**2 + 2 * a * b * c >= 0, c >= a * b, *correlations)
    iid = forall(i, eq(E(Zs[i]), mu)), forall(i, eq(var(Zs[i]), sigma**2))
    free = tm.mutually_independent(i, MINUS_INFINITY, INFINITY, Zs[i]), forall(i, tm.same_law(Zs[i], Zs[1]))
    mean = over(Zs[i]) / n
    equation("sample variance", E(over((Zs[i] - mean) ** 2)), (n - 1) * sigma**2, n * sigma**2, *iid, *free)
    case("dependent sample", eq(E(mean), mu), eq(var(mean), sigma**2 / n), *iid)
    apart = forall([i, j], implies(tm.ne(i, j), eq(cov(Zs[i], Zs[j]), 0)))
    equation("uncorrelated sample", var(mean), sigma**2 / n, sigma**2, *iid, apart)
    tail = P(abs(mean - mu) >= a)
    case("chebyshev", tail <= var(mean) / a**2, tail <= var(mean) / a, *iid, *free, a > 0)
    case("markov", P(Y >= a) <= E(Y) / a, P(Y >= a) <= E(Y) / a**2, Y >= 0, a > 0)
    F, G = tm.event("F"), tm.event("G")
    equation("bayes", tm.conditional(F, G), tm.conditional(G, F) * P(F) / P(G), tm.conditional(G, F))
    equation("independent events", P(F | G), 1 - P(~F) * P(~G), P(F) + P(G), eq(P(F & G), P(F) * P(G)))
    coin = distributed(Y, tm.bernoulli(a)), eq(i, 0) | eq(i, 1)
    equation("bernoulli", P(eq(Y, i)), a**i * (1 - a) ** (1 - i), a ** (1 - i) * (1 - a) ** i, *coin)
    laws = {
        "binomial": (tm.binomial(n, a), n * a * (1 - a)),
        "geometric": (tm.geometric(a), (1 - a) / a**2),
        "poisson": (make(Op.POISSON, a), a),
        "uniform": (tm.uniform(a, b), (b - a) ** 2 / 12),
        "exponential": (make(Op.EXPONENTIAL, a), 1 / a**2),
        "gamma": (make(Op.GAMMA_LAW, a, b), a / b**2),
        "beta": (make(Op.BETA_LAW, a, b), a * b / ((a + b) ** 2 * (a + b + 1))),
        "chi-square": (tm.chi_square(n), 2 * n),
        "student": (tm.student(n + 2), (n + 2) / n),
        "fisher": (tm.fisher(2, 6), number(27) / 4),
    }
    for name, (law, variance) in laws.items():
        equation(f"{name} variance", var(Y), variance, 2 * variance, distributed(Y, law))
    equation("geometric tail", P(Y > n), (1 - a) ** n, (1 - a) ** (n - 1), distributed(Y, tm.geometric(a)))
    poisson = distributed(Y, make(Op.POISSON, a))
    equation("poisson mass", P(eq(Y, n)), exp(-a) * a**n / tm.factorial(n), a**n / tm.factorial(n), poisson)
    uniforms = forall(i, distributed(Zs[i], tm.uniform(0, 1))), free[0]
    equation("largest uniform", E(tm.largest(i, 1, n, Zs[i])), n / (n + 1), 1 / (n + 1), *uniforms)
    equation("mean deviation", E(abs(Y - half)), number("0.25"), number("0.29"), distributed(Y, tm.uniform(0, 1)))
    within = P(abs(Y - mu) <= 2 * sigma)
    case(
        "two sigma",
        tm.rounds_to(within, "0.9545"),
        tm.rounds_to(within, "0.977"),
        distributed(Y, normal(mu, sigma**2)),
        sigma > 0,
    )
    for name, law in (("t", tm.student(n)), ("chi-square", tm.chi_square(n)), ("F", tm.fisher(n, p))):
        equation(f"{name} quantile", P(Y > tm.quantile(law, alpha)), alpha, 1 - alpha, distributed(Y, law))
    gaussians = forall(i, distributed(Zs[i], normal(mu, sigma**2))), free[0], sigma > 0
    case(
        "gaussian mean",
        distributed(mean, normal(mu, sigma**2 / n)),
        distributed(mean, normal(mu, sigma**2)),
        *gaussians,
    )
    equation("mean's tail", P(mean <= mu + a), tm.normal_cdf(a * sqrt(n) / sigma), tm.normal_cdf(a / sigma), *gaussians)
    squares = over((Zs[i] - mean) ** 2)
    case("chi-square", *[distributed(squares / sigma**2, tm.chi_square(df)) for df in (n - 1, n)], *gaussians, n > 1)
    case("mean and spread", tm.independent(mean, squares), tm.independent(mean, Zs[1]), *gaussians, n > 1)
    ratio = (mean - mu) * sqrt(n) / sqrt(squares / (n - 1))
    case("t ratio", distributed(ratio, tm.student(n - 1)), distributed(ratio, tm.student(n)), *gaussians, n > 1)
    case("unsigned t", None, distributed(abs(ratio), tm.student(n - 1)), *gaussians, n > 1)
    case(
        "coverage",
        eq(P(abs(ratio) <= tm.quantile(tm.student(n - 1), alpha / 2)), 1 - alpha),
        None,
        *gaussians,
        n > 1,
        alpha > 0,
        alpha < 1,
    )
    model = FULL, p < n, distributed(e, normal(zeros(n), sigma**2 * identity(n))), sigma > 0, eq(z, X * beta + e)
    estimate = inv(X.T * X) * X.T * z
    case("estimate", *[distributed(estimate, normal(beta, sigma**2 * M)) for M in (inv(X.T * X), X.T * X)], *model)
    f_ratio = (e.T * H * e / p) / (z.T * (identity(n) - H) * z / (n - p))
    case("F ratio", distributed(f_ratio, tm.fisher(p, n - p)), distributed(f_ratio, tm.fisher(n - p, p)), *model)
    equation("surely", z - X * estimate, (identity(n) - H) * e, e, *model)
    f = vector("f", p, random=True)
    factor = eq(var(f), identity(p)), eq(var(e), D), tm.is_diagonal(D), eq(cov(f, e), zeros(p, n)), eq(z, u + X * f + e)
    equation("factors", var(z), X * X.T + D, X * X.T, *factor)
    joint = distributed(tm.block([[Y], [Z]]), normal(zeros(2), tm.block([[1, a], [a, 1]])))
    case("jointly gaussian", tm.independent(Y, Z - a * Y), tm.independent(Y, Z), joint)
    case("moments", tm.moments(Y, 2), tm.moments(Y, 3), distributed(Y, tm.student(3)))
    case("same law", tm.same_law(Y, -Y), tm.same_law(Y, 2 * Y), distributed(Y, normal(0, 1)))


def processes():
    z, e = (scalar(name, random=True, indices=1) for name in "ze")
    phis, thetas, gammas = (scalar(name, indices=1) for name in ("phi", "theta", "gamma"))
    noise = tm.white_noise(t, sigma**2, e[t])
    ar1 = noise, forall(t, eq(z[t], phi * z[t - 1] + e[t])), tm.stationary(t, z[t])
    equation(
        "ar1",
        cov(z[t + h], z[t]),
        phi ** abs(h) * sigma**2 / (1 - phi**2),
        phi**h * sigma**2 / (1 - phi**2),
        *ar1,
        abs(phi) < 1,
    )
    equation("causal", z[t], *[total(j, first, INFINITY, phi**j * e[t - j]) for first in (0, 1)], *ar1, abs(phi) < 1)
    equation("not causal", z[t], *[-total(j, 1, INFINITY, phi**-j * e[t + d * j]) for d in (1, -1)], *ar1, abs(phi) > 1)
    past = forall([t, k], implies(k >= 1, eq(cov(e[t], z[t - k]), 0)))
    equation("uncorrelated with the past", cov(z[t], e[t]), sigma**2, 0, *ar1, past)
    ma1 = noise, forall(t, eq(z[t], e[t] - theta * e[t - 1]))
    equation("ma1", tm.corr(z[t], z[t + 1]), -theta / (1 + theta**2), theta / (1 + theta**2), *ma1)
    case("ma1 is stationary", tm.stationary(t, z[t]), tm.white_noise(t, var(z[0]), z[t]), *ma1)
    maq = noise, forall(t, eq(z[t], mu + e[t] - over(thetas[j] * e[t - j], j, q))), k >= 1, k <= q
    overlap = over(thetas[j] * thetas[j + k], j, q - k)
    equation("maq", cov(z[t], z[t + k]), sigma**2 * (overlap - thetas[k]), sigma**2 * (overlap + thetas[k]), *maq)
    stable = noise, tm.stationary(t, z[t]), tm.roots_inside(k, p, phis[k])
    arp = *stable, forall(t, eq(z[t], c + over(phis[k] * z[t - k], k, p) + e[t]))
    equation("ar mean", E(z[t]), c / (1 - over(phis[k], k, p)), c / (1 + over(phis[k], k, p)), *arp)
    named = forall([t, k], eq(gammas[k], cov(z[t + k], z[t])))
    equation("yule-walker", gammas[h], *[over(phis[k] * gammas[h + d * k], k, p) for d in (-1, 1)], *arp, named, h >= 1)
    psi = tm.recurrence(k, p, j, phis[k], tm.indicator(eq(k, 0)))
    equation("green variance", var(z[t]), *[sigma**2 * total(j, 0, INFINITY, psi**d) for d in (2, 1)], *arp)
    lagged = z[t] - over(phis[k] * tm.lag(z[t], t, k), k, p)
    arma = *stable, forall(t, eq(lagged, e[t] - over(thetas[k] * tm.lag(e[t], t, k), k, q)))
    weights = [
        tm.recurrence(k, p, j, phis[k], tm.if_else(eq(k, 0), 1, tm.if_else(k <= q, d * thetas[k], 0))) for d in (-1, 1)
    ]
    equation("arma", z[t], *[total(j, 0, INFINITY, weight * e[t - j]) for weight in weights], *arma)
    walk = noise, eq(z[0], 0), forall(t, implies(t >= 1, eq(z[t], z[t - 1] + e[t])))
    equation("walk", cov(z[t], z[s]), tm.minimum(t, s) * sigma**2, t * sigma**2, *walk, t >= 0, s >= 0)
    case("walk wanders", ~tm.stationary(t, z[t]), tm.stationary(t, z[t]), *walk, sigma > 0)
    endless = noise, forall(t, eq(z[t], c + z[t - 1] + e[t]))
    equation("differenced walk", var(z[t] - z[t - 2]), 2 * sigma**2, sigma**2, *endless)
    general = tm.stationary(t, z[t]), named
    equation("symmetric lags", gammas[k], gammas[-k], gammas[k + 1], *general)
    case("bounded lags", abs(gammas[k]) <= gammas[0], gammas[k] >= 0, *general)
    case("white is not independent", eq(E(e[1] * e[2]), 0), tm.independent(e[1], e[2]), noise)
    gaussian = noise, forall(t, distributed(e[t], normal(0, sigma**2))), *ar1[1:], abs(phi) < 1
    case("gaussian ar1", *[distributed(z[t], normal(0, sigma**2 / w)) for w in (1 - phi**2, 1 - phi)], *gaussian)
    linear = noise, tm.summable(j, 0, thetas[j]), forall(t, eq(z[t], total(j, 0, INFINITY, thetas[j] * e[t - j])))
    equation("linear process", var(z[t]), *[sigma**2 * total(j, 0, INFINITY, thetas[j] ** d) for d in (2, 1)], *linear)
    phase = scalar("U", random=True)
    case("random cosine", tm.stationary(t, tm.cos(a * t + phase)), None, distributed(phase, tm.uniform(0, 2 * PI)))


def textbook():
    Y, Z = (scalar(name, random=True) for name in "YZ")
    z, e = (vector(name, n, random=True) for name in "ze")
    Ys, Zs = (scalar(name, random=True, indices=1) for name in "YZ")
    gauss = distributed(Y, normal(mu, sigma**2)), sigma > 0
    density = exp(-((Y - mu) ** 2) / (2 * sigma**2)) / sqrt(2 * PI * sigma**2)
    equation("entropy", -E(log(density)), log(2 * PI * exp(1) * sigma**2) / 2, log(2 * PI * sigma**2) / 2, *gauss)
    equation("folded normal", E(abs(Y - mu)), sigma * sqrt(2 / PI), sigma, *gauss)
    equation("log-normal", var(exp(Y)), (exp(sigma**2) - 1) * exp(2 * mu + sigma**2), exp(2 * mu + sigma**2), *gauss)
    waiting = distributed(Y, make(Op.EXPONENTIAL, lam)), a > 0, b > 0
    equation("memoryless", tm.conditional(Y > a + b, Y > a), P(Y > b), P(Y > a), *waiting)
    counts = distributed(Y, make(Op.POISSON, a)), distributed(Z, make(Op.POISSON, b)), tm.independent(Y, Z)
    case("poisson sum", *[distributed(Y + Z, make(Op.POISSON, rate)) for rate in (a + b, a * b)], *counts)
    coins = forall(i, distributed(Ys[i], tm.bernoulli(a))), tm.mutually_independent(i, 1, n, Ys[i])
    case("coin sum", *[distributed(over(Ys[i]), tm.binomial(count, a)) for count in (n, n + 1)], *coins)
    equation("inverse gamma", E(1 / Y), b / (a - 1), b / a, distributed(Y, make(Op.GAMMA_LAW, a, b)), a > 1)
    case("square of normal", *[distributed(Y**2, tm.chi_square(df)) for df in (1, 2)], distributed(Y, normal(0, 1)))
    case(
        "minus log",
        *[distributed(-log(Y), make(Op.EXPONENTIAL, rate)) for rate in (1, 2)],
        distributed(Y, tm.uniform(0, 1)),
    )
    case(
        "square of t",
        *[distributed(Y**2, law) for law in (tm.fisher(1, n), tm.fisher(n, 1))],
        distributed(Y, tm.student(n)),
    )
    case("jensen for logs", E(log(Y)) <= log(E(Y)), E(log(Y)) >= log(E(Y)), Y > 0)
    case("cauchy-schwarz", E(Y * Z) ** 2 <= E(Y**2) * E(Z**2), E(Y * Z) <= E(Y) * E(Z))
    case(
        "paired",
        eq(var(Ys[i] - Zs[i]), a + b - 2 * c),
        eq(var(Ys[i] - Zs[i]), a + b),
        forall(i, eq(var(Ys[i]), a)),
        forall(i, eq(var(Zs[i]), b)),
        forall(i, eq(cov(Ys[i], Zs[i]), c)),
    )
    equal = (
        for_each(i, 1, n, eq(var(Ys[i]), sigma**2)),
        for_each(i, 1, n, for_each(j, 1, n, implies(tm.ne(i, j), eq(tm.corr(Ys[i], Ys[j]), a)))),
    )
    equation("equicorrelated", var(over(Ys[i]) / n), a * sigma**2 + (1 - a) * sigma**2 / n, sigma**2 / n, *equal)
    line = (
        forall(i, distributed(Ys[i], normal(a + b * xs[i], sigma**2))),
        tm.mutually_independent(i, MINUS_INFINITY, INFINITY, Ys[i]),
    )
    equation("heterogeneous", var(over(xs[i] * Ys[i])), sigma**2 * over(xs[i] ** 2), sigma**2 * over(xs[i]), *line)
    entries = for_each(i, 1, n, distributed(e[i], normal(0, sigma**2))), tm.mutually_independent(i, 1, n, e[i])
    equation("independent entries", var(e), sigma**2 * identity(n), identity(n), *entries)
    vs = vector("V", p, random=True, indices=1)
    S = matrix("S", p, p)
    sample = forall(i, eq(E(vs[i]), beta)), forall(i, eq(var(vs[i]), S)), tm.mutually_independent(i, 1, n, vs[i])
    equation("vector sample", var(over(vs[i]) / n), S / n, S, *sample)
    R = matrix("R", n, p, random=True)
    equation("random matrix", E(tr(X.T * R)), tr(X.T * E(R)), tr(X.T * X))
    equation(
        "random design", inv(R.T * R) * R.T * (R * beta + e), beta + inv(R.T * R) * R.T * e, beta, eq(n, 3), eq(p, 1)
    )
    equation("mahalanobis", E((z - u).T * inv(C) * (z - u)), n, 1, distributed(z, normal(u, C)), tm.definite(C))
    state = vector("s", n, indices=1)
    equation(
        "vector recursion", state[k], A**k * state[0], A * state[0], forall(t, eq(state[t + 1], A * state[t])), k >= 0
    )
    soft = exp(v[i]) / over(exp(v[j]), j)
    equation("softmax", tm.gradient(log(soft), v)[k], tm.indicator(eq(i, k)) - exp(v[k]) / over(exp(v[j]), j), 1 - soft)
    chances = forall(i, xs[i] > 0), forall(i, ys[i] > 0), eq(over(xs[i]), 1), eq(over(ys[i]), 1)
    case("gibbs", over(xs[i] * log(xs[i] / ys[i])) >= 0, over(xs[i] * log(ys[i] / xs[i])) >= 0, *chances)
    joint = scalar("f", indices=2)
    table = forall([i, j], joint[i, j] > 0), eq(over(over(joint[i, j], j, p)), 1)
    case("joint masses", joint[1, 1] <= 1, joint[1, 1] <= half, *table)
    f = tm.function("f")
    equation(
        "by parts",
        tm.integral(x, a, b, x * tm.derivative(f(x), x)),
        b * f(b) - a * f(a) - tm.integral(x, a, b, f(x)),
        b * f(b) - a * f(a),
    )
    equation(
        "density",
        tm.integral(x, MINUS_INFINITY, INFINITY, (a * x + b) * f(x)),
        a * tm.integral(x, MINUS_INFINITY, INFINITY, x * f(x)) + b,
        a * tm.integral(x, MINUS_INFINITY, INFINITY, x * f(x)),
        eq(tm.integral(x, MINUS_INFINITY, INFINITY, f(x)), 1),
    )
    equation(
        "beta integral",
        tm.integral(x, 0, 1, x ** (a - 1) * (1 - x) ** (b - 1)),
        make(Op.GAMMA, a) * make(Op.GAMMA, b) / make(Op.GAMMA, a + b),
        1 / (a + b),
        a > 0,
        b > 0,
    )
    equation(
        "derivative of a series",
        tm.derivative(total(k, 0, INFINITY, x**k), x),
        1 / (1 - x) ** 2,
        1 / (1 - x),
        abs(x) < 1,
    )
    equation("log series", total(k, 1, INFINITY, x**k / k), -log(1 - x), log(1 + x), abs(x) < 1)
    equation("neumann", total(k, 0, INFINITY, A**k), inv(identity(n) - A), inv(identity(n) + A), tm.norm(A) < 1)
    equation("cholesky", tm.det(A), tm.det(B) ** 2, tm.det(B), tm.definite(A), eq(A, B * B.T))
    equation("commuting", (A + B) ** 2, A**2 + 2 * A * B + B**2, A**2 + B**2, eq(A * B, B * A))
    equation("skew", v.T * A * v, 0, tr(A * A), eq(A.T, -A))
    equation(
        "mle variance",
        sigma**2,
        over(xs[i] ** 2) / n,
        over(xs[i] ** 2) / (n + 1),
        eq(-n / sigma + over(xs[i] ** 2) / sigma**3, 0),
        sigma > 0,
    )
    zz, ee = (scalar(name, random=True, indices=1) for name in "ze")
    noise = tm.white_noise(t, sigma**2, ee[t])
    season = noise, forall(t, eq(zz[t], phi * zz[t - 12] + ee[t])), tm.stationary(t, zz[t]), abs(phi) < 1
    equation("seasonal", tm.corr(zz[t], zz[t - 12]), phi, phi**12, *season)
    trend = noise, forall(t, eq(zz[t], a + b * t + ee[t]))
    case("trend", tm.stationary(t, zz[t] - zz[t - 1]), tm.stationary(t, zz[t]), *trend)
    ar2 = (
        noise,
        forall(t, eq(zz[t], a * zz[t - 1] + b * zz[t - 2] + ee[t])),
        tm.stationary(t, zz[t]),
        tm.roots_inside(k, 2, tm.if_else(eq(k, 1), a, b)),
    )
    equation("ar2", tm.corr(zz[t], zz[t - 1]), a / (1 - b), a, *ar2)
    iidn = forall(t, distributed(ee[t], normal(0, 1))), tm.mutually_independent(t, MINUS_INFINITY, INFINITY, ee[t])
    arch = *iidn, forall(t, eq(zz[t], sqrt(a + b * zz[t - 1] ** 2) * ee[t])), a > 0, b > 0, b < 1
    equation("arch step", zz[t] ** 2, (a + b * zz[t - 1] ** 2) * ee[t] ** 2, None, *arch)


for family in (matrices, sums, scalars, calculus, probability, processes, textbook):
    family()
