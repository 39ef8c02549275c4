"""Ridge regression."""

from derive.catalog.entry import Entries
from derive.catalog.least_squares import X, b, beta, errors, full_rank, loss_gradient, n, p, response, sigma, y
from derive.proof import Proof
from derive.terms import (
    E,
    Term,
    all_of,
    between,
    definite,
    derivative,
    eq,
    forall,
    gradient,
    identity,
    iff,
    implies,
    integer,
    inv,
    invertible,
    moments,
    named,
    ne,
    norm,
    only_minimiser,
    scalar,
    semidefinite,
    symmetric,
    tr,
    var,
    vector,
    zeros,
)

entries = Entries()

lam, j, v = scalar(r"\lambda"), integer("j"), vector("v", p)
I = identity(p)
G = named(r"G_\lambda", X.T * X + lam * I)


def loss(at: Term) -> Term:
    return named(r"L_\lambda(#1)", norm(y - X * at) ** 2 + lam * norm(at) ** 2, at)


def estimate(observed: Term) -> Term:
    return named(r"\hat{\beta}_\lambda", inv(X.T * X + lam * I) * X.T * observed)


def unpenalised(observed: Term) -> Term:
    return named(r"\hat{\beta}", inv(X.T * X) * X.T * observed)


ridge = estimate(y)


@entries.theorem(
    "ridge.gradient",
    "The gradient of the ridge loss",
    eq(gradient(loss(b), b), -2 * X.T * y + 2 * X.T * X * b + 2 * lam * b),
    eq(gradient(loss(b), b), -2 * X.T * y + (2 * X.T * X + 2 * lam * I) * b),
)
def ridge_gradient(proof: Proof) -> None:
    proof.calc(
        gradient(loss(b), b),
        (gradient(norm(y - X * b) ** 2, b) + lam * gradient(b.T * b, b), "linearity"),
        (-2 * X.T * y + 2 * X.T * X * b + 2 * lam * b, "", loss_gradient),
        (-2 * X.T * y + (2 * X.T * X + 2 * lam * I) * b, "factoring"),
    )


slope = scalar("b")
entries.mistake(
    "ridge.penalty_derivative",
    "A lost penalty in the derivative",
    eq(derivative(lam * slope**2, slope), 2 * slope),
    assuming=[lam > 0],
    see=ridge_gradient,
    remark=r"The derivative is $2\lambda b$.",
)

_stationary = iff(eq(gradient(loss(b), b), zeros(p)), eq(b, ridge))


@entries.theorem(
    "ridge.estimator",
    "The ridge estimator",
    invertible(G),
    eq(G * ridge, X.T * y),
    _stationary,
    only_minimiser(b, ridge, loss(b)),
    assuming=[lam > 0],
    remark="$X$ may have any rank. Every coefficient is penalised here, an intercept too.",
)
def estimator(proof: Proof) -> None:
    proof.have(definite(G), r"$X^\top X$ is semidefinite and $\lambda I$ is definite")
    proof.have(invertible(G), "it is definite")
    proof.have(eq(G * ridge, X.T * y), "cancelling the inverse")
    proof.have(eq(gradient(loss(b), b), 2 * G * (b - ridge)), "", proof.cite(ridge_gradient))
    proof.have(_stationary, r"$G_\lambda$ is invertible")
    with proof.suppose(ne(b, ridge), any=[b]):
        proof.note(ne(b - ridge, zeros(p)))
        proof.calc(
            loss(b),
            (loss(ridge) + (b - ridge).T * G * (b - ridge), "completing the square"),
            (">", loss(ridge), r"$G_\lambda$ is definite"),
        )


hat = named(r"H_\lambda", X * inv(G) * X.T)


@entries.theorem(
    "ridge.hat_matrix",
    "The ridge hat matrix",
    eq(X * ridge, hat * y),
    symmetric(hat),
    eq(tr(hat), p - lam * tr(inv(G))),
    eq(hat - hat**2, lam * X * inv(G) ** 2 * X.T),
    assuming=[lam > 0],
    remark="It is not a projection. Its trace is the effective number of parameters.",
)
def hat_matrix(proof: Proof) -> None:
    proof.have(eq(X * ridge, hat * y) & symmetric(hat), "by definition")
    proof.have(eq(inv(G) * X.T * X, I - lam * inv(G)), r"$X^\top X = G_\lambda - \lambda I$")
    proof.calc(tr(hat), (tr(inv(G) * X.T * X), "the trace is cyclic"), (p - lam * tr(inv(G)), "as shown"))
    proof.calc(
        hat**2,
        (X * (I - lam * inv(G)) * inv(G) * X.T, "as shown"),
        (hat - lam * X * inv(G) ** 2 * X.T, "expanding"),
    )


shrunk, bias = E(estimate(response)), -lam * inv(G) * beta
_nonzero = ne(beta, zeros(p))


