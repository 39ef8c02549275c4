r"""Integrals, and sums over the values of a variable or the members of a set.

    \int_0^1 f(x) \, dx      \int dx \, f(x)      \iint p(x, y) \, dx \, dy      \sum_z p(x, z)      \sum_{x \in D} f(x)

With no limits, the integrand shows the range: a density's whole space, or the support of a familiar kernel.
"""

from __future__ import annotations

from collections.abc import Sequence

from derive.latex.reading import lexicon as lex
from derive.latex.reading import shapes
from derive.latex.reading.analysis.variables import binding, variable_for
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.factors import Factors
from derive.latex.reading.heads import INDEX_LETTERS, bound_by, head, index_name, letter_of, mentions, subscripts_of
from derive.latex.reading.probability.densities import densities_in_view, enumerated_space, spaces_of
from derive.latex.reading.probability.density_calls import density_calls, is_variable, lower_case, variable_of
from derive.latex.reading.ranges import is_renumbered, scripts
from derive.latex.reading.scope import Form
from derive.latex.reading.symbols import size_of
from derive.latex.reading.tree import Kind, Node, combined
from derive.latex.reading.usage import is_called
from derive.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Op,
    Term,
    exp,
    function,
    indicator,
    integer,
    integral,
    integral_over,
    log,
    make,
    named,
    subterms,
    unnamed,
    volume_integral,
)

SIGNS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}
_REALS = (r"\mathbb{R}", r"\mathbf{R}", "R")
Limits = tuple[Term, Term]


def is_differential(factors: Sequence[Node], place: int) -> bool:
    is_d = factors[place].core.is_a(Kind.NAME, "d", lex.DIFFERENTIAL) and factors[place].kind is not Kind.SUB
    return is_d and place + 1 < len(factors) and is_variable(factors[place + 1])


def integrated(run: Factors, sign: Node) -> Term:
    if (first := run.peek()) is not None and first.is_a(Kind.GROUP, ""):
        run.pending[-1:] = reversed(first.args[0].factors)
    factors = _with_differential_last(run.remaining(sign).factors)
    body, variables, end = _parts(factors, sign)
    run.pending[:] = reversed(factors[end:])
    return _integral(run.context, sign, variables, combined(Kind.PRODUCT, body) if body else None)


def _with_differential_last(factors: Sequence[Node]) -> Sequence[Node]:
    r"""`\frac{dx}{x}` as `\frac{1}{x} dx`, and the physicists' `dx \, f(x)` as `f(x) \, dx`."""
    lead = 0
    while lead < len(factors) and is_differential(factors, lead):
        lead += 2
    if lead and factors[lead:]:
        return (*factors[lead:], *factors[:lead])
    above = factors[-1].args[0].factors if factors[-1].kind is Kind.FRACTION else ()
    if len(above) > 1 and is_differential(above, len(above) - 2):
        top = combined(Kind.PRODUCT, above[:-2] or [Node(Kind.NUMBER, "1", (), factors[-1].span)])
        return (*factors[:-1], Node(Kind.FRACTION, "", (top, factors[-1].args[1]), factors[-1].span), *above[-2:])
    return factors


def _parts(factors: Sequence[Node], sign: Node) -> tuple[Sequence[Node], list[Node], int]:
    """The integrand, the variables, and where the integral ends."""
    inner = 0
    for place, factor in enumerate(factors):
        inner += SIGNS.get(factor.core.text, 0)
        if is_differential(factors, place) and (inner := inner - 1) < 0:
            break
    else:
        raise ReadError("this integral has no differential at the end of its product", sign.span.to(factors[-1].span))
    end = place + 2
    while sign.kind is not Kind.SUP and end < len(factors) and is_differential(factors, end):
        end += 2
    span = sign.span.to(factors[end - 1].span)
    if end < len(factors) and factors[end].is_a(Kind.GROUP, "()") and is_variable(factors[end].args[0].items[0]):
        raise ReadError("an integral against a measure is not read", span.to(factors[end].span))
    if any(factor.kind is Kind.DOTS for factor in factors[: end + 1]) and SIGNS.keys() & {f.core.text for f in factors}:
        raise ReadError("an integral over a varying number of variables is not read", span)
    body = factors[: place - (place > 0 and factors[place - 1].is_a(Kind.MARK, r"\cdot", r"\times"))]
    return body, list(factors[place + 1 : end : 2]), end


