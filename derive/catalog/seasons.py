"""Trends and seasons, and how they are removed."""

from derive.catalog.entry import Entries
from derive.catalog.lags import HALF, always, conclude_stationary, family, given, i, parts, s, step, steps, t, x, y
from derive.proof import Proof
from derive.terms import ONE, E, Op, Term, cov, eq, forall, iff, make, named, scalar, size, stationary, total

entries = Entries()

trend, season, period = scalar("m", indices=1), scalar("s", indices=1), size("d")
_seasonal = forall(t, eq(season[t + period], season[t]))
_remainder = stationary(t, y[t])

entries.define(
    "ts.decomposition",
    "Trend, season and noise",
    always(x[t], trend[t] + season[t] + y[t]),
    _seasonal,
    _remainder,
    remark="The trend $m_t$ moves slowly, the season repeats with period $d$, and the rest is stationary. "
    "Cycles of no fixed period belong to the trend or to the rest.",
)

_trending, _flat = stationary(t, trend[t] + y[t]), forall(t, eq(trend[t], trend[0]))


@entries.theorem(
    "ts.components_nonstationary",
    "A trend or a season breaks stationarity",
    iff(_trending, _flat),
    assuming=[_remainder],
    remark="This is about a component that is not random. A random cycle can be stationary.",
)
def components(proof: Proof) -> None:
    _, mean, shift = parts(proof.unfold(_remainder))
    with proof.suppose(_trending):
        steady = parts(proof.unfold(_trending))[1]
        with proof.suppose(any=[t]):
            steps(
                proof,
                trend[t],
                (E(trend[t] + y[t]) - E(y[t]), "linearity"),
                (E(trend[0] + y[0]) - E(y[0]), "neither mean changes", proof.apply(steady, t), mean),
                (trend[0], "linearity"),
            )
    with proof.suppose(_flat):
        level = step(proof, eq(E(trend[t] + y[t]), trend[0] + E(y[0])), "the trend is flat", given(_flat), mean)
        spread = steps(
            proof,
            cov(trend[t] + y[t], trend[s] + y[s]),
            (cov(y[t], y[s]), "a constant changes no covariance"),
            (cov(y[t - s], y[0]), "stationarity", shift),
        )
        conclude_stationary(proof, trend[t] + y[t], "this depends on $t - s$ alone", level, spread)


a, b, c = scalar("a"), scalar("b"), scalar("c")


def _linear(at: Term) -> Term:
    return named("x_{#1}", a + b * at + y[at], at)


def _quadratic(at: Term) -> Term:
    return named("z_{#1}", a + b * at + c * at**2 + y[at], at)


def _first_difference(at: Term) -> Term:
    return _linear(at) - _linear(at - 1)


def _second_difference(at: Term) -> Term:
    return _quadratic(at) - 2 * _quadratic(at - 1) + _quadratic(at - 2)


@entries.theorem(
    "ts.differencing",
    "Differencing removes a polynomial trend",
    stationary(t, _first_difference(t)),
    stationary(t, _second_difference(t)),
    assuming=[_remainder],
    remark="One difference removes a line, and two a parabola. No number of them removes exponential growth.",
)
def differencing(proof: Proof) -> None:
    _, mean, shift = parts(proof.unfold(_remainder))
    for values, level, weights in ((_first_difference, b, (1, -1)), (_second_difference, 2 * c, (1, -2, 1))):
        steady = step(proof, eq(E(values(t)), level), "the trend cancels", mean)
        pairs = [
            (first * second, early, late) for early, first in enumerate(weights) for late, second in enumerate(weights)
        ]
        expanded = make(Op.ADD, *(weight * cov(y[t - early], y[s - late]) for weight, early, late in pairs))
        by_lag = make(Op.ADD, *(weight * cov(y[t - s + late - early], y[0]) for weight, early, late in pairs))
        with proof.quietly():
            spread = steps(proof, cov(values(t), values(s)), (expanded, ""), (by_lag, "", shift))
        conclude_stationary(proof, values(t), "its covariances combine those of $y$ at fixed lags", steady, spread)


def _window(at: Term) -> Term:
    return named(r"\bar{s}_{#1}", total(i, 1, period, season[at + i]) / period, at)


@entries.theorem(
    "ts.smoothing",
    "A moving average over one period removes the season",
    forall(t, eq(_window(t + 1), _window(t))),
    assuming=[_seasonal],
)
def smoothing(proof: Proof) -> None:
    with proof.suppose(any=[t]):
        steps(
            proof,
            _window(t + 1),
            (_window(t) + (season[t + 1 + period] - season[t + 1]) / period, "one term enters and one leaves"),
            (_window(t), "they are a period apart", proof.apply(given(_seasonal), t + 1)),
        )


alpha, smoothed = scalar(r"\alpha"), scalar(r"\ell", indices=1)
entries.mistake(
    "ts.smoothing",
    "Exponential smoothing removes a season",
    eq(smoothed[1], smoothed[0]),
    assuming=[
        alpha > 0,
        alpha < 1,
        _seasonal,
        forall(t, eq(smoothed[t + period], smoothed[t])),
        forall(t, eq(smoothed[t], alpha * season[t] + (1 - alpha) * smoothed[t - 1])),
    ],
    instance={
        period: 2,
        alpha: HALF,
        season: family(lambda at: 3 * (-ONE) ** at),
        smoothed: family(lambda at: (-ONE) ** at),
    },
    see=smoothing,
    remark="It only damps one. Here the smoothed series has settled, and a third of the swing is left.",
)
