"""Verdicts as plain strings: what every report is written from, and what one process hands to another.

A field called LaTeX holds bare mathematics. A field called prose holds words, with mathematics between dollars.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TYPE_CHECKING

from derive.latex.writing import clauses, declarations, definitions, describe, tidied, to_latex
from derive.latex.writing.argument import reaches, supposition, taken
from derive.latex.writing.exposition import evidence, stated_labels
from derive.latex.writing.labels import Labels
from derive.latex.writing.meanings import is_definition, labelled
from derive.latex.writing.prose import as_prose
from derive.latex.writing.render import blocks_to_html
from derive.latex.writing.sentences import formula_lines, parts_of
from derive.results import Counterexample, Judgement, Shown, Step, Verdict
from derive.terms import Op, Term, all_of

if TYPE_CHECKING:
    from checks.documents.finding import Finding
    from checks.documents.source import Place
    from derive.catalog.entry import Entry

ALARMS = (Verdict.REFUTED, Verdict.CONDITIONAL)
GRAVEST_FIRST = (*ALARMS, Verdict.UNKNOWN, Verdict.PROVED, Verdict.TESTED, Verdict.GIVEN)
_QUOTED_LINES = 5


@dataclass(frozen=True)
class Line:
    """One step of a derivation."""

    latex: str
    short: str  # prose, without the left side where the step before ends in it
    reason: str  # prose
    cites: tuple[str, ...]
    depth: int
    continues: bool
    preamble: tuple[str, ...]  # prose: the symbols and labels that it brings in


@dataclass(frozen=True)
class Instance:
    """A counterexample."""

    values: tuple[tuple[str, Shown], ...]  # each symbol in LaTeX, with its value
    broken: str  # LaTeX
    left: Shown | None
    right: Shown | None
    note: str  # prose


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    statement: str  # LaTeX
    reason: str = ""  # prose
    declarations: str = ""  # prose
    definitions: tuple[str, ...] = ()  # LaTeX
    assumptions: tuple[str, ...] = ()  # prose
    axioms: tuple[str, ...] = ()
    steps: tuple[Line, ...] = ()
    counterexample: Instance | None = None


@dataclass(frozen=True)
class Quoted:
    """A line of the user's file. Offsets count from 0."""

    number: int
    text: str
    step: tuple[int, int]
    sign: tuple[int, int]  # empty, on the lines that do not hold it


@dataclass(frozen=True)
class Checked:
    """A step of a document."""

    place: Place
    outcome: Outcome
    quoted: tuple[Quoted, ...] = ()
    fix: str = ""  # LaTeX
    hint: str = ""  # prose
    advice: str = ""  # prose
    proof: str = ""  # HTML


@dataclass(frozen=True)
class Proven:
    """A catalog entry or a typed formula, whatever its verdict."""

    outcome: Outcome
    id: str | None = None
    title: str = ""
    remark: str = ""  # prose
    see: str | None = None
    notation: str = ""  # prose: what the statement's labels stand for
    parts: tuple[str, ...] = ()  # prose: the statement, item by item
    is_reached: bool = True  # whether the steps go all the way to the statement


@dataclass(frozen=True)
class Run:
    """All that one `quod check` found."""

    files: tuple[str, ...]
    results: tuple[Checked, ...]

    @property
    def counts(self) -> dict[Verdict, int]:
        counts = Counter(result.outcome.verdict for result in self.results)
        return {verdict: counts[verdict] for verdict in GRAVEST_FIRST if counts[verdict]}


def outcome(judgement: Judgement, statement: str = "", *, in_full: bool = True) -> Outcome:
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
    return Outcome(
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


def checked(finding: Finding, *, derivation: bool = False) -> Checked:
    judgement = finding.judgement
    judged = outcome(judgement, in_full=False) if judgement else Outcome(finding.verdict, "")
    judged = replace(
        judged,
        verdict=finding.verdict,
        statement=finding.statement or judged.statement,
        reason=finding.reason or judged.reason,
    )
    fix, hint = (finding.fix.statement, finding.fix.hint) if finding.fix else ("", "")
    is_typeset = derivation and finding.verdict is Verdict.PROVED
    proof = blocks_to_html(evidence(judgement)) if is_typeset and judgement and judgement.steps else ""
    return Checked(finding.sign.place, judged, _quoted(finding), fix, hint, finding.advice, proof)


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


def _lines(steps: Sequence[Step], known: list[Term]) -> Iterator[Line]:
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
        yield Line(latex, short, step.reason, step.cites, step.depth, step.continues, tuple(preamble))


def _instance(example: Counterexample) -> Instance:
    values = tuple((to_latex(symbol), shown) for symbol, shown in example.values)
    broken = "" if example.broken is None else to_latex(example.broken)
    return Instance(values, broken, example.left, example.right, example.note)


def _quoted(finding: Finding) -> tuple[Quoted, ...]:
    sign = finding.sign
    source, here = sign.source, sign.place.line
    step = finding.step if finding.step and finding.step.source is source else sign
    first = max(min(step.place.line, here), here - _QUOTED_LINES // 2)
    last = min(max(step.last.line, here), first + _QUOTED_LINES - 1)
    lines = []
    for number in range(first, last + 1):
        text, start = source.line(number), source.line_starts[number - 1]
        indent, length = len(text) - len(text.lstrip()), len(text.rstrip())
        underlined = max(min(step.start, sign.start) - start, indent), min(max(step.end, sign.end) - start, length)
        marked = (sign.start - start, max(min(sign.end - start, length), sign.start - start + 1))
        # A line may be a whole paragraph, or a whole file.
        shift = max(0, (marked[0] if number == here else underlined[0]) - 400)
        lines.append(
            Quoted(
                number,
                ("…" + text[shift + 1 :][:799]) if shift else text[:800],
                (max(underlined[0] - shift, 0), max(underlined[1] - shift, 0)),
                (marked[0] - shift, marked[1] - shift) if number == here else (0, 0),
            )
        )
    return tuple(lines)
