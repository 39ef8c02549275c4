from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

from derive import terms as tm
from derive.evaluate import Outcome, generic_values, screen, trial, value, witness
from derive.evaluate.instances import pool
from derive.terms import Claim, E, P, eq
from tests.derive import analysis_cases, stress_cases

n, p, i = tm.size("n"), tm.size("p"), tm.integer("i")
a, b, A = tm.scalar("a"), tm.scalar("b"), tm.matrix("A", n, p)
x, X, Y = tm.scalar("x", indices=1), tm.scalar("X", random=True, indices=1), tm.scalar("Y", random=True)
DOUBTFUL = stress_cases.DOUBTFUL | analysis_cases.DOUBTFUL


def forget():
    for cached in (screen, trial, pool._pool):
        cached.cache_clear()


@pytest.mark.parametrize("accident", [eq(n, p), eq(a**2, 2 * a), eq(n / (n - 1), n), eq(tm.norm(A), tm.norm(A) ** 2)])
def test_nothing_passes_the_screen_by_accident(accident):
    found = screen(Claim(accident))
    assert found.outcome is Outcome.REFUTED
    assert not found.edge
    assert found.counterexample.left != found.counterexample.right


def test_a_failure_at_a_tie_passes_the_screen_and_is_an_edge_case():
    claim = Claim((a - b) ** 2 > 0)
    assert screen(claim).outcome is Outcome.HELD
    assert trial(claim).outcome is Outcome.REFUTED
    assert trial(claim).edge


def test_a_failure_that_needs_an_odd_joint_law_is_an_edge_case():
    assert trial(stress_cases.WRONG["uncorrelated squares"]).edge
    assert not trial(stress_cases.WRONG["norms by 3"]).edge


def test_hypotheses_that_cannot_be_met_are_told_apart_from_other_trouble():
    assert screen(Claim(eq(a, b), (a > 1, a < 0))).unsatisfied
    assert not screen(Claim(eq(a / (b - b), 1))).unsatisfied


def test_answers_do_not_depend_on_what_was_asked_before():
    given = (tm.forall(i, x[i] > 0), tm.forall(i, eq(E(X[i]), a)))
    terms = [x[k] + tm.cov(X[k], X[k + 1]) + a for k in (3, 1, 7)]

    def asked(order):
        forget()
        return {k: generic_values([terms[k]], given) for k in order}

    assert asked([0, 1, 2]) == asked([2, 1, 0]) == {k: asked([k])[k] for k in range(3)}


def test_threads_get_the_same_answers():
    claims = [Claim(eq(tm.exp(a + k * b), tm.exp(a) * tm.exp(b) ** (k + k % 2))) for k in range(16)]
    forget()
    with ThreadPoolExecutor(4) as threads:
        found = [result.outcome for result in threads.map(trial, claims)]
    assert found == [Outcome.HELD, Outcome.REFUTED] * 8


def test_generic_values_show_the_ratio_of_two_sides():
    rows = generic_values([tm.total(i, 1, n, a), n * a / 2, 1 / (a - a), Y, 3 * Y], [a > 0])
    assert len(rows) == 3
    for (whole,), (half,), missing, (one,), (three,) in rows:
        assert (whole / half, missing, three) == (Fraction(2), None, 3 * one)


@pytest.mark.parametrize("name", DOUBTFUL)
def test_what_seems_to_fail_out_of_reach_is_not_confirmed(name):
    found = trial(DOUBTFUL[name])
    assert (found.outcome, found.seems_false) == (Outcome.UNDECIDED, True)


def test_a_witness_keeps_the_order_of_large_stated_sizes():
    tall, wide = tm.matrix("X", 784, 100), tm.matrix("X", 100, 784)
    assert witness([tm.invertible(tall.T * tall)]).certain
    assert witness([tm.invertible(wide.T * wide)]) is None


def test_a_normal_variable_is_never_surely_positive():
    assert witness([tm.distributed(Y, tm.normal(a, 1)), Y > 0]) is None


def test_a_symbol_may_be_given_a_law():
    assert value(P(Y > 1), {Y: tm.geometric(a), a: 0.25}) == value(tm.number("0.75"))
