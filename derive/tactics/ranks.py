"""Statements about rank, from what the form of each matrix says of it."""

from __future__ import annotations

from collections.abc import Iterator

from derive import kernel
from derive.kernel import Theorem, tautology
from derive.kernel.normal.polynomials import joined
from derive.tactics.citing import Advice, from_facts, parts_of, try_citing, written_out
from derive.tactics.context import Context, attempt
from derive.tactics.inference import axiom_part, conjuncts, right_side
from derive.terms import Op, Term, eq, full_column_rank, identity, inv, make, rank, unnamed

MOST_MATRICES = 8


def _parts(matrix: Term) -> Iterator[tuple[Term, Term]]:
    """The ways to split a product or a sum in two."""
    if matrix.op in (Op.MUL, Op.ADD) and not any(arg.is_scalar for arg in matrix.args):
        for place in range(1, len(matrix.args)):
            yield joined(matrix.op, matrix.args[:place]), joined(matrix.op, matrix.args[place:])


def _about(context: Context, matrix: Term) -> Iterator[Advice | None]:
    for side in (matrix, matrix.T):
        bound, full = conjuncts(axiom_part("rank", B=side))
        independent = attempt(context.briefly, full_column_rank(side))
        yield Advice([bound, *([tautology(full.conclusion.args[0], full, independent)] if independent else [])])
    yield try_citing(context, "matrix.rank_transpose", A=matrix)
    yield try_citing(context, "matrix.rank_transpose", A=matrix.T)
    if matrix.shape[0] is matrix.shape[1] and (
        same := attempt(context.briefly, eq(make(Op.MUL, matrix, matrix), matrix))
    ):
        yield try_citing(context.knowing(same), "matrix.rank_by_inverse", A=matrix, G=identity(matrix.shape[0]))
    for first, second in _parts(matrix):
        if matrix.op is Op.ADD:
            yield try_citing(context, "matrix.rank_sum", A=first, B=second)
            continue
        yield try_citing(context, "matrix.rank_product", A=first, C=second)
        # A factor that can be undone loses nothing.
        if attempt(context.briefly, full_column_rank(first)):
            yield _undone(context, second, inv(make(Op.MUL, first.T, first)) * first.T, matrix)
        if attempt(context.briefly, full_column_rank(second.T)):
            yield _undone(context, first, matrix, second.T * inv(make(Op.MUL, second, second.T)))


def _undone(context: Context, kept: Term, left: Term, right: Term) -> Advice | None:
    advice = try_citing(context, "matrix.rank_product", A=left, C=right)
    same = attempt(context.settled, kernel.congruence(rank(kept), rank(make(Op.MUL, left, right))))
    return advice._replace(facts=[*advice.facts, same]) if advice and same else None


def by_rank(context: Context, goal: Term) -> Theorem:
    same = written_out(context, goal)
    matrices = [unnamed(part.args[0]) for part in parts_of(right_side(same), Op.RANK)]
    matrices += [
        unnamed(side) for matrix in matrices if matrix.op is Op.MUL for pair in _parts(matrix) for side in pair
    ]
    advice = [one for matrix in list(dict.fromkeys(matrices))[:MOST_MATRICES] for one in _about(context, matrix)]
    return tautology(goal, same, from_facts(context, right_side(same), advice))
