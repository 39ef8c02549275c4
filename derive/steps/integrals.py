r"""Integrals: the kernel of a gamma, beta or normal density, or else an antiderivative.

∫ xᵃ e^{-bx} dx = b^{-(a+1)} ∫ uᵃ e^{-u} du      substituting u = bx
                = Γ(a + 1)/b^{a+1}               the definition of Γ
"""

from __future__ import annotations

from math import comb, perm, prod
from typing import NamedTuple

from derive import kernel
from derive.kernel import Theorem, chain
from derive.latex.writing import to_latex
from derive.latex.writing.values import replaced
from derive.steps import guesses
from derive.steps.products import EULER, Product, constant_of, plus, written, written_sum
from derive.steps.worksheet import Line, Worksheet, is_closed
from derive.tactics.context import Context
from derive.tactics.inference import right_side
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    PI,
    ZERO,
    Op,
    Term,
    derivative,
    det,
    eq,
    exp,
    fresh,
    gradient,
    integral,
    inv,
    jacobian,
    log,
    make,
    number,
    rebuild,
    scalar,
    sqrt,
    substitute,
    subterms,
    zeros,
)


class DensityKernel(NamedTuple):
    """front · x^power · Π others · exp(Σ exponent[k] xᵏ)."""

    front: Term
    power: Term
    others: tuple[tuple[Term, Term], ...]
    exponent: dict[Term, Term]


def polynomial(sheet: Worksheet, term: Term, variable: Term) -> dict[Term, Term] | None:
    """The coefficient of each power of a scalar, if the term is a sum of such powers."""
    groups: dict[Term, list[Product]] = {}
    for product in sheet.plain.expanding.terms(term):
        rest = product._replace(powers=tuple(pair for pair in product.powers if pair[0] is not variable))
        if variable in written(rest).free:
            return None
        groups.setdefault(dict(product.powers).get(variable, ZERO), []).append(rest)
    return {power: sheet.tidied(written_sum(group)) for power, group in groups.items()}


def kernel_of(sheet: Worksheet, body: Term, variable: Term) -> DensityKernel | None:
    product = sheet.plain.product(body)
    powers = dict(product.powers)
    exponent = polynomial(sheet, powers.pop(EULER, ZERO), variable)
    if exponent is None:
        return None
    power = powers.pop(variable, ZERO)
    others = tuple(pair for pair in powers.items() if variable in pair[0].free | pair[1].free)
    front = written(Product(product.number, tuple(pair for pair in powers.items() if pair not in others)))
    return DensityKernel(front * exp(exponent.pop(ZERO, ZERO)), power, others, exponent)


def _is_ready(term: Term) -> bool:
    return term.op is Op.INTEGRAL and is_closed(term.args[3])


def _gamma(argument: Term) -> Term:
    return make(Op.GAMMA, argument)


def constants_out(sheet: Worksheet, term: Term) -> Line | None:
    if not _is_ready(term):
        return None
    variable, product = term.args[0], sheet.plain.product(term.args[3])
    moving = tuple(pair for pair in product.powers if variable in pair[0].free | pair[1].free)
    front = Product(product.number, tuple(pair for pair in product.powers if pair not in moving))
    if front == Product() or not moving:
        return None
    return Line(
        written(front) * rebuild(term, [*term.args[:3], written(Product(powers=moving))]), "taking out constants"
    )


def gamma_kernel(sheet: Worksheet, term: Term) -> Line | None:
    """Over the positive numbers, a power times the exponential of a power."""
    if not _is_ready(term) or term.args[1:3] != (ZERO, INFINITY):
        return None
    x = term.args[0]
    sheet = sheet.inside(term.args[3], x > 0)
    found = kernel_of(sheet, term.args[3], x)
    if found is None or found.others or len(found.exponent) != 1:
        return None
    [(degree, slope)] = found.exponent.items()
    rate = sheet.plain.argument(-slope)
    sheet.convergence += [rate > 0, sheet.tidied((found.power + 1) / degree) > 0]
    if degree is ONE and rate is ONE:
        return Line(found.front * _gamma(found.power + 1), r"the definition of $\Gamma$")
    shape, u = (found.power + 1) / degree, fresh(scalar("u"), term.free | {x})
    stretch = sheet.plain.simplified(abs(degree))
    standard = integral(u, 0, INFINITY, u ** sheet.tidied(shape - 1) * exp(-u))
    reason = f"substituting ${to_latex(eq(u, sheet.plain.simplified(rate * x**degree)))}$"
    return Line(found.front / (stretch * rate ** sheet.tidied(shape)) * standard, reason)


