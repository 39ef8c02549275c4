"""Solutions of an equation that links the members of a family at all times.

Evaluating `x[t] - phi x[t-1] - e[t]` with indeterminates for the members of x reveals the lag polynomial and the
forcing, however the equation was written. The stationary solution is the forcing through the reciprocal filter. Any
other solution is run forwards, and backwards, from a few free members.
"""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq, fmpq_poly

from derive.evaluate.chance.sources import delayed, stream_of, weights_of
from derive.evaluate.chance.variables import coefficients_in
from derive.evaluate.instances.plan import Recipe
from derive.evaluate.rules import Frame
from derive.evaluate.rules.frame import Tail
from derive.evaluate.structure import degree, moves_with, summands
from derive.evaluate.values.arithmetic import (
    NUMBERS,
    Value,
    entries,
    matrix,
    multiply,
    negate,
    subtract,
    total,
)
from derive.evaluate.values.limits import METER, Rejected, Undecided, Undefined
from derive.evaluate.values.linear import column, inverse
from derive.evaluate.values.polynomial import ONE, ZERO, Atom, Scalar, from_terms, roots_of, terms_of
from derive.evaluate.values.sequences import UNIT, Filter, is_stable, series_coefficient
from derive.terms import Term


class Process:
    def __init__(self, frame: Frame, recipe: Recipe) -> None:
        self.frame, self.symbol, self.residual = frame, recipe.cell.symbol, recipe.value
        (self.time,) = recipe.fact.variables
        self.shape = frame.shape(self.symbol)
        self.unknowns: dict[int, list[Atom]] = {}
        self.at_zero = self._residual(0, self._unknown)
        self.first, self.last = min(self.unknowns, default=0), max(self.unknowns, default=0)
        self.solution: Scalar | None = None  # the stationary one, at time 0

    def _residual(self, time: int, member: Callable[[int], Value]) -> Value:
        frame = self.frame.bind(self.symbol, lambda index: member(index[0]))
        return frame.bind(self.time, time).value(self.residual)

    def _unknown(self, index: int) -> Value:
        atoms = self.unknowns.setdefault(index, [Atom() for _ in range(self.shape[0] * self.shape[1])])
        return matrix(*self.shape, [atom.polynomial for atom in atoms])

    def is_steady(self, term: Term | None = None) -> bool:
        stationary = self.frame.environment.is_stationary
        part = self.residual if term is None else term
        return moves_with(part, frozenset({self.time}), lambda symbol: symbol is self.symbol or stationary(symbol))

    def has_fixed_weights(self) -> bool:
        """Whether it is linear and the same at all times, apart from what is added to it."""
        parts = [part for part in summands(self.residual) if self.symbol in part.free]
        return all(degree(part, self.symbol) == 1 and self.is_steady(part) for part in parts)

    def lag_polynomial(self) -> tuple[fmpq_poly, int, Scalar]:
        """With the time that its constant term multiplies, and what the polynomial in x equals at time 0."""
        if self.shape != (1, 1) or not self.is_steady():
            raise Undecided("a stationary solution is only found for a scalar equation that is the same at all times")
        terms = dict(terms_of(self.at_zero))
        weights = {index: weight for index, atoms in self.unknowns.items() if (weight := terms.pop((atoms[0],), ZERO))}
        forcing = negate(from_terms(terms))
        if not weights or any(atoms[0] in roots_of([forcing]) for atoms in self.unknowns.values()):
            raise Undecided("a stationary solution is only found for a linear equation with rational coefficients")
        latest = max(weights)
        return fmpq_poly([weights.get(k, ZERO) for k in range(latest, min(weights) - 1, -1)]), latest, forcing

    def settle(self, *, only_causal: bool) -> None:
        """Take the stationary solution."""
        polynomial, latest, forcing = self.lag_polynomial()
        if only_causal and not is_stable(polynomial):
            return
        if not polynomial(ONE) or not polynomial(-ONE):
            raise Rejected
        reciprocal = Filter.solving(polynomial).times(Filter(latest))
        parts = []
        for monomial, coefficient in terms_of(forcing).items():
            moving = [atom for atom in monomial if any(map(stream_of, atom.roots))]
            if not moving:
                parts.append(from_terms({monomial: coefficient / polynomial(ONE)}))
                continue
            stream = stream_of(moving[0])
            if len(moving) > 1 or stream is None:
                raise Undecided("a stationary solution is only found where the noise enters linearly")
            rest = from_terms({tuple(atom for atom in monomial if atom is not moving[0]): coefficient})
            parts.append(multiply(rest, stream.through(weights_of(moving[0]).times(reciprocal))))
        self.solution = total(parts)

    def stationary(self, index: int) -> Scalar:
        return delayed(self.solution, -index)

    def solved(self, index: int, offset: int, member: Callable[[int], Value]) -> Value:
        """The member that makes the equation hold at the time when it stands at this offset."""
        METER.spend(40)
        atoms = [Atom() for _ in range(self.shape[0] * self.shape[1])]
        unknown = matrix(*self.shape, [atom.polynomial for atom in atoms])
        cells = entries(self._residual(index - offset, lambda k: unknown if k == index else member(k)))

        rest, slopes = [], []
        for cell in cells:
            line = []
            for atom in atoms:
                found = coefficients_in(cell, atom)
                if found is None or len(found) > 2 or any(type(slope) not in NUMBERS for slope in found[1:]):
                    raise Undecided(
                        "a recurrence that is not linear cannot be run backwards; say from which index it holds"
                    )
                cell, slope = [*found, ZERO][:2]
                line.append(slope)
            rest.append(cell)
            slopes += line
        try:
            solver = inverse(matrix(len(atoms), len(atoms), slopes))
        except Undefined:
            raise Rejected from None
        return matrix(*self.shape, entries(negate(multiply(solver, column(rest)))))


