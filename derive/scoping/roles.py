"""Whether a relation is given by the text, is a claim, or could be either."""

from __future__ import annotations

from enum import Enum

from derive.discourse import SUPPOSING, Defines, Force, subject
from derive.latex.reading import Kind, Node, head, mentions
from derive.latex.reading.heads import INDEX_LETTERS, index_name
from derive.scoping.environment import Environment, ScopeEntry
from derive.scoping.extents import Part
from derive.scoping.forms import (
    IDENTITIES,
    ORDERS,
    averaged,
    calls,
    is_computation,
    is_constant,
    is_derivative,
    is_moment,
    is_probability,
    is_unevaluated,
    is_unreadable,
    letters,
    sign_of,
    signature_of,
    variants,
)
from derive.scoping.obligation import Standing
from derive.scoping.steps import WrittenStep

THEOREM = "theorem"  # the name of a passage that states one, until its proof begins
THEOREMS = frozenset({"theorem", "lemma", "proposition", "corollary", "claim", "result", "fact", "property"})
_GIVING = (":=", "=:", r"\triangleq", r"\gets", r"\mapsto", r"\subset")


class Role(Enum):
    MENTIONED = "mentioned"  # the text does not assert it
    GIVEN = "given"
    EITHER = "either"  # it is confirmed if it holds, and is otherwise taken as given, unless it looks like a slip
    CLAIM = "claim"


def role_of(environment: Environment, step: WrittenStep) -> Role:
    sign, force = sign_of(step.node), step.force
    if force is Force.MENTIONED or environment.offers_options:
        return Role.MENTIONED
    if sign in _GIVING or _is_mapping(step) or _lists_values(step):
        return Role.GIVEN
    if sign in (r"\in", r"\notin"):
        return Role.EITHER if force is Force.CONCLUDED else Role.GIVEN
    if step.is_equation and names_its_left(environment, step):
        return Role.GIVEN
    if step.is_continuation:
        return _of_continuation(step)
    if force in SUPPOSING or force in (Force.ASSIGNED, Force.CRITERION):
        return Role.EITHER if is_computation(step.node) else Role.GIVEN
    is_set_to_zero = is_derivative(step.left) and step.right.text == "0"
    if force is Force.REQUIRED and not step.statement.is_antecedent and _is_solved_for(step):
        return Role.CLAIM
    if force is Force.REQUIRED or (is_set_to_zero and "stationary_point" in environment.recent_cues):
        return Role.EITHER
    if step.is_equation and signature_of(step.left, step.right) is not None and not is_probability(step.left):
        return _of_symbol(environment, step)
    if force is not Force.CONCLUDED and not step.statement.math.display and _bounds_a_symbol(environment, step):
        return Role.GIVEN
    return Role.CLAIM if force is Force.CONCLUDED or not _specifies(environment, step) else Role.EITHER


def is_new(environment: Environment, node: Node) -> bool:
    """Whether this is a symbol that no formula has used before."""
    written = head(node)
    if written is None or not written.is_pattern or written.base in IDENTITIES or is_probability(node):
        return False
    keys = {subject(node).key, written.key, written.key.removesuffix("^{2}")}
    return not any(key in environment.seen or environment.definitions(key) for key in keys)


def names_its_left(environment: Environment, step: WrittenStep) -> bool:
    r"""Whether it ends in a new symbol, as in $\sum_i x_i^2 = S$."""
    is_specification = is_moment(step.left) and all(head(item) for item in averaged(step.left))
    return (
        is_new(environment, step.right)
        and not environment.entries(subject(step.right).key)
        and not environment.is_circular(step.right, step.left)
        and not (is_constant(step.left) or is_unreadable(step.left) or is_specification)
        and (step.is_continuation or not is_new(environment, step.left))
        and not (step.is_continuation and step.after is not None and not step.statement.math.display)
    )


def _is_solved_for(step: WrittenStep) -> bool:
    """As the end of "setting it to zero gives" or "solving for $x$"."""
    written = head(step.left)
    is_alone = step.is_equation and written is not None and not written.arguments
    return (
        is_alone
        and head(step.right) is None
        and not is_constant(step.right)
        and not mentions(step.left) <= mentions(step.right)
    )


