"""When a moment may be infinite, so that it can be neither taken for granted nor shown by simulation."""

from __future__ import annotations

from collections.abc import Sequence

from derive.kernel.algebra import by_algebra
from derive.kernel.definedness import Condition, ConditionKind, asserted_conditions, conditions
from derive.kernel.errors import KernelError
from derive.terms import (
    Claim,
    Op,
    Sort,
    Term,
    subterms,
)


def is_moment(term: Term) -> bool:
    return term.args[0].is_integer and is_moment(term.args[1]) if term.op is Op.FORALL else term.op is Op.MOMENTS


_LIGHT_TAILED = {
    *(Op.NORMAL, Op.BERNOULLI, Op.BINOMIAL, Op.GEOMETRIC, Op.POISSON, Op.UNIFORM, Op.EXPONENTIAL),
    *(Op.GAMMA_LAW, Op.BETA_LAW, Op.CHI_SQUARE, Op.NEGATIVE_BINOMIAL, Op.LAPLACE, Op.LOG_NORMAL),
    *(Op.MULTINOMIAL, Op.DIRICHLET, Op.WISHART),
}


_LIGHT_WHEN_MIXED = {Op.NORMAL, Op.BERNOULLI, Op.BINOMIAL, Op.POISSON, Op.UNIFORM, Op.BETA_LAW, Op.MULTINOMIAL}


_POLYNOMIALLY_BOUNDED = {
    *(Op.SYMBOL, Op.NAMED, Op.ADD, Op.NEG, Op.MUL, Op.SQRT, Op.ABS, Op.SIGN, Op.FLOOR, Op.SIN, Op.COS, Op.TANH),
    *(Op.ARCTAN, Op.NORMAL_CDF, Op.MIN, Op.MAX, Op.IF, Op.TRANSPOSE, Op.TRACE, Op.DET, Op.NORM, Op.NORM1, Op.ENTRY),
    *(Op.ROW, Op.COLUMN, Op.DIAG, Op.DIAGONAL, Op.BLOCK, Op.TABLE, Op.HADAMARD, Op.KRONECKER, Op.SUM, Op.PRODUCT),
    *(Op.LARGEST, Op.LAG, Op.APPLY, Op.MEAN_GIVEN, Op.RANDOM_SUM),
}


def _is_heavy_law(term: Term) -> bool:
    return term.sort is Sort.LAW and term.op not in (_LIGHT_WHEN_MIXED if term.is_random else _LIGHT_TAILED)


def may_have_heavy_tails(statement: Term) -> bool:
    """Otherwise all that is random is a polynomial in quantities that have, or may be given, all their moments."""
    for part in subterms(statement):
        op, args = part.op, part.args
        if _is_heavy_law(part) or (op is Op.NOT and is_moment(args[0])):
            return True
        if part.is_random and part.sort is Sort.VALUE and op not in _POLYNOMIALLY_BOUNDED:
            power = op is Op.POW and args[1].op is Op.NUMBER and args[1].data >= 0
            if not power and not (op is Op.DIV and not args[1].is_random):
                return True
    return False


def may_be_infinite(need: Condition, facts: Sequence[Term]) -> bool:
    """Whether a moment may be infinite by a pole or a heavy tail, which no simulation would show."""
    if need.kind is not ConditionKind.MOMENT:
        return False
    parts = [part for term in (need.holds, *facts) for part in subterms(term)]
    poles = (own for part in parts if part.is_random and part.sort is Sort.VALUE for own in conditions(part))
    return any(map(_is_heavy_law, parts)) or any(
        pole.kind is ConditionKind.GENERIC and pole.holds.is_random and not _is_evident(pole.holds) for pole in poles
    )


def _is_evident(proposition: Term) -> bool:
    try:
        return not by_algebra(proposition).hypotheses
    except KernelError:
        return False


def is_about_outcomes(need: Condition) -> bool:
    return need.kind is ConditionKind.REGION and any(symbol.is_random for symbol in need.holds.free)


def may_have_no_value(claim: Claim) -> bool:
    """Whether a moment, a series or an integral that is fully written out may be undefined though its body is not.

    Two such terms with equal bodies are equal only if `examine` agrees.
    """
    needs = asserted_conditions(claim.conclusion)
    has_law = any(part.op is Op.DISTRIBUTED for part in subterms(claim.proposition))
    if any(may_be_infinite(need, claim.hypotheses) or is_about_outcomes(need) for need in needs) and has_law:
        return True
    for part in subterms(claim.conclusion):
        endless = any(arg.op is Op.INFINITY for arg in part.args)
        if part.op is Op.INTEGRAL or (part.op is Op.SUM and endless):
            abstract = any(symbol.sort in (Sort.FAMILY, Sort.DENSITY) for symbol in part.free)
            if not abstract and (endless or any(part.args[0] in need.holds.free for need in conditions(part.args[3]))):
                return True
    return False