@entries.theorem(
    "ridge.biased",
    "Ridge is biased towards zero",
    eq(shrunk - beta, bias),
    implies(_nonzero, ne(shrunk, beta) & (norm(shrunk) < norm(beta))),
    assuming=[lam > 0, moments(errors, 1), eq(E(errors), zeros(n))],
)
def biased(proof: Proof) -> None:
    mean = proof.calc(
        shrunk,
        (inv(G) * X.T * X * beta, "the errors have mean 0"),
        (beta - lam * inv(G) * beta, r"$X^\top X = G_\lambda - \lambda I$"),
    )
    u = named("u", inv(G) * beta)
    with proof.suppose(_nonzero, show=ne(shrunk, beta) & (norm(shrunk) < norm(beta))):
        proof.have(ne(u, zeros(p)), r"$\beta = G_\lambda u$")
        proof.calc(
            norm(beta) ** 2,
            (norm(shrunk) ** 2 + 2 * lam * norm(X * u) ** 2 + lam**2 * norm(u) ** 2, r"the mean is $X^\top X u$", mean),
            (">", norm(shrunk) ** 2, r"$u \ne 0$"),
        )
        proof.note(norm(shrunk) < norm(beta), proof.last)


@entries.theorem(
    "ridge.norm_shrinks",
    "Ridge shortens the vector of coefficients",
    norm(ridge) <= norm(unpenalised(y)),
    implies(ne(X.T * y, zeros(p)), ne(ridge, zeros(p))),
    assuming=[lam > 0, full_rank],
    remark="This is about the whole vector. A single coefficient can grow, or pass through 0.",
)
def norm_shrinks(proof: Proof) -> None:
    K = inv(X.T * X)
    proof.have(eq(unpenalised(y), ridge + lam * K * ridge), r"both solve equations with the right side $X^\top y$")
    proof.calc(
        norm(unpenalised(y)) ** 2,
        (norm(ridge) ** 2 + 2 * lam * (ridge.T * K * ridge) + lam**2 * norm(K * ridge) ** 2, "expanding"),
        (">=", norm(ridge) ** 2, "the inverse is definite"),
    )
    proof.note(norm(ridge) <= norm(unpenalised(y)), proof.last)
    proof.have(implies(ne(X.T * y, zeros(p)), ne(ridge, zeros(p))), r"$G_\lambda \hat{\beta}_\lambda = X^\top y$")


_design = [[1, 0], [1, 1], [0, 1]]
entries.mistake(
    "ridge.shrinks_every_coefficient",
    "Every coefficient shrinks",
    abs(ridge[j]) <= abs(unpenalised(y)[j]),
    assuming=[lam > 0, full_rank, between(1, j, p)],
    instance={X: _design, y: [1, 1, 0], lam: 1, j: 2},
    see=norm_shrinks,
    remark="That holds for orthogonal columns. With correlated ones, only the length of the vector must shrink.",
)
entries.mistake(
    "ridge.never_zero",
    "No coefficient reaches zero",
    ne(ridge[j], 0),
    assuming=[lam > 0, full_rank, between(1, j, p), ne(unpenalised(y)[j], 0)],
    instance={X: _design, y: [2, 1, 0], lam: 1, j: 2},
    see=norm_shrinks,
    remark="A coefficient can cross 0 at an isolated penalty. Unlike a lasso coefficient, it does not stay there.",
)

_gain = var(unpenalised(response)) - var(estimate(response))
_least, _most, u, w = scalar("m"), scalar("M"), vector("u", p), vector("w", p)
_extremes = all_of(eq(X.T * X * u, _least * u), eq(X.T * X * w, _most * w), _least > 0, _least <= _most)
_shifted = eq(G * u, (_least + lam) * u) & eq(G * w, (_most + lam) * w)
_closer = (_most + lam) / (_least + lam) <= _most / _least


@entries.theorem(
    "ridge.stabilises",
    "Ridge stabilises the estimate",
    invertible(G),
    forall(v, v.T * G * v >= lam * norm(v) ** 2),
    implies(_extremes, _shifted & _closer),
    implies(full_rank, semidefinite(_gain)),
    assuming=[lam > 0, moments(errors, 2), eq(var(errors), sigma**2 * identity(n))],
    remark=r"The first two parts hold under collinearity and for $p > n$. The third says that the ratio of any "
    "two eigenvalues falls, and so the condition number does.",
)
def stabilises(proof: Proof) -> None:
    proof.have(invertible(G), "", proof.cite(estimator))
    with proof.suppose(any=[v]):
        proof.calc(
            v.T * G * v,
            (norm(X * v) ** 2 + lam * norm(v) ** 2, "expanding"),
            (">=", lam * norm(v) ** 2, "dropping a square"),
        )
    with proof.suppose(_extremes, show=_shifted & _closer):
        proof.have(_shifted, r"adding $\lambda I$")
        proof.have(_closer, "cross-multiplying")
    with proof.suppose(full_rank):
        K = inv(X.T * X)
        middle = 2 * lam * sigma**2 * I + lam**2 * sigma**2 * K
        gap = proof.calc(
            _gain,
            (sigma**2 * K - sigma**2 * inv(G) * X.T * X * inv(G), "each is a linear image of the errors"),
            (inv(G) * middle * inv(G), r"writing $G_\lambda^{-1} G_\lambda$ on both sides of the first"),
        )
        proof.have(
            semidefinite(_gain),
            "the middle factor is semidefinite",
            gap,
            proof.note(semidefinite(inv(G) * middle * inv(G))),
        )
