"""Instances of the axioms that speak of an arbitrary function. Each is listed in `axioms.py`."""

from __future__ import annotations

from derive.kernel.errors import KernelError
from derive.kernel.normal import normaliser
from derive.kernel.normal.derivatives import differentiated
from derive.kernel.normal.workspace import is_reserved
from derive.kernel.theorem import Theorem, concluded
from derive.terms import (
    E,
    Lambda,
    Op,
    Sort,
    Term,
    all_of,
    between,
    body_at,
    declare,
    derivative,
    eq,
    for_each,
    fresh,
    independent,
    integer,
    make,
    ne,
    ones,
    same_law,
    scalar,
    substitute,
    zeros,
)

HIGHEST_TAYLOR_ORDER = 6


def image(function: Lambda, *arguments: Term) -> Term:
    """A function's value. Its parameters must be all that is random in it, and must stand under no expectation."""
    if function.is_random or any(symbol.is_random for symbol in function.parameters):
        raise KernelError("the function itself must not be random")
    try:
        return substitute(function.body, dict(zip(function.parameters, arguments, strict=True)))
    except ValueError as error:
        raise KernelError(str(error)) from error


def expect(term: Term, op: Op) -> tuple[Term, ...]:
    if term.op is not op:
        raise KernelError(f"{term!r} is not of the form {op.label}(...)")
    return term.args


def _smooth(body: Term, variable: Term, at: Term) -> tuple[Term, list[Term]]:
    space = normaliser()
    slope = derivative(body, variable, at)
    return slope, space.run(lambda: differentiated(space, slope), slope)[0][1]


def new_symbol(like: Term, *terms: Term) -> Term:
    """A symbol of the same type that none of the terms mentions, and whose name is not reserved."""
    if is_reserved(like):
        like = declare(like.data._replace(name="k" if like.is_integer else "u"))
    return fresh(like, frozenset().union(*(term.free for term in terms)))


def smooth_at(function: Lambda, *points: Term) -> list[Term]:
    """The conditions under which a function is smooth around these values of its parameters."""
    s = new_symbol(scalar("s"), function.body, *points)
    moved = image(function, *(make(Op.ADD, point, s * ones(*point.shape)) for point in points))
    return _smooth(moved, s, zeros(1))[1]


def fundamental_theorem(area: Term, antiderivative: Term) -> Theorem:
    """⊢ the integral is the change in the antiderivative, which is written in the integral's own variable."""
    variable, first, last, body = expect(area, Op.INTEGRAL)
    if Sort.INFINITY in (first.sort, last.sort) or variable in first.free | last.free or not antiderivative.is_scalar:
        raise KernelError("the limits must be finite and free of the variable, and the antiderivative a scalar")
    slope, needs = _smooth(antiderivative, variable, variable)
    change = substitute(antiderivative, {variable: last}) - substitute(antiderivative, {variable: first})
    hypotheses = [first <= last, for_each(variable, first, last, all_of(*needs, eq(slope, body)))]
    return concluded(eq(area, change), hypotheses, ["fundamental_theorem"])


def taylor(bound: Term) -> Theorem:
    """⊢ body = O(e^k), if it is smooth at 0 and its lower derivatives vanish there."""
    variable, order, body = expect(bound, Op.BIG_O)
    if order.op is not Op.NUMBER or not 0 <= order.data <= HIGHEST_TAYLOR_ORDER:
        raise KernelError(f"the order must be a number from 0 to {HIGHEST_TAYLOR_ORDER}")
    hypotheses = _smooth(body, variable, zeros(1))[1]
    for _ in range(int(order.data)):
        hypotheses.append(eq(substitute(body, {variable: 0}), zeros(*body.shape)))
        body = derivative(body, variable)
    return concluded(bound, hypotheses, ["taylor"])


def independent_images(pair: Term, first: Lambda, second: Lambda) -> Theorem:
    """x and y independent ⊢ f(x) and g(y) independent."""
    x, y = expect(pair, Op.INDEPENDENT)
    return concluded(independent(image(first, x), image(second, y)), [pair], ["independent_functions"])


def independent_part(family: Term, first: Term, last: Term, function: Lambda) -> Theorem:
    """The x_i independent ⊢ the f(i, x_i) independent, for i from `first` to `last` within their range."""
    _, low, high, _ = expect(family, Op.MUTUALLY_INDEPENDENT)
    i = fresh(integer("i"), family.free | function.free | first.free | last.free)
    part = make(family.op, i, first, last, image(function, i, body_at(family, i)))
    inside = for_each(i, first, last, in_range(low, i, high))
    return concluded(part, [family, inside], ["independent_functions"])


def independent_pair(family: Term, i: Term, j: Term) -> Theorem:
    """The x_i independent ⊢ two different ones in their range are."""
    _, low, high, _ = expect(family, Op.MUTUALLY_INDEPENDENT)
    hypotheses = [family, ne(i, j), in_range(low, i, high), in_range(low, j, high)]
    return concluded(independent(body_at(family, i), body_at(family, j)), hypotheses, ["independent_functions"])


def in_range(low: Term, index: Term, high: Term) -> Term:
    if (low.op is Op.INFINITY and low.data > 0) or (high.op is Op.INFINITY and high.data < 0) or index.is_random:
        raise KernelError("the range is empty, or the index is random")
    return between(low, index, high)


def same_law_images(pair: Term, function: Lambda) -> Theorem:
    """x and y have one law ⊢ so have f(x) and f(y), either way round, and their expectations agree."""
    x, y = (image(function, side) for side in expect(pair, Op.SAME_LAW))
    return concluded(all_of(same_law(x, y), same_law(y, x), eq(E(x), E(y))), [pair], ["same_law"])


def same_named_law(first: Term, other: Term) -> Theorem:
    """x has a named law ⊢ y has it exactly when x and y have one law."""
    x, law = expect(first, Op.DISTRIBUTED)
    return concluded(make(Op.IFF, make(first.op, other, law), same_law(x, other)), [first], ["same_law"])
