"""Expectations under a named law, given some information or not.

A power of X times an exponential of it is a derivative of the generating function, which is worked out once for
arbitrary parameters. Any other function of X is summed or integrated against the density.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive import kernel
from derive.kernel import Theorem, chain, cut, laws, tautology
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.convergent import Valued
from derive.tactics.functions import function_of, parameter_like, with_symbols
from derive.tactics.inference import closed_over, conjuncts, consequent, instance_of, right_side
from derive.tactics.instances import known
from derive.tactics.integration import integrated
from derive.tactics.power_series import summed
from derive.terms import (
    INFINITY,
    LAWS,
    ONE,
    Op,
    Term,
    at_parameters,
    eq,
    gradient,
    implies,
    known_parts,
    make,
    matrix,
    moments,
    size,
    substitute,
    subterms,
    unnamed,
    zeros,
)

HIGHEST_MOMENT = 8
_derivatives: dict[tuple[Op, bool, int], Theorem] = {}


def law_consequences(theorem: Theorem) -> list[Theorem]:
    fact = theorem.conclusion
    found = [laws.law_properties(fact)]
    if LAWS[fact.args[1].op].discrete and fact.args[0].is_scalar and not fact.args[0].is_integer:
        found.append(laws.is_count(fact))
    return [cut(rule, theorem) for rule in found]


def _generic(law: Term) -> tuple[list[Term], Term]:
    """Arbitrary parameters, and a point of the generating function."""
    n = ONE if law.shape[0] is ONE else size("n")
    parameters = [
        matrix(f"a{place}", *(side if side is ONE else n for side in arg.shape)) for place, arg in enumerate(law.args)
    ]
    return parameters, matrix("t", n, 1)


def _derivative(context: Context, law: Term, order: int) -> Theorem:
    """For arbitrary parameters and directions: near 0, this derivative of the generating function."""
    row, (parameters, t) = LAWS[law.op], _generic(law)
    key = law.op, t.is_scalar, order
    if key not in _derivatives and row.generating:
        value = _slope_in(_derivative(context, law, order - 1)) if order > 1 else row.generating(t, *parameters)
        region = row.near_zero(t, *parameters)
        inner = context.empty().supposing(row.valid(*parameters), region)
        slope = make(Op.MUL, ONE if t.is_scalar else parameter_like(t, f"d{order - 1}").T, gradient(value, t))
        _derivatives[key] = closed_over(inner.normalised(slope), (region,), (t,))
    return _derivatives[key]


def _slope_in(theorem: Theorem) -> Term:
    return theorem.conclusion.args[1].args[1].args[1]


def _by_generating_function(context: Context, fact: Theorem, inside: Term) -> list[Theorem]:
    """The mean of a monomial in X and exponentials of it and when that is finite."""
    X, law = fact.conclusion.args[:2]
    if any(part.op is Op.POW and part.args[1].is_random for part in subterms(inside)):
        raise NotProved(fact.conclusion)  # its base may be negative
    w = parameter_like(X)
    [(factors, _)] = context.poly(with_symbols(inside, {context.canonical(X): w}))
    point, directions = [zeros(*X.shape)], []
    for base, power in factors:
        linear = base.args[0] if base.op is Op.EXP else base
        slope = context.canonical(gradient(linear, w))
        if w in slope.free or w not in linear.free or context.poly(substitute(linear, {w: zeros(*w.shape)})):
            raise NotProved(fact.conclusion)
        point += [power * slope] * (base.op is Op.EXP)
        directions += [slope] * (0 if base.op is Op.EXP else int(power))
    if len(directions) > HIGHEST_MOMENT or LAWS[law.op].generating is None:
        raise NotProved(fact.conclusion)
    parameters, like = _generic(law)
    t = context.fresh(parameter_like(X, "t"), inside, fact.conclusion)
    values = dict(zip(parameters, law.args, strict=True))
    values |= {parameter_like(like, f"d{place}"): direction for place, direction in enumerate(directions)}
    steps = [instance_of(_derivative(context, law, order + 1), dict(values)) for order in range(len(directions))]
    forms = [kernel.specialise(step, t).conclusion.args[1].args[1] for step in steps]
    at = context.canonical(make(Op.ADD, *point))
    rule = laws.generated_moment(fact.conclusion, at, t, list(zip(directions, forms, strict=True)))
    steps = [kernel.almost_surely(step) if step.conclusion.is_random else step for step in map(context.settled, steps)]
    lemmas = filter(None, (attempt(tautology, need, *steps) for need in rule.hypotheses))
    return conjuncts(context.settled(cut(rule, fact, *lemmas)))


def _valued(context: Context, whole: Term) -> Valued:
    return integrated(context, whole) if whole.op is Op.INTEGRAL else summed(context, whole)


def _by_density(context: Context, fact: Theorem, inside: Term) -> Theorem:
    X, law = fact.conclusion.args[:2]
    rule = context.settled(cut(laws.named_law(fact.conclusion, function_of(inside, context.canonical(X))), fact))
    whole = right_side(rule)
    if whole.op is Op.SUM and whole.args[2] is not INFINITY:
        return rule
    # The normal form takes no signs from what is random, so such parameters stand aside for a while.
    frozen = {
        unnamed(arg): context.fresh(parameter_like(arg, f"a{place}"), whole)
        for place, arg in enumerate(law.args)
        if arg.is_random
    }
    stand_ins = [frozen.get(unnamed(arg), arg) for arg in law.args]
    inner = context.supposing(at_parameters(LAWS[law.op].valid, *stand_ins)) if frozen else context
    found = attempt(_valued, inner, with_symbols(whole, frozen))
    if found:
        return chain(
            rule, context.settled(kernel.instantiate(found.equation, {new: old for old, new in frozen.items()}))
        )
    wanted = any(part.op is whole.op for goal, _ in context.search.active[:2] for part in subterms(goal))
    if not wanted:
        raise NotProved(rule.conclusion)
    return rule


def mean_under_law(context: Context, fact: Theorem, inside: Term) -> Theorem:
    """An equation for the mean of a scalar monomial, from a fact that gives the law of what is random in it."""
    fact = context.settled(fact)
    generated = attempt(_by_generating_function, context, fact, inside)
    return generated[0] if generated else _by_density(context, fact, inside)


def same_information(context: Context, first: Term, second: Term) -> bool:
    return {*map(context.canonical, known_parts(first))} == {*map(context.canonical, known_parts(second))}


def law_values(context: Context, part: Term) -> Iterator[Theorem]:
    if part.op not in (Op.EXPECTATION, Op.MEAN_GIVEN) or not part.is_scalar:
        return
    inside, conditional = part.args[0], part.op is Op.MEAN_GIVEN
    for fact in known(context, Op.DISTRIBUTED_GIVEN if conditional else Op.DISTRIBUTED, inside):
        subject, *_, given = fact.conclusion.args
        fits = subject.free & inside.free and (not conditional or same_information(context, given, part.args[1]))
        if fits and (found := attempt(mean_under_law, context, fact, inside)):
            yield found
            return


def binary_values(context: Context, part: Term) -> Iterator[Theorem]:
    """A bracket about a quantity that is 0 or 1, as a linear function of it."""
    for fact in known(context, Op.OR, part) if part.op is Op.IF and part.is_random else ():
        first = fact.conclusion.args[0]
        X = first.args[0] if first.op is Op.EQ else part
        if X.is_scalar and fact.conclusion is (eq(X, 0) | eq(X, 1)) and (function := attempt(function_of, part, X)):
            low, high = (substitute(function.body, {function.parameters[0]: value}) for value in (0, 1))
            same = eq(part, low + (high - low) * X)
            yield context.settled(tautology(same, kernel.by_arithmetic(implies(fact.conclusion, same)), fact))


def moments_under_law(context: Context, goal: Term) -> Theorem:
    """Finite moments of a function of a quantity that has a named law."""
    quantity = goal.args[0]
    facts = (fact for op in (Op.DISTRIBUTED, Op.DISTRIBUTED_GIVEN) for fact in known(context, op, quantity))
    for fact in facts if quantity.is_scalar else ():
        if fact.conclusion.args[0].free & quantity.free:
            # Given something, the rule is for what is not negative, as an even power is.
            odd = (
                goal.data % 2
                and fact.conclusion.op is Op.DISTRIBUTED_GIVEN
                and not attempt(context.algebra, quantity >= 0)
            )
            higher = moments(quantity, goal.data + bool(odd))
            rule = cut(kernel.lyapunov(higher, goal.data), laws.from_power(higher))
            [need] = rule.hypotheses
            if finite := attempt(_is_integrable, context, fact, context.canonical(need.args[0])):
                return cut(rule, context.restated(finite, need))
    raise NotProved(goal)


def _is_integrable(context: Context, fact: Theorem, inside: Term) -> Theorem:
    fact = context.settled(fact)
    if generated := attempt(_by_generating_function, context, fact, inside):
        return generated[1] if generated[1].conclusion.op is Op.MOMENTS else context.settled(consequent(generated[1]))
    function = function_of(inside, context.canonical(fact.conclusion.args[0]))
    whole = right_side(laws.named_law(fact.conclusion, function))
    finite = whole.op is Op.SUM and whole.args[2] is not INFINITY
    convergence = [] if finite else [_valued(context, whole).convergence]
    return context.settled(cut(laws.integrable_under_law(fact.conclusion, function), fact, *convergence))


def by_generating_function(context: Context, goal: Term) -> Theorem:
    """A named law for a sum of independent quantities, a multiple of one, or a mixture."""
    if goal.args[1].op is Op.NORMAL and not any(fact.statement.op is Op.DISTRIBUTED_GIVEN for fact in context.facts):
        raise NotProved(goal)
    return context.settled(laws.from_generating_function(goal))


def same_law(context: Context, goal: Term) -> Theorem:
    """Of two quantities that have one named law."""
    first, second = goal.args
    for fact in known(context, Op.DISTRIBUTED, first):
        if fact.conclusion.args[0] is first:
            other = context.prove(make(Op.DISTRIBUTED, second, fact.conclusion.args[1]))
            return tautology(goal, cut(kernel.same_named_law(fact.conclusion, second), context.settled(fact)), other)
    raise NotProved(goal)
