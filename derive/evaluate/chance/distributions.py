"""Whether random quantities have a given law, the same law, or are independent.

Linear forms in Gaussians are Gaussian, a quadratic form is recognised as a scaled chi-square by its cumulants, and
ratios of those as t and F. Finite quantities are listed. Otherwise unequal moments refute and a simulation supports.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat

from derive.evaluate.chance.expectation import covariance, expectation, finite_sources, joint_outcomes, mean, mean_over
from derive.evaluate.chance.laws import EvaluatedLaw, Finite, Fisher, Gamma, Normal, Student
from derive.evaluate.chance.simulation import agrees, simulated
from derive.evaluate.chance.sources import RandomSource, is_gaussian, is_gaussian_form, share_randomness
from derive.evaluate.values.arithmetic import (
    HALF,
    Value,
    as_integer,
    entries,
    equal,
    is_zero,
    multiply,
    natural_power,
    product,
    shape,
    sign,
    subtract,
    total,
    zeros,
)
from derive.evaluate.values.functions import power, sqrt, square, step
from derive.evaluate.values.limits import METER, EvaluationError, Exhausted, Undecided, Undefined
from derive.evaluate.values.linear import column, trace
from derive.evaluate.values.polynomial import (
    ONE,
    ZERO,
    Applied,
    Atom,
    Constant,
    Polynomial,
    Scalar,
    from_terms,
    roots_of,
    single_term,
)
from derive.evaluate.values.truth import FALSE, LIKELY, TRUE, UNLIKELY, Difference


def _first_difference(*figures: tuple[str, Value, Value]) -> Difference:
    found = [Difference(equal(left, right), what, left, right) for what, left, right in figures]
    return min(found, key=lambda difference: difference.truth)


def _is_plain(value: Scalar) -> bool:
    return type(value) is not Polynomial or value.is_plain


def finite_law(values: list[Scalar]) -> list[tuple[tuple[Scalar, ...], Scalar]] | None:
    """The joint outcomes with their probabilities, if they are few and rational."""
    sources = finite_sources(roots_of(values))
    if sources is None:
        return None
    merged: dict[str, tuple[tuple[Scalar, ...], Scalar]] = {}
    for point, mass in joint_outcomes(values, sources):
        if any(type(part) is not fmpq for part in point):
            return None
        merged[str(point)] = tuple(point), mass + merged.get(str(point), ((), ZERO))[1]
    return sorted(merged.values(), key=lambda outcome: outcome[0])


def is_normal(value: Value, centre: Value, spread: Value) -> Difference:
    cells = entries(value)
    if len(cells) == 1 and not is_gaussian_form(value) and not is_zero(spread):
        return has_law(value, Normal(centre, spread))
    moments = _first_difference(("mean", expectation(value), centre), ("variance", covariance(value, value), spread))
    if moments.truth < 0 or all(map(is_gaussian_form, cells)) or all(map(is_zero, entries(spread))):
        return moments
    mixture = total(multiply(fmpq(k + 1), cell) for k, cell in enumerate(cells))
    parts = [(part, covariance(part, part)) for part in (*cells, mixture)]
    found = [has_law(part, Normal(mean(part), variance)) for part, variance in parts if sign(variance)]
    return min([Difference(LIKELY), *found], key=lambda difference: difference.truth)


def has_law(value: Scalar, law: EvaluatedLaw) -> Difference:
    monomial, coefficient = single_term(value) or ((), ZERO)
    if len(monomial) == 1 and coefficient == 1 and isinstance(source := monomial[0], RandomSource):
        if source.law.is_like(law):
            return Difference(TRUE)
        if type(source.law) is type(law) and not isinstance(law, Finite):
            return _first_difference(("parameters", column(list(source.law.parameters)), column(list(law.parameters))))
    if (outcomes := finite_law([value])) is not None:
        figures = [(f"probability of {x}", mass, _mass(law, x)) for (x,), mass in outcomes]
        return _first_difference(*figures)
    if isinstance(value, arb):
        raise Undecided("the law of an irrational constant is not worked out")
    if (recognised := _recognise(value, law)) is not None:
        return recognised
    if (low := _lower_bound(value)) is not None and law.cdf(low - fmpq(1, 10**6)) > 0:
        return Difference(FALSE, "probability of a negative value", ZERO, law.cdf(low - fmpq(1, 10**6) * law.discrete))
    if _is_plain(value):
        orders = [k for k in range(1, 5 if len(value.terms) < 12 else 3) if law.has_moment(k)]
        figures = [(f"moment of order {k}", mean(natural_power(value, k)), law.moment(k)) for k in orders]
        if figures and (moments := _first_difference(*figures)).truth < 0:
            return moments
        if len(orders) == 4:
            return Difference(LIKELY)
    return _by_distribution_function(value, law) or _by_exact_moments(value, law) or _simulated_law(value, law)


def _by_exact_moments(value: Polynomial, law: EvaluatedLaw) -> Difference | None:
    estimate, METER.estimate = METER.estimate, ""
    figures = []
    try:
        with suppress(EvaluationError), METER.allow(20_000):
            for k in range(1, 5):
                figure = f"moment of order {k}", mean(power(value, fmpq(k))), law.moment(k)
                if METER.estimate:
                    break
                figures.append(figure)
    finally:
        METER.estimate = estimate
    if figures and (found := _first_difference(*figures)).truth < 0:
        return found
    return Difference(LIKELY) if len(figures) == 4 else None


def _by_distribution_function(value: Polynomial, law: EvaluatedLaw) -> Difference | None:
    """For a function of a single source, whose probabilities can often be found exactly."""
    roots = roots_of([value])
    if len(roots) > 1 or not isinstance(source := min(roots), RandomSource):
        return None
    points = [fmpq(k, 7) for k in (-9, 2, 5, 12, 30)]
    try:
        below = [1 - mean_over(step(subtract(value, x)), source) for x in points]
    except Exhausted:
        raise
    except EvaluationError:
        return None
    found = _first_difference(
        *[(f"probability of at most {x}", p, law.cdf(x)) for x, p in zip(points, below, strict=True)]
    )
    return found if found.truth < 0 else Difference(LIKELY)


def _mass(law: EvaluatedLaw, x: fmpq) -> Scalar:
    if not law.discrete or (not isinstance(law, Finite) and (x.q != 1 or x < law.low)):
        return ZERO
    return law.density(x)


def _lower_bound(value: Scalar) -> Scalar | None:
    """Zero, if the value is visibly never negative."""

    def is_nonnegative(atom: Atom) -> bool:
        if type(atom) is Constant:
            return bool(atom.ball > 0)
        return type(atom) is Applied and (
            atom.name in ("abs", "exp", "step", "zero")
            or (atom.name == "power" and type(atom.arguments[1]) is fmpq and as_integer(atom.arguments[1]) is None)
        )

    terms = value.terms.items() if type(value) is Polynomial else [((), -ONE)]
    visible = all(c > 0 and all(is_nonnegative(a) or m.count(a) % 2 == 0 for a in m) for m, c in terms)
    return ZERO if visible else None


def _simulated_law(value: Scalar, law: EvaluatedLaw) -> Difference:
    (draws,) = simulated(value)
    draws.sort()
    for share in (0.005, 0.02, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.98, 0.995):
        point = float(draws[int(share * len(draws))]) + 1e-9
        seen, chance = float((draws <= point).mean()), law.cdf(arb(point))
        if not agrees(seen, float(chance)):
            return Difference(UNLIKELY, f"probability of at most {point:.3g}", arb(seen), chance)
    return Difference(LIKELY)


class _Quadratic(NamedTuple):
    """x'Ax + b'x + c, in independent centred Gaussians with the variances on the diagonal of `spread`."""

    square: fmpq_mat
    linear: fmpq_mat
    constant: fmpq
    spread: fmpq_mat

    @staticmethod
    def of(value: Scalar, sources: list[Atom]) -> _Quadratic | None:
        size, place = len(sources), {source: k for k, source in enumerate(sources)}
        form = _Quadratic(fmpq_mat(size, size), fmpq_mat(size, 1), value.terms.get((), ZERO), fmpq_mat(size, size))
        for source, k in place.items():
            if not (isinstance(source, RandomSource) and is_gaussian(source) and is_zero(source.law.parameters[0])):
                return None
            if type(source.law.parameters[1]) is not fmpq:
                return None
            form.spread[k, k] = source.law.parameters[1]
        for monomial, coefficient in value.terms.items():
            if len(monomial) > 2 or any(atom not in place for atom in monomial):
                return None
            if len(monomial) == 1:
                form.linear[place[monomial[0]], 0] = coefficient
            for i, j in (monomial, monomial[::-1]) if len(monomial) == 2 else ():
                form.square[place[i], place[j]] += coefficient / 2
        METER.spend(size**3)
        return form

    def chi_square(self) -> tuple[fmpq, fmpq] | None:
        """The scale and the degrees of freedom, if it is a multiple of a central chi-square variable."""
        operator = self.square * self.spread
        if (
            self.constant
            or any(self.linear.entries())
            or not (first := trace(operator) if operator.nrows() > 1 else operator[0, 0])
        ):
            return None
        second = operator * operator
        scale = sum((second[k, k] for k in range(second.nrows())), ZERO) / first
        return (scale, first / scale) if second == operator * scale else None

    def is_independent_of(self, other: _Quadratic) -> bool:
        """Craig's condition, where `other` has no linear part."""
        through = other.square * self.spread
        return not any((through * self.square).entries()) and not any((through * self.linear).entries())


