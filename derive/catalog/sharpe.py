"""Annualising a Sharpe ratio."""

from derive.catalog.entry import Entries
from derive.kernel import Theorem
from derive.proof import Proof
from derive.tactics.congruence import by_arguments
from derive.tactics.equations import rewriting_with
from derive.tactics.inference import conjuncts
from derive.terms import (
    E,
    Lambda,
    Op,
    Term,
    cov,
    eq,
    for_each,
    integer,
    lt,
    make,
    named,
    scalar,
    size,
    sqrt,
    stationary,
    total,
    var,
)

entries = Entries()

n = size("n")
k, m, s, t = map(integer, "kmst")
g, r = scalar("g", indices=1), scalar("r", random=True, indices=1)


def _by_diagonals(count: Term) -> Term:
    return eq(
        total(s, 1, count, total(t, 1, count, g[s - t])),
        count * g[0] + total(k, 1, count, (count - k) * (g[k] + g[-k])),
    )


@entries.theorem("algebra.toeplitz_sum", "Summing along diagonals", _by_diagonals(n))
def toeplitz_sum(proof: Proof) -> None:
    with proof.induction(m, 0, _by_diagonals(m)):
        proof.have(_by_diagonals(m + 1), "the new row and column add one term to each diagonal")
    proof.apply(proof.last, n)


mu, sigma = named(r"\mu", E(r[0])), named(r"\sigma", sqrt(var(r[0])))
R = named("R", total(t, 1, n, r[t]))
daily, annual = named(r"\mathrm{SR}_1", mu / sigma), named(r"\mathrm{SR}_n", E(R) / sqrt(var(R)))
steady = [stationary(t, r[t]), var(r[0]) > 0]


def rho(lag: Term) -> Term:
    return named(r"\rho_{#1}", cov(r[lag], r[0]) / var(r[0]), lag)


excess = named("c", total(k, 1, n, (n - k) * rho(k)))


@entries.theorem(
    "sharpe.total_return",
    "The mean and variance of a total return",
    eq(E(R), n * mu),
    eq(var(R), var(r[0]) * (n + 2 * excess)),
    assuming=steady,
)
def total_return(proof: Proof) -> None:
    proof.have(eq(E(R), n * mu), "the mean is constant")
    gamma = Lambda((k,), cov(r[k], r[0]))
    lagged = proof.unfold(steady[0])
    covariances = total(s, 1, n, total(t, 1, n, cov(r[s], r[t])))
    diagonals = proof.cite(toeplitz_sum, g=gamma)
    by_lag, by_diagonal = diagonals.conclusion.args
    first = proof.have(eq(var(R), covariances), "linearity")
    second = proof.have(eq(covariances, by_lag), "stationarity", by=by_arguments)
    proof.have(diagonals.conclusion, "", diagonals)
    with proof.quietly(), proof.suppose(any=[k]):
        proof.note(eq(cov(r[-k], r[0]), cov(r[k], r[0])), proof.apply(conjuncts(lagged)[2], 0, k))
    folded = total(k, 1, n, (n - k) * (2 * cov(r[k], r[0])))
    even = proof.note(eq(by_diagonal.args[1], folded), by=by_arguments)
    proof.have(eq(var(R), var(r[0]) * (n + 2 * excess)), "opposite lags agree", first, second, diagonals, even)


_root = annual, sqrt(n) * daily
_mean, _variance, _total, _excess = map(scalar, "mvwc")


def _in_general(proof: Proof, relation: Op, *conditions: Term) -> Theorem:
    """The comparison for bare numbers, put at the moments of the returns."""
    whole = n * _mean / sqrt(_variance * (n + 2 * _excess))
    with proof.quietly(), proof.suppose(_variance > 0, *conditions, any=[_mean, _variance, _excess]):
        proof.note(make(relation, whole, sqrt(n) * (_mean / sqrt(_variance))))
    return proof.apply(proof.last, mu, var(r[0]), excess)


@entries.theorem(
    "sharpe.annualisation",
    "The square-root rule",
    eq(*_root),
    assuming=[*steady, for_each(k, 1, n, eq(cov(r[k], r[0]), 0))],
    remark="The returns add, and are uncorrelated. A year of daily returns has $n = 252$.",
)
def annualisation(proof: Proof) -> None:
    known = conjuncts(moments_ := proof.cite(total_return))
    proof.have(eq(excess, 0), "there is no autocorrelation")
    proof.have(eq(*_root), "", moments_, _in_general(proof, Op.EQ, eq(_excess, 0)), by=rewriting_with(*known))


@entries.theorem(
    "sharpe.autocorrelation",
    "Positive autocorrelation flatters the square-root rule",
    lt(*_root),
    assuming=[*steady, mu > 0, excess > 0],
    remark=r"With a negative mean the rule understates instead, and $\rho_1 > 0$ alone is not enough.",
)
def autocorrelation(proof: Proof) -> None:
    known = conjuncts(moments_ := proof.cite(total_return))
    proof.have(eq(annual, n * mu / sqrt(var(r[0]) * (n + 2 * excess))), "", moments_, by=rewriting_with(*known))
    proof.have(
        lt(*_root),
        "the denominator is larger than at $c = 0$",
        _in_general(proof, Op.LT, _mean > 0, _excess > 0),
        by=rewriting_with(*known),
    )
