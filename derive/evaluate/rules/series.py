"""Sums, products and recurrences, over finite and infinite ranges.

An infinite sum is exact where its terms provably obey a linear recurrence, and is enclosed where the ratio of
successive terms is a rational function of the index. Any other is an estimate, which can support but not refute.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import comb

from flint import arb, fmpq, fmpq_poly

from derive.evaluate.chance.sources import delayed, stream_of, weights_of
from derive.evaluate.rules.frame import Frame, Tail, rule
from derive.evaluate.rules.ratios import ratio_of
from derive.evaluate.rules.tails import tail_of
from derive.evaluate.structure import degree, factors, slope
from derive.evaluate.values.arithmetic import (
    NUMBERS,
    Jet,
    Value,
    add,
    base_point,
    bounded,
    dot,
    entries,
    matrix,
    midpoint,
    multiply,
    product,
    shape,
    subtract,
    total,
    zeros,
)
from derive.evaluate.values.functions import absolute, maximum
from derive.evaluate.values.limits import METER, Undecided, Undefined
from derive.evaluate.values.linear import real_roots
from derive.evaluate.values.polynomial import ONE, ZERO, Polynomial, Scalar, collected, from_terms
from derive.evaluate.values.sequences import Filter, generating_function, is_stable, roots_inside, slow_tail
from derive.evaluate.values.truth import FALSE, TRUE, Truth
from derive.terms import Op, Term, body_at, make

_LONG = 5000  # a polynomial is summed by its formula over more terms than this
_GUESSES = Tail(3, 10), Tail(14, 12)  # tried in turn where no bound is known


class Divergent(Undefined):
    def __init__(self) -> None:
        super().__init__("a series does not converge absolutely")


class Conditional(Undecided):
    """It has no value in the term language, but a writer who gives it one is not wrong."""

    def __init__(self) -> None:
        super().__init__("a series converges only conditionally")


def _terms(frame: Frame, index: Term, body: Term, span: range) -> Iterator[Value]:
    METER.spend(2 * max(0, (span.stop - span.start) * span.step))
    return (frame.bind(index, k).value(body) for k in span)


def _span(frame: Frame, term: Term) -> range:
    return range(frame.integer(term.args[1]), frame.integer(term.args[2]) + 1)


@rule(Op.SUM)
def _sum(frame: Frame, term: Term) -> Value:
    index, first, last, body = term.args
    if first.op is Op.INFINITY or last.op is Op.INFINITY:
        if (first.op is Op.INFINITY and first.data > 0) or (last.op is Op.INFINITY and last.data < 0):
            return zeros(*frame.shape(term))
        if first.op is not Op.INFINITY:
            return _series(frame, index, body, frame.integer(first), 1)
        if last.op is not Op.INFINITY:
            return _series(frame, index, body, frame.integer(last), -1)
        return add(_series(frame, index, body, 0, 1), _series(frame, index, body, -1, -1))
    span = _span(frame, term)
    count = span.stop - span.start
    if count <= 0:
        return zeros(*frame.shape(term))
    if count > _LONG and (order := degree(body, index)) is not None and order < 100:
        differences = list(_terms(frame, index, body, span[: order + 1]))
        parts: list[Value] = []
        while differences:  # Newton's forward differences
            parts.append(multiply(fmpq(comb(count, len(parts) + 1)), differences[0]))
            differences = list(map(subtract, differences[1:], differences))
        return total(parts)
    result = None
    for part in _terms(frame, index, body, span):
        result = part if result is None else add(result, part)
        if count > 64:
            result = bounded(result)
    return result


@rule(Op.PRODUCT)
def _product(frame: Frame, term: Term) -> Value:
    return product(_terms(frame, term.args[0], term.args[3], _span(frame, term)))


@rule(Op.LARGEST)
def _largest(frame: Frame, term: Term) -> Value:
    values = list(_terms(frame, term.args[0], term.args[3], _span(frame, term)))
    if not values:
        raise Undefined("it takes the largest of no numbers")
    return maximum(*values)


@rule(Op.LAG)
def _lag(frame: Frame, term: Term) -> Value:
    time, power, at, body = term.args
    return frame.bind(time, frame.integer(at) - frame.integer(power)).value(body)


@rule(Op.RECURRENCE)
def _recurrence(frame: Frame, term: Term) -> Value:
    index, order, at, coefficient, forcing = term.args
    last, memory = frame.integer(at), frame.integer(order)
    free = (coefficient.free | forcing.free) - {index}
    known: tuple[list[Scalar], list[Scalar]] = frame.remembered(
        (index, memory, coefficient, forcing), free, lambda: ([], [])
    )
    weights, values = known
    METER.spend(max(0, last + 1 - len(values)) * max(1, min(memory, last)))
    for j in range(len(values), last + 1):
        if 0 < j <= memory and len(weights) < j:
            weights.append(frame.bind(index, j).value(coefficient))
        values.append(bounded(add(frame.bind(index, j).value(forcing), dot(weights, reversed(values)))))
    return values[last] if last >= 0 else ZERO


@rule(Op.ROOTS_INSIDE)
def _roots_inside(frame: Frame, term: Term) -> Truth:
    index, order, coefficient = term.args
    return roots_inside(list(_terms(frame, index, coefficient, range(1, frame.integer(order) + 1))))


@rule(Op.SUMMABLE)
def _summable(frame: Frame, term: Term) -> Truth:
    index, first, body = term.args
    try:
        _series(frame, index, body, frame.integer(first), 1)
    except (Divergent, Conditional):
        return FALSE
    return TRUE


def _series(frame: Frame, index: Term, body: Term, first: int, direction: int, guess: Tail = _GUESSES[0]) -> Value:
    def terms(count: int, skipped: int = 0) -> list[Value]:
        start = first + direction * skipped
        return list(_terms(frame, index, body, range(start, start + direction * count, direction)))

    if (enclosed := _with_waves(frame, index, body, first, direction)) is not None:
        return enclosed
    tail = tail_of(frame, body, index, direction)
    if tail is None and body.op is Op.ADD:
        try:
            return total(_series(frame, index, part, first, direction) for part in body.args)
        except (Divergent, Conditional):
            pass  # the parts may diverge where the whole does not
    for variable, value in frame.bindings if tail else ():
        while type(value) is Jet and variable in body.free and tail:  # a derivative of r^k is k r^(k-1)
            tail, value = tail._replace(order=tail.order * len(value.coefficients)), value.coefficients[0]
    known = tail if tail is not None and tail.order <= 60 else None
    order, start = known or guess
    head = max(0, start - direction * first)
    if known is None and not body.is_random and (ratio := ratio_of(frame, body, index, direction)) is not None:
        return _by_ratio(terms, *ratio, direction * first)
    drift = _drift(body, index) * direction if body.is_random else 0
    values = terms(2 * order + (0 if known else 6), head)
    try:
        rest = _entrywise(values, lambda cells: _recurrent_sum(cells, drift, order))
    except _NotRecurrent:
        if not known and guess is _GUESSES[0]:
            return _series(frame, index, body, first, direction, _GUESSES[1])
        if body.is_random:
            raise Undecided("an infinite sum of random terms is not a rational filter") from None
        if (ratio := ratio_of(frame, body, index, direction)) is not None:
            return _by_ratio(terms, *ratio, direction * first)
        return _estimated(terms)
    except Divergent:
        if known:
            raise
        raise Undecided("a series seems to diverge") from None
    if not known:
        METER.estimate = METER.estimate or "a series continued from its first terms"
    return total([*terms(head), rest])


def _with_waves(frame: Frame, index: Term, body: Term, first: int, direction: int) -> Value | None:
    """A sine or a cosine times geometric terms: what is left of the sum is less than those terms would leave."""
    waves = [part for part in factors(body) if part.op in (Op.SIN, Op.COS) and index in part.free]
    if not waves or body.is_random or not body.is_scalar:
        return None
    rest = make(Op.MUL, 1, *[part for part in factors(body) if part not in waves])
    tail = tail_of(frame, rest, index, direction)
    if tail is None or tail.order != 1:
        return None
    start = direction * max(tail.start, direction * first)
    size, following = (frame.bind(index, start + direction * k).value(rest) for k in (0, 1))
    if type(size) not in NUMBERS or not abs(following) < abs(size):
        return None
    ratio = arb(abs(following / size))
    count = int(midpoint(-40 / ratio.log()).ceil()) if ratio > 0 else 1
    parts = list(_terms(frame, index, body, range(first, start + direction * count, direction)))
    if any(type(part) not in NUMBERS for part in parts):
        return None
    return total(parts) + arb(0, (abs(size) * ratio**count / (1 - ratio)).abs_upper())


class _NotRecurrent(Exception):
    pass


def _entrywise(values: list[Value], summed: Callable[[list[Scalar]], Scalar]) -> Value:
    jets = [value for value in values if type(value) is Jet]
    if jets:
        jet = max(jets, key=lambda value: value.level)
        orders = range(len(jet.coefficients))
        return Jet(jet.level, [_entrywise([jet.coefficient_of(v, k) for v in values], summed) for k in orders])
    columns = zip(*map(entries, values), strict=True)
    return matrix(*shape(values[0]), [summed(list(cells)) for cells in columns]) if values else ZERO


def _drift(body: Term, index: Term) -> int:
    """How far in time each step of the index moves the random terms."""

    def of(term: Term) -> set[int | None]:
        if not term.is_random or index not in term.free:
            return set()
        if term.op is Op.LAG:
            return of(body_at(term, term.args[2] - term.args[1]))
        if term.op is Op.APPLY and not term.args[0].data.smooth:
            return {slope(term.args[-1], frozenset({index}))}
        return set().union(*map(of, term.args[:1] if term.op is Op.NAMED else term.args))

    slopes = of(body)
    if None in slopes or len(slopes) > 1:
        raise Undecided("an infinite sum of random terms is not a filter")
    return slopes.pop() or 0 if slopes else 0


def _recurrent_sum(cells: list[Scalar], drift: int, order: int) -> Scalar:
    tables = [collected(delayed(cell, drift * k)) for k, cell in enumerate(cells)]
    parts = []
    for monomial in sorted({monomial for table in tables for monomial in table}):
        weights = [table.get(monomial, ZERO) for table in tables]
        if any(type(weight) is not fmpq for weight in weights):
            raise _NotRecurrent
        top, bottom = generating_function(weights)
        if max(top.degree() + 1, bottom.degree()) > order:
            raise _NotRecurrent
        if not is_stable(bottom):
            if len(tables[0]) > 1 and monomial:
                raise Undecided("a part of a series diverges")
            raise Divergent
        moving = [atom for atom in monomial if any(map(stream_of, atom.roots))] if drift else []
        if not moving:
            parts.append(multiply(from_terms({monomial: ONE}), top(ONE) / bottom(ONE)))
            continue
        if len(moving) > 1 or (stream := stream_of(moving[0])) is None:
            raise _NotRecurrent
        spread = fmpq_poly([0, 1]) ** abs(drift)
        weighting = Filter(0, top(spread), bottom(spread))
        filtered = stream.through(weights_of(moving[0]).times(weighting.reflected() if drift > 0 else weighting))
        parts.append(multiply(filtered, from_terms({tuple(a for a in monomial if a is not moving[0]): ONE})))
    return total(parts)


def _by_ratio(
    terms: Callable[[int, int], list[Value]], scale: Scalar, top: fmpq_poly, bottom: fmpq_poly, first: int
) -> Value:
    """Each term is `scale top(k) / bottom(k)` times the one before, where k counts on from `first`."""
    if top.degree() <= bottom.degree():
        limit = absolute(scale * top[bottom.degree()] / bottom[bottom.degree()])
    else:
        limit = arb.pos_inf()
    # Beyond its zeros, poles and turning points, the ratio moves steadily towards its limit.
    turning = top.derivative() * bottom - top * bottom.derivative()
    landmarks = real_roots(top * bottom * (turning or 1))
    count = max([0, *[int(midpoint(root).ceil()) + 3 - first for root in landmarks[:1]]]) + 1
    values = terms(count, 0)
    if type(values[-1]) not in NUMBERS:
        return _estimated(terms)
    if limit > 1 and values[-1] != 0:
        raise Divergent
    if not limit < 1:
        if limit == 1 and values[-1] != 0:
            _require_fast_decay(scale, top, bottom)
            values = terms(count + 200, 0)
            if type(scale) is fmpq and (factor := slow_tail(top * scale, bottom, first + len(values) - 1)) is not None:
                return total([*values[:-1], values[-1] * factor])
        return _estimated(terms)
    result, last, k = total(values), arb(values[-1]), first + count - 1
    for _ in range(20_000):
        METER.spend(4)
        ratio = scale * top(k) / bottom(k)
        largest = arb(abs(ratio)).max(arb(limit))
        if largest < 1 and (error := abs(last) / (1 - largest)) <= (abs(arb(result)) + 2.0**-200) * 2.0**-110:
            return result + arb(0, error.abs_upper())
        last, k = last * ratio, k + 1
        result += last
    raise Undecided("a series converges too slowly to sum")


def _require_fast_decay(scale: Scalar, top: fmpq_poly, bottom: fmpq_poly) -> None:
    """By Gauss's test, terms whose ratio is 1 - h/k + O(1/k^2) in size are summable exactly when h > 1."""
    n = bottom.degree()
    decay = bottom[n - 1] / bottom[n] - top[n - 1] / top[n] if n else ZERO
    if decay <= 1:
        raise Conditional if decay > 0 and scale * top[n] / bottom[n] < 0 else Divergent


