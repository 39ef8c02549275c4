"""Expectations of polynomials in sources, and of functions of them.

Each product is split into independent factors. Powers of a source are its moments, and `exp` of a linear form is a
product of generating functions. Otherwise the sources are removed one at a time, a finite one by summing over its
outcomes and a continuous one by integrating. Where that fails, a simulation estimates what is left.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from itertools import product as combinations
from math import factorial, prod

from flint import arb, fmpq

from derive.evaluate.chance.integrals import integral, pieces, smooth_integral
from derive.evaluate.chance.laws import Beta, Binomial, Finite, Gamma, Laplace, Normal, Uniform
from derive.evaluate.chance.simulation import simulated_mean
from derive.evaluate.chance.sources import (
    Child,
    Filtered,
    RandomSource,
    Stream,
    is_gaussian,
    is_gaussian_form,
    recurrent_in,
    share_randomness,
    stream_covariance,
    stream_of,
)
from derive.evaluate.chance.variables import at, split
from derive.evaluate.values.arithmetic import (
    Jet,
    Value,
    add,
    entries,
    is_zero,
    map_linear,
    matrix,
    multiply,
    product,
    sign,
    substituted,
    subtract,
    total,
    transpose,
)
from derive.evaluate.values.functions import divide, exp, floor, log, step
from derive.evaluate.values.limits import METER, Exhausted, Undecided
from derive.evaluate.values.polynomial import (
    ONE,
    ZERO,
    Applied,
    Atom,
    Built,
    Monomial,
    Polynomial,
    Scalar,
    collected,
    from_terms,
    is_same,
    roots_of,
)

MAX_OUTCOMES = 2500


def is_random(atom: Atom) -> bool:
    """As opposed to the variable of an enclosing integral."""
    return isinstance(atom, RandomSource | Stream | Child)


def expectation(value: Value) -> Value:
    return map_linear(mean, value)


def covariance(first: Value, second: Value) -> Value:
    if Jet not in (type(first), type(second)) and all(map(_is_affine, (*entries(first), *entries(second)))):
        left, right = entries(first), entries(second)
        return matrix(len(left), len(right), [_linear_covariance(a, b) for a in left for b in right])
    centred = subtract(first, expectation(first))
    other = centred if second is first else subtract(second, expectation(second))
    return expectation(multiply(centred, transpose(other)))


def _is_affine(value: Scalar) -> bool:
    """In independent sources that have a variance."""
    return type(value) is not Polynomial or all(
        not m or (len(m) == 1 and type(m[0]) is RandomSource and not m[0].law.moments_below) for m in value.terms
    )


def _linear_covariance(first: Scalar, second: Scalar) -> Scalar:
    if type(first) is not Polynomial or type(second) is not Polynomial:
        return ZERO
    METER.spend(1 + len(first.terms) // 2)
    return total(
        c * second.terms[m] * s.law.variance
        for m, c in first.terms.items()
        if m in second.terms
        for s in m
        if isinstance(s, RandomSource)
    )


def mean(value: Scalar) -> Scalar:
    if type(value) is not Polynomial:
        return value
    METER.spend(3 * len(value.terms))
    parts, hard = [], {}
    for monomial, coefficient in value.terms.items():
        if any(isinstance(atom, Built) for atom in monomial):
            hard[monomial] = coefficient
        else:
            parts.append(multiply(coefficient, _plain_moment(monomial)))
    return total([*parts, _mean_of_functions(Polynomial(hard))] if hard else parts)


def _plain_moment(monomial: Monomial) -> Scalar:
    result: Scalar = ONE
    streams: dict[Stream, list[Atom]] = {atom.stream: [] for atom in monomial if type(atom) is Filtered}
    for atom, copies in groupby(monomial):
        if streams and (stream := stream_of(atom)) and stream in streams:
            streams[stream] += copies
        elif type(atom) is RandomSource:
            result = multiply(result, atom.law.moment(len(list(copies))))
        else:
            result = multiply(result, from_terms({tuple(copies): ONE}))
    for stream, atoms in streams.items():
        if len(atoms) > 2 and not is_gaussian(stream):
            raise Undecided("it needs a higher moment of a process whose noise is not Gaussian")
        result = multiply(result, _pairings(atoms, stream))
    return result


def _pairings(atoms: list[Atom], stream: Stream) -> Scalar:
    """Isserlis's theorem."""
    if len(atoms) % 2 or not atoms:
        return ZERO if atoms else ONE
    first, *rest = atoms
    return total(
        stream_covariance(first, other, stream) * _pairings(rest[:k] + rest[k + 1 :], stream)
        for k, other in enumerate(rest)
    )


