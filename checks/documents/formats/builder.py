"""Gathers words and formulas into blocks, as a format's reader meets them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from checks.documents.formats.excerpts import joined, without
from checks.documents.source import Block, Boundary, Excerpt, Heading, Math, Prose

_PASSAGES = {
    **{name: name for name in ("theorem", "lemma", "proposition", "corollary", "definition", "example", "exercise")},
    **{name: name for name in ("proof", "solution", "remark", "claim", "problem", "assumption", "conjecture")},
    **{"thm": "theorem", "lem": "lemma", "prop": "proposition", "prp": "proposition", "cor": "corollary"},
    **{"def": "definition", "defn": "definition", "exm": "example", "exr": "exercise", "sol": "solution"},
    **{"rem": "remark", "cnj": "conjecture"},
}


def passage(name: str) -> str | None:
    """The full name of a kind of passage, for the names that authors give to it."""
    return _PASSAGES.get(name.lower().rstrip("*"))


class Builder:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._parts: list[Excerpt | Math] = []
        self._continues = False
        self._item = False

    def add(self, pieces: Iterable[Excerpt | Block]) -> None:
        for piece in pieces:
            if isinstance(piece, Excerpt) or (isinstance(piece, Math) and not piece.display):
                self._parts.append(piece)
            elif isinstance(piece, Math):
                self.end_line()
                self.blocks.append(replace(piece, continues=self._continues))
                self._continues, self._item = True, False
            elif isinstance(piece, Prose | Heading | Boundary):
                self.end_paragraph()
                self.blocks.append(piece)
            else:
                # A macro, a directive or a problem goes before the sentence in which it stands, and leaves it whole.
                self.blocks.append(piece)

    def end_line(self) -> None:
        if parts := self._take():
            self.blocks.append(Prose(parts, self._continues, self._item))
            self._continues, self._item = True, False

    def end_paragraph(self) -> None:
        self.end_line()
        self._continues = False

    def start_item(self) -> None:
        self.end_line()
        self._item = True

    def end_heading(self, level: int) -> None:
        """Make a heading of what was added since the last paragraph ended."""
        self.blocks.append(Heading(level, Prose(self._take())))
        self._continues = self._item = False

    def finish(self) -> list[Block]:
        self.end_paragraph()
        return self.blocks

    def _take(self) -> tuple[Excerpt | Math, ...]:
        parts: list[Excerpt | Math] = []
        for is_words, run in groupby(self._parts, lambda part: isinstance(part, Excerpt)):
            group = list(run)
            parts += [_tidy([part for part in group if isinstance(part, Excerpt)])] if is_words else group
        self._parts = []
        if parts and isinstance(first := parts[0], Excerpt):
            parts[0] = first.cut(len(first.text) - len(first.text.lstrip()))
        if parts and isinstance(last := parts[-1], Excerpt):
            parts[-1] = last.cut(0, len(last.text.rstrip()))
        return tuple(part for part in parts if isinstance(part, Math) or part.text)


def _tidy(pieces: list[Excerpt]) -> Excerpt:
    words = joined(pieces)
    words = Excerpt(re.sub(r"\s", " ", words.text), words.source, words.offsets)
    return without(words, (match.span() for match in re.finditer(r"(?<= ) +|\*\*", words.text)))
