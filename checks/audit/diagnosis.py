"""Tell a wrong formula from a right one that is badly computed, by experiments on the failing input.

Rounding is erratic, and blind to powers of two. A formula is smooth. So the one-pass variance of 1e9 + (0, 1, 2), whose
error jumps about when the data are stretched by a hair, is unstable. A variance that returns 0 whenever it is below
1e-12 makes the same error each time, and recovers when the data are multiplied by 2³⁰: it is wrong.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from random import Random

import numpy as np

from checks.audit.inputs import Argument, Arguments, Theme
from checks.audit.trial import AuditSubject, Failure, Mismatch

GROSS = 1e-3  # a relative error that rounding cannot cause on ordinary data
_PROBES = 6
_PLAIN = {Theme.ORDINARY, Theme.SHORT, Theme.LONG, Theme.TIES, Theme.PATTERN}
_CLIPPED = {Theme.SATURATED, Theme.BOUNDARY}  # where code tends to switch to another formula


class AuditVerdict(StrEnum):
    CORRECT = "correct"
    CONVENTION = "convention"
    UNSTABLE = "unstable"
    WRONG = "wrong"


@dataclass(frozen=True)
class Diagnosis:
    verdict: AuditVerdict
    cause: str
    certain: bool = True


def diagnose(subject: AuditSubject, failure: Failure, theme: Theme) -> Diagnosis:
    if failure.fault in (Mismatch.SHAPE, Mismatch.MODIFIED):
        return Diagnosis(AuditVerdict.WRONG, "")
    if failure.fault is Mismatch.RANGE:
        return Diagnosis(AuditVerdict.UNSTABLE, "Rounding the data could explain the error, but not such a value.")
    if found := _integer_fault(subject, failure):
        return found
    call = failure.call
    if theme is Theme.ORDINARY and failure.severity > GROSS and "overflow" not in call.signals:
        return Diagnosis(AuditVerdict.WRONG, "Rounding cannot explain that.")
    if failure.fault is Mismatch.VALUE and _is_erratic(subject, failure):
        return Diagnosis(AuditVerdict.UNSTABLE, "The error jumps about between nearby inputs, as rounding does.")
    if _is_cured_by_rescaling(subject, failure):
        if theme in _PLAIN | {Theme.SMALL} and _has_moderate_magnitudes(failure):
            cause = "It is right once the data are rescaled by a power of two, which points to an absolute threshold."
            return Diagnosis(AuditVerdict.WRONG, cause)
        if not call.signals & {"overflow", "underflow"}:
            cause = "It is right once the data are rescaled: something overflows, underflows or meets a threshold."
            return Diagnosis(AuditVerdict.UNSTABLE, cause, certain=False)
    for signal in ("overflow", "underflow"):
        if signal in call.signals:
            return Diagnosis(AuditVerdict.UNSTABLE, f"An intermediate value {signal}s.")
    if failure.fault is Mismatch.VALUE:
        if _is_left_over_from_one(failure):
            return Diagnosis(AuditVerdict.UNSTABLE, "The error is that of a sum or a difference with 1, which cancels.")
        if theme not in _PLAIN | _CLIPPED:
            cause = "Nearby inputs give no other error, as with a cut-off or a total loss of digits."
            return Diagnosis(AuditVerdict.UNSTABLE, cause, certain=False)
        cause = "Nearby inputs give no other error, as with a special case, a clip or an approximation."
        return Diagnosis(AuditVerdict.WRONG, cause, certain=False)
    if theme not in _PLAIN:
        arithmetic = call.error is None or isinstance(call.error, ArithmeticError | np.linalg.LinAlgError)
        return Diagnosis(AuditVerdict.UNSTABLE, "The exact result is finite and well determined.", arithmetic)
    return Diagnosis(AuditVerdict.WRONG, "Nothing about this input strains floating point.", certain=False)


def _is_left_over_from_one(failure: Failure) -> bool:
    """Whether a small probability is off by a rounding of 1, and lies on the grid of floats beside 1."""
    roundoff, wrong = failure.tolerance.unit_roundoff, abs(failure.errors) > failure.tolerance.allowed
    got = np.reshape(failure.call.values, wrong.shape)[wrong]  # type: ignore[arg-type]
    is_small = abs(failure.errors).max() <= 4 * roundoff
    return failure.tolerance.limits[1] == 1 and bool(is_small) and not np.any(got % (roundoff / 2))


def _retyped(arguments: Arguments, dtype: str) -> Arguments:
    return tuple(argument.astype(dtype) if _is_integer_array(argument) else argument for argument in arguments)  # type: ignore[union-attr]


def _is_integer_array(argument: Argument) -> bool:
    return isinstance(argument, np.ndarray) and argument.dtype.kind == "i"


def _integer_fault(subject: AuditSubject, failure: Failure) -> Diagnosis | None:
    arguments = failure.call.arguments
    integers = [np.asarray(argument) for argument in arguments if _is_integer_array(argument)]
    if not integers or subject.failure(_retyped(arguments, "float64")):
        return None
    large = max(abs(array.astype(float)).max() for array in integers) > 1000
    if large or not subject.failure(_retyped(arguments, "int64")):
        cause = "The same values as floats give the right result, which points to an integer overflow."
        return Diagnosis(AuditVerdict.UNSTABLE, cause)
    return Diagnosis(AuditVerdict.WRONG, "The same values as floats give the right result: it mishandles integers.")


def _neighbours(subject: AuditSubject, failure: Failure) -> Iterator[Arguments]:
    """Inputs that round differently but pose nearly the same problem: each column is stretched by a hair."""
    rng, arguments = Random(0), _retyped(failure.call.arguments, "float64")
    room = 0.05 * abs(failure.expected).max() + failure.tolerance.allowed

    def stretched(argument: Argument, hair: float) -> Argument:
        factor = 1 - hair * rng.uniform(0.1, 1)
        if isinstance(argument, np.ndarray) and argument.ndim == 2:
            return np.asarray(argument * np.where((argument == 1).all(axis=0), 1, factor), dtype=argument.dtype)
        return argument if isinstance(argument, int) or np.isin(argument, (0, 1)).all() else argument * factor

    for _ in range(_PROBES):
        for hair in (1e-3, 1e-6, 1e-9, 1e-12):
            nearby = tuple(stretched(argument, hair) for argument in arguments)
            problem = subject.problem(nearby)
            if problem and np.all(abs(problem.exact.values - failure.expected) <= room):
                yield nearby
                break


def _is_erratic(subject: AuditSubject, failure: Failure) -> bool:
    """Whether nearby inputs fail by other amounts. One that passes shows nothing: it may have crossed a threshold."""
    allowed, errors = failure.tolerance.allowed, failure.errors
    for nearby in _neighbours(subject, failure):
        problem, values = subject.problem(nearby), subject.call(nearby).values
        if problem and values is not None and problem.exact.fits(values):
            others = problem.exact.errors(values)
            both_fail = (abs(errors) > allowed) & (abs(others) > allowed / 4)
            if np.any(both_fail & (abs(others - errors) > 0.3 * abs(errors))):
                return True
    return False


def _is_cured_by_rescaling(subject: AuditSubject, failure: Failure) -> bool:
    """Whether a change of units by powers of two, which alters no digit of the exact result, makes it pass."""
    arguments = _retyped(failure.call.arguments, "float64")
    for place, argument in enumerate(arguments):
        if isinstance(argument, int):
            continue
        factor = 2.0 ** (3 - int(np.frexp(np.max(np.abs(argument)))[1]))
        rescaled = (*arguments[:place], argument * factor, *arguments[place + 1 :])
        problem = subject.problem(rescaled)
        if factor != 1 and problem and np.array_equal(np.frexp(problem.exact.values)[0], np.frexp(failure.expected)[0]):
            arguments = rescaled
            if not subject.failure(arguments):
                return True
    return False


def _has_moderate_magnitudes(failure: Failure) -> bool:
    """Whether even a twentieth power would be in range (an eighth, in float32)."""
    limit = 1e15 if failure.call.precision.bits == 64 else 3e4
    sizes = [abs(array).max() for array in failure.tolerance.problem.reals]
    return all(size == 0 or 1 / limit < size < limit for size in sizes)
