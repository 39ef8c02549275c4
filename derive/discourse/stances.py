"""Whether a clause is asserted as it stands, or something else in its sentence denies, doubts or qualifies it.

    It is wrong that [...]     Is it true that [...]?     [...] or [...]      it becomes MENTIONED
    It may be that [...]       [...], at least roughly    [...] if ...        it is `qualified`

No list of doubting words could be complete, so any words that run into a clause, and are not understood, qualify it.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from derive.discourse.assertions import SUPPOSING, Force
from derive.discourse.clauses import NEGATIONS, VERBS, Clause, kinds_of
from derive.discourse.tokens import tags_of

_REACH = 3  # the words over which a negation reaches to a verb or a formula
_OWN = ("where", "if", "for", "with", "since", "state", "such", "model", "condition", "event", "deny", "doubt")
_HEDGES = ("qualifier", "modal")


def mark_stances(clauses: Sequence[Clause], *, is_question: bool) -> None:
    parts: list[list[Clause]] = [[]]
    for clause in clauses:
        if clause.joints & {";", "contrast"} and not (
            _is_afterthought(clause) or (clause.begins("demonstrative") and clause.has("wrong"))
        ):
            parts.append([])
        parts[-1].append(clause)
    for part in filter(None, parts):
        _frames(part)
        _alternatives(part)
        _glosses(part)
        _disowned(part, is_asked=is_question and part is parts[-1])
    for place, (clause, following) in enumerate(zip_longest(clauses, clauses[1:])):
        clause.denied |= clause.cue == "deny"
        if clause.has("math"):
            clause.qualified |= any(_sets_terms(earlier, clause) for earlier in clauses[:place])
            clause.qualified |= following is not None and _limits(following, clause)
            clause.is_spelt_out = following is not None and following.joints == {":"} and following.has("relation")
            clause.qualified |= clause.tree is None and clause.has("qualifier")
            # "Some matrices $A$ are symmetric" is about no one matrix.
            clause.qualified |= clause.force is Force.STATED and clause.begins("a") and clause.has(*VERBS)


def _is_afterthought(clause: Clause) -> bool:
    """As in "..., but only roughly". In "..., but the converse is false" something else is wrong."""
    return clause.is_remark and not (clause.has("wrong") and not clause.begins("wrong"))


def _sets_terms(earlier: Clause, clause: Clause) -> bool:
    """Whether opening words limit a clause: "asymptotically, ...", "holding $Z$ fixed, ...".

    Any that are not understood may limit a statement. They seldom limit a supposition: "to begin, let ...".
    """
    if earlier.cue == "for" and earlier.tree:  # "as $n \\to \\infty$", "for fixed $Z$"
        holds_fixed = any(token.kinds.get("adjective") == "fixed" for token in earlier.tokens[-2:])
        return r"\to" in tags_of(earlier.tokens, "relation") or (holds_fixed and not earlier.has("index"))
    if not _is_adverbial(earlier) or earlier.cue in ("since", "if", "pick", "consider"):
        return False
    if earlier.has(*_HEDGES, "reported") or "suppose" in earlier.cues:
        return True
    is_opening = earlier.start < 3 and not earlier.cues and (earlier.begins("preposition", "in") or earlier.has("math"))
    return not clause.cues and clause.force is Force.STATED and (is_opening or earlier.has("assumption"))


def _is_adverbial(clause: Clause) -> bool:
    return clause.is_remark or (not clause.tree and clause.begins("preposition") and not clause.has(*VERBS))


def _disowned(part: Sequence[Clause], *, is_asked: bool) -> None:
    """What is called wrong or is asked is not asserted, though its setting is: "let $x = 1$; is $y = 2$?"."""
    wrong = [one for place, clause in enumerate(part) if _calls_wrong(clause) for one in _blamed(part, place)]
    has_setting = bool(part[0].cues) and not part[0].opens_with("we") and any(later.tokens for later in part[1:])
    for clause in part if is_asked else wrong:
        is_wrong = any(clause is one for one in wrong)
        is_apart = clause.force is Force.DEFINED and not (clause.qualified and clause.cue != "where")
        if not (is_apart or (clause.force in SUPPOSING and has_setting and not is_wrong)):
            clause.force, clause.denied = Force.MENTIONED, is_wrong


def _calls_wrong(clause: Clause) -> bool:
    return clause.has("wrong") or clause.opens_with("wrong")


def _blamed(part: Sequence[Clause], place: int) -> Sequence[Clause]:
    """The clauses that a word such as "wrong" is about: those that it leads up to, or else those before it."""
    first = next((at for at in range(place, len(part)) if part[at].has("math")), None)
    if first is None:
        return part[: place + 1]
    last = first
    while last + 1 < len(part) and not part[last + 1].cues and (part[last + 1].tree or not part[last].has("relation")):
        last += 1
    # A mistaken step goes on through its "so", and "it is tempting to write" through its cue.
    return part[place : last + 1] if part[last].has("relation") else part[place:]


def _frames(part: Sequence[Clause]) -> None:
    """A frame such as "nobody would assume that" holds for the list that follows it."""
    frame: set[str] = set()
    for before, clause in zip([None, *part], part, strict=False):
        if before is not None and before.tree is None and not before.has("relation") and _runs_into(before, clause):
            is_label = ":" in clause.joints and clause.force in SUPPOSING and not before.has(*_HEDGES)
            frame |= _stance(before) - ({"negated"} if ":" in clause.joints and not before.has("forbids") else set())
            frame |= set() if is_label else {"unread"}
        elif clause.cues[:1] == ["so"] or ("and" not in clause.joints and (clause.cues or clause.tree is None)):
            frame = set()
        if clause.has("relation") and (clause.tree is None or clause.tree.label == "Phrase"):
            frame |= _stance(clause)
        if frame & {"negated", "reported"}:
            clause.force, clause.denied = Force.MENTIONED, "negated" in frame
        clause.qualified |= bool(frame)
        if clause.tree is None and clause.has("that") and clause.has("math"):
            frame |= _stance(clause) | {"unread"}


def _glosses(part: Sequence[Clause]) -> None:
    """In "it is not homogeneous, i.e. [...]" the formula may be the denial, or what is denied."""
    for before, clause in pairwise(part):
        is_gloss = any("gloss" in token.kinds for token in clause.opening)
        if is_gloss and before.has(*NEGATIONS) and not before.has("relation"):
            clause.force = Force.MENTIONED


def _runs_into(before: Clause, clause: Clause) -> bool:
    if not before.tokens:
        return False
    if clause.joints == {"and"}:
        return before.is_remark and not clause.cues  # "the product of the matrix $A$ and the matrix $B$ is ..."
    is_own = clause.opens_with("we") or any(name in _OWN for name in clause.cues[:1])
    is_inverted = (
        clause.opens_with("we")
        and not before.cues
        and before.is_remark
        and before.has("not", "modal")
        and not before.has("drop")
    )
    return clause.joints <= {":"} and (not is_own or is_inverted or "that" in before.tokens[-1].kinds)


def _stance(clause: Clause) -> set[str]:
    """That of the words which lead up to its formula or its end."""
    end = next((place for place, token in enumerate(clause.tokens) if "relation" in token.kinds), len(clause.tokens))
    words = clause.tokens[:end]
    that = max((place for place, token in enumerate(words) if "that" in token.kinds), default=0)
    verb = max((place for place, token in enumerate(words) if token.is_a("is", "are", "link")), default=0)
    introduces = end - that <= _REACH or end == len(clause.tokens)
    governing = words[: that * introduces] + words[max(verb, end - _REACH + 1) :]
    negated = any(token.is_a(*NEGATIONS) and not token.is_a("drop") for token in governing)
    return ({"negated"} if negated else set()) | (kinds_of(words) & {"reported"})


def _alternatives(part: Sequence[Clause]) -> None:
    """Neither side of an "or" is asserted. Before a display it only offers another form of the same."""
    for place, clause in enumerate(part):
        if "or" not in clause.joints or not place or clause.cues or clause.has("display"):
            continue
        first = place - 1
        while first and part[first].joints == {","} and not part[first].cues and part[first - 1].cue == clause.cue:
            first -= 1
        for one in _list_ending(part, place):
            one.qualified = True
        if not clause.has("relation") and part[place - 1].has("relation"):
            part[place - 1].qualified = True  # "$t = 1 / v$ is the inverse variance or precision"
        elif clause.cue in ("if", "for") or (part[place - 1].tree and not part[place - 1].has("display")):
            for one in part[first : place + 1]:
                one.force = Force.MENTIONED if one.tree is not None else one.force


def _list_ending(part: Sequence[Clause], place: int) -> Sequence[Clause]:
    """The clause at a place, with those that are listed before it under the same cue."""
    first = place - 1
    while first and not part[first].cues and part[first].joints and part[first].joints <= {",", "and"}:
        first -= 1
    return part[first : place + 1]


def _limits(following: Clause, clause: Clause) -> bool:
    """Whether the next clause takes back some of this one: "... if $n$ is large", "..., truncated at zero"."""
    is_main = clause.cue not in ("if", "since")
    if following.cues and not following.joints & {";", "and"}:
        if following.cues[0] == "for":
            return not following.has("relation", "index")
        is_retraction = following.has("modal") and following.joints <= {",", "or"} and not following.has("math")
        return is_retraction or (is_main and following.cues[0] in ("if", "iff", "deny"))
    if following.opens_with("we") and following.joints & {";", "contrast"} and following.begins("not"):
        return len(following.tokens) <= _REACH  # "..., but we will not"
    if following.cues or following.tree or following.has("relation") or ";" in following.joints:
        return False
    if following.has("reported") or (is_main and following.begins("qualifier")):
        return True
    if not following.is_remark:
        return following.begins("adjective") and following.has("han") and following.joints == {"and"}
    return (
        following.has(*_HEDGES)
        or following.begins("adjective", "attribute", "with", "number")
        or _is_appended(following, clause)
    )


def _is_appended(remark: Clause, clause: Clause) -> bool:
    """English puts no new clause after a bare comma, so words there modify the last one. Chinese does."""
    after_comma = remark.joints <= {",", "contrast"} and not remark.has("han") and not remark.opens_with("we")
    return after_comma and clause.cue in ("", "define", "suppose", "consider", "pick") and clause.has(*VERBS)
