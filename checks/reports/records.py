"""Verdicts as plain strings: what every report is written from, and what one process hands to another.

A field called LaTeX holds bare mathematics. A field called prose holds words, with mathematics between dollars.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING

from checks.documents.source import Place, SourceSpan
from derive.latex.writing import clauses, declarations, definitions, describe, tidied, to_latex
from derive.latex.writing.argument import reaches, supposition, taken
from derive.latex.writing.exposition import evidence, stated_labels
from derive.latex.writing.labels import Labels
from derive.latex.writing.meanings import is_definition, labelled
from derive.latex.writing.prose import as_prose
from derive.latex.writing.render import blocks_to_html
from derive.latex.writing.sentences import formula_lines, parts_of
from derive.results import Cause, Counterexample, Judgement, Shown, Step, Verdict
from derive.terms import Op, Term, all_of

if TYPE_CHECKING:
    from checks.documents.finding import Finding, Ground
    from derive.catalog.entry import Entry

ALARMS = (Verdict.REFUTED, Verdict.CONDITIONAL, Verdict.SUSPECT)
GRAVEST_FIRST = (*ALARMS, Verdict.UNKNOWN, Verdict.PROVED, Verdict.TESTED, Verdict.GIVEN)
MEANINGS = {
    Verdict.REFUTED: "false, with a counterexample",
    Verdict.CONDITIONAL: "true only with one more assumption",
    Verdict.SUSPECT: "false as read, but its context was not fully understood",
    Verdict.UNKNOWN: "not read, or not decided",
    Verdict.PROVED: "true for every size and value",
    Verdict.TESTED: "held in trials; not proved",
    Verdict.GIVEN: "a definition, an assumption or a condition",
}
_QUOTED_LINES = 5


@dataclass(frozen=True)
class ProofLine:
    """One step of a derivation."""

    latex: str
    short: str  # prose, without the left side where the step before ends in it
    reason: str  # prose
    cites: tuple[str, ...]
    depth: int
    continues: bool
    preamble: tuple[str, ...]  # prose: the symbols and labels that it brings in


@dataclass(frozen=True)
class ShownInstance:
    """A counterexample."""

    values: tuple[tuple[str, Shown], ...]  # each symbol in LaTeX, with its value
    broken: str  # LaTeX
    left: Shown | None
    right: Shown | None
    note: str  # prose


@dataclass(frozen=True)
class ReportedResult:
    verdict: Verdict
    statement: str  # LaTeX
    reason: str = ""  # prose
    declarations: str = ""  # prose
    definitions: tuple[str, ...] = ()  # LaTeX
    assumptions: tuple[str, ...] = ()  # prose
    axioms: tuple[str, ...] = ()
    steps: tuple[ProofLine, ...] = ()
    counterexample: ShownInstance | None = None


@dataclass(frozen=True)
class Quoted:
    """A line of the user's file. Offsets count from 0."""

    number: int
    text: str
    step: tuple[int, int]
    sign: tuple[int, int]  # empty, on the lines that do not hold it


@dataclass(frozen=True)
class TextEdit:
    """Text to put in the place of what stands from `start` up to `end`."""

    start: Place
    end: Place
    text: str


@dataclass(frozen=True)
class Checked:
    """A step of a document."""

    place: Place  # of its sign
    offset: int  # likewise
    extent: tuple[Place, Place]  # where the step starts, and the place after its end
    outcome: ReportedResult
    quoted: tuple[Quoted, ...] = ()
    fix: str = ""  # LaTeX
    hint: str = ""  # prose
    advice: str = ""  # prose
    proof: str = ""  # HTML
    edit: TextEdit | None = None  # the fix, in the author's notation
    rule: str = ""
    cause: Cause | None = None
    grounds: tuple[Ground, ...] = ()

    def citation(self, ground: Ground) -> str:
        """Where a ground is said, as briefly as will do from here."""
        said = ground.place
        if said is None:
            return ""
        if said.file.startswith("<"):
            return "assumed for the whole document"
        file = f"{said.file}, " * (said.file != self.place.file)
        return file + f"cell {said.cell}, " * (said.cell is not None) + f"line {said.line}"


