"""What each named hypothesis means, as a proposition about its typed subjects."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations

from derive.discourse.assertions import Supposes
from derive.discourse.subjects import subject
from derive.latex.reading import Kind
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
    has_eigenvalues,
    history,
    identity,
    implies,
    independent,
    independent_given,
    integer,
    invertible,
    is_diagonal,
    jointly,
    le,
    lt,
    make,
    mutually_independent,
    mutually_independent_given,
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
    tabulate,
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


def _zero_above(x: Term) -> Term:
    i = fresh(integer("i"), x.free)
    j = fresh(i, x.free | {i})
    return for_each(i, 1, x.shape[0], for_each(j, 1, x.shape[1], implies(lt(i, j), eq(x[i, j], 0))))


def _sums_to_one(x: Term) -> Term:
    if x.is_scalar or x.shape[1] is not ONE:
        raise TermError("only the entries of a vector sum to one")
    return eq(ones(1, x.shape[0]) * x, 1)


# Of one value, or of each member of a family.
OF_EACH: dict[str, Callable[[Term], Term]] = {
    "symmetric": symmetric,
    "skew": lambda x: eq(x.T, -x),
    "definite": definite,
    "semidefinite": semidefinite,
    "negative_definite": lambda x: definite(-x),
    "variance_like": lambda x: lt(0, x) if x.is_scalar else definite(x),
    "lower": _zero_above,
    "upper": lambda x: _zero_above(x.T),
    "sum_one": _sums_to_one,
    "invertible": invertible,
    "orthonormal_columns": _orthonormal_columns,
    "orthonormal_rows": lambda x: _orthonormal_columns(x.T),
    "diagonal": is_diagonal,
    "idempotent": lambda x: eq(x * x, x),
    "column_rank": full_column_rank,
    "row_rank": lambda x: full_column_rank(x.T),
    "full_rank": lambda x: invertible(x) if _is_square(x) else any_of(full_column_rank(x), full_column_rank(x.T)),
    "identity": lambda x: eq(x, identity(x.shape[0])),
    "zeros": lambda x: eq(x, zeros(*x.shape)),
    "ones": lambda x: eq(x, ones(*x.shape)),
    "unit": _unit,
    "positive": _entrywise(lambda x: lt(0, x)),
    "negative": _entrywise(lambda x: lt(x, 0)),
    "nonnegative": _entrywise(lambda x: le(0, x)),
    "nonzero": lambda x: ne(x, zeros(*x.shape)),
    "binary": _entrywise(lambda x: any_of(eq(x, 0), eq(x, 1))),
    "probability": _entrywise(lambda x: between(0, x, 1)),
    "possible": lambda event: lt(0, P(event)),
    "correlation": lambda x: between(-1, x, 1),
    "centred": _centred,
    "unit_variance": lambda x: eq(var(x), identity(x.shape[0])),
    "normal": lambda x: distributed(x, normal(E(x), var(x))),
}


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


def _of_members(x: Term, state: Callable[[Term, Term], Term]) -> Term:
    """Of every two members of a family."""
    i = index_of(x)
    j = fresh(i, x.free)
    return _over(i, x, _over(j, x, implies(ne(i, j), state(x, substitute(x, {i: j})))))


def _pairwise(state: Callable[[Term, Term], Term]) -> Callable[..., Term]:
    def build(*values: Term) -> Term:
        if len(values) == 1:
            return _of_members(values[0], state)
        return all_of(*(state(x, y) for x, y in combinations(values, 2)))

    return build


def _stacked(values: Sequence[Term]) -> Term:
    return values[0] if len(values) == 1 else block([[value] for value in values])


def _as_whole(value: Term) -> Term:
    """Of the general member of a family, the whole family."""
    return history(index_of(value), *_range(value), value)


def _independent(*values: Term) -> Term:
    if len(values) == 1:
        return mutually_independent(index_of(values[0]), *_range(values[0]), values[0])
    if values[0].sort is Sort.PROPOSITION:
        choices = (choice for count in range(2, len(values) + 1) for choice in combinations(values, count))
        return all_of(*(eq(P(all_of(*choice)), make(Op.MUL, *map(P, choice))) for choice in choices))
    gather = _stacked if all(value.sort is Sort.VALUE for value in values) else lambda parts: jointly(*parts)
    return all_of(*(independent(gather(values[:count]), values[count]) for count in range(1, len(values))))


def _identical(*values: Term) -> Term:
    if len(values) == 1:
        return _over(
            index_of(values[0]), values[0], same_law(values[0], substitute(values[0], {index_of(values[0]): ONE}))
        )
    return all_of(*(same_law(values[0], value) for value in values[1:]))


def _perpendicular(x: Term, y: Term) -> Term:
    return eq(x.T * y, zeros(x.shape[1], y.shape[1]))


def _orthogonal(*values: Term) -> Term:
    """Vectors are orthogonal to one another, and a matrix by itself."""
    if all(value.shape[1] is not ONE for value in values):
        return all_of(*map(_orthonormal_columns, values))
    if any(value.is_scalar for value in values):
        raise TermError("numbers are not orthogonal")
    if len(values) > 1:
        return _pairwise(_perpendicular)(*values)
    # No more vectors are orthonormal than each has entries.
    (x,), i = values, index_of(values[0])
    j = fresh(i, x.free)
    in_range = all_of(ne(i, j), between(1, i, x.shape[0]), between(1, j, x.shape[0]))
    return forall([i, j], implies(in_range, _perpendicular(x, substitute(x, {i: j}))))


def _orthonormal(*values: Term) -> Term:
    vectors = [value for value in values if value.shape[1] is ONE]
    lengths = (forall(index_of(x), _unit(x)) if len(values) == 1 else _unit(x) for x in vectors)
    return all_of(_orthogonal(*values), *lengths)


def _linearly_independent(*values: Term) -> Term:
    if len(values) == 1 or any(value.is_scalar for value in values):
        raise TermError("only vectors that are listed can be linearly independent")
    return full_column_rank(block([values]))


def _has_rank(x: Term, count: Term) -> Term:
    if count is x.shape[1] or count is x.shape[0]:
        return full_column_rank(x if count is x.shape[1] else x.T)
    return eq(rank(x), count)


def _eigenvalues(member: Term, matrix: Term) -> Term:
    return has_eigenvalues(matrix, tabulate(index_of(member), matrix.shape[0], member))


# Of several values together, or of a family as a whole, given its general member.
_OF_ALL: dict[str, Callable[..., Term]] = {
    "independent": _independent,
    "independent_of": lambda x, *others: independent(x, jointly(*others)),
    "independent_given": independent_given,
    "members_given": lambda x, *given: mutually_independent_given(index_of(x), *_range(x), x, *given),
    "pairwise": _pairwise(_independent),
    "uncorrelated": _pairwise(lambda x, y: eq(cov(x, y), zeros(x.shape[0], y.shape[0]))),
    "identical": _identical,
    "distinct": _pairwise(ne),
    "disjoint": _pairwise(lambda a, b: eq(P(all_of(a, b)), 0)),
    "orthogonal": _orthogonal,
    "orthonormal": _orthonormal,
    "perpendicular": _perpendicular,
    "linear": _linearly_independent,
    "jointly_normal": lambda *values: OF_EACH["normal"](_stacked(values)),
    "stationary": lambda x: stationary(index_of(x), x),
    "noise": lambda x, variance: white_noise(index_of(x), variance, x),
    "rank": _has_rank,
    "eigenvalues": _eigenvalues,
}
NAMES = frozenset({*OF_EACH, *_OF_ALL, "law", "mean", "variance", "covariance"})


def proposition(hypothesis: Supposes, terms: Sequence[Term]) -> Term:
    """The hypothesis, given a term for each of its nodes. Raises `TermError` if they do not suit it."""
    if hypothesis.nodes[0].kind in (Kind.RELATION, Kind.LOGIC) and len(terms) == 1:
        return terms[0]
    build = _OF_ALL.get(hypothesis.name) or OF_EACH.get(hypothesis.name)
    if build is None:
        raise TermError(f"“{hypothesis.name}” is no property of a value")
    if hypothesis.name not in ("independent", "independent_given", "pairwise", "disjoint", "possible") and any(
        t.sort is not Sort.VALUE for t in terms
    ):
        raise TermError(f"only a value can be {hypothesis.name}")
    if hypothesis.name == "independent" and len(terms) > 1 and not hypothesis.indices:
        terms = [
            _as_whole(term) if subject(node).indices else term
            for node, term in zip(hypothesis.nodes, terms, strict=True)
        ]
    return build(*terms)
