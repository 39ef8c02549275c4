"""A bound on the order of the linear recurrence that a term obeys, as a sequence in one index.

`k (1/2)^k` is a product of sequences of orders 2 and 1, so its order is at most 2. Its first four terms then determine
it completely, and with it its infinite sum; and if it were zero twice running it would be zero for ever.
"""

from __future__ import annotations

from math import comb, prod
from typing import NoReturn

from derive.evaluate.chance.sources import Filtered, RandomSource
from derive.evaluate.rules.frame import Frame, Tail
from derive.evaluate.structure import degree, literal
from derive.evaluate.values.arithmetic import NUMBERS, entries, is_zero
from derive.evaluate.values.functions import floor
from derive.evaluate.values.limits import EvaluationError, Exhausted
from derive.evaluate.values.polynomial import Polynomial
from derive.terms import Op, Term, body_at, unnamed
from derive.terms.ops import RELATIONS

_ADDITIVE = frozenset({Op.ADD, Op.NEG, Op.TRANSPOSE, Op.TRACE, Op.BLOCK, Op.DIAG, Op.DIAGONAL})
_CONNECTIVES = frozenset({Op.AND, Op.OR, Op.NOT, Op.IMPLIES, Op.IFF})
CONSTANT = Tail(1, 0)


class _NoBound(Exception):
    pass


def tail_of(frame: Frame, term: Term, index: Term, side: int) -> Tail | None:
    """For a random term, this describes the weights that it gives to its processes once they are moved back."""
    try:
        return _Bounds(index, side).tail(frame, term, averaged=False)
    except Exhausted:
        raise
    except (_NoBound, EvaluationError):
        return None


def settles_at(frame: Frame, condition: Term, index: Term) -> int | None:
    """A size of the index beyond which the condition no longer changes."""
    try:
        return _Bounds(index).threshold(frame, condition)
    except Exhausted:
        raise
    except (_NoBound, EvaluationError):
        return None


def summed(tails: list[Tail]) -> Tail:
    return Tail(sum(tail.order for tail in tails), max((tail.start for tail in tails), default=0))


def _multiplied(tails: list[Tail]) -> Tail:
    return Tail(prod(tail.order for tail in tails), max(tail.start for tail in tails))


