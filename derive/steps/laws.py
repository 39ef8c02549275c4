"""Means under a named law, and means given other quantities.

    Var(Y) = E[Var(Y | L)] + Var(E[Y | L])     the law of total variance
           = E[L] + Var(L)                     Y | L ~ Poisson(L)

A posterior moment comes from the covariances where all is normal, and otherwise from Bayes' rule.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from derive.latex.writing import describe
from derive.latex.writing.values import replaced
from derive.steps import moments
from derive.steps.labels import by_definition
from derive.steps.products import Product, plus, times, written
from derive.steps.worksheet import MOMENTS, Line, Solver, Worksheet, is_closed, searching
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
    eq,
    exp,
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
    rebuild,
    scalar,
    subterms,
    total,
    valid_parameters,
    var,
    var_given,
    zeros,
)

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


class ConditionalLaw(NamedTuple):
    subjects: tuple[Term, ...]  # one for a mean, and two for a variance or a covariance
    given: Term
    point: Term | None  # the value of what is given, if that is given

    def at(self, term: Term) -> Term:
        return term if self.point is None else replaced(term, self.given, self.point)


def conditional_parts(term: Term) -> ConditionalLaw | None:
    count = next((count for start, count in _GIVEN.items() if term.op is Op.NAMED and term.data.startswith(start)), 0)
    mean = term.args[0] if count else term
    if mean.op not in (Op.MEAN_GIVEN, Op.MEAN_AT):
        return None
    subjects = (term.args[1], term.args[count]) if count else term.args[:1]
    return ConditionalLaw(subjects, mean.args[1], mean.args[2] if mean.op is Op.MEAN_AT else None)


def _plain_moment(subjects: tuple[Term, ...]) -> Term:
    return E(subjects[0]) if not subjects[1:] else var(subjects[0]) if subjects[0] is subjects[1] else cov(*subjects)


def already_known(sheet: Worksheet, term: Term) -> Line | None:
    found = conditional_parts(term)
    if found is None or not any(is_function_of(subject, found.given) for subject in found.subjects):
        return None
    return Line(zeros(*term.shape) if found.subjects[1:] else found.at(found.subjects[0]), "what is given is known")


def known_part(sheet: Worksheet, term: Term) -> Line | None:
    """The conditional moment of a defined quantity, such as Y = a + bX + e, in which what is given stands."""
    found = conditional_parts(term)
    subject = found.subjects[0] if found else term
    if not found or subject.op is not Op.NAMED or subject is not found.subjects[-1] or subject is found.given:
        return None
    constant, parts = moments.parts_of(sheet, subject.args[0])
    known = [times(*part) for part in parts if is_function_of(part.core, found.given)]
    rest = plus(zeros(*subject.shape), *(times(*part) for part in parts if times(*part) not in known))
    rest = sheet.plain.simplified(rest)
    if not known or not sheet.holds(make(Op.INDEPENDENT, rest, found.given)):
        return None
    value = var(rest) if found.subjects[1:] else plus(constant, *map(found.at, known), E(rest))
    opened = Line(replaced(term, subject, subject.args[0]), by_definition([subject]))
    return Line(value, "what is given is known, and the rest is independent of it", via=(opened,))


def random_count(sheet: Worksheet, term: Term) -> Line | None:
    """The mean or the variance of a sum, given the number of its terms."""
    found = conditional_parts(term)
    whole = found.subjects[0] if found else term
    if (
        not found
        or whole.op is not Op.RANDOM_SUM
        or whole.args[1:3] != (ONE, found.given)
        or whole is not found.subjects[-1]
    ):
        return None
    member = _plain_moment((body_at(whole, 1),) * len(found.subjects))
    return Line(found.at(found.given * member), "the terms are independent of their number")


def under_conditional_law(solve: Solver, sheet: Worksheet, term: Term) -> Line | None:
    """A moment given the very quantities that a conditional law is stated in, which are then held fixed."""
    found = conditional_parts(term)
    parts = known_parts(found.given) if found else ()
    laws = [law for law in _laws(sheet, Op.DISTRIBUTED_GIVEN) if set(known_parts(law.args[2])) <= set(parts)]
    laws = [law for law in laws if law.args[0] not in parts and _random_symbols(law.args[0]) & term.free]
    if not found or len(laws) != 1 or any(part.op is Op.HISTORY for part in parts):
        return None
    quantity, law, _ = laws[0].args
    counts = law.args[:1] if law.op in (Op.BINOMIAL, Op.MULTINOMIAL) else ()
    names = {part: f"c_{{{place}}}" for place, part in enumerate(parts)}
    fixed = {part: integer(name) if part in counts else matrix(name, *part.shape) for part, name in names.items()}
    law, *subjects = (_swapped(one, fixed) for one in (law, *found.subjects))
    certain = [hypothesis for hypothesis in sheet.hypotheses if not _random_symbols(hypothesis)]
    moment = _plain_moment(tuple(subjects))
    inner = Worksheet.about(moment, [*certain, distributed(quantity, law), valid_parameters(law)])
    value = solve(inner, moment).result
    if not is_closed(value):
        return None
    return Line(found.at(_swapped(value, {constant: part for part, constant in fixed.items()})), describe(laws[0]))


def _swapped(term: Term, table: dict[Term, Term]) -> Term:
    for old, new in table.items():
        term = replaced(term, old, new)
    return term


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


def normal_exponential(sheet: Worksheet, term: Term) -> Line | None:
    inside = term.args[0]
    if term.op is not Op.EXPECTATION or inside.op is not Op.EXP or not is_closed(inside):
        return None
    if not (_is_jointly_normal(sheet, inside) and moments.is_affine(sheet, inside.args[0])):
        return None
    return Line(exp(E(inside.args[0]) + var(inside.args[0]) / 2), "the generating function of a normal quantity")


def normal_conditioning(solve: Solver, sheet: Worksheet, term: Term) -> Line | None:
    found = conditional_parts(term)
    if (
        found is None
        or found.given.op in (Op.HISTORY, Op.JOINTLY)
        or not _is_jointly_normal(sheet, *found.subjects, found.given)
    ):
        return None
    subjects, given, point = found
    if not all(moments.is_affine(sheet, subject) for subject in subjects):
        return None
    slope = times(cov(subjects[0], given), inv(var(given)))
    if subjects[1:]:
        value = _plain_moment(subjects) - slope * cov(subjects[1], given).T
    else:
        value = E(subjects[0]) + slope * plus(given if point is None else point, -E(given))
    formula = Line(sheet.plain.simplified(value), "conditioning in a normal vector")
    parts = [solve(sheet, part) for part in subterms(value) if part.op in MOMENTS]
    if not all(is_closed(part.result) for part in parts):
        return formula
    lemmas = tuple(part for part in parts if part.lines[1:])
    facts = tuple((eq(part.start, part.result), searching) for part in parts)
    return Line(
        _swapped(value, {part.start: part.result for part in parts}),
        "putting in the moments",
        lemmas,
        (formula,),
        facts,
    )


def bayes(sheet: Worksheet, term: Term) -> Line | None:
    found = conditional_parts(term)
    if found is None or found.point is None or not term.is_scalar:
        return None
    subjects, given, point = found.subjects, found.given, found.point
    for sampling in (law for law in _laws(sheet, Op.DISTRIBUTED_GIVEN) if law.args[0] is given):
        for prior in (law for law in _laws(sheet, Op.DISTRIBUTED) if law.args[0] is sampling.args[2]):
            if subjects[1:]:
                return Line(_from_means(subjects, given, point), "the variance in terms of means")
            parameter, law = prior.args
            if sheet.plain.simplified(moments.parts_of(sheet, subjects[0])[1][0].left) is not ONE:
                return None  # a constant factor of the subject must not be dropped with the others
            likelihood = LAWS[sampling.args[1].op].density(point, *sampling.args[1].args)
            top, bottom = (_averaged(law, parameter, body, likelihood) for body in (subjects[0], ONE))
            return Line(_kernel(sheet, top) / _kernel(sheet, bottom), "Bayes' rule; constant factors cancel")
    return None


def _kernel(sheet: Worksheet, whole: Term) -> Term:
    """A sum or an integral without the factors of its body that do not vary."""
    powers = sheet.plain.product(whole.args[3]).powers
    moving = tuple(pair for pair in powers if whole.args[0] in pair[0].free | pair[1].free)
    return rebuild(whole, [*whole.args[:3], written(Product(powers=moving))])


def _from_means(subjects: tuple[Term, ...], given: Term, point: Term) -> Term:
    both, first, second = (make(Op.MEAN_AT, one, given, point) for one in (times(*subjects), *subjects))
    return both - first * second
