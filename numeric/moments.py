"""Means, variances and correlations, and facts about covariance matrices.

A function of one variable returns a number for a vector, and an array with an entry for each column of a matrix.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from numeric.errors import DegenerateError, InputError, ShapeError
from numeric.gram import Gram, binary_scale, centred_gram, rough_centre, row_blocks, shifted
from numeric.inputs import (
    Data,
    Floats,
    Table,
    as_column,
    as_count,
    as_level,
    as_matrix,
    as_number,
    as_table,
    as_vector,
    is_vector,
    require_choice,
    require_same_rows,
)
from numeric.results import FrozenResult, Summary

TRADING_DAYS = 252
# No real returns have a mean of this many standard deviations.
_PLAUSIBLE_RATIO = 100

# Adding and then subtracting this rounds a number below 2 to a multiple of 2⁻³⁵. A block of those sums exactly.
_GRID = 1.5 * 2.0**17


def mean(x: Data) -> Any:
    """The mean, summed in about twice the precision of float64.

    >>> mean([1e16, 1, -1e16, 1])
    0.5
    """
    return _per_column(x, _means(as_table(x, "x")))


def variance(x: Data, ddof: int = 1) -> Any:
    """The sum of squared deviations over n − ddof.

    >>> variance([1e9, 1e9 + 1, 1e9 + 2])
    1.0
    """
    scaled, scale = _variances(_table(x, "x", ddof), ddof)
    return _per_column(x, scaled * scale * scale)


def standard_deviation(x: Data, ddof: int = 1) -> Any:
    """The square root of `variance`, even where that overflows."""
    scaled, scale = _variances(_table(x, "x", ddof), ddof)
    return _per_column(x, np.sqrt(scaled) * scale)


def standard_error(x: Data, ddof: int = 1) -> Any:
    """Of the mean of independent observations: s/√n."""
    table = _table(x, "x", ddof)
    scaled, scale = _variances(table, ddof)
    return _per_column(x, np.sqrt(scaled) * scale / math.sqrt(table.rows))


def covariance(x: Data, y: Data = None, *, ddof: int = 1) -> Any:
    """The covariance of two vectors, or the covariance matrix of the columns of one table."""
    matrix = centred_gram(*_tables(x, y, ddof)).covariance(ddof)
    return matrix if y is None else float(matrix[0, 1])


def correlation(x: Data, y: Data = None) -> Any:
    """Pearson's correlation of two vectors, or the correlation matrix of the columns of one table."""
    matrix = _varying_gram(_tables(x, y, 1)).correlation()
    return matrix if y is None else float(matrix[0, 1])


@dataclass(frozen=True, repr=False, eq=False)
class CorrelationTest(FrozenResult):
    """The t test that a correlation is zero, on n − 2 degrees of freedom. `r` keeps its sign."""

    r: float
    statistic: float
    df: int
    pvalue: float
    alternative: str

    def conf_int(self, level: float = 0.95) -> tuple[float, float]:
        """Two-sided, by Fisher's transformation."""
        normal = -float(special.ndtri((1 - as_level(level)) / 2))
        if self.df == 1:
            return -1.0, 1.0
        # t/√df = r/√(1 − r²) is the sinh of Fisher's z.
        z, reach = math.asinh(self.statistic / math.sqrt(self.df)), normal / math.sqrt(self.df - 1)
        return math.tanh(z - reach), math.tanh(z + reach)

    def summary(self) -> Summary:
        lower, upper = self.conf_int()
        facts = {"r": self.r, "2.5%": lower, "97.5%": upper, "t": self.statistic, "Degrees of freedom": self.df}
        return Summary("Correlation test", facts | {f"p ({self.alternative})": self.pvalue})


def correlation_test(x: Data, y: Data, alternative: str = "two-sided") -> CorrelationTest:
    """Test for zero correlation against "two-sided", "greater" or "less". Exact for normal data."""
    require_choice(alternative, "alternative", ("two-sided", "greater", "less"))
    tables = as_column(x, "x", min_rows=3), as_column(y, "y", min_rows=3)
    require_same_rows(x=x, y=y)
    r, df = float(_varying_gram(tables).correlation()[0, 1]), tables[0].rows - 2
    u, v = map(_unit_deviations, tables)
    # √(1 − r²) for unit vectors, without the cancellation near r = ±1.
    sine = float(np.linalg.norm(u - v) * np.linalg.norm(u + v)) / 2
    t = r * math.sqrt(df) / sine if sine else math.copysign(math.inf, r)
    tails = {
        "less": special.stdtr(df, t),
        "greater": special.stdtr(df, -t),
        "two-sided": 2 * special.stdtr(df, -abs(t)),
    }
    return CorrelationTest(r, t, df, float(tails[alternative]), alternative)


