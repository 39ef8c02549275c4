"""A statement that is already proved, set out again as a lecturer would prove it.

Both sides of an equation are worked towards each other, and the second half is read backwards. That a matrix is an
inverse is shown by multiplying. An inequality is shown by factoring the difference of its sides.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from derive.latex.writing import to_latex
from derive.latex.writing.propositions import printed_parts
from derive.results import Judgement, Step, Verdict
from derive.steps.calculation import calculated, worked
from derive.steps.checking import checked, with_checked_lines
from derive.steps.optima import OPTIMA, Optimisation
from derive.steps.products import length, signature, times
from derive.steps.shortening import LONGEST_LINE, routes
from derive.steps.worksheet import MOMENTS, Calculation, Line, Worksheet
from derive.tactics.context import attempt
from derive.terms import TRUE, Op, Term, eq, identity, make

_BACKWARDS = {"expanding": "factoring", "factoring": "expanding", "over a common denominator": "dividing through"}
_BACKWARDS |= {"simplifying": "rearranging", "combining the logarithms": "the laws of logarithms"}
_BACKWARDS |= {"cancelling inverses": "inserting a matrix and its inverse", "taking out common factors": "expanding"}
_BACKWARDS |= {"cancelling the inverse": "inserting a matrix and its inverse"}
_ORDERS = (Op.LT, Op.LE, Op.GT, Op.GE)


def explained(judgement: Judgement) -> Judgement:
    """The same verdict with fuller steps, each accepted by the kernel. Where none are found, it keeps its own."""
    claim = judgement.claim
    if judgement.verdict is not Verdict.PROVED or claim is None or any(step.cites for step in judgement.steps):
        return judgement
    sheet = attempt(Worksheet, claim)
    parts = [attempt(_steps, sheet, part) for part in printed_parts(claim.conclusion)] if sheet else [None]
    steps = tuple(step for part in parts for step in part or ())
    return replace(judgement, steps=steps) if all(parts) else judgement


def _steps(sheet: Worksheet, goal: Term) -> Sequence[Step]:
    if goal.op in (Op.MINIMISES, Op.ONLY_MINIMISER):
        return _of_optimum(sheet, make(Op.ARGMIN, goal.args[0], TRUE, goal.args[2]), goal)
    if goal.op is Op.MINIMISES_WITHIN:
        return _of_optimum(sheet, make(Op.ARGMIN, goal.args[0], *goal.args[2:]), goal)
    if goal.op in _ORDERS:
        return _of_inequality(sheet, goal)
    if goal.op is not Op.EQ:
        return ()
    if optimum := [side for side in goal.args if side.op in OPTIMA]:
        return _of_optimum(sheet, optimum[0], goal)
    left, right = goal.args
    direct, has_met = _meeting(sheet, left, right)
    for cleared, reason in () if has_met else _without_inverses(left, right):
        other, has_met = _meeting(sheet, *cleared.args)
        if has_met and (found := checked(sheet, other)):
            return (*found.steps, Step(goal, reason))
    return with_checked_lines(sheet, lambda own: _meeting(own, left, right)[0] if own.avoided else direct)


def _without_inverses(left: Term, right: Term) -> Iterator[tuple[Term, str]]:
    """The equation with the inverses at the ends of its sides multiplied away, and the way back from it."""
    for ours, theirs in ((left, right), (right, left)):
        if ours.op is Op.INVERSE and not ours.is_scalar:
            yield eq(times(ours.args[0], theirs), identity(ours.shape[0])), f"multiplying by ${to_latex(ours)}$"
        if ours.op is theirs.op is Op.MUL and ours.args[0].op is theirs.args[-1].op is Op.INVERSE:
            sides = times(*ours.args[1:], theirs.args[-1].args[0]), times(ours.args[0].args[0], *theirs.args[:-1])
            yield eq(*sides), "multiplying by the two inverses"


def _paths(sheet: Worksheet, start: Term) -> list[tuple[Line, ...]]:
    """Each way of going on from a term, and each part of the way."""
    first = worked(sheet, start)
    whole = [(*first.lines, *route.lines) for route in routes(sheet, first.result)]
    return list({lines[:end]: None for lines in whole for end in range(len(lines) + 1)})


def _meeting(sheet: Worksheet, left: Term, right: Term) -> tuple[Calculation, bool]:
    """From one side to the other, and whether the two ways met. If not, one line joins their shortest forms."""

    def end(start: Term, lines: tuple[Line, ...]) -> Term:
        return lines[-1].term if lines else start

    def mark(start: Term, lines: tuple[Line, ...]) -> Hashable:
        return signature(sheet.plain.terms(end(start, lines)))

    def is_leap(lines: tuple[Line, ...]) -> bool:
        return any(line.is_leap for line in lines)

    ours, theirs = _paths(sheet, left), _paths(sheet, right)
    pairs = [(a, b) for a in ours for b in theirs if mark(left, a) == mark(right, b)]
    if pairs:
        forward, backward = min(
            pairs, key=lambda pair: (is_leap(pair[0] + pair[1]), len(pair[0] + pair[1]) + min(map(len, pair)))
        )
    else:
        forward, backward = calculated(sheet, left).lines, worked(sheet, right).lines
    if len(backward) > len(forward) + 1:  # the side that has work in it goes first
        left, right, forward, backward = right, left, backward, forward
    terms = [right, *(line.term for line in backward)]
    joint = Line(terms[-1], _joining(sheet, end(left, forward), terms[-1]))
    lines = [*forward[:-1], forward[-1]._replace(term=terms[-1])] if pairs and forward else [*forward, joint]
    lines += [
        line._replace(term=term, reason=_BACKWARDS.get(line.reason, line.reason))
        for term, line in zip(terms, backward, strict=False)
    ][::-1]
    shown = tuple(line for line in lines if length(line.term) <= LONGEST_LINE or line is lines[-1])
    return Calculation(left, shown), bool(pairs) and not is_leap(forward + backward)


def _joining(sheet: Worksheet, left: Term, right: Term) -> str:
    """The reason for a line that only the prover made."""
    if left.op is right.op is Op.TRACE:
        return "the trace is cyclic"
    if any(part.op in MOMENTS for part in (left, right)) and not sheet.grounds(left - right):
        return "the definition of covariance, and linearity"
    theorem = sheet.proof(eq(left, right))
    is_assumed = theorem and any(part.op is Op.EQ for part in theorem.hypotheses)
    return sheet.grounds(left - right) or ("by the assumptions" if is_assumed else "rearranging")


def _of_inequality(sheet: Worksheet, goal: Term) -> Sequence[Step]:
    larger, smaller = goal.args if goal.op in (Op.GT, Op.GE) else goal.args[::-1]
    gap = calculated(sheet, make(Op.ADD, larger, -smaller))
    sign = make(Op.GT if goal.op in (Op.LT, Op.GT) else Op.GE, gap.result, 0)
    is_evident = bool(gap.lines) and sheet.holds(sign)
    factors = [pair for product in sheet.plain.terms(gap.result) for pair in product.powers]
    has_square = any(exponent.op is Op.NUMBER and exponent.data == 2 for _, exponent in factors)
    is_plain = all(product.number > 0 for product in sheet.plain.terms(gap.result))
    found = checked(sheet, gap) if is_evident and has_square and is_plain else None
    return (*found.steps, Step(sign, "a square is not negative", continues=True)) if found else ()


def _of_optimum(sheet: Worksheet, optimum: Term, goal: Term) -> Sequence[Step]:
    if optimum.op is Op.ARGMIN and optimum.args[2].op is Op.NEG:
        optimum = make(Op.ARGMAX, *optimum.args[:2], optimum.args[2].args[0])
    problem = Optimisation(optimum, sheet.claim.hypotheses)
    candidate = next(problem.candidates(), None)
    steps = problem.steps(sheet.claim, candidate) if candidate else []
    return (
        (*steps, Step(goal, problem.conclusion if goal.op is Op.EQ else "no other point does better")) if steps else ()
    )
