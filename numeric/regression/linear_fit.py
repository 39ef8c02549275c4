"""A least-squares fit and all that follows from it.

Everything is worked out in an orthonormal basis Q of the columns. There the fit has coordinates θ = Q'y, whose
covariance is M·M', with M = σ·I for classical errors. The user's coefficients are `directions`·θ.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import linalg, special

from numeric import plotting
from numeric.errors import CollinearError, DegenerateError, InputError, ShapeError
from numeric.inputs import Data, Floats, as_count, as_level, as_matrix, as_number, as_vector, require_choice
from numeric.regression import diagnostics, sandwich
from numeric.regression.design import combine
from numeric.regression.diagnostics import BreuschPaganTest, DurbinWatsonTest
from numeric.regression.inference import Anova, FTest, Prediction, TTest, row_norms, t_multiplier, t_pvalue
from numeric.regression.sample import read_labels
from numeric.regression.solution import FULL_LEVERAGE, TileSolution
from numeric.regression.weighting import Weighting, as_weights
from numeric.results import FrozenResult, Summary, TextTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROBUST_KINDS = ("HC0", "HC1", "HC2", "HC3")
_PLOTTED_ROWS = 20_000


@dataclass(frozen=True, repr=False, eq=False)
class LinearFit(FrozenResult):
    """`coef` and `se` follow `names`. `sigma` is the residual standard deviation, at a weight of 1."""

    names: tuple[str, ...]
    coef: Floats
    se: Floats
    sigma: float
    n: int
    df_model: int
    df_residual: int
    errors: str
    _solution: TileSolution = field(kw_only=True)
    _robust_spread: Floats | None = field(default=None, kw_only=True)
    _clusters: int | None = field(default=None, kw_only=True)

    @property
    def dropped(self) -> int:
        """The number of rows left out by `missing="drop"`."""
        return len(self._solution.design.layout.dropped)

    @property
    def df_tests(self) -> int:
        """The degrees of freedom of the t and F tests: the residuals', or one less than the number of clusters."""
        return self.df_residual if self._clusters is None else self._clusters - 1

    @property
    def t(self) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.coef / self.se

    @property
    def pvalues(self) -> Floats:
        return t_pvalue(self.t, self.df_tests)

    @property
    def covariance(self) -> Floats:
        """Of the coefficients."""
        root = self._directions @ self._spread
        return root @ root.T

    @property
    def r_squared(self) -> float:
        """About the mean if the columns span a constant, and otherwise about zero."""
        return self._solution.ssr / self._total

    @property
    def adjusted_r_squared(self) -> float:
        return self.r_squared - self._solution.sse / self._total * self.df_model / self.df_residual

    @property
    def loglik(self) -> float:
        """For normal errors, at the maximum-likelihood variance."""
        if self.sigma == 0:
            return math.inf
        log_variance = 2 * math.log(self.sigma) + math.log(self.df_residual / self.n)
        return -(self.n * (math.log(2 * math.pi) + log_variance + 1) + self._solution.weighting.log_determinant) / 2

    @property
    def aic(self) -> float:
        """Counts the coefficients and not the variance, as statsmodels does. So does `bic`."""
        return 2 * len(self.coef) - 2 * self.loglik

    @property
    def bic(self) -> float:
        return math.log(self.n) * len(self.coef) - 2 * self.loglik

    @property
    def vif(self) -> dict[str, float]:
        """The variance inflation factor of each regressor."""
        design, gram = self._solution.design, self._solution.gram[0]
        if self._solution.centred and not design.shifted:
            raise CollinearError("the columns add up to a constant, so each has an infinite VIF; drop one")
        squares = gram.diagonal() - (gram[0] ** 2 / gram[0, 0] if design.shifted else 0)
        factors = squares[1 : design.response] * row_norms(self._solution.directions[design.intercept :]) ** 2
        return {name: float(factors[j]) for j, name in enumerate(design.X.names) if j != design.constant}

    @cached_property
    def residuals(self) -> Floats:
        """y − ŷ, unweighted."""
        self._solution.require_unchanged()
        return _frozen(self._solution.misfit(self._solution.design.tiles()))

    @cached_property
    def fitted(self) -> Floats:
        self._solution.require_unchanged()
        design = self._solution.design
        return _frozen(0.0 - self._solution.misfit(design.tiles_at(design.X.values)))

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the hat matrix, of the whitened columns if there are weights or a covariance."""
        return _frozen(np.concatenate([row_norms(basis.T) ** 2 for _, basis, _ in self._solution.observations()]))

    @cached_property
    def standardised_residuals(self) -> Floats:
        """Each over its own standard deviation, σ·√(1 − leverage) at a weight of 1. NaN where the leverage is 1."""
        whitened = np.concatenate([residuals for _, _, residuals in self._inexact.observations()])
        room = np.where(self.leverage > FULL_LEVERAGE, np.nan, 1 - self.leverage)
        return _frozen(whitened / np.sqrt(self._solution.sse / self.df_residual * room))

    @property
    def cooks_distance(self) -> Floats:
        """How far the coefficients would move without each row, in the metric of their confidence region."""
        return self.standardised_residuals**2 * self.leverage / (1 - self.leverage) / len(self.coef)

    def conf_int(self, level: float = 0.95) -> Floats:
        """The lower and upper limit for each coefficient."""
        reach = t_multiplier(level, self.df_tests) * self.se
        return np.column_stack([self.coef - reach, self.coef + reach])

    def variance_interval(self, level: float = 0.95) -> tuple[float, float]:
        """The chi-square confidence interval for σ²."""
        tail, half = (1 - as_level(level)) / 2, self.df_residual / 2
        scaled = self.sigma * self.sigma * half
        return scaled / float(special.gammainccinv(half, tail)), scaled / float(special.gammaincinv(half, tail))

    def anova(self) -> Anova:
        """The split of the total sum of squares, with the classical F test."""
        solution = self._solution
        unit = solution.response_unit * solution.weighting.unit
        return Anova(solution.ssr * unit * unit, solution.sse * unit * unit, self._classical_f())

    def t_test(self, contrast: str | Data, null: float = 0.0) -> TTest:
        """Test that a named coefficient, or the combination contrast·coef, equals `null`."""
        weights, null = self._contrasts(contrast), as_number(null, "null")
        if len(weights) != 1:
            raise ShapeError(f"t_test takes one contrast, but got {len(weights)}; use f_test for several")
        estimate = math.fsum(weights[0] * self.coef)
        se = float(linalg.norm(weights[0] @ self._directions @ self._spread))
        if se == 0:
            raise DegenerateError("the contrast has no sampling error: it is zero, or the fit is exact")
        t = (estimate - null) / se
        return TTest(estimate, se, null, t, self.df_tests, float(t_pvalue(t, self.df_tests)))

    def f_test(self, contrasts: Sequence[str] | Data = None, null: Data = 0.0) -> FTest:
        """Test that the named coefficients, or the rows of contrasts·coef, equal `null`. By default, all slopes."""
        if contrasts is None:
            if np.any(np.asarray(null) != 0):
                raise InputError("a null value needs contrasts to go with it")
            return self._classical_f() if self.errors == "classical" else self._robust_f()
        weights, nulls = self._contrasts(contrasts), as_vector(np.atleast_1d(null), "null")
        if len(nulls) not in (1, len(weights)):
            raise ShapeError(f"there are {len(weights)} contrasts, but null has {len(nulls)} values")
        return self._wald(weights @ self._directions, weights @ self.coef - nulls)

    def robust(self, kind: str = "HC3") -> "LinearFit":
        """The same fit with heteroscedasticity-robust errors, which all its tests and confidence intervals use."""
        require_choice(kind, "kind", _ROBUST_KINDS)
        correction = self.n / self.df_residual if kind == "HC1" else 1
        return self._with_errors(kind, sandwich.white_root(self._solution, kind) * math.sqrt(correction))

    def newey_west(self, lags: int | None = None) -> "LinearFit":
        """The same fit with errors robust to autocorrelation as well, over `lags` rows: by default 4·(n/100)^(2/9)."""
        lags = min(int(4 * (self.n / 100) ** (2 / 9)), self.n - 1) if lags is None else lags
        lags = as_count(lags, "lags", high=self.n - 1)
        return self._with_errors(f"Newey–West (lag {lags})", sandwich.newey_west_root(self._solution, lags))

    def clustered(self, groups: Data) -> "LinearFit":
        """The same fit with errors that may be correlated within groups, given a label for each row."""
        self._solution.design.layout.require_aligned(groups, "groups")
        clusters = read_labels(groups, "groups", self._solution.design.layout, self.n)
        if (count := int(clusters.max()) + 1) < 2:
            raise DegenerateError("groups gives every row the same label, but clustered errors need at least two")
        correction = count / (count - 1) * (self.n - 1) / self.df_residual
        root = sandwich.clustered_root(self._solution, clusters) * math.sqrt(correction)
        return self._with_errors(f"clustered ({count} groups)", root, count)

    def durbin_watson(self, alternative: str = "two-sided") -> DurbinWatsonTest:
        """Test for autocorrelation of the errors: "two-sided", "greater" (positive) or "less"."""
        require_choice(alternative, "alternative", ("two-sided", "greater", "less"))
        return diagnostics.durbin_watson(self._inexact, alternative)

    def breusch_pagan(self) -> BreuschPaganTest:
        """Test whether the variance of the errors depends on the regressors."""
        return diagnostics.breusch_pagan(self._inexact)

    def predict(self, X: Data) -> Floats:
        """The fitted mean at each row of X, which has the columns that were passed to the fit."""
        design = self._solution.design
        return 0.0 - self._solution.misfit(design.tiles_at(design.new_rows(X)))

    def confidence_interval(self, X: Data, level: float = 0.95) -> Prediction:
        """For the mean at each row of X."""
        return self._interval("confidence", X, level, self._mean_se(X))

    def prediction_interval(self, X: Data, level: float = 0.95, weights: Data = None) -> Prediction:
        """For a new, independent observation at each row of X. After `wls` or `gls`, give its weight, 1/variance."""
        if self.errors != "classical":
            raise InputError("robust errors leave a new observation's variance unknown; use confidence_interval")
        if weights is None and type(self._solution.weighting) is not Weighting:
            raise InputError("the errors' variances differ, so a prediction interval needs the new rows' weights")
        se, precision = self._mean_se(X), as_weights(np.atleast_1d(1.0 if weights is None else weights))
        if len(precision) not in (1, len(se)):
            raise ShapeError(f"X has {len(se)} rows, but weights has {len(precision)}")
        return self._interval("prediction", X, level, np.hypot(se, self.sigma / np.sqrt(precision)))

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Residuals against fitted values."""
        ax = plotting.axes(ax)
        ax.axhline(0, color="0.4", linewidth=0.8)
        self._scatter(ax, self.fitted, self.residuals)
        ax.set(xlabel="Fitted value", ylabel="Residual", title=self._solution.weighting.title)
        return ax

    def plot_qq(self, ax: "Axes | None" = None) -> "Axes":
        """The sorted standardised residuals against normal quantiles. Normal errors keep near the line."""
        observed = np.sort(self.standardised_residuals[~np.isnan(self.standardised_residuals)])
        ax = plotting.axes(ax)
        ax.axline((0, 0), slope=1, color="0.4", linewidth=0.8)
        self._scatter(ax, special.ndtri((np.arange(len(observed)) + 0.5) / len(observed)), observed)
        ax.set(xlabel="Normal quantile", ylabel="Standardised residual", title="Normal Q–Q plot")
        return ax

    def summary(self) -> Summary:
        layout = self._solution.design.layout
        facts: dict[str, object] = {"Observations": self.n, **layout.facts, "Residual sd": self.sigma}
        about = "" if self._solution.centred else " (about zero)"
        if self._solution.ssr + self._solution.sse > 0:
            facts |= {f"R²{about}": self.r_squared, f"Adjusted R²{about}": self.adjusted_r_squared}
        title = self._solution.weighting.title + ("" if self.errors == "classical" else f", {self.errors} errors")
        if self.sigma == 0:
            table = TextTable(["", "coef"], zip(self.names, self.coef, strict=True))
            return Summary(title, facts, [table], [*layout.notes, "The fit is exact, so there is nothing to test."])
        notes = layout.notes
        try:
            test = self.f_test()
            facts |= {f"F({test.df_numerator}, {test.df_denominator})": test.statistic, "p of F": test.pvalue}
        except DegenerateError as error:
            notes.append(f"No F test: {error}.")
        rows = zip(self.names, self.coef, self.se, self.t, self.pvalues, *self.conf_int().T, strict=True)
        table = TextTable(["", "coef", "se", "t", "p", "2.5%", "97.5%"], rows)
        return Summary(title, facts | {"AIC": self.aic, "BIC": self.bic}, [table], notes)

    def _scatter(self, ax: "Axes", x: Floats, y: Floats) -> None:
        size = float(np.clip(400 / math.sqrt(self.n), 1, 24))
        ax.scatter(x, y, s=size, alpha=0.6, linewidths=0, rasterized=self.n > _PLOTTED_ROWS)

    def _with_errors(self, name: str, spread: Floats, clusters: int | None = None) -> "LinearFit":
        units = np.abs(self._solution.design.units * self._solution.response_unit)
        se = row_norms(self._solution.directions @ spread) * units
        return replace(self, se=se, errors=name, _robust_spread=spread, _clusters=clusters)

    @property
    def _inexact(self) -> TileSolution:
        if self.sigma == 0:
            raise DegenerateError("the fit is exact, so it has no residuals to examine")
        return self._solution

    @property
    def _spread(self) -> Floats:
        """M, the root of the covariance of θ."""
        if self._robust_spread is not None:
            return self._robust_spread
        return math.sqrt(self._solution.sse / self.df_residual) * np.eye(len(self.coef))

    @property
    def _directions(self) -> Floats:
        return self._solution.directions * (self._solution.design.units * self._solution.response_unit)[:, None]

    @property
    def _total(self) -> float:
        total = self._solution.ssr + self._solution.sse
        if total == 0:
            raise DegenerateError("y is constant, so there is no variation to explain")
        return total

    def _classical_f(self) -> FTest:
        if self.df_model == 0:
            raise DegenerateError("the model is only a constant")
        unexplained = self._solution.sse / self._total
        statistic = self.r_squared / unexplained * self.df_residual / self.df_model if unexplained else math.inf
        return FTest(statistic, self.df_model, self.df_residual)

    def _robust_f(self) -> FTest:
        solution = self._solution
        if self.df_model == 0:
            raise DegenerateError("the model is only a constant")
        slopes = np.eye(len(self.coef))[int(solution.centred) :]
        if solution.centred and not solution.design.shifted:
            used = solution.design.used
            ones = solution.basis.combinations[0, used][:, used] @ solution.gram[0, 0, used] / solution.lengths
            slopes = linalg.null_space(ones[None]).T
        return self._wald(slopes, slopes @ solution.coordinates)

    def _wald(self, contrasts: Floats, distances: Floats) -> FTest:
        """`contrasts` act on θ."""
        root = contrasts @ self._spread
        sizes = np.abs(root).max(axis=1)
        if len(root) <= min(root.shape[1], self.df_tests if self._clusters else math.inf) and sizes.all():
            triangle = np.linalg.qr(root.T / sizes, mode="r")
            if np.abs(np.diag(triangle)).min() > 1e-14:
                standardised = linalg.solve_triangular(triangle, distances / sizes, trans="T")
                return FTest(float(standardised @ standardised) / len(root), len(root), self.df_tests)
        raise DegenerateError("the contrasts are linearly dependent, or one combination of them has no sampling error")

    def _contrasts(self, contrasts: Data) -> Floats:
        rows = [contrasts] if isinstance(contrasts, str) else contrasts
        if isinstance(rows, list | tuple) and rows and all(isinstance(row, str) for row in rows):
            for name in rows:
                require_choice(name, "a coefficient's name", self.names)
                if self.names.count(name) > 1:
                    raise InputError(f"several coefficients are named {name!r}; give the contrast as numbers")
            return np.eye(len(self.coef))[[self.names.index(name) for name in rows]]
        weights = as_matrix(rows, "the contrast")[0]
        weights = weights.T if np.ndim(rows) == 1 else weights
        if weights.shape[1] != len(self.coef):
            raise ShapeError(f"a contrast needs a weight for each of {self.names}, but has {weights.shape[1]}")
        return weights

    def _mean_se(self, X: Data) -> Floats:
        solution, design = self._solution, self._solution.design
        runs = [
            combine(solution.basis.combinations[:, design.used], tile)[:, : part.stop - part.start].T / solution.lengths
            for part, tile in design.tiles_at(design.new_rows(X))
        ]
        return np.concatenate([row_norms(run @ self._spread) for run in runs]) * solution.response_unit

    def _interval(self, kind: str, X: Data, level: float, se: Floats) -> Prediction:
        mean, reach = self.predict(X), t_multiplier(level, self.df_tests) * se
        return Prediction(kind, level, mean, se, mean - reach, mean + reach)


def _frozen(values: Floats) -> Floats:
    values.flags.writeable = False
    return values
