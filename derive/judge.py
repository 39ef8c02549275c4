"""One claim to one verdict: the evaluator looks for a counterexample, and then the prover looks for a proof."""

from __future__ import annotations

from derive.evaluate import Effort, Outcome, Trial, trial, witness
from derive.kernel import Theorem
from derive.results import Judgement, Step, Verdict
from derive.tactics.domain import claim_conditions, conditions
from derive.tactics.search import domain_of, has_defined_witnesses, is_moment, may_assume_moments, search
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


def certified(
    claim: Claim, theorem: Theorem, steps: tuple[Step, ...], tried: Trial | None = None, *, test: bool = True
) -> Judgement:
    """The only source of `proved`: the theorem is the claim, and the evaluator meets all that it assumes.

    Beyond the claim's hypotheses, it may assume only that the claim is defined and that moments are finite.
    Without `test`, the evaluator is asked for that instance alone, and not to try the conclusion too.
    """
    extra = sorted(theorem.hypotheses.difference(claim.hypotheses), key=lambda term: term.key)
    domain = domain_of(claim)
    allowed = all(term in domain or (is_moment(term) and may_assume_moments(claim)) for term in extra)
    if not alike(theorem.conclusion, claim.conclusion) or not allowed:
        raise ValueError("the theorem is not the claim")
    assumptions = (*(given for given in claim.hypotheses if given in theorem.hypotheses), *extra)
    reason = "it holds for every size and value that the assumptions allow"
    proved = Judgement(Verdict.PROVED, claim, reason, assumptions, tuple(sorted(theorem.axioms)), steps)
    needed = [*claim.hypotheses, *extra, *claim_conditions(claim)]
    if not (test or tried) and has_defined_witnesses(claim) and _can_be_met(needed, Effort.QUICK):
        return proved
    tried = tried or trial(claim, effort=Effort.QUICK)
    if tried.outcome is Outcome.REFUTED:
        reason = "the kernel and the evaluator disagree, which is a fault in Quod: please report it"
        return Judgement(Verdict.UNKNOWN, claim, reason, claim.hypotheses, counterexample=tried.counterexample)
    if not has_defined_witnesses(claim):
        return from_trial(claim, tried)
    heavy_tails = any(part.op in (Op.STUDENT, Op.FISHER) for part in subterms(claim.proposition))
    quantified = _is_quantified(claim.proposition)
    # A trial may pass over the members of a range at which the claim is undefined, so it does not vouch for them all.
    met = tried.outcome is Outcome.HELD and not any(
        (heavy_tails or not _of_a_symbol(term)) if is_moment(term) else _is_quantified(term) and quantified
        for term in extra
    )
    # "x/x = 1 for every x" passes a trial, which skips 0, and yet contradicts the kernel's 0/0 = 0.
    met = met and not any(_is_about_all_reals(need) for given in claim.hypotheses for need in conditions(given))
    if not met and not _can_be_met(needed, Effort.NORMAL):
        if tried.outcome is Outcome.HELD:
            return from_trial(claim, tried)
        reason = "it follows from the assumptions, but no instance was found that satisfies them all"
        return Judgement(Verdict.UNKNOWN, claim, reason, assumptions)
    return proved


def _can_be_met(assumptions: list[Term], effort: Effort) -> bool:
    instance = witness(assumptions, effort=effort)
    return instance is not None and instance.certain


def _of_a_symbol(moment: Term) -> bool:
    if moment.op is Op.FORALL:
        return _of_a_symbol(moment.args[1])
    quantity = moment.args[0]
    return quantity.op is Op.SYMBOL or (quantity.op is Op.APPLY and not quantity.args[0].data.smooth)


def _is_quantified(term: Term) -> bool:
    return any(part.op is Op.FORALL for part in subterms(term))


def _is_about_all_reals(term: Term) -> bool:
    return any(part.op is Op.FORALL and not part.args[0].is_integer for part in subterms(term))