class _Bounds:
    def __init__(self, index: Term, side: int = 1) -> None:
        self.index, self.side = index, side

    def line(self, frame: Frame, term: Term) -> tuple[int, int]:
        """For a term that is linear in the index beyond some point: that point, and where its sign is settled too."""
        term = unnamed(term)
        if (found := degree(term, self.index)) is not None and found <= 1:
            bend = 0
        elif term.op is Op.ABS:
            bend = self.line(frame, term.args[0])[1]
        elif term.op in (Op.ADD, Op.NEG) or (term.op is Op.MUL and sum(self.index in a.free for a in term.args) == 1):
            bend = max(self.line(frame, arg)[0] for arg in term.args)
        else:
            raise _NoBound
        return bend, max(self.crossing(frame, term, 0, bend), bend)

    def crossing(self, frame: Frame, term: Term, level: Term | int, bend: int) -> int:
        """Beyond this size of the index, a linear term stays on one side of a level that is linear too."""
        result = bend
        for side in (1, -1):
            frames = [frame.bind(self.index, side * k) for k in (bend, bend + 1)]
            near, far = (f.value(term) - (f.value(level) if isinstance(level, Term) else level) for f in frames)
            if far != near:
                result = max(result, bend + int(floor(abs(near / (far - near)))) + 1)
        return result

    def threshold(self, frame: Frame, condition: Term) -> int:
        if self.index not in condition.free:
            return 0
        if condition.op in _CONNECTIVES:
            return max(self.threshold(frame, arg) for arg in condition.args)
        if condition.op not in RELATIONS or condition.is_random or not condition.args[0].is_scalar:
            raise _NoBound
        if any(type(frame.bind(self.index, 0).value(arg)) not in NUMBERS for arg in condition.args):
            raise _NoBound
        left, right = condition.args
        return self.crossing(frame, left, right, max(self.line(frame, arg)[0] for arg in condition.args))

    def beyond(self, frame: Frame, position: Term, start: int) -> int:
        """From where a linear position is at least `start` in size."""
        bend = self.line(frame, position)[0]
        return max(self.crossing(frame, position, side * start, bend) for side in (1, -1))

    def tail(self, frame: Frame, term: Term, *, averaged: bool) -> Tail:
        op, args, index = term.op, term.args, self.index
        if term.is_random and averaged and (index not in term.free or op is Op.APPLY):
            return self.process(frame, term)
        if index not in term.free:
            return CONSTANT

        def of(*parts: Term) -> list[Tail]:
            return [self.tail(frame, part, averaged=averaged) for part in parts]

        match op:
            case Op.SYMBOL:
                return Tail(2, 0)
            case Op.NAMED:
                return of(args[0])[0]
            case _ if op in _ADDITIVE:
                return summed(of(*args))
            case Op.MUL | Op.HADAMARD | Op.KRONECKER:
                return _multiplied(of(*args))
            case Op.ENTRY | Op.ROW | Op.COLUMN if all(index not in arg.free for arg in args[1:]):
                return of(args[0])[0]
            case Op.DIV | Op.ABS | Op.INVERSE if args[-1].is_scalar and not args[-1].is_random:
                tails = of(*args)
                if tails[-1].order == 1:
                    return _multiplied(tails)
                if op is Op.ABS and self.vanishes(frame, args[0], tails[0]):
                    return Tail(1, tails[0].start)
                if op is Op.ABS:
                    return Tail(2, self.line(frame, args[0])[1])
            case Op.DIV if index not in args[1].free and not averaged:
                return of(args[0])[0]
            case Op.EXP:
                return Tail(1, self.line(frame, args[0])[0]) if not term.is_random else self.refuse()
            case Op.POW if index not in args[0].free and not term.is_random:
                return Tail(frame.shape(term)[0], self.line(frame, args[1])[1])
            case Op.POW if (exponent := literal(args[1])) is not None and 0 < exponent < 20:
                (base,) = of(args[0])
                return Tail(comb(base.order + exponent - 1, exponent), base.start)
            case Op.IF:
                start = self.threshold(frame, args[0])
                holds = frame.bind(index, self.side * start).truth(args[0]) if not args[0].is_random else self.refuse()
                return summed([*of(args[1] if holds > 0 else args[2]), Tail(0, start)])
            case Op.SUM if all(index not in arg.free and arg.op is not Op.INFINITY for arg in args[1:3]):
                span = range(frame.integer(args[1]), frame.integer(args[2]) + 1)
                return summed([self.tail(frame.bind(args[0], k), args[3], averaged=averaged) for k in span])
            case Op.RECURRENCE if all(index not in arg.free or args[0] is index for arg in args[3:]):
                if index not in args[1].free:
                    order = frame.integer(args[1])
                    forcing = _Bounds(args[0]).tail(frame, args[4], averaged=False)
                    return Tail(max(order, 0) + forcing.order, self.beyond(frame, args[2], forcing.start))
            case Op.LAG if index not in args[1].free or index not in args[2].free:
                return of(body_at(term, args[2] - args[1]))[0]
            case Op.APPLY if sum(index in arg.free for arg in args) == 1 and not args[0].data.smooth:
                return self.member(frame, term)
            case Op.EXPECTATION | Op.COVARIANCE | Op.VARIANCE:
                parts = args * 2 if op is Op.VARIANCE else args
                return _multiplied([self.tail(frame, part, averaged=True) for part in parts])
            case Op.CORRELATION if all(unnamed(arg).op is Op.APPLY for arg in args):
                return _multiplied([self.tail(frame, part, averaged=True) for part in args])
        return self.refuse()

    def vanishes(self, frame: Frame, term: Term, tail: Tail) -> bool:
        span = range(tail.start, tail.start + tail.order)
        return all(is_zero(frame.bind(self.index, self.side * k).value(term)) for k in span)

    @staticmethod
    def refuse() -> NoReturn:
        raise _NoBound

    def member(self, frame: Frame, term: Term) -> Tail:
        head, position = term.args[0], next(arg for arg in term.args[1:] if self.index in arg.free)
        if head.is_random:
            return Tail(1, self.line(frame, position)[0]) if frame.environment.is_stationary(head) else self.refuse()
        far = frame.bind(self.index, self.side * (self.line(frame, position)[1] + 1)).integer(position)
        family = frame.value(head)  # a bare function while a process is being solved for
        found: Tail = (hasattr(family, "tail") and family.tail(1 if far >= 0 else -1)) or self.refuse()
        return Tail(found.order, self.beyond(frame, position, found.start))

    def process(self, frame: Frame, term: Term) -> Tail:
        """Inside a moment, a process brings the poles of its filter, once it is clear of every other's zeros."""
        if self.index in term.free and (self.member(frame, term).start or len(term.args) != 2):
            raise _NoBound
        cells = [cell for cell in entries(frame.bind(self.index, 0).value(term)) if type(cell) is Polynomial]
        if not all(cell.is_plain for cell in cells):
            raise _NoBound
        atoms = sorted({atom for cell in cells for atom in cell.atoms})
        filters = [atom.weights for atom in atoms if type(atom) is Filtered]
        reach = [abs(atom.time) for atom in atoms if type(atom) is RandomSource]
        reach += [abs(weights.shift) + weights.memory for weights in filters]
        poles = sum(weights.outer.degree() + weights.inner.degree() for weights in filters)
        power = max((sum(type(atom) is Filtered for atom in m) for cell in cells for m in cell.terms), default=1)
        return Tail((1 + poles) ** power, 2 * max(reach, default=0) + 1)
