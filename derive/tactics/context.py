"""What is known at a point in a proof. Every tactic takes a context, and asks it to prove its side conditions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ParamSpec, Self, TypeVar

from derive import kernel
from derive.kernel import Theorem, assume, cut, tautology
from derive.kernel.normal import Normaliser, normaliser
from derive.kernel.normal.polynomials import Poly
from derive.tactics.inference import conjuncts, consequent, right_side
from derive.tactics.library import Library
from derive.terms import RELATIONS, Op, Term, declare, fresh, make, scalar, substitute

NORMAL_STEPS_A_STEP = 200
GIVING_UP_COST = 200
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
_OPPOSITES = {Op.LT: Op.GE, Op.LE: Op.GT, Op.GT: Op.LE, Op.GE: Op.LT, Op.EQ: Op.NE, Op.NE: Op.EQ}


class NotProved(ValueError):
    """The search found no proof of a goal. It never means that the goal is false."""

    def __init__(self, goal: Term) -> None:
        super().__init__(goal)
        self.goal = goal


class OutOfSteps(Exception):
    """The search has used its budget. No tactic catches this."""


@dataclass
class Search:
    """What the contexts of one search share."""

    steps_left: int
    active: list[tuple[Term, frozenset[Term]]] = field(default_factory=list)
    aside: int = 0  # how many tactics deep the current goal is a side condition or a guess
    # Moments that may be assumed finite: those of the claim's own symbols. The report lists the ones used.
    standing: frozenset[Term] = frozenset()
    assumes_moments: bool = True
    assumed: set[Term] = field(default_factory=set)
    opened: set[Term] = field(default_factory=set)  # the statements of existence whose witnesses are in use
    library: Library | None = None  # the theorems that it may cite

    def spend(self, steps: int = 1) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise OutOfSteps

    def charged(self, rule: Callable[[], Result]) -> Result:
        """Apply a kernel rule that has a budget of its own, and pay if it uses all of that."""
        try:
            return rule()
        except kernel.TooMuchWork:
            self.spend(GIVING_UP_COST)
            raise


@dataclass(frozen=True, eq=False)
class Fact:
    """A statement with no outer and, ⇒ or ∀. It holds for all values of the variables that satisfy the guards."""

    theorem: Theorem
    variables: tuple[Term, ...] = ()
    guards: tuple[Term, ...] = ()

    @property
    def statement(self) -> Term:
        return self.theorem.conclusion

    @property
    def is_plain(self) -> bool:
        return not self.variables and not self.guards


def attempt(tactic: Callable[Parameters, Result], *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result | None:
    """The tactic's result, or None if it, the kernel or the typing rules say no."""
    try:
        return tactic(*args, **kwargs)
    except ValueError:
        return None


