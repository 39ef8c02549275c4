r"""Norms: `\|x\|`, `\|x\|_p`, `\|A\|_F`, `\|A\|_{\mathrm{op}}` and the weighted `\|x\|_A`."""

from __future__ import annotations

from derive.latex.reading import shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import is_capital
from derive.latex.reading.scope import Form
from derive.latex.reading.tree import Kind, Node
from derive.terms import ONE, Op, Term, fresh, indicator, integer, make, named, ne, spectral_norm, sqrt, total

_FROBENIUS = ("F", r"\mathrm{Fro}", r"\mathrm{fro}", r"\mathcal{F}")
_SPECTRAL = ("op", r"\mathrm{op}")


def norm(context: ReadingContext, node: Node, kind: Node | None) -> Term:
    term = context.value(node.args[0])
    if kind is not None and kind.kind is Kind.SUB and kind.args[0].is_a(Kind.NAME, r"\ell"):
        kind = kind.args[1]
    name = "2" if kind is None else kind.latex
    shapes.promote(context, term, Form.MATRIX if name in ("F", *_SPECTRAL) else None)
    if name in _FROBENIUS or (name == "2" and ONE in term.shape):
        return make(Op.NORM, term)
    if name == "2":
        options = "the norm of a matrix is the Frobenius norm", "the norm of a matrix is the spectral norm"
        is_square = kind is None and term.shape[0] is term.shape[1] and not context.scope.frobenius
        if is_square and context.choose(
            About.CONVENTION, "bars", node, "", "double bars are a determinant", doubtful=True
        ):
            return make(Op.DET, term)
        if context.scope.frobenius or not context.choose(About.CONVENTION, "norm", node, *options):
            return make(Op.NORM, term)
    if kind is None or name in ("2", *_SPECTRAL):
        return spectral_norm(term)
    column = term.T if term.shape[0] is ONE and not term.is_scalar else term
    whole = Node(Kind.SUB, "", (node, kind), node.span.to(kind.span))
    value = _of_column(context, shapes.column(context, column, whole, "what has this norm"), kind, whole)
    return value if name == "1" else named(rf"\lVert #1 \rVert_{{{name}}}", value, term)


def _of_column(context: ReadingContext, column: Term, kind: Node, node: Node) -> Term:
    name, length = kind.latex, column.shape[0]
    if name == "1":
        return make(Op.NORM1, column)
    index = fresh(integer("i"), column.free)
    if name == r"\infty":
        return make(Op.LARGEST, index, 1, length, abs(column[index]))
    if name == "0":
        return total(index, 1, length, indicator(ne(column[index], 0)))
    if name in ("p", "q") or kind.kind is Kind.NUMBER:
        power = shapes.scalar(context, context.value(kind), kind, "the order of a norm")
        return total(index, 1, length, abs(column[index]) ** power) ** (1 / power)
    if is_capital(kind.core.text) and kind.core.text[:8] != r"\mathcal" and kind.core.text not in tuple("LHKNTVX"):
        weight = context.value(kind)
        shapes.promote(context, weight, Form.SQUARE)
        context.guess(About.CONVENTION, f"the norm is weighted by the matrix ${name}$", kind)
        return sqrt(
            shapes.multiply(context, [column.T, shapes.square(context, weight, kind, "a weight"), column], node)
        )
    raise ReadError(f"the norm with subscript ${name}$ is not read", node.span)
