"""Statements about real numbers: gather the facts and the signs that bear on them, and hand those to z3."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from derive import kernel
from derive.kernel import Theorem, assume, tautology
from derive.kernel.normal.polynomials import joined
from derive.tactics import lemmas
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inference import axiom_part, closed_over, conjuncts, consequent, instance_of, unfolded
from derive.tactics.instances import instances
from derive.terms import (
    ONE,
    RELATIONS,
    ZERO,
    Domain,
    E,
    Lambda,
    Op,
    Term,
    all_of,
    det,
    implies,
    indicator,
    invertible,
    make,
    ne,
    scalar,
    subterms,
    surely,
    unnamed,
    var,
)

Z3_COST = 12
MOST_PREMISES = 60
MOST_SQUARED_FACTS = 4
_CONNECTIVES = {Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.IFF, Op.TRUE, Op.FALSE}
_ORDER = {Op.LT, Op.LE, Op.GT, Op.GE}


def is_arithmetic(proposition: Term) -> bool:
    if proposition.op in _CONNECTIVES:
        return all(map(is_arithmetic, proposition.args))
    return proposition.op in RELATIONS and proposition.args[0].is_scalar


@lru_cache(maxsize=2048)
def _open_parts(term: Term) -> tuple[Term, ...]:
    """The subterms that stand under no binder."""
    bodies = term.args[term.op.binds : term.op.first_body] if term.op.binds else term.args
    return tuple(
        dict.fromkeys(
            [term, *(part for arg in (bodies[:1] if term.op is Op.NAMED else bodies) for part in _open_parts(arg))]
        )
    )


def _premises(context: Context, target: Term) -> Iterator[Theorem]:
    linked = {side.op for fact in context.facts if fact.statement.op is Op.IFF for side in fact.statement.args}
    for fact in context.facts:
        statement = fact.statement
        if statement.op in linked and fact.is_plain:
            yield fact.theorem
        if statement.op is Op.INVERTIBLE and fact.is_plain and any(part.op is Op.DET for part in subterms(target)):
            yield tautology(
                ne(det(statement.args[0]), 0), fact.theorem, axiom_part("invertible_matrix", A=statement.args[0])
            )
        if statement.op is Op.ROUNDS_TO and fact.is_plain:
            yield unfolded(fact.theorem)
        if not (
            is_arithmetic(statement)
            or statement.op in _CONNECTIVES
            or statement.op in (Op.EQ, Op.NE)
            or not statement.args
        ):
            continue
        for theorem in instances(context, fact, target):
            guards = sorted(theorem.hypotheses - context.base, key=lambda guard: guard.key)
            passed = tuple(guard for guard in guards if is_arithmetic(guard) or guard.op in (Op.EQ, Op.NE))
            if usable := attempt(context.settled, closed_over(theorem, passed)):
                yield usable


def _quantified_premises(context: Context) -> Iterator[Theorem]:
    """Polynomial statements for all values of a real, which z3 can take whole."""
    for theorem in context.stated.values():
        body = theorem.conclusion
        while body.op is Op.FORALL and body.args[0].is_scalar and not body.args[0].is_integer:
            body = body.args[1]
        if body is not theorem.conclusion and is_arithmetic(body):
            yield theorem


def _square_signs(context: Context, part: Term) -> Iterator[Theorem]:
    """The sign of `u'u`, of `u'Au` and of a squared norm, which multiplying out would hide."""
    args = part.args[0].args if part.op is Op.TRACE and part.args[0].op is Op.MUL else part.args
    if part.op is Op.NORM:
        column, middle = args[0], []
    elif (
        part.op in (Op.MUL, Op.TRACE) and part.is_scalar and len(args := tuple(a for a in args if not a.is_scalar)) > 1
    ):
        half = len(args) // 2
        column, middle = joined(Op.MUL, args[-half:]), list(args[half:-half])
        if context.poly(joined(Op.MUL, args[:half]).T - column):
            column, middle = args[-1], list(args[1:-1])
            if context.poly(args[0].T - column):
                return
    else:
        return
    if not middle:
        yield lemmas.square(context, B=column)
        if column.shape[1] is ONE:
            yield lemmas.vanishing_square(context, u=column)
    elif column.shape[1] is ONE:
        for op in (Op.DEFINITE, Op.SEMIDEFINITE):
            if fact := attempt(context.prove, make(op, joined(Op.MUL, middle))):
                yield kernel.specialise(conjuncts(unfolded(fact))[1], column)


def _average_signs(context: Context, part: Term) -> Iterator[Theorem]:
    """The sign of a sum, an expectation or a variance of what is not negative."""
    op, args = part.op, part.args
    if not part.is_scalar:
        return
    if op is Op.SUM and args[2].op is Op.INFINITY:
        yield context.settled(axiom_part("series", 3, a=args[1], f=Lambda((args[0],), args[3])))
    elif op is Op.SUM:
        sign, each = conjuncts(
            context.settled(axiom_part("nonnegative_sum", a=args[1], b=args[2], f=Lambda((args[0],), args[3])))
        )
        yield sign
        first = kernel.specialise(each, args[1])
        yield first
        yield from _premises(context, first.conclusion)
    elif op in (Op.EXPECTATION, Op.VARIANCE, Op.PROBABILITY):
        inside = [(args[0] - E(args[0])) ** 2] if op is Op.VARIANCE else list(args)
        for quantity in [indicator(args[0]), indicator(~args[0])] if op is Op.PROBABILITY else inside:
            yield conjuncts(context.settled(axiom_part("monotone", X=quantity)))[0]


def _moment_bounds(context: Context, part: Term) -> Iterator[Theorem]:
    """That a mean square is at least the squared mean, and Markov's and Chebyshev's bounds on a tail."""
    inside = unnamed(part.args[0]) if part.op in (Op.EXPECTATION, Op.PROBABILITY) else part
    if part.op is Op.EXPECTATION and inside.op is Op.POW and inside.is_scalar and inside.args[1].op is Op.NUMBER:
        if inside.args[1].data % 2 == 0:
            yield from _average_signs(context, var(inside.args[0] ** (inside.args[1].data / 2)))
    elif part.op is Op.PROBABILITY and inside.op in _ORDER:
        large, level = inside.args if inside.op in (Op.GE, Op.GT) else inside.args[::-1]
        for power in (1, 2) if not level.is_random else ():
            if bound := attempt(context.settled, _markov(inside, large, level, power)):
                yield bound


def _markov(event: Term, large: Term, level: Term, power: int) -> Theorem:
    """level > 0, and large ≥ 0 ⊢ E[(large / level)^power - 1(event)] ≥ 0."""
    x, c = scalar("x"), scalar("c")
    general = make(event.op, *((x, c) if event.args[0] is large else (c, x)))
    above = (x / c) ** power - indicator(general)
    pointwise = consequent(kernel.by_arithmetic(implies((c > 0) & (x >= 0), above >= 0)))
    pointwise = kernel.instantiate(
        kernel.cut(pointwise, tautology((c > 0) & (x >= 0), assume(c > 0), assume(x >= 0))), {x: large, c: level}
    )
    surely_so = kernel.almost_surely(kernel.cut(pointwise, kernel.at_outcome(assume(surely(large >= 0)))))
    return kernel.cut(conjuncts(axiom_part("monotone", X=pointwise.conclusion.args[0]))[0], surely_so)


def _convexity(context: Context, parts: list[Term]) -> Iterator[Theorem]:
    """Tangents of the exponential, between the points at which it or the logarithm is taken."""
    points = [part.args[0] for part in parts if part.op is Op.EXP] + [part for part in parts if part.op is Op.LOG]
    for first, second in list(combinations([ZERO, *dict.fromkeys(points)], 2))[:6]:
        for u, v in ((first, second), (second, first)):
            yield instance_of(kernel.axiom("exponential"), u=u, v=v)


def evident_signs(context: Context, goal: Term) -> list[Theorem]:
    """What is known of the squares, sums and averages that are written in the goal."""
    parts = list(_open_parts(goal))
    if goal.op in _ORDER:  # two sums or two expectations compare term by term
        low, high = map(unnamed, goal.args if goal.op in (Op.LT, Op.LE) else goal.args[::-1])
        if low.op is high.op is Op.EXPECTATION:
            parts.append(E(high.args[0] - low.args[0]))
        elif low.op is high.op is Op.PROBABILITY:
            parts.append(E(indicator(high.args[0]) - indicator(low.args[0])))
        elif low.op is high.op is Op.SUM and low.args[:3] == high.args[:3]:
            parts.append(make(Op.SUM, *low.args[:3], high.args[3] - low.args[3]))
    found: list[Theorem] = []
    if goal.op in (Op.EQ, Op.NE) and not goal.args[0].is_scalar and goal.args[0].shape[1] is ONE:
        found.append(lemmas.vanishing_square(context, u=goal.args[0] - goal.args[1]))
    for fact in context.facts[-MOST_SQUARED_FACTS:]:
        if fact.is_plain and is_arithmetic(fact.statement) and fact.statement.free <= goal.free:
            parts += [part for part in _open_parts(fact.statement) if part.op is Op.NORM and part not in parts]
    for part in parts:
        for source in (_square_signs, _average_signs, _moment_bounds):
            found += attempt(list, source(context, part)) or []
        if part.op is Op.DET and (square := attempt(context.prove, invertible(part.args[0]))):
            found.append(tautology(ne(part, 0), square, axiom_part("invertible_matrix", A=part.args[0])))
    return found


def _from(context: Context, goal: Term, premises: list[Theorem], expand: bool = False) -> Theorem:
    context.search.spend(Z3_COST)
    whole = implies(all_of(*(premise.conclusion for premise in premises)), goal)
    accepted = context.search.charged(lambda: kernel.by_arithmetic(whole, context.signs, expand))
    return tautology(goal, context.settled(accepted), *premises)


def _unknowns(term: Term) -> frozenset[Term]:
    sized = any(part.op is Op.SYMBOL and part.data.domain is Domain.SIZE for part in _open_parts(term))
    return term.free if sized else frozenset(symbol for symbol in term.free if symbol.data.domain is not Domain.SIZE)


def from_nearest(context: Context, goal: Term) -> Theorem:
    """One try, with the facts that speak of nothing but the goal's own symbols."""
    if (known := context.stated.get(goal)) is not None:
        return known
    near = [
        fact for fact in _premises(context, goal) if fact.conclusion.free and _unknowns(fact.conclusion) <= goal.free
    ]
    if not near:
        raise NotProved(goal)
    return _from(context, goal, near[-MOST_PREMISES:])


