"""Proving an equation from the facts, by the cheapest means that works."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from derive import kernel
from derive.kernel import Theorem, chain, tautology
from derive.kernel.normal.matrices import is_finite_sum, literal, plain
from derive.kernel.normal.polynomials import Poly, term_of
from derive.tactics.closed_forms import closed_forms
from derive.tactics.completion import complete
from derive.tactics.congruence import by_arguments, replaced
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inequalities import by_real_arithmetic, evident_signs, is_arithmetic
from derive.tactics.inference import mapped, reflexive, reverse, right_side
from derive.tactics.instances import instances
from derive.tactics.matrices import invertibility_equations
from derive.tactics.processes import process_moments
from derive.tactics.rewriting import Rewriter, rewriter
from derive.tactics.theories import OF_CHANCE
from derive.terms import Op, Term, alike, body_at, eq, integer, make, matrix, subterms, total, unnamed, zeros


def rules_of(context: Context) -> Rewriter:
    return rewriter(context, (*OF_CHANCE, process_moments, closed_forms))


def simplified(context: Context, term: Term) -> Theorem:
    return rules_of(context).simplified(term)


def _from_difference(goal: Term, vanishing: Theorem) -> Theorem:
    """a = b, from a - b = 0."""
    a, b = matrix("A", *goal.args[0].shape), matrix("B", *goal.args[0].shape)
    zero = zeros(*a.shape)
    moved = mapped(kernel.assume(eq(a - b, zero)), lambda side: make(Op.ADD, side, b))
    general = chain(
        kernel.by_algebra(eq(a, moved.conclusion.args[0])), moved, kernel.by_algebra(eq(right_side(moved), b))
    )
    return kernel.cut(kernel.instantiate(general, dict(zip((a, b), goal.args, strict=True))), vanishing)


def _difference(goal: Term) -> Term:
    return make(Op.ADD, goal.args[0], -goal.args[1])


def _has_small_matrices(term: Term) -> bool:
    return any(literal(size) > 1 for part in subterms(term) for size in part.shape)


def by_algebra(context: Context, goal: Term) -> Theorem:
    whole = attempt(context.algebra, goal)
    if whole is None and not _has_small_matrices(goal):
        raise NotProved(goal)
    return whole or context.algebra(goal, expand=True)


def by_rewriting(context: Context, goal: Term) -> Theorem:
    reduced = simplified(context, _difference(goal))
    rest = right_side(reduced)
    return _from_difference(goal, chain(reduced, by_algebra(context, eq(rest, zeros(*rest.shape)))))


def as_written(context: Context, goal: Term, equations: Iterable[Theorem]) -> Theorem:
    """An equation whose sides become alike when these left sides are replaced, with nothing multiplied out."""
    table = {theorem.conclusion.args[0]: theorem for theorem in equations if theorem.conclusion.op is Op.EQ}
    left, right = (replaced(context, side, table) or reflexive(side) for side in goal.args)
    return tautology(goal, chain(left, reverse(right)))


def rewriting_with(*equations: Theorem) -> Callable[[Context, Term], Theorem]:
    """A tactic: replace these left sides as they are written, before anything is multiplied out, and prove the rest."""

    def tactic(context: Context, goal: Term) -> Theorem:
        same = replaced(context, goal, {equation.conclusion.args[0]: equation for equation in equations})
        if same is None:
            raise NotProved(goal)
        return tautology(goal, same, context.prove(right_side(same)))

    return tactic


def _with_instances(context: Context, goal: Term) -> Context:
    """A context that also knows the instances of recurrences and other universal equations that the goal suggests."""
    target = goal & eq(right_side(simplified(context, _difference(goal))), zeros(*goal.args[0].shape))
    universal = [fact for fact in context.facts if fact.variables and fact.statement.op is Op.EQ]
    found = [attempt(context.settled, theorem) for fact in universal for theorem in instances(context, fact, target)]
    return context.knowing(*filter(None, found[:24]))


def by_completion(context: Context, goal: Term) -> Theorem:
    context = _with_instances(context, goal)
    rules = rules_of(context)
    if any(not part.is_scalar for side in goal.args for part in subterms(side) if part.op is Op.SYMBOL):
        for equation in invertibility_equations(context):
            attempt(rules.add, equation)
    if not attempt(by_rewriting, context, goal):
        complete(rules, goal, lambda: attempt(by_rewriting, context, goal) is not None)
    return by_rewriting(context, goal)


def by_solving(context: Context, goal: Term) -> Theorem:
    """Solve an equation such as `AQ = QD` for a matrix of the goal that has only orthogonal factors beside it."""
    orthogonal = {fact.statement.args[0] for fact in context.facts if fact.statement.op is Op.ORTHOGONAL}
    for fact in context.facts if orthogonal else ():
        if fact.is_plain and fact.statement.op is Op.EQ and not fact.statement.args[0].is_scalar:
            for solution in _solutions(context, fact.statement, orthogonal):
                if solution.args[0] in goal.free and solution not in context.stated:
                    return by_rewriting(context.knowing(by_completion(context, solution)), goal)
    raise NotProved(goal)


def _solutions(context: Context, equation: Term, orthogonal: set[Term]) -> Iterator[Term]:
    poly = context.poly(_difference(equation))
    for (factors, word), c in poly.items():
        unknown = [place for place, letter in enumerate(word) if plain(letter) not in orthogonal]
        if not factors and len(word) > 1 and len(unknown) == 1 and word[place := unknown[0]].op is Op.SYMBOL:
            rest = term_of({m: -d for m, d in poly.items() if m != (factors, word)}, equation.args[0].shape) / c
            undone = ([letter.T for letter in reversed(side)] for side in (word[:place], word[place + 1 :]))
            if word[place] not in rest.free:
                yield eq(word[place], make(Op.MUL, *next(undone), rest, *next(undone)))


def by_arithmetic(context: Context, goal: Term) -> Theorem:
    """A statement about scalars by z3: as it stands, or else with it and the facts simplified."""
    if direct := attempt(by_real_arithmetic, context, goal):
        return direct
    if not any(fact.statement.op in (Op.EQ, Op.DISTRIBUTED) for fact in context.facts) and not any(
        part.op in (Op.INVERSE, Op.SUM) for part in subterms(goal)
    ):
        raise NotProved(goal)
    same = simplified(context, goal)
    extra = [rule.theorem for rule in rules_of(context).rules if not rule.lead[1]]
    known = [fact.theorem for fact in context.facts if fact.is_plain and fact.statement.op is not Op.EQ]
    for theorem in [*known, *(evident_signs(context, goal) if goal.op is not Op.EQ else ())]:
        if is_arithmetic(theorem.conclusion):
            change = simplified(context, theorem.conclusion)
            if not alike(*change.conclusion.args):
                extra.append(tautology(right_side(change), change, theorem))
    if alike(*same.conclusion.args) and not extra:
        raise NotProved(goal)
    return tautology(goal, same, by_real_arithmetic(context, right_side(same), tuple(extra)))


def by_parts(context: Context, goal: Term) -> Theorem:
    """Argument by argument, where that is likely to be the point."""
    left, right = map(unnamed, goal.args)
    differing = sum(not alike(a, b) for a, b in zip(left.args, right.args, strict=False))
    if left.op is not right.op or left.op is Op.ENTRY or (left.op in (Op.ADD, Op.MUL, Op.DIV) and differing > 1):
        raise NotProved(goal)
    return by_arguments(context, goal)


def term_by_term(context: Context, goal: Term) -> Theorem:
    """Sums over one range cancel if their terms do, which may need a fact or a common denominator."""
    reduced = simplified(context, _difference(goal))
    poly: Poly = context.poly(right_side(reduced))
    sums = [base for factors, _ in poly for base, _ in factors if is_finite_sum(base)]
    if not sums or not goal.args[0].is_scalar:
        raise NotProved(goal)
    count, index = sums[0].args[2], context.fresh(integer("i"), goal)
    summands = []
    for monomial, c in poly.items():
        inner = next((base for base, _ in monomial[0] if is_finite_sum(base) and base.args[2] is count), None)
        rest = term_of({(tuple((b, e - (b is inner)) for b, e in monomial[0] if e != (b is inner)), ()): c})
        summands.append(rest / count if inner is None else rest * body_at(inner, index))
    whole, nothing = total(index, 1, count, make(Op.ADD, *summands)), total(index, 1, count, 0)
    steps = [context.algebra(eq(right_side(reduced), whole)), by_arguments(context, eq(whole, nothing))]
    return _from_difference(goal, chain(reduced, *steps, context.algebra(eq(nothing, 0))))


def by_entries(context: Context, goal: Term) -> Theorem:
    """Entry by entry, where a fact or the goal speaks of entries."""
    spoken = [goal, *(fact.statement for fact in context.facts if fact.variables)]
    entrywise = (Op.ENTRY, Op.TABLE, Op.DIAG, Op.COLUMN, Op.ROW, Op.BLOCK, Op.SUM)
    again = sum(active is goal for active, _ in context.search.active) > 1
    if again or goal.args[0].is_scalar or not any(part.op in entrywise for term in spoken for part in subterms(term)):
        raise NotProved(goal)
    return context.by_definition(goal)
