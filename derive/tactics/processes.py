"""The moments of a stationary solution of an ARMA equation whose orders are written out.

Take `x_t = φ x_{t-1} + e_t` with `|φ| < 1`. For s > t, `E[x_t e_s] = φ E[x_{t-1} e_s]`, and a bounded sequence that
obeys a stable recurrence is 0: the series is causal. The equation then gives `E[x_t e_s]` for s ≤ t. Multiplied by
`x_0`, it gives `γ_0 = φ γ_1 + σ²` and `γ_1 = φ γ_0`, which Cramer's rule solves. Later lags follow by the recursion.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import permutations
from operator import mul
from typing import NamedTuple

from derive import kernel
from derive.kernel import Theorem, assume, chain, cut, specialise, tautology
from derive.kernel.normal.polynomials import Poly, term_of, value_of
from derive.tactics import series
from derive.tactics.congruence import replaced
from derive.tactics.context import Context, Fact, NotProved, attempt
from derive.tactics.inequalities import by_real_arithmetic
from derive.tactics.inference import (
    closed_over,
    conjuncts,
    consequent,
    instance_of,
    mapped,
    right_side,
    unfolded,
)
from derive.tactics.rules import rearranged
from derive.tactics.substitution import substituting
from derive.terms import (
    ONE,
    ZERO,
    E,
    Lambda,
    Op,
    Operand,
    Term,
    body_at,
    cov,
    eq,
    if_else,
    iff,
    integer,
    make,
    ne,
    number,
    roots_inside,
    scalar,
    substitute,
    subterms,
    summable,
    unnamed,
)

MOST_ORDER = 4
MOST_LAG = 24


class Equation(NamedTuple):
    """x_t = constant + Σ past[k-1] x_{t-k} + Σ shocks[i] e_{t+i}, as a fact states it in some arrangement."""

    fact: Fact
    x: Term
    e: Term
    steady: Theorem
    noise: Theorem
    latest: int  # the offset of the latest x in the fact
    front: Fraction  # and its coefficient
    constant: Term
    past: tuple[Term, ...]
    shocks: dict[int, Term]

    def at(self, context: Context, time: Term) -> Theorem:
        terms = [self.constant, *(c * self.x[time - lag] for lag, c in enumerate(self.past, 1))]
        terms += [c * self.e[time + offset] for offset, c in self.shocks.items()]
        instance = kernel.instantiate(self.fact.theorem, {self.fact.variables[0]: time - self.latest})
        return rearranged(context, instance, self.x[time], make(Op.ADD, *terms), 1 / self.front)


def families(context: Context, op: Op) -> dict[Term, Theorem]:
    """The families that are known to be stationary, or to be white noise."""
    found = {}
    for fact in context.facts:
        if fact.is_plain and fact.statement.op is op:
            body = unnamed(fact.statement.args[-1])
            if body.op is Op.APPLY and body.args[1:] == fact.statement.args[:1]:
                found[body.args[0]] = fact.theorem
    return found


def linear_form(context: Context, fact: Fact) -> tuple[Term, dict[Term, dict[int, Term]]]:
    """Left minus right, as a constant and each random family's coefficients by offset."""
    [time] = fact.variables
    groups: dict[tuple[Term, int] | None, Poly] = {None: {}}
    for (factors, word), c in context.poly(fact.statement.args[0] - fact.statement.args[1]).items():
        moving = [pair for pair in factors if pair[0].is_random or time in pair[0].free]
        key = None
        if moving:
            member, power = moving[0]
            plain = len(moving) == 1 and power == 1 and member.op is Op.APPLY and len(member.args) == 2
            if not plain or (offset := value_of(context.poly(member.args[1] - time))) is None:
                raise NotProved(fact.statement)
            key = member.args[0], int(offset)
        groups.setdefault(key, {})[tuple(pair for pair in factors if pair not in moving), word] = c
    table_: dict[Term, dict[int, Term]] = {}
    for key, poly in groups.items():
        if key:
            table_.setdefault(key[0], {})[key[1]] = term_of(poly)
    return term_of(groups[None]), table_


