"""What laws and independence say about moments, and which laws follow from which."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from derive import kernel
from derive.kernel import Theorem, assume, cut, tautology
from derive.kernel.normal.polynomials import term_of
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inference import axiom_part, closed_over, conjuncts, consequent, unfolded
from derive.tactics.instances import known
from derive.terms import (
    ONE,
    Lambda,
    Op,
    Term,
    alike,
    eq,
    forall,
    gradient,
    integer,
    jacobian,
    log,
    matrix,
    moments,
    rebuild,
    substitute,
    subterms,
    unnamed,
    zeros,
)


def _parameter(like: Term) -> Term:
    return matrix("?w", *like.shape)


def function_of(term: Term, quantity: Term) -> Lambda:
    """The term as a function of one random quantity that is written in it."""
    parameter, quantity = _parameter(quantity), unnamed(quantity)

    @cache
    def abstracted(part: Term) -> Term:
        if unnamed(part) is quantity:
            return parameter
        part = unnamed(part)
        return rebuild(part, [abstracted(arg) for arg in part.args]) if part.is_random and part.args else part

    body = abstracted(term)
    if body.is_random:
        raise NotProved(eq(term, term))
    return Lambda((parameter,), body)


def _normal_moments(fact: Theorem) -> list[Theorem]:
    x, law = fact.conclusion.args
    return conjuncts(cut(axiom_part("gaussian_moments", 0, x=x, mu=law.args[0], Sigma=law.args[1]), fact))


def _product_rule(pair: Theorem) -> tuple[Theorem, Theorem]:
    """The other way round, and the rule itself with the moments as hypotheses."""
    x, y = pair.conclusion.args
    turned, rule = conjuncts(cut(axiom_part("product_rule", 0, x=x, y=y), pair))
    return turned, consequent(rule)


def consequences(context: Context, theorem: Theorem) -> Iterator[Theorem]:
    statement = theorem.conclusion
    op, args = statement.op, statement.args
    if op in (Op.WHITE_NOISE, Op.STATIONARY):
        yield unfolded(theorem)
    elif op is Op.DISTRIBUTED:
        if args[1].op is Op.NORMAL:
            yield from _normal_moments(theorem)[:3]
        if args[0].is_scalar and (told := attempt(kernel.named_law, statement, function_of(args[0], args[0]))):
            parts = conjuncts(cut(told, theorem))
            yield from (part for part in parts if part.conclusion.op is not Op.EQ)
    elif op is Op.INDEPENDENT and args[0].shape[1] is args[1].shape[1] is ONE:
        yield _product_rule(theorem)[1]
    elif op is Op.MUTUALLY_INDEPENDENT:
        i, j = integer("?i"), integer("?j")
        pair = kernel.independent_pair(statement, i, j)
        guards = tuple(sorted(pair.hypotheses - {statement}, key=lambda guard: guard.key))
        yield cut(closed_over(pair, guards, (i, j)), theorem)
    elif op is Op.SAME_LAW and args[0].shape[1] is ONE:
        w = _parameter(args[0])
        for body in (w, w * w.T):
            yield conjuncts(cut(kernel.same_law_images(statement, Lambda((w,), body)), theorem))[2]


def moment_values(context: Context, part: Term) -> Iterator[Theorem]:
    """Equations for an expectation, from the law of the one quantity in it or from the independence of two."""
    if part.op is not Op.EXPECTATION or not part.is_scalar:
        return
    inside = part.args[0]
    for op, source in ((Op.DISTRIBUTED, _under_law), (Op.INDEPENDENT, _factorised), (Op.SAME_LAW, _under_same_law)):
        for fact in known(context, op, inside):
            if fact.conclusion.args[0].free & inside.free and (found := attempt(source, context, fact, inside)):
                yield found
                return


def _under_law(context: Context, fact: Theorem, inside: Term) -> Theorem:
    X, law = fact.conclusion.args
    function = function_of(inside, context.canonical(X))
    fact = context.settled(fact)
    if law.op is not Op.NORMAL:
        told = conjuncts(cut(kernel.named_law(fact.conclusion, function), fact))
        return next((part for part in told if part.conclusion.op is Op.EQ), None) or context.prove(~eq(X, X))
    (w,), body = function
    if body.op is Op.POW and body.args[0] is w and body.args[1].op is Op.NUMBER and body.args[1].data > 2:
        recursion = cut(axiom_part("gaussian_moments", 1, X=X, c=law.args[0], sigma2=law.args[1]), fact)
        return context.settled(consequent(kernel.specialise(recursion, body.args[1].data - 2)))
    slope = context.canonical(gradient(context.canonical(log(body)), w))
    if w in slope.free:
        raise NotProved(fact.conclusion)
    return kernel.specialise(_normal_moments(fact)[3], slope)


def _factorised(context: Context, pair: Theorem, inside: Term) -> Theorem:
    sides = [context.canonical(side) for side in pair.conclusion.args]
    [(factors, _)] = context.poly(inside)
    first = tuple(factor for factor in factors if attempt(function_of, factor[0], sides[0]))
    second = tuple(factor for factor in factors if factor not in first)
    if not first or not second:
        raise NotProved(pair.conclusion)
    functions = [function_of(term_of({(half, ()): 1}), side) for half, side in zip((first, second), sides, strict=True)]
    images = cut(kernel.independent_images(pair.conclusion, *functions), context.settled(pair))
    return context.settled(_product_rule(images)[1])


def _under_same_law(context: Context, pair: Theorem, inside: Term) -> Theorem:
    x, y = map(context.canonical, pair.conclusion.args)
    if x is y:
        raise NotProved(pair.conclusion)
    return conjuncts(cut(kernel.same_law_images(pair.conclusion, function_of(inside, x)), context.settled(pair)))[2]


def has_moments(context: Context, goal: Term) -> Theorem:
    quantity, order = unnamed(goal.args[0]), goal.data
    form = context.canonical(quantity)
    for fact in known(context, Op.MOMENTS, quantity):
        stated = fact.conclusion
        if (
            stated.data >= order
            and context.canonical(stated.args[0]) is form
            and (fact_ := attempt(context.settled, fact))
        ):
            return context.restated(cut(kernel.lyapunov(stated, order), fact_), goal)
    if quantity.op not in (Op.SYMBOL, Op.APPLY) or not quantity.is_random:
        parts = kernel.finite_moments(goal, context.signs)
        if not any(hypothesis.op is Op.MOMENTS and hypothesis.args[0] is form for hypothesis in parts.hypotheses):
            return context.settled(parts)
    raise NotProved(goal)


def assumed_moments(context: Context, goal: Term) -> Theorem:
    """Finite moments of the claim's own quantities, as one more assumption that the report lists."""
    quantity = unnamed(goal.args[0])
    if quantity.op is Op.APPLY and not quantity.args[0].data.smooth:
        members = [integer(name) for name in "tsru"[: len(quantity.args) - 1]]
        wanted = forall(members, moments(quantity.args[0](*members), goal.data))
    else:
        members, wanted = [], moments(quantity, goal.data)
    reserved = any(part.name[0] == "#" for part in subterms(wanted) if part.op is Op.SYMBOL)
    if reserved or not context.search.assumes_moments or not wanted.free <= context.search.standing:
        raise NotProved(goal)
    context.search.assumed.add(wanted)
    theorem = assume(wanted)
    for index in quantity.args[1:] if members else ():
        theorem = kernel.specialise(theorem, index)
    return tautology(goal, theorem)


