"""The islands that Markdown and its dialects add to TeX's: code, comments, roles, references and template tags."""

from __future__ import annotations

import re

from checks.documents.formats.builder import Aside, Builder, Piece, enclosed
from checks.documents.formats.definitions import arguments
from checks.documents.formats.displays import DISPLAYS, NESTING
from checks.documents.formats.islands import TEX_OPENERS, Island, Scanner, Skeleton, directive
from checks.documents.formats.passages import passage
from checks.documents.source import Block, Boundary, Excerpt, Problem, Reference

_CROSS_REFERENCE = r"(?:eq|thm|lem|cor|prp|cnj|def|exm|exr|sol|rem|alg)[-:][\w:.-]*\w"
_OPENERS = (
    r"(?P<comment><!--|^%%[ \t]*$|^[ \t]*%|\{::comment\}|\{%-? *(?:comment|highlight\b[^%]*?) *-?%\}|\{/\*)",
    r"^[ \t]*\[[^\]\n]*\]: *(?:#|<>) *(?P<link_comment>[(\"'].*)",
    r"(?P<role>\{[a-z:]+\}|:[a-z:]+:|\$)?(?P<ticks>`+)",
    r"<(?P<element>pre|code|script|style|textarea|math|d-math|kbd|del|strike|s)(?:\s[^<>]*)?>",
    r"(?P<doubled>\\\\[\[(])|https?://(?:[!#%-'*-;=?-Z_a-z~]|(?<=[?&/])\$)+",
    r"(?P<math_tag>\{%-? *(?:math|m|katex|latex)\b[^%]*%\}|\{\{[<%] */?(?:katex|math)\b[^{}\n]*[>%]\}\})",
    r"(?P<note>\{%-? *(?:(?:side|margin)note|marginfigure|maincolumn|fullwidth|include)\b)",
    rf"(?<![\w@])(?P<crossref>\[-?@{_CROSS_REFERENCE}\]|-?@{_CROSS_REFERENCE}|\\@ref\([^()\s]+\)|\[\]\(#[^()\s]+\))",
    r"(?P<opaque>\[[^\[\]$\n]{0,40}(?<!\w)@[^\[\]$]{1,200}\](?!\()|(?<![\w@\\])@[A-Za-z][\w:-]*\w|\{\{<[^<>\n]*>\}\})",
    r"(?P<silent>\{%[^%$\n]*%\}|\{(?:[#.][A-Za-z]|: ?[#.\w])[^{}$\\\n]*\}|(?<= )\{-\}"
    r"|^\([\w:.-]+\)=[ \t]*$|^\+\+\+.*|^\. \. \.$)",
    rf"\\(?P<edge>(?:begin|end)\{{(?!(?:{DISPLAYS}|{NESTING})\}})[A-Za-z]+\*?\}}|item\b|footnote(?=\{{))",
)
_COMMENT_ENDS = {"<": "-->", "%": r"(?=\n)|$", "{:": r"\{:/(?:comment)?\}", "{/": r"\*/\}"}
_BLANK_LINE = r"\n[ \t>]*\n"
_REFERRING_ROLES = {"eq", "eqref", "ref", "numref", "prf:ref", "math:numref"}
_QUOTED = re.compile(r"\"((?:\\.|[^\"\\])*)\"|'((?:\\.|[^'\\])*)'", re.DOTALL)
_LISTS = ("itemize", "enumerate", "description")


