"""A sentence as a run of clauses: by the grammar where it covers them, and otherwise from one mark or cue to the next.

    [If] $A = I$  [,] the gradient  [becomes] $g = 2w$  [, where] $w$ is the error

What stands in brackets opens its clause. `forces` then says what the sentence does with each.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from derive.discourse.assertions import SUPPOSING, Force
from derive.discourse.chart import Chart, Tree
from derive.discourse.grammar import COSTLY
from derive.discourse.tokens import Token

VERBS = ("is", "are", "be", "have", "link")
NEGATIONS = ("not", "need_not")
_JOINTS = (",", "and", "or", ";", ":", "(", ")", "contrast", "end")
BRIEF = ("for", "with", "model", "condition", "event")  # the cues that govern one phrase
_FRONTED = ("if", "since")  # their main clause may follow with no comma
_LONGEST_SUBJECT = 10  # words before its formula
_GAPPING = ("define", "where", "suppose", "assuming", "setting")


@dataclass
class Clause:
    opening: list[Token]  # the marks, conjunctions and cues before it
    tokens: list[Token]
    tree: Tree | None  # if the grammar covers it
    start: int
    force: Force = Force.STATED
    cue: str = ""  # the one whose force it has
    denied: bool = False  # it is said not to hold, or not to be assumed
    qualified: bool = False  # words outside it change what it says
    given: Tree | None = None  # what an earlier clause conditions it on
    kinds: set[str] = field(init=False)
    cues: list[str] = field(init=False)
    joints: set[str] = field(init=False)  # the marks and conjunctions before its cues

    def __post_init__(self) -> None:
        self.kinds = kinds_of(self.tokens)
        self.cues = [token.kinds["cue"] for token in self.opening if "cue" in token.kinds]
        first = next((place for place, token in enumerate(self.opening) if "cue" in token.kinds), None)
        self.joints = kinds_of(self.opening[:first]).intersection(_JOINTS)

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def begins(self, *kinds: str) -> bool:
        return bool(self.tokens) and self.tokens[0].is_a(*kinds)

    def opens_with(self, *kinds: str) -> bool:
        return any(token.is_a(*kinds) for token in self.opening)

    def is_conditional(self, token: Token) -> bool:
        """Whether this law or independence is supposed only on some terms, so that it cannot be taken as it stands."""
        has_terms = self.qualified or bool(self.given) or (self.tree is not None and self.tree.label == "Conditional")
        return has_terms and self.force in SUPPOSING and token.kinds.get("relation") in (r"\sim", r"\perp")

    @property
    def is_remark(self) -> bool:
        """Words with no verb or relation of their own, which can only bear on a neighbouring clause."""
        return self.tree is None and bool(self.tokens) and not self.has("relation", *VERBS)


def kinds_of(tokens: Iterable[Token]) -> set[str]:
    return {kind for token in tokens for kind in token.kinds}


def best_parse(chart: Chart, rule: str, start: int, ends: Container[int]) -> tuple[int, Tree] | None:
    """Of those that end where they may, the one that leaves fewest words unread, and then the longest."""
    parses = chart.parses(rule, start)
    end = min((end for end in parses if end in ends), key=lambda end: (parses[end][0], -end), default=None)
    return None if end is None else (end, parses[end][1][0])


def clauses_of(chart: Chart, *, gapped: bool) -> list[Clause]:
    """With `gapped`, the first clause may leave out its verb, as those after "let" may."""
    tokens, place = chart.tokens, 0
    ends = {place for place, pair in enumerate(pairwise(tokens), 1) if _may_end(*pair)}
    formulas = {place for place, token in enumerate(tokens, 1) if token.math}  # where each ends
    resumes = {place for place, token in enumerate(tokens) if token.is_a("it", "the")}
    given: Tree | None = None
    clauses: list[Clause] = []
    while place < len(tokens) - 1:
        first, cue = place, ""
        repeats = "and" in tokens[place].kinds and any(clause.cues for clause in clauses)  # "... and that"
        while place < len(tokens) - 1 and _opens(tokens[place], after_cue=bool(cue) or (repeats and place > first)):
            cue = tokens[place].kinds.get("cue", cue)
            place += 1
        gapped = cue in _GAPPING if cue else gapped
        found = None
        if cue in BRIEF:
            found = best_parse(chart, "mention", place, ends) or best_parse(chart, "mention", place, formulas)
        elif _has_subject(tokens, place):
            found = best_parse(
                chart, "gapped" if gapped else "clause", place, ends | resumes if cue in _FRONTED else ends
            )
            found = found or best_parse(chart, "mention", place, ends)
        if found and found[0] == place + 1 and "symbol" in tokens[place].kinds and cue != "for":
            found = None  # a bare symbol is only the start of something
        if found and tokens[place].is_a("it", "its") and any(kind in COSTLY for kind, _ in found[1].leaves()):
            found = None  # the "it" of "it is clear that" stands for nothing
        given = given if cue in ("", *_GAPPING) else None
        end, tree = found or (_stretch_end(tokens, place), None)
        clauses.append(Clause(tokens[first:place], tokens[place:end], tree, place, given=given))
        given = tree if tree is not None and tree.label == "Given" else given
        gapped |= tree is not None and tree.label == "Says"
        place = end
    return clauses


def _has_subject(tokens: list[Token], place: int) -> bool:
    """Whether a formula or a pronoun comes soon enough for the grammar to be worth trying."""
    for token in tokens[place : place + _LONGEST_SUBJECT]:
        if token.is_a("math", "it", "its"):
            return True
        if token.is_a("is", "are", "link", "we", "cue", "end", "that") and "han" not in token.kinds:
            break
    return False


def _opens(token: Token, *, after_cue: bool) -> bool:
    return token.math is None and (token.is_a("boundary", "lead") or (after_cue and "that" in token.kinds))


def _may_end(last: Token, following: Token) -> bool:
    """A clause needs no mark after a relation: "for $h > 0$ the mean is ..."."""
    if "boundary" in following.kinds or "display" in last.kinds:
        return True
    return "relation" in last.kinds and following.is_a("the", "it", "its", "math")


def _stretch_end(tokens: list[Token], place: int) -> int:
    """Words that the grammar does not cover run to the next mark or cue, or through a displayed formula."""
    start = place
    while (
        "boundary" not in tokens[place].kinds
        or tokens[place].math
        or (place > start and "listing" in tokens[place].kinds)
    ):
        place += 1
        if "display" in tokens[place - 1].kinds:
            break
    return place
