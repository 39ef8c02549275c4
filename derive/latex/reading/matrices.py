r"""Matrices that are written out: tuples, rows and columns, with or without dots."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.latex.reading import shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.ellipsis import Progression, combination, linear, progression, written
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import mentions
from derive.latex.reading.scope import Form, Signature
from derive.latex.reading.symbols import invent
from derive.latex.reading.tree import Kind, Node
from derive.terms import (
    Domain,
    Op,
    Sort,
    Term,
    body_at,
    eq,
    fresh,
    identity,
    if_else,
    integer,
    make,
    ones,
    subterms,
    table,
)
from derive.terms.term import ONE


def is_dots(node: Node) -> bool:
    return all(factor.kind is Kind.DOTS for factor in node.factors)


def around_dots(context: ReadingContext, items: Sequence[Node], node: Node) -> tuple[list[Term], list[Term]]:
    """The values before and after the one run of dots among these."""
    places = [place for place, item in enumerate(items) if is_dots(item)]
    if places != list(range(places[0], places[-1] + 1)):
        raise ReadError("more than one run of dots is not read here", node.span)
    with context.setting(generic=True):
        before = [context.value(item) for item in items[: places[0]]]
        return before, [context.value(item) for item in items[places[-1] + 1 :]]


def run_of(context: ReadingContext, before: Sequence[Term], after: Sequence[Term], node: Node) -> Progression:
    """The progression between these terms. An undeclared letter where it ends is a size."""
    if before and after:
        for symbol in sorted(after[0].free - before[-1].free, key=lambda symbol: symbol.key):
            signature = context.signature_of(symbol)
            if (
                signature
                and signature == Signature(signature.key)
                and symbol.is_scalar
                and symbol.data.domain is not Domain.SIZE
            ):
                invent(context, signature, node, Form.SIZE)
    run = progression(before, after, node)
    for term in subterms(run.body):
        if term.op is Op.APPLY and term.args[1:] == (run.index,) and run.last.sort is Sort.VALUE and not context.bounds:
            context.note("range", term.args[0].name, (run.first, run.last))
        if term.op is Op.ENTRY and run.first is ONE and (length := shapes.as_size(run.last)) is not None:
            for index, side in zip(term.args[1:], term.args[0].shape, strict=True):
                if index is run.index and shapes.is_open(side):
                    shapes.settle(context, (length, side))
    return run


def line(context: ReadingContext, items: Sequence[Node], node: Node, *, across: bool) -> Term:
    """The items side by side, or one above another."""
    if any(map(is_dots, items)):
        return _with_run(context, *around_dots(context, items, node), node, across=across)
    return _joined(context, [context.value(item) for item in items], node, across=across)


def _joined(context: ReadingContext, parts: list[Term], node: Node, *, across: bool) -> Term:
    return shapes.blocks(context, [parts] if across else [[part] for part in parts], node)


def _with_run(context: ReadingContext, before: list[Term], after: list[Term], node: Node, *, across: bool) -> Term:
    if not after or not before:
        raise ReadError("a vector needs its first and last entries around the dots", node.span)
    if len({*before, *after}) == 1 and before[0].is_scalar:
        length = shapes.open_size(context, f"dots {context.occurrence(node)}", firm=True)
        constant = ones(1, length) if across else ones(length)
        return constant if before[0] is ONE else before[0] * constant
    run = run_of(context, before, after, node)
    count = _length(run)
    lead = before[: len(before) - run.before]
    if count is None and lead and run.body.is_scalar and all(part.is_scalar for part in lead):
        # The n - 1 of 1, x_2, ..., x_n is no size, so the run takes in what stands before it.
        body, first = run.body, run.first
        for part in reversed(lead):
            first = written(combination((1, linear(first)), (-1, {ONE: 1})))
            body = if_else(eq(run.index, first), part, body)
        run = replace(run, first=first, body=body, before=len(before))
        count = _length(run)
    if count is None or run.last.sort is Sort.INFINITY:
        raise ReadError("the number of entries here may be less than 1, so it cannot be a size", node.span)
    parts = [*before[: len(before) - run.before], _table(context, run, count, node, across=across)]
    return _joined(context, [*parts, *after[run.after :]], node, across=across)


def _length(run: Progression) -> Term | None:
    return shapes.as_size(written(combination((1, linear(run.last)), (-1, linear(run.first)), (1, {ONE: 1}))))


def _table(context: ReadingContext, run: Progression, length: Term, node: Node, *, across: bool) -> Term:
    """The matrix with one column, or one row, for each term of the run."""
    taken = {term for term in subterms(run.body) if term.op is Op.SYMBOL} - {run.index}
    along = fresh(integer("j" if across else "i"), taken)
    other = fresh(integer("i" if across else "j"), taken | {along})
    place = written(combination((1, {along: 1}), (1, linear(run.first)), (-1, {ONE: 1})))
    each = body_at(make(Op.SUM, run.index, run.first, run.last, run.body), place)
    if not shapes.settle(context, (each.shape[across], ONE)):
        raise ReadError("blocks cannot be continued by dots", node.span)
    if across:
        return table(other, along, each.shape[0], length, _entry(each, other, ONE))
    return table(along, other, length, each.shape[1], _entry(each, ONE, other))


def _entry(term: Term, row: Term, column: Term) -> Term:
    if term.is_scalar:
        return term
    return body_at(term, row, column) if term.op is Op.TABLE else make(Op.ENTRY, term, row, column)


def _diagonal_of(rows: list[tuple[Node, ...]]) -> list[Node] | None:
    """The diagonal of a square matrix that has dots on it, and only zeros, blanks and dots off it."""
    if len(rows) < 2 or any(not place < len(row) <= len(rows) for place, row in enumerate(rows)):
        return None
    diagonal = [row[place] for place, row in enumerate(rows)]
    others = [cell for place, row in enumerate(rows) for cell in (*row[:place], *row[place + 1 :])]
    empty = all(is_dots(cell) or cell.is_a(Kind.NUMBER, "0") or cell.is_a(Kind.TEXT, "") for cell in others)
    return diagonal if empty and (any(map(is_dots, diagonal)) or others[-1].kind is Kind.TEXT) else None


def _looks_binomial(rows: list[tuple[Node, ...]]) -> bool:
    (top, *beside), (bottom, *_) = rows
    counts = not beside and mentions(top) in ({"n"}, {"m"}, {"N"}) and mentions(bottom) <= set("ijkrxdnm")
    return counts and bool(mentions(bottom) - mentions(top))


def matrix(context: ReadingContext, node: Node) -> Term:
    rows = [row.args for row in node.args]
    if (diagonal := _diagonal_of(rows)) is not None:
        column = shapes.column(context, line(context, diagonal, node, across=False), node, "a diagonal")
        return identity(column.shape[0]) if column.op is Op.ONES else make(Op.DIAG, column)
    if len(rows) == 2 and _looks_binomial(rows):
        options = "the two numbers in brackets are a binomial coefficient", ""
        if not context.choose(About.CONVENTION, "binomial", node, *options):
            return context.value(Node(Kind.BINOMIAL, "", (rows[0][0], rows[1][0]), node.span))
    skipped = [all(is_dots(cell) or cell.is_a(Kind.TEXT, "") for cell in row) for row in rows]
    if any(cell.is_a(Kind.TEXT, "") for row, skip in zip(rows, skipped, strict=True) if not skip for cell in row):
        raise ReadError("a matrix with empty places is not read", node.span)
    if all(len(row) == 1 for row in rows) and len(rows) == 1 and rows[0][0].kind is Kind.LIST:
        return line(context, rows[0][0].args, node, across=True)
    if not any(is_dots(cell) for row in rows for cell in row):
        return shapes.blocks(context, [[context.value(cell) for cell in row] for row in rows], node)
    places = [place for place, skip in enumerate(skipped) if skip]
    if places != list(range(places[0], places[-1] + 1) if places else []):
        raise ReadError("more than one run of dots is not read here", node.span)
    with context.setting(generic=True):
        lines = [
            line(context, row.args, row, across=True) for row, skip in zip(node.args, skipped, strict=True) if not skip
        ]
    if not places:
        return _joined(context, lines, node, across=False)
    return _with_run(context, lines[: places[0]], lines[places[0] :], node, across=False)