def _equations(context: Context) -> Iterator[Equation]:
    steady, noises = families(context, Op.STATIONARY), families(context, Op.WHITE_NOISE)
    for fact in context.facts if steady and noises else ():
        statement = fact.statement
        if statement.op is not Op.EQ or len(fact.variables) != 1 or fact.guards or not statement.is_random:
            continue
        if not statement.args[0].is_scalar or not (form := attempt(linear_form, context, fact)):
            continue
        constant, coefficients = form
        for x, e in permutations(coefficients) if len(coefficients) == 2 else ():
            latest, earliest = max(coefficients[x]), min(coefficients[x])
            front = coefficients[x][latest]
            if x in steady and e in noises and front.op is Op.NUMBER and 0 < latest - earliest <= MOST_ORDER:
                past = [coefficients[x].get(at, ZERO) for at in range(latest - 1, earliest - 1, -1)]
                moved = [context.canonical(-c / front) for c in (constant, *past)]
                shocks = {at - latest: context.canonical(-c / front) for at, c in coefficients[e].items()}
                yield Equation(fact, x, e, steady[x], noises[e], latest, front.data, moved[0], tuple(moved[1:]), shocks)


def _determinant(rows: Sequence[Sequence[Term]]) -> Term:
    return make(Op.ADD, *(entry * _cofactor(rows, 0, place) for place, entry in enumerate(rows[0]))) if rows else ONE


def _cofactor(rows: Sequence[Sequence[Term]], down: int, across: int) -> Term:
    minor = [[*line[:across], *line[across + 1 :]] for place, line in enumerate(rows) if place != down]
    return -_determinant(minor) if (down + across) % 2 else _determinant(minor)


def stable(context: Context, past: Sequence[Term]) -> Theorem:
    """That the roots are inside the unit circle, from a fact that says so or from bounds on the coefficients."""
    k = context.fresh(integer("k"), *past)
    coefficient = past[-1]
    for lag in range(len(past) - 1, 0, -1):
        coefficient = if_else(eq(k, lag), past[lag - 1], coefficient)
    goal = roots_inside(k, len(past), coefficient)
    meaning = kernel.definition(goal)
    for fact in context.facts:
        told = attempt(unfolded, fact.theorem) if fact.is_plain and fact.statement.op is Op.ROOTS_INSIDE else None
        if told and (same := attempt(context.restated, told, right_side(meaning))):
            return tautology(goal, meaning, same)
    real = context.fresh(scalar("a"))
    imaginary = context.fresh(scalar("b"), real)
    inside = by_real_arithmetic(context, body_at(body_at(right_side(meaning), real), imaginary))
    return tautology(goal, meaning, closed_over(inside, (), (real, imaginary)))


