"""The sign of the quadratic part of an objective in a number, a vector or a matrix."""

from __future__ import annotations

from collections.abc import Iterator

from derive import kernel
from derive.kernel import Theorem, assume, discharge, tautology
from derive.kernel.normal.polynomials import term_of
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inference import axiom_part, closed_over, conjuncts, consequent, mapped, right_side, unfolded
from derive.tactics.lemmas import lemma, vanishing_square
from derive.terms import (
    ONE,
    Lambda,
    Op,
    Term,
    between,
    body_at,
    column,
    definite,
    det,
    eq,
    gradient,
    implies,
    integer,
    inv,
    invertible,
    jacobian,
    make,
    matrix,
    ne,
    rebuild,
    scalar,
    semidefinite,
    size,
    substitute,
    total,
    tr,
    vector,
    zeros,
)

m, n = size("m"), size("n")
A, B, u = matrix("A", n, n), matrix("B", n, m), vector("u", n)
i, j = integer("i"), integer("j")


def written_length(variable: Term) -> int:
    return int(variable.shape[0].data) if variable.shape[0].op is Op.NUMBER and variable.shape[1] is ONE else 0


def _form(fact: Theorem, at: Term) -> Theorem:
    return kernel.specialise(conjuncts(unfolded(fact))[1], at)


@lemma
def invertible_semidefinite(context: Context) -> Theorem:
    """A semidefinite and invertible ⊢ A definite. Were u'Au = 0, the form would be negative along tu - A⁻¹u."""
    context, w = context.supposing(semidefinite(A), invertible(A)), inv(A) * u
    a, b, c, t = map(scalar, "abct")
    along = _form(assume(semidefinite(A)), t * u - w)
    expanded = context.prove(eq(along.conclusion.args[0], t**2 * (u.T * A * u) - 2 * t * (u.T * u) + u.T * w))
    far = (u.T * w + 1) / (2 * (u.T * u))
    d, far_in_letters = scalar("d"), (c + 1) / (2 * b)
    premises = (d >= 0) & eq(d, far_in_letters**2 * a - 2 * far_in_letters * b + c)
    general = kernel.by_arithmetic(implies(premises, a > 0), (ne(b, 0),))
    values = {a: u.T * A * u, b: u.T * u, c: u.T * w, d: substitute(along.conclusion.args[0], {t: far})}
    nonzero = ne(u, zeros(n))
    inner = context.supposing(nonzero).knowing(tautology(ne(u.T * u, 0), vanishing_square(context), assume(nonzero)))
    along, expanded = (kernel.instantiate(theorem, {t: far}) for theorem in (along, expanded))
    rule = inner.settled(kernel.instantiate(general, dict(values)))
    wanted = rule.conclusion.args[0].args[1]
    positive = tautology(
        u.T * A * u > 0,
        rule,
        along,
        kernel.chain(expanded, inner.algebra(eq(expanded.conclusion.args[1], wanted.args[1]))),
    )
    meaning = kernel.definition(definite(A))
    return tautology(definite(A), meaning, unfolded(assume(semidefinite(A))), closed_over(positive, (nonzero,), (u,)))


@lemma
def definite_trace(context: Context) -> Theorem:
    """A definite ⊢ tr(B'AB) is not negative, and is positive unless B = 0. It sums the forms of B's columns."""
    context = context.supposing(definite(A))
    whole, form = tr(B.T * A * B), column(B, j).T * A * column(B, j)
    context = context.knowing(kernel.generalise(j, _form(context.prove(semidefinite(A)), column(B, j))))
    summed, each = conjuncts(context.settled(axiom_part("nonnegative_sum", a=1, b=m, f=Lambda((j,), form))))
    same = context.algebra(eq(total(j, 1, m, form), whole))
    a, b, c = map(scalar, "abc")
    order = kernel.by_arithmetic(implies(eq(b, c), implies(b >= 0, c >= 0) & implies((a <= b) & (a > 0), c > 0)))
    order = kernel.instantiate(order, {a: form, b: same.conclusion.args[0], c: whole})
    flat, inside = ~(whole > 0), between(1, j, m)
    premises = (
        order,
        same,
        kernel.specialise(each, j),
        _form(assume(definite(A)), column(B, j)),
        assume(flat),
        assume(inside),
    )
    entry = mapped(tautology(eq(column(B, j), zeros(n)), *premises), lambda side: side[i])
    ends = eq(B[i, j], entry.conclusion.args[0]), eq(entry.conclusion.args[1], zeros(n, m)[i, j])
    entry = kernel.chain(context.algebra(ends[0]), entry, context.algebra(ends[1]))
    entries = closed_over(closed_over(entry, (inside,), (j,)), (between(1, i, n),), (i,))
    nothing = discharge(flat, tautology(eq(B, zeros(n, m)), entries, kernel.definition(eq(B, zeros(n, m)))))
    return tautology((whole >= 0) & implies(ne(B, zeros(n, m)), whole > 0), nothing, order, same, summed)


