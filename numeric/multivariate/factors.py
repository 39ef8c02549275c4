"""Exploratory factor analysis, on the correlation scale, so that no result depends on the columns' units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from numeric.errors import InputError
from numeric.inputs import Data, Floats, as_count, require_choice
from numeric.multivariate.extraction import Extraction, maximum_likelihood, principal_factors
from numeric.multivariate.rotation import (
    ROTATIONS,
    RotationMethod,
    arrangement,
    correlation_grids,
    factor_grid,
    rotate,
)
from numeric.multivariate.spread import COLLINEAR, Spread, spread_of
from numeric.results import FrozenResult, Summary, TextTable

_METHODS = {
    "ml": "maximum likelihood",
    "principal_factors": "principal factors",
    "principal_components": "principal components",
}


@dataclass(frozen=True, repr=False, eq=False)
class FactorAnalysis(FrozenResult):
    """R ≈ loadings·factor_correlation·loadings' + diag(uniquenesses), with a row for each variable.

    `heywood` names the variables whose uniqueness fell to zero. `identified` is false if other uniquenesses fit as
    well. `statistic` and `pvalue` test that the factors suffice; they are None except for maximum likelihood with
    degrees of freedom to spare.
    """

    names: tuple[str, ...]
    method: str
    rotation: str | None
    loadings: Floats
    uniquenesses: Floats
    factor_correlation: Floats
    heywood: tuple[str, ...]
    identified: bool
    df: int
    statistic: float | None
    pvalue: float | None
    _spread: Spread

    @property
    def structure(self) -> Floats:
        """The correlations between variables and factors. They equal the loadings unless the factors are oblique."""
        return self.loadings @ self.factor_correlation

    @property
    def communalities(self) -> Floats:
        return np.asarray(np.sum(self.loadings * self.structure, axis=1), dtype=np.float64)

    @property
    def contributions(self) -> Floats:
        """The variance due to each factor: for orthogonal factors, its sum of squared loadings."""
        return np.asarray(np.sum(self.loadings * self.structure, axis=0), dtype=np.float64)

    def scores(self, X: Data) -> Floats:
        """Thomson's regression estimates of the factors, for each row of X."""
        inverse_root = np.linalg.pinv(self._spread.root, rcond=COLLINEAR / len(self.names))
        weights: Floats = inverse_root @ (inverse_root.T @ self.structure)
        return self._spread.centre(X) / self._spread.deviations @ weights

    def summary(self) -> Summary:
        facts: dict[str, object] = {} if self._spread.n is None else {"Rows": self._spread.n}
        facts["Rotation"] = self.rotation or "none"
        if self.pvalue is not None:
            facts |= {
                "Chi-square": self.statistic,
                "Degrees of freedom": self.df,
                "p-value (factors suffice)": self.pvalue,
            }
        values = np.column_stack([self.loadings, self.communalities, self.uniquenesses])
        shares = self.contributions / len(self.names)
        labels = [f"F{index + 1}" for index in range(len(shares))]
        tables = [
            factor_grid(self.names, values, "Loadings", "communality", "uniqueness"),
            TextTable(
                ["", "variance", "share", "cumulative"],
                zip(labels, self.contributions, shares, shares.cumsum(), strict=True),
            ),
            *correlation_grids(self.factor_correlation),
        ]
        notes = []
        if self.heywood:
            notes.append(f"Heywood case: no uniqueness is left in {', '.join(self.heywood)}. Try fewer factors.")
        if not self.identified:
            notes.append("Other uniquenesses fit equally well: a factor rests on fewer than three variables.")
        return Summary(f"Factor analysis by {_METHODS[self.method]}", facts, tables, notes)


def factor_analysis(
    X: Data,
    factors: int,
    method: Literal["ml", "principal_factors", "principal_components"] = "ml",
    *,
    rotation: RotationMethod | None = None,
) -> FactorAnalysis:
    """Extract common factors from data or a `CovarianceMatrix`, and rotate them with the defaults of `rotate`."""
    require_choice(method, "method", tuple(_METHODS))
    require_choice(rotation, "rotation", (None, *ROTATIONS))
    spread = spread_of(X, min_columns=2)
    factors, p = as_count(factors, "factors", low=1, high=len(spread.root)), len(spread.names)
    extraction = _extract(spread, factors, method)
    loadings, correlation = extraction.loadings @ arrangement(extraction.loadings), np.eye(factors)
    if rotation is not None:
        rotated = rotate(loadings, rotation)
        loadings, correlation = rotated.loadings, rotated.factor_correlation
    df, statistic, pvalue = _degrees_of_freedom(p, factors), None, None
    if method == "ml" and df > 0 and spread.n is not None:
        statistic = (spread.n - 1 - (2 * p + 5) / 6 - 2 * factors / 3) * max(extraction.misfit, 0.0)
        pvalue = float(special.chdtrc(df, statistic))
    return FactorAnalysis(
        names=spread.names,
        method=method,
        rotation=rotation,
        loadings=loadings,
        uniquenesses=extraction.uniquenesses,
        factor_correlation=correlation,
        heywood=tuple(spread.names[index] for index in np.flatnonzero(extraction.heywood)),
        identified=extraction.identified,
        df=df,
        statistic=statistic,
        pvalue=pvalue,
        _spread=spread,
    )


def _degrees_of_freedom(p: int, factors: int) -> int:
    return ((p - factors) ** 2 - p - factors) // 2


def _extract(spread: Spread, factors: int, method: str) -> Extraction:
    spread.require_varying()
    p = len(spread.names)
    if method == "principal_components":
        _, sizes, directions = np.linalg.svd(spread.root, full_matrices=False)
        loadings = directions.T * sizes
        uniquenesses = np.sum(loadings[:, factors:] ** 2, axis=1)
        return Extraction(loadings[:, :factors], uniquenesses, np.zeros(p, dtype=bool), identified=True, misfit=0.0)
    if _degrees_of_freedom(p, factors) < 0:
        most = max(count for count in range(p) if _degrees_of_freedom(p, count) >= 0)
        raise InputError(
            f"{p} variables can identify at most {most} common factors, not {factors}; "
            "use fewer, or method='principal_components'"
        )
    extract = maximum_likelihood if method == "ml" else principal_factors
    return extract(spread.root, spread.inverse_root(), factors)
