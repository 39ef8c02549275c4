"""A text from top to bottom: its parts open and close extents, and each of its sentences is checked in turn."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from derive.checker.chains import ChainChecker, Examiner
from derive.checker.outline import Closing, Event, Opening, OutsideAssumption, ParsedEvent, lone_symbols, parse
from derive.checker.regions import check_region, is_inequality
from derive.checker.rulings import Ruling
from derive.discourse import Force, Math, Said, Turn, Unread
from derive.latex.reading import Kind, Node, mentions
from derive.results import Cause, Verdict
from derive.scoping import conventions, threads
from derive.scoping.entering import assert_, begin, give
from derive.scoping.environment import Environment, Origin
from derive.scoping.extents import Extent, Part
from derive.scoping.forms import is_unreadable
from derive.scoping.roles import THEOREM, THEOREMS, Role
from derive.scoping.steps import ParsedSentence, Statement, WrittenStep, in_order
from derive.scoping.usage import Usage

_PROOFS = frozenset({"proof", "solution", "answer", "derivation"})
_EXAMPLES = frozenset({"example", "exercise", "problem", "question"})
_PARTS = {"item": Part.ITEM, "row": Part.ROW, "footnote": Part.ROW, "caption": Part.ROW}
_LOOKAHEAD = 3  # sentences and boundaries in which an assumption may be owned up to: "this step used independence"
_LAYOUT = frozenset({"list", "table", "quote", "frame", "group"})


@dataclass(frozen=True)
class Misunderstood:
    """An assumption from outside the text that was not wholly understood."""

    assumption: OutsideAssumption
    parts: tuple[str, ...]


@dataclass
class Walk:
    checker: ChainChecker
    rulings: list[Ruling] = field(default_factory=list)
    misunderstood: list[Misunderstood] = field(default_factory=list)
    opened: list[Extent] = field(default_factory=list)  # by the format, and so closed by it too
    last_passage: Extent | None = None  # which a proof would go on with
    waiting: list[int] = field(default_factory=list)  # the rulings on a theorem that its proof may settle
    last_cues: frozenset[str] = frozenset()
    is_wrong_ahead: bool = False  # the last sentence calls the next formula wrong

    @property
    def environment(self) -> Environment:
        return self.checker.environment

    def take(self, parsed: ParsedEvent) -> None:
        event = parsed.event
        if isinstance(event, OutsideAssumption):
            self._assume(event, parsed.sentences)
        elif isinstance(event, Opening) and event.name not in _LAYOUT:
            self._open(event, parsed.sentences)
        elif isinstance(event, Closing) and event.name not in _LAYOUT and self.opened:
            self._close(self.opened.pop())
        else:
            for sentence in parsed.sentences:
                self._sentence(sentence)

    # Extents

    def _open(self, event: Opening, title: Sequence[ParsedSentence]) -> None:
        extents = self.environment.extents
        kinds = {one.analysis.opens for one in title}
        if event.name == "section" and not (kinds & _PROOFS and len(title[0].sentence.atoms) < 4):
            self.settle()
            is_example = bool(kinds & _EXAMPLES) or any(one.analysis.turn is Turn.EXAMPLE for one in title)
            extents.open_section(event.level, is_example=is_example)
            self.checker.last_side, self.last_passage = None, None
            self.checker.slips.clear()
            self.checker.computed.clear()
            self.environment.offers_options = False
            if any(one.analysis.turn is Turn.GENERAL for one in title):
                self.environment.withdraw(None)
        elif event.name in _PARTS:
            extents.next_paragraph()
            self.opened.append(extents.open(Extent(_PARTS[event.name])))
        elif event.name != "section":
            self.opened.append(self._open_passage(event.name))
        for one in title:
            extents.innermost().title |= one.analysis.cues
            extents.innermost().cues.update(one.analysis.cues & conventions.LASTING_CUES)
            self._sentence(replace(one, analysis=replace(one.analysis, turn=Turn.NONE, opens="")))

    def _open_passage(self, name: str) -> Extent:
        extents, last = self.environment.extents, self.last_passage
        extents.next_paragraph()
        if name in _PROOFS and last is not None and last.name != "proof":
            last.name, last.is_open = "proof", True
            return last if last in extents.stack else extents.open(last)
        if name not in _PROOFS:
            self.settle()
        passage = Extent(Part.PASSAGE, THEOREM if name in THEOREMS else name, is_example=name in _EXAMPLES)
        self.last_passage = passage if name in THEOREMS | _EXAMPLES else None
        return extents.open(passage)

    def _close(self, extent: Extent) -> None:
        extents = self.environment.extents
        if extent.name == "proof":
            self.settle()
        extents.close(extent)
        extents.next_paragraph()
        if (extent.part is Part.ITEM and not extent.has_claims) or extent.name in (
            "assumption",
            "definition",
            "notation",
        ):
            extent.heir = extents.innermost()  # it only lists what is assumed

    def _run_in(self, name: str) -> None:
        """A heading such as "Theorem 2." has no end of its own, and lasts until the next."""
        current = self.environment.extents.find(Part.PASSAGE)
        if current is not None and current not in self.opened and name not in _PROOFS:
            self._close(current)
        self._open_passage(name)

    def settle(self) -> None:
        """A theorem's open claims are tried again, with all that its proof has established."""
        for place in self.waiting if self.last_passage is not None and self.last_passage.name == "proof" else ():
            if self.last_passage is not None and self.last_passage.is_open:
                again = self.checker.judge(replace(self.rulings[place].step, is_proved_below=True), Role.CLAIM)
                if again.verdict not in (Verdict.UNKNOWN, Verdict.GIVEN):
                    self.rulings[place] = again
        self.waiting.clear()

    # Sentences

    def _sentence(self, parsed: ParsedSentence) -> None:
        environment = self.environment
        if parsed.analysis.opens:
            self._run_in(parsed.analysis.opens)
        if "wrong_before" in parsed.analysis.cues and self.rulings:
            self._retract(self.rulings[-1].step.statement.math)
        if self.is_wrong_ahead and parsed.analysis.forces:
            forces = tuple((math, Force.MENTIONED) for math, _ in parsed.analysis.forces)
            parsed = replace(parsed, analysis=replace(parsed.analysis, forces=forces))
        self.is_wrong_ahead = "wrong_ahead" in parsed.analysis.cues
        environment.recent_cues = parsed.analysis.cues | self.last_cues
        self.last_cues = parsed.analysis.cues
        begin(environment, parsed)
        threads.recall(environment, parsed)
        for group in in_order(parsed):
            for _, run in groupby(group, key=_run_key):
                self._run(parsed, list(run))
            environment.extents.next_sentence()
        for formula in parsed.formulas.values():
            environment.seen.update(key for chain in formula.chains for side in chain.sides for key in mentions(side))

    def _retract(self, math: Math) -> None:
        """The text calls its last formula wrong, so it may have shown it on purpose."""
        for place, ruling in enumerate(self.rulings):
            if ruling.step.statement.math is math and ruling.is_flagged:
                self.rulings[place] = replace(
                    ruling,
                    verdict=Verdict.SUSPECT,
                    rule="called wrong",
                    reason="it fails, and the text seems to say so",
                )

    def _run(self, parsed: ParsedSentence, run: list[Said | Statement]) -> None:
        statements = [one for one in run if isinstance(one, Statement)]
        if is_inequality(run[0]) and (
            region := check_region(self.environment, parsed, statements, self.checker.examine)
        ):
            self.rulings += region
            return
        for one in run:
            if isinstance(one, Statement):
                self._statement(one)
            else:
                assert_(self.environment, one.assertion, one.force, _origin(parsed, one))

    def _statement(self, statement: Statement) -> None:
        if not statement.chain.signs:
            self.rulings += _unreadable(statement)
            return
        passage = self.environment.extents.find(Part.PASSAGE)
        is_theorem = passage is not None and passage.name == THEOREM
        threads.set_to_zero(self.environment, statement)
        found = self.checker.check(statement, remembers=not is_theorem)
        if is_theorem and statement.force not in (Force.CASE, Force.MENTIONED):
            self.waiting += [len(self.rulings) + at for at, one in enumerate(found) if one.verdict is Verdict.UNKNOWN]
        threads.label(self.environment, statement, [one.verdict for one in found])
        self.rulings += found

    def _assume(self, event: OutsideAssumption, sentences: Sequence[ParsedSentence]) -> None:
        environment, extents = self.environment, self.environment.extents
        environment.pinning = extents.document if event.throughout else extents.innermost(Part.SECTION)
        missed = [part for parsed in sentences for part in assume(environment, parsed)]
        environment.pinning = None
        self.misunderstood += [Misunderstood(event, tuple(missed))] if missed else []


