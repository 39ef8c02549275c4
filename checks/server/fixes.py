"""The edits that a quick fix offers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from checks.documents.finding import Finding
from checks.documents.source import Document, SourceSpan, formulas
from checks.reports.records import ALARMS
from checks.reports.terminal import harmless
from derive.latex.writing import prose_to_text

_COMMENT = re.compile(r"(?:\\.|[^\\%\n])*")


@dataclass(frozen=True)
class QuickFix:
    title: str
    span: SourceSpan
    text: str
    mends: bool = False


def quick_fixes(finding: Finding, document: Document, *, latex: bool) -> Iterator[QuickFix]:
    fix, sign = finding.fix, finding.sign
    if fix and fix.span and fix.span.source is sign.source and fix.replacement is not None:
        old, new = (harmless(" ".join(text.split())) for text in (fix.span.text, fix.replacement))
        yield QuickFix(f"Replace {old} with {new}", fix.span, fix.replacement, mends=True)
    spans = [math.latex.span() for block in document.blocks for math in formulas(block)]
    spans = [span for span in spans if span.source is sign.source]
    if finding.advice:
        yield _assume(finding, spans, latex=latex)
    if finding.verdict in ALARMS:
        yield _ignore(sign, spans, latex=latex)


def _comment(words: str, *, latex: bool) -> str:
    return f"% quod: {words}" if latex else f"<!-- quod: {words.replace('-->', '-- >')} -->"


def _assume(finding: Finding, spans: list[SourceSpan], *, latex: bool) -> QuickFix:
    """Just before the formula opens, and so after whatever the paragraph has declared."""
    source = finding.sign.source
    start = next((span.start for span in spans if span.start <= finding.sign.start < span.end), finding.sign.start)
    before = source.text[max(0, start - 200) : start]
    opener = re.search(r"(?:\$\$?`?|\\\\?[\[(]|\{math\}`|(?:`{3,}|:{3,})\s*\{?math\b[^`$]*)\s*\Z", before)
    start -= len(opener[0]) if opener else 0
    margin = source.text[source.text.rfind("\n", 0, start) + 1 : start]
    comment = _comment("assume " + " ".join(finding.advice.split()), latex=latex)
    after = f"\n{margin}" if not margin.strip(" \t>") else "\n" if latex else " "
    return QuickFix(f"Assume: {prose_to_text(finding.advice)}", SourceSpan(source, start, start), comment + after)


def _ignore(sign: SourceSpan, spans: list[SourceSpan], *, latex: bool) -> QuickFix:
    """At the end of the sign's line. Within a formula, only TeX's own comment is one."""
    source, line = sign.source, sign.place.line
    end = source.line_starts[line - 1] + len(source.line(line))
    is_tex = latex or any(span.start <= end < span.end for span in spans)
    code = _COMMENT.match(source.text, sign.start, end)
    at = code.end() if is_tex and code else end
    text = " " + _comment("ignore", latex=is_tex) + " " * (at < end)
    return QuickFix("Ignore this line", SourceSpan(source, at, at), text)
