"""Oracles for fits that have no closed form. See `quantities`.

Most take the fit as an input and give one exact step of its algorithm, which the right answer survives unchanged.
"""

from derive.catalog.entry import Entries
from derive.catalog.quantities import R, S, X, X_centred, alpha, beta, i, j, k, lam, logits, m, n, p, q, t, x, y
from derive.terms import (
    PI,
    Term,
    det,
    diag,
    diagonal,
    eigenvalue,
    eq,
    exp,
    if_else,
    indicator,
    inv,
    largest,
    log,
    matrix,
    maximum,
    named,
    recurrence,
    roots_inside,
    scalar,
    sign,
    sqrt,
    table,
    tabulate,
    total,
    tr,
    vector,
)

entries = Entries()
define = entries.define

# Regression. The first column of X is the ones, whose coefficient is not penalised.


def _coordinate_step() -> Term:
    gram = named("G", X.T * X)
    pull = named("c", tabulate(j, p, (X.T * (y - X * beta))[j] + gram[j, j] * beta[j]))
    penalty = lam * indicator(j > 1)
    shrunk = sign(pull[j]) * maximum(abs(pull[j]) - penalty * alpha / 2, 0)
    return named(r"\beta^+", tabulate(j, p, shrunk / (gram[j, j] + penalty * (1 - alpha))))


define(
    "enet.coordinate_step",
    "Each coefficient's best value, given the others",
    _coordinate_step(),
    remark=r"The minimum is the $\beta$ with $\beta^+ = \beta$. The first coefficient is not penalised.",
)
trained = matrix("B", n, p)
define(
    "enet.held_out_error",
    "The mean squared error of cross-validation",
    named(r"\mathrm{CV}", total(i, 1, n, (y[i] - total(j, 1, p, X[i, j] * trained[i, j])) ** 2) / n),
    remark="Row $i$ of $B$ holds the coefficients that were fitted without the fold of row $i$.",
)
define("ols.linear_predictor", "The linear predictor", logits)
_through = y[t] - y[i] - (y[j] - y[i]) / (x[j] - x[i]) * (x[t] - x[i])
define(
    "simple.least_absolute_error",
    "The least mean absolute error of a line",
    named(r"\mathrm{MAE}", -largest(i, 2, n, largest(j, 1, i - 1, -total(t, 1, n, abs(_through)))) / n),
    remark="Some best line passes through two of the points.",
)

_chances = named(r"\pi", tabulate(i, n, 1 / (1 + exp(-logits[i]))))
_penalty = lam * named("D", diag(tabulate(j, p, indicator(j > 1))))
_inverse = named("V", inv(X.T * diag(tabulate(i, n, _chances[i] * (1 - _chances[i]))) * X + _penalty))
define(
    "logistic.newton_step",
    r"Newton's step for the deviance plus $\lambda$ times the squared slopes",
    named(r"\beta^+", beta + _inverse * (X.T * (y - _chances) - _penalty * beta)),
)
define("logistic.inverse_information", "The inverse of the penalised information", _inverse)
define("logistic.probabilities", "The fitted probabilities", _chances)
define(
    "logistic.fewest_errors",
    "The fewest errors of any threshold that some row reaches",
    named("e", -largest(j, 1, n, -total(i, 1, n, abs(y[i] - indicator(logits[i] >= logits[j]))))),
)

# Components and factors

directions, loadings, unique = matrix("V", p, q), matrix(r"\Lambda", p, q), vector(r"\psi", p)
define(
    "pca.power_step",
    "One step of the power method, for each direction",
    named("V^+", table(i, j, p, q, (S * directions)[i, j] / eigenvalue(S, j) / (directions.T * directions)[j, j])),
    remark="The unit eigenvectors, in order, are left unchanged.",
)
define(
    "pca.direction_loadings",
    "The correlations of the variables with the components",
    named("L", table(i, j, p, q, (S * directions)[i, j] / sqrt(S[i, i] * (directions.T * S * directions)[j, j]))),
)
define("pca.direction_scores", "The scores along given directions", named("Z", X_centred * directions))
define(
    "pca.least_eigenvalue",
    "The least eigenvalue of a symmetric matrix",
    named(r"\lambda_p", eigenvalue(matrix("A", p, p), p)),
)

