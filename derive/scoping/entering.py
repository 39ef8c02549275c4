"""Entering into the environment what a sentence asserts, what it gives, and what is left of its claims."""

from __future__ import annotations

from dataclasses import replace

from derive.discourse import (
    SUPPOSING,
    Assertion,
    Declares,
    Defines,
    Depends,
    Force,
    Supposes,
    Turn,
    Unread,
    Varies,
    Withdraws,
    subject,
    subjects,
    supposed,
)
from derive.latex.reading import Form, Hint, Kind, Node, head, mentions, relation
from derive.latex.reading.heads import INDEX_LETTERS, is_bold
from derive.scoping import conventions
from derive.scoping.environment import Environment, Origin
from derive.scoping.extents import Extent, Part
from derive.scoping.forms import (
    EQUALITIES,
    ORDERS,
    averaged,
    is_constant,
    is_moment,
    is_probability,
    is_unreadable,
    signature_of,
    variants,
)
from derive.scoping.obligation import Standing
from derive.scoping.roles import THEOREM, names_its_left
from derive.scoping.steps import ParsedSentence, WrittenStep

# These say what a random quantity is, and so outlast the list item that introduces it.
_IDENTIFYING = frozenset({"law", "mean", "variance", "noise", "model"})
_LONGEST_OPTION = 8  # words and formulas
_SUPPOSABLE = (*EQUALITIES, *ORDERS, r"\ne", r"\succ", r"\succeq", r"\perp", r"\subset")
_OUTER = (Part.SECTION, Part.PASSAGE, Part.ROW, Part.CASE)


def begin(environment: Environment, parsed: ParsedSentence) -> None:
    """Close and open the extents that a sentence turns away from and towards."""
    extents, analysis = environment.extents, parsed.analysis
    case = extents.find(Part.CASE)
    if not parsed.sentence.opens_paragraph:
        extents.next_sentence()
    else:
        extents.next_paragraph(has_text=True)
        carries_on = analysis.turn is Turn.FURTHER or Force.CONCLUDED in [force for _, force in analysis.forces[:1]]
        if case is not None and case.name == Turn.EXAMPLE.value and case.has_claims and not carries_on:
            extents.close(case)
    if analysis.turn in (Turn.EXAMPLE, Turn.OTHER, Turn.GENERAL):
        _turn(environment, parsed, case)
    is_option = extents.find(Part.ITEM) is not None or len(parsed.sentence.atoms) <= _LONGEST_OPTION
    environment.offers_options = "quiz" in analysis.cues or (environment.offers_options and is_option)
    extents.innermost().cues.update(analysis.cues & conventions.LASTING_CUES)


def _turn(environment: Environment, parsed: ParsedSentence, case: Extent | None) -> None:
    extents, turn = environment.extents, parsed.analysis.turn
    if turn is Turn.GENERAL and case is not None:
        case.is_example = True
    elif turn is Turn.GENERAL:
        environment.withdraw(None)
    elif turn is Turn.OTHER:
        said = [one.assertion for one in parsed.analysis.assertions]
        keys = {key for one in said if isinstance(one, Supposes) for key in one.subjects}
        keys.update(key for one in said if isinstance(one, Unread | Withdraws) for key in one.keys)
        keys.update(key for statement in _supposed_formulas(parsed) for key in mentions(statement))
        names_none = any(isinstance(one, Unread | Withdraws) and not one.keys for one in said)
        environment.withdraw(None if names_none or not keys else keys)
    if case is not None and extents.stack[-1] is case:
        extents.close(case)
    if turn is not Turn.GENERAL:
        extents.open(Extent(Part.CASE, turn.value))


def _supposed_formulas(parsed: ParsedSentence) -> list[Node]:
    """What the supposed relations of a sentence are about."""
    chains = (parsed.formulas[math].chains for math, force in parsed.analysis.forces if force in SUPPOSING)
    return [
        next((side for side in one.sides if mentions(side)), one.sides[0]) for run in chains for one in run if one.signs
    ]


