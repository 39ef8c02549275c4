"""That a point is an optimum, by writing what any other point loses as a sum of parts that are not negative.

For a quadratic with Hessian 2H, `f(v) - f(a) = (v - a)' H (v - a)` wherever v meets the linear constraints.

For a likelihood the parts are gaps under tangents. With `f(λ) = λs - n log λ` and `t = λs/n`,
`f(λ) - f(n/s) = n (t - 1 - log t)`, which is positive unless t = 1. A product is first replaced by its logarithm.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive import kernel
from derive.kernel import Theorem, assume, discharge, tautology
from derive.kernel.normal.polynomials import term_of
from derive.tactics import curvature
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inequalities import by_real_arithmetic
from derive.tactics.inference import closed_over, consequent, right_side
from derive.tactics.lemmas import lemma
from derive.terms import (
    FALSE,
    ONE,
    TRUE,
    Lambda,
    Op,
    Term,
    all_of,
    body_at,
    eq,
    exp,
    for_each,
    gradient,
    iff,
    implies,
    integer,
    inv,
    jacobian,
    log,
    make,
    ne,
    product,
    scalar,
    substitute,
    subterms,
    total,
    unnamed,
    zeros,
)

_OPTIMA = (Op.ARGMIN, Op.ARGMAX, Op.INFIMUM, Op.SUPREMUM)
_POWERS = (1, -1, 2, -2)  # of the ratio whose logarithm is compared with its tangent
t, x, y = map(scalar, "txy")
a, i, k = map(integer, "aik")
f = scalar("f", indices=1)


class Contest(NamedTuple):
    """To show that `low` is below `high`, where they are the objective at `best` and at `other`, in some order."""

    other: Term
    best: Term
    low: Term
    high: Term
    is_strict: bool

    @property
    def goal(self) -> Term:
        return self.low < self.high if self.is_strict else self.low <= self.high

    @property
    def gap(self) -> Term:
        return make(Op.ADD, self.high, -self.low)


def by_optimising(context: Context, goal: Term) -> Theorem:
    """That an argmin or an argmax is a point, or that the infimum or the supremum of a quadratic is a value."""
    for optimum, value in (goal.args, goal.args[::-1]):
        optimum = unnamed(optimum)
        if optimum.op in _OPTIMA:
            point = value if optimum.op in (Op.ARGMIN, Op.ARGMAX) else _vertex(context, optimum)
            found = attained_at(context, optimum, point)
            same = [] if point is value else [context.prove(eq(right_side(found), value))]
            start = kernel.congruence(goal.args[0], goal.args[0])
            return tautology(goal, kernel.chain(start, *[found, *same][:: -1 if value is goal.args[0] else 1]))
    raise NotProved(goal)


def attained_at(context: Context, optimum: Term, point: Term) -> Theorem:
    """⊢ an optimiser is this point, or an optimum is the objective's value there."""
    rule = kernel.specialise(kernel.definition(optimum), point)
    condition, result = rule.conclusion.args
    allowed, wins = condition.args
    inside = with_positive_ranges(context, allowed)
    return tautology(result, rule, inside, _against_all(context.knowing(inside), wins, point))


def with_positive_ranges(context: Context, goal: Term) -> Theorem:
    return context.knowing(*_positive_ranges(context, goal)).prove(goal)


def by_completing_the_square(context: Context, goal: Term) -> Theorem:
    """That a point minimises, with or without a constraint."""
    meaning = kernel.definition(goal)
    *allowed, wins = right_side(meaning).args if goal.op is Op.MINIMISES_WITHIN else (right_side(meaning),)
    inside = [with_positive_ranges(context, part) for part in allowed]
    return tautology(goal, meaning, *inside, _against_all(context.knowing(*inside), wins, goal.args[1]))


def _vertex(context: Context, optimum: Term) -> Term:
    other = context.fresh(optimum.args[0], optimum)
    slope = gradient(body_at(optimum, other), other)
    hessian = context.canonical(jacobian(slope, other))
    if other in hessian.free:
        raise NotProved(optimum)
    return context.canonical(-(inv(hessian) * substitute(context.canonical(slope), {other: zeros(*other.shape)})))


def _against_all(context: Context, wins: Term, best: Term) -> Theorem:
    """For every rival that is allowed, the comparison."""
    other = context.fresh(wins.args[0], wins)
    statement = body_at(wins, other)
    rival, comparison = statement.args if statement.op is Op.IMPLIES else (TRUE, statement)
    inner = context.supposing(rival)
    inner = inner.knowing(*_positive_ranges(inner, comparison))
    beaten = _won(inner, Contest(other, best, comparison.args[0], comparison.args[1], comparison.op is Op.LT))
    return tautology(wins, kernel.generalise(other, tautology(statement, discharge(rival, beaten))))


