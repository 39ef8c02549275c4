"""Sums of squares, R², and what repeating the data does to them."""

from derive.catalog.entry import Entries
from derive.catalog.least_squares import (
    SSE,
    SSR,
    SST,
    X,
    beta,
    beta_hat,
    estimator,
    fitted,
    full_rank,
    has_intercept,
    n,
    p,
    residuals,
    y,
    y_bar,
)
from derive.proof import Proof
from derive.tactics.equations import rewriting_with
from derive.tactics.lemmas import vanishing_square
from derive.terms import (
    Term,
    all_of,
    between,
    block,
    eq,
    forall,
    identity,
    iff,
    integer,
    inv,
    matrix,
    named,
    norm,
    ones,
    scalar,
    size,
    sqrt,
    vector,
    zeros,
)

entries = Entries()

explained = fitted - y_bar * ones(n)


@entries.theorem(
    "ols.anova_decomposition",
    "The analysis of variance",
    eq(SST, SSR + SSE),
    assuming=[full_rank, has_intercept],
    remark="It needs the intercept. Through the origin, the residuals need not sum to 0.",
)
def anova(proof: Proof) -> None:
    orthogonal_to_design = proof.have(eq(X.T * residuals, zeros(p)), "", estimator)
    proof.calc(
        ones(n).T * residuals,
        ((X.T * residuals)[1], "the first column of $X$ is the ones"),
        (0, "as shown", orthogonal_to_design),
    )
    proof.calc(
        SST,
        (norm(explained + residuals) ** 2, r"adding and taking away $\hat{y}$"),
        (SSR + SSE + 2 * beta_hat.T * X.T * residuals - 2 * y_bar * (ones(n).T * residuals), "expanding"),
        (SSR + SSE, "both cross terms are 0"),
    )


R2 = named("R^2", 1 - SSE / SST)
_share = eq(R2, SSR / SST) & between(0, R2, 1)
_extremes = iff(eq(R2, 1), eq(y, fitted)) & iff(eq(R2, 0), eq(fitted, y_bar * ones(n)))


@entries.theorem(
    "ols.r_squared",
    "The share of variation explained",
    *_share.args,
    *_extremes.args,
    assuming=[full_rank, has_intercept, SST > 0],
)
def r_squared(proof: Proof) -> None:
    whole, part, rest = map(scalar, "tre")
    share = 1 - rest / whole
    with (
        proof.quietly(),
        proof.suppose(eq(whole, part + rest), whole > 0, part >= 0, rest >= 0, any=[whole, part, rest]),
    ):
        proof.note(
            all_of(
                eq(share, part / whole),
                between(0, share, 1),
                iff(eq(share, 1), eq(rest, 0)),
                iff(eq(share, 0), eq(part, 0)),
            )
        )
    general = proof.last
    proof.have(eq(SST, SSR + SSE), "", anova)
    facts = proof.apply(general, SST, SSR, SSE)
    proof.have(_share, "dividing by $\\mathrm{SST}$; no sum of squares is negative", facts)
    vanishing = [vanishing_square(proof.context, u=gap) for gap in (residuals, explained)]
    proof.have(_extremes, "only 0 has length 0", facts, *vanishing)


k = size("k")
_adjusted = named(r"\bar{R}^2", 1 - (SSE / (n - p)) / (SST / (n - 1)))


@entries.theorem(
    "ols.adjusted_r_squared",
    "Two forms of the adjusted $R^2$",
    eq(_adjusted, 1 - (n - 1) * (1 - R2) / (n - p)),
    eq(_adjusted, 1 - (n - 1) * SSE / ((n - p) * SST)),
    assuming=[full_rank, has_intercept, n > p, SST > 0],
    remark="Here $p$ counts the intercept. With $k$ regressors beside it, $n - p$ is $n - k - 1$.",
)
def adjusted_r_squared(proof: Proof) -> None:
    proof.calc(
        _adjusted,
        (1 - (n - 1) * SSE / ((n - p) * SST), "rearranging"),
        (1 - (n - 1) * (1 - R2) / (n - p), "the definition of $R^2$"),
    )
    proof.note(eq(_adjusted, 1 - (n - 1) * SSE / ((n - p) * SST)))


noise = vector(r"\varepsilon", n)
_observed = named("y", X * beta + noise)
_estimate = named(r"\hat{\beta}", inv(X.T * X) * X.T * _observed)
_left_over = named("e", _observed - X * _estimate)


@entries.theorem(
    "ols.residual_vs_error",
    "Residuals are not errors",
    eq(_left_over, X * (beta - _estimate) + noise),
    iff(eq(_left_over, noise), eq(_estimate, beta)),
    assuming=[full_rank],
)
def residual_vs_error(proof: Proof) -> None:
    proof.have(eq(_left_over, X * (beta - _estimate) + noise), "substituting the model")
    with proof.suppose(eq(_left_over, noise)):
        proof.have(eq(X * (beta - _estimate), zeros(n)), "subtracting")
        proof.have(
            eq(_estimate, beta), "$X$ has full column rank", proof.apply(proof.unfold(full_rank), beta - _estimate)
        )