class FilterWeights:
    """A one-sided sequence, as the ratio of polynomials that generates it."""

    def __init__(self, top: fmpq_poly, bottom: fmpq_poly = UNIT) -> None:
        self.top, self.bottom = top, bottom

    def __call__(self, index: tuple[int, ...]) -> fmpq:
        return series_coefficient(self.top, self.bottom, index[0])

    def tail(self, side: int) -> Tail:
        return Tail(max(1, self.bottom.degree()), max(1, self.top.degree() + 1)) if side > 0 else Tail(1, 1)


def weights_that_fit(frame: Frame, recipe: Recipe) -> FilterWeights:
    """A filter F leaves the residual R + F G. No weights reveal R, and a single 1 then G; so F = -R / G."""
    (time,), family = recipe.fact.variables, recipe.cell.symbol
    none, one = (frame.bind(family, FilterWeights(top)).bind(time, 0).value(recipe.value) for top in (UNIT * 0, UNIT))
    (top, bottom), (gain, loss) = _transfer(negate(none)), _transfer(subtract(one, none))
    if not gain:
        raise Rejected
    common = (top * loss).gcd(bottom * gain)
    top, bottom = top * loss // common, bottom * gain // common
    if not bottom[0]:
        raise Rejected  # it would need the future
    return FilterWeights(top, bottom)


def _transfer(value: Scalar) -> tuple[fmpq_poly, fmpq_poly]:
    """A linear form in a stream, as a ratio of polynomials in the lag."""
    top, bottom = UNIT * 0, UNIT
    for monomial, coefficient in terms_of(value).items():
        for atom in filter(stream_of, monomial):
            weights = weights_of(atom)
            above = (weights.top * coefficient).left_shift(max(0, weights.shift))
            below = (weights.outer * weights.inner).left_shift(max(0, -weights.shift))
            top, bottom = top * below + above * bottom, bottom * below
    return top, bottom
