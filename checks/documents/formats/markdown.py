"""Markdown, with what Quarto, R Markdown, MyST and GitHub add to it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from checks.documents.formats.builder import Builder, passage
from checks.documents.formats.excerpts import blanked, plain, standing_for
from checks.documents.formats.islands import MARK, Island, Scanner, Skeleton, formula, unquoted
from checks.documents.source import Block, Boundary, Excerpt, Macro, Source

_MAX_NESTED_FENCES = 6
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w\"'#-][^\n]*:|#[^\n]*\n\w+:)(?:.*\n)*?(?:---|\.\.\.)[ \t]*$", re.MULTILINE
)
_MATH_FENCE = re.compile(r"math\b|\{math\}")
_PROSE_FENCE = re.compile(
    r"\{(?:prf:)?(=(?:la)?tex|admonition|note|tip|hint|important|warning|caution|attention|danger|seealso|margin|"
    r"sidebar|dropdown|toggle|card|tab-set|tab-item|epigraph|topic|theorem|lemma|proposition|corollary|definition|"
    r"example|exercise|solution|proof|remark|assumption|conjecture|property|observation)\b"
)
_OPTIONS = re.compile(r"(?:[ \t>]*:[\w-]+:[^\n]*\n)*")
_DIVISION = re.compile(r"^[ \t]*:{3,}(?P<label>[^\n]*)$", re.MULTILINE)
_SLIDE_BREAK = re.compile(r"^---\n(?:\w+:.*\n)*#+ ", re.MULTILINE)
_PAUSE = re.compile(r"^~~~+ *$", re.MULTILINE)
_DISPLAY = re.compile(
    r"^[ \t>]*(?:\$\$|\\\[|\\begin\{(?P<name>\w+\*?)\})(?:(?!\n[ \t>]*\n|\\\[).){0,5000}?"
    r"(?(name)\\end\{(?P=name)\}|(?:\$\$|\\\]))",
    re.MULTILINE | re.DOTALL,
)
_TILDES = re.compile(r"(?<=\n)[ \t>]*(?P<run>~{3,})")
_ADMONITION = re.compile(r"(?:!!!|\?\?\?\+?|===) ")
_ROLE = re.compile(r"(?::[a-z_]+:|\{[a-z:]+\})(?=\ue000)|\{[#.][^{}\ue000]*\}")


@cache
def _parser(*, outline: bool) -> MarkdownIt:
    """HTML blocks are read as paragraphs, since people put formulas in them."""
    parser = MarkdownIt("commonmark", {"maxNesting": 40}).enable("strikethrough").disable(["html_block", "text_join"])
    return parser.disable(["inline", "code"]) if outline else parser


def read_markdown(source: Source) -> list[Block]:
    whole = plain(source)
    builder = Builder()
    if front := _FRONT_MATTER.match(whole.text):
        found = Scanner(whole.cut(0, front.end()), latex=True).islands()
        builder.add(block for island in found for block in island.blocks if isinstance(block, Macro))
        whole = blanked(whole, [front.span()], keep_lines=True)
    whole, fenced = _lift_fences(whole)
    whole, divisions = _lift_divisions(whole)
    _read_skeleton(Skeleton.of(whole, [*fenced, *divisions, *Scanner(whole).islands()]), builder)
    return builder.finish()


def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in re.finditer("\n", text)), len(text)]


def _fences(text: str) -> list[Token]:
    if "```" not in text and "~~~" not in text:
        return []
    return [token for token in _parser(outline=True).parse(text) if token.type == "fence"]


def _spacing(text: str) -> list[tuple[int, int]]:
    """The tildes that open a line of a displayed formula, where they are spaces and no fence."""
    displays = _DISPLAY.finditer(text) if "~~~" in text else ()
    return [tildes.span("run") for display in displays for tildes in _TILDES.finditer(text, *display.span())]


def _lift_fences(whole: Excerpt) -> tuple[Excerpt, list[Island]]:
    """Blank the code, lift the fenced formulas, and open the fences that hold more Markdown."""
    whole = blanked(whole, _spacing(whole.text))
    fences = _fences(whole.text)
    # Slides mark a pause with ~~~. Read as a fence, it would run across the break between two slides.
    if any(fence.markup[0] == "~" and not fence.info and _SLIDE_BREAK.search(fence.content) for fence in fences):
        whole = blanked(whole, [pause.span() for pause in _PAUSE.finditer(whole.text)])
        fences = _fences(whole.text)
    starts, islands = _line_starts(whole.text), []
    for _ in range(_MAX_NESTED_FENCES):
        hidden = []
        for fence in fences:
            first, last = fence.map or (0, 0)
            opening = whole.text[starts[first] : starts[first + 1]]
            start, end = starts[first] + opening.find(fence.markup), starts[last]
            closed = last > first + 1 and whole.text[starts[last - 1] : end].strip(" \t>\n").startswith(fence.markup)
            body_end = starts[last - 1] if closed else end
            options = _OPTIONS.match(whole.text, starts[first + 1], body_end)
            body_start = options.end() if options else body_end
            if _MATH_FENCE.match(fence.info.strip()):
                body = unquoted(whole.cut(body_start - 1, body_end), opening)
                islands.append(Island(start, start + 1, formula(body, display=True)))
            if kind := _PROSE_FENCE.match(fence.info.strip()):
                hidden += [(start, body_start), (body_end, end)]
                if name := passage(kind[1]):
                    islands.append(_boundary(whole, name, start, opens=True))
                    if closed:
                        islands.append(_boundary(whole, name, whole.text.find(fence.markup, body_end), opens=False))
            else:
                hidden.append((start, end))
        whole = blanked(whole, hidden, keep_lines=True)
        fences = _fences(whole.text)
    return whole, islands


def _boundary(whole: Excerpt, name: str, at: int, *, opens: bool) -> Island:
    return Island(at, at + 1, (Boundary(name, opens, whole.span(at, at + 1)),))


def _lift_divisions(whole: Excerpt) -> tuple[Excerpt, list[Island]]:
    """Pandoc's and MyST's `:::` lines."""
    islands, hidden = [], []
    opened: list[tuple[re.Match[str], str | None]] = []
    for line in _DIVISION.finditer(whole.text):
        hidden.append(line.span())
        if label := line["label"].strip(": "):
            name = next(filter(None, map(passage, re.findall(r"[A-Za-z]+", label)[:2])), None)
            opened.append((line, name))
            islands += [_boundary(whole, name, line.start(), opens=True)] if name else []
        elif opened:
            opener, name = opened.pop()
            islands += [_boundary(whole, name, line.start(), opens=False)] if name else []
            if opener["label"].strip().startswith(("{math}", "{code")) and hidden[-2] == opener.span():
                options = _OPTIONS.match(whole.text, opener.end() + 1, line.start())
                body = whole.cut(options.end() if options else opener.end(), line.start())
                blocks = formula(body, display=True) if "{math}" in opener["label"] else ()
                islands.append(Island(opener.start(), opener.start() + 1, blocks))
                hidden[-2:] = [(opener.start(), line.end())]
    return blanked(whole, hidden, keep_lines=True), islands


def _read_skeleton(skeleton: Skeleton, builder: Builder) -> None:
    excerpt = blanked(skeleton.excerpt, [role.span() for role in _ROLE.finditer(skeleton.excerpt.text)])
    starts = _line_starts(excerpt.text)
    level, previous_end, in_admonition = 0, -1, False
    for token in _parser(outline=False).parse(skeleton.excerpt.text):
        first, last = token.map or (0, 0)
        if token.type == "heading_open":
            builder.end_paragraph()
            # Underlined text that holds a displayed formula is a paragraph, followed by a rule.
            level = (
                0
                if last - first > 2 or MARK.fullmatch(excerpt.text[starts[first] : starts[first + 1]].strip())
                else int(token.tag[1])
            )
        elif token.type == "list_item_open":
            builder.start_item()
        elif token.type == "inline" or (token.type == "code_block" and in_admonition):
            if first > previous_end:
                builder.end_paragraph()
            lines = excerpt.cut(starts[first], starts[last])
            original = skeleton.excerpt.text[starts[first] : starts[last]]
            inline = token if token.type == "inline" else _parser(outline=False).parseInline(token.content)[0]
            for words in _words(inline, original, lines):
                builder.add(skeleton.restore(words))
            if level:
                builder.end_heading(level)
            builder.end_line()
            level, previous_end = 0, last
            in_admonition = token.type == "code_block" or bool(_ADMONITION.match(token.content))


def _words(inline: Token, original: str, lines: Excerpt) -> Iterator[Excerpt]:
    """The text of a paragraph. The parser gives no columns, so each run is looked up after the one before."""
    position, struck = 0, False
    for child in inline.children or ():
        if child.type in ("s_open", "s_close"):
            struck = child.type == "s_open"
        elif child.type == "text" and (found := original.find(child.content, position)) >= 0:
            position = found + len(child.content)
            if not struck:
                yield lines.cut(found, position)
        elif child.type == "text_special" and not MARK.search(f"{child.content}0\ue001") and not struck:
            yield standing_for(child.content.replace("\ue001", " "), lines, position)
        elif child.type in ("softbreak", "hardbreak") or (child.type == "html_inline" and "br" in child.content[:3]):
            yield standing_for(" ", lines, position)
