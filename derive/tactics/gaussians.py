"""Normal vectors: their affine images, their parts, and one part given another.

Whatever is an affine function of normal quantities that are independent, or each normal given those before, is an
affine image of one normal vector that stacks them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from derive import kernel
from derive.kernel import Theorem, cut, laws, tautology
from derive.tactics.congruence import carried_over, replaced
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.functions import parameter_like, with_symbols
from derive.tactics.inference import axiom_part, conjuncts, mapped, reflexive, right_side
from derive.tactics.instances import known
from derive.terms import (
    Lambda,
    Op,
    Term,
    block,
    distributed,
    eq,
    identity,
    independent,
    integer,
    jacobian,
    known_parts,
    make,
    substitute,
    subterms,
    unnamed,
    zeros,
)


def _stacked(columns: Sequence[Term]) -> Term:
    return columns[0] if len(columns) == 1 else block([[column] for column in columns])


def _is_stack(term: Term) -> bool:
    return term.op is Op.BLOCK and term.data == 1


def _image(fact: Theorem, slope: Term, offset: Term) -> Theorem:
    x, law = fact.conclusion.args
    return cut(axiom_part("gaussian_affine", x=x, mu=law.args[0], Sigma=law.args[1], B=slope, nu=offset), fact)


def _restated(theorem: Theorem, subject: Term, same: Theorem) -> Theorem:
    """The same law, for a quantity that is equal."""
    goal = distributed(subject, theorem.conclusion.args[1])
    bridge = kernel.congruence(theorem.conclusion, goal)
    return tautology(goal, theorem, cut(bridge, kernel.almost_surely(same)))


def parts_of_normal(theorem: Theorem) -> Iterator[Theorem]:
    """The law of each block of a normal vector, and the mean of the product of each two."""
    whole, law = theorem.conclusion.args
    if not _is_stack(whole := unnamed(whole)) or law.op is not Op.NORMAL:
        return
    sizes = [part.shape[0] for part in whole.args]
    pickers = [
        block([[identity(n) if at == k else zeros(n, m) for at, m in enumerate(sizes)]]) for k, n in enumerate(sizes)
    ]
    for part, picker in zip(whole.args, pickers, strict=True):
        image = _image(theorem, picker, zeros(*part.shape))
        if same := attempt(kernel.by_algebra, eq(image.conclusion.args[0], part)):
            yield _restated(image, part, same)
    second = conjuncts(cut(laws.law_properties(theorem.conclusion), theorem))[-1]
    for left, right in combinations(pickers, 2):
        yield mapped(second, lambda side, left=left, right=right: make(Op.MUL, left, side, right.T))  # type: ignore[misc]


def affine_in(context: Context, term: Term, x: Term) -> tuple[Term, Term]:
    """B and b, where the term is `Bx + b`. Either may be a stack."""
    leaves = {
        context.canonical(leaf): parameter_like(leaf, f"?w{place}")
        for place, leaf in enumerate(known_parts(unnamed(x)))
    }

    def slope(body: Term, of: Term) -> Term:
        if _is_stack(of):
            return block([[slope(body, unnamed(part)) for part in of.args]])
        if (leaf := leaves.get(context.canonical(of))) is None:
            raise NotProved(eq(term, term))
        return context.canonical(jacobian(body, leaf))

    rows = [with_symbols(context.canonical(row), leaves) for row in (term.args if _is_stack(term) else [term])]
    slopes = _stacked([slope(row, unnamed(x)) for row in rows])
    if any(row.is_random for row in rows) or not slopes.free.isdisjoint(leaves.values()):
        raise NotProved(eq(term, term))
    origin = {w: zeros(*w.shape) for w in leaves.values()}
    return slopes, _stacked([context.canonical(substitute(row, origin)) for row in rows])


def _random_symbols(term: Term) -> set[Term]:
    return {symbol for symbol in term.free if symbol.is_random}


def _with_independent(context: Context, so_far: Theorem, fact: Theorem) -> Theorem:
    (x, first), (y, second) = so_far.conclusion.args, fact.conclusion.args
    rule = axiom_part(
        "gaussian_independence",
        1,
        x=x,
        mu=first.args[0],
        Sigma=first.args[1],
        y=y,
        nu=second.args[0],
        Omega=second.args[1],
    )
    return cut(rule, so_far, context.briefly(independent(x, y)), context.settled(fact))


def _with_conditional(context: Context, so_far: Theorem, fact: Theorem) -> Theorem:
    (x, first), (y, second, given) = so_far.conclusion.args, fact.conclusion.args
    if given is not x:
        raise NotProved(fact.conclusion)
    slope, offset = affine_in(context, second.args[0], x)
    rule = axiom_part(
        "gaussian_conditioning",
        1,
        x=x,
        mu=first.args[0],
        Sigma=first.args[1],
        y=y,
        B=slope,
        nu=offset,
        Omega=second.args[1],
    )
    [need] = [need for need in rule.hypotheses if need.op is Op.AND]
    same = context.settled(kernel.congruence(fact.conclusion, need.args[1]))
    return cut(rule, tautology(need, so_far, context.settled(fact), same))


def _sources(context: Context, term: Term) -> Iterator[Theorem]:
    """Normal vectors of which the term may be a function: those that are stated, and then stacks of them."""
    plain = [fact for fact in known(context, Op.DISTRIBUTED, term) if fact.conclusion.args[1].op is Op.NORMAL]
    given = [fact for fact in known(context, Op.DISTRIBUTED_GIVEN, term) if fact.conclusion.args[1].op is Op.NORMAL]
    wanted = _random_symbols(term)
    wanted = wanted.union(
        *(_random_symbols(fact.conclusion) for fact in given if wanted & fact.conclusion.args[0].free)
    )
    plain = [fact for fact in reversed(plain) if wanted & fact.conclusion.args[0].free]
    yield from filter(None, (attempt(context.settled, fact) for fact in plain))
    if not plain or not (so_far := attempt(context.settled, plain[0])):
        return
    for fact, adjoin in [
        *((fact, _with_conditional) for fact in given),
        *((fact, _with_independent) for fact in plain),
    ]:
        new = set(known_parts(fact.conclusion.args[0])).isdisjoint(known_parts(so_far.conclusion.args[0]))
        if new and (longer := attempt(adjoin, context, so_far, fact)):
            so_far = longer
            yield so_far


def normal_law(context: Context, term: Term) -> Theorem:
    """⊢ the term has some normal law."""
    for source in _sources(context, term):
        if affine := attempt(affine_in, context, term, source.conclusion.args[0]):
            image = _image(source, *affine)
            return _restated(image, term, context.prove(eq(image.conclusion.args[0], term)))
    raise NotProved(eq(term, term))


def normal_image(context: Context, goal: Term) -> Theorem:
    term, law = goal.args
    for source in _sources(context, term) if law.op is Op.NORMAL else ():
        affine = attempt(affine_in, context, term, source.conclusion.args[0])
        if affine and (found := attempt(carried_over, context, _image(source, *affine), goal)):
            return found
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
            w = parameter_like(joint.conclusion.args[0])
            body = substitute(goal.args[0], {family: Lambda((i,), w[i])})
            image = _image(joint, context.canonical(jacobian(body, w)), substitute(body, {w: zeros(n)}))
            return carried_over(context, image, goal)
    raise NotProved(goal)


def uncorrelated(context: Context, goal: Term) -> Theorem:
    """Independence, of uncorrelated affine functions of one normal vector."""
    for source in _sources(context, goal) if all(side.sort is goal.args[0].sort for side in goal.args) else ():
        if found := attempt(_uncorrelated, context, source, goal):
            return found
    raise NotProved(goal)


def _uncorrelated(context: Context, fact: Theorem, goal: Term) -> Theorem:
    x, law = fact.conclusion.args
    maps = [affine_in(context, term, x) for term in goal.args]
    linear = axiom_part("gaussian_independence", 0, x=x, mu=law.args[0], Sigma=law.args[1], B=maps[0][0], C=maps[1][0])
    shifts = [Lambda((parameter_like(offset),), parameter_like(offset) + offset) for _, offset in maps]
    images = kernel.independent_images(linear.conclusion, *shifts)
    return context.restated(cut(images, context.knowing(fact).settled(linear)), goal)


def normal_given(context: Context, quantity: Term, information: Term) -> Theorem:
    """⊢ the law of a quantity given others, with which it is jointly normal."""
    x = _stacked(known_parts(information))
    joint = normal_law(context, block([[x], [quantity]]))
    mean, spread = joint.conclusion.args[1].args
    rule = axiom_part("gaussian_conditioning", 0, x=x, y=quantity, w=mean, W=spread)
    [need] = rule.hypotheses
    # The moments are worked out before the variance is inverted, which would hide them in an atom.
    averages = [
        part for part in subterms(rule.conclusion.args[1]) if part.op in (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE)
    ]
    values = {part: context.simplified(part) for part in averages}
    regular = _with_values(context, need.args[1], values)
    found = cut(rule, tautology(need, joint, regular, context.prove(right_side(regular))))
    same = _with_values(context, found.conclusion, values)
    return tautology(right_side(same), same, found)


def _with_values(context: Context, term: Term, values: dict[Term, Theorem]) -> Theorem:
    return replaced(context, term, values) or reflexive(term)
