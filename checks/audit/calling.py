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
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from checks.audit.errors import AuditError
from checks.audit.inputs import Arguments
from checks.audit.introspection import Method, has_parts, parameters_of, parts_of, signature_of
from checks.audit.laws import scipy_call
from checks.audit.recognition import followed
from checks.audit.specification import Quantity
from checks.audit.trial import AuditSubject, Call
from checks.audit.wrappers import CallExpression, argument, constant, library
from derive.terms import ONE

Given = Mapping[str, CallExpression]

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

    def subject(self, ordinary: Sequence[Arguments]) -> AuditSubject:
        """The code in the wrapper that suits these inputs."""
        given = {name: argument(name) for name in self.quantity.parameters}
        if not ordinary:
            return self._subject(self._call(given))
        whole, calls = self._accepted(given, ordinary)
        wrapper = whole and self._part(whole, calls)
        if wrapper is None or not self._matches(wrapper, ordinary):
            self._require_no_other_form(given, ordinary, calls)
        if whole is not None and wrapper is None:
            raise self._unread_result(whole, calls)
        if wrapper is None:
            error = textwrap.shorten(f"{type(calls[0].error).__name__}: {calls[0].error}", 200)
            raise self._misfit(f"raises {error} on every ordinary input", self._call(given).text)
        return self._subject(wrapper)

    def _subject(self, wrapper: CallExpression) -> AuditSubject:
        code = self.target.owner if isinstance(self.target, Method) else self.target
        return AuditSubject(code, self.quantity, self.quantity.variants[0], wrapper)

    def _matches(self, wrapper: CallExpression, inputs: Sequence[Arguments]) -> bool:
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

    def _call(self, given: Given) -> CallExpression:
        target = self.target
        options = {name: constant(value) for name, value in self.keywords.items()}
        if isinstance(target, Method):
            return self._call_method(target, given, options)
        function, declared = constant(target, "function"), signature_of(target)
        if self.quantity.law and type(getattr(target, "__self__", None)).__module__.startswith("scipy.stats"):
            return scipy_call(function, self.quantity.law, given)
        # X brings its own ones, but a penalty must know to spare them.
        if {"X", "y"} <= {*given} and not self.quantity.is_formula and self.quantity.name != "ridge_with_intercept":
            switches = [each.name for each in declared if each.name in _INTERCEPT_SWITCHES and each.default is True]
            options = dict.fromkeys(switches, constant(False)) | options
        if isinstance(target, type) and hasattr(target, "fit"):
            return self._in_two_steps(target, "fit", given, options)
        return self._applied(function, declared, self._assigned(declared, given, options) | options)

    def _call_method(self, method: Method, given: Given, options: Given) -> CallExpression:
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
        own = parameters_of(declared)[1:]
        return self._applied(member, own, {**self._assigned(own, held, options), **options})

    def _in_two_steps(self, owner: type, name: str, given: Given, options: Given) -> CallExpression:
        """Build an object and call its method, giving each the arguments that it declares."""
        first, is_callable = parameters_of(owner), callable(getattr(owner, name))
        second = parameters_of(getattr(owner, name))[1:] if is_callable else []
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
        return CallExpression(
            lambda arguments: _fitted(built.run(arguments), fit, arguments),
            f"({fit.text.replace('model', f'(model := {built.text})', 1)} or model)",
            built.modules | fit.modules,
        )

    def _assigned(
        self, declared: Sequence[inspect.Parameter], given: Given, options: Given
    ) -> dict[str, CallExpression]:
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
    def _applied(function: CallExpression, declared: Sequence[inspect.Parameter], values: Given) -> CallExpression:
        named, positional = dict(values), []
        for each in declared:
            if each.name not in named or each.kind is each.KEYWORD_ONLY:
                break
            positional.append(named.pop(each.name))
        positional += [named.pop(key) for key in list(named) if key.isdigit()]
        return function(*positional, **named)

    def _accepted(self, given: Given, inputs: Sequence[Arguments]) -> tuple[CallExpression | None, list[Call]]:
        """The first wrapper that the code does not reject, with its calls. The values that come back play no part."""
        tried = []
        for wrapper in self._containers(given):
            calls = [self._subject(wrapper).call(arguments) for arguments in inputs]
            rejected = sum(call.error is not None and not isinstance(call.error, _OWN_FAULTS) for call in calls)
            if 2 * rejected <= len(calls):
                return wrapper, calls
            tried.append((wrapper if rejected < len(calls) else None, calls))
        return tried[0]

    def _containers(self, given: Given) -> Iterator[CallExpression]:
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
            yield CallExpression(
                lambda values: [single.run({**values, "entry": entry}) for entry in values[first].tolist()],
                f"[{single.text} for entry in {first}.tolist()]",
            )
        frames = {name: library("pandas", "Series" if name in vectors else "DataFrame")(given[name]) for name in arrays}
        yield self._call({**given, **frames})
        yield self._call({**given, **{name: given[name].then(lambda x: x[:, None], "{}[:, None]") for name in vectors}})

    # Reading the result

    def _part(self, wrapper: CallExpression, calls: Sequence[Call]) -> CallExpression | None:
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
        if not has_parts(returned) or self._matches(wrapper, inputs):
            return wrapper
        parts = dict(parts_of(wrapper, returned))
        for name in self.quantity.results:
            if name in parts:
                return parts[name]
        for part in list(parts.values())[:_MOST_PARTS]:
            if self._matches(part, inputs[:1]) and self._matches(part, inputs):
                return part
        if self._has_shape(wrapper, inputs):
            return wrapper
        if not isinstance(returned, tuple):
            return None
        # Of a loss and its gradient, only one has the right shape.
        shaped = [part for place in range(len(returned)) if self._has_shape(part := wrapper.item(place), inputs)]
        return shaped[0] if len(shaped) == 1 else wrapper if not is_number and calls[0].values is not None else None

    def _has_shape(self, wrapper: CallExpression, inputs: Sequence[Arguments]) -> bool:
        return not any(failure and failure.is_misshapen for failure in map(self._subject(wrapper).failure, inputs))

    def _unread_result(self, wrapper: CallExpression, calls: Sequence[Call]) -> AuditError:
        returned = next(call.returned for call in calls if call.error is None)
        names = textwrap.shorten(", ".join(name for name, _ in parts_of(wrapper, returned)), 120, placeholder=" …")
        problem = f"returns a {type(returned).__name__}, and none of its parts ({names}) is that"
        return self._misfit(f"{problem}; --result NAME holds one to it", f"{wrapper.text}.NAME")

    # Other forms of the arguments

    def _require_no_other_form(self, given: Given, inputs: Sequence[Arguments], calls: Sequence[Call]) -> None:
        misfits = all(call.error is not None for call in calls) or any(
            (failure := self._subject(constant(call.returned)).failure(call.arguments)) and failure.is_misshapen
            for call in calls
        )
        if misfits and "nlags" in given and not self.quantity.definition.term.is_scalar:
            single = self._call({**given, "nlags": argument("lag")})
            by_lag = CallExpression(
                lambda values: [single.run({**values, "lag": lag}) for lag in range(values["nlags"] + 1)],
                f"[{single.text} for lag in range(nlags + 1)]",
            )
            if self._matches(by_lag, inputs):
                raise self._misfit("gives one lag at a time", by_lag.text, is_tried=True)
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
        if misfits and "nlags" in given:
            yield self, {**given, "nlags": given["nlags"].then(lambda nlags: [nlags], "[{}]")}, "takes a list of lags"
        for each in signature_of(self.target) if misfits else ():
            for value in (not each.default,) if isinstance(each.default, bool) else (0,) if each.name == "axis" else ():
                other = replace(self, keywords={**self.keywords, each.name: value})
                yield other, given, f"needs --keyword {each.name}={value}"


def _fitted(model: object, fit: CallExpression, arguments: Mapping[str, Any]) -> object:
    """A `fit` that returns nothing leaves its results on the model."""
    results = fit.run({**arguments, "model": model})
    return model if results is None else results
