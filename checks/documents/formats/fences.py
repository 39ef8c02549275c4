r"""Markdown's fenced blocks: code, formulas, and the divs and directives that hold more Markdown.

Backticks, tildes, colons and slashes all make a `Fence`. MkDocs' indented admonitions are first rewritten as colon
fences. Code is blanked, and the two edges of any other fence become islands:

    :::{prf:theorem} Bayes          <0>          the opening of a theorem, with its title and label
    :label: bayes           ->
    Let ...                         Let ...
    :::                             <1>          its end
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt

from checks.documents.formats.builder import UNNAMED, Piece, enclosed, one_line
from checks.documents.formats.displays import unescaped
from checks.documents.formats.excerpts import blanked, rewritten, without
from checks.documents.formats.islands import Island, formula, unquoted
from checks.documents.formats.markup import blocks_of
from checks.documents.formats.passages import passage, titled
from checks.documents.source import Block, Boundary, Excerpt, Problem

MAX_NESTED = 8

Include = Callable[[Excerpt], list[Block]]

# In Quarto and R Markdown a fence with braces is code unless it is one of these. In MyST it is the other way round.
_KNITR_PROSE = {"asis", "block", "block2", "=latex", "=tex", "=markdown", "=html"}
_CODE = re.compile(
    r"code.*|.*include|sourcecode|raw|doctest|test.*|i?python3?|r|rcpp|julia|ojs|bash|sh|sql|stan|js|css|dot|octave|matlab"
    r"|mermaid|graphviz|tikz|toctree|tableofcontents|bibliography|jupyter.*|auto.*|comment|[.=].*",
    re.IGNORECASE,
)
_KINDS = {
    **dict.fromkeys(["figure", "glue:figure"], "caption"),
    **dict.fromkeys(["margin", "sidebar", "aside", "column-margin", "notes"], "footnote"),
    **dict.fromkeys(["epigraph", "pull-quote", "blockquote"], "quote"),
}
_NAME = re.compile(r"\s*\{?\s*(?:prf:|ad-)?(?P<name>[=.#]?[\w:-]*)\}?[ \t|]*")
_OPTIONS = re.compile(r"(?:[ \t>]*:[\w-]+:(?!`)[^\n]*\n)+|[ \t>]*---\n(?:[ \t>]*\w.*\n)*?[ \t>]*---\n")
_LABEL = re.compile(r":?\b(?:label|name): *(\S+)")
_CLASS = re.compile(r"\bclass: *(.*)")
_TITLE = re.compile(r"\b(?:name|title)\s*=\s*(?:\"([^\"]*)\"|'([^']*)')")
_CAPTION = re.compile(
    r"\b(?:fig|tbl|tab)[.-](?:sub)?cap(?:tion)?\s*[=:][ \t]*"
    r"(?:\"((?:\\.|[^\"\\])*)\"|'([^']*)'|(?:[|>]-?)?((?:\n#\|  .*)+)|(.+))"
    r"|^[ \t]*:caption:(.+)",
    re.MULTILINE,
)
_DIVISION = re.compile(r"^[ \t>]*(?P<marks>:{3,}|/{3,})(?P<info>[^\n]*)(?:\n|\Z)", re.MULTILINE)
_INDENTED = re.compile(
    r"^(?P<indent>[ \t]*)(?:(?:!!!|\?\?\?\+?|===[+!]?) +(?P<info>[\w\"].*)|\.\. (?P<math>math)::(?P<first>.*))\n"
    r"(?P<body>(?:(?:[ \t]*\n)*(?P=indent)(?: {2}|\t).*\n?)+)",
    re.MULTILINE,
)
_SLIDE_BREAK = re.compile(r"^---\n(?:\w+:.*\n)*#+ ", re.MULTILINE)
_PAUSE = re.compile(r"^~~~+ *$", re.MULTILINE)
_DISPLAY = re.compile(
    r"^[ \t>]*(?:\$\$|\\\[|\\begin\{(?P<name>\w+\*?)\})(?:(?!\n[ \t>]*\n|\\\[).){0,5000}?"
    r"(?(name)\\end\{(?P=name)\}|(?:\$\$|\\\]))",
    re.MULTILINE | re.DOTALL,
)
_TILDES = re.compile(r"(?<=\n)[ \t>]*(?P<run>~{3,})")


@dataclass(frozen=True)
class Fence:
    start: int  # of its marks
    info: Excerpt  # the rest of the opening line
    body_start: int
    body_end: int
    end: int
    holds_markdown: bool  # whatever its name


def unindented(whole: Excerpt) -> Excerpt:
    """With the blocks that only their indentation delimits as colon fences."""

    def fenced(block: re.Match[str]) -> list[Excerpt | str]:
        body = whole.cut(*block.span("body"))
        steps = re.finditer(rf"(?m)^{block['indent']}( {{0,3}}\t| {{1,4}})", body.text)
        body = without(body, (step.span(1) for step in steps))
        name = "{math}" if block["math"] else " "
        info = whole.cut(*block.span("first" if block["math"] else "info"))
        return [f"{block['indent']}:::{name}", info, "\n", body, f"\n{block['indent']}:::\n"]

    for _ in range(MAX_NESTED):
        if not _INDENTED.search(whole.text):
            break
        whole = rewritten(whole, _INDENTED, fenced)
    return whole


def lift_fences(whole: Excerpt, include: Include, *, knitr: bool) -> tuple[Excerpt, list[Island]]:
    """The text without its code and the edges of its fences, and the islands that stand for them."""
    lifter = _Lifter(_without_pauses(whole), include, knitr)
    for _ in range(MAX_NESTED):
        if not lifter.lift(list(_code_fences(lifter.whole))):
            break
    lifter.lift(sorted(_divisions(lifter.whole), key=lambda fence: fence.start))
    return lifter.whole, lifter.islands


def captions(options: Excerpt) -> Iterator[Block]:
    """Those that the options of a chunk give to its figures and tables."""
    for caption in _CAPTION.finditer(options.text):
        words = options.cut(*caption.span(caption.lastindex or 0))
        words = blanked(words, [mark.span() for mark in re.finditer(r"#\|", words.text)])
        is_escaped = caption.lastindex == 1 or "=" in caption[0][:12]
        yield from enclosed("caption", words.span(), blocks_of(unescaped(words, doubled=True) if is_escaped else words))


@cache
def _outline() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": 40}).disable(["html_block", "inline", "code", "reference"])


def _code_fences(whole: Excerpt) -> Iterator[Fence]:
    text = whole.text
    if "```" not in text and "~~~" not in text:
        return
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n")[:-1]), len(text)]
    for token in _outline().parse(text):
        if token.type == "fence" and token.map:
            first, last = token.map
            start = text.index(token.markup, starts[first])
            closed = last > first + 1 and text[starts[last - 1] : starts[last]].strip(" \t>\n").startswith(token.markup)
            info = whole.cut(start + len(token.markup), starts[first + 1]).strip()
            yield Fence(start, info, starts[first + 1], starts[last - closed], starts[last], holds_markdown=False)


def _divisions(whole: Excerpt) -> Iterator[Fence]:
    def fence(opener: re.Match[str], body_end: int, end: int) -> Fence:
        info = whole.cut(opener.start("info"), opener.start("info") + len(opener["info"].rstrip(": "))).strip()
        return Fence(opener.start("marks"), info, opener.end(), body_end, end, holds_markdown=True)

    opened: list[re.Match[str]] = []
    for line in _DIVISION.finditer(whole.text):
        if line["info"].strip(": "):
            opened.append(line)
        elif opened:
            yield fence(opened.pop(), *line.span())
    yield from (fence(opener, len(whole.text), len(whole.text)) for opener in opened)


def _without_pauses(whole: Excerpt) -> Excerpt:
    """Tildes that are no fence: spaces at the start of a row of a formula, and the pauses of slides."""
    if "~~~" not in whole.text:
        return whole
    displays = _DISPLAY.finditer(whole.text)
    whole = blanked(
        whole, [run.span("run") for found in displays for run in _TILDES.finditer(whole.text, *found.span())]
    )
    if any(
        whole.text[fence.start] == "~"
        and not fence.info.text
        and _SLIDE_BREAK.search(whole.text, fence.start, fence.end)
        for fence in _code_fences(whole)
    ):
        return blanked(whole, [pause.span() for pause in _PAUSE.finditer(whole.text)])
    return whole


class _Lifter:
    def __init__(self, whole: Excerpt, include: Include, knitr: bool) -> None:
        self.whole, self._include, self._knitr = whole, include, knitr
        self.islands: list[Island] = []
        self._hidden: list[tuple[int, int]] = []

    def lift(self, fences: list[Fence]) -> bool:
        """Whether any of them holds Markdown, in which there may be more."""
        self._hidden, taken, opened = [], 0, False
        for fence in fences:
            if fence.start < taken:
                continue
            head = _NAME.match(fence.info.text)
            assert head is not None
            name, argument = head["name"].lower(), fence.info.cut(head.end())
            options = _OPTIONS.match(self.whole.text, fence.body_start, fence.body_end)
            body_start = options.end() if options else fence.body_start
            settings = options[0] if options else ""
            if name in ("math", ".math", "katex") and (not fence.holds_markdown or "{math}" in fence.info.text):
                self._place(fence.start, *self._formulas(fence, argument, body_start, settings))
            elif name == "include":
                self._place(fence.start, *self._include(argument))
            elif self._is_code(fence, name):
                self._place(fence.start, *captions(self._code_options(fence)), *self._runaway(fence))
            else:
                self._passage(fence, name, argument, settings)
                self._hide(fence, fence.start, body_start)
                self._hide(fence, fence.body_end, fence.end)
                opened = True
                continue
            self._hide(fence, fence.start, fence.end)
            taken = fence.end
        self.whole = blanked(self.whole, self._hidden)
        return opened

    def _is_code(self, fence: Fence, name: str) -> bool:
        info = fence.info.text
        if fence.holds_markdown:
            return info.startswith("{") and name[:1].isalpha() and bool(_CODE.fullmatch(name))
        if name in _KNITR_PROSE or re.match(r"ad-|\{raw\} +(?:latex|tex|html)", info):
            return False
        return not info.startswith("{") or (not passage(name) if self._knitr else bool(_CODE.fullmatch(name)))

    def _runaway(self, fence: Fence) -> Iterator[Problem]:
        if fence.body_end == fence.end and re.search(r"\$|\\\[|\\begin", self.whole.text[fence.body_start : fence.end]):
            span = self.whole.span(fence.start, fence.start + 3)
            yield Problem("this fence is never closed, so the formulas after it are code", span)

    def _code_options(self, fence: Fence) -> Excerpt:
        options = re.compile(r"(?:[ \t>]*(?:#\||:\w).*\n)*").match(self.whole.text, fence.body_start, fence.body_end)
        return self.whole.cut(fence.start, options.end() if options else fence.body_start)

    def _formulas(self, fence: Fence, argument: Excerpt, body_start: int, settings: str) -> Iterator[Block]:
        """In MyST, a formula may start on the opening line, and a blank line starts another."""
        label = _LABEL.search(settings)
        body = unquoted(self.whole.cut(body_start - 1, fence.body_end), self._margin(fence))
        is_directive = fence.info.text.startswith("{math}")
        gaps = [
            gap.end()
            for gap in re.finditer(r"\n[ \t]*\n", body.text)
            if is_directive and body.text.count("\\begin", 0, gap.start()) == body.text.count("\\end", 0, gap.start())
        ]
        parts = [body.cut(start, end) for start, end in zip([0, *gaps], [*gaps, None], strict=True)]
        for part in [argument, *parts] if is_directive else parts:
            if dollars := re.fullmatch(r"\s*\$\$(.*)\$\$\s*", part.text, re.DOTALL):
                part = part.cut(*dollars.span(1))
            yield from formula(part, display=True, label=label[1] if label else "")

    def _passage(self, fence: Fence, name: str, argument: Excerpt, settings: str) -> None:
        info, span = fence.info, self.whole.span(fence.start, fence.start + 3)
        if has_attributes := bool(re.match(r"\{\s*[.#=]|\{[^{}]*[ ,][^{}]*\}", info.text)):
            given = _TITLE.search(info.text)
            argument = info.cut(*given.span(given.lastindex or 0)) if given else info.cut(0, 0)
        elif quoted := re.search(r'"(.*)"', argument.text):
            argument = argument.cut(*quoted.span(1))
        title = None if name.endswith(("figure", "image", "raw")) else one_line(blocks_of(argument))
        classes = re.findall(r"(?:[.#]|type\s*=\s*['\"](?:rmd)?)([A-Za-z]+)", info.text) if has_attributes else []
        names = [name.removesuffix("-start"), *classes, *" ".join(_CLASS.findall(settings)).split()]
        kind = next(filter(None, map(passage, names)), None) or titled(title.text if title else "")
        label = re.search(r"#([\w:.-]+)", info.text) if has_attributes else _LABEL.search(settings)
        captioned = captions(self.whole.cut(fence.body_start, fence.body_start + len(settings)))
        if kind:
            self._place(fence.start, Boundary(kind, True, span, title, label[1] if label else ""), *captioned)
        else:
            kind = _KINDS.get(name.lstrip("."), UNNAMED)
            self._place(fence.start, Boundary(kind, True, span), *([title] if title else []), *captioned)
        if closer := re.compile(r"[^\s>]").search(self.whole.text, fence.body_end, fence.end):
            self._place(closer.start(), Boundary(kind, False, self.whole.span(*closer.span())))

    def _place(self, at: int, *pieces: Piece) -> None:
        if pieces:
            self.islands.append(Island(at, at + 1, pieces))

    def _margin(self, fence: Fence) -> str:
        return self.whole.text[self.whole.text.rfind("\n", 0, fence.start) + 1 : fence.start]

    def _hide(self, fence: Fence, start: int, end: int) -> None:
        """Each line, but for the marks of the quotation in which the fence stands."""
        line = re.compile(rf"(?:^(?:[ \t]*>){{0,{self._margin(fence).count('>')}}})?(.*)", re.MULTILINE)
        self._hidden += [found.span(1) for found in line.finditer(self.whole.text, start, end)]
