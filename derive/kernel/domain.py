"""Whether a claim's conditions of definedness leave it the domain that it states.

A statement is read wherever it is defined, and the conditions for that are listed. They may exclude exceptional points,
and may give a range to a symbol that has none. They may not do any of these:

    contradict the hypotheses    X ~ t(1)            Var(X) ≥ 0                    refuted
    leave only a corner                              √(1 − ρ²) = √(ρ² − 1)         refuted
    tie sizes                    X is n × p          (X'X)⁻¹X' = X'(XX')⁻¹         conditional on n = p
    shrink a stated range        x ≠ 0               log x² = 2 log x              conditional on x > 0

The last needs one side to be defined where the other is not. Where neither is, the statement says nothing.
A claim is accused only with an instance at which the hypotheses are certain and a necessary condition fails.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple, Protocol

from derive.kernel.definedness import Condition, ConditionKind, asserted_conditions, condition, conditions, rivals
from derive.kernel.stated import AssertedPart, are_among, asserted_parts, bearing_on, innermost, stated_symbols
from derive.kernel.tails import is_about_outcomes, is_moment, may_be_infinite, may_have_heavy_tails
from derive.kernel.theorem import Theorem
from derive.results import Counterexample, Shown, Verdict
from derive.terms import (
    FALSE,
    RELATIONS,
    Claim,
    Domain,
    Op,
    Sort,
    Term,
    alike,
    all_of,
    conjuncts,
    definite,
    eq,
    identity,
    implies,
    make,
    ne,
    subterms,
    zeros,
)

_MINIMISERS = (Op.MINIMISES, Op.ONLY_MINIMISER, Op.MINIMISES_WITHIN)


class OfferedInstance(Protocol):
    @property
    def values(self) -> tuple[tuple[Term, Shown], ...]: ...
    @property
    def certain(self) -> bool: ...


@dataclass(frozen=True)
class Findings:
    """What the kernel cannot find for itself. A proof is checked; an instance is the evaluator's word."""

    proof: Callable[[tuple[Term, ...], Term], Theorem | None]  # of a goal from hypotheses
    instance: Callable[[Sequence[Term], bool], OfferedInstance | None]  # of propositions; whether to search at length
    held: bool = False  # a trial found the claim defined and true on ordinary instances
    estimated: bool = False  # but some of that was simulation


class Fault(NamedTuple):
    """Why a claim cannot be confirmed as it stands."""

    verdict: Verdict
    reason: str
    missing: tuple[Term, ...] = ()
    counterexample: Counterexample | None = None


@dataclass
class DomainReport:
    listed: list[Term] = field(default_factory=list)  # the conditions that the hypotheses do not imply
    fault: Fault | None = None
    faithful: bool = True  # the kernel's theorem says what the claim does


class Room(NamedTuple):
    """A way in which a domain is more than a corner. It is due wherever the hypotheses allow `outside`."""

    inside: Term
    outside: Term
    tie: Term | None = None  # what sizes, or a matrix, must satisfy without it


def is_convention(term: Term, claim: Claim) -> bool:
    """Finite moments, convergent integrals and positive densities are taken for granted, unless they are claimed."""
    op = innermost(term).op
    claimed = any(part.op is op for part in subterms(claim.conclusion))
    return not claimed and (is_moment(term) or op in (Op.INTEGRABLE, Op.POSITIVE_DENSITY))


def may_assume_moments(claim: Claim) -> bool:
    """Whether finite moments are a convention here, and not the very thing that is claimed."""
    return not any(part.op is Op.MOMENTS for part in subterms(claim.conclusion))


def assumable(claim: Claim) -> dict[Term, Condition]:
    """What a proof may assume beyond the hypotheses and finite moments, until `examine` has its say."""
    needs = [need for part in (claim.conclusion, *claim.hypotheses) for need in asserted_conditions(part)]
    unusable = (ConditionKind.MOMENT, ConditionKind.VALUE, ConditionKind.COVERAGE)
    return {need.holds: need for need in needs if need.kind not in unusable and need.holds.free}


def examine(claim: Claim, theorem: Theorem | None, stated: Iterable[Term], evidence: Findings) -> DomainReport:
    """The one check of definedness, for a claim that was proved or that passed a trial."""
    report = DomainReport()
    heavy = may_have_heavy_tails(all_of(claim.proposition, *(theorem.hypotheses if theorem else ())))
    for part in asserted_parts(claim):
        borrowed = _borrowed(claim, theorem) if theorem and not part.given and not part.variables else []
        _Examination(claim.hypotheses, part, borrowed, frozenset(stated), heavy, bool(theorem), evidence).add_to(report)
        if report.fault:
            break
    return report


