"""The oracle: a term of the catalog, evaluated exactly on the floats that a function is given."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import product
from random import Random
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from checks.audit.inputs import Argument, Arguments, Floats
from derive.evaluate import DataError, Undecided, Undefined, value
from derive.terms import ONE, Op, Sort, Term, rebuild, sin, subterms

_PRECISIONS = (192, 768, 4096)  # bits; the last resolves the cancellation of 1e100 against itself, several times over
_POLES = (Op.INVERSE, Op.DIV)


Span = tuple[int | None, Term]  # the first and the last index; without a first, one member


class NoValue(ArithmeticError):
    """The formula is undefined at this input, or its value is beyond the range of floats."""


@dataclass(frozen=True)
class Exact:
    """Each entry is `values + remainders`, give or take `radius`. That is twice the digits of a float."""

    values: Floats
    remainders: Floats
    radius: Floats

    def fits(self, got: Floats) -> bool:
        """A single number may come as a scalar or in an array. Anything longer must have the very shape."""
        return got.shape == self.values.shape or got.size == self.values.size == 1

    def errors(self, got: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(got.reshape(self.values.shape) - self.values - self.remainders)


@dataclass(frozen=True)
class MemberRule:
    """The value of a member of a family, where the index meets a condition."""

    family: Term
    applies: Term
    value: Term


@dataclass(frozen=True)
class RecursiveFamilies:
    """Families that are worked out index by index from `first`. `span` says which members make up the result."""

    index: Term
    rules: tuple[MemberRule, ...]
    first: int = 0
    span: Span | None = None

    @property
    def families(self) -> frozenset[Term]:
        return frozenset(rule.family for rule in self.rules)

    def members(self, shown: Term, point: dict[Term, Any], precision: int) -> Any:
        """The column of `shown` over the span, or its one value."""
        assert self.span is not None
        start, last = self.span[0], int(value(self.span[1], point))
        known: dict[Term, dict[int, Any]] = {family: {} for family in self.families}
        point = point | {family: lambda at, found=found: found[int(at)] for family, found in known.items()}
        for t in range(self.first, last + 1):
            # One family may need another's member at the same index.
            for _, rule in product(known, self.rules):
                with suppress(Undefined):
                    if t not in known[rule.family] and value(
                        rule.applies, point | {self.index: t}, precision=precision
                    ):
                        known[rule.family][t] = _bounded(
                            value(rule.value, point | {self.index: t}, precision=precision), precision
                        )
        values = [
            value(shown, point | {self.index: t}, precision=precision)
            for t in range(last if start is None else start, last + 1)
        ]
        if not values:
            raise Undefined("the recursion has no members to return")
        with ctx.workprec(precision):
            return values[0] if start is None else arb_mat(len(values), 1, values)


@dataclass(frozen=True)
class ExactFormula:
    term: Term
    symbols: tuple[Term, ...]  # one for each argument
    skips_first: bool = False
    laws: tuple[tuple[Term, Term], ...] = ()  # of the random symbols whose probabilities it takes
    recursion: RecursiveFamilies | None = None  # which defines the families in the term

    @cached_property
    def needs_symmetry(self) -> bool:
        return any(part.op is Op.EIGENVALUE for part in subterms(self.term))

    @cached_property
    def poles(self) -> list[ExactFormula]:
        """The inverses and reciprocals in it, outside any sum over their own indices."""
        parts = [
            part if part.op is Op.INVERSE else 1 / part.args[1] for part in subterms(self.term) if part.op in _POLES
        ]
        known = frozenset().union(*(symbol.free for symbol in self.symbols))
        real = [part for part in dict.fromkeys(parts) if not all(symbol.is_integer for symbol in part.free)]
        return [ExactFormula(part, self.symbols) for part in real if part.free <= known]

    def at(self, point: dict[Term, Any]) -> Exact:
        for precision in _PRECISIONS:
            try:
                if self.recursion:
                    exact = self._rounded(self.recursion.members(self.term, point, precision))
                else:
                    exact = self._rounded(value(self.term, point | dict(self.laws), precision=precision))
            except (Undefined, DataError) as error:  # shrinking may set a size at odds with an array
                raise NoValue(str(error)) from error
            except Undecided:
                continue
            if np.all(exact.radius <= 2.0**-100 * abs(exact.values) + 1e-320) and np.all(abs(exact.values) < 1e300):
                return exact
        raise NoValue("its value could not be pinned down within the range of floats")

    def _rounded(self, result: Any) -> Exact:
        is_matrix = isinstance(result, fmpq_mat | arb_mat)
        rows, columns = (result.nrows(), result.ncols()) if is_matrix else (1, 1)
        shape = (
            ()
            if not is_matrix and self.term.is_scalar
            else (rows * columns,)
            if ONE in self.term.shape
            else (rows, columns)
        )
        with ctx.workprec(160):
            balls = [arb(entry) for entry in (result.entries() if is_matrix else [result])]
            parts = np.array([(high := float(ball), float(ball - high), float(ball.rad())) for ball in balls])
        if self.skips_first:
            parts, shape = parts[1:], (len(parts) - 1,)
        return Exact(*(part.reshape(shape) for part in parts.T))


@dataclass(frozen=True)
class ExactCase:
    """A formula with its input and its exact result."""

    formula: ExactFormula
    arguments: Arguments
    point: dict[Term, Any]
    exact: Exact

    @classmethod
    def solve(cls, formula: ExactFormula, arguments: Arguments) -> ExactCase:
        point = _point(formula.symbols, arguments)
        return cls(formula, arguments, point, formula.at(point))

    @cached_property
    def reals(self) -> list[Floats]:
        """The arguments that can be rounded, which is all but the counts."""
        return [np.array(argument, dtype=float, ndmin=1) for argument in self.arguments if not _is_count(argument)]

    @property
    def longest(self) -> int:
        """The n of the error bounds: the longest axis among the inputs and the result."""
        return max(max(array.shape, default=1) for array in (*self.reals, self.exact.values))

    def part(self, term: Term) -> Floats:
        """The value of a subterm."""
        return ExactFormula(term, self.formula.symbols).at(self.point).values

    def poles(self) -> Iterator[ExactCase]:
        for pole in self.formula.poles:
            with suppress(NoValue):  # it is in a branch not taken, or beyond the range of floats
                yield ExactCase(pole, self.arguments, self.point, pole.at(self.point))

    def cancellation(self, step: float) -> Floats:
        """How far the exact result goes when every term of every sum is moved by about this share of itself."""
        # The moves of one try may cancel each other.
        terms = (_roughened(self.formula.term, Fraction(step), Random(seed)) for seed in range(3))
        return np.asarray(sum(self._distance(replace(self.formula, term=term).at(self.point)) for term in terms))

    def change(self, moves: Floats) -> Floats:
        """How far the exact result goes when the real entries, taken in order, are moved by exactly these amounts."""
        point, start = dict(self.point), 0
        symbols = [
            s for s, argument in zip(self.formula.symbols, self.arguments, strict=True) if not _is_count(argument)
        ]
        for symbol, array in zip(symbols, self.reals, strict=True):
            move = moves[start : (start := start + array.size)].reshape(array.shape)
            if self.formula.needs_symmetry and array.ndim == 2 and np.array_equal(array, array.T):
                move = np.triu(move) + np.triu(move, 1).T
            if move.any():
                point[symbol] = point[symbol] + _rational(symbol, move)
        return self._distance(self.formula.at(point))

    def _distance(self, moved: Exact) -> Floats:
        return np.asarray(abs((moved.values - self.exact.values) + (moved.remainders - self.exact.remainders)))


def holds(propositions: Iterable[Term], symbols: tuple[Term, ...], arguments: Arguments) -> bool:
    """Whether all are certainly true of these arguments."""
    point = None
    try:
        for proposition in propositions:
            point = point or _point(symbols, arguments)
            if not value(proposition, point):
                return False
    except (Undefined, Undecided, DataError):
        return False
    return True


def replaced(term: Term, old: Term, new: Term) -> Term:
    if term is old:
        return new
    return rebuild(term, [replaced(arg, old, new) for arg in term.args]) if term.free >= old.free else term


def _bounded(number: Any, precision: int) -> Any:
    """A fraction whose digits would double at each step gives way to a ball."""
    with ctx.workprec(precision):
        return arb(number) if isinstance(number, fmpq) and number.height_bits() > 16 * precision else number


def _roughened(term: Term, step: Fraction, rng: Random) -> Term:
    @cache
    def rough(part: Term) -> Term:
        if not part.args or part.sort is not Sort.VALUE or part.is_integer:
            return part
        args = [rough(arg) for arg in part.args]
        if part.op is Op.ADD:
            args = [(1 + step * Fraction(rng.uniform(-1, 1))) * arg for arg in args]
        elif part.op is Op.SUM:
            args[-1] = (1 + step * sin(args[0] * args[0] + rng.randint(1, 9))) * args[-1]
        return rebuild(part, args)

    return rough(term)


def _is_count(argument: Argument) -> bool:
    return isinstance(argument, int)


def _point(symbols: tuple[Term, ...], arguments: Arguments) -> dict[Term, Any]:
    pairs = zip(symbols, arguments, strict=True)
    return {symbol: argument if _is_count(argument) else _rational(symbol, argument) for symbol, argument in pairs}


def _rational(symbol: Term, argument: Argument) -> Any:
    array = np.asarray(argument)
    entries = [fmpq(*entry.as_integer_ratio()) for entry in array.ravel().tolist()]
    if symbol.is_scalar:
        return entries[0]
    rows = 1 if symbol.shape[0] is ONE else len(array)
    return fmpq_mat(rows, len(entries) // rows, entries)
