"""Equality up to a constant factor, or up to an added constant, on a few points that meet the constraint."""

from __future__ import annotations

from collections.abc import Iterator

from derive.evaluate.rules.frame import Frame, comparing
from derive.evaluate.structure import asserted_parts
from derive.evaluate.values.arithmetic import (
    Value,
    comparison,
    entries,
    equal,
    negate,
    product,
    subtract,
    total,
)
from derive.evaluate.values.functions import divide, reciprocal
from derive.evaluate.values.limits import Undefined
from derive.evaluate.values.polynomial import ZERO
from derive.evaluate.values.truth import FALSE, LIKELY, TRUE, Difference
from derive.terms import Op, Term, unnamed


def _moving_factors(frame: Frame, term: Term, variable: Term) -> Value:
    """Without the scalar factors that are constant, such as a normalising integral that could not be worked out."""
    term = unnamed(term)
    if not term.is_scalar or term.op not in (Op.MUL, Op.DIV) or not all(arg.is_scalar for arg in term.args):
        return frame.value(term)
    parts = [
        (place, _moving_factors(frame, arg, variable))
        for place, arg in enumerate(term.args)
        if variable in arg.free or arg.op is Op.NUMBER
    ]
    return product(reciprocal(part) if term.op is Op.DIV and place else part for place, part in parts)


def _moving_terms(frame: Frame, term: Term, variable: Term) -> Value:
    term = unnamed(term)
    if not term.is_scalar or (variable in term.free and term.op not in (Op.ADD, Op.NEG)):
        return frame.value(term)
    whole = total(_moving_terms(frame, arg, variable) for arg in term.args if variable in term.free)
    return negate(whole) if term.op is Op.NEG else whole


def _constants(frame: Frame, term: Term) -> Iterator[tuple[Value, bool]]:
    """What the constant would have to be at each point, and whether the point is certain to count."""
    variable, constraint, *sides = term.args
    for inner, sure in frame.environment.samples(frame, [variable], list(asserted_parts(constraint))):
        try:
            if term.op is Op.UP_TO_CONSTANT:
                yield subtract(*[_moving_terms(inner, side, variable) for side in sides]), sure is TRUE
                continue
            left, right = (entries(_moving_factors(inner, side, variable)) for side in sides)
            for a, b in zip(left, right, strict=True):
                if comparison(a, ZERO) or comparison(b, ZERO):
                    yield divide(a, b) if comparison(b, ZERO) else ZERO, sure is TRUE
        except Undefined:
            continue


@comparing(Op.PROPORTIONAL, Op.UP_TO_CONSTANT)
def _up_to_a_constant(frame: Frame, term: Term) -> Difference:
    is_ratio = term.op is Op.PROPORTIONAL
    what = f"{'ratio' if is_ratio else 'difference'} of the sides at two values of ${term.args[0].name}$"
    found = list(_constants(frame, term))
    if len(found) < 2:
        raise Undefined("it is defined at fewer than two of the points tried")
    (first, sure), *others = found
    for other, also_sure in others:
        if (truth := equal(first, other)) < 0:
            return Difference(truth if sure and also_sure else truth.softened, what, first, other)
    if is_ratio and not comparison(first, ZERO):
        return Difference(FALSE, "one side is zero where the other is not")
    return Difference(LIKELY)
