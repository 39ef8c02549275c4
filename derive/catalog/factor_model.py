"""The orthogonal factor model: its covariances, and the rotations that leave them alone."""

from derive.catalog.entry import Entries
from derive.catalog.moments import cov_affine
from derive.kernel import assume
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols, from_given
from derive.tactics.substitution import substitution
from derive.terms import (
    E,
    Operand,
    Term,
    between,
    column,
    cov,
    diag,
    diagonal,
    eq,
    for_each,
    identity,
    implies,
    integer,
    matrix,
    moments,
    named,
    ne,
    orthogonal,
    size,
    sqrt,
    surely,
    table,
    total,
    tr,
    var,
    vector,
    zeros,
)

entries = Entries()

p, m = size("p"), size("m")
i, j, k = map(integer, "ijk")
mu, A, L = vector(r"\mu", p), matrix("A", p, m), matrix("L", m, m)
F, errors = vector("F", m, random=True), vector(r"\varepsilon", p, random=True)
psi = vector(r"\psi", p)
X, D = named("X", mu + A * F + errors), named("D", diag(psi))
Sigma = named(r"\Sigma", var(X))


def are_common_factors(factors: Term) -> list[Term]:
    return [eq(E(factors), zeros(m)), eq(var(factors), identity(m)), eq(cov(factors, errors), zeros(m, p))]


conditions = [*are_common_factors(F), eq(E(errors), zeros(p)), eq(var(errors), D)]
model = [moments(F, 2), moments(errors, 2), *conditions]
communality = named("h_{#1}^2", total(k, 1, m, A[i, k] ** 2), i)
contribution = named("g_{#1}^2", total(i, 1, p, A[i, k] ** 2), k)

entries.define(
    "factor.model",
    "The orthogonal factor model",
    X,
    *conditions,
    assuming=[m < p, moments(F, 2), moments(errors, 2)],
    remark=r"$F$ holds the common factors, $A$ the loadings and $\varepsilon$ the specific factors. The specific "
    r"variance $\psi_i$ is also written $\sigma_i^2$. The theorems that follow do not need $m < p$.",
)


@entries.theorem(
    "factor.covariance_structure",
    "The covariance matrix of a factor model",
    eq(Sigma, A * A.T + D),
    for_each(i, 1, p, eq(var(X[i]), communality + psi[i])),
    assuming=model,
    remark="The communality $h_i^2$ is the part of a variance that the common factors explain.",
)
def covariance_structure(proof: Proof) -> None:
    whole = proof.calc(
        Sigma,
        (A * var(F) * A.T + A * cov(F, errors) + cov(F, errors).T * A.T + var(errors), "linearity"),
        (A * A.T + D, "the model's assumptions"),
    )
    with proof.suppose(between(1, i, p), any=[i]):
        proof.calc(
            var(X[i]),
            (Sigma[i, i], "by definition"),
            ((A * A.T + D)[i, i], "as shown", whole),
            (communality + psi[i], "multiplying out"),
        )


shared = total(k, 1, m, A[i, k] * A[j, k])
in_range = [between(1, i, p), between(1, j, p)]


@entries.theorem(
    "factor.cross_covariance",
    "The covariance of two variables",
    implies(ne(i, j), eq(cov(X[i], X[j]), shared)),
    implies(eq(i, j), eq(cov(X[i], X[j]), shared + psi[i])),
    assuming=[*model, *in_range],
    remark="Different variables are correlated only through the common factors.",
)
def cross_covariance(proof: Proof) -> None:
    entry = proof.calc(
        cov(X[i], X[j]),
        (Sigma[i, j], "by definition"),
        ((A * A.T + D)[i, j], "", proof.cite(covariance_structure)),
    )
    with proof.suppose(ne(i, j)):
        proof.have(eq(cov(X[i], X[j]), shared), "$D$ is diagonal", entry, by=substitution)
    with proof.suppose(eq(i, j)):
        specific = proof.note(eq(D[i, j], psi[i]), assume(eq(i, j)), by=substitution)
        proof.have(eq(cov(X[i], X[j]), shared + psi[i]), r"$D_{ii} = \psi_i$", entry, specific, by=from_given)


_loadings = for_each(i, 1, p, for_each(j, 1, m, eq(cov(X[i], F[j]), A[i, j])))


@entries.theorem(
    "factor.loading_covariance",
    "Loadings are covariances",
    eq(cov(X, F), A),
    _loadings,
    assuming=model,
    remark="They are correlations too, if the variables are standardised.",
)
def loading_covariance(proof: Proof) -> None:
    whole = proof.calc(cov(X, F), (A * var(F) + cov(F, errors).T, "linearity"), (A, "the model's assumptions"))
    with proof.suppose(between(1, i, p), any=[i]), proof.suppose(between(1, j, m), any=[j]):
        proof.calc(cov(X[i], F[j]), (cov(X, F)[i, j], "by definition"), (A[i, j], "as shown", whole))


entries.define(
    "factor.contribution",
    "The contribution of a factor",
    contribution,
    assuming=[between(1, k, m)],
    remark="A contribution sums the squares of a column of loadings, and a communality those of a row.",
)

_explained = total(k, 1, m, contribution)