def beta_kernel(sheet: Worksheet, term: Term) -> Line | None:
    if not _is_ready(term) or term.args[1:3] != (ZERO, ONE):
        return None
    x = term.args[0]
    found = kernel_of(sheet, term.args[3], x)
    if found is None or found.exponent or len(found.others) != 1 or sheet.plain.terms(found.others[0][0] + x - 1):
        return None
    first, second = (sheet.plain.simplified(power + 1) for power in (found.power, found.others[0][1]))
    sheet.convergence += [first > 0, second > 0]
    standard = x ** make(Op.ADD, first, -ONE) * (1 - x) ** make(Op.ADD, second, -ONE)
    value = Line(found.front * _gamma(first) * _gamma(second) / _gamma(first + second), "the beta integral")
    if not sheet.in_detail or sheet.plain.simplified(found.front) is not ONE:
        return value
    return value._replace(via=(Line(integral(x, 0, 1, standard), "in the form of a beta density"),))


def rescaling(sheet: Worksheet, term: Term) -> Line | None:
    """From 0 to c, a power times a power of c - x."""
    if not _is_ready(term) or term.args[1] is not ZERO or term.args[2] in (ONE, INFINITY):
        return None
    x, _, end, body = term.args
    found = kernel_of(sheet, body, x)
    if found is None or found.exponent or len(found.others) != 1 or sheet.plain.terms(found.others[0][0] + x - end):
        return None
    u, power = fresh(scalar("u"), term.free | {x}), found.others[0][1]
    standard = integral(u, 0, 1, u**found.power * (1 - u) ** power)
    return Line(found.front * end ** (found.power + power + 1) * standard, f"substituting ${to_latex(eq(u, x / end))}$")


