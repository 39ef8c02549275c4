"""What follows because a square is not negative: semidefinite differences, and the Cauchy–Schwarz inequality.

A word such as `y'X(X'X)⁻¹X'y` is a square `h'Wh` in several ways: with h = X'y and W = (X'X)⁻¹, or with
h = X(X'X)⁻¹X'y and W = I. Two squares that share a W can be compared. For matrices, their difference may be the square
of the difference of their h. For scalars, Cauchy–Schwarz bounds their cross term.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import NamedTuple

from derive import kernel
from derive.kernel import Theorem, tautology
from derive.kernel.normal.matrices import letters_of
from derive.kernel.normal.polynomials import Word, joined, subtract, term_of
from derive.tactics import lemmas
from derive.tactics.citing import Advice, credit, from_facts, parts_of, reduced, try_citing, written_out
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inference import conjuncts, right_side, unfolded
from derive.terms import (
    AVERAGING,
    ONE,
    Lambda,
    Op,
    Term,
    block,
    body_at,
    eq,
    identity,
    integer,
    inv,
    make,
    semidefinite,
    total,
    unnamed,
    var,
)

MOST_PAIRS = 6


class Square(NamedTuple):
    root: Term
    metric: Term

    @property
    def value(self) -> Term:
        return make(Op.MUL, self.root.T, self.metric, self.root)


def _as_squares(context: Context, word: Word, after: Term) -> Iterator[Square]:
    """The ways in which `after' word after` is a square."""
    half = len(word) // 2
    if half:
        right = joined(Op.MUL, word[-half:])
        if not context.poly(joined(Op.MUL, word[:half]).T - right) if word[0].shape == word[-1].shape[::-1] else False:
            yield from _as_squares(context, word[half:-half], make(Op.MUL, right, after))
        return
    yield Square(context.canonical(after), word[0] if word else identity(after.shape[0]))
    if word and word[0].op is Op.INVERSE:
        inverted, root = word[0].args[0], make(Op.MUL, word[0], after)
        yield from _as_squares(context, letters_of(inverted) or (inverted,), root)


def _comparable(first: list[Square], second: list[Square]) -> tuple[Square, Square] | None:
    pairs = ((a, b) for a in first for b in second if a.metric is b.metric and a.root.shape == b.root.shape)
    return next(pairs, None)


def _completions(context: Context, matrix: Term) -> Iterator[tuple[Term, list[Square]]]:
    """Multiples of sums of squares that the matrix may be."""
    poly, unit = context.poly(matrix), identity(matrix.shape[0])
    yield ONE, [Square(matrix, unit)]
    for fact in context.facts:
        if fact.is_plain and fact.statement.op in (Op.DEFINITE, Op.SEMIDEFINITE):
            yield from ((ONE, [square]) for square in _of_blocks(context, fact.statement.args[0], matrix))
    for ((factors, high), c), ((_, low), d) in islice(product(poly.items(), repeat=2), 16):
        if c > 0 > d:
            larger, smaller = (list(_as_squares(context, word, unit)) for word in (high, low))
            for ways, rest in [(smaller, []), *_summands(context, smaller)]:
                if pair := _comparable(larger, ways):
                    yield term_of({(factors, ()): c}), [Square(pair[0].root - pair[1].root, pair[0].metric), *rest]
    # M is K⁻¹ (K M K) K⁻¹, and what stands between may be evidently semidefinite.
    for K in (part.args[0] for part in parts_of(matrix, Op.INVERSE) if part.shape == matrix.shape):
        if len(context.poly(K)) > 1:
            between = right_side(context.simplified(make(Op.MUL, K, matrix, K)))
            if inv(K) not in parts_of(between, Op.INVERSE):
                yield ONE, [Square(inv(K), between)]


def _summands(context: Context, ways: list[Square]) -> Iterator[tuple[list[Square], list[Square]]]:
    """Where a metric is a sum, the ways to write one summand's square, and the square of the rest."""
    for root, metric in ways:
        poly = context.poly(metric)
        for monomial in poly if len(poly) > 1 else ():
            if not monomial[0] and poly[monomial] == 1:
                rest = term_of(subtract(poly, {monomial: 1}), metric.shape)
                yield list(_as_squares(context, monomial[1], root)), [Square(root, rest)]


def _is_sum_of_squares(context: Context, front: Term, squares: list[Square]) -> Theorem:
    """⊢ this multiple of their sum is semidefinite."""
    whole, *others = (context.settled(lemmas.semidefinite_sandwich(context, K=W, B=root)) for root, W in squares)
    for other in others:
        added = lemmas.semidefinite_sum(context, c=1, A=whole.conclusion.args[0], K=other.conclusion.args[0])
        whole = context.knowing(whole, other).settled(added)
    return context.knowing(whole).settled(lemmas.semidefinite_multiple(context, c=front, A=whole.conclusion.args[0]))