def _affine_in(context: Context, term: Term, x: Term) -> tuple[Term, Term]:
    """B and b, where the term is `Bx + b`."""
    (w,), body = function_of(context.canonical(term), context.canonical(x))
    slope = context.canonical(jacobian(body, w))
    if w in slope.free:
        raise NotProved(eq(term, term))
    return slope, context.canonical(substitute(body, {w: zeros(*w.shape)}))


def normal_image(context: Context, goal: Term) -> Theorem:
    """A normal law, for an affine function of a vector that is known to be normal."""
    term, law = goal.args
    for fact in known(context, Op.DISTRIBUTED, term) if law.op is Op.NORMAL else ():
        x, given = fact.conclusion.args
        if given.op is Op.NORMAL and (affine := attempt(_affine_in, context, term, x)):
            image = axiom_part("gaussian_affine", x=x, mu=given.args[0], Sigma=given.args[1], B=affine[0], nu=affine[1])
            image = cut(image, context.settled(fact))
            if same := attempt(context.settled, kernel.congruence(image.conclusion, goal)):
                return tautology(goal, image, same)
    raise NotProved(goal)


def normal_sum(context: Context, goal: Term) -> Theorem:
    """Likewise for a function of an independent normal sample, which is first gathered into a vector."""
    counts = [part.args[2] for part in subterms(goal.args[0]) if part.op is Op.SUM and part.is_random]
    for fact in context.facts if counts and goal.args[1].op is Op.NORMAL else ():
        member, law = fact.statement.args if fact.statement.op is Op.DISTRIBUTED else (goal, goal)
        if law.op is Op.NORMAL and member.op is Op.APPLY and member.is_scalar and member.args[1:] == fact.variables:
            i, family, n = context.fresh(integer("i"), goal), member.args[0], counts[0]
            parameters = (Lambda(fact.variables, parameter) for parameter in law.args)
            joint = context.settled(
                axiom_part("gaussian_independence", 2, n=n, Z=family, f=next(parameters), g=next(parameters))
            )
            sample, spread = joint.conclusion.args
            w = _parameter(sample)
            body = substitute(goal.args[0], {family: Lambda((i,), w[i])})
            slope, offset = context.canonical(jacobian(body, w)), substitute(body, {w: zeros(n)})
            image = axiom_part("gaussian_affine", x=sample, mu=spread.args[0], Sigma=spread.args[1], B=slope, nu=offset)
            return tautology(goal, cut(image, joint), context.settled(kernel.congruence(image.conclusion, goal)))
    raise NotProved(goal)


