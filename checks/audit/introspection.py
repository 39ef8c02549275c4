"""What the audited code is, which parameters it declares, and which parts its result has."""

from __future__ import annotations

import inspect
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from checks.audit.errors import AuditError
from checks.audit.wrappers import CallExpression


@dataclass(frozen=True)
class Method:
    """A method or a property, with the class on which it was found."""

    owner: type
    name: str

    @property
    def __name__(self) -> str:
        return f"{self.owner.__name__}.{self.name}"


def as_target(function: object) -> Callable[..., object] | Method:
    """A function that is defined in a class and takes `self` is a method of it."""
    if isinstance(function, Method):
        return function
    plain: Any = function.fget if isinstance(function, property) else function
    if not callable(plain):
        raise AuditError(f"the first argument must be the function to audit, not {type(function).__name__}")
    *path, name = getattr(plain, "__qualname__", "").split(".")
    module = sys.modules.get(getattr(plain, "__module__", None) or "")
    owner: Any = getattr(plain, "__objclass__", None) or reduce(
        lambda found, part: getattr(found, part, None), path, module
    )
    return Method(owner, name) if is_method(owner, name) and not inspect.ismethod(plain) else plain


def is_method(owner: object, name: str) -> bool:
    found = inspect.getattr_static(owner, name, None) if isinstance(owner, type) else None
    return hasattr(found, "__get__") and not isinstance(found, staticmethod | classmethod)


def signature_of(target: Callable[..., object] | Method) -> list[inspect.Parameter]:
    """The named parameters. Those of a method follow the ones that its class needs, and a class's those of `fit`."""
    if isinstance(target, Method):
        own, built = parameters_of(getattr(target.owner, target.name))[1:], parameters_of(target.owner)
        needed = [each for each in built if each.default is each.empty]
        return [*(needed or ([] if any(each.default is each.empty for each in own) else built[:1])), *own]
    if isinstance(target, type) and hasattr(target, "fit"):
        return [*parameters_of(target), *parameters_of(target.fit)[1:]]
    return parameters_of(target)


def parameters_of(function: object) -> list[inspect.Parameter]:
    try:
        found = inspect.signature(function).parameters.values()  # type: ignore[arg-type]
    except (ValueError, TypeError):  # some built-in functions do not say
        return []
    return [each for each in found if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def has_parts(returned: object) -> bool:
    if isinstance(returned, tuple | Mapping) or hasattr(type(returned), "columns"):
        return True
    is_value = hasattr(returned, "__array__") or hasattr(returned, "__float__")
    return not is_value and type(returned).__module__ != "builtins"


def parts_of(wrapper: CallExpression, returned: Any) -> Iterator[tuple[str, CallExpression]]:
    """The items of a tuple or a mapping, and the attributes that hold data."""
    if isinstance(returned, Mapping) or hasattr(type(returned), "columns"):
        yield from ((str(key), wrapper.item(key)) for key in getattr(returned, "columns", returned))
        return
    with warnings.catch_warnings(action="ignore"):
        names = [name for name in dir(returned) if not name.startswith("_") and _holds_data(returned, name)]
    if {"intercept_", "coef_"} <= {*names} and np.any(returned.intercept_):
        names.remove("coef_")
        both = wrapper.then(lambda fit: np.r_[fit.intercept_, fit.coef_], "numpy.r_[(fit := {}).intercept_, fit.coef_]")
        yield "coef_", replace(both, modules=both.modules | {"numpy"})
    yield from ((name, wrapper.attribute(name)) for name in names)
    if isinstance(returned, tuple):
        yield from ((str(place), wrapper.item(place)) for place in range(len(returned)))


def _holds_data(holder: object, name: str) -> bool:
    try:
        value = getattr(holder, name)
    except Exception:  # a property may need what this fit lacks
        return False
    return hasattr(value, "__array__") or isinstance(value, float | list)