def _bounds_a_symbol(environment: Environment, step: WrittenStep) -> bool:
    r"""As in "a lag $h > p$" and "$k \to \infty$", where nothing defines the symbol."""
    symbols = [item for side in (step.left, step.right) for item in side.items if not is_constant(item)]
    is_bare = all(
        (one := head(item)) and not one.arguments and not environment.definitions(one.key) for item in symbols
    )
    return bool(symbols) and is_bare and (sign_of(step.node) in (*ORDERS, r"\ne") or step.right.latex == r"\infty")


def _is_mapping(step: WrittenStep) -> bool:
    return sign_of(step.node) == r"\to" and (step.statement.chain.label is not None or step.force in SUPPOSING)


def _lists_values(step: WrittenStep) -> bool:
    r"""As in $i = 1, \dots, n$ and $(a, b) = (0, 1)$."""
    left = step.left
    is_tuple = left.is_a(Kind.GROUP, "()") and bool(left.args) and all(map(head, left.args[0].items))
    return step.is_equation and (is_tuple or (step.right.kind is Kind.LIST and head(left) is not None))


def _of_continuation(step: WrittenStep) -> Role:
    chain = step.statement.chain
    if all(_is_bare(side) for side in chain.sides) and step.force in SUPPOSING:
        return Role.GIVEN  # "let $a = b = 0$"
    written = head(step.left)
    if (
        step.force in SUPPOSING
        and step.is_equation
        and written is not None
        and written.is_pattern
        and written.arguments
    ):
        return Role.GIVEN  # "let $y = g(x) = x^2$"
    is_last = step.place == len(chain.signs) - 1
    if is_last and is_constant(step.right) and not is_constant(step.left):
        is_set = (
            step.force in (*SUPPOSING, Force.REQUIRED, Force.CRITERION) or "stationary_point" in step.statement.cues
        )
        first = chain.sides[0]
        is_slope = is_derivative(first) or any(call.args[0].latex.endswith("'") for call in calls(first))
        return Role.EITHER if is_set or (is_slope and step.right.text == "0") else Role.CLAIM
    return Role.EITHER if step.force in SUPPOSING and not step.is_equation else Role.CLAIM


def _is_bare(side: Node) -> bool:
    return head(side) is not None or is_constant(side) or side.kind is Kind.DOTS


def _of_symbol(environment: Environment, step: WrittenStep) -> Role:
    """`symbol = ...`, with no word to say that it is a definition."""
    known = environment.definition_of(step.left, step.right)
    passage = environment.extents.find(Part.PASSAGE)
    is_rewritten = known is not None and known.is_current and step.statement.cites
    if step.force is Force.CONCLUDED or is_rewritten or (passage is not None and passage.name == THEOREM):
        is_fresh = known is None and is_new(environment, step.left) and not is_constant(step.right)
        is_fresh &= not _is_part_of_something_defined(environment, step.left)
        is_named = known is None and _names_a_function(step)
        return Role.EITHER if is_named or (is_fresh and not step.statement.math.display) else Role.CLAIM
    if known is None and _is_part_of_something_defined(environment, step.left) and not is_constant(step.right):
        return Role.CLAIM
    if known is None and _solves_its_model(environment, step):
        return Role.CLAIM
    if known is None and is_constant(step.right) and not step.statement.math.display:
        return Role.GIVEN
    if known is not None and known.in_force and known.standing is not Standing.POSSIBLE:
        body = known.content.body if isinstance(known.content, Defines) else step.right
        return Role.CLAIM if is_unevaluated(body) and not is_unevaluated(step.right) else Role.EITHER
    may_repeat = known is not None and (step.statement.math.display or known.in_force)
    return Role.EITHER if may_repeat or (known is None and _is_constrained(environment, step)) else Role.GIVEN


def _names_a_function(step: WrittenStep) -> bool:
    """As the objective of "so we minimise", or the opening of a calculation."""
    written = head(step.left)
    is_objective = not step.statement.cues.isdisjoint(("minimum", "maximum"))
    return written is not None and bool(written.arguments) and (is_objective or step.after is not None)


