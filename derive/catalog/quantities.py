"""The quantities that `numeric` computes and `quod audit` knows, as terms.

Each is evaluated exactly to serve as an oracle, so the textbook form is the right one however it would round. A matrix
form is preferred to a sum, because it evaluates far faster. A column over lags 0..m holds lag k in entry k + 1.
"""

from derive.catalog.entry import Entries
from derive.terms import (
    ONE,
    Term,
    any_of,
    between,
    block,
    column,
    definite,
    det,
    diag,
    diagonal,
    eigenvalue,
    eq,
    exp,
    for_each,
    identity,
    if_else,
    indicator,
    integer,
    inv,
    log,
    matrix,
    named,
    ones,
    recurrence,
    roots_inside,
    row,
    scalar,
    semidefinite,
    size,
    sqrt,
    substitute,
    table,
    tabulate,
    total,
    tr,
    vector,
)

entries = Entries()
define = entries.define

n, p, q, m = map(size, "npqm")
i, j, k, t = map(integer, "ijkt")
x, y, X = vector("x", n), vector("y", n), matrix("X", n, p)


def by_lag(label: str, value: Term, last: Term = m) -> Term:
    """The column of a value in k, for k = 0..last."""
    return named(label, tabulate(i, last + 1, substitute(value, {k: i - 1})))


# Sample moments

x_bar, y_bar = named(r"\bar{x}", ones(n).T * x / n), named(r"\bar{y}", ones(n).T * y / n)
x_centred, y_centred = named(r"\tilde{x}", x - x_bar * ones(n)), named(r"\tilde{y}", y - y_bar * ones(n))
S_xx = named("S_{xx}", x_centred.T * x_centred)
S_yy = named("S_{yy}", y_centred.T * y_centred)
S_xy = named("S_{xy}", x_centred.T * y_centred)
variance, variance_n = named("s^2", S_xx / (n - 1)), named(r"\hat{\sigma}^2", S_xx / n)
deviation, deviation_n = named("s", sqrt(variance)), named(r"\hat{\sigma}", sqrt(variance_n))
correlation = named("r", S_xy / sqrt(S_xx * S_yy))

X_centred = named(r"\tilde{X}", X - ones(n) * named(r"\bar{X}", ones(n).T * X / n))
S = named("S", X_centred.T * X_centred / (n - 1))
S_n = named(r"\hat{\Sigma}", X_centred.T * X_centred / n)
R = named("R", table(i, j, p, p, S[i, j] / sqrt(S[i, i] * S[j, j])))

define("moments.average", "The average of a sample", x_bar)
define("ts.sample_mean_variance", "The sample mean and variance", x_bar, variance)
define("moments.variance_divisor_n", "The sample variance with divisor $n$", variance_n)
define("moments.sample_deviation", "The sample standard deviation", deviation)
define("moments.deviation_divisor_n", "The sample standard deviation with divisor $n$", deviation_n)
define("moments.estimated_error", "The estimated standard error of a mean", named(r"\mathrm{se}", deviation / sqrt(n)))
define("moments.error_divisor_n", "A mean's error with divisor $n$", named(r"\mathrm{se}", deviation_n / sqrt(n)))
define("moments.sample_covariance", "The sample covariance", named("s_{xy}", S_xy / (n - 1)))
define("moments.cov_divisor_n", "The sample covariance with divisor $n$", named(r"\hat{\sigma}_{xy}", S_xy / n))
define("moments.sample_covariance_matrix", "The sample covariance matrix", S)
define("moments.covariance_matrix_divisor_n", "The sample covariance matrix with divisor $n$", S_n)

A, mu, Sigma = matrix("A", n, n), vector(r"\mu", n), matrix(r"\Sigma", n, n)
define(
    "moments.quadratic_form_value",
    "The mean of a quadratic form, from two moments",
    named("Q", tr(A * Sigma) + mu.T * A * mu),
    assuming=[semidefinite(Sigma)],
    remark=r"This is the mean of $x^\top A x$ when $x$ has mean $\mu$ and covariance $\Sigma$.",
)

a, b = scalar("a"), scalar("b")
_reach = named("h", sqrt((1 - a**2) * (1 - b**2)))
define("corr.sample_correlation", "Pearson's correlation", correlation)
define("corr.sample_matrix", "The sample correlation matrix", R)
define(
    "corr.test_statistic",
    "The $t$ statistic of a correlation",
    named("t", S_xy * sqrt((n - 2) / (S_xx * S_yy - S_xy**2))),
    remark=r"This is $r \sqrt{(n - 2) / (1 - r^2)}$.",
)
define(
    "corr.bounds",
    "The limits that two correlations set on the third",
    named("c", block([[a * b - _reach], [a * b + _reach]])),
    assuming=[between(-1, a, 1), between(-1, b, 1)],
)