def _positive_ranges(context: Context, term: Term) -> Iterator[Theorem]:
    """That the sums and the products in it are positive, where each of their terms is."""
    for part in subterms(term):
        is_range = part.op in (Op.SUM, Op.PRODUCT) and part.is_scalar and part.args[1] is ONE and part.free <= term.free
        if is_range and part.args[2].op is not Op.INFINITY:
            rule = positive_sum if part.op is Op.SUM else positive_product
            found = rule(context, a=part.args[2], f=Lambda(part.args[:1], part.args[3]))
            yield from filter(None, [attempt(context.settled, found)])


@lemma
def positive_sum(context: Context) -> Theorem:
    context = context.supposing(a >= 1, for_each(i, 1, a, f[i] > 0))
    return context.prove(total(i, 1, a, f[i]) > 0)


@lemma
def positive_product(context: Context) -> Theorem:
    context = context.supposing(a >= 1, for_each(i, 1, a, f[i] > 0))
    so_far, further = product(i, 1, k, f[i]), product(i, 1, k + 1, f[i])
    statement = implies(k <= a, so_far > 0)
    inner = context.supposing(k >= 0, k + 1 <= a)
    known = tautology(so_far > 0, assume(statement), inner.algebra(k <= a)), inner.prove(f[k + 1] > 0)
    step = discharge(k + 1 <= a, inner.knowing(*known).prove(further > 0))
    cases = closed_over(step, (k >= 0, statement), (k,)), context.algebra(substitute(so_far > 0, {k: 0}))
    rule = kernel.induction(k, 0, statement)
    every = kernel.cut(rule, *(tautology(need, *cases) for need in rule.hypotheses))
    return context.settled(consequent(consequent(kernel.specialise(every, a))))


def _won(context: Context, contest: Contest) -> Theorem:
    if contest.low.op is contest.high.op is Op.NEG:  # so that a likelihood has a logarithm
        turned = contest._replace(low=contest.high.args[0], high=contest.low.args[0])
        general = kernel.by_algebra(iff(make(turned.goal.op, x, y), make(turned.goal.op, -y, -x)))
        return tautology(
            contest.goal, kernel.instantiate(general, {x: turned.low, y: turned.high}), _won(context, turned)
        )
    moving = [part for part in subterms(contest.gap) if contest.other in part.free]
    if any(part.op is Op.PRODUCT or (part.op is Op.POW and part.args[1].free) for part in moving) or (
        any(part.op is Op.EXP for part in moving) and len(context.poly(contest.gap)) == 2
    ):
        logarithms = contest._replace(low=log(contest.low), high=log(contest.high))
        if ordered := attempt(_by_tangents, context, logarithms) or attempt(_by_squares, context, logarithms):
            rule = increasing(context, x=contest.low, y=contest.high)
            return tautology(contest.goal, context.settled(rule), ordered)
    found = attempt(_by_squares, context, contest) or attempt(_by_tangents, context, contest)
    return found or by_real_arithmetic(context, contest.goal)


def _concluded(contest: Contest, identity: Theorem, sign: Theorem) -> Theorem:
    """The comparison, from gap = part and the sign of the part."""
    general = implies(eq(y - x, t) & make(sign.conclusion.op, t, 0), make(contest.goal.op, x, y))
    values = {x: contest.low, y: contest.high, t: right_side(identity)}
    return tautology(contest.goal, kernel.instantiate(kernel.by_arithmetic(general), dict(values)), identity, sign)


def _by_squares(context: Context, contest: Contest) -> Theorem:
    other, step = contest.other, make(Op.ADD, contest.other, -contest.best)
    sign = curvature.form_sign(context, contest.gap, other, step, strictly=contest.is_strict)
    return _concluded(contest, context.prove(eq(contest.gap, sign.conclusion.args[0])), sign)


@lemma
def under_tangent(context: Context) -> Theorem:
    """t > 0 ⊢ t - 1 - log t is not negative, and is 0 only at 1."""
    slack = t - 1 - log(t)
    return context.supposing(t > 0).prove((slack >= 0) & implies(ne(t, 1), slack > 0))


@lemma
def over_tangent(context: Context) -> Theorem:
    """exp t - 1 - t is not negative, and is 0 only at 0."""
    slack = exp(t) - 1 - t
    return context.prove((slack >= 0) & implies(ne(t, 0), slack > 0))


