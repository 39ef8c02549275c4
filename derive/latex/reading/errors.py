"""Places in the source, the ways in which reading fails, and the limits on what is read."""

from __future__ import annotations

from typing import NamedTuple

MAX_CHARACTERS = 100_000  # of one formula
MAX_TOKENS = 30_000  # of one formula, macros expanded
MAX_EXPANSIONS = 10_000  # uses of macros in one formula
MAX_NESTING = 40  # brackets, fractions, scripts and operators inside one another
MAX_DIGITS = 400  # of one number
MAX_WORK = 60_000  # parts of a formula visited, over all its readings


class Span(NamedTuple):
    """Offsets into the text that was read. What a macro produced has the span of the macro's use."""

    start: int
    end: int

    def to(self, other: Span) -> Span:
        return self if self is other else Span(min(self.start, other.start), max(self.end, other.end))


NOWHERE = Span(0, 0)


class ReadError(ValueError):
    """A formula that cannot be read. `cause` is plain words, with mathematics between dollars."""

    def __init__(self, cause: str, span: Span = NOWHERE, remedy: str = "") -> None:
        super().__init__(cause, span, remedy)
        self.cause = cause
        self.span = span
        self.remedy = remedy  # the declaration or the edit that would settle it, if one is known
        self.definition = ""  # the symbol in whose definition it arose, if any
        self.broadcasts = False  # of shapes that do not fit: they are added, as array code may add them

    def __str__(self) -> str:
        return f"{self.cause} (at character {self.span.start + 1})" + (f"; {self.remedy}" if self.remedy else "")


class Misfit(ReadError):
    """Shapes do not fit, but some were guessed, or the notation may mean something entry by entry."""


class ShapeClash(Misfit):
    """Shapes that were all declared do not fit, under any reading. This alone is a fault of the formula."""


class Ambiguous(ReadError):
    """The notation can be read in two ways."""


class LimitExceeded(ReadError):
    """The formula is longer, deeper or more work than the stated limits allow."""
