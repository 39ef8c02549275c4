r"""Statements about distributions: `X \sim N(0, 1)`, `Y \mid N \sim \mathrm{Bin}(N, q)` and `X \perp Y \mid Z`."""

from __future__ import annotations

from dataclasses import replace
from string import ascii_uppercase

from derive.latex.reading import lags, shapes
from derive.latex.reading import lexicon as lex
from derive.latex.reading.context import ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import arguments_of
from derive.latex.reading.matrices import line
from derive.latex.reading.probability import laws, moments
from derive.latex.reading.probability.density_calls import listed
from derive.latex.reading.symbols import randomised
from derive.latex.reading.tree import Kind, Node, combined
from derive.terms import (
    E,
    Op,
    Sort,
    Term,
    all_of,
    distributed_given,
    eq,
    independent_given,
    jointly,
    make,
    var,
    white_noise,
)


def distributed(context: ReadingContext, subject: Node, written: Node, node: Node) -> Term:
    subject, condition = subject.args if subject.is_a(Kind.GIVEN, "") else (subject, None)
    given = moments.conditions(context, condition)
    if any(part.sort is Sort.PROPOSITION for part in given):
        raise ReadError("a distribution given an event or a value is not read", node.span)
    is_tuple = subject.is_a(Kind.GROUP, "()") and subject.args[0].is_a(Kind.LIST, ",")
    term = line(context, subject.args[0].args, subject, across=False) if is_tuple else context.value(subject)
    randomised(context, subject, term)
    factors = [part for part in written.factors if not (part is written.factors[0] and part.text == r"\mathrm{IID}")]
    group = factors.pop() if factors and factors[-1].is_a(Kind.GROUP, "()", "[]") else None
    if len(factors) > 1 and all(part.kind is Kind.NAME and part.text in ascii_uppercase for part in factors):
        word = "".join(part.text for part in factors)  # NB(r, p) is no multiple of B(r, p)
        factors = [Node(Kind.NAME, rf"\mathrm{{{word}}}", (), written.span)]
    op = laws.law_named(factors[-1]) if factors else None
    if group is not None and len(factors) < 2 and (op is Op.WHITE_NOISE or not factors) and not given:
        return _by_moments(context, term, group, node, noise=op is Op.WHITE_NOISE)
    if op is None:
        raise ReadError(f"the distribution ${written.latex}$ is not known", written.span)
    symbol = factors.pop()
    if op is Op.NORMAL and factors and factors[-1].text in (lex.operator("ln"), lex.operator("log")):
        symbol = replace(factors.pop(), text=r"\mathrm{LogNormal}")
    if factors and factors[-1].is_a(Kind.MARK, r"\cdot", r"\times"):
        factors.pop()
    if factors:
        term = term / shapes.scalar(context, context.value(combined(Kind.PRODUCT, factors)), written, "a scale")
    bare = combined(Kind.PRODUCT, [symbol, *([_without_point(group, subject)] if group else [])])
    return distributed_given(term, laws.law_of(context, bare, term), *given)


def _without_point(group: Node, subject: Node) -> Node:
    r"""`x \sim N(x \mid \mu, \Sigma)` names its subject twice."""
    inside = group.args[0]
    parted = inside.is_a(Kind.GIVEN, "") or (inside.is_a(Kind.LIST, ";") and len(inside.args) == 2)
    return replace(group, args=inside.args[1:]) if parted and inside.args[0] in (subject, subject.core, _DOT) else group


_DOT = Node(Kind.MARK, r"\cdot")


def _by_moments(context: ReadingContext, term: Term, group: Node, node: Node, *, noise: bool) -> Term:
    r"""`w_t \sim WN(0, \sigma^2)`, and `x \sim (\mu, \Sigma)`."""
    if len(arguments_of(group)) != 2:
        raise ReadError("a distribution with no name needs a mean and a variance", group.span)
    mean, spread = map(context.value, arguments_of(group))
    time = lags.time_of(term) if noise else None
    if time is not None and shapes.is_zero(mean):
        return white_noise(time, shapes.scalar(context, spread, node, "a variance"), term)
    pairs = ([E(term), mean], [var(term), spread])
    return all_of(*(eq(*shapes.same(context, pair, node, "match")) for pair in pairs))


def same_parameters(context: ReadingContext, node: Node) -> Term:
    """An equation between two laws of one family."""
    first, second = (laws.law_of(context, side, None) for side in node.args)
    if first.op is not second.op:
        raise ReadError("an equation between laws of different families is not read", node.span)
    pairs = zip(first.args, second.args, strict=True)
    return all_of(*(eq(*shapes.same(context, pair, node, "compare")) for pair in pairs))


def independent(context: ReadingContext, left: Node, right: Node) -> Term:
    right, condition = right.args if right.is_a(Kind.GIVEN, "") else (right, None)
    groups = [moments.information(context, list(listed(side)), side) for side in (left, right, condition) if side]
    if any(part.sort is Sort.PROPOSITION for group in groups for part in group):
        raise ReadError("the independence of events is not read in this form", left.span.to(right.span))
    first, second, *given = (jointly(*group) for group in groups)
    return independent_given(first, second, *given) if given else make(Op.INDEPENDENT, first, second)
