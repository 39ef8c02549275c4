"""Principal components: their covariances, the variance that each maximises, and the correlation form."""

from fractions import Fraction

from derive.catalog.covariance_matrices import diagonalises, eigenvalues
from derive.catalog.entry import Entries
from derive.catalog.moments import cov_affine
from derive.kernel import assume
from derive.proof import Proof
from derive.tactics.abstraction import from_given
from derive.tactics.inference import conjuncts
from derive.tactics.prover import propositionally
from derive.tactics.substitution import substitution
from derive.terms import (
    ONE,
    E,
    Operand,
    Term,
    all_of,
    between,
    column,
    corr,
    cov,
    definite,
    diag,
    eigenvalue,
    eq,
    exists,
    for_each,
    identity,
    implies,
    integer,
    is_diagonal,
    matrix,
    moments,
    named,
    ne,
    orthogonal,
    scalar,
    semidefinite,
    size,
    sqrt,
    surely,
    symmetric,
    tabulate,
    total,
    tr,
    var,
    vector,
    zeros,
)

entries = Entries()

p = size("p")
i, j, k = map(integer, "ijk")
X, v = vector("X", p, random=True), vector("v", p)
A, C, Q = matrix("A", p, p), matrix("C", p, p), matrix("Q", p, p)
lam, stretch = vector(r"\lambda", p), scalar(r"\lambda")
Sigma, Y = named(r"\Sigma", var(X)), named("Y", A.T * X)
decomposed = [moments(X, 2), orthogonal(A), eq(Sigma, A * diag(lam) * A.T)]
decreasing = for_each(i, 1, p, for_each(j, i, p, lam[i] >= lam[j]))


def axis(index: Operand) -> Term:
    return named("a_{#1}", column(A, index), index)


entries.define(
    "pca.eigenpair",
    "Eigenvalues and eigenvectors",
    eq(C * v, stretch * v),
    ne(v, zeros(p)),
    remark=r"$C$ keeps the line of the eigenvector $v$, and stretches it by the eigenvalue $\lambda$.",
)
entries.define(
    "pca.components",
    "Principal components",
    Y,
    assuming=[*decomposed, decreasing],
    remark=r"The $i$-th component is $Y_i = a_i^\top X$, where $a_i$ is column $i$ of $A$.",
)

_exist = exists([A, lam], all_of(*decomposed[1:], decreasing))


@entries.theorem("pca.components_exist", "Principal components exist", _exist, assuming=[moments(X, 2)])
def components_exist(proof: Proof) -> None:
    proof.have(symmetric(Sigma), "it is a covariance matrix")
    proof.obtain(Q, diagonalises(Q, Sigma), "the spectral theorem", proof.axiom("spectral", A=Sigma))
    proof.exhibit(_exist, [Q, tabulate(i, p, eigenvalue(Sigma, i))], r"taking $Q$, and the diagonal of $\Lambda$")


@entries.theorem(
    "pca.reconstruction",
    "The components determine the variables",
    surely(eq(X, A * Y)),
    assuming=[orthogonal(A)],
    remark="All $p$ components are needed. With fewer, $AY$ is only a projection of $X$.",
)
def reconstruction(proof: Proof) -> None:
    proof.calc(A * Y, (A * A.T * X, "by definition"), (X, "$A$ is square, with orthonormal columns"))


_form = axis(i).T * Sigma * axis(i)
_own_variance = all_of(eq(Sigma * axis(i), lam[i] * axis(i)), eq(var(Y[i]), lam[i]), eq(_form, lam[i]))
_uncorrelated = for_each(i, 1, p, for_each(j, 1, p, implies(ne(i, j), eq(cov(Y[i], Y[j]), 0))))


@entries.theorem(
    "pca.component_covariance",
    "The components are uncorrelated, with the eigenvalues for variances",
    eq(var(Y), diag(lam)),
    for_each(i, 1, p, _own_variance),
    _uncorrelated,
    assuming=decomposed,
)
def component_covariance(proof: Proof) -> None:
    whole = proof.calc(
        var(Y),
        (A.T * Sigma * A, "", proof.cite(cov_affine, A=A.T, x=X, b=zeros(p))),
        (diag(lam), "$A$ is orthogonal"),
    )
    with proof.suppose(between(1, i, p), any=[i], show=_own_variance):
        proof.have(eq(Sigma * axis(i), lam[i] * axis(i)), "$A$ is orthogonal")
        proof.calc(var(Y[i]), (_form, r"$Y_i = a_i^\top X$"), (lam[i], "$a_i$ has length 1"))
    proof.have(_uncorrelated, "these are the entries off the diagonal", whole)


