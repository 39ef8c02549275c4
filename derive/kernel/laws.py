"""What it means to have a named law, given some information or not. The formulas are those of `terms/laws.py`."""

from __future__ import annotations

from collections.abc import Sequence

from derive import terms as T
from derive.kernel.conditioning import knowing
from derive.kernel.errors import KernelError
from derive.kernel.integrals import converges
from derive.kernel.schemas import expect, image, new_symbol
from derive.kernel.theorem import Theorem, concluded
from derive.terms import (
    LAWS,
    ONE,
    Lambda,
    Op,
    Term,
    all_of,
    at_parameters,
    eq,
    forall,
    implies,
    make,
    surely,
    valid_parameters,
)

MOST_MOMENTS = 16


def _stated(fact: Term) -> tuple[Term, Term]:
    quantity, law = (fact.args if fact.op is Op.DISTRIBUTED_GIVEN else expect(fact, Op.DISTRIBUTED))[:2]
    return quantity, law


def _mean(fact: Term, quantity: Term) -> Term:
    return make(Op.MEAN_GIVEN, quantity, fact.args[2]) if fact.op is Op.DISTRIBUTED_GIVEN else T.E(quantity)


def _has_density(law: Term) -> list[Term]:
    """The conditions for a scalar to have a density over the whole range between its ends."""
    if law.op in (Op.MULTINOMIAL, Op.DIRICHLET, Op.WISHART):
        raise KernelError(f"{law.op.label} does not fill its range")
    return [law.args[1] > 0] if law.op is Op.NORMAL else []


def law_properties(fact: Term) -> Theorem:
    """X has a named law ⊢ its parameters are valid, X lies in its support, and what the table says of its moments."""
    X, law = _stated(fact)
    row = LAWS[law.op]
    parts = [valid_parameters(law), eq(X, 0) | eq(X, 1) if law.op is Op.BERNOULLI else T.law_support(law, X)]
    if fact.op is Op.DISTRIBUTED and not row.heavy_tails:
        parts.append(T.moments(X, MOST_MOMENTS))
    if row.mean and row.variance:
        mean, variance = row.mean(*law.args), row.variance(*law.args)
        first, second = (
            eq(_mean(fact, X), mean),
            eq(_mean(fact, make(Op.MUL, X, X.T)), variance + make(Op.MUL, mean, mean.T)),
        )
        parts += [
            implies(law.args[0] > order, part) if row.heavy_tails else part for order, part in ((1, first), (2, second))
        ]
    elif row.mean:
        parts.append(eq(_mean(fact, X), row.mean(*law.args)))
    if law.op is Op.UNIFORM and fact.op is Op.DISTRIBUTED:
        (a, b), u = law.args, new_symbol(T.scalar("u"), fact)
        parts.append(T.for_each(u, a, b, eq(T.P(X <= u), (u - a) / (b - a))))
    return concluded(all_of(*parts), [fact], ["named_laws"])


def is_count(fact: Term) -> Theorem:
    """X has a discrete law ⊢ X is whole."""
    X, law = _stated(fact)
    if not LAWS[law.op].discrete:
        raise KernelError(f"{law.op.label} is not discrete")
    return concluded(eq(T.floor(X), X), [fact], ["named_laws"])


def _against_density(fact: Term, function: Lambda) -> Term:
    X, law = _stated(fact)
    row = LAWS[law.op]
    if (
        not X.is_scalar
        or not function.body.is_scalar
        or (row.discrete and any(end.is_random for end in T.law_ends(law)))
    ):
        raise KernelError("the quantity and the function must be scalars, and a count's range must not be random")
    point = new_symbol(T.integer("k") if row.discrete else T.scalar("u"), fact, function.body)
    weighted = make(Op.MUL, image(function, point), at_parameters(row.density, point, *law.args))
    return make(Op.SUM if row.discrete else Op.INTEGRAL, point, *T.law_ends(law), weighted)


def named_law(fact: Term, function: Lambda) -> Theorem:
    """X has a named law ⊢ E f(X) is the sum or the integral of f against its density."""
    X, law = _stated(fact)
    value = _against_density(fact, function)
    if law.op is Op.BERNOULLI:
        value = make(Op.MUL, 1 - law.args[0], image(function, T.ZERO)) + make(Op.MUL, law.args[0], image(function, ONE))
    return concluded(
        eq(_mean(fact, image(function, X)), value), [fact, *map(surely, _has_density(law))], ["named_laws"]
    )


def integrable_under_law(fact: Term, function: Lambda) -> Theorem:
    """X has a named law, and f converges against its density ⊢ f(X) is integrable."""
    X, law = expect(fact, Op.DISTRIBUTED)
    hypotheses = [fact, converges(_against_density(fact, function)), *_has_density(law)]
    return concluded(T.moments(image(function, X), 1), hypotheses, ["named_laws"])


def from_power(statement: Term) -> Theorem:
    """The k-th power of a scalar is integrable ⊢ it has finite moments of order k."""
    [quantity] = expect(statement, Op.MOMENTS)
    if not quantity.is_scalar:
        raise KernelError("the quantity must be a scalar")
    return concluded(statement, [T.moments(quantity**statement.data, 1)])


def _generating(law: Term, point: Term) -> tuple[Term, Term]:
    row = LAWS[law.op]
    if row.generating is None or point.shape != law.shape:
        raise KernelError(f"no generating function of {law.op.label} takes {point!r}")
    return at_parameters(row.generating, point, *law.args), at_parameters(row.near_zero, point, *law.args)


