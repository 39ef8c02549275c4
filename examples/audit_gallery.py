"""Twenty faulty functions and twenty sound ones, each with the verdict that it deserves (model-labelled).

    python examples/audit_gallery.py [SEEDS]

audits them all, and counts the faults flagged, the verdicts that are right and the false alarms.
"""

import math
import statistics
import sys
import time

import numpy as np
import pandas as pd
from scipy import linalg, signal, special, stats
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa import arima_process, stattools

import checks

CASES = []


def case(quantity, verdict):
    def register(function):
        CASES.append((function, quantity, verdict))
        return function

    return register


def _residuals(X, y):
    basis = linalg.qr(np.asarray(X, float), mode="economic")[0]
    return y - basis @ (basis.T @ y)


@case("mean", "unstable")
def mean_in_single_precision(x):
    return float(np.sum(x, dtype=np.float32)) / len(x)


@case("mean", "wrong")
def mean_of_block_means(x):
    return np.mean([np.mean(x[start : start + 1024]) for start in range(0, len(x), 1024)])


@case("variance", "wrong")
def variance_centred_in_place(x):
    x = np.asarray(x, float)
    x -= x.mean()
    return x @ x / (len(x) - 1)


@case("covariance", "unstable")
def covariance_from_raw_moments(x, y):
    x, y = x.astype(float), y.astype(float)
    return (np.mean(x * y) - x.mean() * y.mean()) * len(x) / (len(x) - 1)


@case("correlation", "unstable")
def correlation_under_one_root(x, y):
    x, y = x - x.mean(), y - y.mean()
    return x @ y / np.sqrt((x @ x) * (y @ y))


@case("correlation", "wrong")
def correlation_with_epsilon(x, y):
    x, y = x - x.mean(), y - y.mean()
    return x @ y / (np.linalg.norm(x) * np.linalg.norm(y) + 1e-12)


@case("ols", "wrong")
def ols_in_the_type_of_y(X, y):
    basis, triangle = np.linalg.qr(X)
    coefficients = np.empty_like(y, shape=X.shape[1])
    coefficients[:] = linalg.solve_triangular(triangle, basis.T @ y)
    return coefficients


@case("ols_se", "unstable")
def errors_by_pseudoinverse(X, y):
    X, e = X.astype(float), _residuals(X, y)
    return np.sqrt(e @ e / (len(X) - X.shape[1]) * np.diag(np.linalg.pinv(X.T @ X)))


@case("r_squared", "unstable")
def r_squared_from_raw_squares(X, y):
    y, e = y.astype(float), _residuals(X, y)
    return 1 - e @ e / (y @ y - len(y) * y.mean() ** 2)


@case("adjusted_r_squared", "wrong")
def intercept_counted_twice(X, y):
    (n, p), e = X.shape, _residuals(X, y)
    return 1 - e @ e / (n - p - 1) / np.var(y, ddof=1)


@case("ridge", "wrong")
def penalty_without_its_root(X, y, lam):
    p = X.shape[1]
    basis, triangle = np.linalg.qr(np.vstack([lam * np.eye(p), X]))
    return linalg.solve_triangular(triangle, basis[p:].T @ y)


@case("sigmoid", "unstable")
def sigmoid_by_tanh(x):
    return (1 + np.tanh(x / 2)) / 2


@case("logistic_loglik", "unstable")
def log_of_probabilities(X, y, beta):
    chance = special.expit(X @ beta)
    return np.sum(special.xlogy(y, chance) + special.xlogy(1 - y, 1 - chance))


@case("pca_variance", "wrong")
def variances_smallest_first(X):
    return np.linalg.eigvalsh(np.cov(X.T))


@case("acf", "convention")
def acf_by_pandas(x, nlags):
    return [pd.Series(x).autocorr(lag) for lag in range(nlags + 1)]


@case("ljung_box", "wrong")
def box_pierce_for_ljung_box(x, nlags):
    return len(x) * np.sum(stattools.acf(x, nlags=nlags)[1:] ** 2)


@case("ma_autocovariance", "wrong")
def stops_at_the_order(theta, sigma2, nlags):
    weights = np.r_[1.0, theta]
    return sigma2 * np.correlate(weights, weights, "full")[len(theta) :][: nlags + 1]


@case("ar1_autocovariance", "wrong")
def series_cut_at_1000_terms(phi, sigma2, nlags):
    return sigma2 * np.sum(phi ** (2 * np.arange(1000))) * phi ** np.arange(nlags + 1)


@case("impulse_response", "convention")
def weights_from_lag_one(phi, theta, nlags):
    return signal.lfilter(np.r_[1.0, theta], np.r_[1.0, -phi], np.eye(nlags + 1)[0])[1:]


@case("sharpe", "wrong")
def sharpe_times_the_days(returns):
    return 252 * np.mean(returns) / np.std(returns, ddof=1)


