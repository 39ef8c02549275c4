"""Moments, laws and independence, given random quantities, their values or events.

    mean_given(Y, X)             E[Y | X], a random quantity
    mean_given(Y, eq(X, x))      E[Y | X = x], a number
    mean_given(Y, X > 0)         E[Y 1{X > 0}] / P(X > 0)
    mean_given(x[t + 1], history(s, MINUS_INFINITY, t, x[s]))

An abstract σ-field is the information in a random symbol of that name, and a filtration the history of such a family.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.terms.binding import alike, unnamed
from derive.terms.build import E, P, all_of, block, cov, distributed, indicator, named
from derive.terms.ops import Op
from derive.terms.sorts import Sort, TermError
from derive.terms.term import Operand, Term, make, subterms


def history(index: Term, first: Operand, last: Operand, member: Term) -> Term:
    return make(Op.HISTORY, index, first, last, member)


def jointly(*information: Term) -> Term:
    """One term for all this information, in the order given."""
    parts = list(dict.fromkeys(part for whole in information for part in known_parts(whole)))
    return parts[0] if len(parts) == 1 else make(Op.JOINTLY, *parts)


def known_parts(information: Term) -> tuple[Term, ...]:
    """The values and the histories that make it up. A block matrix is known when its blocks are."""
    if information.op not in (Op.JOINTLY, Op.BLOCK):
        return (information,)
    return tuple(part for arg in information.args for part in known_parts(arg))


def is_function_of(term: Term, information: Term, in_history: Callable[[Term, Term], bool] = lambda *_: False) -> bool:
    """Whether its form shows that the information fixes it. `in_history` decides that for a term and a history."""
    parts = known_parts(information)

    def fixed(part: Term, bound: frozenset[Term]) -> bool:
        part = unnamed(part)
        if not part.is_random:
            return True
        if part.free.isdisjoint(bound) and any(
            alike(part, known) or (known.op is Op.HISTORY and in_history(part, known)) for known in parts
        ):
            return True
        inner = part.args[1:] if part.op is Op.MEAN_GIVEN else part.args
        return bool(inner) and all(fixed(arg, bound.union(part.args[: part.op.binds])) for arg in inner)

    return fixed(term, frozenset())


def _observation(condition: Term) -> tuple[Term, Term] | None:
    """The random column and its value, where the condition is X = x."""
    if condition.op is not Op.EQ or condition.args[0].is_random == condition.args[1].is_random:
        return None
    quantity, point = condition.args if condition.args[0].is_random else condition.args[::-1]
    return (quantity, point) if quantity.shape[1].op is Op.NUMBER and quantity.shape[1].data == 1 else None


def _stacked(columns: Sequence[Term]) -> Term:
    return columns[0] if len(columns) == 1 else block([[part] for part in columns])


def _sorted_out(given: Sequence[Term]) -> tuple[list[Term], list[tuple[Term, Term]], list[Term]]:
    """Information, observed values and other events."""
    flat = [part for whole in given for part in (whole.args if whole.op is Op.AND else (whole,))]
    information = [part for part in flat if part.sort is not Sort.PROPOSITION]
    events = [part for part in flat if part.sort is Sort.PROPOSITION]
    observed = {} if information else {event: pair for event in events if (pair := _observation(event))}
    return information, list(observed.values()), [event for event in events if event not in observed]


def _conditioned(quantity: Term, given: Sequence[Term]) -> Term:
    information, observed, events = _sorted_out(given)

    def mean(body: Term) -> Term:
        if observed:
            return make(Op.MEAN_AT, body, *(_stacked([pair[side] for pair in observed]) for side in (0, 1)))
        return make(Op.MEAN_GIVEN, body, jointly(*information)) if information else E(body)

    if not events:
        return mean(quantity)
    event = all_of(*events)
    weighted = mean(make(Op.MUL, quantity, indicator(event)))
    return weighted / (mean(indicator(event)) if information or observed else P(event))


def _labelled(name: str, value: Term, subjects: Sequence[Term], given: Sequence[Term]) -> Term:
    places = [f"#{place}" for place in range(1, len(subjects) + len(given) + 1)]
    inside = rf"{', '.join(places[: len(subjects)])} \mid {', '.join(places[len(subjects) :])}"
    return named(name.replace("·", inside), value, *subjects, *given)


def mean_given(quantity: Term, *given: Term) -> Term:
    """Each condition is a random quantity, a history, an equation X = x, or another event."""
    value = _conditioned(quantity, given)
    plain = value.op is not Op.DIV
    return value if plain else _labelled(r"\operatorname{E}[·]", value, [quantity], given)


def probability_given(event: Term, *given: Term) -> Term:
    return _labelled(r"\operatorname{P}(·)", _conditioned(indicator(event), given), [event], given)


def _covariance(first: Term, second: Term, given: Sequence[Term]) -> Term:
    cov(first, second)  # checks the shapes
    information, observed, events = _sorted_out(given)
    # About E[y | X], and not about E[y | X = x], so that the result is the value at x of Cov(y, z | X).
    about = [*information, *(quantity for quantity, _ in observed), *events] if not events else given
    left, right = (make(Op.ADD, side, -_conditioned(side, about)) for side in (first, second))
    return _conditioned(make(Op.MUL, left, right.T), given)


def cov_given(first: Term, second: Term, *given: Term) -> Term:
    return _labelled(r"\operatorname{Cov}(·)", _covariance(first, second, given), [first, second], given)


def var_given(quantity: Term, *given: Term) -> Term:
    return _labelled(r"\operatorname{Var}(·)", _covariance(quantity, quantity, given), [quantity], given)


def distributed_given(quantity: Term, law: Term, *given: Term) -> Term:
    """Y | N ~ Bin(N, q). With nothing given, as in Y ~ Bin(N, q), it is given what is random in the parameters."""
    given = given or tuple(
        part
        for part in subterms(law)
        if part.is_random
        and part.sort is Sort.VALUE
        and (part.op is Op.SYMBOL or (part.op is Op.APPLY and not part.args[0].data.smooth))
    )
    if not given:
        return distributed(quantity, law)
    if not is_function_of(
        law, jointly(*given), lambda part, past: all(x in past.free for x in part.free if x.is_random)
    ):
        raise TermError("the parameters of a conditional law must be functions of what is given")
    return make(Op.DISTRIBUTED_GIVEN, quantity, law, jointly(*given))


def independent_given(first: Term, second: Term, *given: Term) -> Term:
    return make(Op.INDEPENDENT_GIVEN, first, second, jointly(*given))


def mutually_independent_given(index: Term, first: Operand, last: Operand, member: Term, *given: Term) -> Term:
    return make(Op.MUTUALLY_INDEPENDENT_GIVEN, index, first, last, jointly(*given), member)


def in_support(quantity: Term, point: Operand) -> Term:
    return make(Op.IN_SUPPORT, quantity, point)


def random_sum(index: Term, first: Operand, last: Term, member: Term) -> Term:
    return make(Op.RANDOM_SUM, index, first, last, member)