# The Sharpe ratio of excess returns x, over N periods

N = scalar("N")
sharpe = named(r"\mathrm{SR}", x_bar / deviation)
define("sharpe.definition", "The Sharpe ratio", sharpe, remark="The returns are in excess of the risk-free rate.")
define("sharpe.annual", "The Sharpe ratio over $N$ periods", named(r"\mathrm{SR}_N", sqrt(N) * sharpe))
define("sharpe.divisor_n", "The Sharpe ratio with divisor $n$", named(r"\mathrm{SR}_N", sqrt(N) * x_bar / deviation_n))

# Least squares

has_intercept = eq(column(X, 1), ones(n))
C = named("C", inv(X.T * X))
coefficients = named(r"\hat{\beta}", C * X.T * y)
fitted = named(r"\hat{y}", X * coefficients)
residuals = named("e", y - fitted)
SST = named(r"\mathrm{SST}", y_centred.T * y_centred)
SSR = named(r"\mathrm{SSR}", (fitted - y_bar * ones(n)).T * (fitted - y_bar * ones(n)))
SSE = named(r"\mathrm{SSE}", residuals.T * residuals)
residual_variance, residual_variance_n = named("s^2", SSE / (n - p)), named(r"\hat{\sigma}^2", SSE / n)
leverages = named("h", tabulate(i, n, row(X, i) * C * row(X, i).T))
x0, w = vector("x_0", p), vector("w", n)


def _errors(covariance: Term, label: str = r"\mathrm{se}") -> Term:
    return named(label, tabulate(j, p, sqrt(named("V", covariance)[j, j])))


def _robust_errors(kind: int, squared_residual: Term) -> Term:
    return _errors(
        C * total(i, 1, n, squared_residual * row(X, i).T * row(X, i)) * C, rf"\mathrm{{se}}_{{\mathrm{{HC{kind}}}}}"
    )


errors = _errors(residual_variance * C)
define("ols.coefficients", "The least-squares coefficients", coefficients)
define("ols.fitted_values", "The fitted values", fitted)
define("ols.residuals", "The residuals", residuals)
define(
    "ols.sums_of_squares",
    "The total, regression and residual sums of squares",
    SST,
    SSR,
    SSE,
    named(r"\mathrm{SS}", block([[SST], [SSR], [SSE]])),
    remark="SSR is the regression sum, though some software gives that name to the residual sum.",
)
define("ols.residual_variance", "The residual variance", residual_variance, remark="$p$ counts the intercept.")
define("ols.residual_variance_divisor_n", "The residual variance with divisor $n$", residual_variance_n)
define("ols.standard_errors", "The standard errors of the coefficients", errors)
define("ols.errors_divisor_n", "Standard errors with divisor $n$", _errors(residual_variance_n * C, r"\mathrm{se}_n"))
define("ols.t_statistics", "The $t$ statistics", named("t", tabulate(j, p, coefficients[j] / errors[j])))
define("ols.determination", "The coefficient of determination", named("R^2", 1 - SSE / SST))
define("ols.adjusted_determination", "Adjusted $R^2$", named(r"\bar{R}^2", 1 - residual_variance / (SST / (n - 1))))
define("ols.f_statistic", "The $F$ statistic of all the slopes", named("F", SSR / (p - 1) / residual_variance))
define("ols.leverages", "The leverages", leverages)
define("ols.errors_hc0", "White's robust standard errors (HC0)", _robust_errors(0, residuals[i] ** 2))
define("ols.errors_hc1", "Robust standard errors, HC1", _robust_errors(1, n * residuals[i] ** 2 / (n - p)))
define("ols.errors_hc2", "Robust standard errors, HC2", _robust_errors(2, residuals[i] ** 2 / (1 - leverages[i])))
define("ols.errors_hc3", "Robust standard errors, HC3", _robust_errors(3, (residuals[i] / (1 - leverages[i])) ** 2))
define(
    "ols.mean_response_se",
    "The standard error of a fitted mean",
    named(r"\mathrm{se}_0", sqrt(residual_variance * (x0.T * C * x0))),
)
define(
    "ols.prediction_se",
    "The standard error of a prediction",
    named(r"\mathrm{se}_0", sqrt(residual_variance * (1 + x0.T * C * x0))),
)
define(
    "ols.inflation_factors",
    "The variance inflation factors",
    named(r"\mathrm{VIF}", diagonal(inv(R))),
    remark="Here $X$ holds the regressors, without a column of ones.",
)
_weighted = named("X_w", table(i, j, n, p, w[i] * X[i, j]))
define(
    "ols.weighted_coefficients",
    "Weighted least squares",
    named(r"\hat{\beta}_w", inv(_weighted.T * X) * _weighted.T * y),
    assuming=[for_each(i, 1, n, w[i] > 0)],
)
define(
    "ols.generalised_coefficients",
    "Generalised least squares",
    named(r"\hat{\beta}_\Sigma", inv(X.T * inv(Sigma) * X) * X.T * inv(Sigma) * y),
    assuming=[definite(Sigma)],
)

