"""Which instances of a universal fact bear on a term: those whose subscripts meet the term's.

For `∀t: x_t = e_t - θ e_{t-1}` and a term with `x_{s+1}` in it, that is `t = s + 1`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import islice, product

from derive import kernel
from derive.kernel import Theorem
from derive.kernel.normal.polynomials import atom, free_symbols, scale, subtract, term_of
from derive.tactics.context import Context, Fact, attempt
from derive.terms import Op, Term, subterms

MOST_INSTANCES = 36


@lru_cache(maxsize=4096)
def subscripts(term: Term) -> tuple[tuple[Hashable, Term], ...]:
    """Each subscript or argument that has no bound variable in it, with the slot that it fills."""
    found: list[tuple[Hashable, Term]] = []
    for part in subterms(term):
        op, args = part.op, part.args
        if op is Op.APPLY:
            found += [((args[0], place), arg) for place, arg in enumerate(args[1:])]
        elif op in (Op.ENTRY, Op.ROW):
            found += [(size, index) for size, index in zip(args[0].shape, args[1:], strict=False)]
        elif op is Op.COLUMN:
            found.append((args[0].shape[1], args[1]))
        elif op in (Op.EIGENVALUE, Op.POW) and (op is Op.EIGENVALUE or args[1].op is not Op.NUMBER):
            found.append((op, args[1]))
        elif op in (Op.RECURRENCE, Op.SUM, Op.PRODUCT) and args[2].op is not Op.INFINITY:
            found.append((op, args[2]))
        elif op is Op.QUANTILE:
            found.append((op, args[1]))
    return tuple(dict.fromkeys(pair for pair in found if pair[1].free <= term.free))


def assignments(context: Context, pattern: Term, variables: tuple[Term, ...], target: Term) -> list[dict[Term, Term]]:
    choices = []
    for variable in variables:
        values: dict[Term, None] = {}
        for slot, subscript in subscripts(pattern):
            if subscript.free.intersection(variables) == {variable}:
                found = (_solved(context, variable, subscript, there) for at, there in subscripts(target) if at == slot)
                values.update((value, None) for value in found if value is not None)
        if not variable.is_integer and not values:  # with no subscript to go by, any symbol of its type
            likes = (symbol for symbol in target.free if symbol.data[1:] == variable.data[1:])
            values = dict.fromkeys(sorted(likes, key=lambda symbol: symbol.key))
        choices.append(list(values))
    return [dict(zip(variables, values, strict=True)) for values in islice(product(*choices), MOST_INSTANCES)]


def _solved(context: Context, variable: Term, subscript: Term, wanted: Term) -> Term | None:
    if subscript is variable:
        return wanted if wanted.shape == variable.shape else None
    if not (variable.is_scalar and subscript.is_scalar and wanted.is_scalar):
        return None
    poly = context.poly(subscript)
    sign = poly.get(next(iter(atom(variable))), 0)
    rest = subtract(poly, scale(atom(variable), sign))
    if sign not in (1, -1) or variable in free_symbols(rest):
        return None
    return term_of(scale(subtract(context.poly(wanted), rest), sign))


def instances(context: Context, fact: Fact, target: Term) -> Iterator[Theorem]:
    """Instances of the fact for this target, with their guards still as hypotheses."""
    for values in assignments(context, fact.statement, fact.variables, target):
        theorem = attempt(kernel.instantiate, fact.theorem, dict(values)) if values else fact.theorem
        if theorem:
            yield theorem


def known(context: Context, op: Op, target: Term) -> Iterator[Theorem]:
    """Likewise, of every fact with this operator."""
    for fact in reversed(context.facts):
        if fact.statement.op is op:
            yield from instances(context, fact, target)
