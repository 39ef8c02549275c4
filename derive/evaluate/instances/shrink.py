"""Making a counterexample small enough to confirm on paper.

Simpler means smaller sizes first, and then draws with smaller numerators and denominators, positive before negative.
Every change must leave the hypotheses satisfied and the conclusion broken, and must make the whole simpler, so it ends.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from flint import fmpq

from derive.evaluate.instances.draws import DrawKind, Draws, Key, Style
from derive.evaluate.instances.world import World
from derive.evaluate.values.limits import METER, Exhausted
from derive.evaluate.values.polynomial import Scalar

_SIMPLE = [fmpq(0), fmpq(1), fmpq(-1), fmpq(2), fmpq(1, 2), fmpq(-1, 2), fmpq(-2), fmpq(3)]


def _weight(value: Scalar) -> int:
    return 4 * int(abs(value.p)) + 5 * int(value.q - 1) + (value < 0) if type(value) is fmpq else 1000


def _complexity(world: World) -> tuple[int, int]:
    values = world.draws.values
    sizes = sum(int(values[key]) for key, kind in world.used.items() if kind is DrawKind.SIZE)
    return sizes, sum(_weight(values[key]) for key in world.used)


def _simpler_values(value: Scalar, kind: DrawKind) -> list[fmpq]:
    if kind is DrawKind.CHOICE:
        return [fmpq(k) for k in range(min(int(value), 3))]
    near = [] if type(value) is not fmpq else [fmpq(value.round()), *[fmpq((value * d).round(), d) for d in (2, 4, 10)]]
    options = [x for x in (*_SIMPLE, *near) if _weight(x) < _weight(value) and (kind is DrawKind.REAL or x.q == 1)]
    return [x for place, x in enumerate(options) if x not in options[:place]]


def _smaller_sizes(world: World) -> Iterator[Draws]:
    draws = world.draws
    sizes = {key: draws.values[key] for key, kind in world.used.items() if kind is DrawKind.SIZE}
    caps = [{key: min(value, fmpq(cap)) for key, value in sizes.items()} for cap in (1, 2)]
    steps = [
        {**sizes, key: fmpq(k)}
        for key, value in sizes.items()
        for k in sorted({1, 2, int(value) // 2, int(value) - 1})
        if 0 < k < value
    ]
    for smaller in [option for option in caps if option != sizes] + steps:
        yield draws.changed(smaller)
        for _ in range(3):
            yield replace(draws, values=dict(smaller), style=Style.PLAIN, styles={}, frozen=True)


def shrunk(world: World, failing: Callable[[Draws], World | None], steps: int) -> list[World]:
    """Ever simpler instances, starting with the one given."""
    found = [world]

    def attempt(draws: Draws) -> bool:
        other = failing(draws)
        if other is not None and _complexity(other) < _complexity(found[-1]):
            found.append(other)
            return True
        return False

    def simplify(key: Key) -> bool:
        best = found[-1]
        options = _simpler_values(best.draws.values[key], best.used[key]) if key in best.used else []
        return any(attempt(best.draws.changed({key: value})) for value in options)

    try:
        with METER.allow(steps):
            while any(attempt(draws) for draws in _smaller_sizes(found[-1])):
                pass
            for _ in range(3):
                keys = [key for key, kind in found[-1].used.items() if kind is not DrawKind.SIZE]
                if not sum([simplify(key) for key in reversed(keys)]):
                    break
    except Exhausted:
        pass  # what has been reached is still a counterexample
    return found
