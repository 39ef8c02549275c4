"""Minimisers and maximisers: differentiate the objective or its Lagrangian, and solve for where that is 0.

The solution is only a candidate. That it is the one optimum is a claim for the judge.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from derive.kernel import Theorem, chain
from derive.latex.writing.propositions import printed_parts
from derive.latex.writing.values import replaced
from derive.results import Step
from derive.steps.calculation import calculated
from derive.steps.checking import checked
from derive.steps.labels import labels_in, unfolded
from derive.steps.products import EULER, length, plus, times
from derive.steps.shortening import shortest
from derive.steps.solving import Solution, accepted, solutions
from derive.steps.worksheet import STEPS_A_LINE, Worksheet, is_worked
from derive.tactics.context import Context
from derive.tactics.inference import right_side
from derive.tactics.optima import attained_at, with_positive_ranges
from derive.terms import (
    ONE,
    Claim,
    Op,
    Term,
    all_of,
    block,
    definite,
    derivative,
    eq,
    fresh,
    gradient,
    jacobian,
    log,
    make,
    matrix,
    substitute,
    tr,
    zeros,
)

LONGEST_CURVATURE = 30  # by `length`; a longer second derivative shows a reader nothing
OPTIMA = (Op.ARGMIN, Op.ARGMAX, Op.INFIMUM, Op.SUPREMUM)


class Candidate(NamedTuple):
    point: Term
    value: Term  # the point again, or the objective there
    solution: Solution


class Optimisation:
    def __init__(self, term: Term, hypotheses: tuple[Term, ...], labels: Iterable[Term] = ()) -> None:
        self.term, self.hypotheses, self.is_least = term, hypotheses, term.op in (Op.ARGMIN, Op.INFIMUM)
        taken = term.free.union(*(hypothesis.free for hypothesis in hypotheses))
        self.variables, constraint, self.objective = _opened(term, taken)
        self.equalities = [part for part in printed_parts(constraint) if part.op is Op.EQ]
        self.region = [part for part in printed_parts(constraint) if part.op not in (Op.EQ, Op.TRUE)]
        self.sheet = Worksheet.about(self.objective, [*hypotheses, *self.region], labels)
        self.sheet.is_an_aside = True
        is_likelihood = _is_a_likelihood(self.sheet, self.objective, self.variables)
        function = log(self.objective) if is_likelihood else self.objective
        self.multipliers: list[Term] = []
        for equality in self.equalities:
            gap = make(Op.ADD, equality.args[0], -equality.args[1])
            multiplier = fresh(matrix(r"\nu", *gap.shape), [*taken, *self.variables, *self.multipliers])
            weighted = times(multiplier, gap) if gap.is_scalar else times(multiplier.T, gap)
            function = plus(function, -(weighted if weighted.is_scalar else tr(weighted)))
            self.multipliers.append(multiplier)
        self.slopes = [calculated(self.sheet, _slope(function, variable)) for variable in self.variables]
        self.conditions = [eq(slope.result, zeros(*slope.result.shape)) for slope in self.slopes] + self.equalities

    @property
    def conclusion(self) -> str:
        """The reason for the last line."""
        return f"every other point gives {'more' if self.is_least else 'less'}"

    def candidates(self) -> Iterator[Candidate]:
        if not all(is_worked(slope.result) for slope in self.slopes) or any(v.is_integer for v in self.variables):
            return
        for solution in solutions(self.sheet, self.conditions, [*self.variables, *self.multipliers]):
            points = [solution.values[variable] for variable in self.variables]
            point = block([[part] for part in points]) if points[1:] else points[0]
            is_point = self.term.op in (Op.ARGMIN, Op.ARGMAX)
            value = point if is_point else shortest(self.sheet, substitute(self.objective, solution.values))
            yield Candidate(point, value, solution)

    def interior(self, candidate: Candidate) -> list[Term]:
        """That the candidate lies in an open region, where the hypotheses leave that in doubt.

        Otherwise the objective has no stationary point there, and so no optimum: this is a condition of definedness.
        """
        if any(bound.op not in (Op.LT, Op.GT, Op.NE) for bound in self.region):
            return []
        sheet = Worksheet.about(candidate.point, self.hypotheses)
        bounds = (substitute(bound, candidate.solution.values) for bound in self.region)
        return [
            bound
            for bound in bounds
            if not sheet.within(STEPS_A_LINE, partial(with_positive_ranges, sheet.context, bound))
        ]

    def proof(self, context: Context, candidate: Candidate, value: Term) -> Theorem:
        """⊢ the optimum is this value."""
        if self.term.op in (Op.ARGMIN, Op.ARGMAX):
            return attained_at(context, self.term, value)
        attained = attained_at(context, self.term, candidate.point)
        return chain(attained, context.prove(eq(right_side(attained), value)))

    def first_order_steps(self) -> list[Step]:
        steps: list[Step] = []
        for slope in self.slopes:
            if found := checked(self.sheet, slope):
                steps += found.steps
        return steps

    def steps(self, claim: Claim, candidate: Candidate) -> list[Step]:
        """The lines that lead to a candidate, all accepted by the kernel."""
        sheet = Worksheet(claim).supposing(*self.region)
        reason = "the Lagrange conditions" if self.equalities else "the first-order condition"
        moves = accepted(sheet.supposing(*self.conditions), candidate.solution.moves, depth=1)[0]
        stationary = [Step(all_of(*self.conditions), reason, supposed=True), *moves] * bool(moves)
        return self.within_region([*self.first_order_steps(), *stationary, *self.curvature(sheet)])

    def within_region(self, steps: list[Step]) -> list[Step]:
        if not steps:
            return steps
        new = (*self.variables * (not self.region), *self.multipliers)
        steps = [replace(steps[0], arbitrary=new), *steps[1:]]
        if not self.region:
            return steps
        opening = Step(all_of(*self.region), "", supposed=True, arbitrary=tuple(self.variables))
        return [opening, *(replace(step, depth=step.depth + 1) for step in steps)]

    def curvature(self, sheet: Worksheet) -> list[Step]:
        """The second derivative, where its sign shows that the stationary point is the optimum."""
        variable, slope = self.variables[0], self.slopes[0].result
        if self.variables[1:] or variable.shape[1] is not ONE:
            return []
        second = (derivative if variable.is_scalar else jacobian)(slope, variable)
        value = calculated(self.sheet, second).result
        signed = sheet.plain.simplified(value if self.is_least else -value)
        sign = definite(signed) if not value.is_scalar else value > 0 if self.is_least else value < 0
        if not is_worked(value) or length(value) > LONGEST_CURVATURE or not sheet.proof(eq(second, value)):
            return []
        signed_proof = sheet.within(STEPS_A_LINE // 5, lambda: sheet.context.briefly(sign))
        reason = "by the assumptions" if signed_proof and signed_proof.hypotheses else ""
        return [Step(eq(second, value), "differentiating again"), Step(sign, reason)] if signed_proof else []


def _slope(function: Term, variable: Term) -> Term:
    return (derivative if variable.is_scalar else gradient)(function, variable)


def _opened(term: Term, taken: frozenset[Term]) -> tuple[list[Term], Term, Term]:
    """The variables as the author named them, the constraint and the objective. Several come stacked in a column."""
    variable, constraint, body = term.args
    pieces = [label for label in labels_in(constraint, body) if _is_piece(label, variable)]
    pieces.sort(key=_offset)
    variables = [fresh(matrix(piece.data, *piece.shape), taken) for piece in pieces]
    opened = [constraint, body]
    for piece, symbol in zip(pieces, variables, strict=True):
        opened = [replaced(part, piece, symbol) for part in opened]
    if pieces and not any(variable in part.free for part in opened):
        return variables, opened[0], opened[1]
    own = fresh(variable, taken)
    return [own], substitute(constraint, {variable: own}), substitute(body, {variable: own})


def _is_piece(label: Term, variable: Term) -> bool:
    meant = label.args[0].args[-1] if label.args[0].op is Op.TABLE else label.args[0]
    return not label.args[1:] and meant.op is Op.ENTRY and meant.args[0] is variable


def _offset(piece: Term) -> tuple[int, int]:
    """A later piece starts after more sizes, or after a larger number."""
    is_column = piece.args[0].op is Op.TABLE
    place = (piece.args[0].args[-1] if is_column else piece.args[0]).args[1]
    numbers = [int(part.data) for part in (place.args if place.op is Op.ADD else (place,)) if part.op is Op.NUMBER]
    return len(place.free) - is_column, sum(numbers) + is_column


def _is_a_likelihood(sheet: Worksheet, objective: Term, variables: list[Term]) -> bool:
    """Whether the objective is a product whose logarithm is easier to differentiate."""
    products = sheet.plain.terms(unfolded(objective))
    if len(products) != 1 or products[0].number < 0:
        return False
    moving = [pair for pair in products[0].powers if not (pair[0].free | pair[1].free).isdisjoint(variables)]
    return any(base.op is Op.PRODUCT or base is EULER or exponent.free for base, exponent in moving)
