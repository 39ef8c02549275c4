r"""Backshift and difference operators.

While a product is read, the backshift is the scalar `SHIFT`, so `\phi(B)` and `\nabla^2` are polynomials in it.
Once the product reaches a series, the polynomial acts on it: `(1 - \phi B) x_t` becomes `x_t - \phi\, lag(x_t)`.
"""

from __future__ import annotations

from collections.abc import Sequence

from derive.latex.reading.errors import ReadError
from derive.latex.reading.tree import Node
from derive.terms import (
    INFINITY,
    Domain,
    Op,
    Term,
    between,
    body_at,
    choose,
    eq,
    fresh,
    if_else,
    integer,
    make,
    number,
    recurrence,
    scalar,
    substitute,
    subterms,
    total,
    unnamed,
)
from derive.terms.term import ONE, ZERO

SHIFT = scalar(r"\mathsf{B}")
_TIMES = ("t", "n", "s")
_MAX_REPEATS = 4


def time_of(series: Term) -> Term | None:
    """The index that a backshift would move."""
    members = [term for term in subterms(series) if term.op is Op.APPLY and not term.args[0].data.smooth]
    indices = {symbol for term in members for symbol in term.args[1].free} & series.free
    usual = [symbol for name in _TIMES for symbol in indices if symbol.name == name]
    return usual[0] if usual else None


def acted(factors: Sequence[Term], node: Node) -> list[Term]:
    """The factors, with those that hold a backshift applied to the series after them."""
    places = [place for place, factor in enumerate(factors) if SHIFT in factor.free]
    rest = factors[places[-1] + 1 :] if places else ()
    if not rest:
        return list(factors)
    series = rest[0] if len(rest) == 1 else make(Op.MUL, *rest)
    time = time_of(series)
    if time is None:
        return list(factors)
    for operator in reversed(factors[places[0] : places[-1] + 1]):
        series = _act(operator, series, time, node)
    return [*factors[: places[0]], series]


def _lagged(series: Term, time: Term, power: Term) -> Term:
    if time.data.domain is not Domain.SIZE:
        return make(Op.LAG, time, power, time, series)
    raise ReadError(f"${time.name}$ is a size, so it cannot be shifted")


def _act(operator: Term, series: Term, time: Term, node: Node) -> Term:
    if SHIFT not in operator.free:
        return series if operator is ONE else make(Op.MUL, operator, series)
    if operator is SHIFT:
        return _lagged(series, time, ONE)
    args = operator.args
    match operator.op:
        case Op.NAMED:
            return _act(args[0], series, time, node)
        case Op.ADD | Op.NEG:
            return make(operator.op, *(_act(part, series, time, node) for part in args))
        case Op.MUL:
            for part in reversed(args):
                series = _act(part, series, time, node)
            return series
        case Op.DIV if SHIFT not in args[1].free:
            return _act(args[0], series, time, node) / args[1]
        case Op.DIV:
            return _act(args[0], _act(_inverse(args[1], series, node), series, time, node), time, node)
        case Op.SUM:
            index = fresh(args[0], series.free | operator.free)
            return total(index, args[1], args[2], _act(body_at(operator, index), series, time, node))
        case Op.POW if SHIFT not in args[1].free and args[1].is_integer:
            return _power(unnamed(args[0]), args[1], series, time, node)
    raise ReadError("only a polynomial in the backshift, or a ratio of two, can act on a series", node.span)


def _power(base: Term, power: Term, series: Term, time: Term, node: Node) -> Term:
    if base is SHIFT:
        return _lagged(series, time, power)
    if power is number(-1):
        return _act(_inverse(base, series, node), series, time, node)
    if power.op is Op.NUMBER and 0 <= power.data <= _MAX_REPEATS:
        for _ in range(int(power.data)):
            series = _act(base, series, time, node)
        return series
    if base.op is Op.ADD and len(base.args) == 2 and base.args[0] is ONE and not _is_negative(power):
        coefficient, step = _monomial(base.args[1], node)
        index = fresh(integer("k"), series.free | base.free | power.free)
        weight = choose(power, index) * coefficient**index
        return total(index, 0, power, weight * _lagged(series, time, index if step is ONE else step * index))
    raise ReadError("this power of an operator is not read", node.span)


def _is_negative(power: Term) -> bool:
    return power.op is Op.NEG or (power.op is Op.NUMBER and power.data < 0)


def _monomial(term: Term, node: Node) -> tuple[Term, Term]:
    """The coefficient and the power of c B^k."""
    if term.op is Op.NEG:
        coefficient, power = _monomial(term.args[0], node)
        return -coefficient, power
    shifts = [part for part in (term.args if term.op is Op.MUL else (term,)) if SHIFT in part.free]
    if len(shifts) == 1 and (shifts[0] is SHIFT or (shifts[0].op is Op.POW and shifts[0].args[0] is SHIFT)):
        others = [part for part in term.args if part is not shifts[0]] if term.op is Op.MUL else []
        coefficient = make(Op.MUL, *others) if others[1:] else others[0] if others else ONE
        return coefficient, ONE if shifts[0] is SHIFT else shifts[0].args[1]
    raise ReadError("this operator is not a plain polynomial in the backshift", node.span)


def _inverse(polynomial: Term, series: Term, node: Node) -> Term:
    """The power series of 1 / (1 + ...)."""
    polynomial = unnamed(polynomial)
    if polynomial.op is not Op.ADD or polynomial.args[0] is not ONE:
        raise ReadError("only a polynomial that starts with 1 can be divided by", node.span)
    j = fresh(integer("j"), series.free | polynomial.free)
    k = fresh(integer("k"), series.free | polynomial.free | {j})
    parts, orders = [], []
    for part in polynomial.args[1:]:
        negated = part.op is Op.NEG
        part = part.args[0] if negated else part
        ranged = part.op is Op.SUM
        coefficient, power = _monomial(body_at(part, k) if ranged else part, node)
        coefficient = coefficient if negated else -coefficient
        if len(polynomial.args) == 2 and not ranged:
            return total(j, 0, INFINITY, coefficient**j * SHIFT ** (j if power is ONE else power * j))
        if (ranged and (power is not k or part.args[2] is INFINITY)) or _is_negative(power):
            raise ReadError("this operator is not a plain polynomial in the backshift", node.span)
        parts.append(if_else(between(part.args[1], k, part.args[2]) if ranged else eq(k, power), coefficient, ZERO))
        orders.append(part.args[2] if ranged else power)
    order = make(Op.MAX, *orders) if orders[1:] else orders[0]
    weights = make(Op.ADD, *parts) if parts[1:] else parts[0]
    return total(j, 0, INFINITY, recurrence(k, order, j, weights, if_else(eq(k, 0), 1, 0)) * SHIFT**j)


def checked(term: Term, node: Node) -> Term:
    """A backshift that is left over must be in an identity between polynomials, where it is a plain variable."""
    if SHIFT not in term.free:
        return term
    if time_of(term) is not None:
        raise ReadError("a backshift here acts on no series", node.span)
    return substitute(term, {SHIFT: scalar("B")})