def _integral(context: ReadingContext, sign: Node, names: list[Node], integrand: Node | None) -> Term:
    below, above = scripts(sign)
    node = combined(Kind.PRODUCT, [sign, names[-1]])
    limits = _limits(context, below, above, sign)
    variables = [variable_for(context, name, scalar=above is not None) for name in names]
    with binding(context, names, variables):
        body = context.value(integrand) if integrand else ONE
    if below is not None and below.kind is Kind.SUP and below.core.text in _REALS and len(variables) == 1:
        _fit_length(context, variables[0], below.args[1])
    for name, variable in zip(names, variables, strict=True):
        spaces = spaces_of(variable, body)
        if spaces and _covers_space(context, name, limits, node):
            body = over_space(context, variable, body, _region(below if limits is None else None, name), node)
        elif limits is not None:
            scalar = shapes.scalar(context, body, node, "an integrand")
            whole = limits == (MINUS_INFINITY, INFINITY)
            body = volume_integral(variable, scalar) if whole else integral(variable, *limits, scalar)
        elif region := _region(below, name):
            body = over_space(context, variable, body, region, node)
        else:
            body = _without_limits(context, name, variable, body, node)
    return body


def _fit_length(context: ReadingContext, variable: Term, length: Node) -> None:
    if length.kind is not Kind.MARK and length.text != "1":
        shapes.promote(context, variable, Form.VECTOR)
        if not shapes.settle(context, (size_of(context, length), variable.shape[0])):
            raise ReadError("the variable does not lie in the space that is integrated over", length.span)


def _limits(context: ReadingContext, below: Node | None, above: Node | None, sign: Node) -> Limits | None:
    if below is not None and above is None and below.core.is_a(Kind.NAME, *_REALS):
        positive = any(part.is_a(Kind.MARK, "+") for part in below.walk())
        return ZERO if positive else MINUS_INFINITY, INFINITY
    if below is not None and above is None and below.is_a(Kind.GROUP, "[]", "()") and len(below.args[0].items) == 2:
        below, above = below.args[0].items
    if above is None:
        return None
    if below is None:
        raise ReadError("an integral with only an upper limit is not read", sign.span)
    ends = [context.value(end.args[1] if end.is_a(Kind.RELATION, "=") else end) for end in (below, above)]
    first, last = (end if end.op is Op.INFINITY else shapes.scalar(context, end, sign, "a limit") for end in ends)
    return first, last


def _covers_space(context: ReadingContext, name: Node, limits: Limits | None, node: Node) -> bool:
    if limits in ((ZERO, ONE), (ZERO, INFINITY)) and letter_of(name.latex) in lex.GREEK:
        context.guess(About.CONVENTION, f"the integral is over all the values of ${name.latex}$", node)
        return True
    return limits in (None, (MINUS_INFINITY, INFINITY))


def _region(below: Node | None, name: Node) -> str:
    r"""The name of the set that a variable runs over, unless that is all its values, as `\mathcal{X}` is for `x`."""
    if below is None:
        return ""
    region = below.args[1] if below.is_a(Kind.RELATION, r"\in") else below
    if region.kind in (Kind.RELATION, Kind.LOGIC, Kind.GIVEN) or region.kind is Kind.GROUP:
        raise ReadError("this range is not read", below.span)
    letter, own = letter_of(region.latex), letter_of(name.latex)
    is_range = letter.lower() == own.lower() and (
        region.core.text not in ("A", "B", "C", "S") and region.core is region
    )
    listed = name in region.items or (name.latex in mentions(region) and len(region.factors) == 1)
    words = region.factors[0].text in (r"\mathrm{Val}", r"\mathrm{supp}", r"\Omega")
    return "" if is_range or listed or words else region.latex


