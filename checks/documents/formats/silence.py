"""Which formulas the `ignore`, `off` and `on` comments cover."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence

from checks.documents.source import Block, Directive, MathBlock, Problem, Prose, SourceSpan, formulas


def silenced(blocks: Sequence[Block]) -> Iterator[SourceSpan]:
    if not any(isinstance(block, Directive) for block in blocks):
        return
    on_line = {
        (span.source, line): span
        for block in blocks
        for span in _spans(block)
        for line in range(span.place.line, span.source.place(span.end).line + 1)
    }
    waiting: deque[Directive] = deque()  # a directive comes before the whole sentence in which it stands
    off = ignoring = False
    previous: Block | None = None
    for block in blocks:
        if isinstance(block, Directive) and block.action != "assume":
            beside = on_line.get((block.span.source, block.span.place.line))
            if block.action == "ignore" and beside:
                yield _line_of(block.span, beside)
            else:
                waiting.append(block)
        elif spans := _spans(block):
            # The words that lead into a displayed formula may hold formulas too.
            ignoring = ignoring and isinstance(previous, Prose) and isinstance(block, MathBlock) and block.continues
            for span in spans:
                while waiting and (waiting[0].span.source is not span.source or waiting[0].span.start < span.end):
                    action = waiting.popleft().action
                    off, ignoring = (off, True) if action == "ignore" else (action == "off", ignoring)
                if off or ignoring:
                    yield span
            previous = block


def _line_of(comment: SourceSpan, formula: SourceSpan) -> SourceSpan:
    """What an `ignore` covers when it shares a line with a formula."""
    source, line = comment.source, comment.place.line
    start = source.line_starts[line - 1]
    end = start + len(source.line(line))
    if not formula.start <= comment.start < formula.end:
        return SourceSpan(source, min(start, formula.start), max(end, formula.end))
    if source.text[start : comment.start].strip():
        return SourceSpan(source, start, end)
    next_row_end = source.text.find("\\\\", end, formula.end)
    return SourceSpan(source, start, formula.end if next_row_end < 0 else next_row_end)


def _spans(block: Block) -> list[SourceSpan]:
    return [block.span] if isinstance(block, Problem) else [math.latex.span() for math in formulas(block)]
