"""A tree as a value: numbers, sums, fractions, brackets."""

from __future__ import annotations

from fractions import Fraction

from derive.latex.reading import functions, matrices, names, shapes, sums
from derive.latex.reading.analysis import calculus, integrals
from derive.latex.reading.analysis.optima import optimiser
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import (
    head,
    is_optimum,
    mentions,
)
from derive.latex.reading.norms import norm
from derive.latex.reading.products import product, quotient, spot_backshift
from derive.latex.reading.scope import Form, Signature
from derive.latex.reading.scripts import angled, lowered, prefer_integers, raised
from derive.latex.reading.symbols import (
    invent,
    scalar_value,
)
from derive.latex.reading.tree import Kind, Node
from derive.terms import (
    Op,
    Term,
    if_else,
    indicator,
    make,
    named,
    number,
)
from derive.terms.term import ONE


def value(context: ReadingContext, node: Node) -> Term:
    if is_optimum(node):
        return optimiser(context, node)
    match node.kind:
        case Kind.NUMBER:
            return decimal(node.text)
        case Kind.NAME | Kind.ACCENT:
            return names.name(context, node)
        case Kind.SUB:
            return lowered(context, node)
        case Kind.SUP:
            return raised(context, node)
        case Kind.PRODUCT:
            return product(context, node)
        case Kind.SUM:
            return sums.added(context, node)
        case Kind.SIGNED:
            return sums.signed(context, node, leading=True)
        case Kind.GROUP:
            return _group(context, node)
        case Kind.FRACTION if calculus.leibniz(node):
            return product(context, node)
        case Kind.FRACTION:
            spot_backshift(context, node.args[1:], node.args[0])
            with context.setting(orders=None):
                above, below = map(context.value, node.args)
            return quotient(context, above, below, node)
        case Kind.ROOT:
            radicand = context.value(node.args[0])
            if node.args[1:]:
                return scalar_value(context, node.args[0], "a radicand") ** (
                    1 / scalar_value(context, node.args[1], "a degree")
                )
            return functions.on_entries(context, "sqrt", radicand, node)
        case Kind.BINOMIAL if node.args[1].kind is Kind.LIST:
            return _multinomial(context, node)
        case Kind.BINOMIAL | Kind.FACTORIAL:
            op = Op.CHOOSE if node.kind is Kind.BINOMIAL else Op.FACTORIAL
            for part in node.args:
                prefer_integers(context, part)
            return make(op, *(scalar_value(context, part, "what is counted") for part in node.args))
        case Kind.MATRIX:
            return matrices.matrix(context, node)
        case Kind.CASES:
            return _cases(context, node)
    causes = {
        Kind.UNREADABLE: node.text,
        Kind.TEXT: f"the words “{node.text}” stand where a quantity should",
        Kind.DOTS: "these dots show no pattern",
        Kind.LIST: "a list stands where one quantity should",
        Kind.GIVEN: "a bar or a colon is not read here",
        Kind.NOTED: "a limit stands where a quantity should",
        Kind.MARK: f"${node.text}$ cannot stand here",
    }
    raise ReadError(causes.get(node.kind, "a statement stands where a quantity should"), node.span)


def decimal(text: str) -> Term:
    return number(Fraction(text.removesuffix(r"\%")) / (100 if text.endswith("%") else 1))


def _multinomial(context: ReadingContext, node: Node) -> Term:
    parts = [
        part if matrices.is_dots(part) else Node(Kind.FACTORIAL, "", (part,), part.span) for part in node.args[1].args
    ]
    whole = Node(Kind.FACTORIAL, "", node.args[:1], node.span)
    return context.value(whole) / context.value(Node(Kind.PRODUCT, "", tuple(parts), node.span))


# Brackets


