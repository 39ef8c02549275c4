"""Hypotheses taken apart into single statements, and the parts of symbols that they speak of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from derive.evaluate.rules import Frame
from derive.evaluate.structure import ORDERS, asserted_parts, slope
from derive.evaluate.values.arithmetic import Value
from derive.terms import Op, Sort, Term, all_of, body_at, forall, fresh, implies, make, unnamed, valid_parameters


@dataclass(frozen=True, eq=False)
class GuardedFact:
    """For all values of the variables that pass the guards, the statement holds."""

    statement: Term
    variables: tuple[Term, ...] = ()
    guards: tuple[Term, ...] = ()

    @cached_property
    def body(self) -> Term:
        return implies(all_of(*self.guards), self.statement) if self.guards else self.statement

    @cached_property
    def term(self) -> Term:
        return forall(self.variables, self.body)

    @property
    def relation(self) -> Term:
        """The statement, without `almost surely`."""
        return unnamed(self.statement.args[0]) if self.statement.op is Op.ALMOST_SURELY else self.statement

    @cached_property
    def sides(self) -> list[tuple[Term, Term]]:
        """If it is an equation, its two sides in both orders."""
        if self.relation.op is not Op.EQ:
            return []
        left, right = map(unnamed, self.relation.args)
        return [(left, right), (right, left)]

    def saying(self, statement: Term) -> GuardedFact:
        return GuardedFact(statement, self.variables, self.guards)


def facts_of(hypotheses: Sequence[Term], taken: set[Term]) -> tuple[list[GuardedFact], list[Term]]:
    """The facts, and the new symbols that stand for things said to exist."""
    witnesses: list[Term] = []

    def split(term: Term, variables: tuple[Term, ...], guards: tuple[Term, ...]) -> Iterator[GuardedFact]:
        for part in asserted_parts(term):
            op, args = part.op, part.args
            if op is Op.FORALL and args[0] not in variables and all(args[0] not in guard.free for guard in guards):
                yield from split(args[1], (*variables, args[0]), guards)
            elif op is Op.IMPLIES:
                yield from split(args[1], variables, (*guards, *asserted_parts(args[0])))
            elif op is Op.EXISTS and not variables and not guards:
                witnesses.append(fresh(args[0], taken.union(witnesses)))
                yield from split(body_at(part, witnesses[-1]), (), ())
            elif op is Op.ALMOST_SURELY and unnamed(args[0]).op is Op.AND:
                for event in asserted_parts(args[0]):
                    yield from split(make(op, event), variables, guards)
            else:
                used = part.free.union(*[guard.free for guard in guards])
                yield GuardedFact(part, tuple(variable for variable in variables if variable in used), guards)
                if op is Op.DISTRIBUTED and args[1].op is Op.MULTINOMIAL:
                    yield from split(valid_parameters(args[1]), variables, guards)
                for condition in _on_random_parameters(args[1]) if op is Op.DISTRIBUTED_GIVEN else ():
                    yield from split(make(Op.ALMOST_SURELY, condition), variables, guards)

    found = {fact.term: fact for hypothesis in hypotheses for fact in split(hypothesis, (), ())}
    return list(found.values()), witnesses


def _on_random_parameters(law: Term) -> Iterator[Term]:
    """The bounds that a law puts on a random symbol among its parameters."""
    for condition in asserted_parts(valid_parameters(law)):
        if condition.op in ORDERS and any(side.is_random and Cell.of(side) for side in condition.args):
            yield condition


class Cell(NamedTuple):
    """A symbol, a member of a family, or an entry of either."""

    symbol: Term
    indices: tuple[Term, ...] = ()
    position: tuple[Term, ...] = ()

    @staticmethod
    def of(term: Term) -> Cell | None:
        term = unnamed(term)
        position: tuple[Term, ...] = ()
        if term.op is Op.ENTRY:
            term, position = unnamed(term.args[0]), term.args[1:]
        if term.op is Op.APPLY:
            return Cell(term.args[0], term.args[1:], position)
        return Cell(term, (), position) if term.op is Op.SYMBOL and term.sort is Sort.VALUE else None

    @property
    def coordinates(self) -> tuple[Term, ...]:
        return self.indices + self.position


def matching_order(coordinates: Sequence[Term], variables: Sequence[Term]) -> list[tuple[int, Term | None]] | None:
    """An order in which each coordinate gives one new variable, or none; `None` if there is no such order."""
    order: list[tuple[int, Term | None]] = []
    waiting, unbound = list(range(len(coordinates))), set(variables)
    while waiting:
        for place in waiting:
            new = list(unbound & coordinates[place].free)
            if not new or (len(new) == 1 and _is_solvable(coordinates[place], new[0])):
                break
        else:
            return None
        waiting.remove(place)
        unbound.difference_update(new)
        order.append((place, new[0] if new else None))
    return order


def _is_solvable(coordinate: Term, variable: Term) -> bool:
    return unnamed(coordinate) is variable or (
        variable.is_integer and slope(coordinate, frozenset({variable})) in (1, -1)
    )


class Pattern:
    """Tells whether a fact speaks of a given member or entry, and with which values of its variables."""

    def __init__(self, fact: GuardedFact, coordinates: Sequence[Term], order: list[tuple[int, Term | None]]) -> None:
        self.fact, self.coordinates, self.order = fact, coordinates, order
        bound = {variable for _, variable in order}
        self.spare = [variable for variable in fact.variables if variable not in bound]

    @staticmethod
    def of(fact: GuardedFact, coordinates: Sequence[Term]) -> Pattern | None:
        order = matching_order(coordinates, fact.variables)
        if order is None:
            return None
        pattern = Pattern(fact, coordinates, order)
        return pattern if all(variable.is_integer and not variable.data.arity for variable in pattern.spare) else None

    def bind(self, frame: Frame, point: Sequence[Value]) -> Frame | None:
        """Ignoring the guards."""
        for place, variable in self.order:
            coordinate = self.coordinates[place]
            if variable is None:
                if frame.integer(coordinate) != point[place]:
                    return None
            elif unnamed(coordinate) is variable:
                frame = frame.bind(variable, point[place])
            else:
                rate = slope(coordinate, frozenset({variable})) or 1
                frame = frame.bind(variable, (point[place] - frame.bind(variable, 0).integer(coordinate)) * rate)
        for variable in self.spare:
            frame = frame.bind(variable, 1)
        return frame

    def match(self, frame: Frame, point: Sequence[Value]) -> Frame | None:
        inner = self.bind(frame, point)
        return inner if inner is not None and all(inner.truth(guard) > 0 for guard in self.fact.guards) else None


def isolations(left: Term, right: Term) -> Iterator[tuple[Term, Term, bool]]:
    """Ways to write `left ? right` as `cell ? rest`, by moving terms; the flag tells if the sign turned round."""
    for side, other, turned in ((left, right, False), (right, left, True)):
        if Cell.of(side) is not None:
            yield side, other, turned
    for side, other, turned in ((left, right, False), (right, left, True)):
        yield from _moved(unnamed(side), other, turned)


def _moved(side: Term, other: Term, turned: bool) -> Iterator[tuple[Term, Term, bool]]:
    if side.op is Op.NEG:
        steps = [(side.args[0], -other, not turned)]
    elif side.op is Op.TRANSPOSE:
        steps = [(side.args[0], other.T, turned)]
    elif side.op is Op.ADD and len(side.args) <= 8:
        rests = [side.args[:k] + side.args[k + 1 :] for k in range(len(side.args))]
        steps = [
            (part, make(Op.ADD, other, *[-a for a in rest]), turned)
            for part, rest in zip(side.args, rests, strict=True)
        ]
    else:
        return
    for part, rest, flipped in steps:
        if Cell.of(part) is not None:
            yield part, rest, flipped
        else:
            yield from _moved(unnamed(part), rest, flipped)
