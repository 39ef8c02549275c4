"""The tactics that take large terms as symbols, and that compare probabilities by their indicators."""

import pytest

from derive.proof import Proof, StepError
from derive.tactics.abstraction import as_symbols, from_given
from derive.tactics.events import by_indicators
from derive.terms import P, distributed, eq, named, norm, normal, scalar, size, surely, vector

n = size("n")
u, v = vector("u", n), vector("v", n)
X, Y, q = scalar("X", random=True), scalar("Y", random=True), scalar("q")
length = named("L", norm(u + v) ** 2)


def test_a_step_about_symbols_comes_back_about_the_terms():
    goal = eq(q * (length / q), length)
    theorem = Proof(goal, [q > 0]).note(goal, by=as_symbols(length))
    assert (theorem.conclusion, theorem.hypotheses) == (goal, {q > 0})


def test_a_symbol_keeps_nothing_of_its_term():
    goal = eq(length, u.T * u + 2 * u.T * v + v.T * v)
    assert Proof(goal).note(goal).conclusion is goal
    with pytest.raises(StepError, match="was not proved"):
        Proof(goal).note(goal, by=as_symbols(length))


def test_a_new_symbol_avoids_the_names_in_use():
    goal = eq(length, scalar("w_0"))
    with pytest.raises(StepError, match="is false"):
        Proof(goal).note(goal, by=as_symbols(length))


def test_an_equation_passes_under_a_law_only_if_it_is_almost_sure():
    law, goal, shifted = distributed(X, normal(0, 1)), distributed(Y + q, normal(0, 1)), eq(Y + q, X)
    proof = Proof(goal, [law, surely(shifted)])
    assert proof.note(goal, proof.note(law), proof.note(shifted), by=as_symbols(Y + q)).conclusion is goal
    proof = Proof(goal, [law])
    with pytest.raises(StepError), proof.suppose(shifted):
        proof.note(goal, proof.note(law), proof.note(shifted), by=as_symbols(Y + q))


def test_from_given_reads_only_what_it_is_given():
    r = scalar("r")
    proof = Proof(r > 1, [eq(r, q + 1), q > 0])
    with pytest.raises(StepError, match="was not proved"):
        proof.note(r > 1, proof.note(q > 0), by=from_given)
    assert proof.note(r > 1, proof.note(eq(r, q + 1)), by=from_given).hypotheses == {eq(r, q + 1), q > 0}


def test_tails_add_only_when_they_are_disjoint():
    goal = eq(P(abs(X) > q), P(q < X) + P(-q > X))
    assert Proof(goal, [q >= 0]).note(goal, by=by_indicators).hypotheses == {q >= 0}
    with pytest.raises(StepError):
        Proof(goal).note(goal, by=by_indicators)


def test_the_union_bound_goes_one_way():
    either, added = P((X > 0) | (Y > 0)), P(X > 0) + P(Y > 0)
    for goal in (either <= added, added >= either):
        assert Proof(goal).note(goal, by=by_indicators).conclusion is goal
    for goal in (either >= added, either < added):
        with pytest.raises(StepError):
            Proof(goal).note(goal, by=by_indicators)
