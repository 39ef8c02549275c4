"""What each tag of the phrase tables means, as a proposition about its subject."""

from __future__ import annotations

from collections.abc import Callable
from itertools import combinations

from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    E,
    Op,
    P,
    Sort,
    Term,
    TermError,
    all_of,
    any_of,
    between,
    block,
    cov,
    definite,
    distributed,
    eq,
    for_each,
    forall,
    fresh,
    full_column_rank,
    identity,
    implies,
    independent,
    integer,
    invertible,
    is_diagonal,
    le,
    lt,
    mutually_independent,
    ne,
    normal,
    ones,
    orthogonal,
    rank,
    same_law,
    semidefinite,
    stationary,
    substitute,
    symmetric,
    unnamed,
    var,
    white_noise,
    zeros,
)


def _entrywise(state: Callable[[Term], Term]) -> Callable[[Term], Term]:
    def build(x: Term) -> Term:
        if x.is_scalar:
            return state(x)
        i = fresh(integer("i"), x.free)
        j = fresh(i, x.free | {i})
        if x.shape[1] is ONE:
            return for_each(i, 1, x.shape[0], state(x[i]))
        return for_each(i, 1, x.shape[0], for_each(j, 1, x.shape[1], state(x[i, j])))

    return build


def _is_square(x: Term) -> bool:
    return x.shape[0] is x.shape[1]


def _orthonormal_columns(x: Term) -> Term:
    return orthogonal(x) if _is_square(x) and not x.is_scalar else eq(x.T * x, identity(x.shape[1]))


def _centred(x: Term) -> Term:
    if x.is_random:
        return eq(E(x), zeros(*x.shape))
    if x.shape[0] is ONE:
        raise TermError("one number cannot be centred")
    return eq(ones(1, x.shape[0]) * x, zeros(1, x.shape[1]))


def _unit(x: Term) -> Term:
    if x.is_scalar or x.shape[1] is not ONE:
        raise TermError("only a vector has unit length")
    return eq(x.T * x, 1)


# Of one value, or of each member of a family.
OF_EACH: dict[str, Callable[[Term], Term]] = {
    "symmetric": symmetric,
    "skew": lambda x: eq(x.T, -x),
    "definite": definite,
    "semidefinite": semidefinite,
    "invertible": invertible,
    "orthogonal": _orthonormal_columns,
    "orthonormal": _orthonormal_columns,
    "orthonormal_columns": _orthonormal_columns,
    "orthonormal_rows": lambda x: _orthonormal_columns(x.T),
    "diagonal": is_diagonal,
    "idempotent": lambda x: eq(x * x, x),
    "column_rank": full_column_rank,
    "row_rank": lambda x: full_column_rank(x.T),
    "full_rank": lambda x: invertible(x) if _is_square(x) else any_of(full_column_rank(x), full_column_rank(x.T)),
    "identity": lambda x: eq(x, identity(x.shape[0])),
    "ones": lambda x: eq(x, ones(*x.shape)),
    "unit": _unit,
    "positive": _entrywise(lambda x: lt(0, x)),
    "negative": _entrywise(lambda x: lt(x, 0)),
    "nonnegative": _entrywise(lambda x: le(0, x)),
    "nonzero": lambda x: ne(x, zeros(*x.shape)),
    "binary": _entrywise(lambda x: any_of(eq(x, 0), eq(x, 1))),
    "probability": _entrywise(lambda x: between(0, x, 1)),
    "correlation": lambda x: between(-1, x, 1),
    "centred": _centred,
    "unit_variance": lambda x: eq(var(x), identity(x.shape[0])),
    "normal": lambda x: distributed(x, normal(E(x), var(x))),
}
SQUARE = frozenset({"square", "symmetric", "skew", "definite", "semidefinite", "invertible", "idempotent", "identity"})


def index_of(member: Term) -> Term:
    """The index of a general member, such as the $t$ of $x_t$."""
    indices = member.args[1:2]
    if not indices or indices[0].op is not Op.SYMBOL or not indices[0].is_integer:
        raise TermError(f"{member!r} is not the general member of a family")
    return indices[0]


