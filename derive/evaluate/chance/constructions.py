"""Laws that are given by how to make a variable that has them, from variables with the laws of `laws.py`.

A log-normal variable is `exp` of a normal one, and a Dirichlet vector is a stick broken at beta-distributed points. Its
moments then need no formulas of their own. A construction takes `source`, which makes a variable of a given law, and
its parameters may be random.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from derive.evaluate.chance import laws
from derive.evaluate.chance.laws import EvaluatedLaw, InvalidLaw
from derive.evaluate.chance.ranges import is_surely_positive
from derive.evaluate.chance.sources import draw
from derive.evaluate.values import linear
from derive.evaluate.values.arithmetic import (
    HALF,
    NUMBERS,
    Value,
    add,
    entries,
    equal,
    is_zero,
    multiply,
    product,
    shape,
    sign,
    subtract,
    tabulate,
    total,
    transpose,
)
from derive.evaluate.values.functions import divide, exp, log, power, reciprocal, sqrt
from derive.evaluate.values.limits import Undecided
from derive.evaluate.values.polynomial import ONE, ZERO, Polynomial, Scalar, collected
from derive.evaluate.values.truth import FALSE

Maker = Callable[[EvaluatedLaw], Scalar]


class Construction(NamedTuple):
    made: Callable[[Maker], Value]


class Image(NamedTuple):
    """The law of a monotone function of one variable."""

    base: EvaluatedLaw
    function: Callable[[Scalar], Scalar]
    inverse: Callable[[Scalar], Scalar]
    rises: bool = True

    def made(self, source: Maker) -> Scalar:
        return self.function(source(self.base))

    def quantile(self, tail: Scalar) -> Scalar:
        return self.function(self.base.quantile(tail if self.rises else subtract(ONE, tail)))


class Gaussian(NamedTuple):
    """A normal law of any dimension, which may be singular."""

    mean: Value
    variance: Value

    def made(self, source: Maker) -> Value:
        return add(self.mean, with_covariance(self.variance, lambda variance: source(laws.Normal(ZERO, variance))))

    def quantile(self, tail: Scalar) -> Scalar:
        return laws.Normal(self.mean, self.variance).quantile(tail)


def require(*parameters: Scalar, strictly: bool = True) -> None:
    """That they are positive."""
    for parameter in parameters:
        if type(parameter) is Polynomial:
            if not is_surely_positive(parameter, strictly=strictly):
                raise Undecided("a random parameter of a distribution may be out of range")
        elif sign(parameter) < strictly:
            raise InvalidLaw("the parameters of a distribution are out of range")


def _fixed_part(spread: Value) -> tuple[Scalar, Value]:
    """A random scalar and a fixed matrix whose product it is."""
    cells = entries(spread)
    scale = next((cell for cell in cells if type(cell) is Polynomial), None)
    if scale is None:
        return ONE, spread
    pattern, ratios = collected(scale), []
    for cell in map(collected, cells):
        monomial = next(iter(pattern))
        ratios.append(cell.get(monomial, ZERO) / pattern[monomial])
        if any(equal(cell.get(m, ZERO), ratios[-1] * pattern.get(m, ZERO)) < 0 for m in (*cell, *pattern)):
            raise Undecided("a covariance matrix is random in more than its scale")
    return scale, tabulate(*shape(spread), lambda i, j: ratios[i * shape(spread)[1] + j])


def _triangular(spread: Value) -> list[tuple[Scalar, list[Scalar]]]:
    """Positive numbers d and columns l, with the sum of d l l' equal to a semidefinite matrix."""
    if linear.is_positive(spread, strictly=False) is FALSE:
        raise InvalidLaw("a variance is not positive semidefinite")
    found = []
    for k in range(shape(spread)[0]):
        line = linear.rows_of(spread)[k]
        if sign(line[k]):
            found.append((line[k], [cell / line[k] for cell in line]))
            spread = subtract(spread, multiply(linear.column(found[-1][1]), transpose(linear.column(line))))
    return found


def with_covariance(spread: Value, noise: Callable[[Scalar], Scalar]) -> Value:
    """A centred column. `noise` makes an independent centred variable of a given variance."""
    size, rows = shape(spread)[0], linear.rows_of(spread)
    if size > 1 and all(is_zero(rows[i][j]) for i in range(size) for j in range(size) if i != j):
        return linear.column([with_covariance(rows[k][k], noise) for k in range(size)])
    scale, fixed = _fixed_part(spread)
    require(scale, strictly=False)
    parts = [multiply(noise(variance), linear.column(line)) for variance, line in _triangular(fixed)]
    return multiply(sqrt(scale), total([linear.column([ZERO] * size), *parts]))


def _varies(*parameters: Scalar) -> bool:
    return any(type(parameter) not in NUMBERS for parameter in parameters)


def _plain(family: Callable[..., EvaluatedLaw], *parameters: Scalar) -> EvaluatedLaw | Construction:
    return Construction(lambda _: draw(family, *parameters)) if _varies(*parameters) else family(*parameters)


def _located(base: EvaluatedLaw, centre: Scalar, scale: Scalar) -> Image:
    require(scale)
    return Image(base, lambda x: add(centre, multiply(scale, x)), lambda x: divide(subtract(x, centre), scale))


