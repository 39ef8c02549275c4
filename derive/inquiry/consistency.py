"""Hypotheses that cannot hold together."""

from __future__ import annotations

from derive.evaluate import Effort, witness
from derive.latex.reading import ReadError
from derive.prose.context import Context, Fact, Standing
from derive.prose.posing import propositions
from derive.terms import SCALAR


def rival_of(context: Context, fact: Fact) -> Fact | None:
    """An earlier fact about the same symbols that has instances, as this one has, but none in common with it."""
    others = dict.fromkeys(other for key in sorted(fact.subjects) for other in context.facts(key))
    for other in others:
        if other is fact or other.standing is not Standing.STATED or not _is_comparable(fact, other):
            continue
        try:
            both = propositions(context, (other, fact))
        except ReadError:
            continue
        # Failing to build a random quantity to order shows nothing.
        if any(symbol.is_random for term in both for symbol in term.free) or witness(both, effort=Effort.QUICK):
            continue
        is_small = all(symbol.shape == SCALAR for term in both for symbol in term.free)
        if all(witness([term], effort=Effort.QUICK) for term in both) and not (is_small and witness(both)):
            return other
    return None


def _is_comparable(first: Fact, second: Fact) -> bool:
    return first.subjects <= second.subjects or second.subjects <= first.subjects
