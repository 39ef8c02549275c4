"""A sentence as a run of clauses: by the grammar where it covers them, and otherwise from one mark or cue to the next.

    [If] $A = I$  [,] the gradient  [becomes] $g = 2w$  [, where] $w$ is the error

What stands in brackets opens its clause. `forces` then says what the sentence does with each.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from derive.discourse.assertions import SUPPOSING, Force
from derive.discourse.chart import Chart, Tree
from derive.discourse.grammar import COSTLY
from derive.discourse.tokens import WordToken

VERBS = ("is", "are", "be", "have", "link")
NEGATIONS = ("not", "need_not")
_JOINTS = frozenset({",", "and", "or", ";", ":", "(", ")", "contrast", "end"})
BRIEF = ("for", "with", "model", "condition", "event")  # the cues that govern one phrase
_FRONTED = ("if", "since")  # their main clause may follow with no comma
_LONGEST_SUBJECT = 10  # words before its formula
_GAPPING = ("define", "where", "suppose", "assuming", "setting")


@dataclass
class Clause:
    chart: Chart
    opening: Sequence[WordToken]  # the marks, conjunctions and cues before it
    start: int
    end: int
    tree: Tree | None  # if the grammar covers it
    given: Tree | None  # what it is conditional on
    force: Force = Force.STATED
    cue: str = ""  # the one whose force it has
    denied: bool = False  # it is said not to hold, or not to be assumed
    qualified: bool = False  # words outside it change what it says
    is_spelt_out: bool = False  # a formula after a colon says the same
    tokens: list[WordToken] = field(init=False)
    kinds: set[str] = field(init=False)
    cues: list[str] = field(init=False)
    joints: set[str] = field(init=False)  # the marks and conjunctions before its cues

    def __post_init__(self) -> None:
        self.tokens = list(self.chart.tokens[self.start : self.end])
        self.kinds = kinds_of(self.tokens)
        self.cues, self.joints = [], set()
        for token in self.opening:
            if "cue" in token.kinds:
                self.cues.append(token.kinds["cue"])
            elif not self.cues:
                self.joints |= token.categories & _JOINTS

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def begins(self, *kinds: str) -> bool:
        return bool(self.tokens) and self.tokens[0].is_a(*kinds)

    def opens_with(self, *kinds: str) -> bool:
        return any(token.is_a(*kinds) for token in self.opening)

    def opens_like(self, rule: str) -> Tree | None:
        found = self.chart.best(rule, self.start, range(self.start + 1, self.end + 1))
        return found[1] if found else None

    def find(self, rule: str) -> Iterator[tuple[int, Tree]]:
        """The parts of it that a rule covers, from left to right, each with its place in the clause."""
        done = self.start
        for place in self.chart.starts(rule, range(self.start, self.end)):
            if place >= done and (found := self.chart.best(rule, place, range(place + 1, self.end + 1))):
                done = found[0]
                yield place - self.start, found[1]

    @property
    def is_asserted(self) -> bool:
        return self.force not in (Force.MENTIONED, Force.CRITERION)

    def is_conditional(self, token: WordToken) -> bool:
        """Whether this law or independence is supposed only on some terms, so that it cannot be taken as it stands."""
        has_terms = self.given is not None or (self.qualified and (self.has("qualifier") or "inline" in token.kinds))
        return has_terms and self.force in SUPPOSING and token.kinds.get("relation") in (r"\sim", r"\perp")

    @property
    def is_remark(self) -> bool:
        """Words with no verb or relation of their own, which can only bear on a neighbouring clause."""
        return self.tree is None and bool(self.tokens) and not self.has("relation", *VERBS)


def kinds_of(tokens: Iterable[WordToken]) -> set[str]:
    return set().union(*[token.categories for token in tokens])


def clauses_of(chart: Chart, *, gapped: bool) -> list[Clause]:
    """With `gapped`, the first clause may leave out its verb, as those after "let" may."""
    tokens, place = chart.tokens, 0
    ends = {place for place, token in enumerate(tokens) if "boundary" in token.kinds}
    ends |= {place + 1 for place, token in enumerate(tokens) if token.math and _may_end(token, tokens[place + 1])}
    given: Tree | None = None
    clauses: list[Clause] = []
    while place < len(tokens) - 1:
        start, cue = _opening(tokens, place, has_cue=any(clause.cues for clause in clauses))
        gapped = cue in _GAPPING if cue else gapped
        end, tree = _parse(chart, start, cue, ends, gapped=gapped) or (_stretch_end(tokens, start), None)
        given = given if cue in ("", *_GAPPING) else None
        own = tree.all("Given")[0] if tree and tree.label == "Conditional" else given
        clauses.append(Clause(chart, tokens[place:start], start, end, tree, own))
        given = tree if tree and tree.label == "Given" else given
        gapped |= tree is not None and tree.label == "Says"
        place = end
    return clauses


def _opening(tokens: Sequence[WordToken], first: int, *, has_cue: bool) -> tuple[int, str]:
    """Where the marks and cues before a clause end, and the last cue. "And that" takes up an earlier cue."""
    place, cue = first, ""
    while place < len(tokens) - 1 and not tokens[place].math:
        takes_that = cue or (has_cue and place > first and "and" in tokens[first].kinds)
        if not tokens[place].is_a("boundary", "lead") and not (takes_that and "that" in tokens[place].kinds):
            break
        cue = tokens[place].kinds.get("cue", cue)
        place += 1
    return place, cue


def _parse(chart: Chart, start: int, cue: str, ends: set[int], *, gapped: bool) -> tuple[int, Tree] | None:
    tokens = chart.tokens
    if "relation" in tokens[start].kinds and _stands_alone(tokens, start + 1):
        return start + 1, Tree("relation", token=tokens[start])
    if cue in BRIEF:
        formulas = {place for place, token in enumerate(tokens, 1) if token.math}
        return chart.best("brief", start, ends) or chart.best("mention", start, formulas)
    if not _has_subject(tokens, start):
        return None
    if cue in _FRONTED:
        ends = ends | {place for place, token in enumerate(tokens) if token.is_a("it", "the", "relation")}
    found = chart.best("gapped" if gapped else "clause", start, ends) or chart.best("mention", start, ends)
    if found is None or (found[0] == start + 1 and "symbol" in tokens[start].kinds):
        return None  # a bare symbol is only the start of something
    unread = sum(kind in COSTLY for kind, _ in found[1].leaves())
    if found[1].label == "Phrase" and "relation" in tokens[found[0] - 1].kinds:
        return None if unread > 1 else found  # "the same holds here: $$...$$" is no noun phrase
    # The "it" of "it is clear that" stands for nothing.
    return None if unread and tokens[start].is_a("it", "its") else found


def _stands_alone(tokens: Sequence[WordToken], place: int) -> bool:
    """Whether nothing more can be said of the formula before this place. Most are so, and need no parsing."""
    following = tokens[place + ("," in tokens[place].kinds)]
    return following.is_a("end", "we") or (
        following.is_a("cue") and not following.is_a("with", "solves", "for", "given")
    )


def _has_subject(tokens: Sequence[WordToken], place: int) -> bool:
    """Whether a formula or a pronoun comes soon enough for the grammar to be worth trying."""
    for token in tokens[place : place + _LONGEST_SUBJECT]:
        if token.is_a("math", "it", "its"):
            return True
        if token.is_a("is", "are", "link", "we", "cue", "end", "that") and "han" not in token.kinds:
            break
    return False


def _may_end(last: WordToken, following: WordToken) -> bool:
    """A clause needs no mark after a relation: "for $h > 0$ the mean is ..."."""
    return "display" in last.kinds or ("relation" in last.kinds and following.is_a("the", "it", "its", "math"))


def _stretch_end(tokens: Sequence[WordToken], start: int) -> int:
    """Words that the grammar does not cover run to the next mark or cue, or through a displayed formula."""
    for place in range(start, len(tokens)):
        kinds = tokens[place].kinds
        if "display" in kinds:
            return place + 1
        if "boundary" in kinds and (place == start or "listing" not in kinds):
            break
    return place