def correlation_bounds(xy: float, yz: float) -> tuple[float, float]:
    """The least and greatest correlation of X and Z, given those of X with Y and of Y with Z.

    >>> [round(bound, 12) for bound in correlation_bounds(0.8, 0.8)]
    [0.28, 1.0]
    """
    a, b = as_number(xy, "xy", low=-1, high=1), as_number(yz, "yz", low=-1, high=1)
    reach = math.sqrt((1 - a) * (1 + a) * (1 - b) * (1 + b))
    return max(-1.0, a * b - reach), min(1.0, a * b + reach)


def is_psd(matrix: Data) -> bool:
    """Whether a symmetric matrix is positive semidefinite, up to the rounding of its entries, in any units."""
    values = as_symmetric(matrix, "matrix")
    positive = np.diag(values) > 0
    if values[~positive].any():
        return False
    if not positive.any():
        return True
    deviations = np.sqrt(np.diag(values)[positive])
    with np.errstate(over="ignore"):
        scaled = values[np.ix_(positive, positive)] / deviations / deviations[:, None]
    if np.abs(scaled).max() > 2:
        return False
    eigenvalues = np.linalg.eigvalsh(scaled)
    return bool(eigenvalues[0] >= -4 * len(scaled) * _epsilon(matrix) * math.sqrt(eigenvalues[-1]))


def expected_quadratic_form(A: Data, mean: Data, covariance: Data) -> float:
    """E(x'Ax) = tr(AΣ) + μ'Aμ for a random vector with this mean and covariance."""
    form, centre, spread = as_matrix(A, "A")[0], as_vector(mean, "mean"), as_symmetric(covariance, "covariance")
    if not form.shape == spread.shape == (len(centre), len(centre)):
        raise ShapeError(f"mean has {len(centre)} entries, but A has shape {form.shape} and covariance {spread.shape}")
    if not is_psd(covariance):
        raise InputError("covariance is not positive semidefinite, so no random vector has it")
    return math.fsum([*(form * spread).sum(axis=1), *(centre * (form @ centre))])


def sharpe(returns: Data, periods: float = TRADING_DAYS, *, ddof: int = 1, lags: int = 0) -> float:
    """The Sharpe ratio of excess returns, annualised over `periods` of them.

    With `lags`, √periods gives way to Lo's factor q/√(q + 2Σ(q − k)ρₖ), where q is `periods` and ρ₁..ρ_lags are the
    sample autocorrelations.
    """
    table = as_column(returns, "returns", min_rows=max(2, as_count(ddof, "ddof") + 1))
    if as_number(periods, "periods") <= 0:
        raise InputError(f"periods must be positive, but is {periods:g}")
    lags = as_count(lags, "lags", high=min(table.rows, math.ceil(periods)) - 1)
    scaled, scale = _variances(table, ddof)
    average = float(_means(table)[0])
    if math.sqrt(scaled[0]) * scale[0] <= _return_rounding(table, average):
        raise DegenerateError("returns are constant, or vary only by rounding, so the Sharpe ratio is undefined")
    inflation = 1.0
    if lags:
        unit = _unit_deviations(table)
        inflation += 2 * sum((1 - lag / periods) * float(unit[lag:] @ unit[:-lag]) for lag in range(1, lags + 1))
        if inflation <= 0:
            raise DegenerateError(f"the first {lags} autocorrelations imply no positive annual variance; change lags")
    return float(average / scale[0] * math.sqrt(periods / (scaled[0] * inflation)))


def as_symmetric(matrix: Data, argument: str) -> Floats:
    """A square matrix that is symmetric up to rounding, made exactly so."""
    values = as_matrix(matrix, argument)[0]
    if values.shape[0] != values.shape[1]:
        raise ShapeError(f"{argument} must be square, but has shape {values.shape}")
    sizes = np.sqrt(np.abs(np.diag(values)))
    allowed = math.sqrt(_epsilon(matrix)) * np.maximum(np.outer(sizes, sizes), np.abs(values))
    if (uneven := np.abs(values - values.T) > allowed).any():
        i, j = np.argwhere(uneven)[0]
        entries = f"{values[i, j]:g} at row {i}, column {j} and {values[j, i]:g} opposite"
        raise InputError(f"{argument} must be symmetric, but has {entries}")
    return values + (values.T - values) / 2


