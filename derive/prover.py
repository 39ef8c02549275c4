r"""`derive.prove`: one statement and what it may assume, to one verdict.

prove(r"(AB)^\top = BA", assume=r"Let $A$ and $B$ be symmetric $n \times n$ matrices")    # proved
prove(r"(AB)^\top = BA", assume=r"Let $A$ and $B$ be $n \times n$ matrices")              # conditional
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from derive.checker.question import Assumed, whole
from derive.discourse import Defines
from derive.inquiry.attempts import hypotheses
from derive.inquiry.evidence import Result
from derive.inquiry.posing import Posed, informative_parts, pose, setting_for
from derive.inquiry.repairs import assuming, rescue
from derive.judge import judge
from derive.latex.reading import Kind, Node, ReadError, key, readings, relation
from derive.results import HOLDS, Basis, Counterexample, Judgement, Verdict
from derive.scoping.obligation import IN_FORCE
from derive.terms import Claim, Term, TermError, all_of, surely


def prove(statement: Any, assume: Any = ()) -> Judgement:
    """Judge a statement, given as LaTeX, a term, a `Claim` or a SymPy relation.

    `assume` is one assumption or several: sentences such as a document would have, terms, or SymPy relations.
    LaTeX that cannot be read gives the verdict `unknown`, with the place and the cause.
    """
    is_several = isinstance(assume, Iterable) and not isinstance(assume, str | Term) and not _is_sympy(assume)
    given = list(assume) if is_several else [] if assume is None else [assume]
    texts = [text for text in given if isinstance(text, str)]
    others = _hypotheses([part for part in given if not isinstance(part, str)])
    if isinstance(statement, str):
        return _of_latex(statement, Assumed.of(texts, others))
    claim = _claim(statement)
    return _of_claim(Claim(claim.conclusion, (*claim.hypotheses, *others)), texts)


@dataclass(frozen=True)
class TypedFormula:
    """A value or a statement, as it was read under its assumptions."""

    term: Term
    hypotheses: tuple[Term, ...]
    definitions: tuple[Term, ...]  # each symbol that the assumptions define, as a named term
    missed: tuple[str, ...]  # what was not understood of the assumptions
    guesses: tuple[str, ...]


def read(latex: str, assume: str | Iterable[str] = ()) -> TypedFormula:
    """The likeliest reading of a formula, with all that bears on it. Raises `ReadError`."""
    assumed = Assumed.of([assume] if isinstance(assume, str) else assume)
    node, asides = whole(latex)
    is_value = node.kind not in (Kind.RELATION, Kind.LOGIC)
    posed = _posed(assumed, node, asides, is_value=is_value)
    offered = posed.bearing(hypotheses(posed.setting.obligation, *IN_FORCE))
    stated = tuple(informative_parts(all_of(*posed.own, *(surely(one.term) for one in offered))))
    guesses = tuple(guess.sentence for guess in posed.reading.guesses)
    missed = (*assumed.missed, *_unread(posed))
    return TypedFormula(posed.conclusion, stated, _definitions(assumed, posed), missed, guesses)


def _posed(assumed: Assumed, node: Node, asides: Iterable[Node], *, is_value: bool) -> Posed:
    obligation = assumed.slice_for(node, asides)[1].obligation
    return next(pose(setting_for(obligation), node, hypotheses(obligation, *IN_FORCE), limit=1, is_value=is_value))


def _unread(posed: Posed) -> list[str]:
    return [f"${posed.setting.obligation.premises[place].nodes[0].latex}$" for place in posed.unread]


def _definitions(assumed: Assumed, posed: Posed) -> tuple[Term, ...]:
    names = [one.left for one in assumed.environment.every(Defines)]
    if not names:
        return ()
    obligation = assumed.slice_for(Node(Kind.LIST, ",", (*names, posed.step)))[1].obligation
    found = next(readings(posed.step, setting_for(obligation).scope, extra=names)).extra
    return tuple(term for term in found if term is not None)


def _is_sympy(value: object) -> bool:
    return any(kind.__module__.startswith("sympy.") for kind in type(value).__mro__)


def _hypotheses(given: list[Any]) -> tuple[Term, ...]:
    for part in given:
        if not isinstance(part, Term) and not _is_sympy(part):
            raise TypeError(f"an assumption is a sentence, a term or a SymPy relation, not {type(part).__name__}")
    claims = [_claim(part) for part in given if not isinstance(part, Term)]
    foreign = (term for claim in claims for term in (*claim.hypotheses, claim.conclusion))
    return (*(part for part in given if isinstance(part, Term)), *foreign)


def _claim(statement: object) -> Claim:
    if isinstance(statement, Term | Claim):
        return statement if isinstance(statement, Claim) else Claim(statement)
    if _is_sympy(statement):
        from derive.sympy_bridge import claim_from_sympy

        return claim_from_sympy(statement)
    if isinstance(statement, bool):
        raise TypeError("the statement is already True or False; write eq(a, b) or sympy.Eq(a, b), since == compares")
    raise TypeError(f"a statement is LaTeX, a term, a Claim or a SymPy relation, not {type(statement).__name__}")


def _of_claim(claim: Claim, texts: list[str]) -> Judgement:
    """Sentences are read against the claim's own symbols."""
    missed: list[str] = []
    if texts:
        assumed = Assumed.of(texts, claim.symbols)
        names = Node(Kind.LIST, ",", tuple(Node(Kind.NAME, key(symbol.name)) for symbol in claim.symbols))
        obligation = assumed.slice_for(relation(names, "=", names))[1].obligation
        zero = Node(Kind.NUMBER, "0")
        try:
            posed = next(pose(setting_for(obligation), relation(zero, "=", zero), hypotheses(obligation, *IN_FORCE), 1))
        except TermError as error:
            raise ReadError(str(error)) from error
        claim = Claim(claim.conclusion, (*claim.hypotheses, *(one.term for one in posed.offered)))
        missed = [*assumed.missed, *_unread(posed)]
    judgement = judge(claim)
    if missed and judgement.verdict not in (*HOLDS, Verdict.UNKNOWN):
        reason = f"it fails as read, but not all that it assumes was understood: {'; '.join(missed)}"
        return Judgement(Verdict.UNKNOWN, claim, reason, judgement.assumptions)
    assumption = rescue(claim) if judgement.verdict is Verdict.REFUTED else None
    if assumption is None or not assumption.standard:
        return judgement
    reason = f"false as declared, and true under one more assumption: {assumption.sentence}"
    return replace(
        judgement, verdict=Verdict.CONDITIONAL, reason=reason, assumptions=assuming(claim, assumption).hypotheses
    )


