"""The factors of a product that are still to be read."""

from __future__ import annotations

from collections.abc import Sequence

from derive.latex.reading.context import ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import mentions
from derive.latex.reading.tree import Kind, Node, combined, remembered


class Factors:
    def __init__(self, context: ReadingContext, factors: Sequence[Node]) -> None:
        self.context = context
        self.pending = list(reversed(factors))

    def peek(self, ahead: int = 0) -> Node | None:
        return self.pending[-1 - ahead] if ahead < len(self.pending) else None

    def remaining(self, after: Node) -> Node:
        if not self.pending:
            raise ReadError(f"${after.core.latex}$ has nothing to act on", after.span)
        return combined(Kind.PRODUCT, self.pending[::-1])

    def take(self, count: int, after: Node) -> Node:
        """The next factors, as one node."""
        self.remaining(after)
        return combined(Kind.PRODUCT, [self.pending.pop() for _ in range(max(count, 1))])


@remembered
def is_series(node: Node) -> bool:
    return any(part.kind is Kind.SUB and "t" in mentions(part.args[1]) for part in node.walk())
