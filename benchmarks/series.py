"""Multivariate and time-series jobs. Each peer is called as its documentation shows, with its own tolerances."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

import numeric
from benchmarks.harness import Job, Peer, Trial


def _factor_data(rows: int, columns: int, factors: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    common = rng.standard_normal((rows, factors)) @ rng.standard_normal((factors, columns))
    return common + rng.standard_normal((rows, columns)) * rng.uniform(0.5, 2, columns)


def _pca() -> Trial:
    from sklearn.decomposition import PCA

    X = _factor_data(100_000, 200, 10)
    peer = Peer("scikit-learn", lambda: PCA().fit(X).explained_variance_, target=1.0)
    return Trial(lambda: numeric.pca(X).variances, [peer])


def _factor_analysis() -> Trial:
    from sklearn.decomposition import FactorAnalysis

    X = _factor_data(10_000, 50, 5)
    variances = X.var(axis=0)
    peer = Peer("scikit-learn", lambda: FactorAnalysis(5).fit(X).noise_variance_ / variances, 10.0, tolerance=1e-2)
    return Trial(lambda: numeric.factor_analysis(X, 5).uniquenesses, [peer])


def _correlogram() -> Trial:
    from statsmodels.tsa.stattools import acovf, levinson_durbin

    x = numeric.simulate_arma([0.5, -0.3], [0.4], 1_000_000, seed=0)

    def ours() -> ArrayLike:
        result = numeric.correlogram(x, 100)
        return [result.acf, result.pacf]

    def theirs() -> ArrayLike:
        autocovariances = acovf(x, fft=False, nlag=100)
        return [autocovariances / autocovariances[0], levinson_durbin(autocovariances, 100, isacov=True)[2]]

    return Trial(ours, [Peer("statsmodels", theirs, target=2.0)])


def _adf() -> Trial:
    from arch.unitroot import ADF

    x = numeric.simulate_arma([0.5, -0.3], [0.4], 100_000, seed=0).cumsum()

    def ours() -> ArrayLike:
        test = numeric.adf(x)
        return [test.statistic, test.lags]

    def theirs() -> ArrayLike:
        test = ADF(x, low_memory=True)
        return [test.stat, test.lags]

    return Trial(ours, [Peer("arch", theirs, target=15.0)])


def _arma() -> Trial:
    from statsforecast.models import ARIMA as ForecastArima
    from statsmodels.tsa.arima.model import ARIMA

    x = numeric.simulate_arma([0.5, -0.3], [0.4], 10_000, mean=1.0, seed=0)

    def statsmodels() -> ArrayLike:
        with warnings.catch_warnings(action="ignore"):
            return ARIMA(x, order=(2, 0, 1)).fit(method="innovations_mle").params[[1, 2, 3, 0]]

    def statsforecast() -> ArrayLike:
        return list(ForecastArima(order=(2, 0, 1)).fit(x).model_["coef"].values())

    peers = [Peer("statsmodels", statsmodels, 6.0, tolerance=1e-3), Peer("statsforecast", statsforecast, 3.0, 1e-3)]
    return Trial(lambda: numeric.arima(x, (2, 0, 1)).coef, peers)


def _garch() -> Trial:
    from arch import arch_model

    x, variance = np.random.default_rng(0).standard_normal(100_000), 1.0
    for t in range(len(x)):
        x[t] *= variance**0.5
        variance = 0.05 + 0.1 * x[t] ** 2 + 0.85 * variance
    peer = Peer("arch", lambda: arch_model(x).fit(disp="off").params.to_numpy(), target=12.0, tolerance=1e-3)
    return Trial(lambda: numeric.garch(x).coef, [peer])


JOBS = [
    Job("PCA, 1e5×200", _pca),
    Job("Factor analysis (ML), 1e4×50", _factor_analysis),
    Job("ACF and PACF, n = 1e6, 100 lags", _correlogram),
    Job("ADF with lag selection, n = 1e5", _adf),
    Job("ARMA(2,1), n = 1e4", _arma),
    Job("GARCH(1,1), n = 1e5", _garch),
]
