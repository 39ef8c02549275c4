"""Operators that are abbreviations, spelled out in simpler ones."""

from __future__ import annotations

from derive.kernel.normal.polynomials import joined
from derive.kernel.normal.workspace import Workspace
from derive.terms import (
    ONE,
    ZERO,
    E,
    Op,
    P,
    Term,
    body_at,
    column,
    cos,
    cov,
    exp,
    identity,
    if_else,
    indicator,
    integer,
    inv,
    make,
    sin,
    sqrt,
    total,
    var,
)


def spelled_out(space: Workspace, term: Term) -> Term | None:
    op, args = term.op, term.args
    if op in _OVER_INDICES:
        i = space.variable(integer("i"), term.free)
        return _over_indices(term, i, space.variable(i, term.free | {i}))
    match op:
        case Op.NAMED:
            return args[0]
        case Op.DIV:
            return make(Op.MUL, args[0], inv(args[1]))
        case Op.SIGN:
            return abs(args[0]) / args[0]
        case Op.TAN:
            return sin(args[0]) / cos(args[0])
        case Op.TANH:
            return 1 - 2 / (exp(2 * args[0]) + 1)
        case Op.MIN | Op.MAX:
            first, rest = args[0], joined(op, args[1:] or args)
            return if_else(first <= rest if op is Op.MIN else first >= rest, first, rest)
        case Op.LAG:
            return body_at(term, args[2] - args[1])
        case Op.VARIANCE:
            return cov(args[0], args[0])
        case Op.COVARIANCE:
            return E(make(Op.MUL, args[0] - E(args[0]), (args[1] - E(args[1])).T))
        case Op.CORRELATION:
            return cov(*args) / sqrt(var(args[0]) * var(args[1]))
        case Op.PROBABILITY:
            return E(indicator(args[0]))
        case Op.CONDITIONAL:
            return P(args[0] & args[1]) / P(args[1])
    return None


_OVER_INDICES = {Op.NORM1, Op.DIAG, Op.DIAGONAL, Op.HADAMARD, Op.TABLE, Op.BLOCK}


def _over_indices(term: Term, i: Term, j: Term) -> Term:
    op, args = term.op, term.args
    rows, columns = term.shape
    left, right = column(identity(rows), i), column(identity(columns), j).T
    match op:
        case Op.NORM1:
            return total(i, 1, args[0].shape[0], abs(args[0][i]))
        case Op.DIAG:
            return total(i, 1, rows, make(Op.MUL, args[0][i], left, left.T))
        case Op.DIAGONAL:
            return total(i, 1, rows, make(Op.MUL, args[0][i, i], left))
        case Op.HADAMARD:
            return make(Op.TABLE, i, j, rows, columns, args[0][i, j] * args[1][i, j])
        case Op.TABLE:
            return total(i, 1, rows, total(j, 1, columns, make(Op.MUL, body_at(term, i, j), left, right)))
    downs = _placements(rows, [block.shape[0] for block in args[:: term.data]], i)
    acrosses = _placements(columns, [block.shape[1] for block in args[: term.data]], i)
    places = [(down, across) for down in downs for across in acrosses]
    parts = [make(Op.MUL, down, block, across.T) for block, (down, across) in zip(args, places, strict=True)]
    return joined(Op.ADD, parts)


def _placements(whole: Term, sizes: list[Term], index: Term) -> list[Term]:
    """For each block, the columns of the identity that put it in its place."""
    placements, offset = [], ZERO
    for size in sizes:
        unit = column(identity(whole), offset + (ONE if size is ONE else index))
        placements.append(unit if size is ONE else total(index, 1, size, unit * column(identity(size), index).T))
        offset += size
    return placements
