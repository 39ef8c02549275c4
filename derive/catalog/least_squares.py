"""The algebra of least squares: the loss, its minimum, the hat matrix and the sums of squares."""

from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.terms import (
    E,
    Term,
    column,
    definite,
    eq,
    full_column_rank,
    gradient,
    identity,
    iff,
    inv,
    invertible,
    matrix,
    minimises,
    named,
    ne,
    norm,
    ones,
    only_minimiser,
    scalar,
    size,
    symmetric,
    tr,
    var,
    vector,
    zeros,
)

entries = Entries()

n, p = size("n"), size("p")
X, y, b = matrix("X", n, p), vector("y", n), vector("b", p)
beta, sigma = vector(r"\beta", p), scalar(r"\sigma")
errors = vector(r"\varepsilon", n, random=True)
I = identity(n)
full_rank = full_column_rank(X)


def loss(at: Term) -> Term:
    return named("L(#1)", norm(y - X * at) ** 2, at)


def estimate(design: Term, response: Term) -> Term:
    return named(r"\hat{\beta}", inv(design.T * design) * design.T * response)


beta_hat = estimate(X, y)
H = named("H", X * inv(X.T * X) * X.T)
fitted = named(r"\hat{y}", X * beta_hat)
residuals = named("e", y - fitted)
y_bar = named(r"\bar{y}", ones(n).T * y / n)
SST = named(r"\mathrm{SST}", norm(y - y_bar * ones(n)) ** 2)
SSR = named(r"\mathrm{SSR}", norm(fitted - y_bar * ones(n)) ** 2)
SSE = named(r"\mathrm{SSE}", norm(residuals) ** 2)
has_intercept = eq(column(X, 1), ones(n))
response = named("y", X * beta + errors)

entries.define(
    "ols.model",
    "The linear model",
    response,
    eq(E(errors), zeros(n)),
    eq(var(errors), sigma**2 * I),
    remark="Each row of $X$ is a sample. With an intercept the first column is all ones, and $p$ counts it. "
    r"The exact tests also assume that $\varepsilon$ is normal.",
)


@entries.theorem(
    "ols.loss_expansion",
    "The squared error, multiplied out",
    eq((y - X * b).T * (y - X * b), y.T * y - 2 * b.T * X.T * y + b.T * X.T * X * b),
)
def loss_expansion(proof: Proof) -> None:
    proof.calc(
        (y - X * b).T * (y - X * b),
        (y.T * y - y.T * X * b - b.T * X.T * y + b.T * X.T * X * b, "expanding"),
        (y.T * y - 2 * b.T * X.T * y + b.T * X.T * X * b, "a scalar equals its transpose"),
    )


a, h, A = vector("a", p), vector("h", p), matrix("A", p, p)


@entries.theorem(
    "ols.gradient_rules",
    "Two gradients",
    eq(gradient(b.T * a, b), a),
    eq(gradient(b.T * A * b, b), 2 * A * b),
    assuming=[symmetric(A)],
)
def gradient_rules(proof: Proof) -> None:
    proof.have(eq((b + h).T * a, b.T * a + h.T * a), "expanding")
    proof.have(eq(gradient(b.T * a, b), a), r"the coefficient of $h^\top$")
    proof.have(eq((b + h).T * A * (b + h), b.T * A * b + h.T * (A + A.T) * b + h.T * A * h), "expanding")
    proof.calc(gradient(b.T * A * b, b), ((A + A.T) * b, "the last term is of second order"), (2 * A * b, "symmetry"))


@entries.theorem(
    "ols.loss_gradient", "The gradient of the squared error", eq(gradient(loss(b), b), -2 * X.T * y + 2 * X.T * X * b)
)
def loss_gradient(proof: Proof) -> None:
    proof.calc(
        gradient(loss(b), b),
        (gradient(y.T * y - 2 * b.T * X.T * y + b.T * X.T * X * b, b), "", loss_expansion),
        (-2 * X.T * y + 2 * X.T * X * b, "", proof.cite(gradient_rules, a=X.T * y, A=X.T * X)),
    )


normal_equation = eq(X.T * X * b, X.T * y)


