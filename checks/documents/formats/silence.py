"""Which formulas the `ignore`, `off` and `on` comments cover."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from checks.documents.source import Block, Directive, Heading, Math, Problem, Prose, Span


def silenced(blocks: Sequence[Block]) -> Iterator[Span]:
    lines = {
        (span.source, line): span
        for block in blocks
        for span in _spans(block)
        for line in range(span.place.line, span.last.line + 1)
    }
    off = pending = after_prose = False
    for block in blocks:
        if isinstance(block, Directive) and block.action in ("off", "on"):
            off = block.action == "off"
        elif isinstance(block, Directive) and block.action == "ignore":
            source, line = block.span.source, block.span.place.line
            beside = lines.get((source, line))
            start = source.line_starts[line - 1]
            if beside is None:
                pending = True
            elif not source.text[start : block.span.start].strip():  # on a line of its own, between two rows
                yield Span(source, start, min(beside.end, block.span.end + 1 + len(source.line(line + 1))))
            elif beside.start <= block.span.start < beside.end:
                yield Span(source, start, block.span.end)
            else:
                yield Span(source, min(start, beside.start), max(start + len(source.line(line)), beside.end))
        elif spans := list(_spans(block)):
            # The words that lead into a displayed formula may hold formulas too.
            leads_here = after_prose and isinstance(block, Math) and block.continues
            if off or pending or leads_here:
                yield from spans
            after_prose, pending = pending and isinstance(block, Prose), False


def _spans(block: Block) -> Iterator[Span]:
    match block:
        case Math(latex):
            yield latex.span()
        case Prose(parts) | Heading(_, Prose(parts)):
            yield from (part.latex.span() for part in parts if isinstance(part, Math))
        case Problem(_, span):
            yield span