def _borrowed(claim: Claim, theorem: Theorem) -> list[Condition]:
    """What the theorem assumes beyond the hypotheses, and what it takes those to mean."""
    known = assumable(claim)
    extra = sorted(theorem.hypotheses.difference(claim.hypotheses), key=lambda term: term.key)
    used = [given for given in claim.hypotheses if given in theorem.hypotheses]
    return [known.get(term) or condition(ConditionKind.MOMENT, term).sufficient for term in extra] + _of_suppositions(
        used
    )


def _of_suppositions(suppositions: Iterable[Term]) -> list[Condition]:
    """An instance of a supposition meets its necessary conditions, and has a witness for what it says exists."""
    parts = [part for given in suppositions for part in conjuncts(given) if part.op is not Op.EXISTS]
    return [need for part in parts for need in asserted_conditions(part) if not need.necessary]


def _spread(law: Term) -> Iterator[Term]:
    """That a law is not a single point."""
    last = law.args[-1]
    if law.op is Op.NORMAL:
        yield last > 0 if last.is_scalar else definite(last)
    elif law.op in (Op.BERNOULLI, Op.BINOMIAL, Op.GEOMETRIC):
        yield from (last > 0, last < 1, law.args[0] > 0)
    elif law.op is Op.POISSON:
        yield last > 0


