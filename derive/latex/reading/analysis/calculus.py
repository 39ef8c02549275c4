r"""Derivatives with respect to whatever is written below the line: a symbol, an entry, a member, a named quantity."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.latex.reading import lexicon as lex
from derive.latex.reading import shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import mentions
from derive.latex.reading.tree import Kind, Node, combined, remembered
from derive.terms import (
    AVERAGING,
    Lambda,
    Op,
    Term,
    all_of,
    eq,
    fresh,
    if_else,
    integer,
    limit,
    make,
    matrix,
    rebuild,
    sqrt,
    substitute,
    subterms,
    unnamed,
)
from derive.terms.term import ONE

MAX_ORDER = 8
_DS = (r"\partial", lex.DIFFERENTIAL, "d")


@remembered
def leibniz(node: Node) -> tuple[Sequence[Node], list[Node]] | None:
    r"""For `\frac{\partial^2 f}{\partial x \partial y}`, the factors of `f` and the variables, outermost first."""
    if node.kind is not Kind.FRACTION:
        return None
    (d, *function), below = node.args[0].factors, list(node.args[1].factors)
    if not d.core.is_a(Kind.NAME, *_DS) or d.kind is Kind.SUB:
        return None
    if not below[0].core.is_a(Kind.NAME, *_DS) or len(below) < 2:
        if d.core.text == "d":
            return None
        raise ReadError("the denominator of this derivative names no variable", node.args[1].span)
    runs: list[list[Node]] = []
    for factor in below:
        if factor.core.is_a(Kind.NAME, below[0].core.text) and (not runs or runs[-1][1:]):
            runs.append([factor])
        else:
            runs[-1].append(factor)
    order = _count(d.args[1]) if d.kind is Kind.SUP else 1
    variables = []
    for mark, *run in runs:
        if not run:
            raise ReadError("the denominator of this derivative names no variable", mark.span)
        variable, times = combined(Kind.PRODUCT, run), _count(mark.args[1]) if mark.kind is Kind.SUP else 1
        if variable.kind is Kind.SUP and variable.args[1].kind is Kind.NUMBER and order > len(runs) and times == 1:
            variable, times = variable.args[0], _count(variable.args[1])
        variables += [variable] * times
    if len(variables) != order:
        raise ReadError("the orders above and below this derivative differ", node.span)
    return function, variables


def _count(node: Node) -> int:
    if not (node.kind is Kind.NUMBER and node.text.isdigit() and 0 < int(node.text) <= MAX_ORDER):
        raise ReadError(f"the order of a derivative must be a number from 1 to {MAX_ORDER}", node.span)
    return int(node.text)


def differentiate(context: ReadingContext, body: Term, target: Term, node: Node) -> Term:
    """The derivative of the body with respect to the target, at the target."""
    subscript = context.learnt.facts.get(("averaged over", ""))
    named = isinstance(subscript, Node) and any(symbol.name in mentions(subscript) for symbol in target.free)
    if named and any(part.op in AVERAGING for part in subterms(body)):
        raise ReadError("a derivative of a mean in a parameter of its distribution is not read", node.span)
    if target.op is Op.TRANSPOSE:
        return _through(context, body, target.args[0], node, across=True)
    if target.op is Op.ENTRY and target.args[0].op in (Op.SYMBOL, Op.NAMED):
        whole, row, column = target.args
        if body.is_scalar:
            return make(Op.ENTRY, _through(context, body, whole, node, fixed=True), row, column)
        if whole.shape[1] is ONE and body.shape[1] is ONE:
            return make(Op.COLUMN, _through(context, body, whole, node, fixed=True), row)
        raise ReadError("the derivative of a matrix with respect to an entry is not read", node.span)
    return _through(context, body, target, node)


def _through(
    context: ReadingContext, body: Term, target: Term, node: Node, *, across: bool = False, fixed: bool = False
) -> Term:
    if target.op is Op.SYMBOL and not target.is_random and not target.is_integer:
        variable, general = target, body
    else:
        variable = _variable_like(target, body)
        general = _abstracted(body, target, variable, node)
    if variable not in general.free and general.free:
        cause = "what is differentiated is not known to depend on the variable"
        raise ReadError(cause, node.span, "define it as a function of the variable")
    return derivative_at(context, general, variable, target, node, across=across, fixed=fixed)


def _variable_like(target: Term, body: Term) -> Term:
    used = {term for term in subterms(body) if term.op is Op.SYMBOL} | target.free
    return fresh(matrix("u", *target.shape), used)


def _abstracted(body: Term, target: Term, variable: Term, node: Node) -> Term:
    """The body with the variable wherever the target stands."""
    if target.op is Op.SYMBOL and not target.is_integer:
        return substitute(body, {target: variable})
    if target.op is Op.APPLY and not target.args[0].data.smooth:
        family, *place = target.args
        others = [
            term for term in subterms(body) if term.op is Op.APPLY and term.args[0] is family and term is not target
        ]
        bound = any(set(term.args[: term.op.binds]) & target.free for term in subterms(body))
        if bound or any(term.free != family.free for term in (*others, *([target] if others else []))):
            indices: list[Term] = []
            for _ in place:
                indices.append(fresh(integer("k"), {*target.free, *indices}))
            hit = all_of(*map(eq, indices, place))
            return substitute(body, {family: Lambda(tuple(indices), if_else(hit, variable, family(*indices)))})
        return _replaced(body, target, variable, {})
    general, whole = _replaced(body, target, variable, {}), unnamed(target)
    if target.op is Op.NAMED and whole.op in (Op.BLOCK, Op.TABLE):
        general = _through_entries(general, whole, variable, node)
    if target.op is Op.POW and target.is_scalar and target.args[0].op is Op.SYMBOL and target.args[1].data == 2:
        return substitute(general, {target.args[0]: sqrt(variable)})
    if target.is_integer or (
        target.op is not Op.NAMED and any(not part.is_integer for part in general.free & target.free)
    ):
        raise ReadError("a derivative with respect to this is not read", node.span)
    return general


def _through_entries(body: Term, whole: Term, variable: Term, node: Node) -> Term:
    r"""Where `\theta = (a, b)`, a derivative in θ moves `a` and `b` wherever they stand."""
    if whole.op is Op.BLOCK and all(part.is_scalar and part.op in (Op.SYMBOL, Op.APPLY) for part in whole.args):
        for place, part in enumerate(whole.args):
            body = _replaced(body, part, variable[place // whole.data + 1, place % whole.data + 1], {})
    if any(not symbol.is_integer for symbol in body.free & whole.free):
        raise ReadError("a derivative in a vector whose entries also stand apart is not read", node.span)
    return body


def _replaced(term: Term, old: Term, new: Term, done: dict[Term, Term]) -> Term:
    if term is old:
        return new
    if term not in done:
        done[term] = rebuild(term, [_replaced(arg, old, new, done) for arg in term.args])
    return done[term]


def derivative_at(
    context: ReadingContext,
    body: Term,
    variable: Term,
    point: Term,
    node: Node,
    *,
    across: bool = False,
    fixed: bool = False,
) -> Term:
    """A derivative, a gradient or a Jacobian, as the shapes call for. `across` asks for a column for each variable."""
    if variable.is_scalar:
        return make(Op.DERIVATIVE, variable, point, body)
    if not body.is_scalar and variable.shape[1] is not ONE:
        shapes.scalar(context, body, node, "what is differentiated with respect to a matrix")
    options = ["", "derivatives with respect to a vector or a matrix are laid out the other way round"]
    flipped = not across and not fixed and bool(context.choose(About.CONVENTION, "layout", node, *options))
    if body.is_scalar:
        gradient = make(Op.GRADIENT, variable, point, body)
        return gradient.T if across or flipped else gradient
    if body.shape[0] is ONE:
        return make(Op.JACOBIAN, variable, point, body.T).T
    jacobian = make(Op.JACOBIAN, variable, point, shapes.column(context, body, node, "what is differentiated"))
    return jacobian.T if flipped else jacobian


def of_function(
    context: ReadingContext, call: Callable[[list[Term]], Term], points: list[Term], order: int, node: Node
) -> Term:
    r"""`f'(a)`, `\nabla f(a, b)` or `\nabla^2 f(a)`: the function is differentiated, and then given its arguments."""
    used = {term for term in subterms(call(points)) if term.op is Op.SYMBOL}
    variables: list[Term] = []
    for point in points:
        plain = point.op is Op.SYMBOL and not point.is_random and not point.is_integer and point not in variables
        variables.append(point if plain and len(points) == 1 else fresh(matrix("u", *point.shape), used | {*variables}))
    body = call(variables)
    if len(points) > 1:
        if order > 2 or not all(part.is_scalar for part in (body, *points)):
            raise ReadError("it is not clear which argument this derivative is taken in", node.span)
        slopes = [make(Op.DERIVATIVE, variable, variable, body) for variable in variables]
        rows = [[make(Op.DERIVATIVE, v, v, slope) for v in variables] if order == 2 else [slope] for slope in slopes]
        result = substitute(shapes.blocks(context, rows, node), dict(zip(variables, points, strict=True)))
        return (
            result.T
            if order == 1 and context.choose(About.CONVENTION, "layout", node, "", "gradients are rows")
            else result
        )
    for remaining in reversed(range(order)):
        body = derivative_at(
            context, body, variables[0], variables[0] if remaining else points[0], node, fixed=order > 1
        )
    return body


def evaluated(context: ReadingContext, term: Term, bar: Node) -> Term:
    r"""`term |_{x = a}`, or `term |_a^b` where one variable is free."""
    above = bar.args[1] if bar.kind is Kind.SUP else None
    scripted = bar.args[0] if bar.kind is Kind.SUP else bar
    if scripted.kind is not Kind.SUB:
        raise ReadError("this bar needs a point below it", bar.span)
    below = scripted.args[1]
    if all(item.is_a(Kind.RELATION, "=") for item in below.items):
        pairs = [[context.value(side) for side in item.args] for item in below.items]
    else:
        variables = [symbol for symbol in term.free if symbol.is_scalar and not symbol.is_integer]
        variables = [symbol for symbol in variables if symbol.name == "x"] or variables
        if len(variables) != 1:
            raise ReadError("it is not clear which variable takes this value", bar.span, "write it as $x = a$")
        pairs = [[variables[0], context.value(below)]]
    if above is None:
        return _at(context, term, pairs, bar)
    upper = context.value(above.args[1] if above.is_a(Kind.RELATION, "=") else above)
    return _at(context, term, [[pairs[0][0], upper]], bar) - _at(context, term, pairs, bar)


def _at(context: ReadingContext, term: Term, pairs: list[list[Term]], bar: Node) -> Term:
    if pairs[0][1].op is Op.INFINITY and len(pairs) == 1:
        return limit(pairs[0][0], pairs[0][1], term)
    return substitute(term, {pair[0]: shapes.same(context, pair, bar, "match")[1] for pair in pairs})
