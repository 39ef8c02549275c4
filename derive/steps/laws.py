"""Means under a named law, and means given other quantities.

    Var(Y) = E[Var(Y | L)] + Var(E[Y | L])     the law of total variance
           = E[L] + Var(L)                     Y | L ~ Poisson(L)

A posterior moment comes from the covariances where all is normal, and otherwise from Bayes' rule.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.latex.writing import describe
from derive.latex.writing.values import replaced
from derive.steps import moments
from derive.steps.products import plus, times
from derive.steps.worksheet import MOMENTS, Line, Worksheet, is_closed
from derive.terms import (
    LAWS,
    ONE,
    ZERO,
    E,
    Op,
    Term,
    body_at,
    cov,
    cov_given,
    distributed,
    fresh,
    integer,
    integral,
    inv,
    is_function_of,
    known_parts,
    law_ends,
    make,
    matrix,
    mean_given,
    scalar,
    subterms,
    total,
    valid_parameters,
    var,
    var_given,
)

Solver = Callable[[Worksheet, Term], Term | None]
_GIVEN = {r"\operatorname{Var}(#1 \mid": 1, r"\operatorname{Cov}(#1, #2 \mid": 2}  # how labels begin; their subjects


def _laws(sheet: Worksheet, op: Op) -> Iterator[Term]:
    return (hypothesis for hypothesis in sheet.hypotheses if hypothesis.op is op)


def _random_symbols(term: Term) -> frozenset[Term]:
    return frozenset(symbol for symbol in term.free if symbol.is_random)


def _averaged(law: Term, quantity: Term, body: Term, likelihood: Term = ONE) -> Term:
    """The sum or the integral of a function of a quantity, against its mass function or its density."""
    table, taken = LAWS[law.op], body.free | law.free | likelihood.free
    point = fresh(
        integer("k")
        if table.discrete
        else scalar(quantity.name.lower() if quantity.op is Op.SYMBOL and len(quantity.name) == 1 else "u"),
        taken,
    )
    weighted = replaced(times(body, likelihood), quantity, point) * table.density(point, *law.args)
    if weighted.is_random:
        raise ValueError("something else is random")
    return (total if table.discrete else integral)(point, *law_ends(law), weighted)


def against_density(sheet: Worksheet, term: Term) -> Line | None:
    if term.op is not Op.EXPECTATION or not term.is_scalar or not is_closed(term.args[0]):
        return None
    for hypothesis in _laws(sheet, Op.DISTRIBUTED):
        quantity, law = hypothesis.args
        if quantity.is_scalar and _random_symbols(quantity) == _random_symbols(term):
            if law.op is Op.BERNOULLI:
                ends = [replaced(term.args[0], quantity, value) for value in (ZERO, ONE)]
                return Line((1 - law.args[0]) * ends[0] + law.args[0] * ends[1], describe(hypothesis))
            return Line(_averaged(law, quantity, term.args[0]), describe(hypothesis))
    return None


def from_the_law(sheet: Worksheet, term: Term) -> Line | None:
    """Where a moment of a named law is all that is asked, it is derived and not quoted."""
    if not sheet.in_detail or not term.is_scalar:
        return None
    return moments.from_means_of_a_law(sheet, term) or against_density(sheet, term)


def conditioning(sheet: Worksheet, term: Term) -> Line | None:
    """Condition on what a quantity's law is given in terms of."""
    if term.op not in MOMENTS or not all(map(is_closed, term.args)):
        return None
    counts = [part.args[2] for part in subterms(term) if part.op is Op.RANDOM_SUM]
    given = [law.args[2] for law in _laws(sheet, Op.DISTRIBUTED_GIVEN) if _random_symbols(law.args[0]) & term.free]
    if not counts and not given:
        return None
    # The last in a hierarchy is conditioned away first.
    information = max(
        counts or given, key=lambda one: sum(law.args[0] is one for law in _laws(sheet, Op.DISTRIBUTED_GIVEN))
    )
    means = [mean_given(arg, information) for arg in term.args]
    if term.op is Op.EXPECTATION:
        return Line(E(means[0]), "the tower rule")
    if term.op is Op.VARIANCE:
        return Line(E(var_given(term.args[0], information)) + var(means[0]), "the law of total variance")
    return Line(E(cov_given(*term.args, information)) + cov(*means), "the law of total covariance")


def conditional_parts(term: Term) -> tuple[tuple[Term, ...], Term, Term | None] | None:
    """The subjects of a conditional mean, variance or covariance; what is given; and its value, if that is given."""
    count = next((count for start, count in _GIVEN.items() if term.op is Op.NAMED and term.data.startswith(start)), 0)
    mean = term.args[0] if count else term
    if mean.op not in (Op.MEAN_GIVEN, Op.MEAN_AT):
        return None
    subjects = (term.args[1], term.args[count]) if count else term.args[:1]
    return subjects, mean.args[1], mean.args[2] if mean.op is Op.MEAN_AT else None


def _plain_moment(subjects: tuple[Term, ...]) -> Term:
    return E(subjects[0]) if not subjects[1:] else var(subjects[0]) if subjects[0] is subjects[1] else cov(*subjects)


