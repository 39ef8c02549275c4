r"""A tree as a statement: relations, memberships, laws, events and their connectives."""

from __future__ import annotations

from dataclasses import replace

from derive.latex.reading import matrices, names, shapes
from derive.latex.reading.analysis import limits
from derive.latex.reading.analysis.optima import optimum_at
from derive.latex.reading.analysis.proportions import has_constant, in_variables, variables_of
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import is_optimum, mentions, repeated_indices
from derive.latex.reading.probability import distributions, laws
from derive.latex.reading.probability.events import are_events, event
from derive.latex.reading.ranges import scripts
from derive.latex.reading.scope import Form
from derive.latex.reading.symbols import randomised, whole_number
from derive.latex.reading.syntax.grammar import expression, relation
from derive.latex.reading.tree import Kind, Node, remembered
from derive.terms import (
    TRUE,
    Op,
    Sort,
    Term,
    all_of,
    any_of,
    between,
    eq,
    for_each,
    implies,
    make,
    matrix,
    subterms,
    zeros,
)
from derive.terms.term import ONE

_COMPARISONS = {"<": Op.LT, r"\le": Op.LE, ">": Op.GT, r"\ge": Op.GE}
_LOEWNER = {r"\prec": "<", r"\preceq": r"\le", r"\succ": ">", r"\succeq": r"\ge"}
_LOOSE = {
    r"\approx": "it is an approximation",
    r"\propto": "it holds only up to a factor",
    r"\mapsto": "it defines a function",
    r"\gets": "it is an assignment",
}
_CONNECTIVES = {"and": Op.AND, "or": Op.OR, "not": Op.NOT, "implies": Op.IMPLIES, "iff": Op.IFF}
INTEGERS = (r"\mathbb{Z}", r"\mathbb{N}", r"\mathcal{N}")


def is_statement(node: Node) -> bool:
    while node.is_a(Kind.GROUP, "()"):
        node = node.args[0]
    return node.items[0].kind in (Kind.RELATION, Kind.LOGIC)


def proposition(context: ReadingContext, node: Node) -> Term:
    if node.kind is Kind.RELATION:
        return _relation(context, node)
    if node.is_a(Kind.LOGIC, "forall", "exists"):
        return _quantified(context, node)
    if node.kind is Kind.LOGIC:
        parts = [context.proposition(part) for part in node.args]
        return make(_CONNECTIVES[node.text], *parts)
    if node.kind is Kind.LIST:
        return all_of(*map(context.proposition, node.args))
    if node.is_a(Kind.GROUP, "()", "[]", "{}", ""):
        return context.proposition(node.args[0])
    if node.kind is Kind.UNREADABLE:
        raise ReadError(node.text, node.span)
    return event(context, node)


def _quantified(context: ReadingContext, node: Node) -> Term:
    variables, body = node.args
    steps = variables.args if variables.is_a(Kind.LOGIC, "and") else (variables,)
    subject = steps[0].args[len(steps) > 1] if steps[0].kind is Kind.RELATION else variables
    restriction = context.proposition(variables) if subject is not variables else TRUE
    term = context.proposition(body)
    if restriction is not TRUE:
        term = implies(restriction, term) if node.text == "forall" else restriction & term
    for item in reversed(subject.items):
        term = make(Op.FORALL if node.text == "forall" else Op.EXISTS, context.value(item), term)
    return term


