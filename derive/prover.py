r"""`derive.prove`: one statement and what it may assume, to one verdict.

prove(r"(AB)^\top = BA", assume=r"Let $A$ and $B$ be symmetric $n \times n$ matrices")    # proved
prove(r"(AB)^\top = BA", assume=r"Let $A$ and $B$ be $n \times n$ matrices")              # conditional
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from derive.inquiry.edits import Weight
from derive.inquiry.examination import Examination, assuming, examine, repair, rescue, thoroughly
from derive.judge import judge
from derive.latex.reading import Kind, Link, Node, ReadError, ShapeClash, branches, formula
from derive.prose.context import Context, Life
from derive.prose.passage import assume as take_as_given
from derive.prose.posing import everything, propositions
from derive.prose.sentences import Math, Piece, pieces_of, sentences
from derive.results import Counterexample, Judgement, Verdict
from derive.terms import Claim, Term

_DELIMITERS = re.compile(r"\s*(?:\$\$(.*)\$\$|\$([^$]*)\$|\\\[(.*)\\\]|\\\((.*)\\\))\s*", re.DOTALL)
# Without dollars, the mathematics is what stands between words. A lone "a" is a word unless a verb or sign follows.
_WORDS = re.compile(
    r"((?:(?<![\\\w{^_])(?:[A-Za-z]?[a-z]{2,}(?![\w(\[{])|[Bb]e|[Ii][sfn]|an|of|by|i\.i\.d\.|"
    r"(?<=\s)a(?=\s+(?!is\b|be\b|and\b)[\w\\]))(?!\w)|[㐀-鿿。]|[.,;](?=\s+[a-z]{2}|\s*$))+)"
)
_LINKS = {Link.IMPLIES: "implies", Link.IFF: "iff", Link.OR: "or"}


def prove(statement: Any, assume: Any = ()) -> Judgement:
    """Judge a statement, given as LaTeX, a term, a `Claim` or a SymPy relation.

    `assume` is one assumption or several: sentences such as a document would have, terms, or SymPy relations.
    LaTeX that cannot be read gives the verdict `unknown`, with the place and the cause.
    """
    is_several = isinstance(assume, Iterable) and not isinstance(assume, str | Term) and not _is_sympy(assume)
    given = list(assume) if is_several else [] if assume is None else [assume]
    context = Context()
    missed = assumed(context, [text for text in given if isinstance(text, str)])
    others = [part for part in given if not isinstance(part, str)]
    if isinstance(statement, str):
        judgement = _of_latex(context, statement, _hypotheses(others))
    else:
        judgement = _of_claim(_claim(statement, others, context))
    if missed and judgement.verdict in (Verdict.REFUTED, Verdict.CONDITIONAL):
        reason = f"it fails under what was understood, but not all that it assumes was: {'; '.join(missed)}"
        return Judgement(Verdict.UNKNOWN, judgement.claim, reason, judgement.assumptions)
    return judgement


def assumed(context: Context, texts: Iterable[str]) -> list[str]:
    """Take these sentences as given, with or without dollars round their mathematics. Gives what was not understood."""
    context.pinning = Life.DOCUMENT
    said = [sentence for text in texts for sentence in sentences(_pieces(text))]
    missed = [part for sentence in said for part in take_as_given(context, sentence)]
    context.pinning = None
    return missed


def _is_sympy(value: object) -> bool:
    return any(kind.__module__.startswith("sympy.") for kind in type(value).__mro__)


def _pieces(text: str) -> list[Piece]:
    pieces = pieces_of(text)
    if len(pieces) > 1:
        return pieces
    parts = _WORDS.split(text)
    return [part if place % 2 or not part.strip(" ,-") else Math(part.strip(" ,-")) for place, part in enumerate(parts)]


def _hypotheses(given: list[Any]) -> tuple[Term, ...]:
    for part in given:
        if not isinstance(part, Term) and not _is_sympy(part):
            raise TypeError(f"an assumption is a sentence, a term or a SymPy relation, not {type(part).__name__}")
    foreign = [part for part in given if not isinstance(part, Term)]
    own = tuple(part for part in given if isinstance(part, Term))
    if not foreign:
        return own
    from derive.sympy_bridge import claim_from_sympy

    claims = [claim_from_sympy(part) for part in foreign]
    return (*own, *(term for claim in claims for term in (*claim.hypotheses, claim.conclusion)))


def _claim(statement: object, given: list[Any], context: Context) -> Claim:
    if isinstance(statement, Term):
        claim = Claim(statement)
    elif isinstance(statement, Claim):
        claim = statement
    elif _is_sympy(statement):
        from derive.sympy_bridge import claim_from_sympy

        claim = claim_from_sympy(statement)
    elif isinstance(statement, bool):
        raise TypeError("the statement is already True or False; write eq(a, b) or sympy.Eq(a, b), since == compares")
    else:
        raise TypeError(f"a statement is LaTeX, a term, a Claim or a SymPy relation, not {type(statement).__name__}")
    context.fix(claim.symbols)
    names = [Node(Kind.NAME, key) for key in context.fixed]
    said = propositions(context, everything(context, names).facts)
    return Claim(claim.conclusion, (*claim.hypotheses, *_hypotheses(given), *said))


def _of_claim(claim: Claim) -> Judgement:
    judgement = judge(claim)
    return _or_conditional(judgement, claim) if judgement.verdict is Verdict.REFUTED else judgement


def _or_conditional(refutation: Judgement, claim: Claim, denied: Iterable[str] = ()) -> Judgement:
    assumption = rescue(claim, set(denied))
    if assumption is None or not assumption.standard:
        return refutation
    reason = f"false as declared, and true under one more assumption: {assumption.sentence}"
    assumed = assuming(claim, assumption).hypotheses
    return replace(refutation, verdict=Verdict.CONDITIONAL, reason=reason, assumptions=assumed)


def _of_latex(context: Context, text: str, hypotheses: tuple[Term, ...]) -> Judgement:
    context.fix(symbol for term in hypotheses for symbol in term.free)
    context.hypotheses = hypotheses
    try:
        step, asides = _whole(text, context)
    except ReadError as error:
        return Judgement(Verdict.UNKNOWN, None, str(error))
    found = examine(context, step, asides)
    if found.posed is not None and found.posed.reading.loose:
        return Judgement(Verdict.UNKNOWN, None, f"it is not an exact statement: {found.posed.reading.loose}")
    if found.judgement is not None:
        return found.judgement
    if isinstance(found.error, ShapeClash):
        clash = Counterexample(note=found.error.cause)
        return Judgement(Verdict.REFUTED, None, _with_repair(found.error.cause, context, found), counterexample=clash)
    if found.posed is None:
        return Judgement(Verdict.UNKNOWN, None, str(found.error or "it could not be read"))
    claim = found.posed.claim
    if not found.failures:
        return judge(claim)
    if found.reservations:
        return Judgement(Verdict.UNKNOWN, claim, f"it fails as read, but {found.reservations[0]}", claim.hypotheses)
    refutation = judge(claim, prove=False)
    if refutation.counterexample is None:
        refutation = replace(refutation, verdict=Verdict.REFUTED, counterexample=thoroughly(claim).counterexample)
    if repair(context, found, [Weight.TELLING]) is None:
        denied = {tag for symbol in context.symbols.values() for tag in symbol.denied}
        refutation = _or_conditional(refutation, claim, denied)
    if refutation.verdict is Verdict.CONDITIONAL:
        return refutation
    return replace(refutation, reason=_with_repair(refutation.reason, context, found))


def _with_repair(reason: str, context: Context, found: Examination) -> str:
    mended = repair(context, found, list(Weight)) if found.step.is_a(Kind.RELATION, "=") else None
    return reason if mended is None else "; ".join(filter(None, (reason, mended.hint)))


def _whole(text: str, context: Context) -> tuple[Node, list[Node]]:
    """All that a formula states as one proposition, and its side conditions."""
    if delimited := _DELIMITERS.fullmatch(text):
        start, end = delimited.span(delimited.lastindex or 0)
        text = " " * start + text[start:end]
    whole: Node | None = None
    asides: list[Node] = []
    for chain in formula(text, context.macros).chains:
        if bad := next((side for side in chain.sides if side.kind is Kind.UNREADABLE), None):
            raise ReadError(bad.text, bad.span)
        steps = [branch for place in range(len(chain.signs)) for _, branch in branches(chain.step(place))]
        node = _joined("and", steps or [chain.sides[0]])
        asides += chain.conditions
        if chain.link is Link.WHERE and whole is not None:
            asides.append(node)
        elif chain.link is Link.IMPLIED and whole is not None:
            whole = _joined("implies", [node, whole])
        else:
            whole = node if whole is None else _joined(_LINKS.get(chain.link, "and"), [whole, node])
    if whole is None:
        raise ReadError("there is no formula")
    return whole, asides


def _joined(connective: str, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Node(Kind.LOGIC, connective, tuple(parts), parts[0].span.to(parts[-1].span))
