r"""Limits: `\lim_{n \to \infty}`, and arrows such as `\bar X_n \xrightarrow{p} \mu`."""

from __future__ import annotations

from derive.latex.reading import lexicon as lex
from derive.latex.reading import shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.factors import Factors
from derive.latex.reading.heads import head, index_name, letter_of, mentions
from derive.latex.reading.probability import laws
from derive.latex.reading.ranges import scripts
from derive.latex.reading.scope import Form, Signature
from derive.latex.reading.symbols import invent, randomised
from derive.latex.reading.tree import Kind, Node, combined
from derive.terms import (
    INFINITY,
    TRUE,
    Op,
    Sort,
    Term,
    TermError,
    converges_in_law,
    converges_in_probability,
    limit,
    make,
    tends_to,
)

_ESTIMATES = (r"\hat", r"\bar", r"\tilde")
_COUNTS = ("n", "N", "T", "m")


def _approach(context: ReadingContext, node: Node | None, operator: Node) -> tuple[Term, Term, int]:
    r"""The variable, the point and the side of `x \to 0^+`."""
    if node is None or not node.is_a(Kind.RELATION, r"\to") or head(node.args[0]) is None:
        raise ReadError("a limit is read only in one variable, which it names", operator.span)
    name, target = node.args
    side = 0
    if target.kind is Kind.NOTED:
        side, target = {"+": 1, "-": -1}.get(target.text, 0), target.args[0]
    elif target.kind in (Kind.SUP, Kind.SUB) and target.args[1].is_a(Kind.MARK, "+", "-"):
        side, target = 1 if target.args[1].text == "+" else -1, target.args[0]
    point = context.value(target)
    if point is INFINITY and index_name(name) in (*_COUNTS, "k") and context.is_free(name.text):
        invent(context, Signature(name.text), name, Form.SIZE if name.text == "n" else Form.INTEGER)
    variable = context.value(name)
    if variable.op is not Op.SYMBOL or variable.is_random or not variable.is_scalar:
        raise ReadError("a limit is read only in a number that is free to vary", name.span)
    return variable, point, side if point.sort is Sort.VALUE else 0


def limit_of(run: Factors, operator: Node) -> Term:
    context = run.context
    variable, point, side = _approach(context, scripts(operator)[0], operator)
    body = context.value(run.take(len(run.pending), operator))
    if variable not in body.free and body.free:
        raise ReadError(f"this is not known to depend on ${variable.name}$", operator.span)
    return limit(variable, point, body, side)


def with_infinity(limited: Term, infinity: Term) -> Term:
    r"""`\lim f = \infty`."""
    return make(Op.TENDS_TO, *limited.args[:2], infinity, limited.args[2], data=limited.data)


def as_arrow(equation: Node) -> Node | None:
    r"""`\mathrm{plim} \, X_n = c` as `X_n \xrightarrow{p} c`."""
    (sign, *body), value = equation.args[0].factors, equation.args[1]
    if not sign.core.is_a(Kind.NAME, lex.operator("plim")) or not body or sign.core in value.walk():
        return None
    noted = Node(Kind.NOTED, "p", (value, *sign.args[1:]), value.span)
    return Node(Kind.RELATION, r"\to", (combined(Kind.PRODUCT, body), noted), equation.span)


def convergence(context: ReadingContext, left: Node, right: Node, node: Node) -> Term:
    """The claim of an arrow. It is loose where the variable that moves cannot be told."""
    mode, stated = (right.text, right.args[1:]) if right.kind is Kind.NOTED else ("", ())
    right = right.args[0] if right.kind is Kind.NOTED else right
    body = context.value(left)
    is_law = laws.is_law(right) or (mode == "d" and laws.law_named(right.factors[0]) is not None and bool(right.args))
    if mode or is_law:
        randomised(context, node, body)
    target = laws.law_of(context, right, body) if is_law else context.value(right)
    if mode and not is_law and any(letter_of(key) in "XYZ" for key in mentions(right)):
        randomised(context, node, target)
    if any(symbol.sort is Sort.VALUE and symbol.name.startswith(_ESTIMATES) for symbol in body.free):
        context.unrefutable = "an estimate may change with the sample in a way that is not stated"
    if target.sort is Sort.VALUE:
        body, target = shapes.same(context, [body, target], node, "compare")
    if stated:
        variable, point, side = _approach(context, stated[0], node)
    else:
        moving = [symbol for symbol in body.free - target.free if symbol.name in _COUNTS and symbol.is_scalar]
        if len(moving) != 1 or (left.kind is Kind.NAME and left.text in _COUNTS):
            return _loose(context, "it is not clear what tends to a limit")
        variable, point, side = _approach(context, _to_infinity(moving[0], node), node)
        context.guess(About.CONVENTION, f"the limit is as ${variable.name}$ grows", node)
    if variable not in body.free:
        return _loose(context, f"it is a limit of what is not known to depend on ${variable.name}$")
    try:
        return _converges(context, mode, (variable, point, side), body, target, node)
    except TermError as error:
        return _loose(context, f"it is a limit, and {error}")


def _to_infinity(variable: Term, node: Node) -> Node:
    ends = (Node(Kind.NAME, text, (), node.span) for text in (variable.name, r"\infty"))
    return Node(Kind.RELATION, r"\to", tuple(ends), node.span)


def _converges(
    context: ReadingContext, mode: str, approach: tuple[Term, Term, int], body: Term, target: Term, node: Node
) -> Term:
    variable, point, side = approach
    if mode == "a.s." or not (mode or body.is_random or target.sort is Sort.LAW):
        return tends_to(variable, point, body, target, side)
    if point is not INFINITY or mode == "other" or (mode == "d" and target.is_random and target.sort is Sort.VALUE):
        return _loose(context, "it is a kind of limit that is not read")
    if target.sort is Sort.LAW:
        return converges_in_law(variable, body, target)
    if not mode:
        context.guess(About.CONVENTION, "the limit is in probability", node)
    return converges_in_probability(variable, body, target)


def _loose(context: ReadingContext, reason: str) -> Term:
    context.loose = reason
    return TRUE
