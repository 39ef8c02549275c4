"""A few generic instances of one set of hypotheses, shared by every claim that is made under them.

An instance keeps the values of the terms that were evaluated on it, so a hundred variants of one formula cost little
more than the parts in which they differ. Yet no answer depends on what was asked before. A draw is a function of its
key. The steps spent on an instance add up, so whatever fits in what is left would have fitted on a new one; and
anything that does not fit, or is irregular in another way, is worked out again on a new one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from random import Random
from typing import TypeVar

from derive.evaluate.instances.draws import Draws, Style
from derive.evaluate.instances.planner import Needs, needs_of
from derive.evaluate.instances.search import InstanceSearch
from derive.evaluate.instances.world import World
from derive.evaluate.stated_sizes import is_bulky
from derive.evaluate.structure import symbols_of
from derive.evaluate.values.limits import METER, EvaluationError, Exhausted, Rejected, Undecided
from derive.evaluate.values.truth import TRUE
from derive.terms import Domain, Term, all_of

_Answer = TypeVar("_Answer")
_SCHEDULE = [
    (Style.GENERIC, (4, 3, 2, 5)),
    (Style.GENERIC, (2, 4, 3, 5)),
    (Style.UNIT, (3, 2, 4, 5)),
    (Style.GENERIC, (5, 2, 3, 4)),
    (Style.POSITIVE, (2, 3, 4, 5)),
    (Style.SMALL, (3, 4, 2, 5)),
    (Style.ORDINARY, (2,)),  # only where the others are too much work
]
_TRIES, _BUILDING, _ASKING = 8, 20_000, 24_000  # the last two are steps


class Pooled:
    """One instance of a pool."""

    def __init__(self, search: Callable[[], InstanceSearch], found: World, salt: int) -> None:
        self.search, self.draws = search, replace(found.draws, frozen=True, salt=salt)
        self.has_random_families = any(symbol.is_random and symbol.data.arity for symbol in found.plan.symbols)
        self.spent = 0  # on the world that is kept
        self.vetted = -1  # how many draws that world had when its hypotheses were last found certain
        self.kept: World | None = None
        self.is_evident = not METER.estimate and all(
            found.frame.cache.get(fact.term) is TRUE for fact in found.plan.facts
        )
        if not self.has_random_families and not METER.estimate:
            found.draws, self.kept = self._copy(), found

    def _copy(self) -> Draws:
        return replace(self.draws, values=dict(self.draws.values), generator=Random(0))

    def world(self) -> World:
        """A new one, on which nothing has been asked."""
        with METER.apart(4 * _BUILDING):
            world = self.search().complete(self._copy(), 1)
            estimate = METER.estimate
        if world is None:
            raise Rejected
        METER.estimate = METER.estimate or estimate
        return world

    def ask(self, question: Callable[[World], _Answer]) -> tuple[_Answer, str]:
        """The answer, and why it is only an estimate if it is."""
        if self.kept is not None and self.spent:
            try:
                return self._answer(question)
            except (Exhausted, Rejected):
                self.kept = None
        return self._answer(question)

    def _answer(self, question: Callable[[World], _Answer]) -> tuple[_Answer, str]:
        if self.kept is None:
            self.spent, self.vetted = 0, -1
        with METER.apart(_ASKING - self.spent):
            world, self.kept = self.kept or self.world(), None  # an interruption leaves nothing half done
            made, reusable = _unsteady_members(world), False
            try:
                answer, reusable = question(world), True
            except EvaluationError as error:
                reusable = not isinstance(error, Exhausted | Rejected)
                raise
            finally:
                self.spent += METER.used
                if reusable and not METER.estimate and made == _unsteady_members(world):
                    self.kept = world
            return answer, METER.estimate

    @cached_property
    def _starts_certain(self) -> bool:
        try:
            with METER.apart(4 * _BUILDING):
                return self.search().doubt(self.world()) is None
        except EvaluationError:
            return False

    def is_certain(self, world: World) -> bool:
        """Whether every hypothesis is certain, the members that a question has drawn included."""
        if self.is_evident:
            return True
        if not self._starts_certain:
            return False
        count = len(world.draws.values)
        if count not in (len(self.draws.values), self.vetted) and any(fact.variables for fact in world.plan.facts):
            with METER.apart(4 * _BUILDING):
                doubt, world.rigorous = self.search().doubt(world), False
            if doubt is not None:
                raise Rejected
            self.vetted = len(world.draws.values)
        return True


def _unsteady_members(world: World) -> int:
    """Such a member may lean on whichever were made before it."""
    return sum(not world.population.steady.get(made.symbol) for made in world.population.made)


class Pool:
    def __init__(self, hypotheses: tuple[Term, ...], symbols: tuple[Term, ...], needs: Needs) -> None:
        self.hypotheses, self.symbols, self.needs = hypotheses, symbols, needs
        self.found: dict[int, tuple[Pooled | str, int]] = {}

    def __iter__(self) -> Iterator[Pooled]:
        misses = spent = 0
        for place in range(len(_SCHEDULE) - 1):
            instance, cost = self.at(place)
            if cost > _BUILDING:
                yield from self.smallest()
                return
            if isinstance(instance, Pooled):
                yield instance
                if not instance.draws.values and not any(symbol.data.arity for symbol in self.symbols):
                    return  # nothing is left to chance
            elif (misses := misses + 1) == 3 or (not place and not self._may_be_met()):
                return
            if (spent := spent + cost) > _BUILDING and place:
                return

    def smallest(self) -> Iterator[Pooled]:
        has_sizes = any(symbol.data.domain is Domain.SIZE for symbol in self.symbols)
        if has_sizes and isinstance(instance := self.at(len(_SCHEDULE) - 1)[0], Pooled):
            yield instance

    def at(self, place: int) -> tuple[Pooled | str, int]:
        """With the steps that it cost. A string tells why none was found, and is empty if simply none fitted."""
        if place not in self.found:
            with METER.apart(_BUILDING):
                self.found[place] = self._find(place), METER.used
        return self.found[place]

    def _may_be_met(self) -> bool:
        bare = pool_for(self.hypotheses)
        return bare is self or next(iter(bare), None) is not None

    @property
    def trouble(self) -> str:
        return first if isinstance(first := self.at(0)[0], str) else ""

    def _find(self, place: int) -> Pooled | str:
        def search() -> InstanceSearch:
            return InstanceSearch(self.hypotheses, seed=place, symbols=self.symbols, needs=self.needs)

        finder = search()
        draws = Draws(finder.generator, *_SCHEDULE[place], lean=is_bulky(self.symbols))
        if finder.plan.equations and (bare := pool_for(self.hypotheses)) is not self:  # solve them once for all goals
            solved, cost = bare.at(place)
            METER.used += cost // 2
            if isinstance(solved, str):
                METER.used = cost
                return solved
            draws = replace(
                draws, values=dict(solved.draws.values), styles=dict(solved.draws.styles), offered=solved.draws.offered
            )
        try:
            world = finder.complete(draws, _TRIES)
            return finder.trouble if world is None else Pooled(search, world, place)
        except Undecided as error:
            return str(error)
        except RecursionError:
            return "it is nested too deeply"


def pool_for(hypotheses: tuple[Term, ...], goal: Term | None = None) -> Pool:
    """Call it, and use the pool, inside a session."""
    whole = all_of(*hypotheses) if goal is None else all_of(goal, *hypotheses)
    return _pool(hypotheses, symbols_of(whole), Needs() if goal is None else needs_of(goal))


_pool = lru_cache(maxsize=256)(Pool)
