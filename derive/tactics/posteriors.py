"""The posterior law of a parameter whose prior is conjugate.

The logarithm of θ^(a-1) (1 - θ)^(b-1) θ^x (1 - θ)^(n-x) has the features log θ and log(1 - θ), as a beta density's
has. Their coefficients give the parameters, and the kernel checks that the two densities are proportional.
"""

from __future__ import annotations

from derive.kernel import Theorem, cut, laws
from derive.tactics.context import Context, NotProved
from derive.tactics.features import coefficients, features
from derive.tactics.instances import known
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Op,
    Term,
    beta_law,
    eq,
    for_each,
    gamma_law,
    integer,
    law_density,
    law_ends,
    law_support,
    log,
    make,
    normal,
    product,
    scalar,
    strictly_between,
    substitute,
)


def _law_of_kernel(context: Context, density: Term, u: Term, ends: tuple[Term, Term]) -> Term:
    found = features(context, log(density), u)
    if ends == (ZERO, ONE) and (read := coefficients(context, found, log(u), log(1 - u))):
        return beta_law(read[0] + 1, read[1] + 1)
    if ends == (ZERO, INFINITY) and (read := coefficients(context, found, log(u), u)):
        return gamma_law(read[0] + 1, -read[1])
    if ends == (ZERO, INFINITY) and (read := coefficients(context, found, log(u), 1 / u)):
        return make(Op.INVERSE_GAMMA, -read[0] - 1, -read[1])
    if ends == (MINUS_INFINITY, INFINITY) and (read := coefficients(context, found, u, u**2)):
        return normal(-read[0] / (2 * read[1]), -1 / (2 * read[1]))
    raise NotProved(eq(density, density))


def _likelihood(context: Context, theta: Term, data: Term) -> tuple[Theorem, Term]:
    """What the facts say of the data given θ, and the law of one observation, or of the member `?i`."""
    i = integer("?i")
    member = data if data.op is not Op.HISTORY else substitute(data.args[3], {data.args[0]: i})
    for fact in known(context, Op.DISTRIBUTED_GIVEN, member):
        subject, model, given = fact.conclusion.args
        if given is theta and context.canonical(subject) is context.canonical(member):
            if data.op is not Op.HISTORY:
                return context.settled(fact), model
            return context.prove(laws.sample_given(i, data.args[2], subject, model, theta)), model
    raise NotProved(eq(theta, theta))


def posterior(context: Context, theta: Term, data: Term) -> Theorem:
    """⊢ the law of a parameter given one observation or a sample, where its prior is conjugate."""
    key = (posterior, theta, context.canonical(data))
    if key not in context.notes:
        context.notes[key] = None
        context.notes[key] = _posterior(context, theta, data)
    found: Theorem | None = context.notes[key]
    if found is None:
        raise NotProved(eq(theta, theta))
    return found


def _posterior(context: Context, theta: Term, data: Term) -> Theorem:
    likelihood, model = _likelihood(context, theta, data)
    [prior, *_] = [fact for fact in known(context, Op.DISTRIBUTED, theta) if fact.conclusion.args[0] is theta]
    before, i = prior.conclusion.args[1], integer("?i")
    u = context.fresh(scalar("u"))
    x = context.fresh(scalar("x", indices=int(data.op is Op.HISTORY)), u)
    model, point = substitute(model, {theta: u}), x[i] if data.op is Op.HISTORY else x
    chance, possible = law_density(model, point), law_support(model, point)
    if data.op is Op.HISTORY:
        chance, possible = product(i, 1, data.args[2], chance), for_each(i, 1, data.args[2], possible)
    ends = law_ends(before)
    inner = context.supposing(possible, strictly_between(ends[0], u, ends[1]))
    joint = law_density(before, u) * chance
    after = _law_of_kernel(inner, joint, u, ends)
    after = make(after.op, *map(inner.canonical, after.args))
    constant = joint / law_density(after, u)
    constant = substitute(constant, {u: ONE / 2})
    rule = laws.posterior(prior.conclusion, likelihood.conclusion, x, after, constant)
    return context.settled(cut(rule, context.settled(prior), likelihood))
