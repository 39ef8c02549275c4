"""From an expression to its closed form, one idea a line.

The first rule that applies anywhere makes the next line, until no operator is left to work. What remains is then
shortened: by symmetry, by cancelling, by the author's definitions, and by collecting terms.
"""

from __future__ import annotations

from copy import copy
from functools import partial

from derive.steps import calculus, integrals, labels, laws, logarithms, moments, processes, sums
from derive.steps.products import signature
from derive.steps.shortening import cleaned, shortened
from derive.steps.worksheet import Calculation, Line, Rule, Worksheet, everywhere, is_unworked
from derive.terms import Term

MOST_LINES = 40


def _by_the_prover(sheet: Worksheet, term: Term) -> Line | None:
    value = sheet.value(term) if is_unworked(term) else None
    verb = "differentiating" if term.op in calculus.DERIVATIVES else "evaluating"
    return None if value is None else Line(value, sheet.grounds(term) or verb)


def _aside(sheet: Worksheet, term: Term) -> Calculation:
    """A part that a rule needs, worked out by all the rules."""
    sheet = copy(sheet)
    sheet.is_an_aside, sheet.in_detail = True, False
    return calculated(sheet, term)


RULES: tuple[Rule, ...] = (
    labels.named_moment,
    laws.already_known,
    laws.known_part,
    laws.random_count,
    partial(laws.under_conditional_law, _aside),
    processes.forecast,
    partial(laws.normal_conditioning, _aside),
    laws.bayes,
    partial(calculus.second_derivative, _aside),
    labels.definitions,
    logarithms.taken_apart,
    calculus.expanded,
    calculus.linearity,
    calculus.one_rule,
    moments.correlation,
    moments.linearity,
    processes.innovations,
    moments.bilinearity,
    laws.conditioning,
    laws.normal_exponential,
    laws.from_the_law,
    moments.second_moment,
    moments.variance_of_range,
    moments.normal_quadratic,
    moments.from_means,
    moments.independence,
    moments.expanded,
    processes.autocovariance,
    moments.known,
    moments.from_correlation,
    laws.against_density,
    moments.from_means_of_a_law,
    integrals.constants_out,
    integrals.folding,
    integrals.to_the_unit_interval,
    integrals.normal_volume,
    integrals.gamma_kernel,
    integrals.rescaling,
    integrals.beta_kernel,
    integrals.normal_kernel,
    integrals.antiderivative,
    integrals.linearity,
    sums.folding,
    sums.known_series,
    sums.of_a_polynomial,
    sums.telescoping,
    _by_the_prover,
    sums.linearity,
    integrals.by_a_guess,
    sums.by_a_guess,
)


def worked(sheet: Worksheet, start: Term) -> Calculation:
    """The lines that work the operators of an expression, as far as there are rules."""
    lines: list[Line] = []
    term, seen = start, {start}
    while len(lines) < MOST_LINES:
        found = (everywhere(sheet, rule, term) for rule in RULES if rule not in sheet.avoided)
        tidy = (line._replace(term=cleaned(sheet.plain, line.term)) for line in found if line)
        line = next((line for line in tidy if line.term not in seen), None)
        if line is None:
            break
        lines += [*line.via, line]
        seen.add(term := line.term)
    return Calculation(start, tuple(lines))


def calculated(sheet: Worksheet, start: Term) -> Calculation:
    first = worked(sheet, start)
    whole = Calculation(start, (*first.lines, *shortened(sheet, first.result)))
    if len(whole.lines) != 1 or sheet.in_detail or sheet.is_an_aside:
        return whole
    slow = copy(sheet)
    slow.in_detail = True
    *lines, last = calculated(slow, start).lines or whole.lines
    is_same = signature(sheet.plain.terms(last.term)) == signature(sheet.plain.terms(whole.result))
    if not is_same and last.reason in ("factoring", "simplifying") and lines:
        return Calculation(start, (*lines, last._replace(term=whole.result)))
    return Calculation(start, (*lines, last) if is_same else (*lines, last, Line(whole.result, "collecting terms")))
