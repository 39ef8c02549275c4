"""What a sentence does with each of its clauses: defines, supposes, requires, concludes or only states it.

    If $A = I$, the gradient becomes $g = 2w$, where $w = x - y$.
       CASE     STATED       CONCLUDED               DEFINED

A cue gives its force to its clause and to a list that goes on from it. After a subordinate clause the force of the main
one returns. Where in doubt a clause is STATED, since a formula that is wrongly taken as given is never checked.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from derive.discourse.assertions import SUPPOSING, Force
from derive.discourse.clauses import BRIEF, Clause


class Cue(NamedTuple):
    force: Force
    subordinate: bool = False
    yields_to: frozenset[Force] = frozenset()  # inside a clause of such a force, it changes nothing


_GIVING = SUPPOSING | {Force.REQUIRED, Force.CRITERION, Force.ASSIGNED}
_CASE = frozenset({Force.CASE})
CUES = {
    "define": Cue(Force.DEFINED, False, _CASE),
    "suppose": Cue(Force.SUPPOSED, False, _CASE),
    "consider": Cue(Force.SUPPOSED, False, _CASE),
    "pick": Cue(Force.SUPPOSED, False, _CASE),  # "take", which also takes logarithms and derivatives
    "where": Cue(Force.DEFINED, True, _CASE),
    "assuming": Cue(Force.SUPPOSED, True, _CASE),
    "setting": Cue(Force.SUPPOSED, True, _CASE),
    "model": Cue(Force.SUPPOSED, True, _GIVING | {Force.CONCLUDED}),
    "with": Cue(Force.DEFINED, True, _GIVING),
    "such": Cue(Force.REQUIRED, True, _GIVING),
    "condition": Cue(Force.REQUIRED, True, _GIVING),
    "if": Cue(Force.CASE, True),
    "for": Cue(Force.CASE, True),
    "iff": Cue(Force.CRITERION),
    "require": Cue(Force.REQUIRED, False, SUPPOSING),
    "zero": Cue(Force.REQUIRED),
    "assign": Cue(Force.ASSIGNED),
    "since": Cue(Force.STATED, True),
    "state": Cue(Force.STATED),
    "so": Cue(Force.CONCLUDED),
    "have": Cue(Force.CONCLUDED, False, _GIVING - {Force.DEFINED}),
    "becomes": Cue(Force.CONCLUDED, False, _GIVING - {Force.DEFINED}),
    "deny": Cue(Force.MENTIONED, True),
    "event": Cue(Force.MENTIONED, True),
    "doubt": Cue(Force.MENTIONED, True),
}
_ATTACHED = ("such", "with", "require")  # to whatever stands before, even across a mark


class _State(NamedTuple):
    force: Force
    cue: str = ""
    subordinate: bool = False
    fronted: bool = False  # it stands before its main clause


def give_forces(clauses: Sequence[Clause], default: Force) -> None:
    walk = _Walk(_State(default))
    for place, clause in enumerate(clauses):
        walk.give(clause, clauses[place - 1] if place else None, clauses[place + 1 :])


class _Walk:
    """The force of the clause at hand, and that of the main clause to which it will return."""

    def __init__(self, default: _State) -> None:
        self.default = self.main = self.now = default
        self.outside: list[tuple[_State, _State]] = []  # of each open bracket
        self.to_solve = False  # something was set to zero, and the equation is still to come
        self.has_main = False
        self.is_met = False  # the last cue has had its formula

    def give(self, clause: Clause, before: Clause | None, after: Sequence[Clause]) -> None:
        if before is not None:
            self._pass_marks(clause, before, after)
        # A cue after a mark or a finished clause starts afresh. Any other goes on with the words before it.
        unfinished = before is not None and not clause.joints and before.tree is None and not before.has("relation")
        for number, name in enumerate(_cues_of(clause, before, after) if clause.cues else ()):
            self._take(name, inside=number > 0 or (unfinished and not clause.opens_with("we") and name != "have"))
        is_far = self.now.force is Force.MENTIONED and clause.has("display") and len(clause.tokens) > 3
        if is_far or (self.now.fronted and _holds_main_clause(clause, before, after)):
            self.now = self.main
        if self.now.cue == "pick" and clause.cues and not _is_chosen(clause):
            self.main = self.now = self.default
        if self.now.force is Force.STATED and clause.has("assumed") and not self.now.subordinate:
            self._take("suppose", inside=False)
        clause.force, clause.cue = self.now.force, self.now.cue
        if clause.force is Force.STATED and not clause.cues and after and _is_antecedent(clause, before, after[0]):
            clause.force = Force.CASE
        if self.to_solve and clause.has("relation") and not self.now.subordinate:
            clause.force, self.to_solve = Force.REQUIRED, False
        self.is_met |= clause.has("relation")
        self.has_main |= not self.now.subordinate and bool(clause.tokens) and not clause.is_remark

    def _pass_marks(self, clause: Clause, before: Clause, after: Sequence[Clause]) -> None:
        joints = clause.joints
        if ")" in joints and self.outside:
            self.main, self.now = self.outside.pop()
        if "(" in joints:
            self.outside.append((self.main, self.now))
        if joints & {";", "contrast"}:
            goes_on = self.main.force in SUPPOSING and clause.tree is not None
            self.main = self.now = self.main if goes_on else self.default
            self.has_main = False
        elif self.now.subordinate and self._is_over(clause, before, after):
            self.now = self.main
        elif (joints or before.has("display")) and self.now.force in _GIVING and _is_authors(clause, before):
            self.main = self.now = self.default

    def _is_over(self, clause: Clause, before: Clause, after: Sequence[Clause]) -> bool:
        """Whether the subordinate clause at hand has ended before this one."""
        now = self.now
        if now.fronted and clause.joints & {",", ":"} and "and" not in clause.joints:
            return not _is_further_condition(clause, after)
        if now.force is Force.MENTIONED and (":" in clause.joints or ("," in clause.joints and before.tree is None)):
            return True
        if not clause.joints:
            is_resumed = now.cue in BRIEF or (now.fronted and clause.begins("it", "the", "relation"))
            return is_resumed and before.tree is not None and not clause.cues
        if now.cue in BRIEF and (clause.tree is None or clause.has("display")):
            return True
        return now.force is Force.CASE and not now.fronted and _is_next_branch(clause, before, after)

    def _take(self, name: str, *, inside: bool) -> None:
        cue, force = CUES[name], self.now.force
        self.to_solve |= name == "zero"
        inside &= not (name == "becomes" and self.is_met)
        if (inside or name in _ATTACHED) and (force in cue.yields_to or (force is Force.MENTIONED and name != "so")):
            return
        self.is_met = False
        self.now = _State(cue.force, name, cue.subordinate, cue.subordinate and not self.has_main and name != "where")
        if not cue.subordinate:
            self.main = self.now


def _cues_of(clause: Clause, before: Clause | None, after: Sequence[Clause]) -> list[str]:
    """Its cues, as their neighbours make them."""
    runs_on = before is not None and not clause.joints and not before.has("math")
    is_relative = before is not None and not clause.joints and not before.has("relation", "display")
    has_reason = (clause.tree is None and clause.has("by")) or any(later.cues[:1] == ["since"] for later in after[:1])
    changed = {
        "where": "if"
        if is_relative
        else "since"
        if has_reason and clause.has("equation")
        else "where",  # "cases where"
        "with": "since" if runs_on and before and not before.has("noun") else "with",  # "it agrees with"
        "consider": "state" if clause.has("result") else "consider",  # "consider the identity"
    }
    return [changed.get(name, name) for name in clause.cues]


def _is_antecedent(clause: Clause, before: Clause | None, following: Clause) -> bool:
    """As in "$a = 0$ implies $ab = 0$", and in an item "$x < 0$: we get ..."."""
    if "inline" not in clause.kinds or not clause.tokens[-1].is_a("relation"):
        return False
    is_label = before is None and len(clause.tokens) == 1 and clause.has("bound") and ":" in following.joints
    return is_label or (following.opens_with("implies") and not following.joints)


def _is_authors(clause: Clause, before: Clause) -> bool:
    """Whether this is the author's own word, and no further item of a list: "let $x = 1$, and the result is ..."."""
    if clause.cues or clause.begins("math", "it"):
        return False
    if clause.tree is not None:
        return clause.tree.label == "Possessed" and clause.has("equation")
    is_further = clause.is_remark and "and" in clause.joints and not clause.has("han")
    # In "suppose, for the sake of argument, ...", what is supposed is still to come.
    is_awaited = not before.tokens or (before.is_remark and not before.has("math", "han"))
    return not (is_further or is_awaited)