def _curved(context: Context, half_hessian: Term, *, strictly: bool) -> Theorem:
    if not strictly:
        return context.prove(semidefinite(half_hessian))
    direct = attempt(context.prove, definite(half_hessian))
    return direct or context.settled(invertible_semidefinite(context, A=half_hessian))


def form_sign(context: Context, objective: Term, variable: Term, step: Term, *, strictly: bool) -> Theorem:
    """⊢ the quadratic part of the objective, at this step, is positive or is not negative."""
    if variable.shape[1] is not ONE:
        return _of_matrix(context, objective, variable, step, strictly=strictly)
    half_hessian = context.canonical(jacobian(gradient(objective, variable), variable) / 2)
    if variable in half_hessian.free:
        raise NotProved(objective)
    if written_length(variable) > 1:
        context = context.knowing(*_written_out(context, objective, variable, half_hessian))
    sign = _form(_curved(context, half_hessian, strictly=strictly), step)
    return kernel.cut(consequent(sign), _moves(context, variable, step, step)) if strictly else sign


def _written_out(context: Context, objective: Term, variable: Term, half_hessian: Term) -> Iterator[Theorem]:
    """For a few scalars in a column: the form is the objective's own squares, without their constants."""
    other = context.fresh(variable, objective)

    def homogeneous(term: Term) -> Term:
        if variable not in term.free:
            return zeros(*term.shape)
        if term.op is Op.POW:
            base = term.args[0]
            return (
                substitute(base, {variable: other}) - substitute(base, {variable: zeros(*other.shape)})
            ) ** term.args[1]
        kept = term.op in (Op.MUL, Op.DIV, Op.SUM)
        return rebuild(term, [arg if kept and variable not in arg.free else homogeneous(arg) for arg in term.args])

    squares, goal = homogeneous(objective), semidefinite(half_hessian)
    meaning = kernel.definition(goal)
    symmetry, form = right_side(meaning).args
    wanted = body_at(form, other)
    same = kernel.congruence(squares >= 0, wanted)
    same = kernel.cut(same, *(context.algebra(need, expand=True) for need in same.hypotheses))
    everywhere = kernel.generalise(other, tautology(wanted, same, context.prove(squares >= 0)))
    turned = kernel.definition(symmetry)
    yield tautology(goal, meaning, everywhere, turned, context.algebra(right_side(turned), expand=True))
    nonzero = attempt(context.algebra, ne(det(half_hessian), 0), expand=True)
    if nonzero:
        yield tautology(invertible(half_hessian), nonzero, axiom_part("invertible_matrix", A=half_hessian))


def _of_matrix(context: Context, objective: Term, variable: Term, step: Term, *, strictly: bool) -> Theorem:
    """Where the gradient is 2HV or 2VH, but for a constant."""
    slope = context.canonical(gradient(objective, variable) / 2)
    for is_turned in (False, True):
        linear = {
            m: c
            for m, c in context.poly(slope.T if is_turned else slope).items()
            if any(variable in one.free for one in m[1])
        }
        letter = variable.T if is_turned else variable
        if linear and all(word[-1] is letter for _, word in linear):
            half_hessian = term_of(
                {(factors, word[:-1]): c for (factors, word), c in linear.items()}, (letter.shape[0],) * 2
            )
            moved = step.T if is_turned else step
            rule = kernel.cut(
                definite_trace(context, A=half_hessian, B=moved), _curved(context, half_hessian, strictly=True)
            )
            weak, strong = conjuncts(rule)
            return kernel.cut(consequent(strong), _moves(context, variable, step, moved)) if strictly else weak
    raise NotProved(objective)


def _moves(context: Context, variable: Term, step: Term, moved: Term) -> Theorem:
    """That the step, or its transpose, is not 0, where the variable is known not to be the best point."""
    still, best = eq(moved, zeros(*moved.shape)), step.args[1].args[0]
    back = mapped(assume(still), lambda side: make(Op.ADD, side if moved is step else side.T, best))
    ends = eq(variable, back.conclusion.args[0]), eq(back.conclusion.args[1], best)
    same = kernel.chain(context.algebra(ends[0]), back, context.algebra(ends[1]))
    return tautology(ne(*still.args), discharge(still, same), context.prove(ne(variable, best)))