def _common_factor(value: Polynomial) -> tuple[list[Atom], Scalar]:
    """The balls and functions that multiply every term, and what they multiply."""
    factors = [atom for atom in next(iter(value.terms)) if type(atom) in (Applied, Constant)]
    rest = {}
    for monomial, coefficient in value.terms.items():
        if [atom for atom in monomial if type(atom) in (Applied, Constant)] != factors:
            return [], value
        rest[tuple(atom for atom in monomial if type(atom) not in (Applied, Constant))] = coefficient
    return factors, from_terms(rest)


def _recognise(value: Scalar, law: EvaluatedLaw) -> Difference | None:
    """Decide exactly for a chi-square variable, or a t or F ratio."""
    if type(value) is not Polynomial:
        return None
    factors, top = _common_factor(value)
    scale = product(atom.ball for atom in factors if type(atom) is Constant)
    functions = [atom for atom in factors if type(atom) is Applied]
    sources = sorted(roots_of([value]))
    if type(top) is not Polynomial or (numerator := _Quadratic.of(top, sources)) is None:
        return None
    if not functions:
        found = numerator.chi_square()
        if found is None or not isinstance(law, Gamma):
            return None
        form, rate = law.parameters
        return _first_difference(
            ("degrees of freedom", found[1], 2 * form), ("mean", scale * found[0] * found[1], form / rate)
        )
    base, exponent = functions[0].arguments if functions[0].name == "power" else (None, None)
    if len(set(functions)) > 1 or type(exponent) is not fmpq or type(base) is not Polynomial:
        return None
    exponent *= len(functions)
    denominator = _Quadratic.of(base, sources)
    bottom = denominator and denominator.chi_square()
    if not denominator or not bottom or bottom[0] < 0:
        return None
    unit, freedom = bottom[0] * bottom[1], bottom[1]
    if exponent == -HALF and is_gaussian_form(top) and isinstance(law, Student):
        if numerator.constant:
            return Difference(FALSE, "probability of a positive value", mean(step(multiply(scale, top))), HALF)
        figures = (
            ("degrees of freedom", freedom, law.parameters[0]),
            ("scale", abs(scale) * sqrt(covariance(top, top) / unit), ONE),
        )
    elif exponent == -1 and (upper := numerator.chi_square()) and isinstance(law, Fisher):
        figures = (
            ("degrees of freedom", column([upper[1], freedom]), column(list(law.parameters))),
            ("scale", scale * upper[0] * upper[1] / unit, ONE),
        )
    else:
        return None
    return _first_difference(*figures) if numerator.is_independent_of(denominator) else None


