"""The moments and the forecasts of a process that a linear model drives with white noise.

The autocovariances come with the Yule–Walker equations that fix them. An error such as x_{t+h} - φʰx_t is first
written in the noise, by running the model back to time t.
"""

from __future__ import annotations

from derive.latex.writing.values import replaced
from derive.steps import laws, moments
from derive.steps.models import Model, in_noise, members_of, models_of, steps_between
from derive.steps.products import constant_of, plus
from derive.steps.worksheet import MOMENTS, Calculation, Line, Worksheet, is_closed
from derive.terms import (
    ZERO,
    E,
    Op,
    Term,
    cov,
    known_parts,
    var,
    zeros,
)

_CAUSAL = "later noise is uncorrelated with the past"


def autocovariance(sheet: Worksheet, term: Term) -> Line | None:
    """A moment of a stationary solution, with the equations that give it."""
    if term.op not in MOMENTS or not all(arg.op is Op.APPLY for arg in term.args):
        return None
    model = next(
        (model for model in models_of(sheet, term) if {arg.args[0] for arg in term.args} == {model.family}), None
    )
    value = None if model is None else sheet.value(term)
    if model is None or value is None:
        return None
    if term.op is Op.EXPECTATION:
        mean = E(model.now)
        constant = moments.parts_of(sheet, model.equation)[0]
        balance = sheet.plain.simplified(constant + plus(*model.past(sheet).values()) * mean)
        lines = Line(E(model.equation), "the model"), Line(balance, "the mean is the same at all times")
        return Line(value, "solving for the mean", (Calculation(mean, lines),))
    equations = [_yule_walker(sheet, model, lag) for lag in range(max(model.past(sheet)) + 1)]
    is_near = steps_between(sheet, term.args[0], term.args[-1]) is not None
    reason = "solving the Yule–Walker equations" if is_near else "the Yule–Walker equations, at every lag"
    if not is_near:
        later, earlier = term.args if sheet.holds(term.args[0].args[1] >= term.args[1].args[1]) else term.args[::-1]
        time = later.args[1]
        past = plus(*(c * cov(model.family[time - back], earlier) for back, c in model.past(sheet).items()))
        lines = Line(cov(model.at(sheet, time), earlier), "the model"), Line(sheet.plain.simplified(past), _CAUSAL)
        equations.append(Calculation(term, lines))
    return Line(value, reason, tuple(equations))


def _yule_walker(sheet: Worksheet, model: Model, lag: int) -> Calculation:
    def gamma(lag: int) -> Term:
        return cov(model.now, model.family[model.time - abs(lag)]) if lag else var(model.now)

    then = model.family[model.time - lag] if lag else model.now
    past = plus(*(coefficient * gamma(lag - back) for back, coefficient in model.past(sheet).items()))
    shocks = [part for part in moments.parts_of(sheet, model.equation)[1] if model.family not in part.core.free]
    forcing = sheet.value(plus(ZERO, *(part.left * cov(part.core, then) for part in shocks)))
    if forcing is None:
        raise ValueError("the noise's part is not known")
    lines = (
        Line(cov(model.equation, then), "the model"),
        Line(sheet.plain.simplified(past + forcing), f"stationarity; {_CAUSAL}"),
    )
    return Calculation(gamma(lag), lines)


def innovations(sheet: Worksheet, term: Term) -> Line | None:
    """What is made of noise alone: a forecast's error, or a process that starts from a known value."""
    if term.op not in MOMENTS or not all(map(is_closed, term.args)):
        return None
    for model in models_of(sheet, term):
        members = members_of(term, model.family)
        shocks = [arg for arg in term.args if arg.op is Op.APPLY and model.family not in arg.free]
        if shocks and steps_between(sheet, members[0], shocks[0]) is None:
            opened, facts = in_noise(sheet, model, term, shocks[0].args[1])
            return Line(opened, "iterating the model", facts=facts) if facts else None
        stated = (part.args[0] for part in sheet.hypotheses if part.op is Op.EQ and not part.args[1].is_random)
        starts = [member for member in stated if member.op is Op.APPLY and member.args[0] is model.family]
        for origin in [*members * bool(members[1:]), *starts]:
            opened, facts = in_noise(sheet, model, term, origin.args[1])
            if facts and set(members_of(opened, model.family)) <= set(starts):
                return Line(opened, "iterating the model", facts=facts)
    return None


def forecast(sheet: Worksheet, term: Term) -> Line | None:
    """The mean or the variance of a later member, given the past."""
    found = laws.conditional_parts(term)
    if found is None:
        return None
    subjects, information, point = found
    for model in models_of(sheet, subjects[0]):
        times_known = [
            part.args[2] if part.op is Op.HISTORY else part.args[1]
            for part in known_parts(information)
            if part.op in (Op.HISTORY, Op.APPLY) and model.family in part.free
        ]
        if not times_known or not moments.is_affine(sheet, subjects[0]) or subjects[0] is not subjects[-1]:
            continue
        origin = max(times_known, key=lambda time: constant_of(sheet.plain.simplified(time - times_known[0])) or 0)
        opened, facts = in_noise(sheet, model, subjects[0], origin)
        constant, parts = moments.parts_of(sheet, opened)
        is_past = [part.core.op is Op.APPLY and sheet.holds(part.core.args[1] <= origin) for part in parts]
        sides = [
            plus(zeros(1), *(p.left * p.core for p, old in zip(parts, is_past, strict=True) if old is side))
            for side in (True, False)
        ]
        if model.family in sides[1].free:
            continue
        value = var(sides[1]) if subjects[1:] else constant + sides[0] + E(sides[1])
        value = value if point is None else replaced(value, information, point)
        iterated = replaced(term, subjects[0], opened)
        return Line(
            value,
            "the past is known, and later noise is independent of it",
            via=(Line(iterated, "iterating the model"),),
            facts=facts,
        )
    return None
