"""Small rules derived from the kernel's."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from derive import kernel
from derive.kernel import KernelError, Theorem, assume, chain, congruence, cut, discharge, tautology
from derive.terms import FALSE, Domain, Lambda, Op, Operand, Term, alike, as_term, body_at, make


def reflexive(term: Term) -> Theorem:
    return congruence(term, term)


def right_side(theorem: Theorem) -> Term:
    return theorem.conclusion.args[1]


def reverse(theorem: Theorem) -> Theorem:
    return chain(reflexive(right_side(theorem)), theorem)


def conjuncts(theorem: Theorem) -> list[Theorem]:
    if theorem.conclusion.op is not Op.AND:
        return [theorem]
    return [leaf for part in theorem.conclusion.args for leaf in conjuncts(tautology(part, theorem))]


def consequent(implication: Theorem) -> Theorem:
    """From ⊢ P ⇒ Q, P ⊢ Q."""
    supposed, result = implication.conclusion.args
    return tautology(result, implication, assume(supposed))


def specialised(theorem: Theorem, *values: Operand | Lambda) -> Theorem:
    """A universal statement at these values. Its premises stay premises."""
    for value in values:
        theorem = kernel.specialise(theorem, value)
    return theorem


def unfolded(theorem: Theorem) -> Theorem:
    """The meaning of what a theorem says."""
    meaning = kernel.definition(theorem.conclusion)
    return tautology(right_side(meaning), meaning, theorem)


def mapped(equation: Theorem, wrap: Callable[[Term], Term]) -> Theorem:
    """From a = b, wrap(a) = wrap(b), where `wrap` adds no binder and no expectation."""
    left, right = equation.conclusion.args

    def along(ours: Term, theirs: Term) -> Theorem:
        if ours is left and theirs is right:
            return equation
        changed = [along(a, b) for a, b in zip(ours.args, theirs.args, strict=True) if not alike(a, b)]
        return cut(congruence(ours, theirs), *changed)

    return along(wrap(left), wrap(right))


def witnessed(existence: Term, value: Operand | Lambda) -> Theorem:
    """P(value) ⊢ ∃x P(x)."""
    meaning = kernel.definition(existence)
    never = right_side(meaning).args[0]
    instance = kernel.specialise(assume(never), value)
    return tautology(existence, meaning, discharge(never, instance), assume(instance.conclusion.args[0]))


def without_witness(existence: Theorem, witness: Term, theorem: Theorem) -> Theorem:
    """From ⊢ ∃x P(x) and P(witness) ⊢ Q, ⊢ Q."""
    property_, goal = body_at(existence.conclusion, witness), theorem.conclusion
    never = kernel.generalise(witness, tautology(~property_, discharge(property_, theorem), assume(~goal)))
    absurd = tautology(FALSE, never, existence, kernel.definition(existence.conclusion))
    return tautology(goal, discharge(~goal, absurd))


def closed_over(theorem: Theorem, suppositions: tuple[Term, ...], variables: tuple[Term, ...] = ()) -> Theorem:
    """∀ variables (suppositions ⇒ the conclusion)."""
    if len(suppositions) > 1:
        together = make(Op.AND, *suppositions)
        for supposition in suppositions:
            theorem = tautology(theorem.conclusion, discharge(supposition, theorem), assume(together))
        suppositions = (together,)
    for supposition in suppositions:
        theorem = discharge(supposition, theorem)
    for variable in reversed(variables):
        theorem = kernel.generalise(variable, theorem)
    return theorem


def plain_name(symbol: Term) -> str:
    r"""A symbol's name as a keyword: `\beta_0` is `beta_0`, and `\lambda` is `lambda_` or `lam`."""
    return "".join(letter for letter in symbol.name if letter.isalnum() or letter == "_")


def instance_of(
    theorem: Theorem, values: Mapping[Term, Operand | Lambda] | None = None, /, **by_name: Operand | Lambda
) -> Theorem:
    """Instantiate a theorem. Symbols may be given by name, and sizes are worked out from the shapes."""
    symbols = theorem.conclusion.free.union(*(hypothesis.free for hypothesis in theorem.hypotheses))
    table = dict(values or {})
    for name, value in by_name.items():
        wanted = "lambda" if name == "lam" else name.removesuffix("_")
        found = [symbol for symbol in symbols if plain_name(symbol) == wanted]
        if len(found) != 1:
            raise KernelError(f"{name} is not one of {', '.join(sorted(map(plain_name, symbols)))}")
        table[found[0]] = value
    for symbol, value in list(table.items()):
        shape = value.body.shape if isinstance(value, Lambda) else as_term(value).shape
        for size, actual in zip(symbol.shape, shape, strict=True):
            if size.op is Op.SYMBOL and size.data.domain is Domain.SIZE:
                table.setdefault(size, actual)
    return kernel.instantiate(theorem, table)


def axiom_part(name: str, part: int | None = None, /, **values: Operand | Lambda) -> Theorem:
    """An instance of an axiom, or of one part of it, with the premise of an implication left as a hypothesis."""
    theorem = kernel.axiom(name)
    if part is not None:
        theorem = tautology(theorem.conclusion.args[part], theorem)
    theorem = instance_of(theorem, **values)
    return consequent(theorem) if theorem.conclusion.op is Op.IMPLIES else theorem
