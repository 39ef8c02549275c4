"""Information, and the moments, laws and independence that are conditional on it."""

from __future__ import annotations

from functools import partial

from flint import fmpq

from derive.evaluate.chance.conditioning import Information, is_whole, mean_at, mean_given, past_of, unknown_roots
from derive.evaluate.chance.distributions import are_independent, are_independent_in_table, moments_to_compare
from derive.evaluate.chance.laws import InvalidLaw
from derive.evaluate.chance.random_sums import RandomSum
from derive.evaluate.chance.ranges import range_of
from derive.evaluate.chance.sources import is_gaussian_form, share_randomness, stream_of
from derive.evaluate.rules.frame import Frame, comparing, rule
from derive.evaluate.rules.named_laws import INVALID, specimen
from derive.evaluate.rules.probability import by_outcomes
from derive.evaluate.rules.ranges import window
from derive.evaluate.structure import moves_with
from derive.evaluate.values.arithmetic import (
    Value,
    entries,
    equal,
    is_zero,
    map_entries,
    map_linear,
    multiply,
    subtract,
    total,
    zeros,
)
from derive.evaluate.values.functions import square, step
from derive.evaluate.values.limits import METER, Undecided, Undefined
from derive.evaluate.values.linear import column
from derive.evaluate.values.polynomial import ONE, Polynomial, Scalar, from_terms, is_same, terms_of
from derive.evaluate.values.truth import FALSE, LIKELY, TRUE, Difference, Truth
from derive.terms import Op, Term, known_parts, unnamed

_LONGEST_SUM = 40  # of a random number of terms, that is written out


def _ends(frame: Frame, term: Term) -> tuple[float, float]:
    first, last = (end.data * float("inf") if end.op is Op.INFINITY else frame.integer(end) for end in term.args[1:3])
    return first, last


def _members(frame: Frame, term: Term) -> tuple[list[list[Scalar]], bool]:
    """The entries of each member in a range, or in a stretch of it; and whether those are all."""
    first, last = _ends(frame, term)
    span = window(first, last, 4) if first <= last else range(0)
    METER.spend(5 * len(span))
    return [entries(frame.bind(term.args[0], k).value(term.args[-1])) for k in span], last - first < float("inf")


@rule(Op.HISTORY)
def _history(frame: Frame, term: Term) -> Information:
    index, _, end, member = term.args
    first, last = _ends(frame, term)
    if last - first < float("inf"):
        return Information(tuple(cell for cells in _members(frame, term)[0] for cell in cells))
    if end.op is Op.INFINITY:
        raise Undecided("infinitely many members of a family are given")
    head, *indices = unnamed(member).args or (member,)
    if indices == [index] and frame.environment.is_filtration(head):
        return Information(until=int(last))
    if not moves_with(member, frozenset({index}), frame.environment.is_stationary):
        raise Undecided("the whole past of a process is given, which is not stationary")
    found = Information()
    for cell in entries(frame.bind(index, int(last)).value(member)):
        found = found.joined(past_of(cell))
    return found


@rule(Op.JOINTLY)
def information(frame: Frame, term: Term) -> Information:
    found = Information()
    for part in known_parts(term):
        value = frame.value(part)
        found = found.joined(value if isinstance(value, Information) else Information(tuple(entries(value))))
    return found


@rule(Op.MEAN_GIVEN)
def _mean_given(frame: Frame, term: Term) -> Value:
    return map_linear(partial(mean_given, information=information(frame, term.args[1])), frame.value(term.args[0]))


@rule(Op.MEAN_AT)
def _mean_at(frame: Frame, term: Term) -> Value:
    value, cells, points = map(frame.value, term.args)
    return map_linear(partial(mean_at, cells=entries(cells), points=entries(points)), value)


@rule(Op.IN_SUPPORT)
def _in_support(frame: Frame, term: Term) -> Truth:
    try:
        found = mean_at(ONE, *[entries(frame.value(arg)) for arg in term.args])
    except Undefined:
        return FALSE
    return equal(found, ONE).softened if type(found) is Polynomial else TRUE


@rule(Op.RANDOM_SUM)
def _random_sum(frame: Frame, term: Term) -> Value:
    index, start, end, body = term.args
    first, last = frame.integer(start), frame.value(end)
    count = subtract(last, fmpq(first - 1))
    fewest, most = range_of(count)
    if most <= _LONGEST_SUM:
        parts = [
            multiply(subtract(ONE, step(subtract(fmpq(k + 1), count))), frame.bind(index, first + k).value(body))
            for k in range(int(most))
        ]
        return total([zeros(*frame.shape(term)), *parts])
    if fewest < 0 or not is_whole(count) or not moves_with(body, frozenset({index}), frame.environment.is_stationary):
        raise Undecided("a sum has an unbounded random number of terms, which are not copies of one")
    return map_entries(partial(_copies, frame, term, count), frame.bind(index, first).value(body))


