import math

import numpy as np
import pytest
from scipy import special, stats

from checks.audit import AuditError, audit

VARIANCE = r"s^2 = \frac{1}{n-1} \sum_{i=1}^n (x_i - \bar x)^2"
DENSITY = r"-\frac{1}{2} \log(2 \pi \sigma^2) - \frac{(x - \mu)^2}{2 \sigma^2}"
DEFINITE = r"Let $A$ be a positive definite $n \times n$ matrix"


def log_density(x, mu, *, sigma2):
    return -(math.log(2 * math.pi * sigma2) + (x - mu) ** 2 / sigma2) / 2


def whitened(A, x):
    return np.sum(np.linalg.solve(np.linalg.cholesky(A.astype(float)), x) ** 2)


@pytest.mark.parametrize(
    ("function", "formula", "assume", "verdict"),
    [
        (lambda data: np.var(data, ddof=1), VARIANCE, (), "correct"),
        (np.var, VARIANCE, (), "wrong"),
        (lambda x: math.log1p(x), r"\log(1 + x)", (), "correct"),
        (lambda x: math.log(1 + x), r"\log(1 + x)", (), "unstable"),
        (lambda x: special.logsumexp(x), r"\log \sum_{i=1}^n e^{x_i}", (), "correct"),
        (lambda x: np.log(np.exp(x).sum()), r"\log \sum_{i=1}^n e^{x_i}", (), "unstable"),
        (lambda x: special.softmax(x.astype(float)), r"\frac{e^{x_i}}{\sum_j e^{x_j}}", (), "correct"),
        (log_density, DENSITY, (), "correct"),
        (whitened, r"x^\top A^{-1} x", DEFINITE, "correct"),
        (whitened, r"x^\top A^{-1} x", (), "wrong"),
        (lambda Q, y: Q.T.astype(float) @ y, r"Q^{-1} y", r"Let $Q$ be an orthogonal $n \times n$ matrix", "correct"),
        (lambda w, x: w.astype(float) @ x, r"\frac{\sum_i w_i x_i}{\sum_i w_i}", r"Let $\sum_i w_i = 1$", "correct"),
        (lambda w, x: w.astype(float) @ x, r"\frac{\sum_i w_i x_i}{\sum_i w_i}", r"Let $w_i > 0$", "wrong"),
        (lambda a, b: b - a, r"|a - b|", r"Let $a < b$", "correct"),
        (lambda p: special.logit(p), r"\log \frac{p}{q}, \text{ where } q = 1 - p", r"Let $0 < p < 1$", "correct"),
        (lambda a, x: np.polyval(a[::-1].astype(float), x), r"\sum_{k=0}^n a_k x^k", r"Let $|x| < 1$", "correct"),
    ],
)
def test_verdicts(function, formula, assume, verdict):
    assert audit(function, formula=formula, assume=assume, rounds=2).verdict == verdict


def test_arguments_are_matched_by_name_and_not_by_position():
    assert audit(lambda lam, beta_hat: beta_hat - lam, formula=r"\hat\beta - \lambda").verdict == "correct"
    assert audit(lambda u, v: u - v, formula="a - b", symbols={"u": "b", "v": "a"}).verdict == "wrong"


def test_the_report_says_how_the_formula_was_read():
    report = audit(lambda x: -1.0, formula=r"\sqrt{x}", assume="Let $x > 2$")
    assert report.input["x"] > 2
    assert "x: the number x" in report.reading
    assert report.entry is None


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda x: x, {"formula": r"\frac{x"}, "cannot read the formula"),
        (lambda x: x, {"formula": "x < 1"}, "must be a value"),
        (lambda x: x, {"formula": "x + y"}, "no argument gives y"),
        (lambda u, v: u, {"formula": "x + y"}, r"expects the signature \(x, y\)"),
        (lambda x: x, {"formula": "x", "symbols": {"z": "x"}}, "has no argument z"),
        (lambda x: x, {"formula": "x", "symbols": {"x": "z"}}, "no free symbol z"),
        (lambda x: x, {"formula": "x", "assume": "the moon is made of cheese"}, "cannot understand"),
        (lambda x: x, {"formula": "x", "assume": "Let $x^2 < 0$"}, "too few for a verdict"),
        (lambda x: x, {"formula": r"\operatorname{Var}(x)"}, "random variable"),
    ],
)
def test_what_cannot_be_audited_gets_no_verdict(function, options, message):
    with pytest.raises(AuditError, match=message):
        audit(function, rounds=1, **options)


