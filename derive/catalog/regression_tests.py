"""Multiple regression with normal errors: the laws of the estimates, the t and F tests, and the intervals."""

from derive.catalog import normal_pivots
from derive.catalog.entry import Entries
from derive.catalog.least_squares import H, X, beta, errors, full_rank, has_intercept, n, p, response, sigma
from derive.catalog.normal_fit import Estimate
from derive.catalog.normal_pivots import (
    HALF,
    alpha,
    covers,
    d,
    level,
    new_draw,
    new_error,
    normal_errors,
    pivot,
    t_cutoff,
    variance_covered,
)
from derive.catalog.sampling_moments import (
    C,
    M,
    beta_hat,
    e,
    error_images,
    estimation_error,
    fitted,
    is_coefficient,
    j,
    residuals,
    s2,
    standard_error,
)
from derive.kernel import Theorem, specialise
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols, from_given
from derive.tactics.congruence import by_arguments
from derive.tactics.events import by_indicators
from derive.terms import (
    FALSE,
    P,
    Term,
    between,
    column,
    distributed,
    eq,
    for_each,
    identity,
    independent,
    integer,
    lt,
    named,
    ne,
    norm,
    normal,
    normal_cdf,
    number,
    ones,
    sqrt,
    student,
    symmetric,
    tr,
    vector,
    zeros,
)

entries = Entries()

model = (full_rank, n > p, normal_errors, sigma > 0)
_estimates_law = distributed(beta_hat, normal(beta, sigma**2 * C))


@entries.theorem(
    "ols.beta_distribution", "The distribution of the estimates", _estimates_law, assuming=[full_rank, normal_errors]
)
def beta_distribution(proof: Proof) -> None:
    image = proof.have(estimation_error, "", error_images)
    spread = proof.have(eq(C * X.T * X * C.T, C), "cancelling")
    why = "it is an affine image of the errors"
    proof.have(_estimates_law, why, proof.note(normal_errors), image, spread, by=as_symbols(beta_hat, C))


def _prove_removed(proof: Proof, combination: Term) -> Theorem:
    """M annihilates combinations of the columns of X."""
    removed = proof.note(eq(M * X, zeros(n, p)), error_images)
    return proof.have(eq(M * combination, zeros(*combination.shape)), "since $MX = 0$", removed, by=as_symbols(M, C))


@entries.theorem(
    "ols.s2_distribution",
    "The distribution of the residual variance",
    residuals.variance_law,
    independent(beta_hat, s2),
    assuming=model,
    remark="$p$ counts the intercept. With $k$ regressors beside it, there are $n - k - 1$ degrees of freedom.",
)
def s2_distribution(proof: Proof) -> None:
    projected = residuals.prove_variance_law(proof)
    A = named("A", X * C)
    image = proof.have(eq(beta_hat, beta + A.T * errors), "", error_images)
    residuals.prove_independent(proof, beta_hat, A, image, projected, _prove_removed(proof, A))


x0 = vector("x_0", p)
_spread = x0.T * C * x0
_fit = named(r"\hat{y}_0", x0.T * beta_hat)
mean_response = Estimate(_fit, x0.T * beta, _spread)
coefficient = Estimate(beta_hat[j], beta[j], C[j, j])


def _prove_error_law(proof: Proof, estimate: Estimate) -> None:
    """Know all that makes the error of a combination of the estimates a t ratio."""
    plainly = as_symbols(beta_hat, s2, C)
    proof.have(estimate.error_law, "", beta_distribution, by=plainly)
    proof.have(residuals.variance_law, "", s2_distribution)
    proof.have(independent(estimate.error, s2), "", s2_distribution, by=plainly)


def _prove_positive_entry(proof: Proof, j: Term = j) -> Theorem:
    unit = column(identity(p), j)
    proof.note(ne(unit, zeros(p)), proof.note(eq(unit.T * unit, 1)))
    return proof.have(C[j, j] > 0, "$C$ is definite", proof.note(unit.T * C * unit > 0))


t = named("t_{#1}", beta_hat[j] / standard_error, j)