@lemma
def increasing(context: Context) -> Theorem:
    """x > 0, y > 0 ⊢ they are in the order of their logarithms."""
    context = context.supposing(x > 0, y > 0)
    context = context.knowing(context.settled(under_tangent(context, t=y / x)))
    return context.prove(implies(log(x) < log(y), x < y) & implies(log(x) <= log(y), x <= y))


def _slacks(context: Context, contest: Contest, power: int) -> Iterator[tuple[Term, Theorem]]:
    """For each logarithm and exponential of the variable, its weight in the gap and the sign of its slack."""
    weights: dict[Term, list[Term]] = {}
    for (factors, word), c in context.poly(contest.gap).items():
        moving = [(base, e) for base, e in factors if contest.other in base.free]
        if len(moving) == 1 and (moving[0][0].op is Op.EXP or (moving[0][0].op, moving[0][1]) == (Op.LOG, 1)):
            rest = tuple(pair for pair in factors if pair not in moving)
            weights.setdefault(term_of({(tuple(moving), ()): 1}), []).append(term_of({(rest, word): c}))
    for atom, parts in weights.items():
        inside, weight = atom.args[0], make(Op.ADD, *parts)
        there = substitute(inside, {contest.other: contest.best})
        if atom.op is Op.EXP:
            yield weight * exp(there), over_tangent(context, t=inside - there)
        else:
            ratio = inside / there if power > 0 else there / inside
            yield (
                -weight / abs(power) * (1 if power > 0 else -1),
                under_tangent(context, t=ratio if abs(power) == 1 else ratio**2),
            )


def _by_tangents(context: Context, contest: Contest) -> Theorem:
    attempts = []
    for power in _POWERS:
        slacks = list(_slacks(context, contest, power))
        parts = [weight * lemma.conclusion.args[0].args[0] for weight, lemma in slacks]
        rest = make(Op.ADD, contest.gap, *(-part for part in parts))
        attempts.append((_size(context, rest), slacks, rest))
    for size, slacks, rest in sorted(attempts, key=lambda one: one[0])[:2] if attempts[0][1] else ():
        if found := attempt(_by_parts, context, contest, slacks, context.canonical(rest) if size else zeros(1)):
            return found
    raise NotProved(contest.goal)


def _size(context: Context, term: Term) -> int:
    """The number of terms in its numerator."""
    space = context.space
    return len(space.run(lambda: space.cleared(space.normal(term)))[0][0])


def _by_parts(context: Context, contest: Contest, slacks: Sequence[tuple[Term, Theorem]], rest: Term) -> Theorem:
    """The gap is the weighted slacks and a rest that is not negative. Were it 0, all would be, and the points equal."""
    letters = [(scalar(f"c{place}"), scalar(f"s{place}")) for place in range(len(slacks))]
    values = {x: contest.low, y: contest.high, t: rest}
    known = [context.prove(rest >= 0)]
    for (c, s), (weight, lemma_) in zip(letters, slacks, strict=True):
        values |= {c: weight, s: lemma_.conclusion.args[0].args[0]}
        known += [context.prove(weight > 0), context.settled(lemma_)]
    identity = eq(y - x, make(Op.ADD, t, *(c * s for c, s in letters)))
    signs = [part for c, s in letters for part in (c > 0, s >= 0)]
    vanishing = all_of(t <= 0, *(~(s > 0) for _, s in letters))
    general = implies(all_of(identity, t >= 0, *signs), (x <= y) & ((x < y) | vanishing))
    known += [
        kernel.instantiate(kernel.by_arithmetic(general), dict(values)),
        context.prove(substitute(identity, values)),
    ]
    if not contest.is_strict:
        return tautology(contest.goal, *known)
    tight = [eq(*lemma_.conclusion.args[1].args[0].args) for _, lemma_ in slacks]
    tie = all_of(rest <= 0, *tight)
    return tautology(contest.goal, discharge(tie, _tied(context.supposing(tie), contest)), *known)


def _tied(context: Context, contest: Contest) -> Theorem:
    """A contradiction, where the suppositions make the other point the best one."""
    same = eq(contest.other, contest.best)
    entries = [eq(contest.other[k], contest.best[k]) for k in range(1, curvature.written_length(contest.other) + 1)]
    entries = [same] if same.args[0].is_scalar else entries
    if entries:
        context = context.knowing(*(by_real_arithmetic(context, entry) for entry in entries))
    return tautology(FALSE, context.prove(same), context.prove(ne(contest.other, contest.best)))
