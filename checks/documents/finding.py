"""One result of checking a document."""

from __future__ import annotations

from dataclasses import dataclass

from checks.documents.source import Place, SourceSpan
from derive.results import Basis, Cause, Judgement, Verdict


@dataclass(frozen=True)
class Fix:
    """A small edit after which the step holds."""

    statement: str  # the whole step as mended, in LaTeX
    hint: str = ""  # plain words, with mathematics between dollars: "did you mean $-\theta_j$?"
    span: SourceSpan | None = None  # what to change, where that is known
    replacement: str | None = None  # what to put there, in the author's notation


@dataclass(frozen=True)
class Ground:
    """Something that a verdict rests on."""

    basis: Basis
    text: str  # plain words, with mathematics between dollars
    place: Place | None = None  # where the document says it


@dataclass(frozen=True)
class Finding:
    """The verdict on one relation sign, or on one branch of `cases`."""

    verdict: Verdict
    sign: SourceSpan  # the relation sign or the branch, or the spot where reading failed
    statement: str  # LaTeX, as it was understood; as it was written, where it was not understood
    reason: str = ""  # plain words, with mathematics between dollars
    step: SourceSpan | None = None  # what to underline: both sides of the sign, or only the right one within a chain
    judgement: Judgement | None = None  # the assumptions, derivation and counterexample
    fix: Fix | None = None
    advice: str = ""  # a sentence that would settle it if the document said it: "Let $A$ be symmetric."
    rule: str = ""  # the name of the verdict rule that decided
    cause: Cause | None = None  # of an unknown step
    grounds: tuple[Ground, ...] = ()

    @property
    def file(self) -> str:
        return self.sign.source.file

    @property
    def cell(self) -> int | None:
        return self.sign.source.cell

    @property
    def line(self) -> int:
        return self.sign.place.line

    @property
    def column(self) -> int:
        return self.sign.place.column
