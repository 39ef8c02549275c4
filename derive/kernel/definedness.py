"""Where a term is defined in the ordinary sense: one rule for each operator.

The kernel gives every operator a value everywhere. Where all of a term's conditions hold, those values play no part.

    conditions(total(i, 1, n, log(x[i]) / s))    # ∀i (1 ≤ i ≤ n ⇒ x_i > 0), a REGION; and s ≠ 0, GENERIC

`domain.py` decides which of them a statement may take for granted.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache, partial

from derive.kernel.algebra import normalise
from derive.kernel.errors import KernelError, TooMuchWork
from derive.kernel.logic import same, within_range
from derive.terms import (
    AVERAGING,
    RELATIONS,
    TRUE,
    ZERO,
    Domain,
    Op,
    P,
    Sort,
    Term,
    Trait,
    alike,
    all_of,
    any_of,
    between,
    conjuncts,
    cos,
    forall,
    implies,
    in_support,
    invertible,
    make,
    moments,
    ne,
    rebuild,
    substitute,
    subterms,
    summable,
    symmetric,
    var,
)

MOST_CONDITIONS = 1000
LATE = 20  # a sequence that is defined from here on has a tail


class ConditionKind(Enum):
    GENERIC = auto()  # fails at exceptional points: a divisor is not 0, a matrix is not singular
    REGION = auto()  # a sign, which fails on a whole region
    CONVERGENCE = auto()  # of a series
    MOMENT = auto()
    NOTATION = auto()  # what writing the term presupposes: an index is in range
    VALUE = auto()  # `t = t`, where no proposition says that t has a value. Only evaluating it can tell
    COVERAGE = auto()  # a quantifier meets no undefined point, so the kernel's range is the reader's. Never assumed


@dataclass(frozen=True)
class Condition:
    kind: ConditionKind
    holds: Term
    interior: Term  # it holds, and not only just: `x > 0` for a root
    closure: Term  # it holds, or fails only just: `x ≥ 0` for a logarithm
    necessary: bool = True  # otherwise the term may be defined without it

    def under(self, wrap: Callable[[Term], Term]) -> Condition:
        return replace(self, holds=wrap(self.holds), interior=wrap(self.interior), closure=wrap(self.closure))

    @property
    def sufficient(self) -> Condition:
        return replace(self, necessary=False)


Rule = Callable[[Term], Iterable[Condition]]


def condition(kind: ConditionKind, holds: Term) -> Condition:
    return Condition(kind, holds, holds, holds)


@lru_cache(maxsize=8192)
def conditions(term: Term) -> tuple[Condition, ...]:
    """Together they make the term defined. An operator with no rule is defined only where it can be evaluated."""
    found = tuple(dict.fromkeys(RULES.get(term.op, _evaluated)(term)))
    if len(found) > MOST_CONDITIONS:  # each level of nested cases can double them
        raise TooMuchWork(f"it is defined under more than {MOST_CONDITIONS} conditions")
    return found


def asserted_conditions(statement: Term) -> list[Condition]:
    """Likewise for a statement that is asserted, so that each part of a conjunction stands on its own."""
    op, args = statement.op, statement.args
    if op is Op.AND:  # "A is invertible, and its inverse is B" asserts the condition
        found = [need for part in args for need in asserted_conditions(part)]
        return [need for need in dict.fromkeys(found) if not any(alike(need.holds, part) for part in args)]
    if op is Op.IMPLIES:
        return [*conditions(args[0]), *_given(args[0], asserted_conditions(args[1]))]
    return list(_for_all(args[0], asserted_conditions(args[1])) if op is Op.FORALL else conditions(statement))


# The conditions of an operator's arguments


def _of_arguments(term: Term) -> Iterator[Condition]:
    """Every argument is defined: a body at every member of its range, and what is averaged almost surely."""
    op = term.op
    for place, arg in enumerate(term.args):
        for need in conditions(arg):
            for closed in _over_range(term, need) if op.binds and place >= op.first_body else [need]:
                yield closed.under(_almost_surely) if op in AVERAGING else closed


def _over_range(binder: Term, need: Condition) -> list[Condition]:
    variables = list(binder.args[: binder.op.binds])
    if need.holds.free.isdisjoint(variables) and _has_a_member(binder):
        return [need]
    guard = within_range(binder, variables, need.holds)
    if guard is need.holds:
        return [need.under(partial(forall, variables))]
    return [inner.under(partial(forall, variables)) for inner in _given(guard.args[0], [need])]


def _has_a_member(binder: Term) -> bool:
    """Whether the range cannot be empty. An empty sum is defined whatever its body is."""
    if binder.op not in (Op.SUM, Op.PRODUCT, Op.RANDOM_SUM):
        return True
    first, last = binder.args[1:3]
    sized = last.op is Op.SYMBOL and last.data.domain is Domain.SIZE
    return Op.INFINITY in (first.op, last.op) or (sized and first.op is Op.NUMBER and first.data <= 1)


def _almost_surely(need: Term) -> Term:
    """Unlike `surely`, this keeps a random guard with what it guards: both speak of one outcome."""
    if need.op in (Op.AND, Op.FORALL) or (need.op is Op.IMPLIES and not need.args[0].is_random):
        return rebuild(need, [*need.args[: need.op.binds], *map(_almost_surely, need.args[need.op.binds :])])
    return make(Op.ALMOST_SURELY, need) if need.is_random else need


def _given(guard: Term, needs: Iterable[Condition]) -> Iterator[Condition]:
    stated = conjuncts(guard)
    for need in needs:
        if need.kind is ConditionKind.VALUE or not all(part in stated for part in conjuncts(need.holds)):
            yield need.under(partial(implies, guard))


def _besides(own: Callable[..., Iterable[Condition]]) -> Rule:
    """The rule of an operator that needs its arguments defined, and this of them."""
    return lambda term: (*_of_arguments(term), *own(*term.args))


def _has_value(term: Term) -> Condition:
    return condition(ConditionKind.VALUE, same(term, term))


def _evaluated(term: Term) -> Iterator[Condition]:
    """What does not depend on a bound variable is asked outright, and the rest is left to evaluation."""
    variables = term.args[: term.op.binds]
    for need in (need for arg in term.args for need in conditions(arg) if need.holds.free.isdisjoint(variables)):
        yield need.under(_almost_surely) if term.op in AVERAGING else need
    if term.sort in (Sort.VALUE, Sort.PROPOSITION):
        yield _has_value(term)


# Scalars and matrices


def _has_inverse(term: Term) -> Term:
    return ne(term, 0) if term.is_scalar else invertible(term)


def _nonsingular(term: Term) -> list[Condition]:
    return [] if term.op is Op.NUMBER and term.data else [condition(ConditionKind.GENERIC, _has_inverse(term))]


def _positive(term: Term) -> list[Condition]:
    return (
        []
        if term.op is Op.NUMBER and term.data > 0
        else [Condition(ConditionKind.REGION, term > 0, term > 0, term >= 0)]
    )


def _nonnegative(term: Term) -> list[Condition]:
    return (
        []
        if term.op is Op.NUMBER and term.data >= 0
        else [Condition(ConditionKind.REGION, term >= 0, term > 0, term >= 0)]
    )


def _power(base: Term, exponent: Term) -> list[Condition]:
    power = _number(exponent)
    if power is not None:
        return (_nonnegative(base) if power.denominator > 1 else []) + (_nonsingular(base) if power < 0 else [])
    if exponent.is_integer:
        return [need.under(lambda holds: any_of(exponent >= 0, holds)) for need in _nonsingular(base)]
    return [need.sufficient for need in _positive(base)]  # the exponent may yet be whole


def _number(term: Term) -> Fraction | None:
    """The number that an exponent such as -1/2 is."""
    try:
        form = term if term.free or term.op is Op.NUMBER else normalise(term).conclusion.args[1]
    except KernelError:
        return None
    return Fraction(form.data) if form.op is Op.NUMBER else None


def _in_range(*pairs: tuple[Term, Term]) -> list[Condition]:
    first = [(index, size) for index, size in pairs if not (index.op is Op.NUMBER and index.data == 1)]
    return [condition(ConditionKind.NOTATION, between(1, index, size)) for index, size in first]


def _eigenvalue(matrix: Term, place: Term) -> list[Condition]:
    return [condition(ConditionKind.NOTATION, symmetric(matrix)), *_in_range((place, matrix.shape[0]))]


def _factorial(term: Term) -> Iterable[Condition]:
    if not term.args[0].is_integer:
        return _evaluated(term)
    return (*_of_arguments(term), condition(ConditionKind.NOTATION, term.args[0] >= 0))


def _choose(term: Term) -> Iterable[Condition]:
    return _of_arguments(term) if term.args[1].is_integer else _evaluated(term)


def _cases(term: Term) -> Iterator[Condition]:
    test, first, second = term.args
    yield from (*conditions(test), *_given(test, conditions(first)), *_given(~test, conditions(second)))


# Ranges and calculus


def _sum(term: Term) -> Iterator[Condition]:
    index, first, last, body = term.args
    yield from _of_arguments(term)
    if last.op is Op.INFINITY and first.op is not Op.INFINITY and term.is_scalar:
        yield condition(ConditionKind.CONVERGENCE, summable(index, first, body))
    elif Op.INFINITY in (first.op, last.op):
        yield _has_value(term)


def _at(term: Term, point: Term) -> list[Condition]:
    """The conditions of a binder's outer arguments, and those of its body at one point."""
    op = term.op
    outer = [need for arg in term.args[op.binds : op.first_body] for need in conditions(arg)]
    return outer + [need.under(lambda holds: substitute(holds, {term.args[0]: point})) for need in _of_bodies(term)]


