"""Functions of scalars: exact where the result is rational, a ball otherwise."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import factorial as integer_factorial

from flint import acb, arb, fmpq, fmpz

from derive.evaluate.values.arithmetic import (
    HALF,
    MINUS_ONE,
    NUMBERS,
    Jet,
    add,
    as_integer,
    base_point,
    dot,
    finite,
    is_zero,
    midpoint,
    multiply,
    natural_power,
    negate,
    product,
    sign,
    subtract,
    total,
)
from derive.evaluate.values.limits import MAX_BITS, METER, Undecided, Undefined
from derive.evaluate.values.polynomial import (
    ONE,
    ZERO,
    Applied,
    Atom,
    Constant,
    Polynomial,
    Scalar,
    applied,
    single_term,
)

_LARGEST_FACTORIAL = 20_000


def _by_derivative(jet: Jet, function: Callable[[Scalar], Scalar], slope: Callable[[Scalar], Scalar]) -> Jet:
    """f(jet), by integrating f'(jet) jet', which needs one coefficient fewer."""
    point, *rest = jet.coefficients
    if not rest:
        return Jet(jet.level, [function(point)])
    if len(rest) == 1:
        return Jet(jet.level, [function(point), multiply(slope(point), rest[0])])
    rates = Jet(jet.level, [multiply(fmpq(k), c) for k, c in enumerate(rest, 1)])
    chain = multiply(slope(Jet(jet.level, jet.coefficients[:-1])), rates).coefficients
    return Jet(jet.level, [function(point), *[multiply(fmpq(1, k), c) for k, c in enumerate(chain, 1)]])


def _smooth(
    name: str, ball: Callable[[arb], arb], slope: Callable[[Scalar], Scalar], at_zero: fmpq
) -> Callable[[Scalar], Scalar]:
    def function(x: Scalar) -> Scalar:
        if type(x) is Jet:
            return _by_derivative(x, function, slope)
        if type(x) is Polynomial:
            return applied(name, function, x)
        METER.spend(4)
        return at_zero if is_zero(x) else finite(ball(arb(x)))

    return function


def square(x: Scalar) -> Scalar:
    return multiply(x, x)


def _normal_density(x: Scalar) -> Scalar:
    return multiply(exp(multiply(-HALF, square(x))), (2 * arb.pi()).rsqrt())


def exp(x: Scalar) -> Scalar:
    monomial, c = single_term(x) or ((), ZERO)
    if (
        len(monomial) == 1
        and type(atom := monomial[0]) is Applied
        and atom.name == "log"
        and all(root.is_positive for root in atom.roots)
    ):
        return power(atom.arguments[0], c)
    return applied("exp", exp, x) if type(x) is Polynomial else _exp(x)


_exp = _smooth("exp", arb.exp, exp, ONE)
sin: Callable[[Scalar], Scalar] = _smooth("sin", arb.sin, lambda x: cos(x), ZERO)
cos: Callable[[Scalar], Scalar] = _smooth("cos", arb.cos, lambda x: negate(sin(x)), ONE)
tan: Callable[[Scalar], Scalar] = _smooth("tan", arb.tan, lambda x: add(ONE, square(tan(x))), ZERO)
tanh: Callable[[Scalar], Scalar] = _smooth("tanh", arb.tanh, lambda x: subtract(ONE, square(tanh(x))), ZERO)
arctan = _smooth("arctan", arb.atan, lambda x: reciprocal(add(ONE, square(x))), ZERO)
normal_cdf = _smooth("normal_cdf", lambda x: (-x / arb(2).sqrt()).erfc() / 2, _normal_density, HALF)


def log(x: Scalar) -> Scalar:
    if type(x) is Jet:
        return _by_derivative(x, log, reciprocal)
    if type(x) is Polynomial:
        monomial, coefficient = single_term(x) or ((), ZERO)
        parts = [a.arguments[0] for a in monomial if type(a) is Applied and a.name == "exp"]
        balls = [a.ball for a in monomial if type(a) is Constant]
        if parts and len(parts) + len(balls) == len(monomial):
            return total([*parts, log(product([coefficient, *balls]))])
        if len(monomial) == 1 and coefficient > 0 and type(atom := monomial[0]) is Applied and atom.name == "power":
            base, exponent = atom.arguments
            if (whole := as_integer(exponent)) is None or whole % 2:
                return add(log(coefficient), multiply(exponent, log(base)))
        if monomial and coefficient > 0 and coefficient != 1:
            return add(log(coefficient), log(Polynomial({monomial: ONE})))
        return applied("log", log, x)
    if sign(x) <= 0:
        raise Undefined("it takes the logarithm of a number that is not positive")
    METER.spend(4)
    return ZERO if type(x) is fmpq and x == 1 else finite(arb(x).log())


def reciprocal(x: Scalar) -> Scalar:
    if type(x) in NUMBERS:
        if not sign(x):
            raise Undefined("it divides by zero")
        return 1 / x
    if type(x) is Polynomial:
        return _power_of_polynomial(x, MINUS_ONE)
    if is_zero(x.coefficients[0]):
        raise Undecided("a derivative or a limit is taken where a denominator vanishes")
    result = [reciprocal(x.coefficients[0])]
    for k in range(1, len(x.coefficients)):
        result.append(negate(multiply(result[0], dot(x.coefficients[k:0:-1], result))))
    return Jet(x.level, result)


def divide(a: Scalar, b: Scalar) -> Scalar:
    # In (f(x + h) - f(x)) / h the powers of h cancel, and the series that is left is one term shorter.
    while type(a) is type(b) is Jet and a.level == b.level and min(len(a.coefficients), len(b.coefficients)) > 1:
        if not (is_zero(a.coefficients[0]) and is_zero(b.coefficients[0])):
            break
        a, b = Jet(a.level, a.coefficients[1:]), Jet(b.level, b.coefficients[1:])
    return multiply(a, reciprocal(b))


def sqrt(x: Scalar) -> Scalar:
    return power(x, HALF)


def power(base: Scalar, exponent: Scalar) -> Scalar:
    whole = as_integer(exponent)
    if whole is not None:
        return _integer_power(base, whole)
    if type(base) is Polynomial and type(exponent) is fmpq:
        return _power_of_polynomial(base, exponent)
    if type(base) is Jet and type(exponent) in NUMBERS:
        if is_zero(base.coefficients[0]):
            raise Undecided("a derivative is taken at a point where the function may have a corner")
        return _by_derivative(base, lambda x: power(x, exponent), lambda x: multiply(exponent, power(x, exponent - 1)))
    if type(base) is Jet or type(exponent) is Jet:
        try:
            return exp(multiply(exponent, log(base)))
        except Undefined as error:
            raise Undecided(
                "a power with a varying exponent is differentiated at a base that is not positive"
            ) from error
    if type(base) is Polynomial or type(exponent) is Polynomial:
        if type(base) in NUMBERS and base > 0:
            return applied("exponential", power, base, exponent)
        return applied("power", power, base, exponent)
    return _real_power(base, exponent)


def _integer_power(base: Scalar, exponent: int) -> Scalar:
    if exponent < 0 and type(base) is Polynomial:
        return _power_of_polynomial(base, fmpq(exponent))
    if exponent < 0:
        return _integer_power(reciprocal(base), -exponent)
    if type(base) is fmpq:
        bits = base.height_bits() * exponent
        if bits <= MAX_BITS:
            METER.spend(bits // 512)
            return base**exponent
        if base.height_bits() <= 1:
            return base ** (2 - exponent % 2)
        base = arb(base)
    if exponent.bit_length() > 128:
        raise Undecided("a power is too large to compute")
    if type(base) is arb:
        return finite(natural_power(base, exponent)) if exponent else ONE
    monomial, coefficient = single_term(base) or ((), ZERO)
    if exponent > 1 and any(map(_is_root, monomial)):
        factors = [
            power(atom.arguments[0], atom.arguments[1] * exponent)
            if type(atom) is Applied and _is_root(atom)
            else natural_power(atom.ball if type(atom) is Constant else atom.polynomial, exponent)
            for atom in monomial
        ]
        return product([_integer_power(coefficient, exponent), *factors])
    if type(base) is Polynomial and exponent > 1000:
        raise Undecided("a power is too large to compute")
    return natural_power(base, exponent)


def _is_root(atom: Atom) -> bool:
    return type(atom) is Applied and atom.name == "power" and type(atom.arguments[1]) is fmpq


def _real_power(base: Scalar, exponent: Scalar) -> Scalar:
    METER.spend(4)
    if type(base) is arb and base.contains(0) and not base.is_zero():
        raise Undecided("a root is taken of a number too close to zero to tell its sign")
    if base < 0:
        if type(exponent) is arb and exponent.contains_integer():
            raise Undecided("a negative number is raised to a power that may or may not be whole")
        raise Undefined("it takes a root of a negative number")
    if is_zero(base):
        if sign(exponent) < 0:
            raise Undefined("it divides by zero")
        return ZERO
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q <= 64:
        degree = int(exponent.q)
        top, bottom = base.p.root(degree), base.q.root(degree)
        if top**degree == base.p and bottom**degree == base.q:
            return _integer_power(fmpq(top, bottom), int(exponent.p))
    return finite(arb(base) ** arb(exponent))


def _power_of_polynomial(base: Polynomial, exponent: fmpq) -> Scalar:
    """Powers of products are spread over factors that cannot be negative, which exposes t and F ratios."""
    monomial, coefficient = single_term(base) or ((), ZERO)
    if not monomial or (exponent.q != 1 and coefficient < 0):
        return applied("power", power, base, exponent)
    if all(
        atom.is_positive and exponent * monomial.count(atom) > 0 and (exponent * monomial.count(atom)).q == 1
        for atom in monomial
    ):
        atoms = (natural_power(atom.polynomial, int(exponent * monomial.count(atom))) for atom in sorted(set(monomial)))
        return product([power(coefficient, exponent), *atoms])
    parts, rest = [power(coefficient, exponent)], []
    for atom in monomial:
        if type(atom) is Constant and (exponent.q == 1 or atom.ball > 0):
            parts.append(power(atom.ball, exponent))
        elif type(atom) is Applied and atom.name == "exp":
            parts.append(exp(multiply(exponent, atom.arguments[0])))
        elif (
            type(atom) is Applied
            and atom.name == "power"
            and (exponent.q == 1 or as_integer(atom.arguments[1]) is None)
        ):
            parts.append(power(atom.arguments[0], multiply(atom.arguments[1], exponent)))
        else:
            rest.append(atom)
    return product([*parts, *([applied("power", power, Polynomial({tuple(rest): ONE}), exponent)] if rest else [])])


def step(x: Scalar) -> Scalar:
    """1 if x > 0, else 0."""
    if type(x) is Polynomial:
        (monomial, c), *others = [(monomial, c) for monomial, c in x.terms.items() if any(a.roots for a in monomial)]
        if others or len(monomial) > 1 or type(atom := monomial[0]) is not Applied or atom.name != "max":
            return applied("step", step, x)
        # The largest is below a level where each one is, and that splits into independent factors.
        each = [step(x + c * subtract(argument, atom.polynomial)) for argument in atom.arguments]
        return product(each) if c < 0 else subtract(ONE, product(subtract(ONE, part) for part in each))
    return ONE if sign(x) > 0 else ZERO


def zero(x: Scalar) -> Scalar:
    """1 if x = 0, else 0."""
    if type(x) is Polynomial:
        return applied("zero", zero, x)
    return ZERO if sign(x) else ONE


def signum(x: Scalar) -> Scalar:
    return subtract(step(x), step(negate(x)))


def absolute(x: Scalar) -> Scalar:
    if type(x) is Polynomial:
        return applied("abs", absolute, x)
    if type(x) is Jet:
        return multiply(signum(base_point(x) if type(base_point(x)) is Polynomial else x), x)
    return abs(x)


def maximum(*values: Scalar) -> Scalar:
    if len(values) == 1:
        return values[0]
    kinds = set(map(type, values))
    if Jet in kinds:
        return reduce(lambda a, b: multiply(HALF, total([a, b, absolute(subtract(a, b))])), values)
    if Polynomial in kinds:
        return applied("max", maximum, *values)
    return reduce(lambda a, b: a if a >= b else b if b >= a else arb(a).max(arb(b)), values)


def minimum(*values: Scalar) -> Scalar:
    return negate(maximum(*map(negate, values)))


def floor(x: Scalar) -> Scalar:
    if type(x) is Polynomial:
        return applied("floor", floor, x)
    if type(x) is Jet:
        sign(subtract(x, floor(base_point(x))))  # refuses a derivative at a jump
        return floor(base_point(x))
    whole = fmpq(midpoint(x).floor())
    if type(x) is arb and not whole <= x < whole + 1:
        raise Undecided("a number is too close to an integer to round it down")
    return whole


def gamma(x: Scalar) -> Scalar:
    if type(x) is Polynomial:
        return applied("gamma", gamma, x)
    if type(x) is Jet:
        return _by_derivative(x, gamma, lambda y: multiply(gamma(y), polygamma(y)))
    whole = as_integer(x)
    if whole is not None and whole <= 0:
        raise Undefined("it takes the factorial of a negative integer")
    if whole is not None and whole <= _LARGEST_FACTORIAL:
        METER.spend(whole // 16)
        return fmpq(fmpz.fac_ui(whole - 1))
    METER.spend(20)
    return finite(arb(x).gamma())


def polygamma(x: Scalar, order: Scalar = ZERO) -> Scalar:
    """The digamma function, or that derivative of it."""
    if type(x) is Polynomial:
        return applied("polygamma", polygamma, x, order)
    if type(x) is Jet:
        return _by_derivative(x, lambda y: polygamma(y, order), lambda y: polygamma(y, order + 1))
    if (whole := as_integer(x)) is not None and whole <= 0:
        raise Undefined("it takes the digamma function at one of its poles")
    METER.spend(40 * (1 + int(order)))
    return finite(acb(x).polygamma(acb(order)).real)


def factorial(x: Scalar) -> Scalar:
    return gamma(add(x, ONE))


def choose(top: Scalar, bottom: Scalar) -> Scalar:
    if type(bottom) is Polynomial:
        return applied("choose", choose, top, bottom)
    n, k = as_integer(top), as_integer(bottom)
    if k is not None and n is not None and n >= 0:
        k = min(k, n - k)
    if k is None or k > _LARGEST_FACTORIAL:
        return divide(factorial(top), multiply(factorial(bottom), factorial(subtract(top, bottom))))
    if k < 0:
        return ZERO
    METER.spend(k)
    return multiply(product(subtract(top, fmpq(j)) for j in range(k)), fmpq(1, integer_factorial(k)))
