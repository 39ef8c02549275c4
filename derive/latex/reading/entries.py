r"""Entries, rows and columns: which vector or matrix `a_{ij}` picks from, and where."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from derive.latex.reading import lexicon as lex
from derive.latex.reading import shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import is_bold, is_capital, letter_of, mentions
from derive.latex.reading.scope import NO_HINT, Form, Signature
from derive.latex.reading.symbols import SQUARED, could_index, has_value, whole_number
from derive.latex.reading.tree import Kind, Node
from derive.latex.reading.usage import whole_members
from derive.terms import (
    Op,
    Sort,
    Term,
    make,
)
from derive.terms.term import ONE, ZERO

_ALL = (":", r"\cdot", ".", "*")


def whole_of(context: ReadingContext, base: Node, parts: Sequence[Node], node: Node) -> Term | None:
    """The vector or matrix that these subscripts pick from, if there is one."""
    key, scope = base.latex, context.scope
    sliced = any(part.is_a(Kind.MARK, *_ALL) for part in parts)
    if not all(part.is_a(Kind.MARK, *_ALL) or could_index(context, part, expected=True) for part in parts):
        return None
    if sliced and (all(part.kind is Kind.MARK for part in parts) or key.startswith(r"\bar")):
        return None
    if sliced and is_bold(key) and is_capital(key):
        return _bare(context, key, node)
    count = 2 if len(parts) == 1 and re.fullmatch("[1-9]{2}", parts[0].text) else len(parts)
    if key in scope.entries and Signature(scope.entries[key]) not in context.expanding:
        whole = _bare(context, scope.entries[key], node)
        fits = count == 2 if ONE not in whole.shape else len(parts) == 1 and not context.fact("doubly indexed", key)
        if fits or whole in context.shape_guessed:
            return whole
    if count > 2 or count in arities_of(context, key) or (parts[0].text == "0" and count == 2):
        return None
    if count == 1 and has_whole_members(context, key):
        return None
    if sliced and len(parts) == 2 and key in scope.symbols and scope.symbols[key].sort is Sort.VALUE:
        return scope.symbols[key]
    for candidate in relatives(key, count):
        definition = scope.definitions.get(Signature(candidate))
        if definition is not None and isinstance(definition.body, Node) and key in mentions(definition.body):
            return None  # the whole is made of these
        if not (has_value(context, candidate) or context.fact("whole", candidate) or (sliced and is_capital(key))):
            continue
        whole = _bare(context, candidate, node)
        if sliced and candidate == key:
            shapes.promote(context, whole, Form.MATRIX)
        if count == 1 and candidate != key and whole.sort is Sort.VALUE and shapes.is_open(whole.shape[1]):
            shapes.settle(context, (whole.shape[1], ONE))
        if whole.sort is not Sort.VALUE or whole.is_scalar or (count == 1) != (ONE in whole.shape):
            continue
        own = candidate == key
        if own and (sliced or (count == 2 and len(parts) == 2) or (count == 1 and not is_bold(key))):
            return whole
        options = [f"${node.latex}$ is an entry of ${candidate}$", ""]
        apart = own and count == 1  # a bold x_i is a vector itself
        if context.choose(About.CONVENTION, ("entry", key), node, *options[:: -1 if apart else 1], key=key) == apart:
            return whole
    return None


def has_whole_members(context: ReadingContext, key: str) -> bool:
    return any(key in whole_members(node) for node in context.at_hand)


def _bare(context: ReadingContext, key: str, node: Node) -> Term:
    with context.setting(implicit=None):
        return context.value(Node(Kind.NAME, key, (), node.span))


@lru_cache(maxsize=1024)
def relatives(key: str, count: int) -> list[str]:
    r"""The names of what `a_{ij}` could be an entry of: `a`, `\mathbf{a}`, `A`, `\mathbf{A}`."""
    letter = letter_of(key)
    if is_bold(key) or not (len(letter) == 1 or letter in lex.GREEK):
        return [key]
    capital = "\\" + letter[1:].capitalize() if letter[0] == "\\" else letter.upper()
    letters = [letter, capital] if count == 2 and capital != letter else [letter]
    styled = [(plain, rf"\boldsymbol{{{plain}}}" if plain[0] == "\\" else rf"\mathbf{{{plain}}}") for plain in letters]
    start = key.rindex(letter, 0, len(key.partition("^")[0]))
    return [key[:start] + spelling + key[start + len(letter) :] for pair in styled for spelling in pair]


def entry(context: ReadingContext, whole: Term, parts: Sequence[Node], node: Node) -> Term:
    if len(parts) == 1 and parts[0].kind is Kind.NUMBER and len(parts[0].text) == 2 and ONE not in whole.shape:
        parts = digits_of(parts[0])
    every = [part.is_a(Kind.MARK, *_ALL) for part in parts]
    if (
        len(parts) > 2
        or all(every)
        or not all(e or could_index(context, p, expected=True) for e, p in zip(every, parts, strict=True))
    ):
        raise ReadError("this subscript picks no entry, row or column", node.args[-1].span)
    if whole.is_scalar:
        shapes.promote(context, whole, Form.VECTOR if len(parts) == 1 else Form.MATRIX)
    indices = [whole_number(context, part, "an index") for part, skip in zip(parts, every, strict=True) if not skip]
    if any(every):
        fit_range(context, indices[0], whole.shape[every[0]])
        return make(Op.COLUMN if every[0] else Op.ROW, whole, indices[0])
    return entry_at(context, whole, indices, node)


def entry_at(context: ReadingContext, whole: Term, indices: Sequence[Term], node: Node) -> Term:
    if len(indices) == 1:
        if whole.shape[0] is ONE and whole.shape[1] is not ONE:
            indices = [ONE, indices[0]]
        else:
            indices = [indices[0], ONE]
            shapes.column(context, whole, node, "what has one subscript")
    for index, side in zip(indices, whole.shape, strict=True):
        fit_range(context, index, side)
    return make(Op.ENTRY, whole, *indices)


def fit_range(context: ReadingContext, index: Term, side: Term) -> None:
    """An index that runs from 1 to n shows that an unknown size is n."""
    first, last = context.bounds.get(index, (ZERO, ZERO))
    if first is ONE and shapes.is_open(side) and (length := shapes.as_size(last)) is not None:
        shapes.settle(context, (length, side))


def counts_from_zero(context: ReadingContext, key: str, whole: Term, node: Node) -> bool:
    r"""Whether the entries of a vector are `\beta_0, \dots, \beta_p`, as a length of p + 1 suggests."""
    length = whole.shape[whole.shape[0] is ONE]
    longer = length.op is Op.ADD and length.args[-1] is ONE
    uses = (part for root in context.in_view for part in root.walk() if part.kind is Kind.SUB)
    longer = longer and not any(
        part.args[0].text == key and re.fullmatch(r"[npdkm]\+1", part.args[1].latex) for part in uses
    )
    if not longer and not context.fact("from zero", key):
        return False
    options = f"the entries ${key}_j$ count from 0", f"the entries ${key}_j$ count from 1"
    return not context.choose(About.CONVENTION, ("from zero", key), node, *options, key=key)


def starts_at_zero(context: ReadingContext, key: str, index: Node) -> bool:
    variable = context.locals.get(index.text)
    if variable is not None:
        return variable in context.bounds and context.bounds[variable][0] is ZERO
    return (context.generic and index.text == "0") or context.scope.ranges.get(key, (ONE,))[0] is ZERO


def arities_of(context: ReadingContext, key: str) -> set[int]:
    """The numbers of indices that the scope gives a key."""
    scope = context.scope
    found = {sign.indices for sign in scope.definitions if sign.key in (key, key + SQUARED) and not sign.arguments}
    if key in scope.symbols and scope.symbols[key].sort is Sort.FAMILY and not scope.symbols[key].data.smooth:
        found.add(scope.symbols[key].data.arity)
    if key in scope.columns or key in scope.rows:
        found.add(1)
    return (found | {scope.hints.get(key, NO_HINT).indices or 0}) - {0}


def digits_of(script: Node) -> tuple[Node, ...]:
    return tuple(Node(Kind.NUMBER, digit, (), script.span) for digit in script.text)