def assert_(environment: Environment, said: Assertion, force: Force, origin: Origin) -> None:
    extents = environment.extents
    outer = extents.innermost(*_OUTER)
    match said:
        case Declares() if force is not Force.MENTIONED:
            environment.declare(said, origin)
        case Defines() if force is not Force.MENTIONED:
            _name(environment, said, force, origin)
        case Supposes() if force is not Force.MENTIONED:
            _suppose(environment, said, force, origin)
        case Withdraws(keys, name):
            environment.withdraw(keys or None, name)
            environment.add(said, keys or [""], Standing.STATED, _extent(environment, force, ""), origin)
        case Varies():
            environment.add(said, [""], Standing.STATED, extents.paragraph, origin)
        case Depends(key):
            environment.add(said, [key], Standing.STATED, outer, origin)
        case Unread(keys):
            environment.add(said, keys or [""], Standing.STATED, outer if keys else _extent(environment, force), origin)


def _extent(environment: Environment, force: Force, name: str = "") -> Extent:
    extents = environment.extents
    passage = extents.find(Part.PASSAGE)
    if force is Force.CASE and passage is not None and passage.name == THEOREM and not passage.has_claims:
        return passage  # what a theorem supposes in passing, its proof may use
    if force is Force.CASE:
        return extents.sentence
    return extents.innermost(*_OUTER) if name in _IDENTIFYING else extents.innermost()


def _name(environment: Environment, said: Defines, force: Force, origin: Origin) -> None:
    """A symbol that the words call the mean, say, of something."""
    stated = relation(said.body, "=", said.left)
    is_said = any(stated in e.nodes for k in mentions(said.body) for e in environment.hypotheses(k))
    if not is_said and not said.conventional and (common := _common_moment(environment, said.left, said.body)):
        environment.suppose(common, Standing.STATED, _extent(environment, force, "model"), origin)
    elif not is_said and environment.is_circular(said.left, said.body):
        assert_(environment, Unread(frozenset([subject(said.left).key]), f"${said.body.latex}$"), force, origin)
    elif not is_said:
        standing = Standing.POSSIBLE if said.conventional else Standing.STATED
        environment.define(said, standing, _extent(environment, force, "model"), origin)


def _common_moment(environment: Environment, name: Node, moment: Node) -> Supposes | None:
    """One name for the variance of $w_t$ says that all the members of $w$ have the same."""
    members = [subject(operand) for operand in averaged(moment) if head(operand) is not None and is_moment(moment)]
    indices = tuple(index for one in members for index in one.indices if index not in mentions(name))
    if not indices or head(name) is None or any(environment.definitions(one.key) for one in members):
        return None
    return Supposes((relation(moment, "=", name),), frozenset(one.key for one in members) | mentions(name), "", indices)


def _suppose(environment: Environment, said: Supposes, force: Force, origin: Origin) -> None:
    defined = [entry for key in said.subjects for entry in environment.definitions(key) if entry.in_force]
    is_derived = any(entry.standing is Standing.STATED for entry in defined)
    node = said.nodes[0]
    if is_derived and said.name in ("mean", "variance") and node.kind is Kind.RELATION:
        moment, value = node.args
        if head(value) is not None and not environment.is_circular(value, moment):
            # The moments of something defined are fixed already, so the sentence can only be naming them.
            _name(environment, Defines(value, moment), force, origin)
            return
    if force in (Force.CONCLUDED, Force.CRITERION) or (is_derived and said.name and force is Force.STATED):
        standing = Standing.UNDECIDED  # a claim in words, which is not checked
    elif said.conventional:
        standing = Standing.CONVENTION
    else:
        standing = Standing.POSSIBLE if is_derived and said.name in _IDENTIFYING else Standing.STATED
    if force is not Force.CRITERION:
        environment.suppose(said, standing, _extent(environment, force, said.name), origin)


def give(environment: Environment, step: WrittenStep) -> str:
    """Take a relation as given, and say as what."""
    node, force = step.node, step.force
    if node.kind is not Kind.RELATION:
        return "a definition by cases"
    if assertions := supposed(step.statement.chain, node):
        for said in assertions:
            assert_(environment, said, force, step.origin)
        return "a law" if node.text == r"\sim" else "a declaration"
    if any(map(is_unreadable, node.args)) or node.text not in _SUPPOSABLE:
        _not_understood(environment, step)
        return "an assignment" if node.text == r"\gets" else "a definition" if step.is_equation else "a condition"
    if node.text in EQUALITIES:
        return _equation(environment, step)
    if force is Force.CRITERION or step.statement.chain.link.value == "or":
        _not_understood(environment, step)
    elif force in SUPPOSING:
        _hypothesis(environment, step, node, "", _extent(environment, force))
    else:
        environment.add_line(node, Standing.CONDITION, environment.extents.paragraph, step.origin)
    return "a condition"