def normal(mean: Value, variance: Value) -> Gaussian:
    if not _varies(*entries(variance)) and linear.is_positive(variance, strictly=False) is FALSE:
        raise InvalidLaw("a variance is not positive semidefinite")
    return Gaussian(mean, variance)


def binomial(trials: Scalar, chance: Scalar) -> EvaluatedLaw | Construction:
    require(trials, chance, 1 - chance, strictly=False)
    return _plain(laws.Binomial, trials, chance)


def _poisson(rate: Scalar) -> EvaluatedLaw:
    return laws.Binomial(ZERO, ZERO) if is_zero(rate) else laws.Poisson(rate)


def poisson(rate: Scalar) -> EvaluatedLaw | Construction:
    require(rate, strictly=False)
    return _plain(_poisson, rate)


def waiting(family: Callable[..., EvaluatedLaw], *parameters: Scalar) -> EvaluatedLaw | Construction:
    """A geometric or negative binomial law."""
    require(*parameters)
    require(1 - parameters[-1], strictly=False)
    return _plain(family, *parameters)


def positive(family: Callable[..., EvaluatedLaw], *parameters: Scalar) -> EvaluatedLaw:
    if _varies(*parameters):
        raise Undecided("a law has random degrees of freedom")
    return family(*parameters)


def beta(a: Scalar, b: Scalar) -> EvaluatedLaw | Construction:
    require(a, b)
    return _plain(laws.Beta, a, b)


def uniform(low: Scalar, high: Scalar) -> EvaluatedLaw | Image:
    return _located(laws.Uniform(ZERO, ONE), low, high - low) if _varies(low, high) else laws.Uniform(low, high)


def gamma(form: Scalar, rate: Scalar) -> EvaluatedLaw | Image | Construction:
    require(form, rate)
    if _varies(form):
        return Construction(lambda _: divide(draw(laws.Gamma, form, ONE), rate))
    return _located(laws.Gamma(form, ONE), ZERO, reciprocal(rate)) if _varies(rate) else laws.Gamma(form, rate)


def inverse_gamma(form: Scalar, scale: Scalar) -> Image:
    require(scale)
    return Image(positive(laws.Gamma, form, ONE), partial(divide, scale), partial(divide, scale), rises=False)


def log_normal(mean: Scalar, variance: Scalar) -> Image:
    require(variance)
    base, scale = (laws.Normal(ZERO, ONE), sqrt(variance)) if _varies(variance) else (laws.Normal(ZERO, variance), ONE)
    return Image(base, lambda x: exp(add(mean, multiply(scale, x))), lambda x: divide(subtract(log(x), mean), scale))


def laplace(centre: Scalar, scale: Scalar) -> Image:
    return _located(laws.Laplace(), centre, scale)


def cauchy(centre: Scalar, scale: Scalar) -> Image:
    return _located(laws.Student(ONE), centre, scale)


def multinomial(trials: Scalar, chances: Value) -> Construction:
    """Each count is binomial in the trials that are left."""
    cells = entries(chances)
    require(trials, *cells, strictly=False)
    if equal(total(cells), ONE) < 0:
        raise InvalidLaw("the probabilities of a multinomial law do not sum to 1")

    def made(source: Maker) -> Value:
        counts: list[Scalar] = []
        for k, chance in enumerate(cells[:-1]):
            share = ZERO if is_zero(chance) else divide(chance, total(cells[k:]))
            counts.append(draw(laws.Binomial, subtract(trials, total(counts)), share))
        return linear.column([*counts, subtract(trials, total(counts))])

    return Construction(made)


def dirichlet(concentrations: Value) -> Construction:
    cells = entries(concentrations)
    require(*cells)

    def made(source: Maker) -> Value:
        parts, left = [], ONE
        for k, cell in enumerate(cells[:-1]):
            parts.append(multiply(left, source(positive(laws.Beta, cell, total(cells[k + 1 :])))))
            left = subtract(left, parts[-1])
        return linear.column([*parts, left])

    return Construction(made)


def _require_definite(spread: Value) -> None:
    if linear.is_positive(spread, strictly=True) is FALSE:
        raise InvalidLaw("a scale matrix is not positive definite")


def multivariate_t(freedom: Scalar, centre: Value, spread: Value) -> Construction:
    _require_definite(spread)
    precision, gaussian = (
        positive(laws.Gamma, freedom * HALF, freedom * HALF),
        Gaussian(subtract(centre, centre), spread),
    )
    return Construction(lambda source: add(centre, multiply(power(source(precision), -HALF), gaussian.made(source))))


def wishart(freedom: Scalar, scale: Value) -> Construction:
    """By Bartlett's decomposition, with the root of each chi-square variable kept out of its column."""
    _require_definite(scale)
    size, factors = shape(scale)[0], _triangular(scale)
    require(freedom - size + 1)

    def made(source: Maker) -> Value:
        parts = []
        for k, (variance, line) in enumerate(factors):
            square = source(positive(laws.Gamma, (freedom - k) * HALF, HALF / variance))
            own = linear.column(line)
            later = [multiply(source(laws.Normal(ZERO, d)), linear.column(other)) for d, other in factors[k + 1 :]]
            rest = total([multiply(ZERO, own), *later])
            cross = product([sqrt(square), own, transpose(rest)])
            parts += [product([square, own, transpose(own)]), cross, transpose(cross), multiply(rest, transpose(rest))]
        return total(parts)

    return Construction(made)
