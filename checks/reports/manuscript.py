"""The document itself as HTML, with each step marked where it stands. It is built from the blocks, so that none of
the document's own markup, links or scripts can reach the page.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from checks.documents.source import (
    LAYOUT,
    PLACEHOLDER,
    Block,
    Boundary,
    Directive,
    Document,
    Excerpt,
    Heading,
    Macro,
    MathBlock,
    Problem,
    Prose,
    Reference,
    SourceSpan,
)
from checks.reports.panels import button, card, panel, words
from checks.reports.records import ALARMS, Checked
from checks.reports.typesetting import typeset
from derive.latex.reading import Macros

_ELEMENTS = {"list": "ul", "item": "li", "quote": "blockquote"}
_DROPPED = re.compile(
    r"`+([^`\n]{1,120})`+|\\verb\|([^|\n]*)|\[?(@[^\]\s]{1,60})|\\\w+\*?(?:\[[^\]\n]*\])*\{([^{}\n]{1,60})\}"
)


def manuscript(document: Document, results: Sequence[Checked]) -> str:
    return "".join(_Manuscript(results).written(document.blocks))


class _Manuscript:
    def __init__(self, results: Sequence[Checked]) -> None:
        self._waiting: dict[tuple[str, int | None, int], list[Checked]] = {}
        for result in results:
            self._waiting.setdefault((result.place.file, result.place.cell, result.offset), []).append(result)
        self._marked: list[Checked] = []
        self._macros = [Macros()]
        self._rows = 0

    def written(self, blocks: Sequence[Block]) -> Iterator[str]:
        for block in blocks:
            yield self._block(block)
            if not self._rows:
                yield from self._panels()
        for results in self._waiting.values():  # no step may go missing, wherever it was found
            self._marked += results
            yield from (f"<p>{button(result)} {words(str(result.place))}</p>" for result in results)
        yield from self._panels()

    def _panels(self) -> Iterator[str]:
        marked, self._marked = self._marked, []
        yield from (card(result) for result in marked if result.outcome.verdict in ALARMS)
        yield from map(panel, marked)

    def _block(self, block: Block) -> str:
        match block:
            case Heading(level, title):
                return f"<h{min(level + 1, 6)}>{self._prose(title)}</h{min(level + 1, 6)}>\n"
            case Prose():
                return f"<p>{self._prose(block)}</p>\n"
            case MathBlock():
                return self._math(block) + "\n"
            case Boundary():
                return self._boundary(block)
            case Macro(latex):
                self._macros[-1].learn(latex.text)
            case Directive("assume", span, Prose() as sentence):
                return f'<p class="comment">Assumed: {self._prose(sentence)} {self._buttons(span)}</p>\n'
            case Problem(_, span):
                line = span.source.line(span.place.line).strip()[:200]
                return f"<p>{self._buttons(span)} <code>{words(line)}</code></p>\n"
        return ""

    def _boundary(self, boundary: Boundary) -> str:
        name, element = boundary.name, _ELEMENTS.get(boundary.name, "div")
        self._rows += (name == "table") * (1 if boundary.opens else -1)
        if name == "group":
            self._macros = [*self._macros, self._macros[-1].copy()] if boundary.opens else self._macros[:-1]
            return ""
        if not boundary.opens:
            return f"</{element}>\n"
        title = self._prose(boundary.title) if boundary.title else ""
        if name not in LAYOUT and not (boundary.title and boundary.title.text.lower().startswith(name)):
            title = words(name.capitalize()) + (f" ({title})" if title else "")
        heading = f'<p class="title">{title}</p>' if title else ""
        return f'<{element} class="{name if name in LAYOUT else "passage"}">{heading}'

    def _prose(self, prose: Prose) -> str:
        def part_html(part: Excerpt | MathBlock | Reference) -> str:
            if isinstance(part, Reference):
                return f'<span class="reference">{words(part.label)}</span>'
            return self._math(part) if isinstance(part, MathBlock) else "".join(_words(part))

        return "".join(map(part_html, prose.parts))

    def _math(self, math: MathBlock) -> str:
        latex, buttons = math.latex, {}
        for at, offset in enumerate(latex.offsets[:-1]):
            if results := self._waiting.get((latex.source.file, latex.source.cell, offset)):
                self._marked.append(results.pop(0))
                buttons[at] = partial(button, self._marked[-1])
        return typeset(latex.text.replace(PLACEHOLDER, "□"), self._macros[-1], buttons, display=math.display)

    def _buttons(self, span: SourceSpan) -> str:
        results = self._waiting.pop((span.source.file, span.source.cell, span.start), [])
        self._marked += results
        return "".join(button(result) for result in results)


def _words(excerpt: Excerpt) -> Iterator[str]:
    """Words, with the code or the citation for which each placeholder stands."""
    for run in re.finditer(f"{PLACEHOLDER}|[^{PLACEHOLDER}]+", excerpt.text):
        if run[0] != PLACEHOLDER:
            yield words(run[0])
        elif dropped := _DROPPED.match(excerpt.source.text, excerpt.offsets[run.start()]):
            yield f"<code>{words(dropped[dropped.lastindex or 0])}</code>"
        else:
            yield '<span class="reference">…</span>'
