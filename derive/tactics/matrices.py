"""Invertible, definite and of full rank, by the structure of the matrix.

`X'PX + λI` is definite because one summand is a positive multiple of a definite matrix, and the other is a sandwich
`B'KB` around a semidefinite one.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive import kernel
from derive.kernel import Theorem, tautology
from derive.kernel.normal.polynomials import Word, joined, term_of
from derive.tactics import lemmas
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.inference import axiom_part, conjuncts, unfolded
from derive.tactics.instances import known
from derive.terms import (
    Op,
    Term,
    definite,
    det,
    eq,
    identity,
    implies,
    invertible,
    make,
    ne,
    subterms,
    symmetric,
    unnamed,
)


def consequences(context: Context, theorem: Theorem) -> Iterator[Theorem]:
    statement = theorem.conclusion
    if statement.op in (Op.SYMMETRIC, Op.ORTHOGONAL, Op.IS_DIAGONAL):
        meaning = unfolded(theorem)
        context.notes.setdefault(Op.ORTHOGONAL, set()).add(statement)
        # The normal form itself knows the symmetry of a symbol.
        if statement.op is not Op.SYMMETRIC or unnamed(statement.args[0]).op is not Op.SYMBOL or statement.is_random:
            yield meaning
        if statement.op is Op.IS_DIAGONAL and statement.args[0].shape[0] is statement.args[0].shape[1]:
            yield kernel.cut(lemmas.diagonal_is_symmetric(context, A=statement.args[0]), theorem)
    elif statement.op in (Op.SEMIDEFINITE, Op.DEFINITE):
        yield conjuncts(unfolded(theorem))[0]
    elif statement.op is Op.EQ:
        left, right = map(unnamed, statement.args)
        if (basis := _square_isometry(left, right)) is not None and not _is_unfolded(context, basis):
            whole = lemmas.square_isometry(context, A=basis)
            yield kernel.cut(whole, *(tautology(need, theorem) for need in whole.hypotheses))
        for turned, plain in ((left, right), (right, left)):
            if turned.op is Op.TRANSPOSE and turned.args[0] is plain and plain.op is Op.SYMBOL and not plain.is_random:
                oriented = kernel.chain(kernel.congruence(turned, turned), theorem)
                yield tautology(symmetric(plain), oriented, kernel.definition(symmetric(plain)))


def _square_isometry(left: Term, right: Term) -> Term | None:
    """The square matrix Q, where an equation is Q'Q = I."""
    last = left.args[-1] if left.op is Op.MUL and right.op is Op.IDENTITY else left
    return last if last.op is Op.SYMBOL and left.args == (last.T, last) and last.shape[0] is last.shape[1] else None


def _is_unfolded(context: Context | None, basis: Term) -> bool:
    """Whether the equation came from knowing that the matrix is orthogonal."""
    if context is None:
        return False
    return make(Op.ORTHOGONAL, basis) in context.notes.get(Op.ORTHOGONAL, ()) or _is_unfolded(context.parent, basis)


def is_factor_of_invertible(context: Context, goal: Term) -> Theorem:
    """A square factor of what is known to be invertible, once the equations are applied."""
    (matrix,) = goal.args
    for fact in context.facts if matrix.op is Op.SYMBOL else ():
        if fact.is_plain and fact.statement.op is Op.INVERTIBLE:
            whole = fact.statement.args[0]
            volume = context.simplified(det(whole))
            if det(matrix) in subterms(volume.conclusion.args[1]):
                nonzero = tautology(ne(det(whole), 0), fact.theorem, axiom_part("invertible_matrix", 0, A=whole))
                step = kernel.by_arithmetic(implies(volume.conclusion & nonzero.conclusion, ne(det(matrix), 0)))
                return tautology(
                    goal, context.settled(step), volume, nonzero, axiom_part("invertible_matrix", 0, A=matrix)
                )
    raise NotProved(goal)


def _stated(context: Context, op: Op, matrix: Term) -> Theorem:
    """The property, where a fact states it of this matrix."""
    form = context.canonical(matrix)
    for theorem in known(context, op, matrix):
        if context.canonical(theorem.conclusion.args[0]) is form:
            return context.restated(context.settled(theorem), make(op, matrix))
    raise NotProved(make(op, matrix))


def _word(context: Context, matrix: Term) -> Word:
    """The letters of a matrix that is just their product."""
    poly = context.poly(matrix)
    return next((word for (factors, word), c in poly.items() if len(poly) == 1 and not factors and c == 1), ())


def is_invertible(context: Context, goal: Term) -> Theorem:
    (matrix,) = goal.args
    criteria = axiom_part("invertible_matrix", A=matrix)
    for op in (Op.FULL_COLUMN_RANK, Op.ORTHOGONAL):
        if stated := attempt(_stated, context, op, matrix):
            if op is Op.ORTHOGONAL:
                product = conjuncts(unfolded(stated))[0]
                one = context.algebra(eq(det(identity(matrix.shape[0])), 1))
                squared = kernel.chain(
                    context.knowing(product).settled(
                        kernel.congruence(det(product.conclusion.args[0]), one.conclusion.args[0])
                    ),
                    one,
                )
                stated = context.empty().knowing(squared).prove(ne(det(matrix), 0))
            return tautology(goal, stated, criteria)
    if not matrix.is_scalar and (positive := attempt(context.prove, definite(matrix))):
        return kernel.cut(lemmas.definite_is_invertible(context, A=matrix), positive)
    # The normal form of a determinant takes products, inverses, transposes and multiples apart.
    factors = []
    for part in {letter for _, word in context.poly(matrix) for letter in word}:
        while part.op in (Op.TRANSPOSE, Op.INVERSE):
            part = part.args[0]
        if part.shape[0] is part.shape[1] and (fact := attempt(context.prove, invertible(part))):
            factors.append(tautology(ne(det(part), 0), fact, axiom_part("invertible_matrix", A=part)))
    factors.sort(key=lambda theorem: theorem.conclusion.key)
    return tautology(goal, context.knowing(*factors).prove(ne(det(matrix), 0)), criteria)


