"""The rules that rest on the normal form. Its conditions, and the facts that it used, become hypotheses."""

from __future__ import annotations

from derive.kernel.errors import KernelError
from derive.kernel.logic import same
from derive.kernel.normal import normaliser
from derive.kernel.normal.polynomials import constant, subtract
from derive.kernel.theorem import Theorem, concluded
from derive.terms import Op, Sort, Term, moments


def normalise(term: Term, facts: tuple[Term, ...] = (), expand: bool = False) -> Theorem:
    """⊢ term = its normal form. With `expand`, small matrices of literal size are written out."""
    space = normaliser(facts, expand)
    form, conditions = space.run(lambda: space.canonical(term), term)
    return concluded(same(term, form), conditions)


def by_algebra(proposition: Term, facts: tuple[Term, ...] = (), expand: bool = False) -> Theorem:
    """⊢ an equation or an equivalence whose sides have one normal form, or a statement of signs that are evident."""
    space = normaliser(facts, expand)

    def holds() -> bool:
        if proposition.op is Op.EQ:
            left, right = proposition.args
            if space.is_zero(subtract(space.normal(left), space.normal(right)), left.shape):
                return True
        if proposition.op is Op.IFF and len(set(map(space.canonical, proposition.args))) == 1:
            return True
        return proposition.sort is Sort.PROPOSITION and space.bracket(proposition) == constant(1)

    accepted, conditions = space.run(holds, proposition)
    if not accepted:
        raise KernelError("it does not hold by algebra alone")
    return concluded(proposition, conditions)


def finite_moments(proposition: Term, facts: tuple[Term, ...] = ()) -> Theorem:
    """⊢ a polynomial in random quantities has finite moments, if they have enough (Hölder and Minkowski)."""
    if proposition.op is not Op.MOMENTS:
        raise KernelError(f"{proposition!r} is not about moments")
    space = normaliser(facts)
    _, conditions = space.run(
        lambda: space.averaged(lambda: space.require_finite(space.normal(proposition.args[0]), proposition.data)),
        proposition,
    )
    return concluded(proposition, conditions)


def lyapunov(higher: Term, order: int) -> Theorem:
    """Finite moments of some order ⊢ finite moments of this lower one (Hölder again)."""
    if higher.op is not Op.MOMENTS or not 0 < order <= higher.data:
        raise KernelError(f"{higher!r} does not cover the order {order}")
    return concluded(moments(higher.args[0], order), [higher])
