r"""Which symbols a formula in a sentence names: $A$, or $x_1, \ldots, x_n$, or $\{w_t\}$."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from derive.latex.reading import Formula, Kind, Node, expression, head, mentions

INDEX_LETTERS = frozenset("ijklstu") | {r"\ell", r"\tau"}
_COUNTED = re.compile(r"(\\mathbf\{)?([xyztXYZ]|\\(var)?epsilon)\}?")  # $x_n$ is a member, and $\Lambda_n$ a name
_parsed = lru_cache(maxsize=2048)(expression)


def template(latex: str, *parts: Node | str) -> Node:
    """The tree of one of Quod's own formulas, with `#1`, `#2` and so on filled in."""
    texts = [part if isinstance(part, str) else part.latex for part in parts]
    return _parsed(re.sub(r"#(\d)", lambda match: f" {texts[int(match[1]) - 1]} ", latex))


@dataclass(frozen=True)
class Subject:
    node: Node  # of a family, its general member
    key: str = ""  # empty for an expression such as $X^\top X$
    indices: tuple[str, ...] = ()
    members: tuple[Node, Node] | None = None  # the first and last index, where they are written out
    squared: bool = False
    arguments: int = 0

    @property
    def latex(self) -> str:
        return self.node.latex

    @property
    def keys(self) -> frozenset[str]:
        """The symbols that a statement about it constrains."""
        return frozenset([self.key] if self.key else mentions(self.node))

    def indexed(self, letter: str) -> Subject:
        """As a family, if it was written without an index."""
        if self.indices or not self.key:
            return self
        if self.node.kind is Kind.SUB and self.node.args[1].kind is Kind.NAME:
            return replace(self, key=self.node.args[0].latex, indices=(self.node.args[1].text,))
        return replace(self, node=Node(Kind.SUB, "", (self.node, Node(Kind.NAME, letter))), indices=(letter,))


def keys_of(listed: Iterable[Subject]) -> frozenset[str]:
    return frozenset().union(*(one.keys for one in listed))


def subject(node: Node) -> Subject:
    written = head(node)
    if written is None:
        return Subject(node)
    allowed = INDEX_LETTERS | ({"n"} if _COUNTED.fullmatch(written.base) else set())
    letters = tuple(part.text for part in written.subscripts if part.kind is Kind.NAME and part.text in allowed)
    if letters and len(letters) == len(written.subscripts):
        return Subject(node, written.base, letters, None, written.squared, len(written.arguments))
    return Subject(node, written.key, (), None, written.squared, len(written.arguments))


def subjects(node: Node) -> Iterator[Subject]:
    """The members of a list, with each run such as $x_1, ..., x_n$ as one family."""
    if len(node.factors) == 2 and any(part.kind is Kind.RELATION for part in node.factors[1].walk()):
        node = node.factors[0] if node.factors[0].kind is Kind.SUB else node  # $x_i (i = 1, \dots, n)$
    if node.core.is_a(Kind.GROUP, "{}", "()") and len(inner := node.core.args) == 1:
        ranged = any(part.kind is Kind.RELATION for script in node.args for part in script.walk())
        if ranged and node is not node.core and subject(inner[0]).indices:  # $\{x_i\}_{i=1}^n$
            node = inner[0]
    if node.is_a(Kind.GROUP, "{}", "()") and len(node.args) == 1:
        node = node.args[0] if node.text == "{}" or node.args[0].kind is not Kind.LIST else node
    runs = dict(_runs(node.items))
    for item in node.items:
        written = head(item)
        if item.kind is Kind.DOTS:
            continue
        if written is None or written.base not in runs:
            yield subject(item)
        elif (run := runs[written.base]) is not None:
            runs[written.base] = None
            yield run


def _runs(items: tuple[Node, ...]) -> Iterator[tuple[str, Subject | None]]:
    """Each family that is listed with an ellipsis."""
    for place, item in enumerate(items):
        if item.kind is not Kind.DOTS or not place or items[place - 1].kind is not Kind.SUB:
            continue
        base = items[place - 1].args[0]
        own = [other.args[1] for other in items if other.kind is Kind.SUB and other.args[0] == base]
        closed = place + 1 < len(items) and items[place + 1].kind is Kind.SUB and items[place + 1].args[0] == base
        written = head(items[place - 1])
        if written is not None and len(written.subscripts) == 1:
            member = Node(Kind.SUB, "", (base, Node(Kind.NAME, "j" if own[-1].text == "i" else "i")))
            yield base.latex, Subject(member, base.latex, (member.args[1].text,), (own[0], own[-1]) if closed else None)


def named_in(parsed: Formula) -> list[Subject]:
    r"""What a formula is about: itself, or the $\theta$ of $0 < \theta < 1$, or the $f$ of $f: A \to B$."""
    found: list[Subject] = []
    for chain in parsed.chains:
        if chain.label is not None and [sign.text for sign in chain.signs] == [r"\to"]:
            found.append(subject(chain.label))
        elif not chain.signs:
            found += subjects(chain.sides[0])
        elif side := next((side for side in chain.sides if mentions(side)), None):
            found += subjects(side)
            if chain.signs[0].text == "=":
                break  # what comes after is no part of the subject: "$t = d / s, d = x - y$"
    return [one for one in found if one.node.kind is not Kind.UNREADABLE]
