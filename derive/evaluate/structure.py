"""What can be read off a term without evaluating it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import lru_cache

from derive.terms import Op, Sort, Term, make, rebuild, subterms, unnamed
from derive.terms.ops import RELATIONS

OPPOSITES = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.LT: Op.GE, Op.GE: Op.LT, Op.LE: Op.GT, Op.GT: Op.LE}
MIRRORS = {Op.EQ: Op.EQ, Op.NE: Op.NE, Op.LT: Op.GT, Op.GT: Op.LT, Op.LE: Op.GE, Op.GE: Op.LE}
ORDERS = frozenset({Op.LT, Op.LE, Op.GT, Op.GE})

_LINEAR = frozenset({Op.ADD, Op.NEG, Op.TRANSPOSE, Op.TRACE, Op.DIAG, Op.DIAGONAL, Op.BLOCK, Op.EXPECTATION})
_SELECTING = frozenset({Op.ENTRY, Op.ROW, Op.COLUMN, Op.DIV})
_MULTILINEAR = frozenset({Op.MUL, Op.HADAMARD, Op.KRONECKER, Op.COVARIANCE})


@lru_cache(maxsize=512)
def parts_of(term: Term) -> tuple[Term, ...]:
    """The subterms that carry meaning: what a label merely shows is left out."""
    found: dict[Term, None] = {}
    pending = [term]
    while pending:
        current = pending.pop()
        if current not in found:
            found[current] = None
            pending.extend(current.args[:1] if current.op is Op.NAMED else reversed(current.args))
    return tuple(found)


@lru_cache(maxsize=4096)
def symbols_of(term: Term) -> tuple[Term, ...]:
    """The free symbols, in an order that is the same in every run."""
    return tuple(sorted(term.free, key=lambda symbol: (symbol.name, symbol.key)))


def asserted_parts(term: Term) -> Iterator[Term]:
    term = unnamed(term)
    if term.op is Op.AND:
        for part in term.args:
            yield from asserted_parts(part)
    elif term.op is Op.NOT and (simpler := negation(term.args[0])).op is not Op.NOT:
        yield from asserted_parts(simpler)
    elif term.op is not Op.TRUE:
        yield term


def negation(term: Term) -> Term:
    if term.op in OPPOSITES:
        return make(OPPOSITES[term.op], *term.args)
    if term.op is Op.OR:
        return make(Op.AND, *map(negation, term.args))
    return term.args[0] if term.op is Op.NOT else make(Op.NOT, term)


def literal(term: Term) -> int | None:
    """The integer that is written, if one is."""
    term = unnamed(term)
    if term.op is Op.NEG:
        inner = literal(term.args[0])
        return None if inner is None else -inner
    return int(term.data) if term.op is Op.NUMBER and term.is_integer else None


@lru_cache(maxsize=8192)
def degree(term: Term, variable: Term, corners: bool = False) -> int | None:
    """A bound on the term's degree in the variable's entries, or `None` if it may not be a polynomial in them.

    With `corners`, the absolute value of an entry counts as degree 2: so degree 2 means a quadratic plus a 1-norm.
    """
    if variable not in term.free:
        return 0
    op, args = term.op, term.args
    if op is Op.SYMBOL:
        return 1
    if op is Op.NAMED or (op in (*_SELECTING, Op.APPLY) and all(variable not in arg.free for arg in args[1:])):
        return degree(args[0], variable, corners)
    if op in (Op.SUM, Op.TABLE, Op.LAG) and all(variable not in arg.free for arg in args[:-1]):
        return degree(args[-1], variable, corners)
    if corners and op in (Op.NORM1, Op.ABS):
        inner = unnamed(args[0])
        return 2 if (unnamed(inner.args[0]) if inner.op is Op.ENTRY else inner) is variable else None
    if op is Op.VARIANCE:
        return None if (inner_degree := degree(args[0], variable)) is None else 2 * inner_degree
    if op is Op.POW and (exponent := literal(args[1])) is not None and exponent >= 0:
        base = unnamed(args[0])
        squared_norm = base.op in (Op.NORM, Op.ABS) and exponent % 2 == 0
        inner_degree = degree(base.args[0] if squared_norm else base, variable, corners)
        return None if inner_degree is None else inner_degree * exponent
    if op is Op.IF and variable not in args[0].free:
        args = args[1:]
    elif op not in _LINEAR and op not in _MULTILINEAR:
        return None
    degrees = [found for arg in args if (found := degree(arg, variable, corners)) is not None]
    return None if len(degrees) < len(args) else sum(degrees) if op in _MULTILINEAR else max(degrees)


@lru_cache(maxsize=8192)
def slope(term: Term, variables: frozenset[Term]) -> int | None:
    """How much an index grows when each of the variables grows by 1, if that is a fixed whole number."""
    if term.free.isdisjoint(variables):
        return 0
    if term.op is Op.SYMBOL:
        return 1
    if term.op is Op.NAMED:
        return slope(term.args[0], variables)
    if term.op not in (Op.ADD, Op.NEG, Op.MUL):
        return None
    slopes = [found for arg in term.args if (found := slope(arg, variables)) is not None]
    if len(slopes) < len(term.args):
        return None
    if term.op is not Op.MUL:
        return sum(slopes) if term.op is Op.ADD else -slopes[0]
    factors = [found if found else literal(arg) for arg, found in zip(term.args, slopes, strict=True)]
    if not any(slopes):
        return 0
    if None in factors or sum(map(bool, slopes)) > 1:
        return None
    result = 1
    for factor in factors:
        result *= factor or 0
    return result


def moves_with(term: Term, times: frozenset[Term], is_stationary: Callable[[Term], bool]) -> bool:
    """Whether moving the times together only moves all the stationary processes in the term along in time.

    Then its law is the same at every time: `x[t] - x[t - k]` passes, while `x[t] - x[0]` and `t x[t]` do not.
    """
    op, args = term.op, term.args
    if op is Op.SYMBOL:
        return term not in times and (not term.is_random or is_stationary(term))
    if op is Op.NAMED:
        return moves_with(args[0], times, is_stationary)
    if op is Op.APPLY and not args[0].data.smooth and (args[0].is_random or is_stationary(args[0])):
        return len(args) == 2 and slope(args[1], times) == 1 and is_stationary(args[0])
    if term.free.isdisjoint(times) and not term.is_random:
        return True
    if term.is_integer and slope(term, times) == 0 and not term.is_random:
        return True
    if op in RELATIONS and all(arg.is_integer and not arg.is_random for arg in args):
        slopes = {slope(arg, times) for arg in args}
        if len(slopes) == 1 and None not in slopes:
            return True
    if op is Op.LAG:
        steady = slope(args[1], times) == 0 and slope(args[2], times) == 1
        return steady and moves_with(args[3], times | {args[0]}, is_stationary)
    sliding = op in (Op.SUM, Op.HISTORY) and all(arg.op is Op.INFINITY or slope(arg, times) == 1 for arg in args[1:3])
    if sliding and moves_with(args[3], times | {args[0]}, is_stationary):
        return True
    inner = times.difference(args[: op.binds])
    return all(
        moves_with(arg, inner if place >= op.first_body else times, is_stationary)
        for place, arg in enumerate(args)
        if place >= op.binds
    )


def entry_limits(term: Term, index: Term) -> list[Term]:
    """The sizes that the index cannot exceed, because it picks entries whatever branch is taken."""
    limits, seen, pending = [], set(), [term]
    while pending:
        current = pending.pop()
        if current in seen or index not in current.free:
            continue
        seen.add(current)
        op, args = current.op, current.args
        if op in (Op.ENTRY, Op.ROW, Op.COLUMN, Op.EIGENVALUE):
            sizes = args[0].shape[1:] if op is Op.COLUMN else args[0].shape
            limits += [size for size, arg in zip(sizes, args[1:], strict=False) if unnamed(arg) is index]
        pending.extend(args[:1] if op in (Op.IF, Op.NAMED) else args)
    return limits


def numbers_in(term: Term) -> list[Term]:
    return [part for part in subterms(term) if part.op is Op.NUMBER]


def is_arithmetic(condition: Term) -> bool:
    """Whether a condition speaks only of integers."""
    return all(symbol.is_integer and symbol.sort is Sort.VALUE for symbol in condition.free)


def is_null(term: Term) -> bool:
    term = unnamed(term)
    if term.op in (Op.TRANSPOSE, Op.MUL):
        return any(map(is_null, term.args))
    return term.op is Op.ZEROS or literal(term) == 0


def summands(term: Term) -> list[Term]:
    """Whatever their signs."""
    term = unnamed(term)
    return [part for arg in term.args for part in summands(arg)] if term.op in (Op.ADD, Op.NEG) else [term]


def factors(term: Term) -> list[Term]:
    term = unnamed(term)
    if term.op is Op.MUL:
        return [factor for arg in term.args for factor in factors(arg)]
    return [unnamed(term.args[0])] * 2 if term.op is Op.POW and literal(term.args[1]) == 2 else [term]


def replaced(term: Term, old: Term, new: Term) -> Term:
    """With a subterm replaced wherever it stands. The caller sees to it that no binder captures a symbol of either."""
    if term is old:
        return new
    return rebuild(term, [replaced(arg, old, new) for arg in term.args]) if old.free <= term.free else term