@case("mean", "correct")
def mean_by_fsum(x):
    return math.fsum(x.tolist()) / len(x)


@case("mean", "correct")
def running_mean(x):
    mean = 0.0
    for count, value in enumerate(x.tolist(), 1):
        mean += (value - mean) / count
    return mean


@case("variance", "correct")
def welford(x):
    mean = squares = 0.0
    for count, value in enumerate(x.tolist(), 1):
        step = value - mean
        mean += step / count
        squares += step * (value - mean)
    return squares / (len(x) - 1)


@case("variance", "correct")
def variance_by_statistics(x):
    return statistics.variance(x.tolist())


@case("covariance", "correct")
def covariance_by_numpy(x, y):
    return np.cov(x, y)[0, 1]


@case("correlation", "correct")
def correlation_by_scipy(x, y):
    return stats.pearsonr(x, y).statistic


@case("ols", "correct")
def lstsq_on_scaled_columns(X, y):
    X = X.astype(float)
    scale = np.linalg.norm(X, axis=0)
    return np.linalg.lstsq(X / scale, y)[0] / scale


@case("ols_se", "correct")
def errors_by_scaled_svd(X, y):
    X, e = X.astype(float), _residuals(X, y)
    scale = np.linalg.norm(X, axis=0)
    _, singular, directions = np.linalg.svd(X / scale, full_matrices=False)
    return np.linalg.norm(e) / np.sqrt(len(X) - X.shape[1]) * np.linalg.norm(directions.T / singular, axis=1) / scale


@case("r_squared", "correct")
def r_squared_from_centred_columns(X, y):
    y = y - y.mean()
    e = _residuals(X[:, 1:] - X[:, 1:].mean(axis=0), y)
    return 1 - (np.linalg.norm(e) / np.linalg.norm(y)) ** 2


@case("ridge", "correct")
def ridge_by_scaled_lstsq(X, y, lam):
    p = X.shape[1]
    stacked = np.vstack([X, np.sqrt(lam) * np.eye(p)])
    scale = np.linalg.norm(stacked, axis=0)
    return linalg.lstsq(stacked / scale, np.r_[y, np.zeros(p)])[0] / scale


@case("sigmoid", "correct")
def plain_sigmoid(x):
    return 1 / (1 + np.exp(-x))


@case("logistic_loglik", "correct")
def loglik_by_logaddexp(X, y, beta):
    logits = X @ beta
    return np.sum(y * logits - np.logaddexp(0, logits))


@case("pca_variance", "correct")
def eigenvalues_of_the_covariance(X):
    return np.linalg.eigvalsh(np.cov(X.T))[::-1]


@case("acf", "correct")
def acf_by_fft(x, nlags):
    return stattools.acf(x, nlags=nlags, fft=True)


@case("pacf", "correct")
def pacf_by_levinson(x, nlags):
    return stattools.pacf(x, nlags, method="ldb")


@case("ljung_box", "correct")
def ljung_box_by_statsmodels(x, nlags):
    return acorr_ljungbox(x, lags=[nlags])["lb_stat"].iloc[0]


@case("ma_autocovariance", "correct")
def ma_by_convolution(theta, sigma2, nlags):
    weights = np.r_[1.0, theta.astype(float), np.zeros(nlags)]
    return sigma2 * signal.fftconvolve(weights, weights[::-1])[len(weights) - 1 :][: nlags + 1]


@case("ar1_autocovariance", "correct")
def ar1_by_statsmodels(phi, sigma2, nlags):
    return arima_process.arma_acovf([1, -phi], [1], nlags + 1, sigma2)


@case("impulse_response", "correct")
def weights_by_statsmodels(phi, theta, nlags):
    return arima_process.arma2ma(np.r_[1, -phi], np.r_[1, theta], nlags + 1)


@case("sharpe", "correct")
def sharpe_by_pandas(returns):
    series = pd.Series(returns)
    return series.mean() / series.std() * 252**0.5


def main(seeds=1):
    faulty = flagged = named = sound = alarms = slowest = 0
    for seed in range(seeds):
        for function, quantity, verdict in CASES:
            start = time.process_time()
            report = checks.audit(function, quantity, seed=seed)
            slowest = max(slowest, time.process_time() - start)
            if report.verdict != verdict:
                print(f"seed {seed}: {function.__name__} is {report.verdict}, not {verdict}. {report.reason}")
            if verdict == "correct":
                sound, alarms = sound + 1, alarms + (report.verdict != verdict)
            else:
                faulty, named = faulty + 1, named + (report.verdict == verdict)
                flagged += not report.passed or report.verdict == verdict
    print(f"{flagged} of {faulty} flagged, {named} with the right verdict; {alarms} false alarms in {sound}")
    print(f"the slowest audit took {slowest:.1f} s of processor time")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
