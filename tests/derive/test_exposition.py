"""Statements and proofs, as the sentences that a reader sees."""

import re

import pytest

from derive import Proof
from derive.evaluate import Outcome, trial
from derive.latex.writing import definitions, derivation, describe, prose_to_text, to_text
from derive.latex.writing.reasons import leading, trailing
from derive.latex.writing.tidy import tidy
from derive.results import Judgement, Step, Verdict
from derive.terms import (
    Claim,
    Op,
    cov,
    distributed,
    eq,
    forall,
    implies,
    independent,
    integer,
    make,
    matrix,
    named,
    norm,
    normal,
    number,
    scalar,
    size,
    symmetric,
    total,
    vector,
)
from tests.derive.random_terms import RandomTerms

n = size("n")
a, b, c = map(scalar, "abc")
i, j, k, t = map(integer, "ijkt")
A, u, v = matrix("A", n, n), vector("u", n), vector("v", n)
x, phi = scalar("x", random=True, indices=1), scalar(r"\phi", indices=1)


def told(conclusion, *steps):
    return derivation(Judgement(Verdict.PROVED, Claim(conclusion), steps=steps))


@pytest.mark.parametrize(
    ("reason", "before", "after"),
    [
        ("expanding", " Expanding,", " on expanding"),
        ("linearity", " By linearity,", " by linearity"),
        ("the spectral theorem", " By the spectral theorem,", " by the spectral theorem"),
        ("$A$ is symmetric", "", ", since $A$ is symmetric"),
        ("$AB = 0$", "", ", since $AB = 0$"),
        ("nothing is left", "", ", since nothing is left"),
        ("otherwise it is negative", "", " (otherwise it is negative)"),
        ("dividing; no term is 0", "", " (dividing; no term is 0)"),
        ("the first row", "", " (the first row)"),
    ],
)
def test_a_reason_is_placed_by_its_grammar(reason, before, after):
    assert ("".join(leading((reason,))), "".join(trailing((reason,)))) == (before, after)


def test_a_proof_announces_its_own_symbols_and_then_its_labels():
    proof = Proof(forall(v, norm(u - v) ** 2 >= 0))
    with proof.suppose(any=[v]):
        proof.have(norm(named("d", u - v)) ** 2 >= 0, "it is a square")
    assert r"Take any $v \in \mathbb{R}^n$. Write $d = u - v$. Then" in derivation(proof.done())


def test_a_witness_is_not_called_arbitrary():
    proof = Proof(a**2 >= 0)
    with proof.quietly():
        proof.exhibit(make(Op.EXISTS, b, eq(b, a)), [a], "")
        proof.obtain(b, eq(b, a), "")
    proof.have(b**2 + c**2 >= 0, "both are squares")
    assert [step.arbitrary for step in proof.done().steps] == [(c,)]


def test_a_supposition_with_nothing_shown_under_it_is_dropped():
    proof = Proof(implies(a > 1, a > 0))
    with proof.suppose(a > 1):
        proof.note(a > 0)
    assert not any(step.supposed for step in proof.done().steps)


def test_a_proof_that_stops_short_says_that_the_claim_follows():
    chain = [Step(eq(a, b), "one"), Step(b < c, "two", continues=True)]
    assert "The claim follows" not in told(a < c, *chain)
    assert "The claim follows" in told(a <= c + 1, *chain)
    assert "The claim follows" in told(a < c, Step(a > 0, "", supposed=True), Step(a < c, "one", depth=1))


def test_parts_are_numbered_unless_they_share_a_line():
    assert re.findall(r"\\item\[(.*?)\]", told(symmetric(A) & eq(A * u, v))) == ["(i)", "(ii)"]
    assert r"\item" not in told(eq(a, b) & (c > 0))


def test_an_independence_cannot_be_misread_beside_a_law():
    both = distributed(x[1], normal(0, 1)) & independent(x[1], x[2])
    assert prose_to_text(describe(both)).endswith("and x₁ is independent of x₂")


def test_a_label_is_defined_once_for_all_its_subscripts():
    def gamma(lag, later):
        return named(r"\gamma_{#1}", cov(x[later], x[t]), lag)

    def filtered(at):
        return named(r"\Phi(B) #1", x[at] - total(k, 1, n, phi[k] * x[at - k]), x[at])

    assert len(definitions(gamma(number(0), t) + gamma(i - j, t + i - j) + gamma(k, t + k))) == 1
    assert len(definitions(gamma(k, t + k) + gamma(number(0), t + 1))) == 2
    assert definitions(filtered(t) + filtered(t - j)) == [r"\Phi(B) = 1 - \sum_{k=1}^n \phi_k B^k"]


def test_tidying_drops_what_instantiation_leaves():
    assert to_text(tidy(make(Op.MUL, 1, a**k) + 0)) == "aᵏ"
    assert to_text(tidy(make(Op.MUL, -1, (1 - a) ** 1))) == "−(1 − a)"
    assert tidy(~(a <= b)) is (a > b)
    assert tidy(eq(a**1, a)) is eq(a**1, a)


def test_tidying_keeps_the_value():
    terms = (RandomTerms(seed, {"arithmetic", "division", "matrices", "sums"}).value(depth=3) for seed in range(150))
    changed = [term for term in terms if tidy(term) is not term]
    outcomes = [trial(Claim(eq(term, tidy(term)))).outcome for term in changed]
    assert Outcome.HELD in outcomes and Outcome.REFUTED not in outcomes
