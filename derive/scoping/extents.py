"""How long a hypothesis lasts: the parts of a document that are open at one point, from the outside in.

    DOCUMENT ⊃ SECTION ⊃ PASSAGE ⊃ ITEM or ROW ⊃ CASE ⊃ PARAGRAPH ⊃ SENTENCE

Sections, passages and items nest. A paragraph is not nested in a case, since a case may begin in mid-paragraph.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum


class Part(Enum):
    DOCUMENT = "document"
    SECTION = "section"
    PASSAGE = "passage"  # a theorem with its proof, an example, an exercise
    ITEM = "item"
    ROW = "row"  # of a table; also a footnote or a caption
    CASE = "case"  # opened in words: "for example", "now suppose"
    PARAGRAPH = "paragraph"
    SENTENCE = "sentence"


@dataclass(eq=False)
class Extent:
    part: Part
    name: str = ""  # of a passage, its kind
    level: int = 0  # of a section; of a paragraph, its number
    is_example: bool = False  # its definitions are no notation for the rest of the text
    is_open: bool = True
    has_claims: bool = False
    heir: Extent | None = None  # where its hypotheses went on, if it only listed them
    title: frozenset[str] = frozenset()  # what its heading speaks of
    cues: set[str] = field(default_factory=set)

    @property
    def in_force(self) -> bool:
        return self.is_open or (self.heir is not None and self.heir.in_force)


class Extents:
    def __init__(self) -> None:
        self.stack = [Extent(Part.DOCUMENT), Extent(Part.SECTION)]
        self.paragraph = Extent(Part.PARAGRAPH)
        self.sentence = Extent(Part.SENTENCE)

    @property
    def document(self) -> Extent:
        return self.stack[0]

    @property
    def cues(self) -> set[str]:
        """What the headings and the sentences of the open parts speak of."""
        return set().union(*(extent.cues for extent in self.stack))

    def innermost(self, *parts: Part) -> Extent:
        """Of these kinds, or of any."""
        return next(extent for extent in reversed(self.stack) if not parts or extent.part in parts)

    def find(self, part: Part) -> Extent | None:
        """The innermost of one kind, within the current section."""
        found = self.innermost(part, Part.SECTION)
        return found if found.part is part else None

    def next_sentence(self) -> None:
        self.sentence.is_open = False
        self.sentence = Extent(Part.SENTENCE)

    def next_paragraph(self, *, has_text: bool = False) -> None:
        self.next_sentence()
        self.paragraph.is_open = False
        self.paragraph = Extent(Part.PARAGRAPH, level=self.paragraph.level + has_text)

    def open(self, extent: Extent) -> Extent:
        self.stack.append(extent)
        return extent

    def open_section(self, level: int, *, is_example: bool) -> None:
        self.next_paragraph()
        while (last := self.stack[-1]).part is not Part.SECTION or last.level >= max(level, 1):
            self.close(last)
        self.open(Extent(Part.SECTION, level=level, is_example=is_example))

    def close(self, extent: Extent | None) -> None:
        """Close one, with all inside it."""
        while extent in self.stack:
            self.stack.pop().is_open = False

    def note_claim(self) -> None:
        for extent in self.stack:
            extent.has_claims = True
