"""One regressor and an intercept: the estimates, their errors and the residuals. Variances have the divisor n."""

from dataclasses import dataclass

from derive.catalog.entry import Entries
from derive.catalog.normal_fit import Estimate, Residuals
from derive.catalog.normal_pivots import I, errors, n, new_error, normal_errors, sigma
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols, from_given
from derive.terms import (
    Term,
    distributed,
    eq,
    forall,
    implies,
    independent,
    named,
    ne,
    norm,
    normal,
    ones,
    scalar,
    surely,
    symmetric,
    tr,
    vector,
    zeros,
)

entries = Entries()

x, y, x0 = vector("x", n), vector("y", n), scalar("x_0")
beta0, beta1 = scalar(r"\beta_0"), scalar(r"\beta_1")
one = ones(n)
x_bar = named(r"\bar{x}", one.T * x / n)
x_centred = named(r"\tilde{x}", x - x_bar * one)
x_variance = named(r"\sigma_x^2", x_centred.T * x_centred / n)
x_varies = x_variance > 0


@dataclass(frozen=True)
class FittedLine:
    """The least-squares line through the points (x, y), where y is data or is drawn from the model."""

    y: Term

    @property
    def y_bar(self) -> Term:
        return named(r"\bar{y}", one.T * self.y / n)

    @property
    def y_variance(self) -> Term:
        return named(r"\sigma_y^2", norm(self.y - self.y_bar * one) ** 2 / n)

    @property
    def covariance(self) -> Term:
        return named(r"\sigma_{xy}", x_centred.T * (self.y - self.y_bar * one) / n)

    @property
    def slope(self) -> Term:
        return named(r"\hat{\beta}_1", self.covariance / x_variance)

    @property
    def intercept(self) -> Term:
        return named(r"\hat{\beta}_0", self.y_bar - self.slope * x_bar)

    @property
    def fitted(self) -> Term:
        return named(r"\hat{y}", self.intercept * one + self.slope * x)

    @property
    def residuals(self) -> Term:
        return named("e", self.y - self.fitted)


data = FittedLine(y)
drawn = FittedLine(named("y", beta0 * one + beta1 * x + errors))

entries.define(
    "simple.model",
    "The simple linear model",
    drawn.y,
    normal_errors,
    assuming=[x_varies],
    remark=r"That is, $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$ with independent $N(0, \sigma^2)$ errors. "
    r"The $x_i$ are fixed, and $\sigma_x^2 > 0$ says that they are not all equal. "
    r"Throughout, $\sigma_x^2$, $\sigma_y^2$ and $\sigma_{xy}$ have the divisor $n$, not $n - 1$.",
)

b0, b1 = scalar("b_0"), scalar("b_1")


def loss(intercept: Term, slope: Term) -> Term:
    return named("L(#1, #2)", norm(y - intercept * one - slope * x) ** 2, intercept, slope)


_by_means = (named(r"\overline{xy}", x.T * y / n) - x_bar * data.y_bar) / (
    named(r"\overline{x^2}", x.T * x / n) - x_bar**2
)
_elsewhere = ne(b0, data.intercept) | ne(b1, data.slope)
_least = loss(data.intercept, data.slope)


@entries.theorem(
    "simple.estimates",
    "The least-squares line",
    eq(data.slope, _by_means),
    forall([b0, b1], implies(_elsewhere, loss(b0, b1) > _least)),
    assuming=[x_varies],
)
def estimates(proof: Proof) -> None:
    above, below = _by_means.args
    proof.have(eq(data.covariance, above) & eq(x_variance, below), "expanding")
    proof.have(eq(data.slope, _by_means), "dividing")
    with proof.suppose(_elsewhere, any=[b0, b1]):
        excess = n * (b0 - data.intercept + (b1 - data.slope) * x_bar) ** 2 + n * x_variance * (b1 - data.slope) ** 2
        plainly = as_symbols(data.intercept, data.slope, x_bar, x_variance, _least, then=from_given)
        more = proof.note(_least + excess > _least, proof.note(_elsewhere), by=plainly)
        proof.calc(
            loss(b0, b1),
            (_least + excess, "completing the square"),
            (">", _least, "the two squares are not both 0", more),
        )


_squares = named(r"\mathrm{SSE}", norm(drawn.residuals) ** 2)
entries.define(
    "simple.fit",
    "The fitted line and its residual variance",
    *(x_bar, x_centred, x_variance, drawn.y_bar, drawn.covariance, drawn.slope, drawn.intercept),
    *(drawn.fitted, drawn.residuals, _squares, named("s^2", _squares / (n - 2))),
    assuming=[x_varies, n > 2],
    remark="Here $y$ is drawn from the model, so the estimates are random.",
)

M = named("M", I - one * one.T / n - x_centred * x_centred.T / (n * x_variance))


@entries.theorem(
    "simple.residual_projection",
    "The residuals are a projection of the errors",
    surely(eq(drawn.residuals, M * errors)),
    symmetric(M),
    eq(M * M, M),
    eq(M * one, zeros(n)),
    eq(M * x_centred, zeros(n)),
    eq(tr(M), n - 2),
    assuming=[x_varies],
)
def residual_projection(proof: Proof) -> None:
    proof.have(eq(one.T * x_centred, 0) & eq(x_centred.T * x_centred, n * x_variance), r"$\tilde{x}$ is centred")
    proof.have(eq(M * one, zeros(n)) & eq(M * x_centred, zeros(n)), "multiplying out")
    proof.have(symmetric(M) & eq(M * M, M) & eq(tr(M), n - 2), "$M$ takes two orthogonal directions out of $I$")
    proof.calc(drawn.residuals, (M * drawn.y, "by definition"), (M * errors, r"$M$ removes $\mathbf{1}$ and $x$"))


