"""What a claim states: the parts that it asserts, and the symbols whose range it gives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from derive.terms import (
    RELATIONS,
    Claim,
    Op,
    Term,
    body_at,
    conjuncts,
    fresh,
    unnamed,
    valid_parameters,
)


class AssertedPart(NamedTuple):
    """Relations that the conclusion asserts together, under its outer quantifiers and antecedents."""

    statements: tuple[Term, ...]
    given: tuple[Term, ...] = ()
    variables: tuple[Term, ...] = ()


def asserted_parts(claim: Claim) -> list[AssertedPart]:
    """The first has no antecedent and no variable, and may be empty."""
    found: dict[tuple[tuple[Term, ...], tuple[Term, ...]], list[Term]] = {((), ()): []}

    def split(statement: Term, given: tuple[Term, ...], variables: tuple[Term, ...]) -> None:
        op, args = statement.op, statement.args
        if op is Op.AND:
            for arg in args:
                split(arg, given, variables)
        elif op is Op.IMPLIES:
            split(args[1], (*given, args[0]), variables)
        elif op is Op.FORALL:
            variable = fresh(args[0], claim.proposition.free.union(variables))
            split(body_at(statement, variable), given, (*variables, variable))
        else:
            found.setdefault((given, variables), []).append(statement)

    split(claim.conclusion, (), ())
    return [AssertedPart(tuple(statements), *scope) for scope, statements in found.items()]


def stated_symbols(hypotheses: Sequence[Term], stated: frozenset[Term]) -> frozenset[Term]:
    """The symbols whose range is stated: by a comparison, or by a law or a formula in others whose range is."""
    ranged, derived = set(stated), []
    for given in (innermost(part) for hypothesis in hypotheses for part in conjuncts(hypothesis)):
        if given.op in (Op.EQ, Op.DISTRIBUTED):
            derived += [(symbol, given.args[1].free) for symbol in _bare(given.args[0])]
        elif given.op in RELATIONS:
            ranged.update(symbol for side in given.args for symbol in _bare(side))
    for _ in derived:
        ranged.update(symbol for symbol, sources in derived if are_among(sources, ranged))
    return frozenset(ranged)


def innermost(statement: Term) -> Term:
    inner = statement.op in (Op.FORALL, Op.IMPLIES, Op.ALMOST_SURELY)
    return innermost(statement.args[-1]) if inner else statement


def _bare(side: Term) -> list[Term]:
    side = unnamed(side)
    if side.op in (Op.ABS, Op.APPLY, Op.ENTRY):
        return _bare(side.args[0])
    return [side] if side.op is Op.SYMBOL else []


def are_among(symbols: Iterable[Term], ranged: Iterable[Term]) -> bool:
    return all(symbol.is_integer for symbol in frozenset(symbols).difference(ranged))


def bearing_on(facts: Sequence[Term], propositions: Sequence[Term]) -> tuple[Term, ...]:
    """Where nothing random is asked about, a fact about random quantities counts only for its laws' parameters.

    Such facts are the dearest to arrange. What is left allows more, so it cannot support an accusation.
    """
    if any(symbol.is_random for term in propositions for symbol in term.free):
        return tuple(facts)
    laws = [fact.args[1] for fact in facts if fact.op is Op.DISTRIBUTED]
    certain = [fact for fact in facts if not any(symbol.is_random for symbol in fact.free)]
    return (*certain, *map(valid_parameters, laws))