def _relation(context: ReadingContext, node: Node) -> Term:
    left, right = node.args
    for side in node.args:
        if side.kind is Kind.UNREADABLE:
            raise ReadError(side.text, side.span)
    if node.text == r"\perp" and (right.kind is Kind.GIVEN or any(_is_several(side) for side in node.args)):
        return distributions.independent(context, left, right)
    if node.text == r"\subset" and are_events(context, node):
        return ~context.proposition(left) | context.proposition(right)
    if node.text == r"\to":
        return limits.convergence(context, left, right, node)
    if node.text == "=" and (arrow := limits.as_arrow(node)) is not None:
        return _relation(context, arrow)
    if node.text == r"\in" and is_optimum(right):
        return optimum_at(context, right, left)
    if node.text == r"\sim" and left.is_a(Kind.GROUP, "()", "{}", "[]") and left.args[0].is_a(Kind.GIVEN, ""):
        return _relation(context, relation(left.args[0], node.text, right))
    if node.text == r"\sim" and left.kind is Kind.GIVEN and left.args[0].kind is Kind.LIST:
        raise ReadError("the conditional distribution of a list is not read", left.span)
    if left.kind is Kind.LIST and not is_optimum(right):
        return _for_all_listed(context, node, 0)
    if node.text in (r"\in", r"\notin"):
        term = _membership(context, left, right, node)
        return term if node.text == r"\in" else ~term
    if right.kind is Kind.LIST and node.text in ("=", r"\ne"):
        term = _among(context, left, right.args, node)
        return term if node.text == "=" else ~term
    if right.kind is Kind.LIST:
        return _for_all_listed(context, node, 1)
    if node.text in ("=", r"\sim") and all(map(laws.is_law, node.args)):
        return distributions.same_parameters(context, node)
    if node.text == r"\sim":
        return distributions.distributed(context, left, right, node)
    if right.kind is Kind.NOTED:
        return _equal_in_law(context, left, right.args[0], node)
    if (node.text == r"\propto" or (node.text == "=" and has_constant(node))) and (
        claim := in_variables(context, node)
    ) is not None:
        return claim
    doubled = list(map(_has_two_signs, node.args))
    if any(doubled) and not context.sign:
        both = []
        for sign in (1, -1):
            with context.setting(sign=sign):
                both.append(_relation(context, node))
        return any_of(*both) if node.text in ("=", r"\approx") and not all(doubled) else all_of(*both)
    for optimum, point in (node.args, node.args[::-1]):
        if node.text in ("=", ":=") and is_optimum(optimum):
            return optimum_at(context, optimum, point)
    orders: list[tuple[Term, int]] = []
    with context.setting(
        orders=orders, point=_point(context, left), summing=context.summing or _sums_repeats(context, node)
    ):
        first, second = context.value(left), context.value(right)
    return _to_order(context, first, second, orders, node) if orders else _compared(context, first, second, node)


def _is_several(side: Node) -> bool:
    return side.kind is Kind.LIST or (side.kind is Kind.GROUP and side.args[0].kind is Kind.LIST)


def _point(context: ReadingContext, left: Node) -> Node | None:
    r"""The `x` of `p(x) = N(\mu, \sigma^2)`."""
    names = variables_of(left) or tuple(map(expression, context.scope.variables))
    return names[0] if len(names) == 1 else None


def _equal_in_law(context: ReadingContext, left: Node, right: Node, node: Node) -> Term:
    if laws.is_law(right):
        return distributions.distributed(context, left, right, node)
    sides = shapes.same(context, [context.value(left), context.value(right)], node, "compare")
    for side in sides:
        randomised(context, node, side)
    return make(Op.SAME_LAW, *sides)


@remembered
def _has_two_signs(node: Node) -> bool:
    return any(part.text in (r"\pm", r"\mp") and part.kind is Kind.SIGNED for part in node.walk())


def _sums_repeats(context: ReadingContext, node: Node) -> bool:
    side = _side_with_repeats(node) if node is context.roots[0] else None
    options = "", "repeated indices are summed over"
    return side is not None and bool(context.choose(About.CONVENTION, "einstein", side, *options))


@remembered
def _side_with_repeats(node: Node) -> Node | None:
    """An index that is repeated on one side and absent from the other may be summed over."""
    for side, other in (node.args, node.args[::-1]):
        repeated = {name for part in side.walk() if part.kind is Kind.PRODUCT for name in repeated_indices(part)}
        if repeated and (repeated & mentions(side)) - mentions(other) and mentions(other):
            return side
    return None


def _for_all_listed(context: ReadingContext, node: Node, side: int) -> Term:
    r"""`a, b > 0`, and `x_1, \dots, x_n \sim N(0, 1)`."""

    def about(item: Node) -> Term:
        return context.proposition(replace(node, args=(node.args[0], item) if side else (item, node.args[1])))

    items = node.args[side].args
    other = node.args[1 - side]
    if any(item.kind is Kind.NAME and item.text in mentions(one) and one.args for item in items for one in items):
        raise ReadError("it is not clear which of these the relation is about", node.args[side].span)
    if node.text == "=" and other.kind in (Kind.LIST, Kind.GROUP) and not any(map(matrices.is_dots, other.items)):
        raise ReadError("an equation between lists is not read", node.span)
    if node.text == r"\sim":
        context.guess(About.CONVENTION, "each of these has that distribution", node)
    if not any(map(matrices.is_dots, items)):
        return all_of(*map(about, items))
    before, after = matrices.around_dots(context, items, node)
    run = matrices.run_of(context, before, after, node)
    others = [*items[: len(before) - run.before], *items[len(items) - len(after) + run.after :]]
    with context.setting(held={**context.held, "§each": run.body}):
        each = about(Node(Kind.NAME, "§each", (), node.args[side].span))
    return all_of(*map(about, others), for_each(run.index, run.first, run.last, each))