class MarkupScanner(Scanner):
    openers = re.compile("|".join([*_OPENERS, TEX_OPENERS]), re.MULTILINE)
    latex = False

    def _doubled(self, opener: re.Match[str]) -> Island | None:
        return self._bracket(opener)

    def _silent(self, opener: re.Match[str]) -> Island:
        return Island(*opener.span())

    def _opaque(self, opener: re.Match[str]) -> Island:
        return self._placeholder(*opener.span())

    def _comment(self, opener: re.Match[str]) -> Island | None:
        mark = opener[0].lstrip()
        end = "%%" if mark.startswith("%%") else _COMMENT_ENDS.get(mark[0])
        end = end or _COMMENT_ENDS.get(mark[:2]) or r"\{%-? *end(?:comment|highlight) *-?%\}"
        closer = self._find(end, opener.end())
        if closer is None:
            return None
        return Island(opener.start(), closer.end(), directive(self.excerpt.cut(opener.end(), closer.start())))

    def _link_comment(self, opener: re.Match[str]) -> Island:
        start, end = opener.span("link_comment")
        return Island(*opener.span(), directive(self.excerpt.cut(start + 1, end - 1)))

    def _ticks(self, opener: re.Match[str]) -> Island | None:
        text, ticks, role = self.excerpt.text, opener["ticks"], (opener["role"] or "").strip("{}:")
        closer = re.compile(rf"(?<!`){ticks}(?!`)|{_BLANK_LINE}").search(text, opener.end(), opener.end() + 5000)
        if closer is None or closer[0] != ticks:
            return None
        start, first, last, end = opener.start(), opener.end(), closer.start(), closer.end()
        if role == "$" and not text.startswith("$", end) and (inline := self._inline_from(start)):
            return inline  # it opens with a computed value
        if role == "math" or (role == "$" and text.startswith("$", end)):
            return self._formula(start, first, last, end + (role == "$"), display=False)
        if role in _REFERRING_ROLES:
            label = text[first:last].rpartition("<")[2].rstrip(">")
            return Island(start, end, (Reference(label, self.excerpt.cut(start, end)),))
        if text.startswith(("{=latex}", "{=tex}"), end):
            return Island(start, text.index("}", end) + 1, tuple(pieces(self.excerpt.cut(first, last))))
        if role == "term":
            return Island(start, end, (self.excerpt.cut(first, last),))
        return Island(start, end) if role in ("label", "eqlabel") else self._placeholder(start, end)

    def _inline_from(self, start: int) -> Island | None:
        dollar = re.compile(r"\$").match(self.excerpt.text, start)
        return self._inline(dollar) if dollar else None

    def _element(self, opener: re.Match[str]) -> Island | None:
        closer = self._find(f"</{opener['element']}>", opener.end())
        if closer is None:
            return None
        if opener["element"] == "math" and "</m" in self.excerpt.text[opener.end() : closer.start()]:
            return Island(
                opener.start(), closer.end(), (Problem("MathML is not read", self.excerpt.span(*opener.span())),)
            )
        if "math/tex" in opener[0] or opener["element"].endswith("math"):
            first, last = opener.end(), closer.start()
            if data := re.compile(r"<!\[CDATA\[(.*?)%?\]\]>", re.DOTALL).search(self.excerpt.text, first, last):
                first, last = data.span(1)
            display = "display" in opener[0] or "block" in opener[0]
            return self._formula(opener.start(), first, last, closer.end(), display=display)
        hidden = opener["element"] in ("script", "style")
        return Island(opener.start(), closer.end()) if hidden else self._placeholder(opener.start(), closer.end())

    def _math_tag(self, opener: re.Match[str]) -> Island:
        """Jekyll's and Hugo's tags, which either stand for dollars or only protect them."""
        closer = self._find(
            r"\{%-? *(?:end(?:math|katex|latex)|em) *-?%\}|\{\{[<%] */(?:katex|math) *[>%]\}\}", opener.end()
        )
        body = self.excerpt.text[opener.end() : closer.start()].strip() if closer else ""
        if closer is None or "/" in opener[0] or body.startswith(("$", "\\(", "\\[")) or opener[0] in body:
            return Island(*opener.span())
        display = bool(re.search(r"%-? *math|display(?!=\"?false)", opener[0])) or "\n" in body
        return self._formula(opener.start(), opener.end(), closer.start(), closer.end(), display=display)

    def _note(self, opener: re.Match[str]) -> Island | None:
        """A Liquid tag whose last string is a note or a caption."""
        closer = self._find("%}", opener.end())
        if closer is None:
            return None
        strings = list(_QUOTED.finditer(self.excerpt.text, opener.end(), closer.start()))
        notes = [
            self.excerpt.cut(*string.span(string.lastindex or 0))
            for string in strings
            if " " in string[0] or "$" in string[0]
        ]
        name = "footnote" if "note" in self.excerpt.text[opener.start() : opener.end() + 20] else "caption"
        return Island(opener.start(), closer.end(), tuple(aside(name, note) for note in notes))

    def _crossref(self, opener: re.Match[str]) -> Island:
        label = re.sub(r"^(?:\\@ref\((?:(?!eq:)\w+:)?|\[\]\(#|\[?-?@)|[\])]$", "", opener[0])
        return Island(*opener.span(), (Reference(label, self.excerpt.cut(*opener.span())),))

    def _edge(self, opener: re.Match[str]) -> Island | None:
        """Raw LaTeX's lists, theorems and footnotes."""
        text, span = self.excerpt.text, self.excerpt.span(*opener.span())
        command, _, name = opener["edge"].rstrip("}").partition("{")
        if command == "footnote":
            [note], end = arguments(text, opener.end(), "{")
            return Island(opener.start(), end, (aside("footnote", self.excerpt.cut(*note)),)) if note else None
        kind = "item" if command == "item" else "list" if name in _LISTS else passage(name)
        return Island(*opener.span(), (Boundary(kind, command != "end", span),) if kind else ())


def pieces(excerpt: Excerpt) -> list[Piece]:
    skeleton = Skeleton.of(excerpt, MarkupScanner(excerpt).islands())
    return list(skeleton.restore(skeleton.excerpt))


def blocks_of(excerpt: Excerpt) -> list[Block]:
    """A title or a caption: words with formulas."""
    builder = Builder()
    builder.add(pieces(excerpt))
    return builder.finish(excerpt.span(len(excerpt.text)))


def aside(name: str, excerpt: Excerpt) -> Aside:
    return Aside(enclosed(name, excerpt.span(), blocks_of(excerpt)))
