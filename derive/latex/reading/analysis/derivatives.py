r"""The notations for derivatives and differences: `\frac{d}{dx}`, `\partial f / \partial x`, `\nabla`, `\Delta`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.latex.reading import calls, lags, names
from derive.latex.reading import lexicon as lex
from derive.latex.reading.analysis import calculus
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.factors import Factors, is_series
from derive.latex.reading.heads import head, letter_of, mentions
from derive.latex.reading.probability.conventions import Function
from derive.latex.reading.probability.densities import is_density
from derive.latex.reading.probability.density_calls import density_call
from derive.latex.reading.ranges import scripts
from derive.latex.reading.scope import Form, Operator
from derive.latex.reading.symbols import has_value, whole_number
from derive.latex.reading.tree import Kind, Node, combined
from derive.terms import Op, Term


def is_difference(run: Factors, factor: Node, following: Node | None) -> bool:
    context, key = run.context, factor.core.text
    if key in context.scope.operators or not context.is_free(key):
        return context.scope.operators.get(key) is Operator.DIFFERENCE
    if following is None and factor.kind is Kind.SUP and any(mentions(root) & {"B", "L"} for root in context.roots):
        return True
    operand = next((part for part in reversed(run.pending) if part.core.text != key), None)
    if operand is None or following is None or operand.kind is not Kind.SUB or not is_series(operand):
        return False
    after = run.pending[: run.pending.index(operand)][-1:]
    below = scripts(factor)[0]
    if (after and after[0].core.kind is Kind.GROUP) or (below and below.kind is not Kind.NUMBER and below.text != "s"):
        return False
    context.guess(About.CONVENTION, f"${key}$ is the difference operator", factor, key)
    return True


def difference(run: Factors, factor: Node) -> Term:
    below, above = scripts(factor)
    if not run.pending and run.context.is_free("B"):
        run.context.note("shift", "B")
    term = 1 - (lags.SHIFT if below is None else lags.SHIFT ** whole_number(run.context, below, "a lag"))
    return term if above is None else term ** whole_number(run.context, above, "an order", Form.SIZE)


def _differentiated(run: Factors, operator: Node) -> Node:
    """What a derivative in front acts on."""
    rest = run.remaining(operator)
    first = rest.factors[0]
    called = len(rest.factors) > 1 and rest.factors[1].core.is_a(Kind.GROUP, "()") and first.core.kind is Kind.NAME
    tight = 2 if called else 1 if first.core.is_a(Kind.GROUP, "()", "[]", "{}") else 0
    dotted = [place for place, part in enumerate(rest.factors) if part.is_a(Kind.MARK, r"\cdot", r"\times")]
    tight = dotted[0] if dotted else tight
    options = ["the derivative takes all the factors after it", "the derivative takes only what comes next"]
    if 0 < tight < len(rest.factors):
        order = -1 if dotted else 1
        if run.context.choose(About.GROUPING, ("derivative", rest), rest, *options[::order]) != bool(dotted):
            return run.take(tight, operator)
    return run.take(len(rest.factors), operator)


def derivative(run: Factors, fraction: Node, function: Sequence[Node], variables: list[Node]) -> Term:
    context = run.context
    node = combined(Kind.PRODUCT, list(function)) if function else _differentiated(run, fraction)
    following = run.peek()
    if len(function) == 1 and following is not None and following.is_a(Kind.GROUP, "()"):
        own = names.own_arguments(context, node.latex)
        if following.args[0].items == own or (not own and variables[-1] in following.args[0].items):
            node = combined(Kind.PRODUCT, [node, run.pending.pop()])
        elif len(own) == len(following.args[0].items) and following.args[0].kind is not Kind.SUM:
            raise ReadError("a derivative at another point is not read in this form", following.span)
    if (slope := _at_its_argument(context, node, variables, fraction)) is not None:
        return slope
    called = None if has_value(context, node.latex) else names.at_own_arguments(context, node)
    term = context.value(node) if called is None else called
    for variable in reversed(variables):
        term = calculus.differentiate(context, term, context.value(variable), fraction)
    return term


def _at_its_argument(context: ReadingContext, operand: Node, variables: list[Node], node: Node) -> Term | None:
    r"""`\frac{d}{dx} f(x_t)` is `f'(x_t)`, where `x_t` is a value of `x`."""
    written = head(operand)
    if written is None or len(written.arguments) != 1 or len(set(variables)) > 1 or variables[0].kind is not Kind.NAME:
        return None
    (point,), name = written.arguments, variables[0].text
    if point == variables[0] or head(point) is None or point.core.text.replace("^{*}", "") != name:
        return None
    function = calls.callee(context, operand.args[0], operand.args[1], primed=True)
    if function is None or context.value(variables[0]) in context.value(point).free:
        return None
    return calculus.of_function(context, function, [context.value(point)], len(variables), node)


def gradient(run: Factors, operator: Node) -> Term:
    context = run.context
    below, above = scripts(operator)
    if above is not None and not above.is_a(Kind.NUMBER, "2"):
        raise ReadError("this power of a gradient is not read", operator.span)
    if below is None and operator.core.text == r"\partial":
        return slashed_derivative(run, operator)
    order = 1 + (above is not None)
    if (called := _take_call(run, operator)) is None:
        term, scripted = context.value(_differentiated(run, operator)), operator.core
    else:
        function, group, scripted = called
        points = calls.argument_values(context, group)
        if below is None or (len(points) == 1 and below not in _outside_subscripts(group)):
            return context.with_scripts(scripted, calculus.of_function(context, function, points, order, operator))
        term = function(points)
    target = context.value(below) if below is not None else _only_variable(term, operator)
    for again in range(order):
        term = calculus.differentiate(context, term, target.T if again and not target.is_scalar else target, operator)
    return context.with_scripts(scripted, term)


def _outside_subscripts(node: Node) -> Iterator[Node]:
    yield node
    for part in node.args if node.kind is not Kind.SUB else ():
        yield from _outside_subscripts(part)


def hessian(run: Factors, operator: Node) -> Term | None:
    r"""`\mathbf{H} f(x)`, where `H` means nothing else."""
    if operator.text not in ("H", r"\mathbf{H}") or not run.context.is_free(operator.text):
        return None
    if len(run.pending) < 2 or not run.pending[-1].is_a(Kind.NAME, "f", "g"):
        return None
    options = f"${operator.text} f$ is the Hessian of $f$", ""
    if run.context.choose(About.CONVENTION, "hessian", operator, *options) or not (called := _take_call(run, operator)):
        return None
    function, group, scripted = called
    points = calls.argument_values(run.context, group)
    return run.context.with_scripts(scripted, calculus.of_function(run.context, function, points, 2, operator))


def _take_call(run: Factors, operator: Node) -> tuple[Function, Node, Node] | None:
    r"""The function that comes next, its bracket, and the scripts that follow: those of `\nabla J(w)^\top`."""
    first, following = run.remaining(operator).factors[0], run.peek(1)
    symbol = first.args[0] if first.kind is Kind.SUP else first
    if following is not None and following.core.is_a(Kind.GROUP, "()") and first is symbol:
        group, scripted, count = following.core, following, 2
    elif not has_value(run.context, symbol.latex) and (own := names.own_arguments(run.context, symbol.latex)):
        group, count = Node(Kind.GROUP, "()", (combined(Kind.LIST, own, ","),), first.span), 1
        scripted = symbol.core if first is symbol else replace(first, args=(symbol.core, first.args[1]))
    else:
        return None
    if (call := density_call(symbol, group)) is not None and is_density(run.context, call):
        return None
    function = calls.callee(run.context, symbol, group, primed=True)
    if function is None:
        return None
    del run.pending[-count:]
    return function, group, scripted


def is_differential(run: Factors, letter: Node) -> bool:
    """Whether a `d` acts on what follows. It is a number only where the text or another use shows that."""
    following = run.peek()
    if following is None or following.kind is Kind.MARK or letter.kind is Kind.SUB:
        return False
    if letter.core.text == lex.DIFFERENTIAL:
        return True
    if not run.context.is_free("d") or run.context.is_used_as_value("d"):
        return False
    return _slash(run.remaining(letter).factors, "d") is not None or (head(following) is not None and not letter.args)


def _slash(factors: Sequence[Node], letter: str) -> int | None:
    marks = (place for place, factor in enumerate(factors[:-2]) if factor.is_a(Kind.MARK, "/"))
    return next((place for place in marks if factors[place + 1].is_a(Kind.NAME, letter)), None)


def slashed_derivative(run: Factors, operator: Node) -> Term:
    r"""`\partial f / \partial x` and `dh/d\theta`."""
    factors, letter = run.remaining(operator).factors, operator.core.text
    place = _slash(factors, letter)
    if place is None:
        raise ReadError("a differential is read only in a derivative or an integral", operator.span.to(factors[0].span))
    end = place + 3
    while operator.kind is Kind.SUP and factors[end + 1 :] and factors[end].is_a(Kind.NAME, letter):
        end += 2
    del run.pending[-end:]
    halves = [operator, *factors[:place]], list(factors[place + 1 : end])
    fraction = combined(Kind.FRACTION, [combined(Kind.PRODUCT, half) for half in halves])
    found = calculus.leibniz(fraction)
    return run.context.value(fraction) if found is None else derivative(run, fraction, *found)


def _only_variable(term: Term, operator: Node) -> Term:
    variables = [symbol for symbol in term.free if not symbol.is_integer and not symbol.is_scalar]
    usual = [symbol for symbol in variables if letter_of(symbol.name) in ("x", "w", "W", r"\theta", r"\beta")]
    if (len(variables) != 1 and len(usual) != 1) or term.op in (Op.SYMBOL, Op.TRANSPOSE):
        raise ReadError("it is not clear which variable this gradient is taken in", operator.span, r"write $\nabla_x$")
    return (usual or variables)[0]