def _compared(context: ReadingContext, first: Term, second: Term, node: Node) -> Term:
    sign = node.text
    if Sort.INFINITY in (first.sort, second.sort):
        infinity, above = (
            (second, sign in ("<", r"\le")) if second.sort is Sort.INFINITY else (first, sign in (">", r"\ge"))
        )
        if sign in _COMPARISONS and (infinity.data > 0) == above and first.sort is not second.sort:
            context.loose = "it says only that a quantity is finite"
            return TRUE
        if sign == "=" and first.op is Op.LIMIT:
            return limits.with_infinity(first, second)
        raise ReadError("a relation with infinity is not read", node.span)
    if sign == r"\perp":
        if first.is_random or second.is_random or all(part.is_scalar for part in (first, second)):
            randomised(context, node, first)
            randomised(context, node, second)
            return make(Op.INDEPENDENT, first, second)
        product = shapes.multiply(context, [first.T, second], node)
        return eq(product, zeros(*product.shape))
    if sign in _LOEWNER:
        shapes.promote(context, first, Form.SQUARE)
    first, second = shapes.same(context, [first, second], node, "compare")
    if sign in _LOEWNER or (sign in _COMPARISONS and not first.is_scalar and _is_stated_matrix(context, first, second)):
        if sign not in _LOEWNER:
            context.guess(About.CONVENTION, "matrices are ordered by definiteness", node)
        sign = _LOEWNER.get(sign, sign)
        small, large = (first, second) if sign in ("<", r"\le") else (second, first)
        gap = large if small.op is Op.ZEROS or shapes.is_zero(small) else make(Op.ADD, large, -small)
        shapes.square(context, gap, node, "what is ordered", certain=False)
        return make(Op.DEFINITE if sign in "<>" else Op.SEMIDEFINITE, gap)
    if sign in _COMPARISONS:
        return make(
            _COMPARISONS[sign], *(shapes.scalar(context, part, node, "what is ordered") for part in (first, second))
        )
    if sign == r"\ne":
        return make(Op.NE, first, second)
    if sign not in ("=", ":=", "=:", r"\equiv", *_LOOSE):
        raise ReadError(f"the relation ${sign}$ is not read", node.span)
    if (rounded := _rounded(context, first, second, node)) is not None:
        return rounded
    context.loose = _LOOSE.get(sign, context.loose)
    return eq(first, second)


def _is_stated_matrix(context: ReadingContext, *terms: Term) -> bool:
    matrices_ = {symbol for term in terms for symbol in term.free if not symbol.is_scalar}
    return ONE not in terms[0].shape and bool(matrices_ - context.shape_guessed)


def _places(node: Node) -> int | None:
    """The decimal places of a side that is only printed numbers."""
    plain = (Kind.NUMBER, Kind.SIGNED, Kind.MATRIX, Kind.ROW, Kind.LIST, Kind.GROUP)
    if not all(part.kind in plain for part in node.walk()):
        return None
    texts = [part.text for part in node.walk() if part.kind is Kind.NUMBER]
    if any("e" in text for text in texts):
        return None
    return max(len(text.removesuffix(r"\%").partition(".")[2]) + 2 * text.endswith("%") for text in texts)


def _rounded(context: ReadingContext, first: Term, second: Term, node: Node) -> Term | None:
    for printed, pair in ((node.args[1], (first, second)), (node.args[0], (second, first))):
        places = _places(printed)
        if places and node.text in ("=", r"\approx"):
            options = "", "the decimal is rounded"
            if node.text != "=" and pair[0].free:
                return None
            if node.text != "=" or context.choose(About.CONVENTION, ("rounded", printed), printed, *options):
                return make(Op.ROUNDS_TO, *pair, data=places)
            return None
    return None