def _products(cells: list[Scalar], degree: int) -> list[Scalar]:
    return [product(part) for part in combinations_with_replacement(cells, degree)]


def have_same_law(first: Value, second: Value) -> Difference:
    left, right = entries(first), entries(second)
    if _is_copy(left, right):
        return Difference(TRUE)
    tables = finite_law(left), finite_law(right)
    if tables[0] is not None and tables[1] is not None:
        masses = [{str(list(point)): mass for point, mass in table or ()} for table in tables]
        points = sorted({*masses[0], *masses[1]})
        return _first_difference(
            *[(f"probability of {x}", masses[0].get(x, ZERO), masses[1].get(x, ZERO)) for x in points]
        )
    for one, other in ((left, right), (right, left)):
        monomial, coefficient = single_term(other[0]) or ((), ZERO)
        if len(other) == len(monomial) == coefficient == 1 and isinstance(monomial[0], RandomSource):
            return has_law(one[0], monomial[0].law)
    if all(map(_is_plain, left + right)):
        gaussian = all(map(is_gaussian_form, left + right))
        small = sum(len(cell.terms) for cell in left + right if type(cell) is Polynomial) < 16
        figures = [
            (f"moment of order {k}", expectation(column(_products(left, k))), expectation(column(_products(right, k))))
            for k in range(1, 5 if small and not gaussian else 3)
        ]
        moments = _first_difference(*figures)
        return moments if gaussian or moments.truth < 0 else Difference(LIKELY)
    mixtures = [total(multiply(fmpq(k + 1), cell) for k, cell in enumerate(cells)) for cells in (left, right)]
    one, other = simulated(*mixtures)
    points = sorted(other[:999])[49::100]
    return Difference(LIKELY if all(agrees((one <= x).mean(), (other <= x).mean(), 2) for x in points) else UNLIKELY)