# Ridge

lam, c = scalar(r"\lambda"), scalar("c")


def _ridge(id: str, title: str, penalty: Term, remark: str) -> None:
    solution = named(r"\hat{\beta}_\lambda", inv(X.T * X + penalty) * X.T * y)
    define(id, title, solution, assuming=[lam >= 0], remark=remark)


_ridge("ridge.coefficients", "The ridge coefficients", lam * identity(p), "Every coefficient is penalised.")
_ridge(
    "ridge.scaled_penalty",
    "Ridge with a scaled penalty",
    c * lam * identity(p),
    "Halving the sum of squares alone gives $c = 2$; halving the penalty alone gives $c = 1/2$.",
)
_ridge(
    "ridge.mean_loss",
    "Ridge on the mean squared error",
    c * n * lam * identity(p),
    "Dividing the sum of squares by $n$ gives $c = 1$; dividing it by $2n$ gives $c = 2$.",
)
_ridge(
    "ridge.free_intercept",
    "Ridge with an unpenalised intercept",
    lam * named("D", diag(tabulate(j, p, indicator(j > 1)))),
    "The first column of $X$ is the ones.",
)

# Logistic regression

beta = vector(r"\beta", p)
logits = named("z", X * beta)
define("logistic.sigmoid", "The logistic function", named(r"\sigma(x)", tabulate(i, n, 1 / (1 + exp(-x[i])))))
define(
    "logistic.sample_log_likelihood",
    "The log-likelihood of a sample",
    named(r"\ell", total(i, 1, n, y[i] * logits[i] - log(1 + exp(logits[i])))),
    assuming=[for_each(i, 1, n, any_of(eq(y[i], 0), eq(y[i], 1)))],
)

# Principal components


def _spectrum(symmetric: Term) -> Term:
    return named(r"\lambda", tabulate(j, p, eigenvalue(symmetric, j)))


def _off_diagonal_squares(entry: Term) -> Term:
    return total(i, 1, p, total(j, 1, i - 1, entry**2))


_P = named("P", inv(R))
_plain, _partial = _off_diagonal_squares(R[i, j]), _off_diagonal_squares(_P[i, j] / sqrt(_P[i, i] * _P[j, j]))
define("pca.variances", "The variances of the principal components", _spectrum(S))
define("pca.variances_divisor_n", "Component variances with divisor $n$", _spectrum(S_n))
define("pca.contribution", "Each component's share of the variance", named("c", _spectrum(S) / tr(S)))
define("pca.kmo_index", "The Kaiser–Meyer–Olkin index", named(r"\mathrm{KMO}", _plain / (_plain + _partial)))
define(
    "pca.sphericity_statistic",
    "Bartlett's statistic of sphericity",
    named(r"\chi^2", -(n - 1 - (2 * p + 5) / 6) * log(det(R))),
)

# Statistics of a series

lag_product = named("c_{#1}", total(t, 1, n - k, x_centred[t] * x_centred[t + k]), k)
autocorrelation = named("r_{#1}", lag_product / S_xx, k)
acf = by_lag(r"\hat{\rho}", autocorrelation)
adjusted_autocovariance = by_lag(r"\hat{\gamma}", lag_product / (n - k))
adjusted_acf = named(r"\hat{\rho}", adjusted_autocovariance / adjusted_autocovariance[1])


def _last_of_first(gram: Term, products: Term, count: Term, width: Term) -> Term:
    """Solve the normal equations in the first `count` unknowns only, and take the last of those."""
    kept = named("D_{#1}", diag(tabulate(j, width, indicator(j <= count))), count)
    return (inv(kept * gram * kept + identity(width) - kept) * kept * products)[count]