def _estimated(terms: Callable[[int, int], list[Value]]) -> Value:
    """Most series show within a few terms that they settle quickly, or never."""
    first = terms(48, 0)
    if any(type(cell) not in NUMBERS for value in first for cell in entries(base_point(value))):
        raise Undecided("an infinite sum depends on a quantity that varies")
    sizes = [
        sum(abs(arb(cell)) for value in first[k : k + 12] for cell in entries(base_point(value)))
        for k in (0, 12, 24, 36)
    ]
    if sizes[3] > 0 and sizes[3] >= sizes[2] >= sizes[1] and not sizes[3] * sizes[1] < sizes[2] ** 2 / 2:
        raise Undecided("a series could not be summed, and may diverge")
    return _entrywise(first if sizes[3] <= sum(sizes) * 2.0**-24 else [*first, *terms(208, 48)], _estimated_sum)


def _estimated_sum(cells: list[Scalar]) -> Scalar:
    """Partial sums, extrapolated in 1/n where they settle slowly."""
    if any(type(cell) is Polynomial for cell in cells):
        raise Undecided("an infinite sum depends on a quantity that varies")
    sums, running = [], arb(0)
    for cell in cells:
        running += cell
        sums.append(running)
    METER.estimate = METER.estimate or "a series summed numerically"
    size = sum(abs(arb(cell)) for cell in cells)
    error = total(abs(arb(cell)) for cell in cells[3 * len(cells) // 4 :])
    if error <= size * 2.0**-20:
        return sums[-1] + arb(0, (4 * error).abs_upper())
    estimates = [_extrapolated(sums, range(len(sums), len(sums) - 8 * depth, -8)) for depth in (10, 14)]
    error = abs(estimates[0] - estimates[1])
    if not error < size * 2.0**-30 or not abs(arb(cells[-1])) * 2.5 < abs(arb(cells[len(cells) // 2 - 1])):
        raise Undecided("a series could not be summed, and may diverge")
    return estimates[1] + arb(0, (100 * error).abs_upper())


def _extrapolated(sums: list[arb], counts: range) -> arb:
    return total(sums[n - 1] * product(fmpq(n, n - m) for m in counts if m != n) for n in counts)
