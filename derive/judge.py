"""One claim to one verdict: the evaluator looks for a counterexample, and then the prover looks for a proof."""

from __future__ import annotations

from derive.evaluate import Effort, Outcome, Trial, trial, witness
from derive.kernel import Theorem
from derive.results import Judgement, Step, Verdict
from derive.tactics.search import domain_of, is_moment, search
from derive.terms import Claim, Op, Term, alike, subterms

_VERDICTS = {Outcome.HELD: Verdict.TESTED, Outcome.REFUTED: Verdict.REFUTED, Outcome.UNDECIDED: Verdict.UNKNOWN}


def judge(claim: Claim, *, prove: bool = True, tried: Trial | None = None) -> Judgement:
    """Proved, tested, refuted or unknown. Without `prove`, no proof is sought. `tried` is a trial already made."""
    tried = tried or trial(claim)
    proof = search(claim) if prove and tried.outcome is not Outcome.REFUTED and not tried.unsatisfied else None
    return certified(claim, *proof, tried) if proof else from_trial(claim, tried)


def from_trial(claim: Claim, tried: Trial) -> Judgement:
    return Judgement(
        _VERDICTS[tried.outcome], claim, tried.reason, claim.hypotheses, counterexample=tried.counterexample
    )


def certified(claim: Claim, theorem: Theorem, steps: tuple[Step, ...], tried: Trial | None = None) -> Judgement:
    """The only source of `proved`: the theorem is the claim, and the evaluator meets all that it assumes.

    Beyond the claim's hypotheses, it may assume only that the claim is defined and that moments are finite.
    """
    extra = sorted(theorem.hypotheses.difference(claim.hypotheses), key=lambda term: term.key)
    domain = domain_of(claim)
    if not alike(theorem.conclusion, claim.conclusion) or not all(term in domain or is_moment(term) for term in extra):
        raise ValueError("the theorem is not the claim")
    tried = tried or trial(claim, effort=Effort.QUICK)
    if tried.outcome is Outcome.REFUTED:
        reason = "the kernel and the evaluator disagree, which is a fault in Quod: please report it"
        return Judgement(Verdict.UNKNOWN, claim, reason, claim.hypotheses, counterexample=tried.counterexample)
    assumptions = (*(given for given in claim.hypotheses if given in theorem.hypotheses), *extra)
    heavy_tails = any(part.op in (Op.STUDENT, Op.FISHER) for part in subterms(claim.proposition))
    met = tried.outcome is Outcome.HELD and not any(
        is_moment(term) and (heavy_tails or not _of_a_symbol(term)) for term in extra
    )
    if not met and not _can_be_met([*claim.hypotheses, *extra, *domain]):
        if tried.outcome is Outcome.HELD:
            return from_trial(claim, tried)
        reason = "it follows from the assumptions, but no instance was found that satisfies them all"
        return Judgement(Verdict.UNKNOWN, claim, reason, assumptions)
    reason = "it holds for every size and value that the assumptions allow"
    return Judgement(Verdict.PROVED, claim, reason, assumptions, tuple(sorted(theorem.axioms)), steps)


def _can_be_met(assumptions: list[Term]) -> bool:
    instance = witness(assumptions)
    return instance is not None and instance.certain


def _of_a_symbol(moment: Term) -> bool:
    return moment.op is Op.FORALL or moment.args[0].op is Op.SYMBOL