def finite_sources(roots: frozenset[Atom]) -> list[RandomSource] | None:
    """The roots, if they have few enough joint outcomes to list."""
    sources = [atom for atom in sorted(roots) if isinstance(atom, RandomSource) and isinstance(atom.law, Finite)]
    if len(sources) < len(roots) or not all(source.law.is_short for source in sources):
        return None
    sizes = [len(source.law.outcomes) for source in sources]
    return sources if len(sources) == 1 or prod(sizes) <= MAX_OUTCOMES else None


def joint_outcomes(values: list[Scalar], sources: list[RandomSource]) -> Iterator[tuple[list[Scalar], Scalar]]:
    for choice in combinations(*[source.law.outcomes for source in sources]):
        known: dict[Atom, Scalar] = {source: point for source, (point, _) in zip(sources, choice, strict=True)}
        yield [substituted(value, lambda atom: None, known) for value in values], product(mass for _, mass in choice)


def _mean_of_functions(value: Polynomial) -> Scalar:
    roots = frozenset(filter(is_random, roots_of([value])))
    if (recurrent := recurrent_in(value)) is not None:
        return recurrent.averaged(value)
    if children := [root for root in roots if isinstance(root, Child)]:
        return mean(_without_child(value, max(children)))
    sources = finite_sources(roots)
    exponential = all(a.name == "exp" and _is_linear(a.arguments[0]) for a in value.atoms if type(a) is Applied)
    if sources is not None and not exponential:
        return total(multiply(point, mass) for (point,), mass in joint_outcomes([value], sources))
    try:
        return _exact_mean(value, roots)
    except Exhausted:
        raise
    except Undecided:
        return simulated_mean(value)


def _without_child(value: Polynomial, child: Child) -> Scalar:
    """Something with the same mean: the mean given all the rest, or failing that given all but a finite parent."""
    try:
        others = [root for atom in _leaves(value) if atom is not child for root in atom.roots]
        if share_randomness(child.summed, frozenset(others)):
            raise Undecided("a random sum shares its terms with something else")
        if isinstance(child.law, Binomial) and type(child.law.high) is fmpq and not value.is_plain:
            return total(multiply(mass, at(value, child, point)) for point, mass in child.law.outcomes)
        if child.law.discrete and any(
            type(a) is Applied and _exponent(a) is None and child in a.roots for a in value.atoms
        ):
            return _over_integers(value, child)
        return total(multiply(c, _tilted_or_plain(monomial, child)) for monomial, c in split(value, child).items())
    except Exhausted:
        raise
    except Undecided:
        finite = [root for root in sorted(child.roots) if type(root) is RandomSource and isinstance(root.law, Finite)]
        if not finite:
            raise
        return mean_over(value, finite[0])


def _leaves(value: Scalar) -> Iterator[Atom]:
    """The atoms, looking inside functions."""
    for atom in value.atoms if type(value) is Polynomial else ():
        if isinstance(atom, Built):
            yield from (leaf for argument in atom.arguments for leaf in _leaves(argument))
        if type(atom) is not Applied:
            yield atom


def _exact_mean(value: Polynomial, roots: frozenset[Atom]) -> Scalar:
    if len(roots) == 1 and any(type(a) is Applied and a.name not in ("exp", "normal_cdf") for a in value.atoms):
        return mean_over(value, *roots)
    known: dict[Monomial, Scalar] = {}
    parts = []
    for monomial, coefficient in collected(value).items():
        groups = _independent_groups(monomial)
        for group in groups:
            if group not in known:
                known[group] = _mean_of_group(group)
        parts.append(product([coefficient, *[known[group] for group in groups]]))
    return total(parts)


