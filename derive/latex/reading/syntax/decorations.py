r"""Accents and labels that are part of a name: `\hat{\beta_1}`, `\beta^{ridge}`."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.latex.reading import lexicon as lex
from derive.latex.reading.errors import Span
from derive.latex.reading.heads import is_capital
from derive.latex.reading.tree import Kind, Node

_LABELS = frozenset(
    {"new", "old", "opt", "ols", "mle", "map", "gls", "wls", "GLS", "WLS", "MAP", "true", "test", "obs"}
)


def label_of(script: Node, base: Node) -> str:
    r"""The word in `\beta^{ridge}`, which is part of the name and no exponent."""
    if base.core.kind is not Kind.NAME or base.core.text in ("e", lex.EULER) or lex.is_operator(base.core.text):
        return ""
    if script.kind is Kind.NAME:
        return script.text if script.text.startswith(r"\mathrm") and len(script.text) > len(lex.EULER) else ""
    word = script.latex
    marked = base.core.text.startswith((r"\hat", r"\tilde", r"\mathbf", r"\boldsymbol")) or is_capital(base.core.text)
    if marked and re.fullmatch(r"(?!.*T$)[A-Z]{2,}\d?", word):  # as in \hat\beta^{IV}
        return rf"\mathrm{{{word}}}"
    spelled = word in _LABELS or (word in ("ls", "LS", "ml", "ML") and base.core.text.startswith(r"\hat"))
    return rf"\mathrm{{{word}}}" if spelled or re.fullmatch("(?=.*[aeou])[a-z]{5,}", word) else ""


def renamed(node: Node, name: str) -> Node:
    """The same scripts on another name."""
    if node.kind in (Kind.SUB, Kind.SUP, Kind.FACTORIAL):
        return replace(node, args=(renamed(node.args[0], name), *node.args[1:]))
    return replace(node, text=name) if node.kind is Kind.NAME else node


def accented(accent: str, under: Node, span: Span) -> Node:
    r"""`\hat{\beta_1}` is `\hat\beta_1`, but `\overline{x^2}` is not `\bar x^2`."""
    name = under.args[0] if under.kind is Kind.SUB else under
    if name.kind is Kind.NAME and not lex.is_operator(name.text):
        stem, star, rest = name.text.partition("^")
        return replace(renamed(under, f"{accent}{{{stem}}}{star}{rest}"), span=span)
    return Node(Kind.ACCENT, accent, (under,), span)


def unbold(script: Node) -> Node:
    r"""A bold digit in a subscript is a digit."""
    if script.is_a(Kind.NAME, r"\mathbf{0}", r"\mathbf{1}"):
        return Node(Kind.NUMBER, script.text[-2], (), script.span)
    return script