m = size("m")
D = matrix("D", m, n)
repeats = [eq(D.T * D, k * identity(n)), eq(D * ones(n), ones(m))]
_REPEATING = (
    "The matrix $D$ that lists each sample $k$ times has a single 1 in each row and $k$ in each column, "
    "so it satisfies both conditions."
)
X_k, y_k = named("X_k", D * X), named("y_k", D * y)
beta_k = named(r"\hat{\beta}_k", inv(X_k.T * X_k) * X_k.T * y_k)


@entries.theorem(
    "ols.duplicate_coefficients",
    "Repeating the data leaves the coefficients",
    eq(beta_k, beta_hat),
    assuming=[full_rank, repeats[0]],
    remark="The matrix $D$ that lists each sample $k$ times satisfies the condition. "
    "Repeating only some samples does change the fit.",
)
def duplicate_coefficients(proof: Proof) -> None:
    proof.calc(beta_k, (inv(k * X.T * X) * (k * X.T * y), r"$D^\top D = kI$"), (beta_hat, "$k$ cancels"))


SSE_k = named(r"\mathrm{SSE}_k", norm(y_k - X_k * beta_k) ** 2)
SST_k = named(r"\mathrm{SST}_k", norm(y_k - named(r"\bar{y}_k", ones(m).T * y_k / m) * ones(m)) ** 2)


@entries.theorem(
    "ols.duplicate_r2",
    "Repeating the data leaves $R^2$",
    eq(1 - SSE_k / SST_k, R2),
    assuming=[full_rank, *repeats, SST > 0],
    remark=_REPEATING,
)
def duplicate_r2(proof: Proof) -> None:
    proof.have(eq(D.T * ones(m), k * ones(n)), r"$D^\top \mathbf{1} = D^\top D \mathbf{1}$")
    proof.calc(m, (ones(m).T * D * ones(n), r"$D\mathbf{1} = \mathbf{1}$"), (k * n, "as shown"))
    errors = proof.calc(SSE_k, (norm(D * residuals) ** 2, "", duplicate_coefficients), (k * SSE, r"$D^\top D = kI$"))
    totals = proof.calc(SST_k, (norm(D * (y - y_bar * ones(n))) ** 2, "the mean is the same"), (k * SST, "likewise"))
    proof.have(eq(1 - SSE_k / SST_k, R2), "$k$ cancels", by=rewriting_with(errors, totals))


j = integer("j")


def _error(design: Term, response: Term, mark: str) -> tuple[Term, Term]:
    """The standard error and the t statistic of coefficient j."""
    coefficients = inv(design.T * design) * design.T * response
    variance = norm(response - design * coefficients) ** 2 / (design.shape[0] - p)
    error = named(rf"\mathrm{{se}}_{mark}", sqrt(variance * inv(design.T * design)[j, j]))
    return error, named(f"t_{mark}", coefficients[j] / error)


X_2, y_2 = named("X_2", block([[X], [X]])), named("y_2", block([[y], [y]]))
(se_1, t_1), (se_2, t_2) = _error(X, y, "1"), _error(X_2, y_2, "2")
_factor = named("f", sqrt((2 * n - p) / (n - p)))


@entries.theorem(
    "ols.duplicate_t",
    "Doubling the data inflates $t$",
    eq(se_2, se_1 / _factor),
    eq(t_2, _factor * t_1),
    _factor > 1,
    assuming=[full_rank, n > p, SSE > 0, between(1, j, p)],
    remark=r"The factor is over $\sqrt{2}$, though the copy holds no new information.",
)
def duplicate_t(proof: Proof) -> None:
    proof.have(eq(X_2.T * X_2, 2 * X.T * X) & eq(X_2.T * y_2, 2 * X.T * y), "multiplying the blocks")
    smaller = proof.calc(
        se_2,
        (sqrt(2 * SSE / (2 * n - p) * inv(X.T * X)[j, j] / 2), "the fit is the same, and each residual occurs twice"),
        (se_1 / _factor, "rearranging"),
    )
    top, error, factor = map(scalar, "asf")
    ratio = proof.note(forall([top, error, factor], eq(top / (error / factor), factor * (top / error))))
    proof.calc(
        t_2,
        (beta_hat[j] / se_2, "the coefficient is the same", proof.note(eq(t_2.args[0].args[0], beta_hat[j]))),
        (beta_hat[j] / (se_1 / _factor), "as shown", smaller),
        (_factor * t_1, "rearranging", proof.apply(ratio, beta_hat[j], se_1, _factor)),
    )
    proof.have(_factor > 1, "$2n - p > n - p$")
