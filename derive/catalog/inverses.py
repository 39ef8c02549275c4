"""Inverses of matrices that are updated, partitioned, diagonal or rotated."""

from derive import terms as T
from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.tactics.abstraction import as_symbols
from derive.tactics.inverses import block_by_block
from derive.terms import FALSE, Op, block, det, diag, eq, for_each, identity, inv, invertible, kronecker, named, ne

entries = Entries()

n, p, i = T.size("n"), T.size("p"), T.integer("i")
A, B, Q, D = T.matrix("A", n, n), T.matrix("B", n, n), T.matrix("Q", n, n), T.matrix("D", p, p)
U, V, X = T.matrix("U", n, p), T.matrix("V", p, n), T.matrix("X", n, p)
u, v = T.vector("u", n), T.vector("v", n)
I_n, I_p = identity(n), identity(p)


@entries.theorem(
    "matrix.right_inverse",
    "A right inverse is the inverse",
    invertible(A),
    eq(inv(A), B),
    assuming=[eq(A * B, I_n)],
)
def right_inverse(proof: Proof) -> None:
    proof.calc(det(A) * det(B), (det(A * B), "determinants multiply"), (det(I_n), "by assumption"), (1, ""))
    proof.have(
        invertible(A), "its determinant is not 0", proof.axiom("invertible_matrix", 0), proof.note(ne(det(A), 0))
    )
    proof.calc(inv(A), (inv(A) * (A * B), "by assumption"), (B, "cancelling"))


_updated, _divisor = A + u * v.T, 1 + v.T * inv(A) * u
_downdated = inv(A) - inv(A) * u * v.T * inv(A) / _divisor


@entries.theorem(
    "matrix.sherman_morrison",
    "The Sherman–Morrison formula",
    ne(_divisor, 0),
    eq(inv(_updated), _downdated),
    assuming=[invertible(A), invertible(_updated)],
)
def sherman_morrison(proof: Proof) -> None:
    proof.have(eq(_updated * inv(A) * u, _divisor * u), "multiplying out")
    whole = proof.note(invertible(_updated))
    with proof.suppose(eq(_divisor, 0), show=FALSE):
        proof.note(eq(inv(A) * u, inv(_updated) * (_updated * inv(A) * u)), whole, by=as_symbols(_updated))
        proof.calc(
            inv(A) * u,
            (inv(_updated) * (_updated * inv(A) * u), "cancelling"),
            (inv(_updated) * (_divisor * u), ""),
            (T.zeros(n), "by supposition"),
        )
        proof.calc(
            _divisor, (1 + v.T * (inv(A) * u), ""), (1 + v.T * T.zeros(n), "by the line above", proof.last), (1, "")
        )
    proof.have(ne(_divisor, 0), "")
    proof.have(eq(_updated * _downdated, I_n), "multiplying out")
    proof.have(eq(inv(_updated), _downdated), "", proof.cite(right_inverse, A=_updated, B=_downdated))


@entries.theorem(
    "matrix.woodbury",
    "The Woodbury identity",
    eq(inv(A + U * D * V), inv(A) - inv(A) * U * inv(inv(D) + V * inv(A) * U) * V * inv(A)),
    assuming=[invertible(A), invertible(D), invertible(inv(D) + V * inv(A) * U)],
)
def woodbury(proof: Proof) -> None:
    whole, inverse = A + U * D * V, proof.claim.conclusion.args[1]
    proof.have(eq(whole * inverse, I_n), "multiplying out")
    proof.have(proof.claim.conclusion, "", proof.cite(right_inverse, A=whole, B=inverse))


partitioned, S = block([[A, U], [V, D]]), named("S", D - V * inv(A) * U)
_by_blocks = block([[inv(A) + inv(A) * U * inv(S) * V * inv(A), -inv(A) * U * inv(S)], [-inv(S) * V * inv(A), inv(S)]])


@entries.theorem(
    "matrix.block_inverse",
    "The inverse of a partitioned matrix",
    eq(inv(partitioned), _by_blocks),
    assuming=[invertible(A), invertible(S)],
    remark="$S$ is the Schur complement of $A$.",
)
def block_inverse(proof: Proof) -> None:
    proof.have(eq(partitioned * _by_blocks, identity(n + p)), "multiplying block by block", by=block_by_block)
    proof.have(proof.claim.conclusion, "", proof.cite(right_inverse, A=partitioned, B=_by_blocks))


