"""What the operators mean that the normal form does not spell out."""

from __future__ import annotations

from fractions import Fraction

from derive.kernel.errors import KernelError
from derive.kernel.theorem import Theorem, concluded
from derive.terms import (
    ONE,
    ZERO,
    E,
    Op,
    Term,
    all_of,
    between,
    body_at,
    cov,
    eq,
    exists,
    for_each,
    forall,
    fresh,
    identity,
    iff,
    implies,
    indicator,
    integer,
    inv,
    make,
    moments,
    ne,
    scalar,
    sqrt,
    symmetric,
    total,
    tr,
    vector,
    zeros,
)

HIGHEST_WRITTEN_ORDER = 6


def definition(term: Term) -> Theorem:
    """⊢ a proposition ⇔ its meaning, or ⊢ the property that defines a value."""
    meaning = _meaning(term)
    if meaning is not None:
        return concluded(iff(term, meaning))
    op, args = term.op, term.args
    k = fresh(integer("k"), term.free)
    match op:
        case Op.NORM:
            return concluded(eq(term, sqrt(tr(make(Op.MUL, args[0].T, args[0])))))
        case Op.LARGEST:
            attained = exists(k, between(args[1], k, args[2]) & eq(term, body_at(term, k)))
            return concluded(
                for_each(k, args[1], args[2], body_at(term, k) <= term) & implies(args[1] <= args[2], attained)
            )
        case Op.RECURRENCE:
            at = args[2]
            earlier = make(op, *args[:2], at - k, *args[3:])
            value = body_at(term, at) + total(k, 1, args[1], body_at(term, k, body=-2) * earlier)
            return concluded(implies(at < 0, eq(term, 0)) & implies(at >= 0, eq(term, value)))
        case Op.INFIMUM | Op.SUPREMUM | Op.ARGMIN | Op.ARGMAX:
            return concluded(_optimum(term))
        case Op.PSEUDOINVERSE:
            A, left, right = args[0], make(Op.MUL, term, args[0]), make(Op.MUL, args[0], term)
            restored = eq(make(Op.MUL, right, A), A), eq(make(Op.MUL, left, term), term)
            return concluded(all_of(*restored, eq(left.T, left), eq(right.T, right)))
    raise KernelError(f"{op.label} has no definition to unfold")


def _two_points(*binders: Term) -> tuple[Term, Term]:
    taken = frozenset().union(*(binder.free for binder in binders))
    first = fresh(binders[0].args[0], taken)
    return first, fresh(first, taken | {first})


def _allowed(binder: Term, point: Term) -> Term:
    return body_at(binder, point, body=-2)


def _better(binder: Term, first: Term, second: Term, *, strictly: bool) -> Term:
    low, high = (first, second) if binder.op in (Op.INFIMUM, Op.ARGMIN, Op.MINIMISES_WITHIN) else (second, first)
    return make(Op.LT if strictly else Op.LE, body_at(binder, low), body_at(binder, high))


def _optimum(term: Term) -> Term:
    """A point that is allowed, and that beats every other, gives the optimum."""
    other, best = _two_points(term)
    unique = term.op in (Op.ARGMIN, Op.ARGMAX)
    rival = all_of(_allowed(term, other), ne(other, best)) if unique else _allowed(term, other)
    wins = forall(other, implies(rival, _better(term, best, other, strictly=unique)))
    return forall(best, implies(all_of(_allowed(term, best), wins), eq(term, best if unique else body_at(term, best))))


def same_optimiser(left: Term, right: Term) -> Theorem:
    """Two objectives allow the same points, and rank them alike ⊢ they have the same optimiser."""
    if not {left.op, right.op} <= {Op.ARGMIN, Op.ARGMAX} or left.args[0].data[1:] != right.args[0].data[1:]:
        raise KernelError("both must be optimisers, over variables of one type")
    u, v = _two_points(left, right)
    ranked = iff(_better(left, u, v, strictly=True), _better(right, u, v, strictly=True))
    allowed = forall(u, iff(_allowed(left, u), _allowed(right, u)))
    ordered = forall([u, v], implies(all_of(_allowed(left, u), _allowed(left, v)), ranked))
    return concluded(eq(left, right), [allowed, ordered])


