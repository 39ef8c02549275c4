"""Sums and series: the binomial and exponential ones, geometric ones, and whatever telescopes.

Σ k r^{k-1} = Σ (F(k) - F(k-1))      where F(k) = r^k (kr - k - 1)/(1 - r)²
            = F(n) - F(0)            the sum telescopes
"""

from __future__ import annotations

from math import factorial

from derive import kernel
from derive.kernel import Theorem, chain
from derive.steps import guesses
from derive.steps.integrals import polynomial
from derive.steps.products import EULER, Product, constant_of, plus, times, written
from derive.steps.worksheet import Line, Worksheet, is_closed
from derive.tactics.congruence import by_arguments
from derive.tactics.context import Context
from derive.tactics.inference import instance_of, mapped, right_side
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Lambda,
    Op,
    Term,
    choose,
    eq,
    exp,
    integer,
    make,
    rebuild,
    scalar,
    substitute,
    subterms,
    total,
)

HIGHEST_DEGREE = 8


def has_a_formula(term: Term) -> bool:
    """Whether a sum's terms are a formula in the index, and not the entries of data."""
    if term.op is not Op.SUM or not term.is_scalar or not is_closed(term.args[3]):
        return False
    picks = (Op.APPLY, Op.ENTRY, Op.ROW, Op.COLUMN, Op.EIGENVALUE)
    return not any(part.op in picks and term.args[0] in part.free for part in subterms(term.args[3]))


def _geometric_form(sheet: Worksheet, body: Term, index: Term) -> tuple[Term, Term, Term] | None:
    """The ratio r, a constant c and the rest, where the body is c rᵏ times the rest."""
    product = sheet.plain.product(body)
    ratio, front, rest = list[Term](), [written(Product(product.number))], list[Term]()
    for base, exponent in product.powers:
        if index not in exponent.free:
            (rest if index in base.free else front).append(written(Product(powers=((base, exponent),))))
            continue
        line = polynomial(sheet, exponent, index)
        if line is None or index in base.free or not set(line) <= {ZERO, ONE}:
            return None
        for parts, power in ((ratio, line.get(ONE, ZERO)), (front, line.get(ZERO, ZERO))):
            parts.append(exp(power) if base is EULER else base**power)
    simplified = sheet.plain.simplified
    return simplified(times(*ratio)), simplified(times(*front)), simplified(times(*rest))


def _differences(sheet: Worksheet, term: Term, index: Term) -> list[Term] | None:
    """A polynomial and its forward differences."""
    powers = polynomial(sheet, term, index)
    degrees = [constant_of(power) for power in powers or ()]
    if not degrees or any(degree not in range(HIGHEST_DEGREE + 1) for degree in degrees):
        return None
    found = [term]
    for _ in range(int(max(degree or 0 for degree in degrees))):
        found.append(sheet.plain.expanding.simplified(substitute(found[-1], {index: index + 1}) - found[-1]))
    return found


def _falling(top: Term, count: int) -> Term:
    return times(*(top - step for step in range(count)))


def _antidifference(sheet: Worksheet, body: Term, index: Term) -> Term | None:
    """F, with F(k) - F(k - 1) the body, for a polynomial times a geometric term."""
    form = _geometric_form(sheet, body, index)
    differences = form and _differences(sheet, form[2], index)
    if not form or not differences:
        return None
    ratio, front, _ = form
    if ratio is ONE:  # Newton's series, summed
        parts = [
            substitute(d, {index: 0}) * _falling(index + 1, j + 1) / factorial(j + 1) for j, d in enumerate(differences)
        ]
        return front * (plus(*parts) - substitute(differences[0], {index: 0}))
    parts = [substitute(d, {index: index + 1}) * ratio**j / (1 - ratio) ** (j + 1) for j, d in enumerate(differences)]
    return -(front * ratio ** (index + 1) * plus(*parts))


def telescoping(sheet: Worksheet, term: Term) -> Line | None:
    if not has_a_formula(term) or not is_closed(term):
        return None
    index, first, last, body = term.args
    found = _antidifference(sheet, body, index)
    found = guesses.antidifference(sheet, body, index) if found is None else found
    if found is None:
        return None
    product = sheet.plain.product(sheet.tidied(found))
    moving = tuple(pair for pair in product.powers if index in pair[0].free | pair[1].free)
    front = written(Product(product.number, tuple(pair for pair in product.powers if pair not in moving)))
    partial = written(Product(powers=moving))

    def at(place: Term) -> Term:
        return sheet.tidied(substitute(partial, {index: place}))

    differences = total(index, first, last, make(Op.ADD, partial, -at(index - 1)))
    change = make(Op.ADD, at(last), -at(first - 1))

    def termwise(context: Context, goal: Term) -> Theorem:
        scaled = total(index, first, last, front * differences.args[3])
        return chain(by_arguments(context, eq(term, scaled)), context.algebra(eq(scaled, goal.args[1])))

    def collapsing(context: Context, goal: Term) -> Theorem:
        k, a, b, F = integer("k"), integer("a"), integer("b"), scalar("F", indices=1)
        general = kernel.by_algebra(eq(total(k, a, b, F[k] - F[k - 1]), F[b] - F[a - 1]), (b >= a - 1,))
        collapse = context.settled(instance_of(general, a=first, b=last, F=Lambda((index,), partial)))
        same = by_arguments(context, eq(differences, collapse.conclusion.args[0]))
        return chain(same, collapse, context.prove(eq(right_side(collapse), change)))

    def at_once(context: Context, goal: Term) -> Theorem:
        scaled = mapped(collapsing(context, goal), lambda side: times(front, side))
        spread = termwise(context, eq(term, times(front, differences)))
        return chain(spread, scaled, context.algebra(eq(right_side(scaled), goal.args[1])))

    if (name := _standard_name(sheet, body, index)) and not sheet.in_detail:
        value = sheet.tidied(front * change)
        return Line(value, name, facts=((eq(term, value), at_once),))
    spread = differences if front is ONE else front * differences if front is not -ONE else -differences
    facts = (eq(term, spread), termwise), (eq(differences, change), collapsing)
    return Line(
        front * change, "the sum telescopes", via=(Line(spread, "writing each term as a difference"),), facts=facts
    )


