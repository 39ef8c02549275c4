"""General facts about squares and definite matrices, proved once from the definitions and then instantiated."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps

from derive import kernel
from derive.kernel import Theorem, assume, specialise, tautology
from derive.tactics.context import Context
from derive.tactics.inference import axiom_part, closed_over, conjuncts, instance_of, mapped, unfolded
from derive.terms import (
    FALSE,
    E,
    Lambda,
    Op,
    Operand,
    Term,
    between,
    definite,
    det,
    eq,
    full_column_rank,
    identity,
    iff,
    integer,
    inv,
    invertible,
    is_diagonal,
    make,
    matrix,
    moments,
    ne,
    orthogonal,
    scalar,
    semidefinite,
    size,
    surely,
    symmetric,
    tr,
    var,
    vector,
    zeros,
)

m, n, p = size("m"), size("n"), size("p")
A, K, B, C = matrix("A", n, n), matrix("K", n, n), matrix("B", n, m), matrix("C", m, p)
c, i = scalar("c"), integer("i")
u, v, w = vector("u", n), vector("v", m), vector("w", p)
Lemma = Callable[..., Theorem]


def lemma(proof: Callable[[Context], Theorem]) -> Lemma:
    """Prove on first use. The result takes a context and the symbols' values, and leaves its premises as hypotheses."""
    proved: list[Theorem] = []

    @wraps(proof)
    def use(context: Context, /, **values: Operand | Lambda) -> Theorem:
        if not proved:
            proved.append(proof(context.empty()))
        return instance_of(proved[0], **values)

    return use


def _form(fact: Theorem, at: Term) -> Theorem:
    """What definite or semidefinite says of one vector."""
    return specialise(conjuncts(unfolded(fact))[1], at)


def _by_form(context: Context, goal: Term, at: Term, sign: Theorem) -> Theorem:
    """Definite or semidefinite, from the sign of the quadratic form at an arbitrary vector."""
    meaning = kernel.definition(goal)
    symmetry, form = meaning.conclusion.args[1].args
    wanted = specialise(assume(form), at).conclusion
    return tautology(goal, meaning, context.prove(symmetry), kernel.generalise(at, context.knowing(sign).prove(wanted)))


@lemma
def square(context: Context) -> Theorem:
    """tr(B'B) ≥ 0."""
    return context.algebra(tr(B.T * B) >= 0)


@lemma
def vanishing_square(context: Context) -> Theorem:
    """u'u = 0 ⇔ u = 0."""
    terms = context.settled(axiom_part("nonnegative_sum", a=1, b=n, f=Lambda((i,), u[i] ** 2)))
    inside = context.supposing(eq(u.T * u, 0), between(1, i, n))
    small = inside.restated(inside.settled(_at(conjuncts(terms)[1], i)), u[i] ** 2 <= u.T * u)
    entry = tautology(
        eq(u[i], 0),
        small,
        inside.prove(eq(u.T * u, 0)),
        inside.settled(kernel.by_arithmetic(~(small.conclusion & eq(u.T * u, 0)) | eq(u[i], 0))),
    )
    entries = closed_over(kernel.chain(entry, context.algebra(eq(0, zeros(n)[i]))), (between(1, i, n),), (i,))
    forward = kernel.discharge(eq(u.T * u, 0), tautology(eq(u, zeros(n)), entries, kernel.definition(eq(u, zeros(n)))))
    squared = mapped(assume(eq(u, zeros(n))), lambda side: make(Op.MUL, u.T, side))
    backward = kernel.chain(squared, context.algebra(eq(squared.conclusion.args[1], 0)))
    return tautology(iff(eq(u.T * u, 0), eq(u, zeros(n))), forward, kernel.discharge(eq(u, zeros(n)), backward))


def _at(theorem: Theorem, value: Term) -> Theorem:
    instance = specialise(theorem, value)
    return tautology(instance.conclusion.args[1], instance, assume(instance.conclusion.args[0]))