_ordered = [*decomposed, decreasing, between(1, i, p), between(1, j, p), i < j]


@entries.theorem("pca.variance_order", "The variances decrease", var(Y[i]) >= var(Y[j]), assuming=_ordered)
def variance_order(proof: Proof) -> None:
    known = proof.cite(component_covariance)
    proof.calc(
        var(Y[i]), (lam[i], "", known), (">=", lam[j], "the eigenvalues decrease"), (var(Y[j]), "likewise", known)
    )


entries.mistake(
    "pca.variance_order",
    "The components in increasing order",
    var(Y[i]) < var(Y[j]),
    assuming=[*_ordered, ne(lam[i], lam[j])],
    see=variance_order,
    remark="The first component has the greatest variance, and two components may tie.",
)

_after = for_each(i, 1, k - 1, eq(axis(i).T * v, 0))
_unit = eq(v.T * v, 1)


@entries.theorem(
    "pca.quadratic_bound",
    "A quadratic form, away from its leading eigenvectors",
    v.T * A * diag(lam) * A.T * v <= lam[k] * (v.T * v),
    assuming=[orthogonal(A), decreasing, between(1, k, p), _after],
)
def quadratic_bound(proof: Proof) -> None:
    square = (axis(j).T * v) ** 2
    with proof.suppose(between(1, j, p), any=[j], show=lam[j] * square <= lam[k] * square):
        with proof.suppose(j < k):
            proof.have(eq(axis(j).T * v, 0), "by assumption", proof.apply(_after, j))
        with proof.suppose(j >= k):
            proof.have(lam[j] <= lam[k], "the eigenvalues decrease", proof.apply(decreasing, k, j))
    proof.calc(
        v.T * A * diag(lam) * A.T * v,
        (total(j, 1, p, lam[j] * square), "in the basis of eigenvectors"),
        ("<=", total(j, 1, p, lam[k] * square), "term by term"),
        (lam[k] * (v.T * v), "$A$ is orthogonal"),
    )


_first = implies(_unit, var(v.T * X) <= var(Y[1]))
_later = implies(_unit & _after, var(v.T * X) <= var(Y[k]))
_competes = [eq(axis(k).T * axis(k), 1), for_each(i, 1, k - 1, eq(axis(i).T * axis(k), 0))]


@entries.theorem(
    "pca.top_eigenvector",
    "Each component has the greatest variance that is left",
    _first,
    _later,
    *_competes,
    assuming=[*decomposed, decreasing, between(1, k, p)],
    remark="Among unit vectors, $a_1$ gives the greatest variance. Among those orthogonal to the earlier "
    "eigenvectors, $a_k$ does; the last two parts say that it is one of them.",
)
def top_eigenvector(proof: Proof) -> None:
    known = proof.cite(component_covariance)
    with proof.quietly(), proof.suppose(any=[i, j]):
        gram = conjuncts(proof.unfold(orthogonal(A)))[0]
        proof.calc(axis(i).T * axis(j), ((A.T * A)[i, j], ""), (identity(p)[i, j], "", gram))
    proof.have(all_of(*_competes), "$A$ is orthogonal", proof.last, by=substitution)
    form = proof.calc(
        var(v.T * X),
        (v.T * Sigma * v, "", proof.cite(cov_affine, A=v.T, x=X, b=0)),
        (v.T * A * diag(lam) * A.T * v, "by assumption", assume(decomposed[2])),
        by=substitution,
    )
    for index, suppositions in ((ONE, [_unit]), (k, [_unit, _after])):
        with proof.suppose(*suppositions):
            proof.calc(
                var(v.T * X),
                ("<=", lam[index] * (v.T * v), "", proof.cite(quadratic_bound, k=index), form),
                (lam[index], "$v$ has length 1", assume(_unit)),
                (var(Y[index]), "", known),
                by=substitution,
            )


entries.mistake(
    "pca.any_eigenvector_max",
    "Any eigenvector is the direction of greatest variance",
    v.T * C * v <= axis(k).T * C * axis(k),
    assuming=[definite(C), orthogonal(A), is_diagonal(A.T * C * A), between(1, k, p), _unit],
    instance={C: [[2, 0], [0, 1]], A: [[1, 0], [0, 1]], k: 2, v: [1, 0]},
    see=top_eigenvector,
    remark="Only an eigenvector of the largest eigenvalue is.",
)

_separate, _own = is_diagonal(A.T * C * A), named("d_{#1}", axis(i).T * C * axis(i), i)


