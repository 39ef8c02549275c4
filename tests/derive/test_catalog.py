"""Every entry has its verdict, survives the evaluator, and cannot be proved with a slip in it."""

import random
from collections import Counter

import pytest

from derive import Verdict, catalog
from derive.evaluate import Outcome, trial
from derive.latex.writing import to_latex
from derive.terms import Op, subterms
from tests.derive.campaign import catalog_slip, compared

THEOREMS = [id for id, entry in catalog.items() if entry.declared is Verdict.PROVED]
MISTAKES = [id for id, entry in catalog.items() if entry.declared is Verdict.REFUTED]
# The entries share their proofs, so one worker takes them all.
pytestmark = pytest.mark.xdist_group("catalog")


@pytest.mark.parametrize("id", THEOREMS)
def test_a_theorem_is_proved_and_tested(id):
    entry = catalog[id]
    assert entry.verdict is Verdict.PROVED, entry.judgement.reason
    assert entry.judgement.steps and all(cited in THEOREMS for step in entry.judgement.steps for cited in step.cites)
    if entry.instance is None:
        assert trial(entry.claim, seed=1).outcome is not Outcome.REFUTED


@pytest.mark.parametrize("id", MISTAKES)
def test_a_mistake_is_refuted_and_points_to_the_right_statement(id):
    entry = catalog[id]
    assert entry.verdict is Verdict.REFUTED and entry.judgement.counterexample
    assert entry.see in THEOREMS and catalog[entry.see].topic == entry.topic


@pytest.mark.parametrize("id", THEOREMS[::6])
def test_a_slip_that_the_evaluator_refutes_is_never_proved(id):
    claim, theorem = catalog_slip(random.Random(id), catalog[id])
    assert theorem is None or not compared(claim, theorem).clash


def test_no_statement_stands_twice():
    printed = {id: to_latex(entry.claim.proposition) for id, entry in catalog.items() if entry.claim}
    counts = Counter(printed.values())
    assert not [id for id, statement in printed.items() if counts[statement] > 1]


def test_a_label_has_one_meaning_in_a_statement():
    def ambiguous(claim):
        labels = [part for part in subterms(claim.proposition) if part.op is Op.NAMED and len(part.args) == 1]
        return len({label.data for label in labels}) < len({(label.data, label.outline) for label in labels})

    assert not [id for id in THEOREMS + MISTAKES if catalog[id].claim and ambiguous(catalog[id].claim)]


def test_an_entry_prints_its_checked_chain():
    entry = catalog["ols.hat_matrix"]
    assert "the trace is cyclic" in entry.latex() and "full column rank" in entry.latex()
    assert "<math" in entry._repr_html_()
