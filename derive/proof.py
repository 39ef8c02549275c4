"""A proof written step by step. The search fills each gap, and the kernel checks it.

    p = Proof(norm(u + v) ** 2 <= 2 * norm(u) ** 2 + 2 * norm(v) ** 2)
    p.calc(
        norm(u + v) ** 2,
        ("<=", norm(u + v) ** 2 + norm(u - v) ** 2, "a square is not negative"),
        (2 * norm(u) ** 2 + 2 * norm(v) ** 2, "expanding"),
    )
    p.done().verdict    # proved

Whatever a step establishes is known to the later ones. A step that does not follow raises `StepError`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

from derive import kernel
from derive.certify import certified
from derive.evaluate import Effort, trial
from derive.kernel import KernelError, Theorem, assume, tautology
from derive.latex.writing import to_latex, to_text
from derive.results import Counterexample, Judgement, Step
from derive.tactics import Context, NotProved, OutOfSteps, Prover, attempt, axiom_part, instance_of
from derive.tactics.equations import as_written
from derive.tactics.inference import closed_over, consequent, without_witness, witnessed
from derive.tactics.library import Citable
from derive.tactics.prover import propositionally
from derive.tactics.search import starting_from, with_fewest_assumptions
from derive.terms import TRUE, Claim, Lambda, Op, Operand, Term, all_of, as_term, exists, make, substitute

STEP_BUDGET = 4000
_RELATIONS = {"=": Op.EQ, "<": Op.LT, "<=": Op.LE, ">": Op.GT, ">=": Op.GE}
Value = Term | int | Fraction | Lambda
Tactic = Callable[[Context, Term], Theorem]


class StepError(ValueError):
    """A step is false, or was not proved. A false one comes with a counterexample."""

    def __init__(self, message: str, counterexample: Counterexample | None = None) -> None:
        super().__init__(message)
        self.counterexample = counterexample


def _states_equation(term: Term) -> bool:
    return _states_equation(term.args[-1]) if term.op in (Op.FORALL, Op.IMPLIES, Op.ALMOST_SURELY) else term.op is Op.EQ


class Proof:
    def __init__(self, conclusion: Term, assuming: Sequence[Term] = ()) -> None:
        self.claim = Claim(conclusion, tuple(assuming))
        self.context = starting_from(self.claim, STEP_BUDGET)
        self.steps: list[Step] = []
        self.last = kernel.tautology(TRUE)  # what the latest step, or the latest `with` block, established
        self.explains = True  # look for a counterexample to a step that fails
        self._depth = 0
        self._introduced = self.claim.proposition.free  # the symbols that a reader has met
        self._cites: list[str] = []
        self._sources: dict[Theorem, str] = {}
        self._witnesses: list[tuple[Theorem, Term]] = []

    # Steps that are shown

    def have(self, statement: Term, reason: str, *using: Theorem | Citable, by: Tactic | None = None) -> Theorem:
        """Prove a statement. Theorems given in `using` are tried first, without the other equations known.
        A catalog entry in `using` is cited as it stands."""
        theorem = self._prove(statement, using, by)
        self._show(statement, reason)
        return self._keep(theorem)

    def calc(
        self, start: Operand, *links: tuple[Operand | str | Theorem | Citable, ...], by: Tactic | None = None
    ) -> Theorem:
        """A chain. Each link is `(term, reason, *using)`, or `(relation, term, reason, *using)` for an inequality."""
        first = left = as_term(start)
        theorems = []
        for link in links:
            relation, rest = (_RELATIONS[link[0]], link[1:]) if isinstance(link[0], str) else (Op.EQ, link)
            right, reason, *using = rest
            if not isinstance(right, Term | int | Fraction) or not isinstance(reason, str):
                raise TypeError("a link is (term, reason), or (relation, term, reason)")
            statement = make(relation, left, right)
            theorems.append(
                self._prove(statement, [theorem for theorem in using if isinstance(theorem, Theorem | Citable)], by)
            )
            self._show(statement, reason, continues=len(theorems) > 1)
            left = as_term(right)
        orders = {theorem.conclusion.op for theorem in theorems} - {Op.EQ}
        if not orders:
            return self._keep(kernel.chain(*theorems))
        whole = make(next(op for op in (Op.LT, Op.GT, Op.LE, Op.GE) if op in orders), first, left)
        return self._keep(self._prove(whole, theorems, None))

    @contextmanager
    def suppose(self, *suppositions: Term, any: Sequence[Term] = (), show: Term | None = None) -> Iterator[None]:
        """Steps under suppositions. Afterwards it is known that they imply `show` (by default the last step), for all
        values of the symbols in `any`, which must be new."""
        outer, witnesses, self._witnesses = self.context, self._witnesses, []
        shown, introduced = len(self.steps), self._introduced
        if suppositions:
            supposed = all_of(*suppositions)
            self.steps.append(Step(supposed, "", depth=self._depth, supposed=True, arbitrary=self._new(supposed)))
        self.context, self._depth = outer.supposing(*suppositions), self._depth + bool(suppositions)
        yield
        result = self._closing(show)
        if all(step.supposed for step in self.steps[shown:]):
            del self.steps[shown:]
        self._introduced = introduced
        self.context, self._witnesses, self._depth = outer, witnesses, self._depth - bool(suppositions)
        self._keep(closed_over(result, suppositions, tuple(any)))

    @contextmanager
    def induction(self, index: Term, first: Operand, statement: Term) -> Iterator[None]:
        """Induction on an integer. Inside, prove the statement at `index + 1`. Prove the first case before, if it is
        not plain. Afterwards the statement is known for every `index >= first`."""
        rule = kernel.induction(index, first, statement)
        base = self._prove(substitute(statement, {index: first}), (), None)
        outer = self.context
        with self.suppose(index >= first, statement, any=[index], show=substitute(statement, {index: index + 1})):
            self.steps[-1] = replace(self.steps[-1], reason=f"for an induction on ${index.name}$")
            yield
        theorem = kernel.cut(rule, *(tautology(need, base, self.last) for need in rule.hypotheses))
        self.context = outer
        self._show(theorem.conclusion, f"by induction from ${index.name} = {to_latex(as_term(first))}$")
        self._keep(theorem)

    def obtain(self, symbol: Term, property: Term, reason: str, *using: Theorem | Citable) -> Theorem:
        """Name something that is known to exist. The symbol must be new, and cannot appear in what is concluded."""
        existence = self._prove(exists(symbol, property), using, None)
        self._show(existence.conclusion, reason)
        self._witnesses.append((existence, symbol))
        self._introduced |= {symbol}
        return self._keep(assume(property))

    def exhibit(self, existence: Term, values: Sequence[Value], reason: str) -> Theorem:
        """Prove that something exists by giving it: a value for each of the leading quantifiers."""
        rules, statement = [], existence
        for value in values:
            rules.append(witnessed(statement, value))
            [statement] = rules[-1].hypotheses
        theorem = self._prove(statement, (), None)
        for rule in reversed(rules):
            theorem = kernel.cut(rule, theorem)
        self._show(existence, reason)
        return self._keep(theorem)

    # Steps that are checked, and not shown

    def note(self, statement: Term, *using: Theorem | Citable, by: Tactic | None = None) -> Theorem:
        """Like `have`, for what a reader would take as obvious."""
        return self._keep(self._prove(statement, using, by))

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Nothing inside is shown."""
        shown, introduced = len(self.steps), self._introduced
        yield
        del self.steps[shown:]
        self._introduced = introduced.union(symbol for _, symbol in self._witnesses)

    def use(self, theorem: Theorem) -> Theorem:
        """Bring in any theorem, such as a lemma or a kernel rule's result. Its hypotheses are proved here."""
        extra = sorted(theorem.hypotheses - self.context.base - self.context.search.assumed, key=lambda term: term.key)
        return self._keep(kernel.cut(theorem, *(self._prove(hypothesis, (), None) for hypothesis in extra)))

    def cite(self, entry: Citable, values: Mapping[Term, Value] | None = None, /, **by_name: Value) -> Theorem:
        r"""Use a catalog theorem with these values for its symbols: `cite(entry, X=Z, beta=b)`. Sizes follow from
        shapes, and other symbols stay themselves. A step that is given it in `using` refers to it."""
        theorem = self.use(instance_of(entry.theorem, values, **by_name))
        self._sources[theorem] = entry.id
        return theorem

    def axiom(self, name: str, part: int | None = None, /, **by_name: Value) -> Theorem:
        """Likewise, an axiom, or one part (from 0) of an axiom that has several."""
        return self.use(axiom_part(name, part, **by_name))

    def unfold(self, term: Term) -> Theorem:
        """The definition of a property or a value. For a property that is known, its meaning."""
        meaning = kernel.definition(term)
        known = (
            attempt(self.context.prove, term)
            if meaning.conclusion.op is Op.IFF and term in self.context.stated
            else None
        )
        return self._keep(tautology(meaning.conclusion.args[1], meaning, known) if known else meaning)

    def apply(self, theorem: Theorem | Term, *values: Value) -> Theorem:
        """A universal statement at these values, with the premises of its implications proved."""
        result = theorem if isinstance(theorem, Theorem) else self._prove(theorem, (), None)
        remaining = list(values)
        while result.conclusion.op is Op.IMPLIES or (remaining and result.conclusion.op is Op.FORALL):
            is_universal = result.conclusion.op is Op.FORALL
            result = kernel.specialise(result, remaining.pop(0)) if is_universal else consequent(result)
        if remaining:
            raise StepError(f"{to_text(result.conclusion)} is not universal, so it takes no further value")
        return self.use(result)

    # The end

    def theorem(self) -> Theorem:
        """Prove the claim from the steps so far."""
        return with_fewest_assumptions(self.claim, self._closing(self.claim.conclusion))

    def done(self) -> Judgement:
        theorem = self.theorem()
        steps = tuple(self.steps) or (Step(self.claim.conclusion, "directly"),)
        return certified(self.claim, theorem, steps, trial(self.claim, effort=Effort.QUICK))

    def _closing(self, goal: Term | None) -> Theorem:
        theorem = self.last if goal is None else self._prove(goal, (), None)
        for existence, symbol in reversed(self._witnesses):
            theorem = without_witness(existence, symbol, theorem)
        return theorem

    def _keep(self, theorem: Theorem) -> Theorem:
        self.context, self.last = self.context.knowing(theorem), theorem
        return theorem

    def _show(self, statement: Term, reason: str, continues: bool = False) -> None:
        cites = tuple(dict.fromkeys(self._cites))
        self.steps.append(Step(statement, reason, cites, continues, self._depth, arbitrary=self._new(statement)))
        self._cites.clear()

    def _new(self, statement: Term) -> tuple[Term, ...]:
        """The symbols that a reader meets here for the first time, but for the sizes in their shapes."""
        new = statement.free - self._introduced
        self._introduced |= new
        sizes = {size for symbol in new for side in symbol.shape for size in side.free}
        return tuple(sorted(new - sizes, key=lambda symbol: symbol.name))

    def _prove(self, goal: Term, given: Sequence[Theorem | Citable], by: Tactic | None) -> Theorem:
        using = [self._used(item) for item in given]
        context, search = self.context, self.context.search
        tries: list[Callable[[], Theorem]] = [lambda: by(context.knowing(*using), goal)] if by else []
        if using and not by:
            if any(theorem.conclusion.op is Op.EQ for theorem in using) and goal.op is Op.EQ:
                tries.append(lambda: as_written(context, goal, using))
            tries.append(lambda: self._narrow(using).briefly(goal))
        if not by:
            tries += [lambda: propositionally(context, goal), lambda: context.knowing(*using).prove(goal)]
        why = "the search found no proof; try a smaller step"
        for prove in tries:
            search.steps_left = STEP_BUDGET
            try:
                return tautology(goal, context.settled(prove()))
            except OutOfSteps:
                why = "the search ran out of steps; try a smaller step"
            except (NotProved, KernelError) as error:
                why = f"the kernel refused: {error}" if isinstance(error, KernelError) and by else why
        raise self._failure(goal, why)

    def _used(self, item: Theorem | Citable) -> Theorem:
        theorem = item if isinstance(item, Theorem) else self.cite(item)
        self._cites += [self._sources[theorem]] if theorem in self._sources else []
        return theorem

    def _narrow(self, using: Sequence[Theorem]) -> Context:
        """A context with these theorems, the suppositions that are not equations, and the signs that are known."""
        stated = self.context.stated
        supposed = sorted((term for term in self.context.base if not _states_equation(term)), key=lambda term: term.key)
        return Prover(
            self.context.search, None, [*map(assume, supposed), *(stated[sign] for sign in self.context.signs), *using]
        )

    def _failure(self, goal: Term, why: str) -> StepError:
        place = f"step {sum(not step.supposed for step in self.steps) + 1}, {to_text(goal)},"
        supposed = tuple(sorted(self.context.base, key=lambda term: term.key))
        pointwise = any(hypothesis.is_random for hypothesis in supposed)
        found = None if pointwise or not self.explains else trial(Claim(goal, supposed)).counterexample
        if found is None:
            return StepError(f"{place} was not proved: {why}")
        values = ", ".join(f"{to_text(symbol)} = {value.text}" for symbol, value in found.values)
        sides = (
            f" the left side is {found.left.text} and the right side {found.right.text}"
            if found.left and found.right
            else " it fails"
        )
        return StepError(f"{place} is false: with {values},{sides}", found)
