"""Inverses and determinants, in terms of simpler ones."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from derive import kernel
from derive.kernel import Theorem, chain, tautology
from derive.kernel.normal.matrices import is_finite_sum, plain
from derive.kernel.normal.polynomials import Poly, Word, joined, subtract, term_of
from derive.tactics import lemmas
from derive.tactics.citing import (
    Advice,
    cite,
    credit,
    from_facts,
    parts_of,
    reduced,
    replacing,
    try_citing,
    written_out,
)
from derive.tactics.congruence import by_arguments, with_arguments_changed
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.equations import by_completion, simplified
from derive.tactics.inference import axiom_part, conjuncts, mapped, reflexive, reverse, right_side, unfolded
from derive.terms import (
    ONE,
    Op,
    Term,
    det,
    diag,
    eq,
    identity,
    integer,
    inv,
    make,
    matrix,
    subterms,
    tabulate,
    unnamed,
    vector,
    zeros,
)


def _grid(term: Term) -> list[tuple[Term, ...]]:
    term = unnamed(term)
    if term.op is not Op.BLOCK:
        raise NotProved(eq(term, term))
    return [term.args[first : first + term.data] for first in range(0, len(term.args), term.data)]


def block_by_block(context: Context, goal: Term) -> Theorem:
    """That the product of two partitioned matrices is a third, or the identity."""
    product, wanted = goal.args
    left, right = map(_grid, product.args)
    if len(left[0]) != len(right):
        raise NotProved(goal)
    # The product is taken of bare symbols, so that no block is multiplied out.
    names = {
        matrix(f"{side}_{place}", *part.shape, random=part.is_random): part
        for side, factor in zip("PQ", product.args, strict=True)
        for place, part in enumerate(unnamed(factor).args)
    }
    symbols, count = list(names), len(left) * len(right)
    first, second = (
        make(Op.BLOCK, *symbols[:count], data=len(right)),
        make(Op.BLOCK, *symbols[count:], data=len(right[0])),
    )
    blocks = [
        make(Op.ADD, *(make(Op.MUL, a, b) for a, b in zip(row, column, strict=True)))
        for row in _grid(first)
        for column in zip(*_grid(second), strict=True)
    ]
    general = kernel.by_algebra(eq(make(Op.MUL, first, second), make(Op.BLOCK, *blocks, data=len(right[0]))))
    multiplied = kernel.instantiate(general, dict(names))
    target = unnamed(wanted)
    if target.op is Op.IDENTITY:
        units = [identity(b.shape[0]) if k % (len(left) + 1) == 0 else zeros(*b.shape) for k, b in enumerate(blocks)]
        target = make(Op.BLOCK, *units, data=len(left))
    steps = by_arguments(context, eq(right_side(multiplied), target)), context.algebra(eq(target, wanted))
    return tautology(goal, chain(multiplied, *steps))


def by_multiplying_back(context: Context, goal: Term) -> Theorem:
    """That a partitioned matrix is the inverse of another."""
    same = written_out(context, goal)
    sides = [unnamed(side) for side in right_side(same).args]
    for inverse, other in (sides, sides[::-1]):
        if inverse.op is Op.INVERSE and unnamed(inverse.args[0]).op is other.op is Op.BLOCK:
            product = block_by_block(context, eq(make(Op.MUL, inverse.args[0], other), identity(other.shape[0])))
            advice = cite(context.knowing(product), "matrix.right_inverse", A=inverse.args[0], B=other)
            credit(context, [advice])
            return tautology(goal, same, advice.facts[-1], reverse(advice.facts[-1]))
    raise NotProved(goal)


# Advice on terms as they are written


def _of_structured(context: Context, goal: Term) -> Iterator[Advice | None]:
    for part in parts_of(goal, Op.INVERSE, Op.DET, Op.PSEUDOINVERSE):
        inner = unnamed(part.args[0])
        if part.op is Op.PSEUDOINVERSE:
            yield _for(part, try_citing(context, "matrix.pseudoinverse", X=inner))
        elif (factors := _as_kronecker(inner)) and all(side.shape[0] is side.shape[1] for side in factors):
            whole = mapped(context.algebra(eq(part.args[0], make(Op.KRONECKER, *factors))), partial(make, part.op))
            if part.op is Op.DET:
                yield Advice([chain(whole, axiom_part("kronecker_determinant", A=factors[0], D=factors[1]))])
            elif advice := try_citing(context, "matrix.kronecker_inverse", A=factors[0], D=factors[1]):
                yield advice._replace(facts=[chain(whole, advice.facts[-1])])
        elif inner.op is Op.BLOCK and inner.data == 2 and len(inner.args) == 4:
            yield from _of_partitioned(context, part, goal)


def _for(part: Term, advice: Advice | None) -> Advice | None:
    """The advice, with its equation about this very term and not one that differs in labels."""
    return advice and advice._replace(
        facts=[*advice.facts[:-1], chain(kernel.congruence(part, part), advice.facts[-1])]
    )


def _as_kronecker(term: Term) -> tuple[Term, Term] | None:
    """The two factors, of a product of Kronecker products too."""
    term = unnamed(term)
    if term.op is Op.KRONECKER:
        return term.args[0], term.args[1]
    pairs = [_as_kronecker(arg) for arg in term.args] if term.op in (Op.MUL, Op.TRANSPOSE) else [None]
    if None in pairs:
        return None
    return attempt(lambda: (make(term.op, *(p[0] for p in pairs if p)), make(term.op, *(p[1] for p in pairs if p))))


def _of_partitioned(context: Context, part: Term, goal: Term) -> Iterator[Advice | None]:
    A, U, V, D = unnamed(part.args[0]).args
    if A.shape[0] is not A.shape[1]:
        return
    if part.op is Op.INVERSE:
        yield _for(part, try_citing(context, "matrix.block_inverse", A=A, U=U, V=V, D=D))
        return
    for beside, turn in ((V, False), (U, True)):
        if not context.poly(beside):
            rule = axiom_part(
                "triangular_determinant", 0, A=A.T if turn else A, B=V.T if turn else U, D=D.T if turn else D
            )
            yield Advice([chain(context.algebra(eq(part, rule.conclusion.args[0])), rule)])
    inverted = {context.canonical(inverse) for inverse in parts_of(goal, Op.INVERSE)}
    ids = ["matrix.block_determinant", "matrix.block_determinant_lower"]
    for id in ids[::-1] if context.canonical(inv(D)) in inverted else ids:
        yield _for(part, try_citing(context, id, A=A, U=U, V=V, D=D))


# Advice on normal forms


def _matrix_atoms(goal: Term, *ops: Op) -> list[Term]:
    return [part for part in parts_of(goal, *ops) if not part.args[0].is_scalar]


def _updates(context: Context, whole: Term) -> Iterator[tuple[Term, Term, Word]]:
    """Ways to see a matrix as another, plus a scalar times a word."""
    poly = context.poly(whole)
    for word in dict.fromkeys(word for _, word in poly):
        update: Poly = {monomial: c for monomial, c in poly.items() if monomial[1] == word}
        if word and len(update) < len(poly):
            front = term_of({(factors, ()): c for (factors, _), c in update.items()})
            yield term_of(subtract(poly, update), whole.shape), front, word


def _is_at_hand(context: Context, base: Term, goal: Term) -> bool:
    """Whether the inverse of a matrix is made of what the goal already speaks of."""
    spoken = {part.args[0] for part in _matrix_atoms(goal, Op.INVERSE, Op.DET)}
    letters = {plain(letter) for _, word in context.poly(inv(base)) for letter in word}
    return all(letter.op is not Op.INVERSE or letter.args[0] in spoken for letter in letters)


def _of_rank_one_updates(context: Context, goal: Term) -> Iterator[Advice | None]:
    for part in _matrix_atoms(goal, Op.INVERSE):
        for base, front, word in _updates(context, part.args[0]):
            cut_at = next((k for k, letter in enumerate(word[:-1], 1) if letter.shape[1] is ONE), 0)
            if cut_at and (_is_at_hand(context, base, goal) or unnamed(base).op is Op.SYMBOL):
                u, v = make(Op.MUL, front, *word[:cut_at]), joined(Op.MUL, word[cut_at:]).T
                if advice := try_citing(context, "matrix.sherman_morrison", A=base, u=u, v=v):
                    nonzero, formula = advice.facts
                    yield advice._replace(
                        facts=[nonzero, chain(context.algebra(eq(part, formula.conclusion.args[0])), formula)]
                    )


def _of_rotated(context: Context, goal: Term) -> Iterator[Advice | None]:
    bases = [fact.statement.args[0] for fact in context.facts if fact.is_plain and fact.statement.op is Op.ORTHOGONAL]
    for part in _matrix_atoms(goal, Op.INVERSE, Op.DET):
        whole = part.args[0]
        if whole in bases and part.op is Op.INVERSE:
            yield try_citing(context, "matrix.right_inverse", A=whole, B=whole.T)
        for Q in (Q for basis in dict.fromkeys(bases) if basis in whole.free for Q in (basis, basis.T)):
            inside = simplified(context, make(Op.MUL, Q.T, whole, Q)) if Q.shape == whole.shape else None
            if inside and plain(Q) not in right_side(inside).free:
                advice = cite(context, "matrix.rotated_inverse", A=whole, Q=Q)
                formula = advice.facts[part.op is Op.DET]
                wrap = det if part.op is Op.DET else lambda side, Q=Q: make(Op.MUL, Q, inv(side), Q.T)
                yield advice._replace(facts=[chain(formula, mapped(inside, wrap))])


def _of_diagonal(context: Context, goal: Term) -> Iterator[Advice | None]:
    for part in _matrix_atoms(goal, Op.INVERSE, Op.DET):
        whole = part.args[0]
        letters = [plain(letter) for _, word in context.poly(whole) for letter in word]
        if all(is_finite_sum(letter) for letter in letters):
            i = context.fresh(integer("i"), goal)
            inside = context.supposing(make(Op.LE, 1, i), i <= whole.shape[0])
            entries = tabulate(i, whole.shape[0], inside.canonical(whole[i, i]))
            same = mapped(context.algebra(eq(whole, diag(entries))), partial(make, part.op))
            if part.op is Op.DET:
                yield Advice([chain(same, axiom_part("triangular_determinant", 1, u=entries))])
            else:
                advice = cite(context, "matrix.diagonal_inverse", u=entries)
                yield advice._replace(facts=[chain(same, advice.facts[0])])


def by_naming_the_diagonal(context: Context, goal: Term) -> Theorem:
    """With a matrix that is said to be diagonal, and whose entries the goal speaks of, written as diag(d)."""
    spoken = {part.args[0] for part in subterms(right_side(written_out(context, goal))) if part.op is Op.ENTRY}
    for fact in context.facts:
        D = fact.statement.args[0] if fact.is_plain and fact.statement.op is Op.IS_DIAGONAL else goal
        if D in spoken and D.op is Op.SYMBOL and D.shape[0] is D.shape[1] and not D.is_random:
            d = context.fresh(vector("d", D.shape[0]), goal)
            named = context.supposing(eq(D, diag(d))).prove(goal)
            whole = kernel.instantiate(named, {d: make(Op.DIAGONAL, D)})
            return context.settled(kernel.cut(whole, lemmas.diagonal_of_entries(context, A=D)))
    raise NotProved(goal)


def by_mixed_products(context: Context, goal: Term) -> Theorem:
    """With a product of Kronecker products taken factor by factor, where the known equations can reach it."""

    def merged(context: Context, form: Term) -> Iterator[Advice]:
        for part in parts_of(form, Op.MUL):
            if (factors := _as_kronecker(part)) is not None:
                whole = make(Op.KRONECKER, *factors)
                inside = with_arguments_changed(context, whole, simplified) or reflexive(whole)
                yield Advice([chain(context.algebra(eq(part, whole)), inside)])

    return replacing(context, written_out(context, goal), [merged])


def by_simpler_inverses(context: Context, goal: Term) -> Theorem:
    """The goal, with an inverse or a determinant replaced by what a standard result says of it."""
    whole = written_out(context, goal)
    if not any(
        not part.args[0].is_scalar for part in parts_of(right_side(whole), Op.INVERSE, Op.DET, Op.PSEUDOINVERSE)
    ):
        raise NotProved(goal)
    if theorem := attempt(replacing, context, whole, [_of_structured, _of_rotated]):
        return theorem
    return replacing(context, reduced(context, goal), [_of_rank_one_updates, _of_rotated, _of_diagonal])


def _cleared_determinants(context: Context, goal: Term) -> Iterator[Advice]:
    """det(D⁻¹ + B) det(D) = det(I + BD)."""
    for part in _matrix_atoms(goal, Op.DET):
        whole = part.args[0]
        for (letter,) in (word for _, word in context.poly(whole) if len(word) == 1 and word[0].op is Op.INVERSE):
            P, Q = matrix("P", *whole.shape), matrix("Q", *whole.shape)
            rule = kernel.instantiate(kernel.by_algebra(eq(det(P) * det(Q), det(P * Q))), {P: whole, Q: letter.args[0]})
            yield Advice([chain(rule, simplified(context, right_side(rule)))])


def by_determinant_lemma(context: Context, goal: Term) -> Theorem:
    form = right_side(written_out(context, goal))
    if not goal.args[0].is_scalar or not _matrix_atoms(form, Op.DET):
        raise NotProved(goal)
    advice = [
        try_citing(
            context,
            "matrix.determinant_lemma",
            A=base,
            U=make(Op.MUL, front, identity(base.shape[0]), *word[:k]),
            V=joined(Op.MUL, word[k:]),
        )
        for part in _matrix_atoms(form, Op.DET)
        for base, front, word in _updates(context, part.args[0])
        if _is_at_hand(context, base, form)
        for k in range(len(word))
    ]
    rotations = [fact.theorem for fact in context.facts if fact.is_plain and fact.statement.op is Op.ORTHOGONAL]
    volumes = [Advice([mapped(conjuncts(unfolded(rotation))[0], det)]) for rotation in rotations]
    return from_facts(context, goal, [*advice, *volumes, *_cleared_determinants(context, form)])


def by_penrose(context: Context, goal: Term) -> Theorem:
    """With the four equations that define each pseudoinverse."""
    meanings = [kernel.definition(part) for part in parts_of(goal, Op.PSEUDOINVERSE)]
    if not meanings:
        raise NotProved(goal)
    return by_completion(context.knowing(*meanings), goal)
