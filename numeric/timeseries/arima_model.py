"""ARIMA(p, d, q) by exact maximum likelihood, its forecasts, and the choice of its orders."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from numeric.errors import ConvergenceError, DegenerateError, InputError, NonStationaryError
from numeric.gram import binary_scale
from numeric.inputs import Data, Floats, as_column, as_count, as_level, require_choice
from numeric.results import Summary
from numeric.timeseries.arma_likelihood import ArmaFit, fit_arma
from numeric.timeseries.estimates import LikelihoodFit
from numeric.timeseries.forecast import Forecast
from numeric.timeseries.series import centred, run_filter
from numeric.timeseries.smoothing import differenced


@dataclass(frozen=True, repr=False, eq=False)
class Arima(LikelihoodFit):
    """`mean` is that of the differenced series, and `sigma` the standard deviation of the noise.

    `coef` is (ar, ma, mean), with standard errors from the observed information. `residuals` are the one-step forecast
    errors of the differenced series.
    """

    order: tuple[int, int, int]
    ar: Floats
    ma: Floats
    mean: float
    sigma: float
    residuals: Floats
    _fit: ArmaFit
    _last_differences: tuple[float, ...]

    @property
    def sigma2(self) -> float:
        return self.sigma * self.sigma

    @property
    def intercept(self) -> float:
        """φ₀ = μ·Φ(1), the constant in the model's equation."""
        return self.mean * math.fsum([1, *-self.ar])

    @property
    def parameters(self) -> int:
        return len(self.coef) + 1

    def forecast(self, steps: int = 10, *, level: float = 0.95) -> Forecast:
        """The mean of each future value given the whole sample, with its interval."""
        steps, level, fit = as_count(steps, "steps", low=1), as_level(level), self._fit
        memory, p = fit.states.shape[1], len(fit.ar)
        hidden = np.hstack([fit.states, np.zeros((len(fit.states), steps))])
        for t in range(memory, memory + steps):
            hidden[:, t] = hidden[:, t - p : t] @ fit.ar[::-1]
        paths = run_filter([1.0, *fit.ma], [1.0], hidden)[:, memory:]
        response = run_filter([1.0, *fit.ma], [1.0, *-fit.ar], np.eye(1, steps)[0])
        mean, state_errors = self.mean + paths[0] * (self.sigma / math.sqrt(fit.sigma2)), paths[1:]
        for last in reversed(self._last_differences):
            mean, response, state_errors = last + mean.cumsum(), response.cumsum(), state_errors.cumsum(axis=1)
        se = self.sigma * np.sqrt(np.cumsum(response**2) + np.sum(state_errors**2, axis=0))
        return Forecast(self.name, self.series, mean, se, level)

    def summary(self) -> Summary:
        notes = []
        if self._fit.on_boundary:
            notes.append(
                "An MA root lies on the unit circle, so the MA terms have no standard errors. "
                "The series may be over-differenced, or the orders too high."
            )
        elif np.isnan(self.se).any():
            notes.append("The coefficients are not identified, so they have no standard errors. Lower the orders.")
        facts = self._facts() | {"Noise variance": self.sigma2}
        return Summary(f"ARIMA{self.order} of {self.name}", facts, self._tables(), notes)


def arima(x: Data, order: tuple[int, int, int], *, mean: bool | None = None, ma_sign: int = 1) -> Arima:
    """Fit Φ(B)((1 − B)ᵈx − μ) = Θ(B)ε by the exact Gaussian likelihood of the differenced series.

    By default μ is fitted when d = 0 and is zero otherwise; `mean=True` with d = 1 fits a drift. The AR part is
    stationary, and the MA part invertible or on the edge of it. `ma_sign=-1` reports MA terms that are subtracted.
    """
    if np.array(order, dtype=object).shape != (3,):
        raise InputError(f"order must be three whole numbers (p, d, q), but is {order!r}")
    p, d, q = (as_count(count, f"{letter} in order") for count, letter in zip(order, "pdq", strict=True))
    require_choice(ma_sign, "ma_sign", (1, -1))
    require_choice(mean, "mean", (None, True, False))
    with_mean = d == 0 if mean is None else bool(mean)
    column = as_column(x, min_rows=d + p + q + with_mean + 2)
    standard, offset, scale = _standardised(differenced(column, d) if d else column.values, with_mean)
    # Differences of 0.1·t are constant but for rounding, which is no noise to fit.
    rounding = 2.0 ** (d - 54) * float(np.abs(column.values).max()) if d and column.values.dtype.kind == "f" else 0.0
    if not standard.any() or scale < rounding:
        raise DegenerateError(f"x is constant{' once differenced' if d else ''}, so it has no noise to model")
    fit = fit_arma(standard, p, q, with_mean)
    fitted_mean, count = offset + scale * fit.mean, p + q + with_mean
    names = (*(f"ar{lag + 1}" for lag in range(p)), *(f"ma{lag + 1}" for lag in range(q)), "drift" if d else "mean")
    tail = as_column(column.values[-d - 1 :])
    return Arima(
        name=column.names[0] if column.named else "x",
        series=column.values[:, 0].astype(np.float64),
        n=len(standard),
        names=names[:count],
        coef=np.concatenate([fit.ar, ma_sign * fit.ma, [fitted_mean]])[:count],
        se=(np.sqrt(fit.covariance.diagonal()) * np.append(np.ones(p + q), scale))[:count],
        loglik=fit.loglik - len(standard) * math.log(scale),
        order=(p, d, q),
        ar=fit.ar,
        ma=ma_sign * fit.ma,
        mean=fitted_mean,
        sigma=scale * math.sqrt(fit.sigma2),
        residuals=scale * fit.residuals,
        _fit=fit,
        _last_differences=tuple(float(differenced(tail, times)[-1]) for times in range(d)),
    )


def select_arima(
    x: Data,
    d: int = 0,
    *,
    max_p: int = 3,
    max_q: int = 3,
    criterion: Literal["aic", "bic"] = "bic",
    mean: bool | None = None,
) -> Arima:
    """The ARIMA(p, d, q) with the least BIC or AIC, among the orders whose likelihood has a maximum."""
    require_choice(criterion, "criterion", ("aic", "bic"))
    d, max_p, max_q = as_count(d, "d"), as_count(max_p, "max_p"), as_count(max_q, "max_q")
    fits = []
    for p, q in itertools.product(range(max_p + 1), range(max_q + 1)):
        try:
            fits.append(arima(x, (p, d, q), mean=mean))
        except (ConvergenceError, NonStationaryError):
            continue
    return min(fits, key=lambda fit: fit.aic if criterion == "aic" else fit.bic)


def _standardised(data: Data, centre: bool) -> tuple[Floats, float, float]:
    """Values of mean square 1 (or all zero), with the offset and scale that restore them."""
    column = as_column(data)
    if centre:
        series = centred(column)
        values, offset, scale = series.values, series.mean, series.scale
    else:
        values, offset, scale = column.floats()[:, 0], 0.0, float(binary_scale(column.values)[0])
        values = values / scale
    size = math.sqrt(values @ values / len(values)) or 1.0
    return values / size, offset, scale * size
