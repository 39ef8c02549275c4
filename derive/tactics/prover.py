"""The search: for each kind of goal, the tactics to try, in order. None of this is trusted."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from derive import kernel
from derive.kernel import Theorem, assume, discharge, tautology
from derive.tactics import (
    asymptotics,
    conditioning,
    densities,
    equations,
    forecasts,
    gaussians,
    independence,
    inverses,
    limits,
    matrices,
    named_laws,
    positivity,
    probability,
    ranks,
    spectra,
    squares,
    tangents,
)
from derive.tactics.congruence import by_arguments
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inequalities import by_real_arithmetic, is_arithmetic
from derive.tactics.inference import right_side, unfolded
from derive.tactics.instances import instances, known
from derive.tactics.optima import by_completing_the_square, by_optimising
from derive.tactics.processes import by_iterating
from derive.terms import FALSE, RELATIONS, Op, Term, alike, body_at, eq, make, subterms

MOST_DEPTH = 22
MOST_LOGICAL_PREMISES = 30
Tactic = Callable[[Context, Term], Theorem]


def stated(context: Context, goal: Term) -> Theorem:
    """A fact, or an instance of one, that has the goal's normal form."""
    form = context.canonical(goal)
    for theorem in known(context, goal.op, goal):
        if attempt(context.canonical, theorem.conclusion) is form and (settled := attempt(context.settled, theorem)):
            return context.restated(settled, goal)
    raise NotProved(goal)


def stated_whole(context: Context, goal: Term) -> Theorem:
    """A universal statement that was proved or supposed in one piece."""
    for theorem in context.stated.values():
        if (
            theorem.conclusion.op is goal.op
            and theorem.conclusion.free == goal.free
            and (same := attempt(context.restated, theorem, goal))
        ):
            return same
    raise NotProved(goal)


def stated_of_equals(context: Context, goal: Term) -> Theorem:
    """A fact that says the same of things that are provably equal."""
    for theorem in known(context, goal.op, goal):
        if not goal.args or goal.free.isdisjoint(theorem.conclusion.args[0].free):
            continue
        same = attempt(by_arguments, context, make(Op.IFF, theorem.conclusion, goal))
        if same and (settled := attempt(context.settled, theorem)):
            return tautology(goal, same, settled)
    raise NotProved(goal)


def after_simplifying(context: Context, goal: Term) -> Theorem:
    """The goal with its arguments simplified by the equations that are known."""
    same = equations.simplified(context, goal)
    if alike(*same.conclusion.args):
        raise NotProved(goal)
    return tautology(goal, same, context.prove(right_side(same)))


def each_stated(context: Context, goal: Term) -> Theorem:
    """A conjunction whose parts are known as they stand, so that none need be multiplied out."""
    if not all(part in context.stated for part in goal.args):
        raise NotProved(goal)
    return conjunction(context, goal)


def conjunction(context: Context, goal: Term) -> Theorem:
    return tautology(goal, *map(context.prove, goal.args))


def implication(context: Context, goal: Term) -> Theorem:
    return discharge(goal.args[0], context.supposing(goal.args[0]).prove(goal.args[1]))


def equivalence(context: Context, goal: Term) -> Theorem:
    return tautology(goal, *(context.prove(make(Op.IMPLIES, *sides)) for sides in (goal.args, goal.args[::-1])))


def universal(context: Context, goal: Term) -> Theorem:
    variable = context.fresh(goal.args[0], goal)
    return tautology(goal, kernel.generalise(variable, context.prove(body_at(goal, variable))))


def almost_sure(context: Context, goal: Term) -> Theorem:
    return kernel.almost_surely(context.prove(goal.args[0]))


def contradiction(context: Context, goal: Term) -> Theorem:
    denied = goal.args[0] if goal.op is Op.NOT else eq(*goal.args)
    return tautology(goal, discharge(denied, context.supposing(denied).prove(FALSE)))


def disjunction(context: Context, goal: Term) -> Theorem:
    for place, wanted in enumerate(goal.args):
        others = [~other for other in goal.args[:place] + goal.args[place + 1 :]]
        if theorem := attempt(context.supposing(*others).prove, wanted):
            for other in others:
                theorem = discharge(other, theorem)
            return tautology(goal, theorem)
    raise NotProved(goal)


def denied_fact(context: Context, goal: Term) -> Theorem:
    """Anything, where the facts deny something that can be proved."""
    for fact in reversed(context.facts):
        statement = fact.statement
        if not fact.is_plain or statement.op not in (Op.NOT, Op.NE) or is_arithmetic(statement):
            continue
        if proved := attempt(context.prove, statement.args[0] if statement.op is Op.NOT else eq(*statement.args)):
            return tautology(goal, fact.theorem, proved)
    raise NotProved(goal)


