"""What trying one obligation showed, as a flat record. It draws no conclusion about the author."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from derive.inquiry.edits import Edit
from derive.latex.reading import Node
from derive.results import Judgement
from derive.terms import Claim


class Result(Enum):
    HOLDS = "holds"
    FAILS = "fails"  # an instance meets the hypotheses and breaks it
    UNDEFINED = "undefined"  # it has no value on much of the domain that the text states
    UNDECIDED = "undecided"
    REPEATS = "repeats"  # it says what a premise says, in the same words
    INEXACT = "inexact"
    UNREAD = "unread"
    MISFIT = "misfit"  # its shapes do not fit, but some were guessed
    FAULT = "fault"  # in Quod
    CLASH = "clash"  # its declared shapes do not fit


class View(Enum):
    """What was tried."""

    WHOLE = "whole"
    PART = "part"  # only the parts in which its sides differ
    OPAQUE = "opaque"  # with what could not be read taken as an arbitrary quantity
    STANDARD = "standard"  # against the standard formula of the name that the text gives it


class Gap(Enum):
    """How far apart the sides of a worked example are."""

    ROUNDING = "rounding"  # no further than its rounded numbers allow
    SMALL = "small"  # a few percent, or a power of ten that may be a unit
    LARGE = "large"


@dataclass(frozen=True)
class Repair:
    edit: Edit
    claim: Claim  # as mended
    is_explicable: bool = False  # words that were not understood may make the edit idle, as symmetry would a sign


@dataclass(frozen=True)
class Missing:
    """An assumption that the text does not make, under which the step holds."""

    name: str
    sentence: str  # as a document would declare it
    standard: bool


@dataclass(frozen=True)
class Evidence:
    result: Result
    view: View = View.WHOLE
    judgement: Judgement | None = None
    used: tuple[int, ...] = ()  # the premises that it was decided under, by their places in the obligation
    guesses: tuple[str, ...] = ()
    conventions: tuple[str, ...] = ()
    note: str = ""  # why it was not read or not decided
    advice: str = ""  # a declaration that would let it be read
    spot: Node | None = None  # the part that was not read
    substituted: bool = False  # earlier equations were put into it first
    fragile: str = ""  # it holds, but only under a guess that something in scope speaks against
    reservation: str = ""  # it fails, but something that was said of its symbols could not be taken into account
    is_stronger: bool = False  # it was read as saying more than the author may mean, so that only a proof counts
    is_impossible: bool = False  # its sides differ by a constant, whatever may be assumed
    excused: bool = False  # it fails, but holds under a less likely reading, which `reservation` names
    at_edge: bool = False  # it fails only at a zero, a tie or a size of one
    one_sided: tuple[str, ...] = ()  # symbols on one side only, which no hypothesis ties to the other
    operators: frozenset[str] = frozenset()  # its letters that were read as no quantity, like a backshift
    open_shapes: bool = False  # a matrix of no stated size was taken not to be square
    arbitrary_functions: bool = False
    may_broadcast: bool = False  # its shapes clash only in that a number or a row is added to every entry or row
    gap: Gap | None = None
    is_arithmetic: bool = False  # it names no symbol
    repair: Repair | None = None
    missing: Missing | None = None
    equals_before: bool = False  # its right side equals the side before its left one
    equals_after: bool = False  # its left side equals the side after its right one
    solves: bool = False  # an earlier condition follows from it, so it may be one solution of several