@dataclass
class _Examination:
    """Of one part of a claim."""

    hypotheses: tuple[Term, ...]
    part: AssertedPart
    borrowed: list[Condition]
    stated: frozenset[Term]
    heavy_tails: bool
    proved: bool
    evidence: Findings

    @cached_property
    def facts(self) -> tuple[Term, ...]:
        return (*self.hypotheses, *self.part.given)

    @cached_property
    def own(self) -> list[Condition]:
        """Compared with undefined points too, a minimiser is a minimiser all the more."""
        optima = [part for part in self.part.statements if part.op in _MINIMISERS]
        spared = {need for optimum in optima for need in rivals(optimum)}
        return [need for need in asserted_conditions(all_of(*self.part.statements)) if need not in spared]

    @cached_property
    def doubtful(self) -> list[Condition]:
        """The conditions that bear on the verdict, and are not known to hold."""
        needs = [*self.own, *self.borrowed, *_of_suppositions(self.part.given)]
        needs = [need for need in needs if self.proved or need.necessary]
        needs = [need for need in needs if self.heavy_tails or not _is_about_moments(need.holds)]
        first: dict[Term, Condition] = {}
        for need in sorted(needs, key=lambda need: not need.necessary):
            first.setdefault(need.holds, need)
        # A density that the proof takes to be positive is listed and met, so the other conditions may rest on it.
        positive = [need.holds for need in self.borrowed if need.holds.op is Op.POSITIVE_DENSITY]
        return [
            need
            for need in first.values()
            if need.kind is ConditionKind.VALUE or need.holds in positive or not self._follows(need.holds, *positive)
        ]

    def _follows(self, goal: Term, *more: Term) -> bool:
        implied = [need.holds for fact in self.facts for need in asserted_conditions(fact) if _is_implied(need)]
        known = tuple(dict.fromkeys((*self.facts, *implied, *more)))
        if goal in known:
            return True
        theorem = self.evidence.proof(known, goal)
        return theorem is not None and alike(theorem.conclusion, goal) and theorem.hypotheses.issubset(known)

    def _certain(self, *propositions: Term, at_length: bool = True) -> OfferedInstance | None:
        found = self.evidence.instance((*self.facts, *propositions), at_length)
        return found if found is not None and found.certain else None

    def _facts_for(self, asked: Sequence[Term]) -> tuple[Term, ...]:
        """A trial has already met the facts in full, together with the necessary conditions."""
        return bearing_on(self.facts, asked) if self.evidence.held and asked else self.facts

    def _surely_meets(self, asked: tuple[Term, ...]) -> bool:
        found = self.evidence.instance((*self._facts_for(asked), *asked), True)
        return found is not None and found.certain

    def _can_meet(self, needs: Sequence[Condition], *more: Term, at_length: bool = True) -> bool:
        asked = (*(need.holds for need in needs), *more)
        found = self.evidence.instance((*self._facts_for(asked), *asked), at_length)
        if found is None or found.certain:
            return found is not None
        exact = [need for need in needs if not self._may_be_estimated(need)]
        return len(exact) < len(needs) and self._surely_meets(tuple(need.holds for need in exact))

    def _may_be_estimated(self, need: Condition) -> bool:
        """An estimate can show a value, but no rare outcome, and no moment where there is a pole or a heavy tail."""
        if need.kind is ConditionKind.REGION:
            return self.evidence.instance((*self._facts_for([need.closure]), ~need.closure), False) is None
        return need.kind is not ConditionKind.NOTATION and not may_be_infinite(need, self.facts)

    def add_to(self, report: DomainReport) -> None:
        necessary = [need for need in self.doubtful if need.necessary]
        others = [need for need in self.doubtful if not need.necessary]
        report.fault = self._empty_or_corner(necessary) or self._shrunk(necessary)
        if others and not report.fault:
            covered = all(need.kind is not ConditionKind.COVERAGE for need in others)
            report.faithful &= covered and self._has_room(self.doubtful, at_length=True) and not self._narrows(others)
        shown = [
            need
            for need in self.own
            if need in self.doubtful and need.kind not in (ConditionKind.VALUE, ConditionKind.NOTATION)
        ]
        shown = [need for need in shown if need.necessary or need.kind is ConditionKind.REGION]
        given = all_of(*self.part.given)
        report.listed += [implies(given, need.holds) if self.part.given else need.holds for need in shown]

    def _rooms(self, needs: Sequence[Condition]) -> list[Room]:
        free = frozenset().union(*(need.holds.free for need in needs if need.kind is not ConditionKind.VALUE))
        sizes = sorted((symbol for symbol in free if symbol.data.domain is Domain.SIZE), key=lambda size: size.name)
        rooms = [Room(ne(a, b), ne(a, b), eq(a, b)) for a, b in combinations(sizes, 2)]
        rooms += [Room(size > 1, size > 1, eq(size, 1)) for size in sizes]
        tied = {symbol for fact in self.facts if fact.op is Op.EQ for symbol in fact.free & free if len(fact.free) <= 2}
        for matrix in sorted((s for s in tied if s.shape[0] is s.shape[1] and not s.is_scalar), key=lambda s: s.name):
            trivial = (
                ()
                if matrix.is_random or matrix.sort is not Sort.VALUE
                else (identity(matrix.shape[0]), zeros(*matrix.shape))
            )
            rooms += [Room(ne(matrix, value), ne(matrix, value), eq(matrix, value)) for value in trivial]
        for need in needs:
            if need.interior is not need.holds:
                rooms.append(Room(need.interior, need.interior if need.kind is ConditionKind.VALUE else ~need.closure))
        laws = [part.args for fact in self.facts for part in subterms(fact) if part.op is Op.DISTRIBUTED]
        known = all_of(*self.facts).free
        for law in (law for quantity, law in laws if quantity.free & free and law.free and law.free <= known):
            rooms += [Room(spread, spread) for spread in _spread(law)]
        return list(dict.fromkeys(rooms))

    def _has_room(self, needs: Sequence[Condition], *, at_length: bool) -> bool:
        if self._can_meet(needs, *(room.inside for room in self._rooms(needs)), at_length=False):
            return True
        return at_length and self._can_meet(needs) and self._lost_room(needs) is None

    def _lost_room(self, needs: Sequence[Condition]) -> Room | None:
        rooms = (room for room in self._rooms(needs) if self._certain(room.outside, at_length=False))
        return next((room for room in rooms if not self._can_meet(needs, room.inside)), None)

    def _empty_or_corner(self, needs: list[Condition]) -> Fault | None:
        evidence, root = self.evidence, not self.part.given and not self.part.variables
        # A trial looks at some outcomes only, and a simulation gives a mean to what has none.
        seen = evidence.held and not any(
            is_about_outcomes(need) or (evidence.estimated and may_be_infinite(need, self.facts)) for need in needs
        )
        if not needs and (seen or not root):
            return None
        if (seen and not self._rooms(needs)) or self._has_room(needs, at_length=False):
            return None
        if not self._can_meet(needs):
            return None if seen else self._never_defined(needs)
        room = self._lost_room(needs)
        if room is None:
            return None
        failure = self._failure(needs, room.outside)
        if failure is None:
            return Fault(Verdict.UNKNOWN, "it was found to be defined only in special cases")
        if room.tie is None:
            return Fault(Verdict.REFUTED, "it is defined only at the edge of what the hypotheses allow", (), failure)
        return Fault(Verdict.CONDITIONAL, "it is defined only in a special case", (room.tie,), failure)

    def _failure(self, needs: Iterable[Condition], *where: Term) -> Counterexample | None:
        for need in needs:
            if need.kind is not ConditionKind.VALUE and (found := self._certain(*where, ~need.holds, at_length=False)):
                return _undefined(found, need)
        return None

    def _never_defined(self, needs: list[Condition]) -> Fault:
        failure = self._failure(needs)
        if failure and (self._leaves_no_choice(failure.broken) or self._follows(FALSE, *(n.holds for n in needs))):
            return Fault(Verdict.REFUTED, "it is not defined for any values that the hypotheses allow", (), failure)
        if needs and self._certain():
            return Fault(Verdict.UNKNOWN, "no instance was found at which it is defined")
        return Fault(Verdict.UNKNOWN, "it follows from the assumptions, but no instance was found that satisfies them")

    def _leaves_no_choice(self, need: Term | None) -> bool:
        """Whether a condition is about numbers, or about one quantity whose law is fully given."""
        fixed = [fact.args[0] for fact in self.facts if fact.op is Op.DISTRIBUTED and not fact.args[1].free]
        return need is not None and (not need.free or any(need.free == {quantity} for quantity in fixed))

    def _on_stated_ranges(self, needs: Iterable[Condition]) -> list[Condition]:
        ranged = stated_symbols(self.facts, self.stated.union(self.part.variables))
        real = [need for need in needs if not all(symbol.is_integer for symbol in need.holds.free)]
        # "For all t, E exp(tX)" speaks of every t, whatever the parameters of the law of X may be.
        lawful = ranged.union(*(fact.args[0].free for fact in self.facts if fact.op is Op.DISTRIBUTED))
        return [
            need
            for need in real
            if _may_fail_widely(need) and are_among(need.holds.free, lawful if need.holds.free & ranged else ranged)
        ]

    def _narrows(self, needs: Iterable[Condition]) -> bool:
        return any(
            self._certain(~need.closure, at_length=False)
            for need in self._on_stated_ranges(needs)
            if need.kind is not ConditionKind.GENERIC
        )

    def _shrunk(self, needs: list[Condition]) -> Fault | None:
        narrowing = {need: _as_region(need) for need in self._on_stated_ranges(needs)}
        for need, region in narrowing.items():
            for others in self._other_sides(need):
                if region and (found := self._certain(~region.closure, *(other.holds for other in others))):
                    missing = tuple(other.holds for other in narrowing.values() if other)
                    reason = "it is not defined on all of the stated range"
                    return Fault(Verdict.CONDITIONAL, reason, missing, _undefined(found, region))
                if region is not need and self._lacks_a_stretch(need, others):
                    return Fault(Verdict.UNKNOWN, "one side was found to be defined on only part of the range")
        return None

    def _other_sides(self, need: Condition) -> Iterator[list[Condition]]:
        """The conditions of each side that stands opposite one with this condition, and does not share it."""
        for statement in self.part.statements:
            surely = statement.op is Op.ALMOST_SURELY
            relation = statement.args[0] if surely else statement
            sides = [make(Op.EQ, side, side) for side in relation.args] if relation.op in RELATIONS else []
            each = [conditions(make(Op.ALMOST_SURELY, side) if surely else side) for side in sides]
            for others in (each or [()]) if need in conditions(statement) else ():
                if need not in others:
                    yield [other for other in others if other.necessary and other in self.doubtful]

    def _lacks_a_stretch(self, need: Condition, others: list[Condition]) -> bool:
        """Whether a condition fails on a whole stretch of a parameter's values, where the other side is defined."""
        reals = [symbol for symbol in need.holds.free if symbol.is_scalar and not symbol.is_integer]
        stretches = [part for x in reals if not x.is_random for part in (x < 0, (x > 0) & (x < 1), x > 1)]
        return any(
            self._can_meet(others, stretch, at_length=False) and not self._can_meet([need], stretch)
            for stretch in stretches
        )