def _inner(first: Term, second: Term) -> Term:
    return make(Op.MUL, first if first.is_scalar else first.T, second)


def generated_moment(fact: Term, point: Term, t: Term, steps: Sequence[tuple[Term, Term]]) -> Theorem:
    """X has a named law ⊢ E[(d'X) … exp(point'X)] is finite, and is a derivative of the generating function.

    Each step is a direction d, and what it takes the derivative along d to be, as a term in the symbol `t`.
    """
    X, law = _stated(fact)
    outside = [fact, point, *(direction for direction, _ in steps)]
    if t.op is not Op.SYMBOL or t.is_random or t.is_integer or any(t in part.free for part in outside):
        raise KernelError(f"{t!r} must be a new real symbol")
    hypotheses, quantity = [fact, _generating(law, point)[1]], T.exp(_inner(point, X))
    value, region = _generating(law, t)
    for direction, slope in steps:
        hypotheses.append(forall(t, implies(region, eq(_inner(direction, T.gradient(value, t)), slope))))
        value, quantity = slope, make(Op.MUL, _inner(direction, X), quantity)
    for part in outside[1:]:
        hypotheses += knowing(part, fact.args[2] if fact.op is Op.DISTRIBUTED_GIVEN else ONE)
    result = eq(_mean(fact, quantity), T.substitute(value, {t: point}))
    finite = T.moments(quantity, 1)
    if fact.op is Op.DISTRIBUTED_GIVEN:  # by Tonelli's theorem
        finite = implies(surely(quantity >= 0) & T.moments(result.args[1], 1), finite)
    certain = [make(Op.ALMOST_SURELY, need) if need.is_random else need for need in hypotheses]
    return concluded(make(Op.AND, result, finite), certain, ["generating_function"])


def from_generating_function(statement: Term) -> Theorem:
    """Y has a law's generating function around 0 ⊢ Y has that law."""
    Y, law = expect(statement, Op.DISTRIBUTED)
    t = new_symbol(T.matrix("t", *Y.shape), statement)
    value, region = _generating(law, t)
    same = forall(t, implies(region, eq(T.generating_function(Y, t), value)))
    return concluded(statement, [valid_parameters(law), same], ["generating_function"])


def posterior(prior: Term, likelihood: Term, x: Term, law: Term, constant: Term) -> Theorem:
    """θ has a prior law, and the data have a law given θ ⊢ θ has this law given the data, by Bayes' rule.

    Its density must be the prior times the likelihood, over a constant. Both are written in the symbol `x` for the
    data. The likelihood is that of one observation, or of `x[1]` to `x[n]` as `sample_given` states it.
    """
    theta, before = expect(prior, Op.DISTRIBUTED)
    independence = likelihood.args[0] if likelihood.op is Op.AND else None
    i = new_symbol(T.integer("i"), prior, likelihood, law, constant)
    one = likelihood if independence is None else T.body_at(likelihood.args[1], i).args[-1]
    X, model, given = expect(one, Op.DISTRIBUTED_GIVEN)
    u = new_symbol(T.scalar("u"), prior, likelihood, law, constant, x)
    if given is not theta or theta.op is not Op.SYMBOL or theta.is_integer or not (theta.is_scalar and X.is_scalar):
        raise KernelError("the data must be scalars, given just a real symbol")
    model = T.substitute(model, {theta: u})
    fixed = x.op is Op.SYMBOL and not (x.is_integer or x.data.smooth) and x not in prior.free | likelihood.free
    if not fixed or any(part.is_random for part in (x, model, law, constant)) or u in T.law_support(model, ONE).free:
        raise KernelError("only θ may be random in the model, whose support it must not move, and x must be new")
    if any(LAWS[part.op].discrete for part in (before, law)) or T.law_ends(law) != T.law_ends(before):
        raise KernelError("the prior and the posterior must be continuous, on one range")
    point, inside = x if independence is None else x[i], T.strictly_between(T.law_ends(law)[0], u, T.law_ends(law)[1])
    chance, possible, regular = T.law_density(model, point), T.law_support(model, point), all_of(*_has_density(model))
    data = X
    if independence is not None:
        n = independence.args[2]
        if not T.alike(likelihood, sample_given(i, n, X, one.args[1], theta)):
            raise KernelError("the likelihood is not that of a sample")
        chance, possible, regular = T.product(i, 1, n, chance), *(T.for_each(i, 1, n, p) for p in (possible, regular))
        data = T.history(i, 1, n, X)
    matched = eq(T.law_density(before, u) * chance, make(Op.MUL, constant, T.law_density(law, u)))
    fits = all_of(valid_parameters(law), *_has_density(law), forall(u, implies(inside, regular & matched)))
    after = T.substitute(law, {x: X if independence is None else Lambda((i,), X)})
    result = make(Op.DISTRIBUTED_GIVEN, theta, after, data)
    hypotheses = [prior, likelihood, *_has_density(before), forall(x, implies(possible, fits))]
    return concluded(result, [*hypotheses, *_functions_of(after, data)], ["bayes"])


def _functions_of(law: Term, data: Term) -> list[Term]:
    return [need for parameter in law.args for need in knowing(parameter, data)]


def sample_given(i: Term, n: Term, member: Term, law: Term, given: Term) -> Term:
    """That the members from 1 to n are independent and have the law, given something."""
    each = T.for_each(i, 1, n, make(Op.DISTRIBUTED_GIVEN, member, law, given))
    return make(Op.AND, T.mutually_independent_given(i, 1, n, member, given), each)
