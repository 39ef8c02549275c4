"""One claim to one verdict, by the cheapest means first: a few instances, the normal form, a full trial, the search.

Nothing here is trusted for `proved`. The evidence goes to `kernel/certificate.py`, which gives that verdict.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from derive.evaluate import Effort, Instance, Outcome, Trial, screen, trial, witness
from derive.kernel import Theorem
from derive.kernel.certificate import confirmed, never_defined
from derive.kernel.domain import Evidence
from derive.results import Judgement, Step, Verdict
from derive.tactics.search import SideConditions, by_normal_form, search, set_out, with_fewest_assumptions
from derive.terms import Claim, Op, Term

SEARCH_STEPS = {Effort.QUICK: 250, Effort.NORMAL: 900, Effort.THOROUGH: 4000}


def judge(
    claim: Claim,
    *,
    prove: bool = True,
    tried: Trial | None = None,
    effort: Effort = Effort.NORMAL,
    stated: Iterable[Term] = (),
) -> Judgement:
    """Proved, tested, refuted, unknown, or conditional where the claim is defined on only part of its stated domain.

    Without `prove`, no proof is sought. `tried` is a trial already made. `effort` bounds the search for a proof.
    `stated` are symbols said to take every value that the hypotheses allow, as in "for every real x".
    """
    if not prove:
        return from_trial(claim, tried or trial(claim), stated)
    first = tried or screen(claim)
    if first.outcome is Outcome.HELD and (theorem := by_normal_form(claim)):
        judgement = _from_search(claim, theorem, first, effort, stated)
        if judgement.verdict is not Verdict.TESTED:
            return judgement
    full = tried or trial(claim)
    full = first if first.outcome is Outcome.REFUTED and full.outcome is not Outcome.REFUTED else full
    hopeful = full.outcome is not Outcome.REFUTED and not full.unsatisfied and not full.seems_false
    theorem = search(claim, SEARCH_STEPS[effort]) if hopeful else None
    return _from_search(claim, theorem, full, effort, stated) if theorem else from_trial(claim, full, stated)


def _from_search(claim: Claim, theorem: Theorem, tried: Trial, effort: Effort, stated: Iterable[Term]) -> Judgement:
    theorem = with_fewest_assumptions(claim, theorem, SideConditions(_is_false))
    return certified(claim, theorem, set_out(claim, theorem, briefly=effort is Effort.QUICK), tried, stated)


def from_trial(claim: Claim, tried: Trial, stated: Iterable[Term] = ()) -> Judgement:
    if tried.outcome is Outcome.HELD:
        return confirmed(claim, None, (), _evidence(tried), stated, tried.reason)
    if tried.unsatisfied and (refutation := never_defined(claim, _evidence(tried))):
        return refutation
    verdict = Verdict.REFUTED if tried.outcome is Outcome.REFUTED else Verdict.UNKNOWN
    return Judgement(verdict, claim, tried.reason, claim.hypotheses, counterexample=tried.counterexample)


def certified(
    claim: Claim, theorem: Theorem, steps: tuple[Step, ...], tried: Trial | None = None, stated: Iterable[Term] = ()
) -> Judgement:
    """The verdict on a claim that has a theorem. A trial that refutes it overrules the theorem."""
    judgement = confirmed(claim, theorem, steps, _evidence(tried), stated, tried.reason if tried else "")
    if tried is None or tried.outcome is not Outcome.REFUTED:
        return judgement
    if judgement.verdict is not Verdict.PROVED:
        return from_trial(claim, tried)
    reason = "the kernel and the evaluator disagree, which is a fault in Quod: please report it"
    return Judgement(Verdict.UNKNOWN, claim, reason, claim.hypotheses, counterexample=tried.counterexample)


def _evidence(tried: Trial | None) -> Evidence:
    held = tried is not None and tried.outcome is Outcome.HELD
    return Evidence(SideConditions(_is_false).proof, _instance, held, tried is not None and tried.simulated)


def _instance(propositions: Sequence[Term], at_length: bool) -> Instance | None:
    return witness(propositions, effort=Effort.NORMAL if at_length else Effort.QUICK)


def _is_false(claim: Claim) -> bool:
    """Whether a condition of definedness fails on an instance at hand, or has a symbol that is free to break it."""
    need = claim.conclusion
    bound = frozenset().union(*(given.free for given in claim.hypotheses))
    free = any(symbol not in bound and not symbol.is_integer for symbol in need.free)
    return (free and need.op is Op.NE) or screen(claim).outcome is Outcome.REFUTED
