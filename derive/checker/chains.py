"""One chain of relations, sign by sign: what is given enters the environment, and each claim gets its ruling."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from derive.checker.rulings import Ruling, record_for, rule_on
from derive.discourse import SUPPOSING, Declares, Defines, Force, Supposes
from derive.inquiry import Evidence
from derive.inquiry.evidence import Result
from derive.latex.reading import Kind, Node, branches, head, mentions, relation
from derive.results import HOLDS, Cause, Verdict
from derive.scoping import Obligation, Standing, Task
from derive.scoping.entering import give, remember
from derive.scoping.environment import Environment
from derive.scoping.forms import EQUALITIES, is_constant, is_derivative, is_unreadable, relates_quantities, signature_of
from derive.scoping.roles import Role, role_of
from derive.scoping.slicing import Slice, slice_for
from derive.scoping.standard import law_named, names_for
from derive.scoping.steps import Statement, WrittenStep
from derive.scoping.usage import Usage

_GIVEN_OR_CLAIMED = "given or claimed"
Examiner = Callable[[Obligation], Evidence | None]


@dataclass
class ChainChecker:
    environment: Environment
    examine: Examiner
    lone: frozenset[str] = frozenset()
    usage: Usage = field(default_factory=lambda: Usage.of(()))
    last_side: Node | None = None  # what a formula that opens with a sign goes on from
    cues_ahead: frozenset[str] = frozenset()  # of the next sentences
    last_law: tuple[Node, int] | None = None  # with the number of its paragraph
    computed: set[Node] = field(default_factory=set)  # the left sides that have been given numbers in this section
    slips: set[tuple[Node, Node]] = field(default_factory=set)  # the edits that have mended steps of this section

    def check(self, statement: Statement, *, remembers: bool = True) -> list[Ruling]:
        """Without `remembers`, its claims are kept from later steps: a proof may not lean on its own theorem."""
        links: list[list[Ruling]] = []
        for step in self._steps(statement):
            role = role_of(self.environment, step)
            if step.node.text == r"\sim":
                self.last_law = step.node, self.environment.extents.paragraph.level
            after_wrong = bool(links) and any(one.is_flagged or one.cause is Cause.INHERITED for one in links[-1])
            links.append(self._rulings(step, role, after_wrong=after_wrong))
            if len(links) > 1:
                links[-2:] = _blamed_once(links[-2], links[-1])
        self.computed.update(
            link[0].step.left for link in links if is_constant(link[0].step.right) and link[0].verdict in HOLDS
        )
        if remembers and links:
            self._remember(links)
        self.environment.seen.update(key for side in statement.chain.sides for key in mentions(side))
        if statement.math.display:
            self.last_side = statement.chain.sides[-1]
        return [_as_reported(ruling) for link in links for ruling in link]

    def _steps(self, statement: Statement) -> Iterator[WrittenStep]:
        chain = statement.chain
        sides, signs = list(chain.sides), [sign.text for sign in chain.signs]
        if chain.continues and self.last_side is not None and statement.math.display:
            sides[0] = replace(self.last_side, span=chain.signs[0].span)
        # "Let $a = b = 0$" gives a value to each, and does not define the one by the other.
        sets_all = (
            statement.force in SUPPOSING and all(map(head, sides[:-1])) and is_constant(sides[-1]) and {*signs} == {"="}
        )
        for place, sign in enumerate(chain.signs):
            start = place
            while start and is_unreadable(sides[start]) and signs[start - 1] == "=":
                start -= 1  # a side that cannot be read is stepped over
            node = relation(sides[start], sign.text, sides[-1] if sets_all else chain.step(place).args[1])
            before = sides[start - 1] if start and signs[start - 1] in EQUALITIES and sign.text == "=" else None
            after = sides[place + 2] if signs[place : place + 2] == ["=", "="] else None
            yield WrittenStep(statement, place, node, sign.span, before, after)

    def _rulings(self, step: WrittenStep, role: Role, *, after_wrong: bool) -> list[Ruling]:
        parts = branches(step.node)
        steps = (
            [step]
            if parts[0][1] is step.node
            else [replace(step, node=node, sign=span, before=None, after=None) for span, node in parts]
        )
        if role is Role.MENTIONED:
            return [Ruling(one, Verdict.GIVEN, "not asserted", "the text does not assert it") for one in steps]
        if role is not Role.GIVEN:
            self.environment.extents.note_claim()
            if found := self._as_claim(step, steps, role, after_wrong=after_wrong):
                return found
        wrong = self._as_definition(step)
        reason = give(self.environment, step)
        is_open = role is Role.EITHER and step.force is Force.STATED and step.statement.math.display
        rule = _GIVEN_OR_CLAIMED if is_open else "given"
        return [wrong] if wrong else [Ruling(one, Verdict.GIVEN, rule, reason) for one in steps]

    def _as_claim(self, step: WrittenStep, parts: list[WrittenStep], role: Role, *, after_wrong: bool) -> list[Ruling]:
        """A ruling on each of its branches, or none if it turns out to be given."""
        found = [self.judge(one, role, after_wrong=after_wrong) for one in parts]
        if found[0].verdict is Verdict.UNKNOWN and (wrong := self._as_definition(step, is_given=False)):
            return [wrong]
        result = None if found[0].evidence is None else found[0].evidence.result
        is_claim = all(one.verdict is not Verdict.GIVEN for one in found) or any(one.is_flagged for one in found)
        if is_claim or result is Result.REPEATS:
            return found
        known = self.environment.definition_of(step.left, step.right) if step.is_equation else None
        is_open = result in (Result.INEXACT, Result.UNDECIDED) and step.force not in SUPPOSING
        if is_open and known is not None and known.is_current:  # nothing shows that it is a new definition
            return [self.judge(one, Role.CLAIM, task=Task.EITHER) for one in parts]
        return []

    def judge(self, step: WrittenStep, role: Role, *, after_wrong: bool = False, task: Task | None = None) -> Ruling:
        part = slice_for(
            self.environment, step, task or (Task.CLAIM if role is Role.CLAIM else Task.EITHER), self.usage, self.lone
        )
        ruling = self._ruling(step, role, part, after_wrong=after_wrong)
        if ruling.is_flagged and (edit := ruling.edit) is not None:
            self.slips.add((edit.old, edit.new))
        return ruling

    def _ruling(self, step: WrittenStep, role: Role, part: Slice, *, after_wrong: bool = False) -> Ruling:
        evidence = self.examine(part.obligation)
        if evidence is None:
            return Ruling(step, Verdict.TESTED if role is Role.CLAIM else Verdict.GIVEN, "not examined yet")
        edit = evidence.repair.edit if evidence.repair is not None else None
        record = record_for(step, role, part, evidence, self.environment.extents.cues)
        record = replace(
            record,
            names_the_missing=record.names_the_missing
            or (evidence.missing is not None and evidence.missing.name in self.cues_ahead),
            after_wrong_side=after_wrong,
            is_recomputed=bool(mentions(step.left)) and step.left in self.computed and is_constant(step.right),
            repeats_a_slip=edit is not None and (edit.old, edit.new) in self.slips and len(edit.old.walk()) > 3,
        )
        return replace(rule_on(step, record, part), extent=part.extent)

    def _as_definition(self, step: WrittenStep, *, is_given: bool = True) -> Ruling | None:
        """The ruling on a definition whose shapes clash, or a formula that differs from the standard of its name."""
        if any(map(is_unreadable, step.node.walk())) or step.node.kind is not Kind.RELATION:
            return None
        whole = relation(step.statement.chain.sides[0], step.node.text, step.right) if step.is_equation else step.node
        names = names_for(whole, self._subjects())
        is_shaped = (
            is_given and step.is_equation and signature_of(step.left, step.right) and not is_constant(step.right)
        )
        if not names and not is_shaped:
            return None
        part = slice_for(self.environment, replace(step, node=whole), Task.DEFINITION, self.usage)
        if not names and not any(_has_size(said) for said, _ in part.obligation.premises):
            return None
        ruling = self._ruling(step, Role.CLAIM, replace(part, obligation=replace(part.obligation, names=names)))
        return ruling if ruling.is_flagged and (is_given or ruling.edit is not None) else None

    def _subjects(self) -> frozenset[str]:
        """What the words nearby speak of. "Its density" is that of the law which has just been given."""
        environment = self.environment
        cues = environment.recent_cues | environment.extents.innermost().title
        if self.last_law is None or cues.isdisjoint(("density", "mass_function")):
            return cues
        law, paragraph = self.last_law
        return cues | {law_named(law)} if environment.extents.paragraph.level - paragraph <= 1 else cues

    def _remember(self, links: list[list[Ruling]]) -> None:
        first, last = links[0][0], links[-1][0]
        rulings = [ruling for link in links for ruling in link]
        if any(len(link) > 1 for link in links) or all(one.verdict is Verdict.GIVEN for one in rulings):
            return
        is_run = all(one.step.is_equation for one in rulings) and last.verdict is not Verdict.GIVEN
        whole = relation(first.step.left, "=", last.step.right) if is_run else first.step.node
        standing = _standing(rulings if is_run else links[0])
        extent = min((one.extent for one in rulings if one.extent), key=self._outwardness, default=None)
        if extent is None:
            return
        for one in rulings:
            if one.is_flagged and one.step.node != whole:
                remember(self.environment, one.step, one.step.node, Standing.WRONG, extent)
        if first.verdict is Verdict.GIVEN:
            is_read = all(one.cause is not Cause.NOTATION for one in rulings)
            if is_run and is_read and standing is not Standing.WRONG and _says_more(first.step, last.step, standing):
                remember(self.environment, first.step, whole, standing or Standing.STATED, extent, replacing=True)
        elif standing is not None and not (standing is Standing.UNDECIDED and _is_broken_identity(rulings, whole)):
            remember(self.environment, first.step, whole, standing, extent)
        elif standing is None and is_derivative(first.step.left):
            self.environment.derivatives.append((whole, first.step.origin, extent))

    def _outwardness(self, extent: object) -> int:
        return -next((depth for depth, one in enumerate(self.environment.extents.stack) if one is extent), 99)


def _as_reported(ruling: Ruling) -> Ruling:
    """A bare display that did not hold is gone on from as given. It may be a claim, and must not look settled."""
    if ruling.rule != _GIVEN_OR_CLAIMED:
        return ruling
    reason = "it was not confirmed, and no word says whether it is a claim; later steps take it as given"
    return replace(ruling, verdict=Verdict.UNKNOWN, reason=reason, cause=Cause.HYPOTHESIS)


def _has_size(said: Declares | Defines | Supposes) -> bool:
    """Whether it declares the length of a vector or a matrix, or shows that by listing the entries."""
    if isinstance(said, Defines):
        return any(part.kind in (Kind.LIST, Kind.MATRIX) and r"\dots" in part.latex for part in said.body.walk())
    return isinstance(said, Declares) and said.hint.rows is not None


def _standing(rulings: list[Ruling]) -> Standing | None:
    """Of what a run of steps concludes. None if it is an identity, from which nothing new can follow."""
    if any(one.is_flagged or one.cause is Cause.INHERITED for one in rulings):
        return Standing.WRONG
    if any(one.verdict is Verdict.UNKNOWN or Standing.UNDECIDED in one.rests_on for one in rulings):
        return Standing.UNDECIDED
    return (
        Standing.CONDITION
        if any(one.verdict in HOLDS and Standing.CONDITION in one.rests_on for one in rulings)
        else None
    )


def _is_broken_identity(rulings: list[Ruling], whole: Node) -> bool:
    """Whether it failed, and could only have been meant to hold for all values. Nothing may follow from that."""
    failed = [one.evidence for one in rulings if one.evidence is not None and one.evidence.result is Result.FAILS]
    return any(evidence.missing or evidence.repair for evidence in failed) or (
        bool(failed) and not relates_quantities(whole)
    )


def _says_more(first: WrittenStep, last: WrittenStep, standing: Standing | None) -> bool:
    """In $L = a = b$, whether to go on with $b$ for $L$: $a = b$ is open, or only $b$ shows the arguments."""
    written = head(first.left)
    if written is None or is_constant(last.right) or head(last.right) is not None or last.right.kind is Kind.UNREADABLE:
        return False
    parameters = frozenset().union(*map(mentions, written.arguments))
    return standing is not None or (parameters <= mentions(last.right) and not parameters <= mentions(first.right))


def _blamed_once(earlier: list[Ruling], later: list[Ruling]) -> list[list[Ruling]]:
    """A wrong side breaks the signs on both sides of it. The one on its own line takes the blame."""
    first, second = earlier[0], later[0]
    if (
        first.is_flagged
        and second.cause is Cause.INHERITED
        and second.evidence is not None
        and second.evidence.equals_before
    ):
        text, signs = first.step.statement.math.text, (first.step.sign, second.step.sign)
        side = second.step.left.span
        if "\n" in text[signs[0].end : side.start] and "\n" not in text[side.start : signs[1].start]:
            moved = replace(first, step=replace(first.step, sign=second.step.sign))
            return [[replace(second, step=replace(second.step, sign=first.step.sign))], [moved]]
    return [earlier, later]