@dataclass(frozen=True)
class Proven:
    """A catalog entry or a typed formula, whatever its verdict."""

    outcome: ReportedResult
    id: str | None = None
    title: str = ""
    remark: str = ""  # prose
    see: str | None = None
    notation: str = ""  # prose: what the statement's labels stand for
    parts: tuple[str, ...] = ()  # prose: the statement, item by item
    is_reached: bool = True  # whether the steps go all the way to the statement


@dataclass(frozen=True)
class CheckRun:
    """All that one `quod check` found."""

    files: tuple[str, ...]
    results: tuple[Checked, ...]
    manuscripts: tuple[str, ...] = ()  # each file as HTML, where that is wanted
    errors: tuple[str, ...] = ()  # about the files that could not be read

    @property
    def counts(self) -> dict[Verdict, int]:
        counts = Counter(result.outcome.verdict for result in self.results)
        return {verdict: counts[verdict] for verdict in GRAVEST_FIRST if counts[verdict]}

    @property
    def claims(self) -> int:
        return len(self.results) - self.counts.get(Verdict.GIVEN, 0)

    @property
    def checked(self) -> int:
        return self.claims - len(self.gravest_first(Verdict.SUSPECT, Verdict.UNKNOWN))

    def gravest_first(self, *verdicts: Verdict) -> list[Checked]:
        chosen = [result for result in self.results if result.outcome.verdict in verdicts]
        return sorted(chosen, key=lambda result: GRAVEST_FIRST.index(result.outcome.verdict))

    def flagged(self, *, everything: bool, strict: bool) -> Iterator[tuple[Checked, str]]:
        """The steps that a code review shows, each as an error, a warning or a note."""
        for result in self.gravest_first(*ALARMS, *[Verdict.UNKNOWN] * (strict or everything)):
            verdict = result.outcome.verdict
            yield (
                result,
                "error" if strict or verdict is Verdict.REFUTED else "warning" if verdict in ALARMS else "note",
            )


def best_advice(results: Sequence[Checked]) -> list[Checked]:
    """The largest set of one file's unknown steps that ask for the same sentence."""
    asking: dict[tuple[str, str], list[Checked]] = {}
    for result in results:
        if result.advice and result.outcome.verdict is Verdict.UNKNOWN:
            asking.setdefault((result.place.file, result.advice), []).append(result)
    return max(asking.values(), key=len, default=[])


def relative(file: str) -> Path:
    """As a service that knows only the repository wants it."""
    path = Path(file)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def outcome(judgement: Judgement, statement: str = "", *, in_full: bool = True) -> ReportedResult:
    """`statement` is shown where the judgement has no claim, as when the formula could not be read.

    Unless it is wanted in full, it has no derivation, and only those hypotheses that the verdict relies on.
    """
    claim = judgement.claim
    hypotheses = judgement.assumptions
    if claim and (in_full or not (hypotheses or judgement.verdict is Verdict.PROVED)):
        hypotheses = (*claim.hypotheses, *hypotheses)
    steps = judgement.steps if in_full else ()
    conclusion = [claim.conclusion] if claim else []
    written = to_latex(claim.conclusion) if claim else statement
    labels = definitions(*conclusion, *hypotheses, *(step.statement for step in steps))
    return ReportedResult(
        judgement.verdict,
        written,
        judgement.reason,
        declarations(all_of(*hypotheses, *conclusion)) if claim else "",
        tuple(label for label in labels if label not in written),
        tuple(clauses(hypotheses)),
        judgement.axioms,
        tuple(_lines(steps, labelled(*conclusion, *hypotheses) if steps else [])),
        _instance(judgement.counterexample) if judgement.counterexample else None,
    )


def checked(finding: Finding, *, derivation: bool = False, explain: bool = False) -> Checked:
    """With `derivation` a proof is typeset, and with `explain` line by line, which takes longer than finding it."""
    judgement = finding.judgement
    judged = outcome(judgement, in_full=False) if judgement else ReportedResult(finding.verdict, "")
    judged = replace(
        judged,
        verdict=finding.verdict,
        statement=finding.statement or judged.statement,
        reason=finding.reason or judged.reason,
    )
    fix, hint = (finding.fix.statement, finding.fix.hint) if finding.fix else ("", "")
    is_typeset = derivation and finding.verdict is Verdict.PROVED
    proof = _typeset_proof(judgement, explain) if is_typeset and judgement and judgement.steps else ""
    sign, step = finding.sign, underlined(finding)
    edit = None
    if finding.fix and (old := finding.fix.span) and finding.fix.replacement is not None:
        edit = TextEdit(old.place, old.source.place(old.end), finding.fix.replacement)
    return Checked(
        sign.place,
        sign.start,
        (step.place, step.source.place(step.end)),
        judged,
        _quoted(finding),
        fix=fix,
        hint=hint,
        advice=finding.advice,
        proof=proof,
        edit=edit,
        rule=finding.rule,
        cause=finding.cause,
        grounds=finding.grounds,
    )