def moments_to_compare(first: Value, second: Value) -> Iterator[tuple[str, Scalar, Scalar]]:
    """Functions of two quantities that have equal means if the two have one law: powers of entries and of a mixture."""
    left, right = entries(first), entries(second)
    if len(left) == 1:
        yield from ((f"moment of order {k}", power(first, fmpq(k)), power(second, fmpq(k))) for k in range(1, 5))
        return
    yield from ((f"mean of entry {k}", a, b) for k, (a, b) in enumerate(zip(left, right, strict=True), 1))
    mixtures = [total(multiply(fmpq(k * k + 1), cell) for k, cell in enumerate(cells)) for cells in (left, right)]
    yield "mean square of a combination of the entries", square(mixtures[0]), square(mixtures[1])
    yield from ((f"moment of order {k} of entry 1", power(left[0], fmpq(k)), power(right[0], fmpq(k))) for k in (3, 4))


def have_same_moments(first: Value, second: Value) -> Difference:
    compared = 0
    for what, ours, theirs in moments_to_compare(first, second):
        try:
            if (found := _first_difference((what, mean(ours), mean(theirs)))).truth < 0:
                return found
        except Undefined:
            break
        compared += 1
    if compared <= len(entries(first)):
        raise Undecided("two laws that have no variance could not be compared")
    return Difference(LIKELY)


