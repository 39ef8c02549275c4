"""Putting a claim to the test, goal by goal, and finding an instance of some propositions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

from derive.evaluate.data import converted
from derive.evaluate.display import Display
from derive.evaluate.evidence import shown_values
from derive.evaluate.goals import Breadth, Goal, goals_of, with_optima_written_out
from derive.evaluate.instances.search import InstanceSearch
from derive.evaluate.outcome import Effort, Instance, Outcome, Trial
from derive.evaluate.run import BUDGETS, Budget, Run
from derive.evaluate.screening import at_stated_size, screen
from derive.evaluate.stated_sizes import for_any_size
from derive.evaluate.structure import symbols_of
from derive.evaluate.values.arithmetic import Value
from derive.evaluate.values.limits import (
    METER,
    Exhausted,
    Rejected,
    Undecided,
)
from derive.terms import Claim, Lambda, Sort, Term, all_of, distributed, eq, forall


@lru_cache(maxsize=256)
def trial(claim: Claim, *, effort: Effort = Effort.NORMAL, seed: int = 0) -> Trial:
    """Look for a counterexample. The same claim, effort and seed always give the same result."""
    claim = with_optima_written_out(claim)
    screened = screen(claim)
    if screened.outcome is Outcome.REFUTED:
        return screened
    found = _at_some_size(claim, effort, seed)
    return screened if screened.seems_false and found.outcome is Outcome.HELD else found


def _at_some_size(claim: Claim, effort: Effort, seed: int) -> Trial:
    if (general := for_any_size(claim)) is None:
        return _tried(claim, BUDGETS[effort], seed, {})
    widely = _tried(general, BUDGETS[effort], seed, {})
    if widely.outcome is Outcome.HELD and all(goal.breadth is Breadth.IDENTITY for goal in goals_of(claim)):
        return replace(widely, reason=f"{widely.reason}, with smaller sizes in place of those stated")
    roomy = BUDGETS[effort]._replace(limit=3 * BUDGETS[effort].limit)
    return at_stated_size(_tried(claim, roomy, seed, {}), widely)


def check(claim: Claim, assignment: Mapping[Term, Any], *, seed: int = 0) -> Trial:
    """Try a claim at the values supplied; the symbols left out are given values that satisfy the hypotheses.

    Besides what `value` accepts, a symbol may be given a term, a law or a `Lambda`.
    """
    stated = {symbol: data for symbol, data in assignment.items() if isinstance(data, Term | Lambda)}
    facts = [
        forall(data.parameters, eq(symbol(*data.parameters), data.body))
        if isinstance(data, Lambda)
        else (distributed if data.sort is Sort.LAW else eq)(symbol, data)
        for symbol, data in stated.items()
    ]
    with METER.session(BUDGETS[Effort.NORMAL].limit):
        given = converted({symbol: data for symbol, data in assignment.items() if symbol not in stated})
    return _tried(Claim(claim.conclusion, (*facts, *claim.hypotheses)), BUDGETS[Effort.NORMAL], seed, given)


def witness(propositions: Iterable[Term], *, effort: Effort = Effort.NORMAL, seed: int = 0) -> Instance | None:
    """An instance in which all the propositions hold, for certain if such a one is found; else `None`.

    Small sizes stand in for large stated ones, in the same order.
    """
    budget, hypotheses = BUDGETS[effort], Claim(all_of(), tuple(propositions)).hypotheses
    if (general := for_any_size(Claim(all_of(), hypotheses))) and (
        found := witness(general.hypotheses, effort=effort, seed=seed)
    ):
        return found
    found, doubtful = None, 0
    try:
        with METER.session(budget.limit // 2):
            search = InstanceSearch(hypotheses, seed=seed)
            symbols = list(symbols_of(all_of(*hypotheses)))
            for turn, draws in enumerate(islice(search.schedule(), budget.attempts // 2)):
                METER.estimate = ""
                try:
                    with METER.allow(budget.limit // 5):
                        # Any instance will do, and the smallest are the quickest to solve for.
                        world = search.complete(replace(draws, sizes=(1,)) if turn % 2 else draws, budget.repairs)
                        certain = world is not None and search.doubt(world) is None and not METER.estimate
                except (Rejected, Exhausted):
                    continue
                if world is None:
                    continue
                shown, _ = shown_values(world, world.frame, symbols, Display(symbol.name for symbol in symbols))
                found = Instance(shown, certain, {symbol: world.frame.value(symbol) for symbol in symbols})
                doubtful += 1
                if certain or doubtful == 3:
                    break
    except Undecided:
        pass  # whatever was found before the work ran out still stands
    return found


def _tried(claim: Claim, budget: Budget, seed: int, given: Mapping[Term, Value]) -> Trial:
    found: dict[Goal, Trial] = {}
    scarce: set[Goal] = set()
    try:
        with METER.session(2 * budget.limit):
            goals = goals_of(claim)
            budget = budget._replace(steps=budget.steps * 2 // (1 + min(len(goals), 5)))
            for goal in goals:
                run = Run(claim.hypotheses, goal, budget, seed, given)
                found[goal] = run.result()
                if found[goal].outcome is Outcome.UNDECIDED and not run.suspicion and not run.trouble:
                    scarce.add(goal)
                if found[goal].outcome is Outcome.REFUTED:
                    return found[goal]
    except Undecided as error:
        return Trial(Outcome.UNDECIDED, reason=str(error))
    # Where only one side of an equivalence can be arranged, such as a perfect fit, its instances show both true.
    met = {goal.equivalence for goal, result in found.items() if result.outcome is Outcome.HELD} - {None}
    results = [result for goal, result in found.items() if not (goal in scarce and goal.equivalence in met)]
    for result in results:
        if result.outcome is Outcome.UNDECIDED:
            return result
    count = min((result.instances for result in results), default=1)
    estimates = [result.reason for result in results if result.simulated]
    reason = f"it held on {count} {'' if estimates else 'exact '}instance{'s' * (count != 1)}"
    return Trial(Outcome.HELD, count, None, reason + (f", by {estimates[0]}" if estimates else ""), bool(estimates))
