"""Definite integrals of a polynomial in one variable and in functions of it.

The range is first cut where an indicator, an absolute value or a maximum switches. On each piece, polynomials are
integrated exactly, Gaussian, gamma and beta integrals by their formulas, and the rest by flint's rigorous quadrature.
Over an infinite range that last method has no bound on the tail, so its result is marked as an estimate.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cmp_to_key
from itertools import pairwise
from math import prod

from flint import acb, arb, ctx, fmpq, fmpq_poly

from derive.evaluate.chance.kernels import Limit, by_formula
from derive.evaluate.chance.variables import at, coefficients_in, split
from derive.evaluate.values.arithmetic import (
    NUMBERS,
    add,
    comparison,
    is_zero,
    multiply,
    negate,
    sign,
    substituted,
    subtract,
    total,
)
from derive.evaluate.values.functions import divide, exp, log, maximum, minimum, power, reciprocal, sqrt
from derive.evaluate.values.limits import METER, Undecided, Undefined
from derive.evaluate.values.linear import real_roots
from derive.evaluate.values.polynomial import (
    ONE,
    ZERO,
    Applied,
    Atom,
    Monomial,
    Polynomial,
    Scalar,
    collected,
    roots_of,
)

_SWITCHING = ("step", "zero", "abs", "max")


def _innermost_switch(value: Scalar, variable: Atom) -> Applied | None:
    for atom in value.atoms if type(value) is Polynomial else ():
        if type(atom) is Applied and variable in atom.roots:
            inner = next(filter(None, (_innermost_switch(argument, variable) for argument in atom.arguments)), None)
            if inner is not None or atom.name in _SWITCHING:
                return atom if inner is None else inner
    return None


def zeros_of(value: Scalar, variable: Atom) -> list[Scalar]:
    """Points among which are all the changes of the value's sign."""
    coefficients = coefficients_in(value, variable)
    if coefficients is None:
        return _zeros_of_monotone(value, variable)
    if any(type(c) not in NUMBERS for c in coefficients):
        raise Undecided("the region of an integral depends on more than one variable")
    if len(coefficients) <= 2:
        return [divide(-coefficients[0], c) for c in coefficients[1:]]
    if all(type(c) is fmpq for c in coefficients):
        return real_roots(fmpq_poly(coefficients))
    if len(coefficients) == 3:
        c, b, a = coefficients
        discriminant = b * b - 4 * a * c
        return [divide(s * sqrt(discriminant) - b, 2 * a) for s in (1, -1)] if sign(discriminant) >= 0 else []
    raise Undecided("the region of an integral could not be found")


def _zeros_of_monotone(value: Scalar, variable: Atom) -> list[Scalar]:
    parts = split(value, variable)
    constant = parts.pop((), ZERO)
    (monomial, scale), *others = parts.items()
    atom = monomial[0]
    if not others and len(monomial) == 1 and type(atom) is Applied and {type(constant), type(scale)} <= set(NUMBERS):
        level, inner = divide(-constant, scale), atom.arguments[0]
        if atom.name == "exp":
            return zeros_of(subtract(inner, log(level)), variable) if sign(level) > 0 else []
        if atom.name == "log":
            return zeros_of(multiply(inner, subtract(inner, exp(level))), variable)
        if atom.name == "power" and type(degree := atom.arguments[1]) is fmpq:
            root = power(abs(level), 1 / degree) if sign(level) else ZERO
            return [x for shift in (ZERO, root, -root) for x in zeros_of(subtract(inner, shift), variable)]
    raise Undecided("the region of an integral could not be found")


def _interior(low: Limit, high: Limit) -> Scalar:
    if low is None:
        return ZERO if high is None else high - 1
    return low + 1 if high is None else (low + high) / 2


def _certain_order(a: Scalar, b: Scalar) -> int:
    return comparison(a, b) or 0  # points that agree to many digits leave a sliver too thin to matter


def _stretches(test: Scalar, variable: Atom, low: Limit, high: Limit) -> Iterator[tuple[Limit, Limit, int]]:
    """Intervals that fill the range, with the sign of the test on each."""
    cuts = sorted(zeros_of(test, variable), key=cmp_to_key(_certain_order))
    cuts = [
        x for x in cuts if (low is None or _certain_order(x, low) > 0) and (high is None or _certain_order(x, high) < 0)
    ]
    for start, end in pairwise([low, *cuts, high]):
        if start is not None and end is not None and not _certain_order(start, end):
            continue
        yield start, end, sign(at(test, variable, _interior(start, end)))