def _of_blocks(context: Context, known: Term, matrix: Term) -> Iterator[Square]:
    """The diagonal blocks of a partitioned matrix, and their Schur complements."""
    whole = unnamed(right_side(written_out(context, known)))
    if whole.op is Op.BLOCK and len(whole.args) == 2 * whole.data == 4 and matrix.free <= whole.free:
        A, U, V, D = whole.args
        top, bottom = identity(A.shape[0]), identity(D.shape[0])
        for first, second in ((-(inv(A) * U), bottom), (top, -(inv(D) * V)), (0 * U, bottom), (top, 0 * V)):
            root = block([[first], [second]])
            if root.shape[1] is matrix.shape[0]:
                yield Square(root, known)


def by_completing_a_square(context: Context, goal: Term) -> Theorem:
    """That a matrix is semidefinite."""
    same = written_out(context, goal)
    if parts_of(right_side(same), *AVERAGING):
        same = reduced(context, goal)
    (matrix,) = right_side(same).args
    inverses = [
        word[0]
        for (factors, word), _ in sorted(context.poly(matrix).items(), key=lambda item: item[1])
        if len(word) == 1
    ]
    if len(context.poly(matrix)) == len(inverses) == 2 and all(letter.op is Op.INVERSE for letter in inverses):
        advice = try_citing(context, "matrix.inverse_order", A=inverses[0].args[0], B=inverses[1].args[0])
        if advice and (theorem := attempt(context.restated, advice.facts[0], right_side(same))):
            credit(context, [advice])
            return tautology(goal, same, theorem)
    for front, squares in _completions(context, matrix):
        whole = make(Op.MUL, front, make(Op.ADD, *(square.value for square in squares)))
        equation = attempt(context.prove, eq(matrix, whole))
        if equation and (sign := attempt(_is_sum_of_squares, context, front, squares)):
            moved = kernel.cut(kernel.congruence(right_side(same), semidefinite(whole)), equation)
            return tautology(goal, same, moved, context.restated(sign, semidefinite(whole)))
    raise NotProved(goal)


def by_lengths(context: Context, goal: Term) -> Theorem:
    """With the square of each norm multiplied out, where the known equations can reach it."""
    norms = parts_of(right_side(written_out(context, goal)), Op.NORM)
    return from_facts(context, goal, [Advice([context.simplified(norm**2)]) for norm in norms])


def _scalar_squares(context: Context, goal: Term) -> list[list[Square]]:
    """For each quadratic form or norm of the goal, and for each vector that one of them ends in."""
    form = context.canonical(goal.args[0]) + context.canonical(goal.args[1])
    products = [part for part in parts_of(form, Op.MUL) if part.is_scalar and not any(a.is_scalar for a in part.args)]
    words = [part.args for part in products]
    for norm in (part for part in parts_of(form, Op.NORM) if part.args[0].shape[1] is ONE):
        words += [letters_of(base) for factors, _ in context.poly(norm**2) for base, _ in factors if letters_of(base)]
    words += [(end.T, end) for word in words for end in (word[0].T, word[-1])]
    squares = (list(_as_squares(context, word, ONE)) for word in dict.fromkeys(words))
    return list({found[0]: found for found in squares if found}.values())


def _of_vectors(context: Context, goal: Term) -> Iterator[Advice | None]:
    lengths = [context.simplified(part**2) for part in parts_of(goal, Op.NORM)]
    pairs = filter(None, (_comparable(*both) for both in combinations(_scalar_squares(context, goal), 2)))
    for first, second in islice(pairs, MOST_PAIRS):
        advice = try_citing(context, "inequality.cauchy_schwarz", u=first.root, v=second.root, W=first.metric)
        if advice:
            form = conjuncts(unfolded(context.prove(semidefinite(first.metric))))[1]
            yield advice._replace(
                facts=[*advice.facts, *lengths, *(kernel.specialise(form, s.root) for s in (first, second))]
            )