@entries.theorem(
    "pca.definition_sufficient",
    "Uncorrelated combinations along orthonormal directions are principal components",
    implies(_separate, for_each(i, 1, p, eq(C * axis(i), _own * axis(i)))),
    assuming=[semidefinite(C), orthogonal(A)],
    remark=r"Here $C$ is the covariance matrix of $X$, so that $A^\top CA$ is that of $A^\top X$.",
)
def definition_sufficient(proof: Proof) -> None:
    with proof.suppose(_separate), proof.suppose(between(1, i, p), any=[i]):
        unit = named("e_{#1}", column(identity(p), i), i)
        off_diagonal = proof.unfold(_separate)
        with proof.quietly(), proof.suppose(between(1, j, p), any=[j]):
            entry = eq((A.T * C * axis(i))[j], (_own * unit)[j])
            with proof.suppose(eq(j, i)):
                proof.note(entry, assume(eq(j, i)), by=substitution)
            with proof.suppose(ne(j, i)):
                proof.note(entry, proof.apply(off_diagonal, j, i), by=from_given)
            proof.note(entry, by=propositionally)
        picked = eq(A.T * C * axis(i), _own * unit)
        proof.unfold(picked)
        proof.have(picked, r"$A^\top CA$ is diagonal", by=propositionally)
        proof.calc(
            C * axis(i),
            (A * (A.T * C * axis(i)), "$A$ is orthogonal", proof.unfold(orthogonal(A))),
            (A * (_own * unit), "as shown", proof.note(picked)),
            (_own * axis(i), "by definition"),
        )


_S, _a, _b = matrix(r"\Sigma", 2, 2), vector("a_1", 2), vector("a_2", 2)
entries.mistake(
    "pca.definition_sufficient",
    "Uncorrelated unit combinations, in order of variance, are the components",
    eq(_a.T * _S * _a, eigenvalue(_S, 1)),
    assuming=[
        definite(_S),
        eq(_a.T * _a, 1),
        eq(_b.T * _b, 1),
        eq(_a.T * _S * _b, 0),
        _a.T * _S * _a > _b.T * _S * _b,
    ],
    instance={
        _S: [[5, 0], [0, 9]],
        _a: [Fraction(3, 5), Fraction(4, 5)],
        _b: [Fraction(12, 13), Fraction(-5, 13)],
    },
    see=definition_sufficient,
    remark="Each direction must also maximise the variance, or else the directions must be orthogonal.",
)


@entries.theorem(
    "pca.eigenvalue_sums",
    "The sum of the eigenvalues, and of their squares",
    eq(tr(C), total(i, 1, p, eigenvalue(C, i))),
    eq(tr(C * C), total(i, 1, p, eigenvalue(C, i) ** 2)),
    assuming=[symmetric(C)],
)
def eigenvalue_sums(proof: Proof) -> None:
    spectrum = eigenvalues(C)
    proof.obtain(Q, diagonalises(Q, C), "the spectral theorem", proof.axiom("spectral", A=C))
    for power, (left, right) in enumerate(part.args for part in proof.claim.conclusion.args):
        proof.calc(
            left,
            (tr(spectrum * spectrum if power else spectrum), "the trace is cyclic, and $Q$ is orthogonal"),
            (right, "summing the diagonal"),
        )


@entries.theorem(
    "pca.trace",
    "The components share out the total variance",
    eq(total(i, 1, p, var(X[i])), tr(Sigma)),
    eq(tr(Sigma), total(i, 1, p, lam[i])),
    eq(total(i, 1, p, lam[i]), total(i, 1, p, var(Y[i]))),
    assuming=decomposed,
    remark="A repeated eigenvalue counts as often as it occurs.",
)
def trace(proof: Proof) -> None:
    proof.have(proof.claim.conclusion.args[0], "the variances are on the diagonal")
    proof.calc(
        tr(Sigma),
        (tr(diag(lam) * (A.T * A)), "the trace is cyclic", assume(decomposed[2])),
        (total(i, 1, p, lam[i]), "$A$ is orthogonal", proof.unfold(orthogonal(A))),
        by=substitution,
    )
    proof.have(proof.claim.conclusion.args[2], "", proof.cite(component_covariance), by=substitution)