def _moving_stretches(test: Scalar, variable: Atom, low: Limit, high: Limit) -> Iterator[tuple[Limit, Limit, int]]:
    """Likewise where they depend on another variable. One may be empty, and its ends then meet."""
    line = coefficients_in(test, variable)
    if line is None or len(line) != 2 or type(line[1]) not in NUMBERS:
        raise Undecided("the region of an integral depends on more than one variable")
    cut = divide(negate(line[0]), line[1])
    cut = cut if high is None else minimum(cut, high)
    cut = cut if low is None else maximum(cut, low)
    yield from ((low, cut, -sign(line[1])), (cut, high, sign(line[1])))


def pieces(value: Scalar, variable: Atom, low: Limit, high: Limit) -> Iterator[tuple[Scalar, Limit, Limit]]:
    """Open intervals that fill the range, with a formula for each in which nothing switches."""
    switch = _innermost_switch(value, variable)
    if switch is None:
        yield value, low, high
        return
    first, *rest = switch.arguments
    test = subtract(first, rest[0]) if rest else first
    moves = roots_of([test, low, high]) != {variable}
    for start, end, side in (_moving_stretches if moves else _stretches)(test, variable, low, high):
        if switch.name == "max":
            formula = switch.function(first if side > 0 else rest[0], *rest[1:])
        else:
            formula = multiply(fmpq(side), first) if switch.name == "abs" else switch.function(fmpq(side))
        inner = substituted(value, lambda atom: None if variable in atom.roots else atom.polynomial, {switch: formula})
        yield from pieces(inner, variable, start, end)


def integral(value: Scalar, variable: Atom, low: Limit, high: Limit) -> Scalar:
    if type(low) in NUMBERS and type(high) in NUMBERS and comparison(low, high) == 1:
        return negate(integral(value, variable, high, low))
    return total(smooth_integral(part, variable, a, b) for part, a, b in pieces(value, variable, low, high))


def _changes_of_variable(low: Limit, high: Limit, t: Polynomial) -> Iterator[tuple[Scalar, Scalar, Limit, Limit]]:
    """x as a function of t, its slope, and the range of t: those that bring a kernel into its standard position."""
    if is_zero(low) and high is None:
        yield exp(t), exp(t), None, None
    elif low is None and high is None:
        yield from ((multiply(side, log(t)), reciprocal(t), ZERO, None) for side in (ONE, -ONE))
    elif low is not None and high is None:
        yield add(low, t), ONE, ZERO, None
    elif low is None and high is not None:
        yield subtract(high, t), ONE, ZERO, None
    elif type(low) in NUMBERS and type(high) in NUMBERS:
        yield add(low, multiply(subtract(high, low), t)), subtract(high, low), ZERO, ONE


def _by_substitution(monomial: Monomial, variable: Atom, low: Limit, high: Limit) -> Scalar | None:
    new = Atom()
    new.is_positive = low is None and high is None
    for point, slope, start, end in _changes_of_variable(low, high, new.polynomial):
        parts = split(multiply(at(Polynomial({monomial: ONE}), variable, point), slope), new)
        try:
            results = [by_formula(part, new, start, end) for part in parts]
        except Undefined:
            continue  # the parts may diverge where the whole does not
        if not any(result is None for result in results):
            return total(map(multiply, parts.values(), results))
    return None


def smooth_integral(value: Scalar, variable: Atom, low: Limit, high: Limit) -> Scalar:
    parts = split(value, variable)
    if low is not None and high is not None and is_zero(subtract(high, low)):
        return ZERO
    results, left = [], []
    for monomial, coefficient in parts.items():
        METER.spend(20)
        try:
            result = by_formula(monomial, variable, low, high)
        except Undefined:
            if len(parts) > 1:
                raise Undecided("a part of an integral diverges") from None
            raise
        if result is None:
            result = _by_substitution(monomial, variable, low, high)
        if result is None:
            left.append((Polynomial({monomial: ONE}), coefficient))
        else:
            results.append(multiply(coefficient, result))
    if left and all(type(coefficient) in NUMBERS for _, coefficient in left):
        left = [(total(multiply(*pair) for pair in left), ONE)]
    return total([*results, *(multiply(scale, _quadrature(part, variable, low, high)) for part, scale in left)])


