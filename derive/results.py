"""Verdicts, and the evidence that comes with them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from derive.terms import Claim, Term


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    CONDITIONAL = "conditional"
    SUSPECT = "suspect"
    GIVEN = "given"
    UNKNOWN = "unknown"


HOLDS = frozenset({Verdict.PROVED, Verdict.TESTED})
ALARMS = frozenset({Verdict.REFUTED, Verdict.CONDITIONAL})


class Basis(StrEnum):
    """The kinds of thing that a verdict on a written step can rest on."""

    HYPOTHESIS = "hypothesis"
    DEFINITION = "definition"
    EARLIER_LINE = "earlier line"  # a claim that was itself not confirmed
    CONVENTION = "convention"  # a usual meaning that the text does not state
    GUESS = "guess"  # the type of an undeclared symbol, or one reading of ambiguous notation


class Cause(StrEnum):
    """Why a step is unknown."""

    NOTATION = "its notation was not read"
    INEXACT = "it is not an exact statement"
    UNDEFINED = "nothing says what one of its symbols is"
    PROSE = "the text describes a symbol in words that were not understood"
    HYPOTHESIS = "it needs a hypothesis that is not in force"
    SHAPES = "its shapes are not declared, or do not fit as they were read"
    INHERITED = "it rests on a line that is wrong"
    UNDECIDED = "neither a proof nor a counterexample was found"
    FAULT = "Quod failed"


@dataclass(frozen=True)
class Step:
    """One line of a derivation: a proposition that the kernel accepted, and why it holds."""

    statement: Term
    reason: str  # plain words, with mathematics between dollars
    cites: tuple[str, ...] = ()  # catalog ids
    continues: bool = False  # its left side is the right side of the step before, so the two print as one chain
    depth: int = 0  # how many suppositions it stands under
    supposed: bool = False  # a supposition for the deeper steps after it, not a result
    arbitrary: tuple[Term, ...] = ()  # the symbols that first appear here, and may take any value


@dataclass(frozen=True)
class Shown:
    """A value or an expression for a reader."""

    text: str  # for a terminal
    latex: str


@dataclass(frozen=True)
class Counterexample:
    """An instance that satisfies every hypothesis and breaks the conclusion, or the reason why none is needed."""

    values: tuple[tuple[Term, Shown], ...] = ()  # each symbol, with its value or its distribution
    broken: Term | None = None  # the relation that fails there
    left: Shown | None = None
    right: Shown | None = None
    note: str = ""  # such as a clash of shapes; plain words, with mathematics between dollars


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    claim: Claim | None  # None where the formula could not be read, or its shapes clash
    reason: str = ""
    assumptions: tuple[Term, ...] = ()  # the hypotheses relied on, with the conditions under which it is defined
    axioms: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    counterexample: Counterexample | None = None
