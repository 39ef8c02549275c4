"""Structured inputs: ordinary data, then the same data bent in one of the ways that break numerical code.

A style is a theme and a dtype. Under the theme OFFSET, the noise (0.3, −2.1, 1.4) becomes 1e9 + (0, −2, 1) in float64
and 1000 + (0, −2, 1) in float32: each theme stays within what the type can hold, and within the cube root of its
range, so that a square never overflows.

A generator draws every argument that its family of quantities might want, by name. It takes its choices from a
`random.Random`, which is seeded in an audit and is steered by Hypothesis in a property test.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from checks.audit.errors import AuditError

Floats: TypeAlias = NDArray[np.float64]
Argument: TypeAlias = NDArray[Any] | float | int
Arguments: TypeAlias = tuple[Argument, ...]
Drawn: TypeAlias = Mapping[str, Argument]

DTYPES = ("float64", "float32", "int32", "int64")


class Theme(StrEnum):
    """Each value finishes the sentence "It fails on …"."""

    ORDINARY = "ordinary data"
    SHORT = "very short data"
    LONG = "long data"
    TIES = "small integers, with ties and zeros"
    PATTERN = "ordered or patterned data"
    SMALL = "data in small units"
    LARGE = "data in large units"
    EXTREME = "very large or very small magnitudes"
    OFFSET = "data far from zero"
    OUTLIER = "data with an outlier"
    UNITS = "columns in different units"
    COLLINEAR = "nearly collinear columns"
    CLOSE_FIT = "a nearly exact fit"
    SATURATED = "arguments that saturate an exponential"
    BOUNDARY = "parameters near the edge of their range"


@dataclass(frozen=True)
class InputStyle:
    theme: Theme
    dtype: str = "float64"

    @property
    def is_integer(self) -> bool:
        return self.dtype.startswith("int")

    def pick(self, rng: Random, double: Iterable[int], single: Iterable[int]) -> int:
        """An exponent from the list that suits the type."""
        return rng.choice(list(single if self.dtype.endswith("32") else double))


@dataclass(frozen=True)
class InputFamily:
    draw: Callable[[Random, InputStyle], Drawn]
    themes: tuple[Theme, ...]


def as_dtypes(dtypes: Any) -> tuple[str, ...]:
    if dtypes is None:
        return DTYPES
    several = isinstance(dtypes, Iterable) and not isinstance(dtypes, str | type | np.dtype)
    try:
        names = {np.dtype(dtype).name for dtype in (dtypes if several else [dtypes])}
    except TypeError:
        names = set()
    if not names or not names.issubset(DTYPES):
        raise AuditError(f"the dtypes must be among {', '.join(DTYPES)}, not {dtypes!r}")
    return tuple(name for name in DTYPES if name in names)


def schedule(family: InputFamily, dtypes: tuple[str, ...], rounds: int) -> Iterator[InputStyle]:
    """Every theme in every type, with most draws in the first type and few of the slow, long ones."""
    for round_ in range(rounds):
        for dtype in dtypes if round_ % 4 == 0 else dtypes[:1]:
            yield from (InputStyle(theme, dtype) for theme in family.themes if theme is not Theme.LONG or round_ < 4)


def noise(rng: Random, count: int) -> Floats:
    """Numbers between −10 and 10, none of them a short binary fraction except by chance."""
    if count > 16:  # one choice instead of thousands, which Hypothesis could not hold
        rng = Random(rng.getrandbits(32))
    return np.array([rng.randint(-99_999, 99_999) / 10_000 for _ in range(count)])


def cast(values: Floats, dtype: str) -> NDArray[Any]:
    if dtype.startswith("int"):
        limit = 0.99 * np.iinfo(dtype).max
        values = np.clip(np.rint(values), -limit, limit)
    return values.astype(dtype)


def length(rng: Random, style: InputStyle, least: int, longest: tuple[int, ...] = (130, 300, 1100)) -> int:
    if style.theme is Theme.LONG:
        return rng.choice(longest) + rng.randint(0, 9)
    if style.theme is Theme.SHORT:
        return least + rng.randint(0, 1)
    if style.theme is Theme.ORDINARY:
        return least + rng.randint(3, 10)
    return least + rng.choice((1, 2, 3, 5, 8, 13, 21, 40))


def bend(rng: Random, style: InputStyle, values: Floats, reach: int = 97) -> Floats:
    """One column of noise, changed as the theme asks. No magnitude passes 10 to the power `reach` by much."""
    count, sign = len(values), rng.choice((1, 1, -1))
    match style.theme:
        case Theme.TIES:
            return np.trunc(values / rng.choice((2, 3, 5, 7))) + rng.choice((0, 0, 1, 3))
        case Theme.PATTERN:
            steps = np.arange(count, dtype=float)
            patterns = (np.sort(values), np.cumsum(values), steps, (-1) ** steps * 5 + values / 8, -abs(values) - 1)
            return np.asarray(rng.choice((*patterns, np.full(count, values[0]), abs(values) + 1)))
        case Theme.OUTLIER:
            size = 10.0 ** style.pick(rng, (3, 6, 8, 10, 12), (2, 3, 4))
            return np.asarray(values + sign * size * (np.arange(count) == rng.choice((0, count // 2, count - 1))))
        case Theme.OFFSET:
            digits = style.pick(rng, (4, 6, 7, 8, 9, 9, 10), (5, 7, 9) if style.is_integer else (2, 3))
            return sign * 10.0**digits + rng.choice((np.rint(values), values))
        case Theme.LARGE | Theme.EXTREME if style.is_integer:
            digits = style.pick(rng, (5, 9, 12, 17), (3, 4, 6, 8))
            return rng.choice((values, abs(values))) * rng.choice((1, 2, 9)) * 10.0**digits
        case Theme.SMALL if not style.is_integer:
            return values / 10.0 ** style.pick(rng, (3, 4, 6, 8, 10, 14, 20), (2, 3, 4))
        case Theme.LARGE:
            return values * 10.0 ** style.pick(rng, (3, 6, 9, 12), (2, 3))
        case Theme.EXTREME:
            digits = style.pick(rng, (reach // 2, reach - 7, reach), (reach // 16, reach // 12))
            return values * 10.0 ** (rng.choice((1, -1)) * digits)
        case Theme.UNITS:
            digits = style.pick(rng, (0, 3, 4, 7, 8), (0, 1, 2, 3))
            return values * 10.0 ** (digits if style.is_integer else rng.choice((1, -1)) * digits)
    return values + rng.choice((0, 2, -3, 12))


def bend_all(rng: Random, style: InputStyle, columns: list[Floats], reach: int = 97) -> list[Floats]:
    """Bend several columns: all in the same way, each in its own, or only some."""
    way = rng.choice(("each",) if style.theme in (Theme.UNITS, Theme.PATTERN) else ("alike", "alike", "each", "some"))
    if way == "alike":
        seed = rng.getrandbits(32)
        return [bend(Random(seed), style, column, reach) for column in columns]
    return [bend(rng, style, column, reach) if way == "each" or rng.randint(0, 1) else column for column in columns]


def _series(rng: Random, style: InputStyle) -> Drawn:
    count = length(rng, style, least=2)
    x, other = noise(rng, count), noise(rng, count)
    slack = 10.0 ** -style.pick(rng, (4, 8, 20), (2, 20)) if style.theme is Theme.COLLINEAR else 1.0
    x, y = bend_all(rng, style, [x, rng.choice((0.6, -0.4)) * x + slack * other])
    if style.theme is Theme.OFFSET and count % 3 == 0:  # a correlation of ±1, which any error may push out of range
        y = x * (-1) ** count
    # Every convention has a value on ordinary data, which is where they are told apart.
    most = {Theme.LONG: 4, Theme.ORDINARY: count - 3}.get(style.theme, min(count - 1, 12))
    return {
        "x": cast(x, style.dtype),
        "y": cast(y, rng.choice((style.dtype, "float64")) if style.is_integer else style.dtype),
        "nlags": rng.choice((most, rng.randint(1, most))),
        "few_lags": rng.randint(1, max(1, min(most, 6, (count - 2) // 3))),
        "alpha": rng.choice((0.3, 0.05, 0.9, 0.5, 1.0)),
    }


def _single(rng: Random, style: InputStyle) -> Drawn:
    count = length(rng, style, least=1, longest=(130, 1100, 4500))
    return {"x": cast(bend(rng, style, noise(rng, count)), style.dtype)}


def _columns(rng: Random, style: InputStyle, count: int, width: int, reach: int) -> list[Floats]:
    columns = [noise(rng, count) for _ in range(width)]
    if style.theme is not Theme.COLLINEAR:
        return bend_all(rng, style, columns, reach)
    if style.dtype == "float64" and width > 1 and rng.randint(0, 3) == 0:
        year = rng.choice((100, 2000)) + np.arange(count, dtype=float)
        return [year ** (power + 1) for power in range(min(width, 3))] + columns[3:]
    gap = 10.0 ** -style.pick(rng, (3, 4, 5, 6, 7, 8), (2, 3))
    twin = columns[0] if width > 1 else np.ones(count)
    columns[-1] = twin + gap * columns[-1]
    return [column / gap for column in columns] if style.is_integer else columns


def _table(rng: Random, style: InputStyle) -> Drawn:
    width = rng.choice((2, 2, 3, 4))
    count = length(rng, style, least=width + 1, longest=(130, 520))
    return {"X": cast(np.column_stack(_columns(rng, style, count, width, 97)), style.dtype)}


def _response(rng: Random, style: InputStyle, columns: list[Floats]) -> Floats:
    """Each column matters about equally, whatever its units, so that no coefficient hides behind another."""
    count = len(columns[0])
    signal: Floats = np.full(count, float(rng.randint(-3, 3)))
    for column in columns:
        shifted = column - column[0] if style.theme is Theme.OFFSET else column
        signal += rng.choice((1, 2, -1, 3)) * 5 * shifted / (abs(shifted).max() or 1)
    if style.theme in (Theme.CLOSE_FIT, Theme.COLLINEAR, Theme.UNITS):
        level: float = 10.0 ** -style.pick(rng, (0, 3, 6, 9, 20), (0, 2, 3, 20))
        return signal + level * noise(rng, count)
    signal += noise(rng, count)
    return bend(rng, style, signal, reach=48) if rng.randint(0, 3) else signal


def _regression(rng: Random, style: InputStyle) -> Drawn:
    width = rng.choice((1, 1, 2, 2, 3))
    count = length(rng, style, least=width + 2, longest=(130, 260))
    plain = style.theme in (Theme.SMALL, Theme.LARGE, Theme.OFFSET) and rng.randint(0, 2) == 0
    columns = _columns(rng, InputStyle(Theme.ORDINARY) if plain else style, count, width, reach=48)
    X = cast(np.column_stack([np.ones(count), *columns]), style.dtype)
    y = _response(rng, style, list(X.T[1:].astype(float)))
    weights = 10 ** (noise(rng, count) / rng.choice((4, 10)))
    return {
        "X": X,
        "y": cast(y, rng.choice((style.dtype, "float64")) if style.is_integer else style.dtype),
        "weights": weights.astype("float64" if style.is_integer else style.dtype),
        "nlags": 1 + count % min(count - 1, 4),
        "x0": X[rng.randrange(count)] + (np.arange(width + 1) > 0).astype(X.dtype),
    }


def _generalised(rng: Random, style: InputStyle) -> Drawn:
    drawn = _regression(rng, style)
    count = min(len(np.asarray(drawn["y"])), 9)
    steps, spread = np.arange(count), 1 + abs(noise(rng, count))
    Sigma = np.outer(spread, spread) * rng.choice((0.5, -0.3, 0.9, 0.0)) ** abs(steps[:, None] - steps)
    return {name: np.asarray(drawn[name])[:count] for name in "Xy"} | {"Sigma": Sigma}


def _penalised(rng: Random, style: InputStyle) -> Drawn:
    drawn = _regression(rng, style)
    X, y = np.asarray(drawn["X"]), np.asarray(drawn["y"])
    if style.theme is Theme.ORDINARY:
        lam = rng.choice((0.7, 3.0, 25.0))
    else:
        lam = rng.choice((1.0, 0.1, 10.0, 1e-3, 1e4, 10.0 ** -style.pick(rng, (6, 10, 14), (4, 6))))
    if style.theme is Theme.SHORT:  # a penalty makes room for more columns than rows
        X, y = X[: (rows := rng.randint(2, len(y)))], y[:rows]
    return {"X": X, "features": X[:, rng.randint(0, 1) :].copy(), "y": y, "lam": lam}


def _logits(rng: Random, style: InputStyle) -> Drawn:
    values = noise(rng, rng.choice((1, 2, 5)))
    if style.theme is Theme.SATURATED:
        values = np.copysign(rng.choice((12, 20, 30, 40, 90, 110, 400, 715, 760, 1e4)) + values / 2, values)
    elif style.theme is not Theme.ORDINARY:
        values = bend(rng, style, values)
    return {"x": cast(values, style.dtype)}


def _classes(rng: Random, style: InputStyle) -> Drawn:
    width = rng.choice((1, 2, 3))
    count = length(rng, style, least=1, longest=(300, 1300))
    columns = _columns(rng, style, count, width, reach=97)
    X = cast(np.column_stack([np.ones(count), *columns][rng.randint(0, 1) :]), style.dtype)
    sizes = abs(X.astype(float)).max(axis=0)
    beta = noise(rng, X.shape[1]) / 5 / np.where(sizes > 0, sizes, 1)
    if style.theme is Theme.SATURATED:
        beta *= rng.choice((15, 30, 60, 200, 1000, 1e5))
    y = noise(rng, count) < rng.choice((0, 0, 0, 6, 11, -11))
    return {
        "X": X,
        "y": y.astype(style.dtype),
        "beta": beta.astype("float64" if style.is_integer else style.dtype),
    }


def _inside_unit_circle(rng: Random, style: InputStyle, digits: tuple[int, ...]) -> float:
    if style.theme is Theme.BOUNDARY:
        return rng.choice((1, 1, -1)) * (1 - rng.choice((1, 2, 5)) * 10.0 ** -style.pick(rng, digits, (1, 2)))
    if style.theme is Theme.TIES:
        return rng.choice((0.0, 0.5, -0.5, 0.25))
    shrunk = 10.0 ** -style.pick(rng, (3, 6, 10), (2, 3)) if style.theme is Theme.SMALL else 1.0
    return rng.choice((1, -1)) * rng.randint(100, 900) / 1000 * shrunk


def _process(rng: Random, style: InputStyle) -> Drawn:
    """Stationary coefficients, built from their roots: real, repeated or in conjugate pairs."""
    orders = (1,) if style.theme is Theme.SHORT else (1, 2, 2, 3, 4)
    roots: list[complex] = []
    order = rng.choice(orders)
    while len(roots) < order:
        root, angle = _inside_unit_circle(rng, style, (1, 2, 3, 4)), rng.choice((0, 0, 0.1, 1, 2))
        pair = len(roots) + 2 <= order and rng.randint(0, 1)
        roots += [root * np.exp(1j * angle), root * np.exp(-1j * angle)] if pair else [root]
    phi = -np.poly(roots).real[1:] + 0.0
    theta = noise(rng, rng.choice(orders)) / rng.choice((4, 12, 30))
    if style.theme is Theme.TIES or style.is_integer:
        theta = np.rint(2 * theta)
    scaled = style.theme in (Theme.SMALL, Theme.LARGE, Theme.EXTREME)
    floating = InputStyle(style.theme, "float64" if style.is_integer else style.dtype)
    sigma2 = rng.choice((2.5, 0.3, 4.0, 1.0))
    return {
        "phi": phi.astype(floating.dtype),
        "theta": cast(theta, style.dtype),
        "invertible": -phi.astype(floating.dtype),
        "coefficient": _inside_unit_circle(rng, InputStyle(style.theme), (2, 3, 4, 4, 5, 7, 10)),
        "sigma2": float(bend(rng, floating, np.array([sigma2]))[0] ** 2) ** 0.5 if scaled else sigma2,
        "nlags": rng.randint(20, 40) if style.theme is Theme.LONG else rng.randint(1, 8),
    }


def _correlations(rng: Random, style: InputStyle) -> Drawn:
    a, b = (_inside_unit_circle(rng, InputStyle(style.theme), (2, 5, 8, 11)) for _ in range(2))
    return {"a": a, "b": rng.choice((b, b, a))}


def _moments(rng: Random, style: InputStyle) -> Drawn:
    count = rng.randint(1, 4)
    A, root, mu = (bend(rng, style, noise(rng, size), reach=24) for size in (count**2, count**2, count))
    square = root.reshape(count, count)
    Sigma = square @ square.T + np.diag(1 + np.arange(count)) * abs(root).max() ** 2
    parts = {"A": A.reshape(count, count), "mu": mu, "Sigma": (Sigma + Sigma.T) / 2}
    return {name: cast(values, style.dtype) for name, values in parts.items()}


_SCALES = (Theme.ORDINARY, Theme.TIES, Theme.SMALL, Theme.LARGE)
_DATA = (*_SCALES, Theme.SHORT, Theme.PATTERN, Theme.OFFSET, Theme.OUTLIER, Theme.EXTREME)
_COLUMNS = (*_DATA, Theme.UNITS, Theme.COLLINEAR)

SAMPLE = InputFamily(_single, (*_DATA, Theme.LONG))
SERIES = InputFamily(_series, (*_DATA, Theme.LONG))
PAIR = InputFamily(_series, (*_COLUMNS, Theme.LONG))
TABLE = InputFamily(_table, (*_COLUMNS, Theme.LONG))
REGRESSION = InputFamily(_regression, (*_COLUMNS, Theme.CLOSE_FIT, Theme.LONG))
GENERALISED = InputFamily(_generalised, (*_COLUMNS, Theme.CLOSE_FIT))
PENALISED = InputFamily(_penalised, REGRESSION.themes)
LOGITS = InputFamily(_logits, (*_SCALES, Theme.SATURATED, Theme.SATURATED, Theme.SATURATED, Theme.EXTREME))
CLASSES = InputFamily(_classes, (*_SCALES, Theme.SHORT, Theme.SATURATED, Theme.SATURATED, Theme.UNITS, Theme.LONG))
PROCESS = InputFamily(_process, (*_SCALES, Theme.SHORT, Theme.BOUNDARY, Theme.BOUNDARY, Theme.EXTREME, Theme.LONG))
CORRELATIONS = InputFamily(_correlations, (Theme.ORDINARY, Theme.TIES, Theme.SMALL, Theme.BOUNDARY))
MOMENTS = InputFamily(_moments, (*_SCALES, Theme.OFFSET, Theme.EXTREME))
