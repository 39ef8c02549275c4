"""Gathers words and formulas into blocks, as a format's reader meets them, and keeps the boundaries balanced."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby

from checks.documents.formats.excerpts import joined, without
from checks.documents.source import (
    LAYOUT,
    Block,
    Boundary,
    Excerpt,
    Heading,
    Macro,
    MathBlock,
    Prose,
    Reference,
    SourceSpan,
)

UNNAMED = ""  # a boundary that only the reader needs, such as a plain `div`
_WITHIN_PARAGRAPH = ("list", "item", "group")
_SURPLUS = re.compile(r"(?<= ) +|\*\*")


@dataclass(frozen=True)
class Aside:
    """The blocks of a footnote or a caption, which wait for the end of the paragraph."""

    blocks: tuple[Block, ...]


Piece = Excerpt | Reference | Aside | Block


class Builder:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.opened: list[Boundary] = []
        self._parts: list[Excerpt | MathBlock | Reference] = []
        self._asides: list[Block] = []
        self._continues = False
        self._item = False

    def add(self, pieces: Iterable[Piece]) -> None:
        for piece in pieces:
            match piece:
                case Excerpt() | Reference() | MathBlock(display=False):
                    self._parts.append(piece)
                case MathBlock():
                    self.end_line()
                    self.blocks.append(replace(piece, continues=self._continues))
                    self._continues, self._item = True, False
                case Aside(blocks):
                    self._asides += blocks
                case Boundary(opens=True):
                    self.open(piece)
                case Boundary(name, _, span):
                    self.close(self.innermost(name), span)
                case Prose():
                    self.end_line()
                    self.blocks.append(piece)
                    self._continues, self._item = True, False
                case Heading():
                    self.end_paragraph()
                    self.blocks.append(piece)
                case Macro() if any(isinstance(part, MathBlock) for part in self._parts):
                    self.end_line()  # the formulas before it must not see it
                    self.blocks.append(piece)
                case _:
                    self.blocks.append(piece)  # before the sentence in which it stands, which stays whole

    def innermost(self, *names: str) -> Boundary | None:
        return next((boundary for boundary in reversed(self.opened) if boundary.name in names), None)

    def open(self, boundary: Boundary) -> Boundary:
        """Start a part. An item or a row ends the one before it."""
        if boundary.name in ("item", "row"):
            sibling = self.innermost(boundary.name, "list" if boundary.name == "item" else "table")
            if sibling and sibling.name == boundary.name:
                self.close(sibling, SourceSpan(boundary.span.source, boundary.span.start, boundary.span.start))
        self._break_for(boundary)
        self._item = self._item or boundary.name == "item"
        self.opened.append(boundary)
        if boundary.name != UNNAMED:
            self.blocks.append(boundary)
        return boundary

    def close(self, opening: Boundary | None, span: SourceSpan) -> None:
        """End a part, and all that is still open within it. Nothing happens if it has ended already."""
        while any(boundary is opening for boundary in self.opened):
            boundary = self.opened.pop()
            self._break_for(boundary)
            if boundary.name == "item":
                self._item = False
                self._flush_asides()
            if self.blocks and self.blocks[-1] is boundary and not boundary.title:
                self.blocks.pop()
            elif boundary.name != UNNAMED:
                self.blocks.append(Boundary(boundary.name, False, span))

    def entitle(self, title: Prose) -> bool:
        """Give a title to the passage or frame that has just been opened, if there is one that has none."""
        last = self.blocks[-1] if self.blocks else None
        if not isinstance(last, Boundary) or not last.opens or last.title or last.name in LAYOUT - {"frame"}:
            return False
        self.blocks[-1] = replace(last, title=title)
        return True

    def end_line(self) -> None:
        if parts := self._take():
            self.blocks.append(Prose(parts, self._continues, self._item))
            self._continues, self._item = True, False

    def end_paragraph(self) -> None:
        self.end_line()
        self._flush_asides()
        self._continues = False

    def end_heading(self, level: int) -> None:
        """Make a heading of what was added since the last paragraph ended."""
        self.blocks.append(Heading(level, Prose(self._take())))
        self._continues = self._item = False

    def finish(self, end: SourceSpan) -> list[Block]:
        self.end_paragraph()
        if self.opened:
            self.close(self.opened[0], end)
        return self.blocks

    def _break_for(self, boundary: Boundary) -> None:
        if boundary.name in _WITHIN_PARAGRAPH or boundary.name == UNNAMED:
            self.end_line()
        else:
            self.end_paragraph()

    def _flush_asides(self) -> None:
        self.blocks += self._asides
        self._asides = []

    def _take(self) -> tuple[Excerpt | MathBlock | Reference, ...]:
        parts: list[Excerpt | MathBlock | Reference] = []
        for is_words, run in groupby(self._parts, lambda part: isinstance(part, Excerpt)):
            group = list(run)
            parts += [_tidy([part for part in group if isinstance(part, Excerpt)])] if is_words else group
        self._parts = []
        if parts and isinstance(first := parts[0], Excerpt):
            parts[0] = first.cut(len(first.text) - len(first.text.lstrip()))
        if parts and isinstance(last := parts[-1], Excerpt):
            parts[-1] = last.cut(0, len(last.text.rstrip()))
        return tuple(part for part in parts if not isinstance(part, Excerpt) or part.text)


def one_line(blocks: Iterable[Block]) -> Prose | None:
    """The words and formulas of some blocks as a title."""
    parts: list[Excerpt | MathBlock | Reference] = []
    for block in blocks:
        parts += (
            block.parts
            if isinstance(block, Prose)
            else [MathBlock(block.latex)]
            if isinstance(block, MathBlock)
            else []
        )
    return Prose(tuple(parts)) if parts else None


def enclosed(name: str, span: SourceSpan, blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Some blocks between a pair of boundaries, unless there are none."""
    inner = tuple(blocks)
    return (Boundary(name, True, span), *inner, Boundary(name, False, span)) if inner else ()


def _tidy(pieces: list[Excerpt]) -> Excerpt:
    words = joined(pieces)
    words = Excerpt(re.sub(r"\s", " ", words.text), words.source, words.offsets)
    return without(words, (match.span() for match in _SURPLUS.finditer(words.text)))
