"""Events, moments, laws, and properties of random quantities and processes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random

from flint import arb, fmpq

from derive.evaluate.chance import laws
from derive.evaluate.chance.distributions import are_independent, have_same_law
from derive.evaluate.chance.expectation import covariance, expectation, finite_sources, mean
from derive.evaluate.chance.ranges import is_surely_positive
from derive.evaluate.chance.sources import Child, Filtered, RandomSource, Recurrent, is_gaussian_form
from derive.evaluate.rules.frame import RULES, Frame, comparing, rule
from derive.evaluate.rules.logic import CONNECTIVES, TESTS, cases, connect, test
from derive.evaluate.rules.ranges import window
from derive.evaluate.structure import ORDERS, moves_with
from derive.evaluate.values.arithmetic import (
    HALF,
    Jet,
    Value,
    add,
    base_point,
    entries,
    equal,
    is_zero,
    map_entries,
    multiply,
    product,
    sign,
    substituted,
    subtract,
    total,
)
from derive.evaluate.values.functions import divide, power, sqrt, square, step, zero
from derive.evaluate.values.limits import METER, Exhausted, Infinite, Undecided, Undefined
from derive.evaluate.values.linear import column
from derive.evaluate.values.polynomial import ONE, ZERO, Applied, Atom, Polynomial, Scalar, roots_of
from derive.evaluate.values.truth import FALSE, LIKELY, TRUE, Difference, Truth
from derive.terms import Op, Term, unnamed
from derive.terms.ops import RELATIONS

_LISTED, _SAMPLED = 256, 24  # outcomes


def indicator(frame: Frame, term: Term) -> Scalar:
    """1 where a proposition holds and 0 where it does not. It may depend on chance, or on a variable of integration."""
    op, args = term.op, term.args
    if op in RELATIONS:
        gaps = entries(subtract(frame.value(args[0]), frame.value(args[1])))
        if any(type(base_point(gap)) is Polynomial for gap in gaps):
            if any(type(gap) is Jet for gap in gaps):
                raise Undecided("the boundary of an event is differentiated")
            if op in (Op.EQ, Op.NE):
                found = product(map(zero, gaps))
            else:
                found = step(gaps[0] if op in (Op.GT, Op.LE) else multiply(-ONE, gaps[0]))
            return found if op in (Op.EQ, Op.GT, Op.LT) else subtract(ONE, found)
    elif op in CONNECTIVES:
        return _connected(frame, term)
    elif op is Op.SYMBOL:
        return frame.value(term)
    elif term.is_random:
        if op not in (Op.FORALL, Op.EXISTS):
            raise Undecided("the probability of a property of a random matrix is needed")
        found_cases, complete = cases(frame, term)
        if (
            not complete
            or not term.args[0].is_integer
            or moves_with(args[1], frozenset(args[:1]), frame.environment.is_stationary)
        ):
            raise Undecided("an event speaks of infinitely many cases")
        parts = [indicator(*case) for case in found_cases]
        return product(parts) if op is Op.FORALL else subtract(ONE, product(subtract(ONE, part) for part in parts))
    truth = frame.truth(term)
    if not truth.certain:
        raise Undecided("a condition could not be decided")
    return ONE if truth is TRUE else ZERO


def _connected(frame: Frame, term: Term) -> Scalar:
    op, args = term.op, term.args
    if op is Op.IFF:
        return subtract(ONE, square(subtract(*[indicator(frame, arg) for arg in args])))
    result = ONE
    for place, arg in enumerate(args):
        part = indicator(frame, arg)
        result = multiply(result, subtract(ONE, part) if op is Op.OR or (op is Op.IMPLIES and place) else part)
        if is_zero(result):
            break
    return result if op is Op.AND else subtract(ONE, result)


@rule(Op.IF)
def _if(frame: Frame, term: Term) -> Value:
    condition, then, otherwise = term.args
    holds = indicator(frame, condition)
    if type(holds) is fmpq:
        return frame.value(then if holds else otherwise)
    try:
        return add(multiply(holds, frame.value(then)), multiply(subtract(ONE, holds), frame.value(otherwise)))
    except Undefined:
        raise Undecided("a branch that may never be taken is undefined") from None


RULES[Op.EXPECTATION] = lambda frame, term: expectation(frame.value(term.args[0]))
RULES[Op.PROBABILITY] = lambda frame, term: mean(indicator(frame, term.args[0]))
RULES[Op.COVARIANCE] = RULES[Op.VARIANCE] = lambda frame, term: covariance(
    frame.value(term.args[0]), frame.value(term.args[-1])
)


@rule(Op.CORRELATION)
def _correlation(frame: Frame, term: Term) -> Value:
    x, y = map(frame.value, term.args)
    return divide(covariance(x, y), sqrt(multiply(covariance(x, x), covariance(y, y))))


@rule(Op.CONDITIONAL)
def _conditional(frame: Frame, term: Term) -> Value:
    event, given = (indicator(frame, arg) for arg in term.args)
    if is_zero(mass := mean(given)) and any(
        isinstance(root, RandomSource | Child) and not root.law.discrete for root in roots_of([given])
    ):
        raise Undecided("a probability is conditional on one value of a continuous quantity")
    return divide(mean(multiply(given, event)), mass)


class SamplePoint:
    """Values of the sources, chosen when first asked for. A continuous one is a tiny ball, which has positive mass."""

    def __init__(self, choose: Callable[[int], int]) -> None:
        self.choose = choose
        self.known: dict[Atom, Scalar] = {}
        self.exhaustive = True

    def __call__(self, value: Value) -> Value:
        return map_entries(lambda cell: substituted(cell, self._point, self.known), value)

    def _point(self, atom: Atom) -> Scalar | None:
        if type(atom) is Applied:
            return None
        if isinstance(atom, Child):
            return self(atom.function(*map(self, atom.arguments)))
        if not isinstance(atom, RandomSource):
            raise Undecided("a statement about every outcome of an infinite sum could not be checked")
        law = atom.law
        if isinstance(law, laws.Finite):
            return law.outcomes[self.choose(len(law.outcomes))][0]
        self.exhaustive = False
        if law.discrete:
            return law.low + (self.choose(7) if sign(law.variance) else 0)
        share = fmpq((self.choose(39) + 7 * len(self.known) ** 2 + 21) % 39 + 1, 40)
        if law.low is None:
            point = (share - HALF) * 20 / (1 + self.choose(2) * 9)
        else:
            point = law.low + (share / (1 - share) if law.high is None else share * (law.high - law.low))
        return point + arb(0, 2.0**-150)

    def truth(self, frame: Frame, term: Term) -> Truth:
        if not term.is_random:
            return frame.truth(term)
        if term.op in CONNECTIVES:
            return connect(term, lambda part: self.truth(frame, part))
        if term.op in TESTS:
            return test(term, [self(frame.value(arg)) for arg in term.args])
        return equal(self(indicator(frame, term)), ONE)


def _outcomes() -> Iterator[tuple[SamplePoint, bool]]:
    """Every path through the choices, like an odometer, and then random ones. The flag marks the last of them all."""
    path: list[list[int]] = []
    for _ in range(_LISTED):
        places = iter(range(1 << 30))

        def choose(count: int, places: Iterator[int] = places) -> int:
            place = next(places)
            if place == len(path):
                path.append([0, count])
            return path[place][0]

        outcome = SamplePoint(choose)
        yield outcome, False
        if not outcome.exhaustive or product(fmpq(count) for _, count in path) > _LISTED:
            break
        while path and path[-1][0] + 1 == path[-1][1]:
            path.pop()
        if not path:
            yield outcome, True
            return
        path[-1][0] += 1
    generator = Random(0)
    for _ in range(_SAMPLED):
        yield SamplePoint(generator.randrange), False


def surely(frame: Frame, event: Term) -> tuple[Truth, SamplePoint | None]:
    """Whether an event has probability 1, with an outcome in which it fails."""
    if event.op is Op.SUMMABLE:
        return max(frame.truth(event), FALSE.softened), None
    if event.op is Op.TENDS_TO:
        return frame.truth(event), None
    if event.op in ORDERS:
        small, large = map(frame.value, event.args if event.op in (Op.LT, Op.LE) else event.args[::-1])
        gap = subtract(large, small)
        if type(gap) is Polynomial and is_gaussian_form(gap) and covariance(gap, gap) > 0:
            return FALSE, None
        if (
            type(gap) is Polynomial
            and not finite_sources(roots_of([gap]))
            and is_surely_positive(gap, strictly=event.op in (Op.LT, Op.GT))
        ):
            return TRUE, None
    if event.op is Op.EQ:
        gaps = entries(subtract(frame.value(event.args[0]), frame.value(event.args[1])))
        varying = [gap for gap in gaps if type(gap) is Polynomial]
        if all(type(gap) is fmpq and not gap for gap in gaps):
            return TRUE, None
        if any(isinstance(atom, Filtered | Recurrent) for gap in varying for atom in gap.atoms):
            return equal(total(mean(square(gap)) for gap in gaps), ZERO), None
    return by_outcomes(lambda outcome: outcome.truth(frame, event))


def by_outcomes(holds: Callable[[SamplePoint], Truth]) -> tuple[Truth, SamplePoint | None]:
    result, seen, gap = TRUE, 0, None
    for outcome, is_last in _outcomes():
        if is_last:
            break
        METER.spend(10)
        try:
            truth = holds(outcome)
        except Exhausted:
            raise
        except (Undefined, Undecided) as error:
            gap = error
            continue
        if truth is FALSE:
            return truth, outcome
        result, seen = min(result, truth), seen + 1
    else:
        result = min(result, LIKELY)
    if gap is not None and not seen:
        raise gap
    return (result if gap is None else min(result, LIKELY)), None


@rule(Op.ALMOST_SURELY)
def _almost_surely(frame: Frame, term: Term) -> Truth:
    return surely(frame, unnamed(term.args[0]))[0]


@comparing(Op.MUTUALLY_INDEPENDENT)
def _mutually_independent(frame: Frame, term: Term) -> Difference:
    index, first, last, body = term.args
    low, high = (
        limit.data * float("inf") if limit.op is Op.INFINITY else frame.integer(limit) for limit in (first, last)
    )
    span = window(low, high, 4) if low < high else range(0)
    METER.spend(5 * len(span))
    found = Difference(TRUE if high - low < float("inf") else LIKELY)
    earlier: list[Scalar] = []
    roots: frozenset[Atom] = frozenset()
    for k in span:
        value = frame.bind(index, k).value(body)
        own = roots_of(entries(value))
        if earlier and (not own.isdisjoint(roots) or any(type(root) is not RandomSource for root in own | roots)):
            found = min(found, are_independent(column(earlier), column(entries(value))), key=lambda d: d.truth)
        if found.truth is FALSE:
            break
        earlier, roots = earlier + entries(value), roots | own
    return found


@comparing(Op.WHITE_NOISE, Op.STATIONARY)
def _second_order(frame: Frame, term: Term) -> Difference:
    """White noise and weak stationarity, on a stretch of time unless the process is stationary by its form."""
    time, body = term.args[0], term.args[-1]
    steady = moves_with(body, frozenset({time}), frame.environment.is_stationary)
    if steady and term.op is Op.STATIONARY:
        return Difference(_has_moments(frame.bind(time, 0).value(body), 2))
    x = {t: frame.bind(time, t).value(body) for t in range(-1 if term.op is Op.WHITE_NOISE else 0, 6)}
    noise = frame.value(term.args[1]) if term.op is Op.WHITE_NOISE else None
    for t in (0,) if steady else (1, 2, 3):
        figures = [(f"mean at time {t}", mean(x[t]), mean(x[0]) if noise is None else ZERO)]
        for lag in range(6 if steady else 3):
            wanted = covariance(x[0], x[lag]) if noise is None else ZERO if lag else noise
            what = f"covariance of times {t} and {t + lag}" if lag else f"variance at time {t}"
            figures.append((what, covariance(x[t], x[t + lag]), wanted))
        for what, left, right in figures:
            if (truth := equal(left, right)) < 0:
                return Difference(truth, what + ("" if noise is not None else ", against time 0"), left, right)
    return Difference(LIKELY)


@comparing(Op.SAME_LAW)
def _same_law(frame: Frame, term: Term) -> Difference:
    return have_same_law(*map(frame.value, term.args))


def _has_moments(value: Value, order: int) -> Truth:
    return min(_has_moment(cell, order) for cell in entries(value))


def _has_moment(cell: Scalar, order: int) -> Truth:
    if type(cell) is not Polynomial:
        return TRUE
    if all(isinstance(getattr(root, "law", None), laws.Finite) for root in roots_of([cell])):
        mean(cell)  # it must at least be defined
        return TRUE
    if cell.is_plain and not any(isinstance(atom, Child | Recurrent) for atom in cell.atoms):
        powers = ((atom, order * m.count(atom)) for m in cell.terms for atom in m)
        return Truth.of(all(atom.law.has_moment(k) for atom, k in powers if isinstance(atom, RandomSource)))
    result, estimate = TRUE, METER.estimate
    for monomial in cell.terms:
        METER.estimate = ""
        try:
            mean(power(Polynomial({monomial: ONE}), fmpq(order)) if monomial else ONE)
        except Infinite:
            result = FALSE if len(cell.terms) == 1 else FALSE.softened
        finally:
            result, METER.estimate = min(result, LIKELY if METER.estimate else TRUE), estimate
    return result


RULES[Op.MOMENTS] = lambda frame, term: _has_moments(frame.value(term.args[0]), term.data)
