"""The Markdown parser, with the block syntax of Pandoc, MyST and their kin."""

from __future__ import annotations

import re
from functools import cache
from itertools import zip_longest

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from checks.documents.formats.islands import MARK
from checks.documents.source import Boundary

_NUMERAL = r"(?:[A-Za-z]|[ivxlc]{2,6}|[IVXLC]{2,6}|#|@)"
_FANCY_ITEM = re.compile(
    rf"^[ \t>]*(?P<marker>\((?:{_NUMERAL}|\d{{1,3}})\)|{_NUMERAL}\)|(?![A-Z]\. \S){_NUMERAL}\.)(?=[ \t]+\S)",
    re.MULTILINE,
)
_RULE = re.compile(r"\+(?:[-=:]+\+)+|-{2,}(?: +-{2,})+")


@cache
def parser() -> MarkdownIt:
    """HTML blocks are read as paragraphs, since people put formulas in them."""
    markdown = MarkdownIt("commonmark", {"maxNesting": 40}).enable(["strikethrough", "table"])
    markdown.disable(["html_block", "text_join"]).use(deflist_plugin).use(footnote_plugin, move_to_end=False)
    # `[Proof]:` before a formula is no link's definition.
    markdown.validateLink = lambda url: "%EE%80%80" not in url  # type: ignore[method-assign]
    interrupts = ["paragraph", "reference", "blockquote", "list"]
    markdown.block.ruler.before("table", "edge", _edge, {"alt": interrupts})
    markdown.block.ruler.before("table", "ruled_table", _ruled_table)
    return markdown


def with_plain_lists(text: str) -> str:
    """Pandoc's `a.`, `(iv)`, `#.` and `(@)` as numbers of the same width. Only 1 may interrupt a paragraph."""

    def numbered(item: re.Match[str]) -> str:
        follows_sentence = text[max(0, item.start() - 2) : item.start()] in (":\n", ".\n")
        return item[0].removesuffix(item["marker"]) + ("1)" if follows_sentence else "2)").zfill(len(item["marker"]))

    return _FANCY_ITEM.sub(numbered, text)


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]].rstrip()


def _edge(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """The edge of a fence is a block of its own, so that no paragraph or list runs on across it."""
    mark = MARK.fullmatch(_line(state, first))
    if not mark or not any(isinstance(piece, Boundary) for piece in state.env["islands"][int(mark[1])].blocks):
        return False
    if not silent:
        token = state.push("edge", "", 0)
        token.content, token.map, state.line = mark[0], [first, first + 1], first + 1
    return True


def _ruled_table(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Pandoc's grid tables, and its simple ones, whose columns a line of dashes shows."""
    if not any(_RULE.fullmatch(_line(state, number)) for number in range(first, min(first + 2, last))):
        return False
    end = next((number for number in range(first, last) if state.isEmpty(number)), last)
    is_grid, rows = _line(state, first).startswith("+"), [[first]]
    for number in range(first + 1, end):
        if not is_grid or _RULE.fullmatch(_line(state, number)):
            rows.append([])
        rows[-1].append(number)
    state.push("table_open", "table", 1).map = [first, end]
    for row in rows:
        lines = [_line(state, number) for number in row if not re.fullmatch(r"[-+=: ]*", _line(state, number))]
        state.push("tr_open", "tr", 1).map = [row[0], row[-1] + 1]
        for cell in zip_longest(*(re.split(r"\|" if is_grid else r" {2,}", line) for line in lines), fillvalue=""):
            token = state.push("inline", "", 0)
            token.content, token.map, token.children = "\n".join(cell).strip(), [row[0], row[-1] + 1], []
        state.push("tr_close", "tr", -1)
    state.push("table_close", "table", -1)
    state.line = end
    return True
