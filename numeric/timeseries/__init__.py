"""Time series: description, tests, ARMA theory, ARIMA and GARCH."""

from numeric.timeseries.arima_model import Arima, arima, select_arima
from numeric.timeseries.autocorrelation import Correlogram, acf, autocovariance, correlogram, pacf
from numeric.timeseries.forecast import Forecast
from numeric.timeseries.garch_model import Garch, garch
from numeric.timeseries.process import (
    ArmaRoots,
    arma_acf,
    arma_autocovariance,
    arma_pacf,
    arma_roots,
    impulse_response,
    inverse_function,
    is_invertible,
    is_stationary,
    simulate_arma,
)
from numeric.timeseries.randomness import PortmanteauTest, RunsTest, box_pierce, ljung_box, runs_test
from numeric.timeseries.smoothing import (
    Decomposition,
    ExponentialSmoothing,
    decompose,
    difference,
    exponential_smoothing,
    moving_average,
)
from numeric.timeseries.unit_root import UnitRootTest, adf, phillips_perron

__all__ = [
    "Arima",
    "ArmaRoots",
    "Correlogram",
    "Decomposition",
    "ExponentialSmoothing",
    "Forecast",
    "Garch",
    "PortmanteauTest",
    "RunsTest",
    "UnitRootTest",
    "acf",
    "adf",
    "arima",
    "arma_acf",
    "arma_autocovariance",
    "arma_pacf",
    "arma_roots",
    "autocovariance",
    "box_pierce",
    "correlogram",
    "decompose",
    "difference",
    "exponential_smoothing",
    "garch",
    "impulse_response",
    "inverse_function",
    "is_invertible",
    "is_stationary",
    "ljung_box",
    "moving_average",
    "pacf",
    "phillips_perron",
    "runs_test",
    "select_arima",
    "simulate_arma",
]