@entries.theorem(
    "ols.t_test",
    "The $t$ test of one coefficient",
    *residuals.t_test(t),
    assuming=[*model, is_coefficient, eq(beta[j], 0), *level],
    remark=r"So the test that rejects $\beta_j = 0$ when $|t_j|$ passes the quantile has size $\alpha$.",
)
def t_test(proof: Proof) -> None:
    _prove_positive_entry(proof)
    _prove_error_law(proof, coefficient)
    law = proof.cite(normal_pivots.studentised, U=coefficient.error, V=s2, c=C[j, j], d=n - p)
    null = proof.note(eq(beta[j], 0))
    plainly = as_symbols(beta_hat[j], beta[j], standard_error.args[0])
    proof.have(residuals.t_test(t)[0], r"since $\beta_j = 0$", law, null, by=plainly)
    residuals.prove_t_size(proof, t)


k = integer("k")
_misplaced = beta_hat[k] / standard_error
_far_from_zero = beta[k] >= sigma * sqrt(C[k, k])


def _misplaced_is_not_t(proof: Proof) -> None:
    z = named("Z", (beta[k] - beta_hat[k]) / (sigma * sqrt(C[k, k])))
    with proof.quietly():
        signs = _prove_positive_entry(proof), _prove_positive_entry(proof, k)
    proof.have(distributed(z, normal(0, 1)), "", beta_distribution, by=as_symbols(beta_hat, C))
    law = proof.cite(s2_distribution)
    positive = proof.have(s2 > 0, "", law, by=as_symbols(s2, beta_hat))
    plainly = as_symbols(beta_hat[k], beta[k], s2, C[j, j], C[k, k], then=by_indicators)
    more = proof.have(
        P(_misplaced > 0) >= P(z < 1), r"$Z < 1$ makes $\hat{\beta}_k$ positive", positive, *signs, by=plainly
    )
    below = proof.axiom("normal_cdf", X=z, c=1)
    large = proof.note(normal_cdf(1) > HALF)
    plainly = as_symbols(z, then=from_given)
    known = proof.have(
        eq(P(z < 1), normal_cdf(1)) & large.conclusion, "$Z$ is standard normal", below, large, by=plainly
    )
    with proof.suppose(distributed(_misplaced, student(n - p))):
        half = proof.have(eq(P(_misplaced > 0), HALF), "", proof.cite(normal_pivots.t_sign, T=_misplaced, d=n - p))
        absurd = proof.have(
            lt(HALF, HALF), "a contradiction", more, known, half, by=as_symbols(_misplaced, z, then=from_given)
        )
        proof.note(FALSE, absurd, by=from_given)


entries.mistake(
    "ols.t_test",
    "Another coefficient in the numerator",
    distributed(_misplaced, student(n - p)),
    assuming=[*model, is_coefficient, eq(beta[j], 0), between(1, k, p), _far_from_zero],
    negation=_misplaced_is_not_t,
    see=t_test,
    remark=r"The test of $\beta_j = 0$ has $\hat{\beta}_j$ on top, not a fixed coefficient such as the first slope. "
    r"The hypothesis says nothing of $\beta_k$, which here is at least one standard deviation above 0.",
)

entries.mistake(
    "ols.t_rule_of_two",
    "A cut-off of 2 for every sample",
    P(abs(pivot) > 2) <= number("0.05"),
    assuming=[distributed(pivot, student(d))],
    instance={d: 3},
    see=t_test,
    remark="The rule keeps the size below 5 per cent only from 61 degrees of freedom. With fewer, use the quantile.",
)
entries.mistake(
    "ols.t_rule_one_sided",
    "A two-sided test that looks at one tail",
    eq(P(pivot > t_cutoff(d)), alpha),
    assuming=[distributed(pivot, student(d)), *level],
    instance={d: 3, alpha: number("0.05").data},
    see=t_test,
    remark="Without the absolute value the test has half the size, and misses every negative effect.",
)

_mean = named(r"\bar{y}", ones(n).T * response / n)
_explained = fitted - _mean * ones(n)
F = named("F", (named(r"\mathrm{SSR}", norm(_explained) ** 2) / (p - 1)) / (residuals.squares / (n - p)))
_no_slopes = for_each(j, 2, p, eq(beta[j], 0))


