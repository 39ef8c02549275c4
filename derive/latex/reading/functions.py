r"""The operators that are written as words: `\log`, `\operatorname{tr}`, `\mathbb{E}`, `\operatorname{Cov}`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from derive.latex.reading import lexicon as lex
from derive.latex.reading import shapes
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import INDEX_LETTERS, head, mentions
from derive.latex.reading.matrices import is_dots, line
from derive.latex.reading.probability import moments
from derive.latex.reading.scope import Form, Operator
from derive.latex.reading.tree import Kind, Node
from derive.latex.reading.usage import is_transposed
from derive.terms import (
    PI,
    Op,
    Sort,
    Term,
    digamma,
    entrywise,
    erf,
    exp,
    indicator,
    integer,
    log,
    make,
    named,
    softmax,
    sqrt,
    tabulate,
    unnamed,
    vec,
)
from derive.terms.term import ONE, ZERO

_PRIMITIVE = {op.label: op for op in Op if op.letters == "s" and not op.result and not op.variadic}
_DERIVED: dict[str, Callable[[Term], Term]] = {
    "cot": lambda x: make(Op.COS, x) / make(Op.SIN, x),
    "sec": lambda x: 1 / make(Op.COS, x),
    "sinh": lambda x: (exp(x) - exp(-x)) / 2,
    "cosh": lambda x: (exp(x) + exp(-x)) / 2,
    "logit": lambda x: log(x / (1 - x)),
    "sigmoid": lambda x: 1 / (1 + exp(-x)),
    "csc": lambda x: 1 / make(Op.SIN, x),
    "arcsin": lambda x: 2 * make(Op.ARCTAN, x / (1 + sqrt(1 - x**2))),
    "arccos": lambda x: PI / 2 - _DERIVED["arcsin"](x),
    "arctanh": lambda x: log((1 + x) / (1 - x)) / 2,
    "relu": lambda x: make(Op.MAX, x, 0),
    "softplus": lambda x: log(1 + exp(x)),
    "erf": lambda x: unnamed(erf(x)),
    "erfc": lambda x: 1 - erf(x),
    "digamma": digamma,
    "trigamma": lambda x: digamma(x, 1),
}
_ACTIVATIONS = ("sigmoid", "tanh", "relu", "softplus", "sign")
_OF_MATRICES = {"tr": Op.TRACE, "det": Op.DET, "rank": Op.RANK}
_ROLES = {
    Operator.EXPECTATION: "E",
    Operator.VARIANCE: "Var",
    Operator.COVARIANCE: "Cov",
    Operator.PROBABILITY: "P",
    Operator.NORMAL_CDF: "normal_cdf",
}
_FIXED = {lex.EXPECTATION: "E", lex.PROBABILITY: "P", lex.VARIANCE: "Var"}
_BEFORE_BRACKETS = {"E": "E", r"\mathbf{E}": "E", r"\mathcal{E}": "E", "P": "P", r"\mathbf{P}": "P"}
MOMENTS = ("E", "Var", "Cov", "Corr", "sd")


def operator_word(context: ReadingContext, factor: Node, following: Node | None) -> str:
    """The operator that a factor names, or nothing."""
    core = factor.core
    key = core.text
    if core.kind is not Kind.NAME or key in context.locals:
        return ""
    if key.startswith(r"\operatorname"):
        return key[14:-1].partition("}")[0]
    if key in _FIXED or context.scope.operators.get(key) in _ROLES:
        return _FIXED.get(key) or _ROLES[context.scope.operators[key]]
    if key == r"\mathbb{C}" and following is not None and following.core.is_a(Kind.GROUP, "()", "[]"):
        return "Cov"
    unsubscripted = factor.args[0] if factor.kind is Kind.SUP else factor
    if following is None or context.scope.knows(key) or context.scope.knows(unsubscripted.latex):
        return ""
    bracket = following.core
    if _BEFORE_BRACKETS.get(key) == "P":
        stated = bracket.is_a(Kind.GROUP, "()", "[]", "{}") and (factor is core or _holds_a_relation(bracket))
        return "P" if stated and _may_be_event(context, bracket.args[0]) else ""
    if key in _BEFORE_BRACKETS:
        return "E" if _is_expectation(context, factor, following) else ""
    if (
        key in ("V", "D")
        and factor is core
        and bracket.is_a(Kind.GROUP, "()", "[]")
        and len(bracket.args[0].items) == 1
    ):
        capitals = any(part.is_a(Kind.NAME, "X", "Y", "Z") or part.text.startswith(r"\hat") for part in bracket.walk())
        if capitals and not context.choose(About.CONVENTION, key, factor, f"${key}$ is the variance", "", key=key):
            return "Var"
    return ""


def _holds_a_relation(bracket: Node) -> bool:
    inside = bracket.args[0]
    return (inside.args[0] if inside.kind is Kind.GIVEN else inside).items[0].kind in (Kind.RELATION, Kind.LOGIC)


def _is_expectation(context: ReadingContext, factor: Node, following: Node) -> bool:
    """`E` is the expectation, unless it is used as a matrix, or is a function with a subscript such as `E_D(w)`."""
    key, bracket = factor.core.text, following.core
    if is_transposed(factor) or bracket.kind in (Kind.MARK, Kind.DOTS):
        return False
    below = (factor.args[0] if factor.kind is Kind.SUP else factor).args[1:]
    if bracket.is_a(Kind.GROUP, "()") and bracket.args[0].kind is Kind.LIST and head(bracket.args[0].args[-1]):
        return False  # the energy E(v, h)
    if bracket.is_a(Kind.GROUP, "()", "[]", "{}"):
        return not below or bracket.text != "()" or _names_a_law(below[0], bracket)
    if key != "E" or context.is_used_as_value(key) or (below and not _names_a_law(below[0], following)):
        return False
    context.guess(About.CONVENTION, "$E$ is the expectation", factor, key)
    return True


def _names_a_law(script: Node, operand: Node) -> bool:
    if script.kind in (Kind.RELATION, Kind.GIVEN) or script.factors[0].core.text in (r"\theta", r"\vartheta", *"pqPQ"):
        return True
    return bool(mentions(script)) and mentions(script) <= mentions(operand) - INDEX_LETTERS


def _may_be_event(context: ReadingContext, node: Node) -> bool:
    """Whether `P(...)` is a probability. `P(AB)` is one only beside others."""
    if node.kind is Kind.PRODUCT and not any(part.core.text in lex.SET_SIGNS for part in node.args):
        return bool(context.fact("probability"))
    if node.kind is not Kind.SUM:
        context.note("probability")
    return node.kind is not Kind.SUM


def scalar_function(word: str, argument: Term) -> Term:
    if word in _DERIVED:
        return named(rf"\operatorname{{{word}}}(#1)", _DERIVED[word](argument), argument)
    return make(_PRIMITIVE[word], argument)


def on_entries(context: ReadingContext, word: str, argument: Term, node: Node) -> Term:
    """A function of a scalar, or of each entry of a vector. Of a matrix, exp or a root may mean something else."""
    shrinks = all(shapes.can_settle(context, side, ONE) for side in argument.shape)
    if shrinks or argument.sort is not Sort.VALUE or (word not in _ACTIVATIONS and ONE not in argument.shape):
        return scalar_function(word, shapes.scalar(context, argument, node, f"the argument of {word}"))
    context.guess(About.CONVENTION, f"{word} is applied to each entry", node)
    context.is_entrywise = True
    label = r"\sqrt{#1}" if word == "sqrt" else rf"\operatorname{{{word}}}(#1)"
    return named(label, entrywise(lambda entry: scalar_function(word, entry), argument), argument)


def on_each(context: ReadingContext, name: str, function: Callable[..., Term], terms: list[Term], node: Node) -> Term:
    """A function of several scalars, taken entry by entry of the matrices among its arguments."""
    wholes = shapes.same(context, [term for term in terms if not term.is_scalar], node, "match")
    context.guess(About.CONVENTION, f"{name} is taken entry by entry", node)
    context.is_entrywise = True

    def at(*entries: Term) -> Term:
        remaining = iter(entries)
        return function(*(term if term.is_scalar else next(remaining) for term in terms))

    return entrywise(at, *wholes)


def applied(context: ReadingContext, word: str, inside: Node, node: Node) -> Term:
    """The operator on what its brackets hold."""
    items = inside.items
    if word == "E" and inside.is_a(Kind.LIST, ";") and len(items) == 2 and items[1].kind in (Kind.RELATION, Kind.LOGIC):
        within = indicator(context.proposition(items[1]))  # E[X; X > 0]
        return moments.moment_of(context, word, [make(Op.MUL, context.value(items[0]), within)], node)
    if word == "plim":
        raise ReadError("a limit in probability is read only as one side of an equation", node.span.to(inside.span))
    if word == "P":
        return moments.probability(context, inside)
    if word in MOMENTS:
        return moments.moment(context, word, inside, node)
    if word == "diag" and len(items) > 1:
        return _diagonal_of_list(context, items, node)
    if word in ("min", "max", "sup", "inf") and len(items) > 1:
        word = {"sup": "max", "inf": "min"}.get(word, word)
        if any(map(is_dots, items)):
            return _extreme_entry(word, line(context, items, node, across=False))
        op, values = Op.MIN if word == "min" else Op.MAX, [context.value(item) for item in items]
        if not all(shapes.can_settle(context, side, ONE) for value in values for side in value.shape):
            return on_each(context, word, lambda *entries: make(op, *entries), values, node)
        return make(op, *(shapes.scalar(context, value, node, "what is compared") for value in values))
    if len(items) > 1:
        raise ReadError(f"{word} takes one argument", inside.span)
    return on_term(context, word, context.value(inside), node)


def on_term(context: ReadingContext, word: str, argument: Term, node: Node) -> Term:
    word = "log" if word == "ln" else word
    if word in _PRIMITIVE or word in _DERIVED:
        return on_entries(context, word, argument, node)
    if word in ("vec", "softmax"):
        shapes.promote(context, argument, Form.MATRIX if word == "vec" else Form.VECTOR)
        return vec(argument) if word == "vec" else softmax(shapes.column(context, argument, node, "a softmax's input"))
    if word in MOMENTS:
        return moments.moment_of(context, word, [argument], node)
    if word in _OF_MATRICES or word == "diag":
        context.note("matrices")
        shapes.promote(context, argument, None if word == "diag" else Form.MATRIX)
        if word == "diag" and ONE in argument.shape:
            return make(Op.DIAG, argument if argument.shape[1] is ONE else argument.T)
        if word != "rank":
            shapes.square(context, argument, node, f"the argument of {word}")
        if word != "diag":
            return make(_OF_MATRICES[word], argument)
        options = "diag of a matrix is the column of its diagonal", "diag of a matrix is its diagonal part"
        diagonal = make(Op.DIAGONAL, argument)
        return make(Op.DIAG, diagonal) if context.choose(About.CONVENTION, "diag", node, *options) else diagonal
    if word in ("min", "max") and argument.shape[1] is ONE and not argument.is_scalar:
        index = context.variable(integer("i"), argument)
        return _extreme_entry(word, tabulate(index, argument.shape[0], argument[index]))
    if word == "lg":
        raise ReadError("the base of lg is not clear", node.span)
    raise ReadError(f"{'a probability' if word == 'P' else word} of this is not read", node.span)


def _extreme_entry(word: str, column: Term) -> Term:
    if column.op is not Op.TABLE or column.shape[1] is not ONE:
        raise ReadError("these dots are not read in a maximum or a minimum")
    index, _, length, _, each = column.args
    return make(Op.LARGEST, index, 1, length, each) if word == "max" else -make(Op.LARGEST, index, 1, length, -each)


def _diagonal_of_list(context: ReadingContext, items: Sequence[Node], node: Node) -> Term:
    context.note("matrices")
    if not any(map(is_dots, items)):
        values = [context.value(item) for item in items]
        if not all(value.is_scalar for value in values):
            places = range(len(values))
            return shapes.blocks(context, [[v if i == j else ZERO for j in places] for i, v in enumerate(values)], node)
    return make(Op.DIAG, shapes.column(context, line(context, items, node, across=False), node, "a diagonal"))