def _of_matrices(context: Context, goal: Term) -> Iterator[Advice | None]:
    norms = [part.args[0] for part in parts_of(goal, Op.NORM) if part.args[0].shape[1] is not ONE]
    traced = [
        letters_of(base)
        for part in parts_of(goal, Op.TRACE)
        for factors, _ in context.poly(part)
        for base, _ in factors
    ]
    squares = [next(_as_squares(context, word, identity(word[-1].shape[1])), None) for word in traced if word]
    roots = norms + [square.root for square in squares if square and square.metric.op is Op.IDENTITY]
    for first, second in islice(combinations(dict.fromkeys(roots), 2), MOST_PAIRS):
        sides = [(first, second)] + [(first, second.T), (first.T, second)] * (first.shape == second.shape[::-1])
        for U, V in sides:
            yield try_citing(context, "inequality.cauchy_schwarz_traces", U=U, V=V) if U.shape == V.shape else None


def _products(context: Context, bodies: list[Term]) -> Iterator[tuple[Term, Term, Term]]:
    """Terms a and b, and one whose square is their product."""
    for a, b in combinations(dict.fromkeys([*map(unnamed, bodies), ONE]), 2):
        roots = [part.args[0] if part.op is Op.POW else part for part in (a, b)]
        for c in dict.fromkeys([*bodies, ONE, make(Op.MUL, *roots)]):
            if context.poly(c) != context.poly(a) and _is_identity(eq(c * c, a * b)):
                yield a, b, c


def _is_identity(equation: Term) -> bool:
    return attempt(kernel.by_algebra, equation) is not None


def _of_averages(context: Context, goal: Term) -> Iterator[Advice | None]:
    i = context.fresh(integer("i"), goal)
    sums = [part for part in parts_of(goal, Op.SUM) if part.is_scalar and part.args[1] is ONE]
    for length in parts_of(goal, Op.NORM, Op.NORM1) if parts_of(goal, Op.NORM1) else ():
        column = length.args[0]
        sums.append(total(i, 1, column.shape[0], abs(column[i]) if length.op is Op.NORM1 else column[i] ** 2))
    for count in dict.fromkeys(part.args[2] for part in sums):
        bodies = [body_at(part, i) for part in sums if part.args[2] is count]
        for terms in islice(_products(context, bodies), MOST_PAIRS):
            f, g, h = (Lambda((i,), term) for term in terms)
            yield try_citing(context, "inequality.cauchy_schwarz_sums", n=count, f=f, g=g, h=h)
    means = [part.args[0] for part in parts_of(goal, Op.EXPECTATION) if part.is_scalar]
    for X, Y, Z in islice(_products(context, means), MOST_PAIRS):
        yield try_citing(context, "inequality.cauchy_schwarz_moments", X=X, Y=Y, Z=Z)


def _of_covariances(context: Context, goal: Term) -> Iterator[Advice | None]:
    """Of the goal's own, and of those for which a symbol of the goal stands."""
    near = [fact.statement for fact in context.facts if fact.is_plain and fact.statement.free & goal.free]
    moments = [part for term in (goal, *near) for part in parts_of(term, Op.VARIANCE, Op.COVARIANCE, Op.CORRELATION)]
    quantities = dict.fromkeys(side for part in moments if part.is_scalar for side in part.args)
    for X, Y in islice(combinations(quantities, 2), MOST_PAIRS):
        if advice := try_citing(context, "inequality.covariance", X=X, Y=Y):
            yield advice._replace(facts=[*advice.facts, *(context.prove(var(side) >= 0) for side in (X, Y))])


def _of_deviations(context: Context, goal: Term) -> Iterator[Advice | None]:
    roots = [unnamed(part.args[0]) for part in parts_of(goal, Op.SQRT)]
    for whole in (unnamed(part.args[0]) for part in roots if part.op is Op.VARIANCE):
        if whole.op is Op.ADD:
            yield try_citing(context, "inequality.minkowski", X=joined(Op.ADD, whole.args[:-1]), Y=whole.args[-1])


def by_cauchy_schwarz(context: Context, goal: Term) -> Theorem:
    form = right_side(written_out(context, goal))
    for adviser in (_of_deviations, _of_vectors, _of_matrices, _of_averages, _of_covariances):
        if theorem := attempt(from_facts, context, goal, adviser(context, form)):
            return theorem
    raise NotProved(goal)


def by_exponential_bound(context: Context, goal: Term) -> Theorem:
    """A tail probability against a generating function."""
    advice = []
    for event in (unnamed(part.args[0]) for part in parts_of(goal, Op.PROBABILITY)):
        for mean in parts_of(goal, Op.EXPECTATION) if event.op is Op.GE else ():
            if (inside := unnamed(mean.args[0])).op is Op.EXP:
                rate = context.canonical(inside.args[0] / event.args[0])
                advice.append(try_citing(context, "inequality.chernoff", X=event.args[0], a=event.args[1], s=rate))
    return from_facts(context, goal, advice)
