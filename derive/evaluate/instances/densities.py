"""Abstract densities as finite tables.

A space has a few points with weights, and an integral over it is their weighted sum. A joint is a product of
conditional densities, each a drawn positive number for every point and every value of its parents, scaled to integrate
to 1. Points outside the few have weight 0, so a density can be asked for anywhere.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import product as combinations
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from derive.evaluate.instances.density_facts import network_for
from derive.evaluate.instances.draws import Style
from derive.evaluate.rules.densities import STAND_IN
from derive.evaluate.values.arithmetic import (
    Jet,
    Value,
    add,
    base_point,
    dot,
    entries,
    equal,
    matrix,
    multiply,
    product,
    shape,
    sign,
    subtract,
    total,
)
from derive.evaluate.values.functions import divide, square
from derive.evaluate.values.limits import METER, Rejected, Undecided
from derive.evaluate.values.polynomial import ONE, ZERO, Polynomial, Scalar, applied
from derive.terms import Op, Term, scalar

if TYPE_CHECKING:
    from derive.evaluate.instances.world import World


class DensityPoint(NamedTuple):
    label: int | str  # its place among the space's points, or else its digits
    value: Value


class Space:
    def __init__(self, world: World, name: str) -> None:
        self.world, self.site = world, world.site(scalar(f"the space of {name}"))
        self.uses = [use for use in world.plan.uses if use.space == name]
        self.variable = next((use.variable for use in self.uses if use.variable is not None), None)
        self.listed = self._listed()
        names = sorted({use.space for use in world.plan.uses})
        place = (names.index(name) + self.site.choice("size", 2)) if len(names) == 1 else names.index(name)
        is_crowded = len(names) > 3 and any(use.joint is not None for use in self.uses)
        self.size = len(self.listed) or (2 + (place == 0) if is_crowded else (3, 2, 4, 5)[place % 4])
        self.is_counted = (
            bool(self.listed) or any(use.counts for use in self.uses) or world.draws.style is not Style.WIDE
        )

    def _listed(self) -> list[Value]:
        frame, found = self.world.frame, []
        for points in dict.fromkeys(use.points for use in self.uses if use.points is not None):
            if points.op is not Op.HISTORY:
                found.append(frame.value(points))
                continue
            index, first, last, point = points.args
            found += [frame.bind(index, k).value(point) for k in range(frame.integer(first), frame.integer(last) + 1)]
        if (
            len(found) == 1
            and type(found[0]) is fmpq
            and not any(use.points is not None and use.points.op is Op.HISTORY for use in self.uses)
        ):
            found.append(ONE - found[0] if found[0] in (ZERO, ONE) else found[0] + 1)
        return list({_digits(value): value for value in found}.values())

    @cached_property
    def points(self) -> list[DensityPoint]:
        """A value is needed only where the space is listed, or integrated over."""
        if self.listed or self.variable is None:
            return [DensityPoint(k, self.listed[k] if self.listed else None) for k in range(self.size)]
        if self.variable.is_integer:
            return [DensityPoint(k, fmpq(k + 1)) for k in range(self.size)]
        rows, columns = self.world.frame.shape(self.variable)
        first, found = self.site.number("first"), []
        for k in range(self.size):
            first += self.site.positive(("gap", k)) if k else ZERO
            cells = [self.site.number((k, place)) for place in range(1, rows * columns)]
            found.append(DensityPoint(k, matrix(rows, columns, [first, *cells])))
        return found

    @cached_property
    def weights(self) -> list[Scalar]:
        return [ONE if self.is_counted else self.site.positive(("weight", k)) / 100 for k in range(self.size)]

    def point(self, value: Value) -> DensityPoint:
        digits = _digits(value)
        label = next(
            (known.label for known in self.points if known.value is not None and _digits(known.value) == digits), digits
        )
        if type(value) is Jet and label != digits and not self.listed:
            raise Undecided("a density is differentiated in a variable over which it is integrated")
        return DensityPoint(label, value)


def _digits(value: Value) -> str:
    cells = entries(base_point(value))
    if any(type(cell) is Polynomial for cell in cells):
        raise Undecided("an abstract density is taken at a point that is random, or ranges over an interval")
    return ", ".join(map(str, cells))


class Joint:
    def __init__(self, world: World, symbol: Term) -> None:
        self.world, self.symbol, self.site, plan = world, symbol, world.site(symbol), world.plan
        self.formulas = plan.formulas[symbol]
        spaces = tuple(sorted({use.space for use in plan.uses if use.joint is symbol}))
        seed = self.site.choice("network", 4) if plan.identities[symbol] else 0
        self.network = network_for(spaces, tuple(plan.identities[symbol]), tuple(f for f, _ in self.formulas), seed)
        self.tables: dict[Hashable, Scalar] = {}
        self.asked: dict[str, Scalar] = {}  # for a reader

    def __call__(self, spaces: Sequence[str], values: Sequence[Value]) -> Scalar:
        """The marginal density there. A space that none of these descends from integrates to 1."""
        if all(shape(value) == (1, 1) and type(value) is not Jet for value in values) and Polynomial in map(
            type, values
        ):
            return applied(f"{self.symbol.name} of {', '.join(spaces)}", lambda *points: self(spaces, points), *values)
        known = {name: self.world.space(name).point(value) for name, value in zip(spaces, values, strict=True)}
        needed = set(known)
        for name in reversed(self.network):
            needed.update(self.network[name] if name in needed else ())
        hidden = [name for name in self.network if name in needed and name not in known]
        parts = []
        for choice in combinations(*[list(self._measure(name)) for name in hidden]):
            METER.spend(8 * len(needed))
            where = known | {name: point for name, (point, _) in zip(hidden, choice, strict=True)}
            factors = [self._conditional(name, where, name in hidden) for name in self.network if name in needed]
            parts.append(product([*factors, *[weight for _, weight in choice]]))
        result = total(parts)
        self.asked[", ".join(f"{name} = {_digits(point.value)}" for name, point in known.items())] = base_point(result)
        return result

    def _measure(self, name: str) -> Iterator[tuple[DensityPoint, Scalar]]:
        space = self.world.space(name)
        return zip(space.points, space.weights, strict=True)

    def _conditional(self, name: str, where: dict[str, DensityPoint], is_summed: bool) -> Scalar:
        around = {space: where[space] for space in (name, *self.network[name])}
        if any(type(point.value) is Jet for point in around.values()):
            return self._worked_out(name, around, is_summed)
        key = name, is_summed, *[point.label for point in around.values()]
        if key not in self.tables:
            self.tables[key] = self._worked_out(name, around, is_summed)
        return self.tables[key]

    def _worked_out(self, name: str, where: dict[str, DensityPoint], is_summed: bool) -> Scalar:
        METER.spend(30)
        space, own = self.world.space(name), where[name]
        given = self._given(name, where)
        if given is not None and not is_summed and (space.variable is None or type(own.label) is str):
            return given
        measure = [({**where, name: point}, weight) for point, weight in self._measure(name)]
        stated = [self._given(name, there) for there, _ in measure]
        left = subtract(
            ONE, total(multiply(x, weight) for x, (_, weight) in zip(stated, measure, strict=True) if x is not None)
        )
        rest = [
            multiply(self._height(there), weight)
            for x, (there, weight) in zip(stated, measure, strict=True)
            if x is None
        ]
        if not rest and equal(base_point(left), ZERO) < 0:
            METER.estimate = METER.estimate or STAND_IN  # the formula is a density for some other measure
        elif rest and sign(base_point(left)) < 0:
            raise Rejected
        if given is not None:
            return given
        height = self._height(where)
        if type(own.label) is str and space.is_counted:  # a mass stays below 1 there too
            return divide(height, add(height, total(rest) if rest else ONE))
        return divide(multiply(height, left), total(rest))

    def _given(self, name: str, where: dict[str, DensityPoint]) -> Scalar | None:
        for formula, value in self.formulas:
            frame = self.world.frame if formula.space == name else None
            for space, pattern in formula.points:
                if frame is None:
                    break
                point = self._valued(space, where[space], pattern)
                if frame.shape(pattern) != shape(point):
                    frame = None
                elif pattern.op is Op.SYMBOL:
                    frame = frame.bind(pattern, point)
                elif equal(frame.value(pattern), base_point(point)) < 0:
                    frame = None
            if frame is not None:
                if sign(base_point(height := frame.value(value))) < 0:
                    raise Rejected
                return height
        return None

    def _valued(self, space: str, point: DensityPoint, like: Term) -> Value:
        if point.value is not None:
            return point.value
        rows, columns = self.world.frame.shape(like)
        site = self.world.space(space).site
        return (
            fmpq(int(point.label) + 1)
            if like.is_integer
            else matrix(rows, columns, [site.number((point.label, k)) for k in range(rows * columns)])
        )

    def _height(self, where: dict[str, DensityPoint]) -> Scalar:
        """Drawn for each point, and so are its first two derivatives."""
        slot = tuple((name, point.label) for name, point in where.items())
        height = self.site.positive(slot)
        moves = [(name, subtract(p.value, base_point(p.value))) for name, p in where.items() if type(p.value) is Jet]
        cells = [((slot, name, k), cell) for name, move in moves for k, cell in enumerate(entries(move))]
        slope, bend = (
            dot([self.site.number((*key, order)) for key, _ in cells], [c for _, c in cells]) for order in (1, 2)
        )
        return multiply(height, total([ONE, slope, square(bend)])) if cells else height
