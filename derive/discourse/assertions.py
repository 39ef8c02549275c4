r"""What one sentence says, as frozen data that holds nothing of the document around it.

    Let $A$ be a symmetric $n \times n$ matrix, and let $Q$ be block diagonal.

    Declares("A", Hint(MATRIX, n, n), introduces=True)
    Supposes((A,), {"A"}, "symmetric")
    Unread({"Q"}, "block diagonal", restricts=True)

A clause counts whole or not at all: one that the grammar does not cover gives `Unread`, and no hypothesis.
Symbols go by their keys (see `derive.latex.reading.Scope`), and the members of a family by the family's key.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from derive.discourse.text import Math
from derive.latex.reading import Hint, Node, Operator
from derive.terms import Term


class Force(Enum):
    """What a sentence does with a formula or a description."""

    DEFINED = "defined"  # let, define, denote, put, where, is defined as
    SUPPOSED = "supposed"  # suppose, assume, consider, given, the model
    CASE = "case"  # if, when, for, for all: it holds to the end of the sentence
    REQUIRED = "required"  # setting to zero, solve, subject to, must satisfy
    ASSIGNED = "assigned"  # a step of an algorithm: update, set, repeat
    CRITERION = "criterion"  # what follows "if and only if" or "is called ... if"
    CONCLUDED = "concluded"  # hence, then, we get, gives, can be rewritten as, show that
    STATED = "stated"  # nothing says which
    MENTIONED = "mentioned"  # not asserted: negated, asked, shown as wrong, a hypothesis under test, an alternative


SUPPOSING = frozenset({Force.DEFINED, Force.SUPPOSED, Force.CASE})


class Turn(Enum):
    """How a sentence stands to the hypotheses before it."""

    NONE = "none"
    FURTHER = "further"  # in addition, also, moreover: it keeps them all
    EXAMPLE = "example"  # for example, as a special case, suppose first: what it supposes ends with the example
    OTHER = "other"  # now suppose, instead, otherwise, case 2, another example: it replaces the current case
    GENERAL = "general"  # in general, more generally, without this assumption: the current case is over


@dataclass(frozen=True)
class Declares:
    """The type of a symbol, or a part of it."""

    key: str
    hint: Hint = field(default_factory=Hint)
    introduces: bool = False  # "let it be a ...": a new symbol, if the letter was in use in an earlier paragraph
    members: tuple[Term, Term] | None = None  # the first and last index of x_1, ..., x_n
    operator: Operator | None = None
    part_of: tuple[str, str] | None = None  # ("entries", "A"), or "rows" or "columns"
    averaged: bool = False  # a bar over it is said to be the mean of its members
    density: bool = False  # it stands for a density or a mass function, or for several


@dataclass(frozen=True)
class Supposes:
    """A hypothesis. `derive.discourse.proposition` makes a term of it, once its nodes are typed."""

    nodes: tuple[Node, ...]  # one relation, or the values that a named property is about
    subjects: frozenset[str]  # the symbols that it constrains: the X of "X has mean \mu"
    name: str = ""  # "symmetric", "independent", "law", "mean", "variance", "noise"; nothing for a plain relation
    indices: tuple[str, ...] = ()  # the letters for all of whose values it holds
    provided: tuple[Node, ...] = ()  # ... where these relations do
    conventional: bool = False  # not said, but nearly always meant: a standard deviation is positive
    ambiguous: bool = False  # a law that has several usual parametrisations, of which the text names none


@dataclass(frozen=True)
class Defines:
    r"""A symbol is a name for something: "let $\rho$ be the correlation of $X$ and $Y$"."""

    left: Node
    body: Node
    conventional: bool = False  # authors differ on it, as on the divisor of a sample variance


@dataclass(frozen=True)
class Withdraws:
    """Earlier hypotheses no longer hold: "not symmetric", "need not be independent", "for a general $p$"."""

    keys: frozenset[str]  # none, if it does not say of which symbols
    name: str = ""  # of the property; nothing for all that was supposed of them


@dataclass(frozen=True)
class Depends:
    """A symbol varies with another that it does not show: "$w$ depends on $i$"."""

    key: str
    on: frozenset[str]


@dataclass(frozen=True)
class Unread:
    """Symbols that are described, but not understood."""

    keys: frozenset[str]  # none, for an assumption that names no symbol: "assume that the data are centred"
    words: str
    restricts: bool = True  # false where it only names a role, as in "the learning rate $\eta$"
    is_reason: bool = False  # it justifies a step and changes no hypothesis: "by symmetry", "since the mean is zero"


@dataclass(frozen=True)
class Varies:
    r"""The sides of a proportion are functions of these symbols: "regard both sides as functions of $\theta$"."""

    keys: frozenset[str]


Assertion = Declares | Supposes | Defines | Withdraws | Depends | Unread | Varies


class Said(NamedTuple):
    assertion: Assertion
    force: Force
    place: int  # among the sentence's formulas, of the first in its clause, or else of the next


@dataclass(frozen=True)
class Analysis:
    """All that a sentence says."""

    forces: tuple[tuple[Math, Force], ...] = ()  # for each of its formulas, in order
    assertions: tuple[Said, ...] = ()  # from its words; the relations in formulas are not here
    turn: Turn = Turn.NONE
    opens: str = ""  # a run-in heading such as "Theorem 2." or "证明：", as "theorem", "proof", "example", ...
    cues: frozenset[str] = frozenset()  # what it speaks of, with or without a symbol: see `derive.discourse.cues`
    topic: tuple[Node, ...] = ()  # what "it" or "they" would mean in the next sentence