def by_real_arithmetic(context: Context, goal: Term, extra: tuple[Theorem, ...] = ()) -> Theorem:
    """Try the nearest facts first: the fewer that z3 is given, the more surely it ends."""
    form = attempt(context.canonical, goal)
    target = goal if form is None else goal & form
    usable = [*extra, *_premises(context, target)]
    usable = [
        theorem
        for theorem in {th.conclusion: th for th in usable}.values()
        if attempt(context.normalised, theorem.conclusion)
    ]
    symbols = _unknowns(goal)
    near = [theorem for theorem in usable if _unknowns(theorem.conclusion) <= goal.free]
    for _ in range(3):
        symbols = symbols.union(
            *(found for th in usable if not (found := _unknowns(th.conclusion)).isdisjoint(symbols))
        )
    linked = [theorem for theorem in usable if not goal.free or not _unknowns(theorem.conclusion).isdisjoint(symbols)]
    tried: list[list[Theorem]] = []
    signs: list[Theorem] | None = None
    for premises, with_signs in ((near, False), (near, True), (linked, True)):
        if with_signs and signs is None:
            signs = [sign for sign in evident_signs(context, goal) if attempt(context.normalised, sign.conclusion)]
        chosen = [*premises[-MOST_PREMISES:], *(signs or [] if with_signs else [])]
        if chosen not in tried:
            tried.append(chosen)
            if theorem := attempt(_from, context, goal, chosen):
                return theorem
    quantified = list(_quantified_premises(context))
    if quantified and (theorem := attempt(_from, context, goal, [*near, *quantified[-3:]])):
        return theorem
    tangents = [th for th in _convexity(context, list(_open_parts(goal))) if attempt(context.normalised, th.conclusion)]
    if tangents and goal.op is not Op.EQ:
        return _from(context, goal, [*near, *(signs or []), *tangents])
    if any(part.op is Op.DET and part.args[0].shape[0].op is Op.NUMBER for part in _open_parts(goal)):
        return _from(context, goal, tried[-1], expand=True)
    raise NotProved(goal)
