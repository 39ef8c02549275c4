"""The axioms on determinants and rank. They join those of `axioms.py`."""

from __future__ import annotations

from derive import terms as T
from derive.kernel.axioms import state
from derive.terms import Op, det, eq

n, p, i = T.size("n"), T.size("p"), T.integer("i")
A, B, D, u = T.matrix("A", n, n), T.matrix("B", n, p), T.matrix("D", p, p), T.vector("u", n)

state(
    "triangular_determinant",
    "Determinants of triangular matrices",
    "The determinant of a matrix that is triangular by blocks is the product of those of its diagonal blocks.",
    lambda: (
        eq(det(T.block([[A, B], [T.zeros(p, n), D]])), det(A) * det(D)) & eq(det(T.diag(u)), T.product(i, 1, n, u[i]))
    ),
)
state(
    "kronecker_determinant",
    "The determinant of a Kronecker product",
    "Each factor's determinant is raised to the order of the other.",
    lambda: eq(det(T.kronecker(A, D)), det(A) ** p * det(D) ** n),
)
state(
    "rank_of_projection",
    "The rank as a trace",
    "The rank of a matrix is the trace of the orthogonal projection on its columns.",
    lambda: eq(T.rank(B), T.tr(B * T.make(Op.PSEUDOINVERSE, B))),
)
