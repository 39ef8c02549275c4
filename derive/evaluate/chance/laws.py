"""Distributions of one variable: their moments, distribution functions, densities and quantiles."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from math import comb, prod
from typing import Any

from flint import arb, ctx, fmpq

from derive.evaluate.values.arithmetic import (
    HALF,
    NUMBERS,
    Jet,
    add,
    as_integer,
    comparison,
    finite,
    multiply,
    negate,
    product,
    sign,
    subtract,
    total,
)
from derive.evaluate.values.functions import (
    absolute,
    choose,
    divide,
    exp,
    factorial,
    floor,
    gamma,
    normal_cdf,
    power,
    sqrt,
    square,
)
from derive.evaluate.values.limits import METER, Infinite, Undecided, Undefined
from derive.evaluate.values.polynomial import ONE, ZERO, Polynomial, Scalar


class InvalidLaw(Undefined):
    """The parameters describe no distribution."""


def _require(*signs: bool) -> None:
    if not all(signs):
        raise InvalidLaw("the parameters of a distribution are out of range")


def is_positive(parameter: Scalar, *, strictly: bool = True) -> bool:
    """A random parameter passes here, and is checked where the law is made."""
    return type(parameter) is Polynomial or sign(parameter) >= strictly


def _rising(start: Scalar, count: int) -> Scalar:
    return product(start + k for k in range(count))


class EvaluatedLaw:
    """`low` and `high` bound the support, and are `None` where nothing does."""

    name = ""
    parameters: tuple[Scalar, ...] = ()
    low: Scalar = None
    high: Scalar = None
    discrete = False
    is_short = True  # if it is finite, its outcomes are few enough to list
    outcomes: list[tuple[Scalar, Scalar]]  # of a finite law, with their probabilities
    moments_below: Scalar | None = None  # those of this order and above do not exist

    def moment(self, order: int) -> Scalar:
        known = self._moments
        if order not in known:
            METER.spend(4 * order)
            if not self.has_moment(order):
                raise Infinite("it needs a moment that the distribution does not have")
            known[order] = self._moment(order)
        return known[order]

    def is_like(self, other: EvaluatedLaw) -> bool:
        """Whether the two are written the same."""
        if self is other or type(self) is not type(other):
            return self is other
        return self.parameters == other.parameters if self.parameters else self.outcomes == other.outcomes

    def has_moment(self, order: int) -> bool:
        return self.moments_below is None or sign(self.moments_below - order) > 0

    @cached_property
    def _moments(self) -> dict[int, Scalar]:
        return {0: ONE}

    @cached_property
    def variance(self) -> Scalar:
        return self.moment(2) - square(self.moment(1))

    def _moment(self, order: int) -> Scalar:
        raise NotImplementedError

    def cdf(self, x: Scalar) -> Scalar:
        """P(X <= x)."""
        if self.low is not None and comparison(x, self.low) in ((-1,) if self.discrete else (-1, 0)):
            return ZERO
        if self.high is not None and comparison(x, self.high) in (0, 1):
            return ONE
        METER.spend(30)
        return self._cdf(x)

    def _cdf(self, x: Scalar) -> Scalar:
        raise Undecided(f"the distribution function of a {self.name} law is not known")

    def density(self, x: Scalar) -> Scalar:
        """The density inside the support, or the mass at a point of it."""
        raise Undecided(f"the density of a {self.name} law is not known")

    def generating(self, t: Scalar) -> Scalar:
        """E exp(tX)."""
        raise Undecided(f"the generating function of a {self.name} law is not known")

    def simulate(self, generator: Any, count: int) -> Any:
        """Floats from a NumPy generator."""
        raise Undecided(f"a {self.name} law cannot be simulated")

    def quantile(self, tail: Scalar) -> Scalar:
        """The value that is exceeded with this probability."""
        if type(tail) not in NUMBERS:
            raise Undecided("a quantile is taken at a probability that varies")
        if sign(tail) <= 0 or sign(1 - tail) <= 0:
            raise Undefined("it takes a quantile at a probability that is not between 0 and 1")
        return self._quantile(1 - tail)

    def _quantile(self, level: Scalar) -> Scalar:
        if self.discrete:
            return self._discrete_quantile(level)
        low, high = fmpq(-1) if self.low is None else self.low, ONE if self.high is None else self.high
        while self.low is None and not self.cdf(low) < level:
            low *= 4
        while self.high is None and not self.cdf(high) > level:
            high *= 4
        with ctx.workprec(64):
            for _ in range(400):
                x = arb((low + high) / 2).mid()
                low, high = (x, high) if arb(self.cdf(x)).mid() < arb(level).mid() else (low, x)
                if high - low < abs(x) / 4096 or high - low < arb(2) ** -200:
                    break
        for _ in range(5):
            x = finite(arb(x - (self.cdf(x) - level) / self.density(x))).mid()
        radius = (abs(x) + arb(2) ** -60) * arb(2) ** -(min(ctx.prec, 400) // 2)
        if not self.cdf(x - radius) < level < self.cdf(x + radius):
            raise Undecided("a quantile could not be enclosed")
        return (x - radius).union(x + radius)

    def _discrete_quantile(self, level: Scalar) -> Scalar:
        point, mass = self.low, ZERO
        while sign((mass := mass + self.density(point)) - level) < 0:
            METER.spend(10)
            point += 1
        return point


class Finite(EvaluatedLaw):
    name, discrete = "finite", True

    def __init__(self, outcomes: list[tuple[Scalar, Scalar]]) -> None:
        _require(*[sign(mass) >= 0 for _, mass in outcomes])
        self.outcomes = [(value, mass) for value, mass in outcomes if sign(mass)]

    def _moment(self, order: int) -> Scalar:
        METER.spend(len(self.outcomes))
        return total(value**order * mass for value, mass in self.outcomes)

    def _cdf(self, x: Scalar) -> Scalar:
        return total(mass for value, mass in self.outcomes if sign(x - value) >= 0)

    def density(self, x: Scalar) -> Scalar:
        return total(mass for value, mass in self.outcomes if not sign(x - value))

    def generating(self, t: Scalar) -> Scalar:
        return total(multiply(mass, exp(multiply(t, value))) for value, mass in self.outcomes)

    def simulate(self, generator: Any, count: int) -> Any:
        values, masses = ([float(x) for x in part] for part in zip(*self.outcomes, strict=True))
        return generator.choice(values, count, p=[mass / sum(masses) for mass in masses])


class Binomial(Finite):
    name, low = "binomial", ZERO

    def __init__(self, trials: Scalar, chance: Scalar) -> None:
        _require(*[is_positive(x, strictly=False) for x in (trials, chance, 1 - chance)])
        _require(type(trials) is Polynomial or as_integer(trials) is not None)
        self.parameters, self.high = (trials, chance), trials
        self.is_short = type(trials) is not fmpq or trials <= 200

    def _cdf(self, x: Scalar) -> Scalar:
        (trials, chance), count = self.parameters, floor(x)
        return super()._cdf(x) if self.is_short else _beta_cdf(1 - chance, trials - count, count + 1)

    @cached_property
    def outcomes(self) -> list[tuple[Scalar, Scalar]]:  # type: ignore[override]
        if type(self.parameters[0]) is Polynomial:
            raise Undecided("the outcomes of a random number of trials cannot be listed")
        trials, chance = int(self.parameters[0]), self.parameters[1]
        METER.spend(10 * trials)
        if type(chance) is Polynomial:
            return [(fmpq(k), self.density(fmpq(k))) for k in range(trials + 1)]
        if not sign(chance) or not sign(1 - chance):
            return [(chance * trials, ONE)]
        chance = arb(chance) if trials > 500 else chance
        masses = [(1 - chance) ** trials]
        for k in range(trials):
            masses.append(masses[-1] * fmpq(trials - k, k + 1) * chance / (1 - chance))
        return [(fmpq(k), mass) for k, mass in enumerate(masses)]

    def _moment(self, order: int) -> Scalar:
        trials, chance = self.parameters
        return _from_factorial_moments(order, lambda k: _rising(trials - k + 1, k) * power(chance, fmpq(k)))

    def density(self, x: Scalar) -> Scalar:
        trials, chance = self.parameters
        if type(x) is fmpq and (x.q != 1 or x < 0 or (type(trials) is fmpq and x > trials)):
            return ZERO
        return choose(trials, x) * power(chance, x) * power(1 - chance, trials - x)

    def generating(self, t: Scalar) -> Scalar:
        trials, chance = self.parameters
        return power(add(1 - chance, multiply(chance, exp(t))), trials)


def _from_factorial_moments(order: int, falling: Callable[[int], Scalar]) -> Scalar:
    METER.spend(order**2)
    stirling = [1]
    for _ in range(order):
        stirling = [k * a + b for k, (a, b) in enumerate(zip([*stirling, 0], [0, *stirling], strict=True))]
    return total(falling(k) * count for k, count in enumerate(stirling) if count)


class Poisson(EvaluatedLaw):
    name, discrete, low = "poisson", True, ZERO

    def __init__(self, rate: Scalar) -> None:
        _require(is_positive(rate))
        self.parameters = (rate,)

    def _moment(self, order: int) -> Scalar:
        return _from_factorial_moments(order, lambda k: power(self.parameters[0], fmpq(k)))

    def _cdf(self, x: Scalar) -> Scalar:
        return finite(arb(self.parameters[0]).gamma_upper(arb(floor(x) + 1), regularized=1))

    def density(self, x: Scalar) -> Scalar:
        return divide(exp(-self.parameters[0]) * power(self.parameters[0], x), factorial(x))

    def generating(self, t: Scalar) -> Scalar:
        return exp(multiply(self.parameters[0], subtract(exp(t), ONE)))

    def simulate(self, generator: Any, count: int) -> Any:
        return generator.poisson(float(self.parameters[0]), count).astype(float)


class Geometric(EvaluatedLaw):
    name, discrete, low = "geometric", True, ONE

    def __init__(self, chance: Scalar) -> None:
        _require(is_positive(chance), is_positive(1 - chance, strictly=False))
        self.parameters = (chance,)

    def _moment(self, order: int) -> Scalar:
        (chance,) = self.parameters
        return _from_factorial_moments(
            order, lambda k: factorial(fmpq(k)) * power(1 - chance, fmpq(k - 1)) * power(chance, fmpq(-k))
        )

    def _cdf(self, x: Scalar) -> Scalar:
        return 1 - power(1 - self.parameters[0], floor(x))

    def density(self, x: Scalar) -> Scalar:
        return self.parameters[0] * power(1 - self.parameters[0], x - 1)

    def generating(self, t: Scalar) -> Scalar:
        rest = subtract(ONE, multiply(1 - self.parameters[0], exp(t)))
        if sign(rest) <= 0:
            raise Infinite("an expectation is infinite")
        return divide(multiply(self.parameters[0], exp(t)), rest)

    def simulate(self, generator: Any, count: int) -> Any:
        return generator.geometric(float(self.parameters[0]), count).astype(float)


class NegativeBinomial(EvaluatedLaw):
    """Counts failures."""

    name, discrete, low = "negative binomial", True, ZERO

    def __init__(self, successes: Scalar, chance: Scalar) -> None:
        _require(is_positive(successes), is_positive(chance), is_positive(1 - chance, strictly=False))
        self.parameters = (successes, chance)

    def _moment(self, order: int) -> Scalar:
        successes, chance = self.parameters
        odds = divide(1 - chance, chance)
        return _from_factorial_moments(order, lambda k: _rising(successes, k) * power(odds, fmpq(k)))

    def _cdf(self, x: Scalar) -> Scalar:
        return _beta_cdf(self.parameters[1], self.parameters[0], floor(x) + 1)

    def density(self, x: Scalar) -> Scalar:
        successes, chance = self.parameters
        return choose(x + successes - 1, x) * power(chance, successes) * power(1 - chance, x)

    def generating(self, t: Scalar) -> Scalar:
        successes, chance = self.parameters
        rest = subtract(ONE, multiply(1 - chance, exp(t)))
        if sign(rest) <= 0:
            raise Infinite("an expectation is infinite")
        return power(divide(chance, rest), successes)

    def simulate(self, generator: Any, count: int) -> Any:
        return generator.negative_binomial(*map(float, self.parameters), count).astype(float)


class Laplace(EvaluatedLaw):
    """Centred, with scale 1."""

    name = "Laplace"
    parameters = (ZERO, ONE)

    def _moment(self, order: int) -> Scalar:
        return ZERO if order % 2 else factorial(fmpq(order))

    def _cdf(self, x: Scalar) -> Scalar:
        return exp(x) / 2 if x < 0 else 1 - exp(-x) / 2

    def density(self, x: Scalar) -> Scalar:
        return multiply(HALF, exp(negate(absolute(x))))

    def generating(self, t: Scalar) -> Scalar:
        if sign(rest := subtract(ONE, square(t))) <= 0:
            raise Infinite("an expectation is infinite")
        return divide(ONE, rest)

    def simulate(self, generator: Any, count: int) -> Any:
        return generator.laplace(size=count)


class Normal(EvaluatedLaw):
    name = "normal"

    def __init__(self, mean: Scalar, variance: Scalar) -> None:
        _require(sign(variance) > 0)
        self.parameters = (mean, variance)

    def _moment(self, order: int) -> Scalar:
        mean, variance = self.parameters
        return total(
            power(mean, fmpq(order - k)) * variance ** (k // 2) * (comb(order, k) * prod(range(1, k, 2)))
            for k in range(0, order + 1, 2)
        )

    def _cdf(self, x: Scalar) -> Scalar:
        return normal_cdf((x - self.parameters[0]) / sqrt(self.parameters[1]))

    def density(self, x: Scalar) -> Scalar:
        mean, variance = self.parameters
        return multiply(
            exp(multiply(square(subtract(x, mean)), -1 / (2 * variance))), (2 * arb.pi() * variance).rsqrt()
        )

    def generating(self, t: Scalar) -> Scalar:
        mean, variance = self.parameters
        return exp(add(multiply(mean, t), multiply(variance / 2, square(t))))

    def _quantile(self, level: Scalar) -> Scalar:
        mean, variance = self.parameters
        return mean if level == HALF else finite(mean - sqrt(2 * variance) * arb(2 * level).erfcinv())

    def simulate(self, generator: Any, count: int) -> Any:
        return generator.normal(float(self.parameters[0]), float(self.parameters[1]) ** 0.5, count)


class Uniform(EvaluatedLaw):
    name = "uniform"

    def __init__(self, low: Scalar, high: Scalar) -> None:
        _require(sign(high - low) > 0)
        self.low, self.high = self.parameters = (low, high)

    def _moment(self, order: int) -> Scalar:
        low, high = self.parameters
        return (power(high, fmpq(order + 1)) - power(low, fmpq(order + 1))) / ((order + 1) * (high - low))

    def _cdf(self, x: Scalar) -> Scalar:
        return (x - self.parameters[0]) * self.density(x)

    def density(self, x: Scalar) -> Scalar:
        return 1 / (self.parameters[1] - self.parameters[0])

    def _quantile(self, level: Scalar) -> Scalar:
        return self.parameters[0] + level / self.density(level)

    def simulate(self, generator: Any, count: int) -> Any:
        return generator.uniform(*map(float, self.parameters), count)


class Gamma(EvaluatedLaw):
    name, low = "gamma", ZERO

    def __init__(self, form: Scalar, rate: Scalar) -> None:
        _require(is_positive(form), is_positive(rate))
        self.parameters = (form, rate)

    def _moment(self, order: int) -> Scalar:
        return divide(_rising(self.parameters[0], order), self.parameters[1] ** order)

    def _cdf(self, x: Scalar) -> Scalar:
        return finite(arb(x * self.parameters[1]).gamma_lower(arb(self.parameters[0]), regularized=1))

    def density(self, x: Scalar) -> Scalar:
        form, rate = self.parameters
        return product([power(x, form - 1), exp(multiply(-rate, x)), power(rate, form) / gamma(form)])

    def generating(self, t: Scalar) -> Scalar:
        form, rate = self.parameters
        if sign(subtract(rate, t.coefficients[0] if type(t) is Jet else t)) <= 0:
            raise Infinite("an expectation is infinite")
        return power(divide(rate, subtract(rate, t)), form)

    def simulate(self, generator: Any, count: int) -> Any:
        return generator.gamma(float(self.parameters[0]), 1 / float(self.parameters[1]), count)


def beta_function(a: Scalar, b: Scalar) -> Scalar:
    return gamma(a) * gamma(b) / gamma(a + b)


def _beta_cdf(x: Scalar, a: Scalar, b: Scalar) -> Scalar:
    whole_a, whole_b = as_integer(a), as_integer(b)
    if whole_a and whole_b and whole_a + whole_b < 30 and type(x) is fmpq:
        n = whole_a + whole_b - 1
        return total(choose(fmpq(n), fmpq(k)) * x**k * (1 - x) ** (n - k) for k in range(whole_a, n + 1))
    METER.spend(50)
    return finite(arb(x).beta_lower(arb(a), arb(b), regularized=1))


class Beta(EvaluatedLaw):
    name, low, high = "beta", ZERO, ONE

    def __init__(self, a: Scalar, b: Scalar) -> None:
        _require(is_positive(a), is_positive(b))
        self.parameters = (a, b)

    def _moment(self, order: int) -> Scalar:
        a, b = self.parameters
        return divide(_rising(a, order), _rising(a + b, order))

    def _cdf(self, x: Scalar) -> Scalar:
        return _beta_cdf(x, *self.parameters)

    def density(self, x: Scalar) -> Scalar:
        a, b = self.parameters
        return product([power(x, a - 1), power(subtract(ONE, x), b - 1), 1 / beta_function(a, b)])

    def simulate(self, generator: Any, count: int) -> Any:
        return generator.beta(*map(float, self.parameters), count)


class Student(EvaluatedLaw):
    name = "student"

    def __init__(self, freedom: Scalar) -> None:
        _require(sign(freedom) > 0)
        self.parameters, self.moments_below = (freedom,), freedom

    def _moment(self, order: int) -> Scalar:
        (freedom,) = self.parameters
        return ZERO if order % 2 else product(freedom * (k - 1) / (freedom - k) for k in range(2, order + 1, 2))

    def _cdf(self, x: Scalar) -> Scalar:
        (freedom,) = self.parameters
        inside = _beta_cdf(x * x / (freedom + x * x), HALF, freedom / 2) if sign(x) else ZERO
        return (1 + sign(x) * inside) / 2

    def density(self, x: Scalar) -> Scalar:
        (freedom,) = self.parameters
        kernel = power(add(ONE, divide(square(x), freedom)), -(freedom + 1) / 2)
        return divide(kernel, sqrt(freedom) * beta_function(HALF, freedom / 2))

    def _quantile(self, level: Scalar) -> Scalar:
        if level < HALF:
            return negate(self._quantile(1 - level))
        return ZERO if level == HALF else super()._quantile(level)

    def simulate(self, generator: Any, count: int) -> Any:
        return generator.standard_t(float(self.parameters[0]), count)


class Fisher(EvaluatedLaw):
    name, low = "fisher", ZERO

    def __init__(self, top: Scalar, bottom: Scalar) -> None:
        _require(sign(top) > 0, sign(bottom) > 0)
        self.parameters, self.moments_below = (top, bottom), bottom / 2

    def _moment(self, order: int) -> Scalar:
        top, bottom = self.parameters
        return (bottom / top) ** order * _rising(top / 2, order) / _rising(bottom / 2 - order, order)

    def _cdf(self, x: Scalar) -> Scalar:
        top, bottom = self.parameters
        return _beta_cdf(top * x / (top * x + bottom), top / 2, bottom / 2)

    def density(self, x: Scalar) -> Scalar:
        top, bottom = self.parameters
        kernel = multiply(power(x, top / 2 - 1), power(add(ONE, multiply(top / bottom, x)), -(top + bottom) / 2))
        return multiply(kernel, power(top / bottom, top / 2) / beta_function(top / 2, bottom / 2))

    def simulate(self, generator: Any, count: int) -> Any:
        return generator.f(*map(float, self.parameters), count)