def over_space(
    context: ReadingContext, variable: Term, body: Term, region: str, node: Node, *, counting: bool = False
) -> Term:
    """The integral or the sum over a named set, or over all the values of the variable."""
    spaces = {region} if region else spaces_of(variable, body) or {variable.name.rstrip("'")}
    if len(spaces) > 1:
        raise ReadError(f"${variable.name}$ stands for several variables of a density", node.span)
    if region and context.learnt.facts.setdefault(("region", ""), region) != region:
        context.unrefutable = "nothing is known of how its sets are related"
    elif region and not mentions(context.roots[0]).isdisjoint("nmNM"):
        context.unrefutable = f"nothing is known of the size of ${region}$"
    elif region and spaces_of(variable, body):
        context.unrefutable = f"the text may know more of ${region}$, such as that its members are independent"
    elif not region and not spaces_of(variable, body):
        context.unrefutable = f"nothing is known of the values that ${variable.name}$ takes"
    return integral_over({spaces.pop(): variable}, body, counting=counting)


def _without_limits(context: ReadingContext, name: Node, variable: Term, body: Term, node: Node) -> Term:
    if _is_indefinite(context.roots[context.place], name, node.args[0]):
        raise ReadError("an indefinite integral is not read", node.span)
    limits = _support(variable, body) if body.is_scalar and not densities_in_view(context) else None
    if limits is None:
        return over_space(context, variable, body, "", node)
    context.unrefutable = "the range of an integral is not stated"
    words = {ONE: "from 0 to 1", INFINITY: "over the positive numbers"}[limits[1]]
    whole = limits[0] is MINUS_INFINITY
    context.guess(About.CONVENTION, f"the integral in ${name.latex}$ is {'over all values' if whole else words}", node)
    return volume_integral(variable, body) if whole else integral(variable, *limits, body)


def _is_indefinite(relation: Node, name: Node, sign: Node) -> bool:
    """Whether the other side of the equation still has the variable."""
    for side, other in (relation.args, relation.args[::-1]) if relation.kind is Kind.RELATION else ():
        summands = (part.unsigned for part in (side, *side.args))
        if any(sign is factor for part in summands for factor in part.factors):
            binds = any(part.text in (*SIGNS, r"\sum", "E", lex.EXPECTATION) for part in other.walk())
            return name.latex in mentions(other) and not binds and not density_calls(other)
    return False


def _support(variable: Term, body: Term) -> Limits | None:
    """The range of the beta, gamma or Gaussian kernel that the integrand holds."""
    parts = [part for part in subterms(body) if variable in part.free]
    bases = {unnamed(part.args[0]) for part in parts if part.op is Op.POW and part.args[1].op is not Op.NUMBER}
    if any(part.op is Op.APPLY and part.args[0].data.smooth for part in parts):
        return None
    if variable.is_scalar and make(Op.ADD, 1, -variable) in bases:
        return ZERO, ONE
    exponents = [inner for part in parts if part.op is Op.EXP for inner in subterms(part) if variable in inner.free]
    if variable.is_scalar and exponents and variable in bases:
        return ZERO, INFINITY
    squared = any(part.op is Op.TRANSPOSE or (part.op is Op.POW and part.args[1].data == 2) for part in exponents)
    divides = any(part.op in (Op.DIV, Op.LOG, Op.SQRT) and variable in part.args[-1].free for part in parts)
    return (MINUS_INFINITY, INFINITY) if squared and not divides and variable.shape[1] is ONE else None


# Sums


