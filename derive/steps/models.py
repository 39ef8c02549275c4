"""Models of the form x_t = c + Σ φ_k x_{t-k} + Σ θ_j w_{t-j}, and running them back in time.

x_{t+h} = φʰ x_t + Σ_{j<h} φʲ w_{t+h-j}
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from derive import kernel
from derive.kernel import Theorem, assume, chain, discharge, tautology
from derive.latex.writing.propositions import plain
from derive.latex.writing.values import replaced
from derive.steps import moments
from derive.steps.products import constant_of, plus, times
from derive.steps.worksheet import Tactic, Worksheet
from derive.tactics.context import Context
from derive.tactics.inference import closed_over, consequent, reflexive, right_side
from derive.tactics.substitution import substituting
from derive.terms import ONE, ZERO, Op, Term, eq, fresh, implies, integer, rebuild, substitute, subterms, total

MOST_STEPS_BACK = 6


class Model(NamedTuple):
    time: Term
    now: Term  # x_t
    equation: Term  # what it equals
    hypothesis: Term

    @property
    def family(self) -> Term:
        return self.now.args[0]

    def at(self, sheet: Worksheet, time: Term) -> Term:
        return sheet.plain.simplified(substitute(self.equation, {self.time: time}))

    def past(self, sheet: Worksheet) -> dict[int, Term]:
        """The coefficient of each lag."""
        parts = [part for part in moments.parts_of(sheet, self.equation)[1] if self.family in part.core.free]
        lags = [steps_between(sheet, self.now, part.core) for part in parts]
        if None in lags:
            raise ValueError("the model is not linear")
        return {lag or 0: part.left for lag, part in zip(lags, parts, strict=True)}


def steps_between(sheet: Worksheet, later: Term, earlier: Term) -> int | None:
    """The number of steps between two members, if it is a numeral."""
    if later.op is not Op.APPLY or earlier.op is not Op.APPLY:
        return None
    gap = constant_of(sheet.plain.simplified(later.args[1] - earlier.args[1]))
    return None if gap is None else int(gap)


def models_of(sheet: Worksheet, term: Term) -> Iterator[Model]:
    for hypothesis in (part for part in sheet.hypotheses if part.op is Op.FORALL):
        body = plain(hypothesis.args[1])
        body = plain(body.args[1]) if body.op is Op.IMPLIES else body
        now, equation = body.args if body.op is Op.EQ else (body, body)
        if now.op is Op.APPLY and now.args[1:] == hypothesis.args[:1] and now.args[0] in equation.free & term.free:
            yield Model(hypothesis.args[0], now, equation, hypothesis)


def members_of(term: Term, family: Term) -> list[Term]:
    return [
        part for part in subterms(term) if part.op is Op.APPLY and part.args[0] is family and part.free <= term.free
    ]


def in_noise(sheet: Worksheet, model: Model, term: Term, origin: Term) -> tuple[Term, tuple[tuple[Term, Tactic], ...]]:
    """A term with its members run back to a time, and the equations that this uses, with their proofs."""
    facts = []
    for member in members_of(term, model.family):
        if (value := _run_back(sheet, model, member, origin)) is not member:
            term = replaced(term, member, value)
            facts.append((eq(member, value), partial(_by_iterating, sheet, model, origin)))
    return _collected_inside(sheet, term), tuple(facts)


def _run_back(sheet: Worksheet, model: Model, member: Term, origin: Term) -> Term:
    """A member, in terms of those up to a time and of the noise. Where that cannot be done, itself."""
    steps = sheet.plain.simplified(member.args[1] - origin)
    count, past = constant_of(steps), model.past(sheet)
    if count is not None and count <= MOST_STEPS_BACK:
        result = model.at(sheet, member.args[1]) if count > 0 else member
        for earlier in members_of(result, model.family) if count > 0 else ():
            result = replaced(result, earlier, _run_back(sheet, model, earlier, origin))
        return sheet.plain.expanding.simplified(result)
    return _iterated(sheet, model, member, steps) if set(past) == {1} and sheet.holds(steps >= 0) else member


def _iterated(sheet: Worksheet, model: Model, member: Term, steps: Term) -> Term:
    slope, time = model.past(sheet)[1], member.args[1]
    j = fresh(integer("j"), sheet.claim.proposition.free | steps.free)
    shock = sheet.plain.simplified(model.at(sheet, time - j) - slope * model.family[time - j - 1])
    weights = (ONE, ONE) if slope is ONE else (slope**steps, slope**j)
    start = model.family[sheet.plain.simplified(time - steps)]
    return weights[0] * start + total(j, 0, sheet.plain.simplified(steps - 1), weights[1] * shock)


def _collected_inside(sheet: Worksheet, term: Term) -> Term:
    if term.op is Op.ADD and term.is_random:
        constant, parts = moments.parts_of(sheet, term)
        kept = [part for part in parts if sheet.plain.expanding.terms(part.left)]
        return sheet.plain.simplified(plus(constant, *(times(sheet.tidied(part.left), part.core) for part in kept)))
    return rebuild(term, [_collected_inside(sheet, arg) for arg in term.args])


def _by_iterating(sheet: Worksheet, model: Model, origin: Term, context: Context, goal: Term) -> Theorem:
    """By substituting the model for each member in turn, or by induction on the number of steps."""
    member, given = goal.args[0], context.prove(model.hypothesis)
    steps = sheet.plain.simplified(member.args[1] - origin)

    def substituted(context: Context, left: Term, right: Term, back: Term) -> Theorem:
        return substituting(context, eq(left, right), kernel.specialise(given, member.args[1] - back))

    if (count := constant_of(steps)) is not None:
        theorem = reflexive(member)
        for back in range(int(count)):
            further = _run_back(sheet, model, member, member.args[1] - back - 1)
            theorem = chain(theorem, substituted(context, right_side(theorem), further, ZERO + back))
        return chain(theorem, context.algebra(eq(right_side(theorem), goal.args[1])))
    k = context.fresh(integer("k"), goal, integer("j"))
    now = eq(member, _iterated(sheet, model, member, k))
    statement = implies(k <= steps, now)
    rule, later = kernel.induction(k, 0, statement), substitute(now, {k: k + 1})
    inner = context.supposing(k >= 0, k + 1 <= steps)
    step = chain(
        tautology(now, assume(statement), inner.algebra(k <= steps)), substituted(inner, now.args[1], later.args[1], k)
    )
    known = (
        closed_over(discharge(k + 1 <= steps, step), (k >= 0, statement), (k,)),
        context.algebra(substitute(now, {k: 0})),
    )
    every = kernel.cut(rule, *(tautology(need, *known) for need in rule.hypotheses))
    found = context.settled(consequent(consequent(kernel.specialise(every, steps))))
    return chain(found, context.algebra(eq(right_side(found), goal.args[1])))
