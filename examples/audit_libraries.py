"""Audit NumPy, SciPy, statsmodels and scikit-learn, each with its default settings.

    python examples/audit_libraries.py           # a table of verdicts
    python examples/audit_libraries.py PCA       # the full report for each name that contains the word

Most can be audited as they are, and the rest through a wrapper of one line. So this works too:

    quod audit sklearn.decomposition:PCA --as pca_variance
"""

import sys
from importlib.metadata import version

import numpy as np
import statsmodels.api as sm
from scipy import linalg, special, stats
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, Ridge
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa import arima_process, stattools

import checks


def sklearn_regression(X, y):
    model = LinearRegression().fit(X[:, 1:], y)
    return np.r_[model.intercept_, model.coef_]


def statsmodels_ridge(X, y, lam):
    return sm.OLS(y, X).fit_regularized(alpha=lam, L1_wt=0).params


def statsmodels_autocovariance(phi, theta, sigma2, nlags):
    return arima_process.arma_acovf(np.r_[1, -phi], np.r_[1, theta], nlags + 1, sigma2)


AUDITS = [
    ("numpy.mean", "mean", np.mean),
    ("numpy.var", "variance", np.var),
    ("numpy.cov", "covariance", np.cov),
    ("numpy.corrcoef", "correlation", np.corrcoef),
    ("numpy.linalg.lstsq", "ols", np.linalg.lstsq),
    ("scipy.linalg.lstsq", "ols", linalg.lstsq),
    ("scipy.special.expit", "sigmoid", special.expit),
    ("scipy.stats.sem", "standard_error", stats.sem),
    ("scipy.stats.pearsonr", "correlation", stats.pearsonr),
    ("scipy.stats.laplace.logpdf", "laplace_logpdf", stats.laplace.logpdf),
    ("statsmodels OLS", "ols", sm.OLS),
    ("statsmodels fit_regularized", "ridge", statsmodels_ridge),
    ("statsmodels Logit.loglike", "logistic_loglik", lambda X, y, beta: sm.Logit(y, X).loglike(beta)),
    ("statsmodels acf", "acf", stattools.acf),
    ("statsmodels pacf", "pacf", stattools.pacf),
    ("statsmodels acorr_ljungbox", "ljung_box", lambda x, nlags: acorr_ljungbox(x, [nlags])["lb_stat"].iloc[0]),
    ("statsmodels arma_acovf", "arma_autocovariance", statsmodels_autocovariance),
    ("scikit-learn PCA", "pca_variance", PCA),
    ("scikit-learn LinearRegression", "ols", sklearn_regression),
    ("scikit-learn Ridge", "ridge", Ridge),
]


def main(word=None):
    print(", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "statsmodels", "scikit-learn")))
    for name, quantity, function in AUDITS:
        if word is None:
            report = checks.audit(function, quantity)
            print(f"{name:<30} {quantity:<20} {report.verdict:<11} {report.convention or ''}".rstrip())
        elif word.lower() in name.lower():
            print(f"\n# {name}\n{checks.audit(function, quantity)}")


if __name__ == "__main__":
    main(*sys.argv[1:2])