residuals = Residuals(drawn.residuals, M, n - 2, residual_projection, (x_variance, x_bar))
s2 = residuals.variance


def spread_at(point: Term) -> Term:
    return (point - x_bar) ** 2 / x_variance


fit = named(r"\hat{y}_0", drawn.intercept + drawn.slope * x0)
slope = Estimate(drawn.slope, beta1, 1 / (n * x_variance))
intercept = Estimate(drawn.intercept, beta0, (1 + x_bar**2 / x_variance) / n)
mean_response = Estimate(fit, beta0 + beta1 * x0, (1 + spread_at(x0)) / n)
prediction = Estimate(fit, named("y_0", mean_response.target + new_error), (1 + n + spread_at(x0)) / n)
slope_weights = named("w", x_centred / (n * x_variance))
fit_weights = named("a", one / n + (x0 - x_bar) * slope_weights)


@entries.theorem(
    "simple.error_weights",
    "The errors of the slope and of a fitted value",
    surely(eq(slope.error, slope_weights.T * errors)),
    surely(eq(mean_response.error, fit_weights.T * errors)),
    eq(slope_weights.T * slope_weights, slope.factor),
    eq(fit_weights.T * fit_weights, mean_response.factor),
    eq(M * slope_weights, zeros(n)),
    eq(M * fit_weights, zeros(n)),
    assuming=[x_varies],
)
def error_weights(proof: Proof) -> None:
    w, a = slope_weights, fit_weights
    proof.have(eq(w.T * one, 0) & eq(w.T * x, 1), r"$\tilde{x}$ is centred")
    proof.calc(slope.error, (w.T * drawn.y - beta1, "by definition"), (w.T * errors, "substituting the model"))
    proof.calc(
        mean_response.error,
        (one.T * errors / n + (x0 - x_bar) * slope.error, r"the line passes through $(\bar{x}, \bar{y})$"),
        (a.T * errors, "as shown"),
    )
    proof.have(eq(w.T * w, slope.factor) & eq(a.T * a, mean_response.factor), r"$w$ is orthogonal to $\mathbf{1}$")
    proof.have(eq(M * w, zeros(n)) & eq(M * a, zeros(n)), "", residual_projection)


def _prove_normal(proof: Proof, estimate: Estimate, weights: Term, law: Term) -> None:
    by_weights = eq(estimate.value, estimate.target + weights.T * errors) & eq(weights.T * weights, estimate.factor)
    plainly = as_symbols(estimate.value, weights, x_variance, x_bar)
    linear = proof.have(by_weights, "", error_weights)
    proof.have(law, "it is an affine image of the errors", proof.note(normal_errors), linear, by=plainly)


_slope_law = distributed(drawn.slope, normal(beta1, sigma**2 / (n * x_variance)))


@entries.theorem(
    "simple.slope_distribution",
    "The distribution of the slope",
    _slope_law,
    assuming=[x_varies, normal_errors],
    remark=r"$\sigma_x^2$ has the divisor $n$, so that $n \sigma_x^2$ is the sum of the squared deviations of $x$.",
)
def slope_distribution(proof: Proof) -> None:
    _prove_normal(proof, slope, slope_weights, _slope_law)


_fit_error_law = distributed(mean_response.error, normal(0, (1 + spread_at(x0)) * (sigma**2 / n)))


@entries.theorem(
    "simple.mean_response_error",
    "The error of a fitted mean",
    _fit_error_law,
    assuming=[x_varies, normal_errors],
    remark="$x_0$ is any point, in the sample or not.",
)
def mean_response_error(proof: Proof) -> None:
    _prove_normal(proof, mean_response, fit_weights, _fit_error_law)


_intercept_law = distributed(drawn.intercept, normal(beta0, (1 + x_bar**2 / x_variance) * (sigma**2 / n)))
coefficients = (drawn.intercept, drawn.slope, s2, x_variance, x_bar)


@entries.theorem(
    "simple.intercept_distribution",
    "The distribution of the intercept",
    _intercept_law,
    assuming=[x_varies, normal_errors],
)
def intercept_distribution(proof: Proof) -> None:
    at_zero = proof.cite(mean_response_error, x_0=0)
    error = at_zero.conclusion.args[0]
    shifted = proof.note(eq(drawn.intercept, beta0 + error), by=as_symbols(*coefficients))
    plainly = as_symbols(error, *coefficients)
    proof.have(_intercept_law, "it is the fitted mean at $x_0 = 0$", at_zero, shifted, by=plainly)


model = (x_varies, n > 2, normal_errors, sigma > 0)


@entries.theorem(
    "simple.s2_distribution",
    "The distribution of the residual variance",
    residuals.variance_law,
    independent(slope.error, s2),
    independent(mean_response.error, s2),
    assuming=model,
    remark="So $s^2$ is independent of the slope, and of each fitted value. At $x_0 = 0$ that is the intercept.",
)
def s2_distribution(proof: Proof) -> None:
    projected = residuals.prove_variance_law(proof)
    for estimate, weights in ((slope, slope_weights), (mean_response, fit_weights)):
        linear = proof.have(eq(estimate.error, weights.T * errors) & eq(M * weights, zeros(n)), "", error_weights)
        residuals.prove_independent(proof, estimate.error, weights, linear, projected)