@lemma
def diagonal_is_symmetric(context: Context) -> Theorem:
    # From the meaning and not from the property, whose consequences include this lemma.
    known = context.knowing(unfolded(assume(is_diagonal(A))))
    return tautology(symmetric(A), known.by_definition(eq(A.T, A)), kernel.definition(symmetric(A)))


@lemma
def diagonal_of_entries(context: Context) -> Theorem:
    return context.supposing(is_diagonal(A)).prove(eq(A, make(Op.DIAG, make(Op.DIAGONAL, A))))


@lemma
def identity_definite(context: Context) -> Theorem:
    nonzero = ne(u, zeros(n))
    sign = context.supposing(nonzero).knowing(tautology(ne(u.T * u, 0), vanishing_square(context), assume(nonzero)))
    return _by_form(context, definite(identity(n)), u, kernel.discharge(nonzero, sign.prove(u.T * u > 0)))


@lemma
def definite_is_semidefinite(context: Context) -> Theorem:
    context = context.supposing(definite(A))
    goal, zero = u.T * A * u >= 0, eq(u, zeros(n))
    cases = [
        kernel.discharge(case, context.supposing(case).knowing(*known).prove(goal))
        for case, known in (
            (zero, [context.supposing(zero).prove(eq(u.T * A * u, 0))]),
            (~zero, [tautology(u.T * A * u > 0, _form(assume(definite(A)), u), assume(~zero))]),
        )
    ]
    return _by_form(context, semidefinite(A), u, tautology(goal, *cases))


@lemma
def definite_is_invertible(context: Context) -> Theorem:
    killed = eq(make(Op.MUL, A, u), zeros(n))
    flat = mapped(assume(killed), lambda side: make(Op.MUL, u.T, side))
    flat = kernel.chain(context.algebra(eq(u.T * A * u, flat.conclusion.args[0])), flat)
    flat = kernel.chain(flat, context.algebra(eq(flat.conclusion.args[1], 0)))
    never = kernel.by_arithmetic(~(flat.conclusion & (u.T * A * u > 0)))
    zero = tautology(eq(u, zeros(n)), _form(assume(definite(A)), u), flat, never)
    injective = closed_over(zero, (killed,), (u,))
    return tautology(invertible(A), injective, kernel.definition(full_column_rank(A)), axiom_part("invertible_matrix"))


@lemma
def semidefinite_sandwich(context: Context) -> Theorem:
    return _by_form(
        context.supposing(semidefinite(K)), semidefinite(B.T * K * B), v, _form(assume(semidefinite(K)), B * v)
    )


@lemma
def definite_sandwich(context: Context) -> Theorem:
    nonzero = ne(v, zeros(m))
    injective = specialise(unfolded(assume(full_column_rank(B))), v)
    form = _form(assume(definite(K)), B * v)
    sign = kernel.discharge(nonzero, tautology(form.conclusion.args[1], form, injective, assume(nonzero)))
    return _by_form(context.supposing(definite(K), full_column_rank(B)), definite(B.T * K * B), v, sign)


@lemma
def semidefinite_sum(context: Context) -> Theorem:
    context = context.supposing(semidefinite(A), semidefinite(K), c >= 0)
    known = context.knowing(_form(assume(semidefinite(A)), u), _form(assume(semidefinite(K)), u))
    return _by_form(context, semidefinite(c * A + K), u, known.prove(u.T * (c * A + K) * u >= 0))


@lemma
def definite_sum(context: Context) -> Theorem:
    context, nonzero = context.supposing(definite(A), semidefinite(K), c > 0), ne(u, zeros(n))
    strict = tautology(u.T * A * u > 0, _form(assume(definite(A)), u), assume(nonzero))
    sign = context.knowing(strict, _form(assume(semidefinite(K)), u)).prove(u.T * (c * A + K) * u > 0)
    return _by_form(context, definite(c * A + K), u, kernel.discharge(nonzero, sign))


@lemma
def covariance_semidefinite(context: Context) -> Theorem:
    x = vector("x", n, random=True)
    context = context.supposing(moments(x, 2))
    return _by_form(context, semidefinite(var(x)), u, context.prove(var(u.T * x) >= 0))