_model = named(r"\Sigma", loadings * loadings.T + diag(unique))
define(
    "factor.likelihood_step", "The likelihood equation of the loadings", named(r"\Lambda^+", R * inv(_model) * loadings)
)
define(
    "factor.principal_step",
    "The equation of principal factors",
    named(r"\Lambda^+", (R - diag(unique)) * loadings * inv(loadings.T * loadings)),
)
define(
    "factor.unique_variances",
    "What the loadings leave of each variance",
    named(r"\psi^+", diagonal(R - loadings * loadings.T)),
)
define(
    "factor.sufficiency_statistic",
    "The statistic that $q$ factors suffice, with Bartlett's correction",
    named(r"\chi^2", (n - 1 - (2 * p + 5) / 6 - 2 * q / 3) * (log(det(_model) / det(R)) + tr(R * inv(_model)) - p)),
)
define(
    "factor.thomson_scores",
    "Thomson's scores",
    named("F", X_centred * diag(tabulate(j, p, 1 / sqrt(S[j, j]))) * inv(R) * loadings),
)
gamma = scalar(r"\gamma")
_slopes = named(
    "G", table(i, j, p, q, loadings[i, j] * (loadings[i, j] ** 2 - gamma / p * (loadings.T * loadings)[j, j]))
)
define(
    "factor.orthomax_gradient",
    "The slopes of the orthomax criterion along each plane rotation",
    named("K", loadings.T * _slopes - _slopes.T * loadings),
    remark=r"They vanish at the best rotation. Varimax has $\gamma = 1$, and quartimax $\gamma = 0$.",
)
_others = table(i, j, p, q, loadings[i, j] * ((loadings * loadings.T)[i, i] - loadings[i, j] ** 2))
_pull = named("M", loadings.T * _others * inv(matrix(r"\Phi", q, q)))
define(
    "factor.quartimin_gradient",
    "The slopes of the quartimin criterion along each oblique rotation",
    named("K", _pull - diag(diagonal(_pull))),
    remark=r"They vanish at the best rotation, whose factors have the correlations $\Phi$.",
)

# A Gaussian series with the mean μ and the covariance Γ. A row of K holds a future value's covariances with the past.

means, covariance, cross = vector(r"\mu", n), matrix(r"\Gamma", n, n), matrix("K", m, n)
define(
    "arma.gaussian_likelihood",
    "The log-likelihood of a Gaussian series",
    named(r"\ell", -(n * log(2 * PI) + log(det(covariance)) + (x - means).T * inv(covariance) * (x - means)) / 2),
)
define(
    "arma.gaussian_forecast",
    "The forecasts of a Gaussian series",
    named(r"\hat{x}", vector(r"\nu", m) + cross * inv(covariance) * (x - means)),
    remark=r"The future values have the means $\nu$, and the covariances $K$ with the past.",
)
define(
    "arma.gaussian_forecast_errors",
    "The standard errors of those forecasts",
    named(r"\mathrm{se}", tabulate(j, m, sqrt(vector("v", m)[j] - (cross * inv(covariance) * cross.T)[j, j]))),
    remark="The future values have the variances $v$.",
)
phi, root = vector(r"\phi", p), scalar("z")
define(
    "ar.is_stationary",
    "Whether an autoregression is stationary, as 1 or 0",
    named("s", indicator(roots_inside(j, p, phi[j]))),
)
define(
    "ar.characteristic_value",
    "The characteristic polynomial",
    named("c", root**p - total(j, 1, p, phi[j] * root ** (p - j))),
)

# GARCH(1, 1)

centre, omega, weight = scalar(r"\mu"), scalar(r"\omega"), scalar(r"\beta")
_inflow = omega + if_else(eq(j, 0), (alpha + weight) * scalar("b"), alpha * (x[j] - centre) ** 2)
_variances = named("h", tabulate(t, n, recurrence(j, 1, t - 1, weight, _inflow)))
define(
    "ts.garch_variances",
    "The conditional variances of a GARCH(1, 1)",
    _variances,
    remark=r"$h_t = \omega + \alpha (x_{t-1} - \mu)^2 + \beta h_{t-1}$, with $b$ for both terms before the sample.",
)
define(
    "ts.garch_likelihood",
    "The Gaussian log-likelihood of a GARCH(1, 1)",
    named(r"\ell", -total(t, 1, n, log(2 * PI * _variances[t]) + (x[t] - centre) ** 2 / _variances[t]) / 2),
)
_next = omega + alpha * (x[n] - centre) ** 2 + weight * _variances[n]
define(
    "ts.garch_forecast",
    "The forecast variances of a GARCH(1, 1)",
    named("v", tabulate(k, m, recurrence(j, 1, k - 1, alpha + weight, if_else(eq(j, 0), _next, omega)))),
)