def _arctan(x: acb, analytic: bool) -> acb:
    return acb("nan") if analytic and x.real.contains(0) and not abs(x.imag) < 1 else x.atan()


_ANALYTIC: dict[str, Callable[..., acb]] = {
    "exp": lambda x, _: x.exp(),
    "sin": lambda x, _: x.sin(),
    "cos": lambda x, _: x.cos(),
    "tan": lambda x, _: x.tan(),
    "tanh": lambda x, _: x.tanh(),
    "gamma": lambda x, _: x.gamma(),
    "arctan": _arctan,
    "normal_cdf": lambda x, _: (-x / arb(2).sqrt()).erfc() / 2,
    "log": lambda x, analytic: x.log(analytic=analytic),
    "floor": lambda x, analytic: x.real_floor(analytic=analytic),
    "exponential": lambda base, x, _: base**x,
    "power": lambda x, y, analytic: x**y if y.is_exact() and y.real.is_integer() else x.pow(y, analytic=analytic),
}


def _complex_function(value: Scalar, variable: Atom) -> Callable[[acb, bool], acb]:
    if type(value) is not Polynomial:
        return lambda x, analytic: acb(value)
    terms = [(monomial, acb(arb(c))) for monomial, c in collected(value).items()]
    calls = []
    for atom in value.atoms:
        if type(atom) is Applied:
            if atom.name not in _ANALYTIC:
                raise Undecided("an integrand is not smooth enough to integrate")
            calls.append((atom, _ANALYTIC[atom.name], [_complex_function(a, variable) for a in atom.arguments]))

    def function(x: acb, analytic: bool) -> acb:
        values: dict[Atom, acb] = {
            atom: call(*[part(x, analytic) for part in parts], analytic) for atom, call, parts in calls
        }
        values[variable] = x
        products: list[acb] = [prod([values[atom] for atom in monomial], start=c) for monomial, c in terms]
        return sum(products, acb(0))

    return function


def _quadrature(value: Scalar, variable: Atom, low: Limit, high: Limit) -> Scalar:
    if roots_of([value, low, high]) != {variable}:
        raise Undecided("an integral with no closed form depends on another variable")
    function, calls = _complex_function(value, variable), 0

    def counted(x: acb, analytic: bool) -> acb:
        nonlocal calls
        calls += 1
        return function(x, analytic)

    if low is not None and high is not None:
        METER.spend(200)
        with ctx.workprec(80):
            result = acb.integral(counted, acb(low), acb(high), rel_tol=2.0**-50, abs_tol=2.0**-60, eval_limit=1500)
        METER.spend(5 * calls)
        if result.is_finite() and result.imag.contains(0) and result.real.rad() < abs(result.real) / 2**38 + 2.0**-55:
            return result.real
    return _double_exponential(function, low, high)


def _double_exponential(function: Callable[[acb, bool], acb], low: Limit, high: Limit) -> Scalar:
    """Takahasi and Mori's rule, which copes with infinite ranges and singular ends but gives no guarantee."""
    METER.spend(3000)
    heights = []
    for k in range(-128, 129):
        t = arb(k) / 32
        u, rate = t.sinh() * 1.5, t.cosh() * 1.5
        if low is None and high is None:
            x, weight = u.sinh(), u.cosh()
        elif low is None or high is None:
            x, weight = high - u.exp() if low is None else low + u.exp(), u.exp()
        else:
            x, weight = (low + high) / 2 + (high - low) / 2 * u.tanh(), (high - low) / 2 / u.cosh() ** 2
        height = function(acb(x), False) * weight * rate / 32
        if not height.is_finite() or not height.imag.contains(0):
            raise Undecided("an integrand is not defined everywhere in its range")
        heights.append(height.real)
    fine, coarse = sum(heights), 2 * sum(heights[::2])
    error = 10 * abs(fine - coarse) + 1000 * (abs(heights[0]) + abs(heights[-1])) + abs(fine) * 2.0**-60
    if not error < sum(map(abs, heights)) / 10**4:
        raise Undecided("an integral could not be computed, and may diverge")
    METER.estimate = METER.estimate or "a numerical integral"
    return fine + arb(0, error.abs_upper())
