"""The rules of logic. A rule that has side conditions returns them as hypotheses, for `cut` to remove."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from derive.kernel.errors import KernelError, TooMuchWork
from derive.kernel.theorem import Theorem, concluded, following
from derive.terms import (
    AVERAGING,
    Lambda,
    Op,
    Operand,
    Sort,
    Term,
    TermError,
    Trait,
    alike,
    as_term,
    between,
    body_at,
    eq,
    forall,
    fresh,
    iff,
    implies,
    make,
    substitute,
)

MOST_VISITS = 100_000  # to the connectives of a tautology, over all its cases
_NEVER_REPLACED = (Sort.FAMILY, Sort.INFINITY, Sort.DENSITY)


def assume(proposition: Term) -> Theorem:
    """P ⊢ P."""
    return concluded(proposition, [proposition])


def discharge(supposition: Term, theorem: Theorem) -> Theorem:
    """From P ⊢ Q, ⊢ P ⇒ Q."""
    whole = following(implies(supposition, theorem.conclusion), theorem)
    return concluded(whole.conclusion, [h for h in whole.hypotheses if not alike(h, supposition)], whole.axioms)


def cut(theorem: Theorem, *lemmas: Theorem) -> Theorem:
    """Remove the hypotheses that the lemmas prove."""
    proved = {lemma.conclusion for lemma in lemmas}
    own, theirs = following(theorem.conclusion, theorem), following(theorem.conclusion, *lemmas)
    return concluded(own.conclusion, (own.hypotheses - proved) | theirs.hypotheses, own.axioms | theirs.axioms)


def generalise(variable: Term, theorem: Theorem) -> Theorem:
    """From ⊢ P(x), ⊢ ∀x P(x), where no hypothesis mentions x."""
    if any(variable in hypothesis.free for hypothesis in theorem.hypotheses):
        raise KernelError(f"{variable!r} is not arbitrary: a hypothesis mentions it")
    # Each x may have its own null set of outcomes, and only countably many of those stay null.
    countable = variable.is_integer and variable.sort is Sort.VALUE and not variable.is_random
    if theorem.conclusion.is_random and not countable:
        raise KernelError(f"a random proposition can be generalised over an integer only, and not over {variable!r}")
    return following(forall(variable, theorem.conclusion), theorem)


def specialise(theorem: Theorem, value: Operand | Lambda) -> Theorem:
    """From ⊢ ∀x P(x), ⊢ P(value)."""
    if theorem.conclusion.op is not Op.FORALL:
        raise KernelError(f"{theorem.conclusion!r} is not universal")
    variable, body = theorem.conclusion.args
    return following(_replaced(body, {variable: value}), theorem)


def instantiate(theorem: Theorem, replacements: dict[Term, Operand | Lambda]) -> Theorem:
    """Replace free symbols, sizes too, in the hypotheses and the conclusion."""
    whole = following(theorem.conclusion, theorem)
    if any(part.is_random for part in (whole.conclusion, *whole.hypotheses)):
        for old, new in replacements.items():
            if isinstance(new, Term | Lambda) and new.is_random and not old.is_random:
                raise KernelError(f"{old!r} cannot be made random in a theorem about outcomes")
    hypotheses = [_replaced(hypothesis, replacements) for hypothesis in whole.hypotheses]
    return concluded(_replaced(whole.conclusion, replacements), hypotheses, whole.axioms)


def _replaced(term: Term, replacements: dict[Term, Operand | Lambda]) -> Term:
    if any(isinstance(new, Lambda) and old.op is Op.SYMBOL and old.data.smooth for old, new in replacements.items()):
        raise KernelError("only a smooth function can stand for a smooth function")
    try:
        return substitute(term, replacements)
    except TermError as error:
        raise KernelError(str(error)) from error


def induction(variable: Term, first: Operand, proposition: Term) -> Theorem:
    """P(first), ∀k (k ≥ first and P(k) ⇒ P(k + 1)) ⊢ ∀k (k ≥ first ⇒ P(k))."""
    first = as_term(first)
    if not all(part.is_integer and part.is_scalar and not part.is_random for part in (variable, first)):
        raise KernelError("induction runs over the integers")
    if variable in first.free:
        raise KernelError("the first value cannot mention the variable")
    base, after = (_replaced(proposition, {variable: value}) for value in (first, variable + 1))
    step = forall(variable, implies(make(Op.AND, variable >= first, proposition), after))
    return concluded(forall(variable, implies(variable >= first, proposition)), [base, step])


def almost_surely(theorem: Theorem) -> Theorem:
    """From ⊢ P, ⊢ P almost surely, where no hypothesis is random."""
    if any(hypothesis.is_random for hypothesis in theorem.hypotheses):
        raise KernelError("what rests on a supposition about the outcome need not hold almost surely")
    return following(make(Op.ALMOST_SURELY, theorem.conclusion), theorem)


def at_outcome(theorem: Theorem) -> Theorem:
    """From ⊢ P almost surely, ⊢ P."""
    if theorem.conclusion.op is not Op.ALMOST_SURELY:
        raise KernelError(f"{theorem.conclusion!r} does not say 'almost surely'")
    return following(theorem.conclusion.args[0], theorem)


def same(left: Term, right: Term) -> Term:
    """That two values are equal, or two propositions equivalent."""
    return iff(left, right) if left.sort is Sort.PROPOSITION else eq(left, right)


def congruence(left: Term, right: Term) -> Theorem:
    """Two uses of one operator are the same, on the hypotheses that their arguments are."""
    return concluded(same(left, right), [] if alike(left, right) else obligations(left, right))


def obligations(left: Term, right: Term) -> list[Term]:
    op = left.op
    if op is not right.op or left.data != right.data or len(left.args) != len(right.args) or not left.args:
        raise KernelError("the two sides do not have the same operator")
    variables: list[Term] = []
    for ours, theirs in zip(left.args[: op.binds], right.args[: op.binds], strict=True):
        if ours.data[1:] != theirs.data[1:]:
            raise KernelError("the bound variables have different types")
        variables.append(fresh(ours, left.free.union(right.free, variables)))
    needed = []
    for place in range(op.binds, len(left.args)):
        bound = bool(op.binds) and place >= op.first_body
        ours, theirs = (body_at(side, *variables, body=place) if bound else side.args[place] for side in (left, right))
        if alike(ours, theirs):
            continue
        if ours.sort is not theirs.sort or ours.shape != theirs.shape or ours.sort in _NEVER_REPLACED:
            raise KernelError(f"{ours!r} and {theirs!r} have different types")
        for need in obligations(ours, theirs) if ours.sort in (Sort.LAW, Sort.INFORMATION) else [same(ours, theirs)]:
            if Trait.CONSTRAINED in op.traits and place > op.first_body:
                need = implies(body_at(left, *variables, body=op.first_body), need)
            if op is Op.IF and place:
                need = implies(left.args[0] if place == 1 else ~left.args[0], need)
            if (op in AVERAGING or op is Op.HISTORY) and need.is_random:
                need = make(Op.ALMOST_SURELY, need)
            needed.append(forall(variables, within_range(left, variables, need)) if bound else need)
    return needed


def within_range(binder: Term, variables: list[Term], proposition: Term) -> Term:
    """The proposition, asked only of those values of the variables that the binder looks at."""
    args = binder.args
    if Trait.RANGED in binder.op.traits and not args[2].is_random:
        limits = args[1:3]
        if not any(limit.op is Op.INFINITY and limit.data != side for limit, side in zip(limits, (-1, 1), strict=True)):
            return implies(between(limits[0], variables[0], limits[1]), proposition)
    if binder.op is Op.TABLE:
        return implies(between(1, variables[0], args[2]) & between(1, variables[1], args[3]), proposition)
    if binder.op is Op.ROOTS_INSIDE:
        return implies(between(1, variables[0], args[1]), proposition)
    if binder.op is Op.SUMMABLE:
        return implies(args[1] <= variables[0], proposition)
    if binder.op is Op.RANDOM_SUM:
        return implies(args[1] <= variables[0], proposition)
    if binder.op is Op.INTEGRAL and (inside := _strictly_between(variables[0], *args[1:3])) is not None:
        return implies(inside, proposition)  # the ends have no measure
    return proposition


def _strictly_between(point: Term, *ends: Term) -> Term | None:
    finite = [end for end in ends if end.op is not Op.INFINITY]
    if any(end.is_random for end in ends) or not finite:
        return None
    if len(finite) == 1:
        return point > finite[0] if any(end.op is Op.INFINITY and end.data > 0 for end in ends) else point < finite[0]
    return ((ends[0] < point) & (point < ends[1])) | ((ends[1] < point) & (point < ends[0]))


def chain(first: Theorem, *others: Theorem) -> Theorem:
    """From a = b, b = c, and so on, a = z. A link may be stated either way round; `iff` chains likewise."""
    if any(link.conclusion.op not in (Op.EQ, Op.IFF) for link in (first, *others)):
        raise KernelError("a link of the chain is not an equation")
    start, end = first.conclusion.args
    for link in others:
        left, right = link.conclusion.args
        if not alike(end, left) and not alike(end, right):
            raise KernelError(f"{link.conclusion!r} does not continue from {end!r}")
        end = right if alike(end, left) else left
    return following(same(start, end), first, *others)


Formula: TypeAlias = "bool | int | tuple[str, tuple[Formula, ...]]"


def tautology(goal: Term, *premises: Theorem) -> Theorem:
    """The goal follows from the premises by the meaning of not, and, or, ⇒ and ⇔."""
    if any(premise.conclusion is goal for premise in premises):
        return following(goal, *premises)
    atoms: dict[Term, int] = {}
    budget = iter(range(MOST_VISITS, 0, -1))
    facts = [_formula(premise.conclusion, True, atoms, budget) for premise in premises]
    pending = [_given(("and", (_formula(goal, False, atoms, budget), *facts)), set(), budget)]
    while pending:
        case = pending.pop()
        if case is True:
            raise KernelError("the goal does not follow by logic alone")
        if case is not False:
            pending += [_given(case, literals, budget) for literals in _ways_on(case)]
    return following(goal, *premises)


def _visit(budget: Iterator[int]) -> None:
    if not next(budget, 0):
        raise TooMuchWork("there are too many cases")


def _formula(proposition: Term, holds: bool, atoms: dict[Term, int], budget: Iterator[int]) -> Formula:
    """Ands and ors of literals: k says that the k-th atom holds, and -k that it does not."""
    _visit(budget)
    op, args = proposition.op, proposition.args
    match op:
        case Op.TRUE | Op.FALSE:
            return (op is Op.TRUE) == holds
        case Op.NOT:
            return _formula(args[0], not holds, atoms, budget)
        case Op.NE:
            return _formula(eq(*args), not holds, atoms, budget)
        case Op.AND | Op.OR:
            parts = tuple(_formula(arg, holds, atoms, budget) for arg in args)
            return "and" if (op is Op.AND) == holds else "or", parts
        case Op.IMPLIES:
            parts = _formula(args[0], not holds, atoms, budget), _formula(args[1], holds, atoms, budget)
            return "or" if holds else "and", parts
        case Op.IFF:
            return _formula(implies(*args) & implies(*args[::-1]), holds, atoms, budget)
    if proposition not in atoms:
        twins = (
            place
            for known, place in atoms.items()
            if known.outline == proposition.outline and alike(known, proposition)
        )
        atoms[proposition] = next(twins, len(atoms) + 1)
    return atoms[proposition] if holds else -atoms[proposition]


def _given(formula: Formula, literals: set[int], budget: Iterator[int]) -> Formula:
    """What is left of a formula once these literals hold."""
    if isinstance(formula, bool):
        return formula
    if isinstance(formula, int):
        return formula in literals or (-formula not in literals and formula)
    _visit(budget)
    connective, parts = formula
    decisive = connective == "or"
    rest: list[Formula] = []
    for part in parts:
        value = _given(part, literals, budget)
        if value is decisive:
            return decisive
        if not isinstance(value, bool):
            rest += value[1] if isinstance(value, tuple) and value[0] == connective else [value]
    return (connective, tuple(rest)) if len(rest) > 1 else rest[0] if rest else not decisive


def _ways_on(formula: Formula) -> list[set[int]]:
    """Sets of literals, one of which holds wherever the formula does."""
    if isinstance(formula, int):
        return [{formula}]
    forced = {part for part in formula[1] if isinstance(part, int)} if formula[0] == "and" else set()
    if forced:
        return [forced] if all(-literal not in forced for literal in forced) else []
    while not isinstance(formula, int):
        formula = formula[1][0]
    return [{-formula}, {formula}]