@entries.theorem(
    "ols.normal_equations",
    "The normal equations",
    iff(eq(gradient(loss(b), b), zeros(p)), normal_equation),
    iff(normal_equation, eq(X.T * (y - X * b), zeros(p))),
    iff(normal_equation, minimises(b, b, loss(b))),
    remark="So the best $Xb$ is the projection of $y$ on the columns of $X$. No assumption on the rank is needed.",
)
def normal_equations(proof: Proof) -> None:
    slope = X.T * (y - X * b)
    proof.calc(gradient(loss(b), b), (-2 * X.T * y + 2 * X.T * X * b, "", loss_gradient), (-2 * slope, "factoring"))
    proof.have(iff(normal_equation, eq(slope, zeros(p))), "moving a term across")
    with proof.suppose(normal_equation, show=minimises(b, b, loss(b))), proof.suppose(any=[a]):
        proof.calc(
            loss(a),
            (loss(b) - 2 * (a - b).T * slope + norm(X * (a - b)) ** 2, "expanding about $b$"),
            (loss(b) + norm(X * (a - b)) ** 2, "the middle term is 0"),
            (">=", loss(b), "a square is not negative"),
        )
    with proof.suppose(minimises(b, b, loss(b)), show=normal_equation):
        g = named("g", slope)
        t = named("t", norm(g) ** 2 / (1 + norm(X * g) ** 2))
        least = proof.apply(proof.unfold(minimises(b, b, loss(b))), b + t * g)
        rise = proof.calc(
            0,
            ("<=", loss(b + t * g) - loss(b), "$b$ is a minimum", least),
            (t**2 * norm(X * g) ** 2 - 2 * t * norm(g) ** 2, "expanding"),
        )
        u, v = scalar("u"), scalar("v")
        step = u / (1 + v)
        with proof.quietly(), proof.suppose(v >= 0, step**2 * v - 2 * step * u >= 0, any=[u, v]):
            proof.note(eq(u, 0))
        flat = proof.apply(proof.last, norm(g) ** 2, norm(X * g) ** 2)
        proof.have(eq(norm(g) ** 2, 0), "otherwise that is negative", flat, rise)
        proof.have(eq(g, zeros(p)), "only 0 has length 0")


@entries.theorem(
    "ols.estimator",
    "The least-squares estimator",
    invertible(X.T * X),
    eq(X.T * X * beta_hat, X.T * y),
    only_minimiser(b, beta_hat, loss(b)),
    only_minimiser(b, beta_hat, norm(y - X * b)),
    assuming=[full_rank],
    remark="Without full column rank the inverse does not exist, and the minimum is not unique.",
)
def estimator(proof: Proof) -> None:
    proof.have(definite(X.T * X), r"$v^\top X^\top X v$ is the squared length of $Xv$")
    proof.have(invertible(X.T * X), "it is definite")
    proof.have(eq(X.T * X * beta_hat, X.T * y), "cancelling the inverse")
    with proof.suppose(ne(b, beta_hat), any=[b]):
        proof.note(ne(b - beta_hat, zeros(p)))
        larger = proof.calc(
            loss(b),
            (loss(beta_hat) + (b - beta_hat).T * (X.T * X) * (b - beta_hat), "the cross term is 0"),
            (">", loss(beta_hat), r"$X^\top X$ is definite"),
        )
        proof.note((loss(b) > loss(beta_hat)) & (norm(y - X * b) > norm(y - X * beta_hat)), larger)
    proof.have(only_minimiser(b, beta_hat, norm(y - X * b)), "the root is increasing")


@entries.theorem(
    "ols.hat_matrix",
    "The hat matrix",
    symmetric(H),
    eq(H**2, H),
    eq(tr(H), p),
    eq(fitted, H * y),
    eq(residuals, (I - H) * y),
    eq(SSE, residuals.T * residuals),
    eq(SSE, y.T * (I - H) * y),
    assuming=[full_rank],
)
def hat_matrix(proof: Proof) -> None:
    C = inv(X.T * X)
    proof.have(symmetric(H), r"$X^\top X$ is symmetric, and so is its inverse")
    proof.calc(H**2, (X * C * (X.T * X) * C * X.T, "by definition"), (H, "cancelling"))
    proof.calc(tr(H), (tr(C * X.T * X), "the trace is cyclic"), (p, "cancelling"))
    proof.have(eq(fitted, H * y) & eq(residuals, (I - H) * y), "by definition")
    proof.calc(
        SSE,
        (residuals.T * residuals, "by definition"),
        (y.T * (I - H) ** 2 * y, "$H$ is symmetric"),
        (y.T * (I - H) * y, "$H^2 = H$"),
    )
