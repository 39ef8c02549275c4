"""What the models that are fitted by maximum likelihood have in common."""

import math
from abc import abstractmethod
from dataclasses import dataclass

from scipy import special

from numeric.inputs import Floats
from numeric.results import FrozenResult, TextTable
from numeric.timeseries.dates import Calendar


@dataclass(frozen=True, repr=False, eq=False)
class LikelihoodFit(FrozenResult):
    """`se` matches `coef` and `names`, and is NaN where there is none. `n` counts the terms of the likelihood."""

    name: str
    series: Floats
    n: int
    names: tuple[str, ...]
    coef: Floats
    se: Floats
    loglik: float
    _calendar: Calendar | None

    @property
    @abstractmethod
    def parameters(self) -> int:
        """The number that AIC and BIC charge for."""

    @property
    def aic(self) -> float:
        return 2 * self.parameters - 2 * self.loglik

    @property
    def bic(self) -> float:
        return math.log(self.n) * self.parameters - 2 * self.loglik

    def _facts(self) -> dict[str, object]:
        return {"Observations": self.n, "Log-likelihood": self.loglik, "AIC": self.aic, "BIC": self.bic}

    def _tables(self) -> list[TextTable]:
        rows = [
            (name, coef, se, coef / se, 2 * special.ndtr(-abs(coef / se))) if se > 0 else (name, coef, None, None, None)
            for name, coef, se in zip(self.names, self.coef, self.se, strict=True)
        ]
        return [TextTable(["", "coef", "se", "z", "p-value"], rows)] if rows else []
