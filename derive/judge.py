"""One claim to one verdict, by the cheapest means first: a few instances, the normal form, a full trial, the search.

Nothing here is trusted for `proved`. The evidence goes to `kernel/certificate.py`, which gives that verdict.
"""

from __future__ import annotations

from collections.abc import Iterable

from derive.catalog import catalog
from derive.certify import certified, from_trial, side_conditions
from derive.evaluate import Effort, Outcome, Trial, screen, trial
from derive.kernel import Theorem
from derive.kernel.tails import may_have_no_value
from derive.results import Judgement, Verdict
from derive.tactics.library import Library
from derive.tactics.search import by_normal_form, search, set_out, with_fewest_assumptions
from derive.terms import Claim, Term

__all__ = ["certified", "from_trial", "judge", "may_have_no_value"]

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
    library = Library(catalog)

    def with_proof(theorem: Theorem, tried: Trial) -> Judgement:
        theorem = with_fewest_assumptions(claim, theorem, side_conditions())
        steps = set_out(claim, theorem, library.cited, briefly=effort is Effort.QUICK)
        return certified(claim, theorem, steps, tried, stated)

    first = tried or screen(claim)
    if first.outcome is Outcome.HELD and (theorem := by_normal_form(claim)):
        judgement = with_proof(theorem, first)
        if judgement.verdict is not Verdict.TESTED:
            return judgement
    full = tried or trial(claim)
    full = first if first.outcome is Outcome.REFUTED and full.outcome is not Outcome.REFUTED else full
    hopeless = full.outcome is Outcome.REFUTED or full.unsatisfied or (full.seems_false and effort is Effort.QUICK)
    theorem = None if hopeless else search(claim, SEARCH_STEPS[effort], library)
    return with_proof(theorem, full) if theorem else from_trial(claim, full, stated)