_SMOOTH = {
    *(Op.NUMBER, Op.SYMBOL, Op.PI, Op.APPLY, Op.NAMED, Op.ADD, Op.NEG, Op.MUL, Op.DIV, Op.POW, Op.EXP, Op.LOG),
    *(Op.SIN, Op.COS, Op.TAN, Op.TANH, Op.ARCTAN, Op.NORMAL_CDF, Op.TRANSPOSE, Op.INVERSE, Op.TRACE, Op.DET),
    *(Op.ENTRY, Op.ROW, Op.COLUMN, Op.DIAG, Op.DIAGONAL, Op.BLOCK, Op.TABLE, Op.HADAMARD, Op.KRONECKER),
    *(Op.SUM, Op.PRODUCT, Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN, Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE),
}


def _is_smooth(term: Term, variable: Term) -> bool:
    """Whether it is smooth in the variable wherever it is defined."""
    if variable not in term.free:
        return True
    if term.op is Op.POW and term.args[1].op is Op.NUMBER and term.args[1].data == 2 and term.args[0].op is Op.NORM:
        return _is_smooth(term.args[0].args[0], variable)
    root = term.op is Op.POW and not term.args[1].is_integer and _number(term.args[1]) is not None
    series = any(arg.op is Op.INFINITY for arg in term.args)
    return term.op in _SMOOTH and not root and not series and all(_is_smooth(arg, variable) for arg in term.args)


