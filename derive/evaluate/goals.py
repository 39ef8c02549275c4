"""A conclusion as separate goals, each with its antecedents among the hypotheses, so that none is tested vacuously."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from derive.evaluate.rules.logic import EQUATIONS_OF, is_index
from derive.evaluate.rules.ranges import prefix
from derive.evaluate.structure import ORDERS, asserted_parts, is_arithmetic, parts_of
from derive.terms import Claim, Domain, Op, Term, all_of, body_at, eq, fresh, number, substitute, unnamed
from derive.terms.ops import AVERAGING

_OFFSETS = [number(text) for text in ("0", "0.02", "-0.02", "0.5", "-0.5")]
_GENERIC = frozenset(
    {
        Op.EQ,
        Op.PROPORTIONAL,
        Op.UP_TO_CONSTANT,
        Op.TENDS_TO,
        Op.MINIMISES_WITHIN,
        Op.BIG_O,
        Op.SYMMETRIC,
        Op.ORTHOGONAL,
        Op.IS_DIAGONAL,
        Op.MINIMISES,
        Op.ONLY_MINIMISER,
        *AVERAGING,
    }
)
_COARSE = frozenset(
    {
        Op.IF,
        Op.ABS,
        Op.SIGN,
        Op.MIN,
        Op.MAX,
        Op.FLOOR,
        Op.LARGEST,
        Op.NORM1,
        Op.RANK,
        Op.OR,
        Op.NOT,
        Op.INDEPENDENT,
        Op.PROBABILITY,
        Op.CONDITIONAL,
    }
)


class Breadth(IntEnum):
    """How many times more instances a goal needs than an identity, which a few generic ones settle."""

    IDENTITY = 1
    CASES = 3
    REGION = 8


class Goal(NamedTuple):
    conclusion: Term
    given: tuple[Term, ...] = ()  # antecedents
    introduced: tuple[Term, ...] = ()  # the variables of the quantifiers that were opened

    equivalence: Term | None = None  # of which it is one direction

    @property
    def breadth(self) -> Breadth:
        leaves = {leaf.op for leaf in _leaves(self.conclusion)}
        if not leaves <= _GENERIC:
            return Breadth.REGION
        indexed = any(symbol.data.domain is Domain.INTEGER for symbol in self.conclusion.free)
        return Breadth.CASES if indexed or any(p.op in _COARSE for p in parts_of(self.conclusion)) else Breadth.IDENTITY

    def boundaries(self) -> list[Term]:
        """Equations that put an instance on, or just beside, the edge of a region that the goal speaks of."""
        whole = all_of(self.conclusion, *self.given)
        edges = []
        for part in parts_of(whole):
            if part.free and part.free <= whole.free and not part.is_random and not is_arithmetic(part):
                if part.op in ORDERS:
                    edges.append([eq(part.args[0], part.args[1] + offset) for offset in _OFFSETS])
                elif part.op is Op.NE or (part.op is Op.EQ and part is not self.conclusion and part not in self.given):
                    edges.append([eq(*part.args)] * 2)
        return [options[k] for k in range(len(_OFFSETS)) for options in edges if k < len(options)]


def _leaves(term: Term) -> Iterator[Term]:
    term = unnamed(term)
    if term.op in (Op.AND, Op.ALMOST_SURELY, Op.FORALL, Op.IMPLIES):
        for part in term.args if term.op is Op.AND else term.args[-1:]:
            yield from _leaves(part)
    else:
        yield term


def _is_direct(term: Term) -> bool:
    """Whether evaluating it as it stands tests it well."""
    if term.op is Op.FORALL:
        variables, conditions, statement = prefix(term)
        return all(map(is_index, variables)) and all(map(is_arithmetic, conditions)) and _is_direct(statement)
    return all(map(_is_direct, term.args)) if term.op is Op.AND else term.op not in (Op.IMPLIES, Op.IFF)


def goals_of(claim: Claim) -> list[Goal]:
    taken = set(claim.proposition.free)

    def split(goal: Goal) -> Iterator[Goal]:
        term = unnamed(goal.conclusion)
        op, args = term.op, term.args
        if op is Op.AND:
            parts = list(asserted_parts(term))
            direct = [part for part in parts if _is_direct(part)]
            for is_region in (False, True):
                if alike := [part for part in direct if (Goal(part).breadth is Breadth.REGION) == is_region]:
                    yield goal._replace(conclusion=all_of(*alike))
            for part in parts:
                if part not in direct:
                    yield from split(goal._replace(conclusion=part))
        elif _is_direct(term):
            yield goal._replace(conclusion=term)
        elif op is Op.FORALL:
            variable = fresh(args[0], taken.union(goal.introduced))
            yield from split(Goal(body_at(term, variable), goal.given, (*goal.introduced, variable)))
        else:
            for antecedent, consequent in [args, args[::-1]][: 1 + (op is Op.IFF)]:
                given = (*goal.given, *asserted_parts(antecedent))
                yield from split(Goal(consequent, given, goal.introduced, term if op is Op.IFF else None))

    return list(split(Goal(claim.conclusion)))


@lru_cache(maxsize=1024)
def with_optima_written_out(claim: Claim) -> Claim:
    """A name for an optimiser would have to be given its value, which is harder to find than to check."""
    for hypothesis in claim.hypotheses:
        others = tuple(other for other in claim.hypotheses if other is not hypothesis)
        for name, value in permutations(map(unnamed, hypothesis.args)) if hypothesis.op is Op.EQ else ():
            is_name = name.op is Op.SYMBOL and not name.is_integer and name not in all_of(*others).free | value.free
            if is_name and value.op in EQUATIONS_OF:
                return with_optima_written_out(Claim(substitute(claim.conclusion, {name: value}), others))
    return claim
