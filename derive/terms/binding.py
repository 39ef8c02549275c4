"""Substitution without capture, and equality up to the names of bound variables.

Putting `j` for `k` in `sum_j x_j x_k` gives `sum_l x_l x_j`: the bound index steps aside.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from derive.terms.ops import AVERAGING, Op
from derive.terms.sorts import Domain, ShapeError, Sort, TermError
from derive.terms.term import Operand, Term, as_term, declare, dimension, make
from derive.terms.typing import describe


class Lambda(NamedTuple):
    """What replaces a family or a function: `x_t` becomes the body, with `t` for the parameter."""

    parameters: tuple[Term, ...]
    body: Term

    @property
    def free(self) -> frozenset[Term]:
        return self.body.free.difference(self.parameters)

    @property
    def is_random(self) -> bool:
        return self.body.is_random


Replacements = Mapping[Term, "Operand | Lambda"]


def rebuild(term: Term, args: Collection[Term]) -> Term:
    """The same operator on other arguments."""
    return term if tuple(args) == term.args else make(term.op, *args, data=term.data)


def fresh(like: Term, avoid: Collection[Term]) -> Term:
    """A symbol of the same type whose name is not in use: `like` itself where it can be."""
    taken = {symbol.name for symbol in avoid}
    return next(declare(like.data._replace(name=name)) for name in _names(like) if name not in taken)


def _names(like: Term) -> Iterator[str]:
    yield like.name
    if like.is_integer and not like.data.arity:
        yield from "ijklrsuv"
    for primes in count(1):
        yield like.name + "'" * primes


def substitute(term: Term, replacements: Replacements) -> Term:
    """Replace free symbols, all at once. Replacing a size also changes the shapes of the symbols that have it.

    Raises `TermError` if a replacement has the wrong type, or is random where a constant stood under an expectation.
    """
    table = {old: new if isinstance(new, Lambda) else as_term(new) for old, new in replacements.items()}
    for old, new in table.items():
        _check_replacement(old, new, table)
    return _substitute(term, {old: new for old, new in table.items() if old is not new}, {})


def _check_replacement(old: Term, new: Term | Lambda, table: dict[Term, Term | Lambda]) -> None:
    if old.op is not Op.SYMBOL:
        raise TermError(f"only a symbol can be replaced, not {old!r}")
    if isinstance(new, Lambda):
        parameters, value = new
        fits = len(set(parameters)) == len(parameters) == old.data.arity > 0 and value.sort is Sort.VALUE
        fits = fits and all(symbol.op is Op.SYMBOL and symbol.data.domain is not Domain.SIZE for symbol in parameters)
    else:
        value = new
        fits = new.sort is old.sort
        if fits and old.sort is Sort.FAMILY:
            fits = (new.data.arity, new.data.smooth) == (old.data.arity, old.data.smooth)
    if not fits or (old.is_integer and not value.is_integer):
        raise TermError(f"{new!r} cannot stand for {old.name}")
    if old.data.domain is Domain.SIZE:
        dimension(value)
    shape = _reshaped(old, table).shape
    if value.shape != shape:
        raise ShapeError(f"{old.name} is {describe(shape)}, and its replacement {describe(value.shape)}")


def _reshaped(symbol: Term, table: dict[Term, Term | Lambda]) -> Term:
    if len(symbol.free) == 1:
        return symbol
    rows, columns = (_substitute(size, table, {}) for size in symbol.shape)
    return symbol if (rows, columns) == symbol.shape else declare(symbol.data._replace(shape=(rows, columns)))


def _substitute(term: Term, table: dict[Term, Term | Lambda], done: dict[Term, Term]) -> Term:
    if term.free.isdisjoint(table):
        return term
    if term in done:
        return done[term]
    if term.op in AVERAGING:
        for old in term.free.intersection(table):
            if table[old].is_random and not old.is_random:
                raise TermError(f"{old.name} is constant inside {term.op.label}, so it cannot be made random")
    if term.op is Op.SYMBOL:
        new = table.get(term)
        result = new if isinstance(new, Term) else _reshaped(term, table)
    elif term.op is Op.APPLY and isinstance(family := table.get(term.args[0]), Lambda):
        indices = [_substitute(index, table, done) for index in term.args[1:]]
        result = substitute(family.body, dict(zip(family.parameters, indices, strict=True)))
    elif term.op.binds:
        result = _substitute_under_binder(term, table, done)
    else:
        result = rebuild(term, [_substitute(arg, table, done) for arg in term.args])
    done[term] = result
    return result


def _substitute_under_binder(term: Term, table: dict[Term, Term | Lambda], done: dict[Term, Term]) -> Term:
    op = term.op
    variables, bodies = term.args[: op.binds], term.args[op.first_body :]
    passing = frozenset().union(*(body.free for body in bodies)).difference(variables)
    inner = {old: new for old, new in table.items() if old in term.free and old not in variables}
    arriving = set().union(*(inner[old].free if old in inner else {_reshaped(old, table)} for old in passing))
    renamed = []
    for variable in variables:
        renamed.append(fresh(_reshaped(variable, table), arriving))
        arriving.add(renamed[-1])
        if renamed[-1] is not variable:
            inner[variable] = renamed[-1]
    outer = [_substitute(arg, table, done) for arg in term.args[op.binds : op.first_body]]
    return rebuild(term, [*renamed, *outer, *(_substitute(body, inner, {}) for body in bodies)])


def body_at(binder: Term, *values: Operand, body: int = -1) -> Term:
    """A binder's body with these values for its variables."""
    return substitute(binder.args[body], dict(zip(binder.args[: binder.op.binds], values, strict=True)))


def alike(first: Term, second: Term) -> bool:
    """Whether two terms differ only in the names of bound variables, and in labels."""
    return first is second or (first.outline == second.outline and _alike(first, second, (), set()))


def _alike(first: Term, second: Term, bound: tuple[tuple[Term, Term], ...], seen: set[Hashable]) -> bool:
    first, second = unnamed(first), unnamed(second)
    if first is second and all(left is right for left, right in bound):
        return True
    if not bound and first.outline != second.outline:
        return False
    if first.op is Op.SYMBOL and second.op is Op.SYMBOL:
        for left, right in reversed(bound):
            if left is first or right is second:
                return left is first and right is second
        return first is second
    if (first, second, bound) in seen:  # had they differed, the whole comparison would have ended there
        return True
    seen.add((first, second, bound))
    op = first.op
    if op is not second.op or first.data != second.data or len(first.args) != len(second.args):
        return False
    pairs = tuple(zip(first.args, second.args, strict=True))
    if any(left.data[1:] != right.data[1:] for left, right in pairs[: op.binds]):
        return False
    inner = bound + pairs[: op.binds]
    return all(
        _alike(left, right, inner if place >= op.first_body else bound, seen)
        for place, (left, right) in enumerate(pairs)
        if place >= op.binds
    )


def unnamed(term: Term) -> Term:
    """The term behind any labels at the top."""
    while term.op is Op.NAMED:
        term = term.args[0]
    return term