def _derivative(term: Term) -> list[Condition]:
    variable, point, body = term.args
    return _at(term, point) + ([] if _is_smooth(body, variable) else [_has_value(term)])


def _integral(term: Term) -> Iterator[Condition]:
    """The integral of log u from 0 is defined, though its body is not defined throughout."""
    variable, first, last, body = term.args
    finite = Op.INFINITY not in (first.op, last.op)
    plain = finite and _is_smooth(body, variable) and not any(variable in need.holds.free for need in conditions(body))
    for need in _evaluated(term):
        if need != _has_value(term):
            yield need
        elif not plain:
            yield replace(need, interior=ne(first, last)) if finite else need


def _order(term: Term) -> list[Condition]:
    """A body that is defined at 0 is near it too. One that is not, such as sin(e)/e, may still be."""
    return [replace(need, holds=need.interior).sufficient for need in _at(term, ZERO)]


def _recurrence(term: Term) -> Iterable[Condition]:
    index = term.args[0]
    varies = any(index in need.holds.free for body in term.args[3:] for need in conditions(body))
    return _evaluated(term) if varies else _of_arguments(term)


# Chance


def _moments(order: int, *quantities: Term) -> list[Condition]:
    return [condition(ConditionKind.MOMENT, moments(quantity, order)) for quantity in quantities if quantity.is_random]


def _covariance(first: Term, second: Term) -> list[Condition]:
    """Second moments are more than it needs, where the two are independent."""
    return _moments(1, first, second) + [need.sufficient for need in _moments(2, first, second)]


def _correlation(first: Term, second: Term) -> list[Condition]:
    return _moments(2, first, second) + [condition(ConditionKind.GENERIC, var(side) > 0) for side in (first, second)]


def _quantile(term: Term) -> Iterator[Condition]:
    level = term.args[1]
    yield from _evaluated(term)
    yield from (condition(ConditionKind.NOTATION, side) for side in (level > 0, level < 1))


# Logic


