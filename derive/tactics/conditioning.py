"""Conditional expectations: the tower rule in both directions, independence and random sums.

The normal form takes out what is known. With m = E[Y | X], the rules here add

    E[g(X) m]  ->  E[g(X) Y]            E[m Y]  ->  E[m²]            E[Y]  ->  E[m], where the facts say what m is
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive import kernel
from derive.kernel import Theorem, chain, cut, laws, tautology
from derive.kernel import conditioning as rules
from derive.tactics.congruence import carried_over
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.functions import function_of, parameter_like, with_symbols
from derive.tactics.gaussians import normal_given
from derive.tactics.independence import by_information
from derive.tactics.inequalities import by_real_arithmetic
from derive.tactics.inference import axiom_part, closed_over, conjuncts, reverse, right_side
from derive.tactics.instances import instances, known
from derive.tactics.named_laws import mean_under_law, same_information
from derive.tactics.posteriors import posterior
from derive.tactics.processes import families
from derive.terms import (
    AVERAGING,
    ONE,
    E,
    Lambda,
    Op,
    Term,
    eq,
    independent,
    independent_given,
    integer,
    jointly,
    known_parts,
    law_support,
    make,
    mean_given,
    substitute,
    subterms,
    total,
    unnamed,
    var_given,
)


def is_known(context: Context, term: Term, information: Term) -> bool:
    return attempt(rules.knowing, term, information, context.signs) is not None


def _outer_parts(term: Term) -> Iterator[Term]:
    """The random subterms that stand under no average and no binder, outermost first."""
    if term.is_random:
        yield term
        if term.op not in AVERAGING and not term.op.binds and term.op is not Op.APPLY:
            for arg in term.args:
                yield from _outer_parts(arg)


def _tower(context: Context, quantity: Term, finer: Term, coarser: Term) -> Theorem:
    return context.settled(rules.tower(quantity, finer, coarser, context.signs))


def _averaged(context: Context, inner: Theorem, given: Term) -> Theorem:
    """From a value for the mean given more, one for the mean given this."""
    quantity, finer = inner.conclusion.args[0].args
    twice = _tower(context, quantity, finer, given)
    outer = right_side(twice)
    same = kernel.congruence(outer, make(outer.op, right_side(inner), *outer.args[1:]))
    return chain(twice, cut(same, kernel.almost_surely(inner)))


def _by_way_of(context: Context, inside: Term, finer: Term, given: Term) -> Theorem:
    return _averaged(context, context.simplified(make(Op.MEAN_GIVEN, inside, finer)), given)


def _with_inner_means(context: Context, inside: Term, given: Term) -> Theorem:
    means = [part for part in dict.fromkeys(_outer_parts(inside)) if part.op is Op.MEAN_GIVEN]
    for mean in means:
        finer = mean.args[1]
        if not is_known(context, given, finer):
            continue
        if not is_known(context, inside, finer):
            return _tower(context, inside, finer, given)
        opened = with_symbols(inside, {mean: mean.args[0]})
        if len(means) == 1 and context.poly(mean_given(opened, finer)) == context.poly(inside):
            return _tower(context, opened, finer, given)
    raise NotProved(eq(inside, inside))


def _finer(context: Context, inside: Term, given: Term) -> Iterator[Term]:
    """Information given which the facts may say what the mean is."""
    yield from (part.args[2] for part in _outer_parts(inside) if part.op is Op.RANDOM_SUM)
    for fact in reversed(context.facts):
        statement = fact.statement
        means = [part for part in subterms(statement) if part.op is Op.MEAN_GIVEN] if statement.op is Op.EQ else []
        if means or statement.op in (Op.DISTRIBUTED_GIVEN, Op.INDEPENDENT_GIVEN):
            subject = means[0] if means else statement
            if not any(symbol.is_random for symbol in subject.args[0].free & inside.free):
                continue
            for theorem in instances(context, fact, inside):
                for part in subterms(theorem.conclusion):
                    if part.op in (Op.MEAN_GIVEN, Op.DISTRIBUTED_GIVEN):
                        yield part.args[-1]
                    elif part.op is Op.INDEPENDENT_GIVEN and given.is_random:
                        yield jointly(*part.args[1:])


def _through_finer(context: Context, inside: Term, given: Term) -> Theorem:
    members = {symbol for symbol in inside.free if symbol.is_random and symbol.data.arity}
    for finer in dict.fromkeys(_finer(context, inside, given)):
        if not is_known(context, given, finer) or is_known(context, finer, given) or is_known(context, inside, finer):
            continue
        inner = mean_given(inside, finer)
        value = right_side(context.simplified(inner))
        left_over = {part for part in subterms(context.canonical(inner)) if part.op is Op.MEAN_GIVEN}
        # Without information to stop at, a recurrence would unwind for ever, unless stationarity closes it.
        unwinds = not given.is_random and not members.isdisjoint(value.free) and not _is_earlier_part(value, inside)
        if left_over.isdisjoint(subterms(value)) and (
            not unwinds or members <= families(context, Op.STATIONARY).keys()
        ):
            found = _by_way_of(context, inside, finer, given)
            return chain(found, context.simplified(right_side(found))) if unwinds else found
    raise NotProved(eq(inside, inside))


def _is_earlier_part(value: Term, inside: Term) -> bool:
    """Whether the value brings in no member of a family that was not there already."""
    return {part for part in _outer_parts(value) if part.op is Op.APPLY and part.args[0] in inside.free} <= set(
        subterms(inside)
    )


def _without_irrelevant(context: Context, inside: Term, given: Term) -> Theorem:
    parts = known_parts(given)
    stated = [fact.conclusion for op in (Op.INDEPENDENT, Op.INDEPENDENT_GIVEN) for fact in known(context, op, inside)]
    kept_sets: list[Sequence[Term]] = [()]
    for statement in stated if len(parts) > 1 else ():
        sides = (jointly(side, *statement.args[2:]) for side in statement.args[:2])
        kept_sets += [tuple(part for part in parts if is_known(context, part, side)) for side in sides]
    for kept in dict.fromkeys(kept_sets):
        if dropped := [part for part in parts if part not in kept]:
            goal = independent_given(inside, jointly(*dropped), *kept) if kept else independent(inside, given)
            if found := attempt(by_information, context, goal):
                return cut(rules.irrelevance(goal), found)
    raise NotProved(eq(inside, inside))


def _stated_to_be_a_mean(context: Context, inside: Term, given: Term) -> Theorem:
    """What the facts equate with a mean given less, as they do a conditional variance, is known."""
    for fact in known(context, Op.EQ, inside):
        mean, value = fact.conclusion.args
        if unnamed(mean).op is Op.MEAN_GIVEN and context.canonical(value) is inside and is_known(context, mean, given):
            same = context.settled(fact)
            inner = kernel.congruence(make(Op.MEAN_GIVEN, value, given), make(Op.MEAN_GIVEN, mean, given))
            inner = cut(inner, kernel.almost_surely(reverse(same)))
            return chain(inner, context.algebra(eq(right_side(inner), mean)), same)
    raise NotProved(eq(inside, inside))


def _factor_apart(context: Context, inside: Term, given: Term) -> Theorem:
    """Where one factor is independent of the others and of what is given, condition on those others too."""
    [(factors, _)] = context.poly(inside)
    for own in factors if len(factors) > 1 else ():
        finer = jointly(given, *(base for base, _ in factors if base is not own[0]))
        if attempt(by_information, context, independent(own[0], finer)):
            return _by_way_of(context, inside, finer, given)
    raise NotProved(eq(inside, inside))


def _with_one_fixed(context: Context, inside: Term, given: Term) -> Theorem:
    """A function of two independent quantities with named laws, such as [X < Y], averaged over one at a time."""
    first, second = _unknowns(inside)
    named = {fact.conclusion.args[0]: fact.conclusion.args[1] for fact in known(context, Op.DISTRIBUTED, inside)}
    for X, Y in ((first, second), (second, first)) if first in named and second in named else ():
        if given is Y or not given.is_random:
            pair = by_information(context, independent(X, Y))
            x, y = parameter_like(X), context.fresh(parameter_like(Y, "y"), inside)
            body, where = with_symbols(inside, {X: x, Y: y}), law_support(named[Y], y)
            fixed = context.supposing(where).simplified(E(substitute(body, {x: X})))
            if rule := attempt(
                rules.held_fixed, pair.conclusion, Lambda((x, y), body), Lambda((y,), right_side(fixed)), where
            ):
                inner = context.knowing(closed_over(fixed, (where,), (y,))).settled(cut(rule, pair))
                return inner if given is Y else _averaged(context, inner, given)
    raise NotProved(eq(inside, inside))


def _of_random_sum(context: Context, inside: Term, given: Term) -> Theorem:
    [whole] = {part for part in _outer_parts(inside) if part.op is Op.RANDOM_SUM and part.args[2] is given}
    index, first, _, member = whole.args
    function, n = function_of(inside, whole), context.fresh(integer("n"), inside)
    inner = context.supposing(n >= first - 1)
    fixed = inner.simplified(E(substitute(function.body, {function.parameters[0]: total(index, first, n, member)})))
    rule = rules.at_random_count(whole, function, Lambda((n,), right_side(fixed)))
    general = kernel.generalise(n, kernel.discharge(n >= first - 1, fixed))
    return context.settled(cut(rule, *(tautology(need, general) for need in rule.hypotheses if need.op is Op.FORALL)))


def _unknowns(term: Term) -> list[Term]:
    return [part for part in dict.fromkeys(_outer_parts(term)) if part.op in (Op.SYMBOL, Op.APPLY)]


def _under(context: Context, law: Theorem, inside: Term) -> Theorem:
    """The mean of a monomial, from a conditional law."""
    if inside.is_scalar:
        return mean_under_law(context, law, inside)
    first, second = conjuncts(cut(laws.law_properties(law.conclusion), law))[-2:]
    return first if inside is law.conclusion.args[0] else second


def _in_normal_vector(context: Context, inside: Term, given: Term) -> Theorem:
    unknowns = _unknowns(inside)
    if len(unknowns) == 2 and inside.is_scalar and not context.poly(inside - unknowns[0] * unknowns[1]):
        law = normal_given(context, unknowns[0] + unknowns[1], given)  # its square holds the product
        return conjuncts(cut(laws.law_properties(law.conclusion), law))[-1]
    [unknown] = unknowns
    return _under(context, normal_given(context, unknown, given), inside)


def _under_posterior(context: Context, inside: Term, given: Term) -> Theorem:
    [theta] = _unknowns(inside)
    return mean_under_law(context, posterior(context, theta, given), inside)


def _in_terms_of(context: Context, term: Term, X: Term, w: Term) -> Term:
    """The term with w for X, which may be a stack of scalars, or a sum that the normal form has multiplied out."""
    leaves = known_parts(X)
    if len(leaves) > 1 and all(leaf.is_scalar for leaf in leaves):
        return with_symbols(term, {leaf: w[place] for place, leaf in enumerate(leaves, 1)})
    for part in X.args if X.op is Op.ADD else ():
        if part.op in (Op.SYMBOL, Op.APPLY) and part.is_random:
            return context.canonical(with_symbols(term, {part: w - (X - part)}))
    return with_symbols(term, {X: w})


def _at_point(context: Context, part: Term) -> Theorem:
    Y, X, _ = part.args
    regression, w = context.simplified(make(Op.MEAN_GIVEN, Y, X)), context.fresh(parameter_like(X, "w"), part)
    body = _in_terms_of(context, right_side(regression), X, w)
    return context.settled(
        rules.mean_at_atom(part) if body.is_random else rules.mean_at_point(part, Lambda((w,), body))
    )


def conditional_values(context: Context, part: Term) -> Iterator[Theorem]:
    if part.op is Op.MEAN_AT:
        yield _at_point(context, part)
    if part.op not in (Op.EXPECTATION, Op.MEAN_GIVEN):
        return
    inside, given = (*part.args, ONE)[:2]
    ways = [_with_inner_means, _through_finer, _with_one_fixed]
    if given.is_random:
        ways = [_without_irrelevant, _stated_to_be_a_mean, _factor_apart, _of_random_sum, *ways]
        stated = (fact.conclusion for fact in known(context, Op.DISTRIBUTED_GIVEN, inside))
        if not any(law.args[0].free & inside.free and same_information(context, law.args[2], given) for law in stated):
            ways += [_in_normal_vector, _under_posterior]
    for way in ways:
        if found := attempt(way, context, inside, given):
            yield found
            return


def conditional_law(context: Context, goal: Term) -> Theorem:
    quantity, law, given = goal.args
    found = attempt(normal_given, context, quantity, given) if law.op is Op.NORMAL else None
    found = found or posterior(context, quantity, given)
    return carried_over(context, found, goal)


def _conditional_signs(context: Context, goal: Term) -> Iterator[Theorem]:
    """The signs of conditional variances, and of the mean squares that separate E[Y | X] from other predictors."""
    parts = [part for part in subterms(goal) if part.free <= goal.free and part.is_scalar]
    squared = [
        unnamed(part.args[0]).args[0]
        for part in parts
        if part.op is Op.EXPECTATION and unnamed(part.args[0]).op is Op.POW
    ]
    for mean in (part for part in parts if part.op is Op.MEAN_GIVEN):
        Y, given = mean.args
        if goal.is_random:
            yield from filter(
                None,
                (attempt(context.settled, rules.conditional_sign(one)) for one in (mean, unnamed(var_given(Y, given)))),
            )
        elif not any(part.op is Op.MEAN_GIVEN for part in subterms(Y)):
            for gap in (Y - mean, *(mean_given(error, given) for error in squared)):
                yield conjuncts(context.settled(axiom_part("monotone", X=gap**2)))[0]


def by_conditional_variance(context: Context, goal: Term) -> Theorem:
    signs = list(_conditional_signs(context, goal))
    if not signs:
        raise NotProved(goal)
    same = context.simplified(goal)
    for sign in signs:  # one at a time, since each may assume higher moments
        if found := attempt(by_real_arithmetic, context, right_side(same), (_simplest(context, sign),)):
            return tautology(goal, same, found)
    raise NotProved(goal)


def _simplest(context: Context, theorem: Theorem) -> Theorem:
    same = context.simplified(theorem.conclusion)
    return tautology(right_side(same), same, theorem)


def of_conditional_mean(context: Context, goal: Term) -> Theorem:
    """Finite moments of a conditional mean."""
    return context.settled(rules.conditional_moments(goal.args[0], goal.data))
