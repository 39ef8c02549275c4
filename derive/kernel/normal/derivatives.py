"""Derivatives, from the first-order expansion.

If a scalar changes by `tr(C' dY)` when its subterm `Y` changes by `dY`, then `C` is pulled back to the parts of `Y`.
For `Y = AB`, `tr(C' dY) = tr((C B')' dA) + tr((A' C)' dB)`. What reaches the variable is the gradient.

Each rule notes the condition under which its operator is smooth. All of them hold on open sets.
"""

from __future__ import annotations

from collections.abc import Callable

from derive.kernel.errors import KernelError
from derive.kernel.normal.polynomials import joined
from derive.kernel.normal.spelling import spelled_out
from derive.kernel.normal.workspace import Workspace
from derive.terms import (
    ONE,
    PI,
    Op,
    Sort,
    Term,
    body_at,
    column,
    cos,
    digamma,
    exp,
    for_each,
    gamma,
    identity,
    integer,
    inv,
    invertible,
    log,
    make,
    matrix,
    ne,
    rebuild,
    sign,
    sin,
    sqrt,
    substitute,
    tr,
    unnamed,
    zeros,
)

DERIVATIVES = (Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN)
STEPS_A_NODE = 10  # each makes several terms, which are then substituted into
# The slope at x, and the condition for it.
_SLOPES: dict[Op, Callable[[Term], tuple[Term, Term | None]]] = {
    Op.EXP: lambda x: (exp(x), None),
    Op.LOG: lambda x: (1 / x, ne(x, 0)),
    Op.SQRT: lambda x: (sqrt(x) / (2 * x), ne(x, 0)),
    Op.ABS: lambda x: (sign(x), ne(x, 0)),
    Op.SIN: lambda x: (cos(x), None),
    Op.COS: lambda x: (-sin(x), None),
    Op.ARCTAN: lambda x: (1 / (1 + x**2), None),
    Op.GAMMA: lambda x: (gamma(x) * digamma(x), x > 0),
    Op.NORMAL_CDF: lambda x: (exp(-(x**2) / 2) / sqrt(2 * PI), None),
}


class NoRule(KernelError):
    """The term is not known to be smooth in the variable."""


def _times(*factors: Term) -> Term:
    return make(Op.MUL, *factors)


def _unit(size: Term, index: Term) -> Term:
    return column(identity(size), index)


def is_partial(term: Term) -> bool:
    """Whether this is a derivative of an unspecified function in one of its own arguments, which stays as it is."""
    variable, body = term.args[0], unnamed(term.args[2])
    holders = [arg for arg in body.args if variable in arg.free]
    return _is_unspecified(body) and holders == [variable]


def _is_unspecified(term: Term) -> bool:
    return term.op is Op.DENSITY or (term.op is Op.APPLY and term.args[0].data.smooth)


def differentiated(space: Workspace, term: Term) -> tuple[Term, list[Term]]:
    """A derivative worked out, and the conditions under which its body is smooth around the point."""
    point = term.args[1]
    variable = space.variable(term.args[0], term.free)
    body = body_at(term, variable)
    pull = _Pullback(space, variable)
    if term.op is Op.GRADIENT or (term.op is Op.DERIVATIVE and body.is_scalar):
        result = pull.back(body, ONE)
    else:
        i = space.variable(integer("i"), body.free | {variable})
        j = space.variable(i, body.free | {variable, i})
        rows, columns = body.shape
        if term.op is Op.JACOBIAN:
            entry = pull.back(body, _unit(rows, i))[j]
        else:
            entry = pull.back(body, _times(_unit(rows, i), _unit(columns, j).T))
        result = make(Op.TABLE, i, j, *term.shape, entry)
    return substitute(result, {variable: point}), [substitute(need, {variable: point}) for need in pull.needs]


