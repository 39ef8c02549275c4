"""The free choices behind an instance.

An instance is a function of its draws, each of which has a key such as (X, (), (0, 1)), for one entry of X. So solving
an equation, repairing a hypothesis and shrinking a counterexample all come down to changing draws and building again.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from random import Random
from typing import NamedTuple
from zlib import crc32

from flint import arb, fmpq

from derive.evaluate.values.arithmetic import midpoint
from derive.evaluate.values.limits import Rejected
from derive.evaluate.values.polynomial import Scalar
from derive.terms import Term


class Key(NamedTuple):
    symbol: Term
    member: tuple[int, ...]
    slot: Hashable


class DrawKind(Enum):
    __hash__ = object.__hash__  # Enum's own is written in Python

    REAL = "real"
    INTEGER = "integer"
    SIZE = "size"
    CHOICE = "choice"  # 0 is the simplest option


class Style(Enum):
    ORDINARY = "ordinary"
    GENERIC = "with no zeros, ones or ties to speak of"
    POSITIVE = "positive"
    UNIT = "between 0 and 1"
    SMALL = "between -1 and 1"
    TINY = "near 0"
    WIDE = "of any size, or near the claim's own numbers"
    LEVEL = "all equal"
    DIAGONAL = "1 on the diagonal, and 0 off it"
    ENTANGLED = "ordinary, but joined in odd ways wherever only marginal laws are given"
    SPARSE = "mostly 0, so that ranks are low"
    ZERO = "all 0"
    PLAIN = "1, 2 or -1"
    EDGE = "zeros, ties and ends of ranges"
    MIXED = "a style for each symbol"


SPREAD = (Style.ORDINARY, Style.POSITIVE, Style.UNIT, Style.SMALL, Style.TINY, Style.WIDE)


class Bounds(NamedTuple):
    low: Scalar | None = None
    high: Scalar | None = None
    open_low: bool = False
    open_high: bool = False

    def above(self, low: Scalar, strictly: bool) -> Bounds:
        tighter = self.low is None or low > self.low or (strictly and not low < self.low)
        return self._replace(low=low, open_low=strictly) if tighter else self

    def below(self, high: Scalar, strictly: bool) -> Bounds:
        tighter = self.high is None or high < self.high or (strictly and not high > self.high)
        return self._replace(high=high, open_high=strictly) if tighter else self

    def admit(self, x: Scalar) -> bool:
        low, high = self.low, self.high
        if low is None and high is None:
            return True
        return bool(low is None or (x > low if self.open_low else x >= low)) and bool(
            high is None or (x < high if self.open_high else x <= high)
        )


UNBOUNDED = Bounds()
POSITIVE = Bounds(fmpq(0), None, True)


def _rational(limit: Scalar | None, side: int) -> fmpq | None:
    """A short rational just inside a limit that is a ball."""
    if type(limit) is not arb:
        return limit
    return fmpq((midpoint(limit) * 64).floor() + (2 if side > 0 else -1), 64)


@dataclass
class Draws:
    generator: Random
    style: Style = Style.ORDINARY
    sizes: Sequence[int] = (3, 2, 4, 5)  # offered to the size symbols in turn
    landmarks: Sequence[fmpq] = ()
    values: dict[Key, Scalar] = field(default_factory=dict)
    styles: dict[Term, Style] = field(default_factory=dict)
    frozen: bool = False  # a value out of its bounds rejects the instance instead of being drawn again
    lenient: bool = False  # such a value is used anyway, to probe an equation
    lean: bool = False  # a large matrix is drawn only in its first few rows and columns
    offered: int = 0
    salt: int | None = None  # with one, a draw depends on its key alone, and not on which were made before

    def changed(self, values: dict[Key, Scalar], *, lenient: bool = False) -> Draws:
        return replace(self, values={**self.values, **values}, frozen=True, lenient=lenient)

    def style_of(self, symbol: Term) -> Style:
        if symbol not in self.styles and self.style is Style.MIXED:
            self.styles[symbol] = self.generator.choice(SPREAD)
        return self.styles.get(symbol, self.style)

    def choice(self, key: Key, count: int) -> int:
        if key not in self.values:
            self._reseed(key)
            self.values[key] = fmpq(self.generator.randrange(count))
        return int(self.values[key]) % count

    def number(self, key: Key, kind: DrawKind, bounds: Bounds = UNBOUNDED) -> Scalar:
        value = self.values.get(key)
        if value is not None:
            whole = kind is DrawKind.REAL or (type(value) is fmpq and value.q == 1)
            if self.lenient or (whole and bounds.admit(value)):
                return value
            if self.frozen:
                raise Rejected
        self._reseed(key)
        style = self.style_of(key.symbol)
        value = self._real(key, style, bounds) if kind is DrawKind.REAL else self._whole(kind, style, bounds)
        if not bounds.admit(value):
            raise Rejected
        self.values[key] = value
        return value

    def _reseed(self, key: Key) -> None:
        if self.salt is not None:
            self.generator.seed(crc32(repr((self.salt, key)).encode()))

    def _whole(self, kind: DrawKind, style: Style, bounds: Bounds) -> fmpq:
        pick = self.generator.randint
        if kind is DrawKind.SIZE:
            value = self.sizes[self.offered % len(self.sizes)]
            self.offered += 1
        elif style in (Style.EDGE, Style.TINY, Style.PLAIN):
            value = pick(-1, 1) if style is not Style.PLAIN else pick(0, 2)
        else:
            value = (
                pick(1, 5)
                if style in (Style.POSITIVE, Style.UNIT, Style.GENERIC)
                else pick(-9, 9)
                if style is Style.WIDE
                else pick(-3, 4)
            )
        if bounds.admit(fmpq(value)):
            return fmpq(value)
        low, high = _rational(bounds.low, 1), _rational(bounds.high, -1)
        first = None if low is None else int(low.floor()) + 1 if bounds.open_low else int(low.ceil())
        last = None if high is None else int(high.ceil()) - 1 if bounds.open_high else int(high.floor())
        extra = 0 if style in (Style.EDGE, Style.PLAIN) else pick(0, 2)
        if first is None or last is None:
            return fmpq(first + extra if first is not None else (last or 0) - extra)
        return fmpq(pick(first, max(first, last if kind is DrawKind.INTEGER else min(last, first + 3))))

    def _real(self, key: Key, style: Style, bounds: Bounds) -> fmpq:
        generator = self.generator
        low, high = _rational(bounds.low, 1), _rational(bounds.high, -1)
        if style is Style.EDGE and generator.random() < 0.5:
            ends = [end for end in (low, high) if end is not None and bounds.admit(end)]
            if ends:
                return generator.choice(ends)
        if style is Style.DIAGONAL and type(key.slot) is tuple:
            value = fmpq(key.slot[0] == key.slot[-1])
        else:
            value = self._unbounded(style, key.symbol.is_scalar)
        for candidate in (value, -value):
            if bounds.admit(candidate) and (
                style in (Style.EDGE, Style.ZERO, Style.LEVEL, Style.DIAGONAL) or candidate not in (low, high)
            ):
                return candidate
        if low is not None and high is not None:
            if style is Style.LEVEL:
                return high - (high - low) / 16
            if style is Style.GENERIC:
                return low + (high - low) * fmpq(generator.randint(2, 21), 23)
            parts = generator.choice((50, 20) if style in (Style.WIDE, Style.EDGE) else (3, 4, 5, 6, 7, 8, 10))
            place = generator.choice((1, parts - 1)) if parts > 10 else generator.randint(1, parts - 1)
            return low + (high - low) * fmpq(place, parts)
        gap = abs(value) or fmpq(1, 10)
        if low is not None:
            return gap + (low.floor() if gap >= 1 and gap + low.floor() > low else low)
        return (high or 0) - gap

    def _unbounded(self, style: Style, alone: bool) -> fmpq:
        pick, choose = self.generator.randint, self.generator.choice
        side = choose((1, -1))
        if style is Style.EDGE:
            return fmpq(choose((0, 0, 1, 1, -1, 2)))
        if style is Style.SPARSE and not alone:
            return fmpq(choose((0, 0, 0, 1, 2)))
        if style in (Style.LEVEL, Style.ZERO):
            return fmpq(style is Style.LEVEL)
        if style is Style.GENERIC:
            return fmpq(pick(3, 40) * 2 * side + 1, choose((14, 20, 22))) if alone else fmpq(pick(3, 19) * side, 4)
        if style is Style.PLAIN:
            return fmpq(choose((1, 1, 2, -1, 0, 2)))
        if style in (Style.UNIT, Style.SMALL, Style.TINY):
            parts = choose((3, 4, 5, 7, 10))
            value = fmpq(pick(1, parts - 1), parts * (3 if style is Style.TINY else 1))
            return value if style is Style.UNIT else value * side
        if style is Style.WIDE:
            if self.landmarks and pick(0, 1):
                return choose(self.landmarks) * choose((1, 1, -1, 2)) + fmpq(pick(-4, 4), choose((1, 4)))
            return fmpq(pick(1, 25) * side, choose((1, 1, 2, 20)))
        value = fmpq(pick(2, 9), choose((1, 1, 2, 3))) if alone else fmpq(pick(1, 6))
        return value if style is Style.POSITIVE else value * side
