"""The search for a counterexample to one goal.

A claim is refuted only by an instance in which every hypothesis is certain and the conclusion certainly fails. It has
held only if ordinary instances, not just special ones, satisfied the hypotheses and said something of the conclusion.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from flint import ctx, fmpq

from derive.evaluate.evidence import counterexample, says_something
from derive.evaluate.goals import Breadth, Goal
from derive.evaluate.instances.draws import DrawKind, Draws, Style
from derive.evaluate.instances.hints import domain_of
from derive.evaluate.instances.search import InstanceSearch
from derive.evaluate.instances.shrink import shrunk
from derive.evaluate.instances.world import World
from derive.evaluate.outcome import Effort, Outcome, Trial
from derive.evaluate.stated_sizes import is_bulky
from derive.evaluate.structure import is_null, numbers_in, parts_of, symbols_of
from derive.evaluate.values.arithmetic import Value
from derive.evaluate.values.limits import (
    METER,
    PRECISION,
    EvaluationError,
    Exhausted,
    OutOfRange,
    Rejected,
    Undecided,
    Undefined,
)
from derive.evaluate.values.truth import FALSE
from derive.evaluate.worst_case import Broken, WorstCase
from derive.results import Counterexample
from derive.terms import Domain, Op, Term, all_of, subterms
from derive.terms.ops import RELATIONS


class Budget(NamedTuple):
    instances: int  # wanted of an identity
    least: int  # the fewest on which a claim has held
    attempts: int  # to find that many
    repairs: int  # for each attempt
    steps: int  # after which no more than the fewest instances are sought
    limit: int  # steps for one goal, at most
    shrinking: int


BUDGETS = {
    Effort.QUICK: Budget(2, 2, 10, 6, 1_000, 45_000, 0),
    Effort.NORMAL: Budget(8, 5, 48, 12, 3_000, 210_000, 15_000),
    Effort.THOROUGH: Budget(48, 12, 200, 24, 100_000, 5_000_000, 300_000),
}


_SIGN_BLIND = frozenset({Op.SQRT, Op.NORM, Op.CORRELATION, Op.POW, Op.LOG, Op.ARCTAN, Op.EIGENVALUE})


class Run:
    """The trial of one goal."""

    def __init__(
        self, hypotheses: Sequence[Term], goal: Goal, budget: Budget, seed: int, given: Mapping[Term, Value]
    ) -> None:
        self.hypotheses, self.goal, self.budget, self.seed, self.given = (
            (*hypotheses, *goal.given),
            goal,
            budget,
            seed,
            given,
        )
        self.search = InstanceSearch(self.hypotheses, goal.conclusion, given, seed)
        self.symbols = list(symbols_of(all_of(goal.conclusion, *self.hypotheses)))
        self.held = self.ordinary = self.found = self.troubles = 0
        self.estimate = ""
        self.suspicion = ""  # why an instance that seems to fail is not a counterexample
        self.trouble = ""  # why an instance could not be judged
        self.undefined: list[tuple[World, Undefined]] = []
        self.large: dict[Term, bool] = {}  # for each size, whether the goal has held with it above 1
        self.passed: list[World] = []
        self.costly = is_bulky(self.symbols)  # an instance of the usual size takes too long
        self.has_collapsed = False  # an equation was solved by making a whole matrix zero
        self.forced = False  # the hypotheses leave no choice

    def result(self) -> Trial:
        try:
            with METER.session(self.budget.limit):
                refuted = self._explore() or self._stress() or self._never_defined()
        except Undecided as error:
            refuted, self.trouble = None, str(error)
        if refuted is not None:
            return refuted
        if self.suspicion:
            return Trial(
                Outcome.UNDECIDED, self.held, reason=self.suspicion, simulated=bool(self.estimate), seems_false=True
            )
        if self.ordinary and all(self.large.values()) and (self.forced or self.held >= min(self.budget.least, 2)):
            return Trial(Outcome.HELD, self.held, reason=self.estimate, simulated=bool(self.estimate))
        return Trial(
            Outcome.UNDECIDED,
            self.held,
            reason=self._excuse(),
            unsatisfied=not self.found and not self.trouble and not self.search.trouble,
        )

    def _excuse(self) -> str:
        if self.trouble or (not self.found and self.search.trouble):
            return self.trouble or self.search.trouble
        if not self.found:
            what = "the hypotheses together with the condition" if self.goal.given else "the hypotheses"
            return f"no values were found that satisfy {what}"
        if self.held:
            return "it could be tried only on special instances"
        if self.undefined:
            return f"it was not defined on any instance tried: {self.undefined[-1][1]}"
        return "it said nothing on any instance tried, its ranges being empty or its conditions false"

    def _explore(self) -> Trial | None:
        budget, breadth = self.budget, self.goal.breadth
        wanted, steps, start = budget.instances * breadth, budget.steps * min(breadth, 3), METER.used
        schedule = self.search.schedule()
        for turn, draws in enumerate(islice(schedule, max(budget.attempts, wanted))):
            spent = METER.used - start
            enough = (
                self.ordinary >= 2 and all(self.large.values()) and (self.held >= budget.least or spent > 3 * steps)
            )
            if enough and (self.held >= wanted or spent > steps):
                break
            if spent > (4 * steps if self.suspicion else budget.limit // 4) and (turn >= 3 or self.suspicion):
                break
            if (not self.held and self.troubles >= 5) or (not self.found and 2 * turn >= budget.attempts):
                break
            if draws.style is Style.EDGE and not budget.shrinking:
                draws = replace(draws, style=Style.MIXED)
            if (refuted := self._attempt(draws)) is not None:
                return refuted
            if not draws.values and not self.costly:
                self.forced = True
                return None
        edges = self.goal.boundaries() if self.held and budget.shrinking and breadth > Breadth.IDENTITY else []
        start = METER.used
        for edge, draws in zip((edges * budget.instances)[: max(len(edges), wanted // 3)], schedule, strict=False):
            if METER.used - start > steps:
                break
            if (
                refuted := self._attempt(replace(draws, sizes=[min(size, 2) for size in draws.sizes]), edge)
            ) is not None:
                return refuted
        return None

    def _stress(self) -> Trial | None:
        """A goal that has held on drawn instances is tried where it is weakest."""
        if not self.passed or self.suspicion or not self.budget.shrinking:
            return None
        worst, plan = WorstCase(self.search, self.goal.conclusion, self.budget.steps), self.search.plan
        try:
            is_loose = plan.has_loose_laws or plan.has_loose_start or any(use.may_be_part for use in plan.uses)
            is_tried = is_loose and worst.in_style(Style.ENTANGLED, 5)
            if plan.has_loose_laws and not is_tried and (plan.named or plan.twins or plan.pairwise):
                worst.suspicion = "it holds for independent variables, and could not be tried on dependent ones"
            if not self.estimate:
                self._at_extremes(worst)
        except Broken as broken:
            return self._judge(broken.world, special=True)
        self.suspicion = worst.suspicion
        return None

    def _at_extremes(self, worst: WorstCase) -> None:
        breadth, ops = self.goal.breadth, {part.op for part in parts_of(self.goal.conclusion)}
        if breadth > Breadth.IDENTITY or ops & _SIGN_BLIND:
            worst.reverse_signs(self.passed)
        if breadth > Breadth.IDENTITY:
            worst.on_atoms(self.passed[0])
        if self.has_collapsed or ops & {Op.RANK, Op.PSEUDOINVERSE}:
            worst.in_style(Style.SPARSE, 24)
        if breadth > Breadth.IDENTITY:
            worst.grow(self.passed[0])
        if breadth is Breadth.REGION:
            worst.in_style(Style.ZERO, 1)
            worst.in_style(Style.WIDE, 4 if Op.DENSITY in ops else 0)  # the only style in which a density exceeds 1
            worst.descend(self.passed)

    def _attempt(self, draws: Draws, *nudges: Term) -> Trial | None:
        METER.estimate = ""
        if self.costly:
            draws.sizes, draws.lean = [min(size, 2) for size in draws.sizes], True
        try:
            with METER.allow(self.budget.limit // (3 if self.search.plan.symbols else 1)):
                world = self.search.complete(draws, 2 if nudges else self.budget.repairs, nudges)
                return None if world is None else self._judge(world, special=bool(nudges))
        except Exhausted:
            if self.costly or not draws.values:
                raise
            self.costly = True
            return None

    def _judge(self, world: World, *, special: bool) -> Trial | None:
        conclusion = self.goal.conclusion
        self.found += 1
        collapsed = self.search.solver.collapsed and not any(map(is_null, conclusion.args))
        self.has_collapsed |= self.search.solver.collapsed
        special = special or world.draws.style is Style.EDGE or collapsed or world.is_lean
        try:
            truth = world.frame.truth(conclusion)
            if truth > 0:
                if says_something(world.frame, conclusion):
                    self.held += 1
                    self.passed.append(world)
                    self.ordinary += not special and not misses_the_event(world, conclusion)
                    for key, kind in world.used.items():
                        if kind is DrawKind.SIZE:
                            self.large[key.symbol] = self.large.get(key.symbol, False) or world.draws.values[key] > 1
                    self.estimate = self.estimate or METER.estimate
                return None
            estimate = METER.estimate
            if truth is not FALSE and not estimate and conclusion.op in RELATIONS and self._holds_more_precisely(world):
                return None
            doubt = self.search.doubt(world)
        except Exhausted:
            raise
        except Rejected:
            return None
        except Undefined as error:
            self.undefined.append((world, error))
            return None
        except Undecided as error:
            self.trouble, self.troubles = str(error), self.troubles + 1
            return None
        if estimate:
            self.suspicion = f"it seems to fail, but only by {estimate}, which cannot refute it"
        elif truth is not FALSE:
            self.suspicion = "it could not be confirmed on an instance, nor shown for certain to fail there"
        elif doubt is None or not self.suspicion:  # a simpler instance may be certain where this one is not
            self.suspicion = "it fails on an instance in which a hypothesis could only be sampled, not made certain"
            edge = self.ordinary > 0 and not self._fails_nearby(world)
            return self._refutation(world, certain=doubt is None, edge=edge)
        return None

    def _failing(self, draws: Draws) -> World | None:
        METER.estimate = ""
        world = self.search.complete(draws, 1)
        try:
            fails = world is not None and world.frame.truth(self.goal.conclusion) is FALSE
        except Exhausted:
            raise
        except EvaluationError:
            return None
        return world if fails and not METER.estimate else None

    def _fails_nearby(self, world: World) -> bool:
        """Whether it still fails with no size at 1 and every real number moved a little, off any zero or tie."""
        generator, values = self.search.generator, world.draws.values
        for _ in range(6):
            moved = dict(values)
            for key, kind in world.used.items():
                if kind is DrawKind.SIZE:
                    moved[key] = max(values[key], fmpq(2))
                elif kind is DrawKind.REAL:
                    moved[key] += fmpq(generator.choice((-1, 1)) * generator.randint(1, 9), 1000)
            if self._failing(replace(world.draws, values=moved, style=Style.ORDINARY, frozen=False)) is not None:
                return True
        return False

    def _holds_more_precisely(self, world: World) -> bool:
        """Two sides that agree to 50 digits, as saturated probabilities do, may still be in order."""
        with ctx.workprec(16 * PRECISION):
            again = self.search.complete(world.draws.changed({}), 1)
            return again is not None and again.frame.truth(self.goal.conclusion) > 0

    def _simplest(self, world: World) -> World | None:
        """A simpler instance that is certain to be a counterexample too."""
        candidates = shrunk(world, self._failing, self.budget.shrinking) if self.budget.shrinking else []
        return next((other for other in candidates[:0:-1][:4] if _is_certain(self.search, other)), None)

    def _refutation(self, world: World, *, certain: bool, edge: bool) -> Trial | None:
        found = world if certain else self._simplest(world)
        if found is None:
            return None

        evidence = partial(self._evidence, found, shrink=certain)
        reason = "an instance satisfies the hypotheses and breaks it"
        return Trial(Outcome.REFUTED, self.held, evidence, reason, edge=edge)

    def _never_defined(self) -> Trial | None:
        """Where the conclusion was undefined on every instance, look where it should be defined; then blame a side."""
        conclusion = self.goal.conclusion
        if self.held or self.suspicion or self.trouble or not self.undefined:
            return None
        if not self.forced and ((refuted := self._steered()) or self.held or self.suspicion or self.trouble):
            return refuted
        if conclusion.op not in RELATIONS or self.given or not (self.forced or len(self.undefined) >= 24):
            return None
        sides = [[_gap(world, side) for world, _ in self.undefined] for side in conclusion.args]
        for place, (never, other) in enumerate((sides, sides[::-1])):
            if not all(type(gap) is not OutOfRange and isinstance(gap, Undefined) for gap in never):
                continue
            for (world, _), gap, missing in zip(self.undefined, other, never, strict=True):
                if gap is None and _is_certain(self.search, world):
                    evidence = partial(self._evidence, world, (place, str(missing)))
                    return Trial(Outcome.REFUTED, 0, evidence, "one side is never defined, and the other is")
        return None

    def _evidence(
        self, world: World, undefined: tuple[int, str] | None = None, *, shrink: bool = False
    ) -> Counterexample:
        with METER.session(self.budget.limit):
            simplest = self._simplest(world) if shrink else None
            return counterexample(simplest or world, self.goal.conclusion, self.symbols, undefined)

    def evidence_at(self, world: World) -> Counterexample:
        """For a counterexample that was found elsewhere."""
        return self._evidence(world, shrink=True)

    def _steered(self) -> Trial | None:
        """Try sizes above every number in the claim, and then values that put each root and logarithm in its domain."""
        conclusion, ordinary = self.goal.conclusion, self.search
        written = [size for symbol in self.symbols for size in symbol.shape]
        numbers = [abs(part.data) for term in (conclusion, *written) for part in numbers_in(term)]
        large = int(sum(set(numbers))) + 3
        sized = any(symbol.data.domain is Domain.SIZE for symbol in self.symbols)
        for place, draws in zip(range(5 * sized), ordinary.schedule(), strict=False):
            sizes = [large if place in (k, 4) else 1 for k in range(4)]
            if (refuted := self._attempt(replace(draws, style=Style.ORDINARY, sizes=sizes))) is not None:
                return refuted
        domain = [fact.term for fact in domain_of(conclusion) if not fact.variables]
        if not domain:
            return None
        self.search = InstanceSearch((*self.hypotheses, *domain), conclusion, self.given, self.seed)
        self.budget = self.budget._replace(attempts=12)
        refuted = self._explore()
        self.search = self.search if refuted else ordinary
        return refuted


def _gap(world: World, term: Term) -> EvaluationError | None:
    try:
        world.frame.value(term)
    except EvaluationError as error:
        return error
    return None


def _is_certain(search: InstanceSearch, world: World) -> bool:
    try:
        return search.doubt(world) is None
    except EvaluationError:
        return False


def misses_the_event(world: World, conclusion: Term) -> bool:
    """Whether an equation about probabilities holds as 0 = 0, as it would with any factor on either side."""
    if conclusion.op is not Op.EQ or any(map(is_null, conclusion.args)) or not conclusion.args[0].is_scalar:
        return False
    about_events = any(part.op is Op.PROBABILITY for part in subterms(conclusion))
    return about_events and bool(world.frame.value(conclusion.args[0]) == 0)
