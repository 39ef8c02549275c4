"""What the function takes: an argument for each symbol, but for the sizes that the arrays show.

A family that a sum runs over is one array, with a row for each member. Any other member, such as φ₁ or x_t, is an
argument of its own, and so is a random quantity that has a name.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.finding.code.source import Expression, NoCode, call, identifier, parts_of
from derive.latex.writing import to_latex
from derive.steps.worksheet import is_parameter
from derive.terms import ONE, ZERO, Domain, Lambda, Op, Term, integer, matrix, row, subterms, unnamed

RANGES = (Op.SUM, Op.PRODUCT, Op.LARGEST, Op.TABLE)


def ranges_of(binder: Term) -> list[tuple[Term, Term, Term]]:
    """Each index, with its first and last values."""
    if binder.op is not Op.TABLE:
        return [(binder.args[0], binder.args[1], binder.args[2])]
    return [(binder.args[k], ONE, binder.args[k + 2]) for k in (0, 1) if binder.args[k + 2] is not ONE]


class Parameters:
    def __init__(self, term: Term, hypotheses: Sequence[Term]) -> None:
        self.definite = {part.args[0] for part in hypotheses if part.op is Op.DEFINITE}
        self.starts: dict[tuple[Term, int], int] = {}  # the first index along each axis of a family's array
        self.lengths: dict[tuple[Term, int], Term] = {}
        for binder in (part for part in subterms(term) if part.op in RANGES):
            self._learn(binder)
        self.names: dict[Term, str] = {}
        for given in dict.fromkeys(self._given(term, frozenset())):
            self.names[given] = identifier(to_latex(given), self.taken)

    @property
    def taken(self) -> set[str]:
        return set(self.names.values())

    def _learn(self, binder: Term) -> None:
        for index, first, last in ranges_of(binder):
            for member in (part for part in subterms(binder) if part.op is Op.APPLY and index in part.free):
                family, *places = member.args
                for axis, place in enumerate(places):
                    start = 0 if place is index and first is ZERO else 1
                    self.starts[family, axis] = min(start, self.starts.get((family, axis), 1))
                    if place is index and first is ONE:
                        self.lengths.setdefault((family, axis), last)

    def _given(self, term: Term, bound: frozenset[Term]) -> Iterator[Term]:
        if term.op is Op.SYMBOL and term.data.smooth:
            raise NoCode(f"${to_latex(term)}$ is an unspecified function")
        is_member = term.op is Op.APPLY and (term.args[0], 0) not in self.starts and not term.args[0].data.smooth
        is_observed = term.op is Op.NAMED and term.is_random and not term.args[1:]
        is_moment = is_parameter(unnamed(term))
        if (term.op is Op.SYMBOL or is_member or is_observed or is_moment) and term.free.isdisjoint(bound):
            yield term
            yield from sorted(term.shape[0].free | term.shape[1].free, key=lambda size: size.name)
        else:
            for arg in term.args[:1] if term.op is Op.NAMED else term.args[term.op.binds :]:
                yield from self._given(arg, bound.union(term.args[: term.op.binds]))

    def expression(self, given: Term) -> Expression:
        """An argument, or a size as one of the arguments shows it."""
        for other, name in self.names.items() if given.op is Op.SYMBOL and given.is_integer else ():
            indices = [
                self.lengths.get((other, axis)) for axis in range(other.data.arity if other.op is Op.SYMBOL else 0)
            ]
            sizes = [*indices, *(size for size in other.shape if size is not ONE)]
            if given in sizes:
                axis, array = sizes.index(given), Expression(name)
                found = array.then(f".shape[{axis}]") if axis else call("len", array)
                return replace(found, name=self.names[given], is_named=True)
        return Expression(self.names[given])

    def as_matrices(self) -> dict[Term, tuple[Term, Lambda]] | None:
        """For each family, a matrix with the same array, and its members. None if some family has no such matrix."""
        found, i = {}, integer("i")
        for family, axis in self.starts:
            length = self.lengths.get((family, axis))
            if axis or length is None or not self.starts[family, axis] or family.shape[1] is not ONE:
                return None
            if length.op is not Op.SYMBOL or length.data.domain is not Domain.SIZE:
                return None
            array = matrix(family.name, length, family.shape[0])
            found[family] = array, Lambda((i,), array[i] if family.shape[0] is ONE else row(array, i).T)
        return found

    def used_by(self, result: Expression) -> dict[str, Term]:
        """Matrices first, then vectors, then numbers, each in alphabetical order."""
        used = {part.template for part in parts_of(result) if not part.parts}

        def rank(given: Term) -> tuple[int, bool, bool, str]:
            arity = given.data.arity if given.op is Op.SYMBOL else 0
            return (
                -arity - sum(size is not ONE for size in given.shape),
                given.is_integer,
                to_latex(given).startswith("\\"),
                self.names[given],
            )

        return {self.names[given]: given for given in sorted(self.names, key=rank) if self.names[given] in used}
