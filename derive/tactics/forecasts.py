"""Means given the past of a process.

The model's equation takes a future value back, step by step, to what is known and to future noise, which is
independent of the past. Where the horizon is a symbol, the claim itself is proved by induction on it.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive import kernel
from derive.kernel import Theorem, chain, cut, tautology
from derive.kernel import processes as rules
from derive.kernel.normal.polynomials import UNIT
from derive.tactics.congruence import replaced
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.functions import parameter_like, with_symbols
from derive.tactics.inference import closed_over, consequent, mapped, right_side
from derive.tactics.instances import instances
from derive.tactics.processes import families, linear_form, stable
from derive.tactics.rules import rearranged
from derive.terms import (
    ZERO,
    E,
    Lambda,
    Op,
    Term,
    bindable,
    body_at,
    derivative,
    eq,
    integer,
    known_parts,
    make,
    mean_given,
    substitute,
    subterms,
    unnamed,
    var_given,
)

Solved = tuple[rules.Recursion, tuple[Theorem, ...]]  # with the hypotheses of the rules on it, proved


def _members(term: Term) -> list[Term]:
    return [
        part
        for part in subterms(term)
        if part.op is Op.APPLY
        and part.is_random
        and len(part.args) == 2
        and part.free <= term.free
        and not part.args[0].data.smooth
    ]


def _recursions(context: Context) -> list[Solved]:
    """Each linear equation between two families, solved for either of them."""
    if _recursions not in context.notes:
        found: list[Solved] = []
        context.notes[_recursions] = found
        for fact in context.facts:
            statement = fact.statement
            linear = statement.op is Op.EQ and len(fact.variables) == 1 and not fact.guards and statement.is_random
            form = attempt(linear_form, context, fact) if linear and statement.args[0].is_scalar else None
            constant, table = form or (ZERO, {})
            for x in table if len(table) == 2 else ():
                found += filter(
                    None, [attempt(_solved_for, context, fact.theorem, fact.variables[0], x, constant, table)]
                )
    recursions: list[Solved] = context.notes[_recursions]
    return recursions


def _solved_for(
    context: Context, model: Theorem, time: Term, x: Term, constant: Term, table: dict[Term, dict[int, Term]]
) -> Solved:
    [source] = [family for family in table if family is not x]
    latest, t = max(table[x]), context.fresh(integer("t"))
    front = table[x][latest]
    forcing = -make(Op.ADD, constant, *(c * source[t + (at - latest)] for at, c in table[source].items())) / front
    past = [context.canonical(-table[x].get(at, ZERO) / front) for at in range(latest - 1, min(table[x]) - 1, -1)]
    steady = (families(context, Op.WHITE_NOISE) | families(context, Op.STATIONARY)).get(x)
    if front.op is not Op.NUMBER or (past and not steady):
        raise NotProved(model.conclusion)
    known = (stable(context, past), steady) if past and steady else ()
    recursion = rules.Recursion(
        x, source, Lambda((t,), forcing), (known[0].conclusion, known[1].conclusion) if known else None
    )
    [equation] = [need for need in rules.fixed_by_past(recursion, t, t).hypotheses if need.op is Op.FORALL]
    sides = body_at(equation, t).args[0].args
    instance = rearranged(context, kernel.instantiate(model, {time: t - latest}), sides[0], sides[1], 1 / front.data)
    return recursion, (*known, tautology(equation, kernel.generalise(t, kernel.almost_surely(instance))))


def innovations(context: Context, goal: Term) -> Iterator[Theorem]:
    """That the noise from some time on is independent of all that came before, for the times that the goal suggests."""
    noisy = any(fact.statement.op is Op.MUTUALLY_INDEPENDENT for fact in context.facts)
    for recursion, known in _recursions(context) if noisy else ():
        for member in _members(goal) if recursion.x in goal.free else ():
            if member.args[0] is recursion.source:
                rule = cut(rules.independent_of_past(recursion, member.args[1] - 1), *known)
                yield from filter(None, [attempt(context.settled, rule)])


def _times(given: Term) -> list[Term]:
    """The latest time in each history and each member that is given."""
    parts = known_parts(given)
    ends = [part.args[2] for part in parts if part.op is Op.HISTORY]
    return ends + [member.args[1] for part in parts if part.op is not Op.HISTORY for member in _members(part)]


def _is_ahead(context: Context, time: Term, given: Term) -> bool:
    """Whether the time is later than all that is given, by a whole number at least."""
    times = _times(given)
    return bool(times) and all(
        now.op is not Op.INFINITY and context.poly(time - now).get(UNIT, 0) >= 1 for now in times
    )


def _a_step_back(context: Context, part: Term) -> Theorem:
    inside, given = part.args
    for fact in context.facts:
        if fact.statement.op is not Op.EQ or not fact.variables or not fact.statement.is_random:
            continue
        for theorem in instances(context, fact, inside):
            left = attempt(context.canonical, theorem.conclusion.args[0])
            ahead = left is not None and left in subterms(inside) and left.op in (Op.APPLY, Op.POW) and _members(left)
            if ahead and _is_ahead(context, ahead[0].args[1], given) and (model := attempt(context.settled, theorem)):
                equation = chain(context.algebra(eq(left, theorem.conclusion.args[0])), model)
                if step := replaced(context, part, {equation.conclusion.args[0]: equation}):
                    return step
    raise NotProved(eq(part, part))


def _recovered(context: Context, part: Term) -> Theorem:
    """A member that the past of the other family fixes, as the past of an invertible process fixes its noise."""
    inside, given = part.args
    for recursion, known in _recursions(context) if given.op is Op.HISTORY and inside.op is Op.APPLY else ():
        if (
            inside.args[0] is recursion.x
            and recursion.source in given.free
            and not _is_ahead(context, inside.args[1], given)
        ):
            return context.settled(cut(rules.fixed_by_past(recursion, inside.args[1], given.args[2]), *known))
    raise NotProved(eq(part, part))


def _by_induction(context: Context, j: Term, first: int, claim: Term, at: Term) -> Theorem:
    statement = make(Op.ALMOST_SURELY, claim)
    rule = kernel.induction(j, first, statement)
    base = context.prove(substitute(statement, {j: first}))
    step = context.supposing(j >= first, statement).prove(substitute(statement, {j: j + 1}))
    every = closed_over(step, (j >= first, statement), (j,))
    whole = cut(rule, *(tautology(need, base, every) for need in rule.hypotheses))
    return kernel.at_outcome(context.settled(consequent(kernel.specialise(whole, at))))


def _far_ahead(context: Context, part: Term) -> Theorem:
    """The first two moments of an AR(1) at a symbolic horizon, guessed from the first step."""
    inside, given = part.args
    [member], [now] = _members(inside), _times(given)
    x, horizon = member.args[0], context.canonical(member.args[1] - now)
    linear = any(recursion.x is x and recursion.stability for recursion, _ in _recursions(context))
    if (
        not linear
        or not horizon.free
        or not horizon.free <= context.search.standing
        or inside not in (member, member**2)
    ):
        raise NotProved(eq(part, part))
    context.algebra(horizon >= 0)
    j, w = context.fresh(integer("j"), part), parameter_like(member)
    step = with_symbols(right_side(context.simplified(mean_given(x[now + 1], given))), {context.canonical(x[now]): w})
    ratio, drift = context.canonical(derivative(step, w)), context.canonical(substitute(step, {w: 0}))
    if step.is_random or w in ratio.free:
        raise NotProved(eq(part, part))
    if inside is member:
        level = drift / (1 - ratio) if drift is not ZERO else ZERO
        return _by_induction(
            context, j, 0, eq(mean_given(x[now + j], given), level + ratio**j * (x[now] - level)), horizon
        )
    noise = right_side(context.simplified(var_given(x[now + 1], given)))
    claim = eq(var_given(x[now + j], given), noise * (1 - ratio ** (2 * j)) / (1 - ratio**2))
    return _by_induction(context, j, 0, claim, horizon)


def forecast_values(context: Context, part: Term) -> Iterator[Theorem]:
    if part.op is Op.MEAN_GIVEN:
        yield attempt(_a_step_back, context, part) or attempt(_recovered, context, part) or _far_ahead(context, part)


def by_horizon(context: Context, goal: Term) -> Theorem:
    """By induction on the one integer that says how far ahead a forecast looks."""
    means = [part for part in subterms(goal) if part.op is Op.MEAN_GIVEN]
    times = [member.args[1].free - mean.args[1].free for mean in means for member in _members(mean.args[0])]
    [h] = frozenset[Term]().union(*times) & context.search.standing
    j, (count, loose) = context.fresh(integer("j"), goal), bindable(h, goal)
    return _by_induction(context, j, 1 if attempt(context.algebra, h >= 1) else 0, substitute(loose, {count: j}), h)


def by_balance(context: Context, goal: Term) -> Theorem:
    """A moment of a stationary process with nonlinear equations, from their expectations at two times in a row."""
    steady = families(context, Op.STATIONARY)
    [time, *_] = [member.args[1] for member in _members(goal) if member.args[0] in steady]
    equations = [
        fact for fact in context.facts if fact.statement.op is Op.EQ and len(fact.variables) == 1 and not fact.guards
    ]
    models = [fact for fact in equations if fact.statement.is_random]
    if goal.is_random or all(attempt(linear_form, context, fact) for fact in models):
        raise NotProved(goal)
    balances = []
    for fact in models:
        left = unnamed(fact.statement.args[0])
        defining = left.op is Op.APPLY and left.args[0] in steady
        for at in (time, time - 1) if defining or left.op is Op.MEAN_GIVEN else (time,):
            model = kernel.instantiate(fact.theorem, {fact.variables[0]: at})
            for equation in [model, *[mapped(model, lambda side: side**2)] * defining]:
                averaged = kernel.congruence(*map(E, equation.conclusion.args))
                balances.append(cut(averaged, kernel.almost_surely(equation)))
    context = context.knowing(*balances)
    same = context.simplified(goal)
    return tautology(goal, same, context.algebra(right_side(same)))