def _not_understood(environment: Environment, step: WrittenStep) -> None:
    """A relation that gives no hypothesis still says something of its symbols."""
    named = [side for side in (step.left, step.right) if head(side) is not None]
    if named and (step.is_equation or step.node.text == r"\gets") and named[0] is step.left:
        for entry in environment.definitions(subject(step.left).key):
            entry.forgotten = not entry.pinned
    keys = frozenset([subject(named[0]).key]) if named else mentions(step.node)
    words = "an update in place" if step.node.text == r"\gets" else "a relation that was not read"
    assert_(environment, Unread(keys, words), step.force if keys else Force.CASE, step.origin)


def _equation(environment: Environment, step: WrittenStep) -> str:
    left, right = step.node.args
    if step.node.text == "=:" or names_its_left(environment, step):
        left, right = right, left
    node, force = relation(left, "=", right), step.force
    written = head(left)
    if left.is_a(Kind.NAME, *"hijklst") and mentions(right) <= INDEX_LETTERS and not step.statement.math.display:
        _value(environment, replace(step, statement=replace(step.statement, force=Force.CASE)), node)
        return f"a value of ${left.latex}$"
    is_table = any(part.kind in (Kind.MATRIX, Kind.LIST, Kind.CASES) for part in right.walk())
    if (
        written is not None
        and not written.arguments
        and (right.kind is Kind.LIST or (is_constant(right) and not is_table))
    ):
        _value(environment, step, node)
        return f"a value of ${left.latex}$"
    if blocks := _blocks(left, right):
        for key in blocks:
            environment.declare(Declares(key, Hint(indices=0)), step.origin)
        environment.define(Defines(left, right), Standing.STATED, _extent(environment, force, "model"), step.origin)
        return f"names the blocks of ${left.latex}$"
    if common := _common_moment(environment, left, right):
        environment.suppose(common, Standing.STATED, _extent(environment, force, "model"), step.origin)
        return f"defines ${left.latex}$"
    is_case = force is Force.CASE and environment.definition_of(left, right) is not None
    if not environment.is_circular(left, right) and not is_case:
        is_new = subject(left).key not in environment.seen
        extent = _extent(environment, Force.DEFINED if is_new else force)
        environment.define(Defines(left, right), Standing.STATED, extent, step.origin)
        for key, count in _listed_entries(left, right).items():
            environment.declare(Declares(key, Hint(Form.SCALAR, indices=count)), step.origin)
        conventions.follow_model(environment, node, step.origin)
        return f"defines ${left.latex}$"
    if written is not None and written.subscripts and written.base in mentions(right) and force is not Force.CASE:
        for entry in environment.definitions(written.base):
            entry.forgotten = not entry.pinned
        _hypothesis(environment, step, node, "model", _extent(environment, force, "model"))
        conventions.follow_model(environment, node, step.origin)
        return "a model"
    if (
        written is not None
        and not written.arguments
        and written.key in mentions(right)
        and force not in (Force.CASE, Force.SUPPOSED, Force.REQUIRED)
    ):
        _not_understood(environment, replace(step, node=relation(left, r"\gets", right)))
        return "an assignment"
    specifies = is_moment(left) and not any(averaged(right))
    if (force in SUPPOSING or specifies) and not is_probability(left):
        _hypothesis(environment, step, node, "", _extent(environment, force, "mean" * specifies))
        conventions.follow_model(environment, node, step.origin)
    else:
        environment.add_line(node, Standing.CONDITION, _extent(environment, force, "model"), step.origin)
    return "a definition" if is_probability(left) else "a condition"


