"""Limits of numbers, in probability and in law."""

from __future__ import annotations

from collections.abc import Sequence

from derive import terms as T
from derive.kernel.errors import KernelError
from derive.kernel.schemas import HIGHEST_TAYLOR_ORDER, expect, image, new_symbol, smooth_at
from derive.kernel.theorem import Theorem, concluded
from derive.terms import INFINITY, ONE, ZERO, E, Lambda, Op, Sort, Term, body_at, eq, make, substitute, surely

_RANDOM_MODES = (Op.CONVERGES_IN_PROBABILITY, Op.CONVERGES_IN_LAW)


def converging(like: Term, variable: Term, body: Term, value: Term) -> Term:
    """That the body tends to the value, in the same way as in the statement `like`."""
    if like.op not in _RANDOM_MODES:
        expect(like, Op.TENDS_TO)
    return make(like.op, variable, *like.args[1:-2], value, body, data=like.data)


def limit_value(statement: Term) -> Theorem:
    """It tends to a finite value ⊢ that is its limit."""
    variable, point, value, body = expect(statement, Op.TENDS_TO)
    return concluded(eq(make(Op.LIMIT, variable, point, body, data=statement.data), value), [_proper(statement)])


def _proper(statement: Term) -> Term:
    if statement.op is Op.TENDS_TO and statement.args[0].is_integer and statement.args[1].sort is not Sort.INFINITY:
        raise KernelError("an integer can tend only to an infinity")
    return statement


def continuous_image(like: Term, function: Lambda, parts: Sequence[tuple[Term, Term]]) -> Theorem:
    """Each part tends to its value, and f is smooth at those ⊢ f of the parts tends to f of the values.

    The parts are written in the variable of `like`, which the function must not mention.
    """
    variable = _proper(like).args[0]
    bodies, values = ([pair[side] for pair in parts] for side in (0, 1))
    if like.op is Op.CONVERGES_IN_LAW or variable in function.free or any(variable in value.free for value in values):
        raise KernelError("the limits must be values, and they and the function must be free of the variable")
    result = converging(like, variable, image(function, *bodies), image(function, *values))
    hypotheses = [*(converging(like, variable, *pair) for pair in parts), *map(surely, smooth_at(function, *values))]
    return concluded(result, hypotheses, ["limits"])


def quotient_limit(like: Term, numerator: Term, denominator: Term, order: int) -> Theorem:
    """Both are smooth at a finite point, and vanish to this order ⊢ the quotient tends to that of the derivatives."""
    variable, point = expect(_proper(like), Op.TENDS_TO)[:2]
    if not 0 <= order <= HIGHEST_TAYLOR_ORDER or point.sort is not Sort.VALUE or variable in point.free:
        raise KernelError(f"the point must be finite and fixed, and the order at most {HIGHEST_TAYLOR_ORDER}")
    hypotheses, slopes = [], []
    for side in (numerator, denominator):
        hypotheses += smooth_at(Lambda((variable,), side), point)
        for _ in range(order):
            hypotheses.append(eq(substitute(side, {variable: point}), T.zeros(*side.shape)))
            side = T.derivative(side, variable)
        slopes.append(substitute(side, {variable: point}))
    result = converging(like, variable, numerator / denominator, slopes[0] / slopes[1])
    return concluded(result, [*hypotheses, T.ne(slopes[1], 0)], ["limits"])


def eventually(statement: Term, other: Term, start: Term, guards: Sequence[tuple[Term, Term]] = ()) -> Theorem:
    """The other body converges, and the two agree near enough to the limit ⊢ this one does.

    They need agree only beyond `start`, if the variable grows, and where each guard is positive. A guard comes with
    its own limit, which must be positive.
    """
    variable, value, body = _proper(statement).args[0], *statement.args[-2:]
    point = statement.args[1] if statement.op is Op.TENDS_TO else INFINITY
    fixed = [start, point, value, *(limit for _, limit in guards)]
    if any(variable in part.free for part in fixed) or start.is_random:
        raise KernelError("the start and the limits must be fixed")
    if point.op is Op.INFINITY:
        near = variable >= start if point is INFINITY else variable <= start
    else:
        near = {1: variable > point, -1: variable < point, 0: T.ne(variable, point)}[statement.data]
    same = T.implies(T.all_of(near, *(guard > 0 for guard, _ in guards)), eq(body, other))
    like = statement
    if statement.op in _RANDOM_MODES:  # the guards then hold with a probability that tends to 1
        same, like = make(Op.ALMOST_SURELY, same), make(Op.CONVERGES_IN_PROBABILITY, variable, ZERO, ZERO)
    hypotheses = [
        converging(statement, variable, other, value),
        T.forall(variable, same),
        *(part for guard, limit in guards for part in (converging(like, variable, guard, limit), surely(limit > 0))),
    ]
    return concluded(statement, hypotheses, ["limits"])


