"""Integrals and infinite series. A rule that gives a value also says that it converges absolutely."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto

from derive import terms as T
from derive.kernel.errors import KernelError
from derive.kernel.schemas import expect, new_symbol, smooth_at
from derive.kernel.theorem import Theorem, concluded
from derive.terms import INFINITY, MINUS_INFINITY, ONE, PI, ZERO, Lambda, Op, Term, body_at, eq, exp, gamma, make, sqrt

MOST_DERIVATIVES = 4
POWER_SERIES = ("exponential", "geometric", "negative_binomial", "logarithm", "cosine", "sine")
a, b, c, x = map(T.scalar, "abcx")


def converges(whole: Term) -> Term:
    if whole.op is Op.INTEGRAL:
        return make(Op.INTEGRABLE_ON, *whole.args)
    index, first, last, body = expect(whole, Op.SUM)
    if first.op is Op.INFINITY or last is MINUS_INFINITY:
        raise KernelError("a series must start somewhere")
    return T.summable(index, first, body) if last is INFINITY else T.TRUE


def _throughout(whole: Term, variable: Term, proposition: Term) -> list[Term]:
    """That the proposition holds over the range, which runs forwards."""
    converges(whole)
    first, last = whole.args[1:3]
    if whole.op is Op.SUM:
        return [T.for_each(variable, first, last, proposition)]
    if first is INFINITY or last is MINUS_INFINITY:
        raise KernelError("the range runs backwards")
    return [
        _in_order(first, last),
        T.forall(variable, T.implies(T.strictly_between(first, variable, last), proposition)),
    ]


def _in_order(first: Term, last: Term) -> Term:
    return T.TRUE if first is MINUS_INFINITY or last is INFINITY else first <= last


def _valued(whole: Term, value: Term, hypotheses: Sequence[Term], axiom: str) -> Theorem:
    return concluded(make(Op.AND, eq(whole, value), converges(whole)), hypotheses, [axiom])


def term_by_term(whole: Term, parts: Sequence[tuple[Term, Term]]) -> Theorem:
    """The body is a combination of those of the parts, which converge ⊢ the whole is that combination of them."""
    if any(
        part.op is not whole.op or part.args[1:3] != whole.args[1:3] or not weight.is_scalar for weight, part in parts
    ):
        raise KernelError("the parts must have the range of the whole")
    variable = new_symbol(whole.args[0], whole, *(term for pair in parts for term in pair))
    body = make(Op.ADD, ZERO, *(make(Op.MUL, weight, body_at(part, variable)) for weight, part in parts))
    hypotheses = [
        *_throughout(whole, variable, eq(body_at(whole, variable), body)),
        *(converges(part) for _, part in parts),
    ]
    return _valued(whole, make(Op.ADD, ZERO, *(make(Op.MUL, *pair) for pair in parts)), hypotheses, "integrals")


def split(whole: Term, point: Term) -> Theorem:
    """Both converge ⊢ the whole is the part up to the point, and the part beyond it."""
    converges(whole)
    if point.op is Op.INFINITY:
        raise KernelError("the point must be finite")
    variable, first, last, body = whole.args
    beyond = point + 1 if whole.op is Op.SUM else point
    parts = [make(whole.op, variable, first, point, body), make(whole.op, variable, beyond, last, body)]
    hypotheses = [_in_order(first, beyond), _in_order(point, last), *map(converges, parts)]
    return _valued(whole, make(Op.ADD, *parts), hypotheses, "integrals")


def both_ways(whole: Term) -> Theorem:
    """Both converge ⊢ a series over all the integers is its part from 0 up, and its part from -1 down."""
    index, first, last, _ = expect(whole, Op.SUM)
    if first is not MINUS_INFINITY or last is not INFINITY:
        raise KernelError("the series must run over all the integers")
    k = new_symbol(index, whole)
    parts = [T.total(k, 0, INFINITY, body_at(whole, k)), T.total(k, 1, INFINITY, body_at(whole, -k))]
    return concluded(eq(whole, make(Op.ADD, *parts)), map(converges, parts), ["integrals"])


def smooth_integrand(whole: Term) -> Theorem:
    """The body is smooth on a closed, finite interval ⊢ its integral converges."""
    variable, first, last, body = expect(whole, Op.INTEGRAL)
    point = new_symbol(variable, whole)
    smooth = T.all_of(*smooth_at(Lambda((variable,), body), point))
    return concluded(converges(whole), [first <= last, T.for_each(point, first, last, smooth)], ["integrals"])


def nonnegative_integral(whole: Term) -> Theorem:
    """The body is not negative ⊢ nor is its integral, over an interval or a space."""
    variable = new_symbol(whole.args[0], whole) if whole.op.binds else whole
    if whole.op in (Op.INTEGRAL_OVER, Op.SUM_OVER, Op.VOLUME_INTEGRAL):
        return concluded(whole >= 0, [T.forall(variable, body_at(whole, variable) >= 0)], ["integrals"])
    expect(whole, Op.INTEGRAL)
    return concluded(whole >= 0, _throughout(whole, variable, body_at(whole, variable) >= 0), ["integrals"])


def density_sign(density: Term) -> Theorem:
    """The joint is positive ⊢ so is this marginal at this point."""
    return concluded(density > 0, [T.positive_density(expect(density, Op.DENSITY)[0])])


class Substitution(Enum):
    """The old variable in terms of the new one u, where the old range is from a to b."""

    STRETCH = auto()  # a + (b - a) u, from a finite range to (0, 1)
    SHIFT = auto()  # a + u or b - u, from a half-line to (0, ∞)
    RECIPROCAL = auto()  # a / u, from (a, ∞) to (0, 1)
    POWER = auto()  # u^c, from (0, ∞) to itself
    EXPONENTIAL = auto()  # e^u, from (0, ∞) to the whole line
    LOGARITHM = auto()  # log u, from the whole line to (0, ∞)
    ODDS = auto()  # c u / (1 - u), from (0, ∞) to (0, 1)


def substituted(whole: Term, how: Substitution, parameter: Term = ONE) -> Theorem:
    """The integral in the new variable converges ⊢ it is the old one."""
    variable, first, last, _ = expect(whole, Op.INTEGRAL)
    u = new_symbol(variable, whole, parameter)
    finite = [end.op is not Op.INFINITY for end in (first, last)]
    half_line = first is ZERO and last is INFINITY
    match how:
        case Substitution.STRETCH if all(finite):
            ends, old, slope, condition = (ZERO, ONE), first + (last - first) * u, last - first, first < last
        case Substitution.SHIFT if finite[0] and last is INFINITY:
            ends, old, slope, condition = (ZERO, INFINITY), first + u, ONE, T.TRUE
        case Substitution.SHIFT if finite[1] and first is MINUS_INFINITY:
            ends, old, slope, condition = (ZERO, INFINITY), last - u, ONE, T.TRUE
        case Substitution.RECIPROCAL if finite[0] and last is INFINITY:
            ends, old, slope, condition = (ZERO, ONE), first / u, first / u**2, first > 0
        case Substitution.POWER if half_line:
            old = exp(parameter * T.log(u))
            ends, slope, condition = (ZERO, INFINITY), abs(parameter) * old / u, T.ne(parameter, 0)
        case Substitution.EXPONENTIAL if half_line:
            ends, old, slope, condition = (MINUS_INFINITY, INFINITY), exp(u), exp(u), T.TRUE
        case Substitution.LOGARITHM if first is MINUS_INFINITY and last is INFINITY:
            ends, old, slope, condition = (ZERO, INFINITY), T.log(u), 1 / u, T.TRUE
        case Substitution.ODDS if half_line:
            ends, old, slope, condition = (ZERO, ONE), parameter * u / (1 - u), parameter / (1 - u) ** 2, parameter > 0
        case _:
            raise KernelError("the substitution does not suit the range")
    new = T.integral(u, *ends, make(Op.MUL, body_at(whole, old), slope))
    return _valued(whole, new, [condition, converges(new)], "integrals")


def _standard(name: str) -> tuple[Term, Term, Term, tuple[Term, Term]]:
    """The integral, its value, its condition, and what differentiating in `a` and in `b` brings down into it."""
    bell, area = exp(a * x - b * x**2), sqrt(PI / b) * exp(a**2 / (4 * b))
    match name:
        case "gamma":
            return (
                T.integral(x, 0, INFINITY, x ** (a - 1) * exp(-b * x)),
                gamma(a) / b**a,
                (a > 0) & (b > 0),
                (T.log(x), -x),
            )
        case "beta":
            whole = T.integral(x, 0, 1, x ** (a - 1) * (1 - x) ** (b - 1))
            return whole, gamma(a) * gamma(b) / gamma(a + b), (a > 0) & (b > 0), (T.log(x), T.log(1 - x))
        case "gaussian":
            return T.integral(x, MINUS_INFINITY, INFINITY, bell), area, b > 0, (x, -(x**2))
        case "gaussian_tail":
            return (
                T.integral(x, c, INFINITY, bell),
                area * T.normal_cdf((a - 2 * b * c) / sqrt(2 * b)),
                b > 0,
                (x, -(x**2)),
            )
    raise KernelError(f"no standard integral is called {name!r}")


def standard_integral(name: str, in_a: int = 0, in_b: int = 0) -> Theorem:
    """⊢ a standard integral in the symbols a, b and c, differentiated under the sign so many times in a and in b."""
    whole, value, condition, slopes = _standard(name)
    if min(in_a, in_b) < 0 or in_a + in_b > MOST_DERIVATIVES:
        raise KernelError(f"at most {MOST_DERIVATIVES} derivatives are taken")
    body = whole.args[3]
    for parameter, slope in [(a, slopes[0])] * in_a + [(b, slopes[1])] * in_b:
        body, value = make(Op.MUL, slope, body), T.derivative(value, parameter)
    return _valued(T.integral(*whole.args[:3], body), value, [condition], "standard_integrals")


def gaussian_volume(precision: Term, shift: Term) -> Theorem:
    """A is positive definite ⊢ the integral of exp(b'x - x'Ax/2) over all columns."""
    v = new_symbol(T.vector("x", precision.shape[0]), precision, shift)
    whole = make(Op.VOLUME_INTEGRAL, v, exp(shift.T * v - v.T * precision * v / 2))
    value = sqrt((2 * PI) ** v.shape[0] / T.det(precision)) * exp(shift.T * T.inv(precision) * shift / 2)
    return concluded(eq(whole, value), [T.definite(precision)], ["standard_integrals"])


def _power_series(name: str, k: Term) -> tuple[Term, Term, Term]:
    """The term for k from 0, the sum, and its condition."""
    match name:
        case "exponential":
            return x**k / T.factorial(k), exp(x), T.TRUE
        case "geometric":
            return x**k, 1 / (1 - x), abs(x) < 1
        case "negative_binomial":
            return gamma(k + a) / T.factorial(k) * x**k, gamma(a) * (1 - x) ** -a, (abs(x) < 1) & (a > 0)
        case "logarithm":  # its first term is 0, as 1/0 is
            return x**k / k, -T.log(1 - x), abs(x) < 1
        case "cosine":  # this and the next are the parts of a complex geometric series
            return x**k * T.cos(a * k), (1 - x * T.cos(a)) / (1 - 2 * x * T.cos(a) + x**2), abs(x) < 1
        case "sine":
            return x**k * T.sin(a * k), x * T.sin(a) / (1 - 2 * x * T.cos(a) + x**2), abs(x) < 1
    raise KernelError(f"no power series is called {name!r}")


def power_series(name: str, power: int, skipped: int) -> Theorem:
    """⊢ a standard series in the symbols x and a, with its k-th term times k^power, and its first few left out.

    The index runs from the symbol m, so that the series can be set beside one that starts anywhere.
    """
    j, m = T.integer("j"), T.integer("m")
    if not (0 <= power <= MOST_DERIVATIVES and 0 <= skipped <= MOST_DERIVATIVES):
        raise KernelError(f"the power, and the number of terms left out, are at most {MOST_DERIVATIVES}")

    def term(k: Term) -> Term:
        return k**power * _power_series(name, k)[0]

    _, value, condition = _power_series(name, j)
    for _ in range(power):
        value = x * T.derivative(value, x)
    value = make(Op.ADD, value, *(-term(T.number(k)) for k in range(skipped)))
    return _valued(T.total(j, m, INFINITY, term(j - m + skipped)), value, [condition], "power_series")


def binomial_sum(power: int) -> Theorem:
    """⊢ the sum of k^power C(m, k) x^k a^(m-k) for k from 0 to m."""
    k, m = T.integer("k"), T.integer("m")
    if not 0 <= power <= MOST_DERIVATIVES:
        raise KernelError(f"the power is at most {MOST_DERIVATIVES}")
    value = (a + x) ** m
    for _ in range(power):
        value = x * T.derivative(value, x)
    whole = T.total(k, 0, m, k**power * T.choose(m, k) * x**k * a ** (m - k))
    return concluded(eq(whole, value), [m >= 0], ["binomial_theorem"])


def constant_gap(statement: Term, constant: Term) -> Theorem:
    """⊢ left ∝ right, or left = right + const, from the constant that does it."""
    if statement.op is not Op.UP_TO_CONSTANT:
        expect(statement, Op.PROPORTIONAL)
    variable = new_symbol(statement.args[0], statement, constant)
    where, left, right = (body_at(statement, variable, body=place) for place in (1, 2, 3))
    if statement.op is Op.UP_TO_CONSTANT:
        return concluded(statement, [T.forall(variable, T.implies(where, eq(left, make(Op.ADD, right, constant))))])
    scaled = eq(left, make(Op.MUL, constant, right)) & T.ne(constant, 0)
    return concluded(statement, [T.forall(variable, T.implies(where, scaled))])
