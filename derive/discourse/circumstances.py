"""Words that may change the setting of a claim without naming a symbol or a property.

    Among the survivors, ...      Doubling the sample gives ...      Next we raise the noise.      Given $X + Y$, ...

No list of such changes could be complete. So the words that only speak of the working are listed ("for the last
term", "expanding gives", "now we simplify"), and any others in such places are reported as not understood.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.discourse.assertions import SUPPOSING, Assertion, Force, Unread, Withdraws
from derive.discourse.clauses import NEGATIONS, Clause
from derive.discourse.subjects import keys_of
from derive.discourse.tokens import named_by, text_of

_CLAIMING = (Force.STATED, Force.CONCLUDED)
_NONE: frozenset[str] = frozenset()


def circumstances(
    clause: Clause, before: Sequence[Clause], after: Sequence[Clause]
) -> Iterator[tuple[Assertion, Force]]:
    if not clause.tokens or clause.force in SUPPOSING:
        return
    is_first = not any(earlier.tokens for earlier in before)
    leads_to_claim = any(later.has("relation") and later.force in _CLAIMING for later in after)
    if clause.has("fails", *NEGATIONS) and any(clause.find("Recalled")) and not clause.has("math"):
        yield Withdraws(_NONE), Force.STATED  # "this assumption fails", "we make no such assumption"
    elif clause.has("unusual") or (is_first and _is_new_step(clause)):
        yield from _unread(clause, Force.STATED)
    elif leads_to_claim and (_is_condition(clause) or (is_first and _is_circumstance(clause))):
        yield from _unread(clause, Force.CASE)
    elif leads_to_claim and _is_ground(clause, after[0]):
        yield Unread(_NONE, text_of([*clause.opening, *clause.tokens]), is_reason=True), Force.CASE


def _unread(clause: Clause, force: Force) -> Iterator[tuple[Assertion, Force]]:
    words = text_of([*clause.opening, *clause.tokens])
    for keys in dict.fromkeys((keys_of(named_by(clause.tokens, "math")), _NONE)):
        yield Unread(keys, words), force


def _is_working(clause: Clause) -> bool:
    return clause.has("working", "attribute", "result", "citation", "idle", "demonstrative")


def _is_new_step(clause: Clause) -> bool:
    """As "now perturb one entry" is, and "now we expand the square" is not."""
    turns = any(token.kinds.get("turn") in ("other", "away") for token in clause.opening)
    is_working = (
        clause.begins("working", "idle") if clause.has("math") and clause.begins("word") else _is_working(clause)
    )
    return turns and not (clause.tree or clause.cues or clause.has("relation") or is_working)


def _is_condition(clause: Clause) -> bool:
    """As "given $X + Y$" and "on the event $X > 0$" are."""
    is_given = clause.tree is not None and clause.tree.label == "Given"
    return is_given or (clause.cue == "event" and clause.opens_with("occasion"))


def _is_skipped(clause: Clause) -> bool:
    return clause.is_remark and clause.has("word") and not _is_working(clause)


def _is_circumstance(clause: Clause) -> bool:
    openers = ("in", "with", "for", "qualifier", *["preposition"] * (not clause.has("han")))
    is_adverbial = clause.begins(*openers) and not clause.begins("to", "from", "as") and not clause.cues
    return is_adverbial and _is_skipped(clause)


def _is_ground(clause: Clause, following: Clause) -> bool:
    """As in "by Jensen, ..." and "doubling the sample gives ..."."""
    is_cause = following.opens_with("causes") and not following.joints
    is_cited = clause.begins("by", "from") or "since" in clause.cues
    return (is_cause or is_cited) and not clause.has("math") and _is_skipped(clause)
