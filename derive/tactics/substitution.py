"""A step that substitutes the given equations once, from left to right, and finishes by algebra.

The search rewrites until nothing changes, so it cannot use a recurrence, and it finds no instance whose subscripts
stand under a sum. Given `∀t: x_t = φ x_{t-1} + e_t`, this tactic turns `Σ_j c_j x_{s-j}` into
`Σ_j c_j (φ x_{s-j-1} + e_{s-j})`, and stops. An integer that no hypothesis of a theorem mentions counts as universal.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from derive import kernel
from derive.kernel import Theorem, chain, cut, discharge, tautology
from derive.kernel.normal.polynomials import atom, free_symbols, scale, subtract, term_of
from derive.tactics.congruence import with_arguments_changed
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inequalities import is_arithmetic
from derive.tactics.inference import conjuncts, consequent, reflexive, reverse, right_side
from derive.tactics.instances import assignments
from derive.tactics.rules import rearranged
from derive.terms import Domain, Op, Term, alike, body_at, eq, integer, substitute, unnamed

PASSES_ON_NORMAL_FORMS = 3
_SUBSCRIPTS = (Op.SYMBOL, Op.ADD, Op.NEG, Op.MUL)


class _Pattern(NamedTuple):
    theorem: Theorem  # its guards are among its hypotheses
    defaults: dict[Term, Term]  # each variable, with the symbol that it was written as


def substitution(context: Context, goal: Term) -> Theorem:
    """Prove a step from the theorems that it was given."""
    return substituting(context, goal, *context.given)


def substituting(context: Context, goal: Term, *theorems: Theorem) -> Theorem:
    return _proved(context, goal, _all_patterns(theorems))


def backwards(theorem: Theorem) -> Theorem:
    """An equation from right to left, under its quantifiers and premises."""
    statement = theorem.conclusion
    if statement.op is Op.FORALL:
        return kernel.generalise(statement.args[0], backwards(kernel.specialise(theorem, statement.args[0])))
    if statement.op is Op.IMPLIES:
        return discharge(statement.args[0], backwards(consequent(theorem)))
    return backwards(kernel.at_outcome(theorem)) if statement.op is Op.ALMOST_SURELY else reverse(theorem)


def _all_patterns(theorems: Iterable[Theorem]) -> list[_Pattern]:
    found: list[_Pattern] = []
    for theorem in theorems:
        held = frozenset[Term]().union(*(hypothesis.free for hypothesis in theorem.hypotheses))
        loose = sorted(theorem.conclusion.free - held, key=lambda symbol: symbol.key)
        loose = [symbol for symbol in loose if symbol.data.domain is Domain.INTEGER and not symbol.data.arity]
        defaults = {integer(f"?{place}"): symbol for place, symbol in enumerate(loose)}
        found += _patterns(kernel.instantiate(theorem, {old: new for new, old in defaults.items()}), defaults)
    return found


def _patterns(theorem: Theorem, defaults: dict[Term, Term]) -> Iterator[_Pattern]:
    statement = theorem.conclusion
    if statement.op is Op.FORALL and statement.args[0].is_integer:
        variable = integer(f"?{len(defaults)}")
        yield from _patterns(kernel.specialise(theorem, variable), {**defaults, variable: statement.args[0]})
    elif statement.op is Op.AND:
        for part in conjuncts(theorem):
            yield from _patterns(part, defaults)
    elif statement.op is Op.IMPLIES:
        yield from _patterns(consequent(theorem), defaults)
    elif statement.op is Op.ALMOST_SURELY:
        yield from _patterns(kernel.at_outcome(theorem), defaults)
    else:
        yield _Pattern(theorem, defaults)


def _facing(pattern: Term, term: Term, variables: frozenset[Term], depth: int = 0) -> Iterator[tuple[Term, Term]]:
    """The subscripts that stand in the same place in both."""
    pattern, term = unnamed(pattern), unnamed(term)
    op = pattern.op
    if pattern.free.isdisjoint(variables):
        return
    if op in _SUBSCRIPTS and pattern.is_integer and term.is_integer:
        yield pattern, term
    elif op is term.op and len(pattern.args) == len(term.args):
        shared = [integer(f"?bound{depth}.{place}") for place in range(op.binds)]
        for place in range(op.binds, len(term.args)):
            bound = op.binds and place >= op.first_body
            if not bound or all(variable.is_integer for variable in term.args[: op.binds]):
                ours, theirs = (body_at(x, *shared, body=place) if bound else x.args[place] for x in (pattern, term))
                yield from _facing(ours, theirs, variables, depth + 1)


def _values(context: Context, shape: Term, defaults: dict[Term, Term], term: Term) -> Iterator[dict[Term, Term]]:
    """Values of the variables that may turn the shape into the term: by position, and then by subscript alone."""
    variables = shape.free.intersection(defaults)
    values: dict[Term, Term] = {}
    for subscript, wanted in list(_facing(shape, term, variables)) * 2:
        if len(unknown := subscript.free.intersection(variables).difference(values)) == 1:
            [variable] = unknown
            gap = context.poly(substitute(subscript, values) - wanted)
            sign = gap.get(next(iter(atom(variable))), 0)
            rest = subtract(gap, scale(atom(variable), sign))
            if sign in (1, -1) and free_symbols(rest) <= term.free:
                values[variable] = term_of(scale(rest, -sign))
    yield {**defaults, **values}
    if len(variables) == 1 and not values:
        others = sorted((symbol for symbol in term.free if symbol.data.domain is Domain.INTEGER), key=lambda x: x.key)
        yield from ({**defaults, **dict.fromkeys(variables, symbol)} for symbol in others)
    if variables and shape.op in (Op.EXPECTATION, Op.EQ):
        ordered = tuple(variable for variable in defaults if variable in variables)
        yield from ({**defaults, **found} for found in assignments(context, shape, ordered, term))


def _instance(context: Context, pattern: _Pattern, values: dict[Term, Term]) -> Theorem:
    """A guard about numbers must be evident: most that are tried are false, and a search for those is slow."""
    theorem = kernel.instantiate(pattern.theorem, dict(values))
    guards = [guard for guard in theorem.hypotheses - context.base if is_arithmetic(guard)]
    return context.settled(cut(theorem, *(context.stated.get(guard) or context.algebra(guard) for guard in guards)))


def _same(context: Context, first: Term, second: Term) -> Theorem:
    if alike(first, second):
        return reflexive(first)
    if context.poly(first) != context.poly(second):
        raise NotProved(eq(first, second))
    return context.algebra(eq(first, second))


def _at_top(context: Context, term: Term, pattern: _Pattern) -> Theorem | None:
    left = unnamed(pattern.theorem.conclusion.args[0])
    if (left.op, left.shape) == (unnamed(term).op, term.shape) and left.free.difference(pattern.defaults) <= term.free:
        for values in _values(context, left, pattern.defaults, term):
            same = attempt(_same, context, term, substitute(left, values))
            if same and (instance := attempt(_instance, context, pattern, values)):
                return chain(same, instance)
    return None


def _rewritten(context: Context, term: Term, equations: Sequence[_Pattern]) -> Theorem | None:
    useful = [one for one in equations if one.theorem.conclusion.args[0].free.difference(one.defaults) <= term.free]
    for pattern in useful:
        if found := _at_top(context, term, pattern):
            return found
    bare = unnamed(term)
    if not useful or not bare.args:
        return None
    inner = with_arguments_changed(context, bare, lambda within, arg: _rewritten(within, arg, useful))
    return chain(reflexive(term), inner) if inner else None


def _equation(context: Context, goal: Term, equations: Sequence[_Pattern]) -> Theorem:
    def meeting(left: Theorem, right: Theorem) -> Theorem | None:
        middle = attempt(context.algebra, eq(right_side(left), right_side(right)))
        return chain(left, middle, reverse(right)) if middle else None

    def advanced(side: Theorem, normalise: bool) -> Theorem:
        side = chain(side, context.normalised(right_side(side))) if normalise else side
        step = _rewritten(context, right_side(side), equations)
        return chain(side, step) if step else side

    left, right = map(reflexive, goal.args)
    for number in range(1 + PASSES_ON_NORMAL_FORMS):
        if found := meeting(new_left := advanced(left, number > 0), right):
            return found
        if found := meeting(left, new_right := advanced(right, number > 0)) or meeting(new_left, new_right):
            return found
        if not number and (found := _rearrangement(context, goal, equations)):
            return found
        left, right = new_left, new_right
    raise NotProved(goal)


def _rearrangement(context: Context, goal: Term, equations: Sequence[_Pattern]) -> Theorem | None:
    gap = goal.args[0] - goal.args[1]
    for pattern in equations:
        statement = pattern.theorem.conclusion
        if statement.args[0].shape != gap.shape:
            continue
        for values in (pattern.defaults, *_values(context, statement, pattern.defaults, goal)):
            theirs = substitute(statement.args[0] - statement.args[1], values)
            for sign in (1, -1):
                if attempt(context.algebra, eq(gap, sign * theirs)) and (
                    instance := attempt(_instance, context, pattern, values)
                ):
                    return rearranged(context, instance, goal.args[0], goal.args[1], sign)
    return None


def _property(context: Context, goal: Term, patterns: Sequence[_Pattern]) -> Theorem:
    """An instance of a given fact, or what it says of equal things."""
    facts = [pattern for pattern in patterns if pattern.theorem.conclusion.op is goal.op]
    instances = [
        instance
        for pattern in facts
        for values in _values(context, pattern.theorem.conclusion, pattern.defaults, goal)
        if (instance := attempt(_instance, context, pattern, values))
    ]
    for instance in instances:
        if same := attempt(context.restated, instance, goal):
            return same
    for instance in instances:
        if same := attempt(_by_arguments, context, instance.conclusion, goal, patterns):
            return tautology(goal, instance, same)
    return context.algebra(goal)


def _by_arguments(context: Context, left: Term, right: Term, patterns: Sequence[_Pattern]) -> Theorem:
    same = kernel.congruence(left, right)
    return cut(same, *(_proved(context, need, patterns) for need in same.hypotheses))


def _proved(context: Context, goal: Term, patterns: Sequence[_Pattern]) -> Theorem:
    args = goal.args
    match goal.op:
        case Op.FORALL:
            variable = context.fresh(args[0], goal)
            return tautology(goal, kernel.generalise(variable, _proved(context, body_at(goal, variable), patterns)))
        case Op.IMPLIES:
            return discharge(args[0], _proved(context.supposing(args[0]), args[1], patterns))
        case Op.AND:
            return tautology(goal, *(_proved(context, part, patterns) for part in args))
        case Op.ALMOST_SURELY:
            return kernel.almost_surely(_proved(context, args[0], patterns))
        case Op.IFF:
            return _by_arguments(context, args[0], args[1], patterns)
        case Op.EQ:
            return attempt(context.algebra, goal) or _equation(context, goal, _equations(patterns))
    if found := attempt(_property, context, goal, patterns):
        return found
    if same := _rewritten(context, goal, _equations(patterns)):
        return tautology(goal, same, _property(context, right_side(same), patterns))
    raise NotProved(goal)


def _equations(patterns: Sequence[_Pattern]) -> list[_Pattern]:
    return [pattern for pattern in patterns if pattern.theorem.conclusion.op is Op.EQ]
