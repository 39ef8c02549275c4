"""The formulas that are known by name, each in all its usual forms. `#1`, `#2` and so on stand for any letters."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from derive.latex.reading import Kind, Node, head, mentions
from derive.scoping.forms import EQUALITIES, is_probability, replaced


def _is_density(step: Node) -> bool:
    written = head(step.args[0])
    is_called = written is not None and bool(written.arguments) and written.base in ("f", "g", r"\phi", r"\varphi")
    return step.text in EQUALITIES and (
        is_called or (is_probability(step.args[0]) and not re.search(r"[<>]|\\[lg]e", step.args[0].latex))
    )


def _is_defined(step: Node) -> bool:
    return step.text in EQUALITIES and head(step.args[0]) is not None


def _is_studentised(step: Node) -> bool:
    """Whether it gives a t law, to a statistic of two samples or to a mean over its standard error."""
    found = (
        re.fullmatch(r"(\\(mathrm|operatorname)\{t\}|t)(_\{.*\}|\(.*\))", step.args[1].latex)
        if step.text == r"\sim"
        else None
    )
    if found is None:
        return False
    freedom, left = _freedom(step), step.args[0].latex
    sizes = [key for key in mentions(freedom) if re.fullmatch(r"[nN]_\{\w\}|m", key)]
    is_pooled = len(sizes) > (0 if "m" in sizes else 1) and not re.search(r"-[^\d]", freedom.latex)
    return is_pooled or bool(
        re.fullmatch(r"\\frac\{\\bar\{\w\}(_\{n\})?-\\mu(_\{0\})?\}\{[sS](_\{n\})?/\\sqrt\{n\}\}", left)
    )


def _freedom(step: Node) -> Node:
    law = step.args[1]
    return law.args[1] if law.kind is Kind.SUB else law.factors[-1].args[0]


def _is_decomposed(step: Node) -> bool:
    left, right = (side.latex.lower() for side in step.args)
    return step.text in EQUALITIES and "mse" in left and "bias" in right and "var" in right


def _without_arguments(step: Node) -> Node:
    """The right side with a bare name each for its variance and its bias."""

    def plain(node: Node) -> Node | None:
        name = node.factors[0].core.text.lower()
        letter = Node(Kind.NAME, r"\mathrm{bias}" if "bias" in name else r"\mathrm{spread}")
        scripted = next((part for part in node.factors[:2] if part.kind is Kind.SUP), None)
        if ("bias" not in name and "var" not in name) or len(node.factors) > 2:
            return None
        return letter if scripted is None else Node(Kind.SUP, "", (letter, scripted.args[1]))

    return replaced(step.args[1], plain)


@dataclass(frozen=True)
class Standard:
    name: str  # as `derive.discourse` gives it among a sentence's cues; nothing if its looks are enough
    title: str
    forms: tuple[str, ...]
    suits: Callable[[Node], bool] = _is_density
    part: Callable[[Node], Node] = lambda step: step.args[1]


def _with_each(form: str, *spreads: str) -> tuple[str, ...]:
    return tuple(form.replace("@", spread) for spread in spreads)


_SPREADS = ("{#3}^2", "#3", r"\frac{1}{#3}")  # a standard deviation, a variance, a precision
_SQUARES = r"\sum_{i=1}^{#2} ({#1}_i - \bar{#1})^2"
_PRODUCTS = r"\sum_{i=1}^{#3} ({#1}_i - \bar{#1}) \cdot ({#2}_i - \bar{#2})"

FORMULAS = (
    Standard(
        "normal",
        "normal density",
        (
            r"\frac{1}{\sqrt{2\pi}} \exp(-\frac{{#1}^2}{2})",
            *_with_each(
                r"\frac{1}{\sqrt{2\pi @}} \exp(-\frac{{#1}^2}{2 @})", *(one.replace("3", "2") for one in _SPREADS)
            ),
            r"\frac{1}{\sqrt{2\pi}} \exp(-\frac{(#1 - #2)^2}{2})",
            *_with_each(r"\frac{1}{\sqrt{2\pi @}} \exp(-\frac{(#1 - #2)^2}{2 @})", *_SPREADS),
            *_with_each(
                r"(2\pi)^{-#4/2} \det(@)^{-1/2} \exp(-\frac12 (#1 - #2)^\top (@)^{-1} (#1 - #2))", "#3", "{#3}^{-1}"
            ),
        ),
    ),
    Standard("bernoulli", "Bernoulli mass function", (r"{#2}^{#1} \cdot (1 - #2)^{1 - #1}",)),
    Standard("binomial", "binomial mass function", (r"\binom{#3}{#1} {#2}^{#1} \cdot (1 - #2)^{#3 - #1}",)),
    Standard(
        "poisson",
        "Poisson mass function",
        (r"\frac{{#2}^{#1} \exp(-#2)}{#1!}", r"\frac{(#2 #3)^{#1} \exp(-#2 #3)}{#1!}"),
    ),
    Standard(
        "geometric",
        "geometric mass function",
        (r"#2 \cdot (1 - #2)^{#1 - 1}", r"#2 \cdot (1 - #2)^{#1}", r"(1 - #2) {#2}^{#1}", r"(1 - #2) {#2}^{#1 - 1}"),
    ),
    Standard("exponential", "exponential density", (r"#2 \exp(-#2 #1)", r"\frac{1}{#2} \exp(-\frac{#1}{#2})")),
    Standard(
        "gamma",
        "gamma density",
        (
            *_with_each(r"\frac{{@}^{#2}}{\Gamma(#2)} {#1}^{#2 - 1} \exp(-@ #1)", "#3", r"(\frac{1}{#3})"),
            r"\frac{{#3}^{#2}}{\Gamma(#2)} {#1}^{-#2 - 1} \exp(-\frac{#3}{#1})",
        ),
    ),
    Standard(
        "beta",
        "beta density",
        (r"\frac{\Gamma(#2 + #3)}{\Gamma(#2) \Gamma(#3)} {#1}^{#2 - 1} \cdot (1 - #1)^{#3 - 1}",),
    ),
    Standard("chi_square", "chi-square density", (r"\frac{{#1}^{#2/2 - 1} \exp(-#1/2)}{2^{#2/2} \Gamma(#2/2)}",)),
    Standard(
        "laplace",
        "Laplace density",
        (
            r"\frac{1}{2 #3} \exp(-\frac{|#1 - #2|}{#3})",
            r"\frac{#3}{2} \exp(-#3 |#1 - #2|)",
            r"\frac{1}{2 #2} \exp(-\frac{|#1|}{#2})",
            r"\frac{#2}{2} \exp(-#2 |#1|)",
        ),
    ),
    Standard(
        "student",
        "t density",
        (
            r"\frac{\Gamma(\frac{#2 + 1}{2})}{\sqrt{#2 \pi} \Gamma(\frac{#2}{2})}"
            r" (1 + \frac{{#1}^2}{#2})^{-\frac{#2 + 1}{2}}",
        ),
    ),
    Standard(
        "log_normal",
        "log-normal density",
        _with_each(r"\frac{1}{#1 \sqrt{2\pi @}} \exp(-\frac{(\log(#1) - #2)^2}{2 @})", *_SPREADS),
    ),
    Standard(
        "sample_variance",
        "sample variance",
        _with_each(r"\frac{1}{@}" + _SQUARES, "#2", "#2 - 1"),
        lambda step: _is_defined(step) and "^{2}" in step.args[0].latex,
    ),
    Standard(
        "sample_deviation",
        "sample standard deviation",
        _with_each(r"\sqrt{\frac{1}{@}" + _SQUARES + "}", "#2", "#2 - 1"),
        lambda step: _is_defined(step) and "^{2}" not in step.args[0].latex,
    ),
    Standard(
        "sample_covariance", "sample covariance", _with_each(r"\frac{1}{@}" + _PRODUCTS, "#3", "#3 - 1"), _is_defined
    ),
    Standard(
        "sigmoid",
        "logistic function",
        (r"\frac{1}{1 + \exp(-#1)}",),
        lambda step: _is_defined(step) and bool(re.match(r"(\\sigma|\\mathrm\{sigm\w*\})\(\w\)$", step.args[0].latex)),
    ),
    Standard(
        "",
        "decomposition of the mean squared error into variance and bias",
        ("#1 + {#2}^2",),
        _is_decomposed,
        _without_arguments,
    ),
    Standard("", "degrees of freedom of this statistic", ("#1 + #2 - 2", "#1 - 1"), _is_studentised, _freedom),
)


_LAWS = {
    **{"n": "normal", "bin": "binomial", "b": "binomial", "pois": "poisson", "exp": "exponential"},
    **{"ber": "bernoulli", "bern": "bernoulli", "geom": "geometric"},
}


def law_named(relation: Node) -> str:
    r"""The name, as `FORMULAS` has it, of the law in $X \sim N(0, 1)$."""
    name = re.sub(r"\\(math\w+|operatorname|text)|\W", "", relation.args[-1].factors[0].core.text).lower()
    return _LAWS.get(name, name)


def names_for(step: Node, cues: frozenset[str]) -> frozenset[str]:
    """The names under which a step may be a standard formula."""
    suited = (one for one in FORMULAS if step.kind is Kind.RELATION and (not one.name or one.name in cues))
    return frozenset(one.name for one in suited if one.suits(step))
