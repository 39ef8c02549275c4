"""Models of the form x_t = c + Σ φ_k x_{t-k} + Σ θ_j w_{t-j}, with w white noise.

The autocovariances come with the Yule–Walker equations that fix them. An error such as x_{t+h} - φʰx_t is first
written in the noise, by running the model back to time t.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.latex.writing.propositions import plain
from derive.latex.writing.values import replaced
from derive.steps import laws, moments
from derive.steps.products import constant_of, plus, times
from derive.steps.worksheet import Calculation, Line, Worksheet, is_closed
from derive.terms import (
    ZERO,
    E,
    Op,
    Term,
    cov,
    fresh,
    integer,
    known_parts,
    rebuild,
    substitute,
    subterms,
    total,
    var,
    zeros,
)

MOST_STEPS_BACK = 6


class Model(NamedTuple):
    time: Term
    now: Term  # x_t
    equation: Term  # what it equals

    @property
    def family(self) -> Term:
        return self.now.args[0]

    def at(self, sheet: Worksheet, time: Term) -> Term:
        return sheet.plain.simplified(substitute(self.equation, {self.time: time}))

    def past(self, sheet: Worksheet) -> dict[int, Term]:
        """The coefficient of each lag."""
        parts = [part for part in moments.parts_of(sheet, self.equation)[1] if self.family in part.core.free]
        lags = [_gap(sheet, self.now, part.core) for part in parts]
        if None in lags:
            raise ValueError("the model is not linear")
        return {lag or 0: part.left for lag, part in zip(lags, parts, strict=True)}


def _gap(sheet: Worksheet, later: Term, earlier: Term) -> int | None:
    """The number of steps between two members, if it is a numeral."""
    if later.op is not Op.APPLY or earlier.op is not Op.APPLY:
        return None
    gap = constant_of(sheet.plain.simplified(later.args[1] - earlier.args[1]))
    return None if gap is None else int(gap)


def _models(sheet: Worksheet, term: Term) -> Iterator[Model]:
    for hypothesis in sheet.hypotheses:
        if hypothesis.op is Op.FORALL and (body := plain(hypothesis.args[1])).op is Op.EQ:
            now, equation = body.args
            if now.op is Op.APPLY and now.args[1:] == hypothesis.args[:1] and now.args[0] in equation.free & term.free:
                yield Model(hypothesis.args[0], now, equation)


def _members(term: Term, family: Term) -> list[Term]:
    return [
        part for part in subterms(term) if part.op is Op.APPLY and part.args[0] is family and part.free <= term.free
    ]


def autocovariance(sheet: Worksheet, term: Term) -> Line | None:
    """A moment of a stationary solution, with the equations that give it."""
    if term.op not in moments.MOMENTS or not all(arg.op is Op.APPLY for arg in term.args):
        return None
    model = next(
        (model for model in _models(sheet, term) if {arg.args[0] for arg in term.args} == {model.family}), None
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
    is_near = _gap(sheet, term.args[0], term.args[-1]) is not None
    reason = "solving the Yule–Walker equations" if is_near else "the Yule–Walker equations, at every lag"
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
        Line(sheet.plain.simplified(past + forcing), "stationarity; later noise is uncorrelated with the past"),
    )
    return Calculation(gamma(lag), lines)


def _run_back(sheet: Worksheet, model: Model, member: Term, origin: Term) -> Term | None:
    """A member, in terms of those up to a time and of the noise."""
    steps = sheet.plain.simplified(member.args[1] - origin)
    count, past = constant_of(steps), model.past(sheet)
    if count is not None and count <= MOST_STEPS_BACK:
        if count <= 0:
            return member
        result = model.at(sheet, member.args[1])
        for earlier in _members(result, model.family):
            result = replaced(result, earlier, _or_itself(sheet, model, earlier, origin))
        return sheet.plain.expanding.simplified(result)
    if set(past) != {1} or not sheet.holds(steps >= 0):
        return None
    j = fresh(integer("j"), sheet.claim.proposition.free)
    shock = sheet.plain.simplified(model.at(sheet, member.args[1] - j) - past[1] * model.family[member.args[1] - j - 1])
    return past[1] ** steps * model.family[origin] + total(j, 0, steps - 1, past[1] ** j * shock)


def _or_itself(sheet: Worksheet, model: Model, member: Term, origin: Term) -> Term:
    found = _run_back(sheet, model, member, origin)
    return member if found is None else found


def innovations(sheet: Worksheet, term: Term) -> Line | None:
    """A combination of members that is in fact made of noise alone, as a forecast's error is."""
    if term.op not in moments.MOMENTS or not all(map(is_closed, term.args)):
        return None
    for model in _models(sheet, term):
        members = _members(term, model.family)
        for origin in members if members[1:] else ():
            opened = term
            for member in members:
                opened = replaced(opened, member, _or_itself(sheet, model, member, origin.args[1]))
            opened = _collected_inside(sheet, opened)
            if model.family not in opened.free:
                return Line(opened, "iterating the model")
    return None


def _collected_inside(sheet: Worksheet, term: Term) -> Term:
    if term.op is Op.ADD and term.is_random:
        constant, parts = moments.parts_of(sheet, term)
        kept = [part for part in parts if sheet.plain.expanding.terms(part.left)]
        return sheet.plain.simplified(plus(constant, *(times(sheet.tidied(part.left), part.core) for part in kept)))
    return rebuild(term, [_collected_inside(sheet, arg) for arg in term.args])


def forecast(sheet: Worksheet, term: Term) -> Line | None:
    """The mean or the variance of a later member, given the past."""
    found = laws.conditional_parts(term)
    if found is None:
        return None
    subjects, information, point = found
    for model in _models(sheet, subjects[0]):
        times_known = [
            part.args[2] if part.op is Op.HISTORY else part.args[1]
            for part in known_parts(information)
            if part.op in (Op.HISTORY, Op.APPLY) and model.family in part.free
        ]
        if not times_known or not moments.is_affine(sheet, subjects[0]) or subjects[0] is not subjects[-1]:
            continue
        origin = max(times_known, key=lambda time: constant_of(sheet.plain.simplified(time - times_known[0])) or 0)
        opened = subjects[0]
        for member in _members(opened, model.family):
            opened = replaced(opened, member, _or_itself(sheet, model, member, origin))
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
        iterated = replaced(term, subjects[0], _collected_inside(sheet, opened))
        return Line(
            value,
            "the past is known, and later noise is independent of it",
            via=(Line(iterated, "iterating the model"),),
        )
    return None