def _standard_name(sheet: Worksheet, body: Term, index: Term) -> str | None:
    """The sums that a reader knows by heart."""
    ratio, _, rest = _geometric_form(sheet, body, index) or (ONE, ONE, None)
    if rest is ONE:
        return "a geometric sum"
    return "the sums of powers" if ratio is ONE and rest in (index, index**2, index**3) else None


def of_a_polynomial(sheet: Worksheet, term: Term) -> Line | None:
    powers = polynomial(sheet, term.args[3], term.args[0]) if has_a_formula(term) and is_closed(term) else None
    if powers is None or len(powers) < 2 or any(constant_of(power) not in range(4) for power in powers):
        return None
    expanded = sheet.plain.expanding.simplified(term.args[3])
    via = [Line(rebuild(term, [*term.args[:3], expanded]), "expanding")] * (expanded is not term.args[3])
    return Line(sheet.plain.expanding.simplified(term), "summing term by term", via=tuple(via))


def known_series(sheet: Worksheet, term: Term) -> Line | None:
    """A polynomial times the terms of the geometric series, the exponential series or the binomial theorem."""
    if not has_a_formula(term):
        return None
    index, first, last, body = term.args
    form = _geometric_form(sheet, body, index)
    if form is None:
        return None
    ratio, front, rest = form
    if last is INFINITY and (differences := _differences(sheet, rest, index)):
        parts = [substitute(d, {index: first}) * ratio**j / (1 - ratio) ** (j + 1) for j, d in enumerate(differences)]
        sheet.convergence.append(abs(ratio) < 1)
        reason = "the geometric series" + ", and its derivatives" * bool(differences[1:])
        return _after_aligning(sheet, term, Line(front * ratio**first * plus(*parts), reason))
    weights = [(1 / make(Op.FACTORIAL, index), "the exponential series")] if last is INFINITY else []
    weights += [(choose(last, index), "the binomial theorem")] if last is not INFINITY else []
    for weight, reason in weights if first in (ZERO, ONE) else ():
        differences = _differences(sheet, sheet.plain.simplified(rest / weight), index)
        if differences:
            at_zero = [substitute(d, {index: 0}) for d in differences]
            if last is INFINITY:
                parts = [d * ratio**j / factorial(j) * exp(ratio) for j, d in enumerate(at_zero)]
            else:
                parts = [
                    d * _falling(last, j) / factorial(j) * ratio**j * (1 + ratio) ** (last - j)
                    for j, d in enumerate(at_zero)
                ]
            return _after_aligning(sheet, term, Line(front * (plus(*parts) - first * at_zero[0]), reason))
    return None


def _after_aligning(sheet: Worksheet, term: Term, line: Line) -> Line:
    """With a line before it that shows the standard series, where the sum does not look like one."""
    index, first, last, body = term.args
    ratio, front, rest = _geometric_form(sheet, body, index) or (ONE, ONE, body)
    line = line._replace(term=sheet.tidied(line.term))
    standard = total(index, first, last, times(*[rest] * (rest is not ONE), ratio**index))
    if front is not ONE and ratio is not ONE and sheet.is_positive(abs(front)):
        return line._replace(via=(Line(front * standard, "taking out constants"),))
    if sheet.in_detail and last is INFINITY:
        later = total(index, 0, last, sheet.plain.simplified(substitute(body, {index: index + 1})))
        if first is ONE:
            return line._replace(via=(Line(later, "counting from 0"),))
        if first is ZERO and not sheet.plain.terms(substitute(rest, {index: 0})):
            return line._replace(via=(Line(later, "the first term is 0"),))
    return line


def folding(sheet: Worksheet, term: Term) -> Line | None:
    """A sum over all integers, as one over the positive ones."""
    if not has_a_formula(term) or term.args[1:3] != (MINUS_INFINITY, INFINITY):
        return None
    index, body = term.args[0], term.args[3]
    halves = [sheet.supposing(index >= 1).value(half) for half in (body, substitute(body, {index: -index}))]
    if halves[0] is None or halves[1] is None:
        return None
    positive = total(index, 1, INFINITY, plus(halves[0], halves[1]))
    return Line(substitute(body, {index: 0}) + positive, "pairing each term with its opposite")


def linearity(sheet: Worksheet, term: Term) -> Line | None:
    """A series of a sum, term by term."""
    if not has_a_formula(term):
        return None
    products = sheet.plain.terms(term.args[3])
    parts = [rebuild(term, [*term.args[:3], written(product)]) for product in products]
    return Line(plus(*parts), "summing term by term") if parts[1:] else None


def by_a_guess(sheet: Worksheet, term: Term) -> Line | None:
    value = guesses.value(sheet, term) if has_a_formula(term) else None
    return None if value is None else Line(sheet.tidied(value), "summing")
