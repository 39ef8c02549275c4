"""Principal component analysis."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import blas

from numeric.errors import DegenerateError, NonFiniteError
from numeric.inputs import Data, Floats, as_count
from numeric.multivariate.spread import Spread, singular_values, spread_of
from numeric.plotting import axes
from numeric.results import FrozenResult, Summary, TextTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN_COMPONENTS = 6


@dataclass(frozen=True, repr=False, eq=False)
class Pca(FrozenResult):
    """Components come largest first, and each is a column of `directions` and of `loadings`.

    `directions` are the unit eigenvectors, signed so that their largest entry is positive. `loadings` are the
    correlations between the variables and the components (0 for a constant). `shares` are of the total variance.
    """

    names: tuple[str, ...]
    correlation: bool
    variances: Floats
    shares: Floats
    directions: Floats
    loadings: Floats
    _units: Floats
    _spread: Spread

    @property
    def cumulative_shares(self) -> Floats:
        return np.cumsum(self.shares)

    def scores(self, X: Data) -> Floats:
        """The components of each row of X, centred and, if the fit was, standardised as the fitted data were."""
        return self._spread.centre(X) / self._units @ self.directions

    def summary(self) -> Summary:
        labels = [f"PC{index + 1}" for index in range(len(self.variances))]
        sizes = zip(labels, self.variances, self.shares, self.cumulative_shares, strict=True)
        shown = self.loadings[:, :_SHOWN_COMPONENTS]
        rows = [(name, *(f"{value:z.4f}" for value in row)) for name, row in zip(self.names, shown, strict=True)]
        tables = [
            TextTable(["", "variance", "share", "cumulative"], sizes),
            TextTable(["", *labels[:_SHOWN_COMPONENTS]], rows, "Loadings (correlations with the components)"),
        ]
        facts = {} if self._spread.n is None else {"Rows": self._spread.n}
        return Summary(f"PCA of the {'correlation' if self.correlation else 'covariance'} matrix", facts, tables)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """A scree plot: each component's share of the variance, and their running total."""
        ax = axes(ax)
        numbers = np.arange(1, len(self.shares) + 1)
        ax.bar(numbers, 100 * self.shares, color="C0", label="Component")
        marker = "o" if len(numbers) <= 40 else ""
        ax.plot(numbers, 100 * self.cumulative_shares, color="C1", marker=marker, markersize=4, label="Cumulative")
        if self.correlation:
            ax.axhline(100 / len(self.names), color="0.3", linestyle=":", label="Eigenvalue 1")
        ax.locator_params(axis="x", integer=True)
        ax.set(xlabel="Component", ylabel="Share of variance (%)", title="Scree plot")
        ax.set(xlim=(0.4, len(numbers) + 0.6), ylim=(0, 104))
        ax.legend(loc="center right")
        return ax


def pca(X: Data, components: int | None = None, *, correlation: bool = False, ddof: int = 1) -> Pca:
    """Principal components of the covariance matrix (divisor n − ddof), or of the correlation matrix.

    All min(n, p) components are kept unless `components` is given. X may be a `CovarianceMatrix`, taken as it stands.
    """
    spread = spread_of(X)
    components = as_count(
        len(spread.root) if components is None else components, "components", low=1, high=len(spread.root)
    )
    deviations, ddof = spread.deviations, as_count(ddof, "ddof", high=None if spread.n is None else spread.n - 1)
    if spread.n is not None and spread.mean is not None:
        deviations = deviations * np.sqrt((spread.n - 1) / (spread.n - ddof))
    if correlation:
        spread.require_varying()
    elif not deviations.any():
        raise DegenerateError("every column of X is constant, so there is no variance to share out")
    units = deviations if correlation else np.ones(len(deviations))
    left, sizes, directions = singular_values(spread.root, deviations / units)
    if not 1e-150 < sizes[0] < 1e150:
        raise NonFiniteError(f"X varies by about {sizes[0]:.1g}, so its variance is beyond float64; change its unit")
    shares = (sizes / sizes[0]) ** 2
    signs = np.sign(directions[np.argmax(np.abs(directions), axis=0), np.arange(len(sizes))])
    return Pca(
        names=spread.names,
        correlation=bool(correlation),
        variances=sizes[:components] ** 2,
        shares=shares[:components] / shares.sum(),
        directions=(directions * signs)[:, :components],
        loadings=blas.dgemm(1.0, spread.root, (left * signs)[:, :components], trans_a=True),
        _units=units,
        _spread=spread,
    )
