"""The relations of one sentence, each with its force, and the order in which to take them with its words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from derive.discourse import SUPPOSING, Analysis, Force, Math, Said, Sentence
from derive.latex.reading import Chain, Formula, Kind, Link, Node, Span, head
from derive.scoping.environment import Origin
from derive.scoping.forms import EQUALITIES, is_unreadable, sides, sign_of


@dataclass(frozen=True)
class Statement:
    """One chain of relations, with what its sentence does with it."""

    math: Math
    chain: Chain
    force: Force
    place: int  # of its formula in the sentence
    cues: frozenset[str] = frozenset()
    labels: tuple[str, ...] = ()  # by which the text can refer to its formula
    cites: bool = False  # its sentence refers to a numbered equation
    is_antecedent: bool = False  # an arrow after it is all that requires it


@dataclass(frozen=True)
class ParsedSentence:
    sentence: Sentence
    formulas: Mapping[Math, Formula]
    analysis: Analysis


@dataclass(frozen=True)
class WrittenStep:
    """One relation sign, or one branch of `cases`."""

    statement: Statement
    place: int  # of the sign in its chain
    node: Node
    sign: Span
    before: Node | None = None  # in a run of equals signs, the side before its left one
    after: Node | None = None
    is_proved_below: bool = False  # it is a theorem's claim, taken up again where the proof ends

    @property
    def origin(self) -> Origin:
        return Origin(self.statement.math, self.sign)

    @property
    def force(self) -> Force:
        return self.statement.force

    @property
    def left(self) -> Node:
        return sides(self.node)[0]

    @property
    def right(self) -> Node:
        return sides(self.node)[1]

    @property
    def is_equation(self) -> bool:
        return sign_of(self.node) in EQUALITIES

    @property
    def is_continuation(self) -> bool:
        """Whether an earlier sign leads to it, so that it is a line of a calculation."""
        chain = self.statement.chain
        if self.is_proved_below:
            return True
        earlier = [sign.text for sign in chain.signs[: self.place]]
        if earlier[-1:] in ([r"\to"], [r"\mapsto"]):
            return False
        return chain.continues or (bool(earlier) and (self.is_equation or not {*earlier}.isdisjoint(EQUALITIES)))


def in_order(parsed: ParsedSentence) -> Iterator[list[Said | Statement]]:
    """The sentence in groups, each with its suppositions before the claims that they govern.

    "$a = b$, where $b = c$" and "$a = b$ for $c > 0$" are taken back to front. "If $c > 0$ then $a = b$, and if $c < 0$
    then $a = -b$" is two groups.
    """
    parts: list[Said | Statement] = [*parsed.analysis.assertions, *_statements(parsed)]
    parts.sort(key=lambda part: (part.place, isinstance(part, Statement)))
    runs = [list(run) for _, run in groupby(parts, key=_is_claim)]
    leads = bool(runs) and not _is_claim(runs[0][0]) and any(part.force is Force.CASE for part in runs[0])
    groups: list[list[Said | Statement]] = [[]]
    for place, run in enumerate(runs):
        if _is_claim(run[0]):
            groups += [run] if place > 1 and not leads and _has_case(runs[place - 1]) else []
            groups[-1] += [] if groups[-1] is run else run
        elif place and place + 1 < len(runs) and _has_case(run) and leads:
            groups.append(run)
        elif place and place + 1 < len(runs) and any(part.force is Force.SUPPOSED for part in run):
            groups[-1] += run
        else:
            first = next((at for at, part in enumerate(groups[-1]) if _is_claim(part)), len(groups[-1]))
            groups[-1][first:first] = run
    yield from groups


def _has_case(run: list[Said | Statement]) -> bool:
    return any(part.force is Force.CASE for part in run)


def _is_claim(part: Said | Statement) -> bool:
    if not isinstance(part, Statement):
        return False
    return part.force not in SUPPOSING and [sign.text for sign in part.chain.signs] != [r"\in"]


def _statements(parsed: ParsedSentence) -> Iterator[Statement]:
    for place, (math, force) in enumerate(parsed.analysis.forces):
        chains = [chain for chain in parsed.formulas[math].chains if chain.signs or is_unreadable(chain.sides[0])]
        for number, chain in enumerate(chains):
            own = _force(chain, force, chains[number + 1 :], is_first=not number or not math.display)
            yield Statement(
                math,
                chain,
                own,
                place,
                parsed.analysis.cues,
                (*parsed.formulas[math].labels, *getattr(math.origin, "labels", ())),
                bool(parsed.sentence.citations),
                own is Force.REQUIRED and force is not own,
            )


def _force(chain: Chain, force: Force, later: list[Chain], *, is_first: bool) -> Force:
    """The words reach a whole formula, but its own connectives have their say."""
    is_tested = chain.label is not None and chain.label.core.text == "H" and chain.label.kind is Kind.SUB
    if force is Force.MENTIONED or is_tested or Link.OR in [one.link for one in (chain, *later[:1])]:
        return Force.MENTIONED if force is not Force.CASE else force
    if chain.link is Link.WHERE:
        return Force.DEFINED
    if chain.link in (Link.IMPLIES, Link.IFF):
        return Force.CONCLUDED
    arrows = [one.link for one in later if one.row == chain.row or one is later[0]]
    if not {Link.IMPLIES, Link.IFF}.isdisjoint(arrows) and force in (Force.STATED, Force.CONCLUDED):
        return Force.REQUIRED if len(chain.signs) == 1 else force
    is_later_row = not is_first and head(chain.sides[0]) is None and [sign.text for sign in chain.signs[:1]] == ["="]
    return Force.STATED if is_later_row and force in (Force.DEFINED, Force.CASE) else force