def _to_order(context: ReadingContext, first: Term, second: Term, orders: list[tuple[Term, int]], node: Node) -> Term:
    first, second = shapes.same(context, [first, second], node, "compare")
    variable = orders[0][0]
    gap = make(Op.ADD, first, -second)
    divides = any(
        term.op is Op.POW and term.args[0] is variable and term.args[1].op is not Op.NUMBER for term in subterms(gap)
    )
    divides = divides or any(
        term.op is Op.DIV and variable in term.args[1].free and variable in (term.args[1], *term.args[1].args)
        for term in subterms(gap)
    )
    if node.text != "=" or divides or variable.op is not Op.SYMBOL or any(other is not variable for other, _ in orders):
        context.loose = "it holds only up to a remainder"
        return eq(first, second)
    return make(Op.BIG_O, variable, min(power for _, power in orders), gap)


# Membership


def _among(context: ReadingContext, subject: Node, items: tuple[Node, ...], node: Node) -> Term:
    r"""`i = 1, \dots, n`, `h = 0, \pm 1, \dots` and `y \in \{0, 1\}`."""
    if not any(map(matrices.is_dots, items)):
        return any_of(*(context.proposition(relation(subject, "=", item)) for item in items))
    term = whole_number(context, subject, "what runs over a range")
    numbers = [item for item in items if not matrices.is_dots(item)]
    both_ways = any(item.is_a(Kind.SIGNED, r"\pm") for item in items)
    if matrices.is_dots(items[-1]) and (both_ways or matrices.is_dots(items[0])) and not any(map(mentions, numbers)):
        return TRUE if "0" in {item.text for item in numbers} else make(Op.NE, term, 0)
    place = next(place for place, item in enumerate(items) if matrices.is_dots(item))
    before = [whole_number(context, item, "a limit") for item in items[:place]]
    after = [whole_number(context, item, "a limit", Form.SIZE) for item in items[place + 1 :]]
    if len(before) == 1 and len(after) == 1 and not (before[0].free and not after[0].free):
        return between(before[0], term, after[0])
    if len(before) == 1 and not after:
        return before[0] <= term
    run = matrices.run_of(context, before, after, node)
    if run.body is not run.index or run.before != len(before) or run.after != len(after):
        raise ReadError("only a range that rises by 1 is read", node.span)
    return between(run.first, term, run.last)


def _is_bracketed(node: Node, root: Node) -> bool:
    """Whether this relation stands in brackets, as an event does."""
    return any(part.kind is Kind.GROUP and node in part.walk() for part in root.walk())


def _membership(context: ReadingContext, subject: Node, group: Node, node: Node) -> Term:
    if group.is_a(Kind.GROUP, "{}") and group.args[0].kind is not Kind.GIVEN:
        return _among(context, subject, group.args[0].items, node)
    if group.is_a(Kind.GROUP, "()", "[]", "(]", "[)") and len(group.args[0].items) == 2:
        term = shapes.scalar(context, context.value(subject), subject, "what lies in an interval")
        low, high = map(context.value, group.args[0].items)
        ends = [(low, term, group.text[0] == "("), (term, high, group.text[1] == ")")]
        return all_of(
            *(make(Op.LT if strict else Op.LE, a, b) for a, b, strict in ends if Op.INFINITY not in (a.op, b.op))
        )
    below, above = scripts(group) if group.core.kind is Kind.NAME else (None, None)
    mark = next((part.latex for part in (below, above) if part is not None and part.kind is Kind.MARK), "")
    if group.core.is_a(Kind.NAME, *INTEGERS) and (mark == "+" or group is group.core):
        term = whole_number(context, subject, "a member of the integers")
        if group.core.text != r"\mathbb{Z}" and not mark:
            return term >= 1 - context.choose(About.CONVENTION, "naturals", group, "", "the natural numbers include 0")
        return term >= 1 if mark else TRUE
    if not group.core.is_a(Kind.NAME, r"\mathbb{R}", r"\mathbf{R}", "R", r"\mathcal{R}") or (below and not mark):
        raise ReadError(f"membership of ${group.latex}$ is not read", group.span)
    if group.is_a(Kind.NAME, "R", r"\mathcal{R}") and any(_is_bracketed(node, root) for root in context.roots):
        raise ReadError(f"membership of ${group.latex}$ is not read", group.span)  # a region, as of a test
    sizes = names.sizes_in(context, above) if above is not None and above.kind is not Kind.MARK else [ONE]
    term, _ = shapes.same(
        context, [context.value(subject), matrix("", sizes[0], sizes[1] if sizes[1:] else 1)], node, "match"
    )
    if not mark:
        return TRUE
    if mark not in ("+", "++"):
        raise ReadError(f"membership of ${group.latex}$ is not read", group.span)
    return shapes.scalar(context, term, subject, "what is positive") > 0