def _meaning(term: Term) -> Term | None:
    op, args = term.op, term.args
    if not args:
        return None
    A = args[0]
    rows, columns = A.shape
    i = fresh(integer("i"), term.free)
    j = fresh(integer("j"), term.free | {i})
    v = fresh(vector("v", columns), term.free)

    def entrywise(proposition: Term) -> Term:
        return for_each(i, 1, rows, proposition if columns is ONE else for_each(j, 1, columns, proposition))

    def entry(matrix: Term) -> Term:
        return matrix if matrix.is_scalar else matrix[i, ONE if columns is ONE else j]

    match op:
        case Op.EXISTS:
            return ~forall(A, ~args[1])
        case Op.EQ:
            return entrywise(eq(entry(A), entry(args[1])))
        case Op.ROUNDS_TO:
            close = between(-(half := Fraction(1, 2) / Fraction(10) ** term.data), entry(A) - entry(args[1]), half)
            return close if A.is_scalar else entrywise(close)
        case Op.SYMMETRIC:
            return eq(A.T, A)
        case Op.ORTHOGONAL | Op.INVERTIBLE:
            other = A.T if op is Op.ORTHOGONAL else inv(A)
            return eq(make(Op.MUL, other, A), identity(rows)) & eq(make(Op.MUL, A, other), identity(rows))
        case Op.SEMIDEFINITE:
            return symmetric(A) & forall(v, v.T * A * v >= 0)
        case Op.DEFINITE:
            return symmetric(A) & forall(v, implies(ne(v, zeros(rows)), v.T * A * v > 0))
        case Op.FULL_COLUMN_RANK:
            return forall(v, implies(eq(make(Op.MUL, A, v), zeros(rows)), eq(v, zeros(columns))))
        case Op.IS_DIAGONAL:
            return for_each(i, 1, rows, for_each(j, 1, columns, implies(ne(i, j), eq(A[i, j], 0))))
        case Op.MINIMISES | Op.ONLY_MINIMISER:
            other = fresh(A, term.free)
            least, there = body_at(term, args[1]), body_at(term, other)
            return forall(other, least <= there if op is Op.MINIMISES else implies(ne(other, args[1]), least < there))
        case Op.MINIMISES_WITHIN:
            other = fresh(A, term.free)
            wins = forall(other, implies(_allowed(term, other), _better(term, args[1], other, strictly=False)))
            return all_of(_allowed(term, args[1]), wins)
        case Op.WHITE_NOISE | Op.STATIONARY:
            t = fresh(integer("t"), term.free)
            s = fresh(integer("s"), term.free | {t})
            now, then = body_at(term, t), body_at(term, s)
            mean, covariance = E(body_at(term, 0)), cov(body_at(term, t - s), body_at(term, 0))
            if op is Op.WHITE_NOISE:
                mean, covariance = ZERO, make(Op.MUL, args[1], indicator(eq(t, s)))
            return all_of(
                forall(t, moments(now, 2)), forall(t, eq(E(now), mean)), forall([t, s], eq(cov(now, then), covariance))
            )
        case Op.ROOTS_INSIDE if args[1].op is Op.NUMBER and 0 <= args[1].data <= HIGHEST_WRITTEN_ORDER:
            # Horner's rule at z = a + bi.
            a = fresh(scalar("a"), term.free)
            b = fresh(scalar("b"), term.free | {a})
            real, imaginary = ONE, ZERO
            for k in range(1, int(args[1].data) + 1):
                real, imaginary = a * real - b * imaginary - body_at(term, k), a * imaginary + b * real
            return forall([a, b], implies(eq(real, 0) & eq(imaginary, 0), a**2 + b**2 < 1))
    return None
