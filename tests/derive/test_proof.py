import pytest

from derive import Proof, StepError, Verdict, catalog
from derive.terms import FALSE, eq, forall, integer, invertible, matrix, norm, scalar, size, total, vector

n, m, k = size("n"), integer("m"), integer("k")
u, v, r = vector("u", n), vector("v", n), scalar("r")
bound = norm(u + v) ** 2 <= 2 * norm(u) ** 2 + 2 * norm(v) ** 2


def test_a_chain_proves_what_it_says():
    proof = Proof(bound)
    proof.calc(bound.args[0], ("<=", norm(u + v) ** 2 + norm(u - v) ** 2, "a square"), (bound.args[1], "expanding"))
    judgement = proof.done()
    assert judgement.verdict is Verdict.PROVED
    assert [(step.reason, step.continues) for step in judgement.steps] == [("a square", False), ("expanding", True)]


def test_a_false_step_is_named_with_a_counterexample():
    proof = Proof(bound)
    proof.have(norm(u - v) ** 2 >= 0, "a square")
    with pytest.raises(StepError, match=r"step 2, .* is false: with .* the left side is") as raised:
        proof.have(eq(norm(u + v) ** 2, norm(u) ** 2 + norm(v) ** 2), "expanding")
    assert {symbol for symbol, _ in raised.value.counterexample.values} >= {u, v}


def test_a_true_step_that_is_too_long_is_not_called_false():
    with pytest.raises(StepError, match="was not proved") as raised:
        Proof(bound).have(eq(total(k, 1, n, 1 / (k * (k + 1))), n / (n + 1)), "well known")
    assert raised.value.counterexample is None


def test_induction():
    def formula(last):
        return eq(total(k, 1, last, k), last * (last + 1) / 2)

    proof = Proof(formula(n))
    with proof.induction(m, 0, formula(m)):
        proof.have(formula(m + 1), "adding a term")
    proof.apply(proof.last, n)
    assert proof.done().verdict is Verdict.PROVED


def test_a_supposition_does_not_outlive_its_block():
    proof = Proof(r > 0)
    with proof.suppose(r > 1):
        proof.have(r > 0, "plainly")
    with pytest.raises(StepError, match="is false"):
        proof.done()


def test_a_witness_cannot_escape():
    proof = Proof(r > 0)
    proof.obtain(r, r > 0, "some number is positive")
    with pytest.raises(ValueError, match="not arbitrary"):
        proof.done()


def test_a_hypothesis_that_fails_only_where_it_is_undefined_proves_nothing():
    x = scalar("x")
    always_one = forall(x, eq(x / x, 1))
    proof = Proof(eq(total(k, 1, n, 1 / (k * (k + 1))), n / (n + 1)), [always_one])
    proof.note(FALSE, proof.apply(always_one, 0))
    assert proof.done().verdict is not Verdict.PROVED


def test_a_citation_must_meet_its_hypotheses():
    Z = matrix("Z", n, 2)
    with pytest.raises(StepError, match="full column rank"):
        Proof(invertible(Z.T * Z)).cite(catalog["ols.estimator"], X=Z)
