"""Abstract densities, and integrals over the spaces that they live on."""

from __future__ import annotations

from derive.evaluate.rules.frame import Frame, rule
from derive.evaluate.structure import parts_of
from derive.evaluate.values.arithmetic import Value, multiply, shape, total
from derive.evaluate.values.limits import METER, Undecided
from derive.evaluate.values.truth import TRUE, Truth
from derive.terms import Op, Term, unnamed

STAND_IN = "a few points that stand in for a whole space"


@rule(Op.DENSITY)
def _density(frame: Frame, term: Term) -> Value:
    joint, *points = map(frame.value, term.args)
    return joint(term.data, points)


def _points(variable: Term, body: Term) -> list[tuple[str, Term]]:
    densities = [part for part in parts_of(body) if part.op is Op.DENSITY and variable in part.free]
    pairs = [pair for part in densities for pair in zip(part.data, part.args[1:], strict=True)]
    return [(space, unnamed(point)) for space, point in pairs if variable in point.free]


def spaces_of(variable: Term, body: Term) -> set[str]:
    """Those in which the densities of the body take the variable as a point."""
    return {space for space, point in _points(variable, body) if point is variable}


def _may_need_length(frame: Frame, term: Term) -> bool:
    """Whether its author may rely on the measure being length: to shift a density, or to integrate a formula."""
    variable, body = term.args
    points, measure = _points(variable, body), frame.environment.measure
    if term.op is Op.INTEGRAL_OVER and not points:
        return not any(part.op is Op.APPLY and variable in part.free for part in parts_of(body))
    return any(point is not variable or measure(space) != measure(term.data) for space, point in points)


@rule(Op.INTEGRAL_OVER, Op.SUM_OVER)
def _integral_over(frame: Frame, term: Term) -> Value:
    variable, body = term.args
    measure = frame.environment.measure(term.data)
    if shape(measure[0][0]) != frame.shape(variable):
        raise Undecided("one space has points of two shapes")
    if _may_need_length(frame, term):
        METER.estimate = METER.estimate or STAND_IN
    METER.spend(2 * len(measure))
    return total(multiply(weight, frame.bind(variable, point).value(body)) for point, weight in measure)


@rule(Op.INTEGRABLE)
def _integrable(frame: Frame, term: Term) -> Truth:
    for point, _ in frame.environment.measure(term.data):
        frame.bind(term.args[0], point).value(term.args[1])
    return TRUE


@rule(Op.POSITIVE_DENSITY)
def _positive_density(frame: Frame, term: Term) -> Truth:
    return TRUE
