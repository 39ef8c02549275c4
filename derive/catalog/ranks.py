"""Rank, as the trace of the projection on a matrix's columns."""

from derive import terms as T
from derive.catalog.entry import Entries
from derive.proof import Proof
from derive.terms import Op, Term, eq, identity, rank, symmetric, tr

entries = Entries()

n, p, q = T.size("n"), T.size("p"), T.size("q")
A, B, C = T.matrix("A", n, p), T.matrix("B", n, p), T.matrix("C", p, q)
G, H = T.matrix("G", p, n), T.matrix("H", n, n)


def plus(matrix: Term) -> Term:
    return T.make(Op.PSEUDOINVERSE, matrix)


def _projection(proof: Proof, matrix: Term) -> Term:
    """The orthogonal projection on the columns, whose properties the proof then knows."""
    proof.unfold(plus(matrix))
    proof.axiom("rank_of_projection", B=matrix)
    return matrix * plus(matrix)


@entries.theorem(
    "matrix.rank_by_inverse",
    "The rank, from any generalised inverse",
    eq(rank(A), tr(A * G)),
    assuming=[eq(A * G * A, A)],
    remark="So the rank of an idempotent matrix is its trace.",
)
def rank_by_inverse(proof: Proof) -> None:
    onto = _projection(proof, A)
    proof.calc(
        rank(A),
        (tr(onto), "the rank as a trace"),
        (tr(A * G * onto), "by assumption"),
        (tr(onto * A * G), "cycling the trace"),
        (tr(A * G), "Penrose's equations"),
    )


@entries.theorem("matrix.rank_transpose", "Row rank is column rank", eq(rank(A.T), rank(A)), eq(rank(A.T * A), rank(A)))
def rank_transpose(proof: Proof) -> None:
    _projection(proof, A)
    proof.have(eq(rank(A.T), rank(A)), "", proof.cite(rank_by_inverse, A=A.T, G=plus(A).T))
    proof.note(eq(A.T * A * plus(A), A.T))
    proof.note(eq(A.T * A * plus(A) * plus(A).T * A.T * A, A.T * A))
    by_inverse = proof.cite(rank_by_inverse, A=A.T * A, G=plus(A) * plus(A).T)
    proof.calc(rank(A.T * A), (tr(A.T * A * plus(A) * plus(A).T), "", by_inverse), (rank(A), "Penrose's equations"))


@entries.theorem(
    "matrix.rank_within",
    "A projection that keeps the columns has at least their rank",
    rank(A) <= tr(H),
    assuming=[symmetric(H), eq(H * H, H), eq(H * A, A)],
)
def rank_within(proof: Proof) -> None:
    gap = H - _projection(proof, A)
    proof.note(eq(gap.T, gap))
    proof.calc(tr(H) - rank(A), (tr(gap.T * gap), "their difference is a projection"), (">=", 0, "it is a square"))


@entries.theorem("matrix.rank_product", "The rank of a product", rank(A * C) <= rank(A), rank(A * C) <= rank(C))
def rank_product(proof: Proof) -> None:
    for first, second in ((A, C), (C.T, A.T)):
        with proof.suppose(show=rank(first * second) <= rank(first)):
            within = proof.cite(rank_within, A=first * second, H=_projection(proof, first))
            proof.have(rank(first * second) <= rank(first), "the columns of the product are combinations", within)
    turned = proof.cite(rank_transpose, A=A * C), proof.cite(rank_transpose, A=C)
    proof.have(rank(A * C) <= rank(C), "", *turned)


@entries.theorem("matrix.rank_sum", "The rank of a sum", rank(A + B) <= rank(A) + rank(B))
def rank_sum(proof: Proof) -> None:
    R, first = T.matrix("R", n, p), _projection(proof, A)
    rest = (identity(n) - first) * B
    proof.note(eq(first * rest, T.zeros(n, p)))
    with proof.suppose(eq(first * R, T.zeros(n, p)), any=[R]):
        second = _projection(proof, R)
        proof.calc(second * first, ((first * second).T, "both are symmetric"), (T.zeros(n, n), "by supposition"))
        within = proof.cite(rank_within, A=A + first * B + R, H=first + second)
        proof.have(
            rank(A + first * B + R) <= rank(A) + rank(R), "the sum of the two projections is a projection", within
        )
    split = proof.apply(proof.last, rest)
    smaller = proof.cite(rank_product, A=identity(n) - first, C=B)
    proof.have(rank(A + B) <= rank(A) + rank(B), "with $R$ the part of $B$ outside the columns of $A$", split, smaller)
