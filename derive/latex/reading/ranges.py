r"""The indices and limits under `\sum`, `\prod` and `\max`, however they are written.

i=1 ... n      i,j=1 ... n      i      ij      (nothing)      i<j      1 \le i < j \le n      j \ne i      j: j \ge 0
"""

from __future__ import annotations

from collections.abc import Callable

from derive.latex.reading import lexicon as lex
from derive.latex.reading import shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import BINDERS, bound_by, head, index_name, is_capital, mentions, subscripts_of
from derive.latex.reading.names import usual_range
from derive.latex.reading.scope import Form
from derive.latex.reading.symbols import whole_number
from derive.latex.reading.syntax.grammar import relation
from derive.latex.reading.tree import Kind, Node
from derive.terms import INFINITY, Op, Term, all_of, if_else, integer, make, subterms, zeros
from derive.terms.term import ONE

_USUAL = ("i", "t", "j", "k")


def scripts(operator: Node) -> tuple[Node | None, Node | None]:
    """What stands below and above an operator."""
    above = operator.args[1] if operator.kind is Kind.SUP else None
    rest = operator.args[0] if operator.kind is Kind.SUP else operator
    if above is not None and above.is_a(Kind.NAME, r"\top") and operator.core.text in BINDERS:
        above = Node(Kind.NAME, "T", (), above.span)  # an upright T
    if rest.kind is Kind.SUP or rest.kind is Kind.FACTORIAL:
        raise ReadError("these scripts on an operator are not read", operator.span)
    return rest.args[1] if rest.kind is Kind.SUB else None, above


def over_range(context: ReadingContext, op: Op, operator: Node, reach: Node, body: Callable[[], Term]) -> Term:
    """The sum, product or maximum of `body()`. `reach` is all that follows the operator."""
    below, above = scripts(operator)
    lower: Node | None
    first: Term | None
    last: Term | None
    if below is not None and above is None and (size := _set_size(context, below, reach)) is not None:
        below = relation(below.args[0], "=", Node(Kind.NUMBER, "1", (), below.span))
        operator, above = Node(Kind.SUB, "", (operator.core, below), operator.span), size
    if below is not None and below.kind is Kind.NUMBER:
        names, lower, conditions = _unnamed_index(context, reach), below, list[Node]()
    else:
        names = _indices(context, operator, below, reach) if below is not None else _unnamed_index(context, reach)
        lower, conditions = _stated(below, names, operator)
    if below is not None and not names:
        raise ReadError("no index can be found under this operator", operator.span)
    variables: list[Term] = []
    limits: list[tuple[Term | None, Term | None]] = []
    with context.setting(locals=dict(context.locals), bounds=dict(context.bounds), implicit=None):
        for place, name in enumerate(names or ["i"]):
            first = None if lower is None else whole_number(context, lower, "a limit")
            last = None if above is None else _upper_limit(context, above, op)
            first = first if first is not None else _take_bound(context, conditions, names[place:], upper=False)
            last = last if last is not None else _take_bound(context, conditions, names[place:], upper=True)
            variable = context.variable(integer(name))
            if any(limit is not None and variable in limit.free for limit in (first, last)):
                raise ReadError(f"${name}$ is both the index and in its own limit", operator.span)
            variables.append(variable)
            limits.append((first, last))
            context.locals[name] = variable
            context.bounds.pop(variable, None)
            if first is not None and last is not None:
                context.bounds[variable] = first, last
        context.implicit = None if names else variables[0]
        term = body()
        if (not names or below is None) and variables[0] not in term.free:
            raise ReadError("this sum has no index", operator.span)
        if op is not Op.SUM:
            shapes.scalar(context, term, reach, "what is multiplied or maximised over a range")
        plain = term
        if conditions and op is Op.LARGEST:
            raise ReadError("a maximum under a condition is not read", operator.span)
        if conditions:
            term = if_else(
                all_of(*map(context.proposition, conditions)), term, zeros(*term.shape) if op is Op.SUM else 1
            )
    for variable, (first, last) in reversed(list(zip(variables, limits, strict=True))):
        if first is not None and last is None and lower is None and not first.free & {*variables, *context.bounds}:
            last = INFINITY if not first.free else None  # as in j >= 0
        if first is None or last is None:
            usual = (ONE, last) if last is not None and not _has_range(context, plain) else None
            usual = usual or usual_range(context, variable, plain, operator)
            first, last = usual[0] if first is None else first, usual[1] if last is None else last
        if op is not Op.SUM and Op.INFINITY in (first.op, last.op):
            raise ReadError("an infinite product or maximum is not read", operator.span)
        term = make(Op.RANDOM_SUM if last.is_random else op, variable, first, last, term)
    return term


