"""Names as values: constants, means, and the members of families."""

from __future__ import annotations

from collections.abc import Sequence

from derive.latex.reading import entries, shapes
from derive.latex.reading import lexicon as lex
from derive.latex.reading.analysis.proportions import UP_TO_A_CONSTANT
from derive.latex.reading.context import HELD, About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import is_bold, is_capital, letter_of, mentions
from derive.latex.reading.lags import SHIFT
from derive.latex.reading.scope import NO_HINT, Form, Operator, Signature
from derive.latex.reading.symbols import (
    defined,
    has_value,
    invent,
    known,
    size_of,
    whole_number,
)
from derive.latex.reading.syntax.grammar import expression
from derive.latex.reading.tree import Kind, Node, combined
from derive.latex.reading.usage import e_is_a_variable
from derive.terms import (
    INFINITY,
    PI,
    Op,
    Sort,
    Term,
    eq,
    exp,
    identity,
    integer,
    make,
    named,
    ones,
    tabulate,
    total,
    zeros,
)
from derive.terms.term import ONE, ZERO

IDENTITIES = ("I", r"\mathbf{I}", r"\mathbb{I}", r"\mathrm{Id}")
ZEROS = (r"\mathbf{0}", r"\mathbb{0}", r"\mathbb{O}", r"\mathbf{O}")
ONES = (r"\mathbf{1}", r"\mathbb{1}")
IOTAS = (r"\iota", r"\boldsymbol{\iota}")
_SETS = frozenset(rf"\mathbb{{{letter}}}" for letter in "NZQRC")


def name(context: ReadingContext, node: Node) -> Term:
    key = node.latex
    if key.startswith(HELD):
        return context.held[key]
    if is_identity(context, key):
        context.note("matrices")
        stated = context.scope.hints.get(key, NO_HINT).rows
        return identity(_own_size(context, node, "", firm=is_bold(key)) if stated is None else stated)
    if key in ONES and (stated := context.scope.hints.get(key, NO_HINT).rows) is not None:
        return ones(stated)
    if key in IOTAS and context.is_free(key) and context.fact("matrices"):
        context.guess(About.CONVENTION, f"${key}$ is a column of ones", node, key)
        return ones(_own_size(context, node, "rows", firm=True))
    if context.implicit is not None and is_family(context, key) and node.kind is Kind.NAME:
        return member(context, key, [context.implicit], node)
    term = known(context, key, node)
    if term is None:
        term = _constant(context, node)
    if term is None and context.learnt.forms.get(Signature(key)) in (Form.INTEGER, Form.SIZE):
        term = invent(context, Signature(key), node)
    if term is None:
        term = _without_its_arguments(context, node)
    if term is None:
        term = _mean(context, node)
    if term is None:
        term = _undeclared(context, node)
    if term.sort is Sort.VALUE and not term.is_scalar:
        context.note("whole", key)
        if term.shape[1] is ONE:
            context.note("column", key)
        if term not in context.shape_guessed or is_bold(key):
            context.note("matrices")
    return term


def is_identity(context: ReadingContext, key: str) -> bool:
    if key not in IDENTITIES or key in context.locals or key in context.scope.symbols:
        return False
    hint = context.scope.hints.get(key, NO_HINT)
    square = hint.form in (None, Form.SQUARE, Form.MATRIX) and not hint.indices and not hint.random
    return square and not any(signature.key == key for signature in context.scope.definitions)


def _own_size(context: ReadingContext, node: Node, axis: str, *, firm: bool = False) -> Term:
    """A size for this one occurrence of I, 0 or 1."""
    return shapes.open_size(context, f"{node.text} {axis} {context.occurrence(node)}", firm=firm)


def _constant(context: ReadingContext, node: Node) -> Term | None:
    key = node.text
    if context.scope.operators.get(key) is Operator.BACKSHIFT or (key in ("B", "L") and context.fact("shift", key)):
        return SHIFT
    if key in (r"\nabla", r"\Delta") and context.scope.operators.get(key) is Operator.DIFFERENCE:
        return 1 - SHIFT
    if key == r"\nabla" and context.is_free(key) and any("B" in mentions(root) for root in context.at_hand):
        context.note("shift", "B")
        return 1 - SHIFT
    if key == lex.EULER or (key == "e" and _bare_e_is_euler(context, node)):
        return exp(1)
    if key == lex.CONSTANT:
        context.loose = UP_TO_A_CONSTANT
        return ZERO
    if key in ZEROS:
        return zeros(_own_size(context, node, "rows"), _own_size(context, node, "columns"))
    if key in ONES:
        return ones(_own_size(context, node, "rows", firm=True))
    if key == lex.DIFFERENTIAL:
        raise ReadError("a differential is read only in a derivative or an integral", node.span)
    if lex.is_operator(key) or key in context.scope.operators:
        raise ReadError(f"${key}$ has nothing to act on", node.span)
    if key in (r"\top", r"\emptyset") or key in _SETS:
        raise ReadError(f"${key}$ is not a number or a matrix", node.span)
    return {r"\pi": PI, r"\infty": INFINITY}.get(key)


