"""Seeded simulation, for what cannot be computed. Its results may support a claim, and never refute one."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import arb

from derive.evaluate.chance.sources import RandomSource
from derive.evaluate.values.limits import METER, Undecided
from derive.evaluate.values.polynomial import Applied, Atom, Polynomial, Scalar, collected

DRAWS = 20_000
SIGMAS = 5.5  # how many standard errors an estimate may be off


def simulated(*values: Scalar) -> list[Any]:
    """Joint draws of random scalars, as NumPy arrays."""
    import numpy as np

    functions: dict[str, Callable[..., Any]] = {
        **{name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "tan", "tanh", "arctan", "floor", "abs")},
        "power": np.power,
        "exponential": np.power,
        "step": lambda x: np.heaviside(x, 0),
        "zero": lambda x: (x == 0) * 1.0,
        "max": lambda *xs: reduce(np.maximum, xs),
        "normal_cdf": np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2),
    }
    generator = np.random.default_rng(0)
    known: dict[Atom, Any] = {}

    def of_atom(atom: Atom) -> Any:
        if atom not in known:
            METER.spend(300)
            if isinstance(atom, RandomSource):
                known[atom] = atom.law.simulate(generator, DRAWS)
            elif isinstance(atom, Applied) and atom.name in functions:
                known[atom] = functions[atom.name](*map(of_value, atom.arguments))
            else:
                raise Undecided("an expectation has no closed form, and cannot be simulated")
        return known[atom]

    def of_value(value: Scalar) -> Any:
        if type(value) is not Polynomial:
            return np.full(DRAWS, float(value))
        METER.spend(30 * len(value.terms))
        return sum(math.prod(map(of_atom, monomial), start=float(c)) for monomial, c in collected(value).items())

    with np.errstate(all="ignore"):
        draws = [of_value(value) for value in values]
    if not all(np.isfinite(part).all() and abs(part).max() < 1e100 for part in draws):
        raise Undecided("a random quantity is not defined in every simulated outcome")
    METER.estimate = "a simulation"
    return draws


def simulated_mean(value: Scalar) -> arb:
    (draws,) = simulated(value)
    return arb(float(draws.mean()), SIGMAS * (float(draws.std()) / DRAWS**0.5 + 2 / DRAWS))


def agrees(share: float, chance: float, samples: int = 1) -> bool:
    """Whether a simulated frequency fits a probability, which may itself be the second of two samples."""
    return bool(abs(share - chance) <= SIGMAS * (math.sqrt(samples * abs(chance * (1 - chance)) / DRAWS) + 2 / DRAWS))
