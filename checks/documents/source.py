r"""A document with its format taken away: headings, prose, formulas, macros and directives, in reading order.

The Markdown

    Let **$A$** be symmetric. Then
    > $$ A^\top = A $$

becomes two blocks:

    Prose(parts=("Let ", Math("A"), " be symmetric. Then"))
    Math(" A^\top = A ", display=True, continues=True)

Lists, tables, theorems and the like are pairs of `Boundary` blocks, which always balance and nest.

Every piece of text is an `Excerpt`, which knows where each of its characters stands in the user's file.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Literal

PLACEHOLDER = "\ufffc"  # in prose, where code, a citation, an image or a computed value stood


@dataclass(frozen=True)
class Place:
    """Where a character stands. Everything counts from 1, and in a notebook the line is within the cell."""

    file: str
    line: int
    column: int = 1
    cell: int | None = None

    def __str__(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.file}{cell}:{self.line}:{self.column}"


@dataclass(frozen=True, eq=False)
class Source:
    """The decoded text of one file or notebook cell. Its lines end in a line feed alone."""

    file: str
    text: str = field(repr=False)
    cell: int | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]

    def place(self, offset: int) -> Place:
        line = bisect_right(self.line_starts, offset)
        return Place(self.file, line, offset - self.line_starts[line - 1] + 1, self.cell)

    def line(self, number: int) -> str:
        start = self.line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]

    def excerpt(self, start: int = 0, end: int | None = None) -> Excerpt:
        end = len(self.text) if end is None else end
        return Excerpt(self.text[start:end], self, range(start, end + 1))


@dataclass(frozen=True)
class SourceSpan:
    """The characters from `start` up to `end` of a source."""

    source: Source
    start: int
    end: int

    @property
    def place(self) -> Place:
        return self.source.place(self.start)

    @property
    def last(self) -> Place:
        return self.source.place(max(self.start, self.end - 1))

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


@dataclass(frozen=True)
class Excerpt:
    """Text taken from a source, without the comments and markup that stood in it."""

    text: str
    source: Source = field(repr=False)
    offsets: Sequence[int] = field(repr=False, hash=False)  # in the source: of each character, and then of the end

    @classmethod
    def of(cls, text: str, name: str = "<text>") -> Excerpt:
        """Text that stands in no file, such as an argument of a command."""
        return Source(name, text).excerpt()

    def place(self, offset: int = 0) -> Place:
        return self.span(offset, offset).place

    def span(self, start: int = 0, end: int | None = None) -> SourceSpan:
        """Where `text[start:end]` stands in the source."""
        start, end, _ = slice(start, end).indices(len(self.text))
        first = self.offsets[start]
        return SourceSpan(self.source, first, self.offsets[end - 1] + 1 if end > start else first)

    def cut(self, start: int, end: int | None = None) -> Excerpt:
        start, end, _ = slice(start, end).indices(len(self.text))
        end = max(start, end)
        return Excerpt(self.text[start:end], self.source, self.offsets[start : end + 1])

    def strip(self) -> Excerpt:
        return self.cut(len(self.text) - len(self.text.lstrip()), len(self.text.rstrip()))


@dataclass(frozen=True)
class Label:
    """A name by which the text can refer to a formula, or to one row of it."""

    name: str  # as a `Reference` spells it; a tag is its own text, such as "3" or "*"
    offset: int  # in the formula's `latex`; its length if the label stands outside, and so names the whole


@dataclass(frozen=True)
class Reference:
    r"""A mention of a formula or a passage by its label: `\eqref{mean}`, `@eq-mean` or the like."""

    label: str
    excerpt: Excerpt  # as it is written


@dataclass(frozen=True)
class MathBlock:
    r"""A formula: a block of its own if displayed, and otherwise a part of some prose.

    `latex` has no dollars or brackets round it, but an environment keeps its `\begin` and `\end`.
    """

    latex: Excerpt
    display: bool = False
    continues: bool = False  # no blank line parts it from the block before
    labels: tuple[Label, ...] = ()


@dataclass(frozen=True)
class Prose:
    """A paragraph or a list item, or the part of one that lies between displayed formulas.

    Words are plain: emphasis and links are unwrapped, a soft line break is a space, and code, citations and images
    are each a `PLACEHOLDER`.
    """

    parts: tuple[Excerpt | MathBlock | Reference, ...]
    continues: bool = False  # no blank line parts it from the block before
    item: bool = False  # it opens a list item

    @property
    def text(self) -> str:
        """The words, with each formula between dollars and each reference as a placeholder."""
        return "".join(
            f"${part.latex.text}$"
            if isinstance(part, MathBlock)
            else part.text
            if isinstance(part, Excerpt)
            else PLACEHOLDER
            for part in self.parts
        )


@dataclass(frozen=True)
class Heading:
    level: int  # 1 is the outermost
    title: Prose


@dataclass(frozen=True)
class Boundary:
    """The start or end of a part of the layout, or of a passage such as a theorem, a proof or an exercise.

    A list holds items, a table rows, and a row one `Prose` for each cell. A footnote follows the paragraph that calls
    it. A group is the extent of the macros defined in it.
    """

    name: str  # one of `LAYOUT`, or else a kind of passage in lower case and in full: "theorem", never "thm"
    opens: bool
    span: SourceSpan
    title: Prose | None = None  # on the opening boundary, as is the label
    label: str = ""


LAYOUT = frozenset({"list", "item", "table", "row", "footnote", "caption", "quote", "algorithm", "frame", "group"})


@dataclass(frozen=True)
class Macro:
    r"""One whole `\newcommand`, `\renewcommand`, `\def`, `\let`, `\DeclareMathOperator` or the like.

    It comes before the formula in which it stood, and is blanked there.
    """

    latex: Excerpt


@dataclass(frozen=True)
class Directive:
    """A comment such as `<!-- quod: assume $A$ is symmetric -->` or `% quod: ignore`."""

    action: Literal["assume", "ignore", "off", "on"]
    span: SourceSpan
    sentence: Prose | None = None  # what to assume


@dataclass(frozen=True)
class Problem:
    """A part of the file that could not be read, such as a formula that is never closed."""

    reason: str
    span: SourceSpan


Block = Heading | Prose | MathBlock | Boundary | Macro | Directive | Problem


def formulas(block: Block) -> list[MathBlock]:
    """Those of a block, or of its title."""
    prose = block.title if isinstance(block, Heading | Boundary) else block
    return [part for part in (prose.parts if isinstance(prose, Prose) else [block]) if isinstance(part, MathBlock)]


@dataclass(frozen=True)
class Document:
    file: str
    blocks: tuple[Block, ...]
    silenced: tuple[
        SourceSpan, ...
    ] = ()  # formulas that still give context, but whose verdicts the author does not want
    included: frozenset[Path] = frozenset()  # the other files that it reads, resolved
    consulted: Mapping[Path, str] = field(default_factory=dict, hash=False)  # each path looked at, and its fingerprint

    def silences(self, span: SourceSpan) -> bool:
        return any(span.source is quiet.source and quiet.start <= span.start < quiet.end for quiet in self.silenced)


class UnreadableError(ValueError):
    """A file or a setting that cannot be used at all. The message names it and the cause, in one line."""
