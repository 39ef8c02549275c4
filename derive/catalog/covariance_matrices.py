"""Which matrices are covariance matrices, and what a covariance does and does not say."""

from fractions import Fraction

from derive.catalog.entry import Entries
from derive.catalog.moments import cov_affine
from derive.evaluate import Outcomes
from derive.proof import Proof
from derive.terms import (
    FALSE,
    E,
    Term,
    all_of,
    between,
    block,
    column,
    cov,
    diag,
    distributed,
    eigenvalue,
    eq,
    exists,
    for_each,
    forall,
    identity,
    iff,
    implies,
    independent,
    integer,
    matrix,
    moments,
    named,
    ne,
    normal,
    ones,
    orthogonal,
    row,
    scalar,
    semidefinite,
    size,
    sqrt,
    symmetric,
    tabulate,
    total,
    var,
    vector,
    zeros,
)

entries = Entries()

n, p = size("n"), size("p")
i, j = integer("i"), integer("j")
x, z, v = vector("x", p, random=True), vector("z", p, random=True), vector("v", p)
X, Y = scalar("X", random=True), scalar("Y", random=True)
Sigma, C, Q = named(r"\Sigma", var(x)), matrix("C", p, p), matrix("Q", p, p)


def eigenvalues(symmetric_matrix: Term) -> Term:
    """The diagonal matrix of the eigenvalues, largest first."""
    return named(r"\Lambda", diag(tabulate(i, symmetric_matrix.shape[0], eigenvalue(symmetric_matrix, i))))


def diagonalises(basis: Term, symmetric_matrix: Term) -> Term:
    return orthogonal(basis) & eq(symmetric_matrix, basis * eigenvalues(symmetric_matrix) * basis.T)


_entries = for_each(i, 1, p, eq(Sigma[i, i], var(x[i])) & for_each(j, 1, p, eq(Sigma[i, j], cov(x[i], x[j]))))


@entries.theorem(
    "moments.cov_symmetric_spectral",
    "The structure of a covariance matrix",
    _entries,
    symmetric(Sigma),
    exists(Q, diagonalises(Q, Sigma)),
    assuming=[moments(x, 2)],
)
def cov_symmetric_spectral(proof: Proof) -> None:
    proof.have(_entries, "expectation is taken entry by entry")
    proof.have(symmetric(Sigma), "the order of a product of scalars does not matter")
    proof.have(exists(Q, diagonalises(Q, Sigma)), "the spectral theorem", proof.axiom("spectral", A=Sigma))


u, lam, nu = vector("u", p), scalar(r"\lambda"), scalar(r"\nu")
_distinct = all_of(eq(C * u, lam * u), eq(C * v, nu * v), ne(lam, nu))
_eigenbasis = orthogonal(Q) & eq(C * Q, Q * eigenvalues(C))


@entries.theorem(
    "moments.eigenvectors_orthogonal",
    "Eigenvectors of a symmetric matrix",
    implies(_distinct, eq(u.T * v, 0)),
    exists(Q, _eigenbasis),
    assuming=[symmetric(C)],
    remark="Eigenvectors of one repeated eigenvalue need not be orthogonal, but can be chosen so.",
)
def eigenvectors_orthogonal(proof: Proof) -> None:
    with proof.suppose(_distinct):
        proof.calc(
            lam * u.T * v,
            ((C * u).T * v, "$u$ is an eigenvector"),
            (u.T * C * v, "symmetry"),
            (nu * u.T * v, "so is $v$"),
        )
        proof.have(eq(u.T * v, 0), "the eigenvalues differ")
    proof.obtain(Q, diagonalises(Q, C), "the spectral theorem", proof.axiom("spectral", A=C))
    proof.have(eq(C * Q, Q * eigenvalues(C)), "multiplying by $Q$")
    proof.exhibit(exists(Q, _eigenbasis), [Q], "its columns are orthonormal eigenvectors")


_spectrum_nonnegative = for_each(i, 1, p, eigenvalue(C, i) >= 0)


@entries.theorem(
    "moments.psd_eigenvalues",
    "Semidefinite matrices by their eigenvalues",
    iff(semidefinite(C), _spectrum_nonnegative),
    assuming=[symmetric(C)],
    remark="Without symmetry it fails: a triangular matrix with unit diagonal and a large corner is not semidefinite.",
)
def psd_eigenvalues(proof: Proof) -> None:
    proof.obtain(Q, diagonalises(Q, C), "the spectral theorem", proof.axiom("spectral", A=C))
    with proof.suppose(_spectrum_nonnegative, show=semidefinite(C)), proof.suppose(any=[v]):
        proof.calc(
            v.T * C * v,
            (total(i, 1, p, eigenvalue(C, i) * (Q.T * v)[i] ** 2), "in the basis of eigenvectors"),
            (">=", 0, "no term is negative"),
        )
    with proof.suppose(semidefinite(C)), proof.suppose(between(1, j, p), any=[j]):
        axis = column(Q, j)
        proof.calc(eigenvalue(C, j), (axis.T * C * axis, "$Q$ is orthogonal"), (">=", 0, "$C$ is semidefinite"))