def _independent_groups(monomial: Monomial) -> list[Monomial]:
    groups: list[tuple[frozenset[Atom], Monomial]] = []
    for atom in monomial:
        roots = frozenset(filter(is_random, atom.roots))
        joined = [group for group in groups if share_randomness(group[0], roots)]
        groups = [group for group in groups if not share_randomness(group[0], roots)]
        groups.append((roots.union(*[r for r, _ in joined]), tuple(sorted(sum((m for _, m in joined), (atom,))))))
    return [atoms for _, atoms in groups]


def _is_linear(value: Scalar) -> bool:
    random = [[atom for atom in monomial if any(map(is_random, atom.roots))] for monomial in collected(value)]
    return all(not atoms or (len(atoms) == 1 and type(atoms[0]) is RandomSource) for atoms in random)


def _mean_of_group(group: Monomial) -> Scalar:
    value = Polynomial({group: ONE})
    functions = [atom for atom in group if type(atom) is Applied]
    roots = frozenset(filter(is_random, roots_of([value])))
    if not functions or not roots:
        return _plain_moment(group)
    exponents = [_exponent(atom) for atom in functions]
    if None not in exponents and _is_linear(exponent := total(exponents)) and not any(type(r) is Stream for r in roots):
        try:
            return _tilted(group, exponent, roots)
        except Undecided:
            if len(roots) > 1 and not all(isinstance(getattr(root, "law", None), Uniform) for root in roots):
                raise
    if len(group) == 1 and len(roots) > 1 and (parts := _split_logarithm(functions[0])) is not None:
        return mean(parts)
    if (rewritten := _with_one_switch(group)) is not None:
        return mean(rewritten)
    if (extreme := _extreme_of_uniforms(group)) is not None:
        return extreme
    if len(roots) == 1 and type(min(roots)) is RandomSource:
        return mean_over(value, *roots)
    if (rotated := _along_one_gaussian(value) or _by_sum_and_share(value, roots)) is not None:
        return _exact_mean(rotated, frozenset(filter(is_random, roots_of([rotated]))))
    sources = [root for root in sorted(roots) if type(root) is RandomSource]
    if len(sources) < len(roots) or (len(sources) > 3 and finite_sources(roots) is None):
        raise Undecided("an expectation has no closed form")
    rest = mean_over(value, min(sources, key=lambda source: not isinstance(source.law, Finite)))
    return _exact_mean(rest, frozenset(filter(is_random, roots_of([rest])))) if type(rest) is Polynomial else rest


def _split_logarithm(atom: Applied) -> Scalar | None:
    """log(f(s) g) as log|f(s)| + log|g|, where g does not have the source s."""
    if atom.name != "log" or not (inner := atom.arguments[0]).is_plain:
        return None
    parts = split(inner, min(atom.roots))
    other = next(iter(parts.values()))
    if type(other) is not Polynomial or any(type(part) is not Polynomial for part in parts.values()):
        return None
    lead = next(iter(other.terms))
    own = from_terms({m: part.terms.get(lead, ONE) / other.terms[lead] for m, part in parts.items()})
    if not is_same(multiply(own, other), inner):
        return None
    side = sign(mean(own))
    return add(log(multiply(fmpq(side), own)), log(multiply(fmpq(side), other))) if side else None


def _with_one_switch(group: Monomial) -> Scalar | None:
    """Of Gaussian forms, max(a, b) is b + (a - b) 1(a > b), and Phi(a) has the mean of 1(a > Z) for a new Z."""
    atom, *others = [atom for atom in group if type(atom) is Applied]
    if others or not all(map(is_gaussian_form, atom.arguments)):
        return None
    rest = from_terms({tuple(other for other in group if other is not atom): ONE})
    if atom.name == "normal_cdf":
        return rest * step(atom.arguments[0] - RandomSource(Normal(ZERO, ONE)).polynomial)
    if atom.name == "max" and len(atom.arguments) == 2:
        a, b = atom.arguments
        return multiply(rest, add(b, multiply(subtract(a, b), step(subtract(a, b)))))
    return None


def _exponent(atom: Applied) -> Scalar | None:
    if atom.name == "exponential":
        return multiply(log(atom.arguments[0]), atom.arguments[1])
    return atom.arguments[0] if atom.name == "exp" else None


