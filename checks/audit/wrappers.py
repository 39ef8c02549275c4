"""A wrapper around the audited code, as an expression that can be both run and printed.

For `pandas.Series.var` it is `function(pandas.Series(x))`. The text is only ever shown, and never evaluated.
"""

from __future__ import annotations

import keyword
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class CallExpression:
    """`run` takes the arguments by name. `text` calls the audited code `function`, and needs these `modules`."""

    run: Callable[[Mapping[str, Any]], Any]
    text: str
    modules: frozenset[str] = frozenset()

    def __call__(self, *positional: CallExpression, **named: CallExpression) -> CallExpression:
        parts = [*(each.text for each in positional), *(f"{name}={each.text}" for name, each in named.items())]
        return CallExpression(
            lambda given: self.run(given)(
                *(each.run(given) for each in positional), **{name: each.run(given) for name, each in named.items()}
            ),
            f"{self.text}({', '.join(parts)})",
            self.modules.union(*(each.modules for each in (*positional, *named.values()))),
        )

    def then(self, step: Callable[[Any], Any], template: str) -> CallExpression:
        """`template` shows the step, with {} for this expression."""
        return replace(self, run=lambda given: step(self.run(given)), text=template.replace("{}", self.text, 1))

    def attribute(self, name: str) -> CallExpression:
        plain = name.isidentifier() and not keyword.iskeyword(name)
        return self.then(lambda value: getattr(value, name), f"{{}}.{name}" if plain else f"getattr({{}}, {name!r})")

    def item(self, key: object) -> CallExpression:
        return self.then(
            operator.itemgetter(key), f"{{}}[{repr(key).strip('()') if type(key) is tuple else repr(key)}]"
        )


def argument(name: str) -> CallExpression:
    return CallExpression(operator.itemgetter(name), name)


def constant(value: object, text: str | None = None) -> CallExpression:
    return CallExpression(lambda _: value, repr(value) if text is None else text)


def library(module: str, name: str) -> CallExpression:
    """A function of a module that is imported only if the wrapper is run."""
    return CallExpression(lambda _: getattr(import_module(module), name), f"{module}.{name}", frozenset({module}))
