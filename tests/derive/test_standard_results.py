"""What the search proves by citing the catalog, or by a square or a tangent, and the slips that it must not."""

import pytest

from derive import catalog
from derive import terms as T
from derive.judge import judge
from derive.results import Verdict
from derive.tactics.library import Library
from derive.tactics.search import search
from derive.terms import Claim, E, block, definite, det, eq, inv, kronecker, log, norm, rank, semidefinite, tr, vec

n, p, i = T.size("n"), T.size("p"), T.integer("i")
A, B, D = T.matrix("A", n, n), T.matrix("B", n, n), T.matrix("D", p, p)
X, U, V, Q = T.matrix("X", n, p), T.matrix("U", n, p), T.matrix("V", p, n), T.matrix("Q", p, p)
u, v, x, one = T.vector("u", n), T.vector("v", n), T.vector("x", p), T.ones(n)
c, f, g = T.scalar("c"), T.scalar("f", indices=1), T.scalar("g", indices=1)
Y, Z, y = T.scalar("Y", random=True), T.scalar("Z", random=True), T.vector("y", n, random=True)
N, unit, tall = inv(X.T * X), T.identity(n), (T.full_column_rank(X),)
ridge = inv(X.T * X + c * T.identity(p))
both = (T.symmetric(A), T.symmetric(B))
top, bottom = T.largest_eigenvalue, T.smallest_eigenvalue


def summed(body):
    return T.total(i, 1, n, body)


weights = (T.for_each(i, 1, n, (f[i] > 0) & (g[i] > 0)), eq(summed(g[i]), 1))
THEOREMS = {
    "a deleted leverage": Claim(eq(x.T * inv(X.T * X - x * x.T) * x, x.T * N * x / (1 - x.T * N * x)), tall),
    "equal correlations": Claim(eq(inv(unit + c * one * one.T), unit - c / (1 + n * c) * one * one.T)),
    "a triangular inverse": Claim(
        eq(
            inv(block([[A, U], [T.zeros(p, n), D]])),
            block([[inv(A), -inv(A) * U * inv(D)], [T.zeros(p, n), inv(D)]]),
        )
    ),
    "Sylvester": Claim(eq(det(unit + U * V), det(T.identity(p) + V * U))),
    "a Schur complement": Claim(eq(det(block([[A, U], [V, D]])), det(D) * det(A - U * inv(D) * V))),
    "Aitken": Claim(semidefinite(N * X.T * A * X * N - inv(X.T * inv(A) * X)), (*tall, definite(A))),
    "the least variance": Claim(u.T * A * u >= 1 / (one.T * inv(A) * one), (definite(A), eq(one.T * u, 1))),
    "a leverage": Claim((X * N * X.T)[i, i] <= 1, (*tall, T.between(1, i, n))),
    "the triangle": Claim(norm(u + v) <= norm(u) + norm(v)),
    "a harmonic mean": Claim(summed(f[i]) * summed(1 / f[i]) >= n**2, weights[:1]),
    "a correlation": Claim(abs(T.corr(Y, Z)) <= 1),
    "a reciprocal's mean": Claim(E(1 / Y) >= 1 / E(Y), (Y > 0,)),
    "weighted logarithms": Claim(summed(g[i] * log(f[i])) <= log(summed(g[i] * f[i])), weights),
    "Gauss and Markov": Claim(
        semidefinite(T.var(T.named("b", V * y)) - c**2 * N),
        (*tall, eq(V * X, T.identity(p)), eq(T.var(y), c**2 * unit)),
    ),
    "a first component": Claim(eq(T.supremum(u, u.T * A * u, eq(norm(u), 1)), top(A)), both[:1]),
    "a posterior variance": Claim(semidefinite(A - A * X * inv(X.T * A * X + D) * X.T * A), (definite(A), definite(D))),
    "a ridge's variance": Claim(semidefinite(N - ridge * X.T * X * ridge), (*tall, c > 0)),
    "a rotated length": Claim(eq(norm(Q * x), norm(x)), (T.orthogonal(Q),)),
    "a call's value": Claim(E(T.maximum(Y, 0)) >= T.maximum(E(Y), 0)),
    "a divergence": Claim(summed(f[i] * log(f[i] / g[i])) >= 0, (*weights, eq(summed(f[i]), 1))),
    "Weyl from below": Claim(bottom(A + B) >= bottom(A) + bottom(B), both),
    "a determinant by eigenvalues": Claim(eq(det(A), T.product(i, 1, n, u[i])), (T.has_eigenvalues(A, u),)),
    "a projection by the SVD": Claim(eq(X * N * X.T, U * U.T), (T.is_svd(X, U, D, Q),)),
    "a residual rank": Claim(eq(rank(unit - X * N * X.T), n - p), tall),
    "an invertible factor": Claim(eq(rank(A * X), rank(X)), (T.invertible(A),)),
    "a stacked form": Claim(eq(vec(X).T * kronecker(D, A) * vec(X), tr(X.T * A * X * D.T))),
    "a Kronecker inverse": Claim(eq(inv(kronecker(A, D)), kronecker(inv(A), inv(D)))),
}
SLIPS = {
    "a deleted leverage": Claim(eq(x.T * inv(X.T * X - x * x.T) * x, x.T * N * x / (1 + x.T * N * x)), tall),
    "Aitken": Claim(semidefinite(inv(X.T * inv(A) * X) - N * X.T * A * X * N), (*tall, definite(A))),
    "a reciprocal's mean": Claim(E(1 / Y) <= 1 / E(Y), (Y > 0,)),
    "Weyl": Claim(eq(top(A + B), top(A) + top(B)), both),
    "a product's rank": Claim(eq(rank(A * X), rank(X))),
    "a stacked form": Claim(eq(vec(X).T * kronecker(A, D) * vec(X), tr(X.T * A * X * D.T))),
    "commuting factors": Claim(eq(kronecker(A, B), kronecker(B, A))),
}
pytestmark = pytest.mark.xdist_group("catalog")


@pytest.mark.parametrize("name", THEOREMS)
def test_proved(name):
    assert judge(THEOREMS[name]).verdict is Verdict.PROVED


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_refuted_and_never_proved(name):
    assert search(SLIPS[name], 300, Library(catalog)) is None
    assert judge(SLIPS[name]).verdict is Verdict.REFUTED


def test_a_proof_names_what_it_cites():
    [step] = judge(THEOREMS["equal correlations"]).steps
    assert step.cites == ("matrix.sherman_morrison",)
