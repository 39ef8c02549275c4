"""The rules of conditional expectation and independence, beyond the linearity that the normal form knows.

Whether some information fixes a term is read off the term's form. Where that needs an order between indices, as for a
member of a history, the facts that show it become hypotheses.
"""

from __future__ import annotations

from derive import terms as T
from derive.kernel.errors import KernelError
from derive.kernel.normal import normaliser
from derive.kernel.schemas import expect, image, in_range, new_symbol, smooth_at
from derive.kernel.theorem import Theorem, concluded
from derive.terms import ONE, E, Lambda, Op, Term, eq, jointly, make, moments, surely

Facts = tuple[Term, ...]


def knowing(term: Term, information: Term, facts: Facts = ()) -> list[Term]:
    """The conditions on which the information fixes the term. Raises `KernelError` where that is not evident."""
    space = normaliser(facts)
    known, conditions = space.run(lambda: space.averaged(lambda: space.is_known(term, information)), term, information)
    if not known:
        raise KernelError(f"{term!r} is not evidently a function of {information!r}")
    return list(conditions)


def _mean(quantity: Term, information: Term) -> Term:
    return make(Op.MEAN_GIVEN, quantity, information) if information.is_random else E(quantity)


def tower(quantity: Term, finer: Term, coarser: Term = ONE, facts: Facts = ()) -> Theorem:
    """Y is integrable ⊢ E[Y | coarser] = E[E[Y | finer] | coarser]."""
    twice = _mean(make(Op.MEAN_GIVEN, quantity, finer), coarser)
    hypotheses = [moments(quantity, 1), *knowing(coarser, finer, facts)]
    return concluded(eq(_mean(quantity, coarser), twice), hypotheses, ["conditional_expectation"])


def conditional_moments(mean: Term, order: int) -> Theorem:
    """Y has finite moments ⊢ so has E[Y | information]."""
    return concluded(
        moments(mean, order), [moments(expect(mean, Op.MEAN_GIVEN)[0], order)], ["conditional_expectation"]
    )


def conditional_sign(mean: Term) -> Theorem:
    """Y ≥ 0 ⊢ E[Y | information] ≥ 0."""
    return concluded(mean >= 0, [surely(expect(mean, Op.MEAN_GIVEN)[0] >= 0)], ["conditional_expectation"])


def mean_at_point(term: Term, function: Lambda) -> Theorem:
    """E[Y | X] = g(X), where g is smooth at a point x of the support ⊢ E[Y | X = x] = g(x)."""
    Y, X, point = expect(term, Op.MEAN_AT)
    regression = surely(eq(make(Op.MEAN_GIVEN, Y, X), image(function, X)))
    hypotheses = [regression, moments(Y, 1), T.in_support(X, point), *smooth_at(function, point)]
    return concluded(eq(term, image(function, point)), hypotheses, ["conditional_expectation"])


def mean_at_atom(term: Term) -> Theorem:
    """P(X = x) > 0 ⊢ E[Y | X = x] is the mean on that event."""
    Y, X, point = expect(term, Op.MEAN_AT)
    value = E(make(Op.MUL, Y, T.indicator(eq(X, point)))) / T.P(eq(X, point))
    return concluded(eq(term, value), [T.P(eq(X, point)) > 0, moments(Y, 1)], ["conditional_expectation"])


def _three_parts(independence: Term) -> tuple[Term, Term, Term]:
    if independence.op is Op.INDEPENDENT_GIVEN:
        return independence.args[0], independence.args[1], independence.args[2]
    first, second = expect(independence, Op.INDEPENDENT)
    return first, second, ONE


def independence_from(fact: Term, statement: Term, facts: Facts = ()) -> Theorem:
    """A and B are independent given C ⊢ so are functions of them, either way round, even given some more of A."""
    A, B, C = _three_parts(fact)
    first, second, given = _three_parts(statement)
    for one, other in ((A, B), (B, A)):
        for ours, theirs in ((first, second), (second, first)):
            pairs = (C, given), (jointly(given, ours), jointly(one, C)), (theirs, jointly(other, given))
            try:
                needed = [need for term, information in pairs for need in knowing(term, information, facts)]
            except KernelError:
                continue
            return concluded(statement, [fact, *needed], ["independent_functions"])
    raise KernelError(f"{statement!r} does not evidently follow")


def independent_stretches(family: Term, first: tuple[Term, Term], second: tuple[Term, Term]) -> Theorem:
    """The x_i are independent, perhaps given something ⊢ one stretch of them is independent of a later one."""
    if family.op is not Op.MUTUALLY_INDEPENDENT_GIVEN:
        expect(family, Op.MUTUALLY_INDEPENDENT)
    i = new_symbol(T.integer("i"), family, *first, *second)
    stretches = [T.history(i, *ends, T.body_at(family, i)) for ends in (first, second)]
    inside = [
        T.forall(i, T.implies(in_range(low, i, high), in_range(family.args[1], i, family.args[2])))
        for low, high in (first, second)
    ]
    given = family.args[3:-1]
    result = make(Op.INDEPENDENT_GIVEN if given else Op.INDEPENDENT, *stretches, *given)
    return concluded(result, [family, first[1] < second[0], *inside], ["independent_functions"])


def irrelevance(independence: Term) -> Theorem:
    """Y and B are independent given C ⊢ E[Y | B, C] = E[Y | C]."""
    Y, B, C = _three_parts(independence)
    return concluded(eq(_mean(Y, jointly(B, C)), _mean(Y, C)), [independence], ["conditional_expectation"])


def held_fixed(pair: Term, function: Lambda, value: Lambda, where: Term) -> Theorem:
    """X and Y are independent, and E f(X, y) = g(y) wherever Y lies ⊢ E[f(X, Y) | Y] = g(Y).

    `where` is a condition on the parameter of g.
    """
    X, Y = expect(pair, Op.INDEPENDENT)
    [y] = value.parameters
    if y.is_integer or y in pair.free | function.free or where.is_random:
        raise KernelError("the point must be a new real symbol, and its range fixed")
    fixed = T.forall(y, T.implies(where, eq(E(image(function, X, y)), image(value, y))))
    result = eq(make(Op.MEAN_GIVEN, image(function, X, Y), Y), image(value, Y))
    return concluded(result, [pair, fixed, surely(T.substitute(where, {y: Y}))], ["conditional_expectation"])


def at_random_count(whole: Term, function: Lambda, value: Lambda) -> Theorem:
    """The terms are independent of N, and E f(S_n) = g(n) for every count n ⊢ E[f(S_N) | N] = g(N)."""
    index, first, count, member = expect(whole, Op.RANDOM_SUM)
    n = new_symbol(T.integer("n"), whole, function.body, value.body)
    fixed = eq(E(image(function, T.total(index, first, n, member))), image(value, n))
    hypotheses = [
        T.independent(T.history(index, first, T.INFINITY, member), count),
        surely(count >= first - 1),
        T.forall(n, T.implies(n >= first - 1, fixed)),
    ]
    result = eq(make(Op.MEAN_GIVEN, image(function, whole), count), image(value, T.floor(count)))
    return concluded(result, hypotheses, ["conditional_expectation"])