@lemma
def inverse_invertible(context: Context) -> Theorem:
    return _from_determinant(context.supposing(invertible(A)), inv(A), A)


def _from_determinant(context: Context, whole: Term, *parts: Term) -> Theorem:
    known = [
        tautology(ne(make(Op.DET, part), 0), axiom_part("invertible_matrix", A=part), assume(invertible(part)))
        for part in parts
    ]
    nonzero = context.knowing(*known).prove(ne(make(Op.DET, whole), 0))
    return tautology(invertible(whole), nonzero, axiom_part("invertible_matrix", A=whole))


@lemma
def inverse_definite(context: Context) -> Theorem:
    context = context.supposing(definite(A))
    context = context.knowing(definite_is_invertible(context))
    injective = tautology(
        full_column_rank(inv(A)),
        context.settled(inverse_invertible(context)),
        axiom_part("invertible_matrix", A=inv(A)),
    )
    sandwich = context.knowing(injective).settled(definite_sandwich(context, K=A, B=inv(A)))
    same = context.settled(kernel.congruence(sandwich.conclusion, definite(inv(A))))
    return tautology(definite(inv(A)), sandwich, same)


@lemma
def product_injective(context: Context) -> Theorem:
    killed = eq(make(Op.MUL, B * C, w), zeros(n))
    regrouped = kernel.chain(context.algebra(eq(make(Op.MUL, B, C * w), killed.args[0])), assume(killed))
    steps = [specialise(unfolded(assume(full_column_rank(factor))), at) for factor, at in ((B, C * w), (C, w))]
    injective = closed_over(tautology(eq(w, zeros(p)), regrouped, *steps), (killed,), (w,))
    return tautology(full_column_rank(B * C), injective, kernel.definition(full_column_rank(B * C)))


@lemma
def semidefinite_multiple(context: Context) -> Theorem:
    context = context.supposing(semidefinite(A), c >= 0)
    sign = context.knowing(_form(assume(semidefinite(A)), u)).prove(u.T * (c * A) * u >= 0)
    return _by_form(context, semidefinite(c * A), u, sign)


@lemma
def square_isometry(context: Context) -> Theorem:
    """A'A = I ⊢ A is orthogonal."""
    given = assume(eq(A.T * A, identity(n)))
    volume = kernel.chain(context.algebra(eq(det(A) ** 2, det(A.T * A))), mapped(given, det))
    nonzero = context.knowing(volume).prove(ne(det(A), 0))
    right = conjuncts(unfolded(tautology(invertible(A), nonzero, axiom_part("invertible_matrix", 0))))[1]
    turned = kernel.chain(
        context.algebra(eq(A * A.T, make(Op.MUL, A * A.T, identity(n)))),
        mapped(right, lambda side: make(Op.MUL, A * A.T, side)),
        context.algebra(eq(make(Op.MUL, A * A.T, A * inv(A)), make(Op.MUL, A, A.T * A, inv(A)))),
        mapped(given, lambda side: make(Op.MUL, A, side, inv(A))),
        context.algebra(eq(make(Op.MUL, A, identity(n), inv(A)), A * inv(A))),
        right,
    )
    return tautology(orthogonal(A), given, turned, kernel.definition(orthogonal(A)))


@lemma
def positive_mean(context: Context) -> Theorem:
    X = scalar("X", random=True)
    context = context.supposing(surely(X > 0), moments(X, 1))
    sign, vanishing = conjuncts(context.settled(axiom_part("monotone", X=X)))
    flat = eq(E(X), 0)
    null = kernel.at_outcome(tautology(surely(eq(X, 0)), vanishing, assume(flat), assume(moments(X, 1))))
    absurd = tautology(
        FALSE, null, kernel.at_outcome(assume(surely(X > 0))), kernel.by_arithmetic(~(eq(X, 0) & (X > 0)))
    )
    return tautology(
        E(X) > 0, sign, kernel.discharge(flat, absurd), kernel.by_arithmetic(~(E(X) >= 0) | flat | (E(X) > 0))
    )
