r"""Functions that statistics defines once and for all: `\mathrm{Bias}`, `F_X`, `\Gamma`, `\Phi` and the like.

They have these meanings only where the text gives them none.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from derive.latex.reading import shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.functions import on_entries, on_term
from derive.latex.reading.heads import Head, letter_of, mentions
from derive.latex.reading.scope import Operator
from derive.latex.reading.symbols import constant, randomised
from derive.latex.reading.tree import Kind, Node
from derive.terms import (
    E,
    Op,
    P,
    Term,
    beta,
    choose,
    digamma,
    gamma,
    generating_function,
    law_density,
    make,
    named,
    normal,
    normal_cdf,
    unnamed,
)

Function = Callable[[list[Term]], Term]
_OF_ESTIMATORS = {r"\mathrm{bias}": "bias", r"\mathrm{mse}": "mean squared error"}
_OF_VARIABLES = {"F": "distribution function", "M": "moment generating function"}


class _Special(NamedTuple):
    title: str
    value: Callable[..., Term]
    arguments: int = 1
    beside: str = ""  # if given, it is the likeliest meaning only in a formula with this symbol
    at: tuple[str, ...] = ()  # or at these letters


_BETA = _Special("the beta function", beta, 2)
_DIGAMMA = _Special("the digamma function", digamma, 1, r"\Gamma", (*"abk", r"\alpha", r"\beta", r"\nu"))
_NORMAL = _Special("the standard normal density", lambda z: law_density(normal(0, 1), z), 1, r"\Phi")
_SPECIAL = {
    r"\Gamma": _Special("the gamma function", gamma),
    r"\Phi": _Special("the standard normal distribution function", normal_cdf),
    "C": _Special("a binomial coefficient", choose, 2, "n", ("n", "N")),
    **dict.fromkeys(("B", r"\mathrm{Beta}"), _BETA),
    **dict.fromkeys((r"\psi", r"\Psi"), _DIGAMMA),
    **dict.fromkeys((r"\phi", r"\varphi"), _NORMAL),
}
_PRINTED = (Op.GAMMA, Op.NORMAL_CDF, Op.POLYGAMMA, Op.CHOOSE)


def conventional(context: ReadingContext, written: Head, symbol: Node, arguments: Sequence[Node]) -> Function | None:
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


def _of_estimator(context: ReadingContext, symbol: Node, points: list[Term]) -> Term:
    estimator, kind = points[0], _OF_ESTIMATORS[symbol.latex.lower()]
    target = points[1] if points[1:] else _estimated(context, estimator, symbol)
    randomised(context, symbol, estimator)
    estimator, target = shapes.same(context, [estimator, constant(context, target)], symbol, "compare")
    context.guess(About.CONVENTION, f"${symbol.latex}$ is the {kind}", symbol, symbol.latex)
    error = make(Op.ADD, estimator, -target)
    value = E(estimator) - target if kind == "bias" else E((error if error.is_scalar else make(Op.NORM, error)) ** 2)
    return named(f"{symbol.latex}({', '.join(('#1', '#2')[: len(points)])})", value, *points)


def _estimated(context: ReadingContext, estimator: Term, node: Node) -> Term:
    r"""The `\theta` of `\hat\theta` and of `\hat\theta_n`."""
    head = estimator.args[0] if estimator.op is Op.APPLY else estimator
    name = head.name if head.op is Op.SYMBOL else head.data if head.op is Op.NAMED else ""
    stem = re.sub(r"_\{(n|#1|[a-hA-Z]|\\mathrm\{\w+\})\}$", "", name)
    is_size = estimator.op is not Op.APPLY or (estimator.args[1:] and repr(unnamed(estimator.args[1])) == "n")
    if not (stem.startswith(r"\hat{") and stem.endswith("}") and "_" not in stem and "^" not in stem and is_size):
        raise ReadError("it is not clear what this estimates", node.span, "give the parameter as a second argument")
    return context.value(Node(Kind.NAME, stem[5:-1], (), node.span))


def _of_variable(context: ReadingContext, symbol: Node, variable: Node, point: Term) -> Term:
    quantity, point = shapes.same(context, [context.value(variable), constant(context, point)], symbol, "match")
    letter = symbol.core.text
    context.guess(About.CONVENTION, f"${symbol.latex}$ is the {_OF_VARIABLES[letter]} of ${variable.latex}$", symbol)
    if letter == "F":
        value = P(shapes.scalar(context, quantity, symbol, "what has a distribution function") <= point)
    else:
        value = generating_function(quantity, point)
    return named(symbol.latex + "(#1)", value, point)


def spells_a_variable(node: Node) -> bool:
    """`X`, `X + Y` or `aX + b`."""
    linear = all(part.kind in (Kind.NAME, Kind.NUMBER, Kind.SUM, Kind.SIGNED, Kind.PRODUCT) for part in node.walk())
    return linear and not mentions(node).isdisjoint("XYZ")


def special_function(context: ReadingContext, symbol: Node, group: Node, points: list[Term]) -> Term | None:
    """The value of a function that a letter usually names, in the reading where it does."""
    key = symbol.latex
    if key == r"\sigma" and len(points) == 1:
        return _sigma(context, symbol, group, points[0])
    if key not in _SPECIAL or len(points) != _SPECIAL[key].arguments or not all(part.is_scalar for part in points):
        return None
    if key == r"\Phi" and group.args[0].latex in ("z", "1", "x") and _has_lags(context):
        raise ReadError(f"the polynomial ${key}$ is not defined", symbol.span, f"define ${key}(z)$")
    special = _SPECIAL[key]
    letters = {letter_of(name) for name in mentions(group)}
    likely = not special.beside or not letters.isdisjoint(special.at)
    likely = likely or any(special.beside in mentions(node) for node in context.in_view)
    options = [f"${key}$ is {special.title}", ""][:: 1 if likely else -1]
    if context.choose(About.CONVENTION, key, symbol, *options, key=key, doubtful=not likely) == likely:
        return None
    value = special.value(*points)
    return (
        value
        if value.op in _PRINTED
        else named(f"{key}({', '.join(('#1', '#2')[: len(points)])})", unnamed(value), *points)
    )


def _has_lags(context: ReadingContext) -> bool:
    return Operator.BACKSHIFT in context.scope.operators.values() or bool(context.fact("indexed", r"\phi"))


def _sigma(context: ReadingContext, symbol: Node, group: Node, point: Term) -> Term | None:
    """The standard deviation of a random variable, and the logistic function of anything else."""
    if point.is_scalar and (point.is_random or spells_a_variable(group.args[0])):
        options = (r"$\sigma$ is the standard deviation", "")[: 2 - point.is_random]
        if not context.choose(About.CONVENTION, "deviation of", symbol, *options, key=symbol.latex):
            return on_term(context, "sd", point, group)
    if context.choose(About.CONVENTION, symbol.latex, symbol, r"$\sigma$ is the logistic function", "", key=r"\sigma"):
        return None
    return on_entries(context, "sigmoid", point, group)
