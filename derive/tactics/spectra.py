"""Statements about eigenvalues, by naming eigenvectors, and the signs of traces and determinants."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from derive import kernel
from derive.kernel import Theorem, assume, chain, tautology
from derive.kernel.normal.polynomials import joined
from derive.tactics.citing import Advice, cite, credit, from_facts, parts_of, try_citing, written_out
from derive.tactics.context import Context, NotProved, attempt
from derive.tactics.equations import by_rewriting
from derive.tactics.inference import axiom_part, closed_over, conjuncts, mapped, right_side, unfolded, without_witness
from derive.terms import ONE, Op, Term, body_at, eq, identity, make, subterms, unnamed, zeros

MOST_EIGENVALUES = 4


def _vectors_of(context: Context, goal: Term) -> list[Term]:
    """Those at which the goal takes a quadratic form."""
    squared = [part**2 for part in parts_of(goal, Op.NORM) if part.args[0].shape[1] is ONE]
    polys = [context.poly(term) for term in (*goal.args, *squared)]
    words = [base.args for poly in polys for factors, _ in poly for base, _ in factors if base.op is Op.MUL]
    return list(dict.fromkeys(joined(Op.MUL, word[-k:]) for word in words for k in range(1, len(word) // 2 + 1)))


def _forms_at(context: Context, vectors: list[Term]) -> Iterator[Theorem]:
    """What is known to be definite or semidefinite, at each vector."""
    for fact in context.facts:
        if fact.is_plain and fact.statement.op in (Op.DEFINITE, Op.SEMIDEFINITE):
            form = conjuncts(unfolded(fact.theorem))[1]
            yield from (kernel.specialise(form, v) for v in vectors if v.shape == form.conclusion.args[0].shape)


def _has_trace(goal: Term) -> bool:
    return any(part.op is Op.TRACE or part.args[0].shape[1] is not ONE for part in parts_of(goal, Op.TRACE, Op.NORM))


def _of_trace(context: Context, A: Term, units: list[Term]) -> Iterator[Advice | None]:
    """The trace lies between n times the extreme eigenvalues, and above each where none is negative."""
    whole = identity(A.shape[0])
    yield try_citing(context, "matrix.trace_bounds", A=A)
    for v in (v for v in units if v.shape[0] is A.shape[0]):
        yield try_citing(context, "matrix.semidefinite_traces", A=A, B=whole - v * v.T)


def by_eigenvectors(context: Context, goal: Term) -> Theorem:
    """Each eigenvalue is the quadratic form at its eigenvector, and the extreme ones bound that form everywhere."""
    form = right_side(written_out(context, goal))
    eigenvalues = parts_of(form, Op.EIGENVALUE)
    if not 0 < len(eigenvalues) <= MOST_EIGENVALUES:
        raise NotProved(goal)
    existences = [cite(context, "matrix.eigenvector", A=part.args[0], k=part.args[1]) for part in eigenvalues]
    witnesses: list[Term] = []
    facts: list[Theorem] = []
    for (existence,), _ in existences:
        v = context.fresh(existence.conclusion.args[0], goal, *witnesses)
        unit, moved = conjuncts(assume(body_at(existence.conclusion, v)))
        nonzero = context.knowing(unit).prove(make(Op.NE, v, zeros(*v.shape)))
        facts += [unit, nonzero, mapped(moved, lambda side, v=v: make(Op.MUL, v.T, side))]  # type: ignore[misc]
        witnesses.append(v)
    vectors = [*witnesses, *_vectors_of(context, form)]
    matrices = dict.fromkeys(part.args[0] for part in eigenvalues)
    bounds = [
        cite(context, "matrix.rayleigh", A=A, u=v) for A in matrices for v in vectors if v.shape == (A.shape[0], ONE)
    ]
    inside = context.knowing(*facts)
    traces = [one for A in matrices for one in _of_trace(inside, A, witnesses)] if _has_trace(form) else []
    theorem = from_facts(context, goal, [Advice([*facts, *_forms_at(context, vectors)]), *bounds, *traces])
    for ((existence,), _), v in zip(existences, witnesses, strict=True):
        theorem = without_witness(existence, v, theorem)
    return theorem


def by_rayleigh_optimum(context: Context, goal: Term) -> Theorem:
    """That the greatest or the least value of a quadratic form is an eigenvalue: it is attained at the eigenvector."""
    same = written_out(context, goal)
    form = right_side(same)
    for optimum, value in product(parts_of(form, Op.SUPREMUM, Op.INFIMUM), parts_of(form, Op.EIGENVALUE)):
        advice = cite(context, "matrix.eigenvector", A=value.args[0], k=value.args[1])
        [existence] = advice.facts
        v = context.fresh(existence.conclusion.args[0], goal)
        inside = context.supposing(body_at(existence.conclusion, v))
        rule = kernel.specialise(kernel.definition(optimum), v)
        (allowed, wins), attained = rule.conclusion.args[0].args, rule.conclusion.args[1]
        there = inside.prove(eq(attained.args[1], value))
        # The bound is proved against the eigenvalue, so that the eigenvector does not get in its way.
        rival = inside.fresh(v, goal)
        guard, comparison = body_at(wins, rival).args
        bound = make(comparison.op, *(value if side is attained.args[1] else side for side in comparison.args))
        moved = kernel.cut(kernel.congruence(comparison, bound), there)
        beaten = closed_over(tautology(comparison, moved, context.supposing(guard).prove(bound)), (guard,), (rival,))
        found = chain(tautology(attained, rule, inside.prove(allowed), beaten), there)
        theorem = tautology(goal, same, by_rewriting(context.knowing(without_witness(existence, v, found)), form))
        credit(context, [advice])
        return theorem
    raise NotProved(goal)


def _decompositions(context: Context, goal: Term) -> Iterator[Theorem]:
    """That a matrix of the goal has an orthonormal basis of eigenvectors: as stated, or by the spectral theorem."""
    for fact in context.facts:
        stated = fact.is_plain and fact.statement.op is Op.EXISTS and fact.statement.free & goal.free
        if stated and any(part.op is Op.ORTHOGONAL for part in subterms(fact.statement)):
            yield fact.theorem
    for part in subterms(goal):
        every = part.op is Op.EIGENVALUE and not part.free <= goal.free and part.args[0].free <= goal.free
        if every and (rule := attempt(context.settled, axiom_part("spectral", A=part.args[0]))):
            yield conjuncts(rule)[0]


def in_an_eigenbasis(context: Context, goal: Term) -> Theorem:
    for existence in _decompositions(context, goal):
        if existence.conclusion not in context.search.opened:
            context.search.opened.add(existence.conclusion)
            try:
                Q = context.fresh(existence.conclusion.args[0], goal)
                inside = context.supposing(body_at(existence.conclusion, Q))
                return without_witness(existence, Q, inside.prove(goal))
            finally:
                context.search.opened.remove(existence.conclusion)
    raise NotProved(goal)


def by_signs_of_definite(context: Context, goal: Term) -> Theorem:
    """With the signs of the traces and determinants of matrices that are definite or semidefinite."""
    advice = []
    for part in parts_of(right_side(written_out(context, goal)), Op.TRACE, Op.DET):
        whole = unnamed(part.args[0])
        if part.op is Op.DET:
            advice.append(try_citing(context, "matrix.definite_determinant", A=whole))
        elif whole.op is Op.MUL and len(whole.args) == 2 and whole.args[0].shape == whole.args[1].shape == whole.shape:
            advice.append(try_citing(context, "matrix.semidefinite_traces", A=whole.args[0], B=whole.args[1]))
        else:
            advice.append(try_citing(context, "matrix.semidefinite_traces", A=whole, B=identity(whole.shape[0])))
    return from_facts(context, goal, advice)
