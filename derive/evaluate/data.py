"""Values that a caller supplies, and the evaluation of a term on them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import isfinite
from numbers import Integral, Real
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz

from derive.evaluate.chance.laws import Finite
from derive.evaluate.chance.sources import RandomSource, with_values
from derive.evaluate.instances.search import sample
from derive.evaluate.rules import Frame
from derive.evaluate.rules.named_laws import specimen
from derive.evaluate.values.arithmetic import Value, entries, matrix, shape
from derive.evaluate.values.limits import METER, PRECISION, EvaluationError, OutOfRange, Undecided
from derive.evaluate.values.truth import Truth
from derive.terms import Domain, Op, Sort, Term

VALUE_STEPS = 50_000_000


class DataError(EvaluationError):
    """The values supplied do not suit the symbols."""


@dataclass(frozen=True)
class Outcomes:
    """A finite distribution, uniform unless told otherwise. All those with the same probabilities are joint: their
    k-th values occur together."""

    values: Sequence[Any]
    probabilities: Sequence[Any] | None = None


def exact(data: Any) -> Value:
    """A number, a list (a column) or a list of rows, exactly. A float means the binary fraction that it is."""
    kind = type(data)
    if kind in (fmpq, arb):
        return data
    if kind in (fmpq_mat, arb_mat):
        return data[0, 0] if data.nrows() == data.ncols() == 1 else data
    if isinstance(data, Integral | fmpz):
        return fmpq(int(data))
    if isinstance(data, str | Fraction):
        ratio = Fraction(data)
        return fmpq(ratio.numerator, ratio.denominator)
    if isinstance(data, Real):
        if not isfinite(data):
            raise DataError(f"{data} is not a finite number")
        return fmpq(*float(data).as_integer_ratio())
    rows = [list(row) if hasattr(row, "__len__") and not isinstance(row, str) else [row] for row in data]
    if not rows or not rows[0] or len({len(row) for row in rows}) > 1:
        raise DataError("a matrix needs rows of one length, and at least one entry")
    return matrix(len(rows), len(rows[0]), [exact(cell) for row in rows for cell in row])


class Listed:
    """A family, or a function, that the caller gives."""

    def __init__(self, member: Callable[..., Any], convert: Callable[[Any], Value]) -> None:
        self.member, self.convert = member, convert
        self.known: dict[tuple[int, ...], Value] = {}

    def __call__(self, index: tuple[Value, ...]) -> Value:
        if any(type(part) is not int for part in index):
            return self.convert(self.member(*index))
        if index not in self.known:
            try:
                self.known[index] = self.convert(self.member(*index))
            except KeyError:
                raise OutOfRange("a member of a family was not given") from None
        return self.known[index]

    def tail(self, side: int) -> None:
        return None


def converted(assignment: Mapping[Term, Any]) -> dict[Term, Value]:
    """Exact values for the symbols, and for the sizes that their shapes reveal."""
    spaces: dict[str, RandomSource] = {}

    def convert(data: Any) -> Value:
        return _random(data, spaces) if isinstance(data, Outcomes) else exact(data)

    values: dict[Term, Value] = {}
    shapes: list[tuple[Term, tuple[int, int]]] = []
    for symbol, data in assignment.items():
        if isinstance(data, Term) and data.sort is Sort.LAW:
            values[symbol] = data
        elif symbol.sort is not Sort.FAMILY:
            values[symbol] = convert(data)
            shapes.append((symbol, shape(values[symbol])))
        elif callable(data):
            values[symbol] = Listed(data, convert)
        else:
            members = (
                data
                if isinstance(data, Mapping)
                else dict(enumerate(entries(data) if type(data) is fmpq_mat else data, 1))
            )
            table = {key if isinstance(key, tuple) else (key,): member for key, member in members.items()}
            values[symbol] = Listed(lambda *index, table=table: table[index], convert)
            shapes += [(symbol, shape(values[symbol](index))) for index in list(table)[:1]]
    _infer_sizes(values, shapes)
    return values


def _infer_sizes(values: dict[Term, Value], shapes: list[tuple[Term, tuple[int, int]]]) -> None:
    pairs = [
        (symbol, size, length) for symbol, found in shapes for size, length in zip(symbol.shape, found, strict=True)
    ]
    for symbol, size, length in sorted(pairs, key=lambda pair: pair[1].op is not Op.SYMBOL):
        if size.op is Op.SYMBOL:
            fits = values.setdefault(size, fmpq(length)) == length
        elif size.op is Op.NUMBER:
            fits = size.data == length
        else:
            missing = [part for part in size.free if part not in values]
            options = [{missing[0]: fmpq(k)} for k in range(1, length + 1)] if len(missing) == 1 else [{}]
            found = (o for o in options if len(missing) > 1 or Frame(_Given({**values, **o})).value(size) == length)
            option = next(found, None)
            fits = option is not None
            values.update(option or {})
        if not fits:
            raise DataError(f"the value of {symbol.name} does not have the shape that is declared for it")


def _random(data: Outcomes, spaces: dict[str, RandomSource]) -> Value:
    count = len(data.values)
    masses = [fmpq(1, count)] * count if data.probabilities is None else [exact(mass) for mass in data.probabilities]
    if len(masses) != count or sum(masses) != 1:
        raise DataError("each outcome needs a probability, and they must sum to 1")
    source = spaces.setdefault(str(masses), RandomSource(Finite([(fmpq(k), mass) for k, mass in enumerate(masses)])))
    tables = [exact(value) for value in data.values]
    columns = zip(*map(entries, tables), strict=True)
    return matrix(*shape(tables[0]), [with_values(source, list(cells)) for cells in columns])


class _Given:
    rigorous = True

    def __init__(self, values: Mapping[Term, Value]) -> None:
        self.values = values

    def symbol(self, symbol: Term) -> Value:
        if symbol not in self.values:
            raise DataError(f"no value was given for {symbol.name}")
        value = self.values[symbol]
        if isinstance(value, Term):
            return specimen(Frame(self).value(value))
        if symbol.data.domain is Domain.SIZE and not (type(value) is fmpq and value.q == 1 and value >= 1):
            raise DataError(f"the size {symbol.name} must be a whole number of at least 1")
        return value

    def is_stationary(self, symbol: Term) -> bool:
        return False

    def is_filtration(self, symbol: Term) -> bool:
        return False

    def measure(self, space: str) -> list[tuple[Value, Value]]:
        raise Undecided("an integral over an abstract space has no particular value")

    def samples(
        self, frame: Frame, variables: Sequence[Term], conditions: Sequence[Term]
    ) -> Iterator[tuple[Frame, Truth]]:
        return sample(frame, variables, conditions)


def value(
    term: Term, assignment: Mapping[Term, Any] | None = None, *, precision: int = PRECISION, steps: int = VALUE_STEPS
) -> Any:
    """A term's value: flint's `fmpq` or `fmpq_mat` if it is exact, else `arb` or `arb_mat`; `bool` for a proposition.

    A random symbol may be given a law, and is then independent of the others.
    Raises `Undefined` where it has none, and `Undecided` where it cannot be found for certain.
    """
    with METER.session(steps, precision):
        result = Frame(_Given(converted(assignment or {}))).value(term)
        if METER.estimate:
            raise Undecided(f"it could only be estimated, by {METER.estimate}")
    if not isinstance(result, Truth):
        return result
    if not result.certain:
        raise Undecided("it could only be checked on samples, or to many digits")
    return result > 0
