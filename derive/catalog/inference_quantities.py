"""Standard errors, test statistics and p-values, as terms to serve as oracles. See `quantities`."""

from fractions import Fraction

from derive.catalog.entry import Entries
from derive.catalog.quantities import (
    SSE,
    C,
    X,
    acf,
    by_lag,
    i,
    j,
    k,
    leverages,
    m,
    n,
    p,
    residual_variance,
    residuals,
    t,
    x,
)
from derive.terms import (
    PI,
    Op,
    P,
    Term,
    chi_square,
    choose,
    distributed,
    eigenvalue,
    eq,
    fisher,
    floor,
    identity,
    if_else,
    indicator,
    integer,
    inv,
    log,
    make,
    minimum,
    named,
    normal_cdf,
    ones,
    scalar,
    size,
    sqrt,
    student,
    table,
    tabulate,
    total,
    vector,
)

entries = Entries()
define = entries.define

# p-values of an observed statistic

observed, nu, nu_2, T = scalar("s"), scalar(r"\nu"), scalar(r"\kappa"), scalar("T", random=True)
define("prob.normal_pvalue", "The two-sided $p$-value of a $z$ score", named("p", 2 * normal_cdf(-abs(observed))))
define(
    "prob.t_pvalue",
    "The two-sided $p$-value of a $t$ statistic",
    named("p", 2 * P(T > abs(observed))),
    assuming=[distributed(T, student(nu))],
)
for _id, _words, _law in ("chi_square", "a chi-square", chi_square(nu)), ("f", "an $F$", fisher(nu, nu_2)):
    define(
        f"prob.{_id}_pvalue",
        f"The $p$-value of {_words} statistic",
        named("p", P(T > observed)),
        assuming=[distributed(T, _law)],
    )

# Least squares

groups = vector("g", n)
_scores = named("U", table(i, j, n, p, residuals[i] * X[i, j]))


def _sandwich_errors(label: str, weight: Term, correction: Term | int = 1) -> Term:
    """`weight` says how far the errors i and j may be correlated."""
    bread = named("B", _scores * C)
    covariance = named("V", correction * bread.T * named("W", table(i, j, n, n, weight)) * bread)
    return named(label, tabulate(j, p, sqrt(covariance[j, j])))


_count = named("G", total(i, 1, n, 1 / total(j, 1, n, indicator(eq(groups[i], groups[j])))))
define(
    "ols.errors_newey_west",
    "Newey and West's standard errors",
    _sandwich_errors(r"\mathrm{se}_{\mathrm{NW}}", if_else(abs(i - j) <= m, 1 - abs(i - j) / (m + 1), 0)),
    assuming=[m < n],
)
define(
    "ols.errors_clustered",
    "Clustered standard errors",
    _sandwich_errors(
        r"\mathrm{se}_{\mathrm{CL}}", indicator(eq(groups[i], groups[j])), _count / (_count - 1) * (n - 1) / (n - p)
    ),
    remark="$g_i$ labels the group of row $i$, and $G$ counts the groups.",
)
_standardised = named("r", tabulate(i, n, residuals[i] / sqrt(residual_variance * (1 - leverages[i]))))
define("ols.standardised_residuals", "The standardised residuals", _standardised)
define(
    "ols.cooks_distance",
    "Cook's distance",
    named("D", tabulate(i, n, residuals[i] ** 2 * leverages[i] / (p * residual_variance * (1 - leverages[i]) ** 2))),
)
durbin_watson = named("d", total(t, 2, n, (residuals[t] - residuals[t - 1]) ** 2) / SSE)
define("ols.durbin_watson", "The Durbin–Watson statistic", durbin_watson)


def _durbin_watson_tail() -> Term:
    """With two degrees of freedom, d = λ₁cos²u + λ₂sin²u for a uniform angle u."""
    maker = named("M", identity(n) - X * C * X.T)
    steps = named("K", table(i, j, n, n, if_else(i > 1, maker[i, j] - maker[i - 1, j], 0)))
    high, low = (named(rf"\lambda_{place}", eigenvalue(steps.T * steps, place)) for place in (1, 2))
    return named("P", 2 / PI * make(Op.ARCTAN, sqrt((durbin_watson - low) / (high - durbin_watson))))


define(
    "ols.durbin_watson_tail",
    "The chance of a lower Durbin–Watson statistic, with two degrees of freedom",
    _durbin_watson_tail(),
    assuming=[eq(n, p + 2)],
)
_squares = named("u", tabulate(i, n, residuals[i] ** 2 - SSE / n))
define(
    "ols.breusch_pagan",
    "The Breusch–Pagan statistic, in Koenker's form",
    named(r"\mathrm{BP}", n * ((X.T * _squares).T * C * (X.T * _squares)) / (_squares.T * _squares)),
)
define(
    "ols.maximised_likelihood",
    "The greatest normal log-likelihood of a regression",
    named(r"\hat{\ell}", -n / 2 * (log(2 * PI * SSE / n) + 1)),
)
loglik, parameters, rows = scalar(r"\ell"), scalar("K"), scalar("N")
define("ols.akaike", "Akaike's information criterion", named(r"\mathrm{AIC}", 2 * parameters - 2 * loglik))
define("ols.schwarz", "The Bayesian information criterion", named(r"\mathrm{BIC}", log(rows) * parameters - 2 * loglik))

# Unit roots