def _tilted(group: Monomial, exponent: Scalar, roots: frozenset[Atom]) -> Scalar:
    """E[s^k exp(t s)] is the k-th derivative of the generating function at t, source by source."""
    factors = []
    for source in sorted(root for root in roots if isinstance(root, RandomSource | Child)):
        parts = split(exponent, source)
        exponent, slope, order = parts.get((), ZERO), parts.get((source,), ZERO), group.count(source)
        generating = source.law.generating
        if order:
            t = Jet.variable(slope, ONE, order)
            factors.append(multiply(fmpq(factorial(order)), t.coefficient_of(generating(t), order)))
        else:
            factors.append(generating(slope))
    return product([exp(exponent), *factors])


def _extreme_of_uniforms(group: Monomial) -> Scalar | None:
    """A power of the largest of independent copies of one uniform variable, or of its negative."""
    atom = group[0]
    if type(atom) is not Applied or atom.name != "max" or len(set(group)) > 1:
        return None
    ranges = []
    for argument in atom.arguments:
        parts = collected(argument)
        offset = parts.pop((), ZERO)
        (source, *others), slope = next(iter(parts.items()), ((None,), ZERO))
        if len(parts) != 1 or others or type(source) is not RandomSource or not isinstance(source.law, Uniform):
            return None
        ranges.append([offset + slope * end for end in source.law.parameters[:: sign(slope)]])
    count = len(ranges)
    if len(atom.roots) < count or any(ends != ranges[0] for ends in ranges):
        return None
    (low, high), u = ranges[0], Atom()
    height = product([add(low, multiply(high - low, u.polynomial))] * len(group))
    return smooth_integral(multiply(height, Polynomial({(u,) * (count - 1): fmpq(count)})), u, ZERO, ONE)


def _by_sum_and_share(value: Polynomial, roots: frozenset[Atom]) -> Scalar | None:
    """Two gamma variables of one rate are their sum times a beta share that is independent of it, and the rest."""
    pair = [root for root in sorted(roots) if type(root) is RandomSource and isinstance(root.law, Gamma)]
    powers = [atom.arguments[0] for atom in value.atoms if type(atom) is Applied and atom.name in ("power", "log")]
    if len(pair) < 2 or len(roots) > len(pair) or not any(roots_of([base]) == roots for base in powers):
        return None
    (a, rate), (b, other) = (source.law.parameters for source in pair[:2])
    if not is_same(rate, other):
        return None
    whole, share = RandomSource(Gamma(a + b, rate)).polynomial, RandomSource(Beta(a, b)).polynomial
    return substituted(value, lambda atom: None, {pair[0]: whole * share, pair[1]: whole - whole * share})


def _along_one_gaussian(value: Polynomial) -> Scalar | None:
    """Where all the functions see the sources through one Gaussian form, make that form a source of its own."""
    forms: list[Scalar] = []

    def gather(part: Scalar) -> bool:
        plain = {m: c for m, c in part.terms.items() if any(type(a) in (RandomSource, Filtered) for a in m)}
        if plain:
            forms.append(Polynomial(plain))
        return is_gaussian_form(from_terms(plain)) and descend(part)

    def descend(part: Polynomial) -> bool:
        inner = [x for atom in part.atoms if type(atom) is Applied for x in atom.arguments if type(x) is Polynomial]
        return all(map(gather, inner))

    if (
        not descend(value)
        or not forms
        or (len(roots_of(forms)) < 2 and not any(type(a) is Filtered for a in forms[0].atoms))
    ):
        return None
    form, spread = forms[0], covariance(forms[0], forms[0])
    if not sign(spread) or any(not is_zero(covariance(f, f) * spread - covariance(f, form) ** 2) for f in forms[1:]):
        return None
    main = RandomSource(Normal(ZERO, spread)).polynomial

    def share(part: Scalar) -> Scalar:
        return multiply(divide(covariance(part, form), spread), main)

    # With s = share(s) + r, the remainders r are independent of the form, and vanish inside the functions.
    inside = {atom: add(mean(atom.polynomial), share(atom.polynomial)) for f in forms for atom in f.atoms if atom.roots}
    centre = subtract(main, subtract(form, mean(form)))

    def replace(atom: Atom) -> Scalar | None:
        if type(atom) is Applied:
            return substituted(atom.polynomial, inside.get)
        return add(atom.polynomial, multiply(divide(covariance(atom.polynomial, form), spread), centre))

    return substituted(value, replace)


