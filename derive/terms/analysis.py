"""Statements about a term as a function of some variables: ∝, `+ const`, optima and limits.

Each builder binds its variables. So a symbol that is defined in terms of one of them must be written out first, and
what is assumed of them belongs in the constraint: see `restriction`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from derive.terms.binding import fresh, substitute
from derive.terms.build import INFINITY, MINUS_INFINITY, TRUE, all_of, integer, integral, named, tabulate, vector
from derive.terms.ops import Op
from derive.terms.sorts import Domain, Sort, TermError
from derive.terms.term import ONE, ZERO, Operand, Term, as_term, declare, dimension, make

Variables: TypeAlias = "Term | Sequence[Term]"


def _listed(variables: Variables) -> list[Term]:
    return [variables] if isinstance(variables, Term) else list(variables)


def restriction(variables: Variables, hypotheses: Iterable[Term]) -> Term:
    """What the hypotheses say of the variables, such as 0 < θ and θ < 1."""
    parts = (part for whole in hypotheses for part in (whole.args if whole.op is Op.AND else (whole,)))
    return all_of(*(part for part in parts if not part.free.isdisjoint(_listed(variables))))


def _as_one(variables: Variables, *bodies: Term) -> tuple[Term, ...]:
    """One variable that can be bound, and the bodies in terms of it. Several are stacked in a column."""
    listed = _listed(variables)
    taken = frozenset().union(*(body.free for body in bodies))
    if len(listed) == 1:
        return bindable(listed[0], *bodies)
    if not listed or any(part.is_integer or part.shape[1] is not ONE for part in listed):
        raise TermError("several variables can be taken together only where each is a real number or a column")
    whole = fresh(vector("u", dimension(make(Op.ADD, *(part.shape[0] for part in listed)))), taken)
    i, offset, pieces = fresh(integer("i"), taken), ZERO, {}
    for part in listed:
        piece = whole[dimension(offset + 1)] if part.is_scalar else tabulate(i, part.shape[0], whole[offset + i])
        pieces[part], offset = named(part.name, piece), offset + part.shape[0]
    return whole, *(substitute(body, pieces) for body in bodies)


def bindable(variable: Term, *bodies: Term) -> tuple[Term, ...]:
    """The variable and the bodies. A size cannot be bound, so an integer of its name takes its place."""
    if variable.op is not Op.SYMBOL or variable.data.domain is not Domain.SIZE:
        return variable, *bodies
    count = declare(variable.data._replace(domain=Domain.INTEGER))

    def swapped(term: Term) -> Term:
        if term is variable or variable not in term.free:
            return count if term is variable else term
        if term.op is Op.SYMBOL or count in term.args[: term.op.binds]:
            raise TermError(f"{variable.name} cannot vary, because it is the size of a matrix")
        return make(term.op, *map(swapped, term.args), data=term.data)

    if any(count in body.free for body in bodies):
        raise TermError(f"{variable.name} is both a size and an integer")
    return count, *map(swapped, bodies)


def proportional(left: Term, right: Term, variables: Variables, where: Term = TRUE) -> Term:
    return make(Op.PROPORTIONAL, *_as_one(variables, where, left, right))


def up_to_constant(left: Term, right: Term, variables: Variables, where: Term = TRUE) -> Term:
    """left = right + const."""
    return make(Op.UP_TO_CONSTANT, *_as_one(variables, where, left, right))


def infimum(variables: Variables, body: Term, where: Term = TRUE) -> Term:
    return make(Op.INFIMUM, *_as_one(variables, where, body))


def supremum(variables: Variables, body: Term, where: Term = TRUE) -> Term:
    return make(Op.SUPREMUM, *_as_one(variables, where, body))


def argmin(variables: Variables, body: Term, where: Term = TRUE) -> Term:
    """Of several variables, their column."""
    return make(Op.ARGMIN, *_as_one(variables, where, body))


def argmax(variables: Variables, body: Term, where: Term = TRUE) -> Term:
    return make(Op.ARGMAX, *_as_one(variables, where, body))


def minimises_within(variables: Variables, point: Term, body: Term, where: Term) -> Term:
    variable, *bodies = _as_one(variables, where, body)
    return make(Op.MINIMISES_WITHIN, variable, point, *bodies)


def volume_integral(variable: Term, body: Term) -> Term:
    """Over the whole real line, or the whole space of a column."""
    if variable.is_scalar:
        return integral(variable, MINUS_INFINITY, INFINITY, body)
    return make(Op.VOLUME_INTEGRAL, variable, body)


def limit(variable: Term, point: Operand, body: Term, side: int = 0) -> Term:
    variable, body = bindable(variable, body)
    return make(Op.LIMIT, variable, _approached(variable, point), body, data=side)


def tends_to(variable: Term, point: Operand, body: Term, value: Operand, side: int = 0) -> Term:
    """The value may be an infinity. Of a random body, `surely` makes it almost sure convergence."""
    _require_free_of(variable, as_term(value))
    variable, body = bindable(variable, body)
    return make(Op.TENDS_TO, variable, _approached(variable, point), value, body, data=side)


def _approached(variable: Term, point: Operand) -> Operand:
    if variable.is_integer and as_term(point).sort is not Sort.INFINITY:
        raise TermError(f"the integer {variable.name} can tend only to an infinity")
    return point


def _require_free_of(variable: Term, value: Term) -> None:
    if variable in value.free:
        raise TermError(f"a limit in {variable.name} cannot depend on {variable.name}")


def converges_in_probability(count: Term, body: Term, value: Operand) -> Term:
    _require_free_of(count, as_term(value))
    count, body = bindable(count, body)
    return make(Op.CONVERGES_IN_PROBABILITY, count, value, body)


def converges_in_law(count: Term, body: Term, law: Term) -> Term:
    _require_free_of(count, law)
    count, body = bindable(count, body)
    return make(Op.CONVERGES_IN_LAW, count, law, body)