def _bare_e_is_euler(context: ReadingContext, node: Node) -> bool:
    if context.fact("euler") and not any(map(e_is_a_variable, context.in_view)):
        return True
    likely = not any(map(e_is_a_variable, context.in_view)) and not context.scope.knows("e")
    likely = likely and (bool(context.fact("euler")) or not context.fact("matrices"))
    options = ["$e$ is Euler's number", ""]
    order = 1 if likely else -1
    return context.choose(About.CONVENTION, "bare e", node, *options[::order], key="e", doubtful=True) != likely


def own_arguments(context: ReadingContext, key: str) -> tuple[Node, ...]:
    """The arguments that a function has when it is written without any: its parameters."""
    for signature, definition in context.scope.definitions.items():
        if signature.key == key and signature.arguments and not signature.indices and not signature.slots:
            names = [part if isinstance(part, str) else part.name for part in definition.parameters]
            return tuple(map(expression, names))
    called = context.fact("arguments", key)
    return called if isinstance(called, tuple) else ()


def _without_its_arguments(context: ReadingContext, node: Node) -> Term | None:
    r"""`f` for `f(x)`. A bare `\sigma` is seldom the function `\sigma(x)`."""
    return None if letter_of(node.latex) in lex.GREEK else at_own_arguments(context, node)


def at_own_arguments(context: ReadingContext, node: Node) -> Term | None:
    arguments = own_arguments(context, node.latex)
    if not arguments or any(node.latex in mentions(argument) for argument in arguments):
        return None
    call = Node(Kind.GROUP, "()", (combined(Kind.LIST, arguments, ","),), node.span)
    try:
        return context.value(Node(Kind.PRODUCT, "", (node, call), node.span))
    except ReadError as error:
        error.span = node.span
        raise


def _undeclared(context: ReadingContext, node: Node) -> Term:
    key, scope = node.latex, context.scope
    function = scope.symbols[key].data.smooth if key in scope.symbols else scope.hints.get(key, NO_HINT).function
    if function and letter_of(key) not in lex.GREEK:
        raise ReadError(f"the function ${key}$ has no argument here", node.span)
    family = key in scope.symbols or key in scope.hints or Signature(key, 1) in scope.definitions
    if family and key in scope.ranges and scope.ranges[key][0] is ONE and context.fact("matrices"):
        index, length = context.variable(integer("i")), shapes.as_size(scope.ranges[key][1])
        each = member(context, key, [index], node)
        if length is not None and each.is_scalar:
            context.guess(About.CONVENTION, f"${key}$ is the column of the ${key}_i$", node, key)
            return named(key, tabulate(index, length, each))
    return invent(context, Signature(key), node)


# Means


def _mean(context: ReadingContext, node: Node) -> Term | None:
    r"""`\bar x` and `\overline{xy}`, where there are x_i and y_i to average."""
    if not node.latex.startswith(r"\bar{"):
        return None
    if node.kind is Kind.NAME and "^" not in node.text:
        under = Node(Kind.NAME, node.text[5:-1], (), node.span)
    elif node.kind is Kind.ACCENT:
        under = node.args[0]
    else:
        return None
    keys = sorted(mentions(under))
    if not keys or not all(key in context.scope.means or is_family(context, key) for key in keys):
        return None
    index = context.variable(integer("i"))
    with context.setting(implicit=index):
        each = member(context, under.text, [index], node) if under.kind is Kind.NAME else context.value(under)
    first, last = usual_range(context, index, each, node)
    if not set(keys) <= context.scope.means:
        context.guess(About.CONVENTION, f"${node.latex}$ is the mean over $i$", node, node.latex)
    return named(node.latex, total(index, first, last, each) / (last if first is ONE else last - first + 1))


def is_family(context: ReadingContext, key: str) -> bool:
    """Whether `x_i` is known to mean something."""
    scope = context.scope
    if key in context.locals:
        return False
    if key in scope.symbols:
        symbol = scope.symbols[key]
        if symbol.sort is Sort.FAMILY or (symbol.shape[1] is ONE and not symbol.is_scalar and not is_bold(key)):
            return symbol.sort is Sort.VALUE or (symbol.data.arity == 1 and not symbol.data.smooth)
    hinted = scope.hints.get(key, NO_HINT).indices == 1 or key in scope.ranges or key in scope.means
    if not is_bold(key) and any(context.fact("column", whole) for whole in entries.relatives(key, 1)):
        return True
    return hinted or Signature(key, 1) in scope.definitions or bool(context.fact("indexed", key))