@entries.theorem(
    "ols.f_test",
    "The $F$ test of all the slopes",
    *residuals.f_test(F, p - 1),
    assuming=[*model, has_intercept, p > 1, _no_slopes, *level],
    remark="$p$ counts the intercept, so there are $p - 1$ slopes. The test rejects when $F$ is large.",
)
def f_test(proof: Proof) -> None:
    K, first = named("K", H - ones(n) * ones(n).T / n), column(identity(p), 1)
    with proof.quietly(), proof.suppose(between(1, k, p), any=[k]):
        slope = specialise(proof.note(_no_slopes), k)
        with proof.suppose(eq(k, 1)):
            proof.note(eq(beta[k], beta[1]), by=by_arguments)
        proof.note(eq(beta[k], (beta[1] * first)[k]), slope, proof.last, by=from_given)
    alone = proof.note(eq(beta, beta[1] * first), proof.last, proof.unfold(eq(beta, beta[1] * first)), by=from_given)
    intercept = proof.note(has_intercept)
    flat = proof.have(
        eq(X * beta, beta[1] * ones(n)), "only the intercept is left", alone, intercept, by=as_symbols(beta[1])
    )
    proof.have(eq(H * ones(n), ones(n)), "the ones are a column of $X$")
    explained = proof.have(eq(_explained, K * errors), "the constant cancels", flat)
    projected = residuals.projected(proof)
    proof.have(symmetric(K) & eq(K * K, K) & eq(K * M, zeros(n, n)), "multiplying out")
    ranks = proof.have(eq(tr(K), p - 1) & eq(tr(M), n - p), "the trace of $H$ is $p$")
    proof.note((tr(K) > 0) & (tr(M) > 0), ranks, by=from_given)
    law = proof.cite(normal_pivots.projection_ratio, K=K, M=M)
    proof.have(residuals.f_test(F, p - 1)[0], "", law, explained, projected, ranks, by=as_symbols(_explained, e, K, M))
    residuals.prove_f_size(proof, F, p - 1)


@entries.theorem(
    "ols.coefficient_interval",
    "The confidence interval for a coefficient",
    covers(beta_hat[j], beta[j], C[j, j] * s2, n - p),
    assuming=[*model, is_coefficient, *level],
)
def coefficient_interval(proof: Proof) -> None:
    _prove_positive_entry(proof)
    _prove_error_law(proof, coefficient)
    residuals.prove_interval(proof, coefficient, C[j, j] * s2)


@entries.theorem(
    "ols.variance_interval",
    "The confidence interval for the variance of the errors",
    variance_covered(s2, n - p),
    assuming=[*model, *level],
)
def variance_interval(proof: Proof) -> None:
    proof.have(residuals.variance_law, "", s2_distribution)
    proof.have(variance_covered(s2, n - p), "", proof.cite(normal_pivots.variance_interval, V=s2, d=n - p))


@entries.theorem(
    "ols.mean_response_interval",
    "The confidence interval for a mean response",
    mean_response.error_law,
    covers(_fit, x0.T * beta, _spread * s2, n - p),
    assuming=[*model, ne(x0, zeros(p)), *level],
    remark="$x_0$ holds the regressors at the point of interest. Any other combination of coefficients will do.",
)
def mean_response_interval(proof: Proof) -> None:
    proof.have(_spread > 0, "$C$ is definite")
    _prove_error_law(proof, mean_response)
    residuals.prove_interval(proof, mean_response, _spread * s2)


prediction = Estimate(_fit, named("y_0", x0.T * beta + new_error), 1 + _spread)


@entries.theorem(
    "ols.prediction_error",
    "The error of a prediction",
    prediction.error_law,
    independent(prediction.error, e),
    assuming=[full_rank, normal_errors, *new_draw],
    remark="$y_0$ is a new observation at $x_0$, which took no part in the fit.",
)
def prediction_error(proof: Proof) -> None:
    a = named("a", X * C * x0)
    image = proof.have(eq(prediction.error, a.T * errors - new_error), "", error_images)
    length = proof.have(eq(a.T * a, _spread), "cancelling")
    _prove_removed(proof, a)
    residuals.prove_prediction_error(proof, prediction.error_law, a, image, length)


@entries.theorem(
    "ols.prediction_interval",
    "The prediction interval",
    covers(_fit, prediction.target, prediction.factor * s2, n - p),
    assuming=[*model, *new_draw, *level],
    remark="The 1 under the root is the new observation's own error, which no amount of data removes.",
)
def prediction_interval(proof: Proof) -> None:
    proof.have(prediction.factor > 0, "$C$ is definite", proof.note(_spread >= 0))
    proof.have(prediction.error_law, "", prediction_error)
    residuals.pass_to_variance(proof, prediction.error, proof.note(independent(prediction.error, e)))
    proof.have(residuals.variance_law, "", s2_distribution)
    residuals.prove_interval(proof, prediction, prediction.factor * s2)
