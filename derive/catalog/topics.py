"""The catalog's topics, in reading order, with the modules that hold their entries."""

from typing import NamedTuple


class Topic(NamedTuple):
    key: str  # the start of its ids
    title: str
    introduction: str  # plain words, with mathematics between dollars
    modules: tuple[str, ...]
    is_technical: bool = False  # its results are lemmas, which the book leaves to an appendix


TOPICS = (
    Topic(
        "algebra",
        "Lemmas on sums and matrices",
        "Facts of algebra that the proofs lean on.",
        ("algebra", "distributions", "sharpe", "series", "absolute_penalties", "logistic"),
        is_technical=True,
    ),
    Topic(
        "matrix",
        "Matrix algebra",
        "Inverses and determinants of updated and partitioned matrices, rank, and the extreme eigenvalues.",
        ("inverses", "determinants", "ranks", "spectra"),
    ),
    Topic(
        "inequality",
        "Inequalities",
        "Most come from a square that is not negative, or from a tangent that lies on one side of a curve.",
        ("inequalities",),
    ),
    Topic(
        "moments",
        "Random vectors and their moments",
        "Means and covariances pass through linear maps by a few rules, none of which needs normality.",
        ("moments", "covariance_matrices"),
    ),
    Topic(
        "corr",
        "Correlation",
        "A correlation matrix is positive semidefinite, so two correlations limit the third.",
        ("correlation",),
    ),
    Topic(
        "prob",
        "Probability and the common distributions",
        "The moments of five distributions, and worked numbers that are right to the digits shown.",
        ("distributions", "worked_numbers", "normal_pivots"),
    ),
    Topic(
        "law",
        "Named laws",
        "A moment is a derivative of the generating function, or an integral whose body is some density's kernel.",
        ("named_laws",),
    ),
    Topic(
        "cond",
        "Conditioning",
        "An expectation may be taken in stages, with what is given held fixed at each.",
        ("conditioning",),
    ),
    Topic(
        "bayes",
        "Densities, information and Bayesian updates",
        "A conditional density is a ratio of two marginals of one joint. An integral with no limits is over the whole "
        "space, and is a sum where that is discrete.",
        ("bayesian",),
    ),
    Topic(
        "limit",
        "Large samples",
        "A smooth function of sample means is consistent, and its error is asymptotically normal.",
        ("large_samples",),
    ),
    Topic(
        "ols",
        "Least squares",
        "Least squares projects the response on the columns of the design. Its algebra needs only full column rank; "
        "its exact tests need normal errors as well.",
        (
            "least_squares",
            "goodness_of_fit",
            "regressors",
            "sampling_moments",
            "regression_tests",
            "generalised",
        ),
    ),
    Topic(
        "simple",
        "Simple regression",
        "With one regressor and an intercept, every estimate, interval and test has a short closed form.",
        ("simple_regression", "simple_intervals", "simple_tests"),
    ),
    Topic(
        "ridge",
        "Ridge regression",
        "A quadratic penalty makes the problem solvable for every design, at the price of a bias.",
        ("ridge",),
    ),
    Topic(
        "lasso",
        "The lasso",
        "An absolute penalty has a corner at zero, which sets coefficients to zero exactly.",
        ("lasso",),
    ),
    Topic(
        "enet",
        "The elastic net",
        "The elastic net mixes the two penalties.",
        ("lasso",),
    ),
    Topic(
        "logistic",
        "Logistic regression",
        "The log-odds of a binary response are linear in the regressors.",
        ("logistic",),
    ),
    Topic(
        "pca",
        "Principal components",
        "The eigenvectors of a covariance matrix give uncorrelated combinations, in order of variance.",
        ("principal_components", "component_examples"),
    ),
    Topic(
        "factor",
        "Factor analysis",
        "A few common factors account for the covariances. The loadings are fixed only up to a rotation.",
        ("factor_model",),
    ),
    Topic(
        "ts",
        "Time series",
        "A series is weakly stationary when its means and covariances do not change with time.",
        ("stationarity", "seasons", "linear_filters"),
    ),
    Topic(
        "sharpe",
        "The Sharpe ratio",
        "The square-root rule for annualising holds only for uncorrelated returns.",
        ("sharpe",),
    ),
    Topic(
        "ar",
        "Autoregressions",
        "Each value is a combination of earlier values, plus new noise.",
        ("autoregressions", "autocorrelations", "partial_autocorrelations", "process_oracles"),
    ),
    Topic(
        "ma",
        "Moving averages",
        "Each value is a combination of recent noise. Its coefficients carry a minus sign here; software uses plus.",
        ("moving_averages", "process_oracles"),
    ),
    Topic(
        "arma",
        "Mixed models",
        "An ARMA model takes its stationarity from its autoregressive part, and its invertibility from the other.",
        ("mixed_models", "process_oracles"),
    ),
    Topic(
        "forecast",
        "Forecasts and volatility",
        "A forecast is a mean given the past, and a volatility model gives the variance likewise.",
        ("forecasts",),
    ),
)