def _is_next_branch(clause: Clause, before: Clause, after: Sequence[Clause]) -> bool:
    """As in "$f = 0$ for $x < 0$ and $f = 1$ for $x > 0$"."""
    has_own_case = any(later.cues[:1] in (["if"], ["for"]) and not later.joints - {","} for later in after[:1])
    return (
        clause.has("equation")
        and not clause.has("range")
        and (has_own_case or clause.tree is None or not before.has("equation"))
    )


def _is_chosen(clause: Clause) -> bool:
    """Whether "take" picks a value, and not a logarithm or the derivative."""
    return clause.begins("math", "one") or (
        clause.tree is not None and clause.has("inline") and not clause.begins("the")
    )


def _is_further_condition(clause: Clause, after: Sequence[Clause]) -> bool:
    """Whether what follows the comma of "if ...," is still part of the condition."""
    if clause.tree is None or clause.cues or clause.has("display"):
        return False
    for later in after:
        if later.cues or later.tree is None or later.opens_with("we"):
            is_main = not any(CUES[name].subordinate for name in later.cues[:1])
            return is_main and not later.joints & {"and", ";", "contrast", "end"}
        if later.has("display") or (later.has("equation") and "and" not in later.joints and not clause.has("equation")):
            return "and" not in later.joints
    return False


def _holds_main_clause(clause: Clause, before: Clause | None, after: Sequence[Clause]) -> bool:
    """With no comma, the last formula of "if it is small the error is $$...$$" is not the condition."""
    rest = [later for later in after if later.tokens or later.cues]
    if not clause.has("relation") or any(not later.cues or not CUES[later.cues[0]].subordinate for later in rest):
        return False
    if clause.tree is None:
        return "relation" in clause.tokens[-1].kinds and not clause.begins("relation") and "doubt" not in clause.cues
    return not clause.cues and not clause.joints and before is not None and before.tree is not None
