r"""Superscripts that may be transposes: `^\top`, `^T`, `^t` and the prime. Each has other uses too."""

from __future__ import annotations

from dataclasses import replace

from derive.latex.reading import names, shapes
from derive.latex.reading.analysis import calculus
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import Ambiguous, ReadError
from derive.latex.reading.heads import (
    head,
    is_capital,
    letter_of,
    mentions,
)
from derive.latex.reading.tree import Kind, Node
from derive.terms import (
    Sort,
    Term,
    subterms,
)

_USUALLY_RAISED = frozenset([*"pqr", r"\gamma", r"\delta", r"\rho", r"\phi", r"\lambda", r"\alpha", r"\pi"])


def transposed(context: ReadingContext, node: Node) -> Term | None:
    """A transpose, unless a prime makes a new symbol or T is a power."""
    base, script = node.args
    term, symbol = context.value(base), head(base) is not None
    if term.sort is not Sort.VALUE:
        raise ReadError("this cannot be transposed", node.span)
    from_matrices = any(part.sort is Sort.VALUE and not part.is_scalar for part in subterms(term))
    if script.text == "'" and term.is_scalar:
        if symbol and not context.fact("transposed", base.latex) and not is_capital(base.latex):
            return _primed(context, node)
        if symbol and shapes.guessed_scalar(context, term) is None:
            return _primed(context, node)
        if not symbol and not from_matrices and not context.fact("matrices"):
            return _slope(context, term, node)
    if script.text == "T" and _is_power_t(context, term, node, from_matrices=from_matrices):
        return None
    if (
        script.text == "'"
        and symbol
        and term.is_scalar
        and context.choose(About.CONVENTION, ("prime", base), node, "", f"${node.latex}$ is a symbol of its own")
    ):
        return _primed(context, node)
    context.note("matrices")
    if not from_matrices:
        shapes.promote(context, term, transposed=True)
    return term.T


def _is_power_t(context: ReadingContext, term: Term, node: Node, *, from_matrices: bool) -> bool:
    """`T` is an exponent only where it is known to be a number, and what bears it is no vector."""
    counted = not context.is_free("T") or context.is_used_as_value("T")
    options = ["$T$ marks a transpose", "$T$ is a power"]
    if not term.is_scalar or from_matrices:
        square = counted and term.shape[0] is term.shape[1] and not term.is_scalar
        return square and bool(context.choose(About.CONVENTION, "T", node, *options, doubtful=True))
    if shapes.guessed_scalar(context, term) is None:
        if not counted and term.free:
            raise Ambiguous("$T$ is not known to be a number, and what bears it is no matrix", node.span)
        return True
    if not counted:
        return False
    likely = _multiplies(context, node) and not mentions(node) <= _USUALLY_RAISED
    return (
        context.choose(About.CONVENTION, ("T", node), node, *options[:: 1 if likely else -1], doubtful=True) == likely
    )


def _multiplies(context: ReadingContext, node: Node) -> bool:
    """Whether this stands before another factor somewhere."""
    return any(node in part.factors[:-1] for root in context.in_view for part in root.walk())


def t_transposes(context: ReadingContext, node: Node) -> bool:
    """A small t over a matrix is a transpose, where t has no other work in the formula."""
    parts = context.roots[context.place].walk()
    raised = sum(part.kind is Kind.SUP and part.args[1].is_a(Kind.NAME, "t") for part in parts)
    if "t" in context.locals or raised != sum(part.is_a(Kind.NAME, "t") for part in parts):
        return False
    term = context.value(node.args[0])
    vector = head(node.args[0]) is not None and letter_of(node.args[0].latex) in (*"uvwxyXY", r"\beta", r"\mu")
    if term.is_scalar and not (
        vector and shapes.guessed_scalar(context, term) and (context.fact("matrices") or _multiplies(context, node))
    ):
        return False
    options = ["$t$ marks a transpose", "$t$ is a power or an index"]
    counted = not context.is_free("t") and term.shape[0] is term.shape[1]
    order = -1 if counted else 1
    return context.choose(About.CONVENTION, "t", node, *options[::order], doubtful=not counted) == counted


def _primed(context: ReadingContext, node: Node) -> Term:
    base = node.args[0]
    if base.kind is Kind.SUB:
        primed = Node(Kind.NAME, base.args[0].latex + "'", (), base.span)
        return context.value(replace(base, args=(primed, base.args[1])))
    if names.own_arguments(context, base.latex):
        return _slope(context, context.value(base), node)
    return names.name(context, node)


def _slope(context: ReadingContext, term: Term, node: Node) -> Term:
    variables = [symbol for symbol in term.free if symbol.is_scalar and not symbol.is_integer]
    variables = [symbol for symbol in variables if symbol.name == "x"] or variables
    options = f"the prime is the derivative in ${variables[0].name}$" if variables else "", "the prime is a transpose"
    paired = shapes.guessed_scalar(context, term) is not None and any(
        part.kind is Kind.PRODUCT and node in part.args and node.args[0] in part.args
        for root in context.roots
        for part in root.walk()
    )
    if paired or (len(variables) == 1 and context.choose(About.CONVENTION, "prime", node, *options)):
        shapes.promote(context, term)
        return term.T
    if len(variables) != 1:
        raise Ambiguous("it is not clear whether this prime is a transpose or a derivative", node.span)
    return calculus.differentiate(context, term, variables[0], node)