def has_full_column_rank(context: Context, goal: Term) -> Theorem:
    (matrix,) = goal.args
    word = _word(context, matrix)
    if len(word) > 1 and (
        whole := attempt(context.settled, lemmas.product_injective(context, B=word[0], C=joined(Op.MUL, word[1:])))
    ):
        return context.restated(whole, goal)
    if matrix.shape[0] is matrix.shape[1] and (square := attempt(context.prove, invertible(matrix))):
        return tautology(goal, square, axiom_part("invertible_matrix", A=matrix))
    if gram := attempt(_stated, context, Op.INVERTIBLE, make(Op.MUL, matrix.T, matrix)):
        return context.knowing(unfolded(gram)).by_definition(goal)
    raise NotProved(goal)


def is_definite(context: Context, goal: Term) -> Theorem:
    """Definite or semidefinite."""
    (matrix,) = goal.args
    strict, size = goal.op is Op.DEFINITE, matrix.shape[0]
    if not strict and (stronger := attempt(_stated, context, Op.DEFINITE, matrix)):
        return kernel.cut(lemmas.definite_is_semidefinite(context, A=matrix), stronger)
    poly = context.poly(matrix)
    if unnamed(matrix).op is Op.VARIANCE and not strict:
        return context.settled(lemmas.covariance_semidefinite(context, x=unnamed(matrix).args[0]))
    if not poly or matrix.is_scalar:
        return context.by_definition(goal)
    if (sandwich := attempt(_as_written, context, goal)) is not None:
        return sandwich
    if any(len(word) > 1 and not _symmetric_ends(context, word) for _, word in poly):
        raise NotProved(goal)
    if len(poly) == 1 and next(iter(poly.items())) == (((), next(iter(poly))[1]), 1):
        return context.restated(_single(context, next(iter(poly))[1], size, strict), goal)
    words = list(dict.fromkeys(word for _, word in poly))
    for word in words if strict else words[:1]:
        front = term_of({(m[0], ()): c for m, c in poly.items() if m[1] == word})
        rest = term_of({m: c for m, c in poly.items() if m[1] != word}, matrix.shape)
        step = (lemmas.definite_sum if strict else lemmas.semidefinite_sum)(
            context, c=front, A=term_of({((), word): 1}, matrix.shape), K=rest
        )
        if whole := attempt(context.settled, step):
            return context.restated(whole, goal)
    raise NotProved(goal)


def _symmetric_ends(context: Context, word: Word) -> bool:
    return not context.poly(word[0].T - word[-1]) if word[0].shape == word[-1].shape[::-1] else False


def _as_written(context: Context, goal: Term) -> Theorem | None:
    """`B'KB` or `B'B`, where multiplying out would hide the shape."""
    matrix = unnamed(goal.args[0])
    if matrix.op is not Op.MUL or len(matrix.args) < 2 or any(factor.is_scalar for factor in matrix.args):
        return None
    first, *middle, last = matrix.args
    if len(context.poly(matrix)) == 1 or context.poly(first.T - last):
        return None
    rule = lemmas.definite_sandwich if goal.op is Op.DEFINITE else lemmas.semidefinite_sandwich
    inner = joined(Op.MUL, middle or [identity(last.shape[0])])
    return context.restated(context.settled(rule(context, K=inner, B=last)), goal)


def _single(context: Context, word: Word, size: Term, strict: bool) -> Theorem:
    matrix = term_of({((), word): 1}, (size, size))
    if len(word) > 1:
        half = len(word) // 2
        for outer in dict.fromkeys((half, 1)):
            right = joined(Op.MUL, word[-outer:])
            inner = joined(Op.MUL, word[outer:-outer] or [identity(right.shape[0])])
            rule = lemmas.definite_sandwich if strict else lemmas.semidefinite_sandwich
            if not context.poly(joined(Op.MUL, word[:outer]).T - right) and (
                whole := attempt(context.settled, rule(context, K=inner, B=right))
            ):
                return whole
    if word and (len(word) > 1 or matrix.op is not Op.INVERSE):
        raise NotProved(make(Op.DEFINITE if strict else Op.SEMIDEFINITE, matrix))
    positive = (
        context.settled(lemmas.inverse_definite(context, A=matrix.args[0]))
        if word
        else lemmas.identity_definite(context, n=size)
    )
    return (
        positive
        if strict
        else kernel.cut(lemmas.definite_is_semidefinite(context, A=positive.conclusion.args[0]), positive)
    )


def invertibility_equations(context: Context) -> Iterator[Theorem]:
    """`A^-1 A = I` for each matrix that a fact calls invertible, which lets completion cancel it."""
    for fact in context.facts:
        if fact.is_plain and fact.statement.op in (Op.INVERTIBLE, Op.DEFINITE, Op.FULL_COLUMN_RANK):
            matrix = fact.statement.args[0]
            if fact.statement.op is Op.FULL_COLUMN_RANK:
                matrix = make(Op.MUL, matrix.T, matrix)
            if theorem := attempt(context.prove, invertible(matrix)):
                yield from conjuncts(unfolded(theorem))