def propositionally(context: Context, goal: Term) -> Theorem:
    """By logic alone, from as few of the recent theorems as will do."""
    premises = list(dict.fromkeys(context.stated.values()))[-MOST_LOGICAL_PREMISES:]
    theorem = context.search.charged(lambda: tautology(goal, *premises))
    for size in (8, 1):
        for first in reversed(range(0, len(premises), size)):
            fewer = premises[:first] + premises[first + size :]
            if smaller := attempt(tautology, goal, *fewer):
                premises, theorem = fewer, smaller
    return theorem


def by_logic(context: Context, goal: Term) -> Theorem:
    """From the theorems as they were given, and from one side of a known equivalence."""
    if direct := attempt(propositionally, context, goal):
        return direct
    for theorem in known(context, Op.IFF, goal):
        for side, other in (theorem.conclusion.args, theorem.conclusion.args[::-1]):
            if (
                side.op is goal.op
                and context.canonical(side) is context.canonical(goal)
                and (proved := attempt(context.prove, other))
            ):
                return context.restated(tautology(side, context.settled(theorem), proved), goal)
    raise NotProved(goal)


def by_cases(context: Context, goal: Term) -> Theorem:
    """Split on a known disjunction, such as y = 0 or y = 1."""
    for fact in context.facts:
        for theorem in instances(context, fact, goal) if fact.statement.op is Op.OR else ():
            options = theorem.conclusion.args
            if goal.free & theorem.conclusion.free and context.base.isdisjoint(options):
                cases = [discharge(option, context.supposing(option).prove(goal)) for option in options]
                return tautology(goal, context.settled(theorem), *cases)
    raise NotProved(goal)


def by_brackets(context: Context, goal: Term) -> Theorem:
    """Split on a comparison of integers that simplifying leaves open."""
    rest = right_side(equations.simplified(context, make(Op.ADD, goal.args[0], -goal.args[1])))
    open_ = [part.args[0] for part in subterms(rest) if part.op is Op.IF and part.free <= rest.free]
    for condition in sorted(open_, key=lambda condition: condition.op is not Op.EQ):
        if (
            condition.op in (Op.EQ, Op.LE)
            and condition.args[1].is_integer
            and context.base.isdisjoint({condition, ~condition})
        ):
            cases = [discharge(case, context.supposing(case).prove(goal)) for case in (condition, ~condition)]
            return tautology(goal, *cases)
    raise NotProved(goal)


def _only_linear(context: Context, goal: Term) -> bool:
    """Whether all that bears on a goal about integers is what the normal form has already added up."""
    near = [fact.statement for fact in context.facts if fact.is_plain and not fact.statement.free.isdisjoint(goal.free)]
    linear = (Op.SYMBOL, Op.NUMBER, Op.ADD, Op.NEG, Op.MUL, *RELATIONS)
    about_integers = [term for term in (goal, *near) if all(symbol.is_integer for symbol in term.free) or term is goal]
    return all(part.op in linear for term in about_integers for part in subterms(term))


def arithmetic(context: Context, goal: Term) -> Theorem:
    aside = context.search.aside > 1
    if goal.op is Op.EQ and not goal.args[0].is_scalar and aside:
        raise NotProved(goal)
    fixed = goal.op is not Op.FALSE and not goal.is_random
    if aside and fixed and all(side.is_integer for side in goal.args) and _only_linear(context, goal):
        raise NotProved(goal)
    if aside and (goal.op is Op.FALSE or all(side.is_integer for side in goal.args)):
        return by_real_arithmetic(context, goal)
    return equations.by_arithmetic(context, goal)


def pure_arithmetic(context: Context, goal: Term) -> Theorem:
    """A compound statement about scalars, in one piece."""
    quantified = [part for part in subterms(goal) if part.op in (Op.FORALL, Op.EXISTS)]
    linked = any(fact.statement.op is Op.IFF for fact in context.facts)
    if (
        not is_arithmetic(goal)
        and not linked
        and not (quantified and all(q.args[0].is_scalar and not q.args[0].is_integer for q in quantified))
    ):
        raise NotProved(goal)
    return by_real_arithmetic(context, goal)


def evident(context: Context, goal: Term) -> Theorem:
    return context.algebra(goal)


def defined(context: Context, goal: Term) -> Theorem:
    return context.by_definition(goal)


