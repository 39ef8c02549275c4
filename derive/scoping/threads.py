"""The thread of an argument: equations that a sentence cites by their labels, and derivatives that it sets to zero."""

from __future__ import annotations

from collections.abc import Sequence

from derive.latex.reading import Kind, Node, relation
from derive.results import HOLDS, Verdict
from derive.scoping.environment import Environment, Origin
from derive.scoping.extents import Part
from derive.scoping.forms import EQUALITIES, is_derivative, is_unreadable
from derive.scoping.obligation import Standing
from derive.scoping.steps import ParsedSentence, Statement

_MOST_DERIVATIVES = 3


def label(environment: Environment, statement: Statement, verdicts: Sequence[Verdict]) -> None:
    """File what a chain concludes under the labels of its formula, unless it is an identity."""
    chain = statement.chain
    ends = (chain.sides[0], chain.sides[-1])
    if (
        any(sign.text not in EQUALITIES for sign in chain.signs)
        or any(map(is_unreadable, ends))
        or {*verdicts} <= HOLDS
    ):
        return
    is_wrong = not {*verdicts} <= {*HOLDS, Verdict.GIVEN, Verdict.UNKNOWN}
    standing = Standing.WRONG if is_wrong else Standing.UNDECIDED if Verdict.UNKNOWN in verdicts else Standing.CONDITION
    line = relation(ends[0], "=", ends[1]), standing, Origin(statement.math, chain.signs[0].span)
    for name in statement.labels:
        environment.labelled[name] = [
            *(one for one in environment.labelled.get(name, ()) if one[2].math is statement.math),
            line,
        ]


def set_to_zero(environment: Environment, statement: Statement) -> None:
    """Where the words say so, the derivatives that were just worked out become conditions."""
    if "stationary_point" not in environment.recent_cues or is_derivative(statement.chain.sides[0]):
        return
    extent = environment.extents.innermost(Part.SECTION, Part.PASSAGE, Part.CASE)
    latest = {one[0].args[0]: one for one in environment.derivatives if one[2].in_force}
    for derivative, origin, _ in list(latest.values())[-_MOST_DERIVATIVES:]:
        vanishes = relation(derivative.args[1], "=", Node(Kind.NUMBER, "0"))
        environment.add_line(vanishes, Standing.CONDITION, extent, origin)
    environment.derivatives.clear()


def recall(environment: Environment, parsed: ParsedSentence) -> None:
    """Bring to hand the lines that a sentence says it uses."""
    extents = environment.extents
    passage = extents.find(Part.PASSAGE)
    for name in (citation.label for citation in parsed.sentence.citations):
        for node, standing, origin in environment.labelled.get(name, ()):
            is_own_theorem = (
                passage is not None
                and passage.name == "proof"
                and standing is Standing.UNDECIDED
                and not environment.has_line(node)
            )
            if not is_own_theorem and environment.definition_of(*node.args) is None:
                environment.add_line(node, standing, extents.sentence, origin, beside=True)