def are_independent_in_table(groups: list[list[Scalar]], given: list[Scalar]) -> Difference | None:
    """Given a third group of quantities, if all have few outcomes."""
    table = finite_law([*groups[0], *groups[1], *given])
    if table is None:
        return None
    cut = len(groups[0]) + len(groups[1])
    slices: dict[str, list[tuple[tuple[Scalar, ...], Scalar]]] = defaultdict(list)
    for point, mass in table:
        slices[str(point[cut:])].append((point[:cut], mass))
    scaled = ([(point, mass / total(m for _, m in part)) for point, mass in part] for part in slices.values())
    return min((_independent_in_table(part, len(groups[0])) for part in scaled), key=lambda found: found.truth)


def _is_copy(left: list[Scalar], right: list[Scalar]) -> bool:
    """Whether one is the other with its sources exchanged, in order, for others of the same laws."""
    ours, theirs = sorted(roots_of(left)), sorted(roots_of(right))
    if len(ours) != len(theirs) or not all(map(_is_plain, left + right)):
        return False
    for a, b in zip(ours, theirs, strict=True):
        if not (isinstance(a, RandomSource) and isinstance(b, RandomSource) and a.law.is_like(b.law)):
            return False
    partner = dict(zip(ours, theirs, strict=True))
    renamed = [
        from_terms({tuple(sorted(partner.get(a, a) for a in m)): c for m, c in cell.terms.items()})
        if type(cell) is Polynomial
        else cell
        for cell in left
    ]
    return all(is_zero(subtract(a, b)) for a, b in zip(renamed, right, strict=True))


def are_independent(first: Value, second: Value) -> Difference:
    left, right = entries(first), entries(second)
    if not share_randomness(roots_of(left), roots_of(right)):
        return Difference(TRUE)
    if (table := finite_law(left + right)) is not None:
        return _independent_in_table(table, len(left))
    if all(map(is_gaussian_form, left + right)):
        return _first_difference(("covariance", covariance(column(left), column(right)), zeros(len(left), len(right))))
    if _by_craig(left, right) or _by_craig(right, left):
        return Difference(TRUE)
    if all(map(_is_plain, left + right)):
        for degrees in ((1, 1), (2, 1), (1, 2), (2, 2)):
            try:
                with METER.allow(30_000):
                    powers = covariance(column(_products(left, degrees[0])), column(_products(right, degrees[1])))
            except (Exhausted, Undefined):
                break
            what = "covariance" if degrees == (1, 1) else "covariance of powers"
            if (found := _first_difference((what, powers, zeros(*shape(powers))))).truth < 0:
                return found
    mixtures = [total(multiply(fmpq(k + 1), cell) for k, cell in enumerate(cells)) for cells in (left, right)]
    one, other = simulated(*mixtures)
    events = [[draws <= x for x in sorted(draws[:999])[99::200]] for draws in (one, other)]
    fits = all(agrees((a & b).mean(), a.mean() * b.mean()) for a in events[0] for b in events[1])
    return Difference(LIKELY if fits else UNLIKELY)


def _by_craig(left: list[Scalar], right: list[Scalar]) -> bool:
    sources = sorted(roots_of(left + right))
    ours, theirs = ([_Quadratic.of(c, sources) for c in cells if type(c) is Polynomial] for cells in (left, right))
    return all(a and b and not any(b.linear.entries()) and a.is_independent_of(b) for a in ours for b in theirs)


def _independent_in_table(table: list[tuple[tuple[Scalar, ...], Scalar]], cut: int) -> Difference:
    joint = {(str(list(point[:cut])), str(list(point[cut:]))): mass for point, mass in table}
    margins: list[dict[str, Scalar]] = [defaultdict(fmpq), defaultdict(fmpq)]
    for pair, mass in joint.items():
        for margin, point in zip(margins, pair, strict=True):
            margin[point] += mass
    # Both laws have total mass 1, so it is enough to compare them on the outcomes that occur.
    return _first_difference(
        *[
            (
                f"probability of {a.strip('[]')} with {b.strip('[]')}, against the product",
                mass,
                margins[0][a] * margins[1][b],
            )
            for (a, b), mass in joint.items()
        ]
    )
