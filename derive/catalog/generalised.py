"""Weighted and generalised least squares, and the Gauss–Markov theorem."""

from derive.catalog.entry import Entries
from derive.catalog.least_squares import X, b, beta, errors, full_rank, n, p, response, sigma, y
from derive.proof import Proof
from derive.tactics import Context
from derive.tactics.inference import specialised
from derive.tactics.lemmas import semidefinite_sandwich
from derive.terms import (
    E,
    Lambda,
    Term,
    between,
    definite,
    diag,
    eq,
    for_each,
    identity,
    integer,
    inv,
    matrix,
    moments,
    named,
    ne,
    only_minimiser,
    semidefinite,
    total,
    var,
    vector,
    zeros,
)

entries = Entries()

i, w = integer("i"), vector("w", n)
W, Omega, L = matrix("W", n, n), matrix(r"\Omega", n, n), matrix("L", p, n)


def weighted(weights: Term, observed: Term, label: str = "W") -> Term:
    return named(rf"\hat{{\beta}}_{{{label}}}", inv(X.T * weights * X) * X.T * weights * observed)


def distance(at: Term) -> Term:
    return named("Q(#1)", (y - X * at).T * W * (y - X * at), at)


@entries.theorem(
    "ols.gls",
    "Generalised least squares",
    only_minimiser(b, weighted(W, y), distance(b)),
    assuming=[full_rank, definite(W)],
    remark="The weight $W$ is the inverse of the errors' covariance matrix, which need be known only up to a factor.",
)
def gls(proof: Proof) -> None:
    best = weighted(W, y)
    proof.have(definite(X.T * W * X), "$W$ is definite and $X$ has full column rank")
    with proof.suppose(ne(b, best), any=[b]):
        proof.note(ne(b - best, zeros(p)))
        proof.calc(
            distance(b),
            (distance(best) + (b - best).T * (X.T * W * X) * (b - best), "completing the square"),
            (">", distance(best), "the second term is positive"),
        )


_diagonal = named("W", diag(w))
_squares = total(i, 1, n, w[i] * (y - X * b)[i] ** 2)


@entries.theorem(
    "ols.wls",
    "Weighted least squares",
    only_minimiser(b, weighted(_diagonal, y), _squares),
    assuming=[full_rank, for_each(i, 1, n, w[i] > 0)],
    remark="Each weight is the reciprocal of that sample's variance.",
)
def wls(proof: Proof) -> None:
    v = vector("v", n)
    form = total(i, 1, n, w[i] * v[i] ** 2)
    with proof.quietly(), proof.suppose(eq(form, 0), any=[v], show=eq(v, zeros(n))):
        proof.axiom("nonnegative_sum", a=1, b=n, f=Lambda((i,), w[i] * v[i] ** 2))
        j = integer("j")
        with proof.suppose(between(1, j, n), any=[j]):
            proof.note(eq(v[j], 0), proof.note(w[j] * v[j] ** 2 <= form), proof.note(w[j] > 0), proof.note(eq(form, 0)))
    vanishing = proof.last
    with proof.suppose(ne(v, zeros(n)), any=[v]):
        proof.calc(
            v.T * _diagonal * v,
            (form, "multiplying out"),
            (">", 0, "some term is positive", proof.use(specialised(vanishing, v))),
        )
    proof.have(definite(_diagonal), "by definition", by=Context.by_definition)
    proof.have(proof.claim.conclusion, "", proof.cite(gls, W=_diagonal))


_best = weighted(inv(Omega), response, r"\Omega")
_other = named(r"\tilde{\beta}", L * response)
_centred = [moments(errors, 2), eq(E(errors), zeros(n))]
_linear_unbiased = eq(L * X, identity(p))
_UNBIASED = r"The condition $LX = I$ says that $Ly$ is unbiased whatever $\beta$ is."


@entries.theorem(
    "ols.wls_gls",
    "Aitken's theorem",
    eq(E(_best), beta),
    eq(var(_best), sigma**2 * inv(X.T * inv(Omega) * X)),
    semidefinite(var(_other) - var(_best)),
    assuming=[full_rank, definite(Omega), *_centred, eq(var(errors), sigma**2 * Omega), _linear_unbiased],
    remark=r"So weighting by $\Omega^{-1}$ is best for errors that are unequal or correlated. " + _UNBIASED,
)
def aitken(proof: Proof) -> None:
    K = inv(X.T * inv(Omega) * X)
    proof.note(definite(X.T * inv(Omega) * X))
    proof.have(eq(E(_best), beta), "the errors have mean 0")
    proof.calc(
        var(_best),
        (sigma**2 * K * X.T * inv(Omega) * Omega * inv(Omega) * X * K, "it is linear in the errors"),
        (sigma**2 * K, "cancelling"),
    )
    D = named("D", L - K * X.T * inv(Omega))
    gap = proof.calc(
        var(_other) - var(_best),
        (sigma**2 * (L * Omega * L.T - K), "likewise"),
        ((sigma * D) * Omega * (sigma * D).T, "$LX = I$"),
    )
    positive = proof.use(semidefinite_sandwich(proof.context, K=Omega, B=(sigma * D).T))
    proof.have(semidefinite(var(_other) - var(_best)), r"$\Omega$ is definite", gap, positive)


_ordinary = named(r"\hat{\beta}", inv(X.T * X) * X.T * response)


@entries.theorem(
    "ols.gauss_markov",
    "Gauss–Markov",
    eq(var(_ordinary), sigma**2 * inv(X.T * X)),
    semidefinite(var(_other) - var(_ordinary)),
    assuming=[full_rank, *_centred, eq(var(errors), sigma**2 * identity(n)), _linear_unbiased],
    remark="No linear unbiased estimator has a smaller variance, in any direction. Normality is not needed. "
    + _UNBIASED,
)
def gauss_markov(proof: Proof) -> None:
    proof.have(proof.claim.conclusion, r"with $\Omega = I$", proof.cite(aitken, Omega=identity(n)))