_reciprocals = diag(T.tabulate(i, n, 1 / u[i]))


@entries.theorem(
    "matrix.diagonal_inverse",
    "The inverse of a diagonal matrix",
    eq(inv(diag(u)), _reciprocals),
    assuming=[for_each(i, 1, n, ne(u[i], 0))],
)
def diagonal_inverse(proof: Proof) -> None:
    proof.have(eq(diag(u) * _reciprocals, I_n), "entry by entry")
    proof.have(proof.claim.conclusion, "", proof.cite(right_inverse, A=diag(u), B=_reciprocals))


@entries.theorem(
    "matrix.rotated_inverse",
    "Inverse and determinant in another orthonormal basis",
    eq(inv(A), Q * inv(Q.T * A * Q) * Q.T),
    eq(det(A), det(Q.T * A * Q)),
    assuming=[T.orthogonal(Q)],
)
def rotated_inverse(proof: Proof) -> None:
    proof.note(invertible(Q))
    proof.have(eq(inv(Q), Q.T), "$Q$ is orthogonal", proof.cite(right_inverse, A=Q, B=Q.T))
    proof.have(eq(inv(A), Q * inv(Q.T * A * Q) * Q.T), "inverting each factor")
    proof.calc(det(Q) ** 2, (det(Q.T * Q), "determinants multiply"), (det(I_n), "$Q$ is orthogonal"), (1, ""))
    proof.have(eq(det(A), det(Q.T * A * Q)), "determinants multiply")


@entries.theorem(
    "matrix.kronecker_inverse",
    "The inverse of a Kronecker product",
    invertible(kronecker(A, D)),
    eq(inv(kronecker(A, D)), kronecker(inv(A), inv(D))),
    assuming=[invertible(A), invertible(D)],
)
def kronecker_inverse(proof: Proof) -> None:
    proof.calc(
        kronecker(A, D) * kronecker(inv(A), inv(D)),
        (kronecker(A * inv(A), D * inv(D)), "the mixed product"),
        (kronecker(I_n, I_p), "cancelling"),
        (identity(n * p), ""),
    )
    proof.have(proof.claim.conclusion, "", proof.cite(right_inverse, A=kronecker(A, D), B=kronecker(inv(A), inv(D))))


@entries.theorem(
    "matrix.inverse_order",
    "Inverting reverses the order of definite matrices",
    T.semidefinite(inv(B) - inv(A)),
    assuming=[T.definite(A), T.definite(B), T.semidefinite(A - B)],
)
def inverse_order(proof: Proof) -> None:
    gap, x = inv(B) - inv(A), T.vector("x", n)
    proof.note(T.symmetric(gap))
    with proof.suppose(any=[x]):
        squares = (gap * x).T * B * (gap * x) + (inv(A) * x).T * (A - B) * (inv(A) * x)
        proof.calc(x.T * gap * x, (squares, "completing the square"), (">=", 0, "neither form is negative"))
    proof.unfold(T.semidefinite(gap))


m, q = T.size("m"), T.size("q")
L, R = T.matrix("L", m, n), T.matrix("R", p, q)


@entries.theorem(
    "matrix.vec_product", "Stacking the columns of a product", eq(T.vec(L * X * R), kronecker(R.T, L) * T.vec(X))
)
def vec_product(proof: Proof) -> None:
    proof.have(proof.claim.conclusion, "comparing blocks")


pseudoinverse = T.make(Op.PSEUDOINVERSE, X)


@entries.theorem(
    "matrix.pseudoinverse",
    "The pseudoinverse of a matrix of full column rank",
    eq(pseudoinverse, inv(X.T * X) * X.T),
    assuming=[T.full_column_rank(X)],
)
def pseudoinverse_of_full_rank(proof: Proof) -> None:
    proof.unfold(pseudoinverse)
    proof.have(eq(X.T * X * pseudoinverse, X.T), "Penrose's equations")
    proof.have(proof.claim.conclusion, "solving")
