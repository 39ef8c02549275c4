"""One relation sign of a document, with all that its wording and position say about it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import Enum

from checks.documents.finding import Finding, Fix
from checks.documents.source import Excerpt, Span
from derive.inquiry.examination import Repair
from derive.latex import reading
from derive.latex.reading import Kind, Link, Node, ReadError, head
from derive.latex.writing import to_latex
from derive.prose.cues import SUPPOSING, Mood
from derive.prose.passage import Passage, Statement, is_constant
from derive.prose.supposing import is_moment
from derive.results import Judgement, Verdict

_OPERATION = re.compile(
    r"\\(operatorname|mathbb\{[EVP]\}|partial|nabla|sum|prod|int|mathrm\{d\}|frac\{d)|\b[EP][(\[A-Z]"
)


class Role(Enum):
    SUPPOSED = "supposed"  # the text does not claim it
    OPEN = "open"  # nothing says whether it is a claim
    ASSERTED = "asserted"


@dataclass(frozen=True)
class Step:
    passage: Passage
    statement: Statement
    place: int  # of the sign in its chain
    node: Node
    sign: reading.Span

    @property
    def relation(self) -> Node:
        """Without the condition, if this is a branch of `cases`."""
        return self.node if self.node.kind is Kind.RELATION else self.node.args[1]

    @property
    def is_equation(self) -> bool:
        return self.relation.text in ("=", r"\equiv")

    @property
    def is_continuation(self) -> bool:
        """Whether an earlier equals sign leads to it, so that it is a line of a calculation."""
        chain = self.statement.chain
        signs = [sign.text for sign in chain.signs[: self.place]]
        if signs[-1:] in ([r"\to"], [r"\gets"], [r"\mapsto"]):
            return False
        is_carried_on = any(sign in ("=", ":=", r"\equiv") for sign in signs) or (bool(signs) and self.is_equation)
        return chain.continues or is_carried_on

    @property
    def is_computation(self) -> bool:
        """Whether it works out a moment, a derivative, a sum or the like of something compound.

        Nobody supposes such a thing, whatever the words before it seem to say.
        """
        left, right = self.relation.args
        is_bare_moment = is_moment(left) and all(head(item) for item in left.factors[1].args[0].items)
        return (
            self.is_equation
            and bool(_OPERATION.search(left.latex))
            and not is_bare_moment
            and not is_constant(right)
            and head(right) is None
        )

    @property
    def role(self) -> Role:
        mood = self.statement.mood
        if mood is Mood.DENIED or (mood in (*SUPPOSING, Mood.CONDITION, Mood.CRITERION) and not self.is_continuation):
            return Role.SUPPOSED
        if mood is Mood.CONSEQUENCE or self.statement.chain.link in (Link.IMPLIES, Link.IFF):
            return Role.ASSERTED
        return Role.ASSERTED if self.is_continuation and self.is_equation and mood is not Mood.CONDITION else Role.OPEN

    @property
    def left_opens_line(self) -> bool:
        """Whether the sign before this one ends a line, so that the side between them stands on this one's."""
        if not self.place:
            return False
        spans = (self.statement.chain.signs[self.place - 1].span, self.relation.args[0].span, self.sign)
        before, side, own = (self.span(span).place.line for span in spans)
        return before < side == own

    @property
    def where(self) -> str:
        return f"line {self.span(self.sign).place.line}"

    def span(self, span: reading.Span) -> Span:
        excerpt: Excerpt = self.statement.math.origin
        return excerpt.span(span.start, span.end)

    def finding(
        self, verdict: Verdict, reason: str = "", judgement: Judgement | None = None, advice: str = ""
    ) -> Finding:
        left, right = self.relation.args
        shown = (
            right.span
            if self.place or self.node is not self.relation or self.statement.chain.continues
            else left.span.to(right.span)
        )
        if judgement is not None and judgement.claim is not None:
            statement = to_latex(judgement.claim.conclusion)
        elif any(side.kind is Kind.UNREADABLE for side in (left, right)):
            statement = " ".join(self.statement.math.text[left.span.start : right.span.end].split())
        else:
            statement = self.relation.latex
        return Finding(verdict, self.span(self.sign), statement, reason, self.span(shown), judgement, advice=advice)

    def unread(self, error: ReadError) -> Finding:
        finding = self.finding(Verdict.UNKNOWN, error.cause, advice=error.remedy)
        is_inside = self.node.span.start <= error.span.start < error.span.end <= self.node.span.end
        return replace(finding, step=self.span(error.span)) if is_inside else finding

    def fix(self, repair: Repair) -> Fix:
        old = repair.edit.old.span
        return Fix(to_latex(repair.claim.conclusion), repair.hint, self.span(old) if old.end else None)
