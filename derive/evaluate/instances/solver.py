"""Making equations hold by changing draws.

The sides of an equation are evaluated at a few nearby draws. If their difference moves linearly with the draws of some
symbols, as `X'X b - X'y` does with those of b or of y, one linear system gives a solution, and the other draws keep
their values. A single equation that is not linear is solved in one draw by bracketing its root.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, pairwise
from random import Random

from flint import arb, fmpq

from derive.evaluate.chance.expectation import covariance, mean
from derive.evaluate.chance.sources import stream_of
from derive.evaluate.instances.draws import DrawKind, Draws, Key
from derive.evaluate.instances.plan import CellRole
from derive.evaluate.instances.world import World
from derive.evaluate.rules import Frame
from derive.evaluate.rules.logic import cases
from derive.evaluate.values.arithmetic import NUMBERS, comparison, entries, is_zero, midpoint, sign, subtract, total
from derive.evaluate.values.limits import EvaluationError, Exhausted, Undecided
from derive.evaluate.values.linear import solve
from derive.evaluate.values.polynomial import ZERO, Scalar, roots_of
from derive.terms import Op, Term, unnamed

_STEP = fmpq(1, 1024)
_GRID = [fmpq(k, 4) for k in (-400, -40, -16, -8, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 40, 100, 4000)]
_COARSE_GRID = [fmpq(k, 4) for k in (-20, -4, -1, 1, 4, 20)]
_RADIUS = fmpq(1, 2**130)


def residual(frame: Frame, equation: Term) -> list[Scalar]:
    if equation.op is Op.FORALL:
        return [gap for inner, part in cases(frame, equation)[0] for gap in residual(inner, part)]
    if equation.op is Op.IMPLIES:
        return residual(frame, equation.args[1]) if frame.truth(equation.args[0]) > 0 else []
    if equation.op is Op.ALMOST_SURELY:
        return _weights(entries(subtract(*map(frame.value, unnamed(equation.args[0]).args))))
    gaps = entries(subtract(*map(frame.value, equation.args)))
    if any(type(gap) not in NUMBERS for gap in gaps):
        raise Undecided("an equation to be solved depends on a quantity that varies")
    return gaps


def _weights(gaps: list[Scalar]) -> list[Scalar]:
    """The mean of each random gap, and the weight that it gives to the noise at each lag near time zero."""
    found = []
    for gap in gaps:
        streams = sorted({stream for root in roots_of([gap]) if (stream := stream_of(root))})
        noise = [total(stream.at(time).polynomial for stream in streams) for time in range(-12, 5)]
        found += [mean(gap), *[covariance(gap, part) for part in noise]]
    return found


def _vanishes(gaps: list[Scalar]) -> bool:
    return not any(comparison(gap, ZERO) for gap in gaps)


class Solver:
    def __init__(self, rebuild: Callable[[Draws], World]) -> None:
        self.rebuild = rebuild
        self.curved: set[tuple[Term, tuple[Term, ...]]] = set()  # an equation, and symbols that it is not linear in
        self.rootless: Counter[Term] = Counter()  # how often running a search for a root has failed
        self.collapsed = False  # the last solution made a whole vector zero

    def satisfy(self, world: World, equations: list[Term], nudges: list[Term], generator: Random) -> World | Term:
        """An instance in which the equations hold and the nudges nearly do, or the one that could not be solved."""
        self.collapsed, everything = False, equations + nudges
        for count, equation in enumerate(everything, 1):
            if not _vanishes(residual(world.frame, equation)):
                rough = count > len(equations)
                found = self._solve(world, [*equations, equation] if rough else equations[:count], generator, rough)
                if found is None:
                    return equation
                world = found
        return world

    def _solve(self, world: World, equations: Sequence[Term], generator: Random, rough: bool) -> World | None:
        plan, fallback = world.plan, None
        reach = {equation: plan.closure(equation.free) for equation in equations}
        keys: dict[Term, list[Key]] = {}
        for key, kind in world.used.items():
            movable = kind in (DrawKind.REAL, DrawKind.INTEGER) and type(world.draws.values[key]) is fmpq
            if movable and key.symbol in reach[equations[-1]]:
                keys.setdefault(key.symbol, []).append(key)
        symbols = list(keys)
        generator.shuffle(symbols)
        symbols.sort(key=lambda s: (len(keys[s]) > 6, len(plan.of(s, *CellRole)), s.is_integer))
        groups = [(s,) for s in symbols] + list(combinations(symbols, 2))[:10] + [tuple(symbols)] * (len(symbols) > 2)
        for group in groups[: min(3, len(symbols))] if rough else groups:
            linked = [equation for equation in equations if not reach[equation].isdisjoint(group)]
            named = tuple(sorted(group, key=lambda symbol: symbol.key))
            if any((equation, part) in self.curved for equation in linked for part in [named, *[(s,) for s in group]]):
                continue
            unknowns = [key for symbol in group for key in keys[symbol]]
            generator.shuffle(unknowns)
            for changes in self._linear(world, linked, unknowns, named):
                if (found := self._checked(world, changes, equations)) is None:
                    continue
                if not any(len(keys[s]) > 1 and all(is_zero(changes.get(key, 1)) for key in keys[s]) for s in group):
                    return found
                fallback = fallback or found
        if len(residual(world.frame, equations[-1])) == 1 and self.rootless[equations[-1]] < 3:
            self.rootless[equations[-1]] += 1
            real = [key for symbol in symbols for key in keys[symbol][:2] if world.used[key] is DrawKind.REAL]
            for key in real[: 1 if rough else 4]:
                for root in self._roots(world, equations[-1], key, generator, rough):
                    if (found := self._checked(world, {key: root}, equations[: -1 if rough else None])) is not None:
                        self.rootless[equations[-1]] = -3
                        return found
        for symbol in symbols if fallback is None else ():
            if not symbol.is_scalar and (
                fallback := self._checked(world, dict.fromkeys(keys[symbol], ZERO), equations)
            ):
                break
        self.collapsed = fallback is not None
        return fallback

    def _probe(self, world: World, changes: dict[Key, Scalar], equations: Sequence[Term]) -> list[list[Scalar]] | None:
        try:
            frame = self.rebuild(world.draws.changed(changes, lenient=True)).frame
            return [residual(frame, equation) for equation in equations]
        except Exhausted:
            raise
        except EvaluationError:
            return None

    def _checked(self, world: World, changes: dict[Key, Scalar], equations: Sequence[Term]) -> World | None:
        found = self.rebuild(world.draws.changed(changes))
        try:
            found.build()
            return found if all(_vanishes(residual(found.frame, equation)) for equation in equations) else None
        except Exhausted:
            raise
        except EvaluationError:
            return None

    def _linear(
        self, world: World, equations: list[Term], keys: list[Key], group: tuple[Term, ...]
    ) -> Iterator[dict[Key, Scalar]]:
        values = world.draws.values
        start = [residual(world.frame, equation) for equation in equations]
        base = [gap for gaps in start for gap in gaps]

        def rates(direction: dict[Key, Scalar], step: fmpq = _STEP) -> list[Scalar] | None:
            moved = self._probe(world, {key: values[key] + step * d for key, d in direction.items()}, equations)
            gaps = [gap for part in moved or () for gap in part]
            return [(a - b) / step for a, b in zip(gaps, base, strict=True)] if len(gaps) == len(base) else None

        whole = any(world.used[key] is DrawKind.INTEGER for key in keys)
        step = fmpq(1) if whole else _STEP
        mixed = {key: fmpq(k + 1) for k, key in enumerate(keys)}
        near, far = rates(mixed, step), rates(mixed, 2 * step)
        if near is None or far is None:
            return
        owners = [equation for equation, gaps in zip(equations, start, strict=True) for _ in gaps]
        bent = {owner for owner, a, b in zip(owners, near, far, strict=True) if comparison(a, b)}
        self.curved.update((equation, group) for equation in bent)
        if bent or (len(base) == 1 and any(type(x) is arb for x in (*base, *near))):
            return
        targets = [-gap for gap in base]
        if len(keys) > 1 and not whole and world.plan.of(group[0], CellRole.BOUND):
            # Scaling all the draws keeps their signs, as weights that sum to one need.
            scaled = rates({key: values[key] for key in keys})
            if scaled is not None and (factor := _solution([[rate] for rate in scaled], targets)) and factor[0] != -1:
                yield {key: values[key] * (1 + factor[0]) for key in keys}
        columns: list[list[Scalar]] = []
        for key in keys:
            if (found := near if len(keys) == 1 else rates({key: fmpq(1)}, step)) is None:
                return
            columns.append(found)
            if len(columns) >= min(len(base), len(keys)):
                shift = _solution([list(row) for row in zip(*columns, strict=True)], targets)
                if shift is not None:
                    yield {key: values[key] + move for key, move in zip(keys, shift, strict=False)}
                    return

    def _roots(self, world: World, equation: Term, key: Key, generator: Random, rough: bool) -> Iterator[Scalar]:
        def height(x: fmpq) -> fmpq | None:
            found = self._probe(world, {key: x}, [equation])
            if not found or len(found[0]) != 1:
                return None
            return midpoint(found[0][0])

        heights = [(x, y) for x in (_COARSE_GRID if rough else _GRID) if (y := height(x)) is not None]
        brackets = [(a, b) for a, b in pairwise(heights) if a[1] * b[1] < 0] + [(a, a) for a in heights if not a[1]]
        generator.shuffle(brackets)
        for (a, low), (b, high) in brackets[:3]:
            for _ in range(0 if not high else 5 if rough else 40):  # regula falsi, in its Illinois form
                x = midpoint(arb(b - high * (b - a) / (high - low)))
                if (y := height(x)) is None:
                    break
                a, low = (b, high) if y * high < 0 else (a, low / 2)
                moved, b, high = abs(x - b), x, y
                if not y or moved < _RADIUS / 16:
                    break
            simple = Fraction(int(b.p), int(b.q)).limit_denominator(200 if rough else 10**6)
            exact = fmpq(simple.numerator, simple.denominator)
            yield exact if rough or abs(exact - b) < _RADIUS else arb(b - _RADIUS).union(arb(b + _RADIUS))

    def encloses_root(self, world: World, equation: Term) -> Key | None:
        """The one inexact draw, if the equation changes sign across it and so certainly holds somewhere inside."""
        reach = world.plan.closure(equation.free)
        balls = [key for key in world.used if key.symbol in reach and type(world.draws.values[key]) is arb]
        if len(balls) != 1:
            return None
        ball = world.draws.values[balls[0]]
        ends = [self._probe(world, {balls[0]: midpoint(end)}, [equation]) for end in (ball.lower(), ball.upper())]
        if not ends[0] or not ends[1] or len(ends[0][0]) != 1:
            return None
        return balls[0] if sign(ends[0][0][0]) * sign(ends[1][0][0]) < 0 else None


def _solution(rows: list[list[Scalar]], targets: list[Scalar]) -> list[Scalar] | None:
    try:
        return solve(rows, targets)
    except Exhausted:
        raise
    except Undecided:
        return None