def assume(environment: Environment, parsed: ParsedSentence) -> list[str]:
    """Take all of a sentence as given. Gives what was not understood of it."""
    environment.extents.next_sentence()
    environment.extents.document.cues.update(parsed.analysis.cues & conventions.LASTING_CUES)
    missed = [f"“{one.assertion.words}”" for one in parsed.analysis.assertions if isinstance(one.assertion, Unread)]
    for one in (one for group in in_order(parsed) for one in group):
        if not isinstance(one, Statement):
            assert_(environment, one.assertion, one.force, _origin(parsed, one))
        elif bad := next(filter(is_unreadable, one.chain.sides), None):
            missed.append(f"${one.math.text}$ ({bad.text})")
        elif one.force is Force.MENTIONED:
            missed.append(f"${one.math.text}$")
        else:
            supposed = replace(one, force=Force.SUPPOSED)
            for place, sign in enumerate(one.chain.signs):
                give(environment, WrittenStep(supposed, place, one.chain.step(place), sign.span))
    return missed


def _run_key(part: Said | Statement) -> object:
    return (part.chain.label, part.force) if isinstance(part, Statement) and is_inequality(part) else id(part)


def _origin(parsed: ParsedSentence, said: Said) -> Origin:
    formulas = parsed.sentence.formulas
    return Origin(formulas[min(said.place, len(formulas) - 1)]) if formulas else Origin()


