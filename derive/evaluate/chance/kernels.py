"""Integrals that have a formula: those of the normal, gamma, inverse gamma, Weibull, beta, t and F densities' kernels.

A product of atoms is first read as a `_Kernel`. A factor log x is a derivative in the power of x, so the formulas take
power series as well as numbers: the integral of x^(a-1) e^(-x) log x is the slope of Gamma(a).
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from math import comb, factorial, prod
from typing import TypeAlias

from flint import arb, fmpq, fmpq_poly

from derive.evaluate.chance.variables import coefficients_in, split
from derive.evaluate.values.arithmetic import (
    HALF,
    NUMBERS,
    Jet,
    add,
    as_integer,
    base_point,
    finite,
    is_zero,
    multiply,
    negate,
    product,
    sign,
    subtract,
    total,
)
from derive.evaluate.values.functions import divide, exp, gamma, log, normal_cdf, power, sqrt, square
from derive.evaluate.values.limits import Infinite
from derive.evaluate.values.polynomial import ONE, ZERO, Applied, Atom, Monomial, Polynomial, Scalar

Limit: TypeAlias = "Scalar | None"  # None is minus infinity below, and plus infinity above


class _NoFormula(Exception):
    pass


@dataclass
class _Kernel:
    """scale x^degree base(x)^other exp(sum of exponent[m] x^m), times logarithms of x and of the base."""

    variable: Atom
    is_positive: bool  # the variable, throughout the range
    scale: Scalar = ONE
    degree: Scalar = ZERO
    base: list[Scalar] | None = None  # the coefficients of a polynomial
    other: Scalar = ZERO
    exponent: dict[fmpq, Scalar] = field(default_factory=dict)
    logarithms: Counter[str] = field(default_factory=Counter)  # by the name of the power that they go with

    def absorb(self, atom: Atom) -> None:
        name = atom.name if type(atom) is Applied else ""
        if atom is self.variable:
            self.degree += 1
        elif not isinstance(atom, Applied):
            raise _NoFormula
        elif name == "exp":
            self._exponential(atom.arguments[0])
        elif name == "exponential":
            self._exponential(multiply(log(atom.arguments[0]), atom.arguments[1]))
        elif name == "power" and type(atom.arguments[1]) in NUMBERS:
            self._power(*atom.arguments)
        elif name == "log":
            is_bare = self._coefficients(atom.arguments[0]) == [0, 1]
            if not is_bare:
                self._set_base(self._coefficients(atom.arguments[0]))
            self.logarithms["degree" if is_bare else "other"] += 1
        else:
            raise _NoFormula

    def _coefficients(self, value: Scalar) -> list[Scalar]:
        found = coefficients_in(value, self.variable)
        if found is None or any(type(c) not in NUMBERS for c in found):
            raise _NoFormula
        return found

    def _set_base(self, coefficients: list[Scalar]) -> None:
        if self.base is not None and self.base != coefficients:
            raise _NoFormula
        self.base = coefficients

    def _power(self, base: Scalar, exponent: Scalar) -> None:
        parts = split(base, self.variable)
        if len(parts) > 1:
            coefficients = self._coefficients(base)
            if len(coefficients) > 2 and all(
                type(c) is fmpq for c in coefficients
            ):  # a power may have been multiplied out
                content, factors = fmpq_poly(coefficients).factor()
                if (
                    len(factors) == 1
                    and content > 0
                    and all(c >= 0 for c in factors[0][0].coeffs())
                    and self.is_positive
                ):
                    self.scale = multiply(self.scale, power(content, exponent))
                    coefficients, exponent = fmpq_poly(factors[0][0]).coeffs(), exponent * factors[0][1]
            self._set_base(coefficients)
            self.other += exponent
            return
        ((monomial, scale),) = parts.items()
        order = self._order(monomial)
        if type(scale) not in NUMBERS or not (as_integer(exponent) is not None or (self.is_positive and scale > 0)):
            raise _NoFormula
        self.scale, self.degree = multiply(self.scale, power(scale, exponent)), self.degree + order * exponent

    def _order(self, monomial: Monomial) -> fmpq:
        """m, for a product that is x^m."""
        inner = _Kernel(self.variable, self.is_positive)
        for atom in monomial:
            inner.absorb(atom)
        if inner.base or inner.exponent or inner.logarithms or type(inner.degree) is not fmpq or inner.scale != 1:
            raise _NoFormula
        return inner.degree

    def _exponential(self, exponent: Scalar) -> None:
        for monomial, c in split(exponent, self.variable).items():
            if (
                len(monomial) == 1
                and type(atom := monomial[0]) is Applied
                and atom.name == "log"
                and type(c) in NUMBERS
            ):
                self._power(atom.arguments[0], c)
            elif order := self._order(monomial):
                self.exponent[order] = add(self.exponent.get(order, ZERO), c)
            else:
                self.scale = multiply(self.scale, exp(c))

    def integral(self, low: Limit, high: Limit) -> Scalar:
        self.exponent = {order: c for order, c in self.exponent.items() if not is_zero(c)}
        for name, count in self.logarithms.items():
            jet = Jet.variable(getattr(self, name), ONE, count)
            setattr(self, name, jet)
            del self.logarithms[name]
            return multiply(fmpq(factorial(count)), jet.coefficient_of(self.integral(low, high), count))
        if self.base is not None and not is_zero(self.other):
            return self._of_beta_kind(self.base, low, high)
        natural = as_integer(self.degree)
        natural = None if natural is None or natural < 0 else natural
        slope, curve = (self.exponent.get(fmpq(order), ZERO) for order in (1, 2))
        if not self.exponent:
            return _found(_monomial(self.degree, low, high))
        if natural is not None and set(self.exponent) <= {ONE, fmpq(2)}:
            if not is_zero(curve):
                return _found(_gaussian(natural, slope, curve, low, high))
            return subtract(_exponential(natural, slope, high, 1), _exponential(natural, slope, low, -1))
        return self._of_gamma_kind(low, high)

    def _of_gamma_kind(self, low: Limit, high: Limit) -> Scalar:
        """x^d exp(-c x^m), which t = c x^m turns into a gamma integral."""
        (order, c), *others = self.exponent.items()
        if others or not self.is_positive or type(c) not in NUMBERS or type(high) is Polynomial:
            raise _NoFormula
        form, whole = divide(add(self.degree, ONE), order), is_zero(low) and high is None
        if whole:
            _convergent(base_point(form), -c)
        elif type(form) is Jet or not (form > 0 and c < 0):
            raise _NoFormula

        def below(end: Limit) -> Scalar:
            if end is None or is_zero(end):
                return fmpq((end is None) == (order > 0))
            return finite(arb(-c * power(end, order)).gamma_lower(arb(form), regularized=1))

        return divide(multiply(gamma(form), below(high) - below(low)), multiply(order, power(-c, form)))

    def _of_beta_kind(self, base: list[Scalar], low: Limit, high: Limit) -> Scalar:
        """x^d (a + b x^m)^p."""
        if self.exponent:
            raise _NoFormula
        if len(base) == 3 and low is None and high is None:
            return self._of_student_kind(*base)
        a, *middle, b = base
        if not all(map(is_zero, middle)) or not self.is_positive or not a > 0 or type(high) is Polynomial:
            raise _NoFormula
        order = fmpq(len(base) - 1)
        first = divide(add(self.degree, ONE), order)
        second = add(self.other, ONE) if b < 0 else negate(add(self.other, first))

        def share(end: Limit) -> Scalar:
            if end is None:
                return ONE if b > 0 else fmpq(2)
            u = abs(b) * power(end, order) / a
            return u if b < 0 else u / (1 + u)

        ends: tuple[Scalar, Scalar] = share(low), share(high)
        if not ends[1] <= 1:
            raise _NoFormula
        if is_zero(ends[0]) and ends[1] == 1:
            _convergent(base_point(first), base_point(second))
            mass = ONE
        elif Jet in (type(first), type(second)) or not (first > 0 and second > 0):
            raise _NoFormula
        else:
            mass = subtract(
                *[finite(arb(end).beta_lower(arb(first), arb(second), regularized=1)) for end in ends[::-1]]
            )
        return product([power(a, self.other), power(a / abs(b), first), _beta(first, second), mass, 1 / order])

    def _of_student_kind(self, a: Scalar, b: Scalar, c: Scalar) -> Scalar:
        """Over the whole line, about the vertex of a + b x + c x^2."""
        degree, centre = as_integer(self.degree), -b / (2 * c)
        floor = a - c * centre * centre
        if degree is None or degree < 0 or not (c > 0 and floor > 0):
            raise _NoFormula
        _convergent(-base_point(self.other) - fmpq(degree + 1, 2))
        parts = []
        for k in range(0, degree + 1, 2):
            first = fmpq(k + 1, 2)
            even = multiply(power(floor / c, first), _beta(first, negate(add(self.other, first))))
            parts.append(multiply(comb(degree, k) * power(centre, fmpq(degree - k)), even))
        return multiply(power(floor, self.other), total(parts))


def by_formula(monomial: Monomial, variable: Atom, low: Limit, high: Limit) -> Scalar | None:
    """Raises `Undefined` if it diverges."""
    kernel = _Kernel(variable, low is not None and type(low) in NUMBERS and bool(low >= 0))
    try:
        for atom in monomial:
            kernel.absorb(atom)
        return multiply(kernel.integral(low, high), kernel.scale)
    except _NoFormula:
        return None


def _found(result: Scalar | None) -> Scalar:
    if result is None:
        raise _NoFormula
    return result


def _beta(a: Scalar, b: Scalar) -> Scalar:
    return divide(multiply(gamma(a), gamma(b)), gamma(add(a, b)))


def _convergent(*parameters: Scalar) -> tuple[Scalar, ...]:
    if any(sign(parameter) <= 0 for parameter in parameters):
        raise Infinite("an integral diverges")
    return parameters


def _monomial(degree: Scalar, low: Limit, high: Limit) -> Scalar | None:
    if type(degree) is Jet:
        rise = add(degree, ONE)
        if low is None or type(low) not in NUMBERS or low < 0 or type(high) is Polynomial or not sign(base_point(rise)):
            return None
        _convergent(*[base_point(rise)] * is_zero(low), *[-base_point(rise)] * (high is None))
        return divide(
            subtract(*[ZERO if end is None or is_zero(end) else power(end, rise) for end in (high, low)]), rise
        )
    whole = as_integer(degree)
    if low is None or high is None:
        _convergent(-1 - degree)
    if whole is None or whole < 0:
        if type(low) not in NUMBERS or type(high) is Polynomial or sign(low) < 0:
            return None
        if not sign(low):
            _convergent(degree + 1)
    if whole == -1:
        return log(divide(high, low))
    ends = [ZERO if end is None else power(end, degree + 1) for end in (high, low)]
    return divide(subtract(*ends), degree + 1)


def _exponential(degree: int, slope: Scalar, end: Limit, direction: int) -> Scalar:
    """An antiderivative of x^degree exp(slope x), at one end."""
    if end is None:
        _convergent(multiply(slope, fmpq(-direction)))
        return ZERO
    parts = [
        product(
            [
                fmpq((-1) ** k * prod(range(degree - k + 1, degree + 1))),
                power(end, fmpq(degree - k)),
                power(slope, fmpq(-k - 1)),
            ]
        )
        for k in range(degree + 1)
    ]
    return multiply(total(parts), exp(multiply(slope, end)))


def _gaussian(degree: int, slope: Scalar, curve: Scalar, low: Limit, high: Limit) -> Scalar | None:
    """Complete the square, then use the partial moments of a standard normal law."""
    if type(curve) not in NUMBERS:
        return None
    if sign(curve) > 0 and low is not None and high is not None:
        return None
    variance = -HALF / -_convergent(-curve)[0]
    mean, spread = multiply(variance, slope), sqrt(variance)
    ends = [None if end is None else divide(subtract(end, mean), spread) for end in (low, high)]

    def boundary(order: int) -> Scalar:
        heights = [
            ZERO if z is None else multiply(power(z, fmpq(order)), exp(multiply(-HALF, square(z)))) for z in ends
        ]
        return subtract(*heights)

    mass = subtract(ONE if high is None else normal_cdf(ends[1]), ZERO if low is None else normal_cdf(ends[0]))
    moments = [multiply(mass, (2 * arb.pi()).sqrt()), boundary(0)]
    for k in range(2, degree + 1):
        moments.append(add(multiply(fmpq(k - 1), moments[k - 2]), boundary(k - 1)))
    shifted = total(
        product([fmpq(comb(degree, k)), power(mean, fmpq(degree - k)), power(spread, fmpq(k + 1)), moments[k]])
        for k in range(degree + 1)
    )
    return multiply(shifted, exp(multiply(HALF, multiply(mean, slope))))
