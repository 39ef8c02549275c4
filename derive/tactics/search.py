"""Proving a claim with no help, and setting the proof out in steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from derive.kernel import Theorem, TooMuchWork, almost_surely, by_algebra, cut
from derive.kernel.domain import assumable, may_assume_moments
from derive.kernel.tails import is_moment
from derive.results import Step
from derive.tactics.context import Context, OutOfSteps, Search, attempt
from derive.tactics.equations import rules_of, simplified
from derive.tactics.inference import right_side
from derive.tactics.library import Library
from derive.tactics.presentation import readable
from derive.tactics.prover import Prover
from derive.terms import RELATIONS, Claim, Op, Term, alike, eq, subterms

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
# These axioms say more of a proof than its operators do, the most telling first.
_BY_AXIOM = {
    "central_limit": "the central limit theorem",
    "large_numbers": "the law of large numbers",
    "limits": "the laws of limits",
    "bayes": "Bayes' theorem",
    "gaussian_conditioning": "regression within a normal vector",
    "conditional_expectation": "conditioning",
    "linear_recurrence": "solving the model's recurrence",
    "generating_function": "the generating function",
    "standard_integrals": "matching a density's kernel",
    "power_series": "a standard series",
}


def starting_from(claim: Claim, steps: int, *more: Term) -> Context:
    search = Search(steps, standing=claim.proposition.free, assumes_moments=may_assume_moments(claim))
    return Prover(search).supposing(*claim.hypotheses, *more)


def _within_its_domain(claim: Claim, steps: int) -> Context:
    return starting_from(claim, steps, *assumable(claim))


def by_normal_form(claim: Claim) -> Theorem | None:
    """Like `search`, for a relation that the normal form settles as it stands. It fails quickly."""
    surely = claim.conclusion.op is Op.ALMOST_SURELY
    goal = claim.conclusion.args[0] if surely else claim.conclusion
    if goal.op not in RELATIONS:
        return None
    try:
        theorem = attempt(by_algebra, goal)
        if theorem and theorem.hypotheses:  # they may be the claim's own conditions, in other words
            theorem = attempt(_within_its_domain(claim, TIDYING_STEPS).algebra, goal)
    except (OutOfSteps, TooMuchWork, RecursionError):
        return None
    return attempt(almost_surely, theorem) if theorem and surely else theorem


def search(claim: Claim, steps: int = SEARCH_STEPS, library: Library | None = None) -> Theorem | None:
    """A theorem with the claim's conclusion. It may also assume that the claim is defined."""
    try:
        context = _within_its_domain(claim, steps)
        context.search.library = library
        if any(symbol.is_random for symbol in claim.conclusion.free):
            # Loaded on the way to a finite moment, the rules would lose each equation that needs that moment.
            attempt(rules_of, context)
        return attempt(context.prove, claim.conclusion)
    except (OutOfSteps, TooMuchWork, RecursionError):
        return None


class SideConditions:
    """Brief searches for conditions of definedness, which share what they learn of one set of hypotheses."""

    def __init__(self, is_false: Callable[[Claim], bool] = lambda _: False) -> None:
        self._is_false = is_false  # a counterexample is much cheaper than a search that fails
        self._answers: dict[tuple[tuple[Term, ...], Term], Theorem | None] = {}
        self._contexts: dict[tuple[Term, ...], Context] = {}

    def proof(self, hypotheses: tuple[Term, ...], goal: Term) -> Theorem | None:
        if (hypotheses, goal) not in self._answers:
            self._answers[hypotheses, goal] = self._proof(hypotheses, goal)
        return self._answers[hypotheses, goal]

    def _proof(self, hypotheses: tuple[Term, ...], goal: Term) -> Theorem | None:
        if goal.op in RELATIONS and (evident := attempt(by_algebra, goal)) and not evident.hypotheses:
            return evident
        if self._is_false(Claim(goal, hypotheses)):
            return None
        if hypotheses not in self._contexts:
            self._contexts[hypotheses] = Prover(Search(0, assumes_moments=False)).supposing(*hypotheses)
        context = self._contexts[hypotheses]
        context.search.steps_left = TIDYING_STEPS
        try:
            return attempt(context.prove, goal)
        except (OutOfSteps, RecursionError):
            del self._contexts[hypotheses]  # it may have been left half built
            return None


def with_fewest_assumptions(claim: Claim, theorem: Theorem, searches: SideConditions | None = None) -> Theorem:
    """Prove away what was assumed beyond the claim's hypotheses, where those or a higher moment imply it."""
    searches = searches or SideConditions()
    for extra in sorted(theorem.hypotheses.difference(claim.hypotheses), key=lambda term: term.key):
        others = [other for other in theorem.hypotheses.difference(claim.hypotheses) if other is not extra]
        higher = sorted((other for other in others if is_moment(other) and is_moment(extra)), key=lambda term: term.key)
        proof = searches.proof((*claim.hypotheses, *higher), extra)
        theorem = cut(theorem, proof) if proof else theorem
    return theorem


def _reason(term: Term, theorem: Theorem, hypotheses: Iterable[Term]) -> str:
    means = list(dict.fromkeys(_REASONS[part.op] for part in subterms(term) if part.op in _REASONS))[:2]
    means = [words for axiom, words in _BY_AXIOM.items() if axiom in theorem.axioms][:2] or means
    means += ["the assumptions"] * (not theorem.hypotheses.isdisjoint(hypotheses))
    return " and ".join(means or ["expanding" if term.op is Op.EQ else "real arithmetic"])


def set_out(claim: Claim, theorem: Theorem, cites: Sequence[str] = (), *, briefly: bool = False) -> tuple[Step, ...]:
    """The steps of a proof that was found. An equation goes through the form that its sides share, if that is new."""
    whole = claim.conclusion.args[0] if claim.conclusion.op is Op.ALMOST_SURELY else claim.conclusion
    if cites:
        return (Step(whole, "", tuple(cites)),)
    chain = None
    if whole.op is Op.EQ and not briefly:
        with suppress(OutOfSteps, RecursionError):
            chain = attempt(_through_common_form, _within_its_domain(claim, 2 * TIDYING_STEPS), claim, whole)
    parts = whole.args if whole.op is Op.AND else (whole,)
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