def partials(rho: Term, label: str = r"\phi") -> Term:
    """At each lag, the last coefficient of the Yule–Walker equations of that order."""
    toeplitz = named("P", table(i, j, m, m, rho[abs(i - j) + 1]))
    last = _last_of_first(toeplitz, named("v", tabulate(j, m, rho[j + 1])), k, m)
    return by_lag(label, if_else(eq(k, 0), 1, named(r"\phi_{#1#1}", last, k)))


def _lagged_pearson() -> Term:
    early = x[t] - named(r"\bar{x}_{#1}^-", total(t, 1, n - k, x[t]) / (n - k), k)
    late = x[t + k] - named(r"\bar{x}_{#1}^+", total(t, 1, n - k, x[t + k]) / (n - k), k)
    cross, first, second = (total(t, 1, n - k, product) for product in (early * late, early**2, late**2))
    return by_lag(r"\tilde{\rho}", named("r_{#1}", cross / sqrt(first * second), k))


def _regression_partials() -> Term:
    regressor = if_else(eq(j, 1), 1, x[t - j + 1])
    Z = named("Z_{#1}", table(t, j, n, m + 1, if_else((t > k) & (j <= k + 1), regressor, 0)), k)
    last = _last_of_first(Z.T * Z, Z.T * x, k + 1, m + 1)
    return by_lag(r"\hat{\phi}", if_else(eq(k, 0), 1, named(r"\phi_{#1#1}", last, k)))


_MASK = "$D_k$ keeps the first $k$ equations and unknowns."
define("ts.autocovariances", "The sample autocovariances", by_lag(r"\hat{\gamma}", lag_product / n), assuming=[m < n])
define("ts.autocorrelations", "The sample autocorrelations", acf, assuming=[m < n])
define("ts.adjusted_autocovariances", "Autocovariances with divisor $n - k$", adjusted_autocovariance, assuming=[m < n])
define(
    "ts.sample_acf",
    "The sample autocorrelations with divisor $n - k$",
    adjusted_acf,
    assuming=[m < n],
    remark=r"Entry $k + 1$ of each column holds lag $k$, so the first entry of $\hat{\gamma}$ is the variance. "
    "Unlike those with divisor $n$, these autocorrelations can exceed 1 in magnitude.",
)
define("ts.lagged_pearson", "Pearson's correlation of a series with its lags", _lagged_pearson(), assuming=[m < n])
define("ts.partials", "The sample partial autocorrelations", partials(acf), assuming=[m < n], remark=_MASK)
define(
    "ts.adjusted_partials",
    "Partial autocorrelations with divisor $n - k$",
    partials(adjusted_acf, r"\tilde{\phi}"),
    assuming=[m < n],
    remark=_MASK,
)
define(
    "ts.regression_partials",
    "Partial autocorrelations by regression",
    _regression_partials(),
    assuming=[m < n],
    remark="Each regresses the series on a constant and its first $k$ lags. " + _MASK,
)
define(
    "ts.box_pierce",
    "The Box–Pierce statistic",
    named("Q", n * total(k, 1, m, autocorrelation**2)),
    assuming=[m < n],
)
define(
    "ts.ljung_box",
    "The Ljung–Box statistic",
    named(r"\mathrm{LB}", n * (n + 2) * total(k, 1, m, autocorrelation**2 / (n - k))),
    assuming=[m < n],
)

alpha = scalar(r"\alpha")
_level = recurrence(j, 1, t - 1, 1 - alpha, if_else(eq(j, 0), x[1], alpha * x[j + 1]))
define(
    "ts.exponential_smoothing",
    "Exponential smoothing",
    named("s", tabulate(t, n, _level)),
    assuming=[between(0, alpha, 1)],
    remark=r"That is, $s_1 = x_1$ and $s_t = \alpha x_t + (1 - \alpha) s_{t-1}$.",
)


def _dickey_fuller() -> Term:
    """Regress each step on a constant and the level before it."""
    level = x[t] - named(r"\bar{x}^-", total(t, 1, n - 1, x[t]) / (n - 1))
    step = x[t + 1] - x[t] - named(r"\bar{d}", (x[n] - x[1]) / (n - 1))
    cross, levels, steps = (
        named(f"S_{{{label}}}", total(t, 1, n - 1, product))
        for label, product in (("ld", level * step), ("ll", level**2), ("dd", step**2))
    )
    return named(r"\tau", cross * sqrt((n - 3) / (levels * steps - cross**2)))


