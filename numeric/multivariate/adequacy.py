"""Whether variables are correlated enough for PCA or factor analysis: the KMO index and Bartlett's test."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from numeric.errors import DegenerateError, InputError
from numeric.inputs import Data, Floats
from numeric.multivariate.spread import spread_of
from numeric.results import FrozenResult, Summary, TextTable


@dataclass(frozen=True, repr=False, eq=False)
class Kmo(FrozenResult):
    """The Kaiser–Meyer–Olkin index: squared correlations, over those plus the squared partial correlations."""

    names: tuple[str, ...]
    overall: float
    by_variable: Floats

    def summary(self) -> Summary:
        table = TextTable(["", "KMO"], zip(self.names, self.by_variable, strict=True))
        note = "Below 0.5 the variables are unsuitable for factor analysis; above 0.7 they suit it well."
        return Summary("Kaiser–Meyer–Olkin index", {"Overall": self.overall}, [table], [note])


@dataclass(frozen=True, repr=False, eq=False)
class SphericityTest(FrozenResult):
    """A small p-value is evidence that the variables are correlated."""

    statistic: float
    pvalue: float
    df: int

    def summary(self) -> Summary:
        facts = {"Chi-square": self.statistic, "p-value": self.pvalue, "Degrees of freedom": self.df}
        return Summary("Bartlett's test of sphericity", facts, notes=["Null hypothesis: every correlation is zero."])


def kmo(X: Data) -> Kmo:
    """The measure of sampling adequacy, overall and for each variable."""
    spread = spread_of(X, min_columns=2)
    inverse_root = spread.inverse_root()
    inverse_root /= np.linalg.norm(inverse_root, axis=1, keepdims=True)
    plain, partial = _off_diagonal_squares(spread.root.T), _off_diagonal_squares(inverse_root)
    if plain.min() < 1e-28:
        name = spread.names[int(np.argmin(plain))]
        raise DegenerateError(f"column {name!r} is uncorrelated with every other, so its KMO index is 0/0; drop it")
    return Kmo(spread.names, float(plain.sum() / (plain + partial).sum()), plain / (plain + partial))


def bartlett_sphericity(X: Data) -> SphericityTest:
    """−(n − 1 − (2p + 5)/6)·log det R, against a chi-square with p(p − 1)/2 degrees of freedom."""
    spread = spread_of(X, min_columns=2)
    if spread.n is None:
        raise InputError("the test needs the number of observations: pass CovarianceMatrix(matrix, n)")
    spread.inverse_root()
    p, pivots = len(spread.names), np.abs(spread.root.diagonal())
    # A pivot near 1 has lost the digits of a weak correlation, which the rest of its column still holds.
    explained = np.sum(np.triu(spread.root, 1) ** 2, axis=0)
    logs = np.where(explained < 0.5, np.log1p(-np.minimum(explained, 0.5)), 2 * np.log(pivots))
    statistic, df = (spread.n - 1 - (2 * p + 5) / 6) * abs(float(logs.sum())), p * (p - 1) // 2
    return SphericityTest(statistic, float(special.chdtrc(df, statistic)), df)


def _off_diagonal_squares(rows: Floats) -> Floats:
    products = rows @ rows.T
    np.fill_diagonal(products, 0)
    return np.asarray(np.sum(products**2, axis=0), dtype=np.float64)
