"""From a theorem or a trial to a verdict. `confirmed` is the only source of `proved`, and every `tested` passes it."""

from __future__ import annotations

from collections.abc import Iterable

from derive.kernel.definedness import ConditionKind, asserted_conditions
from derive.kernel.domain import Fault, Findings, assumable, examine, is_convention
from derive.kernel.errors import KernelError, TooMuchWork
from derive.kernel.theorem import Theorem
from derive.results import Judgement, Step, Verdict
from derive.terms import Claim, Term, alike, subterms


def confirmed(
    claim: Claim,
    theorem: Theorem | None,
    steps: tuple[Step, ...],
    evidence: Findings,
    stated: Iterable[Term] = (),
    tested: str = "",
) -> Judgement:
    """The verdict on a claim that has a theorem, or that held in a trial which `tested` describes, or both.

    It is proved if the theorem is the claim, assumes no more than that the claim is defined and that moments are
    finite, and `domain.examine` finds an instance of all that and no fault.
    """
    if theorem is None and not evidence.held:
        raise KernelError("there is neither a theorem nor a trial")
    extra = _extra_hypotheses(claim, theorem) if theorem else []
    try:
        report = examine(claim, theorem, stated, evidence)
    except TooMuchWork as error:
        return Judgement(Verdict.UNKNOWN, claim, str(error), claim.hypotheses)
    if report.fault:
        return _faulted(claim, report.fault)
    if theorem is None:
        return Judgement(Verdict.TESTED, claim, tested, (*claim.hypotheses, *dict.fromkeys(report.listed)))
    if not report.faithful:
        reason = "its proof relies on the value of something that may not be defined"
        doubted = Judgement(Verdict.UNKNOWN, claim, reason, claim.hypotheses)
        return confirmed(claim, None, (), evidence, stated, tested) if evidence.held else doubted
    mentioned = {part for term in extra for part in subterms(term)}
    listed = [term for term in dict.fromkeys(report.listed) if term not in mentioned]
    assumptions = (*(given for given in claim.hypotheses if given in theorem.hypotheses), *extra, *listed)
    reason = "it holds for every size and value that the assumptions allow"
    return Judgement(Verdict.PROVED, claim, reason, assumptions, tuple(sorted(theorem.axioms)), steps)


def never_defined(claim: Claim, evidence: Findings) -> Judgement | None:
    """Refuted or unknown, for a claim whose roots and logarithms seem to leave it no domain."""
    try:
        signed = any(need.kind is ConditionKind.REGION for need in asserted_conditions(claim.conclusion))
        fault = examine(claim, None, (), evidence).fault if signed else None
    except TooMuchWork:
        return None
    return _faulted(claim, fault) if fault and fault.verdict is not Verdict.CONDITIONAL else None


def _faulted(claim: Claim, fault: Fault) -> Judgement:
    assumptions = (*claim.hypotheses, *fault.missing)
    return Judgement(fault.verdict, claim, fault.reason, assumptions, counterexample=fault.counterexample)


def _extra_hypotheses(claim: Claim, theorem: Theorem) -> list[Term]:
    extra = sorted(theorem.hypotheses.difference(claim.hypotheses), key=lambda term: term.key)
    domain = assumable(claim) if extra else {}
    allowed = all(term in domain or is_convention(term, claim) for term in extra)
    if type(theorem) is not Theorem or not alike(theorem.conclusion, claim.conclusion) or not allowed:
        raise KernelError("the theorem is not the claim")
    return extra
