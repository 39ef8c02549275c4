"""Which formula a function follows on ordinary data, where rounding cannot blur the answer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from checks.audit.diagnosis import GROSS
from checks.audit.inputs import Floats
from checks.audit.specification import Quantity, Variant
from checks.audit.trial import AuditSubject, Call


def followed(subject: AuditSubject, calls: Sequence[Call]) -> Variant | None:
    """The variant that most calls roughly match. It is only a candidate: every later input must match it closely."""
    best, most = None, len(calls) / 2
    for variant in dict.fromkeys([subject.variant.name, *(each.name for each in subject.quantity.variants)]):
        candidate = subject.held_to(subject.quantity.variant(variant))
        matched = sum(_roughly_equal(*pair) for pair in _compared(candidate, calls))
        if matched > most:
            best, most = candidate.variant, matched
        if most == len(calls):
            break
    return best


def resemblance(subject: AuditSubject, calls: Sequence[Call], others: Iterable[Quantity]) -> str:
    """What a wrong function seems to compute instead, as a sentence. This is a hint, and never excuses it."""
    for other in others:
        if other is not subject.quantity and [*other.parameters.values()] == [*subject.quantity.parameters.values()]:
            pairs = list(_compared(AuditSubject(subject.function, other, other.variants[0]), calls))
            if len(pairs) > len(calls) / 2 and all(_roughly_equal(*pair, within=1e-9) for pair in pairs):
                return f"On ordinary data it computes {other.name} instead."
    pairs = [(got, exact) for got, exact in _compared(subject, calls) if exact.any()]
    if len(pairs) <= len(calls) / 2:
        return ""
    if all(exact.ndim == 1 and _roughly_equal(got[::-1], exact, within=1e-9) for got, exact in pairs):
        return "On ordinary data it returns the right values in reverse order."
    factor = float(np.vdot(*pairs[0]) / np.vdot(pairs[0][1], pairs[0][1]))
    if factor and all(_roughly_equal(got, factor * exact, within=1e-9) for got, exact in pairs):
        return f"On ordinary data it is always {factor:.6g} times the exact value."
    return ""


def _compared(subject: AuditSubject, calls: Sequence[Call]) -> Iterable[tuple[Floats, Floats]]:
    for call in calls:
        if call.values is not None and np.isfinite(call.values).all():
            problem = subject.problem(call.arguments)
            if problem and problem.exact.fits(call.values):
                yield call.values.reshape(problem.exact.values.shape), problem.exact.values


def _roughly_equal(got: Floats, exact: Floats, within: float = GROSS / 4) -> bool:
    return bool(abs(got - exact).max() <= within * abs(exact).max())