def _is_part_of_something_defined(environment: Environment, node: Node) -> bool:
    """Whether it is an entry, a row or a column of a vector or a matrix that has a definition."""
    written = head(node)
    is_indexed = written is not None and any(
        part.kind is Kind.MARK or index_name(part) in INDEX_LETTERS for part in written.subscripts
    )
    wholes = variants(written.base) if written is not None and is_indexed else frozenset()
    found = (entry for key in wholes for entry in environment.definitions(key) if entry.in_force)
    return any(entry.signature is not None and not any(entry.signature[1:]) for entry in found)


def _solves_its_model(environment: Environment, step: WrittenStep) -> bool:
    """Whether it gives a series outright, in the letters of the recursion that it obeys."""
    key, used = subject(step.left).key, {one for one in letters(step.right) if "_" not in one} - INDEX_LETTERS
    models = [entry for entry in environment.hypotheses(key) if entry.in_force and entry.name == "model"]
    return len(used) > 1 and key not in used and any(used <= entry.keys for entry in models)


def _is_constrained(environment: Environment, step: WrittenStep) -> bool:
    """Whether what the text has said could already fix the value of this symbol."""
    key = subject(step.left).key
    if environment.is_circular(step.left, step.right) or key.startswith(r"\bar{"):
        return True
    keys = {key, key.removesuffix("^{2}")}
    bearing = [*environment.bearing_on(keys | mentions(step.right)), *environment.lines(keys)]
    equations = [entry for entry in bearing if entry.in_force and not keys.isdisjoint(entry.keys)]
    return any(node.text in ("=", r"\sim") for entry in equations for node in entry.nodes)


def _specifies(environment: Environment, step: WrittenStep) -> bool:
    """Whether a bare statement may be setting the scene: a law, a moment, a bound, a recursion or a model's density."""
    left, right, sign = step.left, step.right, sign_of(step.node)
    if sign == r"\sim":
        is_derived = step.statement.cites or bool(environment.definitions(subject(left).key))
        return not is_derived and all(map(head, _outcomes(left)))
    if not step.is_equation:
        is_bound = any(head(side) or is_constant(side) or side.kind is Kind.LIST for side in (left, right))
        return is_bound and not step.statement.math.display and sign not in (r"\approx", r"\propto", r"\to")
    if is_moment(left) and not any(averaged(right)):
        return not _is_determined(environment, left)
    if is_probability(left):
        if any(entry.in_force for key in mentions(left) for entry in _laws(environment, key)) and not head(left):
            return False
        return not any(is_probability(part) for part in calls(right)) and not _has_been_equated(environment, left)
    written = head(left)
    return written is not None and bool(written.subscripts) and written.base in mentions(right)


def _is_determined(environment: Environment, moment: Node) -> bool:
    """Whether what has been said of its symbols bears on this moment, so that it is worked out and not supposed."""
    operands = list(averaged(moment))
    keys = frozenset().union(*map(mentions, operands))
    said = {entry.name for key in keys for entry in environment.hypotheses(key) if entry.in_force}
    is_plain = all((written := head(one)) is not None and not written.squared for one in operands)
    deciding = {"law", "model", "noise", *(["variance"] * (not is_plain)), *(["independent"] * (len(operands) > 1))}
    is_derived = any(key.startswith(r"\bar") or environment.definitions(key) for key in keys - INDEX_LETTERS)
    return is_derived or not deciding.isdisjoint(said)


def _outcomes(left: Node) -> list[Node]:
    items = (left.args[0] if left.kind is Kind.GIVEN else left).items
    return [item for item in items if item.kind is not Kind.DOTS]


def _laws(environment: Environment, key: str) -> list[ScopeEntry]:
    return [entry for entry in environment.hypotheses(key) if entry.name in ("law", "model")]


def _has_been_equated(environment: Environment, left: Node) -> bool:
    lines = (node for line in environment.lines(mentions(left)) for node in line.nodes)
    return any(node.args[0] == left for node in lines)