class StationarySolution:
    """Theorems about the stationary solution of one stable equation, each proved when it is first needed."""

    def __init__(self, context: Context, equation: Equation) -> None:
        self.context, self.equation, self.x, self.e = context, equation, equation.x, equation.e
        self.stable = stable(context, equation.past)
        self.order, self.newest = len(equation.past), max(equation.shocks)
        self.memory = self.newest - min(equation.shocks)  # beyond this lag the recursion has no forcing
        _, self.level, self.shift = conjuncts(unfolded(equation.steady))
        _, self.centred, self.uncorrelated = conjuncts(unfolded(equation.noise))
        self.t = context.fresh(integer("t"))
        self.s = context.fresh(integer("s"), self.t)
        self._responses: dict[int, Theorem] = {}
        self._autocovariances: dict[int, Theorem] = {}

    def _not_zero(self, divisor: Term) -> None:
        """Prove each factor not 0, for the normal form to find: the search alone seldom looks at the roots."""
        context, space = self.context, self.context.space
        for factor, _ in space.run(lambda: space.factor(space.normal(divisor)))[0][1]:
            goal = ne(factor, 0)
            if not context.notes.get(goal):
                direct = attempt(by_real_arithmetic, context, goal)
                context.notes[goal] = direct or by_real_arithmetic(context, goal, (unfolded(self.stable),))

    def _expanded(self, context: Context, time: Term, other: Term) -> Theorem:
        """Cov(x_time, other), as a combination of the covariances of the terms of the equation."""
        equation = self.equation
        terms = [c * cov(self.x[time - lag], other) for lag, c in enumerate(equation.past, 1)]
        terms += [c * cov(self.e[time + offset], other) for offset, c in equation.shocks.items()]
        model = equation.at(context, time)
        inside = kernel.congruence(cov(self.x[time], other), cov(right_side(model), other))
        return chain(
            cut(inside, kernel.almost_surely(model)), context.algebra(eq(right_side(inside), make(Op.ADD, *terms)))
        )

    @cached_property
    def mean(self) -> Theorem:
        context, equation, x = self.context, self.equation, self.x
        at_one = 1 - make(Op.ADD, *equation.past)
        self._not_zero(at_one)
        model = equation.at(context, ZERO)
        averaged = cut(kernel.congruence(E(x[0]), E(right_side(model))), kernel.almost_surely(model))
        balance = eq(E(right_side(model)), equation.constant + make(Op.ADD, *equation.past) * E(x[0]))
        averaged = chain(averaged, substituting(context, balance, self.level, self.centred))
        solved = rearranged(context, averaged, E(x[0]), equation.constant / at_one, 1 / at_one)
        return chain(specialise(self.level, self.t), solved)

    @cached_property
    def causal(self) -> Theorem:
        """s > t + newest ⇒ Cov(x_t, e_s) = 0."""
        x, e, t, s = self.x, self.e, self.t, self.s
        ahead, j = s > t + self.newest, self.context.fresh(integer("j"), t, s)
        context = self.context.supposing(ahead)
        coefficients = Lambda(self.stable.conclusion.args[:1], self.stable.conclusion.args[2])
        rule = instance_of(series.forgetting(context, self.order), x=x, Y=e[s], a=t, phi=coefficients)
        [recursive] = [need for need in rule.hypotheses if need.op is Op.FORALL]
        later = context.supposing(j >= 0)
        left, right = body_at(recursive, j).args[1].args
        expanded = self._expanded(later, t - j, e[s])
        past = make(Op.ADD, *right_side(expanded).args[: self.order])
        step = chain(
            substituting(later, eq(left, expanded.conclusion.args[0]), self.centred),
            expanded,
            substituting(later, eq(right_side(expanded), past), self.uncorrelated),
            substituting(later, eq(past, right), self.centred),
        )
        nothing = context.knowing(self.stable, closed_over(step, (j >= 0,), (j,))).settled(rule)
        same = substituting(context, eq(cov(x[t], e[s]), nothing.conclusion.args[0]), self.centred)
        return closed_over(chain(same, nothing), (ahead,), (t, s))

    def _response(self, lag: int) -> Theorem:
        """Cov(x_{s+lag}, e_s), for every s."""
        if lag not in self._responses:
            context, s = self.context, self.s
            if lag < -self.newest:
                found = context.settled(consequent(specialise(specialise(self.causal, s + lag), s)))
            else:
                expanded = self._expanded(context, s + lag, self.e[s])
                earlier = [self._response(lag - back) for back in range(1, self.order + 1)]
                variance = self.equation.noise.conclusion.args[1]
                terms = [c * right_side(known) for c, known in zip(self.equation.past, earlier, strict=True)]
                value = context.canonical(make(Op.ADD, *terms, self.equation.shocks.get(-lag, ZERO) * variance))
                found = chain(
                    expanded, substituting(context, eq(right_side(expanded), value), *earlier, self.uncorrelated)
                )
            self._responses[lag] = found
        return self._responses[lag]

    def with_noise(self, context: Context, time: Term, other: Term) -> Theorem:
        """Cov(x_time, e_other)."""
        lag = value_of(context.poly(time - other))
        if lag is None:
            known = consequent(specialise(specialise(self.causal, time), other))
            return cut(known, *map(context.algebra, known.hypotheses - context.base))
        if lag > MOST_LAG:
            raise NotProved(eq(time, other))
        known = kernel.instantiate(self._response(int(lag)), {self.s: other})
        return chain(context.algebra(eq(cov(self.x[time], self.e[other]), known.conclusion.args[0])), known)

    def gamma(self, lag: Operand) -> Term:
        return cov(self.x[lag], self.x[0])

    def by_lag(self, context: Context, time: Term, other: Term) -> Theorem:
        """Cov(x_time, x_other) = γ(lag), where the lag is not negative if its sign is known."""
        flipped = context.space.run(lambda: context.space.nonnegative(context.space.normal(other - time)))[0]
        later, earlier = (other, time) if flipped else (time, other)
        moved = specialise(specialise(self.shift, later), earlier)
        return chain(
            context.algebra(eq(cov(self.x[time], self.x[other]), moved.conclusion.args[0])),
            moved,
            context.algebra(eq(right_side(moved), self.gamma(context.canonical(later - earlier)))),
        )

    def _yule_walker(self, context: Context, lag: Term) -> Theorem:
        """γ(lag), as a sum: one term for each earlier lag, and then what the noise adds."""
        expanded = self._expanded(context, lag, self.x[0])
        pieces = [self.by_lag(context, lag - back, ZERO) for back in range(1, self.order + 1)]
        for offset in self.equation.shocks:
            turned = eq(cov(self.e[lag + offset], self.x[0]), cov(self.x[0], self.e[lag + offset]))
            pieces.append(chain(context.algebra(turned), self.with_noise(context, ZERO, lag + offset)))
        combined = _weighted([*self.equation.past, *self.equation.shocks.values()], pieces)
        return chain(expanded, context.algebra(eq(right_side(expanded), combined.conclusion.args[0])), combined)

    @cached_property
    def _first_lags(self) -> list[Theorem]:
        context, lags = self.context, range(self.order + 1)
        equations = [self._yule_walker(context, number(lag)) for lag in lags]
        rows = [[number(int(lag == other)) for other in lags] for lag in lags]
        for lag in lags:
            for back, c in enumerate(self.equation.past, 1):
                rows[lag][abs(lag - back)] -= c
        forcing = [make(Op.ADD, *right_side(equation).args[self.order :]) for equation in equations]
        whole = context.canonical(_determinant(rows))
        self._not_zero(whole)
        found = []
        for lag in lags:
            weights = [context.canonical(_cofactor(rows, other, lag)) for other in lags]
            value = _in_lowest_terms(context, make(Op.ADD, *map(mul, weights, forcing)), whole)
            found.append(rearranged(context, _weighted(weights, equations), self.gamma(lag), value, 1 / whole))
        return found

    def _at_number(self, lag: int) -> Theorem:
        if lag <= self.order:
            return self._first_lags[lag]
        if lag not in self._autocovariances:
            context, recursion = self.context, self._yule_walker(self.context, number(lag))
            earlier = [self._at_number(lag - back) for back in range(1, self.order + 1)]
            known = replaced(context, right_side(recursion), {one.conclusion.args[0]: one for one in earlier})
            found = chain(recursion, *filter(None, [known]))
            self._autocovariances[lag] = chain(found, context.normalised(right_side(found)))
        return self._autocovariances[lag]

    @cached_property
    def _geometric(self) -> Theorem:
        """At order 1: γ(memory + t) = φ^t γ(memory), for t ≥ 0."""
        context, t, [ratio] = self.context, self.t, self.equation.past
        claim = eq(self.gamma(self.memory + t), ratio**t * self.gamma(self.memory))
        inner = context.supposing(t >= 0, claim)
        recursion = self._yule_walker(inner, self.memory + t + 1)
        after = substitute(claim, {t: t + 1})
        step = chain(
            inner.algebra(eq(after.args[0], recursion.conclusion.args[0])),
            recursion,
            substituting(inner, eq(right_side(recursion), after.args[1]), assume(claim)),
        )
        rule = kernel.induction(t, 0, claim)
        known = context.algebra(substitute(claim, {t: 0})), closed_over(step, (t >= 0, claim), (t,))
        return cut(rule, *(tautology(need, *known) for need in rule.hypotheses))

    def _at_symbol(self, context: Context, lag: Term) -> Theorem:
        if self.order > 1:
            return self._yule_walker(context, lag)
        if self.memory and (recursion := attempt(self._yule_walker, context, lag)):
            return recursion
        known = consequent(specialise(self._geometric, lag - self.memory))
        known = cut(known, *map(context.algebra, known.hypotheses - context.base))
        return chain(context.algebra(eq(self.gamma(lag), known.conclusion.args[0])), known)

    def autocovariance(self, context: Context, time: Term, other: Term) -> Theorem:
        moved = self.by_lag(context, time, other)
        lag = right_side(moved).args[0].args[1]
        if lag.op is Op.NUMBER and lag.data <= MOST_LAG:
            return chain(moved, self._at_number(int(lag.data)))
        if found := attempt(self._at_symbol, context, lag):
            return chain(moved, found)
        if self.order > 1 or self.memory:
            raise NotProved(moved.conclusion)
        goal = eq(self.gamma(lag), self.equation.past[0] ** abs(lag) * self.gamma(0))
        cases = []
        for case in (lag >= 0, ~(lag >= 0)):
            inner = context.supposing(case)
            turned = self.by_lag(inner, lag, ZERO)
            found = chain(turned, self._at_symbol(inner, right_side(turned).args[0].args[1]))
            cases.append(kernel.discharge(case, chain(found, inner.algebra(eq(right_side(found), goal.args[1])))))
        return chain(moved, tautology(goal, *cases))


