"""Statistics in floating point: quick, and right on badly scaled data."""

from numeric import multivariate, timeseries
from numeric.errors import (
    CollinearError,
    ConvergenceError,
    DegenerateError,
    InputError,
    NonFiniteError,
    NonStationaryError,
    SeparationError,
    ShapeError,
)
from numeric.moments import (
    CorrelationTest,
    correlation,
    correlation_bounds,
    correlation_test,
    covariance,
    expected_quadratic_form,
    is_psd,
    mean,
    sharpe,
    standard_deviation,
    standard_error,
    variance,
)
from numeric.multivariate import *  # noqa: F403
from numeric.regression.absolute import LadFit, lad
from numeric.regression.cross_validation import CrossValidation, elastic_net_cv, lasso_cv, ridge_cv
from numeric.regression.diagnostics import BreuschPaganTest, DurbinWatsonTest
from numeric.regression.inference import Anova, FTest, Prediction, TTest
from numeric.regression.lasso import elastic_net, elastic_net_path, lasso, lasso_path
from numeric.regression.least_squares import gls, ols, wls
from numeric.regression.linear_fit import LinearFit
from numeric.regression.logistic import LogisticFit, logistic, logistic_loglik, sigmoid
from numeric.regression.penalised_fit import PenalisedFit, PenaltyPath
from numeric.regression.ridge import ridge, ridge_path
from numeric.timeseries import *  # noqa: F403

__all__ = [
    "Anova",
    "BreuschPaganTest",
    "CollinearError",
    "ConvergenceError",
    "CorrelationTest",
    "CrossValidation",
    "DegenerateError",
    "DurbinWatsonTest",
    "FTest",
    "InputError",
    "LadFit",
    "LinearFit",
    "LogisticFit",
    "NonFiniteError",
    "NonStationaryError",
    "PenalisedFit",
    "PenaltyPath",
    "Prediction",
    "SeparationError",
    "ShapeError",
    "TTest",
    "correlation",
    "correlation_bounds",
    "correlation_test",
    "covariance",
    "elastic_net",
    "elastic_net_cv",
    "elastic_net_path",
    "expected_quadratic_form",
    "gls",
    "is_psd",
    "lad",
    "lasso",
    "lasso_cv",
    "lasso_path",
    "logistic",
    "logistic_loglik",
    "mean",
    "ols",
    "ridge",
    "ridge_cv",
    "ridge_path",
    "sharpe",
    "sigmoid",
    "standard_deviation",
    "standard_error",
    "variance",
    "wls",
]
__all__ += multivariate.__all__
__all__ += timeseries.__all__
