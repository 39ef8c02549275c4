"""A document's blocks as the events that the checker takes, and its rulings as findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from checks.documents import source
from checks.documents.finding import Finding, Fix, Ground
from checks.documents.fixes import fix_for
from derive.checker import Closing, Event, Examiner, MacroText, Opening, OutsideAssumption, Ruling, Support, walk
from derive.discourse import Break, Citation, Math, Piece, Sentence, sentences
from derive.inquiry.evidence import Result
from derive.latex.reading import Kind, Span
from derive.latex.writing import to_latex
from derive.results import Cause, Counterexample, Judgement, Verdict


class Written(NamedTuple):
    """Where a formula stands, and the labels by which the text can refer to it."""

    excerpt: source.Excerpt
    labels: tuple[str, ...]


def check(document: source.Document, examine: Examiner) -> Iterator[Finding]:
    done = walk(_events(document.blocks), examine)
    for one in done.misunderstood:
        if isinstance(span := one.assumption.origin, source.SourceSpan):
            reason = f"this assumption was not wholly understood: {'; '.join(one.parts)}"
            yield Finding(Verdict.UNKNOWN, span, "", reason, span, rule="not understood", cause=Cause.PROSE)
    yield from map(_finding, done.rulings)


def _events(blocks: Iterable[source.Block]) -> Iterator[Event]:
    """A macro or a comment does not break the sentence that it stands in, and comes before it."""
    pieces: list[Piece] = []
    early: dict[Math | None, list[Event]] = {None: []}  # by the formula that they precede
    started = False
    for block in blocks:
        if isinstance(block, source.Prose | source.MathBlock):
            started, new = True, list(_pieces(block))
            pieces += new
            if early[None] and (first := next((piece for piece in new if isinstance(piece, Math)), None)):
                early[first], early[None] = early[None], []
        elif (event := _aside(block, throughout=not started)) is not None:
            early[None].append(event)
        elif isinstance(block, source.Heading | source.Boundary):
            started = True
            yield from _run(pieces, early)
            pieces, early = [], {None: []}
            yield _boundary(block)
    yield from _run(pieces, early)


def _run(pieces: list[Piece], early: dict[Math | None, list[Event]]) -> Iterator[Event]:
    for sentence in sentences(pieces):
        yield from (event for math in sentence.formulas for event in early.get(math, ()))
        yield sentence
    yield from early[None]


def _aside(block: source.Block, *, throughout: bool) -> Event | None:
    if isinstance(block, source.Macro):
        return MacroText(block.latex.text)
    if isinstance(block, source.Directive) and block.sentence is not None:
        return OutsideAssumption(_sentences(block.sentence), throughout, block.span)
    return None


def _boundary(block: source.Heading | source.Boundary) -> Event:
    if isinstance(block, source.Heading):
        return Opening("section", _sentences(block.title), block.level)
    return Opening(block.name, _sentences(block.title)) if block.opens else Closing(block.name)


def _sentences(prose: source.Prose | None) -> tuple[Sentence, ...]:
    return () if prose is None else tuple(sentences(_pieces(prose)))


def _pieces(block: source.Prose | source.MathBlock) -> Iterator[Piece]:
    yield Break.LINE if block.continues and not getattr(block, "item", False) else Break.PARAGRAPH
    for part in block.parts if isinstance(block, source.Prose) else [replace(block, display=True)]:
        if isinstance(part, source.MathBlock):
            yield Math(part.latex.text, part.display, Written(part.latex, tuple(label.name for label in part.labels)))
        else:
            yield Citation(part.label) if isinstance(part, source.Reference) else part.text


def _finding(ruling: Ruling) -> Finding:
    step, evidence = ruling.step, ruling.evidence
    excerpt: source.Excerpt = step.statement.math.origin.excerpt
    is_whole = not (step.place or step.node.kind is not Kind.RELATION or step.statement.chain.continues)
    shown = step.left.span.to(step.right.span) if is_whole else step.right.span
    if evidence is not None and evidence.spot is not None and ruling.cause is Cause.NOTATION:
        shown = next((part.span for part in step.node.walk() if part == evidence.spot), shown)
    judgement = _judgement(ruling)
    fix: Fix | None = fix_for(ruling, excerpt) if ruling.is_flagged else None
    return Finding(
        ruling.verdict,
        excerpt.span(*step.sign),
        _statement(ruling, judgement),
        ruling.reason,
        excerpt.span(*shown),
        judgement,
        fix,
        ruling.advice,
        ruling.rule,
        ruling.cause,
        tuple(map(_ground, ruling.supports)),
    )


def _judgement(ruling: Ruling) -> Judgement | None:
    evidence = ruling.evidence
    if evidence is None or ruling.verdict is Verdict.GIVEN:
        return None
    if ruling.is_flagged and evidence.result in (Result.CLASH, Result.MISFIT):
        return Judgement(ruling.verdict, None, evidence.note, counterexample=Counterexample(note=evidence.note))
    if ruling.verdict is Verdict.UNKNOWN and evidence.judgement is not None:
        return Judgement(Verdict.UNKNOWN, evidence.judgement.claim, ruling.reason)
    return evidence.judgement and replace(evidence.judgement, verdict=ruling.verdict)


def _statement(ruling: Ruling, judgement: Judgement | None) -> str:
    step = ruling.step
    if judgement is not None and judgement.claim is not None:
        return to_latex(judgement.claim.conclusion)
    if not any(part.kind is Kind.UNREADABLE for part in step.node.walk()):
        return step.node.latex
    start, end = step.node.span if step.node.text else Span(0, len(step.statement.math.text))
    return " ".join(step.statement.math.text[start:end].split())[:500]


def _ground(support: Support) -> Ground:
    math, span = (support.origin.math, support.origin.span) if support.origin else (None, None)
    place = None if math is None or math.origin is None else math.origin.excerpt.place(span.start if span else 0)
    return Ground(support.basis, support.text, place)