def smoothed(x, alpha):
    levels = [float(x[0])]
    for value in x[1:]:
        levels.append(alpha * float(value) + (1 - alpha) * levels[-1])
    return levels


def variances(r, omega, alpha, beta, h0):
    return [h0, *(h0 := omega + alpha * float(shock) ** 2 + beta * h0 for shock in r[:-1])]


def fibonacci(count):
    return 1.0 if count < 2 else fibonacci(count - 1) + fibonacci(count - 2)


SMOOTHING, WEIGHT = r"s_t = \alpha x_t + (1 - \alpha) s_{t-1}", r"Let $0 < \alpha < 1$"
GARCH = r"h_{t+1} = \omega + \alpha r_t^2 + \beta h_t"


@pytest.mark.parametrize(
    ("function", "formula", "assume", "verdict"),
    [
        (smoothed, SMOOTHING + r", \quad s_1 = x_1", WEIGHT, "correct"),
        (lambda x, alpha: smoothed(x, alpha)[-1], SMOOTHING, [WEIGHT, "Let $s_0 = x_0$"], "correct"),
        (smoothed, SMOOTHING + r", \quad s_0 = 0", WEIGHT, "wrong"),
        (variances, GARCH, r"Let $0 < \beta < 1$", "correct"),
        (
            lambda x: np.maximum.accumulate(x),
            r"m_t = \begin{cases} x_1 & t = 1 \\ \max(m_{t-1}, x_t) & t > 1 \end{cases}",
            (),
            "correct",
        ),
        (lambda n: 2.0**n, r"f(n) = 2 f(n-1), \quad f(0) = 1", (), "correct"),
        (fibonacci, r"F_n = F_{n-1} + F_{n-2}, \quad F_0 = 1, \quad F_1 = 1", (), "correct"),
        (
            lambda x: np.where(x > 0, x, np.expm1(x)),
            r"\begin{cases} x & x > 0 \\ e^x - 1 & \text{otherwise} \end{cases}",
            (),
            "correct",
        ),
        (lambda x: x[:] * (x > 1), r"\begin{cases} x & x > 0 \\ 0 & \text{otherwise} \end{cases}", (), "wrong"),
        (lambda x: np.tanh(x.astype(float)), r"\tanh(x)", r"Let $x \in \mathbb{R}^n$", "correct"),
    ],
)
def test_recursions_cases_and_entrywise_functions(function, formula, assume, verdict):
    assert audit(function, formula=formula, assume=assume, rounds=1, dtypes="float64").verdict == verdict


def test_a_recursion_needs_a_start():
    with pytest.raises(AuditError, match="no starting value"):
        audit(smoothed, formula=SMOOTHING)


@pytest.mark.parametrize(
    ("function", "verdict"),
    [
        (lambda X, y, w, lam: 2 * (X.T @ (X @ w - y) + lam * w), "correct"),
        (lambda X, y, w, lam: (0.0, 2 * X.T @ (X @ w - y) + lam * w), "wrong"),
    ],
)
def test_a_gradient_is_held_to_the_derivative_of_its_loss(function, verdict):
    shapes = r"Let $X$ be an $n \times p$ matrix and $\lambda > 0$"
    loss = r"\|Xw - y\|^2 + \lambda \|w\|^2"
    assert audit(function, formula=loss, gradient="w", assume=shapes, rounds=1, dtypes="float64").verdict == verdict


@pytest.mark.parametrize(
    ("function", "quantity", "verdict"),
    [
        (stats.gamma.logpdf, "gamma_logpdf", "correct"),
        (stats.lognorm.cdf, "log_normal_cdf", "correct"),
        (lambda x, mu, variance: stats.norm.logpdf(x, mu, variance**0.5), "normal_logpdf", "convention"),
        (lambda x, mu, sigma: (1 + math.erf((x - mu) / sigma / 2**0.5)) / 2, "normal_cdf", "unstable"),
        (lambda k, rate: math.log(rate**k * math.exp(-rate) / math.factorial(k)), "poisson_logpmf", "unstable"),
        (lambda k, n, p: stats.binom.cdf(k - 1, n, p), "binomial_cdf", "wrong"),
    ],
)
def test_laws(function, quantity, verdict):
    assert audit(function, quantity, rounds=3).verdict == verdict