def _blocks(left: Node, right: Node) -> list[str]:
    r"""The keys in $\Sigma = [\Sigma_{11}, \Sigma_{12}; \Sigma_{21}, \Sigma_{22}]$, each then a symbol of its own."""
    inner = right.args[0] if right.kind is Kind.GROUP and right.args else right
    cells = [cell for row in inner.args for cell in row.args] if inner.kind is Kind.MATRIX else []
    cells = [cell.args[0] if cell.kind is Kind.SUP else cell for cell in cells]
    own = [cell for cell in cells if cell.kind is Kind.SUB and cell.args[0] == left]
    is_plain = all(cell.kind is not Kind.DOTS for cell in cells) and all(not subject(cell).indices for cell in own)
    return [cell.latex for cell in own] if is_plain else []


def _listed_entries(left: Node, right: Node) -> dict[str, int]:
    r"""The family, and how many indices it has, in $\mathbf{x}_i = (x_{1i}, \dots, x_{ki})$."""
    key = subject(left).key
    lists = [part for part in right.walk() if part.kind in (Kind.LIST, Kind.ROW)]
    cells = filter(None, (head(cell) for part in lists for cell in part.args))
    own = [cell for cell in cells if is_bold(key) and cell.base in variants(key) and not is_bold(cell.base)]
    return {cell.base: len(cell.subscripts) for cell in own if len(cell.subscripts) > 1}


def _value(environment: Environment, step: WrittenStep, node: Node) -> None:
    """A number for a symbol holds for the example at hand, and gives way to the next."""
    force, extents = step.force, environment.extents
    lasts = force in (Force.DEFINED, Force.SUPPOSED) or (force is Force.STATED and step.statement.math.display)
    extent = _extent(environment, force) if lasts else extents.sentence if force is Force.CASE else extents.paragraph
    if force is Force.ASSIGNED or (node.args[1].kind is Kind.LIST and force is not Force.CASE):
        extent = extents.sentence  # a starting value, or the range of an index
    one = subject(node.args[0])
    for entry in environment.definitions(one.key):
        entry.forgotten = not (entry.pinned or entry.in_force) and lasts
    indices = () if step.statement.chain.conditions else one.indices
    said = Supposes((node,), frozenset([one.key]) | mentions(node.args[0]) - {*indices}, "value", indices)
    environment.suppose(said, Standing.STATED, extent, step.origin)


def _hypothesis(environment: Environment, step: WrittenStep, node: Node, name: str, extent: Extent) -> None:
    if node.args[0].kind is Kind.LIST:
        for one in subjects(node.args[0]):
            _hypothesis(environment, step, relation(one.node, node.text, node.args[1]), name, extent)
        return
    free = mentions(node)
    members = [subject(part) for part in node.walk() if part.kind is Kind.SUB and head(part) is not None]
    indices = tuple(dict.fromkeys(index for one in members if free.issuperset(one.indices) for index in one.indices))
    moment = next((side for side in node.args if is_moment(side)), None)
    about = frozenset([subject(node.args[0]).key]) if name == "model" else mentions(moment or node)
    # "for $t > 1$" limits the members that it is about, and "$i = 1, \dots, n$" only lists them.
    conditions = step.statement.chain.conditions
    provided = tuple(part for part in conditions if not (part.text == "=" and part.args[1].kind is Kind.LIST))
    said = Supposes((node,), about - {*indices} or about, name, indices, provided)
    environment.suppose(said, Standing.STATED, extent, step.origin)


def remember(
    environment: Environment,
    step: WrittenStep,
    node: Node,
    standing: Standing,
    extent: Extent,
    *,
    replacing: bool = False,
) -> None:
    """Keep a claim for the lines that may follow from it. One that gives a new symbol its value defines it."""
    if node.kind is not Kind.RELATION or any(map(is_unreadable, node.args)):
        if step.is_equation and not step.is_continuation and head(step.left) is not None:
            assert_(
                environment,
                Unread(frozenset([subject(step.left).key]), "an equation that was not read"),
                step.force,
                step.origin,
            )
        return
    left, right = node.args
    is_solved = node.text == "=" and signature_of(left, right) is not None and not is_constant(right)
    if is_solved and standing is not Standing.WRONG and not environment.is_circular(left, right):
        known = environment.definition_of(left, right)
        if replacing or known is None or not known.in_force or known.standing is not Standing.STATED:
            environment.define(Defines(left, right), standing, extent, step.origin)
            conventions.follow_model(environment, node, step.origin)
            return
    is_value = head(left) is not None and is_constant(right)
    environment.add_line(node, standing, environment.extents.paragraph if is_value else extent, step.origin)