def _range(member: Term) -> tuple[Term, Term]:
    """Entries stop where their vector does. A family goes on for ever, which changes nothing about its first few."""
    return (ONE, member.args[0].shape[0]) if unnamed(member).op is Op.ENTRY else (MINUS_INFINITY, INFINITY)


def _over(index: Term, member: Term, body: Term) -> Term:
    first, last = _range(member)
    return forall(index, body) if last is INFINITY else for_each(index, first, last, body)


def _uncorrelated_members(x: Term) -> Term:
    i = index_of(x)
    j = fresh(i, x.free)
    other = substitute(x, {i: j})
    return _over(i, x, _over(j, x, implies(ne(i, j), eq(cov(x, other), zeros(x.shape[0], x.shape[0])))))


def _identical_members(x: Term) -> Term:
    return _over(index_of(x), x, same_law(x, substitute(x, {index_of(x): ONE})))


def _orthogonal_members(x: Term) -> Term:
    i = index_of(x)
    j = fresh(i, x.free)
    return forall(
        [i, j],
        implies(
            all_of(ne(i, j), between(1, i, x.shape[0]), between(1, j, x.shape[0])), eq(x.T * substitute(x, {i: j}), 0)
        ),
    )


# Of a family as a whole, given its general member.
OF_FAMILY: dict[str, Callable[[Term], Term]] = {
    "independent": lambda x: mutually_independent(index_of(x), *_range(x), x),
    "uncorrelated": _uncorrelated_members,
    "identical": _identical_members,
    "orthogonal": _orthogonal_members,
    "stationary": lambda x: stationary(index_of(x), x),
}


def has_rank(x: Term, count: Term) -> Term:
    if count is x.shape[1] or count is x.shape[0]:
        return full_column_rank(x if count is x.shape[1] else x.T)
    return eq(rank(x), count)


def noise(x: Term, variance: Term) -> Term:
    return white_noise(index_of(x), variance, x)


def apart(*quantities: Term) -> Term:
    """The last is independent of all the others together."""
    *others, last = quantities
    if last.sort is Sort.PROPOSITION:  # events: every choice among the others
        choices = (all_of(*choice) for count in range(len(others)) for choice in combinations(others, count + 1))
        return all_of(*(eq(P(all_of(choice, last)), P(choice) * P(last)) for choice in choices))
    return independent(others[0] if len(others) == 1 else block([[other] for other in others]), last)


# Of two subjects.
OF_PAIR: dict[str, Callable[[Term, Term], Term]] = {
    "uncorrelated": lambda x, y: eq(cov(x, y), zeros(x.shape[0], y.shape[0])),
    "identical": same_law,
    "orthogonal": lambda x, y: eq(x.T * y, zeros(x.shape[1], y.shape[1])),
    "distinct": ne,
}

# An attribute of the first formula, or of the first two.
ATTRIBUTES = {
    "mean": r"\mathrm{E}\left(#1\right)",
    "variance": r"\mathrm{Var}\left(#1\right)",
    "covariance_matrix": r"\mathrm{Var}\left(#1\right)",
    "covariance": r"\mathrm{Var}\left(#1\right)",
    "deviation": r"\sqrt{\mathrm{Var}\left(#1\right)}",
    "precision": r"\left(\mathrm{Var}\left(#1\right)\right)^{-1}",
    "transpose": r"\left(#1\right)^\top",
    "inverse": r"\left(#1\right)^{-1}",
    "trace": r"\mathrm{tr}\left(#1\right)",
    "determinant": r"\det\left(#1\right)",
}
JOINT_ATTRIBUTES = {
    "covariance": r"\mathrm{Cov}\left(#1, #2\right)",
    "covariance_matrix": r"\mathrm{Cov}\left(#1, #2\right)",
    "correlation": r"\mathrm{Corr}\left(#1, #2\right)",
}
LAWS = {
    "bernoulli": r"\mathrm{Bernoulli}",
    "binomial": r"\mathrm{Binomial}",
    "poisson": r"\mathrm{Poisson}",
    "geometric": r"\mathrm{Geometric}",
    "exponential": r"\mathrm{Exponential}",
    "uniform": r"\mathrm{Uniform}",
    "chi_square": r"\chi^2",
}
