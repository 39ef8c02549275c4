"""How the choice of regressors bears on a coefficient: overlap, omission, noise and number."""

from derive.catalog.entry import Entries
from derive.catalog.least_squares import X, b, beta, errors, full_rank, loss, n, p, sigma, y
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols
from derive.tactics.inference import specialised
from derive.terms import (
    FALSE,
    E,
    Term,
    between,
    block,
    column,
    cov,
    derivative,
    eq,
    for_each,
    full_column_rank,
    identity,
    iff,
    implies,
    integer,
    inv,
    invertible,
    is_diagonal,
    matrix,
    moments,
    named,
    ne,
    ones,
    only_minimiser,
    scalar,
    size,
    var,
    vector,
    zeros,
)

entries = Entries()

q, i, j = size("q"), integer("i"), integer("j")
_uncorrelated = for_each(
    i,
    1,
    p,
    for_each(
        j,
        1,
        p,
        implies(
            ne(i, j),
            eq(
                (column(X, i) - ones(n).T * column(X, i) / n * ones(n)).T
                * (column(X, j) - ones(n).T * column(X, j) / n * ones(n)),
                0,
            ),
        ),
    ),
)


@entries.theorem(
    "ols.uncorrelated_gram_diagonal",
    "Uncorrelated regressors",
    is_diagonal(X.T * X),
    assuming=[eq(X.T * ones(n), zeros(p)), _uncorrelated],
    remark=r"The columns must be centred. Otherwise $X^\top X$ also holds the products of their means.",
)
def uncorrelated_gram_diagonal(proof: Proof) -> None:
    with proof.suppose(between(1, i, p), between(1, j, p), ne(i, j), any=[i, j]):
        covariance = proof.apply(_uncorrelated, i, j).conclusion.args[0]
        proof.calc((X.T * X)[i, j], (covariance, "the means are 0"), (0, "the columns are uncorrelated"))


x, Z = vector("x", n), matrix("Z", n, q)
design = named("X", block([[x, Z]]))
H_Z = named("H_Z", Z * inv(Z.T * Z) * Z.T)
r = named("r", x - H_Z * x)
slope, others = scalar("b"), vector("c", q)
_fit = x * slope + Z * others
_least_squares = eq(x.T * (y - _fit), 0) & eq(Z.T * (y - _fit), zeros(q))
x_0, z_0 = scalar("x_0"), vector("z_0", q)


@entries.theorem(
    "ols.partial_effect",
    "Frisch–Waugh–Lovell",
    eq(slope, r.T * y / (r.T * r)),
    eq(derivative(x_0 * slope + z_0.T * others, x_0), slope),
    assuming=[full_column_rank(Z), ne(r, zeros(n)), *_least_squares.args],
    remark="The last two assumptions are the normal equations of $y$ on $x$ and $Z$. So $b$ is the slope on the part "
    "of $x$ that $Z$ does not explain, and is the change in the fit for a unit of $x$ with the rest held fixed.",
)
def partial_effect(proof: Proof) -> None:
    proof.have(eq(r.T * Z, zeros(1, q)) & eq(r.T * x, r.T * r), "$r$ is the residual of $x$ on $Z$")
    proof.calc(
        0,
        (x.T * (y - _fit) - x.T * Z * inv(Z.T * Z) * (Z.T * (y - _fit)), "the normal equations"),
        (r.T * (y - _fit), "factoring"),
        (r.T * y - slope * (r.T * r), "as shown"),
    )
    solved = proof.last
    proof.have(eq(slope, r.T * y / (r.T * r)), r"$r \ne 0$", solved, proof.note(r.T * r > 0))
    proof.have(eq(derivative(x_0 * slope + z_0.T * others, x_0), slope), "differentiating")


_overlap = named("R_x^2", x.T * H_Z * x / (x.T * x))
_slope_estimate = named(r"\hat{b}", r.T * (_fit + errors) / (r.T * r))
_less = scalar("u")


def _variance_at(overlap: Term) -> Term:
    return sigma**2 / (x.T * x) * (1 / (1 - overlap))


_growing = implies((_less < _overlap) & (sigma > 0), _variance_at(_less) < var(_slope_estimate))


@entries.theorem(
    "ols.collinearity_inflates_se",
    "Collinearity inflates the variance",
    eq(var(_slope_estimate), _variance_at(_overlap)),
    _growing,
    assuming=[
        full_column_rank(Z),
        ne(r, zeros(n)),
        ne(x, zeros(n)),
        moments(errors, 2),
        eq(var(errors), sigma**2 * identity(n)),
    ],
    remark="$R_x^2$ is the share of $x$ that the other regressors explain. As it nears 1 the standard error grows "
    "without bound, and the $t$ statistic of a given estimate falls.",
)
def collinearity(proof: Proof) -> None:
    proof.note((r.T * r > 0) & (x.T * x > 0))
    shorter = proof.have(eq(r.T * r, x.T * x * (1 - _overlap)), "$H_Z$ is a projection")
    value = proof.calc(
        var(_slope_estimate),
        (r.T * var(errors) * r / (r.T * r) ** 2, "it is a linear function of the errors"),
        (sigma**2 / (r.T * r), "they are uncorrelated"),
        (_variance_at(_overlap), "as shown"),
    )
    below_one = proof.have(
        _overlap < 1,
        r"$r \ne 0$",
        proof.note(r.T * r > 0),
        proof.note(x.T * x > 0),
        shorter,
        by=as_symbols(_overlap, r.T * r, x.T * x),
    )
    proof.have(
        _growing,
        "a smaller overlap leaves a larger denominator",
        value,
        below_one,
        proof.note(x.T * x > 0),
        by=as_symbols(var(_slope_estimate), _overlap, x.T * x),
    )


