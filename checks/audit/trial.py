"""One call of the audited function, judged against one formula."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from checks.audit.exact import ExactCase, NoValue
from checks.audit.inputs import Arguments, Floats
from checks.audit.specification import Quantity, Variant
from checks.audit.tolerance import Tolerance
from checks.audit.wrappers import CallExpression


class Mismatch(StrEnum):
    VALUE = "inaccurate value"
    OVERFLOW = "overflow"
    NAN = "NaN"
    EXCEPTION = "exception"
    SHAPE = "wrong shape"
    RANGE = "impossible value"
    MODIFIED = "modified argument"


@dataclass(frozen=True)
class Call:
    arguments: Arguments  # as they were before the call
    returned: object = None
    values: Floats | None = None  # what was returned, if it is real numbers
    precision: np.finfo[np.floating] = np.finfo(np.float64)  # noqa: RUF009 - the coarsest type met
    error: BaseException | None = None
    modified: str | None = None  # the name of an argument
    signals: frozenset[str] = frozenset()  # NumPy's floating-point errors, such as "overflow"


@dataclass(frozen=True)
class Failure:
    call: Call
    fault: Mismatch
    tolerance: Tolerance

    @property
    def expected(self) -> Floats:
        return self.tolerance.problem.exact.values

    @property
    def is_misshapen(self) -> bool:
        return self.fault is Mismatch.SHAPE

    @property
    def errors(self) -> Floats:
        """Signed, entry by entry. Only for a result of the right shape."""
        assert self.call.values is not None
        return self.tolerance.problem.exact.errors(self.call.values)

    @property
    def relative_errors(self) -> Floats:
        """Of the entries that fail. An entry whose exact value is 0 makes a poor example, so it counts as 0."""
        counted = (abs(self.errors) > self.tolerance.allowed) & (self.expected != 0)
        return np.divide(abs(self.errors), abs(self.expected), out=np.zeros_like(self.expected), where=counted)

    @property
    def severity(self) -> float:
        """From 0 to 1: the share of the worst entry that is wrong."""
        return min(1.0, float(self.relative_errors.max())) if self.fault is Mismatch.VALUE else 1.0

    @property
    def excess(self) -> float:
        """The error over the error allowed."""
        return float((abs(self.errors) / self.tolerance.allowed).max()) if self.fault is Mismatch.VALUE else np.inf


@dataclass(frozen=True)
class AuditSubject:
    """A function, and the formula that it is held to."""

    function: Callable[..., object]
    quantity: Quantity
    variant: Variant
    wrapper: CallExpression | None = None  # if it is not simply given the arguments in order

    def held_to(self, variant: Variant) -> AuditSubject:
        return replace(self, variant=variant)

    def problem(self, arguments: Arguments) -> ExactCase | None:
        """None unless the input is valid and has an exact result."""
        if not all(np.isfinite(argument).all() for argument in arguments) or not self.variant.admits(arguments):
            return None
        try:
            return ExactCase.solve(self.variant.formula, arguments)
        except NoValue:
            return None

    def call(self, arguments: Arguments) -> Call:
        copies = [argument.copy() if isinstance(argument, np.ndarray) else argument for argument in arguments]
        passed = dict(zip(self.quantity.parameters, copies, strict=True))
        signals: set[str] = set()
        with warnings.catch_warnings(action="ignore"), np.errstate(all="call", call=lambda kind, _: signals.add(kind)):
            try:
                returned = self.wrapper.run(passed) if self.wrapper else self.function(*copies)
            except (Exception, SystemExit) as error:
                return Call(arguments, precision=_coarsest(*arguments), error=error, signals=frozenset(signals))
            numbers = _as_numbers(returned)
        pairs = zip(passed, arguments, copies, strict=True)
        modified = next((name for name, before, after in pairs if not np.array_equal(before, after)), None)
        values = None if numbers is None else numbers.astype(float)
        return Call(arguments, returned, values, _coarsest(*arguments, numbers), None, modified, frozenset(signals))

    def judge(self, call: Call, problem: ExactCase) -> Failure | None:
        quantity = self.quantity
        tolerance = Tolerance(
            problem, call.precision, quantity.model, quantity.entrywise, quantity.limits, quantity.sums_terms
        )
        exact = problem.exact
        if call.modified:
            return Failure(call, Mismatch.MODIFIED, tolerance)
        if call.error is None and (call.values is None or not exact.fits(call.values)):
            return Failure(call, Mismatch.SHAPE, tolerance)
        if not _within_range(call, problem):
            return None
        if call.values is not None and np.isfinite(call.values).all():
            fault, error = Mismatch.VALUE, abs(exact.errors(call.values))
        else:
            fault, error = Mismatch.EXCEPTION, np.full_like(exact.values, np.inf)
            if call.values is not None:
                fault = Mismatch.NAN if np.isnan(call.values).any() else Mismatch.OVERFLOW
        if not tolerance.excuses(error):
            return Failure(call, fault, tolerance)
        is_impossible = fault is Mismatch.VALUE and call.values is not None and tolerance.is_impossible(call.values)
        return Failure(call, Mismatch.RANGE, tolerance) if is_impossible else None

    def failure(self, arguments: Arguments) -> Failure | None:
        """How the function fails on this input, if the input is valid and it does."""
        problem = self.problem(arguments)
        return self.judge(self.call(arguments), problem) if problem else None


def _as_numbers(returned: object) -> np.ndarray[Any, Any] | None:
    try:
        array = np.array(returned)
        if array.dtype.kind == "O":  # such as Fraction or Decimal
            array = np.array([float(entry) for entry in array.flat]).reshape(array.shape)
    except (TypeError, ValueError, OverflowError):
        return None
    if array.dtype.kind == "c" and not array.imag.any():
        array = array.real
    return array if array.dtype.kind in "fiu" else None


def _coarsest(*values: object) -> np.finfo[np.floating]:
    types: list[Any] = [value.dtype for value in values if isinstance(value, np.ndarray) and value.dtype.kind == "f"]
    return np.finfo(min([np.dtype(np.float64), *types], key=lambda dtype: dtype.itemsize))


def _within_range(call: Call, problem: ExactCase) -> bool:
    """Whether the type in use can hold the result, and the squares of the inputs, with room to spare."""
    largest = float(call.precision.max)
    sizes = [size for array in problem.reals if (size := float(abs(array).max()))]
    roomy = all(largest**-0.34 < size < largest**0.34 for size in sizes)
    return roomy and float(abs(problem.exact.values).max()) < largest**0.75
