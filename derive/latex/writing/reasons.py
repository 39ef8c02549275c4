"""A step's reason, and the place in a sentence that its grammar gives it.

    expanding                Expanding, (a + b)² = a² + 2ab + b².
    linearity                By linearity, E[2X] = 2 E[X].
    $A$ is symmetric         We have Aᵀ = A, since A is symmetric.
    otherwise it is 0        We have x > 0 (otherwise it is 0).

Brackets suit any reason, so they take every one that is not plainly of another kind.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from derive.latex.writing.blocks import DisplayedLink, Phrase
from derive.results import Step

Cite = Callable[[str], DisplayedLink]
_ADVERBIAL = re.compile(
    r"(by|from|since|because|likewise|with|using)\b|for an induction|(?!(some|no|any|every)thing|noth)[a-z-]+ing\b"
)
_PRINCIPLE = re.compile(
    r"(linearity|symmetry|independence|stationarity|convexity|causality|normality|induction)$"
    r"|the (definition|axiom|formula|rule)s? (of|on|for) [^,;:]+$"
    r"|(the |[A-Z])[^,;:]*\b(theorem|formula|rule|hypothesis|inequality|equations?|recurrence|recursion|model|series)$"
)
_VERB = re.compile(
    r"\b(is|are|has|have|does|do|can|cannot|must|cancels?|vanish(es)?|agrees?|remains?|differs?|grows?|falls?|drops?"
    r"|equals|holds|gives|shows|adds?|converges?|commutes?|exists?|changes|goes|tends?|keeps|occurs|depends?|lies?"
    r"|solves?|decreases?|increases?|combines?|makes|takes|decides|turns|removes|undoes)\b"
)
_NOT_A_CAUSE = re.compile(r"(so|otherwise|take|let|as|for|if|and|but|then|hence|where|which|in|at|on|after|add|put)\b")


def reason_of(step: Step, cite: Cite) -> Phrase:
    """The reason, then what it cites. A citation that the reason spells out is replaced where it stands."""
    parts: list[str | DisplayedLink] = [step.reason.strip().removesuffix(".")]
    rest = []
    for name in dict.fromkeys(step.cites):
        last = parts[-1]
        if isinstance(last, str) and name in last and last.partition(name)[0].count("$") % 2 == 0:
            before, _, after = last.partition(name)
            parts[-1:] = [before, cite(name), after]
        else:
            rest.append(cite(name))
    if rest:
        parts += [", by " if any(parts) else "by ", *linked(rest)]
    return tuple(part for part in parts if part)


def linked(links: list[DisplayedLink]) -> list[str | DisplayedLink]:
    """Such as "Theorems 2.1, 2.4 and 3.2"."""
    kinds = {link.words.partition(" ")[0] for link in links}
    parts: list[str | DisplayedLink] = []
    if len(kinds) == 1 and links[1:] and all(link.target for link in links):
        parts.append(f"{kinds.pop()}s ")
        links = [link._replace(words=link.words.partition(" ")[2]) for link in links]
    for place, link in enumerate(links):
        parts += ["" if not place else " and " if place == len(links) - 1 else ", ", link]
    return parts


def adverbial(reason: Phrase) -> Phrase:
    """The reason as words that can stand before or after a statement, or nothing if it cannot."""
    words = _words(reason)
    if ";" in words or ":" in words or (", " in words and _VERB.search(words) and not words.startswith("since")):
        return ()
    if _ADVERBIAL.match(words) and (words.startswith(("since", "because")) or not _VERB.search(words)):
        return reason
    return ("by ", *reason) if _PRINCIPLE.match(words) and not _VERB.search(words) else ()


def leading(reason: Phrase) -> Phrase:
    """The reason as the opening of a sentence, with its comma, or nothing if it cannot open one."""
    words = adverbial(reason)
    return (" " + str(words[0])[0].upper() + str(words[0])[1:], *words[1:], ",") if words else ()


def trailing(reason: Phrase) -> Phrase:
    """The reason as the end of a sentence, before its full stop."""
    if not reason:
        return ()
    if words := adverbial(reason):
        if re.match(r"(?!using)[a-z-]+ing\b", str(words[0])):
            return (" on ", *words)
        return (" " if str(words[0]).startswith(("by ", "from ")) else ", ", *words)
    text = _words(reason)
    if text == "a contradiction":
        return (", which is absurd",)
    is_clause = _VERB.search(text.partition(",")[0]) or re.fullmatch(
        r"\$[^$]*(=|<|>|\\[lgn]e\b)[^$]*\$", str(reason[0])
    )
    if is_clause and not _NOT_A_CAUSE.match(text) and not _ADVERBIAL.match(text) and not re.search("[;:]|, so ", text):
        return (", since ", *reason)
    return (" (", *reason, ")")


def _words(reason: Phrase) -> str:
    """With a stand-in for each formula and each citation."""
    return re.sub(r"\$[^$]*\$", "#", "".join(part if isinstance(part, str) else "#" for part in reason))
