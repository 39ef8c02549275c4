"""One written step with the part of the scope that bears on it. It holds no position, so its evidence can be cached."""

from __future__ import annotations

from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from derive.discourse import Declares, Defines, Depends, Supposes
from derive.latex.reading import Node
from derive.terms import Term


class Standing(Enum):
    """How far a premise can be relied on."""

    STATED = "stated"
    DISTANT = "distant"  # notation from a section that has ended: it holds, unless its letter has been reused
    CONVENTION = "convention"  # not stated, but what the notation or the model means nearly everywhere
    POSSIBLE = "possible"  # may be meant: it can confirm a step, and never refutes one alone
    CONDITION = "condition"  # an equation that the text imposes, from which later lines may follow
    UNDECIDED = "undecided"  # an earlier claim that was not decided
    LAPSED = "lapsed"  # its extent has ended: it confirms nothing, but may be what the author had in mind
    WRONG = "wrong"  # an earlier claim that failed: what follows from it is neither confirmed nor blamed


IN_FORCE = frozenset({Standing.STATED, Standing.DISTANT, Standing.CONVENTION})
LINES = frozenset({Standing.CONDITION, Standing.UNDECIDED, Standing.WRONG})


class Premise(NamedTuple):
    content: Declares | Defines | Supposes
    standing: Standing = Standing.STATED

    @property
    def name(self) -> str | None:
        """Of a hypothesis, the property that it states, which is empty for a plain relation."""
        return self.content.name if isinstance(self.content, Supposes) else None

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.content.nodes if isinstance(self.content, Supposes) else ()


class Task(Enum):
    CLAIM = "claim"
    EITHER = "either"  # a claim or a condition: it is tried, but little is spent on mending it
    DEFINITION = "definition"  # only its shapes, and any standard formula of that name, can be checked
    REGION = "region"  # inequalities offered as the region where the model in `before` is stationary or invertible


@dataclass(frozen=True)
class Obligation:
    step: Node
    task: Task = Task.CLAIM
    asides: tuple[Node, ...] = ()  # its own side conditions
    premises: tuple[Premise, ...] = ()  # oldest first
    before: Node | None = None  # in a chain of equations, the side before its left one
    after: Node | None = None  # and the side after its right one
    cues: frozenset[str] = frozenset()
    described: frozenset[str] = frozenset()  # symbols of which something was said that was not understood
    restricted: frozenset[str] = frozenset()  # those of them that it may constrain
    values: frozenset[str] = frozenset()  # symbols that the section shows standing alone, and so are no functions
    dependences: tuple[Depends, ...] = ()
    denied: frozenset[str] = frozenset()  # properties that the text says not to assume
    universal: frozenset[str] = frozenset()  # symbols that are said to take every real value
    varying: tuple[str, ...] = ()  # the variables of a proportion
    lone: frozenset[str] = frozenset()  # symbols that the document uses nowhere else
    names: frozenset[str] = frozenset()  # of the standard formulas that the words around it mention
    typed: tuple[Term, ...] = ()  # symbols and hypotheses that a program gave
    continues: bool = False  # it is a later line of a calculation
    is_displayed: bool = True
    thorough: bool = False  # one formula, asked about for its own sake, and not a step among hundreds

    @cached_property
    def digest(self) -> str:
        """The same for equal obligations, in every process."""
        return sha256(repr(_plain(self)).encode()).hexdigest()


def _plain(value: object) -> object:
    if isinstance(value, Node):
        return value.kind.value, value.text, _plain(value.args), _plain(value.as_list)
    if isinstance(value, Term):
        return value.op.name, _plain(value.args), _plain(value.data)
    if is_dataclass(value):
        return type(value).__name__, [_plain(getattr(value, field.name)) for field in fields(value)]
    if isinstance(value, frozenset):
        return sorted(map(repr, map(_plain, value)))
    return [_plain(part) for part in value] if isinstance(value, tuple) else value
