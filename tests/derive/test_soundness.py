"""A short, seeded run of the campaign that `make soak` runs at length."""

import random

import pytest

from derive.evaluate import Outcome
from tests.derive import chance_campaign, ordinary
from tests.derive.campaign import SOURCES, run

SEEDS = {
    "axiom_instance": 25,
    "consequence": 16,
    "near_identity": 24,
    "rule_chain": 30,
    "definition": 30,
    "named_law": 30,
    "optimum": 16,
    "kronecker_form": 20,
}


@pytest.mark.parametrize("source", sorted(set(SOURCES) - {"catalog_slip"}))
def test_nothing_is_both_proved_and_refuted(source):
    results = [
        result
        for seed in range(SEEDS.get(source, 10 if source in chance_campaign.SOURCES else 60))
        if (result := run(source, seed))
    ]
    assert not [result.claim for result in results if result.clash]
    assert any(result.proved and result.outcome is Outcome.HELD for result in results)


@pytest.mark.parametrize("source", ordinary.SOURCES)
def test_verdicts_suit_ordinary_arithmetic(source):
    seeds = range({"roots_and_logarithms": 24, "integrals": 2}.get(source, 6))
    cases = [ordinary.SOURCES[source](random.Random(f"{source} {seed}")) for seed in seeds]
    assert not [(case.fault, case.text) for case in cases if case.fault]
