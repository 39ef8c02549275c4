"""The result of an audit, as an object, as text and as JSON."""

from __future__ import annotations

import html
import math
import reprlib
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from checks.audit.diagnosis import AuditVerdict
from checks.audit.inputs import Argument, Floats, Theme
from checks.audit.reproduction import literal, pytest_function
from checks.audit.trial import AuditSubject, Failure, Mismatch


@dataclass(frozen=True, eq=False)
class Discrepancy:
    """The smallest input found. For a convention, `expected` is the default's value, and nothing is at fault."""

    input: dict[str, Argument]
    expected: Floats
    got: Floats | str  # words, where no numbers came back
    fault: Mismatch | None = None
    digits_lost: float | None = None  # in the worst entry
    digits_explained: float | None = None  # by the conditioning of the problem, in that entry
    precision: str = "float64"
    test: str | None = None  # a pytest function that fails until the fault is mended


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    function: str
    quantity: str
    verdict: AuditVerdict
    convention: str | None
    reason: str
    entry: str | None  # the catalog entry that was the oracle
    inputs_tried: int
    seed: int
    evidence: Discrepancy | None = None
    reading: str = ""  # how the user's own formula was understood
    wrapper: str = ""  # how the code was called, unless simply with the arguments in order

    @property
    def passed(self) -> bool:
        return self.verdict in (AuditVerdict.CORRECT, AuditVerdict.CONVENTION)

    @property
    def input(self) -> dict[str, Argument] | None:
        return self.evidence.input if self.evidence else None

    @property
    def expected(self) -> Floats | None:
        return self.evidence.expected if self.evidence else None

    @property
    def got(self) -> Floats | str | None:
        return self.evidence.got if self.evidence else None

    @property
    def heading(self) -> str:
        return f"{self.function} as {self.quantity}" + (f" ({self.convention})" if self.convention else "")

    def facts(self) -> list[tuple[str, str]]:
        """Labelled lines, for a reader."""
        lines: list[tuple[str, str]] = []
        if found := self.evidence:
            lines += [("fault", found.fault.value)] if found.fault else []
            inputs = [f"{name} = {_abridged(value)}" for name, value in found.input.items()]
            lines += [("" if place else "input", text) for place, text in enumerate(inputs)]
            lines.append(("exact" if found.fault else "default", _abridged(found.expected)))
            lines.append(("got", found.got if isinstance(found.got, str) else _abridged(found.got)))
            if found.digits_lost is not None:
                lost, explained = found.digits_lost, found.digits_explained
                lines.append(("digits", f"{lost:.1f} lost in {found.precision}; conditioning explains {explained:.1f}"))
        oracle = f"catalog entry {self.entry}" if self.entry else "the formula given"
        lines += [("read as", self.reading)] if self.reading else []
        lines += [("call", self.wrapper)] if self.wrapper else []
        return [*lines, ("oracle", f"{oracle}; {self.inputs_tried} inputs, seed {self.seed}")]

    def __str__(self) -> str:
        parts = [f"{self.verdict}: {self.heading}\n" + textwrap.indent(textwrap.fill(self.reason, 100), "  ")]
        parts.append("\n".join(f"  {label:<8} {text}" for label, text in self.facts()))
        if self.evidence and self.evidence.test:
            parts.append("To reproduce it with pytest:\n\n" + self.evidence.test)
        return "\n\n".join(parts)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"

    def as_json(self) -> dict[str, Any]:
        """Strict JSON has no NaN or infinity, so those are the strings "nan", "inf" and "-inf"."""
        found = self.evidence
        return {
            "function": self.function,
            "quantity": self.quantity,
            "verdict": self.verdict.value,
            "convention": self.convention,
            "input": found and {name: _plain(value) for name, value in found.input.items()},
            "dtypes": found and {name: _type_name(value) for name, value in found.input.items()},
            "expected": found and _plain(found.expected),
            "got": found and _plain(found.got),
            "reason": self.reason,
            "fault": found and found.fault and found.fault.value,
            "digits_lost": found and found.digits_lost,
            "digits_explained": found and found.digits_explained,
            "entry": self.entry,
            "reading": self.reading or None,
            "call": self.wrapper or None,
            "inputs_tried": self.inputs_tried,
            "seed": self.seed,
            "test": found and found.test,
        }


def evidence(subject: AuditSubject, failure: Failure, *, is_fault: bool) -> Discrepancy:
    call = failure.call
    arguments = dict(zip(subject.quantity.parameters, call.arguments, strict=True))
    if call.error is not None:
        got: Floats | str = _raised(call.error)
    else:
        got = reprlib.repr(call.returned) if call.values is None else call.values
    if not is_fault:
        return Discrepancy(arguments, failure.expected, got)
    lost, explained = _digits(failure)
    test = pytest_function(subject, failure)
    return Discrepancy(
        arguments, failure.expected, got, failure.fault, lost, explained, call.precision.dtype.name, test
    )


def account(failure: Failure, theme: Theme) -> str:
    """What happened, in a sentence."""
    call, origin = failure.call, f" (shrunk from a failure on {theme})"
    match failure.fault:
        case Mismatch.MODIFIED:
            return f"It modifies its argument {call.modified}."
        case Mismatch.SHAPE:
            wanted = f"shape {failure.expected.shape}" if failure.expected.shape else "one number"
            if call.values is None:
                return f"It returns {reprlib.repr(call.returned)}, which is not real numbers, in place of {wanted}."
            return f"It returns shape {call.values.shape} in place of {wanted}."
        case Mismatch.EXCEPTION:
            return f"It raises {type(call.error).__name__} on valid input{origin}."
        case Mismatch.RANGE:
            low, high = failure.tolerance.limits
            return f"It returns a value outside [{low:g}, {high:g}]{origin}."
        case Mismatch.NAN:
            return f"It returns NaN{origin}."
        case Mismatch.OVERFLOW:
            return f"It returns infinity{origin}."
    return f"Its error is {failure.excess:.2g} times what conditioning allows{origin}."


def _digits(failure: Failure) -> tuple[float | None, float | None]:
    if failure.fault is not Mismatch.VALUE or not failure.severity:
        return None, None
    worst, roundoff = np.argmax(failure.relative_errors), failure.tolerance.unit_roundoff
    size = abs(failure.expected.flat[worst])
    errors = abs(failure.errors.flat[worst]), failure.tolerance.explained.flat[worst]
    lost, explained = (round(max(0.0, math.log10(min(error, size) / size / roundoff)), 1) for error in errors)
    return lost, explained


def _raised(error: BaseException) -> str:
    return textwrap.shorten(f"{type(error).__name__}: {error}", 200)


def _abridged(value: Argument) -> str:
    if np.size(value) > 60:
        array = np.asarray(value)
        return f"{literal(array[:3])[:-1]}, …], of shape {array.shape} and dtype {array.dtype}"
    unusual = isinstance(value, np.ndarray) and value.dtype != np.float64
    return literal(value) + (f" as {_type_name(value)}" if unusual else "")


def _type_name(value: Argument) -> str:
    return value.dtype.name if isinstance(value, np.ndarray) else type(value).__name__


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list):
        return [_plain(entry) for entry in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
