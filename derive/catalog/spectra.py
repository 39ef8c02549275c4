"""The extreme eigenvalues of a symmetric matrix, as bounds on its quadratic form."""

from derive import kernel
from derive import terms as T
from derive.catalog.entry import Entries
from derive.catalog.inverses import rotated_inverse
from derive.kernel import Theorem
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols
from derive.tactics.inference import conjuncts
from derive.terms import between, eigenvalue, eq, largest_eigenvalue, smallest_eigenvalue, symmetric, total

entries = Entries()

n, i, k = T.size("n"), T.integer("i"), T.integer("k")
A, B, Q, u, v = T.matrix("A", n, n), T.matrix("B", n, n), T.matrix("Q", n, n), T.vector("u", n), T.vector("v", n)
_diagonalises = T.orthogonal(Q) & eq(A, Q * T.diag(T.tabulate(i, n, eigenvalue(A, i))) * Q.T)


def _decompose(proof: Proof) -> Theorem:
    return proof.obtain(Q, _diagonalises, "the spectral theorem", proof.axiom("spectral"))


_eigenvector = eq(v.T * v, 1) & eq(A * v, eigenvalue(A, k) * v)


@entries.theorem(
    "matrix.eigenvector",
    "Each eigenvalue has a unit eigenvector",
    T.exists(v, _eigenvector),
    assuming=[symmetric(A), between(1, k, n)],
)
def eigenvector(proof: Proof) -> None:
    _decompose(proof)
    proof.exhibit(T.exists(v, _eigenvector), [T.column(Q, k)], "a column of $Q$")


@entries.theorem(
    "matrix.rayleigh",
    "The Rayleigh bounds",
    smallest_eigenvalue(A) * (u.T * u) <= u.T * A * u,
    u.T * A * u <= largest_eigenvalue(A) * (u.T * u),
    assuming=[symmetric(A)],
)
def rayleigh(proof: Proof) -> None:
    _decompose(proof)
    square = (T.column(Q, i).T * u) ** 2
    form = total(i, 1, n, eigenvalue(A, i) * square)
    proof.have(eq(u.T * A * u, form), "in the basis of eigenvectors")
    for sign, extreme in ((">=", smallest_eigenvalue(A)), ("<=", largest_eigenvalue(A))):
        proof.calc(
            form,
            (sign, total(i, 1, n, extreme * square), "term by term"),
            (extreme * (u.T * u), "$Q$ is orthogonal"),
        )


@entries.theorem(
    "matrix.trace_bounds",
    "The trace and the extreme eigenvalues",
    n * smallest_eigenvalue(A) <= T.tr(A),
    T.tr(A) <= n * largest_eigenvalue(A),
    assuming=[symmetric(A)],
)
def trace_bounds(proof: Proof) -> None:
    with proof.suppose(between(1, i, n), any=[i]):
        bounds = proof.cite(rayleigh, u=T.column(T.identity(n), i))
        proof.have((smallest_eigenvalue(A) <= A[i, i]) & (A[i, i] <= largest_eigenvalue(A)), "", bounds)
    for sign, extreme in ((">=", smallest_eigenvalue(A)), ("<=", largest_eigenvalue(A))):
        diagonal = total(i, 1, n, A[i, i]), "the diagonal"
        proof.calc(T.tr(A), diagonal, (sign, total(i, 1, n, extreme), "term by term"), (n * extreme, ""))


@entries.theorem(
    "matrix.weyl",
    "The largest eigenvalue of a sum",
    largest_eigenvalue(A + B) <= largest_eigenvalue(A) + largest_eigenvalue(B),
    assuming=[symmetric(A), symmetric(B)],
)
def weyl(proof: Proof) -> None:
    top = largest_eigenvalue(A + B)
    proof.obtain(v, eq(v.T * v, 1) & eq((A + B) * v, top * v), "", proof.cite(eigenvector, A=A + B, k=1))
    bounds = [proof.cite(rayleigh, A=matrix, u=v) for matrix in (A, B)]
    proof.calc(
        top,
        (v.T * A * v + v.T * B * v, "$v$ is a unit eigenvector"),
        ("<=", largest_eigenvalue(A) + largest_eigenvalue(B), "", *bounds),
    )


@entries.theorem(
    "matrix.definite_determinant",
    "A definite matrix has a positive determinant",
    T.det(A) > 0,
    assuming=[T.definite(A)],
)
def definite_determinant(proof: Proof) -> None:
    basis, values = _decompose(proof), T.tabulate(i, n, eigenvalue(A, i))
    rotated = proof.note(eq(Q.T * A * Q, T.diag(values)), basis, by=as_symbols(T.diag(values)))
    form = conjuncts(proof.unfold(T.definite(A)))[1]
    with proof.suppose(between(1, k, n), any=[k]):
        axis = T.column(Q, k)
        proof.note(eq(axis.T * axis, 1))
        proof.calc(eigenvalue(A, k), (axis.T * A * axis, ""), (">", 0, "$A$ is definite", proof.apply(form, axis)))
    proof.calc(
        T.det(A),
        (T.det(Q.T * A * Q), "", proof.cite(rotated_inverse)),
        (T.det(T.diag(values)), "$Q$ is orthogonal", rotated),
        (T.product(i, 1, n, eigenvalue(A, i)), "it is diagonal", proof.axiom("triangular_determinant", 1, u=values)),
        (T.product(i, 1, n, T.exp(T.log(eigenvalue(A, i)))), "each is positive"),
    )
    logarithms = proof.use(kernel.by_algebra(T.product(i, 1, n, T.exp(u[i])) > 0))
    proof.use(kernel.instantiate(logarithms, {u: T.tabulate(i, n, T.log(eigenvalue(A, i)))}))
    proof.have(T.det(A) > 0, "")


@entries.theorem(
    "matrix.semidefinite_traces",
    "The trace of a product of semidefinite matrices",
    T.tr(A * B) >= 0,
    assuming=[T.semidefinite(A), T.semidefinite(B)],
)
def semidefinite_traces(proof: Proof) -> None:
    _decompose(proof)
    axis = T.column(Q, i)
    with proof.suppose(between(1, i, n), any=[i]):
        proof.calc(eigenvalue(A, i), (axis.T * A * axis, ""), (">=", 0, "$A$ is semidefinite"))
        proof.note(axis.T * B * axis >= 0)
        proof.have(eigenvalue(A, i) * (axis.T * B * axis) >= 0, "so is $B$")
    terms = total(i, 1, n, eigenvalue(A, i) * (axis.T * B * axis))
    proof.calc(T.tr(A * B), (terms, "in the basis of eigenvectors"), (">=", 0, "term by term"))
