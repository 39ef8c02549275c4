"""Looking for a counterexample where chance would not: with signs reversed, at large sizes, and downhill.

The *margin* of an inequality is the larger side less the smaller. `|x|_1 <= 3 |x|_2` has a positive margin on every
small instance, but with equal entries it falls each time the size doubles, and is negative at 16. Margins are floats,
and only guide the search: the instance that it ends on is judged exactly, like any other.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice, pairwise
from math import isfinite
from typing import NamedTuple

from flint import arb, fmpq

from derive.evaluate.instances.draws import DrawKind, Draws, Key, Style
from derive.evaluate.instances.search import InstanceSearch
from derive.evaluate.instances.world import World
from derive.evaluate.rules import Frame
from derive.evaluate.rules.logic import branches
from derive.evaluate.rules.probability import SamplePoint
from derive.evaluate.structure import ORDERS, parts_of
from derive.evaluate.values.arithmetic import NUMBERS, subtract
from derive.evaluate.values.limits import METER, EvaluationError, Exhausted
from derive.evaluate.values.polynomial import Scalar
from derive.evaluate.values.truth import FALSE
from derive.terms import RELATIONS, Op, Term, unnamed

_FACTORS = [fmpq(*ratio) for ratio in ((2, 1), (1, 2), (-1, 1), (9, 8), (7, 8), (16, 1), (1, 16), (65, 64), (63, 64))]
_LONGEST = 64  # bits of a draw


class Margin(NamedTuple):
    absolute: float
    relative: float


class Probe(NamedTuple):
    world: World
    margin: Margin | None


class Broken(Exception):
    """Ends a search at an instance on which the conclusion fails."""

    def __init__(self, world: World) -> None:
        self.world = world


def margin_of(frame: Frame, term: Term) -> Margin | None:
    """The least among the inequalities that a statement asserts."""
    term = unnamed(term)
    if (parts := branches(frame, term)) is not None:
        return min(filter(None, (margin_of(*part) for part in parts)), default=None)
    if term.op not in ORDERS:
        return None
    small, large = map(frame.value, term.args if term.op in (Op.LT, Op.LE) else term.args[::-1])
    if type(small) not in NUMBERS or type(large) not in NUMBERS:
        return None
    gap, scale = arb(subtract(large, small)), arb(abs(small) + abs(large))
    found = Margin(float(gap), float(gap / scale) if scale > 0 else 0.0)
    return found if all(map(isfinite, found)) else None


class WorstCase:
    """Each search raises `Broken` if it succeeds, and gives up quietly after so many steps."""

    def __init__(self, search: InstanceSearch, conclusion: Term, steps: int) -> None:
        self.search, self.conclusion, self.steps = search, conclusion, steps
        self.suspicion = ""  # why it is not to be trusted, though no counterexample was found

    def probe(self, draws: Draws, tries: int = 1) -> Probe | None:
        METER.estimate = ""
        try:
            if (world := self.search.complete(draws, tries)) is None:
                return None
            if (truth := world.frame.truth(self.conclusion)) is FALSE and not METER.estimate:
                raise Broken(world)
            if truth < 0 and METER.estimate:
                self.suspicion = f"it seems to fail, but only by {METER.estimate}, which cannot refute it"
            return Probe(world, margin_of(world.frame, self.conclusion))
        except Exhausted:
            raise
        except EvaluationError:
            return None

    def reverse_signs(self, worlds: list[World]) -> None:
        """Negate each number that had one sign on all these instances."""
        signs: dict[Key, set[bool]] = {}
        for world in worlds:
            for key, kind in world.used.items():
                if kind in (DrawKind.REAL, DrawKind.INTEGER) and key.symbol.is_scalar and not key.symbol.is_random:
                    signs.setdefault(key, set()).add(bool(world.draws.values[key] > 0))
        with suppress(Exhausted), METER.allow(self.steps):
            for key in (key for key, seen in signs.items() if len(seen) == 1):
                draws = next(world.draws for world in worlds if key in world.used)
                self.probe(draws.changed({key: -draws.values[key]}))

    def grow(self, world: World) -> None:
        """Double each size or count in turn, and then all together."""
        counts = [
            key
            for key, kind in world.used.items()
            if kind is DrawKind.SIZE or (key.symbol.is_integer and not key.member)
        ]
        counts = [key for key in counts if world.used[key] is not DrawKind.CHOICE and not key.symbol.is_random]
        has_matrices = any(not key.symbol.is_scalar for key in world.used)
        for keys in [[key] for key in counts[:3]] + [counts] * (len(counts) > 1):
            for style in (Style.LEVEL, Style.ORDINARY, *[Style.DIAGONAL] * has_matrices):
                self._ladder(world, keys, style)

    def _ladder(self, world: World, keys: list[Key], style: Style) -> None:
        values = world.draws.values
        kept = {key: values[key] for key, kind in world.used.items() if key.symbol.is_scalar or kind is DrawKind.SIZE}
        trends: tuple[list[float], ...] = ([], [])  # of the absolute margin, and the relative
        start, falling = METER.used, False
        with suppress(Exhausted), METER.allow(32 * self.steps):
            for count in (fmpq(4 << k) for k in range(40)):
                draws = replace(world.draws, values=kept | dict.fromkeys(keys, count), styles={}, style=style)
                with METER.allow(32 * self.steps if falling else 2 * self.steps if count <= 8 else self.steps // 2):
                    found = self.probe(replace(draws, frozen=False, salt=0))
                if found is not None and found.margin is not None and found.world.draws.values[keys[0]] == count:
                    for trend, margin in zip(trends, found.margin, strict=True):
                        trend.append(margin)
                falling = style is not Style.ORDINARY and any(map(_may_reach_zero, trends))
                if not falling and (
                    count >= (16 if style is Style.ORDINARY else 128)
                    or (count >= 8 and METER.used - start > self.steps // 4)
                ):
                    return
        drops = [a - b for a, b in pairwise(trends[0][-5:])]
        if falling and len(drops) == 4 and all(0 < 0.95 * a < b for a, b in pairwise(drops)):
            self.suspicion = "it holds at every size tried, but by a margin that falls steadily as the size grows"

    def in_style(self, style: Style, count: int) -> bool:
        """Whether any such instance could be worked out."""
        tried: list[Probe | None] = []
        start = METER.used
        for sizes in islice(cycle(((3, 2), (2, 3), (2, 2))), count):
            if METER.used - start > 8 * self.steps and any(tried):
                break
            with suppress(Exhausted), METER.allow(8 * self.steps):
                tried.append(self.probe(Draws(self.search.generator, style, sizes), 4))
        return any(tried)

    def on_atoms(self, world: World) -> None:
        """Move one draw until the boundary of an event passes through an outcome that has positive probability."""
        events = [part for part in parts_of(self.conclusion) if part.op in RELATIONS and part.is_random]
        keys = sorted(
            (key for key, kind in world.used.items() if kind is DrawKind.REAL), key=lambda key: key.symbol.is_random
        )
        values, gaps = (
            world.draws.values,
            [event.args[0] - event.args[1] for event in events if event.args[0].is_scalar],
        )
        with suppress(Exhausted), METER.allow(2 * self.steps):
            for gap in (gap for gap in gaps[:3] if gap.free <= self.conclusion.free):
                for key in keys[:4] if (here := _at_first_outcome(world, gap)) is not None else ():
                    moved = self.search.world(world.draws.changed({key: values[key] + 1}, lenient=True))
                    if (there := _at_first_outcome(moved, gap)) is not None and there != here:
                        self.probe(world.draws.changed({key: values[key] - here / (there - here)}))

    def descend(self, worlds: list[World]) -> None:
        """From the tightest instances. A margin shrinks to nothing with the scale, and a relative one has plateaus."""
        probes = [Probe(world, margin) for world in worlds if (margin := _margin(world, self.conclusion))]
        for measure in (1, 0) if probes else ():
            loose = [probe for probe in probes if _height(probe, measure) > 0] or probes
            with suppress(Exhausted), METER.allow(3 * self.steps):
                for start in sorted(loose, key=lambda probe: _height(probe, measure))[:4]:
                    self._downhill(start, measure)

    def _downhill(self, best: Probe, measure: int) -> None:
        for _ in range(6):
            before = _height(best, measure)
            for keys, factor in _moves(best.world):
                while (changes := _scaled(best.world.draws.values, keys, factor)) is not None:
                    found = self.probe(best.world.draws.changed(changes))
                    if found is None or not _height(found, measure) < 0.999 * _height(best, measure):
                        break
                    best, factor = found, factor if factor < 0 else factor * factor
            if not 1e-9 < _height(best, measure) < 0.9 * before:
                return


def _at_first_outcome(world: World, term: Term) -> fmpq | None:
    try:
        world.build()
        found = SamplePoint(lambda options: 0)(world.frame.value(term))
    except Exhausted:
        raise
    except EvaluationError:
        return None
    return found if type(found) is fmpq else None


def _margin(world: World, conclusion: Term) -> Margin | None:
    try:
        return margin_of(world.frame, conclusion)
    except EvaluationError:
        return None


def _height(probe: Probe, measure: int) -> float:
    return float("inf") if probe.margin is None else probe.margin[measure]


def _may_reach_zero(margins: list[float]) -> bool:
    """Whether it would, were each drop the same multiple of the one before."""
    if len(margins) < 3:
        return len(margins) == 2 and margins[1] < margins[0]
    first, second = margins[-3] - margins[-2], margins[-2] - margins[-1]
    return second > 0 and (second >= first or margins[-1] < 0.9 * second * second / (first - second))


def _moves(world: World) -> Iterator[tuple[list[Key], fmpq]]:
    """Scale all the draws of a symbol together, and then each alone."""
    by_symbol: dict[Term, list[Key]] = {}
    for key, kind in world.used.items():
        if kind is DrawKind.REAL and type(world.draws.values[key]) is fmpq:
            by_symbol.setdefault(key.symbol, []).append(key)
    groups = [*by_symbol.values(), *[[key] for keys in by_symbol.values() if len(keys) > 1 for key in keys]]
    return ((keys, factor) for factor in _FACTORS for keys in groups)


def _scaled(values: dict[Key, Scalar], keys: list[Key], factor: fmpq) -> dict[Key, Scalar] | None:
    changes = {key: values[key] * factor for key in keys}
    fits = all(type(x) is fmpq and x.height_bits() < _LONGEST and abs(x) < 10**7 for x in changes.values())
    return changes if fits and any(changes.values()) else None
