"""Rotate factor loadings towards simple structure.

The loadings [[0.6, 0.6], [0.6, −0.6]] are the worst case for varimax, and its gradient there is zero, so a gradient
method stops at once. For two factors the criterion is a sinusoid in four times the angle, whose peak has a closed
form: here 45°, which gives [[0.85, 0], [0, 0.85]]. So the orthogonal rotations turn one pair of factors at a time to
that peak. With more factors there can be several maxima, so each rotation runs from several starts and keeps the best.
"""

import itertools
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from numeric.errors import CollinearError, ConvergenceError
from numeric.inputs import Data, Floats, as_matrix, as_number, require_choice
from numeric.results import FrozenResult, Summary, TextTable

RotationMethod: TypeAlias = Literal["varimax", "quartimax", "equamax", "oblimin", "promax"]
ROTATIONS = get_args(RotationMethod)

_STARTS = 12
_MAX_SWEEPS = 5000


@dataclass(frozen=True, repr=False, eq=False)
class Rotation(FrozenResult):
    """`loadings` is the given loadings times `matrix`; after an oblique rotation it is the pattern.

    Factors come largest first, each signed so that its loadings have a positive sum.
    """

    method: str
    loadings: Floats
    matrix: Floats
    factor_correlation: Floats

    def summary(self) -> Summary:
        names = [f"x{row + 1}" for row in range(len(self.loadings))]
        tables = [factor_grid(names, self.loadings, "Loadings"), *correlation_grids(self.factor_correlation)]
        return Summary(f"{self.method.capitalize()} rotation", tables=tables)


def rotate(
    loadings: Data,
    method: RotationMethod = "varimax",
    *,
    normalise: bool = True,
    gamma: float = 0.0,
    power: float = 4.0,
) -> Rotation:
    """Rotate a matrix with a row for each variable and a column for each factor.

    `normalise` scales each row to length 1 during the search, as Kaiser did. `gamma` is the parameter of direct
    oblimin (0 is quartimin), and `power` that of promax, whose target is built from the varimax loadings themselves.
    """
    require_choice(method, "method", ROTATIONS)
    gamma, power = as_number(gamma, "gamma"), as_number(power, "power", low=1)
    given, _ = as_matrix(loadings, "loadings")
    factors, oblique = given.shape[1], method in ("oblimin", "promax")
    scaled = given / (np.abs(given).max() or 1)
    if oblique and np.linalg.matrix_rank(scaled) < factors:
        raise CollinearError(f"the loadings span fewer than {factors} factors, so {method} is undefined; use fewer")
    lengths = np.linalg.norm(scaled, axis=1, keepdims=True)
    # The direction of a row of rounding errors means nothing, and must not be given a full vote.
    weighted = scaled / np.where(lengths > 1e-14, lengths, 1) if normalise else scaled
    matrix = _orthomax(weighted, {"quartimax": 0, "equamax": factors / 2}.get(method, 1))
    if method == "oblimin" and factors > 1:
        matrix = _oblimin(weighted, matrix, gamma)
    elif method == "promax":
        matrix = matrix @ _promax(scaled @ matrix, power)
    matrix = matrix @ arrangement(scaled @ matrix)
    correlation = np.linalg.inv(matrix.T @ matrix) if oblique else np.eye(factors)
    return Rotation(method, given @ matrix, matrix, (correlation + correlation.T) / 2)


def arrangement(loadings: Floats) -> Floats:
    """The signed permutation that puts the largest factor first, and makes each sum of loadings positive."""
    order = np.argsort(-np.sum(loadings**2, axis=0), kind="stable")
    return np.diag(np.where(loadings.sum(axis=0) < 0, -1.0, 1.0))[:, order]


def factor_grid(names: list[str] | tuple[str, ...], values: Floats, caption: str, *extra: str) -> TextTable:
    """A column for each factor, then those named by `extra`, to four decimals."""
    header = ["", *(f"F{index + 1}" for index in range(values.shape[1] - len(extra))), *extra]
    rows = [(name, *(f"{value:z.4f}" for value in row)) for name, row in zip(names, values, strict=True)]
    return TextTable(header, rows, caption)


def correlation_grids(correlation: Floats) -> list[TextTable]:
    """One table for oblique factors, and none for orthogonal ones."""
    if np.allclose(correlation, np.eye(len(correlation)), rtol=0, atol=1e-12):
        return []
    return [factor_grid([f"F{index + 1}" for index in range(len(correlation))], correlation, "Factor correlations")]