def form_defined(context: Context, goal: Term) -> Theorem:
    """Definite, semidefinite or of full rank, by way of an arbitrary vector."""
    return context.by_definition(goal)


def with_root_conditions(context: Context, goal: Term) -> Theorem:
    """What a known condition on the roots of a low-order polynomial implies."""
    roots = [fact.theorem for fact in context.facts if fact.is_plain and fact.statement.op is Op.ROOTS_INSIDE]
    meanings = tuple(meaning for theorem in roots if (meaning := attempt(unfolded, theorem)))
    if not meanings:
        raise NotProved(goal)
    return by_real_arithmetic(context, goal, meanings)


def order_of_error(context: Context, goal: Term) -> Theorem:
    return context.settled(kernel.taylor(goal))


def standard_results(context: Context, goal: Term) -> Theorem:
    """With what the library says of the goal's terms. Each tactic gives up at once where it sees nothing of its own."""
    scalar = goal.op in RELATIONS and goal.args[0].is_scalar
    tactics = _CITING.get(goal.op, _CITING_FOR_ORDER if goal.op in RELATIONS else ())
    for tactic in (*tactics, *(_CITING_FOR_SCALARS if scalar else ())) if context.search.library else ():
        if theorem := attempt(tactic, context, goal):
            return theorem
    raise NotProved(goal)


_CITING: dict[Op, tuple[Tactic, ...]] = {
    Op.EQ: (
        inverses.by_multiplying_back,
        inverses.by_naming_the_diagonal,
        inverses.by_simpler_inverses,
        inverses.by_mixed_products,
        inverses.by_determinant_lemma,
        inverses.by_penrose,
        squares.by_lengths,
        spectra.by_rayleigh_optimum,
    ),
    Op.SEMIDEFINITE: (squares.by_completing_a_square,),
}
_CITING_FOR_ORDER: tuple[Tactic, ...] = (
    squares.by_cauchy_schwarz,
    squares.by_exponential_bound,
    tangents.by_tangents,
    tangents.by_means,
    spectra.by_signs_of_definite,
    inverses.by_simpler_inverses,
)
_CITING_FOR_SCALARS: tuple[Tactic, ...] = (ranks.by_rank, spectra.by_eigenvectors, spectra.in_an_eigenbasis)
_ORDER: tuple[Tactic, ...] = (
    evident,
    stated,
    positivity.by_positive_parts,
    positivity.by_logarithms,
    densities.by_gibbs,
    conditioning.by_conditional_variance,
    arithmetic,
    standard_results,
    with_root_conditions,
    by_cases,
    by_logic,
)
_PROPERTY: tuple[Tactic, ...] = (stated, by_logic, stated_of_equals)
TACTICS: dict[Op, tuple[Tactic, ...]] = {
    Op.TRUE: (evident,),
    Op.FALSE: (by_logic, arithmetic, denied_fact, with_root_conditions),
    Op.AND: (each_stated, evident, conjunction),
    Op.OR: (evident, by_logic, arithmetic, disjunction),
    Op.NOT: (evident, by_logic, pure_arithmetic, contradiction),
    Op.IMPLIES: (implication,),
    Op.IFF: (evident, by_logic, pure_arithmetic, equivalence),
    Op.FORALL: (stated_whole, universal, by_logic),
    Op.EXISTS: (stated, by_logic, pure_arithmetic, stated_of_equals),
    Op.ALMOST_SURELY: (almost_sure,),
    Op.EQ: (
        by_optimising,
        equations.by_algebra,
        stated,
        by_iterating,
        equations.by_rewriting,
        forecasts.by_horizon,
        forecasts.by_balance,
        equations.by_solving,
        standard_results,
        equations.by_completion,
        arithmetic,
        by_brackets,
        equations.by_parts,
        equations.term_by_term,
        by_cases,
        equations.by_entries,
        by_logic,
    ),
    Op.NE: (evident, stated, positivity.by_positive_parts, arithmetic, with_root_conditions, contradiction),
    **dict.fromkeys((Op.LT, Op.LE, Op.GT, Op.GE), _ORDER),
    **dict.fromkeys(
        (Op.MINIMISES, Op.ONLY_MINIMISER, Op.MINIMISES_WITHIN), (*_PROPERTY, defined, by_completing_the_square)
    ),
    Op.BIG_O: (stated, order_of_error),
    Op.INVERTIBLE: (
        stated,
        by_logic,
        matrices.is_invertible,
        after_simplifying,
        stated_of_equals,
        matrices.is_factor_of_invertible,
    ),
    Op.FULL_COLUMN_RANK: (stated, by_logic, matrices.has_full_column_rank, stated_of_equals, form_defined),
    **dict.fromkeys(
        (Op.DEFINITE, Op.SEMIDEFINITE),
        (stated, by_logic, matrices.is_definite, standard_results, stated_of_equals, after_simplifying, form_defined),
    ),
    Op.MOMENTS: (
        conditioning.of_conditional_mean,
        probability.has_moments,
        named_laws.moments_under_law,
        probability.moments_after_simplifying,
        probability.assumed_moments,
    ),
    Op.DISTRIBUTED: (
        stated,
        gaussians.normal_image,
        gaussians.normal_sum,
        after_simplifying,
        stated_of_equals,
        named_laws.by_generating_function,
    ),
    Op.DISTRIBUTED_GIVEN: (stated, after_simplifying, conditioning.conditional_law, stated_of_equals),
    Op.SAME_LAW: (*_PROPERTY, named_laws.same_law),
    Op.INTEGRABLE: (stated, densities.assumed_integrable),
    **dict.fromkeys((Op.PROPORTIONAL, Op.UP_TO_CONSTANT), (stated, densities.by_constant)),
    Op.TENDS_TO: (stated, asymptotics.by_large_numbers, limits.by_limit_laws),
    Op.CONVERGES_IN_PROBABILITY: (stated, asymptotics.by_large_numbers),
    Op.CONVERGES_IN_LAW: (stated, asymptotics.by_central_limit),
    Op.INDEPENDENT_GIVEN: (stated, independence.by_information),
    Op.MUTUALLY_INDEPENDENT: (*_PROPERTY, independence.independent_subfamily),
    Op.INDEPENDENT: (
        stated,
        independence.by_information,
        independence.by_images,
        gaussians.uncorrelated,
        after_simplifying,
        stated_of_equals,
    ),
}
# These only take a goal apart, so its parts deserve as much effort as it does.
_MAIN_LINE = {
    *(conjunction, implication, equivalence, universal, almost_sure, contradiction, disjunction, defined, form_defined),
    *(
        by_cases,
        by_brackets,
        forecasts.by_horizon,
        by_completing_the_square,
        by_optimising,
        standard_results,
        after_simplifying,
        equations.by_entries,
        equations.by_parts,
        equations.term_by_term,
    ),
}
# Tactics try many side conditions that are false. The dearer a tactic, the sooner it is left out for those.
_DEEPEST_ASIDE: dict[Tactic, int] = {
    **dict.fromkeys((forecasts.by_horizon, forecasts.by_balance), 0),
    **dict.fromkeys((contradiction, disjunction, denied_fact, by_cases, by_brackets, form_defined), 0),
    **dict.fromkeys((equations.by_entries, equations.by_parts, equations.term_by_term, with_root_conditions), 0),
    standard_results: 0,
    **dict.fromkeys((equations.by_completion, equations.by_solving, stated_of_equals), 1),
}