_is_covariance = exists(x, moments(x, 2) & eq(var(x), C))
_no_negative_direction = forall(v, v.T * C * v >= 0)


@entries.theorem(
    "moments.cov_psd",
    "Covariance matrices are the semidefinite ones",
    iff(_is_covariance, semidefinite(C)),
    iff(semidefinite(C), _no_negative_direction),
    assuming=[symmetric(C)],
)
def cov_psd(proof: Proof) -> None:
    proof.have(iff(semidefinite(C), _no_negative_direction), "by definition", proof.unfold(semidefinite(C)))
    with proof.suppose(_is_covariance, show=semidefinite(C)):
        with proof.quietly():
            proof.obtain(x, moments(x, 2) & eq(var(x), C), "")
        with proof.suppose(any=[v]):
            proof.calc(
                v.T * C * v, (var(v.T * x), "", proof.cite(cov_affine, A=v.T, b=0)), (">=", 0, "it is a variance")
            )
    with proof.suppose(semidefinite(C)):
        proof.obtain(Q, diagonalises(Q, C), "the spectral theorem", proof.axiom("spectral", A=C))
        proof.have(_spectrum_nonnegative, "", proof.cite(psd_eigenvalues))
        standard = distributed(z, normal(zeros(p), identity(p)))
        proof.obtain(z, standard, "normal vectors exist", proof.axiom("gaussian_exists", n=p))
        root = named("R", diag(tabulate(i, p, sqrt(eigenvalue(C, i)))))
        proof.have(eq(root * root.T, eigenvalues(C)), "squaring each entry")
        proof.calc(var(Q * root * z), (Q * root * root.T * Q.T, "$z$ is standard"), (C, "as shown"))
        proof.exhibit(_is_covariance, [Q * root * z], "taking $x = QRz$")


_example = named("C", block([[4, 2], [2, 9]]))
_directions = [(block([[a], [b]]), value) for a, b, value in ((1, 0, 4), (0, 1, 9), (1, 1, 17))]


@entries.theorem(
    "moments.direction_variance_example",
    "The variance in three directions",
    *(eq(direction.T * _example * direction, value) for direction, value in _directions),
    remark=r"The last direction has length $\sqrt{2}$: 17 is the variance of $x_1 + x_2$, "
    "and $17/2$ that along the diagonal.",
)
def direction_variance_example(proof: Proof) -> None:
    for (direction, value), what in zip(
        _directions, ("the first variance", "the second", "$4 + 2 + 2 + 9$"), strict=True
    ):
        proof.have(eq(direction.T * _example * direction, value), what)


pair, both = vector("x", 2, random=True), block([[1], [1]])
_negative_total = exists(pair, moments(pair, 2) & (both.T * var(pair) * both < 0))


def _no_negative_total(proof: Proof) -> None:
    with proof.suppose(_negative_total, show=FALSE):
        with proof.quietly():
            proof.obtain(pair, _negative_total.args[1], "")
        proof.calc(both.T * var(pair) * both, (var(pair[1] + pair[2]), "linearity"), (">=", 0, "it is a variance"))


entries.mistake(
    "moments.direction_variance_negative",
    "A negative variance from a negative correlation",
    _negative_total,
    see=cov_psd,
    negation=_no_negative_total,
    remark="Only an entry off the diagonal can be negative. The variance in any direction cannot.",
)


@entries.theorem(
    "moments.independent_uncorrelated",
    "Independent quantities are uncorrelated",
    eq(cov(X, Y), 0),
    assuming=[independent(X, Y), moments(X, 2), moments(Y, 2)],
)
def independent_uncorrelated(proof: Proof) -> None:
    proof.calc(cov(X, Y), (E(X * Y) - E(X) * E(Y), "linearity"), (0, "the product rule"))


entries.mistake(
    "moments.zero_cov_unrelated",
    "No covariance, so no relationship",
    independent(X, Y),
    assuming=[eq(cov(X, Y), 0)],
    instance={X: Outcomes([-1, 0, 1], [Fraction(1, 3)] * 3), Y: X**2},
    see=independent_uncorrelated,
    remark="A covariance of 0 rules out only a linear relationship. The converse needs joint normality.",
)

D = matrix("X", n, p)
_means = named(r"\bar{x}", D.T * ones(n) / n)
_covariance = named("C", 1 / n * total(i, 1, n, (row(D, i).T - _means) * (row(D, i).T - _means).T))
_centred = eq(D.T * ones(n), zeros(p))


@entries.theorem(
    "moments.cov_from_gram",
    "The covariance matrix of centred data",
    eq(_covariance, D.T * D / n),
    assuming=[_centred],
    remark="The columns must be centred first. The divisor here is $n$.",
)
def cov_from_gram(proof: Proof) -> None:
    proof.calc(_covariance, (D.T * D / n - _means * _means.T, "expanding"), (D.T * D / n, "the means are 0"))


entries.mistake(
    "moments.cov_n_times_gram",
    "The factor $n$ on the wrong side",
    eq(_covariance, n * D.T * D),
    assuming=[_centred],
    see=cov_from_gram,
    remark=r"It is $X^\top X$ that is $n$ times the covariance matrix.",
)