def by_reciprocal(statement: Term, power: int = 1) -> Theorem:
    """f(1/h^power) has the limit as h falls to 0 ⊢ f has it at infinity. Likewise the other way round."""
    variable, point, value, body = expect(statement, Op.TENDS_TO)
    if power < 1 or not (point is INFINITY or (point is ZERO and statement.data == 1 and not variable.is_integer)):
        raise KernelError("the variable must grow, or fall to 0")
    h = new_symbol(T.scalar("h"), statement, variable)

    def moved(term: Term) -> Term:
        """Typing refuses the new value wherever an integer is needed."""
        if variable not in term.free or term is variable:
            return 1 / h**power if term is variable else term
        if h in term.args[: term.op.binds] or term.op is Op.SYMBOL:
            raise KernelError("the new variable would be captured")
        return T.rebuild(term, [moved(arg) for arg in term.args])

    other = make(
        Op.TENDS_TO, h, ZERO if point is INFINITY else INFINITY, value, moved(body), data=int(point is INFINITY)
    )
    return concluded(statement, [other], ["limits"])


def growth(variable: Term, power: Term, logarithms: int, ratio: Term = ONE) -> Theorem:
    """|r| < 1, or r = 1 and the power is negative ⊢ v^power (log v)^logarithms r^(v-1) tends to 0 as v grows."""
    if variable in power.free | ratio.free:
        raise KernelError("the power and the ratio must be fixed")
    body = T.exp(make(Op.MUL, power, T.log(variable))) * T.log(variable) ** logarithms * ratio ** (variable - 1)
    needed = [power < 0] if ratio is ONE else [ratio < 1, ratio > (-1 if variable.is_integer else 0)]
    return concluded(make(Op.TENDS_TO, variable, INFINITY, ZERO, body, data=0), needed, ["limits"])


def in_probability(statement: Term) -> Theorem:
    """A sequence converges almost surely ⊢ it converges in probability."""
    n, point, value, body = expect(statement, Op.TENDS_TO)
    if point is not INFINITY:
        raise KernelError("the index must grow")
    return concluded(make(Op.CONVERGES_IN_PROBABILITY, n, value, body), [make(Op.ALMOST_SURELY, statement)], ["limits"])


def in_mean_square(statement: Term) -> Theorem:
    """The mean squared distance tends to 0 ⊢ it converges in probability."""
    n, value, body = expect(statement, Op.CONVERGES_IN_PROBABILITY)
    if n in value.free:
        raise KernelError("the limit must be fixed")
    gap = make(Op.ADD, body, -value)
    vanishing = make(Op.TENDS_TO, n, INFINITY, ZERO, E(T.tr(make(Op.MUL, gap.T, gap))), data=0)
    return concluded(statement, [vanishing, T.forall(n, T.implies(n >= 1, T.moments(gap, 2)))], ["large_numbers"])


def _sample(family: Term, n: Term, summands: Sequence[Lambda], order: int) -> tuple[list[Term], list[Term], list[Term]]:
    """The means of functions of an i.i.d. sample, those functions of its first member, and the hypotheses.

    Where an observation is a block matrix, each function takes its blocks.
    """
    _, first, last, _ = expect(family, Op.MUTUALLY_INDEPENDENT)
    if first is not ONE or last is not INFINITY or n in family.free.union(*(summand.free for summand in summands)):
        raise KernelError("the sample must run from 1 without end, and not depend on its size")
    i = new_symbol(T.integer("i"), family, n, *(summand.body for summand in summands))
    member, one = body_at(family, i), body_at(family, 1)
    means = [T.total(i, 1, n, image(summand, *T.known_parts(member))) / n for summand in summands]
    draws = [image(summand, *T.known_parts(one)) for summand in summands]
    identical = T.for_each(i, 1, INFINITY, T.same_law(member, one))
    return means, draws, [family, identical, *(T.moments(draw, order) for draw in draws)]


