r"""Functions that statistics defines once and for all: `\mathrm{Bias}`, `\mathrm{MSE}`, `F_X` and `M_X`.

They have these meanings only where the text gives them none.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from derive.latex.reading import shapes
from derive.latex.reading.context import About, Context
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import Head, mentions
from derive.latex.reading.symbols import constant, randomised
from derive.latex.reading.tree import Kind, Node
from derive.terms import E, Op, P, Term, generating_function, make, named, unnamed

Function = Callable[[list[Term]], Term]
_OF_ESTIMATORS = {r"\mathrm{bias}": "bias", r"\mathrm{mse}": "mean squared error"}
_OF_VARIABLES = {"F": "distribution function", "M": "moment generating function"}


def conventional(context: Context, written: Head, symbol: Node, arguments: Sequence[Node]) -> Function | None:
    if not context.is_free(written.key):
        return None
    count, first = len(arguments), arguments[0]
    is_estimator = first.core.text.startswith(r"\hat") or any(map(context.is_random, mentions(first)))
    if written.key.lower() in _OF_ESTIMATORS and count <= 2 and is_estimator:
        return lambda points: _of_estimator(context, symbol, points)
    (variable,) = written.subscripts if len(written.subscripts) == 1 else (None,)
    if written.base in _OF_VARIABLES and count == 1 and variable is not None and context.is_random(variable.latex):
        return lambda points: _of_variable(context, symbol, variable, points[0])
    return None


def _of_estimator(context: Context, symbol: Node, points: list[Term]) -> Term:
    estimator, kind = points[0], _OF_ESTIMATORS[symbol.latex.lower()]
    target = points[1] if points[1:] else _estimated(context, estimator, symbol)
    randomised(context, symbol, estimator)
    estimator, target = shapes.same(context, [estimator, constant(context, target)], symbol, "compare")
    context.guess(About.CONVENTION, f"${symbol.latex}$ is the {kind}", symbol, symbol.latex)
    error = make(Op.ADD, estimator, -target)
    value = E(estimator) - target if kind == "bias" else E((error if error.is_scalar else make(Op.NORM, error)) ** 2)
    return named(f"{symbol.latex}({', '.join(('#1', '#2')[: len(points)])})", value, *points)


def _estimated(context: Context, estimator: Term, node: Node) -> Term:
    r"""The `\theta` of `\hat\theta` and of `\hat\theta_n`."""
    head = estimator.args[0] if estimator.op is Op.APPLY else estimator
    name = head.name if head.op is Op.SYMBOL else head.data if head.op is Op.NAMED else ""
    stem = re.sub(r"_\{(n|#1|[a-hA-Z]|\\mathrm\{\w+\})\}$", "", name)
    is_size = estimator.op is not Op.APPLY or (estimator.args[1:] and repr(unnamed(estimator.args[1])) == "n")
    if not (stem.startswith(r"\hat{") and stem.endswith("}") and "_" not in stem and "^" not in stem and is_size):
        raise ReadError("it is not clear what this estimates", node.span, "give the parameter as a second argument")
    return context.value(Node(Kind.NAME, stem[5:-1], (), node.span))


def _of_variable(context: Context, symbol: Node, variable: Node, point: Term) -> Term:
    quantity, point = shapes.same(context, [context.value(variable), constant(context, point)], symbol, "match")
    letter = symbol.core.text
    context.guess(About.CONVENTION, f"${symbol.latex}$ is the {_OF_VARIABLES[letter]} of ${variable.latex}$", symbol)
    if letter == "F":
        value = P(shapes.scalar(context, quantity, symbol, "what has a distribution function") <= point)
    else:
        value = generating_function(quantity, point)
    return named(symbol.latex + "(#1)", value, point)
