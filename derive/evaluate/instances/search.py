"""Finding instances of hypotheses: build from the plan, solve the equations, and redraw whatever fails."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, islice
from random import Random

from flint import fmpq

from derive.evaluate.instances.certainty import is_guaranteed, may_be_identity
from derive.evaluate.instances.draws import SPREAD, DrawKind, Draws, Style
from derive.evaluate.instances.facts import GuardedFact
from derive.evaluate.instances.planner import Needs, needs_of, plan_for
from derive.evaluate.instances.solver import Solver
from derive.evaluate.instances.world import Enclosing, World
from derive.evaluate.rules import Frame
from derive.evaluate.structure import ORDERS, numbers_in, symbols_of
from derive.evaluate.values.arithmetic import Value
from derive.evaluate.values.limits import METER, EvaluationError, Exhausted, Rejected, Undecided, Undefined
from derive.evaluate.values.truth import LIKELY, TRUE, Truth
from derive.terms import TRUE as NOTHING
from derive.terms import Op, Term, all_of, eq, number

# Ordinary instances come first, with unequal sizes; then equal ones, sizes of 1, and special values.
_SCHEDULE: list[tuple[Style, tuple[int, ...]]] = [
    (Style.ORDINARY, (3, 2, 4, 5)),
    (Style.SMALL, (2, 4, 3, 2)),
    (Style.POSITIVE, (4, 3, 2, 3)),
    (Style.EDGE, (2, 3, 1, 2)),
    (Style.ORDINARY, (1, 2, 3, 1)),
    (Style.UNIT, (3, 3, 3, 3)),
    (Style.EDGE, (2, 1, 1, 2)),
    (Style.WIDE, (2, 2, 2, 2)),
    (Style.MIXED, (5, 2, 3, 1)),
    (Style.EDGE, (1, 1, 1, 1)),
    (Style.MIXED, (2, 5, 1, 4)),
    (Style.TINY, (2, 3, 4, 2)),
]
_NESTED_SAMPLES, _NESTED_STEPS = 6, 20_000


class InstanceSearch:
    def __init__(
        self,
        hypotheses: Sequence[Term],
        goal: Term = NOTHING,
        outside: Mapping[Term, Value] | None = None,
        seed: int = 0,
        symbols: Sequence[Term] | None = None,
        needs: Needs | None = None,
    ) -> None:
        whole = all_of(goal, *hypotheses)
        self.outside = outside or {}
        symbols = [symbol for symbol in symbols_of(whole) if symbol not in self.outside] if symbols is None else symbols
        self.plan = plan_for(tuple(hypotheses), tuple(symbols), needs or needs_of(goal))
        self.generator = Random(seed)
        found = [part.data for part in numbers_in(whole) if part.data not in (0, 1, 2) and abs(part.data) < 10**30]
        self.landmarks = [fmpq(x.numerator, x.denominator) for x in found[:12]]
        self.solver = Solver(self.world)
        self.passed: set[GuardedFact] = set()  # built by construction, and seen once to hold
        self.remedies: dict[Term, Style] = {}  # for each symbol, a style that has satisfied its hypotheses
        self.trouble = ""  # the last reason why one could not be evaluated

    def world(self, draws: Draws) -> World:
        METER.spend(10)
        return World(self.plan, draws, self.outside, sample)

    def schedule(self) -> Iterator[Draws]:
        for turn in count():
            style, sizes = _SCHEDULE[turn % len(_SCHEDULE)]
            if turn >= len(_SCHEDULE):
                offered = (1, 2, 2, 3, 3, 4) if turn < 36 else range(1, 9)
                sizes = tuple(self.generator.choice(offered) for _ in range(4))
            yield Draws(self.generator, style, sizes, self.landmarks)

    def complete(self, draws: Draws, tries: int, extra: Sequence[Term] = ()) -> World | None:
        """An instance in which no fact is seen to fail, and the extra equations hold too, or nearly."""
        slack: list[Term] = []
        for attempt in range(tries):
            world = self.world(draws)
            failed = self._failure(
                world, [*slack, *extra], screen=not (slack or extra or attempt % 4 == 3 or tries == 1)
            )
            if isinstance(failed, World):
                if attempt:
                    self.remedies.update(draws.styles)
                return failed
            if not draws.values:
                break  # nothing was left to chance
            if attempt + 1 < tries:
                slack = self._slack(failed) if attempt % 3 == 2 else []
                draws = draws if slack else self._redrawn(world, failed, attempt)
        return None

    def _failure(self, world: World, nudges: list[Term], *, screen: bool) -> World | Term:
        """With `screen`, facts that are not equations are checked before the costlier work of solving too."""
        equations, current = self.plan.equations, NOTHING
        try:
            world.build()
            if nudges or equations:
                for fact in self.plan.facts if screen else ():
                    current = fact.term
                    if current not in equations and not self._passes(world, fact):
                        return current
                current = all_of(*equations, *nudges)
                solved = self.solver.satisfy(world, equations, nudges, self.generator)
                if isinstance(solved, Term):
                    return solved
                world = solved
            for fact in self.plan.facts:
                current = fact.term
                if not self._passes(world, fact):
                    return current
        except Exhausted:
            raise
        except EvaluationError as error:
            self.trouble = str(error) if isinstance(error, Undecided) else self.trouble
            return current if world.building is None else world.building
        return world

    def _passes(self, world: World, fact: GuardedFact) -> bool:
        if fact in self.passed or fact in self.plan.evident:
            return True
        recipes = [] if fact.statement.op is Op.MOMENTS else self.plan.built.get(fact)
        try:
            if world.frame.truth(fact.term) < 0:
                return False
        except Undecided as error:
            if isinstance(error, Exhausted) or not self.plan.built.get(fact):
                raise
        if recipes is not None and not any(map(self.plan.rivals, recipes)):
            self.passed.add(fact)
        return True

    def _slack(self, failed: Term) -> list[Term]:
        """An inequality that chance does not satisfy, as an equation with a little room to spare."""
        if failed.op not in ORDERS:
            return []
        small, large = failed.args if failed.op in (Op.LT, Op.LE) else failed.args[::-1]
        room = ("1", "0.1", "0.01", *(("0", "0") if failed.op in (Op.LE, Op.GE) else ()))
        return [eq(small + number(self.generator.choice(room)), large)]

    def _redrawn(self, world: World, failed: Term, attempt: int) -> Draws:
        generator, draws = self.generator, world.draws
        reach = self.plan.closure(failed.free)
        keys = [key for key in draws.values if key.symbol in reach]
        drawn = list(dict.fromkeys(key.symbol for key in keys))
        sizes = [key.symbol for key in keys if world.used.get(key) is DrawKind.SIZE]
        others = [symbol for symbol in drawn if symbol not in sizes]
        if failed.op is Op.FORALL and others and attempt % 4 == 1:  # perhaps it asks for an order
            symbol = generator.choice(others)
            own = sorted(
                (key for key in keys if key.symbol is symbol and world.used.get(key) is DrawKind.REAL),
                key=lambda k: (k.member, str(k.slot)),
            )
            ordered = sorted((draws.values[key] for key in own), reverse=generator.random() < 0.7)
            return replace(draws, values={**draws.values, **dict(zip(own, ordered, strict=True))}, frozen=False)
        chosen = others if attempt % 2 == 0 or not others else [generator.choice(others)]
        style = generator.choice(SPREAD if attempt < 3 else (*SPREAD, Style.EDGE))
        styles = {s: self.remedies.get(s, style) if attempt == 0 else style for s in chosen}
        offered = draws.sizes
        if not others or attempt % 3 == 1:
            chosen = [*chosen, *sizes]
            offered = [generator.randint(1 if draws.style is Style.EDGE else 2, 4 + attempt // 3) for _ in range(4)]
        values = {key: value for key, value in draws.values.items() if key.symbol not in chosen}
        return replace(draws, values=values, styles={**draws.styles, **styles}, sizes=offered, frozen=False)

    def _holds_unaided(self, world: World, fact: GuardedFact) -> bool:
        """On small draws too, where nothing has been solved for and no function is close to its limit."""
        reach = self.plan.closure(fact.term.free)
        kept = {key: x for key, x in world.draws.values.items() if key.symbol.is_integer or key.symbol not in reach}
        for seed in range(3):
            other = self.world(Draws(Random(seed), Style.UNIT, world.draws.sizes, values=dict(kept)))
            with suppress(Undefined, Rejected):
                return other.frame.truth(fact.term) > 0 and not METER.estimate
        return False

    def doubt(self, world: World) -> Term | None:
        """A hypothesis that is not certain to hold in this instance. Raises `Rejected` if one turns out to fail."""
        world.rigorous, frame = True, world.fresh_frame()
        roots = set()
        for fact in self.plan.facts:
            estimate, METER.estimate = METER.estimate, ""
            try:
                truth = _truth_so_far(world, frame, fact)
                if truth < 0:
                    raise Rejected
                if (truth is TRUE and not METER.estimate) or is_guaranteed(world, fact):
                    continue
                if not METER.estimate and may_be_identity(fact) and self._holds_unaided(world, fact):
                    continue
                key = self.solver.encloses_root(world, fact.term) if fact.term.op is Op.EQ else None
            except Undefined:
                raise Rejected from None
            except Undecided:
                return fact.term
            finally:
                METER.estimate = estimate
            if key is None or key in roots:
                return fact.term
            roots.add(key)
        return None


def _truth_so_far(world: World, frame: Frame, fact: GuardedFact) -> Truth:
    """A law that was built into its variable need not be recognised again."""
    if fact in world.plan.evident:
        return TRUE
    try:
        return frame.truth(fact.term)
    except Undecided:
        if fact.statement.op in (Op.DISTRIBUTED, Op.DISTRIBUTED_GIVEN) and world.plan.built.get(fact):
            return LIKELY
        raise


def sample(frame: Frame, variables: Sequence[Term], conditions: Sequence[Term]) -> Iterator[tuple[Frame, Truth]]:
    """Values for the variables of a quantifier, with everything else as the frame has it."""
    outer = frozenset().union(*[term.free for term in (*variables, *conditions)]).difference(variables)
    search = InstanceSearch(conditions, outside=Enclosing(frame, outer), symbols=variables, seed=len(conditions))
    schedule, misses = search.schedule(), 0
    for draws in islice(schedule, _NESTED_SAMPLES):
        try:
            with METER.allow(_NESTED_STEPS):
                world = search.complete(draws, 8)
                sure = TRUE if world is not None and search.doubt(world) is None else LIKELY
        except Rejected:
            continue
        except Exhausted:
            return
        if world is None:
            misses += 1
            if misses == 3 or not draws.values:
                return
            continue
        inner = frame
        for variable in variables:
            inner = inner.bind(variable, world.frame.value(variable))
        yield inner, sure