define("ts.dickey_fuller", "The Dickey–Fuller statistic, with a constant", _dickey_fuller(), assuming=[n > 3])

# What follows from the coefficients of x_t = Σ φ_i x_{t−i} + ε_t ± Σ θ_j ε_{t−j}

phi, theta, sigma2, phi_1 = vector(r"\phi", p), vector(r"\theta", q), scalar(r"\sigma^2"), scalar(r"\phi")
is_stationary = roots_inside(j, p, phi[j])


def _ar(lag: Term) -> Term:
    return named("a_{#1}", if_else(between(1, lag, p), phi[lag], 0), lag)


def _signed(minus: bool, coefficient: Term) -> Term:
    return -coefficient if minus else coefficient


def _ma(lag: Term, minus: bool) -> Term:
    return named("b_{#1}", if_else(eq(lag, 0), 1, if_else(lag <= q, _signed(minus, theta[lag]), 0)), lag)


def _marked(letter: str, minus: bool) -> str:
    """A label that tells the two signs of the moving average apart."""
    return letter if minus else f"{{{letter}^+}}"


def _green(minus: bool, last: Term) -> Term:
    return by_lag(_marked(r"\psi", minus), recurrence(j, p, k, phi[j], _ma(j, minus)), last)


def _arma_autocovariance(minus: bool, noise: Term) -> Term:
    """Multiply the model by x_{t−k} and take means. Lags 0..m + p give a closed linear system."""
    folded = if_else(j > 1, _ar(i + j - 2), 0)  # γ at a negative lag is γ at its opposite
    system = named("M", table(i, j, m + p + 1, m + p + 1, indicator(eq(i, j)) - _ar(i - j) - folded))
    forcing = by_lag("f", total(t, k, q, _ma(t, minus) * _green(minus, q)[t - k + 1]), m + p)
    solution = named("g", inv(system) * forcing)
    return by_lag(_marked(r"\gamma", minus), solution[k + 1] if noise is ONE else noise * solution[k + 1])


for _minus, _suffix, _words in ((True, "minus", "minus signs"), (False, "plus", "plus signs")):
    _gamma = _arma_autocovariance(_minus, ONE)
    _rho = named(_marked(r"\rho", _minus), _gamma / _gamma[1])
    _inverted = _signed(not _minus, theta[j])
    define(
        f"ma.autocovariances_{_suffix}",
        f"The autocovariances of a moving average, with {_words}",
        by_lag(_marked(r"\gamma", _minus), sigma2 * total(j, 0, q - k, _ma(j, _minus) * _ma(j + k, _minus))),
        assuming=[sigma2 > 0],
    )
    define(f"arma.green_weights_{_suffix}", f"Green's weights, with {_words}", _green(_minus, m))
    define(
        f"arma.inverse_weights_{_suffix}",
        f"The weights that recover the noise, with {_words}",
        by_lag(r"\pi", recurrence(j, q, k, _inverted, indicator(eq(j, 0)) - _ar(j))),
        assuming=[roots_inside(j, q, _inverted)],
    )
    define(
        f"arma.autocovariances_{_suffix}",
        f"The autocovariances of a mixed model, with {_words}",
        _arma_autocovariance(_minus, sigma2),
        assuming=[is_stationary, sigma2 > 0],
    )
    define(f"arma.autocorrelations_{_suffix}", f"ARMA autocorrelations, with {_words}", _rho, assuming=[is_stationary])
    define(
        f"arma.partials_{_suffix}",
        f"ARMA partial autocorrelations, with {_words}",
        partials(_rho, _marked(r"\phi", _minus)),
        assuming=[is_stationary],
        remark=_MASK,
    )

define(
    "ar.ar1_autocovariances",
    "The autocovariances of an AR(1)",
    by_lag(r"\gamma", sigma2 * phi_1**k / (1 - phi_1**2)),
    assuming=[abs(phi_1) < 1, sigma2 > 0],
)
define(
    "sharpe.autocorrelated",
    "The Sharpe ratio over $N$ periods, corrected for autocorrelation",
    named(r"\mathrm{SR}_N", N * sharpe / sqrt(N + 2 * total(k, 1, m, (N - k) * autocorrelation))),
    assuming=[m < n],
    remark="Autocorrelations beyond lag $m$ are taken to be zero.",
)
