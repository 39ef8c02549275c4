"""Proving a claim with no help, and setting the proof out in steps."""

from __future__ import annotations

from collections.abc import Iterable

from derive.kernel import Theorem, TooMuchWork, cut
from derive.results import Step
from derive.tactics.context import Context, OutOfSteps, Search, attempt
from derive.tactics.domain import claim_conditions, witness_conditions
from derive.tactics.equations import simplified
from derive.tactics.inference import right_side
from derive.tactics.presentation import readable
from derive.tactics.prover import Prover
from derive.terms import Claim, Op, Term, alike, eq, subterms

SEARCH_STEPS = 900
TIDYING_STEPS = 150
_REASONS = {
    Op.EXPECTATION: "linearity of expectation",
    Op.VARIANCE: "linearity of expectation",
    Op.COVARIANCE: "linearity of expectation",
    Op.GRADIENT: "differentiating",
    Op.DERIVATIVE: "differentiating",
    Op.JACOBIAN: "differentiating",
    Op.SUM: "summing term by term",
    Op.TRACE: "cycling the trace",
    Op.INVERSE: "cancelling inverses",
    Op.LOG: "the laws of logarithms",
}


def starting_from(claim: Claim, steps: int, *more: Term) -> Context:
    search = Search(steps, standing=claim.proposition.free, assumes_moments=may_assume_moments(claim))
    return Prover(search).supposing(*claim.hypotheses, *more)


def domain_of(claim: Claim) -> list[Term]:
    """What a proof may assume of the conditions under which the claim's own subterms are defined.

    "For all x, x/x = 1" speaks of the x that are not 0. It gives no leave to assume that all of them are.
    """
    return [need for need in claim_conditions(claim) if need.free and not _over_the_reals(need)]


def _over_the_reals(need: Term) -> bool:
    return any(part.op is Op.FORALL and not part.args[0].is_integer for part in subterms(need))


def may_assume_moments(claim: Claim) -> bool:
    """Whether finite moments are a convention here, and not the very thing that is claimed."""
    return not any(part.op is Op.MOMENTS for part in subterms(claim.conclusion))


def has_defined_witnesses(claim: Claim) -> bool:
    """Whether the kernel confirms that what the claim says exists cannot owe its property to an undefined value."""
    context = starting_from(claim, SEARCH_STEPS, *domain_of(claim))
    try:
        return all(attempt(context.prove, need) for need in witness_conditions(claim.conclusion))
    except (OutOfSteps, RecursionError):
        return False


def search(claim: Claim) -> tuple[Theorem, tuple[Step, ...]] | None:
    """A theorem with the claim's conclusion, and its steps. It may also assume that the claim is defined."""
    try:
        context = starting_from(claim, SEARCH_STEPS, *domain_of(claim))
        theorem = attempt(context.prove, claim.conclusion)
    except (OutOfSteps, TooMuchWork, RecursionError):
        return None
    return (with_fewest_assumptions(claim, theorem), _steps(context, claim, theorem)) if theorem else None


def with_fewest_assumptions(claim: Claim, theorem: Theorem) -> Theorem:
    """Prove away what was assumed beyond the claim's hypotheses, where those or a higher moment imply it."""
    for extra in sorted(theorem.hypotheses.difference(claim.hypotheses), key=lambda term: term.key):
        others = [other for other in theorem.hypotheses.difference(claim.hypotheses) if other is not extra]
        higher = sorted((other for other in others if is_moment(other) and is_moment(extra)), key=lambda term: term.key)
        try:
            proof = attempt(Prover(Search(TIDYING_STEPS)).supposing(*claim.hypotheses, *higher).prove, extra)
        except OutOfSteps:
            continue
        theorem = cut(theorem, proof) if proof else theorem
    return theorem


def is_moment(term: Term) -> bool:
    return term.args[0].is_integer and is_moment(term.args[1]) if term.op is Op.FORALL else term.op is Op.MOMENTS


def _reason(term: Term, theorem: Theorem, hypotheses: Iterable[Term]) -> str:
    means = list(dict.fromkeys(_REASONS[part.op] for part in subterms(term) if part.op in _REASONS))[:2]
    means = ["solving the Yule–Walker equations"] if "linear_recurrence" in theorem.axioms else means
    means += ["the assumptions"] * (not theorem.hypotheses.isdisjoint(hypotheses))
    return " and ".join(means or ["expanding" if term.op is Op.EQ else "real arithmetic"])


def _steps(context: Context, claim: Claim, theorem: Theorem) -> tuple[Step, ...]:
    """An equation goes through the form that its two sides share, if that is short and new."""
    whole = claim.conclusion.args[0] if claim.conclusion.op is Op.ALMOST_SURELY else claim.conclusion
    parts = whole.args if whole.op is Op.AND else (whole,)
    context.search.steps_left = TIDYING_STEPS
    try:
        chain = attempt(_through_common_form, context, claim, whole) if whole.op is Op.EQ else None
    except OutOfSteps:
        chain = None
    return chain or tuple(Step(part, _reason(part, theorem, claim.hypotheses)) for part in parts)


def _through_common_form(context: Context, claim: Claim, goal: Term) -> tuple[Step, ...] | None:
    left, right = goal.args
    middle = readable(right_side(simplified(context, left)), claim.proposition.free)
    if (
        alike(middle, left)
        or alike(middle, right)
        or sum(1 for _ in subterms(middle)) > 2 * sum(1 for _ in subterms(goal))
    ):
        return None
    if sorted(part.key for part in subterms(middle) if not part.args) == sorted(
        part.key for part in subterms(right) if not part.args
    ) and len(middle.args) == len(right.args):
        return None  # only the order differs
    links = (eq(left, middle), eq(middle, right))
    reasons = (
        _reason(links[0], context.prove(links[0]), claim.hypotheses),
        _reason(links[1], context.prove(links[1]), claim.hypotheses),
    )
    return Step(links[0], reasons[0]), Step(
        links[1], reasons[1].replace("expanding", "collecting terms"), continues=True
    )
