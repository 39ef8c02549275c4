"""The regression jobs. Each peer gets its quickest public route to the same answer."""

import warnings

import numpy as np

import numeric
from benchmarks.harness import Job, Peer, Trial


def linear_data(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(0)
    X = random.standard_normal((rows, columns))
    return X, 1 + X @ random.standard_normal(columns) + random.standard_normal(rows)


def ols_trial(rows: int, columns: int, target: float, glum_target: float | None = None) -> Trial:
    import statsmodels.api as sm

    X, y = linear_data(rows, columns)
    with_ones = sm.add_constant(X)

    # Coefficients and errors are compared by their ratio, so that a fault in either shows.
    def ours() -> np.ndarray:
        fit = numeric.ols(X, y)
        return fit.coef / fit.se

    def statsmodels() -> np.ndarray:
        fit = sm.OLS(y, with_ones).fit()
        return fit.params / fit.bse

    def glum() -> np.ndarray:
        from glum import GeneralizedLinearRegressor

        fit = GeneralizedLinearRegressor(alpha=0, family="normal").fit(X, y)
        return np.append(fit.intercept_, fit.coef_) / fit.std_errors(X, y, robust=False)

    peers = [Peer("statsmodels", statsmodels, target, 1e-11)]
    if glum_target is not None:
        # glum's errors differ by a finite-sample factor, about 1 + p/2n.
        peers.append(Peer("glum", glum, glum_target, 1e-4))
    return Trial(ours, peers)


def ridge_trial() -> Trial:
    from sklearn.linear_model import Ridge

    X, y = linear_data(100_000, 100)
    lams = np.geomspace(1e-2, 1e6, 100)
    copies = np.repeat(y[:, None], len(lams), axis=1)
    peer = Peer("scikit-learn, vector `alpha`", lambda: Ridge(alpha=lams).fit(X, copies).coef_, 3, 1e-11)
    return Trial(lambda: numeric.ridge_path(X, y, lams).slopes, [peer])


def lasso_trial(rows: int, columns: int, correlation: float, smallest: float, target: float) -> Trial:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import lars_path, lasso_path

    random = np.random.default_rng(0)
    X = np.sqrt(1 - correlation) * random.standard_normal((rows, columns))
    X += np.sqrt(correlation) * random.standard_normal((rows, 1))
    y = X[:, :20] @ random.standard_normal(20) + random.standard_normal(rows)
    X, y = X - X.mean(axis=0), y - y.mean()
    lams = 2 * np.abs(y @ X).max() * np.geomspace(1, smallest, 100)
    alphas = lams / (2 * rows)

    def check(slopes: np.ndarray) -> None:
        pull = 2 * (y - slopes @ X.T) @ X / lams[:, None]
        violation = np.where(slopes == 0, np.abs(pull) - 1, np.abs(pull - np.sign(slopes))).max()
        if violation > 1e-9:
            raise AssertionError(f"the lasso's optimality conditions hold only to {violation:.1e}")

    def lars() -> np.ndarray:
        gram = "auto" if rows > columns else None
        knots, _, path = lars_path(X, y, Gram=gram, method="lasso", alpha_min=alphas[-1], max_iter=10_000)
        position = np.interp(-alphas, -knots, np.arange(len(knots)))
        before = np.minimum(position.astype(int), len(knots) - 2)
        return (path[:, before] + (position - before) * (path[:, before + 1] - path[:, before])).T

    def descent() -> np.ndarray:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            return lasso_path(X, y, alphas=alphas)[1].T

    # At its default tolerance `lasso_path` is far from optimal to 1e-9. It is timed as it is, which favours it.
    peers = [
        Peer("scikit-learn `lars_path`", lars, target, 1e-4),
        Peer("scikit-learn `lasso_path`", descent, target, 0.05),
    ]
    return Trial(lambda: numeric.lasso_path(X, y, lams).slopes, peers, check)


def logistic_trial() -> Trial:
    from scipy.special import expit
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng(0)
    X = random.standard_normal((1_000_000, 20))
    y = (random.random(len(X)) < expit(0.5 + X @ random.normal(0, 0.4, 20))).astype(float)

    def check(coef: np.ndarray) -> None:
        with_ones = np.column_stack([np.ones(len(X)), X])
        p = expit(with_ones @ coef)
        step = np.linalg.solve(with_ones.T * (p * (1 - p)) @ with_ones, (y - p) @ with_ones)
        if np.abs(step / coef).max() > 1e-10:
            raise AssertionError("the logistic coefficients are not right to 10 digits")

    def scikit_learn() -> np.ndarray:
        fit = LogisticRegression(C=np.inf).fit(X, y)
        return np.append(fit.intercept_, fit.coef_)

    return Trial(
        lambda: numeric.logistic(X, y).coef, [Peer("scikit-learn, unpenalised", scikit_learn, 2.5, 1e-2)], check
    )


JOBS = [
    Job("OLS with standard errors, 1e6×20", lambda: ols_trial(1_000_000, 20, 10, 3.5), 1.6),
    Job("OLS with standard errors, 100×5", lambda: ols_trial(100, 5, 3)),
    Job("Ridge, 100 penalties, 1e5×100", ridge_trial),
    Job("Lasso, 100 penalties, 1e4×500 correlated", lambda: lasso_trial(10_000, 500, 0.5, 1e-4, 1.5)),
    Job("Lasso, 100 penalties, 200×5000", lambda: lasso_trial(200, 5000, 0.0, 1e-2, 4)),
    Job("Logistic with standard errors, 1e6×20", logistic_trial, 1.6),
]
