"""How to call code as it is: a function, a method, or an estimator's class.

Three things are settled on a few ordinary inputs, before the audit proper.

1. Which parameter takes which argument: by name where the names are the usual ones, and otherwise in order.
2. What holds the data: arrays if the code accepts them, or else lists, pandas objects, columns or single numbers.
3. Which part of the result is meant, if that is a tuple, a mapping or an object.

Code that fits in none of these ways gets no verdict. Nor does code that is right once its arguments are given in
another common form, such as a lag polynomial. Both raise `AuditError`, with a wrapper to start from.
"""

from __future__ import annotations

import inspect
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any

import numpy as np

from checks.audit.errors import AuditError
from checks.audit.inputs import Arguments
from checks.audit.laws import scipy_call
from checks.audit.recognition import followed
from checks.audit.specification import Quantity
from checks.audit.trial import Call, Subject
from checks.audit.wrappers import Expression, argument, constant, library
from derive.terms import ONE

Given = Mapping[str, Expression]

# What libraries call the quantities' arguments. Case is ignored.
_ALIASES = {
    "X": ("exog", "features", "design"),
    "y": ("endog", "target", "response"),
    "lam": ("alpha", "lambda_", "lmbda", "lamb", "penalty"),
    "nlags": ("lags", "nlag", "n_lags", "maxlag", "max_lag", "max_lags"),
    "weights": ("sample_weight", "w"),
    "phi": ("ar",),
    "theta": ("ma",),
    "mu": ("mean", "loc"),
    "sigma": ("sd", "std", "scale"),
    "rate": ("lam", "lambda_"),
}
_INTERCEPT_SWITCHES = ("fit_intercept", "intercept", "add_intercept", "add_constant")
_OWN_FAULTS = (ArithmeticError, np.linalg.LinAlgError)
_MOST_PARTS = 80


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
        own, built = _parameters(getattr(target.owner, target.name))[1:], _parameters(target.owner)
        needed = [each for each in built if each.default is each.empty]
        return [*(needed or ([] if any(each.default is each.empty for each in own) else built[:1])), *own]
    if isinstance(target, type) and hasattr(target, "fit"):
        return [*_parameters(target), *_parameters(target.fit)[1:]]
    return _parameters(target)