def _starts(first: Floats) -> Floats:
    """`first`, and rotations of it that are random but the same on every call."""
    turns = np.linalg.qr(np.random.default_rng(0).standard_normal((_STARTS, *first.shape)))[0]
    turns[0] = np.eye(len(first))
    return np.asarray(first @ turns, dtype=np.float64)


def _orthomax(loadings: Floats, weight: float) -> Floats:
    """Maximise Σ λ⁴ − (weight/p)·Σⱼ (Σᵢ λᵢⱼ²)², from all the starts at once."""
    p, factors = loadings.shape
    starts = _starts(np.eye(factors))
    # For each factor and start, the loadings and then the rotation so far, which turn together.
    state = np.concatenate([loadings @ starts, starts], axis=1).transpose(2, 0, 1).copy()
    size = float(np.sum(np.sum(loadings**2, axis=1) ** 2))
    for _ in range(_MAX_SWEEPS):
        unsettled = np.zeros(state.shape[1])
        for j, k in itertools.combinations(range(factors), 2):
            plane = state[j] + 1j * state[k]
            squares = plane[:, :p] ** 2
            peak = np.sum(squares**2, axis=1) - weight / p * np.sum(squares, axis=1) ** 2
            remaining = np.abs(peak - np.abs(peak))
            plane *= np.exp(-0.25j * np.where(remaining > 1e-13 * size, np.angle(peak), 0))[:, None]
            state[j], state[k] = plane.real, plane.imag
            unsettled = np.maximum(unsettled, remaining)
        squares = state[:, :, :p] ** 2
        criteria = np.sum(squares**2, axis=(0, 2)) - weight / p * np.sum(squares.sum(axis=2) ** 2, axis=0)
        if unsettled.max() <= 1e-13 * size:
            return np.asarray(state[:, np.argmax(criteria >= criteria.max() - 1e-12 * size), p:].T, dtype=np.float64)
        if unsettled.max() <= 1e-6 * size:
            state = state[:, [np.argmax(criteria)]]
    raise ConvergenceError(
        f"the rotation did not settle in {_MAX_SWEEPS} sweeps; the loadings have no simple structure"
    )


def _promax(varimax: Floats, power: float) -> Floats:
    target = np.sign(varimax) * np.abs(varimax / np.abs(varimax).max(axis=0)) ** power
    matrix = np.linalg.lstsq(varimax, target)[0]
    if np.linalg.cond(matrix / np.linalg.norm(matrix, axis=0)) > 1e7:
        raise CollinearError("promax merges two factors; use fewer factors, or a lower power")
    return np.asarray(matrix * np.linalg.norm(np.linalg.inv(matrix), axis=1), dtype=np.float64)


def _oblimin(loadings: Floats, varimax: Floats, gamma: float) -> Floats:
    """Minimise the products of squared loadings on different factors, over factor axes of length 1."""
    from scipy.optimize import minimize

    loadings = loadings / np.linalg.norm(np.sum(loadings**2, axis=1)) ** 0.5

    def criterion(flat: Floats) -> tuple[float, Floats]:
        lengths = np.linalg.norm(flat.reshape(varimax.shape), axis=0)
        directions = flat.reshape(varimax.shape) / lengths
        try:
            inverse = np.linalg.inv(directions)
        except np.linalg.LinAlgError:  # two factors have merged
            return np.inf, np.ones(flat.size)
        pattern = loadings @ inverse.T
        squares = pattern**2
        others = squares.sum(axis=1, keepdims=True) - squares
        others -= gamma * others.mean(axis=0)
        slopes = -(pattern.T @ (pattern * others) @ inverse).T
        slopes -= directions * np.sum(directions * slopes, axis=0)
        # The lengths do not matter to the criterion, but left free they drift apart and stall the search.
        stretch = (lengths - 1) / 4
        value = np.sum(squares * others) / 4 + 2 * stretch @ stretch
        return float(value), (slopes / lengths + directions * stretch).ravel()

    def descend(start: Floats) -> Floats:
        return minimize(criterion, start.ravel(), jac=True, method="L-BFGS-B", options={"ftol": 0.0}).x

    with np.errstate(all="ignore"):
        rough = min(map(descend, _starts(varimax)), key=lambda flat: criterion(flat)[0])
        # L-BFGS-B opens with a step of length 1, from which its line search cannot always return this near the end.
        best = minimize(criterion, rough, jac=True, method="BFGS", options={"gtol": 1e-10}).x.reshape(varimax.shape)
    if not np.abs(criterion(best)[1]).max() < 1e-6:
        raise ConvergenceError(f"oblimin did not converge: with gamma = {gamma:g} the factors merge; lower gamma")
    return np.asarray(np.linalg.inv(best / np.linalg.norm(best, axis=0)).T, dtype=np.float64)