class Prover(Context):
    def consequences(self, theorem: Theorem) -> Iterable[Theorem]:
        return [*matrices.consequences(self, theorem), *probability.consequences(self, theorem)]

    def simplified(self, term: Term) -> Theorem:
        return equations.simplified(self, term)

    def prove(self, goal: Term) -> Theorem:
        if goal in self.stated:
            return self.stated[goal]
        if goal in self.base:
            return assume(goal)
        context: Context | None = self
        while context is not None:
            if earlier := context.notes.get(goal):
                return earlier  # type: ignore[no-any-return]
            context = context.parent
        search = self.search
        # A goal may come back as its own side condition. Under a new supposition it is a new goal.
        mark = (goal, self.base)
        failed_at = self.notes.get((goal, NotProved), MOST_DEPTH)
        if failed_at <= search.aside or mark in search.active or len(search.active) >= MOST_DEPTH:
            raise NotProved(goal)
        search.spend()
        search.active.append(mark)
        aside = search.aside
        try:
            for tactic in TACTICS.get(goal.op, (*_PROPERTY, defined)):
                search.aside = aside + (tactic not in _MAIN_LINE)
                if aside <= _DEEPEST_ASIDE.get(tactic, MOST_DEPTH) and (theorem := attempt(tactic, self, goal)):
                    self.notes[goal] = theorem = theorem if theorem.conclusion is goal else tautology(goal, theorem)
                    return theorem
        finally:
            search.aside = aside
            search.active.pop()
        self.notes[goal, NotProved] = aside
        raise NotProved(goal)