def _as_region(need: Condition) -> Condition | None:
    """The condition in a form that an instance can break. An integral that oscillates may converge without that."""
    if need.kind not in (ConditionKind.VALUE, ConditionKind.GENERIC):
        return need
    whole = need.holds.args[0]
    if whole.op is not Op.INTEGRAL or any(part.op in (Op.SIN, Op.COS) for part in subterms(whole)):
        return None
    return condition(ConditionKind.CONVERGENCE, make(Op.INTEGRABLE_ON, *whole.args))


def _may_fail_widely(need: Condition) -> bool:
    """An integral or a series may diverge on a whole region, and a divisor with a kink may be 0 on one."""
    ops = {part.op for part in subterms(need.holds)}
    if need.kind is ConditionKind.GENERIC:
        return not ops.isdisjoint((Op.ABS, Op.SIGN, Op.MIN, Op.MAX, Op.IF))
    if need.kind is ConditionKind.VALUE:
        return not ops.isdisjoint((Op.INTEGRAL, Op.INFINITY))
    return need.kind in (ConditionKind.REGION, ConditionKind.CONVERGENCE, ConditionKind.MOMENT)


def _undefined(instance: OfferedInstance, need: Condition) -> Counterexample:
    return Counterexample(instance.values, need.holds, note="it is not defined unless this holds")


def _is_about_moments(need: Term) -> bool:
    return innermost(need).op is Op.MOMENTS


def _is_implied(need: Condition) -> bool:
    return need.necessary and need.kind is not ConditionKind.VALUE
