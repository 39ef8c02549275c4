"""A sentence as a run of clauses, each with the force that its cue gives it.

    If $A = I$, the gradient becomes $g = 2w$, where $w = x - y$.
       CASE     STATED       CONCLUDED               DEFINED

Three passes: `_cut` finds the clauses, by the grammar where it can and at marks and cues where it cannot; `_Forces`
hands each cue's force on as far as it reaches; `_qualify` marks the clauses that something else in the sentence denies,
doubts or qualifies.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from derive.discourse.assertions import SUPPOSING, Force
from derive.discourse.chart import Chart, Tree
from derive.discourse.grammar import GRAMMAR
from derive.discourse.tokens import Token


class Cue(NamedTuple):
    force: Force
    subordinate: bool = False  # the clause that it hangs on goes on afterwards
    yields_to: frozenset[Force] = frozenset()  # inside a clause of such a force, it changes nothing


_GIVING = SUPPOSING | {Force.REQUIRED, Force.CRITERION, Force.ASSIGNED}
_CASE = frozenset({Force.CASE})
CUES = {
    "define": Cue(Force.DEFINED, yields_to=_CASE),
    "suppose": Cue(Force.SUPPOSED, yields_to=_CASE),
    "consider": Cue(Force.SUPPOSED, yields_to=_CASE),
    "given": Cue(Force.SUPPOSED, yields_to=_CASE),
    "where": Cue(Force.DEFINED, True, _CASE),
    "assuming": Cue(Force.SUPPOSED, True, _CASE),
    "setting": Cue(Force.SUPPOSED, True, _CASE),
    "with": Cue(Force.DEFINED, True, _GIVING),
    "such": Cue(Force.REQUIRED, True, _GIVING),
    "if": Cue(Force.CASE, True),
    "for": Cue(Force.CASE, True),
    "iff": Cue(Force.CRITERION),
    "require": Cue(Force.REQUIRED, yields_to=SUPPOSING),
    "zero": Cue(Force.REQUIRED),
    "assign": Cue(Force.ASSIGNED),
    "since": Cue(Force.STATED, True),
    "state": Cue(Force.STATED),
    "so": Cue(Force.CONCLUDED),
    "have": Cue(Force.CONCLUDED, yields_to=_GIVING),
    "becomes": Cue(Force.CONCLUDED, yields_to=_GIVING),
    "deny": Cue(Force.MENTIONED, True),
    "doubt": Cue(Force.MENTIONED, True),
}
_JOINTS = (",", "and", "or", ";", ":", "(", ")", "contrast", "end")
_NEGATIVE = ("not", "need_not")


@dataclass
class Clause:
    joints: set[str]  # the marks and conjunctions before it
    cues: list[str]
    opening: list[Token]  # those and the cues, as they are written
    tokens: list[Token]
    tree: Tree | None = None  # if the grammar covers it
    start: int = 0
    force: Force = Force.STATED
    cue: str = ""  # the one whose force it has
    denied: bool = False  # it is said not to hold, or not to be assumed
    qualified: bool = False  # words outside it change what it says
    kinds: set[str] = field(init=False)

    def __post_init__(self) -> None:
        self.kinds = {kind for token in self.tokens for kind in token.kinds}

    def has(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)

    def begins(self, *kinds: str) -> bool:
        return bool(self.tokens) and not self.tokens[0].kinds.keys().isdisjoint(kinds)

    @property
    def is_remark(self) -> bool:
        """Words with no verb, relation or cue of their own, which can only bear on a neighbouring clause."""
        return self.tree is None and not self.has("relation", "is", "are", "be", "have", "link")


def clauses_of(chart: Chart, start: int, default: Force) -> list[Clause]:
    clauses = _cut(chart, start, gapped=default in SUPPOSING)
    forces = _Forces(default)
    for place, clause in enumerate(clauses):
        forces.give(clause, clauses[place - 1] if place else None, clauses[place + 1 :])
    _qualify(clauses, is_question=any(token.text == "?" for token in chart.tokens))
    return clauses


def chart_of(tokens: list[Token]) -> Chart:
    return Chart(GRAMMAR, tokens)


def best_parse(chart: Chart, rule: str, start: int, ends: list[bool]) -> tuple[int, Tree] | None:
    """Of those that end where they may, the one that leaves fewest words unread, and then the longest."""
    parses = chart.parses(rule, start)
    end = min((end for end in parses if ends[end]), key=lambda end: (parses[end][0], -end), default=None)
    return None if end is None else (end, parses[end][1][0])


def _cut(chart: Chart, place: int, *, gapped: bool) -> list[Clause]:
    tokens = chart.tokens
    ends = [False] + [_may_end(*pair) for pair in pairwise(chart.kinds)]
    last_formula = max((place for place, token in enumerate(tokens) if token.math), default=-1)
    clauses: list[Clause] = []
    while place < len(tokens) - 1:
        first = place
        while place < len(tokens) - 1 and _opens(tokens[place]):
            place += 1
        opening = tokens[first:place]
        cues = [token.kinds["cue"] for token in opening if "cue" in token.kinds]
        gapped = cues[-1] in ("define", "where", "suppose", "assuming", "setting") if cues else gapped
        is_pronoun = "it" in chart.kinds[place] or "its" in chart.kinds[place]
        found = None
        if place <= last_formula or is_pronoun:
            found = best_parse(chart, "gapped" if gapped else "clause", place, ends)
        end, tree = found or (_stretch_end(tokens, place), None)
        joints = {kind for token in opening for kind in _JOINTS if kind in token.kinds}
        clauses.append(Clause(joints, cues, opening, tokens[place:end], tree, place))
        gapped |= tree is not None and tree.label == "Says"
        place = end
    return clauses


def _opens(token: Token) -> bool:
    return token.math is None and ("boundary" in token.kinds or "lead" in token.kinds)


def _may_end(last: dict[str, str], following: dict[str, str]) -> bool:
    """A clause needs no mark after a relation: "for $h > 0$ the mean is ..."."""
    begins_anew = "the" in following or "it" in following or "math" in following or "its" in following
    return "boundary" in following or "display" in last or ("relation" in last and begins_anew)


def _stretch_end(tokens: list[Token], place: int) -> int:
    """Words that the grammar does not cover run to the next mark or cue, or through a displayed formula."""
    while place < len(tokens) - 1 and ("boundary" not in tokens[place].kinds or tokens[place].math):
        place += 1
        if "display" in tokens[place - 1].kinds:
            break
    return place


class _State(NamedTuple):
    force: Force
    cue: str = ""
    subordinate: bool = False
    fronted: bool = False  # it stands before its main clause


class _Forces:
    """The force of the clause at hand, and that of the main clause to which it will return."""

    def __init__(self, default: Force) -> None:
        self.default = self.main = self.now = _State(default)
        self.outside: list[tuple[_State, _State]] = []  # of each open bracket
        self.to_solve = False  # something was set to zero, and the equation is still to come
        self.has_main = False

    def give(self, clause: Clause, before: Clause | None, after: list[Clause]) -> None:
        self._pass_marks(clause, before, after)
        # A cue that follows a mark or a finished clause starts afresh. Any other goes on with the words before it.
        unfinished = before is not None and not clause.joints and before.tree is None and not before.has("relation")
        for number, name in enumerate(clause.cues):
            self._take(name, inside=unfinished or number > 0)
        if self.now.fronted and self.now.cue != "since" and _is_main_clause(clause, before, after):
            self.now = self.main
        clause.force, clause.cue = self.now.force, self.now.cue
        if self.to_solve and clause.has("relation") and not self.now.subordinate:
            clause.force, self.to_solve = Force.REQUIRED, False
        self.has_main |= not self.now.subordinate and bool(clause.tokens) and not clause.is_remark

    def _pass_marks(self, clause: Clause, before: Clause | None, after: list[Clause]) -> None:
        joints = clause.joints
        if ")" in joints and self.outside:
            self.main, self.now = self.outside.pop()
        if "(" in joints:
            self.outside.append((self.main, self.now))
        if joints & {";", "contrast"}:
            goes_on = self.main.force in SUPPOSING and clause.tree is not None
            self.main = self.now = self.main if goes_on else self.default
            self.has_main = False
        elif self.now.fronted and joints & {",", ":"} and "and" not in joints:
            if not _is_further_condition(clause, after):
                self.now = self.main
        elif joints and not clause.cues and self.now.force in _GIVING and before is not None:
            # A list goes on, but a clause with a subject of its own is the author's.
            if clause.tree is None and clause.has("relation") and not clause.begins("math") and not before.is_remark:
                self.main = self.now = self.default
        elif not joints and before is not None and before.tree is not None and self.now.cue in ("for", "with"):
            self.now = self.main

    def _take(self, name: str, *, inside: bool) -> None:
        cue = CUES[name]
        self.to_solve |= name == "zero"
        hangs_on = inside or name in ("such", "with", "require")
        if hangs_on and (self.now.force in cue.yields_to or (self.now.force is Force.MENTIONED and name != "so")):
            return
        if name == "so" and self.now.cue in ("require", "zero") and inside and not self.to_solve:
            self.main = self.default
        self.now = _State(cue.force, name, cue.subordinate, cue.subordinate and not self.has_main and name != "where")
        if not cue.subordinate:
            self.main = self.now


def _is_further_condition(clause: Clause, after: list[Clause]) -> bool:
    """Whether what follows the comma of "if ...," is still part of the condition."""
    if clause.tree is None or clause.cues:
        return False
    for later in after:
        if later.cues or later.tree is None or any("we" in token.kinds for token in later.opening):
            is_main = not any(CUES[name].subordinate for name in later.cues[:1]) and "and" not in later.joints
            return is_main and bool(later.tokens or later.cues) and not later.joints & {";", "contrast", "end"}
        if later.has("equation", "display") and not clause.has("equation"):
            return True
    return False


def _is_main_clause(clause: Clause, before: Clause | None, after: list[Clause]) -> bool:
    """With no comma, the last formula of "if it is small the error is $$...$$" is not the condition."""
    rest = [later for later in after if later.tokens or later.cues]
    if not clause.has("relation") or any(not later.cues or not CUES[later.cues[0]].subordinate for later in rest):
        return False
    if clause.tree is None:
        return "relation" in clause.tokens[-1].kinds and not clause.begins("relation")
    return not clause.cues and not clause.joints and before is not None and before.tree is not None


def _qualify(clauses: list[Clause], *, is_question: bool) -> None:
    parts: list[list[Clause]] = [[]]
    for clause in clauses:
        if clause.joints & {";", "contrast"} and not clause.is_remark:
            parts.append([])
        parts[-1].append(clause)
    for part in parts:
        _frame(part)
        _alternatives(part)
        kinds = {kind for clause in part for token in (*clause.opening, *clause.tokens) for kind in token.kinds}
        for clause in part:
            is_setting = clause.force is Force.DEFINED or (clause.force in SUPPOSING and "wrong" not in kinds)
            asked = is_question and part is parts[-1]
            if ("wrong" in kinds or asked) and not (is_setting and (part[0].cues or not asked)):
                clause.force, clause.denied = Force.MENTIONED, "wrong" in kinds
    for place, clause in enumerate(clauses):
        clause.denied |= clause.cue == "deny"
        following = clauses[place + 1] if place + 1 < len(clauses) else None
        clause.qualified |= following is not None and _limits(following, clause)
        clause.qualified |= any(_sets_terms(earlier) for earlier in clauses[:place])


def _frame(clauses: list[Clause]) -> None:
    """Words that are not understood govern the clause that they run into: "nobody would assume that ..."."""
    frame: set[str] = set()
    for before, clause in pairwise([None, *clauses]):
        if before is not None and before.tree is None and not before.has("relation") and clause.joints <= {":"}:
            runs_on = not any("we" in token.kinds for token in clause.opening) and not any(
                CUES[name].subordinate or name == "state" for name in clause.cues[:1]
            )
            frame = frame | before.kinds if runs_on else set()
        elif clause.cues[:1] == ["so"] or ("and" not in clause.joints and (clause.cues or clause.tree is None)):
            frame = set()
        own = _before_relation(clause)
        if not (frame | own).isdisjoint((*_NEGATIVE, "reported")):
            clause.force, clause.denied = Force.MENTIONED, not (frame | own).isdisjoint(_NEGATIVE)
            frame |= own
        elif "that" in own or (clause.tree is None and "that" in clause.kinds):
            frame |= {"that"} | (clause.kinds & {*_NEGATIVE, "reported"})
        clause.qualified |= bool(frame) and (":" not in clause.joints or "modal" in frame or "qualifier" in frame)


def _before_relation(clause: Clause) -> set[str]:
    """The stance of the words that lead up to a formula. That of "what is not random is $c = 1$" ends at its verb."""
    kinds: set[str] = set()
    for token in clause.tokens if clause.tree is None else ():
        if "relation" in token.kinds:
            return kinds
        if not token.kinds.keys().isdisjoint(("is", "are", "link")) and "that" not in kinds:
            kinds.clear()
        kinds |= token.kinds.keys() & {*_NEGATIVE, "reported", *(("that",) if kinds else ())}
    return set()


def _alternatives(clauses: list[Clause]) -> None:
    """Neither side of an "or" is asserted. Between two displays it only offers another form of the same."""
    for place, clause in enumerate(clauses):
        if "or" not in clause.joints or not place or clause.cues or clause.has("display"):
            continue
        listed = [clause, clauses[place - 1]]
        while len(listed) <= place and listed[-1].joints == {","} and not listed[-1].cues:
            listed.append(clauses[place - len(listed)])
        if clauses[place - 1].tree is not None and not clauses[place - 1].has("display"):
            for one in listed:
                one.force = Force.MENTIONED if one.tree is not None else one.force
        clause.qualified = True


def _limits(following: Clause, clause: Clause) -> bool:
    """Whether the next clause takes back some of this one: "..., given $Z$", "... if $n$ is large"."""
    if following.cues[:1] in (["if"], ["iff"], ["deny"]) and not following.joints & {";", "and", "contrast"}:
        return clause.cue not in ("if", "since")
    if following.cues[:1] in (["for"], ["given"]) and not following.joints & {";", "and"}:
        return following.tree is None or not following.has("relation") or following.cues[0] == "given"
    if following.cues or following.tree is not None or "end" in following.joints:
        return False
    if following.is_remark and following.has("qualifier", "modal"):
        return clause.cue not in ("if", "since") or not following.has("modal")
    return following.is_remark and following.begins("adjective", "attribute", "with")


def _sets_terms(clause: Clause) -> bool:
    """Whether opening words such as "given $Z$," or "asymptotically," bear on all that follows."""
    return clause.is_remark and clause.has("qualifier", "modal") and not clause.cues