@entries.theorem(
    "factor.total_variance",
    "The variance that the factors explain",
    eq(_explained, total(i, 1, p, communality)),
    eq(tr(Sigma), _explained + tr(D)),
    assuming=model,
)
def total_variance(proof: Proof) -> None:
    proof.have(eq(_explained, total(i, 1, p, communality)), "exchanging the sums")
    proof.calc(
        tr(Sigma),
        (tr(A * A.T + D), "", proof.cite(covariance_structure)),
        (_explained + tr(D), "multiplying out"),
        by=substitution,
    )


rotated_loadings, rotated_factors = named(r"\tilde{A}", A * L), named(r"\tilde{F}", L.T * F)


@entries.theorem(
    "factor.rotation_invariance",
    "A rotated factor model is a factor model",
    surely(eq(X, mu + rotated_loadings * rotated_factors + errors)),
    *are_common_factors(rotated_factors),
    assuming=[*model, orthogonal(L)],
    remark="So the data cannot tell $A$ from $AL$. An oblique rotation, such as promax, is not orthogonal, and "
    "leaves the factors correlated.",
)
def rotation_invariance(proof: Proof) -> None:
    proof.calc(rotated_loadings * rotated_factors, (A * (L * L.T) * F, "by definition"), (A * F, "$L$ is orthogonal"))
    proof.calc(E(rotated_factors), (L.T * E(F), "linearity"), (zeros(m), "$F$ has mean 0"))
    proof.calc(
        var(rotated_factors),
        (L.T * var(F) * L, "", proof.cite(cov_affine, A=L.T, x=F, b=zeros(m))),
        (identity(m), "$L$ is orthogonal"),
    )
    proof.calc(
        cov(rotated_factors, errors),
        (L.T * cov(F, errors), "linearity"),
        (zeros(m, p), r"$F$ and $\varepsilon$ are uncorrelated"),
    )


_rotated_communality = total(k, 1, m, rotated_loadings[i, k] ** 2)


@entries.theorem(
    "factor.rotation_covariance",
    "Rotation keeps the covariances and the communalities",
    eq(rotated_loadings * rotated_loadings.T + D, A * A.T + D),
    eq(rotated_loadings * rotated_loadings.T + D, Sigma),
    for_each(i, 1, p, eq(_rotated_communality, communality)),
    assuming=[*model, orthogonal(L)],
    remark="The contributions of single factors do change, but their sum does not.",
)
def rotation_covariance(proof: Proof) -> None:
    proof.calc(
        rotated_loadings * rotated_loadings.T + D,
        (A * A.T + D, "$L$ is orthogonal"),
        (Sigma, "", proof.cite(covariance_structure)),
    )
    with proof.suppose(between(1, i, p), any=[i]):
        proof.calc(
            _rotated_communality,
            ((A * L * L.T * A.T)[i, i], "the product of a row with itself"),
            (communality, "$L$ is orthogonal"),
        )


entries.clash(
    "factor.rotation_covariance",
    "The errors in place of their covariance matrix",
    r"AL(AL)^\top + \varepsilon = AA^\top + \varepsilon = \Sigma",
    lambda: eq(A * L * (A * L).T + errors, Sigma),
    see=rotation_covariance,
    remark=r"What is added is $D$, the covariance matrix of $\varepsilon$, and not the random vector itself.",
)

R, V, lam = matrix("R", p, p), matrix("V", p, p), vector(r"\lambda", p)
_estimate = named(r"\hat{A}", table(i, k, p, m, sqrt(lam[k]) * V[i, k]))
_common = _estimate * _estimate.T
_specific = named(r"\hat{D}", diag(diagonal(R - _common)))
_dropped = total(k, m + 1, p, lam[k])


def _components(first: Operand, last: Term) -> Term:
    return total(k, first, last, lam[k] * column(V, k) * column(V, k).T)


@entries.theorem(
    "factor.principal_component_method",
    "Loadings from principal components",
    eq(R - _common, _components(m + 1, p)),
    for_each(i, 1, p, eq((_common + _specific)[i, i], R[i, i])),
    eq(tr(R - _common), _dropped),
    implies(_dropped > 0, ne(_common, R)),
    assuming=[m < p, orthogonal(V), for_each(k, 1, p, lam[k] >= 0), eq(R, V * diag(lam) * V.T)],
    remark="Put the largest eigenvalues first. The fit is exact on the diagonal, and close elsewhere if the "
    "eigenvalues left out are small.",
)
def principal_component_method(proof: Proof) -> None:
    kept = proof.have(eq(_common, _components(1, m)), "multiplying column by column")
    whole = proof.have(eq(R, _components(1, p)), "likewise")
    rest = proof.have(eq(R - _common, _components(m + 1, p)), "subtracting", kept, whole, by=substitution)
    proof.have(proof.claim.conclusion.args[1], r"by the choice of $\hat{D}$", by=as_symbols(_common))
    lost = proof.calc(
        tr(R - _common),
        (tr(_components(m + 1, p)), "as shown", rest),
        (_dropped, "the columns of $V$ have length 1"),
    )
    with proof.suppose(eq(_common, R)):
        proof.have(eq(_dropped, 0), "as shown", lost, assume(eq(_common, R)), by=as_symbols(_common, _dropped))
    proof.note(proof.claim.conclusion.args[3], proof.last, by=as_symbols(_common, _dropped, then=from_given))
