"""A failing input as a pytest function, which needs only NumPy and the audited code."""

from __future__ import annotations

import inspect
import re
import sys
import textwrap
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from checks.audit.exact import NoValue
from checks.audit.inputs import Argument, Floats
from checks.audit.target import LOADED_FROM
from checks.audit.trial import AuditSubject, Failure, Mismatch

_OWN_NAMES = {"np", "runpy", "function", "got", "expected", "allowed", "before"}


def literal(value: Argument) -> str:
    """Python source with the fewest digits that give back the same numbers, in the same type."""
    if isinstance(value, np.ndarray) and value.ndim:
        return f"[{', '.join(map(literal, value))}]"
    number: Any = np.asarray(value)[()]
    if number.dtype.kind == "i":
        return str(number)
    if number and np.isfinite(number) and not 1e-4 <= abs(number) < 1e12:
        return np.format_float_scientific(number, trim="-")
    return np.format_float_positional(number, trim="0")


def pytest_function(subject: AuditSubject, failure: Failure) -> str:
    imports, binding = _locate(subject.function)
    call, quantity = failure.call, subject.quantity
    names = {name: f"{name}_" if name in _OWN_NAMES else name for name in quantity.parameters}
    body = [binding]
    for name, value in zip(names.values(), call.arguments, strict=True):
        is_array = isinstance(value, np.ndarray)
        body.append(
            f"{name} = " + (_array(value, f", dtype=np.{np.asarray(value).dtype}") if is_array else literal(value))
        )
    wrapper = subject.wrapper
    called = wrapper.text if wrapper else f"function{quantity.signature}"
    if _OWN_NAMES & set(names):
        called = f"(lambda {', '.join(names)}: {called})({', '.join(names.values())})"
    imports = [*imports, *(f"import {module}" for module in sorted(wrapper.modules if wrapper else ()))]
    if call.modified:
        changed = names[call.modified]
        body += [f"before = {changed}.copy()", called, f"assert np.array_equal({changed}, before)"]
    elif failure.fault is Mismatch.RANGE:
        (low, high), slack = quantity.limits, float(f"{failure.tolerance.overshoot(call.values):.1e}")
        body += [f"got = np.asarray({called}, dtype=float)", f"assert got.min() >= {low} - {slack}"]
        body += [f"assert got.max() <= {high} + {slack}"] if np.isfinite(high) else []
    else:
        body += [f"expected = {_array(failure.expected)}", f"allowed = {_array(_allowed(failure))}"]
        body.append(f"got = np.asarray({called}, dtype=float)")
        if failure.fault is Mismatch.SHAPE:
            body.append("assert got.size == 1" if failure.expected.size == 1 else "assert got.shape == expected.shape")
        body.append("assert np.all(np.abs(got - expected) <= allowed)")
    name = re.sub(r"\W+", "_", getattr(subject.function, "__name__", "function")).strip("_")
    header = "\n".join([*imports, "import numpy as np"])
    return f"{header}\n\n\ndef test_{name}():\n" + textwrap.indent("\n".join(body), "    ")


def _allowed(failure: Failure) -> Floats:
    try:
        allowed = failure.tolerance.allowed
    except NoValue:  # a wrong shape is reported even at the edge of the formula's domain
        allowed = np.sqrt(failure.tolerance.unit_roundoff) * abs(failure.expected)
    return np.array([float(f"{entry:.1e}") for entry in np.ravel(allowed)]).reshape(failure.expected.shape)


def _array(value: Argument, options: str = "") -> str:
    text = literal(value)
    if len(text) <= 80:
        return f"np.array({text}{options})" if np.ndim(value) else text
    lines = textwrap.wrap(text + options, 96, subsequent_indent=" ", break_on_hyphens=False)
    return "np.array(\n" + textwrap.indent("\n".join(lines), "    ") + "\n)"


def _locate(function: Callable[..., object]) -> tuple[list[str], str]:
    """The imports, and the statement that binds `function`. Names and paths are written only as string literals."""
    module, name = getattr(function, "__module__", None) or "", getattr(function, "__qualname__", "")
    holder = sys.modules.get(module)
    found: Any = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), holder)
    if id(found) == id(function) and all(part.isidentifier() for part in f"{module}.{name}".split(".")):
        first, dot, rest = name.partition(".")
        path = getattr(holder, LOADED_FROM, None) or (module == "__main__" and getattr(holder, "__file__", None))
        if path:
            return ["import runpy", ""], f"function = runpy.run_path({path!r})[{first!r}]{dot}{rest}"
        if module != "__main__" and inspect.ismodule(holder):
            return [], f"from {module} import {first} as function" + (f"\nfunction = function.{rest}" if rest else "")
    return [], "function = ...  # put the audited function here"
