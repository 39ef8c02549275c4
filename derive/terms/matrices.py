"""Functions of matrices that are defined by other operators, under their usual labels."""

from __future__ import annotations

from collections.abc import Callable

from derive.terms import build as B
from derive.terms.binding import fresh
from derive.terms.ops import Op
from derive.terms.term import ONE, Operand, Term, make


def _index(*avoid: Term) -> Term:
    return fresh(B.integer("i"), frozenset().union(*(term.free for term in avoid)))


def kronecker(first: Term, second: Term) -> Term:
    return make(Op.KRONECKER, first, second)


def vec(A: Term) -> Term:
    """The columns, each under the last."""
    j, columns = _index(A), A.shape[1]
    stacked = B.total(j, 1, columns, kronecker(B.column(B.identity(columns), j), B.column(A, j)))
    return B.named(r"\operatorname{vec}(#1)", A if columns is ONE else stacked, A)


def entrywise(function: Callable[..., Term], first: Term, *others: Term) -> Term:
    """A function of scalars, applied to the entries of matrices of one shape."""
    if first.is_scalar:
        return function(first, *others)
    for other in others:
        B.eq(first, other)  # checks the shapes
    i = _index(first, *others, function(*(part[1, 1] for part in (first, *others))))
    j = _index(i, first, *others, function(*(part[1, 1] for part in (first, *others))))
    place = (i, ONE if first.shape[1] is ONE else j)
    return B.table(i, j, *first.shape, function(*(part[place] for part in (first, *others))))


def softmax(z: Term) -> Term:
    k = _index(z)
    whole = B.total(k, 1, z.shape[0], B.exp(z[k]))
    return B.named(r"\operatorname{softmax}(#1)", B.tabulate(k, z.shape[0], B.exp(z[k]) / whole), z)


def largest_eigenvalue(A: Term) -> Term:
    return B.named(r"\lambda_{\max}(#1)", B.eigenvalue(A, 1), A)


def smallest_eigenvalue(A: Term) -> Term:
    return B.named(r"\lambda_{\min}(#1)", B.eigenvalue(A, A.shape[0]), A)


def singular_value(A: Term, place: Operand) -> Term:
    """From the largest down."""
    return B.named(r"\sigma_{#2}(#1)", B.sqrt(B.eigenvalue(make(Op.MUL, A.T, A), place)), A, place)


def spectral_norm(A: Term) -> Term:
    return B.named(r"\lVert #1 \rVert_2", singular_value(A, 1), A)


def has_eigenvalues(A: Term, values: Term) -> Term:
    """That the column lists the eigenvalues of a symmetric matrix, in any order."""
    Q = fresh(B.matrix("Q", *A.shape), A.free | values.free)
    return B.exists(Q, B.orthogonal(Q) & B.eq(A, Q * B.diag(values) * Q.T))


def is_svd(A: Term, U: Term, D: Term, V: Term) -> Term:
    """That A = UDV' is a singular value decomposition, thin or full as the shapes have it."""
    i = _index(D)
    return B.all_of(
        B.eq(A, make(Op.MUL, U, D, V.T)),
        *(B.eq(make(Op.MUL, side.T, side), B.identity(side.shape[1])) for side in (U, V)),
        B.is_diagonal(D),
        B.for_each(i, 1, D.shape[0] if D.shape[0] is D.shape[1] else B.minimum(*D.shape), D[i, i] >= 0),
    )
