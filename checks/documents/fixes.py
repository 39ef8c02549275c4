"""A repair, written in the author's own notation and macros."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from checks.documents.finding import Fix
from checks.documents.source import Excerpt
from derive.checker import Ruling
from derive.latex.reading import Kind, Macros, Node, ReadError, Span, expression, formula
from derive.latex.writing import to_latex


def fix_for(ruling: Ruling, excerpt: Excerpt) -> Fix | None:
    """With the text to put in, if the part to change stands in the step and the formula then reads as mended."""
    repair = None if ruling.evidence is None else ruling.evidence.repair
    if repair is None:
        return None
    edit, step, text = repair.edit, ruling.step.node, excerpt.text
    found = Fix(to_latex(repair.claim.conclusion), edit.hint)
    old = _at(step, edit.path, edit.old)
    if old is None or not old.span.end:
        return found
    if old.kind is Kind.RELATION and old.args == edit.new.args:
        return replace(found, span=excerpt.span(*ruling.step.sign), replacement=edit.new.text)
    spellings = _spellings(step, text, ruling.macros)
    new = _spelt(edit.new, spellings).latex
    lead = "+" * (text[old.span.start] in "+-" and edit.new.kind is not Kind.SIGNED and edit.old.is_a(Kind.SIGNED, "+"))
    for candidate in (lead + new, "{" + new + "}"):
        if (span := _replaced_span(old, candidate, text)) and _reads_as(edit.new, text, span, candidate, ruling.macros):
            return replace(found, span=excerpt.span(*span), replacement=_spaced(candidate, text, span))
    return replace(found, span=excerpt.span(*old.span))


def _at(step: Node, path: tuple[int, ...], old: Node) -> Node | None:
    """The part that was edited. Where a part of the step was tried, it is the only one so written."""
    node = step
    for place in path:
        node = node.args[place] if place < len(node.args) else step
    alike = [part for part in step.walk() if part == old]
    return node if node == old else alike[0] if len(alike) == 1 else None


def _replaced_span(old: Node, new: str, text: str) -> Span:
    """A summand that gains a minus sign loses the plus before it."""
    before = text[: old.span.start].rstrip()
    return Span(len(before) - 1, old.span.end) if before.endswith("+") and new[0] in "+-" else old.span


def _spaced(new: str, text: str, span: Span) -> str:
    """With a space after its sign if the author had one, and before a letter that would lengthen its last command."""
    if re.match(r"[+-]\s", text[span.start : span.end]):
        new = re.sub(r"^([+-])\s*", r"\1 ", new)
    return new + " " * bool(re.search(r"\\[A-Za-z]+$", new) and text[span.end : span.end + 1].isalpha())


def _spellings(step: Node, text: str, macros: Macros | None) -> dict[Node, str]:
    """How the author wrote each part, where its text means just that."""
    found: dict[Node, str] = {}
    for part in step.walk():
        written = " ".join(text[part.span.start : part.span.end].split())
        if part not in found and written and part.kind not in (Kind.SIGNED, Kind.SUM, Kind.PRODUCT, Kind.RELATION):
            try:
                found |= {part: written} if expression(written, macros) == part else {}
            except ReadError:
                continue
    return found


def _spelt(node: Node, spellings: Mapping[Node, str]) -> Node:
    if node in spellings and node.kind is not Kind.SUP:
        return Node(Kind.NAME, spellings[node])
    return replace(node, args=tuple(_spelt(part, spellings) for part in node.args))


def _reads_as(new: Node, text: str, span: Span, candidate: str, macros: Macros | None) -> bool:
    def count(whole: str, wanted: Node) -> int:
        sides = (side for chain in formula(whole, macros).chains for side in chain.sides)
        return sum(side.latex.count(wanted.latex.removeprefix("+")) for side in sides)

    mended = text[: span.start] + candidate + " " + text[span.end :]
    return count(mended, new) > 0 and count(mended, Node(Kind.UNREADABLE)) <= count(text, Node(Kind.UNREADABLE))
