"""Tests and intervals, as they are handed to the user."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from numeric.inputs import Floats, as_level
from numeric.results import FrozenResult, Summary, TextTable


def t_pvalue(t: Floats | float, df: float) -> Floats:
    """Two-sided, from the lower tail, where small values keep their digits."""
    return np.asarray(2 * special.stdtr(df, -np.abs(t)), dtype=np.float64)


def t_multiplier(level: float, df: float) -> float:
    return -float(special.stdtrit(df, (1 - as_level(level)) / 2))


def normal_multiplier(level: float) -> float:
    return -float(special.ndtri((1 - as_level(level)) / 2))


def row_norms(matrix: Floats) -> Floats:
    norms: Floats = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    return norms


@dataclass(frozen=True, repr=False, eq=False)
class TTest(FrozenResult):
    """A two-sided test that `estimate` comes from a true value of `null`."""

    estimate: float
    se: float
    null: float
    statistic: float
    df: int
    pvalue: float

    def summary(self) -> Summary:
        facts = {"Estimate": self.estimate, "Standard error": self.se, "Null value": self.null, "t": self.statistic}
        return Summary("t test", facts | {"Degrees of freedom": self.df, "p (two-sided)": self.pvalue})


@dataclass(frozen=True, repr=False, eq=False)
class FTest(FrozenResult):
    statistic: float
    df_numerator: int
    df_denominator: int

    @property
    def pvalue(self) -> float:
        return float(special.fdtrc(self.df_numerator, self.df_denominator, self.statistic))

    def summary(self) -> Summary:
        df = f"{self.df_numerator}, {self.df_denominator}"
        return Summary("F test", {"F": self.statistic, "Degrees of freedom": df, "p": self.pvalue})


@dataclass(frozen=True, repr=False, eq=False)
class Anova(FrozenResult):
    """`ssr` is the regression's sum of squares and `sse` the residuals'. statsmodels calls the latter `ssr`."""

    ssr: float
    sse: float
    test: FTest

    @property
    def sst(self) -> float:
        return self.ssr + self.sse

    def summary(self) -> Summary:
        model, error = self.test.df_numerator, self.test.df_denominator
        rows = [
            ("Regression", model, self.ssr, self.ssr / model, self.test.statistic, self.test.pvalue),
            ("Residual", error, self.sse, self.sse / error, None, None),
            ("Total", model + error, self.sst, None, None, None),
        ]
        return Summary(
            "Analysis of variance", tables=[TextTable(["", "df", "sum of squares", "mean square", "F", "p"], rows)]
        )


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(FrozenResult):
    """An interval for each row: for its mean (`kind` is "confidence") or for a new observation ("prediction")."""

    kind: str
    level: float
    mean: Floats
    se: Floats
    lower: Floats
    upper: Floats

    def summary(self) -> Summary:
        rows = zip(range(len(self.mean)), self.mean, self.se, self.lower, self.upper, strict=True)
        table = TextTable(["row", "mean", "se", "lower", "upper"], rows)
        return Summary(f"{100 * self.level:g}% {self.kind} intervals", tables=[table])
