r"""The sections, lists, tables, passages and words of LaTeX, once its formulas have been lifted out.

A first pass pairs each brace and `\begin` with its end, and notes which hold an `\item` or a macro's definition.
The second reads the tokens in order. Neither recurses, except into a title or a note.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field

from checks.documents.formats.builder import UNNAMED, Aside, Builder, enclosed, one_line
from checks.documents.formats.definitions import arguments
from checks.documents.formats.excerpts import placeholder, standing_for
from checks.documents.formats.islands import MARK, Skeleton
from checks.documents.formats.passages import titled
from checks.documents.formats.shorthands import Shorthands
from checks.documents.source import PLACEHOLDER, Block, Boundary, Excerpt, Heading, Macro, Problem, Prose, SourceSpan

MAX_NESTED_NOTES = 8

_Extent = tuple[int, int]


def _each(names: str, value: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), value)


_TOKEN = re.compile(
    r"\\begin\s*\{(?P<begin>[^{}]*)\}|\\end\s*\{(?P<end>[^{}]*)\}|(?P<open>\{|\\b(?:egin)?group\b)"
    rf"|(?P<close>\}}|\\e(?:nd)?group\b)|\\(?P<command>[A-Za-z@]+|.)|(?P<gap>\n[ \t]*\n)|(?P<tie>[~$&])|{MARK.pattern}",
    re.DOTALL,
)
_LEVELS = {
    "part": 1,
    "chapter": 1,
    "section": 2,
    "subsection": 3,
    "subsubsection": 4,
    "paragraph": 5,
    "subparagraph": 6,
}
_ASIDES = {
    **_each("footnote footnotetext marginpar marginnote sidenote thanks note endnote todo", "footnote"),
    **_each("caption subcaption captionof", "caption"),
}
# Commands that print nothing, with the arguments that go with them. What follows those arguments is read.
_SILENT = {
    **_each("label index color vspace hspace bibliography bibliographystyle pagestyle thispagestyle phantom", "*[{"),
    **_each("author date institute textcolor colorbox cellcolor rowcolor cline hyperlink hypertarget", "<[{"),
    **_each("setlength setcounter addtolength addtocounter multicolumn resizebox fcolorbox rule fontsize", "[{{"),
    **_each("scalebox rotatebox raisebox parbox usetheme usecolortheme theoremstyle stepcounter", "[{"),
    **_each("noindent indent centering raggedright hline toprule midrule bottomrule newpage clearpage maketitle", ""),
    **_each("smallskip medskip bigskip hfill vfill quad qquad protect xspace relax appendix qed qedhere", ""),
    **_each("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge selectfont fi else", ""),
    **_each("bf it em rm sf sl sc tt bfseries itshape normalfont rmfamily sffamily scshape upshape boldmath", ""),
    **_each("textbf textit emph textsl textsc textrm textsf textup underline mbox fbox centerline text global", ""),
    **_each("pause onslide only uncover visible alert structure linebreak pagebreak footnotemark hyperref", "<["),
    **_each("tableofcontents titlepage allowdisplaybreaks makeatletter makeatother nobreak", "["),
    **_each("long enspace hrulefill dotfill framebox makebox makebeamertitle textwidth linewidth", "[["),
    "multirow": "[{{",
    "cmidrule": "[({",
    "newtheorem": "*{[{[",
    "declaretheorem": "[{[",
    "addcontentsline": "{{{",
}
_OPAQUE = _each("includegraphics texttt sout st Sexpr", "*<[{")
_UNPRINTED = {"label", "index", "phantom", "addcontentsline", "sout", "st"}
_UNDELIMITED = re.compile(r"(?<!\\)\^|&=|\\(?:frac|sum|sqrt|boxed)\b")
_CHARACTERS = {
    **{name: name for name in "&%#_{}$"},
    **{"ldots": "...", "dots": "...", "S": "§", "ss": "ß", "o": "ø", "LaTeX": "LaTeX", "TeX": "TeX"},
    **_each("- / @ !", ""),
}
_ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", '"': "\u0308", "~": "\u0303", "c": "\u0327", "H": "\u030b"}
_STATEMENTS = re.compile(
    r"(?i:state|statex|require|ensure|return|(?:els|else|end)?(?:if|for|forall|while)|repeat|until|kw\w+|;)"
)
# The kind of each environment that has one, and its arguments.
_ENVIRONMENTS = {
    **dict.fromkeys(["tabular", "longtable", "supertabular", "tabu", "tblr", "NiceTabular"], ("table", "[{")),
    **dict.fromkeys(["tabular*", "tabularx", "tabulary"], ("table", "{[{")),
    **dict.fromkeys(["quote", "quotation", "displayquote"], ("quote", "")),
    **dict.fromkeys(["algorithm", "algorithm*", "algorithmic", "algorithm2e", "procedure"], ("algorithm", "[")),
    **dict.fromkeys(["minipage", "column", "multicols", "subfigure", "adjustbox", "spreadlines"], (UNNAMED, "<[[{")),
    "wrapfigure": (UNNAMED, "[{{"),
    "list": ("list", "{{"),
}
_BOXES = ("block", "alertblock", "exampleblock")
_PLAIN_WORDS = re.compile(r"[^\\$#^_&]+")
_STYLING = re.compile(r"\\(?:xspace|emph|text[a-z]{2}|[a-z]{2}|@)(?![A-Za-z])|[{}]|\\(?= )")


@dataclass
class _Group:
    name: str  # of the environment, or "" for braces
    start: int
    boundaries: list[Boundary] = field(default_factory=list)
    global_macros: list[Macro] = field(default_factory=list)


def read_prose(skeleton: Skeleton, shorthands: Shorthands) -> list[Block]:
    return _Walk(skeleton, shorthands).read()


def _holders(skeleton: Skeleton, start: int, end: int) -> tuple[set[int], set[int]]:
    """Where the environments that hold items start, and the groups that hold definitions."""
    text, lists, scopes = skeleton.excerpt.text, set(), set()
    opened: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text, start, end):
        if token["begin"] or token["open"]:
            opened.append(token)
        elif token["close"] and opened and opened[-1]["open"]:
            opened.pop()
        elif token["end"] and any(opener["begin"] == token["end"] for opener in opened[-20:]):
            while opened.pop()["begin"] != token["end"]:
                pass
        elif _is_item(token):
            lists.update([opener.start() for opener in opened[-20:] if opener["begin"]][-1:])
        elif mark := MARK.fullmatch(token[0]):
            blocks = skeleton.islands[int(mark[1])].blocks
            is_local = any(isinstance(block, Macro) for block in blocks) and not isinstance(blocks[0], Boundary)
            if is_local and (scope := next((o for o in reversed(opened[-20:]) if _is_group(o)), None)):
                scopes.add(scope.start())
    return lists, scopes


def _is_item(token: re.Match[str]) -> bool:
    """The exam class has commands of its own for items. Its `\\part`, unlike a book's, has no title."""
    if token["command"] == "part":
        return arguments(token.string, token.end(), "*[{")[0][-1] is None
    return token["command"] in ("item", "question", "subpart", "choice", "CorrectChoice")


