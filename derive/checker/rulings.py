"""The verdict on one written step, with all that a report needs to explain it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derive.discourse import Declares, Defines, Force, Supposes
from derive.inquiry.edits import Edit
from derive.inquiry.evidence import Evidence, Result
from derive.latex.reading import Kind, Link, Macros, head, mentions
from derive.results import Basis, Cause, Verdict
from derive.scoping import Standing
from derive.scoping.environment import Origin
from derive.scoping.extents import Extent
from derive.scoping.forms import (
    calls,
    is_computation,
    is_constant,
    is_moment,
    is_probability,
    is_unevaluated,
    relates_quantities,
    sides,
    sign_of,
    signature_of,
)
from derive.scoping.roles import Role
from derive.scoping.slicing import Slice
from derive.scoping.steps import WrittenStep
from derive.verdicts import Record, decide

_LOOSENING = frozenset({"approximate", "up_to_constant", "substitution", "data", "contradiction"})
_UNITS = {"log_base": ("{log}",), "degrees": ("{sin}", "{cos}", "{tan}")}
_BASES = {
    Standing.CONVENTION: Basis.CONVENTION,
    Standing.POSSIBLE: Basis.CONVENTION,
    Standing.UNDECIDED: Basis.EARLIER_LINE,
    Standing.WRONG: Basis.EARLIER_LINE,
}


@dataclass(frozen=True)
class Support:
    """A premise or a guess that a verdict rests on."""

    basis: Basis
    text: str
    origin: Origin | None = None


@dataclass(frozen=True)
class Ruling:
    step: WrittenStep
    verdict: Verdict
    rule: str
    reason: str = ""
    cause: Cause | None = None
    evidence: Evidence | None = None
    supports: tuple[Support, ...] = ()
    rests_on: frozenset[Standing] = frozenset()
    advice: str = ""
    extent: Extent | None = None  # the narrowest that holds one of its hypotheses
    macros: Macros | None = None

    @property
    def edit(self) -> Edit | None:
        return self.evidence.repair.edit if self.evidence is not None and self.evidence.repair is not None else None

    @property
    def is_flagged(self) -> bool:
        return self.verdict in (Verdict.REFUTED, Verdict.CONDITIONAL, Verdict.SUSPECT)


def record_for(step: WrittenStep, role: Role, part: Slice, evidence: Evidence, cues: set[str]) -> Record:
    """`cues` are those of the headings and the sentences around it."""
    premises, own = part.obligation.premises, step.statement.cues
    units = any(cue in cues | own and name in step.node.latex for cue, names in _UNITS.items() for name in names)
    is_approximate = not own.isdisjoint(_LOOSENING) or sign_of(step.node) == r"\approx"
    is_concluded = step.force is Force.CONCLUDED or step.statement.chain.link in (Link.IMPLIES, Link.IFF)
    open_lines = [node for premise in premises if premise.standing is Standing.UNDECIDED for node in premise.nodes]
    evaluates = _evaluates(step, part)
    return Record(
        evidence,
        rests_on=frozenset(premises[place].standing for place in evidence.used),
        may_be_given=role is Role.EITHER,
        is_concluded=is_concluded or step.is_continuation,
        may_be_binomial=any(
            [len(row.args) for row in one.args] == [1, 1] for one in step.node.walk() if one.kind is Kind.MATRIX
        ),
        is_displayed=step.statement.math.display,
        continues=step.is_continuation,
        differs_from_its_proof=step.is_proved_below and _has_closed_form(step, part),
        reverses_a_line=any({*line.args} == {*step.node.args} for line in open_lines),
        relates_probabilities=sign_of(step.node) == r"\perp"
        or all(any(map(is_probability, calls(side))) for side in sides(step.node)),
        is_equation=sign_of(step.node) not in ("<", ">", r"\le", r"\ge", r"\ne", r"\succeq", r"\preceq"),
        is_computation=is_computation(step.node) or evaluates,
        gives_a_value=_gives_a_value(step, part) and not evaluates,
        relates_quantities=relates_quantities(step.node),
        redefines=not is_concluded and not step.is_continuation and _has_closed_form(step, part),
        doubt=_doubt(step, part, evidence),
        overtaken_by=next((part.overtaken[place] for place in evidence.used if place in part.overtaken), ""),
        doubt_is_general=not any(key and said.restricts for key, said in part.unread),
        undeclared=tuple(sorted(part.undeclared - evidence.operators)),
        is_loose=units or _is_figurative(step) or (is_approximate and not _is_rounded(step)),
        names_the_missing=evidence.missing is not None
        and (evidence.missing.name in cues | own or _names_independence(step)),
        stands_alone=part.obligation.thorough,
    )


def _is_figurative(step: WrittenStep) -> bool:
    r"""Nobody means $0 = 1$, or $3 \pm 1 = (2, 4)$, as an equation between numbers. Nor qnorm$(0.9) = 1.3$."""
    is_absurd = not step.is_continuation and all(side.kind is Kind.NUMBER for side in sides(step.node))
    is_interval = r"\pm" in step.left.latex and any(part.kind is Kind.LIST for part in step.right.walk())
    is_argument = step.left.kind is Kind.GROUP and not step.is_continuation and not step.statement.math.display
    return is_absurd or is_interval or (is_argument and is_constant(step.left))


def _names_independence(step: WrittenStep) -> bool:
    r"""In the formula itself, as its sign or as a remark such as `\overset{ind}{=}`."""
    return sign_of(step.node) == r"\perp" or bool(re.search(r"[{( ](ind|iid|i\.i\.d|独立)", step.statement.math.text))


def _is_rounded(step: WrittenStep) -> bool:
    """Whether it gives the value of some arithmetic to two digits or more, which says how close it means to be."""
    digits = step.right.text.removesuffix(r"\%").replace(".", "").strip("0")
    return is_constant(step.left) and step.right.kind is Kind.NUMBER and len(digits) > 1


def _definitions_of_left(step: WrittenStep, part: Slice) -> Iterator[Defines]:
    own = signature_of(*sides(step.node))
    for said, _ in part.obligation.premises:
        if isinstance(said, Defines) and own is not None:
            other = signature_of(said.left, said.body)
            if other is not None and (other == own or (other.indices and said.left.core == step.left.core)):
                yield said


def _evaluates(step: WrittenStep, part: Slice) -> bool:
    """Whether its left side is a moment or a probability, or a name for a moment or a derivative."""
    if is_moment(step.left) or is_probability(step.left):
        return True
    return any(is_unevaluated(said.body) for said in _definitions_of_left(step, part))


def _gives_a_value(step: WrittenStep, part: Slice) -> bool:
    r"""As in $w = \dots$, which may be meant anew, and $\kappa + n = 1 + 9$, where the numbers come from elsewhere."""
    has_numbers = any(node.kind is Kind.NUMBER and node.text != "0" for node in step.right.walk())
    puts_in_numbers = (
        has_numbers and is_constant(step.right) and not is_constant(step.left) and not is_unevaluated(step.left)
    )
    definitions = (said.left for said, _ in part.obligation.premises if isinstance(said, Defines))
    is_square = step.left.kind is Kind.SUP and step.left.args[0] in definitions
    return puts_in_numbers or (head(step.left) is not None and not step.is_continuation and not is_square)


def _has_closed_form(step: WrittenStep, part: Slice) -> bool:
    return any(not is_unevaluated(said.body) for said in _definitions_of_left(step, part))


def _doubt(step: WrittenStep, part: Slice, evidence: Evidence) -> str:
    for key, said in reversed(part.unread):
        if said.restricts or part.obligation.thorough:
            return f"${key}$ is described as “{said.words}”" if key else f"“{said.words}” was not understood"
    premises = part.obligation.premises
    open_lines = [
        said.nodes[0]
        for place, (said, standing) in enumerate(premises)
        if isinstance(said, Supposes) and standing is Standing.UNDECIDED and place not in evidence.used
    ]
    if any(mentions(line) <= mentions(step.node) and line.kind is Kind.RELATION for line in open_lines):
        return "an earlier line that was not decided says something of its symbols"
    return ""


def rule_on(step: WrittenStep, record: Record, part: Slice) -> Ruling:
    rule, evidence = decide(record), record.evidence
    judged = evidence.judgement
    verdict = rule.verdict or (judged.verdict if judged is not None else Verdict.UNKNOWN)
    reason = rule.explain(record) or (judged.reason if judged is not None and verdict is not Verdict.GIVEN else "")
    is_open = evidence.result not in (Result.HOLDS, Result.REPEATS)
    supports = () if is_open and verdict in (Verdict.UNKNOWN, Verdict.GIVEN) else tuple(_supports(evidence, part))
    return Ruling(
        step,
        verdict,
        rule.name,
        reason,
        rule.cause,
        evidence,
        supports,
        record.rests_on,
        _advice(rule.cause, record, supports),
    )


def _advice(cause: Cause | None, record: Record, supports: tuple[Support, ...]) -> str:
    evidence = record.evidence
    if evidence.missing is not None:
        return evidence.missing.sentence
    if Standing.LAPSED in record.rests_on:
        ended = [support.text for support in supports if support.basis is Basis.HYPOTHESIS]
        return f"Assume {' and '.join(ended)}." if ended else ""
    if cause in (Cause.UNDEFINED, Cause.PROSE) and evidence.one_sided:
        return rf"Let ${evidence.one_sided[0]} = \dots$"
    return evidence.advice


def _supports(evidence: Evidence, part: Slice) -> Iterator[Support]:
    for place in evidence.used:
        said, standing = part.obligation.premises[place]
        basis = _BASES.get(standing, Basis.DEFINITION if isinstance(said, Defines) else Basis.HYPOTHESIS)
        if not isinstance(said, Declares):
            yield Support(basis, _in_words(said), part.origins[place])
    yield from (Support(Basis.CONVENTION, sentence) for sentence in evidence.conventions)
    yield from (Support(Basis.GUESS, sentence) for sentence in evidence.guesses)


def _in_words(said: Defines | Supposes) -> str:
    if isinstance(said, Defines):
        return f"${said.left.latex} = {said.body.latex}$"
    if said.nodes[0].kind in (Kind.RELATION, Kind.LOGIC):
        return f"${said.nodes[0].latex}$"
    if said.name == "noise":
        return f"${said.nodes[0].latex}$ is white noise with variance ${said.nodes[1].latex}$"
    names = [f"${node.latex}$" for node in said.nodes if node.kind is not Kind.RELATION]
    return f"{' and '.join(names)} {'is' if len(names) == 1 else 'are'} {said.name.replace('_', ' ')}"