def _upper_limit(context: ReadingContext, above: Node, op: Op) -> Term:
    if op is Op.SUM and any(map(context.is_random, mentions(above))):
        return shapes.scalar(context, context.value(above), above, "a limit")
    return whole_number(context, above, "a limit", Form.SIZE)


def is_renumbered(context: ReadingContext, below: Node, reach: Node) -> bool:
    return _set_size(context, below, reach) is not None


def _set_size(context: ReadingContext, below: Node, reach: Node) -> Node | None:
    r"""The `|S|` of `i \in S`, where the members of the set can be renumbered from 1 without loss."""
    if not below.is_a(Kind.RELATION, r"\in"):
        return None
    indices, members = below.args
    names = {index_name(part) for part in indices.items}
    if head(members) is None or not is_capital(members.latex) or members.text.startswith(r"\mathbb"):
        return None
    parts = [part for root in context.roots for part in root.walk()]
    ranges = {part.args[1].args[1:] for part in parts if part.kind is Kind.SUB and part.args[0].text in BINDERS}
    uses = [part for part in reach.walk() if index_name(part) in names]
    subscripts = [part for sub in reach.walk() if sub.kind is Kind.SUB for part in subscripts_of(sub.args[1])]
    if ranges != {(members,)} or context.expanding or "" in names or mentions(members) & context.locals.keys():
        return None
    if len(uses) != sum(index_name(part) in names for part in subscripts):
        return None
    context.note("set", members.latex)
    context.guess(About.CONVENTION, f"the members of ${members.latex}$ are numbered from 1", below)
    return Node(Kind.GROUP, "||", (members,), members.span)


def _has_range(context: ReadingContext, body: Term) -> bool:
    return any(term.op is Op.SYMBOL and term.name in context.scope.ranges for term in subterms(body))


def _indices(context: ReadingContext, operator: Node, below: Node, reach: Node) -> list[str]:
    names = list(bound_by(operator))
    if below.kind is Kind.RELATION and below.text in lex.ORDERS and (other := index_name(below.args[1])):
        # In i < j both are summed over, unless j has a life outside.
        outside = (
            other in context.locals or other not in "ijklst" or any(other in _outside(root) for root in context.roots)
        )
        outside = outside or other not in mentions(reach)
        options = [f"only ${names[0] if names else ''}$ is summed over", f"${other}$ is summed over too"]
        if other not in context.locals and other in "ijklst":
            outside = (
                context.choose(About.CONVENTION, ("pair", below), below, *options[:: 1 if outside else -1]) != outside
            )
        names += [] if outside else [other]
    return names


def _outside(node: Node) -> frozenset[str]:
    """The symbols that a formula mentions outside its sums."""
    if node.kind is Kind.PRODUCT:
        starts = [place for place, factor in enumerate(node.args) if factor.core.is_a(Kind.NAME, r"\sum", r"\prod")]
        return frozenset().union(*map(_outside, node.args[: starts[0] if starts else None]))
    return frozenset().union(*map(_outside, node.args)) if node.args else mentions(node)


def _unnamed_index(context: ReadingContext, reach: Node) -> list[str]:
    letters = {name for part in reach.walk() if part.kind is Kind.SUB for name in mentions(part.args[1])}
    letters = (letters & mentions(reach)) - context.locals.keys()
    usual = [name for name in _USUAL if name in letters]
    if len(usual) > 1:
        raise ReadError("it is not clear which index this runs over", reach.span, "write the index under it")
    return usual


