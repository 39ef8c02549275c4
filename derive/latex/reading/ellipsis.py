r"""What dots leave out.

The terms on either side of the dots must be alike but for some integers, which all move in step. In

    \theta_1 x_{t-1} + \dots + \theta_q x_{t-q}

one goes from 1 to q and the other from t-1 to t-q, so the general term is `\theta_k x_{t-k}`. Any further written term
that has the same form must fit the pattern too; otherwise the dots are refused.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from derive.latex.reading.errors import ReadError
from derive.latex.reading.tree import Node
from derive.terms import INFINITY, Op, Term, TermError, fresh, integer, make, number, rebuild, subterms
from derive.terms.term import ONE

Linear = dict[Term, int]  # a sum of multiples of integer terms; ONE carries the constant


@dataclass(frozen=True)
class Progression:
    index: Term
    first: Term
    last: Term
    body: Term
    before: int  # how many of the written terms on each side it covers
    after: int


class _Unlike(Exception):
    pass


def linear(term: Term) -> Linear:
    if term.op is Op.NUMBER:
        return {ONE: int(term.data)} if term.data else {}
    if term.op is Op.NEG:
        return combination((-1, linear(term.args[0])))
    if term.op is Op.ADD:
        return combination(*((1, linear(part)) for part in term.args))
    if term.op is Op.MUL and len(term.args) == 2 and term.args[0].op is Op.NUMBER:
        return combination((int(term.args[0].data), linear(term.args[1])))
    return {term: 1}


def combination(*parts: tuple[int, Linear]) -> Linear:
    result: Linear = {}
    for factor, part in parts:
        for term, count in part.items():
            result[term] = result.get(term, 0) + factor * count
    return {term: count for term, count in result.items() if count}


def written(form: Linear) -> Term:
    parts = []
    for term, count in sorted(form.items(), key=lambda item: (item[1] < 0, item[0] is ONE)):
        part = number(abs(count)) if term is ONE else term if abs(count) == 1 else make(Op.MUL, abs(count), term)
        parts.append(part if count > 0 else number(count) if term is ONE and len(form) == 1 else -part)
    return make(Op.ADD, *parts) if parts[1:] else parts[0] if parts else number(0)


def _merge(first: Term, second: Term, fill: Callable[[Term, Term], Term]) -> Term:
    """What two terms share, with `fill` in each place where they hold different integers."""
    if first is second:
        return first
    structured = first.op is second.op and first.op in (Op.APPLY, Op.NAMED, Op.POW, Op.MUL)
    if first.is_integer and second.is_integer and not structured and (Op.POW not in (first.op, second.op)):
        return fill(first, second)
    if (first.op is Op.POW) != (second.op is Op.POW):
        first, second = (part if part.op is Op.POW else make(Op.POW, part, 1) for part in (first, second))
    if first.op is not second.op or first.data != second.data or len(first.args) != len(second.args) or not first.args:
        raise _Unlike
    return rebuild(first, [_merge(left, right, fill) for left, right in zip(first.args, second.args, strict=True)])


def _gaps(first: Term, second: Term) -> list[tuple[Linear, Linear]] | None:
    """For each integer that differs, its value in the first term and the way to the second."""
    found = []

    def note(left: Term, right: Term) -> Term:
        found.append((linear(left), combination((1, linear(right)), (-1, linear(left)))))
        return left

    try:
        _merge(first, second, note)
    except (_Unlike, TermError):
        return None
    return found


def _ratio(way: Linear, unit: Linear) -> int | None:
    term = next(iter(unit))
    factor = way.get(term, 0) // unit[term]
    return factor if combination((factor, unit)) == way else None


def progression(before: Sequence[Term], after: Sequence[Term], node: Node) -> Progression:
    """The run that dots stand for, between these written terms. With none after, it has no end."""
    for anchor, other, steps in _candidates(before, after):
        found = _fitted(before, after, anchor, other, steps)
        if found is not None:
            return found
    raise ReadError("the terms around these dots show no pattern", node.span, r"write it with $\sum$ or an index")


def _candidates(before: Sequence[Term], after: Sequence[Term]) -> Iterator[tuple[Term, Term, Linear]]:
    """Pairs of terms that could show the pattern, each with the number of steps from one to the other."""
    if not before:
        return
    if not after:
        if len(before) > 1:
            yield before[-1], before[-2], {ONE: -1}
        return
    for _, way in _gaps(before[-1], after[0]) or ():
        if way:
            leading = next((count for term, count in way.items() if term is not ONE), way.get(ONE, 1))
            for stride in dict.fromkeys((1, abs(leading), 2)):
                if all(count % stride == 0 for count in way.values()):
                    forward = {term: count // stride for term, count in way.items()}
                    # Sizes count upwards; an index such as t-p runs down to it.
                    yield from ((before[-1], after[0], combination((sign, forward))) for sign in _directions(forward))


def _directions(way: Linear) -> list[int]:
    counts = [count for term, count in way.items() if term is not ONE] or list(way.values())
    return [1] if min(counts) > 0 else [-1] if max(counts) < 0 else [1, -1]


def _fitted(
    before: Sequence[Term], after: Sequence[Term], anchor: Term, other: Term, steps: Linear
) -> Progression | None:
    gaps = _gaps(anchor, other)
    moves = [(start, _ratio(way, steps)) for start, way in gaps or () if way]
    if not moves or any(move is None for _, move in moves):
        return None
    rising = [start for start, move in moves if move == 1]
    origin = min(rising, key=lambda start: len(start.keys() - {ONE})) if rising else {}
    index = fresh(integer("k"), {part for term in (anchor, other) for part in subterms(term) if part.op is Op.SYMBOL})

    def at(place: Linear) -> Term:
        def fill(left: Term, right: Term) -> Term:
            move = _ratio(combination((1, linear(right)), (-1, linear(left))), steps) or 0
            return written(combination((1, linear(left)), (move, place), (-move, origin)))

        return _merge(anchor, other, fill)

    def extent(terms: Sequence[Term], place: Linear, direction: int) -> int | None:
        for count, term in enumerate(terms):
            ways = _gaps(at(combination((1, place), (direction * (count + 1), {ONE: 1}))), term)
            if ways is None or any(way for _, way in ways):
                # A neighbour of the same form shows that the pattern is another, unless it keeps some of it.
                slip = bool(after) and ways is not None and sum(bool(way) for _, way in ways) < len(moves)
                return None if ways is not None and count < 2 - bool(after) and not slip else count
        return len(terms)

    end = combination((1, origin), (1, steps))
    earlier, later = extent(before[-2::-1], origin, -1), extent(after[1:], end, 1)
    if earlier is None or later is None:
        return None
    if not after and earlier < 2 and any(abs(move or 0) > 1 for _, move in moves):
        return None  # two terms do not tell 2, 4, 6 from 2, 4, 8
    if not rising:
        origin = {ONE: earlier + 1}
        end = combination((1, origin), (1, steps))
    first = written(combination((1, origin), (-earlier, {ONE: 1})))
    last = written(combination((1, end), (later, {ONE: 1}))) if after else INFINITY
    return Progression(index, first, last, at({index: 1}), earlier + 1, later + 1 if after else 0)