def _of_latex(text: str, assumed: Assumed) -> Judgement:
    try:
        ruling = assumed.rule_on(text)
    except ReadError as error:
        return Judgement(Verdict.UNKNOWN, None, str(error))
    evidence, verdict = ruling.evidence, ruling.verdict
    if evidence is None:
        return Judgement(verdict, None, ruling.reason)
    remarks = [
        evidence.note if ruling.is_flagged and evidence.result in (Result.CLASH, Result.MISFIT) else ruling.reason
    ]
    if evidence.spot is not None and evidence.result is Result.UNREAD:
        remarks = [str(ReadError(evidence.note, evidence.spot.span, evidence.advice))]
    if ruling.edit is not None and verdict is not Verdict.CONDITIONAL:
        remarks.append(ruling.edit.hint)
    if verdict in HOLDS:
        remarks += [f"by convention, {one.text}" for one in ruling.supports if one.basis is Basis.CONVENTION]
    if assumed.missed and "understood" not in ruling.reason:
        remarks.append(f"not understood, and so not used: {'; '.join(assumed.missed)}")
    reason = "; ".join(filter(None, remarks))
    if evidence.judgement is None:
        return Judgement(
            verdict, None, reason, counterexample=Counterexample(note=evidence.note) if ruling.is_flagged else None
        )
    if verdict is Verdict.UNKNOWN:
        return Judgement(verdict, evidence.judgement.claim, reason, evidence.judgement.assumptions)
    judgement = replace(evidence.judgement, verdict=verdict, reason=reason)
    if verdict is Verdict.REFUTED and judgement.claim is not None:
        return replace(judgement, assumptions=judgement.claim.hypotheses)
    return judgement
