"""The search on stationary processes, and the tactic that substitutes once."""

import pytest

from derive.judge import judge
from derive.kernel import assume
from derive.proof import Proof, StepError
from derive.results import Verdict
from derive.tactics.search import search
from derive.tactics.substitution import substitution
from derive.terms import (
    INFINITY,
    Claim,
    E,
    corr,
    cov,
    eq,
    forall,
    if_else,
    implies,
    integer,
    roots_inside,
    scalar,
    size,
    stationary,
    surely,
    total,
    var,
    white_noise,
)

h, j, k, t = map(integer, "hjkt")
x, e = scalar("x", random=True, indices=1), scalar("e", random=True, indices=1)
a, b, c, sigma = map(scalar, "abcs")
noise, steady = white_noise(t, sigma**2, e[t]), stationary(t, x[t])


def model(right, *more):
    return (noise, surely(forall(t, eq(x[t], right))), *more)


def gamma(lag):
    return cov(x[t + lag], x[t])


UNBOUNDED = model(a * x[t - 1] + e[t], steady)
AR1, EXPLOSIVE = (*UNBOUNDED, abs(a) < 1), (*UNBOUNDED, abs(a) > 1)
AR2 = model(a * x[t - 1] + b * x[t - 2] + e[t], steady, roots_inside(k, 2, if_else(eq(k, 1), a, b)))
ARMA = model(a * x[t - 1] + e[t] + b * e[t - 1], steady, a > -1, a < 1)
MA1 = model(e[t] + b * e[t - 1])
REARRANGED = (noise, steady, surely(forall(t, eq(2 * (x[t + 1] - c), x[t] - c + 2 * e[t]))))

TRUE_CLAIMS = {
    "variance": (AR1, eq(var(x[t]), sigma**2 / (1 - a**2))),
    "any lag": (AR1, eq(gamma(h), a ** abs(h) * gamma(0))),
    "correlation": (AR1, eq(corr(x[t], x[t - 1]), a)),
    "causality": (AR1, eq(cov(x[t - 1], e[t]), 0)),
    "past noise": (AR1, eq(x[t], total(j, 0, INFINITY, a**j * e[t - j]))),
    "future noise": (EXPLOSIVE, eq(x[t], -total(j, 1, INFINITY, a ** (-j) * e[t + j]))),
    "squared weights": (AR1, eq(var(x[t]), sigma**2 * total(j, 0, INFINITY, a ** (2 * j)))),
    "rearranged": (REARRANGED, eq(E(x[t]), c) & eq(var(x[t]), 4 * sigma**2 / 3)),
    "second order": (AR2, eq(gamma(1) / gamma(0), a / (1 - b))),
    "recursion": ((*AR2, h >= 1), eq(gamma(h), a * gamma(h - 1) + b * gamma(h - 2))),
    "third order": (model(x[t - 3] / 2 + e[t], steady), eq(gamma(3), 2 * sigma**2 / 3)),
    "mixed": (ARMA, eq(var(x[t]), sigma**2 * (1 + 2 * a * b + b**2) / (1 - a**2))),
    "mixed recursion": ((*ARMA, h >= 2), eq(gamma(h), a * gamma(h - 1))),
    "mixed decay": ((*ARMA, h >= 1), eq(gamma(h), a ** (h - 1) * gamma(1))),
    "average": (MA1, eq(gamma(1) / gamma(0), b / (1 + b**2))),
}
FALSE_CLAIMS = {
    "no bound on the slope": (UNBOUNDED, eq(cov(x[t - 1], e[t]), 0)),
    "explosive variance": (EXPLOSIVE, eq(var(x[t]), sigma**2 / (1 - a**2))),
    "explosive past": (EXPLOSIVE, eq(x[t], total(j, 0, INFINITY, a**j * e[t - j]))),
    "not stationary": (model(a * x[t - 1] + e[t], abs(a) < 1), eq(E(x[t]), 0)),
    "negative lag": (AR1, eq(gamma(h), a**h * gamma(0))),
    "recursion too early": ((*ARMA, h >= 1), eq(gamma(h), a * gamma(h - 1))),
}


@pytest.mark.parametrize("name", TRUE_CLAIMS)
def test_the_usual_facts_are_proved(name):
    hypotheses, conclusion = TRUE_CLAIMS[name]
    assert judge(Claim(surely(conclusion), hypotheses)).verdict is Verdict.PROVED


@pytest.mark.parametrize("name", FALSE_CLAIMS)
def test_the_search_alone_proves_no_false_one(name):
    hypotheses, conclusion = FALSE_CLAIMS[name]
    assert search(Claim(surely(conclusion), hypotheses)) is None


u, w, n = scalar("u", indices=1), scalar("w", indices=1), size("n")


def test_a_recurrence_is_substituted_once_under_a_series():
    rule = forall(t, eq(u[t], a * u[t - 1] + 1))
    goal = eq(total(j, 0, INFINITY, w[j] * u[h - j]), total(j, 0, INFINITY, w[j] * (a * u[h - j - 1] + 1)))
    assert Proof(goal, [rule]).note(goal, assume(rule), by=substitution).hypotheses == {rule}


def test_a_guard_must_hold_over_the_whole_range():
    rule = forall(t, implies(t > 0, eq(u[t], 0)))
    inside, outside = (eq(total(j, first, n, u[j]), 0) for first in (1, 0))
    assert Proof(inside, [rule]).note(inside, assume(rule), by=substitution).conclusion is inside
    with pytest.raises(StepError):
        Proof(outside, [rule]).note(outside, assume(rule), by=substitution)
