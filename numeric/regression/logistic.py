"""Logistic regression by maximum likelihood, with or without a ridge penalty."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from numeric.errors import DegenerateError, InputError, SeparationError, ShapeError
from numeric.inputs import Data, Floats, as_array, as_matrix, as_number, as_vector, require_choice, require_same_rows
from numeric.regression.design import make_design
from numeric.regression.inference import Prediction, normal_multiplier, row_norms
from numeric.regression.logistic_newton import Coordinates, NewtonOptimum, maximise
from numeric.regression.sample import Missing, read_sample
from numeric.results import FrozenResult, Summary, TextTable

_RULES = ("naive", "prior", "accuracy", "youden", "type1")


def sigmoid(x: Data) -> Any:
    """1/(1 + e⁻ˣ), entry by entry, without overflow."""
    values = as_array(x, "x")
    odds = np.exp(-np.abs(values))
    return np.where(values < 0, odds, 1.0) / (1 + odds)


def logistic_loglik(X: Data, y: Data, beta: Data) -> float:
    """The summed log-likelihood of labels y in {0, 1} at the logits X·beta. No intercept is added."""
    values, signs, weights = as_matrix(X, "X")[0], _signs(y), as_vector(beta, "beta")
    require_same_rows(X=X, y=y)
    if len(weights) != values.shape[1]:
        raise ShapeError(f"X has {values.shape[1]} columns, but beta has {len(weights)} entries")
    return float(special.log_expit(signs * (values @ weights)).sum())


def logistic(
    X: Data, y: Data, intercept: bool = True, *, lam: float = 0.0, missing: Missing = "raise"
) -> "LogisticFit":
    """Fit P(y = 1) = sigmoid(β₀ + X·β) to labels in {0, 1}. Raises if the classes are separated.

    With `lam`, it minimises the deviance + λ‖β‖², which always has a minimum. scikit-learn's `C` is 1/λ.
    """
    lam = as_number(lam, "lam", low=0)
    regressors, response, layout, _ = read_sample(X, y, intercept, missing)
    signs = _signs(response.values)
    rows, terms = regressors.rows, regressors.columns + intercept
    ones = int(np.count_nonzero(signs > 0))
    if ones in (0, rows):
        raise SeparationError(f"every y is {int(ones > 0)}, but a logistic fit needs both classes")
    if rows <= terms and not lam:
        raise ShapeError(f"X has {rows} rows, but {terms} coefficients need at least {terms + 1}")
    design = make_design(regressors, None, intercept, layout, find_constant=not lam).for_penalty(lam)
    coordinates, optimum = maximise(design, signs, lam)
    directions = coordinates.directions()
    sizes = np.abs(directions).max(axis=1)
    share = ones / rows if design.shifted else 0.5
    return LogisticFit(
        names=design.names,
        coef=directions @ optimum.beta,
        se=row_norms(directions / sizes[:, None] @ optimum.root) * sizes,
        n=rows,
        ones=ones,
        lam=lam,
        loglik=optimum.loglik + float(np.square(coordinates.penalty_root() @ optimum.beta).sum()) / 2,
        null_loglik=ones * math.log(share) + (rows - ones) * math.log1p(-share),
        df_model=terms - design.shifted,
        _coordinates=coordinates,
        _optimum=optimum,
    )


@dataclass(frozen=True, repr=False, eq=False)
class LogisticFit(FrozenResult):
    """`coef` and `se` follow `names`. The null model is a constant if this model has one, and otherwise p = ½.

    With a penalty, `se` and the intervals are those of the posterior under the normal prior that it stands for, and
    there are no tests.
    """

    names: tuple[str, ...]
    coef: Floats
    se: Floats
    n: int
    ones: int
    lam: float
    loglik: float
    null_loglik: float
    df_model: int
    _coordinates: Coordinates = field(kw_only=True)
    _optimum: NewtonOptimum = field(kw_only=True)

    @property
    def dropped(self) -> int:
        """The number of rows left out by `missing="drop"`."""
        return len(self._coordinates.design.layout.dropped)

    @property
    def z(self) -> Floats:
        self._require_unpenalised("Wald tests")
        return self.coef / self.se

    @property
    def pvalues(self) -> Floats:
        """Of the two-sided Wald tests."""
        return np.asarray(2 * special.ndtr(-np.abs(self.z)))

    @property
    def covariance(self) -> Floats:
        root = self._coordinates.directions() @ self._optimum.root
        return root @ root.T

    @property
    def odds_ratios(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(self.coef)

    @property
    def deviance(self) -> float:
        return -2 * self.loglik

    @property
    def aic(self) -> float:
        self._require_unpenalised("AIC")
        return self.deviance + 2 * len(self.coef)

    @property
    def bic(self) -> float:
        self._require_unpenalised("BIC")
        return self.deviance + math.log(self.n) * len(self.coef)

    @property
    def lr_statistic(self) -> float:
        """Of the likelihood-ratio test against the null model."""
        self._require_unpenalised("likelihood-ratio test")
        return max(0.0, 2 * (self.loglik - self.null_loglik))

    @property
    def lr_pvalue(self) -> float:
        return float(special.chdtrc(self.df_model, self.lr_statistic)) if self.df_model else 1.0

    @property
    def pseudo_r_squared(self) -> float:
        """McFadden's."""
        return max(0.0, 1 - self.loglik / self.null_loglik)

    def conf_int(self, level: float = 0.95) -> Floats:
        """The lower and upper Wald limit for each coefficient."""
        reach = normal_multiplier(level) * self.se
        return np.column_stack([self.coef - reach, self.coef + reach])

    def logits(self, X: Data) -> Floats:
        return np.concatenate([terms @ self._optimum.beta for terms in self._terms(X)])

    def predict(self, X: Data) -> Floats:
        """P(y = 1) at each row of X."""
        return np.asarray(sigmoid(self.logits(X)))

    def confidence_interval(self, X: Data, level: float = 0.95) -> Prediction:
        """For P(y = 1) at each row of X, from the Wald interval of its logit."""
        logits, se = self.logits(X), np.concatenate([row_norms(terms @ self._optimum.root) for terms in self._terms(X)])
        mean, reach = sigmoid(logits), normal_multiplier(level) * se
        slope = mean * sigmoid(-logits)
        return Prediction("confidence", level, mean, slope * se, sigmoid(logits - reach), sigmoid(logits + reach))

    def classify(self, X: Data, threshold: float | str = 0.5) -> NDArray[np.int64]:
        """1 where the probability is at least `threshold`: a number, "naive" or "prior"."""
        cut = self.threshold(threshold) if isinstance(threshold, str) else threshold
        return (self.predict(X) >= as_number(cut, "threshold", low=0, high=1)).astype(np.int64)

    def threshold(self, rule: str, X: Data = None, y: Data = None, *, rate: float = 0.05) -> float:
        """A threshold for `classify`. The last three rules are tuned on the X and y given, best held out from the fit.

        naive     ½
        prior     the share of ones in the fitted data
        accuracy  the fewest errors
        youden    the greatest sensitivity + specificity
        type1     the lowest that calls at most `rate` of the zeros ones
        """
        require_choice(rule, "rule", _RULES)
        if rule in ("naive", "prior"):
            return 0.5 if rule == "naive" else self.ones / self.n
        if X is None or y is None:
            raise InputError(f"the {rule!r} rule is tuned on data: call threshold({rule!r}, X, y)")
        probabilities, signs = self.predict(X), _signs(y)
        require_same_rows(X=X, y=y)
        zeros, ones = np.sort(probabilities[signs < 0]), np.sort(probabilities[signs > 0])
        if not len(zeros) or not len(ones):
            raise DegenerateError("tuning a threshold needs both classes in y")
        cuts = np.unique(np.append(probabilities, np.nextafter(probabilities.max(), 1)))
        false_ones, false_zeros = len(zeros) - np.searchsorted(zeros, cuts), np.searchsorted(ones, cuts)
        if rule == "accuracy":
            return float(cuts[np.argmin(false_ones + false_zeros)])
        if rule == "youden":
            return float(cuts[np.argmin(false_ones * len(ones) + false_zeros * len(zeros))])
        allowed = cuts[false_ones / len(zeros) <= as_number(rate, "rate", low=0, high=1)]
        if not len(allowed):
            raise DegenerateError(f"too many zeros have a probability of 1 for any threshold to meet rate={rate:g}")
        return float(allowed[0])

    def summary(self) -> Summary:
        layout = self._coordinates.design.layout
        facts = {
            "Observations": self.n,
            **layout.facts,
            "Ones": self.ones,
            "Log-likelihood": self.loglik,
            "McFadden R²": self.pseudo_r_squared,
        }
        if self.lam:
            table = TextTable(["", "coef", "posterior sd"], zip(self.names, self.coef, self.se, strict=True))
            return Summary("Ridge logistic regression", facts | {"λ": self.lam}, [table], layout.notes)
        facts |= {
            f"Likelihood ratio χ²({self.df_model})": self.lr_statistic,
            "p of χ²": self.lr_pvalue,
            "AIC": self.aic,
            "BIC": self.bic,
        }
        rows = zip(self.names, self.coef, self.se, self.z, self.pvalues, *self.conf_int().T, strict=True)
        return Summary(
            "Logistic regression", facts, [TextTable(["", "coef", "se", "z", "p", "2.5%", "97.5%"], rows)], layout.notes
        )

    def _require_unpenalised(self, what: str) -> None:
        if self.lam:
            raise InputError(f"a penalised fit has no {what}, because its coefficients are shrunk; fit with lam=0")

    def _terms(self, X: Data) -> Iterator[Floats]:
        design = self._coordinates.design
        for part, tile in design.tiles_at(design.new_rows(X)):
            yield self._coordinates.of(tile)[: len(self.coef), : part.stop - part.start].T


def _signs(y: Data) -> Floats:
    labels = as_vector(y, "y")
    if (other := (labels != 0) & (labels != 1)).any():
        row = int(other.argmax())
        raise InputError(f"y must hold only 0 and 1, or False and True, but row {row} has {labels[row]:g}")
    signs = 2 * labels
    signs -= 1
    return signs