@dataclass(frozen=True)
class Caller:
    """`keywords` are the user's further arguments, and `result` the part of the result that they named."""

    target: Callable[..., object] | Method
    quantity: Quantity
    keywords: Mapping[str, object] = field(default_factory=dict)
    result: str | int | None = None

    @property
    def name(self) -> str:
        inner = self.target.func if isinstance(self.target, partial) else self.target
        return str(getattr(inner, "__name__", type(inner).__name__))

    def subject(self, ordinary: Sequence[Arguments]) -> Subject:
        """The code in the wrapper that suits these inputs."""
        given = {name: argument(name) for name in self.quantity.parameters}
        if not ordinary:
            return self._subject(self._call(given))
        wrapper, calls = self._accepted(given, ordinary)
        if wrapper is not None:
            wrapper = self._part(wrapper, calls) or self._refuse_result(wrapper, calls)
        if wrapper is None or not self._matches(wrapper, ordinary):
            self._require_no_other_form(given, ordinary, calls)
        if wrapper is None:
            error = textwrap.shorten(f"{type(calls[0].error).__name__}: {calls[0].error}", 200)
            raise self._misfit(f"raises {error} on every ordinary input", self._call(given).text)
        return self._subject(wrapper)

    def _subject(self, wrapper: Expression) -> Subject:
        code = self.target.owner if isinstance(self.target, Method) else self.target
        return Subject(code, self.quantity, self.quantity.variants[0], wrapper)

    def _matches(self, wrapper: Expression, inputs: Sequence[Arguments]) -> bool:
        subject = self._subject(wrapper)
        return followed(subject, [subject.call(arguments) for arguments in inputs]) is not None

    def _misfit(self, problem: str, body: str, *, is_tried: bool = False) -> AuditError:
        advice = "audit this wrapper, which fits" if is_tried else "write a wrapper that suits it, starting from"
        shown = body.replace("function", self.name.partition(".")[0], 1)
        quantity, wanted = self.quantity, self.quantity.name
        if quantity.is_formula:
            wanted = f"The formula, read as {quantity.definition.reading} (--assume can declare other shapes),"
        return AuditError(
            f"{self.name} {problem}. {wanted} expects the signature {quantity.signature}; "
            f"{advice}: def wrapper{self.quantity.signature}: return {shown}"
        )

    # Passing the arguments

    def _call(self, given: Given) -> Expression:
        target = self.target
        options = {name: constant(value) for name, value in self.keywords.items()}
        if isinstance(target, Method):
            return self._call_method(target, given, options)
        function, declared = constant(target, "function"), signature_of(target)
        if self.quantity.law and type(getattr(target, "__self__", None)).__module__.startswith("scipy.stats"):
            return scipy_call(function, self.quantity.law, given)
        if "X" in given and not self.quantity.is_formula and "y" in given:  # X brings its own ones
            switches = [each.name for each in declared if each.name in _INTERCEPT_SWITCHES and each.default is True]
            options = dict.fromkeys(switches, constant(False)) | options
        if isinstance(target, type) and hasattr(target, "fit"):
            return self._in_two_steps(target, "fit", given, options)
        return self._applied(function, declared, self._assigned(declared, given, options) | options)

    def _call_method(self, method: Method, given: Given, options: Given) -> Expression:
        """Where the class only holds data, as a series does, each array is put into one."""
        if not hasattr(method.owner, "__array__"):
            return self._in_two_steps(method.owner, method.name, given, options)
        is_array = issubclass(method.owner, np.ndarray)
        held = {
            name: each
            if is_array or self.quantity.parameters[name].is_scalar
            else constant(method.owner, "function")(each)
            for name, each in given.items()
        }
        member, declared = held.pop(next(iter(held))).attribute(method.name), getattr(method.owner, method.name)
        if not callable(declared):
            return member
        own = _parameters(declared)[1:]
        return self._applied(member, own, {**self._assigned(own, held, options), **options})

    def _in_two_steps(self, owner: type, name: str, given: Given, options: Given) -> Expression:
        """Build an object and call its method, giving each the arguments that it declares."""
        first, is_callable = _parameters(owner), callable(getattr(owner, name))
        second = _parameters(getattr(owner, name))[1:] if is_callable else []
        later = {each.name for each in second}
        declared = [*(each for each in first if each.name not in later), *second]
        declared.sort(key=lambda each: each.default is not each.empty)
        values = {**self._assigned(declared, given, options), **options}
        early = {key: value for key, value in values.items() if key not in later}
        built = self._applied(constant(owner, "function"), first, early)
        if not is_callable:
            return built.attribute(name)
        late = {key: value for key, value in values.items() if key in later}
        if name != "fit":
            return self._applied(built.attribute(name), second, late)
        fit = self._applied(argument("model").attribute(name), second, late)
        return Expression(
            lambda arguments: _fitted(built.run(arguments), fit, arguments),
            f"({fit.text.replace('model', f'(model := {built.text})', 1)} or model)",
            built.modules | fit.modules,
        )

    def _assigned(self, declared: Sequence[inspect.Parameter], given: Given, options: Given) -> dict[str, Expression]:
        """Each argument under the name of its parameter, or under its position if the code declares none for it."""
        free = [each for each in declared if each.name not in options]
        chosen: dict[str, str] = {}
        for fold, use_aliases in (str, False), (str.lower, False), (str.lower, True):
            for name in (name for name in given if name not in chosen):
                wanted = _ALIASES.get(name, ()) if use_aliases else (fold(name),)
                if found := [
                    each.name for each in free if fold(each.name) in wanted and each.name not in chosen.values()
                ]:
                    chosen[name] = found[0]
        rest = [each for each in free if each.name not in chosen.values()]
        rest = [each for each in rest if each.kind is not each.KEYWORD_ONLY or each.default is each.empty]
        for place, name in enumerate([name for name in given if name not in chosen]):
            chosen[name] = rest[place].name if place < len(rest) else str(place)
        lacking = [each.name for each in rest if each.default is each.empty and each.name not in chosen.values()]
        if lacking:
            body = f"function({', '.join([*given, *(f'{name}=...' for name in lacking)])})"
            raise self._misfit(f"also needs {', '.join(lacking)} (which --keyword NAME=VALUE can give)", body)
        return {parameter: given[name] for name, parameter in chosen.items()}

    @staticmethod
    def _applied(function: Expression, declared: Sequence[inspect.Parameter], values: Given) -> Expression:
        named, positional = dict(values), []
        for each in declared:
            if each.name not in named or each.kind is each.KEYWORD_ONLY:
                break
            positional.append(named.pop(each.name))
        positional += [named.pop(key) for key in list(named) if key.isdigit()]
        return function(*positional, **named)

    def _accepted(self, given: Given, inputs: Sequence[Arguments]) -> tuple[Expression | None, list[Call]]:
        """The first wrapper that the code does not reject, with its calls. The values that come back play no part."""
        tried = []
        for wrapper in self._containers(given):
            calls = [self._subject(wrapper).call(arguments) for arguments in inputs]
            rejected = sum(call.error is not None and not isinstance(call.error, _OWN_FAULTS) for call in calls)
            if 2 * rejected <= len(calls):
                return wrapper, calls
            tried.append((wrapper if rejected < len(calls) else None, calls))
        return tried[0]

    def _containers(self, given: Given) -> Iterator[Expression]:
        symbols = self.quantity.parameters
        arrays = [name for name in given if not symbols[name].is_scalar]
        vectors = [name for name in arrays if ONE in symbols[name].shape]
        yield self._call(given)
        reals = [name for name in given if name not in arrays and not symbols[name].is_integer]
        if not arrays:  # code for arrays, against a formula for each entry
            for chosen in [*given][:1], reals:
                yield self._call({**given, **{name: library("numpy", "atleast_1d")(given[name]) for name in chosen}})
            return
        yield self._call({**given, **{name: given[name].attribute("tolist")() for name in arrays}})
        if self.quantity.entrywise and arrays == [first := next(iter(given))]:
            single = self._call({**given, first: argument("entry")})
            yield Expression(
                lambda values: [single.run({**values, "entry": entry}) for entry in values[first].tolist()],
                f"[{single.text} for entry in {first}.tolist()]",
            )
        frames = {name: library("pandas", "Series" if name in vectors else "DataFrame")(given[name]) for name in arrays}
        yield self._call({**given, **frames})
        yield self._call({**given, **{name: given[name].then(lambda x: x[:, None], "{}[:, None]") for name in vectors}})

    # Reading the result

    def _part(self, wrapper: Expression, calls: Sequence[Call]) -> Expression | None:
        """None if the result has parts, and none of them is the quantity."""
        returned = next((call.returned for call in calls if call.error is None), None)
        inputs, is_number = [call.arguments for call in calls], self.quantity.definition.term.is_scalar
        if self.result is not None:
            if isinstance(self.result, int) or hasattr(returned, "keys"):
                return wrapper.item(self.result)
            return (
                wrapper.attribute(self.result)()
                if callable(getattr(returned, self.result, None))
                else wrapper.attribute(self.result)
            )
        if isinstance(returned, np.ndarray):
            is_pair = is_number and returned.shape == (2, 2) and [*self.quantity.parameters] == ["x", "y"]
            return wrapper.item((0, 1)) if is_pair else wrapper
        if not _has_parts(returned) or self._matches(wrapper, inputs):
            return wrapper
        parts = dict(_parts(wrapper, returned))
        for name in self.quantity.results:
            if name in parts:
                return parts[name]
        for part in list(parts.values())[:_MOST_PARTS]:
            if self._matches(part, inputs[:1]) and self._matches(part, inputs):
                return part
        if not isinstance(returned, tuple):
            return None
        # Of a loss and its gradient, only one has the right shape.
        shaped = [part for place in range(len(returned)) if self._has_shape(part := wrapper.item(place), inputs)]
        return shaped[0] if len(shaped) == 1 else wrapper if not is_number and calls[0].values is not None else None

    def _has_shape(self, wrapper: Expression, inputs: Sequence[Arguments]) -> bool:
        return not any(failure and failure.is_misshapen for failure in map(self._subject(wrapper).failure, inputs))

    def _refuse_result(self, wrapper: Expression, calls: Sequence[Call]) -> Expression:
        returned = next(call.returned for call in calls if call.error is None)
        names = textwrap.shorten(", ".join(name for name, _ in _parts(wrapper, returned)), 120, placeholder=" …")
        problem = f"returns a {type(returned).__name__}, and none of its parts ({names}) is that"
        raise self._misfit(f"{problem}; --result NAME holds one to it", f"{wrapper.text}.NAME")

    # Other forms of the arguments

    def _require_no_other_form(self, given: Given, inputs: Sequence[Arguments], calls: Sequence[Call]) -> None:
        misfits = all(call.error is not None for call in calls) or any(
            (failure := self._subject(constant(call.returned)).failure(call.arguments)) and failure.is_misshapen
            for call in calls
        )
        for caller, form, problem in self._other_forms(given, misfits):
            wrapper, tried = caller._accepted(form, inputs)
            wrapper = wrapper and caller._part(wrapper, tried)
            if wrapper is not None and self._matches(wrapper, inputs):
                raise self._misfit(problem, wrapper.text, is_tried=True)

    def _other_forms(self, given: Given, misfits: bool) -> Iterator[tuple[Caller, Given, str]]:
        """`misfits` says that the code raises, or returns another shape."""
        if polynomials := [name for name in ("phi", "theta") if name in given and not self.quantity.is_formula]:
            forms = {"phi": (-1, "numpy.r_[1, -{}]"), "theta": (1, "numpy.r_[1, {}]")}
            lagged = {
                name: given[name].then(lambda x, sign=forms[name][0]: np.r_[1, sign * x], forms[name][1])  # type: ignore[misc]
                for name in polynomials
            }
            for count in given["nlags"], given["nlags"].then(lambda nlags: nlags + 1, "{} + 1"):
                yield self, {**given, **lagged, "nlags": count}, "takes lag polynomials, with their leading 1"
        if "X" in given and "y" in given and not self.quantity.is_formula:
            regressors = given["X"].then(lambda X: X[:, 1:], "{}[:, 1:]")
            yield self, {**given, "X": regressors}, "adds its own column of ones"
            yield self, {**given, "X": given["y"], "y": given["X"]}, "takes the response first"
        for each in signature_of(self.target) if misfits else ():
            for value in (not each.default,) if isinstance(each.default, bool) else (0,) if each.name == "axis" else ():
                other = replace(self, keywords={**self.keywords, each.name: value})
                yield other, given, f"needs --keyword {each.name}={value}"