def _group(context: ReadingContext, node: Node) -> Term:
    inside = node.args[0]
    if node.as_list is not None:
        dotted = any(map(matrices.is_dots, node.as_list.args))
        options = ["", "what stands apart in brackets is a row of blocks"]
        if context.choose(About.CONVENTION, ("apart", node), node, *options[:: -1 if dotted else 1]) != dotted:
            return matrices.line(context, node.as_list.args, node, across=True)
    if node.text == "[]" and inside.kind in (Kind.RELATION, Kind.LOGIC):
        return indicator(context.proposition(inside))
    if node.text == "[]" and inside.kind is Kind.LIST and all(item.is_a(Kind.GROUP, "[]") for item in inside.args):
        rows = [Node(Kind.ROW, "", item.args[0].items, item.span) for item in inside.args]
        return matrices.matrix(context, Node(Kind.MATRIX, "", tuple(rows), node.span))
    if node.text in ("()", "[]") and inside.kind is Kind.LIST:
        options = ["", "a list in brackets is a column"]
        across = inside.text == "," and not context.choose(About.CONVENTION, ("tuple", node), node, *options)
        return matrices.line(context, inside.args, node, across=across)
    if node.text == "⟨⟩" and len(inside.items) == 2:
        for item in inside.items:
            shapes.promote(context, context.value(item))
        left, right = shapes.same(context, [context.value(item) for item in inside.items], node, "pair")
        inner = make(Op.MUL, left.T, right)
        return inner if inner.is_scalar else make(Op.TRACE, inner)
    if node.text == "⟨⟩" and inside.kind not in (Kind.LIST, Kind.GIVEN):
        return angled(context, node, None)
    if node.text in ("()", "[]", "{}", "") and inside.kind is not Kind.LIST:
        return context.value(inside)
    if node.text == "‖‖":
        return norm(context, node, None)
    if node.text == "||":
        return _bars(context, node)
    if node.text == "⌊⌋":
        return make(Op.FLOOR, scalar_value(context, inside, "what is rounded"))
    if node.text == "⌈⌉":
        term = scalar_value(context, inside, "what is rounded")
        return named(r"\lceil #1 \rceil", -make(Op.FLOOR, -term), term)
    raise ReadError("a set, an interval or these brackets cannot be a quantity", node.span)


def _bars(context: ReadingContext, node: Node) -> Term:
    if not context.fact("set", node.args[0].latex) and (size := integrals.size_of_set(context, node)) is not None:
        return size
    if node.args[0].core.text.startswith(r"\mathcal") or context.fact("set", node.args[0].latex):
        if head(node.args[0]) is None or mentions(node) & context.locals.keys():
            raise ReadError("the size of this set is not read", node.span)
        return invent(context, Signature(node.latex), node, Form.SIZE)
    term = context.value(node.args[0])
    if term.is_scalar:
        return make(Op.ABS, term)
    if ONE in term.shape:
        context.guess(About.CONVENTION, "bars around a vector are its length", node)
        return make(Op.NORM, term)
    return make(Op.DET, shapes.square(context, term, node, "what has a determinant", certain=False))


def _cases(context: ReadingContext, node: Node) -> Term:
    values = shapes.same(context, [context.value(branch.args[0]) for branch in node.args], node, "choose between")
    conditions = [context.proposition(branch.args[1]) for branch in node.args if branch.args[1:]]
    if any(not branch.args[1:] for branch in node.args[:-1]):
        raise ReadError("only the last branch can be “otherwise”", node.span)
    # Where no branch applies there is no value, and 1/0 has none.
    if len(conditions) == len(values) == 2 and _are_opposite(*conditions):
        conditions.pop()
    term = values.pop() if len(conditions) < len(values) else make(Op.DIV, values[-1], 0)
    for condition, branch in zip(reversed(conditions), reversed(values), strict=True):
        term = if_else(condition, branch, term)
    return term


def _are_opposite(first: Term, second: Term) -> bool:
    opposites = ({Op.LE, Op.GT}, {Op.LT, Op.GE}, {Op.EQ, Op.NE})
    return first.args == second.args and {first.op, second.op} in opposites