class Context(ABC):
    def __init__(self, search: Search, parent: Self | None = None, theorems: Iterable[Theorem] = ()) -> None:
        self.search, self.parent = search, parent
        self.given = tuple(theorems)
        inherited = frozenset() if parent is None else parent.base
        self.base: frozenset[Term] = inherited.union(*(theorem.hypotheses for theorem in self.given))
        self.notes: dict[Hashable, Any] = {}  # what tactics remember about this context

    @abstractmethod
    def prove(self, goal: Term) -> Theorem:
        """A theorem with this conclusion whose hypotheses are among the context's, or `NotProved`."""

    @abstractmethod
    def consequences(self, theorem: Theorem) -> Iterable[Theorem]:
        """What a property such as "orthogonal" says. Their extra hypotheses become guards."""

    @abstractmethod
    def simplified(self, term: Term) -> Theorem:
        """⊢ the term = its closed form, as far as the facts and the theories give one."""

    def briefly(self, goal: Term) -> Theorem:
        """Like `prove`, with the effort that a side condition gets."""
        self.search.aside += 1
        try:
            return self.prove(goal)
        finally:
            self.search.aside -= 1

    def knowing(self, *theorems: Theorem) -> Self:
        return type(self)(self.search, self, theorems) if theorems else self

    def supposing(self, *propositions: Term) -> Self:
        return self.knowing(*map(assume, propositions))

    def empty(self) -> Self:
        """A context that knows nothing, for proving a general lemma."""
        return type(self)(Search(5000))

    @cached_property
    def own_facts(self) -> tuple[Fact, ...]:
        return tuple(fact for theorem in self.given for fact in self._split(theorem, ()))

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        return (*(self.parent.facts if self.parent else ()), *self.own_facts)

    @cached_property
    def symbols(self) -> frozenset[Term]:
        mentioned = [part.free for theorem in self.given for part in (theorem.conclusion, *theorem.hypotheses)]
        return (self.parent.symbols if self.parent else self.search.standing).union(*mentioned)

    def _split(self, theorem: Theorem, variables: tuple[Term, ...]) -> Iterator[Fact]:
        statement = theorem.conclusion
        op, args = statement.op, statement.args
        if op is Op.FORALL:
            variable = declare(args[0].data._replace(name=f"?{len(variables)}"))
            yield from self._split(kernel.specialise(theorem, variable), (*variables, variable))
        elif op in (Op.AND, Op.IMPLIES, Op.ALMOST_SURELY, Op.NOT) and (parts := _parts(theorem)):
            for part in parts:
                yield from self._split(part, variables)
        elif op is not Op.TRUE:
            guards = tuple(sorted(theorem.hypotheses - self.base, key=lambda guard: guard.key))
            idle = variables and statement.free.isdisjoint(variables)
            first = attempt(_at_first_member, theorem, variables, guards) if idle else None
            yield Fact(first) if first else Fact(theorem, variables, guards)
            for consequence in self.consequences(theorem):
                yield from self._split(consequence, variables)

    def fresh(self, like: Term, *terms: Term) -> Term:
        """A new symbol of the same type. A bound variable's reserved name is not kept."""
        if like.name[0] in "#?":
            like = declare(like.data._replace(name="i" if like.is_integer else "w"))
        return fresh(like, self.symbols.union(*(term.free for term in terms)))

    @cached_property
    def signs(self) -> tuple[Term, ...]:
        """The facts that the normal form can use."""
        usable = []
        for fact in self.own_facts:
            if fact.is_plain and _helps_normal_form(fact.statement):
                usable += [fact.statement] if attempt(kernel.normalise, fact.statement) else []
                # Each normal form that is given the fact works it out again.
                self.search.spend(2 * normaliser((), False).steps // NORMAL_STEPS_A_STEP)
        return tuple(dict.fromkeys((*(self.parent.signs if self.parent else ()), *usable)))

    @cached_property
    def stated(self) -> dict[Term, Theorem]:
        own = {fact.statement: fact.theorem for fact in self.own_facts if fact.is_plain}
        return {**(self.parent.stated if self.parent else {}), **{th.conclusion: th for th in self.given}, **own}

    @property
    def space(self) -> Normaliser:
        return normaliser(self.signs)

    def _paid(self, work: Callable[[], Result], expand: bool = False) -> Result:
        """Work on normal forms, charged to the search by its size, whether or not it succeeds."""
        space = normaliser(self.signs, expand)
        try:
            return work()
        finally:
            self.search.spend(space.steps // NORMAL_STEPS_A_STEP)

    def poly(self, term: Term) -> Poly:
        """A normal form for planning. Nothing is proved, and its conditions are ignored."""
        space = self.space
        return self._paid(lambda: space.run(lambda: space.normal(term))[0])

    def canonical(self, term: Term) -> Term:
        space = self.space
        return self._paid(lambda: space.run(lambda: space.canonical(term))[0])

    def settled(self, theorem: Theorem) -> Theorem:
        """The theorem, with each hypothesis that is not the context's own proved."""
        extra = sorted(theorem.hypotheses - self.base - self.search.assumed, key=lambda hypothesis: hypothesis.key)
        return cut(theorem, *map(self.prove, extra)) if extra else theorem

    def algebra(self, goal: Term, expand: bool = False) -> Theorem:
        self.search.spend()
        return self.settled(self._paid(lambda: kernel.by_algebra(goal, self.signs, expand), expand))

    def normalised(self, term: Term, expand: bool = False) -> Theorem:
        self.search.spend()
        return self.settled(self._paid(lambda: kernel.normalise(term, self.signs, expand), expand))

    def restated(self, theorem: Theorem, goal: Term) -> Theorem:
        """The goal, from a theorem that has the same normal form."""
        direct = attempt(tautology, goal, theorem)
        return direct or tautology(goal, theorem, self.algebra(make(Op.IFF, theorem.conclusion, goal)))

    def by_definition(self, goal: Term) -> Theorem:
        meaning = kernel.definition(goal)
        return tautology(goal, meaning, self.prove(right_side(meaning)))


def _at_first_member(theorem: Theorem, variables: tuple[Term, ...], guards: tuple[Term, ...]) -> Theorem:
    """A fact about every member that does not mention the member, such as that a common rate is positive."""
    ones = dict.fromkeys(variables, 1)
    return cut(kernel.instantiate(theorem, {**ones}), *(_evident(substitute(guard, ones)) for guard in guards))


def _evident(statement: Term) -> Theorem:
    theorem = kernel.by_algebra(statement)
    if theorem.hypotheses:
        raise NotProved(statement)
    return theorem


def _parts(theorem: Theorem) -> list[Theorem]:
    statement = theorem.conclusion
    if statement.op is Op.AND:
        return conjuncts(theorem)
    if statement.op is Op.IMPLIES:
        return [consequent(theorem)]
    if statement.op is Op.ALMOST_SURELY:
        return [kernel.at_outcome(theorem)]
    denied = statement.args[0]
    if denied.op in _OPPOSITES:
        opposite = make(_OPPOSITES[denied.op], *denied.args)
        if denied.op in (Op.EQ, Op.NE):
            return [tautology(opposite, theorem)]
        # Proved for bare symbols, so that no condition on the sides is needed.
        a, b = scalar("a"), scalar("b")
        bridge = kernel.by_algebra(make(Op.IFF, ~make(denied.op, a, b), make(opposite.op, a, b)))
        return [tautology(opposite, theorem, kernel.instantiate(bridge, dict(zip((a, b), denied.args, strict=True))))]
    if denied.op is Op.OR:
        return [tautology(~part, theorem) for part in denied.args]
    return [tautology(denied.args[0], theorem)] if denied.op is Op.NOT else []


def _helps_normal_form(statement: Term) -> bool:
    if statement.is_random or not (
        statement.op is Op.SYMMETRIC or (statement.op in RELATIONS and statement.args[0].is_scalar)
    ):
        return False
    return statement.op is not Op.EQ or all(side.is_integer for side in statement.args)
