import math

import numpy as np
import pytest
from scipy import special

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
