"""Simplifying a term by what is known: normal form, then rules, then the insides of atoms, until nothing changes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from derive import kernel
from derive.kernel import Theorem, chain, cut, tautology
from derive.kernel.normal.matrices import is_unit, letters_of, plain
from derive.kernel.normal.polynomials import Monomial, Poly, atom, power_term, term_of
from derive.tactics.congruence import replaced, with_arguments_changed
from derive.tactics.context import Context, Fact, attempt
from derive.tactics.inequalities import from_nearest
from derive.tactics.inference import conjuncts, mapped, reflexive, reverse, right_side, unfolded
from derive.tactics.instances import assignments
from derive.tactics.rules import RewriteRule, matched, oriented, pieces, weight
from derive.terms import (
    AVERAGING,
    FALSE,
    TRUE,
    Domain,
    Lambda,
    Op,
    Operand,
    Sort,
    Term,
    alike,
    eq,
    identity,
    if_else,
    invertible,
    make,
    matrix,
    scalar,
    substitute,
    subterms,
    unnamed,
    zeros,
)

MOST_PASSES = 40
MONOMIALS_A_STEP = 8
# Equations that a theory offers about one atom, such as the value of an expectation under a named law.
Theory = Callable[[Context, Term], Iterable[Theorem]]


def _defined(fact: Fact) -> Term | None:
    """The symbol, or the member of a family, that an equation gives outright."""
    left, right = map(unnamed, fact.statement.args)
    for side, other in ((left, right), (right, left)):
        head = side.args[0] if side.op is Op.APPLY else side
        if head.op is not Op.SYMBOL or head in other.free or head in fact.variables:
            continue
        if head.data.domain is Domain.SIZE or (head.is_integer and not other.is_integer):
            continue
        averaged = side is right and any(part.op in AVERAGING for part in subterms(other))
        if not averaged and side.free.issuperset(fact.variables) and (side.is_random or not other.is_random):
            return side
    return None


class Rewriter:
    """The rules of one context."""

    def __init__(self, context: Context, theories: tuple[Theory, ...]) -> None:
        self.context, self.theories = context, theories
        self.definitions: dict[Term, Theorem] = {}
        self.rules: list[RewriteRule] = []
        self.schemes: list[tuple[Fact, Term]] = []  # universal equations, each with the atom that it replaces
        self.visited: set[Term] = set()
        self.results: dict[Term, Theorem] = {}

    def of(self, context: Context) -> Rewriter:
        return rewriter(context, self.theories)

    def load(self) -> None:
        context = self.context
        equations = [fact for fact in context.own_facts if fact.statement.op is Op.EQ]
        if context.parent is not None and not any(fact.is_plain and _defined(fact) is not None for fact in equations):
            parent = self.of(context.parent)
            self.definitions, self.rules, self.schemes = dict(parent.definitions), [*parent.rules], [*parent.schemes]
        else:
            equations = [fact for fact in context.facts if fact.statement.op is Op.EQ]
        others = [fact for fact in equations if not (fact.is_plain and attempt(self._define, fact))]
        for fact in others:
            if fact.variables:
                attempt(self._add_scheme, fact)
        for fact in others:
            if not fact.variables and (theorem := attempt(context.settled, fact.theorem)):
                attempt(self.add, theorem)

    def _define(self, fact: Fact) -> bool:
        name = _defined(fact)
        if name is None or name.op is not Op.SYMBOL or name in self.definitions:
            return False
        theorem = chain(reflexive(name), fact.theorem)
        theorem = chain(theorem, self.substituted(right_side(theorem)))
        if name in right_side(theorem).free:
            return False
        for other, known in self.definitions.items():
            update = replaced(self.context, right_side(known), {name: theorem})
            self.definitions[other] = chain(known, update) if update else known
        self.definitions[name] = theorem
        return True

    def _add_scheme(self, fact: Fact) -> None:
        left, right = fact.statement.args
        poly, name = self.context.poly(left - right), _defined(fact)
        if not poly:
            return
        lead = max(poly, key=weight) if name is None else next(iter(self.context.poly(name)))
        triggers = [part for part in (*(base for base, _ in lead[0]), *lead[1]) if part.free.issuperset(fact.variables)]
        # A recurrence would unwind for ever.
        recursive = (
            unnamed(left).op in (Op.APPLY, Op.RECURRENCE)
            and name is None
            and len(poly) > 1
            and right.op is not Op.APPLY
        )
        if triggers and not recursive:
            self.schemes.append((fact, plain(triggers[0])))
            attempt(self._add_whole_matrix, fact, triggers[0], poly)

    def _add_whole_matrix(self, fact: Fact, trigger: Term, poly: Poly) -> None:
        """A fact about every entry of a matrix, as a rule for the matrix, whose entries a sum may have hidden."""
        letters = trigger.args if trigger.op is Op.MUL else ()
        inner = [letter for letter in letters if not is_unit(letter)]
        indices = [plain(letter).args[1] for letter in letters if is_unit(letter)]
        front = poly.get(next(iter(atom(trigger))))
        if not inner or not front or len(indices) != len(fact.variables) or set(indices) != set(fact.variables):
            return
        whole = make(Op.MUL, *inner)
        if not whole.free.isdisjoint(indices):
            return
        spare = self.context.fresh(indices[0])
        ends = [plain(end).args[1] if is_unit(end) else spare for end in (letters[0], letters[-1])]
        value = make(Op.TABLE, *ends, *whole.shape, trigger - term_of(poly) / front)
        self.add(self.context.by_definition(eq(whole, value)))

    def substituted(self, term: Term) -> Theorem:
        return replaced(self.context, term, self.definitions) or reflexive(term)

    def add(self, equation: Theorem) -> list[RewriteRule]:
        """Make rules of an equation and of its transpose, once the earlier rules have reduced it."""
        left, right = equation.conclusion.args
        gap = mapped(equation, lambda side: make(Op.ADD, side, -right))
        vanishing = chain(gap, kernel.instantiate(*_self_difference(right)))
        reduced = chain(reverse(self.simplified(gap.conclusion.args[0])), vanishing)
        if left.is_scalar and attempt(self.context.algebra, reduced.conclusion) is not None:
            return []  # nothing is left but an identity between fractions
        added = self._install(reduced)
        if added and not left.is_scalar:
            turned = mapped(reduced, lambda side: side.T)
            added += self._install(chain(reverse(self.simplified(turned.conclusion.args[0])), turned))
        return added

    def _install(self, equation: Theorem, lead: Monomial | None = None) -> list[RewriteRule]:
        rule = attempt(oriented, self.context, equation, lead)
        if rule is None or any(rule.lead == known.lead for known in self.rules):
            return []
        self.rules.append(rule)
        self.results.clear()
        return [rule]

    def simplified(self, term: Term) -> Theorem:
        """⊢ term = a form to which no rule applies."""
        if term.sort is Sort.PROPOSITION:
            return self._inside(term) or reflexive(term)
        if term not in self.results:
            theorem, seen = self.substituted(term), set()
            for _ in range(MOST_PASSES):
                theorem = chain(theorem, self.context.normalised(right_side(theorem)))
                form = right_side(theorem)
                step = None if form in seen else self._pass(form)
                if step is None:
                    break
                seen.add(form)
                theorem = chain(theorem, step)
            self.results[term] = theorem
        return self.results[term]

    def _pass(self, form: Term) -> Theorem | None:
        context = self.context
        poly = context.poly(form)
        context.search.spend(len(poly) // MONOMIALS_A_STEP)
        parts = [plain(part) for monomial in poly for part in (*pieces(monomial), *(base for base, _ in monomial[0]))]
        for part in dict.fromkeys(parts):
            if part not in self.visited:
                self.visited.add(part)
                self._learn_about(part)
        before, steps = [], []
        for monomial, c in poly.items():
            step = next(self._steps(monomial, make(Op.MUL, c), form), None)
            before.append(step.conclusion.args[0] if step else term_of({monomial: c}, form.shape))
            steps.append(step)
        if any(steps):
            after = [right_side(step) if step else same for step, same in zip(steps, before, strict=True)]
            whole = cut(kernel.congruence(make(Op.ADD, *before), make(Op.ADD, *after)), *filter(None, steps))
            return chain(context.algebra(eq(form, whole.conclusion.args[0])), whole)
        parts += [power_term(base, e) for factors, _ in poly for base, e in factors if base.op is Op.EXP]  # as written
        changes = {part: change for part in dict.fromkeys(parts) if (change := self._changed_atom(part))}
        return replaced(context, form, changes) if changes else None

    def _steps(self, monomial: Monomial, coefficient: Term, form: Term) -> Iterator[Theorem]:
        filler = [identity(form.shape[0])] if not monomial[1] and not form.is_scalar else []
        for rule in self.rules:
            if wrap := matched(monomial, rule.lead):
                yield mapped(rule.theorem, lambda side, wrap=wrap: make(Op.MUL, coefficient, wrap(side), *filler))  # type: ignore[misc]

    def _learn_about(self, part: Term) -> None:
        context = self.context
        if part.op is Op.INVERSE and not part.is_scalar and (known := attempt(context.prove, invertible(part.args[0]))):
            for equation in conjuncts(unfolded(known)):
                attempt(self.add, equation)
        for fact, trigger in self.schemes:
            if trigger.op is part.op and trigger.shape in (part.shape, part.shape[::-1]):
                for values in assignments(context, trigger, fact.variables, part):
                    if attempt(self._instantiate, fact, trigger, values, part):
                        return
        for theory in self.theories:
            for equation in attempt(lambda theory=theory: list(theory(context, part))) or ():  # type: ignore[misc]
                self._install_for(equation, part)

    def _instantiate(self, fact: Fact, trigger: Term, values: dict[Term, Term], part: Term) -> bool:
        context = self.context
        found = context.poly(substitute(trigger, values))
        if not any(part in map(plain, (*m[1], *(base for base, _ in m[0]))) for m in found):
            return False
        theorem = kernel.instantiate(fact.theorem, dict(values))
        left, right = theorem.conclusion.args
        poly = context.poly(left - right)
        lead = next(iter(found)) if _defined(fact) is not None else max(poly, key=weight, default=None)
        if lead is None or part not in map(plain, (*lead[1], *(base for base, _ in lead[0]))):
            return False
        settled = attempt(context.settled, theorem)
        if settled:
            return self._install_both(settled, lead)
        return self._off_the_diagonal(theorem, lead)

    def _install_both(self, equation: Theorem, lead: Monomial) -> bool:
        rules = self._install(equation, lead)
        for rule in rules if lead[1] else ():
            turned = mapped(rule.theorem, lambda side: side.T)
            self._install(turned, next(iter(self.context.poly(turned.conclusion.args[0]))))
        return bool(rules)

    def _install_for(self, equation: Theorem, part: Term) -> None:
        left, right = equation.conclusion.args
        leads = [m for m in self.context.poly(left - right) if [plain(piece) for piece in pieces(m)].count(part)]
        if leads:
            self._install_both(equation, max(leads, key=weight))

    def _off_the_diagonal(self, theorem: Theorem, lead: Monomial) -> bool:
        """From a fact for i ≠ j, a rule for all i and j that leaves the case i = j to other facts."""
        context = self.context
        guards = [part for guard in theorem.hypotheses - context.base for part in subterms(guard) if part.op is Op.NE]
        pairs = [pair for guard in guards for pair in (guard.args, guard.args[::-1]) if pair[0].is_integer]
        for index, other in sorted(pairs, key=lambda pair: pair[0].key):
            if index.op is Op.SYMBOL and index.data.domain is Domain.INTEGER and index not in other.free:
                equal = eq(index, other)
                apart = context.supposing(~equal)
                rule = oriented(apart, apart.settled(theorem), lead)
                if rule is None:
                    return False
                head = rule.theorem.conclusion.args[0]
                moved = replaced(context, head, {index: kernel.assume(equal)}) or reflexive(head)
                split = kernel.congruence(
                    if_else(equal, head, head), if_else(equal, right_side(moved), right_side(rule.theorem))
                )
                cases = [kernel.discharge(equal, moved), kernel.discharge(~equal, rule.theorem)]
                split = cut(split, *(tautology(need, *cases) for need in split.hypotheses))
                whole = chain(context.algebra(eq(head, split.conclusion.args[0])), split)
                for equation in (whole, mapped(whole, lambda side: side.T))[: 1 + bool(lead[1])]:
                    self.rules.append(RewriteRule(next(iter(context.poly(equation.conclusion.args[0]))), equation))
                return True
        return False

    def _changed_atom(self, part: Term) -> Theorem | None:
        if part.op is Op.SYMBOL:
            return self.definitions.get(part)
        if letters_of(part) or part.op is Op.EIGENVALUE or not self._may_change(part):
            return None
        key = (self._changed_atom.__name__, part, len(self.rules))
        if key not in self.context.notes:
            self.context.notes[key] = None
            self.context.notes[key] = self._inside(part) or attempt(self._decided, part)
        result: Theorem | None = self.context.notes[key]
        return result

    def _may_change(self, part: Term) -> bool:
        heads = [rule.theorem.conclusion.args[0].free for rule in self.rules] + [name.free for name in self.definitions]
        heads += [trigger.free.difference(fact.variables) for fact, trigger in self.schemes]
        curious = (Op.ABS, Op.IF, Op.EXPECTATION, Op.MEAN_GIVEN, Op.MEAN_AT, Op.INTEGRAL, Op.LIMIT)
        return any(head <= part.free for head in heads) or any(
            inner.op in curious or (inner.op is Op.INVERSE and not inner.is_scalar and inner is not part)
            for inner in subterms(part)
        )

    def _inside(self, part: Term) -> Theorem | None:
        def change(context: Context, arg: Term) -> Theorem | None:
            result = attempt(self.of(context).simplified, arg) if arg.free else None
            moved = result and not alike(right_side(result), arg)
            return result if moved and result and right_side(result) is not context.canonical(arg) else None

        return attempt(with_arguments_changed, self.context, part, change)

    def _decided(self, part: Term) -> Theorem | None:
        """An absolute value or a bracket that the facts settle, where the normal form could not see it."""
        if part.op not in (Op.ABS, Op.IF) or not self.context.facts:
            return None
        inner = part.args[0]
        if part.op is Op.IF and inner.args and all(side.is_integer for side in inner.args):
            return None
        cases = ((inner >= 0, inner), (inner <= 0, -inner)) if part.op is Op.ABS else ((inner, 1), (~inner, 0))
        for condition, value in cases:
            if known := attempt(Context.briefly if part.op is Op.ABS else from_nearest, self.context, condition):
                return cut(_selected(part, condition, value), known)
        return None


def _selected(part: Term, condition: Term, value: Operand) -> Theorem:
    """condition ⊢ part = value, proved for a bare symbol."""
    if part.op is Op.ABS:
        symbol = scalar("x")
        sign = make(condition.op, symbol, 0)
        general = kernel.by_algebra(eq(abs(symbol), symbol if condition.op is Op.GE else -symbol), (sign,))
        return kernel.instantiate(general, {symbol: part.args[0]})
    constant = TRUE if condition is part.args[0] else FALSE
    moved = kernel.congruence(part, if_else(constant, *part.args[1:]))
    moved = cut(moved, *(tautology(need, kernel.assume(condition)) for need in moved.hypotheses))
    return chain(moved, kernel.by_algebra(eq(right_side(moved), value)))


def _self_difference(term: Term) -> tuple[Theorem, dict[Term, Operand | Lambda]]:
    symbol = matrix("M", *term.shape)
    return kernel.by_algebra(eq(make(Op.ADD, symbol, -symbol), zeros(*term.shape))), {symbol: term}


def rewriter(context: Context, theories: tuple[Theory, ...]) -> Rewriter:
    if Rewriter not in context.notes:
        # Noted before it is loaded: a side condition met while loading uses the rules so far.
        context.notes[Rewriter] = Rewriter(context, theories)
        context.notes[Rewriter].load()
    found: Rewriter = context.notes[Rewriter]
    return found