def _copies(frame: Frame, term: Term, count: Scalar, first: Scalar) -> Scalar:
    """The sum of `count` terms, of which this is the first."""
    fixed = from_terms(
        {m: c for m, c in terms_of(first).items() if not any(stream_of(r) for atom in m for r in atom.roots)}
    )
    moving = subtract(first, fixed)
    if type(moving) is not Polynomial:
        return multiply(count, first)
    made: list[RandomSum] = frame.remembered("random sums", frozenset(), list)
    found = next((atom for atom in made if is_same(atom.first, moving) and is_same(atom.arguments[0], count)), None)
    if found is None:
        made.append(found := RandomSum(moving, count))
    return total([multiply(count, fixed), found.polynomial])


def _surely_equal(what: str, left: Scalar, right: Scalar) -> Difference:
    if is_zero(subtract(left, right)):
        return Difference(TRUE)
    truth, outcome = by_outcomes(lambda outcome: equal(outcome(left), outcome(right)))
    return Difference(truth, what, outcome(left), outcome(right)) if outcome else Difference(truth, what)


@comparing(Op.DISTRIBUTED_GIVEN)
def _distributed_given(frame: Frame, term: Term) -> Difference:
    value, known = frame.value(term.args[0]), information(frame, term.args[2])
    try:
        other = specimen(frame.value(term.args[1]))
    except InvalidLaw:
        return INVALID
    compared = 0
    for what, *powers in moments_to_compare(value, other):
        try:
            found = _surely_equal(f"conditional {what}, at one outcome", *[mean_given(x, known) for x in powers])
        except Undefined:
            break
        if found.truth < 0:
            return found
        compared += 1
    if compared <= len(entries(value)):
        raise Undecided("two conditional laws that have no variance could not be compared")
    return Difference(LIKELY)


def _cells(frame: Frame, term: Term) -> tuple[list[Scalar], bool]:
    """Those of some information, or of a stretch of it; and whether they are all."""
    cells, complete = [], True
    for part in known_parts(term):
        members, whole = _members(frame, part) if part.op is Op.HISTORY else ([entries(frame.value(part))], True)
        cells += [cell for member in members for cell in member]
        complete = complete and whole
    return cells, complete


def _softened(found: Difference, *, complete: bool) -> Difference:
    return found if complete else found._replace(truth=min(found.truth, LIKELY))


@comparing(Op.INDEPENDENT)
def _independent(frame: Frame, term: Term) -> Difference:
    (left, all_left), (right, all_right) = (_cells(frame, arg) for arg in term.args)
    found = are_independent(column(left), column(right)) if left and right else Difference(TRUE)
    return _softened(found, complete=all_left and all_right)


def _are_independent_given(left: list[Scalar], right: list[Scalar], known: Information) -> Difference:
    if (roots := unknown_roots([left, right], known)) is not None and not share_randomness(*roots):
        return Difference(TRUE)
    if known.is_finite and (found := are_independent_in_table([left, right], list(known.cells))) is not None:
        return found
    gaussian = known.is_finite and all(map(is_gaussian_form, (*left, *right, *known.cells)))
    powers = [cells if gaussian else [*cells, *map(square, cells)] for cells in (left, right)]
    truth = TRUE
    for a, b in ((a, b) for a in powers[0] for b in powers[1]):
        apart = multiply(mean_given(a, known), mean_given(b, known))
        found = _surely_equal(
            "conditional mean of a product, against the product", mean_given(multiply(a, b), known), apart
        )
        if found.truth < 0:
            return found
        truth = min(truth, found.truth)
    if not gaussian:
        raise Undecided("two quantities are conditionally uncorrelated, but may yet be dependent")
    return Difference(truth)


@comparing(Op.INDEPENDENT_GIVEN)
def _independent_given(frame: Frame, term: Term) -> Difference:
    (left, all_left), (right, all_right) = (_cells(frame, arg) for arg in term.args[:2])
    found = _are_independent_given(left, right, information(frame, term.args[2]))
    return _softened(found, complete=all_left and all_right)


@comparing(Op.MUTUALLY_INDEPENDENT_GIVEN)
def _mutually_independent_given(frame: Frame, term: Term) -> Difference:
    (members, complete), known = _members(frame, term), information(frame, term.args[3])
    found = Difference(TRUE)
    for k in range(1, len(members)):
        earlier = [cell for member in members[:k] for cell in member]
        found = min(found, _are_independent_given(earlier, members[k], known), key=lambda found: found.truth)
    return _softened(found, complete=complete)
