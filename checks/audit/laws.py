"""The log-density and the distribution function of each named law, as quantities: `gamma_logpdf(x, shape, rate)`.

Points lie inside the support, from its middle to its far tails. Shapes and counts reach the hundreds, where a gamma
function or a factorial overflows.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from random import Random

import numpy as np

from checks.audit.formula_inputs import up_to_rounding
from checks.audit.inputs import Argument, Drawn, InputFamily, InputStyle, Theme, noise
from checks.audit.specification import Convention, Quantity, StatedDefinition
from checks.audit.wrappers import CallExpression, argument, library
from derive.catalog import law_quantities
from derive.terms import LAWS, Op, Term, sqrt

_THEMES = (Theme.ORDINARY, Theme.TIES, Theme.SMALL, Theme.LARGE, Theme.OFFSET, Theme.SATURATED, Theme.BOUNDARY)
_ENTRIES = {entry.id: entry for entry in law_quantities.entries}


def quantities() -> Iterator[Quantity]:
    for law in law_quantities.FAMILIES:
        discrete = LAWS[law.law.op].discrete
        parameters = {"k" if law.point.is_integer else "x": law.point} | law.parameters
        family = InputFamily(partial(_draw if law.point.is_scalar else _draw_array, law), _THEMES)
        common = {
            "parameters": parameters,
            "family": family,
            "conventions": (tuple(_conventions(law)),),
            "law": law.name,
        }
        name = f"{law.name}_log{'pmf' if discrete else 'pdf'}"
        yield Quantity(name, _definition(f"prob.{law.name}_log_density"), sums_terms=True, **common)  # type: ignore[arg-type]
        if law.point.is_scalar:
            definition = _definition(f"prob.{law.name}_distribution_function")
            yield Quantity(f"{law.name}_cdf", definition, limits=(0.0, 1.0), **common)  # type: ignore[arg-type]


def scipy_call(function: CallExpression, law: str, given: Mapping[str, CallExpression]) -> CallExpression:
    """A method of one of SciPy's distributions, which take a location and a scale after any shapes."""
    point, *parameters = given.values()
    match law, parameters:
        case "exponential" | "gamma", [*shapes, rate]:
            return function(point, *shapes, scale=rate.then(lambda value: 1 / value, "1 / {}"))
        case "inverse_gamma", [shape, scale]:
            return function(point, shape, scale=scale)
        case "log_normal", [mu, sigma]:
            return function(point, sigma, scale=library("math", "exp")(mu))
        case "uniform", [low, _]:
            return function(point, low, CallExpression(lambda values: values["high"] - values["low"], "high - low"))
        case "multivariate_t", _:
            return function(point, argument("mu"), argument("Sigma"), argument("df"))
    return function(point, *parameters)


def _definition(id: str) -> StatedDefinition:
    entry = _ENTRIES[id]
    assert entry.claim is not None  # a definition has one
    parts = [part for each in entry.claim.hypotheses for part in (each.args if each.op is Op.AND else [each])]
    return StatedDefinition(entry.term, tuple(map(up_to_rounding, parts)), id)


def _conventions(law: law_quantities.SymbolicLaw) -> Iterator[Convention]:
    def other(name: str, description: str, symbol: Term, meaning: Callable[[Term], Term]) -> Convention:
        return Convention(name, description, constants={symbol: meaning(symbol)})

    symbols = law.parameters
    if "sigma" in symbols:
        yield other("variance", "takes the variance in place of sigma", symbols["sigma"], sqrt)
        yield other("precision", "takes the precision in place of sigma", symbols["sigma"], lambda s: 1 / sqrt(s))
    if law.name in ("exponential", "gamma"):
        yield other("scale", "takes a scale in place of the rate", symbols["rate"], lambda scale: 1 / scale)
    if law.name == "laplace":
        yield other("rate", "takes a rate in place of the scale", symbols["scale"], lambda rate: 1 / rate)
    if law.name == "geometric":
        yield other("from_zero", "counts the failures, from 0", law.point, lambda k: k + 1)
    if law.name == "negative_binomial":
        yield other("complement", "takes 1 − p in place of p", symbols["p"], lambda p: 1 - p)


def _decimal(value: float) -> float:
    return float(f"{value:.4g}")


def _shape(rng: Random, theme: Theme) -> float:
    if theme is Theme.TIES:
        return float(rng.randint(1, 4))
    return _decimal(rng.uniform(*{Theme.LARGE: (150, 500), Theme.SMALL: (0.05, 0.6)}.get(theme, (1.2, 9))))