class _Pullback:
    def __init__(self, space: Workspace, variable: Term) -> None:
        self.space, self.variable = space, variable
        self.needs: list[Term] = []

    def back(self, term: Term, weight: Term) -> Term:
        """The gradient of `tr(weight' term)`, with the weight held fixed."""
        self.space.spend(STEPS_A_NODE)
        if term is self.variable:
            return weight
        if self.variable not in term.free:
            return zeros(*self.variable.shape)
        if term.op in (Op.SUM, Op.PRODUCT) and term.args[1].sort is term.args[2].sort is Sort.VALUE:
            return self._over_range(term, weight)
        if term.op is Op.IF and self.variable not in term.args[0].free:
            return make(Op.IF, term.args[0], *(self.back(branch, weight) for branch in term.args[1:]))
        parts = [self.back(part, part_weight) for part, part_weight in self._parts(term, weight)]
        return joined(Op.ADD, parts or [zeros(*self.variable.shape)])

    def _over_range(self, term: Term, weight: Term) -> Term:
        limits = term.args[1:3]
        if any(self.variable in limit.free for limit in limits):
            raise NoRule("the range depends on the variable")
        index = self.space.variable(term.args[0], term.free | weight.free)
        body = body_at(term, index)
        inner = _Pullback(self.space, self.variable)
        if term.op is Op.PRODUCT:
            inner.needs.append(ne(body, 0))
            weight = _times(weight, term) / body
        result = make(Op.SUM, index, *limits, inner.back(body, weight))
        self.needs += [for_each(index, limits[0], limits[1], need) for need in inner.needs]
        return result

    def _parts(self, term: Term, weight: Term) -> list[tuple[Term, Term]]:
        op, args = term.op, term.args
        first = args[0]
        if op in _SLOPES:
            slope, need = _SLOPES[op](first)
            self.needs += [] if need is None else [need]
            return [(first, _times(weight, slope))]
        match op:
            case Op.ADD:
                return [(part, weight) for part in args]
            case Op.POLYGAMMA:
                self.needs.append(first > 0)
                return [(first, _times(weight, digamma(first, term.data + 1)))]
            case Op.FACTORIAL:
                return [(gamma(first + 1), weight)]
            case Op.CHOOSE:
                self.needs.append(first > 0)
                return [(gamma(first + 1) / gamma(args[1] + 1) / gamma(first - args[1] + 1), weight)]
            case Op.NEG:
                return [(first, -weight)]
            case Op.TRANSPOSE:
                return [(first, weight.T)]
            case Op.TRACE:
                return [(first, _times(weight, identity(first.shape[0])))]
            case Op.MUL if len(args) == 1:
                return [(first, weight)]
            case Op.MUL:
                left, right = joined(Op.MUL, args[:-1]), args[-1]
                if left.is_scalar or right.is_scalar:
                    factor, scaled = (left, right) if left.is_scalar else (right, left)
                    return [(factor, tr(_times(weight.T, scaled))), (scaled, _times(factor, weight))]
                return [(left, _times(weight, right.T)), (right, _times(left.T, weight))]
            case Op.INVERSE | Op.DET:
                self.needs.append(ne(first, 0) if first.is_scalar else invertible(first))
                turned = inv(first).T
                return [(first, _times(weight, term, turned) if op is Op.DET else -_times(turned, weight, turned))]
            case Op.NORM:
                return [(sqrt(tr(_times(first.T, first))), weight)]
            case Op.POW:
                return [(self._power(*args), weight)] if not first.is_scalar else self._scalar_power(term, weight)
            case Op.ENTRY | Op.ROW | Op.COLUMN if not any(self.variable in index.free for index in args[1:]):
                left = _unit(first.shape[0], args[1]) if op is not Op.COLUMN else ONE
                right = _unit(first.shape[1], args[-1]).T if op is not Op.ROW else ONE
                return [(first, _times(left, weight, right))]
            case _ if _is_unspecified(term):
                return [
                    (args[k], self._partial(term, k, weight))
                    for k in range(1, len(args))
                    if self.variable in args[k].free
                ]
            case _ if op in DERIVATIVES and not is_partial(term):
                inner, needs = differentiated(self.space, term)
                self.needs += needs
                # The point must itself move smoothly, even where it has dropped out of the result.
                return [(inner, weight), (args[1], zeros(*args[1].shape))]
        spelled = spelled_out(self.space, term)
        if spelled is None:
            raise NoRule(f"no rule differentiates {op.label}")
        return [(spelled, weight)]

    def _power(self, base: Term, exponent: Term) -> Term:
        if exponent.op is not Op.NUMBER or not 1 <= abs(exponent.data) <= 64:
            raise NoRule("no rule differentiates this power of a matrix")
        return _times(*[base if exponent.data > 0 else inv(base)] * abs(int(exponent.data)))

    def _scalar_power(self, term: Term, weight: Term) -> list[tuple[Term, Term]]:
        base, exponent = unnamed(term.args[0]), term.args[1]
        if base.op is Op.NORM and exponent.op is Op.NUMBER and exponent.data == 2:
            return [(tr(_times(base.args[0].T, base.args[0])), weight)]
        if not exponent.is_integer or self.variable in exponent.free:
            self.needs.append(base > 0)
            return [(exp(_times(exponent, log(base))), weight)]
        if exponent.op is not Op.NUMBER or exponent.data < 0:
            self.needs.append((exponent >= 0) | ne(base, 0))
        return [(base, _times(weight, exponent, base ** (exponent - 1)))]

    def _partial(self, term: Term, place: int, weight: Term) -> Term:
        point = term.args[place]
        slot = self.space.variable(matrix("w", *point.shape), term.free)
        body = rebuild(term, [*term.args[:place], slot, *term.args[place + 1 :]])
        if term.is_scalar:
            return _times(weight, make(Op.GRADIENT, slot, point, body))
        if point.is_scalar:
            return tr(_times(weight.T, make(Op.DERIVATIVE, slot, point, body)))
        if point.shape[1] is ONE and term.shape[1] is ONE:
            return _times(make(Op.JACOBIAN, slot, point, body).T, weight)
        raise NoRule("no rule differentiates a matrix function of a matrix")
