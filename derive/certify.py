"""A theorem or a trial goes to the kernel's one check, with the searches that the check may call on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from derive.evaluate import Effort, Instance, Outcome, Trial, screen, trial, witness
from derive.kernel import Theorem
from derive.kernel.certificate import confirmed, never_defined
from derive.kernel.domain import Findings
from derive.kernel.stated import bearing_on
from derive.results import Judgement, Step, Verdict
from derive.tactics.search import SideConditions
from derive.terms import Claim, Op, Term


def side_conditions() -> SideConditions:
    return SideConditions(_is_false)


def from_trial(claim: Claim, tried: Trial, stated: Iterable[Term] = ()) -> Judgement:
    if tried.outcome is Outcome.HELD:
        return confirmed(claim, None, (), _evidence(tried), stated, tried.reason)
    unseen = tried.outcome is Outcome.UNDECIDED and not tried.instances and not tried.seems_false
    if unseen and (doubt := never_defined(claim, _evidence(tried))):
        if doubt.verdict is Verdict.REFUTED:
            return doubt
        full = trial(claim)  # it refutes a relation with one side that is never defined
        tried = full if full.outcome is Outcome.REFUTED else tried
    verdict = Verdict.REFUTED if tried.outcome is Outcome.REFUTED else Verdict.UNKNOWN
    return Judgement(verdict, claim, tried.reason, claim.hypotheses, counterexample=tried.counterexample)


def certified(
    claim: Claim,
    theorem: Theorem,
    steps: tuple[Step, ...],
    tried: Trial | None = None,
    stated: Iterable[Term] = (),
    example: Sequence[Term] = (),
) -> Judgement:
    """The verdict on a claim that has a theorem. A trial that refutes it overrules the theorem.

    `example` gives some symbols values, for where the evaluator finds no certain instance unaided.
    """
    judgement = confirmed(claim, theorem, steps, _evidence(tried, example), stated, tried.reason if tried else "")
    if tried is None or tried.outcome is not Outcome.REFUTED:
        return judgement
    if judgement.verdict is not Verdict.PROVED:
        return from_trial(claim, tried)
    reason = "the kernel and the evaluator disagree, which is a fault in Quod: please report it"
    return Judgement(Verdict.UNKNOWN, claim, reason, claim.hypotheses, counterexample=tried.counterexample)


def _evidence(tried: Trial | None, example: Sequence[Term] = ()) -> Findings:
    held = tried is not None and tried.outcome is Outcome.HELD
    return Findings(side_conditions().proof, partial(_instance, example), held, tried is not None and tried.simulated)


def _instance(example: Sequence[Term], propositions: Sequence[Term], at_length: bool) -> Instance | None:
    effort = Effort.NORMAL if at_length else Effort.QUICK
    found = witness(propositions, effort=effort)
    if example and (found is None or not found.certain):
        return witness((*example, *propositions), effort=effort) or found
    return found


def _is_false(claim: Claim) -> bool:
    """Whether a condition of definedness fails on an instance at hand, or has a symbol that is free to break it."""
    need = claim.conclusion
    bound = frozenset().union(*(given.free for given in claim.hypotheses))
    free = any(symbol not in bound and not symbol.is_integer for symbol in need.free)
    if (free and need.op is Op.NE) or any(symbol.is_random for symbol in need.free):
        return free and need.op is Op.NE  # an instance of a random model costs more than the search
    return screen(Claim(need, bearing_on(claim.hypotheses, [need]))).outcome is Outcome.REFUTED
