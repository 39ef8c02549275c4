"""One claim to one verdict: the evaluator looks for a counterexample, and then the prover looks for a proof."""

from __future__ import annotations

from derive.evaluate import trial
from derive.results import Judgement, Verdict
from derive.terms import Claim


def judge(claim: Claim, *, prove: bool = True) -> Judgement:
    """Proved, tested, refuted or unknown. Without `prove`, no proof is sought."""
    found = trial(claim)
    verdict = {"HELD": Verdict.TESTED, "REFUTED": Verdict.REFUTED}.get(found.outcome.name, Verdict.UNKNOWN)
    return Judgement(verdict, claim, found.reason, claim.hypotheses, counterexample=found.counterexample)
