r"""Relations that hold up to a factor or a constant: `\propto`, and `+ \mathrm{const}`.

They are claims about functions of some variables. The scope may name those. Otherwise the left side does, as
`p(\theta \mid y)` names θ.
"""

from __future__ import annotations

from derive.latex.reading import lexicon as lex
from derive.latex.reading import shapes
from derive.latex.reading.analysis.variables import binding, variable_for, where_defined
from derive.latex.reading.context import About, ReadingContext
from derive.latex.reading.errors import ReadError
from derive.latex.reading.heads import head, letter_of, mentions
from derive.latex.reading.probability.density_calls import as_density, density_calls, is_variable, variable_of
from derive.latex.reading.syntax.grammar import expression
from derive.latex.reading.tree import Kind, Node, combined, remembered
from derive.terms import Term, TermError, all_of, proportional, up_to_constant

UP_TO_A_CONSTANT = "it holds only up to a constant"


def variables_of(side: Node) -> tuple[Node, ...]:
    r"""The variables that a side is a function of, if it is like `p(\theta \mid y)`, `L(\beta)` or `\log q(z)`."""
    while side.kind is Kind.SIGNED or side.is_a(Kind.GROUP, "()", "[]"):
        side = side.args[0]
    if side.factors[0].text in (lex.operator("log"), lex.operator("ln")) and side.factors[1:]:
        return variables_of(combined(Kind.PRODUCT, side.factors[1:]))
    if (call := as_density(side)) is not None:
        found = [item.args[1] if item.is_a(Kind.RELATION, "=") else item for item in call.subjects]
    elif (written := head(side)) is not None and written.arguments:
        inside = side.args[1].args[0]
        found = list((inside.args[0] if inside.kind is Kind.GIVEN or inside.is_a(Kind.LIST, ";") else inside).items)
    else:
        return ()
    return tuple(found) if all(map(is_variable, found)) else ()


@remembered
def has_constant(node: Node) -> bool:
    r"""Whether a side has `\mathrm{const}` as one of its summands."""
    return any(_is_constant(part) for side in node.args if side.kind is Kind.SUM for part in side.args)


def in_variables(context: ReadingContext, node: Node) -> Term | None:
    """The relation as a claim, if its variables can be told."""
    names = (
        [expression(key) for key in context.scope.variables]
        or list(variables_of(node.args[0]))
        or _guessed(context, node)
    )
    if not names or any(part.is_a(Kind.NAME, lex.CONSTANT) for part in _beyond_summands(node)):
        return None
    if not context.scope.variables:
        listed = ", ".join(name.latex for name in names)
        context.guess(About.CONVENTION, f"both sides are functions of ${listed}$, and all else is constant", node)
    indices = {key for part in node.walk() if part.kind is Kind.SUB for key in mentions(part.args[1])}
    variables = [variable_for(context, name, whole=name.latex in indices and name.latex in "ijk") for name in names]
    loose = context.loose
    with binding(context, names, variables), context.setting(point=names[0] if len(names) == 1 else None):
        left, right = shapes.same(
            context, [context.value(_without_constant(side)) for side in node.args], node, "compare"
        )
        where = all_of(*dict.fromkeys(_bounds(context, names, variables, left, right)))
    context.loose = loose if context.loose == UP_TO_A_CONSTANT else context.loose
    if any(not any(variable in side.free for variable in variables) for side in (left, right)) and right.free:
        context.unrefutable = "a side is not known to depend on the variable"
    try:
        return (proportional if node.text == r"\propto" else up_to_constant)(left, right, variables, where)
    except TermError:
        return None


def _without_constant(side: Node) -> Node:
    kept = [part for part in side.args if not _is_constant(part)] if side.kind is Kind.SUM else []
    return combined(Kind.SUM, kept) if kept else side


def _is_constant(summand: Node) -> bool:
    return summand.unsigned.is_a(Kind.NAME, lex.CONSTANT)


def _beyond_summands(node: Node) -> list[Node]:
    summands = [part for side in node.args for part in (side.args if side.kind is Kind.SUM else (side,))]
    return [inner for part in summands for inner in part.unsigned.walk()[1:]]


def _guessed(context: ReadingContext, node: Node) -> list[Node]:
    """The one parameter that both sides share."""
    shared = [key for key in sorted(mentions(node.args[0]) & mentions(node.args[1])) if letter_of(key) in lex.GREEK]
    subjects = {variable_of(item).latex for call in density_calls(node) for item in call.subjects}
    shared = [key for key in shared if key in subjects] or [key for key in shared if key != r"\pi"]
    if len(shared) != 1:
        return []
    context.unrefutable = "the variable is only guessed"
    return [Node(Kind.NAME, shared[0], (), node.span)]


def _bounds(context: ReadingContext, names: list[Node], variables: list[Term], *sides: Term) -> list[Term]:
    """The range of the variables, from the hypotheses and from where the sides are defined."""
    keys = {key for name in names for key in mentions(name)}
    bounds = []
    for hypothesis in context.roots[context.claimed :]:
        parts = hypothesis.args if hypothesis.is_a(Kind.LOGIC, "and") else (hypothesis,)
        if all(part.is_a(Kind.RELATION, *lex.ORDERS, r"\in") for part in parts) and keys & mentions(hypothesis):
            try:
                bounds.append(context.proposition(hypothesis))
            except ReadError:
                context.unrefutable = "the range of the variable is not read"
    found = [bound for bound in bounds if not bound.is_random and not bound.free.isdisjoint(variables)]
    return [*found, *where_defined(variables, *sides)]