def mean_over(value: Scalar, source: Atom) -> Scalar:
    """The expectation over one source, with the others held fixed."""
    if type(source) is not RandomSource:
        rotated = _along_one_gaussian(value)
        if rotated is None:
            raise Undecided("an expectation has no closed form")
        return mean(rotated)
    law = source.law
    if isinstance(law, Finite) and law.is_short:
        return total(multiply(mass, at(value, source, point)) for point, mass in law.outcomes)
    if law.discrete:
        return _over_integers(value, source)
    if isinstance(law, Laplace):
        return integral(multiply(value, law.density(source.polynomial)), source, None, None)
    results = []
    for part, low, high in pieces(value, source, law.low, law.high):
        if source in roots_of([part]) or Polynomial in (type(low), type(high)):
            results.append(smooth_integral(multiply(part, law.density(source.polynomial)), source, low, high))
        elif not is_zero(part):
            mass = (ONE if high is None else law.cdf(high)) - (ZERO if low is None else law.cdf(low))
            results.append(multiply(part, mass))
    return total(results)


def _over_integers(value: Scalar, source: RandomSource | Child) -> Scalar:
    """Beyond its last switch the function has one formula. Take its mean, and correct the first few outcomes."""
    law = source.law
    stretches = list(pieces(value, source, law.low - 1, None))
    tail, last, _ = stretches[-1]
    if type(last) is Polynomial:
        raise Undecided("an expectation has no closed form")
    functions = [atom for monomial in split(tail, source) for atom in monomial if type(atom) is Applied]
    if any(_exponent(atom) is None for atom in functions):
        return _summed_numerically(value, source)
    count = int(floor(last + fmpq(1, 2)) - law.low) + 2
    if count > 40 and type(source) is RandomSource and not any(source in roots_of([part]) for part, _, _ in stretches):
        return total(_over_a_stretch(value, source, *stretch) for stretch in stretches)
    METER.spend(20 * count)
    points = [law.low + k for k in range(count)]
    corrections = (multiply(law.density(x), subtract(at(value, source, x), at(tail, source, x))) for x in points)
    whole = total(multiply(c, _tilted_or_plain(monomial, source)) for monomial, c in split(tail, source).items())
    return add(whole, total(corrections))


def _over_a_stretch(value: Scalar, source: RandomSource, height: Scalar, low: Scalar, high: Scalar) -> Scalar:
    """Of a function that is constant between two points: the part of its mean from above the first to the second."""
    law, below = source.law, source.law.cdf(floor(low))
    if high is None:
        return multiply(height, 1 - below)
    if (end := floor(high)) < law.low or not end > low:
        return ZERO
    before = law.cdf(end - 1)
    return add(multiply(height, before - below), multiply(at(value, source, end), law.cdf(end) - before))


def _summed_numerically(value: Scalar, source: RandomSource | Child) -> Scalar:
    if roots_of([value]) != {source}:
        raise Undecided("an expectation has no closed form")
    law, result, left, small = source.law, arb(0), arb(1), 0
    for k in range(2000):
        METER.spend(30)
        mass = arb(law.density(law.low + k))
        part = mass * at(value, source, law.low + k)
        result, left = result + part, left - mass
        small = small + 1 if left < 2.0**-50 and abs(part) <= (abs(result) + 1) * 2.0**-60 else 0
        if small == 4:
            METER.estimate = METER.estimate or "a series summed numerically"
            return result + arb(0, ((abs(result) + 1) * 2.0**-45).abs_upper())
    raise Undecided("an expectation converges too slowly to sum")


def _tilted_or_plain(monomial: Monomial, source: RandomSource | Child) -> Scalar:
    exponents = [_exponent(atom) for atom in monomial if atom is not source and type(atom) is Applied]
    if len(exponents) + monomial.count(source) < len(monomial) or None in exponents:
        raise Undecided("an expectation has no closed form")
    if not set(split(exponent := total(exponents), source)) <= {(), (source,)}:
        raise Undecided("an expectation has no closed form")
    if is_zero(exponent):
        return source.law.moment(monomial.count(source))
    return _tilted(monomial, exponent, frozenset({source}))