def _weighted(weights: Sequence[Term], equations: Sequence[Theorem]) -> Theorem:
    """The sum of multiples of equations."""
    scaled = [
        mapped(equation, partial(make, Op.MUL, weight)) for weight, equation in zip(weights, equations, strict=True)
    ]
    sides = (make(Op.ADD, *(one.conclusion.args[side] for one in scaled)) for side in (0, 1))
    return cut(kernel.congruence(*sides), *scaled)


def _in_lowest_terms(context: Context, numerator: Term, denominator: Term) -> Term:
    space = context.space
    front, factors = space.run(lambda: space.factor(space.normal(numerator / denominator)))[0]
    return make(Op.MUL, number(front), *(base ** int(power) for base, power in factors))


def _solution(context: Context, family: Term) -> StationarySolution | None:
    """From the earliest context that knows enough, so that the cases of a proof share it."""
    inherited = _solution(context.parent, family) if context.parent else None
    if inherited is None and (StationarySolution, family) not in context.notes:
        context.notes[StationarySolution, family] = None
        news = frozenset[Term]().union(*(fact.statement.free for fact in context.own_facts))
        for equation in _equations(context):
            if equation.x is family and not news.isdisjoint(
                equation.fact.statement.free - set(equation.fact.variables)
            ):
                context.notes[StationarySolution, family] = context.notes[StationarySolution, family] or attempt(
                    StationarySolution, context, equation
                )
    return inherited or context.notes.get((StationarySolution, family))