def _stated(below: Node | None, names: list[str], operator: Node) -> tuple[Node | None, list[Node]]:
    """The first value of the indices, and the conditions on them."""
    lower, conditions = None, []
    if below is None:
        return None, []
    items = [*below.args[0].items, *below.args[1].items] if below.kind is Kind.GIVEN else list(below.items)
    for item in items:
        if item.is_a(Kind.RELATION, r"\in") and (ends := _whole_numbers(item.args[1])) is not None:
            pairs = [pair for index in item.args[0].items for pair in ((ends[0], index), (index, ends[1]))]
            conditions += [Node(Kind.RELATION, r"\le", pair, item.span) for pair in pairs]
            continue
        if item.is_a(Kind.RELATION, r"\in") and item.args[1].is_a(Kind.GROUP, "{}"):
            item = Node(Kind.RELATION, "=", (item.args[0], item.args[1].args[0]), item.span)
        if item.is_a(Kind.RELATION, "=") and all(index_name(part) in names for part in item.args[0].items):
            values = item.args[1].items
            if len(values) == 1 and (lower is None or lower == values[0]):
                lower = values[0]
                continue
            if not _rises_by_one(values):
                raise ReadError("this range is not read", item.span)
            for index in item.args[0].items:
                conditions += [
                    Node(Kind.RELATION, r"\le", pair, item.span) for pair in ((values[0], index), (index, values[-1]))
                ]
        elif item.is_a(Kind.RELATION, r"\in"):
            raise ReadError("a range over a set is not read", item.span)
        elif item.kind in (Kind.RELATION, Kind.LOGIC):
            conditions += item.args if item.is_a(Kind.LOGIC, "and") else [item]
        elif not all(index_name(part) in names for part in subscripts_of(item)):
            raise ReadError("this range is not read", operator.span)
    return lower, _shared_bounds(conditions, len(items))


def _whole_numbers(members: Node) -> tuple[Node, Node] | None:
    r"""The ends of `[n]`, `\mathbb{N}_0` or `\mathbb{Z}`. Writers disagree on where `\mathbb{N}` starts."""
    zero, one = (Node(Kind.NUMBER, digit, (), members.span) for digit in "01")
    infinity = Node(Kind.NAME, r"\infty", (), members.span)
    if members.is_a(Kind.GROUP, "[]") and members.args[0].kind is not Kind.LIST:
        return one, members.args[0]
    starts = {r"\mathbb{N}_{0}": zero, r"\mathbb{N}^{+}": one, r"\mathbb{N}_{+}": one, r"\mathbb{Z}^{+}": one}
    starts[r"\mathbb{Z}"] = Node(Kind.SIGNED, "-", (infinity,), members.span)
    return (starts[members.latex], infinity) if members.latex in starts else None


def _rises_by_one(values: tuple[Node, ...]) -> bool:
    r"""`0, 1`, or `1, 2, \dots, n`, or `a, \dots, b`."""
    if len(values) > 2 and values[-2].kind is Kind.DOTS:
        values = values[:-2]
        if len(values) == 1:
            return True
    numbers = [int(value.text) for value in values if value.kind is Kind.NUMBER and value.text.isdigit()]
    return len(numbers) == len(values) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _shared_bounds(conditions: list[Node], written: int) -> list[Node]:
    r"""`1 \le i, j \le n` bounds both on both sides, and `1 \le i < j \le n` bounds `i` above."""
    if len(conditions) < 2 or not all(part.is_a(Kind.RELATION, r"\le", "<") for part in conditions):
        return conditions
    (low, first), (last, high) = conditions[0].args, conditions[-1].args
    if first == last or low.kind is not Kind.NUMBER:
        return conditions
    extra = [Node(Kind.RELATION, conditions[-1].text, (first, high), high.span)]
    if written > 1:
        extra.append(Node(Kind.RELATION, conditions[0].text, (low, last), low.span))
    return conditions + extra


def _take_bound(context: ReadingContext, conditions: list[Node], unbound: list[str], *, upper: bool) -> Term | None:
    """Turn a condition on the first of the unbound indices into its limit."""
    for condition in conditions:
        if not condition.is_a(Kind.RELATION, "<", r"\le", ">", r"\ge"):
            continue
        small, large = condition.args if condition.text in ("<", r"\le") else condition.args[::-1]
        subject, bound = (small, large) if upper else (large, small)
        if unbound and index_name(subject) == unbound[0] and mentions(bound).isdisjoint(unbound):
            conditions.remove(condition)
            limit = whole_number(context, bound, "a limit", Form.SIZE if upper else Form.INTEGER)
            if condition.text in ("<", ">") and limit.op is not Op.INFINITY:
                return limit - 1 if upper else limit + 1
            return limit
    return None
