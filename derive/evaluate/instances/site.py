"""One symbol, or one member of a family, while it is being given a value."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from flint import fmpq

from derive.evaluate.instances.draws import POSITIVE, UNBOUNDED, Bounds, DrawKind, Draws, Key, Style
from derive.evaluate.instances.plan import CellRole, Plan, Recipe
from derive.evaluate.rules import Frame
from derive.evaluate.values.arithmetic import NUMBERS, Value, entries, reserve
from derive.evaluate.values.limits import METER, Undecided
from derive.evaluate.values.polynomial import ONE, Scalar
from derive.terms import SCALAR, Domain, Op, Term

CORE = 4  # the rows and columns that are drawn of a lean matrix
_KINDS = {Domain.INTEGER: DrawKind.INTEGER, Domain.SIZE: DrawKind.SIZE}
Position = tuple[int, int]  # from 0


class InstanceSite:
    def __init__(
        self, plan: Plan, draws: Draws, used: dict[Key, DrawKind], frame: Frame, symbol: Term, index: tuple[int, ...]
    ) -> None:
        self.plan, self.draws, self.used, self.frame = plan, draws, used, frame
        self.symbol, self.index = symbol, index
        self.keyed_by = index  # members that are alike share their draws
        self.rows, self.columns = (1, 1) if symbol.shape == SCALAR else frame.shape(symbol)
        reserve(self.rows, self.columns)

    @property
    def is_edge(self) -> bool:
        return self.draws.style is Style.EDGE

    @property
    def is_lean(self) -> bool:
        """Whether to draw only its corner. What is asked entry by entry, or of its rank, needs all of it."""
        if not self.draws.lean or max(self.rows, self.columns) <= 2 * CORE or self.symbol.is_random:
            return False
        return all(role is CellRole.PROPERTY for role in self.plan.recipes[self.symbol])

    def recipes(self, *roles: CellRole, position: Position | None = None) -> Iterator[tuple[Recipe, Frame]]:
        """Those that speak of this whole value or, given a position, of that entry; each with its variables bound."""
        for recipe in self.plan.of(self.symbol, *roles):
            if not recipe.cell.position:
                if position is not None and self.rows * self.columns > 1:
                    continue
                point = self.index
            elif position is None:
                continue
            else:
                point = (*self.index, position[0] + 1, position[1] + 1)
            if (frame := recipe.pattern.match(self.frame, point)) is not None:
                yield recipe, frame

    def given(self, role: CellRole, position: Position | None = None) -> Value | None:
        return next((frame.value(recipe.value) for recipe, frame in self.recipes(role, position=position)), None)

    def number(self, slot: Hashable, bounds: Bounds = UNBOUNDED, kind: DrawKind = DrawKind.REAL) -> Scalar:
        key = Key(self.symbol, self.keyed_by, slot)
        self.used[key] = kind
        METER.spend(3)
        return self.draws.number(key, kind, bounds)

    def positive(self, slot: Hashable) -> Scalar:
        return self.number(slot, POSITIVE)

    def choice(self, slot: Hashable, count: int, *, shared: bool = False) -> int:
        key = Key(self.symbol, () if shared else self.keyed_by, slot)
        self.used[key] = DrawKind.CHOICE
        return self.draws.choice(key, count)

    def bounds(self, position: Position, bounds: Bounds = UNBOUNDED) -> Bounds:
        for recipe, frame in self.recipes(CellRole.BOUND, position=position):
            limit = frame.value(recipe.value)
            if type(limit) not in NUMBERS:
                raise Undecided("a bound depends on a quantity that varies")
            tighten = bounds.above if recipe.detail in (Op.GT, Op.GE) else bounds.below
            # A variance of zero is allowed, and is not what a reader expects to be shown.
            shunned = recipe.hint and not self.is_edge and not self.symbol.is_integer
            bounds = tighten(limit, shunned or recipe.detail in (Op.GT, Op.LT))
        return bounds

    def entry(self, position: Position, bounds: Bounds = UNBOUNDED, slot: Hashable = None) -> Scalar:
        """An entry as it is defined, or else drawn within whatever limits it has."""
        slot = position if slot is None else slot
        kind = _KINDS.get(self.symbol.data.domain, DrawKind.REAL)
        bounds = bounds.above(ONE, False) if kind is DrawKind.SIZE else bounds
        if not self.plan.recipes[self.symbol]:
            return self.number(slot, bounds, kind)
        for role in (CellRole.VALUE, CellRole.CHOICE):
            if (found := self.given(role, position)) is not None:
                options = entries(found)
                return options[self.choice((slot, "option"), len(options)) if role is CellRole.CHOICE else 0]
        bounds = self.bounds(position, bounds)
        for recipe, frame in self.recipes(CellRole.MAGNITUDE, position=position):
            limit, strictly = frame.value(recipe.value), recipe.detail is Op.GT
            negative = bounds.high is not None if bounds.low is None else False
            if negative or (bounds.low is None and self.choice((slot, "sign"), 2)):
                bounds = bounds.below(-limit, strictly)
            else:
                bounds = bounds.above(limit, strictly)
        return self.number(slot, bounds, kind)

    def sign(self, slot: Hashable) -> fmpq:
        return fmpq(1 - 2 * self.choice(slot, 2))