def _return_rounding(returns: Table, average: float) -> float:
    """How much returns vary by rounding alone.

    A return is a ratio of prices less 1, perhaps in percent, so it carries the rounding of 1 and not of its own size.
    Data in tiny units vary as little as that, but then so does their mean, and the ratio is an ordinary one.
    """
    if returns.values.dtype.kind != "f":
        return 0.0
    epsilon = _epsilon(returns.values)
    steps = returns.values - returns.values[0]
    if 0 < np.abs(steps).max() <= 8 * epsilon and not np.any(
        steps % (epsilon / 2)
    ):  # a fixed rate, less the risk-free one
        return math.inf
    own, inherited = 4 * epsilon * abs(average), (2 if epsilon > 1e-10 else 400) * epsilon
    return max(own, min(inherited, abs(average) / _PLAUSIBLE_RATIO))


def _epsilon(data: Data) -> float:
    return float(np.finfo(np.float32 if as_table(data).values.dtype == np.float32 else np.float64).eps)


def _per_column(x: Data, values: Floats) -> Any:
    return float(values[0]) if len(values) == 1 and is_vector(x) else values


def _table(x: Data, argument: str, ddof: int) -> Table:
    return as_table(x, argument, min_rows=as_count(ddof, "ddof") + 1)


def _tables(x: Data, y: Data, ddof: int) -> tuple[Table, ...]:
    if y is None:
        return (_table(x, "x", ddof),)
    rows = as_count(ddof, "ddof") + 1
    tables = as_column(x, "x", min_rows=rows), as_column(y, "y", min_rows=rows)
    require_same_rows(x=x, y=y)
    return tables


def _varying_gram(tables: tuple[Table, ...]) -> Gram:
    gram = centred_gram(*tables)
    if not np.diag(gram.products).all():
        labels = [
            f"column {name!r}" if table.columns > 1 else table.argument for table in tables for name in table.names
        ]
        raise DegenerateError(f"{labels[np.diag(gram.products).argmin()]} is constant, so it has no correlation")
    return gram


def _means(table: Table) -> Floats:
    table.require_finite()
    scale = binary_scale(table.values)
    high, low = np.zeros(table.columns, dtype=object), np.zeros(table.columns)
    for part in row_blocks(table.rows, table.columns):
        block: NDArray[Any] = table.values[part]
        if block.dtype.kind in "iu" and block.dtype.itemsize == 8:
            rest = np.fmod(block, 2**32)  # keeps its sign, so that neither part outgrows the scale
            low += rest.sum(axis=0) / scale
            block = block - rest
        scaled = np.divide(block, scale, dtype=np.float64, order="F")
        coarse = scaled + _GRID - _GRID
        high += np.ldexp(coarse.sum(axis=0), 35).astype(np.int64).astype(object)
        low += (scaled - coarse).sum(axis=0)
    sums = [Fraction(whole, 2**35) + Fraction(rest) for whole, rest in zip(high, low, strict=True)]
    return np.asarray(scale * [float(total / table.rows) for total in sums])


def _variances(table: Table, ddof: int) -> tuple[Floats, Floats]:
    """The variances of the columns over a scale, and that scale."""
    table.require_finite()
    scale, origin = binary_scale(table.values), rough_centre(table.values)

    def power_sums(centre: Floats, power: int) -> Floats:
        sums = []
        for part in row_blocks(table.rows, table.columns):
            block = np.empty((part.stop - part.start, table.columns), order="F")
            shifted(table.values[part], origin, block, scale)
            sums.append(((block - centre) ** power).sum(axis=0))
        return np.array([math.fsum(column) for column in np.transpose(sums)])

    centre = power_sums(np.zeros(table.columns), 1) / table.rows
    return power_sums(centre, 2) / (table.rows - ddof), scale


def _unit_deviations(column: Table) -> Floats:
    deviations = np.empty(column.values.shape)
    shifted(column.values, rough_centre(column.values), deviations, binary_scale(column.values))
    deviations -= deviations.mean()
    return deviations[:, 0] / float(np.linalg.norm(deviations))