def process_moments(context: Context, part: Term) -> Iterator[Theorem]:
    """Equations for the mean of a stationary solution, or of its product with itself or with its noise."""
    if part.op is not Op.EXPECTATION or not part.is_scalar or not families(context, Op.STATIONARY):
        return
    [(factors, _)] = context.poly(part.args[0])
    members = [base for base, power in factors for _ in range(int(power))]
    if len(members) > 2 or any(member.op is not Op.APPLY or len(member.args) != 2 for member in members):
        return
    for first, second in ((members[0], members[-1]), (members[-1], members[0])):
        if solution := _solution(context, first.args[0]):
            if len(members) == 1:
                yield kernel.instantiate(solution.mean, {solution.t: first.args[1]})
            elif second.args[0] is solution.x:
                yield solution.autocovariance(context, first.args[1], second.args[1])
            elif second.args[0] is solution.e:
                yield solution.with_noise(context, first.args[1], second.args[1])
            return


def by_iterating(context: Context, goal: Term) -> Theorem:
    """Write a stationary AR(1) as a series in its past noise or, if |φ| > 1, in its future noise."""
    if any(part.op is Op.SUM and part.args[2].op is Op.INFINITY and part.is_random for part in subterms(goal)):
        for equation in _equations(context):
            if len(equation.past) == 1 and equation.x in goal.free:
                [slope] = equation.past
                for bound, direction in ((abs(slope) < 1, -1), (abs(slope) > 1, 1)):
                    if known := attempt(by_real_arithmetic, context, bound):
                        needs = [ne(slope, 0), abs(1 / slope) < 1] * (direction > 0) + [ne(1 - slope, 0)]
                        inner = context.knowing(known, *(by_real_arithmetic(context, need) for need in needs))
                        return substituting(inner, goal, _iterated(inner, equation, direction))
    raise NotProved(goal)


def _iterated(context: Context, equation: Equation, direction: int) -> Theorem:
    [slope], t = equation.past, context.fresh(integer("t"))
    j, level = context.fresh(integer("j"), t), context.canonical(equation.constant / (1 - slope))
    ratio = slope if direction < 0 else 1 / slope
    driven = t - j if direction < 0 else t + j + 1  # when the equation links the terms j and j + 1
    shock = make(Op.ADD, *(c * equation.e[driven + offset] for offset, c in equation.shocks.items()))
    term = ratio**j * (equation.x[t + direction * j] - level)
    difference = ratio**j * (shock if direction < 0 else -ratio * shock)
    rule = series.filtering(context, x=equation.x, f=Lambda((j,), ratio**j), a=t, d=direction, mu=level, Y=1)
    powers = substituting(context, summable(j, 0, ratio**j), series.geometric_series(context, ratio)[0])
    converges = kernel.at_outcome(conjuncts(context.knowing(powers).settled(rule))[0])
    later, gap = context.supposing(j >= 0), term - substitute(term, {j: j + 1})
    step = rearranged(
        later, equation.at(later, driven), difference, gap, -(ratio**j) if direction < 0 else ratio ** (j + 1)
    )
    known = context.knowing(converges, closed_over(step, (j >= 0,), (j,)))
    summed = known.settled(series.telescoping(context, f=Lambda((j,), term), g=Lambda((j,), difference)))
    return rearranged(context, summed, equation.x[t], level + summed.conclusion.args[0], -1)


def by_roots(context: Context, goal: Term) -> Theorem:
    """That a condition on the roots of a polynomial of degree 1 is equivalent to a bound on its coefficient."""
    meaning = kernel.definition(goal.args[0])
    return tautology(goal, meaning, context.settled(kernel.by_arithmetic(iff(right_side(meaning), goal.args[1]))))