def large_numbers(family: Term, n: Term, summands: Sequence[Lambda], function: Lambda) -> Theorem:
    """⊢ g(sample means, 1/n) tends to g(expectations, 0), almost surely and in probability, if it is smooth there."""
    means, draws, hypotheses = _sample(family, n, summands, 1)
    centre = [*map(E, draws), ZERO]
    if n in function.free:
        raise KernelError("the function must not depend on the size")
    body, value = image(function, *means, 1 / n), image(function, *centre)
    result = (
        surely(make(Op.TENDS_TO, n, INFINITY, value, body, data=0)),
        make(Op.CONVERGES_IN_PROBABILITY, n, value, body),
    )
    return concluded(T.all_of(*result), [*hypotheses, *smooth_at(function, *centre)], ["large_numbers"])


def central_limit(family: Term, n: Term, summands: Sequence[Lambda], function: Lambda) -> Theorem:
    """⊢ √n g(sample means, 1/n) tends to a normal law, if g is smooth and is 0 at (expectations, 0).

    Its variance is that of the linear part of g at one observation.
    """
    means, draws, hypotheses = _sample(family, n, summands, 2)
    centre = [*map(E, draws), ZERO]
    if n in function.free:
        raise KernelError("the function must not depend on the size")
    s = new_symbol(T.scalar("s"), family, function.body, *draws)
    linear = T.derivative(image(function, *(E(draw) + s * draw for draw in draws), ZERO), s, 0)
    nothing = T.zeros(*linear.shape)
    result = make(Op.CONVERGES_IN_LAW, n, T.normal(nothing, T.var(linear)), T.sqrt(n) * image(function, *means, 1 / n))
    hypotheses += [eq(image(function, *centre), nothing), *smooth_at(function, *centre)]
    return concluded(result, hypotheses, ["central_limit"])


def slutsky(fact: Term, factor: tuple[Term, Term], shift: tuple[Term, Term]) -> Theorem:
    """X tends to a normal law, and A and B to constants in probability ⊢ AX + B tends to the image of that law."""
    n, law, body = expect(fact, Op.CONVERGES_IN_LAW)
    mean, spread = expect(law, Op.NORMAL)
    (A, a), (B, b) = factor, shift
    after = T.normal(make(Op.MUL, a, mean) + b, make(Op.MUL, a, spread, a.T))
    if n in after.free:
        raise KernelError("the limits must be fixed")
    hypotheses = [make(Op.CONVERGES_IN_PROBABILITY, n, value, part) for part, value in (factor, shift)]
    return concluded(make(fact.op, n, after, make(Op.MUL, A, body) + B), [fact, *hypotheses], ["limits"])


def delta_method(n: Term, estimate: Term, centre: Term, law: Term, function: Lambda) -> Theorem:
    """√n (T - θ) tends to a normal law, and g is smooth at θ ⊢ √n (g(T) - g(θ)) tends to its linear image."""
    mean, spread = expect(law, Op.NORMAL)
    if centre.is_random or n in centre.free | function.free | law.free:
        raise KernelError("the centre, the function and the law must be fixed")
    w = new_symbol(T.matrix("w", *centre.shape), function.body)
    slope = T.jacobian(image(function, w), w, centre)
    after = T.normal(make(Op.MUL, slope, mean), make(Op.MUL, slope, spread, slope.T))
    fact = make(Op.CONVERGES_IN_LAW, n, law, T.sqrt(n) * (estimate - centre))
    result = make(fact.op, n, after, T.sqrt(n) * (image(function, estimate) - image(function, centre)))
    return concluded(result, [fact, *smooth_at(function, centre)], ["central_limit"])