@entries.theorem(
    "pca.loading",
    "The correlation of a component with a variable",
    eq(corr(Y[i], X[j]), A[j, i] * sqrt(lam[i]) / sqrt(var(X[j]))),
    assuming=[*decomposed, between(1, i, p), between(1, j, p), lam[i] > 0, var(X[j]) > 0],
    remark="This is the loading. Its coefficient is entry $j$ of the eigenvector $a_i$.",
)
def loading(proof: Proof) -> None:
    shared = proof.calc(
        cov(Y[i], X[j]), ((A.T * Sigma)[i, j], "linearity"), (lam[i] * A[j, i], "$a_i$ is an eigenvector")
    )
    own = proof.have(eq(var(Y[i]), lam[i]), "", proof.cite(component_covariance))
    c, a, s = scalar("c"), scalar("a"), scalar("s")
    with proof.quietly(), proof.suppose(c > 0, s > 0, any=[c, a, s]):
        proof.note(eq(c * a / sqrt(c * s), a * sqrt(c) / sqrt(s)))
    cancelled = proof.apply(proof.last, lam[i], A[j, i], var(X[j]))
    proof.calc(
        corr(Y[i], X[j]),
        (cov(Y[i], X[j]) / sqrt(var(Y[i]) * var(X[j])), "by definition"),
        (lam[i] * A[j, i] / sqrt(lam[i] * var(X[j])), "as shown", shared, own),
        (A[j, i] * sqrt(lam[i]) / sqrt(var(X[j])), "cancelling", cancelled),
    )


def deviation(index: Term) -> Term:
    return named(r"\sigma_{#1}", sqrt(var(X[index])), index)


mu, D = named(r"\mu", E(X)), named("D", diag(tabulate(k, p, 1 / deviation(k))))
standardised, R = named(r"X^\ast", D * (X - mu)), named("R", D * Sigma * D)
varying = [moments(X, 2), for_each(k, 1, p, var(X[k]) > 0)]
c, d = vector("c", p), vector("d", p)


_in_other_units = corr(c[i] * X[i] + d[i], c[j] * X[j] + d[j])
_free_of_units = implies((c[i] > 0) & (c[j] > 0), eq(_in_other_units, R[i, j]))


@entries.theorem(
    "pca.correlation_matrix",
    "The covariance matrix of standardised variables",
    eq(var(standardised), R),
    eq(R[i, j], corr(X[i], X[j])),
    _free_of_units,
    assuming=[*varying, between(1, i, p), between(1, j, p)],
    remark="So $R$ is the correlation matrix, and no change of units or of origin alters it.",
)
def correlation_matrix(proof: Proof) -> None:
    proof.have(eq(var(standardised), R), "", proof.cite(cov_affine, A=D, x=X, b=-D * mu))
    proof.note((var(X[i]) > 0) & (var(X[j]) > 0))
    plain = proof.calc(
        R[i, j],
        (cov(X[i], X[j]) / (deviation(i) * deviation(j)), "$D$ is diagonal"),
        (corr(X[i], X[j]), "by definition"),
    )
    with proof.suppose(c[i] > 0, c[j] > 0):
        proof.calc(
            _in_other_units,
            (c[i] * c[j] * cov(X[i], X[j]) / (c[i] * deviation(i) * c[j] * deviation(j)), "linearity"),
            (R[i, j], "cancelling", plain),
        )


a = vector("a", p)
_component = named(r"Y^\ast", a.T * standardised)
_is_axis = eq(R * a, eigenvalue(R, i) * a) & eq(a.T * a, 1)
_spectrum_total = total(j, 1, p, eigenvalue(R, j))


@entries.theorem(
    "pca.correlation_components",
    "Principal components of the correlation matrix",
    eq(eigenvalue(R, i) / _spectrum_total, eigenvalue(R, i) / p),
    surely(eq(_component, total(j, 1, p, a[j] * (X[j] - mu[j]) / deviation(j)))),
    implies(_is_axis, eq(var(_component), eigenvalue(R, i))),
    assuming=[*varying, between(1, i, p)],
    remark="In general they are not the components of the covariance matrix, rescaled.",
)
def correlation_components(proof: Proof) -> None:
    share, written_out, _ = proof.claim.conclusion.args
    with proof.suppose(between(1, j, p), any=[j]):
        proof.note(var(X[j]) > 0)
        proof.calc(R[j, j], (var(X[j]) / deviation(j) ** 2, "$D$ is diagonal"), (1, "cancelling"))
    unit_diagonal = proof.last
    whole = proof.calc(
        _spectrum_total,
        (tr(R), "", proof.cite(eigenvalue_sums, C=R)),
        (total(j, 1, p, R[j, j]), "by definition"),
        (p, "each term is 1", unit_diagonal),
        by=substitution,
    )
    proof.note(share, whole)
    proof.have(written_out, "multiplying out")
    with proof.suppose(_is_axis):
        proof.calc(
            var(_component),
            (a.T * (R * a), "", proof.cite(cov_affine, A=a.T * D, x=X, b=-a.T * D * mu)),
            (eigenvalue(R, i) * (a.T * a), "$a$ is an eigenvector", assume(_is_axis.args[0])),
            (eigenvalue(R, i), "it has length 1", assume(_is_axis.args[1])),
            by=substitution,
        )