def independent_subfamily(context: Context, goal: Term) -> Theorem:
    """Part of a family that is known to be independent."""
    for fact in context.facts:
        if fact.is_plain and fact.statement.op is goal.op:
            i, w = integer("?i"), _parameter(fact.statement.args[3])
            part = kernel.independent_part(fact.statement, goal.args[1], goal.args[2], Lambda((i, w), w))
            if alike(part.conclusion, goal):
                return tautology(goal, context.settled(cut(part, fact.theorem)))
    raise NotProved(goal)


def independence(context: Context, goal: Term) -> Theorem:
    """Functions of two independent quantities, or uncorrelated affine functions of one normal vector."""
    for pair in known(context, Op.INDEPENDENT, goal):
        if found := attempt(_images, context, pair, goal):
            return found
    for fact in known(context, Op.DISTRIBUTED, goal):
        if fact.conclusion.args[1].op is Op.NORMAL and (found := attempt(_uncorrelated, context, fact, goal)):
            return found
    raise NotProved(goal)


def _images(context: Context, pair: Theorem, goal: Term) -> Theorem:
    def functions(sides: tuple[Term, ...]) -> list[Lambda]:
        return [
            attempt(function_of, term, side) or function_of(context.canonical(term), context.canonical(side))
            for term, side in zip(goal.args, sides, strict=True)
        ]

    if not attempt(functions, pair.conclusion.args):
        pair = _product_rule(pair)[0]
    images = kernel.independent_images(pair.conclusion, *functions(pair.conclusion.args))
    return context.restated(cut(images, context.settled(pair)), goal)


def _uncorrelated(context: Context, fact: Theorem, goal: Term) -> Theorem:
    x, law = fact.conclusion.args
    maps = [_affine_in(context, term, x) for term in goal.args]
    linear = axiom_part("gaussian_independence", 0, x=x, mu=law.args[0], Sigma=law.args[1], B=maps[0][0], C=maps[1][0])
    shifts = [Lambda((_parameter(offset),), _parameter(offset) + offset) for _, offset in maps]
    images = kernel.independent_images(linear.conclusion, *shifts)
    return context.restated(cut(images, context.knowing(context.settled(fact)).settled(linear)), goal)