def _in_turn(term: Term) -> Iterator[Condition]:
    """Each part may rely on those before it: `x = 0 or x/x = 1`."""
    op, args = term.op, term.args
    yield from conditions(args[0])
    for place in range(1, len(args)):
        earlier = all_of(*(~part if op is Op.OR else part for part in args[:place]))
        yield from _given(earlier, conditions(args[place]))


def _connective(term: Term) -> Iterable[Condition]:
    """One part of a conjunction or a disjunction may settle it, wherever it stands."""
    shared = set.intersection(*(set(conditions(part)) for part in term.args))
    return (need if need in shared else need.sufficient for need in _in_turn(term))


def _is_index(variable: Term) -> bool:
    return variable.is_integer and variable.sort is Sort.VALUE and not variable.is_random


def _for_all(variable: Term, needs: Iterable[Condition]) -> Iterator[Condition]:
    """ "For all x, x/x = 1" speaks of the x that are not 0. A list of cases, though, may be supposed defined."""
    for need in needs:
        if variable not in need.holds.free:
            yield need
        elif _is_index(variable) or need.kind is ConditionKind.VALUE:
            yield need.under(partial(forall, variable)).sufficient
        else:
            yield replace(need.under(partial(forall, variable)), kind=ConditionKind.COVERAGE, necessary=False)


def _exists(term: Term) -> Iterator[Condition]:
    """What is said to exist makes its property defined. In the kernel, 0 is an x with 1/x = 0."""
    variable, body = term.args
    for need in conditions(body):
        if variable not in need.holds.free:
            yield need
        elif need.kind is ConditionKind.VALUE:
            yield _has_value(term)
        elif not (need.kind is ConditionKind.CONVERGENCE and _is_filter(need.holds, body)):
            yield condition(ConditionKind.COVERAGE, forall(variable, implies(body, need.holds))).sufficient


def _is_filter(convergence: Term, statement: Term) -> bool:
    """A random series is taken to converge where the statement itself says that its weights are summable."""
    weights = [part.args[2].free - {part.args[0]} for part in conjuncts(statement) if part.op is Op.SUMMABLE]
    series = [part for part in subterms(convergence) if part.op is Op.SUMMABLE and part not in conjuncts(statement)]
    return all(part.is_random and any(symbols and symbols <= part.free for symbols in weights) for part in series)


def rivals(term: Term) -> list[Condition]:
    """That the body is defined at every point with which a minimiser is compared."""
    return [need for need in _for_all(term.args[0], _of_bodies(term)) if not need.necessary]


def _of_bodies(term: Term) -> list[Condition]:
    """Of a binder's bodies, the later ones being looked at only where a constraint holds."""
    first, *later = term.args[term.op.first_body :]
    others = [need for body in later for need in conditions(body)]
    constrained = Trait.CONSTRAINED in term.op.traits and first is not TRUE
    return [*conditions(first), *(_given(first, others) if constrained else others)]


def _minimiser(term: Term) -> list[Condition]:
    return _at(term, term.args[1]) + rivals(term)


def _constrained(term: Term) -> list[Condition]:
    return [*_for_all(term.args[0], _of_bodies(term)), _has_value(term)]


def _converges(term: Term) -> Iterator[Condition]:
    """The first few members of a sequence do not matter, nor need a later one be defined at every outcome."""
    count, limit, body = term.args
    yield from (need.under(_almost_surely) for need in conditions(limit))
    for need in conditions(body):
        if any(symbol.is_random for symbol in need.holds.free):
            yield _has_value(term)
        else:
            yield from _for_all(count, _given(count >= LATE, [need]) if count in need.holds.free else [need])


