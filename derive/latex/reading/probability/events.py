r"""Events that are written as sets: `A \cap B`, `A^c`, `\bigcup_i A_i`, and words such as `\text{rain}`."""

from __future__ import annotations

from dataclasses import replace

from derive.latex.reading import names
from derive.latex.reading.context import About, ReadingContext, on_core
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import head, is_capital, mentions
from derive.latex.reading.probability.density_calls import family_of, is_event
from derive.latex.reading.ranges import over_range
from derive.latex.reading.scope import Form, Signature
from derive.latex.reading.symbols import has_value, invent, whole_number
from derive.latex.reading.tree import Kind, Node, combined
from derive.latex.reading.usage import is_word
from derive.terms import FALSE, ONE, TRUE, Op, Sort, Term, all_of, any_of, eq, indicator, scalar


def event(context: ReadingContext, node: Node) -> Term:
    if node.factors[0].core.text in (r"\bigcup", r"\bigcap") and node.factors[1:]:
        return _over_range(context, node.factors[0], combined(Kind.PRODUCT, node.factors[1:]))
    if any(factor.kind is Kind.DOTS for factor in node.factors):
        raise ReadError("dots between events are not read", node.span)
    if (
        node.kind is Kind.PRODUCT
        and all(factor.kind is not Kind.MARK for factor in node.args)
        and any(factor.kind is Kind.TEXT or is_word(factor.text) for factor in node.args)
    ):
        return invent(context, Signature(node.latex), node, Form.EVENT)  # one phrase, such as "reject H_0"
    marks = {factor.text for factor in node.factors if factor.kind is Kind.MARK}
    if node.kind is Kind.PRODUCT and len(marks) <= 1 and marks <= {r"\cap", r"\cup", r"\setminus"}:
        parts = [context.proposition(factor) for factor in node.args if factor.kind is not Kind.MARK]
        if marks and len(parts) != (len(node.args) + 1) // 2:
            raise ReadError("these events need brackets", node.span)
        if marks == {r"\setminus"}:
            return all_of(parts[0], *(~part for part in parts[1:]))
        return (any_of if marks == {r"\cup"} else all_of)(*parts)
    if node.kind is Kind.SUP and (node.args[1].is_a(Kind.NAME, "c", "C") or node.args[1].is_a(Kind.MARK, "'")):
        return ~context.proposition(node.args[0])
    if node.is_a(Kind.ACCENT, r"\bar"):
        return ~context.proposition(node.args[0])
    key = node.latex
    if node.kind is Kind.NAME and key.startswith(r"\bar{") and context.is_free(key):
        return ~context.proposition(replace(node, text=key[5:-1]))
    if key in (r"\Omega", r"\emptyset", r"\top") and context.is_free(key):
        return FALSE if key == r"\emptyset" else TRUE
    if context.fact("probability") and (node.kind is Kind.TEXT or node.is_a(Kind.MARK, "+", "-")):
        return invent(context, Signature(key), node, Form.EVENT)
    if (member := _member(context, node)) is not None:
        return member
    written = head(node)
    if written is not None and not written.arguments and not any(name in context.locals for name in mentions(node)):
        if context.is_free(key) and is_event(node):
            invent(context, Signature(key), node, Form.EVENT)
        if (made := context.made.get(Signature(key))) is not None and made.sort is Sort.PROPOSITION:
            return made
        term = names.name(context, node) if has_value(context, key) or Signature(key) in context.made else ONE
        if term.sort is Sort.PROPOSITION:
            return term
    raise ReadError(f"${key}$ is not a statement or an event", node.span)


def are_events(context: ReadingContext, node: Node) -> bool:
    """Whether all its letters are declared as events, or have been used as events."""
    letters = {part.text for part in node.walk() if part.kind is Kind.NAME and is_capital(part.text)}
    made = {signature.key for signature, symbol in context.made.items() if symbol.sort is Sort.PROPOSITION}
    return bool(letters) and all(key in made or context.declared_event(key) for key in letters)


def _over_range(context: ReadingContext, sign: Node, body: Node) -> Term:
    """A union holds where some of its events do, and an intersection where none fails."""
    is_union = sign.core.text == r"\bigcup"
    if any(factor.kind is Kind.MARK for factor in body.factors):
        raise ReadError("these events need brackets", sign.span.to(body.span))

    def counted() -> Term:
        each = context.proposition(body)
        return indicator(each if is_union else ~each)

    count = over_range(context, Op.SUM, on_core(sign, replace(sign.core, text=r"\sum")), body, counted)
    return count > 0 if is_union else eq(count, 0)


def _member(context: ReadingContext, node: Node) -> Term | None:
    """One of a family of events. Terms have no such family, so it is where a random number is positive."""
    if node.kind is not Kind.SUB:
        return None
    key = node.args[0].text
    is_declared = key not in context.scope.symbols and context.declared_event(key)
    if not is_declared and (key not in tuple("ABCDEFGH") or not context.is_free(key)):
        return None
    if is_declared or family_of(node) is not None:
        context.note("events", key)
    if not context.fact("events", key):
        return None
    context.guess(About.SYMBOL, f"the event ${key}_i$ is written as ${key}_i > 0$", node, key)
    return scalar(key, random=True, indices=1)(whole_number(context, node.args[1], "an index")) > 0