def over_values(context: ReadingContext, op: Op, sign: Node, body: Node) -> Term | None:
    """A sum or a product that is over values or the members of a set, and not over a range of integers."""
    below, above = scripts(sign)
    if below is None:
        return None
    if op is Op.SUM and (space := enumerated_space(context, sign)):
        (index,) = bound_by(sign)
        context.guess(About.CONVENTION, f"${index}$ runs over all the values of ${space}$", sign)
        context.unrefutable = f"${index}$ is taken to run over all the values of ${space}$"
        variable = context.variable(integer(index))
        with context.setting(locals=context.locals | {index: variable}):
            return integral_over({space: variable}, context.value(body), counting=True)
    pairs = _members(below) if above is None else None
    if (
        not pairs
        or is_renumbered(context, below, body)
        or all(region is None and _counts(context, name, body) for name, region in pairs)
    ):
        return None
    names = [name for name, _ in pairs]
    if any(is_called(name, body) for name in names):
        raise ReadError("a sum over functions is not read", sign.span.to(body.span))
    variables = [variable_for(context, name, whole=_is_subscript(name, body)) for name in names]
    with binding(context, names, variables):
        term = context.value(body)
    if op is Op.PRODUCT:
        if not _is_likelihood(term):
            raise ReadError(
                "a product over a set is read only where its factors are densities", sign.span.to(body.span)
            )
        term = log(shapes.scalar(context, term, body, "each factor"))
    for (name, region), variable in reversed(list(zip(pairs, variables, strict=True))):
        space = _region(region, name)
        if region is not None and space and not mentions(region).isdisjoint(context.locals):
            term, space = make(Op.MUL, _is_member(context, variable, region), term), ""
        term = over_space(context, variable, term, space, sign, counting=True)
    return exp(term) if op is Op.PRODUCT else term


def _is_likelihood(term: Term) -> bool:
    """Whether this is made of densities and exponentials, and so has a logarithm."""
    term = unnamed(term)
    if term.op in (Op.MUL, Op.DIV, Op.SUM_OVER, Op.INTEGRAL_OVER):
        return all(map(_is_likelihood, term.args[term.op.binds :]))
    return term.op in (Op.DENSITY, Op.EXP)


def _is_member(context: ReadingContext, variable: Term, region: Node) -> Term:
    """The indicator of a set that changes with an index, such as the cluster C_k. Nothing else is known of it."""
    keys = sorted(mentions(region) & context.locals.keys())
    context.unrefutable = f"nothing is known of ${region.latex}$"
    arguments = [variable, *(context.locals[key] for key in keys)]
    level = function(rf"\chi_{{{region.latex}}}", len(arguments))(*arguments)
    return named(rf"\mathbf{{1}}\{{#1 \in {region.latex}\}}", indicator(level > 0), variable)


def _members(below: Node) -> list[tuple[Node, Node | None]] | None:
    """The variables under a sum, each with its set if it has one."""
    pairs: list[tuple[Node, Node | None]] = []
    for item in below.items:
        names, region = item.args if item.is_a(Kind.RELATION, r"\in") else (item, None)
        if region is not None and (region.kind is Kind.GROUP or region.core.text.startswith(r"\mathbb{")):
            return None
        pairs += [(name, region) for name in names.items]
    return pairs if all(is_variable(name) for name, _ in pairs) else None


def _is_subscript(name: Node, body: Node) -> bool:
    scripted = (part for part in body.walk() if part.kind is Kind.SUB and part.core.text != r"\sum")
    return any(name in subscripts_of(part.args[1]) for part in scripted) or index_name(name) in tuple("ij")


def _counts(context: ReadingContext, name: Node, body: Node) -> bool:
    """Whether a variable that has no limits is an index, which runs from 1."""
    points = (item for call in densities_in_view(context) for item in call.items)
    if any(
        name in (variable_of(item), *item.args[1:2]) for item in points if item.kind is not Kind.SUB or item == name
    ):
        return False
    return bool(index_name(name)) and (name.core.text in INDEX_LETTERS - {"h", "s"} or _is_subscript(name, body))


def size_of_set(context: ReadingContext, node: Node) -> Term | None:
    r"""`|D|`, where the formula sums over `D`."""
    members = node.args[0]
    signs = (part for root in context.at_hand for part in root.walk() if part.kind is Kind.SUB)
    for sign in (sign for sign in signs if sign.args[0].is_a(Kind.NAME, r"\sum")):
        for name, region in _members(sign.args[1]) or ():
            if region == members and head(members) is not None and not mentions(members) & context.locals.keys():
                space = _region(region, name) or lower_case(name.latex)
                return named(node.latex, integral_over({space: integer("i")}, ONE, counting=True))
    return None
