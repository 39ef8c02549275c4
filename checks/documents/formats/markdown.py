"""Markdown, with what Pandoc, Quarto, R Markdown, MyST, MkDocs, Jekyll and GitHub add to it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import Any

from markdown_it.token import Token

from checks.documents.formats.builder import UNNAMED, Aside, Builder, enclosed
from checks.documents.formats.dialects import parser, with_plain_lists
from checks.documents.formats.excerpts import blanked, placeholder, plain, standing_for, without
from checks.documents.formats.fences import lift_fences, unindented
from checks.documents.formats.front_matter import FRONT_MATTER, read_front_matter
from checks.documents.formats.islands import MARK, Island, Skeleton
from checks.documents.formats.markup import MarkupScanner
from checks.documents.formats.passages import passage, titled
from checks.documents.formats.project import Project
from checks.documents.source import (
    PLACEHOLDER,
    Block,
    Boundary,
    Excerpt,
    Heading,
    MathBlock,
    Problem,
    Source,
    SourceSpan,
    UnreadableError,
)

_SHORTCODE = re.compile(r"^[ \t]*\{\{< *include +(\S+?) *>\}\}", re.MULTILINE)
_EXAMPLE_NAME = re.compile(r"^[ \t]*\(@([\w-]+)\)(?= )", re.MULTILINE)  # it does not count towards the indentation
_CONTAINERS = {
    **dict.fromkeys(["bullet_list", "ordered_list", "dl"], "list"),
    **{"list_item": "item", "table": "table", "tr": "row", "blockquote": "quote"},
}
_ELEMENTS = {
    **{"ul": "list", "ol": "list", "dl": "list", "li": "item", "dt": "item", "table": "table", "tr": "row"},
    **{"blockquote": "quote", "figcaption": "caption", "caption": "caption", "aside": "footnote"},
    **dict.fromkeys(["div", "details", "center", "section", "figure"], UNNAMED),
}
_TAG = re.compile(r"<(?P<closes>/?)(?P<name>\w*)(?:[^<>]*?\bclass=[\"']?(?P<classes>[\w -]*))?")
_ALERT = re.compile(r"\[!(\w+)\][+-]?")
_MARKER = re.compile(r"^ *(?:\(?\w{1,4}[.)]|[:~]) ", re.MULTILINE)
_TABLE_CAPTION = re.compile(r"(?:Table)?: ")


def read_markdown(source: Source, project: Project, suffix: str = ".md") -> list[Block]:
    whole, front = plain(source), []
    if found := FRONT_MATTER.match(whole.text):
        front = list(read_front_matter(whole.cut(0, found.end())))
        whole = blanked(whole, [found.span()], keep_lines=True)
    include = partial(_included, project=project, suffix=suffix)
    whole = without(whole, [name.span(1) for name in _EXAMPLE_NAME.finditer(whole.text)])
    whole = project.shorthands.expanded(unindented(whole))
    whole, islands = lift_fences(whole, include, knitr=suffix in (".qmd", ".rmd", ".jmd"))
    for code in _SHORTCODE.finditer(whole.text):
        islands.append(Island(*code.span(), tuple(include(whole.cut(*code.span(1))))))
    whole = blanked(whole, [code.span() for code in _SHORTCODE.finditer(whole.text)])
    skeleton = Skeleton.of(whole, [*islands, *MarkupScanner(whole).islands()])
    return [*front, *_Walk(skeleton, has_indented_code=suffix != ".mdx").read()]


def _included(name: Excerpt, project: Project, suffix: str) -> list[Block]:
    try:
        path = project.find([name.text.strip("\"'").lstrip("/")], name.source)
        if path and path.suffix == ".tex":
            from checks.documents.formats.latex import read_latex

            return project.include(path, partial(read_latex, project=project))
        return project.include(path, partial(read_markdown, project=project, suffix=suffix)) if path else []
    except UnreadableError as error:
        return [Problem(str(error), name.span())]


class _Walk:
    """Follows the parser's tokens. They give lines but no columns, so each run of text is looked up after the last."""

    def __init__(self, skeleton: Skeleton, *, has_indented_code: bool) -> None:
        self._skeleton, self._excerpt = skeleton, skeleton.excerpt
        self._has_indented_code = has_indented_code
        self._text = with_plain_lists(skeleton.excerpt.text)
        self._starts = [0, *accumulate(len(line) + 1 for line in self._text.split("\n")[:-1]), len(self._text)]
        self._environment: dict[str, Any] = {"islands": skeleton.islands}
        self._tokens = parser().parse(self._text, self._environment)
        self._notes = self._take_footnotes()
        self._builder = Builder()
        self._containers: list[Boundary] = []
        self._elements: list[tuple[str, Boundary]] = []
        self._position = self._limit = 0
        self._last_line = -1
        self._in_item = False  # whether the last paragraph was an item or a row of a kind that the parser does not know
        self._met: set[str] = set()

    def read(self) -> list[Block]:
        self._blocks(self._tokens)
        for label in list(self._notes):  # those that nothing calls
            self._footnote(label)
        self._builder.end_paragraph()
        self._recover(0, len(self._text))
        return self._builder.finish(self._span(len(self._text)))

    def _take_footnotes(self) -> dict[str, list[Token]]:
        notes: dict[str, list[Token]] = {}
        homes: list[list[Token]] = [[]]
        for token in self._tokens:
            if token.type == "footnote_reference_open":
                homes.append(notes.setdefault(token.meta["label"], []))
            elif token.type == "footnote_reference_close":
                homes.pop()
            else:
                homes[-1].append(token)
        self._tokens = homes[0]
        return notes

    def _span(self, at: int) -> SourceSpan:
        return self._excerpt.span(at, at)

    def _blocks(self, tokens: Sequence[Token]) -> None:
        for number, token in enumerate(tokens):
            name, _, edge = token.type.rpartition("_")
            start = self._starts[token.map[0]] if token.map else self._limit
            if name in _CONTAINERS and edge == "open":
                kind = _CONTAINERS[name]
                if kind == "quote" and (alert := _ALERT.match(tokens[min(number + 2, len(tokens) - 1)].content)):
                    kind = passage(alert[1]) or UNNAMED
                self._containers.append(self._builder.open(Boundary(kind, True, self._span(start))))
            elif name in _CONTAINERS:
                self._builder.close(self._containers.pop(), self._span(start))
            elif token.type == "dt_open":
                self._builder.open(Boundary("item", True, self._span(start)))
            elif token.type in ("inline", "edge", "code_block") and token.map:
                self._leaf(token, tokens[number - 1] if number else token)

    def _leaf(self, token: Token, opener: Token) -> None:
        builder, (first, last) = self._builder, token.map or (0, 0)
        if first > self._last_line or builder.innermost("row") or opener.type == "heading_open":
            builder.end_paragraph()
        if last != self._last_line:  # the cells of a row share its lines
            self._position = self._starts[first]
        self._limit, self._last_line = self._starts[min(last, len(self._starts) - 1)], last
        if token.type == "edge":
            self._words(token.content)
        elif token.type == "code_block":
            self._code(token.content)
        elif _TABLE_CAPTION.match(token.content):
            builder.add([self._aside("caption", token.children or ())])
        else:
            self._inline(token.children or ())
        if token.type == "inline":
            self._in_item = bool(_MARKER.search(token.content) or builder.innermost("row"))
        # Underlined text that holds a displayed formula is a paragraph, followed by a rule.
        if opener.type == "heading_open" and last - first < 2 and not MARK.fullmatch(token.content):
            self._heading(int(opener.tag[1]))
        builder.end_line()
        if not builder.innermost("row"):
            self._recover(self._starts[first], self._limit)

    def _heading(self, level: int) -> None:
        """In Quarto, a heading that opens a theorem is its title."""
        builder = self._builder
        builder.end_heading(level)
        heading = builder.blocks.pop()
        assert isinstance(heading, Heading)
        if not builder.entitle(heading.title):
            builder.blocks.append(heading)

    def _code(self, content: str) -> None:
        """Within HTML or a fence people indent for the look of it, and after a marker to go on with an item."""
        is_within = len(self._builder.opened) > len(self._containers) or self._in_item
        if self._has_indented_code and not is_within:
            marks = MARK.findall(content)
            self._met.update(marks)
            found = [piece for mark in marks for piece in self._skeleton.islands[int(mark)].blocks]
            if math := next(
                (piece for piece in found if isinstance(piece, MathBlock) and "=" in piece.latex.text), None
            ):
                self._builder.add([Problem("it is indented, so Markdown shows it as code", math.latex.strip().span())])
            return
        for paragraph in re.split(r"\n[ \t]*\n", content):
            self._inline(parser().parseInline(paragraph, self._environment)[0].children or ())
            self._builder.end_paragraph()

    def _recover(self, start: int, end: int) -> None:
        """The formulas that the parser passed over, as in a link's title or a row's surplus cell."""
        for mark in MARK.finditer(self._text, start, end):
            if mark[1] not in self._met:
                self._met.add(mark[1])
                pieces = self._skeleton.islands[int(mark[1])].blocks
                if any(not isinstance(piece, Excerpt) for piece in pieces):
                    self._builder.add(pieces)
                    self._builder.end_paragraph()

    def _inline(self, children: Sequence[Token]) -> None:
        struck = False
        for child in children:
            if child.type in ("s_open", "s_close"):
                struck = child.type == "s_open"
                self._builder.add([placeholder(self._excerpt, self._position)] if struck else [])
            elif struck:
                self._met.update(MARK.findall(child.content))
            elif child.type == "text":
                self._words(child.content[alert.end() :] if (alert := _ALERT.match(child.content)) else child.content)
            elif child.type in ("text_special", "softbreak", "hardbreak"):
                character = re.sub("[\ue000\ue001]", " ", child.content) or " "
                self._builder.add([standing_for(character, self._excerpt, self._position)])
            elif child.type == "html_inline":
                self._element(child.content)
            elif child.type == "image":
                self._builder.add([placeholder(self._excerpt, self._position)])
                self._builder.add([self._aside("caption", child.children or ())])
            elif child.type == "footnote_ref" and "label" in child.meta:
                self._footnote(child.meta["label"])
            elif child.type == "footnote_ref":
                note = self._environment["footnotes"]["list"][child.meta["id"]]
                self._builder.add([self._aside("footnote", note["tokens"])])

    def _words(self, text: str) -> None:
        found = self._text.find(text, self._position, self._limit)
        self._met.update(MARK.findall(text))
        if found < 0:
            words = standing_for(text, self._excerpt, self._position)
        else:
            words, self._position = self._excerpt.cut(found, found + len(text)), found + len(text)
        self._builder.add(self._skeleton.restore(words))

    def _element(self, html: str) -> None:
        tag = _TAG.match(html)
        assert tag is not None
        builder, name, span = self._builder, tag["name"].lower(), self._span(self._position)
        if name in _ELEMENTS and tag["closes"]:
            if opened := [element for element in self._elements if element[0] == name]:
                self._elements.remove(opened[-1])
                builder.close(opened[-1][1], span)
        elif name in _ELEMENTS and not html.endswith("/>"):
            summary = re.compile(r"\s*<summary>(?:<\w+>)*([^<]*)").match(
                self._text, self._text.find(html, self._position) + len(html)
            )
            kinds = [*map(passage, (tag["classes"] or "").split()), titled(summary[1] if summary else "")]
            kind = next(filter(None, kinds), _ELEMENTS[name])
            self._elements.append((name, builder.open(Boundary(kind, True, span))))
        elif re.fullmatch(r"h[1-6]", name) and tag["closes"]:
            builder.end_heading(int(name[1]))
        elif re.fullmatch(r"p|t[dh]|dd|h[1-6r]|summary", name):
            builder.end_paragraph()
        elif name in ("br", "img"):
            builder.add([standing_for(" " if name == "br" else PLACEHOLDER, self._excerpt, self._position)])

    def _aside(self, name: str, children: Sequence[Token]) -> Aside:
        outer, self._builder, span = self._builder, Builder(), self._span(self._position)
        self._inline(children)
        blocks, self._builder = self._builder.finish(span), outer
        return Aside(enclosed(name, span, blocks))

    def _footnote(self, label: str) -> None:
        """A footnote is read where it is called, since that is where its symbols have their meaning."""
        tokens = self._notes.pop(label, [])
        state = self._builder, self._containers, self._position, self._limit, self._last_line
        self._builder, self._containers, self._last_line = Builder(), [], -1
        self._blocks(tokens)
        blocks = self._builder.finish(self._span(self._limit))
        self._builder, self._containers, self._position, self._limit, self._last_line = state
        self._builder.add([Aside(enclosed("footnote", self._span(self._position), blocks))])
