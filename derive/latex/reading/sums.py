r"""Signs and sums, with the dots in them and the `\sum` or `\int` that reaches past a plus."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from derive.latex.reading import lexicon as lex
from derive.latex.reading import matrices, shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.ellipsis import combination, linear, written
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import (
    bound_by,
    mentions,
)
from derive.latex.reading.tree import Kind, Node, combined, remembered
from derive.terms import (
    MINUS_INFINITY,
    Op,
    Sort,
    Term,
    make,
    number,
)

_REACHING = {r"\sum": "the sum", r"\prod": "", r"\lim": "the limit"}
_REACHING |= {lex.operator(word): "the optimum" for word in ("min", "max", "sup", "inf")}


def signed(context: ReadingContext, node: Node, *, leading: bool) -> Term:
    term = context.value(node.args[0])
    if node.text in (r"\pm", r"\mp") and not context.sign:
        raise ReadError(f"${node.text}$ gives two values, so it is read only in a relation", node.span)
    if node.text == "+" or context.sign == {r"\pm": 1, r"\mp": -1}.get(node.text):
        return term
    if term.sort is Sort.INFINITY:
        return MINUS_INFINITY
    return number(-term.data) if leading and node.args[0].kind is Kind.NUMBER else -term


def added(context: ReadingContext, node: Node) -> Term:
    parts = list(node.args)
    if _has_reaching_sign(node):
        parts = _with_stray_indices(context, _with_whole_integrands(parts))
    trailing = parts[-1].unsigned.factors
    if len(trailing) > 1 and trailing[-1].kind is Kind.DOTS:  # a + b + c ...
        parts[-1:] = [_signed_like(parts[-1], trailing[:-1]), _signed_like(parts[-1], trailing[-1:])]
    segments: list[list[Node]] = [[]]
    signs = []
    for part in parts:
        if not matrices.is_dots(part.unsigned):
            segments[-1].append(part)
        elif segments[-1] or len(segments) == 1:
            segments.append([])
            signs.append(part)
    if not signs:
        return shapes.add(context, [_summand(context, part, place) for place, part in enumerate(parts)], node)
    return _sum_with_dots(context, segments, signs, node)


@remembered
def _has_reaching_sign(node: Node) -> bool:
    factors = (factor for part in node.args for factor in part.unsigned.factors)
    return any(factor.core.text in (*_REACHING, r"\int", r"\iint") for factor in factors)


def _summand(context: ReadingContext, part: Node, place: int) -> Term:
    return signed(context, part, leading=False) if part.kind is Kind.SIGNED and place else context.value(part)


def _with_whole_integrands(parts: list[Node]) -> list[Node]:
    r"""In `\int a + b \, dx` the differential closes the integral."""

    def closed(factors: Sequence[Node]) -> bool:
        return any(factor.is_a(Kind.NAME, "d", lex.DIFFERENTIAL) for factor in factors[-2:-1])

    for place, part in enumerate(parts):
        factors = part.unsigned.factors
        starts = [k for k, factor in enumerate(factors[:-1]) if factor.core.is_a(Kind.NAME, r"\int", r"\iint")]
        if len(starts) != 1 or any(piece.is_a(Kind.NAME, "d", lex.DIFFERENTIAL) for piece in part.walk()):
            continue
        end = next((k for k in range(place + 1, len(parts)) if closed(parts[k].unsigned.factors)), None)
        last = () if end is None else parts[end].unsigned.factors
        if end is not None and len(last) > 2:
            inner = [combined(Kind.PRODUCT, factors[starts[0] + 1 :]), *parts[place + 1 : end]]
            body = combined(Kind.SUM, [*inner, _signed_like(parts[end], last[:-2])])
            whole = [*factors[: starts[0] + 1], Node(Kind.GROUP, "()", (body,), body.span), *last[-2:]]
            return [*parts[:place], _signed_like(part, whole), *_with_whole_integrands(parts[end + 1 :])]
    return parts


def _signed_like(summand: Node, factors: Sequence[Node]) -> Node:
    product = combined(Kind.PRODUCT, list(factors))
    return replace(summand, args=(product,)) if summand.kind is Kind.SIGNED else product


def _with_stray_indices(context: ReadingContext, parts: list[Node]) -> list[Node]:
    r"""In `\sum_i a + b_i` the sum must reach `b_i`, or its index would mean nothing there."""
    for place, part in enumerate(parts[:-1]):
        factors = part.unsigned.factors
        start = next((k for k, factor in enumerate(factors[:-1]) if factor.core.is_a(Kind.NAME, *_REACHING)), None)
        if start is None or factors[start].core.text == r"\prod":
            continue
        name = _REACHING[factors[start].core.text]
        indices = set(bound_by(factors[start])) - context.locals.keys()
        strays = [k for k in range(place + 1, len(parts)) if (indices - _rebound(parts[k])) & mentions(parts[k])]
        options = f"{name} reaches the later terms that have its variable", f"{name} ends at the next plus or minus"
        if strays and not context.choose(About.GROUPING, ("stray", part), part, *options):
            body = combined(
                Kind.SUM, [combined(Kind.PRODUCT, factors[start + 1 :]), *parts[place + 1 : strays[-1] + 1]]
            )
            whole = _signed_like(part, [*factors[: start + 1], Node(Kind.GROUP, "()", (body,), body.span)])
            return [*parts[:place], whole, *_with_stray_indices(context, parts[strays[-1] + 1 :])]
    return parts


def _rebound(summand: Node) -> set[str]:
    return {name for factor in summand.unsigned.factors if factor.core.text in _REACHING for name in bound_by(factor)}


def _sum_with_dots(context: ReadingContext, segments: list[list[Node]], signs: list[Node], node: Node) -> Term:
    def sign(part: Node) -> str:
        return part.text if part.kind is Kind.SIGNED else "+"

    def leading(parts: Sequence[Node], wanted: str) -> int:
        return next((place for place, part in enumerate(parts) if sign(part) != wanted), len(parts))

    with context.setting(generic=True):
        values = [[context.value(part.unsigned) for part in segment] for segment in segments]
    terms: list[Term] = []
    for place, dots in enumerate(signs):
        (before, after), wanted = segments[place : place + 2], sign(dots)
        earlier, later = leading(before[::-1], wanted), leading(after, wanted)
        turns = 1
        while turns < len(before) and {sign(before[-turns]), sign(before[-turns - 1])} == {"+", "-"}:
            turns += 1
        alternating = turns > 2 and not after and len(signs) == 1
        earlier = turns if alternating else earlier
        if not earlier or (after and not later) or wanted not in "+-":
            raise ReadError("the signs around these dots change, so their pattern is not read", dots.span)
        run = matrices.run_of(context, values[place][-earlier:], values[place + 1][:later], dots)
        for part, term in zip(before[: -run.before], values[place], strict=False):
            if sign(part) not in "+-":
                raise ReadError("a sum with dots cannot hold two signs at once", part.span)
            terms.append(-term if sign(part) == "-" else term)
        body = run.body
        if alternating:
            steps = written(combination((1, {run.index: 1}), (-1, linear(run.first))))
            body, wanted = make(Op.MUL, number(-1) ** steps, body), sign(before[-run.before])
        whole = make(Op.SUM, run.index, run.first, run.last, body)
        terms.append(-whole if wanted == "-" else whole)
        del after[: run.after], values[place + 1][: run.after]
    terms += [_summand(context, part, 1) for part in segments[-1]]
    return shapes.add(context, terms, node)
