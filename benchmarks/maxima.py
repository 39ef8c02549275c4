"""Compare the maxima of `garch` and `arima` with those of arch and statsmodels. Exits with 1 if one is lower."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice

import numpy as np
from arch import arch_model
from arch.data import nasdaq, sp500, wti
from statsmodels.tsa.arima.model import ARIMA

import numeric

_ORDERS = ((1, 0, 1), (2, 0, 1), (1, 0, 2), (2, 0, 2))
_SEEDS = range(1000, 1040)
_SLACK = 1e-3


def real_years() -> Iterator[np.ndarray]:
    for prices in sp500.load()["Adj Close"], nasdaq.load()["Adj Close"], wti.load().iloc[:, 0].dropna():
        returns = 100 * prices.pct_change().dropna()
        yield from (year.to_numpy() for _, year in returns.groupby(returns.index.year) if len(year) > 50)


def clustered(seed: int) -> np.ndarray:
    random = np.random.default_rng(seed)
    alpha = random.choice([0, 0.03, 0.1, 0.3])
    beta, variance = random.choice([0, 0.7, 0.98]) * (1 - alpha), 1.0
    x = random.standard_t(8, random.choice([100, 300, 1000])) * 0.75**0.5
    for t in range(len(x)):
        x[t] *= variance**0.5
        variance = 1 - alpha - beta + alpha * x[t] ** 2 + beta * variance
    return x


def mixed(seed: int) -> np.ndarray:
    random = np.random.default_rng(seed)
    return numeric.simulate_arma(*random.uniform(-0.95, 0.95, (2, 1)), int(random.choice([50, 200])), seed=seed)


def garch_gain(x: np.ndarray, _: object) -> float | None:
    theirs = arch_model(x).fit(disp="off")
    return numeric.garch(x).loglik - theirs.loglikelihood if theirs.params.iloc[2:].sum() < 1 - 1e-6 else None


def arma_gain(x: np.ndarray, order: tuple[int, int, int]) -> float | None:
    theirs = ARIMA(x, order=order).fit()
    return numeric.arima(x, order).loglik - theirs.llf if np.abs(theirs.arroots).min() > 1 + 1e-6 else None


def compare(name: str, gain: Callable[..., float | None], series: Iterable[np.ndarray]) -> int:
    with warnings.catch_warnings(action="ignore"):
        gains = np.array([found for found in map(gain, series, cycle(_ORDERS)) if found is not None])
    lower, higher = int(np.sum(gains < -_SLACK)), int(np.sum(gains > _SLACK))
    print(f"| {name} | {len(gains)} | {lower} | {len(gains) - lower - higher} | {higher} |", flush=True)
    return lower


def main() -> int:
    print(f"| Fits | Compared | Lower | Within {_SLACK} | Higher |\n| --- | --- | --- | --- | --- |")
    lower = [
        compare("GARCH, real years", garch_gain, real_years()),
        compare("GARCH, simulated", garch_gain, map(clustered, _SEEDS)),
        compare("ARMA, every third real year", arma_gain, islice(real_years(), 0, None, 3)),
        compare("ARMA, simulated", arma_gain, map(mixed, _SEEDS)),
    ]
    return int(any(lower))


if __name__ == "__main__":
    sys.exit(main())
