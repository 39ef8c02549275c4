"""A first look at a claim, on pooled instances: cheap enough to run on every candidate repair.

Those instances are generic: sizes differ and exceed 1, and values avoid zeros and ties, wherever the hypotheses allow.
So a failure here is certain and is no edge case. A claim that holds here has passed a filter, and has not been tested.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice
from random import Random

from flint import fmpq

from derive.evaluate.evidence import says_something
from derive.evaluate.goals import Breadth, Goal, goals_of, with_optima_written_out
from derive.evaluate.instances.pool import Pooled, pool_for
from derive.evaluate.instances.world import World
from derive.evaluate.outcome import Effort, Outcome, Trial
from derive.evaluate.rules import probability
from derive.evaluate.run import BUDGETS, Run, misses_the_event
from derive.evaluate.stated_sizes import for_any_size
from derive.evaluate.structure import ORDERS
from derive.evaluate.values.arithmetic import entries
from derive.evaluate.values.limits import METER, PRECISION, EvaluationError, Exhausted, Rejected, Undecided, Undefined
from derive.evaluate.values.truth import FALSE, UNLIKELY, Truth
from derive.precision import working_precision
from derive.results import Counterexample
from derive.terms import Claim, Term, all_of, eq

Entries = tuple[Fraction | float, ...]


@lru_cache(maxsize=1024)
def screen(claim: Claim) -> Trial:
    """Stops at the first failure. The counterexample is shrunk only if it is asked for."""
    claim = with_optima_written_out(claim)
    if (general := for_any_size(claim)) is None:
        return _each_goal(claim)
    widely = _each_goal(general)
    return widely if widely.outcome is Outcome.HELD else at_stated_size(_each_goal(claim), widely)


def at_stated_size(stated: Trial, general: Trial) -> Trial:
    """What to make of a claim that was tried both at its own large size and at small ones."""
    if stated.outcome is not Outcome.UNDECIDED or stated.seems_false:
        return stated
    if general.outcome is Outcome.REFUTED:
        reason = "it fails at smaller sizes, and an instance of the stated size is too large to work out"
        return Trial(Outcome.UNDECIDED, reason=reason, seems_false=True)
    return general if general.outcome is Outcome.HELD else stated


def _each_goal(claim: Claim) -> Trial:
    results = []
    with working_precision(PRECISION):
        for goal in goals_of(claim):
            results.append(_screened(claim.hypotheses, goal))
            if results[-1].outcome is Outcome.REFUTED:
                return results[-1]
    return min(results, key=lambda result: result.outcome is Outcome.HELD, default=Trial(Outcome.HELD, 1))


def _screened(hypotheses: tuple[Term, ...], goal: Goal) -> Trial:
    pool = pool_for((*hypotheses, *goal.given), goal.conclusion)
    held, found, failures, reason, simulated = 0, 0, 0, "", False
    instances = iter(pool)
    while (instance := next(instances, None)) is not None:
        found += 1
        try:
            truth, estimate = instance.ask(partial(_truth, instance, goal.conclusion))
        except Rejected:
            continue
        except Undefined as error:
            reason = f"it was not defined on any instance tried: {error}"
            continue
        except Undecided as error:
            reason, failures = str(error), failures + 1
            if failures == 2 or (isinstance(error, Exhausted) and held):
                break
            instances = pool.smallest() if isinstance(error, Exhausted) else instances
            continue
        if truth is FALSE and not estimate:
            evidence = partial(_evidence, hypotheses, goal, instance)
            return Trial(Outcome.REFUTED, held, evidence, "an instance satisfies the hypotheses and breaks it")
        if truth is UNLIKELY and not estimate and goal.conclusion.op in ORDERS and instance.is_evident:
            continue  # the sides agree to every digit, as saturated probabilities do
        if truth is not None and truth < 0:
            return Trial(Outcome.UNDECIDED, held, reason="it seems to fail, but not for certain", seems_false=True)
        held, simulated = held + (truth is not None), simulated or bool(estimate)
        if held == 2 and (goal.breadth is Breadth.IDENTITY or simulated):
            break
    if held:
        return Trial(Outcome.HELD, held, reason="it held on a few generic instances", simulated=simulated)
    if not found:
        reason = pool.trouble or "no values were found that satisfy the hypotheses"
    reason = reason or "it said nothing on any instance tried, its ranges being empty or its conditions false"
    return Trial(Outcome.UNDECIDED, reason=reason, unsatisfied=not found and not pool.trouble)


def _truth(instance: Pooled, conclusion: Term, world: World) -> Truth | None:
    """`None` where it holds vacuously."""
    truth = world.frame.truth(conclusion)
    if truth > 0:
        telling = says_something(world.frame, conclusion) and not misses_the_event(world, conclusion)
        return truth if telling and not world.is_lean else None
    return truth if instance.is_certain(world) else UNLIKELY


def _evidence(hypotheses: tuple[Term, ...], goal: Goal, instance: Pooled) -> Counterexample:
    budget = BUDGETS[Effort.NORMAL]
    with METER.session(budget.limit):
        world = instance.world()
        world.frame.truth(goal.conclusion)
        world.draws.salt = None
        return Run(hypotheses, goal, budget, 0, {}).evidence_at(world)


def generic_values(
    terms: Sequence[Term], hypotheses: Sequence[Term] = (), count: int = 3
) -> list[list[Entries | None]]:
    """For up to `count` generic instances, each term's entries row by row, or `None` where it has no value.

    An exact entry is a `Fraction`. Random terms are all taken at one outcome.
    """
    found = []
    with working_precision(PRECISION):
        pool = pool_for(Claim(all_of(), tuple(hypotheses)).hypotheses, all_of(*[eq(term, term) for term in terms]))
        for instance in islice(pool, count):
            try:
                found.append(instance.ask(partial(_entries, terms))[0])
            except EvaluationError:
                continue
    return found


def _entries(terms: Sequence[Term], world: World) -> list[Entries | None]:
    outcome = probability.SamplePoint(Random(0).randrange)

    def of(term: Term) -> Entries | None:
        try:
            cells = entries(outcome(world.frame.value(term)))
        except (Exhausted, Rejected):
            raise
        except EvaluationError:
            return None
        return tuple(Fraction(int(x.p), int(x.q)) if type(x) is fmpq else float(x) for x in cells)

    return list(map(of, terms))
