"""A document, read from top to bottom: each sentence adds to the context, and each relation gets a verdict."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from checks.documents import source
from checks.documents.chains import Checker
from checks.documents.finding import Finding
from derive.prose.context import Context, Life
from derive.prose.models import NAMES_PROCESS
from derive.prose.passage import assume
from derive.prose.sentences import Break, Math, Piece, sentences
from derive.results import Verdict

# These go on under the hypotheses of the passage before them.
_CONTINUING = {"proof", "solution", "answer", "derivation"}
_PASSAGE_LEVEL = 99


def check(document: source.Document) -> Iterator[Finding]:
    """The findings, in reading order."""
    context = Context()
    checker = Checker(context)
    started = False
    for is_text, run in groupby(document.blocks, key=lambda block: isinstance(block, source.Prose | source.Math)):
        if is_text:
            started = True
            for sentence in sentences(piece for block in run for piece in _pieces(block)):
                yield from checker.sentence(sentence)
            continue
        for block in run:
            if isinstance(block, source.Macro):
                context.macros.learn(block.latex.text)
            elif isinstance(block, source.Directive) and block.sentence is not None:
                yield from _assume(context, block, block.sentence, Life.SECTION if started else Life.DOCUMENT)
            elif isinstance(block, source.Heading):
                started = True
                checker.open_section(block.level)
                if NAMES_PROCESS.search(" ".join(block.title.text.lower().replace("(", " ").split())):
                    context.stray.add("process")
            elif isinstance(block, source.Boundary) and block.opens and block.name not in _CONTINUING | source.LAYOUT:
                checker.open_section(_PASSAGE_LEVEL)


def _pieces(block: source.Block) -> Iterator[Piece]:
    if isinstance(block, source.Math):
        yield Break.LINE if block.continues else Break.PARAGRAPH
        yield Math(block.latex.text, True, block.latex)
    elif isinstance(block, source.Prose):
        yield Break.LINE if block.continues and not block.item else Break.PARAGRAPH
        for part in block.parts:
            if not isinstance(part, source.Reference):
                yield Math(part.latex.text, part.display, part.latex) if isinstance(part, source.Math) else part.text


def _assume(context: Context, directive: source.Directive, said: source.Prose, life: Life) -> Iterator[Finding]:
    context.pinning = life
    missed = [part for sentence in sentences(_pieces(said)) for part in assume(context, sentence)]
    context.pinning = None
    if missed:
        reason = f"this assumption was not fully understood: {'; '.join(missed)}"
        yield Finding(Verdict.UNKNOWN, directive.span, "", reason, directive.span)
