"""One formula with its assumptions, put through the same passes as a step of a document."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from derive.checker.outline import OutsideAssumption, parse
from derive.checker.rulings import Ruling, record_for, rule_on
from derive.checker.walk import assume
from derive.discourse import Force, Math, assumption_pieces, sentences
from derive.inquiry import examine
from derive.latex.reading import Chain, Kind, Link, Node, ReadError, branches, formula
from derive.scoping import Task
from derive.scoping.environment import Environment
from derive.scoping.forms import is_unreadable
from derive.scoping.roles import Role
from derive.scoping.slicing import Slice, slice_for
from derive.scoping.steps import Statement, WrittenStep
from derive.scoping.usage import Usage
from derive.terms import Term

_DELIMITERS = re.compile(r"\s*(?:\$\$(.*)\$\$|\$([^$]*)\$|\\\[(.*)\\\]|\\\((.*)\\\))\s*", re.DOTALL)
_LINKS = {Link.IMPLIES: "implies", Link.IFF: "iff", Link.OR: "or"}


@dataclass(frozen=True)
class Assumed:
    """Some sentences, all taken as given."""

    environment: Environment
    chains: tuple[Chain, ...]
    missed: tuple[str, ...]  # what was not understood of them
    typed: tuple[Term, ...] = ()  # symbols and hypotheses that a program gave

    @classmethod
    def of(cls, texts: Iterable[str], typed: Iterable[Term] = ()) -> Assumed:
        environment = Environment()
        (parsed,) = parse(
            [OutsideAssumption(tuple(one for text in texts for one in sentences(assumption_pieces(text))), True)]
        )
        environment.pinning = environment.extents.document
        missed = tuple(part for one in parsed.sentences for part in assume(environment, one))
        return cls(environment, tuple(parsed.chains), missed, tuple(typed))

    def slice_for(self, node: Node, asides: Iterable[Node] = (), text: str = "") -> tuple[WrittenStep, Slice]:
        chain = Chain((node,), conditions=tuple(asides))
        step = WrittenStep(Statement(Math(text, True), chain, Force.CONCLUDED, 0), 0, node, node.span)
        part = slice_for(self.environment, step, Task.CLAIM, Usage.of([*self.chains, chain]))
        return step, replace(part, obligation=replace(part.obligation, typed=self.typed, thorough=True))

    def rule_on(self, text: str) -> Ruling:
        """Raises `ReadError` if the formula cannot be taken apart."""
        step, part = self.slice_for(*whole(text), text)
        record = record_for(step, Role.CLAIM, part, examine(part.obligation), self.environment.extents.cues)
        doubt = f"not all that it assumes was understood: {'; '.join(self.missed)}" if self.missed else ""
        return rule_on(step, replace(record, doubt=doubt), part)


def whole(text: str) -> tuple[Node, list[Node]]:
    """All that a formula states as one tree, and its side conditions."""
    if delimited := _DELIMITERS.fullmatch(text):
        start, end = delimited.span(delimited.lastindex or 0)
        text = " " * start + text[start:end]
    found: Node | None = None
    asides: list[Node] = []
    for chain in formula(text).chains:
        if bad := next(filter(is_unreadable, chain.sides), None):
            raise ReadError(bad.text, bad.span)
        steps = [branch for place in range(len(chain.signs)) for _, branch in branches(chain.step(place))]
        node = _joined("and", steps or [chain.sides[0]])
        asides += chain.conditions
        if found is None:
            found = node
        elif chain.link is Link.WHERE:
            asides.append(node)
        elif chain.link is Link.IMPLIED:
            found = _joined("implies", [node, found])
        else:
            found = _joined(_LINKS.get(chain.link, "and"), [found, node])
    if found is None:
        raise ReadError("there is no formula")
    return found, asides


def _joined(connective: str, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Node(Kind.LOGIC, connective, tuple(parts), parts[0].span.to(parts[-1].span))