def _at(term: Term, information: Term, point: Term | None) -> Term:
    return term if point is None else replaced(term, information, point)


def under_conditional_law(solve: Solver) -> Callable[[Worksheet, Term], Line | None]:
    """A moment given the very quantities that a conditional law is stated in, which are then held fixed."""

    def rule(sheet: Worksheet, term: Term) -> Line | None:
        found = conditional_parts(term)
        if found is None:
            return None
        subjects, information, point = found
        parts = known_parts(information)
        if all(is_function_of(subject, information) for subject in subjects[:1]):
            value = subjects[0] if not subjects[1:] else 0 * _plain_moment(subjects)
            return Line(_at(value, information, point), "what is given is known")
        if any(part.op is Op.HISTORY for part in parts):
            return None
        if len(subjects) == 1 or subjects[0] is subjects[1]:
            whole = subjects[0]
            if whole.op is Op.RANDOM_SUM and whole.args[2] is information and whole.args[1] is ONE:
                member = _plain_moment((body_at(whole, 1),) * len(subjects))
                return Line(_at(information * member, information, point), "the terms are independent of their number")
        laws = [law for law in _laws(sheet, Op.DISTRIBUTED_GIVEN) if set(known_parts(law.args[2])) <= set(parts)]
        laws = [law for law in laws if law.args[0] not in parts and _random_symbols(law.args[0]) & term.free]
        if len(laws) != 1:
            return None
        quantity, law, _ = laws[0].args
        fixed = {
            part: (
                integer
                if part in law.args[:1] and law.op is Op.BINOMIAL
                else lambda name, part=part: matrix(name, *part.shape)
            )(f"c_{{{place}}}")
            for place, part in enumerate(parts)
        }

        def held(inside: Term) -> Term:
            for part, constant in fixed.items():
                inside = replaced(inside, part, constant)
            return inside

        moment = _plain_moment(tuple(map(held, subjects)))
        certain = [hypothesis for hypothesis in sheet.hypotheses if not _random_symbols(hypothesis)]
        inner = Worksheet.about(moment, [*certain, distributed(quantity, held(law)), valid_parameters(held(law))])
        value = solve(inner, moment)
        if value is None:
            return None
        for part, constant in fixed.items():
            value = replaced(value, constant, part)
        return Line(_at(value, information, point), describe(laws[0]))

    return rule


def _is_jointly_normal(sheet: Worksheet, *terms: Term) -> bool:
    """Whether they are affine in quantities that are each normal, given others of that kind."""
    stated = {law.args[0]: law.args[1] for op in (Op.DISTRIBUTED, Op.DISTRIBUTED_GIVEN) for law in _laws(sheet, op)}
    stated |= {
        part.args[0]: part.args[1]
        for hypothesis in _laws(sheet, Op.FORALL)
        for part in subterms(hypothesis)
        if part.op in (Op.DISTRIBUTED, Op.DISTRIBUTED_GIVEN)
    }

    def is_normal(symbol: Term) -> bool:
        laws = [law for quantity, law in stated.items() if symbol in quantity.free]
        return bool(laws) and all(law.op is Op.NORMAL and not law.args[1].is_random for law in laws)

    return all(is_normal(symbol) for term in terms for symbol in _random_symbols(term))


def normal_conditioning(sheet: Worksheet, term: Term) -> Line | None:
    found = conditional_parts(term)
    if found is None or found[1].op in (Op.HISTORY, Op.JOINTLY) or not _is_jointly_normal(sheet, *found[0], found[1]):
        return None
    subjects, given, point = found
    if not all(moments.is_affine(sheet, subject) for subject in subjects):
        return None
    slope = times(cov(subjects[0], given), inv(var(given)))
    if subjects[1:]:
        value = _plain_moment(subjects) - slope * cov(subjects[1], given).T
    else:
        value = E(subjects[0]) + slope * plus(given if point is None else point, -E(given))
    return Line(value, "conditioning in a normal vector")


def bayes(sheet: Worksheet, term: Term) -> Line | None:
    found = conditional_parts(term)
    if found is None or found[2] is None or not term.is_scalar:
        return None
    subjects, given, point = found
    for sampling in (law for law in _laws(sheet, Op.DISTRIBUTED_GIVEN) if law.args[0] is given):
        for prior in (law for law in _laws(sheet, Op.DISTRIBUTED) if law.args[0] is sampling.args[2]):
            if subjects[1:]:
                return Line(_from_means(subjects, given, point), "the variance in terms of means")
            parameter, law = prior.args
            likelihood = LAWS[sampling.args[1].op].density(point, *sampling.args[1].args)
            top, bottom = (_averaged(law, parameter, body, likelihood) for body in (subjects[0], ONE))
            return Line(top / bottom, "Bayes' rule")
    return None


def _from_means(subjects: tuple[Term, ...], given: Term, point: Term) -> Term:
    both, first, second = (make(Op.MEAN_AT, one, given, point) for one in (times(*subjects), *subjects))
    return both - first * second