def _share(rng: Random, theme: Theme) -> float:
    """A number between 0 and 1."""
    if theme in (Theme.SMALL, Theme.BOUNDARY, Theme.SATURATED):
        small = _decimal(10 ** -rng.uniform(2, 12))
        return 1 - small if theme is Theme.BOUNDARY else small
    return rng.randint(1, 3) / 4 if theme is Theme.TIES else _decimal(rng.uniform(0.1, 0.9))


def _draw(law: law_quantities.SymbolicLaw, rng: Random, style: InputStyle) -> Drawn:
    theme = style.theme
    unit = 10.0 ** ({Theme.SMALL: -1, Theme.LARGE: 1}.get(theme, 0) * rng.choice((0, 3, 6, 12)))
    shapes, scale = (_shape(rng, theme), _shape(rng, theme)), _decimal(unit * _shape(rng, Theme.ORDINARY) / 3)
    centre = _decimal(unit * rng.uniform(-3, 3)) + (theme is Theme.OFFSET) * 10.0 ** rng.choice((4, 6, 8))
    score = rng.choice((-1, 1)) * rng.uniform(
        *((8, rng.choice((30, 60, 900))) if theme is Theme.SATURATED else (0, 2.5))
    )
    # A positive point, as a multiple of the law's middle.
    ratio = (
        math.exp(score / 2 / math.sqrt(shapes[0]))
        if theme is not Theme.SATURATED
        else abs(score) ** math.copysign(2, score)
    )
    ratio *= 10.0 ** -rng.choice((6, 10, 18)) if theme is Theme.BOUNDARY else 1
    trials = rng.choice((180, 300) if theme is Theme.LARGE else (1, 5, 12, 40))
    drawn: dict[str, Argument] = {"mu": centre, "sigma": scale, "scale": scale, "rate": scale, "p": _share(rng, theme)}
    drawn |= dict.fromkeys(("shape", "a", "df", "df1", "r"), shapes[0]) | dict.fromkeys(("b", "df2"), shapes[1])
    drawn |= {"low": centre, "high": centre + scale, "n": trials, "x": centre + _decimal(score * scale)}
    match law.name:
        case "log_normal":
            mu, sigma = _decimal(rng.uniform(-3, 3) + math.log(unit)), _decimal(rng.uniform(0.2, 2))
            drawn |= {"mu": mu, "sigma": sigma, "x": _decimal(math.exp(mu + sigma * max(-30, min(score, 30))))}
        case "student_t":
            drawn["x"] = _decimal(score)
        case "uniform":
            drawn["x"] = centre + scale * _share(rng, theme)
        case "beta":
            drawn["x"] = _share(rng, theme)
        case "poisson":
            drawn |= {"rate": shapes[0], "k": min(int(shapes[0] * ratio), 1500)}
        case "binomial" | "bernoulli":
            drawn["k"] = rng.randint(0, trials if law.name == "binomial" else 1)
        case "geometric" | "negative_binomial":
            drawn["k"] = rng.randint(law.name == "geometric", trials)
        case "exponential" | "gamma" | "inverse_gamma" | "chi_square" | "f":
            middles = {"exponential": 1 / scale, "gamma": shapes[0] / scale, "inverse_gamma": scale / shapes[0]}
            drawn["x"] = _decimal((middles | {"chi_square": shapes[0], "f": 1.0})[law.name] * ratio)
    return drawn


def _draw_array(law: law_quantities.SymbolicLaw, rng: Random, style: InputStyle) -> Drawn:
    """The arrays are float64 whatever the style, as no other type holds probabilities that sum to 1."""
    theme, size = style.theme, rng.choice((2, 3, 4))
    unit = 10.0 ** ({Theme.SMALL: -1, Theme.LARGE: 1}.get(theme, 0) * rng.choice((2, 6, 45)))

    def definite() -> np.ndarray:
        root = np.rint(noise(rng, size * size)).reshape(size, size) / 4
        return np.asarray((root @ root.T + np.eye(size)) * unit * unit)

    shares = np.array([_shape(rng, Theme.ORDINARY) for _ in range(size)])
    shares /= shares.sum()
    centre = unit * noise(rng, size) + (theme is Theme.OFFSET) * 1e6
    counts = (
        np.array([rng.randint(0, 150 if theme is Theme.LARGE else 6) for _ in range(size)], dtype=float)
        + np.eye(size)[0]
    )
    points = {"dirichlet": shares, "multinomial": counts, "wishart": definite()}
    return {
        "x": points.get(law.name, centre + unit * noise(rng, size) * (20 if theme is Theme.SATURATED else 0.3)),
        "mu": centre,
        "Sigma": definite(),
        "df": size + _shape(rng, theme),
        "alpha": np.array([_shape(rng, theme) for _ in range(size)]),
        "n": int(counts.sum()),
        "p": shares,
    }