def _is_group(opener: re.Match[str]) -> bool:
    """Braces that delimit the argument of `\\AtBeginDocument` or of a test are no group."""
    if opener[0] != "{":
        return opener["begin"] != "document"
    before = re.search(r"(?:\\([A-Za-z@]+)|[}\]>])[ \t]*$", opener.string[max(0, opener.start() - 40) : opener.start()])
    return before is None or before[1] in _SILENT or before[1] in _ASIDES or before[1] == "item"


class _Walk:
    def __init__(self, skeleton: Skeleton, shorthands: Shorthands, extent: _Extent | None = None, depth: int = 0):
        self._skeleton, self._shorthands, self._depth = skeleton, shorthands, depth
        self._excerpt, self._text = skeleton.excerpt, skeleton.excerpt.text
        self._position, self._end = extent or (0, len(self._text))
        self._body = self._text.find("\\begin{document}", self._position, self._end)
        self._lists, self._scopes = _holders(skeleton, self._position, self._end)
        self._builder = Builder()
        self._groups: list[_Group] = []
        self._reported = 0

    def read(self) -> list[Block]:
        while token := _TOKEN.search(self._text, self._position, self._end):
            self._report_undelimited(token.end() + (token[0] == "&" and not self._in("row")))
            self._words(self._excerpt.cut(self._position, token.start()))
            self._position = token.end()
            if token["command"]:
                self._command(token["command"], token)
            elif token["begin"] or token["open"]:
                self._begin(token["begin"] or "", token)
            elif token["end"] or token["close"]:
                self._close(token["end"] or "", token)
            elif token["gap"] or (token[0] == "&" and self._in("row")):
                self._builder.end_paragraph()
            elif token["tie"]:
                self._say(" ", token)
            else:
                self._island(token)
        self._report_undelimited(self._end)
        self._words(self._excerpt.cut(self._position, self._end))
        return self._builder.finish(self._excerpt.span(self._end, self._end))

    def _words(self, words: Excerpt) -> None:
        if words.text and self._position > self._body:  # the preamble prints nothing
            self._builder.add([words])

    def _say(self, text: str, token: re.Match[str]) -> None:
        self._words(standing_for(text, self._excerpt, token.start()))

    def _span(self, token: re.Match[str]) -> SourceSpan:
        return self._excerpt.span(*token.span())

    def _in(self, name: str) -> bool:
        innermost = self._builder.innermost("row", "item", "algorithm")
        return innermost is not None and innermost.name == name

    def _take(self, shape: str) -> list[_Extent | None]:
        found, end = arguments(self._text, self._position, shape)
        if end > self._end:
            return [None] * len(shape)
        self._position = end
        return found

    def _inner(self, extent: _Extent | None) -> list[Block]:
        if extent is None:
            return []
        if self._depth >= MAX_NESTED_NOTES:
            builder = Builder()
            builder.add(self._skeleton.restore(self._excerpt.cut(*extent)))
            return builder.finish(self._excerpt.span(*extent))
        return _Walk(self._skeleton, self._shorthands, extent, self._depth + 1).read()

    def _island(self, token: re.Match[str]) -> None:
        pieces = list(self._skeleton.restore(self._excerpt.cut(*token.span())))
        self._builder.add(pieces)
        said_global = "\\global" in self._text[max(0, token.start() - 14) : token.start()]
        for macro in pieces:
            if isinstance(macro, Macro) and (said_global or macro.latex.text.startswith(("\\gdef", "\\xdef"))):
                for group in self._groups:
                    group.global_macros.append(macro)

    def _command(self, name: str, token: re.Match[str]) -> None:
        builder, template = self._builder, self._shorthands.commands.get(token[0])
        if name in _LEVELS and not _is_item(token):
            builder.add([Heading(_LEVELS[name], one_line(self._inner(self._take("*[{")[-1])) or Prose(()))])
        elif name in _ASIDES:
            note = self._take("*{[{" if name == "captionof" else "*<[{")[-1]
            builder.add([Aside(enclosed(_ASIDES[name], self._span(token), self._inner(note)))])
        elif name in ("title", "frametitle", "framesubtitle"):
            self._title(one_line(self._inner(self._take("<[{")[-1])))
        elif _is_item(token):
            builder.open(Boundary("item", True, self._span(token)))
            label = one_line(self._inner(self._take("<[")[-1]))
            self._take("<")
            if label and not re.fullmatch(r"\(?(?:\w|[ivx]+|\d+)[.)]?|\W*", label.text):
                builder.add([*label.parts, standing_for(" ", self._excerpt, self._position)])
        elif name in ("\\", "tabularnewline", "newline"):
            self._take("*[")
            self._line_break(token)
        elif name == "par" or (self._in("algorithm") and _STATEMENTS.fullmatch(name)):
            builder.end_paragraph()
        elif name in _ACCENTS and (
            letter := re.compile(r"\{(\w)\}| ?(\w)").match(self._text, self._position, self._end)
        ):
            self._say(unicodedata.normalize("NFC", (letter[1] or letter[2]) + _ACCENTS[name]), token)
            self._position = letter.end()
        elif template and not template.count:
            words = _STYLING.sub("", template.body)
            self._say(words if _PLAIN_WORDS.fullmatch(words) or not words else PLACEHOLDER, token)
        elif name in _SILENT:
            self._pass_over(_SILENT[name], token, prints=name not in _UNPRINTED)
        elif name in _CHARACTERS or not name.isalpha():
            self._say(_CHARACTERS.get(name, " "), token)
        elif name in _OPAQUE or not self._text.startswith(("{", "[", "<", "*"), self._position):
            self._pass_over(_OPAQUE.get(name, ""), token, prints=name not in _UNPRINTED)
            self._words(placeholder(self._excerpt, token.start()))

    def _pass_over(self, shape: str, token: re.Match[str], *, prints: bool) -> None:
        """Arguments that are no part of the sentence. One that holds a formula is read as a note."""
        for extent in self._take(shape):
            if extent and prints and MARK.search(self._text, *extent):
                self._builder.add([Aside(enclosed("footnote", self._span(token), self._inner(extent)))])

    def _report_undelimited(self, end: int) -> None:
        """What only a formula may hold shows that some package's environment or command has opened one."""
        sign = _UNDELIMITED.search(self._text, max(self._position, self._reported), end)
        if sign and self._position > self._body:
            reason = "it looks like a formula, but stands in no environment or delimiters that are known"
            self._builder.add([Problem(reason, self._span(sign))])
            gap = re.compile(r"\n[ \t]*\n|\\end\b").search(self._text, sign.end())
            self._reported = gap.end() if gap else len(self._text)

    def _line_break(self, token: re.Match[str]) -> None:
        if self._in("row") and self._groups and self._groups[-1].name:
            self._builder.open(Boundary("row", True, self._span(token)))
        elif self._in("algorithm"):
            self._builder.end_paragraph()
        else:
            self._say(" ", token)

    def _title(self, title: Prose | None) -> None:
        """A frame's title, if it is the first thing in the frame, and otherwise a line of its own."""
        self._builder.end_paragraph()
        if title and not self._builder.entitle(title):
            self._builder.add([title])
            self._builder.end_paragraph()

    def _begin(self, name: str, token: re.Match[str]) -> None:
        group, span = _Group(name, token.start()), self._span(token)
        self._groups.append(group)
        if name:
            kind, title = self._heading(name, token)
            label = re.compile(r"\s*\\label\{([^{}]*)\}").match(self._text, self._position)
            if kind == UNNAMED and title:
                self._builder.add([title])
                title = None
            group.boundaries.append(self._builder.open(Boundary(kind, True, span, title, label[1] if label else "")))
        elif self._text.endswith("\\frame", 0, token.start()):
            group.boundaries.append(self._builder.open(Boundary("frame", True, span)))
        if token.start() in self._scopes and token.start() > self._body:
            group.boundaries.append(self._builder.open(Boundary("group", True, span)))
        if name and group.boundaries[0].name == "table":
            self._builder.open(Boundary("row", True, span))

    def _heading(self, name: str, token: re.Match[str]) -> tuple[str, Prose | None]:
        """An environment's kind and title, read from its arguments."""
        if name in _ENVIRONMENTS:
            kind, shape = _ENVIRONMENTS[name]
            skipped = [self._excerpt.cut(*extent) for extent in self._take(shape) if extent]
            self._builder.add(p for part in skipped for p in self._skeleton.restore(part) if isinstance(p, Problem))
            return kind, None
        if name == "frame" or name in _BOXES:
            self._take("<[[")
            title = one_line(self._inner(self._take("{")[0])) if self._text.startswith("{", self._position) else None
            return "frame" if name == "frame" else titled(title.text if title else "") or UNNAMED, title
        title = one_line(self._inner(self._take("<[")[-1]))
        if passage := self._shorthands.kind(name):
            return passage, title
        if token.start() in self._lists and name != "document":
            return "list", None
        return UNNAMED, title if title and "$" in title.text else None

    def _close(self, name: str, token: re.Match[str]) -> None:
        if not any(group.name == name for group in self._groups[-20 if name else -1 :]):
            return
        while True:
            group = self._groups.pop()
            if group.boundaries:
                self._builder.close(group.boundaries[0], self._span(token))
            if group.start in self._scopes:
                self._builder.add(group.global_macros)
            if group.name == name:
                return
