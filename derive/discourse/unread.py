"""What can be told of a clause that the grammar does not cover: which symbols it may restrict, and what it withdraws.

Words that set the scene ("suppose ...") restrict every symbol that they name. Words that only comment restrict a symbol
that is their subject, that they give a quality, or that they do something to. A mere mention restricts nothing.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.discourse.assertions import SUPPOSING, Depends, Force, Withdraws
from derive.discourse.clauses import NEGATIONS, VERBS, Clause
from derive.discourse.descriptions import Description
from derive.discourse.meanings import withdrawals
from derive.discourse.subjects import INDEX_LETTERS, Subject, keys_of
from derive.discourse.tokens import QUALITIES, named_by, tags_of

_SUPPOSING = ("suppose", "assuming", "define", "consider")
_NEAR = 4  # words
_MEASURES = frozenset({"size", "rank", "rows", "columns", "entries", "mean", "variance", "parameter", "success"})
_CLASSES = frozenset({"matrix", "vector", "kind", "variable", "function", "series"})  # nouns that have many kinds
Keys = frozenset[str]


def named_in(clause: Clause, topic: list[Subject]) -> list[Subject]:
    """Its symbols, with those for which an opening pronoun stands."""
    is_pronoun = clause.begins("it", "its") and not clause.has("that") and clause.has(*QUALITIES)
    is_plural = len(topic) > 1 or any(one.indices for one in topic)
    return [*(topic if is_pronoun or (is_plural and clause.has("they")) else ()), *named_by(clause.tokens)]


def is_supposition(clause: Clause) -> bool:
    """As opposed to "if we differentiate", or to a definition that its formula spells out."""
    if clause.force not in SUPPOSING or (clause.has("relation") and not clause.has(*QUALITIES, "qualifier")):
        return False
    if clause.cue == "define":
        return clause.has(*VERBS)
    return clause.cue in ("suppose", "assuming") or (clause.cue == "if" and not clause.opens_with("we"))


def is_reason(clause: Clause) -> bool:
    """As "by symmetry", "since the mean is zero" and "the cross term vanishes" are, for their own sentence."""
    is_stated = clause.cue == "since" and clause.has(*QUALITIES)
    return clause.force not in SUPPOSING and (is_stated or clause.has("abstract", "constraining"))


def sets_the_scene(clause: Clause) -> bool:
    """As "suppose we have a data set" does, which could constrain no symbol."""
    is_phrase = clause.begins("one") or clause.tokens[0].text in ("such", "there")
    return is_phrase and not clause.has(*QUALITIES, "abstract", "constraining", "attribute")


def dependence(clause: Clause) -> Iterator[Depends]:
    """As in "$w$ varies from one $i$ to the next"."""
    named = named_by(clause.tokens) if clause.has("varies") and not clause.has(*NEGATIONS) else []
    if named[1:] and named[0].key:
        yield Depends(named[0].key, keys_of(named[1:]))


def supposed_of(clause: Clause, topic: list[Subject], *, assumed: bool) -> set[Keys]:
    """An empty set stands for symbols that are not named, as by "the errors have variance $v$"."""
    keys = keys_of(named_in(clause, topic) or named_by(clause.tokens, "relation"))
    if not (assumed or keys or clause.cues or clause.has(*QUALITIES, *VERBS, "abstract", "attribute")):
        return set()  # the tail of a phrase, such as "the other"
    if not assumed and sets_the_scene(clause):
        return {keys} - {frozenset()}
    return {keys, frozenset()} if clause.opens_like("Unnamed") else {keys}


def commented_on(clause: Clause, topic: list[Subject]) -> Iterator[Keys]:
    named = keys_of(named_in(clause, topic))
    if not (named or clause.has("math")) and (is_reason(clause) or any(clause.find("General"))):
        yield frozenset()
    elif clause.begins("they") and named and not clause.has("idle", "relation"):
        yield named
    elif clause.has("acts"):
        for _, found in clause.find("Acted"):
            objects = topic if found.all("it") else [one for one in named_by(found.tokens) if one.key]
            yield from [keys_of(objects)] if objects or clause.opens_with("we") or found.all("passive") else ()
        yield from [keys_of(topic)] if clause.begins("acts") and len(clause.tokens) == 1 else ()
    elif clause.has("relation") or not named or clause.force is Force.CONCLUDED:
        return
    elif clause.cue == "define" or clause.has("abstract", "possessed") or _is_specified(clause):
        yield named
    elif about := clause.opens_like("About") or next((found for _, found in clause.find("Qualified")), None):
        subjects = topic if about.all("it", "its") else named_by(about.tokens)
        if subjects and all(one.key for one in subjects) and not any(token.is_a("idle") for token in about.tokens):
            yield keys_of(subjects)


def restricts_in_passing(said: Description, clause: Clause) -> bool:
    """Whether a description in a comment could restrict its subjects. One of an expression or an index does not."""
    words = [*said.unknown, *said.rest[:_NEAR]]
    if any(one.key in ("", *INDEX_LETTERS) for one in said.subjects) or any(token.is_a("idle") for token in words):
        return False
    if said.is_predicate and clause.force is Force.CONCLUDED:
        return False  # it is a claim
    if said.adjectives or said.parts or said.denied or any(token.is_a(*QUALITIES) for token in words):
        return True
    # "$A$ is Toeplitz" and "a stochastic matrix $A$" name a kind. "The data matrix $X$" only names $X$.
    if said.is_predicate:
        return bool(said.nouns or said.meaning) or not clause.has("han")
    return not _MEASURES.issuperset(said.meaning) or (said.article == "a" and not _CLASSES.isdisjoint(said.nouns))


def _is_specified(clause: Clause) -> bool:
    """As in "where $x$ and $y$ are ...", and "we choose $A$ so that ..."."""
    if clause.cue in ("where", "such"):
        return clause.has(*VERBS)
    return clause.cue in ("pick", "consider") and clause.begins("symbol")


def withdrawn_by(clause: Clause, keys: Keys, *, turns: bool) -> list[Withdraws]:
    """As in "drop the independence assumption", or, where the text `turns`, "the errors are now correlated"."""
    tokens = clause.tokens
    drops = any(clause.find("Dropped")) or clause.has("unassumes") or clause.opens_with("unassumes")
    if any(clause.find("Waived")):  # "we do not assume $a > 0$"
        return [Withdraws(keys_of(named_by(tokens, "relation")), "law" * clause.has("member"))]
    if keys and any(clause.find("Undone")):
        return [Withdraws(keys)]
    is_about = bool(keys) and (clause.cue == "if" or clause.has("they"))
    changes = turns or is_about or clause.cue in _SUPPOSING or (clause.cue != "if" and any(clause.find("Changed")))
    tags: set[str] = set()
    if drops or (clause.denied and (keys or clause.cue == "suppose")):
        tags |= tags_of(tokens, "abstract")
        tags |= tags_of(tokens, "adjective")
    elif changes and not clause.has(*NEGATIONS):
        tags |= tags_of(tokens, "contrary")
    elif changes or keys:
        tags |= {tag for _, found in clause.find("Negated") for tag in tags_of(found.tokens, "adjective")}
    return withdrawals(keys, tags) or [Withdraws(keys)] * (drops and clause.has("assumption") and not keys)
