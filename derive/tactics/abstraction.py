"""Proving a step with some of its terms taken as bare symbols, so that they are never multiplied out.

That `(n - 2) (SSE / (n - 2)) = SSE` does not depend on what SSE stands for. With a new symbol `w` in its place the
step is `(n - 2) (w / (n - 2)) = w`, and that theorem is then instantiated.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from derive import kernel
from derive.kernel import Theorem
from derive.tactics.context import Context, attempt
from derive.tactics.inequalities import Z3_COST
from derive.tactics.inference import conjuncts
from derive.terms import Op, Term, all_of, fresh, implies, matrix, rebuild

Tactic = Callable[[Context, Term], Theorem]


def as_symbols(*terms: Term, then: Tactic | None = None) -> Tactic:
    """A tactic for `by=`. It uses only the theorems given, and the known signs. `then` takes the search's place."""

    def tactic(context: Context, goal: Term) -> Theorem:
        symbols: dict[Term, Term] = {}
        for place, term in enumerate(terms):
            like = matrix(f"w_{place}", *term.shape, random=term.is_random)
            symbols[term] = fresh(like, context.symbols | goal.free)

        @cache
        def hidden(term: Term) -> Term:
            return symbols[term] if term in symbols else rebuild(term, [hidden(arg) for arg in term.args])

        signs = [context.stated[sign] for sign in context.signs]
        premises = [_for_all_outcomes(part) for theorem in (*signs, *context.given) for part in conjuncts(theorem)]
        bare = type(context)(context.search).supposing(*(hidden(premise.conclusion) for premise in premises))
        general = then(bare, hidden(goal)) if then else bare.prove(hidden(goal))
        return kernel.cut(kernel.instantiate(general, {symbol: term for term, symbol in symbols.items()}), *premises)

    return tactic


def from_given(context: Context, goal: Term) -> Theorem:
    """A tactic for `by=`: one call of z3, on the theorems given and the known signs, and no search."""
    given = [kernel.at_outcome(th) if th.conclusion.op is Op.ALMOST_SURELY else th for th in context.given]
    premises = [*given, *(context.stated[sign] for sign in context.signs)]
    context.search.spend(Z3_COST)
    whole = implies(all_of(*(premise.conclusion for premise in premises)), goal)
    return kernel.tautology(goal, context.settled(kernel.by_arithmetic(whole, context.signs)), *premises)


def _for_all_outcomes(theorem: Theorem) -> Theorem:
    """Almost surely, where that is known: what is merely supposed of an outcome is of no use under a probability."""
    return (theorem.conclusion.is_random and attempt(kernel.almost_surely, theorem)) or theorem
