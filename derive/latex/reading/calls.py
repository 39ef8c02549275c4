r"""A symbol before a bracket: a function with its arguments, or a factor before a group?

`f(x)` is a call if `f` is defined or declared as a function, and a product if `f` is declared as anything else. For an
undeclared letter the looks decide, and the other reading is offered: `f(x + h)` and `a(x)` are calls,
but `a(x + h)` is not.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from derive.latex.reading import lexicon as lex
from derive.latex.reading import shapes
from derive.latex.reading.calculus import of_function
from derive.latex.reading.context import About, Context
from derive.latex.reading.errors import ReadError
from derive.latex.reading.functions import scalar_function
from derive.latex.reading.heads import Head, arguments_of, head, is_bold, is_capital, letter_of, mentions, upper_index
from derive.latex.reading.lags import SHIFT
from derive.latex.reading.matrices import is_dots, line
from derive.latex.reading.scope import NO_HINT, Operator, Signature
from derive.latex.reading.symbols import SQUARED, could_index, defined, has_value, invent, whole_number
from derive.latex.reading.tree import Kind, Node
from derive.terms import Op, Sort, Term, eigenvalue, make, named

Function = Callable[[list[Term]], Term]

_FUNCTION_LETTERS = frozenset([*"fgFGJL", r"\ell"])
_POLYNOMIALS = frozenset([r"\phi", r"\theta", r"\psi", r"\Phi", r"\Theta", r"\Psi"])
_NOT_ARBITRARY = frozenset(
    rf"\mathrm{{{word}}}" for word in ("vec", "vech", "adj", "erf", "erfc", "softmax", "relu", "median", "mode", "mean")
)
_USUAL = {
    r"\Gamma": ("gamma", "the gamma function"),
    r"\Phi": ("normal_cdf", "the standard normal distribution function"),
    r"\sigma": ("sigmoid", "the logistic function"),
}


def call(context: Context, symbol: Node, group: Node) -> Term | None:
    """The value of `symbol group`, if that is a call. The symbol may carry primes or a power."""
    symbol = symbol if _order(symbol.args[1] if symbol.kind is Kind.SUP else None) else upper_index(symbol)
    marked, script = (symbol.args[0], symbol.args[1]) if symbol.kind is Kind.SUP else (symbol, None)
    function = callee(context, symbol, group, marked_only=True) if script is not None else None
    if function is not None:
        return function(argument_values(context, group))
    order = _order(script)
    if order and has_value(context, symbol.latex):
        return None
    function = callee(context, marked, group, primed=bool(order))
    if function is None:
        return None
    points = argument_values(context, group)
    if order:
        return of_function(context, function, points, order, symbol)
    if script is not None and script.latex == "-1":
        raise ReadError("the inverse of a function is not read", symbol.span)
    if script is None:
        return function(points)
    return context.with_scripts(replace(symbol, args=(symbol.core, script)), function(points))


def _order(script: Node | None) -> int:
    if script is not None and script.is_a(Kind.MARK, "'", "''", "'''"):
        return len(script.text)
    if script is not None and script.is_a(Kind.GROUP, "()") and script.args[0].is_a(Kind.NUMBER, *"1234"):
        return int(script.args[0].text)
    return 0


def argument_values(context: Context, group: Node) -> list[Term]:
    items = arguments_of(group)
    if any(map(is_dots, items)):
        return [line(context, items, group, across=False)]
    return [context.value(item) for item in items]


def callee(
    context: Context, symbol: Node, group: Node, *, primed: bool = False, marked_only: bool = False
) -> Function | None:
    """The function that a symbol names before this group, if it names one."""
    written = head(symbol)
    if written is None or not group.is_a(Kind.GROUP, "()", "[]") or written.key in context.locals:
        return None
    items = arguments_of(group)
    count = 1 if any(map(is_dots, items)) else len(items)
    function = _stated(context, written, symbol, group, count)
    if function is not None or marked_only or group.text != "()":
        return function
    if (
        len(written.subscripts) == 1
        and written.base == r"\lambda"
        and context.is_free(written.base)
        and count == 1
        and could_index(context, written.subscripts[0], expected=False)
        and not context.plan.get("eigenvalue")
    ):
        matrix = context.value(items[0])
        if not matrix.is_scalar and matrix.shape[0] is matrix.shape[1]:
            sentence = r"$\lambda_k(A)$ is the $k$-th largest eigenvalue"
            context.choose(About.CONVENTION, "eigenvalue", symbol, sentence, "", key=written.base)
            return lambda points: eigenvalue(points[0], whole_number(context, written.subscripts[0], "an index"))
    return (
        _unspecified(context, written, symbol, group, count) if _looks_called(context, written, group, primed) else None
    )


def _stated(context: Context, written: Head, symbol: Node, group: Node, count: int) -> Function | None:
    scope, base = context.scope, written.base + SQUARED * written.squared
    for key, subscripts in ((written.key, ()), (base, written.subscripts)):
        signature = Signature(key, len(subscripts), count)
        definition = scope.definitions.get(signature) or scope.definitions.get(signature._replace(key=key + SQUARED))
        if definition is None:
            continue
        if (
            key in ("p", "P", "q")
            and [item.latex for item in arguments_of(group)] != list(definition.parameters)
            and (count > 1 or group.args[0].kind is Kind.NAME)
        ):
            raise ReadError(f"${key}$ may be another density here than where it was defined", symbol.span)
        indices = [whole_number(context, part, "an index") for part in subscripts]

        def use(points: list[Term], key: str = key, indices: list[Term] = indices) -> Term:
            term = defined(context, key, indices, points, replace(symbol, span=symbol.span.to(group.span)))
            if term is None:
                raise ReadError(f"${key}$ is not defined", symbol.span)
            return term

        return use
    declared = scope.symbols.get(written.key)
    if (
        declared is not None
        and declared.sort is Sort.FAMILY
        and group.text == "()"
        and (declared.data.smooth or (declared.data.arity == count and not written.subscripts))
    ):
        if not declared.data.smooth:
            return lambda _: declared(*(whole_number(context, item, "an index") for item in arguments_of(group)))
        _remember(context, written, group)
        return lambda points: declared(*points)
    if scope.hints.get(written.key, NO_HINT).function and group.text == "()":
        return _unspecified(context, written, symbol, group, count)
    return None


def _remember(context: Context, written: Head, group: Node) -> None:
    items = arguments_of(group)
    if all((part := head(item)) and not part.arguments and part.base not in context.locals for item in items):
        context.note("arguments", written.key, items)


def _looks_called(context: Context, written: Head, group: Node, primed: bool) -> bool:
    inside, key = group.args[0], written.key
    listed = inside.kind in (Kind.LIST, Kind.GIVEN)
    if has_value(context, key) or (
        key in (r"\pi", "n") and inside.kind is not Kind.NAME and inside.kind is not Kind.SUB
    ):
        if listed and not any(map(is_dots, inside.items)) and inside.kind is Kind.GIVEN:
            raise ReadError(f"${key}{group.latex}$ is a density or a function that is not defined", group.span)
        return False
    family = context.scope.symbols.get(written.base)
    if written.subscripts and family is not None and (family.sort is Sort.FAMILY or not family.is_scalar):
        return False
    if written.subscripts and (context.scope.knows(written.base) and not listed and inside.kind is Kind.SUM):
        return False
    if (
        (key in mentions(inside) and not _is_applied_in(key, inside))
        or context.scope.operators.get(key) is not None
        or inside.kind is Kind.MATRIX
    ):
        return False
    if key in ("I", r"\mathbf{I}") or (key in ("B", "L") and context.fact("shift", key)):
        return False
    shifted = any(context.scope.operators.get(name) is Operator.BACKSHIFT for name in mentions(inside))
    lone = inside.core.kind in (Kind.NAME, Kind.NUMBER) and (
        inside.kind is not Kind.SUP or shifted or inside.core.text == "B" or key in _POLYNOMIALS
    )
    if listed or context.fact("function", key) or (written.base.startswith(r"\mathrm") and inside.kind is not Kind.SUM):
        return True
    usual = (letter_of(key) in _FUNCTION_LETTERS and not is_bold(key)) or (key in _USUAL and key != r"\sigma")
    usual = usual or (is_capital(key) and any(part.is_a(Kind.NAME, *"xyzXYZ") for part in written.subscripts))
    if inside.kind is Kind.NUMBER and not usual and not is_bold(key) and letter_of(key) not in lex.GREEK:
        lone = inside.text in ("0", "1")
    if not (lone or usual or (primed and not is_bold(key) and key in "huv")):
        return False
    options = f"${key}$ is a function", f"${key}$ is a factor, not a function"
    return not context.choose(About.SYMBOL, ("function", key), group, *options, key=key)


def _is_applied_in(key: str, node: Node) -> bool:
    """Whether a symbol stands before a bracket, as a function would, and is no count or probability."""
    products = [part.args for part in node.walk() if part.kind is Kind.PRODUCT]
    return key not in "np" and any(
        factor.latex == key and following.core.is_a(Kind.GROUP, "()")
        for run in products
        for factor, following in pairwise(run)
    )


def _unspecified(context: Context, written: Head, symbol: Node, group: Node, count: int) -> Function:
    key = written.key
    hinted = key in context.scope.hints
    if group.args[0].kind is Kind.GIVEN or (key in ("p", "q") and not hinted):
        raise ReadError(
            f"${key}{group.latex}$ is a density or a probability that is not defined", symbol.span.to(group.span)
        )
    if key.lower() in _NOT_ARBITRARY and not hinted:
        raise ReadError(f"${key}$ is not read", symbol.span)
    if any(sign.key == key and sign.arguments for sign in context.scope.definitions):
        raise ReadError(f"${key}$ was defined with another number of arguments", group.span)
    if written.base.startswith(r"\mathrm") and not hinted and key not in context.scope.symbols:
        context.guess(About.SYMBOL, f"${key}$ is an arbitrary function", symbol, key)
    context.note("function", key)
    _remember(context, written, group)
    indexed = any(name in context.locals for part in written.subscripts for name in mentions(part))
    indexed = indexed or bool(written.subscripts and (context.generic or context.fact("functions", written.base)))
    if indexed:
        context.note("functions", written.base)

    def use(points: list[Term]) -> Term:
        if any(SHIFT in point.free for point in points):
            raise ReadError(f"the polynomial ${key}$ is not defined", symbol.span, f"define ${key}(z)$")
        if key in _USUAL and count == 1 and not hinted and points[0].is_scalar:
            lagged = Operator.BACKSHIFT in context.scope.operators.values() or context.fact("indexed", r"\phi")
            if key == r"\Phi" and lagged:
                raise ReadError(f"the polynomial ${key}$ is not defined", symbol.span, f"define ${key}(z)$")
            if not context.choose(About.CONVENTION, key, symbol, f"${key}$ is {_USUAL[key][1]}", "", key=key):
                return scalar_function(_USUAL[key][0], shapes.scalar(context, points[0], group, "its argument"))
        if (
            key in ("B", r"\mathrm{Beta}")
            and count == 2
            and not hinted
            and all(point.is_scalar for point in points)
            and not context.choose(About.CONVENTION, "beta", symbol, f"${key}$ is the beta function", "", key=key)
        ):
            first, second, both = (make(Op.GAMMA, point) for point in (*points, make(Op.ADD, *points)))
            return named(key + "(#1, #2)", first * second / both, *points)
        indices = [whole_number(context, part, "an index") for part in written.subscripts] if indexed else []
        function = invent(context, Signature(written.base if indexed else key, 0, len(indices) + count), symbol)
        return make(Op.APPLY, function, *indices, *points)

    return use
