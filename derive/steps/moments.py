"""Means, variances and covariances, a rule at a time, down to those that the hypotheses give.

E[(x - a)ᵀA(x - a)] = tr(A Var(x - a)) + E[x - a]ᵀ A E[x - a]     the mean of a quadratic form
                    = tr(A Var(x)) + (E[x] - a)ᵀ A (E[x] - a)     linearity
                    = tr(AΣ) + (μ - a)ᵀ A (μ - a)                 Var(x) = Σ and E[x] = μ
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from derive.latex.writing import describe
from derive.steps.linear import LinearPart, linear_parts
from derive.steps.products import Product, plus, times, written
from derive.steps.worksheet import MOMENTS, Line, Worksheet, is_simple, is_worked
from derive.terms import (
    ONE,
    E,
    Op,
    Term,
    body_at,
    cov,
    fresh,
    identity,
    make,
    norm,
    number,
    rebuild,
    sqrt,
    subterms,
    tr,
    var,
    zeros,
)

_TWO = number(2)


def parts_of(sheet: Worksheet, term: Term) -> tuple[Term, list[LinearPart]]:
    """A random quantity as a constant, plus multiples of random cores."""
    return linear_parts(sheet.plain, term, lambda part: part.is_random)


def is_affine(sheet: Worksheet, term: Term) -> bool:
    cores = [part.core for part in parts_of(sheet, term)[1]]
    through = {Op.SUM: 3, Op.TRANSPOSE: 0}
    return all(
        is_affine(sheet, core.args[through[core.op]]) if core.op in through else is_simple(core) for core in cores
    )


def _is_ready(term: Term, *ops: Op) -> bool:
    return term.op in ops and all(map(is_worked, term.args))


def correlation(sheet: Worksheet, term: Term) -> Line | None:
    if term.op is not Op.CORRELATION:
        return None
    first, second = term.args
    return Line(cov(first, second) / sqrt(var(first) * var(second)), "the definition of correlation")


def from_correlation(sheet: Worksheet, term: Term) -> Line | None:
    """A covariance, where it is the correlation that is assumed."""
    for hypothesis in sheet.hypotheses if term.op is Op.COVARIANCE else ():
        stated = hypothesis.args[0] if hypothesis.op is Op.EQ else hypothesis
        if stated.op is Op.CORRELATION and set(stated.args) == set(term.args):
            return Line(hypothesis.args[1] * sqrt(var(term.args[0]) * var(term.args[1])), describe(hypothesis))
    return None


def linearity(sheet: Worksheet, term: Term) -> Line | None:
    def mean(quantity: Term) -> Term:
        constant, parts = parts_of(sheet, quantity)
        return plus(constant, *(times(left, of_core(core), right) for left, core, right in parts))

    def of_core(core: Term) -> Term:
        if core.op is Op.SUM and not (core.args[1].is_random or core.args[2].is_random):
            return rebuild(core, [*core.args[:3], mean(core.args[3])])
        return rebuild(core, [mean(core.args[0])]) if core.op in (Op.TRACE, Op.TRANSPOSE) else E(core)

    return _changed(sheet, term, mean(term.args[0]), "linearity of expectation") if term.op is Op.EXPECTATION else None


def _changed(sheet: Worksheet, old: Term, new: Term, reason: str) -> Line | None:
    return None if sheet.plain.simplified(new) is sheet.plain.simplified(old) else Line(new, reason)


def second_moment(sheet: Worksheet, term: Term) -> Line | None:
    """The mean of a product of two affine quantities, from their means and their covariance."""
    if not _is_ready(term, Op.EXPECTATION):
        return None
    core = term.args[0]
    base = core.args[0] if core.op is Op.POW and core.args[1] is _TWO else None
    if base is not None and base.op is Op.NORM and base.args[0].shape[1] is ONE and is_affine(sheet, base.args[0]):
        rule = (
            r"$\mathbb{E}\lVert u \rVert^2 = \operatorname{tr} \operatorname{Var}(u) + \lVert \mathbb{E}[u] \rVert^2$"
        )
        if _is_centred(sheet, base.args[0]):
            return Line(tr(var(base.args[0])), "the mean is 0")
        return Line(tr(var(base.args[0])) + norm(E(base.args[0])) ** 2, rule)
    if (
        base is not None
        and is_affine(sheet, base)
        and not (sheet.has_a_model(base) and is_simple(base) and sheet.value(var(base)) is None)
    ):
        if _is_centred(sheet, base):
            return Line(var(base), "the mean is 0")
        return Line(var(base) + E(base) ** 2, "a mean square is a variance plus a squared mean")
    if core.op is not Op.MUL or any(factor.is_random for factor in core.args[1:-1]):
        return None
    first, *middle, last = core.args
    if not (is_affine(sheet, first) and is_affine(sheet, last)):
        return None
    if first.shape[1] is ONE and not middle:
        return Line(_covariance(sheet, first, last.T) + E(first) * E(last), "the definition of covariance")
    if not core.is_scalar:
        return None
    spread = tr(times(*middle, _covariance(sheet, last, first.T)))
    return Line(spread + times(E(sheet.plain.simplified(first.T)).T, *middle, E(last)), "the mean of a quadratic form")


def _is_centred(sheet: Worksheet, term: Term) -> bool:
    """Whether the mean is plainly 0, as that of a combination of noise is."""
    is_plain = not sheet.plain.terms(parts_of(sheet, term)[0]) and not sheet.in_detail
    mean = sheet.value(E(term)) if is_plain else None
    return mean is not None and not sheet.plain.terms(mean)


def _covariance(sheet: Worksheet, first: Term, second: Term) -> Term:
    first, second = sheet.plain.simplified(first), sheet.plain.simplified(second)
    if first.is_scalar and second.is_scalar:  # so that Cov(x, y) and Cov(y, x) are seen to be like terms
        first, second = sheet.plain.spellings.setdefault(frozenset({first, second}), cov(first, second)).args
    return var(first) if first is second else cov(first, second)


def bilinearity(sheet: Worksheet, term: Term) -> Line | None:
    if not _is_ready(term, Op.VARIANCE, Op.COVARIANCE):
        return None
    (_, ours), (_, theirs) = parts_of(sheet, term.args[0]), parts_of(sheet, term.args[-1])
    if any(part.right is not ONE or part.core.shape[1] is not ONE for part in (*ours, *theirs)):
        return None
    pairs = [(one, other) for one in ours for other in theirs]
    vanishing = [
        pair for pair in pairs if pair[0].core is not pair[1].core and _is_zero(sheet, cov(pair[0].core, pair[1].core))
    ]
    kept = [times(a.left, _covariance(sheet, a.core, b.core), b.left.T) for a, b in pairs if (a, b) not in vanishing]
    if len(pairs) > 1 or term.op is Op.COVARIANCE:
        reason = "the variance of a sum" if term.op is Op.VARIANCE else "covariance is bilinear"
        reason += "; uncorrelated terms drop out" * bool(vanishing)
    elif pairs and sheet.plain.terms(ours[0].left) != [Product()]:
        reason = r"$\operatorname{Var}(Au + b) = A \operatorname{Var}(u) A^\top$"
        if ours[0].left.is_scalar and ours[0].core.is_scalar:
            reason = r"$\operatorname{Var}(au + b) = a^2 \operatorname{Var}(u)$"
    else:
        reason = "a constant adds no variance"
    return _changed(sheet, term, plus(zeros(*term.shape), *kept), reason)


def _is_zero(sheet: Worksheet, term: Term) -> bool:
    value = sheet.value(term) if all(map(is_simple, term.args)) else None
    return value is not None and not sheet.plain.terms(value)


def variance_of_range(sheet: Worksheet, term: Term) -> Line | None:
    """The variance of a sum whose terms are uncorrelated."""
    whole = term.args[0]
    if not _is_ready(term, Op.VARIANCE) or whole.op is not Op.SUM or whole.args[2].is_random:
        return None
    index, first, last, body = whole.args
    other = fresh(index, whole.free | {index} | sheet.claim.proposition.free)
    ranges = [bound for one in (index, other) for bound in (first <= one, one <= last)]
    apart = sheet.supposing(*ranges, make(Op.NE, index, other))
    value = apart.value(cov(body, body_at(whole, other)))
    if value is None or sheet.plain.terms(value):
        return None
    return Line(rebuild(whole, [index, first, last, var(body)]), "the terms are uncorrelated")


def _normal_vectors(sheet: Worksheet) -> Iterator[Term]:
    for hypothesis in sheet.hypotheses:
        if hypothesis.op is Op.DISTRIBUTED and hypothesis.args[1].op is Op.NORMAL:
            yield hypothesis.args[0]


def normal_quadratic(sheet: Worksheet, term: Term) -> Line | None:
    """The variance of a quadratic form in a normal vector."""
    if not _is_ready(term, Op.VARIANCE):
        return None
    core = term.args[0]
    if core.op is Op.POW and core.args[0].op is Op.NORM and core.args[1] is _TWO:
        core = times(core.args[0].args[0].T, core.args[0].args[0])
    if core.op is not Op.MUL or core.args[0] is not core.args[-1].T or any(one.is_random for one in core.args[1:-1]):
        return None
    vector = core.args[-1]
    cores = [part.core for part in parts_of(sheet, vector)[1]]
    if len(cores) != 1 or cores[0] not in _normal_vectors(sheet):
        return None
    middle = times(*core.args[1:-1], identity(vector.shape[0]))
    if sheet.symmetric.terms(middle - middle.T):
        middle = (middle + middle.T) / 2
    mean, spread = E(vector), var(vector)
    value = 2 * tr(times(middle, spread, middle, spread)) + 4 * times(mean.T, middle, spread, middle, mean)
    return Line(value, "the fourth moments of a normal vector")


def from_means(sheet: Worksheet, term: Term) -> Line | None:
    """The variance or the covariance of what is not affine."""
    is_curved = _is_ready(term, Op.VARIANCE, Op.COVARIANCE) and not all(is_affine(sheet, arg) for arg in term.args)
    return _in_means(term) if is_curved else None


def from_means_of_a_law(sheet: Worksheet, term: Term) -> Line | None:
    stated = [part.args[0] for part in sheet.hypotheses if part.op is Op.DISTRIBUTED and part.args[0].is_scalar]
    return _in_means(term) if term.op is Op.VARIANCE and term.args[0] in stated else None


def _in_means(term: Term) -> Line:
    first, second = term.args[0], term.args[-1]
    name = "variance" if term.op is Op.VARIANCE else "covariance"
    return Line(E(times(first, second.T)) - times(E(first), E(second).T), f"the {name} in terms of means")


def expanded(sheet: Worksheet, term: Term) -> Line | None:
    """A polynomial under an expectation, multiplied out."""
    if not _is_ready(term, Op.EXPECTATION) or not term.is_scalar:
        return None
    if not any(part.op is Op.ADD and part.is_random for part in subterms(term)):
        return None
    inside = sheet.plain.expanding.simplified(term.args[0])
    return Line(E(inside), "expanding") if inside.op is Op.ADD and len(inside.args) <= 12 else None


def independence(sheet: Worksheet, term: Term) -> Line | None:
    """The mean of a product of functions of two independent quantities."""
    if not _is_ready(term, Op.EXPECTATION) or not term.is_scalar:
        return None
    powers = sheet.plain.product(term.args[0]).powers
    for size in range(1, len(powers) // 2 + 1):
        for chosen in combinations(powers, size):
            first = written(Product(powers=chosen))
            second = written(Product(powers=tuple(pair for pair in powers if pair not in chosen)))
            if sheet.holds(make(Op.INDEPENDENT, first, second)):
                return Line(E(first) * E(second), "independence")
    return None


def known(sheet: Worksheet, term: Term) -> Line | None:
    """A moment that the prover gets from the hypotheses."""
    value = sheet.value(term) if _is_ready(term, *MOMENTS, Op.PROBABILITY) else None
    return None if value is None else Line(value, "")