gamma = vector(r"\gamma", q)
_short = named(r"\hat{\beta}", inv(X.T * X) * X.T * named("y", X * beta + Z * gamma + errors))
U, V, W = scalar("X", random=True), scalar("Z", random=True), scalar("U", random=True)
first, second = scalar(r"\beta_1"), scalar(r"\beta_2")


@entries.theorem(
    "ols.omitted_design_bias",
    "The bias from omitted columns",
    eq(E(_short), beta + inv(X.T * X) * X.T * Z * gamma),
    assuming=[full_rank, moments(errors, 1), eq(E(errors), zeros(n))],
)
def omitted_design_bias(proof: Proof) -> None:
    proof.calc(
        E(_short),
        (inv(X.T * X) * X.T * (X * beta + Z * gamma), "the errors have mean 0"),
        (beta + inv(X.T * X) * X.T * Z * gamma, "cancelling"),
    )


_Y = named("Y", first * U + second * V + W)
_marginal = named("b", cov(U, _Y) / var(U))
_bias = second * cov(U, V) / var(U)
_direction = iff(_marginal > first, second * cov(U, V) > 0) & iff(_marginal < first, second * cov(U, V) < 0)


@entries.theorem(
    "ols.omitted_variable_bias",
    "Omitted-variable bias",
    eq(_marginal, first + _bias),
    *_direction.args,
    assuming=[*(moments(quantity, 2) for quantity in (U, V, W)), var(U) > 0, eq(cov(U, W), 0)],
    remark="$b$ is the slope of $Y$ on $X$ alone. There is a bias only if $Z$ is correlated with $X$ and has a "
    "coefficient of its own; a correlation with $Y$ is not enough.",
)
def omitted_variable_bias(proof: Proof) -> None:
    proof.calc(
        cov(U, _Y),
        (first * var(U) + second * cov(U, V) + cov(U, W), "linearity"),
        (first * var(U) + second * cov(U, V), "by assumption"),
    )
    proof.have(eq(_marginal, first + _bias), "dividing by the variance")
    proof.have(_direction, "the variance is positive")


noise, disturbance, true_slope = scalar("U", random=True), scalar(r"\varepsilon", random=True), scalar(r"\beta")
_measured, _response = named("W", U + noise), named("Y", true_slope * U + disturbance)
_attenuated = named("b", cov(_measured, _response) / var(_measured))
_reliability = var(U) / (var(U) + var(noise))
_nearer = implies(ne(true_slope, 0), abs(_attenuated) < abs(true_slope))


@entries.theorem(
    "ols.attenuation",
    "Noise in a regressor",
    eq(_attenuated, true_slope * _reliability),
    _nearer,
    assuming=[
        *(moments(quantity, 2) for quantity in (U, noise, disturbance)),
        var(U) > 0,
        var(noise) > 0,
        *(eq(cov(*pair), 0) for pair in ((U, noise), (U, disturbance), (noise, disturbance))),
    ],
    remark="$b$ is the slope of $Y$ on the noisy $W$. With several noisy regressors a coefficient can grow instead.",
)
def attenuation(proof: Proof) -> None:
    proof.have(eq(cov(_measured, _response), true_slope * var(U)), "the cross terms are 0")
    proof.have(eq(var(_measured), var(U) + var(noise)), "likewise")
    proof.have(eq(_attenuated, true_slope * _reliability), "dividing")
    seen, factor = scalar("s"), scalar("f")
    with proof.quietly(), proof.suppose(eq(seen, true_slope * factor), factor > 0, factor < 1, any=[seen, factor]):
        proof.note(implies(ne(true_slope, 0), abs(seen) < abs(true_slope)))
    general = proof.last
    proof.have((_reliability > 0) & (_reliability < 1), "both variances are positive")
    proof.have(_nearer, "the factor is below 1", proof.use(specialised(general, _attenuated, _reliability)))


@entries.theorem(
    "ols.high_dimension",
    "More coefficients than samples",
    ~invertible(X.T * X),
    ~only_minimiser(b, b, loss(b)),
    assuming=[p > n],
    remark="$p$ counts the intercept, so this starts at $n$ regressors beside it.",
)
def high_dimension(proof: Proof) -> None:
    proof.have(~full_rank, "the rank is at most $n$", proof.axiom("rank", B=X))
    with proof.suppose(invertible(X.T * X), show=FALSE):
        proof.have(full_rank, r"$Xv = 0$ gives $v = (X^\top X)^{-1} X^\top X v = 0$")
    v = vector("v", p)
    with proof.suppose(only_minimiser(b, b, loss(b)), show=FALSE):
        unique = proof.unfold(only_minimiser(b, b, loss(b)))
        with proof.suppose(eq(X * v, zeros(n)), any=[v], show=eq(v, zeros(p))):
            same = proof.have(eq(loss(b + v), loss(b)), "the fit is the same")
            with proof.quietly(), proof.suppose(ne(b + v, b)):
                proof.note(FALSE, same, proof.apply(unique, b + v))
            proof.have(eq(v, zeros(p)), "the minimum is unique", proof.note(eq(b + v, b)))
        proof.have(full_rank, "by definition")