_TOTAL = (
    *(Op.NUMBER, Op.SYMBOL, Op.PI, Op.INFINITY, Op.APPLY, Op.ADD, Op.NEG, Op.MUL),
    *(Op.EXP, Op.ABS, Op.SIGN, Op.FLOOR, Op.SIN, Op.COS, Op.TANH, Op.ARCTAN, Op.NORMAL_CDF, Op.MIN, Op.MAX),
    *(Op.IDENTITY, Op.ZEROS, Op.ONES, Op.TRANSPOSE, Op.TRACE, Op.DET, Op.RANK, Op.NORM, Op.NORM1),
    *(Op.DIAG, Op.DIAGONAL, Op.BLOCK, Op.TABLE, Op.HADAMARD, Op.KRONECKER, Op.PRODUCT, Op.PROBABILITY),
    *(Op.TRUE, Op.FALSE, Op.NOT, Op.IFF, Op.ALMOST_SURELY, *RELATIONS, Op.ROUNDS_TO, Op.SUMMABLE, Op.ROOTS_INSIDE),
    *(Op.SYMMETRIC, Op.ORTHOGONAL, Op.INVERTIBLE, Op.SEMIDEFINITE, Op.DEFINITE, Op.FULL_COLUMN_RANK, Op.IS_DIAGONAL),
    *(Op.DISTRIBUTED, Op.INDEPENDENT, Op.MUTUALLY_INDEPENDENT, Op.SAME_LAW, Op.MOMENTS, Op.WHITE_NOISE, Op.STATIONARY),
    *(Op.PSEUDOINVERSE, Op.RANDOM_SUM, Op.DENSITY, Op.POSITIVE_DENSITY, Op.HISTORY, Op.JOINTLY, Op.IN_SUPPORT),
    *(Op.DISTRIBUTED_GIVEN, Op.INDEPENDENT_GIVEN, Op.MUTUALLY_INDEPENDENT_GIVEN),
    *(op for op in Op if op.result == "l"),  # nothing has a law whose parameters are not valid
)
RULES: dict[Op, Rule] = {
    **dict.fromkeys(_TOTAL, _of_arguments),
    Op.NAMED: lambda term: conditions(term.args[0]),
    Op.DIV: _besides(lambda _, divisor: _nonsingular(divisor)),
    Op.INVERSE: _besides(_nonsingular),
    Op.POW: _besides(_power),
    Op.SQRT: _besides(_nonnegative),
    Op.LOG: _besides(_positive),
    Op.TAN: _besides(lambda angle: _nonsingular(cos(angle))),
    **dict.fromkeys((Op.GAMMA, Op.POLYGAMMA), _evaluated),
    Op.FACTORIAL: _factorial,
    Op.CHOOSE: _choose,
    Op.IF: _cases,
    Op.ENTRY: _besides(lambda matrix, *indices: _in_range(*zip(indices, matrix.shape, strict=True))),
    Op.ROW: _besides(lambda matrix, index: _in_range((index, matrix.shape[0]))),
    Op.COLUMN: _besides(lambda matrix, index: _in_range((index, matrix.shape[1]))),
    Op.EIGENVALUE: _besides(_eigenvalue),
    Op.SUM: _sum,
    Op.LARGEST: _besides(lambda _, first, last, __: [condition(ConditionKind.NOTATION, first <= last)]),
    Op.LAG: lambda term: _at(term, term.args[2] - term.args[1]),
    Op.RECURRENCE: _recurrence,
    **dict.fromkeys((Op.DERIVATIVE, Op.GRADIENT, Op.JACOBIAN), _derivative),
    Op.INTEGRAL: _integral,
    **dict.fromkeys((Op.VOLUME_INTEGRAL, Op.INTEGRAL_OVER, Op.SUM_OVER, Op.INTEGRABLE, Op.INTEGRABLE_ON), _evaluated),
    **dict.fromkeys((Op.LIMIT, Op.TENDS_TO), _evaluated),
    **dict.fromkeys((Op.INFIMUM, Op.SUPREMUM, Op.ARGMIN, Op.ARGMAX, Op.PROPORTIONAL, Op.UP_TO_CONSTANT), _constrained),
    Op.EXPECTATION: _besides(partial(_moments, 1)),
    Op.VARIANCE: _besides(partial(_moments, 2)),
    Op.COVARIANCE: _besides(_covariance),
    Op.CORRELATION: _besides(_correlation),
    Op.CONDITIONAL: _besides(lambda _, given: [condition(ConditionKind.GENERIC, P(given) > 0)]),
    Op.QUANTILE: _quantile,
    Op.MEAN_GIVEN: _besides(lambda quantity, _: _moments(1, quantity)),
    Op.MEAN_AT: _besides(
        lambda y, x, point: [*_moments(1, y), condition(ConditionKind.NOTATION, in_support(x, point))]
    ),
    **dict.fromkeys((Op.CONVERGES_IN_PROBABILITY, Op.CONVERGES_IN_LAW), _converges),
    **dict.fromkeys((Op.AND, Op.OR), _connective),
    Op.IMPLIES: _in_turn,
    Op.FORALL: lambda term: _for_all(term.args[0], conditions(term.args[1])),
    Op.EXISTS: _exists,
    Op.BIG_O: _order,
    **dict.fromkeys((Op.MINIMISES, Op.ONLY_MINIMISER, Op.MINIMISES_WITHIN), _minimiser),
}