def _typeset_proof(judgement: Judgement, explain: bool) -> str:
    if explain:
        from derive.steps import explained

        judgement = explained(judgement)
    return blocks_to_html(evidence(judgement))


def underlined(finding: Finding) -> SourceSpan:
    """The step together with its sign."""
    sign = finding.sign
    step = finding.step if finding.step and finding.step.source is sign.source else sign
    return SourceSpan(sign.source, min(step.start, sign.start), max(step.end, sign.end))


def proven(entry: Entry) -> Proven:
    told = typed(tidied(entry.judgement), entry.written)
    return replace(told, id=entry.id, title=entry.title, remark=entry.remark, see=entry.see or None)


def typed(judgement: Judgement, statement: str) -> Proven:
    """`statement` is the LaTeX to show where the judgement has no claim."""
    if judgement.claim is None:
        return Proven(outcome(judgement, statement))
    goal = judgement.claim.conclusion
    return Proven(
        outcome(judgement, statement),
        notation=_written(stated_labels(judgement)),
        parts=tuple(
            as_prose(formula_lines(part)[0]) if is_definition(part) else describe(part) for part in parts_of(goal)
        ),
        is_reached=judgement.verdict is not Verdict.PROVED or not judgement.steps or reaches(judgement.steps, goal),
    )


def _written(labels: Labels) -> str:
    return "".join(map(str, labels.write())).strip()


def _lines(steps: Sequence[Step], known: list[Term]) -> Iterator[ProofLine]:
    for place, step in enumerate(steps):
        latex, short, preamble = to_latex(step.statement), describe(step.statement), []
        if step.supposed:
            short = supposition(step)
        elif step.continues:
            relation = step.statement.args[0] if step.statement.op is Op.ALMOST_SURELY else step.statement
            short = f"${latex.removeprefix(to_latex(relation.args[0])).strip()}$"
        if not step.continues:
            chain = [step, *takewhile(lambda later: later.continues, steps[place + 1 :])]
            if not step.supposed and (symbols := [symbol for link in chain for symbol in link.arbitrary]):
                preamble.append(f"take any {taken(symbols)}")
            if labels := Labels([link.statement for link in chain], known):
                known = known + labels.all
                preamble.append("w" + _written(labels)[1:-1])
        yield ProofLine(latex, short, step.reason, step.cites, step.depth, step.continues, tuple(preamble))


def _instance(example: Counterexample) -> ShownInstance:
    values = tuple((to_latex(symbol), shown) for symbol, shown in example.values)
    broken = "" if example.broken is None else to_latex(example.broken)
    return ShownInstance(values, broken, example.left, example.right, example.note)


def _quoted(finding: Finding) -> tuple[Quoted, ...]:
    sign = finding.sign
    source, here = sign.source, sign.place.line
    step = underlined(finding)
    first = max(min(step.place.line, here), here - _QUOTED_LINES // 2)
    last = min(max(step.last.line, here), first + _QUOTED_LINES - 1)
    lines = []
    for number in range(first, last + 1):
        text, start = source.line(number), source.line_starts[number - 1]
        indent, length = len(text) - len(text.lstrip()), len(text.rstrip())
        extent = max(step.start - start, indent), min(step.end - start, length)
        marked = (sign.start - start, max(min(sign.end - start, length), sign.start - start + 1))
        # A line may be a whole paragraph, or a whole file.
        shift = max(0, (marked[0] if number == here else extent[0]) - 400)
        lines.append(
            Quoted(
                number,
                ("…" + text[shift + 1 :][:799]) if shift else text[:800],
                (max(extent[0] - shift, 0), max(extent[1] - shift, 0)),
                (marked[0] - shift, marked[1] - shift) if number == here else (0, 0),
            )
        )
    return tuple(lines)