def usual_range(context: ReadingContext, index: Term, body: Term, node: Node) -> tuple[Term, Term]:
    """The range of an index that is written without one: that of the entries or families that it picks from."""
    scope, found, seen, pending = context.scope, [], set(), [body]
    keys = []
    while pending:
        term = pending.pop()
        if term in seen or index not in term.free:
            continue
        seen.add(term)
        pending += reversed(term.args)
        if term.op in (Op.ENTRY, Op.ROW, Op.COLUMN) and index in term.args[1:]:
            axis = 1 if term.op is Op.COLUMN or term.args[1] is not index else 0
            found.append((ONE, term.args[0].shape[axis]))
        elif term.op is Op.APPLY and term.args[1:] == (index,):
            keys.append(term.args[0].name)
    settled = [limits for limits in found if not shapes.is_open(limits[1])]
    stated = settled + [scope.ranges[key] for key in (*keys, index.name) if key in scope.ranges]
    elsewhere = [limits for key in keys if isinstance(limits := context.fact("range", key), tuple)]
    if candidates := stated or elsewhere or found:
        first, last = candidates[0]
        if shapes.is_open(last) and any("n" in mentions(root) for root in context.roots[:1]):
            last = whole_number(context, Node(Kind.NAME, "n", (), node.span), "a limit", Form.SIZE)
        for _, other in found:
            if first is ONE and shapes.as_size(last) is not None:
                shapes.settle(context, (last, other))
        return first, last
    context.guess(About.CONVENTION, f"${index.name}$ runs from 1 to $n$", node, index.name)
    return ONE, whole_number(context, Node(Kind.NAME, "n", (), node.span), "a limit", Form.SIZE)


# Members


def member(context: ReadingContext, key: str, indices: Sequence[Term], node: Node) -> Term:
    """`key` with these indices."""
    scope = context.scope
    if (term := defined(context, key, indices, (), node)) is not None:
        return term
    if len(indices) == 1 and (key in scope.columns or key in scope.rows):
        matrix = context.value(Node(Kind.NAME, scope.columns.get(key) or scope.rows[key], (), node.span))
        entries.fit_range(context, indices[0], matrix.shape[key in scope.columns])
        line = make(Op.COLUMN, matrix, indices[0]) if key in scope.columns else make(Op.ROW, matrix, indices[0]).T
        return named(key + "_{#1}", line, indices[0])
    family = scope.symbols.get(key)
    if family is None or family.sort is not Sort.FAMILY or family.data.arity != len(indices) or family.data.smooth:
        base, one = Node(Kind.NAME, key, (), node.span), Node(Kind.NUMBER, "1")
        if context.implicit is not None and (whole := entries.whole_of(context, base, (one,), node)) is not None:
            return entries.entry_at(context, whole, indices, node)
        is_alike = is_bold(key) or entries.has_whole_members(context, key)
        like = known(context, key, node) if is_alike and not is_capital(key) and has_value(context, key) else None
        like = None if like is None or like.is_scalar else like
        family = invent(context, Signature(key, len(indices)), node, like=like)
    context.note("indexed" if len(indices) == 1 else "doubly indexed", key)
    if (
        len(indices) == 1
        and indices[0] in context.bounds
        and context.bounds[indices[0]][1].sort is Sort.VALUE
        and not any(limit.free & context.bounds.keys() for limit in context.bounds[indices[0]])
    ):
        context.note("range", key, context.bounds[indices[0]])
    _link_numbered(context, key, family, node)
    return family(*indices)


def _link_numbered(context: ReadingContext, key: str, family: Term, node: Node) -> None:
    r"""Where `\psi_0` has a meaning of its own, it is still the family's member 0."""
    if family.data.arity != 1 or key in context.linked:
        return
    context.linked.add(key)
    scope, prefix = context.scope, key + "_{"
    for own in (*scope.symbols, *scope.hints, *(sign.key for sign in scope.definitions if sign == Signature(sign.key))):
        digits = own.removeprefix(prefix)[:-1]
        if own.startswith(prefix) and digits.isdigit() and Signature(own) not in context.expanding:
            with context.setting(locals={}, arguments={}):
                value = known(context, own, node)
            if value is not None and value.shape == family.shape:
                context.conditions.setdefault(eq(family(int(digits)), value))


def sizes_in(context: ReadingContext, node: Node) -> list[Term]:
    r"""The sizes in `n \times p`, or the one in `n`."""
    if node.kind is Kind.SUM and any(part.is_a(Kind.MARK, r"\times") for part in node.walk()):
        raise ReadError(r"a sum beside $\times$ needs brackets", node.span)
    runs: list[list[Node]] = [[]]
    for factor in node.factors:
        if factor.is_a(Kind.MARK, r"\times", "*"):
            runs.append([])
        else:
            runs[-1].append(factor)
    if len(runs) > 2 or not all(runs):
        raise ReadError("a shape has one or two sizes", node.span)
    return [
        size_of(context, run[0] if len(run) == 1 else Node(Kind.PRODUCT, "", tuple(run), node.span)) for run in runs
    ]
