r"""Distributions by name: after `\sim`, as quantiles such as `t_{\alpha/2}(n)`, and as the normal density."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.latex.reading import shapes
from derive.latex.reading.context import About, Context
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import arguments_of, mentions
from derive.latex.reading.ranges import scripts
from derive.latex.reading.scope import Form
from derive.latex.reading.symbols import constant, size_of, whole_number
from derive.latex.reading.tree import Kind, Node, remembered
from derive.terms import PI, Op, Term, det, exp, inv, make, named, normal, quantile, sqrt, zeros
from derive.terms.term import ONE

_NAMES = {
    Op.NORMAL: "n normal gaussian gauss mvn norm",
    Op.BERNOULLI: "bernoulli bern ber",
    Op.BINOMIAL: "binomial bin binom b",
    Op.GEOMETRIC: "geometric geom geo",
    Op.POISSON: "poisson pois poiss poi po",
    Op.UNIFORM: "uniform unif u",
    Op.EXPONENTIAL: "exponential exp expo",
    Op.GAMMA_LAW: "gamma gam ga",
    Op.BETA_LAW: "beta bet",
    Op.CHI_SQUARE: "chi",
    Op.STUDENT: "t student",
    Op.FISHER: "f",
    Op.WHITE_NOISE: "wn",
}
_LAWS = {name: op for op, names in _NAMES.items() for name in names.split()}


@remembered
def law_named(symbol: Node) -> Op | None:
    if symbol.core.kind is not Kind.NAME:
        return None
    op = _LAWS.get(re.sub(r"\\(math[a-z]+|operatorname)|[\\{}]", "", symbol.core.text).lower())
    squared = symbol.kind is Kind.SUP and symbol.args[1].is_a(Kind.NUMBER, "2")
    return op if squared == (op is Op.CHI_SQUARE) and (squared or symbol.kind is not Kind.SUP) else None


def law(context: Context, symbol: Node, arguments: Sequence[Node], subject: Term | None, node: Node) -> Term:
    """The law with these parameters. The subject, if there is one, gives a normal law its shape."""
    op = law_named(symbol)
    if op is None or op is Op.WHITE_NOISE or len(arguments) != len(op.letters):
        raise ReadError(f"the distribution ${node.latex}$ is not known", node.span)
    if op is Op.NORMAL:
        return _normal(context, symbol, arguments, subject, node)
    values = [
        whole_number(context, part, "a number of trials") if letter == "i" else context.value(part)
        for letter, part in zip(op.letters, arguments, strict=True)
    ]
    values = [shapes.scalar(context, constant(context, value), node, "a parameter") for value in values]
    options = "the last parameter is a rate", "the last parameter is a scale"
    if op in (Op.EXPONENTIAL, Op.GAMMA_LAW) and context.choose(About.CONVENTION, op, node, *options):
        values[-1] = 1 / values[-1]
    return make(op, *values)


def _normal(context: Context, symbol: Node, arguments: Sequence[Node], subject: Term | None, node: Node) -> Term:
    mean, spread = map(context.value, arguments)
    shapes.square(context, spread, arguments[1], "a covariance matrix", certain=False)
    below, _ = scripts(symbol)
    if below is not None:
        shapes.settle(context, (size_of(context, below), spread.shape[0]))
    if subject is not None and not subject.is_scalar:
        shapes.column(context, subject, node, "what is normal")
        shapes.promote(context, spread, Form.SQUARE)
    column = zeros(spread.shape[0])
    if spread.is_scalar and not (mean.is_scalar and (subject is None or subject.is_scalar)):
        shapes.scalar(
            context, subject if mean.is_scalar and subject is not None else mean, node, "what has a scalar variance"
        )
    *_, mean, _ = shapes.same(context, [*([] if subject is None else [subject]), mean, column], node, "match")
    deviation = arguments[1].core.is_a(Kind.NAME, r"\sigma") and arguments[1].kind is not Kind.SUP
    options = r"the second parameter of a normal law is its variance", r"$\sigma$ is the standard deviation"
    if deviation and context.choose(About.CONVENTION, "deviation", node, *options):
        spread = spread**2
    return normal(constant(context, mean), constant(context, spread))


def quantile_of(context: Context, symbol: Node, group: Node | None) -> tuple[Term, bool] | None:
    r"""`z_{\alpha/2}`, `t_\alpha(n)`, `F_\alpha(m, n)`, and whether the group was part of it."""
    key, op = symbol.core.text, law_named(symbol)
    scripted = symbol.args[0] if op is Op.CHI_SQUARE else symbol
    if scripted.kind is not Kind.SUB or scripted.args[0].kind is not Kind.NAME or context.scope.knows(scripted.latex):
        return None
    level = scripted.args[1]
    decimal = level.kind is Kind.NUMBER and level.text.startswith(("0.", "."))
    if not (decimal or r"\alpha" in mentions(level)) or level.kind is Kind.LIST:
        return None
    if level.is_a(Kind.NAME) and (r"\alpha" in context.locals and context.locals[r"\alpha"].is_integer):
        return None
    if key == "z" and symbol is scripted and not (level.is_a(Kind.NAME) and context.scope.knows(key)):
        distribution, used = normal(0, 1), False
    elif op in (Op.STUDENT, Op.FISHER, Op.CHI_SQUARE) and group is not None and key != "f":
        distribution, used = law(context, symbol, arguments_of(group), None, symbol), True
    else:
        return None
    tail = shapes.scalar(context, context.value(level), level, "a level")
    lower = context.choose(
        About.CONVENTION, "tail", symbol, "quantiles cut off an upper tail", "quantiles cut off a lower tail"
    )
    return quantile(distribution, 1 - tail if lower else tail), used


def normal_density(context: Context, symbol: Node, group: Node) -> Term | None:
    r"""`\mathcal{N}(x \mid \mu, \Sigma)` and `\mathcal{N}(x; \mu, \Sigma)`."""
    inner, arguments = group.args[0], arguments_of(group)
    parted = inner.kind is Kind.GIVEN or inner.is_a(Kind.LIST, ";")
    if law_named(symbol) is not Op.NORMAL or not parted or len(arguments) != 3 or inner.args[0].kind is Kind.LIST:
        return None
    point = context.value(arguments[0])
    mean, spread = _normal(context, symbol, arguments[1:], point, group).args
    gap = make(Op.ADD, point, -mean)
    if spread.shape[0] is ONE:
        density = exp(-(gap**2 / make(Op.MUL, 2, spread))) / sqrt(make(Op.MUL, 2, PI, spread))
    else:
        density = exp(-(gap.T * inv(spread) * gap / 2)) / sqrt((2 * PI) ** spread.shape[0] * det(spread))
    return named(r"\mathcal{N}(#1 \mid #2, #3)", density, point, mean, spread)
