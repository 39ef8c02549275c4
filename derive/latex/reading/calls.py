r"""A symbol before a bracket: a function with its arguments, or a factor before a group?

`f(x)` is a call if `f` is defined or declared as a function. It is a product if `f` is known to be a value, from a
declaration or because it stands alone elsewhere, as in `a(a + b)`. Otherwise it is a call wherever that could matter,
and the product is offered as a doubtful reading: `\sigma^2(X + Y) = \sigma^2(X) + \sigma^2(Y)` is not algebra.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from derive.latex.reading import lexicon as lex
from derive.latex.reading import shapes
from derive.latex.reading.analysis.calculus import of_function
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import Head, arguments_of, head, is_bold, is_capital, letter_of, mentions, upper_index
from derive.latex.reading.lags import SHIFT
from derive.latex.reading.matrices import is_dots, line
from derive.latex.reading.names import own_arguments
from derive.latex.reading.probability.conventions import Function, conventional, special_function, spells_a_variable
from derive.latex.reading.scope import NO_HINT, Form, Operator, Signature
from derive.latex.reading.symbols import SQUARED, could_index, defined, has_value, invent, known, whole_number
from derive.latex.reading.syntax.grammar import expression
from derive.latex.reading.tree import Kind, Node
from derive.latex.reading.usage import MEMBERS, is_transposed, is_word
from derive.terms import (
    ONE,
    Op,
    Sort,
    Term,
    eigenvalue,
    eq,
    make,
    named,
    normal,
    number,
    quantile,
    sqrt,
    unnamed,
)

_FUNCTION_LETTERS = frozenset([*"fgFGJL", r"\ell"])
_POLYNOMIALS = frozenset([r"\phi", r"\theta", r"\psi", r"\Phi", r"\Theta", r"\Psi"])
_NOT_ARBITRARY = frozenset(rf"\mathrm{{{word}}}" for word in ("vech", "adj", "median", "mode", "mean"))
_SPECTRA = {r"\lambda": "eigenvalue", r"\sigma": "singular value"}
_USUALLY_INVERTED = frozenset([*"IJHKV", r"\Sigma"])
_USUAL = (r"\Gamma", r"\Phi", r"\sigma")


def call(context: ReadingContext, symbol: Node, bracket: Node) -> Term | None:
    """The value of `symbol bracket`, if that is a call, without the scripts that the bracket may carry."""
    group = bracket.core
    is_layer = any(upper_index(part) is not part for part in group.walk())  # as in f^{(1)}(W^{(1)} x)
    is_derivative = symbol.kind is Kind.SUP and _order(symbol.args[1]) and not (is_layer and symbol.args[1].args)
    symbol = symbol if is_derivative else upper_index(symbol)
    marked, script = (symbol.args[0], symbol.args[1]) if symbol.kind is Kind.SUP else (symbol, None)
    function = callee(context, symbol, bracket, marked_only=True) if script is not None else None
    if function is not None:
        return function(argument_values(context, group))
    order = _order(script)
    if (order and has_value(context, symbol.latex)) or is_transposed(symbol):
        return None
    function = callee(context, marked, bracket, primed=bool(order), raised=script is not None and not order)
    if function is None:
        return None
    points = argument_values(context, group)
    if order:
        return of_function(context, function, points, order, symbol)
    if script is None:
        return function(points)
    if script.latex == "-1":
        return _inverse(context, function, marked, points, symbol)
    if not script.is_a(Kind.NUMBER) and not context.scope.knows(marked.latex):
        return _unspecified(context, Head(symbol.latex, symbol.latex), symbol, group, len(points))(points)
    return context.with_scripts(replace(symbol, args=(symbol.core, script)), function(points))


def _inverse(context: ReadingContext, function: Function, name: Node, points: list[Term], node: Node) -> Term:
    r"""`\Phi^{-1}(p)` is a quantile, and `I^{-1}(\theta)` the inverse of a value."""
    value = function(points)
    if unnamed(value).op is Op.NORMAL_CDF:
        return named(node.latex + "(#1)", quantile(normal(0, 1), 1 - points[0]), *points)
    if value.is_scalar and letter_of(name.latex) not in _USUALLY_INVERTED:
        context.unrefutable = f"nothing is used of how ${node.latex}$ undoes ${name.latex}$"
        context.guess(About.CONVENTION, f"${node.latex}$ is an inverse function, not a reciprocal", node)
        return invent(context, Signature(node.latex, 0, len(points)), node)(*points)
    return make(Op.INVERSE, shapes.square(context, value, node, "what is inverted", certain=False))


def _order(script: Node | None) -> int:
    if script is not None and script.is_a(Kind.MARK, "'", "''", "'''"):
        return len(script.text)
    if script is not None and script.is_a(Kind.GROUP, "()") and script.args[0].is_a(Kind.NUMBER, *"1234"):
        return int(script.args[0].text)
    return 0


def argument_values(context: ReadingContext, group: Node) -> list[Term]:
    items = arguments_of(group)
    if any(map(is_dots, items)):
        return [line(context, items, group, across=False)]
    return [context.value(item) for item in items]


def callee(
    context: ReadingContext,
    symbol: Node,
    bracket: Node,
    *,
    primed: bool = False,
    raised: bool = False,
    marked_only: bool = False,
) -> Function | None:
    """The function that a symbol names before this bracket, if it names one."""
    written, group = head(symbol), bracket.core
    if written is None or not group.is_a(Kind.GROUP, "()", "[]") or written.key in context.locals:
        return None
    items = arguments_of(group)
    count = 1 if any(map(is_dots, items)) else len(items)
    function = _stated(context, written, symbol, group, count)
    if function is not None or marked_only:
        return function
    if (usual := conventional(context, written, symbol, items)) is not None:
        return usual
    if count == 1 and (function := _eigenvalue(context, written, symbol, items[0])) is not None:
        return function
    called = _is_called(context, written, bracket, primed=primed, raised=raised)
    return _unspecified(context, written, symbol, group, count) if called else None


def _eigenvalue(context: ReadingContext, written: Head, symbol: Node, argument: Node) -> Function | None:
    r"""`\lambda_k(A)`, `\lambda_{\max}(A)`, and likewise the singular values `\sigma_k(A)`."""
    if len(written.subscripts) not in (1, 3) or written.base not in _SPECTRA or has_value(context, written.key):
        return None
    script, kind = symbol.args[1], _SPECTRA[written.base]
    end = next((word for word in ("max", "min") if script.latex in (word, lex.operator(word))), "")
    if not end and not (context.is_free(written.base) and could_index(context, script, expected=False)):
        return None
    if not end and (context.plan.get(kind) or context.is_used_as_value(written.base + MEMBERS)):
        return None
    matrix = context.value(argument)
    if end:
        shapes.promote(context, matrix, Form.MATRIX)
    elif ONE in matrix.shape or (kind == "eigenvalue" and matrix.shape[0] is not matrix.shape[1]):
        return None
    else:
        sentence = f"${written.base}_k(A)$ is the $k$-th largest {kind}"
        context.choose(About.CONVENTION, kind, symbol, sentence, "", key=written.base, doubtful=True)

    def use(points: list[Term]) -> Term:
        (matrix,) = points
        if kind == "eigenvalue":
            square = shapes.square(context, matrix, argument, "what has eigenvalues")
        elif end == "min" and matrix.shape[0] is not matrix.shape[1]:
            raise ReadError("the least singular value is read only of a square matrix", symbol.span)
        else:
            square = matrix.T * matrix
        place = {"max": ONE, "min": square.shape[0]}[end] if end else whole_number(context, script, "an index")
        value = eigenvalue(square, place) if kind == "eigenvalue" else sqrt(eigenvalue(square, place))
        if end:
            return named(rf"{written.base}_{{\{end}}}(#1)", value, matrix)
        return value if kind == "eigenvalue" else named(r"\sigma_{#1}(#2)", value, place, matrix)

    return use


def _stated(context: ReadingContext, written: Head, symbol: Node, group: Node, count: int) -> Function | None:
    scope, base = context.scope, written.base + SQUARED * written.squared
    for key, subscripts in ((written.key, ()), (base, written.subscripts)):
        signature = Signature(key, len(subscripts), count)
        definition = scope.definitions.get(signature) or scope.definitions.get(signature._replace(key=key + SQUARED))
        # A density of one variable is a plain function too, as in p(0) or p'(x).
        alike = [sign for sign in scope.definitions if sign.slots and sign[:3] == (key, 0, 1) and count == 1]
        slots = alike[0].slots if definition is None and len(alike) == 1 and not subscripts else ""
        if definition is None and not slots:
            continue
        indices = [whole_number(context, part, "an index") for part in subscripts]

        def use(points: list[Term], key: str = key, indices: list[Term] = indices, slots: str = slots) -> Term:
            term = defined(context, key, indices, points, replace(symbol, span=symbol.span.to(group.span)), slots)
            if term is None:
                raise ReadError(f"${key}$ is not defined", symbol.span)
            return term

        return use
    if count == 1 and (spread := _with_entries(context, written, symbol)) is not None:
        return spread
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


def _with_entries(context: ReadingContext, written: Head, symbol: Node) -> Function | None:
    r"""A function of several numbers, called with the column of them: `f(\theta)` for `f(\theta_0, \theta_1)`."""
    counts = [
        sign.arguments
        for sign in context.scope.definitions
        if sign.key == written.key and sign == Signature(sign.key, 0, sign.arguments)
    ]
    if len(counts) != 1 or counts[0] < 2 or written.subscripts:
        return None

    def use(points: list[Term]) -> Term:
        (column,) = points
        shapes.promote(context, column, Form.VECTOR)
        if column.shape[1] is not ONE or not shapes.settle(context, (column.shape[0], number(counts[0]))):
            raise ReadError(f"${written.key}$ was defined with another number of arguments", symbol.span)
        is_written = (whole := unnamed(column)).op is Op.BLOCK and len(whole.args) == counts[0]
        entries = whole.args if is_written else [column[place + 1] for place in range(counts[0])]
        parameters = context.scope.definitions[Signature(written.key, 0, counts[0])].parameters
        for name, entry in zip(map(str, parameters), entries, strict=True):
            if column.op is Op.SYMBOL and letter_of(name) == letter_of(column.name) and "_" in name:
                context.conditions.setdefault(eq(context.value(expression(name)), entry))  # its entries have names
        term = defined(context, written.key, (), entries, symbol)
        if term is None:
            raise ReadError(f"${written.key}$ is not defined", symbol.span)
        return named(written.key + "(#1)", unnamed(term), column)

    return use


def _remember(context: ReadingContext, written: Head, group: Node) -> None:
    items = arguments_of(group)
    if all((part := head(item)) and not part.arguments and part.base not in context.locals for item in items):
        context.note("arguments", written.key, items)


def _is_called(context: ReadingContext, written: Head, bracket: Node, *, primed: bool, raised: bool) -> bool:
    group, key = bracket.core, written.key
    inside = group.args[0]
    if _cannot_be_called(context, written, inside):
        return False
    value = _is_value(context, written)
    if inside.kind in (Kind.LIST, Kind.GIVEN) or (inside.is_a(Kind.GROUP, "()") and inside.args[0].kind is Kind.LIST):
        return not (value and is_transposed(bracket))
    lone, usual = _is_lone(context, key, inside), _is_usual_function(key, written) and not raised
    called = bool(context.fact("function", key))
    if value:
        if inside.kind is Kind.NUMBER or bracket is not group or not _may_be_overloaded(context, written, group):
            return False
        if not (lone or called or (usual and key not in _USUAL and key.islower())):
            return False
    elif written.base.startswith(r"\mathrm") and (inside.kind is not Kind.SUM or called or is_word(key)):
        return True
    elif group.text == "[]" and not (lone or called or head(inside) is not None):
        return False
    elif not (lone or usual or called or group.text == "[]" or (primed and not is_bold(key) and key in "huv")):
        # A lone product with a bracket says no more than a call would. Several could pass a function off as linear.
        grouping = bracket is not group or (inside.kind is Kind.SUM and inside.args[0].is_a(Kind.NUMBER, "1"))
        grouping = grouping or (raised and not spells_a_variable(inside))
        if not grouping and context.learnt.facts.setdefault(("bracket", key), group) != group:
            context.note("several brackets", key)
        if (is_bold(key) and is_capital(key)) or not context.fact("several brackets", key):
            return False
    options = f"${key}$ is a function", f"${key}$ is a factor, not a function"
    return not context.choose(About.SYMBOL, ("function", key), group, *options, key=key, doubtful=True)


def _cannot_be_called(context: ReadingContext, written: Head, inside: Node) -> bool:
    key, family = written.key, context.scope.symbols.get(written.base)
    if written.subscripts and family is not None and (family.sort is Sort.FAMILY or not family.is_scalar):
        return True
    if key in mentions(inside) and inside.kind not in (Kind.LIST, Kind.GIVEN) and not _is_applied_in(key, inside):
        return True
    if key in context.scope.operators or (key in ("B", "L") and context.fact("shift", key)):
        return inside.kind is not Kind.LIST
    return inside.kind is Kind.MATRIX


def _is_value(context: ReadingContext, written: Head) -> bool:
    key = written.key
    if has_value(context, key) or key in (r"\pi", "n", "I", r"\mathbf{I}"):
        return True
    if letter_of(key) in _FUNCTION_LETTERS and not is_capital(key):
        return False  # these stand bare for the function too
    if written.subscripts and all(could_index(context, part, expected=False) for part in written.subscripts):
        return context.scope.knows(written.base) or context.is_used_as_value(written.base + MEMBERS)
    return context.is_used_as_value(key) and not (key in _FUNCTION_LETTERS and own_arguments(context, key))


def _may_be_overloaded(context: ReadingContext, written: Head, node: Node) -> bool:
    r"""Whether the letter of a value may name a function too, as in `\mu(x)`. That of a matrix does not."""
    if written.subscripts and context.scope.knows(written.base):
        return False
    term = known(context, written.key, node)
    return term is None or term.is_scalar or term in context.shape_guessed


def _is_lone(context: ReadingContext, key: str, inside: Node) -> bool:
    """Whether a bracket holds one symbol, which would need no bracket in a product."""
    if inside.kind is Kind.NUMBER:
        return inside.text in ("0", "1") or is_bold(key) or letter_of(key) in lex.GREEK
    if upper_index(inside).kind is not Kind.SUP or inside.args[1].kind is Kind.MARK:
        return inside.core.kind is Kind.NAME and inside.core.text not in lex.PREFIXES
    shifted = context.scope.operators.get(inside.core.text) is Operator.BACKSHIFT
    return inside.core.kind is Kind.NAME and (shifted or inside.core.text == "B" or key in _POLYNOMIALS)


def _is_usual_function(key: str, written: Head) -> bool:
    of_a_variable = is_capital(key) and any(part.is_a(Kind.NAME, *"xyzXYZ") for part in written.subscripts)
    return (letter_of(key) in _FUNCTION_LETTERS and not is_bold(key)) or key in _USUAL or of_a_variable


def _is_applied_in(key: str, node: Node) -> bool:
    """Whether a symbol stands before a bracket, as a function would, and is no count or probability."""
    products = [part.args for part in node.walk() if part.kind is Kind.PRODUCT]
    return key not in "np" and any(
        factor.latex == key and following.core.is_a(Kind.GROUP, "()")
        for run in products
        for factor, following in pairwise(run)
    )


def _unspecified(context: ReadingContext, written: Head, symbol: Node, group: Node, count: int) -> Function:
    key = written.key
    hinted = bool(context.scope.hints.get(key, NO_HINT).function)
    if group.args[0].kind is Kind.GIVEN and letter_of(key) in ("p", "q", "P", "f", r"\pi") and "tilde" not in key:
        raise ReadError(f"${key}{group.latex}$ is a density whose variables cannot be told", symbol.span.to(group.span))
    if key.lower() in _NOT_ARBITRARY and not hinted:
        raise ReadError(f"${key}$ is not read", symbol.span.to(group.span))
    if any(sign.key == key and sign.arguments for sign in context.scope.definitions):
        raise ReadError(f"${key}$ was defined with another number of arguments", group.span)
    context.note("function", key)
    _remember(context, written, group)
    indices = [context.locals.get(name) for part in written.subscripts for name in mentions(part)]
    indexed = any(index is not None and index.is_integer for index in indices)
    indexed = indexed or bool(written.subscripts and (context.generic or context.fact("functions", written.base)))
    if indexed:
        context.note("functions", written.base)

    def use(points: list[Term]) -> Term:
        if any(SHIFT in point.free for point in points):
            raise ReadError(f"the polynomial ${key}$ is not defined", symbol.span, f"define ${key}(z)$")
        if not hinted and (term := special_function(context, symbol, group, points)) is not None:
            return term
        if written.base.startswith(r"\mathrm") and not hinted and key not in context.scope.symbols:
            context.guess(About.SYMBOL, f"${key}$ is an arbitrary function", symbol, key)
        indices = [whole_number(context, part, "an index") for part in written.subscripts] if indexed else []
        function = invent(context, Signature(written.base if indexed else key, 0, len(indices) + count), symbol)
        return make(Op.APPLY, function, *indices, *points)

    return use