def _parameters(function: object) -> list[inspect.Parameter]:
    try:
        found = inspect.signature(function).parameters.values()  # type: ignore[arg-type]
    except (ValueError, TypeError):  # some built-in functions do not say
        return []
    return [each for each in found if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def _fitted(model: object, fit: Expression, arguments: Mapping[str, Any]) -> object:
    """A `fit` that returns nothing leaves its results on the model."""
    results = fit.run({**arguments, "model": model})
    return model if results is None else results


def _has_parts(returned: object) -> bool:
    if isinstance(returned, tuple | Mapping):
        return True
    is_value = hasattr(returned, "__array__") or hasattr(returned, "__float__")
    return not is_value and type(returned).__module__ != "builtins"


def _parts(wrapper: Expression, returned: Any) -> Iterator[tuple[str, Expression]]:
    """The items of a tuple or a mapping, and the attributes that hold data."""
    if isinstance(returned, Mapping):
        yield from ((str(key), wrapper.item(key)) for key in returned)
        return
    with warnings.catch_warnings(action="ignore"):
        names = [name for name in dir(returned) if not name.startswith("_") and _holds_data(returned, name)]
    yield from ((name, wrapper.attribute(name)) for name in names)
    if isinstance(returned, tuple):
        yield from ((str(place), wrapper.item(place)) for place in range(len(returned)))


def _holds_data(holder: object, name: str) -> bool:
    try:
        value = getattr(holder, name)
    except Exception:  # a property may need what this fit lacks
        return False
    return hasattr(value, "__array__") or isinstance(value, float | list)