def _unreadable(statement: Statement) -> list[Ruling]:
    """A formula that cannot be taken apart is reported, if it may hold a claim."""
    bad = statement.chain.sides[0]
    if not statement.math.display and not any(sign in statement.math.text for sign in "=<>"):
        return []
    step = WrittenStep(statement, 0, Node(Kind.RELATION, "", (bad, bad), bad.span), bad.span)
    return [Ruling(step, Verdict.UNKNOWN, "not read", bad.text, Cause.NOTATION)]


def walk(events: Iterable[Event], examine: Examiner) -> Walk:
    parsed = parse(events)
    state = Walk(ChainChecker(Environment(), examine, lone_symbols(parsed)))
    starts = [
        0,
        *(place for place, one in enumerate(parsed) if isinstance(one.event, Opening) and one.event.name == "section"),
    ]
    for start, end in zip(starts, [*starts[1:], len(parsed)], strict=True):
        usage = Usage.of(chain for one in parsed[start:end] for chain in one.chains)
        for place, one in enumerate(parsed[start:end]):
            if not place:
                state.settle() if not isinstance(one.event, Opening) or not _is_proof_heading(one) else None
                state.checker.usage = usage
            ahead = parsed[start + place + 1 : start + place + 1 + _LOOKAHEAD]
            state.checker.cues_ahead = frozenset().union(
                *(two.analysis.cues for later in ahead for two in later.sentences)
            )
            first = len(state.rulings)
            state.take(one)
            state.rulings[first:] = [replace(ruling, macros=one.macros) for ruling in state.rulings[first:]]
    state.settle()
    return state


def _is_proof_heading(parsed: ParsedEvent) -> bool:
    return any(one.analysis.opens in _PROOFS for one in parsed.sentences)