def normal_kernel(sheet: Worksheet, term: Term) -> Line | None:
    """Over the whole line, a whole power times the exponential of a quadratic."""
    if not _is_ready(term) or term.args[1:3] != (MINUS_INFINITY, INFINITY):
        return None
    x = term.args[0]
    found = kernel_of(sheet, term.args[3], x)
    degree = None if found is None else constant_of(found.power)
    if found is None or degree is None or degree not in range(9) or found.others:
        return None
    if not {number(2)} <= set(found.exponent) <= {ONE, number(2)}:
        return None
    rate, slope = sheet.plain.simplified(-found.exponent[number(2)]), found.exponent.get(ONE, ZERO)
    sheet.convergence.append(rate > 0)
    mean, variance = sheet.tidied(slope / (2 * rate)), sheet.tidied(1 / (2 * rate))
    front = sheet.tidied(found.front * exp(slope**2 / (4 * rate)))
    parts = [
        comb(int(degree), even) * prod(range(1, even, 2)) * variance ** (even // 2) * mean ** (int(degree) - even)
        for even in range(0, int(degree) + 1, 2)
        if mean is not ZERO or even == degree
    ]
    value = Line(
        front * sqrt(PI / rate) * plus(ZERO, *parts),
        "the moments of a normal density" if degree else "the Gaussian integral",
    )
    square = integral(x, MINUS_INFINITY, INFINITY, x**found.power * exp(-(rate * (x - mean) ** 2)))
    if mean is not ZERO and sheet.plain.simplified(front * square) is sheet.plain.simplified(term):
        u = fresh(scalar("u"), term.free | {x})
        shifted = integral(u, MINUS_INFINITY, INFINITY, substitute(term.args[3], {x: u + mean}))
        reason = f"substituting ${to_latex(eq(u, sheet.plain.simplified(x - mean)))}$"
        return value._replace(via=(Line(sheet.plain.simplified(shifted), reason),))
    if mean is not ZERO:
        return value._replace(via=(Line(sheet.plain.simplified(front * square), "completing the square"),))
    if rate is ONE:
        return value
    u = fresh(scalar("u"), term.free | {x})
    standard = integral(u, MINUS_INFINITY, INFINITY, u**found.power * exp(-(u**2))) * front / sqrt(rate) ** (degree + 1)
    reason = f"substituting ${to_latex(eq(u, sheet.plain.simplified(sqrt(rate) * x)))}$"
    return value._replace(via=(Line(sheet.plain.simplified(standard), reason),))


def folding(sheet: Worksheet, term: Term) -> Line | None:
    """Over the whole line, an integrand that holds |x - c|, or that is even and is not a normal kernel."""
    if not _is_ready(term) or term.args[1:3] != (MINUS_INFINITY, INFINITY):
        return None
    x, body = term.args[0], term.args[3]
    kinks = [part for part in subterms(body) if part.op is Op.ABS and x in part.free]
    centre = sheet.plain.simplified(x - kinks[0].args[0]) if kinks else ZERO
    smooth = replaced(body, kinks[0], scalar("?u")) if kinks else body
    u = x if centre is ZERO else fresh(scalar("u"), term.free | {x})
    right, left = (substitute(smooth, {x: centre + side * u, scalar("?u"): u}) for side in (1, -1))
    found = kernel_of(sheet, body, x)
    if x in centre.free or not (kinks or (found and found.others and not sheet.plain.terms(right - left))):
        return None
    return Line(integral(u, 0, INFINITY, sheet.tidied(right + left)), f"folding the line at ${to_latex(centre)}$")


def to_the_unit_interval(sheet: Worksheet, term: Term) -> Line | None:
    """Over the positive numbers, a power times a power of c + d xᵏ."""
    x = term.args[0]
    found = kernel_of(sheet, term.args[3], x) if _is_ready(term) and term.args[1:3] == (ZERO, INFINITY) else None
    if found is None or found.exponent or len(found.others) != 1:
        return None
    base, power = found.others[0]
    parts = polynomial(sheet, base, x) or {}
    if len(parts) != 2 or ZERO not in parts:
        return None
    [(degree, slope)] = [pair for pair in parts.items() if pair[0] is not ZERO]
    shape, u = sheet.tidied((found.power + 1) / degree), fresh(scalar("u"), term.free | {x})
    front = found.front * parts[ZERO] ** power * (parts[ZERO] / slope) ** shape / degree
    standard = integral(u, 0, 1, u ** (shape - 1) * (1 - u) ** sheet.tidied(-power - shape - 1))
    return Line(front * standard, f"substituting ${to_latex(eq(u, sheet.plain.simplified(slope * x**degree / base)))}$")


def normal_volume(sheet: Worksheet, term: Term) -> Line | None:
    """Over a whole space, the exponential of a quadratic."""
    if term.op is not Op.VOLUME_INTEGRAL or not is_closed(term.args[1]):
        return None
    x, powers = term.args[0], sheet.plain.product(term.args[1]).powers
    exponent = dict(powers).get(EULER, ZERO)
    slope = sheet.value(gradient(exponent, x))
    precision = None if slope is None else sheet.value(-jacobian(slope, x))
    front = sheet.plain.simplified(term.args[1] / exp(exponent))
    if slope is None or precision is None or x in precision.free | front.free:
        return None
    centre = sheet.tidied(inv(precision) * substitute(slope, {x: zeros(*x.shape)}))
    front = sheet.tidied(front * exp(substitute(exponent, {x: centre})))
    gap = sheet.plain.simplified(x - centre)
    square = rebuild(term, [x, exp(-(number(1) / 2 * gap.T * precision * gap))])
    value = front * (2 * PI) ** (x.shape[0] / 2) / sqrt(det(precision))
    return Line(
        value, "the Gaussian integral", via=(Line(square if front is ONE else front * square, "completing the square"),)
    )


def linearity(sheet: Worksheet, term: Term) -> Line | None:
    """An improper integral of a sum, term by term."""
    if not _is_ready(term):
        return None
    products = sheet.plain.expanding.terms(term.args[3])
    if not 1 < len(products) <= 8:
        return None
    parts = [rebuild(term, [*term.args[:3], written(product)]) for product in products]
    return Line(plus(*parts), "integrating term by term")


def _primitive(sheet: Worksheet, term: Term) -> Term | None:
    """An antiderivative: of a power, of a whole power times an exponential, or else the prover's or SymPy's."""
    x, first, _, body = term.args
    found = kernel_of(sheet, body, x)
    if found and not found.others and not found.exponent:
        higher = sheet.plain.simplified(found.power + 1)
        return found.front * (log(x) if higher is ZERO else x**higher / higher)
    degree = constant_of(found.power) if found and not found.others and set(found.exponent) == {ONE} else None
    if found and degree is not None and degree in range(9):
        rate, top = found.exponent[ONE], int(degree)
        parts = [(-1) ** k * perm(top, k) * x ** (top - k) / rate ** (k + 1) for k in range(top + 1)]
        return found.front * exp(rate * x) * plus(*parts)
    if Op.INFINITY in (first.op, term.args[2].op):
        return None
    end = fresh(scalar("v"), term.free | sheet.claim.proposition.free | {x})
    area = sheet.supposing(first < end, end < term.args[2]).value(integral(x, first, end, body))
    if area is None:
        return guesses.antiderivative(sheet, body, x)
    return substitute(written_sum([one for one in sheet.plain.terms(area) if end in written(one).free]), {end: x})


def antiderivative(sheet: Worksheet, term: Term) -> Line | None:
    found = _primitive(sheet, term) if _is_ready(term) else None
    if found is None:
        return None
    x, first, last, _ = term.args
    primitive = sheet.tidied(found)
    slope = Line(integral(x, first, last, derivative(primitive, x)), "finding an antiderivative")
    if Op.INFINITY in (first.op, last.op):
        limit = sheet.value(term)
        return None if limit is None else Line(limit, "taking its limits at the ends", via=(slope,))

    def by_calculus(context: Context, goal: Term) -> Theorem:
        change = context.settled(kernel.fundamental_theorem(goal.args[0], primitive))
        return chain(change, context.prove(eq(right_side(change), goal.args[1])))

    value = substitute(primitive, {x: last}) - substitute(primitive, {x: first})
    facts = (eq(term, value), by_calculus), (eq(slope.term, value), by_calculus)
    return Line(value, "the fundamental theorem of calculus", via=(slope,), facts=facts)


def by_a_guess(sheet: Worksheet, term: Term) -> Line | None:
    value = guesses.value(sheet, term) if _is_ready(term) else None
    return None if value is None else Line(sheet.tidied(value), "integrating")