def _augmented_dickey_fuller() -> Term:
    """Rows up to m + 1 lack a lag, and are zero. The columns are the level, a constant, and the lagged steps."""
    regressor = if_else(eq(j, 1), x[t - 1], if_else(eq(j, 2), 1, x[t - j + 2] - x[t - j + 1]))
    Z = named("Z", table(t, j, n, m + 2, if_else(t > m + 1, regressor, 0)))
    steps = named("d", tabulate(t, n, if_else(t > m + 1, x[t] - x[t - 1], 0)))
    inverse = named("C", inv(Z.T * Z))
    slopes = named("b", inverse * Z.T * steps)
    left = named("e", steps - Z * slopes)
    return named(r"\tau", slopes[1] / sqrt(inverse[1, 1] * (left.T * left) / (n - 2 * m - 3)))


def _phillips_perron() -> Term:
    level = x[t] - named(r"\bar{x}^-", total(t, 1, n - 1, x[t]) / (n - 1))
    step = x[t + 1] - x[t] - named(r"\bar{d}", (x[n] - x[1]) / (n - 1))
    spread = named("S", total(t, 1, n - 1, level**2))
    slope = named("b", total(t, 1, n - 1, level * step) / spread)
    left = named("e", tabulate(t, n, if_else(t < n, step - slope * level, 0)))
    short = named(r"\gamma_0", left.T * left / (n - 1))
    lagged = total(k, 1, m, (1 - k / (m + 1)) * total(t, 1, n - k, left[t] * left[t + k]))
    long = named(r"\omega", short + 2 * lagged / (n - 1))
    return named(
        "Z", (slope * sqrt(spread * (n - 3) / (n - 1)) - (long - short) * (n - 1) / (2 * sqrt(spread))) / sqrt(long)
    )


def _polynomial(variable: Term, coefficients: str) -> Term:
    first, *others = map(Fraction, coefficients.split())
    return make(Op.ADD, first, *(each * variable**power for power, each in enumerate(others, 1)))


define(
    "ts.augmented_dickey_fuller",
    "The augmented Dickey–Fuller statistic, with a constant and $m$ lags",
    _augmented_dickey_fuller(),
    assuming=[2 * m + 4 <= n],
)
define(
    "ts.phillips_perron",
    "The Phillips–Perron statistic, with a constant and $m$ lags",
    _phillips_perron(),
    assuming=[n > 3, m + 1 < n],
)
_left, _right = "2.1659 1.4412 0.038269", "1.7339 0.93202 -0.12745 -0.010368"
define(
    "ts.unit_root_pvalue",
    "MacKinnon's $p$-value of a unit root statistic, with a constant",
    named(
        "p", normal_cdf(if_else(observed <= Fraction("-1.61"), *(_polynomial(observed, c) for c in (_left, _right))))
    ),
)
define(
    "ts.unit_root_critical_value",
    "MacKinnon's 5% point of a unit root statistic, with a constant and $N$ rows",
    named("c", _polynomial(1 / rows, "-2.86154 -2.8903 -4.234 -40.04")),
)

# Runs

cut, high, low, runs = scalar("c"), size("a"), size("b"), integer("r")


def _runs_score() -> Term:
    above = named("a", total(t, 1, n, indicator(x[t] > cut)))
    count = named("R", 1 + total(t, 2, n, abs(indicator(x[t] > cut) - indicator(x[t - 1] > cut))))
    pairs = named("M", 2 * above * (n - above))
    return named("z", (count - 1 - pairs / n) / sqrt(pairs * (pairs - n) / (n**2 * (n - 1))))


def _runs_pvalue() -> Term:
    """j runs of high values alternate with k of low ones, so j and k differ by at most 1."""
    ways = choose(high - 1, j - 1) * choose(low - 1, k - 1) * if_else(abs(j - k) <= 1, 2 - abs(j - k), 0)
    tails = (total(j, 1, high, total(k, 1, low, indicator(side) * ways)) for side in (j + k <= runs, j + k >= runs))
    return named("p", minimum(1, 2 * minimum(*tails) / choose(high + low, high)))


define("ts.runs_score", "The $z$ score of the runs above and below $c$", _runs_score())
define("ts.runs_pvalue", "The exact $p$-value of $r$ runs among $a$ high and $b$ low values", _runs_pvalue())

# Bands, smoothing and seasons

define(
    "ts.bartlett_errors",
    "Bartlett's standard errors of the sample autocorrelations",
    by_lag(r"\mathrm{se}", sqrt(indicator(k > 0) * (1 + 2 * total(j, 2, k, acf[j] ** 2)) / n)),
    assuming=[m < n],
)
define(
    "ts.lagged_differences",
    "The differences at lag $m$, with 0 where there is none",
    named("d", tabulate(t, n, if_else(t > m, x[t] - x[t - m], 0))),
)
define(
    "ts.trailing_means",
    "The means of the last $m$ values, with 0 where there are fewer",
    named(r"\bar{x}", tabulate(t, n, if_else(t >= m, total(k, 1, m, x[t - k + 1]) / m, 0))),
)


def _seasonal_indices() -> Term:
    """The trend is the mean of a centred window. If the period is even, the window's two ends count half."""
    weight = if_else(2 * abs(i - t) < m, 1, indicator(eq(2 * abs(i - t), m)) / 2)
    trend = total(i, 1, n, weight * x[i]) / m
    counts = indicator((t > floor(m / 2)) & (t <= n - floor(m / 2)) & eq(floor((t - j) / m) * m, t - j))
    means = named("a", tabulate(j, m, total(t, 1, n, counts * (x[t] - trend)) / total(t, 1, n, counts)))
    return named("s", means - ones(m) * (ones(m).T * means / m))


define(
    "ts.seasonal_indices",
    "The additive seasonal indices, for a period of $m$",
    _seasonal_indices(),
    assuming=[2 * m <= n],
)
